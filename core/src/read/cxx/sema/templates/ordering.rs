//! Partial ordering of function templates ([temp.func.order]), and the search for a best candidate.

use super::NO_PARAMETERS;
use super::constraints::Normal;
use super::deduce::Deduction;
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::functions::{FunctionId, Slot};
use crate::read::cxx::sema::expressions::overloads::Call;
use crate::read::cxx::sema::outcome::{Outcome, if_valid};
use crate::read::cxx::sema::types::resolve::base_of;
use crate::read::cxx::sema::types::{Argument, Kind};
use crate::read::cxx::syntax::{ReferenceKind, TypeKind};

/// Whether one template is at least as specialised as another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ordered {
    No,
    /// It is if two dependent expressions are equivalent, or a pack is ignored. In a valid program a plain `Yes` beats this.
    Perhaps,
    Yes,
}

impl<'a> Sema<'a> {
    /// The one that is better than each of the others.
    pub(crate) fn best_of<T: Copy + PartialEq>(
        &mut self,
        candidates: &[T],
        mut is_better: impl FnMut(&mut Self, T, T) -> Outcome<bool>,
    ) -> Outcome<Option<T>> {
        let Some((&(mut best), rest)) = candidates.split_first() else { return Ok(None) };
        for &challenger in rest {
            if is_better(self, challenger, best)? {
                best = challenger;
            }
        }
        for &other in candidates {
            if other != best && !is_better(self, best, other)? {
                return Ok(None);
            }
        }
        Ok(Some(best))
    }

    /// Whether `first` is more specialised than `second`, or `None` if they are alike.
    pub(crate) fn order_templates(
        &mut self,
        first: FunctionId,
        second: FunctionId,
        call: &Call<'_, 'a>,
    ) -> Outcome<Option<bool>> {
        let first_slots = self.compared_slots(first, second, call)?;
        let second_slots = self.compared_slots(second, first, call)?;
        let mut forward = self.deduces_from(second, second_slots, first_slots)?;
        let mut backward = self.deduces_from(first, first_slots, second_slots)?;
        if forward && backward {
            // Of two references, an lvalue one and then a more qualified one is more specialised ([temp.deduct.partial]).
            for (first, second) in first_slots.iter().zip(second_slots) {
                let (Kind::Reference(first, first_kind), Kind::Reference(second, second_kind)) =
                    (self.kind(first.ty), self.kind(second.ty))
                else {
                    continue;
                };
                if first_kind != second_kind {
                    forward &= first_kind == ReferenceKind::Lvalue;
                    backward &= second_kind == ReferenceKind::Lvalue;
                } else {
                    forward &= self.qualifiers(first).includes(self.qualifiers(second));
                    backward &= self.qualifiers(second).includes(self.qualifiers(first));
                }
            }
        }
        if forward != backward {
            return Ok(Some(forward));
        }
        let [first_is_open, second_is_open] = [first, second]
            .map(|function| self[function].written.parameters.last().is_some_and(|last| last.is_pack));
        Ok(match forward {
            true if first_is_open != second_is_open => Some(second_is_open),
            true => None,
            false => Some(false),
        })
    }

    /// The parameters that the call has arguments for, less an operand that `other` takes as its object.
    fn compared_slots(
        &mut self,
        function: FunctionId,
        other: FunctionId,
        call: &Call<'_, 'a>,
    ) -> Outcome<&'a [Slot<'a>]> {
        let slots = self.function_pattern(function)?.list.slots;
        let slots = &slots[..slots.len().min(call.split(&self[function]).1.len())];
        let skips_object = call.is_operator && self[function].class.is_none() && self[other].class.is_some();
        Ok(slots.get(usize::from(skips_object)..).unwrap_or_default())
    }

    /// Whether `function`'s `patterns` match another template's parameters.
    fn deduces_from(
        &mut self,
        function: FunctionId,
        patterns: &[Slot<'a>],
        actual: &[Slot<'a>],
    ) -> Outcome<bool> {
        let mut lists = [Vec::new(), Vec::new()];
        for (list, slots) in lists.iter_mut().zip([patterns, actual]) {
            list.extend(slots.iter().map(|slot| {
                match Argument::Type(self.bare(self.without_reference(slot.ty))) {
                    argument if slot.is_open => Argument::Expansion(self.arena.alloc(argument)),
                    argument => argument,
                }
            }));
        }
        let [mut patterns, actual] = lists;
        for (pattern, actual) in patterns.iter_mut().zip(&actual) {
            // Two parameters that hold no template parameter were compared by their conversions.
            if !self.contents_of(&[*pattern, *actual]).is_pattern {
                *pattern = *actual;
            }
        }
        let mut deduction = Deduction::new(self.function_pattern(function)?.id, self.pack_flags(function));
        let matches = if_valid(self.deduce_list(&mut deduction, &patterns, &actual))?.is_some();
        if matches {
            deduction.require_certain()?;
        }
        Ok(matches)
    }

    /// Whether two templates have the same parameters, but for the names of their template parameters.
    pub(crate) fn have_same_pattern(&mut self, first: FunctionId, second: FunctionId) -> Outcome<bool> {
        if !self[first].is_template() {
            return Ok(true);
        }
        let first_slots = self.function_pattern(first)?.list.slots;
        let second_slots = self.function_pattern(second)?.list.slots;
        let may_match = |outcome: Outcome<bool>| outcome != Ok(false);
        Ok(may_match(self.deduces_from(first, first_slots, second_slots))
            && may_match(self.deduces_from(second, second_slots, first_slots)))
    }

    pub(crate) fn function_constraints(&mut self, function: FunctionId) -> Vec<Normal> {
        let env = self[function].env;
        let header = self[function].header.unwrap_or(&NO_PARAMETERS);
        let mut all = self.constraints(header, self[function].declarator.requires, env);
        for parameter in self[function].auto_parameters() {
            if let TypeKind::Auto { constraint: Some(concept) } = base_of(parameter.ty).kind {
                all.extend(self.normal_concept(concept, env));
            }
        }
        all
    }
}
