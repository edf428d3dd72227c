//! What is known of a value, and choices between values.

use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHasher;

use super::{Atom, Cause, Cell, Guard, Machine, ObjectId, Symbol, Text};
use crate::base::limits;
use crate::model::launch::Argument;
use crate::model::shape::Form;

#[derive(Clone, PartialEq, Debug, Default)]
pub(crate) enum Value {
    /// No path gives a value: the expression raises, or never returns.
    Never,
    /// Two unknowns with one symbol are the same value.
    Unknown(Symbol),
    /// A null pointer, `None`, or a cell that holds nothing yet.
    #[default]
    Null,
    Bool(bool),
    Integer(i128),
    Text(Text),
    /// A record, a list, a map, a program or a kernel. Copies of the value share the object.
    Object(ObjectId),
    Address(Address),
    /// The bytes of an argument, as they stand in a kernel's slot or in a buffer.
    Sent(Rc<Sent>),
    /// Something that only the walk understands, such as a function or a NumPy type.
    Native(Tag),
    /// Two or more, whose guards exclude each other. None is a choice itself.
    Choice(Rc<[Alternative]>),
}

/// An index into a table of the walk's own.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Tag(pub u32);

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Address {
    pub cell: Cell,
    /// What the walk knows of the thing that is pointed at. See [`super::Walk::pointee`].
    pub pointee: Tag,
}

#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Alternative {
    pub guard: Guard,
    pub value: Value,
}

/// One argument of a launch.
#[derive(Clone, Debug)]
pub(crate) struct Sent {
    pub argument: Argument,
    /// The [`Machine::now`] at which the program chose it, which decides where the launch is listed.
    pub time: Time,
    /// Why its type is not known, if it is not.
    pub lost: Option<Symbol>,
}

/// Counts the calls that were followed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub(crate) struct Time(pub(super) u32);

impl Sent {
    /// Whether it only keeps a place: see [`Machine::reserve_argument`].
    pub(super) fn is_reserved(&self) -> bool {
        self.argument.text.is_empty() && matches!(self.argument.value, crate::model::launch::Value::Unknown)
    }

    /// Equal for arguments that any kernel judges alike, wherever they are written.
    pub(super) fn fingerprint(&self) -> u64 {
        let Argument { value, stated_size, offset, .. } = &self.argument;
        let mut hasher = FxHasher::default();
        format!("{value:?} {stated_size:?} {offset:?}").hash(&mut hasher);
        // A record's members are not in its debug text.
        let record = value.shape().filter(|shape| matches!(shape.form, Form::Record { .. }));
        record.map(Arc::as_ptr).hash(&mut hasher);
        hasher.finish()
    }
}

impl PartialEq for Sent {
    fn eq(&self, other: &Self) -> bool {
        self.argument.location == other.argument.location && self.fingerprint() == other.fingerprint()
    }
}

impl From<Sent> for Value {
    fn from(sent: Sent) -> Self {
        Self::Sent(Rc::new(sent))
    }
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Text(Text::new(text, None))
    }

    pub fn as_integer(&self) -> Option<i128> {
        match *self {
            Self::Integer(integer) => Some(integer),
            Self::Bool(truth) => Some(truth.into()),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null | Self::Integer(0))
    }

    /// Its alternatives, whatever the path.
    pub fn possibilities(&self) -> impl Iterator<Item = &Self> {
        let (own, alternatives) = match self {
            Self::Choice(alternatives) => (None, &alternatives[..]),
            Self::Never => (None, &[][..]),
            _ => (Some(self), &[][..]),
        };
        own.into_iter().chain(alternatives.iter().map(|alternative| &alternative.value))
    }

    /// The symbol of its first unknown alternative, or of the first hole in a text.
    pub fn first_unknown(&self) -> Option<Symbol> {
        self.possibilities().find_map(|value| match value {
            Self::Unknown(symbol) => Some(*symbol),
            Self::Text(text) => text.holes().next(),
            _ => None,
        })
    }
}

impl Machine {
    /// The alternatives that are possible on the current path.
    pub fn alternatives(&mut self, value: &Value) -> Vec<Alternative> {
        self.alternatives_under(self.run.path, value)
    }

    pub(super) fn alternatives_under(&mut self, guard: Guard, value: &Value) -> Vec<Alternative> {
        match value {
            Value::Never => Vec::new(),
            Value::Choice(all) => {
                self.spend(all.len() / 4);
                all.iter().filter(|one| self.guards.can_both_hold(guard, one.guard)).cloned().collect()
            }
            _ => vec![Alternative { guard: Guard::ALWAYS, value: value.clone() }],
        }
    }

    /// Without the alternatives that the current path rules out.
    pub fn narrowed(&mut self, value: Value) -> Value {
        let Value::Choice(all) = &value else { return value };
        let mut possible = self.alternatives(&value);
        match possible.len() {
            count if count == all.len() => value,
            0 => Value::Never,
            1 => possible.remove(0).value,
            _ => Value::Choice(possible.into()),
        }
    }

    /// One value for these alternatives, whose guards exclude each other.
    pub fn choose(&mut self, alternatives: Vec<Alternative>) -> Value {
        let mut possible =
            alternatives.iter().filter(|one| one.guard != Guard::NEVER && one.value != Value::Never);
        if let Some(first) = possible.next()
            && !matches!(first.value, Value::Choice(_))
            && possible.all(|other| other.value == first.value)
        {
            return first.value.clone();
        }
        let mut merged: Vec<Alternative> = Vec::new();
        for Alternative { guard, value } in alternatives {
            let Value::Choice(inner) = value else {
                self.add_alternative(&mut merged, guard, value);
                continue;
            };
            for one in inner.iter() {
                let guard = self.guards.and(guard, one.guard);
                self.add_alternative(&mut merged, guard, one.value.clone());
            }
        }
        match merged.len() {
            0 => Value::Never,
            1 => merged.remove(0).value,
            count if count > limits::ALTERNATIVES => self.unknown(Cause::Limit(limits::ALTERNATIVES_NAME)),
            _ => Value::Choice(merged.into()),
        }
    }

    fn add_alternative(&mut self, merged: &mut Vec<Alternative>, guard: Guard, value: Value) {
        if guard == Guard::NEVER || value == Value::Never || merged.len() > limits::ALTERNATIVES {
            return;
        }
        self.spend(merged.len() / 16);
        match merged.iter_mut().find(|other| other.value == value) {
            Some(same) => same.guard = self.guards.or(same.guard, guard),
            None => merged.push(Alternative { guard, value }),
        }
    }

    /// `then` where `test` holds, and `otherwise` elsewhere.
    pub fn either(&mut self, test: Guard, then: Value, otherwise: Value) -> Value {
        if then == otherwise {
            return then;
        }
        let opposite = self.guards.not(test);
        self.choose(vec![
            Alternative { guard: test, value: then },
            Alternative { guard: opposite, value: otherwise },
        ])
    }

    /// One of these, for a reason that is not known.
    pub fn any_of(&mut self, values: Vec<Value>) -> Value {
        let mut distinct: Vec<Value> = Vec::new();
        for value in values {
            if value != Value::Never && distinct.len() <= limits::ALTERNATIVES && !distinct.contains(&value) {
                distinct.push(value);
            }
        }
        let mut rest = Guard::ALWAYS;
        let mut alternatives = Vec::new();
        let last = distinct.pop();
        for value in distinct {
            let atom = self.guards.atom(Atom::Supposed);
            alternatives.push(Alternative { guard: self.guards.and(rest, atom), value });
            rest = self.guards.and_not(rest, atom);
        }
        alternatives.extend(last.map(|value| Alternative { guard: rest, value }));
        self.choose(alternatives)
    }

    /// Applies an operation that changes nothing to each alternative. For one that does, see [`super::for_each`].
    pub fn map(&mut self, value: &Value, mut operation: impl FnMut(&mut Self, &Value) -> Value) -> Value {
        if !matches!(value, Value::Choice(_) | Value::Never) {
            return operation(self, value);
        }
        let mut alternatives = self.alternatives(value);
        for alternative in &mut alternatives {
            alternative.value = operation(self, &alternative.value);
        }
        self.choose(alternatives)
    }

    /// The same for each pair of alternatives that can hold together.
    pub fn map_pairs(
        &mut self,
        left: &Value,
        right: &Value,
        mut operation: impl FnMut(&mut Self, &Value, &Value) -> Value,
    ) -> Value {
        if left.possibilities().count() * right.possibilities().count() > limits::ALTERNATIVES {
            return self.unknown(Cause::Limit(limits::ALTERNATIVES_NAME));
        }
        self.map(left, |machine, left| machine.map(right, |machine, right| operation(machine, left, right)))
    }
}
