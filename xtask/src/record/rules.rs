//! The cases that the table of rules names, each under every release.

use anyhow::Result;
use argscope_testkit::signatures::Signature;

use super::Job;
use super::llc::{Llc, RELEASES};

/// Each with the first release that compiles it. A crash would cost a search through its batch.
const NVIDIA: &[(u32, &str)] = &[
    (8, "declare float @word(i32, float)"),
    (8, "declare ptx_kernel void @pointer(ptr addrspace(1))"),
    (8, "declare ptx_kernel void @tensor_memory(ptr addrspace(6))"),
    (8, "define internal {float, float} @local({float, float} %q) { ret void }"),
    (8, "define internal ptx_kernel void @local_kernel(i8 %c, {i32, i32} %q) { ret void }"),
    (8, "define internal void @masked(ptr byval({i32, i32, i32}) align 4 %q) { ret void }"),
    (8, "declare void @underaligned(ptr byval({i32, i32, double}) align 1)"),
    (8, "declare void @byval_byte(ptr byval({i8}) align 1)"),
    (8, "declare ptx_kernel void @huge_vector(<32 x double>)"),
    (8, "declare void @stated({float, float, float, float} alignstack(16))"),
    (8, "declare half @lone_half(half)"),
    (8, "declare <2 x i16> @shorts(<2 x i16>)"),
    (8, "declare <4 x i8> @bytes(<4 x i8>)"),
    (8, "declare ptx_kernel void @byte_pair(<2 x i8>)"),
    (8, "declare <2 x float> @floats(<2 x float>)"),
    (15, "declare void @wide_array(ptr byval([2 x i128]) align 16)"),
    (8, "declare ptx_kernel void @odd_kernel(i24)"),
    (8, "declare ptx_kernel void @misaligned_argument({i8, <{i32, i32}>})"),
    (8, "declare <3 x half> @three_halves(<3 x half>)"),
    (8, "declare ptx_kernel void @nested_packed({i8, <{i32}>})"),
    (8, "declare <{i8, i32}> @packed(<{i8, i32}>)"),
    (8, "declare void @copied(ptr byval({i32, i32}) align 8)"),
    (8, "declare void @copied_odd(ptr byval({<3 x i32>}) align 16)"),
    (8, "declare void @large_vector(ptr byval({<16 x double>}) align 128)"),
    (8, "declare ptx_kernel void @wide_member(ptr byval({i128}) align 16)"),
    (8, "declare ptx_kernel void @eight_bytes(ptr byval({<8 x i8>}) align 8)"),
    (8, "declare ptx_kernel void @four_shorts(ptr byval({<4 x i16>}) align 8)"),
    (15, "declare void @rounded(i48)"),
    (15, "declare ptx_kernel void @two_bits({i2, i2})"),
    (17, "declare bfloat @brain(<2 x bfloat>)"),
    (17, "declare ptx_kernel void @eight_brains(ptr byval({<8 x bfloat>}) align 16)"),
    (19, "declare i32 @variadic(i32, ..., double, i32)"),
    (20, "declare ptx_kernel void @six_halves(<6 x half>)"),
    (21, "declare void @passed_byte_pair(<2 x i8>)"),
    (22, "declare ptx_kernel void @byte_pairs([2 x <2 x i8>])"),
    (22, "declare ptx_kernel void @wide_integer(i256)"),
    (15, "declare ptx_kernel void @odd_pair({i64, i24, i24, i2, i2})"),
    (22, "declare ptx_kernel void @aligned_i256({i8, i256})"),
];

const AMD: &[(u32, &str)] = &[
    (8, "declare amdgpu_kernel void @hidden_unused(i32)"),
    (8, "define amdgpu_kernel void @hidden_used(i32 %n) { call void @other(i32 %n) }"),
    (
        8,
        "define amdgpu_kernel void @hidden_stated(i32 %n) \"amdgpu-implicitarg-num-bytes\"=\"56\" { call void @other(i32 %n) }",
    ),
    (
        8,
        "define amdgpu_kernel void @hidden_lds() { call void @other(ptr addrspace(3) @lds) }\n@lds = external addrspace(3) global [0 x float]",
    ),
    (8, "declare amdgpu_kernel void @three_dwords({<3 x i32>}, <5 x i32>, i32, i32, i32)"),
    (8, "declare amdgpu_kernel void @last_three_dwords({i32}, i32, i32, i32)"),
    (8, "declare amdgpu_kernel void @three_longs(<3 x i64>)"),
    (8, "declare amdgpu_kernel void @four_longs(<4 x i64>)"),
    (8, "declare amdgpu_kernel void @nine_dwords(<9 x i32>)"),
    (8, "declare amdgpu_kernel void @seven_shorts(<7 x i16>)"),
    (17, "declare amdgpu_kernel void @five_brains(<5 x bfloat>)"),
    (8, "declare amdgpu_kernel void @two_vectors(<2 x i32>, <2 x i32>)"),
    (8, "declare amdgpu_kernel void @mixed_lanes(<2 x i32>, i32, i32)"),
    (8, "declare amdgpu_kernel void @shared_dword(float, i16, half, i32)"),
    (8, "declare amdgpu_kernel void @merged({i32, i32})"),
    (12, "declare amdgpu_kernel void @by_reference(ptr addrspace(4) byref({i32, i16}) align 4)"),
    (
        17,
        "declare amdgpu_kernel void @unwidened(ptr addrspace(4) byref({[40 x i64], i32, i32, i32, i128}) align 16)",
    ),
    (17, "declare amdgpu_kernel void @buffer_resource({i8, ptr addrspace(8)})"),
];

/// It is recorded without reading the parameter, because llc cannot load such a pointer.
const STRIDED_BUFFER: &str = "declare amdgpu_kernel void @strided_buffer(ptr addrspace(9))";
const PRINTF: &str = "define amdgpu_kernel void @hidden_printf(i32 %n) \"amdgpu-implicitarg-num-bytes\"=\"56\" \
    { call void @other(i32 %n) }\n!llvm.printf.fmts = !{!0}";

fn known_to(release: u32, cases: &[(u32, &str)]) -> Vec<Signature> {
    cases.iter().filter(|(first, _)| release >= *first).map(|(_, text)| Signature::written(text)).collect()
}

fn record_one(job: &mut Job, way: Llc, text: &str) -> Result<()> {
    way.record(job, &[Signature::written(text)])
}

pub fn record(job: &mut Job) -> Result<()> {
    for release in RELEASES {
        let nvidia = Llc::new("sm_70", release);
        let amd = Llc::new("gfx900", release);
        nvidia.record(job, &known_to(release, NVIDIA))?;
        amd.record(job, &known_to(release, AMD))?;
        record_one(job, amd.clone(), PRINTF)?;
        if release <= 16 {
            record_one(job, nvidia.keeping(&["layout"]), "declare ptx_kernel void @empty(i32, {})")?;
        }
        for (version, first) in [(4, 13), (5, 15), (6, 19)] {
            if release >= first {
                let text = format!(
                    "define amdgpu_kernel void @hidden_version_{version}(i32 %n) {{ call void @other(i32 %n) }}"
                );
                record_one(job, amd.clone().with_code_object(version), &text)?;
            }
        }
        if release >= 17 {
            record_one(job, amd.clone().with("--unused 0", ""), STRIDED_BUFFER)?;
            // More than fit, so that the loads show how many SGPRs were free.
            let params = ["i64 inreg"; 8].join(", ");
            for (gpu, name) in [("gfx942", "preloaded"), ("gfx90a", "preloaded_gfx90a")] {
                record_one(
                    job,
                    Llc::new(gpu, release),
                    &format!("declare amdgpu_kernel void @{name}({params})"),
                )?;
            }
        }
        if release >= 20 {
            let dag = amd.with("--kernarg-lowering dag", "-amdgpu-ir-lower-kernel-arguments=0");
            record_one(job, dag, "declare amdgpu_kernel void @three_longs_dag(<3 x i64>)")?;
            record_one(job, Llc::new("sm_100", release), "declare <2 x i32> @words(<2 x i32>)")?;
        }
    }
    Ok(())
}
