//! What Python's own functions and those of its libraries do to objects.
//!
//! Everything here is pure: it takes objects and gives one. What is not modelled gives `Unknown`.

pub(super) mod builtins;
pub(super) mod ctypes;
pub(super) mod dtypes;
pub(super) mod formatting;
pub(super) mod handles;
pub(super) mod numpy;
pub(super) mod operators;

use super::modules::{ModuleId, Modules, Place};
use super::object::{Arguments, Object};
use crate::base::diagnostics::Span;
use crate::base::options::Host;

/// Where a library function is called.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub modules: &'a Modules<'a>,
    pub module: ModuleId,
    pub host: Host,
}

impl Context<'_> {
    /// The bytes of C's `long`.
    fn long_bytes(self) -> u64 {
        if self.host == Host::Windows { 4 } else { 8 }
    }

    fn span(self, place: Option<Place>) -> Span {
        match place {
            Some(place) if place.module == self.module => Span::new(self.modules.location(place).range()),
            _ => Span::NOWHERE,
        }
    }
}

/// The packages that are modelled here. An import of one never means a file of the project.
pub(super) fn is_modelled(package: &str) -> bool {
    matches!(
        package,
        "numpy"
            | "cupy"
            | "pycuda"
            | "pyopencl"
            | "cuda"
            | "ctypes"
            | "os"
            | "pathlib"
            | "string"
            | "math"
            | "textwrap"
            | "functools"
            | "itertools"
            | "jinja2"
            | "mako"
            | "io"
    )
}

/// What a name means that nothing binds: a built-in, or the usual import that a pasted snippet left out.
pub(super) fn unbound(name: &str) -> Object {
    Object::library(match name {
        "np" | "numpy" => "numpy",
        "cp" | "cupy" => "cupy",
        "cl" => "pyopencl",
        "ctypes" => "ctypes",
        "gpuarray" => "pycuda.gpuarray",
        "SourceModule" => "pycuda.compiler.SourceModule",
        _ => return Object::library(&format!("builtins.{name}")),
    })
}

/// What `from package import *` gives for this name, if it is known to give anything.
pub(super) fn star_import(package: &str, name: &str, context: Context<'_>) -> Option<Object> {
    let is_exported = match package {
        "ctypes" => ctypes::exports(name, context),
        "numpy" | "cupy" => numpy::exports(name, context),
        _ => false,
    };
    is_exported.then(|| member(package, name, context))
}

/// The attribute of a library's module or class.
pub(super) fn member(parent: &str, name: &str, context: Context<'_>) -> Object {
    /// No name that is modelled is longer, and a loop must not grow one without end.
    const LONGEST_NAME: usize = 200;

    let known = match parent {
        "numpy" | "cupy" | "math" if matches!(name, "pi" | "e" | "inf" | "nan") => Some(Object::Float),
        "numpy" | "cupy" => dtypes::scalar_type(name, context).map(dtypes::numpy_type),
        "ctypes" => ctypes::simple_type(name, context),
        "pyopencl.cltypes" | "pyopencl.array.vec" => dtypes::opencl_type(name).map(dtypes::numpy_type),
        "pycuda.gpuarray.vec" => dtypes::cuda_vector(name, context).map(dtypes::numpy_type),
        _ if parent.len() > LONGEST_NAME => Some(Object::Unknown),
        _ => None,
    };
    known.unwrap_or_else(|| Object::library(&format!("{parent}.{name}")))
}

/// Calls the function or class with this dotted name.
pub(super) fn call(dotted_name: &str, arguments: &Arguments, context: Context<'_>) -> Object {
    let (package, name) = dotted_name.split_once('.').unwrap_or((dotted_name, ""));
    let result = match package {
        "numpy" => numpy::call_on_host(name, arguments, context),
        "ctypes" => ctypes::call(name, arguments),
        "cupy" | "pycuda" | "pyopencl" | "cuda" => handles::call(package, name, arguments, context)
            .or_else(|| numpy::call_on_device(package, name, arguments, context)),
        _ => builtins::call(dotted_name, arguments),
    };
    result.or_else(|| handles::unwrap_status(arguments)).unwrap_or_default()
}

/// Calls a method of an object that is not of the project's classes.
pub(super) fn call_method(
    receiver: &Object,
    name: &str,
    arguments: &Arguments,
    context: Context<'_>,
) -> Option<Object> {
    match receiver {
        Object::Text(text) => Some(formatting::text_method(text, name, arguments).unwrap_or_default()),
        Object::Template(text, syntax) => Some(formatting::render(text, *syntax, arguments).into()),
        Object::Dict(dict) => Some(builtins::dict_method(dict, name, arguments).unwrap_or_default()),
        Object::Sequence(sequence) if name == "copy" => Some(super::object::Sequence::clone(sequence).into()),
        Object::Array(_) | Object::Scalar(_) | Object::Type(..) => {
            numpy::call_method(receiver, name, arguments, context)
        }
        _ => handles::call_method(receiver, name, arguments, context),
    }
}
