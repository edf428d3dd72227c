//! What a suite records with.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use argscope_testkit::Facts;
use argscope_testkit::recording::{self, Recording};
use tempfile::TempDir;

use crate::compilers::Compiler;
use crate::process;

pub struct Job {
    suite: &'static str,
    count: Option<usize>,
    /// The seed of everything random.
    pub seed: u64,
    compilers: BTreeMap<String, Compiler>,
    cli: Option<PathBuf>,
    scratch: TempDir,
    recording: Recording,
}

impl Job {
    pub fn new(suite: &'static str, count: Option<usize>, seed: u64) -> Result<Self> {
        Ok(Self {
            suite,
            count,
            seed,
            compilers: BTreeMap::new(),
            cli: None,
            scratch: TempDir::new()?,
            recording: Recording::default(),
        })
    }

    /// How many random cases to draw: `--count`, else the suite's usual number.
    pub fn count(&self, usual: usize) -> usize {
        self.count.unwrap_or(usual)
    }

    /// One of LLVM's tools. Its version goes into the recording.
    pub fn llvm(&mut self, tool: &str, release: u32) -> Result<Compiler> {
        self.compiler(format!("{tool} {release}"), || Compiler::llvm(tool, release))
    }

    /// `nvcc`, `ptxas`, `cuobjdump`, `rustc` and the like. Its version goes into the recording.
    pub fn tool(&mut self, tool: &str) -> Result<Compiler> {
        self.compiler(tool.to_owned(), || Compiler::any(tool))
    }

    fn compiler(&mut self, key: String, find: impl FnOnce() -> Result<Compiler>) -> Result<Compiler> {
        if !self.compilers.contains_key(&key) {
            self.compilers.insert(key.clone(), find()?);
        }
        Ok(self.compilers[&key].clone())
    }

    /// Puts the version of something that is not a compiler into the recording.
    pub fn note_version(&mut self, name: &str, version: &str) {
        self.recording.provenance.push(format!("{name}: {version}"));
    }

    /// Our own command line, built on first use. It supplies inputs, never answers.
    pub fn cli(&mut self) -> Result<PathBuf> {
        let path = self.cli.take().map_or_else(|| process::build_cli("dev"), Ok)?;
        Ok(self.cli.insert(path).clone())
    }

    /// A path in a folder that is removed when the suite ends.
    pub fn scratch(&self, name: &str) -> String {
        self.scratch.path().join(name).display().to_string()
    }

    /// Notes what the compilers made of `input` under `setting`, which is a list of argscope's flags.
    pub fn add(&mut self, name: &str, input: &str, setting: &str, facts: Facts) {
        self.recording.add(name, input, setting, facts);
    }

    pub fn save(mut self) -> Result<()> {
        ensure!(!self.recording.cases.is_empty(), "{} recorded nothing", self.suite);
        let count = self.count.map(|count| format!(" --count {count}")).unwrap_or_default();
        let command = format!("Written by `cargo xtask record {}{count} --seed {}`.", self.suite, self.seed);
        let versions = self.compilers.iter().map(|(name, compiler)| format!("{name}: {}", compiler.version));
        self.recording.provenance =
            [command].into_iter().chain(versions).chain(self.recording.provenance).collect();
        let (path, text) = (recording::path(self.suite), self.recording.to_string());
        fs::create_dir_all(recording::folder())?;
        fs::write(&path, &text)?;
        eprintln!("{}: {} cases, {} kB", path.display(), self.recording.cases.len(), text.len() / 1000);
        Ok(())
    }
}
