//! The files that `check` reads together, and what a host reader may ask about them.
//!
//! A host reader is one function, `fn launches(project: &Project<'_>) -> HostCode`. It picks its own files,
//! gathers each one's facts with [`Project::map`], and joins them across files. The texts are all in memory.
//! Names use `/`, and hold no `.` or `..` but at their start.

use std::sync::atomic::{AtomicUsize, Ordering};

use memchr::memmem;
use rustc_hash::FxHashMap;

use crate::base::options::{File, Options};

/// Room for `limits::NESTING` levels of any reader in a debug build.
const THREAD_STACK_BYTES: usize = 64 << 20;

/// How one file is compiled, where that differs from the rest.
#[derive(Clone, Debug, Default)]
pub(crate) struct CompileLine {
    pub options: Options,
    pub include_folders: Vec<String>,
}

pub(crate) struct Project<'a> {
    files: &'a [File],
    /// By the last component of the name.
    by_base_name: FxHashMap<&'a str, Vec<&'a File>>,
    pub common: CompileLine,
    pub compile_lines: FxHashMap<String, CompileLine>,
    /// Gives the text of a file that is not the project's, by its path.
    pub outside: ReadFile<'a>,
    /// One means that no thread is started, as wasm needs.
    pub threads: usize,
    /// Told how many items of a [`Self::map`] are done, and how many there are.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

impl<'a> Project<'a> {
    pub fn new(files: &'a [File], options: Options) -> Self {
        let mut by_base_name: FxHashMap<&str, Vec<&File>> = FxHashMap::default();
        for file in files {
            by_base_name.entry(base_name(&file.name)).or_default().push(file);
        }
        Self {
            files,
            by_base_name,
            common: CompileLine { options, include_folders: Vec::new() },
            compile_lines: FxHashMap::default(),
            outside: &|_| None,
            threads: 1,
            progress: &|_, _| {},
        }
    }

    pub fn files(&self) -> &'a [File] {
        self.files
    }

    pub fn file(&self, name: &str) -> Option<&'a File> {
        self.by_base_name.get(base_name(name))?.iter().copied().find(|file| file.name == name)
    }

    /// The options that `file` is compiled with.
    pub fn options(&self, file: &str) -> &Options {
        &self.compile_line(file).options
    }

    fn compile_line(&self, file: &str) -> &CompileLine {
        self.compile_lines.get(file).unwrap_or(&self.common)
    }

    /// Serves as `Includes` while `unit` is read: `&|from, name| project.include(unit, from, name)`.
    pub fn include(&self, unit: &str, from: &str, name: &str) -> Option<File> {
        let read = |path: String| match self.file(&path) {
            Some(file) => Some(file.clone()),
            None => (self.outside)(&path).map(|text| File::new(path, text)),
        };
        self.paths(unit, from, name).find_map(read).or_else(|| self.find_by_ending(from, name).cloned())
    }

    /// The file of the project that the path `name` means in `from`, as in `include_str!` or `open`.
    pub fn find(&self, from: &str, name: &str) -> Option<&'a File> {
        self.paths(from, from, name)
            .find_map(|path| self.file(&path))
            .or_else(|| self.find_by_ending(from, name))
    }

    /// Where a compiler would look for `name`.
    fn paths<'s>(&'s self, unit: &str, from: &'s str, name: &'s str) -> impl Iterator<Item = String> + 's {
        let folders = self.compile_line(unit).include_folders.iter().map(String::as_str);
        std::iter::once(folder(from)).chain(folders).map(move |folder| join_path(folder, name))
    }

    /// The nearest file whose name ends in `name`. Of two equally near ones that differ, neither.
    fn find_by_ending(&self, from: &str, name: &str) -> Option<&'a File> {
        let name = join_path("", name);
        let ending = name.trim_start_matches("../");
        let namesakes = self.by_base_name.get(base_name(ending))?;
        let candidates = || namesakes.iter().copied().filter(|file| ends_with_path(&file.name, ending));
        let closest = candidates().map(|file| shared_folders(from, &file.name)).max()?;
        let mut nearest = candidates().filter(|file| shared_folders(from, &file.name) == closest);
        let first = nearest.next()?;
        nearest.all(|other| other.text == first.text).then_some(first)
    }

    /// Does `work` for each item, on as many threads as the caller allows. The results keep the items' order.
    pub fn map<'i, T: Sync, R: Send>(&self, items: &'i [T], work: impl Fn(&'i T) -> R + Sync) -> Vec<R> {
        let next = AtomicUsize::new(0);
        let work_through = || {
            let mut results = Vec::new();
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(item) = items.get(index) else { return results };
                (self.progress)(index, items.len());
                results.push((index, work(item)));
            }
        };
        let helper_count = self.threads.min(items.len()).saturating_sub(1);
        let mut results = if helper_count == 0 {
            work_through()
        } else {
            std::thread::scope(|scope| {
                let builder = || std::thread::Builder::new().stack_size(THREAD_STACK_BYTES);
                // A thread that cannot start leaves its share to the others.
                let helpers: Vec<_> =
                    (0..helper_count).flat_map(|_| builder().spawn_scoped(scope, work_through)).collect();
                let mut results = work_through();
                for helper in helpers {
                    results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
                }
                results
            })
        };
        results.sort_unstable_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

/// Whether any of `words` is in the file's text.
pub(crate) fn holds(file: &File, words: &[&str]) -> bool {
    words.iter().any(|word| memmem::find(file.text.as_bytes(), word.as_bytes()).is_some())
}

pub(crate) fn base_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Without its dot; empty if there is none.
pub(crate) fn extension(path: &str) -> &str {
    base_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Gives the text of a file by its path, from any thread.
pub type ReadFile<'a> = &'a (dyn Fn(&str) -> Option<String> + Sync);

const HEADER_EXTENSIONS: &[&str] = &["h", "hh", "hpp", "hxx", "cuh", "inl", "inc", "ipp", "tpp"];
const SOURCE_EXTENSIONS: &[&str] = &["c", "cc", "cpp", "cxx", "c++", "C", "cu", "hip"];
const OPENCL_EXTENSIONS: &[&str] = &["cl", "clh"];
const OTHER_EXTENSIONS: &[&str] =
    &["py", "ipynb", "rs", "ptx", "ll", "layout", "cubin", "fatbin", "hsaco", "co", "hipfb"];

/// Whether a file with this name is a C or C++ header.
#[doc(hidden)]
pub fn is_header(path: &str) -> bool {
    HEADER_EXTENSIONS.contains(&extension(path))
}

/// Whether a file with this name may hold host code in C or C++.
pub(crate) fn is_c_host(path: &str) -> bool {
    is_header(path) || SOURCE_EXTENSIONS.contains(&extension(path))
}

/// Whether the C and C++ reader takes a file with this name.
pub(crate) fn is_c_like(path: &str) -> bool {
    is_c_host(path) || OPENCL_EXTENSIONS.contains(&extension(path))
}

/// The extensions of the files that are read from a folder. A file that is named by itself may have any.
#[doc(hidden)]
pub fn folder_extensions() -> impl Iterator<Item = &'static str> {
    [HEADER_EXTENSIONS, SOURCE_EXTENSIONS, OPENCL_EXTENSIONS, OTHER_EXTENSIONS].into_iter().flatten().copied()
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Whether the last components of `path` are `ending`.
pub(crate) fn ends_with_path(path: &str, ending: &str) -> bool {
    path.strip_suffix(ending).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// How many leading folders two paths share.
pub(crate) fn shared_folders(first: &str, second: &str) -> usize {
    let pairs = folder(first).split('/').zip(folder(second).split('/'));
    pairs.take_while(|(first, second)| first == second).count()
}

/// `name` as seen from `folder`, with `.` and `..` worked out.
pub(crate) fn join_path(folder: &str, name: &str) -> String {
    let folder = if name.starts_with('/') { "" } else { folder };
    let mut components: Vec<&str> = Vec::new();
    for component in folder.split('/').chain(name.split(['/', '\\'])) {
        match component {
            "" | "." => {}
            ".." if components.last().is_some_and(|last| *last != "..") => _ = components.pop(),
            _ => components.push(component),
        }
    }
    let root = if folder.starts_with('/') || name.starts_with('/') { "/" } else { "" };
    format!("{root}{}", components.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(files: &[(&str, &str)], from: &str, name: &str) -> Option<String> {
        let files: Vec<_> = files.iter().map(|(name, text)| File::new(*name, *text)).collect();
        Project::new(&files, Options::default()).find(from, name).map(|file| file.name.clone())
    }

    #[test]
    fn the_nearest_header_is_found() {
        let files = [("a/util.h", "1"), ("a/src/util.h", "2"), ("b/include/util.h", "3")];
        assert_eq!(found(&files, "a/src/k.cu", "util.h").as_deref(), Some("a/src/util.h"));
        assert_eq!(found(&files, "a/src/k.cu", "../util.h").as_deref(), Some("a/util.h"));
        assert_eq!(found(&files, "b/src/k.cu", "util.h").as_deref(), Some("b/include/util.h"));
    }

    #[test]
    fn equally_near_headers_that_differ_are_not_guessed() {
        assert_eq!(found(&[("a/util.h", "1"), ("b/util.h", "2")], "k.cu", "util.h"), None);
    }

    #[test]
    fn threads_keep_the_order() {
        let project = Project { threads: 3, ..Project::new(&[], Options::default()) };
        let items: Vec<u32> = (0..100).collect();
        assert_eq!(project.map(&items, |item| *item), items);
    }
}
