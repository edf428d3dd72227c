//! Chooses the rows that a section shows, and folds the rest.

use std::ops::Range;

use super::sections::Plan;
use super::{Fold, Link, ROW_BYTES, Row};
use crate::base::sort;
use crate::base::units::Size;
use crate::base::units::{Align, BitRange, period, plural};
use crate::model::shape::{self, Form, Node};

/// The rows that a diagram shows unasked, and those that opening a fold adds.
pub(super) const BUDGET: u64 = 64;
const OPENED: u64 = 32;
/// A fold takes a row of its own, so it must hide more than that.
const SMALLEST_FOLD: u64 = 2;
const ROW: Align = Align::SIXTEEN;

/// Rows without their lanes.
pub(super) fn choose(plan: &Plan<'_>, section: u32, opened: &[Link], budget: &mut u64) -> Vec<Row> {
    let total = plan.size.div_ceil(ROW_BYTES);
    let opened = opened
        .iter()
        .filter(|link| link.section == section)
        .map(|link| link.bits.start.count() / 8 / ROW_BYTES);
    let mut opened: Vec<Range<u64>> = opened.map(|row| row..row + OPENED).collect();
    sort::by_key(&mut opened, |rows| [rows.start]);
    let (mut rows, mut row, mut pending) = (Vec::new(), 0, None::<(Range<u64>, String)>);
    while row < total {
        let is_opened = opened.iter().any(|rows| rows.contains(&row));
        let next_opened =
            opened.iter().map(|rows| rows.start).find(|&start| start > row).unwrap_or(total).min(total);
        pending = pending.filter(|(rows, _)| rows.end > row).or_else(|| repeat_from(plan, row));
        let fold = match &pending {
            _ if is_opened => None,
            Some((rows, label)) if rows.contains(&row) && *budget > 0 => {
                Some((rows.end.min(next_opened), label.clone()))
            }
            _ if *budget == 0 && row > 0 => Some((next_opened.min(total - 1), "more fields".to_owned())),
            _ => None,
        };
        let offset = row * ROW_BYTES;
        match fold.filter(|(end, _)| *end >= row + SMALLEST_FOLD) {
            Some((end, what)) => {
                let size = (end * ROW_BYTES).min(plan.size) - offset;
                let link = Link { section, bits: BitRange::bytes(offset, size) };
                rows.push(Row {
                    offset,
                    lanes: Vec::new(),
                    fold: Some(Fold { label: format!("{}: {what}", plural(size, "byte")), link }),
                });
                row = end;
            }
            None => {
                rows.push(Row { offset, lanes: Vec::new(), fold: None });
                *budget = budget.saturating_sub(u64::from(!is_opened));
                row += 1;
            }
        }
    }
    rows
}

/// The rows worth folding in the outermost long array, hidden block or blank that `row` is part of.
fn repeat_from(plan: &Plan<'_>, row: u64) -> Option<(Range<u64>, String)> {
    let offset = row * ROW_BYTES;
    let rows = |bytes: Range<u64>| bytes.start.div_ceil(ROW_BYTES)..bytes.end / ROW_BYTES;
    if let Some(first) = plan.hidden.first().filter(|first| first.offset <= offset) {
        let label = format!("the launcher's hidden arguments, {} in all", plan.hidden.len());
        return Some((rows(first.offset..ROW.align_up(plan.size)), label));
    }
    let (mut found, mut budget) = (None, super::cells::MOST_NODES);
    let window = BitRange::bytes(offset, 1);
    for (_, param, base) in
        plan.values.iter().filter(|(_, param, base)| (*base..base + param.known_size()).contains(&offset))
    {
        shape::walk(&param.node(*base), window, &mut budget, &mut |node: &Node<'_>| {
            let (start, end) = (node.bits.start.count() / 8, node.bits.end.count() / 8);
            let candidate = match &node.shape.form {
                Form::Array { element, count } => {
                    element.size().map(Size::bytes).filter(|&stride| stride > 0).map(|stride| {
                        // A long period would hide nothing, so then one element has to do.
                        let shown = Some(period(stride, ROW))
                            .filter(|&bytes| bytes <= 4 * ROW_BYTES)
                            .unwrap_or(stride);
                        (
                            rows(start + shown..end.saturating_sub(stride)),
                            format!("{} repeats, {count} × {}", node.path, element.name),
                        )
                    })
                }
                Form::Opaque => Some((
                    rows(start + ROW_BYTES..end.saturating_sub(1)),
                    format!("the rest of {}", node.path),
                )),
                _ => None,
            };
            let is_useful = |(rows, _): &(Range<u64>, String)| {
                rows.contains(&row) && rows.end >= rows.start + SMALLEST_FOLD
            };
            found = found.take().or(candidate.filter(is_useful));
            found.is_none()
        });
    }
    found
}
