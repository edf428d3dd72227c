//! Compilers' flags: as users paste them on our command line, and as `compile_commands.json` lists them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use argscope_core::check::{BuildOptions, FileSettings};
use serde::Deserialize;

use crate::{Failure, input, tree};

/// Respells the flags that compilers write with one dash, which clap would read as several short ones.
pub fn with_long_flags(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut respelled = Vec::new();
    let mut are_flags_over = false;
    for argument in arguments {
        are_flags_over |= argument == "--";
        let long = argument.to_str().filter(|_| !are_flags_over).and_then(long_flag);
        respelled.push(long.map_or(argument, OsString::from));
    }
    respelled
}

fn long_flag(argument: &str) -> Option<String> {
    let (flag, value) = ["-isystem", "-iquote", "-include", "-std", "-cl-std", "-arch"]
        .into_iter()
        .find_map(|flag| Some((flag, argument.strip_prefix(flag)?)))?;
    let value = value.strip_prefix('=').unwrap_or(value);
    Some(if value.is_empty() { format!("-{flag}") } else { format!("-{flag}={value}") })
}

/// One entry of a compilation database.
#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    command: Option<String>,
    arguments: Option<Vec<String>>,
}

/// The database in one of these folders or in its `build`, if there is one.
pub fn find_database(folders: &[PathBuf]) -> Option<PathBuf> {
    let places = folders.iter().flat_map(|folder| [folder.clone(), folder.join("build")]);
    places.map(|folder| folder.join("compile_commands.json")).find(|path| path.is_file())
}

/// What each file is compiled with, once for each entry. `roots` are the paths that are checked, whose spelling
/// names follow.
pub fn read_database(path: &Path, roots: &[PathBuf]) -> Result<Vec<FileSettings>, Failure> {
    let path = if path.is_dir() { path.join("compile_commands.json") } else { path.to_owned() };
    let entries: Vec<Entry> = serde_json::from_str(&input::text(&path)?)
        .map_err(|error| Failure::Usage(format!("{}: {error}", path.display())))?;
    let spelled_roots: Vec<_> =
        roots.iter().filter_map(|root| Some((root.canonicalize().ok()?, root))).collect();
    let name = |path: PathBuf| {
        let path = path.canonicalize().unwrap_or(path);
        let within = spelled_roots
            .iter()
            .find_map(|(real, spelled)| Some(spelled.join(path.strip_prefix(real).ok()?)));
        tree::name(&within.unwrap_or(path))
    };
    let mut all = Vec::new();
    for entry in entries {
        let directory = path.parent().unwrap_or(Path::new("")).join(&entry.directory);
        let command = entry.command.unwrap_or_default();
        let words = entry.arguments.unwrap_or_else(|| BuildOptions::split_command(&command));
        let mut build = BuildOptions::of_command(&words, &|file| input::included_text(&directory.join(file)));
        // A header is first looked for where the compiler runs.
        for header in &mut build.include {
            if let Ok(beside) = directory.join(&header).canonicalize() {
                *header = beside.display().to_string();
            }
        }
        let mut settings = FileSettings::default();
        settings.file = name(directory.join(&entry.file));
        settings.include_folders =
            build.include_folders().into_iter().map(|folder| name(directory.join(folder))).collect();
        build.apply(&mut settings.options);
        settings.unknown_flags = build.unknown_flags;
        all.push(settings);
    }
    Ok(all)
}
