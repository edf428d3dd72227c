//! Rust types once names are resolved, interned so that equal types have equal ids.

use std::ops::Index;

use rustc_hash::FxHashMap;

use super::problem::Problem;
use super::program::DataId;
use crate::base::units::Size;
use crate::model::ir::Float;
use crate::model::shape::Class;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct TypeId(usize);

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Type {
    Primitive(Primitive),
    Data {
        id: DataId,
        arguments: Vec<TypeId>,
    },
    Array {
        element: TypeId,
        length: TypeId,
    },
    Slice(TypeId),
    Str,
    TraitObject,
    Pointer {
        pointee: TypeId,
        is_reference: bool,
    },
    FunctionPointer,
    Tuple(Vec<TypeId>),
    /// The argument of a const parameter, or an array's length.
    Constant(i128),
    /// A generic parameter of the function that is being read.
    Parameter {
        name: String,
        is_sized: bool,
    },
    /// A generic parameter that matching is to find a type for.
    Variable(String),
    /// What the `assume` option gave a size.
    Assumed {
        name: String,
        value: String,
    },
    Unknown(Problem),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Primitive {
    Bool,
    Char,
    Integer(Integer),
    Half,
    /// `half::f16`, which wraps a `u16`.
    WrappedHalf,
    BrainFloat,
    Single,
    Double,
    /// An integer that holds a device's address.
    Address,
    /// A byte of a format that has no class of its own.
    Bits8,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Integer {
    pub bits: u32,
    pub is_signed: bool,
    /// `usize` is not `u64` to an `impl`.
    pub is_pointer_sized: bool,
}

impl Integer {
    pub const U8: Self = Self::new(8, false);
    pub const I32: Self = Self::new(32, true);
    pub const U32: Self = Self::new(32, false);
    pub const USIZE: Self = Self { is_pointer_sized: true, ..Self::new(64, false) };
    pub const ISIZE: Self = Self { is_pointer_sized: true, ..Self::new(64, true) };

    pub const fn new(bits: u32, is_signed: bool) -> Self {
        Self { bits, is_signed, is_pointer_sized: false }
    }

    pub fn named(name: &str) -> Option<Self> {
        let is_signed = name.starts_with('i');
        match name.strip_prefix(['i', 'u'])? {
            "size" => Some(if is_signed { Self::ISIZE } else { Self::USIZE }),
            bits @ ("8" | "16" | "32" | "64" | "128") => Some(Self::new(bits.parse().ok()?, is_signed)),
            _ => None,
        }
    }

    pub fn min(self) -> i128 {
        if self.is_signed { i128::MIN >> (128 - self.bits) } else { 0 }
    }

    /// None for `u128`, whose upper half constants cannot hold.
    pub fn max(self) -> Option<i128> {
        i128::try_from(u128::MAX >> (128 - self.bits + u32::from(self.is_signed))).ok()
    }

    pub fn holds(self, value: i128) -> bool {
        value >= self.min() && self.max().is_none_or(|max| value <= max)
    }

    /// What is left of `value` in so many bits.
    pub fn wrap(self, value: i128) -> Option<i128> {
        let spare = 128 - self.bits;
        let shifted = value << spare;
        if self.is_signed {
            Some(shifted >> spare)
        } else {
            i128::try_from(shifted.cast_unsigned() >> spare).ok()
        }
    }
}

impl Primitive {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "bool" => Self::Bool,
            "char" => Self::Char,
            "f16" => Self::Half,
            "f32" => Self::Single,
            "f64" => Self::Double,
            _ => Self::Integer(Integer::named(name)?),
        })
    }

    /// The names that only the built-in library may use.
    pub fn built_in(name: &str) -> Option<Self> {
        match name.strip_prefix("__")? {
            "half" => Some(Self::WrappedHalf),
            "bf16" => Some(Self::BrainFloat),
            "address" => Some(Self::Address),
            "bits8" => Some(Self::Bits8),
            other => Self::named(other),
        }
    }

    pub fn name(self) -> String {
        let name = match self {
            Self::Integer(integer) => {
                let width =
                    if integer.is_pointer_sized { "size".to_owned() } else { integer.bits.to_string() };
                return format!("{}{width}", if integer.is_signed { 'i' } else { 'u' });
            }
            Self::Bool => "bool",
            Self::Char => "char",
            Self::Half | Self::WrappedHalf => "f16",
            Self::BrainFloat => "bf16",
            Self::Single => "f32",
            Self::Double => "f64",
            Self::Address => "CUdeviceptr",
            Self::Bits8 => "f8",
        };
        name.to_owned()
    }

    pub fn class(self) -> Class {
        match self {
            Self::Bool => Class::Bool,
            Self::Integer(Integer { is_signed: true, .. }) => Class::Signed,
            Self::Integer(_) | Self::Char => Class::Unsigned,
            Self::Half | Self::WrappedHalf => Class::Float(Float::Half),
            Self::BrainFloat => Class::Float(Float::Brain),
            Self::Single => Class::Float(Float::Single),
            Self::Double => Class::Float(Float::Double),
            Self::Address => Class::Pointer,
            Self::Bits8 => Class::Bits,
        }
    }

    /// On every host, each is aligned to its size; `u128` has been since Rust 1.78.
    pub fn size(self) -> Size {
        Size::from_bytes(match self {
            Self::Bool | Self::Bits8 => 1,
            Self::Half | Self::WrappedHalf | Self::BrainFloat => 2,
            Self::Char | Self::Single => 4,
            Self::Double | Self::Address => 8,
            Self::Integer(integer) => u64::from(integer.bits / 8),
        })
    }
}

#[derive(Default)]
pub(crate) struct Types {
    list: Vec<Type>,
    ids: FxHashMap<Type, TypeId>,
}

impl Types {
    pub fn intern(&mut self, ty: Type) -> TypeId {
        *self.ids.entry(ty).or_insert_with_key(|ty| {
            self.list.push(ty.clone());
            TypeId(self.list.len() - 1)
        })
    }

    pub fn integer(&mut self, integer: Integer) -> TypeId {
        self.intern(Type::Primitive(Primitive::Integer(integer)))
    }

    pub fn is_unknown(&self, id: TypeId) -> bool {
        matches!(self[id], Type::Unknown(_))
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.list[id.0]
    }
}

impl Type {
    /// The types that it is made of.
    pub fn parts(&self) -> Vec<TypeId> {
        match self {
            Self::Data { arguments, .. } | Self::Tuple(arguments) => arguments.clone(),
            Self::Array { element, length } => vec![*element, *length],
            Self::Slice(inner) | Self::Pointer { pointee: inner, .. } => vec![*inner],
            _ => Vec::new(),
        }
    }
}
