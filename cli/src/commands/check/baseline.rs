//! A committed record of a project's launches, against which a check fails only for what has become worse.
//!
//! It holds no line numbers. A launch is known by its file, its kernel and the text of its call, and is found again
//! if any one of the three has changed.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use argscope_core::check::{Check, Difference, Finding, Launch, LaunchVerdict};
use argscope_core::{Choice, Diagnostic, File, Severity};
use serde::{Deserialize, Serialize};

use super::text::text_of;
use crate::{Failure, input, tree};

const VERSION: u32 = 1;
const CALL_CHARACTERS: usize = 160;

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    launches: Vec<Entry>,
    /// Files that could not be read in full.
    skipped: Vec<String>,
    #[serde(default)]
    diagnostics: Vec<StoredDiagnostic>,
    /// Of the file. Its names count from here.
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    file: String,
    kernel: Option<String>,
    /// Without white space.
    call: String,
    verdict: String,
    /// Each error and warning, as `error width at factor`.
    findings: Vec<String>,
}

/// An error or a warning that is about no one launch.
#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct StoredDiagnostic {
    file: String,
    code: String,
    message: String,
}

/// How a check differs from the baseline.
#[derive(Serialize, Default)]
pub struct Changes {
    /// Errors and warnings that the baseline holds.
    pub known: usize,
    /// Those that it does not.
    pub new: usize,
    pub regressions: Vec<Regression>,
    /// How many of those are launches and files that were judged, or under `--strict` should be.
    #[serde(skip)]
    pub unjudged: usize,
}

/// A loss of what could be judged, or a new diagnostic.
#[derive(Serialize)]
pub struct Regression {
    pub file: String,
    /// None for a launch that is gone, and for a whole file.
    pub line: Option<u32>,
    pub message: String,
}

fn is_judged(verdict: &str) -> bool {
    matches!(LaunchVerdict::named(verdict), Some(LaunchVerdict::Match | LaunchVerdict::Mismatch))
}

fn finding_name(difference: &Difference) -> String {
    let severity = if difference.severity == Severity::Error { "error" } else { "warning" };
    let parameter = difference.parameter.as_ref().map(|name| format!(" at {name}")).unwrap_or_default();
    format!("{severity} {}{parameter}", difference.cause.name())
}

/// A bad setting fails whatever the baseline holds, and a file that was not read in full is compared by its name.
fn compared_diagnostics(check: &Check) -> impl Iterator<Item = &Diagnostic> {
    let is_of_skipped =
        |found: &Diagnostic| found.file.as_ref().is_some_and(|file| check.skipped.contains(file));
    check.diagnostics.iter().filter(move |found| !found.is_bad_setting() && !is_of_skipped(found))
}

fn absolute(path: &Path) -> PathBuf {
    path_clean::clean(std::env::current_dir().unwrap_or_default().join(path))
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let wrong = |problem: &dyn std::fmt::Display| {
            Failure::Usage(format!("{}: {problem}; --update-baseline writes a baseline", path.display()))
        };
        if !path.exists() {
            return Err(wrong(&"there is no such file"));
        }
        let baseline: Self = serde_json::from_str(&input::text(path)?).map_err(|error| wrong(&error))?;
        if baseline.version != VERSION {
            return Err(wrong(&format!(
                "it has version {}, and this release reads {VERSION}",
                baseline.version
            )));
        }
        Ok(Self { folder: absolute(&path.join("..")), ..baseline })
    }

    pub fn write(path: &Path, check: &Check, files: &[File]) -> Result<Self, Failure> {
        let folder = absolute(&path.join(".."));
        let mut baseline = Self {
            version: VERSION,
            launches: Vec::new(),
            skipped: Vec::new(),
            diagnostics: Vec::new(),
            folder,
        };
        baseline.launches = check.launches.iter().map(|launch| baseline.entry(launch, files)).collect();
        // Moving a function then changes nothing in the file.
        baseline.launches.sort();
        baseline.skipped = check.skipped.iter().map(|file| baseline.stored_name(file)).collect();
        baseline.diagnostics =
            compared_diagnostics(check).map(|found| baseline.stored_diagnostic(found)).collect();
        baseline.diagnostics.sort();
        let json = serde_json::to_string_pretty(&baseline).map_err(std::io::Error::from)?;
        std::fs::write(path, json + "\n")
            .map_err(|error| Failure::Usage(format!("{}: {error}", path.display())))?;
        Ok(baseline)
    }

    fn stored_name(&self, file: &str) -> String {
        let file = absolute(Path::new(file));
        for (levels, above) in self.folder.ancestors().enumerate() {
            if let Ok(rest) = file.strip_prefix(above) {
                return "../".repeat(levels) + &tree::name(rest);
            }
        }
        tree::name(&file)
    }

    fn shown_name(&self, stored: &str) -> String {
        let file = absolute(&self.folder.join(stored));
        tree::name(file.strip_prefix(absolute(Path::new(""))).unwrap_or(&file))
    }

    fn stored_diagnostic(&self, diagnostic: &Diagnostic) -> StoredDiagnostic {
        StoredDiagnostic {
            file: diagnostic.file.as_deref().map(|file| self.stored_name(file)).unwrap_or_default(),
            code: diagnostic.code.to_string(),
            message: diagnostic.message.clone(),
        }
    }

    fn compare_diagnostics(&self, check: &Check, changes: &mut Changes) {
        let mut held: BTreeMap<&StoredDiagnostic, usize> = BTreeMap::new();
        for stored in &self.diagnostics {
            *held.entry(stored).or_default() += 1;
        }
        let found: Vec<_> =
            compared_diagnostics(check).map(|found| (found, self.stored_diagnostic(found))).collect();
        for (diagnostic, stored) in &found {
            if let Some(count @ 1..) = held.get_mut(stored) {
                *count -= 1;
                changes.known += 1;
                continue;
            }
            changes.new += 1;
            changes.regressions.push(Regression {
                file: diagnostic.file.clone().unwrap_or_default(),
                line: diagnostic.line,
                message: format!("this is new: {}", diagnostic.message),
            });
        }
    }

    fn entry(&self, launch: &Launch, files: &[File]) -> Entry {
        let text = text_of(files, &launch.place.file);
        let call = text.get(launch.place.byte_range()).unwrap_or_default();
        let faults = launch.differences.iter().filter(|difference| difference.severity != Severity::Note);
        Entry {
            file: self.stored_name(&launch.place.file),
            kernel: launch.kernel.clone(),
            call: call.chars().filter(|character| !character.is_whitespace()).take(CALL_CHARACTERS).collect(),
            verdict: launch.verdict.name().to_owned(),
            findings: faults.map(finding_name).collect(),
        }
    }

    /// Takes what it holds out of `findings`. With `is_strict`, a new launch must be judged too.
    pub fn compare(
        &self,
        check: &Check,
        files: &[File],
        is_strict: bool,
        findings: &mut Vec<Finding<'_>>,
    ) -> Changes {
        let entries: Vec<_> = check.launches.iter().map(|launch| self.entry(launch, files)).collect();
        let earlier = pair(&self.launches, &entries);
        let mut changes = Changes::default();
        let mut is_found = vec![false; self.launches.len()];
        for (launch, earlier) in check.launches.iter().zip(&earlier) {
            let now = launch.verdict.name();
            let reason = launch.reason.as_deref().unwrap_or_default();
            let message = match *earlier {
                Some(index) => {
                    is_found[index] = true;
                    let was = &self.launches[index].verdict;
                    is_judged(was).then(|| format!("this launch was a {was}, and is now {now}: {reason}"))
                }
                None => is_strict.then(|| format!("this launch is new, and is {now}: {reason}")),
            };
            if !is_judged(now)
                && let Some(message) = message
            {
                let place = &launch.place;
                changes.regressions.push(Regression {
                    file: place.file.clone(),
                    line: Some(place.line),
                    message,
                });
            }
        }
        for (entry, is_found) in self.launches.iter().zip(is_found) {
            if !is_found && is_judged(&entry.verdict) {
                let kernel = entry.kernel.as_ref().map(|name| format!(" of `{name}`")).unwrap_or_default();
                let message = format!(
                    "a launch{kernel} was a {}, and is no longer found: {}",
                    entry.verdict, entry.call
                );
                changes.regressions.push(Regression {
                    file: self.shown_name(&entry.file),
                    line: None,
                    message,
                });
            }
        }
        for file in check.skipped.iter().filter(|file| !self.skipped.contains(&self.stored_name(file))) {
            let message = "this file can no longer be read in full".to_owned();
            changes.regressions.push(Regression { file: file.clone(), line: None, message });
        }

        changes.unjudged = changes.regressions.len();
        self.compare_diagnostics(check, &mut changes);

        let mut held: Vec<Vec<String>> = earlier
            .iter()
            .map(|earlier| earlier.map_or(Vec::new(), |index| self.launches[index].findings.clone()))
            .collect();
        for finding in findings.iter_mut() {
            finding.sites.retain(|site| {
                let held = &mut held[site.position];
                let known = held.iter().position(|name| *name == finding_name(site.difference));
                changes.known += usize::from(known.is_some());
                known.map(|position| held.swap_remove(position)).is_none()
            });
            changes.new += finding.sites.len();
        }
        findings.retain(|finding| !finding.sites.is_empty());
        changes
    }
}

/// For each new entry, the position of the old one that it is. The closest likenesses are paired first.
fn pair(old: &[Entry], new: &[Entry]) -> Vec<Option<usize>> {
    type Likeness = fn(&Entry) -> Option<Vec<&str>>;
    fn kernel(entry: &Entry) -> &str {
        entry.kernel.as_deref().unwrap_or_default()
    }
    let likenesses: [Likeness; 7] = [
        |entry| {
            let findings = entry.findings.iter().map(String::as_str);
            Some(
                [&*entry.file, kernel(entry), &entry.call, &entry.verdict]
                    .into_iter()
                    .chain(findings)
                    .collect(),
            )
        },
        |entry| Some(vec![&entry.file, kernel(entry), &entry.call, &entry.verdict]),
        |entry| Some(vec![&entry.file, kernel(entry), &entry.call]),
        |entry| Some(vec![&entry.file, entry.kernel.as_deref()?, &entry.verdict]),
        |entry| Some(vec![&entry.file, entry.kernel.as_deref()?]),
        |entry| Some(vec![&entry.file, &entry.call]),
        |entry| Some(vec![kernel(entry), &entry.call]),
    ];
    let mut earlier = vec![None; new.len()];
    let mut is_taken = vec![false; old.len()];
    for likeness in likenesses {
        let mut waiting: BTreeMap<Vec<&str>, VecDeque<usize>> = BTreeMap::new();
        for (index, entry) in old.iter().enumerate() {
            if !is_taken[index]
                && let Some(key) = likeness(entry)
            {
                waiting.entry(key).or_default().push_back(index);
            }
        }
        for (entry, earlier) in new.iter().zip(&mut earlier).filter(|(_, earlier)| earlier.is_none()) {
            *earlier = likeness(entry).and_then(|key| waiting.get_mut(&key)?.pop_front());
            if let Some(index) = *earlier {
                is_taken[index] = true;
            }
        }
    }
    earlier
}
