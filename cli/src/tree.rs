//! Reads files and folders into memory, on all cores.
//!
//! In a folder it takes the kinds of file that may hold kernels or launches, and skips what git ignores, hidden
//! files, Python's environments and links to folders. A file that cannot be read costs that file alone.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use argscope_core::File;
use ignore::overrides::OverrideBuilder;
use ignore::{DirEntry, WalkBuilder, WalkState};

use crate::output::Progress;
use crate::{Failure, input};

#[derive(Default)]
pub struct Tree {
    /// By name.
    pub files: Vec<File>,
    pub unread: Vec<Unread>,
}

pub struct Unread {
    pub name: String,
    pub reason: String,
}

/// A path as the answers spell it.
pub fn name(path: &Path) -> String {
    if input::is_standard_input(path) {
        return String::new();
    }
    path_clean::clean(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn is_wanted(entry: &DirEntry) -> bool {
    argscope_core::check::has_known_extension(&entry.file_name().to_string_lossy()) && entry.path().is_file()
}

fn is_installed_packages(entry: &DirEntry) -> bool {
    let is_folder = entry.depth() > 0 && entry.file_type().is_some_and(|kind| kind.is_dir());
    is_folder && (entry.file_name() == "node_modules" || entry.path().join("pyvenv.cfg").is_file())
}

/// `excluded` are patterns in the form of `.gitignore`.
pub fn read(paths: &[PathBuf], excluded: &[String], progress: &Progress) -> Result<Tree, Failure> {
    let tree = Mutex::new(Tree::default());
    let add = |name: String, text: Result<String, String>| {
        let mut tree = tree.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        match text {
            Ok(text) => tree.files.push(File::new(name, text)),
            Err(reason) => tree.unread.push(Unread { name, reason }),
        }
        progress.show(format_args!("Loading: {} files", tree.files.len()));
    };
    for path in paths {
        if !input::is_standard_input(path)
            && let Err(error) = path.metadata()
        {
            return Err(Failure::Usage(format!("{}: {error}", path.display())));
        }
        if !path.is_dir() {
            add(name(path), input::text_or_layout(path));
            continue;
        }
        walker(path, excluded)?.build_parallel().run(|| {
            Box::new(|entry| {
                match entry {
                    Ok(entry) if is_wanted(&entry) => {
                        add(name(entry.path()), input::text_or_layout(entry.path()))
                    }
                    Ok(_) => {}
                    Err(error) => add(name(path), Err(error.to_string())),
                }
                WalkState::Continue
            })
        });
    }
    let mut tree = tree.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
    tree.files.sort_by(|first, second| first.name.cmp(&second.name));
    tree.files.dedup_by(|first, second| first.name == second.name);
    tree.unread.sort_by(|first, second| first.name.cmp(&second.name));
    Ok(tree)
}

fn walker(folder: &Path, excluded: &[String]) -> Result<WalkBuilder, Failure> {
    let bad_pattern = |error: ignore::Error| Failure::Usage(format!("--exclude: {error}"));
    let mut overrides = OverrideBuilder::new(".");
    for pattern in excluded {
        overrides.add(&format!("!{pattern}")).map_err(bad_pattern)?;
    }
    let mut walker = WalkBuilder::new(folder);
    walker.overrides(overrides.build().map_err(bad_pattern)?);
    // An exported tree has its `.gitignore` but no `.git`. Outside a repository, folders above it have no say.
    let is_in_repository =
        folder.canonicalize().is_ok_and(|folder| folder.ancestors().any(|above| above.join(".git").exists()));
    walker.require_git(is_in_repository).parents(is_in_repository);
    walker.threads(threads()).filter_entry(|entry| !is_installed_packages(entry));
    Ok(walker)
}
