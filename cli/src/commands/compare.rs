//! `argscope compare`: two files or folders, or one under two toolchains.

use std::path::Path;

use argscope_core::compare::{self, Input, Reading, Settings, Side, Verdict};
use argscope_core::{Options, Request, Severity, render};
use clap::Parser;

use super::{Outcome, is_clean, listed};
use crate::bounds::Bounds;
use crate::flags::{CompareFlags, Output, RightSide};
use crate::output::Progress;
use crate::walk::Selection;
use crate::{Failure, input, messages, output, tree};

pub fn run(flags: &CompareFlags) -> Outcome {
    let after_vs = RightSide::parse_from(&flags.vs);
    let mut left = requests(&flags.left)?;
    let mut right = match &flags.right {
        Some(path) => requests(path)?,
        None => left.clone(),
    };
    for request in left.iter_mut().chain(&mut right) {
        flags.toolchain.apply(&mut request.options);
    }
    for request in &mut right {
        after_vs.toolchain.apply(&mut request.options);
    }
    let functions = [&flags.toolchain, &after_vs.toolchain].map(|toolchain| toolchain.function.as_deref());
    if flags.right.is_none() && left == right && functions[1].is_none() {
        let message =
            "give a second file, or after --vs the flags of the second side, such as `--vs --host windows`";
        return Err(Failure::Usage(message.to_owned()));
    }

    let folders = [flags.toolchain.include_folders(), after_vs.toolchain.include_folders()].concat();
    let includes = |from: &str, name: &str| input::include(&folders, from, name);
    let files = [&left[..], &right[..]];
    let request = |side: usize, file: usize, options: &Options| {
        let mut request = files[side][file].clone();
        request.options = options.clone();
        request
    };
    let read = |side: Side, file: usize, options: &Options| {
        argscope_core::analyze_without_advice(&request(side as usize, file, options), &includes)
    };
    let mut readings = compare::read_files(files, &read);
    for side in 0..2 {
        for reading in &mut readings[side] {
            argscope_core::advise(
                &request(side, reading.file, &reading.options),
                &includes,
                &mut reading.report,
            );
        }
        if let Some(name) = functions[side] {
            require(files[side], &readings[side], name)?;
        }
    }

    let mut settings = Settings::default();
    settings.transport = after_vs.common.transport.or(flags.common.transport);
    settings.launcher = after_vs.common.launcher.or(flags.common.launcher);
    let inputs = [0, 1].map(|side| {
        let mut inputs = Vec::new();
        for reading in &readings[side] {
            let file = &files[side][reading.file];
            inputs.push(
                Input::new(&file.name, &reading.report, functions[side])
                    .read_from(&file.text, &reading.options),
            );
        }
        inputs
    });
    let read_left = |input: usize, options: &Options| read(Side::Left, readings[0][input].file, options);
    let comparison = compare::compare_files([&inputs[0], &inputs[1]], settings, &read_left);

    let reports = inputs.each_ref().map(|side| Vec::from_iter(side.iter().map(|input| input.report)));
    match after_vs.common.format.or(flags.common.format).unwrap_or_default() {
        Output::Json => output::json(&comparison)?,
        Output::Text => {
            output::coloured(&render::comparison_of_files(&comparison, [&reports[0], &reports[1]]))?;
            for (files, readings) in files.iter().zip(&readings) {
                for reading in readings {
                    messages::problems(&files[reading.file], &reading.report);
                }
            }
        }
    }
    let is_strict = flags.common.strict || after_vs.common.strict;
    let mut differences = comparison.pairs.iter().flat_map(|pair| &pair.differences);
    let has_warning = differences.any(|difference| difference.severity == Severity::Warning);
    // An error elsewhere in a file says nothing about the function that was asked for.
    let is_chosen = functions.iter().any(Option::is_some);
    let are_inputs_clean = is_chosen || reports.iter().flatten().all(|report| is_clean(report, is_strict));
    Ok(comparison.verdict == Verdict::Match && are_inputs_clean && !(is_strict && has_warning))
}

/// A side's files. There is at least one.
fn requests(path: &Path) -> Result<Vec<Request>, Failure> {
    if !path.is_dir() {
        return Ok(vec![input::request(path)?]);
    }
    let paths = [path.to_owned()];
    let bounds = Bounds::new(&paths, []);
    let mut tree = tree::read(&paths, &Selection::default(), &bounds, &Progress::start())?;
    bounds.report();
    if let Some(unread) = tree.unread.first() {
        return Err(Failure::Input(format!("{}: {}", unread.name, unread.reason)));
    }
    if tree.files.is_empty() {
        return Err(Failure::Input(format!("{}: it holds no source and no compiled kernel", path.display())));
    }
    // The first file is read by itself even if another includes it.
    tree.files.sort_by_key(|file| argscope_core::check::is_header(&file.name));
    let request = |file: argscope_core::File| {
        let mut request = Request::new(file.text);
        request.name = file.name;
        request
    };
    Ok(tree.files.into_iter().map(request).collect())
}

/// Fails unless some file of the side has a function, a struct or a variable of this name.
fn require(files: &[Request], readings: &[Reading], name: &str) -> Result<(), Failure> {
    if readings.iter().any(|reading| reading.report.function_or_variable(name).is_some()) {
        return Ok(());
    }
    for reading in readings {
        messages::diagnostics(&files[reading.file], &reading.report);
    }
    let known = listed(readings.iter().flat_map(|reading| &reading.report.functions));
    Err(Failure::Input(format!("there is no function or struct `{name}`{known}")))
}
