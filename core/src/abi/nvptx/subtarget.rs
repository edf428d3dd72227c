//! A release together with a GPU, and the registers that they give a vector.

use crate::abi::plan::ValueType;
use crate::abi::rules::{Rule, Rules};
use crate::model::ir::Float;

#[derive(Clone, Copy)]
pub(super) struct Subtarget {
    pub rules: Rules,
    pub sm: u32,
}

/// So many values of one type.
#[derive(Clone, Copy)]
pub(super) struct Parts {
    pub count: u32,
    pub ty: ValueType,
}

impl Parts {
    /// A vector, lane by lane.
    pub fn lanes_of(vector: ValueType) -> Self {
        Self { count: vector.lanes, ty: vector.lane() }
    }
}

impl Subtarget {
    pub fn has(self, rule: Rule) -> bool {
        self.rules.has(rule)
    }

    /// How many lanes of this vector's kind share a register. LLVM: `NVPTX::isPackedVectorTy`.
    pub fn lanes_per_register(self, vector: ValueType) -> u32 {
        match (vector.float, vector.lane_bits) {
            (None, 8) if self.has(Rule::PackedBytes) => 4,
            (None, 16) if self.has(Rule::PackedShorts) => 2,
            (Some(Float::Half), _) => 2,
            (Some(Float::Brain), _) if self.has(Rule::Bfloat) => 2,
            (Some(Float::Single), _) if self.has(Rule::PackedFloatsEverywhere) => 2,
            (_, 32) if self.has(Rule::PackedWordsFromSm100) && self.sm >= 100 => 2,
            _ => 1,
        }
    }

    /// The registers that hold a vector whose length is a power of two. LLVM: `getVectorLoweringShape`.
    pub fn registers(self, vector: ValueType) -> Parts {
        let together = self.lanes_per_register(vector);
        if vector.lanes < together {
            return Parts::lanes_of(vector);
        }
        Parts { count: vector.lanes / together, ty: vector.with_lanes(together) }
    }
}
