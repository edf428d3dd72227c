//! The kernels that host code holds in strings, launched or not, for the page's list of functions.

use super::catalogue::Catalogue;
use super::findings::Place;
use super::places::Places;
use crate::model::launch::{Api, Build};
use crate::report::Report;

/// One string, as it was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelString {
    /// Where the string is.
    pub place: Place,
    /// Its value, which the report's own spans count in.
    pub text: String,
    /// Its kernels and structs.
    pub report: Report,
}

/// A string that a launch has needed keeps the options of that launch.
pub(super) fn read(catalogue: &mut Catalogue<'_>, places: &mut Places<'_>) -> Vec<KernelString> {
    let mut strings = Vec::new();
    for text in catalogue.texts.ids() {
        let Some(embedded) = catalogue.texts[text].embedded.clone() else { continue };
        let launched = catalogue.sources.iter().position(|source| {
            source.job.text == text && !source.job.lists_variables && source.job.switched_on.is_empty()
        });
        let source = launched.unwrap_or_else(|| {
            let job = catalogue.job(text, Api::CuPy, &Build::default());
            catalogue.read(&[job])[0]
        });
        let source = &catalogue.sources[source];
        let mut report = Report::clone(&source.report);
        if source.has_outer_holes {
            for function in report.functions.iter_mut().chain(&mut report.records) {
                function.assumptions.push("what the host puts into the string changes no layout".to_owned());
            }
        }
        strings.push(KernelString {
            place: places.place(&embedded.location),
            text: embedded.text.clone(),
            report,
        });
    }
    strings
}
