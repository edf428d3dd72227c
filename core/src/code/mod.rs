//! What compiled code reads of its parameters: PTX, SASS and GCN, as compilers and disassemblers print them.
//!
//! Each reader takes a whole file or a pasted piece, and gives a [`CompiledFunction`] for each function in it, whose
//! body is in terms of offsets. Names are not its business. Bodies in source and in IR are read beside their
//! declarations, in `read`, and end in the same `Body`.

mod copies;
mod gcn;
mod ptx;
mod sass;

use rustc_hash::FxHashMap;

pub(crate) use sass::bank_base;

use crate::base::options::choices;
use crate::model::body::Body;
use crate::read::compiled::{Compiled, EntryRegisters};

choices! {
    /// A kind of compiled code.
    Form {
        Ptx = "ptx", "PTX";
        Sass = "sass", "SASS";
        Gcn = "gcn", "AMD assembly";
        Llvm = "llvm", "LLVM IR";
    }
}

#[derive(Default)]
pub(crate) struct Listing {
    pub functions: Vec<CompiledFunction>,
    /// What the text itself says about the parameters.
    pub declared: Compiled,
}

#[derive(Default)]
pub(crate) struct CompiledFunction {
    /// Empty for a piece that was pasted without its name.
    pub symbol: String,
    /// Where its name stands, or else its first instruction.
    pub position: usize,
    /// Where its last instruction stands.
    pub end: usize,
    pub gpu: Option<String>,
    pub is_device: bool,
    pub body: Body,
    /// The address of its first parameter in constant bank 0.
    pub bank_base: Option<u64>,
    pub launch_reads: Vec<LaunchRead>,
    /// On AMD, what its first SGPRs hold.
    pub entry: Option<EntryRegisters>,
    /// Why the body may read more than it lists.
    pub blind_spot: Option<BlindSpot>,
}

/// A read of something that the driver puts below the parameters, such as `blockDim.x`.
pub(crate) struct LaunchRead {
    pub position: usize,
    pub size: u64,
    pub names: Vec<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum BlindSpot {
    /// The text does not hold the whole function.
    Excerpt,
    /// It is a device function in SASS, whose arguments have no addresses.
    Registers,
    ComputedJump,
    /// A macro, a symbolic register, or bytes that the disassembler did not know.
    UnreadInstruction,
    /// No descriptor says which SGPRs point to the arguments, so they were told from the loads.
    GuessedPointer {
        sgpr: u32,
    },
    /// Nothing says which GPU it is for, or where that GPU keeps the parameters.
    UnknownBank,
    Budget,
}

/// What is known from outside the text.
#[derive(Default)]
pub(crate) struct Context<'a> {
    pub gpu: Option<&'a str>,
    /// From the descriptors in a code object, by symbol.
    pub entries: FxHashMap<&'a str, EntryRegisters>,
}

impl Form {
    /// By the first line that only one form could have. None for source, and for anything else.
    pub(crate) fn of(text: &str) -> Option<Self> {
        // Source can hold any of these forms in a string that spans lines.
        let opens_string = |line: &str| {
            line.contains('"')
                && ["R\"", "r#\"", "r\"", "\"\"\""].iter().any(|opener| {
                    line.match_indices(opener)
                        .any(|(start, _)| line[..start].ends_with([' ', '(', '=']) || start == 0)
                })
        };
        let mut is_in_comment = false;
        for (_, line) in lines(text) {
            let line = line.trim_start();
            if is_in_comment || (line.starts_with("/*") && !line.contains("*/")) {
                is_in_comment = !line.contains("*/");
            } else if line.starts_with("//") {
                continue;
            } else if opens_string(line) || line.contains("'''") {
                return None;
            } else if let Some(form) = Self::of_line(line) {
                return Some(form);
            }
        }
        None
    }

    fn of_line(line: &str) -> Option<Self> {
        if line.starts_with("define ") && line.contains('@') {
            Some(Self::Llvm)
        } else if line.contains(" = ") {
            None
        } else if ptx::identifies_form(line) {
            Some(Self::Ptx)
        } else if sass::identifies_form(line) {
            Some(Self::Sass)
        } else {
            gcn::identifies_form(line).then_some(Self::Gcn)
        }
    }
}

/// None for IR, which `read::llvm` reads.
pub(crate) fn read(form: Form, text: &str, context: &Context<'_>) -> Option<Listing> {
    match form {
        Form::Ptx => Some(ptx::read(text)),
        Form::Sass => Some(sass::read(text, context)),
        Form::Gcn => Some(gcn::read(text, context)),
        Form::Llvm => None,
    }
}

/// Each line with its position, without its line break or a byte order mark.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut start = text.len() - text.trim_start_matches('\u{feff}').len();
    std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
        let position = start;
        start += length + 1;
        Some((position, rest[..length].trim_ascii_end()))
    })
}

/// A number as PTX and LLVM's assembler write it, which is as in C, with or without a sign.
fn integer(text: &str) -> Option<i64> {
    let text = text.trim().trim_start_matches('+');
    let digits = text.strip_prefix('-').unwrap_or(text);
    let number = digits.strip_suffix('U').unwrap_or(digits);
    let magnitude = match number.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&number[2..], 16),
        [b'0', b'b' | b'B', ..] => u64::from_str_radix(&number[2..], 2),
        [b'0', ..] => u64::from_str_radix(number, 8),
        _ => number.parse(),
    };
    let magnitude = magnitude.ok()?.cast_signed();
    Some(if digits.len() < text.len() { magnitude.wrapping_neg() } else { magnitude })
}

/// The parts of a list between its commas. A comma within brackets parts nothing.
fn operands(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        if text.is_empty() {
            return None;
        }
        let mut depth = 0;
        let end = text.bytes().position(|byte| {
            depth +=
                i32::from(matches!(byte, b'[' | b'{' | b'(')) - i32::from(matches!(byte, b']' | b'}' | b')'));
            byte == b',' && depth <= 0
        });
        let operand = &text[..end.unwrap_or(text.len())];
        text = end.map_or("", |end| &text[end + 1..]);
        Some(operand.trim_end())
    })
}

/// The first word, and what follows it.
fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}
