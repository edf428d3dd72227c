//! The names that a skipped group declares. In another build they may hide, overload or specialize those that are read.
//!
//! The group's macros are not expanded and it need not be valid here, so this goes by brackets and does not parse.

use crate::read::cxx::token::{Symbol, Token};

/// Which braces are open after the tokens that have been read.
#[derive(Default)]
pub(super) struct Nesting {
    counted_tokens: usize,
    /// The braces that are open, from the first that is no namespace's.
    depth: usize,
}

impl Nesting {
    /// Whether `tokens` end between two declarations of a namespace. Each call has those of the last, and more.
    pub fn is_between_declarations(&mut self, tokens: &[Token<'_>]) -> bool {
        for position in self.counted_tokens..tokens.len() {
            match tokens[position].text() {
                "{" if self.depth > 0 || !opens_namespace(&tokens[..position]) => self.depth += 1,
                "}" => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
        self.counted_tokens = tokens.len();
        self.depth == 0 && tokens.last().is_none_or(|last| matches!(last.text(), ";" | "{" | "}"))
    }
}

/// Whether a `{` after these tokens is that of `namespace a::b` or of `extern "C"`.
fn opens_namespace(before: &[Token<'_>]) -> bool {
    let mut head = before.iter().rev().take_while(|token| token.is_word() || token.is("::"));
    head.any(|token| token.is("namespace")) || matches!(before, [.., keyword, _] if keyword.is("extern"))
}

pub(super) struct Declaration<'a> {
    pub name: Symbol<'a>,
    pub is_template: bool,
}

/// Those that a type or a constant could depend on.
pub(super) fn declarations<'a>(text: &[Token<'a>]) -> Vec<Declaration<'a>> {
    let mut found = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    for (position, token) in text.iter().enumerate() {
        let head = &text[start..position];
        match token.text() {
            "{" if depth == 0 && opens_namespace(head) => start = position + 1,
            "{" | ";" if depth == 0 => {
                found.extend(declaration(head, token.is("{")));
                depth += usize::from(token.is("{"));
                start = position + 1;
            }
            "{" => depth += 1,
            "}" => {
                depth = depth.saturating_sub(1);
                start = position + 1;
                // `typedef struct {..} Name;`
                if let (0, [name, end, ..]) = (depth, &text[start..])
                    && name.is_word()
                    && end.is(";")
                {
                    found.push(Declaration { name: name.symbol, is_template: false });
                }
            }
            _ => {}
        }
    }
    found
}

/// `head` is a declaration up to its `{` or its `;`.
fn declaration<'a>(head: &[Token<'a>], has_body: bool) -> Option<Declaration<'a>> {
    let has = |text: &str| head.iter().any(|token| token.is(text));
    let is_template = head.first()?.is("template");
    let is_instantiation = head.windows(2).any(|pair| pair[0].is("template") && !pair[1].is("<"));
    if is_instantiation || has("__global__") || has("namespace") {
        return None;
    }
    let mut words = Vec::new();
    let mut depth = 0_usize;
    for token in head {
        let follows_operator = || words.last().is_some_and(|word: &Token<'a>| takes_operand(word.text()));
        match token.text() {
            "<" => depth += 1,
            "(" if depth > 0 || follows_operator() => depth += 1,
            ">" | ")" => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            // A plain function's definition gives no constant, and its callers are not worth a doubt.
            "(" if has_body && !has("constexpr") && !has("consteval") => return None,
            "(" | "[" | "=" | ":" => break,
            _ if token.is_word() && !token.is("final") => words.push(*token),
            _ => {}
        }
    }
    words.retain(|word| !takes_operand(word.text()));
    // One word alone is a macro. `struct S;` changes nothing.
    let [.., keyword, name] = words[..] else { return None };
    let is_class_key = |word: Token<'a>| matches!(word.text(), "struct" | "class" | "union" | "enum");
    let is_forward = is_class_key(keyword) && !has_body && !is_template;
    let is_named = !is_class_key(name) && !name.is("operator") && !name.is("void");
    (is_named && !is_forward).then_some(Declaration { name: name.symbol, is_template })
}

fn takes_operand(word: &str) -> bool {
    matches!(word, "__attribute__" | "__declspec" | "__align__" | "alignas" | "decltype")
}
