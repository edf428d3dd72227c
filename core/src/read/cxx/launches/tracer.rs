//! Runs a file's functions on what can be known without input, and notes what they do with kernels.
//!
//! Each function is traced from its start, with unknown parameters. Both ways of a branch are taken, unless its
//! condition is known, and what they leave is joined. A call is followed only where handles or arguments pass
//! through it; any other call makes unknown what it could change.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{Event, Fact, Facts};
use super::outline::{Function, Surroundings, calls_api};
use super::state::State;
use super::unit::HostUnit;
use super::values::{Key, Owner, Place, Sent, Slot, Value, VariableId};
use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::model::launch::Location;
use crate::model::shape::Shape;
use crate::read::cxx::sema::Env;
use crate::read::cxx::syntax::{Lambda, Tokens};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FunctionId {
    pub unit: usize,
    pub index: usize,
}

#[derive(Clone)]
pub(super) enum Binding {
    Variable(Variable),
    Pack(Rc<[Variable]>),
    /// A template's type parameter, where the call shows what it is.
    Type(Arc<Shape>),
}

#[derive(Clone)]
pub(super) struct Variable {
    pub place: Place,
    pub is_array: bool,
    pub is_constant: bool,
    /// For a parameter whose type is deduced: the caller's argument.
    pub deduced: Option<Arc<Sent>>,
}

/// The names in sight, the innermost first.
#[derive(Clone, Default)]
pub(super) struct Bindings<'a>(Option<Rc<(&'a str, Binding, Bindings<'a>)>>);

#[derive(Clone)]
pub(super) struct Frame<'a> {
    pub unit: usize,
    pub env: Env,
    pub bindings: Bindings<'a>,
    pub class: Option<&'a str>,
    pub this: Place,
    /// Which element of the packs a pattern stands for just now.
    pub pack_index: Option<usize>,
}

pub(super) struct Closure<'a> {
    pub lambda: &'a Lambda<'a>,
    pub frame: Frame<'a>,
}

/// The states that have left the straight path, and wait where they will go on.
#[derive(Default)]
pub(super) struct Exits {
    pub returned: Option<State>,
    pub result: Option<Value>,
    /// What each `return` of a function that gives a reference refers to.
    pub referred: Option<Vec<Place>>,
    pub broken: Option<State>,
    pub continued: Option<State>,
    pub jumped: Option<State>,
}

pub(super) struct FollowedCall {
    pub location: Location,
    /// Of its arguments.
    pub count: usize,
    /// An argument is a kernel's handle.
    pub passes_kernel: bool,
    /// Its number among all the calls that were followed, from 1.
    pub time: usize,
}

/// What belongs to the trace of one function and the calls that it follows.
#[derive(Default)]
pub(super) struct Trace {
    /// `None` where no path leads.
    pub state: Option<State>,
    pub exits: Exits,
    /// The calls that were followed to get here, the outermost first.
    pub calls: Vec<FollowedCall>,
    /// The code may run any number of times.
    pub is_repeated: bool,
    pub body: Option<Location>,
    /// It is a template, so all that it does depends on its caller.
    pub is_generic: bool,
    pub depends_on_caller: bool,
    /// What the call that has just ended gave a reference to.
    pub referred: Option<Place>,
    has_written_global: bool,
    /// The variables of the blocks that are open.
    pub declared: Vec<VariableId>,
}

pub(super) struct Tracer<'t, 'a> {
    /// The first is the file to trace. The others define functions that it calls.
    pub units: &'t mut [HostUnit<'a>],
    pub frame: Frame<'a>,
    pub trace: Trace,
    pub closures: Vec<Closure<'a>>,
    pub facts: Facts,
    /// Whether each function that was traced from its start depends on its caller.
    wrappers: FxHashMap<FunctionId, bool>,
    /// The names of functions that reach the API.
    pub launching: FxHashSet<&'a str>,
    globals: FxHashMap<Slot, VariableId>,
    globals_by_name: FxHashMap<Arc<str>, Vec<VariableId>>,
    pub constants: FxHashMap<(usize, &'a str), Value>,

    variable_count: u32,
    depth: usize,
    steps_left: usize,
}

impl<'a> Bindings<'a> {
    /// Keeps time linear in a generated function.
    const SEARCHED: usize = 4096;

    pub fn add(&mut self, name: &'a str, binding: Binding) {
        self.0 = Some(Rc::new((name, binding, std::mem::take(self))));
    }

    pub fn find(&self, name: &str) -> Option<&Binding> {
        let mut all =
            std::iter::successors(self.0.as_deref(), |(_, _, outer)| outer.0.as_deref()).take(Self::SEARCHED);
        all.find(|(other, ..)| *other == name).map(|(_, binding, _)| binding)
    }
}

impl Drop for Bindings<'_> {
    /// In a loop, since the list is as long as a function has variables.
    fn drop(&mut self) {
        let mut next = self.0.take();
        while let Some((_, _, mut outer)) = next.and_then(Rc::into_inner) {
            next = outer.0.take();
        }
    }
}

impl<'t, 'a> Tracer<'t, 'a> {
    pub fn run(units: &'t mut [HostUnit<'a>]) -> Facts {
        let tokens: usize = units.iter().map(|unit| unit.token_count).sum();
        let mut tracer = Self {
            launching: launching_functions(units),
            units,
            frame: Frame::new(0, Env::GLOBAL),
            trace: Trace::default(),
            closures: Vec::new(),
            facts: Facts::default(),
            wrappers: FxHashMap::default(),
            globals: FxHashMap::default(),
            globals_by_name: FxHashMap::default(),
            constants: FxHashMap::default(),

            variable_count: 0,
            depth: 0,
            steps_left: (tokens + 4096).saturating_mul(limits::TRACE_STEPS_PER_TOKEN),
        };
        tracer.initialize_globals();
        for index in 0..tracer.units[0].outline.functions.len() {
            let function = &tracer.units[0].outline.functions[index];
            let name = function.name;
            let is_exported = !name.is_empty() && name != "main";
            let is_own = function.body.tokens.span().is_in_main_file();
            let is_wanted = function.passes_kernel || tracer.launching.contains(name);
            if !is_own && !is_wanted {
                continue;
            }
            let is_generic = !function.surroundings.headers.is_empty() && is_wanted;
            let is_private = function.is_static && !tracer.units[0].is_header;
            let is_wrapper = (tracer.is_wrapper(FunctionId { unit: 0, index }) && is_wanted) || is_generic;
            if is_wrapper && is_own && is_exported && !is_private {
                tracer.facts.wrappers.push(name.to_owned());
            }
        }
        tracer.finish()
    }

    fn finish(mut self) -> Facts {
        let unit = &self.units[0];
        self.facts.file = unit.name().to_string();
        self.facts.is_header = unit.is_header;
        self.facts.sources.clone_from(&unit.sources);
        for error in &unit.outline.unread {
            let message =
                format!("launches here are not checked, because the code was not understood: {error}");
            let problem = Diagnostic::warning(Code::Syntax, Span::NOWHERE, message);
            self.facts.problems.push((unit.locate(error.span), problem));
            self.facts.all.push(Fact { event: Event::Escape { handle: Value::Unknown }, depends_on: None });
        }
        if self.steps_left == 0 {
            // What a trace saw before it was cut short may be wrong without the rest.
            self.facts.all.clear();
            let limit = format_args!("{} steps a token", limits::TRACE_STEPS_PER_TOKEN);
            let message = limits::exceeded("the work of following this file's launches", limit);
            let problem = Diagnostic::error(Code::Limit, Span::NOWHERE, message);
            self.facts.problems.push((unit.locate(Span::NOWHERE), problem));
        }
        self.facts
    }

    /// Traces the function from its start, once, and says whether what it does depends on its caller.
    pub fn is_wrapper(&mut self, id: FunctionId) -> bool {
        if let Some(&known) = self.wrappers.get(&id) {
            return known;
        }
        self.wrappers.insert(id, false);
        let body = self.units[id.unit].locate(self.function(id).body.tokens.span());
        let is_generic = !self.function(id).surroundings.headers.is_empty();
        let trace = Trace { state: Some(State::default()), body: Some(body), is_generic, ..Trace::default() };
        let outer = std::mem::replace(&mut self.trace, trace);
        let first_fact = self.facts.all.len();
        let this = self.new_variable(Value::Unknown);
        let result = self.run_function(id, None, this);
        let gives_kernel = result.alternatives().iter().any(|value| matches!(value, Value::Kernel(_)));
        let is_wrapper = std::mem::replace(&mut self.trace, outer).depends_on_caller || gives_kernel;
        // Another file's own facts come from its own trace.
        if id.unit != 0 {
            self.facts.all.truncate(first_fact);
        }
        self.wrappers.insert(id, is_wrapper);
        is_wrapper
    }

    pub fn function(&self, id: FunctionId) -> &Function<'a> {
        &self.units[id.unit].outline.functions[id.index]
    }

    pub fn unit(&mut self) -> &mut HostUnit<'a> {
        &mut self.units[self.frame.unit]
    }

    pub fn locate(&self, tokens: Tokens<'_>) -> Location {
        self.units[self.frame.unit].locate(tokens.span())
    }

    pub fn now(&self) -> usize {
        self.facts.followed.len()
    }

    /// The outermost call that was begun after `time`, or else `innermost`.
    pub fn call_after(&self, time: usize, innermost: Tokens<'a>) -> Location {
        let call = self.trace.calls.iter().find(|call| call.time > time);
        call.map_or_else(|| self.locate(innermost), |call| call.location.clone())
    }

    pub fn frame_in(&mut self, unit: usize, surroundings: &Surroundings<'a>) -> Frame<'a> {
        let env = self.units[unit].sema.env_within(&surroundings.scopes, &surroundings.headers);
        Frame { class: surroundings.class, ..Frame::new(unit, env) }
    }

    pub fn in_frame<T>(&mut self, frame: Frame<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = work(self);
        self.frame = outer;
        result
    }

    /// Does `work` one level deeper. `None` past a limit.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.spend(1);
        if self.steps_left == 0 || self.depth >= limits::TRACE_DEPTH {
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    pub fn spend(&mut self, steps: usize) {
        self.steps_left = self.steps_left.saturating_sub(steps);
    }

    /// A copy of the state, for the other way of a branch.
    pub fn fork(&mut self) -> Option<State> {
        self.spend(self.trace.state.as_ref().map_or(0, State::size) / 8);
        self.trace.state.clone()
    }

    pub fn merge(&mut self, other: Option<State>) {
        self.trace.state = State::join(self.trace.state.take(), other);
    }

    pub fn note(&mut self, event: Event, depends_on_caller: bool) {
        if self.trace.state.is_some() {
            self.trace.depends_on_caller |= depends_on_caller;
            let depends_on = self.trace.body.clone().filter(|_| depends_on_caller || self.trace.is_generic);
            self.facts.all.push(Fact { event, depends_on });
        }
    }

    pub fn new_variable(&mut self, value: Value) -> Place {
        self.variable_count += 1;
        let place = Place::of(VariableId(self.variable_count));
        self.trace.declared.extend(place.variable);
        self.write(&place, value);
        place
    }

    pub fn place_of_slot(&mut self, slot: Slot) -> Place {
        let variable = *self.globals.entry(slot.clone()).or_insert_with(|| {
            self.variable_count += 1;
            let variable = VariableId(self.variable_count);
            self.globals_by_name.entry(slot.name.clone()).or_default().push(variable);
            variable
        });
        Place { slot: Some(Arc::new(slot)), ..Place::of(variable) }
    }

    /// What was put there in this trace; else whatever is ever put there.
    pub fn read(&self, place: &Place) -> Value {
        let stored = || place.slot.clone().map_or(Value::Unknown, Value::Stored);
        match self.trace.state.as_ref().and_then(|state| state.read(place)) {
            Some(value) if place.slot.is_some() => {
                value.map(|value| if *value == Value::Unknown { stored() } else { value.clone() })
            }
            Some(value) => value,
            None => stored(),
        }
    }

    pub fn write(&mut self, place: &Place, value: Value) {
        if let Some(slot) = &place.slot {
            self.trace.has_written_global |= matches!(slot.owner, Owner::Program | Owner::Private(_));
            self.note_store(slot, &value);
        }
        if let Some(state) = &mut self.trace.state {
            state.write(place, value);
        }
    }

    fn note_store(&mut self, slot: &Arc<Slot>, value: &Value) {
        for value in value.alternatives() {
            match value {
                Value::Aggregate(aggregate) => {
                    self.spend(aggregate.items.len());
                    for (key, item) in &aggregate.items {
                        self.note_store(&slot.element(key), item);
                        if let Key::Name(name) = key {
                            self.note_store(
                                &Arc::new(Slot::field(Owner::UnknownClass, name, Some(slot))),
                                item,
                            );
                        }
                    }
                }
                Value::Integer(_) | Value::Uninitialized => {}
                Value::Stored(other) if other == slot => {}
                _ => self.note(
                    Event::Store { slot: slot.clone(), value: value.clone() },
                    value.depends_on_caller(),
                ),
            }
        }
    }

    /// Drops what this trace knows of a place, which something unseen may have changed.
    pub fn forget(&mut self, place: &Place) {
        if let Some(state) = self.trace.state.as_mut().filter(|state| state.read(place).is_some()) {
            state.write(place, Value::Unknown);
        }
    }

    /// For a function that is not followed: it may change the globals that it names.
    pub fn forget_globals_in(&mut self, id: FunctionId) {
        let body = self.function(id).body.tokens.0;
        let Some(state) = self.trace.state.as_mut().filter(|_| self.trace.has_written_global) else { return };
        for variable in body.iter().filter_map(|token| self.globals_by_name.get(token.text())).flatten() {
            state.forget(*variable);
        }
        self.spend(body.len() / 16);
    }

    /// For code that was not understood: it may do anything to what it names.
    pub fn forget_named(&mut self, tokens: Tokens<'a>) {
        self.spend(tokens.0.len());
        for token in tokens.0.iter().filter(|token| token.is_word()) {
            if let Some(Binding::Variable(variable)) = self.frame.bindings.find(token.text()).cloned() {
                let value = self.read(&variable.place);
                self.let_escape(&value);
                self.forget(&variable.place);
            }
        }
        if calls_api(tokens.0) {
            self.note(Event::Escape { handle: Value::Unknown }, false);
        }
    }

    pub fn let_escape(&mut self, value: &Value) {
        for handle in value.alternatives() {
            match handle {
                Value::Kernel(_) | Value::Stored(_) => {
                    self.note(Event::Escape { handle: handle.clone() }, false)
                }
                Value::Aggregate(parts) => parts.items.iter().for_each(|(_, part)| self.let_escape(part)),
                _ => {}
            }
        }
    }
}

impl Frame<'_> {
    fn new(unit: usize, env: Env) -> Self {
        Self { unit, env, bindings: Bindings::default(), class: None, this: Place::NOWHERE, pack_index: None }
    }
}

/// Those that call the API, and those that name one that does, a few levels up.
fn launching_functions<'a>(units: &[HostUnit<'a>]) -> FxHashSet<&'a str> {
    const LEVELS: usize = 4;
    let functions = || units.iter().flat_map(|unit| &unit.outline.functions);
    let makes_kernel =
        |tokens: Tokens<'a>| tokens.0.windows(3).any(|window| window[0].is("cl") && window[2].is("Kernel"));
    let mut names: FxHashSet<&str> = functions()
        .filter(|function| {
            calls_api(function.body.tokens.0)
                || calls_api(function.body.initializers.0)
                || makes_kernel(function.body.tokens)
        })
        .map(|function| function.name)
        .collect();
    for _ in 0..LEVELS {
        let calls_one =
            |tokens: Tokens<'a>| tokens.0.iter().any(|token| token.is_word() && names.contains(token.text()));
        let callers = functions().filter(|function| !names.contains(function.name));
        let callers: Vec<_> = callers
            .filter(|function| calls_one(function.body.tokens) || calls_one(function.body.initializers))
            .collect();
        if callers.is_empty() {
            break;
        }
        names.extend(callers.iter().map(|function| function.name));
    }
    names
}
