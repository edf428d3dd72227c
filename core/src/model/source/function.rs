//! Kernels, device functions and device variables.

use super::{Doubts, TypeId};
use crate::base::diagnostics::Span;
use crate::model::body::Body;
use crate::model::unit::Route;

pub(crate) struct Function {
    /// As written, with its template arguments.
    pub(crate) name: String,
    /// Its namespace or class with `::`, or nothing.
    pub(crate) scope: String,
    /// What tells it from every other, with canonical types: `ns::k<long>(long, int)`.
    pub(crate) signature: String,
    pub(crate) kind: FunctionKind,
    /// The name's place, which also pairs the host pass's function with the device pass's.
    pub(crate) span: Span,
    /// The type of `this`, for a non-static member function.
    pub(crate) this: Option<TypeId>,
    pub(crate) params: Vec<Param>,
    pub(crate) result: TypeId,
    pub(crate) variadic: bool,
    pub(crate) has_body: bool,
    /// Some `extern "C"` declares its name.
    pub(crate) has_c_linkage: bool,
    /// It is a template whose arguments were not given.
    pub(crate) is_generic: bool,
    /// One of its parameters stands for a pack of unknown length.
    pub(crate) has_open_pack: bool,
    /// A sentence on where a template's arguments came from, or that none are needed.
    pub(crate) template_note: Option<String>,
    /// Of a template, its parameters as written: `typename T, int N`.
    pub(crate) template_parameters: Option<String>,
    /// Those of its parameter list and its template arguments. Its types have their own.
    pub(crate) doubts: Doubts,
    /// None where no body is in sight, or only an empty one.
    pub(crate) body: Option<Body>,
    /// Of a kernel, the structs that reach it without being parameters.
    pub(crate) reached: Vec<Reached>,
}

pub(crate) struct Reached {
    /// The pointer, as `p` or `p.rays`, or the constant.
    pub(crate) path: String,
    pub(crate) route: Route,
    pub(crate) ty: TypeId,
}

/// A variable in device memory, which the host can write by its name.
pub(crate) struct Variable {
    pub(crate) name: String,
    /// Its namespace with `::`, or nothing.
    pub(crate) scope: String,
    pub(crate) ty: TypeId,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum FunctionKind {
    Kernel,
    Device,
}

pub(crate) struct Param {
    pub(crate) name: Option<String>,
    /// After decay: never an array or a function.
    pub(crate) ty: TypeId,
    pub(crate) span: Span,
    /// `__grid_constant__`.
    pub(crate) grid_constant: bool,
    pub(crate) is_restrict: bool,
    pub(crate) is_const: bool,
}

impl Param {
    /// The implicit first parameter of a member function.
    pub(crate) fn this(ty: TypeId, span: Span) -> Self {
        Self {
            name: Some("this".to_owned()),
            ty,
            span,
            grid_constant: false,
            is_restrict: false,
            is_const: false,
        }
    }
}
