//! What a function's body does with its parameters, whether it is source, IR or machine code.
//!
//! A body lists everything that may be read, so what it leaves out is surely unread. A reader that loses sight of
//! an address lists a read of all that the address can reach.

use std::ops::Range;

use crate::base::byte_set::ByteSet;
use crate::base::diagnostics::Span;
use crate::base::limits;

#[derive(Clone, Debug, Default)]
pub(crate) struct Body {
    pub reads: Vec<Read>,
    /// The stores of parameter bytes to local memory.
    pub frame_stores: Vec<FrameStore>,
    /// The uses of local memory that keep it from living in registers.
    pub frame_uses: Vec<FrameUse>,
    /// In source, the uses that can make a compiler copy a parameter. They are in the order of the parameters.
    pub copy_needs: Vec<CopyNeed>,
    /// A macro that is not in sight may be a part of it, so all its parameters count as read.
    pub is_open: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct CopyNeed {
    pub param: usize,
    pub kind: FrameUseKind,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Base {
    /// The parameter at this position.
    Param(usize),
    /// A kernel's whole argument block. Machine code knows no borders within it.
    Block,
    /// The hidden arguments that follow an AMD kernel's own.
    Hidden,
    /// The function's local memory.
    Frame,
}

/// From the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Precision {
    Exact,
    /// It is this address on some paths, and on the others no address of this base.
    Possible,
    /// Something unknown was added, so the offset is only the constant part.
    Indexed,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Address {
    pub base: Base,
    pub offset: i64,
    pub precision: Precision,
}

impl Address {
    pub fn start_of(base: Base) -> Self {
        Self { base, offset: 0, precision: Precision::Exact }
    }

    pub fn plus(self, bytes: i64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }

    pub fn at_best(self, precision: Precision) -> Self {
        Self { precision: self.precision.max(precision), ..self }
    }

    /// What holds of a value that is either of two addresses with one base.
    pub fn join(self, other: Self) -> Self {
        self.at_best(if self.offset == other.offset { other.precision } else { Precision::Indexed })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Read {
    /// Where the instruction stands in its text. Reads in source have no place.
    pub position: usize,
    pub address: Address,
    /// None where the address escapes to something that is not followed.
    pub size: Option<u64>,
    /// The registers that it fills, each with an equal share. Empty if they are not worth naming.
    pub registers: Vec<String>,
}

impl Read {
    pub fn new(position: usize, address: Address, size: Option<u64>) -> Self {
        Self { position, address, size, registers: Vec::new() }
    }

    /// The bytes, counted from the base, unless an index or an escape leaves them open.
    pub fn bytes(&self) -> Option<Range<u64>> {
        if self.address.precision == Precision::Indexed {
            return None;
        }
        let start = u64::try_from(self.address.offset).ok()?;
        Some(start..start.checked_add(self.size?)?)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FrameStore {
    pub position: usize,
    /// Where the stored bytes were read.
    pub source: Address,
    pub size: u64,
    pub frame_offset: i64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FrameUse {
    pub position: usize,
    pub kind: FrameUseKind,
    /// The constant part of the address, where the code shows it.
    pub frame_offset: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum FrameUseKind {
    IndexedRead,
    IndexedWrite,
    /// The address goes to a call, or into memory.
    Escape,
}

impl Body {
    /// For each of so many parameters, the bytes that may be read.
    pub fn bytes_read(&self, count: usize) -> Vec<ByteSet> {
        const ALL: Range<u64> = 0..limits::OBJECT_BYTES;
        // No parameter has a place in the block yet, so a read of the block may be of any.
        let reads_block = self.reads.iter().any(|read| read.address.base == Base::Block);
        let mut ranges = vec![Vec::from_iter(reads_block.then_some(ALL)); count];
        for read in &self.reads {
            if let Base::Param(index) = read.address.base
                && let Some(ranges) = ranges.get_mut(index)
            {
                ranges.push(read.bytes().unwrap_or(ALL));
            }
        }
        ranges.into_iter().map(ByteSet::from_iter).collect()
    }
}
