//! Asking llc about signatures, through the probe that `argscope --format ir` prints.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use argscope_testkit::signatures::Signature;
use argscope_testkit::{Functions, gcn, ptx};

use super::Job;
use crate::compilers::Compiler;
use crate::process;

const BATCH: usize = 40;

/// One way to run llc, with the flags that tell argscope the same.
#[derive(Clone)]
pub struct Llc {
    release: u32,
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
            is_amd,
            setting: format!("--target {target} --llvm {release}"),
            triple: if is_amd { "amdgcn-amd-amdhsa" } else { "nvptx64-nvidia-cuda" }.to_owned(),
            flags: vec![format!("-mcpu={target}")],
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

    /// Records llc's answer for each signature. One that llc refuses or crashes on is left out.
    pub fn record(&self, job: &mut Job, signatures: &[Signature]) -> Result<()> {
        let (llc, cli) = (job.llvm("llc", self.release)?, job.cli()?);
        let mut answers = Functions::new();
        for batch in signatures.chunks(BATCH) {
            self.answer(&llc, &cli, batch, &mut answers)?;
        }
        ensure!(signatures.is_empty() || !answers.is_empty(), "llc answered nothing for {}", self.setting);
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
            Ok(listing) => {
                answers.extend(if self.is_amd { gcn::read(&listing) } else { ptx::read(&listing) })
            }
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
        let mut probe = Command::new(cli);
        probe.args(["-", "--lang", "llvm", "--format", "ir"]).args(self.setting.split_whitespace());
        // The status is not checked: a signature that argscope finds fault with still has a probe.
        Ok(String::from_utf8(process::output(&mut probe, declarations)?.stdout)?)
    }

    /// llc's listing of a module.
    pub fn compile(&self, llc: &Compiler, module: &str) -> Result<String> {
        let mut command = llc.command();
        command.arg(format!("-mtriple={}", self.triple)).args(&self.flags).args(["-o", "-"]);
        // Symbolising the stack of a crash takes llc longer than compiling the batch.
        process::read(command.env("LLVM_DISABLE_SYMBOLIZATION", "1"), module)
    }
}
