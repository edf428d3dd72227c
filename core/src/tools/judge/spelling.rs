//! A number's type as each host language and library writes it.

use crate::model::ir::Float;
use crate::model::shape::{Class, Form, Shape};

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Vocabulary {
    /// `int64_t`
    FixedWidthC,
    /// `long long`, which needs no header.
    PlainC,
    /// `cl_long`
    OpenCl,
    /// `i64`
    Rust,
    /// `int64`, without its module.
    NumPy,
    /// `c_int64`, without its module.
    Ctypes,
    /// `q`, of the `struct` module.
    Letter,
}

/// Each type's spellings, in the order of [`Vocabulary`]. `-` stands where there is none.
const NUMBERS: &[(Class, u64, [&str; 7])] = &[
    (Class::Bool, 1, ["bool", "bool", "-", "bool", "bool_", "c_bool", "?"]),
    (Class::Signed, 1, ["int8_t", "signed char", "cl_char", "i8", "int8", "c_int8", "b"]),
    (Class::Signed, 2, ["int16_t", "short", "cl_short", "i16", "int16", "c_int16", "h"]),
    (Class::Signed, 4, ["int32_t", "int", "cl_int", "i32", "int32", "c_int32", "i"]),
    (Class::Signed, 8, ["int64_t", "long long", "cl_long", "i64", "int64", "c_int64", "q"]),
    (Class::Signed, 16, ["__int128", "__int128", "-", "i128", "-", "-", "-"]),
    (Class::Unsigned, 1, ["uint8_t", "unsigned char", "cl_uchar", "u8", "uint8", "c_uint8", "B"]),
    (Class::Unsigned, 2, ["uint16_t", "unsigned short", "cl_ushort", "u16", "uint16", "c_uint16", "H"]),
    (Class::Unsigned, 4, ["uint32_t", "unsigned", "cl_uint", "u32", "uint32", "c_uint32", "I"]),
    (Class::Unsigned, 8, ["uint64_t", "unsigned long long", "cl_ulong", "u64", "uint64", "c_uint64", "Q"]),
    (Class::Unsigned, 16, ["unsigned __int128", "unsigned __int128", "-", "u128", "-", "-", "-"]),
    (Class::Float(Float::Half), 2, ["__half", "-", "-", "f16", "float16", "-", "-"]),
    (Class::Float(Float::Brain), 2, ["__nv_bfloat16", "-", "-", "bf16", "-", "-", "-"]),
    (Class::Float(Float::Single), 4, ["float", "float", "cl_float", "f32", "float32", "c_float", "f"]),
    (Class::Float(Float::Double), 8, ["double", "double", "cl_double", "f64", "float64", "c_double", "d"]),
    (Class::Pointer, 8, ["void *", "-", "-", "*mut c_void", "uintp", "c_void_p", "P"]),
];

impl Vocabulary {
    pub fn spell(self, shape: &Shape) -> Option<&'static str> {
        let Form::Scalar { class, .. } = shape.form else { return None };
        let bytes = shape.size()?.bytes();
        let (.., spellings) = NUMBERS.iter().find(|row| row.0 == class && row.1 == bytes)?;
        Some(spellings[self as usize]).filter(|spelled| *spelled != "-")
    }

    /// With its module, for a sentence.
    pub fn spell_in_full(self, shape: &Shape) -> Option<String> {
        let module = match self {
            Self::NumPy => "numpy.",
            Self::Ctypes => "ctypes.",
            _ => "",
        };
        Some(format!("{module}{}", self.spell(shape)?))
    }
}
