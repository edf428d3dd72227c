//! What a GCN generation can do, and how it spells its loads.
//!
//! It takes a target, and answers as LLVM's `GCNSubtarget` does. Each method names its counterpart there.

use crate::abi::plan::{LoadFamily, Op};
use crate::base::options::Os;
use crate::base::target::Target;

#[derive(Clone, Copy)]
pub(crate) struct Chip {
    gfx: u32,
    os: Os,
}

impl Chip {
    pub fn of(target: &Target) -> Self {
        Self { gfx: target.gpu.gfx(), os: target.os }
    }

    /// The major version: 9 for gfx942, 11 for gfx1100.
    pub fn generation(self) -> u32 {
        let tens = self.gfx >> 12;
        let ones = (self.gfx >> 8) & 0xf;
        10 * tens + ones
    }

    /// `hasGFX940Insts`.
    fn is_cdna3_or_later(self) -> bool {
        matches!(self.gfx, 0x940..=0x950)
    }

    /// `hasGFX1250Insts`.
    pub fn is_gfx1250(self) -> bool {
        matches!(self.gfx, 0x1250..0x1300)
    }

    /// `has16BitInsts`.
    pub fn has_16_bit_registers(self) -> bool {
        self.generation() >= 8
    }

    /// `hasScalarDwordx3Loads` and `hasScalarSubwordLoads`.
    pub fn has_odd_scalar_loads(self) -> bool {
        self.generation() >= 12
    }

    /// `hasDwordx3LoadStores`.
    pub fn has_three_dword_vector_loads(self) -> bool {
        self.generation() >= 7
    }

    /// `hasUsableDSOffset`.
    pub fn has_usable_lds_offsets(self) -> bool {
        self.generation() >= 7
    }

    /// `hasUnalignedBufferAccessEnabled`: HSA turns it on, and the hardware has it from gfx7.
    pub fn allows_misaligned(self) -> bool {
        self.os == Os::AmdHsa && self.generation() >= 7
    }

    /// `hasApertureRegs`.
    pub fn has_aperture_registers(self) -> bool {
        self.generation() >= 9
    }

    /// `flatScratchIsArchitected`: scratch is reached without a buffer descriptor, which frees s0 to s3.
    pub fn has_architected_scratch(self) -> bool {
        self.is_cdna3_or_later() || self.generation() >= 11
    }

    /// `getMaxNumUserSGPRs`, on the chips with `hasKernargPreload`.
    pub fn preloadable_sgprs(self) -> Option<u64> {
        if self.is_gfx1250() {
            Some(32)
        } else if self.gfx == 0x90a || self.is_cdna3_or_later() {
            Some(16)
        } else {
            None
        }
    }

    /// `getWavefrontSize`, by default.
    pub fn wavefront_size(self) -> u32 {
        if self.generation() >= 10 { 32 } else { 64 }
    }

    /// The mnemonic that a function returns with.
    pub fn return_opcode(self) -> &'static str {
        if self.gfx >= 0x1250 { "s_set_pc_i64" } else { "s_setpc_b64" }
    }

    /// The immediate for a scalar load's offset, if it fits. `AMDGPU::getSMRDEncodedOffset`.
    pub fn scalar_offset(self, bytes: u64) -> Option<u64> {
        let immediate = if self.generation() <= 7 { bytes / 4 } else { bytes };
        let bits = match self.generation() {
            6 => 8,
            7 => 32,
            ..12 => 20,
            _ => 23,
        };
        (immediate >> bits == 0).then_some(immediate)
    }

    /// `AMDGPU::getNumFlatOffsetBits`, less the sign.
    pub fn largest_vector_offset(self) -> u64 {
        let bits = match self.generation() {
            10 => 11,
            ..12 => 12,
            _ => 23,
        };
        (1 << bits) - 1
    }

    pub fn scalar_load(self, size: u64) -> Op {
        Op::Gcn { family: LoadFamily::Scalar, suffix: self.suffix(size) }
    }

    /// `hasFlatGlobalInsts` and `useFlatForGlobal`.
    pub fn vector_load(self, size: u64) -> Op {
        let family = match self.generation() {
            9.. => LoadFamily::Global,
            8 => LoadFamily::Flat,
            7 if self.os == Os::AmdHsa => LoadFamily::Flat,
            _ => LoadFamily::Buffer,
        };
        Op::Gcn { family, suffix: self.suffix(size) }
    }

    /// Of a byte or two into the low half of a VGPR.
    pub fn half_load(size: u64) -> Op {
        Op::Gcn { family: LoadFamily::Global, suffix: if size == 1 { "d16_u8" } else { "d16_b16" } }
    }

    /// gfx11 renamed every load after its bits.
    fn suffix(self, size: u64) -> &'static str {
        let [by_words, by_bits] = match size {
            ..=1 => ["ubyte", "u8"],
            2 => ["ushort", "u16"],
            3..=4 => ["dword", "b32"],
            5..=8 => ["dwordx2", "b64"],
            9..=12 => ["dwordx3", "b96"],
            13..=16 => ["dwordx4", "b128"],
            17..=32 => ["dwordx8", "b256"],
            33.. => ["dwordx16", "b512"],
        };
        if self.generation() >= 11 { by_bits } else { by_words }
    }
}
