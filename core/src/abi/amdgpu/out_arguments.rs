//! Out-argument rewriting: pointer parameters that become part of a returned struct.
//!
//! It takes a signature whose pointers say what the body does with them, and gives those that are returned
//! instead, and for each other why not. LLVM: `AMDGPURewriteOutArguments`.

use super::address_space;
use crate::abi::plan::{Remark, RewriteRefusal};
use crate::abi::rules::{Rule, Rules};
use crate::model::ir::{OutUse, Param, Passing, Signature, Ty, Type, Types};

/// The default of `-amdgpu-max-return-arg-num-regs`.
const RETURN_REGISTERS: u64 = 16;
const REGISTER_BYTES: u64 = 4;

#[derive(Default)]
pub(super) struct Decision {
    /// In the order of the struct's fields.
    pub returned: Vec<OutArgument>,
    pub kept: Vec<KeptPointer>,
}

#[derive(Clone, Copy)]
pub(super) struct OutArgument {
    pub index: usize,
    /// What the struct holds for it.
    pub ty: Ty,
}

pub(super) struct KeptPointer {
    pub index: usize,
    pub remark: Remark,
}

/// One that qualifies, unless a later store stands in its way.
struct Candidate<'a> {
    out: OutArgument,
    stored_later: &'a [usize],
}

impl Decision {
    fn refuse(&mut self, index: usize, refusal: RewriteRefusal) {
        self.kept.push(KeptPointer { index, remark: Remark::NotRewritten(refusal) });
    }

    /// A store can only go once every later store that may alias it has gone.
    fn is_blocked(&self, signature: &Signature, candidate: &Candidate<'_>) -> bool {
        let may_alias = |index: usize| !signature.params[index].no_alias;
        let remains = |index: usize| self.returned.iter().all(|out| out.index != index);
        may_alias(candidate.out.index)
            && candidate.stored_later.iter().any(|&later| may_alias(later) && remains(later))
    }
}

pub(super) fn decide(types: &Types, rules: Rules, signature: &Signature) -> Decision {
    let mut decision = Decision::default();
    let mut waiting = Vec::new();
    for (index, param) in signature.params.iter().enumerate() {
        match &param.out {
            None => {}
            Some(OutUse::Other(usage)) => decision.refuse(index, RewriteRefusal::Body(*usage)),
            Some(OutUse::Undecided) => {
                decision.kept.push(KeptPointer { index, remark: Remark::RewriteUndecided })
            }
            Some(OutUse::Untried) => {
                decision.kept.push(KeptPointer { index, remark: Remark::RewriteUntried })
            }
            Some(OutUse::Stored { ty, through_bitcast, later }) => {
                let looks_through = *through_bitcast && !rules.has(Rule::RewriteByStoredType);
                match returned_type(types, signature, param, *ty, looks_through) {
                    Ok(ty) => waiting.push(Candidate { out: OutArgument { index, ty }, stored_later: later }),
                    Err(refusal) => decision.refuse(index, refusal),
                }
            }
        }
    }
    loop {
        let returned_before = decision.returned.len();
        for candidate in std::mem::take(&mut waiting) {
            if decision.is_blocked(signature, &candidate) {
                waiting.push(candidate);
            } else {
                decision.returned.push(candidate.out);
            }
        }
        if decision.returned.len() == returned_before {
            break;
        }
    }
    for candidate in waiting {
        decision.refuse(candidate.out.index, RewriteRefusal::MayBeOverwritten);
    }
    decision
}

fn returned_type(
    types: &Types,
    signature: &Signature,
    param: &Param,
    stored: Ty,
    looks_through_bitcast: bool,
) -> Result<Ty, RewriteRefusal> {
    if signature.variadic.is_some() {
        return Err(RewriteRefusal::Variadic);
    }
    // `Function::hasStructRetAttr` looks at the first two parameters.
    if signature.params.iter().take(2).any(|param| matches!(param.passing, Passing::StructReturn(_))) {
        return Err(RewriteRefusal::StructReturn);
    }
    if types[param.ty] != Type::Pointer(address_space::PRIVATE) {
        return Err(RewriteRefusal::NotPrivate);
    }
    if matches!(param.passing, Passing::ByVal(_)) {
        return Err(RewriteRefusal::ByVal);
    }
    let ty = match param.pointee {
        Some(pointee) if looks_through_bitcast => look_through_bitcast(types, pointee, stored)?,
        _ => stored,
    };
    // LLVM rounds both counts down.
    let taken = signature.result.as_ref().map_or(0, |result| types.store_size(result.ty) / REGISTER_BYTES);
    let fits = taken < RETURN_REGISTERS
        && types.store_size(ty) <= REGISTER_BYTES * RETURN_REGISTERS
        && taken + types.store_size(ty) / REGISTER_BYTES <= RETURN_REGISTERS;
    if fits { Ok(ty) } else { Err(RewriteRefusal::TooLarge { registers: RETURN_REGISTERS }) }
}

/// With typed pointers the result keeps the pointee's type, and the stored value is converted to it.
/// LLVM: `AMDGPURewriteOutArguments::checkArgumentUses`.
fn look_through_bitcast(types: &Types, pointee: Ty, stored: Ty) -> Result<Ty, RewriteRefusal> {
    if types.is_aggregate(stored) {
        return Err(RewriteRefusal::BitcastToAggregate);
    }
    let content = match &types[pointee] {
        Type::Struct { fields, .. } if fields.len() == 1 => fields[0],
        Type::Struct { .. } | Type::Array { .. } => return Err(RewriteRefusal::BitcastFromAggregate),
        _ => pointee,
    };
    if types.size(content) == types.size(stored) {
        Ok(pointee)
    } else {
        Err(RewriteRefusal::BitcastChangesSize)
    }
}
