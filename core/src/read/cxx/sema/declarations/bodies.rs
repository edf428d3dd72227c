//! Function bodies that are read and not run: for a deduced result, and for the launches in host code.
//!
//! To walk a body, take [`Sema::enter_body`], call [`Sema::enter_block`] for each block and
//! [`Sema::declare_local`] for each declaration in order, and ask [`Sema::type_of`] and [`Sema::constant_of`]
//! along the way. A local costs nothing until it is named, and one of an unknown type harms no other.

use std::ops::ControlFlow;

use super::Site;
use super::functions::{FunctionId, InstanceId};
use super::variables::VariableId;
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::outcome::{Failure, Outcome};
use crate::read::cxx::sema::scopes::{Env, ScopeKind};
use crate::read::cxx::sema::types::Ty;
use crate::read::cxx::syntax::{
    Body, Builtin, Condition, Declaration, DeclarationKind, Expr, If, Initializer, Statement, StatementKind,
    Test, Type,
};

/// What a walk meets.
pub(crate) enum Met<'a> {
    /// A whole expression.
    Expr(&'a Expr<'a>),
    Return(Option<&'a Expr<'a>>),
    /// Text that was not understood, or an `if constexpr` that we cannot decide, whose branches both follow.
    Doubt(Failure),
}

pub(crate) type Visitor<'v, 'a, T> = dyn FnMut(&mut Sema<'a>, Met<'a>, Env) -> ControlFlow<T> + 'v;

impl<'a> Sema<'a> {
    pub(crate) fn statements(&mut self, body: &'a Body<'a>) -> &'a [Statement<'a>] {
        self.parsed_bodies.entry(std::ptr::from_ref(body)).or_insert_with(|| self.syntax.statements(body))
    }

    /// A function's own name is in sight of its body, though not of its signature.
    pub(crate) fn seeing_itself(&self, function: FunctionId, env: Env) -> Env {
        let is_member = self[function].class.is_some();
        Env { namespace_horizon: env.namespace_horizon.saturating_add((!is_member).into()), ..env }
    }

    /// Its statements, and the point before the first.
    pub(crate) fn enter_body(&mut self, instance: InstanceId) -> Option<(&'a [Statement<'a>], Env)> {
        let instance = self.definition_of(instance).ok()??;
        let function = self[instance].function;
        let statements = self.statements(self[function].body()?);
        let env = self.seeing_itself(function, self[instance].list.env);
        Some((statements, self.enter_block(env)))
    }

    pub(crate) fn enter_block(&mut self, env: Env) -> Env {
        self.enter(ScopeKind::Block, env)
    }

    /// Gives the variables that it declares.
    pub(crate) fn declare_local(&mut self, declaration: &'a Declaration<'a>, env: Env) -> Vec<VariableId> {
        let first = self.variables.len();
        self.declare(declaration, Site::new(env, declaration.tokens));
        self.variables_from(first).filter(|&variable| self[variable].env.scope == env.scope).collect()
    }

    /// From the first `return` that is not discarded ([dcl.spec.auto]).
    pub(crate) fn deduce_result(&mut self, instance: InstanceId, written: &'a Type<'a>) -> Outcome<Ty> {
        let Some((statements, env)) = self.enter_body(instance) else {
            return self.unsupported("a deduced result whose function has no body");
        };
        if let Some(body) = self[self[instance].function].body() {
            self.depend_on(body.tokens)?;
        }
        let signature_env = self[instance].list.env;
        let found = self.walk_all(statements, env, &mut |sema, met, env| match met {
            Met::Return(Some(value)) => {
                ControlFlow::Break(sema.deduce_auto(written, value, signature_env, env))
            }
            Met::Return(None) => ControlFlow::Break(Ok(sema.builtin(Builtin::Void))),
            Met::Doubt(failure) => ControlFlow::Break(Err(failure)),
            Met::Expr(_) => ControlFlow::Continue(()),
        });
        found.break_value().unwrap_or_else(|| Ok(self.builtin(Builtin::Void)))
    }

    /// Goes through the statements in order, leaving out what `if constexpr` discards.
    pub(crate) fn walk_all<T>(
        &mut self,
        statements: &'a [Statement<'a>],
        env: Env,
        visit: &mut Visitor<'_, 'a, T>,
    ) -> ControlFlow<T> {
        statements.iter().try_for_each(|statement| self.walk(statement, env, visit))
    }

    fn walk<T>(
        &mut self,
        statement: &'a Statement<'a>,
        env: Env,
        visit: &mut Visitor<'_, 'a, T>,
    ) -> ControlFlow<T> {
        self.nested(|sema| Ok(sema.walk_statement(statement, env, visit)))
            .unwrap_or_else(|failure| visit(self, Met::Doubt(failure), env))
    }

    fn walk_statement<T>(
        &mut self,
        statement: &'a Statement<'a>,
        env: Env,
        visit: &mut Visitor<'_, 'a, T>,
    ) -> ControlFlow<T> {
        match statement.kind {
            StatementKind::Declaration(declaration) => self.walk_declaration(declaration, env, visit),
            StatementKind::Expr(expr) => visit(self, Met::Expr(expr), env),
            StatementKind::Return(value) => visit(self, Met::Return(value), env),
            StatementKind::If(branch) => self.walk_if(branch, env, visit),
            StatementKind::Error(error) => {
                let unknown = self.syntax_error(error);
                visit(self, Met::Doubt(Failure::Unknown(unknown)), env)
            }
            StatementKind::Block(statements) => {
                let env = self.enter_block(env);
                self.walk_all(statements, env, visit)
            }
            StatementKind::Switch { condition, body } | StatementKind::While { condition, body } => {
                let env = self.walk_condition(condition, env, visit)?;
                self.walk(body, env, visit)
            }
            StatementKind::DoWhile { body, condition } => {
                self.walk(body, env, visit)?;
                visit(self, Met::Expr(condition), env)
            }
            StatementKind::MacroBlock { call, body } => {
                visit(self, Met::Expr(call), env)?;
                self.walk(body, env, visit)
            }
            StatementKind::For(header) => {
                let env = self.enter_block(env);
                self.walk(header.setup, env, visit)?;
                if let Some(Test::Declaration(declaration)) = header.test {
                    self.walk_declaration(declaration, env, visit)?;
                }
                header.step.into_iter().try_for_each(|step| visit(self, Met::Expr(step), env))?;
                self.walk(header.body, env, visit)
            }
            StatementKind::RangeFor(header) => {
                let env = self.enter_block(env);
                header.setup.into_iter().try_for_each(|setup| self.walk(setup, env, visit))?;
                self.declare_local(header.variable, env);
                self.walk(header.body, env, visit)
            }
            StatementKind::Try { body, handlers } => {
                self.walk(body, env, visit)?;
                self.walk_all(handlers, env, visit)
            }
            _ => ControlFlow::Continue(()),
        }
    }

    fn walk_declaration<T>(
        &mut self,
        declaration: &'a Declaration<'a>,
        env: Env,
        visit: &mut Visitor<'_, 'a, T>,
    ) -> ControlFlow<T> {
        if let DeclarationKind::Error(error) = declaration.kind {
            let unknown = self.syntax_error(error);
            visit(self, Met::Doubt(Failure::Unknown(unknown)), env)?;
        }
        for variable in self.declare_local(declaration, env) {
            let values = match self[variable].initializer() {
                Some(Initializer::Equals(value) | Initializer::Braced(value)) => std::slice::from_ref(value),
                Some(Initializer::Parenthesized(values)) => values,
                None => &[],
            };
            values.iter().try_for_each(|value| visit(self, Met::Expr(value), env))?;
        }
        ControlFlow::Continue(())
    }

    /// Gives the scope of what it declares.
    fn walk_condition<T>(
        &mut self,
        condition: &'a Condition<'a>,
        env: Env,
        visit: &mut Visitor<'_, 'a, T>,
    ) -> ControlFlow<T, Env> {
        let declares = condition.setup.is_some() || matches!(condition.test, Test::Declaration(_));
        let env = if declares { self.enter_block(env) } else { env };
        condition.setup.into_iter().try_for_each(|setup| self.walk(setup, env, visit))?;
        match condition.test {
            Test::Expr(expr) => visit(self, Met::Expr(expr), env)?,
            Test::Declaration(declaration) => self.walk_declaration(declaration, env, visit)?,
        }
        ControlFlow::Continue(env)
    }

    /// Goes along `else if` in a loop, since a chain may be of any length.
    fn walk_if<T>(
        &mut self,
        mut branch: &'a If<'a>,
        mut env: Env,
        visit: &mut Visitor<'_, 'a, T>,
    ) -> ControlFlow<T> {
        loop {
            env = self.walk_condition(branch.condition, env, visit)?;
            let mut truth = None;
            if let (true, Test::Expr(test)) = (branch.is_constexpr, branch.condition.test) {
                match self.boolean_constant(test, env) {
                    Ok(value) => truth = Some(value),
                    Err(failure) => visit(self, Met::Doubt(failure), env)?,
                }
            }
            if truth != Some(false) {
                self.walk(branch.then, env, visit)?;
            }
            if truth == Some(true) {
                return ControlFlow::Continue(());
            }
            match branch.otherwise {
                Some(Statement { kind: StatementKind::If(next), .. }) => branch = next,
                Some(otherwise) => return self.walk(otherwise, env, visit),
                None => return ControlFlow::Continue(()),
            }
        }
    }
}
