//! NVIDIA's fatbins: PTX and cubins for several GPUs. The format is not published; this is measured, on the files
//! in `tests/recorded/binaries`.
//!
//! ```text
//! header   0 signature   6 u16 header length   8 u64 length of the entries
//! entry    0 u16 kind   4 u32 header length   8 u64 payload length   16 u32 packed length
//!          40 u64 flags   56 u64 unpacked length
//! ```

use std::borrow::Cow;

use super::bytes::{Bytes, Coverage};
use super::{Compression, Walker};
use crate::read::binary::error::Result;
use crate::read::binary::magic::Kind;

const PTX: u16 = 1;
const CUBIN: u16 = 2;
/// From `nvcc -concat`: several entries that are compressed as one.
const GROUP: u16 = 0x100;

const LZ4_FLAG: u64 = 0x2000;
const ZSTD_FLAG: u64 = 0x8000;

const MIN_HEADER_BYTES: u64 = 16;
const MIN_ENTRY_HEADER_BYTES: u64 = 64;

impl Walker<'_> {
    /// A linked file holds several, back to back.
    pub(super) fn fatbins(&mut self, mut data: Bytes<'_>) -> Result<()> {
        while Kind::of(data.0) == Some(Kind::Fatbin) {
            let header_length = u64::from(data.u16(6)?).max(MIN_HEADER_BYTES);
            let mut entries = data.slice(header_length, data.u64(8)?)?;
            data = data.skip(header_length + entries.len())?.skip_zeros();
            while !entries.is_empty() {
                let header = entries.slice(0, u64::from(entries.u32(4)?).max(MIN_ENTRY_HEADER_BYTES))?;
                let payload = entries.slice(header.len(), entries.u64(8)?)?;
                self.entry(header, payload)?;
                entries = entries.skip(header.len() + payload.len())?;
            }
        }
        Ok(())
    }

    fn entry(&mut self, header: Bytes<'_>, payload: Bytes<'_>) -> Result<()> {
        let kind = header.u16(0)?;
        // The other kinds are link-time code, which has no layout yet.
        if ![PTX, CUBIN, GROUP].contains(&kind) {
            return Ok(());
        }
        let flags = header.u64(40)?;
        let content = if flags & (LZ4_FLAG | ZSTD_FLAG) == 0 {
            Cow::Borrowed(payload.0)
        } else {
            let method = if flags & ZSTD_FLAG != 0 { Compression::Zstd } else { Compression::Lz4Block };
            Cow::Owned(self.unpack(method, payload.slice(0, header.u32(16)?.into())?, header.u64(56)?)?)
        };
        if kind == GROUP { self.group(header, Bytes(&content)) } else { self.code(kind, Bytes(&content)) }
    }

    /// The header goes on with a `u32` count at 64, and from 72 a header of 64 bytes for each part, which has its
    /// `u16` kind at 0, its `u32` offset at 4, and its `u64` length at 8.
    fn group(&mut self, header: Bytes<'_>, content: Bytes<'_>) -> Result<()> {
        let mut coverage = Coverage::of(content);
        for index in 0..u64::from(header.u32(64)?) {
            let part = header.slice(72 + index * MIN_ENTRY_HEADER_BYTES, MIN_ENTRY_HEADER_BYTES)?;
            let code = coverage.add(content.slice(part.u32(4)?.into(), part.u64(8)?)?)?;
            self.code(part.u16(0)?, code)?;
        }
        Ok(())
    }

    fn code(&mut self, kind: u16, code: Bytes<'_>) -> Result<()> {
        match kind {
            PTX => self.ptx(code),
            CUBIN => self.visit(code),
            _ => Ok(()),
        }
    }
}
