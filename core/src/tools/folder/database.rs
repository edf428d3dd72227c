//! `compile_commands.json`, which says what each file is compiled with.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::SettingsError;
use crate::read::build_options::BuildOptions;
use crate::tools::check::FileSettings;

pub const DATABASE_FILE: &str = "compile_commands.json";

/// Where a database is read without being asked for, in order, when these folders are checked.
pub fn usual_databases(folders: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    folders.iter().flat_map(|folder| [folder.join(DATABASE_FILE), folder.join("build").join(DATABASE_FILE)])
}

/// The files that a database's paths lead to.
pub trait Disk {
    /// A path as the answers spell it.
    fn name(&self, path: &Path) -> String;
    /// A name that finds this file from anywhere. None if it is not there.
    fn find(&self, path: &Path) -> Option<String>;
    fn text(&self, path: &Path) -> Option<String>;
}

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    command: Option<String>,
    arguments: Option<Vec<String>>,
}

pub struct Database(Vec<Entry>);

impl Database {
    /// `folder` holds the file.
    pub fn parse(text: &str, folder: &Path) -> Result<Self, SettingsError> {
        let mut entries: Vec<Entry> =
            serde_json::from_str(text).map_err(|error| SettingsError::Database(error.to_string()))?;
        for entry in &mut entries {
            entry.directory = folder.join(&entry.directory);
        }
        Ok(Self(entries))
    }

    /// Those that are compiled.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.0.iter().map(|entry| entry.directory.join(&entry.file))
    }

    /// What each file is compiled with, once for each entry.
    pub fn compile_lines(self, disk: &dyn Disk) -> Vec<FileSettings> {
        let mut lines = Vec::new();
        for Entry { directory, file, command, arguments } in self.0 {
            let words =
                arguments.unwrap_or_else(|| BuildOptions::split_command(&command.unwrap_or_default()));
            let mut build = BuildOptions::of_command(&words, &|file| disk.text(&directory.join(file)));
            // A header is first looked for where the compiler runs.
            for header in &mut build.include {
                if let Some(beside) = disk.find(&directory.join(&header)) {
                    *header = beside;
                }
            }
            let folders = build.include_folders().into_iter();
            let mut line = FileSettings {
                file: disk.name(&directory.join(file)),
                include_folders: folders.map(|folder| disk.name(&directory.join(folder))).collect(),
                ..FileSettings::default()
            };
            build.apply(&mut line.options);
            line.unknown_flags = build.unknown_flags;
            lines.push(line);
        }
        lines
    }
}
