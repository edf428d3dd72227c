//! Cuts a leaf into the pieces that PTX registers hold. LLVM: `ComputePTXValueVTs`.

use super::subtarget::{Parts, Subtarget};
use crate::abi::flatten::Leaf;
use crate::abi::plan::{Piece, ValueType};
use crate::abi::rules::Rule;
use crate::base::units::Bits;
use crate::model::ir::{Type, Types};

/// The widest register.
const WORD: Bits = Bits::new(64);

/// Appends the leaf's pieces.
pub(super) fn split(types: &Types, subtarget: Subtarget, leaf: Leaf, pieces: &mut Vec<Piece>) {
    let whole = ValueType::of(types, leaf.ty);
    if is_left_whole(types, subtarget, leaf) {
        pieces.push(Piece { live: WORD, ..Piece::new(leaf.offset, whole, ValueType::int(64)) });
        return;
    }
    let units = match types[leaf.ty] {
        Type::Vector { .. } => vector_units(subtarget, whole),
        _ => Parts { count: 1, ty: whole },
    };
    let words_per_unit = units.ty.lane_bits.div_ceil(64);
    let memory = memory_type(subtarget, units.ty);
    let register = register_type(memory);
    for index in 0..units.count * words_per_unit {
        let live = if words_per_unit == 1 {
            units.ty.width().min(whole.width())
        } else {
            (units.ty.width() - WORD * u64::from(index % words_per_unit)).min(WORD)
        };
        let offset = leaf.offset + u64::from(index) * memory.bytes();
        pieces.push(Piece { live, in_vector: whole.is_vector(), ..Piece::new(offset, memory, register) });
    }
}

/// Whether the leaf is an `i128` that the release fails to cut, and of which it then moves only one half.
fn is_left_whole(types: &Types, subtarget: Subtarget, leaf: Leaf) -> bool {
    leaf.in_array
        && types[leaf.ty] == Type::Int(128)
        && !subtarget.has(Rule::SplitI128InArrays)
        && subtarget.has(Rule::MergedCopies)
}

/// The lanes of a vector, alone or in the groups that share a register.
fn vector_units(subtarget: Subtarget, vector: ValueType) -> Parts {
    let per_register = subtarget.lanes_per_register(vector);
    let is_regular = vector.lanes.is_power_of_two() || !subtarget.has(Rule::OnlyPowersOfTwoPack);
    let together = match (vector.lane_bits, vector.lanes) {
        (8, 2) if subtarget.has(Rule::BytePairAsShorts) => {
            return Parts { count: 1, ty: ValueType::int(16).with_lanes(2) };
        }
        (8, 2) if subtarget.has(Rule::BytePairAsOnePiece) => 2,
        // Three bytes are widened to fill their register.
        (8, 3) => per_register,
        (_, lanes) if is_regular && lanes % per_register == 0 => per_register,
        _ => 1,
    };
    Parts { count: vector.lanes.div_ceil(together), ty: vector.with_lanes(together) }
}

/// LLVM: `promoteScalarIntegerPTX`.
fn memory_type(subtarget: Subtarget, unit: ValueType) -> ValueType {
    match unit.lane_bits {
        65.. => ValueType::int(64),
        _ if unit.is_vector() || unit.float.is_some() => unit,
        1 | 8 => unit,
        // Widths under 16 are promoted to a register's type, and only i8 is put back.
        bits if subtarget.has(Rule::RegisterSizedPieces) => ValueType::int(bits.next_power_of_two().max(16)),
        bits => ValueType::int(bits.next_power_of_two().max(8)),
    }
}

/// PTX has predicates, and no other register under 16 bits.
fn register_type(memory: ValueType) -> ValueType {
    match memory.lanes {
        1 if memory.lane_bits == 1 => memory,
        1 | 2 => memory.promoted_to(16),
        _ => memory,
    }
}
