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

/// As much of a cell's text as `room` characters hold. A label that is cut says so.
fn fit(label: &str, detail: &str, room: usize) -> String {
    let full = format!("{label} {detail}");
    let whole = [full.trim_end(), label].into_iter().find(|text| text.chars().count() <= room);
    whole.map_or_else(|| label.chars().take(room.saturating_sub(1)).chain(['…']).collect(), str::to_owned)
}
