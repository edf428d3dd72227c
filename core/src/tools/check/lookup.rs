//! Finds the kernels that a launch's name, pattern or untraced handle may stand for.
//!
//! Its own module's sources come first. Failing those the whole project is searched, and the kernels nearest to
//! the launch are the likely ones.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::catalogue::{Catalogue, KernelId, ReadRequest};
use super::texts::TextId;
use crate::base::diagnostics::Code;
use crate::base::limits;
use crate::base::options::Language;
use crate::model::diff;
use crate::model::launch::{
    Api, Arguments, Build, KernelName, KernelRef, Launch, Origin, Transport, macro_name,
};
use crate::read::file_kind::FileKind;
use crate::read::project::{closeness, nearest_first, path_order};
use crate::report::{Function, Param};
use crate::tools::judge::identity::Identity;

#[derive(Default)]
pub(super) struct Candidates {
    pub likely: Vec<KernelId>,
    /// Kernels of the same name further away. They can excuse a launch, but not accuse it.
    pub further: Vec<KernelId>,
    /// The kernel may be none of these.
    pub is_open: bool,
    /// More texts might have had it than are searched.
    pub is_cut_short: bool,
    /// Some of those were as near as any.
    pub is_arbitrary: bool,
    /// Nothing leads to them, but the inputs have no other kernel.
    pub is_by_default: bool,
    /// They are in the very text that the host compiles.
    pub is_traced: bool,
}

/// All that decides a launch's candidates.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Query {
    from: Arc<str>,
    api: Api,
    is_opencl: bool,
    is_of_variable: bool,
    name: KernelName,
    /// For each origin.
    own_texts: Vec<Vec<TextId>>,
    build: Build,
}

/// Remembers its answers, as a launch in a loop or a wrapper asks the same many times.
#[derive(Default)]
pub(super) struct Lookup {
    answers: FxHashMap<Query, Rc<Candidates>>,
    /// See [`Self::nearest_texts`]. They are in [`path_order`].
    texts: FxHashMap<Option<Wanted>, Vec<TextId>>,
}

/// The part of a name that a kernel's plain name is compared with.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Wanted {
    Exact(String),
    Pattern { parts: Vec<String>, is_mangled: bool },
}

impl Wanted {
    fn of(name: &KernelName) -> Option<Self> {
        let parts = match name {
            KernelName::Exact(name) => return Some(Self::Exact(Identity::of_name(name).plain)),
            KernelName::Pattern(parts) => parts,
            KernelName::Untraced(_) => return None,
        };
        let mut plain_parts: Vec<String> = Vec::new();
        for part in parts {
            let before_arguments = part.split('<').next().unwrap_or(part);
            if let Some((_, unscoped)) = before_arguments.rsplit_once("::") {
                plain_parts = vec![unscoped.to_owned()];
            } else {
                plain_parts.push(before_arguments.to_owned());
            }
            if part.contains('<') {
                break;
            }
        }
        match &plain_parts[..] {
            all if all.iter().all(String::is_empty) => None,
            [only] => Some(Self::Exact(Identity::of_name(only).plain)),
            _ => Some(Self::Pattern { is_mangled: plain_parts[0].starts_with("_Z"), parts: plain_parts }),
        }
    }

    fn kernels_in(&self, catalogue: &Catalogue<'_>, source: usize) -> Vec<KernelId> {
        match self {
            Self::Exact(plain) => catalogue.kernels_named(source, plain).collect(),
            Self::Pattern { parts, is_mangled } => {
                let name = |kernel| {
                    if *is_mangled {
                        &catalogue.function(kernel).name
                    } else {
                        &catalogue.identity(kernel).plain
                    }
                };
                catalogue.kernels_of(source).filter(|&kernel| fits(name(kernel), parts)).collect()
            }
        }
    }
}

impl Query {
    fn can_run(&self, language: Language) -> bool {
        match language {
            Language::OpenCl => self.is_opencl,
            Language::Cuda | Language::Hip => !self.is_opencl,
            _ => true,
        }
    }

    fn requests(&self, catalogue: &Catalogue<'_>, texts: &[TextId]) -> Vec<ReadRequest> {
        let mut requests: Vec<ReadRequest> = texts
            .iter()
            .map(|&text| ReadRequest {
                lists_variables: self.is_of_variable,
                ..catalogue.request(text, self.api, &self.build)
            })
            .collect();
        requests.retain(|request| self.can_run(request.language));
        if let KernelName::Exact(name) = &self.name
            && name.ends_with('>')
        {
            for request in requests.iter_mut().filter(|request| {
                !request.instances.contains(name) && !catalogue.texts.is_compiled(request.text)
            }) {
                request.instances = vec![name.clone()];
            }
        }
        requests
    }

    fn find(&self, catalogue: &mut Catalogue<'_>, wanted: &Wanted, texts: &[TextId]) -> Vec<KernelId> {
        let found = self.find_as_read(catalogue, wanted, texts);
        found.into_iter().map(|kernel| with_its_types(catalogue, kernel)).collect()
    }

    /// A text that lacks the kernel is read again with its keyword's prelude, and then with the macros that hide kernels.
    fn find_as_read(
        &self,
        catalogue: &mut Catalogue<'_>,
        wanted: &Wanted,
        texts: &[TextId],
    ) -> Vec<KernelId> {
        let requests = self.requests(catalogue, texts);
        let mut sources = catalogue.read(&requests);
        for source in &mut sources {
            if catalogue.kernels_of(*source).next().is_none()
                && let Some(request) = catalogue.with_prelude(&catalogue.readings[*source].request)
            {
                *source = catalogue.read(&[request])[0];
            }
        }
        let found: Vec<KernelId> =
            sources.iter().flat_map(|&source| wanted.kernels_in(catalogue, source)).collect();
        if !found.is_empty() {
            return found;
        }
        let mut hidden = Vec::new();
        for source in sources {
            let Wanted::Exact(plain) = wanted else { break };
            let reading = &catalogue.readings[source];
            let macros = reading.report.hidden_kernels.iter().filter(|kernel| kernel.name == *plain);
            let mut macros: Vec<String> = macros.flat_map(|kernel| kernel.switches.clone()).collect();
            if macros.is_empty() && (texts.len() == 1 || catalogue.texts.heeds(reading.request.text, plain)) {
                macros.clone_from(&reading.report.switches);
            }
            let macros = definitions(&macros, &self.build);
            let others = catalogue.read_with(source, &macros);
            hidden.extend(
                others
                    .into_iter()
                    .map(|other| wanted.kernels_in(catalogue, other))
                    .find(|found| !found.is_empty()),
            );
        }
        hidden.concat()
    }

    /// Whether one of these texts has a kernel of this name that only the host's options switch on.
    ///
    /// With `scale` in `a.cl`, and under `#if MODE == 3` in `b.cl`, the launch may mean either.
    fn has_hidden_rival(&self, catalogue: &mut Catalogue<'_>, name: &str, texts: &[TextId]) -> bool {
        if texts.len() < 2 {
            return false;
        }
        let wanted = Wanted::Exact(name.to_owned());
        for &text in texts {
            if !catalogue.seems_to_define(text, name) || !self.find(catalogue, &wanted, &[text]).is_empty() {
                continue;
            }
            let kind = |text: TextId| FileKind::of_name(&catalogue.texts[text].file);
            let alike: Vec<TextId> =
                texts.iter().copied().filter(|&other| kind(other) == kind(text)).collect();
            if !self.find(catalogue, &wanted, &alike).is_empty() {
                return true;
            }
        }
        false
    }
}

/// A kernel compiles only with its types. If one is missing, and a macro that a missing header may define brings it
/// in, the build has that macro: `#if HAVE_CUDA` around a struct, where `config.h` is generated.
fn with_its_types(catalogue: &mut Catalogue<'_>, kernel: KernelId) -> KernelId {
    let is_typed = |catalogue: &Catalogue<'_>, kernel| {
        catalogue.function(kernel).params.iter().all(|param| param.size.is_some())
    };
    let report = catalogue.reading(kernel).report.clone();
    if is_typed(catalogue, kernel) || report.missing_headers.is_empty() {
        return kernel;
    }
    let mut macros = report.switches.clone();
    macros.retain(|name| catalogue.texts.is_known_to_host(name));
    let readings = catalogue.read_with(kernel.source, &macros);
    let (name, plain) = (&catalogue.function(kernel).name, &catalogue.identity(kernel).plain);
    let mut same_named = readings.into_iter().flat_map(|source| catalogue.kernels_named(source, plain));
    same_named
        .find(|&other| catalogue.function(other).name == *name && is_typed(catalogue, other))
        .unwrap_or(kernel)
}

/// For each macro, the definitions that the build may give it, or else just its name.
pub(super) fn definitions(names: &[String], build: &Build) -> Vec<String> {
    let mut all = Vec::new();
    for name in names {
        let before = all.len();
        all.extend(build.possible_defines.iter().filter(|define| macro_name(define) == name).cloned());
        if all.len() == before && !all.contains(name) {
            all.push(name.clone());
        }
    }
    all
}

impl Lookup {
    pub fn candidates(
        &mut self,
        catalogue: &mut Catalogue<'_>,
        launch: &Launch,
        variant: usize,
        reference: &KernelRef,
    ) -> Rc<Candidates> {
        let from = launch.location.file.clone();
        let is_of_variable = matches!(launch.variants[variant].arguments, Arguments::Copy(_));
        let by_symbol =
            if is_of_variable && launch.api != Api::OptiX { symbol_of(reference, &from) } else { None };
        let reference = by_symbol.as_ref().unwrap_or(reference);
        let query = Query {
            api: reference.api.unwrap_or(launch.api),
            is_opencl: launch.variants[variant].transport == Transport::OpenCl,
            is_of_variable,
            name: reference.name.clone(),
            own_texts: reference
                .origins
                .iter()
                .map(|origin| catalogue.texts.of_origin(&from, origin))
                .collect(),
            build: reference.build.clone(),
            from,
        };
        if let Some(known) = self.answers.get(&query) {
            return known.clone();
        }
        let candidates = Rc::new(match Wanted::of(&query.name) {
            Some(wanted) => self.named(catalogue, &query, &wanted),
            None if query.is_of_variable => Candidates::default(),
            None => unnamed(catalogue, &query),
        });
        self.answers.insert(query, candidates.clone());
        candidates
    }

    fn named(&mut self, catalogue: &mut Catalogue<'_>, query: &Query, wanted: &Wanted) -> Candidates {
        let mut own_texts = query.own_texts.concat();
        own_texts.sort_unstable();
        own_texts.dedup();
        let likely = query.find(catalogue, wanted, &own_texts);
        // A variable that its own file or module lacks may be a parameter, or anything else of that name.
        let mut candidates = if likely.is_empty() && (!query.is_of_variable || own_texts.is_empty()) {
            self.anywhere(catalogue, query, wanted)
        } else {
            Candidates { is_traced: !likely.is_empty(), likely, ..Candidates::default() }
        };
        if let KernelName::Exact(name) = &query.name {
            candidates.is_open |= !narrow(catalogue, name, &mut candidates.likely);
            narrow(catalogue, name, &mut candidates.further);
        }
        Candidates { likely: distinct(catalogue, candidates.likely), ..candidates }
    }

    /// Searches the whole project: the texts that spell the name, and then those that may make it with macros.
    fn anywhere(&mut self, catalogue: &mut Catalogue<'_>, query: &Query, wanted: &Wanted) -> Candidates {
        let mut candidates = Candidates::default();
        let texts = self.nearest_texts(catalogue, Some(wanted), &query.from, &mut candidates);
        let mut found = query.find_as_read(catalogue, wanted, &texts);
        match wanted {
            Wanted::Exact(name) if !found.is_empty() => {
                candidates.is_open = query.has_hidden_rival(catalogue, name, &texts);
                // That one text shows the kernel does not rule out another that has it under `#ifdef`.
                for &text in &texts {
                    if texts.len() > 1 && catalogue.seems_to_define(text, name) {
                        found.extend(query.find_as_read(catalogue, wanted, &[text]));
                    }
                }
            }
            _ => {
                let texts = self.nearest_texts(catalogue, None, &query.from, &mut candidates);
                found.extend(query.find_as_read(catalogue, wanted, &texts));
            }
        }
        // A pattern with more sources than are searched gets no verdict, whatever its kernels' types are.
        if !candidates.is_cut_short || matches!(wanted, Wanted::Exact(_)) {
            found = found.into_iter().map(|kernel| with_its_types(catalogue, kernel)).collect();
        }
        found.sort_unstable();
        found.dedup();
        (candidates.likely, candidates.further) = nearest(catalogue, &query.from, found);
        // `"fft" + n` may be a kernel that the code nearby writes, and not `fft_shift` in a file further off.
        if matches!(wanted, Wanted::Pattern { .. }) {
            let from_here = |file: &str| closeness(file, &query.from);
            let found_at =
                candidates.likely.iter().map(|&kernel| from_here(&catalogue.reading(kernel).file)).max();
            let written_at = catalogue.texts.files_naming_kernels().iter().map(|file| from_here(file)).max();
            candidates.is_open = candidates.is_cut_short || written_at > found_at;
        }
        candidates
    }

    /// Of those that spell a name or, without one, of those that may make any.
    fn nearest_texts(
        &mut self,
        catalogue: &Catalogue<'_>,
        spelled: Option<&Wanted>,
        from: &str,
        candidates: &mut Candidates,
    ) -> Vec<TextId> {
        let texts = &catalogue.texts;
        let all = self.texts.entry(spelled.cloned()).or_insert_with(|| {
            let mut all = match spelled {
                None => texts.making_names(),
                Some(Wanted::Exact(plain)) => texts.spelling([plain.as_str()]),
                Some(Wanted::Pattern { parts, .. }) => {
                    texts.spelling(texts.words_where(|word| fits(word, parts)))
                }
            };
            all.sort_by_key(|&text| path_order(&texts[text].file));
            all
        });
        let mut nearest = Vec::new();
        let mut source_count = 0;
        for text in nearest_first(all, |text| &texts[text].file, from) {
            source_count += usize::from(!texts.is_compiled(text));
            if source_count > limits::KERNEL_TEXTS {
                // Those that are left out matter only if they are as near as the nearest.
                let is_as_near = |&first: &TextId| {
                    closeness(&texts[first].file, from) == closeness(&texts[text].file, from)
                };
                candidates.is_cut_short = true;
                candidates.is_arbitrary |= nearest.first().is_some_and(is_as_near);
                break;
            }
            nearest.push(text);
        }
        nearest
    }
}

/// The variable that a copy in the file `from` spells: `taps`, `&taps` or `HIP_SYMBOL(taps)`.
fn symbol_of(reference: &KernelRef, from: &str) -> Option<KernelRef> {
    let KernelName::Untraced(written) = &reference.name else { return None };
    let name = written.trim_start_matches("HIP_SYMBOL").trim_matches(['(', ')', '&', ' ']);
    let is_name =
        !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || "_:".contains(letter));
    is_name.then(|| KernelRef::new(KernelName::Exact(name.to_owned()), vec![Origin::File(from.to_owned())]))
}

/// Any kernel of the handle's own program, or else the only one that there is.
fn unnamed(catalogue: &mut Catalogue<'_>, query: &Query) -> Candidates {
    let mut kernels_in = |texts: &[TextId]| -> Vec<KernelId> {
        let requests = query.requests(catalogue, texts);
        catalogue.read(&requests).into_iter().flat_map(|source| catalogue.kernels_of(source)).collect()
    };
    let own = kernels_in(&query.own_texts.concat());
    if !own.is_empty() {
        let hides_kernels =
            own.iter().any(|&kernel| !catalogue.reading(kernel).report.hidden_kernels.is_empty());
        let is_open = hides_kernels || query.own_texts.iter().any(Vec::is_empty);
        return Candidates {
            likely: distinct(catalogue, own),
            is_open,
            is_traced: true,
            ..Candidates::default()
        };
    }
    let mut only: Vec<KernelId> = Vec::new();
    for text in catalogue.texts.ids() {
        let requests = query.requests(catalogue, &[text]);
        for source in catalogue.read(&requests) {
            only.extend(catalogue.kernels_of(source));
        }
        let is_hidden = only.is_empty() && !requests.is_empty() && !catalogue.texts.heads(text).is_empty();
        if is_hidden
            || only
                .iter()
                .any(|&kernel| catalogue.identity(kernel).plain != catalogue.identity(only[0]).plain)
        {
            return Candidates::default();
        }
    }
    Candidates { likely: distinct(catalogue, only), is_by_default: true, ..Candidates::default() }
}

/// Whether a name that was not found may be that of the kernel with this plain name.
pub(super) fn may_name(name: &KernelName, plain: &str) -> bool {
    match Wanted::of(name) {
        Some(Wanted::Exact(wanted)) => wanted == plain,
        Some(Wanted::Pattern { parts, is_mangled }) => is_mangled || fits(plain, &parts),
        None => true,
    }
}

/// Whether `name` is these parts, with any text between each and the next.
fn fits(name: &str, parts: &[impl AsRef<str>]) -> bool {
    let [first, middle @ .., last] = parts else { return false };
    let Some(mut rest) = name.strip_prefix(first.as_ref()) else { return false };
    for part in middle {
        let Some((_, after)) = rest.split_once(part.as_ref()) else { return false };
        rest = after;
    }
    rest.ends_with(last.as_ref())
}

/// Splits kernels into the nearest of each name, and the others.
fn nearest(catalogue: &Catalogue<'_>, from: &str, kernels: Vec<KernelId>) -> (Vec<KernelId>, Vec<KernelId>) {
    let closeness = |kernel: KernelId| closeness(&catalogue.reading(kernel).file, from);
    let mut closest: FxHashMap<&str, usize> = FxHashMap::default();
    for &kernel in &kernels {
        let best = closest.entry(&catalogue.identity(kernel).plain).or_default();
        *best = closeness(kernel).max(*best);
    }
    kernels
        .into_iter()
        .partition(|&kernel| closeness(kernel) == closest[catalogue.identity(kernel).plain.as_str()])
}

/// Keeps the kernels that have as much of the name as any has: its scope, template arguments and parameters.
/// False if the instance that it names may be missing from them.
fn narrow(catalogue: &Catalogue<'_>, name: &str, kernels: &mut Vec<KernelId>) -> bool {
    let wanted = Identity::of_name(name);
    let mut prefer = |is_preferred: &dyn Fn(&Identity) -> bool| {
        let is_found = kernels.iter().any(|&kernel| is_preferred(catalogue.identity(kernel)));
        kernels.retain(|&kernel| !is_found || is_preferred(catalogue.identity(kernel)));
        is_found
    };
    if !prefer(&|identity| identity.qualified == wanted.qualified) {
        prefer(&|identity| identity.qualified.ends_with(&format!("::{}", wanted.qualified)));
    }
    let has_instance = wanted.template_arguments.is_empty()
        || prefer(&|identity| identity.template_arguments == wanted.template_arguments);
    prefer(&|identity| identity.parameters == wanted.parameters);
    // A source was asked for the instance, and may spell its arguments in another way.
    let was_instantiated = |&kernel: &KernelId| {
        let report = &catalogue.reading(kernel).report;
        let has_failed = report.diagnostics.iter().any(|diagnostic| diagnostic.is(Code::BadInstance));
        matches!(report.language, Language::Cuda | Language::Hip) && !has_failed && name.ends_with('>')
    };
    has_instance || kernels.iter().any(was_instantiated)
}

/// A header's kernel is read with each file that includes it, and alone. Readings that say the same are one,
/// and one that lacks a type gives way to one that has it.
fn distinct(catalogue: &Catalogue<'_>, kernels: Vec<KernelId>) -> Vec<KernelId> {
    let declaration = |kernel: KernelId| {
        let source = catalogue.reading(kernel);
        let function = catalogue.function(kernel);
        let string = (source.embedded.is_some() && function.file.is_none()).then_some(source.request.text);
        (
            function.file.as_deref().unwrap_or(&source.file),
            string,
            function.span.start,
            &catalogue.identity(kernel).plain,
        )
    };
    let is_known =
        |kernel: KernelId| catalogue.function(kernel).params.iter().all(|param| param.size.is_some());
    let known: FxHashSet<_> = kernels
        .iter()
        .filter(|&&kernel| is_known(kernel))
        .map(|&kernel| (declaration(kernel), &catalogue.identity(kernel).template_arguments))
        .collect();
    let mut readings: FxHashMap<_, Vec<&Function>> = FxHashMap::default();
    let is_kept = |&kernel: &KernelId| {
        let instance = (declaration(kernel), &catalogue.identity(kernel).template_arguments);
        if !is_known(kernel) && known.contains(&instance) {
            return false;
        }
        let function = catalogue.function(kernel);
        let earlier = readings.entry(instance).or_default();
        let is_new = !earlier.iter().any(|other| have_same_parameters(function, other));
        earlier.extend(is_new.then_some(function));
        is_new
    };
    kernels.iter().copied().filter(is_kept).collect()
}

fn have_same_parameters(first: &Function, second: &Function) -> bool {
    let is_same = |(first, second): (&Param, &Param)| {
        first.size == second.size && diff::values("", &first.shape, &second.shape).first_conflict().is_none()
    };
    first.params.len() == second.params.len() && first.params.iter().zip(&second.params).all(is_same)
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn a_pattern_is_anchored_at_both_ends() {
        assert!(fits("cast_f32_u8", &["cast_", "_", ""]));
        assert!(fits("add_f32", &["", "_f32"]));
        assert!(!fits("add_f32_strided", &["", "_f32"]));
        assert!(!fits("ab", &["ab", "b"]));
    }
}
