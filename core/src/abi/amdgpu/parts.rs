//! Cuts a leaf into register-sized parts, by the kernel rules or by the function-call rules.

use super::chip::Chip;
use crate::abi::flatten::{self, Leaf};
use crate::abi::plan::{Piece, Vt};
use crate::abi::rules::Amd;
use crate::base::folded::{self, Fold, Folded};
use crate::model::ir::{Ty, Types};

#[derive(Clone, Copy)]
pub(super) struct Splitter<'a> {
    pub types: &'a Types,
    pub rules: &'a Amd,
    pub chip: Chip,
    pub is_kernel: bool,
}

impl Splitter<'_> {
    /// The parts that start outside `folds`.
    pub fn unfolded(&self, ty: Ty, folds: &[Fold]) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for bytes in folded::unfolded(folds, self.types.size(ty)) {
            let leaves = flatten::leaves(self.types, ty, &bytes);
            pieces.extend(
                leaves
                    .into_iter()
                    .filter(|leaf| !(leaf.is_padding && self.is_kernel))
                    .flat_map(|leaf| self.split(leaf))
                    .filter(|piece| bytes.contains(&piece.offset)),
            );
        }
        pieces
    }

    pub fn folded(&self, ty: Ty) -> Folded<Piece> {
        let folds = flatten::folds(self.types, ty);
        Folded::new(self.unfolded(ty, &folds), &folds)
    }

    pub fn split(&self, leaf: Leaf) -> impl Iterator<Item = Piece> + use<> {
        let whole = Vt::of(self.types, leaf.ty);
        let (memory, register, count) =
            if self.is_kernel { self.for_kernel(whole) } else { self.for_call(whole) };
        (0..count).map(move |index| {
            let start = u64::from(index) * memory.bytes();
            let live_bits = whole.total_bits().saturating_sub(start as u32 * 8).min(memory.total_bits());
            Piece {
                live_bits,
                in_vector: whole.lanes > 1,
                ..Piece::new(leaf.offset + start, memory, register)
            }
        })
    }

    fn small_register(&self, lane: Vt) -> Vt {
        match lane.bits {
            ..=16 if self.chip.has_16_bit_registers() => Vt { bits: 16, ..lane.times(1) },
            _ if lane.float.is_some() => Vt { float: Some(crate::model::ir::Float::Single), ..Vt::int(32) },
            _ => Vt::int(32),
        }
    }

    /// The memory type, the register type and the number of parts.
    fn for_call(&self, whole: Vt) -> (Vt, Vt, u32) {
        let lane = whole.times(1);
        match whole.bits {
            16 if whole.lanes > 1 && self.chip.has_16_bit_registers() => {
                (lane.times(2), lane.times(2), whole.lanes.div_ceil(2))
            }
            ..32 => (lane, self.small_register(lane), whole.lanes),
            32 => (lane, lane, whole.lanes),
            bits if self.rules.splits_calls_into_dwords => {
                (Vt::int(32), Vt::int(32), bits.div_ceil(32) * whole.lanes)
            }
            bits => (Vt::int(32), Vt::int(32), bits.div_ceil(64) * 2 * whole.lanes),
        }
    }

    fn for_kernel(&self, whole: Vt) -> (Vt, Vt, u32) {
        let lane = whole.times(1);
        if whole.lanes == 1 {
            return match whole.bits {
                1 => (lane, lane, 1),
                8 | 16 => (lane, self.small_register(lane), 1),
                2..8 | 9..16 => (self.small_register(lane), self.small_register(lane), 1),
                32 | 64 => (lane, lane, 1),
                17..32 => (Vt::int(32), Vt::int(32), 1),
                bits => (Vt::int(64), Vt::int(64), bits.div_ceil(64)),
            };
        }
        let rounded = whole.times(whole.lanes.next_power_of_two());
        let widest = self.widest_vector_bits(whole.bits);
        match whole.bits {
            _ if rounded.total_bits() <= widest => {
                let is_legal = self.rules.three_dword_types
                    && matches!((whole.bits, whole.lanes), (32, ..=12) | (64, 3));
                (rounded, if is_legal { whole } else { rounded }, 1)
            }
            _ if whole == rounded && widest > 0 => {
                let part = lane.times(widest / whole.bits);
                (part, part, whole.lanes / part.lanes)
            }
            ..32 => (lane, self.small_register(lane), whole.lanes),
            _ => (lane, lane, whole.lanes),
        }
    }

    /// The size of the largest legal vector with lanes of this width.
    fn widest_vector_bits(&self, lane_bits: u32) -> u32 {
        match (lane_bits, self.rules.three_dword_types) {
            (16, _) if !self.chip.has_16_bit_registers() => 0,
            (16, true) => 512,
            (16, false) => 64,
            (32 | 64, true) => 1024,
            (32, false) => 512,
            (64, false) => 128,
            _ => 0,
        }
    }
}
