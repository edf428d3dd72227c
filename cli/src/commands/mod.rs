//! What each command does. Each gives whether the input was free of errors and mismatches.

mod annotate;
mod check;
mod compare;
mod link;
mod releases;
mod show;
mod summary;

use std::path::Path;

use argscope_core::decode::SubjectError;
use argscope_core::pack::{self, HostLanguage};
use argscope_core::{
    Depth, Function, Includes, Kind, Language, Report, Request, Severity, analyze_named, analyze_with,
    decode, render,
};
use clap::CommandFactory;

use crate::flags::{Command, Flags, Output, Toolchain};
use crate::{Failure, input, messages, output, tree};

type Outcome = Result<bool, Failure>;

pub fn run(flags: Flags) -> Outcome {
    match flags.command {
        None => match &flags.show.paths[..] {
            [only] if !only.is_dir() => show::run(only, &flags.show),
            _ => summary::run(&flags.show),
        },
        Some(Command::Annotate(flags)) => annotate::run(&flags),
        Some(Command::Check(flags)) => check::run(&flags),
        Some(Command::Compare(flags)) => compare::run(&flags),
        Some(Command::Pack { file, to, format, toolchain }) => pack(&file, to, &toolchain, format),
        Some(Command::Decode { file, hex, format, toolchain }) => decode(&file, &hex, &toolchain, format),
        Some(Command::Releases { file, format, toolchain }) => releases::run(&file, &toolchain, format),
        Some(Command::Link { file, site, toolchain }) => link::run(&file, &site, &toolchain),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Flags::command(), "argscope", &mut script);
            output::plain(&String::from_utf8_lossy(&script))?;
            Ok(true)
        }
    }
}

fn load(path: &Path, toolchain: &Toolchain, depth: Depth) -> Result<(Request, Report), Failure> {
    let mut request = input::request(path)?;
    request.depth = depth;
    request.threads = threads_for(&request.text);
    toolchain.apply(&mut request.options);
    let folders = toolchain.include_folders();
    let includes = |from: &str, name: &str| input::include(&folders, from, name);
    let mut report = analyze(&mut request, &includes, toolchain);
    if let Some(name) = &toolchain.function {
        require(&request, &report, name)?;
        report.keep_only(name);
    }
    Ok((request, report))
}

/// Asking the system for its cores takes a dozen calls, and a short text has too few functions to use them.
fn threads_for(text: &str) -> usize {
    const SHORT_BYTES: usize = 4096;
    if text.len() < SHORT_BYTES { 1 } else { tree::threads() }
}

fn analyze(request: &mut Request, includes: Includes<'_>, toolchain: &Toolchain) -> Report {
    match &toolchain.function {
        Some(name) => analyze_named(request, includes, name),
        None => analyze_with(request, includes),
    }
}

/// Like `load`, but compiled code without debug information takes its names and types from the source beside it: the
/// file of the same name with a source's extension.
fn load_described(path: &Path, toolchain: &Toolchain) -> Result<(Request, Report), Failure> {
    let (request, mut report) = load(path, toolchain, Depth::Offsets)?;
    let is_compiled = matches!(report.language, Language::Layout | Language::Ptx | Language::Metadata);
    // As in `k.cubin`, `k.sm_90.cubin` and `k.cu.o`.
    let stem = path.with_file_name(path.file_prefix().unwrap_or_default());
    let mut beside = ["cu", "hip", "cl"].into_iter().map(|extension| stem.with_extension(extension));
    let Some(source_path) = beside.find(|source| is_compiled && source.is_file()) else {
        return Ok((request, report));
    };
    let mut source = input::request(&source_path)?;
    toolchain.apply(&mut source.options);
    source.depth = Depth::Offsets;
    source.options.lang = None;
    source.options.target = Some(report.target.clone());
    let folders = toolchain.include_folders();
    let source = analyze_with(&source, &|from, name| input::include(&folders, from, name));
    for kernel in &mut report.functions {
        if !kernel.params.iter().any(|param| param.name.parse::<usize>().is_ok()) {
            continue;
        }
        let file = source_path.display();
        match source.describe(kernel) {
            Some(described) => {
                messages::note(&format!("the names and types of `{}` are those in {file}", kernel.name));
                *kernel = described;
            }
            None => messages::note(&format!(
                "{file} has no one kernel that fits `{}`, so it is not used",
                kernel.name
            )),
        }
    }
    Ok((request, report))
}

/// Fails unless the report has a function or struct of this name.
fn require(request: &Request, report: &Report, name: &str) -> Result<(), Failure> {
    if report.function(name).is_some() {
        return Ok(());
    }
    messages::diagnostics(request, report);
    Err(Failure::Input(format!("there is no function or struct `{name}`{}", listed(report.functions.iter()))))
}

fn listed<'a>(functions: impl Iterator<Item = &'a Function>) -> String {
    const SHOWN_NAMES: usize = 12;
    let names: Vec<_> = functions.take(SHOWN_NAMES).map(|function| function.name.as_str()).collect();
    if names.is_empty() { String::new() } else { format!("; the input has {}", names.join(", ")) }
}

/// With `is_strict`, a warning counts as an error.
fn is_clean(report: &Report, is_strict: bool) -> bool {
    let mildest = if is_strict { Severity::Warning } else { Severity::Error };
    report.diagnostics.iter().all(|found| found.severity > mildest)
}

fn pack(path: &Path, language: HostLanguage, toolchain: &Toolchain, format: Output) -> Outcome {
    let (request, report) = load_described(path, toolchain)?;
    messages::problems(&request, &report);
    let packed = pack::pack_with_records(&report, pack::subjects(&report), language)
        .map_err(|error| Failure::Input(error.to_string()))?;
    packed.renamed.iter().for_each(|sentence| messages::warning(sentence));
    match format {
        Output::Json => output::json(&packed)?,
        Output::Text => output::plain(&packed.code)?,
    }
    Ok(!report.has_errors())
}

fn decode(path: &Path, hex: &str, toolchain: &Toolchain, format: Output) -> Outcome {
    let (request, report) = load_described(path, toolchain)?;
    messages::problems(&request, &report);
    let function = match decode::subject(&report) {
        Ok(function) => function,
        Err(SubjectError::Several) => {
            let kernels = report.functions.iter().filter(|function| function.kind == Kind::Kernel);
            let choices = listed(kernels.chain(&report.records));
            return Err(Failure::Usage(format!("choose one with --function{choices}")));
        }
        Err(error) => return Err(Failure::Input(error.to_string())),
    };
    let is_file = hex == "-" || Path::new(hex).is_file();
    let dump = if is_file { input::text(Path::new(hex))? } else { hex.to_owned() };
    let buffer =
        decode::parse_dump(&dump).map_err(|message| Failure::Input(format!("the buffer, {message}")))?;
    let decoded = decode::decode(function, &buffer);
    match format {
        Output::Json => output::json(&decoded)?,
        Output::Text => {
            output::coloured(&render::decoded(&decoded))?;
            if let Some(message) = &decoded.length_error {
                messages::error(message);
            }
        }
    }
    Ok(decoded.length_error.is_none() && !report.has_errors())
}
