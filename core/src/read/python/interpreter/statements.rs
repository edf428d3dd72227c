//! Statements: branches, loops, imports and definitions.

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, ExceptHandler, Expr, Stmt};

use super::state::{LoopExits, Variables, join_into};
use super::{Interpreter, MAX_DEPTH};
use crate::read::python::library::{self, operators};
use crate::read::python::object::{Object, Sequence};
use crate::read::python::scopes::Mentions;

/// A loop over at most so many known items runs once for each.
pub(super) const MAX_UNROLLED: usize = 32;
/// Each loop runs its body at least twice, so those nested deeper run once, with nothing known.
const MAX_LOOP_NESTING: usize = 4;

impl<'a> Interpreter<'a> {
    pub(super) fn execute_block(&mut self, body: &'a [Stmt]) {
        for statement in body {
            if !self.frame.variables.is_reachable || self.budget.is_spent() {
                return;
            }
            self.execute(statement);
        }
    }

    pub(super) fn execute(&mut self, statement: &'a Stmt) {
        self.budget.spend(1);
        if self.depth >= MAX_DEPTH {
            self.budget.exhaust();
            return;
        }
        self.depth += 1;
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
            Stmt::Return(exit) => {
                let value = exit.value.as_ref().map_or(Object::None, |value| self.evaluate(value));
                self.return_with(value);
            }
            Stmt::Raise(_) => self.frame.variables.is_reachable = false,
            Stmt::Break(_) | Stmt::Continue(_) => self.leave_round(statement.is_break_stmt()),
            Stmt::Import(import) => self.execute_import(import),
            Stmt::ImportFrom(import) => self.execute_import_from(import),
            Stmt::FunctionDef(definition) => {
                let function = self.define_function(definition);
                self.bind(&definition.name, function);
            }
            Stmt::ClassDef(definition) => self.define_class(definition),
            _ => {}
        }
        self.depth -= 1;
    }

    pub(super) fn snapshot(&mut self) -> Variables {
        /// Copying so many variables takes about as long as a step.
        const VARIABLES_PER_STEP: usize = 4;
        self.budget.spend(self.frame.variables.count() / VARIABLES_PER_STEP);
        self.frame.variables.clone()
    }

    pub(super) fn return_with(&mut self, value: Object) {
        self.frame.returned = std::mem::take(&mut self.frame.returned).join(value);
        let state = self.jump();
        join_into(&mut self.frame.at_return, state);
    }

    fn leave_round(&mut self, is_break: bool) {
        let state = self.jump();
        if let Some(exits) = self.frame.loops.last_mut() {
            join_into(if is_break { &mut exits.breaks } else { &mut exits.continues }, state);
        }
    }

    /// Ends this way through the code, and returns the state in which it ended.
    fn jump(&mut self) -> Variables {
        let state = self.snapshot();
        self.frame.variables.is_reachable = false;
        self.frame.is_in_doubt |= self.frame.open_branches > 0;
        state
    }

    /// Runs a block that may or may not be chosen, and returns its last state. The current state stays.
    fn branch(&mut self, run: impl FnOnce(&mut Self)) -> Variables {
        let before = self.snapshot();
        self.frame.open_branches += 1;
        run(self);
        self.frame.open_branches -= 1;
        std::mem::replace(&mut self.frame.variables, before)
    }

    fn execute_if(&mut self, statement: &'a ast::StmtIf) {
        let first = (Some(&*statement.test), &statement.body);
        let others = statement.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body));
        let mut undecided: Option<Variables> = None;
        for (test, body) in std::iter::once(first).chain(others) {
            match test.map_or(Some(true), |test| self.evaluate(test).truth()) {
                Some(false) => {}
                Some(true) => {
                    let open = usize::from(undecided.is_some());
                    self.frame.open_branches += open;
                    self.execute_block(body);
                    self.frame.open_branches -= open;
                    break;
                }
                None => join_into(&mut undecided, self.branch(|interpreter| interpreter.execute_block(body))),
            }
        }
        if let Some(state) = undecided {
            self.frame.variables.join(state);
        }
    }

    fn execute_match(&mut self, statement: &'a ast::StmtMatch) {
        self.evaluate(&statement.subject);
        let mut outcomes: Option<Variables> = None;
        for case in &statement.cases {
            let mut captures = Mentions::default();
            captures.visit_pattern(&case.pattern);
            let outcome = self.branch(|interpreter| {
                captures.0.iter().for_each(|name| interpreter.bind(name, Object::Unknown));
                interpreter.execute_block(&case.body);
            });
            join_into(&mut outcomes, outcome);
        }
        if let Some(state) = outcomes {
            self.frame.variables.join(state);
        }
    }

    fn execute_try(&mut self, statement: &'a ast::StmtTry) {
        let mut interrupted = self.snapshot();
        let sightings = self.findings.sightings.len();
        self.execute_block(&statement.body);
        // A block that ends by raising expects to be left before that: its mistake is on purpose.
        if statement.body.last().is_some_and(Stmt::is_raise_stmt) && !statement.handlers.is_empty() {
            self.findings.sightings.truncate(sightings);
        }
        let mut after_body = self.snapshot();
        after_body.is_reachable = true;
        interrupted.join(after_body);
        self.execute_block(&statement.orelse);

        let mut outcome = std::mem::replace(&mut self.frame.variables, interrupted);
        for ExceptHandler::ExceptHandler(handler) in &statement.handlers {
            outcome.join(self.branch(|interpreter| {
                if let Some(name) = &handler.name {
                    interpreter.bind(name, Object::Unknown);
                }
                interpreter.execute_block(&handler.body);
            }));
        }
        let continues = outcome.is_reachable;
        self.frame.variables = outcome;
        self.frame.variables.is_reachable = true;
        self.execute_block(&statement.finalbody);
        self.frame.variables.is_reachable &= continues;
    }

    fn execute_with(&mut self, statement: &'a ast::StmtWith) {
        for item in &statement.items {
            let manager = self.evaluate(&item.context_expr);
            if let Some(target) = &item.optional_vars {
                let entered = manager.map(|manager| match manager {
                    Object::File(_) => manager.clone(),
                    _ => Object::Unknown,
                });
                self.assign(target, entered);
            }
        }
        // A test that expects an exception makes its mistake on purpose.
        if !statement.items.iter().any(|item| expects_exception(&item.context_expr)) {
            self.execute_block(&statement.body);
        }
    }

    fn execute_for(&mut self, statement: &'a ast::StmtFor) {
        let sequence = self.evaluate(&statement.iter).iterate();
        self.frame.loops.push(LoopExits::default());
        match sequence.exact().filter(|items| items.len() <= MAX_UNROLLED && self.frame.loops.len() <= 2) {
            Some(items) => {
                for item in items {
                    self.assign(&statement.target, item.object.clone());
                    self.execute_round(&statement.body);
                }
            }
            None => {
                let element = any_element(&sequence);
                self.repeat(|interpreter| {
                    interpreter.assign(&statement.target, element.clone());
                    interpreter.execute_round(&statement.body);
                });
            }
        }
        self.end_loop(&statement.orelse);
    }

    fn execute_while(&mut self, statement: &'a ast::StmtWhile) {
        self.frame.loops.push(LoopExits::default());
        if self.evaluate(&statement.test).truth() != Some(false) {
            self.repeat(|interpreter| {
                interpreter.evaluate(&statement.test);
                interpreter.execute_round(&statement.body);
            });
        }
        self.end_loop(&statement.orelse);
    }

    fn execute_round(&mut self, body: &'a [Stmt]) {
        self.execute_block(body);
        if let Some(state) = self.frame.loops.last_mut().and_then(|exits| exits.continues.take()) {
            self.frame.variables.join(state);
        }
    }

    /// Runs a loop of any number of rounds. Trial rounds show what changes, and a last one stands for all.
    fn repeat(&mut self, round: impl Fn(&mut Self)) {
        if self.frame.loops.len() > MAX_LOOP_NESTING {
            self.frame.variables.values_mut().for_each(|value| *value = Object::Unknown);
        } else {
            let sightings = self.findings.sightings.len();
            let after_trial = self.branch(&round);
            self.frame.variables.widen(after_trial);
            self.findings.sightings.truncate(sightings);
        }
        // Being in a loop says nothing against the arguments of a launch, as being in a branch does.
        let before = self.snapshot();
        round(self);
        let after = std::mem::replace(&mut self.frame.variables, before);
        self.frame.variables.widen(after);
    }

    fn end_loop(&mut self, orelse: &'a [Stmt]) {
        let breaks = self.frame.loops.pop().and_then(|exits| exits.breaks);
        self.execute_block(orelse);
        if let Some(state) = breaks {
            self.frame.variables.join(state);
        }
    }

    fn execute_augmented(&mut self, statement: &'a ast::StmtAugAssign) {
        let old = self.evaluate(&statement.target);
        let operand = self.evaluate(&statement.value);
        let new = old.map(|old| match old {
            // An array is changed in place, and keeps its type.
            Object::Array(_) => old.clone(),
            _ => operand.map(|operand| operators::binary(old, statement.op, operand)),
        });
        self.pay_for(&new);
        if matches!(&old, Object::Sequence(list) if list.is_list) {
            self.change_in_place(&statement.target, &old, new, Object::Unknown);
        } else {
            self.assign(&statement.target, new);
        }
    }

    /// A module by its dotted name, whether the project has it or not.
    fn import(&self, level: u32, dotted_name: &str) -> Object {
        let package = dotted_name.split('.').next().unwrap_or_default();
        if level == 0 && library::is_modelled(package) {
            return Object::library(dotted_name);
        }
        match self.modules.resolve(self.frame.module, level, dotted_name) {
            Some(path) => Object::Module(path.into()),
            None => Object::library(dotted_name),
        }
    }

    fn execute_import(&mut self, statement: &'a ast::StmtImport) {
        for alias in &statement.names {
            let package = alias.name.split('.').next().unwrap_or_default();
            match &alias.asname {
                Some(name) => self.bind(name, self.import(0, &alias.name)),
                None => self.bind(package, self.import(0, package)),
            }
        }
    }

    fn execute_import_from(&mut self, statement: &'a ast::StmtImportFrom) {
        let source = self.import(statement.level, statement.module.as_ref().map_or("", |name| name.as_str()));
        for alias in &statement.names {
            let name = alias.name.as_str();
            let value = match &source {
                _ if name == "*" => {
                    self.globals.entry(self.frame.module).or_default().star_imports.push(source.clone());
                    continue;
                }
                Object::Module(path) => Object::Imported { module: path.clone(), name: name.into() },
                _ => self.attribute(&source, name),
            };
            self.bind(alias.asname.as_ref().unwrap_or(&alias.name), value);
        }
    }
}

/// What a loop's variable may be.
pub(super) fn any_element(sequence: &Sequence) -> Object {
    Some(sequence.any_item()).filter(|element| *element != Object::Never).unwrap_or_default()
}

/// `pytest.raises(...)` or `self.assertRaises(...)`.
fn expects_exception(manager: &Expr) -> bool {
    let method = manager.as_call_expr().and_then(|call| call.func.as_attribute_expr());
    method.is_some_and(|method| method.attr.as_str() == "raises" || method.attr.starts_with("assertRaises"))
}
