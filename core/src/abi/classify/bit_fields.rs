//! The integers through which clang reads a run of bit-fields.

use super::Classifier;
use super::records::Stored;
use crate::base::units::Align;
use crate::model::source::Field;

const REGISTER_BYTES: u64 = 8;

/// Bit-fields that share bytes, and so cannot be parted.
struct Cluster {
    bits: std::ops::Range<u64>,
    /// A zero-width bit-field follows, which no unit may cross.
    is_fenced: bool,
}

impl Classifier<'_> {
    /// Microsoft's rule: each unit has the declared type of the bit-field that opens it.
    pub(super) fn declared_units(&mut self, run: &[(&Field, u64)]) -> Vec<Stored> {
        let (mut units, mut end) = (Vec::new(), 0);
        for &(field, bits) in run.iter().filter(|(field, _)| field.bit_width != Some(0)) {
            if bits >= end {
                let ty = self.in_memory(field.ty);
                end = bits + self.types.size(ty) * 8;
                units.push((bits / 8, ty));
            }
        }
        units
    }

    /// Each unit takes as many clusters as one aligned integer can, without reaching `limit` or the next cluster.
    pub(super) fn access_units(
        &mut self,
        run: &[(&Field, u64)],
        limit: u64,
        record_align: Align,
    ) -> Vec<Stored> {
        let clusters = clusters(run);
        let (mut units, mut first) = (Vec::new(), 0);
        while let Some(opener) = clusters.get(first) {
            let start = opener.bits.start / 8;
            let own_size = opener.bits.end.div_ceil(8) - start;
            let exact = own_size.is_power_of_two() && own_size <= REGISTER_BYTES;
            let mut best = (first, if exact { self.integer(own_size) } else { self.bytes(own_size) });
            for (last, cluster) in clusters.iter().enumerate().skip(first) {
                let size = cluster.bits.end.div_ceil(8) - start;
                if size > REGISTER_BYTES * if last == first { 2 } else { 1 } {
                    break;
                }
                let ty = self.integer(size);
                let (align, rounded) = (self.types.align(ty), self.types.size(ty));
                if align > record_align || align.align_down(start) != start {
                    best.1 = if last == first && rounded == size { ty } else { best.1 };
                    break;
                }
                if start + rounded <= clusters.get(last + 1).map_or(limit, |next| next.bits.start / 8) {
                    best = (last, self.integer(rounded));
                }
                if cluster.is_fenced {
                    break;
                }
            }
            units.push((start, best.1));
            first = best.0 + 1;
        }
        units
    }
}

fn clusters(run: &[(&Field, u64)]) -> Vec<Cluster> {
    let mut clusters: Vec<Cluster> = Vec::new();
    for &(field, start) in run {
        let end = start + field.bit_width.unwrap_or(0);
        match clusters.last_mut() {
            Some(last) if end == start => last.is_fenced = true,
            Some(last) if start % 8 != 0 => last.bits.end = end,
            _ => clusters.extend((end > start).then_some(Cluster { bits: start..end, is_fenced: false })),
        }
    }
    clusters
}
