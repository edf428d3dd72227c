//! Blocks, branches and loops, and the code that `cfg` may leave out.

use syn::punctuated::Punctuated;
use syn::{BinOp, Expr, Meta, Stmt, Token};

use super::types::Joined;
use super::values::{ERROR, Origin, UNIT, certainly};
use super::{Rust, Typed};
use crate::base::limits;
use crate::host::engine::{self, Cases, Guard, Value};
use crate::read::rust::syntax::cfg::{self, Truth};
use crate::read::rust::syntax::{last_name, name_of};

/// A loop, or a block with a label.
#[derive(Clone)]
pub(super) struct Exit {
    label: Option<String>,
    is_loop: bool,
}

impl Rust<'_> {
    pub(super) fn block(&mut self, block: &syn::Block) -> Typed {
        let outer_scope = self.frame.context.scope;
        let braces = self.program.sources.locate(block.brace_token.span.join());
        if let Some(scope) = self.program.blocks.get(&(outer_scope, braces)) {
            self.frame.context.scope = *scope;
        }
        let value = self.scoped(|walk| walk.statements(&block.stmts));
        self.frame.context.scope = outer_scope;
        value
    }

    /// Drops the variables that `inner` declares.
    pub(super) fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.frame.variables.len();
        let result = inner(self);
        self.frame.variables.truncate(count);
        result
    }

    pub(super) fn statements(&mut self, statements: &[Stmt]) -> Typed {
        let mut result = self.unit();
        let entry = self.machine.path();
        for statement in statements {
            let (before, mark) = (self.machine.path(), self.machine.mark_path());
            if !self.step() {
                return self.never();
            }
            match (self.is_built(attributes(statement)), statement) {
                (_, Stmt::Item(_)) => {}
                (Guard::NEVER, _) => _ = self.left_out.insert(self.program.sources.span_of(statement)),
                (Guard::ALWAYS, _) => result = self.statement(statement),
                (is_built, Stmt::Local(local)) => self.declare_where(is_built, local),
                (is_built, _) => result = self.either(is_built, |walk| walk.statement(statement), |_| result),
            }
            self.machine.keep_path_simple(mark);
            // Each early return narrows the path, and all that follows pays for its size.
            let path = self.machine.path();
            if path != before && self.machine.guards.is_larger_than(path, limits::rust::PATH_NODES) {
                let goes_on = self.machine.undecided();
                let simpler = self.machine.guards.and(entry, goes_on);
                self.machine.set_path(simpler);
            }
        }
        if self.machine.is_reachable() { result } else { self.never() }
    }

    fn statement(&mut self, statement: &Stmt) -> Typed {
        let (value, is_result) = match statement {
            Stmt::Local(local) => {
                self.declare(local);
                return self.unit();
            }
            Stmt::Item(_) => return self.unit(),
            Stmt::Expr(expression, semicolon) => (self.evaluate(expression), semicolon.is_none()),
            Stmt::Macro(call) => (self.macro_call(&call.mac), call.semi_token.is_none()),
        };
        if is_result { value } else { self.unit() }
    }

    fn declare(&mut self, local: &syn::Local) {
        let Some(initializer) = &local.init else {
            self.bind(&local.pat, self.untyped(Value::Null));
            return;
        };
        let mut value = self.evaluate(&initializer.expr);
        if self.frame.macro_call.is_some() && value.origin.is_none() {
            value.origin =
                Some(Origin { span: self.argument_span(&initializer.expr), time: self.machine.now() });
        }
        let count = self.frame.variables.len();
        let fits = self.bind(&local.pat, value);
        if let Some((_, otherwise)) = &initializer.diverge {
            let bound = self.frame.variables.split_off(count);
            self.either(fits, |walk| walk.unit(), |walk| walk.evaluate(otherwise));
            self.frame.variables.extend(bound);
        }
    }

    /// A `let` under a `cfg` that is not settled. In other builds its names mean what they did before.
    fn declare_where(&mut self, is_built: Guard, local: &syn::Local) {
        let count = self.frame.variables.len();
        let declare = |walk: &mut Self| {
            walk.declare(local);
            UNIT
        };
        engine::branch(self, is_built, declare, |_| UNIT);
        for new in self.frame.variables.split_off(count) {
            let Some(old) = self.variable(&new.name) else {
                self.frame.variables.push(new);
                continue;
            };
            let own = self.value_of(&new);
            let ty = if old.ty == own.ty { own.ty } else { self.types.unknown };
            let value = self.machine.either(is_built, own.value, old.value);
            self.add_variable(new.name, own.is_mutable, Typed::new(value, ty));
        }
    }

    /// The builds that have what these attributes are on.
    pub(super) fn is_built(&mut self, attributes: &[syn::Attribute]) -> Guard {
        match self.program.config.exists(attributes) {
            Truth::Maybe => {}
            settled => return certainly(settled == Truth::Yes),
        }
        let mut all = Guard::ALWAYS;
        for attribute in attributes {
            let own = match attribute.parse_args::<Meta>() {
                Ok(predicate) if attribute.path().is_ident("cfg") => self.is_configured(&predicate),
                _ => Guard::ALWAYS,
            };
            all = self.machine.guards.and(all, own);
        }
        all
    }

    /// Where a predicate of `cfg` holds. A switch is on the same paths wherever it is tested.
    pub(super) fn is_configured(&mut self, predicate: &Meta) -> Guard {
        if let Meta::List(list) = predicate
            && let Ok(operands) = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
        {
            let operator = last_name(&list.path);
            let mut whole = certainly(operator == "all");
            for operand in &operands {
                let own = self.is_configured(operand);
                let guards = &mut self.machine.guards;
                whole = if operator == "all" { guards.and(whole, own) } else { guards.or(whole, own) };
            }
            return if operator == "not" { self.machine.guards.not(whole) } else { whole };
        }
        match self.program.config.exists(&[syn::parse_quote!(#[cfg(#predicate)])]) {
            Truth::Maybe => {
                let switch = format!("{}={:?}", last_name(predicate.path()), cfg::string_value(predicate));
                self.test_of("cfg", &Value::text(&switch))
            }
            settled => certainly(settled == Truth::Yes),
        }
    }

    /// Like [`engine::branch`], with types.
    pub(super) fn either(
        &mut self,
        test: Guard,
        then: impl FnOnce(&mut Self) -> Typed,
        otherwise: impl FnOnce(&mut Self) -> Typed,
    ) -> Typed {
        let test = self.machine.affordable(test, limits::rust::PATH_NODES);
        let (mut first, mut second) = (None, None);
        let value = engine::branch(
            self,
            test,
            |walk| first.insert(then(walk)).value.clone(),
            |walk| second.insert(otherwise(walk)).value.clone(),
        );
        let mut joined = Joined::default();
        for arm in [first, second].iter().flatten() {
            self.join(&mut joined, arm);
        }
        self.joined(value, joined)
    }

    /// Where an expression is true. The variables of its `let`s stay declared.
    pub(super) fn condition(&mut self, expression: &Expr) -> Guard {
        match expression {
            Expr::Let(binding) => {
                let value = self.evaluate(&binding.expr);
                self.bind(&binding.pat, value)
            }
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) && self.step() => {
                let is_and = matches!(binary.op, BinOp::And(_));
                let left = self.condition(&binary.left);
                let goes_on = if is_and { left } else { self.machine.guards.not(left) };
                let mut right = Guard::NEVER;
                let test_right = |walk: &mut Self| {
                    right = walk.condition(&binary.right);
                    UNIT
                };
                engine::branch(self, goes_on, test_right, |_| UNIT);
                if is_and {
                    self.machine.guards.and(left, right)
                } else {
                    self.machine.guards.or(left, right)
                }
            }
            _ => {
                let value = self.evaluate(expression).value;
                self.machine.truth(&value)
            }
        }
    }

    /// Runs one arm, if any path takes it. A literal in an arm that none takes would still bear on the type.
    fn arm(&mut self, arms: &mut Arms, test: Guard, body: impl FnOnce(&mut Self) -> Typed) {
        let test = self.machine.affordable(test, limits::rust::PATH_NODES);
        let is_taken = arms.cases.enter(&mut self.machine, test);
        let result = if is_taken { body(self) } else { self.never() };
        arms.has_dead_arm |= !is_taken;
        self.join(&mut arms.joined, &result);
        arms.cases.leave(&mut self.machine, result.value);
    }

    fn close(&mut self, arms: Arms) -> Typed {
        let value = arms.cases.close(&mut self.machine);
        let mut result = self.joined(value, arms.joined);
        if arms.has_dead_arm {
            result.ty = self.without_literals(result.ty);
        }
        result
    }

    /// A chain of `else if` is run in a loop, however long it is.
    pub(super) fn if_chain(&mut self, first: &syn::ExprIf) -> Typed {
        let mut arms = Arms::default();
        let mut current = first;
        loop {
            self.scoped(|walk| {
                let test = walk.condition(&current.cond);
                walk.arm(&mut arms, test, |walk| walk.block(&current.then_branch));
            });
            match current.else_branch.as_ref().map(|(_, otherwise)| &**otherwise) {
                Some(Expr::If(next)) => {
                    current = next;
                    continue;
                }
                Some(otherwise) => self.arm(&mut arms, Guard::ALWAYS, |walk| walk.evaluate(otherwise)),
                None => self.arm(&mut arms, Guard::ALWAYS, |walk| walk.unit()),
            }
            return self.close(arms);
        }
    }

    pub(super) fn match_arms(&mut self, syntax: &syn::ExprMatch) -> Typed {
        let scrutinee = self.evaluate(&syntax.expr);
        let mut arms = Arms::default();
        for arm in &syntax.arms {
            let is_built = self.is_built(&arm.attrs);
            if is_built == Guard::NEVER {
                self.left_out.insert(self.program.sources.span_of(arm));
                continue;
            }
            self.scoped(|walk| {
                let fits =
                    walk.fits(&arm.pat, arm.guard.as_ref().map(|(_, guard)| &**guard), scrutinee.clone());
                let test = walk.machine.guards.and(is_built, fits);
                walk.arm(&mut arms, test, |walk| walk.evaluate(&arm.body));
            });
        }
        // A `match` covers every value, so the paths that are left cannot be taken.
        self.machine.abort();
        self.close(arms)
    }

    /// Where a value fits a pattern and its guard.
    pub(super) fn fits(&mut self, pattern: &syn::Pat, guard: Option<&Expr>, value: Typed) -> Guard {
        let fits = self.bind(pattern, value);
        let Some(guard) = guard else { return fits };
        let mut holds = Guard::NEVER;
        let test = |walk: &mut Self| {
            holds = walk.condition(guard);
            UNIT
        };
        engine::branch(self, fits, test, |_| UNIT);
        self.machine.guards.and(fits, holds)
    }

    fn within_exit(&mut self, label: Option<&syn::Label>, is_loop: bool, work: impl FnOnce(&mut Self)) {
        self.frame.exits.push(Exit { label: label.map(|label| name_of(&label.name.ident)), is_loop });
        work(self);
        self.frame.exits.pop();
    }

    pub(super) fn for_loop(&mut self, syntax: &syn::ExprForLoop) -> Typed {
        let sequence = self.evaluate(&syntax.expr);
        self.within_exit(syntax.label.as_ref(), true, |walk| {
            walk.iterate(&sequence, &mut |walk, element| {
                walk.scoped(|walk| {
                    walk.bind(&syntax.pat, element);
                    walk.block(&syntax.body);
                });
            });
        });
        self.unit()
    }

    pub(super) fn while_loop(&mut self, syntax: &syn::ExprWhile) -> Typed {
        self.within_exit(syntax.label.as_ref(), true, |walk| {
            let count = walk.frame.variables.len();
            let mut test = |walk: &mut Self| {
                walk.frame.variables.truncate(count);
                walk.condition(&syntax.cond)
            };
            engine::repeat(walk, &mut test, &mut |walk| _ = walk.block(&syntax.body));
            walk.frame.variables.truncate(count);
        });
        self.unit()
    }

    pub(super) fn endless_loop(&mut self, syntax: &syn::ExprLoop) -> Typed {
        self.within_exit(syntax.label.as_ref(), true, |walk| {
            engine::repeat_unknown(walk, &mut |walk| _ = walk.block(&syntax.body));
        });
        self.unknown()
    }

    pub(super) fn labelled_block(&mut self, label: &syn::Label, block: &syn::Block) -> Typed {
        self.within_exit(Some(label), false, |walk| {
            walk.machine.open_exit(false);
            walk.block(block);
            walk.machine.close_exit();
        });
        self.unknown()
    }

    /// `break`, or else `continue`.
    pub(super) fn jump(&mut self, label: Option<&syn::Lifetime>, is_break: bool) -> Typed {
        let label = label.map(|label| name_of(&label.ident));
        let mut exits = self.frame.exits.iter().rev().filter(|exit| is_break || exit.is_loop);
        let outward = exits.position(|exit| if label.is_some() { exit.label == label } else { exit.is_loop });
        if is_break {
            self.machine.break_out(outward.unwrap_or(0));
        } else {
            self.machine.continue_loop(outward.unwrap_or(0));
        }
        self.never()
    }

    pub(super) fn return_with(&mut self, result: Typed) -> Typed {
        let mut returned = self.frame.returned;
        self.join(&mut returned, &result);
        self.frame.returned = returned;
        self.machine.return_with(result.value);
        self.never()
    }

    /// `?`. What is not known to fail is taken to succeed.
    pub(super) fn try_operator(&mut self, operand: Typed) -> Typed {
        let signature = self.frame.function.map(|function| &self.program[function].signature);
        let gives_option = matches!(
            signature.map(|signature| &signature.output),
            Some(syn::ReturnType::Type(_, ty)) if matches!(&**ty, syn::Type::Path(path) if last_name(&path.path) == "Option")
        );
        let failure = if gives_option { Value::Null } else { ERROR };
        let fails = self.holds_of(&operand.value, |_, one| certainly(*one == failure));
        if fails != Guard::NEVER {
            self.either(fails, |walk| walk.return_with(walk.untyped(failure)), |walk| walk.unit());
        }
        self.payload(&operand)
    }
}

/// The arms of one `if` or `match` that have been run.
#[derive(Default)]
struct Arms {
    cases: Cases,
    joined: Joined,
    has_dead_arm: bool,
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
