//! The callee's loads from a `byval`, which are the body's own loads of its leaves.
//!
//! It takes the leaves and what is known of their alignment, and follows each load through the vectoriser and
//! the type legaliser. LLVM: `NVPTXLowerArgs` turns them into loads from parameter space.

use super::emit::Emitter;
use super::masked;
use super::subtarget::Parts;
use crate::abi::flatten::Leaf;
use crate::abi::plan::{Limit, PtxClass, ValueType, Why};
use crate::abi::rules::Rule;
use crate::base::units::Align;
use crate::model::ir::{Float, Type, Types};

/// LLVM: `NVPTXLowerAggrCopies::MaxAggrCopySize`.
const SMALLEST_LOOP_COPY: u64 = 128;
/// The most loads that fit the widest access: that many bytes.
const MAX_CHAIN_BYTES: usize = Limit::WIDEST_BYTES as usize;

/// Whether llc turns a load and a store of this leaf into a loop.
pub(super) fn is_copied_by_loop(types: &Types, leaf: Leaf) -> bool {
    types.store_size(leaf.ty) >= SMALLEST_LOOP_COPY
}

/// Loads that state their alignment are joined where lanes of one width fill an aligned power of two. `leaves` are
/// those that are used, out of `all`. LLVM: `LoadStoreVectorizer`.
pub(super) fn vectorized(emitter: &mut Emitter, types: &Types, leaves: &[Leaf], all: &[Leaf], align: Align) {
    let neighbours = Neighbours { types, all, used: leaves, align };
    if emitter.subtarget.has(Rule::MaskedLoads) {
        let rest = masked::load(emitter, types, leaves, align);
        adjacent(emitter, &neighbours, &rest);
    } else {
        adjacent(emitter, &neighbours, leaves);
    }
}

fn adjacent(emitter: &mut Emitter, neighbours: &Neighbours<'_>, mut leaves: &[Leaf]) {
    let Neighbours { types, align, .. } = *neighbours;
    while let Some(&first) = leaves.first() {
        let lane = ValueType::of(types, first.ty).lane();
        let known = align.restrict_for_offset(first.offset);
        let sizes = chain_sizes(types, leaves);
        let fits = |size: &u64| size.is_power_of_two() && *size <= known.bytes().min(Limit::WIDEST_BYTES);
        let count = match sizes.iter().rposition(fits) {
            Some(last) if lane.lane_bits.is_power_of_two() => last + 1,
            _ => 1,
        };
        let size = sizes[count - 1];
        let why = Why::Joined { loads: count as u32, limit: neighbours.limit(first, size, leaves) };

        if count == 1 {
            let start = emitter.accesses.len();
            leaf(emitter, types, first, known);
            for access in &mut emitter.accesses[start..] {
                if access.why == Why::InPlace && access.size == size && size.is_power_of_two() {
                    access.why = why;
                }
            }
        } else {
            let vector = lane.with_lanes(size as u32 * 8 / lane.lane_bits);
            let are_scalars = leaves[..count].iter().all(|leaf| !ValueType::of(types, leaf.ty).is_vector());
            let is_packed = !are_scalars && emitter.subtarget.has(Rule::FourShortsAsTwoWords);
            let is_unpacked = vector.lanes <= 4 && lane.lane_bits > 8 && !is_packed;
            let registers =
                if is_unpacked { Parts::lanes_of(vector) } else { emitter.subtarget.registers(vector) };
            emitter.push(first.offset, registers, why);
        }
        leaves = &leaves[count..];
    }
}

/// Whether a leaf can join a chain that starts with `first`, if it is adjacent.
fn has_same_lanes(types: &Types, first: Leaf, leaf: Leaf) -> bool {
    let next = ValueType::of(types, leaf.ty);
    next.lane_bits == ValueType::of(types, first.ty).lane_bits && next.lanes.is_power_of_two()
}

/// The bytes of the first leaf, of the first two, and so on, while they are adjacent and their lanes have one width.
fn chain_sizes(types: &Types, leaves: &[Leaf]) -> Vec<u64> {
    let first = leaves[0];
    let mut size = types.store_size(first.ty);
    let mut sizes = vec![size];
    for leaf in leaves[1..].iter().take(MAX_CHAIN_BYTES) {
        if leaf.offset != first.offset + size || !has_same_lanes(types, first, *leaf) {
            break;
        }
        size += types.store_size(leaf.ty);
        sizes.push(size);
    }
    sizes
}

/// The leaves around a load, which explain why it is no wider.
struct Neighbours<'a> {
    types: &'a Types,
    all: &'a [Leaf],
    used: &'a [Leaf],
    align: Align,
}

impl Neighbours<'_> {
    /// What keeps the `size` bytes from `first` on from being twice as many. `free` are the leaves that no masked
    /// load has taken.
    fn limit(&self, first: Leaf, size: u64, free: &[Leaf]) -> Limit {
        let find = |leaves: &[Leaf], offset| {
            leaves.binary_search_by_key(&offset, |leaf| leaf.offset).ok().map(|index| leaves[index])
        };
        let wanted = 2 * size;
        let mut at = first.offset + size;
        while wanted <= Limit::WIDEST_BYTES && at < first.offset + wanted {
            let Some(next) = find(self.all, at) else { return Limit::NoField { at } };
            if !has_same_lanes(self.types, first, next)
                || !ValueType::of(self.types, first.ty).lane_bits.is_power_of_two()
            {
                return Limit::OtherLanes { at, next: ValueType::of(self.types, next.ty) };
            } else if find(self.used, at).is_none() {
                return Limit::Unused { at };
            } else if find(free, at).is_none() {
                return Limit::Taken { at };
            }
            let end = at + self.types.store_size(next.ty);
            if end > first.offset + wanted {
                return Limit::Straddles { at, wanted };
            }
            at = end;
        }
        Limit::of_alignment(first.offset, wanted, self.align)
    }
}

/// The load of one leaf, which states the alignment `align`.
pub(super) fn leaf(emitter: &mut Emitter, types: &Types, leaf: Leaf, align: Align) {
    let whole = ValueType::of(types, leaf.ty);
    if emitter.subtarget.has(Rule::CopyLoop) && is_copied_by_loop(types, leaf) {
        emitter.push_one(leaf.offset, ValueType::int(8), Why::CopyLoop);
    } else if matches!(types[leaf.ty], Type::Vector { .. }) {
        vector(emitter, leaf.offset, whole, align);
    } else {
        integer(emitter, leaf.offset, whole, align);
    }
}

/// A scalar of any width. LLVM: `DAGTypeLegalizer::ExpandIntRes_LOAD`.
pub(super) fn integer(emitter: &mut Emitter, offset: u64, ty: ValueType, align: Align) {
    if ty.lane_bits <= 64 {
        emitter.scalar(offset, ty, ty.width(), align, Why::InPlace);
    } else if emitter.subtarget.has(Rule::WideLoads) && ty.lane_bits.is_multiple_of(128) {
        for start in (0..ty.bytes()).step_by(16) {
            emitter.push(offset + start, Parts { count: 2, ty: ValueType::int(64) }, Why::InPlace);
        }
    } else {
        for first_bit in (0..ty.lane_bits).step_by(64) {
            let start = u64::from(first_bit / 8);
            let word = ValueType::int((ty.lane_bits - first_bit).min(64));
            emitter.scalar(
                offset + start,
                word,
                word.width(),
                align.restrict_for_offset(start),
                Why::InPlace,
            );
        }
    }
}

/// LLVM: `ReplaceLoadVector`, and `DAGTypeLegalizer::SplitVecRes_LOAD` for what it declines.
fn vector(emitter: &mut Emitter, offset: u64, ty: ValueType, align: Align) {
    if !ty.is_vector() {
        return integer(emitter, offset, ty, align);
    }
    if ty.lane_bits < 8 || !ty.lane_bits.is_power_of_two() {
        return integer(emitter, offset, ty.as_integer(), align);
    }
    if !ty.lanes.is_power_of_two() {
        return odd_vector(emitter, offset, ty, align);
    }
    let Some(registers) = native_registers(emitter, ty) else {
        let half = ty.with_lanes(ty.lanes / 2);
        vector(emitter, offset, half, align);
        vector(emitter, offset + half.bytes(), half, align.restrict_for_offset(half.bytes()));
        return;
    };
    // Before `getVectorLoweringShape`, `performLoadCombine` read sixteen bytes as four plain integers.
    let is_integers = ty.lane_bits == 8 && !emitter.subtarget.has(Rule::PackedVectorLoads);
    if registers.ty.is_vector() && (registers.count > 1 || ty.float.is_some()) && !is_integers {
        emitter.push_as(PtxClass::Untyped, offset, registers, Why::InPlace);
    } else {
        emitter.push(offset, registers, Why::InPlace);
    }
}

/// The registers that one instruction loads the vector into, if one can.
fn native_registers(emitter: &Emitter, ty: ValueType) -> Option<Parts> {
    let subtarget = emitter.subtarget;
    let is_four_shorts = ty.lane_bits == 16 && ty.lanes == 4;
    let registers = if is_four_shorts && !subtarget.has(Rule::FourShortsAsTwoWords) {
        Parts::lanes_of(ty)
    } else {
        subtarget.registers(ty)
    };
    let is_listed = match (ty.float, ty.lane_bits, ty.lanes) {
        (Some(Float::Brain), _, 4) | (None, 8, 8) => subtarget.has(Rule::PackedVectorLoads),
        (Some(Float::Brain), _, 8) => subtarget.has(Rule::EightBfloatLoads),
        _ => true,
    };
    let fits = registers.count <= 4 && ty.bytes() <= Limit::WIDEST_BYTES && ty.lane_bits <= 64;
    (fits && is_listed).then_some(registers)
}

/// An odd vector is moved in the widest legal types that fit. A small rest is rounded up where it is loaded
/// and its alignment makes that safe. LLVM: `DAGTypeLegalizer::GenWidenVectorLoads` and `findMemType`.
pub(super) fn odd_vector(emitter: &mut Emitter, offset: u64, ty: ValueType, align: Align) {
    const WIDEST_REGISTER: u64 = 8;
    let mut done = 0;
    while done < ty.bytes() {
        let left = ty.bytes() - done;
        let known = align.restrict_for_offset(done);
        let rounded = left.next_power_of_two();
        let size = if rounded <= WIDEST_REGISTER.min(known.bytes()) && !emitter.site.is_store() {
            rounded
        } else {
            (1 << left.ilog2()).min(WIDEST_REGISTER)
        };
        let word = ValueType::int_of_bytes(size);
        let part = if word.lane_bits == ty.lane_bits { ty.lane() } else { word };
        emitter.scalar(offset + done, part, part.width(), known, Why::InPlace);
        done += size;
    }
}
