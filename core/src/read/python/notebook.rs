//! Takes the code out of a Jupyter notebook, remembering where each byte stood in the JSON.
//!
//! Assumes format 4. Magics that only time or capture the Python after them are dropped.

use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::base::diagnostics::{Code, Diagnostic, Span};

const TRANSPARENT_MAGICS: [&str; 4] = ["time", "timeit", "capture", "prun"];

/// From here on, up to the next anchor, the extract and the file advance together.
#[derive(Clone, Copy)]
pub(super) struct Anchor {
    in_extract: usize,
    in_file: usize,
}

/// Text without JSON's escapes.
#[derive(Default)]
pub(super) struct Extract {
    pub text: String,
    pub anchors: Vec<Anchor>,
}

#[derive(Default)]
pub(super) struct Cells {
    pub python: Vec<Extract>,
    pub foreign: Vec<Extract>,
}

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow)]
    cells: Vec<Cell<'a>>,
}

#[derive(Deserialize)]
struct Cell<'a> {
    cell_type: String,
    /// One string, or a list of them.
    #[serde(borrow)]
    source: &'a RawValue,
}

pub(super) fn is_notebook(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim_start().starts_with('{') && text.contains("\"cells\"")
}

pub(super) fn cells(text: &str) -> Result<Cells, Box<Diagnostic>> {
    let notebook: Notebook<'_> =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            let line_start: usize =
                text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let message = format!("this is not a well-formed notebook: {error}");
            Diagnostic::error(Code::Syntax, Span::new(line_start..line_start), message)
        })?;
    let mut cells = Cells::default();
    for cell in notebook.cells.iter().filter(|cell| cell.cell_type == "code") {
        let source = cell.source.get();
        let extract = unescape(source, source.as_ptr().addr() - text.as_ptr().addr());
        let cell_magic =
            extract.text.trim_start().strip_prefix("%%").and_then(|rest| rest.split_whitespace().next());
        match cell_magic {
            Some(magic) if !TRANSPARENT_MAGICS.contains(&magic) => {
                cells.foreign.push(extract.without_magics())
            }
            _ => cells.python.push(extract.without_magics()),
        }
    }
    Ok(cells)
}

/// Joins the strings of a JSON value that starts at byte `start` of the file. It is known to be valid.
fn unescape(json: &str, start: usize) -> Extract {
    let mut extract = Extract::default();
    let mut is_in_string = false;
    let mut position = 0;
    while let Some(length) = json[position..].find(['"', '\\']) {
        if is_in_string {
            extract.push(&json[position..position + length], start + position);
        }
        position += length;
        let rest = &json[position..];
        if rest.starts_with('"') {
            is_in_string = !is_in_string;
            position += 1;
            continue;
        }
        let escape = &rest[..if rest.starts_with("\\u") { 6 } else { 2 }];
        // Half of a surrogate pair is no character. Code has them only in comments and strings.
        let decoded = serde_json::from_str(&format!("\"{escape}\"")).unwrap_or_else(|_| "?".to_owned());
        extract.push(&decoded, start + position);
        position += escape.len();
    }
    extract
}

impl Extract {
    fn push(&mut self, text: &str, in_file: usize) {
        if !text.is_empty() {
            self.anchors.push(Anchor { in_extract: self.text.len(), in_file });
            self.text.push_str(text);
        }
    }

    fn push_part(&mut self, other: &Self, part: Range<usize>) {
        let first_inside = other.anchors.partition_point(|anchor| anchor.in_extract <= part.start);
        let base = self.text.len();
        self.push(&other.text[part.clone()], offset_in_file(&other.anchors, part.start));
        for anchor in other.anchors[first_inside..].iter().take_while(|anchor| anchor.in_extract < part.end) {
            self.anchors.push(Anchor { in_extract: base + anchor.in_extract - part.start, ..*anchor });
        }
    }

    pub fn append_line(&mut self, other: &Self) {
        self.push_part(other, 0..other.text.len());
        self.text.push('\n');
    }

    /// Drops `%%` lines, and the `%timeit` in front of a statement.
    fn without_magics(&self) -> Self {
        let mut kept = Self::default();
        let mut start = 0;
        for line in self.text.split_inclusive('\n') {
            let end = start + line.len();
            let statement = line.trim_start();
            let timed = statement.strip_prefix('%').and_then(|magic| magic.split_once(' '));
            match timed {
                _ if line.starts_with("%%") => {}
                Some((magic, code)) if TRANSPARENT_MAGICS.contains(&magic) => {
                    kept.push_part(self, start..end - statement.len());
                    kept.push_part(self, end - without_flags(code).len()..end);
                }
                _ => kept.push_part(self, start..end),
            }
            start = end;
        }
        kept
    }
}

/// What follows `-n 10 -r3`.
fn without_flags(mut code: &str) -> &str {
    loop {
        code = code.trim_start_matches(' ');
        match code.split_once(' ') {
            Some((word, rest)) if word.starts_with('-') || word.parse::<u64>().is_ok() => code = rest,
            _ => return code,
        }
    }
}

fn offset_in_file(anchors: &[Anchor], offset: usize) -> usize {
    let passed = anchors.partition_point(|anchor| anchor.in_extract <= offset);
    match anchors[..passed].last() {
        Some(anchor) => anchor.in_file + (offset - anchor.in_extract),
        None => offset,
    }
}

/// With no anchors, the extract is the file.
pub(super) fn in_file(anchors: &[Anchor], range: Range<usize>) -> Range<usize> {
    let start = offset_in_file(anchors, range.start);
    if range.is_empty() {
        return start..start;
    }
    start..offset_in_file(anchors, range.end - 1) + 1
}
