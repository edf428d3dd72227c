//! One check of a project, from its files to its answer.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::catalogue::Catalogue;
use super::lookup::{self, Lookup};
use super::model::{Check, Launch};
use super::places::Places;
use super::settings::{Settings, project};
use super::verdict::{self, Judged};
use super::{chevrons, deliberate, directives, strings, trial, unlaunched};
use crate::base::diagnostics::{Diagnostic, excerpt};
use crate::base::options::{File, Language};
use crate::host::apis::{Model, Wrapper};
use crate::model::launch::{self, Arguments, HostCode, KernelName, KernelRef};
use crate::read;
use crate::read::file_kind::FileKind;
use crate::read::project::Project;
use crate::read::survey::Survey;

/// No file has more than one compile line.
pub(super) fn check_once(files: &[File], settings: &Settings<'_>) -> Check {
    let named = name_paste(files, None);
    let paste_name = named
        .as_ref()
        .and_then(|named| Some(named[files.iter().position(|file| file.name.is_empty())?].name.as_str()));
    let project = project(named.as_deref().unwrap_or(files), settings);
    let survey = Survey::new(&project);
    let rows: Vec<Model> = settings.wrappers.iter().flat_map(Wrapper::to_model).collect();
    // The page fetches a walk when it is first called, so none is called without a file in its language.
    let has_file = |is_its: fn(&File) -> bool| project.files().iter().any(is_its);
    let mut host_code = HostCode::default();
    if has_file(|file| read::file_kind::is_c_host(&file.name)) {
        host_code = crate::host::cxx::launches(&project, &survey, &rows);
    }
    #[cfg(feature = "python")]
    if has_file(|file| FileKind::of(file).is_python()) {
        host_code.append(crate::host::python::launches(&project, &rows));
    }
    #[cfg(feature = "rust")]
    if has_file(|file| FileKind::of(file) == FileKind::Rust) {
        host_code.append(crate::host::rust::launches(&project, &rows));
    }
    debug_assert!(
        host_code.launches.is_empty() || may_launch(files, None),
        "the page would miss these launches"
    );
    judge_all(&project, &survey, host_code, settings, paste_name)
}

/// False only where [`check`](super::check) would find nothing. It links none of the readers, so the page can start
/// without them. `detected` is the language of the file without a name, if that has been detected already.
#[doc(hidden)]
pub fn may_launch(files: &[File], detected: Option<Language>) -> bool {
    let named = name_paste(files, detected);
    let may_call = |file: &File| {
        let kind = FileKind::of(file);
        kind.is_python() || kind == FileKind::Rust || crate::host::cxx::starts_search(file)
    };
    named.as_deref().unwrap_or(files).iter().any(may_call) || chevrons::may_differ(files)
}

/// The readers go by extensions, so a text without a name gets one. None if there is no such text.
fn name_paste(files: &[File], detected: Option<Language>) -> Option<Vec<File>> {
    let position = files.iter().position(|file| file.name.is_empty())?;
    let text = &files[position].text;
    let extension = match detected.unwrap_or_else(|| read::detect("", text)) {
        // The reader tells a notebook by its content.
        Language::Python => "py",
        Language::Rust => "rs",
        Language::Ptx => "ptx",
        Language::Layout | Language::Metadata => "txt",
        Language::Llvm => "ll",
        Language::Cuda | Language::Hip | Language::OpenCl | Language::C | Language::Cxx => "cpp",
    };
    let mut named = files.to_vec();
    named[position].name = format!("<paste>.{extension}");
    Some(named)
}

fn judge_all(
    project: &Project<'_>,
    survey: &Survey<'_>,
    host_code: HostCode,
    settings: &Settings<'_>,
    paste_name: Option<&str>,
) -> Check {
    let mut places = Places::new(project, paste_name);
    let mut diagnostics: Vec<_> =
        host_code.problems.into_iter().map(|(location, found)| places.diagnostic(found, &location)).collect();
    diagnostics.extend(unused_rows(&settings.wrappers, &host_code.used_rows));
    let mut catalogue = Catalogue::new(project, survey, &host_code.sources);
    let chevrons = chevrons::find(&mut catalogue, survey);
    let mut launches = host_code.launches;
    launches.extend(chevrons.launches);
    let mut launches = merge(launches);
    let total = launches.len();
    diagnostics.extend(directives::apply(project, &mut places, &mut launches, &settings.pairings));
    launches.retain(|launch| !directives::is_silenced(project, launch));
    let silenced = total - launches.len();

    let (launches, judged) = judge_launches(project, &mut catalogue, launches);
    let mut unlaunched = unlaunched::unlaunched(&catalogue, &judged, &mut places);
    unlaunched.retain(|found| settings.kernel.as_ref().is_none_or(|wanted| found.kernel == *wanted));

    // A finding says all that there is to say of the two passes.
    let shown = launches.iter().zip(&judged).filter_map(|(launch, judged)| {
        let shown = judged.shown.as_ref()?;
        let is_explained = matches!(launch.variants[shown.variant].arguments, Arguments::HostPass(_))
            && shown.outcome.is_mismatch();
        (!is_explained).then_some(shown.kernel)
    });
    diagnostics.extend(catalogue.diagnostics(&mut places, shown.chain(chevrons.ambiguous)));
    for (launch, _) in launches.iter().zip(&judged).filter(|(_, judged)| judged.kernels.is_empty()) {
        diagnostics.extend(directives::unresolved_name(project, &mut places, launch, &settings.pairings));
    }
    let is_wanted = |judged: &Judged| {
        settings.kernel.as_ref().is_none_or(|wanted| {
            judged.kernels.iter().any(|&kernel| catalogue.identity(kernel).plain == *wanted)
                || judged.not_found.iter().any(|name| lookup::may_name(name, wanted))
        })
    };
    if let Some(wanted) = settings.kernel.as_ref().filter(|wanted| !catalogue.has_kernel(wanted)) {
        diagnostics.push(directives::unused(format!("no kernel `{}` is among the inputs", excerpt(wanted))));
    }
    let launches: Vec<_> = launches
        .into_iter()
        .zip(judged)
        .filter(|(_, judged)| is_wanted(judged))
        .map(|(launch, judged)| Launch::new(&catalogue, &mut places, Arc::new(launch), judged))
        .collect();
    let strings =
        if settings.lists_strings { strings::read(&mut catalogue, &mut places) } else { Vec::new() };
    Check { unlaunched, strings, ..Check::new(launches, silenced, diagnostics) }
}

/// Gives those that are to be listed, and what became of each.
fn judge_launches(
    project: &Project<'_>,
    catalogue: &mut Catalogue<'_>,
    found: Vec<launch::Launch>,
) -> (Vec<launch::Launch>, Vec<Judged>) {
    let mut lookup = Lookup::default();
    let (mut launches, mut judged) = (Vec::new(), Vec::new());
    for mut launch in found {
        trial::complete(catalogue, &mut lookup, &mut launch);
        let result = verdict::judge(catalogue, &mut lookup, &launch);
        if !result.is_untyped_copy(&launch) {
            launches.push(launch);
            judged.push(result);
        }
    }
    for position in deliberate::untype_scratch_buffers(&mut launches, &judged) {
        judged[position] = verdict::judge(catalogue, &mut lookup, &launches[position]);
    }
    deliberate::allow_transposes(project, &launches, &mut judged);
    (launches, judged)
}

/// An error for each row that is of no use.
fn unused_rows(wrappers: &[Wrapper], used_rows: &[String]) -> Vec<Diagnostic> {
    let mut messages = Vec::new();
    for wrapper in wrappers {
        let function = &wrapper.function;
        match wrapper.to_model() {
            Err(key) => {
                messages.push(format!("the wrapper `{function}` lacks `{key}`, which its role needs"))
            }
            Ok(_) if used_rows.contains(function) => {}
            Ok(_) => messages.push(format!(
                "no call of the wrapper `{function}` was found with the operands that its row names"
            )),
        }
    }
    messages.into_iter().map(directives::unused).collect()
}

/// One launch for each place, in the order of files and lines.
fn merge(launches: Vec<launch::Launch>) -> Vec<launch::Launch> {
    let mut by_location: BTreeMap<launch::Location, launch::Launch> = BTreeMap::new();
    for mut launch in launches {
        for variant in launch.variants.iter_mut().filter(|variant| variant.kernels.is_empty()) {
            variant.kernels.push(KernelRef::new(KernelName::Untraced(String::new()), Vec::new()));
        }
        match by_location.get_mut(&launch.location) {
            Some(merged) => merged.append(launch),
            None => _ = by_location.insert(launch.location.clone(), launch),
        }
    }
    by_location.into_values().collect()
}
