//! What an expression gives: a type, a value or a place, and where it was written.

use std::rc::Rc;

use super::Cxx;
use super::index::OriginId;
use super::names::Env;
use super::types::{Kind, Ty};
use crate::base::limits;
use crate::host::apis::Model;
use crate::host::engine::{
    Address, Alternative, Cause, Cell, FunctionId, Key, Kind as ObjectKind, Sort, Tag, Time, Value,
};
use crate::model::launch::TypingKind;
use crate::read::cxx::syntax::{Designator, Lambda, Tokens};

#[derive(Clone, Default)]
pub(super) struct Term<'a> {
    /// Never a reference.
    pub ty: Ty,
    pub held: Held<'a>,
    pub written: Written<'a>,
}

#[derive(Clone)]
pub(super) enum Held<'a> {
    Value(Value),
    /// The address of an lvalue, or a choice of them.
    Place(Value),
    /// A braced list, which has no value until it is given a type.
    Braces(Rc<[Element<'a>]>),
    /// Any number of values: a pack that is not known, or a macro that is not defined.
    Several(Value),
}

impl Default for Held<'_> {
    fn default() -> Self {
        Self::Value(Value::Null)
    }
}

#[derive(Clone)]
pub(super) struct Element<'a> {
    pub designators: &'a [Designator<'a>],
    pub term: Term<'a>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Written<'a> {
    pub tokens: Tokens<'a>,
    pub origin: OriginId,
    /// When the program chose it.
    pub time: Time,
    /// The text that decides its type.
    pub typing: Option<(Tokens<'a>, TypingKind)>,
    /// A literal, or a `const` variable.
    pub is_constant: bool,
    /// A template took it as it is, so it stays the caller's expression.
    pub is_forwarded: bool,
    /// It is one of an array, and its address may stand for those that follow too.
    pub is_element: bool,
}

/// What an address is known to point at.
#[derive(Clone, Copy, Default)]
pub(super) struct Pointee<'a> {
    pub ty: Ty,
    pub written: Written<'a>,
    pub form: PointerForm,
}

#[derive(Clone, Copy, PartialEq, Default)]
pub(super) enum PointerForm {
    /// `&x`
    #[default]
    Taken,
    /// An array that has decayed. The type is the array's.
    Decayed,
    /// A value that was converted to `void *`, which the cell holds. The type is the one that it had.
    Erased,
}

#[derive(Clone)]
pub(super) enum Native<'a> {
    Functions {
        functions: Rc<[FunctionId]>,
        arguments: &'a [Ty],
        through: Option<Ty>,
    },
    Lambda {
        lambda: &'a Lambda<'a>,
        env: Env<'a>,
        this: Option<Value>,
    },
    /// What `dlsym` gave for one of the libraries' names.
    Row(&'a Model),
    /// C's `...`, for a `va_list`.
    Variadic(Rc<[Term<'a>]>),
}

pub(super) fn address(cell: Cell) -> Value {
    Value::Address(Address { cell, pointee: Tag(0) })
}

impl<'a> Term<'a> {
    pub fn with_value(&self, value: Value) -> Self {
        Self { ty: self.ty, held: Held::Value(value), written: self.written }
    }
}

impl<'a> Cxx<'a> {
    pub(super) fn written(&self, tokens: Tokens<'a>) -> Written<'a> {
        Written { tokens, origin: self.frame.env.site.origin, time: self.machine.now(), ..Written::default() }
    }

    pub(super) fn term(&self, ty: Ty, value: Value, tokens: Tokens<'a>) -> Term<'a> {
        Term { ty: self.types.referent(ty), held: Held::Value(value), written: self.written(tokens) }
    }

    pub(super) fn place(&self, ty: Ty, place: Value, tokens: Tokens<'a>) -> Term<'a> {
        Term { ty: self.types.referent(ty), held: Held::Place(place), written: self.written(tokens) }
    }

    pub(super) fn unknown_term(&mut self, ty: Ty, cause: Cause, tokens: Tokens<'a>) -> Term<'a> {
        self.move_to(tokens);
        let value = self.machine.unknown(cause);
        self.term(ty, value, tokens)
    }

    /// The result of an operation that is not worked out.
    pub(super) fn derived(&mut self, operation: &str, operands: &[Value]) -> Value {
        self.machine.derive(operation, operands, None, Sort::Any)
    }

    pub(super) fn native(&mut self, native: Native<'a>) -> Value {
        self.natives.push(native);
        Value::Native(Tag(self.natives.len() as u32 - 1))
    }

    pub(super) fn pointee_tag(&mut self, pointee: Pointee<'a>) -> Tag {
        self.pointees.push(pointee);
        Tag(self.pointees.len() as u32 - 1)
    }

    /// A new cell that is no variable's.
    pub(super) fn temporary(&mut self, value: Value) -> Cell {
        let cell = Cell { object: self.machine.new_object(ObjectKind::Record, None), key: Key::Variable(0) };
        self.machine.declare(cell, value);
        cell
    }

    /// The address of a term, for which a value is put in a temporary.
    pub(super) fn place_of(&mut self, term: &Term<'a>) -> Value {
        match &term.held {
            Held::Place(place) => place.clone(),
            _ => {
                let value = self.stored(term);
                address(self.temporary(value))
            }
        }
    }

    /// What a term holds, as it is: an array does not decay.
    pub(super) fn stored(&mut self, term: &Term<'a>) -> Value {
        let place = match &term.held {
            Held::Value(value) | Held::Several(value) => return value.clone(),
            Held::Braces(_) => return self.initial_value(Ty::UNKNOWN, term),
            Held::Place(place) => place,
        };
        let value = self.machine.map(place, |machine, one| match one {
            Value::Address(address) => machine.read_element(address.cell),
            other => machine.derive("*", std::slice::from_ref(other), None, Sort::Any),
        });
        if matches!(value, Value::Null | Value::Sent(_) | Value::Choice(_)) && self.is_number(term.ty) {
            return self.plain_number(value);
        }
        value
    }

    /// A `CUdeviceptr` is memory.
    fn is_number(&mut self, ty: Ty) -> bool {
        self.scalar(ty).is_some() && !self.is_named(ty, &["CUdeviceptr"])
    }

    /// A number is known on every path, or is one unknown: the conditions under which it is known in part would cost
    /// much and tell nothing. One that nothing has written is not zero, and the bytes of an argument are no number.
    pub(super) fn plain_number(&mut self, value: Value) -> Value {
        let Value::Choice(alternatives) = &value else {
            return if matches!(value, Value::Null | Value::Sent(_)) {
                self.machine.unknown(Cause::Expression)
            } else {
                value
            };
        };
        let is_simple = |one: &Alternative| {
            one.value.as_integer().is_some() && !self.machine.guards.is_intricate(one.guard)
        };
        let is_counter = alternatives.len() <= limits::cxx::NUMBERS
            && alternatives.iter().all(|one| {
                one.value
                    .as_integer()
                    .is_some_and(|number| (0..limits::cxx::NUMBERS as i128).contains(&number))
            });
        if alternatives.len() <= limits::cxx::NUMBERS / 4 && alternatives.iter().all(is_simple)
            || is_counter && matches!(alternatives[0].value, Value::Integer(_))
        {
            return value;
        }
        let key = alternatives.iter().map(|one| one.guard).collect();
        if let Some((_, unknown)) = self.blurred.get(&key).filter(|(original, _)| *original == value) {
            return unknown.clone();
        }
        let unknown = self.machine.derive_anew(&value);
        self.blurred.insert(key, (value, unknown.clone()));
        unknown
    }

    /// Its value as an operand.
    pub(super) fn load(&mut self, term: &Term<'a>) -> Value {
        if !matches!(self.types.kind(term.ty), Kind::Array(..)) {
            return self.stored(term);
        }
        let array = self.object_in(term);
        let pointee =
            self.pointee_tag(Pointee { ty: term.ty, written: term.written, form: PointerForm::Decayed });
        let mut first_elements = self.machine.alternatives(&array);
        for one in &mut first_elements {
            if let Some(object) = self.as_object(&one.value, term.ty) {
                one.value = Value::Address(Address { cell: Cell { object, key: Key::Index(0) }, pointee });
            }
        }
        self.machine.choose(first_elements)
    }

    pub(super) fn store(&mut self, target: &Term<'a>, value: &Value) {
        let Held::Place(place) = &target.held else { return };
        if let Value::Address(Address { cell, .. }) = *place {
            if matches!(cell.key, Key::Index(_) | Key::Unknown(_)) && matches!(value, Value::Address(_)) {
                self.machine.note_progress();
            }
            // `x = lookup(..); if (!x) x = make(..);`
            if let Some(&Value::Unknown(found)) = self.machine.peek(cell)
                && (self.types.pointee(target.ty).is_some() || self.is_handle(target.ty))
                && !self.types.is_textual(target.ty)
                && !value.is_null()
                && self.machine.is_reachable()
                && self.machine.is_missed(found)
            {
                // A hit gives what an earlier miss made.
                let mut made = value.clone();
                if let (Value::Unknown(_), Some(_)) =
                    (value, self.types.pointee(target.ty).and_then(|ty| self.types.class(ty)))
                {
                    made = Value::Object(self.machine.new_object(ObjectKind::Record, None));
                    self.leave_open(&made, Cause::Expression);
                }
                return self.machine.declare(cell, made);
            }
            // A number that is unknown on some path already is not worth a choice.
            let is_unknown =
                |value: &Value| value.possibilities().any(|one| matches!(one, Value::Unknown(_)));
            if is_unknown(value)
                && self.machine.is_reachable()
                && self.machine.peek(cell).is_some_and(is_unknown)
                && self.is_number(target.ty)
            {
                let is_counting = matches!(*value, Value::Unknown(symbol) if self.machine.is_sum(symbol));
                if !is_counting || matches!(self.machine.peek(cell), Some(Value::Choice(_))) {
                    let value = self.plain_number(value.clone());
                    return self.machine.declare(cell, value);
                }
            }
        }
        self.machine.store_through(place, value);
    }

    /// A pointer as it was before it was converted to `void *`.
    pub(super) fn unerased(&mut self, value: &Value) -> Value {
        let pointees = &self.pointees;
        self.machine.map(value, |machine, one| match one {
            Value::Address(address) if pointees[address.pointee.0 as usize].form == PointerForm::Erased => {
                machine.read(address.cell)
            }
            _ => one.clone(),
        })
    }
}
