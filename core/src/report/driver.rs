//! From a request to a report: picks the reader and the toolchain, reads the text once, and has the result built.
//!
//! It never fails. What stops the reading altogether becomes the report's one diagnostic.

use std::borrow::Cow;

use crate::abi::rules;
use crate::base::diagnostics::{Code, Diagnostic, Fallible, Span};
use crate::base::limits;
use crate::base::options::{Choice, Compiler, Depth, Includes, Language, Options, Request};
use crate::base::target::Target;
use crate::base::text::plain_text;
use crate::code::Form;
use crate::model::ir::Types;
use crate::model::unit::Unit;
use crate::read::compiled::{Compiled, Format, Image};
use crate::read::{self, Hints};
use crate::report::build::Demand;
use crate::report::{Report, build, marks, resolve};

pub(crate) fn with_plain_text(request: &Request) -> Cow<'_, Request> {
    match plain_text(&request.text) {
        Cow::Borrowed(text) if text.len() == request.text.len() => Cow::Borrowed(request),
        text => Cow::Owned(Request { text: text.into_owned(), ..request.clone() }),
    }
}

/// A report on compiled code that has already been parsed from `text`.
pub(crate) fn run_compiled(compiled: &Compiled, language: Language, text: &str) -> Report {
    let options = Options::default();
    let mut report = empty_report(language, &options);
    let outcome = read_compiled(compiled, &options, &mut report);
    finish(&mut report, outcome, Demand { options: &options, depth: Depth::default(), threads: 1 }, text);
    report
}

/// A report with no function yet, for code that is annotated.
pub(crate) fn report_on_code(gpu: Option<&str>, code: &Request) -> Report {
    let is_amd = gpu.map_or(Form::of(&code.text) == Some(Form::Gcn), |gpu| !gpu.starts_with("sm_"));
    let (language, format) =
        if is_amd { (Language::Metadata, Format::MachineCode) } else { (Language::Ptx, Format::Ptx) };
    let image = Image::new(gpu.map(str::to_owned), format);
    run_compiled(&Compiled { images: vec![image], diagnostics: Vec::new() }, language, "")
}

fn language_of(request: &Request) -> Language {
    request.options.lang.unwrap_or_else(|| read::detect(&request.name, &request.text))
}

fn empty_report(language: Language, options: &Options) -> Report {
    Report {
        version: 1,
        language,
        target: options.target.clone().unwrap_or_default(),
        available_targets: Vec::new(),
        llvm: options.llvm,
        compiler: options.compiler.unwrap_or(Compiler::Clang),
        host: options.host,
        functions: Vec::new(),
        records: Vec::new(),
        variables: Vec::new(),
        diagnostics: Vec::new(),
        missing_headers: Vec::new(),
        switches: Vec::new(),
        hidden_kernels: Vec::new(),
        host_views: Vec::new(),
        context: None,
        files: Vec::new(),
    }
}

pub(crate) fn run(request: &Request, includes: Includes<'_>) -> Report {
    let request = &*with_plain_text(request);
    let language = language_of(request);
    let text = request.text.as_str();
    let mut report = empty_report(language, &request.options);
    let outcome = match refusal(language, request).or_else(|| read::wrapping(text, language)) {
        Some(refusal) => Err(Box::new(refusal)),
        None => read(request, includes, &mut report),
    };
    let demand = Demand { options: &request.options, depth: request.depth, threads: request.threads };
    finish(&mut report, outcome, demand, text);
    if report.functions.is_empty()
        && report.has_errors()
        && let Some(form @ (Form::Sass | Form::Gcn)) = Form::of(text)
    {
        let message = format!("this is {}, which does not declare its parameters", form.label());
        let error = Diagnostic::error(Code::Unsupported, Span::NOWHERE, message);
        report.diagnostics = vec![error.with_help("name its accesses with `argscope annotate CODE SOURCE`")];
    }
    report
}

fn finish(report: &mut Report, outcome: Fallible<(Target, Unit)>, demand: Demand<'_>, text: &str) {
    match outcome {
        Ok((target, mut unit)) => {
            marks::apply(&mut unit, demand.options);
            build::fill(report, unit, target, demand, text);
        }
        Err(error) => report.add_diagnostics(vec![*error], text),
    }
}

/// Why compiled code is not read at all.
pub(crate) fn refusal_of_code(request: &Request) -> Option<Diagnostic> {
    refusal(Language::Ptx, request)
}

/// Why the text is not read at all: it is too large, it is a shader, or it is not plain text.
fn refusal(language: Language, request: &Request) -> Option<Diagnostic> {
    let text = request.text.as_str();
    let is_source = language != Language::Llvm && !language.is_compiled();
    let limit = if is_source { limits::SOURCE_BYTES } else { limits::INPUT_BYTES };
    if text.len() > limit {
        let message = limits::exceeded("the input", format_args!("{} MiB", limit >> 20));
        return Some(Diagnostic::error(Code::Limit, Span::NOWHERE, message));
    }
    if request.options.lang.is_none()
        && let Some(name) = read::shading_language(&request.name, text)
    {
        let message = format!("this is {name}, which has layout rules of its own and is not read");
        let help = "argscope reads CUDA, HIP, OpenCL C, Rust, LLVM IR and what is compiled from them";
        return Some(Diagnostic::error(Code::Unsupported, Span::NOWHERE, message).with_help(help));
    }
    let position = read::stray_control(text, language)?;
    let (message, help) = match text.as_bytes()[position] {
        b'\0' => (
            "the input holds NUL bytes, so it is not UTF-8 text",
            "if it is UTF-16, save it with a byte order mark",
        ),
        _ => ("the input holds a terminal's colour codes", "produce it again with colours turned off"),
    };
    Some(Diagnostic::error(Code::NotText, Span::new(position..position + 1), message).with_help(help))
}

/// The page fetches each reader when it is first called, so none may be inlined here. `xtask/src/site/parts.rs` names them.
fn read(request: &Request, includes: Includes<'_>, report: &mut Report) -> Fallible<(Target, Unit)> {
    let language = report.language;
    let (target, mut unit) = match language {
        Language::Cuda | Language::Hip | Language::OpenCl | Language::C | Language::Cxx => {
            read_c_family(request, includes, language)?
        }
        Language::Llvm => read_llvm(request)?,
        Language::Rust => read_rust(request)?,
        Language::Python => read_python(request)?,
        Language::Ptx | Language::Metadata | Language::Layout => return read_compiled_text(request, report),
    };
    note_if_empty(&mut unit, language);
    Ok((target, unit))
}

fn toolchain(request: &Request, language: Language, hints: &Hints) -> Fallible<(Target, Types)> {
    let target = resolve::target(&request.options, language, hints)?;
    Ok((target, Types::new(rules::data_layout(&target))))
}

#[inline(never)]
fn read_c_family(request: &Request, includes: Includes<'_>, language: Language) -> Fallible<(Target, Unit)> {
    let (target, types) = toolchain(request, language, &Hints::default())?;
    Ok((target, read::cxx::read(request, includes, language, &target, types)))
}

#[inline(never)]
fn read_llvm(request: &Request) -> Fallible<(Target, Unit)> {
    let hints = read::llvm::hints(&request.text);
    let (target, types) = toolchain(request, Language::Llvm, &hints)?;
    let mut unit = read::llvm::read(&request.text, &target, types, request.threads);
    unit.diagnostics.extend(hints.warning);
    Ok((target, unit))
}

#[cfg(feature = "rust")]
#[inline(never)]
fn read_rust(request: &Request) -> Fallible<(Target, Unit)> {
    let (target, types) = toolchain(request, Language::Rust, &Hints::default())?;
    Ok((target, read::rust::read(request, &target, types)))
}

#[cfg(not(feature = "rust"))]
fn read_rust(_: &Request) -> Fallible<(Target, Unit)> {
    let message = "this build of argscope-core lacks the `rust` feature, so it cannot read Rust";
    Err(Box::new(Diagnostic::error(Code::Unsupported, Span::NOWHERE, message)))
}

#[cfg(feature = "python")]
#[inline(never)]
fn read_python(request: &Request) -> Fallible<(Target, Unit)> {
    let (target, types) = toolchain(request, Language::Python, &Hints::default())?;
    Ok((target, crate::host::python::read(&request.text, &request.options, types)))
}

#[cfg(not(feature = "python"))]
fn read_python(_: &Request) -> Fallible<(Target, Unit)> {
    let message = "this build of argscope-core lacks the `python` feature, so it cannot read Python";
    Err(Box::new(Diagnostic::error(Code::Unsupported, Span::NOWHERE, message)))
}

#[inline(never)]
fn read_compiled_text(request: &Request, report: &mut Report) -> Fallible<(Target, Unit)> {
    let compiled =
        read::compiled::parse(report.language, &request.text).expect("the language is a compiled one");
    read_compiled(&compiled?, &request.options, report)
}

/// Compiled code names its own GPU, which need not be a known one.
fn read_compiled(compiled: &Compiled, options: &Options, report: &mut Report) -> Fallible<(Target, Unit)> {
    report.available_targets = compiled.targets();
    let selection = compiled.select(options.target.as_deref())?;
    let options = Options { target: Some(selection.known.to_owned()), ..options.clone() };
    let target = resolve::target(&options, report.language, &Hints::default())?;
    let mut unit = compiled.to_unit(&selection, &target, Types::new(rules::data_layout(&target)));
    unit.unknown_gpu = selection.unknown_name().map(str::to_owned);
    note_if_empty(&mut unit, report.language);
    Ok((target, unit))
}

fn note_if_empty(unit: &mut Unit, language: Language) {
    if !unit.functions.is_empty() || !unit.diagnostics.is_empty() {
        return;
    }
    let message =
        format!("no kernel, device function or struct was found, reading this as {}", language.label());
    let mut note = Diagnostic::note(Code::NothingFound, Span::NOWHERE, message);
    if matches!(language, Language::Cuda | Language::Hip) {
        note = note.with_help("mark a function `__global__` or `__device__`");
    }
    unit.diagnostics.push(note);
}
