//! Structs, classes and unions.

use super::TypeId;
use crate::base::diagnostics::Span;
use crate::base::units::{Align, Bits};

/// A complete record.
///
/// A member that could not be read is a field of an `Unknown` type, in its place; so is one whose width or
/// alignment is unknown.
#[derive(Default)]
pub(crate) struct Record {
    pub(crate) kind: RecordKind,
    pub(crate) span: Span,
    /// Where `struct` stands.
    pub(crate) keyword: Span,
    pub(crate) bases: Vec<Base>,
    /// The non-static data members, in order.
    pub(crate) fields: Vec<Field>,
    /// The largest `alignas`, `aligned` or `__declspec(align)` on the record.
    pub(crate) align: Option<Align>,
    /// `__attribute__((packed))`.
    pub(crate) packed: bool,
    /// The `#pragma pack` in force where it is defined.
    pub(crate) pack: Option<Align>,
    /// `__declspec(empty_bases)`.
    pub(crate) empty_bases: bool,
    /// `[[clang::trivial_abi]]`.
    pub(crate) trivial_abi: bool,
    pub(crate) special: SpecialMembers,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub(crate) enum RecordKind {
    #[default]
    Struct,
    Class,
    Union,
}

impl Record {
    /// By an attribute, on it or on a member, or by `#pragma pack`.
    pub(crate) fn has_packing(&self) -> bool {
        self.packed || self.pack.is_some() || self.fields.iter().any(|field| field.packed)
    }

    pub(crate) fn is_union(&self) -> bool {
        self.kind == RecordKind::Union
    }

    /// The types of its direct bases, and then of its fields.
    pub(crate) fn parts(&self) -> impl Iterator<Item = TypeId> {
        self.bases.iter().map(|base| base.ty).chain(self.fields.iter().map(|field| field.ty))
    }
}

impl RecordKind {
    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Struct => "struct",
            Self::Class => "class",
            Self::Union => "union",
        }
    }
}

pub(crate) struct Base {
    pub(crate) ty: TypeId,
    pub(crate) span: Span,
    pub(crate) is_virtual: bool,
}

pub(crate) struct Field {
    /// `None` for an anonymous struct or union and for an unnamed bit-field.
    pub(crate) name: Option<String>,
    pub(crate) ty: TypeId,
    pub(crate) span: Span,
    pub(crate) bit_width: Option<Bits>,
    /// The largest `alignas`, `aligned` or `__declspec(align)` on the member.
    pub(crate) align: Option<Align>,
    pub(crate) packed: bool,
    /// `[[no_unique_address]]`, which Microsoft's ABI ignores.
    pub(crate) no_unique_address: bool,
    /// `[[msvc::no_unique_address]]`, which only Microsoft's ABI honours.
    pub(crate) msvc_no_unique_address: bool,
    /// Private or protected.
    pub(crate) non_public: bool,
    pub(crate) has_initializer: bool,
    /// It has a declaration to itself, which `span` covers.
    pub(crate) is_alone: bool,
}

impl Field {
    /// It only takes up room, and is no member.
    pub(crate) fn is_unnamed_bit_field(&self) -> bool {
        self.name.is_none() && self.bit_width.is_some()
    }

    /// A public member with no attributes.
    pub(crate) fn new(name: Option<String>, ty: TypeId, span: Span) -> Self {
        Self {
            name,
            ty,
            span,
            bit_width: None,
            align: None,
            packed: false,
            no_unique_address: false,
            msvc_no_unique_address: false,
            non_public: false,
            has_initializer: false,
            is_alone: false,
        }
    }
}

/// What the record's own body declares. `layout` adds what follows from its bases and members.
#[derive(Clone, Copy, Default)]
pub(crate) struct SpecialMembers {
    /// Any constructor but the copy and move constructors; of several, the greatest.
    pub(crate) constructor: Declared,
    pub(crate) copy_constructor: Declared,
    pub(crate) move_constructor: Declared,
    pub(crate) copy_assignment: Declared,
    pub(crate) move_assignment: Declared,
    pub(crate) destructor: Declared,
    /// One that needs no argument is declared, if only as deleted.
    pub(crate) has_default_constructor: bool,
    pub(crate) has_explicit_constructor: bool,
    /// One is `explicit(condition)`.
    pub(crate) may_have_explicit_constructor: bool,
    pub(crate) virtual_functions: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Debug)]
pub(crate) enum Declared {
    #[default]
    No,
    /// `= default` in the class.
    Defaulted,
    /// `= delete`.
    Deleted,
    /// With a body, here or elsewhere.
    Provided,
}
