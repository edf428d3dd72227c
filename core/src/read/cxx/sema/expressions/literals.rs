//! The types and values of literals ([lex.literal]).

use super::values::{Operand, Value};
use crate::read::cxx::number::{Integer, Number};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::outcome::Outcome;
use crate::read::cxx::sema::types::{Kind, Length, Qualifiers};
use crate::read::cxx::syntax::{self, Builtin, Tokens};

fn character_type(prefix: &str) -> Builtin {
    match prefix.trim_end_matches('R') {
        "L" => Builtin::WideChar,
        "u" => Builtin::Char16,
        "U" => Builtin::Char32,
        _ => Builtin::Char,
    }
}

/// The value of what stands between the quotes, if it is one character.
fn character_value(text: &str) -> Option<i128> {
    let mut characters = text.chars();
    let first = characters.next()?;
    let rest = characters.as_str();
    if first != '\\' {
        return rest.is_empty().then_some(u32::from(first).into());
    }
    match rest.split_at_checked(1)? {
        ("x" | "u" | "U", digits) => i128::from_str_radix(digits, 16).ok(),
        ("0" | "1" | "2" | "3" | "4" | "5" | "6" | "7", _) => i128::from_str_radix(rest, 8).ok(),
        (escape, "") => Some(match escape {
            "a" => 7,
            "b" => 8,
            "t" => 9,
            "n" => 10,
            "v" => 11,
            "f" => 12,
            "r" => 13,
            "e" => 27,
            _ => escape.as_bytes()[0].into(),
        }),
        _ => None,
    }
}

/// Whether a decimal lies exactly between two floats. nvcc 12.9 then rounds up, where the other compilers round to even.
fn is_between_floats(digits: &str) -> bool {
    let dropped_bits = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
    digits.parse::<f64>().is_ok_and(|number| number.to_bits().trailing_zeros() == dropped_bits - 1)
}

impl<'a> Sema<'a> {
    pub(crate) fn number(&mut self, written: &str) -> Outcome<Operand<'a>> {
        let literal = Number::new(written);
        let Some(Integer { radix, digits, suffix }) = literal.integer() else {
            return self.float_literal(literal.text());
        };
        let lowest = match suffix.trim_matches('u') {
            "" | "i32" => 0,
            "l" => 1,
            "ll" | "i64" => 2,
            "z" => 1 + usize::from(self.dialect.is_microsoft()),
            _ => return self.unsupported("a literal with this suffix"),
        };
        let Ok(number) = u64::from_str_radix(digits, radix).map(i128::from) else {
            return self.unsupported("a literal of more than 64 bits");
        };
        // Table 8 of [lex.icon]. A decimal that fits no signed type is unsigned, as in GCC and clang.
        let candidates = [
            (Builtin::Int, Builtin::UnsignedInt),
            (Builtin::Long, Builtin::UnsignedLong),
            (Builtin::LongLong, Builtin::UnsignedLongLong),
        ];
        let is_unsigned = suffix.contains('u');
        let mut ty = self.builtin(Builtin::UnsignedLongLong);
        for (signed, unsigned) in candidates[lowest..].iter().rev() {
            for (builtin, is_allowed) in [(unsigned, is_unsigned || radix != 10), (signed, !is_unsigned)] {
                let candidate = self.builtin(*builtin);
                if is_allowed
                    && self.integer_type(candidate).is_some_and(|integer| integer.wrap(number) == number)
                {
                    ty = candidate;
                }
            }
        }
        Ok(Operand { is_null_literal: number == 0, ..Operand::prvalue(ty, Value::Integer(number)) })
    }

    fn float_literal(&mut self, text: &str) -> Outcome<Operand<'a>> {
        let suffixes = [
            ("bf16", Builtin::BFloat16),
            ("f16", Builtin::Float16),
            ("f", Builtin::Float),
            ("l", Builtin::LongDouble),
            ("h", Builtin::Half),
            ("", Builtin::Double),
        ];
        let (digits, builtin) = suffixes
            .into_iter()
            .find_map(|(suffix, builtin)| Some((text.strip_suffix(suffix)?, builtin)))
            .unwrap_or((text, Builtin::Double));
        let ty = self.builtin(builtin);
        // Rounding to a double first could round twice.
        let parsed =
            if builtin == Builtin::Float { digits.parse::<f32>().map(f64::from) } else { digits.parse() };
        match parsed {
            Ok(_)
                if builtin == Builtin::Float
                    && self.dialect.is_nvcc_device()
                    && is_between_floats(digits) =>
            {
                Ok(Operand::prvalue(ty, Value::Runtime))
            }
            Ok(number) => Ok(Operand::prvalue(ty, self.rounded(number, ty))),
            Err(_) if text.starts_with("0x") => Ok(Operand::prvalue(ty, Value::Runtime)),
            Err(_) => self.unsupported("a literal with this suffix"),
        }
    }

    pub(crate) fn character(&mut self, written: &str) -> Outcome<Operand<'a>> {
        let (prefix, quoted) = written.split_once('\'').unwrap_or_default();
        let is_wide = character_type(prefix) != Builtin::Char;
        let Some(number) =
            quoted.strip_suffix('\'').filter(|text| is_wide || text.is_ascii()).and_then(character_value)
        else {
            return self.unsupported("a literal of several characters");
        };
        let ty = self.builtin(character_type(prefix));
        let value = self.cast_value(Value::Integer(number), ty)?;
        Ok(Operand::prvalue(if self.is_c() && !is_wide { self.builtin(Builtin::Int) } else { ty }, value))
    }

    pub(crate) fn string(&mut self, tokens: Tokens<'a>) -> Outcome<Operand<'a>> {
        let prefixes = tokens
            .0
            .iter()
            .filter_map(|token| token.text().split_once('"'))
            .map(|(prefix, _)| character_type(prefix));
        let builtin = prefixes
            .fold(Builtin::Char, |found, builtin| if found == Builtin::Char { builtin } else { found });
        let element = self.builtin(builtin);
        let element = self.qualify(element, Qualifiers::CONST);
        // A numeric escape may stand for a byte that is no character, which a `String` cannot hold.
        let text = syntax::string_value(tokens).filter(|text| text.is_ascii());
        let Some(text) = text else {
            let cause = crate::model::source::UnknownCause::Unsupported("the length of this string");
            let unknown = self.new_unknown("", tokens.span(), cause);
            return Ok(Operand::lvalue(
                self.intern(Kind::Array(element, Length::Unknown(unknown))),
                Value::Runtime,
            ));
        };
        let ty = self.intern(Kind::Array(element, Length::Known(text.len() as u64 + 1)));
        if !self.context.is_evaluating {
            return Ok(Operand::lvalue(ty, Value::Runtime));
        }
        self.spend(text.len())?;
        let characters: Vec<_> = text.bytes().chain([0]).map(|byte| Value::Integer(byte.into())).collect();
        let object = self
            .materialize(Operand::prvalue(ty, Value::Aggregate(self.arena.alloc_slice_copy(&characters))));
        Ok(Operand::lvalue(ty, object.value))
    }
}
