//! Operators on numbers and pointers. Those of classes are calls.

use super::Cxx;
use super::terms::{Held, Pointee, PointerForm, Term, Written, address};
use super::types::{Kind, Library, Ty};
use crate::base::limits;
use crate::host::engine::{Address, Alternative, Cause, Cell, Guard, Key, ObjectId, Sort, Value, branch};
use crate::read::cxx::syntax::{BinaryOperator, Expr, ExprKind, Tokens, UnaryOperator};

fn spelling(operator: BinaryOperator) -> &'static str {
    match operator {
        BinaryOperator::Multiply => "*",
        BinaryOperator::Divide => "/",
        BinaryOperator::Remainder => "%",
        BinaryOperator::Add => "+",
        BinaryOperator::Subtract => "-",
        BinaryOperator::ShiftLeft => "<<",
        BinaryOperator::ShiftRight => ">>",
        BinaryOperator::BitAnd => "&",
        BinaryOperator::BitXor => "^",
        BinaryOperator::BitOr => "|",
        BinaryOperator::Comma => ",",
        _ => "?",
    }
}

fn arithmetic(operator: BinaryOperator, left: i128, right: i128) -> Option<i128> {
    let result = match operator {
        BinaryOperator::Multiply => left.checked_mul(right)?,
        BinaryOperator::Divide => left.checked_div(right)?,
        BinaryOperator::Remainder => left.checked_rem(right)?,
        BinaryOperator::Add => left + right,
        BinaryOperator::Subtract => left - right,
        BinaryOperator::ShiftLeft if (0..63).contains(&right) => left.checked_mul(1 << right)?,
        BinaryOperator::ShiftRight if (0..64).contains(&right) => left >> right,
        BinaryOperator::BitAnd => left & right,
        BinaryOperator::BitXor => left ^ right,
        BinaryOperator::BitOr => left | right,
        _ => return None,
    };
    (result.unsigned_abs() <= u64::MAX.into()).then_some(result)
}

impl<'a> Cxx<'a> {
    pub(super) fn unary(
        &mut self,
        operator: UnaryOperator,
        operand: &'a Expr<'a>,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        let term = self.evaluate(operand);
        match operator {
            UnaryOperator::Dereference => self.dereference(&term, "*", tokens),
            UnaryOperator::AddressOf => self.address_of(&term, tokens),
            UnaryOperator::Not => {
                let holds = self.truth(&term);
                let fails = self.machine.guards.not(holds);
                self.truth_term(fails, tokens)
            }
            UnaryOperator::Plus | UnaryOperator::Minus | UnaryOperator::Complement => {
                let value = self.scalar_value(&term);
                let value = self.machine.map(&value, |machine, one| match (operator, one.as_integer()) {
                    (UnaryOperator::Plus, _) => one.clone(),
                    (UnaryOperator::Minus, Some(integer)) => Value::Integer(-integer),
                    (_, Some(integer)) => Value::Integer(!integer),
                    _ => machine.derive(
                        if operator == UnaryOperator::Minus { "-" } else { "~" },
                        std::slice::from_ref(one),
                        None,
                        Sort::Any,
                    ),
                });
                let ty = self.common_type(term.ty, Ty::INT);
                Term {
                    ty,
                    held: Held::Value(value),
                    written: Written { is_constant: term.written.is_constant, ..self.written(tokens) },
                }
            }
            UnaryOperator::Other => self.unknown_term(Ty::UNKNOWN, Cause::Expression, tokens),
            _ => {
                let is_up = matches!(operator, UnaryOperator::PreIncrement | UnaryOperator::PostIncrement);
                let old = self.stored(&term);
                let step = Value::Integer(if is_up { 1 } else { -1 });
                let new = match self.types.pointee(term.ty) {
                    Some(pointee) => self.advanced(&old, pointee, &step),
                    None => self.machine.offset(&old, if is_up { 1 } else { -1 }),
                };
                self.store(&term, &new);
                let is_after =
                    matches!(operator, UnaryOperator::PostIncrement | UnaryOperator::PostDecrement);
                self.term(term.ty, if is_after { old } else { new }, tokens)
            }
        }
    }

    pub(super) fn truth_term(&mut self, holds: Guard, tokens: Tokens<'a>) -> Term<'a> {
        // What the path settles is left out later, where the value is tested or stored.
        let holds = self.machine.guards.simplified(holds);
        let value = self.machine.either(holds, Value::Bool(true), Value::Bool(false));
        let ty = if self.units[self.frame.env.unit].is_cxx { Ty::BOOL } else { Ty::INT };
        self.term(ty, value, tokens)
    }

    pub(super) fn address_of(&mut self, term: &Term<'a>, tokens: Tokens<'a>) -> Term<'a> {
        if term.ty == Ty::FUNCTION && matches!(term.held, Held::Value(_)) {
            return term.clone();
        }
        if self.types.is_aggregate(term.ty) {
            self.object_in(term);
        }
        let written =
            if term.written.is_forwarded { term.written } else { Written { tokens, ..term.written } };
        let pointee = self.pointee_tag(Pointee { ty: term.ty, written, form: PointerForm::Taken });
        let place = self.place_of(term);
        let value = self.machine.map(&place, |_, one| match one {
            Value::Address(found) => Value::Address(Address { pointee, ..*found }),
            other => other.clone(),
        });
        let ty = self.types.pointer_to(term.ty);
        self.term(ty, value, tokens)
    }

    /// `operator` is `*` or `->`, for a class that has one.
    pub(super) fn dereference(
        &mut self,
        pointer: &Term<'a>,
        operator: &'a str,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        if let Some(result) = self.call_operator(pointer, operator, &[], tokens) {
            let is_pointer = operator == "->" && self.is_same(result.ty, pointer.ty) != Some(true);
            return if is_pointer && !self.is_too_deep() {
                self.dereference(&result, operator, tokens)
            } else {
                result
            };
        }
        if pointer.ty == Ty::FUNCTION || self.types.library(pointer.ty) == Some(Library::Holder) {
            return Term {
                ty: self.types.arguments(pointer.ty).first().copied().unwrap_or(pointer.ty),
                ..pointer.clone()
            };
        }
        let ty = self.types.pointee(pointer.ty).unwrap_or(if pointer.ty == Ty::OPEN {
            Ty::OPEN
        } else {
            Ty::UNKNOWN
        });
        let value = self.scalar_value(pointer);
        let value = self.unerased(&value);
        // An iterator of a map, and a pointer to a class, are the object itself.
        let is_record = self.types.class(ty).is_some()
            || self.types.library(ty) == Some(Library::Pair)
            || (operator == "->" && self.types.library(ty).is_none_or(|library| library == Library::Other));
        let is_place = |one: &Value| matches!(one, Value::Address(_)) || one.is_null();
        if (is_record && !value.possibilities().all(is_place)) || ty == Ty::FUNCTION {
            let record = self.machine.map(&value, |machine, one| match one {
                Value::Address(found) => machine.read_element(found.cell),
                other => other.clone(),
            });
            return self.term(ty, record, tokens);
        }
        let mut written = self.written(tokens);
        if let Value::Address(found) = value {
            let pointee = self.pointees[found.pointee.0 as usize];
            if pointee.written.is_forwarded && self.is_same(pointee.ty, ty) == Some(true) {
                written = pointee.written;
            }
        }
        let place = self.machine.map(&value, |machine, one| match machine.target(one) {
            Some(_) if matches!(one, Value::Address(_)) => one.clone(),
            Some(cell) => address(cell),
            None if one.is_null() => Value::Never,
            None => one.clone(),
        });
        let place = if place == Value::Never { self.machine.unknown(Cause::Expression) } else { place };
        Term { ty, held: Held::Place(place), written }
    }

    /// The address of `container[index]`, or a choice of them.
    pub(super) fn element_place(&mut self, container: ObjectId, index: &Value) -> Value {
        let cells = self.machine.element_cells(container, index);
        self.machine.choose(
            cells
                .into_iter()
                .map(|item| Alternative { guard: item.guard, value: address(item.cell) })
                .collect(),
        )
    }

    /// `pointer + count`
    fn advanced(&mut self, pointer: &Value, ty: Ty, count: &Value) -> Value {
        let leads_on = self.types.pointee(ty).is_some() || self.types.is_aggregate(ty) || self.is_handle(ty);
        let written = Written { is_element: true, ..self.written(Tokens::default()) };
        let mut alternatives = self.machine.alternatives(pointer);
        for Alternative { value: one, .. } in &mut alternatives {
            let (cell, tokens) = match *one {
                _ if count.is_null() => continue,
                Value::Address(found) => (found.cell, self.pointees[found.pointee.0 as usize].written.tokens),
                Value::Unknown(symbol) if leads_on => (
                    Cell { object: self.machine.object_of(symbol, None), key: Key::Index(0) },
                    Tokens::default(),
                ),
                _ => {
                    *one = self.derived("+", &[one.clone(), count.clone()]);
                    continue;
                }
            };
            let index = match cell.key {
                Key::Index(start) => self.machine.offset(count, start.into()),
                Key::Unknown(start) if let Some(count) = count.as_integer() => {
                    self.machine.offset(&Value::Unknown(start), count)
                }
                key => self.derived("+", &[self.machine.key_value(key), count.clone()]),
            };
            let pointee = self.pointee_tag(Pointee {
                ty,
                written: Written { tokens, ..written },
                form: PointerForm::Taken,
            });
            let place = self.element_place(cell.object, &index);
            *one = self.machine.map(&place, |_, place| match place {
                Value::Address(found) => Value::Address(Address { pointee, ..*found }),
                other => other.clone(),
            });
        }
        self.machine.choose(alternatives)
    }

    pub(super) fn subscript(&mut self, base: &Term<'a>, index: &Term<'a>, tokens: Tokens<'a>) -> Term<'a> {
        if let Some(result) = self.call_operator(base, "[]", std::slice::from_ref(index), tokens) {
            return result;
        }
        let base = &self.as_library(base).unwrap_or_else(|| base.clone());
        let key = self.scalar_value(index);
        let key = if self.types.is_textual(index.ty) { self.machine.text_at(&key) } else { key };
        let pointee = self.types.pointee(base.ty);
        let ty = match self.types.library(base.ty) {
            Some(Library::Map) => self.types.argument(base.ty, 1),
            _ if base.ty == Ty::OPEN => Ty::OPEN,
            _ => self.element_type(base.ty),
        };
        let containers = match self.types.kind(base.ty) {
            Kind::Array(..) => self.object_in(base),
            _ if pointee.is_none() => self.object_in(base),
            _ => {
                let pointer = self.stored(base);
                let pointer = self.unerased(&pointer);
                if self.types.class(ty).is_some() || !matches!(pointer, Value::Unknown(_)) {
                    let moved = self.advanced(&pointer, ty, &key);
                    let mut element = self.dereference(&base.with_value(moved), "*", tokens);
                    element.written.is_element = true;
                    return element;
                }
                pointer
            }
        };
        let mut places = self.machine.alternatives(&containers);
        for Alternative { value, .. } in &mut places {
            *value = match self.as_object(value, base.ty) {
                Some(object) => self.element_place(object, &key),
                None if value.is_null() => Value::Never,
                None => self.derived("[]", &[value.clone(), key.clone()]),
            };
        }
        let place = self.machine.choose(places);
        let mut element = self.place(ty, place, tokens);
        element.written.is_element = true;
        element
    }

    /// `a + b + ...` is as deep as it is long, so its left side is walked by a loop.
    pub(super) fn binary_chain(&mut self, whole: &'a Expr<'a>) -> Term<'a> {
        let mut steps = Vec::new();
        let mut first = whole;
        while let ExprKind::Binary { operator, left, right } = first.kind {
            steps.push((operator, right, first.tokens));
            first = left;
        }
        let mut result = self.evaluate(first);
        for (operator, right, tokens) in steps.into_iter().rev() {
            result = match operator {
                BinaryOperator::And | BinaryOperator::Or => self.logical(operator, &result, right, tokens),
                _ => {
                    let right = self.evaluate(right);
                    self.binary(operator, &result, &right, tokens)
                }
            };
        }
        result
    }

    fn logical(
        &mut self,
        operator: BinaryOperator,
        left: &Term<'a>,
        right: &'a Expr<'a>,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        let first = self.truth(left);
        let is_open = if operator == BinaryOperator::And { first } else { self.machine.guards.not(first) };
        let mut second = Guard::NEVER;
        let ask = |walk: &mut Self| {
            let term = walk.evaluate(right);
            second = walk.truth(&term);
            Value::Null
        };
        branch(self, is_open, ask, |_| Value::Null);
        let guards = &mut self.machine.guards;
        let holds = if operator == BinaryOperator::And {
            guards.and(first, second)
        } else {
            guards.or(first, second)
        };
        self.truth_term(holds, tokens)
    }

    pub(super) fn binary(
        &mut self,
        operator: BinaryOperator,
        left: &Term<'a>,
        right: &Term<'a>,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        use BinaryOperator as Operator;
        if let Some(result) =
            self.call_operator(left, spelling(operator), std::slice::from_ref(right), tokens)
        {
            return result;
        }
        if operator == Operator::Comma {
            return right.clone();
        }
        if let Some(result) = self.text_operator(operator, left, right, tokens) {
            return result;
        }
        let (first, second) = (self.scalar_value(left), self.scalar_value(right));
        let (holds, is_negated) = match operator {
            Operator::Equal | Operator::NotEqual => {
                let (first, second) = (self.unerased(&first), self.unerased(&second));
                (self.equals(&first, &second), operator == Operator::NotEqual)
            }
            Operator::Less | Operator::GreaterEqual => {
                (self.machine.is_less(&first, &second), operator != Operator::Less)
            }
            Operator::Greater | Operator::LessEqual => {
                (self.machine.is_less(&second, &first), operator != Operator::Greater)
            }
            _ => {
                return self.calculate(
                    operator,
                    [(left.ty, first), (right.ty, second)],
                    left.written.is_constant && right.written.is_constant,
                    tokens,
                );
            }
        };
        let holds = if is_negated { self.machine.guards.not(holds) } else { holds };
        self.truth_term(holds, tokens)
    }

    fn calculate(
        &mut self,
        operator: BinaryOperator,
        operands: [(Ty, Value); 2],
        is_constant: bool,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        let [(left_ty, left), (right_ty, right)] = operands;
        let is_sum = matches!(operator, BinaryOperator::Add | BinaryOperator::Subtract);
        if let (true, Some(pointee)) = (is_sum, self.types.pointee(left_ty)) {
            if self.types.pointee(right_ty).is_some() {
                let ty = self.types.intern(Kind::Library("ptrdiff_t", &[]));
                return self.unknown_term(ty, Cause::Expression, tokens);
            }
            let count = match right.as_integer() {
                _ if operator == BinaryOperator::Add => right,
                Some(count) => Value::Integer(-count),
                None => self.derived("-", &[right]),
            };
            let pointer = self.unerased(&left);
            let (ty, value) = (self.types.decayed(left_ty), self.advanced(&pointer, pointee, &count));
            return self.term(ty, value, tokens);
        }
        let is_shift = matches!(operator, BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight);
        let ty = self.common_type(left_ty, if is_shift { Ty::INT } else { right_ty });
        let is_float = self.scalar(ty).is_some_and(|scalar| scalar.is_float());
        let value = if is_float
            || left.possibilities().count() * right.possibilities().count() > limits::cxx::NUMBERS
        {
            self.derived(spelling(operator), &[left, right])
        } else {
            self.machine.map_pairs(&left, &right, |machine, left, right| {
                match (left.as_integer(), right.as_integer()) {
                    (Some(left), Some(right)) if let Some(result) = arithmetic(operator, left, right) => {
                        Value::Integer(result)
                    }
                    (None, Some(count)) if is_sum => {
                        machine.offset(left, if operator == BinaryOperator::Add { count } else { -count })
                    }
                    (Some(count), None) if operator == BinaryOperator::Add => machine.offset(right, count),
                    _ => machine.derive(spelling(operator), &[left.clone(), right.clone()], None, Sort::Any),
                }
            })
        };
        let value = self.plain_number(value);
        let mut term = self.term(ty, value, tokens);
        term.written.is_constant = is_constant;
        term
    }

    pub(super) fn assignment(
        &mut self,
        operator: Option<BinaryOperator>,
        target: &'a Expr<'a>,
        source: &'a Expr<'a>,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        // [expr.ass] has the right side first.
        let mut value = self.evaluate(source);
        let place = self.evaluate(target);
        if let Some(operator) = operator {
            value = self.binary(operator, &place, &value, tokens);
        } else if self.pack_into_bytes(target, &place, &value) {
            return place;
        }
        self.assign(&place, &value, tokens);
        place
    }

    pub(super) fn assign(&mut self, place: &Term<'a>, source: &Term<'a>, tokens: Tokens<'a>) {
        // A class's own copy is taken to copy.
        let is_other =
            self.is_same(place.ty, source.ty) == Some(false) && !matches!(source.held, Held::Braces(_));
        if is_other && self.call_assignment(place, source, tokens) {
            return;
        }
        let value = self.initial_value(place.ty, source);
        match place.held {
            Held::Place(_) => self.store(place, &value),
            _ => self.overwrite_fields(place, &value),
        }
    }
}
