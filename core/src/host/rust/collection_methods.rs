//! The methods of lists, iterators and maps. An iterator is the list of what it will give, so an adaptor runs at once.

use super::calls::Call;
use super::collections::few;
use super::types::is_among;
use super::values::UNIT;
use super::{Rust, Typed};
use crate::base::limits::rust::WAYS;
use crate::host::engine::{self, Cause, Cell, Guard, Key, Kind, Value};
use crate::read::rust::types::{Type, TypeId};

/// These give the same elements in the same order.
const SAME_ELEMENTS: &str =
    "as_mut_slice as_slice by_ref into into_boxed_slice into_vec peekable to_owned to_vec try_into";

impl Rust<'_> {
    /// In `let mut v = Vec::new(); v.push(x);` what is added shows the type.
    pub(super) fn note_element(&mut self, collection: &Typed, element: TypeId) {
        let Value::Object(object) = collection.value else { return };
        let element = self.without_literals(element);
        let shown = if self.is_map(collection.ty) {
            self.map_of(self.types.unknown, element)
        } else {
            self.vector_of(element)
        };
        let known = self.object_types.get(&object).copied().unwrap_or(collection.ty);
        let ty = self.merged(known, shown);
        self.object_types.insert(object, ty);
    }

    fn push(&mut self, list: &Typed, element: &Typed) {
        engine::for_each(self, &list.value, &mut |walk, one| {
            if let Some(object) = walk.container(one) {
                walk.machine.keep_count_open(object);
                walk.machine.push(object, element.value.clone());
                if walk.machine.length(object).possibilities().count() > WAYS {
                    let length = walk.machine.unknown(Cause::Loop);
                    walk.machine.declare(Cell { object, key: Key::Length }, length);
                }
            }
            UNIT
        });
        self.note_element(list, element.ty);
    }

    /// A new iterator, to which `step` adds for each element of this one.
    fn adapted(&mut self, source: &Typed, step: &mut dyn FnMut(&mut Self, Typed, &Typed)) -> Typed {
        let ty = self.vector_of(self.types.unknown);
        let list = self.list_of(Vec::new(), ty);
        self.iterate(source, &mut |walk, element| step(walk, element, &list));
        let list = self.with_object_type(list);
        let element = self.elements_of(&list);
        Typed::new(list.value, self.iterator_of(element))
    }

    pub(super) fn collection_method(&mut self, receiver: &Typed, call: &Call<'_>) -> Option<Typed> {
        let is_collection = self.element_type(receiver.ty).is_some();
        if self.is_map(receiver.ty) {
            return self.map_method(receiver, call);
        }
        if is_among(&call.name, "iter iter_mut into_iter") && call.arguments.is_empty() {
            let (element, value) = (self.elements_of(receiver), self.spelled_out(receiver));
            // Of what is no collection, such as an `Option`, nothing is known.
            let value = if is_collection || self.is_unknown(receiver.ty) {
                value
            } else {
                self.machine.unknown(Cause::Loop)
            };
            return Some(Typed {
                is_mutable: call.name == "iter_mut",
                origin: receiver.origin,
                ..Typed::new(value, self.iterator_of(element))
            });
        }
        if !is_collection {
            return None;
        }
        self.list_method(receiver, call).or_else(|| self.iterator_method(receiver, call))
    }

    fn list_method(&mut self, list: &Typed, call: &Call<'_>) -> Option<Typed> {
        let name = call.name.as_str();
        let element = self.elements_of(list);
        Some(match (name, &call.arguments[..]) {
            (_, []) if is_among(name, SAME_ELEMENTS) => {
                let value = self.spelled_out(list);
                let value = if name.starts_with("to_") { self.copy_of(&value) } else { value };
                let ty = if name.ends_with("into") {
                    self.types.unknown
                } else if self.is_iterator(list.ty) {
                    list.ty
                } else {
                    self.vector_of(element)
                };
                Typed { is_mutable: list.is_mutable, ..Typed::new(value, ty) }
            }
            ("as_ptr" | "as_mut_ptr", []) => self.first_address(list, element),
            ("len" | "count", []) => Typed::new(self.length(list), self.types.usize),
            ("is_empty", []) => {
                let length = self.length(list);
                let is_empty = self.machine.equals(&length, &Value::Integer(0));
                self.boolean(is_empty)
            }
            ("push" | "push_back", [_]) => {
                let new = self.coerced(self.placed_argument(call, 0), element);

                self.push(list, &new);
                self.unit()
            }
            ("extend" | "extend_from_slice" | "append", [more]) if self.extend_with_bytes(list, more) => {
                self.unit()
            }
            ("resize", [length, filler]) => {
                let old = self.length(list).as_integer()?;
                for _ in 0..few(&Value::Integer(length.value.as_integer()? - old))? {
                    self.push(list, filler);
                }
                self.unit()
            }
            ("extend" | "extend_from_slice" | "append", [more]) => {
                let more = Typed { value: self.copy_of(&more.value), ..more.clone() };
                self.iterate(&more, &mut |walk, element| walk.push(list, &element));
                self.unit()
            }
            ("clear", []) => {
                let empty = self.list_of(Vec::new(), list.ty);
                self.store(list, &empty.value);
                self.unit()
            }
            ("get" | "get_mut" | "get_unchecked", [index]) if !self.is_iterator(index.ty) => {
                Typed { is_borrowed: true, ..self.element(list, &index.value) }
            }
            ("first", []) => self.element(list, &Value::Integer(0)),
            ("last", []) => {
                let length = self.length(list);
                let last = self.machine.offset(&length, -1);
                self.element(list, &last)
            }
            ("join", [separator]) => self.joined_text(list, &separator.value),
            ("concat", []) if self.is_string(element) => self.joined_text(list, &Value::text("")),
            ("concat", []) => {
                let flat = self.adapted(list, &mut |walk, inner, all| {
                    walk.iterate(&inner, &mut |walk, one| walk.push(all, &one))
                });
                let element = self.elements_of(&flat);
                Typed::new(flat.value, self.vector_of(element))
            }
            (
                "copy_from_slice" | "clone_from_slice" | "fill" | "reverse" | "rotate_left" | "rotate_right"
                | "sort" | "swap",
                _,
            ) => {
                let cause = self.call_cause(name);
                let ty = self.intern(Type::Slice(element));
                self.disturb(&Typed { ty, ..list.clone() }, cause);
                self.unit()
            }
            _ => return None,
        })
    }

    fn joined_text(&mut self, list: &Typed, separator: &Value) -> Typed {
        let text = self.new_cell(Value::text(""));
        let before = self.new_cell(Value::text(""));
        self.iterate(list, &mut |walk, part| {
            let parts = [walk.machine.read(text), walk.machine.read(before), part.value];
            let longer = walk.machine.concatenate(&parts);
            walk.machine.write(text, longer);
            walk.machine.write(before, separator.clone());
        });
        Typed::new(self.machine.read(text), self.types.str)
    }

    fn iterator_method(&mut self, source: &Typed, call: &Call<'_>) -> Option<Typed> {
        let element = self.elements_of(source);
        Some(match (call.name.as_str(), &call.arguments[..]) {
            ("map", [function]) => {
                let mut mapped = self.adapted(source, &mut |walk, one, all| {
                    let result = walk.apply(function, vec![one], call);
                    walk.push(all, &result);
                });
                if let Type::Array { length, .. } = self.resolver.types[source.ty] {
                    mapped.ty = self.intern(Type::Array { element: self.elements_of(&mapped), length });
                }
                mapped
            }
            ("for_each" | "try_for_each", [function]) => {
                self.iterate(source, &mut |walk, one| _ = walk.apply(function, vec![one], call));
                self.unit()
            }
            ("filter", [test]) => self.adapted(source, &mut |walk, one, all| {
                let is_kept = walk.apply(test, vec![one.clone()], call).value;
                let is_kept = walk.machine.truth(&is_kept);
                walk.push_where(is_kept, all, &one);
            }),
            ("chain", [more]) => {
                let whole = self.adapted(source, &mut |walk, one, all| walk.push(all, &one));
                self.iterate(more, &mut |walk, one| walk.push(&whole, &one));
                whole
            }
            ("enumerate", []) | ("zip", [_]) => self.zipped(source, call.arguments.first()),
            ("rev", []) => {
                let Value::Object(list) = source.value else { return Some(source.clone().detached()) };
                let elements = self.machine.exact_elements(list)?;
                self.list_of(elements.into_iter().rev().collect(), source.ty)
            }
            ("skip", [count]) => self.subrange(source, &count.value, None, source.ty),
            ("take", [count]) => {
                let length = self.length(source);
                let Some(end) = few(&length).zip(few(&count.value)).map(|(length, count)| length.min(count))
                else {
                    return Some(self.unknown_of(source.ty));
                };
                self.subrange(source, &Value::Integer(0), Some(&Value::Integer(end as i128)), source.ty)
            }
            ("fold", [first, function]) => {
                let cell = self.new_cell(first.value.clone());
                let ty = self.without_literals(first.ty);
                self.iterate(source, &mut |walk, one| {
                    let so_far = Typed::new(walk.machine.read(cell), ty);
                    let next = walk.apply(function, vec![so_far, one], call);
                    walk.machine.write(cell, next.value);
                });
                Typed::new(self.machine.read(cell), ty)
            }
            ("collect" | "collect_vec", []) => {
                let stated = call.type_arguments.first().copied().unwrap_or(self.types.unknown);
                let list = Typed::new(source.value.clone(), self.vector_of(element));
                self.coerced(list, stated)
            }
            ("sum" | "product" | "max" | "min", []) => {
                let own = if call.name.starts_with('m') { element } else { self.types.unknown };
                let ty = call.type_arguments.first().copied().unwrap_or(own);
                self.passed_over(None, call, ty)
            }
            _ => return None,
        })
    }

    /// A list that was collected, where the declared type shows that it is a string.
    pub(super) fn as_string(&mut self, typed: Typed, declared: TypeId) -> Typed {
        let is_list = typed
            .value
            .possibilities()
            .any(|one| matches!(one, Value::Object(object) if self.machine.kind(*object) == Kind::List));
        if is_list && self.is_string(declared) { self.joined_text(&typed, &Value::text("")) } else { typed }
    }

    fn push_where(&mut self, test: Guard, list: &Typed, element: &Typed) {
        let push = |walk: &mut Self| {
            walk.push(list, element);
            UNIT
        };
        engine::branch(self, test, push, |_| UNIT);
    }

    /// `zip`, or with no other, `enumerate`.
    fn zipped(&mut self, source: &Typed, other: Option<&Typed>) -> Typed {
        let own = self.elements_of(source);
        let parts = other.map_or(vec![self.types.usize, own], |other| vec![own, self.elements_of(other)]);
        let pair = self.intern(Type::Tuple(parts));
        let ty = self.iterator_of(pair);
        let lengths: Vec<Value> = [source].into_iter().chain(other).map(|one| self.length(one)).collect();
        let Some(count) = lengths.iter().map(few).min().flatten() else {
            return Typed::new(self.machine.derive_anew(&source.value), ty);
        };
        let mut pairs = Vec::new();
        for index in (0..count as i128).map(Value::Integer) {
            let own = self.element(source, &index);
            let parts = match other {
                Some(other) => vec![own, self.element(other, &index)],
                None => vec![Typed::new(index, self.types.usize), own],
            };
            pairs.push(self.tuple(parts).value);
        }
        self.list_of(pairs, ty)
    }

    fn map_method(&mut self, map: &Typed, call: &Call<'_>) -> Option<Typed> {
        let element = self.elements_of(map);
        Some(match (call.name.as_str(), &call.arguments[..]) {
            ("get" | "get_mut" | "remove", [key]) => {
                let fills =
                    self.frame.function.is_some_and(|function| self.index.mentions(function, "insert"));
                // A cache holds under this key what this same code puts there, and not what other keys have.
                if fills && let Some(object) = self.filled_elsewhere(&map.value) {
                    let cache = self.cache_of(object);
                    let place = self.cells_under(cache, &key.value);
                    return Some(Typed::new(self.read(&place), element));
                }
                Typed { is_borrowed: true, ..self.element(map, &key.value) }
            }
            ("entry", [key]) => {
                self.run.last_entry_key = Some(key.clone());
                let object = self.filled_elsewhere(&map.value).or_else(|| self.container(&map.value))?;
                Typed { place: Some(self.kept_cells(object, &key.value)), ..self.unknown_of(element) }
            }
            ("insert", [key, value]) => {
                self.store_element(map, &key.value, &value.value);
                self.note_element(map, value.ty);
                self.unknown_of(element)
            }
            ("contains_key", [_]) | ("is_empty", []) => self.unknown_of(self.types.bool),
            ("iter" | "iter_mut" | "into_iter", []) => {
                self.adapted(map, &mut |walk, pair, all| walk.push(all, &pair))
            }
            ("keys" | "values" | "values_mut", []) => self.adapted(map, &mut |walk, pair, all| {
                let part = walk.field(&pair, if call.name == "keys" { "0" } else { "1" });
                walk.push(all, &part);
            }),
            _ => return None,
        })
    }
}
