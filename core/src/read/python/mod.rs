//! Python scripts and notebooks, as syntax trees. `host::python` follows them.

pub(crate) mod notebook;
mod repair;
pub(crate) mod script;

pub use notebook::written_files;
