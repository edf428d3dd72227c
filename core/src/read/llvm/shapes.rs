//! Shows IR types as shapes, with numbered fields.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::diagnostics::{Span, excerpt};
use crate::base::units::Size;
use crate::model::ir::{Ty, Type, Types};
use crate::model::shape::{Class, Extent, Form, Member, Shape};

#[derive(Default)]
pub(crate) struct Shapes {
    known: FxHashMap<Ty, Arc<Shape>>,
}

impl Shapes {
    pub fn of(&mut self, types: &Types, spans: &FxHashMap<Ty, Vec<Span>>, ty: Ty) -> Arc<Shape> {
        if let Some(shape) = self.known.get(&ty) {
            return shape.clone();
        }
        let scalar = |class| Form::Scalar { class, bits: types.bits(ty) };
        let form = match types[ty] {
            Type::Int(1) => scalar(Class::Bool),
            Type::Int(_) => scalar(Class::Signed),
            Type::Float(float) => scalar(Class::Float(float)),
            Type::Pointer(_) => scalar(Class::Pointer),
            // Lanes of an odd width are packed bit by bit, unlike an array's elements.
            Type::Vector { element, .. } if types.bits(element) != types.size(element) * 8 => {
                scalar(Class::Bits)
            }
            Type::Vector { count, element } => {
                Form::Array { element: self.of(types, spans, element), count: count.into() }
            }
            Type::Array { count, element } => Form::Array { element: self.of(types, spans, element), count },
            Type::Struct { ref fields, .. } => {
                let members =
                    fields.iter().zip(types.offsets(ty)).enumerate().map(|(index, (&field, &offset))| {
                        let span = spans.get(&ty).map_or(Span::NOWHERE, |spans| spans[index]);
                        Member::new(
                            index.to_string(),
                            self.of(types, spans, field),
                            crate::base::units::Size::from_bytes(offset),
                            span,
                        )
                    });
                Form::Record { members: members.collect(), is_union: false }
            }
        };
        let extent = Extent { size: Size::from_bytes(types.size(ty)), align: types.align(ty) };
        let shape = Shape::new(excerpt(&types.spell(ty, false)), Some(extent), form);
        self.known.insert(ty, shape.clone());
        shape
    }
}
