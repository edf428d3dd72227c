//! Finds the launches in C and C++ host code, with what each sends and which kernels it may name.
//!
//! ```text
//! file -preprocess, declare-> unit -tracer-> facts -+-> join -> launches
//!                            other files' facts ----/
//! ```
//!
//! Takes a project, and reads the files that name the API, or a macro or function that wraps it. It knows the
//! APIs by name (`api`), and everything of the project's only by what it does. Headers may be missing. What it
//! cannot follow becomes an unknown value, an open count or an untraced name, never a guess.

mod api;
mod calls;
mod expressions;
mod facts;
mod join;
mod launching;
mod library;
mod opencl;
mod outline;
mod sources;
mod state;
mod statements;
mod switches;
mod tracer;
mod types;
mod unit;
mod values;
mod variables;
mod wrappers;

use std::collections::BTreeMap;

use bumpalo::Bump;
use memchr::memmem;

use super::token::Interner;
use crate::base::diagnostics::Fallible;
use crate::base::options::File;
use crate::model::launch::{HostCode, Location, Origin};
use crate::read::project::{self, Project, extension, is_c_host, is_header, shared_folders};
use facts::Facts;
use tracer::Tracer;
use unit::{HostUnit, Input, Text};
use values::Source;

/// A wrapper of a wrapper in a third file is as far as it goes.
const ROUNDS: usize = 3;
/// Sets of macros under which one file is read.
const MOST_CONFIGURATIONS: usize = 3;
/// Other files that are read with one, for the wrappers that it calls.
const MOST_COMPANIONS: usize = 6;

/// The names that wrap the API, each with the source files that define it. A header's need none.
type Wrappers<'p> = BTreeMap<String, Vec<&'p File>>;

pub(crate) fn launches(project: &Project<'_>) -> HostCode {
    let files: Vec<&File> = project.files().iter().filter(|file| is_host_file(file)).collect();
    let mut pending: Vec<&File> = files.iter().copied().filter(|file| starts_search(file)).collect();
    let mut wrappers = Wrappers::new();
    let mut facts: BTreeMap<&str, Vec<Facts>> = BTreeMap::new();
    for _ in 0..ROUNDS {
        let traced = project.map(&pending, |file| trace_file(project, file, &wrappers));
        let mut found = Wrappers::new();
        for (&file, configurations) in pending.iter().zip(traced) {
            add_wrappers(file, &configurations, &wrappers, &mut found);
            facts.insert(&file.name, configurations);
        }
        let is_read = |file: &File| facts.contains_key(file.name.as_str());
        let calls_new_wrapper = project.map(&files, |file| needs_reading(file, is_read(file), &found));
        pending =
            files.iter().zip(calls_new_wrapper).filter(|(_, calls)| *calls).map(|(&file, _)| file).collect();
        wrappers.append(&mut found);
    }

    let mut units: Vec<Facts> = facts.into_values().flatten().collect();
    let mut host_code = HostCode { launches: join::launches(project, &units), ..HostCode::default() };
    for unit in &mut units {
        host_code.problems.append(&mut unit.problems);
        unit.sources.retain(|source| !matches!(source, Source::Path(_)));
        for origin in sources::origins(&unit.sources, &unit.file, project) {
            if let Origin::Embedded(source) = origin {
                host_code.sources.push(source);
            }
        }
    }
    host_code
}

/// Whether a file is read whatever the others hold. Without such a file there is nothing to find.
pub(crate) fn starts_search(file: &File) -> bool {
    is_host_file(file) && (project::holds(file, &api::NAME_PARTS) || may_quote_kernel(file))
}

fn is_host_file(file: &File) -> bool {
    is_c_host(&file.name) && !api::is_opencl_binding(file)
}

/// Kernel source often has a file to itself, which names no API.
fn may_quote_kernel(file: &File) -> bool {
    let has = |needle: &str| memmem::find(file.text.as_bytes(), needle.as_bytes()).is_some();
    let has_raw_source = has("R\"")
        && (has("__kernel ")
            || (has("__global__") && !matches!(extension(&file.name), "cu" | "cuh" | "hip")));
    has_raw_source || ["\"__kernel ", "\"kernel void ", "\\\" __global__ "].into_iter().any(has)
}

/// Adds to `found` the wrappers of one file that are not yet `known`.
fn add_wrappers<'p>(
    file: &'p File,
    configurations: &[Facts],
    known: &Wrappers<'p>,
    found: &mut Wrappers<'p>,
) {
    let functions: Vec<&str> =
        configurations.iter().flat_map(|facts| &facts.wrappers).map(String::as_str).collect();
    let mut names = functions.clone();
    if is_header(&file.name) {
        let is_wrapped =
            |word: &str| api::role(word).is_some() || functions.contains(&word) || known.contains_key(word);
        names.extend(switches::macros_mentioning(&file.text, is_wrapped));
    }
    for name in names {
        let definers = known.get(name);
        let is_new_definer = !is_header(&file.name)
            && definers.is_none_or(|all| all.iter().all(|other| other.name != file.name));
        if definers.is_none() || is_new_definer {
            let entry = found.entry(name.to_owned()).or_insert_with(|| definers.cloned().unwrap_or_default());
            entry.extend(is_new_definer.then_some(file));
        }
    }
}

/// A file that was read already has seen what its headers define.
fn needs_reading(file: &File, is_read: bool, wrappers: &Wrappers<'_>) -> bool {
    let is_elsewhere = |definers: &Vec<&File>| {
        !is_read || (!definers.is_empty() && definers.iter().all(|other| other.name != file.name))
    };
    let mut wanted = wrappers.iter().filter(|(_, definers)| is_elsewhere(definers));
    wanted.any(|(name, _)| switches::has_word(&file.text, name))
}

/// The nearest file that defines each wrapper that `file` names.
fn companions<'p>(file: &File, wrappers: &Wrappers<'p>) -> Vec<&'p File> {
    let mut companions: Vec<&File> = Vec::new();
    for (name, definers) in wrappers {
        let nearest = definers
            .iter()
            .copied()
            .max_by_key(|other| (other.name == file.name, shared_folders(&file.name, &other.name)));
        if let Some(nearest) = nearest.filter(|nearest| nearest.name != file.name)
            && companions.iter().all(|other| other.name != nearest.name)
            && switches::has_word(&file.text, name)
        {
            companions.push(nearest);
        }
    }
    companions.truncate(MOST_COMPANIONS);
    companions
}

/// Traces a file as it stands, and again with the macros that its hidden launches are waiting for.
fn trace_file(project: &Project<'_>, file: &File, wrappers: &Wrappers<'_>) -> Vec<Facts> {
    let companions = companions(file, wrappers);
    let mut all = Vec::new();
    let mut switched_on = Vec::new();
    while all.len() < MOST_CONFIGURATIONS {
        let before = switched_on.len();
        all.push(trace_configuration(project, file, &companions, wrappers, &mut switched_on).unwrap_or_else(
            |problem| Facts {
                problems: vec![(Location::new(file.name.as_str(), 0..0), *problem)],
                ..Facts::default()
            },
        ));
        if switched_on.len() == before {
            break;
        }
    }
    all
}

/// Adds to `switched_on` the macros that would show more of the file's calls.
fn trace_configuration(
    project: &Project<'_>,
    file: &File,
    companions: &[&File],
    wrappers: &Wrappers<'_>,
    switched_on: &mut Vec<String>,
) -> Fallible<Facts> {
    let input = Input::new(project, file, switched_on);
    let other_inputs: Vec<_> =
        companions.iter().map(|companion| Input::new(project, companion, switched_on)).collect();
    let arena = Bump::new();
    let interner = Interner::new(&arena);
    let mut texts = vec![Text::new(&input, &interner)?];
    // A companion that cannot be read says so in its own turn.
    texts.extend(other_inputs.iter().flat_map(|input| Text::new(input, &interner)));
    let mut units: Vec<_> = texts.iter().map(|text| HostUnit::new(text, &interner)).collect();
    let facts = Tracer::run(&mut units);

    // A compile line says what is defined, and leaves nothing to try.
    if !project.compile_lines.contains_key(&file.name) {
        let options = project.options(&file.name);
        let own_macros = switches::macros_mentioning(&file.text, |word| api::role(word).is_some());
        let is_wrapper = |word: &str| wrappers.contains_key(word) || own_macros.contains(&word);
        let is_given = |name: &str| {
            options
                .defines
                .iter()
                .chain(&options.undefines)
                .any(|given| given.split('=').next() == Some(name))
        };
        for macros in switches::hidden_calls(&file.text, is_wrapper, texts[0].coverage()) {
            let new: Vec<_> = macros
                .into_iter()
                .filter(|name| !is_given(name) && !switched_on.iter().any(|other| other == name))
                .collect();
            switched_on.extend(new.into_iter().map(str::to_owned));
        }
    }
    Ok(facts)
}
