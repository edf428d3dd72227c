//! Types whose size depends on the host or the vendor.

use rustc_hash::FxHashSet;

use super::Adviser;
use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::options::{Choice, Host, Language, Options};
use crate::base::units::Bits;
use crate::model::shape::{Form, Shape};

impl Adviser<'_> {
    pub(super) fn portability(&mut self) {
        if !matches!(self.report.language, Language::Cuda | Language::Hip) {
            return;
        }
        let mut seen = FxHashSet::default();
        let params = self.report.functions.iter().flat_map(|function| &function.params);
        let (mut by_host, mut by_vendor) = (false, false);
        params.for_each(|param| suspects(&param.shape, &mut seen, &mut by_host, &mut by_vendor));
        if by_host {
            let host = if self.report.host == Host::Windows { Host::Linux } else { Host::Windows };
            self.differences(Code::HostDependent, &format!("with a {} host", host.label()), |options| {
                options.host = host
            });
        }
        if by_vendor {
            let (gpu, language) = if self.report.target.starts_with("sm_") {
                ("gfx900", Language::Hip)
            } else {
                ("sm_70", Language::Cuda)
            };
            self.differences(
                Code::VendorDependent,
                &format!("in {} on {gpu}", language.label()),
                |options| {
                    (options.target, options.lang) = (Some(gpu.to_owned()), Some(language));
                },
            );
        }
    }

    fn differences(&mut self, code: Code, elsewhere: &str, change: impl FnOnce(&mut Options)) {
        let Some(other) = self.rerun(self.request.text.clone(), change) else { return };
        let mut reported = FxHashSet::default();
        for (function, twin) in self.report.functions.iter().zip(&other.functions) {
            for (param, other) in function.params.iter().zip(&twin.params) {
                let extent = |param: &crate::report::Param| {
                    Some(format!("{} bytes aligned to {}", param.size?, param.align?))
                };
                if let Some((here, there)) =
                    extent(param).zip(extent(other)).filter(|(here, there)| here != there)
                    && reported.insert(&param.type_name)
                {
                    let message =
                        format!("`{}` is passed as {here} here, but as {there} {elsewhere}", param.type_name);
                    let note = Diagnostic::note(code, param.span, message)
                        .with_help("this matters where a launcher packs the arguments by hand");
                    self.add(Some(function), note, Vec::new());
                }
            }
        }
    }
}

/// Whether a second analysis could find anything.
fn suspects(shape: &Shape, seen: &mut FxHashSet<*const Shape>, by_host: &mut bool, by_vendor: &mut bool) {
    if !seen.insert(shape) {
        return;
    }
    *by_vendor |= shape.extent.is_some_and(|extent| extent.align.bytes() >= 16);
    match &shape.form {
        Form::Scalar { class, .. } => {
            *by_host |= *class != crate::model::shape::Class::Pointer
                && (shape.name.contains("long") || shape.name.contains("wchar"))
        }
        Form::Array { element, .. } => suspects(element, seen, by_host, by_vendor),
        Form::Record { members, .. } => {
            *by_host |= members
                .iter()
                .any(|member| member.bit_width.map(Bits::count).is_some() || member.name.is_none());
            members.iter().for_each(|member| suspects(&member.shape, seen, by_host, by_vendor));
        }
        Form::Opaque => {}
    }
}
