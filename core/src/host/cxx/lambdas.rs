//! Lambdas: those that are called, and those that code out of sight may call.

use super::Cxx;
use super::activation::Activation;
use super::terms::{Native, Term};
use super::types::Ty;
use crate::base::limits;
use crate::host::engine::{Cause, FunctionId, Guard, Tag, Value, branch};
use crate::read::cxx::syntax::Tokens;

impl<'a> Cxx<'a> {
    /// Without operands, its parameters are unknown.
    pub(super) fn call_lambda(
        &mut self,
        tag: Tag,
        operands: Option<&[Term<'a>]>,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        let Native::Lambda { lambda, mut env, this } = self.natives[tag.0 as usize].clone() else {
            return Term::default();
        };
        let is_helper = !self.may_launch(lambda.body.tokens);
        let depth = self.frame.functions.iter().filter(|&&function| function == FunctionId::CLOSURE).count();
        if !self.machine.is_reachable() {
            return self.unknown_term(Ty::UNKNOWN, Cause::Expression, tokens);
        }
        if is_helper && depth >= limits::cxx::HELPER_DEPTH {
            let cause = Cause::Limit(limits::cxx::HELPER_DEPTH_NAME);
            self.move_to(tokens);
            self.forget_captured(tag, cause);
            return self.unknown_term(Ty::UNKNOWN, cause, tokens);
        }
        self.called_lambdas.insert(tag);
        let template = lambda.header.map_or(&[][..], |header| header.parameters);
        env.bind_parameters(template, &[]);
        let (signature, body) = (lambda.function, *lambda.body);
        let result = self.within(env.clone(), |walk| walk.resolve(signature.result));
        self.activate(Activation {
            function: FunctionId::CLOSURE,
            env,
            this,
            signature,
            template,
            body,
            result,
            operands,
            tokens,
        })
    }

    /// Runs a lambda that code out of sight may call.
    pub(super) fn maybe_call_lambda(&mut self, tag: Tag) {
        let Native::Lambda { lambda, .. } = self.natives[tag.0 as usize] else { return };
        if lambda.body.tokens.0.len() <= limits::cxx::TINY_TOKENS || self.may_launch(lambda.body.tokens) {
            let is_called = self.machine.undecided();
            let run = |walk: &mut Self| {
                walk.call_lambda(tag, None, lambda.body.tokens);
                Value::Null
            };
            branch(self, is_called, run, |_| Value::Null);
        } else {
            self.forget_captured(tag, Cause::Limit(limits::cxx::TINY_TOKENS_NAME));
        }
    }

    /// Whether this function has made a lambda that may launch. A call of it shows only a variable's name.
    pub(super) fn has_launching_lambda(&self) -> bool {
        self.frame.idle_lambdas.iter().any(|tag| match self.natives[tag.0 as usize] {
            Native::Lambda { lambda, .. } => self.may_launch(lambda.body.tokens),
            _ => false,
        })
    }

    /// A lambda that is only stored still has its launches listed.
    pub(super) fn run_idle_lambdas(&mut self, entry: Guard) {
        let end = self.machine.path();
        for tag in std::mem::take(&mut self.frame.idle_lambdas) {
            let Native::Lambda { lambda, .. } = self.natives[tag.0 as usize] else { continue };
            if !self.called_lambdas.contains(&tag)
                && self.machine.call_depth() == 1
                && self.may_launch(lambda.body.tokens)
            {
                self.machine.set_path(entry);
                self.maybe_call_lambda(tag);
                self.machine.set_path(end);
            }
        }
    }
}
