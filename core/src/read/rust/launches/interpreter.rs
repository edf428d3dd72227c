//! The state of a run: variables, builders, the calls that have been stepped into, and the launches found so far.
//!
//! The other files of this folder each add to [`Interpreter`] the handling of one kind of syntax or call.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use proc_macro2::TokenTree;
use rustc_hash::{FxHashMap, FxHashSet};

use super::apis::{self, Setting};
use super::index::Index;
use super::text::{self, Piece};
use super::value::{BuilderId, Builders, Content, Kernel, Value, Variable};
use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::model::launch::{EmbeddedSource, HOLE, HostCode, Launch, Location};
use crate::read::project::Project;
use crate::read::rust::collect::SourceFile;
use crate::read::rust::program::{ConstantId, DataId, FunctionId, Program, ScopeId};
use crate::read::rust::resolver::{Context, Resolver};
use crate::read::rust::syntax::{for_each_token, is_punct, is_word, name_of};
use crate::read::rust::types::{Type, TypeId};

/// Expressions that one function may evaluate, with all that it steps into.
const STEPS_PER_RUN: usize = 1 << 17;
/// Expressions that all runs together may evaluate for each byte of the project, beyond one run's worth.
const STEPS_PER_BYTE: usize = 8;

/// What these hold is what counts.
const WRAPPERS: [&str; 11] = [
    "Option", "Result", "Arc", "Rc", "Box", "Mutex", "RwLock", "RefCell", "OnceLock", "OnceCell", "LazyLock",
];

pub(super) struct Interpreter<'p> {
    pub project: &'p Project<'p>,
    pub program: &'p Program<'p>,
    pub resolver: Resolver<'p>,
    files: &'p [SourceFile<'p>],
    launching: FxHashSet<FunctionId>,

    // What is learnt across runs.
    /// All that is ever kept in each field or static that can hold a handle.
    pub kept: FxHashMap<Place, Content>,
    pub wrappers: FxHashSet<FunctionId>,
    /// By the type, and how many levels down it was searched.
    pub may_hold_handle: FxHashMap<(TypeId, usize), bool>,
    /// How often each function's body has each word, other than before `as`.
    pub mention_counts: FxHashMap<FunctionId, FxHashMap<String, usize>>,
    found: BTreeMap<Location, Found>,
    /// The launches whose wrappers' callers have launches of their own for them.
    superseded: FxHashSet<Location>,
    problems: Vec<(Location, Diagnostic)>,
    pub macro_budget: Cell<usize>,
    steps_left_in_all: usize,
    builder_count: usize,

    // The current run.
    pub frame: Frame,
    pub builders: Builders,
    pub settings: Vec<Setting>,
    /// An OpenCL handle has reached code that was not followed.
    pub has_escaped_kernel: bool,
    /// The places of the calls that have been stepped into, outermost first.
    pub calls: Vec<Span>,
    pub functions_in_progress: Vec<FunctionId>,
    pub constants_in_progress: Vec<ConstantId>,
    pub is_wrapper: bool,
    found_in_run: BTreeMap<Location, Found>,
    steps_left: usize,
    depth: usize,
    is_past_limit: bool,
}

/// One function, closure or constant that is being evaluated.
pub(super) struct Frame {
    pub function: Option<FunctionId>,
    pub context: Context,
    /// A later one hides an earlier.
    pub variables: Vec<Variable>,
    /// The outermost macro call that is being expanded.
    pub macro_call: Option<Span>,
    /// The value and the builders at each `return` so far.
    pub returns: Vec<(Value, Builders)>,
    /// The builders at each `break` and `continue` of the loops that are being run.
    pub loop_exits: Vec<Builders>,
}

impl Frame {
    pub fn new(function: Option<FunctionId>, context: Context) -> Self {
        Self {
            function,
            context,
            variables: Vec::new(),
            macro_call: None,
            returns: Vec::new(),
            loop_exits: Vec::new(),
        }
    }

    pub fn variable(&mut self, name: &str) -> Option<&mut Variable> {
        self.variables.iter_mut().rev().find(|variable| variable.name == name)
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) enum Place {
    Field(DataId, String),
    Static(ConstantId),
}

struct Found {
    launch: Launch,
    is_from_caller: bool,
}

pub(super) struct Outcome {
    pub is_wrapper: bool,
}

impl<'p> Interpreter<'p> {
    pub fn new(
        project: &'p Project<'p>,
        files: &'p [SourceFile<'p>],
        resolver: Resolver<'p>,
        index: &Index,
        text_bytes: usize,
    ) -> Self {
        Self {
            project,
            program: resolver.program,
            resolver,
            files,
            launching: index.mentioning_any(apis::LAUNCHING_WORDS).into_iter().collect(),
            kept: FxHashMap::default(),
            wrappers: FxHashSet::default(),
            may_hold_handle: FxHashMap::default(),
            mention_counts: FxHashMap::default(),
            found: BTreeMap::new(),
            superseded: FxHashSet::default(),
            problems: Vec::new(),
            macro_budget: Cell::new(limits::MACRO_TOKENS + STEPS_PER_BYTE * text_bytes),
            steps_left_in_all: 4 * STEPS_PER_RUN + STEPS_PER_BYTE * text_bytes,
            builder_count: 0,
            frame: Frame::new(None, Context::new(ScopeId::LIBRARY)),
            builders: Builders::default(),
            settings: Vec::new(),
            has_escaped_kernel: false,
            calls: Vec::new(),
            functions_in_progress: Vec::new(),
            constants_in_progress: Vec::new(),
            is_wrapper: false,
            found_in_run: BTreeMap::new(),
            steps_left: 0,
            depth: 0,
            is_past_limit: false,
        }
    }

    pub fn name_of_function(&self, id: FunctionId) -> String {
        name_of(&self.program[id].signature.ident)
    }

    /// Runs a function on its own, with whatever a caller may give it.
    pub fn run(&mut self, id: FunctionId) -> Outcome {
        let function = &self.program[id];
        self.builders = Builders::default();
        self.settings.clear();
        self.has_escaped_kernel = false;
        self.is_wrapper = false;
        self.is_past_limit = false;
        let allowance = STEPS_PER_RUN.min(self.steps_left_in_all);
        self.steps_left = allowance;

        let context = self.resolver.function_context(function);
        let arguments = vec![Value::untyped(Content::FromCaller); function.signature.inputs.len()];
        self.evaluate_body(id, context, arguments);
        self.steps_left_in_all -= allowance - self.steps_left;

        // What was found after a limit was passed may lack a branch, so none of it is kept.
        let found = std::mem::take(&mut self.found_in_run);
        if !self.is_past_limit {
            self.found.extend(found);
        }
        if self.launching.contains(&id) && (self.is_past_limit || function.block().is_none()) {
            let name = self.name_of_function(id);
            let problem = if self.is_past_limit {
                (
                    Code::Limit,
                    format!(
                        "`{name}` is over the limit of {STEPS_PER_RUN} steps or {} levels, so its launches are not read",
                        limits::NESTING
                    ),
                )
            } else {
                (
                    Code::Syntax,
                    format!(
                        "the body of `{name}` is not valid Rust or nests too deeply, so its launches are not read"
                    ),
                )
            };
            let span = self.program.span(&function.signature.ident);
            self.problems.extend(
                self.location(span).map(|place| (place, Diagnostic::warning(problem.0, span, problem.1))),
            );
        }
        if self.is_wrapper {
            self.wrappers.insert(id);
        }
        Outcome { is_wrapper: self.is_wrapper }
    }

    /// Evaluates one level down. Past the limits the value is unknown, and the run is void.
    pub fn nested(&mut self, inner: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.steps_left == 0 || self.depth >= limits::NESTING {
            self.is_past_limit = true;
            return Value::UNKNOWN;
        }
        self.steps_left -= 1;
        self.depth += 1;
        let value = inner(self);
        self.depth -= 1;
        value
    }

    pub fn new_builder(&mut self, kernel: Kernel) -> Content {
        self.builder_count += 1;
        self.builders.0.insert(BuilderId(self.builder_count), Rc::new(kernel));
        Content::Builder(BuilderId(self.builder_count))
    }

    /// Notes that code which is not followed has been given this.
    pub fn escape(&mut self, content: &Content) {
        match content {
            Content::Builder(id) => self.builders.get_mut(*id).into_iter().for_each(Kernel::lose_track),
            Content::Kernel(_) => self.has_escaped_kernel = true,
            Content::Fields(fields) => {
                fields.values.iter().for_each(|(_, value)| self.escape(&value.content))
            }
            _ => {}
        }
    }

    /// The type that a value of this written type counts as.
    pub fn written_type(&mut self, written: &syn::Type, context: &Context) -> Option<TypeId> {
        // Any crate's `Result<T>` holds a `T`, whether or not that crate is in sight.
        if let syn::Type::Path(path) = written
            && let Some(last) =
                path.path.segments.last().filter(|last| last.ident.to_string().ends_with("Result"))
            && let Some(syn::GenericArgument::Type(inner)) =
                crate::read::rust::resolver::given_arguments(&last.arguments).next()
        {
            let whole = self.resolver.lower(written, context);
            return self.seen_through(whole).or_else(|| self.written_type(inner, context));
        }
        let ty = self.resolver.lower(written, context);
        self.seen_through(ty)
    }

    /// Without its references and wrappers.
    pub fn seen_through(&self, mut ty: TypeId) -> Option<TypeId> {
        loop {
            ty = match &self.resolver.types[ty] {
                Type::Unknown(_) | Type::Variable(_) => return None,
                Type::Pointer { pointee, is_reference: true } => *pointee,
                Type::Data { arguments, .. } if self.is_built_in(ty, &WRAPPERS) => *arguments.first()?,
                _ => return Some(ty),
            };
        }
    }

    pub fn is_built_in(&self, ty: TypeId, names: &[&str]) -> bool {
        self.resolver.built_in_name(ty).is_some_and(|name| names.contains(&name.as_str()))
    }

    pub fn has_type(&self, value: &Value, names: &[&str]) -> bool {
        value.ty.is_some_and(|ty| self.is_built_in(ty, names))
    }

    /// Where the user wrote this: its own place, or if it comes from a macro's rules, the call of the macro.
    pub fn written_at(&self, span: Span) -> Span {
        match self.frame.macro_call {
            Some(call) if span.file != call.file || span.start < call.start || span.end > call.end => call,
            _ => span,
        }
    }

    pub fn location(&self, span: Span) -> Option<Location> {
        self.files.get(span.file.0 as usize).map(|file| Location::new(file.name, span.range()))
    }

    /// Takes a launch at `span`. One within a call that was stepped into is moved to the outermost call, if it
    /// depends on its caller; otherwise the run of its own function reports it.
    pub fn report(&mut self, span: Span, is_from_caller: bool, launch: impl FnOnce(Location) -> Launch) {
        let mut places =
            self.calls.iter().copied().chain([self.written_at(span)]).map(|span| self.location(span));
        let Some(Some(outermost)) = places.next() else { return };
        if let Some(inner) = places.next() {
            let is_open = |inner: &Location| self.found.get(inner).is_some_and(|found| found.is_from_caller);
            let Some(inner) = inner.filter(is_open) else { return };
            self.superseded.insert(inner);
        }
        self.is_wrapper |= is_from_caller;
        let launch = launch(outermost.clone());
        match self.found_in_run.get_mut(&outermost) {
            Some(known) => {
                known.launch.variants.extend(launch.variants);
                known.is_from_caller |= is_from_caller;
            }
            None => _ = self.found_in_run.insert(outermost, Found { launch, is_from_caller }),
        }
    }

    /// Drops what was found before every field's handles were known.
    pub fn forget_launches(&mut self) {
        self.found.clear();
        self.superseded.clear();
        self.problems.clear();
    }

    pub fn finish(mut self) -> HostCode {
        let mut sources = Vec::new();
        for tokens in self.program.files.iter() {
            self.add_sources(tokens, &mut sources);
        }
        let launching_files: FxHashSet<_> = self
            .launching
            .iter()
            .map(|&id| self.program.span(&self.program[id].signature.ident).file)
            .collect();
        for problem in
            self.program.diagnostics.iter().filter(|found| found.severity == crate::Severity::Error)
        {
            let is_unread = |file: &SourceFile<'_>| super::SIGNS.iter().any(|sign| file.text.contains(sign));
            if launching_files.contains(&problem.span.file)
                || self.files.get(problem.span.file.0 as usize).is_some_and(is_unread)
            {
                self.problems.extend(self.location(problem.span).map(|place| (place, problem.clone())));
            }
        }
        let kept = self.found.into_iter().filter(|(location, _)| !self.superseded.contains(location));
        HostCode {
            launches: kept.map(|(_, found)| found.launch).collect(),
            sources,
            problems: self.problems,
            used_rows: Vec::new(),
        }
    }

    /// Each string in a file that holds kernels, whether or not it was traced to a launch.
    fn add_sources(&self, tokens: &proc_macro2::TokenStream, sources: &mut Vec<Arc<EmbeddedSource>>) {
        let mut format_strings = FxHashSet::default();
        let mut follows_format = false;
        for_each_token(tokens.clone(), |token, next| {
            if follows_format && let Some(TokenTree::Group(arguments)) = next {
                format_strings
                    .extend(arguments.stream().into_iter().next().map(|first| first.span().byte_range()));
            }
            follows_format = is_word(Some(token), "format") && is_punct(next, '!');
            let TokenTree::Literal(literal) = token else { return };
            if !text::holds_kernels(&literal.to_string()) {
                return;
            }
            let (syn::Lit::Str(string), Some(location)) =
                (syn::Lit::new(literal.clone()), self.location(self.program.sources.locate(literal.span())))
            else {
                return;
            };
            let mut text = string.value();
            // Documentation is a string to the lexer, but its place is that of the comment.
            let is_comment =
                self.program.sources.quote(self.program.sources.locate(literal.span())).starts_with('/');
            if format_strings.contains(&literal.span().byte_range()) {
                let spell = |piece| if let Piece::Literal(text) = piece { text } else { HOLE.to_owned() };
                text = text::format_pieces(&text).into_iter().map(spell).collect();
            }
            if !is_comment {
                sources.push(Arc::new(EmbeddedSource {
                    parts: Vec::new(),
                    location,
                    text,
                    language: None,
                    defines: Vec::new(),
                    instantiate: Vec::new(),
                }));
            }
        });
    }
}
