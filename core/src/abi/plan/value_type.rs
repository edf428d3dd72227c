//! The type of a register or of a memory access: LLVM's `EVT`. A pointer is the integer of its width.

use std::fmt;

use crate::base::units::Bits;
use crate::model::ir::{Float, Ty, Type, Types};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct ValueType {
    /// None for integers.
    pub float: Option<Float>,
    /// The number in the name of a lane's type: 32 for `v4i32`.
    pub lane_bits: u32,
    pub lanes: u32,
}

impl ValueType {
    pub const fn int(lane_bits: u32) -> Self {
        Self { float: None, lane_bits, lanes: 1 }
    }

    pub fn float(float: Float) -> Self {
        Self { float: Some(float), lane_bits: float.bits(), lanes: 1 }
    }

    /// The limits on types keep every leaf's width within a `u32`.
    pub fn int_of_width(width: Bits) -> Self {
        Self::int(width.count() as u32)
    }

    pub fn int_of_bytes(bytes: u64) -> Self {
        Self::int(bytes as u32 * 8)
    }

    /// Of a leaf.
    pub fn of(types: &Types, ty: Ty) -> Self {
        match types[ty] {
            Type::Float(float) => Self::float(float),
            Type::Vector { count, element } => Self::of(types, element).with_lanes(count),
            _ => Self::int_of_width(types.width(ty)),
        }
    }

    pub fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    pub fn lane(self) -> Self {
        self.with_lanes(1)
    }

    /// With lanes of at least this many bits.
    pub fn promoted_to(self, lane_bits: u32) -> Self {
        Self { lane_bits: self.lane_bits.max(lane_bits), ..self }
    }

    /// The one integer with as many bits as all its lanes.
    pub fn as_integer(self) -> Self {
        Self::int_of_width(self.width())
    }

    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    pub fn width(self) -> Bits {
        Bits::new(u64::from(self.lane_bits) * u64::from(self.lanes))
    }

    /// The bytes that a store writes.
    pub fn bytes(self) -> u64 {
        self.width().ceil_bytes().bytes()
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_vector() {
            write!(out, "v{}", self.lanes)?;
        }
        let class = match self.float {
            None => "i",
            Some(Float::Brain) => "bf",
            Some(_) => "f",
        };
        write!(out, "{class}{}", self.lane_bits)
    }
}
