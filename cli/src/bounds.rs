//! Which files an answer may give away.
//!
//! An `#include` or a symbolic link can name any file of the machine, and a link or a workflow's log goes to other
//! people. So they take only what really lies in the input's folder, its work tree or an include folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::{input, messages, tree};

pub struct Bounds {
    /// Without links.
    folders: Vec<PathBuf>,
    left_out: Mutex<BTreeSet<String>>,
}

/// The top of the repository that `folder` is in.
pub fn work_tree(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

impl Bounds {
    pub fn new<'a>(inputs: &[PathBuf], include_folders: impl IntoIterator<Item = &'a Path>) -> Self {
        let mut folders: Vec<PathBuf> = include_folders.into_iter().filter_map(real_folder).collect();
        // A home that is a repository of settings is no project.
        let home = std::env::home_dir().and_then(|home| real_folder(&home));
        for input in inputs {
            let folder = if input.is_dir() { Some(input.as_path()) } else { input.parent() };
            let Some(folder) = folder.and_then(real_folder) else { continue };
            folders.extend(work_tree(&folder).map(Path::to_owned).filter(|top| Some(top) != home.as_ref()));
            folders.push(folder);
        }
        folders.sort();
        folders.dedup();
        Self { folders, left_out: Mutex::default() }
    }

    /// Whether the file may be given away. One that may not is remembered.
    pub fn admits(&self, path: &Path) -> bool {
        let Ok(real) = path.canonicalize() else { return false };
        // Git's own folder holds credentials.
        let is_of_project = |rest: &Path| !rest.iter().any(|part| part == ".git");
        let is_inside = self.folders.iter().any(|folder| real.strip_prefix(folder).is_ok_and(is_of_project));
        if !is_inside {
            self.left_out.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).insert(tree::name(path));
        }
        is_inside
    }

    pub fn included_text(&self, path: &str) -> Option<String> {
        let path = Path::new(path);
        if path.is_file() && self.admits(path) { input::included_text(path) } else { None }
    }

    /// Names on standard error each file that was not admitted.
    pub fn report(&self) {
        for name in self.left_out.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).iter() {
            messages::warning(&format!(
                "left out {name}: it really lies outside the input's folder, its work tree and the -I folders"
            ));
        }
    }
}

fn real_folder(folder: &Path) -> Option<PathBuf> {
    Path::new(".").join(folder).canonicalize().ok()
}
