//! Real PTX, SASS, AMD assembly and IR for `annotate`: the tests' in `tests/recorded/listings/`, and the gallery's.

use std::fs;
use std::path::Path;

use anyhow::Result;
use argscope_testkit::{facts, recording, repository};

use super::Job;
use super::source::MARKERS;

/// What a text that includes no header still needs of HIP's.
const HIP_WORDS: &str = "\
struct Index { unsigned x; };
#define threadIdx Index{__builtin_amdgcn_workitem_id_x()}
#define blockIdx Index{__builtin_amdgcn_workgroup_id_x()}
#define blockDim Index{__builtin_amdgcn_workgroup_size_x()}
";

pub fn record(job: &mut Job) -> Result<()> {
    let source = repository().join("tests/inputs/annotate/kernels.cu");
    let text = fs::read_to_string(&source)?;
    let mut listings = vec![("nvcc.ptx", nvcc(job, &source, "sm_90", "-ptx")?)];
    for (name, gpu) in [("sm_75.sass", "sm_75"), ("sm_90.sass", "sm_90")] {
        listings.push((name, cuobjdump(job, &source, gpu)?));
    }
    let cubin = nvcc(job, &source, "sm_120", "-cubin")?;
    listings.push(("sm_120.sass", job.tool("nvdisasm")?.read(&[&cubin], "")?));
    listings.push(("gfx942.ll", clang(job, &text, "gfx942", "-emit-llvm")?));
    listings.push(("gfx942.s", clang(job, &text, "gfx942", "-mllvm -amdgpu-kernarg-preload-count=1")?));
    let folder = recording::folder().join("listings");
    fs::create_dir_all(&folder)?;
    for (name, gpu) in [("gfx90a.txt", "gfx90a"), ("gfx1201.txt", "gfx1201")] {
        let assembly = clang(job, &text, gpu, "")?;
        let object = job.scratch("k.o");
        let flags = ["-triple=amdgcn-amd-amdhsa", &format!("-mcpu={gpu}"), "-filetype=obj", "-o", &object];
        job.llvm("llvm-mc", 22)?.read(&flags, &assembly)?;
        fs::copy(&object, folder.join(format!("{gpu}.o")))?;
        listings
            .push((name, job.llvm("llvm-objdump", 22)?.read(&["-d", &object], "")?.replace(&object, "k.o")));
    }
    for (name, listing) in listings {
        job.add(name, "", "as compiled", facts([("lines", listing.lines().count())]));
        fs::write(folder.join(name), listing)?;
    }

    let example = repository().join("examples/annotate/step.cu");
    fs::write(example.with_extension("sass"), cuobjdump(job, &example, "sm_90")?)?;
    fs::write(example.with_extension("s"), clang(job, &fs::read_to_string(&example)?, "gfx942", "")?)?;
    Ok(())
}

/// The PTX itself, or the cubin's path.
fn nvcc(job: &mut Job, source: &Path, gpu: &str, phase: &str) -> Result<String> {
    let output = job.scratch("k.out");
    job.tool("nvcc")?
        .read(&["-w", &format!("-arch={gpu}"), phase, &source.display().to_string(), "-o", &output], "")?;
    Ok(if phase == "-ptx" { fs::read_to_string(output)? } else { output })
}

fn cuobjdump(job: &mut Job, source: &Path, gpu: &str) -> Result<String> {
    let cubin = nvcc(job, source, gpu, "-cubin")?;
    // cuobjdump runs the nvdisasm that it finds here.
    let nvdisasm = job.tool("nvdisasm")?.command();
    let folder = Path::new(nvdisasm.get_program()).parent().unwrap_or(Path::new(""));
    crate::process::read(job.tool("cuobjdump")?.command().env("PATH", folder).args(["-sass", &cubin]), "")
}

fn clang(job: &mut Job, text: &str, gpu: &str, flags: &str) -> Result<String> {
    let command = format!(
        "-x hip --offload-arch={gpu} --offload-device-only -nogpuinc -nogpulib -fuse-cuid=none -w -O2 -S -o - - {flags}"
    );
    job.llvm("clang", 22)?
        .read(&command.split_whitespace().collect::<Vec<_>>(), &format!("{MARKERS}{HIP_WORDS}{text}"))
}
