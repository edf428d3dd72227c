//! Makes the cells of one row: the values and their members, then the pieces and accesses that move them.

use super::lanes::{Lanes, Level, describe};
use super::model::{Cell, CellStyle, Declaration, LaneKind, ROW_BYTES, bytes_in_main_file};
use super::sections::{PlacedValue, Ruler, SharedLoad};
use crate::abi::plan::{Access, Piece, WIDEST_ACCESS, Why};
use crate::base::limits;
use crate::base::units::BitRange;
use crate::model::shape::{self, Form, Node};
use crate::report::Report;
use crate::report::offsets::OffsetStyle;
use crate::tools::decode;

/// The lanes of the row at `offset`, yet to be finished. With a buffer, scalars also show their values.
pub(super) fn lanes(report: &Report, ruler: &Ruler<'_>, offset: u64, buffer: Option<&[u8]>) -> Lanes {
    let mut row = RowBuilder { report, ruler, buffer, offset, lanes: Lanes::new(ruler.section, offset) };
    row.add_values();
    row.add_rest_of_block();
    row.add_accesses();
    row.add_code_loads();
    row.lanes
}

struct RowBuilder<'a> {
    report: &'a Report,
    ruler: &'a Ruler<'a>,
    buffer: Option<&'a [u8]>,
    offset: u64,
    lanes: Lanes,
}

/// The lane of a parameter, or of a member so many levels within it.
fn level_at(depth: usize) -> Level {
    match depth {
        0 => Level::top(LaneKind::Argument),
        _ => Level { kind: LaneKind::Field, depth: depth.min(limits::shown::NESTED_LANES) - 1 },
    }
}

fn label(node: &Node<'_>) -> String {
    let is_numbered_member = node.depth > 0 && node.step.starts_with(|first: char| first.is_ascii_digit());
    if node.depth > limits::shown::NESTED_LANES {
        node.path.to_owned()
    } else if node.step.is_empty() {
        node.shape.name.clone()
    } else if is_numbered_member {
        format!(".{}", node.step)
    } else {
        node.step.to_owned()
    }
}

impl RowBuilder<'_> {
    fn add_values(&mut self) {
        let mut budget = limits::shown::ROW_MEMBERS;
        let window = self.lanes.window;
        for value in &self.ruler.values {
            shape::walk(&value.param.node(value.offset), window, &mut budget, &mut |node| {
                self.add_node(node, value);
                self.add_padding_within(node);
                self.add_decoded(node, value);
                true
            });
        }
        self.lanes.is_crowded |= budget == 0;
    }

    fn add_node(&mut self, node: &Node<'_>, value: &PlacedValue<'_>) {
        let has_members = matches!(node.shape.form, Form::Array { .. } | Form::Record { .. });
        if has_members && node.depth >= limits::shown::NESTED_LANES {
            return;
        }
        let type_name = &node.shape.name;
        let mut account = format!("{type_name}, {}.", describe(node.bits));
        if !matches!(self.ruler.offset_style, OffsetStyle::Decimal) {
            account +=
                &format!(" It is at {}.", self.ruler.offset_style.spell(Some(node.bits.byte_range().start)));
        }
        if node.depth == 0
            && let Some(passing) = &value.param.passing
        {
            account += &format!(" {passing}");
        }
        let style = if value.is_unread(node.bits) {
            account += " It is never read.";
            CellStyle::Unread
        } else if has_members {
            CellStyle::Aggregate
        } else {
            CellStyle::Data
        };
        let cell = Cell {
            detail: if node.step.is_empty() { String::new() } else { type_name.clone() },
            style,
            can_be_unused: self.ruler.has_probe
                && !self.ruler.is_result
                && node.depth > 0
                && !node.step.is_empty(),
            argument: Some(value.argument),
            source: bytes_in_main_file(node.span),
            declaration: Declaration::of(node.declaration, self.report),
            ..self.lanes.cell(node.bits, label(node), node.path, account)
        };
        self.lanes.add(level_at(node.depth), cell);
    }

    fn add_padding_within(&mut self, node: &Node<'_>) {
        let level = level_at(node.depth + 1);
        let start = node.bits.start;
        match &node.shape.form {
            // Past a member of unknown size, nothing is known to be padding.
            Form::Record { members, .. } if node.shape.extent.is_some() => {
                let taken = members.iter().filter_map(|member| member.bits(start)).collect();
                let cause =
                    format!("It lies within {}, to keep a member or an array of it aligned.", node.path);
                self.lanes.pad(level, node.bits, taken, &cause);
            }
            Form::Array { element, count } => {
                let elements = BitRange::new(start, element.size().unwrap_or_default().to_bits() * *count);
                self.lanes.pad(
                    level,
                    node.bits,
                    vec![elements],
                    "A vector's size is rounded up to a power of two.",
                );
            }
            _ => {}
        }
    }

    fn add_decoded(&mut self, node: &Node<'_>, value: &PlacedValue<'_>) {
        let Some(text) = self.buffer.and_then(|buffer| decode::scalar_text(node, buffer)) else { return };
        let cell = Cell {
            argument: Some(value.argument),
            explanation: format!("{} = {text}", node.path),
            ..self.lanes.cell(node.bits, text.clone(), node.path, format!("= {text}"))
        };
        self.lanes.add(Level::top(LaneKind::Value), cell);
    }

    /// What the driver and the launcher add, and the padding between all arguments.
    fn add_rest_of_block(&mut self) {
        let ruler = self.ruler;
        let header = BitRange::bytes(0, ruler.header);
        let mut taken = vec![header];
        self.add_hidden(header, "driver", "The driver writes the grid's sizes here, as nine dwords.");
        for hidden in ruler.hidden {
            let bits = BitRange::bytes(hidden.offset, hidden.size);
            if bits.overlaps(self.lanes.window) {
                self.add_hidden(bits, &hidden.kind, &hidden.meaning());
            }
            taken.push(bits);
        }
        taken
            .extend(ruler.values.iter().map(|value| BitRange::bytes(value.offset, value.param.known_size())));
        let block = BitRange::bytes(0, ruler.size);
        self.lanes.pad(Level::top(LaneKind::Argument), block, taken, "No argument is passed here.");
    }

    fn add_hidden(&mut self, bits: BitRange, kind: &str, meaning: &str) {
        let label = kind.trim_start_matches("hidden_").to_owned();
        let cell = self.lanes.cell(bits, label, kind, format!("{}. {meaning}", describe(bits)));
        self.lanes.add(Level::top(LaneKind::Argument), Cell { style: CellStyle::Hidden, ..cell });
    }

    fn add_accesses(&mut self) {
        let ruler = self.ruler;
        let from = self.offset.saturating_sub(WIDEST_ACCESS);
        let to = self.offset + ROW_BYTES;
        let argument_at = |offset| ruler.value_at(offset).map(|value| value.argument);
        for placed in &ruler.slots {
            let base = placed.offset;
            let is_near = base < to && base + placed.slot.size > from;
            if !is_near || ruler.value_at(base).is_some_and(|value| value.param.shape.has_assumed_inside()) {
                continue;
            }
            let window = from.saturating_sub(base)..to - base;
            for piece in placed.slot.pieces.window(window.clone()).iter() {
                self.add_piece(piece, base, argument_at(base));
            }
            for access in placed.slot.callee.window(window).iter() {
                self.add_access(access, base, argument_at(base));
            }
        }
        let first = ruler.loads.partition_point(|load| load.offset < from);
        for load in ruler.loads[first..].iter().take_while(|load| load.offset < to) {
            // A load that spans several arguments takes the colour of none.
            let argument = argument_at(load.offset);
            let is_of_one = argument == argument_at(load.offset + load.size - 1);
            self.add_access(load, 0, if is_of_one { argument } else { None });
        }
    }

    fn add_code_loads(&mut self) {
        for SharedLoad { load, lines } in &self.ruler.code_loads {
            let bits = BitRange::bytes(load.bytes.start, load.bytes.end - load.bytes.start);
            if !bits.overlaps(self.lanes.window) {
                continue;
            }
            let argument_at = |offset| {
                self.ruler.value_at(offset).filter(|value| offset < value.end()).map(|value| value.argument)
            };
            let argument =
                argument_at(load.bytes.start).filter(|&first| Some(first) == argument_at(load.bytes.end - 1));
            let first = lines[0];
            let others =
                if lines.len() > 1 { format!(" and {} more", lines.len() - 1) } else { String::new() };
            let account = format!("{}, on line {}{others}: {}.", describe(bits), first.number, first.comment);
            let label = first.opcode().trim_start_matches("ld.param.").trim_start_matches("s_load_");
            let cell = Cell {
                style: if load.is_exact { CellStyle::Data } else { CellStyle::Possible },
                argument,
                ..self.lanes.cell(bits, label.to_owned(), first.opcode(), account)
            };
            self.lanes.add(Level::top(LaneKind::Load), cell);
        }
    }

    fn add_piece(&mut self, piece: &Piece, base: u64, argument: Option<usize>) {
        let bits = BitRange::bytes(base + piece.offset, piece.memory.bytes());
        if !bits.overlaps(self.lanes.window) {
            return;
        }
        let types =
            format!("{}. Memory type {}, register type {}", describe(bits), piece.memory, piece.register);
        let cell = match piece.location {
            Some(home) => Cell {
                detail: piece.register.to_string(),
                ..self.lanes.cell(bits, home.to_string(), "Piece", format!("{types}, in {home}."))
            },
            None => self.lanes.cell(bits, piece.memory.to_string(), "Piece", format!("{types}.")),
        };
        self.lanes.add(Level::top(LaneKind::Piece), Cell { argument, ..cell });
    }

    fn add_access(&mut self, access: &Access, base: u64, argument: Option<usize>) {
        let bits = BitRange::bytes(base + access.offset, access.size);
        if !bits.overlaps(self.lanes.window) {
            return;
        }
        let is_slow = matches!(
            access.why,
            Why::VectorMemory { .. } | Why::Misaligned { .. } | Why::KeptMisaligned { .. }
        );
        let account = format!("{}. {}", describe(bits), access.why.explain(access.offset));
        let cell = Cell {
            style: if is_slow { CellStyle::Slow } else { CellStyle::Data },
            argument,
            ..self.lanes.cell(bits, access.op.suffix().to_string(), &access.op.to_string(), account)
        };
        let kind = if self.ruler.is_result { LaneKind::Store } else { LaneKind::Load };
        self.lanes.add(Level::top(kind), cell);
    }
}
