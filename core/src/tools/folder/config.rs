//! `argscope.toml`, which holds a project's settings for `check`. Its paths count from its own folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::SettingsError;
use crate::base::options::{Choice, Compiler, Host, Language, Options, Standard, Toolkit};
use crate::host::apis::Wrapper;
use crate::read::build_options::{gpu_named, standard_named};
use crate::read::project::join_path;
use crate::tools::check::{FileLanguage, FileSettings, Pairing, Settings};

/// Declares a table that has the keys of a build besides its own. serde's `flatten` would let misspelt keys pass.
macro_rules! with_build_keys {
    ($(#[$meta:meta])* $name:ident { $($own:tt)* }) => {
        $(#[$meta])*
        #[derive(Default, Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
        pub struct $name {
            $($own)*
            pub include_folders: Vec<PathBuf>,
            pub compile_commands: Option<PathBuf>,
            pub prelude: Vec<PathBuf>,
            #[serde(deserialize_with = "languages")]
            pub languages: Vec<FileLanguage>,
            defines: Vec<String>,
            undefines: Vec<String>,
            assume: Vec<String>,
            #[serde(deserialize_with = "gpu")]
            target: Option<String>,
            #[serde(deserialize_with = "standard")]
            std: Option<Standard>,
            host: Option<Host>,
            compiler: Option<Compiler>,
            cuda: Option<Toolkit>,
        }

        impl $name {
            fn apply(&self, options: &mut Options) {
                options.defines.extend_from_slice(&self.defines);
                options.undefines.extend_from_slice(&self.undefines);
                options.assume.extend_from_slice(&self.assume);
                options.target = self.target.clone().or(options.target.take());
                options.std = self.std.or(options.std);
                options.host = self.host.unwrap_or(options.host);
                options.compiler = self.compiler.or(options.compiler);
                options.cuda = self.cuda.unwrap_or(options.cuda);
            }
        }
    };
}

with_build_keys! {
    /// The whole file. Its keys of a build hold for every build.
    Config {
        pub paths: Vec<PathBuf>,
        pub exclude: Vec<String>,
        pub strict: bool,
        pub baseline: Option<PathBuf>,
        harmless_flags: Vec<String>,
        pub pair: Vec<Pairing>,
        pub wrapper: Vec<Wrapper>,
        pub build: Vec<BuildConfig>,
    }
}

with_build_keys! {
    /// One `[[build]]`.
    BuildConfig {
        pub name: String,
    }
}

fn gpu<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let name = String::deserialize(deserializer)?;
    gpu_named(&name).map(Some).ok_or_else(|| D::Error::custom(format!("`{name}` is not a known GPU")))
}

fn standard<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Standard>, D::Error> {
    let name = String::deserialize(deserializer)?;
    standard_named(&name)
        .map(Some)
        .ok_or_else(|| D::Error::custom(format!("`{name}` is not a known edition")))
}

fn languages<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<FileLanguage>, D::Error> {
    let mut languages = Vec::new();
    for (ending, name) in BTreeMap::<String, String>::deserialize(deserializer)? {
        let Some(language @ (Language::Cuda | Language::Hip | Language::OpenCl)) = Language::named(&name)
        else {
            return Err(D::Error::custom(format!("`{name}` is not `cuda`, `hip` or `opencl`")));
        };
        if ending.is_empty() {
            return Err(D::Error::custom("a key is the end of a file's name, such as \".kern\""));
        }
        languages.push(FileLanguage::new(ending, language));
    }
    Ok(languages)
}

/// A path as the answers spell it.
pub fn path_name(path: &Path) -> String {
    let name = join_path("", &path.to_string_lossy());
    if name.is_empty() { ".".to_owned() } else { name }
}

impl Config {
    /// `folder` holds the file.
    pub fn parse(text: &str, folder: &Path) -> Result<Self, SettingsError> {
        let mut config: Self =
            toml::from_str(text).map_err(|error| SettingsError::Toml(error.to_string()))?;
        let mut names = BTreeSet::new();
        if config.build.iter().any(|build| build.name.is_empty() || !names.insert(&build.name)) {
            return Err(SettingsError::BuildName);
        }
        let mut listed: Vec<&mut PathBuf> = config.paths.iter_mut().chain(&mut config.baseline).collect();
        listed.extend(config.include_folders.iter_mut().chain(&mut config.compile_commands));
        listed.extend(&mut config.prelude);
        for build in &mut config.build {
            listed.extend(&mut build.prelude);
            listed.extend(build.include_folders.iter_mut().chain(&mut build.compile_commands));
        }
        for path in listed {
            *path = folder.join(&path);
        }
        Ok(config)
    }

    /// What the file says of one of its builds, laid over the lines of that build's compilation database.
    pub fn settings<'a>(&self, build: &BuildConfig, mut compile_lines: Vec<FileSettings>) -> Settings<'a> {
        for line in &mut compile_lines {
            self.apply(&mut line.options);
            build.apply(&mut line.options);
            line.unknown_flags.retain(|flag| !self.harmless_flags.contains(flag));
        }
        let mut settings = Settings {
            compile_lines,
            include_folders: build
                .include_folders
                .iter()
                .chain(&self.include_folders)
                .map(|path| path_name(path))
                .collect(),
            pairings: self.pair.clone(),
            wrappers: self.wrapper.clone(),
            prelude: self.prelude.iter().chain(&build.prelude).map(|path| path_name(path)).collect(),
            languages: [&self.languages[..], &build.languages].concat(),
            ..Settings::default()
        };
        self.apply(&mut settings.options);
        build.apply(&mut settings.options);
        settings
    }
}
