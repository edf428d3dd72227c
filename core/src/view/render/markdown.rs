//! A function's layout as a Markdown table, for bug reports.

use std::fmt::Write;

use crate::model::unit::Kind;
use crate::report::{Function, Report};
use crate::view::query::number;

/// The parameters, their fields and the hidden arguments, with offsets from the start of the block.
pub fn markdown(report: &Report, function: &Function) -> String {
    let mut out = format!("**{}** ({})", escape(&function.name), escape(&report.toolchain()));
    if let Some(size) = function.block_end() {
        _ = write!(out, ", {size} bytes");
    }
    for sentence in super::assumption_sentences(&function.assumptions) {
        _ = write!(out, "\n\n{}", escape(&sentence));
    }
    out += "\n\n| Offset | Size | Name | Type |\n|--:|--:|---|---|\n";
    for param in function.values() {
        // A device function's values each start a ruler of their own.
        let base = if function.kind == Kind::Device { Some(0) } else { param.offset };
        out += &row(base, param.size, &param.name, &param.type_name);
        for field in param.fields.iter() {
            let offset = base.zip(field.offset).map(|(base, offset)| base + offset);
            out += &row(offset, field.size, &format!("{}.{}", param.name, field.path), &field.type_name);
        }
    }
    for hidden in &function.hidden {
        out += &row(Some(hidden.offset), Some(hidden.size), &hidden.kind, "");
    }
    out
}

fn row(offset: Option<u64>, size: Option<u64>, name: &str, type_name: &str) -> String {
    format!("| {} | {} | {} | {} |\n", number(offset), number(size), escape(name), escape(type_name))
}

/// Besides Markdown's own marks, GitHub gives meaning to `$`, `#`, `@` and `:`.
/// Text that Markdown shows as it is.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if "\\`*_[]<>|&~$!#@:".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}
