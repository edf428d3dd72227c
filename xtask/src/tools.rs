//! Finds the tools that a task needs, and installs those that are missing.
//!
//! A tool comes from PATH; else from conda-forge, where micromamba exists; else from rustup and
//! `cargo install`. What is installed goes under `$ARGSCOPE_TOOLS`, by default `~/.cache/argscope`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::process::{self, say};

pub const WASM: &str = "wasm32-unknown-unknown";
/// conda-forge has no wasm standard library for the release before.
const CONDA_RUST: &str = "1.96.0";
const BROWSERS: [&str; 4] = ["chromium", "chromium-browser", "google-chrome", "chrome"];

pub struct Tools {
    home: PathBuf,
    path: Vec<PathBuf>,
}

impl Tools {
    /// With everything that building the site takes.
    pub fn for_site() -> Result<Self> {
        let default = || env::home_dir().unwrap_or_default().join(".cache/argscope");
        let home = env::var_os("ARGSCOPE_TOOLS").map_or_else(default, PathBuf::from);
        let mut path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        path.insert(0, home.join("cargo/bin"));
        path.push(home.join("conda/bin"));
        let mut tools = Self { home, path };
        tools.wasm_target()?;
        tools.program("trunk", "trunk", "trunk")?;
        tools.program("wasm-opt", "binaryen", "wasm-opt")?;
        tools.wasm_bindgen()?;
        tools.node_packages()?;
        Ok(tools)
    }

    /// A command that sees the tools.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.find(program).unwrap_or_else(|| program.into()));
        // The cargo that started this task must not pass for the one on our PATH.
        command.env("PATH", self.joined_path()).env_remove("CARGO").env_remove("RUSTC");
        command
    }

    pub fn run(&self, line: &str) -> Result<()> {
        let mut words = line.split(' ');
        process::run(self.command(words.next().unwrap_or_default()).args(words))
    }

    fn joined_path(&self) -> OsString {
        env::join_paths(&self.path).unwrap_or_default()
    }

    fn find(&self, program: &str) -> Option<PathBuf> {
        which::which_in(program, Some(self.joined_path()), ".").ok()
    }

    /// Whether conda-forge could be used.
    fn conda(&self, packages: &[&str]) -> Result<bool> {
        if self.find("micromamba").is_none() {
            return Ok(false);
        }
        say(&format!("installing {} from conda-forge", packages.join(", ")));
        let prefix = self.home.join("conda");
        let verb = if prefix.join("conda-meta").exists() { "install" } else { "create" };
        process::run(
            self.command("micromamba")
                .args([verb, "-q", "-y", "-c", "conda-forge", "-p"])
                .arg(prefix)
                .args(packages),
        )?;
        Ok(true)
    }

    fn cargo_install(&self, arguments: &[&str]) -> Result<()> {
        say(&format!("building {} with cargo install, which takes a few minutes", arguments[0]));
        // An unoptimised build takes a third of the time, and these tools run for seconds.
        let mut command = self.command("cargo");
        command
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .args(["install", "--quiet", "--debug", "--force", "--root"]);
        process::run(command.arg(self.home.join("cargo")).args(arguments))
    }

    fn has_wasm_target(&self) -> bool {
        let folder =
            process::read(self.command("rustc").args(["--print", "target-libdir", "--target", WASM]), "");
        folder.is_ok_and(|folder| Path::new(folder.trim()).exists())
    }

    fn wasm_target(&mut self) -> Result<()> {
        if self.has_wasm_target() {
            return Ok(());
        }
        self.path.insert(0, self.home.join("conda/bin"));
        if !self.has_wasm_target()
            && !self.conda(&[&format!("rust={CONDA_RUST}"), &format!("rust-std-{WASM}={CONDA_RUST}")])?
        {
            say("adding the wasm target with rustup");
            self.run(&format!("rustup target add {WASM}"))?;
        }
        Ok(())
    }

    pub fn program(&self, program: &str, conda_package: &str, crate_name: &str) -> Result<()> {
        if self.find(program).is_none() && !self.conda(&[conda_package])? {
            self.cargo_install(&[crate_name, "--locked"])?;
        }
        Ok(())
    }

    /// Its version must be the library's exactly, which conda-forge cannot promise.
    fn wasm_bindgen(&self) -> Result<()> {
        let lock = fs::read_to_string("Cargo.lock")?;
        let entry = lock.lines().skip_while(|line| *line != "name = \"wasm-bindgen\"").nth(1);
        let version =
            entry.and_then(|line| line.split('"').nth(1)).context("Cargo.lock names no wasm-bindgen")?;
        let found = process::read(self.command("wasm-bindgen").arg("--version"), "").unwrap_or_default();
        if found.split_whitespace().nth(1) != Some(version) {
            self.cargo_install(&["wasm-bindgen-cli", "--version", version])?;
        }
        Ok(())
    }

    fn node_packages(&self) -> Result<()> {
        self.find("npm").context("Node 20 or later is needed, with npm")?;
        let modified = |path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
        if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
            say("installing the npm packages");
            self.run("npm ci --no-audit --no-fund --loglevel=error")?;
        }
        Ok(())
    }

    /// Makes sure of Chromium and its driver, and returns the browser's path.
    pub fn browser(&mut self) -> Result<PathBuf> {
        let browser = |tools: &Self| BROWSERS.iter().find_map(|name| tools.find(name));
        if browser(self).is_none() || self.find("chromedriver").is_none() {
            let is_root = process::read(Command::new("id").arg("-u"), "").is_ok_and(|id| id.trim() == "0");
            if is_root && self.find("apt-get").is_some() {
                say("installing Chromium with apt-get");
                self.run("apt-get update -qq")?;
                let packages =
                    "install -qq -y --no-install-recommends chromium chromium-driver fonts-dejavu-core";
                process::read(
                    self.command("apt-get")
                        .env("DEBIAN_FRONTEND", "noninteractive")
                        .args(packages.split(' ')),
                    "",
                )?;
            } else {
                ["chrome", "chromedriver"]
                    .into_iter()
                    .try_for_each(|part| self.download_for_testing(part))?;
            }
        }
        browser(self).context("no Chromium or Chrome is on PATH")
    }

    fn download_for_testing(&mut self, part: &str) -> Result<()> {
        say(&format!("downloading {part} for testing"));
        let mut command = self.command("npx");
        command.args([
            "--yes",
            "@puppeteer/browsers",
            "install",
            &format!("{part}@stable"),
            "--format",
            "{{path}}",
            "--path",
        ]);
        let program = PathBuf::from(process::read(command.arg(self.home.join("browsers")), "")?.trim());
        self.path.insert(0, program.parent().context("the download has no folder")?.to_owned());
        Ok(())
    }
}
