//! Reads the kernels that a project's launches may name: in source files, strings, PTX and binaries.
//!
//! A text is read only when a launch may need it, and once for each set of macros that can matter to it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::guesses::{Guess, guesses};
use super::places::Places;
use super::texts::{TextId, Texts, without_outer_holes};
use crate::base::diagnostics::{Code, Diagnostic, FileId, Severity};
use crate::base::limits;
use crate::base::options::{Choice, Language, Options, Request, Standard};
use crate::model::launch::{Api, Build, EmbeddedSource, Transport, macro_name};
use crate::model::unit::Kind;
use crate::read;
use crate::read::project::{Project, extension, is_c_like};
use crate::read::survey::{self, Survey};
use crate::report::{Function, Report, driver};
use crate::tools::judge::identity::Identity;

/// Whether an OpenCL driver defines it for its own device, which the host picks only when it runs. The names are from
/// clang's `AMDGPUTargetInfo` and `NVPTXTargetInfo`, and from NVIDIA's driver.
fn is_device_macro(word: &str) -> bool {
    matches!(word, "__AMDGPU__" | "__AMD__" | "__NVPTX__" | "__NV_CL_C_VERSION")
        || ["__AMDGCN_", "__gfx", "__GFX", "cl_amd_", "cl_nv_", "cl_intel_"]
            .iter()
            .any(|prefix| word.starts_with(prefix))
}

/// One reading of a file or a string.
pub(super) struct Source {
    pub file: Arc<str>,
    pub embedded: Option<Arc<EmbeddedSource>>,
    pub report: Arc<Report>,
    /// One for each of the report's functions.
    identities: Vec<Identity>,
    by_plain_name: FxHashMap<String, Vec<usize>>,
    pub job: Job,
    /// Parts of the text between its declarations are not known, and may define macros.
    pub has_outer_holes: bool,
    pub guesses: Vec<Guess>,
    /// The macros of OpenCL devices that it may test, and that the user has not settled.
    pub device_macros: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) struct KernelId {
    pub source: usize,
    pub function: usize,
}

/// A text, and how to read it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Job {
    pub text: TextId,
    pub language: Language,
    pub defines: Vec<String>,
    /// The macros that are tried besides, to see what they change.
    pub switched_on: Vec<String>,
    pub standard: Option<Standard>,
    pub gpu: Option<String>,
    pub instances: Vec<String>,
    /// A file that is taken to come before the text, since it defines the kernels' keyword.
    pub prelude: Option<String>,
    /// The variables in device memory take the kernels' place.
    pub lists_variables: bool,
}

pub(super) struct Catalogue<'p> {
    project: &'p Project<'p>,
    pub survey: &'p Survey<'p>,
    pub texts: Texts<'p>,
    /// The macros of OpenCL devices that any file names.
    named_device_macros: Vec<&'p str>,
    pub sources: Vec<Source>,
    by_job: FxHashMap<Job, usize>,
}

/// The project holds them already, and many files include the same.
pub(super) fn drop_included_texts(report: &mut Report) {
    for file in &mut report.files {
        file.text = String::new();
    }
}

/// The language of the kernels that a library launches, unless their text says otherwise.
fn language_for(api: Api) -> Language {
    match api {
        _ if api.usual_transport() == Transport::OpenCl => Language::OpenCl,
        Api::Hip => Language::Hip,
        _ => Language::Cuda,
    }
}

impl<'p> Catalogue<'p> {
    /// Whether a file seems to define a kernel of this name, under whatever conditions.
    pub fn seems_to_define(&self, text: TextId, name: &str) -> bool {
        let Some(file) = self.project.file(&self.texts[text].file) else { return false };
        file.text.contains(&format!("kernel void {name}("))
            || file.text.contains(&format!("__global__ void {name}("))
    }

    pub fn new(project: &'p Project<'p>, survey: &'p Survey<'p>, strings: &[Arc<EmbeddedSource>]) -> Self {
        let texts = Texts::new(project, survey, strings);
        let named_device_macros = survey.words().filter(|word| is_device_macro(word)).collect();
        Self {
            project,
            survey,
            texts,
            named_device_macros,
            sources: Vec::new(),
            by_job: FxHashMap::default(),
        }
    }

    fn language(&self, text: TextId, api: Api) -> Language {
        let (kernel_text, content) = (&self.texts[text], self.texts.content(text));
        let (name, given) = match &kernel_text.embedded {
            Some(embedded) => ("", embedded.language),
            None => (&*kernel_text.file, self.project.language_of(&kernel_text.file)),
        };
        let is_opencl = content.contains("__kernel") || content.contains("kernel void");
        match extension(name) {
            _ if let Some(language) = given => language,
            "cl" | "hip" => read::detect(name, content),
            _ if self.texts.is_compiled(text) && !is_opencl && !content.contains("__global__") => {
                read::detect(name, content)
            }
            _ if is_opencl && !content.contains("__global__") => Language::OpenCl,
            _ if let Some(language) = self.project.options(name).lang.filter(|_| is_c_like(name)) => language,
            _ if content.contains("hip/hip_runtime") => Language::Hip,
            "cu" | "cuh" if api != Api::Hip => Language::Cuda,
            _ if content.contains("__global__") && api != Api::Hip => Language::Cuda,
            _ => language_for(api),
        }
    }

    /// How a text is read for a launch that builds it so.
    pub fn job(&self, text: TextId, api: Api, build: &Build) -> Job {
        let language = self.language(text, api);
        let mut job = Job {
            text,
            language,
            defines: Vec::new(),
            switched_on: Vec::new(),
            standard: None,
            gpu: None,
            instances: Vec::new(),
            prelude: None,
            lists_variables: false,
        };
        if !matches!(language, Language::Cuda | Language::Hip | Language::OpenCl) {
            return job;
        }
        let is_in_value = |name: &str| {
            let values = build.defines.iter().filter(|other| self.texts.heeds(text, macro_name(other)));
            values
                .filter_map(|other| other.split_once('='))
                .any(|(_, value)| survey::words(value).any(|word| word == name))
        };
        let matters = |name: &str| {
            self.texts.heeds(text, name) || !self.project.prelude.is_empty() || is_in_value(name)
        };
        job.defines.extend(build.defines.iter().filter(|define| matters(macro_name(define))).cloned());
        // PyCUDA runs nvcc, and the others NVRTC.
        let of_nvrtc = "__CUDACC_RTC__".to_owned();
        if build.is_seen
            && language == Language::Cuda
            && api != Api::PyCuda
            && !build.undefines.contains(&of_nvrtc)
        {
            job.defines.push(of_nvrtc);
        }
        job.standard = build.standard.as_deref().and_then(Standard::named);
        if language == Language::Cuda {
            job.gpu.clone_from(&build.gpu);
        }
        job.instances.clone_from(&build.instances);
        job
    }

    /// The same job with the file that defines the text's keyword, if it needs one and the user has named none.
    pub fn with_prelude(&self, job: &Job) -> Option<Job> {
        let keywords: &[&str] =
            if job.language == Language::OpenCl { &["__kernel", "kernel"] } else { &["__global__"] };
        let prelude =
            self.texts.prelude_for(job.text, keywords).filter(|_| self.project.prelude.is_empty())?;
        Some(Job { prelude: Some(prelude.to_owned()), ..job.clone() })
    }

    /// Gives each job's position among the sources.
    pub fn read(&mut self, jobs: &[Job]) -> Vec<usize> {
        let mut new: Vec<(&Job, Request, bool)> = Vec::new();
        for job in jobs {
            if !self.by_job.contains_key(job) {
                self.by_job.insert(job.clone(), self.sources.len() + new.len());
                let (text, has_outer_holes) = without_outer_holes(self.texts.content(job.text));
                let name = self.texts[job.text].file.to_string();
                new.push((
                    job,
                    Request { text, options: self.options(job), name, files: Vec::new() },
                    has_outer_holes,
                ));
            }
        }
        let project = self.project;
        let reports = project.map(&new, |(job, request, _)| read_kernels(project, request, job));
        for ((job, request, has_outer_holes), report) in new.into_iter().zip(reports) {
            let identities: Vec<Identity> = report.functions.iter().map(Identity::of).collect();
            let mut by_plain_name: FxHashMap<String, Vec<usize>> = FxHashMap::default();
            for (function, identity) in identities.iter().enumerate() {
                by_plain_name.entry(identity.plain.clone()).or_default().push(function);
            }
            let text = &self.texts[job.text];
            let files = report.files.iter().map(|file| file.name.as_str());
            let files: Vec<&str> = files.chain(text.embedded.is_none().then_some(&*text.file)).collect();
            self.sources.push(Source {
                guesses: files.iter().flat_map(|from| self.guesses(&text.file, from)).collect(),
                device_macros: self.device_macros(job, &request.text, &files),
                file: text.file.clone(),
                embedded: text.embedded.clone(),
                report: Arc::new(report),
                identities,
                by_plain_name,
                job: job.clone(),
                has_outer_holes,
            });
        }
        jobs.iter().map(|job| self.by_job[job]).collect()
    }

    /// The doubtful headers that `from` includes itself, when `unit` is compiled.
    pub fn guesses(&self, unit: &str, from: &str) -> Vec<Guess> {
        guesses(self.project, self.survey, unit, from)
    }

    /// The user's, for a job's text.
    fn given_options(&self, job: &Job) -> &Options {
        let text = &self.texts[job.text];
        match text.embedded {
            Some(_) => &self.project.common.options,
            None => self.project.options(&text.file),
        }
    }

    /// Those that neither the user nor the host has settled.
    fn open_device_macros(&self, job: &Job) -> Vec<&str> {
        let given = self.given_options(job);
        if job.language != Language::OpenCl
            || given.target.as_ref().is_some_and(|gpu| !gpu.starts_with("sm_"))
        {
            return Vec::new();
        }
        let settled =
            || given.defines.iter().chain(&given.undefines).chain(&job.defines).chain(&job.switched_on);
        let mut names = self.named_device_macros.clone();
        if self.texts[job.text].embedded.is_some() {
            names.extend(survey::words(self.texts.content(job.text)).filter(|word| is_device_macro(word)));
        }
        names.sort_unstable();
        names.dedup();
        names.retain(|name| settled().all(|other| macro_name(other) != *name));
        names
    }

    /// `files` are all that were read with the text.
    fn device_macros(&self, job: &Job, text: &str, files: &[&str]) -> Vec<String> {
        let is_tested = |name: &&str| {
            let mut mentions = self.survey.mentioning(name).iter();
            (text.contains(name)
                || mentions.any(|&file| files.contains(&self.survey[file].file.name.as_str())))
                && self.texts.heeds(job.text, name)
        };
        self.open_device_macros(job).into_iter().filter(is_tested).map(str::to_owned).collect()
    }

    fn options(&self, job: &Job) -> Options {
        let text = &self.texts[job.text];
        let mut options = self.given_options(job).clone();
        options.undefines.extend(self.open_device_macros(job).into_iter().map(str::to_owned));
        options.lang = Some(job.language);
        options.defines.extend(job.defines.iter().chain(&job.switched_on).cloned());
        options.instantiate.extend_from_slice(&job.instances);
        options.target = job.gpu.clone().or(options.target);
        options.std = job.standard.or(options.std);
        let preludes =
            self.project.prelude.iter().chain(&job.prelude).filter(|prelude| ***prelude != *text.file);
        if matches!(job.language, Language::Cuda | Language::Hip | Language::OpenCl) {
            options.include.extend(preludes.cloned());
        }
        // The judge tells OpenCL's local pointers by their size on AMD, and compiled code has its own target.
        if job.language == Language::OpenCl
            && options.target.as_ref().is_some_and(|target| target.starts_with("sm_"))
        {
            options.target = None;
        }
        options
    }

    /// The readings of a source with each of these macros defined, and with all of them.
    pub fn read_with(&mut self, source: usize, switches: &[String]) -> Vec<usize> {
        let job = &self.sources[source].job;
        let switches = &switches[..switches.len().min(limits::KERNEL_SWITCHES)];
        let sets = switches.chunks(1).chain(Some(switches).filter(|all| all.len() > 1));
        let jobs: Vec<Job> = sets
            .map(|set| Job { switched_on: [&job.switched_on[..], set].concat(), ..job.clone() })
            .collect();
        self.read(&jobs)
    }

    pub fn kernels_of(&self, source: usize) -> impl Iterator<Item = KernelId> + use<> {
        (0..self.sources[source].identities.len()).map(move |function| KernelId { source, function })
    }

    pub fn kernels_named(&self, source: usize, plain: &str) -> impl Iterator<Item = KernelId> {
        let functions = self.sources[source].by_plain_name.get(plain).into_iter().flatten();
        functions.map(move |&function| KernelId { source, function })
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
                if is_relevant && source.job.switched_on.is_empty() {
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

fn read_kernels(project: &Project<'_>, request: &Request, job: &Job) -> Report {
    let includes = |from: &str, name: &str| project.include(&request.name, from, name);
    let mut report = driver::run(request, &includes);
    if report.context.is_none() && !report.available_targets.is_empty() {
        let mut request = request.clone();
        request.options.target = None;
        report = driver::run(&request, &includes);
    }
    report.functions.retain(|function| function.kind == Kind::Kernel);
    let variables = std::mem::take(&mut report.variables);
    if job.lists_variables {
        report.functions = variables;
    }
    report.records = Vec::new();
    drop_included_texts(&mut report);
    report
}
