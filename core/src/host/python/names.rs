//! What a name means: a variable, one of an enclosing function, a global, an import or a built-in.
//!
//! A module's top level runs once, when the first of its names is needed. What it binds is constant from then on,
//! but for the names that a function declares `global`, which are the engine's globals.

use ruff_python_ast::{self as ast};
use ruff_text_size::{Ranged, TextSize};
use rustc_hash::FxHashMap;

use super::index::Body;
use super::modules::{KERNEL_WORDS, ModuleId};
use super::natives::Native;
use super::{Frame, Python, Run, library};
use crate::base::limits::python::{BINDINGS_NAME, WAYS};
use crate::host::engine::{self, Cause, Cell, Key, ObjectId, Value};
use crate::read::project;

/// In a function's variables, holds those of the function that it is written in.
pub(super) const ENCLOSING: Key = Key::Variable(0);
/// A position after all of a module's code.
const END_OF_MODULE: TextSize = TextSize::new(u32::MAX);

/// What a module's top level has bound.
#[derive(Default)]
pub(super) struct Namespace<'a> {
    /// While it runs, its variables.
    running: Option<ObjectId>,
    /// The names that its current statement has bound.
    assigned: Vec<&'a str>,
    history: FxHashMap<&'a str, Vec<Bound>>,
    /// What it imported `*` from.
    star_imports: Vec<Value>,
}

struct Bound {
    /// The end of the top-level statement that bound it.
    position: TextSize,
    value: Value,
}

impl<'a> Python<'a> {
    /// Runs a module's top level, unless it has started already.
    pub(super) fn run_module(&mut self, module: ModuleId) {
        if self.namespaces.contains_key(&module) {
            return;
        }
        self.namespaces.insert(module, Namespace::default());
        let top_level = self.index.module(self.modules, module).top_level;
        let function = self.index.function(top_level);
        let Body::Statements(body) = function.body else { return };
        let location = self.modules.location(function.place);
        let importers_run = std::mem::take(&mut self.run);
        engine::initially(self, location.clone(), |walk| {
            let variables = walk.machine.enter(top_level, location).ok();
            walk.push_frame(Frame { module, variables, ..Frame::default() });
            walk.namespace(module).running = variables;
            for statement in body {
                walk.run.first_step = walk.machine.steps();
                walk.execute(statement);
                walk.record_bindings(statement.end());
            }
            walk.namespace(module).running = None;
            walk.pop_frame();
            walk.machine.leave(Value::Null);
            let Run { kept, .. } = std::mem::take(&mut walk.run);
            Value::Object(walk.machine.new_list(kept, None))
        });
        self.run = importers_run;
    }

    fn namespace(&mut self, module: ModuleId) -> &mut Namespace<'a> {
        self.namespaces.entry(module).or_default()
    }

    fn record_bindings(&mut self, position: TextSize) {
        let module = self.frame.module;
        let mut names = std::mem::take(&mut self.namespace(module).assigned);
        names.sort_unstable();
        names.dedup();
        for name in names {
            let Some(object) = self.frame.variables else { return };
            let cell = Cell { object, key: self.index.variable(name) };
            let value = self.machine.peek(cell).cloned().unwrap_or_default();
            // A module that is None where a package is missing is not used there.
            let value = self.without_none(value);
            self.quote(&value);
            self.run.kept.push(value.clone());
            self.namespace(module).history.entry(name).or_default().push(Bound { position, value });
        }
    }

    fn without_none(&mut self, value: Value) -> Value {
        let Value::Choice(all) = &value else { return value };
        let is_made = |one: &Value| self.is_handle(one) || matches!(one, Value::Native(_));
        if !value.possibilities().any(is_made) {
            return value;
        }
        self.machine.choose(all.iter().filter(|one| one.value != Value::Null).cloned().collect())
    }

    /// Lets the kernels in a string be found, unless it has fields of a syntax that is not known.
    pub(super) fn quote(&mut self, value: &Value) {
        for one in value.possibilities() {
            if let Native::Template(syntax) = self.native(one) {
                self.quote_template(one, syntax);
            }
            let Value::Text(text) = one else { continue };
            let is_string = text.location().is_some_and(|location| {
                self.project.file(&location.file).is_none_or(super::modules::is_python)
            });
            if is_string
                && let Some(source) = text.exact()
                && KERNEL_WORDS.iter().any(|word| source.contains(word))
                && !["{{", "%(", "%s", "$"].iter().any(|mark| source.contains(mark))
            {
                self.machine.quote_source(text.clone());
            }
        }
    }

    pub(super) fn push_frame(&mut self, frame: Frame<'a>) {
        self.outer_frames.push(std::mem::replace(&mut self.frame, frame));
    }

    pub(super) fn pop_frame(&mut self) -> Frame<'a> {
        let outer = self.outer_frames.pop().expect("every frame that is left was entered");
        std::mem::replace(&mut self.frame, outer)
    }

    /// The engine's global for a name that functions assign.
    pub(super) fn shared_cell(&mut self, module: ModuleId, name: &str) -> Option<Cell> {
        self.index.module(self.modules, module).shared_names.contains(name).then(|| {
            let qualified = self.machine.name(&format!("{}.{name}", self.module_name(module)));
            self.machine.global(qualified)
        })
    }

    fn module_name(&self, module: ModuleId) -> String {
        super::modules::import_path(&self.modules.file(module).name).replace('/', ".")
    }

    /// The variable of this frame's function, or of one that it is written in. The inner option is empty where those
    /// variables are out of sight.
    fn variable_cell(&mut self, name: &str) -> Option<Option<Cell>> {
        if let Some((_, cell)) = self.frame.inner_names.iter().rfind(|(inner, _)| *inner == name) {
            return Some(Some(*cell));
        }
        let (mut function, mut variables) = (self.frame.function?, self.frame.variables);
        loop {
            let definition = self.index.function(function);
            if definition.scope.globals.contains(name) {
                return None;
            }
            if definition.scope.is_local(name) {
                return Some(variables.map(|object| Cell { object, key: self.index.variable(name) }));
            }
            function = definition.parent?;
            variables =
                variables.and_then(|object| match self.machine.read(Cell { object, key: ENCLOSING }) {
                    Value::Object(enclosing) => Some(enclosing),
                    _ => None,
                });
        }
    }

    pub(super) fn bind(&mut self, name: &'a str, value: Value) {
        if !self.machine.is_reachable() {
            return;
        }
        // An expression that raises binds nothing, but it may only seem to raise.
        let value = if value == Value::Never { self.machine.unknown(Cause::Expression) } else { value };
        self.frame.loop_places.remove(name);
        if let Some(object) = self.frame.class_body {
            let cell = Cell { object, key: self.index.variable(name) };
            if !self.frame.inner_names.contains(&(name, cell)) {
                self.frame.inner_names.push((name, cell));
            }
            return self.machine.write(cell, value);
        }
        let module = self.frame.module;
        let cell = match self.variable_cell(name) {
            Some(cell) => cell,
            None => {
                if let Some(shared) = self.shared_cell(module, name) {
                    self.machine.write(shared, value.clone());
                }
                if self.frame.function.is_some() {
                    return;
                }
                self.namespace(module).assigned.push(name);
                self.frame.variables.map(|object| Cell { object, key: self.index.variable(name) })
            }
        };
        match cell {
            // On the paths that leave it unbound, a use would raise.
            Some(cell) if self.machine.peek(cell).is_none() && self.machine.is_fresh(cell.object) => {
                self.machine.declare(cell, value);
            }
            Some(cell) => {
                self.machine.write(cell, value);
                if self.is_hurried()
                    && self.machine.is_fresh(cell.object)
                    && let Some(all) = self.machine.peek(cell).cloned()
                    && let Some(blurred) = self.blurred(&all)
                {
                    self.machine.declare(cell, blurred);
                }
            }
            None => {}
        }
    }

    /// What this frame has bound to a name.
    pub(super) fn bound_value(&mut self, name: &str) -> Option<Value> {
        let cell = Cell { object: self.frame.variables?, key: self.index.variable(name) };
        self.machine.peek(cell).cloned()
    }

    pub(super) fn look_up(&mut self, written: &'a ast::ExprName) -> Value {
        let name = written.id.as_str();
        let value = match self.variable_cell(name) {
            Some(Some(cell)) => {
                let value = self.machine.read(cell);
                let is_bound = value != Value::Null || self.machine.peek(cell).is_some();
                is_bound.then_some(value)
            }
            Some(None) => None,
            None => {
                let function = self.frame.function.map(|function| self.index.function(function));
                let position = function.map_or(END_OF_MODULE, |function| function.place.range.start());
                self.move_to(written.range);
                match self.global(self.frame.module, name, position) {
                    Some(own) => Some(self.with_outside_stores(name, own)),
                    None => self.predefined(name),
                }
            }
        };
        match value {
            Some(value) => self.finish_import(value),
            None => {
                self.move_to(written.range);
                let cause = Cause::Undeclared(self.machine.name(name));
                self.machine.derive(name, &[], Some(cause), engine::Sort::Any)
            }
        }
    }

    fn predefined(&mut self, name: &str) -> Option<Value> {
        match name {
            "__file__" => Some(Value::text(&self.modules.file(self.frame.module).name)),
            _ => Some(self.library(&library::unbound(name)?)),
        }
    }

    /// As seen by a function that is defined at `position`.
    fn global(&mut self, module: ModuleId, name: &str, position: TextSize) -> Option<Value> {
        if let Some(cell) = self.shared_cell(module, name) {
            return Some(self.machine.read(cell));
        }
        let namespace = self.namespaces.get(&module)?;
        if let Some(object) = namespace.running.filter(|&object| self.machine.is_fresh(object)) {
            let cell = Cell { object, key: self.index.variable(name) };
            return match self.machine.peek(cell) {
                Some(_) => Some(self.machine.read(cell)),
                None => self.star_import(module, name),
            };
        }
        let Some(history) = namespace.history.get(name) else { return self.star_import(module, name) };
        // A script, or each cell of a notebook, may call the function and then bind the name anew.
        let is_own_function =
            self.run.function.is_some_and(|run| self.index.function(run).place.module == module);
        let first = match is_own_function {
            true => history.partition_point(|bound| bound.position <= position).saturating_sub(1),
            false => history.len() - 1,
        };
        let visible = &history[first..];
        if visible.len() > WAYS {
            self.run.needs_callers = true;
            return Some(self.machine.unknown(Cause::Limit(BINDINGS_NAME)));
        }
        let mut values: Vec<Value> = visible.iter().map(|bound| bound.value.clone()).collect();
        if values.iter().any(|value| *value != Value::Null) {
            values.retain(|value| *value != Value::Null);
        }
        self.run.needs_callers |= values.len() > 1;
        let value = self.machine.any_of(values);
        if value == Value::Null {
            // It waits for a value from code that is not in sight.
            let cause = Cause::Stored(self.machine.name(name));
            return Some(self.machine.derive(name, &[], Some(cause), engine::Sort::Any));
        }
        Some(self.machine.narrowed(value))
    }

    fn star_import(&mut self, module: ModuleId, name: &str) -> Option<Value> {
        // Modules may import `*` from each other, so those that are being searched are left out.
        let sources = std::mem::take(&mut self.namespace(module).star_imports);
        let found = sources.iter().rev().find_map(|source| match self.native(source) {
            Native::Library(package) => self.star_export(&package, name),
            Native::Module(path) => self.exported(&path, name),
            _ => None,
        });
        self.namespace(module).star_imports = sources;
        found
    }

    fn finish_import(&mut self, value: Value) -> Value {
        let is_import = |one: &Value| {
            matches!(one, Value::Native(_)) && matches!(self.native(one), Native::Imported { .. })
        };
        if !value.possibilities().any(is_import) {
            return value;
        }
        self.map(&value, |walk, one| match walk.native(one) {
            Native::Imported { module, name } => walk.module_attribute(&module, &name),
            _ => one.clone(),
        })
    }

    /// A global of the module at this path, which is run first.
    fn exported(&mut self, path: &str, name: &str) -> Option<Value> {
        let module = self.modules.at(path)?;
        // Imports nest, and may form a circle.
        if self.stack_quarters() >= 3 || !self.machine.step() {
            return Some(self.machine.unknown(Cause::Limit(crate::base::limits::STACK_NAME)));
        }
        self.run_module(module);
        let value = self.global(module, name, END_OF_MODULE)?;
        // In a package, `from . import name` binds the submodule, not the name itself.
        let itself = Native::Imported { module: path.into(), name: name.into() };
        (self.native(&value) != itself).then(|| self.finish_import(value))
    }

    pub(super) fn module_attribute(&mut self, path: &str, name: &str) -> Value {
        if let Some(value) = self.exported(path, name) {
            return value;
        }
        let submodule = project::join_path(path, name);
        if self.modules.is_importable(&submodule) {
            return self.constant(Native::Module(submodule.into()));
        }
        let cause = Cause::Undeclared(self.machine.name(name));
        self.machine.derive(name, &[], Some(cause), engine::Sort::Any)
    }

    /// A module by its dotted name, whether the project has it or not.
    fn import(&mut self, level: u32, dotted_name: &str) -> Value {
        let package = dotted_name.split('.').next().unwrap_or_default();
        let is_library = level == 0 && library::is_modelled(package);
        match self.modules.resolve(self.frame.module, level, dotted_name) {
            Some(path) if !is_library => self.constant(Native::Module(path.into())),
            _ => self.library(dotted_name),
        }
    }

    pub(super) fn execute_import(&mut self, statement: &'a ast::StmtImport) {
        for alias in &statement.names {
            let package = alias.name.split('.').next().unwrap_or_default();
            let (name, module) = match &alias.asname {
                Some(name) => (name.as_str(), alias.name.as_str()),
                None => (package, package),
            };
            let module = self.import(0, module);
            self.bind(name, module);
        }
    }

    pub(super) fn execute_import_from(&mut self, statement: &'a ast::StmtImportFrom) {
        let source = self.import(statement.level, statement.module.as_ref().map_or("", |name| name.as_str()));
        for alias in &statement.names {
            let name = alias.name.as_str();
            let value = match self.native(&source) {
                _ if name == "*" => {
                    self.namespace(self.frame.module).star_imports.push(source.clone());
                    continue;
                }
                Native::Module(module) => self.constant(Native::Imported { module, name: name.into() }),
                _ => self.attribute(&source, name),
            };
            self.bind(alias.asname.as_ref().unwrap_or(&alias.name), value);
        }
    }
}
