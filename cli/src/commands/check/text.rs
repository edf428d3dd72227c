//! A check for the terminal: the launches that are in doubt, each finding with both its places, and the totals.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level};
use argscope_core::check::{Check, Difference, Finding, Launch, LaunchVerdict, Place};
use argscope_core::compare::Cause;
use argscope_core::{Choice, File, Severity};

use super::Answer;
use super::annotations::BASELINE_RULE;
use crate::messages::{self, Marked};
use crate::output::{self, plural, printable};
use crate::{Failure, input};

/// Of a list within a line.
const NAMED_IN_LINE: usize = 5;

/// `files` are in the order of their names.
pub fn text_of<'a>(files: &'a [File], name: &str) -> Cow<'a, str> {
    match files.binary_search_by(|file| file.name.as_str().cmp(name)) {
        Ok(index) => Cow::Borrowed(&files[index].text),
        Err(_) => Cow::Owned(input::included_text(Path::new(name)).unwrap_or_default()),
    }
}

pub fn print(answer: &Answer<'_>, files: &[File]) -> Result<(), Failure> {
    let check = answer.check;
    for diagnostic in check.diagnostics.iter().take(messages::SHOWN_PROBLEMS) {
        let name = diagnostic.file.as_deref().unwrap_or_default();
        let text = if diagnostic.line.is_some() { text_of(files, name) } else { Cow::default() };
        messages::diagnostic(diagnostic, name, &text);
    }
    messages::left_out(check.diagnostics.len().saturating_sub(messages::SHOWN_PROBLEMS));

    let mut out = String::new();
    for launch in &check.launches {
        let is_certain_match = launch.verdict == LaunchVerdict::Match && launch.assumptions.is_empty();
        if !is_certain_match && launch.verdict != LaunchVerdict::Mismatch {
            write_doubt(&mut out, launch);
        }
    }
    write_unchecked(&mut out, check);
    // The worst comes last, where it is seen.
    for severity in [Severity::Warning, Severity::Error] {
        for found in answer.findings.iter().filter(|found| found.sites[0].difference.severity == severity) {
            let separator = if out.is_empty() { "" } else { "\n" };
            _ = writeln!(out, "{separator}{}", finding(found, files));
        }
    }
    for regression in answer.changes.iter().flat_map(|changes| &changes.regressions) {
        let line = regression.line.map(|line| format!(":{line}")).unwrap_or_default();
        let title = printable(&format!("{}{line}: {}", regression.file, regression.message));
        let group = Group::with_title(Level::ERROR.primary_title(title).id(BASELINE_RULE))
            .element(Level::HELP.message("if that is meant, run with --update-baseline"));
        _ = writeln!(out, "{}", messages::render(group));
    }
    let separator = if out.is_empty() { "" } else { "\n" };
    output::coloured(&format!("{out}{separator}{}", totals(answer)))
}

/// "only with `windows`", if it fares better in another.
pub fn builds(launch: &Launch) -> Option<String> {
    let names = first_few(launch.builds.iter().map(|name| format!("`{name}`")));
    (!launch.builds.is_empty()).then(|| format!("only with {names}"))
}

/// The place that decides the type, unless it is part of the argument.
pub fn decided_elsewhere(difference: &Difference) -> Option<&Place> {
    let sent = &difference.sent;
    difference
        .decided
        .as_ref()
        .filter(|place| place.file != sent.file || !sent.byte_range().contains(&place.byte_range().start))
}

fn file_and_line(place: &Place) -> String {
    format!("{}:{}", messages::shown_name(&place.file), place.line)
}

fn write_doubt(out: &mut String, launch: &Launch) {
    let kernel = launch.kernel.as_ref().map(|name| format!(" `{name}`")).unwrap_or_default();
    let assumed = || format!("this assumes that {}", launch.assumptions.join(", and that "));
    let reason = launch.reason.clone().unwrap_or_else(assumed);
    let builds = builds(launch).map(|builds| format!(" ({builds})")).unwrap_or_default();
    let line =
        format!("{}: {}{kernel}{builds}: {reason}", file_and_line(&launch.place), launch.verdict.name());
    _ = writeln!(out, "{}", printable(&line));
    for difference in launch.differences.iter().filter(|difference| difference.cause == Cause::UnknownValue) {
        let parameter = difference.parameter.as_deref().unwrap_or_default();
        _ = writeln!(out, "    {}", printable(&format!("for `{parameter}`: {}", difference.fix)));
    }
}

fn marked<'a>(place: &'a Place, text: &'a str) -> Marked<'a> {
    Marked { name: &place.file, text, line: place.line, range: place.byte_range() }
}

fn finding(finding: &Finding<'_>, files: &[File]) -> String {
    let launch = finding.sites[0].launch;
    let difference = finding.sites[0].difference;
    let decided = decided_elsewhere(difference).map(|place| (place, text_of(files, &place.file)));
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
    if let Some((place, text)) = &decided {
        group = group
            .element(marked(place, text).snippet(AnnotationKind::Context, Some("its type is decided here")));
    }
    let mut notes = Vec::new();
    if difference.sent.file != launch.place.file || difference.sent.line != launch.place.line {
        notes.push(format!("launched at {}", file_and_line(&launch.place)));
    }
    let others = finding.other_places();
    if !others.is_empty() {
        notes.push(format!("the same at {}", first_few(others.into_iter().map(file_and_line))));
    }
    notes.extend(builds(launch));
    notes.extend(launch.reason.clone());
    notes.extend(launch.assumptions.iter().map(|assumption| format!("this assumes that {assumption}")));
    group = group.elements(notes.iter().map(|note| Level::NOTE.message(printable(note))));
    let offer = if difference.edits.is_empty() { "" } else { " --fix does that." };
    messages::render(group.element(Level::HELP.message(printable(&format!("{}{offer}", difference.fix)))))
}

pub fn totals(answer: &Answer<'_>) -> String {
    let check = answer.check;
    let count = |verdict| check.launches.iter().filter(|launch| launch.verdict == verdict).count();
    let mut out = if check.launches.is_empty() && check.silenced == 0 {
        "No launch was found. Those with <<< >>> are checked by the compiler, and are not listed.".to_owned()
    } else {
        let silenced =
            if check.silenced > 0 { format!("; {} silenced", check.silenced) } else { String::new() };
        format!(
            "{}: {}, {}, {} partial, {} unknown{silenced}.",
            plural(check.launches.len(), "launch", "launches"),
            plural(count(LaunchVerdict::Mismatch), "mismatch", "mismatches"),
            plural(count(LaunchVerdict::Match), "match", "matches"),
            count(LaunchVerdict::Partial),
            count(LaunchVerdict::Unknown),
        )
    };
    if !check.unlaunched.is_empty() {
        let names = check.unlaunched.iter().map(|unlaunched| format!("`{}`", unlaunched.kernel));
        let count = plural(check.unlaunched.len(), "kernel", "kernels");
        _ = write!(out, " No launch was traced to {count}: {}.", first_few(names));
    }
    // The messages are far above by now, and a file that was not read may hold any launch.
    if !check.skipped.is_empty() {
        let names = first_few(check.skipped.iter().map(|name| messages::shown_name(name).to_owned()));
        _ = write!(
            out,
            " {} could not be read in full: {names}.",
            plural(check.skipped.len(), "file", "files")
        );
    }
    if let Some(changes) = &answer.changes {
        _ = write!(
            out,
            " Against the baseline: {}, {} known, {} no longer judged.",
            plural(changes.new, "new finding", "new findings"),
            changes.known,
            changes.unjudged
        );
    }
    printable(&out) + "\n"
}

fn first_few(items: impl ExactSizeIterator<Item = String>) -> String {
    let rest = items.len().saturating_sub(NAMED_IN_LINE);
    let named = items.take(NAMED_IN_LINE).collect::<Vec<_>>().join(", ");
    if rest == 0 { named } else { format!("{named} and {rest} more") }
}

/// One line for all that the matches leave unchecked.
fn write_unchecked(out: &mut String, check: &Check) {
    let is_incomplete =
        |launch: &&Launch| launch.verdict == LaunchVerdict::Match && !launch.unchecked.is_empty();
    let launches: Vec<_> = check.launches.iter().filter(is_incomplete).collect();
    let Some(first) = launches.first() else { return };
    let mut line = format!("Not checked at {}: {}.", file_and_line(&first.place), first.unchecked.join("; "));
    if launches.len() > 1 {
        let others = plural(launches.len() - 1, "other match leaves", "other matches leave");
        _ = write!(line, " {others} something unchecked too, which --format json lists.");
    }
    _ = writeln!(out, "{}", printable(&line));
}
