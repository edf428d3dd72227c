//! Decides which function on the left goes with which on the right.
//!
//! Functions are paired by qualified name and signature, from the strictest key to the loosest, and never by
//! their order. One that is asked for by name gets the partner that it has in the whole pairing.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Input;
use crate::model::diff::are_namesakes;
use crate::model::shape::{Form, Shape};
use crate::model::unit::Kind;
use crate::report::{Function, Report};
use crate::tools::judge::identity::Identity;

/// Overloads are tried against each other while there are no more than this many under one name.
const MOST_OVERLOADS: usize = 64;

/// A function, and its position among its report's entries.
#[derive(Clone, Copy)]
pub(super) struct Partner<'a> {
    pub function: &'a Function,
    pub position: usize,
}

pub(super) struct Paired<'a> {
    pub pairs: Vec<[Partner<'a>; 2]>,
    /// The names of each side's kernels that have no partner.
    pub unpaired: [Vec<String>; 2],
    pub shortfall: Option<Shortfall>,
}

/// Why pairs that all agree do not show that the sides do.
#[derive(Clone, Copy)]
pub(super) enum Shortfall {
    NothingPaired,
    NoKernelPaired,
    LeftOverOnBothSides,
}

impl fmt::Display for Shortfall {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NothingPaired => "Nothing was compared: no function has the same name on both sides.",
            Self::NoKernelPaired => {
                "No kernel was compared. Name the kernel or the struct that is meant with --function."
            }
            Self::LeftOverOnBothSides => {
                "Each side has a kernel with no partner, which may have been renamed or changed."
            }
        })
    }
}

type Agree<'a> = &'a dyn Fn([&Function; 2]) -> bool;

fn entries(report: &Report) -> impl Iterator<Item = Partner<'_>> {
    report.entries().enumerate().map(|(position, function)| Partner { function, position })
}

pub(super) fn pair<'a>(inputs: [Input<'a>; 2], agree: Agree<'_>) -> Paired<'a> {
    let reports = inputs.map(|input| input.report);
    let chosen = inputs.map(|input| {
        let function = input.report.function(input.function?)?;
        entries(input.report).find(|entry| std::ptr::eq(entry.function, function))
    });
    let pair = match (inputs.map(|input| input.function.is_some()), chosen) {
        ([false, false], _) => return pair_all(reports, agree),
        ([true, true], [left, right]) => left.zip(right).map(<[_; 2]>::from),
        (_, [Some(left), _]) => partner_of(left, 0, reports, agree),
        (_, [_, right]) => right.and_then(|right| partner_of(right, 1, reports, agree)),
    };
    let shortfall = pair.is_none().then_some(Shortfall::NothingPaired);
    Paired { pairs: pair.into_iter().collect(), unpaired: Default::default(), shortfall }
}

fn partner_of<'a>(
    chosen: Partner<'a>,
    side: usize,
    reports: [&'a Report; 2],
    agree: Agree<'_>,
) -> Option<[Partner<'a>; 2]> {
    let mut pairs = pair_all(reports, agree).pairs;
    if chosen.function.kind == Kind::Record {
        pairs.extend(pair_by_name(reports.map(|report| of_kind(report, |kind| kind == Kind::Record)), agree));
    }
    if let Some(pair) = pairs.iter().find(|pair| pair[side].position == chosen.position) {
        return Some(*pair);
    }
    let other = only_subject(reports[1 - side])?;
    let is_taken = pairs.iter().any(|pair| pair[1 - side].position == other.position);
    (!is_taken).then_some(if side == 0 { [chosen, other] } else { [other, chosen] })
}

fn of_kind(report: &Report, is_wanted: impl Fn(Kind) -> bool) -> Vec<Partner<'_>> {
    entries(report).filter(|entry| is_wanted(entry.function.kind)).collect()
}

fn pair_all<'a>(reports: [&'a Report; 2], agree: Agree<'_>) -> Paired<'a> {
    let is_kernel = |entry: &Partner<'_>| entry.function.kind == Kind::Kernel;
    let mut pairs = pair_by_name(reports.map(|report| of_kind(report, |kind| kind != Kind::Record)), agree);
    if !pairs.iter().flatten().any(is_kernel) {
        let records = pair_by_name(reports.map(|report| of_kind(report, |kind| kind == Kind::Record)), agree);
        let subjects = only_subject(reports[0]).zip(only_subject(reports[1])).map(<[_; 2]>::from);
        let is_free = |subjects: &[Partner<'_>; 2]| {
            let is_taken = |side: usize| {
                pairs.iter().chain(&records).any(|pair| pair[side].position == subjects[side].position)
            };
            !is_taken(0) && !is_taken(1)
        };
        match subjects {
            // A struct that a kernel takes is the whole block only if the kernel takes nothing else.
            Some(subjects)
                if subjects
                    .iter()
                    .any(|subject| is_kernel(subject) && takes_one_struct(subject.function)) =>
            {
                pairs.push(subjects);
            }
            Some(subjects) if is_free(&subjects) => pairs.push(with_namesake_struct(subjects, reports)),
            _ if pairs.is_empty() => pairs = records,
            _ => {}
        }
    }
    pairs.sort_unstable_by_key(|[left, _]| left.position);

    let unpaired = [0, 1].map(|side| {
        let taken: FxHashSet<usize> = pairs.iter().map(|pair| pair[side].position).collect();
        entries(reports[side])
            .filter(|entry| is_kernel(entry) && !taken.contains(&entry.position))
            .collect::<Vec<_>>()
    });
    // A header's kernels are not what a file is about.
    let has_left_over =
        unpaired.each_ref().map(|kernels| kernels.iter().any(|entry| entry.function.span.is_in_main_file()));
    let shortfall = if pairs.is_empty() {
        Some(Shortfall::NothingPaired)
    } else if has_left_over.contains(&true) && !pairs.iter().flatten().any(is_kernel) {
        Some(Shortfall::NoKernelPaired)
    } else {
        (has_left_over == [true, true]).then_some(Shortfall::LeftOverOnBothSides)
    };
    let unpaired = unpaired.map(|kernels| kernels.iter().map(|entry| entry.function.name.clone()).collect());
    Paired { pairs, unpaired, shortfall }
}

pub(super) fn takes_one_struct(function: &Function) -> bool {
    matches!(&function.params[..], [only] if !only.shape.members().is_empty())
}

/// A struct against a function stands for the whole block, unless it mirrors one of the function's own structs.
fn with_namesake_struct<'a>(mut subjects: [Partner<'a>; 2], reports: [&'a Report; 2]) -> [Partner<'a>; 2] {
    for side in 0..2 {
        let [record, function] = [subjects[side].function, subjects[1 - side].function];
        let ([host_struct], Kind::Record, Kind::Kernel) = (&record.params[..], record.kind, function.kind)
        else {
            continue;
        };
        let is_mirrored = |entry: &Partner<'_>| {
            entry.function.params.iter().any(|param| are_namesakes(&param.shape, &host_struct.shape))
        };
        let mut mirrored =
            of_kind(reports[1 - side], |kind| kind == Kind::Record).into_iter().filter(is_mirrored);
        if let (Some(only), None) = (mirrored.next(), mirrored.next()) {
            subjects[1 - side] = only;
        }
    }
    subjects
}

/// What a side is about, if that is one thing: its kernel, else its device function, else its outermost struct.
/// What its own file declares comes before what its headers do.
fn only_subject(report: &Report) -> Option<Partner<'_>> {
    let mut nested = FxHashSet::default();
    for member in
        report.records.iter().flat_map(|record| &record.params).flat_map(|param| param.shape.members())
    {
        nested.insert(element(&member.shape).name.as_str());
    }
    for is_in_main_file in [true, false] {
        for kind in [Kind::Kernel, Kind::Device, Kind::Record] {
            let is_subject = |entry: &Partner<'_>| {
                let function = entry.function;
                let is_nested = kind == Kind::Record && nested.contains(function.name.as_str());
                function.kind == kind && function.span.is_in_main_file() == is_in_main_file && !is_nested
            };
            let mut subjects = entries(report).filter(is_subject);
            if let Some(first) = subjects.next() {
                return subjects.next().is_none().then_some(first);
            }
        }
    }
    None
}

fn element(mut shape: &Shape) -> &Shape {
    while let Form::Array { element, .. } = &shape.form {
        shape = element;
    }
    shape
}

/// What two functions must share, from the most to the least.
#[derive(Clone, Copy, PartialEq)]
enum Key {
    Signature,
    Instance,
    Qualified,
    Plain,
}

impl Key {
    fn of(self, identity: &Identity) -> [&str; 3] {
        match self {
            Self::Signature => [&identity.qualified, &identity.template_arguments, &identity.parameters],
            Self::Instance => [&identity.qualified, &identity.template_arguments, ""],
            Self::Qualified => [&identity.qualified, "", ""],
            Self::Plain => [&identity.plain, "", ""],
        }
    }
}

fn pair_by_name<'a>(sides: [Vec<Partner<'a>>; 2], agree: Agree<'_>) -> Vec<[Partner<'a>; 2]> {
    let identities = sides
        .each_ref()
        .map(|side| side.iter().map(|entry| Identity::of(entry.function)).collect::<Vec<_>>());
    let mut is_paired = sides.each_ref().map(|side| vec![false; side.len()]);
    let mut pairs = Vec::new();
    for key in [Key::Signature, Key::Instance, Key::Qualified, Key::Plain] {
        let mut groups: FxHashMap<[&str; 3], [Vec<usize>; 2]> = FxHashMap::default();
        for side in 0..2 {
            for (index, identity) in
                identities[side].iter().enumerate().filter(|(index, _)| !is_paired[side][*index])
            {
                groups.entry(key.of(identity)).or_default()[side].push(index);
            }
        }
        for mut group in groups.into_values() {
            for side in 0..2 {
                group[side]
                    .sort_unstable_by_key(|&index| (Key::Signature.of(&identities[side][index]), index));
            }
            let agree =
                |left: usize, right: usize| agree([sides[0][left].function, sides[1][right].function]);
            for [left, right] in pair_overloads(group, &agree) {
                is_paired[0][left] = true;
                is_paired[1][right] = true;
                pairs.push([sides[0][left], sides[1][right]]);
            }
        }
    }
    pairs
}

/// Pairs those that agree, and then the last one of each side.
fn pair_overloads(
    [mut left, mut right]: [Vec<usize>; 2],
    agree: &dyn Fn(usize, usize) -> bool,
) -> Vec<[usize; 2]> {
    let mut pairs = Vec::new();
    if left.len() + right.len() > 2 && left.len().max(right.len()) <= MOST_OVERLOADS {
        left.retain(|&candidate| {
            let Some(found) = right.iter().position(|&other| agree(candidate, other)) else { return true };
            pairs.push([candidate, right.remove(found)]);
            false
        });
    }
    if let ([left], [right]) = (&left[..], &right[..]) {
        pairs.push([*left, *right]);
    }
    pairs
}
