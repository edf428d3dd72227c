//! A check's errors and warnings for machines: GitHub's workflow commands, and SARIF 2.1.0.
//!
//! Both formats give some characters a meaning. Those in names and messages are escaped, so they stay text.

use std::fmt::Write;

use argscope_core::check::{Check, Place};
use argscope_core::compare::Cause;
use argscope_core::{Choice, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

struct Annotation<'a> {
    severity: Severity,
    rule: &'a str,
    message: String,
    file: Option<&'a str>,
    region: Option<Region>,
    /// The kernel's side.
    related: Option<&'a Place>,
}

#[derive(Clone, Copy)]
struct Region {
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
}

impl Region {
    fn of(place: &Place) -> Self {
        Self {
            line: place.line,
            column: place.column,
            end_line: place.end_line,
            end_column: place.end_column,
        }
    }
}

fn annotations(check: &Check) -> Vec<Annotation<'_>> {
    let mut all = Vec::new();
    for launch in &check.launches {
        for difference in launch.differences.iter().filter(|difference| difference.severity != Severity::Note)
        {
            let mut message = format!("{} {}", difference.message, difference.fix);
            for assumption in &launch.assumptions {
                _ = write!(message, " This assumes that {assumption}.");
            }
            all.push(Annotation {
                severity: difference.severity,
                rule: difference.cause.name(),
                message,
                file: Some(&difference.sent.file),
                region: Some(Region::of(&difference.sent)),
                related: Some(&difference.read),
            });
        }
    }
    for diagnostic in &check.diagnostics {
        let region = || {
            Some(Region {
                line: diagnostic.line?,
                column: diagnostic.column?,
                end_line: diagnostic.end_line?,
                end_column: diagnostic.end_column?,
            })
        };
        all.push(Annotation {
            // Only a mismatch fails a check.
            severity: Severity::Warning,
            rule: &diagnostic.code,
            message: diagnostic.message.clone(),
            file: diagnostic.file.as_deref(),
            region: region(),
            related: None,
        });
    }
    all
}

/// SARIF and GitHub have the same names for these.
fn level(severity: Severity) -> &'static str {
    if severity == Severity::Error { "error" } else { "warning" }
}

/// Escapes as `escapeData` and `escapeProperty` of GitHub's actions toolkit do.
pub fn github(check: &Check) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let mut out = String::new();
    for annotation in annotations(check) {
        let mut properties = vec![format!("title=argscope ({})", annotation.rule)];
        properties.extend(annotation.file.map(|file| format!("file={}", property(file))));
        if let Some(Region { line, column, end_line, end_column }) = annotation.region {
            properties.push(format!("line={line},endLine={end_line}"));
            // GitHub takes columns only within one line.
            properties.extend((line == end_line).then(|| format!("col={column},endColumn={end_column}")));
        }
        let kernel = annotation
            .related
            .map(|place| format!("\nThe kernel reads it at {}:{}.", place.file, place.line));
        let message = data(&(annotation.message + &kernel.unwrap_or_default()));
        _ = writeln!(
            out,
            "::{} {}::{}",
            level(annotation.severity),
            properties.join(","),
            crate::output::printable(&message)
        );
    }
    out
}

pub fn sarif(check: &Check) -> Value {
    let rule = |cause: &Cause| json!({ "id": cause.name(), "shortDescription": { "text": cause.label() } });
    let result = |annotation: Annotation<'_>| {
        let locations: Vec<_> =
            annotation.file.iter().map(|file| location(file, annotation.region)).collect();
        let related = annotation.related.iter().map(|place| {
            let mut related = location(&place.file, Some(Region::of(place)));
            related["message"] = json!({ "text": "The kernel reads it here." });
            related
        });
        json!({
            "ruleId": annotation.rule,
            "level": level(annotation.severity),
            "message": { "text": sarif_text(&annotation.message) },
            "locations": locations,
            "relatedLocations": related.collect::<Vec<_>>(),
        })
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "argscope",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Cause::ALL.iter().map(rule).collect::<Vec<_>>(),
            } },
            "columnKind": "unicodeCodePoints",
            "results": annotations(check).into_iter().map(result).collect::<Vec<_>>(),
        }],
    })
}

/// Brackets would make a link (section 3.11.6), and braces a placeholder (3.11.5).
fn sarif_text(text: &str) -> String {
    text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")
}

fn location(file: &str, region: Option<Region>) -> Value {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(file, RESERVED));
    let mut physical = json!({ "artifactLocation": { "uri": uri } });
    if let Some(Region { line, column, end_line, end_column }) = region {
        physical["region"] =
            json!({ "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column });
    }
    json!({ "physicalLocation": physical })
}
