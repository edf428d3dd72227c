//! Follows C and C++ host code on the engine.
//!
//! ```text
//! search                      which functions the engine is offered
//! units, switches, index      files to declarations, on demand
//! names, resolve, types       what a name means, and the types of the walk; shapes for their layouts
//! statements, expressions     a body, with operators, literals, variables, objects and conversions
//! calls, overloads, targets   which function a call means, and whether it is followed
//! invoke, activation, lambdas following it
//! summaries, gathering        classes that keep a kernel's arguments in lists of their own
//! standard, strings, libc     the standard libraries
//! rows, api, binding          the GPU libraries; sending for what an argument is
//! unfollowed, frameworks      calls that are not followed
//! quoted                       kernel source in strings
//! ```
//!
//! Headers may be missing, so no name has to be declared. Templates are run with the types of their call.
//!
//! A value of class type is an object, and so is a pointer to one. A pointer to anything else is the address of a cell.

mod activation;
mod api;
mod binding;
mod calls;
mod conversions;
mod expressions;
mod frameworks;
mod gathering;
mod index;
mod invoke;
mod lambdas;
mod libc;
mod literals;
mod names;
mod objects;
mod operators;
mod overloads;
mod quoted;
mod resolve;
mod rows;
mod search;
mod sending;
mod shapes;
mod skimming;
mod standard;
mod statements;
mod strings;
mod summaries;
mod switches;
mod targets;
mod terms;
mod types;
mod unfollowed;
mod units;
mod unseen_stores;
mod variables;

use std::rc::Rc;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use rows::starts_search;

use super::apis::Model;
use super::engine::{self, FunctionId, Guard, Machine, ObjectId, Symbol, Text, Value};
use crate::base::limits;
use crate::host::apis::Stage;
use crate::model::launch::{HostCode, Location};
use crate::read::cxx::syntax::{MemberInitializer, Statement, Tokens};
use crate::read::cxx::token::{Interner, Token};
use crate::read::project::Project;
use crate::read::survey::Survey;
use index::Index;
use names::Env;
use rows::Rows;
use terms::Term;
use types::Ty;
use units::Units;

struct Cxx<'a> {
    machine: Machine,
    project: &'a Project<'a>,
    survey: &'a Survey<'a>,
    arena: &'a Bump,
    rows: Rows<'a>,
    units: Units<'a>,
    index: Index<'a>,
    search: search::Search<'a>,
    summaries: summaries::Summaries<'a>,
    stores: unseen_stores::Stores<'a>,

    // What has been worked out, for good.
    types: types::Types<'a>,
    lookups: names::Lookups<'a>,
    shapes: shapes::Shapes,
    bodies: FxHashMap<*const Token<'a>, &'a [Statement<'a>]>,
    definitions: targets::Definitions,
    initializers: FxHashMap<*const Token<'a>, &'a [MemberInitializer<'a>]>,
    /// The class of each object whose constructor was not followed.
    made_classes: FxHashMap<Symbol, Ty>,
    kernel_requests: FxHashMap<Symbol, frameworks::KernelRequest>,
    called_lambdas: FxHashSet<engine::Tag>,
    /// Each string, so that the engine knows a source when it meets it again.
    literals: FxHashMap<*const [Token<'a>], Text>,
    natives: Vec<terms::Native<'a>>,
    pointees: Vec<terms::Pointee<'a>>,
    memory: sending::Memory,
    /// The unknowns that count something, as `v.size()` does.
    counts: FxHashSet<Symbol>,
    /// Those that are the size of a type, and so are not zero.
    sizes: FxHashSet<Symbol>,
    /// Those that are constants which nothing in sight declares.
    named_constants: FxHashSet<Symbol>,

    /// The place and the type of each global whose initial value counts, since the engine last started.
    globals: variables::Globals,
    /// The operands of the libraries' calls in this run.
    operands: Vec<Term<'a>>,
    /// The unknown that stands for each choice of numbers in this run, by the choice's guards.
    blurred: FxHashMap<Vec<Guard>, (Value, Value)>,
    frame: Frame<'a>,
    /// Where the stack stood when the search began.
    stack_base: usize,
}

/// A function that is under way.
#[derive(Clone, Default)]
struct Frame<'a> {
    env: Env<'a>,
    /// It and those that wait for it, the innermost last.
    functions: Vec<FunctionId>,
    /// Stands for the calls that lead to it.
    chain: u64,
    this: Option<Value>,
    variables: Option<ObjectId>,
    variable_count: u32,
    /// As declared, and for `auto` that of the first `return`.
    result: Ty,
    /// What its first `return` gave, if that tells of an argument's origin.
    returned: Option<terms::Written<'a>>,
    /// The element for which a pack's pattern is being worked out.
    pack_index: Option<usize>,
    /// Those of C's `...`. None if they are not known.
    variadic: Option<Rc<[Term<'a>]>>,
    /// The paths that wait at each label.
    gotos: Vec<(&'a str, Guard)>,
    /// Its lambdas that nothing has called.
    idle_lambdas: Vec<engine::Tag>,
    /// Of the functions under way that are followed only for what they may give.
    helper_depth: usize,
    /// Of its loops that are under way.
    loop_depth: usize,
    /// It is a method of a class whose arguments are not trusted, or is called by one. See `gathering`.
    is_gathering: bool,
    /// The call at hand copies to a variable on the device, so a pointer to an element stands for those after it.
    is_copying: bool,
}

/// `own_rows` are those that the project declares for its wrappers.
#[inline(never)]
pub(crate) fn launches(project: &Project<'_>, survey: &Survey<'_>, own_rows: &[Model]) -> HostCode {
    let arena = Bump::new();
    let interner = Interner::new(&arena);
    let rows = Rows::new(survey, own_rows);
    let api_words = [rows.words(Stage::Making), rows.words(Stage::Launching)].concat();
    let api_files = api_words.iter().flat_map(|word| survey.mentioning(word)).copied().collect();
    let mut walk = Cxx {
        machine: Machine::default(),
        project,
        survey,
        arena: &arena,
        rows,
        units: Units::new(project, survey, &interner, api_files),
        index: Index::new(),
        search: search::Search::new(api_words),
        summaries: summaries::Summaries::default(),
        types: types::Types::new(),
        lookups: names::Lookups::default(),
        shapes: shapes::Shapes::default(),
        bodies: FxHashMap::default(),
        definitions: FxHashMap::default(),
        initializers: FxHashMap::default(),
        stores: unseen_stores::Stores::default(),
        made_classes: FxHashMap::default(),
        kernel_requests: FxHashMap::default(),
        called_lambdas: FxHashSet::default(),
        literals: FxHashMap::default(),
        natives: Vec::new(),
        pointees: vec![terms::Pointee::default()],
        memory: sending::Memory::default(),
        counts: FxHashSet::default(),
        sizes: FxHashSet::default(),
        named_constants: FxHashSet::default(),
        globals: FxHashMap::default(),
        operands: Vec::new(),
        blurred: FxHashMap::default(),
        frame: Frame::default(),
        stack_base: limits::stack_address(),
    };
    let mut host = engine::search(&mut walk, project);
    walk.report_unread();
    host.problems.append(&mut walk.units.problems);
    host
}

impl<'a> Cxx<'a> {
    fn locate(&self, tokens: Tokens<'a>) -> Location {
        self.units.locate(tokens.span())
    }

    fn move_to(&mut self, tokens: Tokens<'a>) {
        if !tokens.0.is_empty() {
            self.machine.move_to(self.locate(tokens));
        }
    }

    /// Ends the run if it has no stack left. An overflow could not be caught.
    fn is_too_deep(&mut self) -> bool {
        let is_too_deep = self.stack_base.abs_diff(limits::stack_address()) > limits::SEMANTIC_STACK_BYTES;
        if is_too_deep {
            self.machine.cut_short(limits::STACK_NAME);
        }
        is_too_deep
    }

    /// Does `work` as if it were written where `env` is.
    fn within<T>(&mut self, env: Env<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame.env, env);
        let result = work(self);
        self.frame.env = outer;
        result
    }
}
