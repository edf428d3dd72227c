//! Rust's values, as the engine's.
//!
//! | Rust | The engine |
//! |---|---|
//! | `&x`, `Arc::new(x)`, `Ok(x)`, `Some(x)` | `x` |
//! | `None`, a null pointer | `Null` |
//! | `()`, `Err(..)`, a variant without fields, a closure | A [`Native`] |
//! | A struct, a variant with fields | A record. A variant's has the variant as its tag |
//! | A tuple, an array, a `Vec`, an iterator | A list |
//! | A raw pointer | An `Address`, whose tag leads to what it was made from |

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::functions::Callable;
use super::places::Place;
use super::{Rust, types::Joined};
use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::host::engine::{Cause, Guard, Kind, Name, Sort, Symbol, Tag, Time, Value};
use crate::model::launch::TypingKind;
use crate::read::rust::syntax::name_of;
use crate::read::rust::types::TypeId;

/// What an expression gives.
#[derive(Clone)]
pub(super) struct Typed {
    pub value: Value,
    pub ty: TypeId,
    /// It is behind at least so many references.
    pub references: u8,
    /// Where it is stored.
    pub place: Option<Place>,
    /// A variable that is bound to it shares that place.
    pub is_borrowed: bool,
    /// Code that is given it, or a method that is called on it, may change it.
    pub is_mutable: bool,
    /// Where a caller or the user of a macro wrote it.
    pub origin: Option<Origin>,
    /// The literal or the cast that decides its type.
    pub typing: Option<(Span, TypingKind)>,
}

#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub span: Span,
    pub time: Time,
}

impl Typed {
    pub fn new(value: Value, ty: TypeId) -> Self {
        Self {
            value,
            ty,
            references: 0,
            place: None,
            is_borrowed: false,
            is_mutable: false,
            origin: None,
            typing: None,
        }
    }

    /// A copy, which is stored nowhere yet.
    pub fn detached(self) -> Self {
        Self { origin: self.origin, typing: self.typing, ..Self::new(self.value, self.ty) }
    }
}

#[derive(Clone)]
pub(super) enum Native {
    Unit,
    Error,
    /// Variants of different enums never meet, so the name is enough.
    Variant(Name),
    Callable(Rc<Callable>),
    /// An operand of a library's call, or what an address was taken of.
    Operand(Rc<Typed>),
}

pub(super) const UNIT: Value = Value::Native(Tag(0));
pub(super) const ERROR: Value = Value::Native(Tag(1));

pub(super) struct Natives {
    all: Vec<Native>,
    variants: FxHashMap<Name, Tag>,
    /// Those before this one are of earlier runs.
    first_of_run: usize,
}

impl Default for Natives {
    fn default() -> Self {
        Self { all: vec![Native::Unit, Native::Error], variants: FxHashMap::default(), first_of_run: 0 }
    }
}

impl Natives {
    pub fn add(&mut self, native: Native) -> Tag {
        self.all.push(native);
        Tag(self.all.len() as u32 - 1)
    }

    pub fn get(&self, tag: Tag) -> &Native {
        &self.all[tag.0 as usize]
    }

    pub fn operand(&self, tag: Tag) -> Option<Rc<Typed>> {
        if let Native::Operand(operand) = self.get(tag) { Some(operand.clone()) } else { None }
    }

    pub fn callable(&self, value: &Value) -> Option<Rc<Callable>> {
        match value {
            Value::Native(tag) if let Native::Callable(callable) = self.get(*tag) => Some(callable.clone()),
            _ => None,
        }
    }

    /// The variables that a closure has captured end with its run.
    pub fn forget_closures(&mut self) {
        for native in &mut self.all[self.first_of_run..] {
            if matches!(native, Native::Callable(_)) {
                *native = Native::Unit;
            }
        }
        self.first_of_run = self.all.len();
    }
}

impl Rust<'_> {
    pub(super) fn untyped(&self, value: Value) -> Typed {
        Typed::new(value, self.types.unknown)
    }

    pub(super) fn unit(&self) -> Typed {
        Typed::new(UNIT, self.types.unit)
    }

    pub(super) fn never(&self) -> Typed {
        self.untyped(Value::Never)
    }

    pub(super) fn unknown_of(&mut self, ty: TypeId) -> Typed {
        Typed::new(self.machine.unknown(Cause::Expression), ty)
    }

    pub(super) fn unknown(&mut self) -> Typed {
        self.unknown_of(self.types.unknown)
    }

    pub(super) fn joined(&self, value: Value, joined: Joined) -> Typed {
        Typed::new(value, joined.0.unwrap_or(self.types.unknown))
    }

    pub(super) fn boolean(&mut self, test: Guard) -> Typed {
        Typed::new(self.machine.boolean(test), self.types.bool)
    }

    /// The same operation on the same value gives the same unknown.
    pub(super) fn derived(&mut self, operation: &str, value: &Value) -> Value {
        self.machine.derive(operation, std::slice::from_ref(value), None, Sort::Any)
    }

    /// An unknown about which callers are not asked.
    pub(super) fn severed(&mut self, symbol: Symbol) -> Value {
        self.machine.derive("severed", &[Value::Unknown(symbol)], Some(Cause::Expression), Sort::Any)
    }

    /// With the type of the object that it is, where that says more.
    pub(super) fn with_object_type(&mut self, mut typed: Typed) -> Typed {
        let is_abstract = self.is_abstract(typed.ty);
        if !is_abstract && !self.is_partial(typed.ty) {
            return typed;
        }
        let mut types = typed.value.possibilities().filter_map(|one| match one {
            Value::Object(object) => self.object_types.get(object).copied(),
            Value::Text(_) if self.is_unknown(typed.ty) => Some(self.types.str),
            _ => None,
        });
        let first = types.next().filter(|&first| types.all(|other| other == first));
        drop(types);
        if let Some(ty) = first {
            typed.ty = if is_abstract { ty } else { self.merged(typed.ty, ty) };
        }
        typed
    }

    pub(super) fn reaches_handle(&mut self, values: &[Value]) -> bool {
        !self.machine.handles_at_hand(values).is_empty()
    }

    pub(super) fn reaches_builder(&mut self, values: &[Value]) -> bool {
        self.machine
            .handles_at_hand(values)
            .into_iter()
            .any(|object| self.machine.kind(object) == Kind::Builder)
    }

    /// Gives values to code that is not followed, which may set the arguments of the handles in them.
    pub(super) fn escape(&mut self, values: &[Value], cause: Cause) {
        let handles: Vec<Value> =
            self.machine.handles_at_hand(values).into_iter().map(Value::Object).collect();
        self.machine.escape(&handles, cause);
    }

    /// Whether it is `None` or an error.
    pub(super) fn is_empty(&self, value: &Value) -> bool {
        *value == Value::Null || *value == ERROR
    }

    /// `Some(value)`. An unknown becomes another, which is known to hold it.
    pub(super) fn some(&mut self, value: &Value) -> Value {
        self.map(value, |walk, one| {
            let Value::Unknown(inner) = *one else { return one.clone() };
            let outer = walk.derived("Some", one);
            if let Value::Unknown(outer) = outer {
                walk.run.payloads.insert(outer, inner);
            }
            outer
        })
    }

    /// What an `Option` or a `Result` holds, on the paths on which it holds anything.
    pub(super) fn payload(&mut self, typed: &Typed) -> Typed {
        let value = self.map(&typed.value, |walk, one| match one {
            Value::Unknown(outer) if let Some(inner) = walk.run.payloads.get(outer) => Value::Unknown(*inner),
            _ => one.clone(),
        });
        Typed { value, references: 0, ..typed.clone() }
    }

    /// Where `test` holds of the alternative that a value has.
    pub(super) fn holds_of(
        &mut self,
        value: &Value,
        mut test: impl FnMut(&mut Self, &Value) -> Guard,
    ) -> Guard {
        let mut holds = Guard::NEVER;
        for alternative in self.machine.alternatives(value) {
            let own = test(self, &alternative.value);
            let here = self.machine.guards.and(alternative.guard, own);
            holds = self.machine.guards.or(holds, here);
        }
        holds
    }

    pub(super) fn is_some(&mut self, value: &Value) -> Guard {
        self.holds_of(value, |walk, one| match one {
            _ if walk.is_empty(one) => Guard::NEVER,
            Value::Unknown(symbol) if !walk.run.payloads.contains_key(symbol) => walk.test_of("is_some", one),
            _ => Guard::ALWAYS,
        })
    }

    pub(super) fn is_ok(&mut self, value: &Value) -> Guard {
        self.holds_of(value, |walk, one| match one {
            Value::Unknown(_) => walk.test_of("is_ok", one),
            _ => certainly(*one != ERROR),
        })
    }

    /// A condition on an unknown, which holds on the same paths whenever it is asked.
    pub(super) fn test_of(&mut self, question: &str, value: &Value) -> Guard {
        let answer = self.derived(question, value);
        self.machine.truth(&answer)
    }

    pub(super) fn variant_tag(&mut self, name: &str) -> Tag {
        let name = self.machine.name(name);
        if let Some(&tag) = self.natives.variants.get(&name) {
            return tag;
        }
        let tag = self.natives.add(Native::Variant(name));
        self.natives.variants.insert(name, tag);
        tag
    }

    /// The name of a variant without fields.
    pub(super) fn variant_name(&self, value: &Value) -> Option<String> {
        match value {
            Value::Native(tag) if let Native::Variant(name) = self.natives.get(*tag) => {
                Some(self.machine.spelling(*name).to_owned())
            }
            _ => None,
        }
    }

    /// Where a value of an enum is the variant `name`.
    pub(super) fn is_variant(&mut self, typed: &Typed, name: &str) -> Guard {
        let tag = self.variant_tag(name);
        self.holds_of(&typed.value, |walk, one| match *one {
            Value::Native(own) => certainly(own == tag),
            Value::Object(object) if let Some(own) = walk.machine.tag(object) => certainly(own == tag),
            Value::Unknown(_) => walk.unknown_is_variant(one, typed.ty, name),
            Value::Null => Guard::NEVER,
            _ => walk.machine.undecided(),
        })
    }

    /// The last variant is what is none of the others, so that no path is left over.
    fn unknown_is_variant(&mut self, unknown: &Value, ty: TypeId, name: &str) -> Guard {
        let program = self.program;
        if let Some(id) = self.own_data(ty)
            && let syn::Data::Enum(syntax) = &program[id].syntax.data
            && syntax.variants.len() <= limits::rust::ITEMS
            && syntax.variants.last().is_some_and(|last| last.ident == name)
        {
            let mut none = Guard::ALWAYS;
            for other in syntax.variants.iter().rev().skip(1) {
                let other = Value::Native(self.variant_tag(&name_of(&other.ident)));
                let is_other = self.machine.equals(unknown, &other);
                none = self.machine.guards.and_not(none, is_other);
            }
            return none;
        }
        let variant = Value::Native(self.variant_tag(name));
        self.machine.equals(unknown, &variant)
    }
}

pub(super) fn certainly(holds: bool) -> Guard {
    if holds { Guard::ALWAYS } else { Guard::NEVER }
}
