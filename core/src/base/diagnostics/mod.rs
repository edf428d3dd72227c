//! What is said to the user about the input: a code, a place, and prose.
//!
//! A diagnostic is made where its cause is known, from typed data. Nothing reads its message afterwards.

mod codes;
mod span;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub(crate) use codes::Code;
pub(crate) use span::{FileId, Locator, Span};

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
    /// The line that it ends on.
    pub end_line: Option<u32>,
    /// The column just after its last character.
    pub end_column: Option<u32>,
    /// The type whose size and alignment would settle it, through the `assume` option.
    pub missing_type: Option<String>,
    #[serde(skip, default = "nowhere")]
    pub(crate) span: Span,
    #[serde(skip)]
    pub(crate) edits: Vec<Edit>,
    /// What the page can offer in place, to settle it.
    #[doc(hidden)]
    #[serde(skip)]
    pub remedy: Option<Remedy>,
}

/// What the user can supply to turn an unknown or an assumption into an answer.
#[doc(hidden)]
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Remedy {
    /// The included file of this name.
    Header(String),
    /// A definition of this macro.
    Macro(String),
    /// The arguments of a template function. `parameters` is its parameter list as written.
    Instantiate { name: String, parameters: String },
    /// The size and alignment of this type.
    Type(String),
}

fn nowhere() -> Span {
    Span::NOWHERE
}

/// A replacement in the request's own text.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Edit {
    pub span: Span,
    pub replacement: String,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, code: Code, span: Span, message: impl Into<String>) -> Self {
        Self {
            severity,
            code: code.name().to_owned(),
            message: message.into(),
            help: None,
            function: None,
            file: None,
            line: None,
            column: None,
            end_line: None,
            end_column: None,
            missing_type: None,
            span,
            edits: Vec::new(),
            remedy: None,
        }
    }

    pub(crate) fn error(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, span, message)
    }

    pub(crate) fn warning(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, span, message)
    }

    pub(crate) fn note(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, code, span, message)
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn with_remedy(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    pub(crate) fn with_edits(self, edits: Vec<Edit>) -> Self {
        Self { edits, ..self }
    }

    /// Says which function it concerns.
    pub(crate) fn concerning(self, function: &str) -> Self {
        Self { function: Some(function.to_owned()), ..self }
    }

    /// Whether it is an error in what the user has set, or said in a comment.
    #[doc(hidden)]
    pub fn is_bad_setting(&self) -> bool {
        self.severity == Severity::Error && (self.is(Code::UnusedSetting) || self.is(Code::BadOption))
    }

    /// Whether it refuses the value of an option.
    #[doc(hidden)]
    pub fn is_bad_value(&self) -> bool {
        self.is(Code::BadInstance) || self.is(Code::BadOption)
    }

    /// Whether the text could not be parsed there.
    #[doc(hidden)]
    pub fn is_syntax_error(&self) -> bool {
        self.is(Code::Syntax)
    }

    /// Whether it says that the text holds nothing to show.
    #[doc(hidden)]
    pub fn is_nothing_found(&self) -> bool {
        self.is(Code::NothingFound)
    }

    pub(crate) fn is(&self, code: Code) -> bool {
        self.code == code.name()
    }

    /// Fills in the public place. `locator` is for the file that the span is in.
    pub(crate) fn locate(&mut self, locator: &Locator<'_>, included_as: Option<&str>) {
        let start = locator.locate(self.span.start as usize);
        let end = locator.locate(self.span.end as usize);
        self.file = included_as.map(str::to_owned);
        self.line = Some(start.line);
        self.column = Some(start.column);
        self.end_line = Some(end.line);
        self.end_column = Some(end.column);
    }

    /// Replacements of bytes of the request's text that act on it. Empty where no edit is safe.
    pub fn edits(&self) -> impl Iterator<Item = (Range<usize>, &str)> {
        self.edits.iter().map(|edit| (edit.span.range(), edit.replacement.as_str()))
    }

    /// The bytes of its file that it points at.
    pub fn byte_range(&self) -> Option<Range<usize>> {
        self.line.map(|_| self.span.range())
    }
}

/// A failure that ends one declaration. Boxed, to keep the parsers' stack frames small.
pub(crate) type Fallible<T> = Result<T, Box<Diagnostic>>;

pub(crate) fn fail<T>(code: Code, span: Span, message: impl Into<String>) -> Fallible<T> {
    Err(Box::new(Diagnostic::error(code, span, message)))
}

/// A piece of the user's text, short enough to quote in a message. It is for display, never for identity.
pub(crate) fn excerpt(text: &str) -> String {
    const CHARACTERS: usize = 80;
    if text.len() <= CHARACTERS {
        return text.to_owned();
    }
    match text.char_indices().nth(CHARACTERS) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}
