//! What clang, nvcc and rustc make of source text.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use argscope_testkit::sources::{self, Case};
use argscope_testkit::{SEPARATOR, facts, ir};

use super::Job;
use super::nvptx::cubin_slots;
use crate::process;

pub const MARKERS: &str =
    "#define __global__ __attribute__((global))\n#define __device__ __attribute__((device))\n";
const BATCH: usize = 200;

/// Passing modes, IR structs and field offsets.
pub fn clang(job: &mut Job) -> Result<()> {
    let cases: Vec<Case> = (0..job.count(60)).map(|number| sources::cpp(job.seed, number)).collect();
    let hosts = [
        ("linux", "x86_64-linux-gnu"),
        ("linux-arm64", "aarch64-linux-gnu"),
        ("windows", "x86_64-pc-windows-msvc"),
    ];
    for (batch, (language, gpu)) in
        cases.chunks(BATCH).flat_map(|batch| [("hip", "gfx942"), ("cuda", "sm_90")].map(|way| (batch, way)))
    {
        let query = |case: &Case, member: &str| {
            format!(
                "__device__ int q{}_{member} = __builtin_offsetof({}, {member});\n",
                case.number, case.record
            )
        };
        let text: String = batch
            .iter()
            .flat_map(|case| {
                [case.text.clone()]
                    .into_iter()
                    .chain(case.members.iter().map(move |member| query(case, member)))
            })
            .collect();
        for (host, triple) in hosts {
            let flags = format!(
                "-x {language} --target={triple} --offload-arch={gpu} --offload-device-only --cuda-feature=+ptx88 -nogpuinc -nogpulib -w -S -emit-llvm -o - -"
            );
            let module = job
                .llvm("clang", 22)?
                .read(&flags.split(' ').collect::<Vec<_>>(), &format!("{MARKERS}{text}"))?;
            for case in batch {
                let signature = |prefix| {
                    ir::signature(&module, &format!("{prefix}{}", case.number))
                        .context("clang left a function out")
                };
                let offset = |member: &String| {
                    let value = module
                        .split_once(&format!("@q{}_{member} = ", case.number))?
                        .1
                        .split_once("i32 ")?
                        .1
                        .split(',')
                        .next()?;
                    Some(format!("{member} {value}"))
                };
                let offsets = case
                    .members
                    .iter()
                    .map(offset)
                    .collect::<Option<Vec<_>>>()
                    .context("clang left an offset out")?;
                let answer = facts([
                    ("kernel", signature("k")?),
                    ("device", signature("d")?),
                    ("offsets", offsets.join(SEPARATOR)),
                ]);
                job.add(
                    &format!("k{}", case.number),
                    &case.text,
                    &format!("--lang {language} --target {gpu} --compiler clang --host {host}"),
                    answer,
                );
            }
        }
    }
    Ok(())
}

/// The built-in types, nvcc's quirks, and the C++ of `tests/inputs`, each as the offsets in a cubin.
pub fn nvcc(job: &mut Job) -> Result<()> {
    let lanes = [
        "char",
        "uchar",
        "short",
        "ushort",
        "int",
        "uint",
        "long",
        "ulong",
        "longlong",
        "ulonglong",
        "float",
        "double",
    ];
    let others = "dim3 __half __half2 half nv_bfloat16 __nv_bfloat162 __nv_fp8_e4m3 __nv_fp8x2_e5m2 __nv_fp8x4_e4m3 __nv_fp4_e2m1 \
        __nv_fp4x4_e2m1 cuComplex cuDoubleComplex CUtensorMap cudaTextureObject_t cudaStream_t cudaPitchedPtr cudaExtent CUdeviceptr \
        std::array<short,3> std::pair<char,double> std::complex<float> cuda::std::complex<float> thrust::complex<double> size_t uint16_t";
    let names = lanes
        .iter()
        .flat_map(|lane| (1..=4).map(move |count| format!("{lane}{count}")))
        .chain(others.split_whitespace().map(str::to_owned));
    let built_in: String = names
        .enumerate()
        .map(|(number, name)| format!("extern \"C\" __global__ void k{number}(char, {name}) {{}}\n"))
        .collect();
    let headers = "stdint.h array complex utility cuda.h cuda_fp16.h cuda_bf16.h cuda_fp8.h cuda_fp4.h cuComplex.h cuda/std/complex thrust/complex.h";
    let includes: String = headers.split(' ').map(|header| format!("#include <{header}>\n")).collect();
    let mut inputs = vec![("built-in".to_owned(), built_in)];
    for name in ["classes", "macros", "quirks", "templates"] {
        inputs.push((name.to_owned(), fs::read_to_string(format!("tests/inputs/{name}.cu"))?));
    }
    for (name, text) in inputs {
        let (source, cubin) = (job.scratch("k.cu"), job.scratch("k.cubin"));
        fs::write(&source, format!("{includes}{text}"))?;
        job.tool("nvcc")?.read(&["-w", "-std=c++17", "-arch=sm_90", "-cubin", &source, "-o", &cubin], "")?;
        let slots = cubin_slots(job, &cubin)?.into_iter().filter(|(kernel, _)| !kernel.starts_with("_Z"));
        job.add(&name, &text, "--lang cuda --target sm_90", facts(slots));
    }
    Ok(())
}

pub fn rustc(job: &mut Job) -> Result<()> {
    let cases: Vec<Case> = (0..job.count(80)).map(|number| sources::rust(job.seed, number)).collect();
    let print = |case: &Case| {
        let offsets: String = case
            .members
            .iter()
            .map(|member| format!(", core::mem::offset_of!({}, {member})", case.record))
            .collect();
        format!("println!(\"{{:?}}\", [size_of::<{0}>(), align_of::<{0}>(){offsets}]);\n", case.record)
    };
    let program = format!(
        "{}fn main() {{\n{}}}",
        cases.iter().map(|case| case.text.as_str()).collect::<String>(),
        cases.iter().map(print).collect::<String>()
    );
    let binary = job.scratch("layouts");
    job.tool("rustc")?.read(&["-Awarnings", "--edition=2021", "-o", &binary, "-"], &program)?;
    for (case, line) in cases.iter().zip(process::read(&mut Command::new(binary), "")?.lines()) {
        job.add(&case.record, &case.text, "--lang rust", facts([("size, align and offsets", line)]));
    }
    Ok(())
}
