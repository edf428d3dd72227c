//! What each library sends for a Python value.
//!
//! Follows CuPy 15 (`_pointer` in `function.pyx`), PyCUDA 2026.1 (`_build_arg_buf` and `function_prepare` in
//! `driver.py`), PyOpenCL 2026.1 (`invoker.py`), cuda.core 1.3 (`ParamHolder`) and cuda.bindings 13.5
//! (`_pack_argument` in `utils.pxi`).

use super::layout::Layout;
use super::library::{Context, dtypes};
use super::modules::Place;
use super::object::{Array, Item, Memory, Object, Origin, Scalar};
use super::sightings::Payload;
use crate::base::limits;
use crate::base::units::{Align, Size};
use crate::model::ir::Float;
use crate::model::launch::{Api, Argument, Arguments, Count, Transport, Value};
use crate::model::shape::{Class, Form};

pub(super) fn transport(api: Api) -> Transport {
    match api {
        Api::PyCuda => Transport::Packed,
        Api::PyOpenCl => Transport::OpenCl,
        _ => Transport::PointerArray,
    }
}

/// The type that a library was told an argument has.
#[derive(Clone)]
enum Conversion {
    /// The value goes as it would with no type.
    Nothing,
    To(Layout),
    /// A device address, which a buffer or an integer gives.
    Address,
    /// Bytes that the host packed itself.
    Bytes,
    Unknown,
}

/// `fallback` is the place of an argument that has none of its own.
pub(super) fn pack(api: Api, payload: &Payload, fallback: Place, context: Context<'_>) -> Arguments {
    let conversions = payload.types.as_ref().map(|types| conversions(api, types, context));
    let mut items = payload.values.items.clone();
    let mut is_counted = payload.values.rest.is_none();
    // The library checks the number of values against that of the types.
    if let (Some(Some(conversions)), false) = (&conversions, is_counted) {
        items.resize(conversions.len().max(items.len()), Item::default());
        is_counted = true;
    }

    let mut entries = Vec::new();
    let mut end = (api == Api::PyCuda).then_some(Size::ZERO);
    for (index, item) in items.iter().enumerate() {
        let conversion = match &conversions {
            None => &Conversion::Nothing,
            Some(known) => known.as_ref().and_then(|known| known.get(index)).unwrap_or(&Conversion::Unknown),
        };
        // None beside other values is a placeholder, which the code tests for in ways that are not followed.
        let possible = item
            .object
            .alternatives()
            .iter()
            .filter(|object| **object != Object::None || item.object == Object::None);
        let mut values: Vec<Value> = possible.map(|object| send(api, object, conversion)).collect();
        let place = item.place.unwrap_or(fallback);
        let text = if item.place.is_some() { context.modules.code(place) } else { "" };
        let slot = pycuda_slot(&values);
        let value = match values.len() {
            0 => Value::Unknown,
            1 => values.swap_remove(0),
            _ => Value::OneOf(values),
        };
        let mut argument = Argument::new(context.modules.location(place), text, value);
        argument.offset = end.zip(slot).map(|(end, slot)| end.align_to(slot.align));
        end = argument.offset.zip(slot).map(|(offset, slot)| offset + slot.size);
        entries.push(argument);
    }
    Arguments::List { entries, count: if is_counted { Count::Exact } else { Count::AtLeast } }
}

#[derive(Clone, Copy, PartialEq)]
struct Slot {
    size: Size,
    align: Align,
}

/// The room that all of these take in PyCUDA's buffer. Numbers are aligned as on the host; other bytes are not.
fn pycuda_slot(alternatives: &[Value]) -> Option<Slot> {
    let slot = |value: &Value| match value {
        Value::Buffer { .. } => Some(Slot { size: Size::from_bytes(8), align: Align::EIGHT }),
        Value::Typed(shape) | Value::Integer { shape, .. } => {
            let extent = shape.extent?;
            let align = if matches!(shape.form, Form::Record { .. }) { Align::ONE } else { extent.align };
            Some(Slot { size: extent.size, align })
        }
        _ => None,
    };
    let first = slot(alternatives.first()?)?;
    alternatives.iter().all(|value| slot(value) == Some(first)).then_some(first)
}

/// None if their number is not known.
fn conversions(api: Api, types: &Object, context: Context<'_>) -> Option<Vec<Conversion>> {
    if api == Api::PyCuda
        && let Object::Text(format) = types
    {
        return struct_format(format.exact()?, context);
    }
    let mut conversions = Vec::new();
    for item in types.as_items()? {
        conversions.push(match (api, &item.object) {
            (Api::PyCuda, Object::Text(format)) => {
                conversions.extend(struct_format(format.exact()?, context)?);
                continue;
            }
            (Api::PyCuda, Object::None) => Conversion::Address,
            (Api::PyCuda, Object::Library(name)) if name.starts_with("builtins.") => Conversion::Address,
            (_, Object::None) => Conversion::Nothing,
            (_, Object::Type(layout, _)) if layout.class() == Some(Class::Pointer) => Conversion::Address,
            (_, other) => dtypes::convert(other, false, context).map_or(Conversion::Unknown, Conversion::To),
        });
    }
    Some(conversions)
}

/// A format of the `struct` module, with native sizes.
fn struct_format(format: &str, context: Context<'_>) -> Option<Vec<Conversion>> {
    let mut conversions = Vec::new();
    let mut rest = format.trim_start_matches('@').trim_start();
    while !rest.is_empty() {
        let letters = rest.trim_start_matches(|character: char| character.is_ascii_digit());
        let digits = &rest[..rest.len() - letters.len()];
        let count: usize = if digits.is_empty() { 1 } else { digits.parse().ok()? };
        let code = letters.chars().next()?;
        if code == 's' {
            conversions.push(Conversion::Bytes);
        } else if count.saturating_add(conversions.len()) <= limits::PARAMETERS {
            let conversion = if code == 'P' {
                Conversion::Address
            } else {
                Conversion::To(dtypes::letter(code, context)?)
            };
            conversions.extend(std::iter::repeat_n(conversion, count));
        } else {
            return None;
        }
        rest = letters[code.len_utf8()..].trim_start();
    }
    Some(conversions)
}

fn typed(layout: &Layout, value: Option<i128>) -> Value {
    match value.filter(|_| layout.is_integer() || layout.class() == Some(Class::Bool)) {
        Some(value) => Value::Integer { shape: layout.shape.clone(), value },
        None => Value::Typed(layout.shape.clone()),
    }
}

fn refused(type_name: &str) -> Value {
    Value::Refused { type_name: type_name.to_owned() }
}

fn buffer(element: Option<&Layout>) -> Value {
    Value::Buffer { element: element.map(|layout| layout.shape.clone()) }
}

fn send(api: Api, object: &Object, conversion: &Conversion) -> Value {
    match (conversion, object) {
        (Conversion::To(layout), _) => typed(layout, object.integer()),
        (Conversion::Address, Object::Buffer(element)) => buffer(element.as_ref()),
        (Conversion::Address, Object::Int(_) | Object::Scalar(_)) => {
            typed(&Layout::scalar("uintp", Class::Unsigned, 8), object.integer())
        }
        (Conversion::Address, _) => buffer(None),
        (Conversion::Bytes, _) => Value::Unknown,
        (Conversion::Unknown, Object::Buffer(_) | Object::LocalMemory | Object::Sampler)
        | (Conversion::Nothing, _) => send_unconverted(api, object),
        (Conversion::Unknown, _) => Value::Unknown,
    }
}

fn send_unconverted(api: Api, object: &Object) -> Value {
    if api == Api::CudaBindings {
        return match object {
            Object::Address(target) => bytes_of(target),
            Object::Scalar(scalar) if scalar.layout.is_record() => bytes_of(object),
            _ => Value::Unknown,
        };
    }
    let takes_python_numbers = matches!(api, Api::CuPy | Api::CudaCore);
    let number = |layout: Layout| {
        if takes_python_numbers { typed(&layout, object.integer()) } else { refused(&layout.shape.name) }
    };
    match object {
        Object::Int(value) => {
            let is_unsigned = value.is_some_and(|value| value > i64::MAX.into());
            number(Layout::scalar("Python int", if is_unsigned { Class::Unsigned } else { Class::Signed }, 8))
        }
        Object::Bool(_) => number(Layout::scalar("Python bool", Class::Bool, 1)),
        Object::Float => number(Layout::float("Python float", Float::Double)),
        Object::Complex => number(Layout::complex("Python complex", Float::Double)),
        Object::None if matches!(api, Api::CuPy | Api::PyOpenCl) => Value::Null,
        Object::None => refused("None"),
        Object::Scalar(scalar) => send_scalar(api, scalar),
        Object::Array(array) => send_array(api, array),
        Object::Buffer(element) => buffer(element.as_ref()),
        Object::LocalMemory => Value::LocalMemory,
        Object::Sampler => Value::Sampler,
        Object::Sequence(sequence) if sequence.exact().is_some() => {
            refused(if sequence.is_list { "list" } else { "tuple" })
        }
        _ => Value::Unknown,
    }
}

/// All the bytes of a value on the host.
fn bytes_of(object: &Object) -> Value {
    match object {
        Object::Scalar(scalar) => typed(&scalar.layout, scalar.value),
        Object::Array(Array { element: Some(element), count: Some(1), .. }) => typed(element, None),
        Object::Array(Array { element: Some(element), count: Some(count), .. }) => {
            typed(&element.array(*count), None)
        }
        _ => Value::Unknown,
    }
}

fn send_scalar(api: Api, scalar: &Scalar) -> Value {
    let layout = &scalar.layout;
    let is_accepted = match (api, scalar.origin) {
        (Api::PyOpenCl, _) | (Api::CuPy, Origin::NumPy) => true,
        (Api::PyCuda, Origin::NumPy) => {
            !matches!(layout.class(), Some(Class::Bool | Class::Float(Float::Half)))
        }
        (Api::CudaCore, _) => layout.is_number() && layout.class() != Some(Class::Pointer),
        _ => false,
    };
    if is_accepted { typed(layout, scalar.value) } else { refused(&layout.shape.name) }
}

fn send_array(api: Api, array: &Array) -> Value {
    match (api, array.memory) {
        (Api::CuPy | Api::PyCuda, Memory::Cuda) => buffer(array.element.as_ref()),
        (Api::PyOpenCl, Memory::OpenCl) => refused("pyopencl.array.Array"),
        (Api::CudaCore, Memory::Cuda) => refused("cupy.ndarray"),
        (Api::CudaCore, Memory::Host) => refused("numpy.ndarray"),
        (Api::CuPy, Memory::Host) => match (&array.element, array.count) {
            (_, Some(0 | 2..)) => refused("numpy.ndarray"),
            // Only an array of one element is taken.
            (Some(element), _) => typed(element, None),
            _ => Value::Unknown,
        },
        (Api::PyCuda, Memory::Host) => match (&array.element, array.count) {
            (Some(element), Some(count)) => typed(&element.unaligned_array(count), None),
            _ => Value::Unknown,
        },
        (Api::PyOpenCl, Memory::Host) => bytes_of(&Object::Array(array.clone())),
        _ => Value::Unknown,
    }
}
