//! Says which parameters a body would read or write, before a unit is lowered.
//!
//! It applies the `unused` and `out` options to the IR signatures. Functions whose offsets are stated by the
//! input have no signature, and so nothing to mark.

use crate::base::diagnostics::{Code, Diagnostic, Span, excerpt};
use crate::base::options::Options;
use crate::model::ir::{self, Origin, OtherUse, OutUse, Ty, Types};
use crate::model::unit::{Backing, Function, Unit};
use crate::read;

/// One value of `unused` or `out`: `[FUNCTION:]PARAMETER[=TYPE]`.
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
        if self.function.is_some_and(|name| function.name != name) {
            return None;
        }
        let by_name = function.params.iter().position(|param| param.name == self.parameter);
        by_name.or(self.parameter.parse().ok())
    }
}

pub(super) fn apply(unit: &mut Unit, options: &Options) {
    for text in &options.unused {
        mark_all(unit, &Mark::parse(text), |param, _| param.is_used = false);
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
        let message = format!("no parameter matches `{}`", excerpt(mark.selector));
        unit.diagnostics.push(Diagnostic::warning(Code::UnknownParameter, Span::NOWHERE, message));
    }
}

/// The IR parameters that carry the parameter at this position, or its address.
fn carriers(backing: &mut Backing, position: usize) -> impl Iterator<Item = &mut ir::Param> {
    let params = match backing {
        Backing::Ir(signature) => signature.params.as_mut_slice(),
        _ => &mut [],
    };
    params.iter_mut().filter(move |param| match param.origin {
        Origin::Param { index, .. } | Origin::AddressOf(Some(index)) => index == position,
        _ => false,
    })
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
