//! Cuts a leaf into the pieces that PTX registers hold.

use crate::abi::flatten::Leaf;
use crate::abi::plan::{Piece, Vt};
use crate::abi::rules::{Ptx, Splitting};
use crate::model::ir::{Float, Type, Types};

pub(super) fn split(types: &Types, rules: &Ptx, leaf: Leaf, pieces: &mut Vec<Piece>) {
    let whole = Vt::of(types, leaf.ty);
    let in_vector = matches!(types[leaf.ty], Type::Vector { .. });
    let (unit, count) = if in_vector { vector_unit(rules, whole) } else { (whole, 1) };
    let words = unit.bits.div_ceil(64);
    let memory = match unit.bits {
        _ if words > 1 => Vt::int(64),
        _ if unit.lanes > 1 || unit.float.is_some() => unit,
        1 | 8 => unit,
        // Widths under 16 are promoted to a register's type, and only i8 is put back.
        bits if rules.splitting == Splitting::Registers => Vt::int(bits.next_power_of_two().max(16)),
        bits => Vt::int(bits.next_power_of_two().max(8)),
    };
    let register = match memory.lanes {
        1 => Vt { bits: if memory.bits == 1 { 1 } else { memory.bits.max(16) }, ..memory },
        2 => Vt { bits: memory.bits.max(16), ..memory },
        _ => memory,
    };
    for index in 0..count * words {
        let live_bits = match words {
            1 => unit.total_bits().min(whole.total_bits()),
            _ => (unit.bits - index % words * 64).min(64),
        };
        let offset = leaf.offset + u64::from(index) * memory.bytes();
        pieces.push(Piece { live_bits, in_vector: whole.lanes > 1, ..Piece::new(offset, memory, register) });
    }
}

/// The type of a vector's pieces, and how many there are.
fn vector_unit(rules: &Ptx, vector: Vt) -> (Vt, u32) {
    let Vt { bits, lanes, .. } = vector;
    let is_regular = lanes.is_power_of_two();
    let together = match rules.splitting {
        Splitting::HalfPairs if vector.float == Some(Float::Half) && lanes % 2 == 0 => 2,
        Splitting::HalfPairs => 1,
        Splitting::SmallLanes if (bits, lanes) == (8, 2) => return (Vt::int(16).times(2), 1),
        _ if (bits, lanes) == (8, 3) => 4,
        _ if !is_regular => 1,
        _ if bits == 8 || bits == 16 => lanes.min(32 / bits),
        _ if bits == 32 && rules.packs_pairs => lanes.min(2),
        _ => 1,
    };
    (vector.times(together), lanes.div_ceil(together))
}
