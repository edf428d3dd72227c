//! The NVPTX back end: flatten, plan, emit.
//!
//! ```text
//! { i8, [3 x float], <4 x float> }   0    4     8     12    16                  32
//! pieces                             |i8| |f32  |f32  |f32  |f32 |f32 |f32 |f32 |
//! accesses                           [b8] [b32  ][ v2.b32   ][      v4.b32      ]
//! ```

pub(crate) mod bank;
mod checks;
mod emit;
mod groups;
mod in_memory;
mod pieces;
mod value;

use crate::abi::flatten;
use crate::abi::plan::{Declaration, Lowering, Slot, Vt};
use crate::abi::rules::Ptx;
use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::folded;
use crate::base::options::Compiler;
use crate::base::target::Target;
use crate::base::units::Align;
use crate::model::ir::{Origin, Param, Passing, Signature, Type, Types};
use value::Value;

pub(crate) fn lower(types: &mut Types, target: &Target, rules: &Ptx, signature: &Signature) -> Lowering {
    // Only `va_start` reads it, which the probe does not call.
    let buffer =
        Param { is_used: false, ..Param::new(types.add(Type::Pointer(0)), signature.span, Origin::Variadic) };
    let mut planner = Planner {
        types,
        rules,
        signature,
        lowering: Lowering::default(),
        has_copy_loop: false,
        has_odd_vector: false,
    };
    let buffer = signature.variadic.as_ref().and_then(|extra| planner.variadic(extra).then_some(&buffer));
    let slots = signature.params.iter().chain(buffer).map(|param| planner.slot(param)).collect();
    let result = signature.result.as_ref().map(|result| planner.slot(result));
    let mut lowering = Lowering { slots, result, ..planner.lowering };
    if signature.is_kernel {
        place(target, signature, &mut lowering);
    }
    lowering
}

/// Gives a kernel's parameters the offsets that ptxas would, up to the first that it rejects.
fn place(target: &Target, signature: &Signature, lowering: &mut Lowering) {
    let is_accepted = |slot: &&Slot| match slot.declaration {
        Declaration::Scalar { class, bits } => checks::is_ptx_width(class, bits),
        _ => slot.size > 0,
    };
    let params: Vec<_> =
        lowering.slots.iter().take_while(is_accepted).map(|slot| (slot.size, slot.align)).collect();
    let is_whole = params.len() == lowering.slots.len() && !signature.is_partial;
    let (sm, by_nvcc) = (target.gpu.sm(), target.compiler == Compiler::Nvcc);
    let (offsets, end) = bank::place(sm, &params);
    let known = if is_whole { params.len() } else { bank::settled(sm, &params) };
    lowering.slots.iter_mut().zip(offsets).take(known).for_each(|(slot, offset)| slot.offset = Some(offset));
    lowering.diagnostics.extend(bank::check_size(sm, by_nvcc, &params, signature.span));
    if is_whole {
        lowering.size = Some(end);
        lowering.align = Some(params.iter().map(|param| param.1).max().unwrap_or_default());
    }
}

struct Planner<'a> {
    types: &'a Types,
    rules: &'a Ptx,
    signature: &'a Signature,
    lowering: Lowering,
    has_copy_loop: bool,
    has_odd_vector: bool,
}

impl Planner<'_> {
    /// Lays out the buffer of extra arguments, and says whether there is one.
    fn variadic(&mut self, extra: &[crate::model::ir::Ty]) -> bool {
        if !self.rules.has_variadics {
            let message =
                "this release has no variadic functions on NVPTX: the callee cannot read the extra arguments";
            self.lowering.diagnostics.push(Diagnostic::warning(Code::Variadic, self.signature.span, message));
            self.lowering.approximate = Some("this release has no variadic calls");
            return false;
        }
        let mut end = 0;
        for &ty in extra {
            let offset = self.types.align(ty).align_up(end);
            self.lowering.variadic.push((offset, ty));
            end = offset + self.types.size(ty);
        }
        true
    }

    fn slot(&mut self, param: &Param) -> Slot {
        let (types, rules, is_kernel) = (self.types, self.rules, self.signature.is_kernel);
        let (ty, is_byval) =
            if let Passing::ByVal(ty) = param.passing { (ty, true) } else { (param.ty, false) };
        let align = self.alignment(param);
        let mut slot = match self.scalar_declaration(param).filter(|_| !is_byval) {
            Some(declaration) => Slot::new(param.origin, types.size(ty), types.align(ty), declaration),
            None => Slot::new(param.origin, types.size(ty), align, Declaration::Bytes),
        };
        if self.is_private()
            && slot.declaration == Declaration::Bytes
            && align > types.align(ty).max(param.align.unwrap_or_default())
        {
            slot.remark = Some("Aligned to 16 because only this module can call the function.".to_owned());
        }
        let mut value = Value::new(types, rules, param, align, is_kernel);
        let folds = flatten::folds(types, ty);
        // Pieces of some odd vectors lie past the value's end.
        folded::unfolded(&folds, u64::MAX >> 4).for_each(|bytes| value.plan(&bytes));
        checks::declaration(types, rules, param, &slot, &mut self.lowering);
        checks::leaves(types, rules, param, is_kernel, &value.leaves, &mut self.lowering);
        self.has_copy_loop |= value.has_copy_loop();
        self.has_odd_vector |=
            value.leaves.iter().any(|leaf| !Vt::of(types, leaf.ty).lanes.is_power_of_two());
        if self.has_copy_loop && self.has_odd_vector {
            self.lowering.approximate =
                Some("the loop that copies a large vector changes how odd ones are read");
        }
        value.fill(&mut slot, &folds);
        slot
    }

    fn is_private(&self) -> bool {
        let signature = self.signature;
        self.rules.raises_local_alignment
            && signature.is_local
            && !signature.address_taken
            && !signature.is_kernel
    }

    fn alignment(&self, param: &Param) -> Align {
        let (rules, is_kernel) = (self.rules, self.signature.is_kernel);
        let own = |ty| {
            let abi = self.types.align(ty).min(rules.widest_alignment);
            if self.is_private() { abi.max(Align::SIXTEEN) } else { abi }
        };
        let Passing::ByVal(ty) = param.passing else {
            return param.stack_align.filter(|_| rules.reads_alignstack).unwrap_or_else(|| own(param.ty));
        };
        let asked = match param.align {
            Some(align) if rules.raises_local_alignment => align.max(own(ty)),
            align => align.unwrap_or_else(|| own(ty)),
        };
        match param.stack_align {
            _ if param.is_align_exact => param.align.unwrap_or(asked),
            Some(align) if is_kernel && rules.reads_alignstack => align,
            _ if is_kernel => asked,
            _ => asked.max(rules.byval_alignment),
        }
    }

    /// None where it is declared as an array of bytes.
    fn scalar_declaration(&self, param: &Param) -> Option<Declaration> {
        let (bits, is_kernel) = (self.types.bits(param.ty) as u32, self.signature.is_kernel);
        let scalar = |class, bits| Some(Declaration::Scalar { class, bits });
        match self.types[param.ty] {
            Type::Vector { .. } | Type::Array { .. } | Type::Struct { .. } => None,
            _ if bits >= 128 => None,
            Type::Float(_) if bits == 16 && self.rules.half_is_array => None,
            _ if !is_kernel => scalar('b', bits.next_power_of_two().max(32)),
            Type::Float(_) => scalar(if bits == 16 { 'b' } else { 'f' }, bits),
            Type::Pointer(space) if self.rules.describes_pointers => {
                Some(Declaration::Pointer { bits, space, align: param.align.unwrap_or_default() })
            }
            _ => scalar('u', if bits == 1 { 8 } else { bits }),
        }
    }
}

/// IR written for AMD passes a kernel's structs `byref`, which means nothing here.
pub(crate) fn adopt(types: &mut Types, signature: &mut Signature) {
    for param in &mut signature.params {
        match param.passing {
            Passing::ByRef(ty) if signature.is_kernel => {
                (param.ty, param.passing) = (types.add(Type::Pointer(0)), Passing::ByVal(ty))
            }
            _ => {}
        }
    }
}
