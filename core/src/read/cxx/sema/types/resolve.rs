//! From a type as written to a [`Ty`], with the template arguments that are in scope substituted.
//!
//! An unknown name gives an unknown *type*, so that `Gone *` and `Box<Gone>` are still types. While probing
//! it stays a failure, since it might have been invalid.

use super::{Argument, Kind, Length, Qualifiers, Signature, Ty};
use crate::base::limits;
use crate::base::options::Compiler;
use crate::base::text::lists;
use crate::model::source::{AddressSpace, Handle, UnknownCause};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::attributes::{
    Placement, has_attribute, layout_attribute, unknown_macro,
};
use crate::read::cxx::sema::expressions::values::TypeOrOperand;
use crate::read::cxx::sema::names::Meaning;
use crate::read::cxx::sema::outcome::{Failure, Outcome, invalid};
use crate::read::cxx::sema::scopes::{Entity, Env, Wanted};
use crate::read::cxx::syntax::{
    self, Builtin, Exceptions, Expr, ExprKind, FunctionType, Name, ReferenceKind, Space, Tokens, Type,
    TypeKind, TypeOrExpr,
};

/// The type that a declarator's operators are applied to.
pub(crate) fn base_of<'a>(mut ty: &'a Type<'a>) -> &'a Type<'a> {
    loop {
        ty = match ty.kind {
            TypeKind::Pointer(inner)
            | TypeKind::LvalueReference(inner)
            | TypeKind::RvalueReference(inner)
            | TypeKind::MemberPointer { pointee: inner, .. }
            | TypeKind::Array { element: inner, .. } => inner,
            TypeKind::Function(function) => function.result,
            _ => return ty,
        };
    }
}

pub(crate) fn has_auto(ty: &Type<'_>) -> bool {
    matches!(base_of(ty).kind, TypeKind::Auto { .. } | TypeKind::DecltypeAuto)
}

/// Its size does not depend on the type that it is built on.
pub(crate) fn is_indirect(ty: &Type<'_>) -> bool {
    matches!(ty.kind, TypeKind::Pointer(_) | TypeKind::LvalueReference(_) | TypeKind::RvalueReference(_))
}

pub(crate) fn qualifiers_of(written: syntax::Qualifiers) -> Qualifiers {
    let space = written.space.map(|space| match space {
        Space::Global => AddressSpace::Global,
        Space::Constant => AddressSpace::Constant,
        Space::Local => AddressSpace::Local,
        Space::Private => AddressSpace::Private,
        Space::Generic => AddressSpace::Generic,
    });
    Qualifiers { is_const: written.is_const, is_volatile: written.is_volatile, space }
}

fn opencl_handle(name: &str) -> Option<Handle> {
    const IMAGES: &str = "1d 1d_array 1d_buffer 2d 2d_array 2d_array_depth 2d_array_msaa 2d_array_msaa_depth 2d_depth \
        2d_msaa 2d_msaa_depth 3d";
    let image = name.strip_prefix("image").and_then(|rest| rest.strip_suffix("_t"));
    match name {
        _ if image.is_some_and(|image| lists(IMAGES, image)) => Some(Handle::Image),
        "sampler_t" => Some(Handle::Sampler),
        "queue_t" => Some(Handle::Queue),
        "event_t" | "clk_event_t" | "reserve_id_t" => Some(Handle::Event),
        _ => None,
    }
}

impl<'a> Sema<'a> {
    pub(crate) fn resolve_type(&mut self, ty: &'a Type<'a>, env: Env) -> Outcome<Ty> {
        self.resolve_with_auto(ty, env, None)
    }

    /// For where nothing may fail.
    pub(crate) fn type_or_unknown(&mut self, ty: &'a Type<'a>, env: Env) -> Ty {
        let resolved = self.resolve_type(ty, env);
        self.or_unknown(resolved, ty.tokens)
    }

    pub(crate) fn or_unknown(&mut self, outcome: Outcome<Ty>, tokens: Tokens<'a>) -> Ty {
        outcome.unwrap_or_else(|failure| {
            let unknown = self.harden(failure, tokens.span());
            self.intern(Kind::Unknown(unknown))
        })
    }

    /// `auto` is what the keyword stands for.
    pub(crate) fn resolve_with_auto(&mut self, ty: &'a Type<'a>, env: Env, auto: Option<Ty>) -> Outcome<Ty> {
        let mut resolved = match self.nested(|sema| sema.resolve_unqualified(ty, env, auto)) {
            Ok(resolved) => resolved,
            Err(failure) => self.soften(failure, ty, env)?,
        };
        if ty.qualifiers.is_pipe {
            return Ok(self.intern(Kind::Handle(Handle::Pipe)));
        }
        if ty.qualifiers.is_atomic {
            resolved = self.intern(Kind::Atomic(resolved));
        }
        if !ty.attributes.is_empty() {
            resolved =
                self.with_attributes(resolved, ty, env).or_else(|failure| self.soften(failure, ty, env))?;
        }
        Ok(self.qualify(resolved, qualifiers_of(ty.qualifiers)))
    }

    fn with_attributes(&mut self, resolved: Ty, ty: &'a Type<'a>, env: Env) -> Outcome<Ty> {
        // An unknown macro after `*` is nearly always `restrict` or a calling convention. A member checks again.
        if is_indirect(ty) && unknown_macro(ty.attributes).is_some() {
            return Ok(resolved);
        }
        // clang ignores it in a type-id, and GCC does not.
        if has_attribute(ty.attributes, "mode") {
            return match self.dialect.target.compiler {
                Compiler::Clang => Ok(resolved),
                _ => self.unknown(ty.tokens, UnknownCause::UnknownAttribute("mode".to_owned())),
            };
        }
        let mut placement = Placement::default();
        self.add_placement(ty.attributes, env, &mut placement)?;
        let target = if is_indirect(ty) {
            resolved
        } else {
            self.apply_type_attributes(resolved, ty.attributes, env)?
        };
        // clang takes `aligned` for a declaration's, so in a type-id it is ignored.
        let is_ignored =
            self.dialect.target.compiler == Compiler::Clang && !self.dialect.is_gcc() && !is_indirect(ty);
        Ok(match placement.align {
            Some(_) if !is_ignored => self.intern(Kind::Alias { name: "", target, align: placement.align }),
            _ => target,
        })
    }

    /// The type that stands in for what could not be resolved, if one may.
    fn soften(&mut self, failure: Failure, ty: &'a Type<'a>, env: Env) -> Outcome<Ty> {
        let unknown = match failure {
            Failure::Dependent => return Ok(self.intern(Kind::Dependent)),
            Failure::Unknown(unknown) => unknown,
            _ => return Err(failure),
        };
        let TypeKind::Named(name) = ty.kind else {
            return if self.context.is_probing {
                Err(failure)
            } else {
                Ok(self.intern(Kind::Unknown(unknown)))
            };
        };
        let spelled = name.tokens.spell();
        let spelled = spelled.trim_start_matches("typename ");
        if let Some(assumed) = self.assumed(spelled, env) {
            return Ok(assumed);
        }
        if self.context.is_probing {
            return Err(failure);
        }
        let target = self.intern(Kind::Unknown(unknown));
        if self[unknown].name == spelled {
            return Ok(target);
        }
        let name = self.arena.alloc_str(spelled);
        Ok(self.intern(Kind::Alias { name, target, align: None }))
    }

    fn resolve_unqualified(&mut self, ty: &'a Type<'a>, env: Env, auto: Option<Ty>) -> Outcome<Ty> {
        match ty.kind {
            TypeKind::Builtin(builtin) => Ok(self.builtin(builtin)),
            TypeKind::Named(name) => self.named_type(name, env, auto),
            // clang gives the attribute in `float * __attribute__((aligned(32))) *p` to the declaration.
            TypeKind::Pointer(pointee)
                if is_indirect(pointee)
                    && unknown_macro(pointee.attributes).is_none()
                    && let Some(attribute) = layout_attribute(pointee.attributes) =>
            {
                self.unknown_attribute(attribute)
            }
            TypeKind::Pointer(pointee) => {
                let pointee = self.resolve_with_auto(pointee, env, auto)?;
                self.pointer_to(pointee)
            }
            TypeKind::LvalueReference(referred) => {
                let referred = self.resolve_with_auto(referred, env, auto)?;
                self.reference_to(referred, ReferenceKind::Lvalue)
            }
            TypeKind::RvalueReference(referred) => {
                let referred = self.resolve_with_auto(referred, env, auto)?;
                self.reference_to(referred, ReferenceKind::Rvalue)
            }
            TypeKind::Array { element, length } => self.array_type(element, length, env, auto),
            TypeKind::Decltype(operand) => self.decltype(operand, env),
            _ => self.resolve_uncommon(ty, env, auto),
        }
    }

    /// Apart from [`Self::resolve_unqualified`], to keep the frames of deep recursion small.
    fn resolve_uncommon(&mut self, ty: &'a Type<'a>, env: Env, auto: Option<Ty>) -> Outcome<Ty> {
        match ty.kind {
            TypeKind::Complex(part) => {
                let part = self.builtin(part);
                Ok(self.intern(Kind::Complex(part)))
            }
            TypeKind::BitInt { is_unsigned, width } => {
                match u32::try_from(self.integer_constant(width, env)?) {
                    Ok(bits @ 1..=limits::INTEGER_BITS) => {
                        Ok(self.intern(Kind::BitInt { bits, is_signed: !is_unsigned }))
                    }
                    _ => self.over_limit("an integer's width", limits::INTEGER_BITS as usize),
                }
            }
            TypeKind::Record(record) => match (record.name, record.members) {
                (Some(name), None) => self.elaborated_type(name, env),
                _ => self.defined_type(ty, env),
            },
            TypeKind::Enum(enumeration) => match (enumeration.name, enumeration.enumerators) {
                (Some(name), None) => self.elaborated_type(name, env),
                _ => self.defined_type(ty, env),
            },
            TypeKind::Auto { .. } | TypeKind::DecltypeAuto => match auto {
                Some(deduced) => Ok(deduced),
                None => self.unsupported("`auto` in this place"),
            },
            TypeKind::Typeof(operand) => {
                match self.evaluating(false, |sema| sema.type_or_operand(operand, env))? {
                    TypeOrOperand::Type(ty) => Ok(ty),
                    TypeOrOperand::Operand(operand) => Ok(operand.ty),
                }
            }
            TypeKind::Transform { name, operand } => {
                let operand = self.resolve_type(operand, env)?;
                self.transform(name, operand)
            }
            TypeKind::MemberPointer { class, pointee } => {
                let class = self.named_type(class, env, None)?;
                let pointee = self.resolve_with_auto(pointee, env, auto)?;
                if self.as_class(class).is_none() && self.require_concrete(&[Argument::Type(class)]).is_ok() {
                    return invalid("it points to a member of what is no class");
                }
                Ok(self.intern(Kind::MemberPointer { class, pointee }))
            }
            TypeKind::PackElement { pack, index } => self.pack_element_type(pack, index, env),
            TypeKind::Function(function) => self.function_type(function, ty, env, auto),
            TypeKind::Error(error) => Err(Failure::Unknown(self.syntax_error(error))),
            _ => Ok(self.builtin(Builtin::Void)),
        }
    }

    fn pack_element_type(&mut self, pack: &'a Name<'a>, index: &'a Expr<'a>, env: Env) -> Outcome<Ty> {
        let Entity::Argument(Argument::Pack(elements)) = self.find_name(pack, env, Wanted::Any)? else {
            return invalid("it indexes what is no pack");
        };
        self.pack_length(pack.last().identifier().unwrap_or_default(), env)?;
        match usize::try_from(self.integer_constant(index, env)?).ok().and_then(|index| elements.get(index)) {
            Some(&Argument::Type(ty)) => Ok(ty),
            _ => invalid("a pack has no such element"),
        }
    }

    /// `deduced` is what a class template's name without arguments stands for.
    pub(crate) fn named_type(&mut self, name: &'a Name<'a>, env: Env, deduced: Option<Ty>) -> Outcome<Ty> {
        if self.dialect.is_opencl()
            && let Some(name) = name.as_identifier()
            && let Some(handle) = opencl_handle(name)
        {
            let target = self.intern(Kind::Handle(handle));
            return Ok(self.intern(Kind::Alias { name, target, align: None }));
        }
        match self.resolve_name(name, env)? {
            Meaning::Type(ty) => Ok(ty),
            Meaning::Template(_) => {
                deduced.map_or_else(|| self.unsupported("deducing a class template's arguments"), Ok)
            }
            Meaning::Argument(Argument::Dependent) => Err(Failure::Dependent),
            _ if self.context.is_probing => invalid("a name that must be a type is none"),
            _ => self.unknown(name.tokens, UnknownCause::NotAType(name.tokens.spell())),
        }
    }

    /// `struct S`, which may be the first mention of a struct that is defined further on.
    fn elaborated_type(&mut self, name: &'a Name<'a>, env: Env) -> Outcome<Ty> {
        let Some(identifier) = name.as_identifier() else { return self.named_type(name, env, None) };
        for env in [env, Env { namespace_horizon: u32::MAX, ..env }] {
            if let Some(entity @ (Entity::Tag(_) | Entity::Injected(_))) =
                self.look_up(identifier, env, Wanted::Tag)?
                && let Meaning::Type(ty) = self.meaning_of(entity, None, env)?
            {
                return Ok(ty);
            }
        }
        self.named_type(name, env, None)
    }

    fn array_type(
        &mut self,
        element: &'a Type<'a>,
        length: Option<&'a Expr<'a>>,
        env: Env,
        auto: Option<Ty>,
    ) -> Outcome<Ty> {
        let element = self.resolve_with_auto(element, env, auto)?;
        if matches!(
            self.kind(element),
            Kind::Builtin(Builtin::Void) | Kind::Reference(..) | Kind::Function(_)
        ) {
            return invalid("an array's element is no object");
        }
        let length = match length {
            Some(length) => self.array_length(length, env)?,
            None => Length::Unbounded,
        };
        Ok(self.intern(Kind::Array(element, length)))
    }

    fn array_length(&mut self, length: &'a Expr<'a>, env: Env) -> Outcome<Length> {
        if let Some(placeholder) = self.as_placeholder(length, env)? {
            return Ok(Length::Placeholder(placeholder));
        }
        match self.integer_constant(length, env).map(u64::try_from) {
            // An empty array is an extension, but not in a substitution ([temp.deduct.general]).
            Ok(Ok(0)) if self.context.is_probing => invalid("an array's bound is zero"),
            Ok(Ok(count)) => Ok(Length::Known(count)),
            Ok(Err(_)) => invalid("an array's bound is negative"),
            Err(Failure::Dependent) => Ok(Length::Dependent),
            Err(Failure::Unknown(unknown)) if !self.context.is_probing => Ok(Length::Unknown(unknown)),
            Err(failure) => Err(failure),
        }
    }

    fn function_type(
        &mut self,
        function: &'a FunctionType<'a>,
        ty: &'a Type<'a>,
        env: Env,
        auto: Option<Ty>,
    ) -> Outcome<Ty> {
        let list = self.parameter_list(function, env, &[])?;
        let result = self.resolve_with_auto(function.result, list.env, auto)?;
        if matches!(self.kind(result), Kind::Array(..) | Kind::Function(_)) {
            return invalid("a function returns an array or a function");
        }
        let signature = Signature {
            result: self.canonical(result),
            parameters: self.signature_parameters(list.slots),
            is_variadic: list.is_variadic,
            qualifiers: qualifiers_of(ty.qualifiers),
            reference: function.reference,
            is_noexcept: self.is_noexcept(function, list.env)?,
        };
        Ok(self.intern(Kind::Function(self.arena.alloc(signature))))
    }

    pub(crate) fn is_noexcept(&mut self, function: &'a FunctionType<'a>, env: Env) -> Outcome<bool> {
        match function.exceptions {
            Exceptions::MayThrow => Ok(false),
            Exceptions::Noexcept => Ok(true),
            Exceptions::NoexceptIf(condition) => match self.boolean_constant(condition, env) {
                Err(Failure::Dependent) => self.unsupported("deducing from `noexcept`"),
                outcome => outcome,
            },
        }
    }

    /// [dcl.type.decltype]
    pub(crate) fn decltype(&mut self, operand: &'a Expr<'a>, env: Env) -> Outcome<Ty> {
        let result = self.evaluating(false, |sema| sema.evaluate(operand, env))?;
        if let (ExprKind::Name(_) | ExprKind::Member { .. }, Some(declared)) =
            (operand.kind, result.declared_type)
        {
            return Ok(declared);
        }
        self.type_with_category(result)
    }

    /// Reads what the grammar could not tell apart.
    pub(crate) fn type_or_operand(&mut self, either: TypeOrExpr<'a>, env: Env) -> Outcome<TypeOrOperand<'a>> {
        let expr = match either {
            TypeOrExpr::Type(ty) => return self.resolve_type(ty, env).map(TypeOrOperand::Type),
            TypeOrExpr::Expr(expr) => expr,
            // The name is resolved once only, or nested arguments would take exponential time.
            TypeOrExpr::Either(ty, Expr { kind: ExprKind::Name(name), .. }) => {
                return match self.resolve_name(name, env) {
                    Ok(Meaning::Type(ty)) => Ok(TypeOrOperand::Type(ty)),
                    Ok(meaning) => self.operand_of(meaning, name, env).map(TypeOrOperand::Operand),
                    Err(failure) => self.assumed_instead(failure, ty, env).map(TypeOrOperand::Type),
                };
            }
            TypeOrExpr::Either(_, expr @ Expr { kind: ExprKind::Trait { .. }, .. }) => expr,
            TypeOrExpr::Either(ty, expr) => match self.reads_as_type(ty, env) {
                Ok(true) => return self.resolve_type(ty, env).map(TypeOrOperand::Type),
                // A name that is not declared may be a builtin, or be found by its arguments.
                Ok(false) | Err(Failure::Unknown(_)) => expr,
                Err(failure) => return Err(failure),
            },
        };
        self.evaluate(expr, env).map(TypeOrOperand::Operand)
    }

    /// For a name that may be a type or a value, and is not known.
    pub(crate) fn assumed_instead(&mut self, failure: Failure, ty: &'a Type<'a>, env: Env) -> Outcome<Ty> {
        if !matches!(failure, Failure::Unknown(_)) || self.options.assume.is_empty() {
            return Err(failure);
        }
        self.assumed(&ty.tokens.spell(), env).ok_or(failure)
    }

    /// Whether every name that this reading takes for a type is one. In `size_t(N)`, `N` is none.
    pub(crate) fn reads_as_type(&mut self, ty: &'a Type<'a>, env: Env) -> Outcome<bool> {
        if let TypeKind::Function(function) = ty.kind {
            if !self.reads_as_type(function.result, env)? {
                return Ok(false);
            }
            for parameter in function.parameters {
                // A pack is looked at and not expanded here.
                let (is_type, _) = match parameter.is_pack {
                    true => self.at_element(0, None, |sema| sema.reads_as_type(parameter.ty, env)),
                    false if self.reads_as_type(parameter.ty, env)? => continue,
                    false => return Ok(false),
                };
                if is_type != Err(Failure::EmptyPack) && !is_type? {
                    return Ok(false);
                }
            }
            return Ok(true);
        }
        let TypeKind::Named(name) = base_of(ty).kind else { return Ok(true) };
        Ok(match self.find_name(name, env, Wanted::Any)? {
            Entity::Tag(_) | Entity::Injected(_) | Entity::Alias(_) => true,
            Entity::Template(template) => name.last().arguments.is_some() && self.is_type_template(template),
            Entity::Argument(argument) => match self.element_of(argument)? {
                Argument::Unknown(unknown) => return Err(Failure::Unknown(unknown)),
                Argument::Type(_) => true,
                _ => name.last().arguments.is_some(),
            },
            _ => false,
        })
    }
}
