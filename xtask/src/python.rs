//! Builds, lints and tests the Python wheel.
//!
//! Its tools are pinned in `python/requirements.txt`, and live in a virtual environment among the other
//! tools. Python 3.11 or later is assumed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{self, say};
use crate::tools::Tools;

pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const REQUIREMENTS: &str = "python/requirements.txt";

/// A virtual environment.
pub struct Environment {
    folder: PathBuf,
}

impl Environment {
    fn create(folder: PathBuf) -> Result<Self> {
        process::run(Command::new(PYTHON).args(["-m", "venv", "--clear"]).arg(&folder))
            .context("Python 3.11 or later is needed, with its venv module")?;
        Ok(Self { folder })
    }

    /// The one that has the pinned tools.
    pub fn with_tools() -> Result<Self> {
        Self::with("python", REQUIREMENTS)
    }

    /// The one of this name, which has the packages that a file pins.
    pub fn with(name: &str, requirements: &str) -> Result<Self> {
        let folder = Tools::new()?.home().join(name);
        let installed = folder.join("requirements.txt");
        if fs::read(&installed).ok() == Some(fs::read(requirements)?) {
            return Ok(Self { folder });
        }
        say(&format!("installing {requirements}"));
        let environment = Self::create(folder)?;
        process::run(environment.pip_install().args(["--requirement", requirements]))?;
        fs::copy(requirements, installed)?;
        Ok(environment)
    }

    /// A command of this environment. `line` is split at spaces, so add paths with `arg`.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let programs = self.folder.join(if cfg!(windows) { "Scripts" } else { "bin" });
        let mut command = Command::new(programs.join(words.next().unwrap_or_default()));
        command.args(words);
        command
    }

    fn pip_install(&self) -> Command {
        self.command("python -m pip install --quiet --disable-pip-version-check")
    }
}

pub fn lint() -> Result<()> {
    let environment = Environment::with_tools()?;
    for line in ["ruff check --quiet python xtask", "ruff format --quiet --check python xtask", "mypy"] {
        process::run(&mut environment.command(line))?;
    }
    Ok(())
}

/// Builds the wheel into `target/wheels/`.
pub fn wheel() -> Result<()> {
    build(&Tools::new()?, "--release", &process::target_dir().join("wheels"))
}

/// A new environment in `folder`, with the newest of the wheels that [`wheel`] has built.
pub fn with_latest_wheel(folder: &Path) -> Result<Environment> {
    let wheels = fs::read_dir(process::target_dir().join("wheels")).context("no wheel has been built")?;
    let wheel = wheels.flatten().max_by_key(|entry| entry.metadata().and_then(|data| data.modified()).ok());
    let environment = Environment::create(folder.to_owned())?;
    process::run(environment.pip_install().arg(wheel.context("no wheel has been built")?.path()))?;
    Ok(environment)
}

fn build(tools: &Tools, flags: &str, folder: &Path) -> Result<()> {
    let mut maturin = Environment::with_tools()?.command(&format!("maturin build --locked {flags} --out"));
    tools.set_environment(&mut maturin);
    say("building the wheel");
    process::run(maturin.arg(folder))
}

/// Installs a wheel with these cargo features into a new environment outside the checkout, and runs its tests there.
pub fn test(tools: &Tools, features: &str) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let wheels = scratch.path().join("wheels");
    build(tools, &format!("--profile dev --features {features}"), &wheels)?;
    let wheel = fs::read_dir(&wheels)?.next().context("maturin wrote no wheel")??.path();

    say("testing the wheel");
    let environment = Environment::create(scratch.path().join("environment"))?;
    process::run(environment.pip_install().args(["--constraint", REQUIREMENTS, "numpy"]).arg(wheel))?;
    let tests = std::path::absolute("python/tests")?;
    process::run(
        environment
            .command("python -B -m unittest discover --start-directory")
            .arg(tests)
            .current_dir(&scratch),
    )
}
