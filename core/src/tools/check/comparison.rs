//! Compares one variant of a launch with one kernel, and asks whether another reading of that kernel fares otherwise.

use super::catalogue::{Catalogue, KernelId};
use super::lookup::{self, Candidates};
use super::reasons::Reason;
use crate::base::diagnostics::Severity;
use crate::model::diff::FindingKind;
use crate::model::launch::{Build, HOLE, Launch, Transport, macro_name};
use crate::tools::judge::{Outcome, Sent};

#[derive(Clone)]
pub(super) struct Comparison {
    pub variant: usize,
    pub kernel: KernelId,
    pub outcome: Outcome,
    /// Why the outcome may not hold: a wrong launch may be right, or a right one wrong.
    pub doubt: Option<Reason>,
}

/// How far a launch is from a kernel. The nearest is the one that is shown.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Distance {
    errors: usize,
    pub warnings: usize,
    is_incomplete: bool,
}

impl Comparison {
    pub fn is_wrong(&self) -> bool {
        self.outcome.is_mismatch()
    }

    /// Whether it only swaps two arguments that `other` gives the same kernel in order, as double buffering does.
    pub fn takes_turns_with(&self, other: &Self) -> bool {
        let mut faults = self.outcome.issues.iter().filter(|issue| issue.severity != Severity::Note);
        self.kernel == other.kernel && faults.all(|issue| issue.finding.kind == FindingKind::Swapped)
    }

    pub fn distance(&self) -> Distance {
        let count = |severity| self.outcome.issues.iter().filter(|issue| issue.severity == severity).count();
        Distance {
            errors: count(Severity::Error),
            warnings: count(Severity::Warning),
            is_incomplete: !self.outcome.is_complete,
        }
    }

    fn doubted(self, reason: Reason) -> Self {
        Self { doubt: Some(reason), ..self }
    }
}

/// One variant, ready for any number of kernels.
pub(super) struct Comparer<'l> {
    pub launch: &'l Launch,
    variant: usize,
    sent: Sent<'l>,
    /// The most macros that any of those kernels turned on, where they were tried.
    pub macro_count: usize,
}

impl<'l> Comparer<'l> {
    pub fn new(launch: &'l Launch, variant: usize) -> Self {
        let of_launch = &launch.variants[variant];
        let api = of_launch.kernels.first().and_then(|reference| reference.api).unwrap_or(launch.api);
        Self { launch, variant, sent: Sent::new(api, of_launch), macro_count: 0 }
    }

    pub fn as_read(&mut self, catalogue: &Catalogue<'_>, kernel: KernelId) -> Comparison {
        let outcome = self.sent.judge(&catalogue.reading(kernel).report, catalogue.function(kernel));
        Comparison { variant: self.variant, kernel, outcome, doubt: None }
    }

    pub fn compare(
        &mut self,
        catalogue: &mut Catalogue<'_>,
        kernel: KernelId,
        candidates: &Candidates,
        build: &Build,
    ) -> Comparison {
        let own = self.as_read(catalogue, kernel);
        if let Some(doubted) = self.under_other_macros(catalogue, &own, candidates, build) {
            return doubted;
        }
        if own.is_wrong()
            && let Some(&further) =
                candidates.further.iter().find(|&&further| !self.as_read(catalogue, further).is_wrong())
        {
            return own.doubted(Reason::FitsFurther { file: catalogue.reading(further).file.to_string() });
        }
        own
    }

    /// What to show, if a macro that may be defined changes the outcome.
    ///
    /// A `double` is wrong for `real x` as it is read, and right under `#ifdef USE_DOUBLE`.
    fn under_other_macros(
        &mut self,
        catalogue: &mut Catalogue<'_>,
        own: &Comparison,
        candidates: &Candidates,
        build: &Build,
    ) -> Option<Comparison> {
        // What is compiled ahead of time is built as the user's options say. OpenCL never is.
        let is_built_at_run_time =
            build.is_seen || self.launch.variants[self.variant].transport == Transport::OpenCl;
        if !own.is_wrong() && !is_built_at_run_time && catalogue.reading(own.kernel).guesses.is_empty() {
            return None;
        }
        let unsettled = self.unsettled_macros(catalogue, own.kernel, candidates, build);
        self.macro_count = self.macro_count.max(unsettled.len());
        for source in catalogue.read_with(own.kernel.source, &unsettled) {
            let Some(kernel) = same_kernel_in(catalogue, source, own.kernel) else { continue };
            let other = self.as_read(catalogue, kernel);
            let macros = || catalogue.readings[source].request.tried_macros.clone();
            if own.is_wrong() {
                if other.is_wrong() {
                    continue;
                }
                // A warning is of use only if nothing suggests that the host defines the macro.
                let is_expected = |define: &String| {
                    build.possible_defines.contains(define)
                        || define == HOLE
                        || catalogue.reading(own.kernel).device_macros.contains(define)
                        || catalogue.texts.is_known_to_host(macro_name(define))
                };
                let shown = if macros().iter().any(is_expected) { other } else { own.clone() };
                return Some(shown.doubted(Reason::FitsWithMacros { macros: macros() }));
            }
            if other.is_wrong()
                && let Some(guess) = catalogue.reading(own.kernel).guesses.first().cloned()
            {
                return Some(own.clone().doubted(Reason::FitsWithGuess { macros: macros(), guess }));
            }
            // A default, as in `#ifndef T`, gives way to whatever the options that were not seen define.
            let is_default = build.is_seen && own.outcome.is_complete && !other.outcome.is_complete;
            if other.is_wrong() || is_default {
                return Some(own.clone().doubted(Reason::FitsWithoutMacros { macros: macros() }));
            }
        }
        None
    }

    /// The macros that a kernel's parameters turn on, and that may be defined without our seeing it.
    fn unsettled_macros(
        &self,
        catalogue: &Catalogue<'_>,
        kernel: KernelId,
        candidates: &Candidates,
        build: &Build,
    ) -> Vec<String> {
        let source = catalogue.reading(kernel);
        // A file that launches its own kernels is compiled once, for both.
        if source.embedded.is_none() && source.file == self.launch.location.file {
            return Vec::new();
        }
        // Whoever passes macros as options is taken to have no other way of setting them.
        let is_whole_seen = candidates.is_traced || !build.defines.is_empty();
        let is_closed =
            build.is_closed && is_whole_seen && !source.has_outer_holes && source.guesses.is_empty();
        let may_be_defined = |name: &&String| {
            !is_closed
                || *name == HOLE
                || build.possible_defines.iter().any(|define| macro_name(define) == *name)
        };
        let macros = catalogue.function(kernel).switches.iter().filter(may_be_defined);
        let names: Vec<String> = macros.chain(&source.device_macros).cloned().collect();
        lookup::definitions(&names, build)
    }
}

fn same_kernel_in(catalogue: &Catalogue<'_>, source: usize, kernel: KernelId) -> Option<KernelId> {
    let wanted = catalogue.identity(kernel);
    catalogue.kernels_named(source, &wanted.plain).find(|&other| {
        let identity = catalogue.identity(other);
        identity.qualified == wanted.qualified && identity.template_arguments == wanted.template_arguments
    })
}
