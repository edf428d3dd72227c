//! One host file as its compiler sees it: preprocessed, declared and outlined.

use std::ops::Range;
use std::sync::Arc;

use super::outline::Outline;
use super::values::Source;
use super::{api, sources};
use crate::abi::layout::Dialect;
use crate::base::diagnostics::{Code, Fallible, Span, fail};
use crate::base::options::{Compiler, File, Language, Options, Os, Pointers, Request};
use crate::base::target::{Gpu, Target};
use crate::model::launch::Location;
use crate::read::cxx::preprocess::Files;
use crate::read::cxx::sema::Sema;
use crate::read::cxx::token::{Interner, TokenStream};
use crate::read::project::{Project, extension, is_header};

type FindInclude<'p> = Box<dyn Fn(&str, &str) -> Option<File> + 'p>;

/// A file, under one set of macros.
pub(super) struct Input<'p> {
    request: Request,
    includes: FindInclude<'p>,
}

/// Its tokens.
pub(super) struct Text<'a> {
    stream: TokenStream<'a>,
    dialect: Dialect,
    options: &'a Options,
    /// The file itself, and then those that it includes.
    file_names: Vec<Arc<str>>,
}

pub(super) struct HostUnit<'a> {
    pub sema: Sema<'a>,
    pub outline: Outline<'a>,
    /// What its strings hold.
    pub sources: Vec<Source>,
    pub token_count: usize,
    pub is_header: bool,
    pub is_cxx: bool,
    file_names: &'a [Arc<str>],
}

fn host_dialect(file: &Request) -> Fallible<Dialect> {
    let options = &file.options;
    let is_single_source =
        matches!(extension(&file.name), "cu" | "cuh" | "hip") || file.text.contains("__global__");
    let language = match extension(&file.name) {
        "c" => Language::C,
        "hip" => Language::Hip,
        _ if !is_single_source => Language::Cxx,
        _ if file.text.contains("hip/hip_runtime") || file.text.contains("hipStream_t") => Language::Hip,
        _ => Language::Cuda,
    };
    let is_amd = language == Language::Hip || file.text.contains("hip/hip_runtime");
    let chosen = options.target.as_deref().and_then(Gpu::named);
    let Some(gpu) = chosen.or_else(|| Gpu::named(if is_amd { "gfx942" } else { "sm_90" })) else {
        return fail(Code::UnknownTarget, Span::NOWHERE, "no GPU is known");
    };
    let is_for_nvcc = language == Language::Cuda && gpu.is_nvidia();
    let target = Target {
        gpu,
        llvm: options.llvm,
        compiler: options.compiler.unwrap_or(if is_for_nvcc { Compiler::Nvcc } else { Compiler::Clang }),
        host: options.host,
        toolkit: options.cuda,
        pointers: Pointers::Wide,
        os: Os::AmdHsa,
        code_object: None,
        hidden: None,
        kernarg_lowering: options.kernarg_lowering,
        preload: 0,
    };
    Ok(Dialect { is_host: true, ..Dialect::new(language, target, options.std) })
}

impl<'p> Input<'p> {
    /// `switches` are defined besides the file's own options.
    pub fn new(project: &'p Project<'_>, file: &'p File, switches: &[String]) -> Self {
        let mut options = project.options(&file.name).clone();
        options.defines.extend_from_slice(switches);
        let request =
            Request { text: file.text.clone(), name: file.name.clone(), files: Vec::new(), options };
        let includes = |from: &str, name: &str| {
            project.include(&file.name, from, name).filter(|found| !api::is_opencl_binding(found))
        };
        Self { request, includes: Box::new(includes) }
    }
}

impl<'a> Text<'a> {
    pub fn new(input: &'a Input<'_>, interner: &Interner<'a>) -> Fallible<Self> {
        let request = &input.request;
        let dialect = host_dialect(request)?;
        let mut files = Files::new(request, &*input.includes, interner.arena());
        let stream =
            crate::read::cxx::preprocess::run(&mut files, interner, dialect, &request.options)?.stream;
        let included = files.into_included().into_iter().map(|file| Arc::from(file.name));
        let file_names = std::iter::once(Arc::from(request.name.as_str())).chain(included).collect();
        Ok(Self { stream, dialect, options: &request.options, file_names })
    }

    /// Tells of a range of the file's bytes whether any token comes from it.
    pub fn coverage(&self) -> impl Fn(Range<usize>) -> bool + use<> {
        let own = self.stream.list.iter().filter(|token| token.span.is_in_main_file());
        let mut starts: Vec<usize> = own.map(|token| token.span.start as usize).collect();
        starts.sort_unstable();
        move |range| {
            starts
                .get(starts.partition_point(|&start| start < range.start))
                .is_some_and(|&start| start < range.end)
        }
    }
}

impl<'a> HostUnit<'a> {
    pub fn new(text: &'a Text<'a>, interner: &'a Interner<'a>) -> Self {
        let sema = Sema::new(&text.stream, interner, text.dialect, text.options);
        let tokens = &text.stream.list;
        Self {
            outline: Outline::new(sema.declarations(), tokens, interner.arena()),
            sources: sources::in_strings(tokens, |span| locate(&text.file_names, span)),
            sema,
            token_count: tokens.len(),
            is_cxx: text.dialect.is_cxx(),
            is_header: is_header(&text.file_names[0]),
            file_names: &text.file_names,
        }
    }

    pub fn name(&self) -> Arc<str> {
        self.file_names[0].clone()
    }

    pub fn locate(&self, span: Span) -> Location {
        locate(self.file_names, span)
    }
}

/// What is in no file is put at the start of the first.
fn locate(file_names: &[Arc<str>], span: Span) -> Location {
    let included = span.file.included_index().and_then(|index| file_names.get(index.checked_add(1)?));
    Location::new(included.unwrap_or(&file_names[0]).clone(), span.range())
}
