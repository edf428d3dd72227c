//! A kernel's kernarg segment.
//!
//! Offsets come from the IR types, never from the legalised register types, and the hidden arguments follow.
//! LLVM: `AMDGPUSubtarget::getExplicitKernArgSize` and `getKernArgSegmentSize`.
//!
//! ```text
//! (ptr, i8, { i32, i64 })   0         8    16        32                      288
//! segment                   | ptr     |i8| | struct  | hidden arguments ...  |
//! ```

use rustc_hash::FxHashMap;

use super::chip::Chip;
use super::hidden::HiddenArguments;
use super::loads::{self, Argument};
use super::parts::Splitter;
use super::{address_space, preload};
use crate::abi::placement;
use crate::abi::plan::{Approximation, Declaration, Lowering, Piece, Slot};
use crate::abi::rules::{Rule, Rules};
use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::folded::Folded;
use crate::base::options::{Choice, Depth, Os};
use crate::base::target::{Arch, Target};
use crate::base::units::{Align, Size};
use crate::model::ir::{HiddenUse, Param, Signature, Ty, Type, Types};
use crate::model::shape::Extent;

/// The pieces of the types that a module's kernels have taken so far. Their loads turn on the offset and on the
/// neighbours, and so are planned each time.
pub(crate) type KernelPieces = FxHashMap<Ty, Folded<Piece>>;

pub(super) fn lower(
    types: &Types,
    target: &Target,
    rules: Rules,
    depth: Depth,
    signature: &Signature,
    known_pieces: &mut KernelPieces,
) -> Lowering {
    let splitter = Splitter { types, rules, chip: Chip::of(target), is_kernel: true };
    let mut lowering = Lowering::default();
    lowering.slots.extend(signature.params.iter().map(|param| slot(splitter, param, depth, known_pieces)));
    let extents: Vec<Extent> = lowering.slots.iter().map(Slot::extent).collect();
    let block = placement::place(target, &extents);
    for (slot, offset) in lowering.slots.iter_mut().zip(&block.offsets) {
        slot.offset = Some(offset.bytes());
    }
    if !signature.is_partial {
        close_segment(&HiddenArguments { types, target, rules, signature }, block.end, &mut lowering);
    }
    if target.gpu.arch == Arch::R600 {
        return lowering;
    }
    if let Some(version) = target.code_object.filter(|version| !rules.writes(*version)) {
        let message =
            format!("this release cannot write code object {}, so its own is shown", version.name());
        lowering.diagnostics.push(Diagnostic::warning(Code::TooNew, signature.span, message));
    }

    let preloaded = preload::assign(types, target, rules, signature, &mut lowering);
    if depth == Depth::Offsets {
        return lowering;
    }
    let mut loaded = Vec::with_capacity(signature.params.len());
    for (param, offset) in signature.params.iter().zip(&block.offsets).skip(preloaded) {
        if param.is_used {
            loaded.push(Argument { param, offset: offset.bytes() });
        }
    }
    loads::plan(splitter, target.kernarg_lowering, &loaded, &mut lowering);
    lowering
}

fn slot(splitter: Splitter<'_>, param: &Param, depth: Depth, known_pieces: &mut KernelPieces) -> Slot {
    let types = splitter.types;
    let ty = param.value_type();
    let align = match param.align {
        Some(align) if param.in_memory().is_some() => align,
        _ => types.align(ty),
    };
    // LLVM: `MetadataStreamerMsgPackV4::getValueKind`.
    let value_kind = param.handle.unwrap_or(match types[ty] {
        Type::Pointer(address_space::LOCAL) => "dynamic_shared_pointer",
        Type::Pointer(_) => "global_buffer",
        _ => "by_value",
    });
    let slot = Slot::new(param.origin, types.size(ty), align, Declaration::ValueKind(value_kind));
    // A listing names only the pieces that are preloaded, which those of an aggregate never are.
    if depth == Depth::Offsets || (depth == Depth::Listing && types.is_aggregate(ty)) {
        return slot;
    }
    Slot { pieces: known_pieces.entry(ty).or_insert_with(|| splitter.folded(ty)).clone(), ..slot }
}

/// Adds the hidden arguments after `explicit_end`, and the size and alignment of the whole.
fn close_segment(hidden: &HiddenArguments<'_>, explicit_end: Size, lowering: &mut Lowering) {
    let explicit_size = explicit_end.align_to(Align::DWORD).bytes();
    let mut align = lowering.slots.iter().fold(Align::DWORD, |align, slot| align.max(slot.align));
    lowering.explicit_size = Some(explicit_size);
    lowering.size = Some(explicit_size);

    let hidden_bytes = hidden.bytes();
    if hidden_bytes > 0 {
        // LLVM: `AMDGPUSubtarget::getAlignmentForImplicitArgPtr`.
        let hidden_align = if hidden.target.os == Os::AmdHsa { Align::EIGHT } else { Align::DWORD };
        let header = placement::driver_header(hidden.target);
        let start = (explicit_end - header).align_to(hidden_align).bytes();
        lowering.hidden = hidden.list(header.bytes() + start, hidden_bytes);
        // LLVM leaves the header out of this sum.
        lowering.size = Some(Align::DWORD.align_up(start + hidden_bytes));
        if hidden.rules.has(Rule::HiddenAlignsSegment) {
            align = align.max(hidden_align);
        }
        if hidden.rules.has(Rule::InfersUnusedHidden)
            && hidden.target.hidden.is_none()
            && hidden.signature.body.hidden_use == HiddenUse::Possible
        {
            lowering.approximations.add(Approximation::InferredHiddenArguments);
        }
    }
    lowering.align = Some(align);
}
