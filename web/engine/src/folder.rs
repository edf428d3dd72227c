//! Picks the files of a dropped folder, by the rules of the command line.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use argscope_core::File;
use argscope_core::check::has_known_extension;
use argscope_core::folder::{
    CONFIG_FILE, Config, DATABASE_FILE, ENVIRONMENT_FILE, Exclusions, IGNORE_FILES, Ignores, is_skipped_name,
    path_name, usual_databases,
};

use crate::messages::{Entry, Level, Selection};

pub fn folder_of(path: &str) -> &Path {
    Path::new(path).parent().unwrap_or(Path::new(""))
}

fn is_named(path: &str, name: &str) -> bool {
    path.rsplit('/').next() == Some(name)
}

/// Of the files with this name, the outermost counts, as it does for a command that is run at the top of the project.
pub fn outermost<'a>(files: &'a [File], name: &str) -> Option<&'a File> {
    files.iter().filter(|file| is_named(&file.name, name)).min_by_key(|file| file.name.matches('/').count())
}

/// Whether it is an `argscope.toml` or a `compile_commands.json`.
pub fn is_settings(name: &str) -> bool {
    is_named(name, CONFIG_FILE) || is_named(name, DATABASE_FILE)
}

/// A setting may name a database, or the folder that it is in.
pub fn named_databases(named: &Path) -> [PathBuf; 2] {
    [named.to_owned(), named.join(DATABASE_FILE)]
}

/// Where a compilation database may be. It is read though its folder is ignored, as `build` mostly is.
fn databases(config: &Config, top: &Path) -> Vec<PathBuf> {
    let named = config.build.iter().map(|build| &build.compile_commands).chain([&config.compile_commands]);
    let mut places: Vec<PathBuf> = named.flatten().flat_map(|path| named_databases(path)).collect();
    if config.compile_commands.is_none() {
        let top = [top.to_owned()];
        places.extend(usual_databases(if config.paths.is_empty() { &top } else { &config.paths }));
    }
    places.iter().map(|place| path_name(place).into()).collect()
}

#[inline(never)]
pub fn select(level: &Level) -> Vec<Selection> {
    // Settings that are not valid are reported once the folder is open.
    let config_file = outermost(&level.rules, CONFIG_FILE);
    let top = config_file.map_or(Path::new(""), |file| folder_of(&file.name));
    let config = config_file.and_then(|file| Config::parse(&file.text, top).ok()).unwrap_or_default();
    let exclusions = Exclusions::new(top, &config.exclude).ok();
    let mut languages = config.languages.clone();
    languages.extend(config.build.iter().flat_map(|build| build.languages.clone()));
    let markers = level.entries.iter().filter(|entry| is_named(&entry.path, ENVIRONMENT_FILE));
    let environments: Vec<&Path> = markers.map(|entry| folder_of(&entry.path)).collect();

    let mut ignores: HashMap<PathBuf, Ignores> = HashMap::new();
    let mut is_left_out = |path: &Path, is_folder: bool| {
        let folder = path.parent().unwrap_or(Path::new(""));
        environments.contains(&folder)
            || path.file_name().is_some_and(|name| is_skipped_name(&name.to_string_lossy()))
            || ignores
                .entry(folder.to_owned())
                .or_insert_with(|| ignores_in(folder, &level.rules))
                .ignores(path, is_folder)
            || exclusions
                .as_ref()
                .is_some_and(|exclusions| path.starts_with(top) && exclusions.exclude(path, is_folder))
    };
    let mut selections = Vec::new();
    for Entry { path: name, is_folder } in &level.entries {
        let path = Path::new(name);
        let dropped_folder = Path::new(name.split('/').next().unwrap_or_default());
        let databases = databases(&config, if config_file.is_some() { top } else { dropped_folder });
        let leads_to_database = |path: &Path| databases.iter().any(|database| database.starts_with(path));
        // A folder that leads to one is listed even if it is left out, and then all else in it is left out.
        let mut folders = folder_of(name).ancestors().take_while(|folder| *folder != dropped_folder);
        let is_left_out = is_left_out(path, *is_folder)
            || (leads_to_database(folder_of(name)) && folders.any(|folder| is_left_out(folder, true)));
        let is_code =
            has_known_extension(name) || languages.iter().any(|given| name.ends_with(&given.ending));
        selections.push(if leads_to_database(path) {
            Selection::Read
        } else if is_left_out {
            Selection::Skip
        } else if *is_folder || is_code || config_file.is_some_and(|file| file.name == *name) {
            Selection::Read
        } else if path.extension().is_none() {
            Selection::ReadIfScript
        } else {
            Selection::Skip
        });
    }
    selections
}

fn ignores_in(folder: &Path, rules: &[File]) -> Ignores {
    let mut ignores = Ignores::default();
    let way_up: Vec<&Path> = folder.ancestors().collect();
    for &folder in way_up.iter().rev() {
        let text =
            |name| Some(rules.iter().find(|file| Path::new(&file.name) == folder.join(name))?.text.clone());
        ignores.enter(folder, &IGNORE_FILES.into_iter().filter_map(text).collect::<Vec<_>>());
    }
    ignores
}
