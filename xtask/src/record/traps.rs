//! Where nvcc and clang put the parameters of the sources in `tests/inputs/traps.txt`.

use std::fs;

use anyhow::{Context, Result};
use argscope_testkit::facts;

use super::Job;
use super::nvptx::cubin_slots;
use super::source::MARKERS;

const UNSEEN: &str = "// unseen: ";
const MISSING: &str = " // missing";
/// What clang would have from the runtime's headers.
const TYPES: &str = "typedef __SIZE_TYPE__ size_t;\n";

pub fn record(job: &mut Job) -> Result<()> {
    let file = fs::read_to_string("tests/inputs/traps.txt")?;
    for case in file.split("\n=== ").skip(1) {
        let (head, text) = case.split_once('\n').context("a case has no text")?;
        let (name, flags) = head.split_once(' ').unwrap_or((head, ""));
        let (language, marker) = match name.rsplit('.').next() {
            Some("cl") => ("opencl", "kernel"),
            Some("hip") => ("hip", "__global__"),
            _ => ("cuda", "__global__"),
        };
        let mut text = text.to_owned();
        if !text.contains(marker) {
            text += &format!("\n{marker} void k(char c, S s, char z) {{}}");
        }
        let mut compiled = String::new();
        let mut given = String::new();
        for line in text.lines() {
            match (line.strip_prefix(UNSEEN), line.strip_suffix(MISSING)) {
                (Some(unseen), _) => compiled += &format!("{unseen}\n"),
                (None, Some(missing)) => given += &format!("{missing}\n"),
                (None, None) => {
                    compiled += &format!("{line}\n");
                    given += &format!("{line}\n");
                }
            }
        }
        let slots = slots(job, language, flags, &compiled).with_context(|| format!("in {name}"))?;
        let key = if text.contains(UNSEEN) { "slots with unseen text" } else { "slots" };
        job.add(name, &given, format!("--lang {language} {flags}").trim_end(), facts([(key, slots)]));
    }
    Ok(())
}

/// Of the kernel `k`, each as `offset+size`.
fn slots(job: &mut Job, language: &str, flags: &str, text: &str) -> Result<String> {
    let option = |name: &str| flags.split(' ').skip_while(|word| *word != name).nth(1);
    let edition = option("--std").map(|edition| format!("-std={edition}")).unwrap_or_default();
    let triple = match option("--host") {
        Some("windows") => "x86_64-pc-windows-msvc",
        Some("linux-arm64") => "aarch64-linux-gnu",
        _ => "x86_64-linux-gnu",
    };
    let offload = format!("{edition} --target={triple} -nogpuinc --offload-device-only");
    let (source, cubin) = (job.scratch("k.cu"), job.scratch("k.cubin"));
    let clang = job.llvm("clang", 22)?;
    let assemble = |flags: &str, text: &str| {
        let flags = format!("{flags} -nogpulib -w -O2 -S -o - -");
        clang.read(&flags.split_whitespace().collect::<Vec<_>>(), text)
    };
    match (language, option("--compiler")) {
        ("opencl", _) => {
            let flags = "-x cl -cl-std=CL2.0 --target=amdgcn-amd-amdhsa -mcpu=gfx942";
            return Ok(metadata_slots(&assemble(flags, text)?));
        }
        ("hip", _) => {
            let flags = format!("-x hip {offload} --offload-arch=gfx942");
            return Ok(metadata_slots(&assemble(&flags, &format!("{MARKERS}{TYPES}{text}"))?));
        }
        (_, Some("clang")) => {
            let flags = format!("-x cuda {offload} --offload-arch=sm_90 --cuda-feature=+ptx88");
            let ptx = job.scratch("k.ptx");
            fs::write(&ptx, assemble(&flags, &format!("{MARKERS}{TYPES}{text}"))?)?;
            job.tool("ptxas")?.read(&["-arch=sm_90", &ptx, "-o", &cubin], "")?;
        }
        _ => {
            fs::write(&source, text)?;
            let mut flags = vec!["-w", "-arch=sm_90", "-cubin", &source, "-o", &cubin];
            flags.extend(edition.split_whitespace());
            job.tool("nvcc")?.read(&flags, "")?;
        }
    }
    // CUB brings a kernel of its own, which has no parameters.
    let kernels = cubin_slots(job, &cubin)?;
    kernels
        .into_iter()
        .map(|(_, slots)| slots)
        .find(|slots| !slots.is_empty())
        .context("no kernel has parameters")
}

/// The arguments that are not hidden. Each lists `.offset`, `.size` and `.value_kind` in that order.
fn metadata_slots(assembly: &str) -> String {
    let values =
        |key: &'static str| assembly.lines().filter_map(move |line| Some(line.split_once(key)?.1.trim()));
    let arguments = values(" .offset:").zip(values(" .size:")).zip(values(" .value_kind:"));
    let stated = arguments.filter(|(_, kind)| !kind.starts_with("hidden"));
    stated.map(|((offset, size), _)| format!("{offset}+{size}")).collect::<Vec<_>>().join(" ")
}
