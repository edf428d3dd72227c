//! What is known of a Python value without running the program.
//!
//! An [`Object`] stands for every value that an expression may have. Objects are immutable and cheap to
//! copy. Each has a weight, and one that would grow too heavy is `Unknown` instead, which bounds the cost of
//! comparing, joining and dropping them.

mod arguments;

use std::rc::Rc;

pub(super) use arguments::Arguments;

use super::layout::Layout;
use super::modules::{ModuleId, Place};
use crate::model::launch::{Api, Location};

const MAX_ALTERNATIVES: usize = 32;
const MAX_WEIGHT: usize = 1 << 14;
/// What a container weighs beyond its items. With `MAX_WEIGHT` it bounds their nesting.
const CONTAINER_WEIGHT: usize = 32;
const MAX_DICT_ENTRIES: usize = 256;
const MAX_TEXT_BYTES: usize = 4 << 20;

/// Stands in a text for a part that is not known. It is a noncharacter, so no real text has it.
pub(super) const GAP: char = '\u{ffff}';

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct FunctionId(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct ClassId(pub usize);

#[derive(Clone, PartialEq, Debug, Default)]
pub(super) enum Object {
    #[default]
    Unknown,
    /// Any of at least two objects, none of them a `OneOf`.
    OneOf(Rc<[Object]>),
    /// No value: the expression raises.
    Never,
    None,
    Bool(Option<bool>),
    Int(Option<i128>),
    Float,
    Complex,
    /// A `str`, `bytes` or a path.
    Text(Text),
    Sequence(Rc<Sequence>),
    Dict(Rc<Dict>),
    Function(Rc<Closure>),
    Class(ClassId),
    Instance(Rc<Instance>),
    /// `super()`, in a method of this class.
    Super(ClassId, Rc<Instance>),
    /// A module or package of the project, by its path.
    Module(Rc<str>),
    /// A name imported from a module that has not been run yet.
    Imported {
        module: Rc<str>,
        name: Rc<str>,
    },
    /// Something from outside the project, by its dotted name: `numpy.float32`, `builtins.len`.
    Library(Rc<str>),
    /// An open file, by its path.
    File(Text),
    /// A template of `string`, Mako or Jinja.
    Template(Text, TemplateSyntax),
    /// A NumPy dtype or a ctypes type.
    Type(Layout, Origin),
    /// A value of such a type.
    Scalar(Scalar),
    Array(Array),
    /// The address of a value on the host.
    Address(Rc<Object>),
    /// Device memory as a launcher takes it: an allocation, `array.gpudata`, `In(array)`.
    Buffer(Option<Layout>),
    LocalMemory,
    Sampler,
    Program(Rc<Program>),
    Kernel(Rc<Kernel>),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum TemplateSyntax {
    /// `$name` and `${name}`.
    Dollar,
    /// `${name}`, with `%` lines and `<% %>` blocks.
    Mako,
    /// `{{ name }}`, with `{% %}` blocks.
    Jinja,
}

/// The library that a type belongs to.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Origin {
    NumPy,
    Ctypes,
}

#[derive(Clone, PartialEq, Debug)]
pub(super) struct Scalar {
    pub layout: Layout,
    pub origin: Origin,
    pub value: Option<i128>,
}

#[derive(Clone, PartialEq, Debug)]
pub(super) struct Array {
    pub memory: Memory,
    pub element: Option<Layout>,
    pub count: Option<u64>,
    pub rank: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Memory {
    Host,
    Cuda,
    OpenCl,
}

#[derive(Clone, PartialEq, Debug)]
pub(super) struct Text {
    /// With a [`GAP`] for each part that is not known.
    pub value: Rc<str>,
    /// Of the literal or the file that most of it came from.
    pub location: Option<Rc<Location>>,
}

impl Text {
    pub fn new(value: &str, location: Option<Rc<Location>>) -> Self {
        if value.len() > MAX_TEXT_BYTES { Self::gap() } else { Self { value: value.into(), location } }
    }

    pub fn gap() -> Self {
        Self::new(&GAP.to_string(), None)
    }

    /// Its value, if all of it is known.
    pub fn exact(&self) -> Option<&str> {
        (!self.value.contains(GAP)).then_some(&*self.value)
    }

    pub fn is_all_gaps(&self) -> bool {
        !self.value.is_empty() && self.value.chars().all(|character| character == GAP)
    }

    /// Another value, from the same place.
    pub fn edited(&self, value: &str) -> Self {
        Self::new(value, self.location.clone())
    }

    pub fn concatenate(parts: &[Self]) -> Self {
        if parts.iter().map(|part| part.value.len()).sum::<usize>() > MAX_TEXT_BYTES {
            return Self::gap();
        }
        let value: String = parts.iter().map(|part| &*part.value).collect();
        let placed = parts.iter().filter(|part| part.location.is_some());
        let longest = placed.max_by_key(|part| part.value.len());
        Self::new(&value, longest.and_then(|part| part.location.clone()))
    }

    pub fn replace(&self, old: &str, new: &str) -> Self {
        let growth = self.value.matches(old).count().saturating_mul(new.len());
        if growth > MAX_TEXT_BYTES { Self::gap() } else { self.edited(&self.value.replace(old, new)) }
    }
}

/// An element of a sequence, or an argument of a call.
#[derive(Clone, PartialEq, Debug, Default)]
pub(super) struct Item {
    pub object: Object,
    /// The expression that gave it.
    pub place: Option<Place>,
}

impl From<Object> for Item {
    fn from(object: Object) -> Self {
        Self { object, place: None }
    }
}

/// A tuple, a list, or what an iterator yields.
#[derive(Clone, PartialEq, Debug, Default)]
pub(super) struct Sequence {
    pub items: Vec<Item>,
    /// Any number of further items, each of which is this object.
    pub rest: Option<Object>,
    pub is_list: bool,
    weight: usize,
}

impl Sequence {
    pub fn of(objects: impl IntoIterator<Item = Object>) -> Self {
        Self { items: objects.into_iter().map(Item::from).collect(), ..Self::default() }
    }

    /// Of any length.
    pub fn repeating(element: Object) -> Self {
        Self { rest: Some(element), ..Self::default() }
    }

    pub fn into_list(self) -> Self {
        Self { is_list: true, ..self }
    }

    /// All the items, if their number is known.
    pub fn exact(&self) -> Option<&[Item]> {
        self.rest.is_none().then_some(&self.items)
    }

    pub fn push(&mut self, item: Item) {
        match self.rest.take() {
            Some(rest) => self.rest = Some(rest.join(item.object)),
            None => self.items.push(item),
        }
    }

    pub fn extend(&mut self, other: &Self) {
        for item in &other.items {
            self.push(item.clone());
        }
        if let Some(more) = &other.rest {
            self.rest = Some(self.rest.take().unwrap_or(Object::Never).join(more.clone()));
        }
    }

    pub fn any_item(&self) -> Object {
        Object::any(self.items.iter().map(|item| item.object.clone()).chain(self.rest.clone()))
    }
}

#[derive(Clone, PartialEq, Debug, Default)]
pub(super) struct Dict {
    pub entries: Vec<Entry>,
    /// Any entry may be absent, and one whose key is not fully known may stand for many.
    pub is_approximate: bool,
    weight: usize,
}

#[derive(Clone, PartialEq, Debug)]
pub(super) struct Entry {
    pub key: Object,
    pub value: Object,
}

impl Dict {
    /// One that may hold this entry.
    pub fn maybe(key: Object, value: Object) -> Self {
        Self { entries: vec![Entry { key, value }], is_approximate: true, weight: 0 }
    }

    pub fn insert(&mut self, key: Object, value: Object) {
        let is_constant = key.equals(&key) == Some(true);
        self.is_approximate |= !is_constant;
        let is_full = self.entries.len() > MAX_DICT_ENTRIES;
        match self.entries.iter_mut().find(|entry| entry.key.is_same(&key)) {
            Some(entry) if is_constant => entry.value = value,
            Some(entry) => entry.value = entry.value.clone().join(value),
            None if is_full => {}
            None => self.entries.push(Entry { key, value }),
        }
    }

    /// A dict that may be this one or the other.
    pub fn merged(&self, other: &Self) -> Self {
        let mut merged = self.clone();
        merged.is_approximate |= other.is_approximate || self.entries.len() != other.entries.len();
        for addition in &other.entries {
            match merged.entries.iter_mut().find(|entry| entry.key.is_same(&addition.key)) {
                Some(entry) => entry.value = entry.value.clone().join(addition.value.clone()),
                None => {
                    merged.entries.push(addition.clone());
                    merged.is_approximate = true;
                }
            }
        }
        merged
    }

    /// What `dict[key]` may give. A cache is filled and read under the same expression, so an entry under
    /// this very key is taken to be the one meant.
    pub fn get(&self, key: &Object) -> Object {
        if let Some(entry) =
            self.entries.iter().find(|entry| *key != Object::Unknown && entry.key.is_same(key))
        {
            return entry.value.clone();
        }
        let possible = self.entries.iter().filter(|entry| entry.key.equals(key) != Some(false));
        Object::any(possible.map(|entry| entry.value.clone()))
    }

    pub fn contains(&self, key: &Object) -> Option<bool> {
        if self.is_approximate { None } else { any_equals(self.entries.iter().map(|entry| &entry.key), key) }
    }
}

pub(super) fn any_equals<'a>(candidates: impl Iterator<Item = &'a Object>, wanted: &Object) -> Option<bool> {
    let mut answer = Some(false);
    for candidate in candidates {
        match candidate.equals(wanted) {
            Some(true) => return Some(true),
            Some(false) => {}
            None => answer = None,
        }
    }
    answer
}

/// A named value: a captured variable, a field, or a keyword argument.
#[derive(Clone, PartialEq, Debug)]
pub(super) struct Named {
    pub name: Rc<str>,
    pub item: Item,
}

pub(super) fn find_named<'a>(all: &'a [Named], name: &str) -> Option<&'a Item> {
    all.iter().find(|named| &*named.name == name).map(|named| &named.item)
}

#[derive(Clone, PartialEq, Debug)]
pub(super) struct Closure {
    pub function: FunctionId,
    pub captured: Vec<Named>,
    /// The first arguments: a method's `self`, or those of `functools.partial`.
    pub bound: Vec<Item>,
}

#[derive(Clone, PartialEq, Debug)]
pub(super) struct Instance {
    pub class: ClassId,
    /// False for the `self` of a method that is read alone, which may be of any subclass.
    pub is_exact: bool,
    /// Those that its constructor set and nothing reassigns.
    pub fields: Vec<Named>,
}

/// A module or a program of a GPU library.
#[derive(Clone, PartialEq, Debug, Default)]
pub(super) struct Program {
    pub api: Option<Api>,
    /// Its code is any one of these. Empty if it was not traced.
    pub sources: Vec<ProgramSource>,
    pub macros: Macros,
    pub instantiate: Vec<String>,
}

/// What a program's options define.
#[derive(Clone, PartialEq, Debug, Default)]
pub(super) struct Macros {
    /// As `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Some options are not known, and may define more.
    pub is_open: bool,
}

#[derive(Clone, PartialEq, Debug)]
pub(super) enum ProgramSource {
    Code(Text),
    Path(Rc<str>),
}

#[derive(Clone, PartialEq, Debug)]
pub(super) struct Kernel {
    pub program: Rc<Program>,
    pub name: Text,
    /// The module that made the handle, which keeps apart the state of handles with one name.
    pub module: ModuleId,
}

impl From<Text> for Object {
    fn from(text: Text) -> Self {
        Self::Text(text)
    }
}

impl From<Sequence> for Object {
    fn from(mut sequence: Sequence) -> Self {
        let objects = sequence.items.iter().map(|item| &item.object).chain(&sequence.rest);
        sequence.weight = total_weight(objects);
        if sequence.weight > MAX_WEIGHT { Self::Unknown } else { Self::Sequence(Rc::new(sequence)) }
    }
}

impl From<Dict> for Object {
    fn from(mut dict: Dict) -> Self {
        dict.weight = total_weight(dict.entries.iter().flat_map(|entry| [&entry.key, &entry.value]));
        let is_too_large = dict.weight > MAX_WEIGHT || dict.entries.len() > MAX_DICT_ENTRIES;
        if is_too_large { Self::Unknown } else { Self::Dict(Rc::new(dict)) }
    }
}

fn total_weight<'a>(objects: impl Iterator<Item = &'a Object>) -> usize {
    CONTAINER_WEIGHT + objects.map(Object::weight).sum::<usize>()
}

impl Object {
    pub fn text(value: &str) -> Self {
        Self::Text(Text::new(value, None))
    }

    pub fn library(dotted_name: &str) -> Self {
        Self::Library(dotted_name.into())
    }

    /// About how many objects it holds.
    pub fn weight(&self) -> usize {
        let named = |all: &[Named]| total_weight(all.iter().map(|named| &named.item.object));
        match self {
            Self::OneOf(alternatives) => alternatives.iter().map(Self::weight).sum(),
            Self::Sequence(sequence) => sequence.weight,
            Self::Dict(dict) => dict.weight,
            Self::Function(closure) => {
                named(&closure.captured) + total_weight(closure.bound.iter().map(|item| &item.object))
            }
            Self::Instance(instance) | Self::Super(_, instance) => named(&instance.fields),
            Self::Address(target) => CONTAINER_WEIGHT + target.weight(),
            _ => 1,
        }
    }

    /// Itself, unless it is too heavy to keep.
    pub fn bounded(self) -> Self {
        if self.weight() > MAX_WEIGHT { Self::Unknown } else { self }
    }

    pub fn alternatives(&self) -> &[Self] {
        match self {
            Self::OneOf(alternatives) => alternatives,
            Self::Never => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// Applies `operation` to each alternative.
    pub fn map(&self, operation: impl FnMut(&Self) -> Self) -> Self {
        Self::any(self.alternatives().iter().map(operation))
    }

    pub fn any(objects: impl IntoIterator<Item = Self>) -> Self {
        objects.into_iter().fold(Self::Never, Self::join)
    }

    /// An object that stands for both.
    pub fn join(self, other: Self) -> Self {
        if self == Self::Never {
            return other;
        }
        if other == Self::Never || self.is_identical(&other) {
            return self;
        }
        let mut alternatives = self.alternatives().to_vec();
        for addition in other.alternatives() {
            let merged = alternatives
                .iter()
                .enumerate()
                .find_map(|(index, known)| Some((index, known.merge(addition)?)));
            match merged {
                Some((index, object)) => alternatives[index] = object,
                None => alternatives.push(addition.clone()),
            }
        }
        // Beside an unknown value, only what can be called still leads anywhere.
        if alternatives.contains(&Self::Unknown) {
            alternatives.retain(Self::may_lead_to_a_launch);
        }
        match alternatives.len() {
            1 => alternatives.swap_remove(0),
            2..=MAX_ALTERNATIVES => Self::OneOf(alternatives.into()).bounded(),
            _ => Self::Unknown,
        }
    }

    fn may_lead_to_a_launch(&self) -> bool {
        let is_import = matches!(self, Self::Library(_) | Self::Module(_) | Self::Imported { .. });
        is_import || self.is_handle() || matches!(self, Self::Unknown | Self::Function(_))
    }

    pub fn is_handle(&self) -> bool {
        matches!(self, Self::Program(_) | Self::Kernel(_))
    }

    /// One alternative for both, where little is lost by that.
    fn merge(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            _ if self.is_identical(other) || self.is_same(other) => Some(self.clone()),
            // Where NumPy stands in for CuPy, there is no GPU and nothing is launched.
            (Self::Library(first), Self::Library(second))
                if matches!((&**first, &**second), ("numpy", "cupy") | ("cupy", "numpy")) =>
            {
                Some(Self::library("cupy"))
            }
            (Self::Int(_), Self::Int(_)) => Some(Self::Int(None)),
            (Self::Bool(_), Self::Bool(_)) => Some(Self::Bool(None)),
            (Self::Dict(first), Self::Dict(second)) => Some(first.merged(second).into()),
            (Self::Scalar(first), Self::Scalar(second))
                if first.layout == second.layout && first.origin == second.origin =>
            {
                Some(Self::Scalar(Scalar { value: None, ..first.clone() }))
            }
            _ => None,
        }
    }

    /// Whether both are one and the same container.
    pub fn is_identical(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Sequence(first), Self::Sequence(second)) => Rc::ptr_eq(first, second),
            (Self::Dict(first), Self::Dict(second)) => Rc::ptr_eq(first, second),
            (Self::OneOf(first), Self::OneOf(second)) => Rc::ptr_eq(first, second),
            (Self::Function(first), Self::Function(second)) => Rc::ptr_eq(first, second),
            (Self::Text(first), Self::Text(second)) => Rc::ptr_eq(&first.value, &second.value),
            _ => false,
        }
    }

    /// Whether the same is known of both, wherever they were written.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(first), Self::Text(second)) => first.value == second.value,
            (Self::Sequence(first), Self::Sequence(second)) => {
                first.items.len() == second.items.len()
                    && first.rest == second.rest
                    && first
                        .items
                        .iter()
                        .zip(&second.items)
                        .all(|(first, second)| first.object.is_same(&second.object))
            }
            _ => self == other,
        }
    }

    /// The result of Python's `==`, where it is certain. Types are compared in `library::operators`.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::None, Self::None) => Some(true),
            (Self::None, something) | (something, Self::None) => something.is_none(),
            (Self::Text(first), Self::Text(second)) => Some(first.exact()? == second.exact()?),
            (Self::Sequence(first), Self::Sequence(second)) => {
                let first = first.exact()?;
                let second = second.exact()?;
                let mut answer = Some(first.len() == second.len());
                for (first, second) in first.iter().zip(second) {
                    match first.object.equals(&second.object) {
                        Some(false) => return Some(false),
                        Some(true) => {}
                        None => answer = answer.filter(|is_equal| !is_equal),
                    }
                }
                answer
            }
            (Self::Type(first, _), Self::Type(second, _)) if first.is_number() => Some(first == second),
            (Self::Library(first), Self::Library(second)) => (first == second).then_some(true),
            _ => Some(self.integer()? == other.integer()?),
        }
    }

    /// The answer that all its alternatives give.
    fn agreed(&self, question: impl Fn(&Self) -> Option<bool>) -> Option<bool> {
        let mut answers = self.alternatives().iter().map(question);
        let first = answers.next()??;
        answers.all(|answer| answer == Some(first)).then_some(first)
    }

    pub fn is_none(&self) -> Option<bool> {
        self.agreed(|object| match object {
            Self::Unknown | Self::Library(_) | Self::Imported { .. } => None,
            _ => Some(*object == Self::None),
        })
    }

    pub fn truth(&self) -> Option<bool> {
        self.agreed(|object| match object {
            Self::None => Some(false),
            Self::Text(text) => (!text.is_all_gaps()).then(|| !text.value.is_empty()),
            Self::Sequence(sequence) if !sequence.items.is_empty() => Some(true),
            Self::Sequence(sequence) => sequence.exact().map(|_| false),
            Self::Dict(dict) => (!dict.is_approximate).then(|| !dict.entries.is_empty()),
            Self::Function(_) | Self::Class(_) | Self::Program(_) | Self::Kernel(_) => Some(true),
            _ => object.integer().map(|value| value != 0),
        })
    }

    pub fn integer(&self) -> Option<i128> {
        match self {
            Self::Int(value) => *value,
            Self::Bool(value) => value.map(i128::from),
            Self::Scalar(scalar) => scalar.value,
            _ => None,
        }
    }

    pub fn count(&self) -> Option<u64> {
        self.integer()?.try_into().ok()
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => text.exact(),
            _ => None,
        }
    }

    pub fn as_items(&self) -> Option<&[Item]> {
        match self {
            Self::Sequence(sequence) => sequence.exact(),
            _ => None,
        }
    }

    /// What iterating over it yields.
    pub fn iterate(&self) -> Sequence {
        match self {
            Self::Sequence(sequence) => Sequence::clone(sequence),
            Self::Dict(dict) => {
                let keys = dict.entries.iter().map(|entry| entry.key.clone());
                if dict.is_approximate { Sequence::repeating(Self::Unknown) } else { Sequence::of(keys) }
            }
            Self::Text(text) if text.exact().is_some() && text.value.len() <= MAX_DICT_ENTRIES => {
                Sequence::of(text.value.chars().map(|character| Self::text(&character.to_string())))
            }
            Self::OneOf(alternatives) => {
                let possible = alternatives.iter().filter(|object| **object != Self::None);
                let sequences: Vec<Sequence> = possible.map(Self::iterate).collect();
                Self::iterate_any(&sequences)
            }
            _ => Sequence::repeating(Self::Unknown),
        }
    }

    /// One sequence for all: their common length item by item, then the rest.
    fn iterate_any(sequences: &[Sequence]) -> Sequence {
        let common = sequences.iter().map(|sequence| sequence.items.len()).min().unwrap_or(0);
        let mut joined = Sequence::default();
        for index in 0..common {
            let object = Self::any(sequences.iter().map(|sequence| sequence.items[index].object.clone()));
            joined.items.push(Item { object, place: sequences[0].items[index].place });
        }
        for sequence in sequences {
            let further = sequence.items[common..].iter().map(|item| item.object.clone());
            for object in further.chain(sequence.rest.clone()) {
                joined.extend(&Sequence::repeating(object));
            }
        }
        joined
    }

    /// What is still known of it after code that was not followed may have changed it.
    pub fn after_unknown_change(&self) -> Self {
        self.map(|object| match object {
            Self::Sequence(sequence) if sequence.is_list => {
                Sequence::repeating(Self::Unknown).into_list().into()
            }
            Self::Dict(_) => Dict::maybe(Self::Unknown, Self::Unknown).into(),
            _ => object.clone(),
        })
    }

    /// What a variable may hold on any round of a loop, one round of which turned it from this into `next`.
    pub fn widen(&self, next: &Self) -> Self {
        if self.is_identical(next) || self == next {
            return self.clone();
        }
        let grows = |object: &Self| matches!(object, Self::Sequence(_) | Self::Text(_) | Self::Dict(_));
        if !self.alternatives().iter().any(grows) {
            return self.clone().join(next.clone());
        }
        match (self, next) {
            (Self::Dict(first), Self::Dict(second)) => {
                Dict { is_approximate: true, ..first.merged(second) }.into()
            }
            (Self::Text(first), _) => {
                let extends = |object: &Self| matches!(object, Self::Text(text) if text.value.starts_with(&*first.value));
                let kept = if next.alternatives().iter().all(extends) { &*first.value } else { "" };
                first.edited(&format!("{kept}{GAP}")).into()
            }
            (Self::Sequence(first), _) => {
                let mut widened = Self::iterate_any(&[Sequence::clone(first), next.iterate()]);
                widened.is_list = first.is_list;
                widened.into()
            }
            _ => Self::Unknown,
        }
    }
}
