//! Tokens of LLVM IR, read on demand from any range of the text, with one token of lookahead.
//!
//! Spans are offsets in the whole text. Lexing never fails: a stray character is a token that no rule expects.

use std::borrow::Cow;

use logos::Logos;

use crate::base::diagnostics::{Code, Fallible, Span, excerpt, fail};

#[derive(Logos, Clone, Copy, PartialEq, Debug)]
#[logos(skip r"[\s\u{feff}\u{200b}]+")]
#[logos(skip(r";[^\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
pub(super) enum TokenKind {
    #[regex(r"[a-zA-Z_$][a-zA-Z0-9_.$]*")]
    Word,
    #[regex(r"-?[0-9][0-9a-zA-Z_.+]*")]
    Number,
    #[regex(r#""[^"\n]*""#)]
    String,
    #[regex(r#"%([-a-zA-Z0-9_.$]+|"[^"\n]*")"#)]
    Local,
    #[regex(r#"@([-a-zA-Z0-9_.$]+|"[^"\n]*")"#)]
    Global,
    #[regex(r"![-a-zA-Z0-9_.$]*")]
    Metadata,
    #[regex(r"#[a-z0-9_]+")]
    AttributeGroup,
    #[regex(r"\.\.\.|[()\[\]{}<>,*=:|]")]
    Punctuation,
    /// A character that starts no token.
    Stray,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Token<'a> {
    /// Without its sigil, quotes and escapes.
    pub fn name(&self) -> Cow<'a, str> {
        unquote(self.text.strip_prefix(['%', '@']).unwrap_or(self.text))
    }
}

/// Drops the quotes, and turns each `\XX` into the byte that it stands for.
#[inline]
pub(super) fn unquote(text: &str) -> Cow<'_, str> {
    if text.starts_with('"') { unescape(text.trim_matches('"')) } else { Cow::Borrowed(text) }
}

fn unescape(text: &str) -> Cow<'_, str> {
    let Some((plain, escaped)) = text.split_once('\\') else { return Cow::Borrowed(text) };
    let mut bytes = plain.as_bytes().to_vec();
    for part in escaped.split('\\') {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => {
                bytes.push(byte);
                bytes.extend(&part.as_bytes()[2..]);
            }
            None => {
                bytes.push(b'\\');
                bytes.extend(part.as_bytes());
            }
        }
    }
    Cow::Owned(String::from_utf8_lossy(&bytes).into_owned())
}

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    lexer: logos::Lexer<'a, TokenKind>,
    pub next: Token<'a>,
    pub previous_span: Span,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, range: std::ops::Range<usize>) -> Self {
        let mut lexer = TokenKind::lexer(&text[..range.end]);
        lexer.bump(range.start);
        let span = Span::new(range.start..range.start);
        let mut cursor =
            Self { lexer, next: Token { kind: TokenKind::End, text: "", span }, previous_span: span };
        cursor.advance();
        cursor
    }

    /// Returns the token that it passes.
    pub fn advance(&mut self) -> Token<'a> {
        let taken = self.next;
        self.previous_span = taken.span;
        self.next = match self.lexer.next() {
            Some(kind) => Token {
                kind: kind.unwrap_or(TokenKind::Stray),
                text: self.lexer.slice(),
                span: Span::new(self.lexer.span()),
            },
            None => {
                Token { kind: TokenKind::End, text: "", span: Span { start: taken.span.end, ..taken.span } }
            }
        };
        taken
    }

    pub fn is(&self, text: &str) -> bool {
        self.next.text == text
    }

    pub fn at_end(&self) -> bool {
        self.next.kind == TokenKind::End
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.is(text);
        if is_next {
            self.advance();
        }
        is_next
    }

    /// A name with the sigil of `kind`, or a bare word, as a hand-written signature may have.
    pub fn eat_name(&mut self, kind: TokenKind) -> Option<Token<'a>> {
        (self.next.kind == kind || self.next.kind == TokenKind::Word).then(|| self.advance())
    }

    pub fn expect(&mut self, text: &str) -> Fallible<()> {
        if self.eat(text) { Ok(()) } else { self.unexpected(&format!("`{text}`")) }
    }

    pub fn unexpected<T>(&self, wanted: &str) -> Fallible<T> {
        let found =
            if self.at_end() { "nothing more".to_owned() } else { format!("`{}`", excerpt(self.next.text)) };
        fail(Code::Syntax, self.next.span, format!("expected {wanted}, found {found}"))
    }

    pub fn number<T: std::str::FromStr>(&mut self, what: &str) -> Fallible<T> {
        let number = self.next.text.parse().or_else(|_| self.unexpected(what))?;
        self.advance();
        Ok(number)
    }

    /// Skips a group in parentheses, if one starts here.
    pub fn skip_parentheses(&mut self) {
        let mut depth = 0;
        while (depth > 0 || self.is("(")) && !self.at_end() {
            match self.advance().text {
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
        }
    }

    /// Skips to the `,` or closing bracket that ends an operand.
    pub fn skip_operand(&mut self) {
        let mut depth = 0;
        while !self.at_end() {
            match self.next.text {
                "," | ")" | "]" | "}" | ">" if depth == 0 => return,
                "(" | "[" | "{" | "<" => depth += 1,
                ")" | "]" | "}" | ">" => depth -= 1,
                _ => {}
            }
            self.advance();
        }
    }
}
