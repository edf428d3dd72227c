//! Lists the files of a folder that may hold kernels or launches.
//!
//! It skips hidden files, installed packages, links to folders, and what git ignores and does not track. Only
//! regular files are opened, an ignore file too, since a pipe or a device may never end.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use argscope_core::check::{has_known_extension, is_script};
use argscope_core::folder::{ENVIRONMENT_FILE, Exclusions, IGNORE_FILES, Ignores, is_skipped_name};
use ignore::gitignore::GitignoreBuilder;

use crate::tree::{self, Unread};
use crate::{Failure, bounds, input, messages};

/// What the user leaves out of a folder, and what they add to the files that are known to be code.
#[derive(Default)]
pub struct Selection {
    /// Patterns in the form of `.gitignore`.
    pub excluded: Vec<String>,
    /// Of the names of further files.
    pub endings: Vec<String>,
}

impl Selection {
    pub fn has_ending(&self, path: &Path) -> bool {
        self.endings.iter().any(|ending| tree::name(path).ends_with(ending.as_str()))
    }
}

pub struct Walk<'a> {
    selection: &'a Selection,
    excluded: Exclusions,
    pub files: Vec<PathBuf>,
    pub unread: Vec<Unread>,
}

/// What git knows in one repository.
#[derive(Default)]
struct Repository {
    ignores: Ignores,
    /// With the folders that hold them.
    tracked: HashSet<PathBuf>,
}

impl Repository {
    fn open(top: &Path) -> Self {
        let mut ignores = Ignores::starting_with(GitignoreBuilder::new(top).build_global().0);
        ignores.enter(top, &texts(top, &[".git/info/exclude"]));
        Self { ignores, tracked: tracked_paths(top) }
    }

    fn enter(&mut self, folder: &Path) {
        self.ignores.enter(folder, &texts(folder, &IGNORE_FILES));
    }
}

fn texts(folder: &Path, files: &[&str]) -> Vec<String> {
    files.iter().filter_map(|name| input::included_text(&folder.join(name))).collect()
}

fn tracked_paths(top: &Path) -> HashSet<PathBuf> {
    let mut tracked = HashSet::new();
    // In a submodule or a second work tree, `.git` is a file that says where the index is.
    if !top.join(".git/index").is_file() && !top.join(".git").is_file() {
        return tracked;
    }
    // A repository's settings can name a program to run as its monitor.
    let arguments = ["-c", "core.fsmonitor=false", "--git-dir=.git", "--work-tree=.", "ls-files", "-z"];
    let mut git = Command::new("git");
    // A hook's environment names the index of the outermost repository.
    git.args(arguments).current_dir(top).env_remove("GIT_INDEX_FILE").stdin(Stdio::null());
    match git.output() {
        Ok(listed) if listed.status.success() => {
            for name in String::from_utf8_lossy(&listed.stdout).split_terminator('\0') {
                tracked.extend(Path::new(name).ancestors().map(|path| top.join(path)));
            }
        }
        _ => {
            messages::warning("git could not list the tracked files, so all that fit .gitignore are skipped")
        }
    }
    tracked
}

/// A folder as the user spells it, and as the patterns do.
struct Folder {
    shown: PathBuf,
    real: PathBuf,
    /// Git ignores it, so only its tracked files count.
    is_ignored: bool,
}

impl<'a> Walk<'a> {
    pub fn new(selection: &'a Selection) -> Result<Self, Failure> {
        let excluded = Exclusions::new(Path::new("."), &selection.excluded)
            .map_err(|error| Failure::Usage(format!("--exclude: {error}")))?;
        Ok(Self { selection, excluded, files: Vec::new(), unread: Vec::new() })
    }

    pub fn add_folder(&mut self, shown: &Path) -> io::Result<()> {
        let real = shown.canonicalize()?;
        // An exported tree has its `.gitignore` but no `.git`. Outside a repository, folders above it have no say.
        let mut repository = Repository::default();
        if let Some(top) = bounds::work_tree(&real).filter(|top| *top != real) {
            repository = Repository::open(top);
            let above: Vec<&Path> =
                real.ancestors().skip(1).take_while(|path| path.starts_with(top)).collect();
            above.iter().rev().for_each(|folder| repository.enter(folder));
        }
        self.visit(&Folder { shown: shown.to_owned(), real, is_ignored: false }, &mut repository);
        Ok(())
    }

    fn visit(&mut self, folder: &Folder, outer: &mut Repository) {
        let mut own = folder.real.join(".git").exists().then(|| Repository::open(&folder.real));
        let repository = own.as_mut().unwrap_or(outer);
        repository.enter(&folder.real);
        if let Err(error) = self.visit_entries(folder, repository) {
            self.unread.push(Unread { name: tree::name(&folder.shown), reason: error.to_string() });
        }
        repository.ignores.leave();
    }

    fn visit_entries(&mut self, folder: &Folder, repository: &mut Repository) -> io::Result<()> {
        for entry in fs::read_dir(&folder.shown)? {
            let entry = entry?;
            let name = entry.file_name();
            let shown = entry.path();
            let real = folder.real.join(&name);
            let is_folder = entry.file_type()?.is_dir();
            let is_ignored = folder.is_ignored || repository.ignores.ignores(&real, is_folder);
            if is_skipped_name(&name.to_string_lossy())
                || self.excluded.exclude(&shown, is_folder)
                || (is_ignored && !repository.tracked.contains(&real))
            {
                continue;
            }
            if !is_folder {
                if is_wanted(&shown) || (self.selection.has_ending(&shown) && shown.is_file()) {
                    self.files.push(shown);
                }
            } else if !shown.join(ENVIRONMENT_FILE).is_file() {
                self.visit(&Folder { shown, real, is_ignored }, repository);
            }
        }
        Ok(())
    }
}

fn is_wanted(path: &Path) -> bool {
    /// More than any `#!` line that a kernel takes.
    const START_BYTES: u64 = 256;
    if has_known_extension(&path.to_string_lossy()) {
        return path.is_file();
    }
    let mut start = Vec::new();
    path.extension().is_none()
        && path.is_file()
        && fs::File::open(path).and_then(|file| file.take(START_BYTES).read_to_end(&mut start)).is_ok()
        && is_script(&String::from_utf8_lossy(&start))
}
