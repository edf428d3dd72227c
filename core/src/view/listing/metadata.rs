//! An AMD kernel's metadata as the YAML that llc prints. AMDGPU Usage, "Code Object V3 Metadata".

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
    let Some(size) = lowering.size else { return };
    let has_arguments = !lowering.slots.is_empty() || !lowering.hidden.is_empty();
    sheet.plain(format_args!("  - .args:{}", if has_arguments { "" } else { "           []" }));
    for slot in &lowering.slots {
        if let Declaration::ValueKind(kind) = slot.declaration {
            argument(sheet, slot.offset.unwrap_or_default(), slot.size, kind);
        }
    }
    for hidden in &lowering.hidden {
        argument(sheet, hidden.offset, hidden.size, hidden.kind);
    }
    let name = symbol(&signature.symbol);
    sheet.plain(format_args!("    .kernarg_segment_align: {}", lowering.align.unwrap_or_default().bytes()));
    sheet.plain(format_args!("    .kernarg_segment_size: {size}"));
    sheet.plain(format_args!("    .name:           {name}"));
    if detail == Detail::Whole {
        sheet.plain(format_args!("    .symbol:         {name}.kd"));
        sheet.plain(format_args!("    .wavefront_size: {}", Chip::of(target).wavefront_size()));
        sheet.plain(format_args!("    .max_flat_workgroup_size: 1024"));
        for key in ["group_segment_fixed_size", "private_segment_fixed_size", "sgpr_count", "vgpr_count"] {
            sheet.plain(format_args!("    .{key}: 0"));
        }
    }
}

fn argument(sheet: &mut Sheet, offset: u64, size: u64, kind: &str) {
    let bytes = offset..offset + size;
    let mut digits = itoa::Buffer::new();
    sheet.joined("      - .offset:         ", digits.format(offset)).about_segment(bytes.clone());
    sheet.joined("        .size:           ", digits.format(size)).about_segment(bytes.clone());
    sheet.joined("        .value_kind:     ", kind).about_segment(bytes);
}
