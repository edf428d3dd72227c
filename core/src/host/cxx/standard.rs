//! The containers, smart pointers and utilities of the C++ standard library.

use super::Cxx;
use super::calls::Call;
use super::skimming::is_stored;
use super::terms::{Held, Term, address};
use super::types::{Kind, Library, Ty};
use crate::base::limits;
use crate::host::engine::{Cause, Cell, Key, Kind as ObjectKind, ObjectId, Role, Value, for_each};
use crate::read::cxx::syntax::Tokens;

/// The methods of a container that change nothing in it.
const OBSERVERS: [&str; 12] = [
    "capacity",
    "reserve",
    "shrink_to_fit",
    "rbegin",
    "rend",
    "crbegin",
    "crend",
    "find",
    "count",
    "contains",
    "lower_bound",
    "upper_bound",
];

impl<'a> Cxx<'a> {
    fn library_instance(&mut self, name: &'a str, arguments: &[Ty]) -> Ty {
        self.types.intern(Kind::Library(name, self.arena.alloc_slice_copy(arguments)))
    }

    pub(super) fn call_standard(&mut self, call: &Call<'_, 'a>) -> Option<Term<'a>> {
        let tokens = call.tokens;
        Some(match (call.word, call.operands) {
            ("move" | "forward" | "ref" | "cref" | "as_const" | "launder", [only]) => only.clone(),
            ("addressof", [only]) => self.address_of(only, tokens),
            ("make_shared" | "make_unique", operands) => {
                let ty = *call.explicit.first()?;
                let value = if matches!(self.types.kind(ty), Kind::Array(..)) {
                    Value::Null
                } else {
                    self.construct(ty, operands, tokens)
                };
                Term {
                    ty: self.library_instance("std::shared_ptr", &[ty]),
                    ..self.allocated(ty, value, tokens)
                }
            }
            (
                "static_pointer_cast"
                | "dynamic_pointer_cast"
                | "const_pointer_cast"
                | "reinterpret_pointer_cast",
                [pointer],
            ) => Term { ty: self.library_instance("std::shared_ptr", call.explicit), ..pointer.clone() },
            ("make_pair" | "make_tuple", operands) => {
                let types: Vec<Ty> = operands.iter().map(|operand| self.types.decayed(operand.ty)).collect();
                let ty = self.library_instance("std::tuple", &types);
                let value = self.construct(ty, operands, tokens);
                self.term(ty, value, tokens)
            }
            ("get", [tuple])
                if let [position] = call.explicit
                    && let Kind::Constant(position @ 0..) = self.types.kind(*position) =>
            {
                self.tuple_element(tuple, position as usize, tokens)
            }
            ("swap", [left, right]) => {
                let values = [self.stored(left), self.stored(right)];
                self.store(left, &values[1]);
                self.store(right, &values[0]);
                Term::default()
            }
            ("exchange", [place, new]) => {
                let old = self.stored(place);
                self.assign(place, new, tokens);
                self.term(place.ty, old, tokens)
            }
            ("min" | "max", [left, right]) => {
                let is_same = self.is_same(left.ty, right.ty) == Some(true);
                let ty = call.explicit.first().copied().or(is_same.then_some(left.ty)).unwrap_or_default();
                let value = match (self.load(left).as_integer(), self.load(right).as_integer()) {
                    (Some(left), Some(right)) => {
                        Value::Integer(if call.word == "min" { left.min(right) } else { left.max(right) })
                    }
                    _ => self.call_harmless(call),
                };
                self.term(ty, value, tokens)
            }
            ("size" | "data" | "begin" | "end", [container])
                if self.types.is_aggregate(container.ty) && self.types.class(container.ty).is_none() =>
            {
                self.call_container_method(container, &Call { operands: &[], ..*call })?
            }
            ("to_string", [number]) => {
                let value = self.load(number);
                let text = self.machine.concatenate(&[value]);
                self.term(Ty::STRING, text, tokens)
            }
            // Out of a stream, as in `string(istreambuf_iterator<char>(file), {})`.
            ("istreambuf_iterator" | "istream_iterator", [stream]) => {
                Term { ty: Ty::STRING, ..stream.clone() }
            }
            _ => return None,
        })
    }

    pub(super) fn construct_standard(&mut self, ty: Ty, operands: &[Term<'a>]) -> Option<Value> {
        Some(match (self.types.library(ty)?, operands) {
            (Library::String | Library::Stream | Library::List | Library::Map, []) => self.blank(ty),
            (Library::String | Library::Stream, [first, ..]) if self.scalar(first.ty).is_none() => {
                self.text_value(first)
            }
            (Library::String, _) => self.machine.unknown(Cause::Expression),
            (Library::File, [path, ..]) => {
                let path = self.text_value(path);
                self.machine.file_contents(&path)
            }
            (Library::Pointer, [pointer, ..]) => self.load(pointer),
            (Library::List, [count, fill @ ..]) if self.scalar(count.ty).is_some() => {
                let count = self.load(count);
                let list = self.list_of_length(count.clone());
                if let (Value::Object(list), [fill], Some(count @ ..=16)) = (&list, fill, count.as_integer())
                {
                    for index in 0..count as i64 {
                        let value = self.initial_value(self.types.argument(ty, 0), fill);
                        self.machine.declare(Cell { object: *list, key: Key::Index(index) }, value);
                    }
                }
                list
            }
            (Library::List | Library::Map, [_, _, ..]) => self.machine.unknown(Cause::Expression),
            (Library::Pair, [_, _, ..]) => {
                let object = self.machine.new_object(ObjectKind::Record, None);
                for (position, operand) in operands.iter().enumerate() {
                    let value = self.initial_value(self.types.argument(ty, position), operand);
                    let key = Key::Field(self.machine.name(&element_name(position)));
                    self.machine.declare(Cell { object, key }, value);
                }
                Value::Object(object)
            }
            _ => return None,
        })
    }

    pub(super) fn new_pair(&mut self, values: [Value; 2]) -> Value {
        let object = self.machine.new_object(ObjectKind::Record, None);
        for (position, value) in values.into_iter().enumerate() {
            let key = Key::Field(self.machine.name(&element_name(position)));
            self.machine.declare(Cell { object, key }, value);
        }
        Value::Object(object)
    }

    pub(super) fn tuple_element(
        &mut self,
        tuple: &Term<'a>,
        position: usize,
        tokens: Tokens<'a>,
    ) -> Term<'a> {
        self.field(tuple, &element_name(position), self.types.argument(tuple.ty, position), tokens)
    }

    pub(super) fn call_standard_method(
        &mut self,
        object: &Term<'a>,
        call: &Call<'_, 'a>,
    ) -> Option<Term<'a>> {
        let library = self.types.library(object.ty)?;
        match (library, call.word, call.operands) {
            (Library::String | Library::Stream | Library::File, ..) => {
                Some(self.call_text_method(object, call))
            }
            (Library::List | Library::Map, ..) => self.call_container_method(object, call),
            (Library::Pointer, "get" | "release" | "lock", []) => {
                let pointee = self.element_type(object.ty);
                let (ty, value) = (self.types.pointer_to(pointee), self.stored(object));
                Some(self.term(ty, value, call.tokens))
            }
            (Library::Pointer | Library::Holder, "reset" | "store", operands) => {
                let value = operands.first().map_or(Value::Null, |operand| self.load(operand));
                self.store(object, &value);
                Some(Term::default())
            }
            (Library::Holder, "get" | "value" | "load", []) => {
                Some(Term { ty: self.types.argument(object.ty, 0), ..object.clone() })
            }
            (Library::Holder, "emplace", operands) => {
                let value = self.construct(self.types.argument(object.ty, 0), operands, call.tokens);
                self.store(object, &value);
                Some(Term::default())
            }
            _ => None,
        }
    }

    fn call_container_method(&mut self, container: &Term<'a>, call: &Call<'_, 'a>) -> Option<Term<'a>> {
        let is_map = self.types.library(container.ty) == Some(Library::Map);
        let element = self.element_type(container.ty);
        let (ty, is_place) = match (call.word, call.operands) {
            ("at", [index]) => return Some(self.subscript(container, index, call.tokens)),
            ("data" | "begin" | "cbegin" | "end" | "cend", []) if !is_map => {
                return Some(self.position_in(container, element, call));
            }
            ("front" | "back" | "emplace_back", _) => (element, true),
            ("size" | "count", _) => (Ty::SIZE, false),
            ("empty" | "contains", _) => (Ty::BOOL, false),
            ("find" | "begin" | "end" | "cend", _) => (self.types.pointer_to(element), false),
            _ => (Ty::UNKNOWN, false),
        };
        let containers = self.object_in(container);
        let value = for_each(self, &containers, &mut |walk, one| match walk.as_object(one, container.ty) {
            Some(object) if is_map => walk.change_map(object, container.ty, call),
            Some(object) => walk.change_list(object, element, call),
            None => Value::Never,
        });
        let value = if value == Value::Never { self.machine.unknown(Cause::Expression) } else { value };
        if let ("size", Value::Unknown(symbol)) = (call.word, &value) {
            self.counts.insert(*symbol);
        }
        Some(if is_place { self.place(ty, value, call.tokens) } else { self.term(ty, value, call.tokens) })
    }

    /// `data()`, `begin()` and `end()`, as pointers.
    fn position_in(&mut self, list: &Term<'a>, element: Ty, call: &Call<'_, 'a>) -> Term<'a> {
        let index = match call.word {
            "end" | "cend" => {
                self.call_container_method(list, &Call { word: "size", ..*call }).unwrap_or_default()
            }
            _ => self.term(Ty::INT, Value::Integer(0), call.tokens),
        };
        let first = Term { ty: element, ..self.subscript(list, &index, call.tokens) };
        let tokens = call.tokens;
        // A class's element is not made by taking its address, as one past the end has none.
        let pointee = self.pointee_tag(super::terms::Pointee {
            ty: element,
            written: first.written,
            ..Default::default()
        });
        let place = self.place_of(&first);
        let value = self.machine.map(&place, |_, one| match one {
            Value::Address(found) => Value::Address(crate::host::engine::Address { pointee, ..*found }),
            other => other.clone(),
        });
        let ty = self.types.pointer_to(element);
        self.term(ty, value, tokens)
    }

    fn change_list(&mut self, list: ObjectId, element: Ty, call: &Call<'_, 'a>) -> Value {
        match (call.word, call.operands) {
            ("size", []) => return self.machine.length(list),
            ("empty", []) => {
                let length = self.machine.length(list);
                let is_empty = self.machine.equals(&length, &Value::Null);
                return self.machine.boolean(is_empty);
            }
            ("front", []) => return address(Cell { object: list, key: Key::Index(0) }),
            ("back", []) => return self.last_place(list),
            ("push_back" | "push" | "insert" | "emplace", [value]) if !matches!(value.held, Held::Several(_)) => {
                let value = self.initial_value(element, value);
                self.append(list, value);
            }
            ("emplace_back", operands) => {
                let value = self.construct(element, operands, call.tokens);
                self.append(list, value);
                return self.last_place(list);
            }
            ("clear", []) => self.empty_out(list, 0),
            ("resize", [length, ..]) => {
                let length = self.load(length);
                self.machine.set_length(list, length);
            }
            ("pop_back", []) => {
                let length = self.machine.length(list);
                let length = self.machine.offset(&length, -1);
                self.machine.set_length(list, length);
            }
            ("insert", [at, rest @ ..])
                if self.is_end_of(list, at)
                    && let Some(more) = self.range_of(element, rest) =>
            {
                self.machine.extend(list, more);
            }
            ("insert", [at, value]) if self.stored(at).possibilities().all(|one| matches!(one, Value::Address(found) if found.cell == Cell { object: list, key: Key::Index(0) })) && let Some(later) = self.machine.exact_elements(list) => {
    let first = self.initial_value(element, value);
    self.empty_out(list, 0);
    for value in std::iter::once(first).chain(later) {
        self.machine.push(list, value);
    }
}
(word, _) if OBSERVERS.contains(&word) => return self.call_harmless(call),
            _ => {
                let name = self.machine.name(call.word);
                self.machine.forget(list, Cause::Call(name));
            }
        }
        Value::Null
    }

    /// A list of arguments that no code in sight has filled starts empty.
    fn append(&mut self, list: ObjectId, value: Value) {
        self.note_gathering();
        let length = self.machine.length(list);
        let is_untouched =
            matches!(length, Value::Unknown(symbol) if self.machine.found_in(symbol).is_some());
        if is_untouched && matches!(value, Value::Address(_)) && self.frame.this.is_some() {
            self.machine.declare(Cell { object: list, key: Key::Length }, Value::Integer(0));
        }
        let length = self.machine.length(list);
        let is_argument =
            value.possibilities().any(|one| matches!(one, Value::Address(_) | Value::Object(_)));
        if matches!(&length, Value::Choice(all) if !is_argument && all.len() > limits::cxx::LIST_LENGTHS) {
            let unknown = self.machine.derive_anew(&length);
            return self.machine.declare(Cell { object: list, key: Key::Length }, unknown);
        }
        self.machine.push(list, value);
    }

    fn empty_out(&mut self, container: ObjectId, from: i64) {
        for key in self.machine.written_keys(container) {
            if !matches!(key, Key::Index(index) if index < from) {
                self.machine.write(Cell { object: container, key }, Value::Null);
            }
        }
        self.machine.set_length(container, Value::Integer(from.into()));
    }

    fn last_place(&mut self, list: ObjectId) -> Value {
        let length = self.machine.length(list);
        let last = self.machine.offset(&length, -1);
        self.element_place(list, &last)
    }

    fn is_end_of(&mut self, list: ObjectId, position: &Term<'a>) -> bool {
        let length = self.machine.length(list);
        let end = self.element_place(list, &length);
        let position = self.stored(position);
        let is_equal = self.machine.equals(&position, &end);
        self.machine.guards.implies(self.machine.path(), is_equal)
    }

    /// The list that `insert` is given: braces, one value, or the whole of another.
    fn range_of(&mut self, element: Ty, operands: &[Term<'a>]) -> Option<ObjectId> {
        match operands {
            [braces @ Term { held: Held::Braces(_), .. }] => {
                let ty = self.types.intern(Kind::Array(element, None));
                let list = self.initial_value(ty, braces);
                self.as_object(&list, Ty::UNKNOWN)
            }
            [value] => {
                let value = self.initial_value(element, value);
                Some(self.machine.new_list(vec![value], None))
            }
            [first, last] => {
                let Value::Address(start) = self.stored(first) else { return None };
                (start.cell.key == Key::Index(0) && self.is_end_of(start.cell.object, last))
                    .then_some(start.cell.object)
            }
            _ => None,
        }
    }

    fn key_of(&mut self, operand: &Term<'a>) -> Value {
        if self.types.is_textual(operand.ty) { self.text_value(operand) } else { self.stored(operand) }
    }

    /// Whether a wrapper that only makes kernels looks in a map which it fills itself. An entry of which nothing is known
    /// is then what an earlier call made in the same way, and the lookup is taken to miss.
    ///
    /// ```text
    /// if (programs.find(key) == programs.end()) programs.emplace(key, build(key));
    /// ```
    fn is_cache_lookup(&self, call: &Call<'_, 'a>) -> bool {
        let [_, .., function] = self.frame.functions[..] else { return false };
        if self.machine.role(function) != Role::Wrapper || self.search.launchers.contains(&function) {
            return false;
        }
        let name = call.tokens.0.windows(3).find(|three| three[2].is(call.word)).map(|three| three[0].text());
        let (Some(name), Some(body)) = (name, self.index[function].body) else { return false };
        let tokens = body.tokens.0;
        (0..tokens.len()).any(|position| tokens[position].is(name) && is_stored(tokens, position))
    }

    /// An iterator is the entry, or null for `end()`.
    fn change_map(&mut self, map: ObjectId, ty: Ty, call: &Call<'_, 'a>) -> Value {
        match (call.word, call.operands) {
            ("end" | "cend", []) => {}
            ("find" | "count" | "contains", [key]) => {
                let key = self.key_of(key);
                let value = if self.is_cache_lookup(call) {
                    self.machine.cached_element(map, &key)
                } else {
                    self.machine.element(map, &key)
                };
                let absent = self.machine.map(&value, |_, one| {
                    if *one == Value::Integer(0) { Value::Bool(true) } else { one.clone() }
                });
                let is_there = self.machine.truth(&absent);
                if call.word != "find" {
                    return self.machine.boolean(is_there);
                }
                let entry = self.new_pair([key, value]);
                return self.machine.either(is_there, entry, Value::Null);
            }
            ("insert" | "emplace" | "try_emplace" | "insert_or_assign", operands) => {
                self.insert_entry(map, ty, operands);
                return self.machine.unknown(Cause::Expression);
            }
            ("clear", []) => self.empty_out(map, 0),
            _ => return self.call_harmless(call),
        }
        Value::Null
    }

    pub(super) fn insert_entry(&mut self, map: ObjectId, ty: Ty, operands: &[Term<'a>]) {
        match operands {
            [Term { held: Held::Braces(parts), .. }] => {
                let parts: Vec<Term<'a>> = parts.iter().map(|part| part.term.clone()).collect();
                if parts.len() == 2 {
                    self.insert_entry(map, ty, &parts);
                }
            }
            [pair] => {
                let parts = [0, 1].map(|position| self.tuple_element(pair, position, pair.written.tokens));
                self.insert_entry(map, ty, &parts);
            }
            [key, rest @ ..] => {
                let key = self.key_of(key);
                let value = match rest {
                    [value] => self.initial_value(self.types.argument(ty, 1), value),
                    _ => self.construct(self.types.argument(ty, 1), rest, Tokens::default()),
                };
                self.machine.store_element(map, &key, value);
            }
            [] => {}
        }
    }
}

/// A tuple starts as a pair does.
fn element_name(position: usize) -> String {
    match position {
        0 => "first".to_owned(),
        1 => "second".to_owned(),
        _ => format!("element {position}"),
    }
}
