//! A value or a part of one, at its place on a ruler, and what its name and type say about it.

use std::sync::Arc;

use crate::base::diagnostics::{FileId, Span};
use crate::base::sort;
use crate::base::units::{Align, BitRange, Bits};
use crate::model::shape::{Class, Form, Member, Shape, join};

#[derive(Clone, Debug)]
pub(crate) struct Item {
    /// As `offsetof` spells it, after the value's name.
    pub path: String,
    pub shape: Arc<Shape>,
    pub bits: BitRange,
    /// Where it is declared, in its own side's files.
    pub span: Span,
    /// What it is placed at. None for machine code, which does not record that.
    pub align: Option<Align>,
    /// The position in its list of the value that it is, or is part of.
    pub root_index: usize,
    /// Where it starts within that value.
    pub offset_in_root: Bits,
    pub is_root: bool,
    pub is_bit_field: bool,
    pub filler: Filler,
    /// For the rest of an array, the elements that come before.
    first_element: u64,
}

/// Whether a member only takes up room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Filler {
    No,
    /// `padding`, `pad_h` and `_count` are filler only where the other side has padding.
    Possibly,
    /// `char _pad[4]`, `uint32_t reserved`.
    Plainly,
}

impl Filler {
    pub fn of(name: &str, shape: &Shape) -> Self {
        const PADDING: [&str; 3] = ["pad", "padding", "bindgen_padding"];
        const UNUSED: [&str; 6] = ["reserved", "rsvd", "unused", "filler", "spare", "dummy"];
        let name = name.to_ascii_lowercase();
        let stem = name.trim_matches(|character: char| character == '_' || character.is_ascii_digit());
        let is_hidden = name.starts_with('_');
        // A convolution has an `int padding`, and a class may call it `_padding`. Neither makes it bytes.
        let is_plain_padding =
            is_byte_array(shape) || (is_hidden && (stem != "padding" || !is_scalar(shape)));
        if UNUSED.contains(&stem) || (PADDING.contains(&stem) && is_plain_padding) {
            Self::Plainly
        } else if is_hidden || ["pad", "align"].iter().chain(&UNUSED).any(|word| name.contains(word)) {
            Self::Possibly
        } else {
            Self::No
        }
    }
}

fn is_scalar(shape: &Shape) -> bool {
    matches!(shape.form, Form::Scalar { .. })
}

fn is_byte_array(shape: &Shape) -> bool {
    let Form::Array { element, .. } = &shape.form else { return false };
    matches!(element.form, Form::Scalar { class: Class::Signed | Class::Unsigned | Class::Bits, bits: 8 })
}

impl Item {
    pub fn root(name: &str, shape: &Arc<Shape>, start: Bits, span: Span) -> Self {
        Self {
            path: name.to_owned(),
            shape: shape.clone(),
            bits: BitRange::new(start, shape.known_size().to_bits()),
            span,
            align: shape.extent.map(|extent| extent.align),
            root_index: 0,
            offset_in_root: Bits::ZERO,
            is_root: true,
            is_bit_field: false,
            filler: Filler::No,
            first_element: 0,
        }
    }

    pub fn is_sized(&self) -> bool {
        self.shape.extent.is_some()
    }

    /// The last step of its path.
    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    /// None unless it is a scalar.
    pub fn class(&self) -> Option<Class> {
        match self.shape.form {
            Form::Scalar { class, .. } => Some(class),
            _ => None,
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.class(), Some(Class::Bool | Class::Signed | Class::Unsigned))
    }

    pub fn moved_to(&self, start: Bits) -> Self {
        Self { bits: BitRange::new(start, self.bits.width()), ..self.clone() }
    }

    /// Whether two scalars of one width read the same bits as different numbers.
    pub fn clashes_with(&self, other: &Self) -> bool {
        match (self.class(), other.class()) {
            (Some(Class::Float(left)), Some(Class::Float(right))) => left != right,
            // Hosts keep 16-bit floats in integers.
            (Some(Class::Float(float)), _) | (_, Some(Class::Float(float))) => float.bits() > 16,
            _ => false,
        }
    }

    /// The first element that it points at, if that is known.
    pub fn pointee(&self) -> Option<Self> {
        let shape = self.shape.pointee.as_ref().filter(|shape| shape.extent.is_some())?;
        let element = Self::root(&format!("{}[0]", self.path), shape, Bits::ZERO, self.span);
        Some(Self { root_index: self.root_index, is_root: false, ..element })
    }

    /// Whether its bytes may stand for anything.
    pub(super) fn is_opaque(&self) -> bool {
        match &self.shape.form {
            Form::Scalar { class, .. } => *class == Class::Bits,
            Form::Array { .. } => self.is_byte_array(),
            Form::Record { members, is_union } => *is_union && members.len() > 1,
            Form::Opaque => true,
        }
    }

    pub(super) fn is_byte_array(&self) -> bool {
        is_byte_array(&self.shape)
    }

    pub(super) fn holds_data(&self) -> bool {
        self.bits.width() > Bits::ZERO && (!self.is_sized() || self.shape.padding() != self.shape.size())
    }

    /// For an array, the width of an element and how many are left.
    pub(super) fn run(&self) -> Option<(Bits, u64)> {
        let Form::Array { element, count } = &self.shape.form else { return None };
        Some((element.size()?.to_bits(), count - self.first_element))
    }

    pub(super) fn is_whole(&self) -> bool {
        self.first_element == 0
    }

    /// What it consists of, by offset. An array gives its next element and the rest. None for a leaf.
    pub fn parts(&self) -> Option<Vec<Self>> {
        match &self.shape.form {
            _ if self.is_opaque() => None,
            Form::Record { members, .. } => {
                let mut parts: Vec<_> = members.iter().filter_map(|member| self.member(member)).collect();
                sort::by_key(&mut parts, |part| [part.bits.start.count()]);
                Some(parts)
            }
            Form::Array { element, count } if self.first_element < *count => {
                let bits = BitRange::new(self.bits.start, element.size()?.to_bits());
                let first = self.part(format!("{}[{}]", self.path, self.first_element), element, bits);
                let rest = Self {
                    bits: BitRange { start: bits.end, end: self.bits.end },
                    offset_in_root: self.offset_in_root + bits.width(),
                    first_element: self.first_element + 1,
                    ..self.clone()
                };
                Some(if rest.first_element < *count { vec![first, rest] } else { vec![first] })
            }
            Form::Array { .. } => Some(Vec::new()),
            Form::Scalar { .. } | Form::Opaque => None,
        }
    }

    pub(super) fn member(&self, member: &Member) -> Option<Self> {
        let name = member.name.as_deref().unwrap_or_default();
        Some(Self {
            span: if member.span.file == FileId::NOWHERE { self.span } else { member.span },
            is_bit_field: member.bit_width.is_some(),
            filler: self.filler.max(Filler::of(name, &member.shape)),
            ..self.part(join(&self.path, name), &member.shape, member.bits(self.bits.start)?)
        })
    }

    fn part(&self, path: String, shape: &Arc<Shape>, bits: BitRange) -> Self {
        Self {
            path,
            shape: shape.clone(),
            bits,
            span: self.span,
            align: shape.extent.map(|extent| extent.align),
            root_index: self.root_index,
            offset_in_root: self.offset_in_root + (bits.start - self.bits.start),
            is_root: false,
            is_bit_field: false,
            filler: self.filler,
            first_element: 0,
        }
    }
}
