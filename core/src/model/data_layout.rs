//! The sizes and alignments that differ between targets. `abi::rules` makes one, and `Types` lays out by it.
//!
//! llc replaces a module's `target datalayout` with the target's own, so this is never read from the text.

use crate::base::units::Align;

/// An address space whose pointers do not have the default width.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct PointerWidth {
    pub space: u32,
    pub bits: u32,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct DataLayout {
    /// The width of a pointer whose address space is not in `other_pointers`.
    pub pointer_bits: u32,
    pub other_pointers: &'static [PointerWidth],
    /// Wider integers get this alignment and no more, as in `DataLayout::getIntegerAlignment`.
    pub widest_integer: Align,
}

impl DataLayout {
    pub fn pointer_bits(&self, space: u32) -> u32 {
        let listed = self.other_pointers.iter().find(|width| width.space == space);
        listed.map_or(self.pointer_bits, |width| width.bits)
    }

    pub fn integer_align(&self, bits: u32) -> Align {
        Align::covering(bits.div_ceil(8).into()).min(self.widest_integer)
    }
}
