//! `cargo xtask bench`: speed, growth and size, as ratios within one run. `docs/performance.md` has the table.

mod growth;
mod interfaces;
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
use workloads::Files;

/// Ten times the input may take this many times as long.
const LINEAR: Goal = Goal::AtMost(12.0);
const ANNOTATED_KERNELS: usize = 100;

/// Prints one table.
type Section = fn(&Bench) -> Result<()>;

const SECTIONS: [(&str, Section); 5] = [
    ("compilers", Bench::compilers),
    ("annotate", Bench::annotate),
    ("growth", Bench::growth),
    ("interfaces", interfaces::run),
    ("page", Bench::page),
];

pub struct Settings {
    /// All of them, if none is named.
    pub section: Option<String>,
    /// A command to measure in place of a release build of this tree.
    pub cli: Option<PathBuf>,
    /// Where the inputs are written and left, in place of a temporary folder.
    pub keep: Option<PathBuf>,
    /// Whether the site, the npm package and the wheel are built first, or taken as they are.
    pub builds: bool,
}

pub fn run(settings: Settings) -> Result<()> {
    let is_chosen = |name: &str| settings.section.as_deref().is_none_or(|chosen| chosen == name);
    let names = SECTIONS.map(|(name, _)| name);
    ensure!(names.iter().any(|name| is_chosen(name)), "the sections are {}", names.join(", "));
    let temporary = TempDir::new()?;
    let folder = std::path::absolute(settings.keep.as_deref().unwrap_or(temporary.path()))?;
    fs::create_dir_all(&folder)?;
    let cli = match &settings.cli {
        Some(path) => path.canonicalize()?,
        None => process::build_cli("release")?,
    };
    let bench = Bench { cli, folder, builds: settings.builds };
    for (name, section) in SECTIONS {
        if is_chosen(name) {
            println!("\n## {name}\n");
            section(&bench)?;
        }
    }
    Ok(())
}

struct Bench {
    cli: PathBuf,
    folder: PathBuf,
    builds: bool,
}

fn with_arguments(mut command: Command, flags: &str, file: &Path) -> Command {
    command.args(flags.split_whitespace()).arg(file);
    command
}

impl Bench {
    fn write(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
        fs::write(&path, text)?;
        Ok(path)
    }

    fn write_folder(&self, folder: &str, files: &Files) -> Result<PathBuf> {
        for (name, text) in files {
            self.write(&format!("{folder}/{name}"), text)?;
        }
        Ok(self.folder.join(folder))
    }

    fn compilers(&self) -> Result<()> {
        println!("{}", Row::HEADING);
        self.listings("PTX", "sm_90", Vendor::Nvidia, 50.0)?;
        self.listings("GCN", "gfx942", Vendor::Amd, 150.0)?;
        self.small_source()?;
        self.templates()?;
        self.large_module()?;
        self.large_source()
    }

    fn annotate(&self) -> Result<()> {
        println!("{}", Row::HEADING);
        self.annotated_sass()?;
        self.annotated_gcn()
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
        let other = milliseconds(nvcc.arg("-o").arg(self.folder.join("k.cubin")))?;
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
        Row { work, unit: "MiB", ours, other: 1024.0, other_is: "the budget", goal: Goal::AtLeast(1.0) }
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
        let other = time_of_copies(10)?;
        Row { work: "The same", unit: "ms", ours, other, other_is: "ten times as much", goal: LINEAR }
            .print();
        Ok(())
    }

    fn growth(&self) -> Result<()> {
        println!("{}", Row::HEADING);
        for case in &growth::CASES {
            let time = |size: &str, count| {
                let folder = self.write_folder(&format!("{}/{size}", case.name), &(case.files)(count))?;
                fs::write(folder.with_file_name("command"), format!("argscope {}\n", case.arguments))?;
                let mut command = Command::new(&self.cli);
                milliseconds_to_status(
                    command.args(case.arguments.split(' ')).current_dir(folder),
                    case.status,
                )
            };
            let work = &format!("{} {}", case.count, case.things);
            match (time("small", case.count), time("large", 10 * case.count)) {
                (Ok(ours), Ok(other)) => {
                    Row { work, unit: "ms", ours, other, other_is: "ten times as many", goal: LINEAR }
                        .print();
                }
                // A time says nothing of work that was cut short.
                (Err(error), _) | (_, Err(error)) => println!("| {work} | | | | **failed**: {error} |"),
            }
        }
        Ok(())
    }

    fn page(&self) -> Result<()> {
        let tools = Tools::for_site()?;
        if self.builds {
            site::dist(&tools)?;
        }
        let chromium = crate::browser::chromium(&tools)?;
        println!("{}", Row::HEADING);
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
