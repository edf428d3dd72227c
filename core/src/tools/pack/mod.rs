//! Writes a kernel's argument block as host code, with explicit padding and checked offsets.

mod c;
mod model;
mod names;
mod python;
mod rust;

use crate::base::options::choices;
use crate::model::unit::Kind;
use crate::report::{Function, Report};
use model::Module;

choices! {
    /// The language of the host code.
    HostLanguage {
        C = "c", "C";
        Rust = "rust", "Rust";
        Python = "python", "Python";
    }
}

/// Host code for those of `functions` that are kernels. The error is a sentence on why there is none.
pub fn pack<'a>(
    report: &Report,
    functions: impl IntoIterator<Item = &'a Function>,
    language: HostLanguage,
) -> Result<String, String> {
    let mut module = Module::new(report);
    let (known, unknown): (Vec<_>, Vec<_>) = functions
        .into_iter()
        .filter(|function| function.kind == Kind::Kernel)
        .partition(|kernel| kernel.size.and(kernel.explicit_end()).is_some());
    if known.is_empty() {
        return Err(match unknown.first() {
            Some(kernel) => {
                format!("the layout of `{}` is not known whole, so no block can be written", kernel.name)
            }
            None => "there is no kernel, and only kernels have an argument block".to_owned(),
        });
    }
    known.into_iter().for_each(|kernel| module.add(kernel));
    module.heading.extend(
        unknown
            .iter()
            .map(|kernel| names::comment(&format!("{} is left out: its layout is not known.", kernel.name))),
    );
    Ok(match language {
        HostLanguage::C => c::write(&module),
        HostLanguage::Rust => rust::write(&module),
        HostLanguage::Python => python::write(&module),
    })
}
