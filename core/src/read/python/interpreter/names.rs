//! What a name means: a variable, a captured one, a global, an import or a built-in.

use std::rc::Rc;

use ruff_text_size::TextSize;

use super::state::{FrameKind, Owner};
use super::{Interpreter, MAX_DEPTH};
use crate::read::project;
use crate::read::python::library;
use crate::read::python::modules::ModuleId;
use crate::read::python::object::{Item, Named, Object, find_named};

/// A position after all of a module's code.
const END_OF_MODULE: TextSize = TextSize::new(u32::MAX);

impl Interpreter<'_> {
    pub(super) fn bind(&mut self, name: &str, value: Object) {
        // An expression that raises binds nothing, but it may only seem to raise.
        let value = if value == Object::Never { Object::Unknown } else { value };
        if self.frame.function().is_some_and(|function| function.scope.is_global(name)) {
            self.heap.store(Owner::Module(self.frame.module), name, value.clone());
            self.frame.variables.set(format!(".{name}").into(), value);
            return;
        }
        if self.frame.variables.get(name).is_some() {
            self.budget.spend(self.frame.variables.count() / 64);
            self.frame.variables.forget_shortcuts(|owner, _| owner == name);
        }
        let name: Rc<str> = name.into();
        if matches!(self.frame.kind, FrameKind::Module) {
            self.frame.assigned.insert(name.clone());
        }
        self.frame.variables.set(name, value);
    }

    /// Whether the name is bound in this frame, to something other than an import.
    pub(super) fn is_variable(&self, name: &str) -> bool {
        self.frame.variables.get(name).is_some_and(|value| !matches!(value, Object::Imported { .. }))
    }

    /// The module whose global this name is: another one, if the name is imported.
    pub(super) fn home_of_global(&self, name: &str) -> Owner {
        let imported = match self.binding_in(self.frame.module, name, END_OF_MODULE) {
            Some(Object::Imported { module, .. }) => self.modules.at(&module),
            _ => None,
        };
        Owner::Module(imported.unwrap_or(self.frame.module))
    }

    pub(super) fn look_up(&mut self, name: &str) -> Object {
        let module = self.frame.module;
        let function = self.frame.function();
        if function.is_some_and(|function| function.scope.is_nonlocal(name)) {
            return Object::Unknown;
        }
        if !matches!(self.frame.kind, FrameKind::Module) {
            let captured = || find_named(&self.frame.captured, name).map(|item| &item.object);
            let shortcut = || self.frame.variables.get(&format!(".{name}"));
            if let Some(value) = self.frame.variables.get(name).or_else(captured).or_else(shortcut).cloned() {
                return self.finish_import(value);
            }
            if function.is_some_and(|function| function.scope.is_local(name)) {
                return Object::Unknown;
            }
        }
        let position = function.map_or(END_OF_MODULE, |function| function.place.range.start());
        match self.global(module, name, position) {
            Some(value) => value,
            None if name == "__file__" => Object::text(&self.modules.file(module).name),
            None => library::unbound(name),
        }
    }

    /// What the module's own top-level code binds to the name, as seen by code at this position.
    fn binding_in(&self, module: ModuleId, name: &str, position: TextSize) -> Option<Object> {
        let globals = self.globals.get(&module)?;
        match globals.running_frame {
            Some(index) => self.callers.get(index).unwrap_or(&self.frame).variables.get(name).cloned(),
            None => globals.visible_from(name, position),
        }
    }

    fn global(&mut self, module: ModuleId, name: &str, position: TextSize) -> Option<Object> {
        let bound = self.binding_in(module, name, position).unwrap_or(Object::Never);
        let value = self.previous_heap.load(&[Owner::Module(module)], name, bound);
        let is_own_code = module == self.frame.module && matches!(self.frame.kind, FrameKind::Module);
        match value {
            Object::Never => self.star_import(module, name),
            // It waits for a value from code that was not seen.
            Object::None if !is_own_code => Some(Object::Unknown),
            _ => Some(self.finish_import(value)),
        }
    }

    fn star_import(&mut self, module: ModuleId, name: &str) -> Option<Object> {
        let sources = self.globals.get(&module)?.star_imports.clone();
        self.budget.spend(sources.len());
        sources.iter().rev().find_map(|source| match source {
            Object::Library(package) => library::star_import(package, name, self.context()),
            Object::Module(path) => self.exported(path, name),
            _ => None,
        })
    }

    fn finish_import(&mut self, value: Object) -> Object {
        if !value.alternatives().iter().any(|object| matches!(object, Object::Imported { .. })) {
            return value;
        }
        value.map(|object| match object {
            Object::Imported { module, name } => self.module_attribute(module, name),
            _ => object.clone(),
        })
    }

    /// A global of the module at this path, which is run first.
    fn exported(&mut self, path: &str, name: &str) -> Option<Object> {
        /// Imports nest, and may form a circle.
        const DEPTH_PER_IMPORT: usize = 8;
        let module = self.modules.at(path)?;
        self.budget.spend(1);
        if self.depth > MAX_DEPTH / 2 || self.budget.is_spent() {
            return Some(Object::Unknown);
        }
        self.depth += DEPTH_PER_IMPORT;
        self.run_module(module);
        // In a package, `from . import name` binds the submodule, not the name itself.
        let refers_to_itself = self.binding_in(module, name, END_OF_MODULE)
            == Some(Object::Imported { module: path.into(), name: name.into() });
        let value = if refers_to_itself { None } else { self.global(module, name, END_OF_MODULE) };
        self.depth -= DEPTH_PER_IMPORT;
        value
    }

    pub(super) fn module_attribute(&mut self, path: &str, name: &str) -> Object {
        self.exported(path, name).unwrap_or_else(|| {
            let submodule = project::join_path(path, name);
            if self.modules.is_importable(&submodule) {
                Object::Module(submodule.into())
            } else {
                Object::Unknown
            }
        })
    }

    /// What a function or a class defined here sees of the enclosing functions' variables.
    pub(super) fn capture(&mut self, mentions: &[&str]) -> Vec<Named> {
        let mut captured = Vec::new();
        if self.frame.function().is_none() && self.frame.captured.is_empty() {
            return captured;
        }
        self.budget.spend(mentions.len());
        for &name in mentions {
            let object = match self.frame.function().map(|function| &function.scope) {
                Some(scope) if scope.is_constant(name) => {
                    self.frame.variables.get(name).cloned().unwrap_or_default()
                }
                Some(scope) if scope.is_local(name) || self.frame.variables.get(name).is_some() => {
                    Object::Unknown
                }
                _ => match find_named(&self.frame.captured, name) {
                    Some(item) => item.object.clone(),
                    None => continue,
                },
            };
            captured.push(Named { name: name.into(), item: Item::from(object) });
        }
        captured
    }
}
