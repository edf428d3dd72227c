//! Python hosts: the launches in scripts and notebooks, and the records that NumPy and ctypes describe.
//!
//! ```text
//! script, notebook   text to a syntax tree
//! modules            which files to run, and what they import
//! interpreter/       runs them on partly known objects, with library/ for what it does not run
//! sightings          which call stands for each launch
//! packing, sources   what is sent, and to which kernels
//! ```
//!
//! No code is ever really run. What cannot be followed is unknown, and the reader compares nothing.

mod interpreter;
mod layout;
mod library;
mod modules;
mod notebook;
mod object;
mod packing;
mod repair;
mod scopes;
mod script;
mod sightings;
mod sources;

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::base::options::{File, Options};
use crate::model::ir::Types;
use crate::model::launch::{Arguments, HostCode, KernelName, KernelRef, Launch, Location, Variant};
use crate::model::unit::{Function, Unit};
use crate::read::project::Project;
use library::Context;
use modules::{ModuleId, Modules};
pub use notebook::written_files;
use object::Text;
use sightings::{Sighting, Site};
use sources::Sources;

/// A launch that is reached in more ways than this has one more variant, of which nothing is known.
const MAX_VARIANTS: usize = 64;

pub(crate) fn launches(project: &Project<'_>) -> HostCode {
    let modules = Modules::new(project.files().iter().filter(|file| modules::is_python(file)));
    let roots = modules.roots(project);
    let mut findings = interpreter::run(project, &modules, &roots);

    let mut host = HostCode::default();
    let mut sources = Sources::default();
    for site in sightings::sites(&findings.sightings) {
        host.launches.push(launch(&site, project, &modules, &mut sources));
    }
    for &root in &roots {
        let script = modules.script(root);
        let locate = |range| Location::new(modules.file(root).name.as_str(), range);
        host.problems
            .extend(script.problems.iter().map(|problem| (locate(problem.span.range()), problem.clone())));
        for cell in &script.foreign_cells {
            let location = locate(notebook::in_file(&cell.anchors, 0..cell.text.len()));
            findings.texts.push(Text::new(&cell.text, Some(Rc::new(location))));
        }
    }
    host.problems.extend(
        findings.unfinished.iter().map(|&place| (modules.location(place), too_much_work(Span::NOWHERE))),
    );
    sources.add_unlaunched(&findings.programs, &findings.texts);
    host.sources = sources.all;
    host
}

fn too_much_work(span: Span) -> Diagnostic {
    let limit = format!("{} steps for each byte", limits::PYTHON_STEPS_PER_BYTE);
    Diagnostic::error(Code::Limit, span, limits::exceeded("the work of following this code", limit))
}

fn launch(site: &Site<'_>, project: &Project<'_>, modules: &Modules<'_>, sources: &mut Sources) -> Launch {
    let mut distinct: Vec<&Sighting> = Vec::new();
    for &sighting in &site.sightings {
        let is_same =
            |other: &&Sighting| other.handle == sighting.handle && other.payload == sighting.payload;
        if distinct.len() <= MAX_VARIANTS && !distinct.iter().any(is_same) {
            distinct.push(sighting);
        }
    }
    let module = site.place.module;
    let context = Context { modules, module, host: project.options(&modules.file(module).name).host };
    let mut variants = Vec::new();
    for (index, sighting) in distinct.iter().enumerate() {
        let written = modules.code(sighting.callee);
        let kernel = match &sighting.handle {
            Some(kernel) => sources.refer_to(kernel, written),
            None => KernelRef {
                build: Default::default(),
                api: None,
                name: KernelName::Untraced(written.to_owned()),
                origins: Vec::new(),
            },
        };
        let is_in_doubt =
            index == MAX_VARIANTS || sighting.handle.as_deref().is_some_and(sources::hides_parameters);
        let arguments = if is_in_doubt {
            Arguments::unknown()
        } else {
            packing::pack(sighting.api, &sighting.payload, site.place, context)
        };
        variants.push(Variant {
            last_arguments: Vec::new(),
            lost_kernel: None,
            lost_arguments: None,
            kernels: vec![kernel],
            transport: packing::transport(sighting.api),
            arguments,
        });
    }
    Launch { paths: Vec::new(), location: modules.location(site.place), api: distinct[0].api, variants }
}

/// The structured dtypes and the ctypes structures that a script or a notebook names.
pub(crate) fn read(text: &str, options: &Options, types: Types) -> Unit {
    let files = [File::new("main.py", text)];
    let project = Project::new(&files, options.clone());
    let modules = Modules::new(&files);
    let only = ModuleId(0);
    let mut findings = interpreter::run(&project, &modules, &[only]);

    let mut unit = Unit::new(types);
    let span = |place| Span::new(modules.location(place).range());
    unit.diagnostics.clone_from(&modules.script(only).problems);
    unit.diagnostics.extend(findings.unfinished.iter().map(|&place| too_much_work(span(place))));

    // A function's record is met once alone and once for each call. Those that are fully known come first.
    findings.records.sort_by_key(|record| (record.place.range.start(), record.layout.shape.extent.is_none()));
    let mut places = FxHashSet::default();
    let mut listed = FxHashSet::default();
    for record in findings.records {
        let shape = &record.layout.shape;
        let is_first = places.insert(record.place);
        if !listed.insert((record.place, record.layout.fingerprint()))
            || (shape.extent.is_none() && !is_first)
        {
            continue;
        }
        if shape.extent.is_none() {
            let unplaced = shape.members().iter().find(|member| member.bits(Default::default()).is_none());
            let part = unplaced
                .and_then(|member| member.name.as_ref())
                .map_or("its size".to_owned(), |name| format!("`{name}`"));
            let message =
                format!("the layout of `{}` is not known, because {part} could not be followed", shape.name);
            let help = "write its types, counts and offsets as constants in this file";
            unit.diagnostics
                .push(Diagnostic::error(Code::UnknownLayout, span(record.place), message).with_help(help));
        }
        unit.functions.push(Function::record(span(record.place), shape.clone()));
    }
    unit
}
