//! Branches, loops and calls.
//!
//! The machine has one current *path*: the condition under which the code at hand runs. A branch narrows it for each
//! arm in turn, and a `return` or a `break` sets it to [`Guard::NEVER`] until the place that it leads to.

use rustc_hash::FxHashSet;

use super::{
    Alternative, Atom, Cause, Cell, FunctionId, Guard, Item, Items, Key, Kind, Machine, ObjectId, Piece,
    Role, Run, Sort, Text, Time, Value, Walk,
};
use crate::base::limits;
use crate::model::launch::Location;

/// A function that is being followed.
pub(super) struct Call {
    pub function: FunctionId,
    pub location: Location,
    pub time: Time,
    pub variables: ObjectId,
    entry: Guard,
    /// [`super::Run::aborted`] at its start.
    aborted_before: Guard,
    pub returned: Guard,
    results: Vec<Alternative>,
    exits: Vec<Exit>,
    /// Counts its `return`, `break` and `continue` statements that were run.
    jumps: usize,
}

/// The paths as they were before a statement. See [`Machine::keep_path_simple`].
pub(crate) struct PathMark {
    path: Guard,
    aborted: Guard,
    jumps: Option<usize>,
}

/// The paths that have left a loop or a `switch` early.
struct Exit {
    is_loop: bool,
    broke: Guard,
    continued: Guard,
}

impl Machine {
    pub fn path(&self) -> Guard {
        self.run.path
    }

    /// For control flow that the functions here do not cover, such as `switch` and `goto`.
    pub fn set_path(&mut self, path: Guard) {
        self.run.path = if self.run.outcome.limit.is_some() { Guard::NEVER } else { path };
    }

    pub fn is_reachable(&self) -> bool {
        self.run.path != Guard::NEVER
    }

    /// Ends the current path for good: the program throws, panics or exits.
    pub fn abort(&mut self) {
        self.run.aborted = self.guards.or(self.run.aborted, self.run.path);
        self.run.path = Guard::NEVER;
    }

    pub fn mark_path(&self) -> PathMark {
        PathMark {
            path: self.run.path,
            aborted: self.run.aborted,
            jumps: self.run.calls.last().map(|call| call.jumps),
        }
    }

    /// Every check that throws adds its condition to the path, and so to each later choice. If the path has grown
    /// large, and only by such checks since the mark, they are taken to have passed whatever their operands.
    pub fn keep_path_simple(&mut self, mark: PathMark) {
        if self.run.aborted != mark.aborted
            && self.is_reachable()
            && self.mark_path().jumps == mark.jumps
            && self.guards.is_larger_than(self.run.path, limits::CHECKED_PATH_NODES)
        {
            self.run.path = mark.path;
            self.run.aborted = mark.aborted;
        }
    }

    /// Goes on from the mark, as if nothing had thrown since.
    pub fn resume(&mut self, mark: PathMark) {
        self.run.aborted = mark.aborted;
        self.set_path(mark.path);
    }

    /// The same test, unless it is open and has more than so many nodes. Then it is one of which nothing is known.
    pub fn affordable(&mut self, test: Guard, most: usize) -> Guard {
        if !self.guards.is_larger_than(test, most) {
            test
        } else if !self.guards.can_both_hold(self.run.path, test) {
            Guard::NEVER
        } else if self.guards.implies(self.run.path, test) {
            Guard::ALWAYS
        } else {
            self.undecided()
        }
    }

    /// Ends the current path for a `return`, a `break` or a `continue`, and gives it.
    fn jump(&mut self) -> Guard {
        if let Some(call) = self.run.calls.last_mut() {
            call.jumps += 1;
        }
        std::mem::replace(&mut self.run.path, Guard::NEVER)
    }

    /// A condition of which nothing is known, such as whether a handler catches something.
    pub fn undecided(&mut self) -> Guard {
        self.guards.atom(Atom::Supposed)
    }

    /// Starts a call, and gives the object for its variables. If the calls go too deep, it gives what the call's
    /// result is then unknown for; the limit is named if a launch may lie behind it.
    pub fn enter(&mut self, function: FunctionId, location: Location) -> Result<ObjectId, Cause> {
        let recursion = self.run.calls.iter().filter(|call| call.function == function).count();
        if self.run.calls.len() >= limits::CALL_DEPTH || recursion >= limits::RECURSION {
            if recursion == 0 && self.role(function) == Role::Wrapper {
                let place = self.call_after(Time::default(), &location);
                self.limits_hit.push((limits::CALL_DEPTH_NAME, place));
            }
            return Err(Cause::Limit(limits::CALL_DEPTH_NAME));
        }
        if !self.run.calls.is_empty() {
            self.followed.insert(function);
        }
        self.clock.0 += 1;
        let variables = self.new_object(Kind::Variables, None);
        self.run.calls.push(Call {
            function,
            location,
            time: self.clock,
            variables,
            entry: self.run.path,
            aborted_before: self.run.aborted,
            returned: Guard::NEVER,
            results: Vec::new(),
            exits: Vec::new(),
            jumps: 0,
        });
        Ok(variables)
    }

    /// How many calls are under way, counting the function that is run alone.
    pub fn call_depth(&self) -> usize {
        self.run.calls.len()
    }

    pub fn return_with(&mut self, value: Value) {
        let path = self.jump();
        if let Some(call) = self.run.calls.last_mut()
            && path != Guard::NEVER
        {
            call.returned = self.guards.or(call.returned, path);
            call.results.push(Alternative { guard: path, value });
        }
    }

    /// Ends the call, and gives its result. A path that runs off its end gives `last`.
    pub fn leave(&mut self, last: Value) -> Value {
        self.return_with(last);
        let Some(call) = self.run.calls.pop() else { return Value::Never };
        self.set_path(if self.run.aborted == call.aborted_before { call.entry } else { call.returned });
        if !self.run.calls.is_empty() {
            self.run.here = call.location;
        }
        self.choose(call.results)
    }

    pub fn now(&self) -> Time {
        self.clock
    }

    /// The call that the user wrote to launch what was chosen at `time`: the outermost that started later, unless
    /// it is of a function that has a launch of its own. `own` is the call of the library.
    pub(super) fn call_after(&self, time: Time, own: &Location) -> Location {
        let calls = &self.run.calls;
        // A closure within a wrapper that was given the arguments is a part of that wrapper.
        let wrapper = calls
            .iter()
            .skip(1)
            .position(|call| call.time > time && self.role(call.function) == Role::Wrapper);
        let has_own_launch = |(position, call): (usize, &Call)| {
            let is_in_wrapper =
                call.function == FunctionId::CLOSURE && wrapper.is_some_and(|wrapper| wrapper < position);
            self.role(call.function) == Role::Root && !is_in_wrapper
        };
        let start = calls.iter().enumerate().rposition(has_own_launch).unwrap_or(0);
        calls.iter().skip(start + 1).find(|call| call.time > time).map_or(own, |call| &call.location).clone()
    }

    /// Starts something that `break` leaves.
    pub fn open_exit(&mut self, is_loop: bool) {
        if let Some(call) = self.run.calls.last_mut() {
            call.exits.push(Exit { is_loop, broke: Guard::NEVER, continued: Guard::NEVER });
        }
    }

    /// Ends it, where the paths that broke out join the current one.
    pub fn close_exit(&mut self) {
        if let Some(exit) = self.run.calls.last_mut().and_then(|call| call.exits.pop()) {
            self.join(exit.broke);
        }
    }

    /// Adds these paths to the current one.
    pub fn join(&mut self, paths: Guard) {
        let path = self.guards.or(self.run.path, paths);
        self.set_path(path);
    }

    /// `outward` counts the loops to leave before the one that is meant, for a label.
    pub fn break_out(&mut self, outward: usize) {
        let path = self.jump();
        if let Some(exit) =
            self.run.calls.last_mut().and_then(|call| call.exits.iter_mut().rev().nth(outward))
        {
            exit.broke = self.guards.or(exit.broke, path);
        }
    }

    pub fn continue_loop(&mut self, outward: usize) {
        let path = self.jump();
        let exits = self.run.calls.last_mut().into_iter().flat_map(|call| call.exits.iter_mut().rev());
        if let Some(exit) = exits.filter(|exit| exit.is_loop).nth(outward) {
            exit.continued = self.guards.or(exit.continued, path);
        }
    }

    /// Where `continue` leads. A loop with a step calls it before the step; for others it is done anyway.
    pub fn end_iteration(&mut self) {
        if let Some(exit) = self.run.calls.last_mut().and_then(|call| call.exits.last_mut()) {
            let continued = std::mem::replace(&mut exit.continued, Guard::NEVER);
            self.join(continued);
        }
    }

    /// Makes unknown what an iteration has counted or appended to, as further iterations would change it again.
    fn widen(&mut self, log_start: usize, first_new_object: ObjectId) {
        let mut seen = FxHashSet::default();
        let log: Vec<(Cell, Value)> = self.run.overwritten[log_start..].to_vec();
        for (cell, old) in log {
            let is_temporary = cell.object >= first_new_object && self.stands_for(cell.object).is_none();
            if is_temporary || !seen.insert(cell) {
                continue;
            }
            let (old, new) = (self.narrowed(old), self.read(cell));
            if old == new {
                continue;
            }
            let is_number = |value: &Value| match value {
                Value::Unknown(symbol) => {
                    self.sort(*symbol) == Sort::Integer || self.symbols[*symbol].sum.is_some()
                }
                _ => matches!(value, Value::Integer(_)),
            };
            if new.possibilities().all(is_number) {
                let unknown = Value::Unknown(self.symbol(Cause::Loop, Sort::Integer));
                self.write(cell, unknown);
            } else if new
                .possibilities()
                .chain(old.possibilities())
                .all(|value| matches!(value, Value::Text(_)))
            {
                let (old, new) = (self.text_of(&old), self.text_of(&new));
                if new.starts_with(&old) && new != old {
                    let more = Text::of([Piece::Hole(self.symbol(Cause::Loop, Sort::Any))]);
                    let longer = self.concatenate(&[Value::Text(new), Value::Text(more)]);
                    self.write(cell, longer);
                }
            }
        }
    }
}

/// Runs `work` where `guard` holds too. Gives its value, and the paths that came out of it if they are not all
/// that went in.
fn within<W: Walk>(walk: &mut W, outer: Guard, guard: Guard, work: impl FnOnce(&mut W) -> Value) -> Arm {
    let machine = walk.machine();
    let start = machine.guards.and(outer, guard);
    machine.set_path(start);
    let value = if machine.is_reachable() { work(walk) } else { Value::Never };
    Arm { start, end: walk.machine().path(), value }
}

struct Arm {
    start: Guard,
    end: Guard,
    value: Value,
}

impl Machine {
    /// Goes on with `outer`, less the paths that have left within an arm.
    fn rejoin(&mut self, outer: Guard, arms: &[Arm]) {
        let mut path = outer;
        for arm in arms.iter().filter(|arm| arm.end != arm.start) {
            let others = self.guards.and_not(path, arm.start);
            path = self.guards.or(others, arm.end);
        }
        self.set_path(path);
    }
}

/// `if`, `?:` and the like. An arm that no path takes is not run.
pub(crate) fn branch<W: Walk>(
    walk: &mut W,
    test: Guard,
    then: impl FnOnce(&mut W) -> Value,
    otherwise: impl FnOnce(&mut W) -> Value,
) -> Value {
    let outer = walk.machine().path();
    let opposite = walk.machine().guards.not(test);
    let arms = [within(walk, outer, test, then), within(walk, outer, opposite, otherwise)];
    let machine = walk.machine();
    machine.rejoin(outer, &arms);
    if arms[0].value == arms[1].value {
        return arms[0].value.clone();
    }
    machine.choose(arms.map(|arm| Alternative { guard: arm.end, value: arm.value }).into())
}

/// Runs code that may never run at all, so that the paths on which it aborts go on.
pub(crate) fn contain<W: Walk, T>(walk: &mut W, work: impl FnOnce(&mut W) -> T) -> T {
    let (path, aborted) = (walk.machine().run.path, walk.machine().run.aborted);
    let result = work(walk);
    walk.machine().run.aborted = aborted;
    walk.machine().set_path(path);
    result
}

/// The arms of a `match` or of a chain of `else if`, of which the first that holds is taken. Unlike [`branch`], it
/// needs no stack for each arm.
pub(crate) struct Cases {
    /// The paths that no arm has taken yet.
    rest: Guard,
    ended: Guard,
    results: Vec<Alternative>,
}

impl Default for Cases {
    fn default() -> Self {
        Self { rest: Guard::NEVER, ended: Guard::NEVER, results: Vec::new() }
    }
}

impl Cases {
    /// Goes into an arm, and says whether any path does.
    pub fn enter(&mut self, machine: &mut Machine, test: Guard) -> bool {
        self.rest = machine.guards.and_not(machine.path(), test);
        let path = machine.guards.and(machine.path(), test);
        machine.set_path(path);
        machine.is_reachable()
    }

    /// Ends the arm, and goes on to the next one's test.
    pub fn leave(&mut self, machine: &mut Machine, value: Value) {
        self.results.push(Alternative { guard: machine.path(), value });
        self.ended = machine.guards.or(self.ended, machine.path());
        machine.set_path(self.rest);
    }

    /// Goes on after the last arm. Paths that took none go on too, with no value.
    pub fn close(self, machine: &mut Machine) -> Value {
        machine.join(self.ended);
        machine.choose(self.results)
    }
}

/// Does `work` for each alternative of a value, on the paths that have it.
pub(crate) fn for_each<W: Walk>(
    walk: &mut W,
    value: &Value,
    work: &mut dyn FnMut(&mut W, &Value) -> Value,
) -> Value {
    if !matches!(value, Value::Choice(_) | Value::Never) {
        return work(walk, value);
    }
    let machine = walk.machine();
    let outer = machine.path();
    let alternatives = machine.alternatives(value);
    let is_spread = alternatives.iter().filter(|one| !one.value.is_null()).count() > 1;
    let spread_before = machine.begin_spread(is_spread);
    let mut arms = Vec::new();
    for alternative in &alternatives {
        arms.push(within(walk, outer, alternative.guard, |walk| work(walk, &alternative.value)));
    }
    let machine = walk.machine();
    machine.run.spread = spread_before;
    machine.rejoin(outer, &arms);
    let results = alternatives.iter().zip(arms).filter(|(_, arm)| arm.end != Guard::NEVER);
    machine.choose(results.map(|(one, arm)| Alternative { guard: one.guard, value: arm.value }).collect())
}

impl Machine {
    /// Notes that the code is now run once for each of several possibilities, and gives what to restore.
    fn begin_spread(&mut self, is_spread: bool) -> Option<Time> {
        let before = self.run.spread;
        if is_spread && before.is_none() {
            self.clock.0 += 1;
            self.run.spread = Some(self.clock);
        }
        before
    }
}

/// A loop: `test` gives its condition, and `body` runs it once, with its step.
///
/// It is unrolled while the condition is known and the loop gets somewhere. After that it is run as
/// [`repeat_unknown`] does.
pub(crate) fn repeat<W: Walk>(
    walk: &mut W,
    test: &mut dyn FnMut(&mut W) -> Guard,
    body: &mut dyn FnMut(&mut W),
) {
    let machine = walk.machine();
    machine.open_exit(true);
    let mut finished = Guard::NEVER;
    let mut progress = machine.run.progress;
    let mut idle_since = machine.run.steps;
    for iteration in 0.. {
        if !walk.machine().is_reachable() {
            break;
        }
        let consultations = walk.machine().symbols.consultations;
        let holds = test(walk);
        let machine = walk.machine();
        let is_known = machine.symbols.consultations == consultations;
        let leaving = machine.guards.and_not(machine.path(), holds);
        finished = machine.guards.or(finished, leaving);
        let staying = machine.guards.and(machine.path(), holds);
        machine.set_path(staying);
        if machine.run.progress != progress {
            (progress, idle_since) = (machine.run.progress, machine.run.steps);
        }
        if !machine.is_reachable() {
            break;
        }
        let is_idle = machine.run.steps - idle_since > limits::IDLE_LOOP_STEPS;
        if !is_known || is_idle || iteration == limits::LOOP_ITERATIONS {
            run_widened(walk, &mut |walk, is_first| {
                let holds = if is_first { Guard::ALWAYS } else { test(walk) };
                let once = |walk: &mut W| {
                    body(walk);
                    walk.machine().end_iteration();
                    Value::Null
                };
                branch(walk, holds, once, |_| Value::Null);
            });
            break;
        }
        body(walk);
        walk.machine().end_iteration();
    }
    walk.machine().join(finished);
    walk.machine().close_exit();
}

/// A loop whose count is not known.
pub(crate) fn repeat_unknown<W: Walk>(walk: &mut W, body: &mut dyn FnMut(&mut W)) {
    walk.machine().open_exit(true);
    run_any_number_of_times(walk, body);
    walk.machine().close_exit();
}

fn run_any_number_of_times<W: Walk>(walk: &mut W, body: &mut dyn FnMut(&mut W)) {
    let is_entered = walk.machine().undecided();
    let entered = |walk: &mut W| {
        run_widened(walk, &mut |walk, _| {
            body(walk);
            walk.machine().end_iteration();
        });
        Value::Null
    };
    branch(walk, is_entered, entered, |_| Value::Null);
}

/// What a run has done so far, to tell what one pass through a loop does.
struct Tally {
    effects: usize,
    enqueues: usize,
    table_reads: usize,
    untaken_launches: usize,
}

impl Tally {
    fn of(machine: &Machine) -> Self {
        let Run { effects, progress, enqueues, table_reads, untaken_launches, .. } = machine.run;
        Self { effects: effects + progress, enqueues, table_reads, untaken_launches }
    }

    /// It was taken before the first pass.
    fn is_worth_another_pass(&self, machine: &Machine) -> bool {
        let now = Self::of(machine);
        let effects = now.effects - self.effects;
        // A wrapper that tunes a work size enqueues its caller's kernel, as it stands, in loops within loops.
        let is_tuning = effects == now.enqueues - self.enqueues
            && now.table_reads == self.table_reads
            && machine.call_depth() > 1
            && machine.run.loop_depth > 1;
        let may_differ = (effects > 0 && !is_tuning) || now.untaken_launches > self.untaken_launches;
        may_differ && machine.run.loop_depth <= limits::REPEATED_LOOPS
    }
}

/// What the cells that a loop writes have held, other than numbers and text.
#[derive(Default)]
struct Held(Vec<(Cell, Value)>);

impl Held {
    /// Adds what the writes from `log_start` on have replaced and left. Whether a value has moved on to a cell that it
    /// was never in, so that one more pass may carry it further: `launch(a); a = b; b = c;`
    fn note(&mut self, machine: &Machine, log_start: usize, first_new_object: ObjectId) -> bool {
        let earlier = self.0.len();
        let mut has_moved = false;
        for &(cell, ref old) in &machine.run.overwritten[log_start..] {
            if cell.object >= first_new_object || self.0.len() > limits::LOOP_VALUES {
                continue;
            }
            let new = machine.peek(cell).cloned().unwrap_or_default();
            for value in old.possibilities().chain(new.possibilities()) {
                let is_typed = match value {
                    Value::Unknown(symbol) => matches!(machine.sort(*symbol), Sort::Native(_)),
                    _ => matches!(value, Value::Address(_) | Value::Object(_) | Value::Native(_)),
                };
                if is_typed && !self.0.iter().any(|(place, known)| *place == cell && known == value) {
                    let is_written_again = self.0[..earlier].iter().any(|(place, _)| *place == cell);
                    has_moved |=
                        is_written_again && self.0[..earlier].iter().any(|(_, known)| known == value);
                    self.0.push((cell, value.clone()));
                }
            }
        }
        has_moved
    }
}

/// Runs the first iteration as it is, and then one that stands for all the others, if they could matter.
fn run_widened<W: Walk>(walk: &mut W, iteration: &mut dyn FnMut(&mut W, bool)) {
    let machine = walk.machine();
    let log_start = machine.run.overwritten.len();
    let first_new_object = ObjectId(machine.objects.len() as u32);
    let before = Tally::of(machine);
    machine.run.loop_depth += 1;
    iteration(walk, true);
    let machine = walk.machine();
    machine.widen(log_start, first_new_object);
    if before.is_worth_another_pass(machine) {
        let spread_before = machine.begin_spread(true);
        let mut held = Held::default();
        held.note(machine, log_start, first_new_object);
        for _ in 0..limits::LOOP_PASSES {
            let goes_on = walk.machine().undecided();
            let log_start = walk.machine().run.overwritten.len();
            let again = |walk: &mut W| {
                iteration(walk, false);
                walk.machine().widen(log_start, first_new_object);
                Value::Null
            };
            branch(walk, goes_on, again, |_| Value::Null);
            if !held.note(walk.machine(), log_start, first_new_object) {
                break;
            }
        }
        walk.machine().run.spread = spread_before;
    }
    let machine = walk.machine();
    machine.run.loop_depth -= 1;
    if machine.run.loop_depth == 0 {
        machine.run.overwritten.clear();
    }
}

/// A loop over a list or a map. `body` is given each item's cell, whose key is its index or its key.
pub(crate) fn for_items<W: Walk>(walk: &mut W, container: ObjectId, body: &mut dyn FnMut(&mut W, Cell)) {
    let machine = walk.machine();
    let Items { mut known, mut rest } = machine.items(container);
    if known.len() > limits::LOOP_ITERATIONS {
        known.truncate(1);
        rest = Some(machine.unknown(Cause::Limit(limits::LOOP_ITERATIONS_NAME)));
    }
    machine.open_exit(true);
    for Item { guard, cell } in known {
        let once = |walk: &mut W| {
            body(walk, cell);
            walk.machine().end_iteration();
            Value::Null
        };
        branch(walk, guard, once, |_| Value::Null);
    }
    if let Some(rest) = rest {
        let machine = walk.machine();
        let key = Key::Unknown(machine.symbol(Cause::Loop, Sort::Any));
        let cell = Cell { object: machine.new_object(Kind::Record, None), key };
        machine.declare(cell, rest);
        run_any_number_of_times(walk, &mut |walk| body(walk, cell));
    }
    walk.machine().close_exit();
}
