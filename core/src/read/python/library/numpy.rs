//! NumPy's arrays and scalars, and the device arrays of CuPy, PyCUDA and PyOpenCL that imitate them.
//!
//! Only where an array lives, its element type and its number of elements are followed.

use std::rc::Rc;

use super::Context;
use super::dtypes::{self, numpy_type, sized};
use crate::read::python::layout::Layout;
use crate::read::python::object::{Arguments, Array, Memory, Object, Origin, Scalar, Sequence};

/// CuPy's functions that give a device array whatever they are given. A reduction's has no dimensions.
const CUPY_ARRAY_FUNCTIONS: [&str; 36] = [
    "abs",
    "amax",
    "amin",
    "arange",
    "argmax",
    "argmin",
    "argsort",
    "broadcast_to",
    "clip",
    "concatenate",
    "cos",
    "cumprod",
    "cumsum",
    "diff",
    "dot",
    "exp",
    "eye",
    "hstack",
    "linspace",
    "log",
    "matmul",
    "max",
    "mean",
    "min",
    "pad",
    "prod",
    "repeat",
    "searchsorted",
    "sin",
    "sort",
    "sqrt",
    "stack",
    "sum",
    "tile",
    "vstack",
    "zeros",
];

pub(super) fn exports(name: &str, context: Context<'_>) -> bool {
    let functions =
        ["dtype", "array", "asarray", "zeros", "ones", "empty", "full", "zeros_like", "empty_like"];
    functions.contains(&name) || (name != "bool" && dtypes::scalar_type(name, context).is_some())
}

fn array(memory: Memory, element: Option<Layout>) -> Array {
    Array { memory, element, count: None, rank: None }
}

pub(in crate::read::python) fn scalar(layout: &Layout, value: Option<i128>) -> Object {
    let bits = layout.shape.size().map_or(0, |size| size.to_bits().count());
    let value = value.filter(|value| layout.is_integer() && value.unsigned_abs() < 1 << (bits - 1));
    Object::Scalar(Scalar { layout: layout.clone(), origin: Origin::NumPy, value })
}

/// `numpy.float32(x)`, which gives an array where `x` is one or a list.
pub(in crate::read::python) fn construct(layout: &Layout, arguments: &Arguments) -> Object {
    arguments.first().map(|argument| match argument {
        Object::Array(source)
            if source.memory == Memory::Host && source.rank.is_some_and(|rank| rank > 0) =>
        {
            Object::Array(Array { element: Some(layout.clone()), ..source.clone() })
        }
        Object::Sequence(_) => Object::Array(from_values(Memory::Host, argument, Some(layout.clone()))),
        _ => scalar(layout, argument.integer()),
    })
}

/// An array of this shape, which is a number or a tuple.
fn with_shape(memory: Memory, element: Option<Layout>, shape: &Object) -> Array {
    let mut array = array(memory, element);
    if let Some(counts) = shape.as_items() {
        array.rank = Some(counts.len());
        array.count =
            counts.iter().try_fold(1, |product: u64, count| product.checked_mul(count.object.count()?));
    } else if matches!(shape, Object::Int(_)) {
        array.rank = Some(1);
        array.count = shape.count();
    }
    array
}

fn element_of(object: &Object) -> Option<Layout> {
    match object {
        Object::Array(array) => array.element.clone(),
        Object::Scalar(scalar) => Some(scalar.layout.clone()),
        Object::Bool(_) => sized('b', 1),
        Object::Int(_) => sized('i', 8),
        Object::Float => sized('f', 8),
        Object::Complex => sized('c', 16),
        Object::Sequence(sequence) => element_of(&sequence.any_item()),
        _ => None,
    }
}

/// `numpy.array(values)`. With a record for an element, a tuple is one element and only lists are dimensions.
fn from_values(memory: Memory, values: &Object, element: Option<Layout>) -> Array {
    let is_record = element.as_ref().is_some_and(Layout::is_record);
    let is_element = |value: &Object| match value {
        Object::Sequence(fields) => is_record && !fields.is_list,
        _ => matches!(
            value,
            Object::Int(_) | Object::Bool(_) | Object::Float | Object::Complex | Object::Scalar(_)
        ),
    };
    match values {
        Object::Array(source) => Array { memory, element, ..*source },
        _ if is_element(values) => Array { memory, element, count: Some(1), rank: Some(0) },
        _ => match values.as_items() {
            Some(items) if items.iter().all(|item| is_element(&item.object)) => {
                Array { memory, element, count: Some(items.len() as u64), rank: Some(1) }
            }
            _ => array(memory, element),
        },
    }
}

/// Makes an array for each dtype that the argument may name. `default` stands in where none is given.
fn for_each_dtype(
    dtype: Option<&Object>,
    default: Option<Layout>,
    context: Context<'_>,
    make: impl Fn(Option<Layout>) -> Array,
) -> Object {
    dtype.unwrap_or(&Object::None).map(|dtype| {
        let element =
            if *dtype == Object::None { default.clone() } else { dtypes::convert(dtype, false, context) };
        Object::Array(make(element))
    })
}

/// The functions that NumPy and its imitators share. `skipped` arguments come first, as PyOpenCL's queue does.
fn create(
    memory: Memory,
    name: &str,
    skipped: usize,
    arguments: &Arguments,
    context: Context<'_>,
) -> Option<Object> {
    let dtype_at = |position: usize| arguments.get(skipped + position, "dtype");
    let source = arguments.required(skipped, "");
    let shaped = |element| with_shape(memory, element, arguments.required(skipped, "shape"));
    Some(match name {
        "zeros" | "ones" | "empty" | "ndarray" | "GPUArray" | "Array" => {
            for_each_dtype(dtype_at(1), sized('f', 8), context, shaped)
        }
        "full" => {
            for_each_dtype(dtype_at(2), element_of(arguments.required(1, "fill_value")), context, shaped)
        }
        "array" | "asarray" | "asanyarray" | "ascontiguousarray" | "asfortranarray" => source.map(|values| {
            for_each_dtype(dtype_at(1), element_of(values), context, |element| {
                from_values(memory, values, element)
            })
        }),
        "to_gpu" | "to_gpu_async" | "to_device" | "copy" | "ravel" | "reshape" | "transpose" | "moveaxis"
        | "asnumpy" => source.map(|values| Object::Array(array(memory, element_of(values)))),
        "zeros_like" | "ones_like" | "empty_like" => {
            let model = arguments.first();
            for_each_dtype(arguments.get(1, "dtype"), element_of(model), context, |element| {
                array(memory, element)
            })
        }
        "random.rand" | "random.randn" if !arguments.positional.items.is_empty() => {
            for_each_dtype(arguments.keyword("dtype"), sized('f', 8), context, |element| {
                array(memory, element)
            })
        }
        "arange" | "linspace" | "frombuffer" | "fromfile" => {
            let make = |element| Array { rank: Some(1), ..array(memory, element) };
            for_each_dtype(arguments.keyword("dtype"), None, context, make)
        }
        _ => return None,
    })
}

fn dtype(arguments: &Arguments, context: Context<'_>) -> Option<Object> {
    let is_aligned = arguments.get(1, "align").map_or(Some(false), Object::truth)?;
    let convert =
        |specification: &Object| dtypes::convert(specification, is_aligned, context).map(numpy_type);
    Some(arguments.required(0, "dtype").map(|specification| convert(specification).unwrap_or_default()))
}

/// `numpy.NAME(...)`.
pub(super) fn call_on_host(name: &str, arguments: &Arguments, context: Context<'_>) -> Option<Object> {
    if name == "dtype" {
        return dtype(arguments, context);
    }
    // An array of addresses is a launch's pointer array, and stays a sequence to keep what they point at.
    if let ("array" | "asarray", Object::Sequence(table)) = (name, arguments.first())
        && table.items.iter().any(|item| matches!(item.object, Object::Address(_)))
    {
        return Some(arguments.first().clone());
    }
    // Given an array of another library, these call that array's own method.
    let is_delegated =
        matches!(name, "copy" | "ravel" | "reshape" | "transpose" | "moveaxis") || name.ends_with("_like");
    if is_delegated && !matches!(arguments.first(), Object::Array(Array { memory: Memory::Host, .. })) {
        return None;
    }
    create(Memory::Host, name, 0, arguments, context)
}

/// `PACKAGE.NAME(...)`, for the functions that give arrays or vectors.
pub(super) fn call_on_device(
    package: &str,
    name: &str,
    arguments: &Arguments,
    context: Context<'_>,
) -> Option<Object> {
    if let Some((_, vector)) = name.split_once(".make_") {
        let layout = if package == "pycuda" {
            dtypes::cuda_vector(vector, context)
        } else {
            dtypes::opencl_type(vector)
        };
        return Some(Object::Array(Array {
            count: Some(1),
            rank: Some(0),
            ..array(Memory::Host, Some(layout?))
        }));
    }
    match package {
        "cupy" if name == "dtype" => dtype(arguments, context),
        "cupy" if name == "asnumpy" => create(Memory::Host, name, 0, arguments, context),
        "cupy" => create(Memory::Cuda, name, 0, arguments, context).or_else(|| {
            let is_array = CUPY_ARRAY_FUNCTIONS.contains(&name);
            is_array.then(|| Object::Array(array(Memory::Cuda, None)))
        }),
        "pycuda" => create(Memory::Cuda, name.strip_prefix("gpuarray.")?, 0, arguments, context),
        "pyopencl" => create(Memory::OpenCl, name.strip_prefix("array.")?, 1, arguments, context),
        _ => None,
    }
}

pub(super) fn call_method(
    receiver: &Object,
    name: &str,
    arguments: &Arguments,
    context: Context<'_>,
) -> Option<Object> {
    let new_type = arguments.required(0, "dtype");
    match (receiver, name) {
        (Object::Scalar(_), "astype") => Some(new_type.map(|dtype| {
            dtypes::convert(dtype, false, context).map_or(Object::Unknown, |layout| scalar(&layout, None))
        })),
        (Object::Array(source), "astype") => {
            Some(for_each_dtype(Some(new_type), None, context, |element| Array { element, ..source.clone() }))
        }
        (Object::Array(source), "view") => {
            let dtype = arguments.get(0, "dtype");
            Some(for_each_dtype(dtype, source.element.clone(), context, |element| {
                reinterpret(source, element)
            }))
        }
        (Object::Array(source), "copy") => Some(Object::Array(source.clone())),
        (Object::Array(source), "reshape" | "ravel" | "flatten" | "transpose" | "squeeze") => {
            Some(Object::Array(Array { rank: None, ..source.clone() }))
        }
        (Object::Array(source), "get") => {
            Some(Object::Array(Array { memory: Memory::Host, ..source.clone() }))
        }
        (Object::Array(source), "max" | "min" | "sum" | "mean" | "argmax" | "argmin" | "cumsum")
            if source.memory == Memory::Cuda =>
        {
            Some(Object::Array(array(Memory::Cuda, None)))
        }
        (
            Object::Array(Array { element: Some(layout), .. }) | Object::Scalar(Scalar { layout, .. }),
            "item",
        ) => match layout.class()? {
            crate::model::shape::Class::Float(_) => Some(Object::Float),
            _ => layout.is_integer().then_some(Object::Int(None)),
        },
        _ => None,
    }
}

/// The same bytes as elements of another type.
fn reinterpret(source: &Array, element: Option<Layout>) -> Array {
    let bytes = |layout: &Option<Layout>| Some(layout.as_ref()?.shape.size()?.bytes());
    let total = source.count.zip(bytes(&source.element)).and_then(|(count, size)| count.checked_mul(size));
    let count = total.zip(bytes(&element)).and_then(|(total, size)| total.checked_div(size));
    Array { element, count, ..*source }
}

fn integers() -> Object {
    Sequence::repeating(Object::Int(None)).into()
}

/// The attribute of an array, a scalar or a dtype. Of an unknown object, those that only arrays have.
pub(in crate::read::python) fn attribute(receiver: &Object, name: &str) -> Object {
    let size_of = |layout: &Layout| Object::Int(layout.shape.size().map(|size| size.bytes().into()));
    match (receiver, name) {
        (Object::Array(_) | Object::Unknown, "shape" | "strides") => integers(),
        (Object::Array(_) | Object::Unknown, "ndim" | "nbytes" | "itemsize") => Object::Int(None),
        (Object::Array(_), "size" | "ptr") => Object::Int(None),
        (Object::Array(array), "dtype") => array.element.clone().map_or(Object::Unknown, numpy_type),
        (Object::Array(_), "T") => receiver.clone(),
        (Object::Array(array), "gpudata" | "data" | "base_data") if array.memory != Memory::Host => {
            Object::Buffer(array.element.clone())
        }
        (Object::Unknown, "gpudata") => Object::Buffer(None),
        (Object::Buffer(_), "ptr") => Object::Int(None),
        (Object::Array(Array { memory: Memory::Host, .. }) | Object::Sequence(_), "ctypes") => {
            Object::Address(Rc::new(receiver.clone())).bounded()
        }
        (Object::Address(_), "data" | "value") => receiver.clone(),
        (Object::Scalar(scalar), "dtype") => numpy_type(scalar.layout.clone()),
        (Object::Type(layout, _) | Object::Scalar(Scalar { layout, .. }), "itemsize" | "nbytes") => {
            size_of(layout)
        }
        (Object::Type(..), "type") => receiver.clone(),
        (Object::Type(layout, _), "name" | "__name__") if layout.is_number() => {
            Object::text(&layout.shape.name)
        }
        _ => Object::Unknown,
    }
}

/// `array[index]`. One element of a device array is a device array still.
pub(super) fn subscript(source: &Array, index: &Object, is_slice: bool) -> Object {
    let Some(element) = &source.element else {
        let is_array = is_slice || source.memory != Memory::Host;
        return if is_array { Object::Array(array(source.memory, None)) } else { Object::Unknown };
    };
    let is_element = match index.as_items() {
        Some(indices) => {
            source.rank == Some(indices.len())
                && indices.iter().all(|index| matches!(index.object, Object::Int(_)))
        }
        None => source.rank == Some(1) && matches!(index, Object::Int(_)),
    };
    // The index of a record may be a field's name.
    let keeps_type = is_slice || is_element || !element.is_record();
    match source.memory {
        Memory::Host if is_element => scalar(element, None),
        Memory::Host if !is_slice => Object::Unknown,
        memory => Object::Array(array(memory, keeps_type.then(|| element.clone()))),
    }
}
