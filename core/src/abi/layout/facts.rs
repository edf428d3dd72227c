//! The properties of a C++ type that its layout and its passing depend on.

use super::Layouts;
use crate::model::source::{Declared, Indirection, Pointer, Record};

#[derive(Clone, Copy, Default)]
pub(crate) struct Facts {
    /// It is no POD in C++03's sense, so a derived class may reuse its tail padding.
    pub is_non_pod: bool,
    /// It has a vtable.
    pub is_dynamic: bool,
    /// It is a class with no data.
    pub is_empty: bool,
    /// It is a class whose members, if it has any, are all such classes.
    pub holds_nothing: bool,
    /// Copying or destroying it runs code, so it is passed by address.
    pub is_non_trivial: bool,
    pub has_flexible_array: bool,
    /// It is a class with `__attribute__((packed))`.
    pub is_packed: bool,
}

impl Facts {
    pub(super) fn of_pointer(pointer: &Pointer) -> Self {
        Self { is_non_pod: pointer.kind != Indirection::Pointer, ..Self::default() }
    }

    pub(super) fn of_array(self, count: Option<u64>) -> Self {
        Self {
            holds_nothing: false,
            is_dynamic: false,
            is_empty: false,
            has_flexible_array: count.is_none(),
            ..self
        }
    }

    pub(super) fn of_record(record: &Record, layouts: &Layouts) -> Self {
        let special = record.special;
        let bases = || record.bases.iter().map(|base| layouts[base.ty].facts);
        let parts = || bases().chain(record.fields.iter().map(|field| layouts[field.ty].facts));
        let copiers = [special.copy_constructor, special.move_constructor];
        let others =
            [special.constructor, special.copy_assignment, special.move_assignment, special.destructor];
        let is_dynamic = special.virtual_functions || bases().any(|base| base.is_dynamic);
        let runs_code = copiers.contains(&Declared::Provided) || special.destructor == Declared::Provided;
        let cannot_be_copied =
            copiers.contains(&Declared::Deleted) && !copiers.contains(&Declared::Defaulted) && !runs_code;
        let takes_no_room = |field: &crate::model::source::Field| {
            field.bit_width == Some(0) || (field.no_unique_address && layouts[field.ty].facts.is_empty)
        };
        Self {
            is_non_pod: is_dynamic
                || !record.bases.is_empty()
                || copiers.iter().chain(&others).any(|member| *member == Declared::Provided)
                || record.fields.iter().any(|field| {
                    field.has_initializer
                        || (field.non_public && (field.name.is_some() || field.bit_width.is_none()))
                })
                || parts().any(|part| part.is_non_pod),
            is_dynamic,
            is_empty: !is_dynamic
                && bases().all(|base| base.is_empty)
                && record.fields.iter().all(takes_no_room),
            is_non_trivial: is_dynamic
                || cannot_be_copied
                || (runs_code && !record.trivial_abi)
                || parts().any(|part| part.is_non_trivial),
            has_flexible_array: parts().any(|part| part.has_flexible_array),
            is_packed: record.packed,
            holds_nothing: !is_dynamic
                && bases().all(|base| base.holds_nothing)
                && record
                    .fields
                    .iter()
                    .all(|field| field.bit_width == Some(0) || layouts[field.ty].facts.holds_nothing),
        }
    }
}
