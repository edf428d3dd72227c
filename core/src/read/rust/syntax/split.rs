//! Cuts a list of tokens into items, so that each is parsed on its own and a body only when it is needed.

use proc_macro2::{Delimiter, TokenTree};

use super::{as_group, is_punct, is_word};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum ItemKind {
    /// A struct, a union or an enum.
    Data,
    Alias,
    Constant,
    Static,
    Use,
    ExternCrate,
    Function,
    Module,
    Impl,
    Trait,
    ExternBlock,
    MacroRules,
    MacroCall,
}

/// What the item that starts these tokens is, if one does.
pub(crate) fn kind(tokens: &[TokenTree]) -> Option<ItemKind> {
    let mut rest = &tokens[attributes_length(tokens)..];
    let mut is_extern = false;
    while let [first, after @ ..] = rest {
        rest = after;
        let word = match first {
            TokenTree::Ident(word) => word.to_string(),
            TokenTree::Literal(_) if is_extern => continue,
            TokenTree::Group(_) if is_extern => return Some(ItemKind::ExternBlock),
            TokenTree::Punct(punct) if punct.as_char() == ':' => return macro_call(after),
            _ => return None,
        };
        let name_follows = matches!(after.first(), Some(TokenTree::Ident(_)));
        match word.as_str() {
            "pub" if as_group(after.first(), Delimiter::Parenthesis).is_some() => rest = &after[1..],
            "pub" | "unsafe" | "safe" | "async" | "default" | "auto" if name_follows => {}
            "const"
                if ["fn", "unsafe", "extern", "async"].iter().any(|next| is_word(after.first(), next)) => {}
            "extern" => is_extern = true,
            "crate" if is_extern => return Some(ItemKind::ExternCrate),
            "struct" | "enum" => return Some(ItemKind::Data),
            "union" if name_follows => return Some(ItemKind::Data),
            "type" => return Some(ItemKind::Alias),
            "const" if name_follows => return Some(ItemKind::Constant),
            "static" if name_follows => return Some(ItemKind::Static),
            "use" => return Some(ItemKind::Use),
            "fn" => return Some(ItemKind::Function),
            "mod" => return Some(ItemKind::Module),
            "impl" => return Some(ItemKind::Impl),
            "trait" => return Some(ItemKind::Trait),
            "macro_rules" if is_punct(after.first(), '!') => return Some(ItemKind::MacroRules),
            "if" | "while" | "match" | "return" | "let" | "for" => return None,
            _ => return macro_call(after),
        }
    }
    None
}

/// Whether the rest of a path is followed by `!` and a group.
fn macro_call(tokens: &[TokenTree]) -> Option<ItemKind> {
    let mut rest = tokens;
    while is_punct(rest.first(), ':') {
        rest = &rest[1..];
        if matches!(rest.first(), Some(TokenTree::Ident(_))) {
            rest = &rest[1..];
        }
    }
    (is_punct(rest.first(), '!') && matches!(rest.get(1), Some(TokenTree::Group(_))))
        .then_some(ItemKind::MacroCall)
}

/// How many tokens the leading `#[..]` take.
pub(crate) fn attributes_length(tokens: &[TokenTree]) -> usize {
    let mut length = 0;
    while is_punct(tokens.get(length), '#') && as_group(tokens.get(length + 1), Delimiter::Bracket).is_some()
    {
        length += 2;
    }
    length
}

pub(crate) fn starts_with_inner_attribute(tokens: &[TokenTree]) -> bool {
    is_punct(tokens.first(), '#') && is_punct(tokens.get(1), '!') && tokens.len() > 2
}

/// How many tokens the first item takes, or for no `kind`, the first statement: at least one, if there is one.
pub(crate) fn length(tokens: &[TokenTree], kind: Option<ItemKind>) -> usize {
    let ends_with_braces =
        !matches!(kind, Some(ItemKind::Alias | ItemKind::Constant | ItemKind::Static | ItemKind::Use));
    let mut open_angles = 0usize;
    for (index, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Punct(punct) => match punct.as_char() {
                ';' => return index + 1,
                '<' if kind.is_some() => open_angles += 1,
                '>' if !is_punct(tokens[..index].last(), '-') => open_angles = open_angles.saturating_sub(1),
                _ => {}
            },
            TokenTree::Group(group)
                if group.delimiter() == Delimiter::Brace && ends_with_braces && open_angles == 0 =>
            {
                return index + 1;
            }
            _ => {}
        }
    }
    tokens.len()
}
