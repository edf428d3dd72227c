//! Holds each reason to the pieces and the leaves that it speaks of, over the recordings.

use argscope_testkit::replay::trials;

use super::{Access, Limit, Piece, Slot, ValueType, Why};
use crate::abi::flatten::{self, Leaf};
use crate::base::folded::UNBOUNDED;
use crate::model::ir::{Param, Types};

/// A value with all its pieces and leaves.
struct Value<'a> {
    types: &'a Types,
    param: &'a Param,
    slot: &'a Slot,
    pieces: Vec<Piece>,
    leaves: Vec<Leaf>,
}

impl Value<'_> {
    fn leaf_at(&self, offset: u64) -> Option<Leaf> {
        self.leaves.iter().copied().find(|leaf| leaf.offset == offset && !leaf.is_padding)
    }

    fn is_used(&self, leaf: Leaf) -> bool {
        self.param.uses(leaf.offset, self.types.store_size(leaf.ty))
    }

    fn lane_bits(&self, leaf: Leaf) -> u32 {
        ValueType::of(self.types, leaf.ty).lane_bits
    }

    fn holds(&self, access: &Access) -> bool {
        match access.why {
            Why::Group { pieces, limit } => self.group_holds(access, pieces as usize, limit),
            Why::Joined { loads, limit } => self.join_holds(access, loads as usize, limit),
            Why::Masked { loads } => {
                let within =
                    self.leaves.iter().filter(|leaf| (access.offset..access.end()).contains(&leaf.offset));
                within.filter(|leaf| self.is_used(**leaf)).count() >= loads as usize
            }
            Why::Misaligned { size, align } => {
                align.bytes() < size.max(access.size + 1) || size == access.size
            }
            _ => true,
        }
    }

    fn group_holds(&self, access: &Access, count: usize, limit: Limit) -> bool {
        // A few odd types are moved otherwise than they are planned, and a copy is planned by leaves.
        let Some(first) = self.pieces.iter().position(|piece| piece.offset == access.offset) else {
            return true;
        };
        let from_first = &self.pieces[first..];
        let step = from_first[0].memory.bytes();
        let is_adjacent = |(piece, index): (&Piece, u64)| piece.offset == access.offset + index * step;
        let Some(own) = from_first.get(..count) else { return false };
        let wider = &from_first[..from_first.len().min(2 * count)];
        let is_one_run =
            own.iter().zip(0..).all(is_adjacent) && own.iter().all(|piece| piece.memory == own[0].memory);
        is_one_run
            && match limit {
                Limit::Widest => 2 * count as u64 * step > Limit::WIDEST_BYTES,
                Limit::FourLanes => count == 4,
                Limit::End { left } => from_first.len() == count + left as usize,
                Limit::NextType { next, current } => {
                    let is_next = |piece: &Piece| piece.memory == next || piece.live == next.width();
                    next != current && wider[count..].iter().any(is_next)
                }
                Limit::Gap => !wider.iter().zip(0..).all(is_adjacent),
                _ => self.alignment_holds(access, limit),
            }
    }

    fn join_holds(&self, access: &Access, count: usize, limit: Limit) -> bool {
        let own: Vec<Leaf> = self
            .leaves
            .iter()
            .copied()
            .filter(|leaf| (access.offset..access.end()).contains(&leaf.offset))
            .collect();
        let is_next = |at: u64| (access.end()..access.end() + access.size).contains(&at);
        let is_one_run = own.len() == count
            && own.iter().all(|leaf| self.is_used(*leaf) && self.lane_bits(*leaf) == self.lane_bits(own[0]))
            && own.iter().map(|leaf| self.types.store_size(leaf.ty)).sum::<u64>() == access.size;
        is_one_run
            && match limit {
                Limit::Widest => 2 * access.size > Limit::WIDEST_BYTES,
                Limit::NoField { at } => is_next(at) && self.leaf_at(at).is_none(),
                Limit::OtherLanes { at, next } => {
                    is_next(at)
                        && self.leaf_at(at).is_some_and(|leaf| ValueType::of(self.types, leaf.ty) == next)
                }
                Limit::Unused { at } => {
                    is_next(at) && self.leaf_at(at).is_some_and(|leaf| !self.is_used(leaf))
                }
                Limit::Taken { at } => {
                    let takes = |other: &Access| {
                        matches!(other.why, Why::Masked { .. }) && (other.offset..other.end()).contains(&at)
                    };
                    self.slot.callee.window(0..UNBOUNDED).iter().any(takes)
                }
                Limit::Straddles { at, wanted } => self
                    .leaf_at(at)
                    .is_some_and(|leaf| at + self.types.store_size(leaf.ty) > access.offset + wanted),
                _ => self.alignment_holds(access, limit),
            }
    }

    fn alignment_holds(&self, access: &Access, limit: Limit) -> bool {
        match limit {
            Limit::ParamAlign { align, wanted } => align.bytes() < wanted && align <= self.slot.align,
            Limit::Offset { wanted } => !access.offset.is_multiple_of(wanted),
            _ => false,
        }
    }
}

fn amd_reason_holds(load: &Access) -> bool {
    match load.why {
        Why::EnclosingDword { .. } => load.size == 4 && load.offset.is_multiple_of(4),
        Why::Vectorized { loads } | Why::Merged { loads } => loads >= 2,
        Why::Widened { from } => from != load.size,
        Why::Split { size } => load.size <= size.next_power_of_two(),
        Why::VectorMemory { align, .. } => load.op.is_vector_memory() && align.bytes() < 4,
        Why::Alone => !load.op.is_vector_memory(),
        _ => false,
    }
}

#[test]
fn every_reason_is_true() {
    const MAX_LEAVES: u64 = 512;
    let mut untrue = Vec::new();
    let mut checked = 0;
    for trial in ["nvptx", "nvptx-cases", "amdgpu", "probes"].into_iter().flat_map(trials) {
        let mut request = crate::Request::new(&trial.input);
        request.options = argscope_testkit::options(&trial.setting);
        let report = crate::analyze_without_advice(&request, &|_, _| None);
        let types = &report.context.as_deref().unwrap().types;
        let lowered = report.function(&trial.name).unwrap().lowered.as_deref().unwrap();
        let mut check = |access: &Access, holds: bool| {
            checked += 1;
            if !holds {
                untrue.push(format!("{} {}: {access:?}", trial.input, trial.setting));
            }
        };
        lowered.lowering.loads.iter().for_each(|load| check(load, amd_reason_holds(load)));
        for (param, slot) in lowered.signature.params.iter().zip(&lowered.lowering.slots) {
            let ty = param.value_type();
            if types.leaves(ty) > MAX_LEAVES {
                continue;
            }
            let leaves = flatten::leaves(types, ty, &(0..types.size(ty)));
            let value = Value { types, param, slot, pieces: slot.pieces.window(0..UNBOUNDED), leaves };
            slot.callee.window(0..UNBOUNDED).iter().for_each(|access| check(access, value.holds(access)));
        }
    }
    assert!(checked > 10_000, "only {checked} accesses were checked");
    assert!(
        untrue.is_empty(),
        "{} of {checked} are untrue:\n{}",
        untrue.len(),
        untrue[..untrue.len().min(8)].join("\n")
    );
}
