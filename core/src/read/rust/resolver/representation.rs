//! Whether rustc treats a type as one scalar, as two, or as memory: its `BackendRepr`, which decides how it is passed.
//!
//! The rules for structs are those of rustc's `univariant_biased`. `tests/recorded/rust-kernels.txt` holds them.

use super::Resolver;
use super::layout::Repr;
use crate::base::units::{Align, Size};
use crate::model::ir::{self, Float};
use crate::model::shape::{Class, Form};
use crate::read::rust::program::DataId;
use crate::read::rust::types::{Integer, Type, TypeId};

#[derive(Clone)]
pub(crate) enum Representation {
    Scalar(Scalar),
    Pair(Scalar, Scalar),
    Memory,
}

#[derive(Clone)]
pub(crate) struct Scalar {
    pub ty: ir::Type,
    pub class: Class,
    pub size: Size,
    /// Of what a reference points to.
    pub pointee_align: Option<Align>,
}

impl Scalar {
    pub fn new(class: Class, size: Size) -> Self {
        let ty = match class {
            Class::Bool => ir::Type::Int(1),
            Class::Pointer => ir::Type::Pointer(0),
            // `half::bf16` wraps a `u16`.
            Class::Float(float) if float != Float::Brain => ir::Type::Float(float),
            _ => ir::Type::Int(size.to_bits().count() as u32),
        };
        Self { ty, class, size, pointee_align: None }
    }

    fn align(&self) -> Align {
        Align::covering(self.size.bytes())
    }
}

impl Resolver<'_> {
    /// Of a type whose layout is known. None where it is not modelled: an enum with fields, or an assumed type.
    pub fn representation(&mut self, ty: TypeId) -> Option<Representation> {
        self.nested(|resolver| resolver.representation_nested(ty))?
    }

    fn representation_nested(&mut self, ty: TypeId) -> Option<Representation> {
        let shape = self.layout(ty).shape.clone();
        let scalar = match shape.form {
            Form::Scalar { class, .. } => Some(Scalar::new(class, shape.size()?)),
            _ => None,
        };
        match self.types[ty].clone() {
            Type::Array { .. } => Some(Representation::Memory),
            Type::Pointer { pointee, is_reference } => {
                let mut address = Scalar::new(Class::Pointer, Size::from_bytes(8));
                let referent = match self.types[pointee] {
                    Type::Slice(element) => element,
                    _ => pointee,
                };
                address.pointee_align =
                    self.layout(referent).shape.extent.filter(|_| is_reference).map(|extent| extent.align);
                let Form::Record { members, .. } = &shape.form else {
                    return Some(Representation::Scalar(address));
                };
                let Form::Scalar { class, .. } = members.last()?.shape.form else { return None };
                Some(Representation::Pair(address, Scalar::new(class, Size::from_bytes(8))))
            }
            Type::Data { id, arguments } => match &self.program[id].syntax.data {
                syn::Data::Struct(_) => self.struct_representation(ty, id, &arguments),
                syn::Data::Union(_) if Repr::of(&self.program[id].configured)?.is_c => {
                    Some(Representation::Memory)
                }
                // An `Option` of what is never null.
                syn::Data::Enum(_) if self.program.is_built_in(self.program[id].scope) => {
                    self.representation(*arguments.first()?)
                }
                syn::Data::Enum(syntax) => {
                    let mut tag = scalar?;
                    // A byte whose only values are 0 and 1 is a `bool` to LLVM (rustc's `Scalar::is_bool`).
                    if tag.class == Class::Unsigned && tag.size.bytes() == 1 {
                        let values: Vec<i128> = self
                            .discriminants(id, Integer::U8, syntax.variants.len())?
                            .into_iter()
                            .flatten()
                            .collect();
                        if matches!(values[..], [0, 1] | [1, 0]) {
                            tag.ty = ir::Type::Int(1);
                        }
                    }
                    Some(Representation::Scalar(tag))
                }
                syn::Data::Union(_) => None,
            },
            Type::Assumed { .. } => None,
            _ => scalar.map(Representation::Scalar),
        }
    }

    fn struct_representation(
        &mut self,
        ty: TypeId,
        id: DataId,
        arguments: &[TypeId],
    ) -> Option<Representation> {
        let extent = self.layout(ty).shape.extent?;
        let repr = Repr::of(&self.program[id].configured)?;
        let mut fields = Vec::new();
        let mut end = Size::ZERO;
        for field in self.field_types(id, arguments) {
            let inner = self.layout(field).shape.extent?;
            let offset = end.align_to(inner.align.min(repr.packed.unwrap_or(inner.align)));
            end = offset + inner.size;
            if inner.size != Size::ZERO {
                fields.push((field, offset, inner));
            }
        }
        Some(match fields[..] {
            [(only, _, inner)] if inner == extent => match self.representation(only)? {
                Representation::Scalar(_) if repr.is_c => Representation::Memory,
                inherited => inherited,
            },
            [(first, first_offset, _), (second, second_offset, _)] => {
                let (Representation::Scalar(first), Representation::Scalar(second)) =
                    (self.representation(first)?, self.representation(second)?)
                else {
                    return Some(Representation::Memory);
                };
                let align = first.align().max(second.align());
                let is_plain_pair = first_offset == Size::ZERO
                    && second_offset == first.size.align_to(second.align())
                    && extent.align == align
                    && extent.size == (second_offset + second.size).align_to(align);
                if is_plain_pair { Representation::Pair(first, second) } else { Representation::Memory }
            }
            _ => Representation::Memory,
        })
    }
}
