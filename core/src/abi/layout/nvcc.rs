//! The records whose layout in nvcc's device code cannot be told for certain.
//!
//! nvcc lays a class out as GCC does, writes it as a C struct with explicit padding, and lays that out again. In
//! these cases the second layout can differ from the first, and from nvcc's own `sizeof` (measured on nvcc 12.9).

use rustc_hash::FxHashSet;

use super::{Facts, Layouts};
use crate::base::units::Size;
use crate::model::source::{Field, Model, NvccHazard, Record, TypeId, TypeKind};

pub(super) fn hazard(record: &Record, facts: Facts, model: &Model, layouts: &Layouts) -> Option<NvccHazard> {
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
    } else if has_repeated_base(record, model) {
        Some(NvccHazard::RepeatedBase)
    } else if record.bases.iter().any(|base| layouts[base.ty].shape.size() == Some(Size::ZERO)) {
        Some(NvccHazard::ZeroSizedBase)
    } else {
        None
    }
}

fn has_repeated_base(record: &Record, model: &Model) -> bool {
    if record.bases.len() < 2 {
        return false;
    }
    let direct: Vec<TypeId> = record.bases.iter().map(|base| model.unaliased(base.ty)).collect();
    let mut indirect = FxHashSet::default();
    let mut pending = direct.clone();
    while let Some(derived) = pending.pop() {
        if let TypeKind::Record(record) = model.bare(derived) {
            let bases = record.bases.iter().map(|base| model.unaliased(base.ty));
            pending.extend(bases.filter(|&base| indirect.insert(base)));
        }
    }
    direct.iter().any(|base| indirect.contains(base))
}
