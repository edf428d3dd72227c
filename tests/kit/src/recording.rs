//! The files under `tests/recorded/`: inputs with what real compilers made of them.
//!
//! ```text
//! # llc 22: Debian LLVM version 22.1.8
//! @ f0
//! | declare void @f0(i32 %a0)
//! = --target sm_80 --llvm 11-22 | --target sm_90 --llvm 22
//! layout: .b32 arg_0
//! ```
//!
//! `@` names a case and `|` quotes its input. `=` lists the settings, as argscope's flags, under
//! which the compilers gave the facts that follow. `--llvm 11-22` stands for each release of that
//! run. A value of `"` repeats that key's last value.

use std::fmt;
use std::path::PathBuf;

use crate::{Facts, repository};

/// One suite's file.
#[derive(Debug, Default, PartialEq)]
pub struct Recording {
    /// The command that wrote the file and the version of each compiler that it ran.
    pub provenance: Vec<String>,
    pub cases: Vec<Case>,
}

#[derive(Debug, PartialEq)]
pub struct Case {
    pub name: String,
    pub input: String,
    pub answers: Vec<Answer>,
}

#[derive(Debug, PartialEq)]
pub struct Answer {
    pub settings: Vec<String>,
    pub facts: Facts,
}

/// The folder of all recordings.
pub fn folder() -> PathBuf {
    repository().join("tests/recorded")
}

/// Where a suite's recording is kept.
pub fn path(suite: &str) -> PathBuf {
    folder().join(format!("{suite}.txt"))
}

/// The content of a file, named relative to the folder of all recordings.
#[cfg(not(target_arch = "wasm32"))]
pub fn read(name: &str) -> Vec<u8> {
    std::fs::read(folder().join(name)).unwrap_or_else(|error| panic!("tests/recorded/{name}: {error}"))
}

/// The content of a file, named relative to the folder of all recordings. Wasm has no files, so
/// they are embedded.
#[cfg(target_arch = "wasm32")]
pub fn read(name: &str) -> Vec<u8> {
    static FOLDER: include_dir::Dir<'_> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/../recorded");
    let file = FOLDER.get_file(name).unwrap_or_else(|| panic!("tests/recorded/{name} is missing"));
    file.contents().to_vec()
}

impl Recording {
    /// Notes an answer. An input is stored once, and so is an answer that several settings share.
    pub fn add(&mut self, name: &str, input: &str, setting: &str, facts: Facts) {
        let fits = |(key, value): (&String, &String)| {
            !key.contains(": ") && !key.contains('\n') && !key.starts_with(MARKS) && !value.contains('\n')
        };
        assert!(facts.iter().all(fits), "a fact of {name} does not fit on a `key: value` line");
        let input: String = input.lines().flat_map(|line| [line, "\n"]).collect();
        let known = self.cases.iter().rposition(|case| case.name == name && case.input == input);
        let index = known.unwrap_or_else(|| {
            self.cases.push(Case { name: name.to_owned(), input, answers: Vec::new() });
            self.cases.len() - 1
        });
        let answers = &mut self.cases[index].answers;
        match answers.iter_mut().find(|answer| answer.facts == facts) {
            Some(answer) => answer.settings.push(setting.to_owned()),
            None => answers.push(Answer { settings: vec![setting.to_owned()], facts }),
        }
    }

    /// Reads what `Display` writes. The error is the first line that does not belong.
    pub fn parse(text: &str) -> Result<Self, &str> {
        let mut recording = Self::default();
        let mut latest = Facts::new();
        for line in text.lines().filter(|line| !line.is_empty()) {
            recording.read_line(line, &mut latest).ok_or(line)?;
        }
        Ok(recording)
    }

    fn read_line(&mut self, line: &str, latest: &mut Facts) -> Option<()> {
        let rest = line.get(2..).unwrap_or_default();
        match line.chars().next()? {
            '#' => self.provenance.push(rest.to_owned()),
            '@' => self.cases.push(Case { name: rest.to_owned(), input: String::new(), answers: Vec::new() }),
            '|' => self.cases.last_mut()?.input.extend([rest, "\n"]),
            '=' => {
                let settings = rest.split(" | ").flat_map(expand_run).collect();
                self.cases.last_mut()?.answers.push(Answer { settings, facts: Facts::new() });
            }
            _ => {
                let (key, value) = line.split_once(": ").or_else(|| Some((line.strip_suffix(':')?, "")))?;
                if value != DITTO {
                    latest.insert(key.to_owned(), value.to_owned());
                }
                self.cases
                    .last_mut()?
                    .answers
                    .last_mut()?
                    .facts
                    .insert(key.to_owned(), latest.get(key)?.clone());
            }
        }
        Some(())
    }
}

/// A setting whose `--llvm` names one release or a run of them.
struct Run<'a> {
    before: &'a str,
    first: u32,
    last: u32,
    after: &'a str,
}

impl<'a> Run<'a> {
    fn parse(setting: &'a str) -> Option<Self> {
        let (before, rest) = setting.split_once("--llvm ")?;
        let (releases, after) = rest.split_at(rest.find(' ').unwrap_or(rest.len()));
        let (first, last) = releases.split_once('-').unwrap_or((releases, releases));
        Some(Self { before, first: first.parse().ok()?, last: last.parse().ok()?, after })
    }

    fn is_continued_by(&self, next: &Run<'_>) -> bool {
        self.before == next.before && self.after == next.after && self.last + 1 == next.first
    }

    fn spell(&self, releases: impl fmt::Display) -> String {
        format!("{}--llvm {releases}{}", self.before, self.after)
    }
}

fn expand_run(setting: &str) -> Vec<String> {
    match Run::parse(setting) {
        Some(run) => (run.first..=run.last).map(|release| run.spell(release)).collect(),
        None => vec![setting.to_owned()],
    }
}

/// Writes neighbouring settings that differ only in consecutive releases as one.
pub fn join_runs(settings: &[String]) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for setting in settings {
        if let Some(previous) = joined.last_mut()
            && let Some(run) = Run::parse(previous)
            && let Some(next) = Run::parse(setting)
            && run.is_continued_by(&next)
        {
            *previous = run.spell(format_args!("{}-{}", run.first, next.last));
        } else {
            joined.push(setting.clone());
        }
    }
    joined
}

const DITTO: &str = "\"";
/// A shorter value reads better spelled out.
const MIN_DITTO_LENGTH: usize = 40;
const MARKS: [char; 4] = ['#', '@', '|', '='];

impl fmt::Display for Recording {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |mark: &str, text: &str| match text {
            "" => writeln!(out, "{mark}"),
            _ => writeln!(out, "{mark} {text}"),
        };
        self.provenance.iter().try_for_each(|text| line("#", text))?;
        let mut latest = std::collections::BTreeMap::new();
        for case in &self.cases {
            line("\n@", &case.name)?;
            case.input.lines().try_for_each(|text| line("|", text))?;
            for answer in &case.answers {
                line("=", &join_runs(&answer.settings).join(" | "))?;
                for (key, value) in &answer.facts {
                    let is_repeat =
                        latest.insert(key, value) == Some(value) && value.len() >= MIN_DITTO_LENGTH;
                    line(&format!("{key}:"), if is_repeat { DITTO } else { value })?;
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Recording;
    use crate::facts;

    #[test]
    fn equal_answers_are_stored_once_and_read_back() {
        let mut recording = Recording { provenance: vec!["llc: 22".to_owned()], cases: Vec::new() };
        for (setting, size) in [("--llvm 8", "4"), ("--llvm 20", ""), ("--llvm 22", "4")] {
            recording.add("f", "# a\n\n  b", setting, facts([("size", size)]));
        }
        let text = recording.to_string();
        assert_eq!(
            text,
            "# llc: 22\n\n@ f\n| # a\n|\n|   b\n= --llvm 8 | --llvm 22\nsize: 4\n= --llvm 20\nsize:\n"
        );
        assert_eq!(Recording::parse(&text), Ok(recording));
        assert_eq!(Recording::parse("@ f\nsize: 4"), Err("size: 4"));
    }

    #[test]
    fn a_run_of_releases_is_one_setting() {
        let mut recording = Recording::default();
        for release in [8, 9, 10, 12] {
            recording.add("f", "", &format!("--llvm {release} --os none"), facts([("size", 4)]));
        }
        let text = recording.to_string();
        assert_eq!(text, "\n@ f\n= --llvm 8-10 --os none | --llvm 12 --os none\nsize: 4\n");
        assert_eq!(Recording::parse(&text), Ok(recording));
    }

    #[test]
    fn a_long_value_is_not_repeated() {
        let mut recording = Recording::default();
        let long = "x".repeat(99);
        for name in ["f", "g"] {
            recording.add(name, "", "--llvm 22", facts([("hidden", &long)]));
        }
        let text = recording.to_string();
        assert_eq!(text.matches(&long).count(), 1);
        assert_eq!(Recording::parse(&text), Ok(recording));
    }
}
