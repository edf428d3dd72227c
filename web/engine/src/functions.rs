//! Lists a side's functions, and finds the one that the page has chosen.

use argscope_core::{Function, Kind};

use crate::messages::{Chooser, FunctionEntry, FunctionList, Spot};
use crate::side::{Side, Unit};

const MAX_ENTRIES: usize = 150;

/// A function or a record, with the unit that has it.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub unit: &'a Unit,
    pub function: &'a Function,
}

impl<'a> Found<'a> {
    pub fn named(unit: &'a Unit, name: &str) -> Option<Self> {
        Some(Self { unit, function: unit.report.function_or_variable(name)? })
    }

    /// What finds it again in its unit: its name, or for a later overload its signature.
    pub fn key(self) -> &'a str {
        let first_namesake = self.unit.report.function_or_variable(&self.function.name);
        let is_first = first_namesake.is_some_and(|first| std::ptr::eq(first, self.function));
        if is_first { &self.function.name } else { self.label() }
    }

    fn label(self) -> &'a str {
        self.function.demangled.as_deref().unwrap_or(&self.function.name)
    }

    /// Where it is declared.
    pub fn spot(self, side: &Side) -> Option<Spot> {
        side.spot(self.unit, self.function.file.as_deref(), self.function.byte_range()?)
    }

    pub fn entry(self, side: &Side) -> FunctionEntry {
        FunctionEntry {
            name: self.key().to_owned(),
            label: self.label().to_owned(),
            kind: self.function.kind,
            file: (side.files.len() > 1 && side.units.len() > 1).then(|| side.name(self.unit).to_owned()),
        }
    }
}

pub fn all(side: &Side) -> impl Iterator<Item = Found<'_>> {
    side.units.iter().flat_map(|unit| {
        unit.report.functions.iter().chain(&unit.report.records).map(move |function| Found { unit, function })
    })
}

/// A link may name a file that has since gone, so the other files are tried after it.
pub fn chosen<'a>(side: &'a Side, chooser: &Chooser) -> Option<Found<'a>> {
    let name = chooser.function.as_deref()?;
    let preferred = side.units.iter().filter(|unit| Some(side.name(unit)) == chooser.file.as_deref());
    preferred.chain(&side.units).find_map(|unit| Found::named(unit, name))
}

/// The first kernel that has the user's own code, else the first function that has.
pub fn first_with_code(side: &Side) -> Option<Found<'_>> {
    all(side)
        .filter(|found| found.function.has_code())
        .min_by_key(|found| found.function.kind != Kind::Kernel)
}

pub fn first_kernel(side: &Side) -> Option<Found<'_>> {
    all(side).find(|found| found.function.kind == Kind::Kernel)
}

/// The first kernel, else the first function, else the last record, which is likely to hold the others.
pub fn most_likely(side: &Side) -> Option<Found<'_>> {
    let first_function = || all(side).find(|found| found.function.kind != Kind::Record);
    first_kernel(side).or_else(first_function).or_else(|| all(side).last())
}

/// Kernels first.
pub fn list(side: &Side, search: &str, selected: Option<Found<'_>>) -> FunctionList {
    let search = search.to_lowercase();
    let is_match = |found: &Found<'_>| {
        search.is_empty()
            || [found.label(), &found.function.name].iter().any(|name| name.to_lowercase().contains(&search))
    };
    let (mut matching, others): (Vec<_>, Vec<_>) =
        all(side).filter(is_match).partition(|found| found.function.kind == Kind::Kernel);
    matching.extend(others);
    FunctionList {
        entries: matching.iter().take(MAX_ENTRIES).map(|found| found.entry(side)).collect(),
        matching: matching.len(),
        total: all(side).count(),
        selected: selected.map(|found| found.entry(side)),
    }
}
