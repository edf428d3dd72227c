//! One scalar of a little-endian buffer, as its type reads it.

use crate::base::limits;
use crate::base::units::{BitRange, Bits};
use crate::model::ir::Float;
use crate::model::shape::{Class, Form, Node};

/// Wider values are shown as bytes.
const MAX_NUMBER_BITS: Bits = Bits::new(128);

/// None unless the node is a scalar or an opaque value that the buffer holds whole.
pub(crate) fn scalar_text(node: &Node<'_>, buffer: &[u8]) -> Option<String> {
    let room = node.bits.width();
    let (class, width) = match node.shape.form {
        // All of a bool's byte counts, so that garbage in it shows.
        Form::Scalar { class: Class::Bool, .. } => (Class::Bool, room),
        Form::Scalar { class, bits } => (class, room.min(Bits::new(bits))),
        Form::Opaque if node.shape.extent.is_some() => (Class::Bits, room),
        _ => return None,
    };
    let touched = BitRange::new(node.bits.start, width).touched_bytes();
    let first = usize::try_from(touched.start.bytes()).ok()?;
    let end = usize::try_from(touched.end.bytes()).ok()?;
    let bytes = buffer.get(first..end)?;
    if width == Bits::ZERO || width > MAX_NUMBER_BITS {
        return Some(byte_list(bytes));
    }
    Some(number_text(class, extract(bytes, node.bits.start.within_byte(), width), width))
}

fn byte_list(bytes: &[u8]) -> String {
    let mut shown: Vec<String> =
        bytes.iter().take(limits::shown::VALUE_BYTES).map(|byte| format!("{byte:02x}")).collect();
    if bytes.len() > limits::shown::VALUE_BYTES {
        shown.push("…".to_owned());
    }
    shown.join(" ")
}

/// The `width` bits from bit `first` of the first byte on.
fn extract(bytes: &[u8], first: Bits, width: Bits) -> u128 {
    let mut raw = 0;
    for index in 0..width.count() {
        let position = first + Bits::new(index);
        let byte = bytes[position.floor_bytes().bytes() as usize];
        raw |= u128::from((byte >> position.within_byte().count()) & 1) << index;
    }
    raw
}

fn number_text(class: Class, raw: u128, width: Bits) -> String {
    match class {
        Class::Bool if raw <= 1 => (raw == 1).to_string(),
        Class::Bool => format!("{raw} (not a valid bool)"),
        Class::Signed => {
            let unused = (MAX_NUMBER_BITS - width).count();
            ((raw << unused).cast_signed() >> unused).to_string()
        }
        Class::Unsigned => raw.to_string(),
        Class::Float(Float::Half) => format!("{:?}", half::f16::from_bits(raw as u16).to_f32()),
        Class::Float(Float::Brain) => format!("{:?}", half::bf16::from_bits(raw as u16).to_f32()),
        Class::Float(Float::Single) => format!("{:?}", f32::from_bits(raw as u32)),
        Class::Float(Float::Double) => format!("{:?}", f64::from_bits(raw as u64)),
        Class::Float(Float::Quad) | Class::Pointer | Class::Bits => format!("{raw:#x}"),
    }
}
