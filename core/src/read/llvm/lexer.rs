//! Tokens of LLVM IR, read on demand from any place in the text.

use std::borrow::Cow;

use logos::Logos;

use crate::base::diagnostics::{Code, Fallible, Span, excerpt, fail};

#[derive(Logos, Clone, Copy, PartialEq, Debug)]
#[logos(skip r"[\s\u{feff}\u{200b}]+")]
#[logos(skip(r";[^\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
pub(super) enum Kind {
    #[regex(r"[a-zA-Z_$][a-zA-Z0-9_.$]*")]
    Word,
    #[regex(r"-?[0-9][0-9a-zA-Z_.+]*")]
    Number,
    #[regex(r#""[^"\n]*""#)]
    Text,
    #[regex(r#"%([-a-zA-Z0-9_.$]+|"[^"\n]*")"#)]
    Local,
    #[regex(r#"@([-a-zA-Z0-9_.$]+|"[^"\n]*")"#)]
    Global,
    #[regex(r"![-a-zA-Z0-9_.$]*")]
    Metadata,
    #[regex(r"#[a-z0-9_]+")]
    Group,
    #[regex(r"\.\.\.|[()\[\]{}<>,*=:|]")]
    Mark,
    Stray,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Token<'a> {
    /// Without its sigil, quotes and escapes.
    pub fn name(&self) -> Cow<'a, str> {
        unquote(self.text.strip_prefix(['%', '@']).unwrap_or(self.text))
    }
}

pub(super) fn unquote(text: &str) -> Cow<'_, str> {
    let text = text.trim_matches('"');
    let mut parts = text.split('\\');
    let mut bytes = match parts.next() {
        Some(first) if first.len() < text.len() => first.as_bytes().to_vec(),
        _ => return Cow::Borrowed(text),
    };
    for part in parts {
        let escaped = part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(escaped.unwrap_or(b'\\'));
        bytes.extend(&part.as_bytes()[if escaped.is_some() { 2 } else { 0 }..]);
    }
    Cow::Owned(String::from_utf8_lossy(&bytes).into_owned())
}

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    lexer: logos::Lexer<'a, Kind>,
    pub next: Token<'a>,
    /// The span of the last token taken.
    pub last: Span,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, range: std::ops::Range<usize>) -> Self {
        let mut lexer = Kind::lexer(&text[..range.end]);
        lexer.bump(range.start);
        let last = Span::new(range.start..range.start);
        let mut cursor = Self { lexer, next: Token { kind: Kind::End, text: "", span: last }, last };
        cursor.take();
        cursor
    }

    pub fn take(&mut self) -> Token<'a> {
        let taken = self.next;
        self.last = taken.span;
        self.next = match self.lexer.next() {
            Some(kind) => Token {
                kind: kind.unwrap_or(Kind::Stray),
                text: self.lexer.slice(),
                span: Span::new(self.lexer.span()),
            },
            None => Token { kind: Kind::End, text: "", span: Span { start: taken.span.end, ..taken.span } },
        };
        taken
    }

    pub fn is(&self, text: &str) -> bool {
        self.next.text == text
    }

    pub fn at_end(&self) -> bool {
        self.next.kind == Kind::End
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.is(text) && self.take().text == text
    }

    pub fn eat_kind(&mut self, kind: Kind) -> Option<Token<'a>> {
        (self.next.kind == kind).then(|| self.take())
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
        self.take();
        Ok(number)
    }

    /// Skips a group in parentheses, if one starts here.
    pub fn skip_parentheses(&mut self) {
        let mut depth = 0;
        while (depth > 0 || self.is("(")) && !self.at_end() {
            match self.take().text {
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
            self.take();
        }
    }
}
