//! One load from the kernarg segment, before instructions are selected for it.

use crate::abi::plan::{ValueType, Why};
use crate::base::units::Align;

/// The segment's own alignment, which is all that a load can rely on. LLVM: `KernArgBaseAlign` in
/// `AMDGPULowerKernelArguments`.
const SEGMENT_ALIGN: Align = Align::SIXTEEN;

/// Where a load comes from, which decides the passes that see it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    /// It is an IR instruction of its own.
    Ir,
    /// The DAG builder makes it, from an argument or from the load of an aggregate.
    Dag,
}

/// An offset in the segment, with the alignment that llc knows there.
#[derive(Clone, Copy)]
pub(super) struct Anchor {
    pub offset: u64,
    pub align: Align,
}

impl Anchor {
    pub fn in_segment(offset: u64) -> Self {
        Self { offset, align: SEGMENT_ALIGN.restrict_for_offset(offset) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Load {
    pub offset: u64,
    pub ty: ValueType,
    /// At or before `offset`.
    pub anchor: Anchor,
    /// The start of the object that passes over IR see it read: the segment, or a `byref` that is left to the DAG.
    pub object: Anchor,
    /// How many of its bytes, from the first on, something reads.
    pub live_bytes: u64,
    pub stage: Stage,
    /// Its IR type is a vector, even if of one lane. Of a joined load, that of one of its parts was.
    pub is_vector: bool,
    /// The vectoriser made it.
    pub is_joined: bool,
    pub why: Why,
}

impl Load {
    pub fn new(offset: u64, ty: ValueType, stage: Stage) -> Self {
        Self {
            offset,
            ty,
            anchor: Anchor::in_segment(offset),
            object: Anchor::in_segment(0),
            live_bytes: ty.bytes(),
            stage,
            is_vector: ty.is_vector(),
            is_joined: false,
            why: Why::Alone,
        }
    }

    /// The load of the dword around something small at `offset`.
    pub fn enclosing_dword(offset: u64, stage: Stage) -> Self {
        let why = Why::EnclosingDword { shift: (offset % 4 * 8) as u32 };
        Self { why, ..Self::new(Align::DWORD.align_down(offset), ValueType::int(32), stage) }
    }

    pub fn end(&self) -> u64 {
        self.offset + self.ty.bytes()
    }

    pub fn align(&self) -> Align {
        self.align_at(self.offset)
    }

    pub fn align_at(&self, offset: u64) -> Align {
        self.anchor.align.restrict_for_offset(offset - self.anchor.offset)
    }

    /// Whether it reads bytes that nothing uses.
    pub fn is_padded(&self) -> bool {
        self.live_bytes < self.ty.bytes()
    }
}
