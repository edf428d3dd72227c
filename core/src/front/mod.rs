//! The front ends, one for each kind of input, and the choice between them.

pub(crate) mod llvm;

use crate::diag::Diagnostic;
use crate::options::{CodeObject, Language, Os, Pointers};

/// What an input says about its own target.
#[derive(Default)]
pub(crate) struct Hints {
    pub gpu: Option<String>,
    /// For when it names a vendor but no GPU.
    pub default_gpu: Option<&'static str>,
    pub os: Option<Os>,
    pub pointers: Option<Pointers>,
    pub code_object: Option<CodeObject>,
    pub warning: Option<Diagnostic>,
}

/// The first word of the text that compiled kernels are read into.
pub(crate) const LAYOUT_MARK: &str = "argscope-layout";

/// The language of a file, by its extension or else its content.
pub(crate) fn detect(name: &str, text: &str) -> Language {
    match name.rsplit_once('.').map_or("", |(_, extension)| extension).to_ascii_lowercase().as_str() {
        _ if text.trim_start().starts_with(LAYOUT_MARK) => Language::Layout,
        "ll" => Language::Llvm,
        "cu" | "cuh" => Language::Cuda,
        "hip" => Language::Hip,
        "cl" => Language::OpenCl,
        "rs" => Language::Rust,
        "ptx" => Language::Ptx,
        _ => by_content(text),
    }
}

fn by_content(text: &str) -> Language {
    let has = |needles: &[&str]| {
        needles.iter().any(|needle| memchr::memmem::find(text.as_bytes(), needle.as_bytes()).is_some())
    };
    // The first line that only one language could have decides.
    let by_line = |line: &str| {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
        if starts(&["define ", "declare ", "target triple", "target datalayout", "; ModuleID"])
            || (line.starts_with('%') && line.contains("= type"))
        {
            Some(Language::Llvm)
        } else if starts(&[".version", ".entry", ".visible", ".func", ".weak .", ".address_size"]) {
            Some(Language::Ptx)
        } else if starts(&["#[", "#![", "pub ", "fn ", "use ", "unsafe ", "extern \"C\" fn", "impl "]) {
            Some(Language::Rust)
        } else {
            starts(&["amdhsa.", ".amdgpu_metadata", ".amdgcn_target"]).then_some(Language::Metadata)
        }
    };
    let lines = || text.lines().map(|line| line.trim_start_matches('\u{feff}').trim_start());
    if let Some(language) = lines().find_map(by_line) {
        return language;
    }
    let is_c = lines().any(|line| line.starts_with('#'))
        || has(&["struct ", "class ", "union ", "typedef ", "const ", "int ", "char "]);
    let is_ir = !is_c && has(&["i32", "i64", "i8", "i16", "i1", "ptr", " x ", "@", "%"]);
    if has(&["__global__", "__device__"]) {
        if has(&["hip/", "hipLaunch", "__HIP", "hipStream", "amdgcn"]) && !has(&["cuda_runtime"]) {
            Language::Hip
        } else {
            Language::Cuda
        }
    } else if has(&["__kernel", "__global ", "get_global_id"])
        || (has(&["kernel void"]) && !is_ir && !has(&["_kernel void"]))
    {
        Language::OpenCl
    } else if is_c {
        Language::Cuda
    } else {
        Language::Llvm
    }
}
