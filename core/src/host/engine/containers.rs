//! Lists, arrays and maps, under indices and keys that may not be known.

use super::{Alternative, Atom, Cause, Cell, Guard, Key, Kind, Machine, ObjectId, Sort, Tag, Text, Value};
use crate::base::limits;

/// One element of a list, or one entry of a map.
pub(crate) struct Item {
    /// The paths on which the container has it.
    pub guard: Guard,
    pub cell: Cell,
}

/// What a loop over a container meets.
pub(crate) struct Items {
    pub known: Vec<Item>,
    /// What each of any number of further items may be.
    pub rest: Option<Value>,
}

impl Machine {
    pub fn new_list(&mut self, elements: Vec<Value>, tag: Option<Tag>) -> ObjectId {
        let object = self.new_object(Kind::List, tag);
        self.spend(elements.len() / 4);
        self.declare(Cell { object, key: Key::Length }, Value::Integer(elements.len() as i128));
        for (index, element) in (0..).zip(elements) {
            self.declare(Cell { object, key: Key::Index(index) }, element);
        }
        object
    }

    pub fn length(&mut self, list: ObjectId) -> Value {
        self.read(Cell { object: list, key: Key::Length })
    }

    pub fn set_length(&mut self, list: ObjectId, length: Value) {
        self.write(Cell { object: list, key: Key::Length }, length);
    }

    pub fn push(&mut self, list: ObjectId, element: Value) {
        let length = self.length(list);
        self.store_element(list, &length, element);
        let length = self.offset(&length, 1);
        self.set_length(list, length);
        self.run.progress += 1;
        self.run.outcome.grows_kept_list |= self.object(list).run != self.run.id;
    }

    /// The key for an index or a map's key that is no choice.
    pub fn key(&mut self, index: &Value) -> Key {
        if let Some(index) = index.as_integer().and_then(|index| i64::try_from(index).ok()) {
            return Key::Index(index);
        }
        match index {
            Value::Null => Key::Index(0),
            Value::Unknown(symbol) => Key::Unknown(*symbol),
            Value::Text(text) if let Some(exact) = text.exact() => Key::Text(self.name(&exact)),
            _ => match self.derive("key", std::slice::from_ref(index), None, Sort::Any) {
                Value::Unknown(symbol) => Key::Unknown(symbol),
                _ => Key::Length,
            },
        }
    }

    pub fn key_value(&self, key: Key) -> Value {
        match key {
            Key::Index(index) => Value::Integer(index.into()),
            Key::Text(name) | Key::Field(name) => Value::Text(Text::new(self.spelling(name), None)),
            Key::Unknown(symbol) => Value::Unknown(symbol),
            Key::Variable(_) | Key::Length => Value::Null,
        }
    }

    /// The cells that `container[index]` may be, each with the paths on which it is.
    pub fn element_cells(&mut self, container: ObjectId, index: &Value) -> Vec<Item> {
        let index = self.plain_texts(index);
        let mut cells = Vec::new();
        for Alternative { guard, value } in self.alternatives(&index) {
            cells.push(Item { guard, cell: Cell { object: container, key: self.key(&value) } });
        }
        cells
    }

    /// `container[index]`. It is [`Value::Null`] where the container is known not to have it.
    pub fn element(&mut self, container: ObjectId, index: &Value) -> Value {
        let mut alternatives = Vec::new();
        for Item { guard, cell } in self.element_cells(container, index) {
            alternatives.push(Alternative { guard, value: self.read_element(cell) });
        }
        self.choose(alternatives)
    }

    /// Like [`Self::element`], but null unless something is known to be stored under that very key.
    pub fn cached_element(&mut self, cache: ObjectId, key: &Value) -> Value {
        let mut alternatives = Vec::new();
        for Item { guard, cell } in self.element_cells(cache, key) {
            let is_new_key = matches!(cell.key, Key::Unknown(_)) && self.peek(cell).is_none();
            let entry = if is_new_key { Value::Null } else { self.read_element(cell) };
            let value = self.map(&entry, |_, one| match one {
                Value::Unknown(_) => Value::Null,
                known => known.clone(),
            });
            alternatives.push(Alternative { guard, value });
        }
        self.choose(alternatives)
    }

    pub fn store_element(&mut self, container: ObjectId, index: &Value, value: Value) {
        let outer = self.run.path;
        for Item { guard, cell } in self.element_cells(container, index) {
            self.run.path = self.guards.and(outer, guard);
            self.write(cell, value.clone());
        }
        self.run.path = outer;
    }

    /// Reads a cell, or those that its key may also mean.
    pub fn read_element(&mut self, cell: Cell) -> Value {
        let is_written = self.run.cells.get(&cell.object).and_then(|cells| cells.get(&cell.key));
        if !cell.key.is_element() || is_written.is_some_and(|content| content.is_written) {
            return self.read(cell);
        }
        let keys = self.keys(cell.object);
        if keys.contains(&cell.key) {
            return self.read(cell);
        }
        let object = cell.object;
        let mut known: Vec<Key> =
            keys.iter().copied().filter(|key| matches!(key, Key::Index(_) | Key::Text(_))).collect();
        let unknown: Vec<Key> = keys.iter().copied().filter(|key| matches!(key, Key::Unknown(_))).collect();
        let wanted = self.key_value(cell.key);

        // What no known key gives.
        let is_map = self.kind(object) == Kind::Map || matches!(cell.key, Key::Text(_));
        let mut others = Vec::new();
        for key in unknown {
            let entry = self.read(Cell { object, key });
            // A map under keys that are worked out is a cache, whose other entries are other calls' business.
            others.extend(if is_map { self.kernel_named_by_key(key, &entry, &wanted) } else { Some(entry) });
        }
        // `table[i + 3]`, where a loop counts `i` up, is none of the first three.
        if let Key::Unknown(index) = cell.key
            && let Some((counter, offset)) = self.symbols[index].sum
            && self.symbols[counter].cause == Cause::Loop
        {
            known.retain(|key| !matches!(*key, Key::Index(position) if position < offset));
        }
        let is_table = matches!(cell.key, Key::Unknown(_)) && !known.is_empty();
        let rest = match others.is_empty() {
            true if is_table && self.kind(object) != Kind::Map => Value::Never,
            true => self.read(cell),
            false => self.any_of(others),
        };
        if !is_table {
            return rest;
        }
        if known.len() > limits::ALTERNATIVES {
            return self.unknown(Cause::Limit(limits::ALTERNATIVES_NAME));
        }
        self.pick(object, &known, &wanted, rest)
    }

    /// The entry of a table that an unknown key picks. The same key picks the same entry again.
    fn pick(&mut self, object: ObjectId, keys: &[Key], wanted: &Value, rest: Value) -> Value {
        let mut alternatives = Vec::new();
        let mut none = Guard::ALWAYS;
        let constants: Vec<Value> = keys.iter().map(|&key| self.key_value(key)).collect();
        self.prepare_cases(wanted, &constants, Atom::Supposed);
        for (&key, constant) in keys.iter().zip(&constants) {
            let guard = self.is_picked(wanted, constant);
            none = self.guards.and_not(none, guard);
            alternatives.push(Alternative { guard, value: self.read(Cell { object, key }) });
        }
        // Every path needs a value, or a text that is made of it would have one more spelling, without it.
        let rest = match alternatives.last() {
            Some(last) if rest == Value::Never => last.value.clone(),
            _ => rest,
        };
        alternatives.push(Alternative { guard: none, value: rest });
        let value = self.choose(alternatives);
        self.narrowed(value)
    }

    /// The elements of a list in order, or the entries of a map.
    pub fn items(&mut self, container: ObjectId) -> Items {
        let is_map = self.kind(container) == Kind::Map;
        let length = if is_map { Value::Null } else { self.length(container) };
        let lengths = self.alternatives(&length);
        let mut known = Vec::new();
        let mut others = Vec::new();
        for key in self.keys(container).into_iter().filter(|key| key.is_element()) {
            let cell = Cell { object: container, key };
            let value = self.read(cell);
            let mut guard = Guard::NEVER;
            match key {
                Key::Unknown(_) => others.push(value),
                Key::Index(index) if !is_map => {
                    for length in &lengths {
                        if length.value.as_integer().is_none_or(|length| i128::from(index) < length) {
                            guard = self.guards.or(guard, length.guard);
                        }
                    }
                }
                _ => {
                    for present in
                        self.alternatives(&value).into_iter().filter(|one| one.value != Value::Null)
                    {
                        guard = self.guards.or(guard, present.guard);
                    }
                }
            }
            if guard != Guard::NEVER {
                known.push(Item { guard, cell });
            }
        }
        let longest = lengths.iter().filter_map(|length| length.value.as_integer()).max().unwrap_or(0);
        let open = if is_map { self.object(container).unknown } else { length.first_unknown() };
        if others.is_empty() && (open.is_some() || longest > known.len() as i128) {
            let index = match open {
                Some(symbol) => self.symbol_from(symbol, Sort::Integer),
                None => self.symbol(Cause::Loop, Sort::Integer),
            };
            others.push(match self.object(container).unknown {
                Some(_) => self.read(Cell { object: container, key: Key::Unknown(index) }),
                None => Value::Unknown(index),
            });
        }
        Items { known, rest: (!others.is_empty()).then(|| self.any_of(others)) }
    }

    /// The elements of a list, if they are the same in number on every path.
    pub fn exact_elements(&mut self, list: ObjectId) -> Option<Vec<Value>> {
        let length = self.length(list).as_integer().filter(|&length| length <= limits::PARAMETERS as i128)?;
        Some(
            (0..length as i64)
                .map(|index| self.read_element(Cell { object: list, key: Key::Index(index) }))
                .collect(),
        )
    }

    /// Adds the elements of `other` to `list`.
    pub fn extend(&mut self, list: ObjectId, other: ObjectId) {
        let Items { known, rest } = self.items(other);
        let outer = self.run.path;
        for Item { guard, cell } in known {
            self.run.path = self.guards.and(outer, guard);
            if self.is_reachable() {
                let element = self.read(cell);
                self.push(list, element);
            }
        }
        self.run.path = outer;
        if let Some(rest) = rest {
            let length = match self.length(other).first_unknown() {
                Some(symbol) => self.symbol_from(symbol, Sort::Integer),
                None => self.symbol(Cause::Loop, Sort::Integer),
            };
            self.write(Cell { object: list, key: Key::Unknown(length) }, rest);
            self.set_length(list, Value::Unknown(length));
        }
    }
}
