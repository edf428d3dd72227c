//! Tuples, lists and the arguments of a call.
//!
//! They are the engine's lists. Beside item `i`, the cell `Variable(i)` says where the item was written, for the
//! launch that it may end in. A [`Sequence`] is a copy of a list on some paths, to work with.

use super::Python;
use super::modules::Place;
use super::natives::{Native, exact};
use crate::base::limits::python::{ITEMS, LENGTHS_NAME, WAYS};
use crate::base::text::lists;
use crate::host::engine::{Alternative, Cause, Cell, Guard, Key, ObjectId, Sort, Text, Time, Value};

/// These leave a list as it is. Sets and NumPy's arrays of addresses are lists here too.
const LOOKING_METHODS: &str = "__contains__ __getitem__ __iter__ __len__ astype count difference index intersection \
    isdisjoint issubset issuperset tobytes tolist union view";

/// Where and when an expression was worked out.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub place: Place,
    pub time: Time,
    /// For an item that was written in other places on other paths, its position in [`Places::choices`].
    pub choice: Option<usize>,
}

/// Where the items of lists were written.
#[derive(Default)]
pub(super) struct Places {
    all: Vec<Placed>,
    /// Each is a choice of positions in `all`.
    choices: Vec<Value>,
}

impl Places {
    pub fn add(&mut self, placed: Placed) -> usize {
        self.all.push(placed);
        self.all.len() - 1
    }

    pub fn get(&self, number: usize) -> Option<Placed> {
        self.all.get(number).copied()
    }
}

#[derive(Clone, Default)]
pub(super) struct Item {
    pub value: Value,
    pub placed: Option<Placed>,
}

impl From<Value> for Item {
    fn from(value: Value) -> Self {
        Self { value, placed: None }
    }
}

#[derive(Clone, Default)]
pub(super) struct Sequence {
    pub items: Vec<Item>,
    pub rest: Option<Rest>,
}

/// Any number of further items.
#[derive(Clone)]
pub(super) struct Rest {
    /// What each may be.
    pub item: Value,
    /// An unknown that says why their number is not known.
    pub why: Value,
}

impl Sequence {
    pub fn of(values: impl IntoIterator<Item = Value>) -> Self {
        Self { items: values.into_iter().map(Item::from).collect(), rest: None }
    }

    pub fn open(item: Value, why: Value) -> Self {
        Self { items: Vec::new(), rest: Some(Rest { item, why }) }
    }

    /// All the items, if their number is known.
    pub fn exact(&self) -> Option<&[Item]> {
        self.rest.is_none().then_some(&self.items)
    }

    /// Without its first so many items.
    pub fn skipping(&self, count: usize) -> Self {
        Self { items: self.items.get(count..).unwrap_or_default().to_vec(), rest: self.rest.clone() }
    }
}

/// A sequence, with the paths on which a value is that one.
pub(super) struct Way {
    pub guard: Guard,
    pub sequence: Sequence,
}

#[derive(Clone, Default)]
pub(super) struct Arguments {
    pub positional: Sequence,
    pub keywords: Vec<(String, Item)>,
    /// The unknown that a `**` was applied to, which may supply any keyword.
    pub unknown_keywords: Option<Value>,
}

impl Arguments {
    pub fn of(values: impl IntoIterator<Item = Value>) -> Self {
        Self { positional: Sequence::of(values), ..Self::default() }
    }

    pub fn keyword(&self, name: &str) -> Option<&Item> {
        self.keywords.iter().find(|(keyword, _)| keyword == name).map(|(_, item)| item)
    }

    /// The argument at this position or under this name. None only if it is certainly not given.
    pub fn item(&self, position: usize, name: &str) -> Option<Item> {
        let unknown = self.positional.rest.as_ref().map(|rest| &rest.item).or(self.unknown_keywords.as_ref());
        let given = self.positional.items.get(position).or_else(|| self.keyword(name));
        given.cloned().or_else(|| unknown.cloned().map(Item::from))
    }

    pub fn get(&self, position: usize, name: &str) -> Option<Value> {
        Some(self.item(position, name)?.value)
    }

    /// Null if it is not given.
    pub fn at(&self, position: usize) -> Value {
        self.get(position, "").unwrap_or_default()
    }

    pub fn values(&self) -> Vec<Value> {
        let items = self.positional.items.iter().chain(self.keywords.iter().map(|(_, item)| item));
        items.map(|item| item.value.clone()).collect()
    }

    pub fn after(&self, first: impl IntoIterator<Item = Item>) -> Self {
        let mut all = self.clone();
        all.positional.items.splice(0..0, first);
        all
    }
}

impl Python<'_> {
    /// `kind` is [`Native::Tuple`] or [`Native::List`].
    pub(super) fn new_sequence(&mut self, kind: Native, sequence: Sequence) -> Value {
        let tag = self.tag(kind);
        let values = sequence.items.iter().map(|item| item.value.clone()).collect();
        let list = self.machine.new_list(values, Some(tag));
        for (index, item) in (0..).zip(&sequence.items) {
            if let Some(number) = self.number_of(item.placed) {
                self.machine.declare(Cell { object: list, key: Key::Variable(index) }, number);
            }
        }
        if let Some(rest) = sequence.rest {
            self.push_rest(list, rest);
        }
        Value::Object(list)
    }

    pub(super) fn tuple(&mut self, values: impl IntoIterator<Item = Value>) -> Value {
        self.new_sequence(Native::Tuple, Sequence::of(values))
    }

    fn number_of(&mut self, placed: Option<Placed>) -> Option<Value> {
        Some(Value::Integer(self.places.add(placed?) as i128))
    }

    /// The first of the places that a number may stand for, which remembers the others.
    fn place_numbered(&mut self, number: Value) -> Option<Placed> {
        let mut placed = self.places.all[number.possibilities().find_map(Value::as_integer)? as usize];
        if matches!(number, Value::Choice(_)) {
            placed.choice = Some(self.places.choices.len());
            self.places.choices.push(number);
        }
        Some(placed)
    }

    /// After `if wide: args[1] = np.float64(x)`, the item was written there only on the paths that are `wide`.
    pub(super) fn place_on_this_path(&mut self, mut placed: Placed) -> Option<Placed> {
        while let Some(choice) = placed.choice {
            let number = self.machine.narrowed(self.places.choices[choice].clone());
            placed = self.places.all[number.possibilities().find_map(Value::as_integer)? as usize];
        }
        Some(placed)
    }

    pub(super) fn push(&mut self, list: ObjectId, item: Item) {
        let length = self.machine.length(list);
        // Each item that is added under a condition of its own makes one more length.
        if length.possibilities().count() > WAYS {
            let why = self.machine.unknown(Cause::Limit(LENGTHS_NAME));
            return self.push_rest(list, Rest { item: item.value, why });
        }
        let number = self.number_of(item.placed).unwrap_or_default();
        for one in self.machine.alternatives(&length) {
            if let Some(index) = one.value.as_integer() {
                let cell = Cell { object: list, key: Key::Variable(index as u32) };
                self.under(one.guard, |walk| walk.machine.write(cell, number.clone()));
            }
        }
        self.machine.push(list, item.value);
    }

    pub(super) fn push_rest(&mut self, list: ObjectId, rest: Rest) {
        let length = match rest.why.first_unknown() {
            Some(why) => self.machine.symbol_from(why, Sort::Integer),
            None => self.machine.symbol(Cause::Loop, Sort::Integer),
        };
        self.machine.write(Cell { object: list, key: Key::Unknown(length) }, rest.item);
        if self.machine.length(list).possibilities().count() > WAYS {
            self.machine.declare(Cell { object: list, key: Key::Length }, Value::Unknown(length));
        } else {
            self.machine.set_length(list, Value::Unknown(length));
        }
    }

    pub(super) fn extend(&mut self, list: ObjectId, more: &Value) {
        for Way { guard, sequence } in self.ways(more) {
            self.under(guard, |walk| {
                sequence.items.into_iter().for_each(|item| walk.push(list, item));
                sequence.rest.into_iter().for_each(|rest| walk.push_rest(list, rest));
            });
        }
    }

    /// Gives a list other items.
    pub(super) fn refill(&mut self, list: ObjectId, sequence: Sequence) {
        self.machine.set_length(list, Value::Integer(0));
        sequence.items.into_iter().for_each(|item| self.push(list, item));
        sequence.rest.into_iter().for_each(|rest| self.push_rest(list, rest));
    }

    pub(super) fn item_in(&mut self, cell: Cell) -> Item {
        let mut placed = None;
        if let Key::Index(index) = cell.key {
            let number = self.machine.read(Cell { key: Key::Variable(index as u32), ..cell });
            placed = self.place_numbered(number);
        }
        Item { value: self.machine.read(cell), placed }
    }

    /// What iterating over a value yields, for each length that it may have.
    pub(super) fn ways(&mut self, value: &Value) -> Vec<Way> {
        let mut ways = Vec::new();
        for Alternative { guard, value } in self.machine.alternatives(value) {
            match self.as_list(&value) {
                Some(list) => self.under(guard, |walk| walk.add_ways_of_list(list, guard, &mut ways)),
                // Iterating over it raises.
                None if value == Value::Null => {}
                None => ways.push(Way { guard, sequence: self.under(guard, |walk| walk.iterate(&value)) }),
            }
        }
        // A list that a loop has grown is also there as it was before the loop.
        let is_grown = |way: &Way| way.sequence.rest.is_some() && self.machine.guards.is_supposed(way.guard);
        if ways.len() > WAYS || ways.is_empty() || (ways.len() > 1 && ways.iter().any(is_grown)) {
            return vec![Way { guard: Guard::ALWAYS, sequence: self.merged(ways) }];
        }
        ways
    }

    fn add_ways_of_list(&mut self, list: ObjectId, outer: Guard, ways: &mut Vec<Way>) {
        let length = self.machine.length(list);
        for Alternative { guard, value: length } in self.machine.alternatives(&length) {
            let sequence = self.under(guard, |walk| walk.items_of(list, &length));
            ways.push(Way { guard: self.machine.guards.and(outer, guard), sequence });
        }
    }

    fn items_of(&mut self, list: ObjectId, length: &Value) -> Sequence {
        let cell = |index| Cell { object: list, key: Key::Index(index) };
        if let Value::Integer(length) = *length {
            self.machine.spend(length as usize / 4);
            return Sequence {
                items: (0..length as i64).map(|index| self.item_in(cell(index))).collect(),
                rest: None,
            };
        }
        let mut items = Vec::new();
        let mut others = Vec::new();
        for key in self.machine.keys(list) {
            let item = self.item_in(Cell { object: list, key });
            let is_always_there = item.value.possibilities().all(|one| *one != Value::Null);
            match key {
                Key::Index(index) if index == items.len() as i64 && is_always_there => items.push(item),
                Key::Index(_) | Key::Unknown(_) => {
                    others.extend(item.value.possibilities().filter(|one| **one != Value::Null).cloned());
                }
                _ => {}
            }
        }
        let why =
            if *length == Value::Null { self.machine.unknown(Cause::Expression) } else { length.clone() };
        let item = if others.is_empty() {
            self.opaque("item", std::slice::from_ref(&why))
        } else {
            self.machine.any_of(others)
        };
        Sequence { items, rest: Some(Rest { item, why }) }
    }

    /// For a value that is no choice and no list.
    fn iterate(&mut self, value: &Value) -> Sequence {
        let operands = std::slice::from_ref(value);
        let item = match self.native(value) {
            Native::Dict => {
                let keys = self.keys_of(value);
                return self.sequence(&keys);
            }
            Native::File => {
                let path = self.part(value, 0);
                return Sequence::of([self.read_file(&path)]);
            }
            Native::Counts(certainty) => self.derived("item", operands, Native::Count(certainty)),
            Native::Array(array) => {
                let index = self.some_integer("index", operands);
                self.array_item(&array, &index)
            }
            _ if let Some(text) = exact(value).filter(|text| text.len() <= ITEMS) => {
                let letter = |letter: char| Value::Text(Text::new(&letter.to_string(), None));
                return Sequence::of(text.chars().map(letter));
            }
            _ => self.opaque("item", operands),
        };
        Sequence::open(item, self.opaque("len", operands))
    }

    /// One sequence for all paths.
    pub(super) fn sequence(&mut self, value: &Value) -> Sequence {
        let mut ways = self.ways(value);
        if ways.len() == 1 { ways.remove(0).sequence } else { self.merged(ways) }
    }

    /// The items, if their number is known and the same on every path.
    pub(super) fn exact_items(&mut self, value: &Value) -> Option<Vec<Item>> {
        if value.possibilities().any(|one| self.as_list(one).is_none()) {
            return None;
        }
        let sequence = self.sequence(value);
        sequence.rest.is_none().then_some(sequence.items)
    }

    /// Their common length item by item, then the rest.
    pub(super) fn merged(&mut self, ways: Vec<Way>) -> Sequence {
        let Some(common) = ways.iter().map(|way| way.sequence.items.len()).min() else {
            let unknown = self.machine.unknown(Cause::Expression);
            return Sequence::open(unknown.clone(), unknown);
        };
        let mut merged = Sequence::default();
        for index in 0..common {
            let alternative =
                |way: &Way| Alternative { guard: way.guard, value: way.sequence.items[index].value.clone() };
            let value = self.machine.choose(ways.iter().map(alternative).collect());
            let mut placed = ways[0].sequence.items[index].placed;
            if ways.len() > 1 && matches!(value, Value::Choice(_)) {
                let numbered = |way: &Way| Alternative {
                    guard: way.guard,
                    value: self.number_of(way.sequence.items[index].placed).unwrap_or_default(),
                };
                let numbers = ways.iter().map(numbered).collect();
                let number = self.machine.choose(numbers);
                placed = self.place_numbered(number);
            }
            merged.items.push(Item { value, placed });
        }
        for way in ways {
            let further = way.sequence.skipping(common);
            if further.exact().is_none_or(|items| !items.is_empty()) {
                let rest = self.as_rest(further);
                self.append_sequence(&mut merged, Sequence { items: Vec::new(), rest: Some(rest) });
            }
        }
        merged
    }

    /// Forgets the order and the number of its items.
    pub(super) fn as_rest(&mut self, sequence: Sequence) -> Rest {
        let mut values: Vec<Value> = sequence.items.into_iter().map(|item| item.value).collect();
        let why = match sequence.rest {
            Some(rest) => {
                values.push(rest.item);
                rest.why
            }
            None => self.machine.unknown(Cause::Expression),
        };
        let is_vague = values.is_empty() || values.len() > ITEMS;
        let item = if is_vague {
            self.opaque("item", std::slice::from_ref(&why))
        } else {
            self.machine.any_of(values)
        };
        Rest { item: self.coarsened(item), why }
    }

    pub(super) fn append_sequence(&mut self, sequence: &mut Sequence, mut more: Sequence) {
        match sequence.rest.take() {
            None => {
                sequence.items.append(&mut more.items);
                sequence.rest = more.rest;
            }
            Some(rest) => {
                more.items.push(rest.item.into());
                sequence.rest = Some(Rest { why: rest.why, ..self.as_rest(more) });
            }
        }
    }

    /// Each of `heads` followed by each of `tails` that can go with it.
    pub(super) fn joined(&mut self, mut heads: Vec<Way>, tails: Vec<Way>) -> Vec<Way> {
        if heads.len() * tails.len() > 4 * WAYS {
            heads = vec![Way { guard: Guard::ALWAYS, sequence: self.merged(heads) }];
        }
        let mut ways = Vec::new();
        for head in &heads {
            for tail in &tails {
                let guard = self.machine.guards.and(head.guard, tail.guard);
                if guard != Guard::NEVER {
                    let mut sequence = head.sequence.clone();
                    self.append_sequence(&mut sequence, tail.sequence.clone());
                    ways.push(Way { guard, sequence });
                }
            }
        }
        ways
    }

    /// A new tuple or list for each way.
    pub(super) fn new_sequences(&mut self, kind: &Native, ways: Vec<Way>) -> Value {
        let mut alternatives = Vec::new();
        for Way { guard, mut sequence } in ways {
            if sequence.items.len() > crate::base::limits::PARAMETERS {
                sequence = Sequence { items: Vec::new(), rest: Some(self.as_rest(sequence)) };
            }
            let value = self.under(guard, |walk| walk.new_sequence(kind.clone(), sequence));
            alternatives.push(Alternative { guard, value });
        }
        self.machine.choose(alternatives)
    }

    /// `len(value)`, for a value that is no choice.
    pub(super) fn length(&mut self, value: &Value) -> Value {
        let list = if self.native(value) == Native::Dict { self.keys_of(value) } else { value.clone() };
        match (self.as_list(&list).map(|list| self.machine.length(list)), exact(value)) {
            (Some(length), _) if length.possibilities().all(|one| self.is_integer(one)) => length,
            (_, Some(text)) => Value::Integer(text.chars().count() as i128),
            _ => self.derived("len", &[list], Native::Count(super::natives::Certainty::Plain)),
        }
    }

    /// `list[index]`, for an index that is no choice.
    pub(super) fn list_item(&mut self, list: ObjectId, index: &Value) -> Value {
        let length = self.machine.length(list);
        let position = self.integer(index);
        self.map(&length, |walk, length| {
            let cell = |position: i128| Cell { object: list, key: Key::Index(position as i64) };
            match (position, length.as_integer()) {
                (Some(position), Some(length)) if (-length..length).contains(&position) => {
                    walk.machine.read(cell(position.rem_euclid(length)))
                }
                (None, Some(1..)) if length.as_integer() <= Some(ITEMS as i128) => {
                    walk.machine.element(list, index)
                }
                _ => {
                    let mut sequence = walk.items_of(list, length);
                    if let Some(position) = position.and_then(|position| usize::try_from(position).ok()) {
                        if let Some(item) = sequence.items.get(position) {
                            return item.value.clone();
                        }
                        sequence.items.clear();
                    }
                    let any = walk.as_rest(sequence).item;
                    walk.another(&any, index)
                }
            }
        })
    }

    /// One of the many items that `any` stands for, which need not equal the others.
    pub(super) fn another(&mut self, any: &Value, index: &Value) -> Value {
        self.map(any, |walk, one| match *one {
            Value::Unknown(symbol) if !matches!(walk.native(one), Native::Instance(_)) => {
                let sort = walk.machine.sort(symbol);
                walk.machine.derive("[]", &[one.clone(), index.clone()], None, sort)
            }
            _ => one.clone(),
        })
    }

    /// The methods of a list. None for one whose result is not modelled.
    pub(super) fn call_list_method(
        &mut self,
        list: ObjectId,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let whole = Value::Object(list);
        match name {
            "append" => self.push(list, arguments.item(0, "")?),
            "extend" => self.extend(list, &arguments.at(0)),
            "clear" => self.machine.set_length(list, Value::Integer(0)),
            "copy" => {
                let ways = self.ways(&whole);
                return Some(self.new_sequences(&Native::List, ways));
            }
            "insert" => self.edit(list, &arguments.at(0), &|items, position| {
                items.insert(position, arguments.item(1, "").unwrap_or_default());
            }),
            "pop" => {
                let index = arguments.get(0, "").unwrap_or(Value::Integer(-1));
                let popped = self.map(&index, |walk, index| walk.list_item(list, index));
                self.remove(list, &index);
                return Some(popped);
            }
            "reverse" => self.edit(list, &Value::Integer(0), &|items, _| items.reverse()),
            _ => {
                if !lists(LOOKING_METHODS, name) {
                    self.scramble(list);
                }
                return None;
            }
        }
        Some(Value::Null)
    }

    pub(super) fn remove(&mut self, list: ObjectId, index: &Value) {
        self.edit(list, index, &|items, position| _ = items.drain(position..items.len().min(position + 1)));
    }

    /// Changes the items around a position, which is clamped as that of `insert` is.
    pub(super) fn edit(&mut self, list: ObjectId, index: &Value, change: &dyn Fn(&mut Vec<Item>, usize)) {
        let Some(index) = self.integer(index) else { return self.scramble(list) };
        for Way { guard, mut sequence } in self.ways(&Value::Object(list)) {
            self.under(guard, |walk| {
                let length = sequence.items.len() as i128;
                if sequence.rest.is_some() && !(0..length).contains(&index) {
                    return walk.scramble(list);
                }
                change(&mut sequence.items, clamped(index, length));
                walk.refill(list, sequence);
            });
        }
    }

    /// After a change that is not followed, neither the order of its items nor their number is known.
    pub(super) fn scramble(&mut self, list: ObjectId) {
        self.forget_items(list, Cause::Expression);
    }

    pub(super) fn forget_items(&mut self, list: ObjectId, cause: Cause) {
        for key in self.machine.keys(list) {
            self.machine.write(Cell { object: list, key }, Value::Null);
        }
        let unknown = self.machine.unknown(cause);
        self.push_rest(list, Rest { item: unknown.clone(), why: unknown });
    }
}

/// The position that a bound of a slice means among so many items.
pub(super) fn clamped(index: i128, length: i128) -> usize {
    let from_start = if index < 0 { index.saturating_add(length) } else { index };
    from_start.clamp(0, length) as usize
}
