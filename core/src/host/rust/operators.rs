//! Casts, raw pointers and operators.

use std::rc::Rc;

use syn::{BinOp, Expr, UnOp};

use super::places::Place;
use super::values::{Native, Origin};
use super::{Rust, Typed};
use crate::base::limits;
use crate::host::engine::{Address, Cause, Cell, Guard, Kind, Sort, Value};
use crate::model::launch::TypingKind;
use crate::read::rust::types::{Primitive, Type, TypeId};

impl Rust<'_> {
    pub(super) fn cast(&mut self, cast: &syn::ExprCast) -> Typed {
        let mut operand = self.evaluate(&cast.expr);
        let ty = self.local_type(&cast.ty);
        self.move_to_token(cast.as_token.span);
        let pointee = self.pointee_type(ty);
        // A reference can be cast to nothing but a pointer, so `&x as *const _ as _` is one from its first cast on.
        let is_reference =
            operand.references > 0 || (pointee == Some(operand.ty) && !self.is_unknown(operand.ty));
        if is_reference && (pointee.is_some() || self.is_unknown(ty)) && !self.is_string(operand.ty) {
            if self.array_length(operand.ty).is_none()
                && let Some(pointee) = pointee
            {
                operand.ty = self.merged(pointee, operand.ty);
            }
            return self.address_of_written(operand, &cast.expr);
        }
        let value = match self.primitive(ty) {
            Some(Primitive::Integer(integer)) => {
                self.map(&operand.value, |walk, one| match one.as_integer() {
                    Some(number) if let Some(wrapped) = integer.wrap(number) => Value::Integer(wrapped),
                    None if matches!(one, Value::Unknown(_)) => one.clone(),
                    _ => walk.machine.derive(
                        "as",
                        std::slice::from_ref(one),
                        Some(Cause::Expression),
                        Sort::Any,
                    ),
                })
            }
            Some(_) => self.derived("as", &operand.value),
            None => operand.value,
        };
        let span = self.program.sources.span_of(&cast.ty);
        let is_stated =
            self.primitive(ty).is_some() && self.written_at(span) == span && operand.origin.is_none();
        Typed {
            origin: operand.origin,
            typing: is_stated.then_some((span, TypingKind::Cast)),
            ..Typed::new(value, ty)
        }
    }

    /// `&raw const place`
    pub(super) fn address_of_expression(&mut self, place: &Expr) -> Typed {
        let target = self.evaluate(place);
        self.address_of_written(Typed { references: target.references.saturating_add(1), ..target }, place)
    }

    pub(super) fn address_of_written(&mut self, mut target: Typed, syntax: &Expr) -> Typed {
        target.origin =
            target.origin.or(Some(Origin { span: self.argument_span(syntax), time: self.machine.now() }));
        self.address_of(target)
    }

    pub(super) fn address_of(&mut self, target: Typed) -> Typed {
        let cell = target
            .place
            .as_ref()
            .and_then(Place::cell)
            .unwrap_or_else(|| self.new_cell(target.value.clone()));
        self.pointer_to(cell, target)
    }

    pub(super) fn pointer_to(&mut self, cell: Cell, target: Typed) -> Typed {
        let ty = self.intern(Type::Pointer { pointee: target.ty, is_reference: false });
        let pointee = self.natives.add(Native::Operand(Rc::new(target)));
        Typed::new(Value::Address(Address { cell, pointee }), ty)
    }

    /// `*pointer`, for a raw pointer to `pointee`.
    pub(super) fn pointed_at(&mut self, pointer: &Typed, pointee: TypeId) -> Typed {
        if let Value::Address(address) = pointer.value
            && let Some(target) = self.natives.operand(address.pointee)
            && (target.ty == pointee || self.is_unknown(pointee))
        {
            let value = self.machine.read(address.cell);
            return Typed {
                value,
                place: Some(Place::of(address.cell)),
                references: 0,
                ..Typed::clone(&target)
            };
        }
        // `*args.as_mut_ptr() = x` stores in the first element.
        let place = match pointer.value {
            Value::Address(address) if self.machine.kind(address.cell.object) == Kind::List => {
                Some(Place::of(address.cell))
            }
            _ => None,
        };
        Typed { place, ..Typed::new(self.machine.derive_anew(&pointer.value), self.seen_through(pointee)) }
    }

    pub(super) fn unary(&mut self, unary: &syn::ExprUnary) -> Typed {
        let operand = self.evaluate(&unary.expr);
        match unary.op {
            UnOp::Deref(_) => self.dereference(operand),
            UnOp::Not(_) if operand.ty == self.types.bool || self.is_unknown(operand.ty) => {
                let holds = self.machine.truth(&operand.value);
                let fails = self.machine.guards.not(holds);
                let value = if operand.ty == self.types.bool || matches!(operand.value, Value::Unknown(_)) {
                    self.machine.boolean(fails)
                } else {
                    self.derived("!", &operand.value)
                };
                Typed::new(value, operand.ty)
            }
            operator => {
                let is_negation = matches!(operator, UnOp::Neg(_));
                let value = self.map(&operand.value, |walk, one| match one {
                    Value::Integer(number) if is_negation => Value::Integer(number.saturating_neg()),
                    _ => walk.derived(if is_negation { "-" } else { "!" }, one),
                });
                let ty = if self.is_number(operand.ty) { operand.ty } else { self.types.unknown };
                Typed { typing: operand.typing, ..Typed::new(value, ty) }
            }
        }
    }

    fn dereference(&mut self, operand: Typed) -> Typed {
        if operand.references == 0 {
            if let Some(pointee) = self.pointee_type(operand.ty) {
                return self.pointed_at(&operand, pointee);
            }
            // References and wrappers are not all counted, so `*` may undo one, or go through `Deref`.
            if self.deref_target(operand.ty).is_some() {
                return Typed { ty: self.types.unknown, ..operand };
            }
        }
        Typed { references: operand.references.saturating_sub(1), is_borrowed: false, ..operand }
    }

    pub(super) fn binary(&mut self, binary: &syn::ExprBinary, whole: &Expr) -> Typed {
        if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) {
            let holds = self.condition(whole);
            return self.boolean(holds);
        }
        let left = self.evaluate(&binary.left);
        let right = self.evaluate(&binary.right);
        let (holds, is_negated) = match binary.op {
            BinOp::Eq(_) => (self.equals(&left, &right), false),
            BinOp::Ne(_) => (self.equals(&left, &right), true),
            BinOp::Lt(_) => (self.machine.is_less(&left.value, &right.value), false),
            BinOp::Ge(_) => (self.machine.is_less(&left.value, &right.value), true),
            BinOp::Gt(_) => (self.machine.is_less(&right.value, &left.value), false),
            BinOp::Le(_) => (self.machine.is_less(&right.value, &left.value), true),
            operator => return self.arithmetic_or_update(operator, &left, &right),
        };
        let holds = if is_negated { self.machine.guards.not(holds) } else { holds };
        self.boolean(holds)
    }

    fn arithmetic_or_update(&mut self, operator: BinOp, left: &Typed, right: &Typed) -> Typed {
        let (name, assigns) = match operator {
            BinOp::Add(_) => ("+", false),
            BinOp::Sub(_) => ("-", false),
            BinOp::Mul(_) => ("*", false),
            BinOp::Div(_) => ("/", false),
            BinOp::Rem(_) => ("%", false),
            BinOp::BitAnd(_) => ("&", false),
            BinOp::BitOr(_) => ("|", false),
            BinOp::BitXor(_) => ("^", false),
            BinOp::Shl(_) => ("<<", false),
            BinOp::Shr(_) => (">>", false),
            BinOp::AddAssign(_) => ("+", true),
            BinOp::SubAssign(_) => ("-", true),
            BinOp::MulAssign(_) => ("*", true),
            _ => ("?=", true),
        };
        let result = self.arithmetic(name, left, right);
        if !assigns {
            return result;
        }
        self.store(left, &result.value);
        self.retype(left, &result);
        self.unit()
    }

    pub(super) fn arithmetic(&mut self, operator: &str, left: &Typed, right: &Typed) -> Typed {
        let is_text = |value: &Value| value.possibilities().any(|one| matches!(one, Value::Text(_)));
        if operator == "+" && (self.is_string(left.ty) || is_text(&left.value) || is_text(&right.value)) {
            return self.string(&[left.value.clone(), right.value.clone()]);
        }
        let ty = self.arithmetic_type(operator, left.ty, right.ty);
        if left.value.possibilities().count() * right.value.possibilities().count() > limits::rust::WAYS {
            return self.unknown_of(ty);
        }
        let value =
            self.machine.map_pairs(&left.value, &right.value, |machine, left, right| match (left, right) {
                (Value::Integer(left), Value::Integer(right))
                    if let Some(result) = compute(operator, *left, *right) =>
                {
                    Value::Integer(result)
                }
                (Value::Unknown(_), Value::Integer(step)) if operator == "+" => machine.offset(left, *step),
                _ => machine.derive(operator, &[left.clone(), right.clone()], None, Sort::Any),
            });
        Typed::new(value, ty)
    }

    fn arithmetic_type(&self, operator: &str, left: TypeId, right: TypeId) -> TypeId {
        let is_shift = operator == "<<" || operator == ">>";
        // A float may scale a vector, so both of its operands must be known. An integer is taken not to.
        let decides = |own: TypeId, other: TypeId| match self.primitive(own) {
            Some(Primitive::Integer(_) | Primitive::Address) => {
                self.is_number(other) || self.is_unknown(other)
            }
            Some(_) => self.is_number(other),
            None => false,
        };
        if (self.is_literal(left) && (is_shift || self.is_literal(right))) || decides(left, right) {
            left
        } else if !is_shift && decides(right, left) {
            right
        } else {
            self.types.unknown
        }
    }

    /// Where `left == right`.
    pub(super) fn equals(&mut self, left: &Typed, right: &Typed) -> Guard {
        for (one, other) in [(left, right), (right, left)] {
            if let Some(name) = self.variant_name(&one.value) {
                let ty = self.merged(other.ty, one.ty);
                let value = self.payload(other).value;
                return self.is_variant(&Typed::new(value, ty), &name);
            }
        }
        // Rust compares what objects hold, and `None` is not zero.
        let is_compound = |one: &Value| match one {
            Value::Object(object) => {
                matches!(self.machine.kind(*object), Kind::List | Kind::Map | Kind::Record)
            }
            _ => *one == Value::Null,
        };
        if left.value.possibilities().chain(right.value.possibilities()).any(is_compound) {
            let operands = [left.value.clone(), right.value.clone()];
            let answer = self.machine.derive("==", &operands, None, Sort::Bool);
            return self.machine.truth(&answer);
        }
        let [left, right] = [left, right].map(|side| self.machine.plain_texts(&side.value));
        self.machine.equals(&left, &right)
    }
}

fn compute(operator: &str, left: i128, right: i128) -> Option<i128> {
    match operator {
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" => left.checked_div(right),
        "%" => left.checked_rem(right),
        "&" => Some(left & right),
        "|" => Some(left | right),
        "^" => Some(left ^ right),
        "<<" => left.checked_mul(1i128.checked_shl(right.try_into().ok()?)?),
        ">>" => left.checked_shr(right.try_into().ok()?),
        "div_ceil" if left >= 0 && right > 0 => Some(left.checked_add(right - 1)? / right),
        "next_multiple_of" => compute("div_ceil", left, right)?.checked_mul(right),
        "min" => Some(left.min(right)),
        "max" => Some(left.max(right)),
        _ => None,
    }
}
