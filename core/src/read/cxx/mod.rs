//! CUDA, HIP, OpenCL C and plain C and C++, as people paste them: often without their headers.
//!
//! ```text
//! text -preprocess-> tokens -syntax-> tree -sema-> source model -abi::layout-> offsets -abi::classify-> IR
//! ```
//!
//! It takes a request and gives a [`Unit`]. Where the host could see something else, all but the last step is
//! done again as the host, and `host_view` compares the two. `problems` names what made a number unknown, and
//! `doubts` what a number takes for granted. `conventions` holds what is read into the name of something missing.

mod conventions;
mod doubts;
pub(crate) mod host_pass;
mod host_view;
pub(crate) mod lexer;
pub(crate) mod number;
mod preprocess;
mod problems;
mod sema;
pub(crate) mod syntax;
pub(crate) mod token;

use bumpalo::Bump;
use rustc_hash::FxHashSet;

use crate::abi::classify::Classifier;
use crate::abi::layout::Dialect;
use crate::base::diagnostics::{Fallible, Severity};
use crate::base::options::{Includes, Language, Options, Request};
use crate::base::target::Target;
use crate::model::ir::Types;
use crate::model::linkage::Linkage;
use crate::model::source::{self, FunctionKind, Model};
use crate::model::unit::{Backing, Function, Reached, Unit};
use doubts::DoubtReport;
use preprocess::{Files, Findings};
use problems::Problems;
use sema::Analysis;
use token::Interner;

pub(crate) fn read(
    request: &Request,
    includes: Includes<'_>,
    language: Language,
    target: &Target,
    types: Types,
) -> Unit {
    let texts = Bump::new();
    let mut files = Files::new(request, includes, &texts);
    let dialect = Dialect::new(language, *target, request.options.std);
    let mut unit = Unit::new(types);
    if let Err(error) = fill(&mut unit, &mut files, dialect, &request.options) {
        unit.diagnostics.push(*error);
    }
    unit.files = files.into_included();
    unit
}

/// One compiler pass. Its tokens and its tree are freed when it ends.
fn run_pass(files: &mut Files<'_>, dialect: Dialect, options: &Options) -> Fallible<(Analysis, Findings)> {
    let arena = Bump::new();
    let interner = Interner::new(&arena);
    let preprocessed = preprocess::run(files, &interner, dialect, options)?;
    let analysis = sema::analyze(&preprocessed.stream, &interner, dialect, options);
    Ok((analysis, preprocessed.findings))
}

fn fill(unit: &mut Unit, files: &mut Files<'_>, dialect: Dialect, options: &Options) -> Fallible<()> {
    let (mut analysis, mut findings) = run_pass(files, dialect, options)?;
    unit.diagnostics.append(&mut findings.diagnostics);
    unit.diagnostics.append(&mut analysis.diagnostics);
    unit.missing_headers = findings.missing_headers.iter().map(|header| header.name.to_string()).collect();

    // Thrust and CUB declare kernels for their own use, which would bury the user's.
    analysis.model.functions.retain(|function| {
        let is_unused = function.is_generic || function.params.is_empty() || dialect.is_host;
        !(is_unused && findings.library_files.contains(&function.span.file))
    });

    let Analysis { model, layouts, .. } = &analysis;
    let names = distinct_names(model);
    let has_kernels = model.functions.iter().any(|function| function.kind == FunctionKind::Kernel);
    let problems = Problems { model, layouts, dialect, missing_headers: &findings.missing_headers };
    let mut doubts = DoubtReport::new(model, layouts, &findings);
    let mut classifier = Classifier::new(model, layouts, dialect, &mut unit.types);
    let mut symbols = FxHashSet::default();
    for (function, name) in model.functions.iter().zip(&names) {
        // Nobody came for a helper beside kernels, or for a header's template or host function.
        let is_aside = (function.kind == FunctionKind::Device && has_kernels)
            || ((function.is_generic || dialect.is_host) && !function.span.is_in_main_file());
        for mut problem in problems.of_function(function) {
            problem.severity = if is_aside { Severity::Note } else { problem.severity };
            unit.diagnostics.push(problem.concerning(name));
        }
        let mut entry = classifier.function(function, distinct_symbol(name, &mut symbols));
        if dialect.is_host {
            entry.backing = Backing::Packed;
        }
        let qualified = qualified_name(function);
        entry.demangled = (!name.starts_with(&qualified)).then_some(qualified);
        doubts.add_to_function(&mut entry, function, name, is_aside);
        entry.has_open_pack = function.has_open_pack;
        entry.linkage = Linkage {
            signature: Some(function.signature.clone()),
            is_generic: function.is_generic,
            is_defined: function.has_body,
            is_mangled: dialect.is_single_source() && !function.has_c_linkage,
            ..Linkage::default()
        };
        entry.name.clone_from(name);
        for source::Reached { path, route, ty } in &function.reached {
            let size = layouts[*ty].shape.known_size().bytes();
            entry.reached.push(Reached {
                path: path.clone(),
                route: *route,
                record: model[*ty].name.clone(),
                size,
            });
        }
        unit.functions.push(entry);
    }
    for &record in &model.viewable {
        let span = model.span_of(record);
        let is_asked = model.asked.contains(&record);
        if !is_asked && !span.is_in_main_file() && layouts[record].extent.is_none() {
            continue;
        }
        let is_aside = !is_asked && (!model.functions.is_empty() || !span.is_in_main_file());
        if !is_aside {
            unit.diagnostics.extend(problems.of_type(record, span));
        }
        let assumptions = doubts.of_record(record, is_aside);
        unit.functions
            .push(Function { assumptions, ..Function::record(span, layouts[record].shape.clone()) });
    }
    for variable in
        model.variables.iter().filter(|variable| !findings.library_files.contains(&variable.span.file))
    {
        // `extern T table[]` leaves its size to the definition.
        if layouts[variable.ty].extent.is_some_and(|extent| extent.size.bytes() == 0) {
            continue;
        }
        let name = format!("{}{}", variable.scope, variable.name);
        let entry = Function::variable(&name, variable.span, layouts[variable.ty].shape.clone());
        unit.variables.push(Function { assumptions: doubts.of_record(variable.ty, true), ..entry });
    }
    doubts.finish(unit);

    let may_differ = findings.depends_on_pass || layouts.may_differ_on_host;
    if let Some(host_dialect) = dialect.host_pass()
        && has_kernels
        && may_differ
    {
        let (host, _) = run_pass(files, host_dialect, options)?;
        host_view::add_differences(unit, &analysis, &names, &host);
    }
    Ok(())
}

fn qualified_name(function: &source::Function) -> String {
    format!("{}{}", function.scope, function.name)
}

/// For each function, the shortest name that no earlier one has: as written, with its scope, with its
/// parameters as written, or else its whole signature.
fn distinct_names(model: &Model) -> Vec<String> {
    let mut taken = FxHashSet::default();
    let mut names = Vec::new();
    for function in &model.functions {
        let qualified = qualified_name(function);
        let mut name = if function.this.is_some() { qualified.clone() } else { function.name.clone() };
        if taken.contains(&name) {
            name.clone_from(&qualified);
        }
        if taken.contains(&name) {
            let types: Vec<&str> =
                function.params.iter().map(|param| model[param.ty].name.as_str()).collect();
            name = format!("{qualified}({})", types.join(", "));
        }
        if taken.contains(&name) {
            name.clone_from(&function.signature);
        }
        taken.insert(name.clone());
        names.push(name);
    }
    names
}

/// An identifier for the listings, which are not mangled.
fn distinct_symbol(name: &str, taken: &mut FxHashSet<String>) -> String {
    let is_separator = |character: char| !character.is_ascii_alphanumeric() && character != '_';
    let words: Vec<&str> = name.split(is_separator).filter(|word| !word.is_empty()).collect();
    let mut symbol = words.join("_");
    while symbol.is_empty() || !taken.insert(symbol.clone()) {
        symbol = format!("{symbol}_{}", taken.len());
    }
    symbol
}
