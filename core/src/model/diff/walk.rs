//! Walks two runs of items along one ruler, and finds the bytes on which they disagree.
//!
//! Each side is a stack whose top is the item at the lowest offset. A step settles the two tops, or opens the
//! larger. Equal arrays are settled by their first elements, so the cost follows the text.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Filler, Finding, FindingKind, Item};
use crate::base::limits;
use crate::base::units::{BitRange, Bits};
use crate::model::shape::{Member, Shape};

/// The steps that one comparison may still take. Arrays of unlike elements can need any number.
pub(super) struct Budget(usize);

impl Budget {
    pub fn new() -> Self {
        Self(1 << 18)
    }

    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }

    fn spend(&mut self, steps: usize) {
        self.0 = self.0.saturating_sub(steps);
    }
}

pub(super) struct Walk {
    pub findings: Vec<Finding>,
    /// Pointers that face each other.
    pub pointers: Vec<[Item; 2]>,
    pub is_complete: bool,
}

impl Walk {
    pub fn over(sides: [&[Item]; 2], is_whole: [bool; 2], budget: &mut Budget) -> Self {
        let ends = sides.map(|items| items.iter().map(|item| item.bits.end).max().unwrap_or_default());
        let mut walker = Walker {
            stacks: sides.map(|items| items.iter().rev().cloned().collect()),
            covered_until: [None, None],
            spare_lanes: [None, None],
            ends,
            horizon: (0..2).filter(|&side| !is_whole[side]).map(|side| ends[side]).min(),
            seen: FxHashSet::default(),
            first_unfaced: None,
            findings: Vec::new(),
            pointers: Vec::new(),
            budget,
        };
        while !walker.budget.is_spent() && walker.step() == Progress::More {
            walker.budget.spend(1);
        }
        let is_complete = walker.horizon.is_none() && !walker.budget.is_spent();
        Self { findings: walker.findings, pointers: walker.pointers, is_complete }
    }

    pub fn has_conflict(&self) -> bool {
        self.findings.iter().any(Finding::is_conflict)
    }
}

#[derive(PartialEq)]
enum Progress {
    More,
    Done,
}

/// An item that nothing faced, and what came next on the other side.
struct Unfaced {
    side: usize,
    item: Item,
    next_opposite: Option<Item>,
}

struct Walker<'a> {
    stacks: [Vec<Item>; 2],
    /// For a top that stands for several of the other side's items, where the last of those ended.
    covered_until: [Option<Bits>; 2],
    /// The room after the last element of the vector that was opened last: OpenCL's `float3` takes four lanes.
    spare_lanes: [Option<BitRange>; 2],
    ends: [Bits; 2],
    /// From here on, one side is not known.
    horizon: Option<Bits>,
    /// Pairs of types that have faced each other before.
    seen: FxHashSet<(*const Shape, *const Shape)>,
    first_unfaced: Option<Unfaced>,
    findings: Vec<Finding>,
    pointers: Vec<[Item; 2]>,
    budget: &'a mut Budget,
}

impl Walker<'_> {
    fn step(&mut self) -> Progress {
        for side in 0..2 {
            let is_unknown = |top: &Item| self.horizon.is_some_and(|horizon| top.bits.start >= horizon);
            if self.stacks[side].last().is_some_and(|top| !top.holds_data() || is_unknown(top)) {
                self.pop(side);
                return Progress::More;
            }
        }
        match [self.stacks[0].last().cloned(), self.stacks[1].last().cloned()] {
            [None, None] => Progress::Done,
            [Some(left), Some(right)] if left.bits.overlaps(right.bits) => self.overlapping([left, right]),
            [Some(left), Some(right)] => self.unfaced(usize::from(right.bits.start < left.bits.start)),
            [left, _] => self.unfaced(usize::from(left.is_none())),
        }
    }

    fn pop(&mut self, side: usize) -> Option<Item> {
        self.covered_until[side] = None;
        self.stacks[side].pop()
    }

    /// Replaces the top with its parts, unless it is a leaf.
    fn open(&mut self, side: usize) -> bool {
        let Some(parts) = self.stacks[side].last().and_then(Item::parts) else { return false };
        self.budget.spend(parts.len() / 4);
        if let Some(opened) = self.pop(side)
            && let Some((stride, count)) = opened.run()
            && stride * count < opened.bits.width()
        {
            self.spare_lanes[side] =
                Some(BitRange { start: opened.bits.start + stride * count, end: opened.bits.end });
        }
        self.stacks[side].extend(parts.into_iter().rev());
        true
    }

    fn record(&mut self, finding: Finding) {
        if self.findings.len() < limits::shown::FINDINGS
            || (finding.is_conflict() && self.findings.len() < 2 * limits::shown::FINDINGS)
        {
            self.findings.push(finding);
        }
    }

    /// The top of `side` ends before the other side's next item starts.
    fn unfaced(&mut self, side: usize) -> Progress {
        let covered_until = self.covered_until[side];
        let is_cut_off = |top: &Item| self.horizon.is_some_and(|horizon| top.bits.end > horizon);
        if self.stacks[side].last().is_some_and(is_cut_off) {
            self.pop(side);
            return Progress::More;
        }
        // A base class or the rest of an array has no name of its own to report.
        let is_nameless = |top: &Item| !top.is_whole() || top.path.is_empty();
        if self.stacks[side].last().is_some_and(is_nameless) && self.open(side) {
            let rest = self.stacks[side].len().saturating_sub(2);
            let next_start = self.stacks[1 - side].last().map(|item| item.bits.start);
            let is_unfaced_too =
                |item: &Item| !item.is_whole() && next_start.is_none_or(|next| item.bits.end <= next);
            if self.stacks[side].get(rest).is_some_and(is_unfaced_too) {
                self.stacks[side].remove(rest);
            }
            return Progress::More;
        }
        let Some(item) = self.pop(side) else { return Progress::Done };
        if self.spare_lanes[1 - side].is_some_and(|lanes| lanes.clip(item.bits) == item.bits) {
            return Progress::More;
        }
        let is_past_end = item.bits.end > self.ends[1 - side];
        if let Some(covered_until) = covered_until {
            // What is left of a union or of a binary's bytes may be padding. That of `char name[8]` is not.
            if covered_until >= item.bits.end || (!item.is_byte_array() && !is_past_end) {
                return Progress::More;
            }
        }
        let kind = if is_past_end { FindingKind::Trailing } else { FindingKind::OverPadding };
        let finding = Finding::one_sided(kind, side, &item);
        if item.filler == Filler::No {
            match &self.first_unfaced {
                Some(first) if first.side != side => return self.conflict(finding),
                Some(_) => {}
                None => {
                    let next_opposite = self.stacks[1 - side].last().cloned();
                    self.first_unfaced = Some(Unfaced { side, item, next_opposite });
                }
            }
        }
        self.record(finding);
        Progress::More
    }

    /// Ends the walk. If an item went unfaced before, the sides parted there, and `finding` only follows from it.
    fn conflict(&mut self, finding: Finding) -> Progress {
        let cause = match self.first_unfaced.take() {
            Some(Unfaced { side, item, next_opposite: Some(next) })
                if next.bits.width() == item.bits.width() =>
            {
                let [left, right] = if side == 0 { [&item, &next] } else { [&next, &item] };
                Finding::between(FindingKind::Moved, left, right)
            }
            Some(Unfaced { side, item, .. }) => Finding::one_sided(FindingKind::Missing, side, &item),
            None => finding,
        };
        self.findings = vec![cause];
        Progress::Done
    }

    fn overlapping(&mut self, tops: [Item; 2]) -> Progress {
        let [left, right] = &tops;
        if left.bits == right.bits && self.settle_same_place(left, right) {
            return Progress::More;
        }
        for side in 0..2 {
            if stands_for(&tops[side], &tops[1 - side]) {
                return self.cover(side, &tops);
            }
        }
        let larger = usize::from(right.bits.width() > left.bits.width());
        if self.open(larger) || self.open(1 - larger) {
            return Progress::More;
        }
        if left.is_opaque() && right.is_opaque() {
            return self.cover(usize::from(right.bits.end > left.bits.end), &tops);
        }
        let kind = if left.bits.width() != right.bits.width() {
            FindingKind::Width
        } else if left.bits.start != right.bits.start {
            FindingKind::Moved
        } else if left.clashes_with(right) {
            FindingKind::Class
        } else {
            self.agree(tops);
            return Progress::More;
        };
        self.conflict(Finding::between(kind, left, right))
    }

    fn agree(&mut self, tops: [Item; 2]) {
        self.pop(0);
        self.pop(1);
        self.note_filler(&tops);
        if tops.iter().all(|top| top.shape.pointee.is_some()) {
            self.pointers.push(tops);
        }
    }

    fn note_filler(&mut self, tops: &[Item; 2]) {
        for side in 0..2 {
            // A binary's unnamed bytes may be filler too.
            let is_data =
                tops[side].filler == Filler::No && (tops[side].is_byte_array() || !tops[side].is_opaque());
            if is_data && tops[1 - side].filler == Filler::Plainly {
                self.record(Finding::one_sided(FindingKind::OverFiller, side, &tops[side]));
            }
        }
    }

    /// Settles two aggregates in one place, or opens both. False if that takes the general way.
    fn settle_same_place(&mut self, left: &Item, right: &Item) -> bool {
        let are_records = [left, right].iter().all(|item| !item.shape.members().is_empty());
        if are_records && !self.seen.insert((Arc::as_ptr(&left.shape), Arc::as_ptr(&right.shape))) {
            self.pop(0);
            self.pop(1);
            return true;
        }
        if are_records && left.is_opaque() && right.is_opaque() {
            self.compare_unions(left, right);
            return true;
        }
        if are_records && !left.is_opaque() && !right.is_opaque() {
            self.note_swapped_members(left, right);
            return self.open(0) && self.open(1);
        }
        let are_equal_arrays = left.run().is_some_and(|(_, count)| count > 1) && left.run() == right.run();
        if are_equal_arrays && !left.is_opaque() && !right.is_opaque() {
            for side in 0..2 {
                self.open(side);
                let rest = self.stacks[side].len() - 2;
                self.stacks[side].remove(rest);
            }
            return true;
        }
        false
    }

    fn compare_unions(&mut self, left: &Item, right: &Item) {
        self.pop(0);
        self.pop(1);
        for [left_member, right_member] in namesake_members(left, right) {
            let members = [std::slice::from_ref(&left_member), std::slice::from_ref(&right_member)];
            let mut walk = Walk::over(members, [true, true], self.budget);
            self.pointers.append(&mut walk.pointers);
            if let Some(conflict) = walk.findings.into_iter().find(Finding::is_conflict) {
                self.record(conflict);
                return;
            }
        }
    }

    fn note_swapped_members(&mut self, left: &Item, right: &Item) {
        let is_elsewhere =
            |[left, right]: &[Item; 2]| left.bits.start != right.bits.start && left.filler == Filler::No;
        if let Some([left, right]) = namesake_members(left, right).into_iter().find(is_elsewhere) {
            self.record(Finding::between(FindingKind::Swapped, &left, &right));
        }
    }

    /// The top of `side` stands for the other side's top, and perhaps for more.
    fn cover(&mut self, side: usize, tops: &[Item; 2]) -> Progress {
        let storage = &tops[side];
        let covered = &tops[1 - side];
        let is_first = self.covered_until[side].is_none();
        self.pop(1 - side);
        let is_last = self.stacks[1 - side].last().is_none_or(|next| next.bits.start >= storage.bits.end);
        let is_lone_scalar = is_first && is_last && covered.class().is_some() && !covered.is_bit_field;
        if is_lone_scalar && storage.class().is_some() && covered.bits.width() < storage.bits.width() {
            return self.conflict(Finding::between(FindingKind::Width, &tops[0], &tops[1]));
        }
        self.note_filler(tops);
        self.covered_until[side] =
            Some(if covered.is_bit_field { storage.bits.end } else { covered.bits.end });
        Progress::More
    }
}

/// Whether `storage` may hold `item` without saying so: opaque bytes, or an integer around a bit-field.
fn stands_for(storage: &Item, item: &Item) -> bool {
    let holds_bit_fields = item.is_bit_field && !storage.is_bit_field && storage.is_integer();
    storage.bits.clip(item.bits) == item.bits && (holds_bit_fields || storage.is_opaque())
}

fn namesake_members(left: &Item, right: &Item) -> Vec<[Item; 2]> {
    let by_name: FxHashMap<_, _> =
        right.shape.members().iter().filter_map(|member| Some((member.name.as_deref()?, member))).collect();
    let pair =
        |member: &Member| Some([left.member(member)?, right.member(by_name.get(member.name.as_deref()?)?)?]);
    left.shape.members().iter().filter_map(pair).collect()
}
