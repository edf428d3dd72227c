//! Turns events into launches: pairs each kernel with the arguments that can go with it.
//!
//! ```text
//! k = dense ? a : b;                     // kernels:   a where dense, b elsewhere
//! if (!dense) set(k, 2, stride);         // argument 2: unset where dense, stride elsewhere
//! enqueue(k);                            // two variants, and not four
//! ```

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::events::{LaunchEvent, Payload};
use super::{
    Alternative, ArgumentList, Cause, Given, Guard, LaunchCall, Machine, Role, Sent, Sort, Symbol, Value,
};
use crate::base::limits;
use crate::model::launch::{
    self, Argument, Arguments, Count, KernelName, KernelRef, Launch, Location, Lost, Transport, Variant,
};
use crate::read::project::Project;

/// One list of arguments, with the paths on which it is sent.
#[derive(Clone)]
pub(super) struct Row {
    pub guard: Guard,
    /// None for an index that is not set.
    pub entries: Vec<Option<Rc<Sent>>>,
}

/// A variant, before its kernel's sources are worked out.
pub(super) struct Candidate {
    pub guard: Guard,
    pub transport: Transport,
    pub arguments: Arguments,
    pub lost: Option<Lost>,
    pub last_arguments: Vec<Argument>,
}

/// The candidates of one handle.
#[derive(Default)]
pub(super) struct Candidates {
    pub all: Vec<Candidate>,
    /// The conditions under which one argument has one of its types.
    pub typings: Vec<Guard>,
    /// Where the launch is listed, if not where it was seen.
    pub location: Option<Location>,
}

/// A condition that picks a launch's kernel, or the type of one of its arguments.
struct Branch {
    guard: Guard,
    /// For one that picks the kernel: where that is listed, and its variants there. No others can go with it.
    of_handle: Option<(Location, Range<usize>)>,
}

/// One way in which a launch of a [`super::rehearse`] may go.
pub(crate) struct Rehearsed {
    pub kernel: Value,
    pub arguments: Arguments,
}

impl Machine {
    pub(super) fn rehearsed(&mut self, event: &LaunchEvent) -> Vec<Rehearsed> {
        let mut found = Vec::new();
        for handle in self.live_handles(&event.call.kernel, event.path) {
            let path = self.guards.and(event.path, handle.guard);
            for Candidate { arguments, .. } in self.candidates(event, &handle, path).all {
                found.push(Rehearsed { kernel: handle.value.clone(), arguments });
            }
        }
        found
    }

    fn candidates(&mut self, event: &LaunchEvent, handle: &Alternative, path: Guard) -> Candidates {
        match &event.payload {
            Payload::Given(ways) => self.given_candidates(ways, path, &event.call),
            Payload::Set(cells) => self.set_candidates(event, handle, cells, path),
        }
    }

    pub(super) fn launches(&mut self, project: &Project<'_>) -> Vec<Launch> {
        let work_at_start = self.guards.work;
        self.find_stand_ins();
        let events = self.standing_events();
        let mut found = Vec::new();
        let mut shared_enqueues = Vec::new();
        for event in &events {
            match self.is_shared_enqueue(event) {
                true => shared_enqueues.push(event),
                false => found.extend(
                    self.resolve(event, project, work_at_start).into_iter().map(|launch| (event, launch)),
                ),
            }
        }
        // A handle that is never seen to be enqueued may be the one that an enqueue with no trail gets.
        let is_untraced =
            |launch: &Launch| launch.variants.iter().any(|variant| variant.lost_kernel.is_some());
        let has_untraced = found
            .iter()
            .any(|(event, launch)| matches!(event.payload, Payload::Set(_)) && is_untraced(launch));
        let deferred =
            if has_untraced || !shared_enqueues.is_empty() { self.deferred_events() } else { Vec::new() };
        let last_events = if deferred.is_empty() { shared_enqueues } else { deferred.iter().collect() };
        for event in last_events {
            found.extend(
                self.resolve(event, project, work_at_start).into_iter().map(|launch| (event, launch)),
            );
        }

        // Passes over the same code for several possibilities are one launch, which is wrong only if all are.
        let mut launches: Vec<Launch> = Vec::new();
        let mut positions = FxHashMap::default();
        for (event, launch) in found {
            if event.spread.is_none() && !self.guards.is_supposed(event.path) {
                launches.push(launch);
                continue;
            }
            let key = (event.run, &event.chain, launch.location.clone());
            let position = *positions.entry(key).or_insert(launches.len());
            match launches.get_mut(position) {
                Some(earlier) => earlier.widen(launch),
                None => launches.push(launch),
            }
        }
        launches
    }

    /// A caller that has lost the handle says less than the wrapper did alone, where both are listed at one place.
    fn drop_lost_callers(&mut self, events: &mut Vec<LaunchEvent>) {
        let mut traced = FxHashSet::default();
        let mut is_lost = Vec::new();
        for event in events.iter() {
            let handles = self.live_handles(&event.call.kernel, event.path);
            let is_named = |handle: &Alternative| matches!(handle.value, Value::Object(object) if self.kernel(object).is_some_and(|kernel| kernel.name.exact().is_some()));
            if !handles.is_empty() && handles.iter().all(is_named) {
                traced.insert((event.location.clone(), event.chain.clone()));
            }
            is_lost.push(!handles.iter().all(|handle| self.is_kernel(&handle.value)));
        }
        let mut is_lost = is_lost.into_iter();
        events.retain(|event| {
            let is_known_better =
                |start: usize| traced.contains(&(event.location.clone(), event.chain[start..].to_vec()));
            is_lost.next() == Some(false) || !(1..event.chain.len()).any(is_known_better)
        });
    }

    /// Leaves out what a wrapper saw when it ran alone, wherever a caller's run got to the same call.
    fn standing_events(&mut self) -> Vec<LaunchEvent> {
        let mut events = std::mem::take(&mut self.events);
        self.drop_lost_callers(&mut events);
        let mut reached: FxHashSet<Vec<Location>> = FxHashSet::default();
        for event in &events {
            for start in 1..event.chain.len() {
                if !reached.contains(&event.chain[start..]) {
                    reached.insert(event.chain[start..].to_vec());
                }
            }
        }
        events.retain(|event| {
            let is_of_wrapper = event.function.is_some_and(|function| self.role(function) == Role::Wrapper);
            !(is_of_wrapper && reached.contains(&event.chain))
        });
        events
    }

    fn resolve(&mut self, event: &LaunchEvent, project: &Project<'_>, work_at_start: usize) -> Vec<Launch> {
        // Once a project's launches have taken much work together, each further one gets a tenth.
        let is_spent = self.guards.work - work_at_start > limits::LAUNCHES_GUARD_WORK;
        self.guards.work_before =
            self.guards.work - if is_spent { limits::EARLY_GUARD_WORK / 10 * 9 } else { 0 };
        self.guards.end_run();
        let mark = self.guards.mark();
        let mut by_location: BTreeMap<Location, Launch> = BTreeMap::new();
        let mut handles = self.live_handles(&event.call.kernel, event.path);
        if handles.is_empty() {
            handles.push(Alternative { guard: Guard::ALWAYS, value: Value::Null });
        }
        let mut guards: BTreeMap<Location, Vec<Guard>> = BTreeMap::new();
        let mut branches = Vec::new();
        for handle in &handles {
            let path = self.guards.and(event.path, handle.guard);
            let mut candidates = self.candidates(event, handle, path);
            if self.guards.is_late() {
                candidates = self.unknown_candidates(path, event);
            }

            let location = candidates.location.unwrap_or_else(|| event.location.clone());
            let launch = by_location
                .entry(location.clone())
                .or_insert_with(|| Launch::new(location.clone(), event.call.api));
            let own_variants = launch.variants.len()..launch.variants.len() + candidates.all.len();
            branches.push(Branch { guard: handle.guard, of_handle: Some((location.clone(), own_variants)) });
            branches.extend(candidates.typings.iter().map(|&guard| Branch { guard, of_handle: None }));
            for candidate in candidates.all {
                let (kernel, lost) = self.kernel_ref(&handle.value, candidate.guard, event, project);
                guards.entry(location.clone()).or_default().push(candidate.guard);
                launch.variants.push(Variant {
                    lost_kernel: lost,
                    lost_arguments: candidate.lost,
                    last_arguments: candidate.last_arguments,
                    unasked_callers: event.function.and_then(|id| self.unasked_callers.get(&id)).cloned(),
                    ..Variant::new(vec![kernel], candidate.transport, candidate.arguments)
                });
            }
        }

        // A branch that was taken, and that cannot but lead here, is a path on which the launch must be right.
        branches.retain(|branch| {
            event.spread.is_none()
                && !self.guards.is_supposed(branch.guard)
                && self.guards.implies(branch.guard, event.path)
        });
        by_location.retain(|_, launch| !launch.variants.is_empty());
        for (location, launch) in &mut by_location {
            launch.paths.push((0..launch.variants.len()).collect());
            let mut seen: FxHashSet<Vec<usize>> = launch.paths.iter().cloned().collect();
            for branch in &branches {
                let among = match &branch.of_handle {
                    Some((own_location, own_variants)) if own_location == location => own_variants.clone(),
                    Some(_) => continue,
                    None => 0..launch.variants.len(),
                };
                let guards = &guards[location];
                let path: Vec<usize> =
                    among.filter(|&index| self.guards.can_both_hold(branch.guard, guards[index])).collect();
                if !path.is_empty() && seen.insert(path.clone()) {
                    launch.paths.push(path);
                }
            }
        }
        self.guards.release_since(mark);
        by_location.into_values().collect()
    }

    /// For a launch whose conditions are too many to pair.
    fn unknown_candidates(&mut self, path: Guard, event: &LaunchEvent) -> Candidates {
        let why = self.symbol_at(Cause::Limit(limits::EARLY_GUARD_WORK_NAME), &event.location);
        let candidate = Candidate {
            guard: path,
            transport: event.call.api.usual_transport(),
            arguments: Arguments::unknown(),
            lost: Some(self.lost(why)),
            last_arguments: Vec::new(),
        };
        Candidates { all: vec![candidate], ..Candidates::default() }
    }

    fn kernel_ref(
        &mut self,
        handle: &Value,
        path: Guard,
        event: &LaunchEvent,
        project: &Project<'_>,
    ) -> (KernelRef, Option<Lost>) {
        let untraced = || {
            let location = &event.call.kernel_location;
            let written = project.file(&location.file).and_then(|file| file.text.get(location.range()));
            KernelName::Untraced(written.unwrap_or_default().to_owned())
        };
        let (kernel, symbol) = match *handle {
            Value::Object(object) => (self.kernel(object), self.stands_for(object)),
            _ => (None, handle.first_unknown()),
        };
        let Some(kernel) = kernel else {
            let lost = symbol.map(|symbol| self.lost(symbol));
            return (KernelRef::new(untraced(), Vec::new()), lost);
        };
        let lost = kernel.name.holes().next().map(|symbol| self.lost(symbol));
        let mut parts = kernel.name.parts();
        let name = match parts.len() {
            1 => KernelName::Exact(parts.remove(0)),
            _ if parts.iter().all(String::is_empty) => untraced(),
            _ => KernelName::Pattern(parts),
        };
        let (programs, file, object) = (kernel.programs.clone(), kernel.location.file.clone(), kernel.object);
        if let super::Kind::Kernel(index) = self.kind(object) {
            self.kernels[index as usize].is_launched = true;
        }
        let programs = if self.guards.is_late() { &[][..] } else { &programs };
        let provenance = self.provenance(programs, path, project, &file);
        (
            KernelRef {
                name,
                origins: provenance.origins,
                build: provenance.build,
                api: Some(event.call.api),
            },
            lost,
        )
    }

    fn given_candidates(&mut self, ways: &[super::Way], path: Guard, call: &LaunchCall) -> Candidates {
        let mut candidates = Candidates::default();
        let mut rows: Vec<(Row, Transport, &ArgumentList)> = Vec::new();
        for way in ways {
            let guard = self.guards.and(path, way.guard);
            if guard == Guard::NEVER {
                continue;
            }
            let arguments = match &way.given {
                Given::List(list) => {
                    let found = self.rows(&list.slots, guard, &call.location, &mut candidates.typings);
                    rows.extend(found.into_iter().map(|row| (row, way.transport, list)));
                    continue;
                }
                Given::Block(block) => Arguments::Block(Box::new(self.argument(block))),
                Given::Settled(arguments) => arguments.clone(),
            };
            let transport = way.transport;
            candidates.all.push(Candidate {
                guard,
                transport,
                arguments,
                lost: None,
                last_arguments: Vec::new(),
            });
        }
        let all_rows: Vec<Row> = rows.iter().map(|(row, ..)| row.clone()).collect();
        for (row, transport, list) in rows {
            if list.is_kept && all_rows.iter().any(|other| other.completes(&row)) {
                continue;
            }
            // Some function that was not run must fill a standing list that is empty here.
            let is_unfilled = list.is_kept && row.entries.is_empty();
            let more =
                list.more.or_else(|| is_unfilled.then(|| self.symbol_at(Cause::Expression, &call.location)));
            let mut entries = self.entries(&row, launch::Value::Unknown, &call.location);
            if let Some(pack) = list.pack {
                pack(&mut entries);
            }
            let count = if more.is_some() { Count::AtLeast } else { Count::Exact };
            let (arguments, lost) =
                (Arguments::List { entries, count }, more.map(|symbol| self.lost(symbol)));
            candidates.all.push(Candidate {
                guard: row.guard,
                transport,
                arguments,
                lost,
                last_arguments: Vec::new(),
            });
        }
        candidates.keep_typings_only_if_equally_long();
        candidates
    }

    pub(super) fn symbol_at(&mut self, cause: Cause, location: &Location) -> Symbol {
        self.move_to(location.clone());
        self.symbol(cause, Sort::Any)
    }

    pub(super) fn argument(&self, sent: &Sent) -> Argument {
        Argument { lost: sent.lost.map(|symbol| self.lost(symbol)), ..sent.argument.clone() }
    }

    pub(super) fn entries(&self, row: &Row, unset: launch::Value, call: &Location) -> Vec<Argument> {
        let entry = |sent: &Option<Rc<Sent>>| match sent {
            Some(sent) => self.argument(sent),
            None => Argument::new(call.clone(), "", unset.clone()),
        };
        row.entries.iter().map(entry).collect()
    }

    /// Every list that these slots can make where `path` holds. Past a limit, a slot's alternatives stay in one entry.
    pub(super) fn rows(
        &mut self,
        slots: &[Value],
        path: Guard,
        call: &Location,
        typings: &mut Vec<Guard>,
    ) -> Vec<Row> {
        let mut rows = vec![Row { guard: path, entries: Vec::new() }];
        for slot in slots {
            // What is cut short here is not used: see `resolve`.
            if self.guards.is_late() {
                break;
            }
            let choices = self.choices_of(slot, path, call);
            if choices.iter().filter(|(_, sent)| sent.is_some()).count() > 1 {
                typings.extend(choices.iter().map(|(guard, _)| *guard));
            }
            if let [(_, only)] = &choices[..] {
                rows.iter_mut().for_each(|row| row.entries.push(only.clone()));
                continue;
            }
            let mut split = Vec::new();
            for row in &rows {
                for (guard, sent) in &choices {
                    let guard = self.guards.and(row.guard, *guard);
                    if guard != Guard::NEVER {
                        split.push(Row {
                            guard,
                            entries: [&row.entries[..], std::slice::from_ref(sent)].concat(),
                        });
                    }
                }
            }
            if split.len() <= limits::VARIANTS && !split.is_empty() {
                rows = split;
            } else {
                let merged = one_of(choices.into_iter().filter_map(|(_, sent)| sent).collect());
                rows.iter_mut().for_each(|row| row.entries.push(merged.clone()));
            }
        }
        for row in &mut rows {
            while row.entries.last().is_some_and(Option::is_none) {
                row.entries.pop();
            }
        }
        rows
    }

    /// The alternatives of one slot that a kernel could tell apart.
    fn choices_of(&mut self, slot: &Value, path: Guard, call: &Location) -> Vec<(Guard, Option<Rc<Sent>>)> {
        let mut choices: Vec<(Guard, Option<Rc<Sent>>)> = Vec::new();
        let mut fingerprints = Vec::new();
        for Alternative { guard, value } in self.alternatives_under(path, slot) {
            let sent = match value {
                Value::Sent(sent) => Some(sent),
                Value::Null => None,
                other => {
                    let argument = Argument::new(call.clone(), "", launch::Value::Unknown);
                    Some(Rc::new(Sent { argument, time: self.now(), lost: other.first_unknown() }))
                }
            };
            let fingerprint = sent.as_ref().map(|sent| sent.fingerprint());
            match fingerprints.iter().position(|other| *other == fingerprint) {
                Some(same) => choices[same].0 = self.guards.or(choices[same].0, guard),
                None => {
                    fingerprints.push(fingerprint);
                    choices.push((guard, sent));
                }
            }
        }
        choices
    }
}

impl Candidates {
    /// Where the count varies too, a chain of `else if` with no `else` may have a path that is never taken.
    pub(super) fn keep_typings_only_if_equally_long(&mut self) {
        let mut lengths = self.all.iter().map(|candidate| candidate.arguments.as_slice().len());
        if lengths.next().is_some_and(|first| lengths.any(|other| other != first)) {
            self.typings.clear();
        }
    }
}

impl Row {
    /// Whether it has all that `other` has, and more.
    pub(super) fn completes(&self, other: &Self) -> bool {
        let count = |row: &Self| row.entries.iter().flatten().count();
        let has = |(index, theirs): (usize, &Option<Rc<Sent>>)| match (self.entries.get(index), theirs) {
            (_, None) => true,
            (Some(Some(own)), Some(theirs)) => {
                Rc::ptr_eq(own, theirs) || own.fingerprint() == theirs.fingerprint()
            }
            _ => false,
        };
        count(self) > count(other) && other.entries.iter().enumerate().all(has)
    }
}

/// One argument that stands for any of these.
fn one_of(mut all: Vec<Rc<Sent>>) -> Option<Rc<Sent>> {
    if all.len() < 2 {
        return all.pop();
    }
    let mut merged = Sent::clone(&all[0]);
    let size = merged.argument.stated_size;
    if all.iter().any(|other| other.argument.stated_size != size) {
        merged.argument.stated_size = None;
    }
    merged.argument.value =
        launch::Value::OneOf(all.iter().map(|sent| sent.argument.value.clone()).collect());
    Some(Rc::new(merged))
}
