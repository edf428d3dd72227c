//! Follows parameter bytes from their loads to stores in local memory, in machine code.
//!
//! It goes through the instructions in the order of the text. A copy is made in one straight run at a kernel's
//! start, so that is enough, and nothing is called unread on its word.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::model::body::{Address, Base, FrameStore};

const REGISTER_BYTES: u64 = 4;

/// For each register that holds parameter bytes, where in the block the first of them lies.
pub(super) struct Contents<Register>(FxHashMap<Register, i64>);

impl<Register: Copy + Eq + Hash> Contents<Register> {
    pub fn new() -> Self {
        Self(FxHashMap::default())
    }

    pub fn get(&self, register: Register) -> Option<i64> {
        self.0.get(&register).copied()
    }

    /// Fills consecutive registers with the bytes from `offset` on, or with anything else.
    pub fn fill(&mut self, registers: impl Iterator<Item = Register>, offset: Option<i64>) {
        for (register, distance) in registers.zip((0..).step_by(REGISTER_BYTES as usize)) {
            match offset {
                Some(offset) => self.0.insert(register, offset.wrapping_add(distance)),
                None => self.0.remove(&register),
            };
        }
    }

    /// What a store of `size` bytes from these registers copies.
    pub fn stored(
        &self,
        registers: impl Iterator<Item = Register>,
        size: u64,
        frame_offset: i64,
        position: usize,
    ) -> impl Iterator<Item = FrameStore> {
        registers.zip((0..).step_by(REGISTER_BYTES as usize)).filter_map(move |(register, distance)| {
            Some(FrameStore {
                position,
                source: Address::start_of(Base::Block).plus(self.get(register)?),
                size: size.min(REGISTER_BYTES),
                frame_offset: frame_offset.wrapping_add(distance),
            })
        })
    }
}
