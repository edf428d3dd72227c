//! Turns a failure into an error node, and finds where reading can go on.

use std::fmt;

use super::ast::{Error, ErrorKind, Expr, ExprKind};
use super::parser::{Context, Failure, Parsed, Parser};
use super::words::Class;
use crate::base::diagnostics::Span;
use crate::base::limits;

impl Failure {
    /// Of two readings that failed, the one that says more.
    pub fn or_further(self, other: Self) -> Self {
        if self.is_limit() || (self.position >= other.position && !other.is_limit()) { self } else { other }
    }

    pub fn is_limit(self) -> bool {
        matches!(self.kind, ErrorKind::TooDeep | ErrorKind::TooAmbiguous)
    }
}

impl<'a> Parser<'_, 'a> {
    /// An error for all from `start` to here.
    pub(super) fn error(&self, start: usize, failure: Failure) -> &'a Error<'a> {
        let found = self.tokens.get(failure.position);
        self.alloc(Error {
            kind: failure.kind,
            span: found.or(self.tokens.last()).map_or(Span::NOWHERE, |token| token.span),
            found: found.map_or("", |token| token.text()),
            tokens: self.since(start),
        })
    }

    pub(super) fn error_to_end(&mut self, start: usize, failure: Failure) -> &'a Error<'a> {
        self.position = self.end;
        self.error(start, failure)
    }

    /// Reads one item of a list. If that fails, the item is an error up to the next `separator`.
    pub(super) fn item_or_error<T>(
        &mut self,
        separator: &'static str,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Result<T, &'a Error<'a>>> {
        let start = self.position;
        let failure = match read(self) {
            Ok(item) if self.is_at_end() || self.text() == separator => return Ok(Ok(item)),
            Ok(_) => Failure { kind: ErrorKind::ExpectedToken(separator), position: self.position },
            Err(failure) => failure,
        };
        if self.mode.is_tentative {
            return Err(failure);
        }
        self.position = start;
        while !self.is_at_end() && (self.position < failure.position || self.text() != separator) {
            self.position = self.after(self.position);
        }
        Ok(Err(self.error(start, failure)))
    }

    pub(super) fn expr_or_error(
        &mut self,
        separator: &'static str,
        read: impl FnOnce(&mut Self) -> Parsed<&'a Expr<'a>>,
    ) -> Parsed<&'a Expr<'a>> {
        let start = self.position;
        Ok(self
            .item_or_error(separator, read)?
            .unwrap_or_else(|error| self.expr(start, ExprKind::Error(error))))
    }

    /// Passes over the declaration or statement at `start`, and at least one token.
    pub(super) fn recover(&mut self, start: usize, failure: Failure) -> &'a Error<'a> {
        let mut position = start;
        let is_template = self.text_at(start) == "template";
        while position < self.end {
            let has_failed = position >= failure.position;
            if has_failed && position > start && self.starts_afresh(position, is_template) {
                break;
            }
            let text = self.text_at(position);
            let opener = position;
            position = self.after(position);
            let is_last = match text {
                ";" | "}" => true,
                "{" if position == opener + 1 => true,
                "{" => position > failure.position && !self.goes_on_after_braces(opener, position),
                _ => false,
            };
            if is_last {
                break;
            }
        }
        self.position = position;
        self.error(start, failure)
    }

    /// Whether the token at `position` can hardly be anything but the first of a declaration or statement.
    fn starts_afresh(&self, position: usize, is_in_template: bool) -> bool {
        if self.is_identifier_at(position) {
            return false;
        }
        let previous = self.text_at(position - 1);
        match self.text_at(position) {
            "template" => self.text_at(position + 1) == "<" && !matches!(previous, "<" | ","),
            "namespace" => previous != "using",
            "public" | "protected" | "private" => self.text_at(position + 1) == ":",
            "if" | "for" | "while" | "do" | "switch" | "return" | "case" => self.context == Context::Block,
            // What a template declares means nothing without its parameters.
            _ if is_in_template => false,
            "typedef" | "using" | "extern" | "__global__" | "__kernel" | "kernel" => true,
            "__attribute__" => self.text_at(position + 3) == "global",
            "struct" | "class" | "union" => self.text_at(position + 2) == "{" && previous != "enum",
            _ => false,
        }
    }

    /// Whether the braces are those of a class or an initialiser, rather than a body.
    fn goes_on_after_braces(&self, opener: usize, next: usize) -> bool {
        match self.text_at(next) {
            ";" | "," => true,
            _ if opener > 0 && self.text_at(opener - 1) == ")" => false,
            _ => {
                self.class_at(next) == Class::Identifier && matches!(self.text_at(next + 1), ";" | "," | "[")
            }
        }
    }
}

impl fmt::Display for Error<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let found = self.found;
        match self.kind {
            ErrorKind::ExpectedToken("") => return write!(formatter, "`{found}` is not expected here"),
            ErrorKind::ExpectedToken(text) => write!(formatter, "expected `{text}`")?,
            ErrorKind::ExpectedName => formatter.write_str("expected a name")?,
            ErrorKind::ExpectedType => formatter.write_str("expected a type")?,
            ErrorKind::ExpectedExpression => formatter.write_str("expected an expression")?,
            ErrorKind::ExpectedDeclaration => formatter.write_str("expected a declaration")?,
            ErrorKind::UnknownMacro => {
                return write!(formatter, "`{found}` seems to be a macro that is not defined");
            }
            ErrorKind::Unclosed => return write!(formatter, "this `{found}` is never closed"),
            ErrorKind::TooDeep => return formatter.write_str(&limits::too_deep("the code")),
            ErrorKind::TooAmbiguous => {
                let limit = format_args!("{} steps a token", limits::PARSE_STEPS_PER_TOKEN);
                return formatter.write_str(&limits::exceeded("the work of reading ambiguous code", limit));
            }
        }
        match found {
            "" => formatter.write_str(" before the end"),
            _ => write!(formatter, ", found `{found}`"),
        }
    }
}
