//! The kernels that host code holds in strings, launched or not, for the page's list of functions.

use rustc_hash::FxHashMap;

use super::catalogue::Catalogue;
use super::model::KernelString;
use super::places::Places;
use crate::model::launch::{Api, Build};
use crate::report::Report;

/// A string that a launch has needed keeps the options of that launch.
pub(super) fn read(catalogue: &mut Catalogue<'_>, places: &mut Places<'_>) -> Vec<KernelString> {
    let mut launched = FxHashMap::default();
    for (position, source) in catalogue.readings.iter().enumerate() {
        if !source.request.lists_variables && source.request.tried_macros.is_empty() {
            launched.entry(source.request.text).or_insert(position);
        }
    }
    let mut strings = Vec::new();
    for text in catalogue.texts.ids() {
        let Some(embedded) = catalogue.texts[text].embedded.clone() else { continue };
        let source = launched.get(&text).copied().unwrap_or_else(|| {
            let request = catalogue.request(text, Api::CuPy, &Build::default());
            catalogue.read(&[request])[0]
        });
        let source = &catalogue.readings[source];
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
