//! Checks a project under several builds, or under each of a file's compile lines, and gives one answer.
//!
//! A launch has the worst of its verdicts, and says in which builds.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::directives::unused;
use super::model::{Check, Launch, LaunchVerdict};
use super::pipeline::check_once;
use super::settings::{FileLanguage, FileSettings, Settings, project};
use crate::base::diagnostics::{Code, Diagnostic, Severity, Span};
use crate::base::limits;
use crate::base::options::File;
use crate::tools::judge::listed;

/// One way in which a project is built.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Build<'a> {
    /// What findings call it.
    pub name: String,
    /// All its settings.
    pub settings: Settings<'a>,
}

impl<'a> Build<'a> {
    /// A build with these parts.
    pub fn new(name: impl Into<String>, settings: Settings<'a>) -> Self {
        Self { name: name.into(), settings }
    }
}

/// Like [`check_with`](super::check_with), for each build. A launch has the worst of its verdicts.
pub fn check_builds(files: &[File], builds: &[Build<'_>]) -> Check {
    let check =
        |build: &Build<'_>| Named { name: build.name.clone(), check: check_lines(files, &build.settings) };
    let mut check = merge(builds.iter().map(check).collect());
    for diagnostic in builds.iter().flat_map(|build| without_files(files, &build.settings)) {
        if !check.diagnostics.contains(&diagnostic) {
            check.diagnostics.push(diagnostic);
        }
    }
    check.conclude();
    check
}

/// The settings of one build that name none of the files. No other build makes up for them.
fn without_files(files: &[File], settings: &Settings<'_>) -> Vec<Diagnostic> {
    let project = project(files, settings);
    let mut found = Vec::new();
    for file in settings.prelude.iter().filter(|file| project.include("", "", file).is_none()) {
        found.push(unused(format!("the prelude {file} was not found")));
    }
    for FileLanguage { ending, .. } in &settings.languages {
        if !files.iter().any(|file| file.name.ends_with(ending.as_str())) {
            found.push(unused(format!("no file's name ends in `{ending}`, for which a language is set")));
        }
    }
    if let Some(first) = settings.compile_lines.first()
        && settings.compile_lines.iter().all(|line| project.file(&line.file).is_none())
    {
        let message = format!(
            "the compile lines are for other files than these, such as {}, so their flags are not used",
            first.file
        );
        let warning = Diagnostic::warning(Code::UnusedSetting, Span::NOWHERE, message);
        found.push(warning.with_help("make the compilation database again, in this checkout"));
    }
    found
}

struct Named {
    name: String,
    check: Check,
}

/// Checks once with the first compile line of every file, once with the second of those that have one, and so on.
fn check_lines(files: &[File], settings: &Settings<'_>) -> Check {
    let inputs: FxHashSet<&str> = files.iter().map(|file| file.name.as_str()).collect();
    let mut by_file: BTreeMap<&str, Vec<&FileSettings>> = BTreeMap::new();
    for line in settings.compile_lines.iter().filter(|line| inputs.contains(line.file.as_str())) {
        let lines = by_file.entry(&line.file).or_default();
        if lines.len() <= limits::COMPILE_LINES && !lines.contains(&line) {
            lines.push(line);
        }
    }
    let round_count = by_file.values().map(Vec::len).max().unwrap_or(1).min(limits::COMPILE_LINES);
    let mut rounds = Vec::new();
    for round in 0..round_count {
        let compile_lines =
            by_file.values().map(|lines| (*lines.get(round).unwrap_or(&lines[0])).clone()).collect();
        let settings = Settings { compile_lines, ..settings.clone() };
        let mut check = check_once(files, &settings);
        doubt_unknown_flags(&mut check, &settings.compile_lines);
        rounds.push(Named { name: format!("compile line {}", round + 1), check });
    }
    let mut check = merge(rounds);
    for (file, _) in by_file.iter().filter(|(_, lines)| lines.len() > limits::COMPILE_LINES) {
        let message =
            limits::exceeded(&format!("the number of compile lines for {file}"), limits::COMPILE_LINES);
        let warning = Diagnostic::warning(Code::Limit, Span::NOWHERE, message);
        check.diagnostics.push(Diagnostic { file: Some((*file).to_owned()), ..warning });
    }
    check
}

/// A flag that is not understood may change a type on either side, which may break a launch or mend it.
fn doubt_unknown_flags(check: &mut Check, lines: &[FileSettings]) {
    let with_unknown = lines.iter().filter(|line| !line.unknown_flags.is_empty());
    let by_file: FxHashMap<&str, &FileSettings> =
        with_unknown.map(|line| (line.file.as_str(), line)).collect();
    for launch in check
        .launches
        .iter_mut()
        .filter(|launch| matches!(launch.verdict, LaunchVerdict::Match | LaunchVerdict::Mismatch))
    {
        let Some(line) = launch.files().find_map(|file| by_file.get(file)) else { continue };
        launch.verdict = LaunchVerdict::Partial;
        for difference in &mut launch.differences {
            difference.severity = difference.severity.max(Severity::Warning);
            difference.edits.clear();
        }
        for issue in launch.subject.iter_mut().flat_map(|subject| &mut subject.issues) {
            issue.severity = issue.severity.max(Severity::Warning);
        }
        launch.reason = Some(format!(
            "{} is compiled with {}, whose effect on layouts is not known; if it has none, list it under `harmless-flags` in argscope.toml",
            line.file,
            listed(&line.unknown_flags)
        ));
    }
}

/// From the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Badness {
    Match,
    Partial,
    Unknown,
    Warning,
    Mismatch,
}

fn badness(launch: &Launch) -> Badness {
    match launch.verdict {
        LaunchVerdict::Mismatch => Badness::Mismatch,
        _ if launch.has_faults() => Badness::Warning,
        LaunchVerdict::Unknown => Badness::Unknown,
        LaunchVerdict::Partial => Badness::Partial,
        LaunchVerdict::Match => Badness::Match,
    }
}

fn merge(mut all: Vec<Named>) -> Check {
    if all.len() <= 1 {
        return all.pop().map_or_else(|| Check::new(Vec::new(), 0, Vec::new()), |only| only.check);
    }
    let silenced = all.iter().map(|named| named.check.silenced).max().unwrap_or(0);
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    for diagnostic in all.iter().flat_map(|named| &named.check.diagnostics) {
        // A row, a pairing or a comment is of use if any build has a use for it.
        let is_used_elsewhere = diagnostic.is(Code::UnusedSetting)
            && !all.iter().all(|named| named.check.diagnostics.contains(diagnostic));
        if !is_used_elsewhere {
            diagnostics.push(diagnostic.clone());
        }
    }

    let mut unlaunched = all[0].check.unlaunched.clone();
    for named in &all[1..] {
        unlaunched.retain(|kernel| named.check.unlaunched.binary_search(kernel).is_ok());
    }

    let strings = std::mem::take(&mut all[0].check.strings);
    let mut by_place: BTreeMap<(String, usize, usize), Vec<Launch>> = BTreeMap::new();
    for Named { name, check } in all {
        for mut launch in check.launches {
            launch.builds = if launch.builds.is_empty() {
                vec![name.clone()]
            } else {
                launch.builds.iter().map(|line| format!("{name}, {line}")).collect()
            };
            let place = &launch.place;
            by_place
                .entry((place.file.clone(), place.bytes.start, place.bytes.end))
                .or_default()
                .push(launch);
        }
    }
    Check {
        unlaunched,
        strings,
        ..Check::new(by_place.into_values().filter_map(worst).collect(), silenced, diagnostics)
    }
}

/// Of one launch's results. It names builds only where some fare better.
fn worst(results: Vec<Launch>) -> Option<Launch> {
    let highest = results.iter().map(badness).max()?;
    let (worst, better): (Vec<_>, Vec<_>) =
        results.into_iter().partition(|launch| badness(launch) == highest);
    let builds = worst.iter().flat_map(|launch| launch.builds.clone()).collect();
    let mut others = worst.into_iter();
    let mut shown = others.next()?;
    for other in others {
        shown.absorb(other);
    }
    if better.is_empty() {
        shown.builds.clear();
    } else {
        shown.builds = builds;
        // What mends one build would break another.
        shown.differences.iter_mut().for_each(|difference| difference.edits.clear());
    }
    Some(shown)
}

impl Launch {
    /// Adds what another build, with the same verdict, has to say.
    fn absorb(&mut self, other: Self) {
        for difference in &mut self.differences {
            if other.differences.iter().all(|theirs| theirs.edits != difference.edits) {
                difference.edits.clear();
            }
        }
        for mut difference in other.differences {
            if self.differences.iter().all(|own| own.message != difference.message) {
                difference.edits.clear();
                self.differences.push(difference);
            }
        }
        self.differences.sort_by_key(|difference| difference.severity);
        for (own, theirs) in
            [(&mut self.assumptions, other.assumptions), (&mut self.unchecked, other.unchecked)]
        {
            let new: Vec<_> = theirs.into_iter().filter(|clause| !own.contains(clause)).collect();
            own.extend(new);
        }
    }
}
