//! Picks the specialisation that an instance uses. Where that cannot be told, nothing is guessed.

use super::Parser;
use super::names::{Entity, ScopeId};
use super::templates::{Argument, Pattern, TemplateId};
use super::terms::{Term, TermId};
use crate::model::source::UnknownCause;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Fit {
    No,
    Maybe,
    Yes,
}

impl Fit {
    fn and(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    fn of(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

/// What matching one specialisation has found so far.
struct Deduction {
    /// For each of its parameters. A pack has any number of arguments.
    bound: Vec<Option<Vec<Argument>>>,
    is_pack: Vec<bool>,
    /// For each argument, how many parts of the pattern are not just a new parameter.
    weights: Vec<u32>,
}

impl Deduction {
    fn weigh(&mut self) {
        self.weights.last_mut().into_iter().for_each(|weight| *weight += 1);
    }
}

impl<'a> Parser<'a> {
    /// Where the definition starts and the scope to read it in; None if there is no definition yet.
    pub(super) fn choose_pattern(
        &mut self,
        id: TemplateId,
        arguments: &[Argument],
    ) -> Result<Option<(usize, ScopeId)>, String> {
        let (name, primary) = (self.templates[id.0].name, self.templates[id.0].primary.clone());
        let mut matches = Vec::new();
        for (pattern, at) in self.templates[id.0].specializations.clone() {
            match self.fit(&primary, &pattern, at, arguments) {
                Some((Fit::No, ..)) => {}
                Some((Fit::Yes, weights, scope)) => {
                    matches.push((pattern.parameters.is_empty(), weights, pattern.at, scope))
                }
                _ => return Err(format!("which specialisation of `{name}` applies is not known")),
            }
        }
        let dominates = |a: &[u32], b: &[u32]| a.iter().zip(b).all(|(a, b)| a >= b) && a != b;
        let best = matches.iter().find(|own| own.0).or_else(|| {
            matches
                .iter()
                .find(|own| matches.iter().all(|other| other.2 == own.2 || dominates(&own.1, &other.1)))
        });
        match best {
            Some(&(_, _, at, scope)) => Ok(Some((at, scope))),
            None if !matches.is_empty() => Err(format!("several specialisations of `{name}` match")),
            None => Ok(self.templates[id.0].is_defined.then(|| (primary.at, self.bind(&primary, arguments)))),
        }
    }

    fn fit(
        &mut self,
        primary: &Pattern<'a>,
        pattern: &Pattern<'a>,
        at: usize,
        arguments: &[Argument],
    ) -> Option<(Fit, Vec<u32>, ScopeId)> {
        let count = pattern.parameters.len();
        let placeholders: Vec<_> =
            (0..count).map(|index| Argument::Type(self.term(Term::Placeholder(index)))).collect();
        let scope = self.bind(pattern, &placeholders);
        let wanted = self.revisit(at, scope, |this| this.arguments(primary))??;
        let is_pack = pattern.parameters.iter().map(|parameter| parameter.is_pack).collect();
        let mut deduction = Deduction { bound: vec![None; count], is_pack, weights: Vec::new() };
        let fit = self.unify_lists(&wanted, arguments, &mut deduction, true);
        for (parameter, bound) in pattern.parameters.iter().zip(deduction.bound).filter(|_| fit != Fit::No) {
            let entity = if parameter.is_pack { Entity::Pack(bound?) } else { bound?.first()?.entity() };
            self.scopes[scope.0].names.insert(parameter.name, entity);
        }
        if fit != Fit::Maybe {
            return Some((fit, deduction.weights, scope));
        }
        // Parts such as `enable_if_t<N == 1>` deduce nothing, and can be worked out now.
        let substituted = self.revisit(at, scope, |this| this.arguments(primary))??;
        let fails = |own: &Argument| {
            let Argument::Type(term) = own else { return false };
            matches!(self.terms.bare(*term), Term::Unknown { cause: UnknownCause::NoMember, .. })
        };
        let is_closed = !substituted.iter().chain(arguments).any(|own| self.is_open_argument(own));
        let fit = match substituted.iter().any(fails) {
            true => Fit::No,
            false if is_closed || substituted == arguments => Fit::of(substituted == arguments),
            false => Fit::Maybe,
        };
        Some((fit, deduction.weights, scope))
    }

    fn unify_lists(
        &mut self,
        wanted: &[Argument],
        given: &[Argument],
        deduction: &mut Deduction,
        is_outermost: bool,
    ) -> Fit {
        let mut fit = Fit::Yes;
        for (index, own) in wanted.iter().enumerate() {
            deduction.weights.extend(is_outermost.then_some(0));
            if let Argument::Type(term) = own
                && let Term::Placeholder(slot) = self.terms[*term]
                && deduction.is_pack.get(slot) == Some(&true)
            {
                deduction.bound[slot] = given.get(index..).map(<[_]>::to_vec);
                return fit;
            }
            fit = fit.and(given.get(index).map_or(Fit::No, |given| {
                self.nested(|this| this.unify(own, given, deduction)).unwrap_or(Fit::Maybe)
            }));
        }
        fit.and(Fit::of(wanted.len() == given.len()))
    }

    fn unify(&mut self, wanted: &Argument, given: &Argument, deduction: &mut Deduction) -> Fit {
        self.budget = self.budget.saturating_sub(1);
        let undecided =
            if self.is_open_argument(wanted) || self.is_open_argument(given) { Fit::Maybe } else { Fit::No };
        if let Argument::Type(term) = wanted
            && let Term::Placeholder(slot) = self.terms[*term]
        {
            return match deduction.bound.get_mut(slot) {
                Some(free @ None) => {
                    *free = Some(vec![given.clone()]);
                    Fit::Yes
                }
                Some(Some(earlier)) => {
                    let (is_same, is_open) = (
                        earlier[..] == [given.clone()],
                        earlier.iter().chain([given]).any(|own| self.is_open_argument(own)),
                    );
                    deduction.weigh();
                    if is_open && !is_same { Fit::Maybe } else { Fit::of(is_same) }
                }
                None => Fit::Maybe,
            };
        }
        deduction.weigh();
        match (wanted, given) {
            _ if wanted == given && !matches!(given, Argument::Value(None, _)) => Fit::Yes,
            (Argument::Type(wanted), Argument::Type(given)) => self.unify_types(*wanted, *given, deduction),
            _ => undecided,
        }
    }

    fn unify_types(&mut self, wanted: TermId, given: TermId, deduction: &mut Deduction) -> Fit {
        let (a, b) = match (self.terms[wanted].clone(), self.terms[given].clone()) {
            (Term::Unknown { .. }, _)
            | (_, Term::Unknown { .. } | Term::Placeholder(_) | Term::Opaque { .. }) => return Fit::Maybe,
            (Term::Const(a), Term::Const(b)) => (a, b),
            (Term::Pointer { to: a, kind, .. }, Term::Pointer { to: b, kind: other, .. })
                if kind == other =>
            {
                (a, b)
            }
            (Term::Array { element: a, count }, Term::Array { element: b, count: other })
                if count == other =>
            {
                (a, b)
            }
            (Term::Class(a), Term::Class(b)) => {
                return match (self.classes[a.0].origin.clone(), self.classes[b.0].origin.clone()) {
                    (Some((first, wanted)), Some((second, given))) if first == second => {
                        self.unify_lists(&wanted, &given, deduction, false)
                    }
                    _ => Fit::No,
                };
            }
            _ => return Fit::No,
        };
        self.unify(&Argument::Type(a), &Argument::Type(b), deduction)
    }
}
