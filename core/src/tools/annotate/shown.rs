//! Lays annotated code over the reports on its sources, so that diagrams and listings show the real accesses.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::comments::{comment_marker, comments};
use super::describe::{annotate_with_reports, explain};
use super::model::{AccessKind, AnnotatedFunction, Annotation, CodeAccess};
use super::names::{self, Owner};
use crate::base::options::{Choice, Includes, Request};
use crate::base::units::{Align, Size};
use crate::code::Form;
use crate::model::shape::{self, Extent, Shape};
use crate::model::unit::Kind;
use crate::report::code::{CodeLine, CodeLoad, ShownCode};
use crate::report::offsets::OffsetStyle;
use crate::report::{Function, Param, Report, driver};

/// Reports in which each function of the code has that code in place of its listing.
#[non_exhaustive]
pub struct Overlaid {
    /// As [`annotate`](super::annotate) gives it.
    pub annotation: Annotation,
    /// The functions that nothing beside the code describes, and the diagnostics.
    pub own: Report,
    /// One for each request beside the code. None where it describes no function of the code.
    pub beside: Vec<Option<Report>>,
}

/// Annotates `code`, and gives reports to draw it by.
pub fn overlay(code: &Request, beside: &[Request], includes: Includes<'_>) -> Overlaid {
    let (annotation, reports) = annotate_with_reports(code, beside, None, includes);
    let lines: Vec<&str> = code.text.lines().collect();
    let mut own = report_on_rest(code, &annotation);

    // By request, the functions that it describes.
    let mut described: BTreeMap<usize, Vec<Function>> = BTreeMap::new();
    for annotated in &annotation.functions {
        let mut function = shown_function(annotated, annotation.form, &lines, code);
        if annotated.described_by.is_some() {
            // The note stays with the code's own report, which is not the one on show.
            function.remarks.extend(annotated.blind_spot.map(|cause| format!("Here {}.", explain(cause))));
        }
        // The reports are for one GPU, and a function's places hold only in the report that they came from.
        let is_for_last_gpu =
            annotated.target.as_deref().is_none_or(|gpu| reports.iter().any(|report| report.target == gpu));
        match annotated.described_by {
            Some(request) if is_for_last_gpu => described.entry(request).or_default().push(function),
            Some(_) => {}
            None => own.functions.push(function),
        }
    }
    let mut beside = Vec::new();
    for (request, mut report) in reports.into_iter().enumerate() {
        beside.push(described.remove(&request).map(|mut functions| {
            let shown: FxHashSet<_> = functions.iter().map(|function| function.span).collect();
            functions.extend(report.functions.drain(..).filter(|function| !shown.contains(&function.span)));
            report.functions = functions;
            report
        }));
    }
    Overlaid { annotation, own, beside }
}

/// What the code declares besides the functions that are annotated, and all the diagnostics.
fn report_on_rest(code: &Request, annotation: &Annotation) -> Report {
    let mut report = driver::run(code, &|_, _| None);
    if report.functions.is_empty() || report.language.is_c_family() {
        let gpu = annotation.functions.last().and_then(|function| function.target.as_deref());
        report = driver::report_on_code(gpu, code);
    }
    let annotated: FxHashSet<&str> =
        annotation.functions.iter().map(|function| function.name.as_str()).collect();
    report.functions.retain(|function| !annotated.contains(function.name.as_str()));
    report.diagnostics.extend_from_slice(&annotation.diagnostics);
    report
}

fn shown_function(
    annotated: &AnnotatedFunction,
    form: Option<Form>,
    lines: &[&str],
    code: &Request,
) -> Function {
    let mut function = annotated.layout.clone().unwrap_or_else(|| undescribed(annotated));
    function.forget_listing();
    function.name = if annotated.name.is_empty() { "the code".to_owned() } else { annotated.name.clone() };
    function.demangled.clone_from(&annotated.demangled);
    function.remarks.clone_from(&annotated.remarks);
    function.unread.clone_from(&annotated.unread);
    function.unread_parts.clone_from(&annotated.unread_parts);
    function.offset_style =
        OffsetStyle::of(code.options.offsets, annotated.target.as_deref().unwrap_or_default(), &function);

    let mut comments = comments([annotated]);
    let mut accesses = annotated.accesses.iter().peekable();
    let mut shown = Vec::new();
    for number in annotated.line..=annotated.last_line {
        let text = lines.get(number as usize - 1).map_or(String::new(), |line| tidied(line));
        let comment = comments.remove(&number).unwrap_or_default();
        let mut loads = Vec::new();
        while let Some(access) = accesses.next_if(|access| access.line <= number) {
            loads.extend(loads_of(access, &function));
        }
        if !text.is_empty() {
            shown.push(CodeLine { number, text, comment, loads });
        }
    }
    let reads = annotated
        .accesses
        .iter()
        .filter(|access| !matches!(access.kind, AccessKind::Launch | AccessKind::Escape));
    function.load_count = Some(reads.count() as u64);

    let title = form.map_or("Code", |form| if form == Form::Gcn { "GCN" } else { form.label() });
    let file = if code.name.is_empty() { String::new() } else { format!(" from `{}`", code.name) };
    let names = match annotated.source.as_deref() {
        Some("") => ", with names from the source".to_owned(),
        Some(source) => format!(", with names from `{source}`"),
        None => ". Add its source to name the fields".to_owned(),
    };
    let basis = format!("This is your own {title}{file}{names}.");
    function.code =
        Some(Arc::new(ShownCode { title, comment_mark: comment_marker(form), basis, lines: shown }));
    function
}

/// Code that says nothing of its parameters gets one that holds all the bytes that it reads.
fn undescribed(annotated: &AnnotatedFunction) -> Function {
    let ends = annotated.accesses.iter().filter_map(|access| Some(access.offset? + access.size?));
    let size = ends.max().unwrap_or(0);
    let extent = Extent { size: Size::from_bytes(size), align: Align::ONE };
    let mut param =
        Param::unplaced("arguments".to_owned(), Shape::new("not known", Some(extent), shape::Form::Opaque));
    param.offset = Some(0);
    param.align = None;
    Function::of_params(Kind::Kernel, vec![param])
}

fn loads_of(access: &CodeAccess, function: &Function) -> Vec<CodeLoad> {
    let is_exact = access.kind == AccessKind::Exact;
    if let Some((offset, size)) = access.offset.zip(access.size) {
        return vec![CodeLoad { param: None, bytes: offset..offset + size, is_exact }];
    }
    let mut loads = Vec::new();
    for part in &access.parts {
        let Owner::Param(index) = part.owner else { continue };
        let param = &function.params[index];
        let within: Range<u64> = part.bytes.start..part.bytes.end.min(param.known_size());
        let (param, start) = match names::arguments(function).find(|(owner, _)| *owner == part.owner) {
            Some((_, bytes)) => (None, bytes.start),
            None if function.kind == Kind::Device => (Some(index), 0),
            None => continue,
        };
        loads.push(CodeLoad {
            param,
            bytes: start + within.start..start + within.end.max(within.start),
            is_exact,
        });
    }
    loads
}

/// A line without its comments, which hold encodings and addresses, and with single spaces.
fn tidied(line: &str) -> String {
    let mut code = line.split("//").next().unwrap_or_default().trim();
    if let Some((_, after)) = code.strip_prefix("/*").and_then(|rest| rest.split_once("*/")) {
        code = after;
    }
    code = code.split("/*").next().unwrap_or_default();
    // In AMD assembly `;` starts a comment, and in PTX and SASS it ends an instruction.
    if let Some((before, after)) = code.split_once(';')
        && (before.trim().is_empty()
            || after.starts_with(' ') && !after.contains(';') && !after.trim().is_empty())
    {
        code = before;
    }
    code.split_whitespace().collect::<Vec<_>>().join(" ")
}
