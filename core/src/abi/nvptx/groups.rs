//! The vectorization plan: which neighbouring pieces share one access.

use crate::abi::plan::{Limit, Piece};
use crate::base::units::Align;

const WIDEST: u64 = 16;

pub(super) struct Group<'a> {
    pub pieces: &'a [Piece],
    pub limit: Limit,
}

/// Plans the first `count` pieces. Those after them only explain why a group ends.
pub(super) fn plan(pieces: &[Piece], count: usize, align: Align) -> impl Iterator<Item = Group<'_>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let rest = pieces.get(next..).filter(|_| next < count)?;
        let (taken, limit) = match obstacle(rest, 2, align) {
            Some(limit) => (1, limit),
            None => obstacle(rest, 4, align).map_or((4, Limit::FourLanes), |limit| (2, limit)),
        };
        next += taken;
        let is_widest = taken as u64 * rest[0].memory.bytes() == WIDEST;
        Some(Group { pieces: &rest[..taken], limit: if is_widest { Limit::Widest } else { limit } })
    })
}

/// What keeps the first `count` pieces from sharing an access. The most basic cause comes first.
fn obstacle(pieces: &[Piece], count: usize, align: Align) -> Option<Limit> {
    let first = pieces[0];
    let (step, wanted) = (first.memory.bytes(), first.memory.bytes() * count as u64);
    if wanted > WIDEST {
        return Some(Limit::Widest);
    }
    for (index, piece) in pieces.iter().enumerate().take(count).skip(1) {
        if piece.memory != first.memory {
            return Some(Limit::NextType { next: piece.memory, own: first.memory });
        }
        if piece.offset != first.offset + index as u64 * step {
            return Some(Limit::Gap);
        }
    }
    if pieces.len() < count {
        Some(Limit::End { left: (pieces.len() - count / 2) as u32 })
    } else {
        (align.restrict_for_offset(first.offset).bytes() < wanted)
            .then(|| Limit::of_alignment(first.offset, wanted, align))
    }
}
