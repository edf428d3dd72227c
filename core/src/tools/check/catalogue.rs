//! Reads the kernels that a project's launches may name: in source files, strings, PTX and binaries.
//!
//! A text is read only when a launch may need it, and once for each set of macros that can matter to it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::guesses::{GuessedHeader, guesses};
use super::model::Place;
use super::places::Places;
use super::texts::{TextId, Texts, without_outer_holes};
use crate::base::diagnostics::{Code, Diagnostic, FileId, Severity, Span};
use crate::base::limits;
use crate::base::options::{Choice, Language, Options, Request, Standard};
use crate::model::launch::{Api, Build, EmbeddedSource, Location, Transport, macro_name};
use crate::model::unit::Kind;
use crate::read;
use crate::read::file_kind::{FileKind, is_c_like};
use crate::read::project::Project;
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
pub(super) struct Reading {
    pub file: Arc<str>,
    pub embedded: Option<Arc<EmbeddedSource>>,
    pub report: Arc<Report>,
    /// One for each of the report's functions.
    identities: Vec<Identity>,
    by_plain_name: FxHashMap<String, Vec<usize>>,
    pub request: ReadRequest,
    /// Parts of the text between its declarations are not known, and may define macros.
    pub has_outer_holes: bool,
    pub guesses: Vec<GuessedHeader>,
    /// The macros of OpenCL devices that it may test, and that the user has not settled.
    pub device_macros: Vec<String>,
}

impl Reading {
    /// Of a span of its report.
    fn location(&self, places: &Places<'_>, span: Span) -> Location {
        match self.report.file_name(span.file) {
            Some(included) => Location::new(included, span.range()),
            None => places.in_text(&self.file, self.embedded.as_deref(), span),
        }
    }

    pub fn place(&self, places: &mut Places<'_>, span: Span) -> Place {
        places.place(&self.location(places, span))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) struct KernelId {
    pub source: usize,
    pub function: usize,
}

/// A text, and how to read it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ReadRequest {
    pub text: TextId,
    pub language: Language,
    pub defines: Vec<String>,
    /// The macros that are tried besides, to see what they change.
    pub tried_macros: Vec<String>,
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
    pub readings: Vec<Reading>,
    by_request: FxHashMap<ReadRequest, usize>,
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
            readings: Vec::new(),
            by_request: FxHashMap::default(),
        }
    }

    fn language(&self, text: TextId, api: Api) -> Language {
        let (kernel_text, content) = (&self.texts[text], self.texts.content(text));
        let (name, given) = match &kernel_text.embedded {
            Some(embedded) => ("", embedded.language),
            None => (&*kernel_text.file, self.project.language_of(&kernel_text.file)),
        };
        let clues = self.texts.clues(text);
        match FileKind::of_name(name) {
            _ if let Some(language) = given => language,
            FileKind::OpenCl | FileKind::Hip => read::detect(name, content),
            _ if self.texts.is_compiled(text) && !clues.has_opencl_kernel && !clues.has_cuda_kernel => {
                read::detect(name, content)
            }
            _ if clues.has_opencl_kernel && !clues.has_cuda_kernel => Language::OpenCl,
            _ if is_c_like(name)
                && let Some(language) = self.project.options(name).lang =>
            {
                language
            }
            _ if clues.includes_hip => Language::Hip,
            FileKind::Cuda | FileKind::CudaHeader if api != Api::Hip => Language::Cuda,
            _ if clues.has_cuda_kernel && api != Api::Hip => Language::Cuda,
            _ => language_for(api),
        }
    }

    /// How a text is read for a launch that builds it so.
    pub fn request(&self, text: TextId, api: Api, build: &Build) -> ReadRequest {
        let language = self.language(text, api);
        let mut request = ReadRequest {
            text,
            language,
            defines: Vec::new(),
            tried_macros: Vec::new(),
            standard: None,
            gpu: None,
            instances: Vec::new(),
            prelude: None,
            lists_variables: false,
        };
        if !matches!(language, Language::Cuda | Language::Hip | Language::OpenCl) {
            return request;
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
        request.defines.extend(build.defines.iter().filter(|define| matters(macro_name(define))).cloned());
        // PyCUDA runs nvcc, and the others NVRTC.
        let of_nvrtc = "__CUDACC_RTC__".to_owned();
        if build.is_seen
            && language == Language::Cuda
            && api != Api::PyCuda
            && !build.undefines.contains(&of_nvrtc)
        {
            request.defines.push(of_nvrtc);
        }
        request.standard = build.standard.as_deref().and_then(Standard::named);
        if language == Language::Cuda {
            request.gpu.clone_from(&build.gpu);
        }
        request.instances.clone_from(&build.instances);
        request
    }

    /// The same request with the file that defines the text's keyword, if it needs one and the user has named none.
    pub fn with_prelude(&self, request: &ReadRequest) -> Option<ReadRequest> {
        if !self.project.prelude.is_empty() {
            return None;
        }
        let keywords: &[&str] =
            if request.language == Language::OpenCl { &["__kernel", "kernel"] } else { &["__global__"] };
        let prelude = self.texts.prelude_for(request.text, keywords)?;
        Some(ReadRequest { prelude: Some(prelude.to_owned()), ..request.clone() })
    }

    /// Gives each request's position among the readings.
    pub fn read(&mut self, requests: &[ReadRequest]) -> Vec<usize> {
        let mut new: Vec<(&ReadRequest, Request, bool)> = Vec::new();
        for request in requests {
            if !self.by_request.contains_key(request) {
                self.by_request.insert(request.clone(), self.readings.len() + new.len());
                let (text, has_outer_holes) = without_outer_holes(self.texts.content(request.text));
                let name = self.texts[request.text].file.to_string();
                new.push((
                    request,
                    Request { text, options: self.options(request), name, ..Request::default() },
                    has_outer_holes,
                ));
            }
        }
        let project = self.project;
        let reports = project.map(&new, |(request, input, _)| read_kernels(project, input, request));
        for ((request, input, has_outer_holes), report) in new.into_iter().zip(reports) {
            let identities: Vec<Identity> = report.functions.iter().map(Identity::of).collect();
            let mut by_plain_name: FxHashMap<String, Vec<usize>> = FxHashMap::default();
            for (function, identity) in identities.iter().enumerate() {
                by_plain_name.entry(identity.plain.clone()).or_default().push(function);
            }
            let text = &self.texts[request.text];
            let files = report.files.iter().map(|file| file.name.as_str());
            let files: Vec<&str> = files.chain(text.embedded.is_none().then_some(&*text.file)).collect();
            self.readings.push(Reading {
                guesses: files.iter().flat_map(|from| self.guesses(&text.file, from)).collect(),
                device_macros: self.device_macros(request, &input.text, &files),
                file: text.file.clone(),
                embedded: text.embedded.clone(),
                report: Arc::new(report),
                identities,
                by_plain_name,
                request: request.clone(),
                has_outer_holes,
            });
        }
        requests.iter().map(|request| self.by_request[request]).collect()
    }

    /// The doubtful headers that `from` includes itself, when `unit` is compiled.
    pub fn guesses(&self, unit: &str, from: &str) -> Vec<GuessedHeader> {
        guesses(self.project, self.survey, unit, from)
    }

    /// The user's, for a request's text.
    fn given_options(&self, request: &ReadRequest) -> &Options {
        let text = &self.texts[request.text];
        match text.embedded {
            Some(_) => &self.project.common.options,
            None => self.project.options(&text.file),
        }
    }

    /// Those that neither the user nor the host has settled.
    fn open_device_macros(&self, request: &ReadRequest) -> Vec<&str> {
        let given = self.given_options(request);
        if request.language != Language::OpenCl
            || given.target.as_ref().is_some_and(|gpu| !gpu.starts_with("sm_"))
        {
            return Vec::new();
        }
        let settled = || {
            given.defines.iter().chain(&given.undefines).chain(&request.defines).chain(&request.tried_macros)
        };
        let mut names = self.named_device_macros.clone();
        if self.texts[request.text].embedded.is_some() {
            names
                .extend(survey::words(self.texts.content(request.text)).filter(|word| is_device_macro(word)));
        }
        names.sort_unstable();
        names.dedup();
        names.retain(|name| settled().all(|other| macro_name(other) != *name));
        names
    }

    /// `files` are all that were read with the text.
    fn device_macros(&self, request: &ReadRequest, text: &str, files: &[&str]) -> Vec<String> {
        let is_tested = |name: &&str| {
            let mut mentions = self.survey.mentioning(name).iter();
            (text.contains(name)
                || mentions.any(|&file| files.contains(&self.survey[file].file.name.as_str())))
                && self.texts.heeds(request.text, name)
        };
        self.open_device_macros(request).into_iter().filter(is_tested).map(str::to_owned).collect()
    }

    fn options(&self, request: &ReadRequest) -> Options {
        let text = &self.texts[request.text];
        let mut options = self.given_options(request).clone();
        options.undefines.extend(self.open_device_macros(request).into_iter().map(str::to_owned));
        options.lang = Some(request.language);
        options.defines.extend(request.defines.iter().chain(&request.tried_macros).cloned());
        options.instantiate.extend_from_slice(&request.instances);
        options.target = request.gpu.clone().or(options.target);
        options.std = request.standard.or(options.std);
        let preludes =
            self.project.prelude.iter().chain(&request.prelude).filter(|prelude| ***prelude != *text.file);
        if matches!(request.language, Language::Cuda | Language::Hip | Language::OpenCl) {
            options.include.extend(preludes.cloned());
        }
        // The judge tells OpenCL's local pointers by their size on AMD, and compiled code has its own target.
        if request.language == Language::OpenCl
            && options.target.as_ref().is_some_and(|target| target.starts_with("sm_"))
        {
            options.target = None;
        }
        options
    }

    /// The readings of a source with each of the first of these macros defined, and with all of them.
    pub fn read_with(&mut self, source: usize, macros: &[String]) -> Vec<usize> {
        let request = &self.readings[source].request;
        let together = (macros.len() > 1).then_some(macros);
        let sets = macros.chunks(1).take(limits::KERNEL_MACROS).chain(together);
        let requests: Vec<ReadRequest> = sets
            .map(|set| ReadRequest {
                tried_macros: [&request.tried_macros[..], set].concat(),
                ..request.clone()
            })
            .collect();
        self.read(&requests)
    }

    /// Whether any text seems to define a kernel of this plain name.
    pub fn has_kernel(&self, plain: &str) -> bool {
        let is_in_text = |text| self.texts.heads(text).iter().any(|head| head.name == plain);
        self.readings.iter().any(|source| source.by_plain_name.contains_key(plain))
            || self.texts.spelling([plain]).into_iter().any(is_in_text)
    }

    pub fn kernels_of(&self, source: usize) -> impl Iterator<Item = KernelId> + use<> {
        (0..self.readings[source].identities.len()).map(move |function| KernelId { source, function })
    }

    pub fn kernels_named(&self, source: usize, plain: &str) -> impl Iterator<Item = KernelId> {
        let functions = self.readings[source].by_plain_name.get(plain).into_iter().flatten();
        functions.map(move |&function| KernelId { source, function })
    }

    pub fn reading(&self, kernel: KernelId) -> &Reading {
        &self.readings[kernel.source]
    }

    pub fn function(&self, kernel: KernelId) -> &Function {
        &self.reading(kernel).report.functions[kernel.function]
    }

    pub fn identity(&self, kernel: KernelId) -> &Identity {
        &self.reading(kernel).identities[kernel.function]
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
        for (position, source) in self.readings.iter().enumerate() {
            for diagnostic in
                source.report.diagnostics.iter().filter(|diagnostic| diagnostic.severity != Severity::Note)
            {
                let is_relevant = match &diagnostic.function {
                    // A template that is launched by a pattern has no arguments, and needs none.
                    Some(_) if diagnostic.is(Code::TemplateArgument) => false,
                    Some(function) => launched.contains(&(position, function.as_str())),
                    None => source.report.context.is_none() || diagnostic.is(Code::Limit),
                };
                if is_relevant && source.request.tried_macros.is_empty() {
                    let span = if diagnostic.span.file == FileId::NOWHERE {
                        Default::default()
                    } else {
                        diagnostic.span
                    };
                    found.push(places.diagnostic(diagnostic.clone(), &source.location(places, span)));
                }
            }
        }
        found
    }
}

fn read_kernels(project: &Project<'_>, input: &Request, request: &ReadRequest) -> Report {
    let includes = |from: &str, name: &str| project.include(&input.name, from, name);
    let mut report = driver::run(input, &includes);
    if report.context.is_none() && !report.available_targets.is_empty() {
        let mut input = input.clone();
        input.options.target = None;
        report = driver::run(&input, &includes);
    }
    report.functions.retain(|function| function.kind == Kind::Kernel);
    let variables = std::mem::take(&mut report.variables);
    if request.lists_variables {
        report.functions = variables;
    }
    report.records = Vec::new();
    drop_included_texts(&mut report);
    report
}
