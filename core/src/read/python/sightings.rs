//! Decides which call stands for each launch that the interpreter met.
//!
//! One launch is met many times: in its own function run alone, and in each caller's call of that function.
//! It belongs to the innermost call that knows both the kernel and the number of arguments. In a function
//! that knows them, that is the launch itself; in a wrapper, it is each call of the wrapper.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::modules::Place;
use super::object::{Kernel, Object, Sequence};
use crate::model::launch::Api;

/// One way of reaching a launch, with one handle and one list of arguments.
pub(super) struct Sighting {
    /// The launch, then the call of the function that it is in, and so on outwards.
    pub calls: Vec<Place>,
    /// The expression that is called.
    pub callee: Place,
    /// A function on the way may have taken another branch for these very arguments.
    pub is_conditional: bool,
    pub api: Api,
    pub handle: Option<Rc<Kernel>>,
    pub payload: Payload,
}

#[derive(Clone, PartialEq)]
pub(super) struct Payload {
    pub values: Sequence,
    /// The list or the format of types that the library converts the values to, if it was given one.
    pub types: Option<Object>,
}

impl Payload {
    pub fn plain(values: Sequence) -> Self {
        Self { values, types: None }
    }

    /// One for each alternative of the types.
    pub fn converted(values: &Sequence, types: &Object) -> Vec<Self> {
        types
            .alternatives()
            .iter()
            .map(|types| Self { values: values.clone(), types: Some(types.clone()) })
            .collect()
    }
}

impl Sighting {
    /// Whether no caller could tell more about the kernel or the number of arguments.
    fn is_complete(&self) -> bool {
        let has_types = |types: &Object| types.as_str().is_some() || types.as_items().is_some();
        let is_counted =
            self.payload.values.rest.is_none() || self.payload.types.as_ref().is_some_and(has_types);
        is_counted && self.handle.as_ref().is_some_and(|kernel| !kernel.name.is_all_gaps())
    }
}

/// The sightings that are the variants of the launch at one call.
pub(super) struct Site<'a> {
    pub place: Place,
    pub sightings: Vec<&'a Sighting>,
}

/// The sightings that came by one chain of calls.
#[derive(Default)]
struct Route<'a> {
    sightings: Vec<&'a Sighting>,
    /// Some caller's route leads through this one.
    has_callers: bool,
}

impl Route<'_> {
    fn is_complete(&self) -> bool {
        !self.sightings.is_empty() && self.sightings.iter().all(|sighting| sighting.is_complete())
    }
}

pub(super) fn sites(sightings: &[Sighting]) -> Vec<Site<'_>> {
    let mut routes: FxHashMap<&[Place], Route<'_>> = FxHashMap::default();
    for sighting in sightings {
        routes.entry(&sighting.calls).or_default().sightings.push(sighting);
        for length in 1..sighting.calls.len() {
            routes.entry(&sighting.calls[..length]).or_default().has_callers = true;
        }
    }
    let complete: FxHashSet<&[Place]> =
        routes.iter().filter(|(_, route)| route.is_complete()).map(|(calls, _)| *calls).collect();
    let completed_launches: FxHashSet<Place> = complete.iter().map(|calls| calls[0]).collect();

    let mut sites: BTreeMap<_, Site<'_>> = BTreeMap::new();
    // The outermost routes know the most about the values.
    for sighting in sightings.iter().filter(|sighting| !routes[&sighting.calls[..]].has_callers) {
        let calls = &sighting.calls[..];
        let inner_routes = (1..=calls.len()).map(|length| &calls[..length]);
        let owner = match inner_routes.into_iter().find(|inner| complete.contains(inner)) {
            Some(inner) => inner,
            None if completed_launches.contains(&calls[0]) => calls,
            None => &calls[..1],
        };
        let place = owner[owner.len() - 1];
        let key = (place.module, place.range.start(), place.range.end());
        let site = sites.entry(key).or_insert_with(|| Site { place, sightings: Vec::new() });
        let owners_own = &routes[owner].sightings;
        let adds_nothing = sighting.is_conditional || !sighting.is_complete();
        if adds_nothing && !owners_own.is_empty() {
            site.sightings.extend(owners_own);
        } else {
            site.sightings.push(sighting);
        }
    }
    sites.into_values().collect()
}
