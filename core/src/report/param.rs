//! A parameter and its members, as a report gives them.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::plan::Plan;
use crate::base::diagnostics::Span;
use crate::base::options::choices;
use crate::base::units::BitRange;
use crate::model::ir::Float;
use crate::model::shape::{Class, Form, Node, Shape};

/// A parameter or a result.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Param {
    /// As written, or else its position from 0.
    pub name: String,
    /// As written.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Within a kernel's argument block.
    pub offset: Option<u64>,
    /// The bytes that it takes.
    pub size: Option<u64>,
    /// The alignment that it is passed at, which need not be its type's.
    pub align: Option<u64>,
    /// The bytes within it that hold no data.
    pub padding: Option<u64>,
    /// How it travels, in words.
    pub passing: Option<String>,
    /// On AMD, the registers and stack slots that carry it: `v0`, `s4`, `stack+8`.
    pub registers: Vec<String>,
    /// Its members at every depth. An array is one entry.
    pub fields: Arc<[Field]>,
    /// There are more members than `fields` lists.
    pub fields_truncated: bool,
    #[serde(flatten)]
    #[cfg_attr(feature = "typescript", ts(flatten))]
    pub(crate) plan: Plan,
    /// What kind of scalar it is, or its elements are; none for a struct, or where that is not known.
    pub class: Option<ScalarClass>,
    /// The counts of an array or a vector, outermost first; empty for anything else.
    pub dimensions: Vec<u64>,
    /// The included file that declares it; none for the request's own text.
    pub file: Option<String>,
    /// Of its declaration, counted from 1; none if it is built in.
    pub line: Option<u32>,
    /// Counted from 1, in characters.
    pub column: Option<u32>,
    #[serde(skip)]
    pub(crate) span: Span,
    #[serde(skip)]
    pub(crate) shape: Arc<Shape>,
}

impl Param {
    /// A value that no text declares, with no offset and no list of fields.
    pub(crate) fn unplaced(name: String, shape: Arc<Shape>) -> Self {
        Self {
            name,
            type_name: shape.name.clone(),
            offset: None,
            size: shape.size().map(|size| size.bytes()),
            align: shape.extent.map(|extent| extent.align.bytes()),
            padding: shape.padding().map(|padding| padding.bytes()),
            passing: None,
            registers: Vec::new(),
            fields: Arc::default(),
            fields_truncated: false,
            plan: Plan::default(),
            class: ScalarClass::of(&shape),
            dimensions: dimensions(&shape),
            file: None,
            line: None,
            column: None,
            span: Span::NOWHERE,
            shape,
        }
    }

    /// Its bytes within a kernel's argument block.
    pub(crate) fn bytes(&self) -> Option<Range<u64>> {
        Some(self.offset?..self.offset? + self.size?)
    }

    /// Its size, or else as much of it as is known.
    pub(crate) fn known_size(&self) -> u64 {
        self.size.unwrap_or_else(|| self.shape.known_size().bytes())
    }

    /// Where a walk through it starts, if it lies at `offset`.
    pub(crate) fn node(&self, offset: u64) -> Node<'_> {
        Node::root(&self.name, &self.shape, BitRange::bytes(offset, self.known_size()), self.span)
    }
}

/// A member of a parameter.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Field {
    /// What `offsetof` accepts.
    pub path: String,
    /// As written.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Within the parameter. For a bit-field, of the byte that holds its first bit.
    pub offset: Option<u64>,
    /// For a bit-field, the bytes that it touches.
    pub size: Option<u64>,
    /// For a bit-field, its first bit within the byte at `offset`.
    pub bit_offset: Option<u64>,
    /// For a bit-field, its width.
    pub bit_width: Option<u64>,
    /// What kind of scalar it is, or its elements are; none for a struct, or where that is not known.
    pub class: Option<ScalarClass>,
    /// The counts of an array or a vector, outermost first; empty for anything else.
    pub dimensions: Vec<u64>,
    /// The included file that declares it; none for the request's own text.
    pub file: Option<String>,
    /// Of its declaration, counted from 1; none if it is built in.
    pub line: Option<u32>,
    /// Counted from 1, in characters.
    pub column: Option<u32>,
}

choices! {
    /// How a scalar's bits are read.
    ScalarClass {
        Bool = "bool", "Boolean";
        Signed = "signed", "Signed integer";
        Unsigned = "unsigned", "Unsigned integer";
        Float = "float", "IEEE floating point";
        BFloat = "bfloat", "bfloat16";
        Pointer = "pointer", "Pointer or handle";
        Bits = "bits", "Bits whose meaning the input does not state";
    }
}

impl ScalarClass {
    /// Of a scalar, or of the scalars in an array of any depth.
    pub(super) fn of(shape: &Shape) -> Option<Self> {
        match &shape.form {
            Form::Array { element, .. } => Self::of(element),
            Form::Scalar { class, .. } => Some(match class {
                Class::Bool => Self::Bool,
                Class::Signed => Self::Signed,
                Class::Unsigned => Self::Unsigned,
                Class::Float(Float::Brain) => Self::BFloat,
                Class::Float(_) => Self::Float,
                Class::Pointer => Self::Pointer,
                Class::Bits => Self::Bits,
            }),
            Form::Record { .. } | Form::Opaque => None,
        }
    }
}

/// The counts of nested arrays, outermost first.
pub(super) fn dimensions(mut shape: &Shape) -> Vec<u64> {
    let mut counts = Vec::new();
    while let Form::Array { element, count } = &shape.form {
        counts.push(*count);
        shape = element;
    }
    counts
}
