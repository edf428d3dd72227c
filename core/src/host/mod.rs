//! What host code sends: the launches in a project's C, C++, Python and Rust.
//!
//! ```text
//! cxx, python, rust   a walk of each syntax tree, with its types and its standard library
//! apis                what each library's calls do, as rows
//! engine              the one machine that the walks drive
//! ```
//!
//! Nothing is ever really run, and nothing is judged here. What cannot be followed is unknown, and says why.

pub(crate) mod apis;
pub(crate) mod cxx;
mod engine;
#[cfg(feature = "python")]
pub(crate) mod python;
#[cfg(feature = "rust")]
pub(crate) mod rust;
