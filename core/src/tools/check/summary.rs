//! What holds of a check as a whole: its verdict, the files that it skipped, and its findings by cause.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::fixes;
use super::model::{Check, Difference, Edit, Launch, LaunchVerdict, Place};
use crate::base::diagnostics::{Code, Diagnostic, Severity, Span};
use crate::model::launch::HOLE;
use crate::read::file_kind::may_hold_launches;
use crate::tools::compare::Verdict;

/// After any of these, some of a file has not been looked at.
const CUTS_A_FILE_SHORT: [Code; 4] = [Code::UnreadFile, Code::NotText, Code::Syntax, Code::Limit];

/// The errors or warnings that one mistake gives, in however many launches.
#[doc(hidden)]
pub struct Finding<'a> {
    /// In the order of the launches, and never empty.
    pub sites: Vec<Site<'a>>,
}

#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub launch: &'a Launch,
    /// Of the launch, in the check.
    pub position: usize,
    pub difference: &'a Difference,
}

impl<'a> Finding<'a> {
    /// Of the sites after the first: each one's argument, or its launch where that argument has been named.
    pub fn other_places(&self) -> Vec<&'a Place> {
        let mut seen = FxHashSet::default();
        let mut places = Vec::new();
        for site in &self.sites {
            let mut own = [&site.difference.sent, &site.launch.place].into_iter();
            places.extend(own.find(|place| seen.insert((&place.file, place.line))));
        }
        places.split_off(1)
    }
}

impl Check {
    pub(super) fn new(mut launches: Vec<Launch>, silenced: usize, mut diagnostics: Vec<Diagnostic>) -> Self {
        let mut seen = FxHashSet::default();
        diagnostics.retain(|found| {
            found.severity != Severity::Note
                && seen.insert((found.file.clone(), found.line, found.column, found.message.clone()))
        });
        fixes::drop_contested(&mut launches);
        let mut check = Self {
            version: 1,
            verdict: Verdict::Unknown,
            launches,
            silenced,
            unlaunched: Vec::new(),
            skipped: Vec::new(),
            strings: Vec::new(),
            diagnostics,
        };
        check.hide_holes();
        check.conclude();
        check
    }

    /// Records that the caller could not read a file, which is therefore not checked.
    #[doc(hidden)]
    pub fn add_unread_file(&mut self, name: &str, reason: &str) {
        let message = format!("{name} is not checked: {reason}");
        let warning = Diagnostic::warning(Code::UnreadFile, Span::NOWHERE, message);
        self.diagnostics.push(Diagnostic { file: Some(name.to_owned()), ..warning });
        self.conclude();
    }

    /// Whether a setting or a comment is wrong, or matches nothing. That fails a run whatever its launches are.
    pub fn has_bad_settings(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_bad_setting)
    }

    pub(super) fn conclude(&mut self) {
        let cuts =
            self.diagnostics.iter().filter(|found| CUTS_A_FILE_SHORT.iter().any(|&code| found.is(code)));
        let skipped: BTreeSet<_> = cuts.map(|found| found.file.clone().unwrap_or_default()).collect();
        self.skipped = skipped.into_iter().collect();
        let is_all_seen = !self.skipped.iter().any(|file| may_hold_launches(file))
            && !self.has_bad_settings()
            && !self
                .diagnostics
                .iter()
                .any(|found| found.is(Code::UnusedSetting) || found.is(Code::HostDeviceMismatch));
        let count = |verdict| self.launches.iter().filter(|launch| launch.verdict == verdict).count();
        self.verdict = if count(LaunchVerdict::Mismatch) > 0 {
            Verdict::Mismatch
        } else if is_all_seen
            && !self.launches.is_empty()
            && count(LaunchVerdict::Match) == self.launches.len()
        {
            Verdict::Match
        } else {
            Verdict::Unknown
        };
    }

    /// Writes `…` for each part of a kernel's text that is not known.
    fn hide_holes(&mut self) {
        let mut texts: Vec<&mut String> = Vec::new();
        for launch in &mut self.launches {
            texts.extend(launch.kernel.iter_mut().chain(&mut launch.reason));
            texts.extend(launch.assumptions.iter_mut().chain(&mut launch.unchecked));
            for difference in &mut launch.differences {
                texts.extend([&mut difference.message, &mut difference.fix]);
                texts.extend(&mut difference.parameter);
            }
        }
        for diagnostic in &mut self.diagnostics {
            // No setting can say what a hole stands for.
            if diagnostic.message.contains(HOLE) {
                diagnostic.help =
                    Some("`…` is text that the host computes, and that could not be followed".to_owned());
                diagnostic.missing_type = None;
                diagnostic.remedy = None;
            }
            texts.push(&mut diagnostic.message);
            texts.extend(
                diagnostic
                    .help
                    .iter_mut()
                    .chain(&mut diagnostic.function)
                    .chain(&mut diagnostic.missing_type),
            );
        }
        for text in texts.into_iter().filter(|text| text.contains(HOLE)) {
            *text = text.replace(HOLE, "…");
        }
    }

    /// The edits of all its differences, by file and position. None overlaps another.
    pub fn edits(&self) -> Vec<&Edit> {
        let differences = self.launches.iter().flat_map(|launch| &launch.differences);
        let mut edits: Vec<&Edit> = differences.flat_map(|difference| &difference.edits).collect();
        edits.sort_by_key(|edit| (&edit.place.file, edit.place.bytes.start));
        edits.dedup_by(|next, kept| {
            next.place.file == kept.place.file && next.place.bytes.start < kept.place.bytes.end
        });
        edits
    }

    /// Its errors and warnings. Those that one edit mends, or that send the same wrong type to one parameter or
    /// member, are one finding.
    #[doc(hidden)]
    pub fn findings(&self) -> Vec<Finding<'_>> {
        let mut findings: Vec<Finding<'_>> = Vec::new();
        let mut by_edit = FxHashMap::default();
        let mut by_reading = FxHashMap::default();
        for (position, launch) in self.launches.iter().enumerate() {
            for difference in
                launch.differences.iter().filter(|difference| difference.severity != Severity::Note)
            {
                let Difference { severity, cause, read, sent_type, edits, .. } = difference;
                let edit =
                    edits.first().map(|edit| (*severity as u8, &edit.place.file, edit.place.bytes.start));
                let reading = (*severity as u8, *cause, &read.file, read.bytes.start, sent_type);
                let earlier = edit.and_then(|edit| by_edit.get(&edit)).or_else(|| by_reading.get(&reading));
                let finding = earlier.copied().unwrap_or(findings.len());
                if finding == findings.len() {
                    findings.push(Finding { sites: Vec::new() });
                }
                findings[finding].sites.push(Site { launch, position, difference });
                by_edit.extend(edit.map(|edit| (edit, finding)));
                by_reading.insert(reading, finding);
            }
        }
        findings
    }
}
