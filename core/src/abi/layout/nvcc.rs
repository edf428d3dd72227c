//! The records whose layout in nvcc's device code cannot be told for certain.
//!
//! nvcc lays a class out as GCC does, writes it as a C struct with explicit padding, and lays that out again. In
//! these cases the second layout can differ from the first, and from nvcc's own `sizeof` (measured on nvcc 12.9).

use super::{Facts, Layouts};
use crate::model::source::{Field, NvccHazard, Record};

pub(super) fn hazard(record: &Record, facts: Facts, layouts: &Layouts) -> Option<NvccHazard> {
    let bases = || record.bases.iter().map(|base| layouts[base.ty].facts);
    let has_member = |is_wanted: &dyn Fn(&Field) -> bool| record.fields.iter().any(is_wanted);
    if facts.has_virtual_bases {
        Some(NvccHazard::VirtualBase)
    } else if bases().any(|base| base.is_non_pod && base.has_bit_fields_or_packing) {
        Some(NvccHazard::IrregularBase)
    } else if record.has_packing() && bases().any(|base| !base.is_empty) {
        Some(NvccHazard::PackedWithBase)
    } else if record.has_packing() && has_member(&Field::is_unnamed_bit_field) {
        Some(NvccHazard::PackedWithUnnamedBitField)
    } else if record.packed && has_member(&|field| layouts[field.ty].facts.is_non_pod) {
        Some(NvccHazard::PackedWithNonPod)
    } else if record.packed && record.align.is_some() && has_member(&|field| field.align.is_some()) {
        Some(NvccHazard::PackedAndAligned)
    } else if facts.is_empty && has_member(&|field| field.no_unique_address) {
        Some(NvccHazard::OnlyEmptyMembers)
    } else {
        None
    }
}
