//! Which GPU runs which code. It works from names alone, so it also serves GPUs that are not known.
//!
//! NVIDIA's rules are in the CUDA programming guide, "Binary Compatibility" and "Feature Availability". AMD's
//! are in LLVM's `AMDGPUUsage`, "AMDGPU Generic Processors".

use super::Format;
use crate::base::target::{Arch, Gpu};

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Processor<'a> {
    Nvidia {
        sm: u32,
        features: Features,
    },
    /// The digits after `gfx`, read as hexadecimal.
    Amd(u32),
    /// What is between `gfx` and `-generic`.
    AmdFamily(&'a str),
    Other(&'a str),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Features {
    Portable,
    /// The suffix `f`.
    Family,
    /// The suffix `a`.
    Architecture,
}

/// How well code suits a GPU. The driver loads the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(super) enum Fit {
    /// The code does not say what it is for.
    Unnamed,
    Ptx {
        sm: u32,
    },
    CompatibleCode {
        sm: u32,
    },
    ExactCode,
}

/// Tegra's chips run no machine code but their own, and no other chip runs theirs.
const TEGRA: [u32; 6] = [53, 62, 72, 87, 101, 110];

impl<'a> Processor<'a> {
    pub fn named(name: &'a str) -> Self {
        let name = name.split(':').next().unwrap_or(name);
        if let Some(version) = name.strip_prefix("sm_").or_else(|| name.strip_prefix("compute_"))
            && let Ok(sm) = version.trim_end_matches(['a', 'f']).parse()
        {
            let features = match version.chars().last() {
                Some('a') => Features::Architecture,
                Some('f') => Features::Family,
                _ => Features::Portable,
            };
            return Self::Nvidia { sm, features };
        }
        if let Some(family) = name.strip_prefix("gfx").and_then(|rest| rest.strip_suffix("-generic")) {
            return Self::AmdFamily(family);
        }
        match Gpu::named(name).map(|gpu| gpu.arch) {
            Some(Arch::Gcn(number)) => Self::Amd(number),
            _ => Self::Other(name),
        }
    }

    pub fn is_nvidia(self) -> bool {
        matches!(self, Self::Nvidia { .. })
    }

    /// None if this GPU cannot run code that was built for `built_for`.
    pub fn fit(self, built_for: Option<Processor<'_>>, format: Format) -> Option<Fit> {
        let Some(built_for) = built_for else {
            // Only AMD's machine code can leave its GPU out.
            return (self.is_nvidia() == (format == Format::Ptx)).then_some(Fit::Unnamed);
        };
        match (self, built_for) {
            (Self::Nvidia { sm: gpu, .. }, Processor::Nvidia { sm, features }) => {
                let is_in_family =
                    gpu / 10 == sm / 10 && gpu >= sm && !TEGRA.contains(&gpu) && !TEGRA.contains(&sm);
                let runs = match (format, features) {
                    _ if gpu == sm => true,
                    (_, Features::Architecture) => false,
                    (Format::Ptx, Features::Portable) => gpu > sm,
                    _ => is_in_family,
                };
                runs.then_some(match format {
                    Format::Ptx => Fit::Ptx { sm },
                    Format::MachineCode if gpu == sm => Fit::ExactCode,
                    Format::MachineCode => Fit::CompatibleCode { sm },
                })
            }
            (Self::Amd(gpu), Processor::AmdFamily(family)) => {
                (family_of(gpu) == Some(family)).then_some(Fit::CompatibleCode { sm: 0 })
            }
            _ => (self == built_for).then_some(Fit::ExactCode),
        }
    }
}

fn family_of(gpu: u32) -> Option<&'static str> {
    Some(match gpu {
        0x900 | 0x902 | 0x904 | 0x906 | 0x909 | 0x90c => "9",
        0x940..=0x950 => "9-4",
        0x1010..=0x101f => "10-1",
        0x1030..=0x103f => "10-3",
        0x1100..=0x115f => "11",
        0x1170..=0x117f => "11-7",
        0x1200..=0x120f => "12",
        0x1250..=0x125f => "12-5",
        0x1310..=0x131f => "13",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_runs_what_its_vendor_says() {
        use Format::{MachineCode, Ptx};
        for (gpu, built_for, format, runs) in [
            ("sm_86", "sm_80", MachineCode, true),
            ("sm_80", "sm_86", MachineCode, false),
            ("sm_90", "sm_80", MachineCode, false),
            ("sm_87", "sm_80", MachineCode, false),
            ("sm_90a", "sm_90", MachineCode, true),
            ("sm_120", "sm_35", Ptx, true),
            ("sm_90", "sm_90a", Ptx, true),
            ("sm_100", "sm_90a", Ptx, false),
            ("sm_103", "sm_100f", Ptx, true),
            ("sm_120", "sm_100f", Ptx, false),
            ("gfx90a:xnack-", "gfx90a", MachineCode, true),
            ("fiji", "gfx803", MachineCode, true),
            ("gfx1102", "gfx11-generic", MachineCode, true),
            ("gfx90a", "gfx9-generic", MachineCode, false),
            ("gfx11-generic", "gfx1100", MachineCode, false),
            ("gfx942", "sm_90", Ptx, false),
        ] {
            let fit = Processor::named(gpu).fit(Some(Processor::named(built_for)), format);
            assert_eq!(fit.is_some(), runs, "{format:?} for {built_for} on {gpu}");
        }
    }
}
