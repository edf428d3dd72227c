//! Finds and reads `argscope.toml`.

use std::path::Path;

use argscope_core::folder::{CONFIG_FILE, Config};

use crate::{Failure, input};

/// The file that is named, else the one in the current folder.
pub fn path(named: Option<&Path>) -> Option<&Path> {
    named.or(Some(Path::new(CONFIG_FILE)).filter(|path| path.is_file()))
}

pub fn load(named: Option<&Path>) -> Result<Config, Failure> {
    let Some(path) = path(named) else { return Ok(Config::default()) };
    Config::parse(&input::text(path)?, path.parent().unwrap_or(Path::new("")))
        .map_err(|message| Failure::Usage(format!("{}: {message}", path.display())))
}
