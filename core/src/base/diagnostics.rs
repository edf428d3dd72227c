//! Places in the input, and what is said about them.

use serde::{Deserialize, Serialize};

/// A range of bytes in one file. File 0 is the request's own text.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Of something built in, or given as an option.
    pub const NOWHERE: Self = Self { file: u32::MAX, start: 0, end: 0 };

    pub fn new(range: std::ops::Range<usize>) -> Self {
        Self { file: 0, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From here to the end of `last`, where that lies further on in the same file.
    pub fn to(self, last: Self) -> Self {
        Self { end: if last.file == self.file { last.end.max(self.end) } else { self.end }, ..self }
    }
}

/// How much a diagnostic matters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The input is wrong, or something could not be answered.
    Error,
    /// This can corrupt data or fail a build.
    Warning,
    /// Advice.
    Note,
}

/// Something that the user should know about the input.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// A stable name for its kind, such as `unknown-type`.
    pub code: String,
    /// What was found.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// The function that it concerns.
    pub function: Option<String>,
    /// The included file that it is in; none for the request's own text.
    pub file: Option<String>,
    /// Counted from 1; none if it has no place in the text.
    pub line: Option<u32>,
    /// Counted from 1, in characters.
    pub column: Option<u32>,
    /// The type whose size and alignment would settle it, through the `assume` option.
    pub missing_type: Option<String>,
    #[serde(skip, default = "nowhere")]
    pub(crate) span: Span,
    /// Replacements in the request's own text that act on it.
    #[serde(skip)]
    pub(crate) edits: Vec<(Span, String)>,
}

fn nowhere() -> Span {
    Span::NOWHERE
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, code: &str, span: Span, message: impl Into<String>) -> Self {
        let (help, function, file, line, column, missing_type, edits) = Default::default();
        let (code, message) = (code.to_owned(), message.into());
        Self { severity, code, message, help, function, file, line, column, missing_type, span, edits }
    }

    pub(crate) fn error(code: &str, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, span, message)
    }

    pub(crate) fn warning(code: &str, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, span, message)
    }

    pub(crate) fn note(code: &str, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, code, span, message)
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Replacements of bytes of the request's text that act on it. Empty where no edit is safe.
    pub fn edits(&self) -> impl Iterator<Item = (std::ops::Range<usize>, &str)> {
        self.edits.iter().map(|(span, text)| (span.range(), text.as_str()))
    }

    /// The bytes of its file that it points at.
    pub fn byte_range(&self) -> Option<std::ops::Range<usize>> {
        self.line.map(|_| self.span.range())
    }
}

/// A failure that ends one declaration. Boxed, to keep the parsers' stack frames small.
pub(crate) type Fallible<T> = Result<T, Box<Diagnostic>>;

pub(crate) fn fail<T>(code: &str, span: Span, message: impl Into<String>) -> Fallible<T> {
    Err(Box::new(Diagnostic::error(code, span, message)))
}

/// Turns ascending byte offsets into lines and columns, in one pass over the text.
pub(crate) struct Locator<'a> {
    text: &'a str,
    offset: usize,
    line: u32,
    column: u32,
}

impl<'a> Locator<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, line: 1, column: 1 }
    }

    pub fn locate(&mut self, offset: usize) -> (u32, u32) {
        let offset = self.text.floor_char_boundary(offset).max(self.offset);
        let mut passed = &self.text[self.offset..offset];
        if let Some(last) = memchr::memrchr(b'\n', passed.as_bytes()) {
            self.line += memchr::memchr_iter(b'\n', passed.as_bytes()).count() as u32;
            self.column = 1;
            passed = &passed[last + 1..];
        }
        self.column += passed.chars().count() as u32;
        self.offset = offset;
        (self.line, self.column)
    }
}

/// A piece of the user's text, short enough to quote in a message.
pub(crate) fn excerpt(text: &str) -> String {
    const CHARACTERS: usize = 80;
    match text.char_indices().nth(CHARACTERS) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}
