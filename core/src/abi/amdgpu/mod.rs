//! The AMDGPU back end: the kernarg segment and its loads, and the registers of device functions.
//!
//! ```text
//! (ptr, i8, { i32, i64 })   0         8    16        32                      288
//! segment                   | ptr     |i8| | struct  | hidden arguments ...  |
//! ```

pub(crate) mod chip;
pub(crate) mod hidden;
mod loads;
mod merge;
mod out_arguments;
mod parts;
mod preload;
mod registers;
mod select;
mod vectorize;

use crate::abi::placement;
use crate::abi::plan::{Declaration, Lowering, Rewrite, Slot};
use crate::abi::rules::Amd;
use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::options::Os;
use crate::base::target::{Arch, Target};
use crate::base::units::Align;
use crate::model::ir::{Origin, Param, Passing, Signature, Type, Types};
use chip::Chip;
use parts::Splitter;
use registers::Allocator;

pub(crate) fn lower(types: &mut Types, target: &Target, rules: &Amd, signature: &Signature) -> Lowering {
    if signature.is_kernel {
        kernel(types, target, rules, signature)
    } else if target.gpu.arch == Arch::R600 {
        let error = Diagnostic::error(
            Code::Unsupported,
            signature.span,
            "R600 has no calls, so only kernels have arguments",
        );
        Lowering { diagnostics: vec![error], ..Lowering::default() }
    } else {
        device_function(types, target, rules, signature)
    }
}

fn kernel(types: &Types, target: &Target, rules: &Amd, signature: &Signature) -> Lowering {
    let splitter = Splitter { types, rules, chip: Chip::of(target), is_kernel: true };
    let header = placement::driver_header(target).bytes();
    let mut lowering = Lowering::default();
    let (mut end, mut widest) = (0, Align::DWORD);
    for param in &signature.params {
        let ty = param.value_type();
        let align = param.in_memory().and(param.align).unwrap_or(types.align(ty));
        let mut slot =
            Slot::new(param.origin, types.size(ty), align, Declaration::ValueKind(value_kind(types, param)));
        (slot.offset, slot.pieces) = (Some(header + align.align_up(end)), splitter.folded(ty));
        (end, widest) = (align.align_up(end) + slot.size, widest.max(align));
        lowering.slots.push(slot);
    }
    let is_gcn = target.gpu.arch != Arch::R600;
    if !signature.is_partial {
        let bytes = if is_gcn { hidden::bytes(target, rules, signature) } else { 0 };
        let hidden_align = if target.os == Os::AmdHsa { Align::EIGHT } else { Align::DWORD };
        let (start, explicit) = (hidden_align.align_up(end), Align::DWORD.align_up(header + end));
        lowering.hidden = hidden::list(types, target, rules, signature, header + start, bytes);
        lowering.explicit_size = Some(explicit);
        // LLVM leaves the header out of this sum.
        lowering.size = Some(if bytes == 0 { explicit } else { Align::DWORD.align_up(start + bytes) });
        lowering.align =
            Some(if bytes == 0 || !rules.hidden_aligns_segment { widest } else { widest.max(hidden_align) });
    }
    if is_gcn {
        let preloaded = preload::assign(types, target, rules, signature, &mut lowering);
        let offsets = lowering.slots.iter().map(|slot| slot.offset.unwrap_or_default());
        let loaded: Vec<_> =
            signature.params.iter().zip(offsets).skip(preloaded).filter(|(param, _)| param.is_used).collect();
        loads::plan(splitter, target.kernarg_lowering, &loaded, &mut lowering);
    }
    lowering
}

fn value_kind(types: &Types, param: &Param) -> &'static str {
    param.handle.unwrap_or(match types[param.value_type()] {
        Type::Pointer(3) => "dynamic_shared_pointer",
        Type::Pointer(_) => "global_buffer",
        _ => "by_value",
    })
}

fn device_function(types: &mut Types, target: &Target, rules: &Amd, signature: &Signature) -> Lowering {
    let decision = out_arguments::decide(types, rules, signature);
    let returned = (!decision.returned.is_empty()).then(|| {
        let own = signature.result.iter().map(|result| result.ty);
        let fields = own.chain(decision.returned.iter().map(|entry| entry.1)).collect();
        types.add(Type::Struct { name: None, fields, packed: false })
    });
    let buffer = Param::new(types.add(Type::Pointer(0)), signature.span, Origin::Variadic);
    let splitter = Splitter { types, rules, chip: Chip::of(target), is_kernel: false };
    let mut allocator = Allocator::new(splitter);
    let result = signature.result.as_ref().map(|result| allocator.result(result.ty));
    let params = signature.params.iter().chain(signature.variadic.as_ref().map(|_| &buffer));
    let mut lowering = Lowering {
        result,
        slots: params.map(|param| allocator.argument(param)).collect(),
        ..Lowering::default()
    };
    if allocator.uses_stack() && !rules.splits_calls_into_dwords {
        lowering.approximate =
            Some("this release moves a 64-bit value to the stack whole, which is not modelled");
    }
    let mut end = 0;
    for &ty in signature.variadic.iter().flatten() {
        lowering.variadic.push((end, ty));
        end = Align::DWORD.align_up(end + types.size(ty));
    }
    for (index, sentence) in decision.refused {
        lowering.slots[index].remark.get_or_insert(sentence);
    }
    for (index, _) in &decision.returned {
        lowering.slots[*index].remark =
            Some("An out-argument: rewriting returns its value in registers.".to_owned());
    }
    let params = decision.returned.iter().map(|entry| entry.0).collect();
    lowering.rewrite = returned.map(|returned| {
        Box::new(Rewrite { params, returned, result: Allocator::new(splitter).result(returned) })
    });
    lowering
}

/// In an AMD kernel `byval` is no way to pass anything, but it is what IR written for NVIDIA says.
pub(crate) fn adopt(types: &mut Types, signature: &mut Signature) {
    for param in signature.params.iter_mut().filter(|_| signature.is_kernel) {
        if let Passing::ByVal(ty) | Passing::ByRef(ty) = param.passing {
            (param.ty, param.passing) = (types.add(Type::Pointer(4)), Passing::ByRef(ty));
        }
    }
}
