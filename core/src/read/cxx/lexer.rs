//! Text to preprocessing tokens ([lex.phases] 1 to 3), one line at a time.
//!
//! It takes any text and never fails: a character that starts no token is a punctuator of its own. The
//! spaces that word processors and web pages put into pasted code count as spaces.

use std::borrow::Cow;
use std::ops::Range;

use super::token::{Interner, Token, TokenKind};
use crate::base::diagnostics::{FileId, Span};

#[derive(Clone)]
pub(crate) struct Lexer<'a, 't> {
    text: &'t str,
    position: usize,
    file: FileId,
    /// The line breaks before `counted_up_to`.
    line_breaks: u64,
    counted_up_to: usize,
    /// For `'` and for `"`, up to where none is closed. A long line of escaped quotes is then scanned once.
    unclosed_up_to: [usize; 2],
    interner: &'t Interner<'a>,
    /// Where a comment or a raw string starts that runs to the end of the text.
    pub unterminated: Option<Span>,
}

/// The longest first. `>` is never joined to what follows it.
const PUNCTUATORS: [&str; 30] = [
    "%:%:", "...", "<<=", "<=>", "->*", "::", "##", "->", "<<", "<=", "==", "!=", "&&", "||", "++", "--",
    "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", ".*", "<%", "%>", "<:", ":>", "%:",
];

/// All the tokens of a text that is in no file, such as an option. No macro is expanded.
pub(crate) fn lex<'a>(text: &str, interner: &Interner<'a>) -> Vec<Token<'a>> {
    let mut lexer = Lexer::new(text, FileId::NOWHERE, interner);
    let mut tokens = Vec::new();
    while lexer.start_line() {
        lexer.rest_of_line(&mut tokens);
    }
    tokens
}

/// The text with its trigraphs replaced, if it has any. A line splice fills the place of each `??`, so that every
/// offset stays. Its line break is a bare CR, which `__LINE__` does not count.
pub(super) fn without_trigraphs(text: &str) -> Option<String> {
    const ENDINGS: &str = "=/'()!<>-";
    const MEANINGS: &[u8] = b"#\\^[]|{}~";
    let mut replaced: Option<Vec<u8>> = None;
    for (start, window) in text.as_bytes().windows(3).enumerate() {
        if let [b'?', b'?', ending] = *window
            && let Some(index) = ENDINGS.find(char::from(ending))
        {
            let bytes = replaced.get_or_insert_with(|| text.as_bytes().to_vec());
            bytes[start..start + 3].copy_from_slice(&[b'\\', b'\r', MEANINGS[index]]);
        }
    }
    String::from_utf8(replaced?).ok()
}

impl<'a, 't> Lexer<'a, 't> {
    pub fn new(text: &'t str, file: FileId, interner: &'t Interner<'a>) -> Self {
        Self {
            text,
            position: 0,
            file,
            line_breaks: 0,
            counted_up_to: 0,
            unclosed_up_to: [0; 2],
            interner,
            unterminated: None,
        }
    }

    /// A lexer for some of the same text.
    pub fn part(&self, range: Range<usize>) -> Self {
        Self { position: range.start, ..Self::new(&self.text[..range.end], self.file, self.interner) }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// Goes on from the end of a token that lies ahead.
    pub fn move_to(&mut self, position: usize) {
        self.position = position;
    }

    /// The number of the line that the lexer stands on.
    pub fn line(&mut self) -> u64 {
        let passed = &self.text.as_bytes()[self.counted_up_to..self.position];
        self.line_breaks += memchr::memchr_iter(b'\n', passed).count() as u64;
        self.counted_up_to = self.position;
        self.line_breaks + 1
    }

    /// Whether the next token, on this or a later line, is `(`.
    pub fn is_parenthesis_next(&self) -> bool {
        let mut ahead = self.clone();
        ahead.start_line() && ahead.byte(0) == Some(b'(')
    }

    /// Moves to the next line that has a token. False at the end of the text.
    pub fn start_line(&mut self) -> bool {
        loop {
            self.skip_space();
            match self.byte(0) {
                Some(b'\n' | b'\r') => self.position += 1,
                Some(_) => return true,
                None => return false,
            }
        }
    }

    /// Whether the line that was just started is a directive.
    pub fn is_at_directive(&self) -> bool {
        self.rest().starts_with('#') || self.rest().starts_with("%:")
    }

    /// The next token of this line.
    pub fn next_in_line(&mut self) -> Option<Token<'a>> {
        let previous_end = self.position;
        self.skip_space();
        let start = self.position;
        let kind = self.scan()?;
        let written = &self.text[start..self.position];
        let text = remove_splices(written);
        let symbol = match kind {
            TokenKind::Punctuator => self.interner.intern(undo_digraph(&text), kind),
            TokenKind::Word if text.contains('\\') => self.interner.intern(&decode_names(&text), kind),
            _ => self.interner.intern(&text, kind),
        };
        let token = Token::new(symbol, self.span_from(start));
        let follows_break = start == 0 || is_break(self.text.as_bytes()[start - 1]);
        Some(token.with_space(start > previous_end || follows_break))
    }

    pub fn rest_of_line(&mut self, tokens: &mut Vec<Token<'a>>) {
        while let Some(token) = self.next_in_line() {
            tokens.push(token);
        }
    }

    pub fn skip_line(&mut self) {
        loop {
            self.skip_space();
            let is_quote = matches!(self.byte(0), Some(b'\'' | b'"'));
            match self.scan() {
                None => return,
                // In GCC and clang a quote that is not closed takes the rest of its line, with any `/*` in it.
                Some(TokenKind::Punctuator) if is_quote => self.skip_line_comment(),
                Some(_) => {}
            }
        }
    }

    /// The `name` of a `<name>` that comes next. It is not made of tokens: it may hold `//` or `'`.
    pub fn angled_header(&mut self) -> Option<&'t str> {
        self.skip_space();
        let rest = self.rest().strip_prefix('<')?;
        let length = rest.find(['>', '\n']).filter(|&length| rest.as_bytes()[length] == b'>')?;
        self.position += length + 2;
        Some(&rest[..length])
    }

    /// From `start` to where the lexer stands.
    pub fn span_from(&self, start: usize) -> Span {
        if self.file == FileId::NOWHERE {
            return Span::NOWHERE;
        }
        Span { file: self.file, start: start as u32, end: self.position as u32 }
    }

    pub fn rest(&self) -> &'t str {
        &self.text[self.position..]
    }

    fn byte(&self, ahead: usize) -> Option<u8> {
        self.text.as_bytes().get(self.position + ahead).copied()
    }

    fn skip_space(&mut self) {
        while let Some(byte) = self.byte(0) {
            match byte {
                b' ' | b'\t' | 0x0b | 0x0c | 0 | 0x1a => self.position += 1,
                b'/' if self.spliced_length("//").is_some() => self.skip_line_comment(),
                b'/' if let Some(opener) = self.spliced_length("/*") => self.skip_block_comment(opener),
                b'\\' if self.skip_splice() => {}
                0x80.. => match self.rest().chars().next() {
                    Some(character) if is_wide_space(character) => self.position += character.len_utf8(),
                    _ => return,
                },
                _ => return,
            }
        }
    }

    fn skip_splice(&mut self) -> bool {
        let length = splice_length(self.rest());
        self.position += length;
        length > 0
    }

    /// The length of `wanted`, if that is next, with the line splices that stand within it.
    fn spliced_length(&self, wanted: &str) -> Option<usize> {
        let mut length = 0;
        for byte in wanted.bytes() {
            while length > 0
                && self.byte(length) == Some(b'\\')
                && let splice @ 1.. = splice_length(&self.rest()[length..])
            {
                length += splice;
            }
            if self.byte(length) != Some(byte) {
                return None;
            }
            length += 1;
        }
        Some(length)
    }

    fn skip_block_comment(&mut self, opener_length: usize) {
        let start = self.position;
        self.position += opener_length;
        while let Some(distance) = memchr::memchr(b'*', self.rest().as_bytes()) {
            self.position += distance;
            if let Some(closer) = self.spliced_length("*/") {
                self.position += closer;
                return;
            }
            self.position += 1;
        }
        self.position = start + opener_length;
        self.unterminated = Some(self.span_from(start));
        self.position = self.text.len();
    }

    fn skip_line_comment(&mut self) {
        while let Some(distance) = memchr::memchr3(b'\n', b'\r', b'\\', self.rest().as_bytes()) {
            self.position += distance;
            if self.byte(0) != Some(b'\\') {
                return;
            }
            if !self.skip_splice() {
                self.position += 1;
            }
        }
        self.position = self.text.len();
    }

    fn skip_past(&mut self, opener_length: usize, closer: &str) {
        let start = self.position;
        self.position += opener_length;
        match memchr::memmem::find(self.rest().as_bytes(), closer.as_bytes()) {
            Some(distance) => self.position += distance + closer.len(),
            None => {
                self.unterminated = Some(self.span_from(start));
                self.position = self.text.len();
            }
        }
    }

    /// Steps over one token. `None` at the end of the line.
    fn scan(&mut self) -> Option<TokenKind> {
        let kind = match self.byte(0)? {
            b'\n' | b'\r' => return None,
            b'0'..=b'9' => self.number(),
            b'.' if self.byte(1).is_some_and(|next| next.is_ascii_digit()) => self.number(),
            b'"' | b'\'' => self.quoted().unwrap_or_else(|| self.punctuator()),
            _ if self.word_character_length() > 0 => self.word_or_prefixed_literal(),
            _ => self.punctuator(),
        };
        Some(kind)
    }

    fn word_character_length(&self) -> usize {
        match self.byte(0) {
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$') => 1,
            Some(b'\\') => universal_character(self.rest()).map_or(0, |(_, length)| length),
            Some(0x80..) => {
                self.rest().chars().next().filter(|c| is_wide_letter(*c)).map_or(0, char::len_utf8)
            }
            _ => 0,
        }
    }

    /// Steps over one character of a word or a number, which may stand after a line splice.
    fn skip_word_character(&mut self) -> bool {
        let start = self.position;
        while self.byte(0) == Some(b'\\') && self.skip_splice() {}
        let length = self.word_character_length();
        self.position = if length > 0 { self.position + length } else { start };
        length > 0
    }

    fn word_or_prefixed_literal(&mut self) -> TokenKind {
        let start = self.position;
        // Nearly every word is plain ASCII on one line.
        let is_plain = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
        self.position += self.text.as_bytes()[start..].iter().take_while(is_plain).count();
        while self.skip_word_character() {}
        let literal = match (self.byte(0), &self.text[start..self.position]) {
            (Some(b'"' | b'\''), "u8" | "u" | "U" | "L") => self.quoted(),
            (Some(b'"'), "R" | "u8R" | "uR" | "UR" | "LR") => self.raw_string(),
            _ => None,
        };
        literal.unwrap_or(TokenKind::Word)
    }

    fn number(&mut self) -> TokenKind {
        self.position += 1;
        loop {
            let follows_exponent =
                matches!(self.text.as_bytes()[self.position - 1], b'e' | b'E' | b'p' | b'P');
            match self.byte(0) {
                Some(b'.') => self.position += 1,
                Some(b'+' | b'-') if follows_exponent => self.position += 1,
                Some(b'\'') if self.byte(1).is_some_and(|next| next.is_ascii_alphanumeric()) => {
                    self.position += 2
                }
                _ if self.skip_word_character() => {}
                _ => return TokenKind::Number,
            }
        }
    }

    /// `None`, without moving, if the quote is not closed on its line.
    fn quoted(&mut self) -> Option<TokenKind> {
        let quote = self.byte(0)?;
        let kind = usize::from(quote == b'"');
        if self.position < self.unclosed_up_to[kind] {
            return None;
        }
        let mut length = 1;
        loop {
            match self.byte(length) {
                None | Some(b'\n' | b'\r') => {
                    self.unclosed_up_to[kind] = self.position + length;
                    return None;
                }
                Some(b'\\') => length += splice_length(&self.rest()[length..]).max(2),
                Some(byte) if byte == quote => break,
                Some(_) => length += 1,
            }
        }
        self.position += length + 1;
        Some(if quote == b'"' { TokenKind::String } else { TokenKind::Character })
    }

    fn raw_string(&mut self) -> Option<TokenKind> {
        /// [lex.string]: a delimiter has at most 16 characters.
        const MAX_OPENER_BYTES: usize = 18;
        let parenthesis = self.rest().bytes().take(MAX_OPENER_BYTES).position(|byte| byte == b'(')?;
        let closer = format!("){}\"", &self.rest()[1..parenthesis]);
        self.skip_past(parenthesis + 1, &closer);
        Some(TokenKind::String)
    }

    fn punctuator(&mut self) -> TokenKind {
        let rest = self.rest();
        let may_be_long = self.byte(1).is_some_and(|next| b":#>.<=&|+-*%\\".contains(&next));
        // [lex.pptoken]: `<::` is `<` and `::`, not the digraph of `[`.
        let long: &[&str] = if may_be_long && !rest.starts_with("<::") { &PUNCTUATORS } else { &[] };
        let length = match long.iter().find_map(|punctuator| self.spliced_length(punctuator)) {
            Some(length) => length,
            None => rest.chars().next().map_or(1, char::len_utf8),
        };
        self.position += length;
        TokenKind::Punctuator
    }
}

fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r' | b' ' | b'\t')
}

fn is_wide_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}')
}

/// Letters and digits of any script, and combining accents.
fn is_wide_letter(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '\u{300}'..='\u{36f}')
}

/// The length of the backslash and line break that `text` starts with, or 0. Like GCC and clang, it allows
/// spaces between the two.
fn splice_length(text: &str) -> usize {
    let Some(rest) = text.strip_prefix('\\') else { return 0 };
    let rest = rest.trim_start_matches([' ', '\t', '\u{a0}']);
    let after = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix(['\n', '\r']));
    after.map_or(0, |after| text.len() - after.len())
}

fn remove_splices(written: &str) -> Cow<'_, str> {
    if !written.as_bytes().contains(&b'\\') {
        return Cow::Borrowed(written);
    }
    let mut text = String::new();
    let mut rest = written;
    while let Some(backslash) = rest.find('\\') {
        let splice = splice_length(&rest[backslash..]);
        let kept = if splice > 0 { backslash } else { backslash + 1 };
        text.push_str(&rest[..kept]);
        rest = &rest[kept + splice..];
    }
    Cow::Owned(text + rest)
}

/// The letter that a `\u00e9` or `\U000000e9` at the start of `text` names, and the length of that ([lex.universal.char]).
fn universal_character(text: &str) -> Option<(char, usize)> {
    let length = match text.get(..2)? {
        "\\u" => 6,
        "\\U" => 10,
        _ => return None,
    };
    let letter = char::from_u32(u32::from_str_radix(text.get(2..length)?, 16).ok()?)?;
    (!letter.is_ascii() && is_wide_letter(letter)).then_some((letter, length))
}

/// A word with the letters that its universal character names stand for.
fn decode_names(word: &str) -> String {
    let mut decoded = String::new();
    let mut rest = word;
    while let Some(first) = rest.chars().next() {
        let (letter, length) = universal_character(rest).unwrap_or((first, first.len_utf8()));
        decoded.push(letter);
        rest = &rest[length..];
    }
    decoded
}

fn undo_digraph(written: &str) -> &str {
    match written {
        "<%" => "{",
        "%>" => "}",
        "<:" => "[",
        ":>" => "]",
        "%:" => "#",
        "%:%:" => "##",
        _ => written,
    }
}
