//! What every kind of compiled input is read to.

use std::sync::Arc;

use super::EntryRegisters;
use crate::base::diagnostics::{Diagnostic, Span};
use crate::base::units::{Align, Size};
use crate::model::shape::Shape;

/// The code of one input, for one or more GPUs.
#[derive(Default)]
pub(crate) struct Compiled {
    pub images: Vec<Image>,
    pub diagnostics: Vec<Diagnostic>,
}

/// One module, for one GPU.
pub(crate) struct Image {
    /// As the input names it, if it does. It need not be one that is known.
    pub gpu: Option<String>,
    pub format: Format,
    pub routines: Vec<Routine>,
    /// The structs that its debug information names.
    pub records: Vec<Arc<Shape>>,
    /// Those in constant or global memory. Each has its symbol for a name.
    pub variables: Vec<Argument>,
}

impl Image {
    pub fn new(gpu: Option<String>, format: Format) -> Self {
        Self { gpu, format, routines: Vec::new(), records: Vec::new(), variables: Vec::new() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Format {
    /// It states offsets, and no alignments.
    MachineCode,
    /// It states alignments and no offsets, and is compiled for the GPU that it meets.
    Ptx,
}

#[derive(Default)]
pub(crate) struct Routine {
    pub symbol: String,
    pub span: Span,
    pub is_device: bool,
    /// No other module can call it.
    pub is_internal: bool,
    /// Of the whole argument block.
    pub size: Option<Size>,
    pub align: Option<Align>,
    pub arguments: Vec<Argument>,
    pub result: Option<Argument>,
    /// From an AMD kernel's descriptor.
    pub entry: Option<EntryRegisters>,
}

#[derive(Default)]
pub(crate) struct Argument {
    pub name: Option<String>,
    pub span: Span,
    pub offset: Option<Size>,
    pub size: Size,
    pub align: Option<Align>,
    /// The input's own word: a PTX type such as `f32` or `b32[]`, an AMD value kind, or `pointer`. Empty for
    /// plain bytes.
    pub kind: String,
    /// From debug information. It has the argument's size.
    pub declared_type: Option<Arc<Shape>>,
}

impl Argument {
    /// The kind of an array of a PTX type.
    pub fn array_kind(element: &str) -> String {
        if matches!(element, "b8" | "u8" | "s8") { String::new() } else { format!("{element}[]") }
    }

    /// PTX's references to textures, samplers and surfaces are bound by the driver, outside the block.
    pub fn is_reference(&self) -> bool {
        matches!(self.kind.as_str(), "texref" | "samplerref" | "surfref")
    }

    pub fn is_hidden(&self) -> bool {
        self.kind.starts_with("hidden_")
    }
}
