//! Reads files into a [`Program`]: applies `cfg`, expands the macros that stand for items, and follows `mod`.
//!
//! It takes every file at once. One that no other names with `mod` is the root of a crate. An item that cannot be
//! parsed gets a diagnostic and keeps its name, so that nothing else is taken for it.

mod items;
mod macros;

use macros::may_declare_kernel;
use std::cell::Cell;

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use rustc_hash::{FxHashMap, FxHashSet};
use syn::Attribute;
use syn::parse::Parser;

use super::library;
use super::program::{Binding, Definition, Member, OwnerId, Program, Scope, ScopeId, Target};
use super::syntax::cfg::{Config, Configured, Truth};
use super::syntax::depth::{self, TooDeep};
use super::syntax::sources::Sources;
use super::syntax::split::{self, ItemKind};
use super::syntax::{as_group, is_punct, is_word, name_of};
use crate::base::diagnostics::{Code, Diagnostic, FileId};
use crate::base::limits;
use crate::read::project::{base_name, join_path};

/// A file's position in the list is its `FileId`.
#[derive(Clone, Copy)]
pub(crate) struct SourceFile<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

pub(crate) fn collect<'a>(files: &[SourceFile<'a>], config: Config) -> Program<'a> {
    let mut roots: Vec<usize> = (0..files.len()).collect();
    crate::base::sort::by_key(&mut roots, |&index| likeliness_as_root(files[index].name));
    collect_from(files, roots, config).0
}

/// The one crate whose root is the first file, and the positions of the files that it is made of.
pub(super) fn collect_crate<'a>(files: &[SourceFile<'a>], config: Config) -> (Program<'a>, FxHashSet<usize>) {
    collect_from(files, vec![0], config)
}

fn collect_from<'a>(
    files: &[SourceFile<'a>],
    roots: Vec<usize>,
    config: Config,
) -> (Program<'a>, FxHashSet<usize>) {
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
    for index in roots {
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
    (collector.program, collector.visited)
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
        if let Some(first) = rest.first()
            && place.depth > limits::NESTING
        {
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
                ItemKind::Data => self.data(&mut item, &attributes, place),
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
            let message = "`cfg` leaves this out for the chosen target, and it may declare a kernel";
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

    fn unread_file(&self, path: &str) -> Option<usize> {
        self.by_name.get(path).copied().filter(|index| !self.visited.contains(index))
    }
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
