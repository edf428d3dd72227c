//! What differs between LLVM releases. Only this folder and the table of GPUs compare release numbers.
//!
//! It takes a release and gives the [`Rules`] in force. A [`Rule`] is one behaviour, and `table.rs` gives each
//! its releases, the LLVM function that decides it and the recorded case that holds it. Code that needs a new
//! difference adds a rule, even where an existing one happens to flip with it.
//!
//! Ranges are open towards the future, so a new release needs only its row in `base::options::Release`. Then
//! record it, and add a rule for whatever the replay shows to differ.

mod table;

pub(crate) use table::Rule;

use crate::base::options::{CodeObject, Pointers, Release};
use crate::base::target::{Arch, Gpu, Releases, Target};
use crate::base::units::Align;
use crate::model::data_layout::{DataLayout, PointerWidth};
use crate::model::ir::Syntax;

/// A rule's row in the table.
pub(crate) struct Description {
    pub name: &'static str,
    pub releases: Releases,
    /// The function or pass of LLVM that decides it.
    pub source: &'static str,
    /// A suite under `tests/recorded/` and a case in it, whose answer changes with this rule.
    #[cfg(test)]
    pub case: &'static str,
    /// What holds while it is in force, as a sentence.
    pub summary: &'static str,
}

/// A set of rules.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Rules(u128);

const _: () = assert!(Rule::ALL.len() <= u128::BITS as usize);

impl Rules {
    pub fn of(release: Release) -> Self {
        let number = release.number();
        let in_force = Rule::ALL.iter().filter(|rule| rule.description().releases.contains(number));
        in_force.fold(Self(0), |rules, rule| rules.toggled(*rule))
    }

    pub fn has(self, rule: Rule) -> bool {
        self.0 & (1 << rule as u32) != 0
    }

    pub fn toggled(self, rule: Rule) -> Self {
        Self(self.0 ^ (1 << rule as u32))
    }

    pub fn writes(self, version: CodeObject) -> bool {
        self.has(match version {
            CodeObject::V4 => Rule::CodeObject4,
            CodeObject::V5 => Rule::CodeObject5,
            CodeObject::V6 => Rule::CodeObject6,
        })
    }

    /// The one that the target asks for if the release can write it, else the default. None for version 3.
    pub fn code_object(self, target: &Target) -> Option<CodeObject> {
        match target.code_object {
            Some(version) if self.writes(version) => Some(version),
            _ if self.has(Rule::DefaultCodeObject5) => Some(CodeObject::V5),
            _ if self.has(Rule::CodeObject4) => Some(CodeObject::V4),
            _ => None,
        }
    }

    /// LLVM's `computeDataLayout`, of both targets.
    pub fn data_layout(self, target: &Target) -> DataLayout {
        let is_narrow = match target.gpu.arch {
            Arch::Nvidia(_) => target.pointers == Pointers::Narrow,
            Arch::Gcn(_) => false,
            Arch::R600 => true,
        };
        let widest_integer = match target.gpu.arch {
            Arch::Nvidia(_) if self.has(Rule::AlignedI256) => Align::covering(32),
            Arch::Nvidia(_) => Align::SIXTEEN,
            Arch::Gcn(_) | Arch::R600 => Align::EIGHT,
        };
        DataLayout {
            pointer_bits: if is_narrow { 32 } else { 64 },
            other_pointers: if is_narrow { &[] } else { self.other_pointers(target) },
            widest_integer,
        }
    }

    fn other_pointers(self, target: &Target) -> &'static [PointerWidth] {
        const fn narrow(space: u32) -> PointerWidth {
            PointerWidth { space, bits: 32 }
        }
        /// Region, local, private and 32-bit constant memory; then the three kinds of buffer pointer.
        const GCN: &[PointerWidth] = &[
            narrow(2),
            narrow(3),
            narrow(5),
            narrow(6),
            PointerWidth { space: 7, bits: 160 },
            PointerWidth { space: 8, bits: 128 },
            PointerWidth { space: 9, bits: 192 },
        ];
        /// Shared, constant and local memory; then cluster memory and tensor memory.
        const SHORT: &[PointerWidth] = &[narrow(3), narrow(4), narrow(5), narrow(7), narrow(6)];

        let has_blackwell_spaces = self.has(Rule::TensorMemoryPointers);
        match target.gpu.arch {
            Arch::Gcn(_) if self.has(Rule::StridedBufferPointers) => GCN,
            Arch::Gcn(_) if self.has(Rule::BufferPointers) => &GCN[..6],
            Arch::Gcn(_) => &GCN[..4],
            _ if target.pointers == Pointers::Short && has_blackwell_spaces => SHORT,
            _ if target.pointers == Pointers::Short => &SHORT[..3],
            _ if has_blackwell_spaces => &SHORT[4..],
            _ => &[],
        }
    }
}

pub(crate) fn data_layout(target: &Target) -> DataLayout {
    Rules::of(target.llvm).data_layout(target)
}

pub(crate) fn knows(release: Release, gpu: Gpu) -> bool {
    gpu.releases.contains(release.number())
}

/// `wanted`, or a GPU of the same vendor to stand in for one that the release does not know.
pub fn nearest_gpu(release: Release, wanted: &str) -> &str {
    let Some(gpu) = Gpu::named(wanted).filter(|gpu| !knows(release, *gpu)) else { return wanted };
    // From the newest down, each the usual choice of its time. A stand-in is no newer than what it replaces.
    let stand_ins: &[&str] = if gpu.is_nvidia() {
        &["sm_120", "sm_100", "sm_90", "sm_80", "sm_70"]
    } else {
        &["gfx1200", "gfx1100", "gfx1030", "gfx942", "gfx90a", "gfx900"]
    };
    let is_usable = |other: Gpu| {
        let is_newer = other.sm() > gpu.sm() || other.gfx() > gpu.gfx().next_multiple_of(0x10);
        knows(release, other) && !is_newer
    };
    let usable = stand_ins.iter().find(|name| Gpu::named(name).is_some_and(is_usable));
    usable.or(stand_ins.last()).map_or(wanted, |name| name)
}

/// How the release's IR is written. Measured: every recording compiles the probe in this syntax.
pub(crate) fn ir_syntax(release: Release) -> Syntax {
    let number = release.number();
    Syntax { typed_pointers: number < 15, typed_attributes: number >= 12, has_alignstack: number >= 13 }
}

/// How llc is told which code object to write.
pub(crate) enum CodeObjectSwitch {
    Flag,
    ModuleFlag(&'static str),
}

/// Measured: `amdgpu-options`, under `--code-object`.
pub(crate) fn code_object_switch(release: Release) -> CodeObjectSwitch {
    match release.number() {
        ..=16 => CodeObjectSwitch::Flag,
        17 | 18 => CodeObjectSwitch::ModuleFlag("amdgpu_code_object_version"),
        19.. => CodeObjectSwitch::ModuleFlag("amdhsa_code_object_version"),
    }
}

/// A PTX version that the release has, and in which ptxas knows each GPU that the release knows.
pub(crate) fn ptx_version(target: &Target) -> &'static str {
    if matches!(target.gpu.sm(), 88 | 110) {
        return "9.0";
    }
    match target.llvm.number() {
        ..=10 => "6.3",
        11 | 12 => "7.0",
        13..=15 => "7.2",
        16 => "7.8",
        17..=19 => "8.1",
        20 => "8.7",
        21.. => "8.8",
    }
}
