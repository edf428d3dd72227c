//! Reports, diagrams and findings as text: for the terminal, and as assembly, SVG and Markdown.
//!
//! These format and decide nothing. Whatever the user wrote stays text in each format.

mod assembly;
mod comparison;
#[cfg(feature = "binary")]
mod layout;
mod markdown;
mod paint;
mod plan;
mod svg;
mod table;
mod text;
mod timeline;

pub use super::listing::annotated::annotated;
pub use assembly::{assembly, assembly_in_parts, function_probe, llc_command, probe};
pub use comparison::comparison;
#[doc(hidden)]
pub use comparison::comparison_of_files;
#[cfg(feature = "binary")]
pub use layout::layout;
pub use markdown::markdown;
#[doc(hidden)]
pub use markdown::{escape as markdown_text, sent_markdown};
pub use paint::without_colours;
pub use plan::plan_markdown;
pub use svg::svg;
pub use table::decoded;
pub use text::{explained_text, text};
pub use timeline::timeline;

/// As much of a cell's text as `room` characters hold. A label that is cut says so.
fn fit(label: &str, detail: &str, room: usize) -> String {
    let fits = |text: &str| text.chars().count() <= room;
    let with_detail = format!("{label} {detail}");
    if fits(with_detail.trim_end()) {
        with_detail.trim_end().to_owned()
    } else if fits(label) {
        label.to_owned()
    } else {
        label.chars().take(room.saturating_sub(1)).chain(['…']).collect()
    }
}

fn assumption_sentences(assumptions: &[String]) -> impl Iterator<Item = String> {
    assumptions.iter().map(|clause| format!("This assumes that {clause}."))
}
