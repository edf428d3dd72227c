//! Legalisation and selection: from a load of any type to the loads that the hardware has.

use super::chip::Chip;
use super::loads::Load;
use crate::abi::plan::{Access, Vt, Why};
use crate::abi::rules::Amd;
use crate::base::units::Align;

/// `segment_size` bounds what is known to be safe to read.
pub(super) fn run(load: Load, rules: &Amd, chip: Chip, segment_size: u64) -> Vec<Access> {
    let mut selector = Selector { load, rules, chip, segment_size, accesses: Vec::new() };
    selector.select();
    selector.accesses
}

struct Selector<'a> {
    load: Load,
    rules: &'a Amd,
    chip: Chip,
    segment_size: u64,
    accesses: Vec<Access>,
}

impl Selector<'_> {
    fn select(&mut self) {
        let Load { offset, mut vt, why, is_joined, .. } = self.load;
        let split = if why == Why::Alone { Why::Split { size: vt.bytes() } } else { why };
        // Unless a store takes it as it is, a vector is read as dwords.
        let is_retyped = is_joined || vt.bits < 32 || self.load.live < vt.bytes();
        if is_retyped
            && vt.lanes > 1
            && vt.bytes().is_multiple_of(4)
            && (is_joined || !self.rules.three_dword_types)
        {
            vt = Vt::int(32).times(vt.total_bits() / 32);
        }
        match (vt.lanes, vt.bits) {
            (lanes, bits) if lanes == 1 || bits < 8 || !bits.is_power_of_two() => {
                self.integer(offset, vt.bytes(), why)
            }
            (2, 8) if !is_joined => (0..2).for_each(|lane| self.dwords(offset + lane, 1, split)),
            (lanes, bits) if lanes.is_power_of_two() || self.is_legal_odd(bits, lanes) => {
                let widest = if bits == 64 && !self.rules.three_dword_types { 16 } else { 64 };
                for at in (0..vt.bytes()).step_by(widest) {
                    let size = (vt.bytes() - at).min(widest as u64);
                    self.dwords(offset + at, size, if size == vt.bytes() { why } else { split });
                }
            }
            _ => self.odd_vector(vt, split),
        }
    }

    fn is_legal_odd(&self, bits: u32, lanes: u32) -> bool {
        let dwords = Some(bits * lanes).filter(|total| total % 32 == 0).map(|total| total / 32);
        self.rules.three_dword_types && matches!((bits, dwords), (..=32, Some(..=12)) | (64, Some(6)))
    }

    /// The type legaliser reads it in powers of two, and past its end where alignment makes that safe.
    fn odd_vector(&mut self, vt: Vt, why: Why) {
        let Load { offset, live, is_joined, .. } = self.load;
        let (lane, rounded) = (Vt::int(vt.bits).bytes(), vt.bytes().next_power_of_two());
        let widest = match (vt.bits, self.rules.three_dword_types) {
            (16, false) => 8,
            (64, false) => 16,
            _ => 64,
        };
        let mut done = 0;
        while done < live.min(vt.bytes()) {
            let left = vt.bytes() - done;
            let safe = self.load.align_at(offset).bytes().min(rounded - done).min(widest);
            let size = match 1 << left.ilog2() {
                exact if left == lane => exact,
                _ if safe >= left && left <= 4 && done > 0 => left.next_power_of_two(),
                exact => safe.max(exact).min(widest),
            };
            self.dwords(
                offset + done,
                size,
                if size > left && !is_joined { Why::Widened { from: left } } else { why },
            );
            done += size;
        }
    }

    fn integer(&mut self, offset: u64, size: u64, why: Why) {
        if size <= 8 && size.is_power_of_two() {
            return self.dwords(offset, size, why);
        }
        if size == 3 && self.load.align_at(offset) >= Align::DWORD {
            return self.dwords(offset, 4, Why::Widened { from: 3 });
        }
        let (low, why) = ((1 << size.ilog2()).min(8), Why::Split { size });
        for at in (0..size).step_by(low as usize) {
            self.integer(offset + at, (size - at).min(low), why);
        }
    }

    /// A load of 1 or 2 bytes, or of whole dwords.
    fn dwords(&mut self, offset: u64, size: u64, why: Why) {
        let (align, has_odd) = (self.load.align_at(offset), self.chip.has_odd_scalar_loads());
        // Scalar byte and short loads exist only with a 32-bit result, which just these widths get.
        let extends_to_32 = self.load.vt.lanes == 1 && matches!(self.load.vt.bits % 64, 1..8 | 17..32);
        match size {
            ..4 if align >= Align::DWORD => self.scalar(offset, 4, Why::EnclosingDword { shift: 0 }),
            ..4 if has_odd && extends_to_32 && size <= align.bytes() => self.scalar(offset, size, why),
            _ if align < Align::DWORD => self.vector_memory(offset, size, align),
            12 if has_odd => self.scalar(offset, 12, why),
            12 if align >= Align::EIGHT || offset + 16 <= self.segment_size => {
                self.scalar(offset, 16, if why == Why::Alone { Why::Widened { from: 12 } } else { why });
            }
            _ if size.is_power_of_two() => self.scalar(offset, size, why),
            _ => {
                let (low, why) =
                    (1 << size.ilog2(), if why == Why::Alone { Why::Split { size } } else { why });
                self.dwords(offset, low, why);
                // The tail of a joined load is cut down to the lanes that something reads.
                let live = (self.load.offset + self.load.live).saturating_sub(offset + low);
                match size - low {
                    ..=8 if self.load.is_joined && live == 0 => {}
                    8 if self.load.is_joined && live <= 4 => self.dwords(offset + low, 4, why),
                    rest => self.dwords(offset + low, rest, why),
                }
            }
        }
    }

    fn scalar(&mut self, offset: u64, size: u64, why: Why) {
        self.accesses.push(Access { offset, size, op: self.chip.load(true, size), why });
    }

    fn vector_memory(&mut self, offset: u64, size: u64, align: Align) {
        let why = Why::VectorMemory { size, align };
        let widest = match size {
            _ if !self.chip.allows_misaligned() => align.bytes(),
            12 if !self.chip.has_three_dword_vector_loads() => 8,
            _ => 16,
        };
        for at in (0..size).step_by(widest as usize) {
            let size = (size - at).min(widest);
            self.accesses.push(Access { offset: offset + at, size, op: self.chip.load(false, size), why });
        }
    }
}
