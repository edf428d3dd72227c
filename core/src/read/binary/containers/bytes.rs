//! Checked little-endian reads, at offsets that come from the file itself.

use crate::read::binary::error::{BinaryError, Result};

#[derive(Clone, Copy)]
pub(super) struct Bytes<'a>(pub &'a [u8]);

impl Bytes<'_> {
    pub fn slice(self, offset: u64, length: u64) -> Result<Self> {
        let start = usize::try_from(offset).map_err(|_| BinaryError::PastTheEnd)?;
        let length = usize::try_from(length).map_err(|_| BinaryError::PastTheEnd)?;
        self.0.get(start..).and_then(|rest| rest.get(..length)).map(Self).ok_or(BinaryError::PastTheEnd)
    }

    pub fn skip(self, offset: u64) -> Result<Self> {
        self.slice(offset, self.len().saturating_sub(offset))
    }

    pub fn len(self) -> u64 {
        self.0.len() as u64
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Without the zeros that pad one container from the next.
    pub fn skip_zeros(self) -> Self {
        Self(&self.0[self.0.iter().take_while(|&&byte| byte == 0).count()..])
    }

    fn array<const N: usize>(self, offset: u64) -> Result<[u8; N]> {
        self.skip(offset)?.0.first_chunk().copied().ok_or(BinaryError::PastTheEnd)
    }

    pub fn u8(self, offset: u64) -> Result<u8> {
        self.array(offset).map(u8::from_le_bytes)
    }

    pub fn u16(self, offset: u64) -> Result<u16> {
        self.array(offset).map(u16::from_le_bytes)
    }

    pub fn u32(self, offset: u64) -> Result<u32> {
        self.array(offset).map(u32::from_le_bytes)
    }

    pub fn u64(self, offset: u64) -> Result<u64> {
        self.array(offset).map(u64::from_le_bytes)
    }
}

/// Counts the bytes of a container's parts. Were they to overlap, a small file could be read any number of times.
pub(super) struct Coverage {
    left: u64,
}

impl Coverage {
    pub fn of(container: Bytes<'_>) -> Self {
        Self { left: container.len() }
    }

    pub fn add<'a>(&mut self, part: Bytes<'a>) -> Result<Bytes<'a>> {
        self.left = self.left.checked_sub(part.len()).ok_or(BinaryError::Overlap)?;
        Ok(part)
    }
}
