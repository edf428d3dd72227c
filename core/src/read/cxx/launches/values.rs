//! What the tracer knows of a value. Values own their parts, so they outlive the file that gave them.

use std::sync::Arc;

use crate::model::launch::{Argument, EmbeddedSource, Location};

/// More alternatives than these are not told apart.
const MOST_ALTERNATIVES: usize = 256;
const MOST_AGGREGATES: usize = 8;
/// `a = {a}` in a loop would otherwise nest without end.
const DEEPEST_AGGREGATE: u8 = 8;
/// Of a string that is put together, in bytes.
const LONGEST_TEXT: usize = 1 << 20;

#[derive(Clone, PartialEq, Debug, Default)]
pub(super) enum Value {
    #[default]
    Unknown,
    /// Declared, and not yet given a value.
    Uninitialized,
    /// Whatever a caller passes to the function where the trace began.
    Parameter,
    /// Also a null pointer.
    Integer(i128),
    Text(Arc<Text>),
    Address(Arc<Pointer>),
    /// A function by its name, with holes for template arguments that are not known.
    Function(Arc<Text>),
    /// An index into the tracer's closures.
    Closure(usize),
    Kernel(Arc<Kernel>),
    /// A module, a program, or anything else that was made from a kernel's source or its path.
    Code(Arc<[Source]>),
    /// Whatever is ever put in a field or a global. That is known once all files are read.
    Stored(Arc<Slot>),
    Aggregate(Arc<Aggregate>),
    /// At least two, none of which is itself a choice.
    AnyOf(Arc<[Value]>),
}

/// A string with holes: any text stands between each part and the next.
#[derive(Clone, PartialEq, Debug)]
pub(super) struct Text {
    pub parts: Vec<String>,
    pub location: Option<Location>,
    /// A caller would fill one of its holes.
    pub is_of_parameter: bool,
}

/// Something that code is made from.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) enum Source {
    Path(String),
    Text(Arc<EmbeddedSource>),
    /// A build option, as `NAME=VALUE`.
    Define(String),
}

#[derive(PartialEq, Debug)]
pub(super) struct Kernel {
    /// The call that made the handle.
    pub location: Location,
    pub name: Value,
    pub module: Value,
    /// The types that a `cl::KernelFunctor` converts its arguments to.
    pub signature: Option<Vec<Sent>>,
}

#[derive(Clone, PartialEq, Debug)]
pub(super) struct Pointer {
    pub place: Option<Place>,
    /// What a launch sends if it is given this pointer.
    pub sent: Sent,
}

#[derive(Clone, Debug)]
pub(super) struct Sent {
    pub argument: Argument,
    /// How many calls had been followed when its type was settled. Those begun since only pass it on.
    pub time: usize,
    /// It is one of an array, so a larger size takes in its neighbours.
    pub is_element: bool,
}

/// A field of any object of a class, or a variable that outlives a call.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) struct Slot {
    pub owner: Owner,
    pub name: Arc<str>,
    /// Of an array or a map, where it is known.
    pub element: Option<Key>,
    /// Where the object that has the field is kept, if that is known.
    pub object: Option<Arc<Slot>>,
    /// The object is one that a caller passes.
    pub is_of_parameter: bool,
    /// Nothing in sight declares it, so it may be no variable at all.
    pub is_undeclared: bool,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) enum Owner {
    Program,
    /// A `static` variable, by the file or function that has it.
    Private(Arc<str>),
    Class(Arc<str>),
    UnknownClass,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct VariableId(pub u32);

/// A variable or a part of one. What an untraced pointer points at counts as part of the pointer.
#[derive(Clone, PartialEq, Debug)]
pub(super) struct Place {
    /// `None` for an object that no variable holds, such as a call's result.
    pub variable: Option<VariableId>,
    pub path: Vec<Key>,
    /// Where the same thing is found from other functions.
    pub slot: Option<Arc<Slot>>,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) enum Key {
    Index(i128),
    /// A field, or a map's key.
    Name(Arc<str>),
    /// An index that is not known.
    Any,
}

/// An array, a container or a struct. It lists only what was seen to be put in.
#[derive(Clone, PartialEq, Debug, Default)]
pub(super) struct Aggregate {
    pub items: Vec<(Key, Value)>,
    /// It was traced from its declaration, so what is not listed is not there.
    pub is_whole: bool,
    depth: u8,
}

impl PartialEq for Sent {
    fn eq(&self, other: &Self) -> bool {
        // All that one macro supplies has one location.
        self.argument.location == other.argument.location && self.argument.text == other.argument.text
    }
}

impl Value {
    pub fn text(text: impl Into<String>, location: Option<Location>) -> Self {
        Self::Text(Arc::new(Text::new(text, location)))
    }

    pub fn whole(items: Vec<(Key, Value)>) -> Self {
        Aggregate { items, is_whole: true, depth: 0 }.into_value()
    }

    pub fn alternatives(&self) -> &[Value] {
        match self {
            Self::AnyOf(all) => all,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn as_integer(&self) -> Option<i128> {
        if let Self::Integer(value) = *self { Some(value) } else { None }
    }

    pub fn truth(&self) -> Option<bool> {
        self.as_integer().map(|value| value != 0)
    }

    pub fn as_key(&self) -> Key {
        match self {
            Self::Integer(index) => Key::Index(*index),
            Self::Text(text) if text.parts.len() == 1 => Key::Name(text.parts[0].as_str().into()),
            _ => Key::Any,
        }
    }

    /// Null, or nothing yet: no launch is made with it.
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Uninitialized | Self::Integer(0))
    }

    pub fn join(self, other: Self) -> Self {
        match (&self, &other) {
            _ if self == other => self,
            (Self::Integer(_), Self::Integer(_) | Self::Unknown) | (Self::Unknown, Self::Integer(_)) => {
                Self::Unknown
            }
            _ => Self::any_of([self, other]),
        }
    }

    pub fn any_of(values: impl IntoIterator<Item = Self>) -> Self {
        let mut all: Vec<Self> = Vec::new();
        for value in values {
            for alternative in value.alternatives() {
                if !all.contains(alternative) {
                    all.push(alternative.clone());
                }
            }
            if all.len() > MOST_ALTERNATIVES {
                return Self::Unknown;
            }
        }
        match all.len() {
            0 => Self::Uninitialized,
            1 => all.remove(0),
            _ if all.iter().filter(|value| matches!(value, Self::Aggregate(_))).count() > MOST_AGGREGATES => {
                Self::Unknown
            }
            _ => Self::AnyOf(all.into()),
        }
    }

    pub fn map(&self, change: impl FnMut(&Self) -> Self) -> Self {
        Self::any_of(self.alternatives().iter().map(change))
    }

    /// Whether only a caller can tell what it is.
    pub fn depends_on_caller(&self) -> bool {
        self.alternatives().iter().any(|value| match value {
            Self::Parameter => true,
            Self::Text(text) => text.is_of_parameter,
            Self::Kernel(kernel) => kernel.name.depends_on_caller(),
            _ => false,
        })
    }

    /// The two as one string. Whatever is no string is a hole.
    pub fn concatenate(&self, right: &Self) -> Self {
        self.map(|left| right.map(|right| Self::Text(Arc::new(Text::of(left).followed_by(&Text::of(right))))))
    }

    fn depth(&self) -> u8 {
        let depth_of =
            |value: &Self| if let Self::Aggregate(aggregate) = value { aggregate.depth } else { 0 };
        self.alternatives().iter().map(depth_of).max().unwrap_or(0)
    }
}

impl Text {
    pub fn new(text: impl Into<String>, location: Option<Location>) -> Self {
        Self { parts: vec![text.into()], location, is_of_parameter: false }
    }

    fn hole(is_of_parameter: bool) -> Self {
        Self { parts: vec![String::new(); 2], location: None, is_of_parameter }
    }

    pub fn of(value: &Value) -> Self {
        if let Value::Text(text) = value { Self::clone(text) } else { Self::hole(value.depends_on_caller()) }
    }

    pub fn push(&mut self, text: &str) {
        if let Some(last) = self.parts.last_mut() {
            last.push_str(text);
        }
    }

    pub fn followed_by(mut self, right: &Self) -> Self {
        let length = |text: &Self| text.parts.iter().map(|part| part.len() + 1).sum::<usize>();
        if length(&self) + length(right) > LONGEST_TEXT {
            return Self::hole(false);
        }
        if length(right) > length(&self) || self.location.is_none() {
            self.location = right.location.clone().or(self.location);
        }
        self.is_of_parameter |= right.is_of_parameter;
        self.push(&right.parts[0]);
        self.parts.extend_from_slice(&right.parts[1..]);
        self
    }
}

impl Aggregate {
    pub fn into_value(mut self) -> Value {
        self.depth = 1 + self.items.iter().map(|(_, item)| item.depth()).max().unwrap_or(0);
        if self.depth > DEEPEST_AGGREGATE { Value::Unknown } else { Value::Aggregate(Arc::new(self)) }
    }

    pub fn item(&self, key: &Key) -> Option<&Value> {
        self.items.iter().find(|(other, _)| other == key).map(|(_, value)| value)
    }

    /// All that may be under `key`, or `None` if nothing was seen to be put there.
    pub fn get(&self, key: &Key) -> Option<Value> {
        let may_be_there = |other: &Key| other == key || *other == Key::Any || *key == Key::Any;
        let mut found = self
            .items
            .iter()
            .filter(|(other, _)| may_be_there(other))
            .map(|(_, value)| value.clone())
            .peekable();
        found.peek()?;
        let is_all = self.is_whole || (*key != Key::Any && self.item(key).is_some());
        is_all.then(|| Value::any_of(found))
    }

    pub fn set(&mut self, key: Key, value: Value) {
        match self.items.iter_mut().find(|(other, _)| *other == key) {
            Some((Key::Any, old)) => *old = std::mem::take(old).join(value),
            Some((_, old)) => *old = value,
            None => self.items.push((key, value)),
        }
    }

    /// The number of elements, if each has a known index.
    pub fn length(&self) -> Option<i128> {
        let after =
            |(key, _): &(Key, Value)| if let Key::Index(index) = key { index.checked_add(1) } else { None };
        self.items.iter().try_fold(0, |length, item| Some(after(item)?.max(length))).filter(|_| self.is_whole)
    }
}

impl Slot {
    pub fn new(owner: Owner, name: &str) -> Self {
        Self {
            owner,
            name: name.into(),
            element: None,
            object: None,
            is_of_parameter: false,
            is_undeclared: false,
        }
    }

    /// Of several subscripts only the first is told apart.
    pub fn element(&self, key: &Key) -> Arc<Self> {
        Arc::new(Self { element: self.element.clone().or(Some(key.clone())), ..self.clone() })
    }

    pub fn field(owner: Owner, name: &str, object: Option<&Arc<Slot>>) -> Self {
        let object = object
            .map(|object| Arc::new(Self { object: None, is_of_parameter: false, ..Self::clone(object) }));
        Self { object, ..Self::new(owner, name) }
    }

    pub fn may_alias(&self, other: &Self) -> bool {
        let is_same_owner = match (&self.owner, &other.owner) {
            (Owner::UnknownClass, Owner::Class(_)) | (Owner::Class(_), Owner::UnknownClass) => true,
            (left, right) => left == right,
        };
        let is_same_element = match (&self.element, &other.element) {
            (Some(left), Some(right)) => left == right || *left == Key::Any || *right == Key::Any,
            _ => true,
        };
        // An object may have been copied from one slot to another, so only two elements of one slot differ.
        let is_same_object = match (&self.object, &other.object) {
            (Some(left), Some(right)) => left.name != right.name || left.may_alias(right),
            _ => true,
        };
        self.name == other.name && is_same_owner && is_same_element && is_same_object
    }
}

impl Place {
    pub const NOWHERE: Self = Self { variable: None, path: Vec::new(), slot: None };

    pub fn of(variable: VariableId) -> Self {
        Self { variable: Some(variable), ..Self::NOWHERE }
    }

    pub fn element(mut self, key: Key) -> Self {
        self.slot = self.slot.map(|slot| slot.element(&key));
        self.path.push(key);
        self
    }

    /// The array, if this is an element.
    pub fn whole_array(mut self) -> Self {
        if matches!(self.path.last(), Some(Key::Index(_) | Key::Any)) {
            self.path.pop();
            self.slot = self.slot.map(|slot| Arc::new(Slot { element: None, ..Slot::clone(&slot) }));
        }
        self
    }

    /// Where a pointer to here points once `distance` is added to it.
    pub fn offset(self, distance: &Key) -> Self {
        let key = match (self.path.last(), distance) {
            (Some(Key::Index(first)), Key::Index(distance)) => {
                first.checked_add(*distance).map_or(Key::Any, Key::Index)
            }
            (_, Key::Index(0)) => return self,
            (Some(Key::Index(_) | Key::Any), _) => Key::Any,
            _ => return Self::NOWHERE,
        };
        self.whole_array().element(key)
    }
}
