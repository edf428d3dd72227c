//! Finds the launches in host code, and holds what each sends against what its kernel reads.
//!
//! ```text
//! files -host readers-> launches -+-> catalogue: the kernels that each may name -judge-> Check
//!       -------------------------/
//! ```
//!
//! A false alarm costs more than a miss, so a launch is a mismatch only if no kernel that it could name fits.
//! Nothing that is read is ever run.

mod builds;
mod catalogue;
mod directives;
mod findings;
mod fixes;
mod guesses;
mod lookup;
mod places;
mod reasons;
mod strings;
mod summary;
mod texts;
mod typed;
mod unlaunched;
mod verdict;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use builds::{Build, check_builds};
pub(crate) use findings::Subject;
pub use findings::{Check, Difference, Edit, Launch, LaunchVerdict, Place};
pub use strings::KernelString;
pub use summary::{Finding, Site};

use crate::base::diagnostics::Diagnostic;
use crate::base::options::{File, Language, Options, Request};
use crate::host::apis::{Model, Wrapper};
pub use crate::model::launch::Api;
use crate::model::launch::{self, Arguments, HostCode, KernelName, KernelRef};
use crate::read;
use crate::read::project::{CompileLine, Project, ReadFile};
use crate::read::survey::Survey;
use crate::report::{Report, driver};
use catalogue::Catalogue;
use lookup::Lookup;
use places::Places;
pub use unlaunched::Unlaunched;
use verdict::Judged;

/// How to check a project.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Settings<'a> {
    /// For every file.
    pub options: Options,
    /// Searched for included files, before the nearest file of that name is taken.
    pub include_folders: Vec<String>,
    /// What single files are compiled with. A file that has several is checked with each.
    pub compile_lines: Vec<FileSettings>,
    /// Launches whose kernel the user names.
    pub pairings: Vec<Pairing>,
    /// What the project's own wrappers do, where following their code does not show it.
    pub wrappers: Vec<Wrapper>,
    /// Files that come before the source of every kernel, as the host puts them there when it runs.
    pub prelude: Vec<String>,
    /// For files whose names do not show what their kernels are written in.
    pub languages: Vec<FileLanguage>,
    /// Only the launches that may be of the kernel with this plain name are reported.
    pub kernel: Option<String>,
    /// How many threads may work at once. With fewer than two, none is started.
    pub threads: usize,
    /// Gives the text of an included file that is not among the files, by its path.
    pub read_outside: Option<ReadFile<'a>>,
    /// Whether to fill in [`Check::strings`].
    #[doc(hidden)]
    pub lists_strings: bool,
    /// Told how many files of a step are done, and how many it has.
    #[doc(hidden)]
    pub progress: Option<&'a (dyn Fn(usize, usize) + Sync)>,
}

/// What one file is compiled with, in place of [`Settings::options`] and before [`Settings::include_folders`].
#[derive(Clone, PartialEq, Debug, Default)]
#[non_exhaustive]
pub struct FileSettings {
    /// The file's name.
    pub file: String,
    /// Its toolchain and macros.
    pub options: Options,
    /// Where its included files are.
    pub include_folders: Vec<String>,
    /// Flags that may change a layout, and are not understood. No launch that involves the file is then a match.
    pub unknown_flags: Vec<String>,
}

/// What the kernels in some files are written in.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct FileLanguage {
    /// The end of those files' names, such as `.kern`.
    pub ending: String,
    /// Their language.
    pub language: Language,
}

impl FileLanguage {
    /// A setting with these parts.
    pub fn new(ending: impl Into<String>, language: Language) -> Self {
        Self { ending: ending.into(), language }
    }
}

/// Names the kernel of one launch.
#[derive(Clone, PartialEq, Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Pairing {
    /// The launch's file.
    pub file: String,
    /// Any line of the call.
    pub line: u32,
    /// The kernel's name, in which `*` stands for any text.
    pub kernel: String,
}

impl Pairing {
    /// A pairing with these parts.
    pub fn new(file: impl Into<String>, line: u32, kernel: impl Into<String>) -> Self {
        Self { file: file.into(), line, kernel: kernel.into() }
    }
}

/// Checks every launch in these files. A file without a name is read as whatever its text looks like.
pub fn check(files: &[File], options: &Options) -> Check {
    check_with(files, &Settings { options: options.clone(), ..Settings::default() })
}

/// Like [`check`], with all the settings.
pub fn check_with(files: &[File], settings: &Settings<'_>) -> Check {
    check_builds(files, &[Build::new("", settings.clone())])
}

/// No file has more than one compile line.
fn check_once(files: &[File], settings: &Settings<'_>) -> Check {
    let named = name_paste(files);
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
    if has_file(|file| matches!(read::project::extension_of(file), "py" | "ipynb")) {
        host_code.append(crate::host::python::launches(&project, &rows));
    }
    #[cfg(feature = "rust")]
    if has_file(|file| read::project::extension_of(file) == "rs") {
        host_code.append(crate::host::rust::launches(&project, &rows));
    }
    debug_assert!(host_code.launches.is_empty() || may_launch(files), "the page would miss these launches");
    judge_all(&project, &survey, host_code, settings, paste_name)
}

/// False only where [`check`] would find nothing. It links none of the readers, so the page can start without them.
#[doc(hidden)]
pub fn may_launch(files: &[File]) -> bool {
    let named = name_paste(files);
    let may_call = |file: &File| {
        crate::host::cxx::starts_search(file)
            || matches!(read::project::extension_of(file), "py" | "ipynb" | "rs")
    };
    named.as_deref().unwrap_or(files).iter().any(may_call) || typed::may_differ(files)
}

/// Analyses each file that may hold kernels, and each that is `named`, with the headers found as [`check`] finds
/// them. It gives no advice.
#[doc(hidden)]
pub fn analyze_files<'a>(
    files: &'a [File],
    named: &[String],
    settings: &Settings<'_>,
) -> Vec<(&'a File, Report)> {
    let project = project(files, settings);
    let chosen: Vec<&File> =
        files.iter().filter(|file| named.contains(&file.name) || texts::holds_kernels(file)).collect();
    let reports = project.map(&chosen, |file| {
        let request = Request {
            text: file.text.clone(),
            name: file.name.clone(),
            files: Vec::new(),
            options: settings.options.clone(),
        };
        let mut report = driver::run(&request, &|from, name| project.include(&file.name, from, name));
        catalogue::drop_included_texts(&mut report);
        report
    });
    chosen.into_iter().zip(reports).collect()
}

fn project<'a>(files: &'a [File], settings: &Settings<'a>) -> Project<'a> {
    let mut project = Project::new(files, settings.options.clone());
    project.common.include_folders = settings.include_folders.clone();
    for line in &settings.compile_lines {
        let include_folders = [&line.include_folders[..], &settings.include_folders].concat();
        project
            .compile_lines
            .insert(line.file.clone(), CompileLine { options: line.options.clone(), include_folders });
    }
    project.prelude.clone_from(&settings.prelude);
    project.languages =
        settings.languages.iter().map(|given| (given.ending.clone(), given.language)).collect();
    project.threads = settings.threads;
    project.outside = settings.read_outside.unwrap_or(project.outside);
    project.progress = settings.progress.unwrap_or(project.progress);
    project
}

/// The readers go by extensions, so a text without a name gets one. None if there is no such text.
fn name_paste(files: &[File]) -> Option<Vec<File>> {
    let position = files.iter().position(|file| file.name.is_empty())?;
    let text = &files[position].text;
    let extension = match read::detect("", text) {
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
    diagnostics.extend(idle_rows(&settings.wrappers, &host_code.used_rows));
    let mut catalogue = Catalogue::new(project, survey, &host_code.sources);
    let mut lookup = Lookup::default();
    let typed = typed::find(&mut catalogue, survey);
    let mut launches = merge([host_code.launches, typed.launches].concat());
    launches.retain_mut(|launch| !verdict::is_untyped_copy(&mut catalogue, &mut lookup, launch));
    let total = launches.len();
    diagnostics.extend(directives::pair(project, &mut places, &mut launches, &settings.pairings));
    launches.retain(|launch| !directives::is_silenced(project, launch));

    let judged: Vec<_> =
        launches.iter_mut().map(|launch| verdict::judge(&mut catalogue, &mut lookup, launch)).collect();
    let mut unlaunched = unlaunched::unlaunched(&catalogue, &judged, &mut places);
    unlaunched.retain(|found| settings.kernel.as_ref().is_none_or(|wanted| found.kernel == *wanted));

    // A finding says all that there is to say of the two passes.
    let shown = launches.iter().zip(&judged).filter_map(|(launch, judged)| {
        let shown = judged.shown.as_ref()?;
        let is_explained = matches!(launch.variants[shown.variant].arguments, Arguments::HostPass(_))
            && shown.outcome.is_mismatch();
        (!is_explained).then_some(shown.kernel)
    });
    diagnostics.extend(catalogue.diagnostics(&mut places, shown.chain(typed.ambiguous)));
    for (launch, _) in launches.iter().zip(&judged).filter(|(_, judged)| judged.kernels.is_empty()) {
        diagnostics.extend(directives::named_in_vain(project, &mut places, launch, &settings.pairings));
    }
    let silenced = total - launches.len();
    let is_wanted = |judged: &Judged| {
        let mut names = judged.kernels.iter().map(|&kernel| &catalogue.identity(kernel).plain);
        settings.kernel.as_ref().is_none_or(|wanted| names.any(|name| name == wanted))
    };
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

/// An error for each row that is of no use.
fn idle_rows(wrappers: &[Wrapper], used_rows: &[String]) -> Vec<Diagnostic> {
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
