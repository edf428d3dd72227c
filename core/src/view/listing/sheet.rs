//! Lines of code in one text, each tied to the bytes and the access that it is about.
//!
//! The text is for people and assemblers. Whatever a view needs to know of a line is in its [`Line`].

use std::fmt::{Arguments, Write};
use std::ops::Range;

use crate::abi::plan::{Access, Slot};
use crate::model::ir::Origin;

pub(crate) struct Sheet {
    pub text: String,
    /// One for each line of the text, unless they have been forgotten.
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
        self.fixed("");
    }

    /// A line with no head, and no indentation.
    pub fn plain(&mut self, text: Arguments<'_>) -> &mut Line {
        self.plain_with(|line| _ = line.write_fmt(text))
    }

    /// Like [`Self::plain`], for the many lines that need no formatting.
    #[inline]
    pub fn fixed(&mut self, text: &str) -> &mut Line {
        self.plain_with(|line| line.push_str(text))
    }

    /// Like [`Self::plain`], with what `write` appends.
    #[inline]
    pub fn plain_with(&mut self, write: impl FnOnce(&mut String)) -> &mut Line {
        let start = self.text.len();
        write(&mut self.text);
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
        self.instruction_with(head, |text| _ = text.write_fmt(operands))
    }

    /// Like [`Self::instruction`], with the operands that `write` appends.
    #[inline]
    pub fn instruction_with(&mut self, head: &str, write: impl FnOnce(&mut String)) -> &mut Line {
        let start = self.text.len();
        self.text.push('\t');
        self.text.push_str(head);
        let head_end = self.text.len();
        if !head.is_empty() {
            self.text.push(' ');
        }
        let operands_start = self.text.len();
        write(&mut self.text);
        if self.text.len() == operands_start {
            self.text.truncate(head_end);
        }
        self.end_line(start, head_end - start)
    }

    /// The instruction of an access, with the operands that `write` appends. The caller says which bytes it is about.
    #[inline]
    pub fn access(&mut self, access: &Access, write: impl FnOnce(&mut String)) -> &mut Line {
        let start = self.text.len();
        self.text.push('\t');
        access.op.write(&mut self.text);
        let head_end = self.text.len() - start;
        self.text.push(' ');
        write(&mut self.text);
        let line = self.end_line(start, head_end);
        line.access = Some(*access);
        line
    }

    /// Only a comment may hold the user's text as it is.
    pub fn comment(&mut self, text: &str) -> &mut Line {
        self.text.extend(["\t", self.comment_mark, " "]);
        // Without an early exit, this compiles to vector code.
        if text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~')) {
            self.text.push_str(text);
        } else {
            self.text.push_str(&text.replace(char::is_control, " "));
        }
        self.text.push('\n');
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

    /// Drops what is known of the lines so far and keeps their text, for a listing that is only printed.
    pub fn forget_lines(&mut self) {
        self.lines.clear();
    }
}
