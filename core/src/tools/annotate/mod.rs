//! Names each access to a parameter in compiled code: PTX, SASS, AMD assembly or LLVM IR.
//!
//! `code` finds the accesses as offsets. `sources` finds, for each function, a description of its parameters that
//! fits, and `accesses` holds the one against the other. Only what is sure is called unread.

mod accesses;
pub(crate) mod comments;
mod copies;
mod fit;
mod names;
mod shown;
mod sources;
mod triton;

use serde::Serialize;

use crate::base::byte_set::ByteSet;
use crate::base::diagnostics::{Code, Diagnostic, Locator, Span};
use crate::base::options::{Includes, Language, Request, choices};
use crate::base::units::plural;
use crate::base::{limits, sort};
pub use crate::code::Form;
use crate::code::{BlindSpot, Routine};
use crate::read;
use crate::report::unread::{self, Unread};
use crate::report::{self, Report, driver};
use accesses::Namer;
use names::{Owner, Part};
pub use shown::{Overlaid, overlay};
use sources::Layout;

/// What compiled code reads of its parameters. It serialises to the JSON format.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Annotation {
    /// Of the JSON format.
    pub version: u32,
    /// What the code was read as; none if it is no code.
    pub form: Option<Form>,
    /// In the order of the code.
    pub functions: Vec<AnnotatedFunction>,
    /// Their places are in the code.
    pub diagnostics: Vec<Diagnostic>,
}

/// One function of the code.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AnnotatedFunction {
    /// Its symbol, or for code that was pasted without one, its name in the source.
    pub name: String,
    /// A mangled name in readable form.
    pub demangled: Option<String>,
    /// Where it starts in the code, counted from 1.
    pub line: u32,
    /// The GPU, where the code or the options name it.
    pub target: Option<String>,
    /// In SASS, the address of the argument block in constant bank 0.
    pub bank_base: Option<u64>,
    /// The file that the names come from; none if they come from the code itself.
    pub source: Option<String>,
    /// The parameters and fields of which no byte can be read; none where that cannot be known.
    pub unread: Option<Vec<String>>,
    /// The bytes that they take.
    pub unread_bytes: Option<u64>,
    /// In the order of the code.
    pub accesses: Vec<CodeAccess>,
    /// On AMD, the arguments that are in SGPRs when the kernel starts.
    pub preloaded: Vec<RegisterContent>,
    /// The parameters that it copies to local memory.
    pub copies: Vec<LocalCopy>,
    /// Sentences on how far the answer can be taken.
    pub remarks: Vec<String>,
    /// Its parameters, as the code and the source together describe them.
    #[serde(skip)]
    pub(crate) layout: Option<report::Function>,
    /// Which of the requests beside the code describes it.
    #[serde(skip)]
    pub(crate) described_by: Option<usize>,
    #[serde(skip)]
    pub(crate) last_line: u32,
    #[serde(skip)]
    pub(crate) blind_spot: Option<BlindSpot>,
    #[serde(skip)]
    pub(crate) unread_parts: Vec<Unread>,
}

choices! {
    /// How much is known of an access.
    AccessKind {
        Exact = "exact", "It reads these bytes";
        Possible = "possible", "It reads these bytes on some paths, and no argument on the others";
        Indexed = "indexed", "An index that is not known decides which bytes it reads";
        Escape = "escape", "An address goes where it is not followed";
        Launch = "launch", "It reads what the driver puts below the arguments, such as blockDim.x";
    }
}

/// One instruction that reads, or may read, a parameter.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct CodeAccess {
    /// In the code, counted from 1.
    pub line: u32,
    /// How much is known of it.
    pub kind: AccessKind,
    /// Within a kernel's argument block; none unless it is exact.
    pub offset: Option<u64>,
    /// The bytes that it moves; none for an escape.
    pub size: Option<u64>,
    /// What it reads, or where `offset` is none, all that it may read.
    pub reads: Vec<String>,
    /// For an index, the array that the rest of the address points into.
    pub likely: Option<String>,
    /// For a load of several registers, what each gets.
    pub registers: Vec<RegisterContent>,
    /// All this in a few words, as the annotated code has it.
    pub comment: String,
    #[serde(skip)]
    pub(crate) parts: Vec<Part>,
}

/// The arguments in one register.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct RegisterContent {
    /// As the code names it.
    pub register: String,
    /// Empty for padding.
    pub reads: Vec<String>,
}

choices! {
    /// What makes a compiler keep a parameter in local memory.
    CopyCause {
        IndexedRead = "indexed-read", "reads it at an index that is not constant";
        IndexedWrite = "indexed-write", "writes it at an index that is not constant";
        Address = "address", "passes its address on";
    }
}

/// A parameter that is copied to local memory.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct LocalCopy {
    /// Its name.
    pub param: String,
    /// How many of its bytes were followed into local memory.
    pub size: u64,
    /// Of the first store.
    pub line: u32,
    /// None where the code shows no cause, as without optimisation.
    pub cause: Option<CopyCause>,
    /// The line that needs the copy.
    pub cause_line: Option<u32>,
}

/// What kind of compiled code a file holds. None for source, and for anything else.
pub fn form_of(name: &str, text: &str) -> Option<Form> {
    let is_source_by_name = !matches!(read::detect(name, ""), Language::Llvm | Language::Ptx);
    if is_source_by_name { None } else { Form::of(text) }
}

/// Names the accesses in `code`, from the sources, or the layouts of binaries, that are `beside` it.
///
/// `function` keeps only the function of that name. It also says which kernel a piece without a name is.
pub fn annotate(
    code: &Request,
    beside: &[Request],
    function: Option<&str>,
    includes: Includes<'_>,
) -> Annotation {
    annotate_with_reports(code, beside, function, includes).0
}

/// Also gives a report on each request beside the code, for the last GPU that the code is for.
fn annotate_with_reports(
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
            for (routine, layout) in paired.routines {
                let annotated = describe(&routine, layout, form, &locator);
                // Nobody expects a device function's registers to be named, and a listing may have hundreds.
                if let Some(blind_spot) = routine.blind_spot.filter(|&cause| cause != BlindSpot::Registers) {
                    let note = Diagnostic::note(
                        Code::PartlyFollowed,
                        line_span(text, routine.position),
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

/// From a position to the end of its line.
fn line_span(text: &str, position: usize) -> Span {
    let rest = &text[text.floor_char_boundary(position)..];
    let line = rest.lines().next().unwrap_or_default();
    let start = text.len() - rest.len();
    Span::new(start + line.len() - line.trim_start().len()..start + line.len())
}

fn describe(routine: &Routine, layout: Layout, form: Form, locator: &Locator<'_>) -> AnnotatedFunction {
    let line_of = |position: usize| locator.locate(position).line;
    let namer = Namer { layout: layout.function.as_ref(), is_device: routine.is_device, form };
    let mut accesses: Vec<CodeAccess> =
        routine.body.reads.iter().map(|read| namer.access(read, line_of(read.position))).collect();
    accesses
        .extend(routine.launch_reads.iter().map(|read| accesses::of_launch(read, line_of(read.position))));
    sort::by_key(&mut accesses, |access| [access.line.into()]);
    accesses.dedup_by(|right, left| left.line == right.line && left.comment == right.comment);
    let (preloaded, preloaded_parts) = routine.entry.map(|entry| namer.preloaded(entry)).unwrap_or_default();

    let mut remarks = layout.remarks;
    let mut unread_parts = None;
    if let Some(function) = layout.function.as_ref().filter(|_| routine.blind_spot.is_none()) {
        let parts = accesses.iter().flat_map(|access| &access.parts).chain(&preloaded_parts);
        let read = names::bytes_read(function, parts, form);
        let found = unread::unread(&function.params, &read);
        remarks.extend(unread_opaque_bytes(function, &read));
        unread_parts = Some(found);
    }
    let name = match &layout.function {
        Some(function) if routine.symbol.is_empty() => function.name.clone(),
        _ => routine.symbol.clone(),
    };
    AnnotatedFunction {
        demangled: read::demangle(&name),
        name,
        line: line_of(routine.position),
        last_line: line_of(routine.end),
        blind_spot: routine.blind_spot,
        target: routine.gpu.clone(),
        bank_base: routine.bank_base,
        source: layout.source_name,
        unread: unread_parts.as_ref().map(|parts| parts.iter().map(|part| part.path.clone()).collect()),
        unread_bytes: unread_parts.as_deref().map(unread::total_bytes),
        accesses,
        preloaded,
        copies: layout
            .function
            .as_ref()
            .map(|function| copies::find(&routine.body, function, &line_of))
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
        let Some(size) = param.size.filter(|_| names::is_opaque(param) && !read.is_empty()) else { continue };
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

fn explain(blind_spot: BlindSpot) -> String {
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
