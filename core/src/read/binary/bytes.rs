//! Checked little-endian reads.

#[derive(Clone, Copy)]
pub(super) struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn slice(self, offset: u64, length: u64) -> Result<Self, String> {
        let range = usize::try_from(offset)
            .ok()
            .zip(offset.checked_add(length).and_then(|end| usize::try_from(end).ok()));
        range
            .and_then(|(start, end)| self.0.get(start..end))
            .map(Self)
            .ok_or_else(|| super::damaged("a part runs past the end"))
    }

    pub fn from(self, offset: u64) -> Result<Self, String> {
        self.slice(offset, self.len().saturating_sub(offset))
    }

    pub fn len(self) -> u64 {
        self.0.len() as u64
    }

    /// Without the zeros that pad one container from the next.
    pub fn skip_zeros(self) -> Self {
        Self(&self.0[self.0.iter().take_while(|&&byte| byte == 0).count()..])
    }

    fn array<const N: usize>(self, offset: u64) -> Result<[u8; N], String> {
        self.slice(offset, N as u64)?.0.try_into().map_err(super::damaged)
    }

    pub fn u16(self, offset: u64) -> Result<u16, String> {
        self.array(offset).map(u16::from_le_bytes)
    }

    pub fn u32(self, offset: u64) -> Result<u32, String> {
        self.array(offset).map(u32::from_le_bytes)
    }

    pub fn u64(self, offset: u64) -> Result<u64, String> {
        self.array(offset).map(u64::from_le_bytes)
    }
}
