//! A device function's calling convention: which VGPR, SGPR or stack slot carries each part.

use super::parts::Splitter;
use crate::abi::flatten;
use crate::abi::plan::{Declaration, Home, Slot};
use crate::base::folded::Folded;
use crate::base::units::Align;
use crate::model::ir::{Origin, Param, Passing, Ty};

/// v31 holds the work-item ids.
const ARGUMENT_VGPRS: u64 = 31;
const RESULT_VGPRS: u64 = 32;
/// s4 to s15 hold the kernel's own pointers and ids.
const ARGUMENT_SGPRS: std::ops::Range<u64> = 16..30;
/// A value with more leaves is folded, and only its first parts are given a place by name.
const MOST_LEAVES: u64 = 256;

pub(super) struct Allocator<'a> {
    splitter: Splitter<'a>,
    vgprs: std::ops::Range<u64>,
    sgprs: std::iter::Chain<std::ops::Range<u64>, std::ops::Range<u64>>,
    stack: u64,
}

impl<'a> Allocator<'a> {
    pub fn new(splitter: Splitter<'a>) -> Self {
        let low = if splitter.chip.has_architected_scratch() { 0..4 } else { 0..0 };
        let vgprs = if splitter.rules.reserves_last_vgpr { ARGUMENT_VGPRS } else { RESULT_VGPRS };
        // Without a fixed ABI the first stack slot is kept for the register scavenger.
        let stack = if splitter.rules.reserves_last_vgpr { 0 } else { 4 };
        Self { splitter, vgprs: 0..vgprs, sgprs: low.chain(ARGUMENT_SGPRS), stack }
    }

    /// Call this first: a result that does not fit takes the first argument register for its address.
    pub fn result(&mut self, ty: Ty) -> Slot {
        let mut slot = self.blank(Origin::Result, ty);
        if self.splitter.folded(ty).count() <= RESULT_VGPRS {
            Self { vgprs: 0..RESULT_VGPRS, ..Self::new(self.splitter) }.fill(&mut slot, ty, false);
        } else {
            self.vgprs.next();
            slot.remark = Some(
                "Too large for 32 VGPRs: it is stored through a pointer that the caller passes in v0."
                    .to_owned(),
            );
        }
        slot
    }

    pub fn argument(&mut self, param: &Param) -> Slot {
        if let Passing::ByVal(ty) = param.passing {
            let mut slot = self.blank(param.origin, ty);
            let offset = param.align.unwrap_or(slot.align).max(Align::DWORD).align_up(self.stack);
            self.stack = offset + Align::DWORD.align_up(slot.size).max(4);
            slot.copy = Some(Home::Stack(offset));
            slot.remark = Some(format!("Copied to the stack, at {}.", Home::Stack(offset)));
            return slot;
        }
        let mut slot = self.blank(param.origin, param.ty);
        self.fill(&mut slot, param.ty, param.in_reg && self.splitter.rules.passes_in_sgprs);
        slot
    }

    pub fn uses_stack(&self) -> bool {
        self.stack > Self::new(self.splitter).stack
    }

    fn blank(&self, origin: Origin, ty: Ty) -> Slot {
        Slot::new(origin, self.splitter.types.size(ty), self.splitter.types.align(ty), Declaration::None)
    }

    fn fill(&mut self, slot: &mut Slot, ty: Ty, in_sgprs: bool) {
        let types = self.splitter.types;
        let folds = if types.leaves(ty) > MOST_LEAVES { flatten::folds(types, ty) } else { Vec::new() };
        let mut pieces = self.splitter.unfolded(ty, &folds);
        let named =
            pieces.partition_point(|piece| folds.first().is_none_or(|fold| piece.offset < fold.bytes.start));
        pieces[..named].iter_mut().for_each(|piece| piece.home = Some(self.next(in_sgprs)));
        slot.pieces = Folded::new(pieces, &folds);
        let mut left = slot.pieces.count() - named as u64;
        while left > 0 {
            left -= 1;
            if matches!(self.next(in_sgprs), Home::Stack(_)) {
                self.stack += 4 * std::mem::take(&mut left);
            }
        }
    }

    fn next(&mut self, in_sgprs: bool) -> Home {
        let scalar = in_sgprs.then(|| self.sgprs.next().map(Home::Sgpr)).flatten();
        scalar.or_else(|| self.vgprs.next().map(Home::Vgpr)).unwrap_or_else(|| {
            self.stack += 4;
            Home::Stack(self.stack - 4)
        })
    }
}
