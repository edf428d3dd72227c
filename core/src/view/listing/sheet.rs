//! Lines of code in one text, each tied to the bytes that it is about.

use std::fmt::{Arguments, Write};
use std::ops::Range;

use crate::abi::plan::{Slot, Why};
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
    /// Where the opcode or directive ends, and where the operands do.
    pub head_end: usize,
    pub operands_end: usize,
    pub subject: Option<Subject>,
    pub why: Option<(Why, u64)>,
}

/// The bytes that a line is about.
pub(crate) enum Subject {
    /// Within one IR parameter or result, which starts at this offset if it is a kernel's.
    Slot {
        origin: Origin,
        offset: Option<u64>,
        bytes: Range<u64>,
    },
    Segment(Range<u64>),
}

impl Line {
    pub fn about(&mut self, slot: &Slot, offset: u64, size: u64) -> &mut Self {
        let bytes = offset..offset + size;
        self.subject = Some(Subject::Slot { origin: slot.origin, offset: slot.offset, bytes });
        self
    }

    pub fn about_segment(&mut self, offset: u64, size: u64) -> &mut Self {
        self.subject = Some(Subject::Segment(offset..offset + size));
        self
    }
}

impl Sheet {
    pub fn new(comment_mark: &'static str) -> Self {
        Self { text: String::with_capacity(1024), lines: Vec::with_capacity(32), comment_mark }
    }

    pub fn plain(&mut self, text: Arguments<'_>) -> &mut Line {
        self.compose(|_| {}, writer(text), "")
    }

    pub fn instruction(&mut self, head: &str, operands: Arguments<'_>) -> &mut Line {
        self.compose(|text| text.extend(["\t", head]), writer(operands), "")
    }

    pub fn comment(&mut self, text: &str) -> &mut Line {
        self.line(format_args!("\t"), format_args!(""), text)
    }

    /// Only a comment may hold the user's text as it is.
    pub fn line(&mut self, head: Arguments<'_>, operands: Arguments<'_>, comment: &str) -> &mut Line {
        self.compose(|text| _ = text.write_fmt(head), writer(operands), comment)
    }

    /// Like `line`, for parts that write themselves, which is several times faster than formatting.
    pub fn compose(
        &mut self,
        head: impl Fn(&mut String),
        operands: Option<impl Fn(&mut String)>,
        comment: &str,
    ) -> &mut Line {
        let start = self.text.len();
        head(&mut self.text);
        let head_end = self.text.len() - start;
        if let Some(operands) = operands {
            self.separate(start);
            operands(&mut self.text);
        }
        let operands_end = self.text.len() - start;
        if !comment.is_empty() {
            self.separate(start);
            self.text.extend([self.comment_mark, " ", &comment.replace(char::is_control, " ")]);
        }
        self.text.push('\n');
        self.lines.push_mut(Line { head_end, operands_end, ..Line::default() })
    }

    fn separate(&mut self, line_start: usize) {
        if self.text.len() > line_start && !self.text.ends_with('\t') {
            self.text.push(' ');
        }
    }

    /// Empties it, keeping its room for the next function.
    pub fn drain_into(&mut self, text: &mut String) {
        *text += &self.text;
        self.text.clear();
        self.lines.clear();
    }

    pub fn append(&mut self, mut other: Self) {
        self.text += &other.text;
        self.lines.append(&mut other.lines);
    }
}

fn writer(part: Arguments<'_>) -> Option<impl Fn(&mut String)> {
    (part.as_str() != Some("")).then_some(move |text: &mut String| _ = text.write_fmt(part))
}
