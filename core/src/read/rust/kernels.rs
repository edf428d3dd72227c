//! How a kernel that is written in Rust takes its parameters.
//!
//! `extern "ptx-kernel"` and `extern "gpu-kernel"` are lowered to IR as rustc 1.95 lowers them, in
//! `rustc_target::callconv::{nvptx64, amdgpu}`; `tests/recorded/rust-kernels.txt` holds this to rustc.
//!
//! ```text
//!                     NVPTX                      AMDGPU
//! one scalar          as it is                   as it is
//! two scalars         an array of integers       two arguments
//! other aggregates    an array of integers       a pointer to the value
//! no size             left out                   left out
//! ```
//!
//! Rust-CUDA's `#[kernel]` has a back end of its own, which passes values as C does and splits slices.

use std::sync::Arc;

use super::resolver::{Representation, Resolver, Scalar};
use super::types::TypeId;
use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::target::Target;
use crate::base::units::{Align, Size};
use crate::model::ir::{self, Extend, Origin, Param, Signature, Types};
use crate::model::shape::{Class, Extent, Form, Shape};
use crate::model::unit::Value;

pub(super) const RUSTC_REMARK: &str =
    "The parameters are lowered as rustc 1.95 lowers them, which Rust does not promise to keep.";
pub(super) const RUST_CUDA_REMARK: &str =
    "As Rust-CUDA documents: values are passed as in C, and a slice as its address and its length.";

/// A parameter as it is written.
pub(super) struct Parameter {
    pub value: Value,
    pub ty: TypeId,
}

/// The parameters that the kernel really has, and their IR as far as it is known.
pub(super) struct Lowered<'a> {
    pub values: Vec<Value>,
    pub signature: Signature,
    pub diagnostics: Vec<Diagnostic>,
    types: &'a mut Types,
    is_nvidia: bool,
}

pub(super) fn lower<'a>(
    parameters: Vec<Parameter>,
    resolver: &mut Resolver<'_>,
    target: &Target,
    types: &'a mut Types,
) -> Lowered<'a> {
    let signature = Signature { is_kernel: true, ..Signature::default() };
    let mut lowered = Lowered {
        values: Vec::new(),
        signature,
        diagnostics: Vec::new(),
        types,
        is_nvidia: target.gpu.is_nvidia(),
    };
    for Parameter { value, ty } in parameters {
        match value.shape.extent {
            None => lowered.add_unknown(value),
            Some(extent) if extent.size == Size::ZERO => {}
            Some(extent) => match resolver.representation(ty) {
                Some(Representation::Scalar(scalar)) => lowered.add_scalar(value, &scalar),
                // Whatever else it is, a record is no scalar.
                _ if lowered.is_nvidia && !matches!(value.shape.form, Form::Opaque) => {
                    lowered.add_integers(value, extent)
                }
                Some(Representation::Pair(first, second)) => lowered.add_pair(&value, [first, second]),
                Some(Representation::Memory) => lowered.add_pointer(value),
                None => lowered.refuse(value, "how rustc passes this type is not modelled"),
            },
        }
    }
    lowered
}

/// The parameters of a `#[kernel]`.
pub(super) fn with_slices_split(parameters: Vec<Parameter>, resolver: &Resolver<'_>) -> Vec<Value> {
    let mut values = Vec::new();
    for Parameter { value, ty } in parameters {
        match &value.shape.form {
            Form::Record { members, .. } if resolver.is_reference(ty) => {
                let part =
                    |name: &Option<String>| format!("{}.{}", value.name, name.as_deref().unwrap_or_default());
                values.extend(
                    members
                        .iter()
                        .map(|member| Value::new(part(&member.name), value.span, member.shape.clone())),
                );
            }
            _ => values.push(value),
        }
    }
    values
}

impl Lowered<'_> {
    fn add(&mut self, value: Value, ty: ir::Ty) -> Option<&mut Param> {
        let param = Param::new(ty, value.span, Origin::Param { index: self.values.len(), offset: 0 });
        self.values.push(value);
        if self.signature.is_partial {
            return None;
        }
        self.signature.params.push(param);
        self.signature.params.last_mut()
    }

    /// Nothing after it has a place.
    fn add_unknown(&mut self, value: Value) {
        self.signature.is_partial = true;
        self.values.push(value);
    }

    fn refuse(&mut self, value: Value, message: &str) {
        let error = Diagnostic::error(Code::RustKernelAbi, value.span, message);
        self.diagnostics.push(error.with_help("pass a pointer, or read the compiled kernel"));
        self.add_unknown(Value { shape: Shape::unknown(&value.shape.name), ..value });
    }

    fn warn(&mut self, value: &Value, how: &str) {
        let message = format!("rustc does not pass `{}` to an AMDGPU kernel as C would: {how}", value.name);
        self.diagnostics.push(Diagnostic::warning(Code::RustKernelAbi, value.span, message));
    }

    fn add_scalar(&mut self, value: Value, scalar: &Scalar) {
        if !self.is_nvidia && scalar.ty == ir::Type::Int(128) {
            self.warn(&value, "it is aligned to 8, not 16");
        }
        let extend = match scalar.ty {
            ir::Type::Int(1) => Extend::Zero,
            ir::Type::Int(..32) if self.is_nvidia => Extend::None,
            ir::Type::Int(..32) if scalar.class == Class::Signed => Extend::Sign,
            ir::Type::Int(..32) => Extend::Zero,
            _ => Extend::None,
        };
        let ty = self.types.add(scalar.ty.clone());
        if let Some(param) = self.add(value, ty) {
            param.extend = extend;
            param.align = scalar.pointee_align;
        }
    }

    /// As many integers, each as wide as the alignment, as fill the value.
    fn add_integers(&mut self, mut value: Value, extent: Extent) {
        if extent.align > Align::SIXTEEN {
            return self.refuse(value, "rustc panics on a kernel parameter that is aligned to more than 16");
        }
        let element = self.types.add(ir::Type::Int(extent.align.bits() as u32));
        let ty = match extent.size.bytes() / extent.align.bytes() {
            1 => ir::Type::Struct { name: None, fields: vec![element], packed: false },
            count => ir::Type::Array { count, element },
        };
        value.passing = Some("Passed as integers that are as wide as its alignment.".to_owned());
        let ty = self.types.add(ty);
        self.add(value, ty);
    }

    fn add_pair(&mut self, value: &Value, scalars: [Scalar; 2]) {
        self.warn(value, "its two fields become two arguments");
        for (scalar, (name, shape)) in scalars.iter().zip(leaves(&value.name, &value.shape)) {
            let mut part = Value::new(name, value.span, shape);
            part.passing = Some("One of the two arguments that rustc splits the value into.".to_owned());
            let ty = self.types.add(scalar.ty.clone());
            if let Some(param) = self.add(part, ty) {
                param.extend = if scalar.ty == ir::Type::Int(1) { Extend::Zero } else { Extend::None };
                param.align = scalar.pointee_align;
            }
        }
    }

    fn add_pointer(&mut self, value: Value) {
        self.warn(&value, "the argument is a pointer to it, which the launcher must supply");
        let pointer = Shape::scalar(format!("*const {}", value.shape.name), Class::Pointer, 8);
        let shape = Arc::new(Arc::unwrap_or_clone(pointer).with_pointee(Some(value.shape)));
        let passing = Some("rustc passes its address, not its bytes.".to_owned());
        let ty = self.types.add(ir::Type::Pointer(0));
        self.add(Value { shape, passing, ..value }, ty);
    }
}

/// The scalars within a pair, with their paths.
fn leaves(path: &str, shape: &Arc<Shape>) -> Vec<(String, Arc<Shape>)> {
    let Form::Record { members, .. } = &shape.form else { return vec![(path.to_owned(), shape.clone())] };
    let sized = members.iter().filter(|member| member.shape.size() != Some(Size::ZERO));
    sized
        .flat_map(|member| {
            leaves(&format!("{path}.{}", member.name.as_deref().unwrap_or_default()), &member.shape)
        })
        .collect()
}
