//! `argscope.toml`, which holds a project's settings for `check`. Its paths count from its own folder.

use std::path::{Path, PathBuf};

use argscope_core::check::Pairing;
use argscope_core::{Host, Options};
use serde::Deserialize;

use crate::{Failure, compile_line, input};

const DEFAULT_PATH: &str = "argscope.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub paths: Vec<PathBuf>,
    pub exclude: Vec<String>,
    pub include_folders: Vec<PathBuf>,
    pub compile_commands: Option<PathBuf>,
    pub strict: bool,
    pub pair: Vec<Pairing>,
    defines: Vec<String>,
    assume: Vec<String>,
    target: Option<String>,
    host: Option<Host>,
}

impl Config {
    /// The file at `path`, else the one in the current folder, else no settings.
    pub fn load(path: Option<&Path>) -> Result<Self, Failure> {
        let Some(path) = path.or(Some(Path::new(DEFAULT_PATH)).filter(|path| path.is_file())) else {
            return Ok(Self::default());
        };
        let wrong =
            |message: &dyn std::fmt::Display| Failure::Usage(format!("{}: {message}", path.display()));
        let mut config: Self = toml::from_str(&input::text(path)?).map_err(|error| wrong(&error))?;
        if let Some(name) = config.target.take() {
            config.target =
                Some(compile_line::gpu(&name).ok_or_else(|| wrong(&format!("`{name}` is not a known GPU")))?);
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        for listed in
            config.paths.iter_mut().chain(&mut config.include_folders).chain(&mut config.compile_commands)
        {
            *listed = folder.join(&listed);
        }
        Ok(config)
    }

    pub fn apply(&self, options: &mut Options) {
        options.defines.extend_from_slice(&self.defines);
        options.assume.extend_from_slice(&self.assume);
        options.target = self.target.clone().or(options.target.take());
        options.host = self.host.unwrap_or(options.host);
    }
}
