//! Finds the open files behind the paths of a compilation database. A browser does not say where a dropped folder lies.
//!
//! If the database compiles `/home/me/app/src/k.cu` and `app/src/k.cu` is open, then `/home/me` is where the open
//! files' names count from.

use std::collections::HashMap;
use std::path::Path;

use argscope_core::File;
use argscope_core::folder::{Database, Disk, path_name};

pub struct Checkout<'a> {
    files: &'a [File],
    /// None if no one root explains more of the database's files than every other does.
    root: Option<Root>,
}

/// One folder by two names, each as its components.
#[derive(PartialEq, Eq, Hash)]
struct Root {
    in_database: Vec<String>,
    on_page: Vec<String>,
}

fn components(name: &str) -> Vec<String> {
    name.split('/').map(str::to_owned).collect()
}

impl<'a> Checkout<'a> {
    pub fn behind(database: &Database, files: &'a [File]) -> Self {
        let mut by_last_component: HashMap<&str, Vec<&str>> = HashMap::new();
        for File { name, .. } in files {
            by_last_component.entry(name.rsplit('/').next().unwrap_or(name)).or_default().push(name);
        }
        let mut votes: HashMap<Root, usize> = HashMap::new();
        for compiled in database.files().map(|path| normalized(&path)) {
            let shared_end = |name: &str| {
                name.rsplit('/')
                    .zip(compiled.rsplit('/'))
                    .take_while(|(first, second)| first == second)
                    .count()
            };
            let Some(namesakes) = compiled.rsplit('/').next().and_then(|last| by_last_component.get(last))
            else {
                continue;
            };
            let longest = namesakes.iter().map(|name| shared_end(name)).max().unwrap_or_default();
            for name in namesakes.iter().filter(|name| shared_end(name) == longest) {
                let mut root = Root { in_database: components(&compiled), on_page: components(name) };
                root.in_database.truncate(root.in_database.len() - longest);
                root.on_page.truncate(root.on_page.len() - longest);
                *votes.entry(root).or_default() += 1;
            }
        }
        let most = votes.values().copied().max();
        let mut winners = votes.into_iter().filter(|(_, count)| Some(*count) == most).map(|(root, _)| root);
        let root = match (winners.next(), winners.next()) {
            (only, None) => only,
            _ => None,
        };
        Self { files, root }
    }

    fn file(&self, path: &Path) -> Option<&File> {
        let name = self.name(path);
        self.files.iter().find(|file| file.name == name)
    }
}

/// Here Windows' `C:\app` is a relative path, so it has been joined to a folder, which is dropped again.
fn normalized(path: &Path) -> String {
    let mut components = components(&path_name(path));
    let drive = components.iter().rposition(|component| component.len() == 2 && component.ends_with(':'));
    components.split_off(drive.unwrap_or_default()).join("/")
}

impl Disk for Checkout<'_> {
    fn name(&self, path: &Path) -> String {
        let name = normalized(path);
        let Some(Root { in_database, on_page }) = &self.root else { return name };
        match components(&name).strip_prefix(&in_database[..]) {
            Some(rest) => path_name(Path::new(&[on_page, rest].concat().join("/"))),
            None => name,
        }
    }

    fn find(&self, path: &Path) -> Option<String> {
        Some(self.file(path)?.name.clone())
    }

    fn text(&self, path: &Path) -> Option<String> {
        Some(self.file(path)?.text.clone())
    }
}
