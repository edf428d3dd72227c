//! Joins all files' facts into launches: follows handles through fields and globals to their kernels, and
//! completes OpenCL arguments with those that other functions set.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{Event, Facts, LaunchEvent, Payload};
use super::launching::{kept_arguments, one_of};
use super::opencl::functor_arguments;
use super::sources;
use super::state::Settings;
use super::values::{Aggregate, Kernel, Key, Owner, Sent, Slot, Source, Text, Value};
use crate::model::launch::{
    self, Api, Argument, Arguments, Count, KernelName, KernelRef, Launch, Location, Origin, Transport,
    Variant,
};
use crate::read::project::Project;

/// A handle that passes through more fields than this counts as untraced.
const MOST_SLOTS: usize = 256;

/// Something that may have set an argument of a kernel.
struct Setter<'f> {
    /// `None` if it may be any.
    index: Option<usize>,
    /// `None` unless it is sure to be for this kernel.
    sent: Option<&'f Sent>,
}

/// Tells one OpenCL kernel object from another.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Identity {
    Made {
        location: Location,
        name: Vec<Name>,
    },
    /// A field or a global that nothing was seen to fill.
    Kept(Arc<str>),
    /// Any handle of this unit.
    Any(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Name {
    Parts(Vec<String>),
    Kept(Arc<Slot>),
}

/// A value that leads no further, and the unit that gave it.
#[derive(Clone)]
struct Leaf {
    unit: usize,
    value: Value,
}

/// A unit, and sources that it names.
type Made = (usize, Vec<Source>);

struct Joiner<'f> {
    project: &'f Project<'f>,
    units: &'f [Facts],
    /// By the sources that they are made from, since each may hold a whole file.
    origins: RefCell<FxHashMap<Made, Vec<Origin>>>,
    stores: FxHashMap<&'f str, Vec<(usize, &'f Slot, &'f Value)>>,
    setters: FxHashMap<Identity, Vec<(usize, Setter<'f>)>>,
}

pub(super) fn launches(project: &Project<'_>, units: &[Facts]) -> Vec<Launch> {
    let followed: FxHashSet<&Location> = units.iter().flat_map(|facts| &facts.followed).collect();
    let mut events = Vec::new();
    for (unit, facts) in units.iter().enumerate() {
        let current = facts
            .all
            .iter()
            .filter(|fact| fact.depends_on.as_ref().is_none_or(|body| !followed.contains(body)));
        events.extend(current.map(|fact| (unit, &fact.event)));
    }
    let mut joiner = Joiner {
        project,
        origins: RefCell::default(),
        units,
        stores: FxHashMap::default(),
        setters: FxHashMap::default(),
    };
    for &(unit, event) in &events {
        if let Event::Store { slot, value } = event {
            joiner.stores.entry(&slot.name).or_default().push((unit, slot, value));
        }
    }
    let has_opencl =
        events.iter().any(|(_, event)| matches!(event, Event::Launch(launch) if launch.api == Api::OpenCl));
    if has_opencl {
        joiner.gather_setters(&events);
    }
    let launch_events = || {
        events.iter().filter_map(
            |&(unit, event)| if let Event::Launch(event) = event { Some((unit, event)) } else { None },
        )
    };
    // A header is better understood within a file that includes it.
    let in_sources: FxHashSet<&Location> = launch_events()
        .filter(|(unit, _)| !units[*unit].is_header)
        .map(|(_, event)| &event.location)
        .collect();
    let mut launches = Vec::new();
    for (unit, event) in launch_events() {
        if !units[unit].is_header || !in_sources.contains(&event.location) {
            launches.push(Launch {
                paths: Vec::new(),
                location: event.location.clone(),
                api: event.api,
                variants: joiner.variants(unit, event),
            });
        }
    }
    launches
}

impl<'f> Joiner<'f> {
    fn gather_setters(&mut self, events: &[(usize, &'f Event)]) {
        let mut escaped = FxHashSet::default();
        for &(unit, event) in events {
            let (handle, index, sent) = match event {
                Event::SetArgument { handle, index, sent, is_certain } => {
                    (handle, *index, is_certain.then_some(&**sent))
                }
                Event::Escape { handle: Value::Stored(slot) } if !escaped.insert((unit, slot)) => continue,
                Event::Escape { handle } => (handle, None, None),
                _ => continue,
            };
            let leaves = self.leaves(unit, handle);
            // Any value may escape. Only a kernel has arguments.
            let is_other = |leaf: &Leaf| {
                matches!(event, Event::Escape { handle: Value::Stored(_) })
                    && !matches!(leaf.value, Value::Kernel(_) | Value::Stored(_))
            };
            // A helper's setting for a global that many files fill is for the kernel of only one of them.
            let is_of_one_file =
                leaves.iter().all(|leaf| self.units[leaf.unit].file == self.units[leaves[0].unit].file);
            for leaf in leaves.iter().filter(|leaf| !is_other(leaf)) {
                let setter = Setter { index, sent: sent.filter(|_| is_of_one_file) };
                self.setters.entry(identity(unit, leaf)).or_default().push((unit, setter));
            }
        }
    }

    /// An array with all that is ever put at each index.
    fn entries_of(&self, unit: usize, array: &Slot) -> Value {
        let mut entries = Aggregate::default();
        for (_, slot, value) in self.stores_to(unit, array) {
            // It may have replaced any entry.
            let Some(key @ Key::Index(_)) = &slot.element else { return Value::Unknown };
            let earlier = entries.item(key).cloned();
            entries.set(key.clone(), Value::any_of(earlier.into_iter().chain([value.clone()])));
        }
        entries.into_value()
    }

    /// What is put in a slot. A global that the unit itself fills is taken to hold nothing else there.
    fn stores_to(&self, unit: usize, slot: &Slot) -> Vec<(usize, &'f Slot, &'f Value)> {
        let all =
            self.stores.get(&*slot.name).into_iter().flatten().filter(|(_, other, _)| slot.may_alias(other));
        let mut found: Vec<_> = all.collect();
        let is_same_object = |other: &Slot| {
            other
                .object
                .as_ref()
                .zip(slot.object.as_ref())
                .is_none_or(|(left, right)| left.name == right.name)
        };
        if found.iter().any(|(_, other, _)| other.object.is_some() && is_same_object(other)) {
            found.retain(|(_, other, _)| is_same_object(other));
        }
        if !matches!(slot.owner, Owner::Class(_)) && found.iter().any(|(other, ..)| *other == unit) {
            found.retain(|(other, ..)| *other == unit);
        }
        found.into_iter().copied().collect()
    }

    fn leaves(&self, unit: usize, value: &Value) -> Vec<Leaf> {
        let mut leaves: Vec<Leaf> = Vec::new();
        let mut visited = FxHashSet::default();
        let mut pending: Vec<_> =
            value.alternatives().iter().rev().map(|value| Leaf { unit, value: value.clone() }).collect();
        while let Some(leaf) = pending.pop() {
            if let Value::Stored(slot) = &leaf.value {
                if visited.len() > MOST_SLOTS || leaves.len() > MOST_SLOTS {
                    return vec![Leaf { unit, value: Value::Unknown }];
                }
                if !visited.insert(slot.clone()) {
                    continue;
                }
                let stored = self.stores_to(leaf.unit, slot);
                if !stored.is_empty() {
                    pending.extend(
                        stored.into_iter().rev().map(|(unit, _, value)| Leaf { unit, value: value.clone() }),
                    );
                    continue;
                }
            }
            if !leaf.value.is_empty() && leaves.iter().all(|other| other.value != leaf.value) {
                leaves.push(leaf);
            }
        }
        if leaves.is_empty() {
            leaves.push(Leaf { unit, value: Value::Unknown });
        }
        leaves
    }

    fn variants(&self, unit: usize, event: &LaunchEvent) -> Vec<Variant> {
        let leaves = self.leaves(unit, &event.handle);
        let kernels: Vec<_> = leaves.iter().flat_map(|leaf| self.references(leaf, event)).collect();
        let variant = |(transport, arguments)| Variant {
            last_arguments: Vec::new(),
            lost_kernel: None,
            lost_arguments: None,
            kernels: kernels.clone(),
            transport,
            arguments,
        };
        match &event.payload {
            Payload::Given { ways, kept } => {
                let filled = kept.iter().flat_map(|list| {
                    kept_arguments(&self.entries_of(unit, &list.slot), list.declared, &event.location)
                });
                ways.iter().cloned().chain(filled).map(variant).collect()
            }
            Payload::Signature => {
                let arguments = |leaf: &Leaf| {
                    if let Value::Kernel(kernel) = &leaf.value { functor_arguments(kernel) } else { None }
                };
                leaves
                    .iter()
                    .map(|leaf| variant(arguments(leaf).unwrap_or((Transport::OpenCl, Arguments::unknown()))))
                    .collect()
            }
            Payload::Set(ways) => {
                let mut variants = Vec::new();
                for leaf in &leaves {
                    let kernels = self.references(leaf, event);
                    for settings in ways.iter() {
                        let arguments = self.completed(
                            unit,
                            leaf,
                            settings,
                            event,
                            leaves.len() == 1 && kernels.len() == 1,
                        );
                        variants.extend(arguments.into_iter().map(|arguments| Variant {
                            last_arguments: Vec::new(),
                            lost_kernel: None,
                            lost_arguments: None,
                            kernels: kernels.clone(),
                            transport: Transport::OpenCl,
                            arguments,
                        }));
                    }
                }
                variants
            }
        }
    }

    /// The arguments of one trace, with those that are set elsewhere. Where the handle may be any of several
    /// kernels, those may have been meant for another, so the list is also given without them.
    fn completed(
        &self,
        unit: usize,
        leaf: &Leaf,
        settings: &Settings,
        event: &LaunchEvent,
        is_only_kernel: bool,
    ) -> Vec<Arguments> {
        let own = identity(unit, leaf);
        let is_traced = matches!(own, Identity::Made { .. });
        let is_named = !matches!(own, Identity::Any(_));
        let setters_of = |identity| self.setters.get(&identity).into_iter().flatten();
        let untraced = setters_of(Identity::Any(unit)).map(|(_, setter)| (setter.index, None));
        // The same file under other macros is another program.
        let is_same_program = |other: usize| other == unit || self.units[other].file != self.units[unit].file;
        let named = setters_of(own)
            .filter(|(other, _)| is_named && is_same_program(*other))
            .map(|(_, setter)| (setter.index, setter.sent));

        let mut is_open = settings.is_open || (!is_traced && settings.by_index.is_empty());
        let mut elsewhere: BTreeMap<usize, Vec<Option<&Sent>>> = BTreeMap::new();
        for (index, sent) in named.chain(untraced) {
            match index {
                Some(index) if settings.by_index.contains_key(&index) => {}
                Some(index) if elsewhere.get(&index).is_some_and(|all| all.contains(&sent)) => {}
                Some(index) => elsewhere.entry(index).or_default().push(sent),
                None => is_open = true,
            }
        }
        // A gap says that other code sets arguments. Where any code can reach the handle, it may be code that we lack.
        let is_shared =
            matches!(&event.handle, Value::Stored(slot) if !matches!(slot.owner, Owner::Private(_)));
        let indices: BTreeSet<usize> = settings.by_index.keys().chain(elsewhere.keys()).copied().collect();
        is_open |= is_shared && indices.last().is_none_or(|&last| last >= indices.len());
        let list = |elsewhere: &BTreeMap<usize, Vec<Option<&Sent>>>| {
            let is_sure = |all: &[Option<&Sent>]| all.iter().any(Option::is_some);
            let sure_indices = elsewhere.iter().filter(|(_, all)| is_sure(all)).map(|(index, _)| index);
            let length = settings.by_index.keys().chain(sure_indices).max().map_or(0, |last| last + 1);
            let absent = |value| Argument::new(event.location.clone(), "", value);
            let entry = |index: usize| match (settings.by_index.get(&index), elsewhere.get(&index)) {
                (Some(sent), _) => sent.argument.clone(),
                (None, Some(all)) => {
                    let sure = all.iter().flatten().map(|sent| sent.argument.clone()).collect();
                    one_of(sure).unwrap_or_else(|| absent(launch::Value::Unknown))
                }
                (None, None) => {
                    absent(if is_open || !is_traced { launch::Value::Unknown } else { launch::Value::Unset })
                }
            };
            let may_be_longer = is_open || elsewhere.keys().any(|&index| index >= length);
            Arguments::List {
                entries: (0..length).map(entry).collect(),
                count: if may_be_longer { Count::AtLeast } else { Count::Exact },
            }
        };
        let mut lists = vec![list(&elsewhere)];
        if !is_only_kernel && !elsewhere.is_empty() && !settings.by_index.is_empty() {
            lists.push(list(&elsewhere.keys().map(|&index| (index, Vec::new())).collect()));
        }
        lists
    }

    fn references(&self, leaf: &Leaf, event: &LaunchEvent) -> Vec<KernelRef> {
        let launching_file = || vec![Origin::File(self.units[leaf.unit].file.clone())];
        match &leaf.value {
            Value::Kernel(kernel) => self.references_of_kernel(leaf.unit, kernel, event),
            Value::Function(name) => vec![KernelRef {
                build: Default::default(),
                api: None,
                name: kernel_name(name),
                origins: launching_file(),
            }],
            // A kernel that a missing header declares.
            Value::Stored(slot)
                if slot.is_undeclared && event.api != Api::CudaDriver && event.api != Api::OpenCl =>
            {
                vec![KernelRef {
                    build: Default::default(),
                    api: None,
                    name: KernelName::Exact(slot.name.to_string()),
                    origins: launching_file(),
                }]
            }
            _ => {
                vec![KernelRef {
                    build: Default::default(),
                    api: None,
                    name: KernelName::Untraced(event.handle_text.clone()),
                    origins: Vec::new(),
                }]
            }
        }
    }

    fn origins(&self, unit: usize, sources: &[Source]) -> Vec<Origin> {
        let mut known = self.origins.borrow_mut();
        let origins = known.entry((unit, sources.to_vec()));
        origins.or_insert_with(|| sources::origins(sources, &self.units[unit].file, self.project)).clone()
    }

    /// A module that was not traced is most likely made from what its file names, with or without its options.
    fn likely_origins(&self, unit: usize, kernel_name: &str) -> Vec<Origin> {
        let all = &self.units[unit].sources;
        let paths: Vec<_> = all.iter().filter(|source| matches!(source, Source::Path(_))).cloned().collect();
        let mut origins = self.origins(unit, all);
        origins
            .retain(|origin| matches!(origin, Origin::Embedded(source) if source.text.contains(kernel_name)));
        origins.extend(self.origins(unit, &paths));
        origins
    }

    fn references_of_kernel(&self, unit: usize, kernel: &Kernel, event: &LaunchEvent) -> Vec<KernelRef> {
        let mut origins = Vec::new();
        for module in self.leaves(unit, &kernel.module) {
            let mut sources = Vec::new();
            sources::in_value(&module.value, &mut sources);
            if sources.is_empty() {
                origins.clear();
                break;
            }
            origins.extend(self.origins(module.unit, &sources));
        }
        let reference = |name: Leaf| match &name.value {
            Value::Text(text) if origins.is_empty() && text.parts.len() == 1 => KernelRef {
                build: Default::default(),
                api: None,
                name: kernel_name(text),
                origins: self.likely_origins(unit, &text.parts[0]),
            },
            Value::Text(text) => KernelRef {
                build: Default::default(),
                api: None,
                name: kernel_name(text),
                origins: origins.clone(),
            },
            _ => KernelRef {
                build: Default::default(),
                api: None,
                name: KernelName::Untraced(event.handle_text.clone()),
                origins: origins.clone(),
            },
        };
        self.leaves(unit, &kernel.name).into_iter().map(reference).collect()
    }
}

fn kernel_name(text: &Text) -> KernelName {
    match &text.parts[..] {
        [whole] => KernelName::Exact(whole.clone()),
        parts => KernelName::Pattern(parts.to_vec()),
    }
}

/// `unit` is the one that holds the handle.
fn identity(unit: usize, leaf: &Leaf) -> Identity {
    match &leaf.value {
        Value::Kernel(kernel) => {
            let spell = |name: &Value| match name {
                Value::Stored(slot) => Name::Kept(slot.clone()),
                _ => Name::Parts(Text::of(name).parts),
            };
            let name = kernel.name.alternatives().iter().map(spell).collect();
            Identity::Made { location: kernel.location.clone(), name }
        }
        Value::Stored(slot) => Identity::Kept(slot.name.clone()),
        _ => Identity::Any(unit),
    }
}
