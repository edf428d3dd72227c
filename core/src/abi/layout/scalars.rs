//! The sizes that follow from the language, the GPU and the host.

use crate::base::options::{Compiler, Host, Language, Standard};
use crate::base::target::Target;
use crate::base::units::Align;
use crate::model::ir::Float;
use crate::model::shape::Class;
use crate::model::source::{AddressSpace, Enum, Scalar, TypeId, TypeKind};

/// One pass of one compiler.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub language: Language,
    pub target: Target,
    /// An edition of `language`.
    pub standard: Standard,
    pub is_host: bool,
}

impl Dialect {
    /// The device pass, or the only pass of plain C and C++.
    pub fn new(language: Language, target: Target, standard: Option<Standard>) -> Self {
        use Standard::*;
        let standard = match (language, standard) {
            (Language::OpenCl, Some(edition @ (OpenCl12 | OpenCl20 | OpenCl30))) => edition,
            (Language::OpenCl, _) => OpenCl20,
            (Language::C, Some(edition @ (C99 | C11 | C17 | C23))) => edition,
            (Language::C, _) => C17,
            (_, Some(edition @ (Cxx11 | Cxx14 | Cxx17 | Cxx20 | Cxx23))) => edition,
            _ => Cxx17,
        };
        Self { language, target, standard, is_host: matches!(language, Language::C | Language::Cxx) }
    }

    /// The other pass over the same text, if this is a device pass that has one.
    pub fn host_pass(&self) -> Option<Self> {
        (self.is_single_source() && !self.is_host).then_some(Self { is_host: true, ..*self })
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

    pub fn long_size(&self) -> u64 {
        if self.is_microsoft() { 4 } else { 8 }
    }

    pub fn size(&self, scalar: Scalar) -> u64 {
        use Scalar::*;
        match scalar {
            Bool | Char | SignedChar | UnsignedChar => 1,
            Short | UnsignedShort | Half | BFloat => 2,
            WideChar if self.is_microsoft() => 2,
            Int | UnsignedInt | WideChar | Float => 4,
            Long | UnsignedLong => self.long_size(),
            LongLong | UnsignedLongLong if self.is_opencl() => 16,
            LongDouble if self.is_opencl() && !self.target.gpu.is_nvidia() => 16,
            LongDouble if (self.is_host || self.is_nvcc_device()) && !self.is_microsoft() => 16,
            Float128 if self.is_host || self.target.gpu.is_nvidia() => 16,
            Int128 | UnsignedInt128 => 16,
            LongLong | UnsignedLongLong | Double | LongDouble | Float128 => 8,
        }
    }

    pub fn shrinkage(&self, scalar: Scalar) -> u64 {
        if scalar == Scalar::LongDouble && self.is_nvcc_device() { self.size(scalar) - 8 } else { 0 }
    }

    pub fn class(&self, scalar: Scalar) -> Class {
        use Scalar::{
            BFloat, Bool, Char, Double, Float128, Half, Int, Int128, Long, LongDouble, LongLong, Short,
            SignedChar, WideChar,
        };
        match scalar {
            Bool => Class::Bool,
            Half => Class::Float(Float::Half),
            BFloat => Class::Float(Float::Brain),
            Scalar::Float => Class::Float(Float::Single),
            LongDouble | Float128 if self.size(scalar) - self.shrinkage(scalar) == 16 => {
                Class::Float(Float::Quad)
            }
            Double | LongDouble | Float128 => Class::Float(Float::Double),
            Char if !self.is_arm() => Class::Signed,
            WideChar if !self.is_arm() && !self.is_microsoft() => Class::Signed,
            SignedChar | Short | Int | Long | LongLong | Int128 => Class::Signed,
            _ => Class::Unsigned,
        }
    }

    /// LLVM's number for it.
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

    pub fn pointer_size(&self, space: AddressSpace) -> u64 {
        let bits = crate::abi::rules::data_layout(&self.target).pointer_bits(self.space(space));
        if self.is_host { 8 } else { u64::from(bits / 8).next_power_of_two() }
    }

    /// Device code keeps Itanium's member pointers even on Windows.
    pub fn member_pointer_size(&self, to_function: bool) -> u64 {
        let data = if self.is_host && self.is_microsoft() { 4 } else { 8 };
        if to_function { 2 * data } else { data }
    }

    pub fn vector_align(&self, size: u64) -> Align {
        let is_capped = self.is_arm() && (self.is_host || !self.target.gpu.is_nvidia());
        Align::covering(if is_capped { size.min(16) } else { size })
    }

    /// The type that holds its values, or else the one that it names.
    pub fn enum_scalar(&self, own: &Enum) -> Result<Scalar, TypeId> {
        use Scalar::*;
        let (min, max, packed) = match *own {
            Enum::Fixed(ty) => return Err(ty),
            Enum::Fitted { .. } if self.is_microsoft() && self.is_host => return Ok(Int),
            Enum::Fitted { min, max, packed } => (min, max, packed && !self.is_microsoft()),
        };
        let candidates = if min < 0 {
            [SignedChar, Short, Int, LongLong]
        } else {
            [UnsignedChar, UnsignedShort, UnsignedInt, UnsignedLongLong]
        };
        let holds = |scalar: &Scalar| {
            let bits = self.size(*scalar).min(8) * 8 - u64::from(min < 0);
            (packed || bits > 16) && min >= -(1 << bits) && max < 1 << bits
        };
        Ok(candidates.into_iter().find(holds).unwrap_or(candidates[3]))
    }

    /// Whether the host's compiler may lay this out another way.
    pub fn is_touchy(&self, kind: &TypeKind) -> bool {
        match kind {
            TypeKind::Scalar(scalar) => matches!(scalar, Scalar::LongDouble | Scalar::Float128),
            TypeKind::MemberPointer { .. } | TypeKind::Enum(Enum::Fitted { .. }) => self.is_microsoft(),
            TypeKind::Vector { .. } => self.is_arm(),
            TypeKind::Pointer(pointer) => self.pointer_size(pointer.space) != 8,
            TypeKind::Record(record) => {
                let shares =
                    record.fields.iter().any(|field| field.no_unique_address || field.msvc_no_unique_address);
                (shares && self.is_microsoft())
                    || (self.is_nvcc_device() && (record.packed || record.pack.is_some()))
            }
            _ => false,
        }
    }
}
