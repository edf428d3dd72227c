//! Core's tests, through its public interface. One binary, so that it is linked once.

mod advice;
mod annotate;
mod apply;
mod bodies;
mod check;
mod classes;
mod compare;
mod compare_files;
mod compiled;
mod debug_names;
mod declarations;
mod decode;
mod depth;
mod diagnostics;
mod effort;
mod fixes;
mod launch_limits;
mod launches;
mod layers;
mod libraries;
mod limits;
mod linking;
mod llvm;
mod pack;
mod permalinks;
mod properties;
mod python;
mod recorded;
mod releases;
mod rust;
mod scripts;
mod snapshots;
mod source;
mod subjects;
mod templates;
mod unmodelled;

use argscope_core::{Diagnostic, Function, Report, Request, analyze};

/// A request with options spelled as the command line's flags.
fn request(text: &str, flags: &str) -> Request {
    let mut request = Request::new(text);
    request.options = argscope_testkit::options(flags);
    request
}

fn report(text: &str, flags: &str) -> Report {
    analyze(&request(text, flags))
}

/// Each parameter as `offset+size`, with `?` for what is not known.
fn slots(function: &Function) -> String {
    let number = |value: Option<u64>| value.map_or("?".to_owned(), |value| value.to_string());
    function
        .params
        .iter()
        .map(|param| format!("{}+{}", number(param.offset), number(param.size)))
        .collect::<Vec<_>>()
        .join(" ")
}

/// The slots of the first function.
fn first_slots(text: &str, flags: &str) -> String {
    slots(&report(text, flags).functions[0])
}

/// The only diagnostic with this code.
#[track_caller]
fn only<'a>(report: &'a Report, code: &str) -> &'a Diagnostic {
    let found: Vec<_> = report.diagnostics.iter().filter(|found| found.code == code).collect();
    assert_eq!(found.len(), 1, "expected one `{code}` among {:#?}", report.diagnostics);
    found[0]
}

fn has(report: &Report, code: &str) -> bool {
    report.diagnostics.iter().any(|found| found.code == code)
}

/// The gallery's examples and the inputs of the recordings, by file name.
fn samples() -> Vec<(String, String)> {
    let mut all = Vec::new();
    for folder in ["examples", "tests/inputs"] {
        for entry in std::fs::read_dir(argscope_testkit::repository().join(folder)).unwrap() {
            let path = entry.unwrap().path();
            // A `.txt` file is a list of cases, not one input.
            if path.extension().is_some_and(|extension| extension != "txt") {
                let name = path.file_name().unwrap().display().to_string();
                all.push((name, std::fs::read_to_string(path).unwrap()));
            }
        }
    }
    all.sort();
    all
}
