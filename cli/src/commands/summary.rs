//! The plain command on several files or a folder: one line for each kernel.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use argscope_core::check::{self, Settings};
use argscope_core::{File, Function, Kind, Report, Severity, render};
use serde::Serialize;

use super::{Outcome, is_clean};
use crate::bounds::Bounds;
use crate::flags::{Format, ShowFlags};
use crate::output::{self, Progress, plural, printable};
use crate::walk::Selection;
use crate::{Failure, input, messages, tree};

#[derive(Serialize)]
struct Summary<'a> {
    version: u32,
    files: Vec<FileReport<'a>>,
}

#[derive(Serialize)]
struct FileReport<'a> {
    file: &'a str,
    #[serde(flatten)]
    report: &'a Report,
}

pub fn run(flags: &ShowFlags) -> Outcome {
    if !matches!(flags.format, Format::Text | Format::Json | Format::Layout) {
        return Err(Failure::Usage("several files can be shown as text, json or layout".to_owned()));
    }
    let progress = Progress::start();
    // This answer stays with the user, so any header is read, as for one file. A link in a folder is no input.
    let bounds = Bounds::new(&flags.paths, flags.toolchain.include_folders().iter().map(PathBuf::as_path));
    let tree = tree::read(&flags.paths, &Selection::default(), &bounds, &progress)?;
    let named: Vec<String> = flags.paths.iter().map(|path| tree::name(path)).collect();
    let read_outside = |path: &str| input::included_text(Path::new(path));
    let show_progress = |done, total| progress.show(format_args!("Reading: {done} of {total} files"));
    let mut settings = Settings::default();
    flags.toolchain.apply(&mut settings.options);
    settings.include_folders =
        flags.toolchain.include_folders().iter().map(|folder| tree::name(folder)).collect();
    settings.threads = tree::threads();
    settings.read_outside = Some(&read_outside);
    settings.progress = Some(&show_progress);
    let mut reports = check::analyze_files(&tree.files, &named, &settings);
    drop(progress);

    if let Some(name) = &flags.toolchain.function {
        reports.retain(|(_, report)| report.function(name).is_some());
        reports.iter_mut().for_each(|(_, report)| report.keep_only(name));
        if reports.is_empty() {
            return Err(Failure::Input(format!("there is no function or struct `{name}`")));
        }
    }
    for unread in &tree.unread {
        messages::error(&format!("{}: {}", unread.name, unread.reason));
    }
    match flags.format {
        Format::Json => {
            let files =
                reports.iter().map(|(file, report)| FileReport { file: &file.name, report }).collect();
            output::json(&Summary { version: 1, files })?;
        }
        Format::Layout => output::plain(&render::layout(reports.iter().map(|(_, report)| report)))?,
        _ => output::plain(&text(&reports))?,
    }
    Ok(tree.unread.is_empty() && reports.iter().all(|(_, report)| is_clean(report, flags.strict)))
}

fn text(reports: &[(&File, Report)]) -> String {
    const MAX_ALIGNED_WIDTH: usize = 60;
    let mut rows = Vec::new();
    let mut seen = HashSet::new();
    for (file, report) in reports {
        for kernel in report.functions.iter().filter(|function| function.kind == Kind::Kernel) {
            let name = messages::shown_name(kernel.file.as_deref().unwrap_or(&file.name));
            let place = format!("{name}:{}", kernel.line.unwrap_or(1));
            let row = [place, kernel.demangled.as_ref().unwrap_or(&kernel.name).clone(), facts(kernel)];
            // A header's kernel comes with each file that includes it.
            if seen.insert(row.clone()) {
                rows.push(row.map(|cell| printable(&cell)));
            }
        }
    }
    let [place_width, name_width] = [0, 1].map(|column| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .filter(|&width| width <= MAX_ALIGNED_WIDTH)
            .max()
            .unwrap_or(0)
    });
    let mut out = String::new();
    for [place, name, facts] in &rows {
        _ = writeln!(out, "{place:place_width$}  {name:name_width$}  {facts}");
    }
    for (file, report) in reports {
        let mut problems = report.diagnostics.iter().filter(|found| found.severity != Severity::Note);
        if let Some(first) = problems.next() {
            let name = messages::shown_name(first.file.as_deref().unwrap_or(&file.name));
            let more = match problems.count() {
                0 => String::new(),
                count => format!(" ({count} more in {})", file.name),
            };
            let severity = if first.severity == Severity::Error { "error" } else { "warning" };
            let line = format!("{name}:{}: {severity}: {}{more}", first.line.unwrap_or(1), first.message);
            _ = writeln!(out, "{}", printable(&line));
        }
    }
    _ = writeln!(
        out,
        "{} in {}.",
        plural(rows.len(), "kernel", "kernels"),
        plural(reports.len(), "file", "files")
    );
    out
}

fn facts(kernel: &Function) -> String {
    let size = match kernel.size_without_hidden.or(kernel.size) {
        Some(size) => plural(size as usize, "byte", "bytes"),
        None => "size unknown".to_owned(),
    };
    let mark = if kernel.assumptions.is_empty() { "" } else { " (assumed)" };
    format!("{}, {size}{mark}", plural(kernel.params.len(), "parameter", "parameters"))
}
