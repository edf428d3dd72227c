//! The reads in SASS: as cuobjdump and nvdisasm print it, and as Compiler Explorer and profilers show it.
//!
//! Parameters lie in constant bank 0, from a base that depends on the GPU, and an instruction names its address
//! outright: `c[0x0][0x218]`. So no address needs following, and an index may lead anywhere.

mod bank;
mod fixed_index;
mod instruction;
mod records;
mod trace;

use super::{BlindSpot, CompiledFunction, Context, Listing, integer, lines, split_word};
use crate::abi::placement::SMALL_BANK_LIMIT;
use crate::base::diagnostics::Span;
use crate::base::target::Gpu;
use crate::base::{limits, sort};
use crate::read::compiled::{self, Format, Image};
use bank::{Bank, LARGE_VOLTA_BASE};
use instruction::{Instruction, Register};
use records::Records;

pub(super) fn identifies_form(line: &str) -> bool {
    [".headerflags", ".elftype", "code for sm_"].iter().any(|start| line.starts_with(start))
        || (line.contains("c[0x0]") && Instruction::parse(0, line).is_some())
}

/// The address of a kernel's first parameter in constant bank 0, if its parameters take `size` bytes.
pub(crate) fn bank_base(gpu: &str, size: u64) -> Option<u64> {
    let bank = Bank::of_gpu(gpu)?;
    let is_large = size > SMALL_BANK_LIMIT.bytes();
    Some(if bank == Bank::Volta && is_large { LARGE_VOLTA_BASE } else { bank.base() })
}

pub(super) fn read(text: &str, context: &Context<'_>) -> Listing {
    let mut reader = Reader {
        listing: Listing::default(),
        records: Records::default(),
        function: Function::default(),
        stated_gpu: None,
        given_gpu: context.gpu,
        is_in_data: false,
    };
    for (position, line) in lines(text) {
        reader.add_line(position, line.trim_ascii_start());
    }
    reader.start_function("", 0);
    reader.listing
}

#[derive(Default)]
struct Function<'a> {
    symbol: &'a str,
    position: usize,
    instructions: Vec<Instruction<'a>>,
    /// The last label, and how many instructions come before it.
    label: Option<(&'a str, usize)>,
    /// Its last instruction so far, padding aside, is a branch to itself.
    ends_in_trap: bool,
}

struct Reader<'a> {
    listing: Listing,
    records: Records<'a>,
    function: Function<'a>,
    stated_gpu: Option<&'a str>,
    given_gpu: Option<&'a str>,
    is_in_data: bool,
}

impl<'a> Reader<'a> {
    fn add_line(&mut self, position: usize, line: &'a str) {
        // Every other line of cuobjdump's is the second half of an encoding.
        if line.starts_with("/* 0x") {
            return;
        }
        // `nvdisasm -plr` draws the registers' lives in a comment on every line, labels included.
        let line = line.split_once("// ").map_or(line, |(code, _)| code.trim_ascii_end());
        if let Some(section) = line.strip_prefix(".section").filter(|rest| rest.starts_with([' ', '\t'])) {
            let name = section.trim_start().split(',').next().unwrap_or_default();
            self.start_function(name.strip_prefix(".text.").unwrap_or_default(), position);
            self.records.start_section(name);
            self.is_in_data = !name.starts_with(".text.");
        } else if self.is_in_data {
            self.records.add_line(line);
        } else if let Some(symbol) = line.strip_prefix("Function : ") {
            self.start_function(symbol.trim(), position);
        } else if let Some(gpu) = line.strip_prefix("code for ").or_else(|| line.strip_prefix(".target")) {
            self.start_function("", position);
            self.stated_gpu = Some(split_word(gpu.trim_start()).0);
        } else if line.starts_with(".headerflags") {
            self.stated_gpu = self.stated_gpu.or_else(|| gpu_in_flags(line));
        } else if let Some(label) = line.strip_suffix(':') {
            // A kernel's subroutines are called `$kernel$callee`, and are a part of it.
            if label.starts_with(['.', '$']) || label == self.function.symbol {
                self.function.label = Some((label, self.function.instructions.len()));
            } else {
                self.start_function(label, position);
            }
        } else if let Some(instruction) = Instruction::parse(position, line) {
            self.function.add(instruction);
        }
    }

    /// Finishes the function before it.
    fn start_function(&mut self, symbol: &'a str, position: usize) {
        let function =
            std::mem::replace(&mut self.function, Function { symbol, position, ..Function::default() });
        let Some(first) = function.instructions.first() else { return };
        let told_bank = function.bank_by_stack_pointer();
        let gpu = self.stated_gpu.or(told_bank.map(|told| self.given_gpu_with(told))).or(self.given_gpu);
        let parameters = self.records.by_kernel.remove(function.symbol);
        let mut compiled = CompiledFunction {
            symbol: function.symbol.to_owned(),
            position: if function.symbol.is_empty() { first.position } else { function.position },
            end: function.instructions.iter().rfind(|last| last.opcode != "NOP").unwrap_or(first).position,
            gpu: gpu.map(str::to_owned),
            // Only a kernel sets up the stack.
            is_device: told_bank.is_none() && first.address == Some(0),
            ..CompiledFunction::default()
        };
        match gpu.and_then(Bank::of_gpu) {
            Some(bank) => {
                let stated_base = parameters.as_ref().and_then(|parameters| parameters.base);
                trace::run(
                    &function.instructions,
                    bank,
                    stated_base.unwrap_or_else(|| function.base(bank)),
                    &mut compiled,
                );
                let is_whole = told_bank.is_some() && function.ends_in_trap && !function.has_gap();
                let cause = if compiled.is_device { BlindSpot::Registers } else { BlindSpot::Excerpt };
                if !is_whole {
                    compiled.blind_spot = Some(cause);
                } else if function.instructions.iter().any(Instruction::has_unread_operand) {
                    compiled.blind_spot = Some(BlindSpot::UnreadInstruction);
                }
            }
            None => compiled.blind_spot = Some(BlindSpot::UnknownBank),
        }
        if let Some(mut parameters) = parameters.filter(|found| found.arguments.len() <= limits::PARAMETERS) {
            sort::by_key(&mut parameters.arguments, |(ordinal, _)| [*ordinal]);
            let header = compiled::Routine {
                symbol: compiled.symbol.clone(),
                span: Span::new(compiled.position..compiled.position),
                size: parameters.size,
                arguments: parameters.arguments.into_iter().map(|(_, argument)| argument).collect(),
                ..compiled::Routine::default()
            };
            let images = &mut self.listing.declared.images;
            match images.last_mut() {
                Some(image) if image.gpu == compiled.gpu => image.routines.push(header),
                _ => images.push(Image {
                    routines: vec![header],
                    ..Image::new(compiled.gpu.clone(), Format::MachineCode)
                }),
            }
        }
        self.listing.functions.push(compiled);
    }

    /// The GPU that the user named, unless the code shows that it is for another.
    fn given_gpu_with(&self, bank: Bank) -> &'a str {
        self.given_gpu.filter(|gpu| Bank::of_gpu(gpu) == Some(bank)).unwrap_or(bank.gpu())
    }
}

/// Older releases of nvdisasm name the GPU only as `EF_CUDA_SM75`.
fn gpu_in_flags(line: &str) -> Option<&'static str> {
    let (_, flag) = line.split_once("EF_CUDA_SM")?;
    let digits = flag.split(|character: char| !character.is_ascii_digit()).next()?;
    Some(Gpu::named(&format!("sm_{digits}"))?.name)
}

impl<'a> Function<'a> {
    fn add(&mut self, mut instruction: Instruction<'a>) {
        instruction.has_label = self.label.is_some_and(|(_, before)| before == self.instructions.len());
        if instruction.opcode == "NOP" {
            self.instructions.push(instruction);
            return;
        }
        self.ends_in_trap =
            instruction.opcode == "BRA" && !instruction.is_predicated && self.is_own_target(&instruction);
        self.instructions.push(instruction);
    }

    /// ptxas ends each function with a branch to itself, which on Maxwell may be to the control word before it.
    fn is_own_target(&self, branch: &Instruction<'_>) -> bool {
        if let Some(target) = integer(branch.operands) {
            return match branch.address {
                Some(address) => target == address || target == address - 8,
                None => {
                    self.instructions.last().is_some_and(|last| matches!(last.name(), "EXIT" | "RET" | "NOP"))
                }
            };
        }
        let target = branch.operands.trim_matches(['`', '(', ')']);
        self.label == Some((target, self.instructions.len()))
    }

    fn has_gap(&self) -> bool {
        const MAX_STEP: i64 = 16;
        self.instructions.windows(2).any(|pair| match (pair[0].address, pair[1].address) {
            (Some(before), Some(after)) => after.saturating_sub(before) > MAX_STEP,
            _ => false,
        })
    }

    fn bank_by_stack_pointer(&self) -> Option<Bank> {
        const FIRST_FEW: usize = 4;
        let mut first = self.instructions.iter().take(FIRST_FEW);
        let load = first.find(|instruction| instruction.result() == Some(Register::STACK_POINTER))?;
        Bank::of_first_instruction(load.opcode, load.bank_read(Bank::Hopper)?.place.constant)
    }

    /// Small parameters end before large ones start, so an address tells which these are.
    fn base(&self, bank: Bank) -> u64 {
        let is_large = |instruction: &Instruction<'_>| {
            instruction.bank_read(bank).is_some_and(|read| read.place.constant >= LARGE_VOLTA_BASE as i64)
        };
        if bank == Bank::Volta && self.instructions.iter().any(is_large) {
            LARGE_VOLTA_BASE
        } else {
            bank.base()
        }
    }
}
