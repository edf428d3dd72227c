//! Finds the cause of a difference that the bytes have shown.
//!
//! The first bytes that differ are often not the fault: a struct that lacks `count` first differs at whatever
//! came after it. So the members are lined up, and the blame goes to the outermost one that explains the rest.

use super::walk::{Budget, Walk};
use super::{Filler, Finding, FindingKind, Item, line_up, same_name};
use crate::model::shape::Form;

/// None where the members do not correspond, or where the bytes have already named the cause.
pub(super) fn explain(sides: [&[Item]; 2], budget: &mut Budget) -> Option<Vec<Finding>> {
    if let [[left], [right]] = sides {
        return explain_pair(left, right, budget);
    }
    // A lone struct stands for the whole block.
    let [left, right] = sides.map(|items| match items {
        [only] if !only.shape.members().is_empty() => only.parts().unwrap_or_default(),
        _ => items.to_vec(),
    });
    explain_lists(left, right, budget)
}

fn explain_pair(left: &Item, right: &Item, budget: &mut Budget) -> Option<Vec<Finding>> {
    match (&left.shape.form, &right.shape.form) {
        (Form::Record { .. }, Form::Record { .. }) => explain_lists(left.parts()?, right.parts()?, budget),
        (Form::Array { count, .. }, Form::Array { count: other_count, .. }) if count == other_count => {
            let first = |array: &Item| array.parts()?.into_iter().next();
            let [left, right] = [first(left)?, first(right)?];
            explain_pair(&left, &right, budget).or_else(|| different_widths(&left, &right))
        }
        (Form::Array { .. }, Form::Array { .. }) => different_widths(left, right),
        _ => None,
    }
}

fn different_widths(left: &Item, right: &Item) -> Option<Vec<Finding>> {
    (left.bits.width() != right.bits.width()).then(|| vec![Finding::between(FindingKind::Width, left, right)])
}

/// Compares two items as if they started at one place.
fn walk_pair(left: &Item, right: &Item, budget: &mut Budget) -> Walk {
    Walk::over([std::slice::from_ref(left), &[right.moved_to(left.bits.start)]], [true, true], budget)
}

fn explain_lists(mut left: Vec<Item>, mut right: Vec<Item>, budget: &mut Budget) -> Option<Vec<Finding>> {
    left.retain(|item| item.filler != Filler::Plainly && item.holds_data());
    right.retain(|item| item.filler != Filler::Plainly && item.holds_data());
    if left.len() == right.len() {
        return explain_in_order(&left, &right, budget);
    }
    explain_gaps([&left, &right], budget)
}

/// Blames the first pair that differs.
fn explain_in_order(left: &[Item], right: &[Item], budget: &mut Budget) -> Option<Vec<Finding>> {
    for (index, (left_item, right_item)) in left.iter().zip(right).enumerate() {
        let is_same_width = left_item.bits.width() == right_item.bits.width();
        if left_item.bits.start != right_item.bits.start {
            let kind = if is_same_width { FindingKind::Moved } else { FindingKind::Width };
            return Some(vec![Finding::between(kind, left_item, right_item)]);
        }
        let walk = walk_pair(left_item, right_item, budget);
        if walk.has_conflict() {
            let inside = explain_pair(left_item, right_item, budget);
            return inside.or_else(|| different_widths(left_item, right_item)).or(Some(walk.findings));
        }
        let next = left.get(index + 1).zip(right.get(index + 1));
        if !is_same_width && next.is_some_and(|(left, right)| left.bits.start != right.bits.start) {
            return different_widths(left_item, right_item);
        }
    }
    None
}

/// Blames the members that one side lacks, if all the others agree in type or in name.
fn explain_gaps(sides: [&[Item]; 2], budget: &mut Budget) -> Option<Vec<Finding>> {
    let [left, right] = sides;
    let mut agree = |[left_index, right_index]: [usize; 2]| {
        let [left, right] = [&left[left_index], &right[right_index]];
        left.bits.width() == right.bits.width() && !walk_pair(left, right, budget).has_conflict()
    };
    let names = sides.map(|items| items.iter().map(Item::name).collect::<Vec<_>>());
    let lineup = line_up([&names[0], &names[1]], &mut agree);
    let has_moved =
        |&[left_index, right_index]: &[usize; 2]| left[left_index].bits != right[right_index].bits;
    let is_explained = lineup.gaps.iter().any(|gap| !gap.is_trailing) && lineup.pairs.iter().any(has_moved);
    let corresponds = |pair: [usize; 2]| same_name(names[0][pair[0]], names[1][pair[1]]) || agree(pair);
    if !lineup.pairs.iter().copied().all(corresponds) {
        return None;
    }
    let before_gaps = lineup.gaps.first()?.index;
    explain_in_order(&left[..before_gaps], &right[..before_gaps], budget)
        .or_else(|| is_explained.then(|| lineup.findings(sides)))
}
