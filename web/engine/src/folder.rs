//! Picks the files of a dropped folder and reads its `argscope.toml`, by the rules of the command line.

use std::collections::HashMap;
use std::path::Path;

use argscope_core::check::{Build, Settings, has_known_extension};
use argscope_core::folder::{
    BuildConfig, CONFIG_FILE, Config, ENVIRONMENT_FILE, Exclusions, IGNORE_FILES, Ignores, is_skipped_name,
};
use argscope_core::{File, Options};

use crate::messages::{Entry, Level, Selection};

fn folder_of(path: &str) -> &Path {
    Path::new(path).parent().unwrap_or(Path::new(""))
}

fn is_named(path: &str, name: &str) -> bool {
    path.rsplit('/').next() == Some(name)
}

pub fn is_config(name: &str) -> bool {
    is_named(name, CONFIG_FILE)
}

/// The outermost one counts, as it does for a command that is run at the top of the project.
pub fn config_among(files: &[File]) -> Option<&File> {
    files.iter().filter(|file| is_config(&file.name)).min_by_key(|file| file.name.matches('/').count())
}

#[inline(never)]
pub fn select(level: &Level) -> Vec<Selection> {
    // Settings that are not valid are reported once the folder is open.
    let config_file = config_among(&level.rules);
    let top = config_file.map_or(Path::new(""), |file| folder_of(&file.name));
    let config = config_file.and_then(|file| Config::parse(&file.text, top).ok()).unwrap_or_default();
    let exclusions = Exclusions::new(top, &config.exclude).ok();
    let mut languages = config.languages.clone();
    languages.extend(config.build.iter().flat_map(|build| build.languages.clone()));
    let markers = level.entries.iter().filter(|entry| is_named(&entry.path, ENVIRONMENT_FILE));
    let environments: Vec<&Path> = markers.map(|entry| folder_of(&entry.path)).collect();

    let mut ignores: HashMap<&Path, Ignores> = HashMap::new();
    let mut selections = Vec::new();
    for Entry { path: name, is_folder } in &level.entries {
        let (path, folder) = (Path::new(name), folder_of(name));
        let is_left_out = environments.contains(&folder)
            || path.file_name().is_some_and(|name| is_skipped_name(&name.to_string_lossy()))
            || ignores
                .entry(folder)
                .or_insert_with(|| ignores_in(folder, &level.rules))
                .ignores(path, *is_folder)
            || exclusions
                .as_ref()
                .is_some_and(|exclusions| path.starts_with(top) && exclusions.exclude(path, *is_folder));
        let is_code =
            has_known_extension(name) || languages.iter().any(|given| name.ends_with(&given.ending));
        selections.push(if is_left_out {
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

/// What `argscope.toml` says, with the page's own options over it.
pub struct Project {
    /// For a file that is read by itself, in no one build.
    pub options: Options,
    pub builds: Vec<Build<'static>>,
    pub names_database: bool,
}

#[inline(never)]
pub fn project(file: &File, chosen: &Options) -> Result<Project, String> {
    let folder = folder_of(&file.name);
    let config = Config::parse(&file.text, folder)?;
    let settings = |build: &BuildConfig| -> Settings<'static> {
        let mut settings = config.settings(build);
        settings.options = over(settings.options, chosen);
        for pairing in &mut settings.pairings {
            pairing.file = folder.join(&pairing.file).to_string_lossy().into_owned();
        }
        settings
    };
    let common = settings(&BuildConfig::default());
    let mut builds: Vec<Build<'_>> =
        config.build.iter().map(|build| Build::new(&build.name, settings(build))).collect();
    if builds.is_empty() {
        builds.push(Build::new("", common.clone()));
    }
    let names_database = config.compile_commands.is_some()
        || config.build.iter().any(|build| build.compile_commands.is_some());
    Ok(Project { options: common.options, builds, names_database })
}

/// What is chosen on the page wins, as a flag does.
fn over(configured: Options, chosen: &Options) -> Options {
    let defaults = Options::default();
    let mut options = chosen.clone();
    options.defines.splice(0..0, configured.defines);
    options.undefines.splice(0..0, configured.undefines);
    options.assume.splice(0..0, configured.assume);
    options.target = options.target.or(configured.target);
    options.std = options.std.or(configured.std);
    options.compiler = options.compiler.or(configured.compiler);
    if options.host == defaults.host {
        options.host = configured.host;
    }
    if options.cuda == defaults.cuda {
        options.cuda = configured.cuda;
    }
    options
}
