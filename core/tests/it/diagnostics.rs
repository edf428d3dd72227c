//! Every diagnostic code, with an input that brings it about and a snapshot of what it says.

use std::collections::BTreeSet;
use std::fmt::Write;

use argscope_core::{Diagnostic, analyze};
use expect_test::expect_file;

/// One entry of `tests/inputs/diagnostics.txt`.
struct Case {
    heading: &'static str,
    code: &'static str,
    file_name: &'static str,
    flags: &'static str,
    text: &'static str,
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for entry in include_str!("../../../tests/inputs/diagnostics.txt").split("\n=== ").skip(1) {
        let (heading, text) = entry.split_once('\n').unwrap();
        let mut words = heading.splitn(3, ' ');
        let code = words.next().unwrap();
        let file_name = words.next().unwrap();
        cases.push(Case { heading, code, file_name, flags: words.next().unwrap_or_default(), text });
    }
    cases.sort_by_key(|case| case.heading);
    cases
}

fn describe(diagnostic: &Diagnostic) -> String {
    let mut text = format!("{:?}", diagnostic.severity);
    if let [Some(line), Some(column), Some(end_line), Some(end_column)] =
        [diagnostic.line, diagnostic.column, diagnostic.end_line, diagnostic.end_column]
    {
        write!(text, " at {line}:{column} to {end_line}:{end_column}").unwrap();
    }
    if let Some(function) = &diagnostic.function {
        write!(text, " in {function}").unwrap();
    }
    writeln!(text, ": {}", diagnostic.message).unwrap();
    if let Some(help) = &diagnostic.help {
        writeln!(text, "  help: {help}").unwrap();
    }
    text
}

#[test]
fn each_case_gives_its_code() {
    let mut snapshot = String::new();
    let mut failures = Vec::new();
    for case in cases() {
        let mut request = crate::request(&case.text.replace('␛', "\x1b"), case.flags);
        request.name = case.file_name.to_owned();
        let diagnostics = analyze(&request).diagnostics;
        let matching = diagnostics.iter().filter(|diagnostic| diagnostic.code == case.code);
        let described: String = matching.map(describe).collect();
        if described.is_empty() {
            failures.push(format!(
                "{} gives {}",
                case.heading,
                diagnostics.iter().map(describe).collect::<String>()
            ));
        }
        writeln!(snapshot, "=== {}\n{described}", case.heading).unwrap();
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    expect_file![argscope_testkit::repository().join("tests/snapshots/diagnostics.txt")].assert_eq(&snapshot);
}

/// A unit test holds the reference to the codes that exist.
#[test]
fn every_code_in_the_reference_has_a_case() {
    // Only a folder can hold a file that cannot be read, so the command line's tests have that case. Two
    // more take a second input, and are in `annotate.rs`.
    let with_case: BTreeSet<&str> = cases()
        .iter()
        .map(|case| case.code)
        .chain(["partial-code", "source-mismatch", "unread-file", "unused-setting"])
        .collect();
    let reference = include_str!("../../../docs/diagnostics.md");
    let listed = reference.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    let without_case: Vec<&str> = listed.filter(|code| !with_case.contains(code)).collect();
    assert!(without_case.is_empty(), "tests/inputs/diagnostics.txt has no case of {without_case:?}");
}
