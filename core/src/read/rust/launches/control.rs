//! Blocks, branches and loops. Every branch that may be taken is run, and their values and builders are joined.
//!
//! Variables are not copied for each branch. An assignment adds to what a variable may be, so it holds in them all.

use syn::{Expr, Stmt};

use super::interpreter::Interpreter;
use super::value::{Builders, Content, Value};
use crate::read::rust::syntax::cfg::Truth;

/// The branches of one `if` or `match` that have been run.
struct Branches {
    before: Builders,
    /// None until one comes to its end.
    after: Option<Builders>,
    value: Value,
}

impl Interpreter<'_> {
    pub(super) fn block(&mut self, block: &syn::Block) -> Value {
        let outer_scope = self.frame.context.scope;
        let braces = self.program.sources.locate(block.brace_token.span.join());
        if let Some(scope) = self.program.blocks.get(&(outer_scope, braces)) {
            self.frame.context.scope = *scope;
        }
        let value = self.scoped(|interpreter| interpreter.statements(&block.stmts));
        self.frame.context.scope = outer_scope;
        value
    }

    /// Drops the variables that `inner` declares.
    fn scoped(&mut self, inner: impl FnOnce(&mut Self) -> Value) -> Value {
        let count = self.frame.variables.len();
        let value = inner(self);
        self.frame.variables.truncate(count);
        value
    }

    pub(super) fn statements(&mut self, statements: &[Stmt]) -> Value {
        let mut value = Value::UNKNOWN;
        for statement in statements {
            value = match (self.program.config.exists(attributes(statement)), statement) {
                (Truth::No, _) => continue,
                (Truth::Yes, _) => self.statement(statement),
                // Another `let` of these names may apply instead.
                (Truth::Maybe, Stmt::Local(local)) => {
                    let count = self.frame.variables.len();
                    self.statement(statement);
                    self.frame.variables.truncate(count);
                    self.bind(without_type(&local.pat), Value::UNKNOWN);
                    Value::UNKNOWN
                }
                (Truth::Maybe, _) => {
                    self.perhaps(|interpreter| interpreter.statement(statement));
                    Value::UNKNOWN
                }
            };
            if value.diverges() {
                break;
            }
        }
        value
    }

    fn statement(&mut self, statement: &Stmt) -> Value {
        let (value, is_result) = match statement {
            Stmt::Local(local) => (self.declare(local), false),
            Stmt::Item(_) => (Value::UNKNOWN, false),
            Stmt::Expr(expression, semicolon) => (self.evaluate(expression), semicolon.is_none()),
            Stmt::Macro(call) => (self.macro_call(&call.mac), call.semi_token.is_none()),
        };
        if is_result || value.diverges() { value } else { Value::UNKNOWN }
    }

    fn declare(&mut self, local: &syn::Local) -> Value {
        let Some(initializer) = &local.init else {
            self.bind(&local.pat, Value::untyped(Content::Absent));
            return Value::UNKNOWN;
        };
        let value = self.evaluate(&initializer.expr);
        if value.diverges() {
            return value;
        }
        if let Some((_, otherwise)) = &initializer.diverge {
            self.perhaps(|interpreter| interpreter.evaluate(otherwise));
        }
        let stands_for = self.frame.macro_call.map(|_| self.argument_span(&initializer.expr));
        let count = self.frame.variables.len();
        self.bind(&local.pat, value);
        for variable in &mut self.frame.variables[count..] {
            variable.stands_for = stands_for;
        }
        Value::UNKNOWN
    }

    fn start_branches(&self) -> Branches {
        Branches { before: self.builders.clone(), after: None, value: Value::DIVERGES }
    }

    fn branch(&mut self, branches: &mut Branches, body: impl FnOnce(&mut Self) -> Value) {
        self.builders = branches.before.clone();
        let value = self.scoped(body);
        if value.diverges() {
            return;
        }
        branches.value = std::mem::replace(&mut branches.value, Value::UNKNOWN).join(value);
        let builders = std::mem::take(&mut self.builders);
        match &mut branches.after {
            Some(after) => after.join(builders),
            None => branches.after = Some(builders),
        }
    }

    fn finish_branches(&mut self, branches: Branches) -> Value {
        self.builders = branches.after.unwrap_or(branches.before);
        branches.value
    }

    /// Runs what may or may not happen.
    fn perhaps(&mut self, body: impl FnOnce(&mut Self) -> Value) {
        let mut branches = self.start_branches();
        self.branch(&mut branches, body);
        self.branch(&mut branches, |_| Value::UNKNOWN);
        self.finish_branches(branches);
    }

    /// A chain of `else if` is run in a loop, however long it is.
    pub(super) fn if_chain(&mut self, first: &syn::ExprIf) -> Value {
        let mut branches = self.start_branches();
        let mut current = first;
        loop {
            let count = self.frame.variables.len();
            self.builders = branches.before.clone();
            let condition = self.evaluate(&current.cond).content;
            branches.before = self.builders.clone();
            if !matches!(condition, Content::Bool(false)) {
                self.branch(&mut branches, |interpreter| interpreter.block(&current.then_branch));
            }
            self.frame.variables.truncate(count);
            match current.else_branch.as_ref().map(|(_, otherwise)| &**otherwise) {
                _ if matches!(condition, Content::Bool(true)) => {}
                Some(Expr::If(next)) => {
                    current = next;
                    continue;
                }
                Some(otherwise) => self.branch(&mut branches, |interpreter| interpreter.evaluate(otherwise)),
                None => self.branch(&mut branches, |_| Value::UNKNOWN),
            }
            return self.finish_branches(branches);
        }
    }

    pub(super) fn match_arms(&mut self, syntax: &syn::ExprMatch) -> Value {
        let scrutinee = self.evaluate(&syntax.expr);
        let mut branches = self.start_branches();
        for arm in &syntax.arms {
            if self.program.config.exists(&arm.attrs) == Truth::No {
                continue;
            }
            self.branch(&mut branches, |interpreter| {
                interpreter.bind(&arm.pat, scrutinee.clone());
                if let Some((_, guard)) = &arm.guard {
                    interpreter.evaluate(guard);
                }
                interpreter.evaluate(&arm.body)
            });
        }
        self.finish_branches(branches)
    }

    /// Runs, once, what may run any number of times.
    pub(super) fn repeatedly(&mut self, body: impl FnOnce(&mut Self) -> Value) -> Value {
        let before = self.builders.clone();
        let outer_exits = self.frame.loop_exits.len();
        let value = self.scoped(body);
        for builders in self.frame.loop_exits.split_off(outer_exits) {
            self.builders.join(builders);
        }
        self.builders.repeat_since(&before);
        if value.diverges() { Value::UNKNOWN } else { value }
    }

    pub(super) fn for_loop(&mut self, syntax: &syn::ExprForLoop) -> Value {
        let sequence = self.evaluate(&syntax.expr);
        let element =
            if matches!(*syntax.expr, Expr::Range(_)) { sequence } else { self.element_of(&sequence) };
        self.repeatedly(|interpreter| {
            interpreter.bind(&syntax.pat, element);
            interpreter.block(&syntax.body)
        });
        Value::UNKNOWN
    }

    pub(super) fn leave_loop(&mut self) -> Value {
        self.frame.loop_exits.push(self.builders.clone());
        Value::DIVERGES
    }

    pub(super) fn leave_function(&mut self, result: Option<&Expr>) -> Value {
        let value = result.map_or(Value::UNKNOWN, |result| self.evaluate(result));
        self.frame.returns.push((value, self.builders.clone()));
        Value::DIVERGES
    }

    /// Joins a body's own value with its `return`s. A launch does not follow an error, so those are left out.
    pub(super) fn join_returns(&mut self, at_end: Value) -> Value {
        let mut returns = std::mem::take(&mut self.frame.returns);
        returns.push((at_end, self.builders.clone()));
        let mut branches = self.start_branches();
        for (value, builders) in returns {
            if !matches!(value.content, Content::Error) {
                self.branch(&mut branches, |interpreter| {
                    interpreter.builders = builders;
                    value
                });
            }
        }
        let value = self.finish_branches(branches);
        if value.diverges() { Value::UNKNOWN } else { value }
    }
}

fn without_type(pattern: &syn::Pat) -> &syn::Pat {
    if let syn::Pat::Type(typed) = pattern { &typed.pat } else { pattern }
}

fn attributes(statement: &Stmt) -> &[syn::Attribute] {
    match statement {
        Stmt::Local(local) => &local.attrs,
        Stmt::Macro(call) => &call.attrs,
        Stmt::Item(_) => &[],
        Stmt::Expr(expression, _) => expression_attributes(expression),
    }
}

pub(super) fn expression_attributes(expression: &Expr) -> &[syn::Attribute] {
    match expression {
        // syn gives the attributes of these to the first operand.
        Expr::Assign(syn::ExprAssign { left, .. })
        | Expr::Binary(syn::ExprBinary { left, .. })
        | Expr::Cast(syn::ExprCast { expr: left, .. }) => expression_attributes(left),
        Expr::Block(syn::ExprBlock { attrs, .. })
        | Expr::Call(syn::ExprCall { attrs, .. })
        | Expr::Field(syn::ExprField { attrs, .. })
        | Expr::ForLoop(syn::ExprForLoop { attrs, .. })
        | Expr::If(syn::ExprIf { attrs, .. })
        | Expr::Lit(syn::ExprLit { attrs, .. })
        | Expr::Macro(syn::ExprMacro { attrs, .. })
        | Expr::Match(syn::ExprMatch { attrs, .. })
        | Expr::MethodCall(syn::ExprMethodCall { attrs, .. })
        | Expr::Paren(syn::ExprParen { attrs, .. })
        | Expr::Path(syn::ExprPath { attrs, .. })
        | Expr::Reference(syn::ExprReference { attrs, .. })
        | Expr::Return(syn::ExprReturn { attrs, .. })
        | Expr::Try(syn::ExprTry { attrs, .. })
        | Expr::Unsafe(syn::ExprUnsafe { attrs, .. })
        | Expr::While(syn::ExprWhile { attrs, .. }) => attrs,
        _ => &[],
    }
}
