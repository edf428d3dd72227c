//! One function's listings as linked lines of tokens.

use serde::{Deserialize, Serialize};

use super::Link;
use super::sections::Sections;
use crate::listing::probe::Probe;
use crate::listing::{Detail, Line, gcn, ptx};
use crate::report::{Context, Function, Report};

const MOST_LINES: usize = 300;

/// One view of a function's code.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Listing {
    /// Such as `Callee`, `Caller`, `Metadata` or `IR`.
    pub title: String,
    /// From the top. Repeats are folded, and a very long listing is cut short.
    pub lines: Vec<ListingLine>,
}

/// A line of a listing.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ListingLine {
    /// Together, its text.
    pub tokens: Vec<Token>,
    /// The bytes that it is about.
    pub link: Option<Link>,
    /// Why an access has this form; empty for other lines.
    pub explanation: String,
}

/// A run of text with one colour.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// With the spaces around it.
    pub text: String,
}

crate::options::choices! {
    /// What a token is.
    TokenKind {
        Opcode = "opcode", "An instruction";
        Directive = "directive", "A declaration";
        Plain = "plain", "Operands";
        Comment = "comment", "A comment";
    }
}

/// The listings of a function that has an IR signature.
pub fn listings(report: &Report, function: &Function) -> Vec<Listing> {
    let (Some(Context { target, types }), Some(lowered)) = (&report.context, &function.lowered) else {
        return Vec::new();
    };
    let (is_kernel, detail) = (lowered.signature.is_kernel, Detail::Folded);
    if lowered.signature.is_partial {
        return Vec::new();
    }
    let mut all = Vec::new();
    if target.gpu.is_nvidia() {
        all.push((if is_kernel { "PTX" } else { "Callee" }, "//", ptx::callee(lowered, detail)));
        all.extend((!is_kernel).then(|| ("Caller", "//", ptx::caller(lowered, types, detail))));
    } else {
        all.push(("GCN", ";", gcn::code(function, lowered, types, target, detail)));
        all.extend(
            (is_kernel && gcn::has_metadata(target))
                .then(|| ("Metadata", "#", gcn::metadata(lowered, target, detail))),
        );
    }
    let mut probe = Probe::new(types, target);
    probe.declare(&lowered.signature);
    all.push(("IR", ";", probe.finish().lines().map(Line::plain).collect()));

    let sections = Sections::of(function);
    let convert = |(title, mark, mut lines): (&str, &str, Vec<Line>)| {
        if lines.len() > MOST_LINES {
            let rest = Line::comment(format!("{} more lines", lines.len() - MOST_LINES));
            lines.splice(MOST_LINES.., [rest]);
        }
        Listing {
            title: title.to_owned(),
            lines: lines.into_iter().map(|line| tokenize(line, mark, &sections)).collect(),
        }
    };
    all.into_iter().map(convert).collect()
}

fn tokenize(line: Line, mark: &str, sections: &Sections<'_>) -> ListingLine {
    let explanation =
        line.why.map(|(why, offset)| format!("{}: {}", line.head, why.at(offset))).unwrap_or_default();
    let head_kind = if line.head.starts_with('.') { TokenKind::Directive } else { TokenKind::Opcode };
    let comment = if line.comment.is_empty() { line.comment } else { format!("{mark} {}", line.comment) };
    let parts = [(head_kind, line.head), (TokenKind::Plain, line.operands), (TokenKind::Comment, comment)];
    let token = |(index, (kind, text)): (usize, (TokenKind, String))| {
        let space = if index > 0 {
            " "
        } else if line.indent {
            "  "
        } else {
            ""
        };
        Token { kind, text: format!("{space}{text}") }
    };
    let tokens = parts.into_iter().filter(|(_, text)| !text.is_empty()).enumerate().map(token).collect();
    ListingLine { tokens, link: line.subject.and_then(|subject| sections.link(&subject)), explanation }
}
