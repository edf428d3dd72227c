//! Reads an argument buffer back as the values of a kernel's fields.

mod dump;

use serde::Serialize;

pub use dump::parse_dump;

use crate::base::units::{BitRange, plural};
use crate::model::ir::Float;
use crate::model::shape::{self, Class, Form, Node};
use crate::report::Function;

const MOST_VALUES: usize = 1 << 15;

/// What a buffer holds.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Decoded {
    /// Each scalar that the buffer holds whole, in order, up to 32,768.
    pub values: Vec<Value>,
    /// Why the buffer's length is wrong for the kernel, if it is.
    pub length_error: Option<String>,
}

/// One scalar of a buffer.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Value {
    /// The parameter's name and the way into it.
    pub path: String,
    /// As written.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Within the buffer.
    pub offset: u64,
    /// As its type reads.
    pub value: String,
}

/// Reads `buffer` as the argument block of a kernel, or as a struct.
pub fn decode(function: &Function, buffer: &[u8]) -> Decoded {
    let (mut values, mut budget) = (Vec::new(), 16 * MOST_VALUES);
    let mut visit = |node: &Node<'_>| {
        let entry = |value| Value {
            path: node.path.to_owned(),
            type_name: node.shape.name.clone(),
            offset: node.bits.start.count() / 8,
            value,
        };
        let goes_on = values.len() < MOST_VALUES;
        values.extend(goes_on.then(|| value(node, buffer).map(entry)).flatten());
        goes_on
    };
    let whole = BitRange::bytes(0, buffer.len() as u64);
    for param in &function.params {
        param
            .offset
            .into_iter()
            .for_each(|offset| shape::walk(&param.node(offset), whole, &mut budget, &mut visit));
    }
    for hidden in function.hidden.iter().filter(|hidden| hidden.size <= 8) {
        let shape = &shape::Shape::scalar(format!("u{}", hidden.size * 8), Class::Unsigned, hidden.size);
        visit(&Node::root(
            &hidden.kind,
            shape,
            BitRange::bytes(hidden.offset, hidden.size),
            crate::base::diagnostics::Span::NOWHERE,
        ));
    }
    Decoded { values, length_error: length_error(function, buffer.len() as u64) }
}

fn length_error(function: &Function, length: u64) -> Option<String> {
    let (size, end) = (function.size?, function.explicit_end()?);
    // A HIP launch passes the explicit arguments alone, and the runtime adds the rest.
    let is_explicit = function.size_without_hidden.is_some_and(|bare| (end..=bare).contains(&length));
    if length == size || is_explicit {
        return None;
    }
    let cut = function
        .params
        .iter()
        .find(|param| param.offset.zip(param.size).is_some_and(|(offset, size)| offset + size > length));
    let cause = match cut {
        Some(param) => format!(": it ends before `{}` does", param.name),
        None if function.align.is_some_and(|align| length == size.next_multiple_of(align)) => {
            ": the size of a host struct includes tail padding, which a launch does not".to_owned()
        }
        None => String::new(),
    };
    let bare = if end < size { format!(", or {end} without what the launcher adds") } else { String::new() };
    Some(format!(
        "the buffer has {}, but `{}` takes {size}{bare}{cause}",
        plural(length, "byte"),
        function.name
    ))
}

/// The value of a scalar that the buffer holds whole.
pub(crate) fn value(node: &Node<'_>, buffer: &[u8]) -> Option<String> {
    let (class, bits) = match node.shape.form {
        Form::Scalar { class: Class::Bool, .. } => (Class::Bool, node.bits.width().count()),
        Form::Scalar { class, bits } => (class, bits.min(node.bits.width().count())),
        Form::Opaque if node.shape.extent.is_some() => (Class::Bits, node.bits.width().count()),
        _ => return None,
    };
    let bytes = buffer.get(
        usize::try_from(node.bits.start.count() / 8).ok()?
            ..usize::try_from((node.bits.start.count() + bits).div_ceil(8)).ok()?,
    )?;
    if bits > 128 || bits == 0 {
        return Some(
            bytes.iter().take(64).map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
                + if bytes.len() > 64 { " …" } else { "" },
        );
    }
    let bit = |index: u64| {
        u128::from(
            bytes[((node.bits.start.count() % 8 + index) / 8) as usize]
                >> ((node.bits.start.count() + index) % 8)
                & 1,
        )
    };
    let raw = (0..bits).fold(0, |raw, index| raw | bit(index) << index);
    Some(match class {
        Class::Bool if raw <= 1 => (raw == 1).to_string(),
        Class::Bool => format!("{raw} (not a valid bool)"),
        Class::Signed => ((raw << (128 - bits)) as i128 >> (128 - bits)).to_string(),
        Class::Unsigned => raw.to_string(),
        Class::Float(Float::Half) => format!("{:?}", half::f16::from_bits(raw as u16).to_f32()),
        Class::Float(Float::Brain) => format!("{:?}", half::bf16::from_bits(raw as u16).to_f32()),
        Class::Float(Float::Single) => format!("{:?}", f32::from_bits(raw as u32)),
        Class::Float(Float::Double) => format!("{:?}", f64::from_bits(raw as u64)),
        Class::Float(Float::Quad) | Class::Pointer | Class::Bits => format!("{raw:#x}"),
    })
}
