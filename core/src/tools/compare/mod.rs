//! Finds where two descriptions of one argument list disagree.
//!
//! It reads each side's files (`reading`), pairs their functions (`pairing`), works out which side is the launcher
//! (`sides`) and has `tools::judge` grade each pair. Device functions must also link (`linking`). Signedness and a
//! pointer against an integer of its size are no disagreement.
//! Nor is an opaque run of bytes against a struct in the same place.

mod linking;
mod names;
mod pairing;
mod reading;
mod sides;
mod toolchains;

use std::collections::BTreeMap;

pub use super::releases::{ReleaseNote, ReleaseRun, RuleChange, releases, timeline};
pub use reading::{ReadWith, Reading, read_files};
use serde::{Deserialize, Serialize};

use crate::base::diagnostics::{Diagnostic, Severity, excerpt};
use crate::base::options::{Includes, Options, Request, choices};
use crate::base::units::{BitRange, Bits, plural};
use crate::model::diff::Item;
pub use crate::model::launch::Transport;
use crate::model::unit::Kind;
use crate::report::{Function, Report, driver};
pub use crate::tools::judge::Cause;
use crate::tools::judge::words::Wording;
use crate::tools::judge::{Entry, Issue, Judge, List, Outcome, Unseen};
use linking::Linked;
use pairing::Partner;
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
    /// Where the kernels of `only_left` and `only_right` are.
    #[doc(hidden)]
    #[serde(skip)]
    pub unpaired: [Vec<Position>; 2],
}

/// One function, struct or variable on each side.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Pair {
    /// The left function's name.
    pub left: String,
    /// The right function's name.
    pub right: String,
    /// The name of the file that the left one was read from.
    #[serde(default)]
    pub left_file: String,
    /// The same for the right one.
    #[serde(default)]
    pub right_file: String,
    /// Whether they agree.
    pub verdict: Verdict,
    /// Errors first. What has only moved because of an earlier one is left out.
    pub differences: Vec<Difference>,
    /// What either side's numbers take for granted.
    #[serde(default)]
    pub assumptions: Vec<String>,
    /// What could not be compared, because compiled code holds only a size for it.
    #[serde(default)]
    pub unchecked: Vec<String>,
    /// None for a pair that was read from JSON.
    #[doc(hidden)]
    #[serde(skip)]
    pub origin: Option<PairOrigin>,
}

/// Where a pair comes from, for drawing it.
#[derive(Clone, PartialEq, Debug)]
pub struct PairOrigin {
    /// Of the left function and the right one.
    pub positions: [Position; 2],
    /// What sets their two files apart.
    pub labels: [String; 2],
    /// Which of their two files is the host's, if that is known.
    pub launcher: Option<Side>,
}

/// Where a function, a struct or a variable is on its side.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Position {
    /// Among the side's inputs.
    pub input: usize,
    /// For [`Report::entry`].
    pub entry: usize,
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
    origin: Option<InputOrigin<'a>>,
}

#[derive(Clone, Copy)]
struct InputOrigin<'a> {
    text: &'a str,
    options: &'a Options,
}

impl<'a> Input<'a> {
    /// A side with these parts.
    pub fn new(name: &'a str, report: &'a Report, function: Option<&'a str>) -> Self {
        Self { name, report, function, origin: None }
    }

    /// Says what its report was read from, so that one text under two toolchains is known as that.
    #[doc(hidden)]
    pub fn read_from(self, text: &'a str, options: &'a Options) -> Self {
        Self { origin: Some(InputOrigin { text, options }), ..self }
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
    compare_inputs([&[left], &[right]], settings, &|sides, _| sides)
}

/// Analyses both sides. C and C++ with no device code is read as the host's. A source that names no target takes
/// that of compiled code on the other side; a host's language takes that of anything.
pub fn analyze_pair(requests: [&Request; 2], includes: Includes<'_>) -> [Report; 2] {
    let with =
        |side: usize, options: &Options| Request { options: options.clone(), ..requests[side].clone() };
    let read = |side: Side, _, options: &Options| driver::run(&with(side as usize, options), includes);
    let mut readings = read_files(requests.map(std::slice::from_ref), &read);
    [0, 1].map(|side| {
        let Reading { options, mut report, .. } = readings[side].swap_remove(0);
        crate::advise(&with(side, &options), includes, &mut report);
        report
    })
}

/// Compares the reports that [`analyze_pair`] gave for these requests. Where they are one text under several
/// settings, it names the one that causes a mismatch.
pub fn compare_requests(
    requests: [&Request; 2],
    inputs: [Input<'_>; 2],
    settings: Settings,
    includes: Includes<'_>,
) -> Comparison {
    let [left, right] =
        [0, 1].map(|side| inputs[side].read_from(&requests[side].text, &requests[side].options));
    let read_left = |_, options: &Options| {
        driver::run(&Request { options: options.clone(), ..requests[0].clone() }, includes)
    };
    compare_files([&[left], &[right]], settings, &read_left)
}

/// Compares sides of several files, as [`read_files`] gave them. `read_left` analyses the left input at a position
/// under other options, to find the setting that makes a text differ from itself.
pub fn compare_files(
    inputs: [&[Input<'_>]; 2],
    settings: Settings,
    read_left: &dyn Fn(usize, &Options) -> Report,
) -> Comparison {
    compare_inputs(inputs, settings, &|sides, left| {
        toolchains::blame(sides, &|options| read_left(left, options))
    })
}

/// `refine` is given two inputs that are compared, and the position of the left one.
fn compare_inputs<'a>(
    inputs: [&[Input<'a>]; 2],
    settings: Settings,
    refine: &dyn Fn(Sides<'a>, usize) -> Sides<'a>,
) -> Comparison {
    let sides_of = |[left, right]: [usize; 2]| Sides::new([inputs[0][left], inputs[1][right]], settings);
    let files_of = |partners: [Partner<'_>; 2]| partners.map(|partner| partner.position.input);
    let agree = |partners: [Partner<'_>; 2]| {
        compare_pair(&sides_of(files_of(partners)), partners).verdict != Verdict::Mismatch
    };
    let paired = pairing::pair(inputs, &agree);

    let mut refined = BTreeMap::new();
    let mut pairs = Vec::new();
    for &partners in &paired.pairs {
        let files = files_of(partners);
        let sides = refined.entry(files).or_insert_with(|| refine(sides_of(files), files[0]));
        pairs.push(compare_pair(sides, partners));
    }
    let has = |verdict| pairs.iter().any(|pair| pair.verdict == verdict);
    let verdict = if has(Verdict::Mismatch) {
        Verdict::Mismatch
    } else if has(Verdict::Unknown) || paired.shortfall.is_some() {
        Verdict::Unknown
    } else {
        Verdict::Match
    };

    let ([left, right], launcher) = if inputs.iter().all(|side| side.len() == 1) {
        let sides = refined.remove(&[0, 0]).unwrap_or_else(|| refine(sides_of([0, 0]), 0));
        (sides.labels.clone(), sides.launcher())
    } else {
        (sides::UNNAMED.map(str::to_owned), settings.launcher)
    };
    let [left_diagnostics, right_diagnostics] = inputs.map(problems);
    let [only_left, only_right] = paired
        .unpaired
        .each_ref()
        .map(|kernels| kernels.iter().map(|kernel| kernel.function.name.clone()).collect());
    Comparison {
        version: 1,
        verdict,
        reason: match paired.shortfall {
            Some(shortfall) if verdict == Verdict::Unknown => Some(shortfall.to_string()),
            _ => None,
        },
        left,
        right,
        launcher,
        pairs,
        only_left,
        only_right,
        left_diagnostics,
        right_diagnostics,
        unpaired: paired.unpaired.map(|kernels| kernels.iter().map(|kernel| kernel.position).collect()),
    }
}

/// A side's errors and warnings. Where it has several files, each names its own.
fn problems(side: &[Input<'_>]) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    for input in side {
        for found in input.report.diagnostics.iter().filter(|found| found.severity != Severity::Note) {
            let own_file = (side.len() > 1).then(|| input.name.to_owned());
            problems.push(Diagnostic { file: found.file.clone().or(own_file), ..found.clone() });
        }
    }
    problems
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

fn compare_pair(sides: &Sides<'_>, partners: [Partner<'_>; 2]) -> Pair {
    let functions = partners.map(|partner| partner.function);
    let linked = Linked::new(partners.map(|partner| partner.report), functions);
    let resized = resized_variable(sides, partners);
    let mut outcome = match &linked {
        _ if resized.is_some() => Outcome::AGREED,
        Some(linked) if !linked.has_comparable_types() => Outcome::AGREED,
        _ => judge(sides, functions),
    };
    outcome.sort();
    let roles = sides.roles(functions);
    let wording = sides.wording(functions);
    let mut differences = Vec::from_iter(resized);
    // The types say more about a difference than the declarations do.
    if !outcome.is_mismatch()
        && let Some(linked) = linked
    {
        differences
            .extend(linked.difference(sides.labels.each_ref().map(String::as_str), wording.is_one_text));
    }
    for issue in &outcome.issues {
        let [left, right] = roles.host_first([0, 1].map(|side| issue.on_ruler(side).map(Place::of)));
        differences.push(describe(&wording, issue, left, right));
    }
    if wording.is_one_text && !sides.causing_settings().is_empty() {
        for difference in &mut differences {
            difference.message += &format!(" The cause is `{}`.", sides.causing_settings().join("` with `"));
        }
    }
    let verdict = if differences.iter().any(|difference| difference.severity == Severity::Error) {
        Verdict::Mismatch
    } else if outcome.is_complete {
        Verdict::Match
    } else {
        Verdict::Unknown
    };
    let mut assumptions = functions[0].assumptions.clone();
    assumptions.extend(
        functions[1].assumptions.iter().filter(|other| !functions[0].assumptions.contains(other)).cloned(),
    );
    Pair {
        left: functions[0].name.clone(),
        right: functions[1].name.clone(),
        verdict,
        left_file: sides.inputs[0].name.to_owned(),
        right_file: sides.inputs[1].name.to_owned(),
        differences,
        assumptions,
        unchecked: Vec::from_iter(unchecked(partners)),
        origin: Some(PairOrigin {
            positions: partners.map(|partner| partner.position),
            labels: sides.labels.clone(),
            launcher: sides.launcher(),
        }),
    }
}

/// The parameters that one side describes, and of which the other, being compiled, holds only the size.
fn unchecked(partners: [Partner<'_>; 2]) -> Option<String> {
    let mut names = Vec::new();
    for [described, compiled] in [partners, [partners[1], partners[0]]] {
        if !compiled.report.language.is_compiled() {
            continue;
        }
        let bare = compiled.function.params.iter().map(|param| param.shape.is_only_a_size());
        if described.function.kind == Kind::Record && bare.clone().any(|is_bare| is_bare) {
            // A struct may stand for the whole block.
            names.push(described.function.name.clone());
            continue;
        }
        for (param, is_bare) in described.function.params.iter().zip(bare) {
            if is_bare && !param.shape.is_only_a_size() {
                names.push(param.name.clone());
            }
        }
    }
    (!names.is_empty()).then(|| Unseen::Inside.phrase(&names))
}

/// Of a variable in compiled code only the size is known, so no member can be blamed for another size.
fn resized_variable(sides: &Sides<'_>, partners: [Partner<'_>; 2]) -> Option<Difference> {
    let compiled =
        partners.iter().position(|partner| partner.is_variable && partner.report.language.is_compiled())?;
    let [left, right] = [partners[0].function.size?, partners[1].function.size?];
    let name = excerpt(&partners[compiled].function.name);
    let [left_label, right_label] = &sides.labels;
    let place = |side: usize| Some(Place::of(&Entry::of((0, &partners[side].function.params[0])).item));
    (left != right).then(|| Difference {
        byte: left.min(right),
        cause: Cause::Width,
        severity: Severity::Error,
        left: place(0),
        right: place(1),
        message: format!(
            "`{name}` takes {} with {left_label}, but {right} with {right_label}.",
            plural(left, "byte")
        ),
        fix: format!("Build {} again, from the same definition of `{name}`.", sides.labels[compiled]),
    })
}

fn describe(wording: &Wording<'_>, issue: &Issue, left: Option<Place>, right: Option<Place>) -> Difference {
    let sentences = wording.describe(issue);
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
