//! Scopes, and what a name stands for.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Parser;
use super::templates::{Argument, TemplateId};
use super::terms::{Term, TermId};
use crate::base::diagnostics::Span;
use crate::model::source::UnknownCause;
use crate::read::assumption;
use crate::read::cxx::builtins;
use crate::read::cxx::expression::{Evaluator, Int};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct ScopeId(pub usize);

impl ScopeId {
    pub const GLOBAL: Self = Self(0);
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    pub parent: Option<ScopeId>,
    pub names: FxHashMap<&'a str, Entity<'a>>,
    /// What `struct X` names, which in C need not be what `X` does.
    pub tags: FxHashMap<&'a str, TermId>,
    /// Bases, and namespaces that it uses.
    pub sees: Vec<ScopeId>,
    /// Its qualified name with `::`, or nothing.
    pub prefix: String,
    /// It has a base that is not known, which could declare anything.
    pub is_open: bool,
    /// It is a namespace other than the global one.
    pub is_namespace: bool,
    /// In a namespace, the token at which each name was first declared.
    pub since: FxHashMap<&'a str, usize>,
}

#[derive(Clone)]
pub(super) enum Entity<'a> {
    Type(TermId),
    Value(Option<Int>),
    Namespace(ScopeId),
    Template(TemplateId),
    Pack(Vec<Argument>),
    /// `using X = ...` and a constant, which are read when they are first named.
    LazyType(Rc<Lazy<TermId>>),
    LazyValue(Rc<Lazy<Option<Int>>>, TermId),
    /// A function whose body is one `return`: its parameters' names, and that expression.
    Formula(Rc<(Vec<&'a str>, Lazy<()>)>),
}

pub(super) struct Lazy<T> {
    pub at: usize,
    pub scope: ScopeId,
    pub value: Cell<Option<T>>,
}

/// The outcome of reading a qualified name.
pub(super) enum Found<'a> {
    Entity(Entity<'a>),
    /// Nothing of that name is known, for this cause.
    Nothing(UnknownCause),
}

impl<'a> Parser<'a> {
    pub(super) fn new_scope(&mut self, parent: ScopeId, name: Option<&str>) -> ScopeId {
        let outer = &self.scopes[parent.0].prefix;
        let prefix = name.map_or_else(
            || outer.clone(),
            |name| crate::base::diagnostics::excerpt(&format!("{outer}{name}")) + "::",
        );
        self.scopes.push(Scope { parent: Some(parent), prefix, ..Scope::default() });
        ScopeId(self.scopes.len() - 1)
    }

    pub(super) fn declare(&mut self, name: &'a str, entity: Entity<'a>) {
        let is_built_in = self.span().file == Span::NOWHERE.file;
        let scope = &mut self.scopes[self.scope.0];
        scope.names.insert(name, entity);
        if scope.is_namespace && !is_built_in {
            scope.since.entry(name).or_insert(self.at);
        }
    }

    pub(super) fn lazy<T>(&self) -> Lazy<T> {
        Lazy { at: self.at, scope: self.scope, value: Cell::new(None) }
    }

    /// The scope and those that it sees, nearest first.
    fn visible(&self, scope: ScopeId) -> Vec<ScopeId> {
        const MOST: usize = 256;
        let (mut all, mut next) = (vec![scope], 0);
        while let Some(scope) = all.get(next).filter(|_| all.len() < MOST) {
            let unseen: Vec<_> = self.scopes[scope.0]
                .sees
                .iter()
                .take(MOST)
                .filter(|seen| !all.contains(seen))
                .copied()
                .collect();
            all.extend(unseen);
            next += 1;
        }
        all
    }

    fn find(&self, scope: ScopeId, name: &str) -> Option<&Entity<'a>> {
        let own = &self.scopes[scope.0];
        let inherited =
            || self.visible(scope).into_iter().find_map(|seen| self.scopes[seen.0].names.get(name));
        own.names.get(name).or_else(|| (!own.sees.is_empty()).then(inherited).flatten())
    }

    pub(super) fn enclosing(&self) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(self.scope), |scope| self.scopes[scope.0].parent)
    }

    pub(super) fn is_known_value(&self, name: &str) -> bool {
        matches!(
            self.enclosing().find_map(|scope| self.find(scope, name)),
            Some(Entity::Value(_) | Entity::LazyValue(..))
        )
    }

    pub(super) fn is_pack(&self, name: &str) -> bool {
        matches!(self.enclosing().find_map(|scope| self.find(scope, name)), Some(Entity::Pack(_)))
    }

    pub(super) fn look_up(&mut self, name: &'a str) -> Option<Entity<'a>> {
        // Functions and templates are read late, and must not see what hides an outer name only further on.
        let is_declared =
            |scope: &ScopeId| self.scopes[scope.0].since.get(name).is_none_or(|&since| since <= self.at);
        let found = self.enclosing().filter(is_declared).find_map(|scope| self.find(scope, name)).cloned();
        found.or_else(|| {
            self.enclosing().collect::<Vec<_>>().into_iter().find_map(|scope| self.built_in(scope, name))
        })
    }

    /// Defines a built-in member of `scope`, or of a namespace that it uses.
    fn built_in(&mut self, scope: ScopeId, name: &'a str) -> Option<Entity<'a>> {
        if scope == ScopeId::GLOBAL
            && builtins::NAMESPACES.contains(&name)
            && self.tokens[self.at].text != "("
        {
            let namespace = Entity::Namespace(self.new_scope(scope, Some(name)));
            self.scopes[0].names.insert(name, namespace.clone());
            return Some(namespace);
        }
        for scope in self.visible(scope) {
            let own = &self.scopes[scope.0];
            let is_namespace =
                own.parent.is_none_or(|parent| parent == ScopeId::GLOBAL && !own.prefix.is_empty());
            if let Some(text) = is_namespace
                .then(|| builtins::definition(own.prefix.trim_end_matches(':'), name, &self.dialect))
                .flatten()
            {
                let at = self.append_text(&text);
                self.revisit(at, scope, Self::declarations);
                return self.scopes[scope.0].names.get(name).cloned();
            }
        }
        None
    }

    /// Reads a name such as `ns::Box<int>::type`.
    pub(super) fn qualified_name(&mut self) -> Found<'a> {
        let mut found = self.eat("::").then_some(Found::Entity(Entity::Namespace(ScopeId::GLOBAL)));
        loop {
            self.eat("template");
            let Some(word) = self.take_word() else { return Found::Nothing(UnknownCause::Undefined) };
            let next = match found {
                None => {
                    self.look_up(word.text).map_or(Found::Nothing(UnknownCause::Undefined), Found::Entity)
                }
                Some(Found::Entity(outer)) => self.member_of(&outer, word.text),
                Some(nothing) => nothing,
            };
            let next = match next {
                Found::Entity(entity) => Found::Entity(self.settle(entity, word.text, word.span)),
                nothing => {
                    self.skip_arguments();
                    nothing
                }
            };
            if self.next() != "::" || !self.peek(1).is_word() || self.peek(1).text == "operator" {
                return next;
            }
            self.take();
            found = Some(next);
        }
    }

    /// Reads what is lazy, and applies the template arguments that follow.
    fn settle(&mut self, entity: Entity<'a>, name: &'a str, span: Span) -> Entity<'a> {
        match entity {
            Entity::LazyType(lazy) => Entity::Type(lazy.value.get().unwrap_or_else(|| {
                lazy.value.set(Some(self.not_understood(
                    name,
                    span,
                    format!("`{name}` is defined by itself"),
                )));
                let target = self.revisit(lazy.at, lazy.scope, Self::type_or_unknown).or(lazy.value.get());
                lazy.value.set(target.map(|target| self.alias(name, target, None)));
                lazy.value.get().unwrap_or_else(|| self.term(Term::Void))
            })),
            Entity::LazyValue(lazy, ty) => Entity::Value(lazy.value.get().unwrap_or_else(|| {
                lazy.value.set(Some(None));
                let value = self
                    .revisit(lazy.at, lazy.scope, Self::initializer)
                    .flatten()
                    .and_then(|int| self.convert(int, ty));
                lazy.value.set(Some(value));
                value
            })),
            Entity::Template(template) if self.next() == "<" => self.apply_template(template, span),
            // Within an instance, the template's own name stands for both.
            Entity::Type(term)
                if self.next() == "<"
                    && let Some(template) = self.template_of(term) =>
            {
                self.apply_template(template, span)
            }
            Entity::Formula(_) => {
                self.skip_arguments();
                entity
            }
            _ => entity,
        }
    }

    fn member_of(&mut self, outer: &Entity<'a>, name: &'a str) -> Found<'a> {
        let (scope, cause) = match outer {
            Entity::Namespace(scope) => (*scope, UnknownCause::Undefined),
            Entity::Type(term) => match self.terms.bare(*term).clone() {
                Term::Class(class) => match self.scope_of(class) {
                    Some(scope) => (scope, UnknownCause::NoMember),
                    None if self.terms.is_dependent(*term) => {
                        return Found::Nothing(UnknownCause::TemplateParameter);
                    }
                    None => return Found::Nothing(UnknownCause::Undefined),
                },
                Term::Unknown { cause, .. } => return Found::Nothing(cause),
                Term::Placeholder(_) | Term::Opaque { .. } => return Found::Nothing(UnknownCause::Undefined),
                _ => return Found::Nothing(UnknownCause::NoMember),
            },
            _ => return Found::Nothing(UnknownCause::Undefined),
        };
        let is_open = self.visible(scope).iter().any(|seen| self.scopes[seen.0].is_open);
        let found = self
            .find(scope, name)
            .cloned()
            .or_else(|| matches!(outer, Entity::Namespace(_)).then(|| self.built_in(scope, name)).flatten());
        found.map_or(Found::Nothing(if is_open { UnknownCause::Undefined } else { cause }), Found::Entity)
    }

    /// Skips the template arguments of something unknown. A `<` that is never closed was a comparison.
    pub(super) fn skip_arguments(&mut self) {
        let start = self.at;
        if self.eat("<") {
            self.skip_until(&[">", "{"]);
            self.at = if self.next() == ">" { self.at + 1 } else { start };
        }
    }

    pub(super) fn alias(&mut self, name: &str, target: TermId, align: Option<u64>) -> TermId {
        self.term(Term::Alias { name: name.to_owned(), target, align })
    }

    /// What the user said that a missing type is.
    pub(super) fn assumed(&mut self, name: &str) -> Option<TermId> {
        let plain = name
            .split('<')
            .next()
            .and_then(|stem| stem.rsplit("::").next())
            .filter(|_| !name.contains(">::"));
        let assumed =
            assumption(&self.options.assume, name).or_else(|| assumption(&self.options.assume, plain?))?;
        if let Some(extent) = assumed.extent() {
            return Some(self.term(Term::Opaque {
                name: name.to_owned(),
                size: extent.size.bytes(),
                align: extent.align.bytes(),
            }));
        }
        let at = self.append_text(assumed.0);
        let target = self.revisit(at, self.scope, Self::type_or_unknown)?;
        Some(self.alias(name, target, None))
    }

    /// Reads a name as a type, known or not.
    pub(super) fn named_type(&mut self) -> TermId {
        let start = self.at;
        let cause = match self.qualified_name() {
            Found::Entity(Entity::Type(term)) => return term,
            Found::Entity(Entity::Pack(_)) => UnknownCause::TemplateParameter,
            Found::Entity(_) => UnknownCause::Other(format!("`{}` is not a type", self.spelled_from(start))),
            Found::Nothing(cause) => cause,
        };
        let name = self.spelled_from(start);
        self.assumed(&name).unwrap_or_else(|| self.unknown(&name, self.span_from(start), cause))
    }
}
