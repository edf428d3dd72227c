//! Tokens of C, C++ and OpenCL C.

use logos::{Lexer, Logos};

use crate::base::diagnostics::Span;

#[derive(Logos, Clone, Copy, PartialEq, Debug)]
pub(super) enum Kind {
    #[regex(r"[a-zA-Z_$\u{c0}-\u{1fff}\u{3040}-\u{d7ff}][a-zA-Z0-9_$\u{c0}-\u{1fff}\u{3040}-\u{d7ff}]*")]
    Word,
    #[regex(r"\.?[0-9]([0-9a-zA-Z_.]|'[0-9a-zA-Z]|[eEpP][+-])*")]
    Number,
    #[regex(r"(u8|[uUL])?'([^'\\\n]|\\.)+'")]
    Character,
    #[regex(r#"(u8|[uUL])?"([^"\\\n]|\\(.|\r?\n))*""#)]
    #[regex(r#"(u8|[uUL])?R"[^()\s"]*\("#, raw_string)]
    Text,
    /// `>>` and `>=` are left as two tokens, because `>` may close a template's arguments.
    #[regex(r"\.\.\.|::|##|->|<<|<=|==|!=|&&|\|\||\+\+|--|[-+*/%&|^]=|[-+*/%&|^~!=<>?:;,.#()\[\]{}]")]
    Mark,
    #[regex(r"[ \t\r\f\v\u{a0}\u{feff}\u{2000}-\u{200b}\u{202f}\u{3000}]+|\\[ \t]*\r?\n")]
    #[regex(r"//([^\n\\]|\\[^\r\n]|\\\r?\n?)*", allow_greedy = true)]
    #[token("/*", |lexer| skip_past(lexer, "*/"))]
    Space,
    #[token("\n")]
    Newline,
    /// While a macro is expanded, where its replacement ends.
    EndOfMacro,
    End,
}

fn skip_past(lexer: &mut Lexer<'_, Kind>, closer: &str) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(closer).map_or(rest.len(), |at| at + closer.len()));
}

fn raw_string(lexer: &mut Lexer<'_, Kind>) {
    let delimiter = lexer.slice().split_once('"').map_or("", |(_, rest)| rest.trim_end_matches('('));
    skip_past(lexer, &format!("){delimiter}\""));
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub span: Span,
    pub kind: Kind,
    pub follows_space: bool,
    /// It was met within its own expansion, so it is never expanded.
    pub is_frozen: bool,
    /// The `#pragma pack` in force, or 0.
    pub pack: u8,
}

impl<'a> Token<'a> {
    pub fn new(kind: Kind, text: &'a str, span: Span) -> Self {
        Self { text, span, kind, follows_space: true, is_frozen: false, pack: 0 }
    }

    pub fn is_word(&self) -> bool {
        self.kind == Kind::Word
    }
}

/// The tokens of each line that has any. Text that is in no file has `Span::NOWHERE.file`.
pub(super) fn lines(text: &str, file: u32) -> impl Iterator<Item = Vec<Token<'_>>> {
    let mut lexer = Kind::lexer(text);
    std::iter::from_fn(move || {
        let (mut line, mut follows_space) = (Vec::new(), true);
        while let Some(kind) = lexer.next() {
            match kind.unwrap_or(Kind::Mark) {
                Kind::Newline if !line.is_empty() => break,
                Kind::Space | Kind::Newline => follows_space = true,
                kind => {
                    let token = Token::new(
                        kind,
                        lexer.slice(),
                        Span { file: crate::base::diagnostics::FileId(file), ..Span::new(lexer.span()) },
                    );
                    line.push(Token { follows_space: std::mem::take(&mut follows_space), ..token });
                }
            }
        }
        Some(line).filter(|line| !line.is_empty())
    })
}

/// The tokens of built-in text or of an option.
pub(super) fn unplaced(text: &str) -> Vec<Token<'_>> {
    lines(text, Span::NOWHERE.file.0).flatten().collect()
}

pub(super) fn spell(tokens: &[Token<'_>]) -> String {
    let spaced = tokens
        .iter()
        .enumerate()
        .flat_map(|(index, token)| [if token.follows_space && index > 0 { " " } else { "" }, token.text]);
    spaced.collect()
}
