//! The one entry to the two back ends: an IR signature in, its plan out.

use super::plan::Lowering;
use super::rules::Rules;
use super::{amdgpu, flatten, nvptx};
use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::target::Target;
use crate::model::ir::{self, Float, Passing, Signature, Type, Types};

pub(crate) fn lower(types: &mut Types, target: &Target, signature: &mut Signature) -> Lowering {
    let rules = Rules::of(target);
    let mut lowering = if target.gpu.is_nvidia() {
        nvptx::adopt(types, signature);
        nvptx::lower(types, target, &rules.ptx, signature)
    } else {
        amdgpu::adopt(types, signature);
        amdgpu::lower(types, target, &rules.amd, signature)
    };
    if signature.is_kernel && (signature.result.is_some() || signature.variadic.is_some()) {
        let message = "a kernel returns void and takes a fixed list of arguments";
        lowering.diagnostics.push(Diagnostic::error(Code::BadKernel, signature.span, message));
    }
    let is_too_new = |param: &&ir::Param| {
        let ty = param.value_type();
        let leaves = flatten::leaves(types, ty, &(0..types.size(ty).min(1024)));
        let is_bfloat = |ty| matches!(types[ty], Type::Float(Float::Brain));
        let holds_bfloat =
            |ty| is_bfloat(ty) || matches!(types[ty], Type::Vector { element, .. } if is_bfloat(element));
        matches!(param.passing, Passing::ByRef(_)) || leaves.iter().any(|leaf| holds_bfloat(leaf.ty))
    };
    if !rules.has_bfloat_and_byref
        && let Some(param) = signature.params.iter().chain(&signature.result).find(is_too_new)
    {
        let message = "this release has neither `bfloat` nor `byref`, so its llc cannot read the signature";
        lowering.diagnostics.push(Diagnostic::warning(Code::TooNew, param.span, message));
        lowering.approximate = Some("this release cannot read the signature");
    }
    if !rules.ptx.plain_memory_accesses
        && target.gpu.is_nvidia()
        && signature.params.iter().any(|param| param.has_aligned_reads)
    {
        lowering.approximate = Some("the merging of a struct's loads is modelled on LLVM 22");
    }
    lowering
}
