//! Out-argument rewriting: pointer parameters that become part of a returned struct.

use crate::abi::rules::Amd;
use crate::model::ir::{OutUse, Param, Passing, Signature, Ty, Type, Types};

const RETURN_REGISTERS: u64 = 16;
const PRIVATE: Type = Type::Pointer(5);

#[derive(Default)]
pub(super) struct Decision {
    /// The rewritten parameters with their returned types, in the order of the struct's fields.
    pub returned: Vec<(usize, Ty)>,
    /// For each other candidate, why not, as a sentence.
    pub refused: Vec<(usize, String)>,
}

pub(super) fn decide(types: &Types, rules: &Amd, signature: &Signature) -> Decision {
    let mut decision = Decision::default();
    let mut waiting = Vec::new();
    for (index, param) in signature.params.iter().enumerate() {
        let refuse = |reason: &str| (index, format!("Not rewritten as an out-argument, because {reason}."));
        match &param.out {
            None => {}
            Some(OutUse::Other(reason)) => decision.refused.push(refuse(reason)),
            Some(OutUse::Undecided) => {
                let text = "Whether it is rewritten as an out-argument depends on alias analysis, which is not modelled.";
                decision.refused.push((index, text.to_owned()));
            }
            Some(OutUse::Stored { ty, through_bitcast, later }) => {
                match returned_type(types, rules, signature, param, *ty, *through_bitcast) {
                    Ok(ty) => waiting.push((index, ty, later)),
                    Err(reason) => decision.refused.push(refuse(reason)),
                }
            }
        }
    }
    // A store can only go once every later store that may alias it has gone.
    let may_alias = |a: usize, b: usize| !signature.params[a].no_alias && !signature.params[b].no_alias;
    loop {
        let before = waiting.len();
        waiting.retain(|&(index, ty, later)| {
            let remains = |other: &usize| {
                may_alias(index, *other) && decision.returned.iter().all(|done| done.0 != *other)
            };
            let is_blocked = later.iter().any(remains);
            decision.returned.extend((!is_blocked).then_some((index, ty)));
            is_blocked
        });
        if waiting.len() == before {
            break;
        }
    }
    let blocked = "Not rewritten as an out-argument, because a later store may overwrite it.";
    decision.refused.extend(waiting.iter().map(|entry| (entry.0, blocked.to_owned())));
    decision
}

fn returned_type(
    types: &Types,
    rules: &Amd,
    signature: &Signature,
    param: &Param,
    stored: Ty,
    through_bitcast: bool,
) -> Result<Ty, &'static str> {
    let is_struct_return = |param: &Param| matches!(param.passing, Passing::StructReturn(_));
    let taken = signature.result.as_ref().map_or(0, |result| types.store_size(result.ty) / 4);
    let ty = match param.pointee.filter(|_| rules.rewrites_by_pointee) {
        _ if signature.variadic.is_some() => return Err("the function is variadic"),
        _ if signature.params.iter().take(2).any(is_struct_return) => {
            return Err("the function has an sret parameter");
        }
        _ if types[param.ty] != PRIVATE => return Err("it is not a private pointer, in address space 5"),
        _ if matches!(param.passing, Passing::ByVal(_)) => return Err("it is byval"),
        Some(pointee) if through_bitcast => look_through(types, pointee, stored)?,
        _ => stored,
    };
    let fits = taken < RETURN_REGISTERS
        && types.store_size(ty) <= 4 * RETURN_REGISTERS
        && taken + types.store_size(ty) / 4 <= RETURN_REGISTERS;
    if fits { Ok(ty) } else { Err("it does not fit in the 16 return registers") }
}

/// With typed pointers the result keeps the pointee's type, and the stored value is converted to it.
fn look_through(types: &Types, pointee: Ty, stored: Ty) -> Result<Ty, &'static str> {
    let inner = match &types[pointee] {
        Type::Struct { fields, .. } if fields.len() == 1 => fields[0],
        _ => pointee,
    };
    if types.is_aggregate(stored) {
        Err("the bitcast is to an aggregate")
    } else if matches!(types[pointee], Type::Array { .. })
        || (types.is_aggregate(pointee) && inner == pointee)
    {
        Err("the bitcast is from an array or a struct of several members")
    } else if types.size(inner) != types.size(stored) {
        Err("the bitcast changes the size")
    } else {
        Ok(pointee)
    }
}
