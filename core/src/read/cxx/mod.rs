//! CUDA, HIP and OpenCL C, as people paste them.
//!
//! ```text
//! text -preprocess-> tokens -parse-> source types -layout-> offsets -classify-> IR signatures
//! ```
//!
//! Where the host could see something else, all but the last step is done again as the host.

mod builtins;
mod expression;
mod host_view;
pub(crate) mod lexer;
mod old_preprocess;
mod old_token;
mod parse;
mod preprocess;
mod problems;
mod sema;
mod syntax;
pub(crate) mod token;

use bumpalo::Bump;
use rustc_hash::FxHashSet;

use crate::abi::classify::Classifier;
use crate::abi::layout::Dialect;
use crate::base::diagnostics::Fallible;
use crate::base::options::{File, Includes, Language, Request};
use crate::base::target::Target;
use crate::model::ir::Types;
use crate::model::source::FunctionKind;
use crate::model::unit::{Function, Unit};
use old_preprocess::Files;
use parse::Parsed;

pub(crate) fn read(
    request: &Request,
    includes: Includes<'_>,
    language: Language,
    target: &Target,
    types: Types,
) -> Unit {
    let arena = Bump::new();
    let mut files = Files::new(request, includes, &arena);
    let mut unit = Unit::new(types);
    if let Err(error) =
        fill(&mut unit, &mut files, Dialect::new(language, *target, request.options.std), request, &arena)
    {
        unit.diagnostics.push(*error);
    }
    unit.files = files.loaded.into_iter().map(|(name, text)| File::new(name, text)).collect();
    unit
}

fn fill<'a>(
    unit: &mut Unit,
    files: &mut Files<'a>,
    dialect: Dialect,
    request: &'a Request,
    arena: &'a Bump,
) -> Fallible<()> {
    let mut preprocessed = old_preprocess::run(files, &dialect)?;
    let (missing, asks_for_device) =
        (std::mem::take(&mut preprocessed.missing), preprocessed.asks_for_device);
    let mut device = parse::run(preprocessed, dialect, &request.options, arena);
    unit.diagnostics.append(&mut device.diagnostics);
    let Parsed { model, layouts, .. } = &device;

    let has_kernels = model.functions.iter().any(|function| function.kind == FunctionKind::Kernel);
    if has_kernels && dialect.language != Language::OpenCl && (asks_for_device || layouts.may_differ_on_host)
    {
        let dialect = Dialect { is_host: true, ..dialect };
        let host = parse::run(old_preprocess::run(files, &dialect)?, dialect, &request.options, arena);
        unit.diagnostics.extend(host_view::differences(&device, &host));
    }

    let mut classifier = Classifier::new(model, layouts, dialect, &mut unit.types);
    let (mut names, mut symbols) = (FxHashSet::default(), FxHashSet::default());
    // An included file's helpers would bury the few functions that the user came for.
    for function in model
        .functions
        .iter()
        .filter(|function| function.span.is_in_main_file() || function.kind == FunctionKind::Kernel)
    {
        let types = || {
            function.params.iter().map(|param| model[param.ty].name.as_str()).collect::<Vec<_>>().join(", ")
        };
        let qualified = format!("{}{}", function.scope, function.name);
        let own = if function.this.is_some() { &qualified } else { &function.name };
        let candidates = [own.clone(), qualified.clone()]
            .into_iter()
            .chain(std::iter::once_with(|| format!("{qualified}({})", types())));
        let name =
            candidates.into_iter().find(|name| names.insert(name.clone())).unwrap_or(qualified.clone());
        let stem = name
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join("_");
        let symbol =
            if symbols.insert(stem.clone()) { stem } else { format!("{stem}_{}", unit.functions.len()) };
        let found = problems::of(function, &device, dialect, &missing, !has_kernels);
        unit.diagnostics.extend(
            found
                .into_iter()
                .map(|found| crate::base::diagnostics::Diagnostic { function: Some(name.clone()), ..found }),
        );
        let demangled = Some(qualified).filter(|qualified| !name.starts_with(qualified));
        unit.functions.push(Function { name, demangled, ..classifier.function(function, symbol) });
    }
    for &id in model
        .viewable
        .iter()
        .filter(|&&id| model.span_of(id).is_in_main_file() || layouts[id].extent.is_some())
    {
        if model.functions.is_empty() {
            unit.diagnostics.extend(problems::unknown(id, model.span_of(id), &device, &missing));
        }
        unit.functions.push(Function::record(model.span_of(id), layouts[id].shape.clone()));
    }
    Ok(())
}
