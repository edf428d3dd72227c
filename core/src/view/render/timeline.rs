//! The history of one function over the LLVM releases, for the terminal.

use std::fmt::Write;

use super::paint::{BOLD, DIM, GREEN, PLAIN, RED, paint};
use crate::report::Function;
use crate::tools::releases::ReleaseRun;

/// The runs that [`timeline`](crate::compare::timeline) gave for `function`, with colour codes.
pub fn timeline(function: &Function, runs: &[ReleaseRun]) -> String {
    let mut text = format!("{}\n", paint(BOLD, function.demangled.as_deref().unwrap_or(&function.name)));
    for run in runs {
        _ = writeln!(text, "\n  {}{}", paint(BOLD, &run.label()), paint(DIM, &details(run)));
        if !run.summary.is_empty() {
            _ = writeln!(text, "    {}", paint(PLAIN, &run.summary));
        }
        for cause in &run.causes {
            let verb = if cause.begins { "New" } else { "Gone" };
            _ = writeln!(
                text,
                "    {verb}: {} {}",
                cause.description,
                paint(DIM, &format!("({})", cause.source))
            );
        }
        for line in &run.removed {
            _ = writeln!(text, "    {}", paint(RED, &format!("- {line}")));
        }
        for line in &run.added {
            _ = writeln!(text, "    {}", paint(GREEN, &format!("+ {line}")));
        }
    }
    text
}

/// Each after a comma.
fn details(run: &ReleaseRun) -> String {
    let mut text = String::new();
    if let Some(gpu) = &run.stand_in {
        _ = write!(text, ", for {gpu}");
    }
    if let Some(size) = run.size {
        _ = write!(text, ", {size} bytes");
    }
    if let Some(reason) = &run.approximate {
        _ = write!(text, ", approximate because {reason}");
    }
    if run.is_current {
        text.push_str(", chosen");
    }
    text
}
