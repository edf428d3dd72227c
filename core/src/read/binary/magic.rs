//! Tells the kinds of compiled file apart by their first bytes.

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Kind {
    Elf,
    /// A Windows object, program or library.
    Coff,
    Archive,
    Bitcode,
    Fatbin,
    Bundle,
    CompressedBundle,
    OffloadBinary,
}

pub(super) const BUNDLE: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

const SIGNATURES: &[(&[u8], Kind)] = &[
    (b"\x7fELF", Kind::Elf),
    (b"!<arch>\n", Kind::Archive),
    (b"!<thin>\n", Kind::Archive),
    (b"BC\xc0\xde", Kind::Bitcode),
    (b"\x50\xed\x55\xba", Kind::Fatbin),
    (BUNDLE, Kind::Bundle),
    (b"CCOB", Kind::CompressedBundle),
    (b"\x10\xff\x10\xad", Kind::OffloadBinary),
];

/// A program's `MZ`; an object's machine, for x86-64, Arm64 and Arm64EC; and the header of `/bigobj`.
const COFF_STARTS: &[&[u8]] = &[b"MZ", b"\x64\x86", b"\x64\xaa", b"\x41\xa6", b"\0\0\xff\xff\x02\0"];

impl Kind {
    pub fn of(data: &[u8]) -> Option<Self> {
        if let Some((_, kind)) = SIGNATURES.iter().find(|(signature, _)| data.starts_with(signature)) {
            return Some(*kind);
        }
        // Two bytes could also start a text, which has no zeros.
        let has_zero = data.iter().take(64).any(|&byte| byte == 0);
        (has_zero && COFF_STARTS.iter().any(|start| data.starts_with(start))).then_some(Self::Coff)
    }
}
