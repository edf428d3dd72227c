//! What a reader hands on: functions as written, each with what its offsets will come from.
//!
//! A reader assigns no offsets of its own. It gives an IR signature for a back end to lower, asks for the
//! values to be packed as a launcher would, or passes on the offsets that a compiled file states.

use std::sync::Arc;

use super::assumption::Assumption;
use super::body::Body;
use super::ir::{Signature, Types};
use super::linkage::Linkage;
use super::shape::Shape;
use crate::base::diagnostics::{Diagnostic, Span};
use crate::base::options::{File, choices};
use crate::base::units::Size;

#[derive(Clone)]
pub(crate) struct Unit {
    pub types: Types,
    pub functions: Vec<Function>,
    /// Those in device memory, each as a record under the variable's name.
    pub variables: Vec<Function>,
    pub diagnostics: Vec<Diagnostic>,
    /// The included files, which `FileId::included` counts.
    pub files: Vec<File>,
    /// The included files that were not found, as the text names them.
    pub missing_headers: Vec<String>,
    /// The macros that nothing defines, and that change a layout or hide a kernel.
    pub switches: Vec<String>,
    pub hidden_kernels: Vec<HiddenKernel>,
    pub host_views: Vec<HostView>,
    /// The GPU that compiled code is for, if that is not a known one. The target then only stands in for it.
    pub unknown_gpu: Option<String>,
}

impl Unit {
    pub fn new(types: Types) -> Self {
        Self {
            types,
            functions: Vec::new(),
            variables: Vec::new(),
            diagnostics: Vec::new(),
            files: Vec::new(),
            missing_headers: Vec::new(),
            switches: Vec::new(),
            hidden_kernels: Vec::new(),
            host_views: Vec::new(),
            unknown_gpu: None,
        }
    }
}

/// A kernel's parameters in the compiler's host pass, where they are not the device's.
#[derive(Clone, Debug)]
pub(crate) struct HostView {
    /// The name under which it is listed.
    pub kernel: String,
    pub params: Vec<HostParam>,
}

#[derive(Clone, Debug)]
pub(crate) struct HostParam {
    pub name: String,
    pub shape: Arc<Shape>,
}

choices! {
    /// What an entry of a report is.
    Kind {
        Kernel = "kernel", "kernel";
        Device = "device", "device function";
        Record = "record", "struct";
    }
}

choices! {
    /// How a struct reaches a kernel, other than as a parameter.
    Route {
        Pointer = "pointer", "points to";
        Constant = "constant", "is a constant of type";
    }
}

/// A struct that a kernel reads without taking it by value.
#[derive(Clone, Debug, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Reached {
    /// The pointer, as `p` or `p.rays`, or the constant.
    pub path: String,
    /// Which of the two that is.
    pub route: Route,
    /// The name of its entry among the report's records.
    pub record: String,
    /// In bytes.
    pub size: u64,
}

#[derive(Clone)]
pub(crate) struct Function {
    pub name: String,
    /// A mangled name in readable form.
    pub demangled: Option<String>,
    pub kind: Kind,
    pub span: Span,
    pub params: Vec<Value>,
    pub result: Option<Value>,
    pub backing: Backing,
    /// Sentences on how far the answer can be taken.
    pub remarks: Vec<String>,
    /// What the list of parameters itself takes for granted. Their shapes carry the rest.
    pub assumptions: Vec<Assumption>,
    /// The macros that nothing defines, and that its parameters turn on.
    pub switches: Vec<String>,
    /// The last parameter is a pack of unknown length.
    pub has_open_pack: bool,
    pub linkage: Linkage,
    pub reached: Vec<Reached>,
    /// None where only a declaration, or an empty body, is in sight.
    pub body: Option<Body>,
    /// The options mark a part of it as unused.
    pub has_marks: bool,
}

impl Function {
    /// A struct on its own, as an entry with one parameter.
    pub fn record(span: Span, shape: Arc<Shape>) -> Self {
        let size = shape.size().map(Size::bytes);
        let align = shape.extent.map(|extent| extent.align.bytes());
        let placement = Placement { offsets: vec![Some(0)], size, align, ..Placement::default() };
        let value = Value::new(shape.name.clone(), span, shape);
        Self::new(value.name.clone(), Kind::Record, span, vec![value], Backing::Placed(placement))
    }

    /// A `__constant__` or `__device__` variable.
    pub fn variable(name: &str, span: Span, shape: Arc<Shape>) -> Self {
        let mut entry = Self { name: name.to_owned(), ..Self::record(span, shape) };
        entry.params[0].name = name.to_owned();
        entry
    }

    pub fn new(
        name: impl Into<String>,
        kind: Kind,
        span: Span,
        params: Vec<Value>,
        backing: Backing,
    ) -> Self {
        Self {
            name: name.into(),
            demangled: None,
            kind,
            span,
            params,
            result: None,
            backing,
            remarks: Vec::new(),
            assumptions: Vec::new(),
            switches: Vec::new(),
            has_open_pack: false,
            linkage: Linkage::default(),
            reached: Vec::new(),
            body: None,
            has_marks: false,
        }
    }
}

/// A parameter or a result.
#[derive(Clone)]
pub(crate) struct Value {
    pub name: String,
    pub span: Span,
    pub shape: Arc<Shape>,
    /// How the source language passes it, in words.
    pub passing: Option<String>,
}

impl Value {
    pub fn new(name: impl Into<String>, span: Span, shape: Arc<Shape>) -> Self {
        Self { name: name.into(), span, shape, passing: None }
    }
}

/// Where the offsets come from.
#[derive(Clone)]
pub(crate) enum Backing {
    /// A back end lowers this.
    Ir(Box<Signature>),
    /// The host's side of a launch: `abi::placement` packs the shapes, each at its alignment.
    Packed,
    /// The input states them.
    Placed(Placement),
}

#[derive(Clone, Default)]
pub(crate) struct Placement {
    /// One for each parameter.
    pub offsets: Vec<Option<u64>>,
    pub size: Option<u64>,
    pub align: Option<u64>,
    /// The kind, offset and size of each hidden argument.
    pub hidden: Vec<(String, u64, u64)>,
    /// Machine code does not record how its parameters are aligned.
    pub lacks_alignments: bool,
}

/// A kernel in an `#if` that is not taken.
#[derive(Clone, Debug)]
pub(crate) struct HiddenKernel {
    pub name: String,
    /// The macros that nothing defines, and that the conditions around it test.
    pub switches: Vec<String>,
}
