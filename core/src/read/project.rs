//! The files that `check` reads together, and what a host reader may ask about them.
//!
//! A host reader is one function, `fn launches(project: &Project<'_>) -> HostCode`. It picks its own files,
//! gathers each one's facts with [`Project::map`], and joins them across files. The texts are all in memory.
//! Names use `/`, and hold no `.` or `..` but at their start.

use memchr::memmem;
use rustc_hash::FxHashMap;

use crate::base::options::{File, Language, Options};
use crate::base::search::Search;
use crate::base::threads;

/// How one file is compiled, where that differs from the rest.
#[derive(Clone, Debug, Default)]
pub(crate) struct CompileLine {
    pub options: Options,
    pub include_folders: Vec<String>,
}

pub(crate) struct Project<'a> {
    files: &'a [File],
    by_name: FxHashMap<&'a str, &'a File>,
    /// By the last component of the name, in [`path_order`].
    by_base_name: FxHashMap<&'a str, Vec<&'a File>>,
    pub common: CompileLine,
    pub compile_lines: FxHashMap<String, CompileLine>,
    /// Files that come before the source of every kernel.
    pub prelude: Vec<String>,
    /// The language of the files whose names end in each of these.
    pub languages: Vec<(String, Language)>,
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
        let mut by_name = FxHashMap::default();
        for file in files {
            by_name.entry(file.name.as_str()).or_insert(file);
            by_base_name.entry(base_name(&file.name)).or_default().push(file);
        }
        for same_named in by_base_name.values_mut() {
            same_named.sort_by_key(|file| path_order(&file.name));
        }
        Self {
            files,
            by_name,
            by_base_name,
            common: CompileLine { options, include_folders: Vec::new() },
            compile_lines: FxHashMap::default(),
            prelude: Vec::new(),
            languages: Vec::new(),
            outside: &|_| None,
            threads: 1,
            progress: &|_, _| {},
        }
    }

    pub fn files(&self) -> &'a [File] {
        self.files
    }

    pub fn file(&self, name: &str) -> Option<&'a File> {
        self.by_name.get(name).copied()
    }

    /// The options that `file` is compiled with.
    pub fn options(&self, file: &str) -> &Options {
        &self.compile_line(file).options
    }

    /// What the user says that a file's kernels are written in. The longest ending counts, and of equals the last.
    pub fn language_of(&self, file: &str) -> Option<Language> {
        self.languages
            .iter()
            .filter(|(ending, _)| file.ends_with(ending.as_str()))
            .max_by_key(|(ending, _)| ending.len())
            .map(|(_, language)| *language)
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
        let search = Search::of(from);
        self.paths(unit, search, name)
            .find_map(read)
            .or_else(|| self.find_elsewhere(unit, search, name).cloned())
    }

    /// The header that [`Self::include`] gives, if it is in none of the folders that a compiler is known to search.
    pub fn guessed_include(&self, unit: &str, search: Search<'_>, name: &str) -> Option<&'a File> {
        let is_there = |path: String| self.file(&path).is_some() || (self.outside)(&path).is_some();
        if self.paths(unit, search, name).any(is_there) {
            None
        } else {
            self.find_elsewhere(unit, search, name)
        }
    }

    /// A header that is in none of the known folders.
    fn find_elsewhere(&self, unit: &str, search: Search<'_>, name: &str) -> Option<&'a File> {
        match search {
            Search::Quoted { from } => self.find_by_ending(from, name),
            Search::Angled { from } => self.find_in_likely_folder(unit, from, name),
            Search::Toolchain | Search::Next { .. } => None,
        }
    }

    /// The file of the project that the path `name` means in `from`, as in `include_str!` or `open`.
    pub fn find(&self, from: &str, name: &str) -> Option<&'a File> {
        self.paths(from, Search::Quoted { from }, name)
            .find_map(|path| self.file(&path))
            .or_else(|| self.find_by_ending(from, name))
    }

    /// Where a compiler would look for `name`.
    fn paths<'s>(
        &'s self,
        unit: &str,
        search: Search<'s>,
        name: &'s str,
    ) -> impl Iterator<Item = String> + 's {
        let mut folders = search.folders(name, &self.compile_line(unit).include_folders);
        if name.starts_with('/') {
            folders = vec![""];
        }
        folders.into_iter().map(move |folder| join_path(folder, name))
    }

    /// The files whose names end in `name`, the nearest to `from` first.
    fn ending_in(&self, name: &str, from: &str) -> impl Iterator<Item = &'a File> + use<'a, '_> {
        let ending = join_path("", name).trim_start_matches("../").to_owned();
        let same_base = self.by_base_name.get(base_name(&ending)).map_or(&[][..], Vec::as_slice);
        let sorted = nearest_first(same_base, |file| &file.name, from);
        sorted.filter(move |file| ends_with_path(&file.name, &ending))
    }

    /// The nearest file whose name ends in `name`.
    fn find_by_ending(&self, from: &str, name: &str) -> Option<&'a File> {
        only_best(&only_nearest(self.ending_in(name, from), |file| &file.name, from), |_| ())
    }

    /// `<name>` where the build's include folders are not known. They are chosen for `unit`, so the place of the
    /// header that asks says nothing, and it does not ask for itself.
    fn find_in_likely_folder(&self, unit: &str, from: &str, name: &str) -> Option<&'a File> {
        let others = || self.ending_in(name, unit).filter(|file| file.name != from);
        let candidates = if name.contains('/') {
            others().collect()
        } else {
            only_nearest(others(), |file| &file.name, unit)
        };
        let root = |file: &'a File| file.name.strip_suffix(name).unwrap_or(&file.name);
        let best = only_best(&candidates, |file| {
            // Of a library's own `include` and a demo's copy of it, the copy lies deeper.
            let depth = if name.contains('/') { root(file).matches('/').count() } else { 0 };
            (shared_folders(unit, root(file)), unit.starts_with(root(file)), std::cmp::Reverse(depth))
        })?;
        // Whoever means the header next door writes quotes, so one in an `include` folder has as good a claim.
        let is_beside = best.name == join_path(folder(from), name);
        let is_rival = |file: &'a File| ends_with_path(root(file), "include/") && file.text != best.text;
        let is_contested = is_beside && !ends_with_path(root(best), "include/") && others().any(is_rival);
        (!is_contested).then_some(best)
    }

    /// Does `work` for each item, on as many threads as the caller allows. The results keep the items' order.
    pub fn map<'i, T: Sync, R: Send>(&self, items: &'i [T], work: impl Fn(&'i T) -> R + Sync) -> Vec<R> {
        let work_on = |(): &mut (), (index, item)| {
            (self.progress)(index, items.len());
            work(item)
        };
        threads::map(self.threads, items.iter().enumerate(), || (), work_on)
    }
}

/// The file with the highest rank. Of two such that differ, neither.
fn only_best<'a, R: Ord>(files: &[&'a File], rank: impl Fn(&'a File) -> R) -> Option<&'a File> {
    let highest = files.iter().map(|file| rank(file)).max()?;
    let mut best = files.iter().copied().filter(|file| rank(file) == highest);
    let first = best.next()?;
    best.all(|other| other.text == first.text).then_some(first)
}

/// Whether any of `words` is in the file's text.
pub(crate) fn holds(file: &File, words: &[&str]) -> bool {
    words.iter().any(|word| memmem::find(file.text.as_bytes(), word.as_bytes()).is_some())
}

pub(crate) fn base_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Gives the text of a file by its path, from any thread.
pub type ReadFile<'a> = &'a (dyn Fn(&str) -> Option<String> + Sync);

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

/// Higher for a `file` that is nearer to `from`, and highest for `from` itself.
pub(crate) fn closeness(file: &str, from: &str) -> usize {
    if file == from { usize::MAX } else { shared_folders(file, from) }
}

/// Sorts the files of each folder together, after those that are in none.
pub(crate) fn path_order(path: &str) -> (bool, &str) {
    (path.contains('/'), path)
}

/// The items by falling [`closeness`] to `from`, without a look at those that are not asked for. They must be in
/// [`path_order`].
pub(crate) fn nearest_first<'s, 'n, T: Copy, F: Fn(T) -> &'n str>(
    sorted: &'s [T],
    path: F,
    from: &str,
) -> impl Iterator<Item = T> + use<'s, T, F> {
    let range = |first: (bool, &str), holds: &dyn Fn(&str) -> bool| {
        let start = sorted.partition_point(|&item| path_order(path(item)) < first);
        start..start + sorted[start..].partition_point(|&item| holds(path(item)))
    };
    // Each of these ranges lies within the next.
    let mut ranges = vec![range(path_order(from), &|other| other == from)];
    if !from.contains('/') {
        ranges.push(range(path_order(""), &|other| !other.contains('/')));
    }
    for (slash, _) in from.rmatch_indices('/') {
        let folder = &from[..=slash];
        ranges.push(range(path_order(folder), &|other| other.starts_with(folder)));
    }
    ranges.push(0..sorted.len());
    let mut parts = vec![&sorted[ranges[0].clone()]];
    for pair in ranges.windows(2) {
        let (inner, outer) = (&pair[0], &pair[1]);
        parts.extend([&sorted[outer.start..inner.start], &sorted[inner.end..outer.end]]);
    }
    parts.into_iter().flatten().copied()
}

/// Of items that come [`nearest_first`], those that share the most folders with `from`.
pub(crate) fn only_nearest<'n, T: Copy>(
    items: impl Iterator<Item = T>,
    path: impl Fn(T) -> &'n str,
    from: &str,
) -> Vec<T> {
    let mut most = None;
    let is_nearest = |&item: &T| {
        let shared = shared_folders(path(item), from);
        *most.get_or_insert(shared) == shared
    };
    items.take_while(is_nearest).collect()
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
    fn files_come_by_their_closeness() {
        let mut paths = ["a/b/x", "a/b.c/x", "a/b/c/x", "a/x", "ab/x", "m", "z", "a/b/y"];
        paths.sort_by_key(|path| path_order(path));
        for from in ["a/b/y", "a/b/new", "z", "new", "other/x"] {
            let found: Vec<&str> = nearest_first(&paths, |path| path, from).collect();
            assert_eq!(found.len(), paths.len());
            assert!(found.iter().rev().is_sorted_by_key(|path| closeness(path, from)), "{from}: {found:?}");
        }
    }

    #[test]
    fn equally_near_headers_that_differ_are_not_guessed() {
        assert_eq!(found(&[("a/util.h", "1"), ("b/util.h", "2")], "k.cu", "util.h"), None);
    }

    #[test]
    fn an_angled_header_is_not_the_one_beside_its_includer() {
        let names =
            ["gpu/math.hpp", "gpu/kernel/math.hpp", "cpu/math.hpp", "util/math.h", "gpu/t.h", "include/t.h"];
        let files = names.map(|name| File::new(name, name));
        let project = Project::new(&files, Options::default());
        let found =
            |search: Search<'_>, name| Some(project.include("gpu/k.cu", &search.to_includer(), name)?.name);
        for from in ["gpu/kernel/math.hpp", "gpu/kernel/sum.hpp", "gpu/k.cu"] {
            assert_eq!(found(Search::Angled { from }, "math.hpp").as_deref(), Some("gpu/math.hpp"));
        }
        assert_eq!(found(Search::Toolchain, "math.h"), None);
        assert_eq!(found(Search::Angled { from: "gpu/k.cu" }, "t.h"), None);
    }

    #[test]
    fn threads_keep_the_order() {
        let project = Project { threads: 3, ..Project::new(&[], Options::default()) };
        let items: Vec<u32> = (0..100).collect();
        assert_eq!(project.map(&items, |item| *item), items);
    }
}
