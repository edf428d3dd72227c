//! Whether nvlink links a call to a device function with its definition, and how each side's PTX declares it.

use std::fs;

use anyhow::{Context, Result, ensure};
use argscope_testkit::links::{self, Link};
use argscope_testkit::{drawn, facts};

use super::job::Job;
use super::source::MARKERS;
use crate::process;

/// The first definitions are kept as a cubin too, which holds no kernel.
const KEPT_CUBIN: &str = "tests/recorded/binaries/device-functions.cubin";
const KEPT_COUNT: usize = 40;

pub fn record(job: &mut Job) -> Result<()> {
    let cases: Vec<Link> = (0..job.count(500)).map(|number| links::link(job.seed, number)).collect();
    let mut callers = String::new();
    for case in &cases {
        callers +=
            &format!("{}__device__ void call_{}(char *from) {{ {} }}\n", case.caller, case.name, case.call);
    }
    // nvlink looks only at what a kernel can reach.
    let calls: String = cases.iter().map(|case| format!("call_{}(from);\n", case.name)).collect();
    callers += &format!("__global__ void all(char *from) {{\n{calls}}}\n");
    let callees = |compiler: &str, cases: &[Link]| -> String {
        cases
            .iter()
            .filter(|case| case.callee_compiler == compiler)
            .map(|case| case.callee.as_str())
            .collect()
    };

    let caller_ptx = compile(job, &callers)?;
    let nvcc_ptx = compile(job, &callees("nvcc", &cases))?;
    let flags = "-x cuda --offload-arch=sm_90 --offload-device-only --cuda-feature=+ptx88 -fgpu-rdc -nogpuinc -nogpulib -O1 -w -S -o - -";
    let flags: Vec<&str> = flags.split(' ').collect();
    let clang_ptx = job.llvm("clang", 22)?.read(&flags, &format!("{MARKERS}{}", callees("clang", &cases)))?;
    let kept_ptx = compile(job, &callees("nvcc", &cases[..cases.len().min(KEPT_COUNT)]))?;
    assemble(job, &kept_ptx, KEPT_CUBIN)?;

    let [callers, by_nvcc, by_clang] =
        ["callers.cubin", "nvcc.cubin", "clang.cubin"].map(|name| job.scratch(name));
    for (ptx, cubin) in [(&caller_ptx, &callers), (&nvcc_ptx, &by_nvcc), (&clang_ptx, &by_clang)] {
        assemble(job, ptx, cubin)?;
    }
    // nvlink stops after the first file in which it finds a fault, so each comes first once.
    let mut complaints = String::new();
    for callees in [[&by_nvcc, &by_clang], [&by_clang, &by_nvcc]] {
        let mut nvlink = job.tool("nvlink")?.command();
        nvlink.args(["-arch=sm_90", "-o", &job.scratch("linked.cubin"), &callers]).args(callees);
        complaints += &String::from_utf8(process::output(&mut nvlink, "")?.stderr)?;
    }
    let is_expected =
        |line: &str| line.contains("Prototype doesn't match") || line.contains("merge_elf failed");
    ensure!(complaints.lines().all(is_expected), "nvlink failed for another reason:\n{complaints}");

    for (number, case) in cases.iter().enumerate() {
        let callee_ptx = if case.callee_compiler == "nvcc" { &nvcc_ptx } else { &clang_ptx };
        let is_refused = complaints.contains(&format!("match for '{}'", case.name));
        let answer = facts([
            ("nvlink", if is_refused { "refuses" } else { "links" }),
            ("caller", &header(&caller_ptx, &case.name)?),
            ("callee", &header(callee_ptx, &case.name)?),
        ]);
        job.add(
            &case.name,
            "",
            &drawn::setting(job.seed, number, &format!("{}{}", case.caller, case.callee)),
            answer,
        );
    }
    Ok(())
}

fn compile(job: &mut Job, source: &str) -> Result<String> {
    let [input, output] = ["part.cu", "part.ptx"].map(|name| job.scratch(name));
    fs::write(&input, source)?;
    job.tool("nvcc")?.read(&["-w", "-arch=sm_90", "-rdc=true", "-ptx", &input, "-o", &output], "")?;
    Ok(fs::read_to_string(output)?)
}

fn assemble(job: &mut Job, ptx: &str, cubin: &str) -> Result<()> {
    let input = job.scratch("part.ptx");
    fs::write(&input, ptx)?;
    job.tool("ptxas")?.read(&["-arch=sm_90", "-O0", "-c", &input, "-o", cubin], "")?;
    Ok(())
}

/// What follows `.func`, on one line, with short names for the parameters.
fn header(ptx: &str, name: &str) -> Result<String> {
    let is_it = |header: &&str| header.split_whitespace().any(|word| word.split('(').next() == Some(name));
    let mut headers = ptx.split(".func").skip(1).filter_map(|rest| rest.split([';', '{']).next());
    let header = headers.find(is_it).with_context(|| format!("the PTX lacks {name}"))?;
    let words = header.lines().flat_map(|line| line.split("//").next().unwrap_or(line).split_whitespace());
    Ok(words
        .collect::<Vec<_>>()
        .join(" ")
        .replace(&format!("{name}_param_"), "p")
        .replace("func_retval0", "r"))
}
