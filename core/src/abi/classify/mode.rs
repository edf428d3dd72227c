//! The ways in which a value can travel, each with its reason. This is clang's `ABIArgInfo`.

use crate::model::ir::{Ty, Types};

#[derive(Clone, Copy)]
pub(super) enum Mode {
    /// As its own IR type.
    Direct,
    /// As another IR type.
    Coerced {
        ty: Ty,
        why: Coercion,
    },
    /// As the fields of its IR struct, one argument each.
    Flattened,
    Dropped,
    /// IR names its bytes through a pointer, with `byval` or `byref`.
    InMemory(Memory),
    /// Only the address of a copy travels. For a result this is `sret`.
    Address {
        space: u32,
        why: Indirect,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Coercion {
    SingleMemberOfKernel,
    SingleMember,
    Small,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Memory {
    /// NVPTX's parameter space.
    ParameterSpace,
    KernargSegment,
    StackForFlexibleArray,
    StackForLackOfRegisters,
}

#[derive(Clone, Copy)]
pub(super) enum Indirect {
    NonTrivial,
    NonTrivialUnderNvcc,
    NonTrivialResult,
    LargeOrNonTrivialResult,
}

/// AMDGPU's address spaces.
const CONSTANT: u32 = 4;
pub(super) const PRIVATE: u32 = 5;

impl Memory {
    pub fn is_by_reference(self) -> bool {
        matches!(self, Self::KernargSegment | Self::StackForLackOfRegisters)
    }

    pub fn space(self) -> u32 {
        match self {
            Self::ParameterSpace => 0,
            Self::KernargSegment => CONSTANT,
            Self::StackForFlexibleArray | Self::StackForLackOfRegisters => PRIVATE,
        }
    }
}

impl Mode {
    /// A sentence for the user, unless there is nothing to explain.
    pub fn explain(self, types: &Types) -> Option<String> {
        let sentence = match self {
            Self::Direct => return None,
            Self::Coerced { ty, why } => return Some(why.explain(&types.spell(ty, false))),
            Self::Flattened => {
                "It fits in what is left of the 16 registers, so each field of its IR struct is an argument."
            }
            Self::Dropped => "An empty struct is not passed at all.",
            Self::InMemory(Memory::ParameterSpace) => "It is passed by value, in parameter space (byval).",
            Self::InMemory(Memory::KernargSegment) => {
                "Its bytes lie in the kernarg segment and are read in place (byref)."
            }
            Self::InMemory(Memory::StackForFlexibleArray) => {
                "It has a flexible array, so it is copied to the stack (byval)."
            }
            Self::InMemory(Memory::StackForLackOfRegisters) => {
                "It does not fit in what is left of the 16 registers, \
                 so its address on the caller's stack is passed (byref)."
            }
            Self::Address { why, .. } => why.explain(),
        };
        Some(sentence.to_owned())
    }
}

impl Coercion {
    fn explain(self, ty: &str) -> String {
        match self {
            Self::SingleMemberOfKernel => {
                format!("It has a single member, so it is passed as that {ty}, at that type's alignment.")
            }
            Self::SingleMember => format!("It has a single member, so it is passed as that {ty}."),
            Self::Small => format!("It takes at most 8 bytes, so its bits are packed into {ty}."),
        }
    }
}

impl Indirect {
    fn explain(self) -> &'static str {
        match self {
            Self::NonTrivial => "Copying it runs code, so the address of a copy is passed.",
            Self::NonTrivialUnderNvcc => {
                "Copying it runs code, so nvcc passes the address of a copy. clang passes the bytes."
            }
            Self::NonTrivialResult => {
                "Copying it runs code, so it is stored through a hidden first argument (sret)."
            }
            Self::LargeOrNonTrivialResult => {
                "It is too large for 16 registers, or copying it runs code, \
                 so it is stored through a hidden first argument (sret)."
            }
        }
    }
}
