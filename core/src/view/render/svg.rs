//! Diagrams as one self-contained SVG image, which needs no script or outside font. Lengths are pixels.

use std::fmt::Write;

use html_escape::encode_text;

use crate::base::options::Choice;
use crate::view::query::{Cell, CellStyle, Diagram, LaneKind, ROW_BYTES, Section};

const MARGIN: u32 = 16;
const LINE_HEIGHT: u32 = 20;
const BYTE_WIDTH: u32 = 44;
const GUTTER_WIDTH: u32 = 76;
const LANE_HEIGHT: u32 = 24;
const CHARACTER_WIDTH: f32 = 7.3;
const WIDTH: u32 = GUTTER_WIDTH + BYTE_WIDTH * ROW_BYTES as u32 + 64;
/// Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS: [&str; 6] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];

/// The diagrams, one below the other.
pub fn svg(diagrams: &[Diagram]) -> String {
    let mut canvas = Canvas { body: String::new(), y: 0 };
    for diagram in diagrams {
        canvas.diagram(diagram);
    }
    let height = canvas.y + MARGIN;
    let body = canvas.body;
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
    /// The top of the next line.
    y: u32,
}

/// XML has no way to write most control characters.
fn escape(text: &str) -> String {
    encode_text(&text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}"))
        .into_owned()
}

impl Canvas {
    fn text(&mut self, x: f32, attributes: &str, text: &str, room: f32) {
        let text: String = text.chars().take((room / CHARACTER_WIDTH) as usize).collect();
        _ = writeln!(self.body, "<text x='{x}' y='{}'{attributes}>{}</text>", self.y + 15, escape(&text));
    }

    fn faint(&mut self, x: u32, text: &str) {
        self.text(x as f32, " fill='#5b6472'", text, (WIDTH - x) as f32);
    }

    fn heading(&mut self, text: &str) {
        self.text(MARGIN as f32, " font-weight='bold'", text, WIDTH as f32 - 24.0);
        self.y += LINE_HEIGHT;
    }

    fn diagram(&mut self, diagram: &Diagram) {
        self.y += 14;
        self.heading(&diagram.title);
        self.wrapped(&diagram.summary.join(" · "));
        for sentence in super::assumption_sentences(&diagram.assumptions) {
            self.wrapped(&sentence);
        }
        for remark in &diagram.remarks {
            self.wrapped(remark);
        }
        for section in diagram.sections.iter().filter(|section| !section.rows.is_empty()) {
            self.section(section);
        }
    }

    /// Faint text on as many lines as it needs.
    fn wrapped(&mut self, text: &str) {
        let room = ((WIDTH - MARGIN) as f32 / CHARACTER_WIDTH) as usize;
        let mut line = String::new();
        for word in text.split_inclusive(' ') {
            if !line.is_empty() && line.chars().count() + word.chars().count() > room {
                self.faint(MARGIN, line.trim_end());
                self.y += LINE_HEIGHT;
                line.clear();
            }
            line += word;
        }
        self.faint(MARGIN, &line);
        self.y += LINE_HEIGHT;
    }

    fn section(&mut self, section: &Section) {
        self.y += 6;
        if !section.title.is_empty() {
            self.heading(&section.title);
        }
        for byte in 0..ROW_BYTES as u32 {
            self.faint(GUTTER_WIDTH + byte * BYTE_WIDTH + 2, &byte.to_string());
        }
        self.y += LINE_HEIGHT;
        for row in &section.rows {
            self.faint(MARGIN, &format!("{:#04x}", row.address));
            if let Some(fold) = &row.fold {
                self.faint(GUTTER_WIDTH + 4, &format!("⋮ {}", fold.label));
                self.y += LANE_HEIGHT;
            }
            for lane in &row.lanes {
                for cell in &lane.cells {
                    self.cell(cell, lane.kind);
                }
                self.faint(GUTTER_WIDTH + BYTE_WIDTH * ROW_BYTES as u32 + 8, lane.kind.name());
                self.y += LANE_HEIGHT;
            }
            self.y += 8;
        }
    }

    fn cell(&mut self, cell: &Cell, kind: LaneKind) {
        const GREY: &str = "#7b8494";
        let bit_width = BYTE_WIDTH as f32 / 8.0;
        let x = GUTTER_WIDTH as f32 + f32::from(cell.start) * bit_width + 1.0;
        let width = f32::from(cell.width) * bit_width - 2.0;
        let colour = match cell.style {
            CellStyle::Slow | CellStyle::Different => "#c62828",
            CellStyle::Unread => GREY,
            _ => cell.argument.map_or(GREY, |index| COLOURS[index % COLOURS.len()]),
        };
        let (opacity, radius) = match kind {
            LaneKind::Argument => (0.3, 3),
            LaneKind::Field
            | LaneKind::Value
            | LaneKind::Left
            | LaneKind::Right
            | LaneKind::Sent
            | LaneKind::Read => (0.16, 3),
            LaneKind::Piece => (0.05, 0),
            LaneKind::Load | LaneKind::Store => (0.0, 11),
        };
        let paint = match cell.style {
            CellStyle::Padding => "fill='url(#pad)'".to_owned(),
            CellStyle::Unread | CellStyle::Possible => {
                format!("fill-opacity='0' stroke='{colour}' stroke-dasharray='3' rx='{radius}'")
            }
            _ => format!("fill='{colour}' fill-opacity='{opacity}' stroke='{colour}' rx='{radius}'"),
        };
        let y = self.y;
        let height = LANE_HEIGHT - 3;
        let title = escape(&cell.explanation);
        _ = writeln!(
            self.body,
            "<rect x='{x}' y='{y}' width='{width}' height='{height}' {paint}><title>{title}</title></rect>"
        );
        let room = width - 6.0;
        let label = &super::fit(&cell.label, &cell.detail, (room / CHARACTER_WIDTH) as usize);
        self.text(x + width / 2.0, " text-anchor='middle'", label, room);
    }
}
