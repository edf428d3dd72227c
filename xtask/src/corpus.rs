//! `cargo xtask corpus FOLDER`: scores `check` on the checkouts in a folder.
//!
//! The scoring is in `xtask/corpus/`. It is Python, whose own parser finds the launch sites in Python projects.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::process;
use crate::python::PYTHON;

/// Without `binary`, it is a release build of this checkout that is scored.
pub fn run(folder: &Path, binary: Option<PathBuf>) -> Result<()> {
    ensure!(folder.is_dir(), "{} is no folder", folder.display());
    let binary = match binary {
        Some(binary) => binary,
        None => process::build_cli("release")?,
    };
    ensure!(binary.is_file(), "{} is no file", binary.display());
    process::run(Command::new(PYTHON).args(["-B", "xtask/corpus/score.py"]).arg(binary).arg(folder))
}
