//! The history of one function: which LLVM releases agree on it, and what changed between them.
//!
//! It takes a function of a report and lowers its IR signature under every release. The signature itself is held
//! fixed, so this is the history of the back ends, not of the front end that made the signature.

mod facts;
mod outcome;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use crate::abi::rules::{Rule, Rules};
use crate::base::options::{Choice, Release, Request};
use crate::report::{Function, Report};
use outcome::{Difference, Lowerer, Outcome};

/// How another release treats a function.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReleaseNote {
    /// The other release.
    pub release: Release,
    /// Whether its offsets, sizes and instructions are all the same.
    pub agrees: bool,
    /// The outcome, in a sentence.
    pub summary: String,
    /// Some of the lines that only the report's own release has.
    pub only_here: Vec<String>,
    /// Some of the lines that only the other release has.
    pub only_there: Vec<String>,
}

/// Consecutive releases that treat a function alike, and what sets them apart from the run before.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReleaseRun {
    /// The oldest of them.
    pub first: Release,
    /// The newest of them.
    pub last: Release,
    /// Whether the report's own release is among them.
    pub is_current: bool,
    /// If they do not know the report's GPU, the one that stands in for it in `last`.
    pub stand_in: Option<String>,
    /// Of a kernel's argument block.
    pub size: Option<u64>,
    /// Why their instructions are not known exactly. Then no instruction is in `removed` or `added`.
    pub approximate: Option<String>,
    /// What changed, in a sentence. Empty for the oldest run.
    pub summary: String,
    /// The changes in LLVM that did it.
    pub causes: Vec<RuleChange>,
    /// Some of the lines that only the run before has.
    pub removed: Vec<String>,
    /// Some of the lines that the run before lacks.
    pub added: Vec<String>,
}

/// A behaviour of LLVM that begins or ends with a release.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RuleChange {
    /// A short name, such as `UntypedAccesses`.
    pub rule: String,
    /// Whether it begins, or else ends.
    pub begins: bool,
    /// The behaviour, in a sentence.
    pub description: String,
    /// The function or pass of LLVM that decides it.
    pub source: String,
}

impl ReleaseRun {
    /// Such as `LLVM 8 to 14`.
    pub fn label(&self) -> String {
        if self.first == self.last {
            self.first.label().to_owned()
        } else {
            format!("{} to {}", self.first.label(), self.last.name())
        }
    }
}

/// Compares a function of `report` with what each other release makes of it. The request is not read again.
pub fn releases(_request: &Request, report: &Report, function: &Function) -> Vec<ReleaseNote> {
    let Some(lowerer) = Lowerer::new(report, function) else { return Vec::new() };
    let here = lowerer.under(report.llvm);
    let mut notes = Vec::new();
    for &release in Release::ALL.iter().filter(|&&release| release != report.llvm) {
        let there = lowerer.under(release);
        let mut summary = summarize(&here, &there);
        if let Some(gpu) = stand_in(report, &there) {
            summary += &format!(" It does not know {}, so this is for {gpu}.", report.target);
        }
        notes.push(ReleaseNote {
            release,
            agrees: there.difference_from(&here) == Difference::None,
            summary,
            only_here: here.lines_without(&there, function),
            only_there: there.lines_without(&here, function),
        });
    }
    notes
}

/// Every release from the oldest on, in runs that agree on a function of `report`. Empty for a function that has
/// no IR signature.
pub fn timeline(report: &Report, function: &Function) -> Vec<ReleaseRun> {
    let Some(lowerer) = Lowerer::new(report, function) else { return Vec::new() };
    let mut runs: Vec<ReleaseRun> = Vec::new();
    let mut previous: Option<Outcome> = None;
    for &release in Release::ALL.iter().rev() {
        let outcome = lowerer.under(release);
        let mut run = ReleaseRun {
            first: release,
            last: release,
            is_current: release == report.llvm,
            stand_in: stand_in(report, &outcome),
            size: outcome.size,
            approximate: outcome.approximate.clone(),
            summary: String::new(),
            causes: Vec::new(),
            removed: Vec::new(),
            added: Vec::new(),
        };
        if let Some(before) = &previous {
            let is_same = outcome.difference_from(before) == Difference::None;
            let continues =
                |last: &mut ReleaseRun| is_same && last.stand_in.is_some() == run.stand_in.is_some();
            if let Some(last) = runs.pop_if(continues) {
                run = ReleaseRun {
                    last: release,
                    is_current: last.is_current || run.is_current,
                    stand_in: run.stand_in,
                    ..last
                };
            } else {
                run.summary = summarize(before, &outcome);
                if before.target.gpu != outcome.target.gpu {
                    run.summary += &format!(
                        " The GPU is now {}, not {}.",
                        outcome.target.gpu.name, before.target.gpu.name
                    );
                }
                run.causes = if is_same { Vec::new() } else { causes(&lowerer, before, &outcome) };
                run.removed = before.lines_without(&outcome, function);
                run.added = outcome.lines_without(before, function);
            }
        }
        runs.push(run);
        previous = Some(outcome);
    }
    runs
}

fn stand_in(report: &Report, outcome: &Outcome) -> Option<String> {
    let gpu = outcome.target.gpu.name;
    (gpu != report.target).then(|| gpu.to_owned())
}

/// How `after` differs from `before`, in a sentence.
fn summarize(before: &Outcome, after: &Outcome) -> String {
    match (after.difference_from(before), &after.approximate) {
        (_, Some(reason)) if after.is_void => format!("No listing holds, because {reason}."),
        (_, _) if before.is_void => "llc compiles it.".to_owned(),
        (Difference::Offsets, _) => "The offsets differ.".to_owned(),
        (Difference::BlockSize(size), _) => format!("The same offsets, in a block of {size} bytes."),
        (Difference::Code, _) => "The same layout, with other declarations or instructions.".to_owned(),
        (_, Some(reason)) => format!("The same layout. The instructions are not compared, because {reason}."),
        (Difference::Exactness, None) => {
            "The same layout, and here the instructions are known exactly.".to_owned()
        }
        (Difference::None, None) => "The same layout and instructions.".to_owned(),
    }
}

/// The rules that flip between two releases and that this function turns on. Each is tried alone: first by
/// undoing it in the later release, and if that shows nothing, because two have one effect, in the earlier.
fn causes(lowerer: &Lowerer<'_>, before: &Outcome, after: &Outcome) -> Vec<RuleChange> {
    let old_rules = Rules::of(before.target.llvm);
    let new_rules = Rules::of(after.target.llvm);
    let flipped: Vec<Rule> =
        Rule::ALL.iter().copied().filter(|&rule| old_rules.has(rule) != new_rules.has(rule)).collect();
    let mut deciding = deciding_rules(lowerer, after, &flipped);
    if deciding.is_empty() {
        deciding = deciding_rules(lowerer, before, &flipped);
    }
    let change = |rule: Rule| {
        let description = rule.description();
        RuleChange {
            rule: description.name.to_owned(),
            begins: new_rules.has(rule),
            description: description.summary.to_owned(),
            source: description.source.to_owned(),
        }
    };
    deciding.into_iter().map(change).collect()
}

fn deciding_rules(lowerer: &Lowerer<'_>, outcome: &Outcome, candidates: &[Rule]) -> Vec<Rule> {
    let rules = Rules::of(outcome.target.llvm);
    let decides = |rule: &Rule| {
        lowerer.under_rules(outcome.target, rules.toggled(*rule)).difference_from(outcome) != Difference::None
    };
    candidates.iter().copied().filter(decides).collect()
}
