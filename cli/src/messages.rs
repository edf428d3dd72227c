//! Prints diagnostics with their source lines.

use std::io::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use argscope_core::{Diagnostic, Report, Request, Severity};

/// A large module can have a note for each function.
const MOST_NOTES: usize = 20;
const MOST_PROBLEMS: usize = 100;
/// Bytes of a long line that are shown on each side.
const CONTEXT: usize = 100;

pub fn diagnostics(request: &Request, report: &Report) {
    some(request, report, Severity::Note);
}

/// The errors and warnings alone.
pub fn problems(request: &Request, report: &Report) {
    some(request, report, Severity::Warning);
}

fn some(request: &Request, report: &Report, mildest: Severity) {
    let wanted = report.diagnostics.iter().filter(|found| found.severity <= mildest);
    let (notes, problems): (Vec<_>, Vec<_>) = wanted.partition(|found| found.severity == Severity::Note);
    let shown: Vec<_> = notes.iter().take(MOST_NOTES).chain(problems.iter().take(MOST_PROBLEMS)).collect();
    for found in &shown {
        let own_name = if request.name.is_empty() { "<stdin>" } else { &request.name };
        let text = found.file.as_deref().map_or(Some(request.text.as_str()), |name| report.included(name));
        diagnostic(found, found.file.as_deref().unwrap_or(own_name), text.unwrap_or_default());
    }
    if let rest @ 1.. = notes.len() + problems.len() - shown.len() {
        print(Group::with_title(
            Level::NOTE.primary_title(format!("{rest} more; --format json lists them all")),
        ));
    }
}

pub fn error(message: &str) {
    print(Group::with_title(Level::ERROR.primary_title(message)));
}

fn diagnostic(found: &Diagnostic, path: &str, text: &str) {
    let level = match found.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(level.primary_title(&found.message).id(&found.code));
    if let Some((range, line)) = found.byte_range().zip(found.line) {
        let at = text.floor_char_boundary(range.start);
        let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let end = text[at..]
            .find(['\r', '\n'])
            .map_or(text.len(), |newline| at + newline)
            .min(text.floor_char_boundary(at + 2 * CONTEXT));
        let marked = AnnotationKind::Primary
            .span(at - start..text.floor_char_boundary(range.end).clamp(at, end) - start);
        group = group.element(
            Snippet::source(&text[start..end]).line_start(line as usize).path(path).annotation(marked),
        );
    }
    print(group.elements(found.help.iter().map(|help| Level::HELP.message(help))));
}

fn print(group: Group<'_>) {
    // There is nowhere left to report a closed standard error.
    _ = writeln!(anstream::stderr(), "{}", Renderer::styled().render(&[group]));
}
