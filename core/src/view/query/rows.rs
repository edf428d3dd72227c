//! Chooses the rows that a section shows, and folds the rest.
//!
//! It takes a ruler and the folds that the user has opened, and gives rows without their lanes. Long arrays,
//! opaque values and the hidden block fold first. Once the diagram has used up its rows, all that is left folds.

use std::ops::Range;

use super::model::{Fold, Link, ROW_BYTES, Row};
use super::sections::Ruler;
use crate::base::limits;
use crate::base::sort;
use crate::base::units::{Align, BitRange, period, plural};
use crate::model::shape::{self, Form, Node};

/// The rows that opening a fold adds.
const SHOWN_ON_OPENING: u64 = 32;
/// A fold takes a row itself, so it must hide more than that.
const MIN_FOLD: u64 = 2;
const ROW_ALIGN: Align = Align::SIXTEEN;

/// Rows that are worth folding, by index.
struct Foldable {
    rows: Range<u64>,
    label: String,
}

pub(super) fn choose(ruler: &Ruler<'_>, opened: &[Link], rows_left: &mut u64) -> Vec<Row> {
    let row_count = ruler.size.div_ceil(ROW_BYTES);
    let opened = opened_rows(opened, ruler.section);
    let mut rows = Vec::new();
    let mut repeat: Option<Foldable> = None;
    let mut index = 0;
    while index < row_count {
        if repeat.as_ref().is_none_or(|repeat| repeat.rows.end <= index) {
            repeat = repeat_at(ruler, index);
        }
        let is_opened = opened.iter().any(|rows| rows.contains(&index));
        let next_opened = opened.iter().map(|rows| rows.start).find(|&start| start > index);
        let limit = next_opened.unwrap_or(row_count).min(row_count);
        let fold = match &repeat {
            _ if is_opened => None,
            Some(repeat) if repeat.rows.contains(&index) && *rows_left > 0 => {
                Some(Foldable { rows: index..repeat.rows.end.min(limit), label: repeat.label.clone() })
            }
            // The last row always shows, since it says where the block ends.
            _ if *rows_left == 0 && index > 0 => {
                Some(Foldable { rows: index..limit.min(row_count - 1), label: "more fields".to_owned() })
            }
            _ => None,
        };
        match fold.filter(|fold| fold.rows.end >= index + MIN_FOLD) {
            Some(fold) => {
                rows.push(folded_row(ruler, &fold));
                index = fold.rows.end;
            }
            None => {
                rows.push(row(ruler, index * ROW_BYTES, None));
                if !is_opened {
                    *rows_left = rows_left.saturating_sub(1);
                }
                index += 1;
            }
        }
    }
    rows
}

/// In order of their first row.
fn opened_rows(opened: &[Link], section: u32) -> Vec<Range<u64>> {
    let mut ranges = Vec::new();
    for link in opened.iter().filter(|link| link.section == section) {
        let first = link.bits.start.floor_bytes().bytes() / ROW_BYTES;
        ranges.push(first..first + SHOWN_ON_OPENING);
    }
    sort::by_key(&mut ranges, |rows| [rows.start]);
    ranges
}

fn folded_row(ruler: &Ruler<'_>, fold: &Foldable) -> Row {
    let offset = fold.rows.start * ROW_BYTES;
    let size = (fold.rows.end * ROW_BYTES).min(ruler.size) - offset;
    let label = format!("{}: {}", plural(size, "byte"), fold.label);
    let link = Link::new(ruler.section, BitRange::bytes(offset, size));
    row(ruler, offset, Some(Fold { label, link }))
}

fn row(ruler: &Ruler<'_>, offset: u64, fold: Option<Fold>) -> Row {
    Row { offset, address: ruler.offset_style.origin() + offset, lanes: Vec::new(), fold }
}

/// The rows that lie wholly within these bytes.
fn whole_rows(bytes: Range<u64>) -> Range<u64> {
    bytes.start.div_ceil(ROW_BYTES)..bytes.end / ROW_BYTES
}

/// The outermost long array, opaque value or hidden block that could fold from this row on.
fn repeat_at(ruler: &Ruler<'_>, row: u64) -> Option<Foldable> {
    let offset = row * ROW_BYTES;
    if let Some(first) = ruler.hidden.first().filter(|first| first.offset <= offset) {
        let label = format!("the launcher's hidden arguments, {} in all", ruler.hidden.len());
        return Some(Foldable { rows: whole_rows(first.offset..ROW_ALIGN.align_up(ruler.size)), label });
    }
    let is_useful = |fold: &Foldable| fold.rows.contains(&row) && fold.rows.end >= fold.rows.start + MIN_FOLD;
    let mut found = None;
    let mut budget = limits::shown::ROW_MEMBERS;
    for value in ruler.values.iter().filter(|value| (value.offset..value.end()).contains(&offset)) {
        shape::walk(&value.param.node(value.offset), BitRange::bytes(offset, 1), &mut budget, &mut |node| {
            if found.is_none() {
                found = middle_of(node).filter(is_useful);
            }
            found.is_none()
        });
    }
    found
}

/// All but the start and the end of an array or an opaque value.
fn middle_of(node: &Node<'_>) -> Option<Foldable> {
    let start = node.bits.start.floor_bytes().bytes();
    let end = node.bits.end.floor_bytes().bytes();
    match &node.shape.form {
        Form::Array { element, count } => {
            let stride = element.size()?.bytes();
            if stride == 0 {
                return None;
            }
            // The pattern shows once. A long period would hide nothing, so then one element has to do.
            let pattern = period(stride, ROW_ALIGN);
            let shown = if pattern <= 4 * ROW_BYTES { pattern } else { stride };
            let label = format!("{} repeats, {count} × {}", node.path, element.name);
            Some(Foldable { rows: whole_rows(start + shown..end.saturating_sub(stride)), label })
        }
        Form::Opaque => {
            let label = format!("the rest of {}", node.path);
            Some(Foldable { rows: whole_rows(start + ROW_BYTES..end.saturating_sub(1)), label })
        }
        Form::Scalar { .. } | Form::Record { .. } => None,
    }
}
