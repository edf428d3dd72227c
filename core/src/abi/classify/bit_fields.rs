//! The integers through which clang reads a run of adjacent bit-fields
//! (`CGRecordLowering::accumulateBitFields`).

use super::Classifier;
use crate::abi::layout::RecordLayout;
use crate::base::units::{Align, BitRange, Bits, Size};
use crate::model::ir::Ty;
use crate::model::source::TypeId;

/// `TargetInfo::getRegisterWidth`.
const REGISTER: Size = Size::from_bytes(8);

/// A field of an IR struct.
#[derive(Clone, Copy)]
pub(super) struct Storage {
    pub offset: Size,
    pub ty: Ty,
}

#[derive(Clone, Copy)]
pub(super) struct BitField {
    pub ty: TypeId,
    pub offset: Bits,
    pub width: Bits,
}

/// Bit-fields that share bytes, and so cannot be parted.
struct Cluster {
    bits: BitRange,
    /// A zero-width bit-field follows, which no unit may cross.
    is_fenced: bool,
}

/// An integer that holds some clusters.
struct AccessUnit {
    ty: Ty,
    clusters: usize,
}

impl Classifier<'_> {
    /// No unit reaches past `limit`, where the next field's storage starts.
    pub(super) fn bit_field_units(
        &mut self,
        run: &[BitField],
        limit: Size,
        placed: &RecordLayout,
    ) -> Vec<Storage> {
        if self.dialect.is_microsoft() {
            return self.declared_units(run);
        }
        let record_align = placed.extent.map_or(Align::ONE, |extent| extent.align);
        let clusters = clusters(run);
        let mut rest = &clusters[..];
        let mut units = Vec::new();
        while let Some(first) = rest.first() {
            let unit = self.access_unit(rest, limit, record_align);
            units.push(Storage { offset: first.bits.start.floor_bytes(), ty: unit.ty });
            rest = &rest[unit.clusters..];
        }
        units
    }

    /// Microsoft's rule (`isDiscreteBitFieldABI`): each unit has the declared type of the bit-field that opens it.
    fn declared_units(&mut self, run: &[BitField]) -> Vec<Storage> {
        let mut units = Vec::new();
        let mut end = Bits::ZERO;
        for field in run {
            if field.width > Bits::ZERO && field.offset >= end {
                let ty = self.in_memory(field.ty);
                end = field.offset + self.ir_size(ty).to_bits();
                units.push(Storage { offset: field.offset.floor_bytes(), ty });
            }
        }
        units
    }

    /// As many of `clusters`, which are not none, as one aligned integer can take without touching the next.
    fn access_unit(&mut self, clusters: &[Cluster], limit: Size, record_align: Align) -> AccessUnit {
        let start = clusters[0].bits.start.floor_bytes();
        let first_size = clusters[0].bits.end.ceil_bytes() - start;
        let is_whole_integer = first_size.bytes().is_power_of_two() && first_size <= REGISTER;
        let fallback = if is_whole_integer { self.integer(first_size) } else { self.byte_array(first_size) };
        let mut best = AccessUnit { ty: fallback, clusters: 1 };
        for (index, cluster) in clusters.iter().enumerate() {
            let size = cluster.bits.end.ceil_bytes() - start;
            // One cluster cannot be split, so it may be as wide as an `i128`.
            let widest = if index == 0 { REGISTER * 2 } else { REGISTER };
            if size > widest {
                break;
            }
            let ty = self.integer(size);
            let align = self.types.align(ty);
            let padded_size = self.ir_size(ty);
            // Neither GPU has `hasCheapUnalignedBitFieldAccess`.
            if align > record_align || !start.is_aligned_to(align) {
                if index == 0 && padded_size == size {
                    best.ty = ty;
                }
                break;
            }
            let next_start = clusters.get(index + 1).map_or(limit, |next| next.bits.start.floor_bytes());
            if start + padded_size <= next_start {
                best = AccessUnit { ty: self.integer(padded_size), clusters: index + 1 };
            }
            if cluster.is_fenced {
                break;
            }
        }
        best
    }
}

fn clusters(run: &[BitField]) -> Vec<Cluster> {
    let mut clusters: Vec<Cluster> = Vec::new();
    for field in run {
        let bits = BitRange::new(field.offset, field.width);
        match clusters.last_mut() {
            Some(last) if field.width == Bits::ZERO => last.is_fenced = true,
            None if field.width == Bits::ZERO => {}
            Some(last) if !field.offset.is_whole_bytes() => last.bits.end = bits.end,
            _ => clusters.push(Cluster { bits, is_fenced: false }),
        }
    }
    clusters
}
