//! The Python files of a project: which are worth running, and what an `import` means.
//!
//! A file is parsed when it is first needed. Nothing is known of `sys.path`, so an absolute import means the
//! nearest file whose path ends in the module's name.

use std::sync::{Arc, OnceLock};

use ruff_text_size::TextRange;
use rustc_hash::{FxHashMap, FxHashSet};

use super::script::Script;
use crate::base::options::File;
use crate::model::launch::Location;
use crate::read::project::{self, Project};

const PACKAGES: [&str; 3] = ["cupy", "pycuda", "pyopencl"];
/// A file that has none of these makes no kernel handle, so importing it gives none.
const HANDLE_WORDS: [&str; 12] = [
    "RawKernel",
    "RawModule",
    "SourceModule",
    "get_function",
    "get_kernel",
    "compile_with_cache",
    "Program(",
    "cuda.core",
    "cuModule",
    "cuLaunch",
    "__global__",
    "__kernel",
];
/// With one of `PACKAGES`, these are in any launch that can be told by its form alone.
const LAUNCH_WORDS: [&str; 5] = ["block", "prepared_", "queue", ",), (", "1), ("];
/// Through how many imports a handle is followed: a package that exports it, and that package's users.
const IMPORT_HOPS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) struct ModuleId(pub usize);

/// A part of a module's code.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct Place {
    pub module: ModuleId,
    pub range: TextRange,
}

struct Module<'a> {
    file: &'a File,
    name: Arc<str>,
    script: OnceLock<Script>,
    packages: OnceLock<Vec<&'static str>>,
}

pub(super) struct Modules<'a> {
    modules: Vec<Module<'a>>,
    /// By the last part of the dotted name.
    by_stem: FxHashMap<&'a str, Vec<ModuleId>>,
    /// The names of all folders that hold Python, at any depth.
    folders: FxHashSet<&'a str>,
}

pub(super) fn is_python(file: &File) -> bool {
    matches!(project::extension_of(file), "py" | "ipynb")
}

/// `a/b` for both `a/b.py` and `a/b/__init__.py`.
fn import_path(file_name: &str) -> &str {
    let path = file_name.rsplit_once('.').map_or(file_name, |(path, _)| path);
    path.strip_suffix("__init__").map_or(path, |package| package.trim_end_matches('/'))
}

impl<'a> Modules<'a> {
    pub fn new(files: impl IntoIterator<Item = &'a File>) -> Self {
        let mut all =
            Self { modules: Vec::new(), by_stem: FxHashMap::default(), folders: FxHashSet::default() };
        for (index, file) in files.into_iter().enumerate() {
            all.modules.push(Module {
                file,
                name: file.name.as_str().into(),
                script: OnceLock::new(),
                packages: OnceLock::new(),
            });
            if project::extension(&file.name) == "py" {
                all.by_stem
                    .entry(project::base_name(import_path(&file.name)))
                    .or_default()
                    .push(ModuleId(index));
                all.folders.extend(file.name.rsplit('/').skip(1));
            }
        }
        all
    }

    pub fn file(&self, module: ModuleId) -> &'a File {
        self.modules[module.0].file
    }

    pub fn script(&self, module: ModuleId) -> &Script {
        let module = &self.modules[module.0];
        module.script.get_or_init(|| Script::parse(&module.file.text))
    }

    pub fn location(&self, place: Place) -> Location {
        Location::new(
            self.modules[place.module.0].name.clone(),
            self.script(place.module).in_file(place.range),
        )
    }

    pub fn code(&self, place: Place) -> &str {
        &self.script(place.module).code[place.range]
    }

    /// The modules that may launch, parsed.
    pub fn roots(&self, project: &Project<'_>) -> Vec<ModuleId> {
        let all = || (0..self.modules.len()).map(ModuleId);
        let has_any =
            |module: ModuleId, words: &[&str]| words.iter().any(|word| self.file(module).text.contains(word));

        let may_launch = |module| has_any(module, &PACKAGES) && has_any(module, &LAUNCH_WORDS);
        let mut is_root: Vec<bool> = all().map(may_launch).collect();
        let mut providers: Vec<ModuleId> = all().filter(|&module| has_any(module, &HANDLE_WORDS)).collect();
        for module in &providers {
            is_root[module.0] = true;
        }
        for _ in 0..IMPORT_HOPS {
            if providers.is_empty() {
                break;
            }
            let stem = |module: &ModuleId| project::base_name(import_path(&self.file(*module).name));
            let stems: FxHashSet<&str> = providers.iter().map(stem).collect();
            providers = all().filter(|&module| may_import(self.file(module), &stems)).collect();
            for module in &providers {
                is_root[module.0] = true;
            }
        }
        let roots: Vec<ModuleId> = all().filter(|module| is_root[module.0]).collect();
        project.map(&roots, |&module| _ = self.script(module));
        roots
    }

    /// The module at exactly this path.
    pub fn at(&self, path: &str) -> Option<ModuleId> {
        let namesakes = self.by_stem.get(project::base_name(path))?;
        namesakes.iter().copied().find(|&module| import_path(&self.file(module).name) == path)
    }

    /// Whether a module or a package may be at this path.
    pub fn is_importable(&self, path: &str) -> bool {
        self.at(path).is_some() || self.folders.contains(project::base_name(path))
    }

    /// Whether the file names this launching package anywhere.
    pub fn mentions(&self, module: ModuleId, package: &str) -> bool {
        let module = &self.modules[module.0];
        let find = || PACKAGES.into_iter().filter(|package| module.file.text.contains(package)).collect();
        module.packages.get_or_init(find).contains(&package)
    }

    /// The path of the package or module that `from` imports, where `level` counts the leading dots.
    pub fn resolve(&self, from: ModuleId, level: u32, dotted_name: &str) -> Option<String> {
        let importer = &self.file(from).name;
        let ending = dotted_name.replace('.', "/");
        if level > 0 {
            return Some(project::join_path(importer, &("../".repeat(level as usize) + &ending)));
        }
        let namesakes = self.by_stem.get(project::base_name(&ending)).map_or(&[][..], Vec::as_slice);
        let paths = namesakes.iter().filter(|&&module| module != from).map(|&module| &self.file(module).name);
        let candidates: Vec<_> =
            paths.filter(|name| project::ends_with_path(import_path(name), &ending)).collect();
        let nearness = |name: &str| project::shared_folders(importer, name);
        let Some(best) = candidates.iter().map(|name| nearness(name)).max() else {
            // A package needs no `__init__.py`.
            return self.folders.contains(ending.as_str()).then_some(ending);
        };
        let mut nearest = candidates.into_iter().filter(|name| nearness(name) == best);
        let first = nearest.next()?;
        nearest.next().is_none().then(|| import_path(first).to_owned())
    }
}

fn may_import(file: &File, stems: &FxHashSet<&str>) -> bool {
    let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
    // `from . import name` does not spell the package's name.
    let is_in_package = file.name.rsplit('/').skip(1).any(|folder| stems.contains(folder));
    let mut imports = file.text.lines().filter(|line| line.contains("import "));
    imports.any(|line| {
        (is_in_package && line.contains("from ."))
            || line.split(is_separator).any(|word| stems.contains(word))
    })
}
