//! Tells the engine which functions to run.
//!
//! Any call in Python may be a launch, so each function of a module that has handles is a seed. What a call means is
//! known only once it runs, so a function's callers are the runs that have met a call of it.

use std::collections::BTreeSet;

use super::index::Binding;
use super::modules::{ModuleId, Place, Root, is_distinctive};
use super::natives::Native;
use super::scopes::launch_forms;
use super::{Python, Run};
use crate::base::limits::python::{SEARCH_SHARE, TYPE_CALLERS, TYPE_CALLERS_NAME};
use crate::host::apis::Model;
use crate::host::apis::Stage;
use crate::host::apis::python::PACKAGES;
use crate::host::engine::{Cell, Codebase, FunctionId, Name, Value};
use crate::model::launch::{Api, Location};
use crate::read::project;

/// What running a function has shown of it, beyond its role.
#[derive(Default)]
pub(super) struct Habits {
    callers: BTreeSet<FunctionId>,
    /// Its callers choose the kernel or the number of arguments, and not only their types.
    pub is_generic: bool,
    /// It makes a program or a handle, or sets one up.
    pub makes: bool,
    /// It took too long for a helper.
    pub is_costly: bool,
    /// How many calls lie between it and a launch that wants types.
    distance: Option<usize>,
    names_a_maker: Option<bool>,
}

impl Python<'_> {
    pub(super) fn habits(&mut self, function: FunctionId) -> &mut Habits {
        self.habits.entry(function).or_default()
    }

    pub(super) fn note_call(&mut self, callee: FunctionId) {
        if let Some(caller) = self.run.function.filter(|&caller| caller != callee) {
            self.habits(callee).callers.insert(caller);
        }
    }

    /// Notes something of the function that is run alone.
    pub(super) fn note_habit(&mut self, note: impl FnOnce(&mut Habits)) {
        if let Some(function) = self.run.function {
            note(self.habits(function));
        }
    }

    /// The global in which a function that is run alone leaves its variables, for those that are written in it.
    pub(super) fn variables_of(&mut self, function: FunctionId) -> (Name, Cell) {
        let name = self.machine.name(&format!("variables of {}", function.0));
        (name, self.machine.global(name))
    }

    /// Whether its own text calls something that makes a program or a handle.
    pub(super) fn names_a_maker(&mut self, id: FunctionId) -> bool {
        if let Some(known) = self.habits(id).names_a_maker {
            return known;
        }
        let function = self.index.function(id);
        let used = self.modules.packages(function.place.module);
        let is_named = PACKAGES.iter().any(|package| {
            let is_used = used.iter().any(|other| other.api == package.api);
            let mut words = package.rows().filter(|row| row.effect.stage() == Stage::Making).map(Model::word);
            words.any(|word| function.scope.called.contains(word) && (is_used || is_distinctive(word)))
        });
        self.habits(id).names_a_maker = Some(is_named);
        is_named
    }

    /// The functions of other modules than the roots that call something by this function's name.
    fn distant_callers(&mut self, function: FunctionId) -> Vec<FunctionId> {
        let function = self.index.function(function);
        let name = match function.class {
            Some(class) if function.name.starts_with("__") => self.index.class_name(class),
            _ => function.name,
        };
        let mut callers = Vec::new();
        for module in self.modules.all() {
            let root = self.roots.iter().position(|root| root.module == module);
            if root.is_some_and(|root| self.roots[root].has_handles)
                || !project::holds(self.modules.file(module), &[name])
            {
                continue;
            }
            let index = self.index.module(self.modules, module);
            let (top_level, functions) = (index.top_level, index.functions.clone());
            let calls = |function: &FunctionId| self.index.function(*function).scope.called.contains(name);
            let is_script = calls(&top_level);
            callers.extend(functions.into_iter().filter(calls));
            if is_script && root.is_none() {
                self.roots.push(Root { module, has_handles: false });
            }
        }
        callers
    }

    fn is_searched(&mut self, module: ModuleId) -> bool {
        let top_level = self.index.module(self.modules, module).top_level;
        !self.index.function(top_level).scope.called.is_empty()
    }
}

impl Codebase for Python<'_> {
    const SEARCH_SHARE: usize = SEARCH_SHARE;
    fn start(&mut self) {
        self.namespaces.clear();
        self.classes.clear();
        self.contents.clear();
        self.run = Run::default();
        // What the syntax of one module says of an attribute holds for all.
        for Root { module, .. } in self.roots.clone() {
            self.index.module(self.modules, module);
        }
        for Root { module, has_handles } in self.roots.clone() {
            if has_handles || self.is_searched(module) {
                self.run_module(module);
            }
        }
    }

    fn seeds(&mut self, stage: Stage) -> Vec<FunctionId> {
        let mut seeds = Vec::new();
        for Root { module, has_handles } in self.roots.clone() {
            for id in self.index.module(self.modules, module).functions.clone() {
                let function = self.index.function(id);
                let is_early = function.name == "__init__" || self.names_a_maker(id);
                let acts = !function.scope.called.is_empty() || !function.scope.stored_attributes.is_empty();
                let may_launch = if has_handles { acts } else { function.scope.has_launch_form };
                if may_launch && is_early == (stage == Stage::Making) {
                    seeds.push(id);
                }
            }
        }
        seeds
    }

    fn callers(&mut self, function: FunctionId) -> Vec<FunctionId> {
        let habits = self.habits(function);
        let is_generic = habits.is_generic;
        let distance = if is_generic { 0 } else { habits.distance.unwrap_or(0) + 1 };
        let mut callers: Vec<FunctionId> = habits.callers.iter().copied().collect();
        if distance > TYPE_CALLERS {
            if !callers.is_empty() {
                let location = self.location(function);
                self.machine.note_unasked_callers(function, location, TYPE_CALLERS_NAME);
            }
            return Vec::new();
        }
        if is_generic {
            callers.append(&mut self.distant_callers(function));
        }
        for &caller in &callers {
            let known = &mut self.habits(caller).distance;
            *known = Some(known.map_or(distance, |known| known.min(distance)));
        }
        callers
    }

    fn storers(&mut self, name: Name, reader: FunctionId) -> Vec<FunctionId> {
        let parent = self.index.function(reader).parent;
        if let Some(parent) = parent.filter(|&parent| self.variables_of(parent).0 == name) {
            return vec![parent];
        }
        let spelling = self.machine.spelling(name);
        self.index.storers(spelling.rsplit('.').next().unwrap_or(spelling)).to_vec()
    }

    fn run_alone(&mut self, id: FunctionId) -> Value {
        let function = self.index.function(id);
        self.run_module(function.place.module);
        self.run = Run { function: Some(id), needs_callers: function.parent.is_some(), ..Run::default() };
        let mut enclosing = Value::Null;
        if let Some(parent) = function.parent {
            let (name, cell) = self.variables_of(parent);
            self.machine.want_stores_in(name);
            let left = self.machine.read(cell);
            enclosing =
                left.possibilities().find(|one| matches!(one, Value::Object(_))).cloned().unwrap_or_default();
        }
        let receiver = function.class.and_then(|class| match function.binding {
            Binding::Instance | Binding::Property if function.name != "__new__" => {
                Some(self.any_receiver(class))
            }
            Binding::Class => Some(self.constant(Native::Class(class))),
            _ => None,
        });
        let result = self.run_for_any_caller(id, enclosing, receiver);
        self.run = Run::default();
        result
    }

    fn location(&mut self, function: FunctionId) -> Location {
        let function = self.index.function(function);
        self.modules.location(Place { range: function.name_range, ..function.place })
    }

    fn launch_calls(&mut self, function: FunctionId) -> Vec<(Api, Location)> {
        let function = self.index.function(function);
        let module = function.place.module;
        let Some(package) = self.modules.packages(module).first() else { return Vec::new() };
        let ranges = launch_forms(function.body).into_iter();
        ranges.map(|range| (package.api, self.modules.location(Place { module, range }))).collect()
    }
}
