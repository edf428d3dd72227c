//! A check for the terminal: the launches that are in doubt, each finding with both its places, and the totals.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level};
use argscope_core::check::{Check, Difference, Launch, LaunchVerdict, Place};
use argscope_core::compare::Cause;
use argscope_core::{Choice, File, Severity};

use crate::messages::{self, Marked};
use crate::output::{self, plural, printable};
use crate::{Failure, input};

const COSTS_A_FILE: [&str; 3] = ["unread-file", "syntax", "limit"];

/// `files` are in the order of their names.
fn text_of<'a>(files: &'a [File], name: &str) -> Cow<'a, str> {
    match files.binary_search_by(|file| file.name.as_str().cmp(name)) {
        Ok(index) => Cow::Borrowed(&files[index].text),
        Err(_) => Cow::Owned(input::included_text(Path::new(name)).unwrap_or_default()),
    }
}

pub fn print(check: &Check, files: &[File]) -> Result<(), Failure> {
    for diagnostic in check.diagnostics.iter().take(messages::MOST_PROBLEMS) {
        let name = diagnostic.file.as_deref().unwrap_or_default();
        let text = if diagnostic.line.is_some() { text_of(files, name) } else { Cow::default() };
        messages::diagnostic(diagnostic, name, &text);
    }
    messages::left_out(check.diagnostics.len().saturating_sub(messages::MOST_PROBLEMS));

    let mut out = String::new();
    for launch in &check.launches {
        let is_certain_match = launch.verdict == LaunchVerdict::Match && launch.assumptions.is_empty();
        if !is_certain_match && launch.verdict != LaunchVerdict::Mismatch {
            write_doubt(&mut out, launch);
        }
    }
    // The worst comes last, where it is seen.
    for severity in [Severity::Warning, Severity::Error] {
        for launch in &check.launches {
            for difference in launch.differences.iter().filter(|difference| difference.severity == severity) {
                let separator = if out.is_empty() { "" } else { "\n" };
                _ = writeln!(out, "{separator}{}", finding(launch, difference, files));
            }
        }
    }
    let separator = if out.is_empty() { "" } else { "\n" };
    output::coloured(&format!("{out}{separator}{}", totals(check)))
}

fn file_and_line(place: &Place) -> String {
    format!("{}:{}", messages::shown_name(&place.file), place.line)
}

fn write_doubt(out: &mut String, launch: &Launch) {
    let kernel = launch.kernel.as_ref().map(|name| format!(" `{name}`")).unwrap_or_default();
    let assumed = || format!("this assumes that {}", launch.assumptions.join(", and that "));
    let reason = launch.reason.clone().unwrap_or_else(assumed);
    let line = format!("{}: {}{kernel}: {reason}", file_and_line(&launch.place), launch.verdict.name());
    _ = writeln!(out, "{}", printable(&line));
    for difference in launch.differences.iter().filter(|difference| difference.cause == Cause::UnknownValue) {
        let parameter = difference.parameter.as_deref().unwrap_or_default();
        _ = writeln!(out, "    {}", printable(&format!("for `{parameter}`: {}", difference.fix)));
    }
}

fn marked<'a>(place: &'a Place, text: &'a str) -> Marked<'a> {
    Marked { name: &place.file, text, line: place.line, range: place.byte_range() }
}

fn finding(launch: &Launch, difference: &Difference, files: &[File]) -> String {
    let sent_text = text_of(files, &difference.sent.file);
    let read_text = text_of(files, &difference.read.file);
    let sent = marked(&difference.sent, &sent_text);
    let read = marked(&difference.read, &read_text);

    let title = messages::level(difference.severity)
        .primary_title(printable(&difference.message))
        .id(difference.cause.name());
    let mut group = Group::with_title(title)
        .element(sent.snippet(AnnotationKind::Primary, Some("sent here")))
        .element(read.snippet(AnnotationKind::Context, Some("read here")));
    let mut notes = Vec::new();
    if difference.sent.file != launch.place.file || difference.sent.line != launch.place.line {
        notes.push(format!("launched at {}", file_and_line(&launch.place)));
    }
    notes.extend(launch.reason.clone());
    notes.extend(launch.assumptions.iter().map(|assumption| format!("this assumes that {assumption}")));
    group = group.elements(notes.iter().map(|note| Level::NOTE.message(printable(note))));
    messages::render(group.element(Level::HELP.message(printable(&difference.fix))))
}

pub fn totals(check: &Check) -> String {
    // The messages are far above by now, and a file that was not read may hold any launch.
    let unread: BTreeSet<_> = check
        .diagnostics
        .iter()
        .filter(|found| COSTS_A_FILE.contains(&found.code.as_str()))
        .map(|found| &found.file)
        .collect();
    let unread = match unread.len() {
        0 => String::new(),
        count => format!(" {} could not be read in full.", plural(count, "file", "files")),
    };
    if check.launches.is_empty() && check.silenced == 0 {
        return format!(
            "No launch was found. Those with <<< >>> are checked by the compiler, and are not listed.{unread}\n"
        );
    }
    let count = |verdict| check.launches.iter().filter(|launch| launch.verdict == verdict).count();
    let silenced = if check.silenced > 0 { format!("; {} silenced", check.silenced) } else { String::new() };
    format!(
        "{}: {}, {}, {} partial, {} unknown{silenced}.{unread}\n",
        plural(check.launches.len(), "launch", "launches"),
        plural(count(LaunchVerdict::Mismatch), "mismatch", "mismatches"),
        plural(count(LaunchVerdict::Match), "match", "matches"),
        count(LaunchVerdict::Partial),
        count(LaunchVerdict::Unknown),
    )
}
