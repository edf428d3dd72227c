//! Turns one function's reads of the bank into reads of the argument block, and finds its copies to local memory.

use rustc_hash::FxHashMap;

use super::bank::Bank;
use super::fixed_index::FixedIndex;
use super::instruction::{BankRead, Instruction, Place, Register};
use crate::code::copies::Contents;
use crate::code::{CompiledFunction, LaunchRead, integer};
use crate::model::body::{Address, Base, FrameUse, FrameUseKind, Precision, Read};

/// What an index register was last made from. It only suggests which array is read, and bounds nothing.
#[derive(Clone, Copy)]
enum Origin {
    /// Something unknown, plus this.
    Constant(i64),
    /// Blackwell keeps some of the driver's words once for each size of cluster, and indexes them by that.
    ClusterSize,
}

pub(super) fn run(instructions: &[Instruction<'_>], bank: Bank, base: u64, compiled: &mut CompiledFunction) {
    compiled.bank_base = Some(base);
    // Few functions have either, and following registers takes most of the time.
    let has_index = |instruction: &Instruction<'_>| {
        instruction.is_constant_load()
            && instruction.bank_read(bank).is_some_and(|read| read.place.index.is_some())
    };
    let follows_origins = instructions.iter().any(has_index);
    let follows_contents = instructions.iter().any(|instruction| instruction.name() == "STL");

    let mut tracer = Tracer {
        bank,
        base: base as i64,
        compiled,
        origins: FxHashMap::default(),
        contents: Contents::new(),
    };
    let mut fixed_index = if follows_origins { FixedIndex::new(instructions) } else { None };
    for instruction in instructions {
        let read = instruction.bank_read(bank);
        let place = read.as_ref().map(|read| read.place);
        let fixed = fixed_index.as_mut().and_then(|index| index.step(instruction, place));
        let read = read.map(|read| BankRead { place: fixed.unwrap_or(read.place), ..read });
        let loaded = read.and_then(|read| tracer.add_read(instruction, &read));
        if follows_origins {
            tracer.follow_origin(instruction);
        }
        if follows_contents {
            tracer.follow_contents(instruction, loaded);
        }
    }
}

struct Tracer<'a> {
    bank: Bank,
    base: i64,
    compiled: &'a mut CompiledFunction,
    origins: FxHashMap<Register, Origin>,
    contents: Contents<Register>,
}

impl Tracer<'_> {
    /// Gives the offset in the block, if it is known.
    fn add_read(&mut self, instruction: &Instruction<'_>, read: &BankRead) -> Option<i64> {
        let BankRead { place, size } = *read;
        let position = instruction.position;
        let mut address = Address::start_of(Base::Block).plus(place.constant).plus(-self.base);
        match place.index.map(|index| self.origins.get(&index)) {
            None | Some(Some(Origin::ClusterSize)) if address.offset < 0 => {
                self.add_launch_read(position, u64::try_from(place.constant).ok()?, size);
                return None;
            }
            None => {}
            Some(Some(Origin::Constant(constant))) => {
                address = address.plus(*constant).at_best(Precision::Indexed);
            }
            Some(_) => address = address.at_best(Precision::Indexed),
        }
        let result = if instruction.is_constant_load() { instruction.result() } else { None };
        let registers = result.into_iter().flat_map(|first| first.run(size)).map(Register::name).collect();
        self.compiled.body.reads.push(Read { registers, ..Read::new(position, address, Some(size)) });
        (address.precision == Precision::Exact).then_some(address.offset)
    }

    fn add_launch_read(&mut self, position: usize, start: u64, size: u64) {
        if self.bank.generic_address() == Some(start) {
            let anywhere = Address::start_of(Base::Block).at_best(Precision::Indexed);
            self.compiled.body.reads.push(Read::new(position, anywhere, None));
            return;
        }
        let names = self.bank.names(&(start..start + size));
        if !names.is_empty() {
            self.compiled.launch_reads.push(LaunchRead { position, size, names });
        }
    }

    fn follow_origin(&mut self, instruction: &Instruction<'_>) {
        let Some(result) = instruction.result() else { return };
        let sources: Vec<&str> =
            instruction.operands().skip(1).filter(|operand| !operand.contains('P')).collect();
        let origin_of = |operand: &&str| match Register::parse(operand) {
            Some(source) => self.origins.get(&source).copied(),
            // A 32-bit immediate may be printed without its sign.
            None => integer(operand).map(|constant| Origin::Constant((constant as i32).into())),
        };
        let addends = match instruction.name().trim_start_matches('U') {
            "MOV" | "MOV32I" | "R2UR" | "IADD" | "IADD3" | "IADD32I" | "VIADD" => &sources[..],
            "IMAD" | "XMAD" => sources.get(2..3).unwrap_or_default(),
            "LEA" | "ISCADD" => sources.get(1..2).unwrap_or_default(),
            _ => &[],
        };
        let constants = addends.iter().filter_map(origin_of).filter_map(|origin| match origin {
            Origin::Constant(constant) => Some(constant),
            Origin::ClusterSize => None,
        });
        let is_by_cluster = instruction.operands.contains("SR_CgaSize")
            || (instruction.name().ends_with("IMAD")
                && matches!(sources.first().and_then(origin_of), Some(Origin::ClusterSize)));
        let origin = if is_by_cluster {
            Some(Origin::ClusterSize)
        } else {
            constants.reduce(i64::wrapping_add).map(Origin::Constant)
        };
        match origin {
            Some(origin) => self.origins.insert(result, origin),
            None => self.origins.remove(&result),
        };
    }

    /// `loaded` is the offset of the instruction's own operand from the block.
    fn follow_contents(&mut self, instruction: &Instruction<'_>, loaded: Option<i64>) {
        let position = instruction.position;
        let size = instruction.width();
        let mut use_frame =
            |kind| self.compiled.body.frame_uses.push(FrameUse { position, kind, frame_offset: None });
        let place = || Some(Place::parse(instruction.operands.split_once('[')?.1));
        let is_indexed = |place: Place| place.index != Some(Register::STACK_POINTER);
        match instruction.name() {
            "CALL" | "CAL" | "JCAL" => use_frame(FrameUseKind::Escape),
            "LDL" if place().is_some_and(is_indexed) => use_frame(FrameUseKind::IndexedRead),
            "STL" if place().is_some_and(is_indexed) => use_frame(FrameUseKind::IndexedWrite),
            "STL" => {
                if let Some((place, first)) =
                    place().zip(instruction.operands().nth(1).and_then(Register::parse))
                {
                    let stores = self.contents.stored(first.run(size), size, place.constant, position);
                    self.compiled.body.frame_stores.extend(stores);
                }
            }
            _ => {}
        }
        let Some(result) = instruction.result() else { return };
        // `PRMT` packs bytes that were loaded one by one, and `IMAD` serves as a move.
        let is_move = instruction.is_constant_load()
            || matches!(instruction.name(), "MOV" | "UMOV" | "PRMT" | "UPRMT" | "BFI")
            || matches!(instruction.opcode, "IMAD.MOV.U32" | "IMAD.U32");
        let sources = instruction.operands().skip(1).filter_map(Register::parse);
        let first = sources.filter_map(|source| self.contents.get(source)).chain(loaded).min();
        self.contents.fill(result.run(size), if is_move { first } else { None });
    }
}
