//! What the user is shown: which functions and records are listed, and their form in the source model.

mod findings;
mod launched;
pub(super) mod listing;
mod lower;
mod requested;
mod signatures;
mod subjects;
