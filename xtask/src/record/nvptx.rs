//! llc's PTX, and the offsets that ptxas gives it.

use std::fs;

use anyhow::Result;
use argscope_testkit::facts;
use argscope_testkit::signatures::{self, Signature, Tier, Vendor};

use super::Job;
use super::llc::Llc;

/// Each figure of the five LLVM changes that the model grew from, and what random signatures do not reach.
const WRITTEN: [&str; 25] = [
    "declare <5 x float> @five(<5 x float>)",
    "declare float @word(i32, float)",
    "declare <3 x half> @small(<4 x i8>, <2 x half>, <2 x i16>)",
    "declare half @lone(half)",
    "declare <{i8, i32}> @packed(<{i8, i32}>)",
    "declare i65 @odd65(i65, i96)",
    "declare ptx_kernel void @odd(i1, i3, i24)",
    "declare <2 x float> @pair(<2 x float>)",
    "declare i128 @wide(i128, {i8, i128})",
    "declare fp128 @quad(fp128)",
    "declare void @rows({[4 x [3 x float]], <4 x float>})",
    "declare signext i8 @extended(i8 signext, i16 zeroext, i1, {i8, i1})",
    "declare void @in_memory({i64, i128}* byval align 16)",
    "declare void @in_memory22(ptr byval({i64, i128}) align 16)",
    "declare void @name(ptr byval({i32, [27 x i8]}) align 8)",
    "declare void @halves(ptr byval({<2 x half>, [2 x half], i8, i8, <2 x i8>}) align 8)",
    "declare <{i2, i96, i65, i24, i48}> @dead_bytes()",
    "declare void @returned(ptr sret({i32, i64}) align 8, i32)",
    "declare void @stated({float, float, float, float} alignstack(16))",
    "define internal {float, float, float, float} @local({float, float, float, float} %q) { ret void }",
    "define internal void @local_copy(ptr byval({i32, i32}) align 4 %q) { ret void }",
    "declare i32 @variadic(i32, ..., double, i32)",
    "declare ptx_kernel void @long_array({[70 x i16], i8, [9 x {float, float, i8}], double})",
    "declare ptx_kernel void @spaces(ptr, ptr addrspace(1) align 16, ptr addrspace(3), ptr addrspace(5))",
    "declare ptx_kernel void @no_arguments()",
];

pub fn random(job: &mut Job) -> Result<()> {
    for tier in Tier::ALL {
        for (gpu, release) in [("sm_70", 22), ("sm_90", 22), ("sm_100", 22), ("sm_90", 20), ("sm_70", 8)] {
            let drawn = signatures::random(job.seed, job.count(40), tier, Vendor::Nvidia, release);
            Llc::new(gpu, release).record(job, &drawn)?;
        }
    }
    Ok(())
}

pub fn cases(job: &mut Job) -> Result<()> {
    let written = WRITTEN.map(Signature::written);
    let ways = [
        Llc::new("sm_90", 22),
        Llc::new("sm_100", 22),
        Llc::new("sm_90", 20),
        Llc::new("sm_70", 8),
        Llc::new("sm_90", 22).with("--unused 0", ""),
        Llc::new("sm_90", 22).with("--pointers short", "-nvptx-short-ptr"),
        Llc::new("sm_70", 22).with("--pointers 32", "-mtriple=nvptx-nvidia-cuda"),
    ];
    ways.iter().try_for_each(|way| way.record(job, &written))
}

/// The `offset+size` of each parameter of each kernel in a compiled file, by cuobjdump.
pub fn cubin_slots(job: &mut Job, path: &str) -> Result<Vec<(String, String)>> {
    let dump = job.tool("cuobjdump")?.read(&["-elf", path], "")?;
    let kernel = |section: &str| {
        let number = |line: &str, key: &str| {
            let word =
                line.split_once(key)?.1.trim_start_matches([' ', '\t', ':']).split_whitespace().next()?;
            u64::from_str_radix(word.trim_start_matches("0x"), 16).ok()
        };
        let lines = section.lines().skip(1).take_while(|line| !line.starts_with('.'));
        let mut slots: Vec<_> = lines
            .filter_map(|line| {
                Some((number(line, "Ordinal")?, number(line, "Offset")?, number(line, "Size")?))
            })
            .collect();
        slots.sort_unstable();
        let list =
            slots.iter().map(|(_, offset, size)| format!("{offset}+{size}")).collect::<Vec<_>>().join(" ");
        (section.lines().next().unwrap_or_default().trim().to_owned(), list)
    };
    Ok(dump.split("\n.nv.info.").skip(1).map(kernel).collect())
}

pub fn ptxas(job: &mut Job) -> Result<()> {
    let kernels = [
        (1, 32, 64),
        (1, 64, 64),
        (4, 128, 128),
        (0, 256, 256),
        (1, 16, 4400),
        (1, 64, 4400),
        (1, 256, 4608),
        (1, 64, 4288),
    ];
    for sm in [50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90, 100, 101, 103, 120, 121] {
        for (number, (before, align, size)) in
            kernels.into_iter().enumerate().filter(|(_, kernel)| kernel.2 < 4096 || sm >= 70)
        {
            let first = if before > 0 { format!(".param .b8 a[{before}], ") } else { String::new() };
            let text = format!(
                ".entry k{number}({first}.param .align {align} .b8 b[{size}], .param .u32 c) {{ ret; }}"
            );
            let (ptx, cubin) = (job.scratch("k.ptx"), job.scratch("k.cubin"));
            fs::write(&ptx, format!(".version 8.8\n.target sm_{sm}\n.address_size 64\n{text}\n"))?;
            job.tool("ptxas")?.read(&[&format!("-arch=sm_{sm}"), &ptx, "-o", &cubin], "")?;
            for (name, slots) in cubin_slots(job, &cubin)? {
                job.add(&name, &text, &format!("--lang ptx --target sm_{sm}"), facts([("slots", slots)]));
            }
        }
    }
    Ok(())
}
