//! Reads an argument buffer back as the values of a kernel's fields.
//!
//! It takes a function of a report and the bytes, and assumes that the host is little-endian, as all GPUs are.

mod dump;
mod error;
mod scalar;

use serde::Serialize;

pub use dump::parse_dump;
pub use error::{DumpError, SubjectError};
pub(crate) use scalar::scalar_text;

use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::base::units::{BitRange, plural};
use crate::model::shape::{self, Class, Node, Shape};
use crate::model::unit::Kind;
use crate::report::{Function, Report};

/// What a buffer holds.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Decoded {
    /// Each scalar that the buffer holds whole, in order, up to 32,768.
    pub values: Vec<Value>,
    /// Why the buffer's length is wrong for the kernel, if it is.
    pub length_error: Option<String>,
    /// What the offsets take for granted.
    pub assumptions: Vec<String>,
}

/// One scalar of a buffer.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "DecodedValue"))]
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

/// What a buffer is read as, if nothing is chosen: the one kernel, or where there is none, the one struct.
pub fn subject(report: &Report) -> Result<&Function, SubjectError> {
    let kernels: Vec<_> = report.functions.iter().filter(|function| function.kind == Kind::Kernel).collect();
    match (&kernels[..], &report.records[..]) {
        ([only], _) => Ok(only),
        ([], [only]) => Ok(only),
        ([], []) => Err(SubjectError::None),
        _ => Err(SubjectError::Several),
    }
}

/// Reads `buffer` as the argument block of a kernel, or as a struct.
pub fn decode(function: &Function, buffer: &[u8]) -> Decoded {
    let length = buffer.len() as u64;
    let mut values = Vec::new();
    let mut visit = |node: &Node<'_>| {
        if values.len() == limits::shown::DECODED_VALUES {
            return false;
        }
        if let Some(value) = scalar_text(node, buffer) {
            let offset = node.bits.start.floor_bytes().bytes();
            values.push(Value {
                path: node.path.to_owned(),
                type_name: node.shape.name.clone(),
                offset,
                value,
            });
        }
        true
    };
    let mut budget = limits::DECODING_VISITS;
    for param in &function.params {
        if let Some(offset) = param.offset {
            shape::walk(&param.node(offset), BitRange::bytes(0, length), &mut budget, &mut visit);
        }
    }
    // The larger hidden arguments are reserved space, not numbers.
    for hidden in function.hidden.iter().filter(|hidden| hidden.size <= 8) {
        let shape = Shape::scalar(format!("u{}", hidden.size * 8), Class::Unsigned, hidden.size);
        visit(&Node::root(&hidden.kind, &shape, BitRange::bytes(hidden.offset, hidden.size), Span::NOWHERE));
    }
    Decoded {
        values,
        length_error: length_error(function, length),
        assumptions: function.assumptions.clone(),
    }
}

fn length_error(function: &Function, length: u64) -> Option<String> {
    let size = function.block_end()?;
    let explicit_end = function.explicit_end()?;
    // A HIP launch passes the explicit arguments alone, and the runtime adds the rest.
    let is_explicit_part = function
        .size_without_hidden
        .is_some_and(|rounded_end| (explicit_end..=rounded_end).contains(&length));
    if length == size || is_explicit_part {
        return None;
    }
    let mut message =
        format!("the buffer has {}, but `{}` takes {size}", plural(length, "byte"), function.name);
    if explicit_end < size {
        message += &format!(", or {explicit_end} without what the launcher adds");
    }
    let first_cut =
        function.params.iter().find(|param| param.bytes().is_some_and(|bytes| bytes.end > length));
    if let Some(param) = first_cut {
        message += &format!(": it ends before `{}` does", param.name);
    } else if function.align.is_some_and(|align| length == size.next_multiple_of(align)) {
        message += ": the size of a host struct includes tail padding, which a launch does not";
    }
    Some(message)
}
