//! Launches as a run meets them. `variants` turns them into the model once every function has run.

use std::rc::Rc;

use super::{Cell, FunctionId, Guard, Key, Machine, ObjectId, RunId, Sent, Symbol, Time, Value};
use crate::base::limits;
use crate::model::launch::{Api, Argument, Arguments, Location, Transport};

/// A call of a library that launches.
#[derive(Clone)]
pub(crate) struct LaunchCall {
    pub api: Api,
    pub location: Location,
    pub kernel: Value,
    /// Of the expression that gives the kernel.
    pub kernel_location: Location,
}

/// The arguments of a launch, on some paths.
#[derive(Clone)]
pub(crate) struct Way {
    pub guard: Guard,
    pub transport: Transport,
    pub given: Given,
}

#[derive(Clone)]
pub(crate) enum Given {
    List(ArgumentList),
    /// One value that holds them all.
    Block(Rc<Sent>),
    /// What the library does with the call is known already.
    Settled(Arguments),
}

#[derive(Clone, Default)]
pub(crate) struct ArgumentList {
    /// Each a [`Value::Sent`] or a choice of them. Null is no argument, and anything else an unknown one.
    pub slots: Vec<Value>,
    /// Why more may follow, if they may.
    pub more: Option<Symbol>,
    /// The list outlives the call, so what this path did not add, an earlier call may have.
    pub is_kept: bool,
    /// Gives each argument its offset, for a library that packs them.
    pub pack: Option<fn(&mut [Argument])>,
}

impl Way {
    pub fn list(transport: Transport, list: ArgumentList) -> Self {
        Self { guard: Guard::ALWAYS, transport, given: Given::List(list) }
    }

    pub fn unknown(transport: Transport, why: Symbol) -> Self {
        Self::list(transport, ArgumentList { more: Some(why), ..ArgumentList::default() })
    }
}

pub(super) enum Payload {
    Given(Vec<Way>),
    /// For each handle, the cells that this run had written.
    Set(Vec<(ObjectId, Vec<(Key, Value)>)>),
}

pub(super) struct LaunchEvent {
    pub call: LaunchCall,
    /// Where it is listed.
    pub location: Location,
    /// The calls that lead to it from the function that was run, and the library's last.
    pub chain: Vec<Location>,
    pub function: Option<FunctionId>,
    pub run: RunId,
    pub path: Guard,
    /// Set if it is one of several passes over the same code, of which only one need be real.
    pub spread: Option<Time>,
    pub payload: Payload,
}

impl Machine {
    /// A launch that is given its arguments.
    pub fn launch(&mut self, call: LaunchCall, ways: Vec<Way>) {
        let mut times = Vec::new();
        for way in &ways {
            let sent: Vec<Rc<Sent>> = match &way.given {
                Given::List(list) => {
                    for symbol in list.slots.iter().filter_map(Value::first_unknown).chain(list.more) {
                        self.depend_on(symbol);
                    }
                    if list.more.is_some() && list.slots.is_empty() {
                        times.push(Time::default());
                    }
                    list.slots.iter().flat_map(sent_in).collect()
                }
                Given::Block(block) => vec![block.clone()],
                Given::Settled(_) => Vec::new(),
            };
            for sent in sent {
                self.depend_on_type(&sent);
                times.push(sent.time);
            }
        }
        // It is listed where most of its arguments are chosen, though a caller may give one as it is.
        times.sort_unstable();
        let time = times.get(times.len().saturating_sub(1) / 3).copied().unwrap_or(self.now());
        self.record_launch(call, time, Payload::Given(ways));
    }

    /// A launch with the arguments that were set on its handle.
    pub fn enqueue(&mut self, call: LaunchCall) {
        let mut handles = Vec::new();
        let mut earliest: Option<Time> = None;
        for alternative in self.alternatives(&call.kernel) {
            let Some(object) = self.slots_of(&alternative.value) else { continue };
            let cells =
                self.run.cells.get(&object).into_iter().flatten().filter(|(_, content)| content.is_written);
            let cells: Vec<(Key, Value)> =
                cells.map(|(key, content)| (*key, content.value.clone())).collect();
            let times = cells.iter().flat_map(|(_, value)| sent_in(value)).map(|sent| sent.time);
            earliest = times.chain(earliest).min();
            handles.push((object, cells));
        }
        self.record_launch(call, earliest.unwrap_or_default(), Payload::Set(handles));
    }

    /// The same, by code that is not in sight, which has no reason to set more once the kernel has all that it reads.
    pub fn enqueue_out_of_sight(&mut self, call: LaunchCall, cause: super::Cause) {
        let unknown = self.unknown(cause);
        self.change_kernels(&call.kernel, &mut |machine, object| {
            machine.write_slot(super::Cell { object, key: super::kernels::HOLDER_ESCAPED }, unknown.clone());
        });
        self.enqueue(call);
    }

    fn record_launch(&mut self, call: LaunchCall, time: Time, payload: Payload) {
        if !self.is_reachable() {
            return;
        }
        self.note_effect();
        self.run.enqueues += usize::from(matches!(payload, Payload::Set(_)));
        self.run.outcome.launches = true;
        self.depend_on_handle(&call.kernel);
        let is_kept_kernel = |one: &Value| match *one {
            Value::Object(object) => {
                !self.is_fresh(object)
                    && self.kernel(object).is_some_and(|kernel| kernel.name.exact().is_some())
            }
            _ => false,
        };
        let is_settled = call.kernel.possibilities().any(is_kept_kernel)
            && call.kernel.possibilities().all(|one| one.is_null() || is_kept_kernel(one));
        self.run.outcome.has_kept_kernel |= is_settled && self.run.calls.len() == 1;
        let mut chain: Vec<Location> =
            self.run.calls.iter().skip(1).map(|call| call.location.clone()).collect();
        chain.push(call.location.clone());
        if self.merge_with_earlier_pass(&call, &chain, &payload) {
            return;
        }
        self.spend(limits::STEPS_PER_LAUNCH);
        self.events.push(LaunchEvent {
            location: self.call_after(time, &call.location),
            call,
            chain,
            function: self.run.function,
            run: self.run.id,
            path: self.run.path,
            spread: self.run.spread,
            payload,
        });
    }

    /// A loop that tunes a kernel's work size enqueues it again and again with the arguments that stand on it. One
    /// event is enough for all the passes after the first.
    fn merge_with_earlier_pass(&mut self, call: &LaunchCall, chain: &[Location], payload: &Payload) -> bool {
        let (Payload::Set(cells), Some(last), Some(_)) = (payload, self.events.last_mut(), self.run.spread)
        else {
            return false;
        };
        let is_same = last.run == self.run.id
            && last.spread.is_some()
            && last.chain == chain
            && last.call.kernel == call.kernel
            && matches!(&last.payload, Payload::Set(earlier) if earlier == cells);
        if is_same {
            last.path = self.guards.or(last.path, self.run.path);
        }
        is_same
    }

    /// The ways of a list of arguments, one for each length that it may have. Its elements are left as they are.
    pub fn argument_lists(&mut self, list: ObjectId) -> Vec<(Guard, ArgumentList)> {
        let length = self.length(list);
        let keys = self.keys(list);
        let stray =
            keys.iter().find_map(|key| if let Key::Unknown(symbol) = key { Some(*symbol) } else { None });
        let indices =
            keys.iter().filter_map(|key| if let Key::Index(index) = key { Some(*index) } else { None });
        let written = indices.max().map_or(0, |last| last.saturating_add(1));
        let mut lists = Vec::new();
        for length in self.alternatives(&length) {
            let count = length.value.as_integer().map_or(written, |count| written.min(count as i64));
            let count = count.min(limits::PARAMETERS as i64);
            let slots =
                (0..count).map(|index| self.read(Cell { object: list, key: Key::Index(index) })).collect();
            let is_full = length.value.as_integer() == Some(count.into());
            let more = match length.value {
                Value::Unknown(symbol) => Some(symbol),
                _ if is_full => None,
                _ => stray.or(self.object(list).unknown),
            };
            lists.push((
                length.guard,
                ArgumentList { slots, more, is_kept: !self.is_fresh(list), pack: None },
            ));
        }
        lists
    }
}

pub(super) fn sent_in(value: &Value) -> impl Iterator<Item = Rc<Sent>> {
    value
        .possibilities()
        .filter_map(|one| if let Value::Sent(sent) = one { Some(sent.clone()) } else { None })
}
