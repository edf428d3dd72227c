//! A function's layout as a Markdown table, for bug reports.

use std::fmt::Write;

use crate::report::{Function, Report};

/// The parameters, their fields and the hidden arguments, with offsets from the start of the block.
pub fn markdown(report: &Report, function: &Function) -> String {
    let number = |value: Option<u64>| value.map_or("?".to_owned(), |value| value.to_string());
    let size = function.size.map(|size| format!(", {size} bytes")).unwrap_or_default();
    let mut out = format!("**{}** ({}){size}\n\n", escape(&function.name), escape(&report.toolchain()));
    out += "| Offset | Size | Name | Type |\n|--:|--:|---|---|\n";
    let mut row = |offset, size, name: &str, ty: &str| {
        _ = writeln!(out, "| {} | {} | {} | {} |", number(offset), number(size), escape(name), escape(ty))
    };
    for param in function.params.iter().chain(&function.result) {
        let base = param.offset.or((function.kind == crate::Kind::Device).then_some(0));
        row(base, param.size, &param.name, &param.type_name);
        for field in param.fields.iter() {
            let offset = base.zip(field.offset).map(|(base, offset)| base + offset);
            row(offset, field.size, &format!("{}.{}", param.name, field.path), &field.type_name);
        }
    }
    function.hidden.iter().for_each(|hidden| row(Some(hidden.offset), Some(hidden.size), &hidden.kind, ""));
    out
}

fn escape(text: &str) -> String {
    let escape_one = |c: char| match c {
        _ if c.is_control() => " ".to_owned(),
        _ if "\\`*_[]<>|&~$!#@:".contains(c) => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(escape_one).collect()
}
