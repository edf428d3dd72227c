//! The one answer to "do these two layouts differ, and where?".
//!
//! It takes two shapes, or two runs of items on one ruler, and gives findings that favour neither side. How
//! much a finding matters is for the caller to say, who knows which side is the host.
//!
//! The bytes decide *whether* the sides differ (`walk`). Only then are members lined up by name and type, to
//! say *why* (`blame`). Signedness, a pointer against an integer of its size, the grouping of members and an
//! opaque run of bytes against what it covers are no difference.

mod blame;
mod item;
mod lineup;
mod walk;

use std::sync::Arc;

pub(crate) use item::{Filler, Item};
pub(crate) use lineup::{Lineup, line_up, same_name};

use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::base::units::Bits;
use crate::model::shape::{Class, Form, Shape};
use walk::{Budget, Walk};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum FindingKind {
    /// The same value starts at different offsets.
    Moved,
    Width,
    /// The same bytes hold different kinds of number.
    Class,
    /// One side lacks a value, so that what follows has moved.
    Missing,
    /// One side has a value after the other's end.
    Trailing,
    /// One side has a value where the other has padding. Nothing has moved.
    OverPadding,
    /// One side has a value where the other has a member that is plainly filler.
    OverFiller,
    /// Both sides have this name, in different places. The bytes agree.
    Swapped,
    /// Two pointers point at unrelated types.
    Pointee,
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub kind: FindingKind,
    /// What one side lacks is none there.
    pub sides: [Option<Item>; 2],
    /// For a value that one side lacks, the paths of all that it could be, if there are several.
    pub alternatives: Vec<String>,
    /// The pointers that the sides lie behind. The sides' offsets are then within what is pointed at.
    pub pointers: Option<Box<[Item; 2]>>,
}

impl Finding {
    pub fn between(kind: FindingKind, left: &Item, right: &Item) -> Self {
        let sides = [Some(left.clone()), Some(right.clone())];
        Self { kind, sides, alternatives: Vec::new(), pointers: None }
    }

    pub fn one_sided(kind: FindingKind, side: usize, item: &Item) -> Self {
        let mut sides = [None, None];
        sides[side] = Some(item.clone());
        Self { kind, sides, alternatives: Vec::new(), pointers: None }
    }

    /// The side and the item, where only one side has it.
    pub fn lone_item(&self) -> Option<(usize, &Item)> {
        match &self.sides {
            [Some(item), None] => Some((0, item)),
            [None, Some(item)] => Some((1, item)),
            _ => None,
        }
    }

    /// Whether copying one side's bytes to the other loses or misreads data.
    pub fn is_conflict(&self) -> bool {
        let is_filler = self.lone_item().is_some_and(|(_, item)| item.filler == Filler::Plainly);
        let is_about_names = matches!(self.kind, FindingKind::Swapped | FindingKind::Pointee);
        self.pointers.is_none() && !is_about_names && !is_filler
    }
}

#[derive(Debug)]
pub(crate) struct Diff {
    /// What has only moved because of an earlier finding is left out.
    pub findings: Vec<Finding>,
    /// Both sides were known, and looked at to their ends.
    pub is_complete: bool,
}

impl Diff {
    pub fn first_conflict(&self) -> Option<&Finding> {
        self.findings.iter().find(|finding| finding.is_conflict())
    }
}

/// Compares two types of a value called `name`. Offsets count from its start.
pub(crate) fn values(name: &str, left: &Arc<Shape>, right: &Arc<Shape>) -> Diff {
    let item = |shape| Item::root(name, shape, Bits::ZERO, Span::NOWHERE);
    items(&item(left), &item(right))
}

/// Compares two values as if they started at one place. The findings keep each side's own offsets.
pub(crate) fn items(left: &Item, right: &Item) -> Diff {
    compare_items(left, right, &mut Budget::new(), 0)
}

/// Compares two runs of values that lie on one ruler, such as a kernel's parameters and a host's struct.
/// `is_whole` says of each side whether nothing of unknown size or place follows.
pub(crate) fn blocks(sides: [&[Item]; 2], is_whole: [bool; 2]) -> Diff {
    let mut budget = Budget::new();
    let walk = Walk::over(sides, is_whole, &mut budget);
    conclude(walk, sides, &mut budget, 0)
}

fn compare_items(left: &Item, right: &Item, budget: &mut Budget, depth: usize) -> Diff {
    let moved = right.moved_to(left.bits.start);
    let sides = [std::slice::from_ref(left), std::slice::from_ref(&moved)];
    let is_whole = [left.is_sized(), right.is_sized()];
    let walk = Walk::over(sides, is_whole, budget);
    let mut diff = conclude(walk, sides, budget, depth);
    let is_size_unexplained =
        diff.first_conflict().is_none_or(|found| found.kind == FindingKind::OverPadding);
    if is_whole == [true, true] && left.bits.width() != right.bits.width() && is_size_unexplained {
        diff.findings.retain(|finding| finding.kind != FindingKind::Trailing);
        diff.findings.push(Finding::between(FindingKind::Width, left, &moved));
    }
    for finding in &mut diff.findings {
        let on_ruler = match &mut finding.pointers {
            Some(pointers) => Some(&mut pointers[1]),
            None => finding.sides[1].as_mut(),
        };
        if let Some(item) = on_ruler {
            *item = item.moved_to(item.bits.start - left.bits.start + right.bits.start);
        }
    }
    diff
}

fn conclude(walk: Walk, sides: [&[Item]; 2], budget: &mut Budget, depth: usize) -> Diff {
    let mut findings = walk.findings;
    if walk.is_complete
        && findings.iter().any(Finding::is_conflict)
        && let Some(reasons) = blame::explain(sides, budget)
    {
        findings = reasons;
    }
    if depth < limits::COMPARED_POINTER_DEPTH {
        for pointers in walk.pointers {
            findings.extend(behind_pointers(pointers, budget, depth + 1));
        }
    }
    Diff { findings, is_complete: walk.is_complete && !budget.is_spent() }
}

/// Structs that are meant to be the same are compared. Of other types only the first scalar is, since kernels
/// often read an array of scalars as vectors.
fn behind_pointers(pointers: [Item; 2], budget: &mut Budget, depth: usize) -> Vec<Finding> {
    let [Some(left), Some(right)] = pointers.each_ref().map(Item::pointee) else { return Vec::new() };
    if are_namesakes(&left.shape, &right.shape) {
        let mut findings = compare_items(&left, &right, budget, depth).findings;
        for finding in &mut findings {
            finding.pointers = Some(Box::new(pointers.clone()));
        }
        return findings;
    }
    match (first_scalar(&left), first_scalar(&right)) {
        (Some(left), Some(right)) if left.bits.width() != right.bits.width() || left.clashes_with(&right) => {
            vec![Finding::between(FindingKind::Pointee, &pointers[0], &pointers[1])]
        }
        _ => Vec::new(),
    }
}

/// Whether two structs are declared under one name, or share most of their members' names.
pub(crate) fn are_namesakes(left: &Shape, right: &Shape) -> bool {
    fn names(shape: &Shape) -> Vec<&str> {
        shape
            .members()
            .iter()
            .filter_map(|member| member.name.as_deref())
            .take(limits::COMPARED_MEMBER_NAMES)
            .collect()
    }
    if left.members().is_empty() || right.members().is_empty() {
        return false;
    }
    let left_names = names(left);
    let right_names = names(right);
    // Vector types of any length share `x` and `y`.
    let is_vector = |names: &[&str]| names.iter().all(|name| matches!(*name, "x" | "y" | "z" | "w"));
    let shared =
        left_names.iter().filter(|name| right_names.iter().any(|other| same_name(name, other))).count();
    let is_mostly_shared = 2 * shared > left_names.len().max(right_names.len());
    left.shares_identifier_with(right)
        || (is_mostly_shared && !(is_vector(&left_names) && is_vector(&right_names)))
}

/// None where the bytes may stand for anything.
pub(crate) fn first_scalar(item: &Item) -> Option<Item> {
    let mut item = item.clone();
    while let Some(parts) = item.parts() {
        item = parts.into_iter().next()?;
    }
    let is_typed =
        matches!(item.shape.form, Form::Scalar { class, bits } if class != Class::Bits && bits > 8);
    (is_typed && !item.is_bit_field).then_some(item)
}
