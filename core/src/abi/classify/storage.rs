//! The IR type of each source type.

use super::Classifier;
use crate::model::ir::{Ty, Type};
use crate::model::shape::{Class, Form};
use crate::model::source::{Handle, TypeId, TypeKind};

impl Classifier<'_> {
    /// As a value: `bool` is `i1`, and an AMD kernel's plain pointers are global.
    pub(super) fn in_register(&mut self, ty: TypeId, is_kernel: bool) -> Ty {
        let stored = self.in_memory(ty);
        let is_global = is_kernel && !self.dialect.target.gpu.is_nvidia() && !self.dialect.is_opencl();
        match self.layouts[ty].shape.form {
            Form::Scalar { class: Class::Bool, .. } => self.types.add(Type::Int(1)),
            _ if is_global && self.types[stored] == Type::Pointer(0) => self.types.add(Type::Pointer(1)),
            _ => stored,
        }
    }

    pub(super) fn in_memory(&mut self, ty: TypeId) -> Ty {
        self.convert(ty, false)
    }

    /// `as_base` leaves out the tail padding that a derived class may reuse.
    pub(super) fn convert(&mut self, ty: TypeId, as_base: bool) -> Ty {
        if let Some(&known) = self.converted.get(&(ty, as_base)) {
            return known;
        }
        let (model, laid) = (self.model, &self.layouts[ty]);
        let size = laid.shape.known_size().bytes();
        let pair = |part| Type::Struct { name: None, fields: vec![part; 2], packed: false };
        let converted = match (&model[ty].kind, &laid.shape.form) {
            (TypeKind::Alias { target, .. }, _) => return self.convert(*target, as_base),
            (TypeKind::Record(record), _)
                if laid.shrinkage == 0
                    && let Some(layout) = &laid.record =>
            {
                self.record(ty, record, layout, as_base)
            }
            (TypeKind::Pointer(pointer), _) => Type::Pointer(self.dialect.space(pointer.space)),
            (TypeKind::Handle(Handle::Image), _) if !self.dialect.target.gpu.is_nvidia() => Type::Pointer(4),
            (TypeKind::Handle(Handle::Sampler), _) => Type::Pointer(4),
            (TypeKind::Handle(Handle::Queue | Handle::Event), _) if self.dialect.target.gpu.is_nvidia() => {
                Type::Pointer(0)
            }
            (TypeKind::Handle(_), _) => Type::Pointer(1),
            (TypeKind::MemberPointer { to_function: true }, _) => pair(self.types.add(Type::Int(64))),
            (TypeKind::MemberPointer { .. }, _) => Type::Int(64),
            (TypeKind::Complex(part), _) => pair(self.in_memory(*part)),
            (TypeKind::Array { element, count }, _) => {
                Type::Array { count: count.unwrap_or(0), element: self.in_memory(*element) }
            }
            (TypeKind::Vector { element, count }, _) if !self.is_aggregate(*element) => {
                Type::Vector { count: *count, element: self.in_memory(*element) }
            }
            (_, Form::Scalar { class: Class::Float(float), .. }) => Type::Float(*float),
            (_, Form::Scalar { bits, .. }) => Type::Int(*bits as u32),
            _ => Type::Array { count: size, element: self.types.add(Type::Int(8)) },
        };
        let id = self.types.add(converted);
        self.converted.insert((ty, as_base), id);
        id
    }

    pub(super) fn bytes(&mut self, count: u64) -> Ty {
        let element = self.types.add(Type::Int(8));
        if count == 1 { element } else { self.types.add(Type::Array { count, element }) }
    }

    pub(super) fn integer(&mut self, bytes: u64) -> Ty {
        self.types.add(Type::Int(bytes as u32 * 8))
    }
}
