//! From the options and what the input says of itself, to one toolchain with every default filled in.

use crate::abi::rules;
use crate::base::diagnostics::{Code, Diagnostic, Fallible, Span, excerpt, fail};
use crate::base::options::{Choice, Compiler, Language, Options, Os, Pointers, Release};
use crate::base::target::{Arch, Gpu, HiddenBytes, Target};
use crate::read::Hints;

pub(crate) fn target(options: &Options, language: Language, hints: &Hints) -> Fallible<Target> {
    let by_language = if matches!(language, Language::Hip | Language::OpenCl | Language::Metadata) {
        "gfx942"
    } else {
        "sm_90"
    };
    let default = rules::nearest_gpu(options.llvm, hints.default_gpu.unwrap_or(by_language));
    let hinted = hints.gpu.as_deref().filter(|name| Gpu::named(name).is_some());
    let name = options.target.as_deref().or(hinted).unwrap_or(default);
    let Some(gpu) = Gpu::named(name) else {
        let error = Diagnostic::error(
            Code::UnknownTarget,
            Span::NOWHERE,
            format!("`{}` is not a known GPU", excerpt(name)),
        );
        return Err(Box::new(error.with_help("name one from sm_50 to sm_121, or from gfx600 to gfx1251")));
    };
    let is_compiled_by_llvm =
        matches!(language, Language::Llvm | Language::Cuda | Language::Hip | Language::OpenCl);
    if is_compiled_by_llvm && !rules::knows(options.llvm, gpu) {
        let message = format!("{} does not know {name}", options.llvm.label());
        let newest = Release::ALL.iter().find(|&&release| rules::knows(release, gpu));
        let help = match newest {
            Some(release) => format!("choose another GPU, or {}", release.label()),
            None => "choose another GPU, or give the PTX or the binary that was built for it".to_owned(),
        };
        return Err(Box::new(Diagnostic::error(Code::UnknownTarget, Span::NOWHERE, message).with_help(help)));
    }
    let hidden = match options.hidden.as_deref() {
        None => None,
        Some("all") => Some(HiddenBytes::All),
        Some("none") => Some(HiddenBytes::Exactly(0)),
        Some(bytes) => match bytes.parse() {
            Ok(bytes) => Some(HiddenBytes::Exactly(bytes)),
            Err(_) => {
                return fail(
                    Code::BadOption,
                    Span::NOWHERE,
                    "the hidden arguments are `all`, `none` or a number of bytes",
                );
            }
        },
    };
    let is_nvcc_input = gpu.is_nvidia() && matches!(language, Language::Cuda | Language::Hip);
    let own_compiler = if language == Language::Cuda { Compiler::Nvcc } else { Compiler::Clang };
    Ok(Target {
        gpu,
        llvm: options.llvm,
        compiler: if is_nvcc_input { options.compiler.unwrap_or(own_compiler) } else { Compiler::Clang },
        host: options.host,
        toolkit: options.cuda,
        pointers: options.pointers.or(hints.pointers).unwrap_or(Pointers::Wide),
        os: if gpu.arch == Arch::R600 { Os::None } else { options.os.or(hints.os).unwrap_or(Os::AmdHsa) },
        code_object: options.code_object.or(hints.code_object),
        hidden,
        kernarg_lowering: options.kernarg_lowering,
        preload: options.preload,
    })
}
