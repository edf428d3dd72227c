//! The LLVM struct that clang builds for a record: its members' storage, with padding made explicit.
//!
//! It matters because AMDGPU passes each of its fields as an argument. The functions that the comments name
//! are those of clang's `CGRecordLowering`.

use super::Classifier;
use super::bit_fields::{BitField, Storage};
use super::storage::Role;
use crate::abi::layout::RecordLayout;
use crate::base::sort;
use crate::base::units::{Align, Bits, Size};
use crate::model::ir::{Ty, Type};
use crate::model::source::{Field, Record, TypeId, TypeKind};

impl Classifier<'_> {
    pub(super) fn record(&mut self, ty: TypeId, record: &Record, placed: &RecordLayout, role: Role) -> Ty {
        let whole_size = self.size_of(ty);
        if role == Role::Base && placed.base_size == whole_size {
            return self.in_memory(ty);
        }
        let size = if role == Role::Base { placed.base_size } else { whole_size };
        let mut members = self.bases(placed, role);
        members.extend(self.fields(record, placed));
        sort::by_key(&mut members, |member| [member.offset.bytes()]);
        if record.is_union() {
            members = self.union_storage(&members, size).into_iter().collect();
        }
        let packed = self.must_be_packed(&members, whole_size, placed.base_size);

        // `insertPadding`. A union states all of its padding, and a struct only what alignment does not imply.
        let implied = |align: Align| if packed || record.is_union() { Align::ONE } else { align };
        let mut fields = Vec::new();
        let mut padding_offsets = Vec::new();
        let mut end = Size::ZERO;
        for member in &members {
            if member.offset < end {
                continue;
            }
            if end.align_to(implied(self.types.align(member.ty))) != member.offset {
                padding_offsets.push(end.bytes());
                fields.push(self.byte_array(member.offset - end));
            }
            fields.push(member.ty);
            end = member.offset + self.ir_size(member.ty);
        }
        if end.align_to(implied(self.greatest_align(&members))) < size {
            // What follows a union's widest member may still belong to another.
            if !record.is_union() {
                padding_offsets.push(end.bytes());
            }
            fields.push(self.byte_array(size - end));
        }
        let name = Some(self.struct_name(ty, record, role));
        let built = self.types.add(Type::Struct { name, fields, packed });
        self.types.mark_padding(built, padding_offsets);
        built
    }

    fn greatest_align(&self, members: &[Storage]) -> Align {
        members.iter().map(|member| self.types.align(member.ty)).max().unwrap_or_default()
    }

    /// `determinePacked`. `members` are in order of offset.
    fn must_be_packed(&self, members: &[Storage], whole_size: Size, base_size: Size) -> bool {
        let within_base = members.partition_point(|member| member.offset < base_size);
        members.iter().any(|member| !member.offset.is_aligned_to(self.types.align(member.ty)))
            || !whole_size.is_aligned_to(self.greatest_align(members))
            || !base_size.is_aligned_to(self.greatest_align(&members[..within_base]))
    }

    /// `lowerUnion`: the first of the most aligned and then largest members stands for all.
    fn union_storage(&mut self, members: &[Storage], size: Size) -> Option<Storage> {
        let rank = |member: &&Storage| (self.types.align(member.ty), self.ir_size(member.ty));
        let widest = members.iter().rev().max_by_key(rank)?.ty;
        let ty = if self.ir_size(widest) > size { self.byte_array(size) } else { widest };
        Some(Storage { offset: Size::ZERO, ty })
    }

    /// `CodeGenTypes::addRecordTypeName`. LLVM numbers the later structs of one name from 0.
    fn struct_name(&mut self, ty: TypeId, record: &Record, role: Role) -> String {
        let written = &self.model[ty].name;
        let stem = if written.starts_with("unnamed ") {
            "anon"
        } else {
            written.split('<').next().unwrap_or(written)
        };
        let suffix = if role == Role::Base { ".base" } else { "" };
        let name = format!("{}.{stem}{suffix}", record.kind.keyword());
        let uses = self.struct_names.entry(name.clone()).or_default();
        *uses += 1;
        if *uses == 1 { name } else { format!("{name}.{}", *uses - 2) }
    }

    /// `accumulateVPtrs`, `accumulateBases` and `accumulateVBases`.
    fn bases(&mut self, placed: &RecordLayout, role: Role) -> Vec<Storage> {
        let mut members = Vec::new();
        for pointer in &placed.table_pointers {
            members.push(Storage { offset: pointer.offset, ty: self.types.add(Type::Pointer(0)) });
        }
        for base in &placed.bases {
            let is_elsewhere = base.is_in_complete_object_only && role == Role::Base;
            if !is_elsewhere && !self.has_no_storage(base.ty) {
                members.push(Storage {
                    offset: base.offset.unwrap_or_default(),
                    ty: self.convert(base.ty, Role::Base),
                });
            }
        }
        members
    }

    /// `accumulateFields`.
    fn fields(&mut self, record: &Record, placed: &RecordLayout) -> Vec<Storage> {
        let mut members = Vec::new();
        let mut runs: Vec<Vec<BitField>> = Vec::new();
        let mut follows_bit_field = false;
        for (field, &offset) in record.fields.iter().zip(&placed.fields) {
            match field.bit_width {
                Some(width) if record.is_union() => members.extend(self.bit_field_of_union(field, width)),
                Some(width) => match runs.last_mut() {
                    Some(run) if follows_bit_field => run.push(BitField { ty: field.ty, offset, width }),
                    _ => runs.push(vec![BitField { ty: field.ty, offset, width }]),
                },
                None if self.has_no_storage(field.ty) && !record.is_union() => {}
                None => {
                    let role = if field.no_unique_address { Role::Base } else { Role::CompleteObject };
                    members.push(Storage { offset: offset.floor_bytes(), ty: self.convert(field.ty, role) });
                }
            }
            follows_bit_field = field.bit_width.is_some();
        }
        // A run's units may reach as far as the next field that has storage. The last run is lowered first.
        let mut starts: Vec<Size> = members.iter().map(|member| member.offset).collect();
        let mut limit = placed.base_size;
        for run in runs.iter().rev() {
            let Some(first) = run.iter().find(|field| field.width > Bits::ZERO) else { continue };
            while let Some(start) = starts.pop_if(|start| start.to_bits() > first.offset) {
                limit = start;
            }
            members.extend(self.bit_field_units(run, limit, placed));
            limit = first.offset.floor_bytes();
        }
        members
    }

    fn bit_field_of_union(&mut self, field: &Field, width: Bits) -> Option<Storage> {
        if width == Bits::ZERO {
            return None;
        }
        let ty = if self.dialect.is_microsoft() {
            self.in_memory(field.ty)
        } else {
            self.integer(width.ceil_bytes())
        };
        Some(Storage { offset: Size::ZERO, ty })
    }

    /// An empty class, or one with only such members, is left to padding.
    fn has_no_storage(&self, ty: TypeId) -> bool {
        matches!(self.model.bare(ty), TypeKind::Record(_)) && self.layouts[ty].facts.holds_nothing
    }
}
