//! Instructions as lines of tokens, each line tied to the bytes that it is about.

pub(crate) mod gcn;
pub(crate) mod probe;
pub(crate) mod ptx;

use std::ops::Range;

use crate::folded::{Folded, Placed, unfolded};
use crate::ir::Origin;
use crate::limits;
use crate::plan::Why;

#[derive(Default)]
pub(crate) struct Line {
    pub indent: bool,
    /// The opcode or directive.
    pub head: String,
    pub operands: String,
    pub comment: String,
    pub subject: Option<Subject>,
    pub why: Option<(Why, u64)>,
}

/// The bytes that a line is about.
#[derive(Clone)]
pub(crate) enum Subject {
    /// Within one IR parameter or result, which starts at this offset if it is a kernel's.
    Slot {
        origin: Origin,
        offset: Option<u64>,
        bytes: Range<u64>,
    },
    Segment(Range<u64>),
}

impl Subject {
    pub fn of(slot: &crate::plan::Slot, offset: u64, size: u64) -> Option<Self> {
        Some(Self::Slot { origin: slot.origin, offset: slot.offset, bytes: offset..offset + size })
    }
}

impl Line {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { operands: text.into(), ..Self::default() }
    }

    pub fn instruction(head: impl Into<String>, operands: impl Into<String>) -> Self {
        Self { indent: true, head: head.into(), operands: operands.into(), ..Self::default() }
    }

    pub fn comment(text: impl Into<String>) -> Self {
        Self { indent: true, comment: text.into(), ..Self::default() }
    }

    pub fn about(self, subject: Option<Subject>) -> Self {
        Self { subject, ..self }
    }
}

/// How much of a repeat a listing spells out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    /// All of it, up to the limit.
    Whole,
    Folded,
}

pub(crate) enum Entry<T> {
    Item(T),
    /// These bytes repeat earlier ones.
    Repeat(Range<u64>),
}

pub(crate) fn entries<T: Placed>(sequence: &Folded<T>, detail: Detail) -> Vec<Entry<T>> {
    const ALL: u64 = u64::MAX >> 4;
    if detail == Detail::Whole && sequence.count() <= limits::LISTING_ITEMS {
        return sequence.window(0..ALL).into_iter().map(Entry::Item).collect();
    }
    let mut entries = Vec::new();
    let mut done = 0;
    for bytes in unfolded(sequence.folds(), ALL) {
        entries.extend((done < bytes.start).then_some(Entry::Repeat(done..bytes.start)));
        done = bytes.end;
        entries.extend(sequence.window(bytes).into_iter().map(Entry::Item));
    }
    entries
}

pub(crate) fn repeat_line(slot: &crate::plan::Slot, bytes: Range<u64>) -> Line {
    let line = Line::comment(format!("bytes {} to {} repeat the pattern above", bytes.start, bytes.end - 1));
    line.about(Subject::of(slot, bytes.start, bytes.end - bytes.start))
}

/// A symbol that both assemblers accept.
pub(crate) fn symbol(name: &str) -> String {
    let keep = |c: char| {
        if c.is_ascii_alphanumeric() || c == '_' || c == '$' { c.to_string() } else { "_$_".to_owned() }
    };
    let is_letter_first = name.starts_with(|c: char| !c.is_ascii_digit());
    format!(
        "{}{}",
        if is_letter_first { "" } else { "__unnamed_" },
        name.chars().map(keep).collect::<String>()
    )
}
