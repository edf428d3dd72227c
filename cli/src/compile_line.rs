//! Compilers' flags: as users paste them on our command line, and as `compile_commands.json` lists them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use argscope_core::check::FileSettings;
use argscope_core::folder::{DATABASE_FILE, Database, Disk, usual_databases};

use crate::{Failure, input, tree};

/// Respells the flags that compilers write with one dash, which clap would read as several short ones.
pub fn with_long_flags(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut respelled = Vec::new();
    let mut are_flags_over = false;
    for argument in arguments {
        are_flags_over |= argument == "--";
        let long = if are_flags_over { None } else { argument.to_str().and_then(long_flag) };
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

/// The database in one of these folders or in its `build`, if there is one.
pub fn find_database(folders: &[PathBuf]) -> Option<PathBuf> {
    usual_databases(folders).find(|path| path.is_file())
}

/// What each file is compiled with, once for each entry. `roots` are the paths that are checked, whose spelling
/// names follow.
pub fn read_database(path: &Path, roots: &[PathBuf]) -> Result<Vec<FileSettings>, Failure> {
    let path = if path.is_dir() { path.join(DATABASE_FILE) } else { path.to_owned() };
    let database = Database::parse(&input::text(&path)?, path.parent().unwrap_or(Path::new("")))
        .map_err(|error| Failure::Usage(format!("{}: {error}", path.display())))?;
    let root =
        |spelled: &PathBuf| Some(Root { real: spelled.canonicalize().ok()?, spelled: spelled.clone() });
    Ok(database.compile_lines(&Roots(roots.iter().filter_map(root).collect())))
}

struct Root {
    real: PathBuf,
    spelled: PathBuf,
}

struct Roots(Vec<Root>);

impl Disk for Roots {
    fn name(&self, path: &Path) -> String {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let within =
            self.0.iter().find_map(|root| Some(root.spelled.join(path.strip_prefix(&root.real).ok()?)));
        tree::name(&within.unwrap_or(path))
    }

    fn find(&self, path: &Path) -> Option<String> {
        Some(path.canonicalize().ok()?.display().to_string())
    }

    fn text(&self, path: &Path) -> Option<String> {
        input::included_text(path)
    }
}
