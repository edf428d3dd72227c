//! Fills one row's lanes.

use super::sections::{Plan, source};
use super::{Cell, CellStyle, Lane, LaneKind, Link, ROW_BYTES, Row};
use crate::abi::plan::{Access, Piece, Why};
use crate::base::sort;
use crate::base::units::{BitRange, plural};
use crate::base::units::{Bits, Size};
use crate::model::shape::{self, Form, Node};
use crate::tools::decode;

/// Deeper members are drawn in the last of these lanes, under their full path.
const NESTED_LANES: usize = 3;
/// The members of unions that one row looks at.
pub(super) const MOST_NODES: usize = 600;
const MOST_LANES: usize = 8;
/// No access is wider, so none that starts earlier reaches the row.
const WIDEST_ACCESS: u64 = 128;

struct Filler {
    section: u32,
    window: BitRange,
    lanes: Vec<Lane>,
}

pub(super) fn fill(mut row: Row, plan: &Plan<'_>, section: u32, buffer: Option<&[u8]>) -> Row {
    if row.fold.is_none() {
        let mut filler =
            Filler { section, window: BitRange::bytes(row.offset, ROW_BYTES), lanes: Vec::new() };
        filler.values(plan, buffer);
        filler.machine(plan, row.offset);
        filler.lanes.retain(|lane| !lane.cells.is_empty());
        sort::by_key(&mut filler.lanes, |lane| [lane.kind as u64]);
        filler.lanes.iter_mut().for_each(|lane| sort::by_key(&mut lane.cells, |cell| [cell.start.into()]));
        row.lanes = filler.lanes;
    }
    row
}

fn place(bits: BitRange) -> String {
    match (bits.start.count() % 8, bits.width().count() % 8) {
        (0, 0) => format!("offset {}, size {}", bits.start.count() / 8, bits.width().count() / 8),
        (bit, _) => format!(
            "offset {}, bit {bit}, {} wide",
            bits.start.count() / 8,
            plural(bits.width().count(), "bit")
        ),
    }
}

impl Filler {
    fn cell(
        &self,
        bits: BitRange,
        label: String,
        style: CellStyle,
        argument: Option<usize>,
        explanation: String,
    ) -> Cell {
        let visible = bits.clip(self.window);
        Cell {
            start: visible.start.count().saturating_sub(self.window.start.count()).min(128) as u8,
            width: visible.end.count().saturating_sub(visible.start.count()) as u8,
            label,
            detail: String::new(),
            style,
            argument,
            is_continued: bits.start.count() < visible.start.count(),
            continues: bits.end.count() > visible.end.count(),
            link: Link { section: self.section, bits },
            explanation,
            source: None,
        }
    }

    /// Puts a cell in the first lane of its kind, from the `skip`th on, that has room.
    fn add(&mut self, kind: LaneKind, skip: usize, cell: Cell) {
        let is_free = |lane: &Lane| lane.cells.iter().all(|other| !other.link.overlaps(&cell.link));
        for index in (skip..MOST_LANES).filter(|_| cell.width > 0) {
            while self.lanes.iter().filter(|lane| lane.kind == kind).count() <= index {
                self.lanes.push(Lane { kind, cells: Vec::new() });
            }
            if let Some(lane) =
                self.lanes.iter_mut().filter(|lane| lane.kind == kind).nth(index).filter(|lane| is_free(lane))
            {
                return lane.cells.push(cell);
            }
        }
    }

    /// Hatches what `taken` leaves of `whole`.
    fn pad(
        &mut self,
        whole: BitRange,
        taken: impl Iterator<Item = BitRange>,
        at: (LaneKind, usize),
        cause: &str,
    ) {
        let mut taken: Vec<_> = taken.collect();
        sort::by_key(&mut taken, |bits| [bits.start.count()]);
        let mut start = whole.start.count();
        for next in taken
            .into_iter()
            .chain([BitRange { start: Bits::new(whole.end.count()), end: Bits::new(whole.end.count()) }])
        {
            let gap = BitRange {
                start: Bits::new(start),
                end: Bits::new(next.start.count().min(whole.end.count())),
            };
            if gap.start.count() < gap.end.count() && gap.overlaps(self.window) {
                let label = if gap.width().count().is_multiple_of(8) {
                    (gap.width().count() / 8).to_string()
                } else {
                    format!("{}b", gap.width().count())
                };
                let cell = self.cell(
                    gap,
                    label,
                    CellStyle::Padding,
                    None,
                    format!("Padding: {}. {cause}", place(gap)),
                );
                self.add(at.0, at.1, Cell { detail: "pad".to_owned(), ..cell });
            }
            start = start.max(next.end.count());
        }
    }

    fn values(&mut self, plan: &Plan<'_>, buffer: Option<&[u8]>) {
        let mut budget = MOST_NODES;
        for &(index, param, offset) in &plan.values {
            shape::walk(&param.node(offset), self.window, &mut budget, &mut |node| {
                self.node(node, index, param.passing.as_deref(), buffer)
            });
        }
        for hidden in plan.hidden {
            let (bits, label) =
                (BitRange::bytes(hidden.offset, hidden.size), hidden.kind.trim_start_matches("hidden_"));
            let explanation = format!("{}: {}. {}", hidden.kind, place(bits), hidden.meaning());
            self.add(
                LaneKind::Argument,
                0,
                self.cell(bits, label.to_owned(), CellStyle::Hidden, None, explanation),
            );
        }
        let explicit =
            plan.values.iter().map(|(_, param, offset)| BitRange::bytes(*offset, param.known_size()));
        let hidden = plan.hidden.iter().map(|hidden| BitRange::bytes(hidden.offset, hidden.size));
        self.pad(
            BitRange::bytes(0, plan.size),
            explicit.chain(hidden),
            (LaneKind::Argument, 0),
            "No argument is passed here.",
        );
    }

    fn node(
        &mut self,
        node: &Node<'_>,
        argument: usize,
        passing: Option<&str>,
        buffer: Option<&[u8]>,
    ) -> bool {
        let has_members = matches!(node.shape.form, Form::Array { .. } | Form::Record { .. });
        let lane = |depth: usize| {
            if depth == 0 { (LaneKind::Argument, 0) } else { (LaneKind::Field, depth.min(NESTED_LANES) - 1) }
        };
        if !has_members || node.depth < NESTED_LANES {
            let name = &node.shape.name;
            let label = match node.step {
                _ if node.depth > NESTED_LANES => node.path.to_owned(),
                "" => name.clone(),
                step if node.depth > 0 && step.starts_with(|c: char| c.is_ascii_digit()) => {
                    format!(".{step}")
                }
                step => step.to_owned(),
            };
            let travel =
                passing.filter(|_| node.depth == 0).map(|words| format!(" {words}")).unwrap_or_default();
            let explanation = format!("{}: {name}, {}.{travel}", node.path, place(node.bits));
            let style = if has_members { CellStyle::Aggregate } else { CellStyle::Data };
            let cell = self.cell(node.bits, label, style, Some(argument), explanation);
            let detail = if node.step.is_empty() { String::new() } else { name.clone() };
            self.add(
                lane(node.depth).0,
                lane(node.depth).1,
                Cell { detail, source: source(node.span), ..cell },
            );
        }
        let (below, base) = (lane(node.depth + 1), node.bits.start.count());
        let cause = || format!("It lies within {}, to keep a member or an array of it aligned.", node.path);
        match &node.shape.form {
            // Past a member of unknown size, nothing is known to be padding.
            Form::Record { members, .. } if node.shape.extent.is_some() => {
                self.pad(
                    node.bits,
                    members.iter().filter_map(|member| member.bits(Bits::new(base))),
                    below,
                    &cause(),
                );
            }
            Form::Array { element, count } => {
                let lanes = BitRange::bytes(base / 8, element.size().map(Size::bytes).unwrap_or(0) * count);
                self.pad(
                    node.bits,
                    [lanes].into_iter(),
                    below,
                    "A vector's size is rounded up to a power of two.",
                );
            }
            _ => {}
        }
        if let Some(value) = buffer.and_then(|buffer| decode::value(node, buffer)) {
            let explanation = format!("{} = {value}", node.path);
            self.add(
                LaneKind::Value,
                0,
                self.cell(node.bits, value, CellStyle::Data, Some(argument), explanation),
            );
        }
        true
    }

    fn machine(&mut self, plan: &Plan<'_>, offset: u64) {
        let (from, to) = (offset.saturating_sub(WIDEST_ACCESS), offset + ROW_BYTES);
        let kind = if plan.is_result { LaneKind::Store } else { LaneKind::Load };
        let owner = |at: u64| {
            let begun = plan.values.partition_point(|value| value.2 <= at);
            begun.checked_sub(1).map(|last| plan.values[last].0)
        };
        for &(slot, base) in plan.slots.iter().filter(|(slot, base)| *base < to && base + slot.size > from) {
            let window = from.saturating_sub(base)..to - base;
            slot.pieces.window(window.clone()).iter().for_each(|piece| self.piece(piece, base, owner(base)));
            slot.callee.window(window).iter().for_each(|access| self.access(kind, access, base, owner(base)));
        }
        let first = plan.loads.partition_point(|load| load.offset < from);
        for load in plan.loads[first..].iter().take_while(|load| load.offset < to) {
            let only_owner =
                owner(load.offset).filter(|&first| owner(load.offset + load.size - 1) == Some(first));
            self.access(kind, load, 0, only_owner);
        }
    }

    fn piece(&mut self, piece: &Piece, base: u64, argument: Option<usize>) {
        let bits = BitRange::bytes(base + piece.offset, piece.memory.bytes());
        if bits.overlaps(self.window) {
            let home = piece.home.map(|home| format!(", in {home}")).unwrap_or_default();
            let explanation = format!(
                "Piece: {}. Memory type {}, register type {}{home}.",
                place(bits),
                piece.memory,
                piece.register
            );
            let (label, detail) = match piece.home {
                Some(home) => (home.to_string(), piece.register.to_string()),
                None => (piece.memory.to_string(), String::new()),
            };
            self.add(
                LaneKind::Piece,
                0,
                Cell { detail, ..self.cell(bits, label, CellStyle::Data, argument, explanation) },
            );
        }
    }

    fn access(&mut self, kind: LaneKind, access: &Access, base: u64, argument: Option<usize>) {
        let bits = BitRange::bytes(base + access.offset, access.size);
        if bits.overlaps(self.window) {
            let is_slow = matches!(
                access.why,
                Why::VectorMemory { .. } | Why::Misaligned { .. } | Why::KeptMisaligned { .. }
            );
            let style = if is_slow { CellStyle::Slow } else { CellStyle::Data };
            let explanation = format!("{}: {}. {}", access.op, place(bits), access.why.at(access.offset));
            self.add(kind, 0, self.cell(bits, access.op.suffix().to_string(), style, argument, explanation));
        }
    }
}
