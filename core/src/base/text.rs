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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_and_a_final_nul() {
        assert_eq!(plain_text("a\rb\r\nc\r"), "a\nb\r\nc\n");
        assert_eq!(plain_text("a\n// b\rc\n"), "a\n// b\rc\n");
        assert_eq!(plain_text("a\n\0\n"), "a\n");
    }
}
