//! The value of string literals.

use std::iter::Peekable;
use std::str::Chars;

use super::ast::Tokens;
use crate::read::cxx::token::TokenKind;

/// The text of adjacent literals. `None` if an undefined macro stands among them.
pub(crate) fn string_value(tokens: Tokens<'_>) -> Option<String> {
    let mut value = String::new();
    for token in tokens.0 {
        if token.kind() != TokenKind::String {
            return None;
        }
        append_string_value(token.text(), &mut value)?;
    }
    Some(value)
}

/// `literal` has its prefix and its quotes. `None` if it is not closed.
pub(crate) fn append_string_value(literal: &str, value: &mut String) -> Option<()> {
    let (prefix, rest) = literal.split_once('"')?;
    let quoted = rest.strip_suffix('"')?;
    if prefix.ends_with('R') {
        let (delimiter, rest) = quoted.split_once('(')?;
        value.push_str(rest.strip_suffix(delimiter)?.strip_suffix(')')?);
    } else {
        unescape(quoted, value);
    }
    Some(())
}

fn unescape(quoted: &str, into: &mut String) {
    let mut characters = quoted.chars().peekable();
    while let Some(character) = characters.next() {
        if character != '\\' {
            into.push(character);
            continue;
        }
        if characters.peek().is_some_and(|next| next.is_digit(8)) {
            into.push(code_point(&mut characters, 8, 3));
            continue;
        }
        characters.next_if_eq(&'\r');
        into.push(match characters.next() {
            None | Some('\n') => continue,
            Some('n') => '\n',
            Some('t') => '\t',
            Some('r') => '\r',
            Some('a') => '\x07',
            Some('b') => '\x08',
            Some('f') => '\x0c',
            Some('v') => '\x0b',
            Some('e') => '\x1b',
            Some('x' | 'U') => code_point(&mut characters, 16, 8),
            Some('u') => code_point(&mut characters, 16, 4),
            Some(other) => other,
        });
    }
}

fn code_point(characters: &mut Peekable<Chars<'_>>, radix: u32, most_digits: usize) -> char {
    let digits = std::iter::from_fn(|| characters.next_if(|next| next.is_digit(radix))?.to_digit(radix));
    let value = digits.take(most_digits).fold(0, |value, digit| value * radix + digit);
    char::from_u32(value).unwrap_or(char::REPLACEMENT_CHARACTER)
}
