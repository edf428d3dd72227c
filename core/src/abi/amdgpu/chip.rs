//! What a GCN generation can do, and how it spells its loads.

use crate::abi::plan::Op;
use crate::base::options::Os;
use crate::base::target::Target;

#[derive(Clone, Copy)]
pub(crate) struct Chip {
    pub gfx: u32,
    os: Os,
}

impl Chip {
    pub fn of(target: &Target) -> Self {
        Self { gfx: target.gpu.gfx(), os: target.os }
    }

    pub fn generation(self) -> u32 {
        match self.gfx >> 8 {
            old @ ..10 => old,
            new => new - 6,
        }
    }

    pub fn has_16_bit_registers(self) -> bool {
        self.generation() >= 8
    }

    /// `s_load_b96`, and scalar loads of bytes and shorts.
    pub fn has_odd_scalar_loads(self) -> bool {
        self.generation() >= 12
    }

    pub fn has_three_dword_vector_loads(self) -> bool {
        self.generation() >= 7
    }

    /// HSA turns unaligned access on; the hardware has it from gfx7.
    pub fn allows_misaligned(self) -> bool {
        self.os == Os::AmdHsa && self.generation() >= 7
    }

    pub fn has_aperture_registers(self) -> bool {
        self.generation() >= 9
    }

    /// Scratch is reached without a buffer descriptor, which frees s0 to s3.
    pub fn has_architected_scratch(self) -> bool {
        matches!(self.gfx, 0x940..=0x950) || self.generation() >= 11
    }

    /// How many user SGPRs a kernel can have, where arguments can be preloaded into them.
    pub fn preloadable_sgprs(self) -> Option<u64> {
        match self.gfx {
            0x90a | 0x940..=0x950 => Some(16),
            0x1250.. => Some(32),
            _ => None,
        }
    }

    /// The immediate for a scalar load's offset, if it fits. gfx6 and gfx7 count it in dwords.
    pub fn scalar_offset(self, bytes: u64) -> Option<u64> {
        let (unit, bits) = match self.generation() {
            6 => (4, 8),
            7 => (4, 32),
            ..12 => (1, 20),
            _ => (1, 23),
        };
        Some(bytes / unit).filter(|immediate| immediate >> bits == 0)
    }

    pub fn largest_vector_offset(self) -> u64 {
        match self.generation() {
            10 => 2047,
            ..12 => 4095,
            _ => (1 << 23) - 1,
        }
    }

    pub fn load(self, is_scalar: bool, size: u64) -> Op {
        const WIDTHS: [(u64, &str, &str); 8] = [
            (1, "ubyte", "u8"),
            (2, "ushort", "u16"),
            (4, "dword", "b32"),
            (8, "dwordx2", "b64"),
            (12, "dwordx3", "b96"),
            (16, "dwordx4", "b128"),
            (32, "dwordx8", "b256"),
            (64, "dwordx16", "b512"),
        ];
        let family = match self.generation() {
            _ if is_scalar => "s",
            9.. => "global",
            8 => "flat",
            7 if self.os == Os::AmdHsa => "flat",
            _ => "buffer",
        };
        let (_, old, new) = WIDTHS.into_iter().find(|width| width.0 >= size).unwrap_or(WIDTHS[7]);
        Op::Gcn { family, width: if self.generation() >= 11 { new } else { old } }
    }
}
