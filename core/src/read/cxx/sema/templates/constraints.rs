//! Concepts and `requires`: whether constraints hold ([temp.constr.constr]), and which of two is stronger.

use super::Body;
use super::packs::flatten;
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::expressions::values::Value;
use crate::read::cxx::sema::names::Meaning;
use crate::read::cxx::sema::outcome::{Failure, Outcome, if_valid};
use crate::read::cxx::sema::scopes::{Entity, Env, ScopeKind, Wanted};
use crate::read::cxx::sema::types::{Argument, Ty};
use crate::read::cxx::syntax::{
    BinaryOperator, Expr, ExprKind, Name, Parameter, Requirement, TemplateHeader,
};

/// A constraint in normal form ([temp.constr.normal]).
///
/// An atom is known by its place in the text alone, without the mapping of its parameters.
#[derive(Clone)]
pub(crate) enum Normal {
    Atom(*const ()),
    All(Vec<Normal>),
    Any(Vec<Normal>),
}

impl<'a> Sema<'a> {
    /// Whether the header's constraints and a trailing `requires` hold for one argument for each parameter.
    pub(crate) fn satisfies(
        &mut self,
        header: &'a TemplateHeader<'a>,
        trailing: Option<(&'a Expr<'a>, Env)>,
        arguments: &[Argument<'a>],
        outer: Env,
    ) -> Outcome<bool> {
        for (parameter, argument) in header.parameters.iter().zip(arguments) {
            let Some(concept) = self.constraint_of(parameter, outer) else { continue };
            let env = self.bind_parameters(header.parameters, arguments, outer);
            for element in flatten(&[*argument]) {
                if !self.concept_holds(concept, element, env)? {
                    return Ok(false);
                }
            }
        }
        if let Some(requires) = header.requires {
            let env = self.bind_parameters(header.parameters, arguments, outer);
            if !self.is_satisfied(requires, env)? {
                return Ok(false);
            }
        }
        trailing.map_or(Ok(true), |(requires, env)| self.is_satisfied(requires, env))
    }

    /// `Concept<Rest...>` applied to `subject`.
    pub(crate) fn concept_holds(
        &mut self,
        concept: &'a Name<'a>,
        subject: Argument<'a>,
        env: Env,
    ) -> Outcome<bool> {
        let result = self.probing(|sema| {
            let Entity::Template(template) = sema.find_name(concept, env, Wanted::Any)? else {
                return sema.unsupported("a constraint that is no concept");
            };
            let mut arguments = vec![subject];
            arguments.extend(sema.template_arguments(concept.last().arguments.unwrap_or_default(), env)?);
            sema.apply_template(template, &arguments)
        });
        Ok(matches!(if_valid(result)?, Some(Meaning::Argument(Argument::Value(_, Value::Integer(1))))))
    }

    /// An atom that cannot be substituted is false, so `A || B` holds if either does.
    pub(crate) fn is_satisfied(&mut self, constraint: &'a Expr<'a>, env: Env) -> Outcome<bool> {
        self.nested(|sema| match constraint.kind {
            ExprKind::Paren(inner) => sema.is_satisfied(inner, env),
            ExprKind::Binary { operator: BinaryOperator::And, left, right } => {
                Ok(sema.is_satisfied(left, env)? && sema.is_satisfied(right, env)?)
            }
            ExprKind::Binary { operator: BinaryOperator::Or, left, right } => {
                Ok(sema.is_satisfied(left, env)? || sema.is_satisfied(right, env)?)
            }
            _ => Ok(if_valid(sema.probing(|sema| sema.boolean_constant(constraint, env)))?.unwrap_or(false)),
        })
    }

    /// The value of a `requires` expression ([expr.prim.req]).
    pub(crate) fn requirements_hold(
        &mut self,
        parameters: &'a [Parameter<'a>],
        requirements: &'a [Requirement<'a>],
        env: Env,
    ) -> Outcome<bool> {
        if self.is_in_pattern(env) {
            return Err(Failure::Dependent);
        }
        let was_probing = std::mem::replace(&mut self.context.is_probing, true);
        let met = self.evaluating(false, |sema| {
            let env = sema.parameters_in_scope(parameters, env, &[])?.env;
            for requirement in requirements {
                if !sema.is_met(requirement, env)? {
                    return Ok(false);
                }
            }
            Ok(true)
        });
        self.context.is_probing = was_probing;
        Ok(if_valid(met)?.unwrap_or(false))
    }

    /// Whether a template parameter in sight is bound to a placeholder.
    pub(crate) fn is_in_pattern(&self, env: Env) -> bool {
        self.enclosing(env.scope).any(|scope| match self[scope].kind {
            ScopeKind::Template { arguments, .. } => self.contents_of(arguments).is_pattern,
            _ => false,
        })
    }

    fn is_met(&mut self, requirement: &'a Requirement<'a>, env: Env) -> Outcome<bool> {
        match *requirement {
            Requirement::Type(ty) => self.resolve_type(ty, env).map(|_| true),
            Requirement::Nested(constraint) => self.is_satisfied(constraint, env),
            Requirement::Expr { value, is_noexcept, constraint } => {
                let (operand, may_throw) = match is_noexcept {
                    true => self.watching_throws(|sema| sema.evaluate(value, env))?,
                    false => (self.evaluate(value, env)?, false),
                };
                self.require_concrete(&[Argument::Type(operand.ty)])?;
                if may_throw {
                    return Ok(false);
                }
                let Some(concept) = constraint else { return Ok(true) };
                let ty: Ty = self.type_with_category(operand)?;
                self.concept_holds(concept, Argument::Type(self.canonical(ty)), env)
            }
        }
    }

    /// A declaration's constraints, all of which must hold.
    pub(crate) fn constraints(
        &mut self,
        header: &'a TemplateHeader<'a>,
        trailing: Option<&'a Expr<'a>>,
        env: Env,
    ) -> Vec<Normal> {
        let mut all = Vec::new();
        for parameter in header.parameters {
            all.extend(
                self.constraint_of(parameter, env).and_then(|concept| self.normal_concept(concept, env)),
            );
        }
        all.extend(
            header.requires.into_iter().chain(trailing).map(|requires| self.normal_form(requires, env)),
        );
        all
    }

    pub(crate) fn normal_concept(&mut self, name: &'a Name<'a>, env: Env) -> Option<Normal> {
        let Ok(Entity::Template(template)) = self.isolated(|sema| sema.find_name(name, env, Wanted::Any)).0
        else {
            return None;
        };
        let primary = self[template].primary;
        let Body::Concept(value) = primary.body else { return None };
        Some(self.normal_form(value, primary.env))
    }

    fn normal_form(&mut self, constraint: &'a Expr<'a>, env: Env) -> Normal {
        let atom = Normal::Atom(std::ptr::from_ref(constraint).cast());
        let normal = self.nested(|sema| {
            Ok(match constraint.kind {
                ExprKind::Paren(inner) => Some(sema.normal_form(inner, env)),
                ExprKind::Binary { operator: BinaryOperator::And, left, right } => {
                    Some(Normal::All(vec![sema.normal_form(left, env), sema.normal_form(right, env)]))
                }
                ExprKind::Binary { operator: BinaryOperator::Or, left, right } => {
                    Some(Normal::Any(vec![sema.normal_form(left, env), sema.normal_form(right, env)]))
                }
                ExprKind::Name(name) => sema.normal_concept(name, env),
                _ => None,
            })
        });
        normal.ok().flatten().unwrap_or(atom)
    }

    /// [temp.constr.order]
    pub(crate) fn is_more_constrained(&mut self, first: &[Normal], second: &[Normal]) -> Outcome<bool> {
        let first = Normal::All(first.to_vec());
        let second = Normal::All(second.to_vec());
        Ok(self.implies(vec![&first], Vec::new(), &second)?
            && !self.implies(vec![&second], Vec::new(), &first)?)
    }

    /// Whether `goal` holds however `premises` do, given that `atoms` hold.
    fn implies(
        &mut self,
        mut premises: Vec<&Normal>,
        mut atoms: Vec<*const ()>,
        goal: &Normal,
    ) -> Outcome<bool> {
        while let Some(premise) = premises.pop() {
            self.spend(1)?;
            match premise {
                Normal::Atom(atom) => atoms.push(*atom),
                Normal::All(parts) => premises.extend(parts),
                Normal::Any(cases) => {
                    for case in cases {
                        let premises = [&premises[..], &[case]].concat();
                        if !self.nested(|sema| sema.implies(premises, atoms.clone(), goal))? {
                            return Ok(false);
                        }
                    }
                    return Ok(true);
                }
            }
        }
        Ok(goal.holds(&atoms))
    }
}

impl Normal {
    fn holds(&self, atoms: &[*const ()]) -> bool {
        match self {
            Self::Atom(atom) => atoms.contains(atom),
            Self::All(parts) => parts.iter().all(|part| part.holds(atoms)),
            Self::Any(cases) => cases.iter().any(|case| case.holds(atoms)),
        }
    }
}
