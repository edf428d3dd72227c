//! Copies to variables on the device. Each is seen as a launch, whose kernel is the variable.

use super::effects::size_of;
use super::{ApiCall, Given, Guard, LaunchCall, Value, Walk, Way};
use crate::host::apis::{Destination, Passing, Slot};
use crate::model::launch::{Api, Argument, Arguments, Transport};

/// The operands of a row that copies.
pub(super) struct CopyRow {
    pub variable: Slot,
    pub buffer: Slot,
    pub size: Slot,
    pub destination: Destination,
}

/// None if the call copies to anything else than a variable.
pub(super) fn copy<W: Walk>(walk: &mut W, api: Api, call: &ApiCall, row: CopyRow) -> Option<Value> {
    let (named, buffer) = (call.operand(row.variable)?, call.operand(row.buffer)?);
    let stated_size = size_of(&call.operand(row.size)?.value);
    let is_handle = named.value.possibilities().any(|one| walk.machine().is_kernel(one));
    let variable = match row.destination {
        Destination::Symbol { offset }
            if call.operand(offset).is_some_and(|given| !given.value.is_null()) =>
        {
            return Some(Value::Never);
        }
        // With no handle, the operand's text is the name.
        Destination::Symbol { .. } => Value::Null,
        Destination::Address if !is_handle => return None,
        _ => named.value.clone(),
    };
    let mut ways = Vec::new();
    let mut add = |guard: Guard, argument: Argument| {
        let arguments = Arguments::Copy(Box::new(Argument { stated_size, ..argument }));
        ways.push(Way { guard, transport: Transport::PointerArray, given: Given::Settled(arguments) });
    };
    if row.destination == Destination::Pipeline {
        let uploaded = walk.by_value(buffer, api, Passing::Value);
        for one in walk.machine().alternatives(&uploaded) {
            if let Value::Sent(sent) = one.value {
                add(one.guard, sent.argument.clone());
            }
        }
    } else {
        for pointer in walk.machine().alternatives(&buffer.value) {
            add(pointer.guard, walk.pointee(&pointer.value, buffer, Transport::PointerArray, None).argument);
        }
    }
    let location = call.location.clone();
    walk.machine().move_to(location.clone());
    walk.machine().launch(
        LaunchCall { api, location, kernel: variable, kernel_location: named.location.clone() },
        ways,
    );
    Some(Value::Never)
}
