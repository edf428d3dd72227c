//! A kernel's parameters in the constant bank: which of them ptxas accepts, and how many bytes.
//!
//! PTX itself holds no offsets. `abi::placement` assigns them as ptxas would.

use crate::abi::placement::{self, SMALL_BANK_LIMIT};
use crate::abi::plan::{Declaration, Lowering, PtxClass, Slot};
use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::options::Compiler;
use crate::base::target::Target;
use crate::base::units::Size;
use crate::model::ir::Signature;
use crate::model::shape::Extent;

/// From sm_70 and PTX 8.1 on. PTX ISA, "Kernel Function Parameters".
const LARGE_BANK_LIMIT: Size = Size::from_bytes(32764);
/// nvcc's own check before sm_70 is stricter than ptxas's. CUDA C++ Programming Guide, "Function Parameters".
const NVCC_SMALL_LIMIT: Size = Size::from_bytes(4096);

/// Whether PTX has the scalar type. PTX ISA, "Fundamental Types".
pub(super) fn is_ptx_type(class: PtxClass, bits: u32) -> bool {
    matches!(bits, 8 | 16 | 32 | 64) || (class == PtxClass::Untyped && bits == 128)
}

fn is_accepted(slot: &Slot) -> bool {
    match slot.declaration {
        Declaration::Scalar { class, bits } => is_ptx_type(class, bits),
        _ => slot.size > 0,
    }
}

/// Gives a kernel's slots their offsets, up to the first that ptxas rejects.
pub(super) fn place(target: &Target, signature: &Signature, lowering: &mut Lowering) {
    let accepted = lowering.slots.iter().take_while(|slot| is_accepted(slot));
    let extents: Vec<Extent> = accepted.map(Slot::extent).collect();
    let offsets = if extents.len() == lowering.slots.len() && !signature.is_partial {
        let block = placement::place(target, &extents);
        lowering.size = Some(block.end.bytes());
        lowering.align = Some(extents.iter().map(|extent| extent.align).max().unwrap_or_default());
        block.offsets
    } else {
        placement::settled_offsets(target, &extents)
    };
    for (slot, offset) in lowering.slots.iter_mut().zip(offsets) {
        slot.offset = Some(offset.bytes());
    }
    lowering.diagnostics.extend(check_size(target, &extents, signature.span));
}

/// An error if the parameters do not fit, and a note if they need a recent toolkit.
pub(crate) fn check_size(target: &Target, params: &[Extent], span: Span) -> Option<Diagnostic> {
    let sm = target.gpu.sm();
    let is_nvcc = target.compiler == Compiler::Nvcc;
    let size = placement::packed_size(params);
    let limit = match sm {
        70.. => LARGE_BANK_LIMIT,
        _ if is_nvcc => NVCC_SMALL_LIMIT,
        _ => SMALL_BANK_LIMIT,
    };
    if size > limit {
        let tool = if is_nvcc { "nvcc" } else { "ptxas" };
        let message = format!("the parameters take {size} bytes, and {tool} allows {limit} on sm_{sm}");
        Some(Diagnostic::error(Code::ParameterLimit, span, message))
    } else if size > SMALL_BANK_LIMIT {
        let message = format!(
            "{size} bytes of parameters need PTX 8.1 (CUDA 12.1) or later; before it the limit is {SMALL_BANK_LIMIT}"
        );
        Some(Diagnostic::note(Code::LargeParameters, span, message))
    } else {
        None
    }
}
