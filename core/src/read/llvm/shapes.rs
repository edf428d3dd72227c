//! Shows IR types as shapes. IR has no names for fields and no signs, so fields are numbered and integers signed.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::header::Header;
use super::types::Resolver;
use crate::base::diagnostics::{Span, excerpt};
use crate::base::units::Size;
use crate::model::ir::{Ty, Type};
use crate::model::shape::{Class, Extent, Form, Member, Shape};

/// One shape for each type, so that a struct's cost is paid once however often it is used.
#[derive(Default)]
pub(super) struct Shapes {
    known: FxHashMap<Ty, Arc<Shape>>,
}

impl Shapes {
    /// Of every parameter and result.
    pub fn of_headers(resolver: &Resolver<'_>, headers: &[Header<'_>]) -> Self {
        let mut shapes = Self::default();
        shapes.known.reserve(resolver.types.count());
        for header in headers {
            let result = header.signature.result.as_ref().map(|result| result.ty);
            for ty in header.parameters.iter().filter_map(|parameter| parameter.ty).chain(result) {
                shapes.of(resolver, ty);
            }
        }
        shapes
    }

    pub fn get(&self, ty: Ty) -> Arc<Shape> {
        self.known[&ty].clone()
    }

    fn of(&mut self, resolver: &Resolver<'_>, ty: Ty) -> Arc<Shape> {
        if let Some(shape) = self.known.get(&ty) {
            return shape.clone();
        }
        let types = &resolver.types;
        let scalar = |class| Form::Scalar { class, bits: types.width(ty).count() };
        let form = match &types[ty] {
            Type::Int(1) => scalar(Class::Bool),
            Type::Int(_) => scalar(Class::Signed),
            Type::Float(float) => scalar(Class::Float(*float)),
            Type::Pointer(_) => scalar(Class::Pointer),
            // Lanes of an odd width are packed bit by bit, unlike an array's elements.
            Type::Vector { element, .. } if types.width(*element).count() != types.size(*element) * 8 => {
                scalar(Class::Bits)
            }
            Type::Vector { count, element } => {
                Form::Array { element: self.of(resolver, *element), count: (*count).into() }
            }
            Type::Array { count, element } => {
                Form::Array { element: self.of(resolver, *element), count: *count }
            }
            Type::Struct { fields, .. } => {
                Form::Record { members: self.members(resolver, ty, fields), is_union: false }
            }
        };
        let extent = Extent { size: Size::from_bytes(types.size(ty)), align: types.align(ty) };
        let shape = Shape::new(excerpt(&types.spell(ty, false)), Some(extent), form);
        self.known.insert(ty, shape.clone());
        shape
    }

    fn members(&mut self, resolver: &Resolver<'_>, record: Ty, fields: &[Ty]) -> Vec<Member> {
        let spans = resolver.field_spans.get(&record);
        let mut members = Vec::with_capacity(fields.len());
        for (index, (&field, &offset)) in fields.iter().zip(resolver.types.offsets(record)).enumerate() {
            let span = spans.map_or(Span::NOWHERE, |spans| spans[index]);
            members.push(Member::new(
                itoa::Buffer::new().format(index),
                self.of(resolver, field),
                Size::from_bytes(offset),
                span,
            ));
        }
        members
    }
}
