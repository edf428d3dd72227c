//! Finds a binary that is older than the source beside it: the launch fits only one of the two.

use super::catalogue::{Catalogue, KernelId, ReadRequest};
use super::comparison::{Comparer, Comparison};
use super::lookup::Candidates;
use super::reasons::Reason;
use crate::model::launch::Build;

pub(super) struct Stale {
    pub reason: Reason,
    pub wrong: Comparison,
}

/// `compiled` is what `comparer` made of a kernel that may be in a binary.
pub(super) fn find(
    catalogue: &mut Catalogue<'_>,
    comparer: &mut Comparer<'_>,
    compiled: &Comparison,
    build: &Build,
) -> Option<Stale> {
    let kernel = compiled.kernel;
    let binary = catalogue.reading(kernel);
    if !binary.report.language.is_compiled() {
        return None;
    }
    let [text] = catalogue.texts.sources_of(binary.request.text)[..] else { return None };
    let request = ReadRequest {
        lists_variables: binary.request.lists_variables,
        ..catalogue.request(text, comparer.launch.api, build)
    };
    let source = catalogue.read(&[request])[0];
    let same_named: Vec<KernelId> =
        catalogue.kernels_named(source, &catalogue.identity(kernel).plain).collect();
    let [in_source] = same_named[..] else { return None };
    let of_source = comparer.compare(catalogue, in_source, &Candidates::default(), build);
    let fits = |one: &Comparison| one.outcome.is_complete && !one.outcome.has_faults();
    let fits_source = fits(&of_source);
    let (right, wrong) = if fits_source { (&of_source, compiled) } else { (compiled, &of_source) };
    // A binary has no names or element types, so a warning about those says nothing of its age.
    let counts = [kernel, in_source].map(|kernel| catalogue.function(kernel).params.len());
    let is_unfit = wrong.is_wrong() || (wrong.outcome.has_faults() && counts[0] != counts[1]);
    if of_source.doubt.is_some() || !fits(right) || !is_unfit {
        return None;
    }
    let file = |kernel| catalogue.reading(kernel).file.to_string();
    let reason = Reason::Stale { binary: file(kernel), source: file(in_source), fits_source };
    Some(Stale { reason, wrong: wrong.clone() })
}
