//! Reads whatever NumPy takes for a dtype, and names the vector types of PyCUDA and PyOpenCL.
//!
//! Follows NumPy 2, `_convert_from_any` in `descriptor.c`. A type that a GPU has no counterpart of, such as a
//! big-endian one, is unknown.

use super::long_bytes;
use crate::base::diagnostics::Span;
use crate::base::options::Host;
use crate::base::units::{Align, Size};
use crate::host::engine::{ObjectId, Value};
use crate::host::python::Python;
use crate::host::python::layout::{Field, Layout, Packing, Position, RecordSize};
use crate::host::python::natives::{Native, Origin, exact};
use crate::host::python::sequences::Item;
use crate::model::ir::Float;
use crate::model::shape::Class;

/// What a record is called until it is assigned to a variable.
pub(in crate::host::python) const UNNAMED: &str = "dtype";

/// A number by NumPy's letter for its kind, and its size.
pub(in crate::host::python) fn sized(kind: char, bytes: u64) -> Option<Layout> {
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
pub(in crate::host::python) fn letter(code: char, host: Host) -> Option<Layout> {
    let sign = if code.is_ascii_uppercase() { 'u' } else { 'i' };
    match code {
        '?' => sized('b', 1),
        'b' | 'B' => sized(sign, 1),
        'h' | 'H' => sized(sign, 2),
        'i' | 'I' => sized(sign, 4),
        'l' | 'L' => sized(sign, long_bytes(host)),
        'q' | 'Q' | 'p' | 'P' | 'n' | 'N' => sized(sign, 8),
        'e' => sized('f', 2),
        'f' => sized('f', 4),
        'd' => sized('f', 8),
        'F' => sized('c', 8),
        'D' => sized('c', 16),
        _ => None,
    }
}

/// A number's `kind` or its `char`.
pub(super) fn letter_of(layout: &Layout, attribute: &str, host: Host) -> Option<char> {
    let is_it = |candidate: Option<Layout>| candidate.is_some_and(|candidate| candidate.is_like(layout));
    let bytes = layout.shape.size()?.bytes();
    match attribute {
        "kind" => "biufc".chars().find(|&kind| is_it(sized(kind, bytes))),
        _ => "?bBhHiIlLqQefdFD".chars().find(|&code| is_it(letter(code, host))),
    }
}

/// `numpy.NAME`.
pub(in crate::host::python) fn scalar_type(name: &str, host: Host) -> Option<Layout> {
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
    letter(code, host)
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
pub(super) fn cuda_vector(name: &str, host: Host) -> Option<Layout> {
    let (element, lanes) = split_lanes(name);
    let lanes = lanes.filter(|lanes| (1..=4).contains(lanes))?;
    Some(vector(name, &c_number(element, long_bytes(host))?, lanes, lanes))
}

fn packing(is_aligned: bool) -> Packing {
    Packing { limit: (!is_aligned).then_some(Align::ONE), ..Packing::default() }
}

impl Python<'_> {
    /// What `numpy.dtype(specification, align=is_aligned)` gives. A record keeps the fields that are known.
    pub(in crate::host::python) fn convert(
        &mut self,
        specification: &Value,
        is_aligned: bool,
    ) -> Option<Layout> {
        // A list may hold itself.
        if !self.step() || self.stack_quarters() >= 3 {
            return None;
        }
        if let Some((layout, origin)) = self.type_of(specification) {
            // NumPy's `_dtype_ctypes.py` gives unions and packed structures other alignments than ctypes does.
            let is_changed = origin == Origin::Ctypes && layout.is_irregular;
            return (!is_changed).then_some(layout);
        }
        match (specification, self.native(specification)) {
            (_, Native::Library(name)) => python_type(name.strip_prefix("builtins.")?),
            (Value::Text(text), _) => string(&text.exact()?, is_aligned, self.host()),
            (_, Native::List) => Some(self.field_list(specification, is_aligned)),
            (_, Native::Tuple) => match &self.exact_items(specification)?[..] {
                [element, shape] => self.sub_array(&element.value, &shape.value, is_aligned),
                _ => None,
            },
            (&Value::Object(dict), Native::Dict) => self.field_dict(dict, is_aligned),
            _ => None,
        }
    }

    fn sub_array(&mut self, element: &Value, shape: &Value, is_aligned: bool) -> Option<Layout> {
        // After a type with no size of its own, the number is that size.
        let is_flexible = matches!(exact(element).as_deref(), Some("V" | "S"))
            || self.native(element) == Native::Library("numpy.void".into());
        let element = if is_flexible { sized('u', 1)? } else { self.convert(element, is_aligned)? };
        match self.exact_items(shape) {
            Some(counts) => counts
                .iter()
                .rev()
                .try_fold(element, |layout, count| Some(layout.array(self.count(&count.value)?))),
            None => Some(element.array(self.count(shape)?)),
        }
    }

    /// Where an item was written, if that is in the module at hand.
    pub(super) fn span_of(&self, item: &Item) -> Span {
        match item.placed.filter(|placed| placed.place.module == self.frame.module) {
            Some(placed) => Span::new(self.modules.location(placed.place).range()),
            None => Span::NOWHERE,
        }
    }

    /// `[(name, format), (name, format, shape), ...]`.
    fn field_list(&mut self, list: &Value, is_aligned: bool) -> Layout {
        let sequence = self.sequence(list);
        let mut fields = Vec::new();
        for (index, item) in sequence.items.iter().enumerate() {
            let parts = self.exact_items(&item.value).unwrap_or_default();
            let layout = match &parts[..] {
                [_, format] => self.convert(&format.value, is_aligned),
                [_, format, shape] => self.sub_array(&format.value, &shape.value, is_aligned),
                _ => None,
            };
            let name = parts.first().and_then(|name| exact(&name.value)).filter(|name| !name.is_empty());
            fields.push(field(
                name.unwrap_or_else(|| format!("f{index}")),
                layout,
                self.span_of(item),
                Position::Next,
            ));
        }
        let size = if sequence.rest.is_none() { RecordSize::FromFields } else { RecordSize::Unknown };
        Layout::record(UNNAMED, fields, Packing { size, ..packing(is_aligned) })
    }

    /// `{"names": [...], "formats": [...]}`, perhaps with `offsets`, `itemsize` and `aligned`.
    fn field_dict(&mut self, dict: ObjectId, mut is_aligned: bool) -> Option<Layout> {
        let keys = self.keys_of(&Value::Object(dict));
        let mut entries = Vec::new();
        for key in self.exact_items(&keys)? {
            entries.push((exact(&key.value)?, self.dict_item(dict, &key.value, None)));
        }
        let entry = |wanted: &str| entries.iter().find(|(key, _)| key == wanted).map(|(_, value)| value);
        let (Some(names), Some(formats)) = (entry("names"), entry("formats")) else {
            return self.offset_dict(&entries, is_aligned);
        };
        if let Some(aligned) = entry("aligned") {
            is_aligned |= self.known_truth(aligned)?;
        }
        let offsets = entry("offsets").map(|offsets| self.exact_items(offsets).unwrap_or_default());
        let formats = self.exact_items(formats)?;
        let mut fields = Vec::new();
        for (index, name) in self.sequence(names).exact()?.iter().enumerate() {
            let position =
                offsets.as_ref().map_or(Position::Next, |offsets| self.stated_position(offsets.get(index)));
            let layout = self.convert(&formats.get(index)?.value, is_aligned);
            fields.push(field(exact(&name.value)?, layout, self.span_of(name), position));
        }
        let size = match entry("itemsize").map(|size| self.count(size)) {
            Some(Some(size)) => RecordSize::Stated(Size::from_bytes(size)),
            Some(None) => RecordSize::Unknown,
            None => RecordSize::FromFields,
        };
        Some(Layout::record(UNNAMED, fields, Packing { size, ..packing(is_aligned) }))
    }

    /// `{name: (format, offset), ...}`, whose fields NumPy sorts by offset.
    fn offset_dict(&mut self, entries: &[(String, Value)], is_aligned: bool) -> Option<Layout> {
        let mut placed = Vec::new();
        for (name, value) in entries {
            let [format, offset, ..] = &self.exact_items(value)?[..] else { return None };
            let layout = self.convert(&format.value, is_aligned);
            let field = field(name.clone(), layout, self.span_of(format), self.stated_position(Some(offset)));
            placed.push((self.count(&offset.value)?, field));
        }
        placed.sort_by_key(|(offset, _)| *offset);
        let fields = placed.into_iter().map(|(_, field)| field).collect();
        Some(Layout::record(UNNAMED, fields, packing(is_aligned)))
    }

    fn stated_position(&self, offset: Option<&Item>) -> Position {
        let bytes = offset.and_then(|offset| self.count(&offset.value));
        bytes.map_or(Position::Unknown, |bytes| Position::At(Size::from_bytes(bytes)))
    }
}

fn field(name: String, layout: Option<Layout>, span: Span, position: Position) -> Field {
    Field {
        name: Some(name),
        layout: layout.unwrap_or_else(|| Layout::unknown("an unknown dtype")),
        span,
        position,
    }
}

/// `f4`, `<i2`, `float32`, `3f4`, `(2,3)f8`, or several with commas between them.
fn string(text: &str, is_aligned: bool, host: Host) -> Option<Layout> {
    let mut is_in_shape = false;
    let is_separator = |character| {
        is_in_shape = (is_in_shape || character == '(') && character != ')';
        character == ',' && !is_in_shape
    };
    let parts: Vec<&str> = text.split(is_separator).map(str::trim).collect();
    if let [only] = parts[..] {
        return format(only, host);
    }
    let mut fields = Vec::new();
    for (index, part) in parts.iter().filter(|part| !part.is_empty()).enumerate() {
        fields.push(field(format!("f{index}"), format(part, host), Span::NOWHERE, Position::Next));
    }
    Some(Layout::record(UNNAMED, fields, packing(is_aligned)))
}

fn format(text: &str, host: Host) -> Option<Layout> {
    const LITTLE_ENDIAN: [char; 3] = ['<', '=', '|'];
    let text = text.trim_start_matches(LITTLE_ENDIAN);
    let name =
        text.trim_start_matches(|character: char| character.is_ascii_digit() || "(), ".contains(character));
    let shape = text[..text.len() - name.len()].split(['(', ')', ',', ' ']).filter(|count| !count.is_empty());
    let counts: Vec<u64> = shape.map(|count| count.parse().ok()).collect::<Option<_>>()?;

    let name = name.trim_start_matches(LITTLE_ENDIAN);
    let mut characters = name.chars();
    let kind = characters.next()?;
    let element = match characters.as_str().parse::<u64>() {
        Ok(bytes) if matches!(kind, 'V' | 'S' | 'a') => sized('u', 1)?.array(bytes),
        Ok(bytes) => sized(kind, bytes)?,
        Err(_) if name.len() == 1 => letter(kind, host)?,
        Err(_) => python_type(name).or_else(|| scalar_type(name, host))?,
    };
    Some(counts.iter().rev().fold(element, |layout, &count| layout.array(count)))
}
