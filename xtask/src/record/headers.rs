//! Every macro of the toolchains' headers, by header, and the builtins of each target.
//!
//! Like `macros`, this recording is part of the product. `preprocess/header_macros.rs` describes its format.
//! `headers.txt` lists the headers. One that a host lacks, as Arm64 lacks `immintrin.h`, gets no layer there.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result};

use super::Job;
use super::macros::{Invocation, Macros, gpus, ranges, words_that_start};
use crate::compilers::{self, Compiler};

const PATH: &str = "core/src/read/cxx/preprocess/header_macros.txt";
const FAMILIES_PATH: &str = "core/src/read/cxx/preprocess/header_macro_families.txt";
const HEADERS: &str = include_str!("headers.txt");

/// Each host's name in argscope, and its triple.
const HOSTS: [(&str, &str, &str); 2] =
    [("linux", "x86_64-linux-gnu", "g++"), ("linux-arm64", "aarch64-linux-gnu", "aarch64-linux-gnu-g++")];

/// How the names of other processors' builtins go on after `__builtin_`.
const OTHER_PROCESSORS: &str = "HEXAGON aarch64 altivec arm bitrev brev circ crypto dx hlsl ia32 lasx loongarch lsx mips \
    mma msa mve neon ppc r600 riscv rvv s390 sme spirv sve ve vsx wasm";

/// How the names start in the large families that a kernel seldom names.
const FAMILIES: &str = "? CL_ CLONE_ CUDART_ CURAND_ MADV_ PFN_ PTHREAD_ RLIMIT_ STATX_ STA_ SVE_ _BITS_ _CG_ _CMP_ \
    _CS_ _CUDA_ _GLIBCXX _MM_ _PC_ _POSIX _PSTL_ _SC_ _SIDD_ _STL_ _SYS_ _XOPEN_ __CL_ __DECL_ \
    __GLIBC_ __HAVE_ __SM_ __SVE_ __S_ __TGMATH_ __USE_ __glibc _tile_ bit_ signature_";

struct Layer {
    name: String,
    /// It is of the C or C++ library or of the operating system, and not of a GPU's toolkit.
    is_systems: bool,
    lines: BTreeSet<String>,
}

#[derive(Default)]
struct Table {
    layers: Vec<Layer>,
    system_names: BTreeSet<String>,
    left_out: BTreeSet<String>,
}

fn listed(groups: &str) -> Vec<&'static str> {
    let paragraphs = HEADERS.split("\n\n").filter_map(|paragraph| paragraph.split_once(":\n"));
    let wanted = paragraphs.filter(|(name, _)| groups.split(' ').any(|group| group == *name));
    wanted.flat_map(|(_, headers)| headers.split_whitespace()).collect()
}

pub fn record(job: &mut Job) -> Result<()> {
    let mut table = Table::default();
    let clang = job.llvm("clang", 22)?;
    let toolkits = [("12", job.tool("nvcc")?), ("13", Compiler::in_folder("cuda13", "nvcc")?)];
    let mut versions =
        vec![clang.version.clone(), toolkits[0].1.version.clone(), toolkits[1].1.version.clone()];
    let hip_folder = format!("-I{}", compilers::headers("hip").display());
    let hip =
        Invocation::new(&clang, &format!("-x c++ {hip_folder}")).macros("#include <hip/hip_version.h>")?;
    versions
        .extend(["HIP_VERSION_MAJOR", "HIP_VERSION_MINOR"].iter().filter_map(|name| hip.get(*name).cloned()));
    for (host, triple, gcc) in HOSTS {
        let gcc = job.tool(gcc)?;
        versions.push(gcc.version.clone());
        let c = Invocation::new(&gcc, "-x c -std=gnu17");
        let cxx = Invocation::new(&gcc, "-x c++ -std=gnu++17");
        table.add_headers(&format!("{host}/c"), &c, "c", true)?;
        table.add_headers(&format!("{host}/c++"), &cxx, "c c++", true)?;
        table.add_headers(&format!("{host}/c"), &c, "opencl", false)?;
        table.add_headers(&format!("{host}/c++"), &cxx, "opencl", false)?;
        for (toolkit, nvcc) in &toolkits {
            let flags = device_flags(nvcc, &job.scratch("empty.cu"))?;
            let folders = words_that_start(&flags, "-I").join(" ");
            let device = cxx.with(&format!("{flags} -I{}", compilers::headers("curand").display()));
            table.left_out.extend(names_of_cccl(&device)?);
            table.add_headers(&format!("{host}/c/{toolkit}"), &c.with(&folders), "cuda", false)?;
            table.add_headers(&format!("{host}/c++/{toolkit}"), &cxx.with(&folders), "cuda", false)?;
            table.add_headers(&format!("{host}/cuda/{toolkit}"), &device, "cuda cuda-device", false)?;
        }
        let plain = cxx.with(&format!("-D__HIP_PLATFORM_AMD__ {hip_folder}"));
        table.add_headers(&format!("{host}/c++"), &plain, "hip", false)?;
        let flags = format!(
            "-x hip --target={triple} --offload-arch=gfx942 --offload-device-only -nogpulib -nogpuinc {hip_folder} \
            -D__AMDGCN_WAVEFRONT_SIZE=64"
        );
        table.add_headers(&format!("{host}/hip"), &Invocation::new(&clang, &flags), "hip", false)?;
    }
    let opencl = Invocation::new(&clang, "-x cl -nogpulib --target=amdgcn-amd-amdhsa -mcpu=gfx942");
    for standard in ["cl1.2", "cl2.0", "cl3.0"] {
        let all = opencl.with(&format!("-cl-std={}", standard.to_uppercase())).macros("")?;
        // The `macros` suite has the rest, which differ between GPUs.
        let is_wanted =
            |name: &&String| ["CLK_", "M_", "HALF_"].iter().any(|prefix| name.starts_with(prefix));
        let lines = all.keys().filter(is_wanted).map(|name| line(name, &all)).collect();
        table.layers.push(Layer { name: format!("opencl/{standard}"), is_systems: true, lines });
    }
    table.add_builtins(&clang, &job.tool("g++")?)?;
    table.write(&versions)
}

/// The `-D` and `-I` flags with which nvcc has the host's compiler preprocess device code.
fn device_flags(nvcc: &Compiler, source: &str) -> Result<String> {
    fs::write(source, "")?;
    let plan = crate::process::output(nvcc.command().args(["--dryrun", "-arch=sm_90", "-c", source]), "")?;
    let plan = String::from_utf8_lossy(&plan.stderr).replace('"', "").replace("-isystem ", "-I");
    let command = plan.lines().find(|line| line.contains(" -E ") && line.contains("-D__CUDA_ARCH__"));
    let command = command.context("nvcc has no device pass")?;
    Ok([words_that_start(command, "-D"), words_that_start(command, "-I")].concat().join(" "))
}

/// What the runtime's headers bring in of libcu++. That is read from its real headers, which its guards would hide.
fn names_of_cccl(device: &Invocation) -> Result<Vec<String>> {
    let include = |header| format!("#if __has_include(<{header}>)\n#include <{header}>\n#endif\n");
    let headers = ["cuda_runtime.h"].into_iter().chain(listed("cuda cuda-device"));
    let listing = device.preprocess("-dD", &headers.map(include).collect::<String>())?;
    let mut names = Vec::new();
    let mut is_in_cccl = false;
    for line in listing.lines() {
        if line.starts_with("# ") {
            is_in_cccl =
                ["include/cuda/", "include/nv/", "include/cccl/"].iter().any(|folder| line.contains(folder));
        } else if is_in_cccl && let Some(definition) = line.strip_prefix("#define ") {
            names.push(name_of(definition).to_owned());
        }
    }
    Ok(names)
}

/// The definition, if it is arithmetic on integers, and else the name alone.
fn line(name: &str, all: &Macros) -> String {
    if is_arithmetic(name, all, 0) { all[name].clone() } else { name.to_owned() }
}

fn is_arithmetic(name: &str, all: &Macros, depth: usize) -> bool {
    /// More than any chain of definitions, and less than one that comes back to itself.
    const MAX_DEPTH: usize = 16;
    let Some(rest) = all.get(name).filter(|_| depth < MAX_DEPTH).map(|definition| &definition[name.len()..])
    else {
        return false;
    };
    let (parameters, body) =
        rest.strip_prefix('(').and_then(|rest| rest.split_once(')')).unwrap_or(("", rest));
    let is_in_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let is_known = |word: &str| {
        let is_integer = word.starts_with("0x") || !word.contains(['e', 'E']);
        if word.starts_with(|first: char| first.is_ascii_digit()) {
            return is_integer;
        }
        parameters.split(',').any(|parameter| parameter == word) || is_arithmetic(word, all, depth + 1)
    };
    let mut words = body.split(|character| !is_in_word(character)).filter(|word| !word.is_empty()).peekable();
    words.peek().is_some()
        && body.chars().all(|character| is_in_word(character) || " ()+-*/%<>=!&|^~?:,".contains(character))
        && words.all(is_known)
}

fn name_of(line: &str) -> &str {
    line.split([' ', '(']).next().unwrap_or(line)
}

impl Table {
    fn add_headers(
        &mut self,
        prefix: &str,
        compiler: &Invocation,
        groups: &str,
        is_systems: bool,
    ) -> Result<()> {
        let before = compiler.macros("")?;
        let first = if groups.contains("cuda-device") {
            "#include <cuda_runtime.h>\n"
        } else if prefix.ends_with("/hip") {
            "#include <__clang_hip_runtime_wrapper.h>\n#include <hip/hip_runtime.h>\n"
        } else {
            ""
        };
        for header in listed(groups) {
            let Ok(all) = compiler.macros(&format!("{first}#include <{header}>\n")) else {
                eprintln!("{prefix} lacks {header}");
                continue;
            };
            // The `macros` suite has the library's feature tests, for each edition. GCC's intrinsics are macros only
            // without optimisation.
            let is_new = |name: &&String| {
                !before.contains_key(*name)
                    && !self.left_out.contains(*name)
                    && !["__cpp_lib_", "_mm", "_m_"].iter().any(|prefix| name.starts_with(prefix))
            };
            let mut lines: BTreeSet<String> =
                all.keys().filter(is_new).map(|name| line(name, &all)).collect();
            let name = format!("{prefix}/{header}");
            if is_systems {
                self.system_names.extend(lines.iter().map(|line| name_of(line).to_owned()));
            } else {
                let of_system =
                    lines.extract_if(.., |line| self.system_names.contains(name_of(line))).collect();
                self.layers.push(Layer { name: name.clone(), is_systems: true, lines: of_system });
            }
            self.layers.push(Layer { name, is_systems, lines });
        }
        Ok(())
    }

    fn add_builtins(&mut self, clang: &Compiler, gcc: &Compiler) -> Result<()> {
        let mut questions = String::new();
        for name in builtin_names(clang)? {
            writeln!(questions, "#if __has_builtin({name})\n\"{name}\"\n#endif")?;
        }
        let mut passes = vec![
            ("gcc".to_owned(), Invocation::new(gcc, "-x c++")),
            ("clang".to_owned(), Invocation::new(clang, "-x c++")),
        ];
        let offload = |language: &str, gpu: &str| {
            let flags =
                format!("-x {language} -nogpuinc -nogpulib --offload-device-only --offload-arch={gpu}");
            Invocation::new(clang, &format!("{flags} --cuda-feature=+ptx88"))
        };
        for gpu in gpus(clang, "nvptx64", "sm_")? {
            passes.push((format!("cuda/{gpu}"), offload("cuda", &gpu)));
        }
        for gpu in gpus(clang, "amdgcn", "gfx")? {
            passes.push((format!("hip/{gpu}"), offload("hip", &gpu)));
            let flags = format!("-x cl -cl-std=CL2.0 -nogpulib --target=amdgcn-amd-amdhsa -mcpu={gpu}");
            passes.push((format!("opencl/{gpu}"), Invocation::new(clang, &flags)));
        }
        for (pass, compiler) in passes {
            // clang lists GPUs that it cannot offload to.
            let Ok(answers) = compiler.preprocess("-P", &questions) else { continue };
            let names = answers.lines().filter_map(|line| line.strip_prefix("\"__")?.strip_suffix('"'));
            let lines = names.map(|name| format!("?__{name}")).collect();
            self.layers.push(Layer { name: format!("builtins/{pass}"), is_systems: false, lines });
        }
        Ok(())
    }

    /// Each layer's bases, which are layers that it holds whole, and the lines that it has besides.
    fn factored(&self) -> Vec<(Vec<usize>, BTreeSet<&str>)> {
        let mut by_size: Vec<usize> = (0..self.layers.len()).collect();
        by_size.sort_by_key(|&number| {
            (std::cmp::Reverse(self.layers[number].lines.len()), std::cmp::Reverse(number))
        });
        let mut factored = vec![(Vec::new(), BTreeSet::new()); self.layers.len()];
        for (position, &number) in by_size.iter().enumerate() {
            let layer = &self.layers[number];
            let (bases, own) = &mut factored[number];
            own.extend(layer.lines.iter().map(String::as_str));
            for &smaller in &by_size[position + 1..] {
                let base = &self.layers[smaller];
                let is_useful = base.lines.iter().filter(|line| own.contains(line.as_str())).nth(1).is_some();
                if base.is_systems == layer.is_systems && is_useful && base.lines.is_subset(&layer.lines) {
                    own.retain(|line| !base.lines.contains(*line));
                    bases.push(smaller);
                }
            }
        }
        factored
    }

    fn write(&self, versions: &[String]) -> Result<()> {
        let mut text = "# Written by `cargo xtask record headers`.\n".to_owned();
        for version in versions {
            writeln!(text, "# {version}")?;
        }
        let mut holders: BTreeMap<(&str, &str), Vec<usize>> = BTreeMap::new();
        for (number, (layer, (bases, own))) in self.layers.iter().zip(self.factored()).enumerate() {
            let bases: String = bases.iter().map(|base| format!(" {base}")).collect();
            writeln!(text, "{} {}{bases}", if layer.is_systems { '=' } else { '+' }, layer.name)?;
            for line in own {
                holders.entry((name_of(line), line)).or_default().push(number);
            }
        }
        let mut groups: BTreeMap<&[usize], usize> = BTreeMap::new();
        let mut lines = String::new();
        let mut family_lines = String::new();
        for ((name, line), layers) in &holders {
            if !groups.contains_key(layers.as_slice()) {
                groups.insert(layers, groups.len());
                writeln!(text, "@ {}", ranges(layers))?;
            }
            let is_in_family = FAMILIES.split(' ').any(|start| name.starts_with(start));
            let lines = if is_in_family { &mut family_lines } else { &mut lines };
            writeln!(lines, "{line} {}", groups[layers.as_slice()])?;
        }
        fs::write(PATH, format!("{text}* {FAMILIES}\n\n{lines}"))?;
        Ok(fs::write(FAMILIES_PATH, family_lines)?)
    }
}

/// clang has no option that lists its builtins, but their names are strings in its library.
fn builtin_names(clang: &Compiler) -> Result<BTreeSet<String>> {
    let library = clang.read(&["-print-resource-dir"], "")?.trim().to_owned() + "/../../libclang-cpp.so.22.1";
    let bytes = fs::read(&library).with_context(|| format!("cannot read {library}"))?;
    let is_wanted = |name: &&str| {
        let family = name.strip_prefix("__builtin_").and_then(|rest| rest.split('_').next());
        let is_general_or_gpu =
            family.is_some_and(|family| !OTHER_PROCESSORS.split_whitespace().any(|other| other == family));
        (is_general_or_gpu || name.starts_with("__nvvm_"))
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let strings = bytes.split(|&byte| byte == 0).filter_map(|string| str::from_utf8(string).ok());
    Ok(strings.filter(is_wanted).map(str::to_owned).collect())
}
