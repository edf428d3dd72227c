//! Reads files into a [`Program`]: applies `cfg`, expands the macros that stand for items, and follows `mod`.
//!
//! It takes every file at once. One that no other names with `mod` is the root of a crate. An item that cannot be
//! parsed gets a diagnostic and keeps its name, so that nothing else is taken for it.

use std::cell::{Cell, OnceCell};

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use rustc_hash::{FxHashMap, FxHashSet};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Token, UseTree};

use super::library;
use super::program::{
    Alias, AliasId, Binding, Constant, ConstantId, Data, DataId, Definition, Function, FunctionId, Glob,
    ImportPath, Linkage, MacroDefinition, MacroId, Member, Owner, OwnerId, Program, Scope, ScopeId, Target,
};
use super::syntax::cfg::{self, Config, Configured, Truth};
use super::syntax::depth::{self, TooDeep};
use super::syntax::macros::{Failure, Macro};
use super::syntax::sources::Sources;
use super::syntax::split::{self, ItemKind};
use super::syntax::{as_group, for_each_token, is_punct, is_word, last_name, name_of};
use crate::base::diagnostics::{Code, Diagnostic, FileId};
use crate::base::limits;
use crate::read::project::{base_name, join_path};

/// A file's position in the list is its `FileId`.
#[derive(Clone, Copy)]
pub(super) struct SourceFile<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

pub(super) fn collect<'a>(files: &[SourceFile<'a>], config: Config) -> Program<'a> {
    let text_bytes: usize = files.iter().map(|file| file.text.len()).sum();
    let mut collector = Collector {
        program: Program {
            sources: Sources::default(),
            config,
            diagnostics: Vec::new(),
            files: Vec::new(),
            scopes: Vec::new(),
            data: Vec::new(),
            aliases: Vec::new(),
            constants: Vec::new(),
            functions: Vec::new(),
            owners: Vec::new(),
            macros: Vec::new(),
            members: FxHashMap::default(),
            macros_by_name: FxHashMap::default(),
            blocks: FxHashMap::default(),
            crates: Vec::new(),
        },
        files,
        by_name: files.iter().enumerate().map(|(index, file)| (file.name, index)).collect(),
        visited: FxHashSet::default(),
        postponed: Vec::new(),
        macro_budget: Cell::new(limits::MACRO_TOKENS + text_bytes),
    };
    let root = collector.new_scope(None, Some(""));
    for part in library::parts(|name| files.iter().any(|file| file.text.contains(name))) {
        collector.text(FileId::NOWHERE, part, &Place::root(root, ""));
    }
    let mut order: Vec<usize> = (0..files.len()).collect();
    crate::base::sort::by_key(&mut order, |&index| likeliness_as_root(files[index].name));
    for index in order {
        if !collector.visited.contains(&index) {
            collector.crate_root(index);
        }
    }
    while !collector.postponed.is_empty() {
        for (call, place) in std::mem::take(&mut collector.postponed) {
            let definition = collector.imported_macro(&call, &place);
            collector.expand(definition, &call, &place);
        }
    }
    collector.program
}

/// Lower for a file that is more likely to name others than to be named.
fn likeliness_as_root(path: &str) -> [u64; 2] {
    let folders = path.matches('/').count() as u64;
    match base_name(path) {
        "lib.rs" | "main.rs" => [0, folders],
        "mod.rs" => [1, 2 * folders - folders.min(1)],
        _ => [1, 2 * folders + 1],
    }
}

struct Collector<'a, 'f> {
    program: Program<'a>,
    files: &'f [SourceFile<'a>],
    by_name: FxHashMap<&'a str, usize>,
    visited: FxHashSet<usize>,
    macro_budget: Cell<usize>,
    /// The calls of macros that are not in sight by their text, and may be imported from a file that comes later.
    postponed: Vec<(syn::Macro, Place)>,
}

/// Where a list of items stands.
#[derive(Clone)]
struct Place {
    scope: ScopeId,
    container: Container,
    /// The folder of the file, which `include!` and `#[path]` start from.
    file_folder: String,
    /// The folder that holds the files of this module's modules.
    module_folder: String,
    depth: usize,
    is_in_macro: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Container {
    Module,
    /// Statements are among the items.
    Block,
    ExternBlock,
    Owner(OwnerId),
}

impl Place {
    fn root(scope: ScopeId, path: &str) -> Self {
        let folder = join_path(path, "..");
        Self {
            scope,
            container: Container::Module,
            file_folder: folder.clone(),
            module_folder: folder,
            depth: 0,
            is_in_macro: false,
        }
    }

    fn inside(&self, scope: ScopeId, container: Container) -> Self {
        Self { scope, container, depth: self.depth + 1, ..self.clone() }
    }
}

/// One item's tokens.
struct Item<'t> {
    tokens: &'t [TokenTree],
    configured: Configured,
    is_public: bool,
}

impl Item<'_> {
    fn body(&self) -> Option<&Group> {
        as_group(self.tokens.last(), Delimiter::Brace)
    }

    /// Without its body, or its last `;`.
    fn header(&self) -> &[TokenTree] {
        let is_ended = self.body().is_some() || is_punct(self.tokens.last(), ';');
        &self.tokens[..self.tokens.len() - usize::from(is_ended)]
    }

    fn with_empty_body(&self) -> Vec<TokenTree> {
        [self.header(), &[Group::new(Delimiter::Brace, TokenStream::new()).into()]].concat()
    }

    /// The word after the keyword.
    fn name(&self) -> Option<&Ident> {
        let keywords = ["struct", "enum", "union", "type", "const", "static", "fn", "mod", "trait", "mut"];
        self.tokens.windows(2).find_map(|pair| match pair {
            [TokenTree::Ident(first), TokenTree::Ident(name)]
                if keywords.iter().any(|word| first == word) && !keywords.iter().any(|word| name == word) =>
            {
                Some(name)
            }
            _ => None,
        })
    }
}

enum Error {
    Syntax(syn::Error),
    TooDeep(TooDeep),
}

fn parse<T>(tokens: &[TokenTree], parser: impl Parser<Output = T>) -> Result<T, Error> {
    depth::check(tokens).map_err(Error::TooDeep)?;
    parser.parse2(tokens.iter().cloned().collect()).map_err(Error::Syntax)
}

impl<'a> Collector<'a, '_> {
    fn new_scope(&mut self, parent: Option<ScopeId>, module_name: Option<&str>) -> ScopeId {
        let id = ScopeId(self.program.scopes.len());
        let mut prefix = parent.map(|parent| self.program[parent].prefix.clone()).unwrap_or_default();
        if let Some(name) = module_name.filter(|name| !name.is_empty()) {
            prefix = format!("{prefix}{name}::");
        }
        self.program.scopes.push(Scope {
            parent,
            root: parent.map_or(id, |parent| self.program[parent].root),
            is_module: module_name.is_some(),
            prefix,
            names: FxHashMap::default(),
            globs: Vec::new(),
            is_open: false,
        });
        id
    }

    fn crate_root(&mut self, index: usize) {
        let path = self.files[index].name;
        let root = self.new_scope(None, Some(""));
        if let Some(folder) = path.strip_suffix("src/lib.rs") {
            self.program.crates.push((base_name(folder.trim_end_matches('/')).replace('-', "_"), root));
        }
        self.file(index, &Place::root(root, path));
    }

    fn file(&mut self, index: usize, place: &Place) {
        self.visited.insert(index);
        self.text(FileId(index as u32), self.files[index].text, place);
    }

    fn text(&mut self, file: FileId, text: &'a str, place: &Place) {
        match self.program.sources.lex(file, text) {
            Ok(tokens) => {
                if file != FileId::NOWHERE {
                    self.program.files.push(tokens.clone());
                }
                self.items(tokens, place);
            }
            Err(error) => {
                self.program.diagnostics.push(*error);
                self.open(place.scope);
            }
        }
    }

    fn open(&mut self, scope: ScopeId) {
        self.program.scopes[scope.0].is_open = true;
    }

    fn report(&mut self, code: Code, span: proc_macro2::Span, message: impl Into<String>) {
        self.program.diagnostics.push(Diagnostic::error(code, self.program.sources.locate(span), message));
    }

    fn items(&mut self, stream: TokenStream, place: &Place) {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        let mut rest = tokens.as_slice();
        if let Some(first) = rest.first().filter(|_| place.depth > limits::NESTING) {
            self.report(Code::Limit, first.span(), limits::too_deep("modules, blocks and macros"));
            return self.open(place.scope);
        }
        while split::starts_with_inner_attribute(rest) {
            let attributes = parse(&rest[..3], Attribute::parse_inner).unwrap_or_default();
            // A crate that is only for the GPU, or only for one feature, is still what the user asks about.
            if self.program[place.scope].parent.is_some()
                && self.program.config.exists(&attributes) == Truth::No
            {
                return;
            }
            rest = &rest[3..];
        }
        while !rest.is_empty() {
            let kind = split::kind(rest);
            let (tokens, after) = rest.split_at(split::length(rest, kind));
            rest = after;
            match kind {
                Some(ItemKind::MacroCall) | None if place.container == Container::Block => {
                    self.blocks_in(tokens, place)
                }
                Some(kind) => self.item(kind, tokens, place),
                None if is_punct(tokens.first(), ';') => {}
                // A paste may be the inside of a function.
                None if is_word(tokens.first(), "let") => {}
                None => {
                    self.report(Code::Syntax, tokens[0].span(), "expected an item, such as `struct` or `fn`")
                }
            }
        }
    }

    /// Gives a scope to each block among these tokens that declares items.
    fn blocks_in(&mut self, tokens: &[TokenTree], place: &Place) {
        for (index, token) in tokens.iter().enumerate() {
            let TokenTree::Group(group) = token else { continue };
            // A macro's arguments need not be Rust. What is deeper than syn may go is never parsed.
            if is_punct(tokens[..index].last(), '!') || place.depth > limits::NESTING {
                continue;
            }
            let inner: Vec<TokenTree> = group.stream().into_iter().collect();
            if group.delimiter() == Delimiter::Brace && declares_items(&inner) {
                let scope = self.new_scope(Some(place.scope), None);
                self.program.blocks.insert((place.scope, self.program.sources.locate(group.span())), scope);
                self.items(group.stream(), &place.inside(scope, Container::Block));
            } else if inner.iter().any(|token| matches!(token, TokenTree::Group(_))) {
                self.blocks_in(&inner, &place.inside(place.scope, Container::Block));
            }
        }
    }

    fn item(&mut self, kind: ItemKind, tokens: &[TokenTree], place: &Place) {
        let (attributes, tokens) = tokens.split_at(split::attributes_length(tokens));
        let is_public = is_word(tokens.first(), "pub");
        let mut item = Item { tokens, configured: self.program.config.apply(&[]), is_public };
        let result = parse(attributes, Attribute::parse_outer).and_then(|attributes| {
            item.configured = self.program.config.apply(&attributes);
            match kind {
                _ if item.configured.exists == Truth::No => {
                    self.left_out(&item);
                    Ok(())
                }
                ItemKind::Data => self.data(&mut item, place),
                ItemKind::Alias => self.alias(&item, place),
                ItemKind::Constant | ItemKind::Static => self.constant(&item, place),
                ItemKind::Use | ItemKind::ExternCrate => self.import(&item, place),
                ItemKind::Function => self.function(&item, place),
                ItemKind::Module => self.module(&item, place),
                ItemKind::Impl | ItemKind::Trait | ItemKind::ExternBlock => self.container(&item, place),
                ItemKind::MacroRules => self.macro_rules(&item, place),
                ItemKind::MacroCall => self.macro_call(&item, place),
            }
        });
        match result {
            Ok(()) => return,
            Err(Error::Syntax(error)) => {
                // syn has no place for the end of the input.
                let span = if error.span().byte_range().is_empty() { tokens[0].span() } else { error.span() };
                self.report(Code::Syntax, span, error.to_string());
            }
            Err(Error::TooDeep(TooDeep(span))) => self.report(Code::Limit, span, depth::limit_message()),
        }
        match item.name() {
            Some(name) if !matches!(place.container, Container::Owner(_)) => {
                self.bind(place.scope, name_of(name), Target::Broken, is_public);
            }
            _ => self.open(place.scope),
        }
    }

    fn left_out(&mut self, item: &Item<'_>) {
        if item.configured.find("kernel").is_some()
            || may_declare_kernel(item.tokens.iter().cloned().collect())
        {
            let span = self.program.sources.locate(item.tokens[0].span());
            let message = "`cfg` leaves this out for the chosen host, and it may declare a kernel";
            self.program.diagnostics.push(Diagnostic::note(Code::CfgSwitch, span, message));
        }
    }

    fn bind(&mut self, scope: ScopeId, name: String, target: Target, is_public: bool) {
        if name != "_" {
            self.program.scopes[scope.0].names.entry(name).or_default().push(Binding { target, is_public });
        }
    }

    fn define(&mut self, name: &Ident, definition: Definition, item: &Item<'_>, place: &Place) {
        match place.container {
            Container::Owner(owner) => {
                self.program.members.entry(name_of(name)).or_default().push(Member { owner, definition });
            }
            _ => self.bind(place.scope, name_of(name), Target::Item(definition), item.is_public),
        }
    }

    fn data(&mut self, item: &mut Item<'_>, place: &Place) -> Result<(), Error> {
        let syntax = parse(item.tokens, syn::DeriveInput::parse)?;
        self.define(&syntax.ident, Definition::Data(DataId(self.program.data.len())), item, place);
        let configured = std::mem::replace(&mut item.configured, self.program.config.apply(&[]));
        self.program.data.push(Data { scope: place.scope, syntax, configured });
        Ok(())
    }

    fn alias(&mut self, item: &Item<'_>, place: &Place) -> Result<(), Error> {
        let parser = |input: ParseStream<'_>| {
            input.parse::<syn::Visibility>()?;
            input.parse::<syn::TraitItemType>()
        };
        let syntax = parse(item.tokens, parser)?;
        self.define(&syntax.ident, Definition::Alias(AliasId(self.program.aliases.len())), item, place);
        let ty = syntax.default.map(|(_, ty)| ty);
        self.program.aliases.push(Alias { scope: place.scope, generics: syntax.generics, ty });
        Ok(())
    }

    fn constant(&mut self, item: &Item<'_>, place: &Place) -> Result<(), Error> {
        let header = &item.tokens[..item.tokens.len() - usize::from(is_punct(item.tokens.last(), ';'))];
        let colon = header.iter().position(|token| is_punct(Some(token), ':'));
        let (Some(name), Some(colon)) = (item.name(), colon) else {
            return Err(Error::Syntax(syn::Error::new(header[0].span(), "expected a name, `:` and a type")));
        };
        let (ty, value) = split_type_from_value(&header[colon + 1..]);
        let ty = parse(ty, syn::Type::parse)?;
        // A value that cannot be read is unknown, and matters only where it is used.
        let value = parse(value, syn::Expr::parse).ok();
        let is_mutable = header[..colon].iter().any(|token| is_word(Some(token), "mut"));
        self.define(name, Definition::Constant(ConstantId(self.program.constants.len())), item, place);
        let is_static = header[..colon].iter().any(|token| is_word(Some(token), "static"));
        self.program.constants.push(Constant {
            name: name_of(name),
            scope: place.scope,
            ty,
            value,
            is_static,
            is_mutable,
        });
        self.blocks_in(&header[colon..], place);
        Ok(())
    }

    fn function(&mut self, item: &Item<'_>, place: &Place) -> Result<(), Error> {
        let is_noise = |token: &&TokenTree| is_word(Some(token), "safe") || is_word(Some(token), "default");
        let keyword = item.header().iter().position(|token| is_word(Some(token), "fn")).unwrap_or(0);
        let (qualifiers, rest) = item.header().split_at(keyword);
        let header: Vec<TokenTree> =
            qualifiers.iter().filter(|token| !is_noise(token)).chain(rest).cloned().collect();
        let parser = |input: ParseStream<'_>| {
            input.parse::<syn::Visibility>()?;
            input.parse::<syn::Signature>()
        };
        let signature = parse(&header, parser)?;
        let abi =
            signature.abi.as_ref().map(|abi| abi.name.as_ref().map(syn::LitStr::value).unwrap_or_default());
        let linkage = match abi {
            _ if item.configured.find("kernel").is_some() => Linkage::RustCudaKernel,
            Some(name) if name.ends_with("-kernel") => Linkage::Kernel,
            Some(name) if name != "Rust" => Linkage::Foreign,
            _ if place.container == Container::ExternBlock => Linkage::Foreign,
            _ => Linkage::Rust,
        };
        self.define(
            &signature.ident,
            Definition::Function(FunctionId(self.program.functions.len())),
            item,
            place,
        );
        self.program.functions.push(Function {
            scope: place.scope,
            owner: if let Container::Owner(owner) = place.container { Some(owner) } else { None },
            signature,
            body: item.body().cloned(),
            parsed_body: OnceCell::new(),
            linkage,
            is_from_macro: place.is_in_macro,
        });
        self.blocks_in(&item.tokens[item.header().len()..], place);
        Ok(())
    }

    fn import(&mut self, item: &Item<'_>, place: &Place) -> Result<(), Error> {
        // syn recurses at each `::` of a `use`.
        let mut colons = 0;
        for_each_token(item.tokens.iter().cloned().collect(), |token, next| {
            colons = if is_punct(Some(token), ',') { 0 } else { colons + usize::from(is_punct(next, ':')) };
        });
        if colons > 2 * limits::RUST_NESTING {
            return Err(Error::TooDeep(TooDeep(item.tokens[0].span())));
        }
        match parse(item.tokens, syn::Item::parse)? {
            syn::Item::Use(syntax) => {
                let path = ImportPath { is_absolute: syntax.leading_colon.is_some(), segments: Vec::new() };
                self.use_tree(&syntax.tree, path, item.is_public, place.scope);
            }
            syn::Item::ExternCrate(syntax) => {
                let name = syntax.rename.as_ref().map_or(&syntax.ident, |(_, name)| name);
                let path = match name_of(&syntax.ident) {
                    name if name == "self" => {
                        ImportPath { is_absolute: false, segments: vec!["crate".to_owned()] }
                    }
                    name => ImportPath { is_absolute: true, segments: vec![name] },
                };
                self.bind(place.scope, name_of(name), Target::Import(path), item.is_public);
            }
            _ => self.open(place.scope),
        }
        Ok(())
    }

    fn use_tree(&mut self, tree: &UseTree, mut path: ImportPath, is_public: bool, scope: ScopeId) {
        let (last, rename) = match tree {
            UseTree::Path(step) => {
                path.segments.push(name_of(&step.ident));
                return self.use_tree(&step.tree, path, is_public, scope);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.use_tree(tree, path.clone(), is_public, scope));
            }
            UseTree::Glob(_) => return self.program.scopes[scope.0].globs.push(Glob { path, is_public }),
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(name_of(&leaf.rename))),
        };
        if last != "self" || path.segments.is_empty() {
            path.segments.push(name_of(last));
        }
        let name = rename.or_else(|| path.segments.last().cloned()).unwrap_or_default();
        self.bind(scope, name, Target::Import(path), is_public);
    }

    fn module(&mut self, item: &Item<'_>, place: &Place) -> Result<(), Error> {
        let ident = parse(&item.with_empty_body(), syn::ItemMod::parse)?.ident;
        let name = name_of(&ident);
        let scope = self.new_scope(Some(place.scope), Some(&name));
        self.define(&ident, Definition::Module(scope), item, place);
        let first_macro = self.program.macros.len();
        let mut inner = place.inside(scope, Container::Module);
        inner.module_folder = join_path(&place.module_folder, &name);
        if let Some(body) = item.body() {
            self.items(body.stream(), &inner);
        } else {
            let stated = item.configured.find("path").and_then(cfg::string_value);
            let candidates = match &stated {
                Some(path) => vec![join_path(&place.file_folder, path)],
                None => {
                    vec![format!("{}.rs", inner.module_folder), format!("{}/mod.rs", inner.module_folder)]
                }
            };
            match candidates.iter().find_map(|path| self.unread_file(path)) {
                Some(index) => {
                    inner.file_folder = join_path(self.files[index].name, "..");
                    if stated.is_some() {
                        inner.module_folder = inner.file_folder.clone();
                    }
                    self.file(index, &inner);
                }
                None => self.open(scope),
            }
        }
        if item.configured.find("macro_use").is_some() {
            for definition in
                self.program.macros[first_macro..].iter_mut().filter(|other| other.scope == scope)
            {
                definition.scope = place.scope;
            }
        }
        Ok(())
    }

    fn unread_file(&self, path: &str) -> Option<usize> {
        self.by_name.get(path).copied().filter(|index| !self.visited.contains(index))
    }

    /// An `impl`, a trait or an `extern` block.
    fn container(&mut self, item: &Item<'_>, place: &Place) -> Result<(), Error> {
        let Some(body) = item.body() else { return Ok(()) };
        let id = OwnerId(self.program.owners.len());
        let scope = place.scope;
        let owner = match parse(&item.with_empty_body(), syn::Item::parse)? {
            syn::Item::Impl(syntax) => Some(Owner {
                scope,
                generics: syntax.generics,
                self_type: Some(*syntax.self_ty),
                implemented: syntax.trait_.map(|(_, path, _)| path),
            }),
            syn::Item::Trait(syntax) => {
                self.define(&syntax.ident, Definition::Trait(id), item, place);
                Some(Owner { scope, generics: syntax.generics, self_type: None, implemented: None })
            }
            syn::Item::ForeignMod(_) => None,
            _ => return Ok(()),
        };
        let container = if owner.is_some() { Container::Owner(id) } else { Container::ExternBlock };
        self.program.owners.extend(owner);
        self.items(body.stream(), &place.inside(scope, container));
        Ok(())
    }

    fn macro_rules(&mut self, item: &Item<'_>, place: &Place) -> Result<(), Error> {
        let [_, _, TokenTree::Ident(name), TokenTree::Group(body), ..] = item.tokens else { return Ok(()) };
        depth::check(item.tokens).map_err(Error::TooDeep)?;
        let id = MacroId(self.program.macros.len());
        let is_exported = item.configured.find("macro_export").is_some();
        let rules = Macro::new(body.stream());
        self.program.macros.push(MacroDefinition {
            scope: place.scope,
            is_exported,
            rules,
            tokens: body.clone(),
        });
        self.program.macros_by_name.entry(name_of(name)).or_default().push(id);
        if is_exported {
            self.bind(
                self.program[place.scope].root,
                name_of(name),
                Target::Item(Definition::Macro(id)),
                true,
            );
        }
        Ok(())
    }

    fn macro_call(&mut self, item: &Item<'_>, place: &Place) -> Result<(), Error> {
        let parser = |input: ParseStream<'_>| {
            let call = input.parse::<syn::Macro>()?;
            input.parse::<Option<Token![;]>>()?;
            Ok(call)
        };
        let call = parse(item.tokens, parser)?;
        let name = last_name(&call.path);
        if name == "include"
            && let Ok(path) = call.parse_body::<syn::LitStr>()
            && let Some(index) = self.unread_file(&join_path(&place.file_folder, &path.value()))
        {
            self.file(index, &place.inside(place.scope, place.container));
            return Ok(());
        }
        // Items are read in order, so the last definition is the one in force.
        match self.program.macros_in_sight(place.scope, &name).pop() {
            Some(definition) => self.expand(Some(definition), &call, place),
            None => self.postponed.push((call, place.clone())),
        }
        Ok(())
    }

    /// Imports are not resolved yet, so this is the only macro of the call's name, if a path or a `use` may lead to it.
    fn imported_macro(&self, call: &syn::Macro, place: &Place) -> Option<MacroId> {
        let name = last_name(&call.path);
        let scope = &self.program[place.scope];
        let may_be_imported =
            call.path.segments.len() > 1 || scope.names.contains_key(&name) || !scope.globs.is_empty();
        match self.program.macros_by_name.get(&name)?.as_slice() {
            [only] if may_be_imported => Some(*only),
            _ => None,
        }
    }

    fn expand(&mut self, definition: Option<MacroId>, call: &syn::Macro, place: &Place) {
        let span = self.program.sources.span_of(&call.path);
        match definition.map(|id| (id, self.program[id].rules.expand(&call.tokens, &self.macro_budget))) {
            Some((id, Ok(tokens))) => {
                let mut inner = place.inside(place.scope, place.container);
                inner.is_in_macro |= !self.program.is_built_in(self.program[id].scope);
                return self.items(tokens.into_iter().collect(), &inner);
            }
            Some((_, Err(Failure::Limit))) => {
                let limit = format!("{} tokens and {} levels", limits::MACRO_TOKENS, limits::RUST_NESTING);
                let message = limits::exceeded("what macros expand to", limit);
                self.program.diagnostics.push(Diagnostic::error(Code::Limit, span, message));
            }
            _ if may_declare_kernel(call.tokens.clone()) => {
                let message =
                    format!("`{}!` could not be expanded, and may declare a kernel", last_name(&call.path));
                let warning = Diagnostic::warning(Code::Unsupported, span, message);
                self.program
                    .diagnostics
                    .push(warning.with_help("paste its definition, or the output of `cargo expand`"));
            }
            _ => {}
        }
        self.open(place.scope);
    }
}

fn may_declare_kernel(tokens: TokenStream) -> bool {
    let mut is_found = false;
    for_each_token(tokens, |token, next| {
        let is_marker = is_word(Some(token), "kernel") && next.is_none();
        is_found |= is_marker || (is_word(Some(token), "extern") && !is_word(next, "crate"));
    });
    is_found
}

fn declares_items(block: &[TokenTree]) -> bool {
    let mut rest = block;
    while !rest.is_empty() {
        if split::kind(rest).is_some_and(|kind| kind != ItemKind::MacroCall) {
            return true;
        }
        rest = &rest[split::length(rest, None)..];
    }
    false
}

/// Cuts `TYPE = VALUE` at the first `=` outside angle brackets.
fn split_type_from_value(tokens: &[TokenTree]) -> (&[TokenTree], &[TokenTree]) {
    let mut open_angles = 0usize;
    for (index, token) in tokens.iter().enumerate() {
        if is_punct(Some(token), '<') {
            open_angles += 1;
        } else if is_punct(Some(token), '>') && !is_punct(tokens[..index].last(), '-') {
            open_angles = open_angles.saturating_sub(1);
        } else if is_punct(Some(token), '=') && open_angles == 0 {
            return (&tokens[..index], &tokens[index + 1..]);
        }
    }
    (tokens, &[])
}
