//! Parameters that crash llc, that yield PTX which ptxas rejects, or that the model does not cover.
//!
//! It takes one planned parameter, and adds diagnostics and approximations to its plan. The classes are
//! measured, on the exotic tier of `nvptx`.

use super::bank;
use super::plans::Plan;
use super::subtarget::Subtarget;
use crate::abi::flatten::Leaf;
use crate::abi::plan::{Approximation, Declaration, Slot, ValueType};
use crate::abi::rules::Rule;
use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::units::Align;
use crate::model::ir::{Float, Origin, Param, Type, Types};

pub(super) struct Checker<'a> {
    pub types: &'a Types,
    pub subtarget: Subtarget,
    pub param: &'a Param,
    pub is_kernel: bool,
}

impl Checker<'_> {
    /// `leaves` holds one of each distinct leaf of the parameter.
    pub fn check(&self, leaves: &[Leaf], plan: &mut Plan) {
        plan.diagnostics.extend(self.bad_declaration(&plan.slot));
        let is_underaligned = self
            .param
            .in_memory()
            .is_some_and(|ty| self.param.align.is_some_and(|align| align < self.types.align(ty)));
        if is_underaligned && self.subtarget.has(Rule::UnderalignedReadInParts) {
            plan.approximations.add(Approximation::UnderalignedByVal);
        }
        if self.may_mask_across_pairs(&plan.slot, leaves) {
            plan.approximations.add(Approximation::MaskedAcrossPairs);
        }
        for leaf in leaves {
            if let Some(approximation) = self.approximation(*leaf) {
                plan.approximations.add(approximation);
            }
        }
        if let Some(leaf) = leaves.iter().find(|leaf| self.crashes_llc(**leaf)) {
            let ty = self.types.spell(leaf.ty, false);
            let message = format!("this release of llc crashes when it passes `{ty}` like this");
            let warning = Diagnostic::warning(Code::LlcCrashes, self.param.span, message);
            plan.diagnostics.push(warning.with_help("LLVM 22 compiles it"));
            plan.approximations.add(Approximation::LlcCrashes);
        }
    }

    /// A pair of 16-bit lanes can be taken for a word, and so fill the gap between the words around it.
    fn may_mask_across_pairs(&self, slot: &Slot, leaves: &[Leaf]) -> bool {
        let types = || leaves.iter().map(|leaf| ValueType::of(self.types, leaf.ty));
        self.subtarget.has(Rule::PropagatedLoadAlignment)
            && self.param.in_memory().is_some()
            && slot.align >= Align::SIXTEEN
            && types().any(|ty| ty.lane_bits == 16 && ty.lanes == 2)
            && types().any(|ty| ty.lane_bits == 32)
    }

    fn bad_declaration(&self, slot: &Slot) -> Option<Diagnostic> {
        let span = self.param.span;
        let is_empty_argument = self.types.leaves(self.param.ty) == 0 && self.param.origin != Origin::Result;
        match slot.declaration {
            Declaration::Bytes if is_empty_argument => {
                let verb =
                    if self.subtarget.has(Rule::EmptyParameterIsError) { "refuses" } else { "mishandles" };
                let message = format!("llc {verb} a parameter with no bytes on NVPTX");
                Some(Diagnostic::error(Code::EmptyParameter, span, message))
            }
            Declaration::Bytes if slot.size == 0 => {
                let message = "ptxas rejects llc's declaration of an empty parameter, `.b8[0]`";
                Some(Diagnostic::warning(Code::PtxasRejects, span, message))
            }
            Declaration::Scalar { class, bits } if !bank::is_ptx_type(class, bits) => {
                let class = class.letter();
                let message = format!("ptxas rejects llc's `.{class}{bits}` parameter, so it has no offset");
                let warning = Diagnostic::warning(Code::PtxasRejects, span, message);
                Some(warning.with_help("widen it to 8, 16, 32 or 64 bits"))
            }
            _ => None,
        }
    }

    fn is_vector(&self, leaf: Leaf) -> bool {
        matches!(self.types[leaf.ty], Type::Vector { .. })
    }

    fn is_member(&self, leaf: Leaf) -> bool {
        leaf.ty != self.param.ty
    }

    /// llc crashes where its pieces disagree with those that the generic code hands it.
    fn crashes_llc(&self, leaf: Leaf) -> bool {
        let subtarget = self.subtarget;
        let is_in_memory = self.param.in_memory().is_some();
        if subtarget.has(Rule::RegisterSizedPieces) || (is_in_memory && self.is_kernel) {
            return false;
        }
        let ty = ValueType::of(self.types, leaf.ty);
        let is_plain_i128 = ty.lane_bits == 128 && ty.float != Some(Float::Quad) && !self.is_vector(leaf);
        let is_too_wide = ty.lane_bits > 64 && !is_plain_i128;
        let is_byte_pair = ty.lane_bits == 8 && ty.lanes == 2;
        let is_badly_packed = ty.lanes.is_multiple_of(subtarget.lanes_per_register(ty))
            && subtarget.lanes_per_register(ty) > 1
            && !ty.lanes.is_power_of_two();
        let is_uncut_i128 = is_plain_i128 && leaf.in_array && !subtarget.has(Rule::SplitI128InArrays);
        let is_unpromoted = has_odd_lanes(ty) && (ty.lane_bits > 16 || self.is_member(leaf));

        is_too_wide
            || (is_byte_pair && subtarget.has(Rule::BytePairAsShorts) && !self.is_kernel && !is_in_memory)
            || (is_badly_packed && !subtarget.has(Rule::OnlyPowersOfTwoPack))
            || (is_unpromoted && !subtarget.has(Rule::RoundedScalars) && !self.is_kernel)
            || (is_uncut_i128 && !(is_in_memory && subtarget.has(Rule::MergedCopies)))
    }

    /// Why the accesses to this leaf may differ from llc's.
    fn approximation(&self, leaf: Leaf) -> Option<Approximation> {
        let subtarget = self.subtarget;
        let ty = ValueType::of(self.types, leaf.ty);
        let is_vector = self.is_vector(leaf);
        let value_align = self.types.align(self.param.value_type());
        let is_misaligned = value_align.restrict_for_offset(leaf.offset) < self.types.align(leaf.ty);
        let has_small_lanes = is_vector
            && ty.lane_bits <= 16
            && subtarget.has(Rule::PackedBytes)
            && !subtarget.has(Rule::PlainCallAccesses);
        // Pairs of halves were packed long before small integers were.
        let has_packed_halves =
            is_vector && ty.lane_bits == 16 && ty.float.is_some() && !subtarget.has(Rule::PlainCallAccesses);
        // The typed releases turn a pair of floats into integers where it is only stored.
        let has_typed_floats = ty.float == Some(Float::Single) && !subtarget.has(Rule::UntypedAccesses);
        let has_paired_words =
            ty.lane_bits == 32 && (subtarget.lanes_per_register(ty) > 1 || has_typed_floats);
        let is_byte_pair = has_small_lanes && ty.bytes() == 2 && self.param.in_memory().is_none();
        // Then llc counts two pieces where there is one, and takes each later argument for its neighbour.
        let miscounts_pairs = !subtarget.has(Rule::BytePairAsShorts)
            && !subtarget.has(Rule::BytePairAsOnePiece)
            && ty.lanes == 2;

        if is_vector && (has_odd_lanes(ty) || ty.lane_bits == 1 || ty.lane_bits > 64) {
            Some(Approximation::OddLanes)
        } else if has_odd_lanes(ty) && self.is_member(leaf) && !subtarget.has(Rule::RegisterSizedPieces) {
            Some(Approximation::OddIntegerMember)
        } else if has_odd_lanes(ty) && is_misaligned && self.param.origin == Origin::Result {
            Some(Approximation::MisalignedOddResult)
        } else if (has_paired_words || ty.lane_bits == 16) && !ty.lanes.is_power_of_two() && is_misaligned {
            Some(Approximation::MisalignedOddPairs)
        } else if (has_small_lanes || has_packed_halves) && is_misaligned {
            Some(Approximation::MisalignedSmallLanes)
        } else if is_byte_pair && miscounts_pairs {
            Some(Approximation::MiscountedBytePair)
        } else if is_byte_pair
            && (self.is_member(leaf) || (ty.lanes == 2 && self.param.origin == Origin::Result))
        {
            Some(Approximation::BytePairMember)
        } else {
            None
        }
    }
}

/// Its lanes are neither predicates nor as wide as some PTX type.
fn has_odd_lanes(ty: ValueType) -> bool {
    !ty.lane_bits.is_power_of_two() || (2..8).contains(&ty.lane_bits)
}
