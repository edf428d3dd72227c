//! Decides which function on the left goes with which on the right.

use rustc_hash::FxHashMap;

use super::Input;
use crate::model::unit::Kind;
use crate::report::{Function, Report};

#[derive(Default)]
pub(super) struct Paired<'a> {
    pub pairs: Vec<(&'a Function, &'a Function)>,
    pub only_left: Vec<String>,
    pub only_right: Vec<String>,
}

/// The kernels; failing that the other functions; failing that the structs.
fn main_entries(report: &Report) -> Vec<&Function> {
    let of_kind = |kind| report.entries().filter(|entry| entry.kind == kind).collect::<Vec<_>>();
    [Kind::Kernel, Kind::Device, Kind::Record]
        .into_iter()
        .map(of_kind)
        .find(|found| !found.is_empty())
        .unwrap_or_default()
}

pub(super) fn pair<'a>(left: Input<'a>, right: Input<'a>) -> Paired<'a> {
    let chosen = |own: Input<'a>, other: Input<'a>| match (own.function, other.function) {
        (Some(name), _) => own.report.function(name),
        (None, Some(name)) => partner(own.report, other.report.function(name)?),
        (None, None) => None,
    };
    if left.function.is_some() || right.function.is_some() {
        return Paired {
            pairs: chosen(left, right).zip(chosen(right, left)).into_iter().collect(),
            ..Paired::default()
        };
    }
    let mut rest = [left, right].map(|side| side.report.functions.iter().collect::<Vec<_>>());
    let mut pairs = Vec::new();
    for key in KEYS {
        pair_by(key, &mut rest, &mut pairs);
    }
    if pairs.is_empty() {
        pair_by(KEYS[0], &mut [left, right].map(|side| side.report.records.iter().collect()), &mut pairs);
        if let ([a], [b]) = (&main_entries(left.report)[..], &main_entries(right.report)[..]) {
            return Paired { pairs: vec![(a, b)], ..Paired::default() };
        }
    }
    let kernels = |rest: Vec<&Function>| {
        rest.iter().filter(|entry| entry.kind == Kind::Kernel).map(|entry| entry.name.clone()).collect()
    };
    let [only_left, only_right] = rest.map(kernels);
    Paired { pairs, only_left, only_right }
}

fn partner<'a>(report: &'a Report, of: &Function) -> Option<&'a Function> {
    let by_key = |key: Key| report.entries().find(|entry| key(entry) == key(of));
    KEYS.into_iter()
        .find_map(by_key)
        .or_else(|| <[_; 1]>::try_from(main_entries(report)).ok().map(|[only]| only))
}

type Key = fn(&Function) -> String;

/// From the strictest: the symbol, the name with its template arguments, the name alone.
const KEYS: [Key; 3] = [
    |function| function.name.clone(),
    |function| {
        let full = function.demangled.as_deref().unwrap_or(&function.name).trim_start_matches("void ");
        full.split_once(">(").map_or_else(|| full.replace(' ', ""), |(head, _)| head.replace(' ', "") + ">")
    },
    |function| function.plain_name().to_owned(),
];

/// Pairs, in order, the functions under a key that both sides have equally often. Overloads in a binary may
/// come in any order, so several are paired only when both sides use that very symbol.
fn pair_by<'a>(key: Key, rest: &mut [Vec<&'a Function>; 2], pairs: &mut Vec<(&'a Function, &'a Function)>) {
    let mut groups: FxHashMap<String, [Vec<&'a Function>; 2]> = FxHashMap::default();
    for (side, functions) in rest.iter().enumerate() {
        functions.iter().for_each(|function| groups.entry(key(function)).or_default()[side].push(function));
    }
    groups.retain(|_, [left, right]| {
        left.len() == right.len() && (left.len() == 1 || left[0].name == right[0].name)
    });
    let mut next: FxHashMap<String, usize> = FxHashMap::default();
    for function in &rest[0] {
        if let Some([_, right]) = groups.get(&key(function)) {
            let index = next.entry(key(function)).or_default();
            pairs.push((function, right[*index]));
            *index += 1;
        }
    }
    rest.iter_mut().for_each(|functions| functions.retain(|function| !groups.contains_key(&key(function))));
}
