//! Which files of a folder are read, and the settings that it holds. The command line walks a disk with these rules,
//! and the page what was dropped on it.

#![allow(missing_docs, reason = "the keys of the settings are in docs/check.md")]

mod config;
mod database;
mod error;

use std::path::Path;

pub use config::{BuildConfig, Config, path_name};
pub use database::{DATABASE_FILE, Database, Disk, usual_databases};
pub use error::SettingsError;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::overrides::{Override, OverrideBuilder};

pub const CONFIG_FILE: &str = "argscope.toml";
/// In each folder. A later one overrides an earlier.
pub const IGNORE_FILES: [&str; 2] = [".gitignore", ".ignore"];
/// The file that marks a Python environment, whatever its folder is called.
pub const ENVIRONMENT_FILE: &str = "pyvenv.cfg";

/// Whether a file or a folder is left out by its name alone.
pub fn is_skipped_name(name: &str) -> bool {
    name.starts_with('.') || name == "node_modules"
}

/// The patterns of each folder on the way down. A later one overrides an earlier.
#[derive(Default)]
pub struct Ignores(Vec<Gitignore>);

impl Ignores {
    pub fn starting_with(patterns: Gitignore) -> Self {
        Self(vec![patterns])
    }

    /// `texts` are those of the folder's ignore files.
    pub fn enter(&mut self, folder: &Path, texts: &[String]) {
        let mut builder = GitignoreBuilder::new(folder);
        for line in texts.iter().flat_map(|text| text.lines()) {
            // Git passes over a pattern that is not valid.
            _ = builder.add_line(None, line);
        }
        self.0.push(builder.build().unwrap_or_else(|_| Gitignore::empty()));
    }

    pub fn leave(&mut self) {
        self.0.pop();
    }

    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let mut matches = self.0.iter().rev().map(|patterns| patterns.matched(path, is_folder));
        matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }
}

/// What the user leaves out, by patterns in the form of `.gitignore`.
pub struct Exclusions(Override);

impl Exclusions {
    pub fn new(folder: &Path, patterns: &[String]) -> Result<Self, SettingsError> {
        let invalid = |error: ignore::Error| SettingsError::Pattern(error.to_string());
        let mut overrides = OverrideBuilder::new(folder);
        for pattern in patterns {
            overrides.add(&format!("!{pattern}")).map_err(invalid)?;
        }
        overrides.build().map(Self).map_err(invalid)
    }

    pub fn exclude(&self, path: &Path, is_folder: bool) -> bool {
        self.0.matched(path, is_folder).is_ignore()
    }
}
