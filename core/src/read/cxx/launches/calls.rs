//! Calls: which function is meant, whether to follow it, and what one that is not followed may change.

use std::sync::Arc;

use super::api;
use super::outline::{Function, plain_name};
use super::sources;
use super::tracer::{FunctionId, Tracer};
use super::values::{Aggregate, Owner, Place, Slot, Source, Value};
use super::variables::{forwarded, is_reference, stripped};
use super::wrappers::{Call, Passed, deduced_parameter};
use crate::model::shape::{Form, Shape};
use crate::read::cxx::syntax::{Expr, ExprKind, Initializer, Name, Parameter, Tokens};

/// A longer function that only gives a string is not followed.
const SHORT_BODY_TOKENS: usize = 256;

/// The object of a method call.
pub(super) struct Receiver<'a> {
    pub written: &'a Expr<'a>,
    pub place: Place,
}

impl<'a> Tracer<'_, 'a> {
    pub(super) fn call(
        &mut self,
        whole: &'a Expr<'a>,
        callee: &'a Expr<'a>,
        arguments: &'a [Expr<'a>],
    ) -> Value {
        let result = self.call_callee(whole, callee, arguments);
        // A reference counts only if it is this call's result, and not an argument's.
        self.trace.referred =
            self.trace.referred.take().filter(|place| self.read(place) == result && result != Value::Unknown);
        result
    }

    fn call_callee(&mut self, whole: &'a Expr<'a>, callee: &'a Expr<'a>, arguments: &'a [Expr<'a>]) -> Value {
        let mut callee = forwarded(callee);
        while let ExprKind::Unary { operand, .. } = callee.kind {
            callee = forwarded(operand);
        }
        let (name, receiver) = match callee.kind {
            ExprKind::Name(name) if self.local(callee).is_none() && !self.is_object(name) => (name, None),
            ExprKind::Member { base, is_arrow, member } if !self.is_object_member(base, member) => {
                let place = if is_arrow { self.pointee(base) } else { self.place(base) };
                (member, Some(Receiver { written: base, place }))
            }
            _ => return self.call_object(whole, callee, arguments),
        };
        let word = name.last().identifier().unwrap_or_default();
        let class = match &receiver {
            Some(receiver) => self.class_of(receiver.written),
            None => name.qualifier().last().and_then(|segment| segment.identifier()).or(self.frame.class),
        };
        let candidates = self.candidates(word, class, receiver.is_some());
        // A project's own `setArg` is traced like any method. Its own `cuLaunchKernel` only loads the real one.
        let role =
            api::role(word).filter(|role| !role.is_method() || (receiver.is_some() && candidates.is_empty()));
        if let Some(result) = role.and_then(|role| self.call_api(role, whole, receiver.as_ref(), arguments)) {
            return result;
        }
        if receiver.is_none()
            && let Some(made) = self.construct_named(name, arguments, whole.tokens)
        {
            return made;
        }
        if candidates.is_empty()
            && let Some(result) = self.call_library(word, whole, receiver.as_ref(), arguments)
        {
            return result;
        }
        if let (Some(receiver), "build") = (&receiver, word)
            && candidates.is_empty()
        {
            let mut passed = self.pass(arguments);
            passed.push(self.pass_one(receiver.written));
            return self.skip_call(&candidates, &passed, false);
        }
        let this = receiver.map_or_else(|| self.frame.this.clone(), |receiver| receiver.place);
        self.call_one_of(&candidates, Some(name), this, arguments, whole.tokens)
    }

    fn is_object(&self, name: &Name<'a>) -> bool {
        let word = name.last().identifier().unwrap_or_default();
        let outline = &self.units[self.frame.unit].outline;
        let is_variable = self.own_field(word).is_some() || outline.globals.contains_key(word);
        is_variable && api::role(word).is_none() && !outline.function_names.contains(word)
    }

    fn is_object_member(&mut self, base: &'a Expr<'a>, member: &Name<'a>) -> bool {
        let word = member.last().identifier().unwrap_or_default();
        api::role(word).is_none()
            && self.class_of(base).is_some_and(|class| self.unit().outline.field(class, word).is_some())
    }

    /// Calls a lambda, a functor or a pointer to a function.
    fn call_object(&mut self, whole: &'a Expr<'a>, callee: &'a Expr<'a>, arguments: &'a [Expr<'a>]) -> Value {
        let word = callee.tokens.0.last().map_or("", |token| token.text());
        // The API is often loaded at run time, into variables of the same names.
        if let Some(result) = api::role(word)
            .filter(|role| !role.is_method())
            .and_then(|role| self.call_api(role, whole, None, arguments))
        {
            return result;
        }
        let place = self.place(callee);
        let object = self.read(&place);
        if let Value::Closure(closure) = object {
            let passed = self.pass(arguments);
            return self.run_closure(
                closure,
                Some(Call { passed, name: None, location: self.locate(whole.tokens) }),
            );
        }
        if let Some(result) = self.call_kernel_object(whole, callee, &object, arguments) {
            return result;
        }
        let mut candidates = match self.class_of(callee) {
            Some(class) => self.candidates("operator()", Some(class), true),
            None => Vec::new(),
        };
        for target in self.unit().outline.pointer_targets.get(word).cloned().unwrap_or_default() {
            let new: Vec<_> = self
                .candidates(target, None, false)
                .into_iter()
                .filter(|id| !candidates.contains(id))
                .collect();
            candidates.extend(new);
        }
        self.call_one_of(&candidates, None, place, arguments, whole.tokens)
    }

    /// The definitions that a name may mean: this unit's, or else another's.
    pub(super) fn candidates(
        &self,
        word: &str,
        class: Option<&'a str>,
        is_member_call: bool,
    ) -> Vec<FunctionId> {
        let own = self.frame.unit;
        let lineage = class.map(|class| self.units[own].outline.lineage(class)).unwrap_or_default();
        let in_unit = |unit: usize| {
            let indices = self.units[unit].outline.functions_by_name.get(word).into_iter().flatten();
            let named = indices
                .map(move |&index| FunctionId { unit, index })
                .filter(move |&id| unit == own || !self.function(id).is_static);
            let is_method = |id: &FunctionId| match self.function(*id).surroundings.class {
                Some(owner) => {
                    lineage.contains(&owner)
                        || (is_member_call
                            && class.is_none()
                            && self.launching.contains(word)
                            && api::role(word).is_none())
                }
                None => false,
            };
            let methods: Vec<_> = named.clone().filter(is_method).collect();
            if is_member_call || !methods.is_empty() {
                return methods;
            }
            named.filter(|&id| self.function(id).surroundings.class.is_none()).collect()
        };
        std::iter::once(own)
            .chain(0..self.units.len())
            .map(in_unit)
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    pub(super) fn call_one_of(
        &mut self,
        candidates: &[FunctionId],
        name: Option<&'a Name<'a>>,
        this: Place,
        arguments: &'a [Expr<'a>],
        tokens: Tokens<'a>,
    ) -> Value {
        let passed = self.pass(arguments);
        let mut wanted = Vec::new();
        for &id in candidates {
            if self.is_worth_following(id, &passed) {
                wanted.push(id);
            }
        }
        let is_counted = !arguments.iter().any(|argument| self.may_be_several(argument));
        match self.best_overload(&wanted, &passed).filter(|_| is_counted) {
            Some(id) => {
                self.run_function(id, Some(Call { passed, name, location: self.locate(tokens) }), this)
            }
            None => {
                let word = name.and_then(|name| name.last().identifier()).unwrap_or_default();
                for &id in candidates {
                    self.forget_globals_in(id);
                    if self.function(id).surroundings.class.is_some() {
                        self.forget(&this);
                    }
                }
                let is_opaque = candidates.is_empty() || !wanted.is_empty() || self.launching.contains(word);
                self.skip_call(candidates, &passed, is_opaque && !api::is_library_function(word))
            }
        }
    }

    fn is_worth_following(&mut self, id: FunctionId, passed: &[Passed<'a>]) -> bool {
        let function = self.function(id);
        let is_launching = self.launching.contains(function.name);
        let is_generic = !function.surroundings.headers.is_empty();
        let is_short = function.body.tokens.0.len() < SHORT_BODY_TOKENS;
        let is_given_closure = passed.iter().any(|argument| matches!(argument.value, Value::Closure(_)));
        if function.passes_kernel
            || (is_launching && (is_generic || is_given_closure))
            || (function.returns_text && is_short)
        {
            return self.sources_among(passed).is_empty() || is_launching || function.passes_kernel;
        }
        is_launching && self.is_wrapper(id)
    }

    /// By the number of arguments, and then by the sizes and classes of their types.
    fn best_overload(&mut self, candidates: &[FunctionId], passed: &[Passed<'a>]) -> Option<FunctionId> {
        let mut viable: Vec<_> =
            candidates.iter().copied().filter(|&id| takes(self.function(id), passed.len())).collect();
        if viable.len() > 1 {
            let mut ranked: Vec<_> = viable.iter().map(|&id| (self.misfit(id, passed), id)).collect();
            ranked.sort_by_key(|(misfit, _)| *misfit);
            viable = ranked.iter().filter(|(misfit, _)| *misfit == ranked[0].0).map(|(_, id)| *id).collect();
        }
        if let [only] = viable[..] { Some(only) } else { None }
    }

    /// How many arguments need converting, and then how generic the function is.
    fn misfit(&mut self, id: FunctionId, passed: &[Passed<'a>]) -> (usize, usize) {
        let function = self.function(id);
        let parameters = parameters_of(function);
        let generality = usize::from(function.header.is_some())
            + usize::from(parameters.iter().any(|parameter| parameter.is_pack));
        let header = function.header;
        let frame = self.frame_in(id.unit, &function.surroundings.clone());
        let mut conversions = 0;
        for (parameter, argument) in parameters.iter().zip(passed) {
            if deduced_parameter(parameter.ty, header).is_some() {
                continue;
            }
            let declared = self.in_frame(frame.clone(), |tracer| tracer.shape_of_type(parameter.ty));
            let given = self.sent_as(argument);
            let is_exact =
                declared.zip(given.shape()).is_some_and(|(declared, given)| is_alike(&declared, given));
            conversions += usize::from(!is_exact);
        }
        (conversions, generality)
    }

    fn sources_among(&self, passed: &[Passed<'a>]) -> Vec<Source> {
        let mut sources = Vec::new();
        for argument in passed {
            let pointee = match self.array_at(&argument.value) {
                Value::Unknown => self.pointees(&argument.value),
                array => array,
            };
            sources::in_value(&pointee, &mut sources);
        }
        // Options alone make no code.
        if sources.iter().all(|source| matches!(source, Source::Define(_))) { Vec::new() } else { sources }
    }

    /// A call that is not followed. Given a kernel's source or its path, it gives code made from that.
    pub(super) fn skip_call(
        &mut self,
        candidates: &[FunctionId],
        passed: &[Passed<'a>],
        may_set_arguments: bool,
    ) -> Value {
        let sources = self.sources_among(passed);
        let result = if sources.is_empty() { Value::Unknown } else { Value::Code(Arc::from(sources)) };
        for (position, argument) in passed.iter().enumerate() {
            let parameter = |&id: &FunctionId| parameters_of(self.function(id)).get(position);
            let is_by_reference =
                candidates.iter().filter_map(parameter).any(|parameter| is_reference(parameter.ty));
            if may_set_arguments {
                self.let_escape(&self.pointees(&argument.value));
            }
            for value in argument.value.alternatives() {
                match value {
                    Value::Closure(closure) => self.run_closure_unseen(*closure),
                    Value::Address(pointer) => pointer
                        .place
                        .iter()
                        .for_each(|place| self.overwrite(&place.clone().whole_array(), &result)),
                    _ => {}
                }
            }
            // Without its definition, a function may take anything by reference.
            let is_unseen = candidates.is_empty() && may_set_arguments && self.unit().is_cxx;
            let is_open = match &argument.value {
                Value::Aggregate(_) | Value::Code(_) => true,
                Value::Text(text) => text.parts == [""],
                Value::Integer(_) if is_unseen => true,
                other => is_by_reference || (candidates.is_empty() && *other == Value::Uninitialized),
            };
            if let Some(place) = argument.place.as_ref().filter(|_| is_open && !argument.is_constant) {
                self.overwrite(place, &result);
            }
        }
        result
    }

    /// A module keeps its sources through whatever is done to it, and gains the options that it is built with.
    fn overwrite(&mut self, place: &Place, result: &Value) {
        match self.read(place) {
            Value::Code(sources) if !matches!(result, Value::Code(all) if all.len() > sources.len()) => {}
            _ if *result == Value::Unknown => self.forget(place),
            _ => self.write(place, result.clone()),
        }
    }

    /// Evaluates the arguments of a call.
    pub(super) fn pass(&mut self, arguments: &'a [Expr<'a>]) -> Vec<Passed<'a>> {
        let mut passed = Vec::new();
        for argument in arguments {
            let ExprKind::Expansion(pattern) = argument.kind else {
                passed.push(self.pass_one(argument));
                continue;
            };
            if self.for_each_in_pack(pattern, |tracer| passed.push(tracer.pass_one(pattern))).is_none() {
                self.trace.depends_on_caller = true;
                passed.push(Passed {
                    written: argument,
                    value: Value::Parameter,
                    place: None,
                    is_constant: false,
                    pack_index: None,
                });
            }
        }
        passed
    }

    fn pass_one(&mut self, written: &'a Expr<'a>) -> Passed<'a> {
        let plain = stripped(written);
        let is_field = matches!(plain.kind, ExprKind::Member { .. } | ExprKind::Index { .. });
        let is_variable =
            self.local(plain).is_some() || matches!(plain.kind, ExprKind::Name(name) if self.is_object(name));
        let place = (is_field || is_variable).then(|| self.place(plain));
        let value = match &place {
            Some(place) if is_field => match self.read(place) {
                Value::Aggregate(_) if self.has_array_type(plain) => self.first_element(place.clone(), plain),
                value => value,
            },
            _ => self.evaluate(written),
        };
        let is_constant = self.local(plain).is_some_and(|variable| variable.is_constant);
        Passed { written, value, place, is_constant, pack_index: self.frame.pack_index }
    }

    /// Runs a constructor of one of the project's classes, and gives the object.
    pub(super) fn construct_class(
        &mut self,
        class: &'a str,
        arguments: &'a [Expr<'a>],
        tokens: Tokens<'a>,
    ) -> Option<Value> {
        let mut constructors = self.candidates(class, Some(class), true);
        constructors.retain(|&id| takes(self.function(id), arguments.len()));
        if constructors.is_empty() {
            return None;
        }
        // Its fields are not yet those of any object that is kept.
        let unkept = Some(Arc::new(Slot::new(Owner::Private(class.into()), "")));
        let object = Place { slot: unkept, ..self.new_variable(Aggregate::default().into_value()) };
        let fields =
            self.unit().outline.classes.get(class).map(|class| class.fields.clone()).unwrap_or_default();
        for declarator in fields {
            if let (Some(name), Some(Initializer::Equals(Expr { kind: ExprKind::Number(digits), .. }))) =
                (plain_name(declarator.name), declarator.initializer)
            {
                let place = self.field_of(object.clone(), name, None);
                self.write(&place, digits.parse().map_or(Value::Unknown, Value::Integer));
            }
        }
        let made = self.call_one_of(&constructors, None, object.clone(), arguments, tokens);
        Some(if matches!(made, Value::Code(_)) { made } else { self.read(&object) })
    }
}

pub(super) fn parameters_of<'a>(function: &Function<'a>) -> &'a [Parameter<'a>] {
    function.signature.map_or(&[], |signature| signature.parameters)
}

/// Defaults may be on a declaration that is not the definition, so too few arguments are allowed for.
fn takes(function: &Function<'_>, count: usize) -> bool {
    let parameters = parameters_of(function);
    let is_open = parameters.iter().any(|parameter| parameter.is_pack)
        || function.signature.is_some_and(|signature| signature.is_variadic);
    let required =
        parameters.iter().filter(|parameter| parameter.default.is_none() && !parameter.is_pack).count();
    (count >= required || (function.header.is_none() && count > 0)) && (count <= parameters.len() || is_open)
}

fn is_alike(first: &Shape, second: &Shape) -> bool {
    match (&first.form, &second.form) {
        (Form::Scalar { class, bits }, Form::Scalar { class: other_class, bits: other_bits }) => {
            class == other_class && bits == other_bits
        }
        _ => first.name.trim_start_matches("const ") == second.name.trim_start_matches("const "),
    }
}
