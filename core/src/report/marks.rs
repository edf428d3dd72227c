//! Says which parameters a body would read or write, before a unit is lowered.
//!
//! It applies what the bodies read, and the `unused` and `out` options, to the IR signatures. Functions whose offsets are stated by the
//! input have no signature, and so nothing to mark.

use std::ops::Range;

use crate::base::byte_set::ByteSet;
use crate::base::diagnostics::{Code, Diagnostic, Span, excerpt};
use crate::base::limits;
use crate::base::options::Options;
use crate::base::units::{BitRange, Size};
use crate::model::ir::{self, Origin, OtherUse, OutUse, Ty, Types};
use crate::model::shape::{Form, Shape};
use crate::model::unit::{Backing, Function, Unit};
use crate::read;

/// One value of `unused` or `out`: `[FUNCTION:]PARAMETER[=TYPE]`. `unused` also takes the path of a field.
struct Mark<'a> {
    /// All but the type, as the user wrote it.
    selector: &'a str,
    function: Option<&'a str>,
    /// A name, or a position from 0.
    parameter: &'a str,
    stored_type: Option<&'a str>,
}

impl<'a> Mark<'a> {
    fn parse(text: &'a str) -> Self {
        let (selector, stored_type) = match text.split_once('=') {
            Some((selector, stored_type)) => (selector, Some(stored_type)),
            None => (text, None),
        };
        let (function, parameter) = match selector.rsplit_once(':') {
            Some((function, parameter)) => (Some(function), parameter),
            None => (None, selector),
        };
        Self { selector, function, parameter: parameter.trim_start_matches('%'), stored_type }
    }

    /// The position of the parameter that it picks in this function.
    fn position_in(&self, function: &Function) -> Option<usize> {
        self.position_of(self.parameter, function)
    }

    fn position_of(&self, parameter: &str, function: &Function) -> Option<usize> {
        if self.function.is_some_and(|name| function.name != name) {
            return None;
        }
        let by_name = function.params.iter().position(|param| param.name == parameter);
        by_name.or(parameter.parse().ok()).filter(|&position| position < function.params.len())
    }

    /// The position of the parameter, and the bytes of it that are picked. A name in IR can itself hold a dot.
    fn bytes_in(&self, function: &Function) -> Option<(usize, Range<u64>)> {
        if let Some(position) = self.position_in(function) {
            return Some((position, 0..limits::OBJECT_BYTES));
        }
        self.parameter.match_indices(['.', '[']).find_map(|(start, _)| {
            let position = self.position_of(&self.parameter[..start], function)?;
            Some((position, field_bytes(&function.params[position].shape, &self.parameter[start..])?))
        })
    }
}

/// The bytes that only the field at a path such as `.rows[2].x` has. A bit-field may have none to itself.
fn field_bytes(mut shape: &Shape, path: &str) -> Option<Range<u64>> {
    let mut bits = BitRange::default();
    for step in path.split(['.', '[']).skip(1) {
        let (offset, width) = match (&shape.form, step.strip_suffix(']')) {
            (Form::Array { element, count }, Some(index)) => {
                let index = index.parse::<u64>().ok().filter(|index| index < count)?;
                shape = element;
                (shape.size()?.to_bits() * index, None)
            }
            _ => {
                let (offset, member) = shape.member(step)?;
                shape = &member.shape;
                (offset, member.bit_width)
            }
        };
        bits = BitRange::new(bits.start + offset, width.or(shape.size().map(Size::to_bits))?);
    }
    Some(bits.start.ceil_bytes().bytes()..bits.end.floor_bytes().bytes())
}

pub(super) fn apply(unit: &mut Unit, options: &Options) {
    for function in &mut unit.functions {
        if !options.every_field
            && let Some(body) = &function.body
        {
            let read = body.bytes_read(function.params.len());
            for carrier in all_carriers(&mut function.backing) {
                if let Some(position) = position_of(carrier) {
                    keep_used(carrier, &read[position], &unit.types);
                }
            }
        }
    }
    for text in &options.unused {
        mark_unused(unit, &Mark::parse(text));
    }
    for text in &options.out {
        let mark = Mark::parse(text);
        mark_all(unit, &mark, |param, types| {
            param.out = Some(out_use(types, mark.stored_type, param.pointee))
        });
    }
    for function in &mut unit.functions {
        leave_assumed_unread(function);
    }
}

/// Leaves unused whatever a carrier holds outside these bytes of its parameter.
fn keep_used(carrier: &mut ir::Param, bytes: &ByteSet, types: &Types) {
    let Origin::Param { offset, .. } = carrier.origin else {
        carrier.is_used &= !bytes.is_empty();
        return;
    };
    let size = types.size(carrier.value_type());
    let mut kept = bytes.within(&(offset..offset + size));
    if let Some(earlier) = &carrier.used_bytes {
        kept = earlier.intersection(&kept);
    }
    carrier.is_used &= !kept.is_empty();
    let is_partial = types.is_aggregate(carrier.value_type()) && !kept.covers(&(0..size));
    carrier.used_bytes = is_partial.then_some(kept);
}

fn mark_unused(unit: &mut Unit, mark: &Mark<'_>) {
    let mut is_found = false;
    for function in &mut unit.functions {
        let Some((position, bytes)) = mark.bytes_in(function) else { continue };
        let others = ByteSet::from_iter([bytes]).gaps(&(0..limits::OBJECT_BYTES));
        for carrier in carriers(&mut function.backing, position) {
            is_found = true;
            function.has_marks = true;
            keep_used(carrier, &others, &unit.types);
        }
    }
    if !is_found {
        unit.diagnostics.push(no_match(mark));
    }
}

fn no_match(mark: &Mark<'_>) -> Diagnostic {
    let message = format!("no parameter matches `{}`", excerpt(mark.selector));
    Diagnostic::warning(Code::UnknownParameter, Span::NOWHERE, message)
}

fn mark_all(unit: &mut Unit, mark: &Mark<'_>, mut change: impl FnMut(&mut ir::Param, &mut Types)) {
    let mut is_found = false;
    for function in &mut unit.functions {
        let Some(position) = mark.position_in(function) else { continue };
        for param in carriers(&mut function.backing, position) {
            is_found = true;
            change(param, &mut unit.types);
        }
    }
    if !is_found {
        unit.diagnostics.push(no_match(mark));
    }
}

fn all_carriers(backing: &mut Backing) -> &mut [ir::Param] {
    match backing {
        Backing::Ir(signature) => &mut signature.params,
        _ => &mut [],
    }
}

/// The position of the parameter that it carries, or carries the address of.
fn position_of(carrier: &ir::Param) -> Option<usize> {
    match carrier.origin {
        Origin::Param { index, .. } | Origin::AddressOf(Some(index)) => Some(index),
        _ => None,
    }
}

fn carriers(backing: &mut Backing, position: usize) -> impl Iterator<Item = &mut ir::Param> {
    all_carriers(backing).iter_mut().filter(move |carrier| position_of(carrier) == Some(position))
}

/// Loads follow members, so a type that was given as a bare size would get made-up ones.
fn leave_assumed_unread(function: &mut Function) {
    for (position, value) in function.params.iter().enumerate() {
        if !value.shape.has_assumed_inside() {
            continue;
        }
        let mut is_lowered = false;
        for param in carriers(&mut function.backing, position) {
            param.is_used = false;
            is_lowered = true;
        }
        if is_lowered {
            function
                .remarks
                .push(format!("No loads are shown for `{}`, as not all its members are known.", value.name));
        }
    }
}

fn out_use(types: &mut Types, stored_type: Option<&str>, pointee: Option<Ty>) -> OutUse {
    let stored = match stored_type {
        Some(text) => read::llvm::read_type(text, types),
        None => pointee,
    };
    match stored {
        Some(ty) => {
            let through_bitcast = pointee.is_some_and(|pointee| pointee != ty);
            OutUse::Stored { ty, through_bitcast, later: Vec::new() }
        }
        None => OutUse::Other(OtherUse::UnknownType),
    }
}
