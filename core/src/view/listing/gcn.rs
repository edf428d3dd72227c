//! An AMD function's loads or registers as assembly.

use std::fmt::{self, Display};

use super::{Detail, Entry, Sheet, entries, repeat_line, symbol, variadic_lines};
use crate::abi::amdgpu::chip::Chip;
use crate::abi::plan::{Access, Declaration, Home, Lowering, Op, Slot, Why};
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
    let (name, chip) = (symbol(&signature.symbol), Chip::of(target));
    sheet.plain(format_args!("{name}:"));
    if target.gpu.arch == Arch::R600 {
        return lowering.slots.iter().for_each(|slot| constant_buffer_line(sheet, function, slot));
    }
    if signature.is_kernel && target.os == Os::Mesa3d {
        kernel_code_block(sheet, lowering);
    }
    for slot in lowering.slots.iter().chain(&lowering.result) {
        homes(sheet, label(function, slot), slot, detail);
    }
    if signature.is_kernel {
        let mut registers = Registers::default();
        lowering.loads.iter().for_each(|load| registers.load(sheet, load, chip));
        sheet.instruction("s_endpgm", format_args!(""));
        return;
    }
    variadic_lines(sheet, lowering, types);
    let jump = if chip.gfx >= 0x1250 { "s_set_pc_i64" } else { "s_setpc_b64" };
    sheet.instruction(jump, format_args!("s[30:31]"));
    if let Some(rewrite) = &lowering.rewrite {
        let moved: Vec<_> =
            rewrite.params.iter().map(|&index| label(function, &lowering.slots[index])).collect();
        sheet.plain(format_args!(""));
        sheet.plain(format_args!("{name}.body:"));
        let returned = types.spell(rewrite.returned, false);
        sheet.comment(&format!("returns {returned}, which holds {}", moved.join(", ")));
        sheet.comment(&format!("{name} becomes a stub that calls this and stores the results"));
        let first = sheet.lines.len();
        homes(sheet, "returned", &rewrite.result, detail);
        sheet.lines[first..].iter_mut().for_each(|line| line.subject = None);
        sheet.instruction(jump, format_args!("s[30:31]"));
    }
}

fn label<'a>(function: &'a Function, slot: &Slot) -> &'a str {
    match slot.origin {
        Origin::Param { index, .. } | Origin::AddressOf(Some(index)) => &function.params[index].name,
        Origin::Result | Origin::AddressOf(None) => "result",
        Origin::Variadic => "...",
    }
}

fn constant_buffer_line(sheet: &mut Sheet, function: &Function, slot: &Slot) {
    let dword = slot.offset.unwrap_or_default() / 4;
    let place = format!("KC0[{}].{}", dword / 4, ["X", "Y", "Z", "W"][dword as usize % 4]);
    sheet.comment(&format!("{} starts at {place}", label(function, slot))).about(slot, 0, slot.size);
}

fn homes(sheet: &mut Sheet, label: &str, slot: &Slot, detail: Detail) {
    if slot.pieces.distinct().iter().all(|piece| piece.home.is_none()) {
        if let (Some(remark), Declaration::None) = (&slot.remark, slot.declaration) {
            sheet.comment(&format!("{label}: {remark}")).about(slot, 0, slot.size);
        }
        return;
    }
    let (base, what) = match slot.origin {
        Origin::Param { offset, .. } => (offset, ""),
        Origin::AddressOf(_) | Origin::Variadic => (0, "address of "),
        Origin::Result => (0, ""),
    };
    let is_folded = !slot.pieces.folds().is_empty();
    entries(&slot.pieces, if is_folded { Detail::Folded } else { detail }, &mut |entry| match entry {
        Entry::Repeat(bytes) => repeat_line(sheet, slot, bytes),
        Entry::Item(piece) => {
            let home = piece.home.as_ref().map_or("later".to_owned(), Home::to_string);
            let (register, offset) = (piece.register.to_string(), base + piece.offset);
            let line = sheet.comment(&format!("{home:<8} {register:<6} {what}{label}+{offset}"));
            line.about(slot, piece.offset, piece.memory.bytes());
        }
    });
}

/// Hands out destination registers, starting over when they run out.
#[derive(Default)]
struct Registers {
    scalar: u64,
    vector: u64,
}

impl Registers {
    const FIRST_SGPR: u64 = 8;
    const SGPRS: u64 = 88;
    const FIRST_VGPR: u64 = 2;
    const VGPRS: u64 = 128;

    fn take(next: &mut u64, file: char, (first, count): (u64, u64), dwords: u64) -> impl Display + use<> {
        let aligned = next.next_multiple_of(dwords.next_power_of_two().min(4));
        let start = if aligned + dwords > count { 0 } else { aligned };
        *next = start + dwords;
        let start = first + start;
        fmt::from_fn(move |out| match dwords {
            1 => write!(out, "{file}{start}"),
            _ => write!(out, "{file}[{start}:{}]", start + dwords - 1),
        })
    }

    fn load(&mut self, sheet: &mut Sheet, load: &Access, chip: Chip) {
        let Op::Gcn { family, .. } = load.op else { return };
        let (dwords, offset) = (load.size.div_ceil(4), load.offset);
        let comment = match load.why {
            Why::EnclosingDword { shift } if shift > 0 => format!("then >> {shift}"),
            _ => String::new(),
        };
        let write = |sheet: &mut Sheet, operands: fmt::Arguments<'_>| {
            let line = sheet.line(format_args!("\t{}", load.op), operands, &comment);
            line.about_segment(offset, load.size).why = Some((load.why, offset));
        };
        if family == "s" {
            let register = Self::take(&mut self.scalar, 's', (Self::FIRST_SGPR, Self::SGPRS), dwords);
            if let Some(immediate) = chip.scalar_offset(offset) {
                return write(sheet, format_args!("{register}, s[4:5], {immediate:#x}"));
            }
            sheet.instruction("s_mov_b32", format_args!("s6, {offset:#x}"));
            return write(sheet, format_args!("{register}, s[4:5], s6"));
        }
        let register = Self::take(&mut self.vector, 'v', (Self::FIRST_VGPR, Self::VGPRS), dwords);
        let immediate = if family == "flat" || offset > chip.largest_vector_offset() { 0 } else { offset };
        if immediate != offset {
            sheet.comment(&format!("the address registers hold the segment's address + {offset}"));
        }
        let address = match family {
            "global" => "v0, s[4:5]",
            "flat" => "v[0:1]",
            _ => "off, s[0:3], 0",
        };
        match immediate {
            0 => write(sheet, format_args!("{register}, {address}")),
            _ => write(sheet, format_args!("{register}, {address} offset:{immediate}")),
        }
    }
}

/// Mesa states the segment before the code.
fn kernel_code_block(sheet: &mut Sheet, lowering: &Lowering) {
    let (Some(size), Some(align)) = (lowering.size, lowering.align) else { return };
    let exponent = align.max(Align::SIXTEEN).bytes().ilog2();
    sheet.instruction(".amd_kernel_code_t", format_args!(""));
    sheet.instruction("", format_args!("  kernarg_segment_byte_size = {size}"));
    sheet.instruction("", format_args!("  kernarg_segment_alignment = {exponent}"));
    sheet.instruction(".end_amd_kernel_code_t", format_args!(""));
}
