//! Judges whole argument lists: their counts, their order and, where it matters, their offsets.

use std::cmp::Ordering;

use super::order::{stale_index, swapped_names};
use super::{Entry, HOST, Issue, Judge, KERNEL, List, Outcome, Problem};
use crate::base::diagnostics::Severity;
use crate::base::limits;
use crate::base::units::Size;
use crate::model::diff::{self, Filler, Finding, FindingKind, Lineup, line_up};
use crate::model::launch::Transport;

impl Judge {
    /// One value for each parameter.
    pub fn lists(&self, host: &List<'_>, kernel: &List<'_>) -> Outcome {
        let listed = self.one_by_one(host, kernel);
        // In a buffer only the bytes count, so four floats may stand for a vector, and a value for padding.
        if self.is_packed()
            && listed.is_mismatch()
            && host.end().is_some()
            && host.entries.len() != kernel.entries.len()
        {
            let as_bytes = self.bytes_of_block(host, kernel);
            let is_as_long = host.end() <= kernel.end() || !self.is_total_checked;
            if as_bytes.is_complete && !as_bytes.is_mismatch() && is_as_long && !has_unread_values(&as_bytes)
            {
                return as_bytes;
            }
        }
        listed
    }

    /// At least one side is a struct that stands for the whole argument block. `stated` is its size as passed.
    pub fn block(&self, host: &List<'_>, kernel: &List<'_>, stated: Option<Size>) -> Outcome {
        let mut outcome = self.bytes_of_block(host, kernel);
        if outcome.is_mismatch()
            && self.is_packed()
            && let [block] = &host.entries[..]
        {
            // A wider integer may lie in the kernel's padding.
            let members = block.item.parts().unwrap_or_default().into_iter();
            let entry = |item| Entry { item, is_placed: true, argument: None };
            let entries = members.filter(|member| member.filler != Filler::Plainly).map(entry).collect();
            let listed = self.one_by_one(&List { entries, is_open: !block.item.is_sized() }, kernel);
            if listed.is_complete && !listed.is_mismatch() {
                outcome = listed;
            }
        }
        if !outcome.is_mismatch() {
            outcome.issues.extend(stated.and_then(|stated| self.total(host, kernel, stated)));
        }
        outcome
    }

    /// Two structs, whose sizes must agree too: either may be an element of an array.
    pub fn records(&self, host: &List<'_>, kernel: &List<'_>) -> Outcome {
        match (&host.entries[..], &kernel.entries[..]) {
            ([host], [kernel]) => self.value(&host.item, &kernel.item, false),
            _ => Outcome::UNDECIDED,
        }
    }

    pub(super) fn is_packed(&self) -> bool {
        matches!(self.transport, Some(Transport::Packed | Transport::Hsa))
    }

    fn total(&self, host: &List<'_>, kernel: &List<'_>, stated: Size) -> Option<Issue> {
        let wanted = kernel.end()?.ceil_bytes();
        let severity = match stated.cmp(&wanted) {
            Ordering::Equal => return None,
            _ if self.is_total_checked => Severity::Error,
            // HIP sends zero for each parameter past the size (`captureHIPArgs`).
            Ordering::Less if self.api.is_some() => Severity::Error,
            Ordering::Less => Severity::Warning,
            Ordering::Greater => return None,
        };
        let finding = Finding::one_sided(FindingKind::Width, HOST, &host.entries.last()?.item);
        Some(Issue { severity, problem: Problem::BlockSize { stated, wanted }, finding })
    }

    fn bytes_of_block(&self, host: &List<'_>, kernel: &List<'_>) -> Outcome {
        let placed = |list: &List<'_>| {
            let mut items = Vec::new();
            for entry in list.entries.iter().take_while(|entry| entry.is_placed) {
                let mut item = entry.item.clone();
                item.filler = item.filler.max(Filler::of(&item.path, &item.shape));
                items.push(item);
                if !entry.item.is_sized() {
                    break;
                }
            }
            items
        };
        self.grade(diff::blocks(
            [&placed(host), &placed(kernel)],
            [host.end().is_some(), kernel.end().is_some()],
        ))
    }

    fn one_by_one(&self, host: &List<'_>, kernel: &List<'_>) -> Outcome {
        let pair_count = host.entries.len().min(kernel.entries.len());
        let by_position: Vec<_> = (0..pair_count).map(|index| [index, index]).collect();
        let shorter = if host.entries.len() < kernel.entries.len() { host } else { kernel };
        if host.entries.len() == kernel.entries.len() || shorter.is_open {
            let mut outcome = self.pairs(host, kernel, &by_position);
            outcome.is_complete &= !host.is_open && !kernel.is_open;
            if !outcome.is_mismatch() {
                outcome.issues.extend(swapped_names(host, kernel).or_else(|| stale_index(host, kernel)));
            } else if self.api.is_some()
                && let Some(misplaced) = self.misplaced(host, kernel)
            {
                return misplaced;
            }
            return outcome;
        }

        let items = [host, kernel]
            .map(|list| list.entries.iter().map(|entry| entry.item.clone()).collect::<Vec<_>>());
        let names =
            items.each_ref().map(|items| items.iter().map(|item| item.path.as_str()).collect::<Vec<_>>());
        let mut agree =
            |[sent, read]: [usize; 2]| !self.entry(&host.entries[sent], &items[KERNEL][read]).is_mismatch();
        let lineup = line_up([&names[HOST], &names[KERNEL]], &mut agree);
        let gaps = |severity, lineup: &Lineup| {
            let mut findings = lineup.findings([&items[HOST], &items[KERNEL]]);
            if self.api.is_some() && findings.len() > 1 {
                let paths =
                    lineup.gaps.iter().map(|gap| items[lineup.longer][gap.index].path.clone()).collect();
                let problem = Problem::Counts { counts: [items[HOST].len(), items[KERNEL].len()], paths };
                return vec![Issue { severity, problem, finding: findings.swap_remove(0) }];
            }
            let findings = findings.into_iter().take(limits::ERRORS_PER_LIST);
            findings.map(|finding| Issue { severity, problem: Problem::Layout, finding }).collect::<Vec<_>>()
        };
        let is_surplus_ignored =
            self.transport == Some(Transport::PointerArray) || (self.is_packed() && !self.is_total_checked);
        if lineup.longer == HOST && is_surplus_ignored {
            let mut outcome = self.pairs(host, kernel, &by_position);
            if !outcome.is_mismatch() {
                outcome.append(Outcome::with(gaps(Severity::Warning, &lineup), false));
                return outcome;
            }
        }
        let mut outcome = Outcome::with(gaps(Severity::Error, &lineup), true);
        let first_gap = lineup.gaps.first().map_or(usize::MAX, |gap| gap.index);
        let (before, after) = lineup.pairs.split_at(first_gap.min(lineup.pairs.len()));
        let mut earlier = self.pairs(host, kernel, before);
        // What follows a gap has moved because of it, so only its type is judged.
        for &[sent, read] in after {
            outcome.append(self.entry(&host.entries[sent], &items[KERNEL][read]));
        }
        earlier.append(outcome);
        limit_errors(earlier)
    }

    fn pairs(&self, host: &List<'_>, kernel: &List<'_>, pairs: &[[usize; 2]]) -> Outcome {
        let is_in_block = kernel.entries.iter().any(|entry| entry.is_placed)
            && host.entries.iter().any(|entry| entry.is_placed);
        let do_offsets_matter = self.is_packed() || (self.transport.is_none() && is_in_block);
        let mut outcome = Outcome::AGREED;
        let mut has_error = false;
        for &[sent, read] in pairs {
            let sent = &host.entries[sent];
            let read = &kernel.entries[read];
            let mut judged = self.entry(sent, &read.item);
            let are_placed = sent.is_placed && read.is_placed;
            if do_offsets_matter && !are_placed {
                judged.is_complete = false;
            }
            if do_offsets_matter && are_placed && !has_error && sent.item.bits.start != read.item.bits.start {
                let is_explained = blame_longer_value(&mut outcome) || judged.is_mismatch();
                if !is_explained {
                    let finding = Finding::between(FindingKind::Moved, &sent.item, &read.item);
                    judged
                        .issues
                        .insert(0, Issue { severity: Severity::Error, problem: Problem::Layout, finding });
                }
                has_error = true;
            }
            has_error |= judged.is_mismatch();
            outcome.append(judged);
        }
        let is_whole = pairs.len() == host.entries.len() && pairs.len() == kernel.entries.len();
        let is_too_long = host.end().zip(kernel.end()).is_some_and(|(sent, read)| sent > read);
        if self.is_packed()
            && self.is_total_checked
            && is_whole
            && is_too_long
            && !has_error
            && !blame_longer_value(&mut outcome)
        {
            outcome.issues.extend(host.end().and_then(|end| self.total(host, kernel, end.ceil_bytes())));
        }
        limit_errors(outcome)
    }
}

/// In a buffer, a longer value is harmless only until something moves. Whether there was one.
fn blame_longer_value(outcome: &mut Outcome) -> bool {
    let is_longer =
        |issue: &&mut Issue| matches!(issue.problem, Problem::WiderInteger | Problem::LongerStruct);
    let Some(issue) = outcome.issues.iter_mut().rfind(is_longer) else { return false };
    issue.severity = Severity::Error;
    issue.problem = Problem::Layout;
    true
}

/// Whether the host has data after the kernel's end, which explicit padding is not.
fn has_unread_values(outcome: &Outcome) -> bool {
    outcome.issues.iter().any(|issue| issue.finding.kind == FindingKind::Trailing)
}

fn limit_errors(mut outcome: Outcome) -> Outcome {
    let mut error_count = 0;
    outcome.issues.retain(|issue| {
        error_count += usize::from(issue.severity == Severity::Error);
        error_count <= limits::ERRORS_PER_LIST
    });
    outcome
}
