//! Finds the kernels that each variant of a launch may name, and compares it with each.

use std::mem::discriminant;

use super::catalogue::{Catalogue, KernelId};
use super::comparison::{Comparer, Comparison};
use super::lookup::Lookup;
use super::reasons::Assumption;
use super::stale::{self, Stale};
use crate::base::diagnostics::Severity;
use crate::base::limits;
use crate::model::launch::{
    Api, Argument, Arguments, KernelName, KernelRef, Launch, Loss, Lost, Value, Variant,
};
use crate::tools::judge::{Issue, Problem};

/// What became of one variant.
#[derive(Default)]
pub(super) struct VariantResult {
    pub comparisons: Vec<Comparison>,
    pub not_found: Option<KernelName>,
    pub stale: Option<Stale>,
}

impl VariantResult {
    pub fn is_surely_wrong(&self) -> bool {
        self.not_found.is_none() && self.comparisons.iter().all(|one| one.is_wrong() && one.doubt.is_none())
    }

    pub fn nearest(&self) -> Option<&Comparison> {
        self.comparisons.iter().min_by_key(|one| one.distance())
    }
}

#[derive(Default)]
pub(super) struct Trial {
    /// One for each of the launch's variants.
    pub results: Vec<VariantResult>,
    pub assumptions: Vec<Assumption>,
}

/// Completes each variant with what only its kernel shows: where its last arguments go, or why it was not found.
pub(super) fn complete(catalogue: &mut Catalogue<'_>, lookup: &mut Lookup, launch: &mut Launch) {
    for index in 0..launch.variants.len() {
        for position in 0..launch.variants[index].kernels.len() {
            let candidates =
                lookup.candidates(catalogue, launch, index, &launch.variants[index].kernels[position]);
            let variant = &mut launch.variants[index];
            match candidates.likely[..] {
                [only] => line_up_last_arguments(variant, catalogue.function(only).params.len()),
                [] if candidates.is_cut_short => {
                    let loss = Loss::Limit { limit: limits::KERNEL_TEXTS_NAME };
                    variant.lost_kernel.get_or_insert(Lost { location: launch.location.clone(), loss });
                }
                _ => {}
            }
        }
    }
}

impl Trial {
    pub fn new(catalogue: &mut Catalogue<'_>, lookup: &mut Lookup, launch: &Launch) -> Self {
        let mut trial = Self::default();
        for index in 0..launch.variants.len() {
            let result = trial.try_variant(catalogue, lookup, launch, index);
            trial.results.push(result);
        }
        trial.pass_over_undefined_names(catalogue);
        trial
    }

    pub fn comparisons(&self) -> impl Iterator<Item = &Comparison> {
        self.results.iter().flat_map(|result| &result.comparisons)
    }

    /// One of each kind is enough.
    fn assume(&mut self, new: Assumption) {
        if self.assumptions.iter().all(|old| discriminant(old) != discriminant(&new)) {
            self.assumptions.push(new);
        }
    }

    fn try_variant(
        &mut self,
        catalogue: &mut Catalogue<'_>,
        lookup: &mut Lookup,
        launch: &Launch,
        index: usize,
    ) -> VariantResult {
        let mut result = VariantResult::default();
        let mut comparer = Comparer::new(launch, index);
        for reference in &launch.variants[index].kernels {
            let candidates = lookup.candidates(catalogue, launch, index, reference);
            if candidates.is_open || candidates.likely.is_empty() {
                result.not_found.get_or_insert_with(|| reference.name.clone());
            }
            if candidates.is_arbitrary {
                self.assume(Assumption::UnreadSources);
            }
            // No reading of these kernels could give a verdict, so no others are made.
            let is_undecidable = candidates.is_open && matches!(reference.name, KernelName::Pattern(_));
            for &kernel in &candidates.likely {
                if candidates.is_by_default {
                    self.assume(Assumption::OnlyKernel { name: catalogue.identity(kernel).plain.clone() });
                }
                if let Some(file) = catalogue.reading(kernel).request.prelude.clone() {
                    self.assume(Assumption::Prelude { file });
                }
                let mut comparison = if is_undecidable {
                    comparer.as_read(catalogue, kernel)
                } else {
                    comparer.compare(catalogue, kernel, &candidates, &reference.build)
                };
                if candidates.is_traced && lacks_symbol(catalogue, launch, reference, kernel) {
                    let name = catalogue.identity(kernel).plain.clone();
                    comparison
                        .outcome
                        .issues
                        .push(Issue::of_call(Severity::Warning, Problem::Mangled { name }));
                }
                if result.stale.is_none() {
                    result.stale = stale::find(catalogue, &mut comparer, &comparison, &reference.build);
                }
                result.comparisons.push(comparison);
            }
        }
        if comparer.macro_count > limits::KERNEL_MACROS {
            self.assume(Assumption::UntriedMacros { count: comparer.macro_count });
        }
        result
    }

    /// A name that is built from a table of types often has members that no source defines, and that never load.
    ///
    /// If `cast_u8_f32` is found, then `cast_i16_f64`, which has the same prefix, need not be.
    fn pass_over_undefined_names(&mut self, catalogue: &Catalogue<'_>) {
        for index in 0..self.results.len() {
            let Some(KernelName::Exact(name)) = self.results[index].not_found.clone() else { continue };
            let has_same_prefix =
                |found: &Comparison| prefix(&catalogue.identity(found.kernel).plain) == prefix(&name);
            if !name.contains('<') && prefix(&name).is_some() && self.comparisons().any(has_same_prefix) {
                self.results[index].not_found = None;
                self.assume(Assumption::NeverLoaded { name });
            }
        }
    }
}

fn prefix(name: &str) -> Option<&str> {
    name.split_once('_').map(|(first, _)| first).filter(|first| !first.is_empty())
}

/// Whether the host gives a library that wants a symbol the plain name of a kernel that is not `extern "C"`.
/// PyCUDA wraps its source in that, and the runtimes take a kernel by its address.
fn lacks_symbol(catalogue: &Catalogue<'_>, launch: &Launch, reference: &KernelRef, kernel: KernelId) -> bool {
    let source = catalogue.reading(kernel);
    let wants_symbol = matches!(
        reference.api.unwrap_or(launch.api),
        Api::CuPy | Api::CudaCore | Api::CudaBindings | Api::CudaDriver | Api::Cudarc | Api::Cust
    );
    let is_by_address = source.embedded.is_none() && source.file == launch.location.file;
    // Text that is not in sight may open an `extern "C"`, or define a macro that stands for one.
    let is_all_seen = !source.has_outer_holes
        && source.request.prelude.is_none()
        && source.report.missing_headers.is_empty()
        && source.request.instances.is_empty();
    let is_plain =
        matches!(&reference.name, KernelName::Exact(name) if *name == catalogue.identity(kernel).plain);
    catalogue.function(kernel).linkage.is_mangled && wants_symbol && is_plain && is_all_seen && !is_by_address
}

/// Puts the arguments that are known to come last at the end of a kernel's list, with unknown ones before them.
fn line_up_last_arguments(variant: &mut Variant, parameter_count: usize) {
    let (Arguments::List { entries, .. }, Some(first)) =
        (&mut variant.arguments, variant.last_arguments.first())
    else {
        return;
    };
    if let Some(start) =
        parameter_count.checked_sub(variant.last_arguments.len()).filter(|&start| start >= entries.len())
    {
        let unknown = Argument {
            lost: variant.lost_arguments.clone(),
            ..Argument::new(first.location.clone(), "", Value::Unknown)
        };
        entries.resize(start, unknown);
        entries.append(&mut variant.last_arguments);
    }
}
