//! From the options and what the input says of itself, to one toolchain with every default filled in.
//!
//! An option wins over the input's own word, and that over the language's default.

use crate::abi::rules;
use crate::base::diagnostics::{Code, Diagnostic, Fallible, Span, excerpt, fail};
use crate::base::options::{Choice, Compiler, Language, Options, Os, Pointers, Release};
use crate::base::target::{Arch, Gpu, HiddenBytes, Target};
use crate::read::Hints;

pub(crate) fn target(options: &Options, language: Language, hints: &Hints) -> Fallible<Target> {
    let gpu = gpu(options, language, hints)?;
    let os = match gpu.arch {
        Arch::R600 => Os::None,
        _ => options.os.or(hints.os).unwrap_or(Os::AmdHsa),
    };
    Ok(Target {
        gpu,
        llvm: options.llvm,
        compiler: compiler(options, language, gpu),
        host: options.host,
        toolkit: options.cuda,
        pointers: options.pointers.or(hints.pointers).unwrap_or(Pointers::Wide),
        os,
        code_object: options.code_object.or(hints.code_object),
        hidden: options.hidden.as_deref().map(hidden_bytes).transpose()?,
        kernarg_lowering: options.kernarg_lowering,
        preload: options.preload,
    })
}

fn gpu(options: &Options, language: Language, hints: &Hints) -> Fallible<Gpu> {
    let by_language = match language {
        Language::Hip | Language::OpenCl | Language::Metadata => "gfx942",
        _ => "sm_90",
    };
    let default = rules::nearest_gpu(options.llvm, hints.default_gpu.unwrap_or(by_language));
    let name = options.target.as_deref().or(hints.gpu.as_deref()).unwrap_or(default);
    let Some(gpu) = Gpu::named(name) else {
        let message = format!("`{}` is not a known GPU", excerpt(name));
        return Err(unknown_target(message, "name one from sm_50 to sm_121, or from gfx600 to gfx1310"));
    };
    let is_compiled_by_llvm =
        matches!(language, Language::Llvm | Language::Cuda | Language::Hip | Language::OpenCl);
    if is_compiled_by_llvm && !rules::knows(options.llvm, gpu) {
        let help = match Release::ALL.iter().find(|&&release| rules::knows(release, gpu)) {
            Some(release) => format!("choose another GPU, or {}", release.label()),
            None => "choose another GPU, or give the PTX or the binary that was built for it".to_owned(),
        };
        return Err(unknown_target(format!("{} does not know {name}", options.llvm.label()), &help));
    }
    Ok(gpu)
}

fn unknown_target(message: String, help: &str) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(Code::UnknownTarget, Span::NOWHERE, message).with_help(help))
}

/// Only CUDA and HIP for NVIDIA can be compiled by nvcc.
fn compiler(options: &Options, language: Language, gpu: Gpu) -> Compiler {
    match language {
        Language::Cuda if gpu.is_nvidia() => options.compiler.unwrap_or(Compiler::Nvcc),
        Language::Hip if gpu.is_nvidia() => options.compiler.unwrap_or(Compiler::Clang),
        _ => Compiler::Clang,
    }
}

fn hidden_bytes(option: &str) -> Fallible<HiddenBytes> {
    match (option, option.parse()) {
        ("all", _) => Ok(HiddenBytes::All),
        ("none", _) => Ok(HiddenBytes::Exactly(0)),
        (_, Ok(bytes)) => Ok(HiddenBytes::Exactly(bytes)),
        _ => fail(
            Code::BadOption,
            Span::NOWHERE,
            "the hidden arguments are `all`, `none` or a number of bytes",
        ),
    }
}
