//! Evaluates expressions, so far as integers, strings, addresses and handles go.

use std::sync::Arc;

use super::api;
use super::state::MOST_ITEMS;
use super::tracer::{Binding, Tracer};
use super::values::{Key, Pointer, Text, Value};
use super::variables::stripped;
use crate::read::cxx::syntax::{
    BinaryOperator, Designator, Expr, ExprKind, Name, TypeOrExpr, UnaryOperator, string_value,
};

impl<'a> Tracer<'_, 'a> {
    pub(super) fn evaluate(&mut self, value: &'a Expr<'a>) -> Value {
        self.nested(|tracer| tracer.evaluate_kind(value)).unwrap_or_else(|| {
            self.forget_named(value.tokens);
            Value::Unknown
        })
    }

    fn evaluate_kind(&mut self, value: &'a Expr<'a>) -> Value {
        match value.kind {
            ExprKind::Number(digits) => digits
                .parse()
                .ok()
                .filter(|_| !digits.starts_with('0'))
                .map_or_else(|| self.constant(value), Value::Integer),
            ExprKind::Bool(truth) => Value::Integer(truth.into()),
            ExprKind::Null => Value::Integer(0),
            ExprKind::String => string_value(value.tokens)
                .map_or(Value::Unknown, |text| Value::text(text, Some(self.locate(value.tokens)))),
            ExprKind::Name(name) => self.evaluate_name(value, name),
            ExprKind::This => self.pointer(Some(self.frame.this.clone()), value, None),
            ExprKind::Paren(inner) | ExprKind::Cast { operand: inner, .. } => self.evaluate(inner),
            ExprKind::Member { .. } | ExprKind::Index { .. } => {
                let place = self.place(value);
                match self.read(&place) {
                    Value::Aggregate(_) if self.has_array_type(value) => self.first_element(place, value),
                    found => found,
                }
            }
            ExprKind::Unary { operator, operand } => self.evaluate_unary(value, operator, operand),
            ExprKind::Binary { operator, left, right } => self.evaluate_binary(operator, left, right),
            ExprKind::Assign { operator, target, value } => self.assign(operator, target, value),
            ExprKind::Conditional { condition, then, otherwise } => {
                let tested = self.evaluate(condition);
                let when_true = |tracer: &mut Self| then.map_or(tested.clone(), |then| tracer.evaluate(then));
                self.branch(tested.truth(), when_true, |tracer| tracer.evaluate(otherwise))
            }
            ExprKind::Call { callee, arguments } => self.call(value, callee, arguments),
            ExprKind::Construct { ty, arguments, is_braced } => {
                self.construct(ty, arguments, is_braced, value.tokens)
            }
            ExprKind::New { ty, initializer } => {
                let place = self.new_variable(Value::Uninitialized);
                self.initialize(&place, ty, initializer);
                self.read(&place)
            }
            ExprKind::Braced(items) => self.list(items),
            ExprKind::Sizeof(operand) => {
                self.size_of(operand).map_or(Value::Unknown, |size| Value::Integer(size.bytes().into()))
            }
            ExprKind::SizeofPack(name) => match self.frame.bindings.find(name) {
                Some(Binding::Pack(elements)) => Value::Integer(elements.len() as i128),
                _ => Value::Unknown,
            },
            ExprKind::Character(_) | ExprKind::Alignof(_) | ExprKind::Offsetof { .. } => self.constant(value),
            ExprKind::Fold { left, right, .. } => {
                for pattern in left.into_iter().chain(right) {
                    if self.for_each_in_pack(pattern, |tracer| _ = tracer.evaluate(pattern)).is_none() {
                        self.forget_named(pattern.tokens);
                    }
                }
                Value::Unknown
            }
            ExprKind::Lambda(lambda) => self.make_closure(lambda),
            ExprKind::Statements(statements) => {
                self.in_block(|tracer| tracer.run_all(statements));
                Value::Unknown
            }
            ExprKind::Throw(_) => {
                self.trace.state = None;
                Value::Uninitialized
            }
            ExprKind::Error(_) | ExprKind::Expansion(_) | ExprKind::AssignmentFold => {
                self.forget_named(value.tokens);
                Value::Unknown
            }
            _ => Value::Unknown,
        }
    }

    fn constant(&mut self, value: &'a Expr<'a>) -> Value {
        let env = self.frame.env;
        self.unit().sema.integer_in_body(value, env).map_or(Value::Unknown, Value::Integer)
    }

    fn branch(
        &mut self,
        truth: Option<bool>,
        when_true: impl FnOnce(&mut Self) -> Value,
        when_false: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        match truth {
            Some(true) => when_true(self),
            Some(false) => when_false(self),
            None => {
                let before = self.fork();
                let first = when_true(self);
                let after_first = std::mem::replace(&mut self.trace.state, before);
                let second = when_false(self);
                self.merge(after_first);
                first.join(second)
            }
        }
    }

    fn evaluate_name(&mut self, value: &'a Expr<'a>, name: &'a Name<'a>) -> Value {
        let Some(word) = name.last().identifier() else { return Value::Unknown };
        let outline = &self.units[self.frame.unit].outline;
        if self.local(value).is_none()
            && self.own_field(word).is_none()
            && !outline.globals.contains_key(word)
        {
            if let Some(constant) = api::constant(word) {
                return Value::Integer(constant);
            }
            let is_function = outline.function_names.contains(word);
            match if is_function { Value::Unknown } else { self.constant(value) } {
                Value::Unknown if is_function || name.last().arguments.is_some() => {
                    return self.function_name(name);
                }
                Value::Unknown => {}
                constant => return constant,
            }
        }
        let place = self.place(value);
        match self.read(&place) {
            found if is_text(&found) || matches!(found, Value::Code(_)) => found,
            _ if self.is_array(value) => self.first_element(place, value),
            found => found,
        }
    }

    fn function_name(&mut self, name: &'a Name<'a>) -> Value {
        let scopes = name.segments.iter().filter_map(|segment| segment.identifier());
        let mut text = Text::new(scopes.collect::<Vec<_>>().join("::"), Some(self.locate(name.tokens)));
        if let Some(arguments) = name.last().arguments {
            text.push("<");
            for (position, argument) in arguments.iter().enumerate() {
                text.push(if position > 0 { ", " } else { "" });
                match self.spell_argument(argument.value).filter(|_| !argument.is_expansion) {
                    Some(spelled) => text.push(&spelled),
                    None => text.parts.push(String::new()),
                }
            }
            text.push(">");
        }
        Value::Function(Arc::new(text))
    }

    fn spell_argument(&mut self, argument: TypeOrExpr<'a>) -> Option<String> {
        if let TypeOrExpr::Type(ty) | TypeOrExpr::Either(ty, _) = argument
            && let Some(shape) = self.deduced_type(ty)
        {
            return Some(shape.name.clone());
        }
        let env = self.frame.env;
        self.unit().sema.spell_template_argument(argument, env)
    }

    fn evaluate_unary(
        &mut self,
        whole: &'a Expr<'a>,
        operator: UnaryOperator,
        operand: &'a Expr<'a>,
    ) -> Value {
        let step = match operator {
            UnaryOperator::AddressOf => return self.address_of(whole, operand),
            UnaryOperator::Dereference => {
                let place = self.pointee(operand);
                return self.read(&place);
            }
            UnaryOperator::PreIncrement | UnaryOperator::PostIncrement => 1,
            UnaryOperator::PreDecrement | UnaryOperator::PostDecrement => -1,
            _ => {
                let result = self.evaluate(operand).as_integer().and_then(|value| match operator {
                    UnaryOperator::Plus => Some(value),
                    UnaryOperator::Minus => value.checked_neg(),
                    UnaryOperator::Not => Some((value == 0).into()),
                    UnaryOperator::Complement => Some(!value),
                    _ => None,
                });
                return result.map_or(Value::Unknown, Value::Integer);
            }
        };
        let place = self.place(operand);
        let old = self.read(&place);
        let new = combine(BinaryOperator::Add, &old, &Value::Integer(step));
        self.write(&place, new.clone());
        if matches!(operator, UnaryOperator::PreIncrement | UnaryOperator::PreDecrement) { new } else { old }
    }

    fn evaluate_binary(
        &mut self,
        operator: BinaryOperator,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
    ) -> Value {
        let first = self.evaluate(left);
        let truth_of_right = |tracer: &mut Self| {
            tracer.evaluate(right).truth().map_or(Value::Unknown, |truth| Value::Integer(truth.into()))
        };
        match operator {
            BinaryOperator::Comma => self.evaluate(right),
            BinaryOperator::And => self.branch(first.truth(), truth_of_right, |_| Value::Integer(0)),
            BinaryOperator::Or => self.branch(first.truth(), |_| Value::Integer(1), truth_of_right),
            BinaryOperator::ShiftLeft if is_text(&first) => {
                let second = self.evaluate(right);
                let text = first.concatenate(&as_digits(&second));
                let mut stream = left;
                while let ExprKind::Binary { left, .. } = stream.kind {
                    stream = left;
                }
                if let Some(place) = self.local(stream).map(|variable| variable.place.clone()) {
                    self.write(&place, text.clone());
                }
                text
            }
            _ => combine(operator, &first, &self.evaluate(right)),
        }
    }

    fn assign(
        &mut self,
        operator: Option<BinaryOperator>,
        target: &'a Expr<'a>,
        source: &'a Expr<'a>,
    ) -> Value {
        let is_element = matches!(target.kind, ExprKind::Index { .. } | ExprKind::Unary { .. });
        let mut value = if is_element { self.evaluate_pointer(source) } else { self.evaluate(source) };
        if let ExprKind::Unary { operator: UnaryOperator::Dereference, operand } = target.kind
            && !std::ptr::eq(stripped(operand), operand)
            && let Some(packed) = self.packed_value(target, operand, source)
        {
            value = packed;
        }
        let place = self.place(target);
        if let Some(operator) = operator {
            value = combine(operator, &self.read(&place), &value);
            // Each round would add to it again.
            if self.trace.is_repeated {
                value = if is_text(&value) { value.concatenate(&Value::Unknown) } else { Value::Unknown };
            }
        }
        self.write(&place, value.clone());
        value
    }

    /// Does `work` once for each element of the packs that `pattern` names. `None` if it names none that is known.
    pub(super) fn for_each_in_pack(
        &mut self,
        pattern: &'a Expr<'a>,
        mut work: impl FnMut(&mut Self),
    ) -> Option<()> {
        let length =
            pattern.tokens.0.iter().find_map(|token| match self.frame.bindings.find(token.text()) {
                Some(Binding::Pack(elements)) => Some(elements.len()),
                _ => None,
            })?;
        let outer = self.frame.pack_index;
        for index in 0..length {
            self.frame.pack_index = Some(index);
            work(self);
        }
        self.frame.pack_index = outer;
        Some(())
    }

    pub(super) fn list(&mut self, written: &'a [Expr<'a>]) -> Value {
        if written.len() > MOST_ITEMS {
            return Value::Unknown;
        }
        let mut items: Vec<(Key, Value)> = Vec::new();
        // `None` once the position of what follows is not known.
        let mut next = Some(0);
        let mut push = |next: &mut Option<i128>, key: Option<Key>, value: Value| {
            items.push((key.unwrap_or(next.map_or(Key::Any, Key::Index)), value));
            *next = next.and_then(|index| index.checked_add(1));
        };
        for item in written {
            match item.kind {
                ExprKind::Designated { designators, value } => {
                    let key = match designators {
                        [Designator::Field(name)] => Key::Name((*name).into()),
                        [Designator::Index(index)] => self.evaluate(index).as_key(),
                        _ => Key::Any,
                    };
                    next = if let Key::Index(index) = key { Some(index) } else { None };
                    push(&mut next, Some(key), self.evaluate_pointer(value));
                }
                ExprKind::Expansion(pattern) => {
                    if self
                        .for_each_in_pack(pattern, |tracer| {
                            push(&mut next, None, tracer.evaluate_pointer(pattern))
                        })
                        .is_none()
                    {
                        next = None;
                        self.trace.depends_on_caller = true;
                        push(&mut next, None, Value::Parameter);
                    }
                }
                _ => {
                    if self.may_be_several(item) {
                        next = None;
                    }
                    push(&mut next, None, self.evaluate_pointer(item));
                }
            }
        }
        Value::whole(items)
    }

    /// Whether it may be a macro that is not defined, and so stand for any number of items.
    pub(super) fn may_be_several(&mut self, item: &'a Expr<'a>) -> bool {
        let head = match item.kind {
            ExprKind::Error(_) => return true,
            ExprKind::Call { callee, .. } => callee,
            _ => item,
        };
        let ExprKind::Name(name) = head.kind else { return false };
        let Some(word) = name.as_identifier().filter(|word| !word.contains(char::is_lowercase)) else {
            return false;
        };
        let outline = &self.units[self.frame.unit].outline;
        let is_declared = outline.globals.contains_key(word)
            || outline.function_names.contains(word)
            || api::constant(word).is_some();
        !is_declared
            && self.local(head).is_none()
            && self.own_field(word).is_none()
            && self.constant(head) == Value::Unknown
    }
}

pub(super) fn is_text(value: &Value) -> bool {
    value.alternatives().iter().any(|value| matches!(value, Value::Text(_)))
}

/// An integer as a stream or `to_string` writes it. Other values stay as they are.
pub(super) fn as_digits(value: &Value) -> Value {
    value.as_integer().map_or_else(|| value.clone(), |integer| Value::text(integer.to_string(), None))
}

fn combine(operator: BinaryOperator, left: &Value, right: &Value) -> Value {
    match (left, right) {
        (&Value::Integer(left), &Value::Integer(right)) => {
            arithmetic(operator, left, right).map_or(Value::Unknown, Value::Integer)
        }
        _ if operator != BinaryOperator::Add => Value::Unknown,
        (Value::Address(pointer), distance) if !is_text(distance) => {
            let place = pointer.place.clone().map(|place| place.offset(&distance.as_key()));
            Value::Address(Arc::new(Pointer { place, sent: pointer.sent.without_type() }))
        }
        (Value::Code(_), _) => left.clone(),
        (_, Value::Code(_)) => right.clone(),
        _ if is_text(left) || is_text(right) => left.concatenate(right),
        _ => Value::Unknown,
    }
}

/// Widths are not kept, so nothing is made of a negative operand, which may have wrapped, except by `&`.
fn arithmetic(operator: BinaryOperator, left: i128, right: i128) -> Option<i128> {
    match operator {
        BinaryOperator::Add => left.checked_add(right),
        BinaryOperator::Subtract => left.checked_sub(right),
        BinaryOperator::BitAnd => Some(left & right),
        _ if left < 0 || right < 0 => None,
        BinaryOperator::Multiply => left.checked_mul(right),
        BinaryOperator::Divide => left.checked_div(right),
        BinaryOperator::Remainder => left.checked_rem(right),
        BinaryOperator::ShiftLeft => left.checked_mul(1i128.checked_shl(right.try_into().ok()?)?),
        BinaryOperator::ShiftRight => left.checked_shr(right.try_into().ok()?),
        BinaryOperator::BitOr => Some(left | right),
        BinaryOperator::BitXor => Some(left ^ right),
        BinaryOperator::Less => Some((left < right).into()),
        BinaryOperator::LessEqual => Some((left <= right).into()),
        BinaryOperator::Greater => Some((left > right).into()),
        BinaryOperator::GreaterEqual => Some((left >= right).into()),
        BinaryOperator::Equal => Some((left == right).into()),
        BinaryOperator::NotEqual => Some((left != right).into()),
        _ => None,
    }
}
