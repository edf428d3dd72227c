//! What is known at one point of a function: its variables, and the arguments that OpenCL kernels hold.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::values::{Aggregate, Key, Place, Sent, Value, VariableId};

/// More ways than these of setting one kernel's arguments are given up on.
const MOST_SETTINGS: usize = 12;
/// A larger table is not followed element by element.
pub(super) const MOST_ITEMS: usize = 1024;

#[derive(Clone, Default)]
pub(super) struct State {
    variables: FxHashMap<VariableId, Value>,
    /// As in OpenCL, arguments belong to the kernel and not to the variable that held it at the time.
    kernels: Vec<KernelState>,
}

#[derive(Clone)]
struct KernelState {
    handle: Value,
    /// One for each way through the branches.
    settings: Arc<Vec<Settings>>,
}

#[derive(Clone, PartialEq, Debug, Default)]
pub(super) struct Settings {
    pub by_index: BTreeMap<usize, Arc<Sent>>,
    /// Something was set at an index that is not known.
    pub is_open: bool,
}

impl State {
    /// `None` if the trace has seen nothing put there.
    pub fn read(&self, place: &Place) -> Option<Value> {
        let mut value = self.variables.get(&place.variable?)?.clone();
        for key in &place.path {
            let part = |value: &Value| match value {
                Value::Aggregate(aggregate) => aggregate.get(key),
                _ => None,
            };
            value = Value::any_of(value.alternatives().iter().map(part).collect::<Option<Vec<_>>>()?);
        }
        Some(value)
    }

    pub fn write(&mut self, place: &Place, value: Value) {
        let Some(variable) = place.variable else { return };
        let old = self.variables.remove(&variable).unwrap_or_default();
        let new = replaced(&old, &place.path, &value);
        if new != Value::Unknown {
            self.variables.insert(variable, new);
        }
    }

    pub fn forget(&mut self, variable: VariableId) {
        self.variables.remove(&variable);
    }

    pub fn size(&self) -> usize {
        self.variables.len() + self.kernels.len()
    }

    pub fn settings(&self, handle: &Value) -> Arc<Vec<Settings>> {
        let found = self.kernels.iter().find(|kernel| kernel.handle == *handle);
        found.map_or_else(|| Arc::new(vec![Settings::default()]), |kernel| kernel.settings.clone())
    }

    pub fn set_argument(&mut self, handle: &Value, index: Option<usize>, sent: &Arc<Sent>) {
        let position = self.kernels.iter().position(|kernel| kernel.handle == *handle).unwrap_or_else(|| {
            self.kernels
                .push(KernelState { handle: handle.clone(), settings: Arc::new(vec![Settings::default()]) });
            self.kernels.len() - 1
        });
        for settings in Arc::make_mut(&mut self.kernels[position].settings) {
            match index {
                Some(index) => _ = settings.by_index.insert(index, sent.clone()),
                None => settings.is_open = true,
            }
        }
    }

    pub fn forget_arguments(&mut self, handle: &Value) {
        self.kernels.retain(|kernel| kernel.handle != *handle);
    }

    /// What holds after either. `None` is a point that is never reached.
    pub fn join(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        let (mut first, mut second) = match (first, second) {
            (Some(first), Some(second)) => (first, second),
            (first, second) => return first.or(second),
        };
        first.variables.retain(|variable, value| {
            *value = std::mem::take(value).join(second.variables.remove(variable).unwrap_or_default());
            *value != Value::Unknown
        });
        for (variable, value) in second.variables {
            first.write(&Place::of(variable), value.join(Value::Unknown));
        }
        for kernel in second.kernels {
            match first.kernels.iter_mut().find(|other| other.handle == kernel.handle) {
                Some(other) if Arc::ptr_eq(&other.settings, &kernel.settings) => {}
                Some(other) => other.settings = Arc::new(joined(&other.settings, &kernel.settings)),
                None => first.kernels.push(kernel),
            }
        }
        Some(first)
    }
}

fn joined(first: &[Settings], second: &[Settings]) -> Vec<Settings> {
    let mut all: Vec<Settings> = Vec::new();
    for settings in first.iter().chain(second) {
        if !all.contains(settings) {
            all.push(settings.clone());
        }
    }
    if all.len() <= MOST_SETTINGS {
        return all;
    }
    let mut common = Settings { is_open: true, ..all[0].clone() };
    common
        .by_index
        .retain(|index, sent| all.iter().all(|settings| settings.by_index.get(index) == Some(sent)));
    vec![common]
}

/// `old` with `new` at `path`.
fn replaced(old: &Value, path: &[Key], new: &Value) -> Value {
    let Some((key, rest)) = path.split_first() else { return new.clone() };
    old.map(|old| {
        let mut aggregate = match old {
            Value::Aggregate(aggregate) if aggregate.items.len() >= MOST_ITEMS => return Value::Unknown,
            Value::Aggregate(aggregate) => Aggregate::clone(aggregate),
            _ => Aggregate::default(),
        };
        aggregate.is_whole |= *old == Value::Uninitialized;
        let absent = if aggregate.is_whole { Value::Uninitialized } else { Value::Unknown };
        let part = replaced(aggregate.item(key).unwrap_or(&absent), rest, new);
        aggregate.set(key.clone(), part);
        aggregate.into_value()
    })
}
