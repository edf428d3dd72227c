//! Interned LLVM types, each laid out once.

use rustc_hash::FxHashMap;

use crate::base::limits;
use crate::base::units::Align;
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
        [16, 16, 32, 64, 128][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["half", "bfloat", "float", "double", "fp128"][self as usize]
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
    /// Without tail padding.
    bits: u64,
    align: Align,
    offsets: Vec<u64>,
    depth: usize,
    leaves: u64,
    /// The offsets of a struct's fields that only fill gaps, in order.
    padding: Vec<u64>,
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
            entry if entry.bits / 8 > limits::OBJECT_BYTES => Err(limits::too_large()),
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

    fn lay_out(&self, ty: Type) -> Entry {
        let natural = |bits: u64| (bits, Align::covering(bits.div_ceil(8)));
        let (mut offsets, mut depth, mut leaves) = (Vec::new(), 0, 1);
        let (bits, align) = match &ty {
            Type::Int(bits) => (u64::from(*bits), self.layout.integer_align(*bits)),
            Type::Float(float) => natural(float.bits().into()),
            Type::Pointer(space) => natural(self.layout.pointer_bits(*space).into()),
            Type::Vector { count, element } => natural(u64::from(*count) * self.bits(*element)),
            Type::Array { count, element } => {
                (depth, leaves) =
                    (self.entry(*element).depth + 1, count.saturating_mul(self.leaves(*element)));
                (count.saturating_mul(self.size(*element) * 8), self.align(*element))
            }
            Type::Struct { fields, packed, .. } => {
                let (mut end, mut align) = (0, Align::ONE);
                leaves = 0;
                for &field in fields {
                    let own = if *packed { Align::ONE } else { self.align(field) };
                    offsets.push(own.align_up(end));
                    end = own.align_up(end).saturating_add(self.size(field));
                    align = align.max(own);
                    depth = depth.max(self.entry(field).depth + 1);
                    leaves = leaves.saturating_add(self.leaves(field));
                }
                (align.align_up(end).saturating_mul(8), align)
            }
        };
        Entry { ty, bits, align, offsets, depth, leaves, padding: Vec::new() }
    }

    fn entry(&self, ty: Ty) -> &Entry {
        &self.entries[ty.0 as usize]
    }

    pub fn bits(&self, ty: Ty) -> u64 {
        self.entry(ty).bits
    }

    /// The bytes that a store writes.
    pub fn store_size(&self, ty: Ty) -> u64 {
        self.bits(ty).div_ceil(8)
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
