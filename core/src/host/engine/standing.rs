//! The arguments that stand on a handle when it is enqueued: those that the enqueuing run set, and those that any
//! other function sets. They persist from one enqueue to the next (OpenCL 3.0, `clSetKernelArg`).

use std::collections::BTreeMap;

use super::events::{LaunchEvent, Payload, sent_in};
use super::kernels::{ESCAPED, HOLDER_ESCAPED, Kernel};
use super::variants::{Candidate, Candidates};
use super::{
    Alternative, Cause, Cell, Dependence, Guard, Key, LaunchCall, Machine, ObjectId, RunId, Symbol, Value,
};
use crate::model::launch::{self, Argument, Arguments, Count, Setter};

/// What is set on one handle, by key.
#[derive(Default)]
struct Slots {
    own: BTreeMap<Key, Value>,
    others: BTreeMap<Key, Vec<Value>>,
}

impl Machine {
    /// What functions have left on a handle. One that takes the index or the value from callers in sight is left out,
    /// since their runs have it.
    fn deposited_slots(&mut self, object: ObjectId) -> BTreeMap<Key, Vec<Value>> {
        let home = self.own_home(object);
        let mut slots: BTreeMap<Key, Vec<Value>> = BTreeMap::new();
        for (key, deposit) in self.kept.deposits(home) {
            let is_generic = deposit.by.is_some_and(|function| {
                self.followed.contains(&function)
                    && self.dependences.get(&function) == Some(&Dependence::Parameter)
            });
            let is_settled =
                matches!(key, Key::Index(_)) && sent_in(&deposit.value).all(|sent| sent.lost.is_none());
            if key != Key::Length && (is_settled || !is_generic) {
                slots.entry(key).or_default().push(deposit.value.clone());
            }
        }
        slots
    }

    /// A constructor that is run alone makes a kernel which stands for those of all its objects. A method that is run
    /// alone sets its arguments there, though no call of it on the real object may have been followed.
    pub(super) fn find_stand_ins(&mut self) {
        for kernel in &self.kernels {
            let is_of_final_run = self.object(kernel.object).run >= self.first_final_run;
            if let Some(name) = kernel.name.exact()
                && is_of_final_run
                && kernel.maker.is_some_and(|maker| self.followed.contains(&maker))
            {
                self.stand_ins.entry(name.into_owned()).or_default().push(kernel.object);
            }
        }
    }

    fn stand_ins_for(&self, object: ObjectId) -> Vec<ObjectId> {
        let Some(kernel) = self.kernel(object) else { return Vec::new() };
        let all =
            kernel.name.exact().and_then(|name| self.stand_ins.get(&*name)).into_iter().flatten().copied();
        let is_made_within = |other: &ObjectId| {
            self.kernel(*other)
                .and_then(|other| other.maker)
                .is_some_and(|maker| kernel.made_within.contains(&maker))
        };
        all.filter(|other| *other != object && is_made_within(other)).collect()
    }

    pub(super) fn set_candidates(
        &mut self,
        event: &LaunchEvent,
        handle: &Alternative,
        written: &[(ObjectId, Vec<(Key, Value)>)],
        path: Guard,
    ) -> Candidates {
        let call = &event.call.location;
        let object = self.slots_of(&handle.value);
        let is_traced = self.is_kernel(&handle.value);
        // Nothing else can have set the arguments of a handle that this run made.
        let is_fresh = is_traced && object.is_some_and(|object| self.object(object).run == event.run);
        let mut slots = Slots::default();
        for (_, cells) in written.iter().filter(|(other, _)| Some(*other) == object) {
            slots.own.extend(cells.iter().cloned());
        }
        if let Some(object) = object {
            slots.others = self.deposited_slots(object);
            if is_fresh {
                let own_function = self.own_deposits(object, event);
                slots.others.retain(|key, values| values.len() > usize::from(own_function.contains(key)));
            } else {
                for stand_in in self.stand_ins_for(object) {
                    for (key, values) in self.deposited_slots(stand_in) {
                        slots.others.entry(key).or_insert(values);
                    }
                }
            }
        }

        let has_doubtful_setters = self.drop_spread_setters(&mut slots);

        let mut candidates = Candidates::default();
        let values = self.indexed_values(&slots, path);
        let mut rows = self.rows(&values, path, call, &mut candidates.typings);
        let all_rows = rows.clone();
        let is_pattern =
            object.and_then(|object| self.kernel(object)).is_some_and(|kernel| kernel.name.exact().is_none());
        let is_one_of_several =
            is_pattern || event.call.kernel.possibilities().filter(|one| self.is_kernel(one)).count() > 1;
        rows.retain(|row| {
            // Where the kernel is one of several, what another function sets under a condition may be for some only.
            ((is_fresh || is_one_of_several) && !row.entries.is_empty())
                || !all_rows.iter().any(|other| other.completes(row))
        });

        let stray = self.unplaced_index(&slots, path);
        let escape = self.unknown_in(&slots, ESCAPED, path);
        let holder_escape = self.unknown_in(&slots, HOLDER_ESCAPED, path);
        let untraced = handle.value.first_unknown().or(object.and_then(|object| self.stands_for(object)));
        let (count, why) = match (stray.or(escape), holder_escape.or(untraced)) {
            (Some(why), _) => (Count::AtLeast, Some(why)),
            (None, Some(why)) => (Count::UnlessTooFew, Some(why)),
            // Whatever sets the arguments of a handle that is kept has not been found.
            (None, None) if has_doubtful_setters || (!is_fresh && values.is_empty()) => {
                (Count::UnlessTooFew, Some(self.symbol_at(Cause::Expression, call)))
            }
            (None, None) if !is_traced => (Count::AtLeast, None),
            (None, None) => (Count::Exact, None),
        };
        let last_arguments =
            if is_fresh && escape.is_none() { self.last_arguments(&slots.own, path) } else { Vec::new() };
        for mut row in rows {
            // A place that is kept and never filled sends nothing, unless code out of sight fills it.
            let (mut count, mut why) = (count, why);
            while let Some(Some(reserved)) =
                row.entries.pop_if(|last| last.as_ref().is_some_and(|sent| sent.is_reserved()))
            {
                count = if count == Count::Exact { Count::UnlessTooFew } else { count };
                why = why.or(reserved.lost);
            }
            if let Some(reserved) = row.entries.iter().flatten().find(|sent| sent.is_reserved()) {
                (count, why) = (Count::AtLeast, why.or(reserved.lost));
            }
            let unset = if count == Count::Exact { launch::Value::Unset } else { launch::Value::Unknown };
            let mut entries = self.entries(&row, unset, call);
            for (index, entry) in (0..).zip(&mut entries) {
                if row.entries[index as usize].is_none() {
                    entry.lost = why.map(|symbol| self.lost(symbol));
                } else if !slots.own.contains_key(&Key::Index(index)) {
                    entry.other_setters = other_setters(&slots, index, entry);
                }
            }
            candidates.all.push(Candidate {
                guard: row.guard,
                transport: event.call.api.usual_transport(),
                arguments: Arguments::List { entries, count },
                lost: why.map(|symbol| self.lost(symbol)),
                last_arguments: last_arguments.clone(),
            });
        }
        candidates.keep_typings_only_if_equally_long();

        // Code that enqueues whatever it finds is shared, and the launch is where the arguments are set.
        if slots.own.is_empty() && self.guards.is_supposed(handle.guard) {
            let last_set =
                values.iter().rev().flat_map(sent_in).next().map(|sent| sent.argument.location.clone());
            candidates.location = last_set.filter(|location| location.file != event.location.file);
        }
        candidates
    }

    /// What another function sets on `table[i]` may be for any entry. It is left out where this one has setters of its
    /// own. Whether any was.
    fn drop_spread_setters(&self, slots: &mut Slots) -> bool {
        let is_spread =
            |value: &Value| sent_in(value).any(|sent| self.spread_setters.contains(&sent.argument.location));
        let has_own = !slots.own.is_empty() || slots.others.values().flatten().any(|value| !is_spread(value));
        if !has_own || !slots.others.values().flatten().any(is_spread) {
            return false;
        }
        let is_own_spread = slots.own.values().any(is_spread);
        slots.others.retain(|key, values| {
            let is_gap = is_own_spread
                && slots.own.keys().any(
                    |later| matches!((key, later), (Key::Index(index), Key::Index(later)) if index < later),
                );
            values.retain(|value| is_gap || !is_spread(value));
            !values.is_empty()
        });
        true
    }

    /// The keys that the event's own function has deposited.
    fn own_deposits(&mut self, object: ObjectId, event: &LaunchEvent) -> Vec<Key> {
        let home = self.own_home(object);
        self.kept
            .deposits(home)
            .filter(|(_, deposit)| deposit.by == event.function)
            .map(|(key, _)| key)
            .collect()
    }

    /// For each index, what this run set and, on the paths on which it did not, what other functions set.
    fn indexed_values(&mut self, slots: &Slots, path: Guard) -> Vec<Value> {
        let index_of = |key: &Key| if let Key::Index(index) = key { Some(*index) } else { None };
        let end =
            slots.own.keys().chain(slots.others.keys()).filter_map(index_of).max().map_or(0, |last| last + 1);
        let mut values = Vec::new();
        for key in (0..end).map(Key::Index) {
            let mut theirs = slots.others.get(&key).cloned().unwrap_or_default();
            // Setters that agree are one, whichever of them ran last.
            let mut seen = Vec::new();
            theirs.retain(|value| {
                let fingerprints: Vec<u64> = sent_in(value).map(|sent| sent.fingerprint()).collect();
                let is_new = !seen.contains(&fingerprints);
                seen.push(fingerprints);
                is_new
            });
            let (reserving, setting): (Vec<Value>, Vec<Value>) =
                theirs.into_iter().partition(|value| sent_in(value).any(|sent| sent.is_reserved()));
            let set = if setting.is_empty() { Value::Null } else { self.any_of(setting) };
            let filled: Vec<Value> =
                reserving.iter().map(|value| self.fill_reserved(value, &set, path)).collect();
            let theirs = if filled.is_empty() { set.clone() } else { self.any_of(filled) };
            let Some(own) = slots.own.get(&key) else {
                values.push(theirs);
                continue;
            };
            let own = self.fill_reserved(own, &set, path);
            let mut alternatives = self.alternatives_under(path, &own);
            for unset in alternatives.iter_mut().filter(|one| one.value == Value::Null) {
                unset.value = theirs.clone();
            }
            values.push(self.choose(alternatives));
        }
        values
    }

    /// Puts what another function sets in a place that is kept for it.
    fn fill_reserved(&mut self, slot: &Value, set: &Value, path: Guard) -> Value {
        let mut alternatives = self.alternatives_under(path, slot);
        for one in alternatives
            .iter_mut()
            .filter(|one| matches!(&one.value, Value::Sent(sent) if sent.is_reserved()))
        {
            let mut setters = self.alternatives_under(path, set);
            for unset in setters.iter_mut().filter(|setter| setter.value == Value::Null) {
                unset.value = one.value.clone();
            }
            one.value = self.choose(setters);
        }
        self.choose(alternatives)
    }

    fn is_set(&mut self, value: &Value, path: Guard) -> bool {
        self.alternatives_under(path, value).iter().any(|one| one.value != Value::Null)
    }

    /// An index that was set, and is not known.
    fn unplaced_index(&mut self, slots: &Slots, path: Guard) -> Option<Symbol> {
        let others =
            slots.others.iter().flat_map(|(key, values)| values.iter().map(move |value| (key, value)));
        slots.own.iter().chain(others).find_map(|(key, value)| match key {
            Key::Unknown(symbol) if self.is_set(value, path) => Some(*symbol),
            _ => None,
        })
    }

    fn unknown_in(&mut self, slots: &Slots, key: Key, path: Guard) -> Option<Symbol> {
        let mut values = slots.own.get(&key).into_iter().chain(slots.others.get(&key).into_iter().flatten());
        values.find_map(|value| {
            self.alternatives_under(path, value).iter().find_map(|one| one.value.first_unknown())
        })
    }

    /// Those that are set after a loop of unknown length, counting on from its index. Nothing follows them.
    ///
    /// ```text
    /// for (cl_mem m : operands) set(k, i++, m);
    /// set(k, i++, axis);                            // the kernel's last parameter
    /// ```
    fn last_arguments(&mut self, own: &BTreeMap<Key, Value>, path: Guard) -> Vec<Argument> {
        let mut counted = Vec::new();
        for (key, value) in own {
            if let Key::Unknown(symbol) = *key {
                let (base, offset) = self.symbols[symbol].sum.unwrap_or((symbol, 0));
                counted.push((base, offset, value));
            }
        }
        let last_base = counted.iter().map(|(base, ..)| *base).max();
        counted.retain(|(base, ..)| Some(*base) == last_base && self.symbols[*base].cause == Cause::Loop);
        counted.sort_by_key(|(_, offset, _)| *offset);
        let mut arguments = Vec::new();
        for (position, (_, offset, value)) in (0..).zip(counted) {
            let alternatives = self.alternatives_under(path, value);
            let sent: Vec<_> = alternatives.iter().flat_map(|one| sent_in(&one.value)).collect();
            match &sent[..] {
                [only] if offset == position => arguments.push(self.argument(only)),
                _ => return Vec::new(),
            }
        }
        arguments
    }

    /// Whether it enqueues, with no argument of its own, whatever other classes keep in a field.
    pub(super) fn is_shared_enqueue(&mut self, event: &LaunchEvent) -> bool {
        let Payload::Set(written) = &event.payload else { return false };
        let is_filled_elsewhere = |symbol: Symbol| {
            self.symbols.ancestry(symbol).any(|ancestor| match self.symbols[ancestor].read_from {
                Some(Cell { key: Key::Field(name), .. }) => self.kept.holds_object_under(name),
                _ => false,
            })
        };
        written.iter().all(|(_, cells)| cells.is_empty())
            && !written.is_empty()
            && written.iter().all(|(object, _)| self.stands_for(*object).is_some_and(is_filled_elsewhere))
    }

    /// A launch for each handle that has arguments and that no enqueue was seen to get.
    pub(super) fn deferred_events(&mut self) -> Vec<LaunchEvent> {
        let is_settled = |kernel: &Kernel| {
            let is_launched = |object| self.kernel(object).is_some_and(|other| other.is_launched);
            kernel.is_launched
                || kernel.maker.is_some_and(|maker| self.followed.contains(&maker))
                || self.stand_ins_for(kernel.object).into_iter().any(is_launched)
        };
        let waiting: Vec<usize> =
            (0..self.kernels.len()).filter(|&index| !is_settled(&self.kernels[index])).collect();
        let mut events = Vec::new();
        for index in waiting {
            let kernel = &self.kernels[index];
            let (object, api, made_at) = (kernel.object, kernel.api, kernel.location.clone());
            if self.object(object).run < self.first_final_run {
                continue;
            }
            let slots = self.deposited_slots(object);
            let mut set =
                slots.values().flatten().flat_map(sent_in).map(|sent| sent.argument.location.clone());
            let Some(last_set) = set.by_ref().last() else { continue };
            let location = if last_set.file == made_at.file { made_at } else { last_set };
            let kernel_location = location.clone();
            events.push(LaunchEvent {
                call: LaunchCall {
                    api,
                    location: location.clone(),
                    kernel: Value::Object(object),
                    kernel_location,
                },
                chain: vec![location.clone()],
                location,
                function: None,
                run: RunId::NONE,
                path: self.object(object).born,
                spread: None,
                payload: Payload::Set(Vec::new()),
            });
        }
        events
    }
}

fn other_setters(slots: &Slots, index: i64, shown: &Argument) -> Vec<Setter> {
    let all = slots.others.get(&Key::Index(index)).into_iter().flatten().flat_map(sent_in);
    let others = all.filter(|sent| sent.argument.location != shown.location);
    others
        .map(|sent| Setter { location: sent.argument.location.clone(), text: sent.argument.text.clone() })
        .collect()
}
