//! Legalisation and selection: from a load of any type to the loads that the hardware has.

use super::chip::Chip;
use super::loads::Load;
use crate::plan::{Access, Vt, Why};
use crate::rules::Amd;
use crate::units::Align;

pub(super) struct Selector<'a> {
    pub rules: &'a Amd,
    pub chip: Chip,
    /// Reading before this is known to be safe.
    pub segment_size: u64,
    pub accesses: Vec<Access>,
}

impl Selector<'_> {
    pub fn load(&mut self, load: &Load) {
        let Load { offset, vt, align, why, .. } = *load;
        let split = if why == Why::Alone { Why::Split { size: vt.bytes() } } else { why };
        match (vt.lanes, vt.bits) {
            (1, _) => self.integer(offset, vt.bytes(), align, why),
            (_, bits) if bits < 8 || !bits.is_power_of_two() => self.integer(offset, vt.bytes(), align, why),
            (2, 8) if !load.is_joined => {
                (0..2).for_each(|lane| self.lane_of_pair(offset + lane, align.at(lane), split))
            }
            (lanes, bits) if lanes.is_power_of_two() || self.is_legal_odd(bits, lanes) => {
                let widest =
                    if bits == 64 && !self.rules.three_dword_types && !load.is_joined { 16 } else { 64 };
                for at in (0..vt.bytes()).step_by(widest) {
                    let size = (vt.bytes() - at).min(widest as u64);
                    self.dwords(
                        offset + at,
                        size,
                        align.at(at),
                        if size == vt.bytes() { why } else { split },
                    );
                }
            }
            _ => self.odd_vector(load, split),
        }
    }

    fn is_legal_odd(&self, bits: u32, lanes: u32) -> bool {
        let dwords = Some(bits * lanes).filter(|total| total % 32 == 0).map(|total| total / 32);
        self.rules.three_dword_types && matches!((bits, dwords), (..=32, Some(..=12)) | (64, Some(6)))
    }

    /// The type legaliser reads it in powers of two, and past its end where alignment makes that safe.
    fn odd_vector(&mut self, load: &Load, why: Why) {
        let Load { offset, vt, align, .. } = *load;
        let (lane, rounded) = (Vt::int(vt.bits).bytes(), vt.bytes().next_power_of_two());
        let widest = match (vt.bits, self.rules.three_dword_types) {
            (16, false) => 8,
            (64, false) => 16,
            _ => 64,
        };
        let mut done = 0;
        while done < load.live.min(vt.bytes()) {
            let left = vt.bytes() - done;
            let safe = align.bytes().min(rounded - done).min(widest);
            let size = match 1 << left.ilog2() {
                exact if left == lane && lane >= 4 => exact,
                _ if safe >= left && left <= 4 && done > 0 => left.next_power_of_two(),
                exact => safe.max(exact).min(widest),
            };
            let why = if size > left && !load.is_joined { Why::Widened { from: left } } else { why };
            self.dwords(offset + done, size, align.at(done), why);
            done += size;
        }
    }

    fn integer(&mut self, offset: u64, size: u64, align: Align, why: Why) {
        if size <= 8 && size.is_power_of_two() {
            return self.dwords(offset, size, align, why);
        }
        if size == 3 && align >= Align::DWORD {
            return self.dwords(offset, 4, align, Why::Widened { from: 3 });
        }
        let (low, why) = ((1 << size.ilog2()).min(8), Why::Split { size });
        for at in (0..size).step_by(low as usize) {
            self.integer(offset + at, (size - at).min(low), align.at(at), why);
        }
    }

    /// A pair of bytes is taken apart before selection, too late for a scalar byte load.
    fn lane_of_pair(&mut self, offset: u64, align: Align, why: Why) {
        if align >= Align::DWORD {
            self.dwords(offset, 1, align, why)
        } else {
            self.vector_memory(offset, 1, align)
        }
    }

    /// A load of 1 or 2 bytes, or of whole dwords.
    fn dwords(&mut self, offset: u64, size: u64, align: Align, why: Why) {
        let has_odd = self.chip.has_odd_scalar_loads();
        match size {
            _ if align < Align::DWORD && !(has_odd && size <= align.bytes()) => {
                self.vector_memory(offset, size, align)
            }
            ..4 if align >= Align::DWORD => self.scalar(offset, 4, Why::EnclosingDword { shift: 0 }),
            12 if has_odd => self.scalar(offset, 12, why),
            12 if align >= Align::EIGHT || offset + 16 <= self.segment_size => {
                self.scalar(offset, 16, if why == Why::Alone { Why::Widened { from: 12 } } else { why });
            }
            _ if size.is_power_of_two() => self.scalar(offset, size, why),
            _ => {
                let (low, why) =
                    (1 << size.ilog2(), if why == Why::Alone { Why::Split { size } } else { why });
                self.dwords(offset, low, align, why);
                self.dwords(offset + low, size - low, align.at(low), why);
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
