//! The structs to write, in no particular language.
//!
//! Each is packed and spells out its padding, so its members alone decide its layout in any host compiler.
//! Names and comments here are already safe to write as they are.

use crate::base::units::Size;

pub(super) struct Module {
    /// Lines of comment.
    pub heading: Vec<String>,
    /// Each after those that it holds.
    pub records: Vec<Record>,
    pub constants: Vec<Constant>,
}

impl Module {
    /// The heading, with `marker` before each line.
    pub fn heading_comment(&self, marker: &str) -> String {
        self.heading.iter().map(|line| format!("{marker} {line}\n")).collect()
    }
}

pub(super) struct Record {
    pub name: String,
    pub comment: String,
    pub is_union: bool,
    pub size: Size,
    pub members: Vec<Member>,
}

impl Record {
    /// The members that are not padding.
    pub fn data_members(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.comment.is_some())
    }
}

pub(super) struct Member {
    pub name: String,
    /// Its name in the source, if it has one there.
    pub source_name: Option<String>,
    pub offset: Size,
    pub element: Element,
    /// Outermost first; empty unless it is an array.
    pub counts: Vec<u64>,
    /// What it stands for. None for padding.
    pub comment: Option<String>,
}

impl Member {
    /// Its comment after `marker`, to end its line with.
    pub fn trailing_comment(&self, marker: &str) -> String {
        self.comment.as_ref().map(|comment| format!("{marker} {comment}")).unwrap_or_default()
    }
}

pub(super) enum Element {
    Unsigned(Size),
    Signed(Size),
    Float,
    Double,
    /// The name of an earlier record.
    Record(String),
}

impl Element {
    pub const BYTE: Self = Self::Unsigned(Size::from_bytes(1));
}

/// A size that the launch call needs.
pub(super) struct Constant {
    pub name: String,
    pub size: Size,
    /// What to do with it.
    pub usage: &'static str,
}
