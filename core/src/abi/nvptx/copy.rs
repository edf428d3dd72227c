//! The caller's stores of a `byval`, in the releases that copy it leaf by leaf with ordinary stores.
//!
//! LLVM: the `IsByVal` branch of `NVPTXTargetLowering::LowerCall`.

use super::emit::Emitter;
use super::groups::{self, Group};
use super::in_place;
use crate::abi::flatten::Leaf;
use crate::abi::plan::{Limit, Piece, ValueType, Why};
use crate::base::units::Align;
use crate::model::ir::Types;

/// `source` is the alignment of what is copied, which may be lower than that of the parameter.
pub(super) fn leaves(emitter: &mut Emitter, types: &Types, leaves: &[Leaf], source: Align) {
    let mut regular = Vec::new();
    for leaf in leaves {
        let align = emitter.align.restrict_for_offset(leaf.offset);
        let mut whole = ValueType::of(types, leaf.ty);
        if whole.lane_bits > 64 && whole.lane_bits.is_power_of_two() {
            whole = ValueType::int(64).with_lanes(whole.lanes * (whole.lane_bits / 64));
        }
        if !whole.lanes.is_power_of_two() {
            in_place::odd_vector(emitter, leaf.offset, whole, align);
        } else if !whole.lane_bits.is_power_of_two() {
            in_place::integer(emitter, leaf.offset, whole.as_integer(), align);
        } else {
            let lane = whole.lane().promoted_to(8);
            let fitting_lanes = align.bytes().min(Limit::WIDEST_BYTES) / lane.bytes();
            let part = lane.with_lanes(whole.lanes.min(fitting_lanes as u32).max(1));
            for start in (0..whole.bytes()).step_by(part.bytes() as usize) {
                regular.push(Piece::new(leaf.offset + start, part, part));
            }
        }
    }
    pieces(emitter, &regular, source);
}

/// Two small vectors of one type that are only copied are copied as one integer, if that is aligned on both sides.
/// LLVM: `DAGCombiner::mergeConsecutiveStores`. Measured: `nvptx-cases halves`.
fn pieces(emitter: &mut Emitter, pieces: &[Piece], source: Align) {
    let mut groups = groups::plan(pieces, pieces.len(), emitter.align, emitter.planned_widths()).peekable();
    while let Some(group) = groups.next() {
        let offset = group.offset();
        let ty = group.memory();
        let can_pair = ty.is_vector()
            && ty.bytes() <= 4
            && emitter.align.min(source).restrict_for_offset(offset).bytes() > ty.bytes();
        let is_twin = |next: &Group<'_>| next.offset() == offset + ty.bytes() && next.memory() == ty;
        if can_pair && groups.next_if(is_twin).is_some() {
            emitter.push_one(offset, ValueType::int_of_width(ty.width() * 2), Why::PairedCopies);
        } else {
            emitter.group(&group);
        }
    }
}
