//! A check as SARIF 2.1.0.
//!
//! GitHub's code scanning refuses a whole upload for one result without a location, and wants `fullDescription` and
//! `help` of every rule.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use argscope_core::check::Edit;
use argscope_core::compare::Cause;
use argscope_core::{Choice, File};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::annotations::{self, Annotation, BASELINE_RULE, Region, level};
use super::{Answer, config};
use crate::{messages, tree};

/// `config` is the file of settings that a flag names.
pub fn log(answer: &Answer<'_>, files: &[File], config: Option<&Path>) -> Value {
    // What has no place of its own is about the settings, or else about the project as a whole.
    let of_project = match (config::path(config), files.first()) {
        (Some(settings), _) => tree::name(settings),
        (None, Some(first)) => first.name.clone(),
        (None, None) => ".".to_owned(),
    };
    let annotations = annotations::all(answer);
    let causes = Cause::ALL.iter().map(|cause| cause.name());
    let rules: BTreeSet<&str> = causes.chain(annotations.iter().map(|annotation| annotation.rule)).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "argscope",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.into_iter().map(rule).collect::<Vec<_>>(),
            } },
            "columnKind": "unicodeCodePoints",
            "results": annotations.iter().map(|annotation| result(annotation, &of_project)).collect::<Vec<_>>(),
        }],
    })
}

fn rule(id: &str) -> Value {
    let (short, full, help) = match Cause::named(id) {
        Some(cause) => (
            cause.label().to_owned(),
            format!("{}, so a kernel may not read what its launch sends.", cause.label()),
            cause.usual_fix(),
        ),
        None if id == BASELINE_RULE => (
            "Less is judged than in the baseline".to_owned(),
            "A launch that was judged no longer is, or a file can no longer be read, so a mismatch there would pass.".to_owned(),
            "Follow the message's remedy. If the change is meant, run `argscope check --update-baseline`.",
        ),
        None => (
            format!("A problem with the input: {id}"),
            format!("A source or a setting has a problem of the kind `{id}`, which may keep launches from being judged."),
            "Run `argscope check` in a terminal, which shows the source line and what to do.",
        ),
    };
    json!({
        "id": id,
        "shortDescription": { "text": short },
        "fullDescription": { "text": full },
        "help": { "text": help },
    })
}

fn result(annotation: &Annotation<'_>, of_project: &str) -> Value {
    let mut related = Vec::new();
    for (id, (what, place)) in annotation.related.iter().enumerate() {
        let mut location = location(&place.file, Region::of(place));
        location["id"] = json!(id);
        location["message"] = json!({ "text": format!("{what} here.") });
        related.push(location);
    }
    let region = annotation.region.unwrap_or(Region::at_start_of(1));
    let mut result = json!({
        "ruleId": annotation.rule,
        "level": level(annotation.severity),
        "message": { "text": plain(&annotation.message) },
        "locations": [location(annotation.file.unwrap_or(of_project), region)],
        "relatedLocations": related,
    });
    if !annotation.edits.is_empty() {
        result["fixes"] = json!([fix(&annotation.edits)]);
    }
    result
}

fn fix(edits: &[&Edit]) -> Value {
    let mut by_file: BTreeMap<&str, Vec<Value>> = BTreeMap::new();
    for Edit { place, replacement, .. } in edits {
        let replacement =
            json!({ "deletedRegion": region(Region::of(place)), "insertedContent": { "text": replacement } });
        by_file.entry(&place.file).or_default().push(replacement);
    }
    let change =
        |(file, replacements)| json!({ "artifactLocation": artifact(file), "replacements": replacements });
    json!({
        "description": { "text": "Send what the kernel reads." },
        "artifactChanges": by_file.into_iter().map(change).collect::<Vec<_>>(),
    })
}

/// Brackets would make a link (section 3.11.6), and braces a placeholder (3.11.5).
fn plain(text: &str) -> String {
    text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")
}

fn artifact(file: &str) -> Value {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    json!({ "uri": format!("{scheme}{}", utf8_percent_encode(messages::shown_name(file), RESERVED)) })
}

fn region(Region { line, column, end_line, end_column }: Region) -> Value {
    json!({ "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column })
}

fn location(file: &str, within: Region) -> Value {
    json!({ "physicalLocation": { "artifactLocation": artifact(file), "region": region(within) } })
}
