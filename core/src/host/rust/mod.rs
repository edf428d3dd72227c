//! Rust hosts: launches through cudarc, cust, ocl, opencl3 and the C libraries.
//!
//! ```text
//! index, search                   which functions the engine runs
//! control, patterns, expressions  the walk, with operators, places and macros
//! calls, functions, traits        what a call means, and whether it is followed
//! values, types                   Rust's values as the engine's, each with its static type
//! standard, strings, collections  the standard library
//! rows, sending, bytes            the calls of the launching libraries, and what each sends
//! ```
//!
//! A type is known only where declarations and the expression itself decide it. What rustc would infer from a later
//! use is unknown.

mod bytes;
mod calls;
mod collection_methods;
mod collections;
mod control;
mod expressions;
mod functions;
mod index;
mod macros;
mod operators;
mod patterns;
mod places;
mod rows;
mod search;
mod sending;
mod standard;
mod strings;
mod traits;
mod types;
mod values;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::apis::Model;
use super::engine::{self, Cause, Machine, Name, ObjectId, Symbol, Text, Time, Value};
use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::model::launch::{HostCode, Location};
use crate::read::file_kind::FileKind;
use crate::read::project::Project;
use crate::read::rust::collect::{self, SourceFile};
use crate::read::rust::program::{ConstantId, DataId, FunctionId, OwnerId, Program, ScopeId};
use crate::read::rust::resolver::{Context, Resolver};
use crate::read::rust::syntax::cfg::{Config, Platform, Truth};
use crate::read::rust::types::TypeId;
use index::Index;
use places::Variable;
use rows::Rows;
use values::{Natives, Typed};

/// Launching code needs these features, so they are taken as on. Any other may be on or off.
const GPU_FEATURES: [&str; 7] = ["cuda", "cudarc", "cust", "gpu", "ocl", "opencl", "opencl3"];

struct Rust<'p> {
    machine: Machine,
    project: &'p Project<'p>,
    program: &'p Program<'p>,
    files: &'p [SourceFile<'p>],
    file_names: Vec<Arc<str>>,
    resolver: Resolver<'p>,
    index: Index,
    rows: Rows<'p>,
    types: types::Known,
    natives: Natives,

    /// Of records, handles, builders and collections, for where the static type is not known.
    object_types: FxHashMap<ObjectId, TypeId>,
    /// Each long string and each file, so that the engine knows a source when it meets it again.
    texts: FxHashMap<Location, Text>,
    /// The fields and statics that outlast a function, by the names of their cells.
    stores: FxHashMap<Name, Store>,
    /// Those that a launch has needed.
    wanted: FxHashSet<Name>,
    /// The functions whose callers choose the kernel or the arguments, and not only the source.
    generic: FxHashSet<FunctionId>,
    /// How many calls lie between each caller and a function that wants its source.
    distances: FxHashMap<FunctionId, usize>,
    /// Those of each trait.
    impls: FxHashMap<OwnerId, Vec<OwnerId>>,
    /// Those that took too long for a helper.
    costly: FxHashSet<FunctionId>,
    /// The names of the calls that look like launches, and that a run has come to.
    reached: FxHashSet<Span>,
    /// The code that `cfg` leaves out.
    left_out: FxHashSet<Span>,

    frame: Frame,
    run: Run,
    stack_base: usize,
}

#[derive(Clone)]
enum Store {
    Field { of: DataId, name: String, holds_handle: bool },
    Static(ConstantId),
}

/// One call of a function or a closure, or a constant's initialiser.
#[derive(Clone)]
struct Frame {
    function: Option<FunctionId>,
    context: Context,
    /// Holds the cells of its variables.
    cells: ObjectId,
    /// A later one hides an earlier.
    variables: Vec<Variable>,
    /// Of the loops and blocks that `break` may leave, the innermost last.
    exits: Vec<control::Exit>,
    /// The outermost macro call that is being expanded.
    macro_call: Option<Span>,
    /// For a closure, when it was made, which is when its caller chose the arguments that it adds.
    closure_made: Option<Time>,
    /// Of what `return` has given so far.
    returned: types::Joined,
}

impl Frame {
    fn new(function: Option<FunctionId>, context: Context, cells: ObjectId) -> Self {
        Self {
            function,
            context,
            cells,
            variables: Vec::new(),
            exits: Vec::new(),
            macro_call: None,
            closure_made: None,
            returned: types::Joined::default(),
        }
    }
}

/// One function that is run alone.
#[derive(Default)]
struct Run {
    /// The unknowns that stand for its own parameters.
    parameters: FxHashSet<Symbol>,
    /// While a helper is being followed, the step at which it has had its share.
    helper_deadline: Option<usize>,
    calls: Vec<functions::CallSite>,
    cell_count: u32,
    /// How often the loops that are being unrolled run the code at hand, less one.
    repetitions: usize,
    /// When the oldest builder was made that the loop at hand has added to.
    oldest_grown: Option<Time>,
    macro_budget: std::cell::Cell<usize>,
    /// None while one is being worked out.
    constants: FxHashMap<(ConstantId, Option<TypeId>), Option<Typed>>,
    /// For each struct, the object through which other functions see what this one put in any of them.
    representatives: FxHashMap<DataId, ObjectId>,
    /// For an object that was made elsewhere, the one that holds its fields which are of no use to other functions.
    shadows: FxHashMap<ObjectId, ObjectId>,
    /// For each map that was made elsewhere, the one that holds only what this run has put in it.
    caches: FxHashMap<ObjectId, ObjectId>,
    /// For `map.entry(key).or_insert_with_key(..)`.
    last_entry_key: Option<Typed>,
    filled: FxHashSet<engine::Cell>,
    instances: FxHashMap<TypeId, traits::Instances>,
    /// Stand for what callers give the generic parameters.
    generic_symbols: FxHashMap<TypeId, Value>,
    /// When each builder was made, and where its kernel is written.
    builders: FxHashMap<ObjectId, values::Origin>,
    /// The types that a callee declares for the parameters of the closures that it is given.
    closure_inputs: FxHashMap<engine::Tag, Vec<TypeId>>,
    /// The elements of each tuple, as they were written.
    tuples: FxHashMap<ObjectId, Vec<Typed>>,
    /// What each `Some(unknown)` holds.
    payloads: FxHashMap<Symbol, Symbol>,
    /// The unknown lengths of collections.
    counts: FxHashSet<Symbol>,
}

/// `own_rows` are the project's own wrappers, as `function` or `Type::method`.
#[inline(never)]
pub(crate) fn launches(project: &Project<'_>, own_rows: &[Model]) -> HostCode {
    let rust_files = project.files().iter().filter(|file| FileKind::of_name(&file.name) == FileKind::Rust);
    let files: Vec<SourceFile<'_>> =
        rust_files.map(|file| SourceFile { name: &file.name, text: &file.text }).collect();
    let rows = Rows::new(&files, own_rows);
    let Some(launching) = files.iter().find(|file| rows.are_named_in(file.text)) else {
        return HostCode::default();
    };
    let options = project.options(launching.name);
    let mut defines = options.defines.clone();
    defines.extend(GPU_FEATURES.map(|feature| format!("feature={feature}")));
    let program = collect::collect(&files, Config::new(Platform::Host(options.host), &defines, Truth::Maybe));
    let mut resolver = Resolver::new(&program, &options.assume, 0);
    let mut machine = Machine::default();
    let cells = machine.new_object(engine::Kind::Record, None);
    let mut rust = Rust {
        machine,
        project,
        program: &program,
        files: &files,
        file_names: files.iter().map(|file| file.name.into()).collect(),
        types: types::Known::new(&mut resolver),
        resolver,
        index: Index::new(&program),
        rows,
        natives: Natives::default(),
        object_types: FxHashMap::default(),
        texts: FxHashMap::default(),
        stores: FxHashMap::default(),
        wanted: FxHashSet::default(),
        generic: FxHashSet::default(),
        costly: FxHashSet::default(),
        impls: FxHashMap::default(),
        distances: FxHashMap::default(),
        reached: FxHashSet::default(),
        left_out: FxHashSet::default(),
        frame: Frame::new(None, Context::new(ScopeId::LIBRARY), cells),
        run: Run::default(),
        stack_base: limits::stack_address(),
    };
    rust.quote_sources();
    let mut host = engine::search(&mut rust, project);
    rust.add_what_was_not_read(&mut host);
    host
}

impl Rust<'_> {
    /// Where the user wrote this: its own place or, if it comes from a macro's rules, the call of the macro.
    fn written_at(&self, span: Span) -> Span {
        match self.frame.macro_call {
            Some(call) if span.file != call.file || span.start < call.start || span.end > call.end => call,
            _ => span,
        }
    }

    fn locate(&self, span: Span) -> Location {
        match self.file_names.get(span.file.0 as usize) {
            Some(name) => Location::new(name.clone(), span.range()),
            None => self.machine.here(),
        }
    }

    fn move_to(&mut self, span: Span) {
        self.machine.move_to(self.locate(self.written_at(span)));
    }

    fn move_to_token(&mut self, span: proc_macro2::Span) {
        self.move_to(self.program.sources.locate(span));
    }

    /// Counts one statement or expression, and says whether to run it. Every cycle of calls passes through here.
    fn step(&mut self) -> bool {
        self.machine.spend(self.resolver.renew_steps() / 4);
        if self.stack_base.abs_diff(limits::stack_address()) >= limits::SEMANTIC_STACK_BYTES {
            self.machine.cut_short(limits::STACK_NAME);
        }
        self.machine.step() && !self.is_spent()
    }

    /// Whether the helper that is being followed has had its share, so that the rest of it is passed over.
    fn is_spent(&self) -> bool {
        self.run.helper_deadline.is_some_and(|deadline| self.machine.steps() > deadline)
    }

    /// What a function that is not followed gives, or leaves behind.
    fn call_cause(&mut self, name: &str) -> Cause {
        Cause::Call(self.machine.name(name))
    }

    /// Like [`Machine::map`], for an operation that needs the walk.
    fn map(&mut self, value: &Value, mut operation: impl FnMut(&mut Self, &Value) -> Value) -> Value {
        if !matches!(value, Value::Choice(_) | Value::Never) {
            return operation(self, value);
        }
        let mut alternatives = self.machine.alternatives(value);
        for alternative in &mut alternatives {
            alternative.value = operation(self, &alternative.value);
        }
        self.machine.choose(alternatives)
    }
}
