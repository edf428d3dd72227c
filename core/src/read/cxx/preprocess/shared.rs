//! What the units of one project share. Most of a unit is headers that others have too, so the text between their
//! directives is cut into tokens once, and each of their macros is parsed once.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::header_macros::HeaderMacros;
use super::macros::Macro;
use crate::read::cxx::lexer::Lexer;
use crate::read::cxx::token::{Symbol, Token};

/// The tokens that follow `#define`, each with whether a space stands before it.
type Definition<'a> = Vec<(Symbol<'a>, bool)>;

#[derive(Default)]
pub(crate) struct Shared<'a> {
    /// By name.
    headers: RefCell<FxHashMap<String, Rc<LexedHeader<'a>>>>,
    macros: RefCell<FxHashMap<Definition<'a>, Option<&'a Macro<'a>>>>,
    recorded_names: RefCell<FxHashMap<Symbol<'a>, bool>>,
}

/// The tokens from the start of a line up to the next directive, by where that line starts.
#[derive(Default)]
pub(super) struct LexedHeader<'a>(RefCell<FxHashMap<usize, Rc<[Token<'a>]>>>);

impl<'a> Shared<'a> {
    /// None the first time, since many a file is read only once.
    pub(super) fn header(&self, name: &str) -> Option<Rc<LexedHeader<'a>>> {
        let mut headers = self.headers.borrow_mut();
        let known = headers.get(name).cloned();
        if known.is_none() {
            headers.insert(name.to_owned(), Rc::default());
        }
        known
    }

    pub(super) fn definition(
        &self,
        tokens: &[Token<'a>],
        parse: impl FnOnce() -> Option<&'a Macro<'a>>,
    ) -> Option<&'a Macro<'a>> {
        let key = tokens.iter().map(|token| (token.symbol, token.follows_space())).collect();
        *self.macros.borrow_mut().entry(key).or_insert_with(parse)
    }

    /// [`HeaderMacros::is_recorded`]
    pub(super) fn is_recorded(&self, name: Symbol<'a>) -> bool {
        *self
            .recorded_names
            .borrow_mut()
            .entry(name)
            .or_insert_with(|| HeaderMacros::is_recorded(name.as_str()))
    }
}

impl<'a> LexedHeader<'a> {
    /// `lexer` has just started a line of text. The tokens are placed in the file as the first unit numbered it.
    pub fn text_from(&self, lexer: &Lexer<'a, '_>) -> Rc<[Token<'a>]> {
        let lex = || {
            let mut ahead = lexer.clone();
            let mut tokens = Vec::new();
            while ahead.start_line() && !ahead.is_at_directive() {
                ahead.rest_of_line(&mut tokens);
            }
            // What is never closed is left to the unit's own lexer, which reports it.
            if ahead.unterminated.is_some() {
                tokens.pop();
            }
            tokens.into()
        };
        self.0.borrow_mut().entry(lexer.position()).or_insert_with(lex).clone()
    }
}
