//! Cuts a leaf into register-sized parts, by the kernel rules or by the function-call rules.
//!
//! LLVM: `AMDGPUTargetLowering::analyzeFormalArgumentsCompute` for kernels, and
//! `SITargetLowering::getVectorTypeBreakdownForCallingConv` with its two siblings for calls.

use super::chip::Chip;
use crate::abi::flatten::{self, Leaf};
use crate::abi::plan::{Piece, ValueType};
use crate::abi::rules::{Rule, Rules};
use crate::base::folded::{self, Fold, Folded};
use crate::base::units::{Bits, Size};
use crate::model::ir::{Float, Ty, Types};

#[derive(Clone, Copy)]
pub(super) struct Splitter<'a> {
    pub types: &'a Types,
    pub rules: Rules,
    pub chip: Chip,
    pub is_kernel: bool,
}

/// A leaf as so many equal parts.
struct Breakdown {
    memory: ValueType,
    register: ValueType,
    count: u32,
}

impl Breakdown {
    fn of(ty: ValueType, count: u32) -> Self {
        Self { memory: ty, register: ty, count }
    }
}

impl Splitter<'_> {
    pub fn folded(&self, ty: Ty) -> Folded<Piece> {
        let folds = flatten::folds(self.types, ty);
        Folded::new(self.unfolded(ty, &folds), &folds)
    }

    /// The parts that start outside `folds`.
    pub fn unfolded(&self, ty: Ty, folds: &[Fold]) -> Vec<Piece> {
        let mut pieces = Vec::with_capacity(self.types.leaves(ty).min(64) as usize);
        for bytes in folded::unfolded(folds, self.types.size(ty)) {
            for leaf in flatten::leaves(self.types, ty, &bytes) {
                if !(leaf.is_padding && self.is_kernel) {
                    pieces.extend(self.split(leaf).filter(|piece| bytes.contains(&piece.offset)));
                }
            }
        }
        pieces
    }

    pub fn split(&self, leaf: Leaf) -> impl Iterator<Item = Piece> + use<> {
        let whole = ValueType::of(self.types, leaf.ty);
        let Breakdown { memory, register, count } = if !self.is_kernel {
            self.for_call(whole)
        } else if whole.is_vector() {
            self.kernel_vector(whole)
        } else {
            self.kernel_scalar(whole)
        };
        (0..count).map(move |index| {
            let start = Size::from_bytes(u64::from(index) * memory.bytes());
            let live = (whole.width() - start.to_bits()).min(memory.width());
            let piece = Piece::new(leaf.offset + start.bytes(), memory, register);
            Piece { live, in_vector: whole.is_vector(), ..piece }
        })
    }

    /// The register of a lane under 32 bits.
    fn small_register(&self, lane: ValueType) -> ValueType {
        if lane.lane_bits <= 16 && self.chip.has_16_bit_registers() {
            lane.promoted_to(16)
        } else if lane.float.is_some() {
            ValueType::float(Float::Single)
        } else {
            ValueType::int(32)
        }
    }

    fn lane_by_lane(&self, whole: ValueType) -> Breakdown {
        let lane = whole.lane();
        let register = if lane.lane_bits < 32 { self.small_register(lane) } else { lane };
        Breakdown { memory: lane, register, count: whole.lanes }
    }

    fn for_call(&self, whole: ValueType) -> Breakdown {
        let dword = ValueType::int(32);
        match whole.lane_bits {
            16 if whole.is_vector() && self.chip.has_16_bit_registers() => {
                Breakdown::of(whole.with_lanes(2), whole.lanes.div_ceil(2))
            }
            ..=32 => self.lane_by_lane(whole),
            bits if self.rules.has(Rule::DwordsOfWideIntegers) => {
                Breakdown::of(dword, bits.div_ceil(32) * whole.lanes)
            }
            bits => Breakdown::of(dword, bits.div_ceil(64) * 2 * whole.lanes),
        }
    }

    fn kernel_scalar(&self, ty: ValueType) -> Breakdown {
        match ty.lane_bits {
            1 | 32 | 64 => Breakdown::of(ty, 1),
            8 | 16 => self.lane_by_lane(ty),
            ..32 => Breakdown::of(self.small_register(ty), 1),
            bits => Breakdown::of(ValueType::int(64), bits.div_ceil(64)),
        }
    }

    fn kernel_vector(&self, whole: ValueType) -> Breakdown {
        let rounded = whole.with_lanes(whole.lanes.next_power_of_two());
        match self.widest_vector(whole.lane_bits) {
            Some(widest) if rounded.width() <= widest => {
                let is_legal = whole.lane_bits >= 32 && is_legal_odd_vector(self.rules, whole);
                Breakdown { memory: rounded, register: if is_legal { whole } else { rounded }, count: 1 }
            }
            Some(widest) if whole == rounded => {
                let part = whole.with_lanes(widest.count() as u32 / whole.lane_bits);
                Breakdown::of(part, whole.lanes / part.lanes)
            }
            _ => self.lane_by_lane(whole),
        }
    }

    /// The largest legal vector with lanes of this width, by the register classes that `SITargetLowering` adds.
    fn widest_vector(&self, lane_bits: u32) -> Option<Bits> {
        let bits = match lane_bits {
            16 if !self.chip.has_16_bit_registers() => return None,
            16 if self.rules.has(Rule::WideShortVectors) => 512,
            16 => 64,
            32 if self.rules.has(Rule::ThreeDwordTypes) => 1024,
            32 => 512,
            64 if self.rules.has(Rule::WideLongVectors) => 1024,
            64 => 128,
            _ => return None,
        };
        Some(Bits::new(bits))
    }
}

/// Whether some register class holds a vector whose length is no power of two, or its bytes as dwords.
pub(super) fn is_legal_odd_vector(rules: Rules, ty: ValueType) -> bool {
    if !ty.width().count().is_multiple_of(32) {
        return false;
    }
    match (ty.lane_bits, ty.bytes() / 4) {
        (..=32, ..=5) => rules.has(Rule::ThreeDwordTypes),
        (..=32, 6..=8) | (64, 6) => rules.has(Rule::SixDwordTypes),
        (..=32, 9..=12) => rules.has(Rule::TwelveDwordTypes),
        _ => false,
    }
}
