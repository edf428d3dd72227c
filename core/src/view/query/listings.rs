//! One function's listings as linked lines of tokens.

use serde::{Deserialize, Serialize};

use super::Link;
use super::sections::Sections;
use crate::report::{Context, Function, Report};
use crate::view::listing::probe::Probe;
use crate::view::listing::{Detail, Line, Sheet, gcn, metadata, ptx};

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

crate::base::options::choices! {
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
    let (Some(Context { target, types }), Some(lowered)) = (report.context.as_deref(), &function.lowered)
    else {
        return Vec::new();
    };
    let (is_kernel, detail) = (lowered.signature.is_kernel, Detail::Folded);
    if lowered.signature.is_partial {
        return Vec::new();
    }
    let (sections, mut all) = (Sections::of(function), Vec::new());
    let mut add = |title: &str, mark, write: &dyn Fn(&mut Sheet)| {
        let mut sheet = Sheet::new(mark);
        write(&mut sheet);
        let count = sheet.lines.len();
        if count > MOST_LINES {
            sheet.comment(&format!("{} more lines", count - MOST_LINES));
        }
        let numbered = sheet.text.lines().zip(&sheet.lines).enumerate();
        let kept = numbered.filter(|(index, _)| !(MOST_LINES..count).contains(index));
        let lines = kept.map(|(_, (text, line))| tokenize(text, line, &sections)).collect();
        all.push(Listing { title: title.to_owned(), lines });
    };
    if target.gpu.is_nvidia() {
        let title = if is_kernel { "PTX" } else { "Callee" };
        add(title, ptx::COMMENT, &|sheet| ptx::callee(sheet, lowered, detail));
        if !is_kernel {
            add("Caller", ptx::COMMENT, &|sheet| ptx::caller(sheet, lowered, types, detail));
        }
    } else {
        add("GCN", gcn::COMMENT, &|sheet| gcn::code(sheet, function, lowered, types, target, detail));
        if is_kernel && metadata::exists(target) {
            add("Metadata", metadata::COMMENT, &|sheet| metadata::kernel(sheet, lowered, target, detail));
        }
    }
    add("IR", ";", &|sheet| {
        let mut probe = Probe::new(types, target);
        probe.declare(&lowered.signature);
        probe.finish().lines().for_each(|line| _ = sheet.plain(format_args!("{line}")));
    });
    all
}

fn tokenize(text: &str, line: &Line, sections: &Sections<'_>) -> ListingLine {
    let head = text[..line.head_end].trim_start();
    let parts = [
        (if head.starts_with('.') { TokenKind::Directive } else { TokenKind::Opcode }, 0..line.head_end),
        (TokenKind::Plain, line.head_end..line.operands_end),
        (TokenKind::Comment, line.operands_end..text.len()),
    ];
    let tokens = parts.into_iter().filter(|(_, range)| !range.is_empty());
    ListingLine {
        tokens: tokens.map(|(kind, range)| Token { kind, text: text[range].replace('\t', "  ") }).collect(),
        link: line.subject.as_ref().and_then(|subject| sections.link(subject)),
        explanation: line.why.map(|(why, offset)| format!("{head}: {}", why.at(offset))).unwrap_or_default(),
    }
}
