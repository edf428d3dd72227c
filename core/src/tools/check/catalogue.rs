//! Reads every kernel that a project's launches may name: in source files, strings, PTX and binaries.
//!
//! Each source is read once, with the template instances that the launches ask of it. A source is read again
//! only where a mismatch, or a kernel that is not found, may be due to a macro that the build defines.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::places::Places;
use crate::base::diagnostics::{Code, Diagnostic, FileId, Severity};
use crate::base::options::{File, Language, Options, Request};
use crate::model::launch::{Api, EmbeddedSource, KernelName, Launch, Origin};
use crate::model::unit::Kind;
use crate::read;
use crate::read::project::{Project, base_name, extension, holds, is_c_like, shared_folders};
use crate::report::{Function, Report, driver};
use crate::tools::judge::identity::Identity;

/// Of a source's macros that nothing defines, so many are tried.
const MOST_SWITCHES: usize = 12;

/// One reading of a file or a string.
pub(super) struct Source {
    pub file: Arc<str>,
    pub embedded: Option<Arc<EmbeddedSource>>,
    pub report: Arc<Report>,
    /// One for each of the report's functions.
    identities: Vec<Identity>,
    options: Options,
    /// The readings of the same text with a switch on.
    pub other_configurations: Vec<usize>,
    /// For one of those, the macros that it adds.
    pub switched_on: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct KernelId {
    pub source: usize,
    pub function: usize,
}

#[derive(Default)]
pub(super) struct Catalogue {
    pub sources: Vec<Source>,
    pub by_plain_name: FxHashMap<String, Vec<KernelId>>,
    origins: Origins,
}

/// A text to read.
#[derive(Clone)]
struct Job {
    file: Arc<str>,
    embedded: Option<Arc<EmbeddedSource>>,
    options: Options,
}

/// Where each origin's source is, among the jobs and then among the sources.
#[derive(Default)]
struct Origins {
    by_file: FxHashMap<Arc<str>, usize>,
    by_stem: FxHashMap<String, Vec<Arc<str>>>,
    by_string: FxHashMap<Arc<EmbeddedSource>, usize>,
    /// The same, without hashing a text.
    by_address: FxHashMap<usize, usize>,
    /// The file that a path means, by the launching file and the path.
    paths: FxHashMap<(Arc<str>, String), Arc<str>>,
}

fn stem(path: &str) -> &str {
    base_name(path).split('.').next().unwrap_or_default()
}

impl Origins {
    fn sources(&self, launch: &Launch, origin: &Origin) -> Vec<usize> {
        let path = match origin {
            Origin::Embedded(embedded) => {
                return self.by_address.get(&Arc::as_ptr(embedded).addr()).copied().into_iter().collect();
            }
            Origin::File(path) => path,
        };
        let exact = self.paths.get(&(launch.location.file.clone(), path.clone()));
        if let Some(&source) = exact.and_then(|file| self.by_file.get(file)) {
            return vec![source];
        }
        let namesakes = self.by_stem.get(stem(path)).map_or(&[][..], Vec::as_slice);
        let closeness = |file: &Arc<str>| shared_folders(&launch.location.file, file);
        let closest = namesakes.iter().map(closeness).max();
        namesakes
            .iter()
            .filter(|file| Some(closeness(file)) == closest)
            .map(|file| self.by_file[file])
            .collect()
    }
}

pub(super) fn holds_kernels(file: &File) -> bool {
    match extension(&file.name) {
        _ if read::compiled::layout::is_layout(&file.text) => true,
        "cu" | "hip" | "cl" | "ptx" | "ll" => true,
        "rs" => holds(file, &["\"ptx-kernel\"", "\"gpu-kernel\"", "#[kernel]"]),
        "s" | "S" | "yaml" | "txt" => holds(file, &["amdhsa.kernels"]),
        _ => is_c_like(&file.name) && holds(file, &["__global__", "__kernel", "kernel void"]),
    }
}

struct Plan<'a> {
    project: &'a Project<'a>,
    /// What a `.cpp` or a `.h` file is read as.
    default_language: Language,
    jobs: Vec<Job>,
    origins: Origins,
}

impl Plan<'_> {
    fn add_file(&mut self, file: &File) {
        if self.origins.by_file.contains_key(file.name.as_str()) {
            return;
        }
        let name: Arc<str> = file.name.as_str().into();
        self.origins.by_file.insert(name.clone(), self.jobs.len());
        self.origins.by_stem.entry(stem(&name).to_owned()).or_default().push(name.clone());
        let mut options = self.project.options(&name).clone();
        let detected = read::detect(&name, &file.text);
        options.lang = Some(match extension(&name) {
            _ if !is_c_like(&name) || detected == Language::Layout => detected,
            "cl" | "hip" => detected,
            _ if !holds(file, &["__global__"]) && holds(file, &["__kernel", "kernel void"]) => {
                Language::OpenCl
            }
            _ => options.lang.unwrap_or(if detected == Language::Hip {
                detected
            } else {
                self.default_language
            }),
        });
        self.jobs.push(Job { file: name, embedded: None, options });
    }

    fn add_string(&mut self, embedded: &Arc<EmbeddedSource>) {
        let address = Arc::as_ptr(embedded).addr();
        if self.origins.by_address.contains_key(&address) {
            return;
        }
        let position = *self.origins.by_string.entry(embedded.clone()).or_insert(self.jobs.len());
        self.origins.by_address.insert(address, position);
        if position == self.jobs.len() {
            let mut options = self.project.common.options.clone();
            options.lang = Some(embedded.language.unwrap_or_else(|| read::detect("", &embedded.text)));
            options.defines.extend_from_slice(&embedded.defines);
            options.instantiate.extend_from_slice(&embedded.instantiate);
            self.jobs.push(Job {
                file: embedded.location.file.clone(),
                embedded: Some(embedded.clone()),
                options,
            });
        }
    }

    fn add_origin(&mut self, launch: &Launch, origin: &Origin) {
        match origin {
            Origin::Embedded(embedded) => self.add_string(embedded),
            Origin::File(path) => {
                let file = self.project.file(path).or_else(|| self.project.find(&launch.location.file, path));
                if let Some(file) = file {
                    self.origins
                        .paths
                        .insert((launch.location.file.clone(), path.clone()), file.name.as_str().into());
                    self.add_file(file);
                }
            }
        }
    }

    /// Asks for a template instance of the sources that a launch names, or else of all that mention the template.
    fn instantiate(
        &mut self,
        launch: &Launch,
        instance: &str,
        origins: &[Origin],
        asked_of_all: &mut FxHashSet<String>,
    ) {
        let mut positions: Vec<usize> =
            origins.iter().flat_map(|origin| self.origins.sources(launch, origin)).collect();
        if positions.is_empty() && asked_of_all.insert(instance.to_owned()) {
            let template = Identity::of_name(instance).plain;
            positions.extend(
                (0..self.jobs.len())
                    .filter(|&position| text(self.project, &self.jobs[position]).contains(&template)),
            );
        }
        for position in positions {
            let instances = &mut self.jobs[position].options.instantiate;
            if !instances.iter().any(|other| other == instance) {
                instances.push(instance.to_owned());
            }
        }
    }
}

fn text<'a>(project: &Project<'a>, job: &'a Job) -> &'a str {
    match &job.embedded {
        Some(embedded) => &embedded.text,
        None => project.file(&job.file).map_or("", |file| &file.text),
    }
}

fn read_job(project: &Project<'_>, job: &Job) -> Source {
    let mut options = job.options.clone();
    // The judge tells OpenCL's local pointers by their size on AMD, and compiled code has its own target.
    let is_for_nvidia = options.target.as_ref().is_some_and(|target| target.starts_with("sm_"));
    if options.lang == Some(Language::OpenCl) && is_for_nvidia {
        options.target = None;
    }
    let mut request = Request {
        text: text(project, job).to_owned(),
        name: job.file.to_string(),
        files: Vec::new(),
        options,
    };
    let includes = |from: &str, name: &str| project.include(&job.file, from, name);
    let mut report = driver::run(&request, &includes);
    if report.context.is_none() && !report.available_targets.is_empty() {
        request.options.target = None;
        report = driver::run(&request, &includes);
    }
    report.functions.retain(|function| function.kind == Kind::Kernel);
    report.records = Vec::new();
    drop_included_texts(&mut report);
    Source {
        file: job.file.clone(),
        embedded: job.embedded.clone(),
        identities: report.functions.iter().map(Identity::of).collect(),
        report: Arc::new(report),
        options: job.options.clone(),
        other_configurations: Vec::new(),
        switched_on: None,
    }
}

/// The project holds them already, and many files include the same.
pub(super) fn drop_included_texts(report: &mut Report) {
    for file in &mut report.files {
        file.text = String::new();
    }
}

impl Catalogue {
    pub fn read(project: &Project<'_>, launches: &[Launch], strings: &[Arc<EmbeddedSource>]) -> Self {
        if launches.is_empty() {
            return Self::default();
        }
        let is_all_hip = launches.iter().all(|launch| launch.api == Api::Hip);
        let default_language = if is_all_hip { Language::Hip } else { Language::Cuda };
        let mut plan = Plan { project, default_language, jobs: Vec::new(), origins: Origins::default() };
        project.files().iter().filter(|file| holds_kernels(file)).for_each(|file| plan.add_file(file));
        strings.iter().for_each(|embedded| plan.add_string(embedded));
        let references = || {
            launches.iter().flat_map(|launch| {
                launch
                    .variants
                    .iter()
                    .flat_map(|variant| &variant.kernels)
                    .map(move |kernel| (launch, kernel))
            })
        };
        for (launch, kernel) in references() {
            kernel.origins.iter().for_each(|origin| plan.add_origin(launch, origin));
        }
        let mut asked_of_all = FxHashSet::default();
        for (launch, kernel) in references() {
            if let KernelName::Exact(name) = &kernel.name
                && name.ends_with('>')
            {
                plan.instantiate(launch, name, &kernel.origins, &mut asked_of_all);
            }
        }

        let sources = project.map(&plan.jobs, |job| read_job(project, job));
        let mut by_plain_name: FxHashMap<String, Vec<KernelId>> = FxHashMap::default();
        for (source, reading) in sources.iter().enumerate() {
            for (function, identity) in reading.identities.iter().enumerate() {
                by_plain_name.entry(identity.plain.clone()).or_default().push(KernelId { source, function });
            }
        }
        Self { sources, by_plain_name, origins: plan.origins }
    }

    /// Reads these sources again with each of their switches on, and with all. Whether any has one.
    pub fn read_other_configurations(
        &mut self,
        project: &Project<'_>,
        sources: Vec<usize>,
        launches: &[Launch],
    ) -> bool {
        // A file that launches its own kernels is compiled once, for both.
        let launching: FxHashSet<&str> = launches.iter().map(|launch| &*launch.location.file).collect();
        let mut seen = FxHashSet::default();
        let mut jobs = Vec::new();
        for original in sources.into_iter().filter(|&source| seen.insert(source)) {
            let source = &self.sources[original];
            if source.embedded.is_none() && launching.contains(&*source.file) {
                continue;
            }
            let switches = &source.report.switches[..source.report.switches.len().min(MOST_SWITCHES)];
            for switched_on in switches.chunks(1).chain(Some(switches).filter(|all| all.len() > 1)) {
                let mut options = source.options.clone();
                options.defines.extend_from_slice(switched_on);
                let job = Job { file: source.file.clone(), embedded: source.embedded.clone(), options };
                jobs.push((original, switched_on.join(" -D"), job));
            }
        }
        let readings = project.map(&jobs, |(_, _, job)| read_job(project, job));
        for ((original, switched_on, _), reading) in jobs.iter().zip(readings) {
            let position = self.sources.len();
            let plainly_seen: FxHashSet<&str> =
                self.sources[*original].identities.iter().map(|identity| identity.plain.as_str()).collect();
            for (function, identity) in reading.identities.iter().enumerate() {
                if !plainly_seen.contains(identity.plain.as_str()) {
                    let kernel = KernelId { source: position, function };
                    self.by_plain_name.entry(identity.plain.clone()).or_default().push(kernel);
                }
            }
            self.sources[*original].other_configurations.push(position);
            self.sources.push(Source { switched_on: Some(switched_on.clone()), ..reading });
        }
        !jobs.is_empty()
    }

    pub fn sources_of(&self, launch: &Launch, origin: &Origin) -> Vec<usize> {
        self.origins.sources(launch, origin)
    }

    pub fn kernels_of(&self, source: usize) -> impl Iterator<Item = KernelId> {
        (0..self.sources[source].identities.len()).map(move |function| KernelId { source, function })
    }

    pub fn source(&self, kernel: KernelId) -> &Source {
        &self.sources[kernel.source]
    }

    pub fn function(&self, kernel: KernelId) -> &Function {
        &self.source(kernel).report.functions[kernel.function]
    }

    pub fn identity(&self, kernel: KernelId) -> &Identity {
        &self.source(kernel).identities[kernel.function]
    }

    /// What stopped whole sources from being read, and what is wrong with these kernels.
    pub fn diagnostics(
        &self,
        places: &mut Places<'_>,
        kernels: impl Iterator<Item = KernelId>,
    ) -> Vec<Diagnostic> {
        let launched: FxHashSet<(usize, &str)> =
            kernels.map(|kernel| (kernel.source, self.function(kernel).name.as_str())).collect();
        let mut found = Vec::new();
        for (position, source) in self.sources.iter().enumerate() {
            for diagnostic in
                source.report.diagnostics.iter().filter(|diagnostic| diagnostic.severity != Severity::Note)
            {
                let is_relevant = match &diagnostic.function {
                    // A template that is launched by a pattern has no arguments, and needs none.
                    Some(_) if diagnostic.is(Code::TemplateArgument) => false,
                    Some(function) => launched.contains(&(position, function.as_str())),
                    None => source.report.context.is_none() || diagnostic.is(Code::Limit),
                };
                if is_relevant && source.switched_on.is_none() {
                    let span = if diagnostic.span.file == FileId::NOWHERE {
                        Default::default()
                    } else {
                        diagnostic.span
                    };
                    found.push(places.diagnostic(diagnostic.clone(), &places.location(source, span)));
                }
            }
        }
        found
    }
}
