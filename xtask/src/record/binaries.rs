//! Small compiled files of every container kind, with what the vendors' own tools read in them.

use std::fs;

use anyhow::Result;
use argscope_testkit::{facts, gcn};

use super::Job;
use super::nvptx::cubin_slots;

const SOURCE: &str = "tests/inputs/compiled.cu";
const FOLDER: &str = "tests/recorded/binaries";

pub fn record(job: &mut Job) -> Result<()> {
    fs::create_dir_all(FOLDER)?;
    // Compilers write the paths that they are given into their output, so all of them are relative.
    let both = "-gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_100,code=[sm_100,compute_100]";
    let nvidia = [
        ("sm_90.cubin", "-cubin -arch=sm_90".to_owned(), "sm_90"),
        ("sm_100.cubin", "-cubin -arch=sm_100".to_owned(), "sm_100"),
        (
            "lz4.fatbin",
            format!("-fatbin {both} -Xfatbin -compress-all --compress-mode=speed"),
            "sm_80 sm_100",
        ),
        ("zstd.o", format!("-c {both} -Xfatbin -compress-all --compress-mode=size"), "sm_80 sm_100"),
        ("ptx.fatbin", "-fatbin -gencode=arch=compute_80,code=compute_80".to_owned(), "sm_80 sm_90"),
    ];
    for (name, flags, gpus) in nvidia {
        let nvcc = job.tool("nvcc")?;
        nvcc.read(
            &[&flags.split(' ').collect::<Vec<_>>()[..], &["-w", SOURCE, "-o", &format!("{FOLDER}/{name}")]]
                .concat(),
            "",
        )?;
        for gpu in gpus.split(' ') {
            let cubin = job.scratch("k.cubin");
            nvcc.read(&["-w", "-cubin", &format!("-arch={gpu}"), SOURCE, "-o", &cubin], "")?;
            let slots = cubin_slots(job, &cubin)?;
            job.add(name, "", &format!("--target {gpu}"), facts(slots));
        }
    }
    let amd = [
        ("gfx942.hsaco", "--offload-device-only --no-gpu-bundle-output", "gfx942"),
        ("compressed.hipfb", "--offload-device-only --offload-compress", "gfx90a gfx1100"),
        ("hip.o", "", "gfx90a"),
    ];
    let common = "-x hip -O2 -w -nogpuinc -nogpulib";
    for (name, flags, gpus) in amd {
        let clang = job.llvm("clang", 22)?;
        let arches: String = gpus.split(' ').map(|gpu| format!(" --offload-arch={gpu}")).collect();
        clang.read(
            &format!("{common}{arches} {flags} -c {SOURCE} -o {FOLDER}/{name}")
                .split_whitespace()
                .collect::<Vec<_>>(),
            "",
        )?;
        for gpu in gpus.split(' ') {
            let listing = clang.read(
                &format!("{common} --offload-arch={gpu} --offload-device-only -S {SOURCE} -o -")
                    .split(' ')
                    .collect::<Vec<_>>(),
                "",
            )?;
            let slot = |item: &str| {
                item.split_once(' ').and_then(|(offset, rest)| {
                    Some(format!("{}+{}", offset.parse::<u64>().ok()?, rest.split_once(' ')?.0))
                })
            };
            let slots = |(kernel, own): (String, argscope_testkit::Facts)| {
                (kernel, own["layout"].split("; ").filter_map(slot).collect::<Vec<_>>().join(" "))
            };
            job.add(name, "", &format!("--target {gpu}"), facts(gcn::read(&listing).into_iter().map(slots)));
        }
    }
    Ok(())
}
