//! The types of expressions, and so what a pointer sends when a launch is given it.

use std::sync::Arc;

use super::tracer::{Binding, Tracer};
use super::values::{Key, Place, Pointer, Sent, Value};
use super::variables::{forwarded, stripped};
use crate::base::units::Size;
use crate::model::launch::{self, Argument};
use crate::model::shape::{Class, Form, Shape};
use crate::read::cxx::syntax::{Expr, ExprKind, Type, TypeKind, TypeOrExpr, UnaryOperator};

impl Sent {
    pub(super) fn shape(&self) -> Option<&Arc<Shape>> {
        match &self.argument.value {
            launch::Value::Typed(shape) | launch::Value::Integer { shape, .. } => Some(shape),
            _ => None,
        }
    }

    pub(super) fn with_value(&self, value: launch::Value) -> Self {
        Self { argument: Argument { value, ..self.argument.clone() }, ..self.clone() }
    }

    pub(super) fn without_type(&self) -> Self {
        self.with_value(launch::Value::Unknown)
    }
}

pub(super) fn is_byte(shape: &Shape) -> bool {
    matches!(shape.form, Form::Scalar { class: Class::Signed | Class::Unsigned, bits: 8 })
}

impl<'a> Tracer<'_, 'a> {
    /// `T`, where a call has shown what the template parameter `T` is.
    pub(super) fn deduced_type(&self, ty: &Type<'a>) -> Option<Arc<Shape>> {
        let TypeKind::Named(name) = ty.kind else { return None };
        match self.frame.bindings.find(name.as_identifier()?)? {
            Binding::Type(shape) => Some(shape.clone()),
            Binding::Pack(elements) => {
                elements.get(self.frame.pack_index?)?.deduced.as_ref()?.shape().cloned()
            }
            Binding::Variable(_) => None,
        }
    }

    pub(super) fn shape_of_type(&mut self, ty: &'a Type<'a>) -> Option<Arc<Shape>> {
        let env = self.frame.env;
        self.deduced_type(ty).or_else(|| Some(self.unit().sema.shape_of_type(ty, env)))
    }

    pub(super) fn shape_of(&mut self, value: &'a Expr<'a>) -> Option<Arc<Shape>> {
        if let Some(deduced) = self.local(value).and_then(|variable| variable.deduced.as_ref()) {
            return deduced.shape().cloned();
        }
        let env = self.frame.env;
        Some(self.unit().sema.shape_of_expr(forwarded(value), env))
    }

    pub(super) fn has_array_type(&mut self, value: &'a Expr<'a>) -> bool {
        self.shape_of(value).is_some_and(|shape| matches!(shape.form, Form::Array { .. }))
    }

    /// The plain name of the class that an object or a pointer has.
    pub(super) fn class_of(&mut self, value: &'a Expr<'a>) -> Option<&'a str> {
        if matches!(value.kind, ExprKind::This) {
            return self.frame.class;
        }
        let env = self.frame.env;
        self.unit().sema.class_name_of(value, env)
    }

    pub(super) fn size_of(&mut self, operand: TypeOrExpr<'a>) -> Option<Size> {
        let shape = match operand {
            TypeOrExpr::Type(ty) => self.shape_of_type(ty),
            TypeOrExpr::Expr(value) => self.shape_of(value),
            TypeOrExpr::Either(ty, value) => {
                self.shape_of(value).filter(|shape| shape.size().is_some()).or_else(|| self.shape_of_type(ty))
            }
        };
        shape?.size()
    }

    pub(super) fn sent(&self, written: &'a Expr<'a>, value: launch::Value) -> Sent {
        let argument = Argument::new(self.locate(written.tokens), written.tokens.spell(), value);
        Sent { argument, time: self.now(), is_element: false }
    }

    /// What sending a copy of `object` sends. `written` is the expression to blame, and `known` its value.
    pub(super) fn sent_by_value(
        &mut self,
        written: &'a Expr<'a>,
        object: &'a Expr<'a>,
        known: &Value,
    ) -> Sent {
        if let Some(deduced) = self.local(object).and_then(|variable| variable.deduced.as_deref()) {
            return deduced.clone();
        }
        let is_local_memory = matches!(forwarded(object).kind, ExprKind::Call { callee, .. }
            if matches!(callee.tokens.spell().as_str(), "cl::Local" | "cl::__local" | "Local"));
        let value = match (self.shape_of(object), known) {
            _ if is_local_memory => launch::Value::LocalMemory,
            (None, _) => launch::Value::Unknown,
            (Some(shape), &Value::Integer(value))
                if matches!(shape.form, Form::Scalar { class: Class::Signed | Class::Unsigned, .. }) =>
            {
                launch::Value::Integer { shape, value }
            }
            (Some(shape), _) => launch::Value::Typed(shape),
        };
        Sent {
            is_element: matches!(forwarded(object).kind, ExprKind::Index { .. }),
            ..self.sent(written, value)
        }
    }

    pub(super) fn pointer(
        &self,
        place: Option<Place>,
        written: &'a Expr<'a>,
        value: Option<launch::Value>,
    ) -> Value {
        Value::Address(Arc::new(Pointer {
            place,
            sent: self.sent(written, value.unwrap_or(launch::Value::Unknown)),
        }))
    }

    pub(super) fn address_of(&mut self, written: &'a Expr<'a>, object: &'a Expr<'a>) -> Value {
        if matches!(object.kind, ExprKind::Name(_))
            && let function @ Value::Function(_) = self.evaluate(object)
        {
            return function;
        }
        let place = self.place(object);
        // A variable may change between here and the launch, so only a constant's value counts.
        let is_constant = self.local(object).is_some_and(|variable| variable.is_constant);
        let known =
            Some(self.read(&place)).filter(|known| is_constant || known.is_empty()).unwrap_or_default();
        let sent = self.sent_by_value(written, object, &known);
        Value::Address(Arc::new(Pointer { place: Some(place), sent }))
    }

    /// What an array decays to. A launch that is given it sends the array's bytes.
    pub(super) fn first_element(&mut self, array: Place, written: &'a Expr<'a>) -> Value {
        let is_typed =
            |shape: &Arc<Shape>| matches!(&shape.form, Form::Array { element, .. } if !is_byte(element));
        let value = self.shape_of(written).filter(is_typed).map(launch::Value::Typed);
        self.pointer(Some(array.element(Key::Index(0))), written, value)
    }

    /// Evaluates what may be an entry of a pointer array. A pointer that was not traced still has a type.
    pub(super) fn evaluate_pointer(&mut self, written: &'a Expr<'a>) -> Value {
        let value = self.evaluate(written);
        if !matches!(
            value,
            Value::Unknown | Value::Parameter | Value::Stored(_) | Value::Uninitialized | Value::Integer(0)
        ) {
            return value;
        }
        let pointer = stripped(written);
        if !matches!(
            pointer.kind,
            ExprKind::Name(_) | ExprKind::Member { .. } | ExprKind::Index { .. } | ExprKind::Call { .. }
        ) {
            return value;
        }
        match self.shape_of(pointer) {
            Some(shape) if matches!(shape.form, Form::Array { .. }) => {
                return self.first_element(Place::NOWHERE, pointer);
            }
            Some(shape) if shape.name == "CUdeviceptr" && !std::ptr::eq(forwarded(written), pointer) => {
                return self.pointer(None, pointer, Some(launch::Value::DeviceAddress));
            }
            _ => {}
        }
        let env = self.frame.env;
        match self.unit().sema.shape_of_pointee(pointer, env) {
            // Handles point at incomplete types, and names and raw buffers at bytes.
            Some(shape) if shape.size().is_some() && !is_byte(&shape) => {
                self.pointer(None, written, Some(launch::Value::Pointee(shape)))
            }
            _ => value,
        }
    }

    /// What `*(T *)&buffer[offset] = source` leaves at that offset of a buffer of bytes.
    pub(super) fn packed_value(
        &mut self,
        target: &'a Expr<'a>,
        pointer: &'a Expr<'a>,
        source: &'a Expr<'a>,
    ) -> Option<Value> {
        let env = self.frame.env;
        let bytes = stripped(pointer);
        let is_address = matches!(
            bytes.kind,
            ExprKind::Unary { operator: UnaryOperator::AddressOf, .. } | ExprKind::Binary { .. }
        );
        if !(is_address || self.is_array(bytes))
            || !self.unit().sema.shape_of_pointee(bytes, env).is_some_and(|shape| is_byte(&shape))
        {
            return None;
        }
        let value = self.shape_of(target).map(launch::Value::Typed);
        Some(self.pointer(None, source, value))
    }
}
