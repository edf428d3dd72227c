//! The arithmetic of `#if` ([cpp.cond]), on tokens in which every name has become a number.
//!
//! Every value is an `intmax_t` or a `uintmax_t`. It carries the doubts of the operands that decided it, so
//! `defined(_WIN32) && FAST` is certain wherever `_WIN32` is not defined.

use crate::abi::layout::Dialect;
use crate::base::limits;
use crate::model::shape::Class;
use crate::model::source::{DoubtTable, Doubts, Scalar};
use crate::read::cxx::token::{Token, TokenKind};

#[derive(Clone, Copy)]
pub(super) struct Truth {
    pub holds: bool,
    pub doubts: Doubts,
}

#[derive(Debug, PartialEq)]
pub(super) enum Failure {
    Invalid,
    TooDeep,
}

#[derive(Clone, Copy)]
struct Value {
    /// Modulo the width of `intmax_t`.
    bits: u128,
    is_unsigned: bool,
    /// It divides by zero, which is an error only if it is evaluated.
    is_undefined: bool,
    doubts: Doubts,
}

impl Value {
    fn holds(self) -> bool {
        self.bits != 0
    }

    fn as_boolean(self) -> Self {
        Self { bits: self.holds().into(), is_unsigned: false, ..self }
    }
}

pub(super) fn evaluate(
    tokens: &[Token<'_>],
    dialect: &Dialect,
    table: &DoubtTable,
) -> Result<Truth, Failure> {
    // clang's OpenCL makes `long long` 128 bits wide, and with it the arithmetic here, on AMD.
    let width = if dialect.is_opencl() && !dialect.target.gpu.is_nvidia() { 128 } else { 64 };
    let mut parser = Parser { rest: tokens, depth: 0, dialect, width, table };
    let value = parser.conditional()?;
    if value.is_undefined || !parser.rest.is_empty() {
        return Err(Failure::Invalid);
    }
    Ok(Truth { holds: value.holds(), doubts: value.doubts })
}

struct Parser<'a, 't> {
    rest: &'t [Token<'a>],
    depth: usize,
    dialect: &'t Dialect,
    /// Of `intmax_t`, in bits.
    width: u32,
    table: &'t DoubtTable,
}

struct Operator<'a> {
    spelling: &'a str,
    tokens: usize,
    precedence: u8,
}

impl<'a> Parser<'a, '_> {
    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.rest.first().is_some_and(|token| token.is(text));
        if is_next {
            self.rest = &self.rest[1..];
        }
        is_next
    }

    fn expect(&mut self, text: &str) -> Result<(), Failure> {
        if self.eat(text) { Ok(()) } else { Err(Failure::Invalid) }
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Result<Value, Failure>) -> Result<Value, Failure> {
        if self.depth == limits::NESTING {
            return Err(Failure::TooDeep);
        }
        self.depth += 1;
        let value = parse(self);
        self.depth -= 1;
        value
    }

    fn conditional(&mut self) -> Result<Value, Failure> {
        let condition = self.binary(1)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.nested(Self::conditional)?;
        self.expect(":")?;
        let otherwise = self.nested(Self::conditional)?;
        let chosen = if condition.holds() { then } else { otherwise };
        Ok(Value {
            bits: chosen.bits,
            is_unsigned: then.is_unsigned || otherwise.is_unsigned,
            is_undefined: condition.is_undefined || chosen.is_undefined,
            doubts: self.table.union(condition.doubts, chosen.doubts),
        })
    }

    fn peek_operator(&self) -> Option<Operator<'a>> {
        let first = self.rest.first()?.text();
        let joined = self.rest.get(1).filter(|next| !next.follows_space()).map(|next| next.text());
        let (spelling, tokens) = match (first, joined) {
            (">", Some(">")) => (">>", 2),
            (">", Some("=")) => (">=", 2),
            _ => (first, 1),
        };
        let precedence = match spelling {
            "||" => 1,
            "&&" => 2,
            "|" => 3,
            "^" => 4,
            "&" => 5,
            "==" | "!=" => 6,
            "<" | ">" | "<=" | ">=" => 7,
            "<<" | ">>" => 8,
            "+" | "-" => 9,
            "*" | "/" | "%" => 10,
            _ => return None,
        };
        Some(Operator { spelling, tokens, precedence })
    }

    fn binary(&mut self, least_precedence: u8) -> Result<Value, Failure> {
        let mut left = self.unary()?;
        while let Some(operator) = self.peek_operator().filter(|next| next.precedence >= least_precedence) {
            self.rest = &self.rest[operator.tokens..];
            let right = self.binary(operator.precedence + 1)?;
            left = match operator.spelling {
                "&&" => self.logical(left, right, false),
                "||" => self.logical(left, right, true),
                spelling => self.arithmetic(spelling, left, right),
            };
        }
        Ok(left)
    }

    /// An operand whose truth is `decisive` settles the result alone.
    fn logical(&self, left: Value, right: Value, decisive: bool) -> Value {
        let is_right_certain = right.holds() == decisive && right.doubts.is_empty();
        if left.holds() == decisive {
            let doubts = if is_right_certain { Doubts::NONE } else { left.doubts };
            return Value { doubts, ..left.as_boolean() };
        }
        let doubts = if right.holds() == decisive {
            right.doubts
        } else {
            self.table.union(left.doubts, right.doubts)
        };
        Value { is_undefined: left.is_undefined || right.is_undefined, doubts, ..right.as_boolean() }
    }

    fn arithmetic(&self, operator: &str, left: Value, right: Value) -> Value {
        let is_shift = matches!(operator, "<<" | ">>");
        let is_unsigned = left.is_unsigned || (right.is_unsigned && !is_shift);
        let (a, b) = (left.bits, right.bits);
        let (signed_a, signed_b) = (self.signed(a), self.signed(b));
        let order = if is_unsigned { a.cmp(&b) } else { signed_a.cmp(&signed_b) };
        let comparison = match operator {
            "==" => Some(order.is_eq()),
            "!=" => Some(order.is_ne()),
            "<" => Some(order.is_lt()),
            ">" => Some(order.is_gt()),
            "<=" => Some(order.is_le()),
            ">=" => Some(order.is_ge()),
            _ => None,
        };
        let distance = b.min(128) as u32;
        let result = match operator {
            "+" => Some(a.wrapping_add(b)),
            "-" => Some(a.wrapping_sub(b)),
            "*" => Some(a.wrapping_mul(b)),
            "/" if is_unsigned => a.checked_div(b),
            "%" if is_unsigned => a.checked_rem(b),
            "/" => signed_a.checked_div(signed_b).map(i128::cast_unsigned),
            "%" => signed_a.checked_rem(signed_b).map(i128::cast_unsigned),
            "&" => Some(a & b),
            "|" => Some(a | b),
            "^" => Some(a ^ b),
            "<<" => Some(a.unbounded_shl(distance)),
            ">>" if is_unsigned => Some(a.unbounded_shr(distance)),
            ">>" => Some(signed_a.unbounded_shr(distance).cast_unsigned()),
            _ => comparison.map(u128::from),
        };
        Value {
            bits: self.wrap(result.unwrap_or(0)),
            is_unsigned: is_unsigned && comparison.is_none(),
            is_undefined: left.is_undefined || right.is_undefined || result.is_none(),
            doubts: self.table.union(left.doubts, right.doubts),
        }
    }

    fn wrap(&self, bits: u128) -> u128 {
        bits & (u128::MAX >> (128 - self.width))
    }

    fn signed(&self, bits: u128) -> i128 {
        let spare = 128 - self.width;
        (bits << spare).cast_signed() >> spare
    }

    fn unary(&mut self) -> Result<Value, Failure> {
        let (&token, rest) = self.rest.split_first().ok_or(Failure::Invalid)?;
        self.rest = rest;
        match token.kind() {
            TokenKind::Number => return self.integer(token).ok_or(Failure::Invalid),
            TokenKind::Character => return self.character(token).ok_or(Failure::Invalid),
            _ => {}
        }
        if token.is("(") {
            let value = self.nested(Self::conditional)?;
            self.expect(")")?;
            return Ok(value);
        }
        let operand = self.nested(Self::unary)?;
        match token.text() {
            "+" => Ok(operand),
            "-" => Ok(Value { bits: self.wrap(operand.bits.wrapping_neg()), ..operand }),
            "~" => Ok(Value { bits: self.wrap(!operand.bits), ..operand }),
            "!" => Ok(Value { bits: (!operand.holds()).into(), is_unsigned: false, ..operand }),
            _ => Err(Failure::Invalid),
        }
    }

    fn character(&self, token: Token<'_>) -> Option<Value> {
        let (prefix, quoted) = token.text().split_once('\'')?;
        let code = character_code(quoted.strip_suffix('\'')?)?;
        let is_unsigned = match prefix {
            "" | "u8" => !self.dialect.is_char_signed(),
            "L" => self.dialect.class(Scalar::WideChar) == Class::Unsigned,
            _ => true,
        };
        let is_signed_byte = prefix.is_empty() && !is_unsigned;
        let value =
            if is_signed_byte { i128::from(u8::try_from(code).ok()? as i8) } else { i128::from(code) };
        Some(Value {
            bits: self.wrap(value.cast_unsigned()),
            is_unsigned,
            is_undefined: false,
            doubts: token.doubts(),
        })
    }

    fn integer(&self, token: Token<'_>) -> Option<Value> {
        let text = token.text().replace('\'', "").to_ascii_lowercase();
        let number = text.strip_suffix("i64").unwrap_or(&text).trim_end_matches(['u', 'l', 'z']);
        let bits = match number.split_at_checked(2) {
            Some(("0x", digits)) => u64::from_str_radix(digits, 16),
            Some(("0b", digits)) => u64::from_str_radix(digits, 2),
            _ => u64::from_str_radix(number, if number.starts_with('0') { 8 } else { 10 }),
        };
        let bits = u128::from(bits.ok()?);
        let is_unsigned = text.contains('u') || self.signed(bits) < 0;
        Some(Value { bits, is_unsigned, is_undefined: false, doubts: token.doubts() })
    }
}

/// The one character between a literal's quotes.
fn character_code(text: &str) -> Option<u32> {
    let Some(escape) = text.strip_prefix('\\') else { return text.parse::<char>().ok().map(u32::from) };
    match escape {
        "a" => Some(7),
        "b" => Some(8),
        "t" => Some(9),
        "n" => Some(10),
        "v" => Some(11),
        "f" => Some(12),
        "r" => Some(13),
        "\\" | "'" | "\"" | "?" => escape.bytes().next().map(u32::from),
        _ => match escape.strip_prefix(['x', 'u', 'U']) {
            Some(digits) => u32::from_str_radix(digits, 16).ok(),
            None => u32::from_str_radix(escape, 8).ok(),
        },
    }
}
