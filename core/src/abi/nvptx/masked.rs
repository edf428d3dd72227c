//! The loads from a `byval` that the vectoriser makes by reading bytes which nothing uses.
//!
//! It takes a value's leaves, emits those loads, and gives back the leaves that they do not cover. LLVM:
//! `Vectorizer::splitChainByContiguity` fills gaps, and `splitChainByAlignment` extends a chain's end.
//!
//! ```text
//! { float, float, float } align 16     [f32][f32][f32][ - ]     one v4.b32
//! ```

use super::emit::Emitter;
use super::subtarget::Parts;
use crate::abi::flatten::Leaf;
use crate::abi::plan::{Limit, ValueType, Why};
use crate::base::units::Align;
use crate::model::ir::Types;

/// One load of a chain.
#[derive(Clone, Copy)]
struct Element {
    offset: u64,
    size: u64,
    /// The index of its leaf. None if it only fills a gap.
    leaf: Option<usize>,
}

impl Element {
    fn end(self) -> u64 {
        self.offset + self.size
    }
}

pub(super) fn load(emitter: &mut Emitter, types: &Types, leaves: &[Leaf], align: Align) -> Vec<Leaf> {
    let mut is_covered = vec![false; leaves.len()];
    for lane in [8, 16, 32, 64].map(ValueType::int) {
        for chain in chains(types, leaves, lane) {
            // A filler knows only the alignment that follows from that of a real load in its chain.
            let real_loads = chain.iter().filter(|element| element.leaf.is_some());
            let best_align =
                real_loads.map(|element| align.restrict_for_offset(element.offset)).max().unwrap_or_default();
            let mut rest = &chain[..];
            while let Some(first) = rest.first() {
                let known = best_align.restrict_for_offset(first.offset).bytes().min(Limit::WIDEST_BYTES);
                let count = rest.iter().take_while(|element| element.end() - first.offset <= known).count();
                let (group, after) = rest.split_at(count.max(1));
                rest = after;

                let used = group[group.len() - 1].end() - first.offset;
                let real: Vec<usize> = group.iter().filter_map(|element| element.leaf).collect();
                let is_masked = real.len() < group.len() || !used.is_power_of_two();
                if is_masked && real.len() > 1 {
                    let vector = lane.with_lanes((used.next_power_of_two() / lane.bytes()) as u32);
                    let why = Why::Masked { loads: real.len() as u32 };
                    // Words that go to registers of their own are not packed, as in `in_place::adjacent`.
                    let is_scalar = |&index: &usize| !ValueType::of(types, leaves[index].ty).is_vector();
                    let is_unpacked = lane.lane_bits == 32 && real.iter().all(is_scalar);
                    let registers = if is_unpacked {
                        Parts::lanes_of(vector)
                    } else {
                        emitter.subtarget.registers(vector)
                    };
                    emitter.push(first.offset, registers, why);
                    for index in real {
                        is_covered[index] = true;
                    }
                }
            }
        }
    }
    leaves.iter().zip(is_covered).filter(|(_, is_covered)| !is_covered).map(|(leaf, _)| *leaf).collect()
}

/// The runs of leaves with lanes of one width, with their small gaps filled.
fn chains(types: &Types, leaves: &[Leaf], lane: ValueType) -> Vec<Vec<Element>> {
    let mut chains: Vec<Vec<Element>> = Vec::new();
    for (index, leaf) in leaves.iter().enumerate() {
        let ty = ValueType::of(types, leaf.ty);
        if ty.lane_bits != lane.lane_bits || ty.bytes() > Limit::WIDEST_BYTES / 2 {
            continue;
        }
        let next = Element { offset: leaf.offset, size: ty.bytes(), leaf: Some(index) };
        if let Some(chain) = chains.last_mut()
            && let Some(count) = fillers_needed(chain, next)
        {
            for before in (1..=count).rev() {
                chain.push(Element { offset: next.offset - before * next.size, size: next.size, leaf: None });
            }
            chain.push(next);
        } else {
            chains.push(vec![next]);
        }
    }
    chains
}

/// None if `next` cannot continue the chain.
fn fillers_needed(chain: &[Element], next: Element) -> Option<u64> {
    let last = chain.last()?;
    let gap = next.offset - last.end();
    if gap == 0 {
        Some(0)
    } else if last.size != next.size {
        None
    } else if gap == next.size {
        Some(1)
    } else {
        // Two are worth it only between the ends of a group of four.
        (gap == 2 * next.size && chain.len() % 4 == 1).then_some(2)
    }
}
