//! The type and the value of an expression.
//!
//! One walk serves `decltype` and constant evaluation: `Context::is_evaluating` says whether values are wanted.
//! A value that is not known is [`Value::Runtime`], which is an error only where a constant is needed.

pub(super) mod arithmetic;
pub(super) mod calls;
mod conversions;
mod execute;
mod folds;
mod initialize;
mod literals;
mod operators;
pub(super) mod overloads;
pub(super) mod values;

use super::Sema;
use super::declarations::variables::VariableId;
use super::names::Meaning;
use super::outcome::{Failure, Outcome, if_valid, invalid};
use super::scopes::{Entity, Env, Wanted};
use super::templates::TemplateId;
use super::types::{Argument, Kind, Length, Qualifiers, Ty};
use crate::model::source::UnknownCause;
use crate::read::cxx::syntax::{Builtin, CastKind, Designator, Expr, ExprKind, Name, Type, TypeOrExpr};
use values::{Category, Operand, TypeOrOperand, Value};

impl<'a> Sema<'a> {
    pub(super) fn evaluate(&mut self, expr: &'a Expr<'a>, env: Env) -> Outcome<Operand<'a>> {
        let operand = self.nested(|sema| match expr.kind {
            ExprKind::Name(name) => sema.named_operand(name, env),
            ExprKind::Paren(inner) => sema.evaluate(inner, env),
            ExprKind::Binary { .. } => sema.binary_chain(expr, env),
            ExprKind::Conditional { condition, then, otherwise } => {
                sema.conditional(condition, then.unwrap_or(condition), otherwise, env)
            }
            ExprKind::Call { callee, arguments } => sema.call(callee, arguments, env),
            _ => sema.evaluate_uncommon(expr, env),
        })?;
        if self.contents(operand.ty).is_pattern {
            return Err(self.contents(operand.ty).unknown.map_or(Failure::Dependent, Failure::Unknown));
        }
        Ok(operand)
    }

    /// Apart from [`Self::evaluate`], to keep the frames of deep recursion small.
    fn evaluate_uncommon(&mut self, expr: &'a Expr<'a>, env: Env) -> Outcome<Operand<'a>> {
        match expr.kind {
            ExprKind::Number(text) => self.number(text),
            ExprKind::Character(text) => self.character(text),
            ExprKind::String => self.string(expr.tokens),
            ExprKind::Bool(truth) => {
                Ok(Operand::prvalue(self.builtin(Builtin::Bool), Value::Integer(truth.into())))
            }
            ExprKind::Null => Ok(Operand::prvalue(self.intern(Kind::NullPointer), Value::Null)),
            ExprKind::This => self.this(env).map_or_else(|| self.unsupported("`this` in this place"), Ok),
            ExprKind::Unary { operator, operand } => self.unary(operator, operand, env),
            ExprKind::Assign { operator, target, value } => self.assignment(operator, target, value, env),
            ExprKind::Index { base, index } => self.subscript(base, index, env),
            ExprKind::Member { base, is_arrow, member } => self.member_operand(base, is_arrow, member, env),
            ExprKind::Cast { kind, ty, operand } => self.cast_expression(kind, ty, operand, env),
            ExprKind::Construct { ty, arguments, is_braced } => {
                self.construction(ty, arguments, is_braced, env)
            }
            ExprKind::Braced(elements) => self.operands(elements, env).map(|elements| self.braced(&elements)),
            ExprKind::Designated { designators: [Designator::Field(name)], value } => {
                self.designated(name, value, env)
            }
            ExprKind::Sizeof(operand) => self.size_of(operand, env),
            ExprKind::Alignof(operand) => self.align_of(operand, env),
            ExprKind::SizeofPack(name) => {
                self.pack_length(name, env).map(|length| self.size_operand(length as u64))
            }
            ExprKind::Noexcept(operand) => self.noexcept(operand, env),
            ExprKind::Offsetof { ty, designators } => self.offset_of(ty, designators, env),
            ExprKind::Trait { name, arguments } => self.type_trait(name, arguments, env),
            ExprKind::Fold { operator, left, right } => self.fold(operator, left, right, env),
            ExprKind::Lambda(lambda) => self.closure(lambda, expr.tokens, env),
            ExprKind::Requires { parameters, requirements } => {
                self.requirements_hold(parameters, requirements, env).map(|truth| self.boolean(truth))
            }
            ExprKind::New { ty, .. } if !self.context.is_evaluating && !self.context.is_probing => {
                self.allocation(ty, env)
            }
            ExprKind::Throw(_) if self.context.is_evaluating => invalid("a constant throws"),
            ExprKind::Throw(_) | ExprKind::Launch(_) => {
                Ok(Operand::prvalue(self.builtin(Builtin::Void), Value::Runtime))
            }
            ExprKind::Error(error) => Err(Failure::Unknown(self.syntax_error(error))),
            _ => self.unknown(expr.tokens, UnknownCause::Unsupported("this kind of expression")),
        }
    }

    /// A list of arguments, with its packs expanded. In ordinary code an unknown one has an unknown type.
    pub(super) fn operands(&mut self, list: &'a [Expr<'a>], env: Env) -> Outcome<Vec<Operand<'a>>> {
        let mut operands = Vec::with_capacity(list.len());
        for expr in list {
            match expr.kind {
                ExprKind::Expansion(pattern) => {
                    operands.extend(
                        self.expand_closed(pattern.tokens, env, |sema| sema.lenient_operand(pattern, env))?,
                    )
                }
                _ => operands.push(self.lenient_operand(expr, env)?),
            }
        }
        Ok(operands)
    }

    fn lenient_operand(&mut self, expr: &'a Expr<'a>, env: Env) -> Outcome<Operand<'a>> {
        match self.evaluate(expr, env) {
            Err(Failure::Unknown(unknown)) if !self.context.is_probing && !self.context.is_evaluating => {
                Ok(Operand::lvalue(self.intern(Kind::Unknown(unknown)), Value::Runtime))
            }
            outcome => outcome,
        }
    }

    pub(super) fn braced(&mut self, elements: &[Operand<'a>]) -> Operand<'a> {
        Operand::prvalue(self.intern(Kind::BracedList), Value::List(self.arena.alloc_slice_copy(elements)))
    }

    fn designated(&mut self, name: &'a str, value: &'a Expr<'a>, env: Env) -> Outcome<Operand<'a>> {
        let operand = self.evaluate(value, env)?;
        Ok(Operand::prvalue(operand.ty, Value::Designated(name, self.arena.alloc(operand))))
    }

    pub(super) fn this(&mut self, env: Env) -> Option<Operand<'a>> {
        let binding = self.enclosing(env.scope).find_map(|scope| self.bindings_of(scope, "this").next())?;
        match binding.entity {
            Entity::Local(local) => Some(local.object),
            _ => None,
        }
    }

    fn named_operand(&mut self, name: &'a Name<'a>, env: Env) -> Outcome<Operand<'a>> {
        match self.resolve_name(name, env) {
            Ok(meaning) => self.operand_of(meaning, name, env),
            Err(failure) => Err(self.as_value_failure(failure)),
        }
    }

    /// A value that is not declared cannot be supplied as a type can.
    pub(super) fn as_value_failure(&mut self, failure: Failure) -> Failure {
        match failure {
            Failure::Unknown(unknown) if self[unknown].cause == UnknownCause::Undefined => {
                let name = self[unknown].name.clone();
                Failure::Unknown(self.new_unknown(
                    &name,
                    self[unknown].span,
                    UnknownCause::UndefinedName(name.clone()),
                ))
            }
            _ => failure,
        }
    }

    pub(super) fn operand_of(
        &mut self,
        meaning: Meaning<'a>,
        name: &'a Name<'a>,
        env: Env,
    ) -> Outcome<Operand<'a>> {
        match meaning {
            Meaning::Variable(variable) if self[variable].field.is_some() => {
                self.implicit_member(variable, env)
            }
            Meaning::Variable(variable) => self.variable_operand(variable),
            Meaning::Component(component) => self.component_operand(component),
            Meaning::Enumerator(enumerator) => self.enumerator_operand(enumerator, env),
            Meaning::Local(local) => Ok(local.object.declared_as(local.ty)),
            Meaning::Argument(Argument::Value(ty, value)) if self.as_class(ty).is_some() => {
                let constant = self.qualify(ty, Qualifiers::CONST);
                let object = self.materialize(Operand::prvalue(constant, *value));
                Ok(Operand::lvalue(constant, object.value).declared_as(ty))
            }
            Meaning::Argument(Argument::Value(ty, value)) => Ok(Operand::prvalue(ty, *value)),
            Meaning::Argument(_) => Err(Failure::Dependent),
            Meaning::Functions(functions) => self.function_operand(functions, name, env),
            Meaning::Namespace(_) | Meaning::Type(_) | Meaning::Template(_) => {
                invalid("a name that must be a value is none")
            }
        }
    }

    /// A data member that is named without an object.
    fn implicit_member(&mut self, field: VariableId, env: Env) -> Outcome<Operand<'a>> {
        if let Some(this) = self.this(env)
            && let Kind::Pointer(class) = self.desugared(this.ty)
            && let Some(member) = if_valid(self.field_of(Operand::lvalue(class, this.value), field))?
        {
            return Ok(member);
        }
        let ty = self.variable_type(field)?;
        Ok(Operand::lvalue(self.without_reference(ty), Value::Runtime).declared_as(ty))
    }

    /// The object before `.` or `->`.
    pub(super) fn object_of(&mut self, base: &'a Expr<'a>, is_arrow: bool, env: Env) -> Outcome<Operand<'a>> {
        let mut object = self.evaluate(base, env)?;
        if is_arrow {
            while self.as_class(object.ty).is_some() {
                self.spend(64)?;
                object = self
                    .overloaded_operator("->", &[object], env)?
                    .ok_or(Failure::Substitution("a class has no `->`"))?;
            }
            object = self.dereference(object)?;
        }
        self.require_known(object.ty)?;
        Ok(self.materialize(object))
    }

    pub(super) fn member_meaning(
        &mut self,
        object: Operand<'a>,
        member: &'a Name<'a>,
        env: Env,
    ) -> Outcome<Meaning<'a>> {
        if matches!(self.kind(object.ty), Kind::Vector(..) | Kind::Complex(_)) {
            return self.unsupported("a vector's lanes");
        }
        if !member.qualifier().is_empty() {
            return self.resolve_name(member, env);
        }
        let key = self.key_of(member.last())?;
        let entity = self.find_in_type(object.ty, key, env, Wanted::Any)?;
        self.meaning_of(entity, member.last().arguments, env)
    }

    fn member_operand(
        &mut self,
        base: &'a Expr<'a>,
        is_arrow: bool,
        member: &'a Name<'a>,
        env: Env,
    ) -> Outcome<Operand<'a>> {
        let object = self.object_of(base, is_arrow, env)?;
        let meaning = self.member_meaning(object, member, env)?;
        self.member_of(object, meaning, member, env)
    }

    pub(super) fn member_of(
        &mut self,
        object: Operand<'a>,
        meaning: Meaning<'a>,
        member: &'a Name<'a>,
        env: Env,
    ) -> Outcome<Operand<'a>> {
        match meaning {
            Meaning::Variable(field) if self[field].field.is_some() => self.field_of(object, field),
            Meaning::Functions(functions)
                if functions.iter().all(|&function| self[function].takes_this()) =>
            {
                invalid("a method is named and not called")
            }
            _ => self.operand_of(meaning, member, env),
        }
    }

    /// The steps from an object of class `outer` to a field of it, of a base or of an anonymous member.
    pub(super) fn path_to_field(&mut self, outer: Ty, mut field: VariableId) -> Outcome<Vec<u32>> {
        let unrelated = Failure::Substitution("an object has no such member");
        let outer = self.as_class(outer).ok_or(unrelated)?;
        let mut steps = Vec::new();
        loop {
            let place = self[field].field.ok_or(unrelated)?;
            steps.insert(0, self[place.class].bases.len() as u32 + place.index);
            match self[place.class].anonymous_member {
                Some(member) if place.class != outer => field = member,
                _ => return Ok([self.base_path(outer, place.class)?.ok_or(unrelated)?, steps].concat()),
            }
        }
    }

    /// `object` is a glvalue.
    pub(super) fn field_of(&mut self, object: Operand<'a>, field: VariableId) -> Outcome<Operand<'a>> {
        let steps = self.path_to_field(object.ty, field)?;
        let declared = self.variable_type(field)?;
        let address = self.part_of(object.value, &steps);
        if let Kind::Reference(referred, _) = self.desugared(declared) {
            return Ok(Operand::lvalue(referred, self.read(address)?).declared_as(declared));
        }
        let mut qualifiers = self.qualifiers(object.ty);
        qualifiers.is_const &= !self[field].specifiers.flags.is_mutable;
        // Its value would have to be cut to its width.
        let is_bit_field = self[field].declarator.is_some_and(|declarator| declarator.bit_width.is_some());
        let member = Operand::lvalue(
            self.qualify(declared, qualifiers),
            if is_bit_field { Value::Runtime } else { address },
        );
        Ok(Operand {
            category: object.category,
            bit_field: is_bit_field.then_some(field),
            ..member.declared_as(declared)
        })
    }

    fn type_of_operand(&mut self, operand: TypeOrExpr<'a>, env: Env) -> Outcome<Ty> {
        Ok(match self.evaluating(false, |sema| sema.type_or_operand(operand, env))? {
            TypeOrOperand::Type(ty) => ty,
            TypeOrOperand::Operand(operand) => operand.ty,
        })
    }

    fn size_of(&mut self, operand: TypeOrExpr<'a>, env: Env) -> Outcome<Operand<'a>> {
        let ty = self.type_of_operand(operand, env)?;
        if !self.context.is_evaluating && !self.context.is_probing {
            return Ok(Operand::prvalue(self.size_type(), Value::Runtime));
        }
        let size = self.extent_of(ty)?.size.bytes();
        Ok(self.size_operand(size))
    }

    fn align_of(&mut self, operand: TypeOrExpr<'a>, env: Env) -> Outcome<Operand<'a>> {
        let read = self.evaluating(false, |sema| sema.type_or_operand(operand, env))?;
        let mut ty = match read {
            TypeOrOperand::Type(ty) => self.without_reference(ty),
            // GNU's form answers with a declaration's own attributes, and for a member with its record's.
            TypeOrOperand::Operand(Operand { declared_type: Some(_), .. }) => {
                return self.unsupported("`alignof` of a variable");
            }
            TypeOrOperand::Operand(operand) => operand.ty,
        };
        if let Some((element, Length::Unbounded)) = self.as_array(ty) {
            ty = element;
        }
        let align = self.extent_of(ty)?.align.bytes();
        Ok(self.size_operand(align))
    }

    fn noexcept(&mut self, operand: &'a Expr<'a>, env: Env) -> Outcome<Operand<'a>> {
        let (_, may_throw) =
            self.evaluating(false, |sema| sema.watching_throws(|sema| sema.evaluate(operand, env)))?;
        Ok(self.boolean(!may_throw))
    }

    fn offset_of(
        &mut self,
        ty: &'a Type<'a>,
        designators: &'a [Designator<'a>],
        env: Env,
    ) -> Outcome<Operand<'a>> {
        let mut ty = self.resolve_type(ty, env)?;
        let mut offset = 0u64;
        for designator in designators {
            self.extent_of(ty)?;
            match (*designator, self.as_array(ty)) {
                (Designator::Field(name), None) => {
                    let Entity::Variable(field) = self.find_in_type(ty, name, env, Wanted::Any)? else {
                        return invalid("`offsetof` names no data member");
                    };
                    let id = self.lower(ty);
                    let Some(member_offset) = self.layouts[id].shape.member_offset(name) else {
                        return self.unsupported("the offset of this member");
                    };
                    offset = offset.saturating_add(member_offset.floor_bytes().bytes());
                    ty = self.variable_type(field)?;
                }
                (Designator::Index(index), Some((element, _))) => {
                    let index = u64::try_from(self.integer_constant(index, env)?)
                        .or(invalid("an index is negative"))?;
                    offset =
                        offset.saturating_add(index.saturating_mul(self.extent_of(element)?.size.bytes()));
                    ty = element;
                }
                _ => return invalid("`offsetof` has the wrong designator"),
            }
        }
        Ok(self.size_operand(offset))
    }

    fn allocation(&mut self, ty: &'a Type<'a>, env: Env) -> Outcome<Operand<'a>> {
        let ty = self.resolve_type(ty, env)?;
        let element = self.as_array(ty).map_or(ty, |(element, _)| element);
        Ok(Operand::prvalue(self.pointer_to(element)?, Value::Runtime))
    }

    fn construction(
        &mut self,
        ty: &'a Type<'a>,
        arguments: &'a [Expr<'a>],
        is_braced: bool,
        env: Env,
    ) -> Outcome<Operand<'a>> {
        if let Some(template) = self.template_to_deduce(ty, env) {
            return self.construct_deduced(template, arguments, is_braced, env);
        }
        let ty = self.resolve_type(ty, env)?;
        self.construct_from(ty, arguments, is_braced, env)
    }

    /// `Template(a, b)` or `Template{a, b}`.
    pub(super) fn construct_deduced(
        &mut self,
        template: TemplateId,
        arguments: &'a [Expr<'a>],
        is_braced: bool,
        env: Env,
    ) -> Outcome<Operand<'a>> {
        let operands = self.evaluating(false, |sema| sema.operands(arguments, env))?;
        let ty = self.deduce_class(template, &operands)?;
        self.construct_from(ty, arguments, is_braced, env)
    }

    /// `T(a, b)` or `T{a, b}`.
    pub(super) fn construct_from(
        &mut self,
        ty: Ty,
        arguments: &'a [Expr<'a>],
        is_braced: bool,
        env: Env,
    ) -> Outcome<Operand<'a>> {
        if self.only_type_matters(ty) {
            return Ok(self.operand_of_type(ty, Value::Runtime));
        }
        match (&self.operands(arguments, env)?[..], is_braced) {
            (elements, true) => self.initialize_from_list(ty, elements),
            ([operand], false) => self.cast(CastKind::CStyle, *operand, ty),
            (operands, false) => self.initialize_directly(ty, operands),
        }
    }

    /// The program is taken to be valid, so a cast has its type whatever its operand is.
    fn only_type_matters(&self, ty: Ty) -> bool {
        !self.context.is_evaluating && !self.context.is_probing && !self.contents(ty).is_pattern
    }

    fn cast_expression(
        &mut self,
        kind: CastKind,
        ty: &'a Type<'a>,
        operand: &'a Expr<'a>,
        env: Env,
    ) -> Outcome<Operand<'a>> {
        let ty = self.resolve_type(ty, env)?;
        if self.only_type_matters(ty) {
            return Ok(self.operand_of_type(ty, Value::Runtime));
        }
        let operand = self.evaluate(operand, env)?;
        self.cast(kind, operand, ty)
    }

    fn cast(&mut self, kind: CastKind, operand: Operand<'a>, to: Ty) -> Outcome<Operand<'a>> {
        if self.is_void(to) {
            return Ok(Operand::prvalue(self.bare(to), Value::Runtime));
        }
        if matches!(kind, CastKind::Const | CastKind::Reinterpret | CastKind::Dynamic) {
            return Ok(self.operand_of_type(
                to,
                if kind == CastKind::Const && operand.category != Category::Prvalue {
                    operand.value
                } else {
                    Value::Runtime
                },
            ));
        }
        if let Kind::Reference(referred, _) = self.kind(to)
            && operand.category != Category::Prvalue
            && let Some(address) = self.related_address(operand.value, operand.ty, referred)?
        {
            return Ok(self.operand_of_type(to, address));
        }
        if let Some(converted) = if_valid(self.initialize_directly(to, &[operand]))? {
            return Ok(converted);
        }
        let from = self.load(operand)?;
        let is_number = |sema: &Self, ty| sema.is_arithmetic(ty) || matches!(sema.kind(ty), Kind::Enum(_));
        let is_c_style = kind == CastKind::CStyle;
        let value = match (self.kind(from.ty), self.kind(to)) {
            _ if is_number(self, from.ty) && is_number(self, to) => self.cast_value(from.value, to)?,
            (Kind::Pointer(source), Kind::Pointer(target)) => {
                match self.related_address(from.value, source, target)? {
                    Some(address) => address,
                    None if is_c_style || self.is_void(source) => {
                        if from.value == Value::Null {
                            Value::Null
                        } else {
                            Value::Runtime
                        }
                    }
                    None => return invalid("a cast is between unrelated pointers"),
                }
            }
            (Kind::Pointer(_) | Kind::NullPointer, _) if is_c_style && self.integer_type(to).is_some() => {
                Value::Runtime
            }
            (_, Kind::Pointer(_)) if is_c_style && is_number(self, from.ty) && !self.is_floating(from.ty) => {
                Value::Runtime
            }
            (_, Kind::Reference(..)) if is_c_style && operand.category == Category::Lvalue => Value::Runtime,
            _ => return invalid("a cast is between unrelated types"),
        };
        Ok(self.operand_of_type(to, value))
    }

    /// The address of the same object as a `to`, which is its type, a base or a derived class.
    fn related_address(&mut self, address: Value<'a>, from: Ty, to: Ty) -> Outcome<Option<Value<'a>>> {
        if self.bare(from) == self.bare(to) {
            return Ok(Some(address));
        }
        let (Some(from), Some(to)) = (self.as_class(from), self.as_class(to)) else { return Ok(None) };
        if let Some(steps) = self.base_path(from, to)? {
            return Ok(Some(self.part_of(address, &steps)));
        }
        Ok(self.base_path(to, from)?.map(|steps| match address {
            Value::Address(place) if let Some(path) = place.path.strip_suffix(&steps[..]) => {
                Value::Address(place.with_path(path))
            }
            _ => Value::Runtime,
        }))
    }
}
