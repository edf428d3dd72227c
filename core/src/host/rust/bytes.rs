//! Arguments that the host packs into a buffer itself.
//!
//! The bytes of a value are a list as long as the value, whose first cell holds what is sent. Its other cells stay
//! empty, so a buffer that such lists were added to has each argument at its offset.

use super::{Rust, Typed};
use crate::host::engine::{Cell, Key, Kind, ObjectId, Value};
use crate::read::rust::types::Integer;

impl Rust<'_> {
    /// `value.to_ne_bytes()`, and the like. None if its size is not known.
    pub(super) fn bytes_of(&mut self, value: &Typed) -> Option<Typed> {
        let sent = self.sent_as_it_is(value);
        let size = sent.argument.value.shape()?.size()?;
        let list = self.machine.new_list(vec![sent.into()], None);
        self.machine.set_length(list, Value::Integer(size.bytes().into()));
        let byte = self.resolver.types.integer(Integer::U8);
        Some(Typed::new(Value::Object(list), self.vector_of(byte)))
    }

    /// `slice::from_raw_parts(pointer, length)`, where that is the whole of one value.
    pub(super) fn bytes_behind(&mut self, pointer: &Typed, length: &Value) -> Option<Typed> {
        let Value::Address(address) = pointer.value else { return None };
        let target = self.natives.operand(address.pointee)?;
        let bytes = self.bytes_of(&target)?;
        (self.length(&bytes) == *length).then_some(bytes)
    }

    /// The arguments in a buffer, by their offsets. None unless it has some, and nothing else but zeros for padding.
    fn packed_in(&mut self, buffer: &Value) -> Option<Vec<(i64, Value)>> {
        let Value::Object(object) = *buffer else { return None };
        if self.machine.kind(object) != Kind::List || self.machine.length(object).as_integer().is_none() {
            return None;
        }
        let mut arguments = Vec::new();
        for key in self.machine.keys(object) {
            match (key, self.machine.read(Cell { object, key })) {
                (Key::Length, _) | (Key::Index(_), Value::Integer(0)) => {}
                (Key::Index(offset), sent @ Value::Sent(_)) => arguments.push((offset, sent)),
                _ => return None,
            }
        }
        Some(arguments).filter(|arguments| !arguments.is_empty())
    }

    /// Adds the bytes of values to a buffer. False if they are not that, or if its length is not known.
    pub(super) fn extend_with_bytes(&mut self, buffer: &Typed, bytes: &Typed) -> bool {
        let (Some(arguments), &Value::Object(object)) = (self.packed_in(&bytes.value), &buffer.value) else {
            return false;
        };
        let (Some(start), Some(added)) = (self.length(buffer).as_integer(), self.length(bytes).as_integer())
        else {
            return false;
        };
        for (offset, sent) in arguments {
            self.machine.store_element(object, &Value::Integer(start + i128::from(offset)), sent);
        }
        self.machine.set_length(object, Value::Integer(start + added));
        true
    }

    /// A buffer as the engine reads it, with no cell for padding.
    pub(super) fn without_padding(&mut self, buffer: &Value) -> Option<ObjectId> {
        let arguments = self.packed_in(buffer)?;
        let object = self.machine.new_list(Vec::new(), None);
        for (offset, sent) in arguments {
            self.machine.declare(Cell { object, key: Key::Index(offset) }, sent);
        }
        Some(object)
    }
}
