//! The texts that may hold kernels: files, and the host's strings. It says which of them may define a name, without
//! reading any in full.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::options::File;
use crate::model::launch::{EmbeddedSource, HOLE, Location, Origin, SourcePart};
use crate::read;
use crate::read::cxx::syntax::append_string_value;
use crate::read::file_kind::{FileKind, extension, is_c_like, is_header};
use crate::read::project::{
    Project, base_name, holds, nearest_first, only_nearest, path_order, shared_folders,
};
use crate::read::survey::{self, FileIndex, KERNEL_KEYWORDS, Lexeme, Outline, Survey};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) struct TextId(usize);

pub(super) struct KernelText {
    pub file: Arc<str>,
    pub embedded: Option<Arc<EmbeddedSource>>,
    /// The words that stand outside the bodies of its functions. None if it includes files, whose words count too.
    outer_words: OnceCell<Option<FxHashSet<String>>>,
    clues: OnceCell<Clues>,
}

/// What the words of a text say of its language.
#[derive(Clone, Copy)]
pub(super) struct Clues {
    pub has_opencl_kernel: bool,
    pub has_cuda_kernel: bool,
    pub includes_hip: bool,
}

/// A kernel, as far as the brackets of its text show.
pub(super) struct Head {
    pub name: String,
    pub offset: usize,
    /// The macro that stands for the keyword, if it has one.
    pub keyword_macro: Option<String>,
}

pub(super) struct Texts<'p> {
    project: &'p Project<'p>,
    survey: &'p Survey<'p>,
    all: Vec<KernelText>,
    by_file: FxHashMap<Arc<str>, TextId>,
    /// In the [`path_order`] of their files.
    by_stem: FxHashMap<String, Vec<TextId>>,
    by_string: FxHashMap<Arc<EmbeddedSource>, TextId>,
    /// The same, without hashing a text. Each string is kept, so that its address is not used again.
    by_address: FxHashMap<usize, (Arc<EmbeddedSource>, TextId)>,
    /// The strings that hold each word.
    strings_by_word: FxHashMap<String, Vec<TextId>>,
    /// PTX, IR, binaries and Rust, whose names may be mangled or made up.
    compiled: Vec<TextId>,
    /// The macros that expand to a kernel's keyword.
    keyword_macros: FxHashSet<&'p str>,
    quoted_words: OnceCell<FxHashSet<&'p str>>,
    naming_files: OnceCell<Vec<&'p str>>,
}

impl std::ops::Index<TextId> for Texts<'_> {
    type Output = KernelText;

    fn index(&self, text: TextId) -> &KernelText {
        &self.all[text.0]
    }
}

fn stem(path: &str) -> &str {
    base_name(path).split('.').next().unwrap_or_default()
}

/// The words that Python and Rust files may pass as macros: `"NAME"`, `'NAME'` and `-DNAME`.
fn quoted_words<'p>(project: &Project<'p>) -> FxHashSet<&'p str> {
    let mut found = FxHashSet::default();
    for file in project
        .files()
        .iter()
        .filter(|file| matches!(FileKind::of_name(&file.name), FileKind::Python | FileKind::Rust))
    {
        let is_word = |text: &&str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        found.extend(file.text.split(['"', '\'']).filter(is_word));
        found.extend(file.text.split("-D").skip(1).filter_map(|rest| survey::words(rest).next()));
    }
    found
}

/// The value of a file that is nothing but string literals, which a host includes after `const char *source =`.
///
/// ```text
/// R"(kernel void scale(global float *data) {})"
/// "kernel void clear(global float *data) {}\n"
/// ```
fn as_one_string(file: &File) -> Option<EmbeddedSource> {
    let location = |range| Location::new(file.name.as_str(), range);
    let mut source = EmbeddedSource::new(location(0..file.text.len()), String::new());
    for (offset, lexeme) in survey::scan(&file.text) {
        match lexeme {
            Lexeme::String(literal) => {
                let start = source.text.len();
                append_string_value(literal, &mut source.text)?;
                let location = location(offset..offset + literal.len());
                source.parts.push(SourcePart { range: start..source.text.len(), location });
            }
            Lexeme::Mark(b',' | b';') => {}
            _ => return None,
        }
    }
    Some(source)
}

pub(super) fn holds_kernels(file: &File) -> bool {
    match FileKind::of_name(&file.name) {
        kind if kind.is_gpu_source() || read::compiled::layout::is_layout(&file.text) => true,
        FileKind::Ptx | FileKind::Llvm => true,
        FileKind::Rust => holds(file, &["\"ptx-kernel\"", "\"gpu-kernel\"", "#[kernel]"]),
        _ if matches!(extension(&file.name), "s" | "S" | "yaml" | "txt") => holds(file, &["amdhsa.kernels"]),
        _ => is_c_like(&file.name) && holds(file, &["__global__", "__kernel", "kernel void"]),
    }
}

impl<'p> Texts<'p> {
    pub fn new(project: &'p Project<'p>, survey: &'p Survey<'p>, strings: &[Arc<EmbeddedSource>]) -> Self {
        let is_keyword = |(_, replacement): &(FileIndex, &str)| {
            survey::words(replacement).any(|word| KERNEL_KEYWORDS.contains(&word))
                && !replacement.contains([';', '{', ','])
        };
        let mut keyword_macros: FxHashSet<&str> = survey.with_macros(KERNEL_KEYWORDS).into_iter().collect();
        keyword_macros.retain(|name| survey.macro_definitions(name).iter().any(is_keyword));
        let mut texts = Self {
            project,
            survey,
            all: Vec::new(),
            by_file: FxHashMap::default(),
            by_stem: FxHashMap::default(),
            by_string: FxHashMap::default(),
            by_address: FxHashMap::default(),
            strings_by_word: FxHashMap::default(),
            compiled: Vec::new(),
            keyword_macros,
            quoted_words: OnceCell::new(),
            naming_files: OnceCell::new(),
        };
        let spelled: FxHashSet<FileIndex> =
            ["__global__", "__kernel"].iter().flat_map(|word| survey.mentioning(word)).copied().collect();
        let with_strings: FxHashSet<&str> = strings.iter().map(|string| &*string.location.file).collect();
        for file in project.files() {
            let quotes_kernel =
                survey.index_of(&file.name).is_some_and(|index| survey[index].outline.quotes_kernel);
            if quotes_kernel
                && !with_strings.contains(file.name.as_str())
                && let Some(string) = as_one_string(file)
            {
                let text = texts.add_string(&Arc::new(string));
                texts.name_after_file(text);
                continue;
            }
            let has_kernels = match survey.index_of(&file.name) {
                _ if project.language_of(&file.name).is_some() => true,
                Some(index) if !read::compiled::layout::is_layout(&file.text) => {
                    let outline = &survey[index].outline;
                    FileKind::of_name(&file.name).is_gpu_source()
                        || !texts.heads_in(outline).is_empty()
                        || (spelled.contains(&index) && !outline.quotes_kernel)
                }
                _ => holds_kernels(file),
            };
            if has_kernels {
                texts.add_file(file);
            }
        }
        strings.iter().for_each(|string| _ = texts.add_string(string));
        texts
    }

    pub fn ids(&self) -> impl Iterator<Item = TextId> + use<> {
        (0..self.all.len()).map(TextId)
    }

    pub fn content(&self, text: TextId) -> &str {
        match &self[text].embedded {
            Some(embedded) => &embedded.text,
            None => self.project.file(&self[text].file).map_or("", |file| &file.text),
        }
    }

    pub fn clues(&self, text: TextId) -> Clues {
        *self[text].clues.get_or_init(|| {
            let content = self.content(text);
            Clues {
                has_opencl_kernel: content.contains("__kernel") || content.contains("kernel void"),
                has_cuda_kernel: content.contains("__global__"),
                includes_hip: content.contains("hip/hip_runtime"),
            }
        })
    }

    fn add(&mut self, file: Arc<str>, embedded: Option<Arc<EmbeddedSource>>) -> TextId {
        self.all.push(KernelText { file, embedded, outer_words: OnceCell::new(), clues: OnceCell::new() });
        TextId(self.all.len() - 1)
    }

    pub fn add_file(&mut self, file: &File) -> TextId {
        if let Some(&known) = self.by_file.get(file.name.as_str()) {
            return known;
        }
        let text = self.add(file.name.as_str().into(), None);
        self.name_after_file(text);
        if self.survey.index_of(&file.name).is_none() || read::compiled::layout::is_layout(&file.text) {
            self.compiled.push(text);
        }
        text
    }

    fn name_after_file(&mut self, text: TextId) {
        let file = self[text].file.clone();
        let same_stem = self.by_stem.entry(stem(&file).to_owned()).or_default();
        let position =
            same_stem.partition_point(|other| path_order(&self.all[other.0].file) <= path_order(&file));
        same_stem.insert(position, text);
        self.by_file.insert(file, text);
    }

    fn add_string(&mut self, string: &Arc<EmbeddedSource>) -> TextId {
        let address = Arc::as_ptr(string).addr();
        if let Some(&(_, known)) = self.by_address.get(&address) {
            return known;
        }
        let text = self.by_string.get(string).copied().unwrap_or_else(|| {
            let text = self.add(string.location.file.clone(), Some(string.clone()));
            self.by_string.insert(string.clone(), text);
            for word in survey::words(&string.text).collect::<FxHashSet<_>>() {
                self.strings_by_word.entry(word.to_owned()).or_default().push(text);
            }
            if string.text.contains(".entry") {
                self.compiled.push(text);
            }
            text
        });
        self.by_address.insert(address, (string.clone(), text));
        text
    }

    /// `from` is the file that names the origin.
    pub fn of_origin(&mut self, from: &str, origin: &Origin) -> Vec<TextId> {
        let path = match origin {
            Origin::Embedded(string) => return vec![self.add_string(string)],
            Origin::File(path) => path,
        };
        if let Some(file) = self.project.file(path).or_else(|| self.project.find(from, path)) {
            return vec![self.add_file(file)];
        }
        only_nearest(self.with_stem_of(path, from), |text| &self[text].file, from)
    }

    /// The nearest sources that are named like a compiled file, and that it may have been built from.
    pub fn sources_of(&self, compiled: TextId) -> Vec<TextId> {
        if self[compiled].embedded.is_some() {
            return Vec::new();
        }
        let file = &self[compiled].file;
        let sources = self.with_stem_of(file, file).filter(|&text| !self.is_compiled(text));
        only_nearest(sources, |text| &self[text].file, file)
    }

    /// The nearest to `from` first.
    fn with_stem_of(&self, path: &str, from: &str) -> impl Iterator<Item = TextId> + use<'_, 'p> {
        let same_stem = self.by_stem.get(stem(path)).map_or(&[][..], Vec::as_slice);
        nearest_first(same_stem, |text| &self[text].file, from)
    }

    /// Those that spell any of these words. A header's kernel is also read with the files that include it.
    pub fn spelling<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> Vec<TextId> {
        let mut found = self.compiled.clone();
        for word in words {
            found.extend(self.strings_by_word.get(word).into_iter().flatten());
            for &file in self.survey.mentioning(word) {
                let name = self.survey[file].file.name.as_str();
                let Some(&text) = self.by_file.get(name) else { continue };
                found.push(text);
                if is_header(name) {
                    let includers = self.survey.includers(file).iter();
                    found.extend(
                        includers
                            .filter_map(|&other| self.by_file.get(self.survey[other].file.name.as_str())),
                    );
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The words of the project that pass a test.
    pub fn words_where(&self, test: impl Fn(&str) -> bool) -> Vec<&str> {
        let mut words: Vec<&str> = self.survey.words().collect();
        words.extend(self.strings_by_word.keys().map(String::as_str));
        words.retain(|word| test(word));
        words
    }

    /// Those that may define a name which they do not spell, by pasting it together or in a file that they include.
    pub fn making_names(&self) -> Vec<TextId> {
        let pasting = self.survey.indices().filter(|&file| {
            let outline = &self.survey[file].outline;
            let makes_kernel = |replacement: &str| {
                survey::words(replacement)
                    .any(|word| KERNEL_KEYWORDS.contains(&word) || self.keyword_macros.contains(word))
            };
            (outline.pastes && !self.heads_in(outline).is_empty())
                || outline.macros.iter().any(|definition| {
                    definition.replacement.contains("void") && makes_kernel(definition.replacement)
                })
        });
        let files = self.survey.with_includers(pasting);
        let makes_names = |text: &TextId| match &self[*text].embedded {
            Some(string) => string.text.contains("##"),
            None => self.survey.index_of(&self[*text].file).is_some_and(|file| files.contains(&file)),
        };
        self.ids().filter(makes_names).collect()
    }

    fn heads_in(&self, outline: &Outline<'_>) -> Vec<Head> {
        let mut heads = Vec::new();
        for head in &outline.heads {
            let keyword_macro = head.qualifiers.iter().find(|word| self.keyword_macros.contains(**word));
            if keyword_macro.is_some() || head.qualifiers.iter().any(|word| KERNEL_KEYWORDS.contains(word)) {
                let keyword_macro = keyword_macro.map(|word| (*word).to_owned());
                heads.push(Head { name: head.name.to_owned(), offset: head.offset, keyword_macro });
            }
        }
        heads
    }

    fn with_outline<T>(&self, text: TextId, work: impl FnOnce(&Outline<'_>) -> T) -> T {
        match self.survey.index_of(&self[text].file) {
            Some(file) if self[text].embedded.is_none() => work(&self.survey[file].outline),
            _ => work(&Outline::new(self.content(text)).0),
        }
    }

    pub fn heads(&self, text: TextId) -> Vec<Head> {
        self.with_outline(text, |outline| self.heads_in(outline))
    }

    pub fn is_compiled(&self, text: TextId) -> bool {
        self.compiled.binary_search(&text).is_ok()
    }

    /// The nearest file that defines the macro which a text's kernels have for a keyword, as one of `keywords`.
    pub fn prelude_for(&self, text: TextId, keywords: &[&str]) -> Option<&'p str> {
        let name = self.heads(text).into_iter().find_map(|head| head.keyword_macro)?;
        let fits = |(_, replacement): &&(FileIndex, &str)| {
            survey::words(replacement).any(|word| keywords.contains(&word))
        };
        let definers = self.survey.macro_definitions(&name).iter().filter(fits);
        let files = definers.map(|&(file, _)| self.survey[file].file.name.as_str());
        files
            .rev()
            .max_by_key(|file| shared_folders(file, &self[text].file))
            .filter(|file| **file != *self[text].file)
    }

    /// Whether a macro of this name could change the parameters of the text's kernels.
    pub fn heeds(&self, text: TextId, name: &str) -> bool {
        let outer_words = self[text].outer_words.get_or_init(|| {
            self.with_outline(text, |outline| {
                let mut words = FxHashSet::default();
                for (offset, lexeme) in survey::scan(self.content(text)) {
                    match lexeme {
                        Lexeme::Directive { name: "include", .. } => return None,
                        Lexeme::Directive { name, rest }
                            if name == "define" || !outline.is_in_body(offset) =>
                        {
                            words.extend(survey::words(rest));
                        }
                        Lexeme::Word(word) if !outline.is_in_body(offset) => _ = words.insert(word),
                        _ => {}
                    }
                }
                Some(words.into_iter().map(str::to_owned).collect())
            })
        });
        outer_words.as_ref().is_none_or(|words| words.contains(name))
    }

    /// Whether a file that holds no kernel mentions a macro, as a host that defines it would.
    pub fn is_known_to_host(&self, name: &str) -> bool {
        let is_host = |&file: &FileIndex| !self.by_file.contains_key(self.survey[file].file.name.as_str());

        // The survey has `-DNAME` as the word `DNAME`.
        let mut files =
            self.survey.mentioning(name).iter().chain(self.survey.mentioning(&format!("D{name}")));
        files.any(|file| is_host(file) && !self.survey[*file].outline.quotes_kernel)
            || self.quoted_words.get_or_init(|| quoted_words(self.project)).contains(name)
    }

    /// The files that write the text of a kernel, and put in its name when they run.
    pub fn files_naming_kernels(&self) -> &[&'p str] {
        self.naming_files.get_or_init(|| {
            let openings = ["kernel void \"", "kernel void %s", "__global__ void \"", "__global__ void %s"];
            let files = self.project.files().iter().filter(|file| holds(file, &openings));
            files.map(|file| file.name.as_str()).collect()
        })
    }
}

/// Blanks out the unknown parts that stand between declarations, where they would spoil the next one. Whether any did.
pub(super) fn without_outer_holes(text: &str) -> (String, bool) {
    let mut cleaned = text.to_owned();
    let mut has_any = false;
    if !text.contains(HOLE) {
        return (cleaned, has_any);
    }
    let mut depth = 0_usize;
    let mut is_at_start = true;
    for (offset, lexeme) in survey::scan(text) {
        match lexeme {
            Lexeme::Word(word) if is_at_start && depth == 0 && word.starts_with(HOLE) => {
                cleaned.replace_range(offset..offset + HOLE.len(), &" ".repeat(HOLE.len()));
                has_any = true;
                is_at_start = word == HOLE;
                continue;
            }
            Lexeme::Mark(b'{' | b'(') => depth += 1,
            Lexeme::Mark(b'}' | b')') => depth = depth.saturating_sub(1),
            Lexeme::Directive { .. } => continue,
            _ => {}
        }
        is_at_start = matches!(lexeme, Lexeme::Mark(b';' | b'}'));
    }
    (cleaned, has_any)
}
