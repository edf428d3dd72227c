//! What constant bank 0 holds below the parameters. NVIDIA does not publish it.
//!
//! Measured with ptxas 12.9, by compiling a read of each special register for sm_52 to sm_120.

use std::ops::Range;

/// The GPUs that lay the bank out alike.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Bank {
    /// sm_50 to sm_62.
    Maxwell,
    /// sm_70 to sm_89.
    Volta,
    /// sm_90.
    Hopper,
    /// sm_100 to sm_121.
    Blackwell,
}

/// Where Volta's parameters start when they take more than `placement::SMALL_BANK_LIMIT`.
pub(super) const LARGE_VOLTA_BASE: u64 = 0x1a80;

const STACK_POINTER: &str = "the stack pointer";

struct Word {
    name: &'static str,
    size: u64,
    /// For each bank, in their order.
    addresses: [Option<u64>; 4],
}

const fn word(name: &'static str, size: u64, addresses: [Option<u64>; 4]) -> Word {
    Word { name, size, addresses }
}

const WORDS: [Word; 23] = [
    word("blockDim.x", 4, [Some(0x8), Some(0x0), Some(0x0), Some(0x360)]),
    word("blockDim.y", 4, [Some(0xc), Some(0x4), Some(0x4), Some(0x364)]),
    word("blockDim.z", 4, [Some(0x10), Some(0x8), Some(0x8), Some(0x368)]),
    word("gridDim.x", 4, [Some(0x14), Some(0xc), Some(0xc), Some(0x370)]),
    word("gridDim.y", 4, [Some(0x18), Some(0x10), Some(0x10), Some(0x374)]),
    word("gridDim.z", 4, [Some(0x1c), Some(0x14), Some(0x14), Some(0x378)]),
    word(STACK_POINTER, 4, [Some(0x20), Some(0x28), Some(0x28), Some(0x37c)]),
    word("the size of dynamic shared memory", 4, [Some(0xfc), Some(0x2c), Some(0x2c), Some(0x2ac)]),
    word("global memory's descriptor", 8, [None, Some(0x118), Some(0x208), Some(0x358)]),
    word("local memory's generic address", 8, [None, Some(0x20), Some(0x20), Some(0x2f8)]),
    word("shared memory's generic address", 8, [None, Some(0x18), None, None]),
    word("constant memory's generic address", 8, [Some(0xd0), Some(0x50), Some(0xd0), Some(0x120)]),
    word("%gridid", 8, [Some(0x28), Some(0x30), Some(0x30), Some(0x140)]),
    word("%nsmid", 4, [None, Some(0x10c), Some(0x10c), Some(0x2d0)]),
    word("%total_smem_size", 4, [None, Some(0x114), Some(0x114), Some(0x16c)]),
    word("%envreg1", 4, [Some(0x34), Some(0x8c), Some(0x44), Some(0x254)]),
    word("%envreg2", 4, [Some(0x38), Some(0x90), Some(0x48), Some(0x258)]),
    word("%cluster_nctaid.x", 4, [None, None, Some(0x144), Some(0x2a0)]),
    word("%cluster_nctaid.y", 4, [None, None, Some(0x148), Some(0x2a4)]),
    word("%cluster_nctaid.z", 4, [None, None, Some(0x14c), Some(0x2a8)]),
    word("%nclusterid.x", 4, [None, None, Some(0x15c), Some(0x2c0)]),
    word("%nclusterid.y", 4, [None, None, Some(0x160), Some(0x2c4)]),
    word("%nclusterid.z", 4, [None, None, Some(0x164), Some(0x2c8)]),
];

impl Bank {
    pub fn of_gpu(name: &str) -> Option<Self> {
        match name.strip_prefix("sm_")?.trim_end_matches(['a', 'f']).parse().ok()? {
            50..=62 => Some(Self::Maxwell),
            70..=89 => Some(Self::Volta),
            90 => Some(Self::Hopper),
            100..=121 => Some(Self::Blackwell),
            _ => None,
        }
    }

    /// From the load of the stack pointer, with which a kernel starts. Only Hopper uses `LDC` for Volta's address.
    pub fn of_first_instruction(opcode: &str, address: i64) -> Option<Self> {
        match address {
            0x20 => Some(Self::Maxwell),
            0x28 if opcode == "LDC" => Some(Self::Hopper),
            0x28 => Some(Self::Volta),
            0x37c => Some(Self::Blackwell),
            _ => None,
        }
    }

    /// One GPU that has it.
    pub fn gpu(self) -> &'static str {
        match self {
            Self::Maxwell => "sm_52",
            Self::Volta => "sm_80",
            Self::Hopper => "sm_90",
            Self::Blackwell => "sm_100",
        }
    }

    /// The address of the first parameter.
    pub fn base(self) -> u64 {
        match self {
            Self::Maxwell => 0x140,
            Self::Volta => 0x160,
            Self::Hopper => 0x210,
            Self::Blackwell => 0x380,
        }
    }

    /// The word that `cvta.param` reads: through it, the parameters can be read as generic memory.
    pub fn generic_address(self) -> Option<u64> {
        match self {
            Self::Maxwell => None,
            Self::Volta => Some(0x40),
            Self::Hopper => Some(0x198),
            Self::Blackwell => Some(0x348),
        }
    }

    pub fn names(self, bytes: &Range<u64>) -> Vec<&'static str> {
        let is_read = |word: &&Word| {
            word.addresses[self as usize]
                .is_some_and(|start| start < bytes.end && bytes.start < start + word.size)
        };
        WORDS.iter().filter(is_read).map(|word| word.name).collect()
    }
}
