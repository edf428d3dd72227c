//! Record layout on Linux, and in OpenCL: the Itanium C++ ABI, section 2.4, with System V bit-fields.
//!
//! ```text
//! | vtable pointer or primary base | other bases | members | virtual bases | tail padding |
//! |<----------------------- base_size ------------------->|
//! ```
//!
//! The functions that the comments name are those of clang's `ItaniumRecordLayoutBuilder`.

use std::sync::Arc;

use super::dialect::HOST_POINTER;
use super::empties::Empties;
use super::record::{PlacedBase, Table, TablePointer, add_distinct};
use super::{Facts, Layouts, RecordLayout, TypeLayout};
use crate::base::limits;
use crate::base::units::{Align, Bits, Size};
use crate::model::shape::Extent;
use crate::model::source::{Field, Model, Record, SourceLimit, TypeId, TypeKind, UnknownCause};

struct Builder<'a> {
    record: &'a Record,
    layouts: &'a Layouts,
    model: &'a Model,
    /// The limit from `#pragma pack`.
    cap: Option<Align>,
    /// Where the data ends.
    data_end: Bits,
    /// Where the last empty part ends. That can be past the data.
    empty_end: Size,
    align: Align,
    empties: Empties,
    done: RecordLayout,
}

/// A base or a member that is to be placed.
struct Part<'a> {
    size: Size,
    /// How much of it the next part must keep clear of.
    data_size: Size,
    align: Align,
    /// It may lie over other parts.
    is_empty: bool,
    empties: &'a Empties,
}

pub(super) fn lay_out(
    id: TypeId,
    record: &Record,
    facts: Facts,
    layouts: &Layouts,
    model: &Model,
) -> Result<RecordLayout, UnknownCause> {
    let mut builder = Builder {
        record,
        layouts,
        model,
        cap: record.pack,
        data_end: Bits::ZERO,
        empty_end: Size::ZERO,
        align: record.align.unwrap_or(Align::ONE),
        empties: Empties::default(),
        done: RecordLayout::default(),
    };
    for base in record.bases.iter().filter(|base| !base.is_virtual) {
        let placed =
            PlacedBase { ty: base.ty, span: base.span, offset: None, is_in_complete_object_only: false };
        builder.done.bases.push(placed);
    }
    // An unknown base could be the primary one, and so come first.
    if record.bases.iter().any(|base| layouts[base.ty].extent.is_none()) {
        return Ok(builder.done);
    }
    builder.non_virtual_bases(facts)?;
    for field in &record.fields {
        let Some(extent) = layouts[field.ty].extent else { return Ok(builder.done) };
        builder.field(field, extent)?;
    }
    if facts.is_empty {
        builder.empties.insert(Size::ZERO, id);
    }
    builder.done.base_size = builder.used();
    builder.done.base_align = builder.align;
    builder.done.base_empties = Arc::new(builder.empties.clone());
    builder.virtual_bases()?;
    builder.finish(facts)
}

impl<'a> Builder<'a> {
    fn capped(&self, align: Align) -> Align {
        self.cap.map_or(align, |cap| align.min(cap))
    }

    fn used(&self) -> Size {
        self.data_end.ceil_bytes().max(self.empty_end)
    }

    /// `LayoutNonVirtualBases`.
    fn non_virtual_bases(&mut self, facts: Facts) -> Result<(), UnknownCause> {
        self.collect_virtual_bases()?;
        let count = self.done.bases.len();
        let primary = self.done.bases.iter().position(|base| self.layouts[base.ty].facts.is_dynamic);
        if let Some(index) = primary {
            self.done.bases[index].offset = Some(self.base(self.done.bases[index].ty)?);
        } else if let Some(ty) = self.primary_virtual_base() {
            self.claim_primary(&[ty])?;
            self.add_virtual_base(ty, false)?;
        } else if facts.is_dynamic {
            self.done.table_pointers.push(TablePointer { kind: Table::VirtualFunctions, offset: Size::ZERO });
            self.data_end = HOST_POINTER.to_bits();
            self.align =
                self.align.max(if self.record.packed { Align::ONE } else { self.capped(Align::EIGHT) });
        }
        for index in (0..count).filter(|&index| Some(index) != primary) {
            self.done.bases[index].offset = Some(self.base(self.done.bases[index].ty)?);
        }
        Ok(())
    }

    /// In inheritance graph order: each base comes before its own bases.
    fn collect_virtual_bases(&mut self) -> Result<(), UnknownCause> {
        for base in &self.record.bases {
            if base.is_virtual {
                add_distinct(&mut self.done.virtual_bases, &[self.model.unaliased(base.ty)])?;
            }
            if let Some(inherited) = &self.layouts[base.ty].record {
                add_distinct(&mut self.done.virtual_bases, &inherited.virtual_bases)?;
                self.claim_primary(&inherited.primary_virtual_bases)?;
                self.done.has_contested_empties |= inherited.has_contested_empties;
            }
        }
        Ok(())
    }

    fn claim_primary(&mut self, claimed: &[TypeId]) -> Result<(), UnknownCause> {
        let has_empties = |ty: TypeId| {
            self.layouts[ty].record.as_ref().is_some_and(|record| !record.base_empties.is_empty())
        };
        let is_contested = |ty: &TypeId| self.done.primary_virtual_bases.contains(ty) && has_empties(*ty);
        self.done.has_contested_empties |= claimed.iter().any(is_contested);
        add_distinct(&mut self.done.primary_virtual_bases, claimed)
    }

    /// `SelectPrimaryVBase`: a virtual base that is only a vtable pointer, preferably one that no base shares.
    fn primary_virtual_base(&self) -> Option<TypeId> {
        let is_nearly_empty = |ty: &TypeId| {
            let layout = &self.layouts[*ty];
            layout.facts.is_dynamic
                && layout.record.as_ref().is_some_and(|record| record.base_size == HOST_POINTER)
        };
        let candidates = || self.done.virtual_bases.iter().copied().filter(is_nearly_empty);
        candidates().find(|ty| !self.done.primary_virtual_bases.contains(ty)).or_else(|| candidates().next())
    }

    /// `LayoutVirtualBases`. A primary one lies within the class that shares its vtable pointer.
    fn virtual_bases(&mut self) -> Result<(), UnknownCause> {
        for ty in self.done.virtual_bases.clone() {
            if !self.done.primary_virtual_bases.contains(&ty) {
                self.add_virtual_base(ty, true)?;
            }
        }
        Ok(())
    }

    fn add_virtual_base(&mut self, ty: TypeId, is_in_complete_object_only: bool) -> Result<(), UnknownCause> {
        let offset = Some(self.base(ty)?);
        self.done.bases.push(PlacedBase { ty, span: self.record.span, offset, is_in_complete_object_only });
        Ok(())
    }

    /// `LayoutBase`.
    fn base(&mut self, ty: TypeId) -> Result<Size, UnknownCause> {
        let layout: &'a TypeLayout = &self.layouts[ty];
        let size = layout.extent.map_or(Size::ZERO, |extent| extent.size);
        let record = layout.record.as_deref();
        let natural = record.map_or(layout.natural_align, |record| record.base_align);
        // nvcc's device code lets `packed` reach a base, which its host compiler does not (measured: `quirks.cu`).
        let is_packed = self.record.packed && self.layouts.dialect.is_nvcc_device();
        let part = Part {
            size,
            data_size: record.map_or(size, |record| record.base_size),
            align: if is_packed { Align::ONE } else { self.capped(natural) },
            is_empty: layout.facts.is_empty,
            empties: record.map_or(&layout.empties, |record| &record.base_empties),
        };
        let offset = self.place(&part)?;
        // An empty base that stays at the start keeps its alignment, whatever the packing.
        self.align = self.align.max(if part.is_empty && offset == Size::ZERO { natural } else { part.align });
        Ok(offset)
    }

    /// The first offset at which none of its empty subobjects meets another of its class.
    fn place(&mut self, part: &Part<'_>) -> Result<Size, UnknownCause> {
        let mut offset = Size::ZERO;
        if !self.record.is_union() {
            let after_data = self.data_end.ceil_bytes().align_to(part.align);
            if !(part.is_empty && self.admits(part, offset)?) {
                offset = after_data;
                while !self.admits(part, offset)? {
                    offset += Size::from_bytes(part.align.bytes());
                }
            }
        }
        self.empties.add(part.empties, offset);
        if part.is_empty {
            self.empty_end = self.empty_end.max(offset + part.size);
        } else {
            self.data_end = self.data_end.max((offset + part.data_size).to_bits());
        }
        Ok(offset)
    }

    fn admits(&self, part: &Part<'_>, offset: Size) -> Result<bool, UnknownCause> {
        let overlap = part.size.min(self.used() - offset);
        let limit = SourceLimit::Count("the number of empty subobjects", limits::EMPTY_SUBOBJECTS as u64);
        match self.empties.admits(part.empties, offset, overlap) {
            None => Err(UnknownCause::Limit(limit)),
            // What lies at the start is the primary base, and truly there.
            Some(false) if self.done.has_contested_empties && offset > Size::ZERO => {
                Err(UnknownCause::Unsupported("an empty base within a shared primary virtual base"))
            }
            Some(is_admitted) => Ok(is_admitted),
        }
    }

    /// `LayoutField`.
    fn field(&mut self, field: &Field, extent: Extent) -> Result<(), UnknownCause> {
        let layout: &'a TypeLayout = &self.layouts[field.ty];
        let is_class = matches!(self.model.bare(field.ty), TypeKind::Record(_));
        // As in GCC, a record's `packed` does not reach a member that is an unpacked class and no POD.
        let resists_packing = is_class && layout.facts.is_non_pod && !layout.facts.is_packed;
        let is_packed = field.packed || (self.record.packed && !resists_packing);
        if let Some(width) = field.bit_width {
            self.bit_field(field, width, extent, is_packed);
            return Ok(());
        }
        let stated = field.align.unwrap_or(Align::ONE);
        let uncapped = if is_packed { stated } else { extent.align.max(stated) };
        // Under nvcc a member with an `alignas` of its own escapes `#pragma pack` (measured: `quirks.cu`).
        let is_exempt = field.align.is_some() && self.layouts.dialect.is_nvcc_device();
        let align = if is_exempt { uncapped } else { self.capped(uncapped) };
        let overlapping = if field.no_unique_address && is_class { layout.record.as_ref() } else { None };
        let offset = self.place(&Part {
            size: extent.size,
            data_size: overlapping.map_or(extent.size, |record| record.data_size.max(record.base_size)),
            align,
            is_empty: overlapping.is_some() && layout.facts.is_empty,
            empties: &layout.empties,
        })?;
        self.align = self.align.max(align);
        self.done.fields.push(offset.to_bits());
        Ok(())
    }

    /// `LayoutBitField`. A bit-field may not straddle a unit of its type, unless the record is packed.
    fn bit_field(&mut self, field: &Field, width: Bits, unit: Extent, is_packed: bool) {
        let dialect = self.layouts.dialect;
        let stated = field.align;
        let natural = unit.align.max(stated.unwrap_or_default());
        // `None` is an alignment of one bit.
        let align = match self.cap {
            // Only nvcc's device code lets `#pragma pack` reach a zero-width one (measured: `quirks.cu`).
            _ if width == Bits::ZERO => {
                Some(if dialect.is_nvcc_device() { self.capped(natural) } else { natural })
            }
            Some(cap) => Some(natural.min(cap)),
            None if is_packed => stated,
            None => Some(natural),
        };
        let next = if self.record.is_union() { Bits::ZERO } else { self.data_end };
        let within_unit = Bits::new(next.count() % align.map_or(1, Align::bits));
        let straddles = self.cap.is_none() && within_unit + width > unit.size.to_bits();
        let boundary = if width == Bits::ZERO || straddles {
            align
        } else {
            stated.filter(|&stated| self.capped(stated) == stated)
        };
        let offset = boundary.map_or(next, |boundary| next.align_to(boundary));
        // Only on Arm does a bit-field without a name align its record (`useZeroLengthBitfieldAlignment`).
        if field.name.is_some() || dialect.is_arm() {
            self.align = self.align.max(align.unwrap_or_default());
        }
        self.data_end = self.data_end.max(offset + width);
        self.done.fields.push(offset);
    }

    /// `FinishLayout`.
    fn finish(mut self, facts: Facts) -> Result<RecordLayout, UnknownCause> {
        // In C an empty struct has no size.
        let least = Size::from_bytes(u64::from(facts.is_empty && self.layouts.dialect.is_cxx()));
        let size = self.used().max(least).align_to(self.align);
        self.done.data_size = self.data_end.ceil_bytes();
        if !facts.is_non_pod {
            self.done.base_size = size;
        }
        if self.layouts.dialect.is_nvcc_device() && self.has_underaligned_typedef(size) {
            return Err(UnknownCause::Unsupported("a typedef that lowers a member's alignment under nvcc"));
        }
        let empties = if facts.has_virtual_bases {
            Arc::new(self.empties)
        } else {
            Arc::clone(&self.done.base_empties)
        };
        Ok(RecordLayout { extent: Some(Extent { size, align: self.align }), empties, ..self.done })
    }

    /// nvcc's `sizeof` honours such a typedef, but its device code pads the record as if there were none
    /// (measured: `{ int; double aligned(4); }` is a parameter of 16 bytes).
    fn has_underaligned_typedef(&self, size: Size) -> bool {
        let is_packed = self.record.packed || self.cap.is_some();
        self.record.fields.iter().zip(&self.done.fields).any(|(field, offset)| {
            let layout = &self.layouts[field.ty];
            let natural = layout.natural_align;
            let is_lowered = layout.extent.is_some_and(|extent| extent.align < natural);
            is_lowered
                && !is_packed
                && !(offset.floor_bytes().is_aligned_to(natural) && size.is_aligned_to(natural))
        })
    }
}
