//! What a kernel's body may read of its parameters.
//!
//! It goes by tokens. Each mention of a parameter's name reads the field that the tokens after it lead to. A mention
//! that is borrowed, or that a macro gets, reads the whole parameter. A local that shadows a parameter only adds reads.

use proc_macro2::{Delimiter, Group, TokenTree};
use rustc_hash::{FxHashMap, FxHashSet};

use super::syntax::{as_group, is_punct, is_word, name_of};
use crate::base::units::{BitRange, Bits};
use crate::model::body::{Address, Base, Body, Read};
use crate::model::shape::Shape;
use crate::model::unit::Value;

/// The macros of the standard library and of Rust-CUDA, which name only what they are given. So does any
/// `macro_rules!`, by hygiene. A procedural macro, or `include!`, can name any parameter.
const HYGIENIC_MACROS: &str = "addr_of addr_of_mut asm assert assert_eq assert_ne cfg concat dbg debug_assert \
    debug_assert_eq debug_assert_ne format_args matches offset_of panic print println shared_array stringify todo \
    unimplemented unreachable write writeln";

/// What holds of all the bodies in one text.
pub(super) struct Bodies<'a> {
    hygienic_macros: FxHashSet<&'a str>,
    /// Dropping a parameter may run code that reads it.
    has_destructors: bool,
}

/// What a body does with each name.
#[derive(Default)]
struct Mentions {
    /// For each mention, the fields that follow the name. There are none if it may read everything.
    paths: FxHashMap<String, Vec<Vec<String>>>,
    is_open: bool,
}

impl<'a> Bodies<'a> {
    pub fn new(text: &'a str) -> Self {
        let defined = text.split("macro_rules!").skip(1).filter_map(|rest| words(rest).next());
        Self {
            hygienic_macros: HYGIENIC_MACROS.split(' ').chain(defined).collect(),
            has_destructors: text.contains("Drop for"),
        }
    }

    /// `values` are the parameters as the kernel has them: one that is split is there as `p.first` and `p.second`.
    /// None for an empty body.
    pub fn reads(&self, block: &Group, values: &[Value]) -> Option<Body> {
        if block.stream().is_empty() {
            return None;
        }
        let mentions = self.mentions(block);
        let mut body = Body { is_open: mentions.is_open, ..Body::default() };
        for (index, value) in values.iter().enumerate() {
            let start = Address::start_of(Base::Param(index));
            let name = value.name.split(['.', '+']).next().unwrap_or_default();
            // A parameter that is a pattern goes by its position, and binds names of its own.
            let is_pattern = name.starts_with(|first: char| first.is_ascii_digit());
            let may_be_dropped =
                self.has_destructors && (name != value.name || !value.shape.members().is_empty());
            if mentions.is_open || is_pattern || may_be_dropped {
                body.reads.push(Read::new(0, start, None));
                continue;
            }
            for path in mentions.paths.get(name).into_iter().flatten() {
                let field = if name == value.name { field_bits(&value.shape, path) } else { None };
                body.reads.push(match field.map(BitRange::byte_range) {
                    Some(bytes) => {
                        Read::new(0, start.plus(bytes.start as i64), Some(bytes.end - bytes.start))
                    }
                    None => Read::new(0, start, None),
                });
            }
        }
        Some(body)
    }

    fn mentions(&self, block: &Group) -> Mentions {
        let mut mentions = Mentions::default();
        // Each group, and whether what it holds may be borrowed or changed from outside.
        let mut pending = vec![(block.stream(), false)];
        while let Some((stream, is_exposed)) = pending.pop() {
            let tokens: Vec<TokenTree> = stream.into_iter().collect();
            for (position, token) in tokens.iter().enumerate() {
                let (before, after) = (&tokens[..position], &tokens[position + 1..]);
                match token {
                    TokenTree::Group(group) => {
                        let called = macro_name(before);
                        mentions.is_open |=
                            called.as_ref().is_some_and(|name| !self.hygienic_macros.contains(name.as_str()));
                        pending
                            .push((group.stream(), is_exposed || called.is_some() || ends_in_borrow(before)));
                    }
                    TokenTree::Ident(name) if !ends_in_field_access(before) => {
                        let path =
                            if is_exposed || ends_in_borrow(before) { Vec::new() } else { fields(after) };
                        mentions.paths.entry(name_of(name)).or_default().push(path);
                    }
                    // A format string captures what it names: `"{p:?}"`.
                    TokenTree::Literal(literal) if is_exposed => {
                        for word in words(&literal.to_string()) {
                            mentions.paths.entry(word.to_owned()).or_default().push(Vec::new());
                        }
                    }
                    _ => {}
                }
            }
        }
        mentions
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The macro that these tokens end by calling. After a keyword, as in `if !(..)`, the `!` is a negation.
fn macro_name(before: &[TokenTree]) -> Option<String> {
    let [.., TokenTree::Ident(name), bang] = before else { return None };
    let is_keyword = ["if", "while", "match", "return", "in", "break"].iter().any(|keyword| name == keyword);
    (is_punct(Some(bang), '!') && !is_keyword).then(|| name_of(name))
}

/// `&`, `&mut`, `&raw const` or `&raw mut`. A binary `&` counts too, which only adds reads.
fn ends_in_borrow(before: &[TokenTree]) -> bool {
    is_punct(before.last(), '&') || is_word(before.last(), "mut") || is_word(before.last(), "const")
}

/// One `.`, and not the `..` of a range.
fn ends_in_field_access(before: &[TokenTree]) -> bool {
    let [rest @ .., last] = before else { return false };
    is_punct(Some(last), '.') && !is_punct(rest.last(), '.')
}

/// The fields of `.a.0.method()`, which are `a` and `0`.
fn fields(mut after: &[TokenTree]) -> Vec<String> {
    let mut path = Vec::new();
    while let [dot, field, rest @ ..] = after
        && is_punct(Some(dot), '.')
    {
        let is_method =
            as_group(rest.first(), Delimiter::Parenthesis).is_some() || is_punct(rest.first(), ':');
        match field {
            TokenTree::Ident(name) if !is_method => path.push(name_of(name)),
            // `.0.1` is lexed as one number.
            TokenTree::Literal(index) => path.extend(index.to_string().split('.').map(str::to_owned)),
            _ => break,
        }
        after = rest;
    }
    path
}

/// Of the last field along `path` that the shapes have. None if that is the whole.
fn field_bits(mut shape: &Shape, path: &[String]) -> Option<BitRange> {
    let mut bits: Option<BitRange> = None;
    for step in path {
        let Some(member) = shape.members().iter().find(|member| member.name.as_ref() == Some(step)) else {
            break;
        };
        bits = Some(member.bits(bits.map_or(Bits::ZERO, |outer| outer.start))?);
        shape = &member.shape;
    }
    bits
}
