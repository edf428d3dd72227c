//! Signatures that crash llc, that yield PTX which ptxas rejects, or that the model does not cover.

use crate::abi::flatten::Leaf;
use crate::abi::plan::{Declaration, Lowering, Slot, Vt};
use crate::abi::rules::{Ptx, Splitting};
use crate::base::diagnostics::{Code, Diagnostic};
use crate::model::ir::{Float, Origin, Param, Type, Types};

pub(super) fn declaration(types: &Types, rules: &Ptx, param: &Param, slot: &Slot, lowering: &mut Lowering) {
    let rejected = |what: String| {
        Diagnostic::warning(Code::PtxasRejects, param.span, format!("ptxas rejects llc's {what}"))
    };
    let found = match slot.declaration {
        Declaration::Bytes if types.leaves(param.ty) == 0 && param.origin != Origin::Result => {
            let verdict = if rules.plain_memory_accesses { "llc refuses" } else { "llc mishandles" };
            Diagnostic::error(
                Code::EmptyParameter,
                param.span,
                format!("{verdict} a parameter with no bytes on NVPTX"),
            )
        }
        Declaration::Bytes if slot.size == 0 => {
            rejected("declaration of an empty parameter, `.b8[0]`".to_owned())
        }
        Declaration::Scalar { class, bits } if !is_ptx_width(class, bits) => {
            rejected(format!("`.{class}{bits}` parameter, so it has no offset"))
                .with_help("widen it to 8, 16, 32 or 64 bits")
        }
        _ => return,
    };
    lowering.diagnostics.push(found);
}

pub(super) fn is_ptx_width(class: char, bits: u32) -> bool {
    matches!(bits, 8 | 16 | 32 | 64) || (class, bits) == ('b', 128)
}

/// `leaves` holds one of each distinct leaf of the parameter.
pub(super) fn leaves(
    types: &Types,
    rules: &Ptx,
    param: &Param,
    is_kernel: bool,
    leaves: &[Leaf],
    lowering: &mut Lowering,
) {
    let mut crash = None;
    for leaf in leaves {
        let (vt, is_vector) = (Vt::of(types, leaf.ty), matches!(types[leaf.ty], Type::Vector { .. }));
        let is_odd = is_odd(vt);
        lowering.approximate = doubt(types, rules, param, *leaf).or(lowering.approximate);
        let crashes = match rules.splitting {
            Splitting::Registers => false,
            _ if param.in_memory().is_some() && is_kernel => false,
            _ if vt.bits > 64 && (vt.bits != 128 || vt.float == Some(Float::Quad) || is_vector) => true,
            Splitting::SmallLanes => {
                !is_kernel && (vt.bits, vt.lanes) == (8, 2) && param.in_memory().is_none()
            }
            Splitting::HalfPairs => {
                let is_odd_halves =
                    vt.float == Some(Float::Half) && vt.lanes % 2 == 0 && !vt.lanes.is_power_of_two();
                is_odd_halves || (!is_kernel && is_odd && (vt.bits > 16 || leaf.ty != param.ty))
            }
        };
        crash = crash.or(crashes.then_some(leaf.ty));
    }
    if let Some(ty) = crash {
        let message =
            format!("this release of llc crashes when it passes `{}` like this", types.spell(ty, false));
        lowering.diagnostics.push(
            Diagnostic::warning(Code::LlcCrashes, param.span, message).with_help("LLVM 22 compiles it"),
        );
        lowering.approximate = Some("llc crashes on it");
    }
}

fn is_odd(vt: Vt) -> bool {
    !vt.bits.is_power_of_two() || (2..8).contains(&vt.bits)
}

/// Why the accesses to this leaf may differ from llc's.
fn doubt(types: &Types, rules: &Ptx, param: &Param, leaf: Leaf) -> Option<&'static str> {
    let (vt, is_vector) = (Vt::of(types, leaf.ty), matches!(types[leaf.ty], Type::Vector { .. }));
    let is_misaligned =
        types.align(param.value_type()).restrict_for_offset(leaf.offset) < types.align(leaf.ty);
    let is_member = leaf.ty != param.ty;
    let has_small_lanes = is_vector && vt.bits <= 16 && rules.splitting == Splitting::SmallLanes;
    Some(if is_vector && (is_odd(vt) || vt.bits == 1 || vt.bits > 64) {
        "vectors with lanes of an unusual width are not modelled exactly"
    } else if is_odd(vt) && is_member && !rules.plain_memory_accesses {
        "odd integers within aggregates are modelled on LLVM 22"
    } else if is_odd(vt) && is_misaligned && param.origin == Origin::Result {
        "which spare bytes of a misaligned odd integer move is not modelled exactly"
    } else if rules.packs_pairs && vt.bits == 32 && !vt.lanes.is_power_of_two() && is_misaligned {
        "how lanes pair up in a misaligned odd vector is not modelled"
    } else if has_small_lanes && is_misaligned {
        "misaligned vectors of small lanes are modelled on LLVM 22"
    } else if has_small_lanes && vt.total_bits() == 16 && is_member && param.in_memory().is_none() {
        "this release can read past a `<2 x i8>` within an aggregate"
    } else {
        return None;
    })
}
