//! An index that is a constant after all. Without optimisation, ptxas reads every parameter through a register:
//!
//! ```text
//! MOV R2, 0x8 ;  IADD3 R2, R2, 0x4, RZ ;  LDC R2, c[0x0][R2+0x160] ;
//! ```
//!
//! Only such an unbroken run is followed, so it does not matter what other instructions write.

use rustc_hash::FxHashSet;

use super::instruction::{Instruction, Place, Register};
use crate::code::integer;

/// Those that name an address of code, to go there now or later.
const JUMPS: [&str; 10] = ["BRA", "BSSY", "CAL", "CALL", "JCAL", "JMP", "PBK", "PCNT", "PRET", "SSY"];
/// On Maxwell a jump may lead to the control word before an instruction.
const CONTROL_WORD: i64 = 8;

pub(super) struct FixedIndex {
    targets: FxHashSet<i64>,
    /// What the last instruction wrote, if that is a constant.
    written: Option<(Register, i64)>,
}

impl FixedIndex {
    /// None if a computed jump could lead into any run.
    pub fn new(instructions: &[Instruction<'_>]) -> Option<Self> {
        let mut targets = FxHashSet::default();
        for instruction in instructions {
            if instruction.opcode.starts_with("BRX") || instruction.opcode.starts_with("JMX") {
                return None;
            } else if JUMPS.contains(&instruction.name()) {
                targets.extend(instruction.operands.split([',', ' ']).filter_map(integer));
            }
        }
        Some(Self { targets, written: None })
    }

    /// Takes each instruction in turn. Gives its place in the bank without the index, if that is known.
    pub fn step(&mut self, instruction: &Instruction<'_>, place: Option<Place>) -> Option<Place> {
        let is_target = |address: i64| {
            self.targets.contains(&address) || self.targets.contains(&address.wrapping_sub(CONTROL_WORD))
        };
        if instruction.has_label || instruction.address.is_none_or(is_target) {
            self.written = None;
        }
        let fixed = place.zip(self.written).filter(|(place, (register, _))| place.index == Some(*register));
        self.written = instruction.result().zip(self.sum(instruction));
        fixed.map(|(place, (_, value))| Place { index: None, constant: place.constant.wrapping_add(value) })
    }

    fn sum(&self, instruction: &Instruction<'_>) -> Option<i64> {
        let is_move = matches!(instruction.opcode, "MOV" | "MOV32I") && instruction.operands().count() == 2;
        if instruction.is_predicated
            || !(is_move || matches!(instruction.opcode, "IADD" | "IADD3" | "IADD32I"))
        {
            return None;
        }
        let mut sum = 0_i32;
        for operand in instruction.operands().skip(1).filter(|operand| !matches!(*operand, "RZ" | "PT")) {
            let term = match self.written {
                Some((register, value)) if operand == register.name() => value,
                _ => integer(operand)?,
            };
            // A 32-bit immediate may be printed without its sign.
            sum = sum.wrapping_add(term as i32);
        }
        Some(sum.into())
    }
}
