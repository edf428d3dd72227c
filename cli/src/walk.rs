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
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::overrides::{Override, OverrideBuilder};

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
    excluded: Override,
    pub files: Vec<PathBuf>,
    pub unread: Vec<Unread>,
}

/// What git knows in one repository.
#[derive(Default)]
struct Repository {
    /// The patterns of each folder on the way down. A later one overrides an earlier.
    ignores: Vec<Gitignore>,
    /// With the folders that hold them.
    tracked: HashSet<PathBuf>,
}

impl Repository {
    fn open(top: &Path) -> Self {
        let everywhere = GitignoreBuilder::new(top).build_global().0;
        Self { ignores: vec![everywhere, patterns(top, &[".git/info/exclude"])], tracked: tracked_paths(top) }
    }

    fn enter(&mut self, folder: &Path) {
        self.ignores.push(patterns(folder, &[".gitignore", ".ignore"]));
    }

    fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let mut matches = self.ignores.iter().rev().map(|patterns| patterns.matched(path, is_folder));
        matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }
}

fn patterns(folder: &Path, files: &[&str]) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for text in files.iter().filter_map(|name| input::included_text(&folder.join(name))) {
        for line in text.lines() {
            // Git passes over a pattern that is not valid.
            _ = builder.add_line(None, line);
        }
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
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
        let bad_pattern = |error: ignore::Error| Failure::Usage(format!("--exclude: {error}"));
        let mut overrides = OverrideBuilder::new(".");
        for pattern in &selection.excluded {
            overrides.add(&format!("!{pattern}")).map_err(bad_pattern)?;
        }
        let excluded = overrides.build().map_err(bad_pattern)?;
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
        repository.ignores.pop();
    }

    fn visit_entries(&mut self, folder: &Folder, repository: &mut Repository) -> io::Result<()> {
        for entry in fs::read_dir(&folder.shown)? {
            let entry = entry?;
            let name = entry.file_name();
            let shown = entry.path();
            let real = folder.real.join(&name);
            let is_folder = entry.file_type()?.is_dir();
            let is_ignored = folder.is_ignored || repository.ignores(&real, is_folder);
            if name.as_encoded_bytes().starts_with(b".")
                || self.excluded.matched(&shown, is_folder).is_ignore()
                || (is_ignored && !repository.tracked.contains(&real))
            {
                continue;
            }
            if !is_folder {
                if is_wanted(&shown) || (self.selection.has_ending(&shown) && shown.is_file()) {
                    self.files.push(shown);
                }
            } else if name != "node_modules" && !shown.join("pyvenv.cfg").is_file() {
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
