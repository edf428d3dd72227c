//! From Rust text to syntax, one item at a time.
//!
//! proc-macro2 makes the tokens and syn parses them. This folder keeps syn from recursing too deeply, keeps one
//! mistake from losing the rest of a file, and does what rustc does before it resolves names: `cfg` and
//! `macro_rules!`.

pub(crate) mod cfg;
pub(crate) mod depth;
pub(crate) mod macros;
pub(crate) mod sources;
pub(crate) mod split;

use proc_macro2::{Delimiter, Group, Ident, TokenTree};
use syn::ext::IdentExt;

/// An identifier without its `r#`.
pub(crate) fn name_of(ident: &Ident) -> String {
    ident.unraw().to_string()
}

pub(crate) fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|segment| name_of(&segment.ident)).unwrap_or_default()
}

pub(crate) fn is_punct(token: Option<&TokenTree>, wanted: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == wanted)
}

pub(crate) fn is_word(token: Option<&TokenTree>, wanted: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(word)) if word == wanted)
}

pub(crate) fn as_group(token: Option<&TokenTree>, delimiter: Delimiter) -> Option<&Group> {
    match token {
        Some(TokenTree::Group(group)) if group.delimiter() == delimiter => Some(group),
        _ => None,
    }
}

/// Visits every token at any depth, in no particular order of groups, with the token that follows it.
pub(crate) fn for_each_token(
    tokens: proc_macro2::TokenStream,
    mut visit: impl FnMut(&TokenTree, Option<&TokenTree>),
) {
    let mut pending = vec![tokens];
    while let Some(stream) = pending.pop() {
        let mut tokens = stream.into_iter().peekable();
        while let Some(token) = tokens.next() {
            visit(&token, tokens.peek());
            if let TokenTree::Group(group) = token {
                pending.push(group.stream());
            }
        }
    }
}
