//! What each command does. Each gives whether the input was free of errors and mismatches.

mod check;
mod compare;
mod link;
mod releases;
mod show;
mod summary;

use std::path::Path;

use argscope_core::pack::{self, HostLanguage};
use argscope_core::{Function, Kind, Report, Request, Severity, analyze_with, decode, render};
use clap::CommandFactory;

use crate::flags::{Command, Flags, Output, Toolchain};
use crate::{Failure, input, messages, output};

type Outcome = Result<bool, Failure>;

pub fn run(flags: Flags) -> Outcome {
    match flags.command {
        None => match &flags.show.paths[..] {
            [only] if !only.is_dir() => show::run(only, &flags.show),
            _ => summary::run(&flags.show),
        },
        Some(Command::Check(flags)) => check::run(&flags),
        Some(Command::Compare(flags)) => compare::run(&flags),
        Some(Command::Pack { file, to, toolchain }) => pack(&file, to, &toolchain),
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

fn load(path: &Path, toolchain: &Toolchain) -> Result<(Request, Report), Failure> {
    let mut request = input::request(path)?;
    toolchain.apply(&mut request.options);
    let folders = toolchain.include_folders();
    let mut report = analyze_with(&request, &|from, name| input::include(&folders, from, name));
    if let Some(name) = &toolchain.function {
        require(&request, &report, name)?;
        report.keep_only(name);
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
    const MOST_NAMES: usize = 12;
    let names: Vec<_> = functions.take(MOST_NAMES).map(|function| function.name.as_str()).collect();
    if names.is_empty() { String::new() } else { format!("; the input has {}", names.join(", ")) }
}

/// With `is_strict`, a warning counts as an error.
fn is_clean(report: &Report, is_strict: bool) -> bool {
    let mildest = if is_strict { Severity::Warning } else { Severity::Error };
    report.diagnostics.iter().all(|found| found.severity > mildest)
}

fn pack(path: &Path, language: HostLanguage, toolchain: &Toolchain) -> Outcome {
    let (request, report) = load(path, toolchain)?;
    messages::problems(&request, &report);
    output::plain(&pack::pack(&report, &report.functions, language).map_err(Failure::Input)?)?;
    Ok(!report.has_errors())
}

fn decode(path: &Path, hex: &str, toolchain: &Toolchain, format: Output) -> Outcome {
    let (request, report) = load(path, toolchain)?;
    messages::problems(&request, &report);
    let kernels: Vec<_> = report.functions.iter().filter(|function| function.kind == Kind::Kernel).collect();
    let function = match (&kernels[..], &report.records[..]) {
        ([only], _) => *only,
        ([], [only]) => only,
        ([], []) => return Err(Failure::Input("there is no kernel or struct to decode".to_owned())),
        _ => {
            let choices = listed(kernels.into_iter().chain(&report.records));
            return Err(Failure::Usage(format!("choose one with --function{choices}")));
        }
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
