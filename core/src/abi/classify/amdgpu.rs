//! Passing modes on AMDGPU, where a device function's arguments share a budget of registers.

use super::{Classifier, Mode};
use crate::model::ir::{Ty, Type};
use crate::model::source::{Field, TypeId, TypeKind};

pub(super) const REGISTER_BUDGET: u64 = 16;
const CONSTANT: u32 = 4;
const PRIVATE: u32 = 5;

/// What the rules ask about a type, worked out once.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    /// What it costs of the budget. Bases are free, and a union's members add up.
    registers: u64,
    is_empty: bool,
    /// The one scalar that fills it.
    only_member: Option<TypeId>,
}

impl Classifier<'_> {
    pub(super) fn amdgpu_kernel_parameter(&mut self, ty: TypeId) -> Mode {
        match self.summary(ty).only_member {
            _ if !self.is_aggregate(ty) => Mode::Direct,
            Some(member) => Mode::Coerced(
                self.in_register(member, true),
                "It has a single member, so it is passed as that TYPE, at that type's alignment.",
            ),
            None => Mode::InMemory {
                by_reference: true,
                space: CONSTANT,
                words: "Its bytes lie in the kernarg segment and are read in place (byref).",
            },
        }
    }

    pub(super) fn amdgpu_parameter(&mut self, ty: TypeId, registers: &mut u64) -> Mode {
        let (summary, facts) = (self.summary(ty), self.layouts[ty].facts);
        let (mode, cost) = match self.small_aggregate(ty) {
            _ if !self.is_aggregate(ty) => (Mode::Direct, summary.registers),
            _ if facts.is_non_trivial => {
                (Mode::Address(PRIVATE, "Copying it runs code, so the address of a copy is passed."), 0)
            }
            Some(small) => small,
            None if facts.has_flexible_array => (
                Mode::InMemory {
                    by_reference: false,
                    space: PRIVATE,
                    words: "It has a flexible array, so it is copied to the stack (byval).",
                },
                0,
            ),
            None if *registers > 0 && summary.registers <= *registers => (Mode::Flattened, summary.registers),
            None => {
                let words = "It does not fit in what is left of the 16 registers, \
                    so its address on the caller's stack is passed (byref).";
                (Mode::InMemory { by_reference: true, space: PRIVATE, words }, 0)
            }
        };
        *registers = registers.saturating_sub(cost);
        mode
    }

    pub(super) fn amdgpu_result(&mut self, ty: TypeId) -> Mode {
        let facts = self.layouts[ty].facts;
        match self.small_aggregate(ty) {
            _ if !self.is_aggregate(ty) => Mode::Direct,
            Some((mode, _)) if !facts.is_non_trivial => mode,
            None if !facts.is_non_trivial
                && !facts.has_flexible_array
                && self.summary(ty).registers <= REGISTER_BUDGET =>
            {
                Mode::Direct
            }
            _ => Mode::Address(
                PRIVATE,
                "It is too large for 16 registers, or copying it runs code, so it is stored through a hidden first argument (sret).",
            ),
        }
    }

    /// The mode and cost of an aggregate that is empty, has one member, or takes at most 8 bytes.
    fn small_aggregate(&mut self, ty: TypeId) -> Option<(Mode, u64)> {
        let (summary, size) = (self.summary(ty), self.layouts[ty].extent?.size.bytes());
        if summary.is_empty {
            return Some((Mode::Dropped, 0));
        }
        if let Some(member) = summary.only_member {
            return Some((
                Mode::Coerced(
                    self.in_register(member, false),
                    "It has a single member, so it is passed as that TYPE.",
                ),
                0,
            ));
        }
        let packed: Ty = match size {
            _ if self.layouts[ty].facts.has_flexible_array => return None,
            ..=2 => self.types.add(Type::Int(16)),
            3 | 4 => self.types.add(Type::Int(32)),
            5..=8 => {
                let element = self.types.add(Type::Int(32));
                self.types.add(Type::Array { count: 2, element })
            }
            _ => return None,
        };
        Some((
            Mode::Coerced(packed, "It takes at most 8 bytes, so its bits are packed into TYPE."),
            size.div_ceil(4),
        ))
    }

    fn summary(&mut self, ty: TypeId) -> Summary {
        if let Some(known) = self.summaries.get(&ty) {
            return *known;
        }
        let (model, layouts) = (self.model, self.layouts);
        let size = |ty: TypeId| layouts[ty].extent.map_or(0, |extent| extent.size.bytes());
        let plain = |registers| Summary { registers, is_empty: false, only_member: None };
        let summary = match model.bare(ty) {
            TypeKind::Vector { element, count } if size(*element) == 2 => plain(count.div_ceil(2).into()),
            TypeKind::Vector { element, count } => plain(size(*element).div_ceil(4) * u64::from(*count)),
            TypeKind::Record(record) => {
                let bases: Vec<_> = record
                    .bases
                    .iter()
                    .map(|base| self.summary(base.ty))
                    .filter(|base| !base.is_empty)
                    .map(|base| base.only_member)
                    .collect();
                let fields: Vec<_> = record
                    .fields
                    .iter()
                    .filter(|field| !self.is_empty_field(field))
                    .map(|field| field.ty)
                    .collect();
                let facts = layouts[ty].facts;
                let only_member = match (&bases[..], &fields[..]) {
                    ([base], []) => *base,
                    ([], [field]) => self.only_scalar(*field),
                    _ => None,
                };
                Summary {
                    registers: record
                        .fields
                        .iter()
                        .map(|field| self.summary(field.ty).registers)
                        .fold(0, u64::saturating_add),
                    is_empty: bases.is_empty() && fields.is_empty() && !facts.has_flexible_array,
                    only_member: only_member
                        .filter(|&member| size(member) == size(ty) && !facts.has_flexible_array),
                }
            }
            _ => plain(size(ty).div_ceil(4)),
        };
        self.summaries.insert(ty, summary);
        summary
    }

    fn only_scalar(&mut self, ty: TypeId) -> Option<TypeId> {
        match self.model.bare(ty) {
            TypeKind::Array { element, count: Some(1) } => self.only_scalar(*element),
            TypeKind::Array { .. } => None,
            _ if self.is_aggregate(ty) => self.summary(ty).only_member,
            _ => Some(ty),
        }
    }

    /// In C++ a member of empty class type still has its own byte, unless it may share one.
    fn is_empty_field(&mut self, field: &Field) -> bool {
        match self.model.bare(field.ty) {
            TypeKind::Array { count: Some(0), .. } => true,
            TypeKind::Record(_) => {
                (field.no_unique_address || self.dialect.is_opencl()) && self.summary(field.ty).is_empty
            }
            _ => field.name.is_none() && field.bit_width.is_some(),
        }
    }
}
