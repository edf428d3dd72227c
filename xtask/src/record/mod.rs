//! `cargo xtask record`: asks the real compilers, and writes their answers to `tests/recorded/`.
//!
//! A suite is a function, and a line in [`SUITES`].

mod advice;
mod amdgpu;
mod assemble;
mod binaries;
mod debug;
mod headers;
mod inheritance;
mod job;
mod launches;
mod listings;
mod llc;
mod macros;
mod nvlink;
mod nvptx;
mod out_arguments;
mod pod;
mod prelude;
mod probes;
mod python;
mod registers;
mod rules;
mod rust;
mod rust_kernels;
mod source;
mod templates;
mod traps;
mod unmarked;

use anyhow::{Context, Result, ensure};

use job::Job;

type Suite = fn(&mut Job) -> Result<()>;

const SUITES: &[(&str, Suite)] = &[
    ("nvptx", nvptx::random),
    ("nvptx-cases", nvptx::cases),
    ("ptxas", nvptx::ptxas),
    ("nvlink", nvlink::record),
    ("amdgpu", amdgpu::random),
    ("amdgpu-options", amdgpu::options),
    ("amdgpu-registers", registers::record),
    ("amdgpu-out", out_arguments::record),
    ("probes", probes::record),
    ("advice", advice::record),
    ("listings", listings::record),
    ("clang", source::clang),
    ("nvcc", source::nvcc),
    ("templates", templates::record),
    ("traps", traps::record),
    ("inheritance", inheritance::record),
    ("pod", pod::record),
    ("prelude", prelude::record),
    ("macros", macros::record),
    ("headers", headers::record),
    ("rustc", source::rustc),
    ("python", python::layouts),
    ("rust-programs", rust::programs),
    ("rust-crates", rust::crates),
    ("rust-kernels", rust_kernels::record),
    ("launches", launches::record),
    ("launch-fixes", launches::fixes),
    ("binaries", binaries::record),
    ("debug", debug::record),
    ("rules", rules::record),
    ("unmarked", unmarked::check),
    ("assemble", assemble::check),
];

/// Records one suite, or all of them.
pub fn run(only: Option<&str>, count: Option<usize>, seed: u64) -> Result<()> {
    let chosen: Vec<_> = SUITES.iter().filter(|(name, _)| only.is_none_or(|only| only == *name)).collect();
    let names: Vec<_> = SUITES.iter().map(|(name, _)| *name).collect();
    ensure!(!chosen.is_empty(), "no such suite; there are {}", names.join(", "));
    for (name, suite) in chosen {
        eprintln!("recording {name}");
        let mut job = Job::new(name, count, seed)?;
        suite(&mut job).with_context(|| format!("cannot record {name}"))?;
        if !matches!(*name, "assemble" | "headers" | "macros" | "unmarked") {
            job.save()?;
        }
    }
    Ok(())
}
