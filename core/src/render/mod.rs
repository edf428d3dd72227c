//! Reports as text. These format, and decide nothing.

mod assembly;
mod comparison;
mod markdown;
mod svg;
mod text;

pub use assembly::{assembly, function_probe, llc_command, probe};
pub use comparison::comparison;
pub use markdown::markdown;
pub use svg::svg;
pub use text::{decoded, text};

use crate::options::{Choice, Language};
use crate::report::Report;

/// The settings that a report's answers depend on, in a few words.
pub fn toolchain(report: &Report) -> String {
    let (language, target, llvm, host) =
        (report.language.label(), &report.target, report.llvm.label(), report.host.label());
    match report.language {
        Language::Llvm | Language::OpenCl => format!("{language}, {target}, {llvm}"),
        Language::Cuda | Language::Hip => {
            format!("{language}, {target}, {}, {host}, {llvm}", report.compiler.label())
        }
        Language::Rust => format!("{language}, {target}, {host}"),
        Language::Ptx | Language::Metadata | Language::Layout => format!("{language}, {target}"),
    }
}

/// As much of a cell's text as `room` characters hold. A label that is cut says so.
fn fit(label: &str, detail: &str, room: usize) -> String {
    let full = format!("{label} {detail}");
    let whole = [full.trim_end(), label].into_iter().find(|text| text.chars().count() <= room);
    whole.map_or_else(|| label.chars().take(room.saturating_sub(1)).chain(['…']).collect(), str::to_owned)
}
