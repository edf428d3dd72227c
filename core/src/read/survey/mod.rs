//! A quick look through all the C-like files of a project: which words each holds, defines and includes.
//!
//! It runs no preprocessor and no parser, so it is only a guide to the few files that are worth reading in full.

mod outline;
mod scan;

pub(crate) use outline::{Include, KERNEL_KEYWORDS, Outline, has_keyword, holds_kernel};
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use scan::{Lexeme, scan, words};

use crate::base::options::File;
use crate::read::file_kind::is_c_like;
use crate::read::project::{Project, base_name};

/// A file's position in [`Survey::files`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct FileIndex(u32);

pub(crate) struct Surveyed<'p> {
    pub file: &'p File,
    pub outline: Outline<'p>,
}

#[derive(Default)]
pub(crate) struct Survey<'p> {
    files: Vec<Surveyed<'p>>,
    by_name: FxHashMap<&'p str, FileIndex>,
    mentions: FxHashMap<&'p str, Vec<FileIndex>>,
    definitions: FxHashMap<&'p str, Vec<FileIndex>>,
    /// The files that define each macro, with its replacement there.
    macros: FxHashMap<&'p str, Vec<(FileIndex, &'p str)>>,
    /// The macros whose replacement holds each word.
    macro_users: FxHashMap<&'p str, Vec<&'p str>>,
    /// By the last component of the included name.
    includers: FxHashMap<&'p str, Vec<FileIndex>>,
}

impl<'p> std::ops::Index<FileIndex> for Survey<'p> {
    type Output = Surveyed<'p>;

    fn index(&self, index: FileIndex) -> &Surveyed<'p> {
        &self.files[index.0 as usize]
    }
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.last() != Some(&item) {
        list.push(item);
    }
}

impl<'p> Survey<'p> {
    pub fn new(project: &Project<'p>) -> Self {
        /// The words of so many files are held at once.
        const BATCH: usize = 256;
        let mut survey = Self::default();
        let files: Vec<&File> = project
            .files()
            .iter()
            .filter(|file| is_c_like(&file.name) || project.language_of(&file.name).is_some())
            .collect();
        for batch in files.chunks(BATCH) {
            for (&file, (outline, words)) in
                batch.iter().zip(project.map(batch, |&file| Outline::new(&file.text)))
            {
                survey.add_file(Surveyed { file, outline }, words);
            }
        }
        survey
    }

    fn add_file(&mut self, surveyed: Surveyed<'p>, all_words: FxHashSet<&'p str>) {
        let index = FileIndex(self.files.len() as u32);
        self.by_name.insert(&surveyed.file.name, index);
        for word in all_words {
            self.mentions.entry(word).or_default().push(index);
        }
        for name in &surveyed.outline.definitions {
            add(self.definitions.entry(name).or_default(), index);
        }
        for definition in &surveyed.outline.macros {
            self.macros.entry(definition.name).or_default().push((index, definition.replacement));
            for word in words(definition.replacement) {
                add(self.macro_users.entry(word).or_default(), definition.name);
            }
        }
        for include in &surveyed.outline.includes {
            add(self.includers.entry(base_name(include.name)).or_default(), index);
        }
        self.files.push(surveyed);
    }

    pub fn indices(&self) -> impl Iterator<Item = FileIndex> + use<> {
        (0..self.files.len() as u32).map(FileIndex)
    }

    pub fn index_of(&self, name: &str) -> Option<FileIndex> {
        self.by_name.get(name).copied()
    }

    /// Every word of the project, in no order.
    pub fn words(&self) -> impl Iterator<Item = &'p str> {
        self.mentions.keys().copied()
    }

    pub fn mentioning(&self, word: &str) -> &[FileIndex] {
        self.mentions.get(word).map_or(&[], Vec::as_slice)
    }

    /// The files that seem to give a function of this name a body, or a variable a value.
    pub fn defining(&self, name: &str) -> &[FileIndex] {
        self.definitions.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn macro_definitions(&self, name: &str) -> &[(FileIndex, &'p str)] {
        self.macros.get(name).map_or(&[], Vec::as_slice)
    }

    /// These words, and the macros that expand to any of them.
    pub fn with_macros(&self, words: impl IntoIterator<Item = &'p str>) -> Vec<&'p str> {
        let mut seen = FxHashSet::default();
        let mut found: Vec<&str> = words.into_iter().filter(|word| seen.insert(*word)).collect();
        let mut next = 0;
        while let Some(word) = found.get(next) {
            let users = self.macro_users.get(word).into_iter().flatten();
            found.extend(users.filter(|user| seen.insert(**user)));
            next += 1;
        }
        found
    }

    /// The files that may include this one themselves.
    pub fn includers(&self, file: FileIndex) -> &[FileIndex] {
        self.includers.get(base_name(&self[file].file.name)).map_or(&[], Vec::as_slice)
    }

    /// These files, and all that may include one of them through any others.
    pub fn with_includers(&self, files: impl IntoIterator<Item = FileIndex>) -> FxHashSet<FileIndex> {
        let mut pending: Vec<FileIndex> = files.into_iter().collect();
        let mut found: FxHashSet<FileIndex> = pending.iter().copied().collect();
        while let Some(file) = pending.pop() {
            pending.extend(self.includers(file).iter().filter(|includer| found.insert(**includer)));
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_and_kernels_are_found_through_conditionals() {
        let text = "namespace a { const char *names[] = {\"x\"}; struct S { S() : n(1) {} int get() const { return f(); } };\n\
                    #if A\nvoid run(int a) {\n#else\nvoid run() {\n#endif\n g(); }\n\
                    ENTRY __attribute__((x)) void blur(int n) { } void declared(); }";
        let (outline, _) = Outline::new(text);
        assert_eq!(outline.definitions, ["names", "S", "n", "get", "run", "run", "__attribute__", "blur"]);
        let heads: Vec<_> = outline.heads.iter().map(|head| (head.name, head.qualifiers.clone())).collect();
        assert_eq!(heads, [("blur", vec!["ENTRY"])]);
        assert!(
            outline.is_in_body(text.find("g()").unwrap())
                && !outline.is_in_body(text.find("declared").unwrap())
        );
    }
}
