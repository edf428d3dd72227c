//! Arithmetic types, their conversions ([conv], [expr.arith.conv]) and the built-in operators on their values.

use super::values::{Operand, Value};
use crate::model::shape::Class;
use crate::model::source::Scalar;
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::outcome::{Outcome, invalid};
use crate::read::cxx::sema::types::{Kind, Ty};
use crate::read::cxx::syntax::{BinaryOperator, Builtin};

#[derive(Clone, Copy)]
pub(crate) struct IntegerType {
    pub bits: u32,
    pub is_signed: bool,
}

/// The signed and the unsigned type of each conversion rank, from the lowest.
const RANKS: [[Builtin; 2]; 6] = [
    [Builtin::SignedChar, Builtin::UnsignedChar],
    [Builtin::Short, Builtin::UnsignedShort],
    [Builtin::Int, Builtin::UnsignedInt],
    [Builtin::Long, Builtin::UnsignedLong],
    [Builtin::LongLong, Builtin::UnsignedLongLong],
    [Builtin::Int128, Builtin::UnsignedInt128],
];
const INT_RANK: usize = 2;
const FLOATS: [Builtin; 8] = [
    Builtin::BFloat16,
    Builtin::Fp16,
    Builtin::Half,
    Builtin::Float16,
    Builtin::Float,
    Builtin::Double,
    Builtin::LongDouble,
    Builtin::Float128,
];

/// `None` for `void`.
pub(crate) fn scalar_of(builtin: Builtin) -> Option<Scalar> {
    Some(match builtin {
        Builtin::Void => return None,
        Builtin::Bool => Scalar::Bool,
        Builtin::Char => Scalar::Char,
        Builtin::SignedChar => Scalar::SignedChar,
        Builtin::UnsignedChar | Builtin::Char8 => Scalar::UnsignedChar,
        Builtin::WideChar => Scalar::WideChar,
        Builtin::Short => Scalar::Short,
        Builtin::UnsignedShort | Builtin::Char16 => Scalar::UnsignedShort,
        Builtin::Int => Scalar::Int,
        Builtin::UnsignedInt | Builtin::Char32 => Scalar::UnsignedInt,
        Builtin::Long => Scalar::Long,
        Builtin::UnsignedLong => Scalar::UnsignedLong,
        Builtin::LongLong => Scalar::LongLong,
        Builtin::UnsignedLongLong => Scalar::UnsignedLongLong,
        Builtin::Int128 => Scalar::Int128,
        Builtin::UnsignedInt128 => Scalar::UnsignedInt128,
        Builtin::Half | Builtin::Float16 | Builtin::Fp16 => Scalar::Half,
        Builtin::BFloat16 => Scalar::BFloat,
        Builtin::Float => Scalar::Float,
        Builtin::Double => Scalar::Double,
        Builtin::LongDouble => Scalar::LongDouble,
        Builtin::Float128 => Scalar::Float128,
    })
}

impl IntegerType {
    /// Modulo its width. The upper half of `unsigned __int128` has no representation, and stays negative.
    pub fn wrap(self, number: i128) -> i128 {
        let spare = 128u32.saturating_sub(self.bits);
        if self.is_signed { number << spare >> spare } else { ((number << spare) as u128 >> spare) as i128 }
    }

    fn value<'a>(self, number: i128) -> Value<'a> {
        match self.wrap(number) {
            ..0 if !self.is_signed => Value::Runtime,
            wrapped => Value::Integer(wrapped),
        }
    }

    fn holds(self, number: i128) -> bool {
        self.value(number) == Value::Integer(number)
    }
}

pub(crate) fn is_comparison(operator: BinaryOperator) -> bool {
    use BinaryOperator::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
    matches!(operator, Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual)
}

pub(crate) fn compare<T: PartialOrd>(operator: BinaryOperator, left: T, right: T) -> bool {
    match operator {
        BinaryOperator::Less => left < right,
        BinaryOperator::LessEqual => left <= right,
        BinaryOperator::Greater => left > right,
        BinaryOperator::GreaterEqual => left >= right,
        BinaryOperator::Equal => left == right,
        _ => left != right,
    }
}

impl<'a> Sema<'a> {
    /// `None` for what is no integer, enums included.
    pub(crate) fn integer_type(&self, ty: Ty) -> Option<IntegerType> {
        match self.kind(ty) {
            Kind::Builtin(Builtin::Bool) => Some(IntegerType { bits: 1, is_signed: false }),
            Kind::Builtin(builtin) if !FLOATS.contains(&builtin) => {
                let scalar = scalar_of(builtin)?;
                let is_signed = matches!(self.dialect.class(scalar), Class::Signed);
                Some(IntegerType { bits: self.dialect.size(scalar).bytes() as u32 * 8, is_signed })
            }
            Kind::BitInt { bits: bits @ ..=128, is_signed } => Some(IntegerType { bits, is_signed }),
            _ => None,
        }
    }

    /// The one of the lowest rank.
    pub(crate) fn integer_of_size(&mut self, bytes: u64, is_signed: bool) -> Option<Ty> {
        let mut candidates = RANKS.iter().map(|pair| pair[usize::from(!is_signed)]);
        let builtin = candidates.find(|&builtin| {
            scalar_of(builtin).is_some_and(|scalar| self.dialect.size(scalar).bytes() == bytes)
        })?;
        Some(self.builtin(builtin))
    }

    /// As `std::make_signed` and `std::make_unsigned`.
    pub(crate) fn with_signedness(&mut self, ty: Ty, is_signed: bool) -> Option<Ty> {
        match self.rank_of(ty) {
            Some(rank) => Some(self.builtin(RANKS[rank][usize::from(!is_signed)])),
            None => self.integer_of_size(u64::from(self.integer_type(ty)?.bits / 8), is_signed),
        }
    }

    fn rank_of(&self, ty: Ty) -> Option<usize> {
        RANKS.iter().position(|pair| pair.iter().any(|&builtin| self.is_builtin(ty, builtin)))
    }

    fn float_rank(&self, ty: Ty) -> Option<usize> {
        FLOATS.iter().position(|&builtin| self.is_builtin(ty, builtin))
    }

    pub(crate) fn is_floating(&self, ty: Ty) -> bool {
        self.float_rank(ty).is_some()
    }

    pub(crate) fn is_arithmetic(&self, ty: Ty) -> bool {
        self.is_floating(ty) || self.integer_type(ty).is_some()
    }

    pub(crate) fn is_scoped_enum(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Enum(enumeration) if self[enumeration].written.is_scoped)
    }

    pub(crate) fn is_arithmetic_or_plain_enum(&self, ty: Ty) -> bool {
        self.is_arithmetic(ty) || (matches!(self.kind(ty), Kind::Enum(_)) && !self.is_scoped_enum(ty))
    }

    /// The integral promotion ([conv.prom]). Other types stay as they are.
    pub(crate) fn promoted(&mut self, ty: Ty) -> Outcome<Ty> {
        let (min, max) = match (self.kind(ty), self.integer_type(ty)) {
            (Kind::Enum(enumeration), _) => match self.fixed_type(enumeration)? {
                Some(fixed) => return self.require_known(fixed).and_then(|()| self.promoted(fixed)),
                None if self.is_c() || self.dialect.is_microsoft() => {
                    return self.underlying_type(enumeration).and_then(|ty| self.promoted(ty));
                }
                None => self.enum_range(enumeration).map(|range| (range.min, range.max))?,
            },
            _ if self.rank_of(ty).is_some_and(|rank| rank >= INT_RANK) => return Ok(self.bare(ty)),
            (Kind::Builtin(_), Some(IntegerType { bits, is_signed: true })) => (-(1 << (bits - 1)), 0),
            (Kind::Builtin(_), Some(IntegerType { bits, is_signed: false })) => (0, (1 << bits) - 1),
            _ => return Ok(self.bare(ty)),
        };
        for builtin in RANKS[INT_RANK..].as_flattened() {
            let candidate = self.builtin(*builtin);
            if self.integer_type(candidate).is_some_and(|integer| integer.holds(min) && integer.holds(max)) {
                return Ok(candidate);
            }
        }
        invalid("no integer type holds an enum's values")
    }

    /// A bit-field that an `int` or an `unsigned` can hold becomes one, whatever its type ([conv.prom] 5).
    pub(crate) fn promoted_bit_field(&mut self, operand: Operand<'a>) -> Outcome<Option<Ty>> {
        let (Some(field), Some(integer)) = (operand.bit_field, self.integer_type(operand.ty)) else {
            return Ok(None);
        };
        let Some(width) = self[field].declarator.and_then(|declarator| declarator.bit_width) else {
            return Ok(None);
        };
        let builtin = match self.integer_constant(width, self[field].env)? {
            32 if !integer.is_signed => Builtin::UnsignedInt,
            ..=32 => Builtin::Int,
            _ => return Ok(None),
        };
        Ok(Some(self.builtin(builtin)))
    }

    /// The usual arithmetic conversions.
    pub(crate) fn common_arithmetic_type(&mut self, left: Ty, right: Ty) -> Outcome<Ty> {
        if let Some(rank) = self.float_rank(left).max(self.float_rank(right)) {
            return Ok(self.builtin(if FLOATS[rank] == Builtin::Fp16 {
                Builtin::Float
            } else {
                FLOATS[rank]
            }));
        }
        let left = self.promoted(left)?;
        let right = self.promoted(right)?;
        let (Some(left_rank), Some(right_rank)) = (self.rank_of(left), self.rank_of(right)) else {
            return if left == right { Ok(left) } else { self.unsupported("mixed arithmetic on `_BitInt`") };
        };
        let (higher, lower) = if left_rank >= right_rank { (left, right) } else { (right, left) };
        match (self.integer_type(higher), self.integer_type(lower)) {
            (Some(high), Some(low)) if high.is_signed && !low.is_signed && high.bits <= low.bits => {
                Ok(self.builtin(RANKS[left_rank.max(right_rank)][1]))
            }
            _ => Ok(higher),
        }
    }

    /// Converts a scalar's value to an arithmetic or enum type.
    pub(crate) fn cast_value(&mut self, value: Value<'a>, to: Ty) -> Outcome<Value<'a>> {
        if value == Value::Runtime {
            return Ok(value);
        }
        if let Kind::Enum(enumeration) = self.kind(to) {
            return match self.fixed_type(enumeration)? {
                Some(fixed) => self.cast_value(value, fixed),
                None if matches!(value, Value::Integer(_)) => Ok(value),
                None => Ok(Value::Runtime),
            };
        }
        let number = match value {
            _ if self.is_builtin(to, Builtin::Bool) => {
                let is_zero = matches!(value, Value::Integer(0) | Value::Null)
                    || matches!(value, Value::Float(bits) if f64::from_bits(bits) == 0.0);
                return Ok(Value::Integer((!is_zero).into()));
            }
            Value::Integer(number) if let Some(integer) = self.integer_type(to) => {
                return Ok(integer.value(number));
            }
            Value::Float(bits) if let Some(integer) = self.integer_type(to) => {
                let number = f64::from_bits(bits);
                let fits = number.is_finite() && integer.holds(number as i128);
                return if fits {
                    Ok(Value::Integer(number as i128))
                } else {
                    invalid("a float is out of an integer's range")
                };
            }
            Value::Integer(number) if self.is_builtin(to, Builtin::Float) => (number as f32).into(),
            Value::Integer(number) => number as f64,
            Value::Float(bits) => f64::from_bits(bits),
            _ => return Ok(Value::Runtime),
        };
        Ok(self.rounded(number, to))
    }

    /// Only `float` and `double` are computed with.
    pub(crate) fn rounded(&self, number: f64, ty: Ty) -> Value<'a> {
        match self.kind(ty) {
            Kind::Builtin(Builtin::Float) => Value::float((number as f32).into()),
            Kind::Builtin(Builtin::Double) => Value::float(number),
            _ => Value::Runtime,
        }
    }

    /// A binary operator on prvalues of arithmetic or unscoped enum type.
    pub(crate) fn arithmetic(
        &mut self,
        operator: BinaryOperator,
        left: Operand<'a>,
        right: Operand<'a>,
    ) -> Outcome<Operand<'a>> {
        let is_shift = matches!(operator, BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight);
        let takes_floats = is_comparison(operator)
            || matches!(
                operator,
                BinaryOperator::Add
                    | BinaryOperator::Subtract
                    | BinaryOperator::Multiply
                    | BinaryOperator::Divide
            );
        if !takes_floats && (self.is_floating(left.ty) || self.is_floating(right.ty)) {
            return invalid("an operator needs integers");
        }
        let ty =
            if is_shift { self.promoted(left.ty)? } else { self.common_arithmetic_type(left.ty, right.ty)? };
        let first = self.cast_value(left.value, ty)?;
        let second = if is_shift { right.value } else { self.cast_value(right.value, ty)? };
        let value = match (first, second, self.integer_type(ty)) {
            _ if !self.context.is_evaluating => Value::Runtime,
            (Value::Integer(first), Value::Integer(second), Some(integer)) => {
                integer_operation(operator, first, second, integer)?
            }
            (Value::Float(first), Value::Float(second), _) => {
                self.float_operation(operator, f64::from_bits(first), f64::from_bits(second), ty)
            }
            _ => Value::Runtime,
        };
        let ty = if is_comparison(operator) { self.boolean(false).ty } else { ty };
        Ok(Operand::prvalue(ty, value))
    }

    fn float_operation(&self, operator: BinaryOperator, left: f64, right: f64, ty: Ty) -> Value<'a> {
        let result = match operator {
            BinaryOperator::Add => left + right,
            BinaryOperator::Subtract => left - right,
            BinaryOperator::Multiply => left * right,
            BinaryOperator::Divide => left / right,
            _ => return Value::Integer(compare(operator, left, right).into()),
        };
        self.rounded(result, ty)
    }
}

fn integer_operation<'a>(
    operator: BinaryOperator,
    left: i128,
    right: i128,
    integer: IntegerType,
) -> Outcome<Value<'a>> {
    let exact = match operator {
        BinaryOperator::Add => left.checked_add(right),
        BinaryOperator::Subtract => left.checked_sub(right),
        BinaryOperator::Multiply if integer.is_signed => left.checked_mul(right),
        BinaryOperator::Multiply => Some(left.wrapping_mul(right)),
        BinaryOperator::Divide | BinaryOperator::Remainder if right == 0 => {
            return invalid("a constant divides by zero");
        }
        BinaryOperator::Divide => left.checked_div(right),
        BinaryOperator::Remainder => left.checked_rem(right),
        BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight
            if !(0..integer.bits.into()).contains(&right) =>
        {
            return invalid("a constant is shifted by more than its width");
        }
        BinaryOperator::ShiftLeft => return Ok(integer.value(left << right)),
        BinaryOperator::ShiftRight => Some(left >> right),
        BinaryOperator::BitAnd => Some(left & right),
        BinaryOperator::BitOr => Some(left | right),
        BinaryOperator::BitXor => Some(left ^ right),
        _ => return Ok(Value::Integer(compare(operator, left, right).into())),
    };
    match exact {
        Some(number) if !integer.is_signed || integer.holds(number) => Ok(integer.value(number)),
        None if !integer.is_signed => Ok(Value::Runtime),
        _ => invalid("a signed constant overflows"),
    }
}
