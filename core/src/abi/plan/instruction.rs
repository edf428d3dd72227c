//! Declarations and opcodes as data, and how the two assemblers spell them.

use std::fmt::{self, Write};

use crate::base::text::push_number;
use crate::base::units::Align;

/// The letter of a PTX type: the `u` of `.u32`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum PtxClass {
    Untyped,
    Unsigned,
    Signed,
    Float,
}

impl PtxClass {
    pub fn letter(self) -> char {
        match self {
            Self::Untyped => 'b',
            Self::Unsigned => 'u',
            Self::Signed => 's',
            Self::Float => 'f',
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Declaration {
    /// `.align A .b8 name[SIZE]`.
    Bytes,
    /// `.u32`, `.f64`, `.b32`.
    Scalar { class: PtxClass, bits: u32 },
    /// `.u64 .ptr .global .align 4`.
    Pointer { bits: u32, space: u32, align: Align },
    /// An argument of an AMD kernel, with its `.value_kind` in the metadata.
    ValueKind(&'static str),
    /// An argument of an AMD device function, which only has registers.
    None,
}

impl super::Slot {
    /// Appends what follows `.param` in PTX.
    pub fn write_ptx_declaration(&self, name: &str, text: &mut String) {
        match self.declaration {
            Declaration::Scalar { class, bits } => {
                text.push('.');
                text.push(class.letter());
                push_number(text, bits);
                text.push(' ');
                text.push_str(name);
            }
            Declaration::Pointer { bits, space, align } => {
                _ = write!(text, ".u{bits} .ptr{} .align {} {name}", state_space(space), align.bytes());
            }
            _ => {
                text.push_str(".align ");
                push_number(text, self.align.bytes());
                text.push_str(" .b8 ");
                text.push_str(name);
                text.push('[');
                push_number(text, self.size);
                text.push(']');
            }
        }
    }

    /// The same, as a text of its own.
    pub fn ptx_declaration(&self, name: &str) -> String {
        let mut text = String::new();
        self.write_ptx_declaration(name, &mut text);
        text
    }
}

/// By the numbers of LLVM's `NVPTXAS::AddressSpace`.
fn state_space(address_space: u32) -> &'static str {
    match address_space {
        1 => " .global",
        3 => " .shared",
        4 => " .const",
        5 => " .local",
        _ => "",
    }
}

/// Which of a GCN chip's memory units a load goes through.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum LoadFamily {
    Scalar,
    Global,
    Flat,
    Buffer,
}

impl LoadFamily {
    fn prefix(self) -> &'static str {
        match self {
            Self::Scalar => "s_load_",
            Self::Global => "global_load_",
            Self::Flat => "flat_load_",
            Self::Buffer => "buffer_load_",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Op {
    /// `ld.param.v2.f32` has 2 lanes of 32 bits.
    Ptx { is_store: bool, lanes: u32, class: PtxClass, lane_bits: u32 },
    /// `s_load_dwordx2` has the suffix `dwordx2`.
    Gcn { family: LoadFamily, suffix: &'static str },
}

impl Op {
    /// Appends the mnemonic. A long listing has thousands, and this is several times faster than formatting.
    pub fn write(self, text: &mut String) {
        text.push_str(match self {
            Self::Ptx { is_store: true, .. } => "st.param.",
            Self::Ptx { is_store: false, .. } => "ld.param.",
            Self::Gcn { family, .. } => family.prefix(),
        });
        self.write_suffix(text);
    }

    /// What sets it apart from its siblings: `v2.f32`, `dwordx2`.
    pub fn suffix(self) -> String {
        let mut text = String::new();
        self.write_suffix(&mut text);
        text
    }

    fn write_suffix(self, text: &mut String) {
        match self {
            Self::Ptx { lanes, class, lane_bits, .. } => {
                if lanes > 1 {
                    text.push('v');
                    push_number(text, lanes);
                    text.push('.');
                }
                text.push(class.letter());
                push_number(text, lane_bits);
            }
            Self::Gcn { suffix, .. } => text.push_str(suffix),
        }
    }

    /// It goes through vector memory, although every lane reads the same bytes.
    pub fn is_vector_memory(self) -> bool {
        matches!(self, Self::Gcn { family, .. } if family != LoadFamily::Scalar)
    }
}

/// The mnemonic.
impl fmt::Display for Op {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::with_capacity(24);
        self.write(&mut text);
        out.write_str(&text)
    }
}
