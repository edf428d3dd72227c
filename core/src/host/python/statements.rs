//! Statements: branches, loops and handlers.

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, ExceptHandler, Expr, Pattern, Singleton, Stmt};
use ruff_text_size::Ranged;

use super::Python;
use super::natives::Native;
use super::scopes::{Mentions, last_name};
use super::sequences::{Arguments, Item, Sequence};
use crate::base::limits::python::{
    HURRIED_TEST_NODES, SHORT_BODY_BYTES, SHORT_BODY_RANGE, TEST_NODES, UNROLLED_RANGE,
};
use crate::host::engine::{self, Cause, Guard, Role, Value};

impl<'a> Python<'a> {
    pub(super) fn execute_block(&mut self, body: &'a [Stmt]) -> Value {
        for statement in body {
            if !self.machine.is_reachable() {
                break;
            }
            self.execute(statement);
        }
        Value::Null
    }

    pub(super) fn execute(&mut self, statement: &'a Stmt) {
        if !self.step() {
            return;
        }
        self.move_to(statement.range());
        let mark = self.machine.mark_path();
        match statement {
            // A docstring, however long, is no kernel source.
            Stmt::Expr(expression) if expression.value.is_string_literal_expr() => {}
            Stmt::Expr(expression) => _ = self.evaluate(&expression.value),
            Stmt::Assign(assignment) => self.execute_assignment(&assignment.targets, &assignment.value),
            Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                self.execute_assignment(std::slice::from_ref(target), value);
            }
            Stmt::AugAssign(assignment) => self.execute_augmented(assignment),
            Stmt::Delete(deletion) => deletion.targets.iter().for_each(|target| self.delete(target)),
            Stmt::If(branch) => self.execute_if(branch),
            Stmt::For(repetition) => self.execute_for(repetition),
            Stmt::While(repetition) => self.execute_while(repetition),
            Stmt::Try(attempt) => self.execute_try(attempt),
            Stmt::Match(selection) => self.execute_match(selection),
            Stmt::With(block) => self.execute_with(block),
            Stmt::Return(exit) => self.execute_return(exit),
            Stmt::Raise(_) => self.machine.abort(),
            Stmt::Assert(assertion) => self.execute_assert(assertion),
            Stmt::Break(_) => self.machine.break_out(0),
            Stmt::Continue(_) => self.machine.continue_loop(0),
            Stmt::Import(import) => self.execute_import(import),
            Stmt::ImportFrom(import) => self.execute_import_from(import),
            Stmt::FunctionDef(definition) => self.define_function(definition),
            Stmt::ClassDef(definition) => self.define_class(definition),
            _ => {}
        }
        self.forget_quoted_names(statement);
        // What a launch's own function checks is kept until its caller's statement ends.
        let is_launcher =
            self.frame.function.is_some_and(|function| self.machine.role(function) != Role::Plain);
        if !is_launcher || self.machine.call_depth() == 1 || self.is_hurried() {
            self.machine.keep_path_simple(mark);
        }
    }

    pub(super) fn test(&mut self, condition: &'a Expr) -> Guard {
        let value = self.evaluate(condition);
        let holds = self.truth(&value);
        let most = if self.is_hurried() { HURRIED_TEST_NODES } else { TEST_NODES };
        self.machine.affordable(holds, most)
    }

    fn execute_return(&mut self, statement: &'a ast::StmtReturn) {
        let value = statement.value.as_ref().map_or(Value::Null, |value| self.evaluate(value));
        self.machine.return_with(value);
    }

    /// Tests assert what they compute, and what follows an assertion that seems to fail is still code.
    fn execute_assert(&mut self, statement: &'a ast::StmtAssert) {
        let holds = self.test(&statement.test);
        let is_possible = self.machine.guards.can_both_hold(self.machine.path(), holds);
        if is_possible || statement.test.is_literal_expr() {
            let fail = |walk: &mut Self| {
                walk.machine.abort();
                Value::Null
            };
            engine::branch(self, holds, |_| Value::Null, fail);
        } else if self.machine.call_depth() > 1 {
            self.refuse_call();
        }
    }

    /// Leaves a function that cannot take what this caller gives it. It is judged by its other callers, or else alone.
    pub(super) fn refuse_call(&mut self) {
        let unknown = self.machine.unknown(Cause::Expression);
        self.machine.return_with(unknown);
    }

    /// Runs the first of some blocks whose condition holds. A chain may be long, so this does not recurse.
    fn execute_first(&mut self, count: usize, run: &mut dyn FnMut(&mut Self, usize) -> Guard) {
        let outer = self.machine.path();
        let mut after = outer;
        let mut rest = outer;
        for index in 0..count {
            self.machine.set_path(rest);
            if !self.machine.is_reachable() {
                break;
            }
            let holds = run(self, index);
            let end = self.machine.path();
            let guards = &mut self.machine.guards;
            let start = guards.and(rest, holds);
            if end != start {
                let others = guards.and_not(after, start);
                after = guards.or(others, end);
            }
            rest = guards.and_not(rest, holds);
        }
        self.machine.set_path(after);
    }

    /// Runs a block where a condition holds, and stays on the paths that come out of it.
    fn enter_block(&mut self, holds: Guard, body: &'a [Stmt]) -> Guard {
        let path = self.machine.guards.and(self.machine.path(), holds);
        self.machine.set_path(path);
        self.execute_block(body);
        holds
    }

    fn execute_if(&mut self, statement: &'a ast::StmtIf) {
        self.execute_first(1 + statement.elif_else_clauses.len(), &mut |walk, index| {
            let (test, body) = match index.checked_sub(1).map(|index| &statement.elif_else_clauses[index]) {
                None => (Some(&*statement.test), &statement.body),
                Some(clause) => (clause.test.as_ref(), &clause.body),
            };
            let holds = test.map_or(Guard::ALWAYS, |test| walk.test(test));
            walk.enter_block(holds, body)
        });
    }

    fn execute_match(&mut self, statement: &'a ast::StmtMatch) {
        let subject = self.evaluate(&statement.subject);
        self.execute_first(statement.cases.len(), &mut |walk, index| {
            let case = &statement.cases[index];
            let mut holds = walk.fits(&subject, &case.pattern);
            if let Some(guard) = &case.guard {
                let also = walk.test(guard);
                holds = walk.machine.guards.and(holds, also);
            }
            walk.enter_block(holds, &case.body)
        });
    }

    fn fits(&mut self, subject: &Value, pattern: &'a Pattern) -> Guard {
        match pattern {
            Pattern::MatchValue(pattern) => {
                let value = self.evaluate(&pattern.value);
                self.equals(subject, &value)
            }
            Pattern::MatchSingleton(pattern) if pattern.value == Singleton::None => self.is_none(subject),
            Pattern::MatchSingleton(pattern) => {
                self.equals(subject, &Value::Bool(pattern.value == Singleton::True))
            }
            Pattern::MatchAs(ast::PatternMatchAs { pattern: None, name, .. }) => {
                name.iter().for_each(|name| self.bind(name, subject.clone()));
                Guard::ALWAYS
            }
            Pattern::MatchOr(options) => options.patterns.iter().fold(Guard::NEVER, |any, option| {
                let holds = self.fits(subject, option);
                self.machine.guards.or(any, holds)
            }),
            _ => {
                let mut captures = Mentions::default();
                captures.visit_pattern(pattern);
                for name in captures.0 {
                    let unknown = self.machine.unknown(Cause::Expression);
                    self.bind(name, unknown);
                }
                self.machine.undecided()
            }
        }
    }

    fn execute_try(&mut self, statement: &'a ast::StmtTry) {
        let entry = self.machine.path();
        let is_import = |statement: &Stmt| statement.is_import_stmt() || statement.is_import_from_stmt();
        let attempt = |walk: &mut Self| {
            walk.execute_block(&statement.body);
            walk.execute_block(&statement.orelse)
        };
        // Where a package is missing, nothing is launched through it.
        if statement.handlers.is_empty() || statement.body.first().is_some_and(is_import) {
            attempt(self);
        } else if statement.body.last().is_some_and(fails_a_test) {
            // The block is expected to be left before that, so its mistake is on purpose.
            self.execute_handlers(&statement.handlers);
        } else if statement.handlers.iter().all(only_reports)
            && !statement.body.iter().any(Stmt::is_raise_stmt)
        {
            attempt(self);
        } else {
            let fails = self.machine.undecided();
            engine::branch(self, fails, |walk| walk.execute_handlers(&statement.handlers), attempt);
        }
        if self.machine.is_reachable() {
            self.execute_block(&statement.finalbody);
        } else if !statement.finalbody.is_empty() {
            self.machine.set_path(entry);
            self.execute_block(&statement.finalbody);
            self.machine.set_path(Guard::NEVER);
        }
    }

    fn execute_handlers(&mut self, handlers: &'a [ExceptHandler]) -> Value {
        self.execute_first(handlers.len(), &mut |walk, index| {
            let ExceptHandler::ExceptHandler(handler) = &handlers[index];
            if let Some(name) = &handler.name {
                let unknown = walk.machine.unknown(Cause::Expression);
                walk.bind(name, unknown);
            }
            let holds = if index + 1 == handlers.len() { Guard::ALWAYS } else { walk.machine.undecided() };
            walk.enter_block(holds, &handler.body)
        });
        Value::Null
    }

    fn execute_with(&mut self, statement: &'a ast::StmtWith) {
        for item in &statement.items {
            let manager = self.evaluate(&item.context_expr);
            let site = self.locate(item.context_expr.range());
            let entered = engine::for_each(self, &manager, &mut |walk, manager| match walk.native(manager) {
                Native::File => manager.clone(),
                Native::Instance(_) => walk.call_special(manager, "__enter__", &Arguments::default(), &site),
                _ => walk.opaque("with", std::slice::from_ref(manager)),
            });
            if let Some(target) = &item.optional_vars {
                self.assign(target, entered.into());
            }
        }
        // A test that expects an exception makes its mistake on purpose.
        if !statement.items.iter().any(|item| expects_exception(&item.context_expr)) {
            self.execute_block(&statement.body);
        }
    }

    /// A loop over a value.
    pub(super) fn for_each_item(&mut self, iterable: &Value, body: &mut dyn FnMut(&mut Self, Item)) {
        let is_exact = |walk: &mut Self, list| walk.machine.length(list).first_unknown().is_none();
        let list = match self.as_list(iterable) {
            Some(list) if is_exact(self, list) => iterable.clone(),
            _ => {
                let ways = self.ways(iterable);
                self.new_sequences(&Native::List, ways)
            }
        };
        engine::for_each(self, &list, &mut |walk, list| {
            if let Some(list) = walk.as_list(list) {
                engine::for_items(walk, list, &mut |walk, cell| {
                    let mut item = walk.item_in(cell);
                    if let engine::Key::Unknown(index) = cell.key {
                        let pass = Value::Unknown(walk.machine.symbol_from(index, engine::Sort::Integer));
                        item.value = walk.another(&item.value, &pass);
                    }
                    body(walk, item);
                });
            }
            Value::Null
        });
    }

    fn execute_for(&mut self, statement: &'a ast::StmtFor) {
        let mut iterable = self.evaluate(&statement.iter);
        let is_range =
            statement.iter.as_call_expr().is_some_and(|call| last_name(&call.func).ends_with("range"));
        let body_bytes = usize::from(statement.end() - statement.iter.end());
        if is_range && let Some(items) = self.exact_items(&iterable) {
            let is_worth_unrolling = items.len() <= UNROLLED_RANGE
                || (body_bytes <= SHORT_BODY_BYTES && items.len() <= SHORT_BODY_RANGE);
            if !is_worth_unrolling {
                let counter = Value::Unknown(self.machine.symbol(Cause::Loop, engine::Sort::Integer));
                iterable = self.new_sequence(Native::List, Sequence::open(counter.clone(), counter));
            }
        }
        self.for_each_item(&iterable, &mut |walk, item| {
            walk.assign(&statement.target, item);
            walk.execute_block(&statement.body);
        });
        self.execute_loop_else(&statement.orelse);
    }

    fn execute_while(&mut self, statement: &'a ast::StmtWhile) {
        let mut body = |walk: &mut Self| _ = walk.execute_block(&statement.body);
        if statement.test.as_boolean_literal_expr().is_some_and(|literal| literal.value) {
            engine::repeat_unknown(self, &mut body);
        } else {
            engine::repeat(self, &mut |walk| walk.test(&statement.test), &mut body);
        }
        self.execute_loop_else(&statement.orelse);
    }

    /// It runs unless the loop was broken out of, which is not kept track of.
    fn execute_loop_else(&mut self, body: &'a [Stmt]) {
        if !body.is_empty() {
            let was_broken = self.machine.undecided();
            engine::branch(self, was_broken, |_| Value::Null, |walk| walk.execute_block(body));
        }
    }
}

/// `pytest.raises(...)` or `self.assertRaises(...)`.
fn expects_exception(manager: &Expr) -> bool {
    let name = manager.as_call_expr().map_or("", |call| last_name(&call.func));
    name == "raises" || name.starts_with("assertRaises")
}

/// `raise AssertionError` or `assert False`.
fn fails_a_test(statement: &Stmt) -> bool {
    match statement {
        Stmt::Raise(ast::StmtRaise { exc: Some(raised), .. }) => {
            last_name(raised.as_call_expr().map_or(raised, |call| &call.func)) == "AssertionError"
        }
        Stmt::Assert(assertion) => {
            assertion.test.as_boolean_literal_expr().is_some_and(|literal| !literal.value)
        }
        _ => false,
    }
}

/// Whether a handler can neither launch nor give a value.
fn only_reports(ExceptHandler::ExceptHandler(handler): &ExceptHandler) -> bool {
    handler.body.iter().all(|statement| match statement {
        Stmt::Raise(_) => true,
        Stmt::Expr(expression) => {
            expression.value.as_call_expr().is_none_or(|call| last_name(&call.func) == "print")
        }
        _ => false,
    })
}
