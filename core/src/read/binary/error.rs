//! Why a compiled file gives no kernels. Each reads as the rest of a sentence that starts with the file's name.

use std::fmt;

use crate::base::diagnostics::excerpt;
use crate::base::errors::user_error;
use crate::base::limits;

pub(super) type Result<T> = std::result::Result<T, BinaryError>;

/// Why a compiled file gives no kernels.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum BinaryError {
    /// It holds no GPU code.
    NoKernel,
    /// Its GPU code is all LLVM bitcode.
    OnlyBitcode,
    /// It is an AMD code object of version 2.
    OldCodeObject,
    /// The member of a thin archive at this path could not be read.
    MissingMember(String),
    /// It is a compressed bundle of a version that is not read.
    BundleVersion(u16),
    /// It is an offload binary of a version that is not read.
    OffloadBinaryVersion(u32),
    /// Its containers nest past the limit.
    TooDeep,
    /// A cubin's list of device functions is over the limit.
    TooManyPrototypes,
    /// What it unpacks to is over the limit.
    UnpacksTooLarge,
    /// A part runs past the end of the file.
    PastTheEnd,
    /// Two parts have bytes in common.
    Overlap,
    /// A part cannot be unpacked by this method.
    Compression(&'static str),
    /// An object file or a note cannot be parsed, for this reason.
    Malformed(String),
    /// A code object's metadata is refused, for this reason.
    Metadata(String),
    /// The PTX in it has this error.
    Ptx(String),
    /// The crate was built without the `binary` feature.
    FeatureOff,
}

user_error!(BinaryError);

#[cfg(feature = "binary")]
impl From<object::Error> for BinaryError {
    fn from(error: object::Error) -> Self {
        Self::Malformed(error.to_string())
    }
}

impl fmt::Display for BinaryError {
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
            Self::TooDeep => formatter.write_str(&limits::exceeded("the nesting of containers", limits::CONTAINER_DEPTH)),
            Self::TooManyPrototypes => {
                let limit = format!("{} MiB", limits::PROTOTYPE_BYTES >> 20);
                formatter.write_str(&limits::exceeded("a cubin's list of device functions", limit))
            }
            Self::UnpacksTooLarge => {
                let limit = format!("{} MiB in one part and {} MiB in all", limits::INPUT_BYTES >> 20, limits::UNPACKED_BYTES >> 20);
                formatter.write_str(&limits::exceeded("what the file unpacks to", limit))
            }
            Self::PastTheEnd => write!(formatter, "{DAMAGED}: a part runs past the end"),
            Self::Overlap => write!(formatter, "{DAMAGED}: its parts overlap"),
            Self::Compression(method) => write!(formatter, "{DAMAGED}: a part is not valid {method}"),
            Self::Malformed(reason) => write!(formatter, "{DAMAGED}: {reason}"),
            Self::Metadata(reason) => formatter.write_str(reason),
            Self::Ptx(message) => write!(formatter, "{DAMAGED}: in its PTX, {message}"),
            Self::FeatureOff => formatter
                .write_str("this build of argscope-core lacks the `binary` feature, so it cannot open compiled files"),
        }
    }
}
