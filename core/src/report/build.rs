//! Lowers a unit's functions and puts the results in the public model.

use super::fields::FieldLists;
use super::{Function, HiddenArgument, Lowered, Param};
use crate::abi::amdgpu;
use crate::abi::flatten;
use crate::abi::nvptx;
use crate::abi::plan::{Lowering, Slot};
use crate::abi::rules::Rules;
use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::sort;
use crate::base::target::Target;
use crate::base::units::Size;
use crate::model::ir::{self, Float, Origin, Passing, Signature, Type, Types};
use crate::model::unit::{self, Backing, Placement, Value};

pub(crate) fn build(
    functions: Vec<unit::Function>,
    types: &mut Types,
    target: &Target,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Function> {
    let (rules, mut lists) = (Rules::of(target), FieldLists::default());
    let build_one = |function: unit::Function| {
        let unit::Function { name, demangled, kind, span, params, result, backing, remarks, assumptions } =
            function;
        let (size, align, size_without_hidden, hidden, signature, rewritten_return) = Default::default();
        let (piece_count, load_count, approximate, lowered) = Default::default();
        let mut assumptions = assumptions;
        crate::model::assumption::merge(
            &mut assumptions,
            params.iter().chain(&result).flat_map(|value| &value.shape.assumptions),
        );
        let mut built = Function {
            assumptions: assumptions.iter().map(ToString::to_string).collect(),
            name,
            demangled,
            kind,
            size,
            align,
            size_without_hidden,
            params: params.into_iter().map(|value| param(value, &mut lists)).collect(),
            result: result.map(|value| param(value, &mut lists)),
            hidden,
            signature,
            rewritten_return,
            piece_count,
            load_count,
            approximate,
            remarks,
            span,
            lowered,
        };
        match backing {
            Backing::Placed(placement) => built.place(placement),
            Backing::Packed => {
                let extents: Vec<_> = built.params.iter().map(|param| param.shape.extent).collect();
                built.place(crate::abi::placement::pack(target, &extents));
            }
            Backing::Ir(mut signature) => {
                let mut lowering = lower(types, target, &rules, &mut signature);
                let concerning = |found| Diagnostic { function: Some(built.name.clone()), ..found };
                let found: Vec<_> = lowering.diagnostics.drain(..).map(concerning).collect();
                built.describe(types, &rules, Lowered { signature: *signature, lowering });
                let advise = |found: Diagnostic| {
                    if found.is(Code::ParameterLimit) { found.with_help(built.largest()) } else { found }
                };
                diagnostics.extend(found.into_iter().map(advise));
            }
        }
        built
    };
    functions.into_iter().map(build_one).collect()
}

fn lower(types: &mut Types, target: &Target, rules: &Rules, signature: &mut Signature) -> Lowering {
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

fn param(value: Value, lists: &mut FieldLists) -> Param {
    let Value { name, span, shape, passing } = value;
    let (fields, fields_truncated) = lists.of(&shape);
    let (size, align, padding) = (
        shape.size().map(Size::bytes),
        shape.extent.map(|extent| extent.align.bytes()),
        shape.padding().map(Size::bytes),
    );
    let (type_name, offset, registers) = (shape.name.clone(), None, Vec::new());
    Param {
        name,
        type_name,
        offset,
        size,
        align,
        padding,
        passing,
        registers,
        fields,
        fields_truncated,
        span,
        shape,
    }
}

impl Function {
    /// Names what takes the most room, for when there is too little.
    fn largest(&self) -> String {
        let mut parts = Vec::new();
        for param in &self.params {
            let members = param.fields.iter().filter(|field| !field.path.contains('.'));
            parts.extend(members.map(|field| (field.size, format!("{}.{}", param.name, field.path))));
            parts.extend(param.fields.is_empty().then(|| (param.size, param.name.clone())));
        }
        sort::by_key(&mut parts, |part| [u64::MAX - part.0.unwrap_or(0)]);
        let list: Vec<_> = parts
            .iter()
            .take(3)
            .map(|(size, path)| format!("`{path}` ({} bytes)", size.unwrap_or(0)))
            .collect();
        format!("the largest are {}; pass a pointer to device memory instead", list.join(", "))
    }

    fn place(&mut self, placement: Placement) {
        self.params.iter_mut().zip(placement.offsets).for_each(|(param, offset)| param.offset = offset);
        self.params.iter_mut().filter(|_| placement.lacks_alignments).for_each(|param| param.align = None);
        (self.size, self.align) = (placement.size, placement.align);
        self.hidden = placement
            .hidden
            .into_iter()
            .map(|(kind, offset, size)| HiddenArgument { kind, offset, size })
            .collect();
        self.size_without_hidden =
            self.explicit_end().filter(|_| !self.hidden.is_empty()).map(|end| end.next_multiple_of(4));
    }

    fn describe(&mut self, types: &Types, rules: &Rules, lowered: Lowered) {
        let Lowered { signature, lowering } = &lowered;
        for slot in lowering.slots.iter().chain(&lowering.result) {
            let value = match slot.origin {
                Origin::Param { index, .. } | Origin::AddressOf(Some(index)) => self.params.get_mut(index),
                Origin::Result | Origin::AddressOf(None) => self.result.as_mut(),
                Origin::Variadic => None,
            };
            value.into_iter().for_each(|value| value.take_in(slot, signature.is_kernel));
        }
        (self.size, self.align) = (lowering.size, lowering.align.map(|align| align.bytes()));
        self.size_without_hidden = lowering.explicit_size;
        let hidden = lowering.hidden.iter();
        self.hidden = hidden
            .map(|own| HiddenArgument { kind: own.kind.to_owned(), offset: own.offset, size: own.size })
            .collect();
        self.signature = (!signature.is_partial).then(|| signature.spell(types, rules.typed_pointers, None));
        self.rewritten_return =
            lowering.rewrite.as_ref().map(|rewrite| types.spell(rewrite.returned, rules.typed_pointers));
        self.approximate = lowering.approximate.map(str::to_owned);
        if !signature.is_partial {
            let sum = |count: fn(&Slot) -> u64| lowering.slots.iter().map(count).fold(0, u64::saturating_add);
            let loads = sum(|slot| slot.callee.count()) + lowering.loads.len() as u64;
            self.piece_count = Some(sum(|slot| slot.pieces.count()));
            self.load_count = (loads > 0 && !lowering.is_abridged).then_some(loads);
        }
        self.lowered = Some(Box::new(lowered));
    }
}

impl Param {
    fn take_in(&mut self, slot: &Slot, is_kernel: bool) {
        if is_kernel {
            (self.offset, self.size, self.align) = (slot.offset, Some(slot.size), Some(slot.align.bytes()));
        }
        self.registers
            .extend(slot.pieces.distinct().iter().filter_map(|piece| Some(piece.home?.to_string())));
        self.registers.extend(slot.copy.map(|home| home.to_string()));
        self.registers.dedup();
        if let Some(remark) = &slot.remark {
            self.passing =
                Some(self.passing.take().map_or_else(|| remark.clone(), |words| format!("{words} {remark}")));
        }
    }
}
