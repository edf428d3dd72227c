//! The functions and classes of the modules that have been met, by number.

use std::rc::Rc;

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr, Parameters, Stmt};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::{FxHashMap, FxHashSet};

use super::modules::{ModuleId, Modules, Place};
use super::scopes::{Definition, Scope, last_name};
use crate::host::engine::{FunctionId, Key};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) struct ClassId(pub u32);

pub(super) struct Function<'a> {
    pub name: &'a str,
    pub place: Place,
    pub name_range: TextRange,
    pub parameters: Option<&'a Parameters>,
    pub body: Body<'a>,
    pub scope: Scope<'a>,
    /// The function that it is written in.
    pub parent: Option<FunctionId>,
    pub class: Option<ClassId>,
    pub binding: Binding,
}

#[derive(Clone, Copy)]
pub(super) enum Body<'a> {
    Statements(&'a [Stmt]),
    Lambda(&'a Expr),
}

/// What a function gets as its first argument, if it is a member of a class.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Binding {
    Instance,
    Property,
    Class,
    Nothing,
}

impl Binding {
    pub fn of_decorator(decorator: &ast::Decorator) -> Option<Self> {
        match last_name(&decorator.expression) {
            "staticmethod" => Some(Self::Nothing),
            "classmethod" => Some(Self::Class),
            "property" | "cached_property" | "getter" | "setter" | "deleter" => Some(Self::Property),
            _ => None,
        }
    }
}

impl<'a> Function<'a> {
    /// Whether it does nothing but raise.
    pub fn is_stub(&self) -> bool {
        matches!(self.body, Body::Statements([Stmt::Raise(_)] | [Stmt::Expr(_), Stmt::Raise(_)]))
    }

    /// The length of its text, without that of its strings.
    pub fn code_bytes(&self) -> usize {
        usize::from(self.place.range.len()).saturating_sub(self.scope.string_bytes)
    }

    pub fn first_parameter(&self) -> Option<&'a str> {
        let parameters = self.parameters?;
        Some(parameters.posonlyargs.iter().chain(&parameters.args).next()?.name().as_str())
    }
}

pub(super) struct ModuleIndex<'a> {
    /// Stands for its top level.
    pub top_level: FunctionId,
    pub functions: Vec<FunctionId>,
    /// The globals that its functions assign.
    pub shared_names: FxHashSet<&'a str>,
}

#[derive(Default)]
pub(super) struct Index<'a> {
    functions: Vec<Rc<Function<'a>>>,
    function_ids: FxHashMap<Place, FunctionId>,
    by_name: FxHashMap<&'a str, Vec<FunctionId>>,
    /// What [`Self::with_callees`] gave since the last module was read.
    callees: FxHashMap<FunctionId, Rc<[FunctionId]>>,
    class_names: Vec<&'a str>,
    class_ids: FxHashMap<Place, ClassId>,
    modules: FxHashMap<ModuleId, ModuleIndex<'a>>,
    /// The functions that assign an attribute or a global of each name.
    storers: FxHashMap<&'a str, Vec<FunctionId>>,
    /// The same for attributes, by the class of the method.
    class_stores: FxHashSet<(ClassId, &'a str)>,
    /// The attributes that are assigned outside an `__init__`.
    pub reassigned: FxHashSet<&'a str>,
    pub method_names: FxHashSet<&'a str>,
    variables: FxHashMap<Box<str>, u32>,
}

/// Keys of [`Key::Variable`] below this one are the walk's own.
const FIRST_VARIABLE: u32 = 4;

impl<'a> Index<'a> {
    pub fn function(&self, function: FunctionId) -> Rc<Function<'a>> {
        self.functions[function.0 as usize].clone()
    }

    pub fn function_at(&self, place: Place) -> Option<FunctionId> {
        self.function_ids.get(&place).copied()
    }

    /// A function, and all that it may call, going by names alone. A name means each function that has it in the
    /// caller's module, or else the only one in any other.
    pub fn with_callees(&mut self, function: FunctionId) -> Rc<[FunctionId]> {
        if let Some(known) = self.callees.get(&function) {
            return known.clone();
        }
        let mut found = vec![function];
        let mut seen = FxHashSet::default();
        let mut next = 0;
        while let Some(&caller) = found.get(next) {
            next += 1;
            let caller = self.function(caller);
            let module = caller.place.module;
            for &name in caller.scope.called.iter().filter(|&&name| seen.insert((module, name))) {
                let named = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
                let is_meant =
                    |id: &&FunctionId| named.len() == 1 || self.function(**id).place.module == module;
                found.extend(named.iter().filter(is_meant));
            }
        }
        found.sort_unstable();
        found.dedup();
        self.callees.entry(function).or_insert(found.into()).clone()
    }

    pub fn class_at(&self, place: Place) -> Option<ClassId> {
        self.class_ids.get(&place).copied()
    }

    pub fn class_name(&self, class: ClassId) -> &'a str {
        self.class_names[class.0 as usize]
    }

    pub fn storers(&self, name: &str) -> &[FunctionId] {
        self.storers.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn class_stores(&self, class: ClassId, name: &str) -> bool {
        self.class_stores.contains(&(class, name))
    }

    pub fn variable(&mut self, name: &str) -> Key {
        if let Some(&number) = self.variables.get(name) {
            return Key::Variable(number);
        }
        let number = FIRST_VARIABLE + self.variables.len() as u32;
        self.variables.insert(name.into(), number);
        Key::Variable(number)
    }

    pub fn module(&mut self, modules: &'a Modules<'a>, module: ModuleId) -> &ModuleIndex<'a> {
        if !self.modules.contains_key(&module) {
            let index = self.read_module(modules, module);
            self.modules.insert(module, index);
            self.callees.clear();
        }
        &self.modules[&module]
    }

    fn read_module(&mut self, modules: &'a Modules<'a>, module: ModuleId) -> ModuleIndex<'a> {
        let place = Place { module, range: TextRange::default() };
        let top_level =
            self.add(Function::new("", place, None, Body::Statements(&modules.script(module).body)));
        let mut index = ModuleIndex { top_level, functions: Vec::new(), shared_names: FxHashSet::default() };
        let outermost = self.function(top_level);
        let mut pending: Vec<(Definition<'a>, Option<FunctionId>, Option<ClassId>)> =
            outermost.scope.definitions.iter().rev().map(|&definition| (definition, None, None)).collect();
        while let Some((definition, parent, class)) = pending.pop() {
            let function = match definition {
                Definition::Class(definition) => {
                    let class = ClassId(self.class_names.len() as u32);
                    self.class_names.push(&definition.name);
                    self.class_ids.insert(Place { module, range: definition.range }, class);
                    let mut scope = Scope::default();
                    scope.visit_body(&definition.body);
                    pending
                        .extend(scope.definitions.iter().rev().map(|&member| (member, parent, Some(class))));
                    continue;
                }
                Definition::Function(definition) => {
                    let place = Place { module, range: definition.range };
                    let body = Body::Statements(&definition.body);
                    let binding = definition.decorator_list.iter().find_map(Binding::of_decorator);
                    Function {
                        name_range: definition.name.range,
                        binding: binding.unwrap_or(Binding::Instance),
                        ..Function::new(&definition.name, place, Some(&definition.parameters), body)
                    }
                }
                Definition::Lambda(lambda) => {
                    let place = Place { module, range: lambda.range() };
                    Function::new("lambda", place, lambda.parameters.as_deref(), Body::Lambda(&lambda.body))
                }
            };
            let id = self.add(Function { parent, class, ..function });
            let function = self.function(id);
            index.functions.push(id);
            index.shared_names.extend(&function.scope.globals);
            pending.extend(function.scope.definitions.iter().rev().map(|&inner| (inner, Some(id), None)));
        }
        index
    }

    fn add(&mut self, function: Function<'a>) -> FunctionId {
        let id = FunctionId(self.functions.len() as u32);
        let stored = &function.scope.stored_attributes;
        if !function.name.is_empty() {
            self.by_name.entry(function.name).or_default().push(id);
            for &name in stored.iter().chain(&function.scope.globals) {
                self.storers.entry(name).or_default().push(id);
            }
        }
        if let Some(class) = function.class {
            self.class_stores.extend(stored.iter().map(|&name| (class, name)));
            self.method_names.insert(function.name);
        }
        if function.name != "__init__" {
            self.reassigned.extend(stored);
        }
        self.function_ids.insert(function.place, id);
        self.functions.push(Rc::new(function));
        id
    }
}

impl<'a> Function<'a> {
    fn new(name: &'a str, place: Place, parameters: Option<&'a Parameters>, body: Body<'a>) -> Self {
        let mut scope = Scope::default();
        for parameter in parameters.into_iter().flatten() {
            scope.bind(parameter.name().as_str());
        }
        match body {
            Body::Statements(statements) => scope.visit_body(statements),
            Body::Lambda(expression) => scope.visit_expr(expression),
        }
        let (name_range, binding) = (place.range, Binding::Instance);
        Self { name, place, name_range, parameters, body, scope, parent: None, class: None, binding }
    }
}
