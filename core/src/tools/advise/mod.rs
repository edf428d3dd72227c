//! Advice, as notes: changes that would save bytes or loads, and types that differ between toolchains.
//!
//! It works from a finished report. Each saving is measured, by placing the changed values or lowering the
//! changed signature, or rests on what compilers did before and after such a change (`tests/recorded/advice.txt`).
//! There is no note where the machine code gains nothing. Only `portability` reads the text again,
//! since another host or vendor preprocesses it differently.

mod alignment;
mod edits;
mod local_copy;
mod order;
mod portability;
mod stack;
mod unread;
mod vector_memory;

use std::cell::{OnceCell, RefCell};

use crate::abi;
use crate::abi::plan::Lowering;
use crate::base::diagnostics::Diagnostic;
use crate::base::limits;
use crate::base::options::{Includes, Language, Request};
use crate::base::target::Target;
use crate::model::ir::{Signature, Types};
use crate::report::Report;
use edits::Editor;

pub(crate) fn notes(request: &Request, includes: Includes<'_>, report: &Report) -> Vec<Diagnostic> {
    let mut notes: Vec<Diagnostic> = report.functions.iter().flat_map(vector_memory::notes).collect();
    if report.language == Language::Llvm {
        notes.extend(report.functions.iter().filter_map(unread::arguments));
    }
    let Some(context) = report.context.as_deref() else { return notes };
    if report.functions.len() > limits::ADVISED_FUNCTIONS || report.language.is_compiled() {
        return notes;
    }
    let arena = bumpalo::Bump::new();
    let editor = Editor::new(request, report, &arena);
    let trials = Trials { target: &context.target, types: &context.types, scratch_types: OnceCell::new() };
    notes.extend(order::members(report, &request.options.instantiate, &editor));
    for function in &report.functions {
        notes.extend(order::parameters(function, &context.target, &editor));
        notes.extend(order::for_preloading(function, &trials, &editor));
        notes.extend(local_copy::notes(function, &context.target));
        notes.extend(stack::notes(function, &context.target));
        notes.extend(unread::members(function));
    }
    notes.extend(alignment::notes(report, &trials, &editor));
    notes.extend(portability::notes(request, includes, report));
    notes
}

/// Lowers signatures that the user did not write, with the report's toolchain.
struct Trials<'a> {
    target: &'a Target,
    types: &'a Types,
    /// Lowering can add types, so it works on a copy, which is made on first use.
    scratch_types: OnceCell<RefCell<Types>>,
}

impl Trials<'_> {
    fn lower(&self, mut signature: Signature) -> Lowering {
        let types = self.scratch_types.get_or_init(|| RefCell::new(self.types.clone()));
        abi::lower(&mut types.borrow_mut(), self.target, &mut signature)
    }
}
