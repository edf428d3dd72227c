//! Takes the code out of a Jupyter notebook, remembering where each byte stood in the JSON.
//!
//! Assumes format 4. Magics that only time or capture the Python after them are dropped, and a cell that
//! `%%writefile` saves as a script is read like any other.

use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::options::File;
use crate::read::file_kind;
use crate::read::project;

const TRANSPARENT_MAGICS: [&str; 4] = ["time", "timeit", "capture", "prun"];

/// From here on, up to the next anchor, the extract and the file advance together.
#[derive(Clone, Copy)]
pub(crate) struct Anchor {
    in_extract: usize,
    in_file: usize,
}

/// Text without JSON's escapes.
#[derive(Default)]
pub(crate) struct Extract {
    pub text: String,
    pub anchors: Vec<Anchor>,
}

#[derive(Default)]
pub(super) struct Cells {
    pub python: Vec<Extract>,
    pub foreign: Vec<Extract>,
    /// What `%%writefile` saves of those.
    pub written: Vec<File>,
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

/// The headers and the host code that a notebook's `%%writefile` cells save, named as if it were their folder. Its
/// kernels are read where they stand.
#[doc(hidden)]
pub fn written_files(notebook: &File) -> Vec<File> {
    if file_kind::extension(&notebook.name) != "ipynb"
        || !project::holds(notebook, &["%%writefile", "%%file"])
    {
        return Vec::new();
    }
    let mut files = cells(&notebook.text).unwrap_or_default().written;
    files.retain(|file| match file_kind::extension(&file.name) {
        "cu" | "hip" => project::holds(file, &["LaunchKernel"]),
        extension => extension == "rs" || file_kind::is_c_host(&file.name),
    });
    for file in &mut files {
        file.name = format!("{}/{}", notebook.name, project::base_name(&file.name));
    }
    files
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
        let extract = extract.without_indent();
        let magic_line = extract.text.trim_start().strip_prefix("%%").and_then(|rest| rest.lines().next());
        let mut words = magic_line.unwrap_or_default().split_whitespace();
        let mut saved_as = None;
        let is_python = match words.next() {
            Some("writefile" | "file") => {
                saved_as = words.last().map(|name| name.trim_matches(['"', '\'']));
                saved_as.is_some_and(|name| file_kind::extension(name) == "py")
            }
            Some(magic) => TRANSPARENT_MAGICS.contains(&magic) || magic.starts_with("python"),
            None => true,
        };
        let code = extract.without_magics();
        if is_python {
            cells.python.push(code);
        } else {
            cells.written.extend(saved_as.map(|name| File::new(name, &code.text)));
            cells.foreign.push(code);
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

    /// IPython takes the first line's indent off every line (`inputtransformer2.leading_indent`).
    fn without_indent(self) -> Self {
        let first = self.text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
        let indent = &first[..first.len() - first.trim_start_matches([' ', '\t']).len()];
        if indent.is_empty() {
            return self;
        }
        let mut kept = Self::default();
        let mut start = 0;
        for line in self.text.split_inclusive('\n') {
            let end = start + line.len();
            kept.push_part(&self, end - line.strip_prefix(indent).unwrap_or(line).len()..end);
            start = end;
        }
        kept
    }

    /// Drops `%%` lines but for the set-up that `%%timeit` runs, and the `%timeit` in front of a statement.
    fn without_magics(&self) -> Self {
        let mut kept = Self::default();
        let mut start = 0;
        for line in self.text.split_inclusive('\n') {
            let end = start + line.len();
            let statement = line.trim_start();
            let timed = statement.strip_prefix('%').and_then(|magic| magic.split_once(' '));
            match timed {
                Some(("%timeit", set_up)) => kept.push_part(self, end - without_flags(set_up).len()..end),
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
        let word = code.split(char::is_whitespace).next().unwrap_or_default();
        if !word.starts_with('-') && word.parse::<u64>().is_err() {
            return code;
        }
        code = &code[word.len()..];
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
pub(crate) fn in_file(anchors: &[Anchor], range: Range<usize>) -> Range<usize> {
    let start = offset_in_file(anchors, range.start);
    if range.is_empty() {
        return start..start;
    }
    start..offset_in_file(anchors, range.end - 1) + 1
}
