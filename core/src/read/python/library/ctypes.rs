//! The types of `ctypes`, its structures and unions, and the addresses that it takes.

use std::rc::Rc;

use super::Context;
use crate::base::diagnostics::Span;
use crate::base::options::Host;
use crate::base::units::{Align, Bits};
use crate::model::ir::Float;
use crate::model::shape::{Class, Form};
use crate::read::python::layout::{Field, Layout, Packing, Position, RecordSize};
use crate::read::python::object::{Arguments, Item, Object, Origin, Scalar, Sequence};

fn ctypes_type(layout: Layout) -> Object {
    Object::Type(layout, Origin::Ctypes)
}

pub(super) fn exports(name: &str, context: Context<'_>) -> bool {
    let others = [
        "Structure",
        "LittleEndianStructure",
        "Union",
        "POINTER",
        "sizeof",
        "addressof",
        "byref",
        "pointer",
        "cast",
    ];
    others.contains(&name) || simple_type(name, context).is_some()
}

/// `ctypes.NAME`.
pub(super) fn simple_type(name: &str, context: Context<'_>) -> Option<Object> {
    let c_name = name.strip_prefix("c_")?;
    let (sign, signed_name) =
        c_name.strip_prefix('u').map_or((Class::Signed, c_name), |rest| (Class::Unsigned, rest));
    let (class, bytes) = match signed_name {
        "bool" => (Class::Bool, 1),
        "char" | "byte" | "int8" => (sign, 1),
        "short" | "int16" => (sign, 2),
        "int" | "int32" => (sign, 4),
        "long" => (sign, context.long_bytes()),
        "longlong" | "int64" | "ssize_t" => (sign, 8),
        "size_t" => (Class::Unsigned, 8),
        "float" => (Class::Float(Float::Single), 4),
        "double" => (Class::Float(Float::Double), 8),
        "void_p" | "voidp" | "char_p" | "wchar_p" => (Class::Pointer, 8),
        _ => return None,
    };
    Some(ctypes_type(Layout::scalar(name, class, bytes)))
}

pub(super) fn call(name: &str, arguments: &Arguments) -> Option<Object> {
    let first = arguments.first();
    match (name, first) {
        ("POINTER", _) => Some(ctypes_type(Layout::scalar("POINTER", Class::Pointer, 8))),
        ("sizeof", Object::Type(layout, _) | Object::Scalar(Scalar { layout, .. })) => {
            Some(Object::Int(layout.shape.size().map(|size| size.bytes().into())))
        }
        ("sizeof", _) => Some(Object::Int(None)),
        ("addressof" | "byref" | "pointer", _) => Some(Object::Address(Rc::new(first.clone())).bounded()),
        ("cast", Object::Address(_)) => Some(first.clone()),
        // A table of addresses decays to its own.
        ("cast", Object::Sequence(_)) => Some(Object::Address(Rc::new(first.clone())).bounded()),
        _ => None,
    }
}

/// Calls a ctypes type. An array of addresses stays a sequence, so that a launch can see what they point at.
pub(in crate::read::python) fn construct(layout: &Layout, arguments: &Arguments) -> Object {
    if let Form::Array { element, count } = &layout.shape.form
        && matches!(element.form, Form::Scalar { class: Class::Pointer, .. })
    {
        let mut table = arguments.positional.clone().into_list();
        if table.exact().is_some() {
            let missing =
                (*count).min(crate::base::limits::PARAMETERS as u64).saturating_sub(table.items.len() as u64);
            table.extend(&Sequence::of((0..missing).map(|_| Object::Unknown)));
        }
        return table.into();
    }
    if layout.class() == Some(Class::Pointer) && matches!(arguments.first(), Object::Address(_)) {
        return arguments.first().clone();
    }
    // Its `value` can be assigned, so it is not kept.
    Object::Scalar(Scalar { layout: layout.clone(), origin: Origin::Ctypes, value: None })
}

/// A class that derives from `Structure` or `Union`.
pub(in crate::read::python) struct Declaration<'a> {
    pub name: &'a str,
    pub base: &'a Object,
    /// The class attributes of these names.
    pub fields: Option<&'a Object>,
    pub pack: Option<&'a Object>,
    pub align: Option<&'a Object>,
    /// It has `_layout_` or `_swappedbytes_`, which choose other rules.
    pub has_other_rules: bool,
}

pub(in crate::read::python) fn is_record_base(base: &Object) -> bool {
    match base {
        Object::Library(name) => {
            matches!(&**name, "ctypes.Structure" | "ctypes.LittleEndianStructure" | "ctypes.Union")
        }
        Object::Type(layout, Origin::Ctypes) => layout.is_record(),
        _ => false,
    }
}

impl Declaration<'_> {
    pub fn lay_out(&self, context: Context<'_>) -> Object {
        ctypes_type(self.record(context).unwrap_or_else(|| Layout::unknown(self.name)))
    }

    fn record(&self, context: Context<'_>) -> Option<Layout> {
        let alignment = |attribute: Option<&Object>| match attribute.map(Object::count) {
            None | Some(Some(0)) => Some(None),
            Some(bytes) => Align::new(bytes?).map(Some),
        };
        let mut packing = Packing {
            limit: alignment(self.pack)?,
            least_align: alignment(self.align)?.unwrap_or_default(),
            is_union: *self.base == Object::library("ctypes.Union"),
            size: RecordSize::FromFields,
        };
        let mut fields = Vec::new();
        if let Object::Type(base, _) = self.base {
            if self.fields.is_none() {
                return Some(base.named(self.name));
            }
            // `_pack_` is inherited, and a base's layout does not show whether it had one.
            let is_plain =
                matches!(base.shape.form, Form::Record { is_union: false, .. }) && is_naturally_aligned(base);
            if !is_plain || packing.limit.is_some() {
                return None;
            }
            fields.push(Field {
                name: None,
                layout: base.clone(),
                span: Span::NOWHERE,
                position: Position::Next,
            });
        }
        if self.has_other_rules {
            return None;
        }
        let declared = self.fields?.iterate();
        if declared.rest.is_some() {
            packing.size = RecordSize::Unknown;
        }
        for (index, item) in declared.items.iter().enumerate() {
            fields.push(field(item, index, context));
        }
        let has_portable_bits = packing.limit.is_none() && !packing.is_union && context.host != Host::Windows;
        doubt_bit_fields(&mut fields, has_portable_bits);
        Some(Layout::record(self.name, fields, packing))
    }
}

fn is_naturally_aligned(record: &Layout) -> bool {
    let align = record.shape.extent.map(|extent| extent.align);
    record.shape.members().iter().all(|member| member.shape.extent.map(|extent| extent.align) <= align)
}

fn field(item: &Item, index: usize, context: Context<'_>) -> Field {
    let parts = item.object.as_items().unwrap_or_default();
    let name = parts.first().and_then(|name| name.object.as_str());
    let layout = match parts.get(1).map(|part| &part.object) {
        Some(Object::Type(layout, Origin::Ctypes)) => layout.clone(),
        _ => Layout::unknown("an unknown ctypes type"),
    };
    let position = match parts.get(2).map(|width| width.object.count()) {
        None => Position::Next,
        Some(Some(width @ 1..=64)) if layout.is_integer() => Position::BitField(Bits::new(width)),
        Some(_) => Position::Unknown,
    };
    let name = name.map_or_else(|| format!("field{index}"), str::to_owned);
    Field { name: Some(name), layout, span: context.span(item.place), position }
}

/// Before Python 3.14, ctypes gives a run of bit-fields whole units of their type, where C shares a unit with
/// the members around it (CPython issue 97588). A place is known only where the two rules agree: next to
/// members that are at least as aligned, in a run of one size.
fn doubt_bit_fields(fields: &mut [Field], is_portable: bool) {
    let is_bit_field = |field: &Field| matches!(field.position, Position::BitField(_));
    let align = |field: &Field| field.layout.shape.extent.map(|extent| extent.align);
    for index in 0..fields.len() {
        let field = &fields[index];
        let agrees = match index.checked_sub(1).map(|previous| &fields[previous]) {
            Some(previous) if is_bit_field(previous) && is_bit_field(field) => {
                align(previous) == align(field)
            }
            Some(previous) if is_bit_field(previous) => align(field) >= align(previous),
            Some(previous) if is_bit_field(field) => align(previous) >= align(field),
            _ => true,
        };
        if !agrees || (is_bit_field(field) && !is_portable) {
            fields[index].position = Position::Unknown;
        }
    }
}
