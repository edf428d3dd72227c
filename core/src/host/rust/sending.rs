//! What an argument sends, by its type.

use std::sync::Arc;

use syn::Expr;

use super::values::Origin;
use super::{Rust, Typed};
use crate::base::diagnostics::Span;
use crate::base::units::Size;
use crate::host::apis::Passing;
use crate::host::engine::{Alternative, Cause, Machine, Operand, Sent, Sort, Symbol, Value, Walk};
use crate::model::launch::{self, Api, Argument, Transport, Typing};
use crate::model::shape::{Class, Shape};
use crate::read::rust::problem::{self, Problem};
use crate::read::rust::types::{Integer, Primitive, Type, TypeId};

/// Each of these sends one address, and no length.
const DEVICE_MEMORY: &str = "CudaSlice CudaView CudaViewMut UnifiedSlice Buffer";

impl Walk for Rust<'_> {
    fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    fn pointee(
        &mut self,
        pointer: &Value,
        operand: &Operand,
        transport: Transport,
        _stated: Option<Size>,
    ) -> Sent {
        let given = self.natives.operand(operand.tag).and_then(|given| given.origin);
        if let Value::Address(address) = pointer
            && let Some(target) = self.natives.operand(address.pointee)
        {
            let mut target = Typed { origin: target.origin.or(given), ..Typed::clone(&target) };
            if self.is_unknown(target.ty) {
                target = self.with_object_type(target);
            }
            // What `&&x as *const _` points at is a reference.
            let value =
                if target.references > 1 { launch::Value::HostAddress } else { self.sent_value(&target) };
            return self.sent(&target, value);
        }
        let unknown = Typed { origin: given, ..self.untyped(pointer.clone()) };
        let is_null = pointer.is_null() && transport == Transport::OpenCl;
        self.sent(&unknown, if is_null { launch::Value::Null } else { launch::Value::Unknown })
    }

    fn by_value(&mut self, operand: &Operand, api: Api, passing: Passing) -> Value {
        let Some(typed) = self.natives.operand(operand.tag) else {
            return self.machine.unknown(Cause::Expression);
        };
        let typed = self.with_object_type(Typed::clone(&typed));
        let is_memory = self.is_built_in(typed.ty, DEVICE_MEMORY) || self.is_built_in(typed.ty, "Image");
        let value = match passing {
            Passing::LocalSize => {
                let mut sent = self.sent(&typed, launch::Value::LocalMemory);
                // ocl counts elements and opencl3 bytes, and only none at all is wrong.
                sent.argument.stated_size = (typed.value == Value::Integer(0)).then_some(Size::ZERO);
                return sent.into();
            }
            // ocl's `KernelBuilder::build` leaves the argument of a `None` unset.
            Passing::Value if api == Api::Ocl && is_memory && typed.value == Value::Null => {
                return self.machine.reserved();
            }
            Passing::Sampler => launch::Value::Sampler,
            Passing::Shared => launch::Value::Svm {
                element: self.pointee_type(typed.ty).and_then(|ty| self.known_shape(ty)),
            },
            // opencl3's `set_arg(&v)` sends the bytes of `v`, whatever that is.
            _ if api == Api::OpenCl3 && typed.references > 1 && is_memory => {
                launch::Value::Wrapper { type_name: format!("&{}", self.resolver.spell(typed.ty)) }
            }
            _ if api == Api::OpenCl3 && typed.references > 1 => launch::Value::HostAddress,
            // cust sends each expression as it is, and takes no reference but to its own kinds of memory.
            _ if api == Api::Cust && typed.references > 0 => launch::Value::Unknown,
            _ if let Some(instances) = self.run.instances.get(&typed.ty).cloned() => {
                let mut alternatives = Vec::new();
                for (guard, ty) in instances {
                    let instance = Typed { ty, ..typed.clone() };
                    alternatives.push(Alternative { guard, value: self.sent_as_it_is(&instance).into() });
                }
                return self.machine.choose(alternatives);
            }
            _ => self.sent_value(&typed),
        };
        self.sent(&typed, value).into()
    }
}

impl Rust<'_> {
    /// The place of an argument, without `&` or a cast.
    pub(super) fn argument_span(&self, syntax: &Expr) -> Span {
        let mut inner = syntax;
        while let Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. }) = inner
        {
            inner = expr;
        }
        self.written_at(self.program.sources.span_of(inner))
    }

    pub(super) fn sent_as_it_is(&mut self, typed: &Typed) -> Sent {
        let value = self.sent_value(typed);
        self.sent(typed, value)
    }

    fn sent(&mut self, typed: &Typed, value: launch::Value) -> Sent {
        let Origin { span, time } =
            typed.origin.unwrap_or(Origin { span: Span::NOWHERE, time: self.machine.now() });
        let location = self.locate(span);
        let lost = matches!(value, launch::Value::Unknown).then(|| self.why_unknown(typed, span));
        let is_reference = matches!(value, launch::Value::Wrapper { .. } | launch::Value::HostAddress)
            && typed.references > 1;
        let text = format!("{}{}", if is_reference { "&" } else { "" }, self.program.sources.quote(span));
        let typing = typed.typing.map(|(span, kind)| Typing { location: self.locate(span), kind });
        Sent { argument: Argument { typing, ..Argument::new(location, text, value) }, time, lost }
    }

    /// Callers are asked only where they can say more: for a generic parameter, and for a pointer that they give.
    fn why_unknown(&mut self, typed: &Typed, span: Span) -> Symbol {
        let here = self.machine.here();
        self.move_to(span);
        let own = typed.value.first_unknown();
        let symbol = match self.resolver.types[typed.ty].clone() {
            Type::Parameter { .. } => self.type_symbol(typed.ty).first_unknown(),
            Type::Unknown(Problem { cause: problem::Cause::Missing { name, .. }, .. }) => {
                let cause = Cause::Undeclared(self.machine.name(&name));
                Some(self.machine.symbol(cause, Sort::Any))
            }
            Type::Unknown(_) => own.filter(|&symbol| self.machine.found_in(symbol).is_none()),
            _ => None,
        };
        let symbol = symbol.unwrap_or_else(|| self.machine.symbol(Cause::Expression, Sort::Any));
        self.machine.move_to(here);
        symbol
    }

    fn sent_value(&mut self, typed: &Typed) -> launch::Value {
        let ty = self.with_default_types(typed.ty);
        if self.is_built_in(ty, DEVICE_MEMORY) {
            let element = if self.has_literal(typed.ty) {
                None
            } else {
                self.resolver.types[ty].parts().first().copied()
            };
            return launch::Value::Buffer { element: element.and_then(|element| self.known_shape(element)) };
        }
        if self.is_built_in(ty, "Image") {
            return launch::Value::Image;
        }
        if self.is_built_in(ty, "Sampler") {
            return launch::Value::Sampler;
        }
        if self.pointee_type(ty).is_some() && matches!(typed.value, Value::Address(_)) {
            return launch::Value::HostAddress;
        }
        // A type that says itself how it is sent may send anything.
        let shape = if self.member(ty, "as_kernel_param").is_some() { None } else { self.known_shape(ty) };
        let is_integer = matches!(self.primitive(ty), Some(Primitive::Integer(_)));
        match (shape, &typed.value) {
            (None, _) => launch::Value::Unknown,
            (Some(shape), &Value::Integer(value)) if is_integer => launch::Value::Integer { shape, value },
            (Some(shape), Value::Unknown(symbol)) if is_integer && self.run.counts.contains(symbol) => {
                launch::Value::Count(shape)
            }
            (Some(shape), _) => launch::Value::Typed(shape),
        }
    }

    /// A number whose type nothing has decided is an `i32` or an `f64`.
    fn with_default_types(&mut self, ty: TypeId) -> TypeId {
        match self.resolver.types[ty] {
            _ if ty == self.types.integer_literal => self.resolver.types.integer(Integer::I32),
            _ if ty == self.types.float_literal => self.intern(Type::Primitive(Primitive::Double)),
            Type::Array { element, length } if self.is_literal(element) => {
                let element = self.with_default_types(element);
                self.intern(Type::Array { element, length })
            }
            _ => ty,
        }
    }

    /// None also where it rests on a guess, since a false alarm costs more than a miss.
    pub(super) fn known_shape(&mut self, ty: TypeId) -> Option<Arc<Shape>> {
        if self.has_literal(ty) {
            return None;
        }
        let layout = self.resolver.layout(ty);
        if self.pointee_type(ty).is_some() && !layout.problems.is_empty() {
            return Some(Shape::scalar(&layout.shape.name, Class::Pointer, 8));
        }
        (layout.shape.extent.is_some() && layout.problems.is_empty()).then(|| layout.shape.clone())
    }
}
