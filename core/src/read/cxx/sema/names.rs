//! From a name as written, `a::b<int>::c`, to what it stands for.

use super::Sema;
use super::declarations::classes::ClassId;
use super::declarations::enums::EnumeratorId;
use super::declarations::functions::FunctionId;
use super::declarations::variables::{Component, VariableId};
use super::outcome::{Failure, Outcome, UnknownId, invalid};
use super::scopes::{Entity, Env, Found, Local, ScopeId, ScopeKind, UsingId, Wanted};
use super::templates::TemplateId;
use super::types::{Argument, Kind, Ty};
use crate::model::source::{Doubt, UnknownCause};
use crate::read::cxx::syntax::TypeOrExpr;
use crate::read::cxx::syntax::{Name, Segment, SegmentKind, TemplateArgument};

/// What a whole name stands for.
#[derive(Clone, Copy)]
pub(super) enum Meaning<'a> {
    Namespace(ScopeId),
    Type(Ty),
    /// Without arguments.
    Template(TemplateId),
    Variable(VariableId),
    Component(Component),
    Enumerator(EnumeratorId),
    /// Their template arguments are left to overload resolution.
    Functions(&'a [FunctionId]),
    /// A value or template parameter's argument, or whether a concept holds.
    Argument(Argument<'a>),
    Local(&'a Local<'a>),
}

#[derive(Clone, Copy)]
pub(super) enum Qualifier {
    None,
    Namespace(ScopeId),
    Type(Ty),
}

impl<'a> Sema<'a> {
    pub(super) fn resolve_name(&mut self, name: &'a Name<'a>, env: Env) -> Outcome<Meaning<'a>> {
        if let [Segment { kind: SegmentKind::Decltype(operand), .. }] = name.segments {
            return self.decltype(operand, env).map(Meaning::Type);
        }
        let entity = self.find_name(name, env, Wanted::Any)?;
        self.meaning_of(entity, name.last().arguments, env)
    }

    /// What the last segment names, before its template arguments are applied.
    pub(super) fn find_name(&mut self, name: &'a Name<'a>, env: Env, wanted: Wanted) -> Outcome<Entity<'a>> {
        let qualifier = self.resolve_qualifier(name, env)?;
        self.find_segment(qualifier, name, name.last(), env, wanted)
    }

    pub(super) fn resolve_qualifier(&mut self, name: &'a Name<'a>, env: Env) -> Outcome<Qualifier> {
        let mut qualifier =
            if name.is_global { Qualifier::Namespace(ScopeId::GLOBAL) } else { Qualifier::None };
        for segment in name.qualifier() {
            if let SegmentKind::Decltype(operand) = segment.kind {
                qualifier = Qualifier::Type(self.decltype(operand, env)?);
                continue;
            }
            let entity = self.find_segment(qualifier, name, segment, env, Wanted::TypeOrNamespace)?;
            qualifier = match self.meaning_of(entity, segment.arguments, env)? {
                Meaning::Namespace(namespace) => Qualifier::Namespace(namespace),
                Meaning::Type(ty) => Qualifier::Type(ty),
                _ => return invalid("what stands before `::` is no class or namespace"),
            };
        }
        Ok(qualifier)
    }

    /// The key that a segment is declared under. An operator's is its punctuation.
    pub(super) fn key_of(&mut self, segment: &Segment<'a>) -> Outcome<&'a str> {
        match segment.kind {
            SegmentKind::Identifier(text) | SegmentKind::Operator(text) => Ok(text),
            _ => self.unsupported("naming a destructor or a conversion function"),
        }
    }

    fn find_segment(
        &mut self,
        qualifier: Qualifier,
        name: &'a Name<'a>,
        segment: &Segment<'a>,
        env: Env,
        wanted: Wanted,
    ) -> Outcome<Entity<'a>> {
        let key = self.key_of(segment)?;
        let found = match qualifier {
            Qualifier::None => self.look_up(key, env, wanted)?,
            Qualifier::Namespace(namespace) => self
                .find_in_namespace(namespace, key, env.namespace_horizon, wanted)?
                .map(|found| found.entity),
            Qualifier::Type(ty) => return self.find_in_type(ty, key, env, wanted),
        };
        match found.or_else(|| self.intrinsic(key)) {
            Some(entity) => Ok(entity),
            // A missing header may declare it, so this is never a substitution failure.
            None => Err(Failure::Unknown(self.undefined(name))),
        }
    }

    /// Uses of one plain name are one unknown type, so that `k<Gone>` is one instance.
    pub(super) fn undefined(&mut self, name: &'a Name<'a>) -> UnknownId {
        let tokens = name
            .tokens
            .0
            .iter()
            .position(|token| !token.is("typename"))
            .map_or(&[][..], |start| &name.tokens.0[start..]);
        let spelled = crate::read::cxx::token::spell(tokens);
        if let Some(&unknown) = self.undefined_names.get(&spelled) {
            return unknown;
        }
        let unknown = self.new_unknown(&spelled, name.tokens.span(), UnknownCause::Undefined);
        if name.segments.iter().all(|segment| segment.arguments.is_none()) {
            self.undefined_names.insert(spelled, unknown);
        }
        unknown
    }

    pub(super) fn find_in_type(
        &mut self,
        ty: Ty,
        name: &'a str,
        env: Env,
        wanted: Wanted,
    ) -> Outcome<Entity<'a>> {
        if self.contents(ty).is_pattern {
            return Err(Failure::Dependent);
        }
        match self.kind(ty) {
            Kind::Class(class) => {
                let Some(found) = self.find_member(class, name, wanted)? else {
                    return self.no_member(ty, name);
                };
                if self.context.is_probing && !found.is_public && !self.may_access(class, env)? {
                    return invalid("it names a private member");
                }
                Ok(found.entity)
            }
            Kind::Enum(enumeration) => {
                match self.find_declared(self[enumeration].scope, name, u32::MAX, wanted)? {
                    Some(found) => Ok(found.entity),
                    None => self.no_member(ty, name),
                }
            }
            Kind::Unknown(unknown) => Err(Failure::Unknown(unknown)),
            Kind::Opaque { .. } => self.unsupported("a member of an assumed type"),
            _ => invalid("it names a member of a type that is no class"),
        }
    }

    fn no_member<T>(&mut self, ty: Ty, name: &str) -> Outcome<T> {
        if self.context.is_probing {
            return invalid("it names a member that does not exist");
        }
        let name = format!("{}::{name}", self.type_name(ty));
        Err(Failure::Unknown(self.new_unknown(
            &name,
            crate::base::diagnostics::Span::NOWHERE,
            UnknownCause::NoMember,
        )))
    }

    /// Whether code at `env` may name what `class` keeps to itself.
    pub(super) fn may_access(&mut self, class: ClassId, env: Env) -> Outcome<bool> {
        let classes = self.enclosing(env.scope).filter_map(|scope| match self[scope].kind {
            ScopeKind::Class(inner) => Some(inner),
            _ => None,
        });
        let classes: Vec<_> = classes.collect();
        for &inner in &classes {
            if self.base_path(inner, class)?.is_some() || self.base_path(class, inner)?.is_some() {
                return Ok(true);
            }
        }
        self.is_befriended(class, &classes)
    }

    pub(super) fn meaning_of(
        &mut self,
        entity: Entity<'a>,
        arguments: Option<&'a [TemplateArgument<'a>]>,
        env: Env,
    ) -> Outcome<Meaning<'a>> {
        let meaning = match entity {
            Entity::Namespace(namespace) => Meaning::Namespace(namespace),
            Entity::Tag(ty) => Meaning::Type(ty),
            Entity::Injected(class) => match self[class].origin {
                Some(origin) if arguments.is_some() => Meaning::Template(origin.template),
                _ => Meaning::Type(self[class].ty),
            },
            Entity::Alias(alias) => Meaning::Type(self.alias_type(alias)?),
            Entity::Template(template) => Meaning::Template(template),
            Entity::Variable(variable) => Meaning::Variable(variable),
            Entity::Component(component) => Meaning::Component(component),
            Entity::Enumerator(enumerator) => Meaning::Enumerator(enumerator),
            Entity::Functions(functions) => return Ok(Meaning::Functions(functions)),
            Entity::Argument(argument) => match self.element_of(argument)? {
                Argument::Type(ty) => Meaning::Type(ty),
                Argument::Template(template) => Meaning::Template(template),
                Argument::Unknown(unknown) => return Err(Failure::Unknown(unknown)),
                other => Meaning::Argument(other),
            },
            Entity::Local(local) => Meaning::Local(local),
            Entity::Locals(locals) => Meaning::Local(&locals[self.element_index(locals.len())?]),
            Entity::Using(using) => {
                let target = self.using_target(using)?;
                return self.meaning_of(target, arguments, env);
            }
            Entity::Unknown(unknown) => return Err(Failure::Unknown(unknown)),
        };
        let Some(arguments) = arguments else { return Ok(meaning) };
        let arguments = self.template_arguments(arguments, env)?;
        match meaning {
            Meaning::Template(template) => self.apply_template(template, &arguments),
            Meaning::Argument(Argument::Placeholder(placeholder)) => {
                let arguments = self.arena.alloc_slice_copy(&arguments);
                Ok(Meaning::Type(self.intern(Kind::Applied(placeholder, arguments))))
            }
            Meaning::Argument(Argument::Dependent) => Err(Failure::Dependent),
            _ => invalid("it gives template arguments to what is no template"),
        }
    }

    pub(super) fn using_target(&mut self, using: UsingId) -> Outcome<Entity<'a>> {
        self.memoized(
            |sema| &mut sema[using].target,
            |sema| {
                let name = sema[using].name;
                let env = sema[using].env;
                if !sema[using].is_expansion {
                    let target = sema.find_name(name, env, Wanted::Any);
                    return sema.must(target, name.tokens.span());
                }
                let targets =
                    sema.expand_closed(name.tokens, env, |sema| sema.find_name(name, env, Wanted::Any));
                let mut functions = Vec::new();
                for target in sema.must(targets, name.tokens.span())? {
                    let Entity::Functions(overloads) = target else { return Ok(target) };
                    functions.extend_from_slice(overloads);
                }
                Ok(Entity::Functions(sema.arena.alloc_slice_copy(&functions)))
            },
        )
    }

    /// A project's missing header may give its own namespace a `float3`, which would hide the vendor's.
    pub(super) fn doubt_built_in(&mut self, name: &'a str, found: Found<'a>, env: Env, found_in: ScopeId) {
        if !found.is_built_in || found_in != ScopeId::GLOBAL || !matches!(found.entity, Entity::Tag(_)) {
            return;
        }
        for scope in self.enclosing(env.scope).collect::<Vec<_>>() {
            let ScopeKind::Namespace { name: namespace, .. } = self[scope].kind else { continue };
            if let Some(header) = self.missing_header_named(namespace) {
                let doubt = Doubt::Redeclaration { name: name.to_owned(), header };
                self.doubt(self.stream.doubts.single(doubt));
            }
        }
    }

    /// Reads the text of an option as a type or an expression.
    pub(crate) fn parse_option(&mut self, text: &str) -> TypeOrExpr<'a> {
        let tokens = self.arena.alloc_slice_copy(&(self.lex)(text));
        self.syntax.type_or_expr(tokens)
    }

    /// What the `assume` option gives for a type of this name, with or without its scope and arguments.
    pub(super) fn assumed(&mut self, name: &str, env: Env) -> Option<Ty> {
        let assume = &self.options.assume;
        let stem = if name.contains(">::") { None } else { name.split('<').next() };
        let plain = stem.and_then(|stem| stem.rsplit("::").next());
        let given =
            crate::read::assumption(assume, name).or_else(|| crate::read::assumption(assume, plain?))?;
        let doubt = Doubt::AssumedType { name: name.to_owned(), given: given.0.to_owned() };
        self.doubt(self.stream.doubts.single(doubt));
        let name = &*self.arena.alloc_str(name);
        if let Some(extent) = given.extent() {
            return Some(self.intern(Kind::Opaque {
                name,
                size: extent.size.bytes(),
                align: extent.align.bytes(),
            }));
        }
        let (TypeOrExpr::Type(ty) | TypeOrExpr::Either(ty, _)) = self.parse_option(given.0) else {
            return None;
        };
        let target = self.type_or_unknown(ty, Env { namespace_horizon: u32::MAX, ..env });
        Some(self.intern(Kind::Alias { name, target, align: None }))
    }
}
