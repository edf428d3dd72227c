//! Objects and their cells.
//!
//! Variables, fields, elements and a kernel's arguments are all cells. There is one heap for all paths: a write
//! under a condition leaves a choice between the new value and the old, so a branch copies nothing.
//!
//! An object that this run did not see being made *stands for* an unknown value. Its cells start with what other
//! functions left there (see `kept`), or else with new unknowns.

use rustc_hash::{FxHashMap, FxHashSet};

use super::kept::HomeId;
use super::{Alternative, Cause, Guard, Machine, Name, RunId, Sort, Symbol, Tag, Value};
use crate::base::limits;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct ObjectId(pub(super) u32);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) enum Key {
    Field(Name),
    /// A variable, by a number of the walk's choosing.
    Variable(u32),
    Index(i64),
    /// A map's entry under a known string.
    Text(Name),
    /// An element or an entry under a key that is not known.
    Unknown(Symbol),
    /// Of a list.
    Length,
}

impl Key {
    /// Whether a key that is not known may be this one.
    pub(super) fn is_element(self) -> bool {
        matches!(self, Self::Index(_) | Self::Text(_) | Self::Unknown(_))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Cell {
    pub object: ObjectId,
    pub key: Key,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Kind {
    Record,
    List,
    Map,
    /// Those of one call.
    Variables,
    Program,
    /// A library's, which gathers arguments as a list does.
    Builder,
    /// By its index among the machine's kernels.
    Kernel(u32),
}

pub(super) struct Object {
    pub kind: Kind,
    /// The walk's note of its type.
    pub tag: Option<Tag>,
    /// Known of an unknown object: its class, by which it finds what that class's methods stored.
    pub class: Option<Name>,
    /// What it stands for, or why the cells that nothing wrote are not known.
    pub unknown: Option<Symbol>,
    /// The paths on which it exists.
    pub born: Guard,
    pub run: RunId,
    pub home: Option<HomeId>,
}

#[derive(Clone)]
pub(super) struct Content {
    pub value: Value,
    pub is_written: bool,
    /// This run has seen what other functions left there.
    pub was_read: bool,
}

/// The cells that one run has read or written.
pub(super) type Cells = FxHashMap<ObjectId, FxHashMap<Key, Content>>;

impl Machine {
    /// A new object whose cells hold [`Value::Null`]. A list starts with no elements.
    pub fn new_object(&mut self, kind: Kind, tag: Option<Tag>) -> ObjectId {
        let (born, run) = (self.run.path, self.run.id);
        self.objects.push(Object { kind, tag, class: None, unknown: None, born, run, home: None });
        let object = ObjectId(self.objects.len() as u32 - 1);
        if kind == Kind::List {
            self.declare(Cell { object, key: Key::Length }, Value::Integer(0));
        }
        object
    }

    /// The object that an unknown value stands for. `class` is its static type, where that is known.
    pub fn object_of(&mut self, symbol: Symbol, class: Option<Name>) -> ObjectId {
        let object = self.symbols[symbol].object.unwrap_or_else(|| {
            let object = self.new_object(Kind::Record, None);
            self.object_mut(object).unknown = Some(symbol);
            self.object_mut(object).born = Guard::ALWAYS;
            object
        });
        self.symbols[symbol].object = Some(object);
        // A cast or a virtual call shows more of its class.
        let known = self.object(object).class;
        if let Some(class) = class
            && known.is_none_or(|known| self.kept.derives_from(class, known))
        {
            self.object_mut(object).class = Some(class);
        }
        object
    }

    pub(super) fn object(&self, object: ObjectId) -> &Object {
        &self.objects[object.0 as usize]
    }

    pub(super) fn object_mut(&mut self, object: ObjectId) -> &mut Object {
        &mut self.objects[object.0 as usize]
    }

    pub fn kind(&self, object: ObjectId) -> Kind {
        self.object(object).kind
    }

    pub fn tag(&self, object: ObjectId) -> Option<Tag> {
        self.object(object).tag
    }

    /// The unknown value that an object stands for, if this run did not see it being made.
    pub fn stands_for(&self, object: ObjectId) -> Option<Symbol> {
        self.object(object).unknown.filter(|&symbol| self.symbols[symbol].object == Some(object))
    }

    /// Makes the cells that nothing has written unknown, as those of memory from `malloc` are.
    pub fn leave_open(&mut self, object: ObjectId, cause: Cause) {
        if self.object(object).unknown.is_none() {
            self.object_mut(object).unknown = Some(self.symbol(cause, Sort::Any));
        }
    }

    /// The cell of a global variable that functions may change.
    pub fn global(&mut self, name: Name) -> Cell {
        Cell { object: self.globals, key: Key::Field(name) }
    }

    /// Gives a cell its first value, whatever the path: it did not exist before.
    pub fn declare(&mut self, cell: Cell, value: Value) {
        self.note_telling_field(cell, &value);
        let content = Content { value, is_written: true, was_read: false };
        self.run.cells.entry(cell.object).or_default().insert(cell.key, content);
    }

    pub fn read(&mut self, cell: Cell) -> Value {
        let value = self.content(cell);
        if cell.key.is_element() && value.possibilities().any(|one| matches!(one, Value::Object(_))) {
            self.run.table_reads += 1;
        }
        self.narrowed(value)
    }

    /// What this run has put in a cell or found there, if it has touched it.
    pub fn peek(&self, cell: Cell) -> Option<&Value> {
        Some(&self.run.cells.get(&cell.object)?.get(&cell.key)?.value)
    }

    /// On every path.
    pub(super) fn content(&mut self, cell: Cell) -> Value {
        if let Some(value) = self.peek(cell) {
            return value.clone();
        }
        let kept = self.read_kept(cell);
        let was_read = kept.is_some();
        let value = match (kept, self.object(cell.object).unknown) {
            (Some(kept), _) => kept,
            (None, Some(owner)) => Value::Unknown(self.symbol_in(owner, cell)),
            (None, None) => return Value::Null,
        };
        let content = Content { value: value.clone(), is_written: false, was_read };
        self.run.cells.entry(cell.object).or_default().insert(cell.key, content);
        value
    }

    /// Stores `value` on the current path.
    pub fn write(&mut self, cell: Cell, value: Value) {
        let path = self.run.path;
        if path == Guard::NEVER {
            return;
        }
        self.note_cache(cell);
        self.note_telling_field(cell, &value);
        let others = self.paths_that_keep_old_value(cell.object);
        let is_logged = self.run.loop_depth > 0;
        let old = if others != Guard::NEVER || is_logged { self.content(cell) } else { Value::Never };
        if is_logged {
            self.run.overwritten.push((cell, old.clone()));
        }
        let value = if others == Guard::NEVER || old == value {
            value
        } else if let Some(choice) = self.with_one_more_case(&old, &value) {
            choice
        } else {
            self.choose(vec![Alternative { guard: path, value }, Alternative { guard: others, value: old }])
        };
        let content = self.run.cells.entry(cell.object).or_default().entry(cell.key).or_insert(Content {
            value: Value::Null,
            is_written: true,
            was_read: false,
        });
        content.value = value;
        content.is_written = true;
    }

    fn note_telling_field(&mut self, cell: Cell, value: &Value) {
        // An element counts for the field in which its array was found.
        let field = if cell.key.is_element() { self.place_of(cell.object) } else { Some(cell) };
        let Some(Cell { object, key: Key::Field(name) }) = field else { return };
        let is_telling = |one: &Value| match *one {
            Value::Text(_) | Value::Address(_) => true,
            Value::Object(object) => matches!(self.kind(object), Kind::Kernel(_) | Kind::List),
            _ => false,
        };
        if value.possibilities().any(is_telling) {
            self.run.telling_fields.entry(name).or_default().insert(object);
        }
    }

    /// The fields and globals of these names in which this run has put a name, a handle or an address, or an array of
    /// those.
    pub fn telling_fields(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Cell> {
        let mut cells = Vec::new();
        for (&name, objects) in &self.run.telling_fields {
            if is_wanted(self.plain_spelling(name)) {
                cells.extend(objects.iter().map(|&object| Cell { object, key: Key::Field(name) }));
            }
        }
        cells
    }

    /// The list or map that a value is, or the array out of sight in which this run has stored an element.
    pub fn container_in(&self, value: &Value) -> Option<ObjectId> {
        let object = match *value {
            Value::Object(object) => object,
            Value::Unknown(symbol) => self.symbols[symbol].object?,
            _ => return None,
        };
        let is_container = matches!(self.kind(object), Kind::List | Kind::Map)
            || self.written_keys(object).into_iter().any(Key::is_element);
        is_container.then_some(object)
    }

    /// Each case of a long `switch` stores on paths that still have the variable's first value, which is the last
    /// alternative. The others then stay as they are.
    fn with_one_more_case(&mut self, old: &Value, value: &Value) -> Option<Value> {
        let Value::Choice(all) = old else { return None };
        let (first_value, cases) = all.split_last()?;
        let path = self.run.path;
        if !(limits::CHAINED_CASES..limits::ALTERNATIVES).contains(&all.len())
            || matches!(value, Value::Choice(_) | Value::Never)
            || !self.guards.implies(path, first_value.guard)
            || all.iter().any(|one| one.value == *value)
        {
            return None;
        }
        self.spend(all.len() / 16);
        let rest = self.guards.and_not(first_value.guard, path);
        let rest =
            (rest != Guard::NEVER).then(|| Alternative { guard: rest, value: first_value.value.clone() });
        let new = Alternative { guard: path, value: value.clone() };
        Some(Value::Choice([new].into_iter().chain(cases.iter().cloned()).chain(rest).collect()))
    }

    /// Those on which the object exists and can still be read, other than the current one.
    fn paths_that_keep_old_value(&mut self, object: ObjectId) -> Guard {
        let Object { born, run, kind, .. } = *self.object(object);
        let mut alive = if run == self.run.id { born } else { Guard::ALWAYS };
        if alive == self.run.path {
            return Guard::NEVER;
        }
        if kind == Kind::Variables
            && let Some(call) = self.run.calls.iter().rfind(|call| call.variables == object)
        {
            alive = self.guards.and_not(alive, call.returned);
        }
        let others = self.guards.and_not(alive, self.run.path);
        self.guards.and_not(others, self.run.aborted)
    }

    /// Code that stores where it has first looked is filling a cache.
    fn note_cache(&mut self, cell: Cell) {
        let Some(owner) = self.stands_for(cell.object) else { return };
        if cell.key.is_element() {
            self.symbols[owner].is_cached = true;
        }
        let found: Vec<Symbol> = match self.peek(cell) {
            Some(value) => value.possibilities().filter_map(Value::first_unknown).collect(),
            None => Vec::new(),
        };
        for symbol in found {
            if self.symbols[symbol].read_from == Some(cell) {
                self.symbols[symbol].is_cached = true;
            }
        }
    }

    /// The keys of the cells that hold something, in order.
    pub fn keys(&mut self, object: ObjectId) -> Vec<Key> {
        let mut keys = self.kept_keys(object);
        let touched = self.run.cells.get(&object).into_iter().flatten();
        keys.extend(touched.filter(|(_, content)| content.is_written).map(|(key, _)| *key));
        keys.sort_unstable();
        keys.dedup();
        self.spend(keys.len() / 4);
        keys
    }

    /// Those of them that this run has written.
    pub fn written_keys(&self, object: ObjectId) -> Vec<Key> {
        let touched = self.run.cells.get(&object).into_iter().flatten();
        let mut keys: Vec<Key> =
            touched.filter(|(_, content)| content.is_written).map(|(key, _)| *key).collect();
        keys.sort_unstable();
        keys
    }

    /// A new object with the same cells, for a language that copies records. The objects in them are shared.
    pub fn copy(&mut self, original: ObjectId) -> ObjectId {
        let Object { kind, tag, unknown, .. } = *self.object(original);
        let object = self.new_object(kind, tag);
        self.object_mut(object).unknown = unknown;
        for key in self.keys(original) {
            let value = self.read(Cell { object: original, key });
            self.declare(Cell { object, key }, value);
        }
        object
    }

    /// Code that is not followed may have changed this object's own cells.
    pub fn forget(&mut self, object: ObjectId, cause: Cause) {
        if matches!(self.kind(object), Kind::Kernel(_) | Kind::Program) {
            return;
        }
        self.leave_open(object, cause);
        for key in self.keys(object) {
            let unknown = self.unknown(cause);
            self.write(Cell { object, key }, unknown);
        }
    }

    /// The handles, programs and builders among these values, and within the objects that this run has made.
    pub fn handles_at_hand(&mut self, values: &[Value]) -> Vec<ObjectId> {
        let mut found = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending: Vec<&Value> = values.iter().flat_map(Value::possibilities).collect();
        while let Some(value) = pending.pop() {
            match *value {
                Value::Object(object) if seen.insert(object) => match self.kind(object) {
                    Kind::Kernel(_) | Kind::Program | Kind::Builder => found.push(object),
                    _ if self.is_fresh(object) => {
                        let contents = self.run.cells.get(&object).into_iter().flat_map(FxHashMap::values);
                        pending.extend(contents.flat_map(|content| content.value.possibilities()));
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        self.spend(seen.len());
        found
    }

    /// The objects that code can reach from these values, the nearest first.
    pub fn reachable(&mut self, values: &[Value]) -> Vec<ObjectId> {
        let mut found = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending: std::collections::VecDeque<Value> = values.iter().cloned().collect();
        while let Some(value) = pending.pop_front() {
            for value in value.possibilities() {
                let object = match *value {
                    Value::Object(object) => Some(object),
                    Value::Unknown(symbol) => self.symbols[symbol].object,
                    Value::Address(address) if self.kind(address.cell.object) == Kind::List => {
                        Some(address.cell.object)
                    }
                    Value::Address(address) => {
                        if let Some(target) = self.peek(address.cell)
                            && seen.insert(address.cell)
                        {
                            pending.push_back(target.clone());
                        }
                        None
                    }
                    _ => None,
                };
                let Some(object) = object.filter(|&object| seen.insert(Cell { object, key: Key::Length }))
                else {
                    continue;
                };
                found.push(object);
                if found.len() < limits::REACHABLE_OBJECTS && !matches!(self.kind(object), Kind::Kernel(_)) {
                    let touched = self.run.cells.get(&object).into_iter().flatten();
                    pending.extend(touched.map(|(_, content)| content.value.clone()));
                    pending.extend(self.kept_values(object));
                }
            }
        }
        self.spend(found.len());
        found
    }
}
