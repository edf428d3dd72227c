//! Launches with `<<< >>>` whose arguments the compiler's host pass lays out unlike its device pass.
//!
//! The compiler checks such a launch within each pass, and nothing holds one pass against the other.

use rustc_hash::FxHashSet;

use super::catalogue::{Catalogue, KernelId};
use crate::base::options::File;
use crate::base::options::Language;
use crate::model::launch::{
    Api, Argument, Arguments, Build, KernelName, KernelRef, Launch, Location, Origin, Transport, Value,
    Variant,
};
use crate::model::unit::HostView;
use crate::read::project::holds;
use crate::read::survey::{self, FileIndex, Lexeme, Survey};

/// The macros that only a device pass defines.
const PASS_MACROS: [&str; 2] = ["__CUDA_ARCH__", "__HIP_DEVICE_COMPILE__"];
const HIP_LAUNCH: &str = "hipLaunchKernelGGL";
/// The ways of launching whose arguments the compiler checks.
const SIGNS: [&str; 3] = ["<<<", HIP_LAUNCH, "cudaLaunchKernelEx"];

#[derive(Default)]
pub(super) struct ChevronLaunches {
    pub launches: Vec<Launch>,
    /// Kernels that differ too, but share their name or are launched through a macro or a pointer, so that no one
    /// launch can be blamed.
    pub ambiguous: Vec<KernelId>,
}

/// False only where [`find`] finds nothing.
pub(super) fn may_differ(files: &[File]) -> bool {
    files.iter().any(|file| holds(file, &SIGNS)) && files.iter().any(|file| holds(file, &PASS_MACROS))
}

/// The files that have such a launch, or a macro that expands to one.
pub(super) fn launching_files(survey: &Survey<'_>) -> FxHashSet<FileIndex> {
    let mut files: FxHashSet<FileIndex> =
        survey.indices().filter(|&file| holds(survey[file].file, &SIGNS)).collect();
    let macros = files.iter().flat_map(|&file| &survey[file].outline.macros);
    let launching =
        macros.filter(|definition| SIGNS.iter().any(|sign| definition.replacement.contains(sign)));
    for name in survey.with_macros(launching.map(|definition| definition.name)) {
        files.extend(survey.mentioning(name));
    }
    files
}

pub(super) fn find(catalogue: &mut Catalogue<'_>, survey: &Survey<'_>) -> ChevronLaunches {
    let mentions = PASS_MACROS.iter().flat_map(|name| survey.mentioning(name)).copied();
    let affected = survey.with_includers(mentions.filter(|&file| tests_the_pass(survey, file)));
    if affected.is_empty() {
        return ChevronLaunches::default();
    }
    let launching = launching_files(survey);
    let indices = survey.indices().filter(|index| affected.contains(index) && launching.contains(index));
    let files: Vec<&File> = indices.map(|index| survey[index].file).collect();
    let mut requests = Vec::new();
    for file in &files {
        let text = catalogue.texts.add_file(file);
        requests.push(catalogue.request(text, Api::CudaRuntime, &Build::default()));
    }

    let mut found = ChevronLaunches::default();
    let mut listed = FxHashSet::default();
    for (file, source) in files.into_iter().zip(catalogue.read(&requests)) {
        for kernel in catalogue.kernels_of(source) {
            let report = &catalogue.reading(kernel).report;
            let name = &catalogue.function(kernel).name;
            let Some(view) = report.host_views.iter().find(|view| view.kernel == *name) else { continue };
            let plain = &catalogue.identity(kernel).plain;
            let calls = calls_of(file, plain);
            if calls.is_empty() || catalogue.kernels_named(source, plain).count() > 1 {
                // `GO(step, p)` and `auto f = step;` name it once more than its definition does.
                let definitions = usize::from(catalogue.function(kernel).file.is_none());
                if !calls.is_empty() || mentions_of(file, plain) > definitions {
                    found.ambiguous.push(kernel);
                }
                continue;
            }
            let api = if report.language == Language::Hip { Api::Hip } else { Api::CudaRuntime };
            for call in calls.into_iter().filter(|call| listed.insert(call.clone())) {
                found.launches.push(launch(api, call, plain, view));
            }
        }
    }
    found
}

/// A test within a function's body changes no parameter, and most tests are there.
fn tests_the_pass(survey: &Survey<'_>, file: FileIndex) -> bool {
    survey::scan(&survey[file].file.text).any(|(offset, lexeme)| match lexeme {
        Lexeme::Directive { rest, .. } => {
            !survey[file].outline.is_in_body(offset)
                && survey::words(rest).any(|word| PASS_MACROS.contains(&word))
        }
        _ => false,
    })
}

fn mentions_of(file: &File, name: &str) -> usize {
    let count = |(_, lexeme)| match lexeme {
        Lexeme::Word(word) => usize::from(word == name),
        Lexeme::Directive { name: "define", rest } => {
            survey::words(rest).filter(|word| *word == name).count()
        }
        _ => 0,
    };
    survey::scan(&file.text).map(count).sum()
}

/// Each place where the name is launched: `name<<<`, `name<T><<<`, or `hipLaunchKernelGGL(name`.
fn calls_of(file: &File, name: &str) -> Vec<Location> {
    let mut calls = Vec::new();
    let mut last_word = "";
    for (offset, lexeme) in survey::scan(&file.text) {
        let Lexeme::Word(word) = lexeme else { continue };
        let end = offset + word.len();
        let is_launched = || {
            let after = file.text[end..].trim_start();
            let up_to_operands = after.split(['(', ';', '{']).next().unwrap_or(after);
            last_word == HIP_LAUNCH || (after.starts_with('<') && up_to_operands.contains("<<<"))
        };
        if word == name && is_launched() {
            calls.push(Location::new(file.name.as_str(), offset..end));
        }
        last_word = word;
    }
    calls
}

/// nvcc's and clang's stubs both hand the runtime a pointer to each of the host's values.
fn launch(api: Api, call: Location, kernel: &str, view: &HostView) -> Launch {
    let mut entries = Vec::new();
    for param in &view.params {
        entries.push(Argument::new(call.clone(), &param.name, Value::Typed(param.shape.clone())));
    }
    let kernel =
        KernelRef::new(KernelName::Exact(kernel.to_owned()), vec![Origin::File(call.file.to_string())]);
    let variant = Variant::new(vec![kernel], Transport::PointerArray, Arguments::HostPass(entries));
    Launch { variants: vec![variant], ..Launch::new(call, api) }
}
