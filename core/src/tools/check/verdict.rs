//! Judges each variant of a launch against each kernel that it may name, and sums that up in one verdict.

use std::mem::discriminant;

use super::LaunchVerdict;
use super::catalogue::{Catalogue, Job, KernelId};
use super::lookup::{self, Candidates, Lookup};
use super::reasons::{Presumption, Reason};
use crate::base::diagnostics::Severity;
use crate::model::diff::FindingKind;
use crate::model::launch::{
    Api, Argument, Arguments, Build, Count, HOLE, KernelName, KernelRef, Launch, Transport, Value, Variant,
    macro_name,
};
use crate::model::shape::{Class, Form};
use crate::report::Param;
use crate::tools::judge::{self, Issue, KERNEL, List, Outcome, Problem};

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

#[derive(Clone)]
pub(super) struct Shown {
    pub variant: usize,
    pub kernel: KernelId,
    pub outcome: Outcome,
}

/// One variant against one kernel.
struct Pair {
    shown: Shown,
    /// Why the outcome may not hold: a wrong launch may be right, or a right one wrong.
    doubt: Option<Reason>,
}

impl Pair {
    fn is_wrong(&self) -> bool {
        self.shown.outcome.is_mismatch()
    }

    /// Whether it only swaps two arguments that `other` gives the same kernel in order, as double buffering does.
    fn takes_turns_with(&self, other: &Self) -> bool {
        let mut faults = self.shown.outcome.issues.iter().filter(|issue| issue.severity != Severity::Note);
        self.shown.kernel == other.shown.kernel
            && faults.all(|issue| issue.finding.kind == FindingKind::Swapped)
    }

    /// How far the launch is from the kernel, to show the nearest.
    fn distance(&self) -> [usize; 3] {
        let outcome = &self.shown.outcome;
        let count = |severity| outcome.issues.iter().filter(|issue| issue.severity == severity).count();
        [count(Severity::Error), count(Severity::Warning), usize::from(!outcome.is_complete)]
    }
}

/// What became of one variant.
#[derive(Default)]
struct Tried {
    pairs: Vec<Pair>,
    not_found: Option<KernelName>,
    stale: Option<Stale>,
}

/// A binary and the source beside it, of which the launch fits only one.
struct Stale {
    reason: Reason,
    wrong: Shown,
}

impl Tried {
    fn is_surely_wrong(&self) -> bool {
        self.not_found.is_none() && self.pairs.iter().all(|pair| pair.is_wrong() && pair.doubt.is_none())
    }

    fn nearest(&self) -> Option<&Pair> {
        self.pairs.iter().min_by_key(|pair| pair.distance())
    }
}

struct Trial<'t, 'p> {
    catalogue: &'t mut Catalogue<'p>,
    launch: &'t mut Launch,
    presumptions: Vec<Presumption>,
}

pub(super) fn judge(catalogue: &mut Catalogue<'_>, lookup: &mut Lookup, launch: &mut Launch) -> Judged {
    let mut trial = Trial { catalogue, launch, presumptions: Vec::new() };
    let mut all: Vec<Tried> =
        (0..trial.launch.variants.len()).map(|index| trial.try_variant(lookup, index)).collect();
    trial.pass_over_spare_names(&mut all);
    let mut kernels: Vec<KernelId> =
        all.iter().flat_map(|tried| &tried.pairs).map(|pair| pair.shown.kernel).collect();
    kernels.sort_unstable();
    kernels.dedup();
    let (mut verdict, mut reason, mut shown) = trial.conclude(&all);
    if let Some(stale) = all.iter().find_map(|tried| tried.stale.as_ref()) {
        if verdict != LaunchVerdict::Mismatch {
            verdict = LaunchVerdict::Partial;
            shown = Some(stale.wrong.clone());
        }
        reason = Some(stale.reason.clone());
    }
    if let Some(shown) = &shown {
        trial.presume_headers(shown);
    }
    if let Some(shown) =
        shown.as_mut().filter(|shown| verdict != LaunchVerdict::Mismatch && shown.outcome.is_mismatch())
    {
        shown.outcome = shown.outcome.clone().into_doubt();
    }
    let are_all_found = all.iter().all(|tried| tried.not_found.is_none());
    Judged { verdict, reason, kernels, are_all_found, presumptions: trial.presumptions, shown }
}

/// Whether it is a copy to a variable of which nothing can be said. Such a copy is no launch, and is not listed.
pub(super) fn is_untyped_copy(
    catalogue: &mut Catalogue<'_>,
    lookup: &mut Lookup,
    launch: &mut Launch,
) -> bool {
    if !launch.variants.iter().any(|variant| matches!(variant.arguments, Arguments::Copy(_))) {
        return false;
    }
    let judged = judge(catalogue, lookup, launch);
    judged.verdict != LaunchVerdict::Match && judged.shown.is_none_or(|shown| !shown.outcome.has_faults())
}

/// What `cast_u8_f32` and `cast_i16_f64` have in common.
fn family(name: &str) -> Option<&str> {
    name.split_once('_').map(|(first, _)| first).filter(|first| !first.is_empty())
}

impl Trial<'_, '_> {
    /// One of each kind is enough.
    fn presume(&mut self, new: Presumption) {
        if self.presumptions.iter().all(|old| discriminant(old) != discriminant(&new)) {
            self.presumptions.push(new);
        }
    }

    fn shown(&self, variant: usize, kernel: KernelId) -> Shown {
        let (report, function) = (&self.catalogue.source(kernel).report, self.catalogue.function(kernel));
        let of_launch = &self.launch.variants[variant];
        let api = of_launch.kernels.first().and_then(|reference| reference.api).unwrap_or(self.launch.api);
        Shown { variant, kernel, outcome: judge::launch(api, of_launch, report, function) }
    }

    fn try_variant(&mut self, lookup: &mut Lookup, index: usize) -> Tried {
        let mut tried = Tried::default();
        for reference in self.launch.variants[index].kernels.clone() {
            let candidates = lookup.candidates(self.catalogue, self.launch, index, &reference);
            if candidates.is_open || candidates.likely.is_empty() {
                tried.not_found.get_or_insert_with(|| reference.name.clone());
            }
            if let [only] = candidates.likely[..] {
                line_up_last_arguments(
                    &mut self.launch.variants[index],
                    self.catalogue.function(only).params.len(),
                );
            }
            for &kernel in &candidates.likely {
                if candidates.is_by_default {
                    self.presume(Presumption::OnlyKernel {
                        name: self.catalogue.identity(kernel).plain.clone(),
                    });
                }
                if let Some(file) = self.catalogue.source(kernel).job.prelude.clone() {
                    self.presume(Presumption::Prelude { file });
                }
                let mut pair = self.pair(index, kernel, &candidates, &reference.build);
                if self.is_asked_for_in_vain(kernel, &reference, &candidates) {
                    let name = self.catalogue.identity(kernel).plain.clone();
                    pair.shown
                        .outcome
                        .issues
                        .push(Issue::of_call(Severity::Warning, Problem::Mangled { name }));
                }
                if tried.stale.is_none() {
                    tried.stale = self.stale(&pair, &reference.build);
                }
                tried.pairs.push(pair);
            }
        }
        tried
    }

    /// Whether the host gives a library that wants a symbol the plain name of a kernel that is not `extern "C"`.
    /// PyCUDA wraps its source in that, and the runtimes take a kernel by its address.
    fn is_asked_for_in_vain(&self, kernel: KernelId, reference: &KernelRef, candidates: &Candidates) -> bool {
        let source = self.catalogue.source(kernel);
        let wants_symbol = matches!(
            reference.api.unwrap_or(self.launch.api),
            Api::CuPy | Api::CudaCore | Api::CudaBindings | Api::CudaDriver | Api::Cudarc | Api::Cust
        );
        let is_by_address = source.embedded.is_none() && source.file == self.launch.location.file;
        // Text that is not in sight may open an `extern "C"`, or define a macro that stands for one.
        let is_all_seen = !source.has_outer_holes
            && source.job.prelude.is_none()
            && source.report.missing_headers.is_empty()
            && source.job.instances.is_empty();
        let is_plain = matches!(&reference.name, KernelName::Exact(name) if *name == self.catalogue.identity(kernel).plain);
        self.catalogue.function(kernel).linkage.is_mangled
            && candidates.is_traced
            && wants_symbol
            && is_plain
            && is_all_seen
            && !is_by_address
    }

    /// Holds the launch against the source of a compiled kernel too, if that lies beside it.
    fn stale(&mut self, compiled: &Pair, build: &Build) -> Option<Stale> {
        let Shown { variant, kernel, .. } = compiled.shown;
        let binary = self.catalogue.source(kernel);
        if !binary.report.language.is_compiled() {
            return None;
        }
        let [text] = self.catalogue.texts.sources_of(binary.job.text)[..] else { return None };
        let job = Job {
            lists_variables: binary.job.lists_variables,
            ..self.catalogue.job(text, self.launch.api, build)
        };
        let source = self.catalogue.read(&[job])[0];
        let twins: Vec<KernelId> =
            self.catalogue.kernels_named(source, &self.catalogue.identity(kernel).plain).collect();
        let [twin] = twins[..] else { return None };
        let of_source = self.pair(variant, twin, &Candidates::default(), build);
        let fits = |pair: &Pair| pair.shown.outcome.is_complete && !pair.shown.outcome.has_faults();
        let fits_source = fits(&of_source);
        let (right, wrong) = if fits_source { (&of_source, compiled) } else { (compiled, &of_source) };
        // A binary has no names or element types, so a warning about those says nothing of its age.
        let counts = [kernel, twin].map(|kernel| self.catalogue.function(kernel).params.len());
        let is_unfit = wrong.is_wrong() || (wrong.shown.outcome.has_faults() && counts[0] != counts[1]);
        if of_source.doubt.is_some() || !fits(right) || !is_unfit {
            return None;
        }
        let file = |kernel| self.catalogue.source(kernel).file.to_string();
        let reason = Reason::Stale { binary: file(kernel), source: file(twin), fits_source };
        Some(Stale { reason, wrong: wrong.shown.clone() })
    }

    /// Names a guessed header that a type of either side may be from.
    fn presume_headers(&mut self, shown: &Shown) {
        let catalogue = &*self.catalogue;
        let params = &catalogue.function(shown.kernel).params;
        let of_kernel = catalogue.source(shown.kernel).guesses.iter().find(|guess| {
            guess.may_declare(catalogue.survey, params.iter().map(|param| param.type_name.as_str()))
        });
        let arguments = self.launch.variants[shown.variant].arguments.as_slice();
        let sent = || arguments.iter().filter_map(|argument| Some(argument.value.shape()?.name.as_str()));
        let host = &self.launch.location.file;
        let guess = of_kernel.cloned().or_else(|| {
            catalogue
                .guesses(host, host)
                .into_iter()
                .find(|guess| guess.may_declare(catalogue.survey, sent()))
        });
        if let Some(guess) = guess {
            self.presume(Presumption::Header(guess));
        }
    }

    /// The macros that a kernel's parameters turn on, and that may be defined without our seeing it.
    fn unsettled_macros(&self, kernel: KernelId, candidates: &Candidates, build: &Build) -> Vec<String> {
        let source = self.catalogue.source(kernel);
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
        let switches = self.catalogue.function(kernel).switches.iter().filter(may_be_defined);
        let names: Vec<String> = switches.chain(&source.device_macros).cloned().collect();
        lookup::definitions(&names, build)
    }

    fn pair(&mut self, variant: usize, kernel: KernelId, candidates: &Candidates, build: &Build) -> Pair {
        let shown = self.shown(variant, kernel);
        let is_wrong = shown.outcome.is_mismatch();
        // What is compiled ahead of time is built as the user's options say. OpenCL never is.
        let is_built_at_run_time =
            build.is_seen || self.launch.variants[variant].transport == Transport::OpenCl;
        let macros = self.unsettled_macros(kernel, candidates, build);
        let guess = self.catalogue.source(kernel).guesses.first().cloned();
        let device_macros = self.catalogue.source(kernel).device_macros.clone();
        let others = if is_wrong || is_built_at_run_time || guess.is_some() {
            self.catalogue.read_with(kernel.source, &macros)
        } else {
            Vec::new()
        };
        let wanted = self.catalogue.identity(kernel);
        for source in others {
            let is_same = |other: &KernelId| {
                let identity = self.catalogue.identity(*other);
                identity.qualified == wanted.qualified
                    && identity.template_arguments == wanted.template_arguments
            };
            let Some(other) = self.catalogue.kernels_named(source, &wanted.plain).find(is_same) else {
                continue;
            };
            let other = self.shown(variant, other);
            let macros = self.catalogue.sources[source].job.switched_on.clone();
            match (is_wrong, other.outcome.is_mismatch()) {
                (false, true) if let Some(guess) = guess => {
                    return Pair { shown, doubt: Some(Reason::FitsWithGuess { macros, guess }) };
                }
                (false, true) => return Pair { shown, doubt: Some(Reason::FitsWithoutMacros { macros }) },
                // A default, as in `#ifndef T`, gives way to whatever the options that were not seen define.
                (false, false)
                    if build.is_seen && shown.outcome.is_complete && !other.outcome.is_complete =>
                {
                    return Pair { shown, doubt: Some(Reason::FitsWithoutMacros { macros }) };
                }
                (true, false) => {
                    // A warning is of use only if nothing suggests that the host defines the macro.
                    let is_expected = |define: &String| {
                        build.possible_defines.contains(define)
                            || define == HOLE
                            || device_macros.contains(define)
                            || self.catalogue.texts.is_known_to_host(macro_name(define))
                    };
                    let shown = if macros.iter().any(is_expected) { other } else { shown };
                    return Pair { shown, doubt: Some(Reason::FitsWithMacros { macros }) };
                }
                _ => {}
            }
        }
        let fits = |remote: &&KernelId| is_wrong && !self.shown(variant, **remote).outcome.is_mismatch();
        let remote = candidates.remote.iter().find(fits);
        let doubt =
            remote.map(|&remote| Reason::FitsRemote { file: self.catalogue.source(remote).file.to_string() });
        Pair { shown, doubt }
    }

    /// A name that is built from a table of types often has members that no source defines, and that never load.
    fn pass_over_spare_names(&mut self, all: &mut [Tried]) {
        let found = all.iter().flat_map(|tried| &tried.pairs);
        let families: Vec<String> = found
            .filter_map(|pair| family(&self.catalogue.identity(pair.shown.kernel).plain))
            .map(str::to_owned)
            .collect();
        for tried in all {
            let is_spare = |name: &mut KernelName| matches!(name, KernelName::Exact(name) if !name.contains('<') && family(name).is_some_and(|own| families.iter().any(|other| other == own)));
            if let Some(KernelName::Exact(name)) = tried.not_found.take_if(is_spare) {
                self.presume(Presumption::NeverLoaded { name });
            }
        }
    }

    /// The mildest case of the first path on which the launch is wrong, whichever variant that ends in.
    fn wrong_path<'a>(&self, all: &'a [Tried]) -> Option<&'a Pair> {
        let whole = [(0..all.len()).collect::<Vec<usize>>()];
        let paths = if self.launch.paths.is_empty() { &whole[..] } else { &self.launch.paths };
        let wrong = paths.iter().filter(|path| path.iter().all(|&index| all[index].is_surely_wrong()));
        let mut nearest = wrong.filter_map(|path| {
            path.iter().filter_map(|&index| all[index].nearest()).min_by_key(|pair| pair.distance())
        });
        nearest.next()
    }

    fn conclude(&self, all: &[Tried]) -> (LaunchVerdict, Option<Reason>, Option<Shown>) {
        let pairs: Vec<&Pair> = all.iter().flat_map(|tried| &tried.pairs).collect();
        let title = |pair: &Pair| self.catalogue.function(pair.shown.kernel).title().to_owned();
        let mut titles: Vec<String> = pairs.iter().map(|pair| title(pair)).collect();
        titles.sort_unstable();
        titles.dedup();
        let is_all_wrong = pairs.iter().all(|pair| pair.is_wrong());
        if let Some(pair) = self.wrong_path(all) {
            let reason = match titles.len() {
                _ if !is_all_wrong => Some(Reason::WrongOnOnePath { kernel: title(pair) }),
                1 => None,
                count => Some(Reason::FitsNone { count, closest: title(pair) }),
            };
            return (LaunchVerdict::Mismatch, reason, Some(pair.shown.clone()));
        }

        let nearest = pairs.iter().min_by_key(|pair| pair.distance());
        if let Some(index) = all.iter().position(|tried| tried.not_found.is_some()) {
            let lost = self.launch.variants[index].lost_kernel.clone();
            let reason = all[index].not_found.clone().map(|name| Reason::NotFound { name, lost });
            // The launch may be of the kernel that was not found, so the others say nothing against it.
            return match nearest.filter(|_| !is_all_wrong) {
                Some(pair) => (LaunchVerdict::Partial, reason, Some(pair.shown.clone())),
                None => (LaunchVerdict::Unknown, reason, None),
            };
        }
        let Some(&nearest) = nearest else {
            return (LaunchVerdict::Unknown, Some(Reason::UnknownArguments { lost: None }), None);
        };
        if let Some(doubtful) = pairs.iter().find(|pair| pair.doubt.is_some()) {
            return (LaunchVerdict::Partial, doubtful.doubt.clone(), Some(nearest.shown.clone()));
        }
        // What is amiss with one candidate is not worth a warning while another fits.
        let is_faulty = |pair: &&&Pair| {
            pair.is_wrong() || (pair.distance()[1] > nearest.distance()[1] && !pair.takes_turns_with(nearest))
        };
        let has_right_count = |pair: &Pair| {
            self.launch.variants[pair.shown.variant].arguments.as_slice().len()
                == self.catalogue.function(pair.shown.kernel).params.len()
        };
        let faulty = pairs.iter().filter(is_faulty).min_by_key(|pair| !has_right_count(pair));
        let open = pairs
            .iter()
            .filter(|pair| !pair.is_wrong() && self.is_open(&pair.shown))
            .min_by_key(|pair| pair.distance());
        if let (Some(faulty), None) = (faulty, open) {
            let kernel = self.catalogue.function(faulty.shown.kernel);
            let read = faulty.shown.outcome.issues.iter().filter(|issue| issue.severity != Severity::Note);
            let parameter =
                read.filter_map(|issue| kernel.params.get(issue.on_ruler(KERNEL)?.root_index)).next();
            let reason = Reason::FitsSome {
                kernel: title(faulty),
                parameter: parameter.map(|param| param.name.clone()),
            };
            // With one kernel and the right count, some branch sends another type than the rest.

            let mut of_branch = pairs.iter().filter(|pair| pair.shown.variant == faulty.shown.variant);
            // A setting that picks the arrays' type most often picks the kernel's too, by a way that was not followed.
            let is_of_elements = |issue: &Issue| {
                issue.severity == Severity::Note || issue.finding.kind == FindingKind::Pointee
            };
            let is_telling = titles.len() == 1
                && !faulty.shown.outcome.issues.iter().all(is_of_elements)
                && of_branch.all(|pair| pair.shown.outcome.has_faults())
                && has_right_count(faulty);
            return (
                LaunchVerdict::Partial,
                Some(reason),
                Some(if is_telling { faulty } else { &nearest }.shown.clone()),
            );
        }
        match open.or(pairs.iter().find(|pair| !pair.shown.outcome.is_complete)) {
            Some(incomplete) => {
                let (verdict, reason) = self.incomplete(&incomplete.shown);
                (verdict, Some(reason), Some(incomplete.shown.clone()))
            }
            None => (LaunchVerdict::Match, None, Some(nearest.shown.clone())),
        }
    }

    fn is_open(&self, shown: &Shown) -> bool {
        matches!(self.launch.variants[shown.variant].arguments, Arguments::List { count: Count::AtLeast, .. })
    }

    fn incomplete(&self, shown: &Shown) -> (LaunchVerdict, Reason) {
        let variant = &self.launch.variants[shown.variant];
        let kernel = self.catalogue.function(shown.kernel);
        let read = List::of(kernel);
        let params = &kernel.params[..read.entries.len().min(kernel.params.len())];
        let lost = variant.lost_arguments.clone();
        let (entries, count) = match &variant.arguments {
            Arguments::List { entries, count } if entries.is_empty() && *count != Count::Exact => {
                return (LaunchVerdict::Unknown, Reason::UnknownArguments { lost });
            }
            Arguments::Block(block)
                if block.value.shape().is_none_or(|shape| shape.known_size().bytes() == 0) =>
            {
                return (LaunchVerdict::Unknown, Reason::UnknownArguments { lost: block.lost.clone() });
            }
            Arguments::List { entries, count } => (&entries[..], *count),
            other => (other.as_slice(), Count::Exact),
        };
        let names = |params: &[&Param]| params.iter().map(|param| param.name.clone()).collect();
        let unsized_params: Vec<&Param> = params.iter().filter(|param| param.size.is_none()).collect();
        let (unknown, unknown_params): (Vec<&Argument>, Vec<&Param>) = entries
            .iter()
            .zip(params)
            .filter(|(argument, param)| is_unknown_for(&argument.value, param))
            .unzip();
        let known = entries.len().min(params.len());
        let reason = if let Some(first) = unsized_params.first() {
            let type_name = first.type_name.trim_start_matches("const ").to_owned();
            Reason::UnknownParameters { parameters: names(&unsized_params), type_name }
        } else if !unknown.is_empty() {
            let lost = unknown.iter().find_map(|argument| argument.lost.clone());
            Reason::UnknownValues { parameters: names(&unknown_params), lost }
        } else if read.is_open {
            Reason::OpenParameters { known }
        } else if let Some(surplus) =
            entries.get(params.len()).filter(|_| matches!(variant.arguments, Arguments::List { .. }))
        {
            Reason::Surplus { argument: surplus.text.clone() }
        } else if count != Count::Exact {
            Reason::UnknownCount { known, lost }
        } else {
            let is_pointee = |(argument, _): &(&Argument, &Param)| {
                !matches!(argument.value, Value::Typed(_) | Value::Integer { .. })
            };
            let doubtful: Vec<&Param> =
                entries.iter().zip(params).filter(is_pointee).map(|(_, param)| param).collect();
            Reason::UnknownValues { parameters: names(&doubtful), lost }
        };
        (LaunchVerdict::Partial, reason)
    }
}

/// Whether a value leaves a parameter undecided.
fn is_unknown_for(value: &Value, param: &Param) -> bool {
    let is_pointer = matches!(param.shape.form, Form::Scalar { class: Class::Pointer, .. });
    match value {
        Value::Unknown => !is_pointer,
        Value::Pointee(shape) => shape.size().is_none_or(|size| Some(size.bytes()) != param.size),
        Value::Typed(shape) => shape.size().is_none() && !is_pointer,
        Value::OneOf(values) => values.iter().any(|value| is_unknown_for(value, param)),
        _ => false,
    }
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
