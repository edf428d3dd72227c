//! The scalars, pointers and vectors inside a type, and where they repeat.
//!
//! It takes an IR type and a range of its bytes, and gives the leaves there with their offsets, as LLVM's
//! `ComputeValueVTs` does for a whole type. The cost follows the range, not the type.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::base::byte_set::ByteSet;
use crate::base::folded::{Fold, grid};
use crate::base::units::period;
use crate::model::ir::{Ty, Type, Types};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Leaf {
    pub offset: u64,
    pub ty: Ty,
    /// clang added it to fill a gap, so no body reads it.
    pub is_padding: bool,
    /// Some aggregate around it is an array.
    pub in_array: bool,
}

/// The leaves that overlap `bytes`, in order.
pub(crate) fn leaves(types: &Types, ty: Ty, bytes: &Range<u64>) -> Vec<Leaf> {
    let mut found = Vec::with_capacity(types.leaves(ty).min(64) as usize);
    collect_leaves(types, Leaf { offset: 0, ty, is_padding: false, in_array: false }, bytes, &mut found);
    found
}

fn collect_leaves(types: &Types, node: Leaf, bytes: &Range<u64>, found: &mut Vec<Leaf>) {
    if !types.is_aggregate(node.ty) {
        found.push(node);
        return;
    }
    let in_array = node.in_array || matches!(types[node.ty], Type::Array { .. });
    for_each_member(types, node.ty, node.offset, bytes, &mut |ty, offset| {
        let is_padding = node.is_padding || types.is_padding(node.ty, offset - node.offset);
        collect_leaves(types, Leaf { offset, ty, is_padding, in_array }, bytes, found);
    });
}

/// Visits the members that overlap `bytes`, of an aggregate that lies at `offset`.
fn for_each_member(types: &Types, ty: Ty, offset: u64, bytes: &Range<u64>, visit: &mut dyn FnMut(Ty, u64)) {
    if types.size(ty) == 0 {
        return;
    }
    let start = bytes.start.saturating_sub(offset);
    let end = bytes.end.saturating_sub(offset);
    match &types[ty] {
        &Type::Array { count, element } => {
            let stride = types.size(element);
            for index in start / stride..end.div_ceil(stride).min(count) {
                visit(element, offset + index * stride);
            }
        }
        Type::Struct { fields, .. } => {
            let offsets = types.offsets(ty);
            let first = offsets.partition_point(|&field_offset| field_offset <= start).saturating_sub(1);
            for (&field, &field_offset) in fields.iter().zip(offsets).skip(first) {
                if field_offset >= end {
                    break;
                }
                if types.size(field) > 0 && field_offset + types.size(field) > start {
                    visit(field, offset + field_offset);
                }
            }
        }
        _ => {}
    }
}

/// A smaller aggregate costs less to plan than to fold.
const SMALLEST_FOLDED: u64 = 160;
/// An access that starts before an aggregate can take in its first bytes: at most one 64-bit piece more
/// than the window's start cuts off.
const LEADING_MARGIN: u64 = 8;
/// Why a group ends depends on the pieces after it, up to the size of the widest PTX access.
const TRAILING_MARGIN: u64 = 16;

/// Where the bytes of a type repeat earlier ones: in long arrays, and in a type that has been seen before.
pub(crate) fn folds(types: &Types, ty: Ty) -> Vec<Fold> {
    folds_within(types, ty, std::slice::from_ref(&(0..types.size(ty))))
}

/// The same for a value of which only some runs of bytes are used. Each repeat, and its original, lies within a run.
pub(crate) fn folds_within(types: &Types, ty: Ty, runs: &[Range<u64>]) -> Vec<Fold> {
    let mut finder = FoldFinder { types, first_seen: FxHashMap::default(), folds: Vec::new() };
    for run in runs {
        finder.visit(ty, 0, run);
    }
    finder.folds
}

/// The bytes of the leaves that overlap `bytes`, since a leaf is used whole or not at all.
pub(crate) fn whole_leaves(types: &Types, ty: Ty, bytes: &ByteSet) -> ByteSet {
    let mut runs = bytes.runs().to_vec();
    for run in bytes.runs() {
        for edge in [run.start, run.end - 1] {
            let at_edge = leaves(types, ty, &(edge..edge + 1));
            runs.extend(at_edge.into_iter().map(|leaf| leaf.offset..leaf.offset + types.store_size(leaf.ty)));
        }
    }
    runs.into_iter().collect()
}

/// A type, and its offset within a window of the grid. Two that are equal get the same plan.
#[derive(PartialEq, Eq, Hash)]
struct Occurrence {
    ty: Ty,
    phase: u64,
}

struct FoldFinder<'a> {
    types: &'a Types,
    /// The offset at which each first stood whole.
    first_seen: FxHashMap<Occurrence, u64>,
    folds: Vec<Fold>,
}

impl FoldFinder<'_> {
    fn visit(&mut self, ty: Ty, offset: u64, within: &Range<u64>) {
        let types = self.types;
        let whole = offset..offset + types.size(ty);
        let bytes = whole.start.max(within.start)..whole.end.min(within.end);
        if bytes.end.saturating_sub(bytes.start) < SMALLEST_FOLDED || !types.is_aggregate(ty) {
            return;
        }
        let windows =
            grid().align_up(bytes.start + LEADING_MARGIN)..grid().align_down(bytes.end - TRAILING_MARGIN);
        let occurrence = Occurrence { ty, phase: offset % grid().bytes() };
        if let Some(first) = self.first_seen.get(&occurrence) {
            self.folds.push(Fold { bytes: windows, distance: offset - first });
            return;
        }

        let fold = self.array_fold(ty, windows);
        let planned = bytes.start..fold.as_ref().map_or(bytes.end, |fold| fold.bytes.start);
        for_each_member(types, ty, offset, &planned, &mut |member, member_offset| {
            self.visit(member, member_offset, &planned);
        });
        self.folds.extend(fold);
        if bytes == whole {
            self.first_seen.insert(occurrence, offset);
        }
    }

    /// An array repeats itself as soon as its elements and the grid are in step again.
    fn array_fold(&self, ty: Ty, windows: Range<u64>) -> Option<Fold> {
        let Type::Array { element, .. } = self.types[ty] else { return None };
        let distance = period(self.types.size(element), grid());
        let bytes = windows.start + distance..windows.end;
        (!bytes.is_empty()).then_some(Fold { bytes, distance })
    }
}
