//! An alignment that lets NVPTX merge the accesses to a struct on the stack, and that leaves its size alone.
//!
//! A kernel's parameters, and a struct that travels in registers, would also take fewer `ld.param`. But ptxas makes
//! the same SASS of them, so they get no note.

use rustc_hash::FxHashSet;

use super::Trials;
use super::edits::Editor;
use super::stack::stack_structs;
use crate::abi::plan::{Limit, Lowering, Slot, Why};
use crate::base::diagnostics::{Code, Diagnostic, Edit, Span};
use crate::base::options::Language;
use crate::base::units::Align;
use crate::model::ir::{self, Origin, Passing};
use crate::model::shape::Shape;
use crate::report::{Function, Report};

/// Fewer saved loads are not worth changing a type for.
const WORTHWHILE: u64 = 3;

/// A struct that several functions take is advised on once.
pub(super) fn notes(report: &Report, trials: &Trials<'_>, editor: &Editor<'_>) -> Vec<Diagnostic> {
    let mut advised = FxHashSet::default();
    let mut notes = Vec::new();
    for function in &report.functions {
        for index in stack_structs(function, trials.target) {
            let Some(raised) = raise(report.language, function, index) else { continue };
            if advised.insert(raised.edit.span) {
                notes.extend(measure(function, index, raised, trials, editor));
            }
        }
    }
    notes
}

/// A parameter with a larger alignment.
struct Raised {
    align: Align,
    /// Asks for it in the text.
    edit: Edit,
    /// What the compiler would make of that text.
    param: ir::Param,
}

/// The slot that carries a parameter whole.
fn slot_of(lowering: &Lowering, index: usize) -> Option<&Slot> {
    lowering.slots.get(index).filter(|slot| slot.origin == Origin::Param { index, offset: 0 })
}

/// None unless it is the parameter's alignment that keeps some of its loads apart.
fn raise(language: Language, function: &Function, index: usize) -> Option<Raised> {
    let lowered = function.lowered.as_deref()?;
    let slot = slot_of(&lowered.lowering, index)?;
    let is_worth_trying = |align: &Align| slot.size.is_multiple_of(align.bytes()) && slot.align < *align;
    let align = [Align::SIXTEEN, Align::EIGHT].into_iter().find(is_worth_trying)?;
    let is_held_back = |why| matches!(why, Why::Group { limit, .. } | Why::Joined { limit, .. } if matches!(limit, Limit::ParamAlign { .. }));
    if !slot.callee.distinct().iter().any(|load| is_held_back(load.why)) {
        return None;
    }
    let param = lowered.signature.params.get(index)?;
    if language == Language::Llvm {
        raise_in_ir(param, align)
    } else {
        raise_in_source(language, &function.params[index].shape, param, align)
    }
}

fn raise_in_ir(param: &ir::Param, align: Align) -> Option<Raised> {
    if param.passing != Passing::Direct || param.stack_align.is_some() {
        return None;
    }
    let edit = insert_after(param.type_span?, format!(" alignstack({})", align.bytes()))?;
    Some(Raised { align, edit, param: ir::Param { stack_align: Some(align), ..param.clone() } })
}

fn raise_in_source(language: Language, shape: &Shape, param: &ir::Param, align: Align) -> Option<Raised> {
    param.in_memory()?;
    let attribute = match language {
        // C has `alignas` for members and variables only.
        Language::OpenCl | Language::C => format!(" __attribute__((aligned({})))", align.bytes()),
        _ => format!(" alignas({})", align.bytes()),
    };
    let edit = insert_after(shape.keyword?, attribute)?;
    Some(Raised { align, edit, param: ir::Param { align: Some(align), ..param.clone() } })
}

fn insert_after(span: Span, replacement: String) -> Option<Edit> {
    span.is_in_main_file().then_some(Edit { span: Span { start: span.end, ..span }, replacement })
}

fn measure(
    function: &Function,
    index: usize,
    raised: Raised,
    trials: &Trials<'_>,
    editor: &Editor<'_>,
) -> Option<Diagnostic> {
    let lowered = function.lowered.as_deref()?;
    let mut signature = lowered.signature.clone();
    signature.params[index] = raised.param;
    let loads = slot_of(&lowered.lowering, index)?.callee.count();
    let new_loads = slot_of(&trials.lower(signature), index)?.callee.count();
    if new_loads + WORTHWHILE > loads {
        return None;
    }
    let param = &function.params[index];
    let message = format!(
        "`{}` goes through the stack in {loads} loads of PTX, and would take {new_loads} if it were aligned to {}",
        param.name,
        raised.align.bytes()
    );
    let note = Diagnostic::note(Code::RaiseAlignment, param.span, message).concerning(&function.name);
    Some(editor.add_alignment(&param.shape, raised.edit).add_to(note))
}
