//! The items of a file by name. Modules are looked into, and their paths ignored.
//!
//! syn reads types, constants and attributes. Its grammar of whole items and statements would double the
//! download, so the few words around them are read here.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use rustc_hash::FxHashMap;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, DeriveInput, Expr, Generics, Token, Type};

use super::{guard, span_of};
use crate::base::diagnostics::{Code, Diagnostic, Span};

const DEEPEST_MODULE: usize = 32;

pub(super) enum Definition {
    Data(DeriveInput),
    Alias(Generics, Type),
}

pub(super) struct Signature {
    pub name: Ident,
    /// The string after `extern`.
    pub abi: String,
    pub params: Vec<(Option<String>, Span, Type)>,
}

#[derive(Default)]
pub(super) struct Items {
    /// More than one definition of a name leaves it unknown.
    pub types: FxHashMap<String, Vec<Definition>>,
    pub constants: FxHashMap<String, Vec<Expr>>,
    /// The structs and unions, in order.
    pub records: Vec<String>,
    pub functions: Vec<Signature>,
}

impl Items {
    /// `in_extern_block` makes every function an `extern` one.
    pub fn collect(
        &mut self,
        tokens: TokenStream,
        depth: usize,
        in_extern_block: bool,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        for mut item in guard::split(tokens) {
            while let [TokenTree::Punct(hash), TokenTree::Punct(bang), TokenTree::Group(_), ..] = &item[..]
                && (hash.as_char(), bang.as_char()) == ('#', '!')
            {
                item.drain(..3);
            }
            let word = |token: &TokenTree| {
                if let TokenTree::Ident(word) = token { word.to_string() } else { String::new() }
            };
            let is_keyword =
                |token: &TokenTree| !["", "pub", "unsafe", "safe", "extern"].contains(&word(token).as_str());
            let at = item
                .iter()
                .position(|token| word(token) == "fn")
                .filter(|&at| item[..at].iter().all(|token| !is_keyword(token) || word(token) == "const"));
            let at = at.or_else(|| item.iter().position(is_keyword)).unwrap_or(0);
            let is_extern = in_extern_block || item.iter().any(|token| word(token) == "extern");
            let body = item
                .last()
                .and_then(|last| if let TokenTree::Group(group) = last { Some(group.clone()) } else { None });
            let keyword = item.get(at).map(word).unwrap_or_default();
            match (keyword.as_str(), body.filter(|group| group.delimiter() == Delimiter::Brace)) {
                ("struct" | "union" | "enum" | "type" | "const" | "fn", body) => {
                    item.truncate(item.len() - usize::from(keyword == "fn" && body.is_some()));
                    let parse = |input: ParseStream<'_>| self.item(input, &keyword, is_extern);
                    match guard::check_depth(item.iter().cloned(), 0)
                        .map(|()| parse.parse2(item.into_iter().collect()))
                    {
                        Ok(read) => diagnostics.extend(read.err().map(|error| {
                            Diagnostic::error(
                                Code::Syntax,
                                Span::new(error.span().byte_range()),
                                error.to_string(),
                            )
                        })),
                        Err(error) => diagnostics.push(*error),
                    }
                }
                (_, Some(body))
                    if depth < DEEPEST_MODULE
                        && (keyword == "mod" || (is_extern && !item.iter().any(is_keyword))) =>
                {
                    self.collect(body.stream(), depth + 1, keyword != "mod", diagnostics);
                }
                _ => {}
            }
        }
    }

    fn item(&mut self, input: ParseStream<'_>, keyword: &str, is_extern: bool) -> syn::Result<()> {
        if matches!(keyword, "struct" | "union" | "enum") {
            let data: DeriveInput = input.parse()?;
            self.records.extend((keyword != "enum").then(|| data.ident.to_string()));
            self.types.entry(data.ident.to_string()).or_default().push(Definition::Data(data));
            return Ok(());
        }
        let is_kernel = |attribute: &Attribute| {
            attribute.path().segments.last().is_some_and(|last| last.ident == "kernel")
        };
        let is_marked = input.call(Attribute::parse_outer)?.iter().any(is_kernel);
        let mut abi = String::new();
        loop {
            match input.parse()? {
                TokenTree::Ident(word) if word == keyword => break,
                TokenTree::Literal(text) => abi = text.to_string().replace('"', ""),
                _ => {}
            }
        }
        let (name, generics) = (input.call(Ident::parse_any)?, input.parse::<Generics>()?);
        match keyword {
            "fn" if is_extern || is_marked => {
                let list;
                syn::parenthesized!(list in input);
                let params = list.parse_terminated(parameter, Token![,])?.into_iter().flatten().collect();
                self.functions.push(Signature { name, abi, params });
            }
            "type" if input.parse::<Token![=]>().is_ok() => self
                .types
                .entry(name.to_string())
                .or_default()
                .push(Definition::Alias(generics, input.parse()?)),
            // A constant that is more than arithmetic has no bearing on a layout.
            "const" => {
                let value = input
                    .parse::<Token![:]>()
                    .and_then(|_| input.parse::<Type>())
                    .and_then(|_| input.parse::<Token![=]>())
                    .and_then(|_| input.parse());
                self.constants
                    .entry(name.to_string())
                    .or_default()
                    .extend(value.ok().filter(|_| input.peek(Token![;])));
            }
            _ => {}
        }
        input.parse::<TokenStream>().map(drop)
    }
}

/// None for `...`.
fn parameter(input: ParseStream<'_>) -> syn::Result<Option<(Option<String>, Span, Type)>> {
    input.call(Attribute::parse_outer)?;
    if input.parse::<Option<Token![...]>>()?.is_some() {
        return Ok(None);
    }
    let (start, mut name) = (Span::new(input.span().byte_range()), None);
    while input.parse::<Option<Token![:]>>()?.is_none() {
        name =
            if let TokenTree::Ident(word) = input.parse()? { Some(word.unraw().to_string()) } else { None };
    }
    let ty: Type = input.parse()?;
    Ok(Some((name.filter(|name| name != "_"), start.to(span_of(&ty)), ty)))
}
