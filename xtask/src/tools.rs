//! Finds the tools that a task needs, and installs those that are missing.
//!
//! Every tool has a pinned version, and one on PATH is used only if it has that version. A missing
//! tool comes from conda-forge where micromamba exists, because that is quick; otherwise from
//! rustup, crates.io or npm. What is installed goes under `$ARGSCOPE_TOOLS`, by default
//! `~/.cache/argscope`. Rust and Node are assumed.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::process::{self, say};

pub const WASM: &str = "wasm32-unknown-unknown";

/// conda-forge has no wasm standard library for 1.95.
const CONDA_RUST: &str = "1.96.0";
/// The last release that Rust 1.95 can build.
const TRUNK: &str = "0.21.14";
/// The `wasm-opt` crate is of no use: its Binaryen 116 refuses the wasm that Rust now writes.
const CONDA_BINARYEN: &str = "121";
const NPM_BINARYEN: &str = "132";

pub struct Tools {
    home: PathBuf,
    /// The PATH of every command: our installations, then the user's PATH.
    path: OsString,
    /// Cargo keeps what makes a second compilation quick, where the profile asks for that.
    is_incremental: bool,
}

impl Tools {
    /// With nothing installed yet.
    pub fn new() -> Result<Self> {
        let home = match env::var_os("ARGSCOPE_TOOLS") {
            Some(folder) => std::path::absolute(folder).context("ARGSCOPE_TOOLS names no folder")?,
            None => env::home_dir().context("set ARGSCOPE_TOOLS to a folder")?.join(".cache/argscope"),
        };
        let mut folders =
            vec![home.join("npm/node_modules/.bin"), home.join("conda/bin"), home.join("cargo/bin")];
        folders.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
        Ok(Self { home, path: env::join_paths(folders)?, is_incremental: true })
    }

    /// For what is compiled once, which is quicker that way.
    pub fn without_incremental(self) -> Self {
        Self { is_incremental: false, ..self }
    }

    /// With everything that building the site takes.
    pub fn for_site() -> Result<Self> {
        let tools = Self::for_wasm()?;
        tools.install_trunk()?;
        tools.install_wasm_opt()?;
        tools.install_node_packages()?;
        Ok(tools)
    }

    /// With what it takes to build for wasm and bind the result to JavaScript.
    pub fn for_wasm() -> Result<Self> {
        let tools = Self::new()?;
        tools.find("npm").context("Node 20.19 or later is needed, with npm")?;
        tools.install_wasm_target()?;
        tools.install_wasm_bindgen()?;
        Ok(tools)
    }

    /// The folder under which tools are installed.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The PATH for a command that calls this program back, as `xtask`.
    pub fn path_with_xtask(&self) -> Result<OsString> {
        let own_folder = env::current_exe()?.parent().map(Path::to_owned);
        Ok(env::join_paths(own_folder.into_iter().chain(env::split_paths(&self.path)))?)
    }

    pub fn find(&self, program: &str) -> Option<PathBuf> {
        which::which_in(program, Some(&self.path), ".").ok()
    }

    /// A command that sees the tools. `line` is split at spaces, so add paths with `arg`.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let program = words.next().unwrap_or_default();
        let mut command = Command::new(self.find(program).unwrap_or_else(|| program.into()));
        command.args(words);
        self.set_environment(&mut command);
        command
    }

    /// Makes a command, and any cargo that it starts, see the tools.
    pub fn set_environment(&self, command: &mut Command) {
        command.env("PATH", &self.path);
        // The cargo that started this task must not pass for the one on our PATH.
        command.env_remove("CARGO").env_remove("RUSTC");
        if !self.is_incremental {
            command.env("CARGO_INCREMENTAL", "0");
        }
    }

    pub fn run(&self, line: &str) -> Result<()> {
        process::run(&mut self.command(line))
    }

    /// Runs a command and returns its standard output.
    pub fn read(&self, line: &str) -> Result<String> {
        process::read(&mut self.command(line), "")
    }

    fn has_version(&self, program: &str, version: &str) -> bool {
        let banner = self.read(&format!("{program} --version")).unwrap_or_default();
        banner.split_whitespace().any(|word| word == version)
    }

    fn has_conda(&self) -> bool {
        self.find("micromamba").is_some()
    }

    fn conda_install(&self, packages: &str) -> Result<()> {
        say(&format!("installing {packages} from conda-forge"));
        let prefix = self.home.join("conda");
        let verb = if prefix.join("conda-meta").exists() { "install" } else { "create" };
        let mut command = self.command(&format!("micromamba {verb} -q -y -c conda-forge {packages}"));
        process::run(command.arg("--prefix").arg(prefix))
    }

    /// The command that builds one release of a crate into our folder.
    fn cargo_install(&self, name: &str, version: &str) -> Command {
        say(&format!("building {name} {version}, which takes a few minutes"));
        // An unoptimised build takes a third of the time, and these tools run for seconds.
        let mut command =
            self.command(&format!("cargo install --quiet --debug --force {name} --version {version}"));
        command.env("CARGO_PROFILE_DEV_DEBUG", "false");
        command.arg("--root").arg(self.home.join("cargo"));
        command
    }

    fn has_wasm_target(&self) -> bool {
        let folder = self.read(&format!("rustc --print target-libdir --target {WASM}"));
        folder.is_ok_and(|folder| Path::new(folder.trim()).exists())
    }

    fn install_wasm_target(&self) -> Result<()> {
        if self.has_wasm_target() {
            return Ok(());
        }
        if self.has_conda() {
            return self.conda_install(&format!("rust={CONDA_RUST} rust-std-{WASM}={CONDA_RUST}"));
        }
        say("adding the wasm target with rustup");
        self.run(&format!("rustup target add {WASM}"))
            .with_context(|| format!("install Rust's standard library for {WASM}, then try again"))
    }

    fn install_trunk(&self) -> Result<()> {
        if self.has_version("trunk", TRUNK) {
            return Ok(());
        }
        if self.has_conda() {
            self.conda_install(&format!("trunk={TRUNK}"))?;
        } else {
            process::run(self.cargo_install("trunk", TRUNK).arg("--locked"))?;
        }
        ensure!(self.has_version("trunk", TRUNK), "another trunk is in the way; delete {:?}", self.home);
        Ok(())
    }

    fn install_wasm_opt(&self) -> Result<()> {
        if self.has_version("wasm-opt", CONDA_BINARYEN) || self.has_version("wasm-opt", NPM_BINARYEN) {
            return Ok(());
        }
        if self.has_conda() {
            return self.conda_install(&format!("binaryen={CONDA_BINARYEN}"));
        }
        say(&format!("installing binaryen {NPM_BINARYEN} from npm"));
        let folder = self.home.join("npm");
        fs::create_dir_all(&folder)?;
        let mut command = self.command(&format!("npm install {QUIET_NPM} binaryen@{NPM_BINARYEN}.0.0"));
        process::run(command.arg("--prefix").arg(folder))
    }

    /// Its version must be the library's exactly, which conda-forge cannot promise.
    fn install_wasm_bindgen(&self) -> Result<()> {
        let version = locked_version("wasm-bindgen")?;
        if self.has_version("wasm-bindgen", &version) && self.find("wasm-bindgen-test-runner").is_some() {
            return Ok(());
        }
        if process::run(self.cargo_install("wasm-bindgen-cli", &version).arg("--locked")).is_ok() {
            return Ok(());
        }
        // A mirror may lack a release that the crate's lock file names.
        say("trying again with the newest dependencies that this Rust can build");
        let mut command = self.cargo_install("wasm-bindgen-cli", &version);
        process::run(command.env("CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS", "fallback"))
    }

    fn install_node_packages(&self) -> Result<()> {
        let modified = |path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
        if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
            say("installing the npm packages");
            self.run(&format!("npm ci {QUIET_NPM}"))?;
        }
        Ok(())
    }
}

const QUIET_NPM: &str = "--no-audit --no-fund --loglevel=error";

/// The version of a package in the workspace's lock file.
fn locked_version(package: &str) -> Result<String> {
    let lock = fs::read_to_string("Cargo.lock")?;
    let entry = format!("name = \"{package}\"");
    let version_line = lock.lines().skip_while(|line| *line != entry).nth(1);
    let version = version_line.and_then(|line| line.split('"').nth(1));
    Ok(version.with_context(|| format!("Cargo.lock names no {package}"))?.to_owned())
}
