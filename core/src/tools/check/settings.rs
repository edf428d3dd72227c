//! How a project is to be checked.

use crate::base::options::{File, Language, Options};
use crate::host::apis::Wrapper;
use crate::read::project::{CompileLine, Project, ReadFile};

/// How to check a project.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Settings<'a> {
    /// For every file.
    pub options: Options,
    /// Searched for included files, before the nearest file of that name is taken.
    pub include_folders: Vec<String>,
    /// What single files are compiled with. A file that has several is checked with each.
    pub compile_lines: Vec<FileSettings>,
    /// Launches whose kernel the user names.
    pub pairings: Vec<Pairing>,
    /// What the project's own wrappers do, where following their code does not show it.
    pub wrappers: Vec<Wrapper>,
    /// Files that come before the source of every kernel, as the host puts them there when it runs.
    pub prelude: Vec<String>,
    /// For files whose names do not show what their kernels are written in.
    pub languages: Vec<FileLanguage>,
    /// Only the launches that may be of the kernel with this plain name are reported. If nothing has that name,
    /// that is an error.
    pub kernel: Option<String>,
    /// How many threads may work at once. With fewer than two, none is started.
    pub threads: usize,
    /// Gives the text of an included file that is not among the files, by its path.
    pub read_outside: Option<ReadFile<'a>>,
    /// Whether to fill in [`Check::strings`](super::Check::strings).
    #[doc(hidden)]
    pub lists_strings: bool,
    /// Told how many files of a step are done, and how many it has.
    #[doc(hidden)]
    pub progress: Option<&'a (dyn Fn(usize, usize) + Sync)>,
}

/// What one file is compiled with, in place of [`Settings::options`] and before [`Settings::include_folders`].
#[derive(Clone, PartialEq, Debug, Default)]
#[non_exhaustive]
pub struct FileSettings {
    /// The file's name.
    pub file: String,
    /// Its toolchain and macros.
    pub options: Options,
    /// Where its included files are.
    pub include_folders: Vec<String>,
    /// Flags that may change a layout, and are not understood. A launch that involves the file is then neither a match
    /// nor a mismatch.
    pub unknown_flags: Vec<String>,
}

/// What the kernels in some files are written in.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct FileLanguage {
    /// The end of those files' names, such as `.kern`.
    pub ending: String,
    /// Their language.
    pub language: Language,
}

impl FileLanguage {
    /// A setting with these parts.
    pub fn new(ending: impl Into<String>, language: Language) -> Self {
        Self { ending: ending.into(), language }
    }
}

/// Names the kernel of one launch.
#[derive(Clone, PartialEq, Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Pairing {
    /// The launch's file.
    pub file: String,
    /// Any line of the call.
    pub line: u32,
    /// The kernel's name, in which `*` stands for any text.
    pub kernel: String,
}

impl Pairing {
    /// A pairing with these parts.
    pub fn new(file: impl Into<String>, line: u32, kernel: impl Into<String>) -> Self {
        Self { file: file.into(), line, kernel: kernel.into() }
    }
}

pub(super) fn project<'a>(files: &'a [File], settings: &Settings<'a>) -> Project<'a> {
    let mut project = Project::new(files, settings.options.clone());
    project.common.include_folders = settings.include_folders.clone();
    for line in &settings.compile_lines {
        let include_folders = [&line.include_folders[..], &settings.include_folders].concat();
        project
            .compile_lines
            .insert(line.file.clone(), CompileLine { options: line.options.clone(), include_folders });
    }
    project.prelude.clone_from(&settings.prelude);
    project.languages =
        settings.languages.iter().map(|given| (given.ending.clone(), given.language)).collect();
    project.threads = settings.threads;
    project.outside = settings.read_outside.unwrap_or(project.outside);
    project.progress = settings.progress.unwrap_or(project.progress);
    project
}
