//! Writes a kernel's argument block as host code, with explicit padding and checked offsets.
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

/// Host code for those of `functions` that are kernels. The error is a sentence on why there is none.
pub fn pack<'a>(
    report: &Report,
    functions: impl IntoIterator<Item = &'a Function>,
    language: HostLanguage,
) -> Result<String, String> {
    let kernels = functions.into_iter().filter(|function| function.kind == Kind::Kernel);
    let (known, unknown): (Vec<_>, Vec<_>) =
        kernels.partition(|kernel| kernel.size.is_some() && kernel.explicit_end().is_some());
    if known.is_empty() {
        return Err(match unknown.first() {
            Some(kernel) => {
                format!("the layout of `{}` is not known whole, so no block can be written", kernel.name)
            }
            None => "there is no kernel, and only kernels have an argument block".to_owned(),
        });
    }
    let mut builder = Builder::new(report);
    for kernel in known {
        builder.add_kernel(kernel);
    }
    for kernel in unknown {
        builder.add_to_heading(&format!("{} is left out: its layout is not known.", kernel.name));
    }
    let module = builder.finish();
    Ok(match language {
        HostLanguage::C => c::write(&module),
        HostLanguage::Rust => rust::write(&module),
        HostLanguage::Python => python::write_ctypes(&module),
        HostLanguage::NumPy => python::write_numpy(&module),
    })
}
