//! `argscope releases`: the history of each function over the LLVM releases.

use std::path::Path;

use argscope_core::compare::{self, ReleaseRun};
use argscope_core::{Depth, render};
use serde::Serialize;

use super::{Outcome, load};
use crate::flags::{Output, Toolchain};
use crate::{Failure, messages, output};

#[derive(Serialize)]
struct Histories<'a> {
    version: u32,
    functions: Vec<History<'a>>,
}

#[derive(Serialize)]
struct History<'a> {
    name: &'a str,
    runs: Vec<ReleaseRun>,
}

pub fn run(path: &Path, toolchain: &Toolchain, format: Output) -> Outcome {
    let (request, report) = load(path, toolchain, Depth::Instructions)?;
    messages::problems(&request, &report);
    let mut functions = Vec::new();
    let mut texts = Vec::new();
    for function in &report.functions {
        let runs = compare::timeline(&report, function);
        if !runs.is_empty() {
            texts.push(render::timeline(function, &runs));
            functions.push(History { name: &function.name, runs });
        }
    }
    if functions.is_empty() && !report.has_errors() {
        let message = "there is no history to show: that takes a function in LLVM IR, CUDA, HIP or OpenCL";
        return Err(Failure::Input(message.to_owned()));
    }
    match format {
        Output::Text => output::coloured(&texts.join("\n"))?,
        Output::Json => output::json(&Histories { version: 1, functions })?,
    }
    Ok(!report.has_errors())
}
