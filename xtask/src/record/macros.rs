//! The macros that each compiler and its headers define, and its answers to `__has_attribute` and the like.
//!
//! Unlike the other recordings this one is part of the product: core's preprocessor embeds it, and
//! `preprocess/predefined.rs` describes the format and how layers add up to one compiler pass.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result};

use super::Job;
use crate::compilers::{self, Compiler};

const PATH: &str = "core/src/read/cxx/preprocess/predefined.txt";
const QUESTIONS: &str = include_str!("feature-tests.txt");

/// Each host's name in argscope, its triple for clang, and its GCC.
const HOSTS: [(&str, &str, Option<&str>); 3] = [
    ("linux", "x86_64-linux-gnu", Some("g++")),
    ("linux-arm64", "aarch64-linux-gnu", Some("aarch64-linux-gnu-g++")),
    ("windows", "x86_64-pc-windows-msvc", None),
];
const CXX_STANDARDS: [&str; 5] = ["c++11", "c++14", "c++17", "c++20", "c++23"];
const C_STANDARDS: [&str; 4] = ["c99", "c11", "c17", "c23"];
const OPENCL_STANDARDS: [&str; 3] = ["cl1.2", "cl2.0", "cl3.0"];

/// By name, what follows `#define`.
pub(super) type Macros = BTreeMap<String, String>;

#[derive(Default)]
struct Layers(Vec<(String, Macros)>);

pub fn record(job: &mut Job) -> Result<()> {
    let mut layers = Layers::default();
    let clang = job.llvm("clang", 22)?;
    let mut versions = vec![clang.version.clone()];
    for (host, triple, gcc) in HOSTS {
        let gcc = gcc.map(|name| job.tool(name)).transpose()?;
        versions.extend(gcc.iter().map(|gcc| gcc.version.clone()));
        let compiler = match gcc {
            Some(gcc) => Invocation::new(&gcc, ""),
            None => Invocation::new(&clang, &format!("--target={triple} -ffreestanding")),
        };
        layers.host(host, &compiler)?;
    }
    let amd_gpus = gpus(&clang, "amdgcn", "gfx")?;
    let mut nvidia_gpus = gpus(&clang, "nvptx64", "sm_")?;
    nvidia_gpus.retain(|gpu| !gpu.starts_with("sm_2") && !gpu.starts_with("sm_3"));

    layers.clang_offload(&clang, "cuda", "sm_90", &nvidia_gpus)?;
    layers.clang_offload(&clang, "hip", "gfx942", &amd_gpus)?;
    layers.opencl(&clang, &amd_gpus)?;
    let gcc = Invocation::new(&job.tool("g++")?, "-x c++");
    for (toolkit, nvcc) in [("12", job.tool("nvcc")?), ("13", Compiler::in_folder("cuda13", "nvcc")?)] {
        versions.push(nvcc.version.clone());
        layers.nvcc(toolkit, &nvcc, &nvidia_gpus, &gcc, &job.scratch("empty.cu"))?;
    }
    let hip = gcc.with(&format!("-D__clang__ -D__HIP__ -I{}", compilers::headers("hip").display()));
    let mut runtime = hip.header("hip/hip_version.h hip/hip_common.h", |name| {
        name.starts_with("HIP_VERSION") || name.starts_with("__HIP_PLATFORM") || name == "__HIPCC__"
    })?;
    runtime.extend(
        gcc.with(&format!("-D__HIP_PLATFORM_AMD__ -I{}", compilers::headers("hip").display()))
            .header("hip/hip_runtime.h", |name| {
                matches!(name, "__align__" | "HIP_KERNEL_NAME" | "HIP_SYMBOL")
            })?,
    );
    layers.0.push(("hip_runtime.h".to_owned(), runtime));
    layers.0.push(("cl.h".to_owned(), gcc.header("CL/cl.h", |name| name.starts_with("CL_VERSION_"))?));
    fs::write(PATH, layers.to_text(&versions)?)?;
    Ok(())
}

pub(super) fn gpus(clang: &Compiler, target: &str, prefix: &str) -> Result<Vec<String>> {
    let listed =
        crate::process::output(clang.command().args(["-target", target, "--print-supported-cpus"]), "")?;
    Ok(words_that_start(&String::from_utf8_lossy(&listed.stderr), prefix))
}

/// Ascending numbers as `0-3 7`.
pub(super) fn ranges(numbers: &[usize]) -> String {
    let runs = numbers.chunk_by(|left, right| left + 1 == *right).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(" ")
}

pub(super) fn words_that_start(text: &str, prefix: &str) -> Vec<String> {
    text.split_whitespace().filter(|word| word.starts_with(prefix)).map(str::to_owned).collect()
}

/// A compiler with some flags.
pub(super) struct Invocation {
    compiler: Compiler,
    flags: String,
}

impl Invocation {
    pub fn new(compiler: &Compiler, flags: &str) -> Self {
        Self { compiler: compiler.clone(), flags: flags.to_owned() }
    }

    pub fn with(&self, flags: &str) -> Self {
        Self::new(&self.compiler, &format!("{} {flags}", self.flags))
    }

    pub fn preprocess(&self, mode: &str, text: &str) -> Result<String> {
        let flags: Vec<&str> = self.flags.split_whitespace().chain(["-w", "-E", mode, "-"]).collect();
        self.compiler.read(&flags, text)
    }

    pub fn macros(&self, text: &str) -> Result<Macros> {
        let listing = self.preprocess("-dM", text)?;
        Ok(by_name(listing.lines().filter_map(|line| line.strip_prefix("#define "))))
    }

    /// What is defined before any header, and the answers to the feature tests.
    fn predefined(&self) -> Result<Macros> {
        let mut text = String::new();
        for paragraph in QUESTIONS.split("\n\n") {
            let (operators, features) =
                paragraph.split_once(":\n").context("a paragraph names no operator")?;
            for operator in operators.split(' ') {
                writeln!(text, "#ifdef {operator}\n\"{operator}:\"")?;
                // Before C23, C has no `::`.
                for feature in
                    features.split_whitespace().filter(|name| !name.contains("::") || self.is_cxx())
                {
                    writeln!(text, "\"{operator}:{feature}\" {operator}({feature})")?;
                }
                writeln!(text, "#endif")?;
            }
        }
        let answers = self.preprocess("-P", &text)?;
        let answers: Vec<String> = answers
            .lines()
            .filter(|line| line.starts_with("\"__"))
            .map(|line| line.replace('"', ""))
            .collect();
        let mut macros = self.macros("")?;
        macros.retain(|name, _| !name.starts_with("__DEC") && !name.contains("_FMT"));
        macros.extend(by_name(answers.iter().map(String::as_str)));
        Ok(macros)
    }

    fn is_cxx(&self) -> bool {
        self.flags.contains("++")
    }

    /// The wanted macros that `headers` add, and those that their bodies need.
    fn header(&self, headers: &str, is_wanted: impl Fn(&str) -> bool) -> Result<Macros> {
        let includes: String = headers.split(' ').map(|header| format!("#include <{header}>\n")).collect();
        let before = self.macros("")?;
        let all = self.macros(&includes)?;
        let mut pending: Vec<&str> = all
            .keys()
            .map(String::as_str)
            .filter(|name| is_wanted(name) && !before.contains_key(*name))
            .collect();
        let mut kept = Macros::new();
        while let Some(name) = pending.pop() {
            if let Some(definition) = all.get(name)
                && kept.insert(name.to_owned(), definition.clone()).is_none()
            {
                pending.extend(definition.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
            }
        }
        Ok(kept)
    }
}

fn by_name<'a>(definitions: impl Iterator<Item = &'a str>) -> Macros {
    let name = |definition: &str| definition.split([' ', '(']).next().unwrap_or_default().to_owned();
    definitions.map(|definition| (name(definition), definition.trim_end().to_owned())).collect()
}

/// With GNU's extensions, which every compiler here has by default.
fn standard_flags(standard: &str) -> String {
    let spelled = standard.replace("c++23", "c++2b").replace("c23", "c2x").replacen('c', "gnu", 1);
    format!("-std={spelled}")
}

/// MSVC is not at hand. These are the macros of its own that clang imitates.
fn is_of_msvc(name: &str) -> bool {
    let prefixes =
        ["_M", "_WIN", "_CPP", "_INTEGRAL", "_NATIVE", "_WCHAR", "__cpp_", "__cplusplus", "__STDC"];
    prefixes.iter().any(|prefix| name.starts_with(prefix)) || name.starts_with("__has_cpp_attribute")
}

fn is_limit(name: &str) -> bool {
    let is_constant = ["_MAX", "_MIN", "_BIT", "_C"].iter().any(|suffix| name.ends_with(suffix));
    let types =
        ["CHAR", "SCHAR", "UCHAR", "SHRT", "USHRT", "INT", "UINT", "LONG", "ULONG", "LLONG", "ULLONG"];
    let others = ["SIZE_", "SSIZE_", "PTRDIFF_", "WCHAR_", "PATH_", "RAND_"];
    is_constant && types.iter().chain(&others).any(|prefix| name.starts_with(prefix))
}

/// Takes out of each of `sets` what all of them have, and gives the names that are left.
fn keep_differences(sets: &mut [(String, Macros)]) -> BTreeSet<String> {
    let mut common = sets.first().map(|(_, macros)| macros.clone()).unwrap_or_default();
    common.retain(|name, definition| sets.iter().all(|(_, macros)| macros.get(name) == Some(definition)));
    for (_, macros) in sets.iter_mut() {
        macros.retain(|name, _| !common.contains_key(name));
    }
    sets.iter().flat_map(|(_, macros)| macros.keys().cloned()).collect()
}

impl Layers {
    fn host(&mut self, host: &str, compiler: &Invocation) -> Result<()> {
        let is_windows = host == "windows";
        for standard in CXX_STANDARDS.into_iter().chain(C_STANDARDS) {
            let language = if standard.contains("++") { "c++" } else { "c" };
            let compiler = compiler.with(&format!("-x {language} {}", standard_flags(standard)));
            let mut macros = compiler.predefined()?;
            macros.retain(|name, _| !is_windows || is_of_msvc(name));
            self.0.push((format!("host/{host}/{standard}"), macros));
            if compiler.is_cxx() && !is_windows {
                let is_wanted = |name: &str| {
                    name.starts_with("__cpp_lib_") || matches!(name, "__GLIBCXX__" | "_GLIBCXX_RELEASE")
                };
                self.0.push((format!("version/{host}/{standard}"), compiler.header("version", is_wanted)?));
            }
        }
        let compiler = compiler.with("-x c++");
        let is_basic = |name: &str| {
            is_limit(name)
                || name.starts_with("__GLIBC") && !name.contains("USE") && !name.contains("INTERNAL")
                || matches!(name, "offsetof" | "__WORDSIZE" | "__GNUC_PREREQ")
        };
        self.0.push((format!("limits.h/{host}"), compiler.header("limits.h stddef.h", is_basic)?));
        let is_wanted = |name: &str| {
            // clang's own <stdint.h> does not choose the fast types as Microsoft's does.
            (is_basic(name) && !(is_windows && name.contains("FAST")))
                || ["FLT_", "DBL_"].iter().any(|prefix| name.starts_with(prefix))
                || matches!(name, "__BYTE_ORDER" | "__LITTLE_ENDIAN" | "__BIG_ENDIAN")
        };
        let headers = if is_windows {
            "limits.h stddef.h stdint.h float.h"
        } else {
            "limits.h stdlib.h stddef.h stdint.h float.h"
        };
        let libc = compiler.header(headers, is_wanted)?;
        self.0.push((format!("libc/{host}"), libc));
        Ok(())
    }

    /// clang's CUDA or HIP.
    fn clang_offload(
        &mut self,
        clang: &Compiler,
        language: &str,
        usual_gpu: &str,
        gpus: &[String],
    ) -> Result<()> {
        let clang =
            Invocation::new(clang, &format!("-x {language} -nogpuinc -nogpulib --cuda-feature=+ptx88"));
        for pass in ["device", "host"] {
            let clang = clang.with(&format!("--offload-{pass}-only"));
            let mut by_gpu = Vec::new();
            // clang lists GPUs that it cannot offload to.
            for gpu in gpus.iter().filter(|_| pass == "device") {
                let macros = clang.with(&format!("--offload-arch={gpu}")).macros("");
                by_gpu.extend(macros.map(|macros| (format!("{language}/{pass}/{gpu}"), macros)));
            }
            let of_gpu = keep_differences(&mut by_gpu);
            self.0.extend(by_gpu);
            for (host, triple, _) in HOSTS {
                for standard in CXX_STANDARDS {
                    let flags =
                        format!("--offload-arch={usual_gpu} --target={triple} {}", standard_flags(standard));
                    let mut macros = clang.with(&flags).predefined()?;
                    macros.retain(|name, _| !of_gpu.contains(name));
                    // clang's wrapper of the toolkit's headers defines it, and `-nogpuinc` leaves that out.
                    if language == "cuda" {
                        macros.extend(by_name(["__CUDACC__"].into_iter()));
                    }
                    self.0.push((format!("{language}/{pass}/{host}/{standard}"), macros));
                }
            }
        }
        Ok(())
    }

    fn opencl(&mut self, clang: &Compiler, gpus: &[String]) -> Result<()> {
        let clang = Invocation::new(clang, "-x cl -nogpulib");
        let mut by_gpu = Vec::new();
        for gpu in gpus {
            let flags = format!("--target=amdgcn-amd-amdhsa -mcpu={gpu} -cl-std=CL2.0");
            by_gpu.push((format!("opencl/{gpu}"), clang.with(&flags).macros("")?));
        }
        let of_gpu = keep_differences(&mut by_gpu);
        self.0.extend(by_gpu);
        let families = [
            ("amdgcn", "--target=amdgcn-amd-amdhsa -mcpu=gfx942"),
            ("nvptx", "--target=nvptx64-nvidia-cuda -march=sm_90"),
            ("r600", "--target=r600 -mcpu=cypress"),
        ];
        for (family, flags) in families {
            for standard in OPENCL_STANDARDS {
                let mut macros =
                    clang.with(&format!("{flags} -cl-std={}", standard.to_uppercase())).predefined()?;
                let is_unlikely =
                    |name: &str| ["CLK_", "M_", "HALF_"].iter().any(|prefix| name.starts_with(prefix));
                let is_of_gpu = |name: &str| family == "amdgcn" && of_gpu.contains(name);
                macros.retain(|name, _| !is_of_gpu(name) && !is_unlikely(name));
                self.0.push((format!("opencl/{family}/{standard}"), macros));
            }
        }
        Ok(())
    }

    /// nvcc runs the host compiler's preprocessor, so its own macros are the `-D` flags of that command.
    fn nvcc(
        &mut self,
        toolkit: &str,
        nvcc: &Compiler,
        gpus: &[String],
        gcc: &Invocation,
        source: &str,
    ) -> Result<()> {
        fs::write(source, "")?;
        let mut include_flag = String::new();
        for pass in ["device", "host"] {
            let mut by_gpu = Vec::new();
            for gpu in gpus {
                let code = format!("-gencode=arch={},code={gpu}", gpu.replace("sm_", "compute_"));
                let plan =
                    crate::process::output(nvcc.command().args(["--dryrun", &code, "-c", source]), "")?;
                let plan = String::from_utf8_lossy(&plan.stderr).replace('"', "");
                let is_of_pass = |line: &&str| {
                    line.contains(" -E ") && line.contains("__CUDA_ARCH__") == (pass == "device")
                };
                let Some(command) = plan.lines().find(is_of_pass) else { continue };
                let definitions: Vec<String> = words_that_start(command, "-D")
                    .iter()
                    .map(|flag| {
                        if flag.contains('=') {
                            flag[2..].replacen('=', " ", 1)
                        } else {
                            format!("{} 1", &flag[2..])
                        }
                    })
                    .collect();
                by_gpu.push((
                    format!("nvcc{toolkit}/{pass}/{gpu}"),
                    by_name(definitions.iter().map(String::as_str)),
                ));
                include_flag = words_that_start(command, "-I").join(" ");
            }
            let mut common = by_gpu.first().context("nvcc knows no GPU")?.1.clone();
            let of_gpu = keep_differences(&mut by_gpu);
            common.retain(|name, _| !of_gpu.contains(name));
            self.0.extend(by_gpu);
            self.0.push((format!("nvcc{toolkit}/{pass}"), common));
        }
        let gcc = gcc.with(&include_flag);
        let runtime = gcc.header("cuda_runtime.h", |name| {
            matches!(
                name,
                "CUDART_VERSION" | "__CUDART_API_VERSION" | "__align__" | "__builtin_align__" | "CUDART_CB"
            )
        })?;
        let driver = gcc.header("cuda.h", |name| matches!(name, "CUDA_VERSION" | "CUDA_CB" | "CUDAAPI"))?;
        let half = gcc.header("cuda_fp16.h", |name| name.ends_with("_TYPES_EXIST__"))?;
        for (header, macros) in [("cuda_runtime.h", runtime), ("cuda.h", driver), ("cuda_fp16.h", half)] {
            self.0.push((format!("{header}/{toolkit}"), macros));
        }
        Ok(())
    }

    fn to_text(&self, versions: &[String]) -> Result<String> {
        let mut holders: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (number, (_, macros)) in self.0.iter().enumerate() {
            for definition in macros.values() {
                holders.entry(definition).or_default().push(number);
            }
        }
        let mut groups: BTreeMap<Vec<usize>, Vec<&str>> = BTreeMap::new();
        for (definition, layers) in holders {
            groups.entry(layers).or_default().push(definition);
        }
        let mut text = "# Written by `cargo xtask record macros`.\n".to_owned();
        for version in versions {
            writeln!(text, "# {version}")?;
        }
        for line in self.0.chunks(5) {
            let names: Vec<&str> = line.iter().map(|(name, _)| name.as_str()).collect();
            writeln!(text, "= {}", names.join(" "))?;
        }
        for (layers, definitions) in groups {
            writeln!(text, "@ {}\n{}", ranges(&layers), definitions.join("\n"))?;
        }
        Ok(text)
    }
}
