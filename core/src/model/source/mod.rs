//! C, C++ and OpenCL declarations as written, after template instantiation.
//!
//! The model says nothing about sizes: `layout` works those out for one toolchain. Types are added in
//! dependency order, so they can be laid out as they come.

mod doubt;
mod function;
mod record;
mod types;

pub(crate) use doubt::{Doubt, DoubtTable, Doubts, MissingHeader, NvccHazard};
pub(crate) use function::{Function, FunctionKind, Param, Reached, Variable};
pub(crate) use record::{Base, Declared, Field, Record, RecordKind, SpecialMembers};
pub(crate) use types::{
    AddressSpace, Enum, Handle, Indirection, Pointer, Scalar, SourceLimit, Type, TypeId, TypeKind, Unknown,
    UnknownCause,
};

use crate::base::diagnostics::Span;

/// Everything that one compiler pass, device or host, declares.
#[derive(Default)]
pub(crate) struct Model {
    types: Vec<Type>,
    pub(crate) functions: Vec<Function>,
    pub(crate) variables: Vec<Variable>,
    /// The records that the user's own text defines, names or reaches, which can be viewed even if no function takes them.
    pub(crate) viewable: Vec<TypeId>,
    /// Those of them that the `instantiate` option names.
    pub(crate) asked: Vec<TypeId>,
    /// What the `Doubts` of types and functions stand for. The preprocessor starts it.
    pub(crate) doubts: DoubtTable,
}

impl Model {
    /// Adds a type under the name that users see, such as `const float *` or `Batch<float, 640>`.
    pub(crate) fn add(&mut self, name: impl Into<String>, kind: TypeKind) -> TypeId {
        self.add_with_doubts(name, kind, Doubts::NONE)
    }

    /// `doubts` are those of its own declaration. `layout` adds those of the types that it holds by value.
    pub(crate) fn add_with_doubts(
        &mut self,
        name: impl Into<String>,
        kind: TypeKind,
        doubts: Doubts,
    ) -> TypeId {
        self.types.push(Type { name: name.into(), identifier: None, kind, doubts });
        TypeId(self.types.len() as u32 - 1)
    }

    pub(crate) fn set_identifier(&mut self, id: TypeId, identifier: &str) {
        self.types[id.0 as usize].identifier = Some(identifier.to_owned());
    }

    /// The types after the first `known`.
    pub(crate) fn ids_after(&self, known: usize) -> impl Iterator<Item = TypeId> + use<> {
        (known..self.types.len()).map(|index| TypeId(index as u32))
    }

    /// The type under its aliases.
    pub(crate) fn unaliased(&self, mut id: TypeId) -> TypeId {
        while let TypeKind::Alias { target, .. } = self[id].kind {
            id = target;
        }
        id
    }

    /// What it is, under its aliases.
    pub(crate) fn bare(&self, id: TypeId) -> &TypeKind {
        &self[self.unaliased(id)].kind
    }

    /// Where it is defined, or where what is missing is named.
    pub(crate) fn span_of(&self, id: TypeId) -> Span {
        match self.bare(id) {
            TypeKind::Record(record) => record.span,
            TypeKind::Unknown(unknown) => unknown.span,
            _ => Span::NOWHERE,
        }
    }
}

impl std::ops::Index<TypeId> for Model {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.index()]
    }
}
