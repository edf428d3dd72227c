//! Names what each function of the code reads, and says how far that can be trusted.

use super::accesses::{self, Namer};
use super::model::{AnnotatedFunction, Annotation, CodeAccess};
use super::sources::{self, Layout, line_span};
use super::{copies, names};
use crate::base::byte_set::ByteSet;
use crate::base::diagnostics::{Code, Diagnostic, Locator, Span};
use crate::base::options::{Includes, Request};
use crate::base::units::plural;
use crate::base::{limits, sort};
use crate::code::{BlindSpot, CompiledFunction, Form};
use crate::read;
use crate::report::{self, Report, driver, unread};

/// Also gives a report on each request beside the code, for the last GPU that the code is for.
pub(super) fn annotate_with_reports(
    code: &Request,
    beside: &[Request],
    function: Option<&str>,
    includes: Includes<'_>,
) -> (Annotation, Vec<Report>) {
    let code = &*driver::with_plain_text(code);
    let text = code.text.as_str();
    let mut annotation =
        Annotation { version: 1, form: Form::of(text), functions: Vec::new(), diagnostics: Vec::new() };
    let locator = Locator::new(text);
    let mut reports = Vec::new();
    match (driver::refusal_of_code(code), annotation.form) {
        (Some(refusal), _) => annotation.diagnostics.push(refusal),
        (None, None) => annotation.diagnostics.push(no_code()),
        (None, Some(form)) => {
            let mut paired = sources::pair(form, code, beside, function, includes);
            annotation.diagnostics.append(&mut paired.diagnostics);
            for (compiled, layout) in paired.functions {
                let annotated = describe(&compiled, layout, form, &locator);
                // Nobody expects a device function's registers to be named, and a listing may have hundreds.
                if let Some(blind_spot) = compiled.blind_spot.filter(|&cause| cause != BlindSpot::Registers) {
                    let note = Diagnostic::note(
                        Code::PartlyFollowed,
                        line_span(text, compiled.position),
                        explain(blind_spot),
                    );
                    annotation
                        .diagnostics
                        .push(note.with_help(remedy(blind_spot)).concerning(&annotated.name));
                }
                annotation.functions.push(annotated);
            }
            reports = paired.reports;
        }
    }
    for diagnostic in annotation.diagnostics.iter_mut().filter(|diagnostic| diagnostic.span.is_in_main_file())
    {
        diagnostic.locate(&locator, None);
    }
    (annotation, reports)
}

fn no_code() -> Diagnostic {
    Diagnostic::error(Code::NothingFound, Span::NOWHERE, "this is not PTX, SASS, AMD assembly or LLVM IR")
        .with_help(
            "the code comes first, then its source; `cuobjdump -sass` and `llvm-objdump -d` print a binary's",
        )
}

fn describe(
    compiled: &CompiledFunction,
    layout: Layout,
    form: Form,
    locator: &Locator<'_>,
) -> AnnotatedFunction {
    let line_of = |position: usize| locator.locate(position).line;
    let namer = Namer { layout: layout.function.as_ref(), is_device: compiled.is_device, form };
    let mut accesses: Vec<CodeAccess> =
        compiled.body.reads.iter().map(|read| namer.access(read, line_of(read.position))).collect();
    accesses
        .extend(compiled.launch_reads.iter().map(|read| accesses::of_launch(read, line_of(read.position))));
    sort::by_key(&mut accesses, |access| [access.line.into()]);
    accesses.dedup_by(|right, left| left.line == right.line && left.comment == right.comment);
    let (preloaded, preloaded_parts) = compiled.entry.map(|entry| namer.preloaded(entry)).unwrap_or_default();

    let mut remarks = layout.remarks;
    let mut unread_parts = None;
    if compiled.blind_spot.is_none()
        && let Some(function) = &layout.function
    {
        let parts = accesses.iter().flat_map(|access| &access.parts).chain(&preloaded_parts);
        let read = names::bytes_read(function, parts, form);
        let found = unread::unread(&function.params, &read);
        remarks.extend(unread_opaque_bytes(function, &read));
        unread_parts = Some(found);
    }
    let name = match &layout.function {
        Some(function) if compiled.symbol.is_empty() => function.name.clone(),
        _ => compiled.symbol.clone(),
    };
    AnnotatedFunction {
        demangled: read::demangle(&name),
        name,
        line: line_of(compiled.position),
        last_line: line_of(compiled.end),
        blind_spot: compiled.blind_spot,
        target: compiled.gpu.clone(),
        bank_base: compiled.bank_base,
        source: layout.source_name,
        unread: unread_parts.as_ref().map(|parts| parts.iter().map(|part| part.path.clone()).collect()),
        unread_bytes: unread_parts.as_deref().map(unread::total_bytes),
        accesses,
        preloaded,
        copies: layout
            .function
            .as_ref()
            .map(|function| copies::find(&compiled.body, function, &line_of))
            .unwrap_or_default(),
        remarks,
        layout: layout.function,
        described_by: layout.described_by,
        unread_parts: unread_parts.unwrap_or_default(),
    }
}

/// A struct whose members are not known has no fields to call unread, but its bytes can still be counted.
fn unread_opaque_bytes(function: &report::Function, read: &[ByteSet]) -> Vec<String> {
    let mut remarks = Vec::new();
    for (param, read) in function.params.iter().zip(read) {
        if !names::is_opaque(param) || read.is_empty() {
            continue;
        }
        let Some(size) = param.size else { continue };
        let count = read.gaps(&(0..size)).count();
        if count > 0 {
            let label = names::label(&param.name);
            remarks.push(format!(
                "Of {label}, whose members are not known, {} of {size} go unread.",
                plural(count, "byte")
            ));
        }
    }
    remarks
}

pub(super) fn explain(blind_spot: BlindSpot) -> String {
    let cause = match blind_spot {
        BlindSpot::Excerpt => "this is only a part of the function".to_owned(),
        BlindSpot::Registers => "a device function's arguments are in registers".to_owned(),
        BlindSpot::ComputedJump => "the function jumps to an address that it computes".to_owned(),
        BlindSpot::UnreadInstruction => {
            "the function has a macro, a symbolic register or an instruction that is not understood"
                .to_owned()
        }
        BlindSpot::GuessedPointer { sgpr } => format!(
            "no kernel descriptor is in sight, and only the loads suggest that s[{sgpr}:{}] points to the arguments",
            sgpr + 1
        ),
        BlindSpot::UnknownBank => "it is not known where this GPU keeps the parameters".to_owned(),
        BlindSpot::Budget => limits::exceeded(
            "the search for the arguments' address",
            format_args!("{} visits to a block", limits::VISITS_PER_BLOCK),
        ),
    };
    format!("accesses may be missing, and nothing is called unread: {cause}")
}

fn remedy(blind_spot: BlindSpot) -> &'static str {
    match blind_spot {
        BlindSpot::Excerpt => "give it from its first line to its last",
        BlindSpot::GuessedPointer { .. } => "give the code object too, or the assembly with its directives",
        BlindSpot::UnknownBank => "name the GPU with --target, from sm_50 to sm_121",
        BlindSpot::UnreadInstruction => "assemble it, and give what a recent llvm-objdump prints",
        BlindSpot::Registers | BlindSpot::ComputedJump | BlindSpot::Budget => {
            "its LLVM IR can still be annotated"
        }
    }
}
