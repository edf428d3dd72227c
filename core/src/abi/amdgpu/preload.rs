//! Kernarg preload: the leading arguments that arrive in SGPRs and need no load.

use super::chip::Chip;
use crate::abi::plan::{Home, Lowering, Piece};
use crate::abi::rules::Amd;
use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::folded::Folded;
use crate::base::target::Target;
use crate::model::ir::{Passing, Signature, Types};

/// Gives the preloaded arguments their SGPRs, and returns how many there are.
pub(super) fn assign(
    types: &Types,
    target: &Target,
    rules: &Amd,
    signature: &Signature,
    lowering: &mut Lowering,
) -> usize {
    let chip = Chip::of(target);
    let marked = signature.params.iter().take_while(|param| param.in_reg).count();
    let wanted = marked.max(target.preload as usize).min(signature.params.len());
    let Some(user_sgprs) = chip.preloadable_sgprs().filter(|_| rules.has_preload) else {
        if target.preload > 0 {
            let message = format!(
                "{} has no kernarg preload in this release, so every argument is loaded",
                target.gpu.name
            );
            lowering.diagnostics.push(Diagnostic::note(Code::NoPreload, signature.span, message));
        }
        return 0;
    };
    let first = first_free_sgpr(chip, signature);
    for (index, (param, slot)) in signature.params.iter().zip(&mut lowering.slots).take(wanted).enumerate() {
        let offset = slot.offset.unwrap_or_default();
        let obstacle = match param.passing {
            Passing::ByRef(_) => Some("it is passed by reference"),
            _ if types.is_aggregate(param.ty) => Some("it is an aggregate"),
            _ if offset + slot.size > (user_sgprs - first) * 4 => Some("no user SGPRs are left for it"),
            _ => None,
        };
        if let Some(obstacle) = obstacle {
            slot.remark = Some(format!("Preloading ends here, because {obstacle}."));
            lowering.preload_end = Some(index);
            return index;
        }
        let housed =
            |piece: &Piece| Piece { home: Some(Home::Sgpr(first + (offset + piece.offset) / 4)), ..*piece };
        slot.pieces = Folded::new(slot.pieces.distinct().iter().map(housed).collect(), &[]);
        slot.remark = Some(format!("Preloaded, from s{} on.", first + offset / 4));
    }
    wanted
}

/// The user SGPRs before the arguments hold the pointers that the kernel has not waived.
fn first_free_sgpr(chip: Chip, signature: &Signature) -> u64 {
    const SEGMENT_POINTER: u64 = 2;
    let kept = |attribute| if signature.attribute(attribute).is_some() { 0 } else { 2 };
    let scratch = if chip.has_architected_scratch() { 0 } else { 4 + kept("amdgpu-no-flat-scratch-init") };
    scratch
        + kept("amdgpu-no-dispatch-ptr")
        + kept("amdgpu-no-queue-ptr")
        + SEGMENT_POINTER
        + kept("amdgpu-no-dispatch-id")
}
