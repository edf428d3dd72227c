//! Kernarg preload: the leading arguments that arrive in SGPRs and need no load.
//!
//! It takes a kernel whose slots have their offsets, and gives the pieces of the preloaded ones their SGPRs.
//! LLVM: `AMDGPUPreloadKernelArguments` and `SITargetLowering::allocatePreloadKernArgSGPRs`.

use super::chip::Chip;
use crate::abi::plan::{Approximation, Location, Lowering, Piece, PreloadObstacle, Remark, Slot};
use crate::abi::rules::{Rule, Rules};
use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::folded::Folded;
use crate::base::options::{CodeObject, Os};
use crate::base::target::Target;
use crate::model::ir::{Param, Passing, Signature, Types};

const SGPR_BYTES: u64 = 4;

/// Gives the segment's pointer and the preloaded arguments their SGPRs, and returns how many are preloaded.
pub(super) fn assign(
    types: &Types,
    target: &Target,
    rules: Rules,
    signature: &Signature,
    lowering: &mut Lowering,
) -> usize {
    let chip = Chip::of(target);
    let Pointers { segment, end: first_sgpr } = Pointers::of(target, rules, signature);
    lowering.pointer_sgpr = segment;
    lowering.free_sgpr = first_sgpr;
    let has_preload =
        rules.has(if chip.has_architected_scratch() { Rule::Preload } else { Rule::PreloadOnGfx90a });
    let user_sgprs = if has_preload { chip.preloadable_sgprs() } else { None };
    let Some(user_sgprs) = user_sgprs else {
        if target.preload > 0 {
            let gpu = target.gpu.name;
            let message =
                format!("{gpu} has no kernarg preload in this release, so every argument is loaded");
            lowering.diagnostics.push(Diagnostic::note(Code::NoPreload, signature.span, message));
        }
        return 0;
    };
    let marked = signature.params.iter().take_while(|param| param.in_reg).count();
    let wanted = marked.max(target.preload as usize).min(signature.params.len());
    if wanted > 0 && !rules.has(Rule::PreloadFillsSgprs) {
        lowering.approximations.add(Approximation::PreloadCount);
    }
    let room = (user_sgprs - first_sgpr) * SGPR_BYTES;

    for (index, param) in signature.params[..wanted].iter().enumerate() {
        let slot = &mut lowering.slots[index];
        if let Some(obstacle) = obstacle(types, param, slot, room) {
            slot.remarks.push(Remark::PreloadingEnds(obstacle));
            lowering.preload_end = Some(index);
            return index;
        }
        let slot_offset = slot.offset.unwrap_or_default();
        let sgpr = |offset: u64| Location::Sgpr(first_sgpr + (slot_offset + offset) / SGPR_BYTES);
        let pieces =
            slot.pieces.distinct().iter().map(|piece| Piece { location: Some(sgpr(piece.offset)), ..*piece });
        slot.pieces = Folded::new(pieces.collect(), &[]);
        slot.remarks.push(Remark::Preloaded { first: sgpr(0) });
        lowering.free_sgpr = first_sgpr + (slot_offset + slot.size).div_ceil(SGPR_BYTES);
    }
    wanted
}

/// `room` is how many bytes of the segment the free SGPRs can hold.
fn obstacle(types: &Types, param: &Param, slot: &Slot, room: u64) -> Option<PreloadObstacle> {
    if matches!(param.passing, Passing::ByRef(_)) {
        Some(PreloadObstacle::ByReference)
    } else if types.is_aggregate(param.ty) {
        Some(PreloadObstacle::Aggregate)
    } else if slot.offset.unwrap_or_default() + slot.size > room {
        Some(PreloadObstacle::NoSgprs)
    } else {
        None
    }
}

/// The user SGPRs before any preloaded argument, which hold the pointers that the kernel has not waived.
struct Pointers {
    segment: u64,
    end: u64,
}

impl Pointers {
    /// LLVM: `GCNUserSGPRUsageInfo`.
    fn of(target: &Target, rules: Rules, signature: &Signature) -> Self {
        const POINTER: u64 = 2;
        const SCRATCH_DESCRIPTOR: u64 = 4;
        // Older releases pass a pointer only to a body that uses it, or find out for themselves, and the probe uses none.
        let waives_all = rules.has(Rule::InfersUnusedHidden) || !rules.has(Rule::HiddenByDefault);
        let unless_waived =
            |attribute| if waives_all || signature.attribute(attribute).is_some() { 0 } else { POINTER };
        let has_descriptor = !Chip::of(target).has_architected_scratch() && target.os != Os::None;

        let mut segment = if has_descriptor { SCRATCH_DESCRIPTOR } else { 0 };
        segment += unless_waived("amdgpu-no-dispatch-ptr");
        if rules.has(Rule::QueuePointerByDefault) || rules.code_object(target) == Some(CodeObject::V4) {
            segment += unless_waived("amdgpu-no-queue-ptr");
        }
        let mut end = segment + POINTER + unless_waived("amdgpu-no-dispatch-id");
        if has_descriptor && rules.has(Rule::FlatScratchByDefault) {
            end += unless_waived("amdgpu-no-flat-scratch-init");
        }
        Self { segment, end }
    }
}
