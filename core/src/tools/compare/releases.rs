//! Which LLVM releases agree on one function.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::base::options::{Choice, Release, Request};
use crate::report::driver;
use crate::report::{Function, Report};
use crate::view::query;

const MOST_LINES: usize = 12;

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

/// Analyses the request again under each other release. `report` is its answer, and holds `function`.
pub fn releases(request: &Request, report: &Report, function: &Function) -> Vec<ReleaseNote> {
    let others = Release::ALL.iter().filter(|&&release| release != report.llvm && function.lowered.is_some());
    let note = |&release: &Release| {
        let mut request = request.clone();
        let known = crate::abi::rules::nearest_gpu(release, &report.target);
        (request.options.llvm, request.options.target) = (release, Some(known.to_owned()));
        let other = driver::run(&request, &|_, _| None);
        let stand_in = if known == report.target {
            String::new()
        } else {
            format!(" It does not know {}, so this is for {known}.", report.target)
        };
        let Some(twin) = other.function(&function.name) else {
            let summary =
                other.diagnostics.first().map(|error| format!("{}.", error.message)).unwrap_or_default();
            return ReleaseNote {
                release,
                agrees: false,
                summary,
                only_here: Vec::new(),
                only_there: Vec::new(),
            };
        };
        let (here, there) = (lines(report, function), lines(&other, twin));
        let (only_here, only_there) = (without(&here, &there), without(&there, &here));
        let places = |function: &Function| {
            function.params.iter().map(|param| (param.offset, param.size)).collect::<Vec<_>>()
        };
        let (agrees, verdict) = match (&twin.approximate, only_here.is_empty() && only_there.is_empty()) {
            (Some(reason), _) if function.approximate.is_none() => {
                (false, format!("No listing holds, because {reason}."))
            }
            _ if places(function) != places(twin) => (false, "The offsets differ.".to_owned()),
            _ if let Some(size) = twin.size.filter(|_| twin.size != function.size) => {
                (false, format!("The same offsets, in a block of {size} bytes."))
            }
            (_, true) => (true, "The same layout and instructions.".to_owned()),
            (_, false) => (false, "The same layout, with other declarations or instructions.".to_owned()),
        };
        ReleaseNote { release, agrees, summary: verdict + &stand_in, only_here, only_there }
    };
    others.map(note).collect()
}

/// The lines that are about some bytes, without their registers.
fn lines(report: &Report, function: &Function) -> Vec<String> {
    let listings =
        query::listings(report, function).into_iter().filter(|listing| listing.title != "Metadata");
    let line = |line: query::ListingLine| {
        let text: String = line.tokens.iter().map(|token| token.text.as_str()).collect();
        let is_register = |word: &&str| {
            word.contains('%')
                || word.starts_with("s[")
                || word.starts_with("v[")
                || word.trim_start_matches(['s', 'v']).trim_end_matches(',').parse::<u32>().is_ok()
        };
        let words = text.split_whitespace().filter(|word| line.explanation.is_empty() || !is_register(word));
        line.link.map(|_| words.map(|word| word.trim_end_matches([',', ';'])).collect::<Vec<_>>().join(" "))
    };
    listings.flat_map(|listing| listing.lines).filter_map(line).collect()
}

fn without(lines: &[String], others: &[String]) -> Vec<String> {
    let mut counts: FxHashMap<&str, i32> = FxHashMap::default();
    others.iter().for_each(|line| *counts.entry(line).or_default() += 1);
    let is_extra = |line: &&String| {
        counts.get_mut(line.as_str()).is_none_or(|count| std::mem::replace(count, *count - 1) <= 0)
    };
    lines.iter().filter(is_extra).take(MOST_LINES).cloned().collect()
}
