//! What a linker knows of a function: its full name, whether it is defined, and how its parameters are declared.

use std::fmt;

use crate::base::units::{Align, Size};

#[derive(Clone, Debug, Default)]
pub(crate) struct Linkage {
    /// Of a function in C++, with canonical types and every template argument: `ns::k<long, 4>(long, int)`.
    pub signature: Option<String>,
    /// It is a template that stands for all its instances.
    pub is_generic: bool,
    /// Its source gives it a body.
    pub is_defined: bool,
    /// Its source is C++, and does not say `extern "C"`.
    pub is_mangled: bool,
    /// It is compiled, and no other module can call it, so the optimiser was free to change its parameters.
    pub is_internal: bool,
    /// Of a compiled device function.
    pub prototype: Option<Prototype>,
}

/// The `.param` declarations of a PTX device function.
#[derive(Clone, Debug)]
pub(crate) struct Prototype {
    pub result: Option<Declared>,
    pub params: Vec<Declared>,
}

/// One `.param` declaration.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Declared {
    pub element: Element,
    pub is_array: bool,
    pub size: Size,
    /// A cubin does not record it.
    pub align: Option<Align>,
}

/// The types that nvlink tells apart. To it `.u32`, `.s32` and `.b32` are one, and `.f32` is another.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Element {
    Bits(u64),
    Float(u64),
}

impl Declared {
    /// What nvcc and clang make of any scalar of up to 64 bits.
    pub fn scalar(size: Size) -> Self {
        let bytes = size.bytes().max(4);
        let size = Size::from_bytes(bytes);
        Self { element: Element::Bits(8 * bytes), is_array: false, size, align: Align::new(bytes) }
    }

    /// What they make of anything else.
    pub fn bytes(size: Size, align: Option<Align>) -> Self {
        Self { element: Element::Bits(8), is_array: true, size, align }
    }

    /// Whether nvlink takes one for the other. It does not look at alignments (`tests/recorded/nvlink.txt`).
    pub fn links_with(&self, other: &Self) -> bool {
        self.element == other.element && self.is_array == other.is_array && self.size == other.size
    }

    /// nvlink takes a caller's `.b8[1]` for any array of bytes, as if it had no length.
    pub fn may_slip_past(&self, other: &Self) -> bool {
        let are_bytes = [self, other].iter().all(|side| side.is_array && side.element == Element::Bits(8));
        are_bytes && self.size.min(other.size).bytes() == 1
    }
}

impl fmt::Display for Declared {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (true, Some(align)) = (self.is_array, self.align) {
            write!(out, ".align {} ", align.bytes())?;
        }
        let (letter, bits) = match self.element {
            Element::Bits(bits) => ('b', bits),
            Element::Float(bits) => ('f', bits),
        };
        write!(out, ".{letter}{bits}")?;
        if self.is_array {
            write!(out, "[{}]", self.size.to_bits().count() / bits)?;
        }
        Ok(())
    }
}
