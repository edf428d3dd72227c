//! Record layout on Linux, and in OpenCL: the Itanium C++ ABI with System V bit-fields.

use rustc_hash::FxHashSet;

use super::{Facts, Laid, Layouts, RecordLayout};
use crate::base::limits;
use crate::base::sort;
use crate::base::units::Align;
use crate::base::units::Size;
use crate::model::shape::Extent;
use crate::model::source::{Field, Model, Record, TypeId, TypeKind};

/// Empty subobjects matter only near the start, where an empty base could land on one.
const MOST_EMPTIES: usize = 256;

struct Builder<'a> {
    record: &'a Record,
    layouts: &'a Layouts,
    /// The `#pragma pack` limit.
    cap: Option<Align>,
    /// Where the data ends, in bits.
    data_end: u64,
    /// In bytes. It can pass the data when an empty member had to move.
    size: u64,
    align: Align,
    empties: FxHashSet<(TypeId, u64)>,
    done: RecordLayout,
}

pub(super) fn lay_out(
    id: TypeId,
    record: &Record,
    facts: Facts,
    layouts: &Layouts,
    model: &Model,
) -> RecordLayout {
    let (cap, align) = (record.pack.map(Align::covering), Align::covering(record.align.unwrap_or(1)));
    let done = RecordLayout { bases: vec![None; record.bases.len()], ..RecordLayout::default() };
    let mut builder =
        Builder { record, layouts, cap, data_end: 0, size: 0, align, empties: FxHashSet::default(), done };
    let is_whole = builder.bases(facts).is_some()
        && record.fields.iter().all(|field| builder.field(field, model).is_some());
    let Builder { data_end, size, align, empties, mut done, .. } = builder;
    let used = size.max(data_end.div_ceil(8));
    let size =
        align.align_up(if used == 0 && facts.is_empty && !layouts.dialect.is_opencl() { 1 } else { used });
    done.extent = is_whole.then_some(Extent { size: Size::from_bytes(size), align });
    done.base_size = if facts.is_non_pod { used } else { size };
    done.empties = empties.into_iter().chain(facts.is_empty.then_some((id, 0))).collect();
    sort::by_key(&mut done.empties, |&(ty, offset)| [offset, ty.index() as u64]);
    done.empties.truncate(MOST_EMPTIES);
    done
}

impl Builder<'_> {
    fn capped(&self, align: Align) -> Align {
        self.cap.map_or(align, |cap| align.min(cap))
    }

    fn bases(&mut self, facts: Facts) -> Option<()> {
        let (bases, layouts) = (&self.record.bases, self.layouts);
        // An unknown base could be the primary one, and so come first.
        bases.iter().try_for_each(|base| layouts[base.ty].extent.map(drop))?;
        let primary = bases.iter().position(|base| layouts[base.ty].facts.is_dynamic);
        if facts.is_dynamic && primary.is_none() {
            let align = if self.record.packed { Align::ONE } else { self.capped(Align::EIGHT) };
            (self.done.has_own_vtable, self.data_end, self.align) = (true, 64, self.align.max(align));
        }
        for index in primary.into_iter().chain((0..bases.len()).filter(|&index| Some(index) != primary)) {
            let base = &layouts[bases[index].ty];
            // nvcc's device code lets `packed` reach a base, which its host compiler does not.
            let align = if self.record.packed && layouts.dialect.is_nvcc_device() {
                Align::ONE
            } else {
                self.capped(base.own_align)
            };
            let offset = self.place(base, align, base.facts.is_empty, true)?;
            self.align =
                self.align.max(if base.facts.is_empty && offset == 0 { base.own_align } else { align });
            self.done.bases[index] = Some(offset);
        }
        Some(())
    }

    /// Finds room for a base or a member. With `lends_tail`, what follows may use its tail padding.
    fn place(&mut self, laid: &Laid, align: Align, may_overlap: bool, lends_tail: bool) -> Option<u64> {
        let (size, empties) =
            (laid.extent?.size.bytes(), laid.record.as_ref().map_or(&[][..], |record| &record.empties));
        let is_free = |offset: &u64| {
            self.record.is_union()
                || empties.iter().all(|&(ty, at)| !self.empties.contains(&(ty, offset + at)))
        };
        let start = if self.record.is_union() { 0 } else { align.align_up(self.data_end.div_ceil(8)) };
        let offset = may_overlap
            .then_some(0)
            .into_iter()
            .chain((0..).map(|step| start + step * align.bytes()))
            .find(is_free)?;
        self.empties.extend(empties.iter().map(|&(ty, at)| (ty, offset + at)));
        let data = laid.record.as_ref().filter(|_| lends_tail).map_or(size, |record| record.base_size);
        if may_overlap {
            self.size = self.size.max(offset + size);
        } else {
            self.data_end = self.data_end.max((offset + data).min(2 * limits::OBJECT_BYTES) * 8);
        }
        Some(offset)
    }

    fn field(&mut self, field: &Field, model: &Model) -> Option<()> {
        let laid = &self.layouts[field.ty];
        let (extent, stated, facts) = (laid.extent?, field.align.map(Align::covering), laid.facts);
        let is_class = matches!(model.bare(field.ty), TypeKind::Record(_));
        let is_packed =
            field.packed || (self.record.packed && !(is_class && facts.is_non_pod && !facts.is_packed));
        if let Some(width) = field.bit_width {
            self.bit_field(field, width, extent, is_packed);
            return Some(());
        }
        let mut align =
            self.capped(if is_packed { Align::ONE } else { extent.align }.max(stated.unwrap_or_default()));
        // Under nvcc a member's own `alignas` beats `#pragma pack`.
        if self.layouts.dialect.is_nvcc_device() {
            align = align.max(stated.unwrap_or_default());
        }
        let shares = field.no_unique_address && is_class;
        let offset = self.place(laid, align, shares && facts.is_empty, shares)?;
        self.align = self.align.max(align);
        self.done.fields.push(offset * 8);
        Some(())
    }

    fn bit_field(&mut self, field: &Field, width: u64, unit: Extent, is_packed: bool) {
        let (dialect, stated) = (self.layouts.dialect, field.align.map(Align::covering));
        let natural = unit.align.max(stated.unwrap_or_default());
        // None is an alignment of one bit.
        let align = match self.cap {
            _ if width == 0 => Some(if dialect.is_nvcc_device() { self.capped(natural) } else { natural }),
            Some(cap) => Some(natural.min(cap)),
            None if is_packed => stated,
            None => Some(natural),
        };
        let (next, boundary) =
            (if self.record.is_union() { 0 } else { self.data_end }, align.map_or(1, Align::bits));
        let straddles = self.cap.is_none() && next % boundary + width > unit.size.bytes() * 8;
        let offset = match stated.filter(|stated| self.cap.is_none_or(|cap| *stated <= cap)) {
            _ if width == 0 || straddles => next.next_multiple_of(boundary),
            stated => next.next_multiple_of(stated.map_or(1, Align::bits)),
        };
        // Only on Arm does a bit-field without a name align its struct.
        if field.name.is_some() || dialect.is_arm() {
            self.align = self.align.max(align.unwrap_or_default());
        }
        self.data_end = self.data_end.max(offset + width);
        self.done.fields.push(offset);
    }
}
