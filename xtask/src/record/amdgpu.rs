//! llc's kernarg segments, and the loads from them.

use anyhow::Result;
use argscope_testkit::signatures::{self, Signature, Tier, Vendor};

use super::Job;
use super::llc::{Llc, RELEASES};

/// The figures of the LLVM change that moved kernarg offsets to IR types, and rare shapes.
const WRITTEN: [&str; 17] = [
    "declare amdgpu_kernel void @tied(half, i128, [3 x i16], half, <2 x i32>, i8*)",
    "declare amdgpu_kernel void @nothing()",
    "declare amdgpu_kernel void @empty({})",
    "declare amdgpu_kernel void @flag(i8 addrspace(1)*, i1)",
    "declare amdgpu_kernel void @three(i8 addrspace(1)*, <3 x i8>)",
    "declare amdgpu_kernel void @odd(i8 addrspace(1)*, i65)",
    "declare amdgpu_kernel void @padded({i32, i64}, i8, {i32, i64})",
    "declare amdgpu_kernel void @packed(<{i32, i64}>, i8, <{i32, i64}>)",
    "declare amdgpu_kernel void @vector({i32, i64}, i8, {i32, i64}, i8, <4 x i32>)",
    "declare amdgpu_kernel void @half_dead_tail(i64, <2 x i32>, <3 x i32>)",
    "declare amdgpu_kernel void @dead_tail(i64, i64, i32, i64, <3 x i64>)",
    "declare amdgpu_kernel void @vectors(<4 x float>, <4 x float>, i32, <1 x i32>)",
    "declare amdgpu_kernel void @shared_dword(float, i16, half, i32)",
    "declare amdgpu_kernel void @bytes([112 x i8])",
    "declare amdgpu_kernel void @stated([112 x i8]) \"amdgpu-implicitarg-num-bytes\"=\"48\"",
    "declare amdgpu_kernel void @waived(i32, i8 addrspace(3)*) \"amdgpu-no-hostcall-ptr\" \"amdgpu-no-queue-ptr\" \"amdgpu-no-heap-ptr\"",
    "declare amdgpu_kernel void @restricted(i8 addrspace(1)* noalias, i8 addrspace(1)* noalias, i32, i8 addrspace(1)*, i64)",
];

pub fn random(job: &mut Job) -> Result<()> {
    for tier in Tier::ALL {
        let every_release = RELEASES.map(|release| ("gfx900", release));
        for (gpu, release) in every_release.chain([("gfx942", 22), ("gfx1100", 22), ("gfx1200", 22)]) {
            // `byref` came with LLVM 12.
            if tier != Tier::Memory || release >= 12 {
                let drawn = signatures::random(job.seed, job.count(30), tier, Vendor::Amd, release);
                Llc::new(gpu, release).record(job, &drawn)?;
            }
        }
    }
    Ok(())
}

pub fn options(job: &mut Job) -> Result<()> {
    for (release, target) in [(22, "gfx942"), (20, "gfx942"), (16, "gfx900"), (8, "gfx900")] {
        let base = Llc::new(target, release);
        let mut ways = vec![
            base.clone(),
            base.clone().with("--os mesa3d", "-mtriple=amdgcn-mesa-mesa3d"),
            base.clone().with("--os none", "-mtriple=amdgcn--").keeping(&["sequence"]),
            base.clone().with("--hidden 48", ""),
            base.clone().with("--hidden none", ""),
            base.clone().with("--unused 1", ""),
            base.clone().with("--kernarg-lowering dag", "-amdgpu-ir-lower-kernel-arguments=0"),
        ];
        if release == 22 {
            ways.extend([4, 5].map(|version| base.clone().with_code_object(version)));
            ways.extend(["gfx700", "gfx803", "gfx1030"].map(|old| Llc::new(old, release)));
            ways.extend(
                ["gfx942", "gfx90a"]
                    .map(|gpu| Llc::new(gpu, release).with("--preload 3", "-amdgpu-kernarg-preload-count=3")),
            );
        }
        let drawn = signatures::random(job.seed + 1, job.count(12), Tier::Everyday, Vendor::Amd, release);
        let all = [&WRITTEN.map(Signature::written)[..], &drawn].concat();
        ways.iter().try_for_each(|way| way.record(job, &all))?;
    }
    Ok(())
}
