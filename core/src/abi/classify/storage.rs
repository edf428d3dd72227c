//! The IR type of each source type (clang's `CodeGenTypes::ConvertType` and `ConvertTypeForMem`).

use super::Classifier;
use crate::base::units::Size;
use crate::model::ir::{Ty, Type};
use crate::model::shape::{Class, Form};
use crate::model::source::{AddressSpace, Handle, TypeId, TypeKind};

/// A class has two IR structs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    CompleteObject,
    /// Without its virtual bases, and the tail padding that a derived class may reuse.
    Base,
}

impl Classifier<'_> {
    /// As a value: `bool` is `i1`, and a HIP kernel's plain pointers are global (`coerceKernelArgumentType`).
    pub(super) fn in_register(&mut self, ty: TypeId, is_kernel: bool) -> Ty {
        let stored = self.in_memory(ty);
        let is_hip_kernel = is_kernel && !self.is_nvidia() && !self.dialect.is_opencl();
        match (self.model.bare(ty), &self.layouts[ty].shape.form) {
            (TypeKind::BitInt { bits, .. }, _) => self.types.add(Type::Int(*bits)),
            (_, Form::Scalar { class: Class::Bool, .. }) => self.types.add(Type::Int(1)),
            _ if is_hip_kernel && self.types[stored] == self.pointer_to(AddressSpace::Generic) => {
                self.types.add(self.pointer_to(AddressSpace::Global))
            }
            _ => stored,
        }
    }

    pub(super) fn in_memory(&mut self, ty: TypeId) -> Ty {
        self.convert(ty, Role::CompleteObject)
    }

    pub(super) fn convert(&mut self, ty: TypeId, role: Role) -> Ty {
        let ty = self.model.unaliased(ty);
        if let Some(&known) = self.converted.get(&(ty, role)) {
            return known;
        }
        let layout = &self.layouts[ty];
        let converted = match (&self.model[ty].kind, &layout.record) {
            (TypeKind::Record(record), Some(placed)) if layout.shrinkage == Size::ZERO => {
                self.record(ty, record, placed, role)
            }
            _ => {
                let converted = self.convert_other(ty);
                self.types.add(converted)
            }
        };
        self.converted.insert((ty, role), converted);
        converted
    }

    fn convert_other(&mut self, ty: TypeId) -> Type {
        let shape = &self.layouts[ty].shape;
        let pair = |part| Type::Struct { name: None, fields: vec![part; 2], packed: false };
        match (&self.model[ty].kind, &shape.form) {
            (TypeKind::Pointer(pointer), _) => self.pointer_to(pointer.space),
            (TypeKind::Handle(handle), _) => self.pointer_to(self.space_of(*handle)),
            (TypeKind::MemberPointer { to_function: true }, _) => pair(self.types.add(Type::Int(64))),
            (TypeKind::MemberPointer { to_function: false }, _) => Type::Int(64),
            (TypeKind::Complex(part), _) => pair(self.in_memory(*part)),
            (TypeKind::Atomic(value), _) => {
                let value = self.in_memory(*value);
                self.types[value].clone()
            }
            (TypeKind::Array { element, count }, _) => {
                Type::Array { count: count.unwrap_or(0), element: self.in_memory(*element) }
            }
            (TypeKind::Vector { element, count }, _) if !self.is_aggregate(*element) => {
                Type::Vector { count: *count, element: self.in_memory(*element) }
            }
            (_, Form::Scalar { class: Class::Float(float), .. }) => Type::Float(*float),
            (_, Form::Scalar { .. }) => Type::Int(shape.known_size().to_bits().count() as u32),
            _ => Type::Array { count: shape.known_size().bytes(), element: self.types.add(Type::Int(8)) },
        }
    }

    fn pointer_to(&self, space: AddressSpace) -> Type {
        Type::Pointer(self.dialect.space(space))
    }

    /// `TargetInfo::getOpenCLTypeAddrSpace`, and AMDGPU's override of it.
    fn space_of(&self, handle: Handle) -> AddressSpace {
        match handle {
            Handle::Sampler => AddressSpace::Constant,
            Handle::Image if !self.is_nvidia() => AddressSpace::Constant,
            Handle::Queue | Handle::Event if self.is_nvidia() => AddressSpace::Generic,
            Handle::Image | Handle::Pipe | Handle::Queue | Handle::Event => AddressSpace::Global,
        }
    }

    /// `CGRecordLowering::getByteArrayType`.
    pub(super) fn byte_array(&mut self, size: Size) -> Ty {
        let element = self.types.add(Type::Int(8));
        if size.bytes() == 1 { element } else { self.types.add(Type::Array { count: size.bytes(), element }) }
    }

    pub(super) fn integer(&mut self, size: Size) -> Ty {
        self.types.add(Type::Int(size.to_bits().count() as u32))
    }

    /// With its padding.
    pub(super) fn ir_size(&self, ty: Ty) -> Size {
        Size::from_bytes(self.types.size(ty))
    }
}
