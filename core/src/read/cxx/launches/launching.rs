//! Calls of the CUDA and HIP APIs: handles, and launches with `kernelParams` or `extra`.

use std::sync::Arc;

use super::api::{self, Role};
use super::calls::Receiver;
use super::facts::{Event, KeptList, Payload};
use super::tracer::Tracer;
use super::types::is_byte;
use super::values::{Aggregate, Kernel, Key, Place, Pointer, Sent, Value};
use crate::base::limits;
use crate::base::units::Size;
use crate::model::launch::{self, Api, Argument, Arguments, Count, Location, Transport};
use crate::model::shape::{Class, Form, Shape};
use crate::read::cxx::syntax::{Expr, ExprKind, Tokens};

/// The ways in which one launch's arguments may be given.
#[derive(Default)]
struct Given {
    ways: Vec<(Transport, Arguments)>,
    kept: Vec<KeptList>,
    /// When the first of them was put together.
    time: Option<usize>,
    depends_on_caller: bool,
}

impl Given {
    fn take(&mut self, sent: &Sent) -> Argument {
        self.time = Some(self.time.map_or(sent.time, |time| time.min(sent.time)));
        sent.argument.clone()
    }

    fn note_unknown(&mut self, value: &Value) {
        let is_of_parameter = |value: &Value| matches!(value, Value::Stored(slot) if slot.is_of_parameter);
        self.depends_on_caller |=
            value.depends_on_caller() || value.alternatives().iter().any(is_of_parameter);
    }

    fn add_unknown(&mut self, transport: Transport, value: &Value) {
        self.note_unknown(value);
        self.ways.push((transport, Arguments::unknown()));
    }
}

impl<'a> Tracer<'_, 'a> {
    /// `None` if the arguments are not those of the API's function.
    pub(super) fn call_api(
        &mut self,
        role: Role,
        whole: &'a Expr<'a>,
        receiver: Option<&Receiver<'a>>,
        arguments: &'a [Expr<'a>],
    ) -> Option<Value> {
        match (role, arguments) {
            (Role::GetFunction, [handle, module, name]) => {
                let kernel = self.make_kernel(module, name, None, whole.tokens);
                let place = self.pointee(handle);
                self.write_handle(&place, kernel);
            }
            (Role::ConvertHandle, [handle, other]) => {
                let kernel = self.evaluate(other);
                let place = self.pointee(handle);
                self.write_handle(&place, kernel);
            }
            (Role::Launch { api, kernel, parameters, extra }, _) => {
                let values: Vec<Value> = arguments.iter().map(|argument| self.evaluate(argument)).collect();
                let is_counted = !arguments
                    .iter()
                    .take(parameters)
                    .any(|argument| matches!(argument.kind, ExprKind::Error(_)));
                let parameters = values.get(parameters).filter(|_| is_counted).unwrap_or(&Value::Unknown);
                let extra = extra.and_then(|extra| values.get(extra)).unwrap_or(&Value::Integer(0));
                self.launch(api, whole, values.get(kernel)?, arguments[kernel].tokens, parameters, extra);
            }
            (Role::Node(api), [.., node]) | (Role::LaunchList(api), [node, ..]) => {
                let pointer = self.evaluate(node);
                for fields in self.pointees(&pointer).alternatives() {
                    self.launch_node(api, role, whole, node, fields);
                }
            }
            _ => return self.call_opencl(role, whole, receiver, arguments),
        }
        Some(Value::Unknown)
    }

    fn write_handle(&mut self, place: &Place, kernel: Value) {
        // It is given back through a pointer that a caller passes.
        self.trace.depends_on_caller |= self.read(place) == Value::Parameter;
        self.write(place, kernel);
    }

    pub(super) fn make_kernel(
        &mut self,
        module: &'a Expr<'a>,
        name: &'a Expr<'a>,
        signature: Option<Vec<Sent>>,
        call: Tokens<'a>,
    ) -> Value {
        // A name or a module that is itself a handle would let handles nest without end.
        let plain = |value: &Value| match value {
            Value::Text(_)
            | Value::Code(_)
            | Value::Stored(_)
            | Value::Parameter
            | Value::Uninitialized
            | Value::Integer(0) => value.clone(),
            _ => Value::Unknown,
        };
        let module = self.evaluate(module).map(plain);
        let name = self.evaluate(name).map(plain);
        let kernel = Value::Kernel(Arc::new(Kernel { location: self.locate(call), name, module, signature }));
        if let Some(state) = &mut self.trace.state {
            state.forget_arguments(&kernel);
        }
        kernel
    }

    fn launch_node(&mut self, api: Api, role: Role, whole: &'a Expr<'a>, node: &'a Expr<'a>, fields: &Value) {
        let Value::Aggregate(fields) = fields else {
            return self.launch(api, whole, fields, node.tokens, fields, &Value::Integer(0));
        };
        let positions = if role == Role::Node(api) { api::node_positions(api).map(Some) } else { [None; 3] };
        let field = |names: &[&str], position: Option<i128>| {
            let keys = names.iter().map(|&name| Key::Name(name.into())).chain(position.map(Key::Index));
            let absent = if fields.is_whole { Value::Uninitialized } else { Value::Unknown };
            keys.into_iter()
                .find_map(|key| fields.item(&key).filter(|value| !value.is_empty()).cloned())
                .unwrap_or(absent)
        };
        let kernel = field(&["func", "function", "kern"], positions[0]);
        let parameters = field(&["kernelParams", "args"], positions[1]);
        self.launch(api, whole, &kernel, node.tokens, &parameters, &field(&["extra"], positions[2]));
    }

    fn launch(
        &mut self,
        api: Api,
        whole: &'a Expr<'a>,
        handle: &Value,
        handle_tokens: Tokens<'a>,
        parameters: &Value,
        extra: &Value,
    ) {
        let location = self.locate(whole.tokens);
        let mut given = Given::default();
        for pointer in parameters.alternatives().iter().filter(|pointer| !pointer.is_empty()) {
            let declared = declared_length(pointer);
            for list in self.array_at(pointer).alternatives() {
                match list {
                    Value::Stored(slot) if declared.is_some() => {
                        given.kept.push(KeptList { slot: slot.clone(), declared })
                    }
                    _ => add_pointer_array(&mut given, list, declared, &location),
                }
            }
        }
        if parameters.alternatives().iter().any(Value::is_empty) {
            for pointer in extra.alternatives().iter().filter(|pointer| !pointer.is_empty()) {
                for tags in self.array_at(pointer).alternatives() {
                    self.add_extra(&mut given, tags);
                }
            }
        }
        if given.ways.is_empty() && given.kept.is_empty() {
            let count = if *parameters == Value::Integer(0) { Count::Exact } else { Count::AtLeast };
            given.ways.push((Transport::PointerArray, Arguments::List { entries: Vec::new(), count }));
        }
        // Arguments that cannot be traced here were put together further out, if anywhere.
        let location = self.call_after(given.time.unwrap_or(0), whole.tokens);
        let payload = Payload::Given { ways: given.ways, kept: given.kept };
        self.note(
            Event::launch(location, api, handle, handle_tokens, payload),
            given.depends_on_caller || handle.depends_on_caller(),
        );
    }

    /// The array whose first element is pointed at.
    pub(super) fn array_at(&self, pointer: &Value) -> Value {
        let Value::Address(address) = pointer else { return pointer.clone() };
        let Some(place) = &address.place else { return Value::Unknown };
        match (place.path.last(), self.read(place)) {
            (Some(Key::Index(0)), Value::Aggregate(_))
                if matches!(address.sent.shape().map(|shape| &shape.form), Some(Form::Array { .. })) =>
            {
                Value::Unknown
            }
            (Some(Key::Index(0)), _) => self.read(&place.clone().whole_array()),
            (Some(Key::Index(_) | Key::Any), _) => Value::Unknown,
            // `void *argument = &x; launch(.., &argument)`
            (_, only @ Value::Address(_)) => Value::whole(vec![(Key::Index(0), only)]),
            (_, other) => other,
        }
    }

    fn add_extra(&mut self, given: &mut Given, tags: &Value) {
        let Value::Aggregate(list) = tags else { return given.add_unknown(Transport::Packed, tags) };
        let after_tag = |tag| {
            let position = [0, 2]
                .into_iter()
                .find(|&position| list.get(&Key::Index(position)) == Some(Value::Integer(tag)))?;
            list.get(&Key::Index(position + 1))
        };
        let size = after_tag(api::BUFFER_SIZE).and_then(|pointer| self.pointees(&pointer).as_integer());
        let stated_size = size.and_then(|bytes| u64::try_from(bytes).ok()).map(Size::from_bytes);
        for buffer in after_tag(api::BUFFER_POINTER).unwrap_or_default().alternatives() {
            let Value::Address(pointer) = buffer else {
                given.add_unknown(Transport::Packed, buffer);
                continue;
            };
            if let Some(shape) = block_shape(pointer) {
                let block =
                    Argument { stated_size, value: launch::Value::Typed(shape), ..given.take(&pointer.sent) };
                given.ways.push((Transport::Packed, Arguments::Block(Box::new(block))));
                continue;
            }
            for bytes in self.array_at(buffer).alternatives() {
                match bytes {
                    Value::Aggregate(bytes) => add_packed_bytes(given, bytes),
                    _ => given.add_unknown(Transport::Packed, bytes),
                }
            }
        }
    }
}

/// The type of a buffer that is one typed object. An array's elements say nothing of what is packed in them.
fn block_shape(pointer: &Pointer) -> Option<Arc<Shape>> {
    let shape = match &pointer.sent.argument.value {
        launch::Value::Pointee(shape) if matches!(shape.form, Form::Record { .. }) => shape,
        _ => pointer.sent.shape()?,
    };
    let is_storage = matches!(shape.form, Form::Array { .. })
        || is_byte(shape)
        || (pointer.sent.is_element && matches!(shape.form, Form::Scalar { .. }));
    (!is_storage).then(|| shape.clone())
}

fn add_packed_bytes(given: &mut Given, bytes: &Aggregate) {
    let mut entries = Vec::new();
    for (key, value) in &bytes.items {
        match (key, value) {
            (&Key::Index(offset @ 0..0x1_0000), Value::Address(pointer)) if bytes.is_whole => {
                entries.push(Argument {
                    offset: Some(Size::from_bytes(offset as u64)),
                    ..given.take(&pointer.sent)
                });
            }
            _ => return given.add_unknown(Transport::Packed, value),
        }
    }
    entries.sort_by_key(|entry| entry.offset);
    let count = if entries.is_empty() { Count::AtLeast } else { Count::Exact };
    given.ways.push((Transport::Packed, Arguments::List { entries, count }));
}

/// Of the array that a pointer decayed from.
fn declared_length(pointer: &Value) -> Option<u64> {
    let Value::Address(pointer) = pointer else { return None };
    if let Form::Array { count, .. } = pointer.sent.shape()?.form { Some(count) } else { None }
}

/// The arguments in an array that other functions fill.
pub(super) fn kept_arguments(
    list: &Value,
    declared: Option<u64>,
    call: &Location,
) -> Vec<(Transport, Arguments)> {
    let mut given = Given::default();
    add_pointer_array(&mut given, list, declared, call);
    given.ways
}

/// `&colour[0]` may stand for a `float3`. An element that may be an address stands for itself.
fn number_in_array(sent: &Sent) -> Option<Arc<Shape>> {
    let is_number = |shape: &&Arc<Shape>| {
        matches!(shape.form, Form::Scalar { class: Class::Float(_), .. } | Form::Scalar { bits: 16 | 32, .. })
    };
    sent.shape().filter(|_| sent.is_element).filter(is_number).cloned()
}

fn add_pointer_array(given: &mut Given, list: &Value, declared: Option<u64>, call: &Location) {
    let Value::Aggregate(list) = list else { return given.add_unknown(Transport::PointerArray, list) };
    // A null at the end is a habit, and no argument.
    let indices =
        list.items.iter().filter(|(_, value)| !value.is_empty()).filter_map(|(key, _)| match *key {
            Key::Index(index) => usize::try_from(index).ok(),
            _ => None,
        });
    let length = indices.max().map_or(0, |last| last.saturating_add(1));
    if length > limits::PARAMETERS {
        return given.add_unknown(Transport::PointerArray, &Value::Unknown);
    }
    given.note_unknown(list.item(&Key::Any).unwrap_or(&Value::Unknown));
    let mut entries = Vec::new();
    for index in 0..length {
        let entry = list.item(&Key::Index(index as i128)).unwrap_or(&Value::Unknown);
        let mut arguments = Vec::new();
        for value in entry.alternatives() {
            arguments.push(match value {
                Value::Address(pointer) if let Some(number) = number_in_array(&pointer.sent) => {
                    Argument { value: launch::Value::Pointee(number), ..given.take(&pointer.sent) }
                }
                Value::Address(pointer) => given.take(&pointer.sent),
                _ => {
                    given.depends_on_caller |= value.depends_on_caller();
                    Argument::new(call.clone(), "", launch::Value::Pointee(Shape::unknown("void")))
                }
            });
        }
        entries.extend(one_of(arguments));
    }
    let is_full = declared == Some(length as u64);
    let count = if (list.length().is_some() || is_full) && !list.items.is_empty() {
        Count::Exact
    } else {
        Count::AtLeast
    };
    given.ways.push((Transport::PointerArray, Arguments::List { entries, count }));
}

/// One argument that stands for any of these. `None` if there are none.
pub(super) fn one_of(mut arguments: Vec<Argument>) -> Option<Argument> {
    if arguments.len() < 2 {
        return arguments.pop();
    }
    let stated_size = arguments[0]
        .stated_size
        .filter(|&size| arguments.iter().all(|other| other.stated_size == Some(size)));
    let value = launch::Value::OneOf(arguments.iter().map(|argument| argument.value.clone()).collect());
    Some(Argument { value, stated_size, ..arguments.swap_remove(0) })
}
