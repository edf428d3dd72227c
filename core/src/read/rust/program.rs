//! The items of one or more crates, by scope. `collect` fills this in, and nothing changes it afterwards.
//!
//! Items keep their syntax. What a name or a type in them means is worked out later, on demand.

use std::cell::OnceCell;
use std::ops::Index;

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use rustc_hash::FxHashMap;

use super::syntax::cfg::{Config, Configured};
use super::syntax::depth;
use super::syntax::macros::Macro;
use super::syntax::sources::Sources;
use crate::base::diagnostics::{Diagnostic, Span};

macro_rules! ids {
    ($($id:ident => $list:ident: $item:ty,)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub(crate) struct $id(pub usize);

        impl Index<$id> for Program<'_> {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0]
            }
        }
    )*};
}

ids! {
    ScopeId => scopes: Scope,
    DataId => data: Data,
    AliasId => aliases: Alias,
    ConstantId => constants: Constant,
    FunctionId => functions: Function,
    OwnerId => owners: Owner,
    MacroId => macros: MacroDefinition,
}

pub(crate) struct Program<'a> {
    pub sources: Sources<'a>,
    pub config: Config,
    pub diagnostics: Vec<Diagnostic>,
    /// The tokens of each of the project's files.
    pub files: Vec<TokenStream>,
    pub scopes: Vec<Scope>,
    pub data: Vec<Data>,
    pub aliases: Vec<Alias>,
    pub constants: Vec<Constant>,
    pub functions: Vec<Function>,
    pub owners: Vec<Owner>,
    pub macros: Vec<MacroDefinition>,
    /// The items of every `impl` and trait, by name.
    pub members: FxHashMap<String, Vec<Member>>,
    pub macros_by_name: FxHashMap<String, Vec<MacroId>>,
    /// The scopes of the blocks that declare items, by the scope around them and the place of their braces.
    pub blocks: FxHashMap<(ScopeId, Span), ScopeId>,
    /// The project's library crates, under the names of their folders.
    pub crates: Vec<(String, ScopeId)>,
}

impl ScopeId {
    /// Its modules are the built-in crates.
    pub const LIBRARY: Self = Self(0);
}

/// A module, or a block that declares items.
pub(crate) struct Scope {
    /// None for the root of a crate.
    pub parent: Option<ScopeId>,
    pub root: ScopeId,
    pub is_module: bool,
    /// The modules that lead to it from the root, each followed by `::`.
    pub prefix: String,
    pub names: FxHashMap<String, Vec<Binding>>,
    pub globs: Vec<Glob>,
    /// A file or a macro that was not read may declare more names in it.
    pub is_open: bool,
}

pub(crate) struct Binding {
    pub target: Target,
    pub is_public: bool,
}

pub(crate) enum Target {
    Item(Definition),
    Import(ImportPath),
    /// An item that could not be parsed.
    Broken,
}

pub(crate) struct Glob {
    pub path: ImportPath,
    pub is_public: bool,
}

#[derive(Clone, Default)]
pub(crate) struct ImportPath {
    /// It starts with `::`, so with the name of a crate.
    pub is_absolute: bool,
    pub segments: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Definition {
    Module(ScopeId),
    Data(DataId),
    Variant(DataId, usize),
    Alias(AliasId),
    Trait(OwnerId),
    Constant(ConstantId),
    Function(FunctionId),
    Macro(MacroId),
}

/// A struct, a union or an enum.
pub(crate) struct Data {
    pub scope: ScopeId,
    pub syntax: syn::DeriveInput,
    pub configured: Configured,
    /// One that may rewrite it.
    pub attribute_macro: Option<String>,
}

pub(crate) struct Alias {
    pub scope: ScopeId,
    pub generics: syn::Generics,
    /// None in a trait.
    pub ty: Option<syn::Type>,
}

/// A `const` or a `static`.
pub(crate) struct Constant {
    pub name: String,
    pub scope: ScopeId,
    pub ty: syn::Type,
    /// None where it has none, or where it cannot be parsed.
    pub value: Option<syn::Expr>,
    pub is_static: bool,
    pub is_mutable: bool,
}

pub(crate) struct Function {
    pub scope: ScopeId,
    pub owner: Option<OwnerId>,
    pub signature: syn::Signature,
    pub body: Option<Group>,
    pub parsed_body: OnceCell<Option<syn::Block>>,
    pub linkage: Linkage,
    pub is_from_macro: bool,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Linkage {
    Rust,
    /// `extern "C"`, or in an `extern` block: the prototype of a kernel, as its launcher sees it.
    Foreign,
    /// `extern "ptx-kernel"` or `extern "gpu-kernel"`.
    Kernel,
    /// `#[kernel]`.
    RustCudaKernel,
}

/// An `impl` or a trait.
pub(crate) struct Owner {
    pub scope: ScopeId,
    pub generics: syn::Generics,
    /// None for a trait.
    pub self_type: Option<syn::Type>,
    pub implemented: Option<syn::Path>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub owner: OwnerId,
    pub definition: Definition,
}

pub(crate) struct MacroDefinition {
    /// Where its name is in sight: where it is defined, or further out through `#[macro_use]`.
    pub scope: ScopeId,
    pub is_exported: bool,
    pub rules: Macro,
    pub tokens: Group,
}

impl Program<'_> {
    pub fn span(&self, ident: &Ident) -> Span {
        self.sources.locate(ident.span())
    }

    pub fn is_built_in(&self, scope: ScopeId) -> bool {
        self[scope].root == ScopeId::LIBRARY
    }

    /// `scope`, and then each scope around it.
    pub fn ancestors(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    pub fn module_of(&self, scope: ScopeId) -> ScopeId {
        self.ancestors(scope).find(|&scope| self[scope].is_module).unwrap_or(scope)
    }

    /// The macros of this name in the nearest scope that has any; failing that, the exported ones.
    pub fn macros_in_sight(&self, scope: ScopeId, name: &str) -> Vec<MacroId> {
        let namesakes = || self.macros_by_name.get(name).into_iter().flatten().copied();
        for scope in self.ancestors(scope) {
            let found: Vec<MacroId> = namesakes().filter(|&id| self[id].scope == scope).collect();
            if !found.is_empty() {
                return found;
            }
        }
        namesakes().filter(|&id| self[id].is_exported).collect()
    }
}

impl Function {
    /// Its body, parsed at the first call. None if it has none, or one that syn cannot read.
    pub fn block(&self) -> Option<&syn::Block> {
        let parse = || {
            let tokens = [TokenTree::Group(self.body.clone()?)];
            depth::check(&tokens).ok()?;
            syn::parse2(tokens.into_iter().collect()).ok()
        };
        self.parsed_body.get_or_init(parse).as_ref()
    }
}
