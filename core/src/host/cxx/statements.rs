//! Statements.

use super::Cxx;
use super::names::Meaning;
use super::terms::{Held, Term, address};
use super::types::{Library, Ty};
use crate::base::limits;
use crate::host::engine::{
    Atom, Cases, Cause, Guard, Value, branch, for_each, for_items, repeat, repeat_unknown,
};
use crate::read::cxx::syntax::{Body, Condition, For, If, RangeFor, Statement, StatementKind, Test};
use crate::read::cxx::token::Token;

/// How a loop with no condition has been left so far.
#[derive(Default)]
struct Exits {
    path: Option<Guard>,
    /// The iterations in which some paths left it and others did not.
    undecided: usize,
}

impl Exits {
    /// A loop that is left for reasons which are not known has no known count.
    fn go_on(&mut self, walk: &mut Cxx<'_>) -> Guard {
        let path = walk.machine.path();
        self.undecided += usize::from(self.path.replace(path).is_some_and(|before| before != path));
        if self.undecided == 0 {
            return Guard::ALWAYS;
        }
        let goes_on = walk.machine.unknown(Cause::Loop);
        walk.machine.truth(&goes_on)
    }
}

fn label_of<'a>(label: &Statement<'a>) -> &'a str {
    label.tokens.0.first().map_or("", |token| token.text())
}

impl<'a> Cxx<'a> {
    pub(super) fn statements_of(&mut self, body: &Body<'a>) -> &'a [Statement<'a>] {
        let syntax = self.units.syntax(self.frame.env.unit);
        self.bodies.entry(body.tokens.0.as_ptr()).or_insert_with(|| syntax.statements(body))
    }

    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.within(self.frame.env.clone(), work)
    }

    pub(super) fn run_block(&mut self, statements: &'a [Statement<'a>]) {
        self.scoped(|walk| {
            walk.run_in_order(statements);
            walk.jump_back(statements);
        });
    }

    fn run_in_order(&mut self, statements: &'a [Statement<'a>]) {
        for statement in statements {
            if self.machine.is_reachable() || !self.frame.gotos.is_empty() {
                self.run(statement);
            } else {
                self.leave_untaken(statement);
            }
        }
    }

    fn leave_untaken(&mut self, statement: &'a Statement<'a>) {
        if self.frame.loop_depth > 0 && (self.may_launch(statement.tokens) || self.has_launching_lambda()) {
            self.machine.note_untaken_launch();
        }
    }

    /// Takes the jumps to labels of this block that it has passed, as `again: ...; if (more) goto again;` makes. It
    /// goes on while no path has left that loop, and then for one pass that stands for the rest.
    fn jump_back(&mut self, statements: &'a [Statement<'a>]) {
        if self.frame.gotos.is_empty() {
            return;
        }
        let mut finished = self.machine.path();
        for _ in 0..limits::cxx::BACKWARD_JUMPS {
            let is_awaited = |statement: &Statement<'a>| {
                matches!(statement.kind, StatementKind::Label)
                    && self.frame.gotos.iter().any(|(target, _)| *target == label_of(statement))
            };
            let Some(start) = statements.iter().position(is_awaited) else { break };
            let is_last = finished != Guard::NEVER;
            self.machine.set_path(Guard::NEVER);
            self.run_in_order(&statements[start..]);
            self.machine.join(finished);
            finished = self.machine.path();
            if is_last {
                break;
            }
        }
        for label in statements.iter().filter(|statement| matches!(statement.kind, StatementKind::Label)) {
            self.frame.gotos.retain(|(target, _)| *target != label_of(label));
        }
    }

    fn run(&mut self, statement: &'a Statement<'a>) {
        if self.is_too_deep() {
            return;
        }
        let is_reached = self.machine.step();
        match statement.kind {
            StatementKind::Label => return self.arrive_at(statement),
            StatementKind::Block(statements) => return self.run_block(statements),
            // A jump may pass a declaration, and what follows its label still uses the name.
            StatementKind::Declaration(declaration) => return self.declare(declaration),
            _ if !is_reached => return self.leave_untaken(statement),
            _ => self.move_to(statement.tokens),
        }
        let is_compound = !matches!(
            statement.kind,
            StatementKind::Expr(_)
                | StatementKind::Return(_)
                | StatementKind::Break
                | StatementKind::Continue
                | StatementKind::Goto
        );
        let is_loop = matches!(
            statement.kind,
            StatementKind::While { .. } | StatementKind::For(_) | StatementKind::RangeFor(_)
        );
        let is_long = self.machine.steps() > limits::cxx::UNSKIMMED_STEPS
            || (is_loop && statement.tokens.0.len() > limits::cxx::UNSKIMMED_LOOP_TOKENS);
        let may_jump = || {
            statement
                .tokens
                .0
                .iter()
                .any(|token| matches!(token.text(), "return" | "break" | "continue" | "goto"))
        };
        let is_if = matches!(statement.kind, StatementKind::If(_) | StatementKind::DoWhile { .. });
        if is_long && is_compound && !(is_if && may_jump()) && self.skim(statement.tokens) {
            return;
        }
        let is_loop = is_loop || matches!(statement.kind, StatementKind::DoWhile { .. });
        self.frame.loop_depth += usize::from(is_loop);
        let (mark, gotos) = (self.machine.mark_path(), self.frame.gotos.len());
        match statement.kind {
            StatementKind::Expr(expr) => _ = self.evaluate(expr),
            StatementKind::If(first) => self.scoped(|walk| walk.run_if(first)),
            StatementKind::Switch { condition, body } => self.scoped(|walk| walk.run_switch(condition, body)),
            StatementKind::While { condition, body } => self.scoped(|walk| {
                let mut exits = Exits::default();
                let mut test = |walk: &mut Self| {
                    let holds = walk.condition(condition);
                    walk.unless_endless(holds, condition.test, &mut exits)
                };
                repeat(walk, &mut test, &mut |walk| walk.run_scoped(body));
            }),
            StatementKind::DoWhile { body, condition } => {
                let mut is_first = true;
                let mut test = |walk: &mut Self| match std::mem::take(&mut is_first) {
                    true => Guard::ALWAYS,
                    false => walk.test(Test::Expr(condition)),
                };
                repeat(self, &mut test, &mut |walk| walk.run_scoped(body));
            }
            StatementKind::For(header) => self.scoped(|walk| walk.run_for(header)),
            StatementKind::RangeFor(header) => self.scoped(|walk| walk.run_range_for(header)),
            StatementKind::Break => self.machine.break_out(0),
            StatementKind::Continue => self.machine.continue_loop(0),
            StatementKind::Goto => {
                let label = statement.tokens.0.get(1).map_or("", |token| token.text());
                self.frame.gotos.push((label, self.machine.path()));
                self.machine.set_path(Guard::NEVER);
            }
            StatementKind::Return(value) => {
                let term = value.map(|value| self.evaluate(value));
                self.return_term(term);
            }
            StatementKind::Try { body, handlers } => self.run_try(body, handlers),
            StatementKind::MacroBlock { call, body } => {
                self.evaluate(call);
                repeat_unknown(self, &mut |walk| walk.run_scoped(body));
            }
            StatementKind::Error(error) => self.pass_over(error),
            _ => {}
        }
        self.frame.loop_depth -= usize::from(is_loop);
        // The arm of a choice that throws says which kernels there are, so only single checks are forgotten.
        let is_choice = matches!(
            statement.kind,
            StatementKind::Switch { .. } | StatementKind::If(If { otherwise: Some(_), .. })
        );
        if !is_choice && self.frame.gotos.len() == gotos {
            self.machine.keep_path_simple(mark);
        }
    }

    fn run_scoped(&mut self, statement: &'a Statement<'a>) {
        self.run_block(std::slice::from_ref(statement));
    }

    fn arrive_at(&mut self, label: &'a Statement<'a>) {
        let name = label_of(label);
        let arriving: Vec<_> = self.frame.gotos.extract_if(.., |(target, _)| *target == name).collect();
        for (_, path) in arriving {
            self.machine.join(path);
        }
    }

    fn tested(&mut self, test: Test<'a>) -> Term<'a> {
        match test {
            Test::Expr(expr) => self.evaluate(expr),
            Test::Declaration(declaration) => self.declare_for_value(declaration),
        }
    }

    fn test(&mut self, test: Test<'a>) -> Guard {
        let term = self.tested(test);
        self.truth(&term)
    }

    fn condition(&mut self, condition: &'a Condition<'a>) -> Guard {
        if let Some(setup) = condition.setup {
            self.run(setup);
        }
        self.test(condition.test)
    }

    fn run_if(&mut self, first: &'a If<'a>) {
        let entry = self.machine.path();
        let mut cases = Cases::default();
        let mut next = Some(first);
        let mut is_whole = true;
        while let Some(arm) = next.take() {
            let mut holds = self.condition(arm.condition);
            if arm.otherwise.is_none() && std::ptr::eq(arm, first) && self.is_way_out(arm) {
                let path = self.machine.path();
                // What lies behind a check of errors must be seen, even where our values say that it fails.
                let is_last = self.machine.call_depth() == 1
                    && self.frame.loop_depth == 0
                    && self.machine.guards.implies(path, holds);
                if is_last
                    || (self.machine.guards.is_intricate(path)
                        && !self.machine.guards.implies(path, holds)
                        && self.frame.loop_depth == 0)
                {
                    holds = Guard::NEVER;
                }
            }
            if self.hides_launch(arm, holds) {
                holds = self.machine.undecided();
            }
            if cases.enter(&mut self.machine, holds) {
                let start = self.machine.path();
                self.run_scoped(arm.then);
                is_whole &= self.machine.path() == start;
            } else {
                self.leave_untaken(arm.then);
            }
            cases.leave(&mut self.machine, Value::Null);
            match arm.otherwise {
                Some(otherwise) if !self.machine.is_reachable() => self.leave_untaken(otherwise),
                Some(Statement { kind: StatementKind::If(chained), .. }) => next = Some(chained),
                Some(otherwise) => {
                    let start = self.machine.path();
                    self.run_scoped(otherwise);
                    is_whole &= self.machine.path() == start;
                }
                None => {}
            }
        }
        cases.close(&mut self.machine);
        // Joining the arms again may pass the limit on a condition's size, and this is what it would give.
        if is_whole && self.machine.is_reachable() {
            self.machine.set_path(entry);
        }
    }

    /// Whether only what we take a variable or a call to be keeps a launch from being seen at all.
    fn hides_launch(&mut self, arm: &'a If<'a>, holds: Guard) -> bool {
        let Test::Expr(test) = arm.condition.test else { return false };
        if holds != Guard::NEVER
            || self.machine.call_depth() != 1
            || self.frame.loop_depth > 0
            || arm.is_constexpr
        {
            return false;
        }
        let may_vary = |pair: &[Token<'_>]| pair[0].is_word() && pair[1].is("(") && !pair[0].is("sizeof");
        let is_variable = |token: &Token<'_>| matches!(self.frame.env.local(token.text()), Some(Meaning::Term(term)) if !term.written.is_constant);
        (test.tokens.0.windows(2).any(may_vary) || test.tokens.0.iter().any(is_variable))
            && arm
                .then
                .tokens
                .0
                .iter()
                .any(|token| token.is_word() && self.rows.launching(token.text()).is_some())
    }

    /// `if (failed) return -1;` and the like, which lead to no launch and give no handle.
    fn is_way_out(&self, arm: &'a If<'a>) -> bool {
        let last = match arm.then.kind {
            StatementKind::Block([.., last]) => last,
            _ => arm.then,
        };
        let is_status = self.frame.result == Ty::VOID
            || !self.types.is_aggregate(self.frame.result)
                && !self.is_handle(self.frame.result)
                && self.types.pointee(self.frame.result).is_none()
                && !self.types.is_textual(self.frame.result)
                && !self.types.is_unknown(self.frame.result);
        let leaves = match last.kind {
            StatementKind::Return(_) => {
                is_status
                    && (self.machine.call_depth() == 1
                        || self.machine.role(
                            *self.frame.functions.last().unwrap_or(&crate::host::engine::FunctionId::CLOSURE),
                        ) != crate::host::engine::Role::Plain)
            }
            _ => {
                last.tokens.0.first().is_some_and(|first| matches!(first.text(), "exit" | "abort" | "throw"))
            }
        };
        let is_literal = matches!(arm.condition.test, Test::Expr(test) if test.tokens.0.len() == 1 && matches!(test.tokens.0[0].text(), "1" | "true"));
        leaves && !arm.is_constexpr && !is_literal && !self.may_launch(arm.then.tokens)
    }

    fn run_switch(&mut self, condition: &'a Condition<'a>, body: &'a Statement<'a>) {
        if let Some(setup) = condition.setup {
            self.run(setup);
        }
        let subject = self.tested(condition.test);
        let subject = self.load(&subject);
        let statements = if let StatementKind::Block(statements) = body.kind {
            statements
        } else {
            std::slice::from_ref(body)
        };
        let mut labels = Vec::new();
        for statement in statements {
            let StatementKind::Case { value, last } = statement.kind else { continue };
            // GNU's `case 1 ... 5:` is a range, of which nothing is known.
            let value = self.evaluate(value);
            labels.push(last.is_none().then(|| self.load(&value)));
        }
        let constants: Vec<Value> = labels.iter().flatten().cloned().collect();
        self.machine.prepare_cases(&subject, &constants, Atom::Tested);
        let mut rest = self.machine.path();
        let mut entries = Vec::new();
        for label in &labels {
            let is_equal = match label {
                Some(value) => self.equals(&subject, value),
                None => self.machine.undecided(),
            };
            entries.push(self.machine.guards.and(rest, is_equal));
            rest = self.machine.guards.and_not(rest, is_equal);
        }
        let mut entries = entries.into_iter();
        self.machine.open_exit(false);
        self.machine.set_path(Guard::NEVER);
        for statement in statements {
            match statement.kind {
                StatementKind::Case { .. } => self.machine.join(entries.next().unwrap_or(Guard::NEVER)),
                StatementKind::Default => self.machine.join(std::mem::replace(&mut rest, Guard::NEVER)),
                _ => self.run(statement),
            }
        }
        self.machine.join(rest);
        self.machine.close_exit();
    }

    fn run_for(&mut self, header: &'a For<'a>) {
        self.run(header.setup);
        let mut body = |walk: &mut Self| {
            walk.run_scoped(header.body);
            walk.machine.end_iteration();
            if let Some(step) = header.step
                && walk.machine.is_reachable()
            {
                walk.evaluate(step);
            }
        };
        let mut exits = Exits::default();
        let mut test = |walk: &mut Self| match header.test {
            Some(test) => walk.test(test),
            None => exits.go_on(walk),
        };
        repeat(self, &mut test, &mut body);
    }

    fn unless_endless(&mut self, holds: Guard, test: Test<'a>, exits: &mut Exits) -> Guard {
        let is_literal = matches!(test, Test::Expr(test) if matches!(test.tokens.0, [only] if matches!(only.text(), "1" | "true" | "TRUE")));
        if is_literal { exits.go_on(self) } else { holds }
    }

    fn run_range_for(&mut self, header: &'a RangeFor<'a>) {
        if let Some(setup) = header.setup {
            self.run(setup);
        }
        let range = self.evaluate(header.range);
        let ty = match &range.held {
            Held::Braces(elements) => {
                elements.first().map_or(Ty::UNKNOWN, |first| self.types.decayed(first.term.ty))
            }
            _ if range.ty == Ty::OPEN => Ty::OPEN,
            _ if self.types.class(range.ty).is_some() => Ty::UNKNOWN,
            _ => self.element_type(range.ty),
        };
        let is_map = self.types.library(range.ty) == Some(Library::Map);
        let once = |walk: &mut Self, item: Term<'a>| {
            walk.scoped(|walk| {
                walk.declare_as(header.variable, item);
                walk.run_scoped(header.body);
            });
        };
        let containers = self.object_in(&range);
        for_each(self, &containers, &mut |walk, container| {
            match walk.as_object(container, range.ty) {
                Some(object) if walk.types.class(range.ty).is_none() => {
                    for_items(walk, object, &mut |walk, cell| {
                        let mut item = walk.place(ty, address(cell), header.range.tokens);
                        if is_map {
                            let entry = [walk.machine.key_value(cell.key), walk.machine.read(cell)];
                            item.held = Held::Value(walk.new_pair(entry));
                        }
                        once(walk, item);
                    })
                }
                _ if container.is_null() => {}
                _ => repeat_unknown(walk, &mut |walk| {
                    let item = walk.unknown_term(ty, Cause::Loop, header.range.tokens);
                    once(walk, item);
                }),
            }
            Value::Null
        });
    }

    /// Calls are taken to succeed, so a handler is run only for the launches in it, and for what it does to arguments.
    fn run_try(&mut self, body: &'a Statement<'a>, handlers: &'a [Statement<'a>]) {
        let mut caught = Guard::NEVER;
        for handler in handlers {
            if !self.stores_arguments(handler.tokens) && !self.may_launch(handler.tokens) {
                continue;
            }
            let is_caught = self.machine.undecided();
            let handle = |walk: &mut Self| {
                walk.run_scoped(handler);
                caught = walk.machine.guards.or(caught, walk.machine.path());
                walk.machine.set_path(Guard::NEVER);

                Value::Null
            };
            branch(self, is_caught, handle, |_| Value::Null);
        }
        self.run_scoped(body);
        self.machine.join(caught);
    }
}
