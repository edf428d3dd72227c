//! The parts of a number as it is written ([lex.icon], [lex.fcon]).

/// A literal in lower case and without its digit separators.
pub struct Number {
    text: String,
}

/// The parts of an integer literal.
pub struct Integer<'a> {
    pub radix: u32,
    pub digits: &'a str,
    pub suffix: &'a str,
}

impl Number {
    pub fn new(written: &str) -> Self {
        Self { text: written.replace('\'', "").to_ascii_lowercase() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// `None` for a floating-point literal.
    pub fn integer(&self) -> Option<Integer<'_>> {
        let text = self.text();
        let (radix, rest) = match text.as_bytes() {
            [b'0', b'x', ..] => (16, &text[2..]),
            [b'0', b'b', ..] => (2, &text[2..]),
            [b'0', ..] => (8, text),
            _ => (10, text),
        };
        if rest.contains(['.', if radix == 16 { 'p' } else { 'e' }]) {
            return None;
        }
        let end = rest.find(|digit: char| !digit.is_digit(radix)).unwrap_or(rest.len());
        let (digits, suffix) = rest.split_at(end);
        Some(Integer { radix, digits, suffix })
    }
}
