//! Plans as lines of code: PTX, GCN, AMD metadata, and the IR of the probe.
//!
//! Each writer takes a lowered function and adds lines to a [`Sheet`]. None decides anything about the ABI.

pub(crate) mod annotated;
pub(crate) mod gcn;
pub(crate) mod metadata;
pub(crate) mod probe;
pub(crate) mod ptx;
mod sheet;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use sheet::{Line, Sheet, Subject};

use crate::abi::plan::{Lowering, Slot};
use crate::base::folded::{Folded, Placed, UNBOUNDED, unfolded};
use crate::base::limits;
use crate::model::ir::Types;

/// How much of a repeat a listing spells out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    /// All of it, up to the limit.
    Whole,
    Folded,
}

enum Entry<'a, T> {
    Item(&'a T),
    /// These bytes repeat earlier ones.
    Repeat(Range<u64>),
}

fn for_each_entry<T: Placed>(sequence: &Folded<T>, detail: Detail, visit: &mut dyn FnMut(Entry<'_, T>)) {
    if sequence.folds().is_empty() {
        sequence.distinct().iter().map(Entry::Item).for_each(visit);
        return;
    }
    let is_spelled_out = detail == Detail::Whole && sequence.count() <= limits::LISTING_ITEMS;
    let folds = if is_spelled_out { &[] } else { sequence.folds() };
    let mut done = 0;
    for bytes in unfolded(folds, UNBOUNDED) {
        if done < bytes.start {
            visit(Entry::Repeat(done..bytes.start));
        }
        done = bytes.end;
        for item in &sequence.window(bytes) {
            visit(Entry::Item(item));
        }
    }
}

fn repeat_line(sheet: &mut Sheet, slot: &Slot, bytes: Range<u64>) {
    let text = format!("bytes {} to {} repeat the pattern above", bytes.start, bytes.end - 1);
    sheet.comment(&text).about(slot, bytes);
}

fn variadic_lines(sheet: &mut Sheet, lowering: &Lowering, types: &Types) {
    for extra in &lowering.variadic {
        let ty = types.spell(extra.ty, false);
        sheet.comment(&format!("the buffer of extra arguments holds {ty} at {}", extra.offset));
    }
}

/// A symbol that both assemblers accept. The escape is that of LLVM's `NVPTXAssignValidGlobalNames`.
fn symbol(name: &str) -> Cow<'_, str> {
    let is_allowed = |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '$');
    let mut symbol = Cow::Borrowed(name);
    if !name.bytes().all(|byte| is_allowed(byte.into())) {
        symbol = name.replace(|character| !is_allowed(character), "_$_").into();
    }
    if name.starts_with(|first: char| !first.is_ascii_digit()) {
        symbol
    } else {
        format!("__unnamed_{symbol}").into()
    }
}
