//! The arguments that a launcher appends to the kernarg segment.
//!
//! It takes a kernel's attributes and what its module says, and gives how many bytes they take and what lies in
//! them. LLVM: `AMDGPUSubtarget::getImplicitArgNumBytes`, and `emitHiddenKernelArgs` of each metadata streamer.

use super::address_space;
use super::chip::Chip;
use crate::abi::plan::Hidden;
use crate::abi::rules::{Rule, Rules};
use crate::base::options::{CodeObject, Os};
use crate::base::target::{Arch, HiddenBytes, Target};
use crate::model::ir::{HiddenUse, Signature, Type, Types};

const MESA_BYTES: u64 = 16;
const VERSION_5_BYTES: u64 = 256;
/// Before code object 5, every hidden argument has this size.
const LEGACY_SIZE: u64 = 8;

/// When a kernel has a hidden argument.
#[derive(Clone, Copy)]
enum Condition {
    Always,
    /// Unless the kernel has this attribute. In a release without the rule, never.
    UnlessWaived(&'static str, Option<Rule>),
    UsesPrintf,
    UsesDynamicLds,
    LacksApertureRegisters,
}

const HOSTCALL: Condition = Condition::UnlessWaived("amdgpu-no-hostcall-ptr", Some(Rule::HostcallByDefault));
const MULTIGRID: Condition = Condition::UnlessWaived("amdgpu-no-multigrid-sync-arg", None);
const DEFAULT_QUEUE: Condition =
    Condition::UnlessWaived("amdgpu-no-default-queue", Some(Rule::DefaultQueueByDefault));
const COMPLETION: Condition =
    Condition::UnlessWaived("amdgpu-no-completion-action", Some(Rule::CompletionActionByDefault));

struct Entry {
    hidden: Hidden,
    condition: Condition,
}

const fn entry(kind: &'static str, offset: u64, size: u64, condition: Condition) -> Entry {
    Entry { hidden: Hidden { kind, offset, size }, condition }
}

/// From code object 5 on. One that is left out leaves a gap.
const VERSION_5: [Entry; 23] = [
    entry("hidden_block_count_x", 0, 4, Condition::Always),
    entry("hidden_block_count_y", 4, 4, Condition::Always),
    entry("hidden_block_count_z", 8, 4, Condition::Always),
    entry("hidden_group_size_x", 12, 2, Condition::Always),
    entry("hidden_group_size_y", 14, 2, Condition::Always),
    entry("hidden_group_size_z", 16, 2, Condition::Always),
    entry("hidden_remainder_x", 18, 2, Condition::Always),
    entry("hidden_remainder_y", 20, 2, Condition::Always),
    entry("hidden_remainder_z", 22, 2, Condition::Always),
    entry("hidden_global_offset_x", 40, 8, Condition::Always),
    entry("hidden_global_offset_y", 48, 8, Condition::Always),
    entry("hidden_global_offset_z", 56, 8, Condition::Always),
    entry("hidden_grid_dims", 64, 2, Condition::Always),
    entry("hidden_printf_buffer", 72, 8, Condition::UsesPrintf),
    entry("hidden_hostcall_buffer", 80, 8, HOSTCALL),
    entry("hidden_multigrid_sync_arg", 88, 8, MULTIGRID),
    entry("hidden_heap_v1", 96, 8, Condition::UnlessWaived("amdgpu-no-heap-ptr", None)),
    entry("hidden_default_queue", 104, 8, DEFAULT_QUEUE),
    entry("hidden_completion_action", 112, 8, COMPLETION),
    entry("hidden_dynamic_lds_size", 120, 4, Condition::UsesDynamicLds),
    entry("hidden_private_base", 192, 4, Condition::LacksApertureRegisters),
    entry("hidden_shared_base", 196, 4, Condition::LacksApertureRegisters),
    entry("hidden_queue_ptr", 200, 8, Condition::UnlessWaived("amdgpu-no-queue-ptr", None)),
];

/// Before code object 5. A place goes to the first entry for it that applies, else to `hidden_none`.
const LEGACY: [Entry; 8] = [
    entry("hidden_global_offset_x", 0, LEGACY_SIZE, Condition::Always),
    entry("hidden_global_offset_y", 8, LEGACY_SIZE, Condition::Always),
    entry("hidden_global_offset_z", 16, LEGACY_SIZE, Condition::Always),
    entry("hidden_printf_buffer", 24, LEGACY_SIZE, Condition::UsesPrintf),
    entry("hidden_hostcall_buffer", 24, LEGACY_SIZE, HOSTCALL),
    entry("hidden_default_queue", 32, LEGACY_SIZE, DEFAULT_QUEUE),
    entry("hidden_completion_action", 40, LEGACY_SIZE, COMPLETION),
    entry("hidden_multigrid_sync_arg", 48, LEGACY_SIZE, MULTIGRID),
];

/// The size of a complete set, on HSA.
pub(crate) fn full_size(target: &Target, rules: Rules) -> u64 {
    match rules.code_object(target) {
        None | Some(CodeObject::V4) => legacy_size(rules),
        Some(_) => VERSION_5_BYTES,
    }
}

fn legacy_size(rules: Rules) -> u64 {
    let count = if rules.has(Rule::MultigridArgument) { 7 } else { 6 };
    count * LEGACY_SIZE
}

pub(super) struct HiddenArguments<'a> {
    pub types: &'a Types,
    pub target: &'a Target,
    pub rules: Rules,
    pub signature: &'a Signature,
}

impl HiddenArguments<'_> {
    pub fn bytes(&self) -> u64 {
        if self.target.gpu.arch == Arch::R600 || self.is_waived() {
            return 0;
        }
        if self.target.os == Os::Mesa3d {
            return MESA_BYTES;
        }
        let stated =
            self.signature.attribute("amdgpu-implicitarg-num-bytes").and_then(|text| text.parse().ok());
        match self.target.hidden.or(stated.map(HiddenBytes::Exactly)) {
            Some(HiddenBytes::Exactly(bytes)) => bytes.into(),
            None if !self.rules.has(Rule::HiddenByDefault) => 0,
            Some(HiddenBytes::All) | None => full_size(self.target, self.rules),
        }
    }

    /// Whether the kernel has `amdgpu-no-implicitarg-ptr`: as written, from the user, or from llc.
    fn is_waived(&self) -> bool {
        if !self.rules.has(Rule::HiddenByDefault) {
            return false;
        }
        match self.target.hidden {
            Some(asked) => asked == HiddenBytes::Exactly(0),
            None => {
                let is_inferred = self.rules.has(Rule::InfersUnusedHidden)
                    && self.signature.body.hidden_use == HiddenUse::None;
                is_inferred || self.signature.attribute("amdgpu-no-implicitarg-ptr").is_some()
            }
        }
    }

    /// The entries of a block of `bytes` at `start`.
    pub fn list(&self, start: u64, bytes: u64) -> Vec<Hidden> {
        let mut list = match self.rules.code_object(self.target) {
            _ if self.target.os != Os::AmdHsa => {
                vec![Hidden { kind: "hidden_unnamed", offset: 0, size: bytes }]
            }
            None | Some(CodeObject::V4) => self.legacy_list(bytes),
            Some(_) => {
                let mut list = Vec::with_capacity(VERSION_5.len());
                list.extend(VERSION_5.iter().filter(|entry| self.applies(entry)).map(|entry| entry.hidden));
                list
            }
        };
        for hidden in &mut list {
            hidden.offset += start;
        }
        list
    }

    fn legacy_list(&self, bytes: u64) -> Vec<Hidden> {
        let count = bytes.min(legacy_size(self.rules)) / LEGACY_SIZE;
        let occupant = |offset| {
            let entry = LEGACY.iter().find(|entry| entry.hidden.offset == offset && self.applies(entry));
            entry.map_or(Hidden { kind: "hidden_none", offset, size: LEGACY_SIZE }, |entry| entry.hidden)
        };
        (0..count).map(|index| occupant(index * LEGACY_SIZE)).collect()
    }

    fn applies(&self, entry: &Entry) -> bool {
        match entry.condition {
            Condition::Always => true,
            Condition::UnlessWaived(attribute, rule) => {
                let is_waived = self.target.hidden != Some(HiddenBytes::All)
                    && self.signature.attribute(attribute).is_some();
                rule.is_none_or(|rule| self.rules.has(rule)) && !is_waived
            }
            Condition::UsesPrintf => self.signature.body.module_has_printf,
            Condition::UsesDynamicLds => {
                let local_pointer = Type::Pointer(address_space::LOCAL);
                let takes_lds =
                    self.signature.params.iter().any(|param| self.types[param.ty] == local_pointer);
                self.rules.has(Rule::DynamicLdsArgument)
                    && (takes_lds || self.signature.body.uses_dynamic_lds)
            }
            Condition::LacksApertureRegisters => !Chip::of(self.target).has_aperture_registers(),
        }
    }
}

/// What the launcher must put in a hidden argument. AMDGPU Usage, "Kernel Argument Metadata Map".
pub(crate) fn meaning(kind: &str) -> String {
    let name = kind.trim_start_matches("hidden_");
    match name.rsplit_once('_') {
        Some((stem, axis @ ("x" | "y" | "z"))) => format!("{}, along {axis}.", description(stem)),
        _ => format!("{}.", description(name)),
    }
}

fn description(stem: &str) -> &'static str {
    match stem {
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
    }
}
