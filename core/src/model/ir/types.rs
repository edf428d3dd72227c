//! Interned LLVM types, each laid out once.
//!
//! It takes a type whose members are already interned, and gives its size, alignment and field offsets as LLVM's
//! `DataLayout` and `StructLayout` do. Plain numbers are bytes.

use rustc_hash::FxHashMap;

use crate::base::limits;
use crate::base::units::{Align, Bits, Size};
use crate::model::data_layout::DataLayout;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct Ty(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Float {
    Half,
    Brain,
    Single,
    Double,
    Quad,
}

impl Float {
    pub const ALL: [Self; 5] = [Self::Half, Self::Brain, Self::Single, Self::Double, Self::Quad];

    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::Brain => 16,
            Self::Single => 32,
            Self::Double => 64,
            Self::Quad => 128,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Half => "half",
            Self::Brain => "bfloat",
            Self::Single => "float",
            Self::Double => "double",
            Self::Quad => "fp128",
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Type {
    Int(u32),
    Float(Float),
    /// Holds the address space. What a typed pointer points to changes no layout, so it is not kept.
    Pointer(u32),
    Vector {
        count: u32,
        element: Ty,
    },
    Array {
        count: u64,
        element: Ty,
    },
    Struct {
        name: Option<String>,
        fields: Vec<Ty>,
        packed: bool,
    },
}

#[derive(Clone)]
struct Entry {
    ty: Type,
    /// Of a scalar or a vector, without its tail padding.
    width: Bits,
    align: Align,
    offsets: Vec<u64>,
    depth: usize,
    leaves: u64,
    holds_bfloat: bool,
    /// The offsets of a struct's fields that only fill gaps, in order.
    padding: Vec<u64>,
}

impl Entry {
    /// Aligned to its size, rounded up to a power of two.
    fn set_natural(&mut self, width: Bits) {
        self.width = width;
        self.align = Align::covering(width.ceil_bytes().bytes());
    }
}

#[derive(Clone)]
pub(crate) struct Types {
    pub layout: DataLayout,
    entries: Vec<Entry>,
    ids: FxHashMap<Type, Ty>,
}

impl std::ops::Index<Ty> for Types {
    type Output = Type;

    fn index(&self, ty: Ty) -> &Type {
        &self.entry(ty).ty
    }
}

impl Types {
    pub fn new(layout: DataLayout) -> Self {
        Self { layout, entries: Vec::new(), ids: FxHashMap::default() }
    }

    /// Adds a type that is within the limits. The error names the one that it is over.
    pub fn checked(&mut self, ty: Type) -> Result<Ty, String> {
        match ty {
            Type::Int(bits) if bits > limits::INTEGER_BITS => {
                return Err(limits::exceeded("the width", format_args!("{} bits", limits::INTEGER_BITS)));
            }
            Type::Vector { count, .. } if u64::from(count) > limits::VECTOR_LANES => {
                return Err(limits::exceeded("the vector", format_args!("{} lanes", limits::VECTOR_LANES)));
            }
            _ => {}
        }
        let id = self.add(ty);
        match self.entry(id) {
            entry if entry.depth > limits::NESTING => Err(limits::too_deep("types")),
            entry if entry.width.floor_bytes().bytes() > limits::OBJECT_BYTES => Err(limits::too_large()),
            _ => Ok(id),
        }
    }

    /// Adds a type whose size and depth the caller has already bounded.
    pub fn add(&mut self, ty: Type) -> Ty {
        if let Some(&id) = self.ids.get(&ty) {
            return id;
        }
        let id = Ty(self.entries.len() as u32);
        self.entries.push(self.lay_out(ty.clone()));
        self.ids.insert(ty, id);
        id
    }

    /// The identity of a type that has been added.
    pub fn added(&self, ty: &Type) -> Ty {
        self.ids[ty]
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// The same types under the same ids, laid out by other rules.
    pub fn with_layout(&self, layout: DataLayout) -> Self {
        let mut copy = Self::new(layout);
        for entry in &self.entries {
            let id = copy.add(entry.ty.clone());
            let is_padding = self.offsets(id).iter().map(|&offset| self.is_padding(id, offset));
            let padding = copy.offsets(id).iter().zip(is_padding).filter(|(_, is_padding)| *is_padding);
            let offsets = padding.map(|(offset, _)| *offset).collect();
            copy.mark_padding(id, offsets);
        }
        copy
    }

    fn lay_out(&self, ty: Type) -> Entry {
        let mut entry = Entry {
            ty: ty.clone(),
            width: Bits::ZERO,
            align: Align::ONE,
            offsets: Vec::new(),
            depth: 0,
            leaves: 1,
            holds_bfloat: ty == Type::Float(Float::Brain),
            padding: Vec::new(),
        };
        match ty {
            Type::Int(bits) => {
                entry.width = Bits::new(bits.into());
                entry.align = self.layout.integer_align(bits);
            }
            Type::Float(float) => entry.set_natural(Bits::new(float.bits().into())),
            Type::Pointer(space) => entry.set_natural(Bits::new(self.layout.pointer_bits(space).into())),
            Type::Vector { count, element } => {
                entry.set_natural(self.width(element) * u64::from(count));
                entry.holds_bfloat = self.holds_bfloat(element);
            }
            Type::Array { count, element } => {
                entry.width = (Size::from_bytes(self.size(element)) * count).to_bits();
                entry.align = self.align(element);
                entry.depth = self.entry(element).depth + 1;
                entry.leaves = count.saturating_mul(self.leaves(element));
                entry.holds_bfloat = self.holds_bfloat(element);
            }
            Type::Struct { fields, packed, .. } => self.lay_out_fields(&mut entry, &fields, packed),
        }
        entry
    }

    fn lay_out_fields(&self, entry: &mut Entry, fields: &[Ty], packed: bool) {
        let mut end = Size::ZERO;
        entry.leaves = 0;
        for &field in fields {
            let align = if packed { Align::ONE } else { self.align(field) };
            let offset = end.align_to(align);
            end = offset + Size::from_bytes(self.size(field));
            entry.offsets.push(offset.bytes());
            entry.align = entry.align.max(align);
            entry.depth = entry.depth.max(self.entry(field).depth + 1);
            entry.leaves = entry.leaves.saturating_add(self.leaves(field));
            entry.holds_bfloat |= self.holds_bfloat(field);
        }
        entry.width = end.align_to(entry.align).to_bits();
    }

    fn entry(&self, ty: Ty) -> &Entry {
        &self.entries[ty.0 as usize]
    }

    pub fn width(&self, ty: Ty) -> Bits {
        self.entry(ty).width
    }

    /// The bytes that a store writes.
    pub fn store_size(&self, ty: Ty) -> u64 {
        self.width(ty).ceil_bytes().bytes()
    }

    /// The allocation size: the distance between elements of an array.
    pub fn size(&self, ty: Ty) -> u64 {
        self.align(ty).align_up(self.store_size(ty))
    }

    pub fn align(&self, ty: Ty) -> Align {
        self.entry(ty).align
    }

    /// Of a struct's fields.
    pub fn offsets(&self, ty: Ty) -> &[u64] {
        &self.entry(ty).offsets
    }

    /// How many scalars, pointers and vectors it holds.
    pub fn leaves(&self, ty: Ty) -> u64 {
        self.entry(ty).leaves
    }

    pub fn holds_bfloat(&self, ty: Ty) -> bool {
        self.entry(ty).holds_bfloat
    }

    pub fn mark_padding(&mut self, ty: Ty, offsets: Vec<u64>) {
        self.entries[ty.0 as usize].padding = offsets;
    }

    pub fn is_padding(&self, ty: Ty, offset: u64) -> bool {
        self.entry(ty).padding.binary_search(&offset).is_ok()
    }

    pub fn is_aggregate(&self, ty: Ty) -> bool {
        matches!(self[ty], Type::Array { .. } | Type::Struct { .. })
    }
}
