//! The load/store vectoriser: joins adjacent IR loads whose lanes have one width.
//!
//! It takes a kernel's loads in any order, and gives them back with each chain joined as far as it can be.
//! LLVM: `LoadStoreVectorizer`, which was rewritten for release 17.

use super::chip::Chip;
use super::load::{Load, Stage};
use crate::abi::plan::{ValueType, Why};
use crate::abi::rules::{Rule, Rules};
use crate::base::sort;
use crate::base::units::Align;

/// LLVM: `GCNTTIImpl::getLoadStoreVecRegBitWidth` of constant memory, in bytes.
const WIDEST: u64 = 64;
/// LLVM: `GCNTTIImpl::getLoadVectorFactor`, for lanes under 32 bits.
const WIDEST_SMALL_LANES: u64 = 16;

pub(super) fn run(loads: Vec<Load>, rules: Rules, chip: Chip) -> Vec<Load> {
    let mut candidates = loads;
    let mut done = Vec::with_capacity(candidates.len());
    done.extend(candidates.extract_if(.., |load| !is_candidate(load, rules)));
    sort::by_key(&mut candidates, |load| [load.ty.lane_bits.into(), load.offset]);
    if rules.has(Rule::GreedyVectorizer) {
        for chain in candidates.chunk_by(|before, after| is_contiguous(before, after, rules)) {
            cut_greedily(chain, chip, &mut done);
        }
    } else {
        for chain in without_twins(candidates, &mut done).chunk_by(is_consecutive) {
            cut_in_halves(chain, &mut done);
        }
    }
    done
}

/// The older pass looks at the loads from one argument 64 at a time, so a chain can break between any two of those
/// groups. LLVM: `Vectorizer::vectorizeChains`.
pub(super) fn has_long_class(loads: &[Load], rules: Rules) -> bool {
    const LOADS_AT_A_TIME: usize = 64;
    loads.iter().filter(|load| is_candidate(load, rules)).count() > LOADS_AT_A_TIME
}

/// LLVM: `Vectorizer::collectEquivalenceClasses`.
fn is_candidate(load: &Load, rules: Rules) -> bool {
    let has_small_lanes = load.ty.lane_bits < 32 && load.ty.is_vector();
    let widest = if has_small_lanes { WIDEST_SMALL_LANES } else { WIDEST / 2 };
    load.stage == Stage::Ir
        && (!load.is_vector || rules.has(Rule::VectorizedVectors))
        && load.ty.lane_bits >= 8
        && load.ty.lane_bits.is_power_of_two()
        && load.ty.bytes() <= widest
}

fn widest(load: &Load) -> u64 {
    if load.ty.lane_bits < 32 { WIDEST_SMALL_LANES } else { WIDEST }
}

/// LLVM: `Vectorizer::splitChainByContiguity`.
fn is_contiguous(before: &Load, after: &Load, rules: Rules) -> bool {
    let overlaps_whole_lanes = after.offset < before.end()
        && after.offset.abs_diff(before.offset).is_multiple_of(after.ty.lane().bytes());
    let touches =
        after.offset == before.end() || (overlaps_whole_lanes && rules.has(Rule::VectorizedOverlaps));
    touches && before.object.offset == after.object.offset && before.ty.lane_bits == after.ty.lane_bits
}

/// LLVM: `Vectorizer::splitChainByAlignment`.
fn cut_greedily(mut chain: &[Load], chip: Chip, done: &mut Vec<Load>) {
    while let Some(first) = chain.first() {
        let fitting = chain.iter().take_while(|load| load.end() - first.offset <= widest(first)).count();
        let is_allowed = |count: &usize| {
            let size = chain[count - 1].end() - first.offset;
            chip.allows_misaligned() || is_aligned_enough(first, size)
        };
        let count = (2..=fitting).rev().find(is_allowed).unwrap_or(1);
        done.push(join(&chain[..count]));
        chain = &chain[count..];
    }
}

fn is_aligned_enough(first: &Load, size: u64) -> bool {
    first.align() >= Align::DWORD || first.align().bytes().is_multiple_of(size)
}

/// The older pass chains one load of each address. The others are moved to `done`.
fn without_twins(sorted: Vec<Load>, done: &mut Vec<Load>) -> Vec<Load> {
    let mut kept: Vec<Load> = Vec::with_capacity(sorted.len());
    for load in sorted {
        if kept
            .last()
            .is_some_and(|last| last.offset == load.offset && last.ty.lane_bits == load.ty.lane_bits)
        {
            done.push(load);
        } else {
            kept.push(load);
        }
    }
    kept
}

/// LLVM: the older pass's `Vectorizer::isConsecutiveAccess`.
fn is_consecutive(before: &Load, after: &Load) -> bool {
    after.offset == before.end()
        && before.object.offset == after.object.offset
        && before.ty.lane_bits == after.ty.lane_bits
        && before.ty.lanes == after.ty.lanes
        && before.is_vector == after.is_vector
}

/// LLVM: the older pass's `Vectorizer::vectorizeLoadChain` and `splitOddVectorElts`.
fn cut_in_halves(chain: &[Load], done: &mut Vec<Load>) {
    let first = &chain[0];
    let step = first.ty.bytes();
    if chain.len() == 1 || !step.is_power_of_two() {
        done.extend(chain);
        return;
    }
    let most = (widest(first) / step).max(1) as usize;
    let size = step * chain.len() as u64;
    let in_whole_dwords = (Align::DWORD.align_down(size) / step) as usize;
    let cut = if chain.len() > most {
        most
    } else if is_aligned_enough(first, size) {
        done.push(join(chain));
        return;
    } else if in_whole_dwords < chain.len() {
        in_whole_dwords.max(1)
    } else if chain.len().is_multiple_of(2) {
        chain.len() / 2
    } else {
        chain.len() - 1
    };
    cut_in_halves(&chain[..cut], done);
    cut_in_halves(&chain[cut..], done);
}

fn join(loads: &[Load]) -> Load {
    let first = loads[0];
    let end = loads.iter().map(Load::end).max().unwrap_or(first.offset);
    if end == first.end() && loads.iter().all(|load| load.ty == first.ty) {
        return first;
    }
    let lane = ValueType::int(first.ty.lane_bits);
    let live_end = loads.iter().map(|load| load.offset + load.live_bytes).max().unwrap_or(end);
    Load {
        ty: lane.with_lanes(((end - first.offset) / lane.bytes()) as u32),
        live_bytes: live_end - first.offset,
        why: Why::Vectorized { loads: loads.len() as u32 },
        is_vector: loads.iter().any(|load| load.is_vector),
        is_joined: true,
        ..first
    }
}
