//! The plain command on one file.

use std::path::Path;

use argscope_core::{Depth, Report, query, render};

use super::{Outcome, is_clean, load};
use crate::flags::{Format, ShowFlags};
use crate::{Failure, messages, output};

pub fn run(path: &Path, flags: &ShowFlags) -> Outcome {
    let depth = match flags.format {
        Format::Layout => Depth::Offsets,
        Format::Asm | Format::Ir => Depth::Listing,
        Format::Text | Format::Json | Format::Svg | Format::Markdown => Depth::Instructions,
    };
    let (request, mut report) = load(path, &flags.toolchain, depth)?;
    let entries = if report.functions.is_empty() { &report.records } else { &report.functions };
    let lacks_instructions =
        !entries.is_empty() && entries.iter().all(|entry| entry.listing_basis().is_none());
    match flags.format {
        Format::Text if flags.explain => output::coloured(&render::explained_text(&report))?,
        Format::Text => output::coloured(&render::text(&report))?,
        Format::Json => output::json_report(&mut report)?,
        Format::Asm | Format::Ir if lacks_instructions && !report.has_errors() => {
            let message =
                "there are no instructions to show: that takes a function in LLVM IR, CUDA, HIP or OpenCL";
            return Err(Failure::Input(message.to_owned()));
        }
        Format::Asm => print_assembly(&report)?,
        Format::Ir => output::plain(&render::probe(&report))?,
        Format::Layout => output::plain(&render::layout([&report]))?,
        Format::Svg => {
            let diagrams: Vec<_> =
                entries.iter().map(|entry| query::diagram(&report, entry, Default::default())).collect();
            output::plain(&render::svg(&diagrams))?;
        }
        Format::Markdown => {
            let plan = |entry| if flags.explain { render::plan_markdown(entry) } else { String::new() };
            let tables: Vec<_> =
                entries.iter().map(|entry| render::markdown(&report, entry) + &plan(entry)).collect();
            output::plain(&tables.join("\n"))?;
        }
    }
    if flags.format != Format::Json {
        messages::diagnostics(&request, &report);
    }
    let is_clean = is_clean(&report, flags.strict);
    // The process is about to end, and freeing a large report piece by piece takes a tenth of its time.
    std::mem::forget(report);
    Ok(is_clean)
}

fn print_assembly(report: &Report) -> Result<(), Failure> {
    let mut written = Ok(());
    render::assembly_in_parts(report, &mut |part| {
        if written.is_ok() {
            written = output::plain(part);
        }
    });
    written
}
