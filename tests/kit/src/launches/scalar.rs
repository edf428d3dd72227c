//! The number types, as each language spells them.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Scalar {
    pub class: Class,
    pub bytes: usize,
    /// With `cl_` before it, it is the host's type too.
    pub opencl: &'static str,
    pub c: &'static str,
    pub ctypes: &'static str,
}

const fn scalar(class: Class, bytes: usize, [opencl, c, ctypes]: [&'static str; 3]) -> Scalar {
    Scalar { class, bytes, opencl, c, ctypes }
}

pub(super) const INT: Scalar = scalar(Class::Signed, 4, ["int", "int", "c_int"]);
pub(super) const UINT: Scalar = scalar(Class::Unsigned, 4, ["uint", "unsigned", "c_uint"]);
pub(super) const LONG: Scalar = scalar(Class::Signed, 8, ["long", "long long", "c_longlong"]);
pub(super) const FLOAT: Scalar = scalar(Class::Float, 4, ["float", "float", "c_float"]);
pub(super) const DOUBLE: Scalar = scalar(Class::Float, 8, ["double", "double", "c_double"]);

/// The common ones come twice.
pub(super) const SCALARS: [Scalar; 13] = [
    scalar(Class::Signed, 1, ["char", "signed char", "c_byte"]),
    scalar(Class::Unsigned, 1, ["uchar", "unsigned char", "c_ubyte"]),
    scalar(Class::Signed, 2, ["short", "short", "c_short"]),
    scalar(Class::Unsigned, 2, ["ushort", "unsigned short", "c_ushort"]),
    scalar(Class::Unsigned, 8, ["ulong", "unsigned long long", "c_ulonglong"]),
    INT,
    INT,
    UINT,
    LONG,
    FLOAT,
    FLOAT,
    DOUBLE,
    DOUBLE,
];

impl Scalar {
    pub fn numpy(self) -> String {
        format!("np.{}{}", self.pick(["int", "uint", "float"]), 8 * self.bytes)
    }

    pub fn rust(self) -> String {
        format!("{}{}", self.pick(["i", "u", "f"]), 8 * self.bytes)
    }

    /// With no suffix, so that the language's default type applies.
    pub fn literal(self, value: i32) -> String {
        if self.class == Class::Float { format!("{value}.0") } else { value.to_string() }
    }

    fn pick(self, by_class: [&'static str; 3]) -> &'static str {
        by_class[self.class as usize]
    }
}
