//! Views of a report, ready to draw: rows of cells on a byte ruler, and listings whose lines link to them.
//!
//! The cost of a view follows what it shows. Everything that can be hovered has a [`Link`], and two things
//! are related when their links overlap.

mod cells;
mod listings;
mod overlay;
mod rows;
mod sections;

use serde::{Deserialize, Serialize};

pub use listings::{Listing, ListingLine, Token, TokenKind, listings};
pub(crate) use overlay::overlay;

use crate::base::units::{BitRange, plural};
use crate::model::unit::Kind;
use crate::report::{Function, Report};
use sections::Sections;

/// The bytes in a row of a diagram.
pub const ROW_BYTES: u64 = 16;

/// Some bits of one section of a diagram.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Link {
    section: u32,
    bits: BitRange,
}

impl Link {
    pub(crate) fn new(section: u32, bits: BitRange) -> Self {
        Self { section, bits }
    }

    /// Whether they have a bit in common.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.section == other.section && self.bits.overlaps(other.bits)
    }

    /// Whether `other` lies wholly within this.
    pub fn contains(&self, other: &Self) -> bool {
        self.overlaps(other) && self.bits.clip(other.bits) == other.bits
    }
}

/// Where one function's bytes go.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagram {
    /// The function's name.
    pub title: String,
    /// Short phrases: its size, padding and loads.
    pub summary: Vec<String>,
    /// A kernel has one, its argument block. A device function has one for each parameter and the result.
    pub sections: Vec<Section>,
    /// The parameters, then the result.
    pub legend: Vec<Argument>,
    /// Sentences on how far the answer can be taken.
    pub remarks: Vec<String>,
}

/// A parameter or the result, as the legend lists it.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Argument {
    /// Its name.
    pub name: String,
    /// Its type as written.
    pub type_name: String,
    /// Its offset in a kernel's block, else its registers; `?` if unknown.
    pub place: String,
    /// Its size; `?` if unknown.
    pub size: String,
    /// Its alignment; `?` if unknown.
    pub align: String,
    /// How it travels, in words.
    pub passing: String,
    /// Its bytes, if they have a place.
    pub link: Option<Link>,
    /// Its bytes in the request's text.
    pub source: Option<(u32, u32)>,
    /// It is a parameter that the options can mark as unused.
    pub can_be_unused: bool,
    /// It is a pointer that the options can mark as an out-argument.
    pub can_be_out: bool,
    /// As `can_be_out`, but the option must also give the stored type.
    pub lacks_pointee: bool,
}

/// One run of bytes with its own ruler.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Section {
    /// Empty for a kernel's block.
    pub title: String,
    /// From the top.
    pub rows: Vec<Row>,
}

/// A line of a section.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// Of its first byte.
    pub offset: u64,
    /// Empty in a fold.
    pub lanes: Vec<Lane>,
    /// Set where the row stands for bytes that are left out.
    pub fold: Option<Fold>,
}

/// Bytes that a diagram leaves out.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fold {
    /// What they are.
    pub label: String,
    /// The bytes. Pass it to [`diagram`] to open the fold.
    pub link: Link,
}

/// Cells that do not overlap.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lane {
    /// What its cells are.
    pub kind: LaneKind,
    /// From the left.
    pub cells: Vec<Cell>,
}

crate::base::options::choices! {
    /// What a lane shows.
    LaneKind {
        Argument = "arg", "Parameters, and the padding between them";
        Field = "field", "Members and elements";
        Value = "value", "What a buffer holds";
        Piece = "piece", "What one register holds";
        Load = "load", "The callee's loads";
        Store = "store", "The callee's stores";
        Left = "A", "The left side of a comparison";
        Right = "B", "The right side of a comparison";
    }
}

crate::base::options::choices! {
    /// How a cell is drawn.
    CellStyle {
        Data = "data", "A value";
        Aggregate = "aggregate", "Something with members, which the lanes below show";
        Padding = "padding", "Bytes that hold nothing";
        Hidden = "hidden", "What the launcher adds";
        Slow = "slow", "An access that is slower than it could be";
        Different = "different", "Bytes on which two sides disagree";
    }
}

/// The part of something that falls in one row.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cell {
    /// Its first bit within the row.
    pub start: u8,
    /// Its bits within the row.
    pub width: u8,
    /// A name or an opcode.
    pub label: String,
    /// A type, to show if there is room.
    pub detail: String,
    /// How it is drawn.
    pub style: CellStyle,
    /// The index in the legend of the argument that it belongs to.
    pub argument: Option<usize>,
    /// It began in an earlier row.
    pub is_continued: bool,
    /// It goes on in a later row.
    pub continues: bool,
    /// All of its bits, in this row and others.
    pub link: Link,
    /// What it is and why, in a sentence or two.
    pub explanation: String,
    /// Its bytes in the request's text.
    pub source: Option<(u32, u32)>,
}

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
    let mut budget = rows::BUDGET;
    let draw = |(index, section): (usize, &sections::Plan<'_>)| {
        let rows = rows::choose(section, index as u32, overlay.opened, &mut budget);
        let rows = rows.into_iter().map(|row| cells::fill(row, section, index as u32, overlay.buffer));
        Section { title: section.title.clone(), rows: rows.collect() }
    };
    let drawn = sections.plans.iter().take(sections::MOST).enumerate().map(draw).collect();
    let mut remarks = function.remarks.clone();
    remarks.extend(
        function
            .approximate
            .iter()
            .map(|reason| format!("The instructions are approximate, because {reason}.")),
    );
    if let Some(rest) = sections.plans.len().checked_sub(sections::MOST).filter(|&rest| rest > 0) {
        remarks.push(format!("{} not drawn.", plural(rest as u64, "more parameter")));
    }
    let title = function.demangled.clone().unwrap_or_else(|| function.name.clone());
    Diagram {
        title,
        summary: summary(function),
        sections: drawn,
        legend: sections.legend(report, function),
        remarks,
    }
}

fn summary(function: &Function) -> Vec<String> {
    let mut phrases = vec![crate::Choice::label(function.kind).to_owned()];
    match (function.size, function.size_without_hidden) {
        (Some(size), Some(bare)) if bare < size => {
            phrases.push(format!("{}, or {bare} without hidden arguments", plural(size, "byte")))
        }
        (Some(size), _) => phrases.push(plural(size, "byte")),
        (None, _) if function.kind != Kind::Device => phrases.push("size unknown".to_owned()),
        _ => {}
    }
    phrases.extend(function.align.map(|align| format!("align {align}")));
    phrases.extend(
        function
            .padding()
            .filter(|&bytes| bytes > 0)
            .map(|bytes| format!("{} of padding", plural(bytes, "byte"))),
    );
    if let (Some(loads), Some(pieces)) = (function.load_count, function.piece_count) {
        let saving = if loads < pieces {
            format!(" for {pieces} pieces, {} saved", pieces - loads)
        } else {
            String::new()
        };
        phrases.push(plural(loads, "load") + &saving);
    }
    phrases
}
