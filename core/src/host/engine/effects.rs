//! Does what a row of `apis` says that a call does.

use std::borrow::Cow;
use std::rc::Rc;

use super::copies::{CopyRow, copy};
use super::{
    Address, ArgumentList, Cause, Cell, Given, Guard, Key, Kind, LaunchCall, Machine, ObjectId, Sent, Sort,
    Tag, Value, Walk, Way, for_each,
};
use crate::base::units::Size;
use crate::host::apis::{Carrier, Destination, Effect, Lines, Model, NodeFields, Passing, Slot};
use crate::model::launch::{self, Api, Arguments, Fault, Location, Transport};

/// `CU_LAUNCH_PARAM_BUFFER_POINTER` and `CU_LAUNCH_PARAM_BUFFER_SIZE` in `cuda.h`. HIP's have the same values.
pub(crate) const BUFFER_POINTER: i128 = 1;
pub(crate) const BUFFER_SIZE: i128 = 2;

/// An argument of a call, or its receiver.
#[derive(Clone)]
pub(crate) struct Operand {
    pub value: Value,
    pub location: Location,
    /// What else the walk knows of it, for [`Walk::by_value`].
    pub tag: Tag,
}

/// A call of a library, with its operands worked out.
pub(crate) struct ApiCall {
    pub location: Location,
    pub receiver: Option<Operand>,
    pub arguments: Vec<Operand>,
    pub keywords: Vec<(String, Operand)>,
}

impl ApiCall {
    pub fn operand(&self, slot: Slot) -> Option<&Operand> {
        match slot {
            Slot::Receiver => self.receiver.as_ref(),
            Slot::At(position) | Slot::Through(position) => self.arguments.get(position),
            Slot::Named(position, name) => {
                let by_name = self.keywords.iter().find(|(keyword, _)| keyword == name);
                by_name.map(|(_, operand)| operand).or(self.arguments.get(position))
            }
            Slot::Last => self.arguments.last(),
            Slot::Result => None,
        }
    }

    fn value(&self, slot: Slot) -> Option<&Value> {
        Some(&self.operand(slot)?.value)
    }

    /// Null where the row or the call has no such operand.
    fn optional(&self, slot: Option<Slot>) -> Value {
        slot.and_then(|slot| self.value(slot)).cloned().unwrap_or_default()
    }
}

impl Machine {
    /// Notes that a call has matched this row, if it is the project's own.
    pub fn note_row(&mut self, model: &Model) {
        if let Cow::Owned(path) = &model.path {
            self.used_rows.insert(path.clone());
        }
    }

    /// The cell that a pointer which is no choice points at.
    pub fn target(&mut self, pointer: &Value) -> Option<Cell> {
        match *pointer {
            Value::Address(Address { cell, .. }) => Some(cell),
            Value::Unknown(symbol) => Some(Cell { object: self.object_of(symbol, None), key: Key::Index(0) }),
            Value::Object(object) if self.kind(object) == Kind::List => {
                Some(Cell { object, key: Key::Index(0) })
            }
            _ => None,
        }
    }

    pub fn store_through(&mut self, pointer: &Value, value: &Value) {
        let outer = self.run.path;
        for alternative in self.alternatives(pointer) {
            if let Some(cell) = self.target(&alternative.value) {
                self.run.path = self.guards.and(outer, alternative.guard);
                self.write(cell, value.clone());
            }
        }
        self.run.path = outer;
    }

    /// What an address points at, and any other value as it is. A buffer of characters has its text in its first cell.
    pub fn text_at(&mut self, value: &Value) -> Value {
        self.map(value, |machine, one| match *one {
            Value::Address(address) => machine.read_element(address.cell),
            Value::Unknown(symbol) if let Some(object) = machine.symbols[symbol].object => {
                let written = machine.peek(Cell { object, key: Key::Index(0) }).cloned();
                let is_text = |value: &Value| {
                    value.possibilities().any(|one| matches!(one, Value::Text(_) | Value::Object(_)))
                };
                written.filter(is_text).map_or(one.clone(), |text| machine.narrowed(text))
            }
            _ => one.clone(),
        })
    }

    /// The list whose first element is pointed at. The address of one variable is a list of one.
    pub fn list_at(&mut self, pointer: &Value) -> Option<ObjectId> {
        match *pointer {
            Value::Object(object) => Some(object),
            Value::Unknown(symbol) => Some(self.object_of(symbol, None)),
            Value::Address(Address { cell: Cell { object, key: Key::Index(0) }, .. }) => Some(object),
            Value::Address(Address { cell, .. }) if !cell.key.is_element() => match self.read(cell) {
                Value::Object(list) if self.kind(list) == Kind::List => Some(list),
                only => Some(self.new_list(vec![only], None)),
            },
            _ => None,
        }
    }

    /// One text for a string, or for the first so many of a list of them.
    fn lines(&mut self, call: &ApiCall, lines: Lines, is_option_list: bool) -> Option<Value> {
        let value = call.value(lines.text)?;
        let count = lines.count.and_then(|slot| call.value(slot));
        Some(self.map(value, |machine, one| {
            let is_list = count.is_some()
                || matches!(one, Value::Object(object) if machine.kind(*object) == Kind::List);
            if count.is_some_and(Value::is_null) || one.is_null() {
                return Value::Null;
            }
            let mut list = match machine.list_at(one) {
                Some(list) if is_list => list,
                _ => return machine.text_at(one),
            };
            if let Some(count @ 1..=1024) = count.and_then(Value::as_integer) {
                let element = |index| machine.read_element(Cell { object: list, key: Key::Index(index) });
                let elements: Vec<Value> = (0..count as i64).map(element).collect();
                if let ([only], false) = (&elements[..], is_option_list) {
                    return machine.text_at(only);
                }
                list = machine.new_list(elements, None);
            }
            if is_option_list { machine.option_list(list) } else { machine.join_items(list, "") }
        }))
    }

    /// Where the program that is registered under a known name is kept.
    fn registry(&mut self, key: &Value) -> Option<Cell> {
        let Value::Text(text) = key else { return None };
        let name = self.name(&format!("the module {}", text.exact()?));
        Some(self.global(name))
    }

    fn field_at(&mut self, record: &Value, names: &[&str], position: Option<usize>) -> Value {
        let record = self.text_at(record);
        self.map(&record, |machine, record| {
            let object = match *record {
                Value::Object(object) => object,
                Value::Unknown(symbol) => machine.object_of(symbol, None),
                _ => return Value::Null,
            };
            let mut keys: Vec<Key> = names.iter().map(|name| Key::Field(machine.name(name))).collect();
            keys.extend(position.map(|position| Key::Index(position as i64)));
            let present = machine.keys(object);
            for key in keys.iter().filter(|key| present.contains(key)) {
                let value = machine.read(Cell { object, key: *key });
                if !value.is_null() {
                    return value;
                }
            }
            machine.read(Cell { object, key: keys[0] })
        })
    }
}

/// Gives the call's result, which is [`Value::Never`] if the row gives none. None if the call does not fit the row.
pub(crate) fn apply<W: Walk>(walk: &mut W, model: &Model, call: &ApiCall) -> Option<Value> {
    let api = model.api;
    let machine = walk.machine();
    machine.move_to(call.location.clone());
    machine.note_row(model);
    let (made, slot) = match model.effect {
        Effect::Compile { source, options, program } => {
            let source = machine.lines(call, source, false)?;
            let made = machine.new_program(&source);
            if let Some(options) = options {
                let options = machine.lines(call, options, true).unwrap_or_default();
                machine.build_program(&made, &options);
            }
            (made, program)
        }
        Effect::Load { path, program } => {
            let path = machine.text_at(call.value(path)?);
            let source = machine.file_contents(&path);
            (machine.new_program(&source), program)
        }
        Effect::Build { program, options } => {
            let options = machine.lines(call, options, true).unwrap_or_default();
            machine.build_program(call.value(program)?, &options);
            return Some(Value::Never);
        }
        Effect::NameInstance { program, name } => {
            let name = machine.text_at(call.value(name)?);
            machine.name_instance(call.value(program)?, &name);
            return Some(Value::Never);
        }
        Effect::GetKernel { program, name, name_field, kernel } => {
            let mut name = call.value(name)?.clone();
            if let Some((field, position)) = name_field {
                name = machine.field_at(&name, &[field], Some(position));
            }
            (machine.new_kernel(api, &call.optional(program), &name), kernel)
        }
        Effect::Same { from, to } => (walk.as_handle(call.value(from)?, api), to),
        Effect::SetArgument { kernel, index, size, value, passing } => {
            let argument = sent(walk, call, call.operand(value)?, size, passing, api)?;
            match index {
                Some(index) => {
                    walk.machine().set_argument(call.value(kernel)?, call.value(index)?, &argument)
                }
                None => walk.machine().append_argument(call.value(kernel)?, &argument),
            }
            return Some(Value::Never);
        }
        // Only a walk that has sequences and types as values can do these.
        Effect::SetArguments { .. } | Effect::DeclareTypes { .. } => return None,
        Effect::Launch { kernel, arguments } => return launch(walk, api, call, kernel, arguments),
        Effect::Constant(result) => return Some(Value::Integer(result.into())),
        Effect::Node { node, fields } => return launch_node(walk, api, call, node, fields),
        Effect::Register { program, key } => {
            if let Some(cell) = machine.registry(call.value(key)?) {
                let program = machine.new_program(call.value(program)?);
                machine.write(cell, program);
            }
            return Some(Value::Never);
        }
        Effect::GetRegistered { key, name } => {
            let program = machine.registry(call.value(key)?).map(|cell| machine.read(cell));
            (machine.new_kernel(api, &program.unwrap_or_default(), call.value(name)?), Slot::Result)
        }
        Effect::Begin { parts } | Effect::Give { parts } => {
            let builder = match model.effect {
                Effect::Begin { .. } => machine.new_builder(),
                _ => call.value(Slot::Receiver)?.clone(),
            };
            for &(part, slot) in parts {
                machine.give_part(&builder, part, call.value(slot)?);
            }
            (builder, Slot::Result)
        }
        Effect::Append { name, value, passing } => {
            let builder = call.value(Slot::Receiver)?;
            let argument = walk.by_value(call.operand(value)?, api, passing);
            walk.machine().append_to_builder(builder, name.and_then(|slot| call.value(slot)), &argument);
            (builder.clone(), Slot::Result)
        }
        Effect::Finish(product) => {
            (machine.finish_builder(call.value(Slot::Receiver)?, api, product), Slot::Result)
        }
    };
    match slot {
        Slot::Result => return Some(made),
        _ => walk.machine().store_through(call.value(slot)?, &made),
    }
    Some(Value::Never)
}

pub(super) fn size_of(value: &Value) -> Option<Size> {
    Some(Size::from_bytes(u64::try_from(value.as_integer()?).ok()?))
}

fn sent<W: Walk>(
    walk: &mut W,
    call: &ApiCall,
    operand: &Operand,
    size: Option<Slot>,
    passing: Passing,
    api: Api,
) -> Option<Value> {
    if passing != Passing::Pointer {
        return Some(walk.by_value(operand, api, passing));
    }
    let size = match size {
        Some(slot) => Some(call.operand(slot)?),
        None => None,
    };
    let sizes = size.map_or(Value::Null, |size| size.value.clone());
    Some(for_each(walk, &operand.value, &mut |walk, pointer| {
        for_each(walk, &sizes, &mut |walk, stated| {
            let mut sent = walk.pointee(pointer, operand, Transport::OpenCl, size_of(stated));
            sent.argument.stated_size = size_of(stated);
            let is_in_place = |size: &&Operand| size.location.file == sent.argument.location.file;
            sent.argument.size_location = size.filter(is_in_place).map(|size| size.location.clone());
            sent.into()
        })
    }))
}

fn launch<W: Walk>(walk: &mut W, api: Api, call: &ApiCall, kernel: Slot, carrier: Carrier) -> Option<Value> {
    if let Carrier::Block { buffer, size, destination } = carrier
        && destination != Destination::Arguments
    {
        return copy(walk, api, call, CopyRow { variable: kernel, buffer, size, destination });
    }
    let handle = call.operand(kernel)?;
    let kernel = walk.as_handle(&handle.value, api);
    let launch =
        LaunchCall { api, location: call.location.clone(), kernel, kernel_location: handle.location.clone() };
    let ways = match carrier {
        Carrier::Set => {
            walk.machine().enqueue(launch);
            return Some(Value::Never);
        }
        Carrier::Builder { is_emptied } => {
            walk.machine().launch_builder(&launch, is_emptied);
            return Some(Value::Never);
        }
        Carrier::Pointers { parameters, extra } => match call.operand(parameters) {
            Some(operand) => pointer_ways(walk, api, operand, &operand.value, &call.optional(extra)),
            // A macro that is not defined may stand for several operands.
            None => vec![Way::unknown(
                Transport::PointerArray,
                walk.machine().symbol(Cause::Expression, Sort::Any),
            )],
        },
        Carrier::Sequence { .. } | Carrier::Prepared { .. } => return None,
        Carrier::Block { buffer, size, .. } => {
            let buffer = call.operand(buffer)?;
            block_ways(walk, buffer, &buffer.value, size_of(call.value(size)?), Guard::ALWAYS)
        }
        Carrier::Values { first, transport } => {
            let operands = call.arguments.get(first..)?;
            let slots = operands.iter().map(|operand| walk.by_value(operand, api, Passing::Value)).collect();
            vec![Way::list(transport, ArgumentList { slots, ..ArgumentList::default() })]
        }
    };
    walk.machine().move_to(call.location.clone());
    walk.machine().launch(launch, ways);
    Some(Value::Never)
}

fn launch_node<W: Walk>(
    walk: &mut W,
    api: Api,
    call: &ApiCall,
    node: Slot,
    fields: NodeFields,
) -> Option<Value> {
    let operand = call.operand(node)?;
    let machine = walk.machine();
    let mut record = operand.value.clone();
    if let Some(member) = fields.within {
        // The struct is a union of all kinds of node, and only a kernel's is a launch.
        record = machine.field_at(&record, &[member], None);
        let key = Key::Field(machine.name("func"));
        let has_kernel = |machine: &mut Machine, one: &Value| {
            machine.list_at(one).is_some_and(|object| machine.keys(object).contains(&key))
        };
        if !record.possibilities().any(|one| has_kernel(machine, one)) {
            return Some(Value::Never);
        }
    }
    let [kernel, parameters, extra] = fields.positions.map_or([None; 3], |positions| positions.map(Some));
    let kernel = machine.field_at(&record, &["func", "function", "kern"], kernel);
    let parameters = machine.field_at(&record, &["kernelParams", "args"], parameters);
    let extra = machine.field_at(&record, &["extra"], extra);
    // A field that was never written is null in all but name.
    let extra = if matches!(extra, Value::Unknown(_)) && !parameters.is_null() { Value::Null } else { extra };
    let kernel = walk.as_handle(&kernel, api);
    let ways = pointer_ways(walk, api, operand, &parameters, &extra);
    let launch = LaunchCall {
        api,
        location: call.location.clone(),
        kernel,
        kernel_location: operand.location.clone(),
    };
    walk.machine().launch(launch, ways);
    Some(Value::Never)
}

/// The ways of `kernelParams`, and where that is null, of `extra`.
fn pointer_ways<W: Walk>(
    walk: &mut W,
    api: Api,
    operand: &Operand,
    parameters: &Value,
    extra: &Value,
) -> Vec<Way> {
    let mut ways = Vec::new();
    for parameters in walk.machine().alternatives(parameters) {
        let is_given = !parameters.value.is_null();
        for extra in walk.machine().alternatives(extra) {
            let guard = walk.machine().guards.and(parameters.guard, extra.guard);
            match extra.value {
                _ if guard == Guard::NEVER => {}
                Value::Address(_) if matches!(parameters.value, Value::Address(_)) => {
                    let rejected =
                        Arguments::Rejected { location: operand.location.clone(), fault: Fault::BothForms };
                    ways.push(Way {
                        guard,
                        transport: Transport::PointerArray,
                        given: Given::Settled(rejected),
                    });
                }
                _ if is_given => ways.extend(array_ways(walk, operand, &parameters.value, guard)),
                ref none if none.is_null() => {
                    ways.push(Way { guard, ..Way::list(Transport::PointerArray, ArgumentList::default()) })
                }
                ref tags => ways.extend(extra_ways(walk, api, operand, tags, guard)),
            }
        }
    }
    ways
}

fn unknown_way(machine: &mut Machine, transport: Transport, value: &Value, guard: Guard) -> Vec<Way> {
    let why = value.first_unknown().unwrap_or_else(|| machine.symbol(Cause::Expression, Sort::Any));
    vec![Way { guard, ..Way::unknown(transport, why) }]
}

fn array_ways<W: Walk>(walk: &mut W, operand: &Operand, pointer: &Value, guard: Guard) -> Vec<Way> {
    let transport = Transport::PointerArray;
    let Some(array) = walk.machine().list_at(pointer) else {
        return unknown_way(walk.machine(), transport, pointer, guard);
    };
    let mut ways = Vec::new();
    for (length_guard, mut list) in walk.machine().argument_lists(array) {
        let guard = walk.machine().guards.and(guard, length_guard);
        if list.slots.iter().all(|slot| matches!(slot, Value::Unknown(_))) {
            list.more = list.slots.drain(..).find_map(|slot| slot.first_unknown()).or(list.more);
        }
        for slot in &mut list.slots {
            // A null at the end is a habit, and no argument.
            *slot = for_each(walk, slot, &mut |walk, entry| match entry.is_null() {
                true => Value::Null,
                false => walk.pointee(entry, operand, transport, None).into(),
            });
        }
        ways.push(Way { guard, transport, given: Given::List(list) });
    }
    ways
}

fn extra_ways<W: Walk>(walk: &mut W, api: Api, operand: &Operand, pointer: &Value, guard: Guard) -> Vec<Way> {
    let machine = walk.machine();
    let Some(object) = machine.list_at(pointer) else {
        return unknown_way(machine, Transport::Packed, pointer, guard);
    };
    let tags = [0, 1, 2, 3].map(|index| machine.read(Cell { object, key: Key::Index(index) }));
    let after = |tag| {
        [0, 2].into_iter().find(|&index| tags[index] == Value::Integer(tag)).map(|index| &tags[index + 1])
    };
    let Some(buffer) = after(BUFFER_POINTER) else {
        return unknown_way(machine, Transport::Packed, &tags[0], guard);
    };
    let rejected = |location, fault| {
        vec![Way {
            guard,
            transport: Transport::Packed,
            given: Given::Settled(Arguments::Rejected { location, fault }),
        }]
    };
    // ROCm's `ihipLaunchKernelCommand` looks at fixed positions.
    if api == Api::Hip && tags[0] != Value::Integer(BUFFER_POINTER) {
        return rejected(operand.location.clone(), Fault::TagOrder);
    }
    let mut size = None;
    if let Some(pointer @ Value::Address(_)) = after(BUFFER_SIZE) {
        size = size_of(&machine.text_at(pointer));
        let variable = walk.pointee(pointer, operand, Transport::PointerArray, None).argument;
        if let Some(shape) =
            variable.value.shape().filter(|shape| shape.size().is_some_and(|size| size.bytes() < 8))
        {
            return rejected(variable.location, Fault::NarrowSize { type_name: shape.name.clone() });
        }
    }
    block_ways(walk, operand, buffer, size, guard)
}

/// A buffer is one typed object, or bytes into which values were copied at their offsets.
fn block_ways<W: Walk>(
    walk: &mut W,
    operand: &Operand,
    buffer: &Value,
    size: Option<Size>,
    outer: Guard,
) -> Vec<Way> {
    let transport = Transport::Packed;
    let mut ways = Vec::new();
    for buffer in walk.machine().alternatives(buffer) {
        let machine = walk.machine();
        let guard = machine.guards.and(outer, buffer.guard);
        if let Some(slots) = machine.list_at(&buffer.value).and_then(|bytes| packed_values(machine, bytes)) {
            ways.push(Way {
                guard,
                ..Way::list(transport, ArgumentList { slots, ..ArgumentList::default() })
            });
            continue;
        }
        let mut block = walk.pointee(&buffer.value, operand, transport, size);
        block.argument.stated_size = size;
        match (&block.argument.value, block.lost) {
            (launch::Value::Typed(_), _) => {
                ways.push(Way { guard, transport, given: Given::Block(Rc::new(block)) })
            }
            (_, Some(why)) => ways.push(Way { guard, ..Way::unknown(transport, why) }),
            _ => ways.extend(unknown_way(walk.machine(), transport, &buffer.value, guard)),
        }
    }
    ways
}

fn packed_values(machine: &mut Machine, bytes: ObjectId) -> Option<Vec<Value>> {
    let mut slots = Vec::new();
    for key in machine.keys(bytes).into_iter().filter(|key| *key != Key::Length) {
        let (Key::Index(offset @ 0..), Value::Sent(sent)) = (key, machine.read(Cell { object: bytes, key }))
        else {
            return None;
        };
        let mut sent = Sent::clone(&sent);
        sent.argument.offset = Some(Size::from_bytes(offset as u64));
        slots.push(sent.into());
    }
    (!slots.is_empty()).then_some(slots)
}
