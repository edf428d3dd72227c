//! Finds values that are right in themselves, but stand in the wrong place.

use rustc_hash::FxHashMap;

use super::argument::last_name;
use super::{Entry, Issue, Judge, List, Outcome, Problem};
use crate::base::diagnostics::Severity;
use crate::model::diff::{Finding, FindingKind, same_name};

impl Judge {
    /// The one error for two lists of a length whose types agree once one value is moved, or two change places.
    pub(super) fn misplaced(&self, host: &List<'_>, kernel: &List<'_>) -> Option<Outcome> {
        let is_wrong = |sent: usize, read: usize| {
            self.entry(&host.entries[sent], &kernel.entries[read].item).is_mismatch()
        };
        let count = host.entries.len().min(kernel.entries.len());
        let mut wrong: Vec<usize> = (0..count).filter(|&index| is_wrong(index, index)).collect();
        // One of two that have changed places may fit by chance. Then their names show it.
        if let [only] = wrong[..] {
            let is_named = |sent: usize, read: usize| {
                same_name(&host.entries[sent].item.path, &kernel.entries[read].item.path)
            };
            wrong.extend(
                (0..count).find(|&other| other != only && is_named(only, other) && is_named(other, only)),
            );
            wrong.sort_unstable();
        }
        let [first, .., last] = wrong[..] else { return None };
        // A value that is named after its parameter is in the right place.
        if wrong
            .iter()
            .any(|&index| same_name(&host.entries[index].item.path, &kernel.entries[index].item.path))
        {
            return None;
        }
        let fits = |sent, read| !is_wrong(sent, read);
        let is_exchange = wrong.len() == 2 && fits(last, first);
        let (from, to) =
            if fits(first, last) && (is_exchange || (first..last).all(|read| fits(read + 1, read))) {
                (first, last)
            } else if fits(last, first) && (first..last).all(|sent| fits(sent, sent + 1)) {
                (last, first)
            } else {
                return None;
            };
        let parameters = wrong.iter().map(|&index| kernel.entries[index].item.path.clone()).collect();
        let problem = Problem::Misplaced { to, parameters };
        Some(Outcome::of(Issue::between(
            Severity::Error,
            problem,
            &host.entries[from].item,
            &kernel.entries[from].item,
        )))
    }
}

/// The first name that both sides have in different places. A launch's variables need not be named after the
/// parameters, so there only two that have changed places count.
pub(super) fn swapped_names(host: &List<'_>, kernel: &List<'_>) -> Option<Issue> {
    let positions: FxHashMap<&str, usize> =
        kernel.entries.iter().enumerate().map(|(index, entry)| (entry.item.path.as_str(), index)).collect();
    for (sent, facing) in host.entries.iter().zip(&kernel.entries) {
        let name = &sent.item.path;
        let Some(&elsewhere) = positions.get(name.as_str()) else { continue };
        let read = &kernel.entries[elsewhere].item;
        let is_exchange =
            host.entries.get(elsewhere).is_some_and(|other| same_name(&other.item.path, &facing.item.path));
        let is_named = same_name(name, &read.path) && !same_name(name, &facing.item.path);
        if is_named && (is_exchange || sent.argument.is_none()) {
            let finding = Finding::between(FindingKind::Swapped, &sent.item, read);
            return Some(Issue { severity: Severity::Warning, problem: Problem::Layout, finding });
        }
    }
    None
}

/// Whether a variable has a parameter's name, or ends as that does: `cl_data` for `saltdata`.
fn is_named_after(variable: &str, parameter: &str) -> bool {
    /// `in`, `out` and `buf` end too many names.
    const MIN_ENDING_LENGTH: usize = 4;
    let ending = variable.rsplit('_').next().unwrap_or(variable);
    same_name(variable, parameter) || (ending.len() >= MIN_ENDING_LENGTH && parameter.ends_with(ending))
}

/// An index that is set again, with the value that another index always has and that its parameter is named
/// after. Buffers that take turns are set at both indices, and do not count.
pub(super) fn stale_index(host: &List<'_>, kernel: &List<'_>) -> Option<Issue> {
    for (entry, facing) in host.entries.iter().zip(&kernel.entries) {
        if entry.argument?.other_setters.is_empty() {
            continue;
        }
        let setters = entry.argument?.setters();
        if setters.iter().all(|setter| last_name(&setter.text) == entry.item.path) {
            continue;
        }
        for setter in setters {
            let name = last_name(&setter.text);
            let is_always_at = |index: usize| {
                let at_index = host.entries.get(index).and_then(|other| other.argument);
                at_index.is_some_and(|argument| {
                    argument.setters().iter().all(|other| last_name(&other.text) == name)
                })
            };
            let is_meant = |(index, other): (usize, &Entry<'_>)| {
                is_named_after(name, &other.item.path) && is_always_at(index)
            };
            let Some(meant) = kernel.entries.iter().enumerate().position(is_meant) else { continue };
            if meant != facing.item.root_index && !is_named_after(name, &facing.item.path) {
                let problem = Problem::StaleIndex { setter, meant };
                return Some(Issue::between(Severity::Warning, problem, &entry.item, &facing.item));
            }
        }
    }
    None
}
