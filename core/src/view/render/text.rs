//! A report for the terminal: each function's byte map, then its table.
//!
//! ```text
//!       0               4               8               12
//! 0x00  [frame int     ]░░░░░░░░░░░░░░░░[particles float4 *            ]  arg
//!       [b32           ]                [b64                           ]  load
//! ```

use std::fmt::Write;

use super::paint::{BOLD, DIM, PLAIN, RED, argument_colour, paint};
use super::table;
use crate::base::options::Choice;
use crate::report::{Function, Report};
use crate::view::query::{self, Cell, CellStyle, Diagram, Lane, Overlay, ROW_BYTES, Row, Section};

const COLUMNS_PER_BYTE: usize = 4;
const WIDTH: usize = COLUMNS_PER_BYTE * ROW_BYTES as usize;
/// The ruler numbers every fourth byte.
const BYTES_PER_MARK: usize = 4;

/// Every function's byte map and table, with ANSI colours. Structs are shown when there is no function.
pub fn text(report: &Report) -> String {
    text_with(report, |_| String::new())
}

/// Like [`text`], with each access and its reason below the table.
pub fn explained_text(report: &Report) -> String {
    text_with(report, super::plan::plan_text)
}

fn text_with(report: &Report, below_table: fn(&Function) -> String) -> String {
    let entries = if report.functions.is_empty() { &report.records } else { &report.functions };
    let mut out = String::new();
    for function in entries {
        let diagram = query::diagram(report, function, Overlay::default());
        out += &diagram_text(&diagram);
        out += &table::parameters(function, &diagram);
        out += &below_table(function);
        out.push('\n');
    }
    if !report.missing_headers.is_empty() {
        let list = format!("Headers not found: {}", report.missing_headers.join(", "));
        _ = writeln!(out, "{}", paint(DIM, &list));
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
    let mut out =
        format!("{}  {}\n", paint(BOLD, &diagram.title), paint(PLAIN, &diagram.summary.join(" · ")));
    for sentence in super::assumption_sentences(&diagram.assumptions) {
        _ = writeln!(out, "{}", paint(PLAIN, &sentence));
    }
    for remark in &diagram.remarks {
        _ = writeln!(out, "{}", paint(DIM, remark));
    }
    for section in &diagram.sections {
        write_section(&mut out, section);
    }
    out
}

fn write_section(out: &mut String, section: &Section) {
    let Some(last_row) = section.rows.last() else { return };
    out.push('\n');
    if !section.title.is_empty() {
        _ = writeln!(out, "{}", paint(BOLD, &section.title));
    }
    let offset_digits = format!("{:x}", last_row.address).len().max(2);
    let mut ruler = " ".repeat("0x".len() + offset_digits + 2);
    for byte in (0..ROW_BYTES).step_by(BYTES_PER_MARK) {
        _ = write!(ruler, "{byte:<width$}", width = BYTES_PER_MARK * COLUMNS_PER_BYTE);
    }
    _ = writeln!(out, "{}", paint(DIM, ruler.trim_end()));
    for row in &section.rows {
        write_row(out, row, offset_digits);
    }
}

fn write_row(out: &mut String, row: &Row, offset_digits: usize) {
    let mut gutter = paint(DIM, &format!("0x{:0offset_digits$x}", row.address));
    if let Some(fold) = &row.fold {
        _ = writeln!(out, "{gutter}  {}", paint(DIM, &format!("⋮ {}", fold.label)));
    }
    for lane in &row.lanes {
        _ = writeln!(out, "{gutter}  {}  {}", lane_text(lane), paint(DIM, lane.kind.name()));
        gutter = " ".repeat("0x".len() + offset_digits);
    }
}

fn lane_text(lane: &Lane) -> String {
    let column_of = |bit: u8| usize::from(bit) * COLUMNS_PER_BYTE / 8;
    let mut text = String::new();
    let mut filled = 0;
    for cell in &lane.cells {
        let start = column_of(cell.start).max(filled);
        let end = column_of(cell.start + cell.width);
        if start >= end {
            continue;
        }
        let style = match cell.style {
            CellStyle::Padding | CellStyle::Hidden | CellStyle::Unread => DIM,
            CellStyle::Slow | CellStyle::Different => RED,
            CellStyle::Data | CellStyle::Aggregate | CellStyle::Possible => {
                cell.argument.map_or(PLAIN, argument_colour)
            }
        };
        text += &" ".repeat(start - filled);
        text += &paint(style, &cell_text(cell, end - start));
        filled = end;
    }
    text + &" ".repeat(WIDTH - filled)
}

fn cell_text(cell: &Cell, width: usize) -> String {
    if cell.style == CellStyle::Padding {
        return "░".repeat(width);
    }
    if width < 3 {
        return "|".repeat(width);
    }
    let room = width - 2;
    // An index alone has the cell's own brackets.
    let index = cell.label.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let name = index.filter(|index| !index.contains(']')).unwrap_or(&cell.label);
    let label = super::fit(name, &cell.detail, room);
    let open = if cell.is_continued { '…' } else { '[' };
    let close = if cell.continues { '…' } else { ']' };
    format!("{open}{label:<room$}{close}")
}
