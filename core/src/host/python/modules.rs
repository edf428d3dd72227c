//! The Python files of a project: which are worth running, and what an `import` means.
//!
//! A file is parsed when it is first needed. Nothing is known of `sys.path`, so an absolute import means the
//! nearest file whose path ends in the module's name.

use std::sync::{Arc, OnceLock};

use ruff_python_ast::Stmt;
use ruff_python_ast::statement_visitor::{self, StatementVisitor};
use ruff_text_size::TextRange;
use rustc_hash::{FxHashMap, FxHashSet};

use super::index::Body;
use super::scopes::launch_forms;
use crate::base::limits::python::IMPORT_HOPS;
use crate::base::options::File;
use crate::host::apis::Model;
use crate::host::apis::python::{PACKAGES, Package};
use crate::model::launch::Location;
use crate::read::file_kind::FileKind;
use crate::read::project::{self, Project};
use crate::read::python::script::Script;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub(super) struct ModuleId(pub usize);

/// A part of a module's code.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct Place {
    pub module: ModuleId,
    pub range: TextRange,
}

/// A module whose functions are searched.
#[derive(Clone, Copy)]
pub(super) struct Root {
    pub module: ModuleId,
    /// It makes or imports handles. Otherwise it holds only launches that can be told by their form.
    pub has_handles: bool,
}

/// A text that holds a kernel holds one of these.
pub(super) const KERNEL_WORDS: [&str; 4] = ["__global__", "__kernel", "kernel void", ".entry"];

/// Whether a method's name is of several words, as `get_function` is. Any class may have a `build`.
pub(super) fn is_distinctive(word: &str) -> bool {
    word.trim_matches('_').contains('_')
}

struct Module<'a> {
    file: &'a File,
    name: Arc<str>,
    script: OnceLock<Script>,
    packages: OnceLock<Vec<&'static Package>>,
}

pub(super) struct Modules<'a> {
    modules: Vec<Module<'a>>,
    /// By the last part of the dotted name.
    by_stem: FxHashMap<&'a str, Vec<ModuleId>>,
    /// The names of all folders that hold Python, at any depth.
    folders: FxHashSet<&'a str>,
}

pub(super) fn is_python(file: &File) -> bool {
    FileKind::of(file).is_python()
}

/// `a/b` for both `a/b.py` and `a/b/__init__.py`.
pub(super) fn import_path(file_name: &str) -> &str {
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
            if FileKind::of_name(&file.name) == FileKind::Python {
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

    pub fn all(&self) -> impl Iterator<Item = ModuleId> + use<> {
        (0..self.modules.len()).map(ModuleId)
    }

    /// The modules that may launch, parsed.
    pub fn roots(&self, project: &Project<'_>, own_rows: &[Model]) -> Vec<Root> {
        // A method can be called on what another module made, so its word counts without its package's.
        let methods = PACKAGES.iter().flat_map(|package| [package.program_methods, package.kernel_methods]);
        let distinctive = methods.flatten().map(Model::word).filter(|word| is_distinctive(word));
        let calls: Vec<String> = distinctive.map(|word| format!(".{word}(")).collect();
        let mut words: Vec<&str> =
            calls.iter().map(String::as_str).chain(own_rows.iter().map(Model::word)).collect();
        // Much Python has an attribute `entry`, and all PTX names its target.
        words.extend(KERNEL_WORDS.map(|word| if word == ".entry" { ".target sm_" } else { word }));
        let calls_a_library = |module: ModuleId| {
            let file = self.file(module);
            let functions = |package: &&Package| package.functions.iter().chain(package.c_functions);
            let mut rows = self.packages(module).iter().flat_map(functions);
            project::holds(file, &words) || rows.any(|row| file.text.contains(row.word()))
        };

        let mut providers: Vec<ModuleId> = self.all().filter(|&module| calls_a_library(module)).collect();
        // The imports between each module that may use a handle and the nearest that makes one.
        let mut hops: FxHashMap<ModuleId, usize> = providers.iter().map(|&module| (module, 0)).collect();
        while !providers.is_empty() {
            let stem = |module: &ModuleId| project::base_name(import_path(&self.file(*module).name));
            let stems: FxHashSet<&str> = providers.iter().map(stem).collect();
            let importers: Vec<ModuleId> = self
                .all()
                .filter(|module| !hops.contains_key(module) && may_import(self.file(*module), &stems))
                .collect();
            project.map(&importers, |&module| _ = self.script(module));
            providers.clear();
            for module in importers {
                let nearest =
                    self.imported_by(module).iter().filter_map(|other| hops.get(other).copied()).min();
                if let Some(nearest) = nearest {
                    hops.insert(
                        module,
                        if self.only_passes_names_on(module) { nearest } else { nearest + 1 },
                    );
                    providers.push(module);
                }
            }
        }
        let has_handles = |module: ModuleId| hops.get(&module).is_some_and(|&hops| hops <= IMPORT_HOPS);
        let may_launch = |module: ModuleId| {
            !self.packages(module).is_empty()
                || (hops.contains_key(&module)
                    && !launch_forms(Body::Statements(&self.script(module).body)).is_empty())
        };
        let roots: Vec<Root> = self
            .all()
            .map(|module| Root { module, has_handles: has_handles(module) })
            .filter(|root| root.has_handles || may_launch(root.module))
            .collect();
        project.map(&roots, |root| _ = self.script(root.module));
        roots
    }

    /// As a package's `__init__.py` often does: imports, `__all__` and a docstring.
    fn only_passes_names_on(&self, module: ModuleId) -> bool {
        self.script(module).body.iter().all(|statement| match statement {
            Stmt::Import(_) | Stmt::ImportFrom(_) => true,
            Stmt::Assign(assignment) => assignment.value.is_list_expr() || assignment.value.is_tuple_expr(),
            Stmt::Expr(docstring) => docstring.value.is_string_literal_expr(),
            _ => false,
        })
    }

    /// The project's modules that a module imports anywhere.
    fn imported_by(&self, module: ModuleId) -> Vec<ModuleId> {
        let mut imports = Imports::default();
        imports.visit_body(&self.script(module).body);
        let paths = imports.0.iter().filter_map(|(level, name)| self.resolve(module, *level, name));
        paths.filter_map(|path| self.at(&path)).collect()
    }

    /// The module at exactly this path.
    pub fn at(&self, path: &str) -> Option<ModuleId> {
        let same_named = self.by_stem.get(project::base_name(path))?;
        same_named.iter().copied().find(|&module| import_path(&self.file(module).name) == path)
    }

    /// Whether a module or a package may be at this path.
    pub fn is_importable(&self, path: &str) -> bool {
        self.at(path).is_some() || self.folders.contains(project::base_name(path))
    }

    /// The launching packages that the file names anywhere.
    pub fn packages(&self, module: ModuleId) -> &[&'static Package] {
        let module = &self.modules[module.0];
        let is_named = |package: &&Package| project::holds(module.file, package.spellings);
        module.packages.get_or_init(|| PACKAGES.iter().filter(is_named).collect())
    }

    /// The path of the package or module that `from` imports, where `level` counts the leading dots.
    pub fn resolve(&self, from: ModuleId, level: u32, dotted_name: &str) -> Option<String> {
        let importer = &self.file(from).name;
        let ending = dotted_name.replace('.', "/");
        if level > 0 {
            return Some(project::join_path(importer, &("../".repeat(level as usize) + &ending)));
        }
        let same_named = self.by_stem.get(project::base_name(&ending)).map_or(&[][..], Vec::as_slice);
        let paths =
            same_named.iter().filter(|&&module| module != from).map(|&module| &self.file(module).name);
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

/// Each dotted name that may be a module, after its number of leading dots.
#[derive(Default)]
struct Imports(Vec<(u32, String)>);

impl StatementVisitor<'_> for Imports {
    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Import(import) => {
                for alias in &import.names {
                    let package = alias.name.split('.').next().unwrap_or_default();
                    self.0.extend([(0, alias.name.to_string()), (0, package.to_owned())]);
                }
            }
            Stmt::ImportFrom(import) => {
                let source = import.module.as_ref().map_or("", |name| name.as_str());
                self.0.push((import.level, source.to_owned()));
                for alias in &import.names {
                    self.0.push((
                        import.level,
                        format!("{source}.{}", alias.name).trim_start_matches('.').to_owned(),
                    ));
                }
            }
            _ => statement_visitor::walk_stmt(self, statement),
        }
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
