//! The types that NumPy and ctypes describe, as shapes.
//!
//! Both libraries are assumed to run on a 64-bit little-endian host. `tests/recorded/python.txt` holds the
//! layouts here to theirs.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::base::units::{Align, Bits, Size};
use crate::model::ir::Float;
use crate::model::shape::{Class, Extent, Form, Member, Nature, Shape};

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub shape: Arc<Shape>,
    /// Of the whole structure, so that equality costs the same however types nest.
    fingerprint: u64,
    depth: usize,
    is_complex: bool,
    /// It, or a part of it, is a union or is packed.
    pub is_irregular: bool,
}

/// Equal layouts also have one name, and were written in one place. See [`Layout::is_like`].
impl PartialEq for Layout {
    fn eq(&self, other: &Self) -> bool {
        self.is_like(other) && self.shape.name == other.shape.name && self.first_span() == other.first_span()
    }
}

impl Eq for Layout {}

impl Hash for Layout {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.fingerprint, &self.shape.name, self.first_span()).hash(hasher);
    }
}

/// A member before it is placed.
pub(super) struct Field {
    /// None for a base class, and for the bytes that NumPy skips.
    pub name: Option<String>,
    pub layout: Layout,
    pub span: Span,
    pub position: Position,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Position {
    /// After the field before it.
    Next,
    At(Size),
    BitField(Bits),
    Unknown,
}

/// How a record's fields are placed.
#[derive(Clone, Copy, Default)]
pub(super) struct Packing {
    /// No field is aligned to more. One byte for NumPy, unless it is told `align=True`.
    pub limit: Option<Align>,
    pub least_align: Align,
    pub is_union: bool,
    pub size: RecordSize,
}

#[derive(Clone, Copy, Default)]
pub(super) enum RecordSize {
    #[default]
    FromFields,
    Stated(Size),
    Unknown,
}

fn fingerprint(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

impl Layout {
    pub fn scalar(name: &str, class: Class, bytes: u64) -> Self {
        let kind = match class {
            Class::Bool => "bool",
            Class::Signed => "signed",
            Class::Unsigned => "unsigned",
            Class::Float(_) => "float",
            Class::Pointer => "pointer",
            Class::Bits => "bits",
        };
        let shape = Shape::scalar(name, class, bytes);
        Self {
            shape,
            fingerprint: fingerprint((kind, bytes)),
            depth: 0,
            is_complex: false,
            is_irregular: false,
        }
    }

    pub fn float(name: &str, format: Float) -> Self {
        Self::scalar(name, Class::Float(format), u64::from(format.bits() / 8))
    }

    pub fn complex(name: &str, format: Float) -> Self {
        let pair = Self::float(&format!("float{}", format.bits()), format).array(2);
        Self { fingerprint: fingerprint(("complex", format.bits())), is_complex: true, ..pair.named(name) }
    }

    pub fn unknown(name: &str) -> Self {
        Self {
            shape: Shape::unknown(name),
            fingerprint: fingerprint("unknown"),
            depth: 0,
            is_complex: false,
            is_irregular: false,
        }
    }

    pub fn array(&self, count: u64) -> Self {
        let name = format!("{}[{count}]", self.shape.name);
        let extent = self.shape.extent.map(|extent| Extent { size: extent.size * count, ..extent });
        if self.depth >= limits::NESTING
            || extent.is_some_and(|extent| extent.size.bytes() > limits::OBJECT_BYTES)
        {
            return Self::unknown("an array past the limits");
        }
        Self {
            shape: Arc::new(
                Shape::unshared(name, extent, Form::Array { element: self.shape.clone(), count })
                    .with_nature(self.shape.nature),
            ),
            fingerprint: fingerprint((self.fingerprint, count)),
            depth: self.depth + 1,
            is_complex: false,
            is_irregular: self.is_irregular,
        }
    }

    /// The same bytes as `array`, or as itself for one element, with no alignment.
    pub fn unaligned_array(&self, count: u64) -> Self {
        let mut layout = if count == 1 { self.clone() } else { self.array(count) };
        let shape = Arc::make_mut(&mut layout.shape);
        shape.extent = shape.extent.map(|extent| Extent { align: Align::ONE, ..extent });
        layout
    }

    /// Whether they describe the same bytes.
    pub fn is_like(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }

    fn first_span(&self) -> Option<std::ops::Range<usize>> {
        Some(self.shape.members().first()?.span.range())
    }

    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    pub fn record(name: &str, fields: Vec<Field>, packing: Packing) -> Self {
        let depth = fields.iter().map(|field| field.layout.depth).max().unwrap_or(0) + 1;
        if depth > limits::NESTING {
            return Self::unknown("a record past the limits");
        }
        let is_irregular = packing.is_union
            || packing.limit.is_some()
            || fields.iter().any(|field| field.layout.is_irregular);
        let mut members = Vec::new();
        let mut hash = fingerprint(packing.is_union);
        let mut cursor = Some(Bits::ZERO);
        let mut end = Some(Bits::ZERO);
        let mut align = packing.least_align;
        for field in fields {
            let extent = field.layout.shape.extent;
            let natural = extent.map(|extent| extent.align);
            let field_align =
                natural.map(|natural| packing.limit.map_or(natural, |limit| natural.min(limit)));
            let start = if packing.is_union { Some(Bits::ZERO) } else { cursor };
            let offset = match field.position {
                Position::Next if packing.limit == Some(Align::ONE) => {
                    start.map(|start| start.align_to(Align::ONE))
                }
                Position::Next => start.zip(field_align).map(|(start, align)| start.align_to(align)),
                Position::At(offset) => Some(offset.to_bits()),
                Position::BitField(width) => {
                    start.zip(natural).map(|(start, unit)| place_bits(start, width, unit))
                }
                Position::Unknown => None,
            };
            let bit_width = match field.position {
                Position::BitField(width) => Some(width),
                _ => None,
            };
            let width = bit_width.or(extent.map(|extent| extent.size.to_bits()));
            cursor = offset.zip(width).map(|(offset, width)| offset + width);
            end = end.zip(cursor).map(|(end, cursor)| end.max(cursor));
            align = align.max(field_align.unwrap_or_default());
            hash = fingerprint((hash, &field.name, field.layout.fingerprint, offset, bit_width));
            members.push(Member {
                name: field.name,
                bit_offset: offset,
                bit_width,
                is_movable: false,
                ..Member::new("", field.layout.shape, Size::ZERO, field.span)
            });
        }
        let needed = end.map(Bits::ceil_bytes);
        let size = match packing.size {
            RecordSize::FromFields => needed.map(|needed| needed.align_to(align)),
            RecordSize::Stated(size) => needed.filter(|&needed| needed <= size).map(|_| size),
            RecordSize::Unknown => None,
        };
        let extent =
            size.filter(|size| size.bytes() <= limits::OBJECT_BYTES).map(|size| Extent { size, align });
        let shape = Shape::new(name, extent, Form::Record { members, is_union: packing.is_union });
        Self { shape, fingerprint: fingerprint((hash, size, align)), depth, is_complex: false, is_irregular }
    }

    pub fn named(&self, name: &str) -> Self {
        let mut shape = Shape::clone(&self.shape);
        name.clone_into(&mut shape.name);
        Self { shape: Arc::new(shape.declared_as(Some(name))), ..*self }
    }

    /// The same, as a type of ctypes.
    pub fn of_ctypes(self) -> Self {
        Self { shape: Arc::new(Arc::unwrap_or_clone(self.shape).with_nature(Nature::Ctypes)), ..self }
    }

    /// None unless it is a real number or a pointer.
    pub fn class(&self) -> Option<Class> {
        match self.shape.form {
            Form::Scalar { class, .. } => Some(class),
            _ => None,
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.class(), Some(Class::Signed | Class::Unsigned))
    }

    pub fn is_number(&self) -> bool {
        self.is_complex || self.class().is_some()
    }

    pub fn is_record(&self) -> bool {
        matches!(self.shape.form, Form::Record { .. })
    }
}

/// A bit-field that would cross a boundary of its type starts at that boundary (System V psABI, 3.1.2).
fn place_bits(start: Bits, width: Bits, unit: Align) -> Bits {
    if start.count() % unit.bits() + width.count() > unit.bits() { start.align_to(unit) } else { start }
}
