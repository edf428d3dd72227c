//! The lanes of one row: cuts cells to the row, and stacks those that overlap.

use super::model::{Cell, CellStyle, Lane, LaneKind, Link, ROW_BYTES};
use crate::base::limits;
use crate::base::sort;
use crate::base::units::{BitRange, Bits, plural};

/// The first lane that a cell may go in: the one of this kind with `depth` of its kind above it.
#[derive(Clone, Copy)]
pub(super) struct Level {
    pub kind: LaneKind,
    pub depth: usize,
}

impl Level {
    pub fn top(kind: LaneKind) -> Self {
        Self { kind, depth: 0 }
    }
}

pub(super) struct Lanes {
    section: u32,
    /// The row's bits.
    pub window: BitRange,
    lanes: Vec<Lane>,
    /// Something in the row is left out.
    pub is_crowded: bool,
}

/// Where some bits are, in words.
pub(super) fn describe(bits: BitRange) -> String {
    let offset = bits.start.floor_bytes();
    let width = bits.width();
    if bits.start.is_whole_bytes() && width.is_whole_bytes() {
        format!("offset {offset}, size {}", width.floor_bytes())
    } else {
        format!("offset {offset}, bit {}, {} wide", bits.start.within_byte(), plural(width.count(), "bit"))
    }
}

impl Lanes {
    pub fn new(section: u32, row_offset: u64) -> Self {
        Self { section, window: BitRange::bytes(row_offset, ROW_BYTES), lanes: Vec::new(), is_crowded: false }
    }

    /// The part of `bits` that is in this row, as a cell of plain data that belongs to no argument.
    pub fn cell(&self, bits: BitRange, label: String, subject: &str, account: String) -> Cell {
        let visible = bits.clip(self.window);
        let start = (visible.start - self.window.start).min(self.window.width());
        Cell {
            start: start.count() as u8,
            width: visible.width().count() as u8,
            label,
            detail: String::new(),
            style: CellStyle::Data,
            argument: None,
            is_continued: bits.start < visible.start,
            continues: bits.end > visible.end,
            link: Link::new(self.section, bits),
            explanation: format!("{subject}: {account}"),
            subject: subject.to_owned(),
            account,
            can_be_unused: false,
            source: None,
            declaration: None,
        }
    }

    /// Puts a cell in the first lane from `level` down that has room for it.
    pub fn add(&mut self, level: Level, cell: Cell) {
        if cell.width == 0 {
            return;
        }
        for depth in level.depth..limits::shown::LANES {
            let lane = self.lane(level.kind, depth);
            if lane.cells.iter().all(|other| !other.link.overlaps(&cell.link)) {
                lane.cells.push(cell);
                return;
            }
        }
        self.is_crowded = true;
    }

    /// Adds the lane, and those above it, where they are missing.
    fn lane(&mut self, kind: LaneKind, depth: usize) -> &mut Lane {
        loop {
            let mut of_kind = (0..self.lanes.len()).filter(|&index| self.lanes[index].kind == kind);
            match of_kind.nth(depth) {
                Some(index) => return &mut self.lanes[index],
                None => self.lanes.push(Lane { kind, cells: Vec::new() }),
            }
        }
    }

    /// Hatches what `taken` leaves of `whole`.
    pub fn pad(&mut self, level: Level, whole: BitRange, mut taken: Vec<BitRange>, cause: &str) {
        sort::by_key(&mut taken, |bits| [bits.start.count()]);
        taken.push(BitRange::new(whole.end, Bits::ZERO));
        let mut covered_to = whole.start;
        for next in taken {
            let gap = BitRange { start: covered_to, end: next.start.min(whole.end) };
            if gap.start < gap.end && gap.overlaps(self.window) {
                let width = gap.width();
                let label = if width.is_whole_bytes() {
                    width.floor_bytes().to_string()
                } else {
                    format!("{width}b")
                };
                let cell = self.cell(gap, label, "Padding", format!("{}. {cause}", describe(gap)));
                self.add(level, Cell { detail: "pad".to_owned(), style: CellStyle::Padding, ..cell });
            }
            covered_to = covered_to.max(next.end);
        }
    }

    /// In the order of `LaneKind`, each with its cells from the left.
    pub fn finish(mut self) -> Vec<Lane> {
        self.lanes.retain(|lane| !lane.cells.is_empty());
        sort::by_key(&mut self.lanes, |lane| [lane.kind as u64]);
        for lane in &mut self.lanes {
            sort::by_key(&mut lane.cells, |cell| [cell.start.into()]);
        }
        self.lanes
    }
}
