//! A laid-out source type as a shape: what the device's code sees of it, with names.

use std::sync::Arc;

use super::dialect::HOST_POINTER;
use super::record::{PlacedBase, Table};
use super::{Layouts, RecordLayout, TypeLayout};
use crate::base::units::{Bits, Size};
use crate::model::shape::{self, Class, Extent, Form, Member, Nature, Resource, Shape};
use crate::model::source::{Declared, Enum, Field, Handle, Model, Record, Scalar, TypeId, TypeKind};

pub(super) fn of(model: &Model, id: TypeId, layout: &TypeLayout, layouts: &Layouts) -> Arc<Shape> {
    let dialect = &layouts.dialect;
    let name = &model[id].name;
    let extent = layout.extent.map(|extent| Extent { size: extent.size - layout.shrinkage, ..extent });
    let identifier = model[id].identifier.as_deref();
    let with_form = |form| Shape::unshared(name, extent, form);
    let scalar = |class| {
        with_form(Form::Scalar { class, bits: extent.map_or(0, |extent| extent.size.to_bits().count()) })
    };
    let array = |element: TypeId, count| {
        with_form(Form::Array { element: Arc::clone(&layouts[element].shape), count })
    };
    Arc::new(match model[id].kind {
        TypeKind::Scalar(
            builtin @ (Scalar::Long | Scalar::UnsignedLong | Scalar::LongDouble | Scalar::WideChar),
        ) => scalar(dialect.class(builtin)).with_nature(Nature::HostSized),
        TypeKind::Scalar(builtin) => scalar(dialect.class(builtin)),
        TypeKind::BitInt { bits, is_signed } => with_form(Form::Scalar {
            class: if is_signed { Class::Signed } else { Class::Unsigned },
            bits: bits.into(),
        }),
        TypeKind::Pointer(pointer) => scalar(Class::Pointer)
            .with_pointee(pointer.pointee.map(|pointee| Arc::clone(&layouts[pointee].shape))),
        TypeKind::Handle(Handle::Image) => scalar(Class::Pointer).with_resource(Some(Resource::Image)),
        TypeKind::Handle(Handle::Sampler) => scalar(Class::Pointer).with_resource(Some(Resource::Sampler)),
        TypeKind::Handle(_) => scalar(Class::Pointer),
        TypeKind::Enum(Enum::Fitted { min, max, packed }) => {
            scalar(dialect.class(dialect.fitted_enum_scalar(min, max, packed)))
        }
        TypeKind::Enum(Enum::Fixed(target)) | TypeKind::Alias { target, .. } | TypeKind::Atomic(target) => {
            let target = &layouts[target].shape;
            with_form(target.form.clone())
                .with_nature(if matches!(identifier, Some("size_t" | "ssize_t")) {
                    Nature::Length
                } else {
                    target.nature
                })
                .with_identifiers_of(target)
                .declared_as(identifier)
                .with_keyword(target.keyword)
                .with_pointee(target.pointee.clone())
                .with_resource(target.resource)
                .with_assumptions(&target.assumptions)
        }
        TypeKind::Array { element, count } => array(element, count.unwrap_or(0)),
        TypeKind::Vector { element, count } => array(element, count.into()),
        TypeKind::Complex(part) => array(part, 2),
        TypeKind::Record(ref record) if let Some(placed) = &layout.record => {
            let mut members = members(record, placed, layouts);
            shape::hold_float(name, &mut members);
            let is_regular = !layout.facts.has_virtual_bases
                && record.fields.iter().all(|field| is_regular(field, record));
            with_form(Form::Record { members, is_union: record.is_union() })
                .with_nature(if is_regular { Nature::RegularClass } else { Nature::Plain })
                .declared_as(identifier)
                .with_keyword(Some(record.keyword))
        }
        TypeKind::Opaque { ref assumption, .. } => with_form(Form::Opaque).with_assumptions([assumption]),
        _ => with_form(Form::Opaque),
    })
}

/// The table pointers, the bases that a derived class inherits in place, the fields, and the virtual bases.
fn members(record: &Record, placed: &RecordLayout, layouts: &Layouts) -> Vec<Member> {
    let mut members = Vec::new();
    for pointer in &placed.table_pointers {
        let (name, type_name) = match pointer.kind {
            Table::VirtualFunctions => ("__vptr", "vtable pointer"),
            Table::VirtualBases => ("__vbptr", "vbtable pointer"),
        };
        let shape = Shape::scalar(type_name, Class::Pointer, HOST_POINTER.bytes());
        members.push(Member { is_movable: false, ..Member::new(name, shape, pointer.offset, record.span) });
    }
    // What nvcc's device code leaves out of one part, the later ones move up by.
    let mut lost = Bits::ZERO;
    let mut add = |member: Member, ty: TypeId| {
        members.push(Member { bit_offset: member.bit_offset.map(|offset| offset - lost), ..member });
        if !record.is_union() {
            lost += layouts[ty].shrinkage.to_bits();
        }
    };
    let bases = placed.bases.iter().filter(|base| !layouts[base.ty].facts.is_empty);
    for base in bases.clone().filter(|base| !base.is_in_complete_object_only) {
        add(base_member(base, layouts), base.ty);
    }
    for (index, field) in record.fields.iter().enumerate().filter(|(_, field)| !field.is_unnamed_bit_field())
    {
        let member = Member {
            name: field.name.clone(),
            shape: Arc::clone(&layouts[field.ty].shape),
            bit_offset: placed.fields.get(index).copied(),
            bit_width: field.bit_width,
            span: field.span,
            is_movable: is_movable(field, record),
        };
        add(member, field.ty);
    }
    for base in bases.filter(|base| base.is_in_complete_object_only) {
        add(base_member(base, layouts), base.ty);
    }
    members
}

/// As a base, a class ends where its data does, and its virtual bases are elsewhere.
fn base_member(base: &PlacedBase, layouts: &Layouts) -> Member {
    let layout = &layouts[base.ty];
    let mut shape = Arc::clone(&layout.shape);
    if let (Some(placed), Some(extent), Form::Record { members, is_union }) =
        (&layout.record, shape.extent, &shape.form)
        && (placed.base_size < extent.size || layout.facts.has_virtual_bases)
    {
        let is_shown_last =
            |base: &&PlacedBase| base.is_in_complete_object_only && !layouts[base.ty].facts.is_empty;
        let kept = members.len() - placed.bases.iter().filter(is_shown_last).count();
        let form = Form::Record { members: members[..kept].to_vec(), is_union: *is_union };
        let extent = Extent { size: placed.base_size.min(extent.size), ..extent };
        shape = Arc::new(Shape::unshared(&shape.name, Some(extent), form).with_identifiers_of(&shape));
    }
    Member {
        name: None,
        shape,
        bit_offset: base.offset.map(Size::to_bits),
        bit_width: None,
        span: base.span,
        is_movable: false,
    }
}

/// Whether its type's size and alignment alone decide its place.
fn is_regular(field: &Field, record: &Record) -> bool {
    let has_attributes =
        field.align.is_some() || field.packed || field.no_unique_address || field.msvc_no_unique_address;
    !has_attributes && record.pack.is_none() && !record.packed
}

/// Whether its declaration can be moved with no effect but on the layout.
fn is_movable(field: &Field, record: &Record) -> bool {
    // Members are initialized in order of declaration.
    let order_matters = field.has_initializer || record.special.constructor == Declared::Provided;
    field.is_alone && !order_matters && is_regular(field, record)
}
