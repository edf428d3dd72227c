//! Tokens to a tree of C, C++20, CUDA, HIP and OpenCL C.
//!
//! Takes preprocessed tokens in which `>` is always alone. Gives declarations (see [`ast`]); the bodies of
//! functions and lambdas stay tokens until they are asked for. It never fails: what is not understood is an
//! error node in its place, and reading goes on after it.
//!
//! Headers are often missing, so no name has to be known. Those that were declared (`names`) settle whether
//! a `<` is a bracket and whether `(a) - b` is a cast; for the others, the tokens around them do.

mod ast;
mod attributes;
mod declarations;
mod declarators;
mod expressions;
mod literals;
mod macros;
mod names;
mod parser;
mod paths;
mod primaries;
mod records;
mod recovery;
mod specifiers;
mod statements;
mod templates;
#[cfg(test)]
mod tests;
pub(crate) mod walk;
mod words;

use std::cell::RefCell;

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use super::token::Token;
pub(crate) use ast::*;
pub(crate) use literals::{append_string_value, string_value};
use names::{Locals, Names};
use parser::{Context, Parser};
use words::Keywords;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Grammar {
    C,
    Cxx,
    /// OpenCL C, or C++ for OpenCL once a text shows itself to be that.
    OpenCl,
}

/// Reads the texts of one translation unit, and remembers what kind of thing each name is.
pub(crate) struct Syntax<'a> {
    arena: &'a Bump,
    keywords: Keywords,
    names: RefCell<Names<'a>>,
    /// By tag, the attributes of each `struct`, `union` or `enum` that has some and no body.
    mentions: RefCell<FxHashMap<&'a str, Vec<&'a [Attribute<'a>]>>>,
}

impl<'a> Syntax<'a> {
    pub fn new(arena: &'a Bump, grammar: Grammar) -> Self {
        let keywords = Keywords { is_cxx: grammar == Grammar::Cxx, is_opencl: grammar == Grammar::OpenCl };
        Self { arena, keywords, names: RefCell::new(Names::new()), mentions: RefCell::default() }
    }

    pub fn parse(&mut self, tokens: &'a [Token<'a>]) -> &'a [Declaration<'a>] {
        if self.keywords.is_opencl && words::has_cxx(tokens) {
            self.keywords.is_cxx = true;
        }
        Parser::new(self, tokens, Locals::GLOBAL, Context::Namespace).declarations()
    }

    /// The attributes that stand where a tag of this spelling is only named, as in `typedef struct ALIGNED S_ S;`.
    pub fn attributes_at_mentions(&self, tag: &str) -> Vec<&'a [Attribute<'a>]> {
        self.mentions.borrow().get(tag).cloned().unwrap_or_default()
    }

    /// What is between a body's braces. Each call reads it anew.
    pub fn statements(&self, body: &Body<'a>) -> &'a [Statement<'a>] {
        let inside = match body.tokens.0 {
            [_, inside @ .., _] => inside,
            _ => &[],
        };
        Parser::new(self, inside, body.locals, Context::Block).statements()
    }

    pub fn member_initializers(&self, body: &Body<'a>) -> Result<&'a [MemberInitializer<'a>], &'a Error<'a>> {
        let mut parser = Parser::new(self, body.initializers.0, body.locals, Context::Block);
        parser.member_initializers().map_err(|failure| parser.error_to_end(0, failure))
    }

    /// Reads all of `tokens` as one type or expression.
    pub fn type_or_expr(&self, tokens: &'a [Token<'a>]) -> TypeOrExpr<'a> {
        let mut parser = Parser::new(self, tokens, Locals::GLOBAL, Context::Block);
        let read = parser.type_or_expr().and_then(|value| parser.expect_end("").map(|()| value));
        read.unwrap_or_else(|failure| {
            let error = parser.error_to_end(0, failure);
            TypeOrExpr::Expr(parser.expr(0, ExprKind::Error(error)))
        })
    }
}
