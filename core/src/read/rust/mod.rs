//! Rust: `#[repr]` types, and the signatures of `extern` functions and kernels.
//!
//! ```text
//! text -syntax, collect-> Program -names, resolver-> Type -> Shape -> Unit
//! ```
//!
//! It takes the root of a crate, and those of the request's files that are its modules. `cfg` is evaluated for the GPU if the crate has kernels, and
//! otherwise for the host. A prototype's arguments are to be packed as a launcher packs them, and a kernel's are
//! lowered by `kernels` or `rust_cuda`. Outside a kernel's parameters, a type has a layout only where Rust promises
//! one. A name that comes from a file or a crate that is not in sight is unknown.

pub(crate) mod collect;
mod kernels;
mod library;
pub(crate) mod names;
pub(crate) mod problem;
pub(crate) mod program;
mod reads;
pub(crate) mod resolver;
mod rust_cuda;
mod rustc;
pub(crate) mod syntax;
pub(crate) mod types;

use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::base::options::{File, Options, Request};
use crate::base::target::Target;
use crate::base::units::Align;
use crate::model::ir::{Signature, Types};
use crate::model::unit::{Backing, Function, Kind, Unit, Value};
use collect::SourceFile;
use kernels::Parameter;
use problem::{Cause, Problem};
use program::{DataId, Linkage, Program};
use reads::Bodies;
use resolver::{Compiler, Resolver};
use rustc::Machine;
use syntax::cfg::{Config, Platform, Truth};
use syntax::name_of;
use types::Type;

pub(crate) fn read(request: &Request, target: &Target, types: Types) -> Unit {
    let options = &request.options;
    let files = crate_files(request, target);
    let mut program = program_for(&files, target, options);
    let mut unit = Unit::new(types);
    unit.files = files[1..].iter().map(|file| File::new(file.name, file.text)).collect();
    unit.diagnostics = std::mem::take(&mut program.diagnostics);
    let whole_crate = files.iter().map(|file| file.text).collect::<Vec<_>>().join("\n");
    let mut resolver = Resolver::new(&program, &options.assume, whole_crate.len());
    add_functions(&mut resolver, &Bodies::new(&whole_crate), target, &mut unit);
    add_records(&mut resolver, &mut unit);
    add_switches(&program, &mut unit);
    unit
}

/// The request's own text, then the files that its `mod` items lead to.
fn crate_files<'a>(request: &'a Request, target: &Target) -> Vec<SourceFile<'a>> {
    let mut files = vec![SourceFile { name: &request.name, text: &request.text }];
    let others = request.files.iter().filter(|file| crate::read::file_kind::extension(&file.name) == "rs");
    files.extend(others.map(|file| SourceFile { name: &file.name, text: &file.text }));
    if files.len() == 1 {
        return files;
    }
    let config = Config::new(Platform::Host(target.host), &request.options.defines, Truth::Maybe);
    let reached = collect::collect_crate(&files, config).1;
    (0..files.len()).filter(|index| reached.contains(index)).map(|index| files[index]).collect()
}

fn program_for<'a>(files: &[SourceFile<'a>], target: &Target, options: &Options) -> Program<'a> {
    let collect_for =
        |platform| collect::collect_crate(files, Config::new(platform, &options.defines, Truth::No)).0;
    if files.iter().any(|file| ["-kernel", "kernel]", "kernel)"].iter().any(|mark| file.text.contains(mark)))
    {
        let program = collect_for(if target.gpu.is_nvidia() { Platform::Nvptx } else { Platform::Amdgpu });
        let is_kernel = |function: &program::Function| {
            matches!(function.linkage, Linkage::Kernel | Linkage::RustCudaKernel)
        };
        if program.functions.iter().any(is_kernel) {
            return program;
        }
    }
    collect_for(Platform::Host(target.host))
}

fn add_functions(resolver: &mut Resolver<'_>, bodies: &Bodies<'_>, target: &Target, unit: &mut Unit) {
    let program = resolver.program;
    let exported = || program.functions.iter().filter(|function| function.linkage != Linkage::Rust);
    // Beside prototypes that are written out, those from macros are as a rule bindings to some library.
    let has_written_prototypes =
        exported().any(|function| function.linkage == Linkage::Foreign && !function.is_from_macro);
    let widest_integer = unit.types.layout.widest_integer.min(Align::SIXTEEN);
    let mut compiler = Compiler::new(Machine { widest_integer });
    for function in exported() {
        let name = name_of(&function.signature.ident);
        let span = program.span(&function.signature.ident);
        if function.linkage == Linkage::Foreign && function.is_from_macro && has_written_prototypes {
            let message = format!("`{name}` is declared by a macro, and is left out of the list");
            let note = Diagnostic::note(Code::Unsupported, span, message);
            unit.diagnostics.push(note.with_help("read it without the other prototypes"));
        } else if function.signature.inputs.len() > limits::PARAMETERS {
            let message = limits::exceeded("the number of parameters", limits::PARAMETERS);
            unit.diagnostics.push(Diagnostic::error(Code::Limit, span, message).concerning(&name));
        } else {
            let mut listed = kernel(function, resolver, &mut compiler, target, unit);
            if function.linkage != Linkage::Foreign {
                listed.body = function.body.as_ref().and_then(|block| bodies.reads(block, &listed.params));
            }
            unit.functions.push(listed);
        }
    }
}

fn kernel(
    function: &program::Function,
    resolver: &mut Resolver<'_>,
    compiler: &mut Compiler,
    target: &Target,
    unit: &mut Unit,
) -> Function {
    let name = name_of(&function.signature.ident);
    let span = resolver.program.span(&function.signature.ident);
    let is_kernel = matches!(function.linkage, Linkage::Kernel | Linkage::RustCudaKernel);
    let parameters = parameters(function, resolver, is_kernel.then_some(compiler), &mut unit.diagnostics);
    let listed = |params, backing, remark: &str| Function {
        remarks: vec![remark.to_owned()],
        ..Function::new(&name, Kind::Kernel, span, params, backing)
    };
    let (lowered, remark) = match function.linkage {
        Linkage::Kernel => {
            (kernels::lower(parameters, target.gpu.is_nvidia(), &mut unit.types), kernels::REMARK)
        }
        Linkage::RustCudaKernel => (rust_cuda::lower(parameters, &mut unit.types), rust_cuda::REMARK),
        Linkage::Foreign | Linkage::Rust => {
            let values = parameters.into_iter().map(|parameter| parameter.value).collect();
            let remark = "The offsets are those of the same types packed by a launcher, as in C.";
            return listed(values, Backing::Packed, remark);
        }
    };
    unit.diagnostics.extend(lowered.diagnostics.into_iter().map(|found| found.concerning(&name)));
    let signature = Signature { symbol: name.clone(), span, ..lowered.signature };
    listed(lowered.values, Backing::Ir(Box::new(signature)), remark)
}

/// With a compiler, a type has the layout that rustc gives it on the GPU.
fn parameters(
    function: &program::Function,
    resolver: &mut Resolver<'_>,
    mut compiler: Option<&mut Compiler>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Parameter> {
    let program = resolver.program;
    let context = resolver.function_context(function);
    let mut parameters = Vec::new();
    for input in &function.signature.inputs {
        let (attributes, name, written) = match input {
            syn::FnArg::Receiver(receiver) => (&receiver.attrs, Some("self".to_owned()), &receiver.ty),
            syn::FnArg::Typed(typed) => (&typed.attrs, pattern_name(&typed.pat), &typed.ty),
        };
        if program.config.exists(attributes) == Truth::No {
            continue;
        }
        let mut problems = Vec::new();
        let mut shape = resolver.written_shape(written, &context, &mut problems);
        let ty = resolver.lower(written, &context);
        let compiled = compiler.as_mut().and_then(|compiler| compiler.compile(resolver, ty));
        if let Some(compiled) = compiled.as_ref().filter(|compiled| !compiled.is_as_on_host) {
            shape = compiled.shape.clone();
            for problem in &mut problems {
                if let Cause::Unspecified(name) = &problem.cause {
                    problem.cause = Cause::ChosenByRustc(name.clone());
                }
            }
        }
        let is_reference = resolver.is_reference(ty);
        // Rust-CUDA does promise how a slice is passed.
        if function.linkage == Linkage::RustCudaKernel && is_reference {
            problems.retain(|problem| !matches!(problem.cause, Cause::FatPointer(_)));
        }
        diagnostics.extend(problems.iter().map(Problem::diagnostic));
        let name = name.unwrap_or_else(|| parameters.len().to_string());
        let value = Value::new(name, program.sources.span_of(input), shape);
        let representation = compiled.map(|compiled| compiled.layout.representation);
        parameters.push(Parameter { value, representation, is_reference });
    }
    parameters
}

fn pattern_name(pattern: &syn::Pat) -> Option<String> {
    match pattern {
        syn::Pat::Ident(variable) => Some(name_of(&variable.ident)),
        syn::Pat::Paren(inner) => pattern_name(&inner.pat),
        _ => None,
    }
}

/// Each struct and union on its own. Beside functions, what is wrong with one matters only where they take it.
fn add_records(resolver: &mut Resolver<'_>, unit: &mut Unit) {
    let program = resolver.program;
    let has_functions = !unit.functions.is_empty();
    for (index, data) in program.data.iter().enumerate() {
        let is_generic = resolver::parameter_names(&data.syntax.generics).next().is_some();
        if is_generic || program.is_built_in(data.scope) || matches!(data.syntax.data, syn::Data::Enum(_)) {
            continue;
        }
        let span = program.span(&data.syntax.ident);
        let ty = resolver.types.intern(Type::Data { id: DataId(index), arguments: Vec::new() });
        let layout = resolver.layout(ty);
        if !has_functions {
            for problem in &layout.problems {
                unit.diagnostics.push(problem.clone().or_at(span).diagnostic());
            }
        }
        unit.functions.push(Function::record(span, layout.shape.clone()));
    }
}

/// Notes each `cfg` of the text that neither the host nor the options decide.
fn add_switches(program: &Program<'_>, unit: &mut Unit) {
    for (switch, span) in program.config.take_switches() {
        let span = program.sources.locate(span);
        if span != Span::NOWHERE {
            let note = Diagnostic::note(Code::CfgSwitch, span, format!("`{switch}` is taken as not set"));
            unit.diagnostics.push(note.with_help(format!("to set it: -D {switch}")));
            unit.switches.push(switch);
        }
    }
    unit.switches.sort();
}
