//! What a back end decided for one function: slots, pieces and accesses, each with its reason.
//!
//! The back ends fill a [`Lowering`]; the report, the listings and the timeline read it. Every plain `u64`
//! in it is a number of bytes. Reasons are enums, and become words only through `Display`.

mod approximation;
mod instruction;
mod remark;
#[cfg(test)]
mod tests;
mod value_type;
mod why;

use std::fmt;

pub(crate) use approximation::{Approximation, Approximations};
pub(crate) use instruction::{Declaration, LoadFamily, Op, PtxClass};
pub(crate) use remark::{PreloadObstacle, Remark, RewriteRefusal};
pub(crate) use value_type::ValueType;
pub(crate) use why::{Limit, Why};

use crate::base::diagnostics::Diagnostic;
use crate::base::folded::{Folded, Placed};
use crate::base::units::{Align, Bits, Size};
use crate::model::ir::{Origin, Ty};
use crate::model::shape::Extent;

/// No access is wider.
pub(crate) const WIDEST_ACCESS: u64 = 128;

#[derive(Clone, Debug, Default)]
pub(crate) struct Lowering {
    /// One for each IR parameter, then one for a variadic function's buffer pointer.
    pub slots: Vec<Slot>,
    pub result: Option<Slot>,
    /// Of a kernel's argument block.
    pub size: Option<u64>,
    pub align: Option<Align>,
    /// The size that the block would have with no hidden arguments, where it can have some.
    pub explicit_size: Option<u64>,
    pub hidden: Vec<Hidden>,
    /// An AMD kernel's loads. They ignore the borders between arguments, so offsets are in the segment.
    pub loads: Vec<Access>,
    /// `loads` leaves out repeats.
    pub is_abridged: bool,
    /// The first of the two SGPRs that hold the address of an AMD kernel's segment.
    pub pointer_sgpr: u64,
    /// The first SGPR after all those that the launcher sets up, preloaded ones included.
    pub free_sgpr: u64,
    /// The parameter at which preloading had to stop.
    pub preload_end: Option<usize>,
    /// The contents of a variadic call's buffer.
    pub variadic: Vec<ExtraArgument>,
    pub rewrite: Option<Box<Rewrite>>,
    /// Why llc may emit something else.
    pub approximations: Approximations,
    pub diagnostics: Vec<Diagnostic>,
}

/// The place of one IR parameter or result. Offsets of pieces and accesses are within it.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub origin: Origin,
    /// In a kernel's argument block.
    pub offset: Option<u64>,
    pub size: u64,
    pub align: Align,
    /// The PTX declaration, or the AMD metadata's `.value_kind`.
    pub declaration: Declaration,
    pub pieces: Folded<Piece>,
    /// Argument loads, or result stores.
    pub callee: Folded<Access>,
    /// Argument stores, or result loads.
    pub caller: Folded<Access>,
    /// Where an AMD caller copies a `byval`.
    pub copy: Option<Location>,
    /// Anything unusual in how it travels.
    pub remarks: Vec<Remark>,
}

impl Slot {
    pub fn new(origin: Origin, size: u64, align: Align, declaration: Declaration) -> Self {
        Self {
            origin,
            offset: None,
            size,
            align,
            declaration,
            pieces: Folded::default(),
            callee: Folded::default(),
            caller: Folded::default(),
            copy: None,
            remarks: Vec::new(),
        }
    }

    pub fn extent(&self) -> Extent {
        Extent { size: Size::from_bytes(self.size), align: self.align }
    }
}

/// A part of a value that one register holds.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Piece {
    pub offset: u64,
    pub memory: ValueType,
    pub register: ValueType,
    /// How much of the memory type belongs to the value.
    pub live: Bits,
    /// It is a lane, or some lanes, of a vector.
    pub in_vector: bool,
    pub location: Option<Location>,
}

impl Piece {
    pub fn new(offset: u64, memory: ValueType, register: ValueType) -> Self {
        Self { offset, memory, register, live: memory.width(), in_vector: false, location: None }
    }
}

impl Placed for Piece {
    fn offset(&self) -> u64 {
        self.offset
    }

    /// A repeat has the original's type, but not its register.
    fn moved(self, distance: u64) -> Self {
        let location = if distance == 0 { self.location } else { None };
        Self { offset: self.offset + distance, location, ..self }
    }
}

/// Where an AMD calling convention puts a piece.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Location {
    Vgpr(u64),
    Sgpr(u64),
    /// Bytes above the stack pointer at the call.
    Stack(u64),
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Vgpr(number) => write!(out, "v{number}"),
            Self::Sgpr(number) => write!(out, "s{number}"),
            Self::Stack(offset) => write!(out, "stack+{offset}"),
        }
    }
}

/// One instruction that moves parameter bytes.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Access {
    pub offset: u64,
    pub size: u64,
    pub op: Op,
    pub why: Why,
}

impl Access {
    pub fn end(&self) -> u64 {
        self.offset + self.size
    }
}

impl Placed for Access {
    fn offset(&self) -> u64 {
        self.offset
    }

    fn moved(self, distance: u64) -> Self {
        Self { offset: self.offset + distance, ..self }
    }
}

/// An argument that the launcher adds.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Hidden {
    /// As the metadata's `.value_kind` spells it.
    pub kind: &'static str,
    pub offset: u64,
    pub size: u64,
}

/// One of the arguments that a variadic call passes in its buffer.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct ExtraArgument {
    pub offset: u64,
    pub ty: Ty,
}

/// A device function after out-argument rewriting.
#[derive(Clone, Debug)]
pub(crate) struct Rewrite {
    /// The indices of the IR parameters that became results.
    pub params: Vec<usize>,
    /// The struct that `NAME.body` returns.
    pub returned: Ty,
    pub result: Slot,
}
