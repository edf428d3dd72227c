//! `argscope compare`: two files, or one file under two toolchains.

use argscope_core::compare::{self, Input, Settings, Verdict};
use argscope_core::{Severity, render};
use clap::Parser;

use super::{Outcome, is_clean, require};
use crate::flags::{CompareFlags, Output, RightSide};
use crate::{Failure, input, messages, output};

pub fn run(flags: &CompareFlags) -> Outcome {
    let after_vs = RightSide::parse_from(&flags.vs);
    let mut left = input::request(&flags.left)?;
    let mut right = match &flags.right {
        Some(path) => input::request(path)?,
        None => left.clone(),
    };
    flags.toolchain.apply(&mut left.options);
    flags.toolchain.apply(&mut right.options);
    after_vs.toolchain.apply(&mut right.options);
    let functions = [&flags.toolchain, &after_vs.toolchain].map(|toolchain| toolchain.function.as_deref());
    if flags.right.is_none() && left == right && functions[1].is_none() {
        let message =
            "give a second file, or after --vs the flags of the second side, such as `--vs --host windows`";
        return Err(Failure::Usage(message.to_owned()));
    }

    let folders = [flags.toolchain.include_folders(), after_vs.toolchain.include_folders()].concat();
    let includes = |from: &str, name: &str| input::include(&folders, from, name);
    let requests = [&left, &right];
    let reports = compare::analyze_pair(requests, &includes);
    for side in 0..2 {
        if let Some(name) = functions[side] {
            require(requests[side], &reports[side], name)?;
        }
    }
    let mut settings = Settings::default();
    settings.transport = after_vs.common.transport.or(flags.common.transport);
    settings.launcher = after_vs.common.launcher.or(flags.common.launcher);
    let inputs = [0, 1].map(|side| Input::new(&requests[side].name, &reports[side], functions[side]));
    let comparison = compare::compare_requests(requests, inputs, settings, &includes);

    match after_vs.common.format.or(flags.common.format).unwrap_or_default() {
        Output::Json => output::json(&comparison)?,
        Output::Text => {
            output::coloured(&render::comparison(&comparison, reports.each_ref()))?;
            for side in 0..2 {
                messages::problems(requests[side], &reports[side]);
            }
        }
    }
    let is_strict = flags.common.strict || after_vs.common.strict;
    let mut differences = comparison.pairs.iter().flat_map(|pair| &pair.differences);
    let has_warning = differences.any(|difference| difference.severity == Severity::Warning);
    // An error elsewhere in a file says nothing about the function that was asked for.
    let is_chosen = functions.iter().any(Option::is_some);
    let are_inputs_clean = is_chosen || reports.iter().all(|report| is_clean(report, is_strict));
    Ok(comparison.verdict == Verdict::Match && are_inputs_clean && !(is_strict && has_warning))
}
