//! clang's containers: offload bundles, compressed or not, and the new driver's offload binaries.
//!
//! The formats are those of clang's "Clang Offload Bundler" and LLVM's `OffloadBinary.h`. What each entry is for is
//! left to the entry itself to say.

use super::bytes::{Bytes, Coverage};
use super::{Compression, Walker};
use crate::read::binary::error::{BinaryError, Result};
use crate::read::binary::magic::{BUNDLE, Kind};

impl Walker<'_> {
    /// A linked file holds several, with zeros between them.
    pub(super) fn bundles(&mut self, mut data: Bytes<'_>) -> Result<()> {
        loop {
            let length = match Kind::of(data.0) {
                Some(Kind::Bundle) => self.plain_bundle(data)?,
                Some(Kind::CompressedBundle) => self.compressed_bundle(data)?,
                Some(Kind::OffloadBinary) => self.offload_binary(data)?,
                _ => return Ok(()),
            };
            data = data.skip(length)?.skip_zeros();
        }
    }

    /// The signature and a `u64` count, then for each entry `u64 offset, u64 size, u64 id length` and the id.
    /// Like the two below, it returns its length.
    fn plain_bundle(&mut self, data: Bytes<'_>) -> Result<u64> {
        let count = data.u64(BUNDLE.len() as u64)?;
        let mut position = BUNDLE.len() as u64 + 8;
        let mut end = 0;
        let mut contents = Vec::new();
        for _ in 0..count {
            let offset = data.u64(position)?;
            let content = data.slice(offset, data.u64(position + 8)?)?;
            let id = data.slice(position + 24, data.u64(position + 16)?)?;
            position += 24 + id.len();
            end = end.max(offset + content.len());
            contents.push(content);
        }
        let mut coverage = Coverage::of(data.slice(0, end)?);
        for content in contents {
            self.visit(coverage.add(content)?)?;
        }
        Ok(end.max(position))
    }

    /// `CCOB, u16 version, u16 method`, the two sizes as each version has them, and eight bytes of a hash.
    fn compressed_bundle(&mut self, data: Bytes<'_>) -> Result<u64> {
        let (length, unpacked_size, header_length) = match data.u16(4)? {
            1 => (data.len(), data.u32(8)?.into(), 20),
            2 => (data.u32(8)?.into(), data.u32(12)?.into(), 24),
            3 => (data.u64(8)?, data.u64(16)?, 32),
            version => return Err(BinaryError::BundleVersion(version)),
        };
        let method = if data.u16(6)? == 0 { Compression::Zlib } else { Compression::Zstd };
        let unpacked = self.unpack(method, data.slice(0, length)?.skip(header_length)?, unpacked_size)?;
        self.visit(Bytes(&unpacked))?;
        Ok(length)
    }

    /// The signature, `u32 version, u64 length, u64 offset of the entries`, and from version 2 a `u64` count.
    /// An entry has its image's `u64` offset and size at 24.
    fn offload_binary(&mut self, data: Bytes<'_>) -> Result<u64> {
        const ENTRY_BYTES: u64 = 40;
        let whole = data.slice(0, data.u64(8)?)?;
        let count = match whole.u32(4)? {
            1 => 1,
            2 => whole.u64(24)?,
            version => return Err(BinaryError::OffloadBinaryVersion(version)),
        };
        let mut entries = whole.skip(whole.u64(16)?)?;
        let mut coverage = Coverage::of(whole);
        for _ in 0..count {
            self.visit(coverage.add(whole.slice(entries.u64(24)?, entries.u64(32)?)?)?)?;
            entries = entries.skip(ENTRY_BYTES)?;
        }
        Ok(whole.len())
    }
}
