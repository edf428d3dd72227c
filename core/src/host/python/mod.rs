//! Python hosts: the launches in scripts and notebooks, and the records that NumPy and ctypes describe.
//!
//! ```text
//! modules, scopes, index     which files to run, and what their syntax says
//! search                     which functions the engine runs
//! statements, expressions    the walk, with names, assignments, calls, classes and attributes
//! natives, sequences, dicts  Python's values, as the engine's
//! reflection                 stores that the syntax does not show
//! integers                   the unknowns that their uses show to be integers
//! templates                  the kernels in templates that nothing is seen to fill in
//! library/                   what is not run: built-ins, NumPy, ctypes
//! rows, launches, packing    the calls of the launching libraries, and what each sends
//! ```

mod assignments;
mod attributes;
mod calls;
mod classes;
mod dicts;
mod expressions;
mod index;
mod integers;
mod launches;
mod layout;
mod library;
mod modules;
mod names;
mod natives;
mod packing;
mod reflection;
mod rows;
mod scopes;
mod search;
mod sequences;
mod statements;
mod templates;
mod unseen_stores;

use ruff_text_size::TextRange;
use rustc_hash::{FxHashMap, FxHashSet};

use super::apis::Model;
use super::engine::{self, Cell, FunctionId, Guard, Machine, ObjectId, Role, Symbol, Text, Value};
use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::base::limits::python::{CAREFUL_STEPS, HELPER_STEPS, SCOUTING_STEPS};
use crate::base::options::{File, Host, Options};
use crate::model::ir::Types;
use crate::model::launch::{Contents, HostCode, Location};
use crate::model::unit::{Function, Unit};
use crate::read::project::Project;
use crate::read::python::notebook;
use index::{ClassId, Index};
use layout::Layout;
use modules::{ModuleId, Modules, Place, Root};
use sequences::Placed;

struct Python<'a> {
    machine: Machine,
    project: &'a Project<'a>,
    modules: &'a Modules<'a>,
    own_rows: &'a [Model],
    roots: Vec<Root>,
    index: Index<'a>,
    natives: natives::Natives,
    habits: FxHashMap<FunctionId, search::Habits>,

    /// What the modules' top levels have left, since the engine last started.
    namespaces: FxHashMap<ModuleId, names::Namespace<'a>>,
    classes: FxHashMap<ClassId, classes::Class<'a>>,
    /// The attributes that code assigns on a class, a module or a function, by the names of their globals.
    patched: FxHashSet<engine::Name>,
    /// The classes whose instances are given handles under names that are not known.
    open_classes: FxHashSet<ClassId>,
    /// Each string and each file, so that the engine knows a source when it meets it again.
    literals: FxHashMap<Place, Text>,
    file_texts: FxHashMap<&'a str, Text>,
    places: sequences::Places,
    templates: templates::Templates,
    unnamed_stores: reflection::UnnamedStores,
    /// The arrays whose `dtype` is assigned, so that they have other elements than they were made with.
    retyped_arrays: FxHashSet<Symbol>,
    /// What is copied to or from each buffer.
    contents: FxHashMap<Symbol, Vec<Contents>>,
    /// Each record type that was given a name, where that happened.
    records: Vec<NamedRecord>,

    /// The innermost frame, and those that wait for it.
    frame: Frame<'a>,
    outer_frames: Vec<Frame<'a>>,
    run: Run,
    stack_base: usize,
}

struct NamedRecord {
    place: Place,
    layout: Layout,
}

/// One call of a function, or a module's top level.
#[derive(Default)]
struct Frame<'a> {
    module: ModuleId,
    /// None at a top level.
    function: Option<FunctionId>,
    variables: Option<ObjectId>,
    /// The variables of the comprehensions and class bodies that are under way, the innermost last.
    inner_names: Vec<(&'a str, Cell)>,
    /// Holds what the class body that is under way binds.
    class_body: Option<ObjectId>,
    /// Where the values of loop variables were written.
    loop_places: FxHashMap<&'a str, Placed>,
    yielded: Option<ObjectId>,
}

/// One function that is run alone, or one module's top level.
#[derive(Default)]
struct Run {
    function: Option<FunctionId>,
    /// The machine's steps when the function, or the statement of the top level, started.
    first_step: usize,
    /// Its own steps when the innermost call that concerns kernels started.
    needed_since: usize,
    /// While a helper is being followed, the step at which it has had its share.
    helper_deadline: Option<usize>,
    /// It has read something that is known better where the function is called.
    needs_callers: bool,
    /// The parameters that are None unless a caller gives them.
    optional_parameters: Vec<Symbol>,
    /// The last attribute that it found to be None, and that other code assigns.
    placeholder: Option<Symbol>,
    /// Where an array of unknown type was found to have some type.
    dtype_tests: Vec<Guard>,
    integers: integers::Integers,
    /// The attributes that it has assigned on objects of unknown class.
    stored: FxHashSet<Cell>,
    /// Holds the objects that only the walk's own tables refer to, so that the engine keeps them.
    kept: Vec<Value>,
}

impl<'a> Python<'a> {
    fn new(
        project: &'a Project<'a>,
        modules: &'a Modules<'a>,
        roots: Vec<Root>,
        own_rows: &'a [Model],
    ) -> Self {
        Self {
            machine: Machine::default(),
            project,
            modules,
            own_rows,
            roots,
            index: Index::default(),
            natives: natives::Natives::default(),
            habits: FxHashMap::default(),
            namespaces: FxHashMap::default(),
            classes: FxHashMap::default(),
            patched: FxHashSet::default(),
            open_classes: FxHashSet::default(),
            literals: FxHashMap::default(),
            file_texts: FxHashMap::default(),
            places: sequences::Places::default(),
            templates: templates::Templates::default(),
            unnamed_stores: reflection::UnnamedStores::default(),
            retyped_arrays: FxHashSet::default(),
            contents: FxHashMap::default(),
            records: Vec::new(),
            frame: Frame::default(),
            outer_frames: Vec::new(),
            run: Run::default(),
            stack_base: limits::stack_address(),
        }
    }

    fn place(&self, range: TextRange) -> Place {
        Place { module: self.frame.module, range }
    }

    fn locate(&self, range: TextRange) -> Location {
        self.modules.location(self.place(range))
    }

    fn move_to(&mut self, range: TextRange) {
        self.machine.move_to(self.locate(range));
    }

    fn host(&self) -> Host {
        self.project.options(&self.modules.file(self.frame.module).name).host
    }

    /// How much of the stack the walk has taken, in quarters of what it may.
    fn stack_quarters(&self) -> usize {
        self.stack_base.abs_diff(limits::stack_address()) / (limits::SEMANTIC_STACK_BYTES / 4)
    }

    fn steps(&self) -> usize {
        self.machine.steps() - self.run.first_step
    }

    /// Most functions have nothing to do with kernels, and are run only to find that out.
    fn is_scouting(&self) -> bool {
        !self.machine.has_effect()
            && self.run.function.is_some_and(|function| self.machine.role(function) == Role::Plain)
    }

    /// Whether the code at hand has had its share of care.
    fn is_hurried(&self) -> bool {
        let share = if self.is_scouting() { SCOUTING_STEPS } else { CAREFUL_STEPS };
        self.steps() > self.run.needed_since + share
            || self.run.helper_deadline.is_some_and(|deadline| self.steps() > deadline + HELPER_STEPS)
    }

    /// Counts one statement or expression, and says whether to run it. Every cycle of calls passes through here.
    fn step(&mut self) -> bool {
        if self.stack_quarters() >= 4 {
            self.machine.cut_short(limits::STACK_NAME);
        }
        self.machine.step()
    }
}

/// `own_rows` are the project's own wrappers, as `function` or `Class.method`.
#[inline(never)]
pub(crate) fn launches(project: &Project<'_>, own_rows: &[Model]) -> HostCode {
    let modules = Modules::new(project.files().iter().filter(|file| modules::is_python(file)));
    let roots = modules.roots(project, own_rows);
    let mut python = Python::new(project, &modules, roots.clone(), own_rows);
    let mut problems = Vec::new();
    for Root { module, has_handles } in roots {
        let script = modules.script(module);
        let locate = |range| Location::new(modules.file(module).name.as_str(), range);
        if has_handles {
            problems.extend(
                script.problems.iter().map(|problem| (locate(problem.span.range()), problem.clone())),
            );
        }
        for cell in &script.foreign_cells {
            let location = locate(notebook::in_file(&cell.anchors, 0..cell.text.len()));
            python.quote(&Value::Text(Text::new(&cell.text, Some(location))));
        }
    }
    let mut host = engine::search(&mut python, project);
    python.templates.drop_filled(&mut host.sources);
    host.problems.append(&mut problems);
    host
}

/// The structured dtypes and the ctypes structures that a script or a notebook names.
pub(crate) fn read(text: &str, options: &Options, types: Types) -> Unit {
    let files = [File::new("main.py", text)];
    let project = Project::new(&files, options.clone());
    let modules = Modules::new(&files);
    let module = ModuleId(0);
    let mut python = Python::new(&project, &modules, vec![Root { module, has_handles: true }], &[]);
    let problems = engine::search(&mut python, &project).problems;

    let mut unit = Unit::new(types);
    let span = |place| Span::new(modules.location(place).range());
    unit.diagnostics.clone_from(&modules.script(module).problems);
    for (location, problem) in problems {
        unit.diagnostics.push(Diagnostic { span: Span::new(location.range()), ..problem });
    }

    // A function's record is met once alone and once for each call. Those that are fully known come first.
    let mut records = python.records;
    records.sort_by_key(|record| (record.place.range.start(), record.layout.shape.extent.is_none()));
    let mut places = FxHashSet::default();
    let mut listed = FxHashSet::default();
    for record in records {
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
