//! Functions of the project, and calls of any value.

use ruff_python_ast::{self as ast, Expr, Parameters};
use ruff_text_size::{Ranged, TextRange};

use super::index::{Binding, Body};
use super::modules::KERNEL_WORDS;
use super::names::ENCLOSING;
use super::natives::{Array, Memory, Native, Scalar};
use super::scopes::last_name;
use super::sequences::{Arguments, Sequence};
use super::{Frame, Python};
use crate::base::limits::STACK_NAME;
use crate::base::limits::python::{
    CAREFUL_STEPS_NAME, COSTLY_OVERRUN, HELPER_BYTES, HELPER_BYTES_NAME, HELPER_STEPS, HELPER_STEPS_NAME,
    OPTIONAL_STEPS,
};
use crate::host::engine::{self, Alternative, Cause, Cell, FunctionId, Piece, Role, Sort, Value};
use crate::model::launch::Location;

/// Where a call is.
pub(super) struct Site<'a> {
    pub location: Location,
    /// None for a call that Python makes, as of a property.
    pub written: Option<&'a ast::ExprCall>,
}

impl Site<'_> {
    pub fn implicit(location: &Location) -> Self {
        Self { location: location.clone(), written: None }
    }
}

/// Why a call is followed.
#[derive(Clone, Copy, PartialEq)]
enum Reason {
    /// It concerns kernels.
    Needed,
    /// It may give a type or a name, and is short.
    Helper,
}

impl<'a> Python<'a> {
    pub(super) fn define_function(&mut self, definition: &'a ast::StmtFunctionDef) {
        // The getter stays what the property's name means.
        let is_accessor =
            |decorator: &ast::Decorator| matches!(last_name(&decorator.expression), "setter" | "deleter");
        if definition.decorator_list.iter().any(is_accessor) {
            return;
        }
        let mut function = self.close_over(definition.range);
        for decorator in definition.decorator_list.iter().rev() {
            if Binding::of_decorator(decorator).is_none() {
                function = self.decorate(function, decorator);
            }
        }
        self.bind(&definition.name, function);
    }

    /// A decorator that is not followed, such as `functools.cache`, is taken to change neither arguments nor result.
    fn decorate(&mut self, function: Value, decorator: &'a ast::Decorator) -> Value {
        let callee = self.evaluate(&decorator.expression);
        if !matches!(
            self.native(&callee),
            Native::Function(_) | Native::Class(_) | Native::Bound | Native::Instance(_)
        ) {
            return function;
        }
        let site = Site::implicit(&self.locate(decorator.range));
        let result = self.call(&callee, &Arguments::of([function.clone()]), &site);
        let is_callable = |one: &Value| {
            matches!(self.native(one), Native::Function(_) | Native::Bound | Native::Instance(_))
        };
        if result != Value::Never && result.possibilities().all(is_callable) { result } else { function }
    }

    /// The function that is defined here, with the variables that it may use.
    pub(super) fn close_over(&mut self, range: TextRange) -> Value {
        let Some(id) = self.index.function_at(self.place(range)) else {
            return self.machine.unknown(Cause::Expression);
        };
        match self.frame.variables {
            Some(variables) if self.frame.function.is_some() => {
                self.compound(Native::Function(id), &[Value::Object(variables)])
            }
            _ => self.constant(Native::Function(id)),
        }
    }

    pub(super) fn evaluate_call(&mut self, call: &'a ast::ExprCall) -> Value {
        let (target, method) = match &*call.func {
            Expr::Attribute(method) => (self.evaluate(&method.value), Some(method.attr.as_str())),
            callee => (self.evaluate(callee), None),
        };
        self.call_with_operands(call, &target, method)
    }

    fn call_with_operands(&mut self, call: &'a ast::ExprCall, target: &Value, method: Option<&str>) -> Value {
        let passes_on = matches!(method, Some("append" | "set_arg"));
        let evaluate = if passes_on { Self::evaluate_passed_on } else { Self::evaluate_item };
        let ways = self.evaluate_items_by(&call.arguments.args, evaluate);
        let mut arguments = Arguments::default();
        for keyword in &call.arguments.keywords {
            let item = self.evaluate_item(&keyword.value);
            match &keyword.arg {
                Some(name) => arguments.keywords.push((name.to_string(), item)),
                None => self.spread_keywords(&item.value, &mut arguments),
            }
        }
        let site = Site { location: self.locate(call.range()), written: Some(call) };
        let numbers = (0..)
            .zip(&ways)
            .map(|(number, way)| Alternative { guard: way.guard, value: Value::Integer(number) });
        let numbers = self.machine.choose(numbers.collect());
        engine::for_each(self, &numbers, &mut |walk, number| {
            let Some(way) = number.as_integer().map(|number| &ways[number as usize]) else {
                return Value::Never;
            };
            arguments.positional = way.sequence.clone();
            if !walk.machine.is_reachable() {
                return Value::Never;
            }
            walk.machine.move_to(site.location.clone());
            match method {
                Some(name) => walk.call_method(target, name, &arguments, &site),
                None => walk.call(target, &arguments, &site),
            }
        })
    }

    pub(super) fn call_method(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &Arguments,
        site: &Site<'a>,
    ) -> Value {
        // A launch is given all the kernels that it may be of, so that each is paired with its own arguments.
        if let Some(result) = self.call_handle_method(receiver, name, arguments, site) {
            return result;
        }
        if let Some(instance) = self.owner_of(receiver) {
            self.call_namespace_method(&instance, name, arguments);
        }
        let callee = engine::for_each(self, receiver, &mut |walk, receiver| walk.method(receiver, name));
        if self.is_untraced(receiver)
            && self.is_untraced(&callee)
            && let Some(result) = self.call_untraced_method(receiver, name, arguments, site)
        {
            return result;
        }
        match self.for_guessed_method(&callee, arguments) {
            Some(arguments) => self.call(&callee, &arguments, site),
            None => self.call(&callee, arguments, site),
        }
    }

    /// Where it is a guess which class's method is called, host arrays may be meant for one that runs on the host.
    fn for_guessed_method(&mut self, callee: &Value, arguments: &Arguments) -> Option<Arguments> {
        let Value::Choice(all) = callee else { return None };
        let is_guess = |one: &&Alternative| {
            self.native(&one.value) == Native::Bound && self.machine.guards.is_supposed(one.guard)
        };
        all.iter().filter(is_guess).nth(1)?;
        let mut arguments = arguments.clone();
        for item in
            arguments.positional.items.iter_mut().chain(arguments.keywords.iter_mut().map(|(_, item)| item))
        {
            item.value = self.map(&item.value, |walk, one| match walk.native(one) {
                Native::Array(Array { memory: Memory::Host, .. }) => walk.machine.derive_anew(one),
                _ => one.clone(),
            });
        }
        Some(arguments)
    }

    /// `receiver.name`, where it is called.
    fn method(&mut self, receiver: &Value, name: &str) -> Value {
        match self.native(receiver) {
            Native::Library(_)
            | Native::Module(_)
            | Native::Class(_)
            | Native::Instance(_)
            | Native::Super(_)
            | Native::Function(_) => self.attribute(receiver, name),
            Native::Dtype | Native::Type(..) if name == "type" => receiver.clone(),
            _ if *receiver == Value::Null => Value::Never,
            _ if self.is_opaque(receiver) => self.attribute_of_unknown(receiver, name),
            _ if self.machine.is_program(receiver) => self.attribute(receiver, name),
            _ => self.compound(Native::Method(name.into()), std::slice::from_ref(receiver)),
        }
    }

    /// Calls a method that Python calls by itself, such as `__getitem__`.
    pub(super) fn call_special(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &Arguments,
        location: &Location,
    ) -> Value {
        self.call_method(receiver, name, arguments, &Site::implicit(location))
    }

    pub(super) fn call(&mut self, callee: &Value, arguments: &Arguments, site: &Site<'a>) -> Value {
        if !self.step() {
            return Value::Never;
        }
        if let Some(result) = self.call_handle_method(callee, "__call__", arguments, site) {
            return result;
        }
        engine::for_each(self, callee, &mut |walk, callee| walk.call_one(callee, arguments, site))
    }

    fn call_one(&mut self, callee: &Value, arguments: &Arguments, site: &Site<'a>) -> Value {
        match self.native(callee) {
            _ if *callee == Value::Null => Value::Never,
            _ if self.machine.is_kernel(callee) => self.call(callee, arguments, site),
            Native::Function(id) => {
                let enclosing = self.part(callee, 0);
                self.call_function(id, enclosing, arguments, site)
            }
            Native::Bound => self.call_bound(callee, arguments, site),
            Native::Instance(_) => {
                let method = self.attribute(callee, "__call__");
                self.call(&method, arguments, site)
            }
            _ => self.call_builtin_value(callee, arguments, site),
        }
    }

    fn call_bound(&mut self, bound: &Value, arguments: &Arguments, site: &Site<'a>) -> Value {
        let [function, first, keywords] = [0, 1, 2].map(|number| self.part(bound, number));
        let first = self.sequence(&first);
        let mut all = arguments.after(first.items);
        if let Some(rest) = first.rest {
            all.positional = Sequence::open(rest.item, rest.why);
        }
        if keywords != Value::Null {
            self.spread_keywords(&keywords, &mut all);
        }
        self.call(&function, &all, site)
    }

    /// Calls what is no function of the project.
    fn call_builtin_value(&mut self, callee: &Value, arguments: &Arguments, site: &Site<'a>) -> Value {
        match self.native(callee) {
            Native::Class(class) => self.instantiate(class, arguments, site),
            Native::Type(layout, origin) => self.construct(&layout, origin, arguments, site),
            Native::Library(name) => self.call_library(&name, arguments, site),
            Native::Method(name) => {
                let receiver = self.part(callee, 0);
                let result = self.call_handle_method(&receiver, &name, arguments, site);
                let result = result.or_else(|| self.call_library_method(&receiver, &name, arguments));
                result.unwrap_or_else(|| {
                    self.unknown_result(&name, &[&[receiver][..], &arguments.values()].concat())
                })
            }
            _ => self.call_unknown(callee, arguments, site),
        }
    }

    fn call_unknown(&mut self, callee: &Value, arguments: &Arguments, site: &Site<'a>) -> Value {
        if let Some(symbol) = callee.first_unknown() {
            self.machine.want_stores_of(symbol);
        }
        if self.is_opaque(callee) && self.launch_by_form(callee, arguments, site) {
            return self.machine.unknown(Cause::Expression);
        }
        let name = site.written.map_or("", |call| last_name(&call.func));
        self.pass_over(name, callee, arguments)
    }

    /// The result of code that is not followed.
    pub(super) fn unknown_result(&mut self, name: &str, operands: &[Value]) -> Value {
        let cause = Cause::Call(self.machine.name(name));
        if operands.is_empty() {
            self.machine.unknown(cause)
        } else {
            self.machine.derive(name, operands, Some(cause), Sort::Any)
        }
    }

    /// A call of code that is out of sight, and may change the lists, dicts and handles that it is given.
    pub(super) fn pass_over(&mut self, name: &str, callee: &Value, arguments: &Arguments) -> Value {
        if let Some(result) = self.without_status(arguments) {
            return result;
        }
        let cause = Cause::Call(self.machine.name(name));
        let mut values = arguments.values();
        for value in &values {
            self.map(value, |walk, one| {
                match walk.native(one) {
                    Native::List | Native::Dict if matches!(one, Value::Object(_)) => {
                        walk.forget_contents(one, cause)
                    }
                    Native::Class(class) => walk.doubt_structure(class),
                    _ if let Some(instance) = walk.owner_of(one) => {
                        walk.doubt_attributes(&instance, &Value::Null)
                    }
                    _ if walk.machine.is_kernel(one) => walk.machine.escape(std::slice::from_ref(one), cause),
                    _ => {}
                }
                Value::Null
            });
        }
        if !values.is_empty() {
            values.push(callee.clone());
        }
        self.unknown_result(name, &values)
    }

    pub(super) fn call_function(
        &mut self,
        id: FunctionId,
        enclosing: Value,
        arguments: &Arguments,
        site: &Site<'a>,
    ) -> Value {
        let function = self.index.function(id);
        if let Some(result) = self.call_own_row(&function, arguments, site) {
            return result;
        }
        match self.follow(id, enclosing.clone(), arguments, site) {
            Some(result) => result,
            None => {
                self.forget_stores_of(id, &enclosing, arguments);
                if let (Some(_), Some(receiver)) = (function.class, arguments.positional.items.first()) {
                    self.forget_fields(&receiver.value, &function);
                }
                let callee = self.constant(Native::Function(id));
                self.pass_over(function.name, &callee, arguments)
            }
        }
    }

    /// None if the call is not worth following, or cannot be followed.
    pub(super) fn follow(
        &mut self,
        id: FunctionId,
        enclosing: Value,
        arguments: &Arguments,
        site: &Site<'a>,
    ) -> Option<Value> {
        self.note_call(id);
        // A function that only raises stands for one that is out of sight, as an abstract method does.
        if self.index.function(id).is_stub() {
            return None;
        }
        let reason = self.reason_to_follow(id, arguments, site)?;
        if self.stack_quarters() >= 3 {
            if self.machine.role(id) == Role::Wrapper {
                self.machine.cut_short(STACK_NAME);
            }
            return None;
        }
        let outer_deadline = self.run.helper_deadline;
        self.run.helper_deadline = match reason {
            Reason::Needed => None,
            Reason::Helper => outer_deadline.or(Some(self.steps() + HELPER_STEPS)),
        };
        let outer_start = self.run.needed_since;
        if reason == Reason::Needed {
            self.run.needed_since = self.steps();
        }
        let result = self.run_function(id, enclosing, &site.location, &|walk, parameters| {
            walk.bind_arguments(parameters, arguments);
        });
        self.run.needed_since = outer_start;
        let deadline = std::mem::replace(&mut self.run.helper_deadline, outer_deadline);
        if outer_deadline.is_none()
            && deadline.is_some_and(|deadline| self.steps() > deadline + COSTLY_OVERRUN)
        {
            self.habits(id).is_costly = true;
        }
        result
    }

    fn reason_to_follow(&mut self, id: FunctionId, arguments: &Arguments, site: &Site<'a>) -> Option<Reason> {
        let role = self.machine.role(id);
        let frames = self.outer_frames.iter().chain([&self.frame]);
        let recursion = frames.filter(|frame| frame.function == Some(id)).count();
        let has_time = self.steps() < OPTIONAL_STEPS;
        let is_given_a_handle = arguments.values().iter().any(|value| self.concerns_kernels(value, true));
        let is_top_level = self.run.function.is_none();
        let names_a_maker = role != Role::Wrapper && self.names_a_maker(id);
        let habits = self.habits(id);
        let is_needed = match role {
            _ if recursion > 0 => recursion < 2 && has_time && is_given_a_handle,
            _ if is_given_a_handle => true,
            Role::Wrapper => habits.is_generic || has_time,
            Role::Root => has_time && (habits.makes || is_top_level),
            Role::Plain => has_time && names_a_maker,
        };
        let is_costly = habits.is_costly;
        if is_needed {
            return Some(Reason::Needed);
        }
        if recursion > 0 {
            return None;
        }
        let limit = if self.index.function(id).code_bytes() > HELPER_BYTES {
            HELPER_BYTES_NAME
        } else if is_costly || self.run.helper_deadline.is_some_and(|deadline| self.steps() >= deadline) {
            HELPER_STEPS_NAME
        } else if self.is_hurried() {
            CAREFUL_STEPS_NAME
        } else {
            return Some(Reason::Helper);
        };
        self.machine.note_limited_call(site.location.clone(), limit);
        None
    }

    /// Whether it is a handle or a kernel's source, or perhaps a tuple or a list that holds one.
    fn concerns_kernels(&mut self, value: &Value, looks_inside: bool) -> bool {
        value.possibilities().any(|one| match one {
            Value::Text(text) => text.pieces().any(|piece| match piece {
                Piece::Known { text, .. } => KERNEL_WORDS.iter().any(|word| text.contains(word)),
                _ => false,
            }),
            _ if looks_inside && let Some(list) = self.as_list(one) => (0..2).any(|index| {
                let item = self.machine.read(Cell { object: list, key: engine::Key::Index(index) });
                self.concerns_kernels(&item, false)
            }),
            _ => self.is_handle(one),
        })
    }

    fn run_function(
        &mut self,
        id: FunctionId,
        enclosing: Value,
        location: &Location,
        bind: &dyn Fn(&mut Self, &'a Parameters),
    ) -> Option<Value> {
        let function = self.index.function(id);
        let module = function.place.module;
        let variables = self.machine.enter(id, location.clone()).ok()?;
        self.machine.declare(Cell { object: variables, key: ENCLOSING }, enclosing);
        let yielded =
            function.scope.is_generator.then(|| self.new_sequence(Native::List, Sequence::default()));
        let frame = Frame { module, function: Some(id), variables: Some(variables), ..Frame::default() };
        self.push_frame(Frame { yielded: yielded.as_ref().and_then(|list| self.as_list(list)), ..frame });
        if self.machine.call_depth() == 1 && !function.scope.definitions.is_empty() {
            let (_, cell) = self.variables_of(id);
            self.machine.write(cell, Value::Object(variables));
        }
        if let Some(parameters) = function.parameters {
            bind(self, parameters);
        }
        let last = match function.body {
            Body::Lambda(expression) => self.evaluate(expression),
            Body::Statements(statements) => self.execute_block(statements),
        };
        self.pop_frame();
        let result = self.machine.leave(last);
        let result = self.coarsened(result);
        Some(yielded.unwrap_or(result))
    }

    pub(super) fn run_for_any_caller(
        &mut self,
        id: FunctionId,
        enclosing: Value,
        receiver: Option<Value>,
    ) -> Value {
        let function = self.index.function(id);
        let location =
            self.modules.location(super::modules::Place { range: function.name_range, ..function.place });
        let result = self.run_function(id, enclosing, &location, &|walk, parameters| {
            for parameter in parameters {
                let name = parameter.name().as_str();
                walk.move_to(parameter.name().range);
                let cause = Cause::Parameter(walk.machine.name(name));
                let value = match &receiver {
                    Some(receiver) if Some(name) == function.first_parameter() => receiver.clone(),
                    _ if parameter.is_variadic() => walk.machine.unknown(cause),
                    _ => walk.annotated(parameter.annotation(), cause),
                };
                if parameter.default().is_some_and(Expr::is_none_literal_expr) {
                    walk.run.optional_parameters.extend(value.first_unknown());
                }
                walk.bind(name, value);
            }
        });
        result.unwrap_or_default()
    }

    fn bind_arguments(&mut self, parameters: &'a Parameters, arguments: &Arguments) {
        let by_position = parameters.posonlyargs.len() + parameters.args.len();
        let mut values = Vec::new();
        for (index, parameter) in parameters.iter_non_variadic_params().enumerate() {
            let name = parameter.name().as_str();
            let (positional, rest) = if index < by_position {
                (
                    arguments.positional.items.get(index),
                    arguments.positional.rest.as_ref().map(|rest| &rest.item),
                )
            } else {
                (None, None)
            };
            let value = match (
                positional.or_else(|| arguments.keyword(name)),
                rest.or(arguments.unknown_keywords.as_ref()),
            ) {
                (Some(item), _) => self.without_doubtful_elements(item.value.clone()),
                (None, Some(unknown)) => self.opaque(name, std::slice::from_ref(unknown)),
                (None, None) => {
                    parameter.default.as_ref().map_or(Value::Never, |default| self.evaluate(default))
                }
            };
            values.push((name, self.refined(value, parameter.annotation())));
        }
        if let Some(parameter) = &parameters.vararg {
            values.push((
                parameter.name.as_str(),
                self.new_sequence(Native::Tuple, arguments.positional.skipping(by_position)),
            ));
        }
        if let Some(parameter) = &parameters.kwarg {
            let mut surplus = Arguments { positional: Sequence::default(), ..arguments.clone() };
            surplus.keywords.retain(|(name, _)| {
                !parameters.iter_non_variadic_params().any(|own| own.name() == name.as_str())
            });
            values.push((parameter.name.as_str(), self.dict_of(None, &surplus)));
        }
        for (name, value) in values {
            self.bind(name, value);
        }
    }

    /// An unknown, of the type that an annotation promises.
    pub(super) fn annotated(&mut self, annotation: Option<&'a Expr>, cause: Cause) -> Value {
        let unknown = self.machine.unknown(cause);
        self.refined(unknown, annotation)
    }

    /// `float` and `int` promise nothing, as callers pass NumPy's for them.
    fn refined(&mut self, value: Value, annotation: Option<&'a Expr>) -> Value {
        let Some(annotation @ (Expr::Name(_) | Expr::Attribute(_))) = annotation else { return value };
        if !self.is_opaque(&value) {
            return value;
        }
        let promised = self.evaluate(annotation);
        let native = match (self.type_of(&promised), self.native(&promised)) {
            (Some((layout, origin)), _) if origin == super::natives::Origin::NumPy || layout.is_record() => {
                Native::Scalar(Scalar::of(layout, origin))
            }
            (_, Native::Class(class)) => return self.as_instance(&value, class),
            (_, Native::Library(name)) if matches!(&*name, "cupy.ndarray" | "pycuda.gpuarray.GPUArray") => {
                Native::Array(Array::new(Memory::Cuda, None))
            }
            _ => return value,
        };
        self.derived("as", &[value], native)
    }

    /// What a function among a class's members gives when it is read through an instance or the class.
    pub(super) fn bind_method(&mut self, member: &Value, receiver: &Value) -> Value {
        self.map(member, |walk, member| {
            let Native::Function(id) = walk.native(member) else { return member.clone() };
            let function = walk.index.function(id);
            let first = match (function.binding, walk.native(receiver)) {
                (Binding::Class, Native::Instance(class)) => walk.constant(Native::Class(class)),
                (Binding::Class, _) | (Binding::Instance, Native::Instance(_)) => receiver.clone(),
                (Binding::Property, Native::Instance(_)) => {
                    let site = Site::implicit(&walk.machine.here());
                    return walk.call(member, &Arguments::of([receiver.clone()]), &site);
                }
                _ => return member.clone(),
            };
            let first = walk.tuple([first]);
            walk.compound(Native::Bound, &[member.clone(), first])
        })
    }
}
