//! Accesses to a `byval`, which are ordinary loads and stores of its leaves.

use super::emit::Emitter;
use super::groups::{self, Group};
use crate::abi::flatten::Leaf;
use crate::abi::plan::{Limit, Piece, Vt, Why};
use crate::abi::rules::Splitting;
use crate::base::units::Align;
use crate::model::ir::{Type, Types};

/// llc turns a load and a store of this many bytes into a loop.
pub(super) fn is_copied_by_loop(types: &Types, leaf: Leaf) -> bool {
    types.store_size(leaf.ty) >= 128
}

impl Emitter<'_> {
    /// A `byval` is copied with ordinary loads and stores, planned over whole leaves instead of pieces.
    pub fn copy_leaves(&mut self, types: &Types, leaves: &[Leaf]) {
        let mut regular = Vec::new();
        for leaf in leaves {
            let (whole, align) = (Vt::of(types, leaf.ty), self.align.restrict_for_offset(leaf.offset));
            let whole = if whole.bits > 64 && whole.bits.is_power_of_two() {
                Vt::int(64).times(whole.total_bits() / 64)
            } else {
                whole
            };
            if !whole.lanes.is_power_of_two() {
                self.odd_vector_in_place(leaf.offset, whole, align);
            } else if !whole.bits.is_power_of_two() {
                self.wide_in_place(leaf.offset, Vt::int(whole.total_bits()), align);
            } else {
                let bits = whole.bits.max(8);
                let part = Vt {
                    bits,
                    lanes: whole.lanes.min(align.bytes().min(16) as u32 * 8 / bits).max(1),
                    ..whole
                };
                let offsets = (0..whole.bytes()).step_by(part.bytes() as usize);
                regular.extend(offsets.map(|at| Piece::new(leaf.offset + at, part, part)));
            }
        }
        self.copy_groups(&regular);
    }

    /// Two packed registers of one type that are only copied are copied as one integer.
    fn copy_groups(&mut self, pieces: &[Piece]) {
        let whole = |group: &Group<'_>| {
            let Piece { offset, memory, .. } = group.pieces[0];
            (offset, memory.times(memory.lanes * group.pieces.len() as u32))
        };
        let mut groups = groups::plan(pieces, pieces.len(), self.align).peekable();
        while let Some(group) = groups.next() {
            let (offset, vt) = whole(&group);
            let can_pair = vt.lanes > 1
                && vt.bytes() <= 4
                && self.align.restrict_for_offset(offset).bytes() > vt.bytes();
            match groups.next_if(|next| can_pair && whole(next) == (offset + vt.bytes(), vt)) {
                Some(_) => self.push(offset, 1, Vt::int(2 * vt.total_bits()), Why::PairedCopies),
                None => self.group(&group),
            }
        }
    }

    /// Loads that state their alignment are joined by the vectoriser, where lanes of one width fill an
    /// aligned power of two.
    pub fn vectorized(&mut self, types: &Types, mut leaves: &[Leaf], align: Align) {
        while let Some(&first) = leaves.first() {
            let (lane, known) = (Vt::of(types, first.ty).times(1), align.restrict_for_offset(first.offset));
            let mut ends = vec![first.offset + types.store_size(first.ty)];
            let mut limit = Limit::End { left: 0 };
            for next in leaves[1..].iter().take(16) {
                let (own, is_adjacent) = (Vt::of(types, next.ty), ends.last() == Some(&next.offset));
                if !is_adjacent || own.bits != lane.bits || !own.lanes.is_power_of_two() {
                    limit = if is_adjacent { Limit::NextType { next: own, own: lane } } else { Limit::Gap };
                    break;
                }
                ends.push(next.offset + own.bytes());
            }
            let fits = |end: &u64| {
                (end - first.offset).is_power_of_two() && end - first.offset <= known.bytes().min(16)
            };
            let count = ends.iter().rposition(fits).filter(|_| lane.bits.is_power_of_two()).unwrap_or(0) + 1;
            let (size, wanted) = (ends[count - 1] - first.offset, 2 * (ends[count - 1] - first.offset));
            if size >= 16 || ends.contains(&(first.offset + wanted)) {
                limit = Limit::of_alignment(first.offset, wanted, align);
            }
            let (start, why) = (self.accesses.len(), Why::Group { pieces: count as u32, limit });
            match (count, (size * 8) as u32 / lane.bits) {
                (1, _) => self.in_place(types, first, known),
                (_, lanes @ ..=4) if lane.bits > 8 => self.push(first.offset, lanes, lane, why),
                (_, lanes) => {
                    let (count, register) = self.registers(lane.times(lanes));
                    self.push(first.offset, count, register, why);
                }
            }
            self.accesses[start..]
                .iter_mut()
                .filter(|access| access.why == Why::InPlace && access.size == size)
                .for_each(|access| access.why = why);
            leaves = &leaves[count..];
        }
    }

    /// The probe's own load of one leaf of a `byval`.
    pub fn in_place(&mut self, types: &Types, leaf: Leaf, align: Align) {
        let whole = Vt::of(types, leaf.ty);
        if self.rules.copies_by_loop && is_copied_by_loop(types, leaf) {
            self.push(leaf.offset, 1, Vt::int(8), Why::CopyLoop);
        } else if matches!(types[leaf.ty], Type::Vector { .. }) && whole.lanes > 1 {
            self.vector_in_place(leaf.offset, whole, align);
        } else {
            self.wide_in_place(leaf.offset, whole, align);
        }
    }

    fn wide_in_place(&mut self, offset: u64, lane: Vt, align: Align) {
        if lane.bits <= 64 {
            return self.scalar(offset, lane, lane.bits, align, Why::InPlace);
        }
        let words = if self.rules.plain_memory_accesses && lane.bits.is_multiple_of(128) { 2 } else { 1 };
        for bit in (0..lane.bits).step_by(64 * words as usize) {
            let (at, bits) = (offset + u64::from(bit / 8), (lane.bits - bit).min(64));
            match words {
                2 => self.push(at, 2, Vt::int(64), Why::InPlace),
                _ => {
                    self.scalar(at, Vt::int(bits), bits, align.restrict_for_offset(at - offset), Why::InPlace)
                }
            }
        }
    }

    fn vector_in_place(&mut self, offset: u64, vector: Vt, align: Align) {
        let Vt { bits, lanes, .. } = vector;
        if lanes == 1 || bits < 8 || !bits.is_power_of_two() {
            return self.wide_in_place(
                offset,
                if lanes == 1 { vector } else { Vt::int(vector.total_bits()) },
                align,
            );
        }
        if !lanes.is_power_of_two() {
            return self.odd_vector_in_place(offset, vector, align);
        }
        let packs_half = vector.float == Some(crate::model::ir::Float::Half);
        let (count, register) = match self.rules.splitting {
            Splitting::Registers => self.registers(vector),
            Splitting::SmallLanes if (bits, lanes) != (16, 4) => self.registers(vector),
            Splitting::HalfPairs if packs_half && lanes != 4 => self.registers(vector),
            _ => (lanes, vector.times(1)),
        };
        if count > 4 || vector.bytes() > 16 || bits > 64 {
            let half = vector.times(lanes / 2);
            self.vector_in_place(offset, half, align);
            self.vector_in_place(offset + half.bytes(), half, align.restrict_for_offset(half.bytes()));
        } else if register.lanes > 1 && (count > 1 || vector.float.is_some()) {
            self.push_as('b', offset, count, register, Why::InPlace);
        } else {
            self.push(offset, count, register, Why::InPlace);
        }
    }

    /// The legaliser reads an odd vector in the widest legal types that fit, rounding a small one up.
    fn odd_vector_in_place(&mut self, offset: u64, vector: Vt, align: Align) {
        let mut done = 0;
        while done < vector.bytes() {
            let left = vector.bytes() - done;
            let size = match left.next_power_of_two() {
                rounded
                    if rounded <= 8
                        && rounded <= align.restrict_for_offset(done).bytes()
                        && !self.site.is_store() =>
                {
                    rounded
                }
                _ => (1 << left.ilog2()).min(8),
            };
            let is_one_lane = size * 8 == u64::from(vector.bits);
            let lane = if is_one_lane { vector.times(1) } else { Vt::int(size as u32 * 8) };
            self.scalar(offset + done, lane, lane.bits, align.restrict_for_offset(done), Why::InPlace);
            done += size;
        }
    }
}
