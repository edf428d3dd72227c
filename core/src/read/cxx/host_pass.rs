//! A host file as its compiler sees it, for the search for launches: its tokens, and the layouts of its types.

use std::sync::Arc;

use bumpalo::Bump;

pub(crate) use super::preprocess::Shared;
use super::preprocess::{self, Files};
use super::sema::Sema;
use super::token::{Interner, TokenStream};
use crate::abi::layout::Dialect;
use crate::base::diagnostics::{Code, Fallible, Span, fail};
use crate::base::options::{Compiler, Includes, Language, Os, Pointers, Request};
use crate::base::target::{Gpu, Target};
use crate::model::shape::Shape;
use crate::read::file_kind::extension;

pub(crate) struct HostTokens<'a> {
    pub stream: TokenStream<'a>,
    /// By `FileId`: the file itself, and then those that it includes.
    pub file_names: Vec<String>,
    pub is_cxx: bool,
    /// A text that has the same built-in types, and nothing else.
    pub stand_in: &'static str,
}

/// Asks for the layout of a type.
pub(crate) struct Question<'q> {
    /// The namespaces and classes that it is written in, from the outermost.
    pub scopes: Vec<&'q str>,
    pub text: String,
    /// The `#pragma pack` in force, for a text that defines a struct.
    pub pack: Option<u8>,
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

pub(crate) fn tokens<'a>(
    request: &Request,
    includes: Includes<'_>,
    interner: &Interner<'a>,
    shared: &Shared<'a>,
) -> Fallible<HostTokens<'a>> {
    let dialect = host_dialect(request)?;
    let texts = Bump::new();
    let mut files = Files::new(request, includes, &texts);
    let done = preprocess::without_prelude(&mut files, interner, Some(shared), dialect, &request.options)?;
    Ok(HostTokens {
        stand_in: done.findings.stand_in(&dialect),
        stream: done.stream,
        file_names: files.names().map(str::to_owned).collect(),
        is_cxx: dialect.is_cxx(),
    })
}

/// One answer for each question. A type that is not known has a name and no extent.
pub(crate) fn shapes(
    mut request: Request,
    includes: Includes<'_>,
    questions: &[Question<'_>],
) -> Vec<Arc<Shape>> {
    // The prelude has only the parts that the text or this option names.
    request.options.instantiate = questions.iter().map(|question| question.text.clone()).collect();
    answer(&request, includes, questions)
        .unwrap_or_else(|_| questions.iter().map(|question| Shape::unknown(&question.text)).collect())
}

fn answer(
    request: &Request,
    includes: Includes<'_>,
    questions: &[Question<'_>],
) -> Fallible<Vec<Arc<Shape>>> {
    let dialect = host_dialect(request)?;
    let arena = Bump::new();
    let interner = Interner::new(&arena);
    let mut files = Files::new(request, includes, &arena);
    let stream = preprocess::run(&mut files, &interner, dialect, &request.options)?.stream;
    let mut sema = Sema::new(&stream, &interner, dialect, &request.options);
    Ok(questions
        .iter()
        .map(|question| sema.shape_of_text(&question.scopes, &question.text, question.pack))
        .collect())
}
