//! Offsets in a kernel's argument block: the one place that assigns them.
//!
//! It takes the size and alignment that each value is passed at, and gives each its offset. Values follow one
//! another at their alignment, but on some NVIDIA GPUs it is their address that is aligned, and on AMD with no
//! OS they follow a header:
//!
//! ```text
//! sm_90, (char, alignas(32) S):   0x210 [c]. . . . . . . 0x220 [S . . . ]     offsets 0 and 16
//! no OS, (char, double):          [36 bytes from the driver][c]. . . [d . . ]  offsets 36 and 44
//! ```

use crate::base::options::Os;
use crate::base::target::{Arch, Target};
use crate::base::units::{Align, Size};
use crate::model::shape::Extent;
use crate::model::unit::Placement;

/// The parameters that fit before ptxas moves them to the large form, which needs sm_70 and PTX 8.1.
/// Measured: `tests/recorded/ptxas.txt`.
pub(crate) const SMALL_BANK_LIMIT: Size = Size::from_bytes(4352);

/// Values that have been placed.
pub(crate) struct Block {
    pub offsets: Vec<Size>,
    /// Where the last value ends.
    pub end: Size,
}

/// The bytes that the driver puts before the first argument: with no OS, nine dwords of grid sizes.
/// LLVM: `AMDGPUSubtarget::getExplicitKernelArgOffset`.
pub(crate) fn driver_header(target: &Target) -> Size {
    if !target.gpu.is_nvidia() && target.os == Os::None { Size::from_bytes(36) } else { Size::ZERO }
}

/// The size of the values one after another, before any padding for the address or any header.
pub(crate) fn packed_size(values: &[Extent]) -> Size {
    values.iter().fold(Size::ZERO, |end, value| end.align_to(value.align) + value.size)
}

/// The constant-bank address of the first parameter, on the GPUs where ptxas aligns addresses, not offsets.
/// Measured: `tests/recorded/ptxas.txt`.
fn aligned_address(target: &Target, values: &[Extent]) -> Size {
    match target.gpu.arch {
        Arch::Nvidia(70..=89) if packed_size(values) <= SMALL_BANK_LIMIT => Size::from_bytes(0x160),
        Arch::Nvidia(90) => Size::from_bytes(0x210),
        _ => Size::ZERO,
    }
}

pub(crate) fn place(target: &Target, values: &[Extent]) -> Block {
    let header = driver_header(target);
    let base = aligned_address(target, values);
    let mut address = base;
    let mut offsets = Vec::with_capacity(values.len());
    for value in values {
        address = address.align_to(value.align);
        offsets.push(header + (address - base));
        address += value.size;
    }
    Block { offsets, end: header + (address - base) }
}

/// The offsets of those of these leading values that keep them whatever follows.
pub(crate) fn settled_offsets(target: &Target, leading: &[Extent]) -> Vec<Size> {
    let large_tail = Extent { size: SMALL_BANK_LIMIT + Size::from_bytes(1), align: Align::ONE };
    let followed = place(target, &[leading, &[large_tail]].concat()).offsets;
    let alone = place(target, leading).offsets;
    alone
        .into_iter()
        .zip(followed)
        .take_while(|(alone, followed)| alone == followed)
        .map(|(offset, _)| offset)
        .collect()
}

/// Places the values of a launch. Nothing after one of unknown size has an offset.
pub(crate) fn pack(target: &Target, values: &[Option<Extent>]) -> Placement {
    let known: Vec<Extent> = values.iter().map_while(|extent| *extent).collect();
    let listed = |offsets: Vec<Size>| offsets.into_iter().map(|offset| Some(offset.bytes())).collect();
    if known.len() < values.len() {
        return Placement { offsets: listed(settled_offsets(target, &known)), ..Placement::default() };
    }
    let block = place(target, &known);
    let align = known.iter().map(|value| value.align).max().unwrap_or(Align::ONE);
    Placement {
        offsets: listed(block.offsets),
        size: Some(block.end.bytes()),
        align: Some(align.bytes()),
        ..Placement::default()
    }
}
