//! Every view of every example, as it is written today. `UPDATE_EXPECT=1 cargo test` rewrites the files.
//!
//! These show what a change does to the output. Whether an answer is right is for `recorded` to say.

use std::fmt::Write;

use argscope_core::{Report, Request, analyze, query, render};
use expect_test::expect_file;

/// Holds one view of all the examples to the file of this name under `tests/snapshots`.
fn check(snapshot: &str, view: fn(&Report) -> String) {
    let repository = argscope_testkit::repository();
    let mut all = String::new();
    for (name, text) in crate::samples() {
        if !repository.join("examples").join(&name).exists() {
            continue;
        }
        let mut request = Request::new(text);
        request.name.clone_from(&name);
        writeln!(all, "=== {name}\n{}", view(&analyze(&request))).unwrap();
    }
    expect_file![repository.join("tests/snapshots").join(snapshot)].assert_eq(&all);
}

#[test]
fn text() {
    check("text.txt", |report| render::text(report).replace('\x1b', "␛"));
}

#[test]
fn json() {
    check("json.txt", |report| serde_json::to_string_pretty(report).unwrap());
}

#[test]
fn svg() {
    check("svg.txt", |report| {
        let diagram = |function| query::diagram(report, function, Default::default());
        render::svg(&report.functions.iter().map(diagram).collect::<Vec<_>>())
    });
}

#[test]
fn markdown() {
    check("markdown.txt", |report| {
        report.functions.iter().map(|function| render::markdown(report, function)).collect()
    });
}

#[test]
fn assembly() {
    check("assembly.txt", |report| {
        // A million-element array is thousands of lines that all look alike.
        let listing = render::assembly(report);
        listing.lines().take(200).collect::<Vec<_>>().join("\n")
    });
}
