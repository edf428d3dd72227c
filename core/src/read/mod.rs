//! The front ends, one for each kind of input, and the choice between them.

pub(crate) mod binary;
pub(crate) mod compiled;
pub(crate) mod cxx;
pub(crate) mod llvm;
pub(crate) mod project;
#[cfg(feature = "python")]
pub(crate) mod python;
#[cfg(feature = "rust")]
pub(crate) mod rust;

use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::base::options::{CodeObject, Language, Os, Pointers};
use crate::base::units::Align;
use crate::base::units::Size;
use crate::model::shape::Extent;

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

/// The language of a file, by its extension or else its content.
pub(crate) fn detect(name: &str, text: &str) -> Language {
    match name.rsplit_once('.').map_or("", |(_, extension)| extension).to_ascii_lowercase().as_str() {
        _ if compiled::layout::is_layout(text) => Language::Layout,
        "ll" => Language::Llvm,
        "cu" | "cuh" => Language::Cuda,
        "hip" => Language::Hip,
        "cl" => Language::OpenCl,
        "rs" => Language::Rust,
        "py" | "ipynb" => Language::Python,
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
        } else if is_python(line) {
            Some(Language::Python)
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

/// Whether only Python, or a notebook's JSON, could have this line.
fn is_python(line: &str) -> bool {
    const CALLS: [&str; 6] =
        ["np.dtype(", "numpy.dtype(", "RawKernel(", "RawModule(", "SourceModule(", "cl.Program("];
    let line = line.trim_end();
    let is_comment = line.starts_with(['/', '*', ';']);
    (line.starts_with("import ") && !line.contains(';'))
        || (line.starts_with("from ") && line.contains(" import "))
        || (line.starts_with("def ") && line.contains('('))
        || (line.starts_with("class ") && line.ends_with("):"))
        || (line.starts_with(['{', '"']) && line.contains("\"cell_type\""))
        || (!is_comment && CALLS.iter().any(|call| line.contains(call)))
}

/// The readable form of an Itanium symbol, if it is one.
pub(crate) fn demangle(symbol: &str) -> Option<String> {
    // Substitutions can double the text at each step, so the writer refuses to grow past this.
    const LONGEST: usize = 4096;
    struct Bounded(String);
    impl cpp_demangle::DemangleWrite for Bounded {
        fn write_string(&mut self, text: &str) -> std::fmt::Result {
            self.0 += text;
            if self.0.len() > LONGEST { Err(std::fmt::Error) } else { Ok(()) }
        }
    }
    let parsed = cpp_demangle::Symbol::new(
        Some(symbol).filter(|symbol| symbol.starts_with("_Z") && symbol.len() <= LONGEST)?,
    )
    .ok()?;
    let mut text = Bounded(String::new());
    parsed.structured_demangle(&mut text, &cpp_demangle::DemangleOptions::default()).ok()?;
    Some(text.0)
}

/// What the `assume` option says a type is: `SIZE:ALIGN`, or another type.
#[derive(Clone, Copy)]
pub(crate) struct Assumed<'a>(pub &'a str);

impl Assumed<'_> {
    pub fn extent(self) -> Option<Extent> {
        let (size, align) = self.0.split_once(':')?;
        let extent = Extent {
            size: Size::from_bytes(size.trim().parse().ok()?),
            align: Align::new(align.trim().parse().ok()?)?,
        };
        Some(extent).filter(|extent| {
            extent.size.bytes() <= limits::OBJECT_BYTES
                && extent.size.bytes().is_multiple_of(extent.align.bytes())
        })
    }
}

pub(crate) fn assumption<'a>(assumed: &'a [String], name: &str) -> Option<Assumed<'a>> {
    let is_same = |own: &str| own.chars().filter(|c| *c != ' ').eq(name.chars().filter(|c| *c != ' '));
    assumed
        .iter()
        .rev()
        .filter_map(|entry| entry.split_once('='))
        .find(|(own, _)| is_same(own))
        .map(|(_, value)| Assumed(value.trim()))
}

/// The error for a type that the user can supply.
pub(crate) fn missing_type(name: &str, span: Span, message: String) -> Diagnostic {
    let help = format!("paste its definition, or give its size and alignment: --assume '{name}=SIZE:ALIGN'");
    Diagnostic {
        missing_type: Some(name.to_owned()),
        ..Diagnostic::error(Code::UnknownType, span, message)
            .with_help(help)
            .with_remedy(crate::Remedy::Type(name.to_owned()))
    }
}
