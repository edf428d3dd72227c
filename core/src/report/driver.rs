//! From a request to a report: picks the reader and the toolchain, reads the text once, and has the result built.
//!
//! It never fails. What stops the reading altogether becomes the report's one diagnostic.

use std::borrow::Cow;

use crate::abi::rules;
use crate::base::diagnostics::{Code, Diagnostic, Fallible, Span};
use crate::base::limits;
use crate::base::options::{Choice, Compiler, Includes, Language, Options, Request};
use crate::base::target::Target;
use crate::base::text::plain_text;
use crate::code::Form;
use crate::model::ir::Types;
use crate::model::unit::Unit;
use crate::read::compiled::{Compiled, Format, Image};
use crate::read::{self, Hints};
use crate::report::{Report, build, marks, resolve};

pub(crate) fn run(request: &Request, includes: Includes<'_>) -> Report {
    let request = with_plain_text(request);
    run_reader(|report| read(&request, includes, report), language_of(&request), &request)
}

/// Like [`run`], but None outside the C family, and where this build lacks macros that may matter. A program that calls only this links no other reader.
pub(crate) fn run_c_family(request: &Request, includes: Includes<'_>) -> Option<Report> {
    let request = with_plain_text(request);
    let language = language_of(&request);
    if !language.is_c_family() {
        return None;
    }
    let mut needs_table = false;
    let reader = |report: &mut Report| {
        read_c_family(&request, includes, report).inspect(|(_, unit)| needs_table = unit.has_open_names)
    };
    let report = run_reader(reader, language, &request);
    (cfg!(feature = "header-macros") || !needs_table).then_some(report)
}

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
    finish(&mut report, outcome, &options, text);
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

/// `reader` reads the text as the report's language.
fn run_reader(
    reader: impl FnOnce(&mut Report) -> Fallible<(Target, Unit)>,
    language: Language,
    request: &Request,
) -> Report {
    let text = request.text.as_str();
    let mut report = empty_report(language, &request.options);
    let outcome = match refusal(language, request).or_else(|| read::wrapping(text, language)) {
        Some(refusal) => Err(Box::new(refusal)),
        None => reader(&mut report),
    };
    finish(&mut report, outcome, &request.options, text);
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

fn finish(report: &mut Report, outcome: Fallible<(Target, Unit)>, options: &Options, text: &str) {
    match outcome {
        Ok((target, mut unit)) => {
            marks::apply(&mut unit, options);
            build::fill(report, unit, target, options, text);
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

fn read(request: &Request, includes: Includes<'_>, report: &mut Report) -> Fallible<(Target, Unit)> {
    let options = &request.options;
    let text = request.text.as_str();
    let language = report.language;
    if language.is_c_family() {
        return read_c_family(request, includes, report);
    }
    if let Some(compiled) = read::compiled::parse(language, text) {
        return read_compiled(&compiled?, options, report);
    }
    let hints = if language == Language::Llvm { read::llvm::hints(text) } else { Hints::default() };
    let target = resolve::target(options, language, &hints)?;
    let types = Types::new(rules::data_layout(&target));
    let mut unit = match language {
        Language::Llvm => read::llvm::read(text, &target, types),
        #[cfg(feature = "rust")]
        Language::Rust => read::rust::read(text, &target, options, types),
        #[cfg(not(feature = "rust"))]
        Language::Rust => {
            let message = "this build of argscope-core lacks the `rust` feature, so it cannot read Rust";
            return Err(Box::new(Diagnostic::error(Code::Unsupported, Span::NOWHERE, message)));
        }
        #[cfg(feature = "python")]
        Language::Python => crate::host::python::read(text, options, types),
        #[cfg(not(feature = "python"))]
        Language::Python => {
            let message = "this build of argscope-core lacks the `python` feature, so it cannot read Python";
            return Err(Box::new(Diagnostic::error(Code::Unsupported, Span::NOWHERE, message)));
        }
        // The readers above have taken these.
        Language::Cuda | Language::Hip | Language::OpenCl | Language::C | Language::Cxx => Unit::new(types),
        Language::Ptx | Language::Metadata | Language::Layout => Unit::new(types),
    };
    unit.diagnostics.extend(hints.warning);
    note_if_empty(&mut unit, language);
    Ok((target, unit))
}

fn read_c_family(request: &Request, includes: Includes<'_>, report: &mut Report) -> Fallible<(Target, Unit)> {
    let language = report.language;
    let target = resolve::target(&request.options, language, &Hints::default())?;
    let types = Types::new(rules::data_layout(&target));
    let mut unit = read::cxx::read(request, includes, language, &target, types);
    note_if_empty(&mut unit, language);
    Ok((target, unit))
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
