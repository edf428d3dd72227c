//! Each kind of item but macros: what it defines, and the scopes that it opens.

use std::cell::OnceCell;

use proc_macro2::TokenTree;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, UseTree};

use super::{Collector, Container, Error, Item, Place, parse};
use crate::base::limits;
use crate::read::project::join_path;
use crate::read::rust::program::{
    Alias, AliasId, Constant, ConstantId, Data, DataId, Definition, Function, FunctionId, Glob, ImportPath,
    Linkage, Owner, OwnerId, ScopeId, Target,
};
use crate::read::rust::syntax::cfg;
use crate::read::rust::syntax::depth::TooDeep;
use crate::read::rust::syntax::{for_each_token, is_punct, is_word, name_of};

impl Collector<'_, '_> {
    pub(super) fn data(
        &mut self,
        item: &mut Item<'_>,
        attributes: &[Attribute],
        place: &Place,
    ) -> Result<(), Error> {
        let syntax = parse(item.tokens, syn::DeriveInput::parse)?;
        self.define(&syntax.ident, Definition::Data(DataId(self.program.data.len())), item, place);
        let configured = std::mem::replace(&mut item.configured, self.program.config.apply(&[]));
        let attribute_macro = self.program.config.attribute_macro(attributes);
        self.program.data.push(Data { scope: place.scope, syntax, configured, attribute_macro });
        Ok(())
    }

    pub(super) fn alias(&mut self, item: &Item<'_>, place: &Place) -> Result<(), Error> {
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

    pub(super) fn constant(&mut self, item: &Item<'_>, place: &Place) -> Result<(), Error> {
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

    pub(super) fn function(&mut self, item: &Item<'_>, place: &Place) -> Result<(), Error> {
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

    pub(super) fn import(&mut self, item: &Item<'_>, place: &Place) -> Result<(), Error> {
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

    pub(super) fn module(&mut self, item: &Item<'_>, place: &Place) -> Result<(), Error> {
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

    /// An `impl`, a trait or an `extern` block.
    pub(super) fn container(&mut self, item: &Item<'_>, place: &Place) -> Result<(), Error> {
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
