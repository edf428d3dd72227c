//! How each GPU library makes its programs, its kernel handles and its special arguments.

use std::rc::Rc;

use super::Context;
use super::formatting::{self, to_text};
use crate::model::launch::{Api, HOLE};
use crate::read::build_options;
use crate::read::project;
use crate::read::python::object::{
    Arguments, GAP, Kernel, Macros, Object, Program, ProgramSource, Sequence, Text,
};

/// The attributes of a PyOpenCL program that are not its kernels.
const PROGRAM_ATTRIBUTES: [&str; 12] = [
    "build",
    "compile",
    "all_kernels",
    "get_info",
    "get_build_info",
    "binaries",
    "binary_sizes",
    "kernel_names",
    "num_kernels",
    "devices",
    "context",
    "source",
];

/// `PACKAGE.NAME(...)`.
pub(super) fn call(package: &str, name: &str, arguments: &Arguments, context: Context<'_>) -> Option<Object> {
    let first = arguments.first();
    let last_name = name.rsplit('.').next().unwrap_or(name);
    Some(match (package, last_name) {
        ("cupy", "RawKernel") => {
            let program = compile(Api::CuPy, arguments.required(0, "code"), arguments.get(2, "options"));
            kernel(&program.into(), arguments.required(1, "name"), context)
        }
        ("cupy", "compile_with_cache") => {
            compile(Api::CuPy, arguments.required(0, "source"), arguments.get(1, "options")).into()
        }
        ("cupy", "RawModule") => {
            let mut program = match arguments.get(0, "code").filter(|code| **code != Object::None) {
                Some(code) => compile(Api::CuPy, code, arguments.keyword("options")),
                None => load(Api::CuPy, arguments.required(1, "path")),
            };
            program.instantiate = exact_texts(arguments.keyword("name_expressions"));
            program.into()
        }
        ("pycuda", "SourceModule" | "DynamicSourceModule") => {
            compile(Api::PyCuda, arguments.required(0, "source"), arguments.get(2, "options")).into()
        }
        ("pycuda", "module_from_file") => load(Api::PyCuda, first).into(),
        ("pycuda", "module_from_buffer") => compile(Api::PyCuda, first, None).into(),
        ("pycuda", "In" | "Out" | "InOut" | "to_device") => first.map(|array| match array {
            Object::Array(array) => Object::Buffer(array.element.clone()),
            _ => Object::Buffer(None),
        }),
        (
            "pycuda",
            "mem_alloc" | "mem_alloc_like" | "managed_empty" | "managed_zeros" | "managed_empty_like"
            | "managed_zeros_like",
        ) => Object::Buffer(None),
        ("pyopencl", "Program") => {
            // Its options come with `build`.
            compile(Api::PyOpenCl, arguments.required(1, "src"), Some(&Object::Unknown)).into()
        }
        ("pyopencl", "Kernel") => first.map(|program| match program {
            Object::Program(program) => kernel(program, arguments.required(1, "name"), context),
            _ => kernel(&untraced(Some(Api::PyOpenCl)), arguments.required(1, "name"), context),
        }),
        ("pyopencl", "Buffer") => match arguments.get(3, "hostbuf") {
            Some(Object::Array(array)) => Object::Buffer(array.element.clone()),
            _ => Object::Buffer(None),
        },
        ("pyopencl", "Image" | "create_image" | "image_from_array" | "GLBuffer" | "GLTexture") => {
            Object::Buffer(None)
        }
        ("pyopencl", "LocalMemory") => Object::LocalMemory,
        ("pyopencl", "Sampler") => Object::Sampler,
        ("cuda", "Program") => {
            compile(Api::CudaCore, arguments.required(0, "code"), arguments.get(2, "options")).into()
        }
        ("cuda", "ProgramOptions") => macro_options(arguments.keyword("define_macro")),
        ("cuda", "from_cubin" | "from_ptx" | "from_fatbin") => {
            let is_path = first.as_str().is_some_and(|text| !text.contains('\n'));
            if is_path {
                load(Api::CudaCore, first).into()
            } else {
                compile(Api::CudaCore, first, None).into()
            }
        }
        ("cuda", "nvrtcCreateProgram" | "cuModuleLoadData") => {
            with_status(compile(Api::CudaBindings, first, None).into())
        }
        ("cuda", "cuModuleLoad" | "cuLibraryLoadFromFile") => {
            with_status(load(Api::CudaBindings, first).into())
        }
        ("cuda", "cuModuleGetFunction" | "cuLibraryGetKernel") => {
            with_status(first.map(|program| match program {
                Object::Program(program) => kernel(program, arguments.required(1, "name"), context),
                _ => kernel(&untraced(Some(Api::CudaBindings)), arguments.required(1, "name"), context),
            }))
        }
        ("cuda", "cuKernelGetFunction") => with_status(first.clone()),
        _ => return None,
    })
}

/// Every function of cuda.bindings returns its status first.
fn with_status(result: Object) -> Object {
    Sequence::of([Object::Unknown, result]).into()
}

/// A function that cannot be seen, given a status and a handle, is taken to check the one and return the other.
pub(in crate::read::python) fn unwrap_status(arguments: &Arguments) -> Option<Object> {
    let [argument] = arguments.positional.exact()? else { return None };
    let [status, result] = argument.object.as_items()? else { return None };
    (status.object == Object::Unknown && result.object.is_handle()).then(|| result.object.clone())
}

pub(super) fn call_method(
    receiver: &Object,
    name: &str,
    arguments: &Arguments,
    context: Context<'_>,
) -> Option<Object> {
    let wanted = arguments.required(0, "name");
    Some(match (receiver, name) {
        (Object::Program(program), "get_function" | "get_kernel") => kernel(program, wanted, context),
        (Object::Unknown | Object::Library(_), "get_function") => kernel(&untraced(None), wanted, context),
        (Object::Unknown | Object::Library(_), "get_kernel") => {
            kernel(&untraced(Some(Api::CudaCore)), wanted, context)
        }
        (Object::Program(program), "build" | "compile") => {
            let mut built = Program::clone(program);
            if program.api == Some(Api::PyOpenCl) {
                built.macros = macros(arguments.get(0, "options"));
            } else {
                built.instantiate = exact_texts(arguments.get(1, "name_expressions"));
            }
            built.into()
        }
        (Object::Program(program), "all_kernels") => {
            Sequence::repeating(kernel(program, &Object::Unknown, context)).into()
        }
        (Object::Unknown, "data_ptr") => Object::Int(None),
        _ => return None,
    })
}

/// PyOpenCL's `program.name`.
pub(in crate::read::python) fn program_attribute(
    program: &Rc<Program>,
    name: &Object,
    context: Context<'_>,
) -> Object {
    let is_kernel = program.api == Some(Api::PyOpenCl)
        && !name.as_str().is_some_and(|name| PROGRAM_ATTRIBUTES.contains(&name));
    if is_kernel { kernel(program, name, context) } else { Object::Unknown }
}

pub(in crate::read::python) fn untraced(api: Option<Api>) -> Rc<Program> {
    Rc::new(Program { api, ..Program::default() })
}

fn kernel(program: &Rc<Program>, name: &Object, context: Context<'_>) -> Object {
    name.map(|name| {
        Object::Kernel(Rc::new(Kernel {
            program: program.clone(),
            name: to_text(name),
            module: context.module,
        }))
    })
}

impl From<Program> for Object {
    fn from(program: Program) -> Self {
        Self::Program(Rc::new(program))
    }
}

/// The alternatives of an object, if each is a text of which something is known.
fn traced_texts(object: &Object) -> Vec<&Text> {
    let texts =
        object.alternatives().iter().filter(|object| **object != Object::None).map(|object| match object {
            Object::Text(text) if !text.is_all_gaps() => Some(text),
            _ => None,
        });
    texts.collect::<Option<_>>().unwrap_or_default()
}

fn compile(api: Api, code: &Object, options: Option<&Object>) -> Program {
    let sources = traced_texts(code).into_iter().cloned().map(ProgramSource::Code).collect();
    Program { api: Some(api), sources, macros: macros(options), instantiate: Vec::new() }
}

fn load(api: Api, path: &Object) -> Program {
    let known = |path: &Text| {
        let name = project::base_name(&path.value);
        (!name.contains(GAP)).then(|| ProgramSource::Path(known_ending(&path.value).into()))
    };
    let sources: Option<_> = traced_texts(path).into_iter().map(known).collect();
    Program { api: Some(api), sources: sources.unwrap_or_default(), ..Program::default() }
}

/// The components of a path after the last one that has a gap.
pub(in crate::read::python) fn known_ending(path: &str) -> &str {
    match path.rsplit_once(GAP) {
        Some((_, after_gap)) => after_gap.split_once('/').map_or("", |(_, ending)| ending),
        None => path,
    }
}

fn exact_texts(list: Option<&Object>) -> Vec<String> {
    let items = list.map(Object::iterate).unwrap_or_default().items;
    items.iter().filter_map(|item| item.object.as_str().map(str::to_owned)).collect()
}

/// The macros that compiler options define. The options are one string, or a list of them.
fn macros(options: Option<&Object>) -> Macros {
    let line = match options {
        None | Some(Object::None) => return Macros::default(),
        Some(Object::Sequence(list)) => formatting::join(&Text::new(" ", None), list),
        Some(line) => to_text(line),
    };
    let defines = build_options::defines(&line.value.replace(GAP, HOLE));
    Macros { defines, is_open: line.exact().is_none() }
}

/// cuda.core's `define_macro` as a list of options. It is a name, a `(name, value)` tuple, or a list of either.
fn macro_options(macros: Option<&Object>) -> Object {
    let option = |definition: &Object| {
        let text = match definition.as_items() {
            Some([name, value]) => {
                format!("-D{}={}", to_text(&name.object).value, to_text(&value.object).value)
            }
            _ => format!("-D{}", to_text(definition).value),
        };
        Object::text(&text)
    };
    match macros {
        Some(Object::Sequence(list)) if list.is_list => {
            Sequence::of(list.items.iter().map(|item| option(&item.object))).into()
        }
        Some(definition) => option(definition),
        None => Object::None,
    }
}
