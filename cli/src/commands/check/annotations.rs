//! A check's errors and warnings in the form that machines take, and as GitHub's workflow commands.
//!
//! Those give some characters a meaning. Those in names and messages are escaped, so they stay text.

use std::fmt::Write;

use argscope_core::check::{Edit, Finding, Place};
use argscope_core::{Choice, Diagnostic, Severity};

use super::{Answer, text};

/// The rule of what has become worse since the baseline.
pub const BASELINE_RULE: &str = "baseline";

pub struct Annotation<'a> {
    pub severity: Severity,
    pub rule: &'a str,
    pub message: String,
    pub file: Option<&'a str>,
    pub region: Option<Region>,
    /// Other places, each with what is there.
    pub related: Vec<(&'static str, &'a Place)>,
    pub edits: Vec<&'a Edit>,
}

#[derive(Clone, Copy)]
pub struct Region {
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

impl Region {
    pub fn of(place: &Place) -> Self {
        Self {
            line: place.line,
            column: place.column,
            end_line: place.end_line,
            end_column: place.end_column,
        }
    }

    pub fn at_start_of(line: u32) -> Self {
        Self { line, column: 1, end_line: line, end_column: 1 }
    }
}

fn of_finding<'a>(finding: &Finding<'a>) -> Annotation<'a> {
    let first = finding.sites[0];
    let difference = first.difference;
    let mut message = format!("{} {}", difference.message, difference.fix);
    if let Some(builds) = text::builds(first.launch) {
        _ = write!(message, " This is so {builds}.");
    }
    for assumption in &first.launch.assumptions {
        _ = write!(message, " This assumes that {assumption}.");
    }
    let mut related = vec![("The kernel reads it", &difference.read)];
    related.extend(text::decided_elsewhere(difference).map(|place| ("Its type is decided", place)));
    related.extend(finding.other_places().into_iter().map(|place| ("The same is sent", place)));
    let mut edits: Vec<&Edit> = Vec::new();
    for edit in finding.sites.iter().flat_map(|site| &site.difference.edits) {
        if !edits.contains(&edit) {
            edits.push(edit);
        }
    }
    Annotation {
        severity: difference.severity,
        rule: difference.cause.name(),
        message,
        file: Some(&difference.sent.file),
        region: Some(Region::of(&difference.sent)),
        related,
        edits,
    }
}

fn of_diagnostic(diagnostic: &Diagnostic) -> Annotation<'_> {
    let region = || {
        Some(Region {
            line: diagnostic.line?,
            column: diagnostic.column?,
            end_line: diagnostic.end_line?,
            end_column: diagnostic.end_column?,
        })
    };
    Annotation {
        // Only what fails the check is an error.
        severity: if diagnostic.is_bad_setting() { Severity::Error } else { Severity::Warning },
        rule: &diagnostic.code,
        message: diagnostic.message.clone(),
        file: diagnostic.file.as_deref(),
        region: region(),
        related: Vec::new(),
        edits: Vec::new(),
    }
}

pub fn all<'a>(answer: &'a Answer<'_>) -> Vec<Annotation<'a>> {
    let mut all: Vec<_> = answer.findings.iter().map(of_finding).collect();
    for regression in answer.changes.iter().flat_map(|changes| &changes.regressions) {
        all.push(Annotation {
            severity: Severity::Error,
            rule: BASELINE_RULE,
            message: regression.message.clone(),
            file: Some(&regression.file),
            region: regression.line.map(Region::at_start_of),
            related: Vec::new(),
            edits: Vec::new(),
        });
    }
    all.extend(answer.check.diagnostics.iter().map(of_diagnostic));
    all
}

/// SARIF and GitHub have the same names for these.
pub fn level(severity: Severity) -> &'static str {
    if severity == Severity::Error { "error" } else { "warning" }
}

/// Escapes as `escapeData` and `escapeProperty` of GitHub's actions toolkit do.
pub fn github(answer: &Answer<'_>) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let mut out = String::new();
    for annotation in all(answer) {
        let mut properties = vec![format!("title=argscope ({})", annotation.rule)];
        properties.extend(annotation.file.map(|file| format!("file={}", property(file))));
        if let Some(Region { line, column, end_line, end_column }) = annotation.region {
            properties.push(format!("line={line},endLine={end_line}"));
            // GitHub takes columns only within one line.
            properties.extend((line == end_line).then(|| format!("col={column},endColumn={end_column}")));
        }
        let mut message = annotation.message;
        for (what, place) in annotation.related {
            _ = write!(message, "\n{what} at {}:{}.", place.file, place.line);
        }
        let message = crate::output::printable(&data(&message));
        _ = writeln!(out, "::{} {}::{message}", level(annotation.severity), properties.join(","));
    }
    out
}
