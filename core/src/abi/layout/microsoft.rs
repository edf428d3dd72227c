//! Record layout with a Windows host.

use super::{Facts, Layouts, RecordLayout};
use crate::base::limits;
use crate::base::sort;
use crate::base::units::Align;
use crate::base::units::Size;
use crate::model::shape::Extent;
use crate::model::source::{Field, Record};

struct Builder<'a> {
    record: &'a Record,
    layouts: &'a Layouts,
    /// The limit from `#pragma pack` or `packed`.
    cap: Option<Align>,
    size: u64,
    align: Align,
    /// The size of the storage unit that the last field, a bit-field, is in, and its free bits.
    open_unit: Option<(u64, u64)>,
    done: RecordLayout,
}

pub(super) fn lay_out(record: &Record, facts: Facts, layouts: &Layouts) -> RecordLayout {
    let cap = if record.packed {
        Some(Align::ONE)
    } else {
        record.pack.filter(|&bytes| bytes <= 8).map(Align::covering)
    };
    let done = RecordLayout { bases: vec![None; record.bases.len()], ..RecordLayout::default() };
    let mut builder = Builder { record, layouts, cap, size: 0, align: Align::ONE, open_unit: None, done };
    let is_whole =
        builder.bases().is_some() && record.fields.iter().all(|field| builder.field(field).is_some());
    if facts.is_dynamic && !record.bases.iter().any(|base| layouts[base.ty].facts.is_dynamic) {
        builder.prepend_vtable(is_whole);
    }
    let extent = builder.finish(facts);
    RecordLayout { extent: is_whole.then_some(extent), ..builder.done }
}

impl Builder<'_> {
    fn capped(&self, align: Align) -> Align {
        self.cap.map_or(align, |cap| align.min(cap))
    }

    fn bases(&mut self) -> Option<()> {
        let (bases, layouts) = (&self.record.bases, self.layouts);
        bases.iter().try_for_each(|base| layouts[base.ty].extent.map(drop))?;
        let mut order: Vec<usize> = (0..bases.len()).collect();
        sort::by_key(&mut order, |&index| [(!layouts[bases[index].ty].facts.is_dynamic).into()]);
        for (position, index) in order.into_iter().enumerate() {
            let laid = &layouts[bases[index].ty];
            let opaque = RecordLayout { base_size: laid.extent?.size.bytes(), ..RecordLayout::default() };
            let base = laid.record.as_deref().unwrap_or(&opaque);
            if position == 0 {
                self.done.leads_with_empty = base.leads_with_empty;
            } else if self.done.ends_with_empty && base.leads_with_empty && !self.record.empty_bases {
                self.size += 1;
            }
            let align = self.capped(laid.own_align);
            self.align = self.align.max(align);
            self.done.required_align = self.done.required_align.max(base.required_align);
            self.done.ends_with_empty = base.ends_with_empty;
            let is_folded = self.record.empty_bases && laid.facts.is_empty && base.base_size == 0;
            let offset = if is_folded { 0 } else { align.max(base.required_align).align_up(self.size) };
            self.size = self.size.max(offset + base.base_size).min(2 * limits::OBJECT_BYTES);
            self.done.bases[index] = Some(offset);
        }
        Some(())
    }

    fn field(&mut self, field: &Field) -> Option<()> {
        let laid = &self.layouts[field.ty];
        let size = laid.extent?.size.bytes();
        let by_type = if laid.has_stated_align { laid.extent?.align } else { Align::ONE };
        let mut required = by_type.max(Align::covering(field.align.unwrap_or(1)));
        if let Some(inner) = laid.record.as_ref() {
            self.done.ends_with_empty = inner.ends_with_empty;
            required = required.max(inner.required_align);
        }
        let align = if field.packed { Align::ONE } else { self.capped(laid.own_align) }.max(required);
        if let Some(width) = field.bit_width {
            self.bit_field(width, size, align);
            return Some(());
        }
        self.done.required_align = self.done.required_align.max(required);
        self.align = self.align.max(align);
        self.open_unit = None;
        // clang's device pass reads the standard attribute, which MSVC ignores in favour of its own.
        let shares =
            if self.layouts.dialect.is_host { field.msvc_no_unique_address } else { field.no_unique_address };
        let takes_room = !(shares && laid.facts.is_empty);
        let offset = if self.record.is_union() || !takes_room { 0 } else { align.align_up(self.size) };
        self.size = self.size.max(if takes_room { offset + size } else { 0 }).min(2 * limits::OBJECT_BYTES);
        self.done.fields.push(offset * 8);
        Some(())
    }

    /// A bit-field shares a unit only with those of the same size just before it.
    fn bit_field(&mut self, width: u64, size: u64, align: Align) {
        let is_union = self.record.is_union();
        let offset = match self.open_unit.take() {
            None if width == 0 => {
                if is_union {
                    0
                } else {
                    self.size * 8
                }
            }
            Some((unit, free)) if unit == size && (1..=free).contains(&width) && !is_union => {
                self.open_unit = Some((unit, free - width));
                self.size * 8 - free
            }
            _ => {
                let offset = if is_union { 0 } else { align.align_up(self.size) };
                self.open_unit = (width > 0).then_some((size, size * 8 - width));
                self.size = self.size.max(offset + if width > 0 || is_union { size } else { 0 });
                self.align = if is_union { self.align } else { self.align.max(align) };
                offset * 8
            }
        };
        self.done.fields.push(offset);
    }

    /// Everything moves by a multiple of the whole record's alignment, so that must be known.
    fn prepend_vtable(&mut self, is_whole: bool) {
        let shift = self.align.max(self.done.required_align).align_up(8);
        self.done
            .bases
            .iter_mut()
            .for_each(|offset| *offset = offset.filter(|_| is_whole).map(|offset| offset + shift));
        self.done.fields =
            self.done.fields.iter().filter(|_| is_whole).map(|offset| offset + shift * 8).collect();
        (self.done.has_own_vtable, self.size, self.align) =
            (true, self.size + shift, self.align.max(self.capped(Align::EIGHT)));
    }

    fn finish(&mut self, facts: Facts) -> Extent {
        self.done.base_size = self.capped(self.align).align_up(self.size);
        let required = self.done.required_align.max(Align::covering(self.record.align.unwrap_or(1)));
        let align = self.align.max(required);
        let size = self.capped(align).max(required).align_up(self.done.base_size);
        self.done.required_align = required;
        if size == 0 && !(self.record.empty_bases && facts.is_empty) {
            (self.done.leads_with_empty, self.done.ends_with_empty) = (true, true);
        }
        Extent { size: Size::from_bytes(if size == 0 { align.bytes() } else { size }), align }
    }
}
