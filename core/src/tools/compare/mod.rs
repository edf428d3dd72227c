//! Finds where two descriptions of one argument list disagree.
//!
//! It takes two reports, pairs their functions (`pairing`), works out which side is the launcher (`sides`) and
//! has `tools::judge` grade each pair. Signedness and a pointer against an integer of its size are no
//! disagreement. Nor is an opaque run of bytes against a struct in the same place.

mod pairing;
mod sides;
mod toolchains;

pub use super::releases::{ReleaseNote, ReleaseRun, RuleChange, releases, timeline};
use serde::{Deserialize, Serialize};
pub use toolchains::{analyze_pair, analyze_pair_without_advice, compare_requests};

use crate::base::diagnostics::{Diagnostic, Severity};
use crate::base::options::choices;
use crate::base::units::{BitRange, Bits};
use crate::model::diff::Item;
pub use crate::model::launch::Transport;
use crate::model::unit::Kind;
use crate::report::{Function, Report};
pub use crate::tools::judge::Cause;
use crate::tools::judge::words::Wording;
use crate::tools::judge::{Entry, Issue, Judge, List, Outcome};
use sides::Sides;

choices! {
    /// The outcome of a comparison.
    Verdict {
        Match = "match", "The sides agree";
        Mismatch = "mismatch", "The sides differ";
        Unknown = "unknown", "Too little is known to tell";
    }
}

choices! {
    /// One side of a comparison.
    Side {
        Left = "left", "The first side";
        Right = "right", "The second side";
    }
}

/// Two reports, function by function. It serialises to the JSON format.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Comparison {
    /// Of the JSON format.
    pub version: u32,
    /// A mismatch if any pair is. A match if every pair is, and the pairs stand for both sides.
    pub verdict: Verdict,
    /// Why the verdict is unknown, where no pair's is.
    #[serde(default)]
    pub reason: Option<String>,
    /// What sets the left side apart: its file's name, or the settings that differ.
    pub left: String,
    /// The same for the right side.
    pub right: String,
    /// Which side is the host's, if that is known.
    #[serde(default)]
    pub launcher: Option<Side>,
    /// The functions that were compared.
    pub pairs: Vec<Pair>,
    /// The left side's kernels that have no partner.
    pub only_left: Vec<String>,
    /// The right side's kernels that have no partner.
    pub only_right: Vec<String>,
    /// The left report's errors and warnings.
    #[serde(default)]
    pub left_diagnostics: Vec<Diagnostic>,
    /// The right report's errors and warnings.
    #[serde(default)]
    pub right_diagnostics: Vec<Diagnostic>,
}

/// One function on each side.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Pair {
    /// The left function's name.
    pub left: String,
    /// The right function's name.
    pub right: String,
    /// Whether they agree.
    pub verdict: Verdict,
    /// Errors first. What has only moved because of an earlier one is left out.
    pub differences: Vec<Difference>,
    /// What either side's numbers take for granted.
    #[serde(default)]
    pub assumptions: Vec<String>,
    /// Where each function is among its report's entries.
    #[serde(skip)]
    pub(crate) positions: Option<[usize; 2]>,
}

/// One disagreement.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Difference {
    /// The first byte that differs: in the block for kernels, in the parameter for device functions.
    pub byte: u64,
    /// Why.
    pub cause: Cause,
    /// Only an error is a mismatch.
    #[serde(default = "error")]
    pub severity: Severity,
    /// The field on the left, if there is one.
    pub left: Option<Place>,
    /// The field on the right, if there is one.
    pub right: Option<Place>,
    /// What is wrong, in a sentence.
    pub message: String,
    /// What to do, in a sentence.
    pub fix: String,
}

fn error() -> Severity {
    Severity::Error
}

/// A field of one side. For a difference behind a pointer, the pointer.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Place {
    /// The parameter's name and the way into it.
    pub path: String,
    /// As written.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Counted like [`Difference::byte`].
    pub offset: u64,
    /// In bytes.
    pub size: u64,
    /// The position of its parameter.
    #[serde(skip)]
    pub(crate) parameter: usize,
    #[serde(skip)]
    pub(crate) bits: BitRange,
}

impl Place {
    fn of(item: &Item) -> Self {
        Self {
            path: item.path.clone(),
            type_name: item.shape.name.clone(),
            offset: item.bits.start.floor_bytes().bytes(),
            size: item.bits.width().ceil_bytes().bytes(),
            parameter: item.root_index,
            bits: item.bits,
        }
    }
}

/// One side of a comparison.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Input<'a> {
    /// Its file's name, if it has one.
    pub name: &'a str,
    /// Its analysis.
    pub report: &'a Report,
    /// The function to compare. By default all are paired by name.
    pub function: Option<&'a str>,
}

impl<'a> Input<'a> {
    /// A side with these parts.
    pub fn new(name: &'a str, report: &'a Report, function: Option<&'a str>) -> Self {
        Self { name, report, function }
    }
}

/// What is known about the launch.
#[derive(Clone, Copy, PartialEq, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "CompareSettings"))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// How the arguments travel. By default every size and offset must agree.
    pub transport: Option<Transport>,
    /// Which side is the host's. By default from the languages, or else the left if a transport is given.
    pub launcher: Option<Side>,
}

/// Compares the functions that can be paired.
pub fn compare(left: Input<'_>, right: Input<'_>) -> Comparison {
    compare_with(left, right, Settings::default())
}

/// Like [`compare`], for a launch of which more is known.
pub fn compare_with(left: Input<'_>, right: Input<'_>, settings: Settings) -> Comparison {
    compare_sides(&Sides::new([left, right], settings))
}

fn compare_sides(sides: &Sides<'_>) -> Comparison {
    let paired = pairing::pair(sides.inputs, &|functions| !judge(sides, functions).is_mismatch());
    let pairs: Vec<_> = paired.pairs.iter().map(|&partners| compare_pair(sides, partners)).collect();
    let has = |verdict| pairs.iter().any(|pair| pair.verdict == verdict);
    let verdict = if has(Verdict::Mismatch) {
        Verdict::Mismatch
    } else if has(Verdict::Unknown) || paired.shortfall.is_some() {
        Verdict::Unknown
    } else {
        Verdict::Match
    };
    let [left_diagnostics, right_diagnostics] = sides.inputs.map(|input| {
        let problems = input.report.diagnostics.iter().filter(|found| found.severity != Severity::Note);
        problems.cloned().collect()
    });
    let [left, right] = sides.labels.clone();
    let [only_left, only_right] = paired.unpaired;
    Comparison {
        version: 1,
        verdict,
        reason: paired
            .shortfall
            .filter(|_| verdict == Verdict::Unknown)
            .map(|shortfall| shortfall.to_string()),
        left,
        right,
        launcher: sides.launcher(),
        pairs,
        only_left,
        only_right,
        left_diagnostics,
        right_diagnostics,
    }
}

/// The outcome has the host's side first.
fn judge(sides: &Sides<'_>, functions: [&Function; 2]) -> Outcome {
    let roles = sides.roles(functions);
    let [host, kernel] = roles.host_first(functions);
    let [_, kernel_report] = roles.host_first(sides.inputs.map(|input| input.report));
    let judge = Judge {
        transport: sides.settings.transport,
        is_host_known: roles.is_host_known,
        is_total_checked: kernel_report.is_nvidia(),
        knows_local_memory: false,
        api: None,
    };
    let mut lists = [List::of(host), List::of(kernel)];
    if sides.settings.transport == Some(Transport::Hsa) {
        lists[1] = List::of(kernel).with_hidden(kernel);
    }
    if host.kind == Kind::Record || kernel.kind == Kind::Record {
        let is_struct =
            |function: &Function| function.kind == Kind::Record || pairing::takes_one_struct(function);
        if is_struct(host) && is_struct(kernel) && lists.iter().all(|list| list.entries.len() == 1) {
            return judge.records(&lists[0], &lists[1]);
        }
        return judge.block(&lists[0], &lists[1], None);
    }
    if host.kind == Kind::Device || kernel.kind == Kind::Device {
        // Each parameter of a device function has a ruler of its own.
        for entry in lists.iter_mut().flat_map(|list| &mut list.entries) {
            entry.item = entry.item.moved_to(Bits::ZERO);
            entry.is_placed = false;
        }
    }
    let mut outcome = judge.lists(&lists[0], &lists[1]);
    let [host_result, kernel_result] = [host, kernel].map(|function| List {
        entries: function.result.iter().map(|result| Entry::of((function.params.len(), result))).collect(),
        is_open: false,
    });
    outcome.append(Judge { transport: None, ..judge }.lists(&host_result, &kernel_result));
    outcome
}

fn compare_pair(sides: &Sides<'_>, partners: [pairing::Partner<'_>; 2]) -> Pair {
    let functions = partners.map(|partner| partner.function);
    let mut outcome = judge(sides, functions);
    outcome.sort();
    let roles = sides.roles(functions);
    let wording = sides.wording(functions);
    let difference = |issue: &Issue| {
        let [left, right] = roles.host_first([0, 1].map(|side| issue.on_ruler(side).map(Place::of)));
        describe(&wording, issue, left, right, sides.causing_settings())
    };
    let verdict = match (outcome.is_mismatch(), outcome.is_complete) {
        (true, _) => Verdict::Mismatch,
        (false, true) => Verdict::Match,
        (false, false) => Verdict::Unknown,
    };
    let mut assumptions = functions[0].assumptions.clone();
    assumptions.extend(
        functions[1].assumptions.iter().filter(|other| !functions[0].assumptions.contains(other)).cloned(),
    );
    Pair {
        left: functions[0].name.clone(),
        right: functions[1].name.clone(),
        verdict,
        differences: outcome.issues.iter().map(difference).collect(),
        assumptions,
        positions: Some(partners.map(|partner| partner.position)),
    }
}

fn describe(
    wording: &Wording<'_>,
    issue: &Issue,
    left: Option<Place>,
    right: Option<Place>,
    settings: &[String],
) -> Difference {
    let mut sentences = wording.describe(issue);
    if wording.is_one_text && !settings.is_empty() {
        sentences.message += &format!(" The cause is `{}`.", settings.join("` with `"));
    }
    Difference {
        byte: left.iter().chain(&right).map(|place| place.offset).min().unwrap_or(0),
        cause: issue.cause(),
        severity: issue.severity,
        left,
        right,
        message: sentences.message,
        fix: sentences.fix,
    }
}
