//! Checks that ptxas and llvm-mc accept our listings. It records nothing: a failure stops the task.

use std::process::Command;

use anyhow::{Context, Result};
use argscope_testkit::signatures::{self, Tier, Vendor};

use super::Job;
use crate::process;

pub fn check(job: &mut Job) -> Result<()> {
    let nvidia = [("sm_90", 22), ("sm_100", 22), ("sm_90", 20), ("sm_70", 8)];
    let amd = [
        ("gfx700", 22),
        ("gfx803", 22),
        ("gfx900", 22),
        ("gfx942", 22),
        ("gfx1030", 22),
        ("gfx1100", 22),
        ("gfx1200", 22),
        ("gfx942", 20),
    ];
    for (gpu, release) in nvidia.into_iter().chain(amd) {
        let vendor = if gpu.starts_with("sm_") { Vendor::Nvidia } else { Vendor::Amd };
        for tier in [Tier::Everyday, Tier::Memory] {
            let text: String = signatures::random(job.seed, job.count(100), tier, vendor, release)
                .into_iter()
                .map(|signature| signature.text)
                .collect();
            let mut argscope = Command::new(job.cli()?);
            let listing = process::read(
                argscope.args(["-", "--format", "asm", "--target", gpu, "--llvm", &release.to_string()]),
                &text,
            )?;
            let (input, output) = (job.scratch("listing"), job.scratch("assembled"));
            std::fs::write(&input, listing)?;
            match vendor {
                Vendor::Nvidia => job
                    .tool("ptxas")?
                    .read(&["-c", "-O0", &format!("-arch={gpu}"), &input, "-o", &output], ""),
                Vendor::Amd => job.llvm("llvm-mc", 22)?.read(
                    &[
                        "-triple=amdgcn-amd-amdhsa",
                        &format!("-mcpu={gpu}"),
                        "-filetype=obj",
                        &input,
                        "-o",
                        &output,
                    ],
                    "",
                ),
            }
            .with_context(|| {
                format!("the {tier:?} listing for {gpu} and LLVM {release} does not assemble")
            })?;
        }
    }
    Ok(())
}
