//! The types and constants of the real headers, which argscope's prelude stands in for.
//!
//! `prelude-types.txt` has one paragraph for each group: its name, its headers, who compiles it, and then
//! one type or constant between each pair of semicolons. Each becomes structs whose sizes tell its size, its
//! alignment, and whether a derived class may reuse the padding around it. argscope reads the same text
//! without the headers.

use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result, bail, ensure};
use argscope_testkit::{Facts, facts};

use super::Job;
use crate::compilers::{self, Compiler};

const GROUPS: &str = include_str!("prelude-types.txt");

const PROBES: &str = "\
#define TYPE(n, ...) using t##n = __VA_ARGS__; struct size##n { t##n t; }; struct align##n { char c; t##n t; }; \\
  struct base##n { t##n t; double d; char c; }; struct pod##n : base##n { char e; };
#define CLASS(n, ...) TYPE(n, __VA_ARGS__) struct tail##n : t##n { char e; };
#define VALUE(n, ...) struct value##n { char bytes[1 + (__VA_ARGS__)]; };
";

pub fn record(job: &mut Job) -> Result<()> {
    for paragraph in GROUPS.split("\n\n") {
        let [name, headers, judges, items] = paragraph.splitn(4, '\n').collect::<Vec<_>>()[..] else {
            bail!("a paragraph has fewer than four lines");
        };
        let mut text: String = headers.split(' ').map(|header| format!("#include <{header}>\n")).collect();
        text += PROBES;
        let mut probes = Vec::new();
        for (number, item) in items.split(';').map(str::trim).filter(|item| !item.is_empty()).enumerate() {
            let (probe, subject, structs) = match item.split_once(' ') {
                Some(("class", subject)) => ("CLASS", subject, &["size", "align", "pod", "tail"][..]),
                Some(("value", subject)) => ("VALUE", subject, &["value"][..]),
                _ => ("TYPE", item, &["size", "align", "pod"][..]),
            };
            writeln!(text, "{probe}({number}, {subject})")?;
            probes.push(structs.iter().map(|kind| format!("{kind}{number}")).collect());
        }
        for judge in judges.split(' ') {
            let (setting, answer) =
                ask(job, judge, &text, &probes).with_context(|| format!("{name}, by {judge}"))?;
            job.add(name, &text, setting, answer);
        }
    }
    Ok(())
}

/// argscope's flags for this compiler, and the sizes of each item's structs.
fn ask(job: &mut Job, judge: &str, text: &str, probes: &[Vec<String>]) -> Result<(&'static str, Facts)> {
    let include = |library| format!("-I{}", compilers::headers(library).display());
    let nvcc_flags = format!("-std=c++20 -arch=sm_90 -ptx {} {}", include("curand"), include("cutlass"));
    let host_flags = |triple| format!("-x c++ -std=gnu++20 --target={triple} -S -emit-llvm");
    let (setting, compiler, flags) = match judge {
        "nvcc12" => ("--lang cuda --std c++20", job.tool("nvcc")?, nvcc_flags),
        "nvcc13" => ("--lang cuda --std c++20 --cuda 13", Compiler::in_folder("cuda13", "nvcc")?, nvcc_flags),
        "hip" => {
            // HIP 6.3 still uses a macro that clang 22 has dropped.
            let flags = "-x hip --offload-arch=gfx942 --offload-device-only -nogpulib -nogpuinc -S -emit-llvm \
                -include __clang_hip_runtime_wrapper.h -D__AMDGCN_WAVEFRONT_SIZE=64 -DDEPRECATED(x)=";
            ("--lang hip", job.llvm("clang", 22)?, format!("{flags} {}", include("hip")))
        }
        "linux" => ("--lang c++ --std c++20", job.llvm("clang", 22)?, host_flags("x86_64-linux-gnu")),
        "linux-arm64" => (
            "--lang c++ --std c++20 --host linux-arm64",
            job.llvm("clang", 22)?,
            host_flags("aarch64-linux-gnu"),
        ),
        _ => bail!("no such compiler"),
    };
    let space = if judge.starts_with("linux") { "" } else { "__device__" };
    let mut program = text.to_owned();
    for probe in probes.iter().flatten() {
        writeln!(program, "{space} int {probe}_is = sizeof({probe});")?;
    }
    let source = job.scratch("probes.cu");
    fs::write(&source, program)?;
    let flags: Vec<&str> = flags.split_whitespace().chain(["-w", &source, "-o", "-"]).collect();
    let listing = compiler.read(&flags, "")?;
    let mut answer = Vec::new();
    for structs in probes {
        let sizes: Vec<&str> = structs.iter().filter_map(|probe| initial_value(&listing, probe)).collect();
        ensure!(sizes.len() == structs.len(), "the listing lacks one of {structs:?}");
        answer.push((structs.join(" "), sizes.join(" ")));
    }
    Ok((setting, facts(answer)))
}

/// From `.u32 NAME_is = 8;` in PTX, or `@NAME_is = global i32 8,` in IR.
pub(super) fn initial_value<'a>(listing: &'a str, probe: &str) -> Option<&'a str> {
    let rest = listing.split_once(&format!("{probe}_is = "))?.1;
    rest.split([';', ',', '\n']).next()?.rsplit(' ').next()
}
