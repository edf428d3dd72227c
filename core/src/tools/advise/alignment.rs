//! An alignment that lets NVPTX merge a parameter's loads.

use rustc_hash::FxHashSet;

use super::{Adviser, Edits};
use crate::abi::plan::{Limit, Slot, Why};
use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::options::Language;
use crate::model::ir::{Origin, Passing};
use crate::model::shape::Form;
use crate::report::Function;

/// Fewer saved loads are not worth changing a type for.
const WORTHWHILE: u64 = 3;

/// The slot that carries a parameter whole.
fn slot(function: &Function, index: usize) -> Option<&Slot> {
    function
        .lowered
        .as_ref()?
        .lowering
        .slots
        .get(index)
        .filter(|slot| slot.origin == Origin::Param { index, offset: 0 })
}

impl Adviser<'_> {
    pub(super) fn alignment(&mut self) {
        let functions = self.report.functions.iter().enumerate();
        let params =
            functions.flat_map(|(at, function)| (0..function.params.len()).map(move |index| (at, index)));
        let propose =
            |(at, index): (usize, usize)| Some((at, index, self.raise(&self.report.functions[at], index)?));
        let mut seen = FxHashSet::default();
        let proposals: Vec<_> =
            params.filter_map(propose).filter(|(_, _, (_, edits))| seen.insert(edits[0].0)).collect();
        let Some(changed) = self.trial(proposals.iter().map(|(_, _, (_, edits))| edits)) else { return };
        for (at, index, (align, edits)) in proposals {
            let (function, loads) = (&self.report.functions[at], |function| {
                slot(function, index).map(|slot| slot.callee.count())
            });
            if let Some((before, after)) = loads(function)
                .zip(loads(&changed.functions[at]))
                .filter(|(before, after)| after + WORTHWHILE <= *before)
            {
                let param = &function.params[index];
                let message = format!(
                    "`{}` takes {before} loads, and would take {after} if it were aligned to {align}",
                    param.name
                );
                self.add(Some(function), Diagnostic::note(Code::RaiseAlignment, param.span, message), edits);
            }
        }
    }

    /// The widest alignment that leaves the size alone, and the edit that asks for it.
    fn raise(&self, function: &Function, index: usize) -> Option<(u64, Edits)> {
        let (slot, param) = (slot(function, index)?, &function.params[index]);
        let align = [16, 8]
            .into_iter()
            .find(|&align| slot.size.is_multiple_of(align) && slot.align.bytes() < align)?;
        let is_held_back = |why| matches!(why, Why::Group { limit: Limit::ParamAlign { .. }, .. });
        slot.callee.distinct().iter().find(|load| is_held_back(load.why))?;
        let (after, text) = match (self.report.language, &param.shape.form) {
            (Language::Llvm, _) => {
                let own = function.lowered.as_ref()?.signature.params.get(index)?;
                (
                    own.type_span.filter(|_| own.passing == Passing::Direct && own.stack_align.is_none())?,
                    format!(" alignstack({align})"),
                )
            }
            (Language::OpenCl, Form::Record { .. }) => {
                (param.shape.keyword?, format!(" __attribute__((aligned({align})))"))
            }
            (_, Form::Record { .. }) => (param.shape.keyword?, format!(" alignas({align})")),
            _ => return None,
        };
        (after.is_in_main_file()).then(|| (align, vec![(Span { start: after.end, ..after }, text)]))
    }
}
