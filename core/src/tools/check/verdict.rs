//! Sums up the comparisons of all a launch's variants in one verdict, and picks the one that is shown.

use super::catalogue::{Catalogue, KernelId};
use super::comparison::Comparison;
use super::guesses::GuessedHeader;
use super::incomplete;
use super::lookup::Lookup;
use super::model::LaunchVerdict;
use super::reasons::{Assumption, Reason};
use super::trial::Trial;
use crate::base::diagnostics::Severity;
use crate::model::diff::FindingKind;
use crate::model::launch::{Arguments, Count, KernelName, Launch};
use crate::tools::judge::{Issue, KERNEL};

pub(super) struct Judged {
    pub verdict: LaunchVerdict,
    pub reason: Option<Reason>,
    /// The likely kernels of all variants.
    pub kernels: Vec<KernelId>,
    pub not_found: Vec<KernelName>,
    pub assumptions: Vec<Assumption>,
    /// What the differences are between.
    pub shown: Option<Comparison>,
}

struct Conclusion<'t> {
    verdict: LaunchVerdict,
    reason: Option<Reason>,
    shown: Option<&'t Comparison>,
}

impl<'t> Conclusion<'t> {
    fn partial(reason: Reason, shown: &'t Comparison) -> Self {
        Self { verdict: LaunchVerdict::Partial, reason: Some(reason), shown: Some(shown) }
    }

    fn unknown(reason: Reason) -> Self {
        Self { verdict: LaunchVerdict::Unknown, reason: Some(reason), shown: None }
    }
}

pub(super) fn judge(catalogue: &mut Catalogue<'_>, lookup: &mut Lookup, launch: &Launch) -> Judged {
    let trial = Trial::new(catalogue, lookup, launch);
    let evidence = Evidence { catalogue, launch, trial: &trial };
    let mut conclusion = evidence.conclude();
    if let Some(stale) = trial.results.iter().find_map(|result| result.stale.as_ref()) {
        if conclusion.verdict == LaunchVerdict::Mismatch {
            conclusion.reason = Some(stale.reason.clone());
        } else {
            conclusion = Conclusion::partial(stale.reason.clone(), &stale.wrong);
        }
    }
    let Conclusion { verdict, reason, shown } = conclusion;
    let reason = reason.map(|reason| reason.with_limit(&launch.variants));
    let mut assumptions = trial.assumptions.clone();
    assumptions.extend(shown.and_then(|shown| evidence.guessed_header(shown)).map(Assumption::Header));
    let mut shown = shown.cloned();
    if let Some(shown) = &mut shown
        && verdict != LaunchVerdict::Mismatch
        && shown.is_wrong()
    {
        shown.outcome = shown.outcome.clone().into_doubt();
    }
    let mut kernels: Vec<KernelId> = trial.comparisons().map(|one| one.kernel).collect();
    kernels.sort_unstable();
    kernels.dedup();
    let not_found = trial.results.into_iter().filter_map(|result| result.not_found).collect();
    Judged { verdict, reason, kernels, not_found, assumptions, shown }
}

impl Judged {
    /// Whether it is a copy to a variable of which nothing can be said. Such a copy is no launch, and is not listed.
    pub fn is_untyped_copy(&self, launch: &Launch) -> bool {
        launch.variants.iter().any(|variant| matches!(variant.arguments, Arguments::Copy(_)))
            && self.verdict != LaunchVerdict::Match
            && self.shown.as_ref().is_none_or(|shown| !shown.outcome.has_faults())
    }
}

struct Evidence<'t, 'p> {
    catalogue: &'t Catalogue<'p>,
    launch: &'t Launch,
    trial: &'t Trial,
}

impl<'t> Evidence<'t, '_> {
    fn title(&self, comparison: &Comparison) -> &'t str {
        self.catalogue.function(comparison.kernel).title()
    }

    fn conclude(&self) -> Conclusion<'t> {
        let all = || self.trial.comparisons();
        let is_all_wrong = all().all(Comparison::is_wrong);
        if let Some(wrong) = self.wrong_path() {
            let kernel = self.title(wrong).to_owned();
            let mut titles: Vec<&str> = all().map(|one| self.title(one)).collect();
            titles.sort_unstable();
            titles.dedup();
            let reason = match titles.len() {
                _ if !is_all_wrong => Some(Reason::WrongOnOnePath { kernel }),
                1 => None,
                count => Some(Reason::FitsNone { count, closest: kernel }),
            };
            return Conclusion { verdict: LaunchVerdict::Mismatch, reason, shown: Some(wrong) };
        }

        let nearest = all().min_by_key(|one| one.distance());
        for (result, variant) in self.trial.results.iter().zip(&self.launch.variants) {
            let Some(name) = result.not_found.clone() else { continue };
            let reason = Reason::NotFound { name, lost: variant.lost_kernel.clone() };
            // The launch may be of the kernel that was not found, so the others say nothing against it.
            return match nearest {
                Some(nearest) if !is_all_wrong => Conclusion::partial(reason, nearest),
                _ => Conclusion::unknown(reason),
            };
        }
        let Some(nearest) = nearest else {
            return Conclusion::unknown(Reason::UnknownArguments { lost: None });
        };
        if let Some(doubt) = all().find_map(|one| one.doubt.clone()) {
            return Conclusion::partial(doubt, nearest);
        }
        // A list that may go on may be what a faulty one would have become, had it been followed to its end.
        let open = all().filter(|one| !one.is_wrong() && self.is_open(one)).min_by_key(|one| one.distance());
        if open.is_none()
            && let Some(faulty) = self.worse_than(nearest)
        {
            let shown = if self.is_worth_showing(faulty) { faulty } else { nearest };
            return Conclusion::partial(self.fits_some(faulty), shown);
        }
        match open.or_else(|| all().find(|one| !one.outcome.is_complete)) {
            Some(shown) => {
                let variant = &self.launch.variants[shown.variant];
                let (verdict, reason) = incomplete::explain(variant, self.catalogue.function(shown.kernel));
                Conclusion { verdict, reason: Some(reason), shown: Some(shown) }
            }
            None => Conclusion { verdict: LaunchVerdict::Match, reason: None, shown: Some(nearest) },
        }
    }

    /// The mildest case of the first path on which the launch is wrong, whichever variant that ends in.
    fn wrong_path(&self) -> Option<&'t Comparison> {
        let results = &self.trial.results;
        let whole = [(0..results.len()).collect::<Vec<usize>>()];
        let paths = if self.launch.paths.is_empty() { &whole[..] } else { &self.launch.paths };
        let mut wrong =
            paths.iter().filter(|path| path.iter().all(|&index| results[index].is_surely_wrong()));
        wrong.find_map(|path| {
            path.iter().filter_map(|&index| results[index].nearest()).min_by_key(|one| one.distance())
        })
    }

    /// One that has an error, or more warnings than the nearest; if possible, one with the right count.
    fn worse_than(&self, nearest: &Comparison) -> Option<&'t Comparison> {
        let warnings = nearest.distance().warnings;
        let is_worse = |one: &&Comparison| {
            one.is_wrong() || (one.distance().warnings > warnings && !one.takes_turns_with(nearest))
        };
        self.trial.comparisons().filter(is_worse).min_by_key(|one| !self.has_right_count(one))
    }

    /// What is amiss with one candidate is no warning while another fits, unless one branch is plainly the odd one out.
    ///
    /// `np.float32(x) if single else np.float64(x)` for a `float` is shown. It is not if the kernel is also read with
    /// `double`, or if arrays change their type too: one setting then picks all, by a way that was not followed.
    fn is_worth_showing(&self, faulty: &Comparison) -> bool {
        let sizes =
            |one: &Comparison| self.catalogue.function(one.kernel).params.iter().map(|param| param.size);
        let is_same_kernel =
            |one: &Comparison| self.title(one) == self.title(faulty) && sizes(one).eq(sizes(faulty));
        let is_of_elements = |issue: &Issue| issue.finding.kind == FindingKind::Pointee;
        let of_branch = &self.trial.results[faulty.variant].comparisons;
        self.trial.comparisons().all(is_same_kernel)
            && !faulty.outcome.issues.iter().any(is_of_elements)
            && of_branch.iter().all(|one| one.outcome.has_faults())
            && self.has_right_count(faulty)
    }

    fn fits_some(&self, faulty: &Comparison) -> Reason {
        let params = &self.catalogue.function(faulty.kernel).params;
        let mut faults = faulty.outcome.issues.iter().filter(|issue| issue.severity != Severity::Note);
        let parameter = faults.find_map(|issue| params.get(issue.on_ruler(KERNEL)?.root_index));
        Reason::FitsSome {
            kernel: self.title(faulty).to_owned(),
            parameter: parameter.map(|param| param.name.clone()),
        }
    }

    fn has_right_count(&self, comparison: &Comparison) -> bool {
        let arguments = self.launch.variants[comparison.variant].arguments.as_slice();
        arguments.len() == self.catalogue.function(comparison.kernel).params.len()
    }

    fn is_open(&self, comparison: &Comparison) -> bool {
        matches!(
            self.launch.variants[comparison.variant].arguments,
            Arguments::List { count: Count::AtLeast, .. }
        )
    }

    /// One that a type of either side may be from.
    fn guessed_header(&self, shown: &Comparison) -> Option<GuessedHeader> {
        let catalogue = self.catalogue;
        let params = &catalogue.function(shown.kernel).params;
        let of_kernel = catalogue.reading(shown.kernel).guesses.iter().find(|guess| {
            guess.may_declare(catalogue.survey, params.iter().map(|param| param.type_name.as_str()))
        });
        let arguments = self.launch.variants[shown.variant].arguments.as_slice();
        let sent = || arguments.iter().filter_map(|argument| Some(argument.value.shape()?.name.as_str()));
        let host = &self.launch.location.file;
        of_kernel.cloned().or_else(|| {
            catalogue
                .guesses(host, host)
                .into_iter()
                .find(|guess| guess.may_declare(catalogue.survey, sent()))
        })
    }
}
