//! A device function's calling convention: which VGPR, SGPR or stack slot carries each part.
//!
//! An [`Allocator`] takes the result and then the parameters in order, and gives each a slot whose pieces have
//! their locations. LLVM: `CC_AMDGPU_Func` and `RetCC_AMDGPU_Func`.

use std::iter::Chain;
use std::ops::Range;

use super::parts::Splitter;
use crate::abi::flatten;
use crate::abi::plan::{Declaration, Location, Remark, Slot};
use crate::abi::rules::Rule;
use crate::base::folded::Folded;
use crate::base::limits;
use crate::base::units::Align;
use crate::model::ir::{Origin, Param, Passing, Ty};

/// v0 to v31, for arguments and for results.
const VGPRS: u64 = 32;
/// s4 to s15 hold the kernel's own pointers and ids.
const ARGUMENT_SGPRS: Range<u64> = 16..30;
/// Free on the chips that need no buffer descriptor for scratch.
const DESCRIPTOR_SGPRS: Range<u64> = 0..4;
const STACK_SLOT_BYTES: u64 = 4;

#[derive(Clone, Copy, PartialEq)]
enum RegisterFile {
    Vector,
    /// SGPRs while they last, then VGPRs.
    Scalar,
}

pub(super) struct Allocator<'a> {
    splitter: Splitter<'a>,
    free_vgprs: Range<u64>,
    free_sgprs: Chain<Range<u64>, Range<u64>>,
    stack_start: u64,
    stack_end: u64,
}

impl<'a> Allocator<'a> {
    pub fn new(splitter: Splitter<'a>) -> Self {
        let low_sgprs = if splitter.chip.has_architected_scratch() { DESCRIPTOR_SGPRS } else { 0..0 };
        let vgprs = if splitter.rules.has(Rule::FixedCallAbi) { VGPRS - 1 } else { VGPRS };
        let stack_start = if splitter.rules.has(Rule::ScavengerSlot) { STACK_SLOT_BYTES } else { 0 };
        Self {
            splitter,
            free_vgprs: 0..vgprs,
            free_sgprs: low_sgprs.chain(ARGUMENT_SGPRS),
            stack_start,
            stack_end: stack_start,
        }
    }

    /// Call this first: a result that does not fit takes the first argument register for its address.
    pub fn result(&mut self, ty: Ty) -> Slot {
        let mut slot = self.empty_slot(Origin::Result, ty);
        if self.splitter.folded(ty).count() <= VGPRS {
            let mut allocator = Self { free_vgprs: 0..VGPRS, ..Self::new(self.splitter) };
            allocator.assign(&mut slot, ty, RegisterFile::Vector);
        } else {
            self.free_vgprs.next();
            slot.remarks.push(Remark::ReturnedInMemory { vgprs: VGPRS });
        }
        slot
    }

    pub fn argument(&mut self, param: &Param) -> Slot {
        if let Passing::ByVal(ty) = param.passing {
            return self.copy_to_stack(param, ty);
        }
        let is_scalar = param.in_reg && self.splitter.rules.has(Rule::SgprArguments);
        let mut slot = self.empty_slot(param.origin, param.ty);
        self.assign(&mut slot, param.ty, if is_scalar { RegisterFile::Scalar } else { RegisterFile::Vector });
        slot
    }

    pub fn uses_stack(&self) -> bool {
        self.stack_end > self.stack_start
    }

    /// LLVM: `CCPassByVal<4, 4>`.
    fn copy_to_stack(&mut self, param: &Param, ty: Ty) -> Slot {
        let mut slot = self.empty_slot(param.origin, ty);
        let offset = param.align.unwrap_or(slot.align).max(Align::DWORD).align_up(self.stack_end);
        self.stack_end = offset + Align::DWORD.align_up(slot.size).max(STACK_SLOT_BYTES);
        slot.copy = Some(Location::Stack(offset));
        slot.remarks.push(Remark::Copied { to: Location::Stack(offset) });
        slot
    }

    fn empty_slot(&self, origin: Origin, ty: Ty) -> Slot {
        Slot::new(origin, self.splitter.types.size(ty), self.splitter.types.align(ty), Declaration::None)
    }

    fn assign(&mut self, slot: &mut Slot, ty: Ty, file: RegisterFile) {
        let types = self.splitter.types;
        let folds = if types.leaves(ty) > limits::NAMED_REGISTER_LEAVES {
            flatten::folds(types, ty)
        } else {
            Vec::new()
        };
        let mut pieces = self.splitter.unfolded(ty, &folds);
        let named = match folds.first() {
            Some(fold) => pieces.partition_point(|piece| piece.offset < fold.bytes.start),
            None => pieces.len(),
        };
        for piece in &mut pieces[..named] {
            piece.location = Some(self.next_location(file));
        }
        slot.pieces = Folded::new(pieces, &folds);

        let mut unnamed = slot.pieces.count() - named as u64;
        while unnamed > 0 && self.next_register(file).is_some() {
            unnamed -= 1;
        }
        self.stack_end += STACK_SLOT_BYTES * unnamed;
    }

    fn next_register(&mut self, file: RegisterFile) -> Option<Location> {
        if file == RegisterFile::Scalar
            && let Some(number) = self.free_sgprs.next()
        {
            return Some(Location::Sgpr(number));
        }
        self.free_vgprs.next().map(Location::Vgpr)
    }

    fn next_location(&mut self, file: RegisterFile) -> Location {
        if let Some(register) = self.next_register(file) {
            return register;
        }
        let offset = self.stack_end;
        self.stack_end += STACK_SLOT_BYTES;
        Location::Stack(offset)
    }
}
