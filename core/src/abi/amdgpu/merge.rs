//! The machine-level load merger: joins adjacent loads after selection.
//!
//! It takes the selected loads in order of offset, each with the part of the code that it is scheduled in, and
//! gives what is left of them. LLVM: `SILoadStoreOptimizer`.

use super::chip::Chip;
use crate::abi::plan::{Access, Why};
use crate::base::sort;

/// LLVM: `SILoadStoreOptimizer::widthsFit`, in bytes.
const WIDEST_SCALAR: u64 = 32;
const WIDEST_VECTOR: u64 = 16;

/// The scheduler keeps loads from one base together while `SIInstrInfo::shouldScheduleLoadsNear` agrees: within
/// 64 bytes of the first, and until 16 have joined it. `ClusterNeighboringLoads` counts neither the first nor
/// the one that it asks about, which makes 18.
const CLUSTER_BYTES: u64 = 64;
const CLUSTER_LOADS: usize = 18;

/// A stretch of code with no store in it. Loads merge only within one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Region {
    Entry,
    /// Just before the store of the value that is loaded from this offset.
    AtUse {
        offset: u64,
    },
}

impl Region {
    fn order(self) -> u64 {
        match self {
            Self::Entry => 0,
            Self::AtUse { offset } => offset + 1,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Scheduled {
    pub region: Region,
    pub access: Access,
}

pub(super) fn run(loads: Vec<Scheduled>, chip: Chip) -> Vec<Access> {
    let mut scalar = loads;
    let vector: Vec<_> = scalar.extract_if(.., |load| load.access.op.is_vector_memory()).collect();
    cluster(&mut scalar);
    sort::by_key(&mut scalar, |load| [load.region.order()]);

    let mut merged = merge_vector_loads(&vector, chip);
    merged.reserve(scalar.len());
    let mut dwords = Vec::with_capacity(scalar.len());
    for region in scalar.chunk_by(|left, right| left.region == right.region) {
        let accesses = region.iter().map(|load| load.access);
        dwords.extend(accesses.clone().filter(|load| load.size >= 4));
        merge_scalar_loads(&mut dwords, chip);
        merged.append(&mut dwords);
        merged.extend(accesses.filter(|load| load.size < 4));
    }
    merged
}

/// Moves the loads that are clustered with the first one to the entry.
fn cluster(loads: &mut [Scheduled]) {
    let Some(start) = loads.first().map(|load| load.access.offset) else { return };
    for load in loads.iter_mut().take(CLUSTER_LOADS) {
        if load.access.offset < start + CLUSTER_BYTES {
            load.region = Region::Entry;
        }
    }
}

/// LLVM: `SILoadStoreOptimizer::optimizeBlock`, which goes round again while a merged load can still grow.
fn merge_scalar_loads(loads: &mut Vec<Access>, chip: Chip) {
    let mut can_grow = true;
    while can_grow {
        can_grow = false;
        loads.dedup_by(|next, last| {
            if !can_merge(last, next, chip) {
                return false;
            }
            last.why = Why::Merged { loads: source_count(last) + source_count(next) };
            last.size += next.size;
            last.op = chip.scalar_load(last.size);
            can_grow |= last.size < WIDEST_SCALAR;
            true
        });
    }
}

fn source_count(access: &Access) -> u32 {
    match access.why {
        Why::Merged { loads } => loads,
        _ => 1,
    }
}

/// The narrower one cannot come first: the wider one's registers would lose their alignment.
/// LLVM: `SILoadStoreOptimizer::offsetsCanBeCombined`.
fn can_merge(first: &Access, second: &Access, chip: Chip) -> bool {
    let size = first.size + second.size;
    let exists =
        (size.is_power_of_two() && size <= WIDEST_SCALAR) || (size == 12 && chip.has_odd_scalar_loads());
    exists && first.end() == second.offset && first.size >= second.size
}

/// Vector loads merge too, where they happen to be whole, aligned dwords.
fn merge_vector_loads(loads: &[Scheduled], chip: Chip) -> Vec<Access> {
    let is_dwords = |load: &Access| load.offset.is_multiple_of(4) && load.size.is_multiple_of(4);
    let mut merged: Vec<Access> = Vec::with_capacity(loads.len());
    for Scheduled { access: next, .. } in loads {
        if let Some(last) = merged.last_mut()
            && is_dwords(last)
            && is_dwords(next)
            && last.end() == next.offset
            && last.size + next.size <= WIDEST_VECTOR
        {
            last.size += next.size;
            last.op = chip.vector_load(last.size);
        } else {
            merged.push(*next);
        }
    }
    merged
}
