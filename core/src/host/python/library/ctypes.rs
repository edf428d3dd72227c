//! The types of `ctypes`, its structures and unions, and the addresses that it takes.

use super::long_bytes;
use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::base::options::Host;
use crate::base::units::{Align, Bits};
use crate::host::engine::{Cause, Value};
use crate::host::python::index::ClassId;
use crate::host::python::layout::{Field, Layout, Packing, Position, RecordSize};
use crate::host::python::natives::{Native, Origin, Scalar, exact};
use crate::host::python::sequences::{Arguments, Item};
use crate::host::python::{NamedRecord, Python};
use crate::model::ir::Float;
use crate::model::launch::Typing;
use crate::model::shape::{Class, Form};

/// The attributes of a class that decide its layout.
const SETTINGS: [&str; 5] = ["_fields_", "_pack_", "_align_", "_layout_", "_swappedbytes_"];

pub(super) fn exports(name: &str, host: Host) -> bool {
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
    others.contains(&name) || simple_type(name, host).is_some()
}

/// `ctypes.NAME`.
pub(super) fn simple_type(name: &str, host: Host) -> Option<Layout> {
    let c_name = name.strip_prefix("c_")?;
    let (sign, signed_name) =
        c_name.strip_prefix('u').map_or((Class::Signed, c_name), |rest| (Class::Unsigned, rest));
    let (class, bytes) = match signed_name {
        "bool" => (Class::Bool, 1),
        "char" | "byte" | "int8" => (sign, 1),
        "short" | "int16" => (sign, 2),
        "int" | "int32" => (sign, 4),
        "long" => (sign, long_bytes(host)),
        "longlong" | "int64" | "ssize_t" => (sign, 8),
        "size_t" => (Class::Unsigned, 8),
        "float" => (Class::Float(Float::Single), 4),
        "double" => (Class::Float(Float::Double), 8),
        "void_p" | "voidp" | "char_p" | "wchar_p" => (Class::Pointer, 8),
        _ => return None,
    };
    Some(Layout::scalar(name, class, bytes).of_ctypes())
}

impl Python<'_> {
    pub(super) fn call_ctypes(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let first = arguments.at(0);
        Some(match (name, self.native(&first)) {
            ("POINTER" | "CFUNCTYPE", _) => self.constant(Native::Type(
                Layout::scalar("POINTER", Class::Pointer, 8).of_ctypes(),
                Origin::Ctypes,
            )),
            ("sizeof", native) => {
                let layout = if let Native::Scalar(scalar) = native {
                    Some(scalar.layout)
                } else {
                    self.type_of(&first).map(|(layout, _)| layout)
                };
                match layout.and_then(|layout| layout.shape.size()) {
                    Some(size) => Value::Integer(size.bytes().into()),
                    None => self.some_integer("sizeof", &[first]),
                }
            }
            // A table of addresses decays to its own.
            ("addressof" | "byref" | "pointer", _) | ("cast", Native::List) => {
                self.compound(Native::Address, &[first])
            }
            ("cast", Native::Address) => first,
            _ => return None,
        })
    }

    /// Calls a ctypes type. An array of addresses stays a list, so that a launch can see what they point at.
    pub(super) fn construct_ctypes(
        &mut self,
        layout: &Layout,
        arguments: &Arguments,
        typing: Option<Typing>,
    ) -> Value {
        if let Form::Array { element, count } = &layout.shape.form
            && matches!(element.form, Form::Scalar { class: Class::Pointer, .. })
        {
            let mut table = arguments.positional.clone();
            if table.rest.is_none() {
                let count = (*count).min(limits::PARAMETERS as u64) as usize;
                table
                    .items
                    .resize(count.max(table.items.len()), self.machine.unknown(Cause::Expression).into());
            }
            return self.new_sequence(Native::List, table);
        }
        if layout.class() == Some(Class::Pointer) && self.native(&arguments.at(0)) == Native::Address {
            return arguments.at(0);
        }
        // Its `value` can be assigned, so it is not kept.
        self.typed(Native::Scalar(Scalar { typing, ..Scalar::of(layout.clone(), Origin::Ctypes) }))
    }

    /// The name of the ctypes class that a class derives from.
    fn record_base(&self, class: ClassId) -> Option<String> {
        let ancestry = self.ancestry(class);
        let mut bases =
            ancestry.iter().filter_map(|class| self.classes.get(class)).flat_map(|class| &class.other_bases);
        bases.find_map(|base| match self.native(base) {
            Native::Library(name) => name
                .strip_prefix("ctypes.")
                .filter(|name| name.ends_with("Structure") || name.ends_with("Union"))
                .map(str::to_owned),
            _ => None,
        })
    }

    /// `Name._pack_ = 1` or `Name._fields_ = fields`, after the class. Returns whether it is such.
    pub(in crate::host::python) fn set_structure_attribute(
        &mut self,
        class: ClassId,
        name: &str,
        value: &Value,
    ) -> bool {
        let Some(setting) = SETTINGS.into_iter().find(|setting| *setting == name) else { return false };
        // It may be assigned on some paths only.
        let value = self.machine.either(self.machine.path(), value.clone(), Value::Null);
        let Some(definition) = self.classes.get_mut(&class) else { return false };
        definition.members.insert(setting, value.clone());
        definition.is_open |= value.possibilities().count() > 1 && setting != "_fields_";
        self.run.kept.push(value);
        if setting == "_fields_" {
            self.lay_out_structure(class);
        }
        true
    }

    /// Code that is not followed has been given the class, and may set `_pack_` before its fields are.
    pub(in crate::host::python) fn doubt_structure(&mut self, class: ClassId) {
        if let Some(definition) =
            self.classes.get_mut(&class).filter(|class| !class.members.contains_key("_fields_"))
        {
            definition.is_open = true;
        }
    }

    /// Gives a class the ctypes type that it is, once it has fields.
    pub(in crate::host::python) fn lay_out_structure(&mut self, class: ClassId) {
        let ancestry = self.ancestry(class);
        let Some(base) = self.record_base(class) else { return };
        if self.member(&ancestry, "_fields_").is_none() {
            return;
        }
        let name = self.index.class_name(class);
        let layout = self.structure(name, &ancestry, &base).unwrap_or_else(|| Layout::unknown(name));
        if let Some(definition) = self.classes.get_mut(&class) {
            self.records.push(NamedRecord { place: definition.place, layout: layout.clone() });
            definition.layout = Some(layout);
        }
    }

    fn structure(&mut self, name: &str, ancestry: &[ClassId], base: &str) -> Option<Layout> {
        let classes: Vec<_> = ancestry.iter().filter_map(|class| self.classes.get(class)).collect();
        let is_open = classes.iter().any(|class| class.is_open)
            || classes.iter().skip(1).any(|base| base.members.contains_key("__init_subclass__"))
            || classes.iter().flat_map(|class| &class.other_bases).any(
                |base| !matches!(self.native(base), Native::Library(name) if name.starts_with("ctypes.")),
            );
        let inherited = classes.iter().skip(1).find_map(|class| class.layout.clone());
        let has_other_rules = base.starts_with("BigEndian")
            || ["_layout_", "_swappedbytes_"].iter().any(|setting| self.member(ancestry, setting).is_some());
        if is_open || has_other_rules {
            return None;
        }
        let mut alignment = |setting| match self.member(ancestry, setting).map(|value| self.count(&value)) {
            None | Some(Some(0)) => Some(None),
            Some(bytes) => Align::new(bytes?).map(Some),
        };
        let mut packing = Packing {
            limit: alignment("_pack_")?,
            least_align: alignment("_align_")?.unwrap_or_default(),
            is_union: base.ends_with("Union"),
            size: RecordSize::FromFields,
        };
        let declared = self.member(ancestry.get(..1)?, "_fields_");
        let mut fields = Vec::new();
        if let Some(base) = inherited {
            if declared.is_none() {
                return Some(base.named(name));
            }
            if packing.is_union || packing.limit.is_some() {
                return None;
            }
            fields.push(Field { name: None, layout: base, span: Span::NOWHERE, position: Position::Next });
        }
        let declared = self.sequence(&declared?);
        if declared.rest.is_some() {
            packing.size = RecordSize::Unknown;
        }
        for (index, item) in declared.items.iter().enumerate() {
            fields.push(self.structure_field(item, index));
        }
        let has_portable_bits = packing.limit.is_none() && !packing.is_union && self.host() != Host::Windows;
        doubt_bit_fields(&mut fields, has_portable_bits);
        Some(Layout::record(name, fields, packing).named(name).of_ctypes())
    }

    fn structure_field(&mut self, item: &Item, index: usize) -> Field {
        let parts = self.exact_items(&item.value).unwrap_or_default();
        let layout = match parts.get(1).and_then(|part| self.type_of(&part.value)) {
            Some((layout, Origin::Ctypes)) => layout,
            _ => Layout::unknown("an unknown ctypes type"),
        };
        let position = match parts.get(2).map(|width| self.count(&width.value)) {
            None => Position::Next,
            Some(Some(width @ 1..=64)) if layout.is_integer() => Position::BitField(Bits::new(width)),
            Some(_) => Position::Unknown,
        };
        let name =
            parts.first().and_then(|name| exact(&name.value)).unwrap_or_else(|| format!("field{index}"));
        Field { name: Some(name), layout, span: self.span_of(item), position }
    }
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
