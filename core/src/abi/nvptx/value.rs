//! Plans one parameter or result, for the callee and for the caller.
//!
//! It is asked for one range of the value's bytes after another, so that folded repeats are never visited.

use std::ops::Range;

use super::emit::{Emitter, Site};
use super::groups::{self, Group};
use super::subtarget::{Parts, Subtarget};
use super::{copy, declare, in_place, pieces};
use crate::abi::flatten::{self, Leaf};
use crate::abi::plan::{
    Access, Approximation, Approximations, Piece, PtxClass, Remark, Slot, ValueType, Why,
};
use crate::abi::rules::Rule;
use crate::base::byte_set::ByteSet;
use crate::base::folded::{self, Fold, Folded};
use crate::base::units::Align;
use crate::model::ir::{Extend, Origin, Param, Passing, Type, Types};

pub(super) struct ValuePlanner<'a> {
    types: &'a Types,
    subtarget: Subtarget,
    param: &'a Param,
    align: Align,
    is_kernel: bool,
    callee: Emitter,
    caller: Emitter,
    pieces: Vec<Piece>,
    /// At least one of each leaf that does not repeat another.
    pub leaves: Vec<Leaf>,
    /// Set while only the callee's loads of these bytes are planned.
    used: Option<ByteSet>,
    /// A load has pieces that are not used, and whether it shrinks for that is not modelled.
    has_mixed_group: bool,
}

impl<'a> ValuePlanner<'a> {
    pub fn new(
        types: &'a Types,
        subtarget: Subtarget,
        param: &'a Param,
        align: Align,
        is_kernel: bool,
    ) -> Self {
        let is_packed = matches!(types[param.value_type()], Type::Struct { packed: true, .. });
        let emitter = |site| Emitter { subtarget, site, align, is_packed, accesses: Vec::new() };
        let is_result = param.origin == Origin::Result;
        let callee = emitter(if is_result { Site::ResultStore } else { Site::ArgumentLoad });
        let caller = emitter(match param.passing {
            _ if is_result => Site::ResultLoad,
            Passing::ByVal(_) => Site::Copy,
            _ => Site::ArgumentStore,
        });
        Self {
            types,
            subtarget,
            param,
            align,
            is_kernel,
            callee,
            caller,
            pieces: Vec::new(),
            leaves: Vec::new(),
            used: None,
            has_mixed_group: false,
        }
    }

    fn is_byval(&self) -> bool {
        self.caller.site == Site::Copy
    }

    /// The bytes of a misaligned member are stored one by one, and may then be merged with a byte before them.
    pub fn has_byte_before_misaligned(&self) -> bool {
        let may_merge = |pair: &[Leaf]| {
            self.types.store_size(pair[0].ty) == 1
                && self.align.restrict_for_offset(pair[0].offset) >= Align::DWORD
                && pair[1].offset == pair[0].offset + 1
                && self.types.align(pair[1].ty) > Align::ONE
        };
        self.is_byval()
            && !self.is_kernel
            && self.subtarget.has(Rule::CopiesByLeaf)
            && self.leaves.windows(2).any(may_merge)
    }

    pub fn has_copy_loop(&self) -> bool {
        let is_copied = |leaf: &Leaf| {
            in_place::is_copied_by_loop(self.types, *leaf)
                && self.param.uses(leaf.offset, self.types.store_size(leaf.ty))
        };
        self.is_byval() && self.leaves.iter().any(is_copied)
    }

    /// The callee's loads, where it uses only the leaves in these bytes.
    pub fn loads_of(mut self, bytes: &ByteSet, approximations: &mut Approximations) -> Folded<Access> {
        let ty = declare::declared_type(self.param);
        let used = flatten::whole_leaves(self.types, ty, bytes);
        let folds = flatten::folds_within(self.types, ty, used.runs());
        let grid = folded::grid();
        let windows: ByteSet =
            used.runs().iter().map(|run| grid.align_down(run.start)..grid.align_up(run.end)).collect();
        self.used = Some(used);
        for window in windows.intersection(&folded::unfolded(&folds, folded::UNBOUNDED).collect()).runs() {
            self.plan(window);
        }
        if self.has_mixed_group {
            approximations.add(Approximation::PartlyUsedLoads);
        }
        Folded::new(self.callee.accesses, &folds)
    }

    fn is_used(&self, offset: u64) -> bool {
        self.used.as_ref().is_none_or(|used| used.overlaps(&(offset..offset + 1)))
    }

    fn leaves_in(&self, bytes: &Range<u64>) -> Vec<Leaf> {
        let mut leaves = flatten::leaves(self.types, declare::declared_type(self.param), bytes);
        if self.is_kernel {
            leaves.retain(|leaf| !leaf.is_padding);
        }
        leaves
    }

    /// Adds the leaves in `bytes`, and plans nothing.
    pub fn add_leaves(&mut self, bytes: &Range<u64>) {
        self.leaves.extend(self.leaves_in(bytes));
    }

    /// Adds the pieces and accesses that start in `bytes`.
    pub fn plan(&mut self, bytes: &Range<u64>) {
        // A margin on each side holds the pieces that straddle into the range, or end a group in it.
        let margin = folded::grid().bytes();
        let around = bytes.start.saturating_sub(margin)..bytes.end + margin;
        let mut leaves = self.leaves_in(&around);
        let mut pieces = Vec::with_capacity(leaves.len());
        for leaf in &leaves {
            pieces::split(self.types, self.subtarget, *leaf, &mut pieces);
        }
        pieces.retain(|piece| piece.offset >= around.start);
        let count = pieces.iter().take_while(|piece| piece.offset < bytes.end).count();

        self.callee.accesses.reserve(count);
        self.pieces.reserve(count);
        let earlier_in_callee = self.callee.accesses.len();
        let earlier_in_caller = self.caller.accesses.len();
        if self.is_byval() {
            self.read_in_place(&leaves);
        }
        if self.is_byval() && self.subtarget.has(Rule::CopiesByLeaf) {
            let source = self.param.align.unwrap_or(self.caller.align);
            copy::leaves(&mut self.caller, self.types, &leaves, source);
        } else {
            self.emit_groups(&pieces, count);
        }
        self.callee.keep_within(earlier_in_callee, bytes);
        self.caller.keep_within(earlier_in_caller, bytes);
        self.pieces.extend(pieces[..count].iter().filter(|piece| piece.offset >= bytes.start));
        self.leaves.append(&mut leaves);
    }

    /// Plans and emits the first `count` pieces.
    fn emit_groups(&mut self, pieces: &[Piece], count: usize) {
        if !self.is_byval() {
            let uses_type = self.callee.site == Site::ArgumentLoad
                && !self.subtarget.has(Rule::LoadsUseDeclaredAlignment);
            let align = if uses_type { self.types.align(self.param.ty) } else { self.align };
            for group in groups::plan(pieces, count, align, self.callee.planned_widths()) {
                self.emit_for_callee(&group);
            }
        }
        if !self.is_kernel {
            for group in groups::plan(pieces, count, self.align, self.caller.planned_widths()) {
                emit_group(&mut self.caller, self.types, self.param, &group);
            }
        }
    }

    /// A load stays whole while any of its pieces is used. But of one register that packs several, only the piece that
    /// is used is loaded. LLVM: `DAGCombiner::scalarizeExtractedVectorLoad`.
    fn emit_for_callee(&mut self, group: &Group<'_>) {
        if self.used.is_none() {
            return emit_group(&mut self.callee, self.types, self.param, group);
        }
        let used: Vec<Piece> =
            group.pieces.iter().copied().filter(|piece| self.is_used(piece.offset)).collect();
        let is_mixed = !used.is_empty() && used.len() < group.pieces.len();
        let is_one_register = self.subtarget.registers(group.memory()).count == 1;
        let is_modelled = self.subtarget.has(Rule::PackedShorts) && group.pieces[0].memory.lane_bits > 8;
        self.has_mixed_group |=
            is_mixed && (group.pieces[0].memory.is_vector() || (is_one_register && !is_modelled));
        match used[..] {
            [] => {}
            [only] if is_mixed && is_one_register => {
                self.callee.push_one(only.offset, only.memory, Why::OnlyUsed)
            }
            _ => emit_group(&mut self.callee, self.types, self.param, group),
        }
    }

    fn read_in_place(&mut self, leaves: &[Leaf]) {
        let types = self.types;
        let all: Vec<Leaf> = leaves.iter().copied().filter(|leaf| !leaf.is_padding).collect();
        let data: Vec<Leaf> = all.iter().copied().filter(|leaf| self.is_used(leaf.offset)).collect();
        // A vector lends its alignment to the scalars in its chain, and a gap among those may then be loaded too.
        let lanes_of = |leaf: &Leaf| ValueType::of(types, leaf.ty);
        let shares_chain = |vector: ValueType| {
            let is_scalar_lane =
                |leaf: &&Leaf| !lanes_of(leaf).is_vector() && lanes_of(leaf).lane_bits == vector.lane_bits;
            let used = data.iter().filter(is_scalar_lane).count();
            used > 1 && used < all.iter().filter(is_scalar_lane).count()
        };
        self.has_mixed_group |= data.len() < all.len()
            && data.iter().map(lanes_of).filter(|ty| ty.is_vector() && ty.bytes() <= 8).any(shares_chain);
        // The loads learn of an alignment that suits the type, but not of the minimum for device functions.
        let type_align = types.align(self.param.value_type());
        let is_minimum =
            self.subtarget.has(Rule::ByValAlignedToFour) && !self.is_kernel && self.align == Align::DWORD;
        let known =
            if is_minimum { type_align.max(self.param.align.unwrap_or_default()) } else { self.align };
        let is_raised = self.subtarget.has(Rule::RaisedLoadAlignment) && self.param.align < Some(known);
        let stated = if is_raised || self.subtarget.has(Rule::PropagatedLoadAlignment) {
            Some(known)
        } else {
            self.param.read_align(0)
        };
        match stated {
            Some(align) => in_place::vectorized(&mut self.callee, types, &data, &all, align),
            None => {
                for leaf in data {
                    in_place::leaf(&mut self.callee, types, leaf, types.align(leaf.ty));
                }
            }
        }
    }

    /// Says whether the callee reads it from parameter space.
    pub fn fill(mut self, slot: &mut Slot, folds: &[Fold]) -> bool {
        if self.callee.site == Site::ResultStore && self.callee.is_plain() {
            self.callee.drop_overwritten();
        }
        let is_local =
            self.has_copy_loop() && !self.is_kernel && self.subtarget.has(Rule::CopyLoopNeedsLocalMemory);
        if is_local {
            slot.remarks.push(Remark::ReadAsLocalMemory);
        } else if self.param.is_used {
            slot.callee = Folded::new(self.callee.accesses, folds);
        }
        if !self.is_kernel {
            slot.caller = Folded::new(self.caller.accesses, folds);
        }
        slot.pieces = Folded::new(self.pieces, folds);
        !is_local
    }
}

/// A small integer on its own is extended to 32 bits. PTX Interoperability Guide, "Parameter Passing".
fn emit_group(emitter: &mut Emitter, types: &Types, param: &Param, group: &Group<'_>) {
    let is_argument_load = emitter.site == Site::ArgumentLoad;
    match types[param.ty] {
        Type::Int(8) if is_argument_load && param.extend == Extend::Sign => {
            emitter.push_as(PtxClass::Signed, 0, Parts { count: 1, ty: ValueType::int(8) }, Why::SignedByte);
        }
        Type::Int(bits @ ..32) if !is_argument_load => {
            emitter.push_one(0, ValueType::int(32), Why::Extended { bits });
        }
        _ => emitter.group(group),
    }
}
