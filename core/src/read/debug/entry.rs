//! One node of debug information, with only what a layout needs. The terms are those of DWARF 5, chapter 5.

use crate::base::units::Bits;

/// An offset in `.debug_info`, or the number of a metadata node.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct EntryId(pub usize);

/// Debug information in one encoding. Entries are decoded when they are asked for.
pub(super) trait Entries {
    /// None where it is missing or damaged.
    fn get(&self, id: EntryId) -> Option<Entry>;
}

pub(super) struct Entry {
    pub tag: Tag,
    pub name: Option<String>,
    /// Of a type.
    pub size: Option<Bits>,
    /// The type of a member, or what a type is made from. None is `void`.
    pub base: Option<EntryId>,
    /// A record's members, or an array's dimensions.
    pub children: Vec<EntryId>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tag {
    Base(Encoding),
    Enumeration,
    /// `symbol` is `*`, `&` or `&&`.
    Pointer {
        symbol: &'static str,
    },
    Typedef,
    Const,
    /// `volatile`, `restrict` and the like, which a name can do without.
    OtherQualifier,
    Array,
    /// The count is none for a flexible array.
    Dimension {
        count: Option<u64>,
    },
    Record {
        is_union: bool,
    },
    /// A data member or a base. The offset is none where only a running program knows it, as for a virtual base.
    Member {
        is_base: bool,
        offset: Option<Bits>,
        bit_width: Option<Bits>,
    },
    /// Something that takes no room in a record, or a type whose inside is not described.
    Other,
}

/// `DW_ATE_*`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Boolean,
    Signed,
    Unsigned,
    Float,
    Other,
}
