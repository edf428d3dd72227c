//! What a diagram is made of. These types cross from the engine to the page, and hold nothing but what is drawn.

use serde::{Deserialize, Serialize};

use crate::base::diagnostics::Span;
use crate::base::options::choices;
use crate::base::units::BitRange;
use crate::report::Report;

/// The bytes in a row of a diagram.
pub const ROW_BYTES: u64 = 16;

/// Some bits of one section of a diagram.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Link {
    pub(super) section: u32,
    pub(super) bits: BitRange,
}

impl Link {
    pub(crate) fn new(section: u32, bits: BitRange) -> Self {
        Self { section, bits }
    }

    /// One byte of the section at this position in the diagram.
    #[doc(hidden)]
    pub fn byte(section: u32, offset: u64) -> Self {
        Self { section, bits: BitRange::bytes(offset, 1) }
    }

    /// Whether any of its bytes lies under this column of the section's ruler.
    #[doc(hidden)]
    pub fn covers_column(&self, section: u32, column: u64) -> bool {
        let bytes = self.bits.touched_bytes();
        let mut first_row = (bytes.start.bytes()..bytes.end.bytes()).take(ROW_BYTES as usize);
        self.section == section && first_row.any(|byte| byte % ROW_BYTES == column)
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
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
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
    /// What its numbers take for granted, as clauses.
    pub assumptions: Vec<String>,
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
    /// Where it is declared, in whichever file.
    #[doc(hidden)]
    pub declaration: Option<Declaration>,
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
    /// What the row is labelled with: its offset, or where offsets are shown as addresses, its address.
    pub address: u64,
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
    /// The bytes. Pass it to [`diagram`](super::diagram) to open the fold.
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

choices! {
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
        Sent = "sent", "What a launch sends";
        Read = "read", "What its kernel reads";
    }
}

choices! {
    /// How a cell is drawn.
    CellStyle {
        Data = "data", "A value";
        Aggregate = "aggregate", "Something with members, which the lanes below show";
        Padding = "padding", "Bytes that hold nothing";
        Hidden = "hidden", "What the launcher adds";
        Unread = "unread", "What the body never reads";
        Possible = "possible", "Bytes that an access may read";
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
    /// What the explanation is of, such as a field's path or an opcode.
    #[doc(hidden)]
    pub subject: String,
    /// What the explanation says of its subject.
    #[doc(hidden)]
    pub account: String,
    /// It is a field, whose path is its subject, and the options can mark it as unused.
    #[doc(hidden)]
    pub can_be_unused: bool,
    /// Its bytes in the request's text.
    pub source: Option<(u32, u32)>,
    /// Where it is declared, in whichever file.
    #[doc(hidden)]
    pub declaration: Option<Declaration>,
}

/// Some bytes of the request's text, or of an included file.
#[doc(hidden)]
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Declaration {
    /// None for the request's own text.
    pub file: Option<String>,
    pub start: u32,
    pub end: u32,
}

impl Declaration {
    /// None for something built in.
    pub(super) fn of(span: Span, report: &Report) -> Option<Self> {
        let file = report.file_name(span.file).map(str::to_owned);
        (file.is_some() || span.is_in_main_file()).then_some(Self { file, start: span.start, end: span.end })
    }
}

/// The `source` of a cell or an argument.
pub(super) fn bytes_in_main_file(span: Span) -> Option<(u32, u32)> {
    span.is_in_main_file().then_some((span.start, span.end))
}
