//! What kind of thing each name is, as far as the grammar needs to know.
//!
//! This is not C++'s lookup: it follows no base classes and no `using namespace`. A name that it cannot
//! reach is judged by what is declared under that spelling anywhere.

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use crate::base::limits;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Meaning {
    Namespace,
    Type,
    TypeTemplate,
    Concept,
    /// A template or not: neither is ever compared with `<`.
    Function,
    VariableTemplate,
    Variable,
    /// The `T` of `template <Unknown T>`.
    TypeOrVariable,
}

impl Meaning {
    pub fn is_type(self) -> bool {
        matches!(self, Self::Type | Self::TypeTemplate)
    }

    pub fn is_value(self) -> bool {
        matches!(self, Self::Function | Self::VariableTemplate | Self::Variable)
    }

    pub fn takes_arguments(self) -> bool {
        matches!(self, Self::TypeTemplate | Self::Concept | Self::Function | Self::VariableTemplate)
    }
}

/// A namespace or a class. A template shares one with its specialisations.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct ScopeId(u32);

impl ScopeId {
    pub const GLOBAL: Self = Self(0);
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub meaning: Meaning,
    /// Where its members are.
    pub members: Option<ScopeId>,
}

/// The uses of one spelling, in any namespace or class.
#[derive(Clone, Copy, Default)]
pub(super) struct Uses {
    pub as_type: bool,
    pub as_template: bool,
    pub as_variable: bool,
    pub as_function: bool,
}

/// What is in sight at one place: parameters and a block's declarations, then a scope and those around it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Locals<'a> {
    innermost: Option<&'a Local<'a>>,
    pub scope: ScopeId,
}

#[derive(Debug)]
struct Local<'a> {
    name: &'a str,
    meaning: Meaning,
    outer: Option<&'a Local<'a>>,
}

impl<'a> Locals<'a> {
    pub const GLOBAL: Self = Self { innermost: None, scope: ScopeId::GLOBAL };

    pub fn add(&mut self, name: &'a str, meaning: Meaning, arena: &'a Bump) {
        self.innermost = Some(arena.alloc(Local { name, meaning, outer: self.innermost }));
    }

    pub fn find(self, name: &str) -> Option<Meaning> {
        let mut locals = std::iter::successors(self.innermost, |local| local.outer).take(limits::LOCAL_NAMES);
        locals.find(|local| local.name == name).map(|local| local.meaning)
    }
}

pub(super) struct Names<'a> {
    entries: FxHashMap<(ScopeId, &'a str), Entry>,
    parents: Vec<Option<ScopeId>>,
    uses: FxHashMap<&'a str, Uses>,
}

impl<'a> Names<'a> {
    pub fn new() -> Self {
        Self { entries: FxHashMap::default(), parents: vec![None], uses: FxHashMap::default() }
    }

    pub fn declare(&mut self, scope: ScopeId, name: &'a str, new: Entry) {
        let uses = self.uses.entry(name).or_default();
        uses.as_type |= new.meaning.is_type();
        uses.as_function |= new.meaning == Meaning::Function;
        uses.as_variable |= new.meaning == Meaning::Variable;
        uses.as_template |= new.meaning.takes_arguments();

        let entry = self.entries.entry((scope, name)).or_insert(new);
        // A value hides a class of the same name, as the function `stat` does.
        if new.meaning.is_value() && entry.meaning == Meaning::Type {
            entry.meaning = new.meaning;
        }
        entry.members = entry.members.or(new.members);
    }

    /// Declares a namespace or a class, or finds it again, and gives the scope of its members.
    pub fn open(&mut self, scope: ScopeId, name: &'a str, meaning: Meaning) -> ScopeId {
        if let Some(members) = self.member(scope, name).and_then(|entry| entry.members) {
            return members;
        }
        let members = self.open_nameless(scope);
        self.declare(scope, name, Entry { meaning, members: Some(members) });
        members
    }

    pub fn open_nameless(&mut self, scope: ScopeId) -> ScopeId {
        self.parents.push(Some(scope));
        ScopeId(self.parents.len() as u32 - 1)
    }

    pub fn member(&self, scope: ScopeId, name: &'a str) -> Option<Entry> {
        self.entries.get(&(scope, name)).copied()
    }

    pub fn find(&self, locals: Locals<'a>, name: &'a str) -> Option<Entry> {
        if let Some(meaning) = locals.find(name) {
            return Some(Entry { meaning, members: None });
        }
        let mut scopes = std::iter::successors(Some(locals.scope), |scope| self.parents[scope.0 as usize]);
        scopes.find_map(|scope| self.member(scope, name))
    }

    pub fn uses(&self, name: &str) -> Uses {
        self.uses.get(name).copied().unwrap_or_default()
    }
}
