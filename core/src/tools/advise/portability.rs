//! Types whose layout depends on the host, the vendor or the edition of C++.
//!
//! Another toolchain has other macros and built-in types, so the text is read again for it, but only when some
//! parameter holds the kind of thing that toolchains disagree on.

use rustc_hash::FxHashSet;

use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::limits;
use crate::base::options::{Choice, Depth, Host, Includes, Language, Request, Standard};
use crate::base::units::Align;
use crate::model::diff;
use crate::model::shape::{Class, Form, Nature, Shape};
use crate::report::{Param, Report, driver};

pub(super) fn notes(request: &Request, includes: Includes<'_>, report: &Report) -> Vec<Diagnostic> {
    let length = request.text.len() + report.files.iter().map(|file| file.text.len()).sum::<usize>();
    if !matches!(report.language, Language::Cuda | Language::Hip) || length > limits::PORTABILITY_BYTES {
        return Vec::new();
    }
    let mut suspects = Suspects::default();
    for param in report.functions.iter().flat_map(|function| &function.params) {
        suspects.look_at(&param.shape);
    }
    let notes_for = |changed: Request, code: Code, elsewhere: &str| {
        differences(
            report,
            &driver::run(&Request { depth: Depth::Offsets, ..changed }, includes),
            code,
            elsewhere,
        )
    };
    let mut notes = Vec::new();
    if suspects.by_host {
        let host = if report.host == Host::Windows { Host::Linux } else { Host::Windows };
        let mut changed = request.clone();
        changed.options.lang = Some(report.language);
        changed.options.host = host;
        let elsewhere = format!("with a {} host", host.label());
        notes.extend(notes_for(changed, Code::HostDependent, &elsewhere));
    }
    if suspects.by_vendor {
        let is_nvidia = report.is_nvidia();
        // Every release knows these two GPUs.
        let gpu = if is_nvidia { "gfx900" } else { "sm_70" };
        let language = if is_nvidia { Language::Hip } else { Language::Cuda };
        let mut changed = request.clone();
        changed.options.lang = Some(language);
        changed.options.target = Some(gpu.to_owned());
        let elsewhere = format!("in {} on {gpu}", language.label());
        notes.extend(notes_for(changed, Code::VendorDependent, &elsewhere));
    }
    // nvcc 12 lends a base's tail padding from C++20 on, if the base defaults or deletes a constructor.
    if suspects.has_bases && request.options.std.is_none() && report.language == Language::Cuda {
        let mut changed = request.clone();
        changed.options.lang = Some(report.language);
        changed.options.std = Some(Standard::Cxx20);
        notes.extend(notes_for(changed, Code::EditionDependent, "in C++20"));
    }
    notes
}

/// One note for each type that is passed differently in `other`.
fn differences(report: &Report, other: &Report, code: Code, elsewhere: &str) -> Vec<Diagnostic> {
    let mut reported = FxHashSet::default();
    let mut notes = Vec::new();
    for function in &report.functions {
        let twin = other.functions.iter().find(|twin| twin.name == function.name);
        let Some(twin) = twin.filter(|twin| twin.params.len() == function.params.len()) else { continue };
        for (param, twin_param) in function.params.iter().zip(&twin.params) {
            if let Some(difference) = difference(param, twin_param)
                && reported.insert(&param.type_name)
            {
                let note = Diagnostic::note(code, param.span, format!("{difference} {elsewhere}"));
                let help = match code {
                    Code::EditionDependent => "give the build's edition with --std",
                    _ => "this matters where a launcher packs the arguments by hand",
                };
                notes.push(note.with_help(help).concerning(&function.name));
            }
        }
    }
    notes
}

/// The start of a sentence that ends with where `there` is.
fn difference(here: &Param, there: &Param) -> Option<String> {
    let type_name = &here.type_name;
    let passed_as = |param: &Param| Some(format!("{} bytes aligned to {}", param.size?, param.align?));
    if here.size != there.size || here.align != there.align {
        return Some(format!(
            "`{type_name}` is passed as {} here, but as {}",
            passed_as(here)?,
            passed_as(there)?
        ));
    }
    let diff = diff::values(&here.name, &here.shape, &there.shape);
    let item = diff.first_conflict()?.sides.iter().flatten().next()?;
    Some(format!("`{type_name}` keeps its size, but `{}` in it is laid out differently", item.path))
}

/// What the parameters hold that another toolchain may lay out differently.
#[derive(Default)]
struct Suspects {
    /// `long`, `wchar_t`, bit-fields or bases.
    by_host: bool,
    /// Vectors and 128-bit integers, which are the types aligned to 16 or more.
    by_vendor: bool,
    has_bases: bool,
    seen: FxHashSet<*const Shape>,
}

impl Suspects {
    fn look_at(&mut self, shape: &Shape) {
        if !self.seen.insert(shape) {
            return;
        }
        self.by_vendor |= shape.extent.is_some_and(|extent| extent.align >= Align::SIXTEEN);
        match &shape.form {
            Form::Scalar { class: Class::Pointer, .. } | Form::Opaque => {}
            Form::Scalar { .. } => self.by_host |= shape.nature == Nature::HostSized,
            Form::Array { element, .. } => self.look_at(element),
            Form::Record { members, .. } => {
                for member in members {
                    self.by_host |= member.bit_width.is_some() || member.name.is_none();
                    self.has_bases |= member.name.is_none();
                    self.look_at(&member.shape);
                }
            }
        }
    }
}
