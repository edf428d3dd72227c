//! An AMD function as assembly that llvm-mc accepts: a kernel's loads, or a device function's registers.
//!
//! The loads' registers are made up. The segment's address is taken to be in `s[4:5]`.

use std::fmt::Write;

use super::{Detail, Entry, Sheet, for_each_entry, repeat_line, symbol, variadic_lines};
use crate::abi::amdgpu::chip::Chip;
use crate::abi::plan::{Access, Declaration, LoadFamily, Lowering, Op, Rewrite, Slot, Why};
use crate::base::options::Os;
use crate::base::target::{Arch, Target};
use crate::base::units::Align;
use crate::model::ir::{Origin, Types};
use crate::report::{Function, Lowered};

pub(crate) const COMMENT: &str = ";";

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
    // The low registers hold the pointers that a kernel starts with.
    let mut sgprs = RegisterFile { prefix: 's', first: 8, count: 88, next: 0 };
    let mut vgprs = RegisterFile { prefix: 'v', first: 2, count: 128, next: 0 };
    let mut operands = String::new();
    for load in &lowering.loads {
        operands.clear();
        match load.op {
            Op::Gcn { family: LoadFamily::Scalar, .. } => {
                sgprs.take(load.size.div_ceil(4), &mut operands);
                scalar_address(sheet, load, chip, &mut operands);
            }
            Op::Gcn { family, .. } => {
                vgprs.take(load.size.div_ceil(4), &mut operands);
                vector_address(sheet, load, family, chip, &mut operands);
            }
            Op::Ptx { .. } => continue,
        }
        sheet.access(load, &operands).about_segment(load.offset..load.end());
        if let Why::EnclosingDword { shift: shift @ 1.. } = load.why {
            sheet.annotate(format_args!("then >> {shift}"));
        }
    }
}

/// Appends the address operands. An offset that is too large for an immediate gets a line of its own.
fn scalar_address(sheet: &mut Sheet, load: &Access, chip: Chip, operands: &mut String) {
    if let Some(immediate) = chip.scalar_offset(load.offset) {
        _ = write!(operands, ", s[4:5], {immediate:#x}");
    } else {
        sheet.instruction("s_mov_b32", format_args!("s6, {:#x}", load.offset));
        operands.push_str(", s[4:5], s6");
    }
}

fn vector_address(sheet: &mut Sheet, load: &Access, family: LoadFamily, chip: Chip, operands: &mut String) {
    operands.push_str(match family {
        LoadFamily::Flat => ", v[0:1]",
        LoadFamily::Buffer => ", off, s[0:3], 0",
        LoadFamily::Global | LoadFamily::Scalar => ", v0, s[4:5]",
    });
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
        if dwords == 1 {
            _ = write!(text, "{}{number}", self.prefix);
        } else {
            _ = write!(text, "{}[{number}:{}]", self.prefix, number + dwords - 1);
        }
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
