//! Passes over the statements of a long run that have nothing to do with kernels.
//!
//! ```text
//! for (int i = 0; i < n; i++) total += weight(i);    // not run: `total` becomes unknown
//! ```

use super::Cxx;
use super::names::Meaning;
use super::terms::Term;
use super::types::{HANDLES, Library};
use crate::host::engine::{Cause, Value};
use crate::read::cxx::syntax::Tokens;
use crate::read::cxx::token::Token;

/// Whether the word at this position may be given a value.
pub(super) fn is_stored(tokens: &[Token<'_>], position: usize) -> bool {
    let text = |position: usize| tokens.get(position).map_or("", |token| token.text());
    let mut start = position;
    while start >= 2 && matches!(text(start - 1), "." | "->" | "::") {
        start -= 2;
    }
    let mut next = position + 1;
    loop {
        match text(next) {
            "[" => {
                next += tokens[next..].iter().position(|token| token.is("]")).map_or(1, |length| length + 1)
            }
            "." | "->" if text(next + 2) != "(" => next += 2,
            _ => break,
        }
    }
    let before = if start > 0 { text(start - 1) } else { "" };
    let is_assigned = text(next).ends_with('=') && !matches!(text(next), "==" | "!=" | "<=")
        || matches!(text(next), "++" | "--" | "<<");
    let is_changing_method = matches!(
        text(next + 1),
        "reset" | "push_back" | "emplace_back" | "emplace" | "insert" | "assign" | "append"
    );
    let is_buffer =
        start >= 2 && matches!(text(start - 2), "sprintf" | "snprintf" | "strcpy" | "strncpy" | "strcat");
    is_assigned
        || (text(next) == "." && is_changing_method)
        || matches!(before, "&" | "++" | "--")
        || is_buffer
}

impl<'a> Cxx<'a> {
    /// False, with nothing done, if the statement may matter.
    pub(super) fn skim(&mut self, Tokens(tokens): Tokens<'a>) -> bool {
        if self.may_launch(Tokens(tokens)) {
            return false;
        }
        let mut changed: Vec<Term<'a>> = Vec::new();
        for (position, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_word()) {
            let word = token.text();
            let Some(Meaning::Term(variable)) = self.frame.env.local(word).cloned() else {
                let is_handle = |handle: &&str| {
                    self.index.declared_with.get(handle).is_some_and(|names| names.contains(&word))
                };
                if is_stored(tokens, position) && HANDLES.iter().chain(&["Kernel", "Program"]).any(is_handle)
                {
                    return false;
                }
                continue;
            };
            let is_text = self.types.is_textual(variable.ty);
            let is_plain = is_text || self.scalar(variable.ty).is_some();
            let holds_pointers = self
                .types
                .pointee(variable.ty)
                .is_some_and(|one| self.types.is_void_pointer(one) || self.is_handle(one));
            let is_container = matches!(self.types.library(variable.ty), Some(Library::List | Library::Map));
            let element = self.types.arguments(variable.ty).last().copied().filter(|_| is_container);
            let is_list =
                element.is_some_and(|element| self.types.is_void_pointer(element) || self.is_handle(element));
            let is_changed = is_stored(tokens, position);
            let is_name = is_text
                && !is_container
                && self.types.library(variable.ty) != Some(Library::Stream)
                && tokens.get(position + 1).is_some_and(|next| next.is("="));
            let is_handle =
                self.is_handle(variable.ty) || self.types.library(variable.ty) == Some(Library::Pointer);
            if is_changed && (is_handle || holds_pointers || is_list || is_name) {
                return false;
            }
            changed.extend((is_changed && (is_plain || is_container)).then_some(variable));
        }
        self.machine.spend(tokens.len() / 16);
        for variable in changed {
            let mut value = self.machine.unknown(Cause::Expression);
            if matches!(self.types.library(variable.ty), Some(Library::List | Library::Map)) {
                // What it holds already stays, and more may follow.
                let container = self.stored(&variable);
                for object in container
                    .possibilities()
                    .filter_map(|one| self.as_object(one, variable.ty))
                    .collect::<Vec<_>>()
                {
                    self.machine.leave_open(object, Cause::Loop);
                    self.machine.set_length(object, value.clone());
                }
                continue;
            }
            if self.types.is_textual(variable.ty) {
                let old = self.text_value(&variable);
                if matches!(&old, Value::Text(text) if matches!(text.pieces().last(), Some(crate::host::engine::Piece::Hole(_))))
                {
                    continue;
                }
                value = self.machine.concatenate(&[old, value]);
            }
            match self.types.library(variable.ty) {
                None if self.types.is_textual(variable.ty) => self.fill_buffer(&variable, &value),
                _ => self.store(&variable, &value),
            }
        }
        true
    }
}
