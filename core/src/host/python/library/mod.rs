//! What Python's own functions and those of its libraries do to values. What is not modelled gives an unknown.

mod builtins;
mod ctypes;
pub(super) mod dtypes;
mod formatting;
mod memory;
mod numpy;
mod operators;
mod variables;

use super::Python;
use super::calls::Site;
use super::layout::Layout;
use super::natives::{Native, Origin};
use super::sequences::Arguments;
use crate::base::limits::python::NAME_BYTES;
use crate::base::options::Host;
use crate::base::text::lists;
use crate::host::apis::python::PACKAGES;
use crate::host::engine::{Cause, Value};

/// The packages that are modelled here, in whole or in part.
const STANDARD: [&str; 21] = [
    "builtins",
    "collections",
    "copy",
    "ctypes",
    "functools",
    "io",
    "itertools",
    "jinja2",
    "logging",
    "mako",
    "math",
    "numpy",
    "operator",
    "os",
    "pathlib",
    "platform",
    "re",
    "string",
    "sys",
    "textwrap",
    "warnings",
];

/// An import of one of these never means a file of the project.
pub(super) fn is_modelled(package: &str) -> bool {
    STANDARD.contains(&package) || PACKAGES.iter().any(|launcher| launcher.name == package)
}

/// Whether a library's function is known to leave the lists and dicts that it is given as they are.
///
/// `math.prod(sizes)` does. `operator.setitem(args, 1, x)` and `list.append(args, x)` do not.
fn only_looks(dotted_name: &str) -> bool {
    let (owner, name) = dotted_name.rsplit_once('.').unwrap_or_default();
    match owner.split('.').next().unwrap_or_default() {
        "builtins" => matches!(owner, "builtins" | "builtins.str") || name == "fromkeys",
        "operator" => {
            matches!(name, "attrgetter" | "concat" | "contains" | "eq" | "getitem" | "itemgetter" | "ne")
        }
        "numpy" => !owner.starts_with("numpy.random"),
        package => is_modelled(package),
    }
}

/// What a name means that nothing binds: a built-in, or the usual import that a pasted snippet left out.
pub(super) fn unbound(name: &str) -> Option<String> {
    Some(match name {
        "np" | "numpy" => "numpy".to_owned(),
        "cp" | "cupy" => "cupy".to_owned(),
        "cl" => "pyopencl".to_owned(),
        "ctypes" => "ctypes".to_owned(),
        "gpuarray" => "pycuda.gpuarray".to_owned(),
        "SourceModule" => "pycuda.compiler.SourceModule".to_owned(),
        _ if lists(builtins::NAMES, name) => format!("builtins.{name}"),
        _ => return None,
    })
}

/// The bytes of C's `long`.
fn long_bytes(host: Host) -> u64 {
    if host == Host::Windows { 4 } else { 8 }
}

impl<'a> Python<'a> {
    /// What `from package import *` gives for this name, if it is known to give anything.
    pub(super) fn star_export(&mut self, package: &str, name: &str) -> Option<Value> {
        let root = package.split('.').next().unwrap_or(package);
        let has_row = |launcher: &&crate::host::apis::python::Package| {
            launcher
                .functions
                .iter()
                .chain(launcher.c_functions)
                .any(|row| row.path == name && name != "compile")
        };
        let is_exported = match package {
            "ctypes" => ctypes::exports(name, self.host()),
            "numpy" | "cupy" if numpy::exports(name, self.host()) => true,
            _ => PACKAGES.iter().filter(has_row).any(|launcher| launcher.name == root),
        };
        is_exported.then(|| self.library_member(package, name))
    }

    /// The attribute of a library's module or class.
    pub(super) fn library_member(&mut self, parent: &str, name: &str) -> Value {
        let host = self.host();
        let numpy_type = |layout: Layout| Native::Type(layout, Origin::NumPy);
        let known = match (parent, name) {
            ("numpy" | "cupy" | "math", "pi" | "e" | "inf" | "nan") => return self.typed(Native::Float),
            ("sys", "platform") => return Value::text(if host == Host::Windows { "win32" } else { "linux" }),
            ("os", "name") => return Value::text(if host == Host::Windows { "nt" } else { "posix" }),
            ("os" | "os.path", "sep") => return Value::text("/"),
            ("os", "linesep") => return Value::text("\n"),
            ("sys", "argv") | ("os", "environ") => {
                let cause = Cause::Undeclared(self.machine.name(&format!("{parent}.{name}")));
                return self.machine.unknown(cause);
            }
            ("numpy", "float" | "int" | "complex") => return self.library(&format!("builtins.{name}")),
            ("numpy" | "cupy", _) => dtypes::scalar_type(name, host).map(numpy_type),
            ("ctypes", _) => {
                ctypes::simple_type(name, host).map(|layout| Native::Type(layout, Origin::Ctypes))
            }
            ("pyopencl.cltypes" | "pyopencl.array.vec", _) => dtypes::opencl_type(name).map(numpy_type),
            ("pycuda.gpuarray.vec", _) => dtypes::cuda_vector(name, host).map(numpy_type),
            _ if parent.len() > NAME_BYTES => return self.machine.unknown(Cause::Expression),
            _ => None,
        };
        match known {
            Some(native) => self.constant(native),
            None => self.library(&format!("{parent}.{name}")),
        }
    }

    /// The type that a value is, if it is a NumPy dtype or a ctypes type.
    pub(super) fn type_of(&self, value: &Value) -> Option<(Layout, Origin)> {
        match self.native(value) {
            Native::Type(layout, origin) => Some((layout, origin)),
            Native::Class(class) => Some((self.classes.get(&class)?.layout.clone()?, Origin::Ctypes)),
            _ => None,
        }
    }

    pub(super) fn construct(
        &mut self,
        layout: &Layout,
        origin: Origin,
        arguments: &Arguments,
        site: &Site<'a>,
    ) -> Value {
        let typing = site.written.and_then(|call| {
            let place = self.place(ruff_text_size::Ranged::range(&*call.func));
            self.typing_at(self.modules.code(place), self.modules.location(place), origin)
        });
        match origin {
            Origin::NumPy => self.construct_numpy(layout, &arguments.at(0), typing),
            Origin::Ctypes => self.construct_ctypes(layout, arguments, typing),
        }
    }

    /// Calls the function or class with this dotted name.
    pub(super) fn call_library(
        &mut self,
        dotted_name: &str,
        arguments: &Arguments,
        site: &Site<'a>,
    ) -> Value {
        let (package, path) = dotted_name.split_once('.').unwrap_or((dotted_name, ""));
        let name = dotted_name.rsplit('.').next().unwrap_or(dotted_name);
        if let Some(class) = dotted_name.strip_suffix(".__init__") {
            let (base, others) = (
                self.library(class),
                Arguments { positional: arguments.positional.skipping(1), ..arguments.clone() },
            );
            self.initialize_base(&arguments.at(0), &base, &others, site);
            return Value::Null;
        }
        let result = match package {
            "numpy" => self.call_numpy(path, arguments),
            "ctypes" => self.call_ctypes(path, arguments),
            _ if PACKAGES.iter().any(|launcher| launcher.name == package) => self
                .call_package(package, name, arguments, site)
                .or_else(|| self.call_on_memory(package, name, arguments))
                .or_else(|| self.call_on_device(package, path, arguments))
                .inspect(|result| self.note_variable_use(package, name, arguments, result, site)),
            _ => self.call_standard(dotted_name, arguments, site),
        };
        let result = result.or_else(|| self.call_own_row_named(name, None, arguments, site));
        let callee = self.library(dotted_name);
        match result {
            Some(result) => result,
            None if only_looks(dotted_name) => {
                self.unknown_result(name, &[arguments.values(), vec![callee]].concat())
            }
            None if self.launch_by_form(&callee, arguments, site) => self.machine.unknown(Cause::Expression),
            None => self.pass_over(name, &callee, arguments),
        }
    }

    /// Calls a method of a value that is not of the project's classes.
    pub(super) fn call_library_method(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        match (receiver, self.native(receiver)) {
            (Value::Text(_), _) => self.call_text_method(receiver, name, arguments),
            (_, Native::Template(syntax)) => {
                let text = self.part(receiver, 0);
                self.templates.note_filled(&text);
                Some(self.render(receiver, syntax, arguments))
            }
            (_, Native::Regex) if name == "sub" => {
                let pattern = self.part(receiver, 0);
                Some(self.substitute_pattern(&pattern, &arguments.at(0), &arguments.get(1, "string")?))
            }
            (_, Native::File) => {
                let path = self.part(receiver, 0);
                match name {
                    "read" => Some(self.read_file(&path)),
                    "readlines" => {
                        let text = self.read_file(&path);
                        Some(self.tuple([text]))
                    }
                    _ => None,
                }
            }
            (&Value::Object(dict), Native::Dict) => self.call_dict_method(dict, name, arguments),
            (&Value::Object(list), Native::List) => self.call_list_method(list, name, arguments),
            _ if name == "all_kernels" && self.machine.is_program(receiver) => {
                Some(self.all_kernels(receiver))
            }
            _ => self.call_array_method(receiver, name, arguments),
        }
    }

    /// The attribute of a value that is not of the project's classes.
    pub(super) fn library_attribute(&mut self, receiver: &Value, name: &str) -> Value {
        match (receiver, self.native(receiver)) {
            (Value::Text(_), _) if let Some(part) = self.path_attribute(receiver, name) => part,
            (Value::Text(_), _) | (_, Native::List | Native::Dict | Native::File | Native::Template(_))
                if name != "ctypes" =>
            {
                self.compound(Native::Method(name.into()), std::slice::from_ref(receiver))
            }
            _ => self
                .array_attribute(receiver, name)
                .unwrap_or_else(|| self.opaque(name, std::slice::from_ref(receiver))),
        }
    }
}
