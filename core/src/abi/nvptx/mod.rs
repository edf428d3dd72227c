//! The NVPTX back end: flatten, plan, emit.
//!
//! It takes an IR signature, and gives each parameter's `.param` declaration and the accesses at four sites:
//! the callee's argument loads and result stores, and the caller's argument stores and result loads. It
//! assumes the probe's body, which uses each leaf once or not at all. LLVM: `NVPTXISelLowering.cpp`.
//!
//! ```text
//! { i8, [3 x float], <4 x float> }   0    4     8     12    16                  32
//! pieces                             |i8| |f32  |f32  |f32  |f32 |f32 |f32 |f32 |
//! accesses                           [b8] [b32  ][ v2.b32   ][      v4.b32      ]
//! ```

pub(crate) mod bank;
mod checks;
mod copy;
mod declare;
mod emit;
mod groups;
mod in_place;
mod masked;
mod pieces;
mod plans;
mod subtarget;
mod value;

use crate::abi::flatten;
use crate::abi::plan::{Approximation, Approximations, ExtraArgument, Lowering, Slot, ValueType};
use crate::abi::rules::{Rule, Rules};
use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::folded;
use crate::base::options::Depth;
use crate::base::target::Target;
use crate::model::ir::{Origin, Param, Passing, Signature, Ty, Type, Types};
pub(super) use plans::Plans;
use plans::{Plan, Value};
use subtarget::Subtarget;
use value::ValuePlanner;

/// IR written for AMD passes a kernel's structs `byref`, which means nothing here.
pub(super) fn adopt(types: &mut Types, signature: &mut Signature) {
    let generic_pointer = types.add(Type::Pointer(0));
    if !signature.is_kernel {
        return;
    }
    for param in &mut signature.params {
        if let Passing::ByRef(ty) = param.passing {
            param.ty = generic_pointer;
            param.passing = Passing::ByVal(ty);
        }
    }
}

pub(super) fn lower(
    types: &Types,
    target: &Target,
    rules: Rules,
    depth: Depth,
    signature: &Signature,
    plans: &mut Plans,
) -> Lowering {
    let mut planner = FunctionPlanner {
        types,
        depth,
        plans,
        subtarget: Subtarget { rules, sm: target.gpu.sm() },
        signature,
        lowering: Lowering::default(),
        has_copy_loop: false,
        has_odd_vector: false,
    };
    let mut slots: Vec<Slot> = signature.params.iter().map(|param| planner.slot(param)).collect();
    if let Some(extra) = &signature.variadic {
        slots.extend(planner.variadic_buffer(extra, types.added(&Type::Pointer(0))));
    }
    let result = signature.result.as_ref().map(|result| planner.slot(result));

    let mut lowering = Lowering { slots, result, ..planner.lowering };
    if planner.has_copy_loop && planner.has_odd_vector {
        lowering.approximations.add(Approximation::CopyLoopBesideOddVector);
    }
    let is_pair_of_halves = |param: &Param| {
        let is_vector = matches!(types[param.ty], Type::Vector { .. });
        is_vector
            && matches!(ValueType::of(types, param.ty), ValueType { float: Some(_), lane_bits: 16, lanes: 2 })
    };
    // Used after the loop, such a pair is no longer loaded as the integer that it is stored as.
    if planner.has_copy_loop
        && !rules.has(Rule::UntypedAccesses)
        && signature.params.iter().any(is_pair_of_halves)
    {
        lowering.approximations.add(Approximation::CopyLoopBesidePair);
    }
    if !rules.has(Rule::RegisterSizedPieces) && signature.params.iter().any(|param| param.has_aligned_reads) {
        lowering.approximations.add(Approximation::MergedStructLoads);
    }
    if signature.is_kernel {
        bank::place(target, signature, &mut lowering);
    }
    lowering
}

struct FunctionPlanner<'a> {
    types: &'a Types,
    depth: Depth,
    plans: &'a mut Plans,
    subtarget: Subtarget,
    signature: &'a Signature,
    lowering: Lowering,
    has_copy_loop: bool,
    has_odd_vector: bool,
}

impl FunctionPlanner<'_> {
    /// Lays out the buffer of extra arguments, and gives the slot of the pointer to it if there is one.
    fn variadic_buffer(&mut self, extra: &[Ty], pointer: Ty) -> Option<Slot> {
        if !self.subtarget.has(Rule::VariadicBuffer) {
            self.warn_of_variadic();
            return None;
        }
        let mut end = 0;
        for &ty in extra {
            let offset = self.types.align(ty).align_up(end);
            self.lowering.variadic.push(ExtraArgument { offset, ty });
            end = offset + self.types.size(ty);
        }
        // Only `va_start` reads it, which the probe does not call.
        let param = Param { is_used: false, ..Param::new(pointer, self.signature.span, Origin::Variadic) };
        Some(self.slot(&param))
    }

    fn warn_of_variadic(&mut self) {
        let message = if self.subtarget.has(Rule::VariadicArray) {
            self.lowering.approximations.add(Approximation::VariadicArray);
            "this release passes the extra arguments in one more `.param` array, which is left out here"
        } else {
            self.lowering.approximations.add(Approximation::NoVariadicCalls);
            "this release has no variadic functions on NVPTX: the callee cannot read the extra arguments"
        };
        self.lowering.diagnostics.push(Diagnostic::warning(Code::Variadic, self.signature.span, message));
    }

    fn slot(&mut self, param: &Param) -> Slot {
        let Self { types, subtarget, depth, signature, .. } = *self;
        let value = Value::new(param, signature.is_kernel, signature.is_local && !signature.address_taken);
        let plan = self.plans.get_or_plan(value, |value| plan(types, subtarget, depth, value));
        for mut diagnostic in plan.diagnostics {
            diagnostic.span = param.span;
            self.lowering.diagnostics.push(diagnostic);
        }
        self.lowering.approximations.add_all(&plan.approximations);
        self.has_copy_loop |= plan.has_copy_loop;
        self.has_odd_vector |= plan.has_odd_vector;
        Slot { origin: param.origin, ..plan.slot }
    }
}

/// Declares and checks one value, and if the depth asks for it, works out its pieces and accesses.
fn plan(types: &Types, subtarget: Subtarget, depth: Depth, value: &Value) -> Plan {
    let Value { ref param, is_kernel, has_known_callers } = *value;
    let declarer = declare::Declarer { types, rules: subtarget.rules, is_kernel, has_known_callers };
    let mut plan = Plan {
        slot: declarer.slot(param),
        approximations: Approximations::default(),
        diagnostics: Vec::new(),
        has_copy_loop: false,
        has_odd_vector: false,
    };
    let new_planner = || ValuePlanner::new(types, subtarget, param, declarer.alignment(param), is_kernel);
    let mut planner = new_planner();
    let folds = flatten::folds(types, declare::declared_type(param));
    // The range is open, because pieces of some odd vectors lie past the value's end.
    for bytes in folded::unfolded(&folds, folded::UNBOUNDED) {
        match depth {
            Depth::Offsets => planner.add_leaves(&bytes),
            Depth::Listing | Depth::Instructions => planner.plan(&bytes),
        }
    }
    checks::Checker { types, subtarget, param, is_kernel }.check(&planner.leaves, &mut plan);
    if depth == Depth::Offsets {
        return plan;
    }

    plan.has_copy_loop = planner.has_copy_loop();
    if planner.has_byte_before_misaligned() {
        plan.approximations.add(Approximation::ByteBeforeMisaligned);
    }
    plan.has_odd_vector =
        planner.leaves.iter().any(|leaf| !ValueType::of(types, leaf.ty).lanes.is_power_of_two());
    let is_read_in_place = planner.fill(&mut plan.slot, &folds);
    if param.is_used
        && is_read_in_place
        && let Some(used) = &param.used_bytes
    {
        plan.slot.callee = new_planner().loads_of(used, &mut plan.approximations);
    }
    plan
}
