//! Decides which function, struct or variable on the left goes with which on the right.
//!
//! Each file of a side is compared with each file of the other that shares a name with it (`names`). Where no kernel
//! finds a partner that way, the one thing that each side is about is taken. A function that is asked for by name
//! gets the partner that it has in the whole pairing.

use std::collections::BTreeSet;
use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{Key, Named, pair_by_name};
use super::{Input, Position};
use crate::base::options::Language;
use crate::model::diff::are_namesakes;
use crate::model::shape::{Form, Shape};
use crate::model::unit::Kind;
use crate::report::{Function, Report};
use crate::tools::judge::identity::Identity;

/// A function, a struct or a variable of one side.
#[derive(Clone, Copy)]
pub(super) struct Partner<'a> {
    pub function: &'a Function,
    pub report: &'a Report,
    pub position: Position,
    pub is_variable: bool,
}

pub(super) struct Paired<'a> {
    pub pairs: Vec<[Partner<'a>; 2]>,
    /// Each side's kernels that have no partner.
    pub unpaired: [Vec<Partner<'a>>; 2],
    pub shortfall: Option<Shortfall>,
}

/// Why pairs that all agree do not show that the sides do.
#[derive(Clone)]
pub(super) enum Shortfall {
    NothingPaired,
    NoKernelPaired,
    LeftOverOnBothSides,
    Unread { file: String },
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
            Self::Unread { file } => {
                return write!(formatter, "Nothing of `{file}` was compared, because it has errors.");
            }
        })
    }
}

pub(super) type Agree<'a> = &'a dyn Fn([Partner<'_>; 2]) -> bool;

/// Whether this is a host function that stands for a kernel only if it has the kernel's name. A prototype that the
/// file itself declares is always meant.
pub(super) fn is_incidental(report: &Report, function: &Function) -> bool {
    matches!(report.language, Language::C | Language::Cxx)
        && function.kind != Kind::Record
        && (function.linkage.is_defined || !function.span.is_in_main_file())
}

/// Of a report's functions and variables.
pub(super) fn plain_names(report: &Report) -> impl Iterator<Item = String> {
    report.functions.iter().chain(&report.variables).map(|function| Identity::of(function).plain)
}

pub(super) fn takes_one_struct(function: &Function) -> bool {
    matches!(&function.params[..], [only] if !only.shape.members().is_empty())
}

impl Partner<'_> {
    fn is_kernel(&self) -> bool {
        self.function.kind == Kind::Kernel
    }

    fn is_function(&self) -> bool {
        self.function.kind != Kind::Record
    }

    fn is_struct(&self) -> bool {
        !self.is_function() && !self.is_variable
    }

    fn is_incidental(&self) -> bool {
        is_incidental(self.report, self.function)
    }
}

struct Pairing<'a, 'b> {
    inputs: [&'b [Input<'a>]; 2],
    entries: [Vec<Partner<'a>>; 2],
    agree: Agree<'b>,
}

pub(super) fn pair<'a>(inputs: [&[Input<'a>]; 2], agree: Agree<'_>) -> Paired<'a> {
    let pairing = Pairing { inputs, entries: inputs.map(entries), agree };
    let is_asked = inputs.map(|side| side.iter().any(|input| input.function.is_some()));
    if is_asked == [false, false] {
        return pairing.all();
    }
    let pairs = match [0, 1].map(|side| pairing.chosen(side)) {
        [left, right] if is_asked == [true, true] => {
            let distance = |&partners: &[Partner<'_>; 2]| closeness(inputs, partners, Key::Plain);
            let pairs = left.iter().flat_map(|&left| right.iter().map(move |&right| [left, right]));
            Vec::from_iter(pairs.min_by_key(distance))
        }
        [left, _] if is_asked[0] => pairing.partners_of(&left, 0),
        [_, right] => pairing.partners_of(&right, 1),
    };
    let shortfall = pairs.is_empty().then_some(Shortfall::NothingPaired);
    Paired { pairs, unpaired: Default::default(), shortfall }
}

fn entries<'a>(side: &[Input<'a>]) -> Vec<Partner<'a>> {
    let mut entries = Vec::new();
    for (input, &Input { report, .. }) in side.iter().enumerate() {
        let first_variable = report.functions.len() + report.records.len();
        for (entry, function) in report.entries().chain(&report.variables).enumerate() {
            let position = Position { input, entry };
            entries.push(Partner { function, report, position, is_variable: entry >= first_variable });
        }
    }
    entries
}

/// How well two entries of one name fit as partners. Less is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Closeness {
    key: Key,
    /// Two sources may each have a static kernel of one name, and `a.cu` is then likely to be built to `a.o`.
    has_other_stem: bool,
    has_other_gpu: bool,
}

fn closeness(inputs: [&[Input<'_>]; 2], partners: [Partner<'_>; 2], key: Key) -> Closeness {
    let [left_stem, right_stem] = [0, 1].map(|side| {
        let name = inputs[side][partners[side].position.input].name;
        name.rsplit(['/', '\\']).next().and_then(|name| name.split('.').next())
    });
    let has_other_gpu = partners[0].report.target != partners[1].report.target;
    Closeness { key, has_other_stem: left_stem != right_stem, has_other_gpu }
}

impl<'a> Pairing<'a, '_> {
    /// In each input, the entry that goes by the name that is asked for.
    fn chosen(&self, side: usize) -> Vec<Partner<'a>> {
        let mut chosen = Vec::new();
        for input in self.inputs[side] {
            let function = input.function.and_then(|name| input.report.function_or_variable(name));
            let is_it = |entry: &&Partner<'_>| {
                function.is_some_and(|function| std::ptr::eq(entry.function, function))
            };
            chosen.extend(function.and_then(|_| self.entries[side].iter().find(is_it)));
        }
        chosen
    }

    fn partners_of(&self, chosen: &[Partner<'a>], side: usize) -> Vec<[Partner<'a>; 2]> {
        let mut pairs = self.all().pairs;
        let is_chosen =
            |pair: &[Partner<'_>; 2]| chosen.iter().any(|one| one.position == pair[side].position);
        if !pairs.iter().any(is_chosen) && chosen.iter().any(Partner::is_struct) {
            pairs.extend(self.by_name(|entry| entry.is_struct()));
        }
        if pairs.iter().any(is_chosen) {
            pairs.retain(is_chosen);
            return pairs;
        }
        let is_free =
            |other: &Partner<'_>| pairs.iter().all(|pair| pair[1 - side].position != other.position);
        let pair = chosen.first().copied().zip(self.only_subject(1 - side).filter(is_free));
        Vec::from_iter(pair.map(|(chosen, other)| if side == 0 { [chosen, other] } else { [other, chosen] }))
    }

    /// The wanted entries of all files. A pair stays if it is the closest that either of its two has.
    fn by_name(&self, is_wanted: impl Fn(&Partner<'a>) -> bool) -> Vec<[Partner<'a>; 2]> {
        let mut files = self.inputs.map(|side| vec![Vec::new(); side.len()]);
        let mut owners: FxHashMap<String, [BTreeSet<usize>; 2]> = FxHashMap::default();
        for (side, entries) in self.entries.iter().enumerate() {
            for entry in entries.iter().filter(|entry| is_wanted(entry)) {
                files[side][entry.position.input].push(*entry);
                owners.entry(Identity::of(entry.function).plain).or_default()[side]
                    .insert(entry.position.input);
            }
        }
        let mut related = BTreeSet::new();
        for [left, right] in owners.values() {
            related.extend(left.iter().flat_map(|&left| right.iter().map(move |&right| (left, right))));
        }
        let mut found = Vec::new();
        let mut closest: [FxHashMap<Position, Closeness>; 2] = Default::default();
        for (left, right) in related {
            for Named { partners, key } in pair_by_name([&files[0][left], &files[1][right]], self.agree) {
                let closeness = closeness(self.inputs, partners, key);
                for side in 0..2 {
                    let best = closest[side].entry(partners[side].position).or_insert(closeness);
                    *best = closeness.min(*best);
                }
                found.push((partners, closeness));
            }
        }
        found.retain(|(partners, closeness)| {
            (0..2).any(|side| closest[side][&partners[side].position] == *closeness)
        });
        found.into_iter().map(|(partners, _)| partners).collect()
    }

    fn all(&self) -> Paired<'a> {
        let mut pairs = self.by_name(|entry| entry.is_function());
        // Two host files may share helpers, which say nothing of their structs.
        let helpers: Vec<_> = pairs.extract_if(.., |pair| pair.iter().all(Partner::is_incidental)).collect();
        if pairs.iter().any(|pair| pair.iter().all(Partner::is_kernel)) {
            // What only its own module's kernels call need not have kept the parameters of its source.
            pairs.retain(|pair| pair.iter().all(|partner| !partner.function.linkage.is_internal));
        }
        if !pairs.iter().flatten().any(Partner::is_kernel) {
            self.add_subjects(&mut pairs);
        }
        pairs.extend(helpers);
        pairs.extend(self.by_name(|entry| entry.is_variable));
        let mut structs = self.mirrors_of_variables(&pairs);
        // A file with no function in the comparison is there for its structs.
        let busy =
            [0, 1].map(|side| FxHashSet::from_iter(pairs.iter().map(|pair| pair[side].position.input)));
        if self.inputs.iter().any(|side| side.len() > 1) {
            let has_idle_file =
                |pair: &[Partner<'_>; 2]| (0..2).any(|side| !busy[side].contains(&pair[side].position.input));
            structs.extend(self.by_name(|entry| entry.is_struct()).into_iter().filter(has_idle_file));
        }
        pairs.extend(structs);
        pairs.sort_unstable_by_key(|pair| pair.map(|partner| partner.position));
        pairs.dedup_by_key(|pair| pair.map(|partner| partner.position));

        let unpaired = [0, 1].map(|side| self.unpaired_kernels(side, &pairs));
        let shortfall = self.shortfall(&pairs, &unpaired);
        Paired { pairs, unpaired, shortfall }
    }

    /// Where no kernel has a partner of its name: the one thing that each side is about, or else their structs.
    fn add_subjects(&self, pairs: &mut Vec<[Partner<'a>; 2]>) {
        let structs = self.by_name(|entry| entry.is_struct());
        let is_free = |subjects: &[Partner<'_>; 2]| {
            let mut taken = pairs.iter().chain(&structs);
            taken.all(|pair| (0..2).all(|side| pair[side].position != subjects[side].position))
        };
        // A struct that a kernel takes is the whole block only if the kernel takes nothing else.
        let is_whole_block =
            |subject: &Partner<'_>| subject.is_kernel() && takes_one_struct(subject.function);
        match self.only_subject(0).zip(self.only_subject(1)).map(<[_; 2]>::from) {
            Some(subjects) if subjects.iter().any(is_whole_block) => pairs.push(subjects),
            Some(subjects) if is_free(&subjects) => pairs.push(self.with_same_named_struct(subjects)),
            _ if pairs.is_empty() => *pairs = structs,
            _ => {}
        }
    }

    /// A host has no `__constant__` variable, only the struct that it copies to one.
    fn mirrors_of_variables(&self, pairs: &[[Partner<'a>; 2]]) -> Vec<[Partner<'a>; 2]> {
        let mut held = FxHashSet::default();
        for (side, entries) in self.entries.iter().enumerate() {
            let taken: FxHashSet<Position> = pairs.iter().map(|pair| pair[side].position).collect();
            for variable in
                entries.iter().filter(|entry| entry.is_variable && !taken.contains(&entry.position))
            {
                let name = &element(&variable.function.params[0].shape).name;
                held.extend(name.rsplit([' ', ':']).find(|word| !matches!(*word, "" | "const" | "volatile")));
            }
        }
        self.by_name(|entry| entry.is_struct() && held.contains(entry.function.plain_name()))
    }

    fn unpaired_kernels(&self, side: usize, pairs: &[[Partner<'a>; 2]]) -> Vec<Partner<'a>> {
        // A file that was read for two GPUs has each kernel twice.
        let identity = |entry: &Partner<'a>| {
            (self.inputs[side][entry.position.input].name, entry.position.entry, &entry.function.name)
        };
        let mut seen: FxHashSet<_> = pairs.iter().map(|pair| identity(&pair[side])).collect();
        let kernels = self.entries[side].iter().filter(|entry| entry.is_kernel() && !entry.is_incidental());
        // A template has a partner if one of its instances has.
        let declaration =
            |entry: &Partner<'a>| (self.inputs[side][entry.position.input].name, entry.function.span);
        let declared: FxHashSet<_> = pairs.iter().map(|pair| declaration(&pair[side])).collect();
        let is_covered =
            |entry: &Partner<'a>| entry.function.linkage.is_generic && declared.contains(&declaration(entry));
        kernels.filter(|entry| !is_covered(entry) && seen.insert(identity(entry))).copied().collect()
    }

    fn shortfall(&self, pairs: &[[Partner<'a>; 2]], unpaired: &[Vec<Partner<'a>>; 2]) -> Option<Shortfall> {
        // A header's kernels are not what a file is about.
        let has_left_over = unpaired
            .each_ref()
            .map(|kernels| kernels.iter().any(|entry| entry.function.span.is_in_main_file()));
        if pairs.is_empty() {
            return Some(Shortfall::NothingPaired);
        }
        if has_left_over.contains(&true) && !pairs.iter().flatten().any(Partner::is_kernel) {
            return Some(Shortfall::NoKernelPaired);
        }
        if has_left_over == [true, true] {
            return Some(Shortfall::LeftOverOnBothSides);
        }
        for (side, inputs) in self.inputs.iter().enumerate() {
            let busy: FxHashSet<usize> = pairs.iter().map(|pair| pair[side].position.input).collect();
            for (index, input) in inputs.iter().enumerate() {
                if !busy.contains(&index) && input.report.has_errors() {
                    return Some(Shortfall::Unread { file: input.name.to_owned() });
                }
            }
        }
        None
    }

    /// A struct against a function stands for the whole block, unless it mirrors one of the function's own structs.
    fn with_same_named_struct(&self, mut subjects: [Partner<'a>; 2]) -> [Partner<'a>; 2] {
        for side in 0..2 {
            let [record, function] = [subjects[side].function, subjects[1 - side].function];
            let ([host_struct], Kind::Record, Kind::Kernel) =
                (&record.params[..], record.kind, function.kind)
            else {
                continue;
            };
            let is_mirrored = |entry: &&Partner<'_>| {
                entry.is_struct() && are_namesakes(&entry.function.params[0].shape, &host_struct.shape)
            };
            let mut mirrored = self.entries[1 - side].iter().filter(is_mirrored);
            if let (Some(only), None) = (mirrored.next(), mirrored.next()) {
                subjects[1 - side] = *only;
            }
        }
        subjects
    }

    /// What a side is about, if that is one thing: its kernel, else its device function, else its outermost struct.
    /// What its own files declare comes before what their headers do, and a host's other functions come last.
    fn only_subject(&self, side: usize) -> Option<Partner<'a>> {
        let entries = &self.entries[side];
        let mut nested = FxHashSet::default();
        for record in entries.iter().filter(|entry| entry.is_struct()) {
            let members = record.function.params.iter().flat_map(|param| param.shape.members());
            nested.extend(members.map(|member| element(&member.shape).name.as_str()));
        }
        let is_nested =
            |entry: &Partner<'_>| entry.is_struct() && nested.contains(entry.function.name.as_str());
        let rank = |entry: &Partner<'_>| {
            let kind = [Kind::Kernel, Kind::Device, Kind::Record]
                .iter()
                .position(|kind| *kind == entry.function.kind);
            (entry.is_incidental(), !entry.function.span.is_in_main_file(), kind)
        };
        let candidates = || entries.iter().filter(|entry| !entry.is_variable && !is_nested(entry));
        let best = candidates().map(rank).min()?;
        let mut subjects = candidates().filter(|entry| rank(entry) == best);
        match (subjects.next(), subjects.next()) {
            (Some(&only), None) => Some(only),
            _ => None,
        }
    }
}

fn element(mut shape: &Shape) -> &Shape {
    while let Form::Array { element, .. } = &shape.form {
        shape = element;
    }
    shape
}
