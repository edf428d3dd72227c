//! Runs the cases in `tests/launches`, whose README describes the format. `CASE=words` picks cases by name.

use std::fmt::Write;
use std::panic::catch_unwind;

use argscope_core::check::{Check, Launch, LaunchVerdict, check};
use argscope_core::{Choice, File, Options, Severity};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

/// One test for each file. They are listed since wasm has no file system.
macro_rules! topics {
    ($($topic:ident,)*) => {
        $(#[test]
        fn $topic() {
            run_topic(include_str!(concat!("../../../tests/launches/", stringify!($topic), ".txt")));
        })*

        #[cfg(not(target_arch = "wasm32"))]
        #[test]
        fn every_file_is_a_topic() {
            for entry in std::fs::read_dir(argscope_testkit::repository().join("tests/launches")).unwrap() {
                let name = entry.unwrap().file_name().display().to_string();
                let listed = ["README.md", $(concat!(stringify!($topic), ".txt")),*];
                assert!(listed.contains(&name.as_str()), "add {name} to `topics!`");
            }
        }
    };
}

topics! {
    beside_arguments,
    cxx_driver,
    cxx_frameworks,
    cxx_objects,
    cxx_opencl, cxx_unfollowed,
    kernel_lookup,
meant_so,
    python_cupy,
    python_libraries,
    python_projects,
    reported_bugs,
    rust_idioms,
    rust_libraries,
unseen_stores,
}

const EXPECTATION_MARKS: [&str; 2] = ["//: ", "#: "];

/// One reading of a case, with one side of each marked difference.
struct Case {
    options: Options,
    files: Vec<File>,
    launches: Vec<Expected>,
    /// Codes of diagnostics that it must give.
    diagnostics: Vec<String>,
}

struct Expected {
    file: String,
    line: u32,
    verdict: LaunchVerdict,
    has_warning: bool,
    parameters: Vec<String>,
    phrases: Vec<String>,
    /// The whole line, to show.
    written: String,
}

fn run_topic(topic: &str) {
    let wanted = std::env::var("CASE").unwrap_or_default();
    let mut blocks = topic.split("\n=== ");
    let shared = blocks.next().unwrap();
    let mut failures = String::new();
    for block in blocks.filter(|block| block.lines().next().unwrap().contains(&wanted)) {
        let (name, body) = block.split_once('\n').unwrap();
        let sides = if body.contains('«') { &["left", "right"][..] } else { &["only"] };
        for (index, side) in sides.iter().enumerate() {
            let run = || Case::parse(&pick_side(shared, index), &pick_side(body, index)).faults();
            let faults = catch_unwind(run).unwrap_or_else(|_| vec!["it panics".to_owned()]);
            if !faults.is_empty() {
                _ = writeln!(failures, "=== {name} ({side} reading)\n{}", faults.join("\n"));
            }
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
}

/// Replaces each `«left¦right»` with the side at `index`.
fn pick_side(text: &str, index: usize) -> String {
    let mut parts = text.split('«');
    let mut picked = parts.next().unwrap().to_owned();
    for part in parts {
        let (sides, after) = part.split_once('»').expect("a difference ends with »");
        picked += sides.split('¦').nth(index).expect("a difference has two sides");
        picked += after;
    }
    picked
}

/// What comes before the first file, and the files.
fn split_files(text: &str) -> (String, Vec<File>) {
    let text = format!("\n{text}");
    let mut parts = text.split("\n--- ");
    let head = parts.next().unwrap().to_owned();
    let file = |part: &str| {
        let (name, text) = part.split_once('\n').unwrap_or((part, ""));
        File::new(name, format!("{}\n", text.trim_end_matches('\n')))
    };
    (head, parts.map(file).collect())
}

impl Case {
    fn parse(shared: &str, body: &str) -> Self {
        let (_, mut files) = split_files(shared);
        let (head, own_files) = split_files(body);
        for own in own_files {
            match files.iter_mut().find(|file| file.name == own.name) {
                Some(start) => start.text += &own.text,
                None => files.push(own),
            }
        }
        let mut launches = Vec::new();
        for file in &mut files {
            let mut code = String::new();
            for (line, written) in (1..).zip(file.text.lines()) {
                let marked = EXPECTATION_MARKS.iter().find_map(|mark| written.split_once(mark));
                let (before, expectation) = marked.unwrap_or((written, ""));
                _ = writeln!(code, "{before}");
                for one in expectation.split(" & ").filter(|one| !one.trim().is_empty()) {
                    launches.push(Expected::parse(&file.name, line, one, written));
                }
            }
            file.text = code;
        }
        let setting = |key: &str| head.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default();
        Self {
            options: crate::request("", setting("flags: ")).options,
            diagnostics: setting("diagnostics: ").split_whitespace().map(str::to_owned).collect(),
            files,
            launches,
        }
    }

    fn faults(&self) -> Vec<String> {
        let found = check(&self.files, &self.options);
        let mut faults = self.faults_of(&found);
        faults.extend(self.fault_of_fixes(&found));
        if !faults.is_empty() {
            return faults;
        }
        let as_on_windows =
            |file: &File| File::new(&file.name, format!("\u{feff}{}", file.text.replace('\n', "\r\n")));
        let files: Vec<_> = self.files.iter().map(as_on_windows).collect();
        let faults = self.faults_of(&check(&files, &self.options));
        faults.iter().map(|fault| format!("with a byte order mark and CRLF, {fault}")).collect()
    }

    /// A launch whose every error has edits is no mismatch once they are made, and no other launch becomes one.
    fn fault_of_fixes(&self, found: &Check) -> Option<String> {
        let edits = found.edits();
        edits.first()?;
        let mut files = self.files.clone();
        for edit in edits.iter().rev() {
            let file = files.iter_mut().find(|file| file.name == edit.place.file)?;
            file.text.replace_range(edit.place.byte_range(), &edit.replacement);
        }
        let stays_wrong = |launch: &&Launch| {
            launch.differences.iter().any(|found| found.severity == Severity::Error && found.edits.is_empty())
        };
        let fixed = check(&files, &self.options);
        let wrong_count =
            fixed.launches.iter().filter(|launch| launch.verdict == LaunchVerdict::Mismatch).count();
        let is_mended = fixed.launches.len() == found.launches.len()
            && wrong_count <= found.launches.iter().filter(stays_wrong).count();
        (!is_mended).then(|| format!("these edits do not mend it: {edits:#?}"))
    }

    fn faults_of(&self, found: &Check) -> Vec<String> {
        let mut faults = Vec::new();
        let mut unclaimed: Vec<&Launch> = found.launches.iter().collect();
        for expected in &self.launches {
            let is_here =
                |launch: &&Launch| launch.place.file == expected.file && launch.place.line == expected.line;
            let launch = unclaimed.iter().position(is_here).map(|position| unclaimed.remove(position));
            if !launch.is_some_and(|launch| expected.is_met_by(launch)) {
                let got = launch.map_or("no launch".to_owned(), describe);
                faults.push(format!("{}: {}\n    got {got}", expected.file, expected.written.trim()));
            }
        }
        for launch in unclaimed {
            let place = &launch.place;
            faults.push(format!(
                "{}:{}: no launch is expected\n    got {}",
                place.file,
                place.line,
                describe(launch)
            ));
        }
        for code in &self.diagnostics {
            if found.diagnostics.iter().all(|diagnostic| diagnostic.code != *code) {
                faults.push(format!("no diagnostic is `{code}`"));
            }
        }
        if self.launches.is_empty() && self.diagnostics.is_empty() {
            faults.push("the case expects nothing".to_owned());
        }
        faults
    }
}

impl Expected {
    fn parse(file: &str, line: u32, expectation: &str, written: &str) -> Self {
        let mut parts = expectation.split('"');
        let mut words = parts.next().unwrap().split_whitespace().peekable();
        let verdict =
            words.next().and_then(LaunchVerdict::named).expect("an expectation starts with a verdict");
        let has_warning = words.next_if_eq(&"warning").is_some();
        let parameters: Vec<_> = words.map(str::to_owned).collect();
        let phrases: Vec<_> = parts.step_by(2).map(str::to_owned).collect();
        let says_why = !parameters.is_empty() || !phrases.is_empty();
        assert!(
            verdict == LaunchVerdict::Match || says_why,
            "name a parameter or quote the reason: {written}"
        );
        Self {
            file: file.to_owned(),
            line,
            verdict,
            has_warning,
            parameters,
            phrases,
            written: written.to_owned(),
        }
    }

    fn is_met_by(&self, launch: &Launch) -> bool {
        let said = sentences(launch).join("\n");
        // One finding may be about several parameters.
        let worst = launch.differences.first().map(|worst| &worst.message);
        let reason = launch.reason.as_ref().filter(|_| launch.verdict != LaunchVerdict::Mismatch);
        let is_named = |parameter: &String| {
            blamed(launch).contains(&parameter.as_str())
                || worst.iter().chain(&reason).any(|text| text.contains(&format!("`{parameter}`")))
        };
        launch.verdict == self.verdict
            && only_warns(launch) == self.has_warning
            && self.parameters.iter().all(is_named)
            && self.phrases.iter().all(|phrase| said.contains(phrase))
    }
}

/// It has a warning, and no error.
fn only_warns(launch: &Launch) -> bool {
    launch.differences.first().is_some_and(|worst| worst.severity == Severity::Warning)
}

/// The parameters of its worst differences.
fn blamed(launch: &Launch) -> Vec<&str> {
    let worst =
        launch.differences.iter().filter(|difference| difference.severity == launch.differences[0].severity);
    worst.filter_map(|difference| difference.parameter.as_deref()).collect()
}

fn sentences(launch: &Launch) -> Vec<&str> {
    let differences = launch.differences.iter().flat_map(|difference| [&difference.message, &difference.fix]);
    launch
        .reason
        .iter()
        .chain(differences)
        .chain(&launch.assumptions)
        .chain(&launch.unchecked)
        .map(String::as_str)
        .collect()
}

/// As an expectation would be written, with all that it could quote.
fn describe(launch: &Launch) -> String {
    let mut words = vec![launch.verdict.name().to_owned()];
    if only_warns(launch) {
        words.push("warning".to_owned());
    }
    words.extend(blamed(launch).into_iter().map(str::to_owned));
    words.extend(sentences(launch).into_iter().map(|sentence| format!("\"{sentence}\"")));
    words.join(" ")
}
