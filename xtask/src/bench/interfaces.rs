//! Every feature through every interface that has it, on a small and a large input.
//!
//! The command is timed here. The others are timed by scripts, which take the input's folder, and print a feature's
//! name and its milliseconds on each line.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::Bench;
use super::measure::milliseconds_to_status;
use super::workloads::{Files, each};
use crate::tools::Tools;
use crate::{browser, npm, process, python, site};

struct Feature {
    name: &'static str,
    arguments: &'static str,
    status: i32,
}

const fn feature(name: &'static str, arguments: &'static str) -> Feature {
    Feature { name, arguments, status: 0 }
}

const FEATURES: [Feature; 11] = [
    feature("layout", "--format layout kernels.cu"),
    feature("asm", "--format asm kernels.cu"),
    feature("JSON", "--format json kernels.cu"),
    Feature { name: "compare", arguments: "compare kernels.cu changed.cu", status: 1 },
    feature("check", "check --strict kernels.cu run.cpp"),
    feature("annotate", "annotate kernels.ptx kernels.cu"),
    feature("pack", "pack --to c kernels.cu"),
    feature("decode", "decode --function k0 kernels.cu buffer.txt"),
    feature("releases", "releases kernels.cu"),
    feature("advice", "advised.cu"),
    feature("link", "link kernels.cu"),
];

const KERNEL_COUNTS: [usize; 2] = [2, 300];
/// A file with more gets no advice.
const ADVISED_KERNELS: usize = 200;

/// Milliseconds by the feature's name.
type Times = HashMap<String, f64>;

pub fn run(bench: &Bench) -> Result<()> {
    let tools = Tools::for_site()?;
    if bench.builds {
        npm::build(&tools)?;
        site::dist(&tools)?;
        python::wheel()?;
    }
    let scratch = TempDir::new()?;
    let python = python::with_latest_wheel(scratch.path())?;
    let chromium = browser::chromium(&tools)?;
    println!("| Feature | Kernels | Command line | npm | Python | Page |\n|---|--:|--:|--:|--:|--:|");
    for count in KERNEL_COUNTS {
        let folder = write_inputs(bench, count)?;
        let times_of = |script: &mut Command| script_times(script.arg(&folder));
        let columns = [
            command_times(bench, &folder)?,
            times_of(&mut tools.command("node tests/e2e/package-times.js"))?,
            times_of(&mut python.command("python -B xtask/src/bench/module_times.py"))?,
            times_of(tools.command("node tests/e2e/page-times.js").env("ARGSCOPE_BROWSER", &chromium))?,
        ];
        for Feature { name, .. } in FEATURES {
            let cells = columns
                .each_ref()
                .map(|times| times.get(name).map_or(String::new(), |time| format!("{time:.1}")));
            let kernels = if name == "advice" { count.min(ADVISED_KERNELS) } else { count };
            println!("| {name} | {kernels} | {} |", cells.join(" | "));
        }
    }
    Ok(())
}

fn command_times(bench: &Bench, folder: &Path) -> Result<Times> {
    let mut times = Times::new();
    for Feature { name, arguments, status } in FEATURES {
        let mut command = Command::new(&bench.cli);
        command.args(arguments.split(' ')).current_dir(folder);
        times.insert(name.to_owned(), milliseconds_to_status(&mut command, status)?);
    }
    Ok(times)
}

fn script_times(script: &mut Command) -> Result<Times> {
    let mut times = Times::new();
    for line in process::read(script, "")?.lines() {
        let (name, time) = line.split_once(' ').with_context(|| format!("`{line}` is no name and time"))?;
        times.insert(name.to_owned(), time.parse()?);
    }
    Ok(times)
}

fn write_inputs(bench: &Bench, count: usize) -> Result<PathBuf> {
    let kernels = |count, scale_type: &'static str| each(count, move |number| kernel(number, scale_type));
    let source = kernels(count, "float");
    let ptx = process::read(&mut bench.argscope("--format asm --lang cuda", Path::new("-")), &source)?;
    let files = [
        ("kernels.cu", source),
        ("changed.cu", kernels(count, "double")),
        ("advised.cu", kernels(count.min(ADVISED_KERNELS), "float")),
        ("run.cpp", format!("#include <cuda.h>\n{}", each(count, launcher))),
        ("kernels.ptx", ptx),
        // The 52 bytes of `k0`.
        ("buffer.txt", "01".repeat(52)),
    ];
    bench.write_folder(
        &format!("kernels{count}"),
        &Files::from(files.map(|(name, text)| (name.to_owned(), text))),
    )
}

/// Its members differ from those of its neighbours, and would take less room in another order.
fn parameters(number: usize) -> String {
    let element = ["float", "int", "short", "double", "unsigned char"][number % 5];
    let length = 1 + number % 7;
    format!(
        "struct Params{number} {{ bool is_open; double step; int rows; {element} weights[{length}]; float *out; char mode; }};\n"
    )
}

fn kernel(number: usize, scale_type: &str) -> String {
    format!(
        "{}extern \"C\" __global__ void k{number}(Params{number} p, const float *in, {scale_type} scale) {{\n  \
         int row = blockIdx.x * blockDim.x + threadIdx.x;\n  \
         if (p.is_open && row < p.rows) p.out[row] = in[row] * scale + p.weights[0] * p.step + p.mode;\n}}\n",
        parameters(number)
    )
}

fn launcher(number: usize) -> String {
    format!(
        "{}void run{number}(Params{number} p, CUdeviceptr in, float scale) {{\n  CUmodule module;\n  CUfunction function;\n  \
         cuModuleLoad(&module, \"kernels.ptx\");\n  cuModuleGetFunction(&function, module, \"k{number}\");\n  \
         void *args[] = {{ &p, &in, &scale }};\n  cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, args, 0);\n}}\n",
        parameters(number)
    )
}
