//! What is known of a value while a function is run: its type, and its content where that bears on a launch.
//!
//! Wrappers are seen through. A reference, an `Arc`, a lock, an `Option` and a `Result` all stand for what they
//! hold, and a collection has the joined content of its elements.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::text::{MOST_ALTERNATIVES, Text};
use crate::base::diagnostics::Span;
use crate::model::launch::{self, Api, Argument, KernelRef};
use crate::read::rust::program::FunctionId;
use crate::read::rust::resolver::Context;
use crate::read::rust::types::TypeId;

/// Of the argument lists that branches may give one builder. Past this, its arguments are unknown.
const MOST_LISTS: usize = 16;
/// Of structs and tuples within one another, whose contents are followed.
const DEEPEST_FIELDS: usize = 6;
const MOST_FIELDS: usize = 1 << 10;

#[derive(Clone)]
pub(super) struct Value {
    /// None if it is not known.
    pub ty: Option<TypeId>,
    pub content: Content,
}

#[derive(Clone)]
pub(super) enum Content {
    Unknown,
    /// Whatever the caller of the function that is being run gives it.
    FromCaller,
    /// Control never gets here.
    Diverges,
    /// An `Err`, which `?` returns.
    Error,
    /// `None`, an empty collection, or a variable that has no value yet.
    Absent,
    Bool(bool),
    Integer(i128),
    /// A number whose type nothing has decided, so that it is an `i32` or an `f64`.
    Literal {
        is_float: bool,
        integer: Option<i128>,
    },
    /// Any one of these. A module or a program stands for its source.
    Text(Rc<[Text]>),
    /// A table of strings, by position. Each is a `Text`.
    Strings(Rc<[Content]>),
    Fields(Rc<Fields>),
    Closure(Rc<Closure>),
    Kernel(Rc<Kernel>),
    Builder(BuilderId),
    /// A pointer to an argument, from cudarc's `as_kernel_param`.
    ArgumentPointer(Rc<Argument>),
}

/// Of a struct, or by position, of a tuple.
pub(super) struct Fields {
    pub values: Vec<(String, Value)>,
    /// Where a tuple's elements are written. Empty if that is not known.
    pub spans: Vec<Span>,
    depth: usize,
    /// Counting those within.
    count: usize,
}

pub(super) struct Closure {
    pub syntax: syn::ExprClosure,
    pub context: Context,
    pub captured: Vec<Variable>,
    /// The function, the macro call and the depth of calls at which it is written.
    pub function: Option<FunctionId>,
    pub macro_call: Option<Span>,
    pub call_depth: usize,
}

#[derive(Clone)]
pub(super) struct Variable {
    pub name: String,
    pub value: Value,
    pub is_mutable: bool,
    /// For one that a macro declares, the expression that the user gave for it.
    pub stands_for: Option<Span>,
}

/// A handle, with the arguments that it has been given so far.
#[derive(Clone)]
pub(super) struct Kernel {
    pub api: Api,
    /// Any one of these. Empty if the handle was not traced.
    pub names: Vec<KernelRef>,
    /// The function's caller gives the handle, its name or its arguments.
    pub is_from_caller: bool,
    /// It was made in this run, so nothing unseen has set its arguments.
    pub is_fresh: bool,
    /// Any one of these.
    pub lists: Vec<List>,
    /// The sources that an ocl builder has been given.
    pub program: Vec<launch::Origin>,
}

#[derive(Clone, Default)]
pub(super) struct List {
    pub entries: Vec<Entry>,
    /// Arguments that were not followed come after these.
    pub is_cut_short: bool,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub argument: Argument,
    /// From ocl's `arg_named`.
    pub name: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct BuilderId(pub usize);

/// The builders as they stand on one path through the code.
#[derive(Clone, Default)]
pub(super) struct Builders(pub FxHashMap<BuilderId, Rc<Kernel>>);

impl Value {
    pub const UNKNOWN: Self = Self::untyped(Content::Unknown);
    pub const DIVERGES: Self = Self::untyped(Content::Diverges);

    pub const fn untyped(content: Content) -> Self {
        Self { ty: None, content }
    }

    pub fn of_type(ty: Option<TypeId>) -> Self {
        Self { ty, content: Content::Unknown }
    }

    pub fn diverges(&self) -> bool {
        matches!(self.content, Content::Diverges)
    }

    /// Branches have one type, so either's will do. A literal takes the other's type, known or not.
    pub fn join(self, other: Self) -> Self {
        let ty = match (self.ty, other.ty) {
            (Some(first), Some(second)) if first != second => None,
            (first, second) => first.or(second),
        };
        Self { ty, content: self.content.join(other.content) }
    }
}

impl Content {
    pub fn text(text: Text) -> Self {
        Self::Text([text].into())
    }

    pub fn fields(values: Vec<(String, Value)>) -> Self {
        Self::fields_at(values, Vec::new())
    }

    pub fn fields_at(values: Vec<(String, Value)>, spans: Vec<Span>) -> Self {
        let inner = || {
            values.iter().filter_map(|(_, value)| {
                if let Self::Fields(inner) = &value.content { Some(inner) } else { None }
            })
        };
        let depth = 1 + inner().map(|inner| inner.depth).max().unwrap_or(0);
        let count = values.len() + inner().map(|inner| inner.count).sum::<usize>();
        if depth > DEEPEST_FIELDS || count > MOST_FIELDS {
            return Self::Unknown;
        }
        Self::Fields(Rc::new(Fields { values, spans, depth, count }))
    }

    /// For a table of strings, any one of them.
    pub fn flattened(&self) -> Self {
        match self {
            Self::Strings(table) => table.iter().cloned().fold(Self::Absent, Self::join),
            other => other.clone(),
        }
    }

    /// The strings that it may be when it is formatted.
    pub fn texts(&self) -> Rc<[Text]> {
        match self {
            Self::Text(texts) => texts.clone(),
            Self::Integer(value) | Self::Literal { integer: Some(value), .. } => {
                [Text::known(&value.to_string(), Span::NOWHERE)].into()
            }
            _ => [Text::unknown(matches!(self, Self::FromCaller))].into(),
        }
    }

    pub fn integer(&self) -> Option<i128> {
        match self {
            Self::Integer(value) | Self::Literal { integer: Some(value), .. } => Some(*value),
            _ => None,
        }
    }

    /// Whether `test` holds of it or of any of its fields.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::Fields(fields) => fields.values.iter().any(|(_, value)| value.content.any(test)),
            _ => test(self),
        }
    }

    pub fn is_from_caller(&self) -> bool {
        match self {
            Self::FromCaller => true,
            Self::Text(texts) => texts.iter().any(|text| text.is_from_caller),
            Self::Kernel(kernel) => kernel.is_from_caller,
            _ => false,
        }
    }

    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Diverges, kept) | (kept, Self::Diverges) => kept,
            (Self::Error, kept) | (kept, Self::Error) => kept,
            // What stands beside `None` or an earlier value is no longer a constant.
            (Self::Absent, Self::Bool(_) | Self::Integer(_) | Self::Literal { .. })
            | (Self::Bool(_) | Self::Integer(_) | Self::Literal { .. }, Self::Absent) => Self::Unknown,
            (Self::Absent, kept) | (kept, Self::Absent) => kept,
            (Self::Bool(first), Self::Bool(second)) if first == second => Self::Bool(first),
            (Self::Integer(first), Self::Integer(second)) if first == second => Self::Integer(first),
            (Self::Literal { is_float, integer: first }, Self::Literal { integer: second, .. }) => {
                Self::Literal { is_float, integer: first.filter(|_| first == second) }
            }
            (Self::Builder(first), Self::Builder(second)) if first == second => Self::Builder(first),
            (Self::Kernel(first), Self::Kernel(second)) => Self::Kernel(Rc::new(first.join(&second))),
            (Self::Text(first), Self::Text(second)) if first.len() + second.len() <= MOST_ALTERNATIVES => {
                Self::Text(
                    first.iter().chain(second.iter().filter(|text| !first.contains(text))).cloned().collect(),
                )
            }
            (Self::Strings(first), Self::Strings(second)) if first.len() == second.len() => Self::Strings(
                first
                    .iter()
                    .zip(second.iter())
                    .map(|(first, second)| first.clone().join(second.clone()))
                    .collect(),
            ),
            (table @ Self::Strings(_), other) | (other, table @ Self::Strings(_)) => {
                table.flattened().join(other.flattened())
            }
            (Self::Fields(first), Self::Fields(second)) => {
                let both = first.values.iter().filter_map(|(name, value)| {
                    Some((name.clone(), value.clone().join(second.get(name)?.clone())))
                });
                Self::fields(both.collect())
            }
            (first, second) if first.is_from_caller() || second.is_from_caller() => Self::FromCaller,
            _ => Self::Unknown,
        }
    }
}

impl Fields {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.iter().find(|(other, _)| other == name).map(|(_, value)| value)
    }
}

impl Kernel {
    pub fn new(api: Api) -> Self {
        Self {
            api,
            names: Vec::new(),
            is_from_caller: false,
            is_fresh: true,
            lists: vec![List::default()],
            program: Vec::new(),
        }
    }

    pub fn push(&mut self, entry: &Entry) {
        for list in self.lists.iter_mut().filter(|list| !list.is_cut_short) {
            list.is_cut_short = list.entries.len() >= crate::base::limits::PARAMETERS;
            list.entries.push(entry.clone());
        }
    }

    /// Code that is not followed may add arguments from here on.
    pub fn lose_track(&mut self) {
        for list in &mut self.lists {
            list.is_cut_short = true;
        }
    }

    pub fn lengths(&self) -> Vec<usize> {
        self.lists.iter().map(|list| list.entries.len()).collect()
    }

    /// Lists of one length become one list, whose entries may each be either's.
    pub fn join(&self, other: &Self) -> Self {
        let mut joined = self.clone();
        for name in &other.names {
            if !joined
                .names
                .iter()
                .any(|known| known.name == name.name && known.origins.len() == name.origins.len())
            {
                joined.names.push(name.clone());
            } else if let Some(known) = joined.names.iter_mut().find(|known| known.name == name.name)
                && !same_origins(&known.origins, &name.origins)
            {
                known.origins.clear();
            }
        }
        if self.names.is_empty() || other.names.is_empty() || joined.names.len() > 4 * MOST_ALTERNATIVES {
            joined.names.clear();
        }
        joined.is_from_caller |= other.is_from_caller;
        joined.is_fresh &= other.is_fresh;
        for list in &other.lists {
            let is_alike = |known: &&mut List| {
                known.entries.len() == list.entries.len() && known.is_cut_short == list.is_cut_short
            };
            match joined.lists.iter_mut().find(is_alike) {
                Some(known) => {
                    for (entry, other) in known.entries.iter_mut().zip(&list.entries) {
                        add_alternative(&mut entry.argument, &other.argument);
                    }
                }
                None => joined.lists.push(list.clone()),
            }
        }
        if joined.lists.len() > MOST_LISTS {
            joined.lists = vec![List { entries: Vec::new(), is_cut_short: true }];
        }
        joined
    }
}

fn same_origins(first: &[launch::Origin], second: &[launch::Origin]) -> bool {
    first.iter().zip(second).all(|pair| match pair {
        (launch::Origin::File(first), launch::Origin::File(second)) => first == second,
        (launch::Origin::Embedded(first), launch::Origin::Embedded(second)) => first == second,
        _ => false,
    })
}

/// Lets `argument` also be what `other` is.
pub(super) fn add_alternative(argument: &mut Argument, other: &Argument) {
    use launch::Value::{OneOf, Unknown};
    let alternatives =
        |value: &launch::Value| if let OneOf(values) = value { values.clone() } else { vec![value.clone()] };
    let mut values = alternatives(&argument.value);
    for value in alternatives(&other.value) {
        if !values.iter().any(|known| is_same_value(known, &value)) {
            values.push(value);
        }
    }
    argument.value = match values.as_slice() {
        [only] => only.clone(),
        _ if values.len() > MOST_LISTS || values.iter().any(|value| matches!(value, Unknown)) => Unknown,
        _ => OneOf(values),
    };
}

/// Each type has one shape, so shapes are told apart by address.
fn is_same_value(first: &launch::Value, second: &launch::Value) -> bool {
    use launch::Value::{Buffer, Integer, Typed};
    let address = std::sync::Arc::as_ptr;
    match (first, second) {
        (Typed(first), Typed(second)) => address(first) == address(second),
        (Integer { shape, value }, Integer { shape: other_shape, value: other_value }) => {
            address(shape) == address(other_shape) && value == other_value
        }
        (Buffer { element: first }, Buffer { element: second }) => {
            first.as_ref().map(address) == second.as_ref().map(address)
        }
        _ => std::mem::discriminant(first) == std::mem::discriminant(second),
    }
}

impl Builders {
    pub fn get_mut(&mut self, id: BuilderId) -> Option<&mut Kernel> {
        self.0.get_mut(&id).map(Rc::make_mut)
    }

    pub fn join(&mut self, other: Self) {
        for (id, builder) in other.0 {
            match self.0.get_mut(&id) {
                Some(known) if Rc::ptr_eq(known, &builder) => {}
                Some(known) => *known = Rc::new(known.join(&builder)),
                None => _ = self.0.insert(id, builder),
            }
        }
    }

    /// After code that may run any number of times, a builder that it added to is known only as far as `before`.
    pub fn repeat_since(&mut self, before: &Self) {
        for (id, earlier) in &before.0 {
            if self.0.get(id).is_some_and(|later| later.lengths() != earlier.lengths()) {
                let mut cut = Kernel::clone(earlier);
                cut.lose_track();
                self.0.insert(*id, Rc::new(cut));
            }
        }
    }
}
