//! A laid-out source type as a shape.

use std::sync::Arc;

use super::{Laid, Layouts, RecordLayout};
use crate::model::shape::{Class, Extent, Form, Member, Shape};
use crate::model::source::{Model, Record, TypeId, TypeKind};

pub(super) fn of(model: &Model, id: TypeId, laid: &Laid, layouts: &Layouts) -> Arc<Shape> {
    let extent =
        laid.extent.map(|extent| Extent { size: extent.size - laid.shrinkage.min(extent.size), ..extent });
    let scalar = |class| Form::Scalar { class, bits: extent.map_or(0, |extent| extent.size * 8) };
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
    Shape::defined_at(keyword, &model[id].name, extent, form)
}

fn members(record: &Record, layout: &RecordLayout, layouts: &Layouts) -> Vec<Member> {
    let vtable = || Member::at("__vptr", Shape::scalar("vtable pointer", Class::Pointer, 8), 0, record.span);
    let mut members: Vec<_> = layout.has_own_vtable.then(vtable).into_iter().collect();
    let mut lost = 0;
    let mut add = |member: Member, ty: TypeId| {
        members
            .push(Member { bit_offset: member.bit_offset.map(|bits| bits.saturating_sub(lost)), ..member });
        lost =
            if record.is_union() { 0 } else { lost.saturating_add(layouts[ty].shrinkage.saturating_mul(8)) };
    };
    for (base, offset) in
        record.bases.iter().zip(&layout.bases).filter(|(base, _)| !layouts[base.ty].facts.is_empty)
    {
        let (laid, mut shape) = (&layouts[base.ty], layouts[base.ty].shape.clone());
        // As a base it ends where its data does.
        if let Some((own, extent)) =
            laid.record.as_ref().zip(shape.extent).filter(|(own, extent)| own.base_size < extent.size)
        {
            shape =
                Shape::new(&shape.name, Some(Extent { size: own.base_size, ..extent }), shape.form.clone());
        }
        add(
            Member {
                name: None,
                bit_offset: offset.map(|offset| offset * 8),
                ..Member::at("", shape, 0, base.span)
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
                bit_offset,
                bit_width: field.bit_width,
                span: field.span,
                is_movable: field.is_alone,
            },
            field.ty,
        );
    }
    members
}
