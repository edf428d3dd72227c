//! Numbers, characters and strings ([lex.literal]).

use super::Cxx;
use super::terms::{Term, Written};
use super::types::{Kind, Ty};
use crate::host::engine::{Cause, Piece, Sort, Text, Value};
use crate::model::launch::TypingKind;
use crate::read::cxx::number::{Integer, Number};
use crate::read::cxx::syntax::{Builtin, Tokens, string_value};
use crate::read::cxx::token::TokenKind;

/// Its type where `int` has 32 bits, and its value if it is an integer.
fn number(written: &str) -> Option<(Builtin, Option<i128>)> {
    let literal = Number::new(written);
    let Some(Integer { radix, digits, suffix }) = literal.integer() else {
        let builtin =
            match literal.text().trim_start_matches(|one: char| one.is_ascii_digit() || ".e+-".contains(one))
            {
                "" => Builtin::Double,
                "f" => Builtin::Float,
                "l" => Builtin::LongDouble,
                _ => return None,
            };
        return Some((builtin, None));
    };
    let value = u64::from_str_radix(digits, radix).ok()?;
    let is_unsigned = suffix.contains('u');
    let builtin = match suffix.trim_matches('u') {
        "" if is_unsigned && value <= u32::MAX.into() => Builtin::UnsignedInt,
        "" if value <= i32::MAX as u64 => Builtin::Int,
        "" if radix != 10 && value <= u32::MAX.into() => Builtin::UnsignedInt,
        "l" if value <= u32::MAX.into() && is_unsigned => Builtin::UnsignedLong,
        "l" if value <= i32::MAX as u64 => Builtin::Long,
        "" | "l" | "ll" | "i64" | "z" if is_unsigned || value > i64::MAX as u64 => Builtin::UnsignedLongLong,
        "" | "l" | "ll" | "i64" | "z" => Builtin::LongLong,
        _ => return None,
    };
    Some((builtin, Some(value.into())))
}

impl<'a> Cxx<'a> {
    pub(super) fn constant_term(&self, ty: Ty, value: Value, tokens: Tokens<'a>) -> Term<'a> {
        let term = self.term(ty, value, tokens);
        Term { written: Written { is_constant: true, ..term.written }, ..term }
    }

    pub(super) fn number(&mut self, text: &str, tokens: Tokens<'a>) -> Term<'a> {
        let Some((builtin, integer)) = number(text) else {
            return self.unknown_term(Ty::UNKNOWN, Cause::Expression, tokens);
        };
        let value = integer.map_or_else(|| self.machine.derive(text, &[], None, Sort::Any), Value::Integer);
        let ty = self.types.intern(Kind::Builtin(builtin));
        let mut term = self.constant_term(ty, value, tokens);
        term.written.typing = Some((tokens, TypingKind::Literal));
        term
    }

    pub(super) fn character(&mut self, text: &str, tokens: Tokens<'a>) -> Term<'a> {
        let value = match text.as_bytes() {
            [b'\'', byte, b'\''] => Value::Integer((*byte).into()),
            b"'\\0'" => Value::Integer(0),
            b"'\\n'" => Value::Integer(10),
            _ => self.machine.derive(text, &[], None, Sort::Any),
        };
        let ty = if self.units[self.frame.env.unit].is_cxx { Ty::CHAR } else { Ty::INT };
        self.constant_term(ty, value, tokens)
    }

    /// Adjacent literals, with a hole for each macro among them that is not defined.
    pub(super) fn literal_text(&mut self, tokens: Tokens<'a>) -> Text {
        if let Some(known) = self.literals.get(&std::ptr::from_ref(tokens.0)) {
            return known.clone();
        }
        let mut pieces = Vec::new();
        let is_one_piece = |left: &_, right: &_| {
            let [left, right]: [&crate::read::cxx::token::Token<'_>; 2] = [left, right];
            left.kind() == right.kind() && left.span.file == right.span.file
        };
        for run in tokens.0.chunk_by(is_one_piece) {
            pieces.push(match string_value(Tokens(run)) {
                Some(text) if run[0].kind() == TokenKind::String => {
                    Piece::Known { text: text.into(), location: Some(self.locate(Tokens(run))) }
                }
                _ => {
                    let name = self.machine.name(run[0].text());
                    Piece::Hole(self.machine.symbol(Cause::Undeclared(name), Sort::Any))
                }
            });
        }
        let text = Text::of(pieces);
        self.literals.insert(tokens.0, text.clone());
        text
    }
}
