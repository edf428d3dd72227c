//! The scalars, pointers and vectors inside a type, and where they repeat.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::base::folded::{Fold, grid};
use crate::base::units::period;
use crate::model::ir::{Ty, Type, Types};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Leaf {
    pub offset: u64,
    pub ty: Ty,
    /// clang added it to fill a gap, so no body reads it.
    pub is_padding: bool,
}

/// The leaves that overlap `bytes`, in order.
pub(crate) fn leaves(types: &Types, ty: Ty, bytes: &Range<u64>) -> Vec<Leaf> {
    fn visit(types: &Types, node: Leaf, bytes: &Range<u64>, found: &mut Vec<Leaf>) {
        if types.is_aggregate(node.ty) {
            children(types, node.ty, node.offset, bytes, &mut |ty, offset| {
                let is_padding = node.is_padding || types.is_padding(node.ty, offset - node.offset);
                visit(types, Leaf { offset, ty, is_padding }, bytes, found);
            });
        } else {
            found.push(node);
        }
    }
    let mut found = Vec::new();
    visit(types, Leaf { offset: 0, ty, is_padding: false }, bytes, &mut found);
    found
}

/// Visits the members of an aggregate at `offset` that overlap `bytes`.
fn children(types: &Types, ty: Ty, offset: u64, bytes: &Range<u64>, visit: &mut dyn FnMut(Ty, u64)) {
    let (from, to) = (bytes.start.saturating_sub(offset), bytes.end.saturating_sub(offset));
    match &types[ty] {
        _ if types.size(ty) == 0 => {}
        &Type::Array { count, element } => {
            let stride = types.size(element);
            (from / stride..to.div_ceil(stride).min(count)).for_each(|n| visit(element, offset + n * stride));
        }
        Type::Struct { fields, .. } => {
            let offsets = types.offsets(ty);
            let first = offsets.partition_point(|&at| at <= from).saturating_sub(1);
            for (&field, &at) in fields.iter().zip(offsets).skip(first).take_while(|(_, at)| **at < to) {
                if types.size(field) > 0 && at + types.size(field) > from {
                    visit(field, offset + at);
                }
            }
        }
        _ => {}
    }
}

/// A smaller aggregate costs less to plan than to fold.
const SMALLEST_FOLDED: u64 = 160;

/// Where the bytes of a type repeat earlier ones: in long arrays, and in a type that has been seen before.
pub(crate) fn folds(types: &Types, ty: Ty) -> Vec<Fold> {
    let mut finder = Finder { types, seen: FxHashMap::default(), folds: Vec::new() };
    finder.visit(ty, 0, &(0..types.size(ty)));
    finder.folds
}

struct Finder<'a> {
    types: &'a Types,
    /// Where a type first stood whole, by its offset within a window.
    seen: FxHashMap<(Ty, u64), u64>,
    folds: Vec<Fold>,
}

impl Finder<'_> {
    fn visit(&mut self, ty: Ty, offset: u64, within: &Range<u64>) {
        let (types, size) = (self.types, self.types.size(ty));
        let bytes = offset.max(within.start)..(offset + size).min(within.end);
        if bytes.end.saturating_sub(bytes.start) < SMALLEST_FOLDED || !types.is_aggregate(ty) {
            return;
        }
        // What straddles into the first window, or ends a group in the last, is not part of the repeat.
        let windows = grid().align_up(bytes.start + 8)..grid().align_down(bytes.end - 16);
        let key = (ty, offset % grid().bytes());
        if let Some(first) = self.seen.get(&key) {
            self.folds.push(Fold { bytes: windows, distance: offset - first });
            return;
        }
        let fold = match types[ty] {
            Type::Array { element, .. } => Some(period(types.size(element), grid())),
            _ => None,
        }
        .map(|distance| Fold { bytes: windows.start + distance..windows.end, distance })
        .filter(|fold| !fold.bytes.is_empty());
        let planned = bytes.start..fold.as_ref().map_or(bytes.end, |fold| fold.bytes.start);
        children(types, ty, offset, &planned, &mut |child, at| self.visit(child, at, &planned));
        self.folds.extend(fold);
        if bytes == (offset..offset + size) {
            self.seen.insert(key, offset);
        }
    }
}
