//! Sizes, alignments and field offsets of C and C++ types, as one compiler pass lays them out.

mod facts;
mod itanium;
mod microsoft;
mod scalars;
mod shapes;

use std::sync::Arc;

pub(crate) use facts::Facts;
pub(crate) use scalars::Dialect;

use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::base::options::Language;
use crate::base::units::Align;
use crate::base::units::Size;
use crate::model::shape::{Extent, Shape};
use crate::model::source::{Model, Record, Scalar, TypeId, TypeKind};

/// One type, laid out.
#[derive(Clone)]
pub(crate) struct Laid {
    /// What `sizeof` and `alignof` say.
    pub extent: Option<Extent>,
    /// Without the `aligned` of a typedef.
    pub own_align: Align,
    /// An attribute on it, or on its typedef, sets its alignment.
    pub has_stated_align: bool,
    pub record: Option<Arc<RecordLayout>>,
    pub facts: Facts,
    /// The bytes that nvcc's device code leaves out: it gives a `long double` 8 of its 16.
    pub shrinkage: u64,
    /// The type within it that has no size, and why if that type does not say.
    pub obstacle: Option<(TypeId, Option<String>)>,
    /// A macro that may change its members.
    pub doubt: Option<(String, Span)>,
    pub forbidden_in_opencl: Option<&'static str>,
    pub shape: Arc<Shape>,
    depth: usize,
}

/// Offsets stop at the first member of unknown size.
#[derive(Default)]
pub(crate) struct RecordLayout {
    /// In bytes, in the order of declaration.
    pub bases: Vec<Option<u64>>,
    /// In bits.
    pub fields: Vec<u64>,
    pub extent: Option<Extent>,
    /// What it takes as a base, where its tail padding may be reused.
    pub base_size: u64,
    /// It starts with a vtable pointer that no base provides.
    pub has_own_vtable: bool,
    /// Itanium: its empty subobjects, none of which may share an address with another of its type.
    pub empties: Vec<(TypeId, u64)>,
    /// Microsoft: the alignment that `#pragma pack` cannot lower.
    pub required_align: Align,
    pub leads_with_empty: bool,
    pub ends_with_empty: bool,
}

pub(crate) struct Layouts {
    dialect: Dialect,
    laid: Vec<Laid>,
    /// Something was laid out that the host does differently.
    pub may_differ_on_host: bool,
}

impl std::ops::Index<TypeId> for Layouts {
    type Output = Laid;

    fn index(&self, id: TypeId) -> &Laid {
        &self.laid[id.index()]
    }
}

impl Layouts {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, laid: Vec::new(), may_differ_on_host: false }
    }

    /// Lays out the types that were added since the last call.
    pub fn catch_up(&mut self, model: &Model) {
        for id in model.ids_after(self.laid.len()) {
            self.may_differ_on_host |= self.dialect.is_touchy(&model[id].kind);
            let mut laid = self.lay_out(model, id);
            let over = match laid.extent {
                _ if laid.depth > limits::NESTING => Some(limits::too_deep("types")),
                Some(extent) if extent.size.bytes() > limits::OBJECT_BYTES => Some(limits::too_large()),
                _ => None,
            };
            if over.is_some() {
                laid = Laid { obstacle: Some((id, over)), ..blank(model, id) };
            } else {
                laid.shape = shapes::of(model, id, &laid, self);
            }
            self.laid.push(laid);
        }
    }

    fn lay_out(&self, model: &Model, id: TypeId) -> Laid {
        let sized = |size: u64, align: Align| Laid {
            extent: Some(Extent { size: Size::from_bytes(size), align }),
            own_align: align,
            ..blank(model, id)
        };
        let natural = |size: u64| sized(size, Align::covering(size));
        let repeated = |element: TypeId, count: u64| {
            let own = &self[element];
            let extent = own.extent.map(|extent| Extent {
                size: Size::from_bytes(extent.size.bytes().saturating_mul(count)),
                ..extent
            });
            let own_align = extent.map_or(Align::ONE, |extent| extent.align);
            Laid {
                extent,
                own_align,
                shrinkage: own.shrinkage.saturating_mul(count),
                depth: own.depth + 1,
                ..own.clone()
            }
        };
        match &model[id].kind {
            TypeKind::Void => {
                Laid { obstacle: Some((id, Some("`void` has no size".to_owned()))), ..blank(model, id) }
            }
            TypeKind::Unknown(_) => Laid { obstacle: Some((id, None)), ..blank(model, id) },
            TypeKind::Scalar(scalar) => {
                let forbidden_in_opencl = (*scalar == Scalar::Bool).then_some("`bool`");
                Laid {
                    shrinkage: self.dialect.shrinkage(*scalar),
                    forbidden_in_opencl,
                    ..natural(self.dialect.size(*scalar))
                }
            }
            TypeKind::Pointer(pointer) => Laid {
                facts: Facts::of_pointer(pointer),
                ..natural(self.dialect.pointer_size(pointer.space))
            },
            TypeKind::Handle(_) => natural(8),
            TypeKind::MemberPointer { to_function } => {
                let size = self.dialect.member_pointer_size(*to_function);
                sized(size, Align::covering(size.min(8)))
            }
            TypeKind::Opaque { size, align } => sized(*size, Align::covering(*align)),
            TypeKind::Enum(own) => self
                .dialect
                .enum_scalar(own)
                .map_or_else(|fixed| self[fixed].clone(), |scalar| natural(self.dialect.size(scalar))),
            TypeKind::Array { element, count } => {
                let laid = repeated(*element, count.unwrap_or(0));
                Laid { facts: laid.facts.of_array(*count), ..laid }
            }
            TypeKind::Atomic(_) | TypeKind::BitInt { .. } => {
                Laid { obstacle: Some((id, None)), ..blank(model, id) }
            }
            TypeKind::Complex(part) => repeated(*part, 2),
            TypeKind::Vector { element, count } => {
                let laid = repeated(*element, count.next_power_of_two().into());
                let align = self.dialect.vector_align(laid.extent.map_or(1, |extent| extent.size.bytes()));
                Laid {
                    extent: laid.extent.map(|extent| Extent { align, ..extent }),
                    own_align: align,
                    ..laid
                }
            }
            TypeKind::Alias { target, align } => {
                let (own, stated) = (&self[*target], align.map(Align::covering));
                let is_size =
                    ["size_t", "ptrdiff_t", "intptr_t", "uintptr_t"].contains(&model[id].name.as_str());
                Laid {
                    extent: own
                        .extent
                        .map(|extent| Extent { align: stated.unwrap_or(extent.align), ..extent }),
                    has_stated_align: own.has_stated_align || stated.is_some(),
                    forbidden_in_opencl: own
                        .forbidden_in_opencl
                        .or(is_size.then_some("`size_t` or its relatives")),
                    ..own.clone()
                }
            }
            TypeKind::Record(record) => self.record(model, id, record),
        }
    }

    fn record(&self, model: &Model, id: TypeId, record: &Record) -> Laid {
        let parts = || {
            record
                .bases
                .iter()
                .map(|base| &self[base.ty])
                .chain(record.fields.iter().map(|field| &self[field.ty]))
        };
        let facts = Facts::of_record(record, self);
        let is_too_wide = |field: &&crate::model::source::Field| {
            field
                .bit_width
                .zip(self[field.ty].extent)
                .is_some_and(|(width, extent)| width > extent.size.bytes() * 8)
        };
        if record.fields.iter().any(|field| is_too_wide(&field)) {
            return Laid {
                obstacle: Some((id, Some("a bit-field is wider than its type".to_owned()))),
                ..blank(model, id)
            };
        }
        let layout = match self.dialect.is_microsoft() {
            true => microsoft::lay_out(record, facts, self),
            false => itanium::lay_out(id, record, facts, self, model),
        };
        let has_bit_field = record.fields.iter().any(|field| field.bit_width.is_some())
            && self.dialect.language == Language::OpenCl;
        Laid {
            extent: layout.extent,
            own_align: layout.extent.map_or(Align::ONE, |extent| extent.align),
            has_stated_align: record.align.is_some(),
            facts,
            shrinkage: if record.is_union() {
                0
            } else {
                parts().map(|part| part.shrinkage).fold(0, u64::saturating_add)
            },
            obstacle: parts().find_map(|part| part.obstacle.clone()),
            doubt: record.doubt.clone().or_else(|| parts().find_map(|part| part.doubt.clone())),
            forbidden_in_opencl: has_bit_field
                .then_some("a bit-field")
                .or_else(|| parts().find_map(|part| part.forbidden_in_opencl)),
            depth: parts().map(|part| part.depth + 1).max().unwrap_or(0),
            record: Some(Arc::new(layout)),
            ..blank(model, id)
        }
    }
}

fn blank(model: &Model, id: TypeId) -> Laid {
    let (extent, own_align, has_stated_align, record, facts, shrinkage) = Default::default();
    let (obstacle, doubt, forbidden_in_opencl, depth) = Default::default();
    let shape = Shape::unknown(&model[id].name);
    Laid {
        extent,
        own_align,
        has_stated_align,
        record,
        facts,
        shrinkage,
        obstacle,
        doubt,
        forbidden_in_opencl,
        shape,
        depth,
    }
}
