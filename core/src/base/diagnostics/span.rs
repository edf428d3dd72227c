//! Places in the input: a file and a range of its bytes, and the line and column that a byte is at.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The request's own text, or one of the files that it includes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct FileId(pub u32);

impl FileId {
    /// The request's own text.
    pub const MAIN: Self = Self(0);
    /// Of something built in, or given as an option.
    pub const NOWHERE: Self = Self(u32::MAX);

    /// The file at this position of `Unit::files`.
    pub fn included(index: usize) -> Self {
        Self(index as u32 + 1)
    }

    /// Its position in `Unit::files`, if it is an included file.
    pub fn included_index(self) -> Option<usize> {
        (self != Self::MAIN && self != Self::NOWHERE).then(|| self.0 as usize - 1)
    }
}

/// A range of bytes in one file.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Of something built in, or given as an option.
    pub const NOWHERE: Self = Self { file: FileId::NOWHERE, start: 0, end: 0 };

    /// A range of the request's own text.
    pub fn new(range: Range<usize>) -> Self {
        Self { file: FileId::MAIN, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_in_main_file(self) -> bool {
        self.file == FileId::MAIN
    }

    /// From here to the end of `last`, where that lies further on in the same file.
    pub fn to(self, last: Self) -> Self {
        if last.file == self.file { Self { end: last.end.max(self.end), ..self } } else { self }
    }
}

/// A line and a column, both counted from 1. Columns count characters.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Position {
    pub line: u32,
    pub column: u32,
}

/// Finds the position of any byte of one text, in time that does not grow with the text.
pub(crate) struct Locator<'a> {
    text: &'a str,
    /// What lies before every `STRIDE`th byte. Unlike line starts, these also serve a text that is one long line.
    landmarks: Vec<Counts>,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    line_breaks: u32,
    characters: u32,
}

impl<'a> Locator<'a> {
    const STRIDE: usize = 128;

    pub fn new(text: &'a str) -> Self {
        let (chunks, _) = text.as_bytes().as_chunks::<{ Locator::STRIDE }>();
        let mut counts = Counts::default();
        let mut landmarks = Vec::with_capacity(chunks.len() + 1);
        landmarks.push(counts);
        for chunk in chunks {
            counts = counts.after(chunk);
            landmarks.push(counts);
        }
        Self { text, landmarks }
    }

    pub fn locate(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let counts = self.before(offset);
        let line_start = self.before(self.start_of_line(counts.line_breaks, offset));
        Position { line: 1 + counts.line_breaks, column: 1 + counts.characters - line_start.characters }
    }

    fn before(&self, offset: usize) -> Counts {
        let landmark = offset / Self::STRIDE;
        self.landmarks[landmark].after(&self.text.as_bytes()[landmark * Self::STRIDE..offset])
    }

    /// Of the line that holds `offset`, before which there are so many breaks.
    fn start_of_line(&self, line_breaks: u32, offset: usize) -> usize {
        let after_break = |end: usize| {
            let start = end.saturating_sub(Self::STRIDE);
            Some(start + memchr::memrchr(b'\n', &self.text.as_bytes()[start..end])? + 1)
        };
        after_break(offset).unwrap_or_else(|| {
            // The break lies just before the first landmark that counts it.
            let landmark = self.landmarks.partition_point(|counts| counts.line_breaks < line_breaks);
            after_break(landmark * Self::STRIDE).unwrap_or(0)
        })
    }
}

impl Counts {
    /// With those of these bytes of UTF-8, of which there are at most `Locator::STRIDE`.
    #[inline]
    fn after(self, bytes: &[u8]) -> Self {
        // A count that fits a byte compiles to vector code.
        fn count(bytes: &[u8], is_counted: impl Fn(u8) -> bool) -> u32 {
            bytes.iter().fold(0u8, |count, &byte| count + u8::from(is_counted(byte))).into()
        }
        Self {
            line_breaks: self.line_breaks + count(bytes, |byte| byte == b'\n'),
            characters: self.characters + count(bytes, |byte| byte & 0xc0 != 0x80),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_is_located_across_landmarks() {
        let text = format!("{}\n\n{}\nend", "é".repeat(700), "a→".repeat(400));
        let locator = Locator::new(&text);
        let mut expected = Position { line: 1, column: 1 };
        for (offset, character) in text.char_indices() {
            assert_eq!(locator.locate(offset), expected, "at byte {offset}");
            expected = match character {
                '\n' => Position { line: expected.line + 1, column: 1 },
                _ => Position { column: expected.column + 1, ..expected },
            };
        }
        assert_eq!(locator.locate(usize::MAX), expected);
    }
}
