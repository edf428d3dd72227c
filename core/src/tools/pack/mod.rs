//! Writes a kernel's argument block, or a struct, as host code, with explicit padding and checked offsets.
//!
//! Shapes become a `Module` of packed records, and one writer for each language spells that out.

mod builder;
mod c;
mod drafts;
mod module;
mod names;
mod packed;
mod python;
mod rust;

use std::fmt;

pub use packed::{Packed, PackedEntry, PackedMember, PackedRecord};

use crate::base::errors::user_error;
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

/// Why there is no host code.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum PackError {
    /// There is no kernel or struct.
    NoBlock,
    /// No layout is known whole. This is the name of the first kernel or struct.
    UnknownLayout(String),
}

user_error!(PackError);

impl fmt::Display for PackError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoBlock => formatter
                .write_str("there is no kernel or struct, and a device function has no argument block"),
            Self::UnknownLayout(name) => {
                write!(formatter, "the layout of `{name}` is not known whole, so no block can be written")
            }
        }
    }
}

/// What is written, if nothing is chosen: the kernels, or where there is none, the structs.
pub fn subjects(report: &Report) -> &[Function] {
    let has_kernel = report.functions.iter().any(|function| function.kind == Kind::Kernel);
    if has_kernel { &report.functions } else { &report.records }
}

/// Host code for those of `functions` that are kernels or structs.
pub fn pack<'a>(
    report: &Report,
    functions: impl IntoIterator<Item = &'a Function>,
    language: HostLanguage,
) -> Result<String, PackError> {
    pack_with_records(report, functions, language).map(|packed| packed.code)
}

/// Like [`pack`], and also gives the records of the code as data.
pub fn pack_with_records<'a>(
    report: &Report,
    functions: impl IntoIterator<Item = &'a Function>,
    language: HostLanguage,
) -> Result<Packed, PackError> {
    let entries = functions.into_iter().filter(|function| function.kind != Kind::Device);
    let (known, unknown): (Vec<_>, Vec<_>) =
        entries.partition(|entry| entry.size.is_some() && entry.explicit_end().is_some());
    if known.is_empty() {
        return Err(match unknown.first() {
            Some(entry) => PackError::UnknownLayout(entry.name.clone()),
            None => PackError::NoBlock,
        });
    }
    let mut builder = Builder::new(report, language);
    let mut entries = Vec::new();
    for entry in known {
        let record = if entry.kind == Kind::Kernel {
            Some(builder.add_kernel(entry))
        } else {
            builder.add_struct(entry)
        };
        if let Some(record) = record {
            entries.push(PackedEntry {
                name: entry.name.clone(),
                record,
                assumptions: entry.assumptions.clone(),
            });
        }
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
    let records = module.records.iter().map(PackedRecord::of).collect();
    Ok(Packed { version: 1, code, renamed, entries, records })
}
