//! A diagram for the terminal: a byte map and a table.

use std::fmt::Write;

use crate::Choice;
use crate::model::unit::Kind;
use crate::report::{Function, Report};
use crate::tools::decode::{Decoded, Value};
use crate::view::query::{self, Cell, CellStyle, Diagram, Lane, Overlay, ROW_BYTES, Row};

const COLUMNS_PER_BYTE: usize = 4;
const WIDTH: usize = COLUMNS_PER_BYTE * ROW_BYTES as usize;
const MOST_FIELDS: usize = 48;
/// ANSI colours: blue, yellow, green, magenta, cyan.
const COLOURS: [&str; 5] = ["34", "33", "32", "35", "36"];
pub(super) const BOLD: &str = "1";
pub(super) const DIM: &str = "2";
pub(super) const RED: &str = "31";

/// Every function's byte map and table, with ANSI colours. Structs are shown when there is no function.
pub fn text(report: &Report) -> String {
    let entries = if report.functions.is_empty() { &report.records } else { &report.functions };
    let mut out = String::new();
    for function in entries {
        let diagram = query::diagram(report, function, Overlay::default());
        out += &diagram_text(&diagram);
        table(&mut out, function, &diagram);
        out.push('\n');
    }
    if !entries.is_empty() {
        out += &paint(DIM, &report.toolchain());
        if report.available_targets.len() > 1 {
            out += &paint(DIM, &format!("; --target picks from {}", report.available_targets.join(", ")));
        }
        out.push('\n');
    }
    out
}

/// One diagram's heading and byte map, with ANSI colours.
pub(super) fn diagram_text(diagram: &Diagram) -> String {
    let mut out = format!("{}  {}\n", paint(BOLD, &diagram.title), diagram.summary.join(" · "));
    diagram.remarks.iter().for_each(|remark| _ = writeln!(out, "{}", paint(DIM, remark)));
    for section in diagram.sections.iter().filter(|section| !section.rows.is_empty()) {
        let digits = section.rows.last().map_or(0, |row| format!("{:x}", row.offset).len()).max(2);
        let ruler: String =
            (0..ROW_BYTES).step_by(4).map(|byte| format!("{byte:<0$}", 4 * COLUMNS_PER_BYTE)).collect();
        let title = if section.title.is_empty() {
            String::new()
        } else {
            format!("{}\n", paint(BOLD, &section.title))
        };
        _ = writeln!(out, "\n{title}{}", paint(DIM, &format!("{:1$}{2}", "", digits + 4, ruler.trim_end())));
        section.rows.iter().for_each(|row| write_row(&mut out, row, digits));
    }
    out
}

/// Control characters in the user's names must not reach the terminal.
pub(super) fn paint(code: &str, text: &str) -> String {
    let text = text.replace(char::is_control, "\u{fffd}");
    if code.is_empty() { text } else { format!("\x1b[{code}m{text}\x1b[0m") }
}

fn write_row(out: &mut String, row: &Row, digits: usize) {
    let mut gutter = paint(DIM, &format!("0x{:0digits$x}", row.offset));
    if let Some(fold) = &row.fold {
        _ = writeln!(out, "{gutter}  {}", paint(DIM, &format!("⋮ {}", fold.label)));
    }
    for lane in &row.lanes {
        _ = writeln!(out, "{gutter}  {}  {}", lane_text(lane), paint(DIM, lane.kind.name()));
        gutter = " ".repeat(digits + 2);
    }
}

fn lane_text(lane: &Lane) -> String {
    let column = |bit: u8| usize::from(bit) * COLUMNS_PER_BYTE / 8;
    let (mut text, mut at) = (String::new(), 0);
    for cell in &lane.cells {
        let (start, end) = (column(cell.start).max(at), column(cell.start + cell.width));
        if start < end {
            let code = match cell.style {
                CellStyle::Padding | CellStyle::Hidden => DIM,
                CellStyle::Slow | CellStyle::Different => RED,
                _ => cell.argument.map_or("", |index| COLOURS[index % COLOURS.len()]),
            };
            text += &(" ".repeat(start - at) + &paint(code, &cell_text(cell, end - start)));
            at = end;
        }
    }
    text + &" ".repeat(WIDTH - at)
}

fn cell_text(cell: &Cell, width: usize) -> String {
    if cell.style == CellStyle::Padding || width < 3 {
        return if cell.style == CellStyle::Padding { "░" } else { "|" }.repeat(width);
    }
    let room = width - 2;
    let label = super::fit(cell.label.trim_matches(['[', ']']), &cell.detail, room);
    let (open, close) = (if cell.is_continued { '…' } else { '[' }, if cell.continues { '…' } else { ']' });
    format!("{open}{label:<room$}{close}")
}

fn table(out: &mut String, function: &Function, diagram: &Diagram) {
    let number = |value: Option<u64>| value.map_or("?".to_owned(), |value| value.to_string());
    let is_device = function.kind == Kind::Device;
    let mut rows =
        vec![[if is_device { "in" } else { "offset" }, "size", "align", "name", "type"].map(str::to_owned)];
    let mut notes = Vec::new();
    for (argument, param) in diagram.legend.iter().zip(function.params.iter().chain(&function.result)) {
        rows.push(
            [&argument.place, &argument.size, &argument.align, &argument.name, &argument.type_name]
                .map(String::clone),
        );
        notes.extend(param.passing.iter().map(|words| format!("{}: {words}", param.name)));
        for field in param.fields.iter().take(MOST_FIELDS) {
            let offset = match is_device {
                true => format!("+{}", number(field.offset)),
                false => number(param.offset.zip(field.offset).map(|(base, offset)| base + offset)),
            };
            let bits = field
                .bit_width
                .zip(field.bit_offset)
                .map(|(width, first)| format!(" : {width}, from bit {first}"));
            let ty = format!("{}{}", field.type_name, bits.unwrap_or_default());
            rows.push([offset, number(field.size), String::new(), format!("  .{}", field.path), ty]);
        }
        if param.fields.len() > MOST_FIELDS {
            rows.push(["", "", "", "  …", "more in --format json"].map(str::to_owned));
        }
    }
    if rows.len() == 1 {
        return;
    }
    let [place, size, align, name, _] = [0, 1, 2, 3, 4]
        .map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(48));
    out.push('\n');
    for (index, [a, b, c, d, e]) in rows.iter().enumerate() {
        _ = writeln!(
            out,
            "{}",
            paint(
                if index == 0 { DIM } else { "" },
                &format!("{a:>place$}  {b:>size$}  {c:>align$}  {d:<name$}  {e}")
            )
        );
    }
    notes.extend(
        function.rewritten_return.iter().map(|ty| format!("After out-argument rewriting it returns {ty}.")),
    );
    notes.iter().for_each(|note| _ = writeln!(out, "{}", paint(DIM, note)));
}

/// A buffer's values as a table, with ANSI colours.
pub fn decoded(decoded: &Decoded) -> String {
    let width = |part: fn(&Value) -> &str| {
        decoded.values.iter().map(|value| part(value).chars().count()).fold(4, usize::max).min(48)
    };
    let (path, ty) = (width(|value| &value.path), width(|value| &value.type_name));
    let row = |value: &Value| {
        paint(
            "",
            &format!("{:>6}  {:<path$}  {:<ty$}  {}", value.offset, value.path, value.type_name, value.value),
        ) + "\n"
    };
    paint(DIM, &format!("offset  {:<path$}  {:<ty$}  value", "name", "type"))
        + "\n"
        + &decoded.values.iter().map(row).collect::<String>()
}
