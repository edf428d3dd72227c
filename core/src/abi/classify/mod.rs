//! From a source signature to the IR signature that clang gives it, or that stands for nvcc's.
//!
//! It takes a function whose types are laid out. `nvptx` and `amdgpu` choose each value's [`Mode`], `storage`
//! and `records` give the IR types, and this file builds the IR parameters from the two, as clang's
//! `CodeGenTypes::GetFunctionType` and `ConstructAttributeList` do. The signature is the one before
//! optimisation, and ends at the first value whose type is not known.

mod amdgpu;
mod bit_fields;
mod mode;
mod nvptx;
mod records;
mod storage;

use rustc_hash::FxHashMap;

use crate::abi::layout::{Dialect, Layouts};
use crate::base::diagnostics::Span;
use crate::base::units::Size;
use crate::model::ir::{self, Extend, Origin, Passing, Signature, Ty, Type, Types};
use crate::model::shape::{Class, Form};
use crate::model::source::{self, FunctionKind, Indirection, Model, Scalar, TypeId, TypeKind};
use crate::model::unit::{Backing, Function, Kind, Value};
use mode::{Memory, Mode};
use storage::Role;

pub(crate) struct Classifier<'a> {
    model: &'a Model,
    layouts: &'a Layouts,
    dialect: Dialect,
    types: &'a mut Types,
    converted: FxHashMap<(TypeId, Role), Ty>,
    /// How often each struct name has been given out.
    struct_names: FxHashMap<String, usize>,
    summaries: FxHashMap<TypeId, amdgpu::Summary>,
}

/// A parameter or the result.
#[derive(Clone, Copy)]
struct Operand {
    ty: TypeId,
    span: Span,
    /// `None` for the result.
    index: Option<usize>,
    is_of_kernel: bool,
}

impl Operand {
    /// An IR parameter that carries its bytes from `offset` on.
    fn carrier(self, ty: Ty, offset: u64) -> ir::Param {
        ir::Param::new(
            ty,
            self.span,
            self.index.map_or(Origin::Result, |index| Origin::Param { index, offset }),
        )
    }
}

impl<'a> Classifier<'a> {
    pub fn new(model: &'a Model, layouts: &'a Layouts, dialect: Dialect, types: &'a mut Types) -> Self {
        Self {
            model,
            layouts,
            dialect,
            types,
            converted: FxHashMap::default(),
            struct_names: FxHashMap::default(),
            summaries: FxHashMap::default(),
        }
    }

    pub fn function(&mut self, function: &source::Function, symbol: String) -> Function {
        let is_kernel = function.kind == FunctionKind::Kernel;
        let span = function.span;
        let variadic = function.variadic.then(Vec::new);
        let mut signature = Signature { symbol, span, is_kernel, variadic, ..Signature::default() };
        let mut registers_left = amdgpu::REGISTER_BUDGET;

        let mut result = None;
        if !matches!(self.model.bare(function.result), TypeKind::Void) {
            let operand = Operand { ty: function.result, span, index: None, is_of_kernel: is_kernel };
            result = Some(self.add("result".to_owned(), operand, &mut registers_left, &mut signature));
        }
        let this = function.this.map(|ty| source::Param::this(ty, span));
        let mut params = Vec::new();
        for (index, param) in this.iter().chain(&function.params).enumerate() {
            let name = param.name.clone().unwrap_or_else(|| index.to_string());
            let operand =
                Operand { ty: param.ty, span: param.span, index: Some(index), is_of_kernel: is_kernel };
            let first = signature.params.len();
            params.push(self.add(name, operand, &mut registers_left, &mut signature));
            for carrier in &mut signature.params[first..] {
                carrier.no_alias = param.is_restrict;
                carrier.grid_constant = param.grid_constant && self.is_nvidia();
            }
        }

        let remarks =
            function.template_note.iter().cloned().chain(self.apply_toolchain(&mut signature)).collect();
        let kind = if is_kernel { Kind::Kernel } else { Kind::Device };
        let backing = Backing::Ir(Box::new(signature));
        Function {
            result,
            remarks,
            body: function.body.clone(),
            ..Function::new(&function.name, kind, span, params, backing)
        }
    }

    fn is_nvidia(&self) -> bool {
        self.dialect.target.gpu.is_nvidia()
    }

    /// Zero if it is not known.
    fn size_of(&self, ty: TypeId) -> Size {
        self.layouts[ty].extent.map_or(Size::ZERO, |extent| extent.size)
    }

    /// `isAggregateTypeForABI`.
    fn is_aggregate(&self, ty: TypeId) -> bool {
        matches!(
            self.model.bare(ty),
            TypeKind::Record(_)
                | TypeKind::Complex(_)
                | TypeKind::MemberPointer { to_function: true }
                | TypeKind::Opaque { .. }
        )
    }

    /// Adds what the toolchain as a whole implies, and returns what must be said about it.
    fn apply_toolchain(&self, signature: &mut Signature) -> Option<String> {
        if self.dialect.is_nvcc_device() {
            let remark = "Offsets and sizes are nvcc's. The instructions are LLVM's, which nvcc's resemble but need not equal.";
            return Some(remark.to_owned());
        }
        if !signature.is_kernel || self.is_nvidia() || self.dialect.target.preload == 0 {
            return None;
        }
        // `AMDGPUAttributor` finds these for a body that has no use for them, which frees SGPRs to preload into.
        for input in ["dispatch-ptr", "queue-ptr", "dispatch-id", "flat-scratch-init"] {
            signature.attributes.push((format!("amdgpu-no-{input}"), String::new()));
        }
        Some(
            "The SGPR numbers are for a body that needs no dispatch pointer, queue pointer or dispatch id."
                .to_owned(),
        )
    }

    fn add(
        &mut self,
        name: String,
        operand: Operand,
        registers_left: &mut u64,
        signature: &mut Signature,
    ) -> Value {
        let layout = &self.layouts[operand.ty];
        let value = Value::new(name, operand.span, layout.shape.clone());
        // An assumed size does not say whether the type is a scalar, which decides how it travels in registers.
        let is_too_vague =
            matches!(self.model.bare(operand.ty), TypeKind::Opaque { .. }) && !operand.is_of_kernel;
        signature.is_partial |= layout.extent.is_none() || is_too_vague;
        if signature.is_partial {
            return value;
        }
        let mode = self.mode(operand, registers_left);
        let mut carriers = self.carriers(operand, mode);
        if operand.index.is_some() || matches!(mode, Mode::Address { .. }) {
            signature.params.append(&mut carriers);
        } else {
            signature.result = carriers.pop();
        }
        Value { passing: mode.explain(self.types), ..value }
    }

    fn mode(&mut self, operand: Operand, registers_left: &mut u64) -> Mode {
        let ty = operand.ty;
        match operand.index {
            None if self.is_nvidia() => self.nvptx_result(ty),
            None => self.amdgpu_result(ty),
            Some(_) if self.is_nvidia() => self.nvptx_parameter(ty, operand.is_of_kernel),
            Some(_) if operand.is_of_kernel => self.amdgpu_kernel_parameter(ty),
            Some(_) => self.amdgpu_parameter(ty, registers_left),
        }
    }

    /// The IR parameters that the operand becomes.
    fn carriers(&mut self, operand: Operand, mode: Mode) -> Vec<ir::Param> {
        let whole = self.in_memory(operand.ty);
        match mode {
            Mode::Direct => vec![self.direct(operand)],
            Mode::Coerced { ty, .. } => vec![operand.carrier(ty, 0)],
            Mode::Dropped => Vec::new(),
            Mode::Flattened => match &self.types[whole] {
                Type::Struct { fields, .. } => {
                    let offsets = self.types.offsets(whole);
                    fields
                        .iter()
                        .zip(offsets)
                        .map(|(&field, &offset)| operand.carrier(field, offset))
                        .collect()
                }
                _ => vec![operand.carrier(whole, 0)],
            },
            Mode::InMemory(memory) => vec![self.in_memory_carrier(operand, whole, memory)],
            Mode::Address { space, .. } => {
                let pointer = self.types.add(Type::Pointer(space));
                let mut address = ir::Param::new(pointer, operand.span, Origin::AddressOf(operand.index));
                if operand.index.is_none() {
                    address.passing = Passing::StructReturn(Some(whole));
                    address.align = Some(self.layouts[operand.ty].natural_align);
                }
                vec![address]
            }
        }
    }

    fn in_memory_carrier(&mut self, operand: Operand, mut whole: Ty, memory: Memory) -> ir::Param {
        let layout = &self.layouts[operand.ty];
        // llc would raise the parameter to the alignment of its IR type, which a packed struct around it lacks.
        let is_under_aligned = layout.extent.is_some_and(|extent| extent.align < self.types.align(whole));
        if is_under_aligned && self.dialect.is_nvcc_device() {
            whole = self.types.add(Type::Struct { name: None, fields: vec![whole], packed: true });
        }
        let mut carrier = operand.carrier(self.types.add(Type::Pointer(memory.space())), 0);
        carrier.passing =
            if memory.is_by_reference() { Passing::ByRef(whole) } else { Passing::ByVal(whole) };
        if memory == Memory::StackForLackOfRegisters {
            carrier.origin = Origin::AddressOf(operand.index);
        }
        // clang ignores a typedef's `aligned` here, and nvcc honours it (measured: `quirks.cu`).
        carrier.is_align_exact = self.dialect.is_nvcc_device();
        let stated = if carrier.is_align_exact { layout.extent.map(|extent| extent.align) } else { None };
        carrier.align = stated.or(Some(layout.natural_align));
        carrier.has_aligned_reads = true;
        carrier
    }

    fn direct(&mut self, operand: Operand) -> ir::Param {
        let ty = operand.ty;
        let mut carrier = operand.carrier(self.in_register(ty, operand.is_of_kernel), 0);
        if self.is_nvidia() || !operand.is_of_kernel {
            carrier.extend = self.extension(ty);
        }
        // nvcc aligns a returned struct as C++ does, and clang as its IR type (measured with `float4`).
        if operand.index.is_none() && self.dialect.is_nvcc_device() && self.is_aggregate(ty) {
            carrier.stack_align = Some(self.layouts[ty].natural_align);
        }
        match *self.model.bare(ty) {
            TypeKind::Handle(handle) => carrier.handle = Some(handle.kind()),
            TypeKind::Pointer(source::Pointer { kind, pointee: Some(pointee), .. })
                if let Some(extent) = self.layouts[pointee].extent =>
            {
                let states_align =
                    kind != Indirection::Pointer || (operand.is_of_kernel && self.dialect.is_opencl());
                carrier.align = states_align.then_some(extent.align);
                carrier.pointee = (!operand.is_of_kernel).then(|| self.in_memory(pointee));
            }
            _ => {}
        }
        carrier
    }

    /// `isPromotableIntegerTypeForABI`, which counts `wchar_t` whatever its width.
    fn extension(&self, ty: TypeId) -> Extend {
        let Form::Scalar { class, bits } = self.layouts[ty].shape.form else { return Extend::None };
        let is_promoted = bits < 32 || matches!(self.model.bare(ty), TypeKind::Scalar(Scalar::WideChar));
        match class {
            Class::Signed if is_promoted => Extend::Sign,
            Class::Unsigned | Class::Bool if is_promoted => Extend::Zero,
            _ => Extend::None,
        }
    }
}
