//! What one function leaves for others: in globals, in the fields of its object, and in what those point at.
//!
//! Functions are run one at a time, and none sees the object that another was called on. So an unknown object has
//! a *home*, which its class and its path decide, and a run *deposits* there what it stored:
//!
//! ```text
//! void init(Context *c) { c->blur.kernel = create("blur"); }    // deposits at Context, blur, kernel
//! void step(Context *x) { enqueue(x->blur.kernel); }            // finds it, and not what is at Context, wipe, kernel
//! ```

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Alternative, Atom, Cause, Cell, FunctionId, Key, Kind, Machine, Name, ObjectId, Role, Sort, Value,
};
use crate::base::limits;
use crate::read::project::shared_folders;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct HomeId(u32);

#[derive(Default)]
struct Home {
    children: FxHashMap<Key, HomeId>,
    cells: FxHashMap<Key, Vec<Deposit>>,
}

#[derive(Clone)]
pub(super) struct Deposit {
    /// None for an initial value.
    pub by: Option<FunctionId>,
    pub file: Arc<str>,
    pub value: Value,
    /// It was made from the earlier deposits, and so takes their place.
    is_update: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Holder {
    home: HomeId,
    /// Of the object that the home is for.
    class: Option<Name>,
}

#[derive(Default)]
pub(super) struct Kept {
    homes: Vec<Home>,
    class_homes: FxHashMap<Name, HomeId>,
    bases: FxHashMap<Name, Vec<Name>>,
    subclasses: FxHashMap<Name, Vec<Name>>,
    /// The homes that hold an object under each field's name.
    holders: FxHashMap<Name, Vec<Holder>>,
    /// Every key that has a deposit, which makes most reads quick.
    keys: FxHashSet<Key>,
    /// The files whose functions store a handle or a text under each global.
    storing_files: FxHashSet<(Name, Arc<str>)>,
}

impl Kept {
    /// Empties every home. What is known of the program itself stays.
    pub fn clear(&mut self) {
        self.homes.iter_mut().for_each(|home| *home = Home::default());
        self.holders.clear();
        self.keys.clear();
    }

    fn new_home(&mut self) -> HomeId {
        self.homes.push(Home::default());
        HomeId(self.homes.len() as u32 - 1)
    }

    fn home(&self, home: HomeId) -> &Home {
        &self.homes[home.0 as usize]
    }

    /// All that `edges` leads to from `class`, the nearest first.
    fn relatives(edges: &FxHashMap<Name, Vec<Name>>, class: Name) -> Vec<Name> {
        let mut found = edges.get(&class).cloned().unwrap_or_default();
        let mut next = 0;
        while let Some(current) = found.get(next) {
            for relative in edges.get(current).into_iter().flatten() {
                if !found.contains(relative) {
                    found.push(*relative);
                }
            }
            next += 1;
        }
        found
    }

    pub fn derives_from(&self, class: Name, base: Name) -> bool {
        class != base && Self::relatives(&self.bases, class).contains(&base)
    }

    pub fn holds_object_under(&self, field: Name) -> bool {
        self.holders.contains_key(&field)
    }

    pub fn deposits(&self, home: HomeId) -> impl Iterator<Item = (Key, &Deposit)> {
        self.home(home).cells.iter().flat_map(|(&key, deposits)| deposits.iter().map(move |one| (key, one)))
    }
}

/// Whether it may be or lead to a handle, a name or a source.
fn is_notable(value: &Value) -> bool {
    value.possibilities().any(|one| {
        matches!(
            one,
            Value::Object(_) | Value::Address(_) | Value::Text(_) | Value::Sent(_) | Value::Native(_)
        )
    })
}

fn holds_object(value: &Value) -> bool {
    value.possibilities().any(|one| matches!(one, Value::Object(_)))
}

impl Machine {
    /// Lets each class's methods see what the other's stored.
    pub fn add_base(&mut self, class: Name, base: Name) {
        let bases = self.kept.bases.entry(class).or_default();
        if !bases.contains(&base) {
            bases.push(base);
            self.kept.subclasses.entry(base).or_default().push(class);
        }
    }

    /// The cell that an unknown object was found in.
    pub(super) fn place_of(&self, object: ObjectId) -> Option<Cell> {
        self.symbols[self.stands_for(object)?].read_from
    }

    /// The places that lead from a root to an object, the object's own first.
    fn path_to(&self, object: ObjectId) -> Vec<Cell> {
        let places = std::iter::successors(self.place_of(object), |cell| self.place_of(cell.object));
        places.take(limits::FIELD_PATH).collect()
    }

    pub(super) fn own_home(&mut self, object: ObjectId) -> HomeId {
        let path = self.path_to(object);
        let root = path.last().map_or(object, |cell| cell.object);
        let mut home = match (self.object(root).home, self.object(root).class) {
            (Some(home), _) => home,
            (None, Some(class)) if let Some(&home) = self.kept.class_homes.get(&class) => home,
            (None, class) => {
                let home = self.kept.new_home();
                match class {
                    Some(class) => _ = self.kept.class_homes.insert(class, home),
                    None => self.object_mut(root).home = Some(home),
                }
                home
            }
        };
        for cell in path.iter().rev() {
            home = self.kept.home(home).children.get(&cell.key).copied().unwrap_or_else(|| {
                let child = self.kept.new_home();
                self.kept.homes[home.0 as usize].children.insert(cell.key, child);
                child
            });
        }
        home
    }

    /// The homes in which to look, in groups. A later group counts only if the earlier ones have nothing.
    fn homes_of(&self, object: ObjectId) -> Vec<Vec<HomeId>> {
        let mut groups: Vec<Vec<HomeId>> = Vec::new();
        let path = self.path_to(object);
        let mut steps = path.iter().rev();
        let mut current = path.last().map_or(object, |cell| cell.object);
        loop {
            groups.extend(self.object(current).home.map(|home| vec![home]));
            if let Some(class) = self.object(current).class {
                let bases = Kept::relatives(&self.kept.bases, class);
                for classes in [vec![class], bases, Kept::relatives(&self.kept.subclasses, class)] {
                    groups.push(
                        classes
                            .iter()
                            .filter_map(|class| self.kept.class_homes.get(class))
                            .copied()
                            .collect(),
                    );
                }
            }
            groups.retain(|group| !group.is_empty());
            let Some(step) = steps.next() else { return groups };
            for group in &mut groups {
                *group = group
                    .iter()
                    .filter_map(|&home| self.kept.home(home).children.get(&step.key))
                    .copied()
                    .collect();
            }
            current = steps.clone().next().map_or(object, |cell| cell.object);
        }
    }

    pub(super) fn kept_keys(&self, object: ObjectId) -> Vec<Key> {
        let homes = self.homes_of(object).into_iter().next().unwrap_or_default();
        let keys =
            |&home: &HomeId| self.kept.home(home).cells.keys().chain(self.kept.home(home).children.keys());
        homes.iter().flat_map(keys).copied().collect()
    }

    /// Everything that was deposited in the object or in its parts.
    pub(super) fn kept_values(&self, object: ObjectId) -> Vec<Value> {
        let mut homes = self.homes_of(object).into_iter().next().unwrap_or_default();
        let mut values = Vec::new();
        while let Some(home) = homes.pop()
            && values.len() < limits::REACHABLE_OBJECTS
        {
            values.extend(self.kept.deposits(home).map(|(_, deposit)| deposit.value.clone()));
            homes.extend(self.kept.home(home).children.values());
        }
        values
    }

    /// The global that a cell is, or is a part of.
    fn global_around(&self, cell: Cell) -> Option<Name> {
        match self.path_to(cell.object).pop().unwrap_or(cell) {
            Cell { object, key: Key::Field(name) } if object == self.globals => Some(name),
            _ => None,
        }
    }

    /// Whether any function can name this cell: it lies in a global, or in what a global was initialised with.
    pub fn is_global(&self, cell: Cell) -> bool {
        let is_from_earlier_run = !self.is_fresh(cell.object) && self.stands_for(cell.object).is_none();
        is_from_earlier_run || self.global_around(cell).is_some()
    }

    /// What the cell held before this run, if another left something there.
    pub(super) fn read_kept(&mut self, cell: Cell) -> Option<Value> {
        let is_shared = cell.object == self.globals || self.stands_for(cell.object).is_some();
        if !self.kept.keys.contains(&cell.key) || !(is_shared || self.object(cell.object).home.is_some()) {
            return None;
        }
        let mut groups = self.homes_of(cell.object);
        // One function may fill `context->devices[i].kernel`, and another be given that device. Of an object whose
        // class is not known, the field's name is all there is to go by.
        if let Key::Field(name) = cell.key
            && self.stands_for(cell.object).is_some()
        {
            let class = self.object(cell.object).class;
            let is_parameter = self.place_of(cell.object).is_none();
            let holders = self.kept.holders.get(&name).into_iter().flatten();
            groups.push(
                holders
                    .filter(|holder| class.is_none() || (is_parameter && holder.class == class))
                    .map(|holder| holder.home)
                    .collect(),
            );
        }
        let mut deposits = groups.iter().find_map(|group| {
            let deposits: Vec<Deposit> =
                group.iter().flat_map(|&home| self.current_deposits(home, cell, is_shared)).collect();
            (!deposits.is_empty()).then_some(deposits)
        })?;
        // Code that fills the elements of a container with kernels of its own has none of another file's in it.
        let is_element = self.place_of(cell.object).is_some_and(|place| place.key.is_element());
        if is_element && self.run.outcome.makes && self.object(cell.object).class.is_some() {
            deposits.retain(|deposit| deposit.by.is_none() || deposit.file == self.run.file);
        }
        if deposits.is_empty() || deposits.len() > limits::DEPOSITS {
            return None;
        }
        for deposit in deposits.iter().filter(|deposit| is_notable(&deposit.value)) {
            self.run.outcome.follows.extend(deposit.by);
        }
        let value = self.any_of(deposits.into_iter().map(|deposit| deposit.value).collect());
        if !is_shared {
            return Some(value);
        }
        // Functions that are not run may store another name or another type there.
        let is_typed = |symbol| self.sort(symbol) != Sort::Any;
        let has_rivals = value.possibilities().any(|one| match one {
            Value::Unknown(symbol) => is_typed(*symbol),
            other => matches!(other, Value::Text(_) | Value::Native(_) | Value::Address(_)),
        });
        if let (true, Key::Field(name)) = (has_rivals, cell.key) {
            self.run.outcome.wanted.push(name);
        }
        if !holds_object(&value) {
            return Some(value);
        }
        // The function that stores it may not have been called yet.
        let is_stored = self.guards.atom(Atom::Tested);
        Some(self.either(is_stored, value, Value::Null))
    }

    fn current_deposits(&self, home: HomeId, cell: Cell, is_shared: bool) -> Vec<Deposit> {
        let Some(all) = self.kept.home(home).cells.get(&cell.key) else { return Vec::new() };
        // A function that is under way is about to do again what it did when it ran alone.
        let is_under_way = |function| self.run.calls.iter().any(|call| call.function == function);
        let mut deposits: Vec<&Deposit> =
            all.iter().filter(|deposit| !deposit.by.is_some_and(is_under_way)).collect();
        if is_shared {
            let file = &self.run.file;
            // Many programs, or many plug-ins, may each use one global for a kernel of their own.
            if self
                .global_around(cell)
                .is_some_and(|name| self.kept.storing_files.contains(&(name, file.clone())))
            {
                deposits.retain(|deposit| deposit.file == *file || deposit.by.is_none());
            }
            // A wrapper's callers say what it stores.
            let is_of_wrapper =
                |deposit: &&Deposit| deposit.by.is_some_and(|by| self.role(by) == Role::Wrapper);
            if deposits
                .iter()
                .any(|deposit| deposit.by.is_some() && !is_of_wrapper(deposit) && is_notable(&deposit.value))
            {
                deposits.retain(|deposit| !is_of_wrapper(deposit));
            }
            if deposits.iter().any(|deposit| holds_object(&deposit.value)) {
                deposits.retain(|deposit| is_notable(&deposit.value));
            }
            let closeness = |deposit: &&Deposit| {
                if deposit.file == *file { usize::MAX } else { shared_folders(&deposit.file, file) }
            };
            let closest = deposits.iter().filter(|deposit| deposit.by.is_some()).map(closeness).max();
            deposits.retain(|deposit| deposit.by.is_none() || Some(closeness(deposit)) == closest);
        }
        let last_update = deposits.iter().rposition(|deposit| deposit.is_update).unwrap_or(0);
        deposits.drain(..last_update);
        if deposits.iter().any(|deposit| !deposit.value.is_null()) && cell.key != Key::Length {
            deposits.retain(|deposit| deposit.value != Value::Null);
        }
        deposits.into_iter().cloned().collect()
    }

    /// Deposits what the run has stored outside itself, and the objects that this leads to.
    pub(super) fn deposit_all(&mut self, also: &Value) {
        let is_outside = |object: &ObjectId| {
            *object == self.globals
                || self.stands_for(*object).is_some()
                || self.object(*object).run != self.run.id
        };
        let mut pending: Vec<ObjectId> = self.run.cells.keys().copied().filter(is_outside).collect();
        pending.sort_unstable();
        pending.append(&mut self.run.kernels_made);
        self.add_objects_in(also, &mut pending);
        while let Some(object) = pending.pop() {
            let Some(cells) = self.run.cells.remove(&object) else { continue };
            let is_shared = object == self.globals || self.stands_for(object).is_some();
            let mut written: Vec<_> = cells.into_iter().filter(|(_, content)| content.is_written).collect();
            written.sort_unstable_by_key(|(key, _)| *key);
            for (key, content) in written {
                let cell = Cell { object, key };
                let Some(value) = self.lasting_value(cell, content.value, is_shared) else { continue };
                self.add_objects_in(&value, &mut pending);
                let (by, file) = (self.run.function, self.run.file.clone());
                self.deposit(cell, Deposit { by, file, value, is_update: content.was_read });
            }
        }
    }

    fn add_objects_in(&self, value: &Value, objects: &mut Vec<ObjectId>) {
        for value in value.possibilities() {
            match value {
                Value::Object(object) => objects.push(*object),
                Value::Address(address) if self.kind(address.cell.object) != Kind::Variables => {
                    objects.push(address.cell.object);
                }
                _ => {}
            }
        }
    }

    /// What other functions may rely on, of a value that this one stored.
    fn lasting_value(&mut self, cell: Cell, value: Value, is_shared: bool) -> Option<Value> {
        if value.possibilities().any(|one| matches!(one, Value::Sent(_))) {
            return Some(value);
        }
        // An entry under a hash or a tuple is a cache's, and no other function can name it.
        if let (true, Key::Unknown(key)) = (is_shared, cell.key)
            && matches!(self.symbols[key].cause, Cause::Expression | Cause::Call(_))
            && !value.possibilities().any(|one| self.is_kernel(one))
        {
            return None;
        }
        if let Value::Choice(all) = &value
            && is_notable(&value)
        {
            // The paths on which it stored nothing are those on which it failed, or had run before.
            let is_stored = |one: &&Alternative| match one.value {
                Value::Unknown(symbol) => {
                    self.symbols[symbol].read_from != Some(cell) && !self.is_cached(symbol)
                }
                ref other => !other.is_null(),
            };
            let stored = all.iter().filter(is_stored).cloned().collect();
            return Some(self.choose(stored));
        }
        if !is_shared || is_notable(&value) || cell.key == Key::Length {
            return Some(value);
        }
        let Key::Field(name) = cell.key else { return None };
        // Any function may change a number, so a constant would hide the branches for its other values.
        let is_flag = value.possibilities().count() == 2
            && value.possibilities().all(|one| matches!(one.as_integer(), Some(0 | 1)));
        if is_flag {
            return Some(value);
        }
        Some(self.map_all(&value, |machine, one| match *one {
            Value::Bool(_) => Value::Unknown(machine.symbol(Cause::Stored(name), Sort::Bool)),
            Value::Integer(_) => Value::Unknown(machine.symbol(Cause::Stored(name), Sort::Integer)),
            Value::Null => Value::Never,
            _ => one.clone(),
        }))
        .filter(|value| *value != Value::Never)
    }

    /// Like [`Self::map`], for the alternatives of every path.
    fn map_all(&mut self, value: &Value, operation: impl FnMut(&mut Self, &Value) -> Value) -> Value {
        let path = std::mem::replace(&mut self.run.path, super::Guard::ALWAYS);
        let result = self.map(value, operation);
        self.run.path = path;
        result
    }

    fn deposit(&mut self, cell: Cell, deposit: Deposit) {
        let home = self.own_home(cell.object);
        if is_notable(&deposit.value)
            && deposit.by.is_some()
            && let Some(global) = self.global_around(cell)
        {
            self.kept.storing_files.insert((global, deposit.file.clone()));
        }
        if let Key::Field(name) = cell.key {
            let is_shared = self.stands_for(cell.object).is_some();
            if is_shared && holds_object(&deposit.value) {
                let holder = Holder { home, class: self.object(cell.object).class };
                let holders = self.kept.holders.entry(name).or_default();
                if !holders.contains(&holder) {
                    holders.push(holder);
                }
            }
            self.run.outcome.stored.push(name);
        }
        self.kept.keys.insert(cell.key);
        let deposits = self.kept.homes[home.0 as usize].cells.entry(cell.key).or_default();
        deposits.retain(|earlier| earlier.by != deposit.by);
        deposits.push(deposit);
    }
}
