//! Turns a difference into a fix at the place that decides the type, in the words of the host's library.
//!
//! A fix has edits only where replacing text keeps the value and ends the fault. Any other is a sentence alone.

mod c;
mod python;
mod rust;

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::Launch;
use super::places::Places;
use crate::base::diagnostics::{Severity, excerpt};
use crate::model::diff::{FindingKind, Item};
use crate::model::launch::{Api, Argument, Location, Value};
use crate::model::shape::Class;
use crate::tools::judge::{Issue, Problem};
use crate::tools::pack::HostLanguage;

pub(super) struct Fix {
    pub sentence: String,
    pub replacements: Vec<Replacement>,
}

pub(super) struct Replacement {
    pub location: Location,
    pub text: String,
}

impl Fix {
    pub fn words(sentence: impl Into<String>) -> Self {
        Self { sentence: sentence.into(), replacements: Vec::new() }
    }

    /// "Write `new` for `old`."
    fn replacing(places: &Places<'_>, location: &Location, text: String) -> Option<Self> {
        let old = places.text(location).filter(|old| *old != text)?;
        let sentence = format!("Write `{}` for `{}`.", excerpt(&text), excerpt(old));
        Some(Self { sentence, replacements: vec![Replacement { location: location.clone(), text }] })
    }
}

/// An issue with one whole argument.
struct Fault<'a> {
    api: Api,
    problem: &'a Problem,
    kind: FindingKind,
    argument: &'a Argument,
    host: &'a Item,
    kernel: &'a Item,
    places: &'a Places<'a>,
}

pub(super) fn host_language(api: Api) -> HostLanguage {
    match api {
        Api::CuPy | Api::PyCuda | Api::PyOpenCl | Api::CudaCore | Api::CudaBindings => HostLanguage::Python,
        Api::Cudarc | Api::Cust | Api::Ocl | Api::OpenCl3 => HostLanguage::Rust,
        _ => HostLanguage::C,
    }
}

/// None where the judge's own sentence says all there is.
pub(super) fn propose(api: Api, issue: &Issue, arguments: &[Argument], places: &Places<'_>) -> Option<Fix> {
    let [Some(host), Some(kernel)] = &issue.finding.sides else { return None };
    if !host.is_root || !kernel.is_root {
        return None;
    }
    let argument = arguments.get(host.root_index)?;
    let fault =
        Fault { api, problem: &issue.problem, kind: issue.finding.kind, argument, host, kernel, places };
    let mut fix = match host_language(api) {
        HostLanguage::C => c::fix(&fault),
        HostLanguage::Rust => rust::fix(&fault),
        HostLanguage::Python | HostLanguage::NumPy => python::fix(&fault),
    }?;
    // A warning may be about right code, and one text may stand for several types.
    if issue.severity != Severity::Error || matches!(argument.value, Value::OneOf(_)) {
        fix.replacements.clear();
    }
    Some(fix)
}

impl Fault<'_> {
    /// Whether a number is sent for a number of another type.
    fn is_of_number_types(&self) -> bool {
        let is_number = |item: &Item| item.is_integer() || is_float(item);
        let is_of_types = match self.problem {
            Problem::Layout => matches!(self.kind, FindingKind::Width | FindingKind::Class),
            Problem::OverRead { .. } | Problem::StatedSize { .. } | Problem::Signedness => true,
            _ => false,
        };
        is_of_types
            && is_number(self.host)
            && is_number(self.kernel)
            && !matches!(self.argument.value, Value::Pointee(_))
    }

    /// Whether the host has a float, of which the kernel's integer would lose the fraction.
    fn loses_fraction(&self) -> bool {
        is_float(self.host) && self.kernel.is_integer()
    }

    /// The argument's own expression, which may be a part of the call that sets it.
    fn expression(&self) -> Option<Location> {
        let Argument { location, text, .. } = self.argument;
        let written = self.places.text(location)?;
        let is_whole_word = |&start: &usize| {
            !written[..start].ends_with(is_name_part)
                && !written[start + text.len()..].starts_with(is_name_part)
        };
        let start = written.rmatch_indices(text.as_str()).map(|(start, _)| start).find(is_whole_word)?;
        let start = location.start as usize + start;
        (!text.is_empty()).then(|| Location::new(location.file.clone(), start..start + text.len()))
    }
}

fn is_float(item: &Item) -> bool {
    matches!(item.class(), Some(Class::Float(_)))
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Takes back each edit of a text that also decides the type of an argument which needs no such edit, as in a
/// wrapper or a variable that two kernels share.
pub(super) fn drop_contested(launches: &mut [Launch]) {
    type Key = (String, usize);
    let key = |location: &Location| (location.file.to_string(), location.start as usize);
    if launches.iter().flat_map(|launch| &launch.differences).all(|difference| difference.edits.is_empty()) {
        return;
    }
    let mut wanted: FxHashMap<Key, Option<&str>> = FxHashMap::default();
    let mut contested: FxHashSet<Key> = FxHashSet::default();
    for launch in launches.iter() {
        let Some(subject) = &launch.subject else { continue };
        for (index, argument) in subject.arguments().iter().enumerate() {
            let own = launch.differences.iter().filter(|difference| difference.argument == Some(index));
            let edits: Vec<_> = own.flat_map(|difference| &difference.edits).collect();
            let typing = argument.typing.iter().map(|typing| &typing.location);
            for location in typing.chain([&argument.location]).chain(&argument.size_location) {
                let edit = edits.iter().find(|edit| location.range().contains(&edit.place.bytes.start));
                let replacement = edit.map(|edit| edit.replacement.as_str());
                if *wanted.entry(key(location)).or_insert(replacement) != replacement {
                    contested.insert(key(location));
                }
            }
        }
    }
    for launch in launches {
        let Some(subject) = &launch.subject else { continue };
        for difference in &mut launch.differences {
            let Some(argument) = difference.argument.and_then(|index| subject.arguments().get(index)) else {
                continue;
            };
            let typing = argument.typing.iter().map(|typing| &typing.location);
            let mut locations = typing.chain([&argument.location]).chain(&argument.size_location);
            let is_contested = locations.any(|location| {
                contested.contains(&key(location))
                    && difference.edits.iter().any(|edit| location.range().contains(&edit.place.bytes.start))
            });
            if is_contested {
                difference.edits.clear();
                difference.fix +=
                    " Another argument gets its type from the same text, so change it for this one alone.";
            }
        }
    }
}
