//! What a path refers to: lexical scopes, imports, globs and crates, in rustc's order.
//!
//! It gives a definition, or says why there is none. A name that an unread file may define is never taken for a
//! built-in one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::program::{Binding, DataId, Definition, Glob, ImportPath, Program, ScopeId, Target};
use super::syntax::name_of;
use crate::base::limits;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Namespace {
    Type,
    Value,
    Macro,
}

/// Why a name has no definition. Of several reasons, the later one here is given.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) enum Absence {
    Undefined,
    /// A glob import or a macro that was not read may bring it.
    PerhapsUnseen,
    /// It is imported from something that was not read.
    Unseen,
    Ambiguous,
}

type Lookup = Result<Definition, Absence>;

/// The definition that the first segments of a path name. The rest are its associated items.
#[derive(Clone, Copy)]
pub(crate) struct Prefix {
    pub definition: Definition,
    pub length: usize,
}

/// A name in a scope, as seen from a module.
type Query = (ScopeId, Namespace, String, ScopeId);

pub(crate) struct Names<'p> {
    program: &'p Program<'p>,
    settled: FxHashMap<Query, Lookup>,
    /// The results of the outermost query so far. Where imports form a cycle, they hold only within that query.
    provisional: FxHashMap<Query, Lookup>,
    imports_in_progress: FxHashSet<*const ImportPath>,
    glob_sources: FxHashMap<*const ImportPath, Definition>,
    depth: usize,
}

impl<'p> Names<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        Self {
            program,
            settled: FxHashMap::default(),
            provisional: FxHashMap::default(),
            imports_in_progress: FxHashSet::default(),
            glob_sources: FxHashMap::default(),
            depth: 0,
        }
    }

    /// `namespace` is that of the last segment.
    pub fn resolve(
        &mut self,
        scope: ScopeId,
        path: &syn::Path,
        namespace: Namespace,
    ) -> Result<Prefix, Absence> {
        self.resolve_first(scope, path, path.segments.len(), namespace)
    }

    /// Like [`Self::resolve`], for the first `length` segments alone.
    pub fn resolve_first(
        &mut self,
        scope: ScopeId,
        path: &syn::Path,
        length: usize,
        namespace: Namespace,
    ) -> Result<Prefix, Absence> {
        let segments = path.segments.iter().take(length).map(|segment| name_of(&segment.ident)).collect();
        self.prefix(scope, &ImportPath { is_absolute: path.leading_colon.is_some(), segments }, namespace)
    }

    /// An item of the built-in library, such as `["std", "option", "Option"]`.
    pub fn built_in(&mut self, path: &[&str]) -> Option<Definition> {
        let mut definition = Definition::Module(ScopeId::LIBRARY);
        for name in path {
            let Definition::Module(module) = definition else { return None };
            definition = self.member(module, Namespace::Type, name, module).ok()?;
        }
        Some(definition)
    }

    fn prefix(&mut self, scope: ScopeId, path: &ImportPath, namespace: Namespace) -> Result<Prefix, Absence> {
        let program = self.program;
        let from = program.module_of(scope);
        let count = path.segments.len();
        let namespace_at = |index: usize| if index + 1 == count { namespace } else { Namespace::Type };
        let mut current = Err(Absence::Undefined);
        for (index, name) in path.segments.iter().enumerate() {
            let module = match current {
                _ if index == 0 => from,
                Ok(Definition::Module(module)) => module,
                Ok(definition) => {
                    if let Definition::Data(id) = definition
                        && let Ok(variant) = self.variant(id, name)
                    {
                        return Ok(Prefix { definition: variant, length: index + 1 });
                    }
                    return Ok(Prefix { definition, length: index });
                }
                // A crate that was not read may pass on one that is built in: `gpu::cudarc::driver::CudaSlice`.
                Err(absence) => {
                    current = self.built_in_crate(name).map_err(|_| absence.max(Absence::Unseen));
                    continue;
                }
            };
            current = match name.as_str() {
                "crate" => Ok(Definition::Module(program[scope].root)),
                "self" => Ok(Definition::Module(module)),
                "super" => program[module]
                    .parent
                    .map(|parent| Definition::Module(program.module_of(parent)))
                    .ok_or(Absence::Unseen),
                _ if index > 0 => self.in_module(module, namespace_at(index), name, from),
                _ if path.is_absolute => self.external_crate(name),
                _ => self.lexical(scope, namespace_at(index), name),
            };
        }
        current.map(|definition| Prefix { definition, length: count })
    }

    pub fn variant(&self, id: DataId, name: &str) -> Lookup {
        let syn::Data::Enum(data) = &self.program[id].syntax.data else { return Err(Absence::Undefined) };
        let index = data.variants.iter().position(|variant| variant.ident == name);
        index.map(|index| Definition::Variant(id, index)).ok_or(Absence::Undefined)
    }

    fn in_module(&mut self, module: ScopeId, namespace: Namespace, name: &str, from: ScopeId) -> Lookup {
        let found = self.member(module, namespace, name, from);
        if found.is_ok() || !self.program.is_built_in(module) {
            return found;
        }
        // The GPU crates are built in as one module each, which stands for all of their modules.
        let is_module_name =
            name.starts_with(|first: char| first.is_ascii_lowercase()) && !name.starts_with("cl_");
        if is_module_name && namespace == Namespace::Type && !self.program[module].prefix.starts_with("std::")
        {
            return Ok(Definition::Module(module));
        }
        Err(Absence::Unseen)
    }

    fn lexical(&mut self, scope: ScopeId, namespace: Namespace, name: &str) -> Lookup {
        let program = self.program;
        let module = program.module_of(scope);
        let mut absence = Absence::Undefined;
        for scope in program.ancestors(scope) {
            match self.member(scope, namespace, name, module) {
                Err(Absence::Undefined) => {}
                Err(Absence::PerhapsUnseen) => absence = Absence::PerhapsUnseen,
                settled => return settled,
            }
            if scope == module {
                break;
            }
        }
        if namespace == Namespace::Macro {
            return match program.macros_in_sight(scope, name).as_slice() {
                [only] => Ok(Definition::Macro(*only)),
                _ => Err(absence),
            };
        }
        if namespace == Namespace::Type
            && let Ok(found) = self.external_crate(name)
        {
            return Ok(found);
        }
        // With nothing unread in sight, a name that is defined nowhere is one whose `use` was not pasted.
        let fallbacks = ["prelude", "unimported"];
        for fallback in &fallbacks[..if absence == Absence::Undefined { 2 } else { 1 }] {
            if let Some(Definition::Module(module)) = self.built_in(&["std", fallback])
                && let Ok(found) = self.member(module, namespace, name, module)
            {
                return Ok(found);
            }
        }
        Err(absence)
    }

    fn built_in_crate(&mut self, name: &str) -> Lookup {
        self.member(ScopeId::LIBRARY, Namespace::Type, name, ScopeId::LIBRARY)
    }

    /// A project's crate goes by its folder's name, or for `candle-core` and the like, by what precedes `-core`.
    fn external_crate(&mut self, name: &str) -> Lookup {
        let crates = &self.program.crates;
        let mut namesakes =
            crates.iter().filter(|(folder, _)| folder == name || folder.strip_suffix("_core") == Some(name));
        // A workspace's crates often share a prefix that their folders leave out.
        let mut prefixed =
            crates.iter().filter(|(folder, _)| name.split_once('_').is_some_and(|(_, rest)| rest == folder));
        self.built_in_crate(name).or_else(|_| match (namesakes.next(), namesakes.next()) {
            (Some((_, root)), None) => Ok(Definition::Module(*root)),
            (None, _) if let (Some((_, root)), None) = (prefixed.next(), prefixed.next()) => {
                Ok(Definition::Module(*root))
            }
            _ => Err(Absence::Unseen),
        })
    }

    /// What `scope` itself declares or imports under `name`, of what the module `from` may see.
    fn member(&mut self, scope: ScopeId, namespace: Namespace, name: &str, from: ScopeId) -> Lookup {
        let is_within = self.program.ancestors(from).any(|outer| outer == self.program.module_of(scope));
        // All that `from` decides is whether private names count.
        let viewer = if is_within { scope } else { ScopeId::LIBRARY };
        let query = (scope, namespace, name.to_owned(), viewer);
        if let Some(known) = self.settled.get(&query).or_else(|| self.provisional.get(&query)) {
            return *known;
        }
        if self.depth >= limits::NESTING {
            return Err(Absence::Unseen);
        }
        self.provisional.insert(query.clone(), Err(Absence::Undefined));
        self.depth += 1;
        let found = self.search(scope, namespace, name, is_within);
        self.depth -= 1;
        if self.depth == 0 && self.imports_in_progress.is_empty() {
            self.provisional = FxHashMap::default();
            self.settled.insert(query, found);
        } else {
            self.provisional.insert(query, found);
        }
        found
    }

    fn search(&mut self, scope: ScopeId, namespace: Namespace, name: &str, sees_private: bool) -> Lookup {
        let declared = &self.program[scope];
        let mut found = Err(Absence::Undefined);
        let mut is_hidden = false;
        for binding in declared.names.get(name).into_iter().flatten() {
            let bound = self.bound(scope, binding, namespace);
            if binding.is_public || sees_private {
                found = either(found, bound);
            } else {
                is_hidden |= bound != Err(Absence::Undefined);
            }
        }
        if found != Err(Absence::Undefined) || is_hidden {
            return found;
        }
        for glob in declared.globs.iter().filter(|glob| glob.is_public || sees_private) {
            found = either(found, self.through_glob(scope, glob, namespace, name));
        }
        match found {
            Err(Absence::Undefined) if declared.is_open => Err(Absence::PerhapsUnseen),
            _ => found,
        }
    }

    fn bound(&mut self, scope: ScopeId, binding: &'p Binding, namespace: Namespace) -> Lookup {
        match &binding.target {
            Target::Item(definition) if self.is_in(*definition, namespace) => Ok(*definition),
            Target::Item(_) => Err(Absence::Undefined),
            Target::Broken => Err(Absence::Unseen),
            Target::Import(path) => match self.import(scope, path, namespace) {
                Ok(definition) => Ok(definition),
                // It names something, but in another namespace.
                Err(_)
                    if namespace != Namespace::Type && self.import(scope, path, Namespace::Type).is_ok() =>
                {
                    Err(Absence::Undefined)
                }
                Err(_)
                    if namespace == Namespace::Type && self.import(scope, path, Namespace::Value).is_ok() =>
                {
                    Err(Absence::Undefined)
                }
                Err(absence) => Err(absence.max(Absence::Unseen)),
            },
        }
    }

    fn is_in(&self, definition: Definition, namespace: Namespace) -> bool {
        match definition {
            Definition::Macro(_) => namespace == Namespace::Macro,
            Definition::Constant(_) | Definition::Function(_) => namespace == Namespace::Value,
            // A tuple struct is also its constructor.
            Definition::Data(id) if namespace == Namespace::Value => matches!(
                &self.program[id].syntax.data,
                syn::Data::Struct(data) if !matches!(data.fields, syn::Fields::Named(_))
            ),
            _ => namespace == Namespace::Type,
        }
    }

    fn import(&mut self, scope: ScopeId, path: &'p ImportPath, namespace: Namespace) -> Lookup {
        if !self.imports_in_progress.insert(path) {
            return Err(Absence::Undefined);
        }
        let prefix = self.prefix(scope, path, namespace);
        self.imports_in_progress.remove(&std::ptr::from_ref(path));
        let prefix = prefix?;
        if prefix.length == path.segments.len() { Ok(prefix.definition) } else { Err(Absence::Unseen) }
    }

    fn through_glob(&mut self, scope: ScopeId, glob: &'p Glob, namespace: Namespace, name: &str) -> Lookup {
        let key = std::ptr::from_ref(&glob.path);
        if self.imports_in_progress.contains(&key) {
            return Err(Absence::Undefined);
        }
        let source = match self.glob_sources.get(&key) {
            Some(known) => Ok(*known),
            None => self.import(scope, &glob.path, Namespace::Type),
        };
        self.glob_sources.extend(source.map(|source| (key, source)));
        let is_from_std = glob.path.segments.first().is_some_and(|first| first == "std" || first == "core");
        match source {
            Ok(Definition::Module(module)) => {
                self.member(module, namespace, name, self.program.module_of(scope))
            }
            Ok(Definition::Data(id)) => self.variant(id, name),
            // The parts of `std` that are not built in share no name with those that are.
            _ if is_from_std => Err(Absence::Undefined),
            _ => Err(Absence::PerhapsUnseen),
        }
    }
}

/// Joins what two bindings of one name say.
fn either(first: Lookup, second: Lookup) -> Lookup {
    match (first, second) {
        (Ok(first), Ok(second)) if first != second => Err(Absence::Ambiguous),
        (Err(Absence::Ambiguous), _) | (_, Err(Absence::Ambiguous)) => Err(Absence::Ambiguous),
        (Ok(found), _) | (_, Ok(found)) => Ok(found),
        (Err(first), Err(second)) => Err(first.max(second)),
    }
}
