//! Judges one typed value against one parameter, and grades what the diff finds.

use super::memory::is_uniform;
use super::{HOST, Issue, Judge, KERNEL, Outcome, Problem};
use crate::base::diagnostics::Severity;
use crate::model::diff::{self, Diff, Filler, Finding, FindingKind, Item};
use crate::model::launch::Transport;
use crate::model::shape::Class;

impl Judge {
    /// `is_prefix_read` says that the kernel gets as many of the value's first bytes as it wants.
    pub(super) fn value(&self, host: &Item, kernel: &Item, is_prefix_read: bool) -> Outcome {
        let is_longer = host.is_sized() && kernel.is_sized() && host.bits.width() > kernel.bits.width();
        if is_longer
            && is_prefix_read
            && let Some(outcome) = self.prefix(host, kernel)
        {
            return outcome;
        }
        let is_integer_for_pointer = host.is_integer() && kernel.class() == Some(Class::Pointer);
        if is_integer_for_pointer && self.transport == Some(Transport::OpenCl) {
            return Outcome::of(Issue::between(Severity::Error, Problem::IntegerForPointer, host, kernel));
        }
        let outcome = self.grade(diff::items(host, kernel));
        if outcome.is_mismatch()
            && let Some(issue) = self.number_for_several(host, kernel, &outcome)
        {
            return Outcome::of(issue);
        }
        if outcome.is_mismatch()
            && self.api.is_some()
            && let Some(milder) = self.same_members(host, kernel, is_prefix_read)
        {
            return milder;
        }
        outcome
    }

    /// One number faces a vector or a struct, and does not fit its first member. That is said of the two whole values,
    /// since the member's type would mend nothing.
    fn number_for_several(&self, host: &Item, kernel: &Item, outcome: &Outcome) -> Option<Issue> {
        let (number, several, side) = match (host.class(), kernel.class()) {
            (Some(_), None) => (host, kernel, KERNEL),
            (None, Some(_)) => (kernel, host, HOST),
            _ => return None,
        };
        let conflict = &outcome.issues.iter().find(|issue| issue.severity == Severity::Error)?.finding;
        let member = conflict.sides[side].as_ref()?;
        let is_of_types = matches!(conflict.kind, FindingKind::Width | FindingKind::Class);
        if !is_of_types || conflict.pointers.is_some() || member.bits.width() >= several.bits.width() {
            return None;
        }
        let is_same_size = number.bits.width() == several.bits.width();
        // An unsigned word is how a host with no such type sends a `__half2` or a `uchar4`.
        if is_same_size
            && self.api.is_some()
            && number.class() == Some(Class::Unsigned)
            && is_uniform(&several.shape)
        {
            return Some(Issue::between(Severity::Warning, Problem::PackedWord, host, kernel));
        }
        let kind = if is_same_size { FindingKind::Class } else { FindingKind::Width };
        Some(Issue {
            severity: Severity::Error,
            problem: Problem::Layout,
            finding: Finding::between(kind, host, kernel),
        })
    }

    /// Two structs that differ, though each member arrives: an integer is wider where the kernel has padding, or the
    /// tail padding is missing. That works by the layout's luck, so it gets a warning.
    fn same_members(&self, host: &Item, kernel: &Item, is_prefix_read: bool) -> Option<Outcome> {
        let is_size_free = is_prefix_read && self.transport == Some(Transport::PointerArray);
        let members = host.shape.members();
        let is_alike = !members.is_empty() && members.len() == kernel.shape.members().len();
        if !is_alike || !host.is_sized() || (host.bits.width() != kernel.bits.width() && !is_size_free) {
            return None;
        }
        let mut outcome = Outcome::AGREED;
        for (sent, read) in host.parts()?.iter().zip(&kernel.parts()?) {
            if sent.offset_in_root != read.offset_in_root || sent.is_bit_field || read.is_bit_field {
                return None;
            }
            if sent.is_integer() && read.is_integer() && sent.bits.width() > read.bits.width() {
                outcome.issues.push(Issue::between(Severity::Warning, Problem::WiderInteger, sent, read));
            } else {
                outcome.append(self.grade(diff::items(sent, read)));
            }
        }
        if host.bits.width() < kernel.bits.width() {
            outcome.issues.push(Issue::between(Severity::Warning, Problem::ShortTail, host, kernel));
        }
        (outcome.has_faults() && !outcome.is_mismatch()).then_some(outcome)
    }

    /// None unless the first bytes of a longer value are what the kernel wants.
    fn prefix(&self, host: &Item, kernel: &Item) -> Option<Outcome> {
        let note = |problem| Issue::between(Severity::Note, problem, host, kernel);
        if host.is_integer() {
            // A binary does not say whether its bytes are an integer.
            let is_integer = kernel.is_integer();
            let may_be_integer = is_integer || kernel.class() == Some(Class::Bits);
            return may_be_integer.then(|| Outcome::with(vec![note(Problem::WiderInteger)], is_integer));
        }
        if host.class().is_some() || kernel.class().is_some_and(|class| class != Class::Bits) {
            return None;
        }
        let start = host.moved_to(kernel.bits.start);
        let mut diff =
            diff::blocks([std::slice::from_ref(&start), std::slice::from_ref(kernel)], [true, true]);
        let is_in_tail = |finding: &Finding| {
            let is_unread = matches!(finding.kind, FindingKind::Trailing | FindingKind::OverPadding);
            is_unread && finding.pointers.is_none() && finding.sides[KERNEL].is_none()
        };
        diff.findings.retain(|finding| !is_in_tail(finding));
        let mut outcome = self.grade(diff);
        outcome.issues.push(note(Problem::LongerStruct));
        // What a binary's shorter bytes hold cannot be seen, so the tail may not be what was added.
        outcome.is_complete &= !kernel.shape.members().is_empty();
        (!outcome.is_mismatch()).then_some(outcome)
    }

    pub(super) fn grade(&self, diff: Diff) -> Outcome {
        let issue =
            |finding| Some(Issue { severity: self.severity(&finding)?, problem: Problem::Layout, finding });
        Outcome::with(diff.findings.into_iter().filter_map(issue).collect(), diff.is_complete)
    }

    /// None for what is not worth a word.
    fn severity(&self, finding: &Finding) -> Option<Severity> {
        if self.api.is_some() && has_elements_of_other_width(finding) {
            return Some(Severity::Error);
        }
        if matches!(finding.kind, FindingKind::Swapped | FindingKind::Pointee) {
            return Some(Severity::Warning);
        }
        if finding.kind == FindingKind::Missing {
            return Some(Severity::Error);
        }
        let Some((side, item)) = finding.lone_item() else {
            return Some(Severity::Error);
        };
        if !self.is_host_known {
            return match item.filler {
                Filler::Plainly => None,
                _ => Some(Severity::Error),
            };
        }
        match (side, item.filler) {
            (HOST, Filler::Plainly | Filler::Possibly) => None,
            // The kernel does not read it.
            (HOST, Filler::No) if self.transport.is_some() || finding.kind == FindingKind::OverFiller => {
                Some(Severity::Warning)
            }
            (KERNEL, Filler::Plainly) => Some(Severity::Warning),
            _ => Some(Severity::Error),
        }
    }
}

/// As `float64` for a `float *`: no element after the first is where the kernel looks for it.
fn has_elements_of_other_width(finding: &Finding) -> bool {
    let width = |pointer: &Option<Item>| {
        let element = pointer.as_ref()?.pointee().filter(|element| is_uniform(&element.shape))?;
        Some(diff::first_scalar(&element)?.bits.width())
    };
    let widths = width(&finding.sides[HOST]).zip(width(&finding.sides[KERNEL]));
    finding.kind == FindingKind::Pointee && widths.is_some_and(|(sent, read)| sent != read)
}
