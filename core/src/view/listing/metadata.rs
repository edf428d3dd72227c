//! An AMD kernel's metadata as YAML.

use super::{Detail, Sheet, symbol};
use crate::abi::amdgpu::chip::Chip;
use crate::abi::plan::Declaration;
use crate::base::options::Os;
use crate::base::target::Target;
use crate::report::Lowered;

pub(crate) const COMMENT: &str = "#";

pub(crate) fn exists(target: &Target) -> bool {
    target.gpu.gfx() != 0 && target.os == Os::AmdHsa
}

/// One item of `amdhsa.kernels`. Keys that depend on the body are there only for the assembler.
pub(crate) fn kernel(sheet: &mut Sheet, lowered: &Lowered, target: &Target, detail: Detail) {
    let Lowered { signature, lowering } = lowered;
    let (Some(size), Some(align)) = (lowering.size, lowering.align) else { return };
    let explicit = lowering.slots.iter().filter_map(|slot| match slot.declaration {
        Declaration::ValueKind(kind) => Some((slot.offset?, slot.size, kind)),
        _ => None,
    });
    let hidden = lowering.hidden.iter().map(|own| (own.offset, own.size, own.kind));
    let mut arguments = explicit.chain(hidden).peekable();
    sheet.plain(format_args!("  - .args:{}", if arguments.peek().is_none() { "           []" } else { "" }));
    for (offset, size, kind) in arguments {
        sheet.plain(format_args!("      - .offset:         {offset}")).about_segment(offset, size);
        sheet.plain(format_args!("        .size:           {size}")).about_segment(offset, size);
        sheet.plain(format_args!("        .value_kind:     {kind}")).about_segment(offset, size);
    }
    let name = symbol(&signature.symbol);
    sheet.plain(format_args!("    .kernarg_segment_align: {}", align.bytes()));
    sheet.plain(format_args!("    .kernarg_segment_size: {size}"));
    sheet.plain(format_args!("    .name:           {name}"));
    if detail == Detail::Whole {
        let lanes = if Chip::of(target).generation() >= 10 { 32 } else { 64 };
        sheet.plain(format_args!("    .symbol:         {name}.kd"));
        sheet.plain(format_args!("    .wavefront_size: {lanes}"));
        sheet.plain(format_args!("    .max_flat_workgroup_size: 1024"));
        for key in ["group_segment_fixed_size", "private_segment_fixed_size", "sgpr_count", "vgpr_count"] {
            sheet.plain(format_args!("    .{key}: 0"));
        }
    }
}
