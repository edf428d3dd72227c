//! What a front end hands on: functions as written, each with the IR signature that it lowers to.

use std::sync::Arc;

use crate::base::diagnostics::{Diagnostic, Span};
use crate::base::options::{File, choices};
use crate::model::ir::{Signature, Types};
use crate::model::shape::Shape;

pub(crate) struct Unit {
    pub types: Types,
    pub functions: Vec<Function>,
    pub diagnostics: Vec<Diagnostic>,
    /// The included files. A span's file 1 is the first of them.
    pub files: Vec<File>,
}

impl Unit {
    pub fn new(types: Types) -> Self {
        Self { types, functions: Vec::new(), diagnostics: Vec::new(), files: Vec::new() }
    }
}

choices! {
    /// What an entry of a report is.
    Kind {
        Kernel = "kernel", "kernel";
        Device = "device", "device function";
        Record = "record", "struct";
    }
}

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
}

impl Function {
    /// A struct on its own, as an entry with one parameter.
    pub fn record(span: Span, shape: Arc<Shape>) -> Self {
        let (size, align) = (shape.size(), shape.extent.map(|extent| extent.align.bytes()));
        let placement = Placement { offsets: vec![Some(0)], size, align, ..Placement::default() };
        let value = Value::new(shape.name.clone(), span, shape);
        Self::new(value.name.clone(), Kind::Record, span, vec![value], Backing::Placed(placement))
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
pub(crate) enum Backing {
    /// A back end lowers this.
    Ir(Box<Signature>),
    /// The input states them, or they follow from the shapes alone.
    Placed(Placement),
}

#[derive(Default)]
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
