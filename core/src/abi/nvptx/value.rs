//! Plans one parameter or result, for the callee and for the caller.

use std::ops::Range;

use super::emit::{Emitter, Site};
use super::{groups, in_memory, pieces};
use crate::abi::flatten::{self, Leaf};
use crate::abi::plan::{Piece, Slot, Vt, Why};
use crate::abi::rules::{Ptx, UnalignedStores};
use crate::base::folded::{self, Fold, Folded};
use crate::base::units::Align;
use crate::model::ir::{Extend, Origin, Param, Passing, Type, Types};

pub(super) struct Value<'a> {
    types: &'a Types,
    param: &'a Param,
    is_kernel: bool,
    callee: Emitter<'a>,
    caller: Emitter<'a>,
    pieces: Vec<Piece>,
    /// At least one of each leaf that does not repeat another.
    pub leaves: Vec<Leaf>,
}

impl<'a> Value<'a> {
    pub fn new(types: &'a Types, rules: &'a Ptx, param: &'a Param, align: Align, is_kernel: bool) -> Self {
        let is_packed = matches!(types[param.value_type()], Type::Struct { packed: true, .. });
        let sites = match param.passing {
            _ if param.origin == Origin::Result => [Site::ResultStore, Site::ResultLoad],
            Passing::ByVal(_) => [Site::ArgumentLoad, Site::Copy],
            _ => [Site::ArgumentLoad, Site::ArgumentStore],
        };
        let [callee, caller] =
            sites.map(|site| Emitter { rules, site, align, is_packed, accesses: Vec::new() });
        Self { types, param, is_kernel, callee, caller, pieces: Vec::new(), leaves: Vec::new() }
    }

    fn is_byval(&self) -> bool {
        self.caller.site == Site::Copy
    }

    pub fn has_copy_loop(&self) -> bool {
        self.is_byval() && self.leaves.iter().any(|leaf| in_memory::is_copied_by_loop(self.types, *leaf))
    }

    /// Adds the pieces and accesses that start in `bytes`.
    pub fn plan(&mut self, bytes: &Range<u64>) {
        let (types, rules) = (self.types, self.callee.rules);
        // A margin on each side holds the pieces that straddle into the range, or end a group in it.
        let margin = folded::grid().bytes();
        let around = bytes.start.saturating_sub(margin)..bytes.end + margin;
        let mut leaves = flatten::leaves(
            types,
            if self.is_byval() { self.param.value_type() } else { self.param.ty },
            &around,
        );
        leaves.retain(|leaf| !(leaf.is_padding && self.is_kernel));
        let mut pieces = Vec::new();
        leaves.iter().for_each(|leaf| pieces::split(types, rules, *leaf, &mut pieces));
        pieces.retain(|piece| piece.offset >= around.start);
        let count = pieces.iter().take_while(|piece| piece.offset < bytes.end).count();
        let starts = (self.callee.accesses.len(), self.caller.accesses.len());
        if self.is_byval() {
            self.read_in_place(&leaves);
        }
        if self.is_byval() && rules.plain_memory_accesses {
            self.caller.copy_leaves(types, &leaves);
        } else {
            groups::plan(&pieces, count, self.callee.align).for_each(|group| self.group(&group));
        }
        self.callee.keep_within(starts.0, bytes);
        self.caller.keep_within(starts.1, bytes);
        self.pieces.extend(pieces[..count].iter().filter(|piece| piece.offset >= bytes.start));
        self.leaves.append(&mut leaves);
    }

    fn group(&mut self, group: &groups::Group<'_>) {
        let (is_byval, is_signed) = (self.is_byval(), self.param.extend == Extend::Sign);
        for emitter in [&mut self.callee, &mut self.caller] {
            match (emitter.site, &self.types[self.param.ty]) {
                (Site::ArgumentLoad, _) if is_byval => {}
                (Site::ArgumentLoad, Type::Int(8)) if is_signed => {
                    emitter.push_as('s', 0, 1, Vt::int(8), Why::SignedByte)
                }
                (site, &Type::Int(bits @ ..32)) if site != Site::ArgumentLoad => {
                    emitter.push(0, 1, Vt::int(32), Why::Extended { bits })
                }
                _ => emitter.group(group),
            }
        }
    }

    fn read_in_place(&mut self, leaves: &[Leaf]) {
        let (types, declared) = (self.types, self.callee.align);
        let data: Vec<_> = leaves.iter().copied().filter(|leaf| !leaf.is_padding).collect();
        // Where llc raises a parameter's alignment, it raises that of the loads from it too.
        let is_raised = self.callee.rules.raises_local_alignment && self.param.align < Some(declared);
        match self.param.read_align(0) {
            _ if is_raised => self.callee.vectorized(types, &data, declared),
            Some(stated) => self.callee.vectorized(types, &data, stated),
            None => data.iter().for_each(|leaf| self.callee.in_place(types, *leaf, types.align(leaf.ty))),
        }
    }

    pub fn fill(mut self, slot: &mut Slot, folds: &[Fold]) {
        let rules = self.callee.rules;
        if self.callee.site == Site::ResultStore && rules.unaligned_stores == UnalignedStores::Halved {
            self.callee.drop_overwritten();
        }
        if self.has_copy_loop() && !self.is_kernel && rules.plain_memory_accesses {
            slot.remark =
                Some("It holds so large a vector that the callee reads it as local memory.".to_owned());
        } else if self.param.is_used {
            slot.callee = Folded::new(self.callee.accesses, folds);
        }
        if !self.is_kernel {
            slot.caller = Folded::new(self.caller.accesses, folds);
        }
        slot.pieces = Folded::new(self.pieces, folds);
    }
}
