//! One pass of one compiler, and the sizes of the built-in types in it.
//!
//! Device code takes most of them from its host, so that both sides agree on a struct
//! (clang's `TargetInfo::copyAuxTarget`). OpenCL C has no host, and fixes them itself.

use super::pod;
use crate::abi::rules;
use crate::base::options::{Compiler, Host, Language, Standard};
use crate::base::target::Target;
use crate::base::units::{Align, Size};
use crate::model::ir::Float;
use crate::model::shape::Class;
use crate::model::source::{AddressSpace, Enum, Scalar, TypeKind};

/// One pass of one compiler.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub language: Language,
    pub target: Target,
    /// An edition of `language`.
    pub standard: Standard,
    /// The edition was asked for by name. The compilers' default ones have GNU's extensions.
    pub is_iso: bool,
    pub is_host: bool,
}

impl Dialect {
    /// The device pass, or the only pass of plain C and C++.
    pub fn new(language: Language, target: Target, standard: Option<Standard>) -> Self {
        use Standard::*;
        let is_iso = standard.is_some();
        let standard = match (language, standard) {
            (Language::OpenCl, Some(edition @ (OpenCl12 | OpenCl20 | OpenCl30))) => edition,
            (Language::OpenCl, _) => OpenCl20,
            (Language::C, Some(edition @ (C99 | C11 | C17 | C23))) => edition,
            (Language::C, _) => C17,
            (_, Some(edition @ (Cxx11 | Cxx14 | Cxx17 | Cxx20 | Cxx23))) => edition,
            _ => Cxx17,
        };
        Self { language, target, standard, is_iso, is_host: matches!(language, Language::C | Language::Cxx) }
    }

    /// The other pass over the same text, if this is a device pass that has one.
    pub fn host_pass(&self) -> Option<Self> {
        (self.is_single_source() && !self.is_host).then_some(Self { is_host: true, ..*self })
    }

    /// clang's `LangOptions::Trigraphs`.
    pub fn has_trigraphs(&self) -> bool {
        use Standard::*;
        let is_old = matches!(self.standard, C99 | C11 | C17 | Cxx11 | Cxx14);
        self.is_opencl() || (self.is_iso && is_old && !self.is_microsoft())
    }

    /// In an ISO edition, GCC 12 reads `#elifdef` only from 23 on. clang always does.
    pub fn has_elifdef(&self) -> bool {
        !(self.is_iso && self.is_gcc() && !self.is_opencl())
            || matches!(self.standard, Standard::C23 | Standard::Cxx23)
    }

    /// CUDA or HIP, where one text is compiled for both the host and the device.
    pub fn is_single_source(&self) -> bool {
        matches!(self.language, Language::Cuda | Language::Hip)
    }

    pub fn is_cxx(&self) -> bool {
        self.is_single_source() || self.language == Language::Cxx
    }

    /// AAPCS64 makes plain `char` unsigned, and device code follows its host.
    pub fn is_char_signed(&self) -> bool {
        !self.is_arm()
    }

    pub fn is_opencl(&self) -> bool {
        self.language == Language::OpenCl
    }

    fn has_host(&self, host: Host) -> bool {
        !self.is_opencl() && self.target.host == host
    }

    pub fn is_microsoft(&self) -> bool {
        self.has_host(Host::Windows)
    }

    pub fn is_arm(&self) -> bool {
        self.has_host(Host::LinuxArm64)
    }

    pub fn is_nvcc_device(&self) -> bool {
        self.target.compiler == Compiler::Nvcc && !self.is_host
    }

    /// Whether GCC makes this pass on Linux. It is taken to be the compiler of plain host code, and nvcc's.
    pub fn is_gcc(&self) -> bool {
        let is_plain = matches!(self.language, Language::C | Language::Cxx);
        (is_plain || self.target.compiler == Compiler::Nvcc) && !self.is_microsoft()
    }

    /// What `sizeof` says.
    pub fn size(&self, scalar: Scalar) -> Size {
        use Scalar::*;
        let is_nvidia = self.target.gpu.is_nvidia();
        Size::from_bytes(match scalar {
            Bool | Char | SignedChar | UnsignedChar => 1,
            Short | UnsignedShort | Half | BFloat => 2,
            WideChar if self.is_microsoft() => 2,
            Int | UnsignedInt | WideChar | Float => 4,
            Long | UnsignedLong if self.is_microsoft() => 4,
            // `TargetInfo::adjust`, for OpenCL.
            LongLong | UnsignedLongLong if self.is_opencl() => 16,
            LongDouble if self.is_opencl() && !is_nvidia => 16,
            // clang's device code makes it a `double`.
            LongDouble if (self.is_host || self.is_nvcc_device()) && !self.is_microsoft() => 16,
            Float128 if self.is_host || is_nvidia => 16,
            Int128 | UnsignedInt128 => 16,
            Long | UnsignedLong | LongLong | UnsignedLongLong | Double | LongDouble | Float128 => 8,
        })
    }

    /// nvcc's device code gives a `long double` 8 bytes, though its `sizeof` is 16 (measured: `quirks.cu`).
    pub(super) fn shrinkage(&self, scalar: Scalar) -> Size {
        let shrinks = scalar == Scalar::LongDouble && self.is_nvcc_device();
        if shrinks { self.size(scalar) - self.size(Scalar::Double) } else { Size::ZERO }
    }

    pub fn class(&self, scalar: Scalar) -> Class {
        match scalar {
            Scalar::Bool => Class::Bool,
            Scalar::Half => Class::Float(Float::Half),
            Scalar::BFloat => Class::Float(Float::Brain),
            Scalar::Float => Class::Float(Float::Single),
            Scalar::Double | Scalar::LongDouble | Scalar::Float128 => {
                let is_double = self.size(scalar) - self.shrinkage(scalar) == self.size(Scalar::Double);
                Class::Float(if is_double { Float::Double } else { Float::Quad })
            }
            Scalar::Char if self.is_char_signed() => Class::Signed,
            Scalar::WideChar if !self.is_arm() && !self.is_microsoft() => Class::Signed,
            Scalar::SignedChar
            | Scalar::Short
            | Scalar::Int
            | Scalar::Long
            | Scalar::LongLong
            | Scalar::Int128 => Class::Signed,
            _ => Class::Unsigned,
        }
    }

    /// Where a pointer points that does not say. Only OpenCL C 2.0 is sure to have a generic space.
    pub fn default_pointee_space(&self) -> AddressSpace {
        if self.standard == Standard::OpenCl12 { AddressSpace::Private } else { AddressSpace::Unqualified }
    }

    /// LLVM's number for it (`NVPTXAddrSpaceMap` and `AMDGPUTargetInfo::AMDGPUDefIsGenMap`).
    pub fn space(&self, space: AddressSpace) -> u32 {
        match space {
            AddressSpace::Unqualified | AddressSpace::Generic => 0,
            AddressSpace::Private if self.target.gpu.is_nvidia() => 0,
            AddressSpace::Global => 1,
            AddressSpace::Local => 3,
            AddressSpace::Constant => 4,
            AddressSpace::Private => 5,
            AddressSpace::Numbered(number) => number,
        }
    }

    pub fn pointer_size(&self, space: AddressSpace) -> Size {
        if self.is_host {
            return HOST_POINTER;
        }
        let bits = rules::data_layout(&self.target).pointer_bits(self.space(space));
        Size::from_bytes(u64::from(bits / 8).next_power_of_two())
    }

    /// Device code keeps Itanium's member pointers (ABI 2.3) even on Windows, whose host has the sizes of
    /// single inheritance here.
    pub(super) fn member_pointer_size(&self, to_function: bool) -> Size {
        let to_data = Size::from_bytes(if self.is_host && self.is_microsoft() { 4 } else { 8 });
        if to_function { to_data * 2 } else { to_data }
    }

    /// A vector is aligned to its size, up to `MaxVectorAlign`, which NVPTX does not take from its host.
    pub(super) fn vector_align(&self, size: Size) -> Align {
        let natural = Align::covering(size.bytes());
        let is_capped = self.is_arm() && (self.is_host || !self.target.gpu.is_nvidia());
        if is_capped { natural.min(Align::SIXTEEN) } else { natural }
    }

    /// The type of an enum that names none (`Sema::ActOnEnumBody`). MSVC's is always `int`.
    pub fn fitted_enum_scalar(&self, min: i128, max: i128, packed: bool) -> Scalar {
        use Scalar::*;
        if self.is_microsoft() && self.is_host {
            return Int;
        }
        let is_signed = min < 0;
        // OpenCL's `long long` has 128 bits.
        let candidates = if is_signed {
            [SignedChar, Short, Int, if self.is_opencl() { Long } else { LongLong }]
        } else {
            [
                UnsignedChar,
                UnsignedShort,
                UnsignedInt,
                if self.is_opencl() { UnsignedLong } else { UnsignedLongLong },
            ]
        };
        let may_be_narrow = packed && !self.is_microsoft();
        let holds_all = |scalar: &Scalar| {
            let value_bits = self.size(*scalar).to_bits().count().min(64) - u64::from(is_signed);
            min >= -(1 << value_bits) && max < 1 << value_bits
        };
        candidates
            .into_iter()
            .skip(if may_be_narrow { 0 } else { 2 })
            .find(holds_all)
            .unwrap_or(candidates[3])
    }

    /// Whether the host's compiler may lay this out another way.
    pub(super) fn may_differ_on_host(&self, kind: &TypeKind) -> bool {
        match kind {
            TypeKind::Scalar(scalar) => matches!(scalar, Scalar::LongDouble | Scalar::Float128),
            TypeKind::MemberPointer { .. } | TypeKind::Enum(Enum::Fitted { .. }) => self.is_microsoft(),
            TypeKind::Vector { .. } => self.is_arm(),
            TypeKind::Pointer(pointer) => self.pointer_size(pointer.space) != HOST_POINTER,
            TypeKind::Record(record) => {
                let overlaps =
                    record.fields.iter().any(|field| field.no_unique_address || field.msvc_no_unique_address);
                let is_packed = record.packed || record.pack.is_some();
                let host = Self { is_host: true, ..*self };
                (overlaps && self.is_microsoft())
                    || (is_packed && self.is_nvcc_device())
                    || pod::declares_non_pod(record, &host) != pod::declares_non_pod(record, self)
            }
            _ => false,
        }
    }
}

/// Every host is a 64-bit one.
pub(super) const HOST_POINTER: Size = Size::from_bytes(8);
