//! Reads whatever NumPy takes for a dtype, and names the vector types of PyCUDA and PyOpenCL.
//!
//! Follows NumPy 2, `_convert_from_any` in `descriptor.c`. A type that a GPU has no counterpart of, such as a
//! big-endian one, is unknown.

use super::Context;
use crate::base::diagnostics::Span;
use crate::base::units::{Align, Size};
use crate::model::ir::Float;
use crate::model::shape::Class;
use crate::read::python::layout::{Field, Layout, Packing, Position, RecordSize};
use crate::read::python::object::{Dict, Item, Object, Origin};

/// What a record is called until it is assigned to a variable.
pub(in crate::read::python) const UNNAMED: &str = "dtype";

pub(super) fn numpy_type(layout: Layout) -> Object {
    Object::Type(layout, Origin::NumPy)
}

/// A number by NumPy's letter for its kind, and its size.
pub(in crate::read::python) fn sized(kind: char, bytes: u64) -> Option<Layout> {
    let name = |prefix: &str| format!("{prefix}{}", bytes * 8);
    Some(match (kind, bytes) {
        ('b', 1) => Layout::scalar("bool", Class::Bool, 1),
        ('i', 1 | 2 | 4 | 8) => Layout::scalar(&name("int"), Class::Signed, bytes),
        ('u', 1 | 2 | 4 | 8) => Layout::scalar(&name("uint"), Class::Unsigned, bytes),
        ('f', 2) => Layout::float("float16", Float::Half),
        ('f', 4) => Layout::float("float32", Float::Single),
        ('f', 8) => Layout::float("float64", Float::Double),
        ('c', 8) => Layout::complex("complex64", Float::Single),
        ('c', 16) => Layout::complex("complex128", Float::Double),
        _ => return None,
    })
}

/// The letters that NumPy shares with the `struct` module.
pub(in crate::read::python) fn letter(code: char, context: Context<'_>) -> Option<Layout> {
    let sign = if code.is_ascii_uppercase() { 'u' } else { 'i' };
    match code {
        '?' => sized('b', 1),
        'b' | 'B' => sized(sign, 1),
        'h' | 'H' => sized(sign, 2),
        'i' | 'I' => sized(sign, 4),
        'l' | 'L' => sized(sign, context.long_bytes()),
        'q' | 'Q' | 'p' | 'P' | 'n' | 'N' => sized(sign, 8),
        'e' => sized('f', 2),
        'f' => sized('f', 4),
        'd' => sized('f', 8),
        'F' => sized('c', 8),
        'D' => sized('c', 16),
        _ => None,
    }
}

/// `numpy.NAME`.
pub(super) fn scalar_type(name: &str, context: Context<'_>) -> Option<Layout> {
    let code = match name {
        "bool" | "bool_" | "bool8" => '?',
        "int8" | "byte" => 'b',
        "uint8" | "ubyte" => 'B',
        "int16" | "short" => 'h',
        "uint16" | "ushort" => 'H',
        "int32" | "intc" => 'i',
        "uint32" | "uintc" => 'I',
        "long" => 'l',
        "ulong" => 'L',
        "int64" | "longlong" | "intp" | "int_" => 'q',
        "uint64" | "ulonglong" | "uintp" | "uint" => 'Q',
        "float16" | "half" => 'e',
        "float32" | "single" => 'f',
        "float64" | "double" | "float_" => 'd',
        "complex64" | "csingle" => 'F',
        "complex128" | "cdouble" | "complex_" => 'D',
        _ => return None,
    };
    letter(code, context)
}

fn python_type(name: &str) -> Option<Layout> {
    match name {
        "bool" => sized('b', 1),
        "int" => sized('i', 8),
        "float" => sized('f', 8),
        "complex" => sized('c', 16),
        _ => None,
    }
}

/// Splits `float4` into `float` and 4.
fn split_lanes(name: &str) -> (&str, Option<u64>) {
    let element = name.trim_end_matches(|character: char| character.is_ascii_digit());
    (element, name[element.len()..].parse().ok())
}

fn c_number(name: &str, long_bytes: u64) -> Option<Layout> {
    let (sign, name) = name.strip_prefix('u').map_or(('i', name), |signed| ('u', signed));
    match name {
        "char" => sized(sign, 1),
        "short" => sized(sign, 2),
        "int" => sized(sign, 4),
        "long" => sized(sign, long_bytes),
        "longlong" => sized(sign, 8),
        "half" => sized('f', 2),
        "float" => sized('f', 4),
        "double" => sized('f', 8),
        _ => None,
    }
}

/// Both libraries make a vector a packed record, so it has no alignment inside an aligned dtype.
fn vector(name: &str, element: &Layout, lanes: u64, stored_lanes: u64) -> Layout {
    let lane_name = |lane: u64| match ["x", "y", "z", "w"].get(lane as usize) {
        Some(letter) if lanes <= 4 => (*letter).to_owned(),
        _ => format!("s{lane}"),
    };
    let field = |lane| Field {
        name: Some(lane_name(lane)),
        layout: element.clone(),
        span: Span::NOWHERE,
        position: Position::Next,
    };
    let size =
        element.shape.size().map_or(RecordSize::Unknown, |size| RecordSize::Stated(size * stored_lanes));
    Layout::record(name, (0..lanes).map(field).collect(), Packing { size, ..packing(false) })
}

/// `pyopencl.cltypes.NAME`.
pub(super) fn opencl_type(name: &str) -> Option<Layout> {
    let (element, lanes) = split_lanes(name);
    let element = c_number(element, 8)?;
    match lanes {
        None => Some(element),
        Some(lanes @ (2 | 3 | 4 | 8 | 16)) => Some(vector(name, &element, lanes, lanes.next_power_of_two())),
        Some(_) => None,
    }
}

/// `pycuda.gpuarray.vec.NAME`.
pub(super) fn cuda_vector(name: &str, context: Context<'_>) -> Option<Layout> {
    let (element, lanes) = split_lanes(name);
    let lanes = lanes.filter(|lanes| (1..=4).contains(lanes))?;
    Some(vector(name, &c_number(element, context.long_bytes())?, lanes, lanes))
}

fn packing(is_aligned: bool) -> Packing {
    Packing { limit: (!is_aligned).then_some(Align::ONE), ..Packing::default() }
}

/// What `numpy.dtype(specification, align=is_aligned)` gives. A record keeps the fields that are known.
pub(in crate::read::python) fn convert(
    specification: &Object,
    is_aligned: bool,
    context: Context<'_>,
) -> Option<Layout> {
    let reader = Reader { is_aligned, context };
    match specification {
        Object::Type(layout, _) => Some(layout.clone()),
        Object::Library(name) => python_type(name.strip_prefix("builtins.")?),
        Object::Text(text) => reader.string(text.exact()?),
        Object::Sequence(fields) if fields.is_list => {
            Some(reader.field_list(&fields.items, fields.rest.is_none()))
        }
        Object::Sequence(pair) => match pair.exact()? {
            [element, shape] => reader.sub_array(&element.object, &shape.object),
            _ => None,
        },
        Object::Dict(dict) if !dict.is_approximate => reader.dict(dict),
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    is_aligned: bool,
    context: Context<'a>,
}

impl Reader<'_> {
    fn convert(self, specification: &Object) -> Option<Layout> {
        convert(specification, self.is_aligned, self.context)
    }

    /// `f4`, `<i2`, `float32`, `3f4`, `(2,3)f8`, or several with commas between them.
    fn string(self, text: &str) -> Option<Layout> {
        let mut is_in_shape = false;
        let is_separator = |character| {
            is_in_shape = (is_in_shape || character == '(') && character != ')';
            character == ',' && !is_in_shape
        };
        let parts: Vec<&str> = text.split(is_separator).map(str::trim).collect();
        if let [only] = parts[..] {
            return self.format(only);
        }
        let mut fields = Vec::new();
        for (index, part) in parts.iter().filter(|part| !part.is_empty()).enumerate() {
            fields.push(self.field(format!("f{index}"), self.format(part), None, Position::Next));
        }
        Some(Layout::record(UNNAMED, fields, packing(self.is_aligned)))
    }

    fn format(self, text: &str) -> Option<Layout> {
        const LITTLE_ENDIAN: [char; 3] = ['<', '=', '|'];
        let text = text.trim_start_matches(LITTLE_ENDIAN);
        let name = text
            .trim_start_matches(|character: char| character.is_ascii_digit() || "(), ".contains(character));
        let shape =
            text[..text.len() - name.len()].split(['(', ')', ',', ' ']).filter(|count| !count.is_empty());
        let counts: Vec<u64> = shape.map(|count| count.parse().ok()).collect::<Option<_>>()?;

        let name = name.trim_start_matches(LITTLE_ENDIAN);
        let mut characters = name.chars();
        let kind = characters.next()?;
        let element = match characters.as_str().parse::<u64>() {
            Ok(bytes) if matches!(kind, 'V' | 'S' | 'a') => sized('u', 1)?.array(bytes),
            Ok(bytes) => sized(kind, bytes)?,
            Err(_) if name.len() == 1 => letter(kind, self.context)?,
            Err(_) => python_type(name).or_else(|| scalar_type(name, self.context))?,
        };
        Some(counts.iter().rev().fold(element, |layout, &count| layout.array(count)))
    }

    fn sub_array(self, element: &Object, shape: &Object) -> Option<Layout> {
        // After a type with no size of its own, the number is that size.
        let is_flexible =
            matches!(element.as_str(), Some("V" | "S")) || *element == Object::library("numpy.void");
        let element = if is_flexible { sized('u', 1)? } else { self.convert(element)? };
        match shape.as_items() {
            Some(counts) => counts
                .iter()
                .rev()
                .try_fold(element, |layout, count| Some(layout.array(count.object.count()?))),
            None => Some(element.array(shape.count()?)),
        }
    }

    fn field(
        self,
        name: String,
        layout: Option<Layout>,
        written: Option<&Item>,
        position: Position,
    ) -> Field {
        let layout = layout.unwrap_or_else(|| Layout::unknown("an unknown dtype"));
        Field {
            name: Some(name),
            layout,
            span: self.context.span(written.and_then(|item| item.place)),
            position,
        }
    }

    /// `[(name, format), (name, format, shape), ...]`.
    fn field_list(self, items: &[Item], is_complete: bool) -> Layout {
        let mut fields = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let parts = item.object.as_items().unwrap_or_default();
            let layout = match parts {
                [_, format] => self.convert(&format.object),
                [_, format, shape] => self.sub_array(&format.object, &shape.object),
                _ => None,
            };
            let name = parts.first().and_then(|name| name.object.as_str()).filter(|name| !name.is_empty());
            let name = name.map_or_else(|| format!("f{index}"), str::to_owned);
            fields.push(self.field(name, layout, Some(item), Position::Next));
        }
        let size = if is_complete { RecordSize::FromFields } else { RecordSize::Unknown };
        Layout::record(UNNAMED, fields, Packing { size, ..packing(self.is_aligned) })
    }

    /// `{"names": [...], "formats": [...]}`, perhaps with `offsets`, `itemsize` and `aligned`.
    fn dict(mut self, dict: &Dict) -> Option<Layout> {
        let entry = |key: &str| Some(dict.get(&Object::text(key))).filter(|value| *value != Object::Never);
        let (Some(names), Some(formats)) = (entry("names"), entry("formats")) else {
            return self.offset_dict(dict);
        };
        if let Some(aligned) = entry("aligned") {
            self.is_aligned |= aligned.truth()?;
        }
        let offsets = entry("offsets");
        let mut fields = Vec::new();
        for (index, name) in names.iterate().exact()?.iter().enumerate() {
            let position = match &offsets {
                Some(offsets) => stated_position(offsets.as_items().and_then(|offsets| offsets.get(index))),
                None => Position::Next,
            };
            let layout = self.convert(&formats.as_items()?.get(index)?.object);
            fields.push(self.field(name.object.as_str()?.to_owned(), layout, Some(name), position));
        }
        let size = match entry("itemsize") {
            Some(size) => {
                size.count().map_or(RecordSize::Unknown, |size| RecordSize::Stated(Size::from_bytes(size)))
            }
            None => RecordSize::FromFields,
        };
        Some(Layout::record(UNNAMED, fields, Packing { size, ..packing(self.is_aligned) }))
    }

    /// `{name: (format, offset), ...}`, whose fields NumPy sorts by offset.
    fn offset_dict(self, dict: &Dict) -> Option<Layout> {
        let mut placed = Vec::new();
        for entry in &dict.entries {
            let [format, offset, ..] = entry.value.as_items()? else { return None };
            let position = stated_position(Some(offset));
            let field = self.field(
                entry.key.as_str()?.to_owned(),
                self.convert(&format.object),
                Some(format),
                position,
            );
            placed.push((offset.object.count()?, field));
        }
        placed.sort_by_key(|(offset, _)| *offset);
        let fields = placed.into_iter().map(|(_, field)| field).collect();
        Some(Layout::record(UNNAMED, fields, packing(self.is_aligned)))
    }
}

fn stated_position(offset: Option<&Item>) -> Position {
    let bytes = offset.and_then(|offset| offset.object.count());
    bytes.map_or(Position::Unknown, |bytes| Position::At(Size::from_bytes(bytes)))
}
