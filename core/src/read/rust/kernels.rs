//! How an `extern "ptx-kernel"` or `extern "gpu-kernel"` function takes its parameters.
//!
//! They are lowered to IR as rustc 1.95 lowers them without `-O`, in `rustc_target::callconv::{nvptx64, amdgpu}`;
//! `tests/recorded/rust-kernels.txt` holds this to rustc.
//!
//! ```text
//!                     NVPTX                      AMDGPU
//! one scalar          as it is                   as it is
//! two scalars         an array of integers       two arguments
//! other aggregates    an array of integers       a pointer to the value
//! no size             left out                   left out
//! ```

use std::sync::Arc;

use super::resolver::scalar_shape;
use super::rustc::{self, Primitive, Representation, Scalar};
use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::units::{Align, Size};
use crate::model::ir::{self, Extend, Origin, Param, Signature, Types};
use crate::model::shape::{Class, Extent, Form, Shape, join};
use crate::model::unit::Value;

pub(super) const REMARK: &str =
    "The parameters are lowered as rustc 1.95 lowers them, which Rust does not promise to keep.";

/// A parameter as it is written.
pub(super) struct Parameter {
    pub value: Value,
    /// None where a type in it is known only by its size, or not at all.
    pub representation: Option<Representation>,
    pub is_reference: bool,
}

/// The parameters that the kernel really has, and their IR as far as it is known.
pub(super) struct Lowered<'a> {
    pub values: Vec<Value>,
    pub signature: Signature,
    pub diagnostics: Vec<Diagnostic>,
    pub types: &'a mut Types,
    is_nvidia: bool,
}

pub(super) fn lower(parameters: Vec<Parameter>, is_nvidia: bool, types: &mut Types) -> Lowered<'_> {
    let mut lowered = Lowered::new(is_nvidia, types);
    for Parameter { value, representation, .. } in parameters {
        match value.shape.extent {
            None => lowered.add_unknown(value),
            Some(extent) if extent.size == Size::ZERO => {}
            Some(extent) => match representation {
                Some(Representation::Scalar(scalar)) => lowered.add_scalar(value, scalar),
                // Whatever else it is, a record is no scalar.
                _ if is_nvidia && !matches!(value.shape.form, Form::Opaque) => {
                    lowered.add_integers(value, extent)
                }
                Some(Representation::Pair(first, second)) => {
                    lowered.warn(&value, "its two scalars become two arguments");
                    lowered.add_pair(&value, first, second);
                }
                Some(Representation::Memory) => lowered.add_pointer(value, extent),
                None => lowered.refuse(value, "how rustc passes a type depends on more than its size"),
            },
        }
    }
    lowered
}

impl<'a> Lowered<'a> {
    pub fn new(is_nvidia: bool, types: &'a mut Types) -> Self {
        let signature = Signature { is_kernel: true, ..Signature::default() };
        Self { values: Vec::new(), signature, diagnostics: Vec::new(), types, is_nvidia }
    }

    pub fn add(&mut self, value: Value, ty: ir::Ty) -> Option<&mut Param> {
        let param = Param::new(ty, value.span, Origin::Param { index: self.values.len(), offset: 0 });
        self.values.push(value);
        if self.signature.is_partial {
            return None;
        }
        self.signature.params.push(param);
        self.signature.params.last_mut()
    }

    /// Nothing after it has a place.
    pub fn add_unknown(&mut self, value: Value) {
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

    /// Adds a scalar with the attributes that its type alone gives it.
    fn add_plain(&mut self, value: Value, scalar: Scalar) -> Option<&mut Param> {
        let ty = self.types.add(scalar.ir_type());
        let param = self.add(value, ty)?;
        param.extend = if scalar.is_bool() { Extend::Zero } else { Extend::None };
        param.align = scalar.pointee_align;
        Some(param)
    }

    pub fn add_scalar(&mut self, value: Value, scalar: Scalar) {
        let bytes = scalar.extent.size.bytes();
        if scalar.extent.align.bytes() < bytes {
            self.warn(&value, "it is aligned to 8, not 16");
        }
        let is_extended = !self.is_nvidia && bytes < 4;
        if let Some(param) = self.add_plain(value, scalar)
            && let Primitive::Integer { is_signed } = scalar.primitive
            && is_extended
        {
            param.extend = if is_signed { Extend::Sign } else { Extend::Zero };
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

    pub fn add_pair(&mut self, whole: &Value, first: Scalar, second: Scalar) {
        for (scalar, offset) in [(first, Size::ZERO), (second, rustc::second_offset(first, second))] {
            let unnamed =
                || Value::new(format!("{}+{}", whole.name, offset.bytes()), whole.span, scalar_shape(scalar));
            let mut part = scalar_at(whole, offset, scalar.extent.size).unwrap_or_else(unnamed);
            part.passing = Some("One of the two arguments that the value is split into.".to_owned());
            let shape = Arc::unwrap_or_clone(part.shape).with_assumptions(&whole.shape.assumptions);
            self.add_plain(Value { shape: Arc::new(shape), ..part }, scalar);
        }
    }

    fn add_pointer(&mut self, value: Value, extent: Extent) {
        self.warn(&value, "the argument is a pointer to it, which the launcher must supply");
        let pointer = Shape::scalar(format!("*const {}", value.shape.name), Class::Pointer, 8);
        let pointer = Arc::unwrap_or_clone(pointer).with_assumptions(&value.shape.assumptions);
        let shape = Arc::new(pointer.with_pointee(Some(value.shape)));
        let passing = Some("rustc passes its address, not its bytes.".to_owned());
        let ty = self.types.add(ir::Type::Pointer(0));
        if let Some(param) = self.add(Value { shape, passing, ..value }, ty) {
            param.align = Some(extent.align);
        }
    }
}

/// The first field of that size at that offset, named by its path.
fn scalar_at(whole: &Value, offset: Size, size: Size) -> Option<Value> {
    let mut path = whole.name.clone();
    let mut shape = &whole.shape;
    let mut within = offset.to_bits();
    while let Form::Record { members, .. } = &shape.form {
        let member = members.iter().find(|member| {
            member.bits(Default::default()).is_some_and(|bits| bits.start <= within && within < bits.end)
        })?;
        path = join(&path, member.name.as_deref().unwrap_or_default());
        within = within - member.bit_offset?;
        shape = &member.shape;
    }
    (shape.size() == Some(size)).then(|| Value::new(path, whole.span, shape.clone()))
}
