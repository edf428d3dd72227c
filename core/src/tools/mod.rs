//! What is built on a report: comparing two, writing a host's struct, reading a buffer, and advice.

pub(crate) mod advise;
pub(crate) mod annotate;
pub(crate) mod check;
pub(crate) mod compare;
pub mod decode;
#[cfg(feature = "folder")]
pub mod folder;
pub(crate) mod judge;
pub mod pack;
pub(crate) mod releases;
