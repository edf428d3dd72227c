//! The user's own compiled code, where it takes the place of a function's listing.

use std::ops::Range;

#[derive(Debug)]
pub(crate) struct ShownCode {
    /// What kind of code it is, such as `SASS`.
    pub title: &'static str,
    pub comment_mark: &'static str,
    /// A sentence on where it and its names come from.
    pub basis: String,
    pub lines: Vec<CodeLine>,
}

#[derive(Debug)]
pub(crate) struct CodeLine {
    /// In the code's file, counted from 1.
    pub number: u32,
    /// Without its encoding, and with single spaces.
    pub text: String,
    /// Empty for a line that has nothing to do with the parameters.
    pub comment: String,
    pub loads: Vec<CodeLoad>,
}

/// The bytes that a line reads, or may read.
#[derive(Clone, Debug)]
pub(crate) struct CodeLoad {
    /// For a device function, the position of the parameter that `bytes` are within. Else they are in the block.
    pub param: Option<usize>,
    pub bytes: Range<u64>,
    pub is_exact: bool,
}

impl CodeLine {
    /// Its mnemonic: the first word that is no address, predicate or result.
    pub fn opcode(&self) -> &str {
        let mut words = self.text.split(' ');
        words.find(|word| word.starts_with(|first: char| first.is_ascii_alphabetic())).unwrap_or_default()
    }
}
