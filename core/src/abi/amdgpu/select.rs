//! Legalisation and selection: from a load of any type to the loads that the hardware has.
//!
//! Scalar memory reads 1, 2, 4, 8 or 16 aligned dwords. Anything else is widened, split, or left to vector
//! memory. LLVM: the type legaliser, then `SITargetLowering::LowerLOAD`.

use super::chip::Chip;
use super::load::Load;
use super::parts;
use crate::abi::plan::{Access, ValueType, Why};
use crate::abi::rules::{Rule, Rules};
use crate::base::units::Align;

const WIDEST_SCALAR_LOAD: u64 = 64;
const WIDEST_VECTOR_LOAD: u64 = 16;
const WIDEST_INTEGER: u64 = 8;

/// Appends the instructions to `accesses`. `safe_end` bounds what is known to be safe to read.
pub(super) fn run(load: Load, rules: Rules, chip: Chip, safe_end: u64, accesses: &mut Vec<Access>) {
    Selector { load, rules, chip, safe_end, accesses }.select();
}

struct Selector<'a> {
    load: Load,
    rules: Rules,
    chip: Chip,
    safe_end: u64,
    accesses: &'a mut Vec<Access>,
}

/// `specific`, unless an earlier pass has already given the load a reason.
fn refine(why: Why, specific: Why) -> Why {
    if why == Why::Alone { specific } else { why }
}

impl Selector<'_> {
    fn select(&mut self) {
        let Load { offset, why, is_joined, .. } = self.load;
        let ty = self.combined_type();
        let why_split = refine(why, Why::Split { size: ty.bytes() });
        if !ty.is_vector() || ty.lane_bits < 8 || !ty.lane_bits.is_power_of_two() {
            self.integer(offset, ty.bytes(), why);
        } else if ty.lanes == 2 && ty.lane_bits == 8 && !is_joined {
            // `v2i8` is no legal type, and is scalarised.
            self.dwords(offset, 1, why_split);
            self.dwords(offset + 1, 1, why_split);
        } else if ty.lanes.is_power_of_two() || parts::is_legal_odd_vector(self.rules, ty) {
            let widest = if ty.lane_bits == 64 { self.widest_vector(ty) } else { WIDEST_SCALAR_LOAD };
            for start in (0..ty.bytes()).step_by(widest as usize) {
                let size = (ty.bytes() - start).min(widest);
                self.dwords(offset + start, size, if size == ty.bytes() { why } else { why_split });
            }
        } else {
            self.odd_vector(ty, why_split);
        }
    }

    /// Unless a store takes it as it is, a vector is read as dwords.
    /// LLVM: `AMDGPUTargetLowering::performLoadCombine`.
    fn combined_type(&self) -> ValueType {
        let ty = self.load.ty;
        let is_illegal = ty.lane_bits < 32 || self.load.is_padded();
        let is_retyped = self.load.is_joined || (is_illegal && !self.rules.has(Rule::SixDwordTypes));
        if is_retyped && ty.is_vector() && ty.bytes().is_multiple_of(4) {
            ValueType::int(32).with_lanes(ty.width().count() as u32 / 32)
        } else {
            ty
        }
    }

    /// The bytes of the widest load of a legal vector with such lanes.
    fn widest_vector(&self, ty: ValueType) -> u64 {
        match ty.lane_bits {
            16 if !self.rules.has(Rule::WideShortVectors) => 8,
            64 if !self.rules.has(Rule::WideLongVectors) => 16,
            _ => WIDEST_SCALAR_LOAD,
        }
    }

    /// It is read in powers of two, and past its end where alignment makes that safe.
    /// LLVM: `DAGTypeLegalizer::GenWidenVectorLoads` and `findMemType`.
    fn odd_vector(&mut self, ty: ValueType, why: Why) {
        let Load { offset, live_bytes, is_joined, .. } = self.load;
        let widest = self.widest_vector(ty);
        let rounded = ty.bytes().next_power_of_two();
        let mut done = 0;
        while done < live_bytes.min(ty.bytes()) {
            let left = ty.bytes() - done;
            let exact = 1 << left.ilog2();
            let safe = self.load.align().bytes().min(rounded - done).min(widest);
            // Two dwords at the end of a joined load are cut down to themselves, unless they are one lane or a vector
            // was joined. Measured: `probes fourteen_dwords` and `fourteen_with_vector`.
            let is_of_scalars = is_joined && !self.load.is_vector && self.load.ty.lane_bits == 32;
            let is_joined_tail = is_of_scalars && done > 0 && left == 8;
            let size = if left == ty.lane().bytes() || is_joined_tail {
                exact
            } else if safe >= left && left <= 4 && done > 0 {
                left.next_power_of_two()
            } else {
                safe.max(exact).min(widest)
            };
            let why = if size > left && !is_joined { Why::Widened { from: left } } else { why };
            self.dwords(offset + done, size, why);
            done += size;
        }
    }

    /// LLVM: `DAGTypeLegalizer::ExpandIntRes_LOAD`, and `SITargetLowering::widenLoad` for three bytes.
    fn integer(&mut self, offset: u64, size: u64, why: Why) {
        if size <= WIDEST_INTEGER && size.is_power_of_two() {
            self.dwords(offset, size, why);
        } else if size == 3 && self.load.align_at(offset) >= Align::DWORD {
            self.dwords(offset, 4, Why::Widened { from: size });
        } else {
            let step = (1 << size.ilog2()).min(WIDEST_INTEGER);
            for start in (0..size).step_by(step as usize) {
                self.integer(offset + start, (size - start).min(step), Why::Split { size });
            }
        }
    }

    /// A load of 1 or 2 bytes, or of whole dwords.
    fn dwords(&mut self, offset: u64, size: u64, why: Why) {
        let align = self.load.align_at(offset);
        let has_odd_loads = self.chip.has_odd_scalar_loads();
        // Scalar byte and short loads exist only with a 32-bit result, which just these widths get.
        let extends_to_32 = !self.load.ty.is_vector() && matches!(self.load.ty.lane_bits % 64, 1..8 | 17..32);
        match size {
            // `SITargetLowering::widenLoad`.
            ..4 if align >= Align::DWORD => self.scalar(offset, 4, Why::EnclosingDword { shift: 0 }),
            ..4 if has_odd_loads && extends_to_32 && size <= align.bytes() => self.scalar(offset, size, why),
            _ if align < Align::DWORD => self.vector_memory(offset, size, align),
            12 if has_odd_loads => self.scalar(offset, size, why),
            // `AMDGPUTargetLowering::WidenOrSplitVectorLoad`.
            12 if self.can_widen(offset) => {
                self.scalar(offset, 16, refine(why, Why::Widened { from: size }));
            }
            _ if size.is_power_of_two() => self.scalar(offset, size, why),
            _ => self.split(offset, size, refine(why, Why::Split { size })),
        }
    }

    /// Whether three dwords are read as four.
    fn can_widen(&self, offset: u64) -> bool {
        let is_safe = self.load.align_at(offset) >= Align::EIGHT || offset + 16 <= self.safe_end;
        is_safe || !self.rules.has(Rule::CheckedWidening)
    }

    /// LLVM: `AMDGPUTargetLowering::SplitVectorLoad`.
    fn split(&mut self, offset: u64, size: u64, why: Why) {
        let low = 1 << size.ilog2();
        self.dwords(offset, low, why);
        // The tail of a joined load is cut down to the lanes that something reads.
        // Measured: `amdgpu-options dead_tail` and `half_dead_tail`.
        let live = (self.load.offset + self.load.live_bytes).saturating_sub(offset + low);
        match size - low {
            ..=8 if self.load.is_joined && live == 0 => {}
            8 if self.load.is_joined && live <= 4 => self.dwords(offset + low, 4, why),
            rest => self.dwords(offset + low, rest, why),
        }
    }

    fn scalar(&mut self, offset: u64, size: u64, why: Why) {
        self.accesses.push(Access { offset, size, op: self.chip.scalar_load(size), why });
    }

    fn has_half_registers(&self) -> bool {
        match self.chip.generation() {
            11 => self.rules.has(Rule::HalfRegistersOnGfx11),
            12 => !self.chip.is_gfx1250() && self.rules.has(Rule::HalfRegistersOnGfx12),
            _ => false,
        }
    }

    fn vector_memory(&mut self, offset: u64, size: u64, align: Align) {
        let why = Why::VectorMemory { size, align };
        let widest = match size {
            _ if !self.chip.allows_misaligned() => align.bytes(),
            12 if !self.chip.has_three_dword_vector_loads() => 8,
            _ => WIDEST_VECTOR_LOAD,
        };
        for start in (0..size).step_by(widest as usize) {
            let size = (size - start).min(widest);
            // The tail of a joined load keeps its type. That of an odd integer or vector is extended to 32 bits.
            let ty = self.load.ty;
            let is_half = size == ty.bytes() || self.load.is_joined || (ty.lane_bits == 8 && ty.lanes == 2);
            let op = if size <= 2 && is_half && self.has_half_registers() {
                Chip::half_load(size)
            } else {
                self.chip.vector_load(size)
            };
            self.accesses.push(Access { offset: offset + start, size, op, why });
        }
    }
}
