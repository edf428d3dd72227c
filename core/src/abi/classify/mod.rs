//! From a source signature to the IR signature that clang gives it, or that stands for nvcc's.

mod amdgpu;
mod bit_fields;
mod nvptx;
mod records;
mod storage;

use rustc_hash::FxHashMap;

use crate::abi::layout::{Dialect, Layouts};
use crate::base::diagnostics::Span;
use crate::model::ir::{self, Extend, Origin, Passing, Signature, Ty, Type, Types};
use crate::model::shape::{Class, Form};
use crate::model::source::{self, FunctionKind, Model, TypeId, TypeKind};
use crate::model::unit::{Backing, Function, Kind, Value};

/// How one value travels.
enum Mode {
    /// As its own IR type.
    Direct,
    /// As this other type, for this reason.
    Coerced(Ty, &'static str),
    /// As the fields of its IR struct, one argument each.
    Flattened,
    Dropped,
    /// The bytes are the argument, and IR names them through a pointer in this address space.
    InMemory {
        by_reference: bool,
        space: u32,
        words: &'static str,
    },
    /// Only its address travels, in this address space.
    Address(u32, &'static str),
}

pub(crate) struct Classifier<'a> {
    model: &'a Model,
    layouts: &'a Layouts,
    dialect: Dialect,
    types: &'a mut Types,
    /// By type, and whether it is the form for a base class.
    converted: FxHashMap<(TypeId, bool), Ty>,
    /// How often each struct name has been given out.
    names: FxHashMap<String, usize>,
    summaries: FxHashMap<TypeId, amdgpu::Summary>,
}

impl<'a> Classifier<'a> {
    pub fn new(model: &'a Model, layouts: &'a Layouts, dialect: Dialect, types: &'a mut Types) -> Self {
        let (converted, names, summaries) = Default::default();
        Self { model, layouts, dialect, types, converted, names, summaries }
    }

    pub fn function(&mut self, function: &source::Function, symbol: String) -> Function {
        let (is_kernel, span) = (function.kind == FunctionKind::Kernel, function.span);
        let mut signature = Signature {
            symbol,
            span,
            is_kernel,
            variadic: function.variadic.then(Vec::new),
            ..Signature::default()
        };
        let mut registers = amdgpu::REGISTER_BUDGET;
        let has_result = !matches!(self.model.bare(function.result), TypeKind::Void);
        let result = has_result.then(|| {
            let mode = self.layouts[function.result].extent.map(|_| self.result_mode(function.result));
            self.value("result".to_owned(), function.result, span, None, mode, &mut signature)
        });
        let this = function.this.map(|ty| source::Param {
            name: Some("this".to_owned()),
            ty,
            span,
            grid_constant: false,
            is_restrict: false,
            is_const: false,
        });
        let lower = |(index, param): (usize, &source::Param)| {
            let mode = self.layouts[param.ty]
                .extent
                .map(|_| self.parameter_mode(param.ty, is_kernel, &mut registers));
            let (name, first) =
                (param.name.clone().unwrap_or_else(|| index.to_string()), signature.params.len());
            let value = self.value(name, param.ty, param.span, Some(index), mode, &mut signature);
            for own in &mut signature.params[first..] {
                (own.no_alias, own.grid_constant) =
                    (param.is_restrict, param.grid_constant && self.dialect.target.gpu.is_nvidia());
            }
            value
        };
        let params = this.iter().chain(&function.params).enumerate().map(lower).collect();
        let remarks = function.template_note.iter().cloned().chain(self.adjust(&mut signature)).collect();
        let kind = if is_kernel { Kind::Kernel } else { Kind::Device };
        Function {
            result,
            remarks,
            ..Function::new(&function.name, kind, span, params, Backing::Ir(Box::new(signature)))
        }
    }

    fn parameter_mode(&mut self, ty: TypeId, is_kernel: bool, registers: &mut u64) -> Mode {
        match self.dialect.target.gpu.is_nvidia() {
            true => self.nvptx_parameter(ty, is_kernel),
            false if is_kernel => self.amdgpu_kernel_parameter(ty),
            false => self.amdgpu_parameter(ty, registers),
        }
    }

    fn result_mode(&mut self, ty: TypeId) -> Mode {
        if self.dialect.target.gpu.is_nvidia() { self.nvptx_result(ty) } else { self.amdgpu_result(ty) }
    }

    /// Adds what the toolchain as a whole implies, and returns what must be said about it.
    fn adjust(&self, signature: &mut Signature) -> Option<String> {
        let target = self.dialect.target;
        if self.dialect.is_nvcc_device() {
            return Some("Offsets and sizes are nvcc's. The instructions are LLVM's, which nvcc's resemble but need not equal.".to_owned());
        }
        (signature.is_kernel && !target.gpu.is_nvidia() && target.preload > 0).then(|| {
            let waived = ["dispatch-ptr", "queue-ptr", "dispatch-id", "flat-scratch-init"];
            signature.attributes.extend(waived.map(|what| (format!("amdgpu-no-{what}"), String::new())));
            "The SGPR numbers are for a body that needs no dispatch pointer, queue pointer or dispatch id."
                .to_owned()
        })
    }

    fn is_aggregate(&self, ty: TypeId) -> bool {
        matches!(
            self.model.bare(ty),
            TypeKind::Record(_)
                | TypeKind::Complex(_)
                | TypeKind::MemberPointer { to_function: true }
                | TypeKind::Opaque { .. }
        )
    }

    /// Adds a parameter, or with no index the result, to the signature. No mode means an unknown type.
    fn value(
        &mut self,
        name: String,
        ty: TypeId,
        span: Span,
        index: Option<usize>,
        mode: Option<Mode>,
        signature: &mut Signature,
    ) -> Value {
        let value = Value::new(name, span, self.layouts[ty].shape.clone());
        // An assumed size does not say whether the type is a scalar, which decides how it travels in registers.
        let needs_more = matches!(self.model.bare(ty), TypeKind::Opaque { .. }) && !signature.is_kernel;
        let Some(mode) = mode.filter(|_| !signature.is_partial && !needs_more) else {
            signature.is_partial = true;
            return value;
        };
        let origin = |offset| index.map_or(Origin::Result, |index| Origin::Param { index, offset });
        let (plain, whole) = (|ty| ir::Param::new(ty, span, origin(0)), self.in_memory(ty));
        let (params, words) = match mode {
            Mode::Direct => (vec![self.direct(ty, plain(whole), signature.is_kernel)], None),
            Mode::Coerced(other, words) => {
                (vec![plain(other)], Some(words.replace("TYPE", &self.types.spell(other, false))))
            }
            Mode::Dropped => (Vec::new(), Some("An empty struct is not passed at all.".to_owned())),
            Mode::Flattened => {
                let Type::Struct { fields, .. } = &self.types[whole] else { return value };
                let part = |(&field, &offset)| ir::Param::new(field, span, origin(offset));
                let words = "It fits in what is left of the 16 registers, so each field of its IR struct is an argument.";
                (fields.iter().zip(self.types.offsets(whole)).map(part).collect(), Some(words.to_owned()))
            }
            Mode::InMemory { by_reference, space, words } => {
                let passing = if by_reference { Passing::ByRef(whole) } else { Passing::ByVal(whole) };
                let is_align_exact = self.dialect.is_nvcc_device();
                let align = self.layouts[ty]
                    .extent
                    .filter(|_| is_align_exact)
                    .map_or(self.layouts[ty].own_align, |extent| extent.align);
                let origin =
                    if by_reference && !signature.is_kernel { Origin::AddressOf(index) } else { origin(0) };
                let pointer = plain(self.types.add(Type::Pointer(space)));
                (
                    vec![ir::Param {
                        passing,
                        origin,
                        align: Some(align),
                        is_align_exact,
                        has_aligned_reads: true,
                        ..pointer
                    }],
                    Some(words.to_owned()),
                )
            }
            Mode::Address(space, words) => {
                let (passing, align) = if index.is_none() {
                    (Passing::StructReturn(Some(whole)), Some(self.layouts[ty].own_align))
                } else {
                    Default::default()
                };
                signature.params.push(ir::Param {
                    passing,
                    align,
                    ..ir::Param::new(self.types.add(Type::Pointer(space)), span, Origin::AddressOf(index))
                });
                return Value { passing: Some(words.to_owned()), ..value };
            }
        };
        match index {
            Some(_) => signature.params.extend(params),
            None => signature.result = params.into_iter().next(),
        }
        if let (Some(result), true) =
            (&mut signature.result, index.is_none() && self.dialect.is_nvcc_device() && self.is_aggregate(ty))
        {
            result.stack_align = Some(self.layouts[ty].own_align);
        }
        Value { passing: words, ..value }
    }

    fn direct(&mut self, ty: TypeId, mut param: ir::Param, is_kernel: bool) -> ir::Param {
        let (is_nvidia, laid) = (self.dialect.target.gpu.is_nvidia(), &self.layouts[ty]);
        param.ty = self.in_register(ty, is_kernel);
        let is_promoted =
            |bits| bits < 32 || matches!(self.model.bare(ty), TypeKind::Scalar(source::Scalar::WideChar));
        if let Form::Scalar { class, bits } = &laid.shape.form
            && is_promoted(*bits)
            && (is_nvidia || !is_kernel)
        {
            param.extend =
                [(Class::Signed, Extend::Sign), (Class::Unsigned, Extend::Zero), (Class::Bool, Extend::Zero)]
                    .iter()
                    .find(|own| own.0 == *class)
                    .map_or(Extend::None, |own| own.1);
        }
        match self.model.bare(ty) {
            TypeKind::Handle(handle) => param.handle = Some(handle.kind()),
            TypeKind::Pointer(pointer)
                if let Some(pointee) = pointer.pointee.filter(|&own| self.layouts[own].extent.is_some()) =>
            {
                let states_align =
                    pointer.kind != source::Indirection::Pointer || (is_kernel && self.dialect.is_opencl());
                param.align =
                    self.layouts[pointee].extent.filter(|_| states_align).map(|extent| extent.align);
                param.pointee = (!is_kernel).then(|| self.in_memory(pointee));
            }
            _ => {}
        }
        param
    }
}
