//! Record layout with a Windows host.
//!
//! ```text
//! | vftable pointer | bases with a vftable | other bases | vbtable pointer | members | virtual bases |
//! ```
//!
//! The two pointers are put in last, and push the rest along. Tail padding is never reused. The functions
//! that the comments name are those of clang's `MicrosoftRecordLayoutBuilder`.

use super::dialect::HOST_POINTER;
use super::record::{MicrosoftTraits, PlacedBase, Table, TablePointer, add_distinct};
use super::{Facts, Layouts, RecordLayout};
use crate::base::units::{Align, Bits, Size};
use crate::model::shape::Extent;
use crate::model::source::{Field, Model, Record, TypeId, UnknownCause};

struct Builder<'a> {
    record: &'a Record,
    layouts: &'a Layouts,
    /// The limit from `#pragma pack` or `packed`.
    cap: Option<Align>,
    size: Size,
    align: Align,
    /// The storage unit that the last field, a bit-field, is in.
    open_unit: Option<Unit>,
    traits: MicrosoftTraits,
    done: RecordLayout,
}

#[derive(Clone, Copy)]
struct Unit {
    size: Size,
    free: Bits,
}

/// What the rules ask of a base.
#[derive(Clone, Copy)]
struct Base {
    size: Size,
    align: Align,
    traits: MicrosoftTraits,
}

pub(super) fn lay_out(
    record: &Record,
    facts: Facts,
    layouts: &Layouts,
    model: &Model,
) -> Result<RecordLayout, UnknownCause> {
    // `initializeLayout`: a pack above the size of a pointer is ignored.
    let pack = record.pack.filter(|&pack| pack <= Align::EIGHT);
    let mut builder = Builder {
        record,
        layouts,
        cap: if record.packed { Some(Align::ONE) } else { pack },
        size: Size::ZERO,
        align: Align::ONE,
        open_unit: None,
        traits: MicrosoftTraits::default(),
        done: RecordLayout::default(),
    };
    builder.collect_bases(model)?;
    if record.bases.iter().any(|base| layouts[base.ty].extent.is_none()) {
        return Ok(builder.done);
    }
    let adds_function_table =
        facts.is_polymorphic && !record.bases.iter().any(|base| layouts[base.ty].facts.is_polymorphic);
    let adds_base_table = facts.has_virtual_bases
        && !builder.done.bases.iter().any(|base| layouts[base.ty].facts.has_virtual_bases);
    let end_of_bases = builder.non_virtual_bases();
    for field in &record.fields {
        match layouts[field.ty].extent {
            Some(extent) => builder.field(field, extent),
            // A table's pointer moves everything by a multiple of the whole record's alignment.
            None if adds_function_table || adds_base_table => return Ok(builder.without_offsets()),
            None => return Ok(builder.done),
        }
    }
    if adds_base_table {
        builder.inject_pointer(Table::VirtualBases, end_of_bases);
    }
    if adds_function_table {
        builder.inject_pointer(Table::VirtualFunctions, Size::ZERO);
        builder.traits.has_extendable_table = true;
    }
    if adds_function_table || adds_base_table {
        builder.align = builder.align.max(builder.capped(Align::EIGHT));
    }
    builder.size = builder.size.align_to(builder.capped(builder.align));
    builder.done.base_size = builder.size;
    builder.require(record.align.unwrap_or(Align::ONE));
    builder.virtual_bases();
    Ok(builder.finish(facts))
}

impl Builder<'_> {
    fn capped(&self, align: Align) -> Align {
        self.cap.map_or(align, |cap| align.min(cap))
    }

    fn require(&mut self, align: Align) {
        self.traits.required_align = self.traits.required_align.max(align);
    }

    /// Each virtual base comes after its own virtual bases (`CXXRecordDecl::setBases`).
    fn collect_bases(&mut self, model: &Model) -> Result<(), UnknownCause> {
        for base in &self.record.bases {
            if let Some(inherited) = &self.layouts[base.ty].record {
                add_distinct(&mut self.done.virtual_bases, &inherited.virtual_bases)?;
            }
            if base.is_virtual {
                add_distinct(&mut self.done.virtual_bases, &[model.unaliased(base.ty)])?;
            } else {
                let placed = PlacedBase {
                    ty: base.ty,
                    span: base.span,
                    offset: None,
                    is_in_complete_object_only: false,
                };
                self.done.bases.push(placed);
            }
        }
        // Which functions override which decides on a `vtordisp`, and on a vftable of its own (`computeVtorDispSet`).
        let may_override =
            self.done.virtual_bases.iter().any(|&base| self.layouts[base].facts.is_polymorphic);
        if may_override && self.record.special.virtual_functions {
            return Err(UnknownCause::Unsupported("overriding a virtual base's functions on Windows"));
        }
        Ok(())
    }

    fn describe(&self, ty: TypeId) -> Base {
        let layout = &self.layouts[ty];
        let size = layout.extent.map_or(Size::ZERO, |extent| extent.size);
        Base {
            size: layout.record.as_ref().map_or(size, |record| record.base_size),
            align: layout.natural_align,
            traits: layout.record.as_ref().map(|record| record.microsoft).unwrap_or_default(),
        }
    }

    /// `getAdjustedElementInfo`. Gives the alignment at which the base is placed.
    fn take_in(&mut self, base: Base) -> Align {
        let align = self.capped(base.align);
        self.align = self.align.max(align);
        self.require(base.traits.required_align);
        self.traits.ends_with_empty = base.traits.ends_with_empty;
        align.max(base.traits.required_align)
    }

    /// Two bases of no size may not meet, unless the record has `__declspec(empty_bases)`.
    fn must_part(&self, previous: Option<Base>, next: Base) -> bool {
        previous.is_some_and(|previous| previous.traits.ends_with_empty)
            && next.traits.leads_with_empty
            && !self.record.empty_bases
    }

    /// `layoutNonVirtualBases`. Gives the end of the one that was declared last.
    fn non_virtual_bases(&mut self) -> Size {
        let (with_table, others): (Vec<usize>, Vec<usize>) = (0..self.done.bases.len())
            .partition(|&index| self.describe(self.done.bases[index].ty).traits.has_extendable_table);
        self.traits.has_extendable_table = !with_table.is_empty();
        let mut previous: Option<Base> = None;
        for index in with_table.into_iter().chain(others) {
            let ty = self.done.bases[index].ty;
            let base = self.describe(ty);
            if previous.is_none() {
                self.traits.leads_with_empty = base.traits.leads_with_empty;
            }
            if self.must_part(previous, base) {
                self.size += Size::from_bytes(1);
            }
            let align = self.take_in(base);
            let is_folded =
                self.record.empty_bases && self.layouts[ty].facts.is_empty && base.size == Size::ZERO;
            let offset = if is_folded { Size::ZERO } else { self.size.align_to(align) };
            self.size = self.size.max(offset + base.size);
            self.done.bases[index].offset = Some(offset);
            previous = Some(base);
        }
        let last = self.done.bases.last();
        last.map_or(Size::ZERO, |last| last.offset.unwrap_or_default() + self.describe(last.ty).size)
    }

    /// `layoutField`.
    fn field(&mut self, field: &Field, extent: Extent) {
        let layout = &self.layouts[field.ty];
        let by_type = if layout.has_stated_align { extent.align } else { Align::ONE };
        let mut required = by_type.max(field.align.unwrap_or(Align::ONE));
        if let Some(inner) = &layout.record {
            self.traits.ends_with_empty = inner.microsoft.ends_with_empty;
            required = required.max(inner.microsoft.required_align);
        }
        let align = if field.packed { required } else { self.capped(layout.natural_align).max(required) };
        if let Some(width) = field.bit_width {
            let offset = self.bit_field(width, extent.size, align);
            self.done.fields.push(offset);
            return;
        }
        // clang's device pass reads the standard attribute, which MSVC ignores in favour of its own.
        let may_overlap =
            if self.layouts.dialect.is_host { field.msvc_no_unique_address } else { field.no_unique_address };
        let takes_room = !(may_overlap && layout.facts.is_empty);
        self.require(required);
        self.align = self.align.max(align);
        self.open_unit = None;
        let offset =
            if self.record.is_union() || !takes_room { Size::ZERO } else { self.size.align_to(align) };
        if takes_room {
            self.size = self.size.max(offset + extent.size);
        }
        self.done.fields.push(offset.to_bits());
    }

    /// `layoutBitField`. It shares a unit only with those of the same size just before it. One of zero width
    /// closes a unit, and where none is open does nothing (`layoutZeroWidthBitField`).
    fn bit_field(&mut self, width: Bits, size: Size, align: Align) -> Bits {
        let open_unit = self.open_unit.take();
        let is_zero_width = width == Bits::ZERO;
        if !is_zero_width {
            self.open_unit = Some(Unit { size, free: size.to_bits() - width });
        }
        match open_unit {
            None if is_zero_width && self.record.is_union() => Bits::ZERO,
            None if is_zero_width => self.size.to_bits(),
            _ if self.record.is_union() => {
                self.size = self.size.max(size);
                Bits::ZERO
            }
            Some(unit) if unit.size == size && !is_zero_width && width <= unit.free => {
                self.open_unit = Some(Unit { size, free: unit.free - width });
                self.size.to_bits() - unit.free
            }
            _ => {
                let offset = self.size.align_to(align);
                self.size = if is_zero_width { offset } else { offset + size };
                self.align = self.align.max(align);
                offset.to_bits()
            }
        }
    }

    /// `injectVBPtr` and `injectVFPtr`: what lies from `site` on moves, and keeps its alignment.
    fn inject_pointer(&mut self, kind: Table, site: Size) {
        let offset = site.align_to(self.capped(Align::EIGHT));
        let shift = (offset + HOST_POINTER - site).align_to(self.align.max(self.traits.required_align));
        self.size += shift;
        for field in &mut self.done.fields {
            *field += shift.to_bits();
        }
        let bases = self.done.bases.iter_mut().filter_map(|base| base.offset.as_mut());
        let pointers = self.done.table_pointers.iter_mut().map(|pointer| &mut pointer.offset);
        for moved in bases.chain(pointers).filter(|offset| **offset >= site) {
            *moved += shift;
        }
        self.done.table_pointers.insert(0, TablePointer { kind, offset });
    }

    /// `layoutVirtualBases`. Four bytes, as for a `vtordisp`, part two bases of no size.
    fn virtual_bases(&mut self) {
        let bases = self.done.virtual_bases.clone();
        for &ty in &bases {
            self.require(self.describe(ty).traits.required_align);
        }
        let gap_align = self.capped(Align::DWORD).max(self.traits.required_align);
        let mut previous = None;
        for ty in bases {
            let base = self.describe(ty);
            if self.must_part(previous, base) {
                self.size = self.size.align_to(gap_align) + Size::from_bytes(4);
                self.align = self.align.max(gap_align);
            }
            let align = self.take_in(base);
            let offset = self.size.align_to(align);
            self.size = offset + base.size;
            let span = self.record.span;
            self.done.bases.push(PlacedBase {
                ty,
                span,
                offset: Some(offset),
                is_in_complete_object_only: true,
            });
            previous = Some(base);
        }
    }

    fn without_offsets(mut self) -> RecordLayout {
        self.done.fields.clear();
        for base in &mut self.done.bases {
            base.offset = None;
        }
        self.done
    }

    /// `finalizeLayout`.
    fn finish(mut self, facts: Facts) -> RecordLayout {
        let required = self.traits.required_align;
        let align = self.align.max(required);
        let mut size = self.size.align_to(self.capped(align).max(required));
        if size == Size::ZERO {
            if !(self.record.empty_bases && facts.is_empty) {
                self.traits.leads_with_empty = true;
                self.traits.ends_with_empty = true;
            }
            // `MinEmptyStructSize`.
            let least = Size::from_bytes(if self.layouts.dialect.is_cxx() { 1 } else { 4 });
            size = if required.bytes() >= least.bytes() { Size::from_bytes(align.bytes()) } else { least };
        }
        RecordLayout { extent: Some(Extent { size, align }), microsoft: self.traits, ..self.done }
    }
}
