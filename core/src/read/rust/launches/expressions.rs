//! The value of an expression. Calls, macros and control flow have files of their own.
//!
//! A type is given only where the expression alone decides it. What rustc would infer from later uses is unknown.

use std::rc::Rc;

use syn::{BinOp, Expr, Lit, UnOp};

use super::control::expression_attributes;
use super::interpreter::{Frame, Interpreter, Place};
use super::patterns::member_name;
use super::text::{self, Text};
use super::value::{Closure, Content, Value};
use crate::read::rust::program::{ConstantId, Definition};
use crate::read::rust::resolver::{Context, Omitted};
use crate::read::rust::syntax::cfg::Truth;
use crate::read::rust::syntax::{last_name, name_of};
use crate::read::rust::types::{Primitive, Type, TypeId};

/// The constants of a number's type that have that type.
const NUMBER_CONSTANTS: [&str; 8] =
    ["MAX", "MIN", "ZERO", "ONE", "EPSILON", "INFINITY", "NEG_INFINITY", "NAN"];

impl Interpreter<'_> {
    pub(super) fn evaluate(&mut self, expression: &Expr) -> Value {
        self.nested(|interpreter| interpreter.evaluate_nested(expression))
    }

    fn evaluate_nested(&mut self, expression: &Expr) -> Value {
        match expression {
            Expr::Lit(literal) => self.literal(&literal.lit),
            Expr::Path(path) => self.path(path),
            Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Group(syn::ExprGroup { expr, .. })
            | Expr::Await(syn::ExprAwait { base: expr, .. }) => self.evaluate(expr),
            Expr::Reference(reference) => {
                let value = self.evaluate(&reference.expr);
                if reference.mutability.is_some() {
                    self.forget(&reference.expr);
                }
                value
            }
            Expr::Try(_) | Expr::MethodCall(_) => self.chain(expression),
            Expr::Call(call) => self.call(call),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Cast(cast) => self.cast(cast),
            Expr::Unary(unary) => self.unary(unary),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Assign(assignment) => {
                let value = self.evaluate(&assignment.right);
                self.assign(&assignment.left, value);
                Value::UNKNOWN
            }
            Expr::Field(field) => {
                let owner = self.evaluate(&field.base);
                self.field_of(&owner, &member_name(&field.member))
            }
            Expr::Index(index) => {
                let collection = self.evaluate(&index.expr);
                let key = self.evaluate(&index.index);
                if matches!(*index.index, Expr::Range(_)) {
                    self.subrange(&collection)
                } else {
                    self.look_up(&collection, &key)
                }
            }
            Expr::Range(range) => {
                let ends: Vec<Value> =
                    range.start.iter().chain(&range.end).map(|end| self.evaluate(end)).collect();
                Value::of_type(ends.iter().find_map(|end| end.ty))
            }
            Expr::Tuple(tuple) => self.tuple(tuple),
            Expr::Array(array) => self.array(array.elems.iter(), true),
            Expr::Repeat(repeat) => self.repeated(repeat),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Closure(syntax) => Value::untyped(Content::Closure(Rc::new(Closure {
                syntax: syntax.clone(),
                context: self.frame.context.clone(),
                captured: self.frame.variables.clone(),
                function: self.frame.function,
                macro_call: self.frame.macro_call,
                call_depth: self.calls.len(),
            }))),
            Expr::Let(binding) => {
                let value = self.evaluate(&binding.expr);
                self.bind(&binding.pat, value);
                Value::UNKNOWN
            }
            // A `break` may leave a block that has a label.
            Expr::Block(syn::ExprBlock { label: Some(_), block, .. })
            | Expr::Loop(syn::ExprLoop { body: block, .. }) => {
                self.repeatedly(|interpreter| interpreter.block(block));
                Value::UNKNOWN
            }
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. })
            | Expr::Const(syn::ExprConst { block, .. }) => self.block(block),
            Expr::Async(syn::ExprAsync { block, .. }) => {
                self.repeatedly(|interpreter| interpreter.block(block))
            }
            Expr::If(chain) => self.if_chain(chain),
            Expr::Match(syntax) => self.match_arms(syntax),
            Expr::ForLoop(syntax) => self.for_loop(syntax),
            Expr::While(syntax) => self.repeatedly(|interpreter| {
                if !matches!(interpreter.evaluate(&syntax.cond).content, Content::Bool(false)) {
                    interpreter.block(&syntax.body);
                }
                Value::UNKNOWN
            }),
            Expr::Return(exit) => self.leave_function(exit.expr.as_deref()),
            Expr::Break(exit) => {
                if let Some(result) = &exit.expr {
                    self.evaluate(result);
                }
                self.leave_loop()
            }
            Expr::Continue(_) => self.leave_loop(),
            _ => Value::UNKNOWN,
        }
    }

    pub(super) fn primitive(&mut self, primitive: Primitive) -> Option<TypeId> {
        Some(self.resolver.types.intern(Type::Primitive(primitive)))
    }

    pub(super) fn as_primitive(&self, value: &Value) -> Option<Primitive> {
        if let Type::Primitive(primitive) = self.resolver.types[value.ty?] { Some(primitive) } else { None }
    }

    pub(super) fn string(&mut self, content: Content) -> Value {
        Value { ty: Some(self.resolver.types.intern(Type::Str)), content }
    }

    pub(super) fn literal(&mut self, literal: &Lit) -> Value {
        let span = self.program.sources.locate(literal.span());
        let (suffix, integer) = match literal {
            Lit::Str(string) => return self.string(Content::text(Text::known(&string.value(), span))),
            Lit::CStr(string) => {
                return self.string(Content::text(Text::known(&string.value().to_string_lossy(), span)));
            }
            Lit::Bool(boolean) => {
                return Value { ty: self.primitive(Primitive::Bool), content: Content::Bool(boolean.value) };
            }
            Lit::Int(number) => (number.suffix(), number.base10_parse().ok()),
            Lit::Float(number) => (number.suffix(), None),
            _ => return Value::UNKNOWN,
        };
        match Primitive::named(suffix) {
            Some(primitive @ Primitive::Integer(_)) => Value {
                ty: self.primitive(primitive),
                content: integer.map_or(Content::Unknown, Content::Integer),
            },
            Some(primitive) => Value::of_type(self.primitive(primitive)),
            None => Value::untyped(Content::Literal { is_float: matches!(literal, Lit::Float(_)), integer }),
        }
    }

    pub(super) fn path(&mut self, path: &syn::ExprPath) -> Value {
        let name = last_name(&path.path);
        if path.path.segments.len() == 1 && path.qself.is_none() {
            if let Some(variable) = self.frame.variable(&name) {
                return variable.value.clone();
            }
            if name == "None" {
                return self.none(&path.path);
            }
        }
        let context = self.frame.context.clone();
        let owner = self.resolver.owner_of(path, &context);
        let is_generic = owner.is_some_and(|ty| matches!(self.resolver.types[ty], Type::Parameter { .. }));
        match self.resolver.value_named(path, &context).map(|found| (found.definition, found.context)) {
            _ if is_generic => self.trait_constant(&name),
            Some((Definition::Constant(id), context)) => self.constant(id, context),
            Some((Definition::Variant(id, _), _)) => {
                let arguments = self.inferred_arguments(id);
                Value::of_type(Some(self.resolver.types.intern(Type::Data { id, arguments })))
            }
            Some(_) => Value::UNKNOWN,
            None if self.as_primitive(&Value::of_type(owner)).is_some() => {
                Value::of_type(owner.filter(|_| NUMBER_CONSTANTS.contains(&name.as_str())))
            }
            None if owner.is_some() => self.trait_constant(&name),
            None => Value::UNKNOWN,
        }
    }

    /// `None::<&Buffer<f32>>` has the type of what it stands for.
    fn none(&mut self, path: &syn::Path) -> Value {
        let context = self.frame.context.clone();
        let ty = match crate::read::rust::resolver::given_arguments(&path.segments[0].arguments).next() {
            Some(syn::GenericArgument::Type(ty)) => self.written_type(ty, &context),
            _ => None,
        };
        Value { ty, content: Content::Absent }
    }

    fn constant(&mut self, id: ConstantId, context: Context) -> Value {
        let constant = &self.program[id];
        let ty = self.written_type(&constant.ty, &context);
        if let Some(kept) = self.kept.get(&Place::Static(id)) {
            return Value { ty, content: kept.clone() };
        }
        let is_fixed = !constant.is_mutable && !self.constants_in_progress.contains(&id);
        let Some(expression) = constant.value.as_ref().filter(|_| is_fixed) else {
            return Value::of_type(ty);
        };
        self.constants_in_progress.push(id);
        let outer = std::mem::replace(&mut self.frame, Frame::new(None, context));
        let mut value = self.evaluate(expression);
        self.frame = outer;
        self.constants_in_progress.pop();
        // A static may change through a lock, and starts out empty if it is filled later.
        let is_plain =
            matches!(constant.ty, syn::Type::Reference(_) | syn::Type::Array(_)) || !constant.is_static;
        if !is_plain && !matches!(value.content, Content::Kernel(_)) {
            value.content = Content::Unknown;
        }
        Value { ty, ..self.with_declared_type(value, ty) }
    }

    /// `T::NAME` has the type that its trait declares, and may be the string of any `impl` of that trait.
    fn trait_constant(&mut self, name: &str) -> Value {
        let program = self.program;
        let constants = || {
            program.members.get(name).into_iter().flatten().filter_map(|member| match member.definition {
                Definition::Constant(id) => Some((member.owner, id)),
                _ => None,
            })
        };
        let mut declarations: Vec<_> =
            constants().filter(|(owner, _)| program[*owner].self_type.is_none()).collect();
        if declarations.len() > 1 {
            let bounds =
                self.frame.function.map(|id| self.resolver.bounds_of(&program[id])).unwrap_or_default();
            declarations.retain(|(owner, _)| bounds.contains(owner));
        }
        let [(of_trait, declaration)] = declarations[..] else { return Value::UNKNOWN };
        let mut content = Content::Absent;
        for (owner, id) in constants().filter(|(_, id)| program[*id].value.is_some()) {
            if owner == of_trait || self.resolver.implemented_trait(owner) == Some(of_trait) {
                content = content.join(self.constant(id, Context::new(program[id].scope)).content);
            }
        }
        let ty = self.written_type(&program[declaration].ty, &Context::new(program[declaration].scope));
        Value {
            ty,
            content: if matches!(content, Content::Text(_) | Content::Strings(_)) {
                content
            } else {
                Content::Unknown
            },
        }
    }

    fn cast(&mut self, cast: &syn::ExprCast) -> Value {
        let operand = self.evaluate(&cast.expr);
        let context = self.frame.context.clone();
        let result = Value::of_type(self.written_type(&cast.ty, &context));
        let content = match (self.as_primitive(&result), operand.content.integer()) {
            (Some(Primitive::Integer(ty)), Some(number)) => {
                ty.wrap(number).map_or(Content::Unknown, Content::Integer)
            }
            _ if matches!(operand.content, Content::ArgumentPointer(_) | Content::Text(_)) => operand.content,
            _ => Content::Unknown,
        };
        Value { content, ..result }
    }

    fn unary(&mut self, unary: &syn::ExprUnary) -> Value {
        let operand = self.evaluate(&unary.expr);
        let content = match (&unary.op, &operand.content) {
            (UnOp::Deref(_), _) => {
                return match operand.ty.map(|ty| self.resolver.types[ty].clone()) {
                    Some(Type::Pointer { pointee, .. }) => Value::of_type(self.seen_through(pointee)),
                    // References are not counted, so `*` may undo one, or go through `Deref`.
                    Some(Type::Data { .. }) if operand.ty.and_then(|ty| self.deref_target(ty)).is_some() => {
                        Value::untyped(operand.content)
                    }
                    _ => operand,
                };
            }
            (UnOp::Not(_), Content::Bool(holds)) => Content::Bool(!holds),
            (UnOp::Neg(_), Content::Integer(number)) => Content::Integer(number.saturating_neg()),
            (_, Content::Literal { is_float, integer }) => {
                let is_negation = matches!(unary.op, UnOp::Neg(_));
                Content::Literal {
                    is_float: *is_float,
                    integer: integer.filter(|_| is_negation).map(i128::saturating_neg),
                }
            }
            _ => Content::Unknown,
        };
        Value { ty: operand.ty.filter(|_| self.as_primitive(&operand).is_some()), content }
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> Value {
        use BinOp::{
            Add, And, BitAnd, BitOr, BitXor, Div, Eq, Ge, Gt, Le, Lt, Mul, Ne, Or, Rem, Shl, Shr, Sub,
        };
        let left = self.evaluate(&binary.left);
        let right = self.evaluate(&binary.right);
        let left_primitive = self.as_primitive(&left);
        let right_primitive = self.as_primitive(&right);
        let is_literal = |value: &Value| matches!(value.content, Content::Literal { .. });
        match binary.op {
            And(_) | Or(_) => {
                let decisive = matches!(binary.op, Or(_));
                let content = match (left.content, right.content) {
                    (Content::Bool(side), _) | (_, Content::Bool(side)) if side == decisive => {
                        Content::Bool(side)
                    }
                    (Content::Bool(_), Content::Bool(side)) => Content::Bool(side),
                    _ => Content::Unknown,
                };
                Value { ty: self.primitive(Primitive::Bool), content }
            }
            Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) => Value::of_type(self.primitive(Primitive::Bool)),
            Add(_) if matches!(left.content, Content::Text(_)) => self.string(Content::Text(
                text::concatenate(&left.content.texts(), &right.content.texts()).into(),
            )),
            Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) | BitAnd(_) | BitOr(_) | BitXor(_) | Shl(_)
            | Shr(_) => {
                let is_shift = matches!(binary.op, Shl(_) | Shr(_));
                // A float may scale a vector, so both of its operands must be known. An integer is taken not to.
                let is_integer = |primitive| matches!(primitive, Some(Primitive::Integer(_)));
                let fits = |primitive, other: &Value, other_primitive: Option<Primitive>| {
                    is_literal(other)
                        || other_primitive.is_some()
                        || (is_integer(primitive) && other.ty.is_none())
                };
                match left.content {
                    Content::Literal { is_float, .. } if is_shift || is_literal(&right) => {
                        Value::untyped(Content::Literal { is_float, integer: None })
                    }
                    _ if left_primitive.is_some() && fits(left_primitive, &right, right_primitive) => {
                        Value::of_type(left.ty)
                    }
                    _ if !is_shift
                        && right_primitive.is_some()
                        && fits(right_primitive, &left, left_primitive) =>
                    {
                        Value::of_type(right.ty)
                    }
                    _ => Value::UNKNOWN,
                }
            }
            // An operator that assigns.
            _ => {
                self.assign(&binary.left, Value::UNKNOWN);
                Value::UNKNOWN
            }
        }
    }

    fn tuple(&mut self, tuple: &syn::ExprTuple) -> Value {
        let mut fields = Vec::new();
        let mut spans = Vec::new();
        for element in &tuple.elems {
            match self.program.config.exists(expression_attributes(element)) {
                Truth::Yes => {
                    fields.push((fields.len().to_string(), self.evaluate(element)));
                    spans.push(self.argument_span(element));
                }
                Truth::Maybe => return Value::UNKNOWN,
                Truth::No => {}
            }
        }
        Value::untyped(Content::fields_at(fields, spans))
    }

    /// An array, or if `has_fixed_length` is false, a `Vec`, which counts as a slice.
    pub(super) fn array<'s>(
        &mut self,
        elements: impl Iterator<Item = &'s Expr>,
        has_fixed_length: bool,
    ) -> Value {
        let mut values = Vec::new();
        let mut is_certain = true;
        for element in elements {
            let exists = self.program.config.exists(expression_attributes(element));
            is_certain &= exists != Truth::Maybe;
            if exists != Truth::No {
                values.push(self.evaluate(element));
            }
        }
        if is_certain && let Some(list) = self.pointer_list(&values) {
            return Value::untyped(list);
        }
        let count = values.len();
        let is_table =
            is_certain && count > 0 && values.iter().all(|value| matches!(value.content, Content::Text(_)));
        let table =
            is_table.then(|| Content::Strings(values.iter().map(|value| value.content.clone()).collect()));
        let joined = values.into_iter().reduce(Value::join).unwrap_or(Value::untyped(Content::Absent));
        let element = joined.ty.unwrap_or_else(|| self.resolver.inferred());
        let ty = if has_fixed_length && is_certain {
            Type::Array { element, length: self.resolver.types.intern(Type::Constant(count as i128)) }
        } else {
            Type::Slice(element)
        };
        let is_number =
            matches!(joined.content, Content::Integer(_) | Content::Literal { .. } | Content::Bool(_));
        Value {
            ty: Some(self.resolver.types.intern(ty)),
            content: if is_number { Content::Unknown } else { table.unwrap_or(joined.content) },
        }
    }

    fn repeated(&mut self, repeat: &syn::ExprRepeat) -> Value {
        let element = self.evaluate(&repeat.expr).ty.unwrap_or_else(|| self.resolver.inferred());
        let length = self.resolver.array_length(&repeat.len, &self.frame.context.clone());
        Value::of_type(Some(self.resolver.types.intern(Type::Array { element, length })))
    }

    fn struct_literal(&mut self, literal: &syn::ExprStruct) -> Value {
        let context = self.frame.context.clone();
        let length = literal.path.segments.len();
        let named = self.resolver.lower_path(
            literal.qself.as_ref(),
            &literal.path,
            length,
            Omitted::Inferred,
            &context,
        );
        let mut fields = Vec::new();
        for field in &literal.fields {
            if self.program.config.exists(&field.attrs) != Truth::No {
                fields.push((member_name(&field.member), self.evaluate(&field.expr)));
            }
        }
        if let Some(rest) = &literal.rest {
            self.evaluate(rest);
        }
        let ty = self.seen_through(named);
        self.construct(ty, fields)
    }

    /// A struct with these fields. Those that can hold a handle are kept.
    pub(super) fn construct(&mut self, ty: Option<TypeId>, mut fields: Vec<(String, Value)>) -> Value {
        for (name, value) in &mut fields {
            let (declared, place) = ty.map_or((None, None), |ty| self.declared_field(ty, name));
            if let Some(place) = place {
                self.keep(place, &value.content);
            }
            *value = self.with_declared_type(value.clone(), declared);
        }
        Value { ty, content: Content::fields(fields) }
    }

    /// A part of a collection. Of a string, nothing is known any more.
    fn subrange(&mut self, collection: &Value) -> Value {
        let element = self.element_of(collection);
        match element.ty {
            Some(ty) => {
                Value { ty: Some(self.resolver.types.intern(Type::Slice(ty))), content: element.content }
            }
            None => Value::UNKNOWN,
        }
    }

    pub(super) fn variable_named_by(&mut self, expression: &Expr) -> Option<&mut super::value::Variable> {
        let Expr::Path(path) = expression else { return None };
        self.frame.variable(&name_of(path.path.get_ident()?))
    }
}
