//! Prints diagnostics with their source lines, on standard error.

use std::io;
use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use argscope_core::{Diagnostic, Report, Request, Severity};

use crate::output::{printable, with_colours_only, write_coloured};

/// A large module can have a note for each function.
pub const SHOWN_NOTES: usize = 20;
pub const SHOWN_PROBLEMS: usize = 100;
/// Bytes of a long line that are shown after the start of what is marked.
const SHOWN_BYTES: usize = 200;

pub fn diagnostics(request: &Request, report: &Report) {
    down_to(Severity::Note, request, report);
}

/// The errors and warnings alone.
pub fn problems(request: &Request, report: &Report) {
    down_to(Severity::Warning, request, report);
}

fn down_to(mildest: Severity, request: &Request, report: &Report) {
    let wanted = report.diagnostics.iter().filter(|found| found.severity <= mildest);
    let (notes, problems): (Vec<_>, Vec<_>) = wanted.partition(|found| found.severity == Severity::Note);
    let shown: Vec<_> = notes.iter().take(SHOWN_NOTES).chain(problems.iter().take(SHOWN_PROBLEMS)).collect();
    for found in &shown {
        match &found.file {
            Some(name) => diagnostic(found, name, report.included(name).unwrap_or_default()),
            None => diagnostic(found, &request.name, &request.text),
        }
    }
    left_out(notes.len() + problems.len() - shown.len());
}

pub fn left_out(count: usize) {
    if count > 0 {
        print(Group::with_title(
            Level::NOTE.primary_title(format!("{count} more; --format json lists them all")),
        ));
    }
}

pub fn error(message: &str) {
    // A parser's message may draw its place over several lines. None of them can pass for a line of its own.
    let lines: Vec<String> = message.split('\n').map(printable).collect();
    let is_drawn = lines.iter().skip(1).any(|line| line.trim() == "|");
    print(Group::with_title(Level::ERROR.primary_title(lines.join(if is_drawn {
        "\n> "
    } else {
        "\u{fffd}"
    }))));
}

pub fn warning(message: &str) {
    print(Group::with_title(Level::WARNING.primary_title(printable(message))));
}

pub fn note(message: &str) {
    print(Group::with_title(Level::NOTE.primary_title(printable(message))));
}

pub fn level(severity: Severity) -> Level<'static> {
    match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    }
}

pub fn shown_name(name: &str) -> &str {
    if name.is_empty() { "<stdin>" } else { name }
}

pub fn diagnostic(found: &Diagnostic, name: &str, text: &str) {
    let mut group =
        Group::with_title(level(found.severity).primary_title(printable(&found.message)).id(&found.code));
    if let Some((range, line)) = found.byte_range().zip(found.line) {
        let marked = Marked { name, text, line, range };
        group = group.element(marked.snippet(AnnotationKind::Primary, None));
    }
    print(group.elements(found.help.iter().map(|help| Level::HELP.message(printable(help)))));
}

/// Some bytes of a file, which start on `line`.
pub struct Marked<'a> {
    pub name: &'a str,
    pub text: &'a str,
    pub line: u32,
    pub range: Range<usize>,
}

impl<'a> Marked<'a> {
    /// Their first line, with them underlined.
    pub fn snippet(&self, kind: AnnotationKind, label: Option<&'a str>) -> Snippet<'a, Annotation<'a>> {
        let text = self.text;
        let start = text.floor_char_boundary(self.range.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
        let shown_end = line_end.min(text.floor_char_boundary(start + SHOWN_BYTES));
        let end = text.floor_char_boundary(self.range.end).clamp(start, shown_end);
        Snippet::source(&text[line_start..shown_end])
            .line_start(self.line as usize)
            .path(printable(shown_name(self.name)))
            .annotation(kind.span(start - line_start..end - line_start).label(label))
    }
}

pub fn render(group: Group<'_>) -> String {
    with_colours_only(&Renderer::styled().render(&[group])).into_owned()
}

fn print(group: Group<'_>) {
    // There is nowhere left to report a closed standard error.
    _ = write_coloured(io::stderr(), &(render(group) + "\n"));
}
