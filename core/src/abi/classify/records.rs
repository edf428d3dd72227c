//! The LLVM struct that clang builds for a record: its members' storage, with padding made explicit.

use super::Classifier;
use crate::abi::layout::RecordLayout;
use crate::base::sort;
use crate::base::units::Align;
use crate::model::ir::{Ty, Type};
use crate::model::source::{Field, Record, TypeId, TypeKind};

/// An offset and what is stored there.
pub(super) type Stored = (u64, Ty);

impl Classifier<'_> {
    pub(super) fn record(
        &mut self,
        ty: TypeId,
        record: &Record,
        layout: &RecordLayout,
        as_base: bool,
    ) -> Type {
        let whole = layout.extent.map_or(0, |extent| extent.size.bytes());
        let is_clipped = as_base && layout.base_size != whole;
        if as_base && !is_clipped {
            let own = self.in_memory(ty);
            return self.types[own].clone();
        }
        let (size, mut members) =
            (if is_clipped { layout.base_size } else { whole }, self.members(record, layout));
        sort::by_key(&mut members, |member| [member.0]);
        if record.is_union() {
            let largest = members
                .iter()
                .rev()
                .max_by_key(|member| (self.types.align(member.1), self.types.size(member.1)))
                .copied();
            members = largest
                .map(|(_, own)| (0, if self.types.size(own) > size { self.bytes(size) } else { own }))
                .into_iter()
                .collect();
        }
        let align = members.iter().map(|member| self.types.align(member.1)).max().unwrap_or_default();
        let is_off = |offset: u64, align: Align| align.align_down(offset) != offset;
        let packed = is_off(whole, align)
            || is_off(layout.base_size, align)
            || members.iter().any(|&(offset, own)| is_off(offset, self.types.align(own)));

        // A union states all of its padding, and a struct only what alignment does not imply.
        let implied = |align: Align| if packed || record.is_union() { Align::ONE } else { align };
        let (mut fields, mut end, mut gaps) = (Vec::new(), 0, Vec::new());
        for (offset, own) in members {
            if offset >= end {
                if implied(self.types.align(own)).align_up(end) != offset {
                    gaps.push(end);
                    fields.push(self.bytes(offset - end));
                }
                fields.push(own);
                end = offset + self.types.size(own);
            }
        }
        if implied(align).align_up(end) < size {
            // What follows a union's widest member may still belong to another.
            gaps.extend((!record.is_union()).then_some(end));
            fields.push(self.bytes(size - end));
        }
        let built = Type::Struct { name: Some(self.struct_name(ty, record, is_clipped)), fields, packed };
        let id = self.types.add(built.clone());
        self.types.mark_padding(id, gaps);
        built
    }

    fn struct_name(&mut self, ty: TypeId, record: &Record, is_clipped: bool) -> String {
        let own = &self.model[ty].name;
        let stem = if own.starts_with("unnamed ") { "anon" } else { own.split('<').next().unwrap_or(own) };
        let name = format!("{}.{stem}{}", record.kind.keyword(), if is_clipped { ".base" } else { "" });
        let uses = self.names.entry(name.clone()).or_default();
        *uses += 1;
        if *uses == 1 { name } else { format!("{name}.{}", *uses - 2) }
    }

    fn members(&mut self, record: &Record, layout: &RecordLayout) -> Vec<Stored> {
        let mut members: Vec<Stored> =
            layout.has_own_vtable.then(|| (0, self.types.add(Type::Pointer(0)))).into_iter().collect();
        for (base, offset) in record.bases.iter().zip(&layout.bases) {
            members.extend(
                (!self.has_no_storage(base.ty)).then(|| (offset.unwrap_or(0), self.convert(base.ty, true))),
            );
        }
        let fields: Vec<(&Field, u64)> = record.fields.iter().zip(layout.fields.iter().copied()).collect();
        let mut done = 0;
        for run in
            fields.chunk_by(|a, b| a.0.bit_width.is_some() && b.0.bit_width.is_some() && !record.is_union())
        {
            done += run.len();
            match run[0] {
                (Field { bit_width: Some(0), .. }, _) if record.is_union() => {}
                (field @ Field { bit_width: Some(width), .. }, _) if record.is_union() => {
                    members.push((
                        0,
                        if self.dialect.is_microsoft() {
                            self.in_memory(field.ty)
                        } else {
                            self.integer(width.div_ceil(8))
                        },
                    ));
                }
                (Field { bit_width: Some(_), .. }, _) if self.dialect.is_microsoft() => {
                    members.extend(self.declared_units(run))
                }
                (Field { bit_width: Some(_), .. }, _) => {
                    let next = fields[done..]
                        .iter()
                        .find(|(field, _)| field.bit_width != Some(0) && !self.has_no_storage(field.ty));
                    let limit = next.map_or(layout.base_size, |(_, bits)| bits / 8);
                    members.extend(self.access_units(
                        run,
                        limit,
                        layout.extent.map_or(Align::ONE, |extent| extent.align),
                    ));
                }
                (field, _) if self.has_no_storage(field.ty) && !record.is_union() => {}
                (field, bits) => members.push((bits / 8, self.convert(field.ty, field.no_unique_address))),
            }
        }
        members
    }

    /// An empty class, or one with only such members, is left to padding.
    fn has_no_storage(&self, ty: TypeId) -> bool {
        matches!(self.model.bare(ty), TypeKind::Record(_)) && self.layouts[ty].facts.holds_nothing
    }
}
