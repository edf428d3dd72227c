//! Python's operators, subscripts and slices.

use ruff_python_ast::{CmpOp, Operator, UnaryOp};

use crate::base::limits::python::{ITEMS, WAYS};
use crate::host::engine::{Guard, Sort, Value};
use crate::host::python::Python;
use crate::host::python::natives::{Array, Certainty, Memory, Native, Origin, Scalar, certainly, exact};
use crate::host::python::sequences::{Sequence, Way, clamped};
use crate::model::shape::Class;

impl Python<'_> {
    pub(in crate::host::python) fn binary(
        &mut self,
        left: &Value,
        operator: Operator,
        right: &Value,
    ) -> Value {
        let is_text = |value: &Value| value.possibilities().any(|one| matches!(one, Value::Text(_)));
        let kind = left
            .possibilities()
            .chain(right.possibilities())
            .find(|one| self.as_list(one).is_some())
            .map(|one| self.native(one));
        let is_sequence = |one: &Value| {
            self.as_list(one).is_some()
                || self.is_opaque(one)
                || matches!(self.native(one), Native::Counts(_))
                || *one == Value::Null
        };
        match (operator, kind) {
            (Operator::Mod, _) if is_text(left) => return self.percent(left, right),
            (Operator::Add, _) if is_text(left) || is_text(right) => {
                let parts = [left, right].map(|part| {
                    self.machine
                        .map(part, |_, one| if *one == Value::Null { Value::Never } else { one.clone() })
                });
                return self.machine.concatenate(&parts);
            }
            (Operator::Div, _) if is_text(left) || is_text(right) => {
                return self.join_path(&[left.clone(), right.clone()]);
            }
            (Operator::Add, Some(kind))
                if left.possibilities().chain(right.possibilities()).all(is_sequence) =>
            {
                let (heads, tails) = (self.ways(left), self.ways(right));
                let ways = self.joined(heads, tails);
                return self.new_sequences(&kind, ways);
            }
            _ => {}
        }
        let (left, right) = (self.coarsened(left.clone()), self.coarsened(right.clone()));
        if left.possibilities().count() * right.possibilities().count() > 4 * WAYS {
            return self.opaque(operator.as_str(), &[left, right]);
        }
        let result =
            self.map(&left, |walk, left| walk.map(&right, |walk, right| walk.operate(left, operator, right)));
        self.coarsened(result)
    }

    /// For one alternative of each operand.
    fn operate(&mut self, left: &Value, operator: Operator, right: &Value) -> Value {
        let operands = [left.clone(), right.clone()];
        let name = operator.as_str();
        if *left == Value::Null || *right == Value::Null {
            return Value::Never;
        }
        if operator == Operator::Mult
            && let Some(repeated) = self.repeat(left, right).or_else(|| self.repeat(right, left))
        {
            return repeated;
        }
        let native = match (self.native(left), self.native(right)) {
            (Native::Array(array), _) | (_, Native::Array(array)) if array.memory != Memory::Host => {
                Native::Array(Array::new(array.memory, None))
            }
            (Native::Counts(certainty), Native::Counts(_)) if operator == Operator::Add => {
                Native::Counts(certainty)
            }
            // NumPy 1 and 2 disagree on the type of a mixed operation, so only two of one type give a known one.
            (Native::Scalar(first), Native::Scalar(second)) if first.layout.is_like(&second.layout) => {
                let is_float = matches!(first.layout.class(), Some(Class::Float(_)));
                if !is_float && (!first.layout.is_integer() || operator == Operator::Div) {
                    return self.opaque(name, &operands);
                }
                Native::Scalar(Scalar::of(first.layout, first.origin))
            }
            _ => return self.arithmetic(left, operator, right),
        };
        self.derived(name, &operands, native)
    }

    fn arithmetic(&mut self, left: &Value, operator: Operator, right: &Value) -> Value {
        let operands = [left.clone(), right.clone()];
        let name = operator.as_str();
        let natives = [self.native(left), self.native(right)];
        let is_real =
            |walk: &Self, value: &Value| walk.is_integer(value) || walk.native(value) == Native::Float;
        let is_bool = |value: &Value| match *value {
            Value::Unknown(symbol) => self.machine.sort(symbol) == Sort::Bool,
            _ => matches!(value, Value::Bool(_)),
        };
        if !operands.iter().all(|operand| self.is_integer(operand)) {
            let is_number =
                |operand: &Value| is_real(self, operand) || self.native(operand) == Native::Complex;
            return match (operands.iter().all(is_number), natives.contains(&Native::Complex)) {
                (true, true) => self.derived(name, &operands, Native::Complex),
                (true, false) => self.derived(name, &operands, Native::Float),
                (false, _) => {
                    let result = self.opaque(name, &operands);
                    self.note_arithmetic(&result, operator, operands);
                    result
                }
            };
        }
        let is_count = natives.iter().any(|native| matches!(native, Native::Count(_)));
        match (operator, left.as_integer(), right.as_integer()) {
            (Operator::BitAnd | Operator::BitOr | Operator::BitXor, ..) if operands.iter().all(is_bool) => {
                self.machine.derive(name, &operands, None, Sort::Bool)
            }
            (Operator::Div, ..) | (Operator::Pow, _, Some(..0)) => {
                self.derived(name, &operands, Native::Float)
            }
            (_, Some(left), Some(right)) if let Some(result) = fold(left, operator, right) => {
                Value::Integer(result)
            }
            _ if natives.contains(&Native::Count(Certainty::AnyInteger))
                && self.is_small(&operands, operator) =>
            {
                self.derived(name, &operands, Native::Count(Certainty::AnyInteger))
            }
            _ if is_count && self.is_small(&operands, operator) => {
                self.derived(name, &operands, Native::Count(Certainty::Plain))
            }
            (Operator::Add, None, Some(step)) if !is_bool(left) => self.machine.offset(left, step),
            _ => self.some_integer(name, &operands),
        }
    }

    /// Whether the result is no address, though an operand that is no count may be one.
    fn is_small(&self, operands: &[Value], operator: Operator) -> bool {
        !matches!(operator, Operator::Add | Operator::Sub | Operator::BitOr)
            || operands.iter().all(|operand| {
                operand.as_integer().is_some() || matches!(self.native(operand), Native::Count(_))
            })
    }

    /// `value * count`, for a text, a sequence or a ctypes type.
    fn repeat(&mut self, value: &Value, count: &Value) -> Option<Value> {
        let times = self.count(count);
        if let Some((layout, Origin::Ctypes)) = self.type_of(value) {
            return Some(self.constant(Native::Type(layout.array(times?), Origin::Ctypes)));
        }
        let times = times.map(|times| times as usize).filter(|&times| times <= ITEMS);
        if let Value::Text(_) = value {
            let parts = times
                .map_or_else(|| vec![self.machine.derive_anew(count)], |times| vec![value.clone(); times]);
            return Some(self.machine.concatenate(&parts));
        }
        if self.as_list(value).is_none() || !(self.is_integer(count) || self.is_opaque(count)) {
            return None;
        }
        let sequence = self.sequence(value);
        let mut repeated = Sequence::default();
        match times.filter(|times| times * sequence.items.len() <= ITEMS) {
            Some(times) => (0..times).for_each(|_| self.append_sequence(&mut repeated, sequence.clone())),
            None => repeated = Sequence::open(self.as_rest(sequence).item, self.machine.derive_anew(count)),
        }
        Some(self.new_sequence(self.native(value), repeated))
    }

    pub(in crate::host::python) fn unary(&mut self, operator: UnaryOp, operand: &Value) -> Value {
        if operator == UnaryOp::Not {
            let truth = self.truth(operand);
            let falsity = self.machine.guards.not(truth);
            return self.machine.boolean(falsity);
        }
        self.map(operand, |walk, one| {
            let operands = std::slice::from_ref(one);
            match (operator, one.as_integer(), walk.native(one)) {
                (UnaryOp::UAdd, ..) => one.clone(),
                (UnaryOp::USub, Some(value), _) => Value::Integer(value.wrapping_neg()),
                (_, Some(value), _) => Value::Integer(!value),
                (_, _, Native::Scalar(scalar)) => walk.derived(
                    operator.as_str(),
                    operands,
                    Native::Scalar(Scalar { value: None, ..scalar }),
                ),
                (_, _, native @ (Native::Float | Native::Complex | Native::Array(_) | Native::Count(_))) => {
                    walk.derived(operator.as_str(), operands, native)
                }
                _ if walk.is_integer(one) => walk.some_integer(operator.as_str(), operands),
                _ => walk.opaque(operator.as_str(), operands),
            }
        })
    }

    pub(in crate::host::python) fn compare(&mut self, left: &Value, operator: CmpOp, right: &Value) -> Value {
        let (left, right) = (&self.coarsened(left.clone()), &self.coarsened(right.clone()));
        let is_array = |one: &Value| matches!(self.native(one), Native::Array(_));
        let is_identity = matches!(operator, CmpOp::Is | CmpOp::IsNot | CmpOp::In | CmpOp::NotIn);
        if !is_identity
            && let Some(array) = left.possibilities().chain(right.possibilities()).find(|one| is_array(one))
        {
            let Native::Array(Array { memory, .. }) = self.native(array) else { return Value::Never };
            return self.derived(
                operator.as_str(),
                &[left.clone(), right.clone()],
                Native::Array(Array::new(memory, None)),
            );
        }
        let holds = match operator {
            CmpOp::Eq | CmpOp::NotEq | CmpOp::Is | CmpOp::IsNot => self.equals(left, right),
            CmpOp::In | CmpOp::NotIn => self.holds(right, |walk, container| walk.contains(container, left)),
            CmpOp::Lt | CmpOp::GtE => self.is_less(left, right),
            CmpOp::Gt | CmpOp::LtE => self.is_less(right, left),
        };
        let is_negated =
            matches!(operator, CmpOp::NotEq | CmpOp::IsNot | CmpOp::NotIn | CmpOp::GtE | CmpOp::LtE);
        let holds = if is_negated { self.machine.guards.not(holds) } else { holds };
        // An unknown may be an array, which answers with another, so the answer has a truth and no type.
        let may_be_array = |one: &Value| self.is_opaque(one);
        let is_with_text =
            left.possibilities().chain(right.possibilities()).any(|one| matches!(one, Value::Text(_)));
        if !is_identity
            && !is_with_text
            && left.possibilities().chain(right.possibilities()).any(may_be_array)
        {
            let [yes, no] = [true, false].map(|truth| self.constant(Native::Answer(truth)));
            let answer = self.machine.either(holds, yes, no);
            return self.machine.narrowed(answer);
        }
        self.machine.boolean(holds)
    }

    fn is_less(&mut self, left: &Value, right: &Value) -> Guard {
        let [left, right] = [left, right]
            .map(|side| self.map(side, |walk, one| walk.integer(one).map_or(one.clone(), Value::Integer)));
        self.machine.is_less(&left, &right)
    }

    pub(in crate::host::python) fn equals(&mut self, left: &Value, right: &Value) -> Guard {
        let (left, right) = (self.few_texts(left), self.few_texts(right));
        self.holds(&left, |walk, left| walk.holds(&right, |walk, right| walk.plainly_equals(left, right)))
    }

    fn plainly_equals(&mut self, left: &Value, right: &Value) -> Guard {
        if *left == Value::Null || *right == Value::Null {
            return self.is_none(if *left == Value::Null { right } else { left });
        }
        if !self.step() {
            return Guard::NEVER;
        }
        if let (Some(first), Some(second), true) =
            (self.exact_items(left), self.exact_items(right), self.stack_quarters() < 3)
        {
            let mut all = certainly(first.len() == second.len());
            for (first, second) in first.iter().zip(&second) {
                let equal = self.equals(&first.value, &second.value);
                all = self.machine.guards.and(all, equal);
            }
            return all;
        }
        let is_type = |value: &Value| matches!(self.native(value), Native::Type(..) | Native::Dtype);
        let compares_types = is_type(left) || is_type(right);
        let [first, second] = [left, right].map(|side| self.comparable(side, compares_types));
        let is_foreign = |value: &Value| {
            matches!(self.native(value), Native::Library(_) | Native::Tuple | Native::List | Native::Dict)
        };
        if first != second
            && (is_foreign(&first) || is_foreign(&second))
            && !(is_builtin(self, &first) && is_builtin(self, &second))
        {
            return self.condition("==", &[first, second]);
        }
        let holds = self.machine.equals(&first, &second);
        if [left, right].iter().any(|side| self.native(side) == Native::Dtype)
            && !self.run.dtype_tests.contains(&holds)
        {
            self.run.dtype_tests.push(holds);
        }
        holds
    }

    /// A dtype is compared by its name, which is also its key in a dict.
    fn comparable(&mut self, value: &Value, is_type: bool) -> Value {
        if let Some(integer) = self.integer(value) {
            return Value::Integer(integer);
        }
        if let Value::Text(text) = value
            && let [crate::host::engine::Piece::Hole(symbol)] = text.pieces().collect::<Vec<_>>()[..]
        {
            return Value::Unknown(*symbol);
        }
        let layout =
            if is_type && !matches!(value, Value::Unknown(_)) { self.convert(value, false) } else { None };
        match (layout, self.native(value)) {
            (Some(layout), _) if layout.is_number() => Value::text(&layout.shape.name),
            (_, Native::Answer(truth)) => Value::Bool(truth),
            _ => value.clone(),
        }
    }

    fn contains(&mut self, container: &Value, wanted: &Value) -> Guard {
        match (container, self.native(container)) {
            (&Value::Object(dict), Native::Dict) => self.has_key(dict, wanted),
            _ if let Some(items) = self.exact_items(container).filter(|items| items.len() <= ITEMS) => {
                let mut any = Guard::NEVER;
                for item in items {
                    let equal = self.equals(wanted, &item.value);
                    any = self.machine.guards.or(any, equal);
                }
                any
            }
            _ if let (Some(text), Some(part)) = (exact(container), exact(wanted)) => {
                certainly(text.contains(&part))
            }
            _ => self.condition("in", &[container.clone(), wanted.clone()]),
        }
    }

    pub(in crate::host::python) fn subscript(&mut self, container: &Value, index: &Value) -> Value {
        let value = self.map(container, |walk, container| {
            let operands = [container.clone(), index.clone()];
            match (container, walk.native(container)) {
                (Value::Null, _) => Value::Never,
                (&Value::Object(list), Native::Tuple | Native::List) => {
                    let index = walk.map(index, |walk, one| walk.comparable(one, false));
                    let index = walk.coarsened(index);
                    walk.map(&index, |walk, index| walk.list_item(list, index))
                }
                (&Value::Object(dict), Native::Dict) => walk.dict_item(dict, index, None),
                (_, Native::Counts(certainty)) => walk.derived("[]", &operands, Native::Count(certainty)),
                (_, Native::Array(array)) => walk.array_item(&array, index),
                (Value::Text(_), _) if let Some(position) = index.as_integer() => {
                    let end =
                        if position == -1 { Value::Null } else { Value::Integer(position.saturating_add(1)) };
                    walk.slice(container, &[index.clone(), end, Value::Null])
                }
                (&Value::Unknown(symbol), _) if walk.is_opaque(container) => {
                    let object = walk.machine.object_of(symbol, None);
                    let stored = walk.machine.element(object, index);
                    if walk.is_worth_keeping(&stored) { stored } else { walk.opaque("[]", &operands) }
                }
                _ => walk.opaque("[]", &operands),
            }
        });
        self.coarsened(value)
    }

    /// `container[start:end:step]`, where a bound that is left out is null.
    pub(in crate::host::python) fn slice(&mut self, container: &Value, bounds: &[Value; 3]) -> Value {
        bounds.iter().for_each(|bound| self.use_as_integer(bound));
        let [start, end, step] = [0, 1, 2].map(|index| match &bounds[index] {
            Value::Null => Some(None),
            bound => self.integer(bound).map(Some),
        });
        let range = |length: usize| {
            let first = start?.map_or(0, |start| clamped(start, length as i128));
            let last = end?.map_or(length, |end| clamped(end, length as i128));
            matches!(step?, None | Some(1)).then(|| first..last.max(first))
        };
        let operands = [&[container.clone()][..], bounds].concat();
        self.map(container, |walk, container| match (container, walk.native(container)) {
            (Value::Null, _) => Value::Never,
            (Value::Text(_), _) => walk.slice_text(container, range),
            (_, kind @ (Native::Tuple | Native::List)) => {
                let mut ways = walk.ways(container);
                for Way { sequence, .. } in &mut ways {
                    let length = sequence.items.len();
                    let is_within = |bound: Option<Option<i128>>| matches!(bound, Some(Some(bound)) if (0..=length as i128).contains(&bound));
                    let starts_within = start == Some(None) || is_within(start);
                    match range(length) {
                        Some(range) if sequence.rest.is_none() || (starts_within && is_within(end)) => {
                            *sequence = Sequence { items: sequence.items[range].to_vec(), rest: None };
                        }
                        Some(range) if starts_within && end == Some(None) => *sequence = sequence.skipping(range.start),
                        _ if sequence.rest.is_none() && [start, end, step] == [Some(None), Some(None), Some(Some(-1))] => sequence.items.reverse(),
                        _ => *sequence = Sequence { items: Vec::new(), rest: Some(walk.as_rest(sequence.clone())) },
                    }
                }
                walk.new_sequences(&kind, ways)
            }
            (_, native @ Native::Counts(_)) => walk.derived("[:]", &operands, native),
            (_, Native::Array(array)) => walk.derived("[:]", &operands, Native::Array(Array { count: None, ..array })),
            _ => walk.opaque("[:]", &operands),
        })
    }
}

/// Whether it is one of Python's own classes, no two of which are equal.
fn is_builtin(walk: &Python<'_>, value: &Value) -> bool {
    matches!(walk.native(value), Native::Library(name) if name.starts_with("builtins.") || matches!(&*name, "numpy" | "cupy"))
}

fn fold(left: i128, operator: Operator, right: i128) -> Option<i128> {
    let power_of_two = || 2_i128.checked_pow(right.try_into().ok()?);
    match operator {
        Operator::Add => left.checked_add(right),
        Operator::Sub => left.checked_sub(right),
        Operator::Mult => left.checked_mul(right),
        // Python rounds down, which for a positive divisor is Euclid's division.
        Operator::FloorDiv if right > 0 => Some(left.div_euclid(right)),
        Operator::Mod if right > 0 => Some(left.rem_euclid(right)),
        Operator::Pow => left.checked_pow(right.try_into().ok()?),
        Operator::LShift => left.checked_mul(power_of_two()?),
        Operator::RShift => Some(left.div_euclid(power_of_two()?)),
        Operator::BitAnd => Some(left & right),
        Operator::BitOr => Some(left | right),
        Operator::BitXor => Some(left ^ right),
        _ => None,
    }
}
