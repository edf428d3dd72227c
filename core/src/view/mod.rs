//! Reports as people see them: diagrams, listings, text and links. A view formats, and decides nothing.

pub(crate) mod listing;
pub mod permalink;
pub mod query;
pub mod render;
