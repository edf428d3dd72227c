//! One function's listings as linked lines of tokens.

use serde::{Deserialize, Serialize};

use super::Link;
use super::sections::Sections;
use crate::base::limits;
use crate::base::target::Target;
use crate::model::ir::Types;
use crate::report::{Context, Function, Lowered, Report};
use crate::view::listing::probe::Probe;
use crate::view::listing::{Detail, Line, Sheet, gcn, metadata, ptx};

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
    /// The first half of the explanation: the access's mnemonic.
    #[doc(hidden)]
    pub subject: String,
    /// The second half.
    #[doc(hidden)]
    pub account: String,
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

/// The listings of a function that has an IR signature, or the user's own code for it.
pub fn listings(report: &Report, function: &Function) -> Vec<Listing> {
    if let Some(code) = &function.code {
        return vec![super::code::listing(code)];
    }
    let Some(Context { target, types, .. }) = report.context.as_deref() else { return Vec::new() };
    let Some(lowered) = function.lowered.as_deref().filter(|lowered| !lowered.signature.is_partial) else {
        return Vec::new();
    };
    let is_kernel = lowered.signature.is_kernel;
    let sections = Sections::of(function);
    let mut all = Vec::new();
    let mut add = |title: &str, comment_mark, write: &dyn Fn(&mut Sheet)| {
        let mut sheet = Sheet::new(comment_mark);
        write(&mut sheet);
        all.push(Listing { title: title.to_owned(), lines: first_lines(sheet, &sections) });
    };
    if target.gpu.is_nvidia() {
        let title = if is_kernel { "PTX" } else { "Callee" };
        add(title, ptx::COMMENT, &|sheet| ptx::callee(sheet, lowered, Detail::Folded));
        if !is_kernel {
            add("Caller", ptx::COMMENT, &|sheet| ptx::caller(sheet, lowered, types, Detail::Folded));
        }
    } else {
        add("GCN", gcn::COMMENT, &|sheet| gcn::code(sheet, function, lowered, types, target, Detail::Folded));
        if is_kernel && metadata::exists(target) {
            add("Metadata", metadata::COMMENT, &|sheet| {
                metadata::kernel(sheet, lowered, target, Detail::Folded)
            });
        }
    }
    add("IR", ";", &|sheet| declaration(sheet, lowered, types, target));
    all
}

/// The signature in a module of its own. Each parameter is on a line that is about its bytes.
fn declaration(sheet: &mut Sheet, lowered: &Lowered, types: &Types, target: &Target) {
    let mut probe = Probe::new(types, target);
    probe.declare(&lowered.signature);
    let mut slots = lowered.lowering.slots.iter();
    for text in probe.finish().lines() {
        let line = sheet.plain(format_args!("{text}"));
        // Only parameters are indented.
        if text.starts_with(' ')
            && let Some(slot) = slots.next()
        {
            line.about_whole(slot);
        }
    }
}

/// All of them, or the first ones and a comment that counts the rest.
fn first_lines(mut sheet: Sheet, sections: &Sections<'_>) -> Vec<ListingLine> {
    let left_out = limits::shown::LISTING_LINES..sheet.lines.len();
    if !left_out.is_empty() {
        sheet.comment(&format!("{} more lines", left_out.len()));
    }
    let mut lines = Vec::new();
    for (index, (text, line)) in sheet.text.lines().zip(&sheet.lines).enumerate() {
        if !left_out.contains(&index) {
            lines.push(tokenize(text, line, sections));
        }
    }
    lines
}

fn tokenize(text: &str, line: &Line, sections: &Sections<'_>) -> ListingLine {
    let head = text[..line.head_end].trim_start();
    let parts = [
        (if head.starts_with('.') { TokenKind::Directive } else { TokenKind::Opcode }, 0..line.head_end),
        (TokenKind::Plain, line.head_end..line.operands_end),
        (TokenKind::Comment, line.operands_end..text.len()),
    ];
    let tokens = parts.into_iter().filter(|(_, range)| !range.is_empty());
    let subject = line.access.map(|access| access.op.to_string()).unwrap_or_default();
    let account = line.access.map(|access| access.why.explain(access.offset).to_string()).unwrap_or_default();
    ListingLine {
        tokens: tokens.map(|(kind, range)| Token { kind, text: text[range].replace('\t', "  ") }).collect(),
        link: line.subject.as_ref().and_then(|subject| sections.link(subject)),
        explanation: if subject.is_empty() { String::new() } else { format!("{subject}: {account}") },
        subject,
        account,
    }
}
