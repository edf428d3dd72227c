//! What only Python knows of a value. One table serves three uses:
//!
//! ```text
//! Value::Native     a constant: a module, a class, a dtype
//! an object's tag   something that holds values: a tuple, an instance, a bound method
//! Sort::Native      an unknown whose type is known: a float, an array, a buffer
//! ```
//!
//! `None` is [`Value::Null`], an `int` is an integer, and `str`, `bytes` and paths are texts.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Python;
use super::index::ClassId;
use super::layout::Layout;
use crate::base::limits::python::WAYS;
use crate::host::engine::{Cause, Cell, FunctionId, Guard, Key, Kind, ObjectId, Sort, Tag, Value};
use crate::model::launch::Typing;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) enum Native {
    /// The engine's own kinds, and an unknown of any type.
    Other,

    /// What an unknown is compared with for `is None`, and what a dict holds for it, as null means no entry.
    None,
    /// Something from outside the project, by its dotted name: `numpy.float32`, `builtins.len`.
    Library(Rc<str>),
    /// A module or package of the project, by its path.
    Module(Rc<str>),
    /// A name imported from a module that need not have run yet.
    Imported {
        module: Rc<str>,
        name: Rc<str>,
    },
    /// A constant, or an object whose part is the variables that it closes over.
    Function(FunctionId),
    Class(ClassId),
    /// A NumPy dtype or a ctypes type.
    Type(Layout, Origin),
    /// What comparing an unknown gave: a `bool` with this value, or else an array.
    Answer(bool),

    Tuple,
    List,
    Dict,
    /// An object, or an unknown that may be of any subclass.
    Instance(ClassId),
    /// Its parts are a function and a tuple of its first arguments, and perhaps a dict of keywords.
    Bound,
    /// A method of its part, which is not of the project's classes.
    Method(Rc<str>),
    /// `super()` in a method of this class. Its part is the instance.
    Super(ClassId),
    /// Of its part, on the host.
    Address,
    /// An open file. Its part is the path.
    File,
    /// Its part is the text.
    Template(TemplateSyntax),
    /// What `re.compile` gives. Its part is the pattern.
    Regex,

    Float,
    Complex,
    /// An integer that counts something, and so is no address.
    Count(Certainty),
    /// A tuple of those, of any length: a shape.
    Counts(Certainty),
    /// A dtype, its scalar type or its name.
    Dtype,
    Scalar(Scalar),
    Array(Array),
    Resource(Resource),
    /// What a dict holds under a key that no code in sight has set.
    Missing,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Certainty {
    /// It is Python's `int`.
    Plain,
    /// The project has attributes of that name too, which may hold NumPy's integers.
    AnyInteger,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum TemplateSyntax {
    /// `$name` and `${name}`.
    Dollar,
    /// `${name}`, with `%` lines and `<% %>` blocks.
    Mako,
    /// `{{ name }}`, with `{% %}` blocks.
    Jinja,
}

/// The library that a type belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Origin {
    NumPy,
    Ctypes,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) struct Scalar {
    pub layout: Layout,
    pub origin: Origin,
    pub value: Option<i128>,
    /// It was made of a [`Native::Count`].
    pub is_count: bool,
    pub typing: Option<Typing>,
}

impl Scalar {
    pub fn of(layout: Layout, origin: Origin) -> Self {
        Self { layout, origin, value: None, is_count: false, typing: None }
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) struct Array {
    pub memory: Memory,
    pub element: Option<Layout>,
    pub count: Option<u64>,
    pub rank: Option<usize>,
    pub typing: Option<Typing>,
}

impl Array {
    pub fn new(memory: Memory, element: Option<Layout>) -> Self {
        Self { memory, element, count: None, rank: None, typing: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Memory {
    Host,
    Cuda,
    OpenCl,
}

/// What a launching library makes to be sent.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) enum Resource {
    /// The memory of a device array: `array.gpudata`, `In(array)`.
    Buffer {
        element: Option<Layout>,
        typing: Option<Typing>,
    },
    Allocation,
    /// The object in which cuda.bindings holds a `CUdeviceptr`.
    DevicePointer,
    Image,
    Svm {
        element: Option<Layout>,
    },
    LocalMemory {
        bytes: Option<u64>,
    },
    Sampler,
}

#[derive(Default)]
pub(super) struct Natives {
    all: Vec<Native>,
    tags: FxHashMap<Native, Tag>,
}

impl Python<'_> {
    pub(super) fn tag(&mut self, native: Native) -> Tag {
        let Natives { all, tags } = &mut self.natives;
        *tags.entry(native).or_insert_with_key(|native| {
            all.push(native.clone());
            Tag(all.len() as u32 - 1)
        })
    }

    /// Of a value that is no choice.
    pub(super) fn native(&self, value: &Value) -> Native {
        let tag = match *value {
            Value::Native(tag) => Some(tag),
            Value::Object(object) => self.machine.tag(object),
            Value::Unknown(symbol) if let Sort::Native(tag) = self.machine.sort(symbol) => Some(tag),
            _ => None,
        };
        match (tag.map_or(Native::Other, |tag| self.natives.all[tag.0 as usize].clone()), value) {
            (Native::Array(array), Value::Unknown(symbol)) if self.retyped_arrays.contains(symbol) => {
                Native::Array(Array { rank: array.rank, ..Array::new(array.memory, None) })
            }
            (native, _) => native,
        }
    }

    pub(super) fn constant(&mut self, native: Native) -> Value {
        Value::Native(self.tag(native))
    }

    pub(super) fn library(&mut self, dotted_name: &str) -> Value {
        self.constant(Native::Library(dotted_name.into()))
    }

    /// A new unknown of this type.
    pub(super) fn typed(&mut self, native: Native) -> Value {
        let sort = Sort::Native(self.tag(native));
        Value::Unknown(self.machine.symbol(Cause::Expression, sort))
    }

    /// An unknown of this type, which is the same one whenever the operation and its operands are.
    pub(super) fn derived(&mut self, operation: &str, operands: &[Value], native: Native) -> Value {
        let tag = self.tag(native);
        let operands = [operands, &[Value::Native(tag)]].concat();
        self.machine.derive(operation, &operands, None, Sort::Native(tag))
    }

    /// The same, of any type.
    pub(super) fn opaque(&mut self, operation: &str, operands: &[Value]) -> Value {
        self.machine.derive(operation, operands, None, Sort::Any)
    }

    pub(super) fn some_integer(&mut self, operation: &str, operands: &[Value]) -> Value {
        self.machine.derive(operation, operands, None, Sort::Integer)
    }

    /// Whether nothing is known of it, not even its type.
    pub(super) fn is_opaque(&self, value: &Value) -> bool {
        matches!(*value, Value::Unknown(symbol) if self.machine.sort(symbol) == Sort::Any)
            || self.native(value) == Native::Missing
    }

    /// Whether nothing is known of it on any path, unless it is None there.
    pub(super) fn is_untraced(&self, value: &Value) -> bool {
        value.first_unknown().is_some()
            && value.possibilities().all(|one| *one == Value::Null || self.is_opaque(one))
    }

    /// An object that holds these parts.
    pub(super) fn compound(&mut self, native: Native, parts: &[Value]) -> Value {
        let tag = self.tag(native);
        let object = self.machine.new_object(Kind::Record, Some(tag));
        for (number, part) in (0..).zip(parts) {
            self.machine.declare(Cell { object, key: Key::Variable(number) }, part.clone());
        }
        Value::Object(object)
    }

    pub(super) fn part(&mut self, compound: &Value, number: u32) -> Value {
        match *compound {
            Value::Object(object) => self.machine.read(Cell { object, key: Key::Variable(number) }),
            _ => Value::Null,
        }
    }

    /// The object, if it is a tuple or a list.
    pub(super) fn as_list(&self, value: &Value) -> Option<ObjectId> {
        match *value {
            Value::Object(object) if self.machine.kind(object) == Kind::List => Some(object),
            _ => None,
        }
    }

    pub(super) fn is_handle(&self, value: &Value) -> bool {
        self.machine.is_kernel(value) || self.machine.is_program(value)
    }

    /// Whether it is Python's `int` or `bool`.
    pub(super) fn is_integer(&self, value: &Value) -> bool {
        match *value {
            Value::Integer(_) | Value::Bool(_) => true,
            Value::Unknown(symbol) => {
                matches!(self.machine.sort(symbol), Sort::Integer | Sort::Bool)
                    || matches!(self.native(value), Native::Count(_))
            }
            _ => false,
        }
    }

    /// Of an `int` or of a NumPy integer.
    pub(super) fn integer(&self, value: &Value) -> Option<i128> {
        match self.native(value) {
            Native::Scalar(scalar) => scalar.value,
            _ => value.as_integer(),
        }
    }

    pub(super) fn count(&self, value: &Value) -> Option<u64> {
        self.integer(value)?.try_into().ok()
    }

    /// Does `work`, which leaves no path, on the paths on which `guard` holds too.
    pub(super) fn under<T>(&mut self, guard: Guard, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.machine.path();
        let path = self.machine.guards.and(outer, guard);
        self.machine.set_path(path);
        let result = work(self);
        self.machine.set_path(outer);
        result
    }

    /// Like [`crate::host::engine::Machine::map`], for an operation that needs the walk.
    pub(super) fn map(
        &mut self,
        value: &Value,
        mut operation: impl FnMut(&mut Self, &Value) -> Value,
    ) -> Value {
        if !matches!(value, Value::Choice(_) | Value::Never) {
            return operation(self, value);
        }
        let mut alternatives = self.machine.alternatives(value);
        for one in &mut alternatives {
            one.value = self.under(one.guard, |walk| operation(walk, &one.value));
        }
        self.machine.choose(alternatives)
    }

    /// With one unknown for all the numbers and arrays of each type, if it has many alternatives.
    pub(super) fn coarsened(&mut self, value: Value) -> Value {
        if value.possibilities().count().pow(2) <= WAYS {
            return value;
        }
        if let Some(sort) = self.common_sort(&value) {
            return self.one_unknown(&value, sort);
        }
        let mut merged: FxHashMap<Sort, Value> = FxHashMap::default();
        self.machine.map(&value, |machine, one| {
            let symbol = match *one {
                Value::Unknown(symbol) if machine.sort(symbol) == Sort::Any => {
                    return merged.entry(Sort::Any).or_insert_with(|| one.clone()).clone();
                }
                Value::Unknown(symbol) => machine.symbol_from(symbol, machine.sort(symbol)),
                Value::Integer(_) => machine.symbol(Cause::Expression, Sort::Integer),
                _ => return one.clone(),
            };
            merged.entry(machine.sort(symbol)).or_insert(Value::Unknown(symbol)).clone()
        })
    }

    /// A choice of device arrays whose condition is only supposed, or too large to be tested again, is one array of
    /// unknown elements.
    pub(super) fn without_doubtful_elements(&mut self, value: Value) -> Value {
        let Value::Choice(all) = &value else { return value };
        let is_array =
            |one: &Value| matches!(self.native(one), Native::Array(Array { memory: Memory::Cuda, .. }));
        let element =
            |one: &Value| if let Native::Array(array) = self.native(one) { array.element } else { None };
        let guards = &self.machine.guards;
        let is_doubtful =
            all.iter().any(|one| guards.is_supposed(one.guard) || guards.is_larger_than(one.guard, 2 * WAYS));
        let is_alike = value.possibilities().all(|one| element(one) == element(&all[0].value));
        if is_alike || !is_doubtful || !value.possibilities().any(is_array) {
            return value;
        }
        let array = self.typed(Native::Array(Array::new(Memory::Cuda, None)));
        self.map(&value, |walk, one| match walk.native(one) {
            Native::Array(Array { memory: Memory::Cuda, .. }) => array.clone(),
            _ => one.clone(),
        })
    }

    fn common_sort(&self, value: &Value) -> Option<Sort> {
        let mut sorts = value.possibilities().map(|one| match *one {
            Value::Unknown(symbol) => Some(self.machine.sort(symbol)),
            Value::Integer(_) => Some(Sort::Integer),
            _ => None,
        });
        let first = sorts.next()??;
        sorts.all(|sort| sort == Some(first)).then_some(first)
    }

    fn one_unknown(&mut self, value: &Value, sort: Sort) -> Value {
        Value::Unknown(match value.first_unknown() {
            Some(symbol) if sort == Sort::Any && self.machine.sort(symbol) == sort => symbol,
            Some(symbol) => self.machine.symbol_from(symbol, sort),
            None => self.machine.symbol(Cause::Expression, sort),
        })
    }

    /// One unknown for a choice of numbers and unknowns, which makes later work on it quick.
    pub(super) fn blurred(&mut self, value: &Value) -> Option<Value> {
        let is_plain = |one: &Value| matches!(one, Value::Unknown(_) | Value::Integer(_) | Value::Bool(_));
        if !matches!(value, Value::Choice(_)) || !value.possibilities().all(is_plain) {
            return None;
        }
        let sort = self.common_sort(value).unwrap_or(Sort::Any);
        Some(self.one_unknown(value, sort))
    }

    /// Where `test` holds of the alternative that the value has.
    pub(super) fn holds(&mut self, value: &Value, mut test: impl FnMut(&mut Self, &Value) -> Guard) -> Guard {
        let mut all = Guard::NEVER;
        for one in self.machine.alternatives(value) {
            let holds = self.under(one.guard, |walk| test(walk, &one.value));
            let here = self.machine.guards.and(one.guard, holds);
            all = self.machine.guards.or(all, here);
        }
        all
    }

    /// A condition that is not worked out, and is the same one whenever the operation and its operands are.
    pub(super) fn condition(&mut self, operation: &str, operands: &[Value]) -> Guard {
        let test = self.machine.derive(operation, operands, None, Sort::Bool);
        self.machine.truth(&test)
    }

    pub(super) fn is_none(&mut self, value: &Value) -> Guard {
        self.holds(value, |walk, one| match walk.native(one) {
            _ if walk.is_opaque(one) => {
                let none = walk.constant(Native::None);
                walk.machine.equals(one, &none)
            }
            Native::Library(_) => walk.condition("is None", std::slice::from_ref(one)),
            _ => certainly(*one == Value::Null),
        })
    }

    pub(super) fn truth(&mut self, value: &Value) -> Guard {
        self.holds(value, |walk, one| match (one, walk.native(one)) {
            (Value::Text(text), _) if text.is_plain() && text.known_bytes() > 0 => Guard::ALWAYS,
            (Value::Text(text), _) if text.exact().is_some() => Guard::NEVER,
            (Value::Text(_), _) | (_, Native::Library(_)) => {
                walk.condition("bool", std::slice::from_ref(one))
            }
            (_, Native::Tuple | Native::List | Native::Dict) => {
                let length = walk.length(one);
                walk.machine.truth(&length)
            }
            (_, Native::Scalar(Scalar { value: Some(value), .. })) => certainly(value != 0),
            (_, Native::Answer(truth)) => certainly(truth),
            (_, Native::Instance(_) | Native::Resource(_)) => Guard::ALWAYS,
            _ if walk.is_opaque(one) => {
                let (is_nonzero, is_none) = (walk.machine.truth(one), walk.is_none(one));
                walk.machine.guards.and_not(is_nonzero, is_none)
            }
            _ => walk.machine.truth(one),
        })
    }

    /// Its truth, if that is the same on every path.
    pub(super) fn known_truth(&mut self, value: &Value) -> Option<bool> {
        let truth = self.truth(value);
        match self.machine.boolean(truth) {
            Value::Bool(truth) => Some(truth),
            _ => None,
        }
    }
}

pub(super) fn certainly(truth: bool) -> Guard {
    if truth { Guard::ALWAYS } else { Guard::NEVER }
}

/// Its text, if all of it is known.
pub(super) fn exact(value: &Value) -> Option<String> {
    match value {
        Value::Text(text) => Some(text.exact()?.into_owned()),
        _ => None,
    }
}
