//! Refuses tokens on which syn would recurse too deeply: its frames are large, and a stack overflow traps in wasm.
//!
//! Brackets are not all that nests. So do `&&&T`, `A<B<C>>`, `a = b = c` and `|x| |y| z`. Chains such as
//! `a + b + c` are parsed in a loop, but give a tree that is as high as they are long. Both measures are
//! estimated from above, and start again wherever a list moves on to its next element.

use proc_macro2::{Delimiter, Spacing, TokenTree};

use super::{as_group, is_punct, is_word};
use crate::base::limits;

/// Keywords after which syn starts on another expression, type or pattern before it finishes this one.
const NESTING_KEYWORDS: &[&str] =
    &["return", "break", "yield", "become", "if", "match", "while", "for", "let", "dyn", "impl", "fn", "box"];
/// Other words after which an operator is a prefix.
const PREFIX_KEYWORDS: &[&str] = &["mut", "const", "move", "async", "static", "in"];

/// The token at which a limit was passed.
pub(crate) struct TooDeep(pub proc_macro2::Span);

pub(crate) fn check(tokens: &[TokenTree]) -> Result<(), TooDeep> {
    height(tokens, 0).map(drop)
}

pub(crate) fn limit_message() -> String {
    let limit =
        format!("{} levels, and {} tokens in one chain", limits::RUST_NESTING, limits::RUST_CHAIN_TOKENS);
    limits::exceeded("the nesting of Rust syntax", limit)
}

/// What is open since the last separator.
#[derive(Default)]
struct Element {
    prefixes: usize,
    angles: usize,
    in_closure_parameters: bool,
    length: usize,
    highest_group: usize,
}

/// An upper bound on the height of the tokens' tree, given that syn is already `depth` levels down.
fn height(tokens: &[TokenTree], depth: usize) -> Result<usize, TooDeep> {
    let mut element = Element::default();
    let mut highest = 0;
    let mut is_prefix = true;
    for (index, token) in tokens.iter().enumerate() {
        let previous = index.checked_sub(1).map(|index| &tokens[index]);
        if element.ends_before(previous, token) {
            element = Element::default();
        }
        element.length += 1;
        match token {
            TokenTree::Punct(punct) => {
                let was_in_parameters = element.in_closure_parameters;
                element.add_operator(punct.as_char(), previous, &tokens[index + 1..], is_prefix);
                // The second half of `a && b` or `a || b` starts nothing.
                let is_first_half = !is_prefix
                    && !was_in_parameters
                    && punct.spacing() == Spacing::Joint
                    && matches!(punct.as_char(), '&' | '|')
                    && !is_punct(previous, punct.as_char())
                    && is_punct(tokens.get(index + 1), punct.as_char());
                is_prefix = !is_first_half && punct.as_char() != '?';
            }
            TokenTree::Ident(word) => {
                let nests = NESTING_KEYWORDS.iter().any(|keyword| word == keyword);
                if is_word(previous, "else") {
                    element.prefixes = element.prefixes.saturating_sub(1);
                }
                element.prefixes += usize::from(nests);
                is_prefix =
                    nests || is_punct(previous, '\'') || PREFIX_KEYWORDS.iter().any(|other| word == other);
            }
            TokenTree::Literal(_) => is_prefix = false,
            TokenTree::Group(_) => is_prefix = is_punct(previous, '#'),
        }
        let depth_here = depth + element.prefixes + element.angles;
        if depth_here > limits::RUST_NESTING {
            return Err(TooDeep(token.span()));
        }
        if let TokenTree::Group(group) = token {
            let inner: Vec<TokenTree> = group.stream().into_iter().collect();
            element.highest_group = element.highest_group.max(height(&inner, depth_here + 1)?);
            if is_prefix {
                // Attributes and lines of documentation form a list, not a chain.
                element.length = element.length.saturating_sub(2);
            }
        }
        highest = highest.max(element.length + element.highest_group);
        if highest > limits::RUST_CHAIN_TOKENS {
            return Err(TooDeep(token.span()));
        }
    }
    Ok(highest)
}

impl Element {
    fn ends_before(&self, previous: Option<&TokenTree>, token: &TokenTree) -> bool {
        match token {
            TokenTree::Punct(punct) => match punct.as_char() {
                ';' => true,
                ',' => self.angles == 0 && !self.in_closure_parameters,
                '>' => is_punct(previous, '='),
                '#' => as_group(previous, Delimiter::Brace).is_some(),
                _ => false,
            },
            TokenTree::Ident(word) => {
                as_group(previous, Delimiter::Brace).is_some()
                    && word != "else"
                    && word != "as"
                    && word != "in"
            }
            _ => false,
        }
    }

    fn add_operator(
        &mut self,
        operator: char,
        previous: Option<&TokenTree>,
        rest: &[TokenTree],
        is_prefix: bool,
    ) {
        let is_literal = |token: Option<&TokenTree>| matches!(token, Some(TokenTree::Literal(_)));
        match operator {
            '<' => {
                let is_shift = (is_punct(rest.first(), '<') && is_literal(rest.get(1)))
                    || (is_punct(previous, '<') && is_literal(rest.first()));
                if !is_shift && !is_literal(previous) && !is_punct(rest.first(), '=') {
                    self.angles += 1;
                }
            }
            '>' if is_punct(previous, '-') => self.prefixes += 1,
            '>' => self.angles = self.angles.saturating_sub(1),
            '|' if self.in_closure_parameters => self.in_closure_parameters = false,
            '|' if is_prefix => {
                self.in_closure_parameters = true;
                self.prefixes += 1;
            }
            '&' | '*' | '-' | '!' if is_prefix => self.prefixes += 1,
            '=' if is_punct(rest.first(), '=') || is_punct(previous, '=') || is_punct(previous, '!') => {}
            '=' | '@' => self.prefixes += 1,
            '.' if is_punct(previous, '.') => self.prefixes += 1,
            _ => {}
        }
    }
}
