//! Turns text into items without letting syn recurse too deeply, and without one mistake losing the rest.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::base::diagnostics::{Code, Fallible, Span, fail};
use crate::base::limits;

/// syn's frames are large, and a stack overflow traps in wasm.
const DEEPEST: usize = 64;

/// The token trees of a file.
pub(super) fn parse(text: &str) -> Fallible<TokenStream> {
    // Replacements of the same length keep every span true.
    let text = text.replace('\u{feff}', "   ").replace('\u{a0}', "  ").replace('\u{200b}', "   ");
    text.parse().or_else(|error: proc_macro2::LexError| {
        fail(
            Code::Syntax,
            Span::new(error.span().byte_range()),
            "a bracket, quote or comment is not closed, or a character is not Rust",
        )
    })
}

/// One item's tokens: up to a `;`, or to the braces that end it.
pub(super) fn split(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let (mut items, mut item) = (Vec::new(), Vec::new());
    let mut has_value = false;
    let mut angles = 0u32;
    for token in tokens {
        let mark = if let TokenTree::Punct(punct) = &token { punct.as_char() } else { ' ' };
        angles = if mark == '<' { angles + 1 } else { angles.saturating_sub(u32::from(mark == '>')) };
        has_value |= mark == '=' && angles == 0;
        let is_body = matches!(&token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
            && !has_value
            && angles == 0;
        item.push(token);
        if mark == ';' || is_body {
            items.push(std::mem::take(&mut item));
            (has_value, angles) = (false, 0);
        }
    }
    items.extend(Some(item).filter(|item| !item.is_empty()));
    items
}

/// Any token can make syn recurse (`&&&T`, `return return`, `1+1+1`), so each counts until a separator.
pub(super) fn check_depth(tokens: impl Iterator<Item = TokenTree>, outer: usize) -> Fallible<()> {
    let (mut run, mut open_angles) = (0, 0usize);
    for token in tokens {
        match &token {
            TokenTree::Punct(punct) if matches!(punct.as_char(), ',' | ';' | '#') => run = 0,
            TokenTree::Punct(punct) if matches!(punct.as_char(), '<' | '|') => open_angles += 1,
            TokenTree::Punct(punct) if punct.as_char() == '>' => open_angles = open_angles.saturating_sub(1),
            TokenTree::Punct(punct) if punct.as_char() == ':' => {}
            _ => run += 1,
        }
        let depth = outer + run / 2 + open_angles;
        if depth > DEEPEST {
            return fail(
                Code::Limit,
                Span::new(token.span().byte_range()),
                limits::exceeded("the nesting of Rust syntax", DEEPEST),
            );
        }
        if let TokenTree::Group(group) = token {
            check_depth(group.stream().into_iter(), depth + 1)?;
        }
    }
    Ok(())
}
