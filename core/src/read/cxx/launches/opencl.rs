//! Calls of OpenCL and of its C++ binding, where each argument is set by a call of its own.

use std::sync::Arc;

use super::api::{self, Role};
use super::calls::Receiver;
use super::facts::{Event, Payload};
use super::launching::one_of;
use super::switches::words;
use super::tracer::Tracer;
use super::values::{Kernel, Sent, Value};
use crate::base::limits;
use crate::base::units::Size;
use crate::model::launch::{self, Api, Argument, Arguments, Count, Transport};
use crate::model::shape::{Class, Form, Shape};
use crate::read::cxx::syntax::{Expr, ExprKind, TemplateArgument, Tokens, TypeOrExpr};

impl<'a> Tracer<'_, 'a> {
    pub(super) fn call_opencl(
        &mut self,
        role: Role,
        whole: &'a Expr<'a>,
        receiver: Option<&Receiver<'a>>,
        arguments: &'a [Expr<'a>],
    ) -> Option<Value> {
        match (role, arguments) {
            (Role::CreateKernel, [program, name, rest @ ..]) => {
                let passed = self.pass(rest);
                self.skip_call(&[], &passed, false);
                return Some(self.make_kernel(program, name, None, whole.tokens));
            }
            (Role::CloneKernel, [kernel, ..]) => return Some(self.evaluate(kernel)),
            (Role::SetArgument | Role::SetSharedPointer, [kernel, rest @ ..]) => {
                let handle = self.evaluate(kernel);
                self.set_argument(role, whole, kernel, &handle, rest);
            }
            (Role::SetArgumentMethod, [_, _] | [_, _, _]) => {
                let handle = self.read(&receiver?.place);
                self.set_argument(role, whole, receiver?.written, &handle, arguments);
            }
            (Role::Enqueue, [_, kernel, ..]) | (Role::EnqueueMethod, [kernel, ..]) => {
                self.enqueue(whole, kernel)
            }
            _ => return None,
        }
        Some(Value::Unknown)
    }

    fn set_argument(
        &mut self,
        role: Role,
        whole: &'a Expr<'a>,
        kernel: &'a Expr<'a>,
        handle: &Value,
        arguments: &'a [Expr<'a>],
    ) {
        let index = arguments.first().map(|index| self.evaluate(index)).unwrap_or_default();
        let mut is_given_by_caller = index.depends_on_caller();
        let mut index = index
            .as_integer()
            .and_then(|index| usize::try_from(index).ok())
            .filter(|&index| index < limits::PARAMETERS);
        let mut sent = match (role, arguments) {
            (Role::SetSharedPointer, [_, pointer]) => {
                self.sent(pointer, launch::Value::Buffer { element: None })
            }
            (Role::SetArgumentMethod, [_, value]) => {
                let known = self.evaluate(value);
                let sent = self.sent_by_value(value, value, &known);
                is_given_by_caller |=
                    known.depends_on_caller() && sent.shape().is_none_or(|shape| shape.size().is_none());
                sent.with_value(as_bound(&sent.argument.value))
            }
            (_, [_, size, pointer]) => {
                let size = self
                    .evaluate(size)
                    .as_integer()
                    .and_then(|bytes| u64::try_from(bytes).ok())
                    .map(Size::from_bytes);
                let value = self.evaluate_pointer(pointer);
                is_given_by_caller |= value.depends_on_caller();
                self.sent_through(pointer, &value, size)
            }
            // A macro that is not defined stands for some of the arguments.
            _ => {
                self.forget_named(whole.tokens);
                index = None;
                self.sent(whole, launch::Value::Unknown)
            }
        };
        sent.argument.location = self.call_after(sent.time, whole.tokens);
        let sent = Arc::new(sent);
        let handles: Vec<_> = handle.alternatives().iter().filter(|handle| !handle.is_empty()).collect();
        for &handle in &handles {
            if let Some(state) = &mut self.trace.state {
                state.set_argument(&key_of(handle, kernel), index, &sent);
            }
            let event = Event::SetArgument {
                handle: handle.clone(),
                index,
                sent: sent.clone(),
                is_certain: handles.len() == 1,
            };
            self.note(event, is_given_by_caller || handle.depends_on_caller());
        }
    }

    /// What `clSetKernelArg` copies from `value`.
    fn sent_through(&self, written: &'a Expr<'a>, value: &Value, stated_size: Option<Size>) -> Sent {
        let mut sent = self.sent(written, launch::Value::Unknown);
        let mut arguments = Vec::new();
        for value in value.alternatives() {
            let argument = match value {
                Value::Integer(0) => Argument { value: launch::Value::Null, ..sent.argument.clone() },
                Value::Address(pointer) => {
                    sent.time = sent.time.min(pointer.sent.time);
                    Argument { value: as_copied(&pointer.sent, stated_size), ..pointer.sent.argument.clone() }
                }
                // It may be a handle whose `&` was forgotten.
                _ => Argument {
                    value: launch::Value::Pointee(Shape::unknown("void")),
                    ..sent.argument.clone()
                },
            };
            arguments.push(Argument { stated_size, ..argument });
        }
        Sent { argument: one_of(arguments).unwrap_or(sent.argument), ..sent }
    }

    fn enqueue(&mut self, whole: &'a Expr<'a>, kernel: &'a Expr<'a>) {
        let value = self.evaluate(kernel);
        let mut handles: Vec<_> = value.alternatives().iter().filter(|handle| !handle.is_empty()).collect();
        if handles.is_empty() {
            handles.push(&Value::Unknown);
        }
        let Some(state) = &self.trace.state else { return };
        let all: Vec<_> = handles.iter().map(|handle| state.settings(&key_of(handle, kernel))).collect();
        let sent = all.iter().flat_map(|ways| ways.iter()).flat_map(|settings| settings.by_index.values());
        let first_set = sent.map(|sent| sent.time).min();
        let location = self.call_after(first_set.unwrap_or_else(|| self.time_of_handle()), whole.tokens);
        // A method that only enqueues leaves the arguments to its caller.
        let depends_on_caller =
            value.depends_on_caller() || (first_set.is_none() && self.frame.class.is_some());
        for (handle, settings) in handles.into_iter().zip(all) {
            let event =
                Event::launch(location.clone(), Api::OpenCl, handle, kernel.tokens, Payload::Set(settings));
            self.note(event, depends_on_caller);
        }
    }

    /// The time before the innermost calls that only pass a handle on.
    fn time_of_handle(&self) -> usize {
        let passing = self.trace.calls.iter().rev().take_while(|call| call.passes_kernel);
        passing.last().map_or(self.now(), |call| call.time - 1)
    }

    /// `cl::Kernel(program, name)`, or with `types` a `cl::KernelFunctor<types...>`.
    pub(super) fn construct_kernel(
        &mut self,
        types: Option<&'a [TemplateArgument<'a>]>,
        arguments: &'a [Expr<'a>],
        tokens: Tokens<'a>,
    ) -> Value {
        let signature = types.and_then(|types| self.functor_signature(types));
        match arguments {
            [] => Value::Uninitialized,
            [program, name, ..] if !matches!(name.kind, ExprKind::Bool(_)) => {
                self.make_kernel(program, name, signature, tokens)
            }
            [other, ..] => self.evaluate(other).map(|other| match other {
                Value::Kernel(kernel) if signature.is_some() => Value::Kernel(Arc::new(Kernel {
                    location: kernel.location.clone(),
                    name: kernel.name.clone(),
                    module: kernel.module.clone(),
                    signature: signature.clone(),
                })),
                _ => other.clone(),
            }),
        }
    }

    fn functor_signature(&mut self, types: &'a [TemplateArgument<'a>]) -> Option<Vec<Sent>> {
        let mut signature = Vec::new();
        for argument in types {
            let (TypeOrExpr::Type(ty) | TypeOrExpr::Either(ty, _)) = argument.value else { return None };
            if argument.is_expansion {
                return None;
            }
            let value = self
                .shape_of_type(ty)
                .map_or(launch::Value::Unknown, |shape| as_bound(&launch::Value::Typed(shape)));
            let argument = Argument::new(self.locate(ty.tokens), "", value);
            signature.push(Sent { argument, time: 0, is_element: false });
        }
        Some(signature)
    }

    /// `kernel()` gives the binding's handle, and `functor(EnqueueArgs(..), ..)` launches.
    pub(super) fn call_kernel_object(
        &mut self,
        whole: &'a Expr<'a>,
        callee: &'a Expr<'a>,
        object: &Value,
        arguments: &'a [Expr<'a>],
    ) -> Option<Value> {
        let kernel = if let Value::Kernel(kernel) = object { Some(kernel) } else { None };
        let type_name = self.shape_of(callee).map(|shape| shape.name.clone()).unwrap_or_default();
        if arguments.is_empty() {
            return (kernel.is_some() || type_name.ends_with("cl::Kernel")).then(|| object.clone());
        }
        let signature = kernel.and_then(|kernel| kernel.signature.as_ref());
        if signature.is_none() && !words(&type_name).any(api::is_functor_type) {
            return None;
        }
        self.pass(arguments);
        let event =
            Event::launch(self.locate(whole.tokens), Api::OpenCl, object, callee.tokens, Payload::Signature);
        self.note(event, object.depends_on_caller());
        Some(Value::Unknown)
    }
}

/// What a kernel's arguments are kept under. Handles that were not traced are told apart by their spelling.
fn key_of(handle: &Value, written: &Expr<'_>) -> Value {
    match handle {
        Value::Kernel(_) | Value::Stored(_) => handle.clone(),
        _ => Value::text(written.tokens.spell(), None),
    }
}

/// The arguments that a functor of this kernel sends.
pub(super) fn functor_arguments(kernel: &Kernel) -> Option<(Transport, Arguments)> {
    let entries = kernel.signature.as_ref()?.iter().map(|sent| sent.argument.clone()).collect();
    Some((Transport::OpenCl, Arguments::List { entries, count: Count::Exact }))
}

/// OpenCL's own objects, by their type's name, since their headers are seldom at hand.
fn as_object(mut shape: &Shape) -> Option<launch::Value> {
    // The binding's classes only wrap a handle.
    while let Form::Record { members, .. } = &shape.form
        && let [only] = &members[..]
        && shape.size().is_some()
    {
        shape = &only.shape;
    }
    let pointee = shape.pointee.as_ref().map_or("", |pointee| pointee.name.trim_start_matches("struct "));
    match (shape.name.trim_start_matches("const "), pointee) {
        ("cl_mem", _) | (_, "_cl_mem") => Some(launch::Value::Buffer { element: None }),
        ("cl_sampler" | "cl::Sampler", _) | (_, "_cl_sampler") => Some(launch::Value::Sampler),
        ("cl::LocalSpaceArg", _) => Some(launch::Value::LocalMemory),
        (name, "")
            if ["cl::Buffer", "cl::Image", "cl::Memory", "cl::Pipe"]
                .iter()
                .any(|start| name.starts_with(start)) =>
        {
            Some(launch::Value::Buffer { element: None })
        }
        _ => None,
    }
}

/// What the binding makes of a value: a raw pointer goes as shared memory.
fn as_bound(value: &launch::Value) -> launch::Value {
    match value {
        launch::Value::Typed(shape) => as_object(shape).unwrap_or_else(|| match shape.form {
            _ if shape.name.contains("vector<") || shape.name.contains("nullptr") => launch::Value::Unknown,
            Form::Scalar { class: Class::Pointer, .. } => {
                launch::Value::Buffer { element: shape.pointee.clone() }
            }
            _ => value.clone(),
        }),
        _ => value.clone(),
    }
}

fn as_copied(sent: &Sent, stated_size: Option<Size>) -> launch::Value {
    let (shape, is_among_others) = match &sent.argument.value {
        launch::Value::Pointee(shape) => (shape, true),
        launch::Value::Typed(shape) => (shape, sent.is_element || matches!(shape.form, Form::Array { .. })),
        other => return other.clone(),
    };
    match as_object(shape) {
        Some(object) => object,
        // `sizeof(cl_float4), floats` takes four of them.
        None if is_among_others && shape.size() != stated_size => launch::Value::Unknown,
        None if stated_size.is_none() && shape.size().is_some() => launch::Value::Unknown,
        None => launch::Value::Typed(shape.clone()),
    }
}
