//! Passing modes on AMDGPU (clang's `AMDGPUABIInfo`).
//!
//! A device function's arguments share a budget of registers, from left to right. A struct that does not fit
//! what is left goes to the stack and costs nothing, so a later one may still fit.

use super::Classifier;
use super::mode::{Coercion, Indirect, Memory, Mode, PRIVATE};
use crate::base::units::Size;
use crate::model::ir::Type;
use crate::model::source::{Field, Record, TypeId, TypeKind};

/// `MaxNumRegsForArgsRet`.
pub(super) const REGISTER_BUDGET: u64 = 16;

/// What the rules ask about a type, worked out once.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    /// `numRegsForType`: what it costs of the budget. Bases are free, and a union's members add up.
    registers: u64,
    /// `isEmptyRecord`.
    is_empty: bool,
    /// `isSingleElementStruct`: the one scalar that fills it.
    only_member: Option<TypeId>,
}

fn registers_for(size: Size) -> u64 {
    size.bytes().div_ceil(4)
}

impl Classifier<'_> {
    /// `classifyKernelArgumentType`.
    pub(super) fn amdgpu_kernel_parameter(&mut self, ty: TypeId) -> Mode {
        if !self.is_aggregate(ty) {
            return Mode::Direct;
        }
        match self.summary(ty).only_member {
            Some(member) => {
                Mode::Coerced { ty: self.in_register(member, true), why: Coercion::SingleMemberOfKernel }
            }
            None => Mode::InMemory(Memory::KernargSegment),
        }
    }

    /// `classifyArgumentType`. It takes what the argument costs from `registers_left`.
    pub(super) fn amdgpu_parameter(&mut self, ty: TypeId, registers_left: &mut u64) -> Mode {
        let registers = self.summary(ty).registers;
        let facts = self.layouts[ty].facts;
        let mode = if !self.is_aggregate(ty) {
            Mode::Direct
        } else if facts.is_non_trivial {
            Mode::Address { space: PRIVATE, why: Indirect::NonTrivial }
        } else if let Some(mode) = self.small_aggregate(ty) {
            mode
        } else if facts.has_flexible_array {
            Mode::InMemory(Memory::StackForFlexibleArray)
        } else if *registers_left > 0 && registers <= *registers_left {
            Mode::Flattened
        } else {
            Mode::InMemory(Memory::StackForLackOfRegisters)
        };
        let cost = match mode {
            Mode::Direct | Mode::Flattened => registers,
            Mode::Coerced { why: Coercion::Small, .. } => registers_for(self.size_of(ty)),
            _ => 0,
        };
        *registers_left = registers_left.saturating_sub(cost);
        mode
    }

    /// `classifyReturnType`. A result has a whole budget to itself.
    pub(super) fn amdgpu_result(&mut self, ty: TypeId) -> Mode {
        let facts = self.layouts[ty].facts;
        let indirect = Mode::Address { space: PRIVATE, why: Indirect::LargeOrNonTrivialResult };
        if !self.is_aggregate(ty) {
            Mode::Direct
        } else if facts.is_non_trivial {
            indirect
        } else if let Some(mode) = self.small_aggregate(ty) {
            mode
        } else if facts.has_flexible_array || self.summary(ty).registers > REGISTER_BUDGET {
            indirect
        } else {
            Mode::Direct
        }
    }

    /// The mode of an aggregate that is empty, has one member, or takes at most 8 bytes.
    fn small_aggregate(&mut self, ty: TypeId) -> Option<Mode> {
        let summary = self.summary(ty);
        if summary.is_empty {
            return Some(Mode::Dropped);
        }
        if let Some(member) = summary.only_member {
            return Some(Mode::Coerced { ty: self.in_register(member, false), why: Coercion::SingleMember });
        }
        if self.layouts[ty].facts.has_flexible_array {
            return None;
        }
        let packed = match self.size_of(ty).bytes() {
            ..=2 => Type::Int(16),
            3 | 4 => Type::Int(32),
            5..=8 => Type::Array { count: 2, element: self.types.add(Type::Int(32)) },
            _ => return None,
        };
        Some(Mode::Coerced { ty: self.types.add(packed), why: Coercion::Small })
    }

    fn summary(&mut self, ty: TypeId) -> Summary {
        if let Some(known) = self.summaries.get(&ty) {
            return *known;
        }
        let costing = |registers| Summary { registers, is_empty: false, only_member: None };
        let summary = match *self.model.bare(ty) {
            // Lanes of 16 bits go two to a register.
            TypeKind::Vector { element, count } if self.size_of(element).bytes() == 2 => {
                costing(count.div_ceil(2).into())
            }
            TypeKind::Vector { element, count } => {
                costing(registers_for(self.size_of(element)) * u64::from(count))
            }
            TypeKind::Record(ref record) => self.record_summary(ty, record),
            _ => costing(registers_for(self.size_of(ty))),
        };
        self.summaries.insert(ty, summary);
        summary
    }

    fn record_summary(&mut self, ty: TypeId, record: &Record) -> Summary {
        let mut registers = 0_u64;
        // For each part that is not empty, the one scalar that fills it.
        let mut contents = Vec::new();
        for base in &record.bases {
            let base = self.summary(base.ty);
            if !base.is_empty {
                contents.push(base.only_member);
            }
        }
        for field in &record.fields {
            registers = registers.saturating_add(self.summary(field.ty).registers);
            if !self.is_empty_field(field) {
                contents.push(self.only_scalar(field.ty));
            }
        }
        let has_flexible_array = self.layouts[ty].facts.has_flexible_array;
        let only_member = match contents[..] {
            [Some(member)] if self.size_of(member) == self.size_of(ty) && !has_flexible_array => Some(member),
            _ => None,
        };
        Summary { registers, is_empty: contents.is_empty() && !has_flexible_array, only_member }
    }

    fn only_scalar(&mut self, ty: TypeId) -> Option<TypeId> {
        match self.model.bare(ty) {
            TypeKind::Array { element, count: Some(1) } => self.only_scalar(*element),
            TypeKind::Array { .. } => None,
            _ if self.is_aggregate(ty) => self.summary(ty).only_member,
            _ => Some(ty),
        }
    }

    /// `isEmptyField`. In C++ a member of empty class type still has its own byte, unless it may share one.
    fn is_empty_field(&mut self, field: &Field) -> bool {
        match self.model.bare(field.ty) {
            TypeKind::Array { count: Some(0), .. } => true,
            TypeKind::Record(_) => {
                (field.no_unique_address || !self.dialect.is_cxx()) && self.summary(field.ty).is_empty
            }
            _ => field.is_unnamed_bit_field(),
        }
    }
}
