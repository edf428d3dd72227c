//! Reads files and folders into memory, on all cores.
//!
//! A file that cannot be read costs that file alone.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use argscope_core::File;

use crate::bounds::Bounds;
use crate::output::Progress;
use crate::walk::{Selection, Walk};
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

/// A link in a folder is read only if `bounds` admit its file.
pub fn read(
    paths: &[PathBuf],
    selection: &Selection,
    bounds: &Bounds,
    progress: &Progress,
) -> Result<Tree, Failure> {
    let mut walk = Walk::new(selection)?;
    let mut named = Vec::new();
    for path in paths {
        let unusable = |error| Failure::Usage(format!("{}: {error}", path.display()));
        if !input::is_standard_input(path) && path.metadata().map_err(unusable)?.is_dir() {
            walk.add_folder(path).map_err(unusable)?;
        } else {
            named.push(path.clone());
        }
    }
    let mut tree = Tree { files: Vec::new(), unread: walk.unread };
    for path in walk.files {
        if !path.is_symlink() || bounds.admits(&path) {
            named.push(path);
        } else {
            let reason =
                "it is a link to a file outside the project; add that file's folder with -I".to_owned();
            tree.unread.push(Unread { name: name(&path), reason });
        }
    }

    let pending = Mutex::new(named);
    let tree = Mutex::new(tree);
    let next = || pending.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).pop();
    let load = || {
        while let Some(path) = next() {
            let text = input::text_or_layout(&path);
            let mut tree = tree.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            match text {
                Ok(text) => tree.files.push(File::new(name(&path), text)),
                Err(reason) => tree.unread.push(Unread { name: name(&path), reason }),
            }
            progress.show(format_args!("Loading: {} files", tree.files.len()));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..threads() {
            scope.spawn(load);
        }
        load();
    });
    let mut tree = tree.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
    let written: Vec<File> = tree.files.iter().flat_map(argscope_core::check::written_files).collect();
    tree.files.extend(written);
    tree.files.sort_by(|first, second| first.name.cmp(&second.name));
    tree.files.dedup_by(|first, second| first.name == second.name);
    tree.unread.sort_by(|first, second| first.name.cmp(&second.name));
    Ok(tree)
}

impl Tree {
    /// Says of each file among `paths` that no reader takes, why not.
    pub fn report_unused<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) {
        for path in paths {
            let found = self.files.binary_search_by_key(&name(path).as_str(), |file| &file.name);
            if let Ok(index) = found
                && let Some(reason) = argscope_core::check::why_not_read(&self.files[index])
            {
                crate::messages::warning(&format!("{} is not read as code: {reason}", path.display()));
            }
        }
    }
}
