//! Decides which functions are run, and in which order.
//!
//! Each function that names a library's call is run *alone*, with unknown parameters. If it needs something that only
//! its callers know, it is a *wrapper*: they are run in turn, and follow it. If it needs a field or a global, the
//! functions that store there are run. That search ends by knowing every function's [`Role`], and then each is run
//! once more, those that store before those that read.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::variants::Rehearsed;
use super::{Dependence, Kind, LaunchCall, Machine, Name, Run, Value, Walk, Way};
use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::host::apis::Stage;
use crate::model::launch::{Api, HostCode, Location, Transport};
use crate::read::project::Project;

/// An index into a table of the walk's own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct FunctionId(pub u32);

impl FunctionId {
    /// Any closure. A launch in one is listed there, whatever called it.
    pub const CLOSURE: Self = Self(u32::MAX);
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) enum Role {
    /// It was not seen to touch a program, a handle or an argument.
    #[default]
    Plain,
    /// It does, and needs nothing of its callers.
    Root,
    /// It does, and its calls must be followed.
    Wrapper,
}

/// A project's code in one language.
pub(crate) trait Codebase: Walk {
    /// A function whose runs have taken so many steps in all is not run again until the search is over.
    const SEARCH_SHARE: usize = usize::MAX;
    /// Whether such a function is run at the end even if it has shown no effect.
    const RUNS_REFUSED: bool = false;
    /// How many callers within callers are asked for something that a launch can be judged without.
    const OPTIONAL_CALLERS: usize = usize::MAX;

    /// Called before the search and before the last runs, when every object that the walk remembers has been
    /// emptied. It may run code that is in no function, through [`initially`].
    fn start(&mut self);

    /// The functions that may call the libraries in this way.
    fn seeds(&mut self, stage: Stage) -> Vec<FunctionId>;

    fn callers(&mut self, function: FunctionId) -> Vec<FunctionId>;

    /// Called in place of [`Self::callers`] past [`Self::OPTIONAL_CALLERS`].
    fn leave_callers_unasked(&mut self, _function: FunctionId) {}

    /// The functions that may store in a field or a global of this name which `reader` reads.
    fn storers(&mut self, name: Name, reader: FunctionId) -> Vec<FunctionId>;

    /// Whether the stores in a field or a global may tell a run anything. `has_effect` is of that run.
    fn is_worth_seeking(&self, _name: Name, _has_effect: bool) -> bool {
        true
    }

    /// Calls the function with unknown parameters, between [`Machine::enter`] and [`Machine::leave`], and gives
    /// its result.
    fn run_alone(&mut self, function: FunctionId) -> Value;

    /// Of its name.
    fn location(&mut self, function: FunctionId) -> Location;

    /// The calls in its text that look like launches. They are listed as unknown if a limit cuts its run short.
    fn launch_calls(&mut self, function: FunctionId) -> Vec<(Api, Location)>;
}

/// What one run did and lacked.
#[derive(Default, Clone)]
pub(super) struct Outcome {
    pub has_effect: bool,
    pub makes: bool,
    pub launches: bool,
    /// It launched a kernel that another function made and named.
    pub has_kept_kernel: bool,
    /// It appended to a list or a handle that another function made.
    pub grows_kept_list: bool,
    /// Of what it cannot be judged without.
    pub dependence: Dependence,
    /// Callers know its source or its options, or get a handle from it.
    pub gains_from_callers: bool,
    /// The fields and globals that it needs, and those that it stored.
    pub wanted: Vec<Name>,
    pub stored: Vec<Name>,
    /// The functions whose deposits it used.
    pub follows: Vec<FunctionId>,
    /// The limit that cut it short, and where.
    pub limit: Option<(&'static str, Location)>,
}

/// Runs code once, apart from the run that is under way: a global's initialiser, or a module's top level.
/// Its result, and all that it stores outside itself, last until [`Codebase::start`] is next called.
pub(crate) fn initially<W: Walk>(
    walk: &mut W,
    location: Location,
    work: impl FnOnce(&mut W) -> Value,
) -> Value {
    let machine = walk.machine();
    let run = machine.new_run(None, location);
    let outer = std::mem::replace(&mut machine.run, run);
    let value = work(walk);
    let machine = walk.machine();
    machine.deposit_all(&value);
    let inner = std::mem::replace(&mut machine.run, outer);
    machine.limits_hit.extend(inner.outcome.limit);
    value
}

/// Runs code apart from the run that is under way, to learn what it does. It leaves nothing behind. Gives the launches
/// that it made.
pub(crate) fn rehearse<W: Walk>(
    walk: &mut W,
    location: Location,
    work: impl FnOnce(&mut W),
) -> Vec<Rehearsed> {
    let machine = walk.machine();
    let run = machine.new_run(None, location);
    let outer = std::mem::replace(&mut machine.run, run);
    let earlier = std::mem::take(&mut machine.events);
    let followed = std::mem::take(&mut machine.followed);
    work(walk);
    let machine = walk.machine();
    let events = std::mem::replace(&mut machine.events, earlier);
    let launches = events.iter().flat_map(|event| machine.rehearsed(event)).collect();
    machine.followed = followed;
    machine.run = outer;
    launches
}

fn run<C: Codebase>(codebase: &mut C, function: FunctionId) -> Outcome {
    let location = codebase.location(function);
    let machine = codebase.machine();
    machine.run = machine.new_run(Some(function), location);
    machine.guards.work_before = machine.guards.work;
    let result = codebase.run_alone(function);
    let machine = codebase.machine();

    machine.run.outcome.gains_from_callers |= machine.hands_back_a_handle(result);
    machine.deposit_all(&Value::Null);
    machine.guards.end_run();
    machine.symbols.forget_expressions();
    let mut outcome = std::mem::take(&mut machine.run.outcome);
    // A class that makes its own kernels has them whoever holds the object.
    if outcome.has_kept_kernel && outcome.dependence == Dependence::Receiver {
        outcome.dependence = Dependence::None;
    }
    for names in [&mut outcome.wanted, &mut outcome.stored] {
        names.sort_unstable();
        names.dedup();
    }
    outcome
}

impl Machine {
    pub fn role(&self, function: FunctionId) -> Role {
        if function == FunctionId::CLOSURE {
            return Role::Root;
        }
        self.roles.get(&function).copied().unwrap_or_default()
    }

    /// Lets a second reading of a function, under other macros, be followed in place of the first.
    pub fn stand_in(&mut self, reading: FunctionId, original: FunctionId) {
        self.roles.insert(reading, self.role(original));
        self.followed.insert(original);
    }

    /// Whether this run has met something that cannot be judged without its callers.
    pub fn needs_callers(&self) -> bool {
        self.run.outcome.dependence != Dependence::None
    }

    /// Whether a handle or a program that this run made is in its result, or behind a parameter.
    fn hands_back_a_handle(&mut self, result: Value) -> bool {
        if !self.run.outcome.makes {
            return false;
        }
        let mut values = vec![result];
        for (&object, cells) in &self.run.cells {
            if self.stands_for(object).is_some_and(|symbol| self.dependence(symbol) == Dependence::Parameter)
            {
                values.extend(
                    cells.values().filter(|content| content.is_written).map(|content| content.value.clone()),
                );
            }
        }
        let is_handle =
            |machine: &Self, object| matches!(machine.kind(object), Kind::Kernel(_) | Kind::Program);
        self.reachable(&values).into_iter().any(|object| is_handle(self, object) && self.is_fresh(object))
    }

    fn new_run(&mut self, function: Option<FunctionId>, location: Location) -> Run {
        self.last_run.0 += 1;
        Run::new(self.last_run, function, location, self.guards.work)
    }
}

#[derive(Default)]
struct Search {
    queue: VecDeque<FunctionId>,
    queued: FxHashSet<FunctionId>,
    /// Of each function's latest run.
    outcomes: FxHashMap<FunctionId, Outcome>,
    run_counts: FxHashMap<FunctionId, usize>,
    steps: FxHashMap<FunctionId, usize>,
    /// Those that were asked for when they could not be run again.
    refused: FxHashSet<FunctionId>,
    /// How many optional steps from callee to caller have led to each function.
    heights: FxHashMap<FunctionId, usize>,
    /// The functions that wanted each name.
    readers: FxHashMap<Name, BTreeSet<FunctionId>>,
    asked_for: FxHashSet<(Name, Arc<str>)>,
    stores: FxHashSet<(Name, FunctionId)>,
}

impl Search {
    fn add(&mut self, functions: impl IntoIterator<Item = FunctionId>) {
        for function in functions {
            let count = self.run_counts.get(&function).copied().unwrap_or(0);
            if count < limits::RUNS_PER_FUNCTION && self.queued.insert(function) {
                self.queue.push_back(function);
            } else if count >= limits::RUNS_PER_FUNCTION {
                self.refused.insert(function);
            }
        }
    }

    fn drain<C: Codebase>(&mut self, codebase: &mut C) {
        while let Some(function) = self.queue.pop_front() {
            self.queued.remove(&function);
            *self.run_counts.entry(function).or_default() += 1;
            let outcome = run(codebase, function);
            if outcome.limit.is_some() {
                self.run_counts.insert(function, limits::RUNS_PER_FUNCTION);
            }
            let machine = codebase.machine();
            let steps = self.steps.entry(function).or_default();
            *steps += machine.steps();
            if *steps >= C::SEARCH_SHARE {
                self.run_counts.insert(function, limits::RUNS_PER_FUNCTION);
            }
            machine.events.clear();
            if outcome.has_effect && machine.role(function) == Role::Plain {
                machine.roles.insert(function, Role::Root);
            }
            let file = codebase.location(function).file;
            for &name in &outcome.wanted {
                if !codebase.is_worth_seeking(name, outcome.has_effect) {
                    continue;
                }
                self.readers.entry(name).or_default().insert(function);
                if self.asked_for.insert((name, file.clone())) {
                    let mut storers = codebase.storers(name, function);
                    storers.retain(|storer| !self.run_counts.contains_key(storer));
                    self.add(storers);
                }
            }
            for &name in &outcome.stored {
                if self.stores.insert((name, function)) {
                    let readers = self.readers.get(&name).cloned().unwrap_or_default();
                    self.add(readers.into_iter().filter(|&reader| reader != function));
                }
            }
            self.outcomes.insert(function, outcome);
        }
    }

    /// Makes wrappers of the functions that need their callers at least this much, and queues those. Whether any did.
    fn turn_to_callers<C: Codebase>(&mut self, codebase: &mut C, least: Dependence) -> bool {
        let needs_callers = |outcome: &Outcome| outcome.dependence >= least || outcome.gains_from_callers;
        let mut wrappers: Vec<FunctionId> = Vec::new();
        for (&function, outcome) in &self.outcomes {
            if needs_callers(outcome)
                && outcome.limit.is_none()
                && codebase.machine().role(function) != Role::Wrapper
            {
                wrappers.push(function);
            }
        }
        wrappers.sort_unstable();
        for &function in &wrappers {
            codebase.machine().roles.insert(function, Role::Wrapper);
            let height = self.heights.get(&function).copied().unwrap_or(0);
            let is_needed = self.outcomes[&function].dependence == Dependence::Parameter;
            if !is_needed && height >= C::OPTIONAL_CALLERS {
                codebase.leave_callers_unasked(function);
                continue;
            }
            let callers = codebase.callers(function);
            for &caller in callers.iter().filter(|caller| !self.run_counts.contains_key(caller)) {
                self.heights.entry(caller).or_insert(height + usize::from(!is_needed));
            }
            self.add(callers);
        }
        !wrappers.is_empty()
    }

    /// Those that make handles, then those that append to them, then the rest; and each after what it reads.
    fn order(&self, runs_refused: bool) -> Vec<FunctionId> {
        let is_needed = |outcome: &Outcome| {
            outcome.has_effect
                || outcome.limit.is_some()
                || outcome.stored.iter().any(|name| self.readers.contains_key(name))
        };
        let mut functions: Vec<FunctionId> = self
            .outcomes
            .iter()
            // One that has had its share may have an effect that it has not had the chance to show.
            .filter(|(function, outcome)| {
                is_needed(outcome) || (runs_refused && self.refused.contains(function))
            })
            .map(|(&function, _)| function)
            .collect();
        functions.sort_unstable_by_key(|function| {
            let outcome = &self.outcomes[function];
            (outcome.has_effect, !outcome.makes, !outcome.grows_kept_list, outcome.launches, *function)
        });
        let mut order = Vec::new();
        let mut seen = FxHashSet::default();
        // Each with whether those that it follows are in the order already.
        let mut pending: Vec<(FunctionId, bool)> =
            functions.into_iter().rev().map(|function| (function, false)).collect();
        while let Some((function, is_ready)) = pending.pop() {
            if is_ready {
                order.push(function);
            } else if seen.insert(function) {
                pending.push((function, true));
                pending.extend(self.outcomes[&function].follows.iter().map(|&earlier| (earlier, false)));
            }
        }
        order
    }
}

/// Finds the launches of one language.
pub(crate) fn search<C: Codebase>(codebase: &mut C, project: &Project<'_>) -> HostCode {
    codebase.start();
    let mut search = Search::default();
    for stage in [Stage::Making, Stage::Launching] {
        search.add(codebase.seeds(stage));
        // A field may yet be filled by a function that has not run, so a need for the receiver is acted on last.
        loop {
            search.drain(codebase);
            let is_over = !search.turn_to_callers(codebase, Dependence::Parameter)
                && (stage == Stage::Making || !search.turn_to_callers(codebase, Dependence::Receiver));
            if is_over {
                break;
            }
        }
    }

    let machine = codebase.machine();
    machine.kept.clear();
    machine.events.clear();
    machine.followed.clear();
    machine.spread_setters.clear();
    machine.limits_hit.clear();
    machine.limited_calls.clear();
    machine.total_steps = 0;
    machine.first_final_run = super::RunId(machine.last_run.0 + 1);
    codebase.start();
    for function in search.order(C::RUNS_REFUSED) {
        let outcome = run(codebase, function);
        codebase.machine().dependences.insert(function, outcome.dependence);
        if let Some(limit) = outcome.limit {
            list_unreached(codebase, function, &limit);
            codebase.machine().limits_hit.push(limit);
        }
    }

    let machine = codebase.machine();
    machine.run = machine.new_run(None, Location::new("", 0..0));
    let mut host = HostCode { launches: machine.launches(project), ..HostCode::default() };
    host.used_rows.extend(machine.used_rows.drain());
    for (limit, location) in std::mem::take(&mut machine.limits_hit) {
        let message =
            format!("launches may be missing from here on: following this code is over the limit of {limit}");
        host.problems.push((location, Diagnostic::error(Code::Limit, Span::NOWHERE, message)));
    }
    for text in std::mem::take(&mut machine.quoted_sources) {
        let file = text.location().map(|location| location.file.clone()).unwrap_or_default();
        if let Some(crate::model::launch::Origin::Embedded(source)) = machine.origin(text, project, &file) {
            host.sources.push(source);
        }
    }
    host
}

fn list_unreached<C: Codebase>(
    codebase: &mut C,
    function: FunctionId,
    (limit, place): &(&'static str, Location),
) {
    for (api, location) in codebase.launch_calls(function) {
        let machine = codebase.machine();
        if machine.events.iter().all(|event| {
            event.chain[0].file != location.file
                || !event.chain[0].range().contains(&(location.start as usize))
        }) {
            machine.run = machine.new_run(None, place.clone());
            let why = machine.symbol(super::Cause::Limit(limit), super::Sort::Any);
            let call = LaunchCall {
                api,
                kernel: Value::Unknown(why),
                kernel_location: Location::new("", 0..0),
                location,
            };
            machine.launch(call, vec![Way::unknown(Transport::PointerArray, why)]);
        }
    }
}
