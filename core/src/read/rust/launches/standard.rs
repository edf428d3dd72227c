//! What the standard library's functions and methods do to a value, as far as a launch can depend on it.

use std::rc::Rc;

use syn::Expr;

use super::calls::Call;
use super::interpreter::Interpreter;
use super::text;
use super::value::{Content, Value};
use crate::model::launch::KernelName;
use crate::read::rust::syntax::name_of;
use crate::read::rust::types::{Integer, Primitive, Type, TypeId};

/// These give their receiver, or what it wraps.
const SAME_VALUE: &str = "as_deref as_mut as_ref as_slice as_str as_c_str borrow borrow_mut clone cloned context \
    copied expect into_iter iter iter_mut lock map_err ok ok_or ok_or_else read to_owned to_vec unwrap \
    unwrap_unchecked with_context wrap_err write";
/// These keep a string or a handle, but not its type.
const SAME_CONTENT: &str = "as_ptr into to_string to_str try_into as_bytes trim";
/// These give another number of the receiver's type.
const SAME_NUMBER: &str = "abs ceil clamp cos div_ceil exp floor ln max min next_multiple_of next_power_of_two pow \
    powf powi recip round saturating_add saturating_mul saturating_sub sin sqrt wrapping_add wrapping_mul wrapping_sub";
/// These hand each element, or the wrapped value, to a closure.
const VISITING: &str = "and_then for_each map try_for_each";

fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|other| other == name)
}

impl Interpreter<'_> {
    pub(super) fn standard_method(
        &mut self,
        receiver: &Value,
        receiver_syntax: &Expr,
        call: &Call<'_>,
    ) -> Option<Value> {
        let name = call.name.as_str();
        let is_collection = self.element_of(receiver).ty.is_some()
            || self.has_type(receiver, &["Vec", "HashMap", "BTreeMap"]);
        Some(match (name, call.arguments.as_slice()) {
            // A lock's `read()` takes nothing, unlike a buffer's.
            ("read" | "write", [_, ..]) => return None,
            _ if is_among(name, SAME_VALUE) => {
                self.unknown_call(&call.arguments);
                receiver.clone()
            }
            (_, []) if is_among(name, SAME_CONTENT) => match receiver.content {
                Content::Text(_) | Content::Kernel(_) | Content::FromCaller => {
                    Value::untyped(receiver.content.clone())
                }
                _ => Value::UNKNOWN,
            },
            _ if is_among(name, SAME_NUMBER) && self.as_primitive(receiver).is_some() => {
                Value::of_type(receiver.ty)
            }
            ("len", []) => Value::of_type(self.primitive(Primitive::Integer(Integer::USIZE))),
            ("unwrap_or", [other]) => receiver.clone().join(other.clone()),
            (
                "unwrap_or_else" | "get_or_init" | "get_or_try_init" | "or_insert_with",
                [Value { content: Content::Closure(closure), .. }],
            ) => {
                let made = self.call_closure(closure, &[]);
                if name == "unwrap_or_else" {
                    return Some(receiver.clone().join(made));
                }
                self.assign(receiver_syntax, made.clone());
                Value { ty: receiver.ty.or(made.ty), content: made.content }
            }
            (_, [Value { content: Content::Closure(closure), .. }]) if is_among(name, VISITING) => {
                let element = if is_collection {
                    self.element_of(receiver)
                } else {
                    Value::untyped(receiver.content.flattened())
                };
                Value::untyped(
                    self.repeatedly(|interpreter| interpreter.call_closure(closure, &[element])).content,
                )
            }
            ("collect", []) => Value::untyped(receiver.content.clone()),
            ("get" | "get_mut" | "entry", [key]) => self.look_up(receiver, key),
            // A `OnceLock`'s.
            ("get", []) if !is_collection && receiver.ty.is_some_and(|ty| self.holds_handle(ty)) => {
                receiver.clone()
            }
            ("insert", [_, added]) | ("push" | "set" | "or_insert", [added]) if !self.is_string(receiver) => {
                self.assign(receiver_syntax, Value::untyped(added.content.clone()));
                if name == "or_insert" { added.clone() } else { Value::UNKNOWN }
            }
            // The string may or may not have been added to by the time that it is used.
            ("push_str", [added]) => {
                let longer = text::concatenate(&receiver.content.texts(), &added.content.texts());
                self.assign(receiver_syntax, Value::untyped(Content::Text(longer.into())));
                Value::UNKNOWN
            }
            _ => return None,
        })
    }

    fn is_string(&self, value: &Value) -> bool {
        value.ty.map_or(matches!(value.content, Content::Text(_)), |ty| {
            self.resolver.types[ty] == Type::Str || self.is_built_in(ty, &["String"])
        })
    }

    /// An element by its key or position. Where a map's key is the name of one of its kernels, it is that kernel.
    pub(super) fn look_up(&mut self, collection: &Value, key: &Value) -> Value {
        let mut element = match collection.ty.map(|ty| self.resolver.types[ty].clone()) {
            Some(Type::Data { arguments, .. }) if self.has_type(collection, &["HashMap", "BTreeMap"]) => {
                Value {
                    ty: arguments.get(1).and_then(|&ty| self.seen_through(ty)),
                    content: collection.content.clone(),
                }
            }
            _ if key.ty.is_some() && self.as_primitive(key).is_none() && !self.is_string(key) => {
                Value::UNKNOWN
            }
            _ => self.element_of(collection),
        };
        if let Content::Strings(table) = &collection.content
            && let Some(entry) =
                key.content.integer().and_then(|position| table.get(usize::try_from(position).ok()?))
        {
            element.content = entry.clone();
        }
        if let Content::Kernel(kernel) = &mut element.content {
            let keys = key.content.texts();
            let is_key = |name: &KernelName| matches!(name, KernelName::Exact(name) if keys.iter().any(|key| key.exact() == Some(name)));
            let is_stored = |key: &text::Text| {
                kernel.names.iter().any(|known| Some(&known.name) == key.kernel_name().as_ref())
            };
            if keys.iter().all(|key| key.exact().is_some() && is_stored(key)) {
                Rc::make_mut(kernel).names.retain(|known| is_key(&known.name));
            } else if key.content.is_from_caller() {
                Rc::make_mut(kernel).is_from_caller = true;
            }
        }
        element
    }

    pub(super) fn standard_function(
        &mut self,
        owner: Option<TypeId>,
        path: &syn::Path,
        call: &Call<'_>,
    ) -> Option<Value> {
        let owner_name =
            path.segments.iter().nth_back(1).map(|segment| name_of(&segment.ident)).unwrap_or_default();
        let owned = Value::of_type(owner);
        Some(match (owner_name.as_str(), call.name.as_str(), call.arguments.as_slice()) {
            (_, "Ok" | "Some", [inner])
            | ("Arc" | "Rc" | "Box" | "Mutex" | "RwLock" | "RefCell", "new" | "clone" | "leak", [inner]) => {
                inner.clone()
            }
            (_, "Err", [_]) => Value::untyped(Content::Error),
            ("LazyLock" | "Lazy", "new", [Value { content: Content::Closure(closure), .. }]) => {
                self.call_closure(closure, &[])
            }
            ("String" | "CString" | "Path" | "PathBuf", "from" | "new", [inner]) => {
                self.string(inner.content.clone())
            }
            ("Vec" | "HashMap" | "BTreeMap", "new" | "with_capacity" | "default", _) => {
                Value { content: Content::Absent, ..owned }
            }
            ("OnceLock" | "OnceCell", "new", []) => Value::untyped(Content::Absent),
            (_, "read_to_string" | "read", [path]) if owner_name == "fs" || call.name != "read" => {
                Value::untyped(self.file_content(&path.content))
            }
            ("" | "mem", "drop", [_]) => Value::UNKNOWN,
            // `f16::from_f32`, `u32::try_from`, `usize::min`.
            (_, name, _) if self.as_primitive(&owned).is_some() => {
                let gives_owner = name.starts_with("from")
                    || is_among(name, "try_from default zero one")
                    || is_among(name, SAME_NUMBER);
                if gives_owner { owned } else { return None }
            }
            _ => return None,
        })
    }

    /// What a method that is not known gives: on a handle or a built-in builder, as a rule, the same one.
    pub(super) fn unknown_method(&mut self, receiver: Value, call: &Call<'_>) -> Value {
        let is_option_builder =
            self.has_type(&receiver, &["ProQueBuilder", "ProgramBuilder", "BufferBuilder", "ImageBuilder"]);
        match receiver.content {
            Content::Builder(_)
                if call.name.contains("arg")
                    || call.name.contains("extend")
                    || self.is_extension_method(&call.name) =>
            {
                self.escape(&receiver.content);
                receiver
            }
            Content::Builder(_) | Content::Kernel(_) | Content::Error => receiver,
            Content::FromCaller if self.has_type(&receiver, &["Kernel", "LaunchArgs", "ExecuteKernel"]) => {
                receiver
            }
            _ if is_option_builder => receiver,
            _ => Value::UNKNOWN,
        }
    }
}
