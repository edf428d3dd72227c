//! An AMD function as assembly that llvm-mc accepts: a kernel's loads, or a device function's registers.
//!
//! The segment's address and the preloaded arguments are where the ABI puts them. The loads' results are made up,
//! and overwrite neither.

use std::fmt::Write;

use super::{Detail, Entry, Sheet, for_each_entry, repeat_line, symbol, variadic_lines};
use crate::abi::amdgpu::chip::Chip;
use crate::abi::plan::{Access, Declaration, LoadFamily, Lowering, Op, Rewrite, Slot, Why};
use crate::base::options::Os;
use crate::base::target::{Arch, Target};
use crate::base::text::push_number;
use crate::base::units::Align;
use crate::model::ir::{Origin, Types};
use crate::report::{Function, Lowered};

pub(crate) const COMMENT: &str = ";";

#[inline(never)]
pub(crate) fn code(
    sheet: &mut Sheet,
    function: &Function,
    lowered: &Lowered,
    types: &Types,
    target: &Target,
    detail: Detail,
) {
    let Lowered { signature, lowering } = lowered;
    let name = symbol(&signature.symbol);
    let chip = Chip::of(target);
    sheet.plain(format_args!("{name}:"));
    if target.gpu.arch == Arch::R600 {
        for slot in &lowering.slots {
            constant_buffer_line(sheet, function, slot);
        }
        return;
    }
    if signature.is_kernel && target.os == Os::Mesa3d {
        kernel_code_block(sheet, lowering);
    }
    for slot in lowering.slots.iter().chain(&lowering.result) {
        location_lines(sheet, function.name_of(slot.origin), slot, detail);
    }
    if signature.is_kernel {
        loads(sheet, lowering, chip);
        sheet.instruction("s_endpgm", format_args!(""));
        return;
    }
    variadic_lines(sheet, lowering, types);
    return_line(sheet, chip);
    if let Some(rewrite) = &lowering.rewrite {
        let moved: Vec<_> =
            rewrite.params.iter().map(|&index| function.name_of(lowering.slots[index].origin)).collect();
        rewritten_body(sheet, &name, rewrite, &moved.join(", "), types, detail);
        return_line(sheet, chip);
    }
}

fn return_line(sheet: &mut Sheet, chip: Chip) {
    sheet.instruction(chip.return_opcode(), format_args!("s[30:31]"));
}

fn rewritten_body(
    sheet: &mut Sheet,
    name: &str,
    rewrite: &Rewrite,
    moved: &str,
    types: &Types,
    detail: Detail,
) {
    sheet.blank();
    sheet.plain(format_args!("{name}.body:"));
    sheet.comment(&format!("returns {}, which holds {moved}", types.spell(rewrite.returned, false)));
    sheet.comment(&format!("{name} becomes a stub that calls this and stores the results"));
    let first = sheet.lines.len();
    location_lines(sheet, "returned", &rewrite.result, detail);
    // The diagram has no ruler for this struct.
    for line in &mut sheet.lines[first..] {
        line.subject = None;
    }
}

/// R600 reads its arguments from a constant buffer of four-dword registers.
fn constant_buffer_line(sheet: &mut Sheet, function: &Function, slot: &Slot) {
    let dword = slot.offset.unwrap_or_default() / 4;
    let channel = ["X", "Y", "Z", "W"][(dword % 4) as usize];
    let text = format!("{} starts at KC0[{}].{channel}", function.name_of(slot.origin), dword / 4);
    sheet.comment(&text).about_whole(slot);
}

/// A comment for each piece that arrives in a register or on the stack.
fn location_lines(sheet: &mut Sheet, label: &str, slot: &Slot, detail: Detail) {
    if slot.pieces.distinct().iter().all(|piece| piece.location.is_none()) {
        if slot.declaration == Declaration::None {
            for remark in &slot.remarks {
                sheet.comment(&format!("{label}: {remark}")).about_whole(slot);
            }
        }
        return;
    }
    let base = if let Origin::Param { offset, .. } = slot.origin { offset } else { 0 };
    let prefix =
        if matches!(slot.origin, Origin::AddressOf(_) | Origin::Variadic) { "address of " } else { "" };
    // Repeats have no location by name, so there is nothing to spell out.
    let detail = if slot.pieces.folds().is_empty() { detail } else { Detail::Folded };
    for_each_entry(&slot.pieces, detail, &mut |entry| match entry {
        Entry::Repeat(bytes) => repeat_line(sheet, slot, bytes),
        Entry::Item(piece) => {
            let location = piece.location.map_or("later".to_owned(), |location| location.to_string());
            let register = piece.register.to_string();
            let text = format!("{location:<8} {register:<6} {prefix}{label}+{}", base + piece.offset);
            sheet.comment(&text).about(slot, piece.offset..piece.offset + piece.memory.bytes());
        }
    });
}

fn loads(sheet: &mut Sheet, lowering: &Lowering, chip: Chip) {
    if lowering.is_abridged {
        sheet.comment("loads that repeat an earlier pattern are left out");
    }
    const SGPRS: u64 = 96;
    let base = Base {
        pointer: format!("s[{}:{}]", lowering.pointer_sgpr, lowering.pointer_sgpr + 1),
        spare: lowering.free_sgpr,
    };
    let first = (base.spare + 1).next_multiple_of(4);
    let mut sgprs = RegisterFile { prefix: 's', first, count: SGPRS - first, next: 0 };
    let mut vgprs = RegisterFile { prefix: 'v', first: 2, count: 128, next: 0 };
    let mut operands = String::with_capacity(64);
    for load in &lowering.loads {
        operands.clear();
        match load.op {
            Op::Gcn { family: LoadFamily::Scalar, .. } => {
                sgprs.take(load.size.div_ceil(4), &mut operands);
                scalar_address(sheet, load, &base, chip, &mut operands);
            }
            Op::Gcn { family, .. } => {
                vgprs.take(load.size.div_ceil(4), &mut operands);
                vector_address(sheet, load, &base, family, chip, &mut operands);
            }
            Op::Ptx { .. } => continue,
        }
        sheet.access(load, |text| text.push_str(&operands)).about_segment(load.offset..load.end());
        if let Why::EnclosingDword { shift: shift @ 1.. } = load.why {
            sheet.annotate(format_args!("then >> {shift}"));
        }
    }
}

/// The registers that a load's address is made from.
struct Base {
    pointer: String,
    /// The SGPR for an offset.
    spare: u64,
}

/// Appends the address operands. An offset that is too large for an immediate gets a line of its own.
fn scalar_address(sheet: &mut Sheet, load: &Access, base: &Base, chip: Chip, operands: &mut String) {
    if let Some(immediate) = chip.scalar_offset(load.offset) {
        operands.push_str(", ");
        operands.push_str(&base.pointer);
        _ = write!(operands, ", {immediate:#x}");
    } else {
        sheet.instruction("s_mov_b32", format_args!("s{}, {:#x}", base.spare, load.offset));
        _ = write!(operands, ", {}, s{}", base.pointer, base.spare);
    }
}

fn vector_address(
    sheet: &mut Sheet,
    load: &Access,
    base: &Base,
    family: LoadFamily,
    chip: Chip,
    operands: &mut String,
) {
    match family {
        LoadFamily::Flat => operands.push_str(", v[0:1]"),
        // The last four SGPRs stand for a descriptor of the segment.
        LoadFamily::Buffer => operands.push_str(", off, s[96:99], 0"),
        LoadFamily::Global | LoadFamily::Scalar => operands.extend([", v0, ", &base.pointer]),
    }
    if load.offset == 0 {
        return;
    }
    if family == LoadFamily::Flat || load.offset > chip.largest_vector_offset() {
        sheet.comment(&format!("the address registers hold the segment's address + {}", load.offset));
    } else {
        _ = write!(operands, " offset:{}", load.offset);
    }
}

/// Hands out destination registers, starting over when they run out.
struct RegisterFile {
    prefix: char,
    first: u64,
    count: u64,
    /// Counted from `first`.
    next: u64,
}

impl RegisterFile {
    /// Appends a run of registers. The assembler wants it aligned to its length, up to 4.
    fn take(&mut self, dwords: u64, text: &mut String) {
        let aligned = self.next.next_multiple_of(dwords.next_power_of_two().min(4));
        let start = if aligned + dwords > self.count { 0 } else { aligned };
        self.next = start + dwords;
        let number = self.first + start;
        text.push(self.prefix);
        if dwords == 1 {
            push_number(text, number);
            return;
        }
        text.push('[');
        push_number(text, number);
        text.push(':');
        push_number(text, number + dwords - 1);
        text.push(']');
    }
}

/// Mesa states the segment before the code. LLVM: `AMDGPUAsmPrinter::getAmdKernelCode`.
fn kernel_code_block(sheet: &mut Sheet, lowering: &Lowering) {
    let Some(size) = lowering.size else { return };
    let exponent = lowering.align.unwrap_or_default().max(Align::SIXTEEN).bytes().ilog2();
    sheet.instruction(".amd_kernel_code_t", format_args!(""));
    sheet.instruction("", format_args!("  kernarg_segment_byte_size = {size}"));
    sheet.instruction("", format_args!("  kernarg_segment_alignment = {exponent}"));
    sheet.instruction(".end_amd_kernel_code_t", format_args!(""));
}
