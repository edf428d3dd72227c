//! How Rust-CUDA's `#[kernel]` takes its parameters.
//!
//! It has a back end of its own, which passes a value as the IR struct of its fields, a slice as its address and
//! its length, and leaves out what has no size. From its guide, "Kernel ABI", and its `readjust_fn_abi`; no
//! recording holds this, as that back end needs NVIDIA's libnvvm and one nightly rustc.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::kernels::{Lowered, Parameter};
use super::rustc::Representation;
use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::units::{Align, Size};
use crate::model::ir::{Passing, Ty, Type, Types};
use crate::model::shape::{Class, Extent, Form, Member, Shape};
use crate::model::unit::Value;

pub(super) const REMARK: &str = "As Rust-CUDA documents: values are passed as in C, and a slice as its address and \
    its length. The instructions are LLVM's, which those of NVIDIA's libnvvm resemble but need not equal.";

pub(super) fn lower(parameters: Vec<Parameter>, types: &mut Types) -> Lowered<'_> {
    let mut lowered = Lowered::new(true, types);
    let mut converted = FxHashMap::default();
    for Parameter { value, representation, is_reference } in parameters {
        let Some(extent) = value.shape.extent else {
            lowered.add_unknown(value);
            continue;
        };
        match representation {
            _ if extent.size == Size::ZERO => {}
            Some(Representation::Scalar(scalar)) => lowered.add_scalar(value, scalar),
            Some(Representation::Pair(address, length)) if is_reference => {
                lowered.add_pair(&value, address, length)
            }
            _ => {
                let ty = Converter { types: lowered.types, converted: &mut converted }.convert(&value.shape);
                add_aggregate(&mut lowered, value, ty, extent.align);
            }
        }
    }
    lowered
}

fn add_aggregate(lowered: &mut Lowered<'_>, value: Value, ty: Ty, align: Align) {
    let own_align = lowered.types.align(ty);
    if own_align >= align {
        lowered.add(value, ty);
        return;
    }
    let message = format!(
        "`{}` is placed at its alignment of {}, but Rust-CUDA can drop `repr(align)` and declare it with {}",
        value.name,
        align.bytes(),
        own_align.bytes()
    );
    let warning = Diagnostic::warning(Code::RustKernelAbi, value.span, message);
    lowered.diagnostics.push(warning.with_help("pass a pointer, or read the kernel's PTX"));
    // Only `byval` can state an alignment in every release.
    let pointer = lowered.types.add(Type::Pointer(0));
    if let Some(param) = lowered.add(value, pointer) {
        param.passing = Passing::ByVal(ty);
        param.align = Some(align);
        param.has_aligned_reads = true;
    }
}

/// From shapes of known size to IR types of that size.
struct Converter<'a> {
    types: &'a mut Types,
    /// Each holds its shape, so that the address stays its own.
    converted: &'a mut FxHashMap<*const Shape, (Arc<Shape>, Ty)>,
}

impl Converter<'_> {
    fn convert(&mut self, shape: &Arc<Shape>) -> Ty {
        if let Some((_, known)) = self.converted.get(&Arc::as_ptr(shape)) {
            return *known;
        }
        let extent = shape.extent.unwrap_or(Extent { size: Size::ZERO, align: Align::ONE });
        let ty = match &shape.form {
            Form::Scalar { class: Class::Pointer, .. } => Type::Pointer(0),
            Form::Scalar { class: Class::Float(float), bits: 32.. } => Type::Float(*float),
            Form::Array { element, count } => Type::Array { count: *count, element: self.convert(element) },
            Form::Record { members, is_union: false } => self.structure(&shape.name, members, extent),
            Form::Scalar { bits, .. } if *bits == extent.size.to_bits().count() => Type::Int(*bits as u32),
            _ => self.filler(extent.size, extent.align),
        };
        let ty = self.types.add(ty);
        self.converted.insert(Arc::as_ptr(shape), (shape.clone(), ty));
        ty
    }

    /// Integers, as wide as the alignment allows.
    fn filler(&mut self, size: Size, align: Align) -> Type {
        let step = align.restrict_for_offset(size.bytes()).min(Align::SIXTEEN);
        let element = self.types.add(Type::Int(step.bits() as u32));
        Type::Array { count: size.bytes() / step.bytes(), element }
    }

    /// It has padding only where IR would not leave the room by itself.
    fn structure(&mut self, name: &str, members: &[Member], extent: Extent) -> Type {
        let mut placed = Vec::new();
        for member in members.iter().filter(|member| member.shape.size() > Some(Size::ZERO)) {
            let offset = member.bit_offset.unwrap_or_default().floor_bytes();
            placed.push((offset, self.convert(&member.shape)));
        }
        placed.sort_by_key(|(offset, _)| *offset);
        let is_misaligned = |&(offset, ty): &(Size, Ty)| {
            extent.align.restrict_for_offset(offset.bytes()) < self.types.align(ty)
        };
        let packed = placed.iter().any(is_misaligned);

        let mut fields = Vec::new();
        let mut end = Size::ZERO;
        let mut widest = Align::ONE;
        for (offset, ty) in placed {
            let align = if packed { Align::ONE } else { self.types.align(ty) };
            self.pad(&mut fields, end, offset, align);
            fields.push(ty);
            end = offset + Size::from_bytes(self.types.size(ty));
            widest = widest.max(align);
        }
        self.pad(&mut fields, end, extent.size, widest);
        // With a name it is spelled once, however often it is held. The number keeps namesakes apart.
        let stem: String = name.chars().take_while(char::is_ascii_alphanumeric).collect();
        Type::Struct { name: Some(format!("struct.{stem}.{}", self.types.count())), fields, packed }
    }

    fn pad(&mut self, fields: &mut Vec<Ty>, end: Size, next: Size, next_align: Align) {
        if end.align_to(next_align) < next {
            let filler = self.filler(next - end, Align::ONE);
            fields.push(self.types.add(filler));
        }
    }
}
