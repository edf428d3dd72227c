//! Finds the kernels that a launch's name, pattern or untraced handle may stand for.
//!
//! Its own module's sources come first. Failing those the whole project is searched, and the kernels nearest to
//! the launch are the likely ones.

use rustc_hash::{FxHashMap, FxHashSet};

use super::catalogue::{Catalogue, KernelId};
use crate::base::diagnostics::Code;
use crate::base::options::Language;
use crate::model::diff;
use crate::model::launch::{KernelName, KernelRef, Launch, Transport};
use crate::read::project::shared_folders;
use crate::report::{Function, Param};
use crate::tools::judge::identity::Identity;

#[derive(Default)]
pub(super) struct Candidates {
    pub likely: Vec<KernelId>,
    /// Namesakes further away. They can excuse a launch, but not accuse it.
    pub remote: Vec<KernelId>,
    /// The kernel may be none of these.
    pub is_open: bool,
    /// Nothing leads to them, but the inputs have no other kernel.
    pub is_by_default: bool,
}

pub(super) fn candidates(
    catalogue: &Catalogue,
    launch: &Launch,
    transport: Transport,
    reference: &KernelRef,
) -> Candidates {
    let can_run = |kernel: &KernelId| match catalogue.source(*kernel).report.language {
        Language::OpenCl => transport == Transport::OpenCl,
        Language::Cuda | Language::Hip => transport != Transport::OpenCl,
        _ => true,
    };
    let sources_by_origin: Vec<_> =
        reference.origins.iter().map(|origin| catalogue.sources_of(launch, origin)).collect();
    let sources: FxHashSet<usize> = sources_by_origin.iter().flatten().copied().collect();
    let is_untraced = match &reference.name {
        KernelName::Exact(_) => false,
        KernelName::Pattern(parts) => parts.iter().all(String::is_empty),
        KernelName::Untraced(_) => true,
    };
    if is_untraced {
        let own: Vec<_> =
            sources_by_origin.iter().flatten().flat_map(|&source| catalogue.kernels_of(source)).collect();
        if !own.is_empty() {
            let is_open = sources_by_origin.iter().any(Vec::is_empty);
            return Candidates { likely: distinct(catalogue, own), is_open, ..Candidates::default() };
        }
        let mut names = catalogue.by_plain_name.values().filter(|kernels| kernels.iter().any(can_run));
        let only = names.next().filter(|_| names.next().is_none()).cloned().unwrap_or_default();
        return Candidates {
            likely: distinct(catalogue, only.into_iter().filter(can_run).collect()),
            is_by_default: true,
            ..Candidates::default()
        };
    }

    let mut named = named(catalogue, &reference.name);
    named.retain(can_run);
    let (mut likely, mut remote): (Vec<_>, Vec<_>) =
        named.into_iter().partition(|kernel| sources.contains(&kernel.source));
    if likely.is_empty() {
        (likely, remote) = nearest(catalogue, launch, remote);
    } else {
        remote.clear();
    }
    let mut is_open = false;
    if let KernelName::Exact(name) = &reference.name {
        is_open = !narrow(catalogue, name, &mut likely);
        narrow(catalogue, name, &mut remote);
    }
    Candidates { likely: distinct(catalogue, likely), remote, is_open, is_by_default: false }
}

/// The kernels whose plain name fits.
fn named(catalogue: &Catalogue, name: &KernelName) -> Vec<KernelId> {
    let exactly =
        |name: &str| catalogue.by_plain_name.get(&Identity::of_name(name).plain).cloned().unwrap_or_default();
    let parts = match name {
        KernelName::Exact(name) => return exactly(name),
        KernelName::Pattern(parts) => parts,
        KernelName::Untraced(_) => return Vec::new(),
    };
    let mut plain_parts: Vec<&str> = Vec::new();
    for part in parts {
        let before_arguments = part.split('<').next().unwrap_or(part);
        if let Some((_, unscoped)) = before_arguments.rsplit_once("::") {
            plain_parts = vec![unscoped];
        } else {
            plain_parts.push(before_arguments);
        }
        if part.contains('<') {
            break;
        }
    }
    if let [only] = plain_parts[..] {
        return exactly(only);
    }
    let is_mangled = plain_parts.first().is_some_and(|first| first.starts_with("_Z"));
    let mut found: Vec<KernelId> = Vec::new();
    for (plain, kernels) in &catalogue.by_plain_name {
        if is_mangled {
            found.extend(
                kernels.iter().filter(|&&kernel| fits(&catalogue.function(kernel).name, &plain_parts)),
            );
        } else if fits(plain, &plain_parts) {
            found.extend(kernels);
        }
    }
    found.sort_unstable_by_key(|kernel| (kernel.source, kernel.function));
    found
}

/// Whether `name` is these parts, with any text between each and the next.
fn fits(name: &str, parts: &[&str]) -> bool {
    let [first, middle @ .., last] = parts else { return false };
    let Some(mut rest) = name.strip_prefix(first) else { return false };
    for part in middle {
        let Some((_, after)) = rest.split_once(part) else { return false };
        rest = after;
    }
    rest.ends_with(last)
}

/// Splits kernels into the nearest of each name, and the others.
fn nearest(catalogue: &Catalogue, launch: &Launch, kernels: Vec<KernelId>) -> (Vec<KernelId>, Vec<KernelId>) {
    let closeness = |kernel: KernelId| {
        let file = &catalogue.source(kernel).file;
        if *file == launch.location.file { usize::MAX } else { shared_folders(file, &launch.location.file) }
    };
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
fn narrow(catalogue: &Catalogue, name: &str, kernels: &mut Vec<KernelId>) -> bool {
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
        let report = &catalogue.source(kernel).report;
        let has_failed = report.diagnostics.iter().any(|diagnostic| diagnostic.is(Code::BadInstance));
        matches!(report.language, Language::Cuda | Language::Hip) && !has_failed && name.ends_with('>')
    };
    has_instance || kernels.iter().any(was_instantiated)
}

/// A header's kernel is read with each file that includes it, and alone. Readings that say the same are one,
/// and one that lacks a type gives way to one that has it.
fn distinct(catalogue: &Catalogue, kernels: Vec<KernelId>) -> Vec<KernelId> {
    let declaration = |kernel: KernelId| {
        let source = catalogue.source(kernel);
        let function = catalogue.function(kernel);
        let string = source.embedded.as_ref().filter(|_| function.file.is_none()).map(|_| kernel.source);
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
