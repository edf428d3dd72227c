//! Python's operators and subscripts, on one alternative of each operand.

use ruff_python_ast::{CmpOp, Operator, UnaryOp};

use super::{Context, dtypes, formatting, numpy};
use crate::model::shape::Class;
use crate::read::python::object::{Array, Memory, Object, Origin, Scalar, Sequence, Text, any_equals};

/// A repetition past this gives a sequence or a text of unknown length.
const MAX_REPETITIONS: u64 = 256;

pub(in crate::read::python) fn binary(left: &Object, operator: Operator, right: &Object) -> Object {
    match (left, operator, right) {
        (Object::None, ..) => Object::Never,
        (Object::Text(format), Operator::Mod, _) => formatting::percent(format, right).into(),
        (Object::Text(_), Operator::Add, _) | (_, Operator::Add, Object::Text(_)) => {
            Text::concatenate(&[formatting::to_text(left), formatting::to_text(right)]).into()
        }
        (Object::Text(_), Operator::Div, _) | (_, Operator::Div, Object::Text(_)) => {
            formatting::join_path([left, right]).into()
        }
        (Object::Text(text), Operator::Mult, count) | (count, Operator::Mult, Object::Text(text)) => {
            match count.count().filter(|&count| count <= MAX_REPETITIONS) {
                Some(count) => Text::concatenate(&vec![text.clone(); count as usize]).into(),
                None => Text::gap().into(),
            }
        }
        (Object::Sequence(first), Operator::Add, Object::Sequence(_) | Object::Unknown) => {
            let mut joined = Sequence::clone(first);
            joined.extend(&right.iterate());
            joined.into()
        }
        (Object::Sequence(sequence), Operator::Mult, count @ Object::Int(_))
        | (count @ Object::Int(_), Operator::Mult, Object::Sequence(sequence)) => {
            repeat(sequence, count.count())
        }
        (Object::Type(layout, Origin::Ctypes), Operator::Mult, count)
        | (count, Operator::Mult, Object::Type(layout, Origin::Ctypes)) => {
            count.count().map_or(Object::Unknown, |count| Object::Type(layout.array(count), Origin::Ctypes))
        }
        (Object::Array(array), ..) | (.., Object::Array(array)) if array.memory != Memory::Host => {
            Object::Array(Array { element: None, count: None, rank: None, ..*array })
        }
        (Object::Scalar(first), _, Object::Scalar(second)) => numpy_arithmetic(first, operator, second),
        _ => python_arithmetic(left, operator, right),
    }
}

fn repeat(sequence: &Sequence, count: Option<u64>) -> Object {
    let mut repeated = Sequence::default();
    repeated.is_list = sequence.is_list;
    match count.filter(|&count| count.saturating_mul(sequence.items.len().max(1) as u64) <= MAX_REPETITIONS) {
        Some(count) => (0..count).for_each(|_| repeated.extend(sequence)),
        None => repeated.rest = Some(sequence.any_item()),
    }
    repeated.into()
}

/// NumPy 1 and 2 disagree on the type of a mixed operation, so only two of one type give a known one.
fn numpy_arithmetic(first: &Scalar, operator: Operator, second: &Scalar) -> Object {
    let is_float = matches!(first.layout.class(), Some(Class::Float(_)));
    let keeps_type = is_float || (first.layout.is_integer() && operator != Operator::Div);
    if first.layout == second.layout && keeps_type {
        numpy::scalar(&first.layout, None)
    } else {
        Object::Unknown
    }
}

fn python_arithmetic(left: &Object, operator: Operator, right: &Object) -> Object {
    let is_integer = |object: &Object| matches!(object, Object::Int(_) | Object::Bool(_));
    let is_real = |object: &Object| is_integer(object) || *object == Object::Float;
    let is_number = |object: &Object| is_real(object) || *object == Object::Complex;
    let is_bitwise = matches!(operator, Operator::BitAnd | Operator::BitOr | Operator::BitXor);
    match (left, right) {
        (Object::Bool(_), Object::Bool(_)) if is_bitwise => Object::Bool(None),
        _ if is_integer(left) && is_integer(right) => match operator {
            Operator::Div => Object::Float,
            Operator::Pow if right.integer().is_some_and(|power| power < 0) => Object::Float,
            _ => Object::Int(
                left.integer().zip(right.integer()).and_then(|(left, right)| fold(left, operator, right)),
            ),
        },
        _ if is_real(left) && is_real(right) => Object::Float,
        _ if is_number(left) && is_number(right) => Object::Complex,
        _ => Object::Unknown,
    }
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

pub(in crate::read::python) fn unary(operator: UnaryOp, operand: &Object) -> Object {
    match (operator, operand) {
        (UnaryOp::Not, _) => Object::Bool(operand.truth().map(|truth| !truth)),
        (UnaryOp::USub, Object::Int(_) | Object::Bool(_)) => {
            Object::Int(operand.integer().and_then(i128::checked_neg))
        }
        (UnaryOp::Invert, Object::Int(_) | Object::Bool(_)) => {
            Object::Int(operand.integer().map(|value| !value))
        }
        (_, Object::Scalar(scalar)) => numpy::scalar(&scalar.layout, None),
        (_, Object::Int(_) | Object::Float | Object::Complex | Object::Array(_)) => operand.clone(),
        _ => Object::Unknown,
    }
}

pub(in crate::read::python) fn compare(
    left: &Object,
    operator: CmpOp,
    right: &Object,
    context: Context<'_>,
) -> Object {
    let ordering = left.integer().zip(right.integer()).map(|(left, right)| left.cmp(&right));
    let answer = match operator {
        CmpOp::Eq | CmpOp::NotEq => equals(left, right, context),
        CmpOp::Is | CmpOp::IsNot if *right == Object::None => left.is_none(),
        CmpOp::Is | CmpOp::IsNot => equals(left, right, context).filter(|is_equal| !is_equal),
        CmpOp::In | CmpOp::NotIn => contains(right, left),
        CmpOp::Lt | CmpOp::GtE => ordering.map(std::cmp::Ordering::is_lt),
        CmpOp::Gt | CmpOp::LtE => ordering.map(std::cmp::Ordering::is_gt),
    };
    let is_negated = matches!(operator, CmpOp::NotEq | CmpOp::IsNot | CmpOp::NotIn | CmpOp::GtE | CmpOp::LtE);
    // An array or a NumPy scalar answers with one of its own kind.
    let is_plain = |object: &Object| {
        !matches!(object, Object::Unknown | Object::Library(_) | Object::Array(_) | Object::Scalar(_))
    };
    let is_always_bool = matches!(operator, CmpOp::Is | CmpOp::IsNot | CmpOp::In | CmpOp::NotIn);
    if answer.is_some() || is_always_bool || (is_plain(left) && is_plain(right)) {
        Object::Bool(answer.map(|answer| answer != is_negated))
    } else {
        Object::Unknown
    }
}

fn equals(left: &Object, right: &Object, context: Context<'_>) -> Option<bool> {
    match (left, right) {
        (Object::Type(layout, _), other) | (other, Object::Type(layout, _))
            if layout.is_number() && *other != Object::None =>
        {
            Some(*layout == dtypes::convert(other, false, context)?)
        }
        _ => left.equals(right),
    }
}

fn contains(container: &Object, wanted: &Object) -> Option<bool> {
    match container {
        Object::Sequence(sequence) => any_equals(sequence.exact()?.iter().map(|item| &item.object), wanted),
        Object::Dict(dict) => dict.contains(wanted),
        Object::Text(text) => Some(text.exact()?.contains(wanted.as_str()?)),
        _ => None,
    }
}

/// The position that a Python index means among so many items.
pub(in crate::read::python) fn position(index: i128, length: usize) -> Option<usize> {
    let from_start = if index < 0 { index.checked_add(length as i128)? } else { index };
    usize::try_from(from_start).ok().filter(|&position| position < length)
}

pub(in crate::read::python) fn subscript(container: &Object, index: &Object) -> Object {
    let element = match container {
        Object::None => return Object::Never,
        Object::Sequence(sequence) => {
            let known_index = index.integer().filter(|&index| index >= 0 || sequence.rest.is_none());
            match known_index.and_then(|index| position(index, sequence.items.len())) {
                Some(position) => sequence.items[position].object.clone(),
                None if matches!(
                    index,
                    Object::Int(_) | Object::Bool(_) | Object::Scalar(_) | Object::Unknown
                ) =>
                {
                    sequence.any_item()
                }
                None => Object::Unknown,
            }
        }
        Object::Dict(dict) => dict.get(index),
        Object::Array(array) => numpy::subscript(array, index, false),
        _ => Object::Unknown,
    };
    // An empty container was filled somewhere that was not seen.
    if element == Object::Never { Object::Unknown } else { element }
}

/// `container[start:end]`, where a bound that is left out is `None`. A step makes both unknown.
pub(in crate::read::python) fn slice(container: &Object, start: &Object, end: &Object) -> Object {
    let bounds = |length: usize| {
        let clamp = |bound: &Object, default: usize| match bound {
            Object::None => Some(default),
            _ => bound
                .integer()
                .map(|index| position(index, length).unwrap_or(if index < 0 { 0 } else { length })),
        };
        let start = clamp(start, 0)?;
        Some(start..clamp(end, length)?.max(start))
    };
    match container {
        Object::Sequence(sequence) => {
            let mut part = Sequence::repeating(sequence.any_item());
            part.is_list = sequence.is_list;
            if let Some(range) = sequence.exact().and_then(|items| bounds(items.len())) {
                part.items = sequence.items[range].to_vec();
                part.rest = None;
            }
            part.into()
        }
        Object::Text(text) => {
            let part =
                text.exact().filter(|text| text.is_ascii()).and_then(|text| text.get(bounds(text.len())?));
            part.map_or_else(Text::gap, |part| text.edited(part)).into()
        }
        Object::Array(array) => numpy::subscript(array, &Object::Unknown, true),
        _ => Object::Unknown,
    }
}
