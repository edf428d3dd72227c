//! Text as tools save it, and as a terminal may show it.

use std::borrow::Cow;

/// The text with the line ends that the readers count, and without the NUL that ends a C string, which NVRTC
/// counts as part of its PTX. No offset moves.
#[doc(hidden)]
pub fn plain_text(text: &str) -> Cow<'_, str> {
    let without_end = text.trim_end_matches(['\0', '\n', '\r']);
    let text = match text[without_end.len()..].find('\0') {
        Some(distance) => &text[..without_end.len() + distance],
        None => text,
    };
    let bytes = text.as_bytes();
    let is_lone = |&position: &usize| bytes.get(position + 1) != Some(&b'\n');
    let lone_returns = memchr::memchr_iter(b'\r', bytes).filter(is_lone).count();
    // A stray one among line feeds is left to the language: it ends a comment in C, and not in Rust.
    if lone_returns == 0 || lone_returns < memchr::memchr_iter(b'\n', bytes).count() {
        return Cow::Borrowed(text);
    }
    let lines: Vec<String> = text.split("\r\n").map(|line| line.replace('\r', "\n")).collect();
    Cow::Owned(lines.join("\r\n"))
}

/// A name or a line of the user's, with each character that could steer a terminal or a log replaced.
#[doc(hidden)]
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(is_unprintable) { text.replace(is_unprintable, "\u{fffd}").into() } else { text.into() }
}

/// The control characters, Unicode's line breaks, and what turns the direction of the text after it.
#[doc(hidden)]
pub fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether `word` is among `words`, which white space parts. Most are not, and `contains` finds that out quickest.
pub(crate) fn lists(words: &str, word: &str) -> bool {
    words.contains(word) && words.split_ascii_whitespace().any(|listed| listed == word)
}

/// Appends a number in decimal. A listing has many thousands, mostly of up to three digits, and `write!` costs several
/// times as much.
#[inline]
pub(crate) fn push_number(text: &mut String, number: impl Into<u64>) {
    let digit = |value: u64| char::from(b'0' + (value % 10) as u8);
    match number.into() {
        number @ 0..10 => text.push(digit(number)),
        number @ 10..100 => {
            text.push(digit(number / 10));
            text.push(digit(number));
        }
        number @ 100..1000 => {
            text.push(digit(number / 100));
            text.push(digit(number / 10));
            text.push(digit(number));
        }
        number => text.push_str(itoa::Buffer::new().format(number)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_display_writes_them() {
        for number in (0..1100).chain([u64::MAX]) {
            let mut text = String::new();
            push_number(&mut text, number);
            assert_eq!(text, number.to_string());
        }
    }

    #[test]
    fn line_ends_and_a_final_nul() {
        assert_eq!(plain_text("a\rb\r\nc\r"), "a\nb\r\nc\n");
        assert_eq!(plain_text("a\n// b\rc\n"), "a\n// b\rc\n");
        assert_eq!(plain_text("a\n\0\n"), "a\n");
    }
}
