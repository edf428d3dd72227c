//! Reads the `argscope.toml` and the compilation databases among a side's files, by the rules of the command line.

use std::path::{Path, PathBuf};

use argscope_core::check::{Build, FileSettings, Settings};
use argscope_core::folder::{BuildConfig, CONFIG_FILE, Config, DATABASE_FILE, Database, path_name};
use argscope_core::{File, Options};

use crate::checkout::Checkout;
use crate::folder::{self, folder_of};

/// What they say, with the page's own options over it.
pub struct Project {
    /// For a file that is read by itself, and that has no compile line.
    pub options: Options,
    pub builds: Vec<Build<'static>>,
    /// The folders and files that are checked. With none, all are.
    pub paths: Vec<String>,
    pub has_baseline: bool,
    /// The files that hold settings, and no code.
    pub settings_files: Vec<String>,
    pub unread: Vec<Unread>,
}

/// A file of settings that is not in force.
#[derive(PartialEq)]
pub struct Unread {
    pub name: String,
    /// A clause.
    pub reason: String,
}

impl Project {
    /// None if no file holds settings.
    pub fn of(files: &[File], chosen: &Options) -> Option<Self> {
        files.iter().any(|file| folder::is_settings(&file.name)).then(|| Self::read(files, chosen))
    }

    #[inline(never)]
    fn read(files: &[File], chosen: &Options) -> Self {
        let names = files.iter().map(|file| file.name.clone());
        let mut project = Self {
            options: chosen.clone(),
            builds: Vec::new(),
            paths: Vec::new(),
            has_baseline: false,
            settings_files: names.filter(|name| folder::is_settings(name)).collect(),
            unread: Vec::new(),
        };
        let mut config = Config::default();
        if let Some(file) = folder::outermost(files, CONFIG_FILE) {
            let top = folder_of(&file.name);
            match Config::parse(&file.text, top) {
                Ok(parsed) => config = parsed,
                Err(error) => project.add_unread(&file.name, error.to_string()),
            }
            for pairing in &mut config.pair {
                pairing.file = path_name(&top.join(&pairing.file));
            }
        }
        let only_build = [BuildConfig::default()];
        for build in if config.build.is_empty() { &only_build[..] } else { &config.build } {
            let named = build.compile_commands.as_ref().or(config.compile_commands.as_ref());
            let lines = project.compile_lines(files, named);
            project.builds.push(Build::new(&build.name, with_choices(config.settings(build, lines), chosen)));
        }
        project.options = over(config.settings(&only_build[0], Vec::new()).options, chosen);
        project.paths = config.paths.iter().map(|path| path_name(path)).collect();
        project.has_baseline = config.baseline.is_some();
        project
    }

    /// Of the database that is named, or else of the outermost.
    fn compile_lines(&mut self, files: &[File], named: Option<&PathBuf>) -> Vec<FileSettings> {
        let file = match named {
            Some(named) => {
                let names = folder::named_databases(named).map(|path| path_name(&path));
                files.iter().find(|file| names.contains(&file.name))
            }
            None => folder::outermost(files, DATABASE_FILE),
        };
        let Some(file) = file else {
            if let Some(named) = named {
                self.add_unread(&path_name(named), "it is not among the open files".to_owned());
            }
            return Vec::new();
        };
        self.settings_files.push(file.name.clone());
        match Database::parse(&file.text, folder_of(&file.name)) {
            Ok(database) => {
                let checkout = Checkout::behind(&database, files);
                database.compile_lines(&checkout)
            }
            Err(error) => {
                self.add_unread(&file.name, error.to_string());
                Vec::new()
            }
        }
    }

    fn add_unread(&mut self, name: &str, reason: String) {
        let unread = Unread { name: name.to_owned(), reason };
        if !self.unread.contains(&unread) {
            self.unread.push(unread);
        }
    }

    /// Whether launches and kernels are looked for in this file. Another may still be included.
    pub fn checks(&self, name: &str) -> bool {
        let holds = |path: &String| path == "." || Path::new(name).starts_with(path);
        let is_prelude =
            self.builds.iter().flat_map(|build| &build.settings.prelude).any(|file| file == name);
        self.paths.is_empty() || self.paths.iter().any(holds) || is_prelude
    }

    /// Those of the file's first compile line, where there is only one build.
    pub fn options_of(&self, name: &str) -> &Options {
        let [only] = &self.builds[..] else { return &self.options };
        let line = only.settings.compile_lines.iter().find(|line| line.file == name);
        line.map_or(&self.options, |line| &line.options)
    }
}

fn with_choices(mut settings: Settings<'static>, chosen: &Options) -> Settings<'static> {
    settings.options = over(settings.options, chosen);
    for line in &mut settings.compile_lines {
        line.options = over(std::mem::take(&mut line.options), chosen);
    }
    settings
}

/// What is chosen on the page wins, as a flag does.
fn over(configured: Options, chosen: &Options) -> Options {
    let defaults = Options::default();
    let mut options = chosen.clone();
    options.defines.splice(0..0, configured.defines);
    options.undefines.splice(0..0, configured.undefines);
    options.assume.splice(0..0, configured.assume);
    options.include.splice(0..0, configured.include);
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
