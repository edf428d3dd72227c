//! Splits C-like text into the few kinds of thing that a survey looks at, without preprocessing it.

use memchr::memmem;

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Lexeme<'t> {
    Word(&'t str),
    /// With its quotes.
    String(&'t str),
    Mark(u8),
    /// A whole logical line: the word after `#`, and the rest.
    Directive {
        name: &'t str,
        rest: &'t str,
    },
}

/// Gives each lexeme with the offset at which it starts. Comments and numbers are left out.
pub(crate) struct Scanner<'t> {
    text: &'t str,
    position: usize,
    is_at_line_start: bool,
}

pub(crate) fn scan(text: &str) -> Scanner<'_> {
    Scanner { text, position: 0, is_at_line_start: true }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_break = |character: char| !character.is_ascii() || !is_word_byte(character as u8);
    text.split(is_break).filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()))
}

impl<'t> Scanner<'t> {
    fn rest(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.position..]
    }

    fn skip_past(&mut self, ending: &[u8]) {
        self.position +=
            memmem::find(self.rest(), ending).map_or(self.rest().len(), |start| start + ending.len());
    }

    /// Stops before the first line break that no backslash continues.
    fn skip_line(&mut self) {
        loop {
            let length = self
                .rest()
                .iter()
                .position(|byte| matches!(byte, b'\n' | b'\r'))
                .unwrap_or(self.rest().len());
            let is_continued = self.rest()[..length].trim_ascii_end().ends_with(b"\\");
            self.position += length;
            if !is_continued || self.rest().is_empty() {
                return;
            }
            self.position += if self.rest().starts_with(b"\r\n") { 2 } else { 1 };
        }
    }

    /// A quote that is not closed ends with its line.
    fn skip_quoted(&mut self, quote: u8) {
        while let Some(&byte) = self.rest().first().filter(|&&byte| byte != b'\n') {
            let escaped = if byte == b'\\' { 1 + usize::from(self.rest().starts_with(b"\\\r\n")) } else { 0 };
            self.position += (1 + escaped).min(self.rest().len());
            if byte == quote {
                return;
            }
        }
    }

    fn word(&mut self, start: usize) -> Option<Lexeme<'t>> {
        let is_number = self.text.as_bytes()[start].is_ascii_digit();
        let continues = |&&byte: &&u8| is_word_byte(byte) || (is_number && matches!(byte, b'.' | b'\''));
        self.position += self.rest().iter().take_while(continues).count();
        let word = &self.text[start..self.position];
        if matches!(word, "R" | "LR" | "uR" | "UR" | "u8R")
            && self.rest().starts_with(b"\"")
            && let Some(open) = self.rest().iter().take(18).position(|&byte| byte == b'(')
        {
            let ending = [b")", &self.rest()[1..open], b"\""].concat();
            self.skip_past(&ending);
            return Some(Lexeme::String(&self.text[start..self.position]));
        }
        (!is_number).then_some(Lexeme::Word(word))
    }
}

impl<'t> Iterator for Scanner<'t> {
    type Item = (usize, Lexeme<'t>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let start = self.position;
            let byte = *self.rest().first()?;
            self.position += 1;
            let lexeme = match byte {
                b'\n' | b'\r' => {
                    self.is_at_line_start = true;
                    continue;
                }
                b' ' | b'\t' | b'\\' | 0x80.. => continue,
                b'/' if self.rest().starts_with(b"/") => {
                    self.skip_line();
                    continue;
                }
                b'/' if self.rest().starts_with(b"*") => {
                    self.position += 1;
                    self.skip_past(b"*/");
                    continue;
                }
                b'#' if self.is_at_line_start => {
                    self.skip_line();
                    let line = self.text[start + 1..self.position].trim_start();
                    let (name, rest) =
                        line.split_at(line.bytes().take_while(|&byte| is_word_byte(byte)).count());
                    Some(Lexeme::Directive { name, rest })
                }
                b'"' | b'\'' => {
                    self.skip_quoted(byte);
                    self.position = self.text.ceil_char_boundary(self.position);
                    (byte == b'"').then(|| Lexeme::String(&self.text[start..self.position]))
                }
                _ if is_word_byte(byte) => self.word(start),
                _ => Some(Lexeme::Mark(byte)),
            };
            self.is_at_line_start = false;
            if let Some(lexeme) = lexeme {
                return Some((start, lexeme));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_strings_and_directives_are_kept_apart() {
        let text = "\u{feff}#define A \\\r\n b\n/* c */ d(1'0, '\"', \"e\\\"\") // f\nR\"x(g)\")x\" é";
        let found: Vec<Lexeme<'_>> =
            scan(text).map(|(_, lexeme)| lexeme).filter(|one| *one != Lexeme::Mark(b',')).collect();
        let expected = [
            Lexeme::Directive { name: "define", rest: " A \\\r\n b" },
            Lexeme::Word("d"),
            Lexeme::Mark(b'('),
            Lexeme::String("\"e\\\"\""),
            Lexeme::Mark(b')'),
            Lexeme::String("R\"x(g)\")x\""),
        ];
        assert_eq!(found, expected);
    }
}
