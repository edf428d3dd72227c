//! Fold expressions ([expr.prim.fold]).

use super::values::{Operand, Value};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::outcome::{Failure, Outcome, invalid};
use crate::read::cxx::sema::scopes::Env;
use crate::read::cxx::syntax::{BinaryOperator, Builtin, Expr};

impl<'a> Sema<'a> {
    /// [expr.prim.fold]
    pub(crate) fn fold(
        &mut self,
        operator: BinaryOperator,
        left: Option<&'a Expr<'a>>,
        right: Option<&'a Expr<'a>>,
        env: Env,
    ) -> Outcome<Operand<'a>> {
        if self.is_in_pattern(env) {
            return Err(Failure::Dependent);
        }
        let mut lengths = [None, None];
        for (length, side) in lengths.iter_mut().zip([left, right]) {
            let Some(side) = side else { continue };
            // Reading the first element, without its value, tells whether this side holds the pack.
            let read = |sema: &mut Self| sema.evaluating(false, |sema| sema.evaluate(side, env));
            let (outcome, expansion) = self.at_element(0, None, read);
            *length = expansion
                .length()
                .or_else(|| outcome.err().and_then(|_| self.length_of_packs_in(side.tokens, env)));
        }
        let (pattern, initial, length, is_right_fold) = match (left.zip(lengths[0]), right.zip(lengths[1])) {
            (Some((pattern, length)), _) => (pattern, right, length, true),
            (None, Some((pattern, length))) => (pattern, left, length, false),
            (None, None) => return self.unsupported("a fold whose pack is not known"),
        };
        let mut terms: Vec<_> = (0..length).map(|index| (pattern, Some(index))).collect();
        terms.splice(
            if is_right_fold { length..length } else { 0..0 },
            initial.map(|initial| (initial, None)),
        );
        let term = |sema: &mut Self, (expr, index): (&'a Expr<'a>, Option<usize>)| match index {
            Some(index) => {
                let (operand, expansion) =
                    sema.at_element(index, Some(length), |sema| sema.evaluate(expr, env));
                if expansion.is_open() {
                    sema.unsupported("a pack whose length is not known")
                } else {
                    operand
                }
            }
            None => sema.evaluate(expr, env),
        };
        let is_sequenced =
            matches!(operator, BinaryOperator::And | BinaryOperator::Or | BinaryOperator::Comma);
        let is_reversed = is_right_fold && !is_sequenced;
        if is_reversed {
            terms.reverse();
        }
        let Some((&first, rest)) = terms.split_first() else { return self.empty_fold(operator) };
        let mut result = term(self, first)?;
        for &next in rest {
            result = match is_reversed {
                true => term(self, next).and_then(|operand| self.binary(operator, operand, result, env))?,
                false => self.binary_lazily(operator, result, env, |sema| term(sema, next))?,
            };
        }
        Ok(Operand { declared_type: None, ..result })
    }

    fn empty_fold(&mut self, operator: BinaryOperator) -> Outcome<Operand<'a>> {
        match operator {
            BinaryOperator::And | BinaryOperator::Or => Ok(self.boolean(operator == BinaryOperator::And)),
            BinaryOperator::Comma => Ok(Operand::prvalue(self.builtin(Builtin::Void), Value::Runtime)),
            _ => invalid("a fold is over an empty pack"),
        }
    }
}
