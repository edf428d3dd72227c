//! What C and C++ declarations mean: from the syntax tree to the source model and its layouts.
//!
//! | Module | Job |
//! |---|---|
//! | `declarations` | Enters each declaration in its scope, and reads a class, enum, function or variable on demand |
//! | `scopes`, `names` | Lookup of an identifier, and of a qualified name |
//! | `types` | Types, from how they are written to their names and traits |
//! | `templates` | Arguments, deduction, and the choice of a specialisation |
//! | `expressions` | Types and values of expressions, overloads, and `constexpr` calls |
//! | `output` | What the user is shown, as the source model |
//! | `reads` | Which bytes of its parameters a body may read |
//!
//! One pass enters every declaration in its scope and works nothing out. Then `output` asks for the kernels'
//! parameters, and each answer asks for what it needs, once. Templates are never copied or checked in advance:
//! their text is interpreted in a scope that binds the parameters. So cost follows what the kernels use.
//!
//! It assumes that the program is valid, except inside a substitution. See `outcome` for the three results of a
//! question. An answer's doubts are those of every token and every other answer that it read.
//!
//! The language is recursive and so are these modules: each adds methods to the one [`Sema`].

/// Declares the index type of one of `Sema`'s tables.
macro_rules! table {
    ($id:ident, $field:ident, $item:ty) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub(crate) struct $id(u32);

        impl $id {
            pub(crate) fn push<'a>(sema: &mut Sema<'a>, item: $item) -> Self {
                sema.$field.push(item);
                Self(sema.$field.len() as u32 - 1)
            }
        }

        impl<'a> std::ops::Index<$id> for Sema<'a> {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }

        impl<'a> std::ops::IndexMut<$id> for Sema<'a> {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0 as usize]
            }
        }
    };
}

mod declarations;
mod directives;
mod expressions;
mod host_types;
mod names;
mod outcome;
mod output;
mod reads;
mod scopes;
mod templates;
#[cfg(test)]
mod tests;
mod types;

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use super::lexer;
use super::syntax::{Body, Grammar, Statement, Syntax};
use super::token::{GapKind, Interner, Token, TokenStream};
use crate::abi::layout::{Dialect, Layouts};
use crate::base::diagnostics::{Diagnostic, Span};
use crate::base::limits;
use crate::base::options::Options;
use crate::model::source::{Doubts, MissingHeader, Model, SourceLimit, TypeId, UnknownCause};
use declarations::classes::{self, ClassId};
use declarations::functions::{self, FunctionId, InstanceId};
use declarations::{enums, variables};
use expressions::values::Value;
use outcome::{Context, Outcome, UnknownId};
use output::listing;
use scopes::{BindingId, Env, ScopeId, ScopeKind};
use templates::TemplateId;
use types::{Argument, Ty};

/// What one compiler pass declares.
pub(crate) struct Analysis {
    pub model: Model,
    pub layouts: Layouts,
    pub diagnostics: Vec<Diagnostic>,
}

type Lex<'a> = Box<dyn Fn(&str) -> Vec<Token<'a>> + 'a>;
type Arguments<'a> = &'a [Argument<'a>];

/// One translation unit, and all that has been worked out about it so far.
pub(crate) struct Sema<'a> {
    stream: &'a TokenStream<'a>,
    /// For the text of an option.
    lex: Lex<'a>,
    arena: &'a Bump,
    syntax: Syntax<'a>,
    dialect: Dialect,
    options: &'a Options,
    missing_headers: Vec<&'a MissingHeader>,

    // What is declared.
    scopes: Vec<scopes::Scope<'a>>,
    bindings: Vec<scopes::Binding<'a>>,
    /// The newest binding of each name.
    names: FxHashMap<(ScopeId, &'a str), BindingId>,
    directive_index: directives::Index<'a>,
    usings: Vec<scopes::Using<'a>>,
    aliases: Vec<variables::Alias<'a>>,
    variables: Vec<variables::Variable<'a>>,
    classes: Vec<classes::Class<'a>>,
    enums: Vec<enums::Enum<'a>>,
    enumerators: Vec<enums::Enumerator<'a>>,
    templates: Vec<templates::Template<'a>>,
    functions: Vec<functions::Function<'a>>,
    /// The struct, enum or lambda that is defined at a token, in a scope.
    definitions: FxHashMap<(ScopeId, *const Token<'a>), Ty>,
    /// The functions that have a body, and the explicit specialisations.
    definitions_by_name: FxHashMap<(ScopeId, &'a str), Vec<FunctionId>>,
    /// At the point that declarations have reached.
    macros_before: classes::MacrosBefore<'a>,
    listing: listing::Listing<'a>,

    // What has been worked out.
    types: types::Types<'a>,
    unknowns: Vec<outcome::Unknown>,
    undefined_names: FxHashMap<String, UnknownId>,
    instances: Vec<functions::Instance<'a>>,
    /// For an asker that is probing, and for one that is not.
    applications: FxHashMap<(TemplateId, bool), templates::Applications<'a>>,
    class_instances: FxHashMap<(TemplateId, Arguments<'a>), ClassId>,
    function_instances: FxHashMap<FunctionId, FxHashMap<Arguments<'a>, (Outcome<InstanceId>, Doubts)>>,
    specialized: FxHashMap<FunctionId, Outcome<Option<InstanceId>>>,
    parsed_bodies: FxHashMap<*const Body<'a>, &'a [Statement<'a>]>,
    call_results: FxHashMap<(InstanceId, Vec<Value<'a>>), (Value<'a>, Doubts)>,
    objects: Vec<Value<'a>>,
    pattern_count: u32,
    /// How often the text has each symbol, by its index. Empty until it is needed.
    mention_counts: Vec<u8>,
    lowered: FxHashMap<Ty, (TypeId, Doubts)>,
    bodies: reads::Bodies<'a>,
    pub model: Model,
    pub layouts: Layouts,
    diagnostics: Vec<Diagnostic>,

    // The question at hand.
    context: Context,
    /// What its answer rests on so far.
    doubts: Doubts,
    depth: usize,
    /// Where the stack stood at depth 0.
    stack_base: usize,
    steps_left: usize,
    steps_in_reserve: usize,
}

/// The kernels, device functions and records of one compiler pass.
pub(crate) fn analyze<'a, 't: 'a>(
    stream: &'a TokenStream<'a>,
    interner: &'a Interner<'t>,
    dialect: Dialect,
    options: &'a Options,
) -> Analysis {
    let mut sema = Sema::new(stream, interner, dialect, options);
    sema.list_everything();
    sema.layouts.catch_up(&sema.model);
    Analysis { model: sema.model, layouts: sema.layouts, diagnostics: sema.diagnostics }
}

impl<'a> Sema<'a> {
    /// Parses the prelude and the text, and declares what they declare.
    pub(crate) fn new<'t: 'a>(
        stream: &'a TokenStream<'a>,
        interner: &'a Interner<'t>,
        dialect: Dialect,
        options: &'a Options,
    ) -> Self {
        let grammar = match dialect.is_cxx() {
            true => Grammar::Cxx,
            false if dialect.is_opencl() => Grammar::OpenCl,
            false => Grammar::C,
        };
        let missing_headers = stream.gaps.iter().filter_map(|gap| match &gap.kind {
            GapKind::MissingHeader(header) => Some(header),
            GapKind::Skipped(_) => None,
        });
        let limit = SourceLimit::Count(
            "the work on templates and constants, in steps,",
            limits::SEMANTIC_STEPS as u64,
        );
        let mut model = Model::default();
        model.doubts = stream.doubts.clone();
        let mut sema = Self {
            stream,
            lex: Box::new(|text| lexer::lex(text, interner)),
            arena: interner.arena(),
            syntax: Syntax::new(interner.arena(), grammar),
            dialect,
            options,
            missing_headers: missing_headers.collect(),
            scopes: Vec::new(),
            bindings: Vec::new(),
            names: FxHashMap::default(),
            directive_index: directives::Index::default(),
            usings: Vec::new(),
            aliases: Vec::new(),
            variables: Vec::new(),
            classes: Vec::new(),
            enums: Vec::new(),
            enumerators: Vec::new(),
            templates: Vec::new(),
            functions: Vec::new(),
            definitions: FxHashMap::default(),
            definitions_by_name: FxHashMap::default(),
            macros_before: classes::MacrosBefore::default(),
            listing: listing::Listing::default(),
            types: types::Types::default(),
            unknowns: vec![outcome::Unknown {
                name: String::new(),
                cause: UnknownCause::Limit(limit),
                span: Span::NOWHERE,
            }],
            undefined_names: FxHashMap::default(),
            instances: Vec::new(),
            applications: FxHashMap::default(),
            class_instances: FxHashMap::default(),
            function_instances: FxHashMap::default(),
            specialized: FxHashMap::default(),
            parsed_bodies: FxHashMap::default(),
            call_results: FxHashMap::default(),
            objects: Vec::new(),
            pattern_count: 0,
            mention_counts: Vec::new(),
            lowered: FxHashMap::default(),
            bodies: reads::Bodies::default(),
            model,
            layouts: Layouts::new(dialect),
            diagnostics: Vec::new(),
            context: Context::default(),
            doubts: Doubts::NONE,
            depth: 0,
            stack_base: 0,
            steps_left: 0,
            steps_in_reserve: 3 * limits::SEMANTIC_STEPS
                + limits::SEMANTIC_STEPS_PER_TOKEN * stream.list.len(),
        };
        sema.enter(ScopeKind::Namespace { name: "", is_inline: false }, Env::GLOBAL);
        for tokens in [&stream.prelude, &stream.list] {
            let declarations = sema.syntax.parse(tokens);
            sema.declare_all(declarations, Env::GLOBAL, true);
            sema.listing.declarations = declarations;
        }
        sema.doubts = Doubts::NONE;
        sema
    }

    /// C or OpenCL C.
    fn is_c(&self) -> bool {
        !self.dialect.is_cxx()
    }

    /// A missing header whose file is called after `namespace`.
    fn missing_header_named(&self, namespace: &str) -> Option<MissingHeader> {
        let stem = |header: &&'a MissingHeader| header.name.rsplit('/').next()?.split('.').next();
        self.missing_headers
            .iter()
            .find(|header| stem(header) == Some(namespace))
            .map(|header| (*header).clone())
    }
}
