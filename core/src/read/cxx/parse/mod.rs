//! Reads the declarations that decide a layout, and skips everything else.
//!
//! Templates, aliases and constants are kept as positions in the tokens, and read when something needs them.
//! What is not understood becomes an unknown type, which matters only if a function takes it by value.

mod attributes;
mod constants;
mod cursor;
mod declarations;
mod declarators;
mod enums;
mod functions;
mod members;
mod names;
mod records;
mod specializations;
mod specifiers;
mod templates;
mod terms;

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use super::old_preprocess::Preprocessed;
use super::old_token::Token;
use crate::abi::layout::{Dialect, Layouts};
use crate::base::diagnostics::Diagnostic;
use crate::base::options::Options;
use crate::model::source::Model;
use functions::Functions;
use names::{Scope, ScopeId};
use records::Class;
use templates::Template;
use terms::Terms;

pub(super) struct Parsed {
    pub model: Model,
    pub layouts: Layouts,
    pub diagnostics: Vec<Diagnostic>,
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    /// For an opening bracket, the index of its closing one.
    partners: Vec<u32>,
    at: usize,
    scope: ScopeId,
    depth: usize,
    /// The tokens that may still be read again.
    budget: usize,
    has_hit_limit: bool,

    scopes: Vec<Scope<'a>>,
    terms: Terms,
    classes: Vec<Class<'a>>,
    templates: Vec<Template<'a>>,
    functions: Functions<'a>,

    arena: &'a Bump,
    dialect: Dialect,
    options: &'a Options,
    doubts: FxHashMap<usize, Token<'a>>,
    model: Model,
    layouts: Layouts,
    diagnostics: Vec<Diagnostic>,
}

pub(super) fn run<'a>(
    input: Preprocessed<'a>,
    dialect: Dialect,
    options: &'a Options,
    arena: &'a Bump,
) -> Parsed {
    let Preprocessed { tokens, diagnostics, doubts, .. } = input;
    let (partners, at, depth, has_hit_limit, terms, classes, templates, functions, model) =
        Default::default();
    let mut parser = Parser {
        tokens: Vec::new(),
        partners,
        at,
        scope: ScopeId::GLOBAL,
        depth,
        budget: crate::base::limits::TEMPLATE_TOKENS,
        has_hit_limit,
        scopes: vec![Scope::default()],
        terms,
        classes,
        templates,
        functions,
        arena,
        dialect,
        options,
        doubts,
        model,
        layouts: Layouts::new(dialect),
        diagnostics,
    };
    parser.append(tokens);
    parser.declarations();
    parser.finish_functions();
    parser.layouts.catch_up(&parser.model);
    Parsed { model: parser.model, layouts: parser.layouts, diagnostics: parser.diagnostics }
}
