//! Strings and streams. Each is held as its text, and a file that is open as the text of the file.

use super::Cxx;
use super::calls::Call;
use super::terms::Term;
use super::types::{Library, Ty};
use crate::host::engine::{Cause, Piece, Text, Value};
use crate::read::cxx::syntax::{BinaryOperator, Tokens};

impl<'a> Cxx<'a> {
    /// A string, or what a pointer to characters points at.
    pub(super) fn text_value(&mut self, term: &Term<'a>) -> Value {
        let value = self.scalar_value(term);
        let value = self.unerased(&value);
        let value = if self.types.library(term.ty).is_some() { value } else { self.machine.text_at(&value) };
        // A buffer to which nothing was written, or only its end.
        if value.is_null() && self.types.is_aggregate(term.ty) { Value::text("") } else { value }
    }

    /// What appending a term adds: a number in decimal, and a character as itself.
    fn printed(&mut self, term: &Term<'a>) -> Value {
        let value = self.text_value(term);
        match value.as_integer().and_then(|code| u8::try_from(code).ok()) {
            Some(code) if self.types.bare(term.ty) == Ty::CHAR => Value::text(&char::from(code).to_string()),
            _ if term.written.tokens.0.last().is_some_and(|last| last.is("endl")) => Value::text("\n"),
            _ if value == Value::Null && self.types.is_textual(term.ty) => Value::text(""),
            _ => self.machine.map(&value, |_, one| {
                if let Value::Bool(truth) = one { Value::Integer((*truth).into()) } else { one.clone() }
            }),
        }
    }

    fn append_to(&mut self, target: &Term<'a>, more: &Term<'a>) {
        let parts = [self.printed(target), self.printed(more)];
        let whole = self.machine.concatenate(&parts);
        self.store(target, &whole);
    }

    pub(super) fn text_operator(
        &mut self,
        operator: BinaryOperator,
        left: &Term<'a>,
        right: &Term<'a>,
        tokens: Tokens<'a>,
    ) -> Option<Term<'a>> {
        let libraries = [left, right].map(|term| self.types.library(term.ty));
        let is_untyped_text =
            |term: &Term<'a>, other: &Term<'a>| term.ty == Ty::UNKNOWN && self.types.is_textual(other.ty);
        let has_string = libraries.contains(&Some(Library::String))
            || is_untyped_text(left, right)
            || is_untyped_text(right, left);
        match operator {
            BinaryOperator::ShiftLeft if libraries[0] == Some(Library::Stream) => {
                self.append_to(left, right);
                Some(left.clone())
            }
            BinaryOperator::Add | BinaryOperator::Divide if has_string => {
                let separator = Value::text(if operator == BinaryOperator::Divide { "/" } else { "" });
                let parts = [self.printed(left), separator, self.printed(right)];
                let whole = self.machine.concatenate(&parts);
                Some(self.term(Ty::STRING, whole, tokens))
            }
            _ => None,
        }
    }

    pub(super) fn call_text_method(&mut self, object: &Term<'a>, call: &Call<'_, 'a>) -> Term<'a> {
        let text = self.stored(object);
        let exact = if let Value::Text(text) = &text { text.exact().map(|exact| exact.len()) } else { None };
        let (ty, value) = match (call.word, call.operands) {
            ("c_str" | "data", []) => (Ty::TEXT, text),
            ("str" | "string" | "rdbuf", []) => (Ty::STRING, text),
            ("append" | "push_back", [more]) => {
                self.append_to(object, more);
                return object.clone();
            }
            ("assign" | "str", [first, ..]) if self.scalar(first.ty).is_none() => {
                let value = self.text_value(first);
                self.store(object, &value);
                return object.clone();
            }
            ("open", [_, ..]) => {
                let value = self.construct(object.ty, call.operands, call.tokens);
                self.store(object, &value);
                return Term::default();
            }
            ("read", [buffer, ..]) => {
                self.fill_buffer(buffer, &text);
                return object.clone();
            }
            ("clear", []) if self.types.library(object.ty) == Some(Library::String) => {
                self.store(object, &Value::text(""));
                return Term::default();
            }
            ("size" | "length", []) => (
                Ty::SIZE,
                exact.map_or_else(|| self.call_harmless(call), |length| Value::Integer(length as i128)),
            ),
            ("empty", []) => {
                (Ty::BOOL, exact.map_or_else(|| self.call_harmless(call), |length| Value::Bool(length == 0)))
            }
            ("resize" | "replace" | "insert" | "erase" | "pop_back" | "swap" | "append" | "assign", _) => {
                let name = self.machine.name(call.word);
                let unknown = self.machine.unknown(Cause::Call(name));
                self.store(object, &unknown);
                return object.clone();
            }
            ("substr", _) => (Ty::STRING, self.call_harmless(call)),
            _ => (Ty::UNKNOWN, self.call_harmless(call)),
        };
        self.term(ty, value, call.tokens)
    }

    /// Puts a text where a pointer to characters points.
    pub(super) fn fill_buffer(&mut self, buffer: &Term<'a>, text: &Value) {
        let pointer = self.load(buffer);
        let pointer = self.unerased(&pointer);
        self.machine.store_through(&pointer, text);
    }

    /// What `printf` would print.
    pub(super) fn formatted(&mut self, format: &Term<'a>, operands: &[Term<'a>]) -> Value {
        let formats = self.text_value(format);
        let mut alternatives = self.machine.alternatives(&formats);
        for one in &mut alternatives {
            let Value::Text(text) = &one.value else { continue };
            let mut operands = operands.iter();
            let mut parts = Vec::new();
            for piece in text.clone().pieces() {
                match piece {
                    Piece::Known { text, location } => {
                        self.format_piece(text, location, &mut operands, &mut parts)
                    }
                    other => parts.push(Value::Text(Text::of([other.clone()]))),
                }
            }
            one.value = self.machine.concatenate(&parts);
        }
        self.machine.choose(alternatives)
    }

    fn format_piece(
        &mut self,
        mut format: &str,
        location: &Option<crate::model::launch::Location>,
        operands: &mut std::slice::Iter<'_, Term<'a>>,
        parts: &mut Vec<Value>,
    ) {
        while let Some((before, rest)) = format.split_once('%') {
            parts.push(Value::Text(Text::new(before, location.clone())));
            let length = rest.find(|one: char| !"-+ #.*0123456789hlLjzt".contains(one)).unwrap_or(rest.len());
            let (flags, rest) = rest.split_at(length);
            let conversion = rest.chars().next().unwrap_or('?');
            format = rest.get(conversion.len_utf8()..).unwrap_or_default();
            if conversion == '%' {
                parts.push(Value::text("%"));
                continue;
            }
            let operand = operands.nth(flags.matches('*').count());
            let is_plain = !flags.contains(|flag: char| flag.is_ascii_digit() || "*+.".contains(flag))
                && "sdiuc".contains(conversion);
            parts.push(match operand {
                Some(operand) if is_plain => self.printed(operand),
                _ => self.machine.unknown(Cause::Expression),
            });
        }
        parts.push(Value::Text(Text::new(format, location.clone())));
    }
}
