//! Why a compiled file gives no kernels. Each reads as the rest of a sentence that starts with the file's name.

use std::fmt;

use crate::base::diagnostics::{Diagnostic, excerpt};
use crate::base::limits;
use crate::read::compiled::metadata;

pub(super) type Result<T> = std::result::Result<T, Error>;

/// A library holds an object, which holds a compressed bundle, which holds a bundle of code objects.
pub(super) const DEEPEST_CONTAINER: usize = 8;
/// What all the compressed parts of a file may unpack to. One part is held at a time.
pub(super) const UNPACKED_BYTES: usize = 2 * limits::INPUT_BYTES;

#[derive(Debug)]
pub(crate) enum Error {
    NoKernel,
    OnlyBitcode,
    OldCodeObject,
    MissingMember(String),
    BundleVersion(u16),
    OffloadBinaryVersion(u32),
    TooDeep,
    TooManyPrototypes,
    UnpacksTooLarge,
    PastTheEnd,
    Overlap,
    Compression(&'static str),
    Object(object::Error),
    MessagePack(rmpv::decode::Error),
    Metadata(metadata::Error),
    Ptx(Box<Diagnostic>),
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Self::Object(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const DAMAGED: &str = "the file is truncated or corrupt";
        match self {
            Self::NoKernel => formatter.write_str("it holds no GPU kernel, and no device function to link"),
            Self::OnlyBitcode => formatter.write_str(
                "it holds LLVM bitcode, not machine code; link it first, or turn the bitcode into text with llvm-dis",
            ),
            Self::OldCodeObject => formatter.write_str("it is a code object of version 2, and versions from 3 on are read"),
            Self::MissingMember(path) => {
                write!(formatter, "it is a thin archive, and its member `{}` could not be read", excerpt(path))
            }
            Self::BundleVersion(version) => {
                write!(formatter, "it is a compressed bundle of version {version}, and versions 1 to 3 are read")
            }
            Self::OffloadBinaryVersion(version) => {
                write!(formatter, "it is an offload binary of version {version}, and versions 1 and 2 are read")
            }
            Self::TooDeep => formatter.write_str(&limits::exceeded("the nesting of containers", DEEPEST_CONTAINER)),
            Self::TooManyPrototypes => {
                let limit = format!("{} MiB", limits::PROTOTYPE_BYTES >> 20);
                formatter.write_str(&limits::exceeded("a cubin's list of device functions", limit))
            }
            Self::UnpacksTooLarge => {
                let limit = format!("{} MiB in one part and {} MiB in all", limits::INPUT_BYTES >> 20, UNPACKED_BYTES >> 20);
                formatter.write_str(&limits::exceeded("what the file unpacks to", limit))
            }
            Self::PastTheEnd => write!(formatter, "{DAMAGED}: a part runs past the end"),
            Self::Overlap => write!(formatter, "{DAMAGED}: its parts overlap"),
            Self::Compression(method) => write!(formatter, "{DAMAGED}: a part is not valid {method}"),
            Self::Object(error) => write!(formatter, "{DAMAGED}: {error}"),
            Self::MessagePack(error) => write!(formatter, "{DAMAGED}: {error}"),
            Self::Metadata(error) => error.fmt(formatter),
            Self::Ptx(error) => write!(formatter, "{DAMAGED}: in its PTX, {}", error.message),
        }
    }
}
