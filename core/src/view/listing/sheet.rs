//! Lines of code in one text, each tied to the bytes and the access that it is about.
//!
//! The text is for people and assemblers. Whatever a view needs to know of a line is in its [`Line`].

use std::fmt::{Arguments, Write};
use std::ops::Range;

use crate::abi::plan::{Access, Slot};
use crate::model::ir::Origin;

pub(crate) struct Sheet {
    pub text: String,
    /// One for each line of the text.
    pub lines: Vec<Line>,
    comment_mark: &'static str,
}

/// A line is an optional tab, the head, the operands and a comment.
#[derive(Default)]
pub(crate) struct Line {
    /// Where the opcode or directive ends, from the start of the line.
    pub head_end: usize,
    pub operands_end: usize,
    pub subject: Option<Subject>,
    pub access: Option<Access>,
}

/// The bytes that a line is about.
pub(crate) enum Subject {
    /// Within one IR parameter or result, which starts at `offset` if it is a kernel's.
    Slot {
        origin: Origin,
        offset: Option<u64>,
        bytes: Range<u64>,
    },
    Segment(Range<u64>),
}

impl Line {
    pub fn about(&mut self, slot: &Slot, bytes: Range<u64>) {
        self.subject = Some(Subject::Slot { origin: slot.origin, offset: slot.offset, bytes });
    }

    pub fn about_whole(&mut self, slot: &Slot) {
        self.about(slot, 0..slot.size);
    }

    pub fn about_segment(&mut self, bytes: Range<u64>) {
        self.subject = Some(Subject::Segment(bytes));
    }
}

impl Sheet {
    pub fn new(comment_mark: &'static str) -> Self {
        Self { text: String::with_capacity(1024), lines: Vec::with_capacity(32), comment_mark }
    }

    pub fn blank(&mut self) {
        self.plain(format_args!(""));
    }

    /// A line with no head, and no indentation.
    pub fn plain(&mut self, text: Arguments<'_>) -> &mut Line {
        let start = self.text.len();
        self.write(text);
        self.end_line(start, 0)
    }

    /// Like [`Self::plain`], for the many lines that need no formatting.
    pub fn joined(&mut self, key: &str, value: &str) -> &mut Line {
        let start = self.text.len();
        self.text.push_str(key);
        self.text.push_str(value);
        self.end_line(start, 0)
    }

    /// A line whose head is not indented.
    pub fn directive(&mut self, head: &str, operands: Arguments<'_>) -> &mut Line {
        let start = self.text.len();
        self.text.extend([head, " "]);
        self.write(operands);
        self.end_line(start, head.len())
    }

    pub fn instruction(&mut self, head: &str, operands: Arguments<'_>) -> &mut Line {
        let start = self.text.len();
        self.text.extend(["\t", head]);
        if !head.is_empty() && operands.as_str() != Some("") {
            self.text.push(' ');
        }
        self.write(operands);
        self.end_line(start, 1 + head.len())
    }

    /// The instruction of an access. The caller says which bytes it is about.
    pub fn access(&mut self, access: &Access, operands: &str) -> &mut Line {
        let start = self.text.len();
        self.text.push('\t');
        access.op.write(&mut self.text);
        let head_end = self.text.len() - start;
        self.text.extend([" ", operands]);
        let line = self.end_line(start, head_end);
        line.access = Some(*access);
        line
    }

    /// Only a comment may hold the user's text as it is.
    pub fn comment(&mut self, text: &str) -> &mut Line {
        self.text.extend(["\t", self.comment_mark, " ", &text.replace(char::is_control, " "), "\n"]);
        self.lines.push_mut(Line { head_end: 1, operands_end: 1, ..Line::default() })
    }

    /// Adds a comment to the end of the last line.
    pub fn annotate(&mut self, text: Arguments<'_>) {
        self.text.pop();
        self.text.extend([" ", self.comment_mark, " "]);
        self.write(text);
        self.text.push('\n');
    }

    fn write(&mut self, text: Arguments<'_>) {
        self.text.write_fmt(text).expect("a String takes any text");
    }

    fn end_line(&mut self, start: usize, head_end: usize) -> &mut Line {
        let operands_end = self.text.len() - start;
        self.text.push('\n');
        self.lines.push_mut(Line { head_end, operands_end, ..Line::default() })
    }

    /// Empties it, keeping its room for the next function.
    pub fn drain_into(&mut self, text: &mut String) {
        text.push_str(&self.text);
        self.text.clear();
        self.lines.clear();
    }

    pub fn append(&mut self, mut other: Self) {
        self.text.push_str(&other.text);
        self.lines.append(&mut other.lines);
    }
}
