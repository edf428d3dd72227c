//! The layouts that rustc 1.95 chooses, where Rust promises none, and how its back end sees each type.
//!
//! It takes the layouts of a type's fields and gives the type's. It knows nothing of names or syntax.
//! rustc: `LayoutCalculator` in `rustc_abi`. `tests/recorded/rust-kernels.txt` holds it to the compiler.

mod enums;
mod records;

pub(super) use enums::{Variant, enumeration};
pub(super) use records::{Tail, structure, union};

use crate::base::units::{Align, Size};
use crate::model::ir::{self, Float};
use crate::model::shape::Extent;

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub extent: Extent,
    pub representation: Representation,
    /// The one with the most room.
    pub niche: Option<Niche>,
}

/// rustc's `BackendRepr`, which decides how a value is passed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Representation {
    Scalar(Scalar),
    Pair(Scalar, Scalar),
    Memory,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Primitive {
    Integer { is_signed: bool },
    Float(Float),
    Pointer,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Scalar {
    pub primitive: Primitive,
    pub extent: Extent,
    /// How many bit patterns are no value of it.
    pub spare: u128,
    /// It has no value but 0 or 1.
    pub is_zero_or_one: bool,
    /// Of what a reference points to.
    pub pointee_align: Option<Align>,
}

/// A scalar whose spare patterns can stand for an enum's variants.
#[derive(Clone, Copy)]
pub(super) struct Niche {
    pub offset: Size,
    pub scalar: Scalar,
}

/// A layout, and the offset of each field in order of declaration.
#[derive(Clone)]
pub(super) struct Placed {
    pub layout: Layout,
    pub offsets: Vec<Size>,
}

/// What the calculation needs of the target.
#[derive(Clone, Copy)]
pub(super) struct Machine {
    pub widest_integer: Align,
}

impl Machine {
    /// A scalar of which every bit pattern is a value.
    pub fn scalar(self, primitive: Primitive, size: Size) -> Scalar {
        let align = Align::covering(size.bytes()).min(self.widest_integer);
        let extent = Extent { size, align };
        Scalar { primitive, extent, spare: 0, is_zero_or_one: false, pointee_align: None }
    }
}

impl Scalar {
    /// rustc's `Scalar::is_bool`, which also holds for a tag of two values.
    pub fn is_bool(self) -> bool {
        let is_byte =
            self.primitive == Primitive::Integer { is_signed: false } && self.extent.size.bytes() == 1;
        is_byte && self.is_zero_or_one && self.spare == 254
    }

    pub fn ir_type(self) -> ir::Type {
        match self.primitive {
            Primitive::Integer { .. } if self.is_bool() => ir::Type::Int(1),
            Primitive::Integer { .. } => ir::Type::Int(self.extent.size.to_bits().count() as u32),
            Primitive::Float(float) => ir::Type::Float(float),
            Primitive::Pointer => ir::Type::Pointer(0),
        }
    }

    fn without_niche(self) -> Self {
        Self { spare: 0, is_zero_or_one: false, ..self }
    }

    /// As a union holds it: it may have any bits.
    fn unconstrained(self) -> Self {
        Self { pointee_align: None, ..self.without_niche() }
    }

    fn niche_at(self, offset: Size) -> Option<Niche> {
        (self.spare > 0).then_some(Niche { offset, scalar: self })
    }
}

impl Representation {
    fn map(self, change: fn(Scalar) -> Scalar) -> Self {
        match self {
            Self::Scalar(only) => Self::Scalar(change(only)),
            Self::Pair(first, second) => Self::Pair(change(first), change(second)),
            Self::Memory => Self::Memory,
        }
    }
}

impl Layout {
    pub fn of_scalar(scalar: Scalar) -> Self {
        let niche = scalar.niche_at(Size::ZERO);
        Self { extent: scalar.extent, representation: Representation::Scalar(scalar), niche }
    }

    pub fn of_pair(first: Scalar, second: Scalar) -> Self {
        let offset = second_offset(first, second);
        let align = first.extent.align.max(second.extent.align);
        let size = (offset + second.extent.size).align_to(align);
        let niche =
            if second.spare > first.spare { second.niche_at(offset) } else { first.niche_at(Size::ZERO) };
        Self { extent: Extent { size, align }, representation: Representation::Pair(first, second), niche }
    }

    pub fn of_array(element: Self, count: u64) -> Self {
        let extent = Extent { size: element.extent.size * count, ..element.extent };
        let niche = if count > 0 { element.niche } else { None };
        Self { extent, representation: Representation::Memory, niche }
    }

    /// Of an `UnsafeCell` around it.
    pub fn without_niche(self) -> Self {
        Self { representation: self.representation.map(Scalar::without_niche), niche: None, ..self }
    }

    /// Of a `MaybeUninit` around it.
    pub fn unconstrained(self) -> Self {
        Self { representation: self.representation.map(Scalar::unconstrained), niche: None, ..self }
    }

    /// Of a `NonZero` or a `NonNull` around it.
    pub fn never_null(self) -> Self {
        match self.representation {
            Representation::Scalar(only) => Self::of_scalar(Scalar { spare: only.spare.max(1), ..only }),
            Representation::Pair(first, second) => Self::of_pair(Scalar { spare: 1, ..first }, second),
            Representation::Memory => self,
        }
    }

    fn is_empty(&self) -> bool {
        self.extent.size == Size::ZERO
    }

    fn spare(&self) -> u128 {
        self.niche.map_or(0, |niche| niche.scalar.spare)
    }

    fn scalar(&self) -> Option<Scalar> {
        match self.representation {
            Representation::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }
}

pub(super) fn second_offset(first: Scalar, second: Scalar) -> Size {
    first.extent.size.align_to(second.extent.align)
}

/// Two scalars are a pair only where they lie as a plain struct of the two would hold them.
fn pair_if_plain(first: Scalar, second: Scalar, offset: Size, extent: Extent) -> Representation {
    let pair = Layout::of_pair(first, second);
    let is_plain = offset == second_offset(first, second) && extent == pair.extent;
    if is_plain { pair.representation } else { Representation::Memory }
}

impl Niche {
    fn end(self) -> Size {
        self.offset + self.scalar.extent.size
    }
}
