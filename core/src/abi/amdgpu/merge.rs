//! The machine-level load merger: joins adjacent scalar loads after selection.

use super::chip::Chip;
use crate::abi::plan::{Access, Why};
use crate::base::sort;

/// It makes nothing wider than eight dwords.
const WIDEST: u64 = 32;

/// The scheduler keeps the loads within this many bytes of the first one together.
const CLUSTER_BYTES: u64 = 64;
const CLUSTER_LOADS: usize = 18;

/// Takes loads in order of offset, each with the stretch of code that it is scheduled in. A store between
/// two stretches keeps their loads from merging.
pub(super) fn run(scheduled: Vec<(u64, Access)>, chip: Chip) -> Vec<Access> {
    let (mut scalar, rest): (Vec<_>, Vec<_>) =
        scheduled.into_iter().partition(|(_, access)| !access.op.is_vector_memory());
    let first = scalar.first().map_or(0, |(_, access)| access.offset);
    scalar
        .iter_mut()
        .take(CLUSTER_LOADS)
        .take_while(|(_, access)| access.offset < first + CLUSTER_BYTES)
        .for_each(|(stretch, _)| *stretch = 0);
    sort::by_key(&mut scalar, |(stretch, _)| [*stretch]);
    let mut loads = merge_vector_loads(rest.into_iter().map(|(_, access)| access), chip);
    for stretch in scalar.chunk_by(|a, b| a.0 == b.0) {
        let (dwords, small): (Vec<_>, Vec<_>) =
            stretch.iter().map(|(_, access)| *access).partition(|access| access.size >= 4);
        loads.extend(merge_stretch(dwords, chip).into_iter().chain(small));
    }
    loads
}

fn merge_stretch(mut scalar: Vec<Access>, chip: Chip) -> Vec<Access> {
    loop {
        let mut can_grow = false;
        let mut merged: Vec<Access> = Vec::with_capacity(scalar.len());
        for next in scalar {
            match merged.last_mut() {
                Some(last) if joins(last, &next, chip) => {
                    let (size, why) =
                        (last.size + next.size, Why::Merged { loads: sources(last) + sources(&next) });
                    *last = Access { size, op: chip.load(true, size), why, ..*last };
                    can_grow |= size < WIDEST;
                }
                _ => merged.push(next),
            }
        }
        scalar = merged;
        if !can_grow {
            return scalar;
        }
    }
}

fn sources(access: &Access) -> u32 {
    if let Why::Merged { loads } = access.why { loads } else { 1 }
}

/// The narrower one cannot come first: the wider one's registers would lose their alignment.
fn joins(first: &Access, second: &Access, chip: Chip) -> bool {
    let size = first.size + second.size;
    let exists = (size.is_power_of_two() && size <= WIDEST) || (size == 12 && chip.has_odd_scalar_loads());
    exists && first.offset + first.size == second.offset && first.size >= second.size
}

/// Vector loads merge too, where they happen to be whole, aligned dwords.
fn merge_vector_loads(loads: impl Iterator<Item = Access>, chip: Chip) -> Vec<Access> {
    let is_dwords = |load: &Access| load.offset.is_multiple_of(4) && load.size.is_multiple_of(4);
    let mut merged: Vec<Access> = Vec::new();
    for next in loads {
        match merged.last_mut().filter(|last| is_dwords(last) && is_dwords(&next)) {
            Some(last) if last.offset + last.size == next.offset && last.size + next.size <= 16 => {
                last.size += next.size;
                last.op = chip.load(false, last.size);
            }
            _ => merged.push(next),
        }
    }
    merged
}
