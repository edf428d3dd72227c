//! A diagram as a self-contained SVG image.

use std::fmt::Write;

use html_escape::encode_text;

use crate::Choice;
use crate::view::query::{Cell, CellStyle, Diagram, LaneKind, ROW_BYTES};

const BYTE: u32 = 44;
const LEFT: u32 = 76;
const LANE: u32 = 24;
const CHARACTER: f32 = 7.3;
const WIDTH: u32 = LEFT + BYTE * ROW_BYTES as u32 + 64;
/// Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS: [&str; 6] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];

/// The diagrams, one below the other.
pub fn svg(diagrams: &[Diagram]) -> String {
    let mut canvas = Canvas { body: String::new(), y: 0 };
    diagrams.iter().for_each(|diagram| canvas.diagram(diagram));
    let (height, body) = (canvas.y + 16, canvas.body);
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' viewBox='0 0 {WIDTH} {height}' \
         font-family='ui-monospace,Menlo,Consolas,DejaVu Sans Mono,monospace' font-size='12' fill='#1b1f27'>\n\
         <defs><pattern id='pad' width='6' height='6' patternUnits='userSpaceOnUse' patternTransform='rotate(45)'>\
         <rect width='2' height='6' fill='#d3d7de'/></pattern></defs>\n\
         <rect width='100%' height='100%' fill='#fff'/>\n{body}</svg>\n"
    )
}

struct Canvas {
    body: String,
    y: u32,
}

/// XML has no way to write most control characters.
fn escape(text: &str) -> String {
    encode_text(&text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}"))
        .into_owned()
}

impl Canvas {
    fn text(&mut self, x: f32, attributes: &str, text: &str, room: f32) {
        let text: String = text.chars().take((room / CHARACTER) as usize).collect();
        _ = writeln!(self.body, "<text x='{x}' y='{}'{attributes}>{}</text>", self.y + 15, escape(&text));
    }

    fn faint(&mut self, x: u32, text: &str) {
        self.text(x as f32, " fill='#5b6472'", text, (WIDTH - x) as f32);
    }

    fn heading(&mut self, text: &str) {
        self.text(16.0, " font-weight='bold'", text, WIDTH as f32 - 24.0);
        self.y += 20;
    }

    fn diagram(&mut self, diagram: &Diagram) {
        self.y += 14;
        self.heading(&diagram.title);
        for line in [&diagram.summary.join(" · ")].into_iter().chain(&diagram.remarks) {
            self.faint(16, line);
            self.y += 20;
        }
        for section in diagram.sections.iter().filter(|section| !section.rows.is_empty()) {
            self.y += 6;
            if !section.title.is_empty() {
                self.heading(&section.title);
            }
            (0..ROW_BYTES as u32).for_each(|byte| self.faint(LEFT + byte * BYTE + 2, &byte.to_string()));
            self.y += 20;
            for row in &section.rows {
                self.faint(16, &format!("{:#04x}", row.offset));
                if let Some(fold) = &row.fold {
                    self.faint(LEFT + 4, &format!("⋮ {}", fold.label));
                    self.y += LANE;
                }
                for lane in &row.lanes {
                    lane.cells.iter().for_each(|cell| self.cell(cell, lane.kind));
                    self.faint(LEFT + BYTE * ROW_BYTES as u32 + 8, lane.kind.name());
                    self.y += LANE;
                }
                self.y += 8;
            }
        }
    }

    fn cell(&mut self, cell: &Cell, kind: LaneKind) {
        let scale = BYTE as f32 / 8.0;
        let (x, width) =
            (LEFT as f32 + f32::from(cell.start) * scale + 1.0, f32::from(cell.width) * scale - 2.0);
        let colour = match cell.style {
            CellStyle::Slow | CellStyle::Different => "#c62828",
            _ => cell.argument.map_or("#7b8494", |index| COLOURS[index % COLOURS.len()]),
        };
        let (opacity, radius) = match kind {
            LaneKind::Argument => (0.3, 3),
            LaneKind::Field | LaneKind::Value | LaneKind::Left | LaneKind::Right => (0.16, 3),
            LaneKind::Piece => (0.05, 0),
            LaneKind::Load | LaneKind::Store => (0.0, 11),
        };
        let paint = match cell.style {
            CellStyle::Padding => "fill='url(#pad)'".to_owned(),
            _ => format!("fill='{colour}' fill-opacity='{opacity}' stroke='{colour}' rx='{radius}'"),
        };
        let (y, height, title) = (self.y, LANE - 3, escape(&cell.explanation));
        _ = writeln!(
            self.body,
            "<rect x='{x}' y='{y}' width='{width}' height='{height}' {paint}><title>{title}</title></rect>"
        );
        let room = width - 6.0;
        let label = &super::fit(&cell.label, &cell.detail, (room / CHARACTER) as usize);
        self.text(x + width / 2.0, " text-anchor='middle'", label, room);
    }
}
