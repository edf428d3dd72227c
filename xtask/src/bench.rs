//! `cargo xtask bench`: speed and size, as ratios to real compilers in the same run.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use argscope_testkit::signatures::{self, Tier, Vendor};
use tempfile::TempDir;

use crate::compilers::Compiler;
use crate::tools::Tools;
use crate::{process, site};

const SECONDS_PER_FIGURE: f64 = 2.0;

/// The median wall time in milliseconds, of at least three runs.
fn time(command: &mut Command) -> Result<f64> {
    let (mut runs, start) = (Vec::new(), Instant::now());
    while runs.len() < 3 || start.elapsed().as_secs_f64() < SECONDS_PER_FIGURE {
        let begun = Instant::now();
        process::run(command.stdout(Stdio::null()).stderr(Stdio::null()))?;
        runs.push(begun.elapsed().as_secs_f64() * 1e3);
    }
    runs.sort_by(f64::total_cmp);
    Ok(runs[runs.len() / 2])
}

/// The peak resident memory in MB, by GNU time.
fn memory(command: &Command, scratch: &Path) -> Result<f64> {
    let mut timed = Command::new("time");
    timed.args(["-f", "%M", "-o"]).arg(scratch).arg(command.get_program()).args(command.get_args());
    process::run(timed.stdout(Stdio::null()).stderr(Stdio::null())).context("GNU time is needed")?;
    Ok(fs::read_to_string(scratch)?.trim().parse::<f64>()? / 1e3)
}

fn row(work: &str, ours: f64, theirs: f64, unit: &str, rival: &str) {
    println!("| {work} | {ours:.1} {unit} | {theirs:.1} {unit} ({rival}) | {:.1} |", theirs / ours);
}

pub fn run() -> Result<()> {
    let (cli, folder) = (process::build_cli("release")?, TempDir::new()?);
    let tools = Tools::for_site()?;
    site::dist(&tools)?;
    let write =
        |name: &str, text: &str| fs::write(folder.path().join(name), text).map(|()| folder.path().join(name));
    let with = |mut command: Command, flags: &str, file: &Path| {
        command.args(flags.split_whitespace()).arg(file);
        command
    };
    let ours = |flags: &str, file: &Path| with(Command::new(&cli), flags, file);
    let declarations = |count, vendor| {
        signatures::random(1, count, Tier::Everyday, vendor, 22)
            .into_iter()
            .map(|own| own.text)
            .collect::<String>()
    };
    let probe = |gpu: &str, text: &str| {
        process::read(&mut ours(&format!("--format ir --target {gpu}"), Path::new("-")), text)
    };
    let llc = Compiler::llvm("llc", 22)?;

    println!("| Work | argscope | Other | Ratio |\n|---|--:|--:|--:|");
    for (form, gpu, vendor) in [("PTX", "sm_90", Vendor::Nvidia), ("GCN", "gfx942", Vendor::Amd)] {
        let text = declarations(1000, vendor);
        let own = time(&mut ours(&format!("--format asm --target {gpu}"), &write("signatures.ll", &text)?))?;
        let theirs = time(&mut with(
            llc.command(),
            &format!("-mcpu={gpu} -o -"),
            &write("probe.ll", &probe(gpu, &text)?)?,
        ))?;
        row(&format!("1,000 signatures to {form}"), own, theirs, "ms", "llc");
    }
    let small = Path::new("examples/particles.cu");
    let mut nvcc = with(Compiler::any("nvcc")?.command(), "-cubin -arch=sm_90", small);
    row(
        "One small `.cu` file",
        time(&mut ours("", small))?,
        time(nvcc.arg("-o").arg(folder.path().join("k.cubin")))?,
        "ms",
        "nvcc",
    );

    let (module, scratch) = (write("large.ll", &large_module(10_000))?, folder.path().join("memory"));
    let work = format!("A {} MB module to JSON", fs::metadata(&module)?.len() / 1_000_000);
    let (mut large, mut assembler) =
        (ours("--format json", &module), with(Compiler::llvm("llvm-as", 22)?.command(), "-o -", &module));
    let (large_time, large_memory) = (time(&mut large)?, memory(&large, &scratch)?);
    row(&work, large_time, time(&mut assembler)?, "ms", "llvm-as");
    row("Its peak memory", large_memory, memory(&assembler, &scratch)?, "MB", "llvm-as");
    let mut tenth = ours("--format json", &write("tenth.ll", &large_module(1000))?);
    row("A tenth of that module", time(&mut tenth)?, large_time, "ms", "the whole");
    row("Its peak memory", memory(&tenth, &scratch)?, large_memory, "MB", "the whole");

    let one = time(&mut with(
        llc.command(),
        "-mcpu=sm_90 -o -",
        &write("one.ll", &probe("sm_90", &declarations(1, Vendor::Nvidia))?)?,
    ))?;
    let browser = crate::browser::find_or_install(&tools)?;
    let latency = process::read(
        tools.command("node").env("ARGSCOPE_BROWSER", browser).arg("tests/e2e/keystrokes.js"),
        "",
    )?;
    row(
        "Keystroke to painted diagram, 95th percentile",
        latency.trim().parse()?,
        one,
        "ms",
        "llc on one signature",
    );
    row("The whole site after brotli", site_size()? as f64 / 1e3, 600.0, "kB", "the budget");
    Ok(())
}

/// Shaped like clang's output at -O0: short signatures, and long bodies of loads, stores and calls.
fn large_module(functions: usize) -> String {
    let function = |number: usize| {
        let step = |n| {
            format!(
                "  %slot{n} = alloca ptr, align 8\n  store ptr %this, ptr %slot{n}, align 8\n  %value{n} = load i64, ptr %slot{n}, align 8\n  call void @_ZN3app6Object6update{}Em(ptr noundef nonnull align 8 dereferenceable(24) %this, i64 noundef %value{n}, ptr byval(%class.Object) align 8 %other)\n",
                number / 2
            )
        };
        let body: String = (0..9).map(step).collect();
        format!(
            "define linkonce_odr dso_local void @_ZN3app6Object6update{number}Em(ptr noundef %this, i64 noundef %n, ptr byval(%class.Object) align 8 %other) {{\n{body}  ret void\n}}\n"
        )
    };
    "target triple = \"nvptx64-nvidia-cuda\"\n%class.Object = type { ptr, i64, { i32, i8 } }\n".to_owned()
        + &(0..functions).map(function).collect::<String>()
}

fn site_size() -> Result<usize> {
    let mut packed = Vec::new();
    for entry in fs::read_dir("dist")? {
        brotli::BrotliCompress(&mut fs::File::open(entry?.path())?, &mut packed, &Default::default())?;
    }
    Ok(packed.len())
}
