//! NVIDIA's fatbins: PTX and cubins for several GPUs.

use std::borrow::Cow;

use super::bytes::Bytes;
use super::{Finder, damaged};
use crate::read::compiled;

pub(super) const MAGIC: &[u8] = b"\x50\xed\x55\xba";
const PTX: u16 = 1;
const CUBIN: u16 = 2;
const LZ4: u64 = 0x2000;
const ZSTD: u64 = 0x8000;
const SHORTEST_HEADER: u64 = 16;
const SHORTEST_ENTRY_HEADER: u64 = 64;

impl Finder {
    /// A linked file holds several, back to back.
    pub(super) fn fatbins(&mut self, mut data: Bytes<'_>, depth: usize) -> Result<(), String> {
        while data.0.starts_with(MAGIC) {
            let header = u64::from(data.u16(6)?).max(SHORTEST_HEADER);
            let mut entries = data.slice(header, data.u64(8)?)?;
            data = data.from(header + entries.len())?.skip_zeros();
            while entries.len() > 0 {
                let header = u64::from(entries.u32(4)?).max(SHORTEST_ENTRY_HEADER);
                let payload = entries.slice(header, entries.u64(8)?)?;
                self.entry(entries, payload, depth)?;
                entries = entries.from(header + payload.len())?;
            }
        }
        Ok(())
    }

    fn entry(&mut self, header: Bytes<'_>, payload: Bytes<'_>, depth: usize) -> Result<(), String> {
        let (kind, flags, size) = (header.u16(0)?, header.u64(40)?, header.u64(56)?);
        let packed = || Ok::<_, String>(payload.slice(0, header.u32(16)?.into())?.0);
        let content = match kind {
            PTX | CUBIN if flags & ZSTD != 0 => Cow::Owned(self.unpack_zstd(packed()?, size)?),
            PTX | CUBIN if flags & LZ4 != 0 => {
                Cow::Owned(lz4_flex::block::decompress(packed()?, self.reserve(size)?).map_err(damaged)?)
            }
            PTX | CUBIN => Cow::Borrowed(payload.0),
            // Link-time code, which has no layout yet.
            _ => return Ok(()),
        };
        if kind == CUBIN {
            return self.look_into(&content, depth + 1);
        }
        let parsed = compiled::ptx::parse(String::from_utf8_lossy(&content).trim_end_matches('\0'));
        if let Some(error) = parsed.diagnostics.first() {
            return Err(damaged(format_args!("in its PTX, {}", error.message)));
        }
        self.images.extend(parsed.images);
        Ok(())
    }
}
