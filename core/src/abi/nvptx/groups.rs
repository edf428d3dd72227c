//! The vectorization plan: which neighbouring pieces share one access.
//!
//! It takes a value's pieces in order, and gives groups of 1, 2 or 4, each with what kept it from growing.
//! LLVM: `VectorizePTXValueVTs` and `canMergeParamLoadStoresStartingAt`.

use crate::abi::plan::{Limit, Piece, ValueType};
use crate::base::units::Align;

/// Which widths odd integers are planned by.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Widths {
    AsWritten,
    OfRegisters,
}

pub(super) struct Group<'a> {
    pub pieces: &'a [Piece],
    pub limit: Limit,
}

impl Group<'_> {
    pub fn offset(&self) -> u64 {
        self.pieces[0].offset
    }

    /// All the lanes of its pieces, as one vector.
    pub fn memory(&self) -> ValueType {
        let piece = self.pieces[0].memory;
        piece.with_lanes(piece.lanes * self.pieces.len() as u32)
    }
}

/// Plans the first `count` pieces. Those after them only explain why a group ends.
pub(super) fn plan(
    pieces: &[Piece],
    count: usize,
    align: Align,
    widths: Widths,
) -> impl Iterator<Item = Group<'_>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        if next >= count {
            return None;
        }
        let group = first_group(&pieces[next..], align, widths);
        next += group.pieces.len();
        Some(group)
    })
}

fn first_group(pieces: &[Piece], align: Align, widths: Widths) -> Group<'_> {
    let mut group = if let Some(limit) = obstacle(pieces, 2, align, widths) {
        Group { pieces: &pieces[..1], limit }
    } else if let Some(limit) = obstacle(pieces, 4, align, widths) {
        Group { pieces: &pieces[..2], limit }
    } else {
        Group { pieces: &pieces[..4], limit: Limit::FourLanes }
    };
    if group.pieces.len() as u64 * pieces[0].memory.bytes() == Limit::WIDEST_BYTES {
        group.limit = Limit::Widest;
    }
    group
}

fn planned_type(piece: Piece, widths: Widths) -> ValueType {
    let is_promoted = !piece.in_vector && piece.live < piece.memory.width();
    if is_promoted && widths == Widths::AsWritten {
        ValueType::int(piece.live.count() as u32)
    } else {
        piece.memory
    }
}

/// What keeps the first `count` pieces from sharing an access. The most basic cause comes first.
fn obstacle(pieces: &[Piece], count: usize, align: Align, widths: Widths) -> Option<Limit> {
    let first = pieces[0];
    let current = planned_type(first, widths);
    let step = current.bytes();
    let wanted = step * count as u64;
    if wanted > Limit::WIDEST_BYTES {
        return Some(Limit::Widest);
    }
    for (index, piece) in pieces.iter().enumerate().take(count).skip(1) {
        let next = planned_type(*piece, widths);
        if next != current {
            return Some(Limit::NextType { next, current });
        }
        if piece.offset != first.offset + index as u64 * step {
            return Some(Limit::Gap);
        }
    }
    if pieces.len() < count {
        Some(Limit::End { left: (pieces.len() - count / 2) as u32 })
    } else if align.restrict_for_offset(first.offset).bytes() < wanted {
        Some(Limit::of_alignment(first.offset, wanted, align))
    } else {
        None
    }
}
