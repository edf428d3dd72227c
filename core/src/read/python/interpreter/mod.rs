//! Runs Python on objects that are only partly known, and notes each launch that it meets.
//!
//! Every module runs once from top to bottom, and every function once alone, with unknown parameters. A call
//! of a function of the project is followed with its arguments, which is how wrappers need no names.
//! Both sides of an undecided branch run, and their variables are joined.
//!
//! Variables follow the order of the code. Attributes, and globals that functions assign, do not: a read sees
//! whatever any code stores, through the [`Heap`]. The whole program therefore runs in passes, each of which
//! reads the heap that the one before wrote.

mod assignments;
mod calls;
mod classes;
mod expressions;
mod launches;
mod names;
mod state;
mod statements;

use std::rc::Rc;

use ruff_python_ast::visitor::Visitor;
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::Layout;
use super::library::Context;
use super::modules::{ModuleId, Modules, Place};
use super::object::{ClassId, Closure, FunctionId, Object, Program, Text};
use super::scopes::Attributes;
use super::sightings::Sighting;
use crate::read::project::Project;
use calls::Function;
use classes::Class;
use state::{Budget, Frame, FrameKind, Globals, Heap};

/// Each pass carries a value through one more attribute: source, module, handle, launch.
const MAX_PASSES: usize = 4;
/// Of statements, expressions and calls together, which keeps within the stack of wasm.
const MAX_DEPTH: usize = 160;

/// What one pass over the program met.
#[derive(Default)]
pub(super) struct Findings {
    pub sightings: Vec<Sighting>,
    /// Every program that was compiled.
    pub programs: Vec<Rc<Program>>,
    /// The texts that the modules leave in their variables.
    pub texts: Vec<Text>,
    /// Each record type that was given a name, where that happened.
    pub records: Vec<NamedRecord>,
    /// Modules and functions that used up their steps, and were not read to the end.
    pub unfinished: Vec<Place>,
}

pub(super) struct NamedRecord {
    pub place: Place,
    pub layout: Layout,
}

struct Interpreter<'a> {
    project: &'a Project<'a>,
    modules: &'a Modules<'a>,
    roots: FxHashSet<ModuleId>,
    attributes: Attributes<'a>,

    /// These keep their numbers from pass to pass, as the heap holds them.
    functions: Vec<Rc<Function<'a>>>,
    function_ids: FxHashMap<Place, FunctionId>,
    classes: Vec<Class>,
    class_ids: FxHashMap<Place, ClassId>,

    /// This pass has found a function whose calls the next one follows further.
    has_new_gpu_function: bool,

    previous_heap: Heap,
    heap: Heap,
    globals: FxHashMap<ModuleId, Globals>,
    /// Functions that have yet to run alone.
    waiting: Vec<Closure>,
    findings: Findings,

    /// The innermost frame, and those that wait for it.
    frame: Frame<'a>,
    callers: Vec<Frame<'a>>,
    budget: Budget,
    depth: usize,
}

pub(super) fn run<'a>(project: &'a Project<'a>, modules: &'a Modules<'a>, roots: &[ModuleId]) -> Findings {
    let mut attributes = Attributes::default();
    for &root in roots {
        attributes.visit_body(&modules.script(root).body);
    }
    let mut interpreter = Interpreter {
        project,
        modules,
        roots: roots.iter().copied().collect(),
        attributes,
        functions: Vec::new(),
        function_ids: FxHashMap::default(),
        classes: Vec::new(),
        class_ids: FxHashMap::default(),
        has_new_gpu_function: false,
        previous_heap: Heap::default(),
        heap: Heap::default(),
        globals: FxHashMap::default(),
        waiting: Vec::new(),
        findings: Findings::default(),
        frame: Frame::new(ModuleId(0), FrameKind::Module),
        callers: Vec::new(),
        budget: Budget::for_code(0),
        depth: 0,
    };
    for _ in 0..MAX_PASSES {
        interpreter.run_pass(roots);
        if interpreter.heap == interpreter.previous_heap && !interpreter.has_new_gpu_function {
            break;
        }
        interpreter.previous_heap = std::mem::take(&mut interpreter.heap);
    }
    interpreter.findings
}

impl<'a> Interpreter<'a> {
    fn run_pass(&mut self, roots: &[ModuleId]) {
        self.has_new_gpu_function = false;
        self.globals.clear();
        self.findings = Findings::default();
        for &root in roots {
            self.run_module(root);
        }
        let mut finished = FxHashSet::default();
        while let Some(closure) = self.waiting.pop() {
            if finished.insert(closure.function) {
                self.run_alone(&closure);
            }
        }
    }

    /// Runs a module unless it has started already.
    fn run_module(&mut self, module: ModuleId) {
        if self.globals.contains_key(&module) {
            return;
        }
        self.globals.insert(module, Globals::running_in(self.callers.len() + 1));
        let script = self.modules.script(module);
        let importers_budget = std::mem::replace(&mut self.budget, Budget::for_code(script.code.len()));
        self.enter(Frame::new(module, FrameKind::Module));
        for statement in &script.body {
            if !self.frame.variables.is_reachable {
                break;
            }
            self.execute(statement);
            let globals = self.globals.entry(module).or_default();
            for name in self.frame.assigned.drain() {
                let value = self.frame.variables.get(&name).cloned().unwrap_or_default();
                globals.record(name, statement.end(), value);
            }
            if self.budget.is_spent() {
                self.findings.unfinished.push(self.place(TextRange::empty(statement.start())));
                break;
            }
        }
        self.queue_definitions();
        let frame = self.leave();
        for value in frame.variables.values().flat_map(Object::alternatives) {
            if let Object::Text(text) = value {
                self.findings.texts.push(text.clone());
            }
        }
        self.globals.entry(module).or_default().running_frame = None;
        self.budget = importers_budget;
    }

    fn enter(&mut self, frame: Frame<'a>) {
        self.callers.push(std::mem::replace(&mut self.frame, frame));
    }

    fn leave(&mut self) -> Frame<'a> {
        let caller = self.callers.pop().expect("every frame that is left was entered");
        std::mem::replace(&mut self.frame, caller)
    }

    fn place(&self, range: TextRange) -> Place {
        Place { module: self.frame.module, range }
    }

    fn context(&self) -> Context<'a> {
        let host = self.project.options(&self.modules.file(self.frame.module).name).host;
        Context { modules: self.modules, module: self.frame.module, host }
    }

    /// Pays for handling an object, by its size.
    fn pay_for(&mut self, object: &Object) {
        /// Copying so many bytes takes about as long as a step.
        const BYTES_PER_STEP: usize = 256;
        const ITEMS_PER_STEP: usize = 8;
        for alternative in object.alternatives() {
            match alternative {
                Object::Text(text) => self.budget.spend(text.value.len() / BYTES_PER_STEP),
                _ => self.budget.spend(alternative.weight() / ITEMS_PER_STEP),
            }
        }
    }
}
