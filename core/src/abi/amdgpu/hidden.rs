//! The arguments that a launcher appends to the kernarg segment.

use super::chip::Chip;
use crate::abi::plan::Hidden;
use crate::abi::rules::Amd;
use crate::base::options::{CodeObject, Os};
use crate::base::target::{HiddenBytes, Target};
use crate::model::ir::{Signature, Type, Types};

const MESA_BYTES: u64 = 16;

/// From code object 5 on: kind, offset, size, and the `amdgpu-no-*` attribute that leaves it out.
const MODERN: [(&str, u64, u64, &str); 22] = [
    ("hidden_block_count_x", 0, 4, ""),
    ("hidden_block_count_y", 4, 4, ""),
    ("hidden_block_count_z", 8, 4, ""),
    ("hidden_group_size_x", 12, 2, ""),
    ("hidden_group_size_y", 14, 2, ""),
    ("hidden_group_size_z", 16, 2, ""),
    ("hidden_remainder_x", 18, 2, ""),
    ("hidden_remainder_y", 20, 2, ""),
    ("hidden_remainder_z", 22, 2, ""),
    ("hidden_global_offset_x", 40, 8, ""),
    ("hidden_global_offset_y", 48, 8, ""),
    ("hidden_global_offset_z", 56, 8, ""),
    ("hidden_grid_dims", 64, 2, ""),
    ("hidden_hostcall_buffer", 80, 8, "amdgpu-no-hostcall-ptr"),
    ("hidden_multigrid_sync_arg", 88, 8, "amdgpu-no-multigrid-sync-arg"),
    ("hidden_heap_v1", 96, 8, "amdgpu-no-heap-ptr"),
    ("hidden_default_queue", 104, 8, "amdgpu-no-default-queue"),
    ("hidden_completion_action", 112, 8, "amdgpu-no-completion-action"),
    ("hidden_dynamic_lds_size", 120, 4, ""),
    ("hidden_private_base", 192, 4, ""),
    ("hidden_shared_base", 196, 4, ""),
    ("hidden_queue_ptr", 200, 8, "amdgpu-no-queue-ptr"),
];

/// Before it, eight bytes each, in this order. One that is left out keeps its place as `hidden_none`.
const LEGACY: [(&str, &str); 7] = [
    ("hidden_global_offset_x", ""),
    ("hidden_global_offset_y", ""),
    ("hidden_global_offset_z", ""),
    ("hidden_hostcall_buffer", "amdgpu-no-hostcall-ptr"),
    ("hidden_default_queue", "amdgpu-no-default-queue"),
    ("hidden_completion_action", "amdgpu-no-completion-action"),
    ("hidden_multigrid_sync_arg", "amdgpu-no-multigrid-sync-arg"),
];

pub(super) fn bytes(target: &Target, rules: &Amd, signature: &Signature) -> u64 {
    let all = match rules.code_object {
        None => 48,
        Some(CodeObject::V4) => 56,
        Some(_) => 256,
    };
    let is_unwanted = rules.hidden_by_default && signature.attribute("amdgpu-no-implicitarg-ptr").is_some();
    let stated =
        signature.attribute("amdgpu-implicitarg-num-bytes").and_then(|bytes| bytes.parse::<u32>().ok());
    match target.hidden {
        Some(HiddenBytes::Exactly(0)) if rules.hidden_by_default => 0,
        None if is_unwanted => 0,
        _ if target.os == Os::Mesa3d => MESA_BYTES,
        Some(HiddenBytes::All) => all,
        Some(HiddenBytes::Exactly(bytes)) => bytes.into(),
        None => stated.map_or(if rules.hidden_by_default { all } else { 0 }, u64::from),
    }
}

/// The entries of a block of `bytes` at `start`.
pub(super) fn list(
    types: &Types,
    target: &Target,
    rules: &Amd,
    signature: &Signature,
    start: u64,
    bytes: u64,
) -> Vec<Hidden> {
    let is_dropped =
        |attribute: &str| target.hidden != Some(HiddenBytes::All) && signature.attribute(attribute).is_some();
    let entry = |kind, offset, size| Hidden { kind, offset: start + offset, size };
    match rules.code_object {
        _ if bytes == 0 => Vec::new(),
        _ if target.os != Os::AmdHsa => vec![entry("hidden_unnamed", 0, bytes)],
        Some(CodeObject::V5 | CodeObject::V6) => {
            let is_needed = |kind: &str| match kind {
                "hidden_private_base" | "hidden_shared_base" => !Chip::of(target).has_aperture_registers(),
                "hidden_dynamic_lds_size" => {
                    signature.params.iter().any(|param| types[param.ty] == Type::Pointer(3))
                }
                _ => true,
            };
            let kept = MODERN
                .into_iter()
                .filter(|(kind, _, _, attribute)| !is_dropped(attribute) && is_needed(kind));
            kept.map(|(kind, offset, size, _)| entry(kind, offset, size)).collect()
        }
        version => {
            let slots = (0..bytes / 8).zip(LEGACY).take(if version.is_some() { 7 } else { 6 });
            let is_none =
                |attribute: &str| is_dropped(attribute) || (version.is_none() && !attribute.is_empty());
            slots
                .map(|(n, (kind, attribute))| {
                    entry(if is_none(attribute) { "hidden_none" } else { kind }, n * 8, 8)
                })
                .collect()
        }
    }
}

/// What the launcher must put in a hidden argument.
pub(crate) fn meaning(kind: &str) -> String {
    let name = kind.trim_start_matches("hidden_");
    let (stem, axis) = match name.rsplit_once('_') {
        Some((stem, axis @ ("x" | "y" | "z"))) => (stem, format!(", along {axis}")),
        _ => (name, String::new()),
    };
    let text = match stem {
        "block_count" => "The number of whole work-groups in the grid",
        "group_size" => "The work-group size in work-items",
        "remainder" => "The size of the last, partial work-group, or 0",
        "global_offset" => "OpenCL's global work offset, or 0",
        "grid_dims" => "The number of grid dimensions: 1, 2 or 3",
        "printf_buffer" => "The address of the buffer that OpenCL's printf writes to",
        "hostcall_buffer" => {
            "The address of the buffer for calls to the host, such as printf; 0 if the kernel makes none"
        }
        "multigrid_sync_arg" => "The address of a cooperative launch's synchronisation state, or 0",
        "heap_v1" => "The address of the heap for device malloc; 0 if the kernel allocates nothing",
        "default_queue" => "The address of OpenCL's default device queue, or 0",
        "completion_action" => "The address of the state that links an enqueued kernel to its parent, or 0",
        "dynamic_lds_size" => "The bytes of dynamically allocated LDS",
        "private_base" => "The high 32 bits of the private aperture's flat address",
        "shared_base" => "The high 32 bits of the LDS aperture's flat address",
        "queue_ptr" => "The address of the HSA queue that the kernel is dispatched on",
        "none" => "Nothing: the space is reserved, and the kernel does not read it",
        _ => "Defined by the driver that launches the kernel",
    };
    format!("{text}{axis}.")
}
