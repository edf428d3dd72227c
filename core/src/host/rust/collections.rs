//! Arrays, vectors, ranges and maps: how they are made, indexed and looped over.

use syn::Expr;

use super::calls::Call;
use super::control::expression_attributes;
use super::places::Place;
use super::types::{Joined, is_among};
use super::values::UNIT;
use super::{Rust, Typed};
use crate::base::limits::rust::{ITEMS, ITERATIONS, OPTIONAL_STEPS, WAYS};
use crate::host::engine::{self, Cause, Cell, Key, Kind, ObjectId, Value};
use crate::read::rust::types::{Type, TypeId};

impl Rust<'_> {
    /// The object that holds a collection's elements.
    pub(super) fn container(&mut self, value: &Value) -> Option<ObjectId> {
        match *value {
            Value::Object(object) if matches!(self.machine.kind(object), Kind::List | Kind::Map) => {
                Some(object)
            }
            Value::Unknown(symbol) => {
                Some(self.machine.object_of(self.run.payloads.get(&symbol).copied().unwrap_or(symbol), None))
            }
            _ => None,
        }
    }

    pub(super) fn list_of(&mut self, elements: Vec<Value>, ty: TypeId) -> Typed {
        let list = self.machine.new_list(elements, None);
        self.object_types.insert(list, ty);
        Typed::new(Value::Object(list), ty)
    }

    pub(super) fn elements_of(&self, collection: &Typed) -> TypeId {
        self.element_type(collection.ty).unwrap_or(self.types.unknown)
    }

    /// An array, or if `is_fixed` is false, a `Vec`.
    pub(super) fn array(&mut self, elements: Vec<&Expr>, is_fixed: bool) -> Typed {
        let list = self.machine.new_list(Vec::new(), None);
        let mut joined = Joined::default();
        for syntax in elements {
            let is_built = self.is_built(expression_attributes(syntax));
            let push = |walk: &mut Self| {
                let element = walk.evaluate(syntax);
                walk.join(&mut joined, &element);
                walk.machine.push(list, element.value);
                UNIT
            };
            engine::branch(self, is_built, push, |_| UNIT);
        }
        let length = self.machine.length(list);
        let ty = self.sequence_type(joined.0.unwrap_or(self.types.unknown), &length, is_fixed);
        self.object_types.insert(list, ty);
        Typed::new(Value::Object(list), ty)
    }

    fn sequence_type(&mut self, element: TypeId, length: &Value, is_fixed: bool) -> TypeId {
        if !is_fixed {
            return self.vector_of(element);
        }
        let length =
            length.as_integer().map_or(self.types.unknown, |length| self.intern(Type::Constant(length)));
        self.intern(Type::Array { element, length })
    }

    pub(super) fn repeated(&mut self, element: &Expr, count: &Expr, is_fixed: bool) -> Typed {
        let (element, count) = (self.evaluate(element), self.evaluate(count).value);
        let ty = self.sequence_type(element.ty, &count, is_fixed);
        self.copies(&element.value, &count, ty)
    }

    fn copies(&mut self, element: &Value, count: &Value, ty: TypeId) -> Typed {
        let Some(count) = few(count) else { return self.unknown_of(ty) };
        let elements = (0..count).map(|_| self.copy_of(element)).collect();
        self.list_of(elements, ty)
    }

    /// The end of a range, as the first number past it.
    pub(super) fn range_end(&mut self, end: &Expr, limits: syn::RangeLimits) -> Typed {
        let end = self.evaluate(end);
        match limits {
            syn::RangeLimits::HalfOpen(_) => end,
            syn::RangeLimits::Closed(_) => Typed::new(self.machine.offset(&end.value, 1), end.ty),
        }
    }

    pub(super) fn range(&mut self, range: &syn::ExprRange) -> Typed {
        let start = range.start.as_ref().map(|start| self.evaluate(start));
        let end = range.end.as_ref().map(|end| self.range_end(end, range.limits));
        let (Some(start), Some(end)) = (start, end) else {
            let ty = self.iterator_of(self.types.unknown);
            return self.unknown_of(ty);
        };
        // What the number is used for decides the type of `0..4`.
        let element = self.merged(start.ty, end.ty);
        let element = self.without_literals(element);
        let ty = self.iterator_of(element);
        let value = self.map(&end.value, |walk, end| match (&start.value, end) {
            (&Value::Integer(start), &Value::Integer(end)) if end.saturating_sub(start) <= ITEMS as i128 => {
                walk.list_of((start..end).map(Value::Integer).collect(), ty).value
            }
            _ => walk.machine.unknown(Cause::Loop),
        });
        Typed::new(value, ty)
    }

    /// An array whose elements are not known, as a list of as many unknowns as its type says.
    pub(super) fn spelled_out(&mut self, array: &Typed) -> Value {
        let Some(length) = self.array_length(array.ty).filter(|&length| length <= ITEMS) else {
            return array.value.clone();
        };
        self.map(&array.value, |walk, one| {
            let (Value::Unknown(_), Some(object)) = (one, walk.container(one)) else {
                return one.clone();
            };
            let elements = (0..length as i64)
                .map(|index| walk.machine.read_element(Cell { object, key: Key::Index(index) }))
                .collect();
            walk.list_of(elements, array.ty).value
        })
    }

    pub(super) fn length(&mut self, collection: &Typed) -> Value {
        if let Some(length) = self.array_length(collection.ty) {
            return Value::Integer(length as i128);
        }
        let length = self.map(&collection.value, |walk, one| match walk.container(one) {
            Some(object) if walk.machine.kind(object) != Kind::Map => walk.machine.length(object),
            _ => walk.machine.unknown(Cause::Expression),
        });
        self.run.counts.extend(length.first_unknown());
        length
    }

    /// Runs `body` for each element, or for a map, for each pair of a key and a value.
    pub(super) fn iterate(&mut self, sequence: &Typed, body: &mut dyn FnMut(&mut Self, Typed)) {
        let sequence = self.with_object_type(sequence.clone());
        let element = self.elements_of(&sequence);
        let is_map = self.is_map(sequence.ty);
        let mut lists = self.spelled_out(&sequence);
        let is_vague = matches!(lists, Value::Choice(_))
            || matches!(self.length(&sequence), Value::Choice(_) | Value::Unknown(_));
        if is_vague
            && self.machine.steps() > OPTIONAL_STEPS
            && !self.reaches_handle(std::slice::from_ref(&lists))
        {
            lists = self.machine.unknown(Cause::Loop);
        }
        engine::for_each(self, &lists, &mut |walk, list| {
            let Some(object) = walk.container(list) else {
                if *list != Value::Null {
                    engine::repeat_unknown(walk, &mut |walk| {
                        let any = walk.unknown_of(element);
                        body(walk, any);
                    });
                }
                return UNIT;
            };
            let (outer, grown_before) = (walk.run.repetitions, walk.run.oldest_grown.take());
            let builders_before = walk.run.builders.values().map(|made| made.time).max();
            let count = walk.machine.keys(object).len().saturating_sub(1).max(1);
            let unrolled =
                if (outer + 1) * count > ITERATIONS { walk.any_of_elements(object) } else { object };
            walk.run.repetitions = if unrolled == object { (outer + 1) * count - 1 } else { outer };
            engine::for_items(walk, unrolled, &mut |walk, cell| {
                let value = walk.machine.read(cell);
                let mut item = Typed {
                    place: Some(Place::of(cell)),
                    is_borrowed: true,
                    is_mutable: sequence.is_mutable,
                    origin: sequence.origin,
                    ..Typed::new(value, element)
                };
                if is_map {
                    let key = walk.machine.key_value(cell.key);
                    item = walk.tuple(vec![walk.untyped(key), item]);
                }
                body(walk, item);
            });
            walk.run.repetitions = outer;
            // How many arguments there are is then up to whoever gives the list.
            let has_grown = walk.run.oldest_grown.is_some() && walk.run.oldest_grown <= builders_before;
            if let Value::Unknown(symbol) = *list
                && has_grown
                && walk.run.parameters.contains(&symbol)
            {
                walk.machine.depend_on(symbol);
            }
            walk.run.oldest_grown = walk.run.oldest_grown.into_iter().chain(grown_before).min();
            UNIT
        });
    }

    /// A list of unknown length, each element of which is any of this one's.
    fn any_of_elements(&mut self, list: ObjectId) -> ObjectId {
        let length = self.machine.unknown(Cause::Loop);
        let any = self.machine.element(list, &length);
        let open = self.machine.new_list(Vec::new(), None);
        self.machine.store_element(open, &length, any);
        self.machine.set_length(open, length);
        open
    }

    pub(super) fn index_expression(&mut self, index: &syn::ExprIndex) -> Typed {
        let collection = self.evaluate(&index.expr);
        let collection = self.with_object_type(collection);
        let Expr::Range(range) = &*index.index else {
            let key = self.evaluate(&index.index);
            self.move_to_token(index.bracket_token.span.join());
            // A key of another type, such as a range in a variable, picks something other than an element.
            if self.is_iterator(key.ty) {
                return self.unknown();
            }
            return self.element(&collection, &key.value);
        };
        let start = range.start.as_ref().map_or(Value::Integer(0), |start| self.evaluate(start).value);
        let end = range.end.as_ref().map(|end| self.range_end(end, range.limits).value);
        if start == Value::Integer(0) && end.is_none() {
            let value = self.spelled_out(&collection);
            let ty = self
                .element_type(collection.ty)
                .map_or(collection.ty, |element| self.intern(Type::Slice(element)));
            return Typed { value, ty, ..collection };
        }
        match self.element_type(collection.ty) {
            Some(element) => {
                let ty = self.intern(Type::Slice(element));
                self.subrange(&collection, &start, end.as_ref(), ty)
            }
            None => self.unknown(),
        }
    }

    pub(super) fn subrange(&mut self, list: &Typed, start: &Value, end: Option<&Value>, ty: TypeId) -> Typed {
        let end = end.cloned().unwrap_or_else(|| self.length(list));
        let (Some(start), Some(end)) = (few(start), few(&end)) else { return self.unknown_of(ty) };
        let elements =
            (start..end).map(|index| self.element(list, &Value::Integer(index as i128)).value).collect();
        self.list_of(elements, ty)
    }

    /// A key as the engine can compare it: a tuple or a variant is the text of its parts.
    fn plain_key(&mut self, key: &Value) -> Value {
        self.map(key, |walk, one| match *one {
            Value::Object(object)
                if walk.machine.kind(object) == Kind::List
                    && let Some(parts) = walk.machine.exact_elements(object) =>
            {
                let mut texts = Vec::new();
                for part in &parts {
                    let is_list = matches!(part, Value::Object(_));
                    texts.extend([
                        if is_list { part.clone() } else { walk.plain_key(part) },
                        Value::text(", "),
                    ]);
                }
                walk.machine.concatenate(&texts)
            }
            _ => walk.variant_name(one).map_or(one.clone(), |name| Value::text(&name)),
        })
    }

    pub(super) fn element(&mut self, collection: &Typed, key: &Value) -> Typed {
        let ty = self.elements_of(collection);
        let key = self.plain_key(key);
        // Which plain value an unknown index picks is of no use to know, nor which of all the modules that were ever loaded.
        let is_at_hand = matches!(collection.value, Value::Object(object) if self.machine.is_fresh(object));
        let is_module = !is_at_hand && self.is_built_in(ty, "CudaModule Module Program");
        let is_unknown_key = key.first_unknown().is_some();
        let is_plain = self.is_number(ty)
            || (self.own_data(ty).is_some() && !self.holds_handle(ty) && !self.is_notable(ty, true));
        if (is_plain && (is_unknown_key || key.possibilities().count() > WAYS))
            || (is_module && (is_unknown_key || !self.is_map(collection.ty)))
        {
            return Typed::new(
                self.machine.derive("[]", &[collection.value.clone(), key], None, engine::Sort::Any),
                ty,
            );
        }
        let mut cells = Vec::new();
        let mut values = Vec::new();
        for alternative in self.without_cached(&collection.value) {
            let value = match self.container(&alternative.value) {
                Some(object) => {
                    for item in self.machine.element_cells(object, &key) {
                        cells.push((self.machine.guards.and(alternative.guard, item.guard), item.cell));
                    }
                    self.machine.element(object, &key)
                }
                None if alternative.value == Value::Null => continue,
                None => self.machine.unknown(Cause::Expression),
            };
            values.push(engine::Alternative { guard: alternative.guard, value });
        }
        let mut value = self.machine.choose(values);
        if value == Value::Never || (value == Value::Null && self.is_number(ty)) {
            value = self.machine.unknown(Cause::Expression);
        }
        // A variable may share the cell only if it is the one that holds the value.
        let is_own = cells.iter().all(|(_, cell)| self.machine.peek(*cell).is_some()) && !cells.is_empty();
        Typed {
            place: is_own.then_some(Place(cells)),
            is_mutable: collection.is_mutable,
            ..Typed::new(value, ty)
        }
    }

    pub(super) fn store_element(&mut self, collection: &Typed, key: &Value, new: &Value) {
        let key = self.plain_key(key);
        engine::for_each(self, &collection.value, &mut |walk, one| {
            let Some(object) = walk.container(one) else { return UNIT };
            if !walk.machine.is_fresh(object) {
                let kept = walk.kept_cells(object, &key);
                walk.write(&kept, new);
                let own = walk.cache_of(object);
                walk.machine.store_element(own, &key, new.clone());
                return UNIT;
            }
            let known = key.first_unknown().and_then(|_| walk.machine.exact_elements(object));
            let Some(known) = known else {
                walk.machine.store_element(object, &key, new.clone());
                return UNIT;
            };
            // The list is as long as before, and any of its elements may be the new one.
            for (index, old) in (0..).zip(known) {
                let is_number = matches!(new, Value::Unknown(_) | Value::Integer(_));
                let value = if is_number {
                    walk.machine.unknown(Cause::Loop)
                } else {
                    walk.machine.any_of(vec![old, new.clone()])
                };
                walk.machine.write(Cell { object, key: Key::Index(index) }, value);
            }
            UNIT
        });
    }

    pub(super) fn collection_function(&mut self, owner: &str, ty: TypeId, call: &Call<'_>) -> Option<Typed> {
        let is_list = is_among(owner, "Vec VecDeque SmallVec ArrayVec");
        let list_type = if self.element_type(ty).is_some() { ty } else { self.vector_of(self.types.unknown) };
        Some(match (call.name.as_str(), &call.arguments[..]) {
            ("new" | "with_capacity" | "default", _) if is_list => self.list_of(Vec::new(), list_type),
            ("from" | "from_vec" | "from_slice" | "from_iter", [other]) if is_list => {
                let (element, value) = (self.elements_of(other), self.spelled_out(other));
                Typed::new(self.copy_of(&value), self.vector_of(element))
            }
            ("from_elem", [element, count]) if is_list => {
                self.copies(&element.value, &count.value, list_type)
            }
            ("new" | "with_capacity" | "default", _) if owner.ends_with("Map") => self.new_map(ty),
            ("from" | "from_iter", [pairs]) if owner.ends_with("Map") => self.collect_map(pairs, ty),
            _ => return None,
        })
    }

    fn new_map(&mut self, ty: TypeId) -> Typed {
        let ty = if self.is_map(ty) { ty } else { self.map_of(self.types.unknown, self.types.unknown) };
        let map = self.machine.new_object(Kind::Map, None);
        self.object_types.insert(map, ty);
        Typed::new(Value::Object(map), ty)
    }

    fn collect_map(&mut self, pairs: &Typed, ty: TypeId) -> Typed {
        let map = self.new_map(ty);
        self.iterate(pairs, &mut |walk, pair| {
            let (key, value) = (walk.field(&pair, "0"), walk.field(&pair, "1"));
            walk.store_element(&map, &key.value, &value.value);
            walk.note_element(&map, value.ty);
        });
        self.with_object_type(map)
    }

    /// A list of pairs that was collected, where the declared type shows that it is a map.
    pub(super) fn as_map(&mut self, typed: Typed, declared: TypeId) -> Typed {
        let is_list = matches!(typed.value, Value::Object(object) if self.machine.kind(object) == Kind::List);
        if is_list && self.is_map(declared) { self.collect_map(&typed, declared) } else { typed }
    }

    pub(super) fn filled_elsewhere(&mut self, map: &Value) -> Option<ObjectId> {
        let objects: Vec<ObjectId> = map.possibilities().filter_map(|one| self.container(one)).collect();
        objects.into_iter().find(|&object| !self.machine.is_fresh(object))
    }

    pub(super) fn cells_under(&mut self, container: ObjectId, key: &Value) -> Place {
        let key = self.plain_key(key);
        Place(
            self.machine
                .element_cells(container, &key)
                .into_iter()
                .map(|item| (item.guard, item.cell))
                .collect(),
        )
    }

    /// The cells to store in. What other functions have left in them stays theirs, or each would add to the last.
    pub(super) fn kept_cells(&mut self, container: ObjectId, key: &Value) -> Place {
        let place = self.cells_under(container, key);
        for &(_, cell) in &place.0 {
            if !self.machine.is_fresh(container) && self.run.filled.insert(cell) {
                self.machine.declare(cell, Value::Null);
            }
        }
        place
    }

    /// A map that was made elsewhere, as the code that fills it sees it: with its own entries, and unknown ones.
    pub(super) fn cache_of(&mut self, map: ObjectId) -> ObjectId {
        if let Some(&cache) = self.run.caches.get(&map) {
            return cache;
        }
        let symbol = match self.machine.stands_for(map) {
            Some(owner) => self.machine.symbol_from(owner, engine::Sort::Any),
            None => self.machine.symbol(Cause::Expression, engine::Sort::Any),
        };
        let cache = self.machine.object_of(symbol, None);
        *self.run.caches.entry(map).or_insert(cache)
    }
}

/// A count that is known, and small enough to spell out.
pub(super) fn few(count: &Value) -> Option<usize> {
    usize::try_from(count.as_integer()?).ok().filter(|&count| count <= ITEMS)
}
