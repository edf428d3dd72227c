//! Enters declarations in their scopes: namespaces, classes and blocks alike.
//!
//! This only records where things are written. No type is resolved and no constant is evaluated until a question
//! needs it; then `classes`, `enums`, `functions` and `variables` work out what each kind of declaration means.

pub(super) mod attributes;
pub(super) mod bodies;
pub(super) mod classes;
pub(super) mod enums;
pub(super) mod functions;
mod lone_names;
mod namespaces;
mod objects;
mod out_of_line;
mod unreadable;
pub(super) mod variables;

use super::Sema;
use super::outcome::{Memo, Outcome};
use super::scopes::{Entity, Env, ScopeId, ScopeKind};
use super::types::Ty;
use crate::base::diagnostics::Span;
use crate::model::source::UnknownCause;
use crate::read::cxx::syntax::{
    Access, Attribute, Declaration, DeclarationKind, Declarator, Error, ErrorKind, Name, Simple,
    TemplateHeader, Tokens, Type, TypeKind,
};
use attributes::{has_attribute, layout_attribute, unknown_macro};
use classes::ClassId;
use variables::{Alias, AliasId, Component};

/// Where a declaration stands.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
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

    fn declare_alias(
        &mut self,
        name: &'a str,
        written: &'a Type<'a>,
        attributes: [&'a [Attribute<'a>]; 2],
        site: Site<'a>,
    ) -> AliasId {
        let env = self.here(site.env);
        let macro_before = if self.is_namespace(env.scope) { self.macros_before.adjacent } else { None };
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
}
