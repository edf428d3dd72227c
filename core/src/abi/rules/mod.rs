//! What differs between LLVM releases, as values named for behaviour. Only this file compares releases.
//!
//! Each rule is held by the recording that its comment names, under `tests/recorded/`.

use crate::base::options::{CodeObject, Pointers, Release};
use crate::base::target::{Arch, Gpu, Target};
use crate::base::units::Align;
use crate::model::data_layout::DataLayout;

pub(crate) struct Rules {
    pub typed_pointers: bool,
    pub has_bfloat_and_byref: bool,
    pub ptx: Ptx,
    pub amd: Amd,
}

/// `nvptx`, `nvptx-cases`.
pub(crate) struct Ptx {
    pub isa_version: &'static str,
    pub splitting: Splitting,
    /// Accesses are ordinary loads and stores: untyped (`.b32`), and legalised like any other.
    pub plain_memory_accesses: bool,
    pub unaligned_stores: UnalignedStores,
    /// A lone `half` is declared as two bytes, where it was a scalar.
    pub half_is_array: bool,
    /// A kernel's pointers are declared with `.ptr`, their space and alignment.
    pub describes_pointers: bool,
    /// A function that only its own module can call gets parameters aligned to 16.
    pub raises_local_alignment: bool,
    /// No type's own alignment counts for more.
    pub widest_alignment: Align,
    /// The least alignment of a device function's `byval`.
    pub byval_alignment: Align,
    pub has_variadics: bool,
    pub reads_alignstack: bool,
    /// A large value that is loaded from a `byval` only to be stored is copied by a loop.
    pub copies_by_loop: bool,
    /// Pairs of 32-bit lanes live in one 64-bit register.
    pub packs_pairs: bool,
}

/// How a vector becomes pieces.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Splitting {
    /// Lane by lane, but `half` in pairs.
    HalfPairs,
    /// Lane by lane, but 16-bit lanes in pairs and bytes in fours.
    SmallLanes,
    /// Into whichever registers the type legaliser gives it.
    Registers,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum UnalignedStores {
    /// One misaligned store, which faults or corrupts at run time.
    Kept,
    Bytewise,
    /// Halved until each part is aligned.
    Halved,
}

/// `amdgpu`, `amdgpu-options`, `amdgpu-registers`, `amdgpu-out`.
pub(crate) struct Amd {
    /// None for LLVM 8's own, version 3.
    pub code_object: Option<CodeObject>,
    /// A kernel has every hidden argument unless its attributes say otherwise.
    pub hidden_by_default: bool,
    /// Hidden arguments count towards the segment's alignment.
    pub hidden_aligns_segment: bool,
    /// The vectoriser cuts a chain greedily from the left, where it cut it in halves.
    pub greedy_vectorizer: bool,
    /// Three dwords are a legal type.
    pub three_dword_types: bool,
    /// The DAG path drops the lane that it adds to three 64-bit ones.
    pub narrows_dag_vectors: bool,
    /// A small aligned load from constant memory is widened to its dword before selection.
    pub widens_small_loads: bool,
    /// The vectoriser also joins loads that overlap.
    pub vectorizes_overlaps: bool,
    /// Adjacent scalar loads are merged after selection.
    pub merges_scalar_loads: bool,
    pub has_preload: bool,
    /// Out-argument rewriting goes by the pointer's type and looks through bitcasts.
    pub rewrites_by_pointee: bool,
    /// `inreg` arguments of a device function go in SGPRs.
    pub passes_in_sgprs: bool,
    /// A wide integer takes as many dwords as it needs, where it took whole pairs.
    pub splits_calls_into_dwords: bool,
    /// v31 always holds the work-item ids, so it carries no argument.
    pub reserves_last_vgpr: bool,
}

fn number(release: Release) -> u32 {
    match release {
        Release::Llvm8 => 8,
        Release::Llvm20 => 20,
        Release::Llvm22 => 22,
    }
}

pub(crate) fn knows(release: Release, gpu: Gpu) -> bool {
    gpu.releases.contains(release)
}

/// `wanted`, or a GPU of the same vendor to stand in for one that the release does not know.
pub(crate) fn nearest_gpu(release: Release, wanted: &str) -> &str {
    match (Gpu::named(wanted).filter(|gpu| !knows(release, *gpu)).map(Gpu::is_nvidia), release) {
        (None, _) => wanted,
        (Some(true), Release::Llvm8) => "sm_70",
        (Some(true), _) => "sm_120",
        (Some(false), Release::Llvm8) => "gfx900",
        (Some(false), _) => "gfx942",
    }
}

pub(crate) fn data_layout(target: &Target) -> DataLayout {
    let release = number(target.llvm);
    let (pointer_bits, other_pointers): (u32, &[(u32, u32)]) = match (target.gpu.arch, target.pointers) {
        (Arch::R600, _) | (Arch::Nvidia(_), Pointers::Narrow) => (32, &[]),
        (Arch::Gcn(_), _) if release >= 20 => {
            (64, &[(2, 32), (3, 32), (5, 32), (6, 32), (7, 160), (8, 128), (9, 192)])
        }
        (Arch::Gcn(_), _) => (64, &[(2, 32), (3, 32), (5, 32), (6, 32)]),
        (_, Pointers::Short) if release >= 22 => (64, &[(3, 32), (4, 32), (5, 32), (6, 32), (7, 32)]),
        (_, Pointers::Short) => (64, &[(3, 32), (4, 32), (5, 32)]),
        _ if release >= 22 => (64, &[(6, 32)]),
        _ => (64, &[]),
    };
    let widest_integer = match target.gpu.arch {
        Arch::Nvidia(_) if release >= 22 => 32,
        Arch::Nvidia(_) => 16,
        _ => 8,
    };
    DataLayout { pointer_bits, other_pointers, widest_integer: Align::covering(widest_integer) }
}

impl Rules {
    pub fn of(target: &Target) -> Self {
        let (since_20, since_22) = (number(target.llvm) >= 20, number(target.llvm) >= 22);
        let (isa_version, splitting, unaligned_stores, code_object) = match target.llvm {
            Release::Llvm8 => ("6.3", Splitting::HalfPairs, UnalignedStores::Kept, None),
            Release::Llvm20 => {
                ("8.7", Splitting::SmallLanes, UnalignedStores::Bytewise, Some(CodeObject::V5))
            }
            Release::Llvm22 => ("8.8", Splitting::Registers, UnalignedStores::Halved, Some(CodeObject::V6)),
        };
        let ptx = Ptx {
            isa_version: if matches!(target.gpu.sm(), 88 | 110) { "9.0" } else { isa_version },
            splitting,
            plain_memory_accesses: since_22,
            unaligned_stores,
            half_is_array: since_20,
            describes_pointers: since_20,
            raises_local_alignment: since_20,
            widest_alignment: Align::covering(if since_20 { 128 } else { u64::MAX }),
            byval_alignment: if since_20 { Align::ONE } else { Align::DWORD },
            has_variadics: since_20,
            reads_alignstack: since_20,
            copies_by_loop: since_20,
            packs_pairs: since_22 && target.gpu.sm() >= 100,
        };
        let amd = Amd {
            code_object: code_object.map(|own| target.code_object.unwrap_or(own)),
            hidden_by_default: since_20,
            hidden_aligns_segment: since_20,
            greedy_vectorizer: since_20,
            three_dword_types: since_20,
            narrows_dag_vectors: since_22,
            widens_small_loads: since_20,
            vectorizes_overlaps: since_22,

            merges_scalar_loads: since_20,
            has_preload: since_20,
            rewrites_by_pointee: !since_20,
            passes_in_sgprs: since_20,
            splits_calls_into_dwords: since_20,
            reserves_last_vgpr: since_20,
        };
        Self { typed_pointers: !since_20, has_bfloat_and_byref: since_20, ptx, amd }
    }
}
