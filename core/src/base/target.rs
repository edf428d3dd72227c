//! The GPUs, and one fully resolved toolchain.
//!
//! It takes a GPU's name and gives its architecture and the LLVM releases that know it. The table is
//! measured, with `llc -mcpu=help` of each release.

use crate::base::options::{CodeObject, Compiler, Host, KernargLowering, Os, Pointers, Release, Toolkit};
use crate::base::sort;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Arch {
    /// The compute capability: 90 for `sm_90a`.
    Nvidia(u32),
    /// The digits after `gfx` read as hexadecimal: 0x90a, 0x1100.
    Gcn(u32),
    R600,
}

/// A run of LLVM releases, by their major numbers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Releases {
    pub first: u32,
    pub last: u32,
}

impl Releases {
    pub const ALL: Self = Self::since(0);
    pub const NONE: Self = Self::since(u32::MAX);

    pub const fn since(first: u32) -> Self {
        Self { first, last: u32::MAX }
    }

    pub const fn until(last: u32) -> Self {
        Self { first: 0, last }
    }

    pub const fn between(first: u32, last: u32) -> Self {
        Self { first, last }
    }

    pub fn contains(self, number: u32) -> bool {
        (self.first..=self.last).contains(&number)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Gpu {
    pub name: &'static str,
    pub arch: Arch,
    /// The LLVM releases that know it.
    pub releases: Releases,
}

/// Names by the releases that know them. `alias=gfx` gives a name that does not spell its own number.
const GPUS: &[(Releases, &str)] = &[
    (Releases::ALL, "sm_50 sm_52 sm_53 sm_60 sm_61 sm_62 sm_70 sm_72 sm_75"),
    (Releases::since(11), "sm_80"),
    (Releases::since(13), "sm_86"),
    (Releases::since(16), "sm_87 sm_89 sm_90"),
    (Releases::since(17), "sm_90a"),
    (Releases::since(20), "sm_100 sm_100a sm_101 sm_101a sm_120 sm_120a"),
    (Releases::since(21), "sm_100f sm_101f sm_103 sm_103a sm_103f sm_120f sm_121 sm_121a sm_121f"),
    (Releases::since(22), "sm_88 sm_110 sm_110a sm_110f"),
    // Only NVIDIA's own tools know these.
    (Releases::NONE, "sm_107 sm_107a sm_107f"),
    (Releases::ALL, "gfx600 gfx601 gfx700 gfx701 gfx702 gfx703 gfx704 gfx801 gfx802 gfx803 gfx810"),
    (Releases::ALL, "gfx900 gfx902 gfx904 gfx906 gfx909"),
    (Releases::since(9), "gfx908 gfx1010 gfx1011 gfx1012"),
    (Releases::since(11), "gfx1030"),
    (Releases::since(12), "gfx602 gfx705 gfx805 gfx90c gfx1031 gfx1032 gfx1033 tongapro=805"),
    (Releases::since(13), "gfx90a gfx1013 gfx1034 gfx1035"),
    (Releases::between(15, 20), "gfx940"),
    (Releases::since(15), "gfx1036 gfx1100 gfx1101 gfx1102 gfx1103"),
    (Releases::between(17, 20), "gfx941"),
    (Releases::since(17), "gfx942 gfx1150 gfx1151"),
    (Releases::since(18), "gfx1200 gfx1201"),
    (Releases::since(19), "gfx1152 gfx9-generic=900 gfx10-1-generic=1010 gfx10-3-generic=1030"),
    (Releases::since(19), "gfx11-generic=1100 gfx12-generic=1200"),
    (Releases::since(20), "gfx950 gfx1153 gfx9-4-generic=942"),
    (Releases::since(21), "gfx1250"),
    (Releases::since(22), "gfx1251"),
    (Releases::since(23), "gfx1154 gfx1170 gfx1171 gfx1172 gfx1310"),
    (Releases::since(23), "gfx11-7-generic=1170 gfx12-5-generic=1250 gfx13-generic=1310"),
    (Releases::ALL, "tahiti=600 pitcairn=601 verde=601 hainan=602 oland=602 kaveri=700 hawaii=701"),
    (Releases::ALL, "kabini=703 mullins=703 bonaire=704 carrizo=801 iceland=802 tonga=802 fiji=803"),
    (Releases::ALL, "polaris10=803 polaris11=803 stoney=810"),
    (Releases::ALL, "r600 r630 rs880 rv670 rv710 rv730 rv770 cedar redwood sumo juniper cypress"),
    (Releases::ALL, "barts turks caicos cayman"),
];

impl Gpu {
    pub fn all() -> impl Iterator<Item = Self> {
        GPUS.iter()
            .flat_map(|&(releases, names)| names.split(' ').map(move |entry| Self::new(entry, releases)))
    }

    fn new(entry: &'static str, releases: Releases) -> Self {
        let (name, digits) = entry.split_once('=').unwrap_or((entry, entry.trim_start_matches("gfx")));
        let sm = name.strip_prefix("sm_").and_then(|sm| sm.trim_end_matches(['a', 'f']).parse().ok());
        let arch = match sm {
            Some(sm) => Arch::Nvidia(sm),
            None => u32::from_str_radix(digits, 16).map_or(Arch::R600, Arch::Gcn),
        };
        Self { name, arch, releases }
    }

    /// Also takes `compute_90`, and a target id such as `gfx90a:xnack-`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.split(':').next()?.replace("compute_", "sm_");
        Self::all().find(|gpu| gpu.name == name)
    }

    pub fn is_nvidia(self) -> bool {
        matches!(self.arch, Arch::Nvidia(_))
    }

    /// The compute capability, or 0 on AMD.
    pub fn sm(self) -> u32 {
        if let Arch::Nvidia(sm) = self.arch { sm } else { 0 }
    }

    /// The GCN number as in [`Arch::Gcn`], or 0 elsewhere.
    pub fn gfx(self) -> u32 {
        if let Arch::Gcn(gfx) = self.arch { gfx } else { 0 }
    }
}

/// The names of all GPUs, by vendor and then by age. Code names of GCN chips work too, and are left out.
pub fn targets() -> Vec<&'static str> {
    let listed = |gpu: &Gpu| gpu.gfx() == 0 || gpu.name.starts_with("gfx");
    let mut gpus: Vec<_> = Gpu::all().filter(listed).collect();
    sort::by_key(&mut gpus, |gpu| [(gpu.arch == Arch::R600).into(), gpu.gfx().into(), gpu.sm().into()]);
    gpus.into_iter().map(|gpu| gpu.name).collect()
}

/// Whether the `target` option can have this value.
pub fn is_target(name: &str) -> bool {
    Gpu::named(name).is_some()
}

/// The options once every default has been filled in.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Target {
    pub gpu: Gpu,
    pub llvm: Release,
    pub compiler: Compiler,
    pub host: Host,
    pub toolkit: Toolkit,
    pub pointers: Pointers,
    pub os: Os,
    /// None for the release's own.
    pub code_object: Option<CodeObject>,
    pub hidden: Option<HiddenBytes>,
    pub kernarg_lowering: KernargLowering,
    pub preload: u32,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum HiddenBytes {
    All,
    Exactly(u32),
}

impl Target {
    pub fn triple(&self) -> &'static str {
        match (self.gpu.arch, self.os) {
            (Arch::Nvidia(_), _) if self.pointers == Pointers::Narrow => "nvptx-nvidia-cuda",
            (Arch::Nvidia(_), _) => "nvptx64-nvidia-cuda",
            (Arch::R600, _) => "r600--",
            (Arch::Gcn(_), Os::AmdHsa) => "amdgcn-amd-amdhsa",
            (Arch::Gcn(_), Os::Mesa3d) => "amdgcn-mesa-mesa3d",
            (Arch::Gcn(_), Os::None) => "amdgcn--",
        }
    }
}
