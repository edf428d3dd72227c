//! What is built on a report: comparing two, writing a host's struct, reading a buffer, and advice.

pub(crate) mod advise;
pub mod compare;
pub mod decode;
pub mod pack;
