//! `cargo xtask bench`: speed, growth and size, as ratios within one run. `docs/performance.md` has the table.

mod measure;
mod workloads;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use argscope_testkit::signatures::Vendor;
use tempfile::TempDir;

use crate::compilers::Compiler;
use crate::tools::Tools;
use crate::{process, site};
use measure::{Goal, Row, mebibytes, milliseconds, milliseconds_to_status};

/// Ten times the input may take this many times as long.
const LINEAR: Goal = Goal::AtMost(12.0);
const ANNOTATED_KERNELS: usize = 100;

/// `part` is `annotate` for those rows alone, which need no site.
pub fn run(part: Option<&str>) -> Result<()> {
    ensure!(part.is_none_or(|part| part == "annotate"), "only `annotate` can be measured alone");
    let bench = Bench { cli: process::build_cli("release")?, folder: TempDir::new()? };
    if part.is_some() {
        println!("{}", Row::HEADING);
        bench.annotated_sass()?;
        return bench.annotated_gcn();
    }
    let tools = Tools::for_site()?;
    site::dist(&tools)?;
    println!("{}", Row::HEADING);
    bench.listings("PTX", "sm_90", Vendor::Nvidia, 50.0)?;
    bench.listings("GCN", "gfx942", Vendor::Amd, 150.0)?;
    bench.small_source()?;
    bench.templates()?;
    bench.large_module()?;
    bench.large_source()?;
    bench.annotated_sass()?;
    bench.annotated_gcn()?;
    bench.growth()?;
    bench.page(&tools)
}

struct Bench {
    cli: PathBuf,
    folder: TempDir,
}

fn with_arguments(mut command: Command, flags: &str, file: &Path) -> Command {
    command.args(flags.split_whitespace()).arg(file);
    command
}

impl Bench {
    fn write(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.folder.path().join(name);
        fs::write(&path, text)?;
        Ok(path)
    }

    fn argscope(&self, flags: &str, file: &Path) -> Command {
        with_arguments(Command::new(&self.cli), flags, file)
    }

    /// llc's time for the probes of these declarations.
    fn llc(&self, gpu: &str, declarations: &str) -> Result<f64> {
        let mut to_probe = self.argscope(&format!("--format ir --target {gpu}"), Path::new("-"));
        let probe = self.write("probe.ll", &process::read(&mut to_probe, declarations)?)?;
        milliseconds(&mut with_arguments(
            Compiler::llvm("llc", 22)?.command(),
            &format!("-mcpu={gpu} -o -"),
            &probe,
        ))
    }

    fn listings(&self, form: &str, gpu: &str, vendor: Vendor, floor: f64) -> Result<()> {
        let text = workloads::declarations(1000, vendor);
        let file = self.write("signatures.ll", &text)?;
        let ours = milliseconds(&mut self.argscope(&format!("--format asm --target {gpu}"), &file))?;
        let work = &format!("1,000 signatures to {form}");
        Row {
            work,
            unit: "ms",
            ours,
            other: self.llc(gpu, &text)?,
            other_is: "llc 22",
            goal: Goal::AtLeast(floor),
        }
        .print();
        Ok(())
    }

    fn small_source(&self) -> Result<()> {
        let file = Path::new("examples/particles.cu");
        let mut nvcc = with_arguments(Compiler::any("nvcc")?.command(), "-cubin -arch=sm_90", file);
        let other = milliseconds(nvcc.arg("-o").arg(self.folder.path().join("k.cubin")))?;
        let ours = milliseconds(&mut self.argscope("", file))?;
        Row {
            work: "One small `.cu` file",
            unit: "ms",
            ours,
            other,
            other_is: "nvcc",
            goal: Goal::AtLeast(75.0),
        }
        .print();
        Ok(())
    }

    /// argscope's status says that every kernel has its layout.
    fn templates(&self) -> Result<()> {
        let file = self.write("templates.cu", &workloads::templates(200))?;
        let flags = "-x c++ -std=c++17 -D__global__= -fsyntax-only";
        let other = milliseconds(&mut with_arguments(Compiler::llvm("clang", 22)?.command(), flags, &file))?;
        let ours = milliseconds(&mut self.argscope("--format json", &file))?;
        let work = "A template-heavy file";
        Row { work, unit: "ms", ours, other, other_is: "clang -fsyntax-only", goal: Goal::AtLeast(8.0) }
            .print();
        Ok(())
    }

    fn large_module(&self) -> Result<()> {
        let module = self.write("large.ll", &workloads::module(10_000))?;
        let mut whole = self.argscope("--format json", &module);
        let mut tenth = self.argscope("--format json", &self.write("tenth.ll", &workloads::module(1000))?);
        let mut assembler = with_arguments(Compiler::llvm("llvm-as", 22)?.command(), "-o -", &module);
        let work = &format!("A {} MB module to JSON", fs::metadata(&module)?.len() / 1_000_000);
        let time = milliseconds(&mut whole)?;
        let memory = mebibytes(&whole)?;
        let other_is = "llvm-as";
        Row {
            work,
            unit: "ms",
            ours: time,
            other: milliseconds(&mut assembler)?,
            other_is,
            goal: Goal::AtLeast(6.0),
        }
        .print();
        let work = "Its peak memory";
        Row {
            work,
            unit: "MiB",
            ours: memory,
            other: mebibytes(&assembler)?,
            other_is,
            goal: Goal::AtLeast(1.0),
        }
        .print();
        let other_is = "the whole";
        let ours = milliseconds(&mut tenth)?;
        Row { work: "A tenth of that module", unit: "ms", ours, other: time, other_is, goal: LINEAR }.print();
        Row { work, unit: "MiB", ours: mebibytes(&tenth)?, other: memory, other_is, goal: LINEAR }.print();
        Ok(())
    }

    fn large_source(&self) -> Result<()> {
        let file = self.write("large.cu", &workloads::long_source(60 << 20))?;
        let ours = mebibytes(&self.argscope("--format json", &file))?;
        let work = "Peak memory on a 60 MiB source";
        Row { work, unit: "MiB", ours, other: 900.0, other_is: "the budget", goal: Goal::AtLeast(1.0) }
            .print();
        Ok(())
    }

    fn annotated_sass(&self) -> Result<()> {
        let source = self.write("bodies.cu", &workloads::kernels_with_bodies(ANNOTATED_KERNELS))?;
        let cubin = source.with_extension("cubin");
        let mut nvcc = with_arguments(Compiler::any("nvcc")?.command(), "-cubin -arch=sm_90", &source);
        process::run(nvcc.arg("-o").arg(&cubin))?;
        let mut printer = with_arguments(Compiler::any("nvdisasm")?.command(), "", &cubin);
        self.annotated("SASS", &mut printer, "nvdisasm", &[&source], 20.0)
    }

    fn annotated_gcn(&self) -> Result<()> {
        let source = self.write("bodies.hip", &workloads::kernels_with_bodies(ANNOTATED_KERNELS))?;
        let object = source.with_extension("o");
        let flags = "--offload-arch=gfx942 --offload-device-only --no-gpu-bundle-output -nogpuinc -nogpulib -O2 -c \
                     -D__global__=__attribute__((global))";
        let mut clang = with_arguments(Compiler::llvm("clang", 22)?.command(), flags, &source);
        process::run(clang.arg("-o").arg(&object))?;
        let mut printer = with_arguments(Compiler::llvm("llvm-objdump", 22)?.command(), "-d", &object);
        self.annotated("GCN", &mut printer, "llvm-objdump", &[&object, &source], 1.0)
    }

    /// Holds `annotate` against the disassembler that printed its input, and against itself on ten copies of that.
    fn annotated(
        &self,
        form: &str,
        printer: &mut Command,
        other_is: &str,
        beside: &[&Path],
        floor: f64,
    ) -> Result<()> {
        let listing = process::read(printer, "")?;
        let time_of_copies = |copies| {
            let file = self.write("listing.txt", &listing.repeat(copies))?;
            milliseconds(self.argscope("annotate", &file).args(beside))
        };
        let work = &format!("Annotating {:.1} MB of {form}", listing.len() as f64 / 1e6);
        let (ours, other) = (time_of_copies(1)?, milliseconds(printer)?);
        Row { work, unit: "ms", ours, other, other_is, goal: Goal::AtLeast(floor) }.print();
        tenfold("The same", time_of_copies)
    }

    fn growth(&self) -> Result<()> {
        tenfold("`check` on one project", |copies| {
            let tree = self.folder.path().join(format!("tree{copies}"));
            for copy in 0..copies {
                workloads::write_project(&tree.join(format!("copy{copy}")))?;
            }
            milliseconds(&mut self.argscope("check", &tree))
        })?;
        tenfold("`compare` of 4,000 mismatching kernels", |scale| {
            let mut compare =
                self.argscope("compare", &self.write("int.cu", &workloads::kernels(4000 * scale, "int"))?);
            milliseconds_to_status(
                compare.arg(self.write("long.cu", &workloads::kernels(4000 * scale, "long"))?),
                1,
            )
        })?;
        tenfold("1,000 included files", |scale| {
            let file =
                self.write("includer.cu", &workloads::includer(1000 * scale, Some(self.folder.path()))?)?;
            milliseconds(&mut self.argscope("--format json", &file))
        })?;
        tenfold("1,000 missing headers that each hide a type", |scale| {
            let file = self.write("includer.cu", &workloads::includer(1000 * scale, None)?)?;
            milliseconds_to_status(&mut self.argscope("--format json", &file), 1)
        })
    }

    fn page(&self, tools: &Tools) -> Result<()> {
        let chromium = crate::browser::chromium(tools)?;
        // Each line of a script's output is a name and its figure.
        let figures = |script: &str| -> Result<Vec<f64>> {
            let output =
                process::read(tools.command("node").env("ARGSCOPE_BROWSER", &chromium).arg(script), "")?;
            output.lines().map(|line| Ok(line.split(' ').nth(1).unwrap_or_default().parse()?)).collect()
        };
        let other = self.llc("sm_90", &workloads::declarations(1, Vendor::Nvidia))?;
        let goal = Goal::AtLeast(1.0);
        for (text, ours) in
            ["200 lines of CUDA", "one line of IR"].into_iter().zip(figures("tests/e2e/keystrokes.js")?)
        {
            let work = &format!("Keystroke to painted diagram, in {text}");
            Row { work, unit: "ms", ours, other, other_is: "llc on one signature", goal }.print();
        }
        let budgets = [
            ("the front page", 150.0),
            ("an IR link", 500.0),
            ("a CUDA link", 720.0),
            ("a CuPy link", 1400.0),
        ];
        for ((way_in, other), ours) in budgets.into_iter().zip(figures("tests/e2e/downloads.js")?) {
            let work = &format!("Download before the first diagram of {way_in}");
            Row { work, unit: "kB", ours, other, other_is: "the budget", goal }.print();
        }
        Ok(())
    }
}

/// Times a workload at scale 1 and at scale 10.
fn tenfold(work: &str, time_at_scale: impl Fn(usize) -> Result<f64>) -> Result<()> {
    let ours = time_at_scale(1)?;
    Row { work, unit: "ms", ours, other: time_at_scale(10)?, other_is: "ten times as much", goal: LINEAR }
        .print();
    Ok(())
}
