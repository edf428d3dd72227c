//! What an expression gives: a type, a value category and, in a constant expression, a value.
//!
//! Objects live in one store for the whole analysis. A glvalue's value is its object's address.

use crate::model::source::UnknownCause;
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::functions::InstanceId;
use crate::read::cxx::sema::declarations::variables::VariableId;
use crate::read::cxx::sema::outcome::{Failure, Outcome, invalid};
use crate::read::cxx::sema::scopes::Env;
use crate::read::cxx::sema::types::{Kind, Ty};
use crate::read::cxx::syntax::{Builtin, Expr, ReferenceKind, Tokens};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Value<'a> {
    /// Within the range of its type. Also for `bool` and enums.
    Integer(i128),
    /// The bits of an `f64`.
    Float(u64),
    Null,
    /// An array's elements, or a class's bases and then its fields.
    Aggregate(&'a [Value<'a>]),
    Address(Place<'a>),
    Function(InstanceId),
    /// A pointer to a data member.
    Member(VariableId),
    /// `{a, b}`, which has not yet met its type.
    List(&'a [Operand<'a>]),
    /// `.name = value`, in such a list.
    Designated(&'a str, &'a Operand<'a>),
    /// It is not known before the program runs, or was not asked for.
    Runtime,
}

/// An object in the store, or a part of one.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Place<'a> {
    object: u32,
    /// An index into a [`Value::Aggregate`] at each level.
    pub path: &'a [u32],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Category {
    Lvalue,
    Xvalue,
    Prvalue,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Operand<'a> {
    /// Never a reference.
    pub ty: Ty,
    pub category: Category,
    pub value: Value<'a>,
    /// What `decltype` gives, if the expression is a name or a member access.
    pub declared_type: Option<Ty>,
    /// It is the literal `0`, which converts to any pointer.
    pub is_null_literal: bool,
    /// It is this bit-field, whose width decides its promotion.
    pub bit_field: Option<VariableId>,
}

pub(crate) enum TypeOrOperand<'a> {
    Type(Ty),
    Operand(Operand<'a>),
}

impl<'a> Operand<'a> {
    pub fn prvalue(ty: Ty, value: Value<'a>) -> Self {
        Self {
            ty,
            category: Category::Prvalue,
            value,
            declared_type: None,
            is_null_literal: false,
            bit_field: None,
        }
    }

    pub fn lvalue(ty: Ty, address: Value<'a>) -> Self {
        Self { category: Category::Lvalue, ..Self::prvalue(ty, address) }
    }

    pub fn declared_as(self, ty: Ty) -> Self {
        Self { declared_type: Some(ty), ..self }
    }
}

impl<'a> Value<'a> {
    pub fn float(number: f64) -> Self {
        Self::Float(number.to_bits())
    }

    pub fn is_constant(self) -> bool {
        match self {
            Self::Aggregate(parts) => parts.iter().all(|part| part.is_constant()),
            Self::Runtime | Self::List(_) | Self::Designated(..) => false,
            _ => true,
        }
    }
}

impl<'a> Place<'a> {
    pub fn with_path(self, path: &'a [u32]) -> Self {
        Self { path, ..self }
    }
}

impl<'a> Sema<'a> {
    pub(crate) fn boolean(&mut self, truth: bool) -> Operand<'a> {
        let ty = self.builtin(if self.is_c() { Builtin::Int } else { Builtin::Bool });
        Operand::prvalue(ty, Value::Integer(truth.into()))
    }

    pub(crate) fn size_operand(&mut self, size: u64) -> Operand<'a> {
        Operand::prvalue(self.size_type(), Value::Integer(size.into()))
    }

    /// An expression of type `ty`, which may be a reference, as a function's result is.
    pub(crate) fn operand_of_type(&self, ty: Ty, value: Value<'a>) -> Operand<'a> {
        match self.desugared(ty) {
            Kind::Reference(referred, ReferenceKind::Rvalue)
                if !matches!(self.kind(referred), Kind::Function(_)) =>
            {
                Operand { category: Category::Xvalue, ..Operand::prvalue(referred, value) }
            }
            Kind::Reference(referred, _) => Operand::lvalue(referred, value),
            Kind::Class(_) | Kind::Array(..) => Operand::prvalue(ty, value),
            _ => Operand::prvalue(self.unqualified(ty), value),
        }
    }

    /// `decltype((operand))`.
    pub(crate) fn type_with_category(&mut self, operand: Operand<'a>) -> Outcome<Ty> {
        match operand.category {
            Category::Lvalue => self.reference_to(operand.ty, ReferenceKind::Lvalue),
            Category::Xvalue => self.reference_to(operand.ty, ReferenceKind::Rvalue),
            Category::Prvalue => Ok(operand.ty),
        }
    }

    /// Gives a prvalue an object.
    pub(crate) fn materialize(&mut self, operand: Operand<'a>) -> Operand<'a> {
        if operand.category != Category::Prvalue {
            return operand;
        }
        let mut address = Value::Runtime;
        if self.context.is_evaluating {
            address = Value::Address(Place { object: self.objects.len() as u32, path: &[] });
            self.objects.push(operand.value);
        }
        Operand { category: Category::Xvalue, ..Operand::prvalue(operand.ty, address) }
    }

    /// The address of a part of the object at `address`.
    pub(crate) fn part_of(&self, address: Value<'a>, steps: &[u32]) -> Value<'a> {
        match address {
            Value::Address(_) if steps.is_empty() => address,
            Value::Address(place) => {
                Value::Address(place.with_path(self.arena.alloc_slice_copy(&[place.path, steps].concat())))
            }
            Value::Null => Value::Null,
            _ => Value::Runtime,
        }
    }

    pub(crate) fn read(&mut self, address: Value<'a>) -> Outcome<Value<'a>> {
        let (Value::Address(place), true) = (address, self.context.is_evaluating) else {
            return Ok(Value::Runtime);
        };
        let mut value = self.objects[place.object as usize];
        for &step in place.path {
            let Value::Aggregate(parts) = value else { return Ok(Value::Runtime) };
            value =
                *parts.get(step as usize).ok_or(Failure::Substitution("a constant is read out of bounds"))?;
        }
        Ok(value)
    }

    pub(crate) fn write(&mut self, address: Value<'a>, value: Value<'a>) -> Outcome<()> {
        match address {
            _ if !self.context.is_evaluating => Ok(()),
            Value::Address(place) => {
                let object = place.object as usize;
                self.objects[object] = self.replaced(self.objects[object], place.path, value)?;
                Ok(())
            }
            _ => self.unsupported("a side effect in a constant"),
        }
    }

    fn replaced(&mut self, whole: Value<'a>, path: &[u32], value: Value<'a>) -> Outcome<Value<'a>> {
        let Some((&step, rest)) = path.split_first() else { return Ok(value) };
        let Value::Aggregate(parts) = whole else {
            return self.unsupported("writing to part of an object that has no value");
        };
        self.spend(parts.len() / 4)?;
        let copy = self.arena.alloc_slice_copy(parts);
        let Some(part) = copy.get_mut(step as usize) else {
            return invalid("a constant is written out of bounds");
        };
        *part = self.replaced(*part, rest, value)?;
        Ok(Value::Aggregate(copy))
    }

    /// The lvalue-to-rvalue, array-to-pointer and function-to-pointer conversions.
    pub(crate) fn load(&mut self, operand: Operand<'a>) -> Outcome<Operand<'a>> {
        let value = match self.kind(operand.ty) {
            Kind::Array(..) => {
                let array = self.materialize(operand);
                self.part_of(array.value, &[0])
            }
            Kind::Function(_) => operand.value,
            _ if operand.category == Category::Prvalue => return Ok(operand),
            _ => self.read(operand.value)?,
        };
        Ok(Operand::prvalue(self.decayed(operand.ty), value))
    }

    /// Fails if nothing can be said about values of this type.
    pub(crate) fn require_known(&mut self, ty: Ty) -> Outcome<()> {
        match self.kind(ty) {
            Kind::Unknown(unknown) => Err(Failure::Unknown(unknown)),
            Kind::Opaque { .. } => self.unsupported("an operation on an assumed type"),
            Kind::Placeholder(_) | Kind::Applied(..) | Kind::Dependent => Err(Failure::Dependent),
            _ => Ok(()),
        }
    }

    /// It may be our own ignorance that makes it no constant, so this is never a substitution failure.
    pub(crate) fn not_constant<T>(&mut self, tokens: Tokens<'a>) -> Outcome<T> {
        self.unknown(tokens, UnknownCause::NotConstant(crate::base::diagnostics::excerpt(&tokens.spell())))
    }

    pub(crate) fn integer_value(&mut self, operand: Operand<'a>, tokens: Tokens<'a>) -> Outcome<i128> {
        match self.as_scalar(operand)?.value {
            Value::Integer(number) => Ok(number),
            _ => self.not_constant(tokens),
        }
    }

    pub(crate) fn integer_constant(&mut self, expr: &'a Expr<'a>, env: Env) -> Outcome<i128> {
        self.evaluating(true, |sema| {
            let operand = sema.evaluate(expr, env)?;
            sema.integer_value(operand, expr.tokens)
        })
    }

    pub(crate) fn boolean_constant(&mut self, expr: &'a Expr<'a>, env: Env) -> Outcome<bool> {
        self.evaluating(true, |sema| {
            let operand = sema.evaluate(expr, env)?;
            sema.truth(operand)?.map_or_else(|| sema.not_constant(expr.tokens), Ok)
        })
    }

    /// The contextual conversion to `bool`. `None` if the value is not known.
    pub(crate) fn truth(&mut self, operand: Operand<'a>) -> Outcome<Option<bool>> {
        let boolean = self.builtin(Builtin::Bool);
        Ok(match self.initialize_directly(boolean, &[operand])?.value {
            Value::Integer(number) if self.context.is_evaluating => Some(number != 0),
            _ => None,
        })
    }
}
