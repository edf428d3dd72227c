//! The properties of a C++ type that its layout and its passing depend on.

use super::{Layouts, pod};
use crate::base::units::Bits;
use crate::model::source::{Declared, Field, Indirection, Pointer, Record};

#[derive(Clone, Copy, Default)]
pub(crate) struct Facts {
    /// A derived class may reuse its tail padding; see `pod`.
    pub is_non_pod: bool,
    /// It has virtual functions or virtual bases, and so a pointer to a table.
    pub is_dynamic: bool,
    /// It has virtual functions.
    pub is_polymorphic: bool,
    pub has_virtual_bases: bool,
    /// It is a class with no data (`CXXRecordDecl::isEmpty`).
    pub is_empty: bool,
    /// It is a class whose members, if it has any, are all such classes (`isEmptyRecordForLayout`).
    pub holds_nothing: bool,
    /// Copying or destroying it runs code, so it is passed by address (`canPassInRegisters`).
    pub is_non_trivial: bool,
    pub has_flexible_array: bool,
    /// It is a class, and it or one of its bases has them.
    pub has_bit_fields_or_packing: bool,
    /// It is a class with `__attribute__((packed))`.
    pub is_packed: bool,
}

impl Facts {
    pub(super) fn of_pointer(pointer: &Pointer) -> Self {
        Self { is_non_pod: pointer.kind != Indirection::Pointer, ..Self::default() }
    }

    /// `self` is the element's.
    pub(super) fn of_array(self, count: Option<u64>) -> Self {
        Self {
            is_non_pod: self.is_non_pod,
            is_non_trivial: self.is_non_trivial,
            is_packed: self.is_packed,
            has_flexible_array: count.is_none(),
            ..Self::default()
        }
    }

    pub(super) fn of_record(record: &Record, layouts: &Layouts) -> Self {
        let bases = || record.bases.iter().map(|base| layouts[base.ty].facts);
        let parts = || record.parts().map(|part| layouts[part].facts);
        let is_polymorphic = record.special.virtual_functions || bases().any(|base| base.is_polymorphic);
        let has_virtual_bases =
            record.bases.iter().any(|base| base.is_virtual) || bases().any(|base| base.has_virtual_bases);
        let is_dynamic = is_polymorphic || has_virtual_bases;
        let takes_no_room = |field: &Field| {
            field.bit_width == Some(Bits::ZERO)
                || (field.no_unique_address && layouts[field.ty].facts.is_empty)
        };
        let holds_nothing =
            |field: &Field| field.bit_width == Some(Bits::ZERO) || layouts[field.ty].facts.holds_nothing;
        Self {
            is_non_pod: is_dynamic
                || pod::declares_non_pod(record, &layouts.dialect)
                || parts().any(|part| part.is_non_pod),
            is_dynamic,
            is_polymorphic,
            has_virtual_bases,
            is_empty: !is_dynamic
                && bases().all(|base| base.is_empty)
                && record.fields.iter().all(takes_no_room),
            holds_nothing: !is_dynamic
                && bases().all(|base| base.holds_nothing)
                && record.fields.iter().all(holds_nothing),
            is_non_trivial: is_dynamic
                || declares_non_trivial(record)
                || parts().any(|part| part.is_non_trivial),
            has_flexible_array: parts().any(|part| part.has_flexible_array),
            has_bit_fields_or_packing: record.has_packing()
                || record.fields.iter().any(|field| field.bit_width.is_some())
                || bases().any(|base| base.has_bit_fields_or_packing),
            is_packed: record.packed,
        }
    }
}

/// [class.temporary] 3: it has a copy or move constructor or a destructor that runs code, or cannot be copied.
fn declares_non_trivial(record: &Record) -> bool {
    let copiers = [record.special.copy_constructor, record.special.move_constructor];
    if copiers.contains(&Declared::Provided) || record.special.destructor == Declared::Provided {
        return !record.trivial_abi;
    }
    copiers.contains(&Declared::Deleted) && !copiers.contains(&Declared::Defaulted)
}
