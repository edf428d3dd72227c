//! Orders of members and parameters that take less room, or preload further.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Adviser, Edits};
use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::sort;
use crate::base::units::plural;
use crate::base::units::{Bits, Size};
use crate::model::shape::Form;
use crate::model::unit::Kind;
use crate::report::{Function, Param, Report};

/// A new order: the edits that make it, and the names in it.
struct Reordering {
    edits: Edits,
    names: String,
}

impl Adviser<'_> {
    /// Sorts declarations that each stand alone in the request's own text. None if that changes nothing.
    fn sorted(&self, mut items: Vec<(Span, &str, u64)>) -> Option<Reordering> {
        let places: Vec<Span> = items.iter().map(|item| item.0).collect();
        let is_apart =
            places.iter().all(|span| span.is_in_main_file()) && places.is_sorted_by(|a, b| a.end < b.start);
        if !is_apart || items.is_sorted_by_key(|item| item.2) {
            return None;
        }
        sort::by_key(&mut items, |item| [item.2]);
        let text = |span: Span| self.request.text.get(span.range()).map(str::to_owned);
        let edits = places
            .into_iter()
            .zip(&items)
            .map(|(place, item)| Some((place, text(item.0)?)))
            .collect::<Option<_>>()?;
        let names = items.iter().map(|item| item.1).collect::<Vec<_>>().join(", ");
        Some(Reordering { edits, names: crate::base::diagnostics::excerpt(&names) })
    }

    pub(super) fn member_order(&mut self) {
        let params = |report: &Report| {
            report
                .functions
                .iter()
                .flat_map(|function| &function.params)
                .map(|param| param.shape.clone())
                .collect::<Vec<_>>()
        };
        let (shapes, mut seen) = (params(self.report), FxHashSet::default());
        let propose = |(index, shape): (usize, &Arc<crate::model::shape::Shape>)| {
            let Form::Record { members, is_union: false } = &shape.form else { return None };
            if shape.padding().map(Size::bytes)? < shape.extent?.align.bytes()
                || !seen.insert(members.first()?.span)
            {
                return None;
            }
            let whole = members.iter().map(|member| {
                Some(member).filter(|member| member.bit_width.map(Bits::count).is_none() && member.is_movable)
            });
            let items = whole.map(|member| {
                Some((
                    member?.span,
                    member?.name.as_deref()?,
                    widest_first(member?.shape.extent?.align.bytes()),
                ))
            });
            Some((index, self.sorted(items.collect::<Option<_>>()?)?))
        };
        let proposals: Vec<_> = shapes.iter().enumerate().filter_map(propose).collect();
        let Some(changed) =
            self.trial(proposals.iter().map(|(_, order)| &order.edits)).map(|report| params(&report))
        else {
            return;
        };
        for (index, Reordering { edits, names }) in proposals {
            if let Some((before, after)) = shapes[index]
                .size()
                .map(Size::bytes)
                .zip(changed[index].size().map(Size::bytes))
                .filter(|(before, after)| after < before)
            {
                let message = format!(
                    "`{}` takes {before} bytes, and would take {after} in the order {names}",
                    shapes[index].name
                );
                self.add(None, Diagnostic::note(Code::MemberOrder, edits[0].0, message), edits);
            }
        }
    }

    fn reorder_kernels(
        &mut self,
        is_worth: fn(&Function) -> bool,
        key: fn(&Param) -> u64,
        note: fn(&Function, &Function, &str) -> Option<Diagnostic>,
    ) {
        let kernels = self
            .report
            .functions
            .iter()
            .enumerate()
            .filter(|(_, function)| function.kind == Kind::Kernel && is_worth(function));
        let propose = |(index, kernel): (usize, &Function)| {
            Some((
                index,
                self.sorted(
                    kernel.params.iter().map(|param| (param.span, param.name.as_str(), key(param))).collect(),
                )?,
            ))
        };
        let proposals: Vec<_> = kernels.filter_map(propose).collect();
        let Some(changed) = self.trial(proposals.iter().map(|(_, order)| &order.edits)) else { return };
        for (index, Reordering { edits, names }) in proposals {
            let kernel = &self.report.functions[index];
            if let Some(note) = note(kernel, &changed.functions[index], &names) {
                self.add(
                    Some(kernel),
                    note.with_help("every launch must then pass them in that order"),
                    edits,
                );
            }
        }
    }

    pub(super) fn parameter_order(&mut self) {
        /// Less is not worth changing every launch for.
        const WORTHWHILE: u64 = 8;
        let has_gaps = |kernel: &Function| {
            let taken: u64 = kernel.params.iter().filter_map(|param| param.size).sum();
            kernel.explicit_end().is_some_and(|end| end >= taken + WORTHWHILE)
        };
        self.reorder_kernels(
            has_gaps,
            |param| widest_first(param.align.unwrap_or(0)),
            |old, new, names| {
                let (before, after) = (old.explicit_end()?, new.explicit_end()?);
                let message =
                    format!("the arguments take {before} bytes, and would take {after} in the order {names}");
                (after + WORTHWHILE <= before)
                    .then(|| Diagnostic::note(Code::ParameterOrder, old.span, message))
            },
        );
    }

    pub(super) fn preload_order(&mut self) {
        let is_cut_short = |kernel: &Function| {
            kernel.lowered.as_ref().is_some_and(|lowered| lowered.lowering.preload_end.is_some())
        };
        let is_aggregate = |param: &Param| {
            u64::from(param.registers.is_empty() && !matches!(param.shape.form, Form::Scalar { .. }))
        };
        self.reorder_kernels(is_cut_short, is_aggregate, |old, new, names| {
            let preloaded =
                |kernel: &Function| kernel.params.iter().filter(|param| !param.registers.is_empty()).count();
            let (before, after) = (preloaded(old), preloaded(new));
            let (ender, count) = (old.params.get(before)?, plural(before as u64, "argument"));
            let message = format!(
                "`{}` ends preloading after {count}; in the order {names}, {after} are preloaded",
                ender.name
            );
            (after > before).then(|| Diagnostic::note(Code::PreloadOrder, ender.span, message))
        });
    }
}

fn widest_first(align: u64) -> u64 {
    u64::MAX - align
}
