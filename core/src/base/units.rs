//! Alignments and bit ranges.
//!
//! Sizes and offsets are `u64` bytes. Each type's size is checked against `limits::OBJECT_BYTES` where the
//! type is laid out, which leaves later sums, and their counts in bits, far from overflow.

use serde::{Deserialize, Serialize};

/// A power of two of bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub(crate) struct Align(u8);

impl Align {
    pub const ONE: Self = Self(0);
    pub const DWORD: Self = Self(2);
    pub const EIGHT: Self = Self(3);
    pub const SIXTEEN: Self = Self(4);
    const MAX: Self = Self(32);

    /// `None` unless `bytes` is a power of two that LLVM accepts as an alignment.
    pub fn new(bytes: u64) -> Option<Self> {
        Some(Self(bytes.trailing_zeros() as u8))
            .filter(|align| bytes.is_power_of_two() && *align <= Self::MAX)
    }

    /// The smallest alignment that is at least `bytes`.
    pub fn covering(bytes: u64) -> Self {
        Self(bytes.min(Self::MAX.bytes()).next_power_of_two().trailing_zeros() as u8)
    }

    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    pub fn bits(self) -> u64 {
        8 << self.0
    }

    pub fn up(self, offset: u64) -> u64 {
        self.down(offset.saturating_add(self.bytes() - 1))
    }

    pub fn down(self, offset: u64) -> u64 {
        offset & !(self.bytes() - 1)
    }

    /// What is left of this alignment `offset` bytes further on.
    pub fn at(self, offset: u64) -> Self {
        Self(self.0.min(offset.trailing_zeros() as u8))
    }
}

/// A half-open range of bits.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub(crate) struct BitRange {
    pub start: u64,
    pub end: u64,
}

impl BitRange {
    pub fn bytes(offset: u64, size: u64) -> Self {
        Self { start: offset.saturating_mul(8), end: offset.saturating_add(size).saturating_mul(8) }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    pub fn len(self) -> u64 {
        self.end - self.start
    }

    pub fn clip(self, to: Self) -> Self {
        Self { start: self.start.max(to.start), end: self.end.min(to.end) }
    }
}

/// `count` and `noun`, in the plural unless there is one.
pub(crate) fn plural(count: u64, noun: &str) -> String {
    let ending = match noun {
        _ if count == 1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

/// The smallest common multiple of `stride` and `grid`.
pub(crate) fn period(stride: u64, grid: Align) -> u64 {
    stride * (grid.bytes() / grid.at(stride).bytes())
}
