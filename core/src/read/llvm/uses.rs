//! What the rest of a module does with names: which parameters are read, and how functions are used.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::lexer::{Cursor, Kind, unquote};
use super::types::{self, Resolver};
use crate::model::ir::Ty;

/// Each name that follows `sigil` outside comments and strings, with the offset after it.
pub(super) fn names(
    text: &str,
    range: Range<usize>,
    sigil: u8,
) -> impl Iterator<Item = (Cow<'_, str>, usize)> {
    let bytes = &text.as_bytes()[..range.end];
    let past = move |byte, from: usize| {
        memchr::memchr2(byte, b'\n', &bytes[from..]).map_or(bytes.len(), |n| from + n + 1)
    };
    let mut at = range.start;
    std::iter::from_fn(move || {
        loop {
            let start = at + memchr::memchr3(sigil, b';', b'"', &bytes[at..])? + 1;
            at = match bytes[start - 1] {
                b';' => past(b'\n', start),
                b'"' => past(b'"', start),
                _ if bytes.get(start) == Some(&b'"') => past(b'"', start + 1),
                _ => {
                    start
                        + bytes[start..]
                            .iter()
                            .take_while(|b| b.is_ascii_alphanumeric() || b"-$._".contains(b))
                            .count()
                }
            };
            if bytes[start - 1] == sigil {
                return Some((unquote(&text[start..at]), at));
            }
        }
    })
}

/// Which of `wanted` the body never reads. A mention in debug information is no read.
pub(super) fn unread<'a>(
    text: &'a str,
    body: Range<usize>,
    mut wanted: FxHashSet<Cow<'a, str>>,
) -> FxHashSet<Cow<'a, str>> {
    for (name, end) in names(text, body, b'%') {
        if wanted.contains(&name) {
            let before = text[..end].rsplit(['\n', '(', ',']).next().unwrap_or_default();
            let opener = &text[..end - before.len()];
            let is_debug = ["#dbg_value(", "#dbg_declare(", "#dbg_assign(", "!DIArgList("]
                .iter()
                .any(|call| opener.ends_with(call));
            if !is_debug && !before.trim_start().starts_with("metadata") {
                wanted.remove(&name);
            }
        }
        if wanted.is_empty() {
            break;
        }
    }
    wanted
}

/// The types of a call's arguments, from the `(` after the callee on.
pub(super) fn call_arguments<'a>(resolver: &mut Resolver<'a>, at: usize) -> Option<Vec<Ty>> {
    let mut cursor = Cursor::new(resolver.text, at..resolver.text.len());
    cursor.expect("(").ok()?;
    let mut arguments = Vec::new();
    while !cursor.eat(")") && cursor.next.kind != Kind::End {
        arguments.push(resolver.resolve(&types::parse(&mut cursor, 0).ok()?).ok()?);
        cursor.skip_operand();
        cursor.eat(",");
    }
    Some(arguments)
}
