//! The parts of the standard libraries that names and lists of arguments are built with.

use super::api;
use super::calls::Receiver;
use super::expressions::{as_digits, is_text};
use super::state::MOST_ITEMS;
use super::tracer::Tracer;
use super::types::is_byte;
use super::values::{Aggregate, Key, Place, Pointer, Value};
use super::variables::stripped;
use crate::model::shape::Form;
use crate::read::cxx::syntax::{Expr, ExprKind, Name, Tokens, Type, TypeKind, TypeOrExpr};

impl<'a> Tracer<'_, 'a> {
    /// The value of an object of type `ty` that is made from `arguments`.
    pub(super) fn construct(
        &mut self,
        ty: &'a Type<'a>,
        arguments: &'a [Expr<'a>],
        is_braced: bool,
        tokens: Tokens<'a>,
    ) -> Value {
        if let TypeKind::Named(name) = ty.kind {
            if matches!(name.last().identifier(), Some("vector" | "array" | "map" | "unordered_map")) {
                return match arguments {
                    [_, ..] if !is_braced => self.skip_arguments(arguments),
                    // `std::array` is often written with two pairs of braces.
                    [only @ Expr { kind: ExprKind::Braced(_), .. }]
                        if name.last().identifier() == Some("array") =>
                    {
                        self.evaluate(only)
                    }
                    _ if name.tokens.0.iter().any(|token| token.text().ends_with("map")) => {
                        self.map_of(arguments)
                    }
                    _ => self.list(arguments),
                };
            }
            if let Some(made) = self.construct_named(name, arguments, tokens) {
                return made;
            }
        }
        let is_scalar = match ty.kind {
            TypeKind::Builtin(_) | TypeKind::Pointer(_) | TypeKind::Auto { .. } => true,
            TypeKind::Array { .. } => false,
            _ => {
                !arguments.is_empty()
                    && self.shape_of_type(ty).is_some_and(|shape| matches!(shape.form, Form::Scalar { .. }))
            }
        };
        match arguments {
            [] if !is_braced => Value::Uninitialized,
            [] if is_scalar => Value::Integer(0),
            [only] if is_scalar => self.evaluate(only),
            _ if is_braced => self.list(arguments),
            _ => self.skip_arguments(arguments),
        }
    }

    fn skip_arguments(&mut self, arguments: &'a [Expr<'a>]) -> Value {
        let passed = self.pass(arguments);
        self.skip_call(&[], &passed, true)
    }

    fn map_of(&mut self, pairs: &'a [Expr<'a>]) -> Value {
        let mut items = Vec::new();
        for pair in pairs {
            let Value::Aggregate(pair) = self.evaluate(pair) else { return Value::Unknown };
            let part = |index| pair.get(&Key::Index(index)).unwrap_or_default();
            items.push((part(0).as_key(), part(1)));
        }
        Value::whole(items)
    }

    /// `None` if `name` is no class that is known to matter.
    pub(super) fn construct_named(
        &mut self,
        name: &'a Name<'a>,
        arguments: &'a [Expr<'a>],
        tokens: Tokens<'a>,
    ) -> Option<Value> {
        let word = name.last().identifier()?;
        let is_in_cl = name.qualifier().first().is_some_and(|scope| scope.identifier() == Some("cl"));
        if !is_in_cl && self.unit().outline.classes.contains_key(word) {
            return self.construct_class(word, arguments, tokens);
        }
        match (word, arguments) {
            ("Kernel", _) => Some(self.construct_kernel(None, arguments, tokens)),
            _ if api::is_functor_type(word) => {
                Some(self.construct_kernel(name.last().arguments, arguments, tokens))
            }
            ("string" | "string_view" | "stringstream" | "ostringstream", []) => Some(Value::text("", None)),
            ("string" | "string_view" | "path", [only]) => Some(self.evaluate(only)),
            ("make_unique" | "make_shared", _) => match name.last().arguments?.first()?.value {
                TypeOrExpr::Type(ty) | TypeOrExpr::Either(ty, _) => {
                    Some(self.construct(ty, arguments, false, tokens))
                }
                TypeOrExpr::Expr(_) => None,
            },
            _ => None,
        }
    }

    pub(super) fn call_library(
        &mut self,
        name: &str,
        whole: &'a Expr<'a>,
        receiver: Option<&Receiver<'a>>,
        arguments: &'a [Expr<'a>],
    ) -> Option<Value> {
        if let Some(receiver) = receiver {
            return self.call_method(name, whole, receiver.place.clone(), arguments);
        }
        Some(match (name, arguments) {
            ("move" | "forward" | "strdup", [only]) => self.evaluate(only),
            ("addressof", [only]) => self.address_of(whole, only),
            ("to_string", [only]) => as_digits(&self.evaluate(only)),
            ("malloc" | "calloc" | "alloca", _) => Value::Uninitialized,
            ("make_pair", [_, _]) => self.list(arguments),
            ("exit" | "abort" | "_Exit" | "__builtin_unreachable", _) => {
                self.trace.state = None;
                Value::Uninitialized
            }
            ("printf" | "fprintf" | "puts" | "strlen" | "strcmp" | "assert" | "free", _) => {
                self.pass(arguments);
                Value::Unknown
            }
            ("format", [format, rest @ ..]) => self.format(format, rest, '{'),
            ("sprintf", [target, format, rest @ ..])
            | ("snprintf" | "sprintf_s", [target, _, format, rest @ ..]) => {
                let text = self.format(format, rest, '%');
                self.write_string(target, |_| text)
            }
            ("strcpy" | "strncpy", [target, source, ..]) => {
                let text = self.evaluate(source);
                self.write_string(target, |_| text)
            }
            ("strcat" | "strncat", [target, source, ..]) => {
                let text = if self.trace.is_repeated { Value::Unknown } else { self.evaluate(source) };
                self.write_string(target, |old| old.concatenate(&text))
            }
            ("swap", [first, second]) => {
                let places = [self.place(first), self.place(second)];
                let values = [self.read(&places[1]), self.read(&places[0])];
                for (place, value) in places.iter().zip(values) {
                    self.write(place, value);
                }
                Value::Unknown
            }
            ("memcpy", [target, source, size]) => self.copy_bytes(target, source, size)?,
            ("memset", [target, _, _]) => {
                let place = self.pointee(target);
                let is_whole = !matches!(place.path.last(), Some(Key::Index(1..) | Key::Any));
                self.write(
                    &place.whole_array(),
                    if is_whole { Value::Uninitialized } else { Value::Unknown },
                );
                Value::Unknown
            }
            _ => return None,
        })
    }

    fn write_string(&mut self, target: &'a Expr<'a>, new: impl FnOnce(Value) -> Value) -> Value {
        let place = self.place(stripped(target));
        match self.read(&place) {
            // It points into a buffer, of which only a part changes.
            Value::Address(pointer) => {
                pointer.place.iter().for_each(|buffer| self.forget(&buffer.clone().whole_array()))
            }
            old => self.write(&place, new(old)),
        }
        Value::Unknown
    }

    /// `memcpy(buffer + offset, &value, sizeof value)`, where the buffer is of bytes.
    fn copy_bytes(
        &mut self,
        target: &'a Expr<'a>,
        source: &'a Expr<'a>,
        size: &'a Expr<'a>,
    ) -> Option<Value> {
        let env = self.frame.env;
        self.unit().sema.shape_of_pointee(stripped(target), env).filter(|shape| is_byte(shape))?;
        let target = self.evaluate(target);
        let source = self.evaluate(source);
        let size = self.evaluate(size).as_integer();
        if let Value::Address(target) = target
            && let Some(place) = &target.place
        {
            let is_whole = |pointer: &Pointer| {
                pointer.sent.shape().and_then(|shape| shape.size()).map(|size| size.bytes().into()) == size
            };
            match source {
                Value::Address(pointer) if size.is_some() && is_whole(&pointer) => {
                    self.write(place, Value::Address(pointer))
                }
                _ => self.write(&place.clone().whole_array(), Value::Unknown),
            }
        }
        Some(Value::Unknown)
    }

    /// As `printf` does if `marker` is `%`, and as `std::format` does if it is `{`.
    fn format(&mut self, format: &'a Expr<'a>, arguments: &'a [Expr<'a>], marker: char) -> Value {
        let format = self.evaluate(format);
        let mut values = self.pass(arguments).into_iter().map(|argument| argument.value);
        let Value::Text(format) = format else { return Value::Unknown };
        let [pattern] = &format.parts[..] else { return Value::Unknown };
        let mut result = Value::text("", format.location.clone());
        let mut rest = pattern.as_str();
        while let Some((before, after)) = rest.split_once(marker) {
            let is_last = |character: char| {
                if marker == '%' { "diuxXofFeEgGcsp%".contains(character) } else { "{}".contains(character) }
            };
            let Some(last) = after.find(is_last) else { return Value::Unknown };
            let value = match &after[..=last] {
                "%" | "{" => Value::text(marker, None),
                "s" | "d" | "i" | "u" | "zu" | "ld" | "lu" | "}" => {
                    as_digits(&values.next().unwrap_or_default())
                }
                specifier if specifier.contains(['*', '$']) || marker == '{' => return Value::Unknown,
                _ => values.next().map(|_| Value::Unknown).unwrap_or_default(),
            };
            result = result.concatenate(&literal(before, marker)).concatenate(&value);
            rest = &after[last + 1..];
            self.spend(before.len() / 16 + 1);
        }
        result.concatenate(&literal(rest, marker))
    }

    fn call_method(
        &mut self,
        name: &str,
        whole: &'a Expr<'a>,
        object: Place,
        arguments: &'a [Expr<'a>],
    ) -> Option<Value> {
        let value = self.read(&object);
        let is_list = value.alternatives().iter().any(|value| matches!(value, Value::Aggregate(_)));
        Some(match (name, arguments) {
            ("data", []) if is_list => self.pointer(Some(object.element(Key::Index(0))), whole, None),
            ("c_str" | "data" | "str" | "string" | "get" | "value", []) => value,
            ("size", []) => match value {
                Value::Aggregate(list) => list.length().map_or(Value::Unknown, Value::Integer),
                _ => Value::Unknown,
            },
            ("at", [key]) => {
                let key = self.evaluate(key).as_key();
                let place = self.element_of(object, key);
                self.read(&place)
            }
            ("find", [key]) if !is_text(&value) => {
                let key = self.evaluate(key);
                let place = self.element_of(object, key.as_key());
                Value::whole(vec![(Key::Index(0), key), (Key::Index(1), self.read(&place))])
            }
            ("push_back" | "emplace_back", [item]) => {
                let item = self.evaluate_pointer(item);
                self.append(&object, &value, &item)
            }
            ("emplace" | "try_emplace" | "insert_or_assign", [key, item]) => {
                let key = self.evaluate(key).as_key();
                let item = self.evaluate(item);
                self.write(&object.element(key), item);
                Value::Unknown
            }
            ("append", [text]) if is_text(&value) && !self.trace.is_repeated => {
                let text = value.concatenate(&self.evaluate(text));
                self.write(&object, text.clone());
                text
            }
            ("clear", []) => {
                self.write(
                    &object,
                    if is_text(&value) { Value::text("", None) } else { Value::whole(Vec::new()) },
                );
                Value::Unknown
            }
            (
                "reserve" | "end" | "empty" | "length" | "count" | "contains" | "getInfo"
                | "getWorkGroupInfo",
                _,
            ) => {
                self.pass(arguments);
                Value::Unknown
            }
            // What it takes may end up in the container.
            ("insert" | "assign" | "emplace" | "emplace_back" | "reset" | "swap", _) => {
                let made = self.skip_arguments(arguments);
                self.write(&object, made);
                Value::Unknown
            }
            _ => {
                if !matches!(value, Value::Kernel(_) | Value::Code(_)) {
                    self.forget(&object);
                }
                return None;
            }
        })
    }

    fn append(&mut self, list: &Place, old: &Value, item: &Value) -> Value {
        let is_repeated = self.trace.is_repeated;
        let new = old.map(|old| {
            let mut aggregate =
                if let Value::Aggregate(old) = old { Aggregate::clone(old) } else { Aggregate::default() };
            let end = aggregate.length().filter(|&length| !is_repeated && length < MOST_ITEMS as i128);
            aggregate.set(end.map_or(Key::Any, Key::Index), item.clone());
            aggregate.into_value()
        });
        self.write(list, new);
        Value::Unknown
    }
}

fn literal(text: &str, marker: char) -> Value {
    Value::text(if marker == '{' { text.replace("}}", "}") } else { text.to_owned() }, None)
}
