//! Enters declarations in their scopes: namespaces, classes and blocks alike.
//!
//! This only records where things are written. No type is resolved and no constant is evaluated, except for the
//! qualifier of something that is defined outside its scope.

use super::Sema;
use super::attributes::{has_attribute, layout_attribute, unknown_macro};
use super::classes::ClassId;
use super::names::{Meaning, Qualifier};
use super::outcome::{Failure, Memo, Outcome, UnknownId};
use super::scopes::{Directive, Entity, Env, ScopeId, ScopeKind, Using, UsingId, Wanted};
use super::types::{Kind, Ty};
use super::variables::{Alias, AliasId, Component, FieldOf, Variable, VariableId};
use crate::base::diagnostics::Span;
use crate::model::source::{Doubt, UnknownCause};
use crate::read::cxx::conventions::{self, PackingEffect};
use crate::read::cxx::syntax::{
    Access, Declaration, DeclarationKind, Declarator, Error, ErrorKind, Initializer, Name, Record, Simple,
    Specifiers, TemplateHeader, Tokens, Type, TypeKind,
};

/// Where a declaration stands.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub env: Env,
    pub is_public: bool,
    /// Of the whole declaration.
    pub tokens: Tokens<'a>,
    /// The template header before it, which has no parameters for an explicit specialisation.
    pub header: Option<&'a TemplateHeader<'a>>,
    /// It was written outside `env`'s scope, with a qualified name.
    pub is_out_of_line: bool,
}

impl<'a> Site<'a> {
    pub fn new(env: Env, tokens: Tokens<'a>) -> Self {
        Self { env, is_public: true, tokens, header: None, is_out_of_line: false }
    }

    pub fn is_built_in(&self) -> bool {
        self.tokens.0.first().is_some_and(|token| token.span == Span::NOWHERE)
    }
}

/// The name that a declaration introduces, if it is one that can be qualified.
pub(super) fn declared_name<'a>(declaration: &'a Declaration<'a>) -> Option<&'a Name<'a>> {
    match declaration.kind {
        DeclarationKind::Template { declaration, .. } => declared_name(declaration),
        DeclarationKind::Simple(simple) => match (simple.declarators.first(), simple.specifiers.ty.kind) {
            (Some(declarator), _) => declarator.name,
            (None, TypeKind::Record(record)) => record.name,
            (None, TypeKind::Enum(enumeration)) => enumeration.name,
            (None, _) => None,
        },
        _ => None,
    }
}

/// For what the language declares without a declarator.
pub(super) fn bare_declarator<'a>(ty: &'a Type<'a>, tokens: Tokens<'a>) -> Declarator<'a> {
    Declarator {
        name: None,
        ty,
        attributes: &[],
        bit_width: None,
        initializer: None,
        requires: None,
        is_override: false,
        definition: None,
        tokens,
    }
}

impl<'a> Sema<'a> {
    fn note_c_linkage(&mut self, members: &'a [Declaration<'a>]) {
        for member in members {
            if let DeclarationKind::Namespace { members, .. } = member.kind {
                self.note_c_linkage(members);
            }
            self.listing
                .with_c_linkage
                .extend(declared_name(member).and_then(|name| name.last().identifier()));
        }
    }

    pub(super) fn declare_all(&mut self, declarations: &'a [Declaration<'a>], env: Env, mut is_public: bool) {
        let mut last_written = None;
        for declaration in declarations {
            match (declaration.kind, last_written) {
                (
                    DeclarationKind::Error(Error { kind: ErrorKind::UnknownMacro, tokens, .. }),
                    Some(written),
                ) => {
                    self.doubt_specializations(written, *tokens, env);
                }
                (DeclarationKind::Empty, _) => {}
                _ => last_written = Some(declaration),
            }
            if let DeclarationKind::Access(access) = declaration.kind {
                is_public = access == Access::Public;
            }
            if self.is_namespace(env.scope) {
                self.renew_steps();
            }
            self.declare(declaration, Site { is_public, ..Site::new(env, declaration.tokens) });
            if self.is_namespace(env.scope)
                && !matches!(declaration.kind, DeclarationKind::Error(_) | DeclarationKind::Empty)
            {
                self.macros_before.adjacent = None;
            }
        }
    }

    pub(super) fn declare(&mut self, declaration: &'a Declaration<'a>, site: Site<'a>) {
        let is_qualified = declared_name(declaration).is_some_and(|name| !name.qualifier().is_empty());
        if is_qualified && !site.is_out_of_line && self.is_namespace(site.env.scope) {
            return self.declare_out_of_line(declaration, site);
        }
        match declaration.kind {
            DeclarationKind::Simple(simple) => self.declare_simple(simple, site),
            DeclarationKind::Template { header, declaration } => {
                self.declare(declaration, Site { header: Some(header), ..site });
            }
            DeclarationKind::Alias { name, attributes, ty } if site.header.is_none() => {
                self.declare_tag(ty, site, false);
                self.declare_alias(name.text(), ty, [attributes, &[]], site);
            }
            DeclarationKind::Alias { name, .. } | DeclarationKind::Concept { name, .. } => {
                self.declare_alias_or_concept(name.text(), declaration, site);
            }
            DeclarationKind::Using(names) => {
                names.iter().for_each(|using| self.declare_using(using.name, using.is_expansion, site));
            }
            DeclarationKind::UsingNamespace(name) | DeclarationKind::UsingEnum(name) => {
                self.declare_directive(name, site)
            }
            DeclarationKind::Namespace { name, is_inline, members } => {
                let scope = self.open_namespace(name.map_or("", |name| name.text()), is_inline, site);
                self.declare_all(members, Env { scope, ..site.env }, true);
            }
            DeclarationKind::NamespaceAlias { name, target } => {
                self.bind_using(name.text(), target, false, site)
            }
            DeclarationKind::Linkage { members, .. } => {
                self.note_c_linkage(members);
                self.declare_all(members, site.env, true);
            }
            DeclarationKind::Instantiation { .. } => {
                let env = self.here(site.env);
                self.listing.explicit_instantiations.push((declaration, env));
            }
            DeclarationKind::Bindings { ty, names, initializer } => {
                let whole = self.declare_unnamed_variable(ty, initializer, site);
                for (index, name) in names.iter().enumerate() {
                    self.bind_at(
                        site,
                        name.text(),
                        Entity::Component(Component { whole, index, count: names.len() }),
                    );
                }
            }
            DeclarationKind::StaticAssert(_) => {
                if !self[site.env.scope].is_templated && self.is_declared_for_good(site.env.scope) {
                    let env = self.here(site.env);
                    self.listing.assertions.push((declaration, env));
                }
            }
            DeclarationKind::Error(error) => self.declare_unreadable(error, site),
            DeclarationKind::Access(_) | DeclarationKind::Empty => {}
        }
    }

    /// What is declared here is declared once, unlike what is in a function.
    pub(super) fn is_declared_for_good(&self, scope: ScopeId) -> bool {
        !self.enclosing(scope).any(|scope| matches!(self[scope].kind, ScopeKind::Function))
    }

    pub(super) fn bind_at(&mut self, site: Site<'a>, name: &'a str, entity: Entity<'a>) {
        let binding = self.bind(site.env.scope, name, entity);
        self[binding].is_built_in = site.is_built_in();
        self[binding].is_public = site.is_public;
        if let Some(first) = site.tokens.0.first() {
            self[binding].doubts = first.doubts();
        }
    }

    pub(super) fn class_of_scope(&self, scope: ScopeId) -> Option<ClassId> {
        match self[scope].kind {
            ScopeKind::Class(class) => Some(class),
            _ => None,
        }
    }

    fn open_namespace(&mut self, name: &'a str, is_inline: bool, site: Site<'a>) -> ScopeId {
        let parent = site.env.scope;
        let inline_children =
            self[parent].directives.iter().map(|directive| directive.target).filter(|&target| {
                matches!(self[target].kind, ScopeKind::Namespace { is_inline: true, .. }) && !name.is_empty()
            });
        let mut bindings =
            std::iter::once(parent).chain(inline_children).flat_map(|scope| self.bindings_of(scope, name));
        let existing = bindings.find_map(|binding| match binding.entity {
            Entity::Namespace(namespace) => Some(namespace),
            _ => None,
        });
        drop(bindings);
        existing.unwrap_or_else(|| {
            let namespace = self.enter(ScopeKind::Namespace { name, is_inline }, site.env).scope;
            let binding = self.bind(parent, name, Entity::Namespace(namespace));
            self[binding].is_built_in = site.is_built_in();
            if is_inline || name.is_empty() {
                self[parent].directives.push(Directive {
                    target: namespace,
                    position: 0,
                    doubts: Default::default(),
                });
            }
            namespace
        })
    }

    /// `using namespace` or `using enum`. A namespace that we lack has nothing that lookup could find.
    fn declare_directive(&mut self, name: &'a Name<'a>, site: Site<'a>) {
        let env = self.here(site.env);
        let found = self.find_name(name, env, Wanted::TypeOrNamespace);
        match found.and_then(|entity| self.meaning_of(entity, name.last().arguments, env)) {
            Ok(Meaning::Namespace(target))
                if self[env.scope].directives.iter().all(|known| known.target != target) =>
            {
                // A binding of its own puts it between the declarations on either side.
                self.bind(env.scope, "using", Entity::Namespace(target));
                let position = self.bindings.len() as u32;
                let doubts = self.stream.doubts_in(site.tokens.0);
                self[env.scope].directives.push(Directive { target, position, doubts });
            }
            Ok(Meaning::Type(ty)) => {
                if let Kind::Enum(enumeration) = self.kind(ty) {
                    self.bind_enumerators(enumeration, site);
                }
            }
            _ => {}
        }
    }

    fn declare_using(&mut self, name: &'a Name<'a>, is_expansion: bool, site: Site<'a>) {
        let Ok(key) = self.key_of(name.last()) else { return };
        let names_constructor =
            name.qualifier().last().is_some_and(|segment| segment.identifier() == Some(key));
        match self.class_of_scope(site.env.scope) {
            Some(class) if names_constructor => self[class].inherited_constructors.push(name),
            _ => self.bind_using(key, name, is_expansion, site),
        }
    }

    fn bind_using(&mut self, key: &'a str, name: &'a Name<'a>, is_expansion: bool, site: Site<'a>) {
        let env = self.here(site.env);
        let using = UsingId::push(self, Using { name, env, is_expansion, target: Memo::Pending });
        self.bind_at(site, key, Entity::Using(using));
    }

    fn declare_alias(
        &mut self,
        name: &'a str,
        written: &'a Type<'a>,
        attributes: [&'a [crate::read::cxx::syntax::Attribute<'a>]; 2],
        site: Site<'a>,
    ) -> AliasId {
        let env = self.here(site.env);
        let macro_before = self.macros_before.adjacent.filter(|_| self.is_namespace(env.scope));
        let alias = AliasId::push(
            self,
            Alias { name, written, attributes, macro_before, tokens: site.tokens, env, ty: Memo::Pending },
        );
        // A typedef that is declared again keeps the attributes that it had.
        let has_attributes =
            |alias: AliasId| self[alias].attributes.iter().any(|list| layout_attribute(list).is_some());
        let earlier = self.bindings_of(env.scope, name).next().filter(|binding| !binding.is_built_in);
        if matches!(earlier.map(|binding| binding.entity), Some(Entity::Alias(earlier)) if has_attributes(earlier))
            && !has_attributes(alias)
        {
            return alias;
        }
        self.bind_at(site, name, Entity::Alias(alias));
        if self.is_namespace(env.scope) && site.tokens.span().is_in_main_file() {
            self.listing.aliases.push(alias);
        }
        alias
    }

    fn declare_simple(&mut self, simple: &'a Simple<'a>, site: Site<'a>) {
        let specifiers = &simple.specifiers;
        let class = self.class_of_scope(site.env.scope);
        if let (true, Some(class)) = (specifiers.flags.is_friend, class) {
            return self.declare_friend(class, simple, site);
        }
        if let (Some(marker), true) =
            (unknown_macro(specifiers.attributes), self.is_namespace(site.env.scope))
        {
            let defines_class =
                matches!(specifiers.ty.kind, TypeKind::Record(record) if record.members.is_some());
            self.note_macro(marker.tokens, defines_class);
        }
        let is_template = site.header.is_some() && !site.is_out_of_line;
        let tag = match (specifiers.ty.kind, simple.declarators) {
            (TypeKind::Record(record), []) if is_template || self.is_member_template(site, record.name) => {
                return self.declare_class_template(record, site);
            }
            _ => self.declare_tag(specifiers.ty, site, simple.declarators.is_empty()),
        };
        // Within a class or a function too, the macro in `TIGHT struct S {..};` may be a pragma.
        if let Some(marker) = unknown_macro(specifiers.attributes)
            && let Some(inner) = tag.and_then(|tag| self.as_class(tag))
            && let Some(definition) = &mut self[inner].definition
        {
            definition.macros_before.adjacent = marker.tokens.0.first();
        }
        match (class, simple.declarators) {
            (Some(class), []) => self.declare_anonymous_member(class, simple, tag, site),
            (None, []) => self.declare_anonymous_union(specifiers.ty, site),
            _ => {}
        }
        for declarator in simple.declarators {
            let name = declarator.name.and_then(|name| name.last().identifier()).unwrap_or_default();
            if specifiers.flags.is_typedef {
                let alias = self.declare_alias(
                    name,
                    declarator.ty,
                    [specifiers.attributes, declarator.attributes],
                    site,
                );
                if let (Some(tag), true) = (tag, std::ptr::eq(declarator.ty, specifiers.ty)) {
                    self.name_for_linkage(tag, alias);
                }
            } else if let TypeKind::Function(function) = declarator.ty.kind {
                self.declare_function(simple, declarator, function, site);
            } else if is_template || self.is_member_template(site, declarator.name) {
                self.declare_variable_template(simple, declarator, site);
            } else if has_attribute(specifiers.attributes, "property") {
                // Microsoft's properties are calls, and hold no data.
                let unknown =
                    self.new_unknown(name, declarator.tokens.span(), UnknownCause::Unsupported("a property"));
                self.bind_at(site, name, Entity::Unknown(unknown));
            } else if !has_attribute(specifiers.attributes, "global") {
                self.declare_variable(name, simple, declarator, site);
            } else if let Some(marker) = unknown_macro(declarator.attributes) {
                self.report_hidden_parameters(name, marker);
            }
        }
    }

    /// Outside its class, `template <> struct A<int>::B` may define a plain member or specialise a template.
    fn is_member_template(&self, site: Site<'a>, name: Option<&'a Name<'a>>) -> bool {
        let Some(header) = site.header else { return false };
        !header.parameters.is_empty() || name.is_some_and(|name| name.last().arguments.is_some())
    }

    /// Declares the struct or enum that `ty` defines. `is_alone` is for `struct S;`.
    pub(super) fn declare_tag(&mut self, ty: &'a Type<'a>, site: Site<'a>, is_alone: bool) -> Option<Ty> {
        let tag = match ty.kind {
            TypeKind::Record(record) if is_alone || record.members.is_some() => {
                self.declare_class(record, site)
            }
            TypeKind::Enum(written) if is_alone || written.enumerators.is_some() => {
                self.declare_enum(written, site)
            }
            _ => return None,
        };
        self.definitions.insert((site.env.scope, ty.tokens.0.as_ptr()), tag);
        Some(tag)
    }

    /// The struct or enum that `ty` defines.
    pub(super) fn defined_type(&mut self, ty: &'a Type<'a>, env: Env) -> Outcome<Ty> {
        let declared = self.definitions.get(&(env.scope, ty.tokens.0.as_ptr())).copied();
        match declared.or_else(|| self.declare_tag(ty, Site::new(env, ty.tokens), false)) {
            Some(tag) => Ok(tag),
            None => self.unsupported("a struct with no name and no body"),
        }
    }

    fn declare_variable(
        &mut self,
        name: &'a str,
        simple: &'a Simple<'a>,
        declarator: &'a Declarator<'a>,
        site: Site<'a>,
    ) {
        let env = self.here(site.env);
        let variable = Variable::new(name, &simple.specifiers, Some(declarator), site.tokens, env);
        if site.is_out_of_line {
            return self.define_static_member(variable);
        }
        let variable = VariableId::push(self, variable);
        if let (Some(Initializer::Equals(value) | Initializer::Braced(value)), true) =
            (declarator.initializer, self.is_namespace(env.scope))
        {
            self.listing.initializers.push((value, env));
        }
        if self.is_namespace(env.scope) && !site.is_built_in() && self[variable].is_in_device_memory() {
            self.listing.variables.push(variable);
        }
        if let (Some(class), false) = (self.class_of_scope(env.scope), simple.specifiers.flags.is_static) {
            self.add_field(class, variable, site.is_public, simple.declarators.len() == 1);
        }
        if !name.is_empty() {
            self.bind_at(site, name, Entity::Variable(variable));
        }
    }

    fn declare_unnamed_variable(
        &mut self,
        ty: &'a Type<'a>,
        initializer: Option<Initializer<'a>>,
        site: Site<'a>,
    ) -> VariableId {
        let specifiers = self.arena.alloc(Specifiers { ty, flags: Default::default(), attributes: &[] });
        let declarator = self.arena.alloc(Declarator { initializer, ..bare_declarator(ty, site.tokens) });
        let env = self.here(site.env);
        VariableId::push(self, Variable::new("", specifiers, Some(declarator), site.tokens, env))
    }

    fn define_static_member(&mut self, definition: Variable<'a>) {
        let mut homes = self.enclosing(definition.env.scope).take(2);
        let declared = homes
            .find_map(|scope| self.bindings_of(scope, definition.name).next())
            .map(|binding| binding.entity);
        drop(homes);
        if let (Some(Entity::Variable(variable)), Some(_)) = (declared, definition.initializer()) {
            self[variable] = definition;
        }
    }

    fn add_field(&mut self, class: ClassId, variable: VariableId, is_public: bool, is_alone: bool) {
        let index = self[class].fields.len() as u32;
        self[variable].field = Some(FieldOf { class, index, is_public, is_alone });
        self[class].fields.push(variable);
    }

    /// Outside a class, its members are variables. They are not followed, but hide others of their names.
    fn declare_anonymous_union(&mut self, ty: &'a Type<'a>, site: Site<'a>) {
        let TypeKind::Record(&Record { name: None, members: Some(members), .. }) = ty.kind else { return };
        for member in members {
            let DeclarationKind::Simple(simple) = member.kind else { continue };
            for name in simple.declarators.iter().filter_map(|declarator| declarator.name?.as_identifier()) {
                let cause = UnknownCause::Unsupported("a member of an anonymous union outside a class");
                let unknown = self.new_unknown(name, member.tokens.span(), cause);
                self.bind_at(site, name, Entity::Unknown(unknown));
            }
        }
    }

    /// A member declaration with no declarator.
    fn declare_anonymous_member(
        &mut self,
        class: ClassId,
        simple: &'a Simple<'a>,
        tag: Option<Ty>,
        site: Site<'a>,
    ) {
        let is_anonymous =
            matches!(simple.specifiers.ty.kind, TypeKind::Record(record) if record.name.is_none());
        if let (true, Some(inner)) =
            (is_anonymous && !simple.specifiers.flags.is_typedef, tag.and_then(|tag| self.as_class(tag)))
        {
            let env = self.here(site.env);
            let variable =
                VariableId::push(self, Variable::new("", &simple.specifiers, None, site.tokens, env));
            self.add_field(class, variable, site.is_public, false);
            self[inner].anonymous_member = Some(variable);
            self[class].anonymous_members.push(inner);
        } else if let TypeKind::Named(name) = simple.specifiers.ty.kind {
            // A lone name is a macro that is not defined here, or Microsoft's anonymous member.
            let unknown = self.new_unknown(
                &name.tokens.spell(),
                name.tokens.span(),
                UnknownCause::UndefinedName(name.tokens.spell()),
            );
            self.add_unreadable_member(class, unknown);
        } else if let TypeKind::Error(error) = simple.specifiers.ty.kind {
            let unknown = self.syntax_error(error);
            self.add_unreadable_member(class, unknown);
        }
    }

    /// `struct A::B {..}`, `void n::f() {..}` or `template <class T> int A<T>::f() {..}`.
    fn declare_out_of_line(&mut self, declaration: &'a Declaration<'a>, site: Site<'a>) {
        let Some(name) = declared_name(declaration) else { return };
        let env = self.here(site.env);
        let class_arguments = name.qualifier().iter().filter(|segment| segment.arguments.is_some()).count();
        let mut member = declaration;
        for _ in 0..class_arguments {
            let DeclarationKind::Template { header, declaration: inner } = member.kind else { break };
            if !header.parameters.is_empty() {
                return self.add_out_of_line_member(header, inner, name, env);
            }
            member = inner;
        }
        let scope = match self.isolated(|sema| sema.scope_of_qualifier(name, env)).0 {
            Ok(scope) => scope,
            Err(_) => return self.declare_in_unknown_scope(member, site),
        };
        let is_namespace = self.is_namespace(scope);
        let is_specialization = class_arguments > 0 && !std::ptr::eq(member, declaration);
        let env = Env { scope, ..if is_namespace { site.env } else { env } };
        self.declare_member_elsewhere(member, Site { env, ..site }, is_specialization);
    }

    /// Declares in `site`'s scope what was written outside it.
    pub(super) fn declare_member_elsewhere(
        &mut self,
        member: &'a Declaration<'a>,
        site: Site<'a>,
        replaces_definition: bool,
    ) {
        let site = Site { is_out_of_line: true, ..site };
        if let (true, Some(name)) = (replaces_definition, declared_name(member)) {
            self.forget_definition(site.env.scope, name);
        }
        self.declare(member, site);
    }

    fn scope_of_qualifier(&mut self, name: &'a Name<'a>, env: Env) -> Outcome<ScopeId> {
        match self.resolve_qualifier(name, env)? {
            Qualifier::Namespace(namespace) => Ok(namespace),
            Qualifier::Type(ty) if let Some(class) = self.as_class(ty) => self.class_scope(class),
            _ => Err(Failure::Substitution("what stands before `::` is no class or namespace")),
        }
    }

    /// A function of a class or a namespace that we lack is still a kernel, or may still launch one.
    fn declare_in_unknown_scope(&mut self, member: &'a Declaration<'a>, site: Site<'a>) {
        let mut inner = member;
        while let DeclarationKind::Template { declaration, .. } = inner.kind {
            inner = declaration;
        }
        if let DeclarationKind::Simple(Simple { declarators: [declarator], .. }) = inner.kind
            && matches!(declarator.ty.kind, TypeKind::Function(_))
        {
            self.declare(member, Site { is_out_of_line: true, ..site });
        }
    }

    /// `is_alone` is for one that is no specifier of a function or a variable.
    fn note_macro(&mut self, invocation: Tokens<'a>, is_alone: bool) {
        let Some(name) = invocation.0.first() else { return };
        let before = &mut self.macros_before;
        if let Some(effect) = conventions::packing_of_macro(name.text()) {
            before.packing = (effect == PackingEffect::Sets).then_some(name.text());
        }
        // One with a block, as `TEST(a, b) {..}`, is a function.
        if !is_alone || invocation.0.last().is_some_and(|last| last.is("}")) {
            return;
        }
        let words: Vec<&str> =
            invocation.0.iter().take(conventions::LONGEST_SETTING).map(|token| token.text()).collect();
        match conventions::lasting_effect(&words) {
            Some(PackingEffect::Sets) => before.opening = Some(name),
            Some(PackingEffect::Restores) => before.opening = None,
            None => {}
        }
        before.adjacent = Some(name);
    }

    /// Undefined macros with arguments that follow a class template are the usual way to specialize it.
    fn doubt_specializations(&mut self, template: &'a Declaration<'a>, invocation: Tokens<'a>, env: Env) {
        let DeclarationKind::Template { declaration, .. } = template.kind else { return };
        let DeclarationKind::Simple(Simple { declarators: [], .. }) = declaration.kind else { return };
        let [name, _, _, _, ..] = invocation.0 else { return };
        let Some(changed) = declared_name(declaration).and_then(|name| name.last().identifier()) else {
            return;
        };
        if let Ok(Some(Entity::Template(template))) =
            self.isolated(|sema| sema.look_up(changed, env, Wanted::Any)).0
        {
            let doubt = Doubt::UnseenMacro {
                name: name.text().to_owned(),
                span: name.span,
                changed: Some(changed.to_owned()),
            };
            let doubts = self.stream.doubts.single(doubt);
            self[template].doubts = self.stream.doubts.union(self[template].doubts, doubts);
        }
    }

    /// What could not be parsed may still hide a name, specialise a template or be a data member.
    fn declare_unreadable(&mut self, error: &'a Error<'a>, site: Site<'a>) {
        let unknown = self.syntax_error(error);
        if let Some(class) = self.class_of_scope(site.env.scope) {
            self.add_unreadable_member(class, unknown);
        } else if self.is_namespace(site.env.scope) {
            self.listing.unreadable.push(error);
        }
        match error.kind {
            ErrorKind::UnknownMacro => self.note_macro(error.tokens, self.is_namespace(site.env.scope)),
            _ => self.poison_names(error.tokens, unknown, site),
        }
    }

    fn poison_names(&mut self, tokens: Tokens<'a>, unknown: UnknownId, site: Site<'a>) {
        let head = tokens.0.split(|token| token.is("{") || token.is("(")).next().unwrap_or_default();
        for window in head.windows(3) {
            let [keyword, name, next] = window else { continue };
            let introduces = match keyword.text() {
                "struct" | "class" | "union" => next.is("<") || next.is(":"),
                "using" => next.is("="),
                _ => false,
            };
            if !introduces || !name.is_word() {
                continue;
            }
            match self.look_up(name.text(), site.env, Wanted::Any) {
                Ok(Some(Entity::Template(template))) if next.is("<") => {
                    self[template].unreadable = Some(unknown)
                }
                _ => self.bind_at(site, name.text(), Entity::Unknown(unknown)),
            }
        }
        match tokens.0 {
            [first, .., name, last] if first.is("typedef") && name.is_word() && last.is(";") => {
                self.bind_at(site, name.text(), Entity::Unknown(unknown));
            }
            [first, name, brace, ..]
                if matches!(first.text(), "struct" | "class" | "union" | "enum") && brace.is("{") =>
            {
                self.bind_at(site, name.text(), Entity::Unknown(unknown));
            }
            _ => {}
        }
    }
}
