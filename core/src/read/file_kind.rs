//! The one list of extensions: what the name of a file says that it holds.
//!
//! The pre-commit hook repeats it, and a test holds it to that.

use super::detect;
use crate::base::options::{File, Language};

#[derive(Clone, Copy, PartialEq)]
enum Group {
    Header,
    Source,
    OpenCl,
    Other,
}

struct Kind {
    /// The first is the usual one.
    extensions: &'static [&'static str],
    group: Group,
}

const KINDS: &[Kind] = &[
    Kind { extensions: &["h"], group: Group::Header },
    Kind {
        extensions: &["hpp", "hh", "hxx", "h++", "inl", "inc", "ipp", "tpp", "tcc"],
        group: Group::Header,
    },
    Kind { extensions: &["cuh"], group: Group::Header },
    Kind { extensions: &["c"], group: Group::Source },
    Kind {
        extensions: &["cpp", "cc", "cxx", "c++", "cppm", "ccm", "cxxm", "ixx", "mm"],
        group: Group::Source,
    },
    Kind { extensions: &["cu"], group: Group::Source },
    Kind { extensions: &["hip"], group: Group::Source },
    Kind { extensions: &["cl", "ocl", "opencl"], group: Group::OpenCl },
    Kind { extensions: &["clh"], group: Group::OpenCl },
    Kind { extensions: &["py", "pyw"], group: Group::Other },
    Kind { extensions: &["ipynb"], group: Group::Other },
    Kind { extensions: &["rs"], group: Group::Other },
    Kind { extensions: &["ptx"], group: Group::Other },
    Kind { extensions: &["ll"], group: Group::Other },
    Kind { extensions: &["layout"], group: Group::Other },
    Kind { extensions: &["cubin", "fatbin", "hsaco", "co", "hipfb"], group: Group::Other },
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

fn kind(path: &str) -> Option<&'static Kind> {
    // To GCC and clang, this one capital means C++.
    let written = match written_extension(path) {
        "C" => "cpp",
        written => written,
    };
    KINDS.iter().find(|kind| kind.extensions.iter().any(|known| known.eq_ignore_ascii_case(written)))
}

/// The usual extension of files of this kind: `cu` for `K.CU` and `k.cu.in`, and `cl` for `k.ocl`. One that is not
/// listed is given as it is written.
pub(crate) fn extension(path: &str) -> &str {
    kind(path).map_or(written_extension(path), |kind| kind.extensions[0])
}

/// Like [`extension`], but where the name says nothing, as a script's may not, the text decides.
pub(crate) fn extension_of(file: &File) -> &str {
    let written = extension(&file.name);
    if kind(&file.name).is_some() || NOT_CODE.iter().any(|other| other.eq_ignore_ascii_case(written)) {
        return written;
    }
    match detect::by_evidence(&file.name, &file.text) {
        _ if detect::shading_language(&file.name, &file.text).is_some() => written,
        Some(Language::Python) => "py",
        Some(Language::Rust) => "rs",
        Some(Language::OpenCl) => "cl",
        Some(Language::Cuda | Language::Hip) => "cpp",
        Some(Language::Ptx) => "ptx",
        Some(Language::Llvm) => "ll",
        _ => written,
    }
}

/// Why `check` looks for neither kernels nor launches in this file, as a clause.
#[doc(hidden)]
pub fn why_not_read(file: &File) -> Option<String> {
    if let Some(language) = detect::shading_language(&file.name, &file.text) {
        return Some(format!("it is {language}, which has layout rules of its own"));
    }
    let is_compiled = super::compiled::layout::is_layout(&file.text) || file.text.contains("amdhsa.kernels");
    let is_read = is_compiled || folder_extensions().any(|known| known == extension_of(file));
    (!is_read).then(|| "neither its name nor its text shows a language that argscope reads".to_owned())
}

fn is_in(path: &str, groups: &[Group]) -> bool {
    kind(path).is_some_and(|kind| groups.contains(&kind.group))
}

/// Whether a file with this name is a C or C++ header.
#[doc(hidden)]
pub fn is_header(path: &str) -> bool {
    is_in(path, &[Group::Header])
}

/// Whether a file with this name may hold host code in C or C++.
pub(crate) fn is_c_host(path: &str) -> bool {
    is_in(path, &[Group::Header, Group::Source])
}

/// False only where the name shows kernels alone, as source or compiled.
pub(crate) fn may_hold_launches(path: &str) -> bool {
    !matches!(extension(path), "cl" | "clh" | "ptx" | "ll" | "layout" | "cubin")
}

/// Whether the C and C++ reader takes a file with this name.
pub(crate) fn is_c_like(path: &str) -> bool {
    is_in(path, &[Group::Header, Group::Source, Group::OpenCl])
}

/// Whether a file with this name is read when its folder is. A file that is named by itself may have any name.
#[doc(hidden)]
pub fn has_known_extension(path: &str) -> bool {
    kind(path).is_some()
}

/// Whether a file that starts so is a Python script, by its `#!` line.
#[doc(hidden)]
pub fn is_script(start: &str) -> bool {
    let first_line = start.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
    first_line.starts_with("#!") && ["python", "pypy", "uv run"].iter().any(|name| first_line.contains(name))
}

/// The extensions of [`has_known_extension`], in lower case.
#[doc(hidden)]
pub fn folder_extensions() -> impl Iterator<Item = &'static str> {
    KINDS.iter().flat_map(|kind| kind.extensions).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_has_one_usual_extension() {
        let names =
            ["K.CU", "a.b/k.cu.in", "k.OCL", "k.opencl", "m.C", "m.c", "m.Cc", "a.b/run", "x.in", "k.S"];
        assert_eq!(names.map(extension), ["cu", "cu", "cl", "cl", "cpp", "c", "cpp", "", "in", "S"]);
    }

    #[test]
    fn the_text_decides_where_the_name_does_not() {
        assert_eq!(extension_of(&File::new("bin/run", "#!/usr/bin/env python3\nmain()")), "py");
        assert_eq!(extension_of(&File::new("blur.kernel", "kernel void k(int n) {}")), "cl");
        assert_eq!(extension_of(&File::new("README.md", "import cupy")), "md");
        assert_eq!(extension_of(&File::new("LICENSE", "All rights reserved.")), "");
    }
}
