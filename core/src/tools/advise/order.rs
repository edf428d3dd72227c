//! Orders of members and parameters that take less room, or that let more arguments be preloaded.

use rustc_hash::FxHashSet;

use super::Trials;
use super::edits::{Editor, Reordering};
use crate::abi::placement;
use crate::abi::plan::Lowering;
use crate::base::diagnostics::{Code, Diagnostic, Span, excerpt};
use crate::base::sort;
use crate::base::target::Target;
use crate::base::units::{Align, Size, plural};
use crate::model::shape::{Extent, Form, Shape};
use crate::model::unit::Kind;
use crate::report::{Function, Report};

/// Less is not worth changing every launch for.
const WORTHWHILE: Size = Size::from_bytes(8);
const LAUNCHES_MUST_FOLLOW: &str = "every launch must then pass them in that order";

/// A member or a parameter that could stand elsewhere.
struct Item<'a> {
    name: &'a str,
    span: Span,
    extent: Extent,
}

/// The indices of `items`, stably sorted by `key`.
fn order_by<T>(items: &[T], key: impl Fn(&T) -> u64) -> Vec<usize> {
    let mut order: Vec<usize> = (0..items.len()).collect();
    sort::by_key(&mut order, |&index| [key(&items[index])]);
    order
}

fn most_aligned_first(items: &[Item<'_>]) -> Vec<usize> {
    order_by(items, |item| u64::MAX - item.extent.align.bytes())
}

fn extents(items: &[Item<'_>], order: &[usize]) -> Vec<Extent> {
    order.iter().map(|&index| items[index].extent).collect()
}

fn names(items: &[Item<'_>], order: &[usize]) -> String {
    excerpt(&order.iter().map(|&index| items[index].name).collect::<Vec<_>>().join(", "))
}

/// None unless each item has a declaration to itself in the request's own text.
fn reordering(items: &[Item<'_>], order: &[usize]) -> Option<Reordering> {
    Reordering::new(items.iter().map(|item| item.span).collect(), order.to_vec())
}

/// A note for each struct that a function takes and that could be smaller.
pub(super) fn members(report: &Report, editor: &Editor<'_>) -> Vec<Diagnostic> {
    let mut advised = FxHashSet::default();
    let params = report.functions.iter().flat_map(|function| &function.params);
    let notes = params.filter_map(|param| smaller_struct(&param.shape, editor));
    notes.filter(|note| advised.insert(note.span)).collect()
}

fn smaller_struct(shape: &Shape, editor: &Editor<'_>) -> Option<Diagnostic> {
    let Form::Record { members, is_union: false } = &shape.form else { return None };
    let extent = shape.extent?;
    if shape.padding()?.bytes() < extent.align.bytes() {
        return None;
    }
    let mut items = Vec::new();
    let mut end = Size::ZERO;
    for member in members {
        let item = Item { name: member.name.as_deref()?, span: member.span, extent: member.shape.extent? };
        // The new size is worked out by the plain rule, so the struct has to follow it now.
        let plain_offset = end.align_to(item.extent.align);
        if !member.is_movable
            || member.bit_width.is_some()
            || member.bit_offset != Some(plain_offset.to_bits())
        {
            return None;
        }
        end = plain_offset + item.extent.size;
        items.push(item);
    }
    let order = most_aligned_first(&items);
    let new_size = placement::packed_size(&extents(&items, &order)).align_to(extent.align);
    if new_size >= extent.size || end.align_to(extent.align) != extent.size {
        return None;
    }
    let edits = editor.reorder_members(shape, &reordering(&items, &order)?);
    let message = format!(
        "`{}` takes {} bytes, and would take {new_size} in the order {}",
        shape.name,
        extent.size,
        names(&items, &order)
    );
    Some(Diagnostic::note(Code::MemberOrder, items[0].span, message).with_edits(edits))
}

/// A kernel's parameters, at the size and alignment that they are passed at.
fn kernel_items(kernel: &Function) -> Option<Vec<Item<'_>>> {
    if kernel.kind != Kind::Kernel {
        return None;
    }
    let mut items = Vec::new();
    for param in &kernel.params {
        let extent = Extent { size: Size::from_bytes(param.size?), align: Align::new(param.align?)? };
        items.push(Item { name: &param.name, span: param.span, extent });
    }
    Some(items)
}

pub(super) fn parameters(kernel: &Function, target: &Target, editor: &Editor<'_>) -> Option<Diagnostic> {
    let items = kernel_items(kernel)?;
    let order = most_aligned_first(&items);
    let size = Size::from_bytes(kernel.explicit_end()?);
    let new_size = placement::place(target, &extents(&items, &order)).end;
    if new_size + WORTHWHILE > size {
        return None;
    }
    let edits = editor.reorder_parameters(kernel, &reordering(&items, &order)?);
    let message = format!(
        "the arguments take {size} bytes, and would take {new_size} in the order {}",
        names(&items, &order)
    );
    let note = Diagnostic::note(Code::ParameterOrder, kernel.span, message).with_help(LAUNCHES_MUST_FOLLOW);
    Some(note.with_edits(edits).concerning(&kernel.name))
}

/// Preloading stops at the first argument that cannot be in SGPRs, so those are better put last.
pub(super) fn for_preloading(
    kernel: &Function,
    trials: &Trials<'_>,
    editor: &Editor<'_>,
) -> Option<Diagnostic> {
    let lowered = kernel.lowered.as_deref().filter(|lowered| lowered.lowering.preload_end.is_some())?;
    let items = kernel_items(kernel).filter(|items| items.len() == lowered.signature.params.len())?;
    let order = order_by(&kernel.params, |param| {
        let is_scalar = matches!(param.shape.form, Form::Scalar { .. });
        u64::from(param.registers.is_empty() && !is_scalar)
    });
    let mut reordered = lowered.signature.clone();
    reordered.params = order.iter().map(|&index| lowered.signature.params[index].clone()).collect();
    let count = preloaded(&lowered.lowering);
    let new_count = preloaded(&trials.lower(reordered));
    if new_count <= count {
        return None;
    }
    let first_loaded = items.get(count)?;
    let edits = editor.reorder_parameters(kernel, &reordering(&items, &order)?);
    let message = format!(
        "`{}` ends preloading after {}; in the order {}, {new_count} are preloaded",
        first_loaded.name,
        plural(count as u64, "argument"),
        names(&items, &order)
    );
    let note =
        Diagnostic::note(Code::PreloadOrder, first_loaded.span, message).with_help(LAUNCHES_MUST_FOLLOW);
    Some(note.with_edits(edits).concerning(&kernel.name))
}

/// How many of a kernel's arguments arrive in registers.
fn preloaded(lowering: &Lowering) -> usize {
    lowering
        .slots
        .iter()
        .filter(|slot| slot.pieces.distinct().iter().any(|piece| piece.location.is_some()))
        .count()
}
