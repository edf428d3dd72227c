//! The interpreter's memory: variables, frames, the heap, and the budget that bounds its work.

use std::rc::Rc;

use ruff_text_size::TextSize;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Function;
use crate::base::limits;
use crate::read::python::modules::{ModuleId, Place};
use crate::read::python::object::{ClassId, FunctionId, Named, Object};

/// The variables of one frame at one point of its code.
///
/// A name with a dot is a *shortcut*: what this frame has just stored in `self.x`, or in the global `.x`.
/// It is more exact than the heap, and is forgotten when other code may have stored there.
#[derive(Clone)]
pub(super) struct Variables {
    values: FxHashMap<Rc<str>, Object>,
    /// False after `return`, `raise`, `break` and `continue`.
    pub is_reachable: bool,
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&Object> {
        self.values.get(name)
    }

    pub fn set(&mut self, name: Rc<str>, value: Object) {
        self.values.insert(name, value);
    }

    pub fn remove(&mut self, name: &str) {
        self.values.remove(name);
    }

    pub fn count(&self) -> usize {
        self.values.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Rc<str>, &Object)> {
        self.values.iter()
    }

    pub fn values(&self) -> impl Iterator<Item = &Object> {
        self.values.values()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Object> {
        self.values.values_mut()
    }

    /// Forgets the shortcuts for which `is_stale(owner, attribute)` holds.
    pub fn forget_shortcuts(&mut self, is_stale: impl Fn(&str, &str) -> bool) {
        self.values.retain(|name, _| {
            !name.split_once('.').is_some_and(|(owner, attribute)| is_stale(owner, attribute))
        });
    }

    /// Adds another way of reaching this point.
    pub fn join(&mut self, other: Self) {
        self.combine(other, |first, second| first.clone().join(second.clone()));
    }

    /// Adds every further round of a loop, given the state after one.
    pub fn widen(&mut self, after_one_round: Self) {
        self.combine(after_one_round, Object::widen);
    }

    fn combine(&mut self, other: Self, combine: impl Fn(&Object, &Object) -> Object) {
        if self.is_reachable != other.is_reachable {
            if other.is_reachable {
                *self = other;
            }
            return;
        }
        self.values.retain(|name, _| !name.contains('.') || other.values.contains_key(name));
        for (name, value) in other.values {
            match self.values.get_mut(&name) {
                Some(known) => *known = combine(known, &value),
                None if name.contains('.') => {}
                // On the way that leaves it unbound, a use would raise.
                None => self.set(name, value),
            }
        }
    }
}

#[derive(Clone)]
pub(super) enum FrameKind<'a> {
    Module,
    ClassBody,
    Function(FunctionId, Rc<Function<'a>>),
}

/// The states in which one loop's body was left early.
#[derive(Default)]
pub(super) struct LoopExits {
    pub breaks: Option<Variables>,
    pub continues: Option<Variables>,
}

pub(super) struct Frame<'a> {
    pub module: ModuleId,
    pub kind: FrameKind<'a>,
    pub variables: Variables,
    pub captured: Vec<Named>,
    /// The call that it runs for. None for a module, a class body, or a function that runs alone.
    pub call: Option<Place>,
    pub returned: Object,
    /// The variables at each `return`, joined.
    pub at_return: Option<Variables>,
    pub loops: Vec<LoopExits>,
    /// How many undecided branches the current statement is in.
    pub open_branches: usize,
    /// An undecided branch has left early, or a decorator may have changed the arguments.
    pub is_in_doubt: bool,
    /// The functions defined here, which run alone once the frame ends.
    pub definitions: Vec<FunctionId>,
    /// For a module, the names bound by the current top-level statement.
    pub assigned: FxHashSet<Rc<str>>,
    /// The lists and dicts, as they were, that this frame or its callees changed in place.
    pub changed: Vec<Object>,
}

impl<'a> Frame<'a> {
    pub fn new(module: ModuleId, kind: FrameKind<'a>) -> Self {
        Self {
            module,
            kind,
            variables: Variables { values: FxHashMap::default(), is_reachable: true },
            captured: Vec::new(),
            call: None,
            returned: Object::Never,
            at_return: None,
            loops: Vec::new(),
            open_branches: 0,
            is_in_doubt: false,
            definitions: Vec::new(),
            assigned: FxHashSet::default(),
            changed: Vec::new(),
        }
    }

    pub fn function(&self) -> Option<&Rc<Function<'a>>> {
        match &self.kind {
            FrameKind::Function(_, function) => Some(function),
            _ => None,
        }
    }
}

/// Joins a state into one that may not exist yet.
pub(super) fn join_into(joined: &mut Option<Variables>, state: Variables) {
    match joined {
        Some(joined) => joined.join(state),
        None => *joined = Some(state),
    }
}

/// What a module's top-level code bound.
#[derive(Default)]
pub(super) struct Globals {
    /// While the module runs, its place in the stack of frames.
    pub running_frame: Option<usize>,
    history: FxHashMap<Rc<str>, Vec<Binding>>,
    /// What it imported `*` from.
    pub star_imports: Vec<Object>,
}

struct Binding {
    /// The end of the top-level statement that made it.
    position: TextSize,
    value: Object,
}

impl Globals {
    pub fn running_in(frame: usize) -> Self {
        Self { running_frame: Some(frame), ..Self::default() }
    }

    pub fn record(&mut self, name: Rc<str>, position: TextSize, value: Object) {
        self.history.entry(name).or_default().push(Binding { position, value });
    }

    /// Every value that the name has from this position on. A notebook may rebind it in each cell.
    pub fn visible_from(&self, name: &str, position: TextSize) -> Option<Object> {
        const MAX_BINDINGS: usize = 32;
        let bindings = self.history.get(name)?;
        let earlier = bindings.partition_point(|binding| binding.position <= position);
        let visible = &bindings[earlier.saturating_sub(1)..];
        if visible.len() > MAX_BINDINGS {
            return Some(Object::Unknown);
        }
        Some(Object::any(visible.iter().map(|binding| binding.value.clone())))
    }
}

/// What holds a stored value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Module(ModuleId),
    /// The class, or any instance of it.
    Class(ClassId),
    /// An object that was not traced, which may be any.
    Untraced,
    /// Everything stored under a name, whoever holds it.
    All,
    /// The kernel handles of this name that a module makes.
    Kernel(ModuleId, Rc<str>),
    UntracedKernel,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Slot {
    owner: Owner,
    name: Rc<str>,
}

/// Everything that is stored outside variables, in any order.
#[derive(Default, PartialEq)]
pub(super) struct Heap {
    values: FxHashMap<Slot, Object>,
    /// What is put into the list or the dict that a slot holds, as a dict.
    insertions: FxHashMap<Slot, Object>,
}

fn add(table: &mut FxHashMap<Slot, Object>, owner: Owner, name: &str, value: Object) {
    let known = table.entry(Slot { owner, name: name.into() }).or_insert(Object::Never);
    *known = std::mem::take(known).join(value);
}

impl Heap {
    pub fn store(&mut self, owner: Owner, name: &str, value: Object) {
        add(&mut self.values, owner, name, value);
    }

    pub fn insert(&mut self, owner: Owner, name: &str, entries: Object) {
        add(&mut self.insertions, owner, name, entries);
    }

    /// `Never` if nothing was stored.
    pub fn stored(&self, owner: Owner, name: &str) -> Object {
        self.values.get(&Slot { owner, name: name.into() }).cloned().unwrap_or(Object::Never)
    }

    /// Any value of the attribute, given the one that it starts with.
    pub fn load(&self, owners: &[Owner], name: &str, initial: Object) -> Object {
        let name: Rc<str> = name.into();
        let gather = |table: &FxHashMap<Slot, Object>| {
            let found = owners
                .iter()
                .filter_map(|owner| table.get(&Slot { owner: owner.clone(), name: name.clone() }));
            Object::any(found.cloned())
        };
        let value = initial.join(gather(&self.values));
        let insertions = gather(&self.insertions);
        if insertions == Object::Never {
            return value;
        }
        value.map(|container| match (container, &insertions) {
            (Object::Dict(dict), Object::Dict(entries)) => dict.merged(entries).into(),
            _ => container.after_unknown_change(),
        })
    }
}

/// The steps left to a module or a function that runs alone. Following calls has a budget of its own, so that
/// a costly callee loses only its result. A function that has nothing to do with kernels is worth following
/// only if it is a small helper, so it gets few steps.
pub(super) struct Budget {
    body: usize,
    calls: usize,
    /// While a call is being followed, what it may still spend.
    current_call: Option<usize>,
    /// While a helper is being followed, what it may still spend outside functions that deal with kernels.
    current_helper: Option<usize>,
}

/// What [`Budget::end_call`] restores.
pub(super) struct OpenCall {
    is_outermost: bool,
    callers_helper: Option<usize>,
    is_helper: bool,
}

impl Budget {
    const PER_CALL: usize = 20_000;
    const PER_HELPER: usize = 400;

    pub fn for_code(bytes: usize) -> Self {
        let steps = bytes.saturating_mul(limits::PYTHON_STEPS_PER_BYTE).saturating_add(Self::PER_CALL);
        Self { body: steps, calls: steps, current_call: None, current_helper: None }
    }

    pub fn spend(&mut self, steps: usize) {
        if let Some(left) = &mut self.current_helper {
            *left = left.saturating_sub(steps);
        }
        match &mut self.current_call {
            Some(left) => {
                *left = left.saturating_sub(steps);
                self.calls = self.calls.saturating_sub(steps);
            }
            None => self.body = self.body.saturating_sub(steps),
        }
    }

    /// Gives up on the current call, or else on the body.
    pub fn exhaust(&mut self) {
        self.spend(self.current_call.unwrap_or(self.body));
    }

    pub fn is_spent(&self) -> bool {
        self.current_call.unwrap_or(self.body) == 0 || self.current_helper == Some(0)
    }

    pub fn begin_call(&mut self, is_helper: bool) -> OpenCall {
        let call = OpenCall {
            is_outermost: self.current_call.is_none(),
            callers_helper: self.current_helper,
            is_helper,
        };
        if call.is_outermost {
            self.current_call = Some(self.calls.min(Self::PER_CALL));
        }
        self.current_helper = is_helper.then(|| self.current_helper.unwrap_or(Self::PER_HELPER));
        call
    }

    /// Returns whether the call was a helper's that overspent, all by itself.
    pub fn end_call(&mut self, call: OpenCall) -> bool {
        let is_first_helper = call.is_helper && call.callers_helper.is_none();
        let has_overspent = is_first_helper && self.current_helper == Some(0);
        if is_first_helper || !call.is_helper {
            self.current_helper = call.callers_helper;
        }
        if call.is_outermost {
            self.current_call = None;
        }
        has_overspent
    }
}
