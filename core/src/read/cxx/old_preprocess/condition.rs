//! The expression of an `#if`, after its macros are expanded.

use super::macros::closing;
use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::read::cxx::expression::{Evaluator, Int, Mode, NotUnderstood, Outcome};
use crate::read::cxx::old_token::{Kind, Token};

struct Condition<'a, 't> {
    rest: &'t [Token<'a>],
    depth: usize,
}

/// None if it is not valid.
pub(super) fn holds(tokens: &[Token<'_>]) -> Option<bool> {
    let mut condition = Condition { rest: tokens, depth: 0 };
    let value = condition.expression(Mode::PLAIN).ok().flatten();
    value.filter(|_| condition.rest.is_empty()).map(|int| int.value != 0)
}

impl<'a> Evaluator<'a> for Condition<'a, '_> {
    fn peek(&self, ahead: usize) -> Token<'a> {
        self.rest.get(ahead).copied().unwrap_or(Token::new(Kind::End, "", Span::NOWHERE))
    }

    fn advance(&mut self, count: usize) {
        self.rest = self.rest.get(count..).unwrap_or_default();
    }

    fn operand(&mut self, mode: Mode) -> Outcome {
        let token = self.peek(0);
        self.advance(1);
        // Everything here is as wide as `intmax_t`.
        let widen = |int: Int| {
            Int::new(int.value, 64, !token.text.contains(['u', 'U']) && i64::try_from(int.value).is_ok())
        };
        match token.kind {
            Kind::Number | Kind::Character => Ok(Int::literal(&token, 64).map(widen)),
            // An unknown function-like macro, such as `__has_feature(x)`, counts as 0 too.
            Kind::Word => {
                self.advance(closing(self.rest).map_or(0, |close| close + 1));
                Ok(Some(Int::new((token.text == "true").into(), 64, true)))
            }
            _ if token.text == "(" => {
                self.expression(mode).and_then(|value| self.require(")").map(|()| value))
            }
            _ => Err(NotUnderstood),
        }
    }

    fn descend(&mut self, inner: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.depth += 1;
        let outcome = if self.depth > limits::NESTING { Err(NotUnderstood) } else { inner(self) };
        self.depth -= 1;
        outcome
    }
}
