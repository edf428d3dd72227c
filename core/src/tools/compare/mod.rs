//! Finds where two descriptions of one argument list disagree.
//!
//! Names, signedness, and a pointer against an integer of its size are no disagreement. Nor is an opaque
//! run of bytes against a struct in the same place.

mod pairing;
mod releases;
mod walk;
mod words;

pub use releases::{ReleaseNote, releases};
use serde::{Deserialize, Serialize};

use crate::base::options::{Includes, Language, Request, choices};
use crate::read;
use crate::report::{Function, Report};
use crate::view::query::{Diagram, Link};

choices! {
    /// The outcome of a comparison.
    Verdict {
        Match = "match", "The sides agree";
        Mismatch = "mismatch", "The sides differ";
        Unknown = "unknown", "Too little is known to tell";
    }
}

choices! {
    /// Why two sides differ.
    Cause {
        Alignment = "alignment", "The same value starts at different offsets";
        Width = "width", "A value has different sizes";
        Missing = "missing", "One side lacks a value in the middle";
        Trailing = "trailing", "One side has more at the end";
        Class = "class", "The same bytes are read as different kinds of number";
    }
}

/// Two reports, function by function. It serialises to the JSON format.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Comparison {
    /// Of the JSON format.
    pub version: u32,
    /// A mismatch if any pair is; else unknown if any pair is, or if nothing could be paired.
    pub verdict: Verdict,
    /// What sets the left side apart: its file's name, or the settings that differ.
    pub left: String,
    /// The same for the right side.
    pub right: String,
    /// The functions that were compared.
    pub pairs: Vec<Pair>,
    /// The left side's kernels that have no partner.
    pub only_left: Vec<String>,
    /// The right side's kernels that have no partner.
    pub only_right: Vec<String>,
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
    /// In order of offset. What has only moved because of an earlier one is left out.
    pub differences: Vec<Difference>,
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
    /// The field on the left, if there is one.
    pub left: Option<Place>,
    /// The field on the right, if there is one.
    pub right: Option<Place>,
    /// What is wrong, in a sentence.
    pub message: String,
    /// What to do, in a sentence.
    pub fix: String,
}

/// A field of one side.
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
    #[serde(skip)]
    link: Option<Link>,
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

/// Analyses both sides. One that names no target takes that of compiled code on the other side; Rust takes
/// that of anything.
pub fn analyze_pair(requests: [&Request; 2], includes: Includes<'_>) -> [Report; 2] {
    let authority = |request: &Request| match request
        .options
        .lang
        .unwrap_or_else(|| read::detect(&request.name, &request.text))
    {
        Language::Rust => 0,
        Language::Ptx | Language::Metadata | Language::Layout => 2,
        _ => 1,
    };
    let [left, right] = requests.map(authority);
    let (leader, follower) =
        if right > left { (requests[1], requests[0]) } else { (requests[0], requests[1]) };
    let first = crate::analyze_with(leader, includes);
    let second = if left != right && follower.options.target.is_none() && first.context.is_some() {
        let mut request = follower.clone();
        request.options.target = Some(first.target.clone());
        crate::analyze_with(&request, includes)
    } else {
        crate::analyze_with(follower, includes)
    };
    if right > left { [second, first] } else { [first, second] }
}

/// Compares the functions that can be paired.
pub fn compare(left: Input<'_>, right: Input<'_>) -> Comparison {
    let paired = pairing::pair(left, right);
    let labels = words::labels(left, right);
    let compare_pair = |&(a, b): &(&Function, &Function)| {
        let (found, is_whole) = walk::differences(a, b);
        let sides = words::Sides::new(&labels, [left.report, right.report], [a, b]);
        let differences: Vec<_> = found.into_iter().map(|finding| sides.describe(finding)).collect();
        let agreed = if is_whole { Verdict::Match } else { Verdict::Unknown };
        let verdict = if differences.is_empty() { agreed } else { Verdict::Mismatch };
        Pair { left: a.name.clone(), right: b.name.clone(), verdict, differences }
    };
    let pairs: Vec<_> = paired.pairs.iter().map(compare_pair).collect();
    let any = |verdict| pairs.iter().any(|pair| pair.verdict == verdict).then_some(verdict);
    let verdict =
        any(Verdict::Mismatch).or(any(Verdict::Unknown)).or(any(Verdict::Match)).unwrap_or(Verdict::Unknown);
    let [left, right] = labels;
    Comparison {
        version: 1,
        verdict,
        left,
        right,
        pairs,
        only_left: paired.only_left,
        only_right: paired.only_right,
    }
}

/// Draws both sides of a pair on one ruler, with the differences marked.
pub fn diagram(
    comparison: &Comparison,
    pair: &Pair,
    reports: [&Report; 2],
    opened: &[Link],
) -> Option<Diagram> {
    let links = |side: fn(&Difference) -> &Option<Place>| {
        pair.differences.iter().filter_map(|difference| side(difference).as_ref()?.link).collect::<Vec<_>>()
    };
    let sides = [
        (
            reports[0],
            reports[0].function(&pair.left)?,
            links(|difference| &difference.left),
            comparison.left.as_str(),
        ),
        (
            reports[1],
            reports[1].function(&pair.right)?,
            links(|difference| &difference.right),
            comparison.right.as_str(),
        ),
    ];
    Some(crate::view::query::overlay(sides, opened))
}
