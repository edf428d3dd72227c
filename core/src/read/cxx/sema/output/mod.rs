//! What the user is shown: which functions and records are listed, and their form in the source model.

mod explicit_instances;
mod findings;
mod implicit_instances;
pub(super) mod listing;
mod lower;
mod signatures;
mod subjects;
