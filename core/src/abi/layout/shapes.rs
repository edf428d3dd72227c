//! A laid-out source type as a shape.

use std::sync::Arc;

use super::{Laid, Layouts, RecordLayout};
use crate::base::units::{Bits, Size};
use crate::model::shape::{Class, Extent, Form, Member, Shape};
use crate::model::source::{Model, Record, TypeId, TypeKind};

pub(super) fn of(model: &Model, id: TypeId, laid: &Laid, layouts: &Layouts) -> Arc<Shape> {
    let extent = laid.extent.map(|extent| Extent {
        size: Size::from_bytes(extent.size.bytes() - laid.shrinkage.min(extent.size.bytes())),
        ..extent
    });
    let scalar = |class| Form::Scalar { class, bits: extent.map_or(0, |extent| extent.size.bytes() * 8) };
    let array = |element: TypeId, count| Form::Array { element: layouts[element].shape.clone(), count };
    let same_as = |other: TypeId| (layouts[other].shape.keyword, layouts[other].shape.form.clone());
    let (keyword, form) = match &model[id].kind {
        TypeKind::Scalar(own) => (None, scalar(layouts.dialect.class(*own))),
        TypeKind::Pointer(_) | TypeKind::Handle(_) => (None, scalar(Class::Pointer)),
        TypeKind::Enum(own) => layouts
            .dialect
            .enum_scalar(own)
            .map_or_else(same_as, |own| (None, scalar(layouts.dialect.class(own)))),
        TypeKind::Array { element, count } => (None, array(*element, count.unwrap_or(0))),
        TypeKind::Vector { element, count } => (None, array(*element, (*count).into())),
        TypeKind::Complex(part) => (None, array(*part, 2)),
        TypeKind::Alias { target, .. } => same_as(*target),
        TypeKind::Record(record) if let Some(layout) = &laid.record => (
            Some(record.keyword),
            Form::Record { members: members(record, layout, layouts), is_union: record.is_union() },
        ),
        _ => (None, Form::Opaque),
    };
    Arc::new(Shape::unshared(&model[id].name, extent, form).with_keyword(keyword))
}

fn members(record: &Record, layout: &RecordLayout, layouts: &Layouts) -> Vec<Member> {
    let vtable = || {
        Member::new(
            "__vptr",
            Shape::scalar("vtable pointer", Class::Pointer, 8),
            crate::base::units::Size::from_bytes(0),
            record.span,
        )
    };
    let mut members: Vec<_> = layout.has_own_vtable.then(vtable).into_iter().collect();
    let mut lost = 0;
    let mut add = |member: Member, ty: TypeId| {
        members.push(Member {
            bit_offset: (member.bit_offset.map(Bits::count).map(|bits| bits.saturating_sub(lost)))
                .map(Bits::new),
            ..member
        });
        lost =
            if record.is_union() { 0 } else { lost.saturating_add(layouts[ty].shrinkage.saturating_mul(8)) };
    };
    for (base, offset) in
        record.bases.iter().zip(&layout.bases).filter(|(base, _)| !layouts[base.ty].facts.is_empty)
    {
        let (laid, mut shape) = (&layouts[base.ty], layouts[base.ty].shape.clone());
        // As a base it ends where its data does.
        if let Some((own, extent)) =
            laid.record.as_ref().zip(shape.extent).filter(|(own, extent)| own.base_size < extent.size.bytes())
        {
            shape = Shape::new(
                &shape.name,
                Some(Extent { size: Size::from_bytes(own.base_size), ..extent }),
                shape.form.clone(),
            );
        }
        add(
            Member {
                name: None,
                bit_offset: (offset.map(|offset| offset * 8)).map(Bits::new),
                ..Member::new("", shape, crate::base::units::Size::from_bytes(0), base.span)
            },
            base.ty,
        );
    }
    for (index, field) in record
        .fields
        .iter()
        .enumerate()
        .filter(|(_, field)| field.name.is_some() || field.bit_width.is_none())
    {
        let (name, shape, bit_offset) =
            (field.name.clone(), layouts[field.ty].shape.clone(), layout.fields.get(index).copied());
        add(
            Member {
                name,
                shape,
                bit_offset: bit_offset.map(Bits::new),
                bit_width: (field.bit_width).map(Bits::new),
                span: field.span,
                is_movable: field.is_alone,
            },
            field.ty,
        );
    }
    members
}
