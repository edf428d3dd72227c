//! What every other folder speaks in: sizes, places in the text, diagnostics, limits, options and GPUs.
//!
//! It imports nothing from the rest of the crate.

pub(crate) mod byte_set;
pub(crate) mod diagnostics;
pub(crate) mod errors;
pub(crate) mod folded;
pub(crate) mod limits;
pub(crate) mod options;
pub(crate) mod search;
pub(crate) mod sort;
pub(crate) mod target;
pub(crate) mod text;
pub(crate) mod threads;
pub(crate) mod units;
