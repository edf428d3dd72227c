//! Traces statements: branches, loops and jumps.

use super::api;
use super::outline::calls_api;
use super::state::State;
use super::tracer::{Binding, Exits, Tracer};
use super::values::{Key, Value};
use crate::read::cxx::syntax::walk::{self, Node};
use crate::read::cxx::syntax::{
    Condition, Expr, ExprKind, If, RangeFor, Statement, StatementKind, Test, Tokens, UnaryOperator,
};

/// A loop that reaches the API is run round by round for so long as its condition is known, up to this.
const MOST_ROUNDS: usize = 256;

#[derive(Clone, Copy)]
struct Loop<'a> {
    whole: &'a Statement<'a>,
    test: Option<Test<'a>>,
    body: &'a Statement<'a>,
    step: Option<&'a Expr<'a>>,
}

impl<'a> Tracer<'_, 'a> {
    pub(super) fn run_all(&mut self, statements: &'a [Statement<'a>]) {
        for statement in statements {
            self.run_statement(statement);
        }
    }

    /// Forgets afterwards what `work` declares.
    pub(super) fn in_block<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mut frame = self.frame.clone();
        frame.env = self.unit().sema.enter_block(frame.env);
        let first_variable = self.trace.declared.len();
        let result = self.in_frame(frame, work);
        for variable in self.trace.declared.drain(first_variable..) {
            if let Some(state) = &mut self.trace.state {
                state.forget(variable);
            }
        }
        result
    }

    fn run_statement(&mut self, statement: &'a Statement<'a>) {
        let is_entry = matches!(statement.kind, StatementKind::Label | StatementKind::Declaration(_));
        if (self.trace.state.is_some() || is_entry)
            && self.nested(|tracer| tracer.run_kind(statement)).is_none()
        {
            self.forget_named(statement.tokens);
        }
    }

    fn run_kind(&mut self, whole: &'a Statement<'a>) {
        match whole.kind {
            StatementKind::Block(statements) => self.in_block(|tracer| tracer.run_all(statements)),
            StatementKind::Declaration(declaration) => _ = self.declare(declaration),
            StatementKind::Expr(value) => _ = self.evaluate(value),
            StatementKind::If(branch) => self.in_block(|tracer| tracer.run_if(branch)),
            StatementKind::Switch { condition, body } => {
                self.in_block(|tracer| tracer.run_switch(condition, body))
            }
            StatementKind::While { condition, body } => {
                self.in_block(|tracer| {
                    tracer.run_loop(Loop { whole, test: Some(condition.test), body, step: None })
                });
            }
            StatementKind::DoWhile { body, condition } => self.run_do_while(whole, body, condition),
            StatementKind::For(counted) => self.in_block(|tracer| {
                tracer.run_statement(counted.setup);
                tracer.run_loop(Loop { whole, test: counted.test, body: counted.body, step: counted.step });
            }),
            StatementKind::RangeFor(ranged) => self.in_block(|tracer| tracer.run_range_for(whole, ranged)),
            StatementKind::MacroBlock { call, body } => {
                self.evaluate(call);
                self.forget_counters(Node::Statement(body));
                self.repeat(|tracer| tracer.run_round(body));
            }
            StatementKind::Try { body, handlers } => {
                let before = self.fork();
                self.run_statement(body);
                for handler in handlers {
                    let after = self.fork();
                    self.merge(before.clone());
                    self.run_statement(handler);
                    self.merge(after);
                }
            }
            StatementKind::Return(value) => {
                let result = match value {
                    Some(value) if self.trace.exits.referred.is_some() => {
                        let place = self.place(value);
                        let result = self.read(&place);
                        self.trace.exits.referred.get_or_insert_default().push(place);
                        result
                    }
                    Some(value) => self.evaluate(value),
                    None => Value::Unknown,
                };
                let exits = &mut self.trace.exits;
                exits.result =
                    Some(exits.result.take().map_or(result.clone(), |earlier| earlier.join(result)));
                exits.returned = State::join(exits.returned.take(), self.trace.state.take());
            }
            StatementKind::Break => self.leave(|exits| &mut exits.broken),
            StatementKind::Continue => self.leave(|exits| &mut exits.continued),
            StatementKind::Goto => self.leave(|exits| &mut exits.jumped),
            StatementKind::Label => self.merge(self.trace.exits.jumped.clone()),
            StatementKind::Asm | StatementKind::Error(_) => self.forget_named(whole.tokens),
            StatementKind::Case { .. } | StatementKind::Default | StatementKind::Empty => {}
        }
    }

    fn leave(&mut self, exit: fn(&mut Exits) -> &mut Option<State>) {
        let waiting = exit(&mut self.trace.exits);
        *waiting = State::join(waiting.take(), self.trace.state.take());
    }

    fn test(&mut self, test: Test<'a>) -> Value {
        match test {
            Test::Expr(value) => self.evaluate(value),
            Test::Declaration(declaration) => self.declare(declaration),
        }
    }

    fn condition(&mut self, condition: &Condition<'a>) -> Value {
        if let Some(setup) = condition.setup {
            self.run_statement(setup);
        }
        self.test(condition.test)
    }

    fn run_if(&mut self, first: &'a If<'a>) {
        let mut finished = None;
        let mut branch = first;
        loop {
            let truth = self.condition(branch.condition).truth();
            if truth != Some(false) {
                let otherwise = if truth.is_none() { self.fork() } else { None };
                self.run_statement(branch.then);
                finished = State::join(finished, std::mem::replace(&mut self.trace.state, otherwise));
            }
            match branch.otherwise {
                Some(Statement { kind: StatementKind::If(next), .. }) if self.trace.state.is_some() => {
                    branch = next
                }
                Some(last) => break self.run_statement(last),
                None => break,
            }
        }
        self.merge(finished);
    }

    fn run_switch(&mut self, condition: &Condition<'a>, body: &'a Statement<'a>) {
        let chosen = self.condition(condition).as_integer();
        let statements = match body.kind {
            StatementKind::Block(statements) => statements,
            _ => std::slice::from_ref(body),
        };
        // For each statement, whether it is a label that is taken, where that is known.
        let mut is_taken = Vec::new();
        for statement in statements {
            is_taken.push(match statement.kind {
                StatementKind::Case { value, last: None } => {
                    chosen.and_then(|chosen| Some(self.evaluate(value).as_integer()? == chosen))
                }
                StatementKind::Case { .. } => None,
                _ => Some(false),
            });
        }
        let mut unmatched = if is_taken.contains(&Some(true)) { None } else { self.fork() };
        let entry = self.trace.state.take();
        let outer_break = self.trace.exits.broken.take();
        for (statement, is_taken) in statements.iter().zip(is_taken) {
            match statement.kind {
                StatementKind::Default => self.merge(unmatched.take()),
                _ if is_taken != Some(false) => self.merge(entry.clone()),
                _ => self.run_statement(statement),
            }
        }
        let broken = std::mem::replace(&mut self.trace.exits.broken, outer_break);
        self.merge(broken);
        self.merge(unmatched);
    }

    /// Gives the state that left by `break`.
    fn run_body(&mut self, body: &'a Statement<'a>) -> Option<State> {
        let outer_break = self.trace.exits.broken.take();
        let outer_continue = self.trace.exits.continued.take();
        self.run_statement(body);
        let continued = std::mem::replace(&mut self.trace.exits.continued, outer_continue);
        self.merge(continued);
        std::mem::replace(&mut self.trace.exits.broken, outer_break)
    }

    fn run_round(&mut self, body: &'a Statement<'a>) {
        let broken = self.run_body(body);
        self.merge(broken);
    }

    fn run_do_while(&mut self, whole: &'a Statement<'a>, body: &'a Statement<'a>, condition: &'a Expr<'a>) {
        if matches!(condition.kind, ExprKind::Number("0") | ExprKind::Bool(false)) {
            return self.run_round(body);
        }
        self.forget_counters(Node::Statement(whole));
        self.repeat(|tracer| {
            tracer.run_round(body);
            tracer.evaluate(condition);
        });
    }

    /// Whether each round may matter: it makes a handle, or fills a list of arguments.
    fn is_worth_unrolling(&mut self, tokens: Tokens<'a>) -> bool {
        self.spend(tokens.0.len() / 16);
        let is_launch = |word: &str| matches!(api::role(word), Some(role) if role.launches());
        let takes_address =
            tokens.0.windows(2).any(|pair| matches!(pair[0].text(), "=" | "(" | ")") && pair[1].is("&"));
        let reaches_api =
            calls_api(tokens.0) || tokens.0.iter().any(|token| self.launching.contains(token.text()));
        let is_short = tokens.0.len() < 64;
        !self.trace.is_repeated
            && (reaches_api || (takes_address && is_short))
            && !tokens.0.iter().any(|token| is_launch(token.text()))
    }

    fn run_loop(&mut self, looped: Loop<'a>) {
        let mut finished = None;
        let rounds = if looped.test.is_some() && self.is_worth_unrolling(looped.whole.tokens) {
            MOST_ROUNDS
        } else {
            0
        };
        for _ in 0..rounds {
            match looped.test.and_then(|test| self.test(test).truth()) {
                Some(true) if self.trace.state.is_some() => {}
                Some(_) => return self.merge(finished),
                None => break,
            }
            finished = State::join(finished, self.run_body(looped.body));
            looped.step.map(|step| self.evaluate(step));
        }
        // The setup of a `for` has run, and is not among what changes from round to round.
        if let Some(step) = looped.step {
            self.forget_counters(Node::Expr(step));
        }
        if let Some(Test::Expr(test)) = looped.test {
            self.forget_counters(Node::Expr(test));
        }
        self.forget_counters(Node::Statement(looped.body));
        self.repeat(|tracer| {
            if looped.test.is_none_or(|test| tracer.test(test).truth() != Some(false)) {
                tracer.run_round(looped.body);
                looped.step.map(|step| tracer.evaluate(step));
            }
        });
        self.merge(finished);
    }

    fn run_range_for(&mut self, whole: &'a Statement<'a>, ranged: &'a RangeFor<'a>) {
        if let Some(setup) = ranged.setup {
            self.run_statement(setup);
        }
        let range = self.place(ranged.range);
        let length = match self.read(&range) {
            Value::Aggregate(aggregate) => aggregate.length().filter(|&length| length <= MOST_ROUNDS as i128),
            _ => None,
        };
        let round = |tracer: &mut Self, key: Key| {
            tracer.in_block(|tracer| {
                tracer.declare_element(ranged.variable, range.clone().element(key));
                tracer.run_body(ranged.body)
            })
        };
        let mut finished = None;
        match length {
            Some(length) if self.is_worth_unrolling(whole.tokens) => {
                for index in 0..length {
                    finished = State::join(finished, round(self, Key::Index(index)));
                }
            }
            _ => {
                self.forget_counters(Node::Statement(ranged.body));
                self.repeat(|tracer| finished = round(tracer, Key::Any));
            }
        }
        self.merge(finished);
    }

    /// Traces code that runs any number of times, by running it once. Its counters must be unknown by now.
    pub(super) fn repeat(&mut self, round: impl FnOnce(&mut Self)) {
        let skipped = self.fork();
        let was_repeated = std::mem::replace(&mut self.trace.is_repeated, true);
        round(self);
        self.trace.is_repeated = was_repeated;
        self.merge(skipped);
    }

    /// Forgets the integers that `code` may change. A reference may be bound to whatever is passed by name.
    pub(super) fn forget_counters(&mut self, code: Node<'a>) {
        let mut changed = Vec::new();
        let mut count = 0;
        walk::nodes(code, &mut |node| {
            count += 1;
            let Node::Expr(value) = node else { return };
            match value.kind {
                ExprKind::Assign { target, .. } => changed.push(target),
                ExprKind::Unary { operator, operand } if may_change_operand(operator) => {
                    changed.push(operand)
                }
                ExprKind::Call { callee, arguments } if !calls_api(callee.tokens.0) => {
                    changed.extend(arguments)
                }
                _ => {}
            }
        });
        self.spend(count / 4);
        for target in changed {
            let first_word = target.tokens.0.iter().find(|token| token.is_word());
            let Some(Binding::Variable(variable)) =
                first_word.and_then(|word| self.frame.bindings.find(word.text()))
            else {
                continue;
            };
            let place = variable.place.clone();
            if !variable.is_constant && self.read(&place).as_integer().is_some() {
                self.forget(&place);
            }
        }
    }
}

fn may_change_operand(operator: UnaryOperator) -> bool {
    use UnaryOperator::*;
    matches!(operator, PreIncrement | PreDecrement | PostIncrement | PostDecrement | AddressOf)
}
