//! Where the parts of a record are: what either ABI's rules give.

use std::sync::Arc;

use super::empties::Empties;
use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::base::units::{Align, Bits, Size};
use crate::model::shape::Extent;
use crate::model::source::{SourceLimit, TypeId, UnknownCause};

#[derive(Default)]
pub(crate) struct RecordLayout {
    /// `None` if a part's size is not known.
    pub extent: Option<Extent>,
    /// The pointers to tables that it adds itself.
    pub table_pointers: Vec<TablePointer>,
    /// The direct non-virtual bases in order of declaration, then the virtual bases that take their own room.
    pub bases: Vec<PlacedBase>,
    /// In order of declaration, up to the first whose place is not known.
    pub fields: Vec<Bits>,
    /// What it takes as a base: without its virtual bases, and without tail padding that may be reused.
    pub base_size: Size,
    pub(super) base_align: Align,
    /// Itanium: where the data of a complete object ends.
    pub(super) data_size: Size,
    /// All of them, direct or not, in the order in which the ABI lays them out.
    pub(super) virtual_bases: Vec<TypeId>,
    /// Itanium: the virtual bases that share their vtable pointer with it, or with one of its bases.
    pub(super) primary_virtual_bases: Vec<TypeId>,
    /// Itanium: two classes claim one of those, so its empty subobjects are counted in both places.
    pub(super) has_contested_empties: bool,
    /// Itanium: the empty subobjects of a complete object, and those that it has as a base.
    pub(super) empties: Arc<Empties>,
    pub(super) base_empties: Arc<Empties>,
    pub(super) microsoft: MicrosoftTraits,
}

#[derive(Clone, Copy)]
pub(crate) struct TablePointer {
    pub kind: Table,
    pub offset: Size,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Table {
    VirtualFunctions,
    /// Microsoft's table of the virtual bases' offsets.
    VirtualBases,
}

#[derive(Clone, Copy)]
pub(crate) struct PlacedBase {
    pub ty: TypeId,
    pub span: Span,
    /// `None` if it depends on a size that is not known.
    pub offset: Option<Size>,
    /// Only a complete object has it here. A class that derives from the record places it anew.
    pub is_in_complete_object_only: bool,
}

/// What Microsoft's rules ask of a base or a member.
#[derive(Clone, Copy, Default)]
pub(super) struct MicrosoftTraits {
    /// The alignment that `#pragma pack` cannot lower.
    pub required_align: Align,
    pub leads_with_empty: bool,
    pub ends_with_empty: bool,
    /// It starts with a vftable pointer, which a derived class can use.
    pub has_extendable_table: bool,
}

/// Adds to a list of virtual bases those of `more` that it lacks.
pub(super) fn add_distinct(bases: &mut Vec<TypeId>, more: &[TypeId]) -> Result<(), UnknownCause> {
    for base in more {
        if !bases.contains(base) {
            bases.push(*base);
        }
    }
    if bases.len() > limits::VIRTUAL_BASES {
        let limit = SourceLimit::Count("the number of virtual bases", limits::VIRTUAL_BASES as u64);
        return Err(UnknownCause::Limit(limit));
    }
    Ok(())
}
