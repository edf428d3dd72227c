//! Follows the pointer to the kernarg segment through a kernel's branches, until what is known at each block holds
//! for every path to it.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::instruction::{Flow, Instruction, Operand, Register, Registers};
use super::state::{State, is_move};
use crate::base::limits;
use crate::code::BlindSpot;
use crate::code::copies::Contents;
use crate::model::body::{Body, FrameUse, FrameUseKind, Precision, Read};

/// Instructions that are always run together.
struct Block {
    instructions: Range<usize>,
    successors: Vec<usize>,
    /// What its last instruction leads to that is not in sight.
    blind_spot: Option<BlindSpot>,
}

pub(super) struct Graph<'a> {
    instructions: &'a [Instruction<'a>],
    blocks: Vec<Block>,
}

pub(super) struct Trace {
    pub reads: Vec<Read>,
    pub blind_spot: Option<BlindSpot>,
}

impl<'a> Graph<'a> {
    /// `target` gives the index of the instruction that a branch leads to.
    pub fn new(
        instructions: &'a [Instruction<'a>],
        target: impl Fn(&Instruction<'_>) -> Option<usize>,
    ) -> Self {
        let mut starts = vec![0];
        for (index, instruction) in instructions.iter().enumerate() {
            let flow = instruction.flow();
            if flow != Flow::Next {
                starts.push(index + 1);
            }
            if matches!(flow, Flow::Branch | Flow::ConditionalBranch) {
                starts.extend(target(instruction));
            }
        }
        starts.retain(|&start| start < instructions.len());
        starts.sort_unstable();
        starts.dedup();

        let mut blocks = Vec::with_capacity(starts.len());
        for (number, &start) in starts.iter().enumerate() {
            let end = starts.get(number + 1).copied().unwrap_or(instructions.len());
            let last = &instructions[end - 1];
            let wanted = match last.flow() {
                Flow::Next => vec![Some(end)],
                Flow::Branch => vec![target(last)],
                Flow::ConditionalBranch => vec![Some(end), target(last)],
                Flow::ComputedJump | Flow::End => Vec::new(),
            };
            let successors: Vec<usize> =
                wanted.iter().filter_map(|index| starts.binary_search(&(*index)?).ok()).collect();
            let blind_spot = if last.flow() == Flow::ComputedJump {
                Some(BlindSpot::ComputedJump)
            } else {
                (successors.len() < wanted.len()).then_some(BlindSpot::Excerpt)
            };
            blocks.push(Block { instructions: start..end, successors, blind_spot });
        }
        Self { instructions, blocks }
    }

    pub fn trace(&self, pointer_sgpr: u16, offset_unit: i64) -> Trace {
        let mut states: Vec<Option<State>> = vec![None; self.blocks.len()];
        let mut pending = BTreeSet::new();
        if let Some(first) = states.first_mut() {
            *first = Some(State::at_entry(pointer_sgpr));
            pending.insert(0);
        }
        let mut trace = Trace { reads: Vec::new(), blind_spot: None };
        let mut visits_left = self.blocks.len() * limits::VISITS_PER_BLOCK;
        while let Some(number) = pending.pop_first() {
            if visits_left == 0 {
                return Trace { reads: Vec::new(), blind_spot: Some(BlindSpot::Budget) };
            }
            visits_left -= 1;
            let mut state = states[number].clone().unwrap_or_default();
            self.run_block(number, &mut state, offset_unit, &mut trace);
            for &successor in &self.blocks[number].successors {
                let is_changed = match &mut states[successor] {
                    Some(known) => known.join(&state),
                    unvisited => {
                        *unvisited = Some(state.clone());
                        true
                    }
                };
                if is_changed {
                    pending.insert(successor);
                }
            }
        }

        // What was found on the way may hold for only some of the paths.
        trace = Trace { reads: Vec::new(), blind_spot: None };
        for (number, state) in states.into_iter().enumerate() {
            if let Some(mut state) = state {
                self.run_block(number, &mut state, offset_unit, &mut trace);
            }
        }
        trace
    }

    fn run_block(&self, number: usize, state: &mut State, offset_unit: i64, trace: &mut Trace) {
        let block = &self.blocks[number];
        for instruction in &self.instructions[block.instructions.clone()] {
            // Once every address is overwritten, nothing that follows can read an argument.
            if !state.has_addresses() {
                *state = State::default();
                return;
            }
            if state.step(instruction, offset_unit, &mut trace.reads).is_err() {
                trace.blind_spot = Some(BlindSpot::UnreadInstruction);
            }
        }
        if state.has_addresses() {
            trace.blind_spot = trace.blind_spot.or(block.blind_spot);
        }
    }
}

/// Adds the stores of loaded arguments to scratch memory, and what keeps them there.
pub(super) fn add_copies(instructions: &[Instruction<'_>], body: &mut Body) {
    // Before flat scratch, the stack is the buffer in the first four SGPRs.
    let is_scratch = |instruction: &Instruction<'_>| {
        instruction.starts_with(&["scratch_"])
            || (instruction.starts_with(&["buffer_"]) && instruction.operands.contains("s[0:3]"))
    };
    if !instructions.iter().any(is_scratch) {
        return;
    }
    let mut contents: Contents<Register> = Contents::new();
    let mut frame_bases: FxHashMap<Register, i64> = FxHashMap::default();
    let mut reads = body.reads.iter().peekable();
    for instruction in instructions {
        let position = instruction.position;
        let mut loaded = None;
        while let Some(read) = reads.next_if(|read| read.position == position) {
            loaded = (read.address.precision == Precision::Exact).then_some(read.address.offset);
        }
        let mut use_frame = |kind| body.frame_uses.push(FrameUse { position, kind, frame_offset: None });
        let operands = instruction.operands();
        let is_store = instruction.opcode.contains("store");
        if instruction.is_call() {
            use_frame(FrameUseKind::Escape);
        } else if is_scratch(instruction) && operands.len() >= 2 {
            let is_data_first = !is_store || instruction.starts_with(&["buffer_"]);
            let (data, index) =
                if is_data_first { (operands[0], operands[1]) } else { (operands[1], operands[0]) };
            // An index that is the same in all lanes is in the last operand.
            let scalar = match operands.last() {
                Some(last) if instruction.starts_with(&["scratch_"]) => last.registers(),
                _ => None,
            };
            let base = scalar.map_or(Some(0), |scalar| frame_bases.get(&scalar.first).copied());
            match (index.registers(), base) {
                (None, Some(base)) if is_store => {
                    let place = instruction.bytes().zip(instruction.offset());
                    if let Some((data, (size, offset))) = data.registers().zip(place) {
                        let offset = base.wrapping_add(offset);
                        body.frame_stores.extend(contents.stored(data.iter(), size, offset, position));
                    }
                }
                (None, Some(_)) => {}
                _ if is_store => use_frame(FrameUseKind::IndexedWrite),
                _ => use_frame(FrameUseKind::IndexedRead),
            }
        }
        follow_frame_bases(instruction, &operands, &mut frame_bases);
        match instruction.halves() {
            Some(halves) => halves.iter().for_each(|half| follow_contents(half, None, &mut contents)),
            None => follow_contents(instruction, loaded, &mut contents),
        }
    }
}

/// Keeps the registers that hold a constant, which scratch instructions take for a place that is no index.
fn follow_frame_bases(
    instruction: &Instruction<'_>,
    operands: &[Operand],
    bases: &mut FxHashMap<Register, i64>,
) {
    let results = &operands[..instruction.result_count(operands.len())];
    for register in results.iter().filter_map(|result| result.registers()).flat_map(Registers::iter) {
        bases.remove(&register);
    }
    if let [Operand::Registers(result), Operand::Constant(constant)] = operands
        && instruction.starts_with(&["s_mov_b32", "s_movk_i32"])
    {
        bases.insert(result.first, *constant);
    }
}

fn follow_contents(instruction: &Instruction<'_>, loaded: Option<i64>, contents: &mut Contents<Register>) {
    let operands = instruction.operands();
    let Some(result) =
        operands[..instruction.result_count(operands.len())].first().and_then(|result| result.registers())
    else {
        return;
    };
    let is_copy = is_move(instruction.opcode) || instruction.opcode == "v_pk_mov_b32";
    let source = match operands.get(1) {
        Some(source) if is_copy => source.registers(),
        _ => None,
    };
    contents.fill(result.iter(), loaded.or_else(|| contents.get(source?.first)));
}
