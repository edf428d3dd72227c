//! What each command does. Each returns whether the input was free of errors and mismatches.

use std::cell::RefCell;
use std::io::{BufWriter, Write};
use std::path::Path;

use argscope_core::compare::{self, Input, Verdict};
use argscope_core::pack::{self, HostLanguage};
use argscope_core::permalink::{self, Document, Side};
use argscope_core::{Function, Kind, Report, Request, analyze_with, decode, query, render};
use clap::{CommandFactory, Parser};
use serde::Serialize;

use crate::flags::{Command, Flags, Format, Output, RightSide, Toolchain};
use crate::{Failure, input, messages};

type Outcome = Result<bool, Failure>;

pub fn run(flags: Flags) -> Outcome {
    match flags.command {
        None => show(&flags.file.unwrap_or_default(), &flags.toolchain, flags.format),
        Some(Command::Compare { left, right, format, toolchain, vs }) => {
            let own = RightSide::parse_from(vs);
            compare(&left, right.as_deref(), &toolchain, &own.toolchain, own.format.unwrap_or(format))
        }
        Some(Command::Pack { file, to, toolchain }) => pack(&file, to, &toolchain),
        Some(Command::Decode { file, hex, format, toolchain }) => decode(&file, &hex, &toolchain, format),
        Some(Command::Link { file, site, toolchain }) => link(&file, &site, &toolchain),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Flags::command(), "argscope", &mut script);
            print(&String::from_utf8_lossy(&script)).map(|()| true)
        }
    }
}

fn print(text: &str) -> Result<(), Failure> {
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}

/// Colours are dropped unless the output is a terminal.
fn print_coloured(text: &str) -> Result<(), Failure> {
    let mut stream = anstream::AutoStream::new(Vec::new(), anstream::AutoStream::choice(&std::io::stdout()));
    stream.write_all(text.as_bytes())?;
    Ok(anstream::AutoStream::always(std::io::stdout()).write_all(&stream.into_inner())?)
}

fn print_json(value: &impl Serialize) -> Result<(), Failure> {
    let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
    serde_json::to_writer_pretty(&mut out, value).map_err(std::io::Error::from)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

fn load(path: &Path, toolchain: &Toolchain) -> Result<(Request, Report), Failure> {
    let mut request = input::request(path)?;
    toolchain.apply(&mut request.options);
    let mut report =
        analyze_with(&request, &|from, name| input::include(&toolchain.include_folders, from, name));
    if let Some(name) = &toolchain.function {
        require(&request, &report, name)?;
        report.keep_only(name);
    }
    Ok((request, report))
}

fn require(request: &Request, report: &Report, name: &str) -> Result<(), Failure> {
    if report.function(name).is_some() {
        return Ok(());
    }
    messages::diagnostics(request, report);
    Err(Failure::Input(format!("there is no function or struct `{name}`{}", listed(report.functions.iter()))))
}

fn listed<'a>(functions: impl Iterator<Item = &'a Function>) -> String {
    let names: Vec<_> = functions.take(12).map(|function| function.name.as_str()).collect();
    if names.is_empty() { String::new() } else { format!("; the input has {}", names.join(", ")) }
}

fn show(path: &Path, toolchain: &Toolchain, format: Format) -> Outcome {
    let (request, report) = load(path, toolchain)?;
    let entries = if report.functions.is_empty() { &report.records } else { &report.functions };
    match format {
        Format::Text => print_coloured(&render::text(&report))?,
        Format::Json => return print_json(&report).map(|()| !report.has_errors()),
        Format::Asm | Format::Ir
            if !report.has_errors()
                && entries.iter().all(|entry| entry.signature.is_none())
                && !entries.is_empty() =>
        {
            return Err(Failure::Input(
                "there are no instructions to show: that takes a function in LLVM IR, CUDA, HIP or OpenCL"
                    .to_owned(),
            ));
        }
        Format::Asm => print(&render::assembly(&report))?,
        Format::Ir => print(&render::probe(&report))?,
        Format::Svg => print(&render::svg(
            &entries
                .iter()
                .map(|entry| query::diagram(&report, entry, Default::default()))
                .collect::<Vec<_>>(),
        ))?,
        Format::Markdown => print(
            &entries.iter().map(|entry| render::markdown(&report, entry)).collect::<Vec<_>>().join("\n"),
        )?,
    }
    messages::diagnostics(&request, &report);
    Ok(!report.has_errors())
}

fn compare(left: &Path, right: Option<&Path>, both: &Toolchain, own: &Toolchain, format: Output) -> Outcome {
    let mut left = input::request(left)?;
    let is_one_input = right.is_none();
    let mut right = right.map_or_else(|| Ok(left.clone()), input::request)?;
    both.apply(&mut left.options);
    both.apply(&mut right.options);
    own.apply(&mut right.options);
    if is_one_input && left == right && own.function.is_none() {
        return Err(Failure::Usage(
            "give a second file, or after --vs the flags of the second side, such as `--vs --host windows`"
                .to_owned(),
        ));
    }
    let folders = [both.include_folders.as_slice(), &own.include_folders].concat();
    let reports = compare::analyze_pair([&left, &right], &|from, name| input::include(&folders, from, name));
    let sides =
        [(&left, &reports[0], both.function.as_deref()), (&right, &reports[1], own.function.as_deref())];
    for (request, report, function) in sides {
        function.map_or(Ok(()), |name| require(request, report, name))?;
    }
    let [a, b] = sides.map(|(request, report, function)| Input::new(&request.name, report, function));
    let comparison = compare::compare(a, b);
    let problems = reports.each_ref().map(|report| {
        report
            .diagnostics
            .iter()
            .filter(|found| found.severity != argscope_core::Severity::Note)
            .collect::<Vec<_>>()
    });
    match format {
        Output::Json => {
            #[derive(Serialize)]
            struct WithDiagnostics<'a, T> {
                #[serde(flatten)]
                comparison: &'a compare::Comparison,
                left_diagnostics: T,
                right_diagnostics: T,
            }
            print_json(&WithDiagnostics {
                comparison: &comparison,
                left_diagnostics: &problems[0],
                right_diagnostics: &problems[1],
            })?;
        }
        Output::Text => {
            print_coloured(&render::comparison(&comparison, reports.each_ref()))?;
            sides.iter().for_each(|(request, report, _)| messages::problems(request, report));
        }
    }
    let is_chosen = both.function.is_some() || own.function.is_some();
    Ok(comparison.verdict == Verdict::Match && (is_chosen || !reports.iter().any(Report::has_errors)))
}

fn pack(path: &Path, language: HostLanguage, toolchain: &Toolchain) -> Outcome {
    let (request, report) = load(path, toolchain)?;
    messages::problems(&request, &report);
    print(&pack::pack(&report, &report.functions, language).map_err(Failure::Input)?)?;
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
            return Err(Failure::Usage(format!(
                "choose one with --function{}",
                listed(kernels.into_iter().chain(&report.records))
            )));
        }
    };
    let dump =
        if hex == "-" || Path::new(hex).is_file() { input::text(Path::new(hex))? } else { hex.to_owned() };
    let buffer =
        decode::parse_dump(&dump).map_err(|message| Failure::Input(format!("the buffer, {message}")))?;
    let decoded = decode::decode(function, &buffer);
    match format {
        Output::Json => print_json(&decoded)?,
        Output::Text => {
            print_coloured(&render::decoded(&decoded))?;
            decoded.length_error.iter().for_each(|message| messages::error(message));
        }
    }
    Ok(decoded.length_error.is_none() && !report.has_errors())
}

fn link(path: &Path, site: &str, toolchain: &Toolchain) -> Outcome {
    let mut request = input::request(path)?;
    toolchain.apply(&mut request.options);
    // The page has no file system, so the link carries each included file under the name that includes it.
    let included = RefCell::new(Vec::new());
    let report = analyze_with(&request, &|from, name| {
        let file = input::include(&toolchain.include_folders, from, name)?;
        included.borrow_mut().push(argscope_core::File::new(name, file.text.clone()));
        Some(file)
    });
    messages::problems(&request, &report);
    request.files = included.into_inner();
    request.files.sort_by(|a, b| a.name.cmp(&b.name));
    request.files.dedup();
    // The folders on this machine are nobody else's business.
    request.name =
        path.file_name().filter(|_| !request.name.is_empty()).unwrap_or_default().display().to_string();
    let mut document = Document::default();
    document.main = Side::new(request, toolchain.function.clone());
    let fragment = permalink::encode(&document).map_err(Failure::Input)?;
    print(&format!("{}#{fragment}\n", site.split('#').next().unwrap_or(site)))?;
    Ok(!report.has_errors())
}
