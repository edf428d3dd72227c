//! Writes a kernel's argument block, or a struct, as host code, with explicit padding and checked offsets.
//!
//! Shapes become a `Module` of packed records, and one writer for each language spells that out.

mod builder;
mod c;
mod drafts;
mod module;
mod names;
mod python;
mod rust;

use crate::base::options::choices;
use crate::model::unit::Kind;
use crate::report::{Function, Report};
use builder::Builder;

choices! {
    /// The language of the host code.
    HostLanguage {
        C = "c", "C";
        Rust = "rust", "Rust";
        Python = "python", "Python";
        NumPy = "numpy", "NumPy";
    }
}

/// Host code, and what its user must know.
#[doc(hidden)]
pub struct Packed {
    pub code: String,
    /// A sentence on each member that could not keep its name.
    pub renamed: Vec<String>,
}

/// Host code for those of `functions` that are kernels or structs. The error is a sentence on why there is none.
pub fn pack<'a>(
    report: &Report,
    functions: impl IntoIterator<Item = &'a Function>,
    language: HostLanguage,
) -> Result<String, String> {
    pack_with_notes(report, functions, language).map(|packed| packed.code)
}

#[doc(hidden)]
pub fn pack_with_notes<'a>(
    report: &Report,
    functions: impl IntoIterator<Item = &'a Function>,
    language: HostLanguage,
) -> Result<Packed, String> {
    let entries = functions.into_iter().filter(|function| function.kind != Kind::Device);
    let (known, unknown): (Vec<_>, Vec<_>) =
        entries.partition(|entry| entry.size.is_some() && entry.explicit_end().is_some());
    if known.is_empty() {
        return Err(match unknown.first() {
            Some(entry) => {
                format!("the layout of `{}` is not known whole, so no block can be written", entry.name)
            }
            None => "there is no kernel or struct, and a device function has no argument block".to_owned(),
        });
    }
    let mut builder = Builder::new(report, language);
    for entry in known {
        if entry.kind == Kind::Kernel { builder.add_kernel(entry) } else { builder.add_struct(entry) }
    }
    for entry in unknown {
        builder.add_to_heading(&format!("{} is left out: its layout is not known.", entry.name));
    }
    let (module, renamed) = builder.finish();
    let code = match language {
        HostLanguage::C => c::write(&module),
        HostLanguage::Rust => rust::write(&module),
        HostLanguage::Python => python::write_ctypes(&module),
        HostLanguage::NumPy => python::write_numpy(&module),
    };
    Ok(Packed { code, renamed })
}
