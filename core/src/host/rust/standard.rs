//! The standard library's wrappers, numbers and pointers. Strings and collections have files of their own.

use super::calls::Call;
use super::types::is_among;
use super::values::{ERROR, Origin, certainly};
use super::{Rust, Typed};
use crate::host::engine::{Cell, Guard, Key, Kind, Value};
use crate::read::rust::syntax::name_of;
use crate::read::rust::types::{Primitive, Type, TypeId};

/// These give their receiver or what it wraps, in the same place.
const SAME_PLACE: &str =
    "as_deref as_deref_mut as_mut as_ref assume_init assume_init_mut assume_init_ref borrow borrow_mut";
/// The same, unless the receiver's own type has a method of that name.
const OPENING: &str = "deref deref_mut get get_mut into_inner lock read try_lock write";
/// These give another number of the receiver's type.
const SAME_NUMBER: &str = "abs ceil checked_add checked_div checked_mul checked_sub clamp cos exp floor ln log2 \
    next_power_of_two pow powf powi recip rem_euclid round saturating_add saturating_mul \
    saturating_sub sin sqrt tan tanh wrapping_add wrapping_mul wrapping_sub";

impl Rust<'_> {
    /// The methods of `Option`, `Result` and smart pointers, which come before those of what they hold.
    pub(super) fn wrapper_method(&mut self, receiver: &Typed, call: &Call<'_>) -> Option<Typed> {
        let name = call.name.as_str();
        let value = &receiver.value;
        let takes_closure =
            call.arguments.last().is_some_and(|last| self.natives.callable(&last.value).is_some());
        Some(match (name, &call.arguments[..]) {
            ("as_ref" | "as_mut", [])
                if !matches!(value, Value::Object(_))
                    && let Some(pointee) = self.pointee_type(receiver.ty) =>
            {
                self.pointed_at(receiver, pointee)
            }
            (_, []) if is_among(name, SAME_PLACE) => {
                Typed { references: 0, is_borrowed: true, ..receiver.clone() }
            }
            ("unwrap" | "unwrap_unchecked", []) | ("expect", [_]) => self.unwrapped(receiver),
            ("clone" | "cloned" | "copied", []) => {
                let value = if self.is_iterator(receiver.ty) { value.clone() } else { self.copy_of(value) };
                Typed { value, ..receiver.clone().detached() }
            }
            ("transpose", []) if self.own_data(receiver.ty).is_none() => receiver.clone(),
            ("map_err" | "inspect_err", [_]) => receiver.clone(),
            ("ok", []) => self.with_failure(receiver, Value::Null),
            ("ok_or" | "ok_or_else" | "context" | "with_context" | "wrap_err" | "wrap_err_with", [_]) => {
                self.with_failure(receiver, ERROR)
            }
            ("is_some" | "is_none" | "is_ok" | "is_err", []) => {
                let holds =
                    if is_among(name, "is_some is_none") { self.is_some(value) } else { self.is_ok(value) };
                let holds =
                    if is_among(name, "is_some is_ok") { holds } else { self.machine.guards.not(holds) };
                self.boolean(holds)
            }
            ("unwrap_or" | "or", [other]) => self.or_else(receiver, |_| other.clone()),
            ("unwrap_or_default", []) => self.or_else(receiver, |walk| walk.unknown_of(receiver.ty)),
            ("unwrap_or_else" | "or_else", [other]) => {
                self.or_else(receiver, |walk| walk.apply(other, Vec::new(), call))
            }
            ("map_or" | "map_or_else", [default, function]) => {
                let is_some = self.is_some(value);
                let otherwise = |walk: &mut Self| {
                    if name == "map_or" { default.clone() } else { walk.apply(default, Vec::new(), call) }
                };
                self.either(is_some, |walk| walk.apply_to_payload(receiver, function, call), otherwise)
            }
            ("map" | "and_then", [function])
                if takes_closure
                    && !self.is_iterator(receiver.ty)
                    && self.array_length(receiver.ty).is_none() =>
            {
                self.mapped(receiver, function, call)
            }
            ("with" | "with_borrow" | "with_borrow_mut", [function])
                if takes_closure && self.member(receiver.ty, name).is_none() =>
            {
                self.apply(function, vec![Typed { is_borrowed: true, ..receiver.clone() }], call)
            }
            ("or_insert_with_key", [make]) => {
                let key = self.run.last_entry_key.clone()?;
                let made = self.apply(make, vec![key], call);
                self.wrapper_method(receiver, &Call::implied("or_insert", call.span, vec![made]))?
            }
            // What is there already is what an earlier pass through this code has made.
            (
                "get_or_init" | "get_or_try_init" | "get_or_insert_with" | "or_insert_with" | "or_insert"
                | "get_or_insert",
                [made],
            ) => {
                let made =
                    if name.ends_with("_insert") { made.clone() } else { self.apply(made, Vec::new(), call) };
                match receiver.place.as_ref().and_then(super::places::Place::cell) {
                    Some(cell) if !self.machine.is_fresh(cell.object) => {
                        self.machine.declare(cell, made.value.clone())
                    }
                    _ => self.store(receiver, &made.value),
                }
                let ty = self.merged(receiver.ty, made.ty);
                Typed { value: made.value, ty, references: 0, is_borrowed: true, ..receiver.clone() }
            }
            _ => return None,
        })
    }

    fn apply_to_payload(&mut self, receiver: &Typed, function: &Typed, call: &Call<'_>) -> Typed {
        let mut payload = self.payload(receiver);
        payload.value = self.machine.narrowed(payload.value);
        self.apply(function, vec![payload], call)
    }

    /// `Option::map` and `Result::map`. What is not known is taken to hold something, and to be `Some` where it was.
    fn mapped(&mut self, receiver: &Typed, function: &Typed, call: &Call<'_>) -> Typed {
        // With no type it may be an iterator, whose closure runs any number of times.
        if self.is_unknown(receiver.ty) && matches!(receiver.value, Value::Unknown(_)) {
            return self.unfollowed(None, call, self.types.unknown);
        }
        let is_some = self.is_some(&receiver.value);
        let empty = |walk: &mut Self| {
            let value = walk.map(&receiver.value, |_, one| if *one == ERROR { ERROR } else { Value::Null });
            walk.untyped(value)
        };
        let full = |walk: &mut Self| {
            let result = walk.apply_to_payload(receiver, function, call);
            Typed {
                value: if call.name == "map" { walk.some(&result.value) } else { result.value.clone() },
                ..result
            }
        };
        self.either(is_some, full, empty)
    }

    fn or_else(&mut self, receiver: &Typed, otherwise: impl FnOnce(&mut Self) -> Typed) -> Typed {
        let is_some = self.is_some(&receiver.value);
        let payload = self.payload(receiver);
        let mut result = self.either(is_some, |_| payload, otherwise);
        result.ty = self.merged(receiver.ty, result.ty);
        result
    }

    fn with_failure(&mut self, receiver: &Typed, failure: Value) -> Typed {
        let value = self
            .map(&receiver.value, |walk, one| if walk.is_empty(one) { failure.clone() } else { one.clone() });
        Typed { value, ..receiver.clone() }
    }

    /// A `None` goes on where it may be that of a `Result<Option<_>>`, or a handle that is not stored yet.
    fn unwrapped(&mut self, receiver: &Typed) -> Typed {
        let is_name = receiver.value.possibilities().any(|one| matches!(one, Value::Text(_)));
        let fails = self
            .holds_of(&receiver.value, |_, one| certainly(*one == ERROR || (is_name && *one == Value::Null)));
        if fails != Guard::NEVER {
            let panic = |walk: &mut Self| {
                walk.machine.abort();
                walk.never()
            };
            self.either(fails, panic, |walk| walk.unit());
        }
        self.payload(receiver)
    }

    /// What `clone` gives. A struct is shared, since it may be behind an `Arc`.
    pub(super) fn copy_of(&mut self, value: &Value) -> Value {
        self.map(value, |walk, one| match *one {
            Value::Object(object)
                if matches!(walk.machine.kind(object), Kind::List | Kind::Builder)
                    && walk.machine.is_fresh(object) =>
            {
                let copy = walk.machine.copy(object);
                walk.object_types.extend(walk.object_types.get(&object).map(|&ty| (copy, ty)));
                Value::Object(copy)
            }
            _ => one.clone(),
        })
    }

    pub(super) fn standard_method(&mut self, receiver: &Typed, call: &Call<'_>) -> Option<Typed> {
        let name = call.name.as_str();
        if name == "as_kernel_param" && call.arguments.is_empty() {
            let target = Typed { references: 0, ..receiver.clone() };
            return Some(self.address_of_written(target, call.receiver_syntax?));
        }
        let is_text = self.is_string(receiver.ty)
            || receiver.value.possibilities().any(|one| matches!(one, Value::Text(_)));
        let special =
            if is_text && self.element_type(receiver.ty).is_none_or(|element| self.is_number(element)) {
                self.string_method(receiver, call)
            } else if self.is_number(receiver.ty) {
                self.number_method(receiver, call)
            } else if self.pointee_type(receiver.ty).is_some()
                && is_among(name, "add byte_add cast cast_const cast_mut offset sub wrapping_add")
            {
                Some(self.pointer_method(receiver, call))
            } else {
                self.collection_method(receiver, call)
            };
        special.or_else(|| self.method_of_any_value(receiver, call))
    }

    fn method_of_any_value(&mut self, receiver: &Typed, call: &Call<'_>) -> Option<Typed> {
        let name = call.name.as_str();
        let is_unknown = self.is_unknown(receiver.ty);
        Some(match (name, &call.arguments[..]) {
            (_, []) if is_among(name, OPENING) && !is_unknown || is_among(name, "lock borrow") => {
                Typed { references: 0, is_borrowed: true, ..receiver.clone() }
            }
            ("take", []) | ("to_owned", []) => receiver.clone().detached(),
            ("set" | "replace" | "insert" | "write", [new])
                if receiver.place.is_some()
                    && (self.holds_handle(receiver.ty) || self.is_string(receiver.ty)) =>
            {
                self.store(receiver, &new.value);
                new.clone().detached()
            }
            ("to_string", []) => {
                let text = self.displayed(receiver);
                self.string(&[text])
            }
            // A name or a handle is still that as another type. Anything else may be converted.
            ("into" | "try_into" | "as_str" | "as_c_str" | "as_ptr", [])
                if self.is_name_or_handle(receiver) =>
            {
                self.untyped(receiver.value.clone())
            }
            ("into" | "try_into", []) if self.is_number(receiver.ty) => self.untyped(receiver.value.clone()),
            // `MaybeUninit`
            ("as_mut_ptr", []) if receiver.value == Value::Null => self.address_of(receiver.clone()),
            ("join", [part]) if is_unknown && matches!(part.value, Value::Text(_)) => {
                self.string(&[receiver.value.clone(), Value::text("/"), part.value.clone()])
            }
            ("len", []) => self.passed_over(
                Some(&Typed { is_mutable: false, ..receiver.clone() }),
                call,
                self.types.usize,
            ),
            _ => return None,
        })
    }

    fn is_name_or_handle(&mut self, typed: &Typed) -> bool {
        let is_open = self.is_unknown(typed.ty) || self.is_abstract(typed.ty);
        typed.value.possibilities().any(|one| {
            self.machine.is_kernel(one)
                || self.machine.is_program(one)
                || (is_open && matches!(one, Value::Unknown(_)))
        })
    }

    fn number_method(&mut self, receiver: &Typed, call: &Call<'_>) -> Option<Typed> {
        let name = call.name.as_str();
        Some(match (name, &call.arguments[..]) {
            ("min" | "max", [other]) => {
                let value = self.arithmetic(name, receiver, other).value;
                Typed::new(value, self.merged(receiver.ty, other.ty))
            }
            ("to_ne_bytes" | "to_le_bytes", []) => {
                let written = call
                    .receiver_syntax
                    .map(|syntax| Origin { span: self.argument_span(syntax), time: self.machine.now() });
                self.bytes_of(&Typed { origin: receiver.origin.or(written), ..receiver.clone() })?
            }
            ("next_multiple_of" | "div_ceil", [other]) => {
                Typed::new(self.arithmetic(name, receiver, other).value, self.merged(receiver.ty, other.ty))
            }
            ("then" | "then_some", [made]) => {
                let holds = self.machine.truth(&receiver.value);
                let some = |walk: &mut Self| {
                    let made = if name == "then" { walk.apply(made, Vec::new(), call) } else { made.clone() };
                    Typed::new(walk.some(&made.value), made.ty)
                };
                self.either(holds, some, |walk| walk.untyped(Value::Null))
            }
            // half's conversions, and those of num-traits.
            (_, []) if let Some(primitive) = name.strip_prefix("to_").and_then(Primitive::named) => {
                let ty = self.intern(Type::Primitive(primitive));
                self.passed_over(Some(&receiver.clone().detached()), call, ty)
            }
            _ if is_among(name, SAME_NUMBER) => {
                let ty = self.without_literals(receiver.ty);
                self.passed_over(Some(&receiver.clone().detached()), call, ty)
            }
            _ => return None,
        })
    }

    fn pointer_method(&mut self, receiver: &Typed, call: &Call<'_>) -> Typed {
        // The result is not followed, and anything may be written through it.
        if !call.arguments.is_empty() {
            let cause = self.call_cause(&call.name);
            self.disturb_pointee(&receiver.value, cause);
            return self.unknown_of(receiver.ty);
        }
        let pointee = call.type_arguments.first().copied().unwrap_or(self.types.unknown);
        let ty = if call.name == "cast" {
            self.intern(Type::Pointer { pointee, is_reference: false })
        } else {
            receiver.ty
        };
        Typed { ty, ..receiver.clone().detached() }
    }

    pub(super) fn standard_function(
        &mut self,
        owner: Option<TypeId>,
        path: &syn::Path,
        call: &Call<'_>,
    ) -> Option<Typed> {
        let written =
            path.segments.iter().nth_back(1).map(|segment| name_of(&segment.ident)).unwrap_or_default();
        let owner_name = owner.and_then(|owner| self.resolver.built_in_name(owner)).unwrap_or(written);
        let ty = owner.map_or(self.types.unknown, |owner| self.seen_through(owner));
        let stated = call.type_arguments.first().copied().unwrap_or(self.types.unknown);
        let is_own = owner.and_then(|owner| self.own_data(owner)).is_some();
        Some(match (owner_name.as_str(), call.name.as_str(), &call.arguments[..]) {
            _ if is_own => return None,
            (_, "Some", [inner]) => {
                Typed { value: self.some(&inner.value), references: 0, place: None, ..inner.clone() }
            }
            (_, "Ok", [inner]) => Typed { references: 0, ..inner.clone() },
            (_, "Err", [_]) => self.untyped(ERROR),
            (
                "Arc" | "Rc" | "Box" | "Mutex" | "RwLock" | "RefCell" | "ManuallyDrop",
                "new" | "clone" | "leak" | "from",
                [inner],
            )
            | ("Cow", "Borrowed" | "Owned" | "from", [inner]) => inner.clone().detached(),
            ("LazyLock" | "LazyCell" | "Lazy", "new", [make]) => self.apply(make, Vec::new(), call),
            ("OnceLock" | "OnceCell", "new", []) | ("MaybeUninit", "uninit" | "zeroed", []) => {
                Typed::new(Value::Null, ty)
            }
            ("" | "ptr", "null" | "null_mut", []) => {
                Typed::new(Value::Null, self.intern(Type::Pointer { pointee: stated, is_reference: false }))
            }
            ("" | "ptr", "from_ref" | "from_mut", [_]) => self.address_of(self.placed_argument(call, 0)),
            ("" | "mem", "size_of", []) => self.size_of(stated),
            ("" | "mem", "align_of", []) => {
                let align = self.known_shape(stated)?.extent?.align;
                Typed::new(Value::Integer(align.bytes().into()), self.types.usize)
            }
            ("" | "slice", "from_raw_parts", [pointer, length]) => {
                self.bytes_behind(pointer, &length.value)?
            }
            (_, "bytes_of", [_]) => self.bytes_of(&self.placed_argument(call, 0))?,
            ("" | "mem", "size_of_val", [value]) => self.size_of(value.ty),
            ("" | "mem", "drop" | "forget", [_]) => self.unit(),
            ("String", "new" | "with_capacity", _) => Typed::new(Value::text(""), self.types.str),
            (
                "String" | "CString" | "Path" | "PathBuf",
                "from" | "new" | "from_utf8" | "from_utf8_lossy",
                [inner],
            )
            | ("CStr", "from_ptr" | "from_bytes_with_nul" | "from_bytes_with_nul_unchecked", [inner])
            | ("str", "from_utf8", [inner]) => {
                Typed::new(inner.value.clone(), if self.is_string(ty) { ty } else { self.types.str })
            }
            ("fs", "read", [path]) | (_, "read_to_string", [path]) => self.file_text(&path.value),
            (_, "from" | "try_from", [inner]) if self.is_number(ty) => {
                let is_integer =
                    matches!(self.primitive(ty), Some(Primitive::Integer(_))) && self.is_number(inner.ty);
                let value =
                    if is_integer { inner.value.clone() } else { self.machine.derive_anew(&inner.value) };
                Typed { origin: inner.origin, ..Typed::new(value, ty) }
            }
            // `f16::from_f32`, `usize::min`, `T::zero`.
            (_, name, _) if self.is_number(ty) || self.is_abstract(ty) => {
                let gives_owner = name.starts_with("from")
                    || is_among(name, "default max min one zero")
                    || is_among(name, SAME_NUMBER);
                if gives_owner { self.passed_over(None, call, ty) } else { return None }
            }
            _ => return self.collection_function(&owner_name, ty, call),
        })
    }

    fn size_of(&mut self, ty: TypeId) -> Typed {
        match self.known_shape(ty).and_then(|shape| shape.size()) {
            Some(size) => Typed::new(Value::Integer(size.bytes().into()), self.types.usize),
            None => self.unknown_of(self.types.usize),
        }
    }

    /// `list.as_ptr()`
    pub(super) fn first_address(&mut self, list: &Typed, element: TypeId) -> Typed {
        let is_on_host = self.array_length(list.ty).is_some() || self.is_built_in(list.ty, "Vec");
        let ty = self.intern(Type::Pointer { pointee: element, is_reference: false });
        let value = self.map(&list.value, |walk, one| {
            match walk.without_padding(one).or_else(|| walk.container(one)) {
                Some(object) if is_on_host || matches!(one, Value::Object(_)) => {
                    let target = Typed { origin: list.origin, ..Typed::new(one.clone(), list.ty) };
                    walk.pointer_to(Cell { object, key: Key::Index(0) }, target).value
                }
                _ => one.clone(),
            }
        });
        Typed::new(value, ty)
    }
}
