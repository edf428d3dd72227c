//! What each library sends for a Python value.
//!
//! Follows CuPy 15 (`_pointer` in `function.pyx`), PyCUDA 2026.1 (`_build_arg_buf` and `function_prepare` in
//! `driver.py`), PyOpenCL 2026.1 (`invoker.py`), cuda.core 1.3 (`ParamHolder`) and cuda.bindings 13.5
//! (`_pack_argument` in `utils.pxi`).

use super::Python;
use super::layout::Layout;
use super::library::dtypes;
use super::natives::{Array, Certainty, Memory, Native, Origin, Resource, Scalar};
use super::sequences::Item;
use crate::base::limits;
use crate::base::units::{Align, Size};
use crate::host::engine::{self, Cause, Guard, Sent, Sort, Symbol, Text};
use crate::model::ir::Float;
use crate::model::launch::{Api, Argument, Location, Typing, TypingKind, Value};
use crate::model::shape::{Class, Form};

/// The type that a library was told an argument has.
#[derive(Clone)]
pub(super) enum Conversion {
    /// The value goes as it would with no type.
    Nothing,
    To(Layout, Option<Typing>),
    /// A device address, which a buffer or an integer gives.
    Address(Option<Typing>),
    /// The value is an address, and what it points at goes.
    Pointee,
    /// The library does not take this for a type.
    Refused(String),
    Unknown(Symbol),
}

/// The types that a library was told.
pub(super) struct Declared {
    known: Vec<Conversion>,
    /// Why more may follow.
    more: Option<Symbol>,
}

impl Declared {
    pub fn count(&self) -> Option<usize> {
        self.more.is_none().then_some(self.known.len())
    }

    pub fn at(&self, index: usize) -> Conversion {
        let later = self.more.map_or(Conversion::Nothing, Conversion::Unknown);
        self.known.get(index).cloned().unwrap_or(later)
    }
}

/// Gives each argument its place in PyCUDA's buffer. Numbers are aligned as on the host; other bytes are not.
pub(super) fn pack_as_pycuda(arguments: &mut [Argument]) {
    let mut end = Some(Size::ZERO);
    for argument in arguments {
        let room = room_of(&argument.value);
        argument.offset = end.zip(room).map(|(end, (_, align))| end.align_to(align));
        end = argument.offset.zip(room).map(|(offset, (size, _))| offset + size);
    }
}

fn room_of(value: &Value) -> Option<(Size, Align)> {
    match value {
        Value::Buffer { .. } | Value::Allocation { .. } => Some((Size::from_bytes(8), Align::EIGHT)),
        Value::OneOf(all) => {
            let first = room_of(all.first()?)?;
            all.iter().all(|value| room_of(value) == Some(first)).then_some(first)
        }
        _ => {
            let shape = value.shape()?;
            let extent = shape.extent?;
            Some((
                extent.size,
                if matches!(shape.form, Form::Record { .. }) { Align::ONE } else { extent.align },
            ))
        }
    }
}

fn refused(type_name: &str) -> Value {
    Value::Refused { type_name: type_name.to_owned() }
}

fn buffer(element: Option<&Layout>) -> Value {
    Value::Buffer { element: element.map(|layout| layout.shape.clone()) }
}

impl Python<'_> {
    /// What `declared` says on each path. It is null, or unknown, or a tuple whose one item is the types.
    pub(super) fn conversions(
        &mut self,
        declared: &engine::Value,
        api: Api,
    ) -> Vec<(Guard, Option<Declared>)> {
        let mut all = Vec::new();
        for holder in self.machine.alternatives(declared) {
            if holder.value == engine::Value::Null {
                all.push((holder.guard, None));
                continue;
            }
            let item = match self.exact_items(&holder.value).and_then(|mut items| items.pop()) {
                Some(item) => item,
                None => holder.value.into(),
            };
            let types = self.under(holder.guard, |walk| walk.few_texts(&item.value));
            for one in self.machine.alternatives(&types) {
                let guard = self.machine.guards.and(holder.guard, one.guard);
                if let engine::Value::Text(format) = &one.value {
                    all.push((guard, Some(self.struct_format(format))));
                    continue;
                }
                for way in self.under(guard, |walk| walk.ways(&one.value)) {
                    let mut declared = Declared {
                        known: Vec::new(),
                        more: way.sequence.rest.map(|rest| self.why(&rest.why)),
                    };
                    for item in &way.sequence.items {
                        let conversion = self.conversion(item, api);
                        declared.known.push(conversion);
                    }
                    all.push((self.machine.guards.and(guard, way.guard), Some(declared)));
                }
            }
        }
        all
    }

    fn why(&mut self, value: &engine::Value) -> Symbol {
        value.first_unknown().unwrap_or_else(|| self.machine.symbol(Cause::Expression, Sort::Any))
    }

    fn conversion(&mut self, item: &Item, api: Api) -> Conversion {
        let value = &item.value;
        let origin = self.type_of(value).map(|(_, origin)| origin);
        let typing = self.typing(item, origin.unwrap_or(Origin::NumPy));
        if *value == engine::Value::Null {
            return if api == Api::PyCuda { Conversion::Address(None) } else { Conversion::Nothing };
        }
        if let (Api::PyCuda, engine::Value::Text(format)) = (api, value)
            && let Declared { known, more: None } = self.struct_format(format)
            && let [only] = &known[..]
        {
            return only.clone();
        }
        let Some(layout) = self.convert(value, false) else { return Conversion::Unknown(self.why(value)) };
        match (api, origin) {
            // PyCUDA knows NumPy's numbers, and gives anything else the width of a pointer.
            (Api::PyCuda, Some(Origin::NumPy)) if layout.class() != Some(Class::Bool) => {
                Conversion::To(layout, typing)
            }
            (Api::PyCuda, _) => Conversion::Address(typing),
            (Api::CudaBindings, Some(Origin::NumPy) | None) => Conversion::Refused(layout.shape.name.clone()),
            _ if layout.class() == Some(Class::Pointer) => Conversion::Address(typing),
            _ => Conversion::To(layout, typing),
        }
    }

    /// Where a type was written, if it is spelled out there.
    pub(super) fn typing(&self, item: &Item, origin: Origin) -> Option<Typing> {
        let place = item.placed?.place;
        self.typing_at(self.modules.code(place), self.modules.location(place), origin)
    }

    /// A variable that holds a type is no text for a fix to replace.
    pub(super) fn typing_at(&self, written: &str, location: Location, origin: Origin) -> Option<Typing> {
        let last = written.rsplit('.').next().unwrap_or(written);
        let (is_spelled_out, kind) = match origin {
            Origin::NumPy => (
                written.starts_with(['"', '\'']) || dtypes::scalar_type(last, self.host()).is_some(),
                TypingKind::NumPyType,
            ),
            Origin::Ctypes => (last.starts_with("c_"), TypingKind::CtypesType),
        };
        is_spelled_out.then_some(Typing { location, kind })
    }

    /// A format of the `struct` module, with native sizes.
    fn struct_format(&mut self, text: &Text) -> Declared {
        let format = text.parts().swap_remove(0);
        let mut declared = Declared { known: Vec::new(), more: text.holes().next() };
        // The letters have places where the literal is the format between two quotes.
        let literal = text.location().filter(|location| {
            let file = self.project.file(&location.file);
            file.and_then(|file| file.text.get(location.start as usize + 1..location.end as usize - 1))
                == Some(&format)
        });
        let mut rest = format.trim_start_matches('@').trim_start();
        while !rest.is_empty() {
            let letters = rest.trim_start_matches(|character: char| character.is_ascii_digit());
            let digits = &rest[..rest.len() - letters.len()];
            let count = if digits.is_empty() { Some(1) } else { digits.parse::<usize>().ok() };
            let count =
                count.filter(|count| count.saturating_add(declared.known.len()) <= limits::PARAMETERS);
            let typing = literal.map(|literal| {
                let start = literal.start as usize + 1 + format.len() - rest.len();
                let location = Location::new(literal.file.clone(), start..start + digits.len() + 1);
                Typing { location, kind: TypingKind::FormatLetter }
            });
            let conversions = match (letters.chars().next(), count) {
                (Some('s'), _) => {
                    vec![Conversion::Unknown(self.machine.symbol(Cause::Expression, Sort::Any))]
                }
                (Some('P'), Some(count)) => vec![Conversion::Address(typing); count],
                (Some(code), Some(count)) if let Some(layout) = dtypes::letter(code, self.host()) => {
                    vec![Conversion::To(layout, typing); count]
                }
                _ => {
                    declared.more = Some(self.machine.symbol(Cause::Expression, Sort::Any));
                    break;
                }
            };
            declared.known.extend(conversions);
            rest = letters[1..].trim_start();
        }
        declared
    }

    /// An argument, without what would accuse a launch only because of what was not followed.
    fn settled_value(&mut self, item: &Item, api: Api) -> engine::Value {
        let value = self.machine.narrowed(item.value.clone());
        let is_written_none = item.placed.is_some_and(|placed| self.modules.code(placed.place) == "None");
        if value == engine::Value::Null
            && !is_written_none
            && let Some(placeholder) = self.run.placeholder
        {
            return engine::Value::Unknown(placeholder);
        }
        let value = self.without_doubtful_elements(value);
        self.map(&value, |walk, one| match *one {
            engine::Value::Unknown(symbol)
                if api == Api::CuPy && walk.is_opaque(one) && walk.is_integral(one) =>
            {
                // A caller may still show it to be one of NumPy's narrow integers.
                walk.machine.depend_softly(&engine::Value::Unknown(symbol));
                walk.some_integer("index", std::slice::from_ref(one))
            }
            _ => one.clone(),
        })
    }

    /// A test of an array's type that picks another argument's type may have a side for arrays which the kernel does not
    /// take at all. That side alone then makes no mismatch, unless it also picks the kernel.
    fn doubted_by_dtype(&mut self, sent: engine::Value) -> engine::Value {
        let engine::Value::Choice(all) = &sent else { return sent };
        let guards = &mut self.machine.guards;
        let mut tests = self.run.dtype_tests.iter().rev().take(limits::python::WAYS);
        let is_picked = tests.any(|&test| {
            all.iter().any(|one| guards.implies(one.guard, test))
                && all.iter().any(|one| !guards.can_both_hold(one.guard, test))
        });
        if !is_picked {
            return sent;
        }
        let guard = self.machine.undecided();
        self.machine.choose(vec![engine::Alternative { guard, value: sent }])
    }

    /// A [`Sent`], or a choice of them.
    pub(super) fn send(&mut self, item: &Item, api: Api, conversion: &Conversion) -> engine::Value {
        let value = self.settled_value(item, api);
        let memory = |walk: &Self, one: &engine::Value| match walk.native(one) {
            Native::Array(array) => Some(array.memory),
            _ => None,
        };
        let has_device_array =
            value.possibilities().any(|one| memory(self, one).is_some_and(|memory| memory != Memory::Host));
        let has_value = value.possibilities().any(|one| *one != engine::Value::Null);
        let has_memory = has_device_array || value.possibilities().any(|one| self.is_opaque(one));
        let sent = self.map(&value, |walk, one| {
            // Every library raises at once for a list, so code that may hold one beside an array has sorted them out.
            if has_memory && walk.as_list(one).is_some() {
                let unknown = walk.machine.unknown(Cause::Expression);
                return walk.send_one(&Item { value: unknown, placed: item.placed }, api, conversion).into();
            }
            // None beside other values is a placeholder, and where NumPy stands in for CuPy nothing is launched.
            if (*one == engine::Value::Null && has_value)
                || (has_device_array && memory(walk, one) == Some(Memory::Host))
            {
                return engine::Value::Never;
            }
            walk.send_one(&Item { value: one.clone(), placed: item.placed }, api, conversion).into()
        });
        if sent != engine::Value::Never {
            return self.doubted_by_dtype(sent);
        }
        let unknown = self.machine.unknown(Cause::Expression);
        self.send_one(&Item { value: unknown, placed: item.placed }, api, conversion).into()
    }

    pub(super) fn send_one(&mut self, item: &Item, api: Api, conversion: &Conversion) -> Sent {
        let (location, text, time) = match item.placed.and_then(|placed| self.place_on_this_path(placed)) {
            Some(placed) => {
                (self.modules.location(placed.place), self.modules.code(placed.place), placed.time)
            }
            None => (self.machine.here(), "", self.machine.now()),
        };
        let source = match (conversion, self.native(&item.value)) {
            (Conversion::Pointee, Native::Address) => self.part(&item.value, 0),
            _ => item.value.clone(),
        };
        let native = self.native(&source);
        let value = match conversion {
            Conversion::Pointee if source == item.value => Value::Unknown,
            Conversion::Pointee => self.bytes_of(&source),
            Conversion::Nothing => self.unconverted(api, &source),
            Conversion::To(layout, _)
                if matches!(native, Native::Resource(_))
                    && layout.shape.size() == Some(Size::from_bytes(8)) =>
            {
                self.as_address(api, &source)
            }
            // PyOpenCL packs only numbers, and sends the bytes of a vector or a struct as they are.
            Conversion::To(layout, _) if api == Api::PyOpenCl && !layout.is_number() => {
                self.unconverted(api, &source)
            }
            Conversion::To(layout, _) => self.number(layout, &source),
            Conversion::Address(_) => self.as_address(api, &source),
            Conversion::Refused(type_name) => refused(type_name),
            Conversion::Unknown(_) if matches!(native, Native::Resource(_)) => self.unconverted(api, &source),
            Conversion::Unknown(_) => Value::Unknown,
        };
        // The `value` of a ctypes object can be assigned, so only one that is made in place is known to be zero.
        let value = match (value, &native) {
            (Value::Typed(shape), Native::Scalar(Scalar { origin: Origin::Ctypes, layout, .. }))
                if layout.is_integer() && text.ends_with("(0)") && text.contains("c_") =>
            {
                Value::Integer { shape, value: 0 }
            }
            (value, _) => value,
        };
        let lost = match (&value, conversion) {
            (Value::Unknown, Conversion::Unknown(why)) => Some(*why),
            (Value::Unknown, _) => Some(self.why(&source)),
            _ => None,
        };
        let mut argument = Argument::new(location, text, value);
        argument.typing = match (conversion, &native) {
            (Conversion::Address(_), Native::Resource(Resource::Buffer { typing, .. })) => typing.clone(),
            (Conversion::To(_, typing) | Conversion::Address(typing), _) => typing.clone(),
            (
                _,
                Native::Scalar(Scalar { typing, .. })
                | Native::Array(Array { typing, .. })
                | Native::Resource(Resource::Buffer { typing, .. }),
            ) => typing.clone(),
            _ => None,
        };
        if let Native::Resource(Resource::LocalMemory { bytes }) = native {
            argument.stated_size = bytes.map(Size::from_bytes);
        }
        Sent { argument, time, lost }
    }

    /// A value that is converted to this type.
    fn number(&self, layout: &Layout, source: &engine::Value) -> Value {
        let shape = layout.shape.clone();
        let is_count =
            matches!(self.native(source), Native::Count(_) | Native::Scalar(Scalar { is_count: true, .. }));
        match self.integer(source) {
            Some(value) if layout.is_integer() || layout.class() == Some(Class::Bool) => {
                Value::Integer { shape, value }
            }
            _ if is_count && layout.is_integer() => Value::Count(shape),
            _ => Value::Typed(shape),
        }
    }

    fn as_address(&self, api: Api, source: &engine::Value) -> Value {
        match self.native(source) {
            Native::Resource(Resource::DevicePointer) => {
                Value::Wrapper { type_name: "CUdeviceptr".to_owned() }
            }
            Native::Resource(_) => self.unconverted(api, source),
            Native::Array(Array { memory: Memory::Cuda, .. }) if api == Api::PyCuda => {
                refused("pycuda.gpuarray.GPUArray")
            }
            Native::Address => Value::HostAddress,
            native if self.is_integer(source) || matches!(native, Native::Scalar(_)) => {
                self.number(&Layout::scalar("uintp", Class::Unsigned, 8), source)
            }
            _ => buffer(None),
        }
    }

    fn unconverted(&self, api: Api, source: &engine::Value) -> Value {
        let takes_python_numbers = matches!(api, Api::CuPy | Api::CudaCore);
        let number = |layout: Layout| {
            if takes_python_numbers { self.number(&layout, source) } else { refused(&layout.shape.name) }
        };
        let is_bool = match *source {
            engine::Value::Unknown(symbol) => self.machine.sort(symbol) == Sort::Bool,
            _ => matches!(source, engine::Value::Bool(_)),
        };
        match self.native(source) {
            _ if is_bool => number(Layout::scalar("Python bool", Class::Bool, 1)),
            Native::Count(Certainty::AnyInteger) if !takes_python_numbers => Value::Unknown,
            _ if self.is_integer(source) => {
                let is_unsigned = source.as_integer().is_some_and(|value| value > i64::MAX.into());
                number(Layout::scalar(
                    "Python int",
                    if is_unsigned { Class::Unsigned } else { Class::Signed },
                    8,
                ))
            }
            Native::Float => number(Layout::float("Python float", Float::Double)),
            Native::Complex => number(Layout::complex("Python complex", Float::Double)),
            _ if *source == engine::Value::Null => {
                if matches!(api, Api::CuPy | Api::PyOpenCl) {
                    Value::Null
                } else {
                    refused("None")
                }
            }
            Native::Scalar(scalar) if is_accepted(api, &scalar) => self.number(&scalar.layout, source),
            Native::Scalar(scalar) => refused(&scalar.layout.shape.name),
            Native::Array(array) => send_array(api, &array),
            Native::Resource(resource) => self.send_resource(&resource, source),
            Native::Tuple => refused("tuple"),
            Native::List => refused("list"),
            Native::Address if takes_python_numbers => Value::HostAddress,
            _ => Value::Unknown,
        }
    }

    fn send_resource(&self, resource: &Resource, source: &engine::Value) -> Value {
        match resource {
            Resource::Buffer { element, .. } => buffer(element.as_ref()),
            Resource::Allocation | Resource::DevicePointer => {
                let contents = source.first_unknown().and_then(|symbol| self.contents.get(&symbol));
                Value::Allocation { contents: contents.cloned().unwrap_or_default() }
            }
            Resource::Image => Value::Image,
            Resource::Svm { element } => {
                Value::Svm { element: element.as_ref().map(|layout| layout.shape.clone()) }
            }
            Resource::LocalMemory { .. } => Value::LocalMemory,
            Resource::Sampler => Value::Sampler,
        }
    }

    /// All the bytes of a value on the host.
    fn bytes_of(&self, source: &engine::Value) -> Value {
        match self.native(source) {
            Native::Scalar(scalar) => self.number(&scalar.layout, source),
            Native::Array(Array { element: Some(element), count: Some(1), .. }) => {
                Value::Typed(element.shape)
            }
            Native::Array(Array { element: Some(element), count: Some(count), .. }) => {
                Value::Typed(element.array(count).shape)
            }
            _ => Value::Unknown,
        }
    }
}

fn is_accepted(api: Api, scalar: &Scalar) -> bool {
    let layout = &scalar.layout;
    match (api, scalar.origin) {
        (Api::PyCuda, Origin::NumPy) => {
            !matches!(layout.class(), Some(Class::Bool | Class::Float(Float::Half)))
        }
        (Api::PyCuda | Api::CuPy, Origin::Ctypes) | (Api::CudaBindings, Origin::NumPy) => false,
        (Api::CudaCore, _) => layout.is_number() && layout.class() != Some(Class::Pointer),
        _ => true,
    }
}

fn send_array(api: Api, array: &Array) -> Value {
    let element = array.element.as_ref();
    match (api, array.memory, element, array.count) {
        // An empty array is a placeholder, whose type is of no account.
        (Api::CuPy | Api::PyCuda, Memory::Cuda, _, Some(0)) => buffer(None),
        (Api::CuPy | Api::PyCuda, Memory::Cuda, ..) => buffer(element),
        (Api::PyOpenCl, Memory::OpenCl, ..) => refused("pyopencl.array.Array"),
        (Api::CudaCore, Memory::Cuda, ..) => refused("cupy.ndarray"),
        (Api::CudaCore, Memory::Host, ..) | (Api::CuPy, Memory::Host, _, Some(0 | 2..)) => {
            refused("numpy.ndarray")
        }
        (Api::CuPy | Api::PyOpenCl, Memory::Host, Some(element), Some(1)) => {
            Value::Typed(element.shape.clone())
        }
        (Api::PyCuda, Memory::Host, Some(element), Some(count)) if count <= VECTOR_ELEMENTS => {
            Value::Typed(element.unaligned_array(count).shape)
        }
        (Api::PyOpenCl, Memory::Host, Some(element), Some(count)) if count <= VECTOR_ELEMENTS => {
            Value::Typed(element.array(count).shape)
        }
        (Api::CuPy | Api::PyCuda | Api::PyOpenCl, Memory::Host, _, count) => {
            Value::HostArray { element: element.map(|layout| layout.shape.clone()), count }
        }
        _ => Value::Unknown,
    }
}

/// A host array of at most so many elements is meant as a value, such as a `float16`.
const VECTOR_ELEMENTS: u64 = 16;
