//! Orders of members and parameters that take less room, or that let more arguments be preloaded.

use rustc_hash::FxHashSet;

use super::Trials;
use super::edits::{Editor, Reordering};
use crate::abi::placement;
use crate::abi::plan::Lowering;
use crate::base::diagnostics::{Code, Diagnostic, Span, excerpt};
use crate::base::sort;
use crate::base::target::Target;
use crate::base::units::{Align, Bits, Size, plural};
use crate::model::shape::{Extent, Form, Member, Nature, Shape};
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

/// A note for each struct that could be smaller, among those that a function takes or reaches, those that were `asked`
/// for, and their parts. In a text without functions, all of its structs count.
pub(super) fn members(report: &Report, asked: &[String], editor: &Editor<'_>) -> Vec<Diagnostic> {
    let reached =
        report.functions.iter().flat_map(|function| &function.reaches).map(|reached| &reached.record);
    let wanted: FxHashSet<&String> = reached.chain(asked).collect();
    let is_subject = |record: &&Function| {
        wanted.contains(&record.name) || (report.functions.is_empty() && record.span.is_in_main_file())
    };
    let entries = report.functions.iter().chain(report.records.iter().filter(is_subject));
    let mut pending: Vec<&Shape> =
        entries.flat_map(|entry| &entry.params).map(|param| &*param.shape).collect();
    pending.reverse();
    let mut seen: FxHashSet<*const Shape> = FxHashSet::default();
    let mut advised = FxHashSet::default();
    let mut notes = Vec::new();
    while let Some(shape) = pending.pop() {
        if !seen.insert(shape) {
            continue;
        }
        notes.extend(smaller_struct(shape, editor).filter(|note| advised.insert(note.span)));
        pending.extend(shape.members().iter().map(|member| &*member.shape));
        if let Form::Array { element, .. } = &shape.form {
            pending.push(element);
        }
    }
    notes
}

fn smaller_struct(shape: &Shape, editor: &Editor<'_>) -> Option<Diagnostic> {
    let Form::Record { members, is_union: false } = &shape.form else { return None };
    let extent = shape.extent?;
    if shape.padding()?.bytes() < extent.align.bytes() {
        return None;
    }
    // The bases and a table pointer stay where they are. The pointer has the place of its class's name.
    let is_regular = shape.nature == Nature::RegularClass;
    let is_fixed =
        |member: &&Member| is_regular && (member.name.is_none() || member.name.as_deref() == Some("__vptr"));
    let (fixed, own) = members.split_at(members.iter().take_while(is_fixed).count());
    let fixed_bits: Option<Vec<_>> = fixed.iter().map(|member| member.bits(Bits::ZERO)).collect();
    let start = fixed_bits?.iter().map(|bits| bits.end.ceil_bytes()).max().unwrap_or_default();

    let mut items = Vec::new();
    let mut end = start;
    for member in own {
        let name = member.name.as_deref().unwrap_or(&member.shape.name);
        let item = Item { name, span: member.span, extent: member.shape.extent? };
        // The new size is worked out by the plain rule, so the struct has to follow it now.
        let plain_offset = end.align_to(item.extent.align);
        if !(is_regular || member.is_movable)
            || member.bit_width.is_some()
            || member.bit_offset != Some(plain_offset.to_bits())
            || item.extent.size == Size::ZERO
            || item.span.file == Span::NOWHERE.file
        {
            return None;
        }
        end = plain_offset + item.extent.size;
        items.push(item);
    }
    let (order, new_end) = tightest_order(&items, start);
    let new_size = new_end.align_to(extent.align);
    if new_size >= extent.size || end.align_to(extent.align) != extent.size {
        return None;
    }
    let is_editable = own.iter().all(|member| member.is_movable && member.name.is_some());
    let reordering = if is_editable { reordering(&items, &order) } else { None };
    let message = format!(
        "`{}` takes {} bytes, and would take {new_size} in the order {}",
        shape.name,
        extent.size,
        names(&items, &order)
    );
    let mut note = Diagnostic::note(Code::MemberOrder, items[0].span, message);
    let whole_order: Vec<&str> = order.iter().map(|&index| items[index].name).collect();
    if names(&items, &order) != whole_order.join(", ") {
        note = note.with_help(format!("the whole order is {}", whole_order.join(", ")));
    }
    match reordering {
        Some(reordering) => Some(editor.reorder_members(shape, &reordering).add_to(note)),
        None => Some(note),
    }
}

/// The most aligned first, but smaller ones fill the room between `start` and the first of those. Also gives the end.
fn tightest_order(items: &[Item<'_>], start: Size) -> (Vec<usize>, Size) {
    let mut rest = most_aligned_first(items);
    let mut order = Vec::new();
    let mut end = start;
    let room_end = rest.first().map_or(start, |&first| start.align_to(items[first].extent.align));
    let fills = |end: Size, item: &Item<'_>| {
        end.align_to(item.extent.align) == end && end + item.extent.size <= room_end
    };
    while end < room_end
        && let Some(position) = rest.iter().position(|&index| fills(end, &items[index]))
    {
        end += items[rest[position]].extent.size;
        order.push(rest.remove(position));
    }
    for &index in &rest {
        end = end.align_to(items[index].extent.align) + items[index].extent.size;
    }
    order.append(&mut rest);
    (order, end)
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
    let offer = editor.reorder_parameters(kernel, &reordering(&items, &order)?);
    let message = format!(
        "the arguments take {size} bytes, and would take {new_size} in the order {}",
        names(&items, &order)
    );
    let note = Diagnostic::note(Code::ParameterOrder, kernel.span, message).with_help(LAUNCHES_MUST_FOLLOW);
    Some(offer.add_to(note).concerning(&kernel.name))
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
    let offer = editor.reorder_parameters(kernel, &reordering(&items, &order)?);
    let message = format!(
        "`{}` ends preloading after {}; in the order {}, {new_count} are preloaded",
        first_loaded.name,
        plural(count as u64, "argument"),
        names(&items, &order)
    );
    let note =
        Diagnostic::note(Code::PreloadOrder, first_loaded.span, message).with_help(LAUNCHES_MUST_FOLLOW);
    Some(offer.add_to(note).concerning(&kernel.name))
}

/// How many of a kernel's arguments arrive in registers.
fn preloaded(lowering: &Lowering) -> usize {
    lowering
        .slots
        .iter()
        .filter(|slot| slot.pieces.distinct().iter().any(|piece| piece.location.is_some()))
        .count()
}
