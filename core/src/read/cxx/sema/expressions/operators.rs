//! Operators: overloaded ones first ([over.match.oper]), then the built-in ones.

use super::arithmetic::{compare, is_comparison};
use super::overloads::Call;
use super::values::{Category, Operand, Value};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::names::Meaning;
use crate::read::cxx::sema::outcome::{Failure, Outcome, if_valid, invalid};
use crate::read::cxx::sema::scopes::{Entity, Env, Wanted};
use crate::read::cxx::sema::types::{Kind, Ty};
use crate::read::cxx::syntax::{BinaryOperator, Builtin, Expr, ExprKind, UnaryOperator};

fn symbol(operator: BinaryOperator) -> &'static str {
    match operator {
        BinaryOperator::MemberPointer => ".*",
        BinaryOperator::ArrowMemberPointer => "->*",
        BinaryOperator::Multiply => "*",
        BinaryOperator::Divide => "/",
        BinaryOperator::Remainder => "%",
        BinaryOperator::Add => "+",
        BinaryOperator::Subtract => "-",
        BinaryOperator::ShiftLeft => "<<",
        BinaryOperator::ShiftRight => ">>",
        BinaryOperator::Compare => "<=>",
        BinaryOperator::Less => "<",
        BinaryOperator::LessEqual => "<=",
        BinaryOperator::Greater => ">",
        BinaryOperator::GreaterEqual => ">=",
        BinaryOperator::Equal => "==",
        BinaryOperator::NotEqual => "!=",
        BinaryOperator::BitAnd => "&",
        BinaryOperator::BitXor => "^",
        BinaryOperator::BitOr => "|",
        BinaryOperator::And => "&&",
        BinaryOperator::Or => "||",
        BinaryOperator::Comma => ",",
    }
}

fn assignment_symbol(operator: BinaryOperator) -> &'static str {
    let compound = ["*=", "/=", "%=", "+=", "-=", "<<=", ">>=", "&=", "^=", "|="];
    compound.into_iter().find(|text| text.strip_suffix('=') == Some(symbol(operator))).unwrap_or("=")
}

const WRONG_OPERANDS: Failure = Failure::Substitution("an operator has the wrong operands");

impl<'a> Sema<'a> {
    /// The result of the operator function that fits, if one does.
    pub(crate) fn overloaded_operator(
        &mut self,
        symbol: &'a str,
        operands: &[Operand<'a>],
        env: Env,
    ) -> Outcome<Option<Operand<'a>>> {
        for operand in operands {
            self.require_known(operand.ty)?;
        }
        let has_class = operands.iter().any(|operand| self.as_class(operand.ty).is_some());
        let is_enum = |sema: &Self, operand: &Operand<'a>| matches!(sema.kind(operand.ty), Kind::Enum(_));
        if self.is_c() || !(has_class || operands.iter().any(|operand| is_enum(self, operand))) {
            return Ok(None);
        }
        let mut candidates = Vec::new();
        if let Some(class) = self.as_class(operands[0].ty) {
            let member = match symbol {
                "," | "&" if self.is_sketch(class) => None,
                _ => self.find_member(class, symbol, Wanted::Any)?,
            };
            if let Some(Entity::Functions(members)) = member.map(|found| found.entity) {
                candidates.extend_from_slice(members);
            }
        }
        if !matches!(symbol, "=" | "()" | "[]" | "->") {
            let namespace = Env { scope: self.enclosing_namespace(env.scope), ..env };
            if let Some(Entity::Functions(visible)) = self.look_up(symbol, namespace, Wanted::Any)? {
                candidates.extend_from_slice(visible);
            }
            self.add_associated_functions(symbol, operands, env, &mut candidates)?;
        }
        // A built-in candidate needs no conversion function for an enum, so it wins over any that does.
        let call = Call { is_operator: true, allows_user_conversions: has_class, ..Call::new(operands) };
        let Some(best) = self.best_candidate(&candidates, &call)? else { return Ok(None) };
        self.invoke(best.instance, &call).map(Some)
    }

    /// Goes along the left operands in a loop, since `a + b + ...` may be of any length.
    pub(crate) fn binary_chain(&mut self, expr: &'a Expr<'a>, env: Env) -> Outcome<Operand<'a>> {
        let mut pending = Vec::new();
        let mut first = expr;
        while let ExprKind::Binary { operator, left, right } = first.kind {
            pending.push((operator, right));
            first = left;
        }
        let mut result = self.evaluate(first, env)?;
        while let Some((operator, right)) = pending.pop() {
            result = self.binary_lazily(operator, result, env, |sema| sema.evaluate(right, env))?;
        }
        Ok(result)
    }

    pub(crate) fn binary_lazily(
        &mut self,
        operator: BinaryOperator,
        left: Operand<'a>,
        env: Env,
        right: impl FnOnce(&mut Self) -> Outcome<Operand<'a>>,
    ) -> Outcome<Operand<'a>> {
        let is_logical = matches!(operator, BinaryOperator::And | BinaryOperator::Or);
        let deciding = operator == BinaryOperator::Or;
        if is_logical
            && self.context.is_evaluating
            && self.as_class(left.ty).is_none()
            && self.truth(left)? == Some(deciding)
        {
            // The other side is not evaluated, but a substitution still fails in it.
            if self.context.is_probing || self.is_in_pattern(env) {
                self.evaluating(false, right)?;
            }
            return Ok(self.boolean(deciding));
        }
        let right = right(self)?;
        self.binary(operator, left, right, env)
    }

    pub(crate) fn binary(
        &mut self,
        operator: BinaryOperator,
        left: Operand<'a>,
        right: Operand<'a>,
        env: Env,
    ) -> Outcome<Operand<'a>> {
        if let Some(result) = self.overloaded_operator(symbol(operator), &[left, right], env)? {
            return Ok(result);
        }
        match operator {
            BinaryOperator::Comma => Ok(Operand { declared_type: None, is_null_literal: false, ..right }),
            BinaryOperator::And | BinaryOperator::Or => {
                let deciding = operator == BinaryOperator::Or;
                let truth = match (self.truth(left)?, self.truth(right)?) {
                    (Some(truth), _) if truth == deciding => Some(truth),
                    (Some(_), truth) => truth,
                    (None, _) => None,
                };
                Ok(self.maybe_boolean(truth))
            }
            BinaryOperator::MemberPointer | BinaryOperator::ArrowMemberPointer | BinaryOperator::Compare => {
                self.unsupported("this operator")
            }
            _ => {
                self.reject_rewritten_comparison(operator, [left, right])?;
                let left = self.as_scalar(left)?;
                let right = self.as_scalar(right)?;
                self.scalar_binary(operator, left, right)
            }
        }
    }

    /// C++20 may compare with another operator, or with the operands swapped.
    fn reject_rewritten_comparison(
        &mut self,
        operator: BinaryOperator,
        operands: [Operand<'a>; 2],
    ) -> Outcome<()> {
        for class in operands.iter().filter_map(|operand| self.as_class(operand.ty)).collect::<Vec<_>>() {
            let mut functions = self[class].methods.iter().chain(&self[class].friend_functions);
            let is_equality = matches!(operator, BinaryOperator::Equal | BinaryOperator::NotEqual);
            if is_comparison(operator)
                && functions.any(|&function| {
                    self[function].name == "<=>" || (is_equality && self[function].name == "==")
                })
            {
                return self.unsupported("a rewritten comparison");
            }
        }
        Ok(())
    }

    fn maybe_boolean(&mut self, truth: Option<bool>) -> Operand<'a> {
        let ty = self.boolean(false).ty;
        Operand::prvalue(ty, truth.map_or(Value::Runtime, |truth| Value::Integer(truth.into())))
    }

    fn scalar_binary(
        &mut self,
        operator: BinaryOperator,
        left: Operand<'a>,
        right: Operand<'a>,
    ) -> Outcome<Operand<'a>> {
        if self.is_arithmetic_or_plain_enum(left.ty) && self.is_arithmetic_or_plain_enum(right.ty) {
            return self.arithmetic(operator, left, right);
        }
        let is_offset = |sema: &Self, operand: Operand<'a>| {
            sema.is_arithmetic_or_plain_enum(operand.ty) && !sema.is_floating(operand.ty)
        };
        let is_pointer = |sema: &Self, operand: Operand<'a>| {
            operand.is_null_literal
                || matches!(
                    sema.kind(operand.ty),
                    Kind::Pointer(_) | Kind::NullPointer | Kind::MemberPointer { .. }
                )
        };
        match (operator, self.kind(left.ty), self.kind(right.ty)) {
            (_, Kind::Vector(..) | Kind::Complex(_) | Kind::Atomic(_), _)
            | (_, _, Kind::Vector(..) | Kind::Complex(_) | Kind::Atomic(_)) => {
                self.unsupported("arithmetic on vectors and complex numbers")
            }
            (BinaryOperator::Add, Kind::Pointer(_), _) if is_offset(self, right) => {
                Ok(self.advanced(left, right.value, 1))
            }
            (BinaryOperator::Add, _, Kind::Pointer(_)) if is_offset(self, left) => {
                Ok(self.advanced(right, left.value, 1))
            }
            (BinaryOperator::Subtract, Kind::Pointer(_), _) if is_offset(self, right) => {
                Ok(self.advanced(left, right.value, -1))
            }
            (BinaryOperator::Subtract, Kind::Pointer(_), Kind::Pointer(_)) => {
                let ty = self.size_type();
                let ty = self.with_signedness(ty, true).unwrap_or(ty);
                Ok(Operand::prvalue(
                    ty,
                    distance(left.value, right.value).map_or(Value::Runtime, Value::Integer),
                ))
            }
            (_, Kind::Enum(first), Kind::Enum(second)) if is_comparison(operator) && first == second => {
                let truth = match (left.value, right.value) {
                    (Value::Integer(left), Value::Integer(right)) => Some(compare(operator, left, right)),
                    _ => None,
                };
                Ok(self.maybe_boolean(truth))
            }
            _ if is_comparison(operator) && is_pointer(self, left) && is_pointer(self, right) => {
                let is_null = |value| matches!(value, Value::Null | Value::Integer(0));
                let difference = match (left.value, right.value) {
                    (Value::Runtime, _) | (_, Value::Runtime) => None,
                    (left, right) if is_null(left) || is_null(right) => {
                        Some(i128::from(is_null(right)) - i128::from(is_null(left)))
                    }
                    (left, right) => distance(left, right),
                };
                Ok(self.maybe_boolean(difference.map(|difference| compare(operator, difference, 0))))
            }
            _ => Err(WRONG_OPERANDS),
        }
    }

    /// `pointer + sign * offset`.
    fn advanced(&self, pointer: Operand<'a>, offset: Value<'a>, sign: i128) -> Operand<'a> {
        let value = match (pointer.value, offset) {
            (_, Value::Integer(0)) => pointer.value,
            (Value::Address(place), Value::Integer(offset))
                if let Some((index, array)) = place.path.split_last() =>
            {
                let index = offset.checked_mul(sign).and_then(|offset| offset.checked_add((*index).into()));
                match index.map(u32::try_from) {
                    Some(Ok(index)) => self.part_of(Value::Address(place.with_path(array)), &[index]),
                    _ => Value::Runtime,
                }
            }
            _ => Value::Runtime,
        };
        Operand::prvalue(pointer.ty, value)
    }

    pub(crate) fn dereference(&mut self, pointer: Operand<'a>) -> Outcome<Operand<'a>> {
        let pointer = self.as_scalar(pointer)?;
        match self.desugared(pointer.ty) {
            Kind::Pointer(pointee) if !self.is_void(pointee) => Ok(Operand::lvalue(pointee, pointer.value)),
            _ => Err(WRONG_OPERANDS),
        }
    }

    pub(crate) fn subscript(
        &mut self,
        base: &'a Expr<'a>,
        index: &'a Expr<'a>,
        env: Env,
    ) -> Outcome<Operand<'a>> {
        let base = self.evaluate(base, env)?;
        let is_plain = !self.context.is_evaluating && !self.context.is_probing;
        if is_plain && matches!(self.kind(base.ty), Kind::Pointer(_) | Kind::Array(..)) {
            return self.dereference(base);
        }
        let index = self.evaluate(index, env)?;
        if let Some(result) = self.overloaded_operator("[]", &[base, index], env)? {
            return Ok(result);
        }
        let pointer = self.as_scalar(base)?;
        let index = self.as_scalar(index)?;
        let element = self.scalar_binary(BinaryOperator::Add, pointer, index)?;
        self.dereference(element)
    }

    pub(crate) fn unary(
        &mut self,
        operator: UnaryOperator,
        operand: &'a Expr<'a>,
        env: Env,
    ) -> Outcome<Operand<'a>> {
        if let (UnaryOperator::AddressOf, ExprKind::Name(name)) = (operator, operand.kind)
            && !name.qualifier().is_empty()
            && let Some(pointer) = self.pointer_to_member(name, env)?
        {
            return Ok(pointer);
        }
        let operand = self.evaluate(operand, env)?;
        let one = Operand::prvalue(self.builtin(Builtin::Int), Value::Integer(1));
        let (symbol, is_postfix) = match operator {
            UnaryOperator::Plus => ("+", false),
            UnaryOperator::Minus => ("-", false),
            UnaryOperator::Not => ("!", false),
            UnaryOperator::Complement => ("~", false),
            UnaryOperator::Dereference => ("*", false),
            UnaryOperator::AddressOf
                if matches!(self.kind(operand.ty), Kind::Unknown(_)) && !self.context.is_probing =>
            {
                return Ok(Operand::prvalue(self.pointer_to(operand.ty)?, Value::Runtime));
            }
            UnaryOperator::AddressOf => ("&", false),
            UnaryOperator::PreIncrement => ("++", false),
            UnaryOperator::PreDecrement => ("--", false),
            UnaryOperator::PostIncrement => ("++", true),
            UnaryOperator::PostDecrement => ("--", true),
            UnaryOperator::Other => return self.unsupported("this operator"),
        };
        if let Some(result) =
            self.overloaded_operator(symbol, &[operand, one][..=usize::from(is_postfix)], env)?
        {
            return Ok(result);
        }
        match symbol {
            "*" => self.dereference(operand),
            "&" if operand.category == Category::Lvalue => {
                Ok(Operand::prvalue(self.pointer_to(operand.ty)?, operand.value))
            }
            "&" => invalid("it takes the address of an rvalue"),
            "!" => self.truth(operand).map(|truth| self.maybe_boolean(truth.map(|truth| !truth))),
            "++" | "--" if self.is_builtin(operand.ty, Builtin::Bool) => Err(WRONG_OPERANDS),
            "++" | "--" => {
                let before = self.load(operand)?;
                let step = if symbol == "++" { BinaryOperator::Add } else { BinaryOperator::Subtract };
                let after = self.assign_scalar(Some(step), operand, one)?;
                Ok(if is_postfix { before } else { after })
            }
            _ => self.unary_arithmetic(operator, operand),
        }
    }

    fn unary_arithmetic(&mut self, operator: UnaryOperator, operand: Operand<'a>) -> Outcome<Operand<'a>> {
        let operand = self.as_scalar(operand)?;
        let int = self.builtin(Builtin::Int);
        let number = |number| Operand::prvalue(int, Value::Integer(number));
        match operator {
            UnaryOperator::Plus if matches!(self.kind(operand.ty), Kind::Pointer(_)) => {
                Ok(Operand::prvalue(operand.ty, operand.value))
            }
            UnaryOperator::Plus => self.scalar_binary(BinaryOperator::Multiply, number(1), operand),
            UnaryOperator::Minus => self.scalar_binary(BinaryOperator::Multiply, number(-1), operand),
            _ => self.scalar_binary(BinaryOperator::BitXor, number(-1), operand),
        }
    }

    /// `&Class::member`, if that is what `name` is.
    fn pointer_to_member(
        &mut self,
        name: &'a crate::read::cxx::syntax::Name<'a>,
        env: Env,
    ) -> Outcome<Option<Operand<'a>>> {
        let (class, member) = match self.resolve_name(name, env)? {
            Meaning::Variable(variable) if let Some(field) = self[variable].field => {
                (field.class, Operand::prvalue(self.variable_type(variable)?, Value::Member(variable)))
            }
            Meaning::Functions(functions)
                if let Some(class) = functions
                    .first()
                    .filter(|&&function| self[function].takes_this())
                    .and_then(|&function| self[function].class) =>
            {
                (class, self.function_operand(functions, name, env)?)
            }
            _ => return Ok(None),
        };
        let ty = self.intern(Kind::MemberPointer { class: self[class].ty, pointee: member.ty });
        Ok(Some(Operand::prvalue(ty, member.value)))
    }

    pub(crate) fn assignment(
        &mut self,
        operator: Option<BinaryOperator>,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
        env: Env,
    ) -> Outcome<Operand<'a>> {
        let value = self.evaluate(value, env)?;
        let target = self.evaluate(target, env)?;
        self.assign(operator, target, value, env)
    }

    pub(crate) fn assign(
        &mut self,
        operator: Option<BinaryOperator>,
        target: Operand<'a>,
        value: Operand<'a>,
        env: Env,
    ) -> Outcome<Operand<'a>> {
        if let Some(result) =
            self.overloaded_operator(operator.map_or("=", assignment_symbol), &[target, value], env)?
        {
            return Ok(result);
        }
        let (Some(class), None) = (self.as_class(target.ty), operator) else {
            return self.assign_scalar(operator, target, value);
        };
        if self.qualifiers(target.ty).is_const || !self.has_implicit_assignment(class)? {
            return Err(WRONG_OPERANDS);
        }
        let target = self.materialize(target);
        let value = self.convert(value, target.ty)?;
        self.write(target.value, value.value)?;
        Ok(Operand::lvalue(target.ty, target.value))
    }

    fn assign_scalar(
        &mut self,
        operator: Option<BinaryOperator>,
        target: Operand<'a>,
        mut value: Operand<'a>,
    ) -> Outcome<Operand<'a>> {
        let is_object = !matches!(self.kind(target.ty), Kind::Array(..) | Kind::Function(_) | Kind::Class(_));
        if target.category != Category::Lvalue || self.qualifiers(target.ty).is_const || !is_object {
            return Err(WRONG_OPERANDS);
        }
        if let Some(operator) = operator {
            let before = self.load(target)?;
            let operand = self.as_scalar(value)?;
            value = self.scalar_binary(operator, before, operand)?;
        }
        let value = self.convert(value, target.ty)?;
        self.write(target.value, value.value)?;
        Ok(Operand::lvalue(target.ty, target.value))
    }

    /// [expr.cond]
    pub(crate) fn conditional(
        &mut self,
        condition: &'a Expr<'a>,
        then: &'a Expr<'a>,
        otherwise: &'a Expr<'a>,
        env: Env,
    ) -> Outcome<Operand<'a>> {
        let truth = match self.evaluate(condition, env).and_then(|operand| self.truth(operand)) {
            Err(Failure::Unknown(_)) if !self.context.is_evaluating && !self.context.is_probing => None,
            outcome => outcome?,
        };
        if self.context.is_evaluating && truth.is_none() {
            return self.not_constant(condition.tokens);
        }
        let first = self.evaluating(truth == Some(true), |sema| sema.evaluate(then, env))?;
        let second = self.evaluating(truth == Some(false), |sema| sema.evaluate(otherwise, env))?;
        let is_throw = |mut expr: &'a Expr<'a>| {
            while let ExprKind::Paren(inner) = expr.kind {
                expr = inner;
            }
            matches!(expr.kind, ExprKind::Throw(_))
        };
        let ty = match (is_throw(then), is_throw(otherwise)) {
            (true, _) => self.type_with_category(second)?,
            (_, true) => self.type_with_category(first)?,
            _ => self.evaluating(false, |sema| sema.conditional_type(first, second))?,
        };
        match truth {
            Some(_) if self.is_void(ty) => Ok(Operand::prvalue(ty, Value::Runtime)),
            Some(truth) => self.convert(if truth { first } else { second }, ty),
            None => Ok(self.operand_of_type(ty, Value::Runtime)),
        }
    }

    /// A reference, if the result is a glvalue.
    fn conditional_type(&mut self, first: Operand<'a>, second: Operand<'a>) -> Outcome<Ty> {
        self.require_known(first.ty)?;
        self.require_known(second.ty)?;
        let qualifiers = self.qualifiers(first.ty).with(self.qualifiers(second.ty));
        let is_same = self.is_same_type(self.bare(first.ty), self.bare(second.ty))?;
        if is_same && first.category == second.category && first.category != Category::Prvalue {
            let ty = self.qualify(first.ty, qualifiers);
            return self.type_with_category(Operand { ty, ..first });
        }
        let [first_type, second_type] = [first.ty, second.ty].map(|ty| self.decayed(ty));
        if self.canonical(first_type) == self.canonical(second_type) {
            return Ok(if self.as_class(first_type).is_some() {
                self.qualify(first_type, qualifiers)
            } else {
                first_type
            });
        }
        if self.is_arithmetic_or_plain_enum(first_type) && self.is_arithmetic_or_plain_enum(second_type) {
            return self.common_arithmetic_type(first_type, second_type);
        }
        let ty =
            match (self.conversion(first, second_type, true)?, self.conversion(second, first_type, true)?) {
                (Some(_), None) => second_type,
                (None, Some(_)) => first_type,
                (None, None)
                    if self.as_class(first_type).is_some() && self.as_class(second_type).is_some() =>
                {
                    let first = self.as_scalar(first)?;
                    let second = self.as_scalar(second)?;
                    return self.conditional_type(first, second);
                }
                _ if matches!(
                    (self.kind(first_type), self.kind(second_type)),
                    (Kind::Pointer(_), Kind::Pointer(_))
                ) && qualifiers.is_const =>
                {
                    return self.unsupported("the common type of these pointers");
                }
                _ => return invalid("the branches of `?:` have no common type"),
            };
        let is_base = self.as_class(first_type).is_some() && self.as_class(second_type).is_some();
        if is_base && first.category == Category::Lvalue && second.category == Category::Lvalue {
            let reference = self.type_with_category(Operand::lvalue(ty, Value::Runtime))?;
            if self
                .conversion(first, reference, false)?
                .and(self.conversion(second, reference, false)?)
                .is_some()
            {
                return Ok(reference);
            }
        }
        Ok(ty)
    }

    /// A prvalue of a built-in type, through a class's one conversion function if need be.
    pub(crate) fn as_scalar(&mut self, operand: Operand<'a>) -> Outcome<Operand<'a>> {
        self.require_known(operand.ty)?;
        if let Some(promoted) = self.promoted_bit_field(operand)? {
            return Ok(Operand::prvalue(promoted, Value::Runtime));
        }
        let Some(class) = self.as_class(operand.ty) else { return self.load(operand) };
        let call = Call { object: Some(operand), ..Call::new(&[]) };
        let mut found = None;
        for function in self.conversion_functions(class)? {
            if self[function].is_template() {
                return self.unsupported("a conversion template as an operator's operand");
            }
            let Some(candidate) = if_valid(self.candidate(function, &call))? else { continue };
            if self[function].specifiers.flags.is_explicit {
                continue;
            }
            let result = self.result_type(candidate.instance)?;
            if self.as_class(self.without_reference(result)).is_none()
                && found.replace(candidate.instance).is_some()
            {
                return self.unsupported("choosing among conversion functions for an operator");
            }
        }
        match found {
            Some(instance) => self.invoke(instance, &call).and_then(|result| self.load(result)),
            None if self.is_sketch(class) => self.unsupported("an operator of a library's class"),
            None => Err(WRONG_OPERANDS),
        }
    }
}

/// `left - right`, if they point into one array.
fn distance(left: Value<'_>, right: Value<'_>) -> Option<i128> {
    let (Value::Address(left), Value::Address(right)) = (left, right) else { return None };
    if left == right {
        return Some(0);
    }
    let (left_index, left_array) = left.path.split_last()?;
    let (right_index, right_array) = right.path.split_last()?;
    (left.with_path(left_array) == right.with_path(right_array))
        .then(|| i128::from(*left_index) - i128::from(*right_index))
}
