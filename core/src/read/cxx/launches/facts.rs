//! What tracing one file gives. It borrows nothing, and is joined with the other files' afterwards.

use std::sync::Arc;

use super::state::Settings;
use super::values::{Sent, Slot, Source, Value};
use crate::base::diagnostics::Diagnostic;
use crate::model::launch::{Api, Arguments, Location, Transport};
use crate::read::cxx::syntax::Tokens;

/// Of one file under one set of macros.
#[derive(Default)]
pub(super) struct Facts {
    pub file: String,
    pub is_header: bool,
    pub all: Vec<Fact>,
    /// The bodies that were traced from a call.
    pub followed: Vec<Location>,
    /// The functions that other files may call, and whose launches or handles depend on the caller.
    pub wrappers: Vec<String>,
    /// What the file's strings hold.
    pub sources: Vec<Source>,

    pub problems: Vec<(Location, Diagnostic)>,
}

pub(super) struct Fact {
    pub event: Event,
    /// The body where the trace began, if the event depends on that function's caller. Where a caller was
    /// traced too, that trace knows better.
    pub depends_on: Option<Location>,
}

pub(super) enum Event {
    Store {
        slot: Arc<Slot>,
        value: Value,
    },
    /// `is_certain`: the handle could be no other.
    SetArgument {
        handle: Value,
        index: Option<usize>,
        sent: Arc<Sent>,
        is_certain: bool,
    },
    /// Code that was not followed got the handle, and may set its arguments.
    Escape {
        handle: Value,
    },
    Launch(Box<LaunchEvent>),
}

impl Event {
    pub fn launch(
        location: Location,
        api: Api,
        handle: &Value,
        written: Tokens<'_>,
        payload: Payload,
    ) -> Self {
        Self::Launch(Box::new(LaunchEvent {
            location,
            api,
            handle: handle.clone(),
            handle_text: written.spell(),
            payload,
        }))
    }
}

/// A pointer array in a field or a global, which the launching function does not fill.
pub(super) struct KeptList {
    pub slot: Arc<Slot>,
    /// Its length.
    pub declared: Option<u64>,
}

pub(super) struct LaunchEvent {
    pub location: Location,
    pub api: Api,
    pub handle: Value,
    /// The handle as written.
    pub handle_text: String,
    pub payload: Payload,
}

pub(super) enum Payload {
    /// Any one of the `ways` and the `kept` lists.
    Given { ways: Vec<(Transport, Arguments)>, kept: Vec<KeptList> },
    /// What this trace set on an OpenCL kernel, in each way through the branches. Other functions may add to it.
    Set(Arc<Vec<Settings>>),
    /// Those of the `cl::KernelFunctor` that the handle is.
    Signature,
}
