//! Amounts of memory: bytes, bits, alignments and ranges of bits, each a type of its own.
//!
//! Each source or IR type is checked against `limits::OBJECT_BYTES` where it is laid out, so real sums stay
//! far from overflow. Arithmetic saturates all the same, so that a size that has yet to be checked is
//! merely too large.

use std::fmt;
use std::ops::{Add, AddAssign, Mul, Range, Sub};

use serde::{Deserialize, Serialize};

/// A number of bytes: a size or an offset.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub(crate) struct Size(u64);

impl Size {
    pub const ZERO: Self = Self(0);

    pub const fn from_bytes(bytes: u64) -> Self {
        Self(bytes)
    }

    pub const fn bytes(self) -> u64 {
        self.0
    }

    pub const fn to_bits(self) -> Bits {
        Bits(self.0.saturating_mul(8))
    }

    pub fn align_to(self, align: Align) -> Self {
        Self(align.align_up(self.0))
    }

    pub fn is_aligned_to(self, align: Align) -> bool {
        self.0.is_multiple_of(align.bytes())
    }
}

/// A number of bits: the width or the offset of something that need not fill whole bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Bits(u64);

impl Bits {
    pub const ZERO: Self = Self(0);

    pub const fn new(count: u64) -> Self {
        Self(count)
    }

    pub const fn count(self) -> u64 {
        self.0
    }

    /// The whole bytes. Of an offset, that of the byte which holds the bit.
    pub const fn floor_bytes(self) -> Size {
        Size(self.0 / 8)
    }

    /// The bytes that it takes to hold so many bits.
    pub const fn ceil_bytes(self) -> Size {
        Size(self.0.div_ceil(8))
    }

    /// What is left over after the whole bytes.
    pub const fn within_byte(self) -> Self {
        Self(self.0 % 8)
    }

    pub const fn is_whole_bytes(self) -> bool {
        self.0.is_multiple_of(8)
    }

    pub fn align_to(self, align: Align) -> Self {
        self.ceil_bytes().align_to(align).to_bits()
    }
}

/// Sums and differences within one unit, multiples, and the bare number for display.
macro_rules! arithmetic {
    ($unit:ident) => {
        impl Add for $unit {
            type Output = Self;

            fn add(self, other: Self) -> Self {
                Self(self.0.saturating_add(other.0))
            }
        }

        impl AddAssign for $unit {
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        /// Stops at zero.
        impl Sub for $unit {
            type Output = Self;

            fn sub(self, other: Self) -> Self {
                Self(self.0.saturating_sub(other.0))
            }
        }

        impl Mul<u64> for $unit {
            type Output = Self;

            fn mul(self, count: u64) -> Self {
                Self(self.0.saturating_mul(count))
            }
        }

        impl std::iter::Sum for $unit {
            fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
                amounts.fold(Self::ZERO, Add::add)
            }
        }

        impl fmt::Display for $unit {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }
    };
}
arithmetic!(Size);
arithmetic!(Bits);

/// A power of two of bytes, kept as its exponent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub(crate) struct Align(u8);

impl Align {
    pub const ONE: Self = Self(0);
    pub const DWORD: Self = Self(2);
    pub const EIGHT: Self = Self(3);
    pub const SIXTEEN: Self = Self(4);
    /// LLVM's `Value::MaxAlignmentExponent`.
    const MAX: Self = Self(32);

    /// `None` unless `bytes` is a power of two that LLVM accepts as an alignment.
    pub fn new(bytes: u64) -> Option<Self> {
        let align = Self(bytes.trailing_zeros() as u8);
        (bytes.is_power_of_two() && align <= Self::MAX).then_some(align)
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

    /// The first aligned byte offset from `offset` on.
    pub fn align_up(self, offset: u64) -> u64 {
        self.align_down(offset.saturating_add(self.bytes() - 1))
    }

    /// The last aligned byte offset up to `offset`.
    pub fn align_down(self, offset: u64) -> u64 {
        offset & !(self.bytes() - 1)
    }

    /// What is left of this alignment `offset` bytes further on.
    pub fn restrict_for_offset(self, offset: u64) -> Self {
        Self(self.0.min(offset.trailing_zeros() as u8))
    }
}

/// A half-open range of bits.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub(crate) struct BitRange {
    pub start: Bits,
    pub end: Bits,
}

impl BitRange {
    pub fn new(start: Bits, width: Bits) -> Self {
        Self { start, end: start + width }
    }

    pub fn of_bytes(offset: Size, size: Size) -> Self {
        Self::new(offset.to_bits(), size.to_bits())
    }

    /// For the byte counts of a plan or of the public model, which are plain numbers.
    pub fn bytes(offset: u64, size: u64) -> Self {
        Self::of_bytes(Size(offset), Size(size))
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    pub fn width(self) -> Bits {
        self.end - self.start
    }

    /// The bytes that hold any of the bits.
    pub fn touched_bytes(self) -> Range<Size> {
        self.start.floor_bytes()..self.end.ceil_bytes()
    }

    /// The same, as plain numbers.
    pub fn byte_range(self) -> Range<u64> {
        let bytes = self.touched_bytes();
        bytes.start.bytes()..bytes.end.bytes()
    }

    /// The part that lies within `window`.
    pub fn clip(self, window: Self) -> Self {
        Self { start: self.start.max(window.start), end: self.end.min(window.end) }
    }
}

/// `count` and `noun`, in the plural unless there is one.
pub(crate) fn plural(count: u64, noun: &str) -> String {
    if count == 1 {
        format!("1 {noun}")
    } else if noun.ends_with('s') {
        format!("{count} {noun}es")
    } else {
        format!("{count} {noun}s")
    }
}

/// "a, b", or with more than `most` of them, "a, b and 3 more".
pub(crate) fn first_few(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let rest = items.len().saturating_sub(most);
    let named = items.take(most).collect::<Vec<_>>().join(", ");
    if rest == 0 { named } else { format!("{named} and {rest} more") }
}

/// The smallest common multiple of `stride` and `grid`, in bytes.
pub(crate) fn period(stride: u64, grid: Align) -> u64 {
    stride * (grid.bytes() / grid.restrict_for_offset(stride).bytes())
}
