//! Functions of the project, and calls of any object.

use std::cell::Cell;
use std::rc::Rc;

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr, Parameters, Stmt};
use ruff_text_size::Ranged;

use super::classes::ANY_ATTRIBUTE;
use super::expressions::MAX_TEXTS;
use super::state::{Budget, Frame, FrameKind};
use super::statements::any_element;
use super::{Interpreter, MAX_DEPTH};
use crate::model::launch::Location;
use crate::read::project;
use crate::read::python::library::{self, ctypes, handles, numpy};
use crate::read::python::modules::Place;
use crate::read::python::object::{
    Arguments, Array, ClassId, Closure, Dict, FunctionId, Instance, Item, Memory, Named, Object, Origin,
    Sequence, Text, find_named,
};
use crate::read::python::scopes::{MUTATORS, Mentions, Scope};

/// How many calls deep a value is followed.
const MAX_CALL_DEPTH: usize = 6;

pub(super) struct Function<'a> {
    pub place: Place,
    parameters: Option<&'a Parameters>,
    body: Body<'a>,
    pub scope: Scope<'a>,
    /// The names that it uses and does not bind.
    free_names: Vec<&'a str>,
    pub receiver: Receiver,
    /// It has a decorator that may change its arguments.
    is_wrapped: bool,
    pub class: Cell<Option<ClassId>>,
    pub role: Cell<Role>,
}

/// What running a function has shown of it, which decides how far its calls are followed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Helper,
    /// It is too long for a helper, and has shown nothing of kernels.
    Unrelated,
    /// It makes, holds or launches a kernel, or builds a kernel's source.
    Gpu,
}

#[derive(Clone, Copy)]
enum Body<'a> {
    Statements(&'a [Stmt]),
    Lambda(&'a Expr),
}

/// What a function gets as its first argument, if it is a member of a class.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Receiver {
    Instance,
    Property,
    Class,
    Nothing,
}

impl<'a> Function<'a> {
    fn new(
        place: Place,
        parameters: Option<&'a Parameters>,
        body: Body<'a>,
        decorators: &[ast::Decorator],
    ) -> Self {
        let mut mentions = Mentions::default();
        let scope = match body {
            Body::Statements(statements) => {
                mentions.visit_body(statements);
                Scope::new(parameters, statements)
            }
            Body::Lambda(expression) => {
                mentions.visit_expr(expression);
                Scope::new(parameters, &[])
            }
        };
        let free_names =
            mentions.0.into_iter().filter(|name| !scope.is_local(name) && !scope.is_global(name)).collect();
        let mut receiver = Receiver::Instance;
        let mut is_wrapped = false;
        for decorator in decorators {
            match last_name(&decorator.expression) {
                "staticmethod" => receiver = Receiver::Nothing,
                "classmethod" => receiver = Receiver::Class,
                "property" | "cached_property" | "setter" => receiver = Receiver::Property,
                _ => is_wrapped = true,
            }
        }
        Self {
            place,
            parameters,
            body,
            scope,
            free_names,
            receiver,
            is_wrapped,
            class: Cell::new(None),
            role: Cell::new(Role::Helper),
        }
    }

    pub fn first_parameter(&self) -> Option<&'a str> {
        let parameters = self.parameters?;
        parameters
            .posonlyargs
            .iter()
            .chain(&parameters.args)
            .next()
            .map(|parameter| parameter.name().as_str())
    }
}

/// Whether this is a handle, a record type, or a text long enough to be source.
pub(super) fn concerns_kernels(object: &Object) -> bool {
    const SHORTEST_SOURCE: usize = 256;
    object.alternatives().iter().any(|object| match object {
        Object::Text(text) => text.value.len() >= SHORTEST_SOURCE,
        Object::Type(layout, _) => layout.is_record(),
        _ => object.is_handle(),
    })
}

fn last_name(expression: &Expr) -> &str {
    match expression {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        _ => "",
    }
}

impl<'a> Interpreter<'a> {
    pub(super) fn define_function(&mut self, definition: &'a ast::StmtFunctionDef) -> Object {
        let place = self.place(definition.range);
        let body = Body::Statements(&definition.body);
        self.define(place, || {
            Function::new(place, Some(&definition.parameters), body, &definition.decorator_list)
        })
    }

    pub(super) fn define_lambda(&mut self, lambda: &'a ast::ExprLambda) -> Object {
        let place = self.place(lambda.range);
        self.define(place, || {
            Function::new(place, lambda.parameters.as_deref(), Body::Lambda(&lambda.body), &[])
        })
    }

    fn define(&mut self, place: Place, describe: impl FnOnce() -> Function<'a>) -> Object {
        let id = *self.function_ids.entry(place).or_insert(FunctionId(self.functions.len()));
        if id.0 == self.functions.len() {
            self.functions.push(Rc::new(describe()));
        }
        self.frame.definitions.push(id);
        Object::Function(Rc::new(self.close_over(id))).bounded()
    }

    fn close_over(&mut self, id: FunctionId) -> Closure {
        let function = self.functions[id.0].clone();
        Closure { function: id, captured: self.capture(&function.free_names), bound: Vec::new() }
    }

    /// At the end of a frame, lines up the functions that it defined to run alone.
    pub(super) fn queue_definitions(&mut self) {
        if self.roots.contains(&self.frame.module) {
            for id in std::mem::take(&mut self.frame.definitions) {
                let closure = self.close_over(id);
                self.waiting.push(closure);
            }
        }
    }

    /// Runs a function for any caller.
    pub(super) fn run_alone(&mut self, closure: &Closure) {
        let function = self.functions[closure.function.0].clone();
        self.budget = Budget::for_code(function.place.range.len().into());
        let mut arguments = Arguments { has_unknown_keywords: true, ..Arguments::default() };
        match (function.class.get(), function.receiver) {
            (Some(class), Receiver::Instance | Receiver::Property) => {
                let instance = Instance { class, is_exact: false, fields: Vec::new() };
                arguments.positional.push(Object::Instance(Rc::new(instance)).into());
            }
            (Some(class), Receiver::Class) => arguments.positional.push(Object::Class(class).into()),
            _ => {}
        }
        arguments.positional.rest = Some(Object::Unknown);

        self.run_body(closure, &arguments, None);
        if self.budget.is_spent() {
            self.findings.unfinished.push(function.place);
        }
        if let Some(state) = self.frame.at_return.take() {
            self.frame.variables = state;
        }
        self.queue_definitions();
        self.leave();
    }

    /// Enters a frame for the function and runs it. The caller leaves the frame.
    fn run_body(&mut self, closure: &Closure, arguments: &Arguments, call: Option<Place>) {
        let function = self.functions[closure.function.0].clone();
        let mut frame =
            Frame::new(function.place.module, FrameKind::Function(closure.function, function.clone()));
        frame.captured.clone_from(&closure.captured);
        frame.call = call;
        frame.is_in_doubt = function.is_wrapped;
        self.enter(frame);
        if let Some(parameters) = function.parameters {
            self.bind_parameters(parameters, &closure.bound, arguments);
        }
        let result = match function.body {
            Body::Lambda(expression) => self.evaluate(expression),
            Body::Statements(statements) => {
                self.execute_block(statements);
                Object::None
            }
        };
        if self.frame.variables.is_reachable {
            self.return_with(result);
        }
    }

    fn bind_parameters(&mut self, parameters: &'a Parameters, bound: &[Item], arguments: &Arguments) {
        let mut positional = bound.iter().chain(&arguments.positional.items);
        let is_open = arguments.positional.rest.is_some() || arguments.has_unknown_keywords;
        let by_position = parameters.posonlyargs.len() + parameters.args.len();
        let mut values = Vec::new();
        for (index, parameter) in parameters.iter_non_variadic_params().enumerate() {
            let name = parameter.name().as_str();
            let given = if index < by_position { positional.next() } else { None };
            let value = match (given.or_else(|| find_named(&arguments.keywords, name)), &parameter.default) {
                (Some(item), _) => item.object.clone(),
                (None, Some(default)) if !is_open => self.evaluate(default),
                (None, _) => Object::Unknown,
            };
            let annotation = parameter.annotation().filter(|_| value == Object::Unknown);
            values.push((name, annotation.map_or(value, |annotation| self.annotated(annotation))));
        }
        if let Some(parameter) = &parameters.vararg {
            let mut surplus = Sequence::default();
            surplus.items = positional.cloned().collect();
            surplus.rest = arguments.positional.rest.as_ref().map(|_| Object::Unknown);
            values.push((parameter.name.as_str(), surplus.into()));
        }
        if let Some(parameter) = &parameters.kwarg {
            let mut surplus = arguments.clone();
            surplus.keywords.retain(|keyword| !parameters.includes(&keyword.name));
            values.push((parameter.name.as_str(), surplus.keyword_dict().into()));
        }
        self.budget.spend(values.len());
        for (name, value) in values {
            self.bind(name, value);
        }
    }

    /// What an annotation promises. `float` and `int` promise nothing, as callers pass NumPy's for them.
    fn annotated(&mut self, annotation: &'a Expr) -> Object {
        if !matches!(annotation, Expr::Name(_) | Expr::Attribute(_)) {
            return Object::Unknown;
        }
        match self.evaluate(annotation) {
            Object::Type(layout, Origin::NumPy) => numpy::scalar(&layout, None),
            Object::Type(layout, Origin::Ctypes) if layout.is_record() => {
                ctypes::construct(&layout, &Arguments::default())
            }
            Object::Class(class) => {
                Object::Instance(Rc::new(Instance { class, is_exact: false, fields: Vec::new() }))
            }
            Object::Library(name) if matches!(&*name, "cupy.ndarray" | "pycuda.gpuarray.GPUArray") => {
                Object::Array(Array { memory: Memory::Cuda, element: None, count: None, rank: None })
            }
            _ => Object::Unknown,
        }
    }

    /// Runs a function for one call, and returns its frame. None if the call could not be followed to its end.
    pub(super) fn follow_call(
        &mut self,
        closure: &Closure,
        arguments: &Arguments,
        place: Place,
    ) -> Option<Frame<'a>> {
        let chain =
            || self.callers.iter().chain([&self.frame]).rev().take_while(|frame| frame.call.is_some());
        let is_running =
            |frame: &Frame<'_>| matches!(frame.kind, FrameKind::Function(id, _) if id == closure.function);
        let function = self.functions[closure.function.0].clone();
        let keywords = arguments.keywords.iter().map(|keyword| &keyword.item);
        let mut given = closure.bound.iter().chain(&arguments.positional.items).chain(keywords);
        let role =
            if given.any(|item| concerns_kernels(&item.object)) { Role::Gpu } else { function.role.get() };
        let can_follow = role != Role::Unrelated
            && chain().count() < MAX_CALL_DEPTH
            && !chain().any(is_running)
            && self.depth < MAX_DEPTH * 3 / 4
            && !function.scope.is_generator;

        let mut finished = None;
        if can_follow {
            let call = self.budget.begin_call(role == Role::Helper);
            self.run_body(closure, arguments, Some(place));
            finished = Some(self.leave()).filter(|_| !self.budget.is_spent());
            if self.budget.end_call(call) && function.role.get() == Role::Helper {
                function.role.set(Role::Unrelated);
            }
        }
        match &finished {
            Some(frame) => frame.changed.iter().for_each(|container| self.forget_items_of(container)),
            None => self.forget_arguments(arguments),
        }
        // A base's constructor sets what no other method does.
        let is_constructor = self.modules.code(place).contains(".__init__(");
        let reassigned = &self.attributes.reassigned;
        self.frame
            .variables
            .forget_shortcuts(|owner, name| is_constructor || owner.is_empty() || reassigned.contains(name));
        finished
    }

    /// The running function has to do with kernels.
    pub(super) fn note_gpu_function(&mut self) {
        if let Some(function) = self.frame.function() {
            self.has_new_gpu_function |= function.role.replace(Role::Gpu) != Role::Gpu;
        }
    }

    fn forget_arguments(&mut self, arguments: &Arguments) {
        let keywords = arguments.keywords.iter().map(|keyword| &keyword.item);
        for item in arguments.positional.items.iter().chain(keywords) {
            self.forget_items_of(&item.object);
        }
    }

    pub(super) fn call_closure(&mut self, closure: &Closure, arguments: &Arguments, place: Place) -> Object {
        let returned = self.follow_call(closure, arguments, place).map(|frame| frame.returned);
        returned.filter(|value| *value != Object::Never).unwrap_or_default()
    }

    /// The arguments, once for each way that their `*` parts may go.
    fn evaluate_arguments(&mut self, written: &'a ast::Arguments) -> Vec<Arguments> {
        let positionals = self.evaluate_items(&written.args);
        let mut shared = Arguments::default();
        for keyword in &written.keywords {
            let item = self.evaluate_item(&keyword.value);
            match (&keyword.arg, &item.object) {
                (Some(name), _) => shared.keywords.push(Named { name: name.as_str().into(), item }),
                (None, Object::Dict(dict)) => spread_keywords(dict, &mut shared),
                (None, _) => shared.has_unknown_keywords = true,
            }
        }
        positionals.into_iter().map(|positional| Arguments { positional, ..shared.clone() }).collect()
    }

    pub(super) fn evaluate_call(&mut self, call: &'a ast::ExprCall) -> Object {
        let method = call.func.as_attribute_expr().filter(|method| self.known_attribute(method).is_none());
        let target = self.evaluate(method.map_or(&call.func, |method| &method.value));
        let mut result = Object::Never;
        for arguments in self.evaluate_arguments(&call.arguments) {
            for alternative in target.alternatives() {
                result = result.join(match method {
                    Some(method) => self.call_method(alternative, &method.attr, &arguments, call),
                    None => self.call(alternative, &arguments, call),
                });
            }
            if let Some(method) = method.filter(|method| MUTATORS.contains(&method.attr.as_str())) {
                self.mutate(&method.value, &target, &method.attr, &arguments);
            }
        }
        self.pay_for(&result);
        result
    }

    fn call_method(
        &mut self,
        receiver: &Object,
        name: &str,
        arguments: &Arguments,
        call: &'a ast::ExprCall,
    ) -> Object {
        if let Some(result) = self.call_handle_method(receiver, name, arguments, call) {
            return result;
        }
        match (receiver, name) {
            (Object::File(path), "read") | (Object::Text(path), "read_text" | "read_bytes") => {
                return self.read_file(path).into();
            }
            (Object::File(path), "readlines") => return Sequence::of([self.read_file(path).into()]).into(),
            (Object::Text(_) | Object::Template(..), _) => return self.format(receiver, name, arguments),
            _ => {}
        }
        if let Some(result) = library::call_method(receiver, name, arguments, self.context()) {
            self.note_programs(&result);
            return result;
        }
        let callee = self.attribute(receiver, name);
        callee.map(|callee| self.call(callee, arguments, call))
    }

    /// A method of a text, once for each alternative of its last argument: the new text of `replace`.
    fn format(&mut self, receiver: &Object, name: &str, arguments: &Arguments) -> Object {
        self.pay_for(receiver);
        let context = self.context();
        let apply = |arguments: &Arguments| {
            library::call_method(receiver, name, arguments, context).unwrap_or_default()
        };
        match arguments.positional.items.split_last() {
            Some((last, _)) if (2..=MAX_TEXTS).contains(&last.object.alternatives().len()) => {
                last.object.map(|value| {
                    let mut chosen = arguments.clone();
                    chosen.positional.items.pop();
                    chosen.positional.items.push(value.clone().into());
                    apply(&chosen)
                })
            }
            _ => apply(arguments),
        }
    }

    /// The text of the project's file that a path means. Nothing is known of the working folder.
    fn read_file(&self, path: &Text) -> Text {
        let reader = &self.modules.file(self.frame.module).name;
        let ending = handles::known_ending(&path.value);
        let exact = path.exact().filter(|path| path.contains('/'));
        let file = exact
            .and_then(|path| self.project.file(&project::join_path("", path)))
            .or_else(|| self.project.find(reader, ending))
            .or_else(|| self.project.find(reader, project::base_name(ending)));
        match file {
            Some(file) => {
                Text::new(&file.text, Some(Rc::new(Location::new(file.name.as_str(), 0..file.text.len()))))
            }
            None => Text::gap(),
        }
    }

    /// Calls one alternative of a callee.
    fn call(&mut self, callee: &Object, arguments: &Arguments, call: &'a ast::ExprCall) -> Object {
        let place = self.place(call.range());
        self.budget.spend(1);
        match callee {
            Object::None => Object::Never,
            Object::Function(closure) => self.call_closure(closure, arguments, place),
            Object::Class(class) => self.instantiate(*class, arguments, place),
            Object::Instance(_) => self.attribute(callee, "__call__").map(|method| match method {
                Object::Function(method) => self.call_closure(method, arguments, place),
                _ => Object::Unknown,
            }),
            Object::Type(layout, Origin::NumPy) => numpy::construct(layout, arguments),
            Object::Type(layout, Origin::Ctypes) => ctypes::construct(layout, arguments),
            Object::Library(name) => self.call_library(name, arguments, call),
            Object::Kernel(kernel) => {
                self.call_kernel(kernel, arguments, call);
                Object::Unknown
            }
            _ => {
                if !self.call_untraced(arguments, call) {
                    self.forget_arguments(arguments);
                }
                handles::unwrap_status(arguments).unwrap_or_default()
            }
        }
    }

    /// The library functions that need the interpreter, and then the rest.
    fn call_library(&mut self, name: &str, arguments: &Arguments, call: &'a ast::ExprCall) -> Object {
        let first = arguments.first();
        let second = arguments.required(1, "");
        match (name, first) {
            ("builtins.super", _) => self.current_super().unwrap_or_default(),
            ("builtins.getattr", _) => {
                let found = first.map(|receiver| match (receiver, second.as_str()) {
                    (Object::Program(program), _) => {
                        handles::program_attribute(program, second, self.context())
                    }
                    (_, Some(name)) => self.attribute(receiver, name),
                    _ => Object::Unknown,
                });
                found.join(arguments.get(2, "").cloned().unwrap_or(Object::Never))
            }
            ("builtins.setattr", _) => {
                self.store_attribute(
                    first,
                    second.as_str().unwrap_or(ANY_ATTRIBUTE),
                    arguments.required(2, ""),
                );
                Object::None
            }
            ("builtins.map", Object::Library(_) | Object::Type(..) | Object::Function(_))
                if arguments.get(2, "").is_none() =>
            {
                self.map_over(first, &second.iterate(), call)
            }
            ("functools.partial", Object::Function(closure))
                if arguments.keywords.is_empty() && arguments.positional.rest.is_none() =>
            {
                let bound = [&closure.bound[..], &arguments.from(1).items].concat();
                Object::Function(Rc::new(Closure { bound, ..Closure::clone(closure) })).bounded()
            }
            _ => {
                if self.call_launcher(name, arguments, call) {
                    return Object::Unknown;
                }
                let package = name.split('.').next().unwrap_or_default();
                if package != "builtins" && !library::is_modelled(package) {
                    self.forget_arguments(arguments);
                }
                self.pay_for(first);
                let result = library::call(name, arguments, self.context());
                self.note_programs(&result);
                result
            }
        }
    }

    fn map_over(&mut self, function: &Object, source: &Sequence, call: &'a ast::ExprCall) -> Object {
        let mut apply = |element: Object| self.call(function, &Arguments::of([element]), call);
        match source.exact() {
            Some(items) => {
                let mut mapped = Sequence::default();
                for item in items {
                    mapped.push(Item { object: apply(item.object.clone()), place: item.place });
                }
                mapped.into()
            }
            None => Sequence::repeating(apply(any_element(source))).into(),
        }
    }

    fn current_super(&self) -> Option<Object> {
        let function = self.frame.function()?;
        match self.frame.variables.get(function.first_parameter()?)? {
            Object::Instance(instance) => Some(Object::Super(function.class.get()?, instance.clone())),
            _ => None,
        }
    }

    fn note_programs(&mut self, result: &Object) {
        for object in result.alternatives() {
            // cuda.bindings returns a status with it.
            let object = object.as_items().and_then(<[_]>::last).map_or(object, |item| &item.object);
            match object {
                Object::Program(program) => self.findings.programs.push(program.clone()),
                Object::Kernel(kernel) => self.findings.programs.push(kernel.program.clone()),
                _ => {}
            }
        }
    }
}

fn spread_keywords(dict: &Dict, arguments: &mut Arguments) {
    arguments.has_unknown_keywords |= dict.is_approximate;
    for entry in dict.entries.iter().filter(|_| !dict.is_approximate) {
        if let Some(name) = entry.key.as_str() {
            arguments.keywords.push(Named { name: name.into(), item: entry.value.clone().into() });
        }
    }
}
