//! The one list of extensions: what the name of a file says that it holds.
//!
//! The pre-commit hook repeats it, and a test holds it to that.

use super::detect;
use crate::base::options::{File, Language};

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum FileKind {
    CHeader,
    CxxHeader,
    CudaHeader,
    C,
    Cxx,
    Cuda,
    Hip,
    OpenCl,
    OpenClHeader,
    Python,
    Notebook,
    Rust,
    Ptx,
    Llvm,
    Layout,
    Binary,
    Other,
}

/// The first extension of each is its usual one.
const KINDS: &[(FileKind, &[&str])] = &[
    (FileKind::CHeader, &["h"]),
    (FileKind::CxxHeader, &["hpp", "hh", "hxx", "h++", "inl", "inc", "ipp", "tpp", "tcc"]),
    (FileKind::CudaHeader, &["cuh"]),
    (FileKind::C, &["c"]),
    (FileKind::Cxx, &["cpp", "cc", "cxx", "c++", "cppm", "ccm", "cxxm", "ixx", "mm"]),
    (FileKind::Cuda, &["cu"]),
    (FileKind::Hip, &["hip"]),
    (FileKind::OpenCl, &["cl", "ocl", "opencl"]),
    (FileKind::OpenClHeader, &["clh"]),
    (FileKind::Python, &["py", "pyw"]),
    (FileKind::Notebook, &["ipynb"]),
    (FileKind::Rust, &["rs"]),
    (FileKind::Ptx, &["ptx"]),
    (FileKind::Llvm, &["ll"]),
    (FileKind::Layout, &["layout"]),
    (FileKind::Binary, &["cubin", "fatbin", "hsaco", "co", "hipfb"]),
];

/// Prose and data, which may quote code of any language.
const NOT_CODE: [&str; 10] = ["md", "rst", "txt", "html", "json", "yaml", "yml", "toml", "log", "s"];

/// As it is written, without its dot; empty if there is none. A build system's template, such as `k.cu.in`, has
/// that of what is made from it.
fn written_extension(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    match name.rsplit_once('.') {
        Some((stem, last)) if last.eq_ignore_ascii_case("in") && stem.contains('.') => {
            stem.rsplit_once('.').map_or("", |(_, extension)| extension)
        }
        Some((_, last)) => last,
        None => "",
    }
}

impl FileKind {
    pub fn of_name(path: &str) -> Self {
        // To GCC and clang, this one capital means C++.
        let written = match written_extension(path) {
            "C" => "cpp",
            written => written,
        };
        let mut kinds = KINDS.iter();
        let found =
            kinds.find(|(_, extensions)| extensions.iter().any(|known| known.eq_ignore_ascii_case(written)));
        found.map_or(Self::Other, |(kind, _)| *kind)
    }

    /// Where the name says nothing, as a script's may not, the text decides.
    pub fn of(file: &File) -> Self {
        let by_name = Self::of_name(&file.name);
        let written = written_extension(&file.name);
        if by_name != Self::Other
            || NOT_CODE.iter().any(|other| other.eq_ignore_ascii_case(written))
            || detect::shading_language(&file.name, &file.text).is_some()
        {
            return by_name;
        }
        match detect::by_evidence(&file.name, &file.text) {
            Some(Language::Python) => Self::Python,
            Some(Language::Rust) => Self::Rust,
            Some(Language::OpenCl) => Self::OpenCl,
            Some(Language::Cuda | Language::Hip) => Self::Cxx,
            Some(Language::Ptx) => Self::Ptx,
            Some(Language::Llvm) => Self::Llvm,
            _ => Self::Other,
        }
    }

    pub fn is_python(self) -> bool {
        matches!(self, Self::Python | Self::Notebook)
    }

    /// Whether it is compiled for a GPU, and by itself.
    pub fn is_gpu_source(self) -> bool {
        matches!(self, Self::Cuda | Self::Hip | Self::OpenCl)
    }

    pub fn is_gpu_header(self) -> bool {
        matches!(self, Self::CudaHeader | Self::OpenClHeader)
    }

    fn is_opencl(self) -> bool {
        matches!(self, Self::OpenCl | Self::OpenClHeader)
    }
}

/// The usual extension of files of this kind: `cu` for `K.CU` and `k.cu.in`, and `cl` for `k.ocl`. One that is not
/// listed is given as it is written.
pub(crate) fn extension(path: &str) -> &str {
    let kind = FileKind::of_name(path);
    KINDS
        .iter()
        .find(|(listed, _)| *listed == kind)
        .map_or(written_extension(path), |(_, extensions)| extensions[0])
}

/// Why `check` looks for neither kernels nor launches in this file, as a clause.
#[doc(hidden)]
pub fn why_not_read(file: &File) -> Option<String> {
    if let Some(language) = detect::shading_language(&file.name, &file.text) {
        return Some(format!("it is {language}, which has layout rules of its own"));
    }
    let is_compiled = super::compiled::layout::is_layout(&file.text) || file.text.contains("amdhsa.kernels");
    let is_read = is_compiled || FileKind::of(file) != FileKind::Other;
    (!is_read).then(|| "neither its name nor its text shows a language that argscope reads".to_owned())
}

/// Whether a file with this name is a C or C++ header.
#[doc(hidden)]
pub fn is_header(path: &str) -> bool {
    matches!(FileKind::of_name(path), FileKind::CHeader | FileKind::CxxHeader | FileKind::CudaHeader)
}

/// Whether a file with this name may hold host code in C or C++.
pub(crate) fn is_c_host(path: &str) -> bool {
    is_header(path)
        || matches!(FileKind::of_name(path), FileKind::C | FileKind::Cxx | FileKind::Cuda | FileKind::Hip)
}

/// False only where the name shows kernels alone, as source or compiled.
pub(crate) fn may_hold_launches(path: &str) -> bool {
    let kind = FileKind::of_name(path);
    !kind.is_opencl() && !matches!(kind, FileKind::Ptx | FileKind::Llvm | FileKind::Layout | FileKind::Binary)
}

/// Whether the C and C++ reader takes a file with this name.
pub(crate) fn is_c_like(path: &str) -> bool {
    is_c_host(path) || FileKind::of_name(path).is_opencl()
}

/// Whether a file with this name is read when its folder is. A file that is named by itself may have any name.
#[doc(hidden)]
pub fn has_known_extension(path: &str) -> bool {
    FileKind::of_name(path) != FileKind::Other
}

/// Whether a file that starts so is a Python script, by its `#!` line.
#[doc(hidden)]
pub fn is_script(start: &str) -> bool {
    let first_line = start.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
    first_line.starts_with("#!") && ["python", "pypy", "uv run"].iter().any(|name| first_line.contains(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hook_reads_the_same_files_as_a_folder_does() {
        let extensions: Vec<&str> = KINDS.iter().flat_map(|(_, extensions)| *extensions).copied().collect();
        let pattern = format!("({})(\\.in)?", extensions.join("|").replace('+', "\\+"));
        let hooks = include_str!("../../../.pre-commit-hooks.yaml");
        assert!(hooks.contains(&pattern), "the pattern should hold {pattern}");
    }

    #[test]
    fn a_kind_has_one_usual_extension() {
        let names =
            ["K.CU", "a.b/k.cu.in", "k.OCL", "k.opencl", "m.C", "m.c", "m.Cc", "a.b/run", "x.in", "k.S"];
        assert_eq!(names.map(extension), ["cu", "cu", "cl", "cl", "cpp", "c", "cpp", "", "in", "S"]);
    }

    #[test]
    fn the_text_decides_where_the_name_does_not() {
        assert_eq!(FileKind::of(&File::new("bin/run", "#!/usr/bin/env python3\nmain()")), FileKind::Python);
        assert_eq!(FileKind::of(&File::new("blur.kernel", "kernel void k(int n) {}")), FileKind::OpenCl);
        assert_eq!(FileKind::of(&File::new("README.md", "import cupy")), FileKind::Other);
        assert_eq!(FileKind::of(&File::new("LICENSE", "All rights reserved.")), FileKind::Other);
    }
}
