//! The items of a file by name. Modules are looked into, and their paths ignored.

use proc_macro2::{TokenStream, TokenTree};
use rustc_hash::FxHashMap;

use super::guard;
use crate::diag::Diagnostic;

const DEEPEST_MODULE: usize = 32;

#[derive(Default)]
pub(super) struct Items {
    /// More than one definition of a name leaves it unknown.
    pub types: FxHashMap<String, Vec<syn::Item>>,
    pub constants: FxHashMap<String, Vec<syn::Expr>>,
    /// The structs and unions, in order.
    pub records: Vec<String>,
    pub functions: Vec<syn::Signature>,
}

impl Items {
    pub fn collect(&mut self, tokens: &TokenStream, diagnostics: &mut Vec<Diagnostic>) {
        self.module(tokens.clone(), 0, diagnostics);
    }

    fn module(&mut self, tokens: TokenStream, depth: usize, diagnostics: &mut Vec<Diagnostic>) {
        for tokens in guard::split(tokens) {
            if let (true, Some(TokenTree::Group(body))) =
                (guard::has_word(&tokens, "mod") && depth < DEEPEST_MODULE, tokens.last())
            {
                self.module(body.stream(), depth + 1, diagnostics);
                continue;
            }
            match guard::item(tokens) {
                Ok(item) => item.into_iter().for_each(|item| self.add(item)),
                Err(error) => diagnostics.push(*error),
            }
        }
    }

    fn add(&mut self, item: syn::Item) {
        let name = match &item {
            syn::Item::Struct(syn::ItemStruct { ident, .. })
            | syn::Item::Union(syn::ItemUnion { ident, .. }) => {
                self.records.push(ident.to_string());
                ident.to_string()
            }
            syn::Item::Enum(syn::ItemEnum { ident, .. }) | syn::Item::Type(syn::ItemType { ident, .. }) => {
                ident.to_string()
            }
            syn::Item::Const(constant) => {
                return self
                    .constants
                    .entry(constant.ident.to_string())
                    .or_default()
                    .push((*constant.expr).clone());
            }
            syn::Item::Fn(function) => {
                let is_marked = function.attrs.iter().any(|attribute| {
                    attribute.path().segments.last().is_some_and(|last| last.ident == "kernel")
                });
                return self
                    .functions
                    .extend((function.sig.abi.is_some() || is_marked).then(|| function.sig.clone()));
            }
            syn::Item::ForeignMod(block) => {
                let signature = |item: &syn::ForeignItem| match item {
                    syn::ForeignItem::Fn(function) => Some(function.sig.clone()),
                    // syn leaves a `safe fn` unparsed.
                    syn::ForeignItem::Verbatim(tokens) => {
                        let plain = tokens
                            .clone()
                            .into_iter()
                            .filter(|token| !matches!(token, TokenTree::Ident(word) if word == "safe"));
                        syn::parse2::<syn::ForeignItemFn>(plain.collect()).ok().map(|function| function.sig)
                    }
                    _ => None,
                };
                return self.functions.extend(block.items.iter().filter_map(signature));
            }
            _ => return,
        };
        self.types.entry(name).or_default().push(item);
    }
}
