//! Branches, jumps and calls.
//!
//! The machine has one current *path*: the condition under which the code at hand runs. A branch narrows it for each
//! arm in turn, and a `return` or a `break` sets it to [`Guard::NEVER`] until the place that it leads to.

use super::{Alternative, Atom, Cause, FunctionId, Guard, Kind, Machine, ObjectId, Role, Time, Value, Walk};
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
    pub(super) fn begin_spread(&mut self, is_spread: bool) -> Option<Time> {
        let before = self.run.spread;
        if is_spread && before.is_none() {
            self.clock.0 += 1;
            self.run.spread = Some(self.clock);
        }
        before
    }
}
