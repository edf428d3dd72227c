//! Follows a call into a function or a lambda, with the caller's values for its parameters.
//!
//! A template is not instantiated. Where a parameter's type is plainly deduced (`T`, `const T &`, `Ts &&...`),
//! the parameter stands for the caller's argument, with that argument's type and place in the source.

use std::sync::Arc;

use super::api;
use super::state::State;
use super::tracer::{Binding, Closure, Exits, FollowedCall, Frame, FunctionId, Tracer, Variable};
use super::values::{Place, Sent, Value};
use super::variables::is_reference;
use crate::model::launch::{self, Location};
use crate::model::shape::Shape;
use crate::read::cxx::syntax::walk::Node;
use crate::read::cxx::syntax::{
    Body, Expr, ExprKind, FunctionType, Initializer, Lambda, Name, Parameter, TemplateHeader,
    TemplateParameterKind, Type, TypeKind, TypeOrExpr,
};

/// A recursive function with a known argument for each level goes this deep.
const DEEPEST_CALL: usize = 48;

pub(super) struct Passed<'a> {
    pub written: &'a Expr<'a>,
    pub value: Value,
    /// Of an lvalue.
    pub place: Option<Place>,
    pub is_constant: bool,
    pub pack_index: Option<usize>,
}

pub(super) struct Call<'a> {
    pub passed: Vec<Passed<'a>>,
    /// For its template arguments.
    pub name: Option<&'a Name<'a>>,
    pub location: Location,
}

/// The name of the template parameter that is all of `ty`, but for `const` and a reference; empty for `auto`.
pub(super) fn deduced_parameter<'a>(ty: &Type<'a>, header: Option<&TemplateHeader<'a>>) -> Option<&'a str> {
    let ty = match ty.kind {
        TypeKind::LvalueReference(referred) | TypeKind::RvalueReference(referred) => referred,
        _ => ty,
    };
    match ty.kind {
        TypeKind::Auto { .. } => Some(""),
        TypeKind::Named(name) => name.as_identifier().filter(|&word| {
            header.is_some_and(|header| {
                header.parameters.iter().any(|parameter| parameter.name.is_some_and(|name| name.is(word)))
            })
        }),
        _ => None,
    }
}

impl<'a> Tracer<'_, 'a> {
    /// Without a call, the parameters are unknown.
    pub(super) fn run_function(&mut self, id: FunctionId, call: Option<Call<'a>>, this: Place) -> Value {
        let function = self.function(id);
        let signature = function.signature;
        let header = function.header;
        let body = function.body;
        let frame = Frame { this, ..self.frame_in(id.unit, &function.surroundings.clone()) };
        self.enter(frame, header, signature, body, call)
    }

    pub(super) fn make_closure(&mut self, lambda: &'a Lambda<'a>) -> Value {
        let mut frame = self.frame.clone();
        for capture in lambda.captures {
            if let (Some(name), Some(Initializer::Equals(value))) = (capture.name, capture.initializer) {
                let place = self.place(value);
                let deduced = Some(Arc::new(self.sent_by_value(value, value, &Value::Unknown)));
                frame
                    .bindings
                    .add(name.text(), Binding::Variable(Variable { deduced, ..Variable::at(place) }));
            }
        }
        frame.env = self.unit().sema.env_of_templates(lambda.header.as_slice(), frame.env);
        self.closures.push(Closure { lambda, frame });
        Value::Closure(self.closures.len() - 1)
    }

    pub(super) fn run_closure(&mut self, closure: usize, call: Option<Call<'a>>) -> Value {
        let lambda = self.closures[closure].lambda;
        self.enter(
            self.closures[closure].frame.clone(),
            lambda.header,
            Some(lambda.function),
            lambda.body,
            call,
        )
    }

    /// For a lambda that is handed to code that is not followed, which may call it any number of times.
    pub(super) fn run_closure_unseen(&mut self, closure: usize) {
        let Closure { lambda, frame } = &self.closures[closure];
        let body = lambda.body;
        self.in_frame(frame.clone(), |tracer| {
            for statement in tracer.unit().sema.statements(body) {
                tracer.forget_counters(Node::Statement(statement));
            }
        });
        self.repeat(|tracer| _ = tracer.run_closure(closure, None));
    }

    fn enter(
        &mut self,
        mut frame: Frame<'a>,
        header: Option<&'a TemplateHeader<'a>>,
        signature: Option<&'a FunctionType<'a>>,
        body: &'a Body<'a>,
        call: Option<Call<'a>>,
    ) -> Value {
        let parameters = signature.map_or(&[][..], |signature| signature.parameters);
        if self.trace.calls.len() >= DEEPEST_CALL || call.as_ref().is_some_and(|call| self.is_endless(call)) {
            return self.skip_call(&[], &call.map(|call| call.passed).unwrap_or_default(), true);
        }
        frame.pack_index = None;
        frame.env = self.units[frame.unit].sema.env_of_parameters(parameters, frame.env);
        let outer_calls = self.trace.calls.len();
        match &call {
            Some(call) => {
                self.bind_arguments(&mut frame, header, parameters, call);
                self.facts.followed.push(self.units[frame.unit].locate(body.tokens.span()));
                self.trace.calls.push(FollowedCall {
                    location: call.location.clone(),
                    count: call.passed.len(),
                    passes_kernel: parameters.iter().any(|parameter| {
                        parameter.tokens.0.iter().any(|token| api::is_kernel_type(token.text()))
                    }),
                    time: self.now(),
                });
            }
            None => {
                for name in parameters
                    .iter()
                    .filter(|parameter| !parameter.is_pack)
                    .filter_map(|parameter| parameter.name)
                {
                    let place = self.new_variable(Value::Parameter);
                    frame.bindings.add(name.text(), Binding::Variable(Variable::at(place)));
                }
            }
        }
        let referred = signature.filter(|signature| is_reference(signature.result)).map(|_| Vec::new());
        let outer_exits = std::mem::replace(&mut self.trace.exits, Exits { referred, ..Exits::default() });
        self.in_frame(frame, |tracer| {
            tracer.initialize_members(body);
            let statements = tracer.unit().sema.statements(body);
            tracer.in_block(|tracer| tracer.run_all(statements));
        });
        let Exits { returned, result, referred, .. } = std::mem::replace(&mut self.trace.exits, outer_exits);
        self.trace.state = State::join(self.trace.state.take(), returned);
        self.trace.calls.truncate(outer_calls);
        let mut referred = referred.unwrap_or_default();
        referred.dedup();
        self.trace.referred = referred.pop().filter(|_| referred.is_empty());
        result.unwrap_or_default()
    }

    /// Recursion is followed only while it uses up a pack.
    fn is_endless(&self, call: &Call<'a>) -> bool {
        self.trace
            .calls
            .iter()
            .any(|outer| outer.location == call.location && outer.count <= call.passed.len())
    }

    fn initialize_members(&mut self, body: &'a Body<'a>) {
        for member in self.unit().sema.member_initializers(body) {
            let name = member.name.last().identifier().unwrap_or_default();
            if let Some(field) = self.own_field(name) {
                let place = self.field_of(self.frame.this.clone(), name, Some(field));
                self.initialize(&place, field.declarator.ty, Some(member.initializer));
            } else if let Initializer::Parenthesized(arguments) = member.initializer {
                let constructors = self.candidates(name, Some(name), true);
                self.call_one_of(&constructors, None, self.frame.this.clone(), arguments, member.name.tokens);
            }
        }
    }

    pub(super) fn sent_as(&mut self, argument: &Passed<'a>) -> Sent {
        let outer = std::mem::replace(&mut self.frame.pack_index, argument.pack_index);
        let sent = self.sent_by_value(argument.written, argument.written, &argument.value);
        self.frame.pack_index = outer;
        sent
    }

    /// Runs in the caller's frame, and fills the callee's.
    fn bind_arguments(
        &mut self,
        frame: &mut Frame<'a>,
        header: Option<&'a TemplateHeader<'a>>,
        parameters: &'a [Parameter<'a>],
        call: &Call<'a>,
    ) {
        let stated = self.stated_types(header, call);
        for (name, shape) in &stated {
            if let Some(shape) = shape {
                frame.bindings.add(name, Binding::Type(shape.clone()));
            }
        }
        for (position, parameter) in parameters.iter().enumerate() {
            let type_name = deduced_parameter(parameter.ty, header);
            let stated_shape =
                stated.iter().find(|(name, _)| Some(*name) == type_name).map(|(_, shape)| shape.clone());
            let bind = |tracer: &mut Self, argument: &Passed<'a>| {
                let mut variable = tracer.bind_argument(parameter, argument);
                if type_name.is_some() {
                    let sent = tracer.sent_as(argument);
                    variable.deduced = Some(Arc::new(match &stated_shape {
                        Some(Some(shape)) if !parameter.is_pack => {
                            sent.with_value(launch::Value::Typed(shape.clone()))
                        }
                        Some(_) => sent.without_type(),
                        None => sent,
                    }));
                }
                variable
            };
            let rest = call.passed.get(position..).unwrap_or_default();
            let binding = match rest.first() {
                // The caller's own pack is not known, so neither is this one's length.
                _ if rest.iter().any(|argument| matches!(argument.written.kind, ExprKind::Expansion(_)))
                    && parameter.is_pack =>
                {
                    continue;
                }
                _ if parameter.is_pack => {
                    Binding::Pack(rest.iter().map(|argument| bind(self, argument)).collect())
                }
                Some(argument) => Binding::Variable(bind(self, argument)),
                None => Binding::Variable(Variable::at(self.new_variable(Value::Unknown))),
            };
            match (&binding, type_name) {
                (Binding::Pack(_), Some(type_name)) => frame.bindings.add(type_name, binding.clone()),
                (Binding::Variable(Variable { deduced: Some(sent), .. }), Some(type_name)) => {
                    sent.shape()
                        .into_iter()
                        .for_each(|shape| frame.bindings.add(type_name, Binding::Type(shape.clone())));
                }
                _ => {}
            }
            frame.bindings.add(parameter.name.map_or("", |name| name.text()), binding);
        }
    }

    /// The type parameters that the call states, as in `set<float>(..)`.
    fn stated_types(
        &mut self,
        header: Option<&'a TemplateHeader<'a>>,
        call: &Call<'a>,
    ) -> Vec<(&'a str, Option<Arc<Shape>>)> {
        let parameters = header.map_or(&[][..], |header| header.parameters);
        let arguments = call.name.and_then(|name| name.last().arguments).unwrap_or_default();
        let mut stated = Vec::new();
        for (parameter, argument) in parameters.iter().zip(arguments) {
            if let (
                TemplateParameterKind::Type,
                Some(name),
                TypeOrExpr::Type(ty) | TypeOrExpr::Either(ty, _),
            ) = (parameter.kind, parameter.name, argument.value)
            {
                stated.push((name.text(), self.shape_of_type(ty)));
            }
        }
        stated
    }

    fn bind_argument(&mut self, parameter: &Parameter<'a>, argument: &Passed<'a>) -> Variable {
        let is_decayed = matches!(argument.value, Value::Address(_));
        let place = match &argument.place {
            Some(place) if is_reference(parameter.ty) && !is_decayed => place.clone(),
            // The callee reaches the caller's object through an untraced pointer.
            Some(place)
                if matches!(argument.value, Value::Aggregate(_))
                    && matches!(parameter.ty.kind, TypeKind::Pointer(_)) =>
            {
                place.clone()
            }
            _ => self.new_variable(argument.value.clone()),
        };
        Variable::at(place)
    }
}
