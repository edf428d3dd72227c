//! Dicts: the engine's maps, each with a list of its keys in the order in which they were added.

use super::Python;
use super::natives::{Native, certainly, exact};
use super::sequences::{Arguments, Item, Rest, Sequence};
use crate::base::limits::python::WAYS;
use crate::host::engine::{self, Cause, Cell, Guard, Key, Kind, ObjectId, Value};

/// Holds the list of keys.
const KEYS: Key = Key::Variable(0);
/// Holds true in a dict that was made empty and is filled later, as a cache is.
const WAS_EMPTY: Key = Key::Variable(1);

impl Python<'_> {
    pub(super) fn new_dict(&mut self, is_empty: bool) -> ObjectId {
        let keys = self.new_sequence(Native::List, Sequence::default());
        let tag = self.tag(Native::Dict);
        let object = self.machine.new_object(Kind::Map, Some(tag));
        self.machine.declare(Cell { object, key: KEYS }, keys);
        self.machine.declare(Cell { object, key: WAS_EMPTY }, Value::Bool(is_empty));
        object
    }

    pub(super) fn keys_of(&mut self, dict: &Value) -> Value {
        self.part(dict, 0)
    }

    /// What the engine files an entry under. Tuples and types are spelled out, so that equal ones are one key.
    fn dict_key(&mut self, key: &Value, depth: usize) -> Value {
        self.map(key, |walk, key| match walk.native(key) {
            Native::Type(layout, _) => Value::text(&layout.shape.name),
            Native::Library(name) => Value::text(&name),
            Native::Scalar(_) if let Some(integer) = walk.integer(key) => Value::Integer(integer),
            Native::Tuple
                if depth < 2
                    && let Some(items) = walk.exact_items(key) =>
            {
                let mut parts = Vec::new();
                for item in items {
                    let part = walk.dict_key(&item.value, depth + 1);
                    let part = walk.spelled_key(&part);
                    parts.extend([part, Value::text("\0")]);
                }
                let whole = walk.machine.concatenate(&parts);
                walk.few_texts(&whole)
            }
            _ if *key == Value::Null => Value::text("\0None"),
            _ => key.clone(),
        })
    }

    fn spelled_key(&mut self, part: &Value) -> Value {
        self.map(part, |walk, one| match one {
            Value::Bool(truth) => Value::Integer((*truth).into()),
            Value::Object(_) | Value::Native(_) => walk.opaque("key", std::slice::from_ref(one)),
            _ => one.clone(),
        })
    }

    /// Whether other functions may have added entries that this run knows nothing of.
    fn is_shared_cache(&mut self, dict: ObjectId) -> bool {
        !self.machine.is_fresh(dict)
            && self.machine.read(Cell { object: dict, key: WAS_EMPTY }) != Value::Bool(false)
    }

    fn has_unknown_keys(&mut self, dict: ObjectId) -> bool {
        let keys = self.keys_of(&Value::Object(dict));
        let has_rest =
            self.as_list(&keys).is_none_or(|keys| self.machine.length(keys).first_unknown().is_some());
        has_rest || self.machine.keys(dict).iter().any(|key| matches!(key, Key::Unknown(_)))
    }

    /// Null where it is not known to have one.
    fn entry(&mut self, dict: ObjectId, key: &Value) -> Value {
        let key = self.dict_key(key, 0);
        self.machine.element(dict, &key)
    }

    /// The entry that this run has stored under this very key.
    fn own_entry(&mut self, dict: ObjectId, key: &Value) -> Value {
        let key = self.dict_key(key, 0);
        self.map(&key, |walk, key| {
            let cell = Cell { object: dict, key: walk.machine.key(key) };
            let stored = walk.machine.peek(cell).cloned().unwrap_or_default();
            walk.machine.narrowed(stored)
        })
    }

    /// `dict[key]`, or `dict.get(key, default)`.
    pub(super) fn dict_item(&mut self, dict: ObjectId, key: &Value, default: Option<&Value>) -> Value {
        // Code that asks whether a cache has an entry goes on to make it.
        let is_asking = default.is_some() && self.is_shared_cache(dict);
        let is_exact = key.possibilities().all(|one| one.as_integer().is_some() || exact(one).is_some());
        let entry = if is_asking && !is_exact { self.own_entry(dict, key) } else { self.entry(dict, key) };
        let is_partly_there = entry.possibilities().any(|one| *one != Value::Null);
        self.map(&entry, |walk, entry| match (entry, default) {
            (Value::Native(_), _) if walk.native(entry) == Native::None => Value::Null,
            (Value::Null, Some(default)) if !is_asking && !walk.has_unknown_keys(dict) => default.clone(),
            (Value::Null, Some(default)) => {
                let operands = [Value::Object(dict), key.clone()];
                let (is_there, missing) = (walk.condition("in", &operands), walk.missing(dict, key));
                walk.machine.either(is_there, missing, default.clone())
            }
            (Value::Null, None) if is_partly_there => Value::Never,
            (Value::Null, None) => walk.missing(dict, key),
            _ => entry.clone(),
        })
    }

    fn missing(&mut self, dict: ObjectId, key: &Value) -> Value {
        self.derived("[]", &[key.clone(), Value::Object(dict)], Native::Missing)
    }

    /// `key in dict`.
    pub(super) fn has_key(&mut self, dict: ObjectId, key: &Value) -> Guard {
        let is_open = self.is_shared_cache(dict) || self.has_unknown_keys(dict);
        let entry = if is_open { self.own_entry(dict, key) } else { self.entry(dict, key) };
        self.holds(&entry, |walk, entry| match entry {
            Value::Null if is_open => walk.condition("in", &[Value::Object(dict), key.clone()]),
            _ => certainly(*entry != Value::Null),
        })
    }

    pub(super) fn set_entry(&mut self, dict: ObjectId, key: &Value, value: &Value) {
        let earlier = self.own_entry(dict, key);
        let is_new = self.holds(&earlier, |_, earlier| certainly(*earlier == Value::Null));
        let keys = self.keys_of(&Value::Object(dict));
        if let Some(keys) = self.as_list(&keys) {
            let is_listed = !self.machine.is_fresh(dict) && {
                let entry = self.entry(dict, key);
                exact(key).is_some() && entry != Value::Null
            };
            let lengths = self.machine.length(keys);
            let is_cache = !self.machine.is_fresh(dict) && exact(key).is_none();
            if is_cache || lengths.possibilities().count().pow(2) > WAYS {
                self.open_keys(keys, key);
            } else if !is_listed && self.machine.guards.can_both_hold(self.machine.path(), is_new) {
                self.under(is_new, |walk| walk.machine.push(keys, key.clone()));
            }
        }
        let none = self.constant(Native::None);
        let value =
            self.machine.map(value, |_, one| if *one == Value::Null { none.clone() } else { one.clone() });
        let key = self.dict_key(key, 0);
        self.machine.store_element(dict, &key, value);
    }

    /// Gives up the order and the number of the keys that are added from now on.
    fn open_keys(&mut self, keys: ObjectId, key: &Value) {
        let cell = Cell { object: keys, key: Key::Length };
        if !matches!(self.machine.read(cell), Value::Unknown(_)) {
            let length = self.machine.derive_anew(key);
            self.machine.declare(cell, length);
        }
    }

    pub(super) fn remove_entry(&mut self, dict: ObjectId, key: &Value) {
        let filed = self.dict_key(key, 0);
        self.machine.store_element(dict, &filed, Value::Null);
        let keys = self.keys_of(&Value::Object(dict));
        let Some(list) = self.as_list(&keys) else { return };
        let mut sequence = self.sequence(&keys);
        let is_known = |value: &Value| exact(value).is_some();
        if is_known(key) && sequence.items.iter().all(|item| is_known(&item.value)) {
            sequence.items.retain(|item| exact(&item.value) != exact(key));
            self.refill(list, sequence);
        } else {
            self.scramble(list);
        }
    }

    /// Code that is not followed may have changed it.
    pub(super) fn forget_entries(&mut self, dict: ObjectId, cause: Cause) {
        for key in self.machine.keys(dict) {
            let cell = Cell { object: dict, key };
            let entry = self.machine.read(cell);
            if key == KEYS
                && let Some(keys) = self.as_list(&entry)
            {
                self.forget_items(keys, cause);
            } else if key != WAS_EMPTY && !entry.possibilities().any(|one| self.is_handle(one)) {
                let unknown = self.machine.unknown(cause);
                self.machine.write(cell, unknown);
            }
        }
    }

    /// `dict.update(source)`, where the source is a dict or a sequence of pairs.
    pub(super) fn update(&mut self, dict: ObjectId, source: &Value) {
        self.map(source, |walk, source| {
            let pairs = match *source {
                Value::Object(other) if walk.native(source) == Native::Dict => walk.view(other, "items"),
                _ => source.clone(),
            };
            walk.for_each_item(&pairs, &mut |walk, pair| {
                let mut parts = walk.unpacked(&pair.value, 2);
                let (value, key) = (parts.remove(1).value, parts.remove(0).value);
                walk.set_entry(dict, &key, &value);
            });
            Value::Null
        });
    }

    /// `dict(source, **keywords)`.
    pub(super) fn dict_of(&mut self, source: Option<&Value>, arguments: &Arguments) -> Value {
        let is_empty =
            source.is_none() && arguments.keywords.is_empty() && arguments.unknown_keywords.is_none();
        let dict = self.new_dict(is_empty);
        self.add_entries(dict, source, arguments);
        Value::Object(dict)
    }

    fn add_entries(&mut self, dict: ObjectId, source: Option<&Value>, arguments: &Arguments) {
        if let Some(source) = source {
            self.update(dict, source);
        }
        for (name, item) in &arguments.keywords {
            self.set_entry(dict, &Value::text(name), &item.value);
        }
        let keys = self.keys_of(&Value::Object(dict));
        if let (Some(unknown), Some(keys)) = (&arguments.unknown_keywords, self.as_list(&keys)) {
            self.push_rest(keys, Rest { item: unknown.clone(), why: unknown.clone() });
        }
    }

    /// What `keys`, `values` or `items` gives.
    fn view(&mut self, dict: ObjectId, name: &str) -> Value {
        let keys = self.keys_of(&Value::Object(dict));
        self.map_items(&keys, &mut |walk, key| {
            if name == "keys" {
                return key;
            }
            let value = walk.dict_item(dict, &key.value, None);
            if name == "values" { value.into() } else { walk.tuple([key.value, value]).into() }
        })
    }

    pub(super) fn call_dict_method(
        &mut self,
        dict: ObjectId,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let (key, default) = (arguments.at(0), arguments.get(1, "default"));
        Some(match name {
            "get" => self.dict_item(dict, &key, Some(&default.unwrap_or_default())),
            "pop" => {
                let value = self.dict_item(dict, &key, default.as_ref());
                self.remove_entry(dict, &key);
                value
            }
            "setdefault" => {
                let is_there = self.has_key(dict, &key);
                let store = |walk: &mut Self| {
                    walk.set_entry(dict, &key, &default.unwrap_or_default());
                    Value::Null
                };
                engine::branch(self, is_there, |_| Value::Null, store);
                self.dict_item(dict, &key, None)
            }
            "has_key" => {
                let is_there = self.has_key(dict, &key);
                self.machine.boolean(is_there)
            }
            "keys" | "values" | "items" | "iterkeys" | "itervalues" | "iteritems" => {
                self.view(dict, name.trim_start_matches("iter"))
            }
            "copy" => self.dict_of(Some(&Value::Object(dict)), &Arguments::default()),
            "update" => {
                self.add_entries(dict, arguments.positional.items.first().map(|item| &item.value), arguments);
                Value::Null
            }
            "__contains__" | "__getitem__" | "__iter__" | "__len__" | "fromkeys" => return None,
            _ => {
                self.forget_entries(dict, Cause::Expression);
                return None;
            }
        })
    }

    /// Adds the keywords of `**value`.
    pub(super) fn spread_keywords(&mut self, value: &Value, arguments: &mut Arguments) {
        let (&Value::Object(dict), Native::Dict) = (value, self.native(value)) else {
            arguments.unknown_keywords = Some(self.opaque("**", std::slice::from_ref(value)));
            return;
        };
        let keys = self.keys_of(value);
        let keys = self.sequence(&keys);
        for Item { value: key, .. } in keys.items {
            match exact(&key) {
                Some(name) => arguments.keywords.push((name, self.dict_item(dict, &key, None).into())),
                None => arguments.unknown_keywords = Some(self.opaque("**", &[key])),
            }
        }
        if let Some(rest) = keys.rest {
            arguments.unknown_keywords = Some(self.opaque("**", &[rest.why]));
        }
    }
}
