//! Compiled kernels, which carry the true answer: PTX, AMDGPU metadata, and the text that binaries are read to.
//!
//! Each of the three is parsed to [`Image`]s, one for each GPU and module. `select` picks the images that answer
//! for a target, and `unit` turns their routines into functions. Machine code states its offsets, so it opens for
//! any GPU, known or not. PTX states only sizes and alignments, and is placed as ptxas would place it.

pub(crate) mod layout;
pub(crate) mod metadata;
pub(crate) mod ptx;

mod entry;
mod image;
mod layout_line;
mod layout_types;
mod processor;
mod select;
mod unit;

pub(crate) use entry::{EntryRegisters, UserSgprs};
pub(crate) use image::{Argument, Compiled, Format, Image, Routine};

use crate::base::diagnostics::Fallible;
use crate::base::options::Language;

/// None for a language that is not compiled code.
pub(crate) fn parse(language: Language, text: &str) -> Option<Fallible<Compiled>> {
    match language {
        Language::Ptx => Some(Ok(ptx::parse(text))),
        Language::Metadata => Some(metadata::parse(text)),
        Language::Layout => Some(layout::parse(text)),
        _ => None,
    }
}

/// An integer as ptxas and LLVM's YAML reader take it: `0x` is hexadecimal, `0b` binary, and a leading 0 octal.
fn parse_integer(text: &str) -> Option<u64> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', b'o', ..] => (&text[2..], 8),
        [b'0', _, ..] => (&text[1..], 8),
        _ => (text, 10),
    };
    u64::from_str_radix(digits, radix).ok()
}
