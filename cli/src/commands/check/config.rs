//! Finds and reads `argscope.toml`.

use std::path::{Path, PathBuf};

use argscope_core::folder::{CONFIG_FILE, Config};

use crate::{Failure, input, messages};

/// The file that is named, else the one in the current folder.
pub fn path(named: Option<&Path>) -> Option<&Path> {
    named.or(Some(Path::new(CONFIG_FILE)).filter(|path| path.is_file()))
}

pub fn load(named: Option<&Path>) -> Result<Config, Failure> {
    let Some(path) = path(named) else { return Ok(Config::default()) };
    Config::parse(&input::text(path)?, path.parent().unwrap_or(Path::new("")))
        .map_err(|message| Failure::Usage(format!("{}: {message}", path.display())))
}

/// A file in a folder that is checked is not obeyed unasked, since it could name any other folder to read.
pub fn note_unread(named: Option<&Path>, checked: &[PathBuf]) {
    if path(named).is_some() {
        return;
    }
    for file in checked.iter().map(|folder| folder.join(CONFIG_FILE)).filter(|file| file.is_file()) {
        messages::note(&format!("{0} is not read; to use it, add `--config {0}`", file.display()));
    }
}
