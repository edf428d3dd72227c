//! What the registers hold at one point of a kernel, and what each instruction makes of that.
//!
//! Only the low half of an address is followed: the high half alone reads nothing, and an offset within the segment
//! changes it by a carry at most. Constants are followed too, since an offset can wait in a register.

use rustc_hash::FxHashMap;

use super::instruction::{File, Instruction, Operand, Register, Registers};
use crate::model::body::{Address, Base, Precision, Read};

/// The segment's own alignment, below which an `or` adds.
const SEGMENT_ALIGN: i64 = 16;
/// A callee takes its arguments in the VGPRs below this, and the address of the hidden arguments in this SGPR.
/// LLVM: `CC_AMDGPU_Func` and `AMDGPUFunctionArgInfo::fixedABILayout`.
const ARGUMENT_VGPRS: u16 = 32;
const HIDDEN_ARGUMENTS_SGPR: u16 = 8;

#[derive(Clone, Copy, PartialEq, Debug)]
enum Value {
    Address(Address),
    Constant(i64),
}

/// A register that is not listed holds no address in the segment.
#[derive(Clone, PartialEq, Default)]
pub(super) struct State {
    addresses: FxHashMap<Register, Address>,
    constants: FxHashMap<Register, i64>,
    /// The VGPRs that got their address under another `exec` mask, so that some lanes may keep it through a write.
    masked: Vec<Register>,
    /// gfx1250 has switched between banks of VGPRs, after which one name stands for several registers.
    has_banks: bool,
}

/// What an instruction writes to one register. None is anything else.
type Write = (Register, Option<Value>);

/// An instruction that cannot be followed.
pub(super) struct NotUnderstood;

impl State {
    pub fn at_entry(pointer_sgpr: u16) -> Self {
        let pointer = Register { file: File::Scalar, number: pointer_sgpr };
        Self {
            addresses: [(pointer, Address::start_of(Base::Block))].into_iter().collect(),
            ..Self::default()
        }
    }

    pub fn has_addresses(&self) -> bool {
        !self.addresses.is_empty()
    }

    /// Takes in another path to the same point, and says whether that changed anything.
    pub fn join(&mut self, other: &Self) -> bool {
        let before = self.clone();
        self.constants.retain(|register, constant| other.constants.get(register) == Some(constant));
        for (register, address) in &mut self.addresses {
            *address = other
                .addresses
                .get(register)
                .map_or(address.at_best(Precision::Possible), |other| address.join(*other));
        }
        for (&register, address) in &other.addresses {
            self.addresses.entry(register).or_insert(address.at_best(Precision::Possible));
        }
        self.masked.extend(other.masked.iter().filter(|register| !before.masked.contains(register)));
        self.has_banks |= other.has_banks;
        *self != before
    }

    /// `offset_unit` is the bytes that a scalar load's immediate counts in.
    pub fn step(
        &mut self,
        instruction: &Instruction<'_>,
        offset_unit: i64,
        reads: &mut Vec<Read>,
    ) -> Result<(), NotUnderstood> {
        let mut writes = Vec::new();
        match instruction.halves() {
            Some(halves) => {
                for half in &halves {
                    self.evaluate(half, offset_unit, reads, &mut writes)?;
                }
            }
            None => self.evaluate(instruction, offset_unit, reads, &mut writes)?,
        }
        // A register's last write is the one that counts.
        for (index, &(register, value)) in writes.iter().enumerate() {
            if value.is_some() || !writes[index + 1..].iter().any(|later| later.0 == register) {
                self.write(register, value);
            }
        }
        if instruction.is_call() {
            // The callee may or may not keep what the caller has no more use for.
            self.constants.clear();
        }
        if instruction.operands.starts_with("exec")
            || instruction.starts_with(&["v_cmpx"])
            || instruction.opcode.contains("saveexec")
        {
            self.masked =
                self.addresses.keys().copied().filter(|register| register.file == File::Vector).collect();
        }
        self.has_banks |= instruction.opcode == "s_set_vgpr_msb";
        if self.has_banks {
            self.constants.retain(|register, _| register.file == File::Scalar);
            if self.addresses.keys().any(|register| register.file != File::Scalar) {
                return Err(NotUnderstood);
            }
        }
        Ok(())
    }

    fn write(&mut self, register: Register, value: Option<Value>) {
        let old = self.addresses.remove(&register);
        let kept = if self.masked.contains(&register) { old } else { None };
        self.masked.retain(|masked| *masked != register);
        self.constants.remove(&register);
        match value {
            Some(Value::Address(address)) => {
                self.addresses.insert(register, kept.map_or(address, |kept| address.join(kept)));
            }
            Some(Value::Constant(constant)) => _ = self.constants.insert(register, constant),
            None => {}
        }
    }

    fn held(&self, register: Register) -> Option<Value> {
        let address = self.addresses.get(&register).copied().map(Value::Address);
        address.or_else(|| self.constants.get(&register).copied().map(Value::Constant))
    }

    fn value(&self, operand: Operand) -> Option<Value> {
        match operand {
            Operand::Registers(registers) => self.held(registers.first),
            Operand::Constant(constant) => Some(Value::Constant(constant)),
            Operand::Symbolic | Operand::Other => None,
        }
    }

    fn addresses_in(&self, operands: &[Operand]) -> impl Iterator<Item = Address> {
        let registers = operands.iter().filter_map(|operand| operand.registers()).flat_map(Registers::iter);
        registers.filter_map(|register| self.addresses.get(&register).copied())
    }

    /// None unless a term is an address.
    fn sum(&self, terms: &[Operand]) -> Option<Address> {
        let mut address: Option<Address> = None;
        let mut added = 0_i64;
        let mut precision = Precision::Exact;
        for &term in terms {
            match self.value(term) {
                Some(Value::Address(found)) if address.is_none() => address = Some(found),
                Some(Value::Constant(constant)) => added = added.wrapping_add(constant),
                _ => precision = Precision::Indexed,
            }
        }
        Some(address?.plus(added).at_best(precision))
    }

    fn evaluate(
        &self,
        instruction: &Instruction<'_>,
        offset_unit: i64,
        reads: &mut Vec<Read>,
        writes: &mut Vec<Write>,
    ) -> Result<(), NotUnderstood> {
        let operands = instruction.operands();
        // These reach registers that their operands do not name.
        let is_indirect = instruction.starts_with(&["s_movrel", "v_swaprel"]);
        if instruction.opcode.is_empty()
            || operands.iter().any(|operand| matches!(operand, Operand::Symbolic))
            || is_indirect
        {
            return Err(NotUnderstood);
        }
        let (results, sources) = operands.split_at(instruction.result_count(operands.len()));
        let result = results.first().and_then(|result| result.registers());
        writes.extend(
            results
                .iter()
                .filter_map(|result| result.registers())
                .flat_map(Registers::iter)
                .map(|register| (register, None)),
        );
        let escape = |address| Read::new(instruction.position, address, None);

        if instruction.is_load() {
            reads.extend(self.load(instruction, result, sources, offset_unit));
        } else if instruction.is_call() {
            let is_argument = |register: &Register| match register.file {
                File::Vector => register.number < ARGUMENT_VGPRS,
                File::Scalar => register.number == HIDDEN_ARGUMENTS_SGPR,
                File::Accumulator | File::Lane(_) => false,
            };
            let mut passed: Vec<_> =
                self.addresses.iter().filter(|(register, _)| is_argument(register)).collect();
            passed.sort_unstable_by_key(|(_, address)| address.offset);
            reads.extend(passed.into_iter().map(|(_, address)| escape(*address)));
        } else if instruction.is_memory() {
            reads.extend(self.addresses_in(sources).map(escape));
        } else if instruction.starts_with(&["v_swap"]) {
            reads.extend(self.addresses_in(results).map(escape));
        } else if let Some(result) = result {
            self.compute(instruction, result, sources, writes);
        }
        Ok(())
    }

    fn load(
        &self,
        instruction: &Instruction<'_>,
        result: Option<Registers>,
        sources: &[Operand],
        offset_unit: i64,
    ) -> Option<Read> {
        let mut terms = sources.to_vec();
        if instruction.starts_with(&["s_"])
            && let Some(Operand::Constant(immediate)) = terms.last_mut()
        {
            *immediate = immediate.wrapping_mul(offset_unit);
        }
        terms.push(instruction.offset().map_or(Operand::Other, Operand::Constant));
        let mut address = self.sum(&terms)?;
        if instruction.operands.contains("scale_offset") || instruction.operands.contains("idxen") {
            address = address.at_best(Precision::Indexed);
        }
        let name = |register: Register| {
            format!("{}{}", if register.file == File::Scalar { 's' } else { 'v' }, register.number)
        };
        let named = result.filter(|result| matches!(result.first.file, File::Scalar | File::Vector));
        let registers = named.into_iter().flat_map(Registers::iter).map(name).collect();
        Some(Read { registers, ..Read::new(instruction.position, address, instruction.bytes()) })
    }

    fn compute(
        &self,
        instruction: &Instruction<'_>,
        result: Registers,
        sources: &[Operand],
        writes: &mut Vec<Write>,
    ) {
        let own = Operand::Registers(result);
        let lane = |vgpr: Register, lane: i64| Register { file: File::Lane(lane as u8), ..vgpr };
        let value = match (instruction.opcode, sources) {
            (opcode, [Operand::Registers(source)]) if is_move(opcode) => {
                writes.extend(result.iter().zip(source.iter()).map(|(to, from)| (to, self.held(from))));
                return;
            }
            ("s_movk_i32", [Operand::Constant(constant)]) => Some(Value::Constant((*constant as i16).into())),
            (opcode, [source]) if is_move(opcode) => self.value(*source),
            // The form that moves a pair: the low half of the first source, and the high half of the second.
            ("v_pk_mov_b32", [low, _]) if instruction.operands.contains("op_sel:[0,1]") => self.value(*low),
            ("v_writelane_b32", [source, Operand::Constant(number)]) => {
                writes.push((lane(result.first, *number), self.value(*source)));
                return;
            }
            ("v_readlane_b32", [Operand::Registers(source), Operand::Constant(number)]) => self
                .held(lane(source.first, *number))
                .or(self.held(source.first).filter(|value| matches!(value, Value::Address(_)))),
            ("s_addk_i32" | "s_addk_co_i32", [Operand::Constant(constant)]) => {
                self.sum(&[own, Operand::Constant((*constant as i16).into())]).map(Value::Address)
            }
            (opcode, [left, right]) if is_addition(opcode) => self.sum(&[*left, *right]).map(Value::Address),
            ("v_lshl_add_u64", [left, Operand::Constant(0), right]) => {
                self.sum(&[*left, *right]).map(Value::Address)
            }
            ("s_or_b32" | "s_or_b64", [left, Operand::Constant(bits @ 0..SEGMENT_ALIGN)])
                if self.sum(&[*left]).is_some_and(|address| address.offset & bits == 0) =>
            {
                self.sum(sources).map(Value::Address)
            }
            _ if instruction.starts_with(&["v_cmp"]) => None,
            // Whatever else is computed from an address may be one. Some instructions also read their result.
            _ => {
                let keeps_result = instruction.starts_with(&["s_cmov", "s_bitset"]);
                let kept = if keeps_result { self.addresses.get(&result.first).copied() } else { None };
                self.addresses_in(sources)
                    .next()
                    .or(kept)
                    .map(|address| Value::Address(address.at_best(Precision::Indexed)))
            }
        };
        writes.push((result.first, value));
    }
}

pub(super) fn is_move(opcode: &str) -> bool {
    matches!(
        opcode,
        "s_mov_b32"
            | "s_mov_b64"
            | "v_mov_b32"
            | "v_mov_b64"
            | "v_dual_mov_b32"
            | "v_readfirstlane_b32"
            | "v_accvgpr_write_b32"
            | "v_accvgpr_read_b32"
            | "v_accvgpr_mov_b32"
    )
}

/// Of two integers, under any of the names that the generations give it.
fn is_addition(opcode: &str) -> bool {
    let operation = opcode.trim_start_matches("v_dual_").trim_start_matches("v_").trim_start_matches("s_");
    let Some(kind) = operation.strip_prefix("add_") else { return false };
    matches!(kind.trim_start_matches("co_").trim_start_matches("nc_"), "u32" | "i32" | "u64")
}
