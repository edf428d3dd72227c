//! The value of an expression. Calls, operators, macros and control flow have files of their own.

use std::rc::Rc;

use syn::{Expr, Lit};

use super::control::expression_attributes;
use super::functions::Callable;
use super::places::member_name;
use super::types::is_among;
use super::values::{Native, Origin};
use super::{Rust, Typed};
use crate::host::engine::{BUFFER_POINTER, BUFFER_SIZE, Cause, Guard, Sort, Value};
use crate::model::launch::TypingKind;
use crate::read::rust::names::Namespace;
use crate::read::rust::program::Definition;
use crate::read::rust::resolver::given_arguments;
use crate::read::rust::syntax::{last_name, name_of};
use crate::read::rust::types::{Integer, Primitive, Type};

/// The constants of a number's type that have that type.
const NUMBER_CONSTANTS: &str = "MAX MIN MIN_POSITIVE ZERO ONE EPSILON INFINITY NEG_INFINITY NAN";

impl Rust<'_> {
    pub(super) fn evaluate(&mut self, expression: &Expr) -> Typed {
        if !self.step() {
            return self.never();
        }
        match expression {
            Expr::Lit(literal) => self.literal(&literal.lit),
            Expr::Path(path) => self.path(path),
            Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Group(syn::ExprGroup { expr, .. })
            | Expr::Await(syn::ExprAwait { base: expr, .. }) => self.evaluate(expr),
            Expr::Reference(reference) => self.reference(reference),
            Expr::RawAddr(address) => self.address_of_expression(&address.expr),
            Expr::Try(_) | Expr::MethodCall(_) => self.chain(expression),
            Expr::Call(call) => self.call(call),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Cast(cast) => self.cast(cast),
            Expr::Unary(unary) => self.unary(unary),
            Expr::Binary(binary) => self.binary(binary, expression),
            Expr::Assign(assignment) => self.assignment(assignment),
            Expr::Field(field) => self.field_expression(field),
            Expr::Index(index) => self.index_expression(index),
            Expr::Range(range) => self.range(range),
            Expr::Tuple(tuple) => self.tuple_literal(tuple),
            Expr::Array(array) => self.array(array.elems.iter().collect(), true),
            Expr::Repeat(repeat) => self.repeated(&repeat.expr, &repeat.len, true),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Closure(syntax) => self.closure(syntax),
            Expr::Block(syn::ExprBlock { label: Some(label), block, .. }) => {
                self.labelled_block(label, block)
            }
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. })
            | Expr::Const(syn::ExprConst { block, .. })
            | Expr::Async(syn::ExprAsync { block, .. }) => self.block(block),
            Expr::If(chain) => self.if_chain(chain),
            Expr::Match(syntax) => self.match_arms(syntax),
            Expr::ForLoop(syntax) => self.for_loop(syntax),
            Expr::While(syntax) => self.while_loop(syntax),
            Expr::Loop(syntax) => self.endless_loop(syntax),
            Expr::Return(exit) => self.return_expression(exit.expr.as_deref()),
            Expr::Break(exit) => self.break_expression(exit),
            Expr::Continue(exit) => self.jump(exit.label.as_ref(), false),
            _ => self.unknown(),
        }
    }

    fn reference(&mut self, reference: &syn::ExprReference) -> Typed {
        let inner = self.evaluate(&reference.expr);
        let references = inner.references.saturating_add(1);
        Typed { references, is_borrowed: true, is_mutable: reference.mutability.is_some(), ..inner }
    }

    fn assignment(&mut self, assignment: &syn::ExprAssign) -> Typed {
        let value = self.evaluate(&assignment.right);
        self.assign(&assignment.left, value);
        self.unit()
    }

    fn field_expression(&mut self, field: &syn::ExprField) -> Typed {
        let owner = self.evaluate(&field.base);
        self.move_to_token(field.dot_token.span);
        self.field(&owner, &member_name(&field.member))
    }

    fn return_expression(&mut self, result: Option<&Expr>) -> Typed {
        let result = match result {
            Some(result) => self.evaluate(result),
            None => self.unit(),
        };
        self.return_with(result)
    }

    fn break_expression(&mut self, exit: &syn::ExprBreak) -> Typed {
        if let Some(result) = &exit.expr {
            self.evaluate(result);
        }
        self.jump(exit.label.as_ref(), true)
    }

    pub(super) fn literal(&mut self, literal: &Lit) -> Typed {
        let span = self.program.sources.locate(literal.span());
        let (suffix, integer) = match literal {
            Lit::Str(string) => return self.string_literal(span, || string.value()),
            Lit::CStr(string) => {
                return self.string_literal(span, || string.value().to_string_lossy().into_owned());
            }
            Lit::ByteStr(bytes) => {
                return self.string_literal(span, || String::from_utf8_lossy(&bytes.value()).into_owned());
            }
            Lit::Char(character) => {
                let ty = self.intern(Type::Primitive(Primitive::Char));
                return Typed::new(Value::text(&character.value().to_string()), ty);
            }
            Lit::Byte(byte) => {
                return Typed::new(
                    Value::Integer(byte.value().into()),
                    self.resolver.types.integer(Integer::U8),
                );
            }
            Lit::Bool(boolean) => return Typed::new(Value::Bool(boolean.value), self.types.bool),
            Lit::Int(number) => (number.suffix(), number.base10_parse().ok()),
            Lit::Float(number) => (number.suffix(), None),
            _ => return self.unknown(),
        };
        let (ty, integer) = match Primitive::named(suffix) {
            Some(primitive) if suffix.starts_with('f') => (self.intern(Type::Primitive(primitive)), None),
            Some(primitive) => (self.intern(Type::Primitive(primitive)), integer),
            None if matches!(literal, Lit::Float(_)) => (self.types.float_literal, None),
            None => (self.types.integer_literal, integer),
        };
        self.move_to(span);
        let value = integer.map_or_else(|| self.machine.unknown(Cause::Expression), Value::Integer);
        let is_users = self.written_at(span) == span;
        Typed { typing: is_users.then_some((span, TypingKind::Literal)), ..Typed::new(value, ty) }
    }

    pub(super) fn path(&mut self, path: &syn::ExprPath) -> Typed {
        let variable = if path.qself.is_none() { path.path.get_ident() } else { None };
        variable.and_then(|name| self.variable(&name_of(name))).unwrap_or_else(|| self.item(path))
    }

    /// What a path that is no variable names.
    pub(super) fn item(&mut self, path: &syn::ExprPath) -> Typed {
        let Some(last) = path.path.segments.last() else { return self.unknown() };
        let name = name_of(&last.ident);
        self.move_to_token(last.ident.span());
        let context = self.frame.context.clone();
        if name == "None" {
            // `None::<&Buffer<f32>>` has the type of what it stands for.
            return match given_arguments(&last.arguments).next() {
                Some(syn::GenericArgument::Type(ty)) => Typed::new(Value::Null, self.local_type(ty)),
                _ => self.untyped(Value::Null),
            };
        }
        if path.path.segments.len() == 1
            && name != "Self"
            && let Some(argument) = context.generic(&name)
        {
            return self.const_parameter(argument, &name);
        }
        let owner = self.resolver.owner_of(path, &context);
        if let Some(found) = owner.and_then(|owner| self.constant_of_any(owner, &name)) {
            return found;
        }
        let found = self.resolver.value_named(path, &context).map(|found| (found.definition, found.context));
        let as_type = || self.resolver.names.resolve(context.scope, &path.path, Namespace::Type).ok();
        let whole = found
            .is_none()
            .then(as_type)
            .flatten()
            .filter(|prefix| prefix.length == path.path.segments.len());
        match found.or(whole.map(|prefix| (prefix.definition, context.clone()))) {
            Some((Definition::Constant(id), context)) => self.constant(id, context),
            Some((Definition::Variant(id, _), _)) => {
                Typed::new(Value::Native(self.variant_tag(&name)), self.data_type(id))
            }
            Some((Definition::Data(id), _)) if !self.has_fields(id) => {
                let ty = self.data_type(id);
                self.construct(super::patterns::Constructor { ty, variant: None }, Vec::new(), None)
            }
            Some(_) => self.function_value(path),
            None => self.unseen_item(path, owner.map(|owner| self.seen_through(owner))),
        }
    }

    fn has_fields(&self, id: crate::read::rust::program::DataId) -> bool {
        !matches!(&self.program[id].syntax.data, syn::Data::Struct(data) if data.fields.is_empty())
    }

    fn function_value(&mut self, path: &syn::ExprPath) -> Typed {
        let callable = Callable::Named { path: path.clone(), context: self.frame.context.clone() };
        let tag = self.natives.add(Native::Callable(Rc::new(callable)));
        self.untyped(Value::Native(tag))
    }

    /// Rust's customs of spelling tell a function, a variant and a constant apart.
    fn unseen_item(
        &mut self,
        path: &syn::ExprPath,
        owner: Option<crate::read::rust::types::TypeId>,
    ) -> Typed {
        let name = last_name(&path.path);
        let is_qualified = path.path.segments.len() > 1;
        match name.trim_start_matches("CU_").trim_start_matches("HIP_") {
            "LAUNCH_PARAM_BUFFER_POINTER" => return self.untyped(Value::Integer(BUFFER_POINTER)),
            "LAUNCH_PARAM_BUFFER_SIZE" => return self.untyped(Value::Integer(BUFFER_SIZE)),
            "LAUNCH_PARAM_END" => return self.untyped(Value::Null),
            _ => {}
        }
        if name == "Some" || name == "Ok" || (is_qualified && name.starts_with(char::is_lowercase)) {
            return self.function_value(path);
        }
        let is_like_variant = name.starts_with(char::is_uppercase)
            && !name.contains('_')
            && name.contains(|letter: char| letter.is_lowercase() || letter.is_ascii_digit());
        if is_like_variant {
            let tag = self.variant_tag(&name);
            return self.untyped(Value::Native(tag));
        }
        let mut ty = owner.filter(|&owner| self.is_number(owner) && is_among(&name, NUMBER_CONSTANTS));
        // `std::f32::consts::PI`
        if path.path.segments.iter().nth_back(1).is_some_and(|module| module.ident == "consts") {
            let float = path
                .path
                .segments
                .iter()
                .nth_back(2)
                .and_then(|module| Primitive::named(&name_of(&module.ident)));
            ty = float.map(|float| self.intern(Type::Primitive(float)));
        }
        let whole: Vec<String> = path.path.segments.iter().map(|segment| name_of(&segment.ident)).collect();
        let whole = whole.join("::");
        let cause = Cause::Undeclared(self.machine.name(&whole));
        Typed::new(self.machine.derive(&whole, &[], Some(cause), Sort::Any), ty.unwrap_or(self.types.unknown))
    }

    fn tuple_literal(&mut self, tuple: &syn::ExprTuple) -> Typed {
        let mut elements = Vec::new();
        for syntax in &tuple.elems {
            match self.is_built(expression_attributes(syntax)) {
                Guard::NEVER => {}
                Guard::ALWAYS => {
                    let mut element = self.evaluate(syntax);
                    // It may be the arguments of a launch, each of which is shown where it is written.
                    let origin = || Origin { span: self.argument_span(syntax), time: self.machine.now() };
                    element.origin = element.origin.or_else(|| Some(origin()));
                    elements.push(element);
                }
                _ => return self.unknown(),
            }
        }
        self.tuple(elements)
    }

    pub(super) fn tuple(&mut self, elements: Vec<Typed>) -> Typed {
        if elements.is_empty() {
            return self.unit();
        }
        let ty = self.intern(Type::Tuple(elements.iter().map(|element| element.ty).collect()));
        let list =
            self.machine.new_list(elements.iter().map(|element| element.value.clone()).collect(), None);
        let kept = |element: Typed| {
            if element.is_borrowed {
                element
            } else {
                Typed { references: element.references, ..element.detached() }
            }
        };
        self.run.tuples.insert(list, elements.into_iter().map(kept).collect());
        self.object_types.insert(list, ty);
        Typed::new(Value::Object(list), ty)
    }

    fn struct_literal(&mut self, literal: &syn::ExprStruct) -> Typed {
        let named = self.constructor(&literal.path);
        let mut fields = Vec::new();
        for field in &literal.fields {
            if self.is_built(&field.attrs) != Guard::NEVER {
                fields.push((member_name(&field.member), self.evaluate(&field.expr)));
            }
        }
        // The default of a library's struct has no options and no pointers.
        let is_default = |rest: &Expr| matches!(rest, Expr::Call(call) if matches!(&*call.func, Expr::Path(path) if last_name(&path.path) == "default"));
        let is_own = self.own_data(named.ty).is_some();
        let rest = literal
            .rest
            .as_deref()
            .filter(|rest| is_own || !is_default(rest))
            .map(|rest| self.evaluate(rest).value);
        self.construct(named, fields, rest.as_ref())
    }
}
