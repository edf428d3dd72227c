//! The reasons behind accesses. A back end picks one for each, and the views ask for its words.

use std::fmt;

use super::ValueType;
use crate::base::units::{Align, plural};

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Why {
    /// So many pieces in one PTX access, and what kept it from taking more.
    Group { pieces: u32, limit: Limit },
    /// So many of the body's own loads from a `byval` in one access, and what kept it from being twice as wide.
    Joined { loads: u32, limit: Limit },
    /// The one piece that is used, of several that would share a register.
    OnlyUsed,
    /// Part of a value that is less aligned than its size.
    Misaligned { size: u64, align: Align },
    /// A misaligned store that this release does not split.
    KeptMisaligned { align: Align },
    /// Part of an integer whose width is no power of two.
    OddWidth { bits: u32 },
    /// A small integer that a device function passes as 32 bits.
    Extended { bits: u32 },
    /// A `signext` byte.
    SignedByte,
    /// The body's own load from a `byval` parameter.
    InPlace,
    /// The vectoriser joined so many loads from a `byval`, and reads unused bytes with them.
    Masked { loads: u32 },
    /// The first of the bytes that a loop copies.
    CopyLoop,
    /// This release copies a `byval` without merging.
    CopiedSingly,
    /// The low half of an `i128` whose high half this release forgets.
    HalfCopied,
    /// Two small copies of a `byval`, merged.
    PairedCopies,
    /// One value, with no neighbour to join.
    Alone,
    /// Something under 4 bytes, read from the dword around it.
    EnclosingDword { shift: u32 },
    /// The load/store vectoriser joined this many neighbours.
    Vectorized { loads: u32 },
    /// The machine's load merger joined this many scalar loads.
    Merged { loads: u32 },
    /// It reads past the value, as there is no load of the exact size.
    Widened { from: u64 },
    /// Part of a value that no single load can hold.
    Split { size: u64 },
    /// Scalar memory cannot read this.
    VectorMemory { size: u64, align: Align },
}

/// What ends a group of pieces.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Limit {
    Widest,
    FourLanes,
    /// There are not enough pieces left for the next size.
    End {
        left: u32,
    },
    NextType {
        next: ValueType,
        current: ValueType,
    },
    Gap,
    /// No field starts at this offset of the parameter.
    NoField {
        at: u64,
    },
    OtherLanes {
        at: u64,
        next: ValueType,
    },
    Unused {
        at: u64,
    },
    /// A masked load reads the field.
    Taken {
        at: u64,
    },
    /// The field ends beyond the bytes that the next wider access would take.
    Straddles {
        at: u64,
        wanted: u64,
    },
    ParamAlign {
        align: Align,
        wanted: u64,
    },
    Offset {
        wanted: u64,
    },
}

impl Why {
    /// In words, for the access at `offset`.
    pub fn explain(self, offset: u64) -> impl fmt::Display {
        fmt::from_fn(move |out| match self {
            Self::Group { pieces: 1, limit } => write!(out, "Moved alone because {}.", limit.explain(offset)),
            Self::Group { pieces, limit } => write!(
                out,
                "{pieces} adjacent, aligned pieces of one type move together. No more join because {}.",
                limit.explain(offset)
            ),
            Self::Joined { loads: 1, limit } => {
                write!(out, "Loaded alone because {}.", limit.explain(offset))
            }
            Self::Joined { loads, limit } => write!(
                out,
                "{loads} adjacent, aligned fields with lanes of one width load together. No wider load forms because {}.",
                limit.explain(offset)
            ),
            Self::OnlyUsed => {
                write!(out, "Loaded alone because the pieces that would share its register are not used.")
            }
            Self::Misaligned { size, align } => {
                write!(
                    out,
                    "Part of a {size}-byte value that is split because it is aligned only to {}.",
                    align.bytes()
                )
            }
            Self::KeptMisaligned { align } => {
                write!(
                    out,
                    "Aligned only to {}, but this release does not split it. It can fault.",
                    align.bytes()
                )
            }
            Self::OddWidth { bits } => write!(out, "Part of an i{bits}, which is read in powers of two."),
            Self::Extended { bits } => write!(out, "An i{bits} on its own is passed as 32 bits."),
            Self::SignedByte => {
                write!(out, "A signext byte is sign-extended into its 16-bit register as it is loaded.")
            }
            Self::InPlace => write!(
                out,
                "A byval is read where it lies, one field at a time, at the field's own alignment."
            ),
            Self::CopyLoop => write!(
                out,
                "A value of 128 bytes or more that is only copied is read by a loop, a byte at a time."
            ),
            Self::CopiedSingly => write!(out, "This release copies a byval piece by piece, without merging."),
            Self::HalfCopied => {
                write!(out, "This release copies only the low half of an i128 within an array.")
            }
            Self::Masked { loads } => write!(
                out,
                "The vectoriser joined {loads} loads, and reads some unused bytes to fill one aligned access."
            ),
            Self::PairedCopies => write!(out, "Two adjacent, aligned copies of one type were merged."),
            Self::Alone => write!(out, "Loaded alone: no neighbouring load makes a wider one with it."),
            Self::EnclosingDword { shift: 0 } => {
                write!(out, "Scalar memory reads whole dwords, so this is the dword around the value.")
            }
            Self::EnclosingDword { shift } => {
                write!(
                    out,
                    "Scalar memory reads whole dwords, so this is the dword around the value, then shifted right by {shift}."
                )
            }
            Self::Vectorized { loads } => {
                write!(out, "The vectoriser joined {loads} adjacent loads of one lane width.")
            }
            Self::Merged { loads } => {
                write!(out, "{loads} adjacent scalar loads were merged after selection.")
            }
            Self::Widened { from } => {
                write!(out, "There is no {from}-byte scalar load, so it reads on past the value.")
            }
            Self::Split { size } => write!(out, "Part of {size} bytes that no one load can read."),
            Self::VectorMemory { size, align } => write!(
                out,
                "Scalar memory cannot read {} aligned to {}, so this uses vector memory, which is slower.",
                plural(size, "byte"),
                align.bytes()
            ),
        })
    }
}

impl Limit {
    /// The first size that `VectorizePTXValueVTs` tries.
    pub const WIDEST_BYTES: u64 = 16;

    /// Why `wanted` bytes that are all there cannot be one access.
    pub fn of_alignment(offset: u64, wanted: u64, align: Align) -> Self {
        if wanted > Self::WIDEST_BYTES {
            Self::Widest
        } else if offset.is_multiple_of(wanted) {
            Self::ParamAlign { align, wanted }
        } else {
            Self::Offset { wanted }
        }
    }

    fn explain(self, offset: u64) -> impl fmt::Display {
        fmt::from_fn(move |out| match self {
            Self::Widest => write!(out, "16 bytes is the widest access"),
            Self::FourLanes => write!(out, "an access takes at most 4 pieces"),
            Self::End { left: 0 } => write!(out, "no piece follows"),
            Self::End { left } => write!(out, "an access takes 2 or 4 pieces, and only {left} follows"),
            Self::NextType { next, current } => write!(out, "a following piece is {next}, not {current}"),
            Self::Gap => write!(out, "there is a gap among the pieces that would join"),
            Self::NoField { at } => write!(out, "no field starts at byte {at} of the parameter"),
            Self::OtherLanes { at, next } => {
                write!(out, "the field at byte {at} of the parameter is {next}, whose lanes do not fit")
            }
            Self::Unused { at } => write!(out, "the field at byte {at} of the parameter is not used"),
            Self::Taken { at } => write!(out, "another load takes the field at byte {at} of the parameter"),
            Self::Straddles { at, wanted } => {
                write!(out, "the field at byte {at} of the parameter would not fit in {wanted} bytes")
            }
            Self::ParamAlign { align, wanted } => {
                write!(out, "the parameter is aligned to {}, not {wanted}", align.bytes())
            }
            Self::Offset { wanted } => {
                write!(out, "it starts at byte {offset} of the parameter, which is no multiple of {wanted}")
            }
        })
    }
}
