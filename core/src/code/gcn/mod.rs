//! The reads in AMD assembly, as a compiler writes it and as llvm-objdump prints it.
//!
//! A kernel starts with the kernarg segment's address in two SGPRs, and its descriptor says which. That address is
//! copied, offset, indexed and overwritten, so a load is an access only if `trace` finds that its base holds it.

mod instruction;
mod state;
mod trace;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{BlindSpot, CompiledFunction, Context, Listing, integer, lines, split_word};
use crate::base::target::Gpu;
use crate::model::body::{Body, Precision};
use crate::read::compiled::metadata::{self, gpu_of};
use crate::read::compiled::{Compiled, EntryRegisters, UserSgprs};
use instruction::{Flow, Instruction};
use trace::{Graph, Trace};

pub(super) fn identifies_form(line: &str) -> bool {
    let is_instruction = || {
        let telling = ["s_load_dword", "s_load_b", "s_endpgm", "s_waitcnt", "s_mov_b", "v_mov_b"];
        // HIP libraries name their wrappers after the instructions.
        let is_call = line.ends_with(");");
        !is_call && Instruction::parse(0, None, line).is_some_and(|found| found.starts_with(&telling))
    };
    line.starts_with(".amdgcn_target") || line.ends_with("elf64-amdgpu") || is_instruction()
}

pub(super) fn read(text: &str, context: &Context<'_>) -> Listing {
    let mut program = Program::default();
    for (position, line) in lines(text) {
        program.add_line(position, line);
    }
    let declared = if program.has_metadata { metadata::parse(text) } else { Ok(Default::default()) };
    let declared =
        declared.unwrap_or_else(|error| Compiled { images: Vec::new(), diagnostics: vec![*error] });
    let stated_gpu = program.gpu.clone().or_else(|| declared.targets().pop());
    let gpu = stated_gpu.as_deref().or(context.gpu);
    // LLVM: `AMDGPU::convertSMRDOffsetUnits`.
    let offset_unit =
        if gpu.and_then(Gpu::named).is_some_and(|gpu| (0x600..0x800).contains(&gpu.gfx())) { 4 } else { 1 };

    let mut traced = Vec::new();
    for function in program.functions(context) {
        let instructions = &program.instructions[function.instructions.clone()];
        let graph = Graph::new(instructions, |branch| program.target(branch, &function.instructions));
        let trace = match function.entry {
            Some(EntryRegisters { pointer: Some(sgpr), .. }) => graph.trace(sgpr as u16, offset_unit),
            Some(_) => Trace { reads: Vec::new(), blind_spot: None },
            None => guess(&graph, instructions, offset_unit),
        };
        let mut body = Body { reads: trace.reads, ..Body::default() };
        trace::add_copies(instructions, &mut body);
        traced.push(CompiledFunction {
            symbol: function.symbol.to_owned(),
            position: function.position,
            end: instructions
                .iter()
                .rfind(|last| !matches!(last.opcode, "s_nop" | "s_code_end" | ""))
                .map_or(function.position, |last| last.position),
            gpu: gpu.map(str::to_owned),
            body,
            entry: function.entry,
            blind_spot: trace.blind_spot,
            ..CompiledFunction::default()
        });
    }
    Listing { functions: traced, declared }
}

/// With no descriptor, the pointer is told from the loads. Of the pointers that a kernel can start with it is the
/// last, after those to the dispatch packet and the queue, unless preloaded arguments follow. Then the kernel starts
/// with loads for old firmware and a branch, and those loads use no other.
fn guess(graph: &Graph<'_>, instructions: &[Instruction<'_>], offset_unit: i64) -> Trace {
    let mut after_loads =
        instructions.iter().skip_while(|instruction| instruction.starts_with(&["s_load", "s_wait"]));
    let mut candidates = [8, 6, 4, 2, 0];
    if after_loads.next().is_some_and(|instruction| instruction.flow() == Flow::Branch) {
        candidates.reverse();
    }
    for sgpr in candidates {
        let reads = graph.trace(sgpr, offset_unit).reads;
        if reads.iter().any(|read| read.bytes().is_some() && read.address.precision == Precision::Exact) {
            return Trace { reads, blind_spot: Some(BlindSpot::GuessedPointer { sgpr: sgpr.into() }) };
        }
    }
    Trace { reads: Vec::new(), blind_spot: Some(BlindSpot::Excerpt) }
}

struct Label<'a> {
    name: &'a str,
    position: usize,
    /// The index of the instruction after it.
    next: usize,
}

struct Function<'a> {
    symbol: &'a str,
    position: usize,
    instructions: Range<usize>,
    entry: Option<EntryRegisters>,
}

/// The directives that are being read, which hold no instruction.
#[derive(Default)]
enum Within<'a> {
    #[default]
    Code,
    Descriptor(&'a str, UserSgprs),
    /// Up to a line that starts with this.
    Skipped(&'static str),
}

#[derive(Default)]
struct Program<'a> {
    instructions: Vec<Instruction<'a>>,
    labels: Vec<Label<'a>>,
    /// The indices of the instructions that follow the labels of each name, in order.
    places: FxHashMap<&'a str, Vec<usize>>,
    descriptors: FxHashMap<&'a str, EntryRegisters>,
    gpu: Option<String>,
    has_metadata: bool,
    within: Within<'a>,
}

impl<'a> Program<'a> {
    fn add_line(&mut self, position: usize, line: &'a str) {
        let comment_start = memchr::memchr2_iter(b';', b'/', line.as_bytes())
            .find(|&index| line[index..].starts_with(';') || line[index..].starts_with("//"));
        let (code, comment) = line.split_at(comment_start.unwrap_or(line.len()));
        let code = code.trim_ascii().trim_matches('\u{a0}');
        if code.is_empty() {
            return;
        }
        match &mut self.within {
            Within::Code => self.add_code(position, code, comment),
            Within::Skipped(end) if code.starts_with(*end) => self.within = Within::Code,
            Within::Skipped(_) => {}
            Within::Descriptor(symbol, sgprs) => {
                let (directive, value) = split_word(code);
                let value = integer(value).and_then(|value| u8::try_from(value).ok()).unwrap_or(0);
                match directive.trim_start_matches(".amdhsa_user_sgpr_") {
                    ".end_amdhsa_kernel" => {
                        self.descriptors.insert(symbol, sgprs.entry_registers());
                        self.within = Within::Code;
                    }
                    name => sgprs.set(name, value),
                }
            }
        }
    }

    fn add_code(&mut self, position: usize, code: &'a str, comment: &str) {
        if let Some(label) = code.strip_suffix(':') {
            // llvm-objdump writes `0000000000001000 <name>:`.
            let is_address = |word: &str| word.bytes().all(|byte| byte.is_ascii_hexdigit());
            let symbol = label.split_once('<').filter(|(before, _)| is_address(before.trim_end()));
            match symbol.and_then(|(_, name)| name.strip_suffix('>')) {
                Some(name) => self.add_label(position, name),
                None if label.starts_with("Disassembly of") => {}
                None => self.add_label(position, label),
            }
            return;
        }
        let (word, rest) = split_word(code);
        if let Some(label) = word.strip_suffix(':')
            && Instruction::parse(0, None, rest).is_some()
        {
            self.add_label(position, label);
            self.instructions.extend(Instruction::parse(position, None, rest));
            return;
        }
        let address = comment
            .strip_prefix("// ")
            .and_then(|rest| u64::from_str_radix(rest.split_once(':')?.0, 16).ok());
        match word {
            ".amdhsa_kernel" => self.within = Within::Descriptor(rest, UserSgprs::default()),
            ".amdgcn_target" => self.gpu = gpu_of(rest),
            ".amdgpu_metadata" => {
                self.has_metadata = true;
                self.within = Within::Skipped(".end_amdgpu_metadata");
            }
            ".amd_kernel_code_t" => self.within = Within::Skipped(".end_amd_kernel_code_t"),
            ".macro" => self.within = Within::Skipped(".endm"),
            // Data among a disassembly's instructions is one that the disassembler did not know.
            _ if word.starts_with('.') && address.is_none() => {}
            // The heading of llvm-objdump, and what its `-r` puts under an instruction.
            _ if code.ends_with("elf64-amdgpu") || rest.starts_with("R_AMDGPU_") => {}
            _ => {
                let not_understood = Instruction { position, address, opcode: "", operands: "" };
                self.instructions.push(Instruction::parse(position, address, code).unwrap_or(not_understood));
            }
        }
    }

    fn add_label(&mut self, position: usize, name: &'a str) {
        let next = self.instructions.len();
        self.labels.push(Label { name, position, next });
        self.places.entry(name).or_default().push(next);
    }

    /// The index within `function` of the instruction that a branch leads to.
    fn target(&self, branch: &Instruction<'_>, function: &Range<usize>) -> Option<usize> {
        let operand = split_word(branch.operands).0;
        if let Some(dwords) = integer(operand) {
            // It counts from the next instruction, and is printed without its sign.
            let address = branch.address?.checked_add_signed(4 + 4 * i64::from(dwords as i16))?;
            let instructions = &self.instructions[function.clone()];
            return instructions.binary_search_by_key(&Some(address), |instruction| instruction.address).ok();
        }
        let places = self.places.get(operand)?;
        let index = places.get(places.partition_point(|&index| index < function.start))?;
        function.contains(index).then(|| index - function.start)
    }

    /// The kernels. Where no descriptor names one, they are the code that nothing leads to and that ends a program.
    fn functions(&self, context: &Context<'_>) -> Vec<Function<'a>> {
        let entry = |name: &str| self.descriptors.get(name).or_else(|| context.entries.get(name)).copied();
        let has_descriptors = self.labels.iter().any(|label| entry(label.name).is_some());
        let branches = self.instructions.iter().filter(|instruction| instruction.flow() != Flow::Next);
        let targets: FxHashSet<&str> = branches.map(|branch| split_word(branch.operands).0).collect();
        let is_start = |label: &&Label<'_>| {
            if has_descriptors {
                return entry(label.name).is_some() || label.name.starts_with(".Lfunc_end");
            }
            let mut before = self.instructions[..label.next].iter().rev();
            let previous = before.find(|instruction| !matches!(instruction.opcode, "s_nop" | ""));
            let is_fallen_into = previous
                .is_some_and(|previous| matches!(previous.flow(), Flow::Next | Flow::ConditionalBranch));
            !label.name.starts_with('.') && !targets.contains(label.name) && !is_fallen_into
        };

        let mut functions = Vec::new();
        if !has_descriptors && let Some(first) = self.instructions.first() {
            functions.push(Function {
                symbol: "",
                position: first.position,
                instructions: 0..0,
                entry: None,
            });
        }
        for label in self.labels.iter().filter(is_start) {
            let instructions = label.next..label.next;
            functions.push(Function {
                symbol: label.name,
                position: label.position,
                instructions,
                entry: entry(label.name),
            });
        }
        let mut end = self.instructions.len();
        for function in functions.iter_mut().rev() {
            function.instructions.end = end;
            end = function.instructions.start;
        }
        functions.retain(|function| {
            let instructions = &self.instructions[function.instructions.clone()];
            let has =
                |starts: &[&str]| instructions.iter().any(|instruction| instruction.starts_with(starts));
            let is_kernel = || has(&["s_endpgm"]) || (has(&["s_load"]) && !has(&["s_setpc", "s_set_pc"]));
            if has_descriptors { function.entry.is_some() } else { is_kernel() }
        });
        functions
    }
}
