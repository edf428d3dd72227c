//! One SASS instruction, and the bytes of constant bank 0 that it reads.
//!
//! NVIDIA publishes no grammar. This follows what cuobjdump and nvdisasm 12.9 print.

use super::bank::Bank;
use crate::code::{integer, operands, split_word};

pub(super) struct Instruction<'a> {
    pub position: usize,
    /// Within its function, where the text has `/*00a0*/`.
    pub address: Option<i64>,
    pub has_label: bool,
    pub is_predicated: bool,
    /// With its modifiers: `LDC.64`.
    pub opcode: &'a str,
    pub operands: &'a str,
}

/// `R4` or `UR4`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Register {
    is_uniform: bool,
    number: u8,
}

/// What stands in square brackets: a register, a constant, or their sum.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub index: Option<Register>,
    pub constant: i64,
}

pub(super) struct BankRead {
    pub place: Place,
    pub size: u64,
}

impl Register {
    pub const STACK_POINTER: Self = Self { is_uniform: false, number: 1 };

    pub fn parse(operand: &str) -> Option<Self> {
        let name = operand.trim_start_matches(['-', '|', '~']);
        let digits = name.trim_start_matches('U').strip_prefix('R')?;
        let number = digits.split(['.', '|', ' ']).next()?.parse().ok()?;
        Some(Self { is_uniform: name.starts_with('U'), number })
    }

    /// The registers from this one on that hold so many bytes.
    pub fn run(self, size: u64) -> impl Iterator<Item = Self> {
        (self.number..=u8::MAX).take(size.div_ceil(4) as usize).map(move |number| Self { number, ..self })
    }

    pub fn name(self) -> String {
        format!("{}R{}", if self.is_uniform { "U" } else { "" }, self.number)
    }
}

impl Place {
    /// From the text after the opening bracket.
    pub fn parse(text: &str) -> Self {
        let mut place = Self { index: None, constant: 0 };
        for term in text.split(']').next().unwrap_or_default().split('+') {
            place.index = place.index.or(Register::parse(term.trim()));
            place.constant = place.constant.wrapping_add(integer(term).unwrap_or(0));
        }
        place
    }
}

impl<'a> Instruction<'a> {
    /// A profiler puts numbers and addresses before the instruction, and columns of counts after it.
    pub fn parse(position: usize, line: &'a str) -> Option<Self> {
        let mut rest = line.trim_start();
        let mut address = None;
        if let Some(commented) = rest.strip_prefix("/*") {
            let (digits, after) = commented.split_once("*/")?;
            address = Some(i64::from_str_radix(digits, 16).ok()?);
            rest = after.trim_start();
        }
        let mut is_predicated = false;
        loop {
            let (word, after) = split_word(rest);
            let opcode = word.trim_end_matches(';');
            if is_opcode(opcode) {
                let end = after.find([';', '\t', '/', '}']).unwrap_or(after.len());
                let operands = if opcode.len() < word.len() { "" } else { after[..end].trim_end() };
                return Some(Self { position, address, has_label: false, is_predicated, opcode, operands });
            }
            is_predicated |= word.starts_with('@');
            let is_column =
                word.starts_with(|first: char| first.is_ascii_hexdigit() || "@{<=".contains(first));
            if !is_column {
                return None;
            }
            rest = after;
        }
    }

    pub fn name(&self) -> &'a str {
        self.opcode.split('.').next().unwrap_or_default()
    }

    fn modifiers(&self) -> impl Iterator<Item = &'a str> {
        self.opcode.split('.').skip(1)
    }

    fn has(&self, modifier: &str) -> bool {
        self.modifiers().any(|own| own == modifier)
    }

    pub fn operands(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        operands(self.operands)
    }

    pub fn result(&self) -> Option<Register> {
        Register::parse(self.operands().next()?)
    }

    pub fn is_constant_load(&self) -> bool {
        matches!(self.name(), "LDC" | "ULDC" | "LDCU")
    }

    /// The bytes that a load, a store or a move carries.
    pub fn width(&self) -> u64 {
        self.modifiers().find_map(type_bytes).unwrap_or(4)
    }

    /// Whether it may read the bank in a way that [`Self::bank_read`] does not know, as `c[R9][0x224]` may.
    pub fn has_unread_operand(&self) -> bool {
        let Some((before, after)) = self.operands.split_once("c[") else { return false };
        // `desc[UR4]` is no bank.
        if before.ends_with(|last: char| last.is_ascii_alphabetic()) {
            return false;
        }
        let Some(place) = after.strip_prefix("0x0]") else {
            return after.split(']').next().and_then(integer).is_none_or(|bank| bank == 0);
        };
        let is_term = |term: &str| {
            matches!(term, "RZ" | "URZ") || Register::parse(term).is_some() || integer(term).is_some()
        };
        let terms = place.trim_start().strip_prefix('[').and_then(|inside| inside.split(']').next());
        !terms.is_some_and(|terms| terms.split('+').map(str::trim).all(is_term))
    }

    pub fn bank_read(&self, bank: Bank) -> Option<BankRead> {
        let Some((before, after)) = self.operands.split_once("c[0x0]") else {
            return self.texture_handle(bank);
        };
        if self.has_unread_operand() {
            return None;
        }
        let inside = after.trim_start().strip_prefix('[')?;
        let mut place = Place::parse(inside);
        if place.index.is_none() && place.constant < 0 {
            // Addresses from 0x8000 on are printed as negative 16-bit numbers.
            place.constant += 1 << 16;
        }
        let is_last_source = !inside.split(',').skip(1).any(|operand| {
            let operand = operand.trim_start();
            Register::parse(operand).is_some() || operand.trim_start_matches('-').starts_with(['R', '0'])
        });
        let mut size = self.operand_bytes(is_last_source && before.contains(','));
        // A selector such as `.B2` picks a part of the word. Naming the whole word leaves nothing out.
        if size < 4 && !self.is_constant_load() && inside.contains("].") {
            size = 4;
        }
        Some(BankRead { place, size })
    }

    /// How wide its operand from the bank is.
    fn operand_bytes(&self, is_last_source: bool) -> u64 {
        let last_type = |letters: &[char]| {
            self.modifiers().filter(|modifier| modifier.starts_with(letters)).filter_map(type_bytes).last()
        };
        match self.name() {
            "LDC" | "ULDC" | "LDCU" => self.width(),
            "DADD" | "DMUL" | "DFMA" | "DSETP" | "DSET" | "DMNMX" => 8,
            "IMAD" if is_last_source && (self.has("WIDE") || self.has("HI")) => 8,
            // The source's type is the last of its kind, and is left out where it has 32 bits.
            "I2F" | "I2I" => last_type(&['S', 'U']).unwrap_or(4),
            "F2F" | "F2I" | "FRND" => last_type(&['F']).unwrap_or(4).max(4),
            _ if self.has("64") => 8,
            _ => 4,
        }
    }

    /// Before Hopper, a texture instruction takes its handle straight from the bank. It has the word's index, on
    /// Volta after the bank's number: `TLD.LZ RZ, R0, R0, R0, 0x0, 0x5c, 2D` reads `c[0x0][0x170]`.
    fn texture_handle(&self, bank: Bank) -> Option<BankRead> {
        const TEXTURE_OPCODES: [&str; 14] = [
            "TEX", "TEXS", "TLD", "TLDS", "TLD4", "TLD4S", "TXD", "TXQ", "TMML", "SULD", "SUST", "SURED",
            "SUATOM", "SUQUERY",
        ];
        if !self.opcode.starts_with(['T', 'S']) || !TEXTURE_OPCODES.contains(&self.name()) || self.has("B") {
            return None;
        }
        let numbers: Vec<i64> = self.operands().filter_map(integer).collect();
        match (bank, &numbers[..]) {
            (Bank::Maxwell, [index, ..]) | (Bank::Volta, [0, index, ..]) => {
                Some(BankRead { place: Place { index: None, constant: index.checked_mul(4)? }, size: 4 })
            }
            _ => None,
        }
    }
}

/// Capitals, and neither an address nor a word of a table's heading.
fn is_opcode(word: &str) -> bool {
    let name = word.split('.').next().unwrap_or_default();
    let is_address = name.len() >= 8 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    name.len() >= 2
        && name.starts_with(|first: char| first.is_ascii_uppercase())
        && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
        && !is_address
}

/// Of `U8`, `F64` or `128`.
fn type_bytes(modifier: &str) -> Option<u64> {
    match modifier.strip_prefix(['U', 'S', 'F']).unwrap_or(modifier) {
        "8" => Some(1),
        "16" => Some(2),
        "32" => Some(4),
        "64" => Some(8),
        "128" => Some(16),
        "256" => Some(32),
        _ => None,
    }
}
