//! The readers, one for each kind of input. Each takes a text or a file's bytes and gives a `Unit`.
//!
//! `detect` chooses between them, and this file has the little that they share.

pub(crate) mod binary;
pub(crate) mod build_options;
pub(crate) mod compiled;
pub(crate) mod cxx;
mod debug;
mod detect;
pub(crate) mod file_kind;
pub(crate) mod llvm;
pub(crate) mod project;
#[cfg(feature = "python")]
pub(crate) mod python;
#[cfg(feature = "rust")]
pub(crate) mod rust;
pub(crate) mod survey;
pub(crate) mod triton;

pub(crate) use debug::mangled;
pub(crate) use detect::{detect, has_device_syntax, shading_language, stray_control, wrapping};

use crate::base::diagnostics::{Code, Diagnostic, Remedy, Span};
use crate::base::limits;
use crate::base::options::{CodeObject, Os, Pointers};
use crate::base::units::{Align, Size};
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

/// The readable form of a symbol, if that is not the symbol itself.
pub(crate) fn demangle(symbol: &str) -> Option<String> {
    match without_module_id(symbol) {
        Some(own) => Some(demangle_itanium(own).unwrap_or_else(|| own.to_owned())),
        None => demangle_itanium(symbol),
    }
}

/// Relocatable code makes a static symbol unique to its file. nvcc puts `__nv_static_LENGTH_ID_` before it
/// (measured with 12.9), and clang a hash after it (`CodeGenModule::printPostfixForExternalizedDecl`).
fn without_module_id(symbol: &str) -> Option<&str> {
    if let Some(rest) = symbol.strip_prefix("__nv_static_") {
        let (length, rest) = rest.split_once('_')?;
        return rest.get(length.parse().ok()?..)?.strip_prefix('_');
    }
    let marks = [".static.", ".intern.", "__static__", "__intern__"];
    // `contains` is much quicker than a search from the end, and nearly no symbol has a mark.
    let mark = marks.into_iter().find(|mark| symbol.contains(mark))?;
    let (own, hash) = symbol.rsplit_once(mark)?;
    let is_hash = hash.len() >= 8 && hash.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'_');
    is_hash.then_some(own)
}

fn demangle_itanium(symbol: &str) -> Option<String> {
    if symbol.starts_with("_Z") { read_mangled(symbol) } else { None }
}

/// The page fetches the demangler when this is first called.
#[inline(never)]
fn read_mangled(symbol: &str) -> Option<String> {
    struct Bounded(String);
    impl cpp_demangle::DemangleWrite for Bounded {
        fn write_string(&mut self, text: &str) -> std::fmt::Result {
            self.0 += text;
            if self.0.len() > limits::SYMBOL_BYTES { Err(std::fmt::Error) } else { Ok(()) }
        }
    }
    let parsed =
        cpp_demangle::Symbol::new(Some(symbol).filter(|symbol| symbol.len() <= limits::SYMBOL_BYTES)?)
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

/// The last of the `assume` options that is about `name`. Spaces do not count.
pub(crate) fn assumption<'a>(assumed: &'a [String], name: &str) -> Option<Assumed<'a>> {
    let is_same =
        |given: &str| given.split(' ').flat_map(str::chars).eq(name.split(' ').flat_map(str::chars));
    assumed
        .iter()
        .rev()
        .filter_map(|entry| entry.split_once('='))
        .find(|(given, _)| is_same(given))
        .map(|(_, value)| Assumed(value.trim()))
}

/// The error for a type that the user can supply.
pub(crate) fn missing_type(name: &str, span: Span, message: String) -> Diagnostic {
    let help = format!("paste its definition, or give its size and alignment: --assume '{name}=SIZE:ALIGN'");
    Diagnostic {
        missing_type: Some(name.to_owned()),
        ..Diagnostic::error(Code::UnknownType, span, message)
            .with_help(help)
            .with_remedy(Remedy::Type(name.to_owned()))
    }
}
