//! Judges each variant of a launch against each kernel that it may name, and sums that up in one verdict.

use std::fmt;
use std::mem::discriminant;

use super::LaunchVerdict;
use super::catalogue::{Catalogue, KernelId};
use super::lookup;
use crate::base::diagnostics::{Severity, excerpt};
use crate::model::launch::{Arguments, Count, KernelName, Launch, Variant};
use crate::tools::judge::{self, Outcome};

pub(super) struct Judged {
    pub verdict: LaunchVerdict,
    pub reason: Option<Reason>,
    /// The likely kernels of all variants.
    pub kernels: Vec<KernelId>,
    pub are_all_found: bool,
    pub presumptions: Vec<Presumption>,
    /// What the differences are between.
    pub shown: Option<Shown>,
}

pub(super) struct Shown {
    pub variant: usize,
    pub kernel: KernelId,
    pub outcome: Outcome,
}

/// What is taken for granted about which kernel is launched.
pub(super) enum Presumption {
    OnlyKernel { name: String },
    NeverLoaded { name: String },
}

impl fmt::Display for Presumption {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OnlyKernel { name } => {
                write!(formatter, "it launches `{}`, the only kernel among the inputs", excerpt(name))
            }
            Self::NeverLoaded { name } => {
                write!(
                    formatter,
                    "names that no source defines, such as `{}`, are never loaded",
                    excerpt(name)
                )
            }
        }
    }
}

#[derive(Clone)]
pub(super) enum Reason {
    NotFound(KernelName),
    UnknownArguments,
    UnknownCount,
    UnknownValues,
    UnknownParameters,
    Surplus,
    /// Some of its kernels or branches fit, and some do not.
    FitsSome,
    FitsRemote {
        file: String,
    },
    FitsWithMacros {
        macros: String,
    },
    FitsNone {
        count: usize,
        closest: String,
    },
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const HOW_TO_PAIR: &str = "name it in a comment, `argscope: kernel NAME`";
        match self {
            Self::NotFound(KernelName::Exact(name)) => {
                write!(formatter, "no kernel `{}` is among the inputs", excerpt(name))
            }
            Self::NotFound(KernelName::Pattern(parts)) if parts.iter().any(|part| !part.is_empty()) => {
                write!(formatter, "no kernel `{}` is among the inputs", excerpt(&parts.join("*")))
            }
            Self::NotFound(KernelName::Untraced(handle)) if !handle.is_empty() => {
                write!(formatter, "`{}` could not be followed to a kernel; {HOW_TO_PAIR}", excerpt(handle))
            }
            Self::NotFound(_) => write!(formatter, "its kernel could not be followed; {HOW_TO_PAIR}"),
            Self::UnknownArguments => formatter.write_str("its arguments could not be followed"),
            Self::UnknownCount => formatter.write_str("more arguments may follow those that were seen"),
            Self::UnknownValues => formatter.write_str("the type of a by-value argument is not known"),
            Self::UnknownParameters => {
                formatter.write_str("the type of one of the kernel's parameters is not known")
            }
            Self::Surplus => formatter.write_str("it sends more arguments than the kernel reads"),
            Self::FitsSome => {
                formatter.write_str("it fits some of the kernels or branches that it may have, but not all")
            }
            Self::FitsRemote { file } => write!(formatter, "it fits only a kernel of that name in {file}"),
            Self::FitsWithMacros { macros } => {
                write!(formatter, "it fits only if the kernel is built with -D{macros}")
            }
            Self::FitsNone { count, closest } => {
                write!(
                    formatter,
                    "it fits none of {count} kernels; the differences are with `{}`",
                    excerpt(closest)
                )
            }
        }
    }
}

fn outcome(catalogue: &Catalogue, launch: &Launch, variant: &Variant, kernel: KernelId) -> Outcome {
    judge::launch(launch.api, variant, &catalogue.source(kernel).report, catalogue.function(kernel))
}

fn count(outcome: &Outcome, severity: Severity) -> usize {
    outcome.issues.iter().filter(|issue| issue.severity == severity).count()
}

fn is_faultless(outcome: &Outcome) -> bool {
    outcome.issues.iter().all(|issue| issue.severity == Severity::Note)
}

/// How far a launch is from a kernel, to show the nearest.
fn distance(outcome: &Outcome) -> [usize; 3] {
    [count(outcome, Severity::Error), count(outcome, Severity::Warning), usize::from(!outcome.is_complete)]
}

#[derive(Default)]
struct Tally {
    kernels: Vec<KernelId>,
    /// The nearest kernel of each variant.
    nearest: Vec<Shown>,
    wrong_count: usize,
    not_found: Option<KernelName>,
    /// Why a launch that fits no likely kernel may be right all the same.
    excuse: Option<Reason>,
    incomplete: Option<Shown>,
    presumptions: Vec<Presumption>,
}

impl Tally {
    /// One of each kind is enough.
    fn presume(&mut self, new: Presumption) {
        if self.presumptions.iter().all(|old| discriminant(old) != discriminant(&new)) {
            self.presumptions.push(new);
        }
    }

    fn add(&mut self, catalogue: &Catalogue, launch: &Launch, index: usize) {
        let variant = &launch.variants[index];
        let fits = |kernel: &KernelId| !outcome(catalogue, launch, variant, *kernel).is_mismatch();
        let mut nearest: Option<Shown> = None;
        let mut missing = Vec::new();
        let mut found_families = Vec::new();
        for reference in &variant.kernels {
            let candidates = lookup::candidates(catalogue, launch, variant.transport, reference);
            if candidates.is_open {
                self.not_found.get_or_insert_with(|| reference.name.clone());
            } else if candidates.likely.is_empty() {
                missing.push(&reference.name);
            } else {
                found_families.extend(family(&reference.name));
            }
            if let Some(&only) = candidates.likely.first().filter(|_| candidates.is_by_default) {
                self.presume(Presumption::OnlyKernel { name: catalogue.identity(only).plain.clone() });
            }
            let mut is_any_right = false;
            for &kernel in &candidates.likely {
                let outcome = outcome(catalogue, launch, variant, kernel);
                self.kernels.push(kernel);
                is_any_right |= !outcome.is_mismatch();
                if outcome.is_mismatch() {
                    self.wrong_count += 1;
                    if self.excuse.is_none() {
                        self.excuse = other_configurations(catalogue, kernel).find(fits).and_then(|other| {
                            Some(Reason::FitsWithMacros {
                                macros: catalogue.source(other).switched_on.clone()?,
                            })
                        });
                    }
                } else if !outcome.is_complete && self.incomplete.is_none() {
                    self.incomplete = Some(Shown { variant: index, kernel, outcome: outcome.clone() });
                }
                if nearest.as_ref().is_none_or(|best| distance(&outcome) < distance(&best.outcome)) {
                    nearest = Some(Shown { variant: index, kernel, outcome });
                }
            }
            if !is_any_right && self.excuse.is_none() {
                let remote = candidates.remote.iter().find(|kernel| fits(kernel));
                self.excuse = remote
                    .map(|&kernel| Reason::FitsRemote { file: catalogue.source(kernel).file.to_string() });
            }
        }
        self.nearest.extend(nearest);
        // A name that is built from a table of types often has members that no source defines, and that never load.
        for name in missing {
            match name {
                KernelName::Exact(spare)
                    if family(name).is_some_and(|family| found_families.contains(&family)) =>
                {
                    self.presume(Presumption::NeverLoaded { name: spare.clone() });
                }
                _ => _ = self.not_found.get_or_insert_with(|| name.clone()),
            }
        }
    }
}

/// What `cast_u8_f32` and `cast_i16_f64` have in common.
fn family(name: &KernelName) -> Option<&str> {
    let KernelName::Exact(name) = name else { return None };
    name.split_once('_').map(|(first, _)| first).filter(|first| !first.is_empty())
}

/// The same kernel, read with other macros.
fn other_configurations(catalogue: &Catalogue, kernel: KernelId) -> impl Iterator<Item = KernelId> {
    let wanted = catalogue.identity(kernel);
    let kernels =
        catalogue.source(kernel).other_configurations.iter().flat_map(|&source| catalogue.kernels_of(source));
    kernels.filter(move |&other| {
        let identity = catalogue.identity(other);
        identity.qualified == wanted.qualified && identity.template_arguments == wanted.template_arguments
    })
}

pub(super) fn judge(catalogue: &Catalogue, launch: &Launch) -> Judged {
    let mut tally = Tally::default();
    for index in 0..launch.variants.len() {
        tally.add(catalogue, launch, index);
    }
    let pair_count = tally.kernels.len();
    let mut kernels = tally.kernels;
    kernels.sort_unstable_by_key(|kernel| (kernel.source, kernel.function));
    kernels.dedup();
    let are_all_found = tally.not_found.is_none();
    let presumptions = tally.presumptions;
    let is_all_wrong = tally.wrong_count == pair_count;
    let by_distance = |shown: &Shown| distance(&shown.outcome);
    // Of a launch that is wrong throughout, the mildest case is shown; of another, its worst branch.
    let shown = if is_all_wrong {
        tally.nearest.into_iter().min_by_key(by_distance)
    } else {
        // One `if` may pick both a kernel and its arguments, and a reader then pairs each with each.
        let fits_another = |shown: &Shown| {
            let variant = &launch.variants[shown.variant];
            kernels.iter().any(|&kernel| is_faultless(&outcome(catalogue, launch, variant, kernel)))
        };
        let is_excused = |shown: &Shown| !is_faultless(&shown.outcome) && fits_another(shown);
        tally.nearest.into_iter().max_by_key(|shown| (!is_excused(shown), by_distance(shown)))
    };
    let Some(mut shown) = shown else {
        let reason = tally.not_found.map_or(Reason::UnknownArguments, Reason::NotFound);
        return Judged {
            verdict: LaunchVerdict::Unknown,
            reason: Some(reason),
            kernels,
            are_all_found,
            presumptions,
            shown: None,
        };
    };

    let (verdict, reason) = match (tally.not_found, tally.excuse.filter(|_| is_all_wrong)) {
        (Some(name), _) if is_all_wrong => (LaunchVerdict::Unknown, Some(Reason::NotFound(name))),
        (Some(name), _) => (LaunchVerdict::Partial, Some(Reason::NotFound(name))),
        (None, Some(excuse)) => (LaunchVerdict::Partial, Some(excuse)),
        (None, None) if is_all_wrong => {
            let closest = catalogue.function(shown.kernel).title().to_owned();
            (
                LaunchVerdict::Mismatch,
                (kernels.len() > 1).then_some(Reason::FitsNone { count: kernels.len(), closest }),
            )
        }
        (None, None) if tally.wrong_count > 0 => (LaunchVerdict::Partial, Some(Reason::FitsSome)),
        (None, None) => match tally.incomplete {
            None => (LaunchVerdict::Match, None),
            // What is amiss with one candidate is not worth a warning while another fits.
            Some(incomplete)
                if count(&incomplete.outcome, Severity::Warning)
                    > count(&shown.outcome, Severity::Warning) =>
            {
                (LaunchVerdict::Partial, Some(Reason::FitsSome))
            }
            Some(incomplete) => {
                shown = incomplete;
                incomplete_verdict(catalogue, &launch.variants[shown.variant], shown.kernel)
            }
        },
    };
    if verdict != LaunchVerdict::Mismatch && shown.outcome.is_mismatch() {
        shown.outcome = shown.outcome.into_doubt();
    }
    Judged { verdict, reason, kernels, are_all_found, presumptions, shown: Some(shown) }
}

fn incomplete_verdict(
    catalogue: &Catalogue,
    variant: &Variant,
    kernel: KernelId,
) -> (LaunchVerdict, Option<Reason>) {
    let params = &catalogue.function(kernel).params;
    let reason = match &variant.arguments {
        Arguments::List { entries, count: Count::AtLeast } if entries.is_empty() => {
            return (LaunchVerdict::Unknown, Some(Reason::UnknownArguments));
        }
        Arguments::Block(block)
            if block.value.shape().is_none_or(|shape| shape.known_size().bytes() == 0) =>
        {
            return (LaunchVerdict::Unknown, Some(Reason::UnknownArguments));
        }
        _ if params.iter().any(|param| param.size.is_none()) => Reason::UnknownParameters,
        Arguments::List { entries, .. } if entries.len() > params.len() => Reason::Surplus,
        Arguments::List { count: Count::AtLeast, .. } => Reason::UnknownCount,
        _ => Reason::UnknownValues,
    };
    (LaunchVerdict::Partial, Some(reason))
}
