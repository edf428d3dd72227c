//! An AMD function's loads or registers as assembly, and a kernel's metadata.

use super::{Detail, Entry, Line, Subject, entries, repeat_line, symbol};
use crate::amdgpu::chip::Chip;
use crate::ir::{Origin, Types};
use crate::options::Os;
use crate::plan::{Access, Declaration, Home, Op, Slot, Why};
use crate::report::{Function, Lowered};
use crate::target::{Arch, Target};
use crate::units::Align;

pub(crate) fn code(
    function: &Function,
    lowered: &Lowered,
    types: &Types,
    target: &Target,
    detail: Detail,
) -> Vec<Line> {
    let Lowered { signature, lowering } = lowered;
    let (name, chip) = (symbol(&signature.symbol), Chip::of(target));
    let mut lines = vec![Line::plain(format!("{name}:"))];
    if target.gpu.arch == Arch::R600 {
        lines.extend(lowering.slots.iter().map(|slot| constant_buffer_line(function, slot)));
        return lines;
    }
    if signature.is_kernel {
        lines.extend(kernel_code_block(lowered, target));
    }
    for slot in lowering.slots.iter().chain(&lowering.result) {
        homes(&mut lines, label(function, slot), slot, detail);
    }
    if signature.is_kernel {
        let mut registers = Registers::default();
        for load in &lowering.loads {
            registers.load(load, chip, &mut lines);
        }
        lines.push(Line::instruction("s_endpgm", ""));
        return lines;
    }
    for (offset, ty) in &lowering.variadic {
        lines.push(Line::comment(format!(
            "the buffer of extra arguments holds {} at {offset}",
            types.spell(*ty, false)
        )));
    }
    let ret =
        || Line::instruction(if chip.gfx >= 0x1250 { "s_set_pc_i64" } else { "s_setpc_b64" }, "s[30:31]");
    lines.push(ret());
    if let Some(rewrite) = &lowering.rewrite {
        let moved: Vec<_> =
            rewrite.params.iter().map(|&index| label(function, &lowering.slots[index])).collect();
        lines.extend([Line::default(), Line::plain(format!("{name}.body:"))]);
        lines.push(Line::comment(format!(
            "returns {}, which holds {}",
            types.spell(rewrite.returned, false),
            moved.join(", ")
        )));
        lines.push(Line::comment(format!("{name} becomes a stub that calls this and stores the results")));
        let first = lines.len();
        homes(&mut lines, "returned", &rewrite.result, detail);
        lines[first..].iter_mut().for_each(|line| line.subject = None);
        lines.push(ret());
    }
    lines
}

fn label<'a>(function: &'a Function, slot: &Slot) -> &'a str {
    match slot.origin {
        Origin::Param { index, .. } | Origin::AddressOf(Some(index)) => &function.params[index].name,
        Origin::Result | Origin::AddressOf(None) => "result",
        Origin::Variadic => "...",
    }
}

fn constant_buffer_line(function: &Function, slot: &Slot) -> Line {
    let dword = slot.offset.unwrap_or_default() / 4;
    let place = format!("KC0[{}].{}", dword / 4, ["X", "Y", "Z", "W"][dword as usize % 4]);
    Line::comment(format!("{} starts at {place}", label(function, slot)))
        .about(Subject::of(slot, 0, slot.size))
}

fn homes(lines: &mut Vec<Line>, label: &str, slot: &Slot, detail: Detail) {
    if slot.pieces.distinct().iter().all(|piece| piece.home.is_none()) {
        let remark = slot.remark.as_ref().filter(|_| slot.declaration == Declaration::None);
        lines.extend(remark.map(|remark| {
            Line::comment(format!("{label}: {remark}")).about(Subject::of(slot, 0, slot.size))
        }));
        return;
    }
    let (base, what) = match slot.origin {
        Origin::Param { offset, .. } => (offset, ""),
        Origin::AddressOf(_) | Origin::Variadic => (0, "address of "),
        Origin::Result => (0, ""),
    };
    let is_folded = !slot.pieces.folds().is_empty();
    for entry in entries(&slot.pieces, if is_folded { Detail::Folded } else { detail }) {
        lines.push(match entry {
            Entry::Repeat(bytes) => repeat_line(slot, bytes),
            Entry::Item(piece) => {
                let home = piece.home.as_ref().map_or("later".to_owned(), Home::to_string);
                let text = format!(
                    "{home:<8} {:<6} {what}{label}+{}",
                    piece.register.to_string(),
                    base + piece.offset
                );
                Line::comment(text).about(Subject::of(slot, piece.offset, piece.memory.bytes()))
            }
        });
    }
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

    fn take(next: &mut u64, file: char, (first, count): (u64, u64), dwords: u64) -> String {
        let aligned = next.next_multiple_of(dwords.next_power_of_two().min(4));
        let start = if aligned + dwords > count { 0 } else { aligned };
        *next = start + dwords;
        let start = first + start;
        if dwords == 1 { format!("{file}{start}") } else { format!("{file}[{start}:{}]", start + dwords - 1) }
    }

    fn load(&mut self, load: &Access, chip: Chip, lines: &mut Vec<Line>) {
        let Op::Gcn { family, .. } = load.op else { return };
        let (dwords, offset) = (load.size.div_ceil(4), load.offset);
        let operands = if family == "s" {
            let register = Self::take(&mut self.scalar, 's', (Self::FIRST_SGPR, Self::SGPRS), dwords);
            match chip.scalar_offset(offset) {
                Some(immediate) => format!("{register}, s[4:5], {immediate:#x}"),
                None => {
                    lines.push(Line::instruction("s_mov_b32", format!("s6, {offset:#x}")));
                    format!("{register}, s[4:5], s6")
                }
            }
        } else {
            let register = Self::take(&mut self.vector, 'v', (Self::FIRST_VGPR, Self::VGPRS), dwords);
            let immediate =
                if family == "flat" || offset > chip.largest_vector_offset() { 0 } else { offset };
            let suffix = if immediate == 0 { String::new() } else { format!(" offset:{immediate}") };
            if immediate != offset {
                lines.push(Line::comment(format!(
                    "the address registers hold the segment's address + {offset}"
                )));
            }
            match family {
                "global" => format!("{register}, v0, s[4:5]{suffix}"),
                "flat" => format!("{register}, v[0:1]"),
                _ => format!("{register}, off, s[0:3], 0{suffix}"),
            }
        };
        let comment = match load.why {
            Why::EnclosingDword { shift } if shift > 0 => format!("then >> {shift}"),
            _ => String::new(),
        };
        let line = Line {
            comment,
            why: Some((load.why, offset)),
            ..Line::instruction(load.op.mnemonic(), operands)
        };
        lines.push(line.about(Some(Subject::Segment(offset..offset + load.size))));
    }
}

/// Mesa states the segment before the code.
fn kernel_code_block(lowered: &Lowered, target: &Target) -> Vec<Line> {
    let has_block = target.os == Os::Mesa3d;
    let (Some(size), Some(align), true) = (lowered.lowering.size, lowered.lowering.align, has_block) else {
        return Vec::new();
    };
    vec![
        Line::instruction(".amd_kernel_code_t", ""),
        Line::instruction("", format!("  kernarg_segment_byte_size = {size}")),
        Line::instruction(
            "",
            format!("  kernarg_segment_alignment = {}", align.max(Align::SIXTEEN).bytes().ilog2()),
        ),
        Line::instruction(".end_amd_kernel_code_t", ""),
    ]
}

pub(crate) fn has_metadata(target: &Target) -> bool {
    target.gpu.gfx() != 0 && target.os == Os::AmdHsa
}

/// One item of `amdhsa.kernels`. Keys that depend on the body are there only for the assembler.
pub(crate) fn metadata(lowered: &Lowered, target: &Target, detail: Detail) -> Vec<Line> {
    let Lowered { signature, lowering } = lowered;
    let (Some(size), Some(align)) = (lowering.size, lowering.align) else { return Vec::new() };
    let explicit = lowering.slots.iter().filter_map(|slot| match slot.declaration {
        Declaration::ValueKind(kind) => Some((slot.offset?, slot.size, kind)),
        _ => None,
    });
    let mut lines = Vec::new();
    for (offset, size, kind) in
        explicit.chain(lowering.hidden.iter().map(|own| (own.offset, own.size, own.kind)))
    {
        let rows = [
            format!("- .offset:         {offset}"),
            format!("  .size:           {size}"),
            format!("  .value_kind:     {kind}"),
        ];
        lines.extend(rows.map(|row| {
            Line::plain(format!("      {row}")).about(Some(Subject::Segment(offset..offset + size)))
        }));
    }
    lines.insert(0, Line::plain(if lines.is_empty() { "  - .args:           []" } else { "  - .args:" }));
    let name = symbol(&signature.symbol);
    let mut keys = vec![
        format!("kernarg_segment_align: {}", align.bytes()),
        format!("kernarg_segment_size: {size}"),
        format!("name:           {name}"),
    ];
    if detail == Detail::Whole {
        let lanes = if Chip::of(target).generation() >= 10 { 32 } else { 64 };
        keys.extend([
            format!("symbol:         {name}.kd"),
            format!("wavefront_size: {lanes}"),
            "max_flat_workgroup_size: 1024".to_owned(),
        ]);
        keys.extend(
            ["group_segment_fixed_size", "private_segment_fixed_size", "sgpr_count", "vgpr_count"]
                .map(|key| format!("{key}: 0")),
        );
    }
    lines.extend(keys.iter().map(|key| Line::plain(format!("    .{key}"))));
    lines
}
