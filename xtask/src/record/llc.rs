//! Asking llc about signatures, through the probe that `argscope --format ir` prints.

use std::ops::RangeInclusive;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use argscope_testkit::signatures::Signature;
use argscope_testkit::{Functions, gcn, ptx};

use super::Job;
use crate::compilers::Compiler;
use crate::process;

const BATCH: usize = 40;

/// The releases that argscope models, from the oldest on.
pub const RELEASES: RangeInclusive<u32> = 8..=23;
/// From this release on the packages have no llc, and clang runs the back end alone.
pub const FIRST_WITHOUT_LLC: u32 = 23;

/// One way to run llc, with the flags that tell argscope the same.
#[derive(Clone)]
pub struct Llc {
    release: u32,
    gpu: String,
    is_amd: bool,
    /// argscope's flags.
    pub setting: String,
    triple: String,
    flags: Vec<String>,
    facts: &'static [&'static str],
}

impl Llc {
    pub fn new(target: &str, release: u32) -> Self {
        let is_amd = target.starts_with("gfx");
        Self {
            release,
            gpu: target.to_owned(),
            is_amd,
            setting: format!("--target {target} --llvm {release}"),
            triple: if is_amd { "amdgcn-amd-amdhsa" } else { "nvptx64-nvidia-cuda" }.to_owned(),
            flags: Vec::new(),
            facts: &["layout", "hidden", "sequence"],
        }
    }

    /// Adds an option, as argscope spells it and as llc does. llc's may be empty, or an `-mtriple=`.
    pub fn with(mut self, ours: &str, theirs: &str) -> Self {
        self.setting = format!("{} {ours}", self.setting);
        for flag in theirs.split_whitespace() {
            match flag.strip_prefix("-mtriple=") {
                Some(triple) => triple.clone_into(&mut self.triple),
                None => self.flags.push(flag.to_owned()),
            }
        }
        self
    }

    /// Records only these facts.
    pub fn keeping(self, facts: &'static [&'static str]) -> Self {
        Self { facts, ..self }
    }

    /// Asks for a code object version. Later releases read it from the probe.
    pub fn with_code_object(self, version: u32) -> Self {
        let flag =
            if self.release <= 16 { format!("-amdhsa-code-object-version={version}") } else { String::new() };
        self.with(&format!("--code-object {version}"), &flag)
    }

    pub fn compiler(&self, job: &mut Job) -> Result<Compiler> {
        job.llvm(if self.release >= FIRST_WITHOUT_LLC { "clang" } else { "llc" }, self.release)
    }

    /// llc's answer for each signature. One that llc refuses or crashes on is left out.
    pub fn answers(&self, job: &mut Job, signatures: &[Signature]) -> Result<Functions> {
        let llc = self.compiler(job)?;
        let cli = job.cli()?;
        let mut answers = Functions::new();
        for batch in signatures.chunks(BATCH) {
            self.answer(&llc, &cli, batch, &mut answers)?;
        }
        Ok(answers)
    }

    /// The facts of a listing for this vendor, whoever printed it.
    pub fn read(&self, listing: &str) -> Functions {
        if self.is_amd { gcn::read(listing) } else { ptx::read(listing) }
    }

    pub fn record(&self, job: &mut Job, signatures: &[Signature]) -> Result<()> {
        let mut answers = self.answers(job, signatures)?;
        ensure!(signatures.len() <= 1 || !answers.is_empty(), "llc answered nothing for {}", self.setting);
        for signature in signatures {
            if let Some(mut facts) = answers.remove(&signature.name) {
                facts.retain(|key, _| self.facts.contains(&key.as_str()));
                job.add(&signature.name, &signature.text, &self.setting, facts);
            }
        }
        Ok(())
    }

    /// Halves a batch until what llc fails on stands alone.
    fn answer(&self, llc: &Compiler, cli: &Path, batch: &[Signature], answers: &mut Functions) -> Result<()> {
        let declarations: String = batch.iter().map(|signature| signature.text.as_str()).collect();
        let probe = self.probe(cli, &declarations)?;
        match self.compile(llc, &probe) {
            Ok(listing) => answers.extend(self.read(&listing)),
            Err(error) if batch.len() == 1 => {
                let reason = error.to_string().lines().nth(1).unwrap_or_default().to_owned();
                eprintln!("  left out {} ({}): {reason}", batch[0].name, self.setting);
            }
            Err(_) => {
                for half in batch.chunks(batch.len().div_ceil(2)) {
                    self.answer(llc, cli, half, answers)?;
                }
            }
        }
        Ok(())
    }

    pub fn probe(&self, cli: &Path, declarations: &str) -> Result<String> {
        self.argscope(cli, "ir", declarations)
    }

    /// What argscope prints in a format, under this setting.
    pub fn argscope(&self, cli: &Path, format: &str, declarations: &str) -> Result<String> {
        let mut command = Command::new(cli);
        command.args(["-", "--format", format]).args(self.setting.split_whitespace());
        if !self.setting.contains("--lang ") {
            command.args(["--lang", "llvm"]);
        }
        // The status is not checked: a signature that argscope finds fault with still has an answer.
        Ok(String::from_utf8(process::output(&mut command, declarations)?.stdout)?)
    }

    /// llc's listing of a module.
    pub fn compile(&self, llc: &Compiler, module: &str) -> Result<String> {
        if self.release >= FIRST_WITHOUT_LLC {
            return self.compile_with_clang(llc, module);
        }
        let mut command = with_time_limit(llc);
        command.arg(format!("-mtriple={}", self.triple)).arg(format!("-mcpu={}", self.gpu));
        // Symbolising the stack of a crash takes llc longer than compiling the batch.
        process::read(
            command.args(&self.flags).args(["-o", "-"]).env("LLVM_DISABLE_SYMBOLIZATION", "1"),
            module,
        )
    }

    /// Unlike llc, clang must be told the data layout before it parses.
    fn compile_with_clang(&self, clang: &Compiler, module: &str) -> Result<String> {
        let empty =
            clang.read(&["-cc1", "-triple", &self.triple, "-emit-llvm", "-x", "c", "-", "-o", "-"], "")?;
        let layout = empty.lines().find(|line| line.starts_with("target datalayout")).unwrap_or_default();
        let mut command = clang.command();
        command.args(["-cc1", "-w", "-O2", "-disable-llvm-passes", "-S", "-triple", &self.triple]);
        command.args(["-target-cpu", &self.gpu, "-x", "ir", "-", "-o", "-"]);
        for flag in &self.flags {
            command.args(["-mllvm", flag]);
        }
        process::read(
            command.env("LLVM_DISABLE_SYMBOLIZATION", "1"),
            &format!(
                "{layout}
{module}"
            ),
        )
    }
}

/// Some releases never finish some signatures. The limit is on CPU time, so a busy machine does not trip it.
fn with_time_limit(llc: &Compiler) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -t 3 && exec \"$@\"", "sh"]).arg(llc.command().get_program());
    shell
}
