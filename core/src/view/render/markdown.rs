//! A function's layout as a Markdown table, for bug reports.

use std::fmt::Write;

use crate::base::limits;
use crate::base::units::{BitRange, Size};
use crate::model::shape::{self, Form};
use crate::model::unit::Kind;
use crate::report::offsets::OffsetStyle;
use crate::report::{Function, Report};
use crate::tools::check::Launch;
use crate::view::query::{number, overlay};

const HEADINGS: &str = "\n\n| Offset | Size | Name | Type |\n|--:|--:|---|---|\n";

/// The parameters, their fields and the hidden arguments, with offsets from the start of the block.
pub fn markdown(report: &Report, function: &Function) -> String {
    let mut out = format!("**{}** ({})", escape(&function.name), escape(&report.toolchain()));
    if let Some(size) = function.block_end() {
        _ = write!(out, ", {size} bytes");
    }
    for sentence in super::assumption_sentences(&function.assumptions) {
        _ = write!(out, "\n\n{}", escape(&sentence));
    }
    out += HEADINGS;
    let row = |offset, size, name: &str, type_name: &str| {
        styled_row(function.offset_style, offset, size, name, type_name)
    };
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
    if let Some(paths) = function.unread.as_ref().filter(|paths| !paths.is_empty()) {
        _ = writeln!(out, "\nNever read: {}.", escape(&paths.join(", ")));
    }
    if let Some(code) = &function.code {
        // Indented, the code cannot close its own block.
        _ = writeln!(out, "\n{}\n", escape(&code.basis.replace('`', "")));
        for line in code.lines.iter().filter(|line| !line.comment.is_empty()) {
            _ = writeln!(out, "    {} {} {}", line.text, code.comment_mark, line.comment);
        }
    }
    out
}

/// What a launch sends, at the offsets that its diagram has. None for a launch with no kernel.
pub fn sent_markdown(launch: &Launch) -> Option<String> {
    let (sent, _) = overlay::sent_block(launch.subject.as_ref()?);
    let mut out = format!("**Sent** by the launch{HEADINGS}");
    let mut budget = limits::shown::SENT_MEMBERS;
    for argument in &sent.params {
        // The diagram cuts an argument to the room that it has, but its shape is whole.
        let size = argument.shape.size().map(Size::bytes);
        out += &row(argument.offset, size, &argument.name, &argument.type_name);
        let mut root = argument.node(0);
        root.bits = BitRange::bytes(0, size.unwrap_or(0));
        shape::walk(&root, root.bits, &mut budget, &mut |node| {
            if node.depth > 0 {
                let offset = argument.offset.map(|base| base + node.bits.start.floor_bytes().bytes());
                out += &row(offset, node.shape.size().map(Size::bytes), node.path, &node.shape.name);
            }
            matches!(node.shape.form, Form::Record { .. })
        });
    }
    if budget == 0 {
        _ = writeln!(out, "\nOnly the first {} members are listed.", limits::shown::SENT_MEMBERS);
    }
    Some(out)
}

fn row(offset: Option<u64>, size: Option<u64>, name: &str, type_name: &str) -> String {
    styled_row(OffsetStyle::Decimal, offset, size, name, type_name)
}

fn styled_row(
    style: OffsetStyle,
    offset: Option<u64>,
    size: Option<u64>,
    name: &str,
    type_name: &str,
) -> String {
    format!(
        "| {} | {} | {} | {} |\n",
        escape(&style.spell(offset)),
        number(size),
        escape(name),
        escape(type_name)
    )
}

/// Text that Markdown shows as it is. Besides Markdown's own marks, GitHub gives meaning to `$`, `#`, `@` and `:`.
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
