//! The project's own functions and closures: which calls are followed, and how.
//!
//! A call's type comes from the callee's signature. Its body is run if a launch depends on it. One that may only
//! give a name or a list is a *helper*, and is given up if it takes long.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use syn::FnArg;

use super::calls::Call;
use super::search::engine_id;
use super::types::reference_count;
use super::values::Native;
use super::{Frame, Rust, Typed};
use crate::base::diagnostics::Span;
use crate::base::limits::rust::{HELPER_STEPS, HELPER_STEPS_NAME, OPTIONAL_STEPS};
use crate::host::engine::{self, Cause, Dependence, Kind, Role, Time, Value};
use crate::read::rust::program::{Definition, FunctionId};
use crate::read::rust::resolver::{Candidate, Context, parameter_names};
use crate::read::rust::syntax::cfg::Truth;
use crate::read::rust::syntax::{last_name, name_of};
use crate::read::rust::types::{Integer, Primitive, Type, TypeId};

pub(super) enum Callable {
    Closure(Box<Closure>),
    Named { path: syn::ExprPath, context: Context },
}

pub(super) struct Closure {
    syntax: syn::ExprClosure,
    /// The one that it is written in, whose variables it shares.
    frame: Frame,
    made: Time,
}

/// A call that is being followed.
pub(super) struct CallSite {
    pub time: Time,
    /// Of its last argument, or of the whole if it has none. None for a closure's.
    pub subject: Option<Span>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Worth {
    None,
    Helper,
    Needed,
}

impl Rust<'_> {
    pub(super) fn run_for_any_caller(&mut self, id: FunctionId) -> Value {
        let function = &self.program[id];
        self.resolver.renew_steps();
        let context = self.resolver.function_context(function);
        let mut arguments = Vec::new();
        for input in &function.signature.inputs {
            self.move_to(self.program.sources.span_of(input));
            let cause = match input {
                FnArg::Receiver(_) => Cause::Receiver,
                FnArg::Typed(typed) => Cause::Parameter(
                    self.machine.name(&self.program.sources.quote(self.program.sources.span_of(&typed.pat))),
                ),
            };
            let value = self.machine.unknown(cause);
            self.run.parameters.extend(value.first_unknown());
            arguments.push(self.untyped(value));
        }
        let site = self.program.span(&function.signature.ident);
        self.follow(id, context, arguments, site, site).map_or(Value::Never, |result| result.value)
    }

    pub(super) fn call_function(
        &mut self,
        found: Candidate,
        receiver: Option<Typed>,
        call: &Call<'_>,
    ) -> Typed {
        let Definition::Function(id) = found.definition else {
            return self.unfollowed(receiver.as_ref(), call, self.types.unknown);
        };
        let function = &self.program[id];
        let takes_mutable = function.signature.receiver().is_some_and(|own| is_mutable_reference(&own.ty));
        let receiver =
            receiver.map(|receiver| Typed { is_mutable: takes_mutable, is_borrowed: true, ..receiver });
        let mut arguments: Vec<Typed> = receiver.iter().chain(&call.arguments).cloned().collect();
        let context = self.infer_generics(id, found.context, &call.type_arguments, &arguments);
        let ty = self.return_type(id, &context);
        if self.program.is_built_in(function.scope) {
            return self.passed_over(None, call, ty);
        }
        for (input, argument) in function.signature.inputs.iter().zip(&arguments) {
            if let (FnArg::Typed(input), Value::Native(tag)) = (input, &argument.value) {
                let written = closure_inputs(&input.ty, &function.signature.generics);
                let types: Vec<TypeId> =
                    written.into_iter().map(|ty| self.written_type(ty, &context)).collect();
                if !types.is_empty() {
                    self.run.closure_inputs.insert(*tag, types);
                }
            }
        }
        let worth = self.worth_of(id, &arguments, ty);
        if worth == Worth::None || function.block().is_none() {
            return self.skip(id, receiver.as_ref(), call, ty);
        }
        // A launch is listed inside a function that only takes its module from its callers.
        let is_listed_inside = self.machine.role(engine_id(id)) != Role::Plain && !self.generic.contains(&id);
        for (position, argument) in arguments.iter_mut().skip(usize::from(receiver.is_some())).enumerate() {
            argument.origin =
                if is_listed_inside { None } else { self.placed_argument(call, position).origin };
        }
        let subject = call.syntax.last().map_or(call.span, |syntax| self.argument_span(syntax));
        let outer_deadline = self.run.helper_deadline;
        self.run.helper_deadline = match worth {
            Worth::Helper => outer_deadline.or(Some(self.machine.steps() + HELPER_STEPS)),
            _ if self.machine.role(engine_id(id)) == Role::Wrapper => None,
            _ => outer_deadline,
        };
        let result = self.follow(id, context, arguments, call.span, subject);
        let is_given_up = self.is_spent() && outer_deadline.is_none();
        self.run.helper_deadline = outer_deadline;
        match result {
            Ok(_) if is_given_up => {
                self.costly.insert(id);
                self.skip(id, receiver.as_ref(), call, ty)
            }
            Ok(result) => {
                let result = self.coerced(result, ty);
                // A borrowed result may be a field that its caller goes on to fill.
                if result.is_borrowed { Typed { references: 0, ..result } } else { result.detached() }
            }
            Err(cause) => {
                let values: Vec<Value> =
                    receiver.iter().chain(&call.arguments).map(|one| one.value.clone()).collect();
                self.escape(&values, cause);
                Typed::new(self.machine.unknown(cause), ty)
            }
        }
    }

    /// A call of a function that is in sight, or at least declared, and is not followed.
    fn skip(&mut self, id: FunctionId, receiver: Option<&Typed>, call: &Call<'_>, ty: TypeId) -> Typed {
        let function = &self.program[id];
        if function.body.is_none() {
            return self.unfollowed(receiver, call, ty);
        }
        if self.costly.contains(&id) {
            self.move_to(call.span);
            self.machine.note_limited_call(self.machine.here(), HELPER_STEPS_NAME);
        }
        let values: Vec<Value> =
            receiver.into_iter().chain(&call.arguments).map(|one| one.value.clone()).collect();
        if self.reaches_builder(&values) {
            return self.unfollowed(receiver, call, ty);
        }
        for argument in &call.arguments {
            self.call_from_outside(argument, call.span);
        }
        self.passed_over(receiver, call, ty)
    }

    pub(super) fn worth_of(&mut self, id: FunctionId, arguments: &[Typed], returned: TypeId) -> Worth {
        let values: Vec<Value> = arguments.iter().map(|argument| argument.value.clone()).collect();
        let role = self.machine.role(engine_id(id));
        let is_handle = |value: &Value| self.machine.is_kernel(value) || self.machine.is_program(value);
        let takes_handle = values.iter().flat_map(Value::possibilities).any(is_handle);
        if role == Role::Wrapper || (takes_handle && role == Role::Plain) || self.reaches_builder(&values) {
            return Worth::Needed;
        }

        if self.costly.contains(&id) || self.machine.steps() > OPTIONAL_STEPS {
            return Worth::None;
        }
        let has_fresh_handle = arguments.iter().any(|argument| {
            matches!(argument.value, Value::Object(object) if self.machine.is_fresh(object))
                && self.shows_handle(argument.ty)
        });
        if role == Role::Root {
            let fills = has_fresh_handle && arguments.iter().any(|argument| argument.is_mutable);
            return if fills || self.shows_handle(returned) { Worth::Needed } else { Worth::None };
        }
        let is_known = |value: &Value| value.possibilities().all(|one| !matches!(one, Value::Unknown(_)));
        let changes_known = arguments.iter().any(|argument| argument.is_mutable && is_known(&argument.value));
        let is_constant = self.is_number(returned) && values.iter().all(is_known);
        let keeps_text = self.own_data(returned).is_some()
            && values
                .iter()
                .flat_map(Value::possibilities)
                .any(|one| matches!(one, Value::Text(_) | Value::Native(_)));
        let is_helper = changes_known || is_constant || keeps_text || self.is_notable(returned, true);
        if is_helper { Worth::Helper } else { Worth::None }
    }

    /// Whether a value of this type may decide a kernel's name or the number of its arguments.
    pub(super) fn is_notable(&mut self, ty: TypeId, looks_inside: bool) -> bool {
        if self.is_string(ty) || self.pointee_type(ty).is_some() {
            return true;
        }
        let is_byte = |element| self.primitive(element) == Some(Primitive::Integer(Integer::U8));
        match self.resolver.types[ty].clone() {
            // The C libraries take arguments as bytes.
            _ if self.rows.has_c_calls && self.element_type(ty).is_some_and(is_byte) => true,
            _ if !looks_inside => false,
            _ if self.element_type(ty).is_some() || self.shows_handle(ty) => true,
            Type::Tuple(elements) => {
                elements.iter().any(|&element| self.is_notable(self.seen_through(element), true))
            }
            Type::Data { id, arguments } => match &self.program[id].syntax.data {
                syn::Data::Enum(syntax) => syntax.variants.iter().all(|variant| variant.fields.is_empty()),
                _ => self.fields_of(id, &arguments).into_iter().any(|field| self.is_notable(field, false)),
            },
            Type::Unknown(_) => true,
            _ => false,
        }
    }

    /// Binds a function's type parameters, and those of its `impl` that are still unknown, from a call.
    pub(super) fn infer_generics(
        &mut self,
        id: FunctionId,
        mut context: Context,
        given: &[TypeId],
        arguments: &[Typed],
    ) -> Context {
        let function = &self.program[id];
        for (position, name) in parameter_names(&function.signature.generics).enumerate() {
            context.generics.push((name, given.get(position).copied().unwrap_or(self.types.unknown)));
        }
        if !context.generics.iter().any(|(_, ty)| self.is_unknown(*ty)) {
            return context;
        }
        let mut open = context.clone();
        for (name, ty) in &mut open.generics {
            if self.is_unknown(*ty) {
                *ty = self.intern(Type::Variable(name.clone()));
            }
        }
        let patterns: Vec<TypeId> = function
            .signature
            .inputs
            .iter()
            .map(|input| match input {
                FnArg::Typed(input) => self.written_type(&input.ty, &open),
                FnArg::Receiver(_) => self.types.unknown,
            })
            .collect();
        let returned = self.return_type(id, &open);
        let mut found = FxHashMap::default();
        for (&pattern, argument) in patterns.iter().zip(arguments) {
            // A literal has its default type only if nothing else can decide it.
            let uses = patterns
                .iter()
                .chain([&returned])
                .filter(|&&other| self.mentions_type(other, pattern))
                .count();
            let mut actual = if uses == 1 { argument.ty } else { self.without_literals(argument.ty) };
            if let (Type::Slice(_), Some(element)) =
                (&self.resolver.types[pattern], self.element_type(actual))
            {
                let element = self.without_literals(element);
                actual = self.intern(Type::Slice(element));
            }
            self.resolver.unify(pattern, actual, &mut found);
        }
        for (name, ty) in &mut context.generics {
            *ty = found.get(name).copied().unwrap_or(*ty);
        }
        let self_syntax = function.owner.and_then(|owner| self.program[owner].self_type.as_ref());
        if !found.is_empty()
            && let Some(syntax) = self_syntax
        {
            let ty = self.resolver.lower(syntax, &context);
            context.generics.push(("Self".to_owned(), ty));
        }
        context
    }

    fn follow(
        &mut self,
        id: FunctionId,
        context: Context,
        arguments: Vec<Typed>,
        site: Span,
        subject: Span,
    ) -> Result<Typed, Cause> {
        let function = &self.program[id];
        let block = function.block().ok_or(Cause::Expression)?;
        let cells = self.machine.enter(engine_id(id), self.locate(site))?;
        self.run.calls.push(CallSite { time: self.machine.now(), subject: Some(subject) });
        let outer = std::mem::replace(&mut self.frame, Frame::new(Some(id), context, cells));
        let inputs = &function.signature.inputs;
        // Where `cfg` decides which parameters there are, it also decides which argument is whose.
        let is_lined_up = inputs.iter().all(|input| match input {
            FnArg::Typed(typed) => self.program.config.exists(&typed.attrs) == Truth::Yes,
            FnArg::Receiver(_) => true,
        });
        let mut arguments = if is_lined_up { arguments } else { Vec::new() }.into_iter();
        for input in inputs {
            let argument = arguments.next().unwrap_or_else(|| self.unknown());
            self.bind_parameter(input, argument, function.signature.generics.params.is_empty());
        }
        let last = self.block(block);
        Ok(self.leave(last, outer))
    }

    fn bind_parameter(&mut self, input: &FnArg, argument: Typed, is_concrete: bool) {
        let written = match input {
            FnArg::Receiver(receiver) => &*receiver.ty,
            FnArg::Typed(typed) => &*typed.ty,
        };
        let declared = self.local_type(written);
        let is_generic = is_generic_parameter(written, &self.frame.context);
        let mut argument = if is_generic
            && (self.is_unknown(declared) || self.is_literal(declared))
            && !self.is_unknown(argument.ty)
        {
            argument
        } else {
            self.coerced(argument, declared)
        };
        // A generic parameter takes in the references that it is given, and any other sheds them.
        let own = reference_count(written);
        argument.references = if is_generic && !is_concrete { argument.references.max(own) } else { own };
        argument.is_mutable =
            is_mutable_reference(written) || (own == 0 && argument.is_mutable && argument.is_borrowed);
        match input {
            FnArg::Receiver(receiver) => {
                argument.is_borrowed &= own > 0;
                self.add_variable("self".to_owned(), own == 0 && receiver.mutability.is_some(), argument);
            }
            FnArg::Typed(typed) => _ = self.bind(&typed.pat, argument),
        }
    }

    /// Ends a call whose body has given `last`.
    fn leave(&mut self, last: Typed, outer: Frame) -> Typed {
        let has_one_result = self.frame.returned.0.is_none();
        let mut returned = self.frame.returned;
        self.join(&mut returned, &last);
        let value = self.machine.leave(last.value.clone());
        self.run.calls.pop();
        self.frame = outer;
        if has_one_result { Typed { value, ..last } } else { self.joined(value, returned) }
    }

    pub(super) fn closure(&mut self, syntax: &syn::ExprClosure) -> Typed {
        self.machine.spend(self.frame.variables.len() / 4);
        let closure = Callable::Closure(Box::new(Closure {
            syntax: syntax.clone(),
            frame: self.frame.clone(),
            made: self.machine.now(),
        }));
        let tag = self.natives.add(Native::Callable(Rc::new(closure)));
        self.untyped(Value::Native(tag))
    }

    /// Calls a closure, or a function that is held in a variable.
    pub(super) fn call_value(&mut self, callee: &Typed, call: &Call<'_>) -> Typed {
        self.each(callee, &mut |walk, one| match walk.natives.callable(&one.value).as_deref() {
            Some(Callable::Closure(closure)) => walk.call_closure(closure, &one.value, call),
            Some(Callable::Named { path, context }) => {
                let call = Call::implied(&last_name(&path.path), call.span, call.arguments.clone());
                walk.call_path(path, context, &call)
            }
            None => walk.call_unknown(&one.value, call),
        })
    }

    /// A closure that is a parameter may make a handle or add arguments, and only a caller can say which.
    fn call_unknown(&mut self, callee: &Value, call: &Call<'_>) -> Typed {
        let values: Vec<Value> = call.arguments.iter().map(|argument| argument.value.clone()).collect();
        let result = self.unfollowed(None, call, self.types.unknown);
        let Value::Unknown(symbol) = *callee else { return result };
        if self.machine.dependence(symbol) != Dependence::Parameter {
            return result;
        }
        if self.reaches_builder(&values) || values.iter().any(|value| self.machine.is_kernel(value)) {
            self.machine.depend_on(symbol);
        }
        let value = self.machine.derive_anew(callee);
        self.untyped(value)
    }

    /// The same, with these arguments, for the standard library.
    pub(super) fn apply(&mut self, callee: &Typed, arguments: Vec<Typed>, call: &Call<'_>) -> Typed {
        self.call_value(callee, &Call::implied(&call.name, call.span, arguments))
    }

    fn call_closure(&mut self, closure: &Closure, callee: &Value, call: &Call<'_>) -> Typed {
        let Closure { syntax, frame: written_in, made } = closure;
        let declared =
            if let Value::Native(tag) = callee { self.run.closure_inputs.get(tag).cloned() } else { None };
        let cells = match self.machine.enter(engine::FunctionId::CLOSURE, self.locate(call.span)) {
            Ok(cells) => cells,
            Err(cause) => return Typed::new(self.machine.unknown(cause), self.types.unknown),
        };
        self.run.calls.push(CallSite { time: self.machine.now(), subject: None });
        self.machine.spend(written_in.variables.len() / 4);
        let frame = Frame {
            variables: written_in.variables.clone(),
            macro_call: written_in.macro_call,
            closure_made: Some(*made),
            ..Frame::new(written_in.function, written_in.context.clone(), cells)
        };
        let outer = std::mem::replace(&mut self.frame, frame);
        for (position, pattern) in syntax.inputs.iter().enumerate() {
            let argument = if position < call.arguments.len() {
                self.placed_argument(call, position)
            } else {
                self.unknown()
            };
            let declared = declared.as_ref().and_then(|types| types.get(position)).copied();
            let argument = self.coerced(argument, declared.unwrap_or(self.types.unknown));
            self.bind(pattern, argument);
        }
        let mut last = self.evaluate(&syntax.body);
        if let syn::ReturnType::Type(_, written) = &syntax.output {
            let declared = self.local_type(written);
            last = self.coerced(last, declared);
        }
        self.leave(last, outer).detached()
    }

    /// Code that is not followed has been given this. If it is a closure, it may run any number of times.
    pub(super) fn call_from_outside(&mut self, callee: &Typed, span: Span) {
        let Some(callable) = self.natives.callable(&callee.value) else { return };
        let Callable::Closure(closure) = &*callable else { return };
        let Closure { syntax, frame, .. } = &**closure;
        let once = |walk: &mut Self| {
            engine::contain(walk, |walk| {
                walk.call_closure(closure, &callee.value, &Call::implied("", span, Vec::new()))
            });
        };
        let words = self.words_in(self.program.sources.span_of(&syntax.body));
        let mut may_add = false;
        for variable in frame.variables.iter().filter(|variable| words.contains(variable.name.as_str())) {
            let captured = self.value_of(variable);
            let is_builder =
                matches!(captured.value, Value::Object(object) if self.machine.kind(object) == Kind::Builder);
            may_add |= is_builder || captured.is_mutable;
        }
        if may_add {
            engine::repeat_unknown(self, &mut |walk| once(walk));
        } else {
            once(self);
        }
    }

    fn words_in(&self, span: Span) -> rustc_hash::FxHashSet<String> {
        let text = self.files.get(span.file.0 as usize).and_then(|file| file.text.get(span.range()));
        let words = text.unwrap_or_default().split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        words.map(str::to_owned).collect()
    }

    /// Like [`engine::for_each`], with types.
    pub(super) fn each(&mut self, typed: &Typed, work: &mut dyn FnMut(&mut Self, Typed) -> Typed) -> Typed {
        if !matches!(typed.value, Value::Choice(_)) {
            return work(self, typed.clone());
        }
        let mut joined = super::types::Joined::default();
        let value = engine::for_each(self, &typed.value, &mut |walk, one| {
            let result = work(walk, Typed { value: one.clone(), ..typed.clone() });
            walk.join(&mut joined, &result);
            result.value
        });
        self.joined(value, joined)
    }
}

fn is_mutable_reference(written: &syn::Type) -> bool {
    matches!(written, syn::Type::Reference(reference) if reference.mutability.is_some())
}

fn is_generic_parameter(written: &syn::Type, context: &Context) -> bool {
    match written {
        syn::Type::ImplTrait(_) => true,
        syn::Type::Reference(reference) => is_generic_parameter(&reference.elem, context),
        syn::Type::Path(path) => path
            .path
            .get_ident()
            .is_some_and(|name| name != "Self" && context.generic(&name_of(name)).is_some()),
        _ => false,
    }
}

/// The `A` and `B` of a parameter that is an `impl Fn(A, B)`, or an `F` that is bound so.
fn closure_inputs<'s>(written: &'s syn::Type, generics: &'s syn::Generics) -> Vec<&'s syn::Type> {
    let mut bounds: Vec<&syn::TypeParamBound> = Vec::new();
    match written {
        syn::Type::Reference(reference) => return closure_inputs(&reference.elem, generics),
        syn::Type::ImplTrait(syntax) => bounds.extend(&syntax.bounds),
        syn::Type::TraitObject(syntax) => bounds.extend(&syntax.bounds),
        syn::Type::Path(path) if let Some(name) = path.path.get_ident() => {
            bounds
                .extend(generics.type_params().filter(|own| own.ident == *name).flat_map(|own| &own.bounds));
            for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
                if let syn::WherePredicate::Type(predicate) = predicate
                    && matches!(&predicate.bounded_ty, syn::Type::Path(bounded) if bounded.path.is_ident(name))
                {
                    bounds.extend(&predicate.bounds);
                }
            }
        }
        _ => {}
    }
    for bound in bounds {
        if let syn::TypeParamBound::Trait(bound) = bound
            && let Some(syn::PathArguments::Parenthesized(list)) =
                bound.path.segments.last().map(|last| &last.arguments)
        {
            return list.inputs.iter().collect();
        }
    }
    Vec::new()
}
