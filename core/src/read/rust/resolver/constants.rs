//! The integer constants that array lengths, const arguments and discriminants need.
//!
//! Each has a type, as in rustc: `0x81 << 1` is 2 as a `u8`. An overflow, which rustc refuses, is unknown here.
//! So is anything else that is not followed: floats, loops, structs and references.

use rustc_hash::FxHashMap;
use syn::{BinOp, Expr, GenericArgument, Stmt, UnOp};

use super::{Context, Omitted, Resolver, given_arguments, parameter_names};
use crate::read::rust::names::Namespace;
use crate::read::rust::problem::Cause;
use crate::read::rust::program::{ConstantId, DataId, Definition, FunctionId};
use crate::read::rust::syntax::cfg::Truth;
use crate::read::rust::syntax::{last_name, name_of};
use crate::read::rust::types::{Integer, Primitive, Type, TypeId};

/// By the constant and its `Self`. None also while one is being evaluated.
pub(super) type Cache = FxHashMap<(ConstantId, Option<TypeId>), Option<Constant>>;

/// A `bool` or an enum's variant is held as its integer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Constant {
    value: i128,
    /// None while nothing has decided it. The value is then as an `i32` would have it.
    ty: Option<Integer>,
}

const BOOL: Integer = Integer::new(1, false);

impl Constant {
    fn checked(value: i128, ty: Option<Integer>) -> Option<Self> {
        ty.unwrap_or(Integer::I32).holds(value).then_some(Self { value, ty })
    }

    fn of_bool(holds: bool) -> Self {
        Self { value: holds.into(), ty: Some(BOOL) }
    }
}

/// A context, and the variables of the `const fn` or block that is being evaluated.
#[derive(Clone)]
struct Frame<'c> {
    context: &'c Context,
    variables: Vec<(String, Option<Constant>)>,
}

impl Resolver<'_> {
    pub fn array_length(&mut self, length: &Expr, context: &Context) -> TypeId {
        let expected = self.types.integer(Integer::USIZE);
        self.constant_as_type(length, expected, context)
    }

    pub(super) fn const_argument(
        &mut self,
        argument: &GenericArgument,
        expected: TypeId,
        context: &Context,
    ) -> TypeId {
        match argument {
            GenericArgument::Const(expression) => self.constant_as_type(expression, expected, context),
            // A lone name parses as a type.
            GenericArgument::Type(syn::Type::Path(syn::TypePath { qself, path })) => {
                let path = syn::ExprPath { attrs: Vec::new(), qself: qself.clone(), path: path.clone() };
                self.constant_as_type(&Expr::Path(path), expected, context)
            }
            _ => self.inferred(),
        }
    }

    pub(super) fn constant_as_type(
        &mut self,
        expression: &Expr,
        expected: TypeId,
        context: &Context,
    ) -> TypeId {
        if let Expr::Path(path) = expression
            && let Some(argument) = path.path.get_ident().and_then(|name| context.generic(&name_of(name)))
        {
            return argument;
        }
        let expected = self.integer_of(expected);
        match self.evaluate(expression, expected, &Frame { context, variables: Vec::new() }) {
            Some(constant) => self.types.intern(Type::Constant(constant.value)),
            None => self.unknown(self.program.sources.span_of(expression), Cause::UnknownConstant),
        }
    }

    /// The value of each variant of an enum, by its position; none for one that `cfg` removes.
    pub(super) fn discriminants(
        &mut self,
        id: DataId,
        ty: Integer,
        count: usize,
    ) -> Option<Vec<Option<i128>>> {
        let data = &self.program[id];
        let syn::Data::Enum(syntax) = &data.syntax.data else { return None };
        let mut context = Context::new(data.scope);
        context
            .generics
            .push(("Self".to_owned(), self.types.intern(Type::Data { id, arguments: Vec::new() })));
        let frame = Frame { context: &context, variables: Vec::new() };
        let mut values = Vec::new();
        let mut next = Some(0);
        for variant in syntax.variants.iter().take(count) {
            let value = match (self.program.config.exists(&variant.attrs), &variant.discriminant) {
                (Truth::No, _) => None,
                (Truth::Maybe, _) => return None,
                (Truth::Yes, Some((_, stated))) => Some(self.evaluate(stated, Some(ty), &frame)?.value),
                (Truth::Yes, None) => Some(next?),
            };
            next = value.map_or(next, |value| value.checked_add(1));
            values.push(value);
        }
        Some(values)
    }

    fn integer_of(&self, ty: TypeId) -> Option<Integer> {
        match self.types[ty] {
            Type::Primitive(Primitive::Integer(integer)) => Some(integer),
            Type::Primitive(Primitive::Bool) => Some(BOOL),
            Type::Primitive(Primitive::Char) => Some(Integer::U32),
            _ => None,
        }
    }

    fn lower_integer(&mut self, ty: &syn::Type, context: &Context) -> Option<Integer> {
        let ty = self.lower(ty, context);
        self.integer_of(ty)
    }

    fn evaluate(
        &mut self,
        expression: &Expr,
        expected: Option<Integer>,
        frame: &Frame<'_>,
    ) -> Option<Constant> {
        self.nested(|resolver| resolver.evaluate_nested(expression, expected, frame))?
    }

    fn evaluate_nested(
        &mut self,
        expression: &Expr,
        expected: Option<Integer>,
        frame: &Frame<'_>,
    ) -> Option<Constant> {
        match expression {
            Expr::Lit(literal) => literal_value(&literal.lit, expected, 1),
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.evaluate(expr, expected, frame)
            }
            Expr::Block(syn::ExprBlock { block, .. }) | Expr::Const(syn::ExprConst { block, .. }) => {
                self.block(block, expected, frame)
            }
            Expr::If(branch) => match self.evaluate(&branch.cond, Some(BOOL), frame)?.value {
                0 => self.evaluate(&branch.else_branch.as_ref()?.1, expected, frame),
                _ => self.block(&branch.then_branch, expected, frame),
            }
            // The other branch may be what decides the type.
            .filter(|chosen| chosen.ty.is_some()),
            Expr::Cast(cast) => {
                let ty = self.lower_integer(&cast.ty, frame.context)?;
                // Only a lone literal takes its type from a cast.
                let hint = matches!(*cast.expr, Expr::Lit(_)).then_some(ty);
                Some(Constant {
                    value: ty.wrap(self.evaluate(&cast.expr, hint, frame)?.value)?,
                    ty: Some(ty),
                })
            }
            Expr::Unary(unary) => match (&unary.op, &*unary.expr) {
                (UnOp::Neg(_), Expr::Lit(literal)) => literal_value(&literal.lit, expected, -1),
                (UnOp::Neg(_), operand) => {
                    let operand = self.evaluate(operand, expected, frame)?;
                    Constant::checked(operand.value.checked_neg()?, operand.ty)
                }
                (UnOp::Not(_), operand) => {
                    let operand = self.evaluate(operand, expected, frame)?;
                    Some(Constant {
                        value: operand.ty.unwrap_or(Integer::I32).wrap(!operand.value)?,
                        ..operand
                    })
                }
                _ => None,
            },
            Expr::Binary(binary) => self.binary(binary, expected, frame),
            Expr::Path(path) => self.path_value(path, expected, frame),
            Expr::Call(call) => self.call(call, frame),
            Expr::MethodCall(call) => {
                let receiver = self.evaluate(&call.receiver, None, frame)?;
                self.integer_method(receiver, &name_of(&call.method), call.args.first(), frame)
            }
            Expr::Macro(call) if call.mac.path.is_ident("cfg") => {
                let predicate = &call.mac.tokens;
                match self.program.config.exists(&[syn::parse_quote!(#[cfg(#predicate)])]) {
                    Truth::Maybe => None,
                    settled => Some(Constant::of_bool(settled == Truth::Yes)),
                }
            }
            _ => None,
        }
    }

    fn block(
        &mut self,
        block: &syn::Block,
        expected: Option<Integer>,
        frame: &Frame<'_>,
    ) -> Option<Constant> {
        let (Stmt::Expr(result, None), statements) = block.stmts.split_last()? else { return None };
        let mut frame = frame.clone();
        for statement in statements {
            let Stmt::Local(local) = statement else { return None };
            let (pattern, ty) = match &local.pat {
                syn::Pat::Type(typed) => (&*typed.pat, self.lower_integer(&typed.ty, frame.context)),
                other => (other, None),
            };
            let (syn::Pat::Ident(variable), []) = (pattern, local.attrs.as_slice()) else { return None };
            let initializer = &local.init.as_ref()?.expr;
            // Its uses decide the type of a variable that has none, which only a literal's value is safe from.
            let value = self
                .evaluate(initializer, ty, &frame)
                .filter(|value| value.ty.is_some() || matches!(**initializer, Expr::Lit(_)));
            frame.variables.push((name_of(&variable.ident), value));
        }
        self.evaluate(result, expected, &frame)
    }

    fn binary(
        &mut self,
        binary: &syn::ExprBinary,
        expected: Option<Integer>,
        frame: &Frame<'_>,
    ) -> Option<Constant> {
        use BinOp::{
            Add, And, BitAnd, BitOr, BitXor, Div, Eq, Ge, Gt, Le, Lt, Mul, Ne, Or, Rem, Shl, Shr, Sub,
        };
        if let Shl(_) | Shr(_) = binary.op {
            let left = self.evaluate(&binary.left, expected, frame)?;
            let ty = left.ty.unwrap_or(Integer::I32);
            let amount = u32::try_from(self.evaluate(&binary.right, None, frame)?.value)
                .ok()
                .filter(|&amount| amount < ty.bits)?;
            let value =
                if let Shl(_) = binary.op { ty.wrap(left.value << amount)? } else { left.value >> amount };
            return Some(Constant { value, ..left });
        }
        let is_comparison = matches!(binary.op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_));
        let expected = if is_comparison { None } else { expected };
        // Either operand may be the one that has a type.
        let mut left = self.evaluate(&binary.left, expected, frame);
        let left_type = left.and_then(|left| left.ty);
        let right = self.evaluate(&binary.right, left_type.or(expected), frame)?;
        if left_type.is_none() && expected.is_none() && right.ty.is_some() {
            left = self.evaluate(&binary.left, right.ty, frame);
        }
        let ty = left?.ty.or(right.ty);
        let (left, right) = (left?.value, right.value);
        let value = match binary.op {
            Add(_) => left.checked_add(right)?,
            Sub(_) => left.checked_sub(right)?,
            Mul(_) => left.checked_mul(right)?,
            Div(_) => left.checked_div(right)?,
            Rem(_) => left.checked_rem(right)?,
            BitAnd(_) | And(_) => left & right,
            BitOr(_) | Or(_) => left | right,
            BitXor(_) => left ^ right,
            Eq(_) => return Some(Constant::of_bool(left == right)),
            Ne(_) => return Some(Constant::of_bool(left != right)),
            Lt(_) => return Some(Constant::of_bool(left < right)),
            Le(_) => return Some(Constant::of_bool(left <= right)),
            Gt(_) => return Some(Constant::of_bool(left > right)),
            Ge(_) => return Some(Constant::of_bool(left >= right)),
            _ => return None,
        };
        Constant::checked(value, ty)
    }

    fn integer_method(
        &mut self,
        receiver: Constant,
        name: &str,
        argument: Option<&Expr>,
        frame: &Frame<'_>,
    ) -> Option<Constant> {
        let ty = receiver.ty?;
        let value = u128::try_from(receiver.value).ok()?;
        let argument_type = if name == "pow" { Integer::U32 } else { ty };
        let argument = match argument {
            Some(argument) => {
                Some(u128::try_from(self.evaluate(argument, Some(argument_type), frame)?.value).ok()?)
            }
            None => None,
        };
        let (result, ty) = match (name, argument) {
            ("pow", Some(exponent)) => (value.checked_pow(exponent.try_into().ok()?)?, ty),
            ("div_ceil", Some(divisor @ 1..)) => (value.div_ceil(divisor), ty),
            ("next_multiple_of", Some(step)) => (value.checked_next_multiple_of(step)?, ty),
            ("next_power_of_two", None) => (value.checked_next_power_of_two()?, ty),
            ("ilog2", None) => (value.checked_ilog2()?.into(), Integer::U32),
            ("count_ones", None) => (value.count_ones().into(), Integer::U32),
            ("trailing_zeros", None) => (value.trailing_zeros().min(ty.bits).into(), Integer::U32),
            _ => return None,
        };
        Constant::checked(result.try_into().ok()?, Some(ty))
    }

    fn path_value(
        &mut self,
        path: &syn::ExprPath,
        expected: Option<Integer>,
        frame: &Frame<'_>,
    ) -> Option<Constant> {
        let name = last_name(&path.path);
        if path.qself.is_none() && path.path.get_ident().is_some() {
            if let Some((_, value)) = frame.variables.iter().rev().find(|(other, _)| *other == name) {
                return Constant::checked(value.as_ref()?.value, value.as_ref()?.ty.or(expected));
            }
            if let Some(argument) = frame.context.generic(&name) {
                let Type::Constant(value) = self.types[argument] else { return None };
                // Its type is not kept. One that nothing else gives is taken to be a length's.
                return Constant::checked(value, expected.or(Some(Integer::USIZE)));
            }
        }
        if let Some(owner) = self.owner_of(path, frame.context)
            && let Type::Primitive(Primitive::Integer(integer)) = self.types[owner]
            && path.qself.as_ref().is_none_or(|qualifier| qualifier.position == 0)
        {
            match name.as_str() {
                "BITS" => return Constant::checked(integer.bits.into(), Some(Integer::U32)),
                "MIN" => return Constant::checked(integer.min(), Some(integer)),
                "MAX" => return Constant::checked(integer.max()?, Some(integer)),
                _ => {}
            }
        }
        let found = self.value_named(path, frame.context)?;
        match found.definition {
            Definition::Constant(id) => self.constant_item(id, &found.context),
            Definition::Variant(id, index) => {
                let ty = self.discriminant_type(id)?;
                Constant::checked(self.discriminants(id, ty, index + 1)?.pop()??, Some(ty))
            }
            _ => None,
        }
    }

    fn constant_item(&mut self, id: ConstantId, context: &Context) -> Option<Constant> {
        let key = (id, context.generic("Self"));
        if let Some(known) = self.constants.get(&key) {
            return *known;
        }
        self.constants.insert(key, None);
        let item = &self.program[id];
        let ty = self.lower_integer(&item.ty, context);
        let value = self.evaluate(item.value.as_ref()?, ty, &Frame { context, variables: Vec::new() });
        self.constants.insert(key, value);
        value
    }

    /// The type that a path's last segment is a member of, if it has more than one.
    pub fn owner_of(&mut self, path: &syn::ExprPath, context: &Context) -> Option<TypeId> {
        let length = path.path.segments.len() - 1;
        let owner = match &path.qself {
            Some(qualifier) if qualifier.position == length => self.lower(&qualifier.ty, context),
            None if length == 0 => return None,
            qualifier => self.lower_path(qualifier.as_ref(), &path.path, length, Omitted::Inferred, context),
        };
        Some(owner).filter(|&owner| !self.types.is_unknown(owner))
    }

    /// The constant, function, variant or tuple struct that a path in an expression names.
    pub fn value_named(&mut self, path: &syn::ExprPath, context: &Context) -> Option<super::Candidate> {
        let name = last_name(&path.path);
        let first = name_of(&path.path.segments.first()?.ident);
        let starts_with_parameter = context.generic(&first).is_some();
        if path.qself.is_none()
            && !starts_with_parameter
            && let Ok(prefix) = self.names.resolve(context.scope, &path.path, Namespace::Value)
            && prefix.length == path.path.segments.len()
        {
            let scope = match prefix.definition {
                Definition::Constant(id) => self.program[id].scope,
                Definition::Function(id) => self.program[id].scope,
                _ => context.scope,
            };
            return Some(super::Candidate { definition: prefix.definition, context: Context::new(scope) });
        }
        let owner = self.owner_of(path, context)?;
        if let Type::Data { id, .. } = self.types[owner]
            && let Ok(definition) = self.names.variant(id, &name)
        {
            return Some(super::Candidate { definition, context: context.clone() });
        }
        match &path.qself {
            Some(qualifier) if qualifier.position > 0 => {
                let of_trait = self.qualifying_trait(qualifier, &path.path, context);
                self.trait_item(owner, of_trait, &name, Namespace::Value)
            }
            // All that a generic parameter is known to have is its traits' items.
            None if starts_with_parameter && first != "Self" => {
                self.trait_item(owner, None, &name, Namespace::Value)
            }
            _ => self.associated_value(owner, &name),
        }
    }

    fn call(&mut self, call: &syn::ExprCall, frame: &Frame<'_>) -> Option<Constant> {
        let Expr::Path(path) = &*call.func else { return None };
        let segment = path.path.segments.last()?;
        if let Some(owner) = self.owner_of(path, frame.context)
            && let Type::Primitive(Primitive::Integer(integer)) = self.types[owner]
        {
            let receiver = self.evaluate(call.args.first()?, Some(integer), frame)?;
            return self.integer_method(receiver, &name_of(&segment.ident), call.args.get(1), frame);
        }
        let mut found = self.value_named(path, frame.context)?;
        let Definition::Function(id) = found.definition else { return None };
        let function = &self.program[id];
        if self.program.is_built_in(function.scope) {
            let GenericArgument::Type(ty) = given_arguments(&segment.arguments).next()? else { return None };
            let ty = self.lower(ty, frame.context);
            let layout = self.layout(ty);
            // An assumption could not be carried on from here.
            if !layout.shape.assumptions.is_empty() {
                return None;
            }
            let extent = layout.shape.extent?;
            let bytes = match name_of(&function.signature.ident).as_str() {
                "size_of" => extent.size.bytes(),
                "align_of" => extent.align.bytes(),
                _ => return None,
            };
            return Constant::checked(bytes.into(), Some(Integer::USIZE));
        }
        let generics = &function.signature.generics;
        let arguments =
            self.arguments(generics, function.scope, segment, Omitted::Inferred, frame.context).ok()?;
        found.context.generics.extend(parameter_names(generics).zip(arguments));
        self.const_function(id, &found.context, call, frame)
    }

    fn const_function(
        &mut self,
        id: FunctionId,
        context: &Context,
        call: &syn::ExprCall,
        caller: &Frame<'_>,
    ) -> Option<Constant> {
        let function = &self.program[id];
        let mut variables = Vec::new();
        for (input, argument) in function.signature.inputs.iter().zip(&call.args) {
            let syn::FnArg::Typed(input) = input else { return None };
            let (syn::Pat::Ident(name), []) = (&*input.pat, input.attrs.as_slice()) else { return None };
            let ty = self.lower_integer(&input.ty, context);
            variables.push((name_of(&name.ident), self.evaluate(argument, ty, caller)));
        }
        let syn::ReturnType::Type(_, returned) = &function.signature.output else { return None };
        let expected = self.lower_integer(returned, context);
        self.block(function.block()?, expected, &Frame { context, variables })
    }
}

/// `sign` is -1 under a minus, which the most negative value needs.
fn literal_value(literal: &syn::Lit, expected: Option<Integer>, sign: i128) -> Option<Constant> {
    match literal {
        syn::Lit::Int(integer) => {
            let ty =
                if integer.suffix().is_empty() { expected } else { Some(Integer::named(integer.suffix())?) };
            Constant::checked(integer.base10_parse::<i128>().ok()?.checked_mul(sign)?, ty)
        }
        syn::Lit::Bool(boolean) => Some(Constant::of_bool(boolean.value)),
        syn::Lit::Byte(byte) => Constant::checked(byte.value().into(), Some(Integer::U8)),
        syn::Lit::Char(character) => {
            Constant::checked(u32::from(character.value()).into(), Some(Integer::U32))
        }
        _ => None,
    }
}
