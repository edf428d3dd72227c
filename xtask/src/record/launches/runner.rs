//! Builds a project of launches with its harness, runs it, and says what became of each launch.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use argscope_testkit::launches::{Launch, Library, Project};

use crate::process;
use crate::python::Environment;

const HARNESS: &str = "xtask/src/record/launches";

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Arrival {
    Right,
    Wrong,
    /// The library gave an error.
    Refused,
    Crashed,
    NotCompiled,
}

pub struct Runner {
    folder: PathBuf,
    harness: PathBuf,
    pub python: Environment,
}

pub fn write(folder: &Path, project: &Project) -> Result<()> {
    fs::create_dir_all(folder.join("src"))?;
    for (name, text) in &project.files {
        fs::write(folder.join(name), text)?;
    }
    Ok(())
}

impl Runner {
    /// It works among cargo's own files, so that the crates and PoCL's kernels are compiled once.
    pub fn new() -> Result<Self> {
        Ok(Self {
            folder: process::target_dir().join("launches"),
            harness: std::path::absolute(HARNESS)?,
            python: Environment::with("launches", &format!("{HARNESS}/requirements.txt"))?,
        })
    }

    /// All go through one library.
    pub fn run(&self, launches: &[Launch]) -> Result<Vec<Arrival>> {
        let mut compiling: Vec<usize> = (0..launches.len()).collect();
        let mut arrivals = vec![Arrival::NotCompiled; launches.len()];
        while !compiling.is_empty() {
            let chosen: Vec<Launch> = compiling.iter().map(|&index| launches[index].clone()).collect();
            let project = Project::new(&chosen);
            write(&self.folder, &project)?;
            let faulty = self.build(&chosen, &project)?;
            if faulty.is_empty() {
                for (&index, arrival) in compiling.iter().zip(self.execute(&chosen)?) {
                    arrivals[index] = arrival;
                }
                break;
            }
            for position in faulty.into_iter().rev() {
                compiling.remove(position);
            }
        }
        Ok(arrivals)
    }

    /// The positions of the launches that have errors.
    fn build(&self, launches: &[Launch], project: &Project) -> Result<BTreeSet<usize>> {
        let library = launches[0].library;
        let cases = case_names(launches).join(",");
        let mut command = match library {
            Library::C => self.native("gcc", "main.c", &cases),
            Library::Cpp => self.native("g++", "main.cpp", &cases),
            Library::Ocl | Library::OpenCl3 => {
                let main = fs::read_to_string(self.harness.join("main.rs.in"))?;
                fs::write(self.folder.join("src/main.rs"), main.replace("[LISTED]", &format!("[{cases}]")))?;
                let mut cargo = Command::new("cargo");
                cargo.args([
                    "rustc",
                    "--quiet",
                    "--bin=launches",
                    "--message-format=short",
                    "--target-dir=cargo",
                    "--",
                ]);
                cargo.arg(format!("--cfg={}", if library == Library::Ocl { "ocl" } else { "opencl3" }));
                cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
                cargo
            }
            Library::PyOpenCl | Library::PoclOptions => return Ok(BTreeSet::new()),
            Library::CudaCore | Library::CudaBindings | Library::Nvrtc => self.driver(launches)?,
        };
        let output = process::output(command.current_dir(&self.folder), "")?;
        let complaints = String::from_utf8_lossy(&output.stderr);
        let faulty_launch = |line: &str| {
            let number = line.split_once(&format!("{}:", library.host_file()))?.1.split(':').next()?;
            project.launch_at(number.parse().ok()?)
        };
        let errors =
            complaints.lines().filter(|line| line.contains(": error") || line.contains("required from here"));
        let faulty: BTreeSet<usize> = errors.filter_map(faulty_launch).collect();
        ensure!(output.status.success() == faulty.is_empty(), "{library:?} does not build:\n{complaints}");
        Ok(faulty)
    }

    /// The pattern fills padding and the stack, so that a read of either shows.
    fn native(&self, compiler: &str, main: &str, cases: &str) -> Command {
        let mut command = Command::new(compiler);
        command.args(["-w", "-I.", "-ftrivial-auto-var-init=pattern", &format!("-DCASES={cases}")]);
        command.arg(self.harness.join(main)).args(["-o", "native", "-lOpenCL"]);
        command
    }

    fn driver(&self, launches: &[Launch]) -> Result<Command> {
        let own = launches.iter().filter(|launch| !launch.kernel.is_empty());
        let kernels: String = own.map(|launch| format!("KERNEL(k{})", launch.number)).collect();
        if kernels.is_empty() {
            fs::write(self.folder.join("kernels.cu"), "double out[64];")?;
        }
        let mut command = Command::new("g++");
        command.args([
            "-w",
            "-I.",
            "-shared",
            "-fPIC",
            "-Wl,-soname,libcuda.so.1",
            &format!("-DKERNELS={kernels}"),
        ]);
        command.arg(self.harness.join("driver.cpp")).args(["-o", "libcuda.so.1"]);
        Ok(command)
    }

    fn execute(&self, launches: &[Launch]) -> Result<Vec<Arrival>> {
        let mut command = match launches[0].library {
            Library::C | Library::Cpp => Command::new(self.folder.join("native")),
            Library::Ocl | Library::OpenCl3 => Command::new(self.folder.join("cargo/debug/launches")),
            _ => {
                let mut python = self.python.command("python -B");
                python.arg(self.harness.join("harness.py")).args(case_names(launches));
                python
            }
        };
        // PoCL's `basic` device has no threads, which a fork would lose. Python's debugging allocator puts a
        // pattern after each value, so that a read past one shows.
        command
            .current_dir(&self.folder)
            .env("POCL_DEVICES", "basic")
            .env("POCL_CACHE_DIR", self.folder.join("pocl"));
        command
            .env("PYTHONMALLOC", "debug")
            .env("PYOPENCL_NO_CACHE", "1")
            .env("LD_LIBRARY_PATH", &self.folder);
        command.env("RUST_BACKTRACE", "0");

        let mut arrivals = vec![Arrival::Crashed; launches.len()];
        for line in process::read(&mut command, "")?.lines().filter_map(|line| line.strip_prefix("launch ")) {
            let (index, echoed) = line.split_once(' ').context("a harness printed a malformed line")?;
            let index: usize = index.parse()?;
            let mut values = echoed.split(' ').map(str::parse::<f64>);
            arrivals[index] = if echoed == "refused" {
                Arrival::Refused
            } else if launches[index]
                .expected
                .iter()
                .all(|&expected| values.next() == Some(Ok(expected.into())))
            {
                Arrival::Right
            } else {
                Arrival::Wrong
            };
        }
        Ok(arrivals)
    }
}

fn case_names(launches: &[Launch]) -> Vec<String> {
    launches.iter().map(|launch| format!("case{}", launch.number)).collect()
}
