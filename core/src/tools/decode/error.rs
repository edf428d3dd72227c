//! Why a buffer cannot be decoded.

use std::fmt;

use crate::base::diagnostics::excerpt;
use crate::base::errors::user_error;

/// Why a text gives no bytes. Lines count from 1.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is the place of the error")]
pub enum DumpError {
    /// Sixteen digits after `0x` may be one little-endian number, or bytes in memory order.
    NumberOrBytes,
    /// The groups may be those of `xxd`, or the little-endian ones of `xxd -e`.
    UnknownOrder,
    /// `od` or `hexdump` printed words that are not single hexadecimal bytes.
    OdWords,
    /// `od` left out lines that repeat.
    OdRepeats { line: usize },
    /// `hexdump -C` or `xxd -a` left out lines that repeat.
    Repeats { line: usize },
    /// gdb printed a word in another base.
    NotHexadecimal { line: usize, word: String },
    /// A word has an odd number of digits, or other characters.
    NotBytes { line: usize, word: String },
}

user_error!(DumpError);

impl fmt::Display for DumpError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const OD_ADVICE: &str = "dump again with `od -v -t x1` or `xxd`";
        const REPEATS: &str = "`*` stands for repeated lines";
        match self {
            Self::NumberOrBytes => formatter.write_str(
                "line 1: this may be one little-endian number, or 8 bytes in memory order; \
                 leave out the `0x` for bytes, or put a comma after a number",
            ),
            Self::UnknownOrder => formatter.write_str(
                "nothing tells whether these groups are little-endian, as from `xxd -e`; dump again with plain `xxd`",
            ),
            Self::OdWords => write!(
                formatter,
                "line 1: this is `od` or `hexdump` output whose words are not single hexadecimal bytes; {OD_ADVICE}"
            ),
            Self::OdRepeats { line } => write!(formatter, "line {line}: {REPEATS}; {OD_ADVICE}"),
            Self::Repeats { line } => {
                write!(formatter, "line {line}: {REPEATS}; dump again with `hexdump -v` or plain `xxd`")
            }
            Self::NotHexadecimal { line, word } => {
                write!(formatter, "line {line}: `{}` is not hexadecimal; use gdb's `x/64xb`", excerpt(word))
            }
            Self::NotBytes { line, word } => {
                write!(formatter, "line {line}: `{}` is not whole bytes in hexadecimal", excerpt(word))
            }
        }
    }
}

/// Why a report does not say what a buffer is to be read as.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum SubjectError {
    /// It has no kernel or struct.
    None,
    /// It has several kernels, or no kernel and several structs.
    Several,
}

user_error!(SubjectError);

impl fmt::Display for SubjectError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::None => "there is no kernel or struct to decode",
            Self::Several => "there are several kernels or structs",
        })
    }
}
