//! A device function: its parameters and result in registers, and its out-arguments.

use super::chip::Chip;
use super::out_arguments::{self, Decision};
use super::parts::Splitter;
use super::registers::Allocator;
use crate::abi::plan::{Approximation, ExtraArgument, Lowering, Remark, Rewrite};
use crate::abi::rules::{Rule, Rules};
use crate::base::target::Target;
use crate::base::units::Align;
use crate::model::ir::{Origin, Param, Signature, Ty, Type, Types};

/// Adds the types that [`lower`] looks up. The page fetches this back end when it is first called.
#[inline(never)]
pub(super) fn add_types(types: &mut Types, rules: Rules, signature: &Signature) {
    if let Some(returned) = returned_struct(signature, &out_arguments::decide(types, rules, signature)) {
        types.add(returned);
    }
    types.add(Type::Pointer(0));
}

pub(super) fn lower(types: &Types, target: &Target, rules: Rules, signature: &Signature) -> Lowering {
    let decision = out_arguments::decide(types, rules, signature);
    let returned = returned_struct(signature, &decision).map(|returned| types.added(&returned));
    let buffer_pointer = Param::new(types.added(&Type::Pointer(0)), signature.span, Origin::Variadic);
    let splitter = Splitter { types, rules, chip: Chip::of(target), is_kernel: false };

    let mut allocator = Allocator::new(splitter);
    let result = signature.result.as_ref().map(|result| allocator.result(result.ty));
    let slots = signature.params.iter().map(|param| allocator.argument(param)).collect();
    let mut lowering = Lowering { slots, result, ..Lowering::default() };
    if let Some(extra) = &signature.variadic {
        lowering.slots.push(allocator.argument(&buffer_pointer));
        lowering.variadic = variadic_buffer(types, extra);
    }
    if allocator.uses_stack() && rules.has(Rule::WholeStackValues) {
        lowering.approximations.add(Approximation::WholeStackValues);
    }
    let has_sgpr_arguments =
        rules.has(Rule::SgprArguments) && signature.params.iter().any(|param| param.in_reg);
    if has_sgpr_arguments && !rules.has(Rule::FixedSgprArguments) {
        lowering.approximations.add(Approximation::SgprNumbers);
    }

    for kept in &decision.kept {
        // That a `byval` is copied to the stack says enough.
        let slot = &mut lowering.slots[kept.index];
        if slot.copy.is_none() {
            slot.remarks.push(kept.remark);
        }
    }
    if let Some(returned) = returned {
        let params: Vec<usize> = decision.returned.iter().map(|out| out.index).collect();
        for &index in &params {
            lowering.slots[index].remarks.push(Remark::OutArgument);
        }
        let result = Allocator::new(splitter).result(returned);
        lowering.rewrite = Some(Box::new(Rewrite { params, returned, result }));
    }
    lowering
}

/// The function's own result, then the out-arguments. None if there are none.
fn returned_struct(signature: &Signature, decision: &Decision) -> Option<Type> {
    if decision.returned.is_empty() {
        return None;
    }
    let mut fields: Vec<Ty> = signature.result.iter().map(|result| result.ty).collect();
    fields.extend(decision.returned.iter().map(|out| out.ty));
    Some(Type::Struct { name: None, fields, packed: false })
}

/// Each is aligned to 4, whatever its type. LLVM: `Amdgpu::slotInfo` in `ExpandVariadics`.
fn variadic_buffer(types: &Types, extra: &[Ty]) -> Vec<ExtraArgument> {
    let mut offset = 0;
    let mut buffer = Vec::new();
    for &ty in extra {
        buffer.push(ExtraArgument { offset, ty });
        offset = Align::DWORD.align_up(offset + types.size(ty));
    }
    buffer
}
