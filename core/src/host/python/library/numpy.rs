//! NumPy's arrays and scalars, and the device arrays of CuPy, PyCUDA and PyOpenCL that imitate them.
//!
//! Only where an array lives, its element type and its number of elements are followed.

use super::dtypes::{self, sized};
use crate::base::options::Host;
use crate::host::engine::Value;
use crate::host::python::Python;
use crate::host::python::layout::Layout;
use crate::host::python::natives::{Array, Certainty, Memory, Native, Origin, Resource, Scalar};
use crate::host::python::sequences::{Arguments, Item};
use crate::model::launch::Typing;
use crate::model::shape::Class;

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

pub(super) fn exports(name: &str, host: Host) -> bool {
    let functions =
        ["dtype", "array", "asarray", "zeros", "ones", "empty", "full", "zeros_like", "empty_like"];
    functions.contains(&name) || (name != "bool" && dtypes::scalar_type(name, host).is_some())
}

/// The same bytes as elements of another type.
fn reinterpret(source: &Array, element: Option<Layout>) -> Array {
    let bytes = |layout: &Option<Layout>| Some(layout.as_ref()?.shape.size()?.bytes());
    let total = source.count.zip(bytes(&source.element)).and_then(|(count, size)| count.checked_mul(size));
    let count = total.zip(bytes(&element)).and_then(|(total, size)| total.checked_div(size));
    Array { element, count, ..source.clone() }
}

impl Python<'_> {
    fn array(&mut self, array: Array) -> Value {
        self.typed(Native::Array(array))
    }

    fn scalar(&mut self, layout: &Layout, source: &Value, typing: Option<Typing>) -> Value {
        let bits = layout.shape.size().map_or(0, |size| size.to_bits().count());
        let value = self
            .integer(source)
            .filter(|value| layout.is_integer() && value.unsigned_abs() < 1 << (bits - 1));
        let is_count =
            matches!(self.native(source), Native::Count(_) | Native::Scalar(Scalar { is_count: true, .. }));
        let scalar = Scalar { layout: layout.clone(), origin: Origin::NumPy, value, is_count, typing };
        self.derived("scalar", std::slice::from_ref(source), Native::Scalar(scalar))
    }

    /// `numpy.float32(x)`, which gives an array where `x` is one or a list.
    pub(super) fn construct_numpy(
        &mut self,
        layout: &Layout,
        source: &Value,
        typing: Option<Typing>,
    ) -> Value {
        let is_many = |walk: &Self, one: &Value| match walk.native(one) {
            Native::Array(array) => array.memory == Memory::Host && array.rank.is_some_and(|rank| rank > 0),
            native => matches!(native, Native::Tuple | Native::List | Native::Counts(_)),
        };
        if *source == Value::Never || !source.possibilities().all(|one| is_many(self, one)) {
            return self.scalar(layout, source, typing);
        }
        let array = self.array_of_values(Memory::Host, source, Some(layout.clone()));
        self.array(Array { typing, ..array })
    }

    /// An array of this shape, which is a number or a tuple.
    fn with_shape(&mut self, memory: Memory, element: Option<Layout>, shape: &Value) -> Array {
        let mut array = Array::new(memory, element);
        self.use_as_sizes(shape);
        if let Some(counts) = self.exact_items(shape) {
            array.rank = Some(counts.len());
            array.count = counts
                .iter()
                .try_fold(1, |product: u64, count| product.checked_mul(self.count(&count.value)?));
        } else if self.is_integer(shape) {
            array.rank = Some(1);
            array.count = self.count(shape);
        }
        array
    }

    /// Of an array or a number, or of a sequence of numbers of one type.
    pub(super) fn element_of(&mut self, value: &Value) -> Option<Layout> {
        let values = match self.as_list(value) {
            Some(_) => {
                let sequence = self.sequence(value);
                sequence
                    .items
                    .into_iter()
                    .map(|item| item.value)
                    .chain(sequence.rest.map(|rest| rest.item))
                    .collect()
            }
            None => vec![value.clone()],
        };
        let mut elements = values.iter().flat_map(Value::possibilities).map(|one| match self.native(one) {
            Native::Array(array) => array.element,
            Native::Scalar(scalar) => Some(scalar.layout),
            Native::Float => sized('f', 8),
            Native::Complex => sized('c', 16),
            _ if matches!(one, Value::Bool(_)) => sized('b', 1),
            Native::Counts(Certainty::Plain) | Native::Count(Certainty::Plain) => sized('i', 8),
            _ if matches!(one, Value::Integer(_)) => sized('i', 8),
            _ => None,
        });
        let first = elements.next()??;
        elements.all(|other| other.is_some_and(|other| other.is_like(&first))).then_some(first)
    }

    /// `numpy.array(values)`. With a record for an element, a tuple is one element and only lists are dimensions.
    fn array_of_values(&mut self, memory: Memory, values: &Value, element: Option<Layout>) -> Array {
        let is_record = element.as_ref().is_some_and(Layout::is_record);
        let is_element = |walk: &Self, value: &Value| match walk.native(value) {
            Native::Tuple => is_record,
            native => {
                walk.is_integer(value)
                    || matches!(
                        native,
                        Native::Float | Native::Complex | Native::Scalar(_) | Native::Resource(_)
                    )
            }
        };
        let array = Array::new(memory, element);
        match (self.native(values), self.exact_items(values)) {
            (Native::Array(source), _) => Array { count: source.count, rank: source.rank, ..array },
            _ if is_element(self, values) => Array { count: Some(1), rank: Some(0), ..array },
            (_, Some(items)) if items.iter().all(|item| is_element(self, &item.value)) => {
                Array { count: Some(items.len() as u64), rank: Some(1), ..array }
            }
            _ => array,
        }
    }

    /// Makes an array for each dtype that the argument may name. `default` stands in where none is given.
    fn for_each_dtype(
        &mut self,
        dtype: Option<Item>,
        default: Option<Layout>,
        make: impl Fn(&mut Self, Option<Layout>) -> Array,
    ) -> Value {
        let dtype = dtype.unwrap_or_default();
        let typing = self.typing(&dtype, Origin::NumPy);
        self.map(&dtype.value, |walk, dtype| {
            let element = if *dtype == Value::Null { default.clone() } else { walk.convert(dtype, false) };
            let array = make(walk, element);
            walk.array(Array { typing: typing.clone(), ..array })
        })
    }

    /// The functions that NumPy and its imitators share. `skipped` arguments come first, as PyOpenCL's queue does.
    fn create(&mut self, memory: Memory, name: &str, skipped: usize, arguments: &Arguments) -> Option<Value> {
        let dtype_at = |position: usize| arguments.item(skipped + position, "dtype");
        let source = arguments.get(skipped, "shape").unwrap_or_default();
        let shaped = |walk: &mut Self, element| walk.with_shape(memory, element, &source);
        let plain = |_: &mut Self, element| Array::new(memory, element);
        Some(match name {
            "zeros" | "ones" | "empty" | "ndarray" | "GPUArray" | "Array" => {
                self.for_each_dtype(dtype_at(1), sized('f', 8), shaped)
            }
            "full" => {
                let default = self.element_of(&arguments.get(1, "fill_value")?);
                self.for_each_dtype(dtype_at(2), default, shaped)
            }
            "array" | "asarray" | "asanyarray" | "ascontiguousarray" | "asfortranarray" | "require" => {
                let source = self.coarsened(source);
                self.map(&source, |walk, values| {
                    let default = walk.element_of(values);
                    walk.for_each_dtype(dtype_at(1), default, |walk, element| {
                        walk.array_of_values(memory, values, element)
                    })
                })
            }
            "to_gpu" | "to_gpu_async" | "to_device" | "copy" | "ravel" | "reshape" | "transpose"
            | "moveaxis" | "asnumpy" => self.map(&source, |walk, values| {
                let typing = if let Native::Array(array) = walk.native(values) { array.typing } else { None };
                let element = walk.element_of(values);
                walk.array(Array { typing, ..Array::new(memory, element) })
            }),
            "zeros_like" | "ones_like" | "empty_like" => self.map(&arguments.at(0), |walk, model| {
                let default = walk.element_of(model);
                let dtype = if skipped == 0 { arguments.item(1, "dtype") } else { None };
                walk.for_each_dtype(dtype, default, plain)
            }),
            "random.rand" | "random.randn" if !arguments.positional.items.is_empty() => {
                self.for_each_dtype(arguments.item(usize::MAX, "dtype"), sized('f', 8), plain)
            }
            "arange" | "linspace" | "frombuffer" | "fromfile" => {
                let count = match (name, &arguments.positional.items[..]) {
                    ("arange", [end]) => self.count(&end.value),
                    ("linspace", _) => arguments.get(2, "num").and_then(|count| self.count(&count)),
                    _ => None,
                };
                let position = if name.starts_with("from") { 1 } else { usize::MAX };
                let bounds: Vec<Value> =
                    arguments.positional.items.iter().map(|item| item.value.clone()).collect();
                let default = match name {
                    _ if arguments.positional.rest.is_some()
                        || arguments.unknown_keywords.iter().next().is_some() =>
                    {
                        None
                    }
                    "arange" if bounds.len() <= 3 && arguments.keyword("step").is_none() => {
                        let bounds = self.tuple(bounds);
                        self.element_of(&bounds)
                            .filter(|element| element.shape.size().is_some_and(|size| size.bytes() == 8))
                    }
                    "linspace"
                        if bounds.len() <= 3
                            && bounds.iter().all(|bound| {
                                self.is_integer(bound) || self.native(bound) == Native::Float
                            }) =>
                    {
                        sized('f', 8)
                    }
                    _ => None,
                };
                self.for_each_dtype(arguments.item(position, "dtype"), default, |_, element| Array {
                    count,
                    rank: Some(1),
                    ..Array::new(memory, element)
                })
            }
            _ => return None,
        })
    }

    fn dtype(&mut self, arguments: &Arguments) -> Option<Value> {
        let is_aligned = self.known_truth(&arguments.get(1, "align").unwrap_or_default())?;
        Some(self.map(&arguments.get(0, "dtype")?, |walk, specification| {
            match walk.convert(specification, is_aligned) {
                Some(layout) => walk.constant(Native::Type(layout, Origin::NumPy)),
                None if matches!(specification, Value::Unknown(_)) => specification.clone(),
                None => walk.machine.derive_anew(specification),
            }
        }))
    }

    /// `numpy.NAME(...)`.
    pub(super) fn call_numpy(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let first = arguments.at(0);
        if name == "dtype" {
            return self.dtype(arguments);
        }
        // Compiled code stands for its program.
        if self.machine.is_program(&first) {
            return Some(first);
        }
        // An array of addresses is a launch's pointer array, and stays a list to keep what they point at.
        if matches!(name, "array" | "asarray") && self.as_list(&first).is_some() {
            let table = self.sequence(&first);
            if table.items.iter().any(|item| self.native(&item.value) == Native::Address) {
                return Some(self.new_sequence(Native::List, table));
            }
        }
        // Given an array of another library, these call that array's own method.
        let is_delegated = matches!(name, "copy" | "ravel" | "reshape" | "transpose" | "moveaxis")
            || name.ends_with("_like");
        if is_delegated && !matches!(self.native(&first), Native::Array(Array { memory: Memory::Host, .. })) {
            return None;
        }
        self.create(Memory::Host, name, 0, arguments)
    }

    /// `PACKAGE.NAME(...)`, for the functions that give arrays or vectors.
    pub(super) fn call_on_device(
        &mut self,
        package: &str,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        if let Some((_, vector)) = name.split_once(".make_") {
            let layout = if package == "pycuda" {
                dtypes::cuda_vector(vector, self.host())
            } else {
                dtypes::opencl_type(vector)
            };
            return Some(self.array(Array {
                count: Some(1),
                rank: Some(0),
                ..Array::new(Memory::Host, Some(layout?))
            }));
        }
        match (package, name) {
            ("cupy", "dtype") => self.dtype(arguments),
            ("cupy", "asnumpy") => self.create(Memory::Host, name, 0, arguments),
            ("cupy", "get_array_module") => Some(self.library("cupy")),
            ("cupy", _) => self.create(Memory::Cuda, name, 0, arguments).or_else(|| {
                CUPY_ARRAY_FUNCTIONS.contains(&name).then(|| self.array(Array::new(Memory::Cuda, None)))
            }),
            ("pycuda", _) => self.create(Memory::Cuda, name.strip_prefix("gpuarray.")?, 0, arguments),
            ("pyopencl", "tools.get_or_register_dtype") => arguments.get(1, "dtype"),
            ("pyopencl", "csvm_empty" | "fsvm_empty") => self.create(Memory::Host, "empty", 1, arguments),
            ("pyopencl", "svm_empty") => self.create(Memory::Host, "empty", 2, arguments),
            ("pyopencl", _) => self.create(Memory::OpenCl, name.strip_prefix("array.")?, 1, arguments),
            _ => None,
        }
    }

    pub(super) fn call_array_method(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let dtype = arguments.item(0, "dtype");
        Some(match (self.native(receiver), name) {
            (Native::Scalar(_), "astype") => {
                let dtype = dtype?;
                let layout = self.convert(&dtype.value, false)?;
                let typing = self.typing(&dtype, Origin::NumPy);
                self.scalar(&layout, receiver, typing)
            }
            (Native::Array(source), "astype") => {
                self.for_each_dtype(dtype, None, |_, element| Array { element, ..source.clone() })
            }
            (Native::Array(source), "view") => {
                self.for_each_dtype(dtype, source.element.clone(), |_, element| reinterpret(&source, element))
            }
            (Native::Array(source), "copy") => self.array(source),
            (Native::Array(source), "reshape" | "ravel" | "flatten" | "transpose" | "squeeze") => {
                self.array(Array { rank: None, ..source })
            }
            (Native::Array(source), "get") => self.array(Array { memory: Memory::Host, ..source }),
            (Native::Array(source), "max" | "min" | "sum" | "mean" | "argmax" | "argmin" | "cumsum")
                if source.memory == Memory::Cuda =>
            {
                self.array(Array::new(Memory::Cuda, None))
            }
            (
                Native::Array(Array { element: Some(layout), .. }) | Native::Scalar(Scalar { layout, .. }),
                "item",
            ) => match layout.class()? {
                Class::Float(_) => self.typed(Native::Float),
                Class::Signed | Class::Unsigned => self.some_integer("item", std::slice::from_ref(receiver)),
                _ => return None,
            },
            (Native::Array(_) | Native::Resource(_), "data_ptr" | "get_device_pointer") => {
                self.some_integer(name, std::slice::from_ref(receiver))
            }
            _ if name == "bit_length" && self.is_integer(receiver) => {
                self.some_integer(name, std::slice::from_ref(receiver))
            }
            _ => return None,
        })
    }

    /// Of an unknown object, the attributes that arrays have and little else does.
    pub(in crate::host::python) fn array_attribute_of_unknown(
        &mut self,
        receiver: &Value,
        name: &str,
    ) -> Option<Value> {
        if !matches!(
            name,
            "shape" | "strides" | "ndim" | "nbytes" | "itemsize" | "size" | "dtype" | "gpudata"
        ) {
            return None;
        }
        let object = self.fields_of(receiver)?;
        let cell = self.field(object, name);
        if self.run.stored.contains(&cell) {
            return None;
        }
        let is_own_name = self.index.method_names.contains(name) || !self.index.storers(name).is_empty();
        let certainty = if is_own_name || name == "size" { Certainty::AnyInteger } else { Certainty::Plain };
        let native = match name {
            "shape" | "strides" => Native::Counts(certainty),
            "dtype" => Native::Dtype,
            "gpudata" => Native::Resource(Resource::Buffer { element: None, typing: None }),
            _ => Native::Count(certainty),
        };
        Some(self.derived(name, std::slice::from_ref(receiver), native))
    }

    /// The attribute of an array, a scalar or a dtype.
    pub(super) fn array_attribute(&mut self, receiver: &Value, name: &str) -> Option<Value> {
        let operands = std::slice::from_ref(receiver);
        let count = Native::Count(Certainty::Plain);
        let native = match (self.native(receiver), name) {
            (Native::Array(Array { rank: Some(rank), .. }), "ndim") => {
                return Some(Value::Integer(rank as i128));
            }
            (Native::Array(Array { rank: Some(rank), .. }), "shape") => {
                let counts: Vec<Value> = (0..rank)
                    .map(|axis| {
                        self.derived(
                            "shape",
                            &[receiver.clone(), Value::Integer(axis as i128)],
                            count.clone(),
                        )
                    })
                    .collect();
                return Some(self.tuple(counts));
            }
            (Native::Array(_), "shape" | "strides") => Native::Counts(Certainty::Plain),
            (
                Native::Array(Array { element: Some(layout), .. }) | Native::Scalar(Scalar { layout, .. }),
                "dtype",
            ) => {
                return Some(self.constant(Native::Type(layout, Origin::NumPy)));
            }
            (Native::Array(_), "dtype") => Native::Dtype,
            (Native::Type(layout, _) | Native::Scalar(Scalar { layout, .. }), "itemsize" | "nbytes")
                if let Some(size) = layout.shape.size() =>
            {
                return Some(Value::Integer(size.bytes().into()));
            }
            (Native::Array(_) | Native::Dtype, "ndim" | "nbytes" | "itemsize" | "size") => count,
            (Native::Array(array), "gpudata" | "data" | "base_data") if array.memory != Memory::Host => {
                Native::Resource(Resource::Buffer { element: array.element, typing: array.typing })
            }
            (Native::Array(_) | Native::Resource(_), "ptr") => {
                return Some(self.some_integer(name, operands));
            }
            (Native::Array(Array { memory: Memory::Host, .. }) | Native::List, "ctypes") => {
                return Some(self.compound(Native::Address, operands));
            }
            (Native::Array(_), "T")
            | (Native::Address, "data" | "value")
            | (Native::Type(..) | Native::Dtype, "type")
            | (Native::Dtype, "name" | "__name__") => {
                return Some(receiver.clone());
            }
            (Native::Type(layout, _), "name" | "__name__") if layout.is_number() => {
                return Some(Value::text(&layout.shape.name));
            }
            (Native::Type(layout, Origin::NumPy), "kind" | "char") => {
                return Some(Value::text(&dtypes::letter_of(&layout, name, self.host())?.to_string()));
            }
            _ => return None,
        };
        Some(self.derived(name, operands, native))
    }

    /// `array[index]`. One element of a device array is a device array still.
    pub(in crate::host::python) fn array_item(&mut self, source: &Array, index: &Value) -> Value {
        let is_element = match self.exact_items(index) {
            Some(indices) => {
                source.rank == Some(indices.len())
                    && indices.iter().all(|index| self.is_integer(&index.value))
            }
            None => source.rank == Some(1) && self.is_integer(index),
        };
        // The index of a record may be a field's name.
        let element = source.element.clone().filter(|element| is_element || !element.is_record());
        match (source.memory, element) {
            (Memory::Host, Some(element)) if is_element => {
                self.typed(Native::Scalar(Scalar::of(element, Origin::NumPy)))
            }
            (Memory::Host, _) => self.machine.unknown(crate::host::engine::Cause::Expression),
            (memory, element) => {
                self.array(Array { typing: source.typing.clone(), ..Array::new(memory, element) })
            }
        }
    }
}
