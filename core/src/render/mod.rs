//! Reports as text. These format, and decide nothing.

mod assembly;

pub use assembly::{assembly, llc_command, probe};
