//! Plans as lines of code.

pub(crate) mod gcn;
pub(crate) mod metadata;
pub(crate) mod probe;
pub(crate) mod ptx;
mod sheet;

use std::ops::Range;

pub(crate) use sheet::{Line, Sheet, Subject};

use crate::abi::plan::{Lowering, Slot};
use crate::base::folded::{Folded, Placed, unfolded};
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

fn entries<T: Placed>(sequence: &Folded<T>, detail: Detail, visit: &mut dyn FnMut(Entry<'_, T>)) {
    const ALL: u64 = u64::MAX >> 4;
    if sequence.folds().is_empty() {
        return sequence.distinct().iter().map(Entry::Item).for_each(visit);
    }
    let is_whole = detail == Detail::Whole && sequence.count() <= limits::LISTING_ITEMS;
    let mut done = 0;
    for bytes in unfolded(if is_whole { &[] } else { sequence.folds() }, ALL) {
        if done < bytes.start {
            visit(Entry::Repeat(done..bytes.start));
        }
        done = bytes.end;
        sequence.window(bytes).iter().map(Entry::Item).for_each(&mut *visit);
    }
}

fn repeat_line(sheet: &mut Sheet, slot: &Slot, bytes: Range<u64>) {
    let line = sheet.comment(&format!("bytes {} to {} repeat the pattern above", bytes.start, bytes.end - 1));
    line.about(slot, bytes.start, bytes.end - bytes.start);
}

fn variadic_lines(sheet: &mut Sheet, lowering: &Lowering, types: &Types) {
    for (offset, ty) in &lowering.variadic {
        sheet
            .comment(&format!("the buffer of extra arguments holds {} at {offset}", types.spell(*ty, false)));
    }
}

/// A symbol that both assemblers accept.
fn symbol(name: &str) -> String {
    let is_letter_first = name.starts_with(|c: char| !c.is_ascii_digit());
    let kept = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '$', "_$_");
    if is_letter_first { kept } else { format!("__unnamed_{kept}") }
}
