//! Searches bodies for names without parsing them: where parameters are mentioned, and how functions are used.

use std::borrow::Cow;
use std::ops::Range;

use super::lexer::{Cursor, unquote};
use super::types::Resolver;
use crate::model::ir::Ty;

/// A local or global name in the text.
pub(super) struct Mention<'a> {
    /// Without its sigil, quotes and escapes.
    pub name: Cow<'a, str>,
    /// The offset just after it.
    pub end: usize,
}

/// Each name that follows `sigil`, outside comments and strings.
pub(super) fn mentions(text: &str, range: Range<usize>, sigil: u8) -> impl Iterator<Item = Mention<'_>> {
    let bytes = &text.as_bytes()[..range.end];
    // Neither a string nor a comment goes on past its line.
    let after_closing = move |closing, from: usize| {
        memchr::memchr2(closing, b'\n', &bytes[from..]).map_or(bytes.len(), |length| from + length + 1)
    };
    let is_in_name =
        |&&byte: &&u8| matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'$' | b'.' | b'_');
    let mut position = range.start;
    std::iter::from_fn(move || {
        loop {
            let opening = position + memchr::memchr3(sigil, b';', b'"', &bytes[position..])?;
            let start = opening + 1;
            position = match bytes[opening] {
                b';' => after_closing(b'\n', start),
                b'"' => after_closing(b'"', start),
                _ if bytes.get(start) == Some(&b'"') => after_closing(b'"', start + 1),
                _ => start + bytes[start..].iter().take_while(is_in_name).count(),
            };
            if bytes[opening] == sigil {
                return Some(Mention { name: unquote(&text[start..position]), end: position });
            }
        }
    })
}

/// Whether the operand that `text` ends with only describes a variable to the debugger.
pub(super) fn is_debug_operand(text: &str) -> bool {
    const DEBUG_OPENERS: [&str; 4] = ["#dbg_value(", "#dbg_declare(", "#dbg_assign(", "!DIArgList("];
    let operand = text.rsplit(['\n', '(', ',']).next().unwrap_or_default();
    let before = &text[..text.len() - operand.len()];
    operand.trim_start().starts_with("metadata")
        || DEBUG_OPENERS.iter().any(|opener| before.ends_with(opener))
}

/// The types of a call's arguments. `start` is the offset of the `(` after the callee.
pub(super) fn call_arguments(resolver: &mut Resolver<'_>, start: usize) -> Option<Vec<Ty>> {
    let mut cursor = Cursor::new(resolver.text, start..resolver.text.len());
    cursor.expect("(").ok()?;
    let mut arguments = Vec::new();
    while !cursor.eat(")") && !cursor.at_end() {
        arguments.push(resolver.read(&mut cursor).ok()?);
        cursor.skip_operand();
        cursor.eat(",");
    }
    Some(arguments)
}
