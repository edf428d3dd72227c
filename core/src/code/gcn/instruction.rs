//! One AMD instruction, in the syntax of LLVM's assembler ("AMDGPU Instruction Syntax").

use crate::code::{integer, operands, split_word};

pub(super) struct Instruction<'a> {
    pub position: usize,
    /// Where llvm-objdump says that it lies.
    pub address: Option<u64>,
    /// Without the suffix of its encoding. Empty for a line that was not understood.
    pub opcode: &'a str,
    pub operands: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum File {
    Scalar,
    Vector,
    Accumulator,
    /// This lane of a VGPR, to which an SGPR was spilled.
    Lane(u8),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct Register {
    pub file: File,
    pub number: u16,
}

/// `s4`, or `s[4:7]`.
#[derive(Clone, Copy)]
pub(super) struct Registers {
    pub first: Register,
    pub count: u16,
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Registers(Registers),
    Constant(i64),
    /// A register by a name that the assembler would work out.
    Symbolic,
    Other,
}

/// Where an instruction lets the program go on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Next,
    Branch,
    ConditionalBranch,
    ComputedJump,
    End,
}

const FAMILIES: [&str; 13] = [
    "s_", "v_", "global_", "flat_", "scratch_", "buffer_", "tbuffer_", "ds_", "image_", "lds_", "tensor_",
    "cluster_", "exp",
];

impl Registers {
    pub fn iter(self) -> impl Iterator<Item = Register> {
        (0..self.count).map(move |index| Register { number: self.first.number + index, ..self.first })
    }
}

impl Operand {
    /// The numbers that `vcc`, the trap registers and `m0` have among the SGPRs.
    const VCC: u16 = 106;
    const TRAP: u16 = 108;
    const M0: u16 = 124;
    const REGISTERS_IN_FILE: u16 = 1024;

    fn parse(text: &str) -> Self {
        let word = split_word(text).0;
        if let Some(constant) = integer(word) {
            // A 32-bit literal is printed without its sign.
            return Self::Constant(
                u32::try_from(constant).map_or(constant, |word| word.cast_signed().into()),
            );
        }
        let name = word.rsplit('(').next().unwrap_or(word).trim_matches(['-', '|', ')']);
        let name = name.strip_suffix(".l").or_else(|| name.strip_suffix(".h")).unwrap_or(name);
        let scalars = |number, count| {
            Self::Registers(Registers { first: Register { file: File::Scalar, number }, count })
        };
        let numbers = name.trim_start_matches(|letter: char| letter.is_ascii_lowercase());
        let (file, start) = match (&name[..name.len() - numbers.len()], numbers) {
            ("off" | "null", "") => return Self::Constant(0),
            ("vcc", "") => return scalars(Self::VCC, 2),
            ("vcc", "_lo") => return scalars(Self::VCC, 1),
            ("vcc", "_hi") => return scalars(Self::VCC + 1, 1),
            ("m", "0") => return scalars(Self::M0, 1),
            ("s", _) => (File::Scalar, 0),
            ("ttmp", _) => (File::Scalar, Self::TRAP),
            ("v", _) => (File::Vector, 0),
            ("a" | "acc", _) => (File::Accumulator, 0),
            _ => return Self::Other,
        };
        let range = numbers.trim_matches(['[', ']']);
        let (first, last) = range.split_once(':').unwrap_or((range, range));
        match (first.parse::<u16>(), last.parse::<u16>()) {
            (Ok(first), Ok(last)) if first <= last && last < Self::REGISTERS_IN_FILE => {
                Self::Registers(Registers {
                    first: Register { file, number: start + first },
                    count: last - first + 1,
                })
            }
            _ => Self::Symbolic,
        }
    }

    pub fn registers(self) -> Option<Registers> {
        if let Self::Registers(registers) = self { Some(registers) } else { None }
    }
}

impl<'a> Instruction<'a> {
    /// `code` has no comment. A debugger or a profiler may have put addresses and counts before it.
    pub fn parse(position: usize, address: Option<u64>, code: &'a str) -> Option<Self> {
        let (mut word, mut operands) = split_word(code);
        while word.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '<' | '=')) {
            (word, operands) = split_word(operands);
        }
        let opcode = word.strip_suffix("_e32").or_else(|| word.strip_suffix("_e64")).unwrap_or(word);
        FAMILIES.iter().any(|family| word.starts_with(family)).then_some(Self {
            position,
            address,
            opcode,
            operands,
        })
    }

    pub fn starts_with(&self, starts: &[&str]) -> bool {
        starts.iter().any(|start| self.opcode.starts_with(start))
    }

    pub fn operands(&self) -> Vec<Operand> {
        operands(self.operands).map(Operand::parse).collect()
    }

    /// The two operations of a `v_dual_`, which read their sources before either writes.
    pub fn halves(&self) -> Option<[Self; 2]> {
        if !self.opcode.starts_with("v_dual_") {
            return None;
        }
        let (first, second) = self.operands.split_once("::")?;
        Some([Self { operands: first, ..*self }, Self::parse(self.position, None, second.trim_start())?])
    }

    /// The number in its `offset:` modifier.
    pub fn offset(&self) -> Option<i64> {
        match self.operands.split_once(" offset:") {
            Some((_, value)) => integer(split_word(value).0),
            None => Some(0),
        }
    }

    /// How many bytes a load or a store moves.
    pub fn bytes(&self) -> Option<u64> {
        self.opcode.split('_').find_map(|part| match part {
            "byte" | "ubyte" | "sbyte" | "u8" | "i8" => Some(1),
            "short" | "ushort" | "sshort" | "u16" | "i16" => Some(2),
            "dword" => Some(4),
            _ => match part.strip_prefix("dwordx") {
                Some(dwords) => Some(4 * u64::from(dwords.parse::<u8>().ok()?)),
                None => Some(u64::from(part.strip_prefix('b')?.parse::<u16>().ok()? / 8)),
            },
        })
    }

    /// A load into registers. Those to LDS have none.
    pub fn is_load(&self) -> bool {
        self.starts_with(&["s_load_", "s_buffer_load_", "global_load_", "flat_load_", "buffer_load_"])
            && !self.opcode.contains("lds")
            && !self.operands.contains(" lds")
    }

    /// How many of its first operands it writes: none, a result, or a result and a carry.
    pub fn result_count(&self, operand_count: usize) -> usize {
        const WITH_CARRY: [&str; 10] = [
            "v_add_co",
            "v_sub_co",
            "v_subrev_co",
            "v_addc_",
            "v_subb",
            "v_div_scale",
            "v_mad_u64",
            "v_mad_i64",
            "v_mad_co",
            "v_swap",
        ];
        const WITHOUT_RESULT: [&str; 9] =
            ["s_cmp", "s_bitcmp", "s_set", "s_cbranch", "s_wait", "s_prefetch", "s_dcache", "s_atc", "exp"];
        // Before gfx9 these have a carry, and no `co` in their names.
        let has_old_carry =
            operand_count == 4 && self.starts_with(&["v_add_u32", "v_add_i32", "v_sub_u32", "v_sub_i32"]);
        let count = if self.starts_with(&WITH_CARRY) || has_old_carry {
            2
        } else if self.is_memory() {
            let reads_memory = ["load", "read", "rtn", "permute", "swizzle", "sample", "gather"];
            let is_returning_atomic = self.opcode.contains("atomic")
                && ["glc", "sc0", "RETURN"].iter().any(|flag| self.operands.contains(flag));
            let loads =
                reads_memory.iter().any(|word| self.opcode.contains(word)) && !self.opcode.contains("_lds");
            usize::from((loads && !self.operands.contains(" lds")) || is_returning_atomic)
        } else if self.opcode.starts_with("v_cmpx") {
            // From gfx10 on it writes only `exec`, which is not among its operands.
            usize::from(operand_count == 3)
        } else {
            usize::from(!self.starts_with(&WITHOUT_RESULT))
        };
        count.min(operand_count)
    }

    pub fn is_memory(&self) -> bool {
        !self.starts_with(&["s_", "v_"])
            || self.starts_with(&["s_load", "s_store", "s_buffer", "s_atomic", "s_scratch"])
    }

    pub fn is_call(&self) -> bool {
        self.starts_with(&["s_swappc", "s_swap_pc", "s_call"])
    }

    pub fn flow(&self) -> Flow {
        if !self.opcode.starts_with("s_") {
            Flow::Next
        } else if self.opcode == "s_branch" {
            Flow::Branch
        } else if self.opcode.starts_with("s_cbranch_") {
            Flow::ConditionalBranch
        } else if self.starts_with(&["s_setpc", "s_set_pc", "s_add_pc"]) {
            Flow::ComputedJump
        } else if self.starts_with(&["s_endpgm", "s_code_end"]) {
            Flow::End
        } else {
            Flow::Next
        }
    }
}
