//! clang's containers: offload bundles, compressed or not, and the new driver's offload binaries.

use super::bytes::Bytes;
use super::{Finder, damaged};

pub(super) const PLAIN: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
pub(super) const COMPRESSED: &[u8] = b"CCOB";
pub(super) const OFFLOADING: &[u8] = b"\x10\xff\x10\xad";
const ZLIB: u16 = 0;

impl Finder {
    /// A linked file holds several, with zeros between them.
    pub(super) fn bundles(&mut self, mut data: Bytes<'_>, depth: usize) -> Result<(), String> {
        loop {
            let length = match data.0 {
                bytes if bytes.starts_with(PLAIN) => self.plain(data, depth)?,
                bytes if bytes.starts_with(COMPRESSED) => self.compressed(data, depth)?,
                bytes if bytes.starts_with(OFFLOADING) => {
                    let whole = data.slice(0, data.u64(8)?)?;
                    let entry = whole.from(whole.u64(16)?)?;
                    self.look_into(whole.slice(entry.u64(24)?, entry.u64(32)?)?.0, depth + 1)?;
                    whole.len()
                }
                _ => return Ok(()),
            };
            data = data.from(length)?.skip_zeros();
        }
    }

    /// Returns where the bundle ends.
    fn plain(&mut self, data: Bytes<'_>, depth: usize) -> Result<u64, String> {
        let (mut at, mut end, mut read) = (PLAIN.len() as u64 + 8, 0, 0);
        for _ in 0..data.u64(at - 8)? {
            let (offset, size) = (data.u64(at)?, data.u64(at + 8)?);
            at += 24 + data.slice(at + 24, data.u64(at + 16)?)?.len();
            let content = data.slice(offset, size)?;
            (end, read) = (end.max(offset + size), read + size);
            if read > end {
                return Err(damaged("its entries overlap"));
            }
            self.look_into(content.0, depth + 1)?;
        }
        Ok(end.max(at))
    }

    fn compressed(&mut self, data: Bytes<'_>, depth: usize) -> Result<u64, String> {
        let (length, size, header) = match data.u16(4)? {
            1 => (data.len(), data.u32(8)?.into(), 20),
            2 => (data.u32(8)?.into(), data.u32(12)?.into(), 24),
            3 => (data.u64(8)?, data.u64(16)?, 32),
            version => {
                return Err(format!(
                    "it is a compressed bundle of version {version}, and versions 1 to 3 are read"
                ));
            }
        };
        let packed = data.slice(0, length)?.from(header)?.0;
        let unpacked = match data.u16(6)? {
            ZLIB => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(packed, self.reserve(size)?)
                .map_err(damaged)?,
            _ => self.unpack_zstd(packed, size)?,
        };
        self.look_into(&unpacked, depth + 1)?;
        Ok(length)
    }
}
