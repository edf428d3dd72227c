//! The compilers' rules: record layout, passing modes, placement in the argument block, and the plans of
//! the two back ends.
//!
//! It takes the types of `model` and a `Target`, and never sees text.

pub(crate) mod amdgpu;
pub(crate) mod classify;
pub(crate) mod flatten;
pub(crate) mod layout;
mod lower;
pub(crate) mod nvptx;
pub(crate) mod placement;
pub(crate) mod plan;
pub(crate) mod rules;

pub(crate) use lower::{BackEnd, adopt, lower, lower_by};
