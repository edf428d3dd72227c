//! Makes a Python statement with a syntax error one of which nothing is known, so that it does not cost its file.
//!
//! Dropping it would be wrong: what it assigns would keep an older value, and what it changes would seem untouched.
//! So it keeps its targets and its names, around a name that nothing defines. No offset moves.
//!
//! ```text
//! mode = 0755            mode = __
//! exec "f()" in scope    __(exec,scope)
//! except OSError, e:     except __:
//! ```

use std::ops::Range;

use ruff_python_ast::token::{Token, TokenKind};
use ruff_text_size::Ranged;

use super::script;
use crate::base::diagnostics::Diagnostic;

const UNDEFINED: &str = "__";

/// The code with a stand-in for each statement that `errors` point to. One error of each goes to `problems`.
pub(super) fn without_errors(
    code: &str,
    tokens: &[Token],
    mut errors: Vec<Diagnostic>,
    problems: &mut Vec<Diagnostic>,
) -> String {
    errors.sort_by_key(|error| error.span.start);
    let mut errors = errors.into_iter().peekable();
    let mut repaired = String::with_capacity(code.len());
    for line in tokens.split_inclusive(|token| token.kind() == TokenKind::Newline) {
        let line_end = line.last().map_or(0, |last| last.end().to_u32());
        let is_last = line.as_ptr_range().end == tokens.as_ptr_range().end;
        let is_within = |error: &Diagnostic| error.span.start < line_end || is_last;
        let Some(error) = errors.next_if(is_within) else { continue };
        while errors.next_if(is_within).is_some() {}

        let is_layout = |kind| matches!(kind, TokenKind::Newline | TokenKind::Indent | TokenKind::Dedent);
        let words: Vec<&Token> =
            line.iter().filter(|token| !token.kind().is_trivia() && !is_layout(token.kind())).collect();
        let (Some(first), Some(last)) = (words.first(), words.last()) else { continue };
        let whole = first.start().to_usize()..last.end().to_usize();
        let (range, stand_in) = match bad_number(code, error.span.range()) {
            Some(number) => (number, UNDEFINED.to_owned()),
            None => (whole.clone(), statement(code, &words, whole.len())),
        };
        // An error may only follow from one in an earlier statement.
        let is_sound = || script::parse(&code[whole.clone()]).errors().is_empty();
        if range.start < repaired.len() || stand_in.len() > range.len() || (range == whole && is_sound()) {
            continue;
        }
        repaired += &code[repaired.len()..range.start];
        repaired += &stand_in;
        repaired.extend(std::iter::repeat_n(' ', range.len() - stand_in.len()));
        problems.push(error.with_help("nothing is known of this statement; the rest of the file is read"));
    }
    let rest = &code[repaired.len()..];
    repaired + rest
}

/// The literal at `error`, if it is one such as Python 2's `0755` or `10L`.
fn bad_number(code: &str, error: Range<usize>) -> Option<Range<usize>> {
    let is_in_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let start = code.get(..error.start)?.trim_end_matches(is_in_word).len();
    let end = code.len() - code[start..].trim_start_matches(is_in_word).len();
    let literal = &code[start..end];
    let is_bad = literal.starts_with(|first: char| first.is_ascii_digit())
        && (literal.ends_with(['l', 'L'])
            || (literal.starts_with('0') && literal.parse::<u64>().is_ok_and(|value| value > 0)));
    is_bad.then_some(start..end)
}

/// A statement of at most `room` bytes, if one fits, that does unknown things with the names of `words`.
fn statement(code: &str, words: &[&Token], room: usize) -> String {
    let text = |token: &Token| &code[token.range()];
    let names_from = |start: usize| {
        let is_variable = |&index: &usize| {
            words[index].kind() == TokenKind::Name
                && (index == 0 || words[index - 1].kind() != TokenKind::Dot)
        };
        (start..words.len()).filter(is_variable).map(|index| text(words[index])).collect::<Vec<_>>().join(",")
    };
    let up_to = |kind: TokenKind| {
        let position = words.iter().position(|token| token.kind() == kind)?;
        let head = &code[words[0].start().to_usize()..words[position].end().to_usize()];
        Some((head, position + 1))
    };
    let opens_block = words.last().is_some_and(|last| last.kind() == TokenKind::Colon);
    let body = if opens_block { "" } else { "0" };
    let name =
        words.get(1).filter(|name| name.kind() == TokenKind::Name).map_or(UNDEFINED, |name| text(name));
    match text(words[0]) {
        keyword @ ("if" | "elif" | "while" | "with" | "except") => format!("{keyword} {UNDEFINED}:{body}"),
        keyword @ ("else" | "try" | "finally") => format!("{keyword}:{body}"),
        "for" => format!("{} {UNDEFINED}:{body}", up_to(TokenKind::In).map_or("if", |(head, _)| head)),
        "def" => format!("def {name}({}):{body}", names_from(2)),
        "class" => format!("class {name}({UNDEFINED}):{body}"),
        "@" => format!("@{UNDEFINED}"),
        keyword @ ("return" | "raise") => format!("{keyword} {UNDEFINED}"),
        _ if opens_block => format!("if {UNDEFINED}:"),
        _ => {
            let is_target = |head: &str| script::parse(&format!("{head}0")).errors().is_empty();
            let (target, rest) =
                up_to(TokenKind::Equal).filter(|(head, _)| is_target(head)).unwrap_or(("", 0));
            let choices =
                [format!("{target}{UNDEFINED}({})", names_from(rest)), format!("{target}{UNDEFINED}")];
            choices.into_iter().find(|choice| choice.len() <= room).unwrap_or_else(|| "0".to_owned())
        }
    }
}
