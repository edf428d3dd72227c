//! The sizes and alignments that differ between targets.
//!
//! llc replaces a module's `target datalayout` with the target's own, so this is never read from the text.

use crate::base::units::Align;

#[derive(Clone, Copy, Debug)]
pub(crate) struct DataLayout {
    /// The width of a pointer whose address space is not in `other_pointers`.
    pub pointer_bits: u32,
    pub other_pointers: &'static [(u32, u32)],
    /// Wider integers get this alignment and no more.
    pub widest_integer: Align,
}

impl DataLayout {
    pub fn pointer_bits(&self, space: u32) -> u32 {
        self.other_pointers.iter().find(|entry| entry.0 == space).map_or(self.pointer_bits, |entry| entry.1)
    }

    pub fn integer_align(&self, bits: u32) -> Align {
        Align::covering(bits.div_ceil(8).into()).min(self.widest_integer)
    }
}
