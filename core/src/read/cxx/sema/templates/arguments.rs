//! Template arguments: from how they are written to one for each parameter, defaults included.

use super::{Body, Declared, TemplateId};
use crate::model::source::UnknownCause;
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::expressions::values::{Operand, TypeOrOperand, Value};
use crate::read::cxx::sema::names::Meaning;
use crate::read::cxx::sema::outcome::{Failure, Outcome, invalid};
use crate::read::cxx::sema::scopes::{Entity, Env, ScopeKind, Wanted};
use crate::read::cxx::sema::types::resolve::{base_of, has_auto};
use crate::read::cxx::sema::types::{Argument, Kind, Placeholder, Ty};
use crate::read::cxx::syntax::{
    Expr, ExprKind, Name, TemplateArgument, TemplateParameter, TemplateParameterKind, Type, TypeKind,
    TypeOrExpr,
};

impl<'a> Sema<'a> {
    /// The point from which a template's text is read with these arguments, one for each parameter.
    pub(crate) fn bind_parameters(
        &mut self,
        parameters: &'a [TemplateParameter<'a>],
        arguments: &[Argument<'a>],
        env: Env,
    ) -> Env {
        let arguments = self.arena.alloc_slice_copy(arguments);
        self.enter(ScopeKind::Template { parameters, arguments }, env)
    }

    /// One argument for each parameter, from a flat list.
    pub(crate) fn group(
        &self,
        parameters: &[TemplateParameter<'a>],
        flat: &'a [Argument<'a>],
    ) -> Vec<Argument<'a>> {
        let grouped = parameters.iter().enumerate().map_while(|(index, parameter)| match parameter.is_pack {
            true => flat.get(index..).map(Argument::Pack),
            false => flat.get(index).copied(),
        });
        grouped.collect()
    }

    /// A list as written, with its packs expanded. Values are not yet converted to their parameters' types.
    pub(crate) fn template_arguments(
        &mut self,
        written: &'a [TemplateArgument<'a>],
        env: Env,
    ) -> Outcome<Vec<Argument<'a>>> {
        let mut arguments = Vec::with_capacity(written.len());
        for argument in written {
            if argument.is_expansion {
                self.expand_argument(argument.value, env, &mut arguments)?;
            } else {
                arguments.push(self.template_argument(argument.value, env)?);
            }
        }
        Ok(arguments)
    }

    fn expand_argument(
        &mut self,
        pattern: TypeOrExpr<'a>,
        env: Env,
        arguments: &mut Vec<Argument<'a>>,
    ) -> Outcome<()> {
        let tokens = match pattern {
            TypeOrExpr::Type(ty) => base_of(ty).tokens,
            TypeOrExpr::Expr(expr) | TypeOrExpr::Either(_, expr) => expr.tokens,
        };
        for expanded in self.expand(tokens, env, |sema| sema.template_argument(pattern, env))? {
            arguments.push(match expanded.is_open {
                true => Argument::Expansion(self.arena.alloc(expanded.item)),
                false => expanded.item,
            });
        }
        Ok(())
    }

    pub(crate) fn template_argument(&mut self, written: TypeOrExpr<'a>, env: Env) -> Outcome<Argument<'a>> {
        match self.evaluating(true, |sema| sema.read_argument(written, env)) {
            Err(Failure::Dependent) => Ok(Argument::Dependent),
            Err(Failure::Unknown(unknown)) if !self.context.is_probing => Ok(Argument::Unknown(unknown)),
            outcome => outcome,
        }
    }

    fn read_argument(&mut self, written: TypeOrExpr<'a>, env: Env) -> Outcome<Argument<'a>> {
        let (name, ty) = match written {
            TypeOrExpr::Expr(Expr { kind: ExprKind::Name(name), .. }) => (Some(*name), None),
            TypeOrExpr::Either(ty, Expr { kind: ExprKind::Name(name), .. }) => (Some(*name), Some(ty)),
            TypeOrExpr::Type(ty @ Type { kind: TypeKind::Named(name), attributes: [], .. })
                if ty.qualifiers == Default::default() && name.last().arguments.is_none() =>
            {
                (Some(*name), Some(ty))
            }
            _ => (None, None),
        };
        let read = match name.map(|name| (name, self.resolve_name(name, env))) {
            None => self.type_or_operand(written, env)?,
            Some((_, Ok(Meaning::Type(ty)))) => TypeOrOperand::Type(ty),
            Some((_, Ok(Meaning::Template(template)))) => return Ok(Argument::Template(template)),
            Some((_, Ok(Meaning::Argument(argument)))) => return Ok(argument),
            Some((_, Ok(_))) if matches!(written, TypeOrExpr::Type(_)) => {
                return invalid("a name that must be a type is none");
            }
            Some((name, Ok(meaning))) => TypeOrOperand::Operand(self.operand_of(meaning, name, env)?),
            Some((_, Err(failure))) => {
                TypeOrOperand::Type(self.assumed_instead(failure, ty.ok_or(failure)?, env)?)
            }
        };
        match read {
            // GCC and clang drop it here, and nvcc 12.9 keeps it in device code.
            TypeOrOperand::Type(ty) if self.dialect.is_nvcc_device() && self.is_realigned(ty) => {
                self.unsupported("what nvcc makes of an aligned typedef as a template argument")
            }
            TypeOrOperand::Type(ty) => Ok(Argument::Type(self.canonical(ty))),
            TypeOrOperand::Operand(operand) => {
                let operand = self.load(operand)?;
                Ok(self.value_argument(operand.ty, operand.value))
            }
        }
    }

    /// Whether a typedef gives it another alignment than it has without.
    fn is_realigned(&mut self, mut ty: Ty) -> bool {
        loop {
            ty = match self.written(ty) {
                Kind::Alias { target, align: Some(stated), .. } => {
                    let (plain, _) = self.isolated(|sema| sema.extent_of(sema.canonical(target)));
                    return plain.is_ok_and(|plain| plain.align.bytes() != stated);
                }
                Kind::Alias { target: inner, .. } | Kind::Qualified(inner, _) | Kind::Array(inner, _) => {
                    inner
                }
                _ => return false,
            };
        }
    }

    pub(crate) fn value_argument(&mut self, ty: Ty, value: Value<'a>) -> Argument<'a> {
        Argument::Value(self.bare(ty), self.arena.alloc(value))
    }

    /// The placeholder that `expr` names, if it is no more than that.
    pub(crate) fn as_placeholder(&mut self, expr: &'a Expr<'a>, env: Env) -> Outcome<Option<Placeholder>> {
        let ExprKind::Name(name) = expr.kind else { return Ok(None) };
        if !self[env.scope].is_templated {
            return Ok(None);
        }
        let Some(identifier) = name.as_identifier() else {
            return Ok(None);
        };
        let Ok(Some(Entity::Argument(argument))) = self.look_up(identifier, env, Wanted::Any) else {
            return Ok(None);
        };
        Ok(match self.element_of(argument)? {
            Argument::Placeholder(placeholder) => Some(placeholder),
            _ => None,
        })
    }

    /// The concept in `template <Concept T>`.
    pub(crate) fn constraint_of(
        &mut self,
        parameter: &TemplateParameter<'a>,
        env: Env,
    ) -> Option<&'a Name<'a>> {
        let TemplateParameterKind::Value(Type { kind: TypeKind::Named(name), .. }) = parameter.kind else {
            return None;
        };
        if name.qualifier().iter().any(|segment| segment.arguments.is_some()) {
            return None;
        }
        match self.isolated(|sema| sema.find_name(name, env, Wanted::Any)).0 {
            Ok(Entity::Template(template)) if matches!(self[template].primary.body, Body::Concept(_)) => {
                Some(name)
            }
            _ => None,
        }
    }

    pub(crate) fn is_type_parameter(&mut self, parameter: &TemplateParameter<'a>, env: Env) -> bool {
        matches!(parameter.kind, TemplateParameterKind::Type) || self.constraint_of(parameter, env).is_some()
    }

    /// Makes `argument` fit `parameter` ([temp.arg]). `earlier` are the arguments of the parameters before it.
    pub(crate) fn coerce(
        &mut self,
        argument: Argument<'a>,
        parameters: &'a [TemplateParameter<'a>],
        earlier: &[Argument<'a>],
        env: Env,
    ) -> Outcome<Argument<'a>> {
        let parameter = &parameters[earlier.len()];
        let is_type = self.is_type_parameter(parameter, env);
        match (parameter.kind, argument) {
            (_, Argument::Expansion(_)) => Ok(argument),
            (_, Argument::Unknown(unknown)) if is_type => {
                Ok(Argument::Type(self.intern(Kind::Unknown(unknown))))
            }
            (_, Argument::Dependent) if is_type => Ok(Argument::Type(self.intern(Kind::Dependent))),
            (_, Argument::Unknown(_) | Argument::Dependent | Argument::Placeholder(_)) => Ok(argument),
            (_, Argument::Type(_)) if is_type => Ok(argument),
            (TemplateParameterKind::Template, Argument::Template(_)) => Ok(argument),
            (TemplateParameterKind::Template, Argument::Type(ty))
                if let Some(origin) = self.as_class(ty).and_then(|class| self[class].origin) =>
            {
                Ok(Argument::Template(origin.template))
            }
            (_, Argument::Type(ty)) if let Kind::Unknown(unknown) = self.kind(ty) => {
                Ok(Argument::Unknown(unknown))
            }
            (_, Argument::Type(ty)) if self.kind(ty) == Kind::Dependent => Ok(Argument::Dependent),
            // A concept that we lack, as in `template <std::integral T>`.
            (TemplateParameterKind::Value(written), Argument::Type(_)) => {
                let env = self.bind_parameters(parameters, earlier, env);
                let ty = self.resolve_type(written, env)?;
                if self.contents(ty).unknown.is_some() {
                    Ok(argument)
                } else {
                    invalid("a type is given for a value")
                }
            }
            (TemplateParameterKind::Value(written), Argument::Value(ty, value)) if !is_type => {
                let needs_scope = !matches!(written.kind, TypeKind::Builtin(_));
                let env = if needs_scope { self.bind_parameters(parameters, earlier, env) } else { env };
                match self
                    .evaluating(true, |sema| sema.coerce_value(Operand::prvalue(ty, *value), written, env))
                {
                    Err(Failure::Dependent) => Ok(argument),
                    Err(Failure::Unknown(unknown)) if !self.context.is_probing => {
                        Ok(Argument::Unknown(unknown))
                    }
                    outcome => outcome,
                }
            }
            _ => invalid("a template argument is of the wrong kind"),
        }
    }

    fn coerce_value(
        &mut self,
        operand: Operand<'a>,
        written: &'a Type<'a>,
        env: Env,
    ) -> Outcome<Argument<'a>> {
        let ty = if has_auto(written) {
            self.deduce_auto_from(written, operand, env)?
        } else {
            self.resolve_type(written, env)?
        };
        if matches!(self.kind(ty), Kind::Reference(..)) {
            return self.unsupported("a reference as a template argument");
        }
        let ty = self.decayed(ty);
        self.require_concrete(&[Argument::Type(ty)])?;
        let converted = self.convert(operand, ty)?;
        match (operand.value, converted.value) {
            (_, value) if !value.is_constant() => {
                self.unknown(written.tokens, UnknownCause::Unsupported("this template argument"))
            }
            (Value::Integer(before), Value::Integer(after)) if before != after && self.context.is_probing => {
                invalid("a template argument is narrowed")
            }
            (_, value) => Ok(self.value_argument(ty, value)),
        }
    }

    /// One argument for each parameter: those given, converted, and then the defaults.
    pub(crate) fn complete_arguments(
        &mut self,
        template: TemplateId,
        given: &[Argument<'a>],
    ) -> Outcome<Vec<Argument<'a>>> {
        let Declared { header, env, .. } = self[template].primary;
        let mut given = given.iter().copied().peekable();
        let mut bound = Vec::with_capacity(header.parameters.len());
        for parameter in header.parameters {
            let argument = match given.peek() {
                _ if parameter.is_pack => {
                    let mut elements = Vec::new();
                    for element in given.by_ref() {
                        elements.push(self.coerce(element, header.parameters, &bound, env)?);
                    }
                    bound.push(Argument::Pack(self.arena.alloc_slice_copy(&elements)));
                    continue;
                }
                // Which parameters it stands for is not known.
                Some(Argument::Expansion(_)) => break,
                Some(&argument) => argument,
                None => self.default_argument(template, &bound)?,
            };
            given.next();
            bound.push(self.coerce(argument, header.parameters, &bound, env)?);
        }
        if given.peek().is_some_and(|extra| !matches!(extra, Argument::Expansion(_))) {
            return invalid("there are too many template arguments");
        }
        bound.extend(given);
        Ok(bound)
    }

    fn default_argument(&mut self, template: TemplateId, earlier: &[Argument<'a>]) -> Outcome<Argument<'a>> {
        let default = self[template].headers.iter().find_map(|&(header, env)| {
            let parameter = header.parameters.get(earlier.len())?;
            Some((header, env, parameter.default?, parameter.tokens))
        });
        let Some((header, env, default, tokens)) = default else {
            return invalid("there are too few template arguments");
        };
        self.depend_on(tokens)?;
        let env = self.bind_parameters(header.parameters, earlier, env);
        self.template_argument(default, env)
    }
}
