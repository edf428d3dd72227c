//! Finds the kernels in compiled files: cubins, code objects, fatbins, offload bundles, and the host objects,
//! programs and archives that hold them.
//!
//! It takes a file's bytes and gives the layout text of `compiled::layout`. Nothing in a file is trusted: every
//! offset is checked, and what it unpacks to is bounded. Without the `binary` feature, files are only recognised.

#[cfg(feature = "binary")]
mod containers;
mod error;
mod magic;

pub use error::BinaryError;

/// Gives the bytes of a thin archive's member, by the path that the archive holds.
pub type Members<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;

/// Whether these are the bytes of a compiled file, and so are for [`read_binary`].
pub fn is_binary(data: &[u8]) -> bool {
    magic::Kind::of(data).is_some()
}

/// The layout of every kernel in a compiled file, as a text to [`analyze`](crate::analyze).
pub fn read_binary(data: &[u8]) -> Result<String, BinaryError> {
    read_binary_with(data, &|_| None)
}

/// Like [`read_binary`], and asks `members` for the files that a thin archive only names.
#[cfg(feature = "binary")]
pub fn read_binary_with(data: &[u8], members: Members<'_>) -> Result<String, BinaryError> {
    let images = containers::images(data, members)?;
    Ok(super::compiled::layout::write(&images))
}

/// Like [`read_binary`], and asks `members` for the files that a thin archive only names.
#[cfg(not(feature = "binary"))]
pub fn read_binary_with(_data: &[u8], _members: Members<'_>) -> Result<String, BinaryError> {
    Err(BinaryError::FeatureOff)
}
