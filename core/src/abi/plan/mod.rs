//! What a back end decided for one function: slots, pieces and accesses, each with its reason.

mod why;

pub(crate) use why::{Limit, Why};

use crate::base::diagnostics::Diagnostic;
use crate::base::folded::{Folded, Placed};
use crate::base::units::Align;
use crate::model::ir::{Float, Origin, Ty, Type, Types};

#[derive(Default)]
pub(crate) struct Lowering {
    /// One for each IR parameter, then one for a variadic function's buffer pointer.
    pub slots: Vec<Slot>,
    pub result: Option<Slot>,
    /// Of a kernel's argument block.
    pub size: Option<u64>,
    pub align: Option<Align>,
    /// The size that the block would have with no hidden arguments, where it can have some.
    pub explicit_size: Option<u64>,
    pub hidden: Vec<Hidden>,
    /// An AMD kernel's loads. They ignore the borders between arguments, so offsets are in the segment.
    pub loads: Vec<Access>,
    /// `loads` leaves out repeats.
    pub is_abridged: bool,
    /// The parameter at which preloading had to stop.
    pub preload_end: Option<usize>,
    /// The offset of each extra argument in a variadic call's buffer.
    pub variadic: Vec<(u64, Ty)>,
    pub rewrite: Option<Box<Rewrite>>,
    /// Why llc may emit something else, as a clause after "because".
    pub approximate: Option<&'static str>,
    pub diagnostics: Vec<Diagnostic>,
}

/// The place of one IR parameter or result. Offsets of pieces and accesses are within it.
pub(crate) struct Slot {
    pub origin: Origin,
    /// In a kernel's argument block.
    pub offset: Option<u64>,
    pub size: u64,
    pub align: Align,
    /// The PTX declaration, or the AMD metadata's `.value_kind`.
    pub declaration: Declaration,
    pub pieces: Folded<Piece>,
    /// Argument loads, or result stores.
    pub callee: Folded<Access>,
    /// Argument stores, or result loads.
    pub caller: Folded<Access>,
    /// Where an AMD caller copies a `byval`.
    pub copy: Option<Home>,
    /// A sentence on anything unusual in how it travels.
    pub remark: Option<String>,
}

impl Slot {
    pub fn new(origin: Origin, size: u64, align: Align, declaration: Declaration) -> Self {
        let (offset, pieces, callee, caller, copy, remark) = Default::default();
        Self { origin, offset, size, align, declaration, pieces, callee, caller, copy, remark }
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Declaration {
    /// `.align A .b8 name[SIZE]`.
    Bytes,
    /// `.u32`, `.f64`, `.b32`.
    Scalar {
        class: char,
        bits: u32,
    },
    /// `.u64 .ptr .global .align 4`.
    Pointer {
        bits: u32,
        space: u32,
        align: Align,
    },
    ValueKind(&'static str),
    /// An argument of an AMD device function, which only has registers.
    None,
}

/// The type of a register or of a memory access.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Vt {
    pub float: Option<Float>,
    /// Of one lane.
    pub bits: u32,
    pub lanes: u32,
}

impl Vt {
    pub const fn int(bits: u32) -> Self {
        Self { float: None, bits, lanes: 1 }
    }

    /// Of a leaf.
    pub fn of(types: &Types, ty: Ty) -> Self {
        match types[ty] {
            Type::Float(float) => Self { float: Some(float), bits: float.bits(), lanes: 1 },
            Type::Vector { count, element } => Self::of(types, element).times(count),
            _ => Self::int(types.bits(ty) as u32),
        }
    }

    pub fn times(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    pub fn total_bits(self) -> u32 {
        self.bits * self.lanes
    }

    pub fn bytes(self) -> u64 {
        self.total_bits().div_ceil(8).into()
    }
}

impl std::fmt::Display for Vt {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.lanes > 1 {
            write!(out, "v{}", self.lanes)?;
        }
        let class = self.float.map_or("i", |float| if float == Float::Brain { "bf" } else { "f" });
        write!(out, "{class}{}", self.bits)
    }
}

/// A part of a value that one register holds.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Piece {
    pub offset: u64,
    pub memory: Vt,
    pub register: Vt,
    /// How many of the memory type's bits belong to the value.
    pub live_bits: u32,
    /// It is a lane, or some lanes, of a vector.
    pub in_vector: bool,
    pub home: Option<Home>,
}

impl Piece {
    pub fn new(offset: u64, memory: Vt, register: Vt) -> Self {
        Self { offset, memory, register, live_bits: memory.total_bits(), in_vector: false, home: None }
    }
}

/// Where an AMD calling convention puts a piece.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Home {
    Vgpr(u64),
    Sgpr(u64),
    /// Bytes above the stack pointer at the call.
    Stack(u64),
}

impl std::fmt::Display for Home {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Vgpr(number) => write!(out, "v{number}"),
            Self::Sgpr(number) => write!(out, "s{number}"),
            Self::Stack(offset) => write!(out, "stack+{offset}"),
        }
    }
}

/// One instruction that moves parameter bytes.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Access {
    pub offset: u64,
    pub size: u64,
    pub op: Op,
    pub why: Why,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Op {
    /// `ld.param.v2.f32` has 2 lanes of 32 bits, of class `f`.
    Ptx { is_store: bool, lanes: u32, class: char, bits: u32 },
    /// `s_load_dwordx2` is `s` and `dwordx2`.
    Gcn { family: &'static str, width: &'static str },
}

impl Op {
    pub fn write(self, text: &mut String) {
        match self {
            Self::Ptx { is_store, .. } => *text += if is_store { "st.param." } else { "ld.param." },
            Self::Gcn { family, .. } => text.extend([family, "_load_"]),
        }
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
            Self::Ptx { lanes, class, bits, .. } => {
                if lanes > 1 {
                    text.extend(["v", itoa::Buffer::new().format(lanes), "."]);
                }
                text.push(class);
                *text += itoa::Buffer::new().format(bits);
            }
            Self::Gcn { width, .. } => *text += width,
        }
    }

    /// It goes through vector memory, although every lane reads the same bytes.
    pub fn is_vector_memory(self) -> bool {
        matches!(self, Self::Gcn { family, .. } if family != "s")
    }
}

/// The mnemonic.
impl std::fmt::Display for Op {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut text = String::with_capacity(24);
        self.write(&mut text);
        out.write_str(&text)
    }
}

impl Placed for Piece {
    fn offset(&self) -> u64 {
        self.offset
    }

    /// A repeat has the original's type, but not its register.
    fn moved(self, by: u64) -> Self {
        Self { offset: self.offset + by, home: self.home.filter(|_| by == 0), ..self }
    }
}

impl Placed for Access {
    fn offset(&self) -> u64 {
        self.offset
    }

    fn moved(self, by: u64) -> Self {
        Self { offset: self.offset + by, ..self }
    }
}

/// An argument that the launcher adds.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Hidden {
    pub kind: &'static str,
    pub offset: u64,
    pub size: u64,
}

/// A device function after out-argument rewriting.
pub(crate) struct Rewrite {
    /// The indices of the IR parameters that became results.
    pub params: Vec<usize>,
    /// The struct that `NAME.body` returns.
    pub returned: Ty,
    pub result: Slot,
}
