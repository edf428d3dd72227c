//! Sizes, alignments and member offsets of C and C++ types, as one compiler pass lays them out.
//!
//! It takes the types of a source [`Model`] in the order in which they were added, so each one's parts are
//! already laid out. It gives each a [`TypeLayout`]: what `sizeof` says, the facts that decide how it is
//! passed, and its [`Shape`]. A type with a part of unknown size has no extent, and names the obstacle; the
//! members before that part keep their offsets.
//!
//! `itanium` and `microsoft` place the parts of a record. The rules are clang's (`ASTContext::getTypeInfoImpl`
//! and `RecordLayoutBuilder.cpp`); where nvcc's device code differs, the rule says so.

mod dialect;
mod empties;
mod facts;
mod itanium;
mod microsoft;
mod nvcc;
mod pod;
mod record;
mod shapes;

use std::sync::Arc;

pub(crate) use dialect::Dialect;
pub(crate) use facts::Facts;
pub(crate) use record::RecordLayout;

use crate::base::limits;
use crate::base::units::{Align, Bits, Size};
use crate::model::shape::{Extent, Shape};
use crate::model::source::{
    Doubt, Doubts, Enum, Model, Record, Scalar, SourceLimit, TypeId, TypeKind, UnknownCause,
};
use empties::Empties;

#[derive(Clone)]
pub(crate) struct TypeLayout {
    /// What `sizeof` and `alignof` say.
    pub extent: Option<Extent>,
    /// Why it has no extent.
    pub obstacle: Option<Obstacle>,
    /// Its own, and those of all that it holds by value.
    pub doubts: Doubts,
    /// Its alignment without the `aligned` of a typedef.
    pub natural_align: Align,
    /// An attribute on it, or on its typedef, sets its alignment.
    pub has_stated_align: bool,
    /// Of a record, or of the records that an array holds.
    pub record: Option<Arc<RecordLayout>>,
    pub facts: Facts,
    /// The bytes of its `sizeof` that nvcc's device code leaves out.
    pub shrinkage: Size,
    pub forbidden_in_opencl: Option<OpenClRestriction>,
    pub shape: Arc<Shape>,
    empties: Arc<Empties>,
    /// How many types nest within it.
    depth: usize,
}

/// The innermost type that has no size, and why.
#[derive(Clone)]
pub(crate) struct Obstacle {
    pub ty: TypeId,
    pub cause: UnknownCause,
}

/// What a kernel's arguments may not hold (OpenCL C 3.0, 6.11).
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum OpenClRestriction {
    Bool,
    /// `size_t`, `ptrdiff_t`, `intptr_t` or `uintptr_t`.
    PointerSizedInteger,
    BitField,
}

impl TypeLayout {
    fn unsized_as(shape: Arc<Shape>) -> Self {
        Self {
            extent: None,
            obstacle: None,
            doubts: Doubts::NONE,
            natural_align: Align::ONE,
            has_stated_align: false,
            record: None,
            facts: Facts::default(),
            shrinkage: Size::ZERO,
            forbidden_in_opencl: None,
            shape,
            empties: Arc::default(),
            depth: 0,
        }
    }

    fn with_extent(self, extent: Option<Extent>) -> Self {
        Self { extent, natural_align: extent.map_or(Align::ONE, |extent| extent.align), ..self }
    }
}

pub(crate) struct Layouts {
    dialect: Dialect,
    layouts: Vec<TypeLayout>,
    /// What each layout starts from.
    blank: TypeLayout,
    /// Something was laid out that the host may do differently.
    pub may_differ_on_host: bool,
}

impl std::ops::Index<TypeId> for Layouts {
    type Output = TypeLayout;

    fn index(&self, id: TypeId) -> &TypeLayout {
        &self.layouts[id.index()]
    }
}

impl Layouts {
    pub fn new(dialect: Dialect) -> Self {
        let blank = TypeLayout::unsized_as(Shape::unknown(""));
        Self { dialect, layouts: Vec::new(), blank, may_differ_on_host: false }
    }

    /// Lays out the types that were added since the last call.
    pub fn catch_up(&mut self, model: &Model) {
        for id in model.ids_after(self.layouts.len()) {
            self.may_differ_on_host |= self.dialect.may_differ_on_host(&model[id].kind);
            let mut layout = match self.lay_out(model, id).and_then(within_limits) {
                Ok(layout) => TypeLayout { shape: shapes::of(model, id, &layout, self), ..layout },
                Err(cause) => TypeLayout {
                    obstacle: Some(Obstacle { ty: id, cause }),
                    ..TypeLayout::unsized_as(Shape::unknown(&model[id].name))
                },
            };
            layout.doubts = model.doubts.union(layout.doubts, model[id].doubts);
            self.layouts.push(layout);
        }
    }

    fn lay_out(&self, model: &Model, id: TypeId) -> Result<TypeLayout, UnknownCause> {
        let dialect = &self.dialect;
        Ok(match model[id].kind {
            TypeKind::Void => return Err(UnknownCause::IllFormed("`void` has no size")),
            TypeKind::Unknown(ref unknown) => return Err(unknown.cause.clone()),
            TypeKind::Scalar(scalar) => TypeLayout {
                shrinkage: dialect.shrinkage(scalar),
                forbidden_in_opencl: (scalar == Scalar::Bool).then_some(OpenClRestriction::Bool),
                ..self.aligned_to_size(dialect.size(scalar))
            },
            TypeKind::Pointer(pointer) => TypeLayout {
                facts: Facts::of_pointer(&pointer),
                ..self.aligned_to_size(dialect.pointer_size(pointer.space))
            },
            TypeKind::Handle(_) => self.aligned_to_size(dialect::HOST_POINTER),
            TypeKind::MemberPointer { to_function } => {
                let size = dialect.member_pointer_size(to_function);
                self.sized(size, Align::covering(size.bytes()).min(Align::EIGHT))
            }
            TypeKind::Opaque { extent, .. } => self.sized(extent.size, extent.align),
            TypeKind::Enum(Enum::Fixed(underlying)) => self[underlying].clone(),
            TypeKind::Enum(Enum::Fitted { min, max, packed }) => {
                self.aligned_to_size(dialect.size(dialect.fitted_enum_scalar(min, max, packed)))
            }
            TypeKind::Array { element, count } => TypeLayout {
                facts: self[element].facts.of_array(count),
                ..self.repeated(element, count.unwrap_or(0))
            },
            TypeKind::Complex(part) => self.repeated(part, 2),
            TypeKind::Vector { element, count } => {
                let lanes = self.repeated(element, u64::from(count).next_power_of_two());
                let extent = lanes
                    .extent
                    .map(|Extent { size, .. }| Extent { size, align: dialect.vector_align(size) });
                lanes.with_extent(extent)
            }
            TypeKind::Atomic(value) => self.atomic(model, value)?,
            TypeKind::BitInt { bits, .. } => self.bit_precise(Bits::new(bits.into()))?,
            TypeKind::Alias { target, align } => self.alias(&model[id].name, target, align),
            TypeKind::Record(ref record) => self.record(model, id, record)?,
        })
    }

    fn sized(&self, size: Size, align: Align) -> TypeLayout {
        self.blank.clone().with_extent(Some(Extent { size, align }))
    }

    fn aligned_to_size(&self, size: Size) -> TypeLayout {
        self.sized(size, Align::covering(size.bytes()))
    }

    fn repeated(&self, element: TypeId, count: u64) -> TypeLayout {
        let element = &self[element];
        let stride = element.extent.map_or(Size::ZERO, |extent| extent.size);
        let array = TypeLayout {
            shrinkage: element.shrinkage * count,
            empties: Arc::new(element.empties.repeated(stride, count)),
            depth: element.depth + 1,
            ..element.clone()
        };
        array.with_extent(element.extent.map(|extent| Extent { size: stride * count, ..extent }))
    }

    /// A scalar stays as it is. Other types grow up to `MaxAtomicPromoteWidth`, on which the targets disagree.
    fn atomic(&self, model: &Model, value: TypeId) -> Result<TypeLayout, UnknownCause> {
        match model.bare(value) {
            TypeKind::Scalar(_) | TypeKind::Pointer(_) | TypeKind::Enum(_) | TypeKind::Unknown(_) => {
                Ok(TypeLayout {
                    facts: Facts { is_non_pod: true, ..Facts::default() },
                    ..self[value].clone()
                })
            }
            _ => Err(UnknownCause::Unsupported("`_Atomic` on what is not a scalar")),
        }
    }

    /// `TargetInfo::getBitIntAlign`. Above 64 bits, Arm's rule differs, and so does the way it is passed.
    fn bit_precise(&self, width: Bits) -> Result<TypeLayout, UnknownCause> {
        if width > Bits::new(64) {
            return Err(UnknownCause::Unsupported("a `_BitInt` of more than 64 bits"));
        }
        Ok(self.aligned_to_size(Size::from_bytes(width.ceil_bytes().bytes().next_power_of_two())))
    }

    /// A typedef's `aligned` can lower an alignment too, and leaves the size alone.
    fn alias(&self, name: &str, target: TypeId, stated: Option<Align>) -> TypeLayout {
        let target = &self[target];
        // clang tells these by their names too (`isOpenCLSizeDependentType`).
        let is_pointer_sized = ["size_t", "ptrdiff_t", "intptr_t", "uintptr_t"].contains(&name);
        let restriction = is_pointer_sized.then_some(OpenClRestriction::PointerSizedInteger);
        TypeLayout {
            extent: target.extent.map(|extent| Extent { align: stated.unwrap_or(extent.align), ..extent }),
            has_stated_align: target.has_stated_align || stated.is_some(),
            forbidden_in_opencl: target.forbidden_in_opencl.or(restriction),
            ..target.clone()
        }
    }

    fn record(&self, model: &Model, id: TypeId, record: &Record) -> Result<TypeLayout, UnknownCause> {
        for field in &record.fields {
            let widths = field.bit_width.zip(self[field.ty].extent);
            if widths.is_some_and(|(width, extent)| width > extent.size.to_bits()) {
                return Err(UnknownCause::Unsupported("a bit-field that is wider than its type"));
            }
        }
        if pod::is_undecided(record, &self.dialect) {
            return Err(UnknownCause::Unsupported("a defaulted or deleted constructor with `explicit(..)`"));
        }
        let facts = Facts::of_record(record, self);
        let placed = if self.dialect.is_microsoft() {
            microsoft::lay_out(record, facts, self, model)?
        } else {
            itanium::lay_out(id, record, facts, self, model)?
        };
        let has_bit_field = record.fields.iter().any(|field| field.bit_width.is_some());
        let mut layout = TypeLayout {
            has_stated_align: record.align.is_some(),
            facts,
            forbidden_in_opencl: has_bit_field.then_some(OpenClRestriction::BitField),
            empties: Arc::clone(&placed.empties),
            ..self.blank.clone().with_extent(placed.extent)
        };
        for part in record.parts().map(|part| &self[part]) {
            layout.obstacle = layout.obstacle.or_else(|| part.obstacle.clone());
            layout.doubts = model.doubts.union(layout.doubts, part.doubts);
            layout.forbidden_in_opencl = layout.forbidden_in_opencl.or(part.forbidden_in_opencl);
            layout.depth = layout.depth.max(part.depth + 1);
            if !record.is_union() {
                layout.shrinkage += part.shrinkage;
            }
        }
        if layout.shrinkage > Size::ZERO && facts.has_virtual_bases {
            return Err(UnknownCause::Unsupported("a `long double` beside virtual bases under nvcc"));
        }
        let follows_gcc = self.dialect.is_nvcc_device() && self.dialect.is_gcc();
        if follows_gcc && let Some(hazard) = nvcc::hazard(record, facts, model, self) {
            let doubt = Doubt::NvccLayout { record: model[id].name.clone(), span: record.span, hazard };
            layout.doubts = model.doubts.union(layout.doubts, model.doubts.single(doubt));
        }
        Ok(TypeLayout { record: Some(Arc::new(placed)), ..layout })
    }
}

fn within_limits(layout: TypeLayout) -> Result<TypeLayout, UnknownCause> {
    if layout.depth > limits::NESTING {
        Err(UnknownCause::Limit(SourceLimit::Nesting("types")))
    } else if layout.extent.is_some_and(|extent| extent.size.bytes() > limits::OBJECT_BYTES) {
        Err(UnknownCause::Limit(SourceLimit::ObjectSize))
    } else {
        Ok(layout)
    }
}
