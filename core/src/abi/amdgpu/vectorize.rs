//! The load/store vectoriser: joins adjacent IR loads whose lanes have one width.

use super::loads::Load;
use crate::abi::plan::{Vt, Why};
use crate::abi::rules::Amd;
use crate::base::sort;

/// The widest load from constant memory, and the widest with lanes under 32 bits.
const WIDEST: u64 = 64;
const WIDEST_SMALL_LANES: u64 = 16;

pub(super) fn run(loads: Vec<Load>, rules: &Amd, allows_misaligned: bool) -> Vec<Load> {
    let (mut candidates, mut done): (Vec<_>, Vec<_>) =
        loads.into_iter().partition(|load| is_candidate(load, rules));
    sort::by_key(&mut candidates, |load| [load.vt.bits.into(), load.offset]);
    if !rules.greedy_vectorizer {
        // The older pass chains one load of each address, and leaves the others as they are.
        candidates.dedup_by(|twin, load| {
            let is_twin = (twin.offset, twin.vt.bits) == (load.offset, load.vt.bits);
            done.extend(is_twin.then_some(*twin));
            is_twin
        });
    }
    let is_chained = |before: &Load, after: &Load| {
        let touches = after.offset == before.end()
            || (rules.vectorizes_overlaps
                && after.offset < before.end()
                && after.offset.abs_diff(before.offset).is_multiple_of(after.vt.times(1).bytes()));
        touches && before.vt.bits == after.vt.bits
    };
    for chain in candidates.chunk_by(is_chained) {
        if rules.greedy_vectorizer {
            cut_greedily(chain, allows_misaligned, &mut done);
        } else {
            cut_in_halves(chain, &mut done);
        }
    }
    done
}

fn is_candidate(load: &Load, rules: &Amd) -> bool {
    let widest = if load.vt.bits < 32 && load.vt.lanes > 1 { WIDEST_SMALL_LANES } else { WIDEST / 2 };
    load.is_whole_instruction
        // The older pass takes a vector only if nothing uses it whole.
        && (rules.greedy_vectorizer || !load.is_vector)
        && load.vt.bits >= 8
        && load.vt.bits.is_power_of_two()
        && load.vt.bytes() <= widest
}

fn widest(load: &Load) -> u64 {
    if load.vt.bits < 32 { WIDEST_SMALL_LANES } else { WIDEST }
}

fn cut_greedily(mut chain: &[Load], allows_misaligned: bool, done: &mut Vec<Load>) {
    while let Some(first) = chain.first() {
        let fits = chain.iter().take_while(|load| load.end() - first.offset <= widest(first)).count();
        let is_allowed = |count: &usize| {
            let size = chain[count - 1].end() - first.offset;
            let align = first.align_at(first.offset).bytes();
            allows_misaligned || align >= 4 || align.is_multiple_of(size)
        };
        let (joined, rest) = chain.split_at((2..=fits).rev().find(is_allowed).unwrap_or(1));
        done.push(join(joined));
        chain = rest;
    }
}

fn cut_in_halves(chain: &[Load], done: &mut Vec<Load>) {
    let Some(first) = chain.first() else { return };
    let most = (widest(first) / first.vt.bytes()).max(1) as usize;
    let bytes = first.vt.bytes() * chain.len() as u64;
    let cut = match chain.len() {
        count if count > most => most,
        count if count > 1 && bytes > 2 && !bytes.is_multiple_of(4) => {
            ((bytes - bytes % 4) / first.vt.bytes()).max(1) as usize
        }
        _ => return done.push(join(chain)),
    };
    cut_in_halves(&chain[..cut], done);
    cut_in_halves(&chain[cut..], done);
}

fn join(loads: &[Load]) -> Load {
    let first = loads[0];
    let end = loads.iter().map(Load::end).max().unwrap_or(first.offset);
    if end == first.end() && loads.iter().all(|load| load.vt == first.vt) {
        return first;
    }
    let lanes = ((end - first.offset) * 8 / u64::from(first.vt.bits)) as u32;
    let live = loads.iter().map(|load| load.offset + load.live).max().unwrap_or(end) - first.offset;
    let why = Why::Vectorized { loads: loads.len() as u32 };
    Load { vt: Vt::int(first.vt.bits).times(lanes), live, why, is_joined: true, ..first }
}
