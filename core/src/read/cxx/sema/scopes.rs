//! Scopes, what is declared in them, and the lookup of one identifier ([basic.lookup]).
//!
//! Declarations are read long after they are met, so each remembers an [`Env`]: its scope, and how many
//! bindings existed by then. Later bindings are out of its sight.

use super::Sema;
use super::declarations::classes::ClassId;
use super::declarations::enums::EnumeratorId;
use super::declarations::functions::FunctionId;
use super::declarations::variables::{AliasId, Component, VariableId};
use super::directives::Directive;
use super::expressions::values::Operand;
use super::outcome::{Failure, Memo, Outcome, UnknownId};
use super::templates::TemplateId;
use super::types::{Argument, Ty};
use crate::model::source::Doubts;
use crate::read::cxx::syntax::{Name, TemplateParameter};

table!(ScopeId, scopes, Scope<'a>);
table!(BindingId, bindings, Binding<'a>);
table!(UsingId, usings, Using<'a>);

/// A point in the program, from which names are looked up.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Env {
    pub(super) scope: ScopeId,
    /// The bindings in namespaces that are in sight are those numbered below this.
    pub(super) namespace_horizon: u32,
    /// The same for `scope` itself, if it is a class or a block.
    pub(super) local_horizon: u32,
}

impl Env {
    pub(crate) const GLOBAL: Self =
        Self { scope: ScopeId::GLOBAL, namespace_horizon: u32::MAX, local_horizon: u32::MAX };
}

impl ScopeId {
    pub(super) const GLOBAL: Self = Self(0);
}

pub(crate) struct Scope<'a> {
    pub(super) kind: ScopeKind<'a>,
    pub(super) parent: Option<ScopeId>,
    parent_horizon: u32,
    /// It is within a template.
    pub(super) is_templated: bool,
    pub(super) directives: Vec<Directive>,
}

#[derive(Clone, Copy)]
pub(crate) enum ScopeKind<'a> {
    Namespace {
        name: &'a str,
        is_inline: bool,
    },
    Class(ClassId),
    Enum,
    /// There may be fewer arguments than parameters, while a default is read.
    Template {
        parameters: &'a [TemplateParameter<'a>],
        arguments: &'a [Argument<'a>],
    },
    /// It holds the parameters, and `this`.
    Function,
    Block,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Entity<'a> {
    Namespace(ScopeId),
    /// A class or an enum, by its own name.
    Tag(Ty),
    /// A class's name within itself, which also names its template.
    Injected(ClassId),
    Alias(AliasId),
    Template(TemplateId),
    Variable(VariableId),
    Component(Component),
    Enumerator(EnumeratorId),
    Functions(&'a [FunctionId]),
    /// What a template parameter is bound to.
    Argument(Argument<'a>),
    /// A function's parameter, or a variable of a function that is running.
    Local(&'a Local<'a>),
    /// A function parameter pack.
    Locals(&'a [Local<'a>]),
    /// Lookup gives what it names instead.
    Using(UsingId),
    Unknown(UnknownId),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Local<'a> {
    /// As declared.
    pub ty: Ty,
    pub object: Operand<'a>,
}

pub(crate) struct Binding<'a> {
    pub(super) entity: Entity<'a>,
    /// The one before it, of the same name in the same scope.
    pub(super) previous: Option<BindingId>,
    pub(super) is_built_in: bool,
    pub(super) is_public: bool,
    pub(super) doubts: Doubts,
}

pub(crate) struct Using<'a> {
    pub(super) name: &'a Name<'a>,
    pub(super) env: Env,
    /// For `using Bases::name...`.
    pub(super) is_expansion: bool,
    pub(super) target: Memo<Entity<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Any,
    /// What can stand before `::`.
    TypeOrNamespace,
    /// What can follow `struct` or `enum`.
    Tag,
}

#[derive(Clone, Copy)]
pub(crate) struct Found<'a> {
    pub entity: Entity<'a>,
    pub is_built_in: bool,
    pub is_public: bool,
}

impl Wanted {
    fn admits(self, entity: Entity<'_>) -> bool {
        match entity {
            Entity::Tag(_) | Entity::Injected(_) | Entity::Template(_) | Entity::Unknown(_) => true,
            Entity::Namespace(_) | Entity::Alias(_) | Entity::Argument(_) => self != Self::Tag,
            _ => self == Self::Any,
        }
    }
}

impl<'a> Sema<'a> {
    /// The point within a new scope that starts at `env`.
    pub(super) fn enter(&mut self, kind: ScopeKind<'a>, env: Env) -> Env {
        let parent = (!self.scopes.is_empty()).then_some(env.scope);
        let is_templated = matches!(kind, ScopeKind::Template { .. })
            || parent.is_some_and(|parent| self[parent].is_templated);
        let parent_horizon = env.local_horizon.min(self.bindings.len() as u32);
        let scope = Scope { kind, parent, parent_horizon, is_templated, directives: Vec::new() };
        Env { scope: ScopeId::push(self, scope), local_horizon: u32::MAX, ..env }
    }

    /// The point in `env`'s scope that declarations have reached.
    pub(super) fn here(&self, env: Env) -> Env {
        let reached = self.bindings.len() as u32;
        Env {
            scope: env.scope,
            namespace_horizon: env.namespace_horizon.min(reached),
            local_horizon: reached,
        }
    }

    pub(super) fn bind(&mut self, scope: ScopeId, name: &'a str, entity: Entity<'a>) -> BindingId {
        let binding =
            Binding { entity, previous: None, is_built_in: false, is_public: true, doubts: Doubts::NONE };
        let id = BindingId::push(self, binding);
        self[id].previous = self.names.insert((scope, name), id);
        if self[id].previous.is_none() {
            self.index_name(scope, name);
        }
        id
    }

    /// Those of one name in one scope, the newest first.
    pub(super) fn bindings_of(&self, scope: ScopeId, name: &'a str) -> impl Iterator<Item = &Binding<'a>> {
        std::iter::successors(self.names.get(&(scope, name)).copied(), |&id| self[id].previous)
            .map(|id| &self[id])
    }

    /// `scope` and those around it.
    pub(super) fn enclosing(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    pub(super) fn is_namespace(&self, scope: ScopeId) -> bool {
        matches!(self[scope].kind, ScopeKind::Namespace { .. })
    }

    pub(super) fn enclosing_namespace(&self, scope: ScopeId) -> ScopeId {
        self.enclosing(scope).find(|&scope| self.is_namespace(scope)).unwrap_or(ScopeId::GLOBAL)
    }

    /// Looks at the bindings of `scope` itself.
    pub(super) fn find_declared(
        &mut self,
        scope: ScopeId,
        name: &'a str,
        horizon: u32,
        wanted: Wanted,
    ) -> Outcome<Option<Found<'a>>> {
        let mut next = self.names.get(&(scope, name)).copied();
        let mut best: Option<Found<'a>> = None;
        let mut functions = Vec::new();
        while let Some(id) = next {
            let Binding { entity, previous, is_built_in, is_public, doubts } = self[id];
            next = previous;
            if id.0 >= horizon {
                continue;
            }
            let entity = match entity {
                Entity::Using(_) if best.is_some() && functions.is_empty() => continue,
                Entity::Using(using) => self.using_target(using)?,
                _ => entity,
            };
            if !wanted.admits(entity) {
                continue;
            }
            // A variable or a function hides a class of the same scope, whichever came first.
            let is_hidden = best.is_some_and(|best| !matches!(best.entity, Entity::Tag(_)) || is_built_in);
            if let Entity::Functions(overloads) = entity {
                self.spend(overloads.len())?;
                functions.extend_from_slice(overloads);
            } else if is_hidden {
                self.check_redeclaration(best, entity, is_built_in)?;
                continue;
            }
            self.doubt(doubts);
            if !is_hidden {
                best = Some(Found { entity, is_built_in, is_public });
            }
        }
        if let Some(Found { entity: Entity::Functions(overloads), .. }) = &mut best
            && overloads.len() < functions.len()
        {
            *overloads = self.arena.alloc_slice_copy(&functions);
        }
        Ok(best)
    }

    /// Two typedefs of one name differ only if a macro that we lack puts them in different scopes.
    fn check_redeclaration(
        &mut self,
        newer: Option<Found<'a>>,
        older: Entity<'a>,
        is_built_in: bool,
    ) -> Outcome<()> {
        let (Some(Entity::Alias(newer)), Entity::Alias(older)) = (newer.map(|found| found.entity), older)
        else {
            return Ok(());
        };
        if is_built_in {
            return Ok(());
        }
        let newer = self.alias_type(newer)?;
        let older = self.alias_type(older)?;
        let is_known = self.contents(newer).unknown.or(self.contents(older).unknown).is_none();
        let is_header_read_twice = self.as_class(newer).is_some()
            && self.as_class(older).is_some()
            && self.type_name(self.bare(newer)) == self.type_name(self.bare(older));
        if is_known && self.canonical(newer) != self.canonical(older) && !is_header_read_twice {
            let failure = Failure::Substitution("one name is declared as two different types");
            return self.must(Err(failure), crate::base::diagnostics::Span::NOWHERE);
        }
        Ok(())
    }

    /// Joins what two scopes give. Overloads add up; otherwise the program's own beats the prelude's.
    pub(super) fn merge(&self, first: Option<Found<'a>>, second: Option<Found<'a>>) -> Option<Found<'a>> {
        let (Some(earlier), Some(later)) = (first, second) else { return first.or(second) };
        match (earlier.entity, later.entity) {
            _ if earlier.is_built_in
                && !later.is_built_in
                && !matches!(later.entity, Entity::Functions(_)) =>
            {
                second
            }
            (Entity::Functions(left), Entity::Functions(right)) => {
                let all = self.arena.alloc_slice_copy(&[left, right].concat());
                Some(Found { entity: Entity::Functions(all), ..earlier })
            }
            _ => first,
        }
    }

    pub(super) fn is_inline(&self, scope: ScopeId) -> bool {
        matches!(self[scope].kind, ScopeKind::Namespace { is_inline: true, .. })
    }

    /// Qualified lookup in a namespace ([namespace.qual]).
    pub(super) fn find_in_namespace(
        &mut self,
        namespace: ScopeId,
        name: &'a str,
        horizon: u32,
        wanted: Wanted,
    ) -> Outcome<Option<Found<'a>>> {
        let mut result = None;
        let mut groups = vec![namespace];
        let mut next_group = 0;
        while let Some(&head) = groups.get(next_group) {
            next_group += 1;
            let mut found = None;
            let mut nominated = Vec::new();
            let mut members = vec![head];
            while let Some(scope) = members.pop() {
                self.spend(1)?;
                let declared = self.find_declared(scope, name, horizon, wanted)?;
                found = self.merge(found, declared);
                for directive in self
                    .directives_towards(scope, name)
                    .iter()
                    .filter(|directive| directive.position <= horizon)
                {
                    let is_member =
                        self.is_inline(directive.target) && self[directive.target].parent == Some(scope);
                    if is_member { members.push(directive.target) } else { nominated.push(directive.target) }
                }
            }
            if found.is_none_or(|found| found.is_built_in) {
                nominated.retain(|target| !groups.contains(target));
                groups.append(&mut nominated);
            }
            result = self.merge(result, found);
        }
        Ok(result)
    }

    /// Unqualified lookup ([basic.lookup.unqual]).
    pub(super) fn look_up(&mut self, name: &'a str, env: Env, wanted: Wanted) -> Outcome<Option<Entity<'a>>> {
        let mut nominated: Vec<Directive> = Vec::new();
        let mut horizon = env.local_horizon;
        let mut is_in_body = false;
        // A class that we do not know whole may have a member that hides what is found outside it.
        let mut hidden_by = None;
        let mut next = Some(env.scope);
        while let Some(scope) = next {
            self.nominate(scope, name, env, &mut nominated)?;
            let found = match self[scope].kind {
                ScopeKind::Template { parameters, arguments } => {
                    let mut bound = parameters.iter().zip(arguments);
                    bound.find(|(parameter, _)| parameter.name.is_some_and(|token| token.is(name))).map(
                        |(_, argument)| Found {
                            entity: Entity::Argument(*argument),
                            is_built_in: false,
                            is_public: true,
                        },
                    )
                }
                ScopeKind::Class(class) => {
                    let horizon = if is_in_body { u32::MAX } else { horizon };
                    let search = self.search_class(class, name, horizon, wanted, false)?;
                    if !is_in_body {
                        hidden_by = hidden_by.or(search.unseen);
                    }
                    search.found
                }
                ScopeKind::Namespace { .. } => {
                    self.find_with_nominated(scope, name, env, wanted, &mut nominated)?
                }
                ScopeKind::Enum | ScopeKind::Function | ScopeKind::Block => {
                    self.find_declared(scope, name, horizon, wanted)?
                }
            };
            if let Some(found) = found {
                if self[scope].is_templated && self.context.independent_scope == Some(env.scope) {
                    self.context.independent_scope = None;
                }
                let is_settled =
                    found.is_built_in || matches!(found.entity, Entity::Namespace(_) | Entity::Argument(_));
                return match hidden_by {
                    Some(unknown) if !is_settled => Err(Failure::Unknown(unknown)),
                    _ => {
                        self.doubt_built_in(name, found, env, scope);
                        Ok(Some(found.entity))
                    }
                };
            }
            is_in_body |= matches!(self[scope].kind, ScopeKind::Function);
            horizon = self[scope].parent_horizon;
            next = self[scope].parent;
        }
        Ok(None)
    }

    /// Adds the namespaces that the directives in `scope` lead to, on the way to `name`.
    fn nominate(
        &mut self,
        scope: ScopeId,
        name: &str,
        env: Env,
        nominated: &mut Vec<Directive>,
    ) -> Outcome<()> {
        let mut source = scope;
        let mut next = nominated.len();
        loop {
            let horizon = if self.is_namespace(source) { env.namespace_horizon } else { u32::MAX };
            for directive in self.directives_towards(source, name).iter() {
                if directive.position <= horizon
                    && nominated.iter().all(|known| known.target != directive.target)
                {
                    nominated.push(*directive);
                }
            }
            let Some(directive) = nominated.get(next) else { return Ok(()) };
            source = directive.target;
            next += 1;
            self.spend(1 + nominated.len() / 64)?;
        }
    }

    /// A nominated namespace's names appear in the nearest namespace around both it and the directive.
    fn find_with_nominated(
        &mut self,
        scope: ScopeId,
        name: &'a str,
        env: Env,
        wanted: Wanted,
        nominated: &mut Vec<Directive>,
    ) -> Outcome<Option<Found<'a>>> {
        let mut found = self.find_declared(scope, name, env.namespace_horizon, wanted)?;
        let mut further_out = Vec::new();
        for directive in std::mem::take(nominated) {
            if !self.enclosing(directive.target).any(|outer| outer == scope) {
                further_out.push(directive);
                continue;
            }
            let there = self.find_declared(directive.target, name, env.namespace_horizon, wanted)?;
            if there.is_some() {
                self.doubt(directive.doubts);
            }
            found = self.merge(found, there);
        }
        *nominated = further_out;
        Ok(found)
    }
}
