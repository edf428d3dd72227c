//! Finds the parameters that code copies to local memory, and what in the code needs each copy.

use std::collections::BTreeMap;

use super::model::{CopyCause, LocalCopy};
use super::names::{self, Owner};
use crate::base::byte_set::ByteSet;
use crate::model::body::{Base, Body, FrameStore, FrameUse, FrameUseKind};
use crate::model::shape::Form;
use crate::report::Function;

/// A copy keeps its bytes in their order, so its stores agree on where in the frame the parameter starts. Other
/// stores, such as those of `printf`'s arguments, do not add up to most of a struct in that way.
pub(super) fn find(body: &Body, function: &Function, line_of: &dyn Fn(usize) -> u32) -> Vec<LocalCopy> {
    let mut by_start: BTreeMap<(usize, i64), Vec<(&FrameStore, u64)>> = BTreeMap::new();
    for store in &body.frame_stores {
        if let Some((index, offset)) = source_of(store, function) {
            let start = store.frame_offset.wrapping_sub(offset as i64);
            by_start.entry((index, start)).or_default().push((store, offset));
        }
    }
    let mut copies: Vec<LocalCopy> = Vec::new();
    for ((index, start), stores) in by_start {
        let param = &function.params[index];
        if matches!(param.shape.form, Form::Scalar { .. }) {
            continue;
        }
        let Some(size) = param.size else { continue };
        let stored: ByteSet = stores
            .iter()
            .map(|(store, offset)| *offset..offset.saturating_add(store.size).min(size))
            .collect();
        let data = size - param.padding.unwrap_or(0).min(size);
        if 2 * stored.count() <= data || copies.last().is_some_and(|last| last.param == param.name) {
            continue;
        }
        let is_within = |offset: i64| (0..size as i64).contains(&offset.wrapping_sub(start));
        let mut causes = body.frame_uses.iter().filter(|found| found.frame_offset.is_none_or(is_within));
        // Machine code does not show whose address a call gets, so an index is the surer cause.
        let cause = causes.clone().find(|found| found.kind != FrameUseKind::Escape).or_else(|| causes.next());
        copies.push(LocalCopy {
            param: param.name.clone(),
            size: stored.count(),
            line: line_of(stores[0].0.position),
            cause: cause.map(cause_of),
            cause_line: cause.map(|cause| line_of(cause.position)),
        });
    }
    copies
}

/// The position of the parameter whose bytes are stored, and their offset within it.
fn source_of(store: &FrameStore, function: &Function) -> Option<(usize, u64)> {
    let offset = u64::try_from(store.source.offset).ok()?;
    match store.source.base {
        Base::Param(index) if index < function.params.len() => Some((index, offset)),
        Base::Block => match names::parts_of_block(function, &(offset..offset + 1)).pop()? {
            names::Part { owner: Owner::Param(index), bytes } => Some((index, bytes.start)),
            _ => None,
        },
        _ => None,
    }
}

fn cause_of(found: &FrameUse) -> CopyCause {
    match found.kind {
        FrameUseKind::IndexedRead => CopyCause::IndexedRead,
        FrameUseKind::IndexedWrite => CopyCause::IndexedWrite,
        FrameUseKind::Escape => CopyCause::Address,
    }
}
