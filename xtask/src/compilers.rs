//! Finding the real compilers.
//!
//! LLVM's tools are taken from PATH (`llc-22`, or an `llc` of that release), else from
//! `$ARGSCOPE_COMPILERS/llvm22/bin`; NVIDIA's from PATH, else from `$ARGSCOPE_COMPILERS/cuda/bin`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::process;

#[derive(Clone)]
pub struct Compiler {
    path: PathBuf,
    /// The line of `--version` that names the release.
    pub version: String,
}

impl Compiler {
    /// One of LLVM's tools, such as `llc`, `opt` or `clang`, of a major release.
    pub fn llvm(tool: &str, release: u32) -> Result<Self> {
        let candidates = [
            format!("{tool}-{release}").into(),
            home().join(format!("llvm{release}/bin/{tool}")),
            home().join(format!("llvm{release}/bin/{tool}-{release}")),
            tool.into(),
        ];
        let is_release = |compiler: &Self| compiler.version.contains(&format!(" {release}."));
        candidates.into_iter().filter_map(Self::at).find(is_release).with_context(|| missing(tool, release))
    }

    /// A tool of which any release will do, such as `nvcc`, `ptxas`, `cuobjdump` or `rustc`.
    pub fn any(tool: &str) -> Result<Self> {
        let candidates = [tool.into(), home().join("cuda/bin").join(tool)];
        candidates.into_iter().find_map(Self::at).with_context(|| missing(tool, "(any release)"))
    }

    /// A tool of a second release, which only has a folder of its own, such as `cuda13`.
    pub fn in_folder(folder: &str, tool: &str) -> Result<Self> {
        Self::at(home().join(folder).join("bin").join(tool))
            .with_context(|| missing(tool, format!("of {folder}")))
    }

    fn at(name: PathBuf) -> Option<Self> {
        let path = which::which(name).ok()?;
        let text = process::read(Command::new(&path).arg("--version"), "").ok()?;
        let has_release = |line: &&str| {
            line.as_bytes().windows(3).any(|w| w[0].is_ascii_digit() && w[1] == b'.' && w[2].is_ascii_digit())
        };
        Some(Self { path, version: text.lines().find(has_release)?.trim().to_owned() })
    }

    pub fn command(&self) -> Command {
        Command::new(&self.path)
    }

    /// What the compiler prints for `input` on its standard input. The error holds its complaint.
    pub fn read(&self, args: &[&str], input: &str) -> Result<String> {
        process::read(self.command().args(args), input)
    }
}

/// Where the headers of a library such as `hip` or `curand` are.
pub fn headers(library: &str) -> PathBuf {
    home().join(library).join("include")
}

fn home() -> PathBuf {
    let default = || std::env::home_dir().unwrap_or_default().join(".cache/argscope-compilers");
    std::env::var_os("ARGSCOPE_COMPILERS").map_or_else(default, PathBuf::from)
}

fn missing(tool: &str, release: impl std::fmt::Display) -> String {
    format!("{tool} {release} is neither on PATH nor under {}: see docs/development.md", home().display())
}
