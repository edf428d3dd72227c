//! Reads the code, and finds for each of its functions what describes the parameters.
//!
//! Sizes and offsets come from the code if it states them, or else from a binary beside it, or else from a mangled
//! name. Names and members come from the first source that `compare` pairs with the function and that fits.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::fit::{self, Candidate, SourceMismatch};
use super::triton;
use crate::base::diagnostics::{Code, Diagnostic, Severity, Span, excerpt};
use crate::base::options::{Compiler, Includes, Language, Options, Request};
use crate::base::sort;
use crate::code::{self, CompiledFunction, Context, Form, Listing};
use crate::model::unit::Kind;
use crate::read::compiled::{self, Compiled, Format, Image};
use crate::read::{self, mangled};
use crate::report::{Function, Report, driver};
use crate::tools::compare::{Input, Pair, compare};
use crate::tools::judge::identity::Identity;

/// How the code itself gives a function's parameters.
#[derive(Clone, Copy, PartialEq)]
enum Statement {
    Declared,
    /// That tells nothing of the hidden arguments.
    MangledName,
}

#[derive(Default)]
pub(super) struct Layout {
    pub function: Option<Function>,
    pub source_name: Option<String>,
    /// The position of that source among the requests beside the code.
    pub described_by: Option<usize>,
    pub remarks: Vec<String>,
}

#[derive(Default)]
pub(super) struct Paired {
    pub functions: Vec<(CompiledFunction, Layout)>,
    pub reports: Vec<Report>,
    pub diagnostics: Vec<Diagnostic>,
}

pub(super) fn pair(
    form: Form,
    code: &Request,
    beside: &[Request],
    wanted: Option<&str>,
    includes: Includes<'_>,
) -> Paired {
    let mut paired = Paired::default();
    let mut ir_report = None;
    let mut listing = read_machine_code(form, code, beside).unwrap_or_else(|| {
        let (report, listing) = read_ir(code);
        ir_report = Some(report);
        listing
    });
    paired.diagnostics.append(&mut listing.declared.diagnostics);
    let has_code = !listing.functions.is_empty();
    if let Some(name) = wanted {
        listing.functions.retain(|compiled| answers_to(&compiled.symbol, name));
    }
    if listing.functions.is_empty() {
        let message = match wanted {
            Some(name) if has_code => format!("the code has no function `{}`", excerpt(name)),
            _ => "the code has no function with a body".to_owned(),
        };
        paired.diagnostics.push(Diagnostic::error(Code::NothingFound, Span::NOWHERE, message));
    }

    let mut by_gpu: BTreeMap<Option<String>, Vec<CompiledFunction>> = BTreeMap::new();
    for compiled in listing.functions {
        by_gpu.entry(compiled.gpu.clone()).or_default().push(compiled);
    }
    for (gpu, functions) in by_gpu {
        let (own, stated) = match ir_report.take() {
            Some(report) => (
                report,
                functions.iter().map(|compiled| (compiled.symbol.clone(), Statement::Declared)).collect(),
            ),
            None => own_report(form, gpu.as_deref(), &functions, &mut listing.declared, code),
        };
        paired.reports = beside
            .iter()
            .map(|request| analyze_beside(request, form, code, gpu.as_deref(), &own, includes))
            .collect();
        let matcher = Matcher::new(form, &own, stated, beside, &paired.reports, wanted);
        let mut unpaired = Vec::new();
        for compiled in functions {
            let (layout, mismatch) = matcher.layout(&compiled);
            let span = line_span(&code.text, compiled.position);
            if !compiled.is_device
                && let Some(mismatch) = mismatch
            {
                paired.diagnostics.push(mismatch.diagnostic(span).concerning(&compiled.symbol));
            } else if layout.described_by.is_none() && !compiled.is_device && !beside.is_empty() {
                unpaired.push((span, compiled.symbol.clone()));
            }
            paired.functions.push((compiled, layout));
        }
        paired.diagnostics.extend(unpaired_warning(&unpaired, beside, &paired.reports));
    }
    sort::by_key(&mut paired.functions, |(compiled, _)| [compiled.position as u64]);
    paired
}

/// From a position to the end of its line.
pub(super) fn line_span(text: &str, position: usize) -> Span {
    let rest = &text[text.floor_char_boundary(position)..];
    let line = rest.lines().next().unwrap_or_default();
    let start = text.len() - rest.len();
    Span::new(start + line.len() - line.trim_start().len()..start + line.len())
}

fn answers_to(symbol: &str, name: &str) -> bool {
    let (own, asked) = (Identity::of_name(symbol), Identity::of_name(name));
    let is_same = |asked: &str, own: &str| asked.is_empty() || asked == own;
    symbol.is_empty()
        || (own.plain == asked.plain
            && is_same(&asked.template_arguments, &own.template_arguments)
            && is_same(&asked.parameters, &own.parameters))
}

/// None for IR.
fn read_machine_code(form: Form, code: &Request, beside: &[Request]) -> Option<Listing> {
    let layouts =
        beside.iter().filter(|request| form == Form::Gcn && compiled::layout::is_layout(&request.text));
    let binaries: Vec<Compiled> =
        layouts.filter_map(|request| compiled::parse(Language::Layout, &request.text)?.ok()).collect();
    let images: Vec<&Image> = binaries.iter().flat_map(|binary| &binary.images).collect();
    let gpus: FxHashSet<Option<&str>> = images.iter().map(|image| image.gpu.as_deref()).collect();
    let only_gpu = if gpus.len() == 1 { gpus.into_iter().next().flatten() } else { None };
    let gpu = code.options.target.as_deref().or(only_gpu);
    // Descriptors differ between GPUs, so a bundle for several helps only once one is named.
    let chosen = images.iter().filter(|image| gpu.is_some() && image.gpu.as_deref() == gpu);
    let entries = chosen
        .flat_map(|image| &image.routines)
        .filter_map(|kernel| Some((kernel.symbol.as_str(), kernel.entry?)));
    code::read(form, &code.text, &Context { gpu, entries: entries.collect() })
}

fn read_ir(code: &Request) -> (Report, Listing) {
    let options = Options { lang: Some(Language::Llvm), ..code.options.clone() };
    let report = driver::run(&Request { options, ..code.clone() }, &|_, _| None);
    let mut listing = Listing::default();
    listing
        .declared
        .diagnostics
        .extend(report.diagnostics.iter().filter(|found| found.severity == Severity::Error).cloned());
    if let Some(context) = &report.context {
        for (signature, body) in read::llvm::bodies(&code.text, &context.target) {
            listing.functions.push(CompiledFunction {
                position: signature.span.start as usize,
                end: body
                    .reads
                    .iter()
                    .map(|read| read.position)
                    .max()
                    .unwrap_or(signature.span.start as usize),
                is_device: !signature.is_kernel,
                symbol: signature.symbol,
                gpu: Some(report.target.clone()),
                body,
                ..CompiledFunction::default()
            });
        }
    }
    (report, listing)
}

/// A report on the code's functions for one GPU, and by symbol, how it knows the parameters of those that it does.
fn own_report(
    form: Form,
    gpu: Option<&str>,
    functions: &[CompiledFunction],
    declared: &mut Compiled,
    code: &Request,
) -> (Report, FxHashMap<String, Statement>) {
    let is_for_gpu = |image: &mut Image| image.gpu.is_none() || image.gpu.as_deref() == gpu;
    let mut images: Vec<Image> = declared.images.extract_if(.., is_for_gpu).collect();
    let headers = images.iter().flat_map(|image| &image.routines);
    let mut stated: FxHashMap<String, Statement> =
        headers.map(|header| (header.symbol.clone(), Statement::Declared)).collect();

    // The others are listed too, so that they can be paired.
    let mut others = Vec::new();
    let mut seen: FxHashSet<String> = stated.keys().cloned().collect();
    for compiled in functions
        .iter()
        .filter(|compiled| !compiled.symbol.is_empty() && seen.insert(compiled.symbol.clone()))
    {
        let readable = read::demangle(&compiled.symbol).unwrap_or_else(|| compiled.symbol.clone());
        let arguments =
            if compiled.is_device { None } else { mangled::arguments(&readable, code.options.host) };
        if arguments.is_some() {
            stated.insert(compiled.symbol.clone(), Statement::MangledName);
        }
        others.push(compiled::Routine {
            symbol: compiled.symbol.clone(),
            span: Span::new(compiled.position..compiled.position),
            is_device: compiled.is_device,
            arguments: arguments.unwrap_or_default(),
            ..compiled::Routine::default()
        });
    }
    if !others.is_empty() {
        let gpu = gpu.or((form == Form::Gcn).then_some("gfx942"));
        images.push(Image { routines: others, ..Image::new(gpu.map(str::to_owned), Format::Ptx) });
    }
    let language = if form == Form::Gcn { Language::Metadata } else { Language::Ptx };
    (driver::run_compiled(&Compiled { images, diagnostics: Vec::new() }, language, &code.text), stated)
}

/// A source is read for the code's GPU and compiler, and is asked for the instances of templates that the code has.
fn analyze_beside(
    request: &Request,
    form: Form,
    code: &Request,
    gpu: Option<&str>,
    own: &Report,
    includes: Includes<'_>,
) -> Report {
    const LLVM_BANNER: &str = "Generated by LLVM NVPTX";
    let mut request = request.clone();
    let options = &mut request.options;
    let language = options.lang.unwrap_or_else(|| read::detect(&request.name, &request.text));
    let fallback = (!language.is_compiled() && form == Form::Gcn).then_some("gfx942");
    options.target = gpu.or(options.target.as_deref()).or(fallback).map(str::to_owned);
    let start = &code.text[..code.text.floor_char_boundary(256)];
    if form == Form::Llvm || start.contains(LLVM_BANNER) {
        options.compiler = options.compiler.or(Some(Compiler::Clang));
    }
    if language.is_c_family() {
        let kernels = own.functions.iter().filter(|function| function.kind == Kind::Kernel);
        options
            .instantiate
            .extend(kernels.filter_map(|kernel| mangled::instance_name(kernel.title())).map(str::to_owned));
    }
    driver::run(&request, includes)
}

/// One warning for all the kernels that nothing beside the code describes.
fn unpaired_warning(
    unpaired: &[(Span, String)],
    beside: &[Request],
    reports: &[Report],
) -> Option<Diagnostic> {
    let (span, symbol) = unpaired.first()?;
    let name = excerpt(&read::demangle(symbol).unwrap_or_else(|| symbol.clone()));
    let (message, mut help) = match unpaired.len() - 1 {
        _ if name.is_empty() => (
            "this code has no name, and the files beside it do not hold just one kernel".to_owned(),
            "say which it is with --function".to_owned(),
        ),
        0 => (
            format!("no file beside the code has the kernel `{name}`"),
            "give the file that defines it".to_owned(),
        ),
        others => (
            format!("no file beside the code has the kernel `{name}`, nor {others} more"),
            "give the files that define them".to_owned(),
        ),
    };
    for (request, report) in beside.iter().zip(reports).filter(|(_, report)| report.functions.is_empty()) {
        if let Some(error) = report.diagnostics.iter().find(|found| found.severity == Severity::Error) {
            help = format!("{}: {}", request.name, error.message);
        }
    }
    Some(Diagnostic::warning(Code::SourceMismatch, *span, message).with_help(help))
}

struct Matcher<'a> {
    form: Form,
    own: &'a Report,
    /// The positions of the code's own functions. Several modules may each have one of a name.
    by_symbol: FxHashMap<&'a str, Vec<usize>>,
    stated: FxHashMap<String, Statement>,
    beside: Vec<Beside<'a>>,
    wanted: Option<&'a str>,
}

struct Beside<'a> {
    name: &'a str,
    report: &'a Report,
    /// By the position of the code's own function.
    pairs: FxHashMap<usize, Pair>,
    /// By name. A name that two have stands for neither.
    triton_kernels: FxHashMap<String, Option<read::triton::Kernel>>,
}

impl<'a> Matcher<'a> {
    fn new(
        form: Form,
        own: &'a Report,
        stated: FxHashMap<String, Statement>,
        requests: &'a [Request],
        reports: &'a [Report],
        wanted: Option<&'a str>,
    ) -> Self {
        let mut by_symbol: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (position, function) in own.functions.iter().enumerate() {
            by_symbol.entry(&function.name).or_default().push(position);
        }
        let mut beside = Vec::new();
        for (request, report) in requests.iter().zip(reports) {
            let pairs =
                compare(Input::new("the code", own, None), Input::new(&request.name, report, None)).pairs;
            let pairs = pairs
                .into_iter()
                .filter_map(|pair| Some((pair.origin.as_ref()?.positions[0].entry, pair)))
                .collect();
            let mut triton_kernels = FxHashMap::default();
            for kernel in read::triton::kernels(report.language, &request.text) {
                triton_kernels
                    .entry(kernel.name.clone())
                    .and_modify(|known| *known = None)
                    .or_insert(Some(kernel));
            }
            beside.push(Beside { name: &request.name, report, pairs, triton_kernels });
        }
        Self { form, own, by_symbol, stated, beside, wanted }
    }

    fn own_position(&self, compiled: &CompiledFunction) -> Option<usize> {
        match self.by_symbol.get(compiled.symbol.as_str())?[..] {
            [only] => Some(only),
            ref several => several
                .iter()
                .copied()
                .find(|&position| self.own.functions[position].span.start as usize == compiled.position),
        }
    }

    fn candidate(&self, request: usize, compiled: &CompiledFunction) -> Option<Candidate<'_>> {
        let Beside { name, report, pairs, .. } = &self.beside[request];
        let candidate = |entry: usize, pair| {
            Some(Candidate {
                file: name,
                function: report.entry(entry)?,
                pair,
                is_compiled: report.language.is_compiled(),
                request,
            })
        };
        let kind = if compiled.is_device { Kind::Device } else { Kind::Kernel };
        let only = |is_wanted: &dyn Fn(&Function) -> bool| {
            let mut found = report
                .functions
                .iter()
                .enumerate()
                .filter(|(_, function)| function.kind == kind && is_wanted(function));
            match (found.next(), found.next()) {
                (Some((only, _)), None) => candidate(only, None),
                _ => None,
            }
        };
        if compiled.symbol.is_empty() {
            return match self.wanted {
                Some(name) => {
                    only(&|function| report.function(name).is_some_and(|named| std::ptr::eq(named, function)))
                }
                None => only(&|_| true),
            };
        }
        // `compare` also pairs what is left over, whatever it is called. That is too little to take names from.
        let identity = Identity::of_name(&compiled.symbol);
        let has_same_name = |function: &Function| {
            let other = Identity::of(function);
            let is_generic = other.template_arguments.is_empty();
            other.plain == identity.plain
                && (is_generic || other.template_arguments == identity.template_arguments)
        };
        let pair = self.own_position(compiled).and_then(|position| pairs.get(&position));
        let paired = pair.and_then(|pair| candidate(pair.origin.as_ref()?.positions[1].entry, Some(pair)));
        paired.filter(|paired| paired.function.kind == kind && has_same_name(paired.function)).or_else(|| {
            // A template whose layout is the same for all its instances is listed once.
            let is_instance = !identity.template_arguments.is_empty();
            only(&|function| {
                is_instance && function.plain_name() == identity.plain && has_same_name(function)
            })
        })
    }

    fn layout(&self, compiled: &CompiledFunction) -> (Layout, Option<SourceMismatch>) {
        let own = if self.stated.contains_key(&compiled.symbol) { self.own_position(compiled) } else { None };
        let mut stated = own.map(|position| self.own.functions[position].clone());
        let mut candidates: Vec<Candidate<'_>> =
            (0..self.beside.len()).filter_map(|request| self.candidate(request, compiled)).collect();
        // Binaries go first, so that a source is compared with them, and has the last word on names.
        candidates.sort_by_key(|candidate| !candidate.is_compiled);

        let mut layout = Layout::default();
        let mut mismatch = None;
        for candidate in candidates {
            let judged = Candidate { pair: own.and(candidate.pair), ..candidate };
            if let Err(found) = fit::check(compiled, stated.as_ref(), &judged, self.form) {
                mismatch = Some(found);
                continue;
            }
            if stated.is_none() && !judged.is_compiled {
                layout.remarks.push(fit::ON_TRUST.to_owned());
            }
            let mut merged = fit::merged(stated, judged.function, &mut layout.remarks);
            if layout.described_by.is_none()
                && self.stated.get(&compiled.symbol) == Some(&Statement::MangledName)
            {
                merged.hidden.clone_from(&judged.function.hidden);
                merged.size = judged.function.size;
            }
            stated = Some(merged);
            layout.source_name = Some(judged.file.to_owned());
            layout.described_by = Some(judged.request);
            if !judged.is_compiled {
                mismatch = None;
                break;
            }
        }
        layout.function = stated;
        let triton_misfit = self.name_from_triton(compiled, &mut layout).err();
        (layout, mismatch.or(triton_misfit))
    }

    /// Takes the names from the first Triton source that fits. Triton's sources say too little to stand for sizes.
    fn name_from_triton(
        &self,
        compiled: &CompiledFunction,
        layout: &mut Layout,
    ) -> Result<(), SourceMismatch> {
        let mut outcome = Ok(());
        for (request, beside) in self.beside.iter().enumerate() {
            let Some(Some(kernel)) = beside.triton_kernels.get(&compiled.symbol) else { continue };
            let Some(function) = &layout.function else {
                let mismatch = SourceMismatch::new(
                    beside.name,
                    "the code does not say where its parameters are".to_owned(),
                );
                return Err(mismatch.with_help("give the binary that it was printed from too"));
            };
            match triton::named(function, kernel, beside.name) {
                Ok(named) => {
                    layout.function = Some(named);
                    layout.source_name = Some(beside.name.to_owned());
                    layout.described_by = Some(request);
                    layout.remarks.extend(kernel.is_from_python.then(|| triton::FROM_PYTHON.to_owned()));
                    return Ok(());
                }
                Err(mismatch) => outcome = Err(mismatch),
            }
        }
        outcome
    }
}
