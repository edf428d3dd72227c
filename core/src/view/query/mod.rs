//! Views of a report, ready to draw: rows of cells on a byte ruler, and listings whose lines link to them.
//!
//! The cost of a view follows what it shows. Everything that can be hovered has a [`Link`], and two things
//! are related when their links overlap.

mod cells;
mod code;
mod lanes;
mod legend;
mod listings;
mod model;
pub(crate) mod overlay;
mod rows;
mod sections;

pub(super) use legend::number;
pub use listings::{Listing, ListingLine, Token, TokenKind, listings};
#[doc(hidden)]
pub use model::Declaration;
pub use model::{Argument, Cell, CellStyle, Diagram, Fold, Lane, LaneKind, Link, ROW_BYTES, Row, Section};
#[doc(hidden)]
pub use overlay::add_values;

use crate::base::limits;
use crate::base::options::Choice;
use crate::base::units::plural;
use crate::model::unit::Kind;
use crate::report::{Function, Report, unread};
use sections::Sections;

/// What to add to a diagram.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Overlay<'a> {
    /// Folds to open, and other places to show.
    pub opened: &'a [Link],
    /// A kernel's argument buffer, to show each field's value.
    pub buffer: Option<&'a [u8]>,
}

/// Draws one of a report's functions.
pub fn diagram(report: &Report, function: &Function, overlay: Overlay<'_>) -> Diagram {
    let sections = Sections::of(function);
    let mut rows_left = limits::shown::ROWS;
    let mut drawn = Vec::new();
    let mut is_crowded = false;
    for ruler in sections.rulers.iter().take(limits::shown::SECTIONS) {
        let mut rows = rows::choose(ruler, overlay.opened, &mut rows_left);
        for row in rows.iter_mut().filter(|row| row.fold.is_none()) {
            let lanes = cells::lanes(report, ruler, row.offset, overlay.buffer);
            is_crowded |= lanes.is_crowded;
            row.lanes = lanes.finish();
        }
        drawn.push(Section { title: ruler.title.clone(), rows });
    }
    Diagram {
        title: function.title().to_owned(),
        summary: summary(function),
        legend: legend::arguments(report, function),
        remarks: remarks(function, sections.rulers.len() - drawn.len(), is_crowded),
        assumptions: function.assumptions.clone(),
        sections: drawn,
    }
}

fn remarks(function: &Function, sections_left_out: usize, is_crowded: bool) -> Vec<String> {
    let mut remarks = function.remarks.clone();
    if let Some(size) = function.size
        && function.block_end() != Some(size)
    {
        let header = function.header;
        remarks.push(format!(
            "LLVM gives the segment's size as {size}, leaving out the driver's {header} bytes."
        ));
    }
    if let Some(paths) = function.unread.as_ref().filter(|paths| !paths.is_empty()) {
        let more = paths.len().saturating_sub(limits::shown::UNREAD_NAMES);
        let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
        remarks.push(format!("Never read: {}{rest}.", paths[..paths.len() - more].join(", ")));
    }
    if let Some(reason) = &function.approximate {
        remarks.push(format!("The instructions are approximate, because {reason}."));
    }
    if sections_left_out > 0 {
        remarks.push(format!("{} not drawn.", plural(sections_left_out as u64, "more parameter")));
    } else if function.params.len() > limits::shown::ARGUMENTS {
        remarks.push(format!("The legend lists the first {} parameters.", limits::shown::ARGUMENTS));
    }
    if is_crowded {
        let (lanes, members) = (limits::shown::LANES, limits::shown::ROW_MEMBERS);
        remarks.push(format!("Some of what overlaps is not drawn: a row has at most {lanes} lanes of a kind, and {members} members."));
    }
    remarks
}

fn summary(function: &Function) -> Vec<String> {
    let mut phrases = vec![function.kind.label().to_owned()];
    match (function.block_end(), function.size_without_hidden) {
        (Some(size), Some(explicit)) if explicit < size => {
            phrases.push(format!("{}, or {explicit} without hidden arguments", plural(size, "byte")));
        }
        (Some(size), _) => phrases.push(plural(size, "byte")),
        (None, _) if function.kind != Kind::Device => phrases.push("size unknown".to_owned()),
        (None, _) => {}
    }
    if !function.assumptions.is_empty() {
        phrases.push("assumed".to_owned());
    }
    if let Some(align) = function.align {
        phrases.push(format!("align {align}"));
    }
    if let Some(padding) = function.padding().filter(|&bytes| bytes > 0) {
        phrases.push(format!("{} of padding", plural(padding, "byte")));
    }
    if let bytes @ 1.. = unread::total_bytes(&function.unread_parts) {
        phrases.push(format!("{} never read", plural(bytes, "byte")));
    }
    if let Some(loads) = function.load_count {
        let pieces = function.piece_count.unwrap_or(0);
        let mut phrase = plural(loads, "load");
        if loads < pieces && loads_every_piece(function) {
            phrase += &format!(" for {pieces} pieces, {} saved", pieces - loads);
        }
        phrases.push(phrase);
    }
    phrases
}

/// Only then is it merging that saves loads, and not that an argument is unused or arrives in registers.
fn loads_every_piece(function: &Function) -> bool {
    let is_all_read = !function.has_marks && (function.unread_parts.is_empty() || !function.follows_body);
    let is_all_loaded = function.lowered.as_deref().is_none_or(|lowered| {
        lowered.signature.params.iter().all(|param| param.is_used) && lowered.lowering.preload_end.is_none()
    });
    is_all_read && is_all_loaded
}
