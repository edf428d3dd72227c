//! A parameter's pieces and accesses, as a report gives them.
//!
//! They are put into words only when they are asked for, since most reports are only drawn.

use std::ops::Range;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::{Function, Lowered, Param};
use crate::abi::plan::{self, Slot};
use crate::base::folded::{Folded, Placed, UNBOUNDED};
use crate::base::limits;
use crate::base::options::choices;
use crate::model::ir::Origin;

/// A part of a value that one register holds.
#[derive(Clone, PartialEq, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Piece {
    /// Within the parameter.
    pub offset: u64,
    /// In bytes.
    pub size: u64,
    /// As LLVM's back ends spell it, such as `f32` or `v2i16`.
    #[serde(rename = "type")]
    pub type_name: String,
    /// On AMD, the register or stack slot that it arrives in.
    pub register: Option<String>,
}

choices! {
    /// Whose instruction an access is.
    Site {
        Callee = "callee", "The function's own";
        Caller = "caller", "That of a call to it";
    }
}

/// One instruction of the listing that moves bytes of a parameter.
#[derive(Clone, PartialEq, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Access {
    /// Within the parameter. On AMD a load can start in an earlier one, and then this is negative.
    pub offset: i64,
    /// Within a kernel's argument block.
    pub block_offset: Option<u64>,
    /// The bytes that it moves.
    pub size: u64,
    /// Such as `ld.param.v2.b32` or `s_load_dwordx4`.
    pub opcode: String,
    /// Whose instruction it is.
    pub site: Site,
    /// Why it has this form, in a sentence or two.
    pub reason: String,
}

/// Where a parameter's plan is found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan(Option<PlanOfValue>);

#[derive(Clone, Debug)]
struct PlanOfValue {
    lowered: Arc<Lowered>,
    /// The slots that carry it. None for the result.
    slots: Option<Range<usize>>,
}

/// Gives each value of a function its plan.
pub(super) fn attach(function: &mut Function, lowered: &Arc<Lowered>) {
    let index_of =
        |slot: &Slot| if let Origin::Param { index, .. } = slot.origin { Some(index) } else { None };
    let mut start = 0;
    for run in lowered.lowering.slots.chunk_by(|left, right| index_of(left) == index_of(right)) {
        let param = index_of(&run[0]).and_then(|index| function.params.get_mut(index));
        // Pieces follow members, so a type that was given as a bare size would get made-up ones.
        if let Some(param) = param.filter(|param| !param.shape.has_assumed_inside()) {
            param.plan =
                Plan(Some(PlanOfValue { lowered: lowered.clone(), slots: Some(start..start + run.len()) }));
        }
        start += run.len();
    }
    if let Some(result) = &mut function.result {
        result.plan = Plan(Some(PlanOfValue { lowered: lowered.clone(), slots: None }));
    }
}

impl Plan {
    /// Each with where it starts within the parameter.
    fn slots(&self) -> impl Iterator<Item = (&Slot, u64)> {
        let slots = self.0.iter().flat_map(|PlanOfValue { lowered, slots }| match slots {
            Some(slots) => &lowered.lowering.slots[slots.clone()],
            None => lowered.lowering.result.as_slice(),
        });
        slots.map(|slot| (slot, if let Origin::Param { offset, .. } = slot.origin { offset } else { 0 }))
    }

    fn pieces(&self) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for (slot, start) in self.slots() {
            pieces.extend(listed(&slot.pieces).into_iter().map(|piece| Piece {
                offset: start + piece.offset,
                size: piece.memory.bytes(),
                type_name: piece.memory.to_string(),
                register: piece.location.map(|location| location.to_string()),
            }));
        }
        pieces
    }

    fn accesses(&self) -> Vec<Access> {
        let describe = |access: &plan::Access, offset: i64, block_offset: Option<u64>, site| Access {
            offset,
            block_offset,
            size: access.size,
            opcode: access.op.to_string(),
            site,
            reason: access.why.explain(access.offset).to_string(),
        };
        let mut accesses = Vec::new();
        for (slot, start) in self.slots() {
            for (own, site) in [(&slot.callee, Site::Callee), (&slot.caller, Site::Caller)] {
                for access in listed(own) {
                    let block_offset = slot.offset.map(|offset| offset + access.offset);
                    accesses.push(describe(&access, (start + access.offset) as i64, block_offset, site));
                }
            }
            let Some((plan, offset)) = self.0.as_ref().zip(slot.offset) else { continue };
            let loads = &plan.lowered.lowering.loads;
            let near = &loads[loads.partition_point(|load| load.offset + plan::WIDEST_ACCESS <= offset)..];
            for load in near
                .iter()
                .take_while(|load| load.offset < offset + slot.size)
                .filter(|load| load.end() > offset)
            {
                accesses.push(describe(
                    load,
                    load.offset as i64 - offset as i64,
                    Some(load.offset),
                    Site::Callee,
                ));
            }
        }
        accesses
    }

    fn is_truncated(&self) -> bool {
        let is_abridged = self.0.as_ref().is_some_and(|plan| plan.lowered.lowering.is_abridged);
        is_abridged
            || self
                .slots()
                .any(|(slot, _)| is_long(&slot.pieces) || is_long(&slot.callee) || is_long(&slot.caller))
    }
}

fn is_long<T: Placed>(sequence: &Folded<T>) -> bool {
    !sequence.folds().is_empty() && sequence.count() > limits::FIELDS as u64
}

/// All of a sequence, or where that is long, all but its repeats.
fn listed<T: Placed>(sequence: &Folded<T>) -> Vec<T> {
    if is_long(sequence) { sequence.distinct().to_vec() } else { sequence.window(0..UNBOUNDED) }
}

/// What a plan adds to its parameter's JSON.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct PlanKeys {
    /// What the back end splits it into.
    pieces: Vec<Piece>,
    /// The instructions of the listing that move it.
    accesses: Vec<Access>,
    /// It is so large that those two leave out repeats.
    plan_truncated: bool,
}

impl Serialize for Plan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        PlanKeys { pieces: self.pieces(), accesses: self.accesses(), plan_truncated: self.is_truncated() }
            .serialize(serializer)
    }
}

/// ts-rs cannot flatten a field as another type, so a plan has the type of its keys.
#[cfg(feature = "typescript")]
impl ts_rs::TS for Plan {
    type WithoutGenerics = Self;
    type OptionInnerType = Self;

    fn name(config: &ts_rs::Config) -> String {
        PlanKeys::name(config)
    }

    fn inline(config: &ts_rs::Config) -> String {
        PlanKeys::inline(config)
    }

    fn inline_flattened(config: &ts_rs::Config) -> String {
        PlanKeys::inline_flattened(config)
    }

    fn visit_dependencies(visitor: &mut impl ts_rs::TypeVisitor) {
        PlanKeys::visit_dependencies(visitor);
    }
}

impl Param {
    /// What the back end splits it into. Empty for input that has no instructions to show.
    pub fn pieces(&self) -> Vec<Piece> {
        self.plan.pieces()
    }

    /// The instructions of the listing that move it, each with its reason.
    pub fn accesses(&self) -> Vec<Access> {
        self.plan.accesses()
    }

    /// Whether it is so large that [`Self::pieces`] and [`Self::accesses`] leave out repeats.
    pub fn is_plan_truncated(&self) -> bool {
        self.plan.is_truncated()
    }
}
