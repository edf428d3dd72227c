//! An AMD kernel's metadata as the YAML that llc prints. AMDGPU Usage, "Code Object V3 Metadata".

use super::{Detail, Line, Sheet, symbol};
use crate::abi::amdgpu::chip::Chip;
use crate::abi::plan::Declaration;
use crate::base::options::Os;
use crate::base::target::Target;
use crate::base::text::push_number;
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
    sheet.fixed(if has_arguments { "  - .args:" } else { "  - .args:           []" });
    for slot in &lowering.slots {
        if let Declaration::ValueKind(kind) = slot.declaration {
            argument(sheet, slot.offset.unwrap_or_default(), slot.size, kind);
        }
    }
    for hidden in &lowering.hidden {
        argument(sheet, hidden.offset, hidden.size, hidden.kind);
    }
    let name = symbol(&signature.symbol);
    number(sheet, "    .kernarg_segment_align: ", lowering.align.unwrap_or_default().bytes());
    number(sheet, "    .kernarg_segment_size: ", size);
    sheet.plain_with(|text| text.extend(["    .name:           ", &name]));
    if detail == Detail::Whole {
        sheet.plain_with(|text| text.extend(["    .symbol:         ", &name, ".kd"]));
        number(sheet, "    .wavefront_size: ", Chip::of(target).wavefront_size().into());
        sheet.fixed("    .max_flat_workgroup_size: 1024");
        sheet.fixed("    .group_segment_fixed_size: 0");
        sheet.fixed("    .private_segment_fixed_size: 0");
        sheet.fixed("    .sgpr_count: 0");
        sheet.fixed("    .vgpr_count: 0");
    }
}

fn argument(sheet: &mut Sheet, offset: u64, size: u64, kind: &str) {
    let bytes = offset..offset + size;
    number(sheet, "      - .offset:         ", offset).about_segment(bytes.clone());
    number(sheet, "        .size:           ", size).about_segment(bytes.clone());
    let line = sheet.plain_with(|text| {
        text.push_str("        .value_kind:     ");
        text.push_str(kind);
    });
    line.about_segment(bytes);
}

#[inline]
fn number<'a>(sheet: &'a mut Sheet, key: &str, value: u64) -> &'a mut Line {
    sheet.plain_with(|text| {
        text.push_str(key);
        push_number(text, value);
    })
}
