//! The machine that the walks of all three languages drive. It knows no syntax.
//!
//! ```text
//! driver      which functions run, and in which order
//! control     branches and calls, on one path condition (guards)
//! loops       unrolling, and the pass that stands for the rest
//! value       values and choices; symbols for unknowns; text
//! heap        objects and cells; containers; kept, for what one function leaves to another
//! effects     what a library's call does: programs, kernels, builders, copies, events
//! variants    events to launches, with standing for arguments that are set one by one
//! ```
//!
//! A walk works out expressions as [`Value`]s, keeps variables in [`Cell`]s, and hands control flow to [`branch`],
//! [`repeat`] and [`for_each`]. Every branch is run, so nothing is ever really executed. A library's call is taken
//! to succeed.

mod builders;
mod containers;
mod control;
mod copies;
mod driver;
mod effects;
mod events;
mod guards;
mod heap;
mod kept;
mod kernels;
mod loops;
mod programs;
mod standing;
mod symbols;
mod text;
mod value;
mod variants;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

pub(crate) use containers::{Item, Items};
pub(crate) use control::{Cases, branch, contain, for_each};
pub(crate) use driver::{Codebase, FunctionId, Role, initially, rehearse, search};
pub(crate) use effects::{ApiCall, BUFFER_POINTER, BUFFER_SIZE, Operand, apply};
pub(crate) use events::{ArgumentList, Given, LaunchCall, Way};
pub(crate) use guards::{Atom, Guard, Guards};
pub(crate) use heap::{Cell, Key, Kind, ObjectId};
pub(crate) use loops::{for_items, repeat, repeat_unknown};
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use symbols::{Cause, Dependence, Sort, Symbol};
pub(crate) use text::{Piece, Text};
pub(crate) use value::{Address, Alternative, Sent, Tag, Time, Value};

use super::apis::Passing;
use crate::base::limits;
use crate::base::units::Size;
use crate::model::launch::{Api, Location, Loss, Lost, Transport};

/// What the machine asks of a language.
pub(crate) trait Walk: Sized {
    fn machine(&mut self) -> &mut Machine;

    /// What is sent through a pointer, which is no choice. `operand` is the call's, in which the pointer was found.
    fn pointee(
        &mut self,
        pointer: &Value,
        operand: &Operand,
        transport: Transport,
        stated: Option<Size>,
    ) -> Sent;

    /// What the library sends for a value that it is given as it is: a [`Value::Sent`], or a choice of them.
    fn by_value(&mut self, operand: &Operand, api: Api, passing: Passing) -> Value;

    /// The handle that a value stands for, where a kernel can be named by its address.
    fn as_handle(&mut self, value: &Value, _api: Api) -> Value {
        value.clone()
    }
}

/// An interned string.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct Name(u32);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
struct RunId(u32);

impl RunId {
    const NONE: Self = Self(0);
}

pub(crate) struct Machine {
    pub guards: Guards,
    names: FxHashMap<Rc<str>, Name>,
    spellings: Vec<Rc<str>>,
    symbols: symbols::Symbols,
    objects: Vec<heap::Object>,
    globals: ObjectId,
    kept: kept::Kept,
    kernels: Vec<kernels::Kernel>,
    /// By name. See [`Self::find_stand_ins`].
    stand_ins: FxHashMap<String, Vec<ObjectId>>,
    sources: programs::Sources,
    /// Texts that hold kernels, whether or not a launch is traced to them.
    quoted_sources: Vec<Text>,
    events: Vec<events::LaunchEvent>,

    roles: FxHashMap<FunctionId, Role>,
    /// The calls that set an argument of one of several kernels, where it is not known which.
    spread_setters: FxHashSet<Location>,
    /// The functions that a run has called.
    followed: FxHashSet<FunctionId>,
    /// Of each function's last run.
    dependences: FxHashMap<FunctionId, Dependence>,
    limits_hit: Vec<(&'static str, Location)>,
    /// The calls that a limit kept from being followed, by their place.
    limited_calls: FxHashMap<Location, &'static str>,
    /// The wrappers whose callers a limit kept from being run.
    unasked_callers: FxHashMap<FunctionId, Lost>,
    /// The paths of the project's own rows that a call has matched.
    used_rows: FxHashSet<String>,

    run: Run,
    last_run: RunId,
    /// Earlier runs only found out which functions matter.
    first_final_run: RunId,
    clock: Time,
    total_steps: usize,
}

/// One function that is run alone, with all the calls that it follows.
struct Run {
    id: RunId,
    /// None for code that runs [`initially`].
    function: Option<FunctionId>,
    file: Arc<str>,
    here: Location,
    path: Guard,
    /// The paths that have thrown or exited.
    aborted: Guard,
    calls: Vec<control::Call>,
    cells: heap::Cells,
    /// The fields and globals in which it has put a name, a handle or an address, or an array of those.
    telling_fields: BTreeMap<Name, BTreeSet<ObjectId>>,
    kernels_made: Vec<ObjectId>,
    /// How many loops of unknown count are under way, and what each write within them has replaced.
    loop_depth: usize,
    overwritten: Vec<(Cell, Value)>,
    spread: Option<Time>,
    /// Counts the calls of libraries.
    effects: usize,
    /// Counts those of them that enqueue a handle.
    enqueues: usize,
    /// Counts the objects that were read from lists and maps.
    table_reads: usize,
    /// Counts the code that may launch, and that a pass through a loop did not reach.
    untaken_launches: usize,
    /// Counts the handles, new arguments and elements, for which a loop is worth unrolling.
    progress: usize,
    steps: usize,
    /// [`Guards::work`] when the steps were last counted.
    guard_work: usize,
    outcome: driver::Outcome,
}

impl Run {
    fn new(id: RunId, function: Option<FunctionId>, location: Location, guard_work: usize) -> Self {
        Self {
            id,
            function,
            file: location.file.clone(),
            here: location,
            path: Guard::ALWAYS,
            aborted: Guard::NEVER,
            calls: Vec::new(),
            cells: heap::Cells::default(),
            telling_fields: BTreeMap::new(),
            kernels_made: Vec::new(),
            loop_depth: 0,
            overwritten: Vec::new(),
            spread: None,
            effects: 0,
            enqueues: 0,
            table_reads: 0,
            untaken_launches: 0,
            progress: 0,
            steps: 0,
            guard_work,
            outcome: driver::Outcome::default(),
        }
    }
}

impl Default for Machine {
    fn default() -> Self {
        let mut machine = Self {
            guards: Guards::default(),
            names: FxHashMap::default(),
            spellings: Vec::new(),
            symbols: symbols::Symbols::default(),
            objects: Vec::new(),
            globals: ObjectId(0),
            kept: kept::Kept::default(),
            kernels: Vec::new(),
            stand_ins: FxHashMap::default(),
            sources: programs::Sources::default(),
            quoted_sources: Vec::new(),
            events: Vec::new(),
            roles: FxHashMap::default(),
            spread_setters: FxHashSet::default(),
            followed: FxHashSet::default(),
            dependences: FxHashMap::default(),
            limits_hit: Vec::new(),
            limited_calls: FxHashMap::default(),
            unasked_callers: FxHashMap::default(),
            used_rows: FxHashSet::default(),
            run: Run::new(RunId::NONE, None, Location::new("", 0..0), 0),
            last_run: RunId::NONE,
            first_final_run: RunId::NONE,
            clock: Time::default(),
            total_steps: 0,
        };
        machine.globals = machine.new_object(Kind::Record, None);
        let nameless = machine.name("");
        machine.leave_open(machine.globals, Cause::Stored(nameless));
        machine.own_home(machine.globals);
        machine
    }
}

impl Machine {
    pub fn name(&mut self, text: &str) -> Name {
        if let Some(&name) = self.names.get(text) {
            return name;
        }
        let name = Name(self.spellings.len() as u32);
        let text: Rc<str> = text.into();
        self.spellings.push(text.clone());
        self.names.insert(text, name);
        name
    }

    pub fn spelling(&self, name: Name) -> &str {
        &self.spellings[name.0 as usize]
    }

    /// A name that is spelled as others are, and that only `owner` has.
    pub fn private_name(&mut self, text: &str, owner: &str) -> Name {
        self.name(&format!("{text}\0{owner}"))
    }

    /// Without the owner of a [`Self::private_name`].
    pub fn plain_spelling(&self, name: Name) -> &str {
        self.spelling(name).split('\0').next().unwrap_or_default()
    }

    /// Says where the code at hand is, for the unknowns that it makes and the limits that it hits.
    pub fn move_to(&mut self, location: Location) {
        self.run.here = location;
    }

    pub fn here(&self) -> Location {
        self.run.here.clone()
    }

    /// Lets the kernels in a string be found by name, and be listed if nothing launches them.
    pub fn quote_source(&mut self, text: Text) {
        self.quoted_sources.push(text);
    }

    /// Counts one statement or expression, and says whether to run it.
    pub fn step(&mut self) -> bool {
        let guard_work = self.guards.work - std::mem::replace(&mut self.run.guard_work, self.guards.work);
        self.spend(1 + guard_work / 2);
        let is_final = self.first_final_run != RunId::NONE || self.run.function.is_none();
        if self.run.steps > if is_final { limits::RUN_STEPS } else { limits::SCOUTING_RUN_STEPS } {
            self.cut_short(limits::RUN_STEPS_NAME);
        } else if self.total_steps > limits::SEARCH_STEPS {
            self.cut_short(limits::SEARCH_STEPS_NAME);
        }
        self.is_reachable()
    }

    /// The work of the current run so far.
    pub fn steps(&self) -> usize {
        self.run.steps
    }

    /// Notes something for which a loop is worth going on with.
    pub fn note_progress(&mut self) {
        self.run.progress += 1;
    }

    /// Notes code that may launch and that no path reaches now, though a later pass through a loop may:
    /// `for (i = 0; i < n; i++) if (i > 0) launch();`
    pub fn note_untaken_launch(&mut self) {
        self.run.untaken_launches += 1;
    }

    /// Counts work that takes as long as so many steps.
    pub fn spend(&mut self, steps: usize) {
        self.run.steps += steps;
        self.total_steps += steps;
    }

    /// Notes why a call is not followed. The limit is named only if a launch's trail ends at that call.
    pub fn note_limited_call(&mut self, call: Location, limit: &'static str) {
        self.limited_calls.insert(call, limit);
    }

    /// The same for a function whose callers are not run.
    pub fn note_unasked_callers(&mut self, function: FunctionId, location: Location, limit: &'static str) {
        self.unasked_callers.insert(function, Lost { location, loss: Loss::Limit { limit } });
    }

    /// Ends the run, and names the limit at the place that it has reached.
    pub fn cut_short(&mut self, limit: &'static str) {
        let place = self.run.calls.get(1).map_or(&self.run.here, |call| &call.location);
        self.run.outcome.limit.get_or_insert((limit, place.clone()));
        self.run.path = Guard::NEVER;
    }
}
