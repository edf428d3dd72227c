//! Passes over the statements of a long run that have nothing to do with kernels.
//!
//! ```text
//! for (int i = 0; i < n; i++) total += weight(i);    // not run: `total` becomes unknown
//! ```

use super::Cxx;
use super::names::Meaning;
use super::resolve::is_read_only;
use super::terms::Term;
use super::types::{HANDLES, Library, Ty};
use crate::base::limits;
use crate::host::engine::{Cause, Value};
use crate::read::cxx::syntax::{Tokens, TypeKind};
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
    // `>` is always a token of its own, so these are `x >>= 1` and `stream >> x`.
    let is_shifted = [text(next), text(next + 1), text(next + 2)] == [">", ">", "="];
    let is_extracted =
        start >= 2 && [text(start - 2), before] == [">", ">"] && matches!(text(next), ";" | ">");
    let is_assigned = text(next).ends_with('=') && !matches!(text(next), "==" | "!=" | "<=")
        || matches!(text(next), "++" | "--" | "<<")
        || is_shifted
        || is_extracted;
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

/// The function of which the word at this position is a whole operand, and which operand: `f` and 1 in `f(a, word)`.
fn call_around<'a>(tokens: &[Token<'a>], position: usize) -> Option<(&'a str, usize)> {
    if !matches!(tokens.get(position + 1)?.text(), "," | ")")
        || !matches!(tokens[..position].last()?.text(), "," | "(")
    {
        return None;
    }
    let (mut depth, mut commas) = (0, 0);
    for index in (1..position).rev().take(limits::BRACKET_TOKENS) {
        match tokens[index].text() {
            ")" => depth += 1,
            "(" if depth == 0 => return Some((tokens[index - 1].text(), commas)),
            "(" => depth -= 1,
            "," if depth == 0 => commas += 1,
            _ => {}
        }
    }
    None
}

impl<'a> Cxx<'a> {
    /// The address of an argument, or an array or a container of those.
    fn holds_addresses(&self, ty: Ty) -> bool {
        self.types.is_void_pointer(ty)
            || self.element_of(ty).is_some_and(|element| self.types.is_void_pointer(element))
    }

    /// The same, or a handle, or an array or a container of handles.
    pub(super) fn holds_arguments(&self, ty: Ty) -> bool {
        self.holds_addresses(ty)
            || self.is_handle(ty)
            || self.element_of(ty).is_some_and(|element| self.is_handle(element))
    }

    fn element_of(&self, ty: Ty) -> Option<Ty> {
        match self.types.library(ty) {
            Some(Library::List) => Some(self.types.argument(ty, 0)),
            Some(Library::Map) => Some(self.types.argument(ty, 1)),
            _ => self.types.pointee(ty),
        }
    }

    /// Whether code stores in a variable that [holds arguments](Self::holds_arguments).
    pub(super) fn stores_arguments(&self, Tokens(tokens): Tokens<'a>) -> bool {
        tokens.iter().enumerate().any(|(position, token)| {
            matches!(self.frame.env.local(token.text()), Some(Meaning::Term(variable)) if self.holds_arguments(variable.ty))
                && is_stored(tokens, position)
        })
    }

    /// Whether the variable at this position is given to a function that takes it by reference, as in `advance(index)`.
    fn is_lent(&self, tokens: &[Token<'a>], position: usize) -> bool {
        let Some((callee, operand)) = call_around(tokens, position) else { return false };
        self.index.bodies.get(callee).into_iter().flatten().any(|&function| {
            let parameter = self.index[function].signature.parameters.get(operand);
            parameter.is_some_and(|one| {
                matches!(one.ty.kind, TypeKind::LvalueReference(_)) && !is_read_only(one.ty)
            })
        })
    }

    /// Whether a store to a variable, which `after` follows, could hide a kernel, its name or its arguments.
    fn must_follow_store(&mut self, ty: Ty, after: &[Token<'a>]) -> bool {
        match (self.types.library(ty), after) {
            _ if self.holds_arguments(ty) => true,
            (Some(Library::Pointer), _) => true,
            (Some(Library::List | Library::Map | Library::Stream), _) => false,
            (_, [next, ..]) if self.types.is_textual(ty) => next.is("="),
            // `entry = cache.find(key)`
            (_, [next, ..]) if next.is("=") => {
                self.types.pointee(ty).is_some_and(|pointee| self.types.is_aggregate(pointee))
            }
            (_, [dot, member, ..]) if matches!(dot.text(), "." | "->") => {
                let fields = self.fields_of(self.types.pointee(ty).unwrap_or(ty));
                fields.iter().any(|field| member.is(field.name) && self.holds_arguments(field.ty))
            }
            _ => false,
        }
    }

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
            // There are too many ways to change one: `patch(args)`, `*(args + 1) = p`, `args.pop_back()`.
            if self.holds_addresses(variable.ty) {
                return false;
            }
            if !is_stored(tokens, position) && !self.is_lent(tokens, position) {
                continue;
            }
            if self.must_follow_store(variable.ty, &tokens[position + 1..]) {
                return false;
            }
            let is_container = matches!(self.types.library(variable.ty), Some(Library::List | Library::Map));
            if is_container || self.types.is_textual(variable.ty) || self.scalar(variable.ty).is_some() {
                changed.push(variable);
            }
        }
        // Looking at a token is quicker than running it.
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
