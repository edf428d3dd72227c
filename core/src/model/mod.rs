//! What readers produce and everything else consumes: source types, IR types, shapes and units.
//!
//! These are plain data. How a toolchain lays them out and passes them is for `abi` to say.

pub(crate) mod assumption;
pub(crate) mod body;
pub(crate) mod data_layout;
pub(crate) mod definitions;
pub(crate) mod diff;
pub(crate) mod ir;
pub(crate) mod launch;
pub(crate) mod linkage;
pub(crate) mod shape;
pub(crate) mod source;
pub(crate) mod unit;
