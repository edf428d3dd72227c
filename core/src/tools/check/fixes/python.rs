//! Fixes in Python, for CuPy, PyCUDA, PyOpenCL, cuda.core and cuda.bindings.

use super::{Fault, Fix, is_name_part};
use crate::base::diagnostics::excerpt;
use crate::model::diff::{self, FindingKind};
use crate::model::launch::{Api, Location, Typing, TypingKind, Value};
use crate::model::shape::{Class, Shape};
use crate::tools::judge::Problem;
use crate::tools::judge::spelling::Vocabulary;

pub(super) fn fix(fault: &Fault<'_>) -> Option<Fix> {
    let Fault { api, argument, kernel, .. } = *fault;
    let text = excerpt(&argument.text);
    match fault.problem {
        Problem::HostMemory => Some(Fix::words(match api {
            Api::CuPy => format!("Copy it to the device first, with `cupy.asarray({text})`."),
            Api::PyCuda => format!("Pass `pycuda.driver.In({text})`, or `InOut` if the kernel writes to it."),
            Api::PyOpenCl => format!("Pass a `pyopencl.Buffer` that is made with `hostbuf={text}`."),
            _ => return None,
        })),
        Problem::WrapperAddress => {
            Some(Fix::words(format!("Pass `int({text})`, or give it the type `None`.")))
        }
        Problem::WrongMemory { wants_local: true } => Some(Fix::words("Pass `pyopencl.LocalMemory(bytes)`.")),
        Problem::UnknownValue if api != Api::CudaBindings => {
            Some(Fix::words(format!("Write `{}({text})`.", Vocabulary::NumPy.spell_in_full(&kernel.shape)?)))
        }
        Problem::Layout if fault.kind == FindingKind::Pointee => elements(fault),
        Problem::Refused if kernel.class() == Some(Class::Pointer) => {
            let member = match api {
                Api::PyOpenCl => "data",
                Api::PyCuda => "gpudata",
                _ => "data.ptr",
            };
            Some(Fix::words(format!(
                "Pass device memory. Of an array on the device, that is its `.{member}`."
            )))
        }
        Problem::Refused => number(fault),
        _ if fault.is_of_number_types() => number(fault),
        _ => None,
    }
}

fn elements(fault: &Fault<'_>) -> Option<Fix> {
    let element = fault.kernel.pointee()?;
    let scalar = diff::first_scalar(&element)?;
    let typing = fault.argument.typing.as_ref().filter(|typing| typing.kind == TypingKind::NumPyType);
    // For vectors and structs the count of elements would change too.
    let edit = match typing {
        Some(typing) if element.class().is_some() => retype(fault, typing, &scalar.shape),
        _ => None,
    };
    let dtype = Vocabulary::NumPy.spell_in_full(&scalar.shape)?;
    let text = excerpt(&fault.argument.text);
    Some(edit.unwrap_or_else(|| {
        Fix::words(format!(
            "Unless its bytes are meant to be reinterpreted, make `{text}` with `dtype={dtype}`."
        ))
    }))
}

fn number(fault: &Fault<'_>) -> Option<Fix> {
    let wanted = &fault.kernel.shape;
    let Some(typing) = &fault.argument.typing else { return wrap(fault) };
    let vocabulary = match typing.kind {
        TypingKind::FormatLetter => Vocabulary::Letter,
        TypingKind::CtypesType => Vocabulary::Ctypes,
        // cuda.bindings takes only the types of ctypes.
        _ if fault.api == Api::CudaBindings && *fault.problem == Problem::Refused => Vocabulary::Ctypes,
        TypingKind::NumPyType => Vocabulary::NumPy,
        _ => return wrap(fault),
    };
    let old = fault.places.text(&typing.location)?;
    let words = Fix::words(format!("Write `{}` for `{}`.", vocabulary.spell_in_full(wanted)?, excerpt(old)));
    // NumPy's constructors cut a fraction off, but `struct` and ctypes raise an error for one.
    let is_constructor =
        vocabulary == Vocabulary::NumPy && fault.places.after(&typing.location).starts_with('(');
    let is_refused = *fault.problem == Problem::Refused;
    if is_refused
        || (fault.loses_fraction() && !is_constructor)
        || !is_accepted(fault.api, vocabulary, wanted)
    {
        return if is_refused && vocabulary != Vocabulary::Ctypes { None } else { Some(words) };
    }
    retype(fault, typing, wanted).or(Some(words))
}

/// PyCUDA has no letter for NumPy's `bool_` and `float16`.
fn is_accepted(api: Api, vocabulary: Vocabulary, wanted: &Shape) -> bool {
    api != Api::PyCuda
        || vocabulary != Vocabulary::NumPy
        || !matches!(vocabulary.spell(wanted), Some("bool_" | "float16"))
}

/// Puts a conversion around a Python number.
fn wrap(fault: &Fault<'_>) -> Option<Fix> {
    let Fault { api, argument, kernel, .. } = *fault;
    let type_name = match &argument.value {
        Value::Refused { type_name } => type_name,
        _ => &fault.host.shape.name,
    };
    let is_python_number = matches!(type_name.as_str(), "Python int" | "Python float" | "Python bool");
    if !is_python_number || api == Api::CudaBindings || argument.text.starts_with('*') {
        return None;
    }
    let is_bool = kernel.class() == Some(Class::Bool);
    let name =
        if api == Api::PyCuda && is_bool { "uint8" } else { Vocabulary::NumPy.spell(&kernel.shape)? };
    let words = Fix::words(format!("Write `numpy.{name}({})`.", excerpt(&argument.text)));
    if !is_bool && !is_accepted(api, Vocabulary::NumPy, &kernel.shape) {
        return Some(words);
    }
    let edit = fault.expression().and_then(|place| {
        let module = numpy_name(fault, &place)?;
        Fix::replacing(fault.places, &place, format!("{module}.{name}({})", argument.text))
    });
    Some(edit.unwrap_or(words))
}

fn retype(fault: &Fault<'_>, typing: &Typing, wanted: &Shape) -> Option<Fix> {
    let old = fault.places.text(&typing.location)?;
    let module = old.rsplit_once('.').map(|(module, _)| module);
    let new = match typing.kind {
        // A count would change the letter's neighbours too.
        TypingKind::FormatLetter if old.len() == 1 => Vocabulary::Letter.spell(wanted)?.to_owned(),
        TypingKind::CtypesType => {
            let is_imported = |module: &&str| imported_as(fault, &typing.location, "ctypes") == Some(module);
            let name = Vocabulary::Ctypes.spell(wanted)?;
            match module.filter(is_imported) {
                Some(module) => format!("{module}.{name}"),
                None if fault.places.before(&typing.location).contains("from ctypes import *") => {
                    name.to_owned()
                }
                None => format!("{}.{name}", imported_as(fault, &typing.location, "ctypes")?),
            }
        }
        TypingKind::NumPyType => {
            let name = Vocabulary::NumPy.spell(wanted)?;
            let is_numpy = |module: &&str| {
                ["numpy", "cupy"]
                    .iter()
                    .any(|library| imported_as(fault, &typing.location, library) == Some(module))
            };
            match old.chars().next()? {
                // PyCUDA reads a string as letters of `struct`.
                '"' | '\'' if fault.api == Api::PyCuda && fault.kind != FindingKind::Pointee => return None,
                quote @ ('"' | '\'') => format!("{quote}{name}{quote}"),
                _ => format!(
                    "{}.{name}",
                    module.filter(is_numpy).or_else(|| numpy_name(fault, &typing.location))?
                ),
            }
        }
        _ => return None,
    };
    let mut fix = Fix::replacing(fault.places, &typing.location, new)?;
    if typing.kind == TypingKind::FormatLetter {
        fix.sentence = format!("{} in the format.", fix.sentence.trim_end_matches('.'));
    }
    Some(fix)
}

/// CuPy has NumPy's scalar types under its own name.
fn numpy_name<'a>(fault: &Fault<'a>, place: &Location) -> Option<&'a str> {
    imported_as(fault, place, "numpy").or_else(|| imported_as(fault, place, "cupy"))
}

/// The name that an `import` at the start of a line before `place` gives the module.
fn imported_as<'a>(fault: &Fault<'a>, place: &Location, module: &str) -> Option<&'a str> {
    // A notebook has each line in quotes.
    let lines =
        fault.places.before(place).lines().map(|line| line.trim_start().strip_prefix('"').unwrap_or(line));
    let statements = lines.flat_map(|line| line.split("; "));
    let imports =
        statements.filter_map(|statement| statement.trim_start_matches('\u{feff}').strip_prefix("import "));
    imports.flat_map(|list| list.split(',')).find_map(|item| {
        let mut words = item
            .split(|character| !is_name_part(character) && character != '.')
            .filter(|word| !word.is_empty());
        let name = words.next().filter(|name| *name == module)?;
        if words.next() == Some("as") { words.next() } else { Some(name) }
    })
}
