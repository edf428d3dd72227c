//! Decides how much each difference between a host's arguments and a kernel's parameters matters.
//!
//! `compare` and `check` both end here. It takes two lists, the host's first, and how they travel, and gives
//! issues with a severity; `words` turns those into prose. An error is a mismatch.
//!
//! | | Pointer array | Packed buffer | OpenCL | Not told |
//! |---|---|---|---|---|
//! | Too many | warning | error on CUDA | error | error |
//! | Wider integer | note | note, unless something moves | error, unless its size is stated | error |
//! | Longer struct | note | as above | as above | error |
//! | Other offsets | harmless | error | harmless | error |

mod argument;
pub(crate) mod identity;
mod launch;
mod list;
mod value;
pub(crate) mod words;

pub(crate) use launch::launch;

use crate::base::diagnostics::{Severity, Span};
use crate::base::options::choices;
use crate::base::sort;
use crate::base::units::{Align, BitRange, Bits, Size};
use crate::model::diff::{Filler, Finding, FindingKind, Item};
use crate::model::launch::{Argument, Transport};
use crate::model::shape::{Class, Shape};
use crate::model::unit::Kind;
use crate::report::{Function, Param};

/// Positions in every pair of sides.
pub(crate) const HOST: usize = 0;
pub(crate) const KERNEL: usize = 1;

choices! {
    /// Why two sides differ.
    Cause {
        Alignment = "alignment", "The same value starts at different offsets";
        Width = "width", "A value has different sizes";
        Missing = "missing", "One side lacks a value in the middle";
        Trailing = "trailing", "One side has more at the end";
        Class = "class", "The same bytes are read as different kinds of number";
        Order = "order", "The same names are in different places";
        Pointee = "pointee", "Two pointers point at different types";
        Address = "address", "What a pointer points at is sent in place of the pointer";
        Memory = "memory", "Memory of one kind is sent for another, or for a value";
        Refused = "refused", "The library does not accept the value";
        UnknownValue = "unknown-value", "The type of a value is not known";
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Judge {
    /// None is the strictest: every size and offset must agree.
    pub transport: Option<Transport>,
    /// If not, the first side is merely the first.
    pub is_host_known: bool,
    /// CUDA refuses a packed buffer that is longer than the parameters (LLVM issue 143323). HIP never reads its
    /// size (ROCm's `ihipLaunchKernelCommand`).
    pub is_total_checked: bool,
    /// The kernel's pointers to OpenCL local memory can be told from its others.
    pub knows_local_memory: bool,
}

/// One side's values.
pub(crate) struct List<'a> {
    pub entries: Vec<Entry<'a>>,
    /// More may follow.
    pub is_open: bool,
}

pub(crate) struct Entry<'a> {
    pub item: Item,
    /// If not, the item starts at zero.
    pub is_placed: bool,
    /// What a launch sends, where the side is one.
    pub argument: Option<&'a Argument>,
}

impl List<'_> {
    pub fn of(function: &Function) -> Self {
        let mut entries: Vec<_> = function.params.iter().enumerate().map(Entry::of).collect();
        // A lone word that is not known may be a macro for several parameters.
        let may_be_macro = |param: &Param| {
            let is_unnamed = param.name.starts_with(|first: char| first.is_ascii_digit());
            param.size.is_none() && is_unnamed && function.kind != Kind::Record
        };
        let pack = function.has_open_pack.then(|| function.params.len().saturating_sub(1));
        let open_from = function.params.iter().position(may_be_macro).or(pack);
        entries.truncate(open_from.unwrap_or(usize::MAX));
        Self { entries, is_open: open_from.is_some() }
    }

    /// Adds the arguments that a runtime would have appended.
    pub fn with_hidden(mut self, function: &Function) -> Self {
        for hidden in &function.hidden {
            let class = Class::Unsigned;
            let shape = Shape::scalar(format!("uint{}_t", hidden.size * 8), class, hidden.size);
            let mut item =
                Item::root(&hidden.kind, &shape, Size::from_bytes(hidden.offset).to_bits(), Span::NOWHERE);
            item.root_index = self.entries.len();
            item.filler = if hidden.kind == "hidden_none" { Filler::Plainly } else { Filler::No };
            self.entries.push(Entry { item, is_placed: true, argument: None });
        }
        self
    }

    /// Where the last value ends, if every value has its place.
    fn end(&self) -> Option<Bits> {
        let mut end = Bits::ZERO;
        for entry in &self.entries {
            if !entry.is_placed || !entry.item.is_sized() {
                return None;
            }
            end = end.max(entry.item.bits.end);
        }
        (!self.is_open).then_some(end)
    }
}

impl Entry<'_> {
    pub fn of((index, param): (usize, &Param)) -> Self {
        let mut item = Item::root(&param.name, &param.shape, Bits::ZERO, param.span);
        item.bits = BitRange::bytes(param.offset.unwrap_or(0), param.known_size());
        item.align = param.align.and_then(Align::new);
        item.root_index = index;
        Self { item, is_placed: param.offset.is_some(), argument: None }
    }
}

#[derive(Clone)]
pub(crate) struct Issue {
    pub severity: Severity,
    pub problem: Problem,
    /// The values that it is about.
    pub finding: Finding,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Problem {
    /// As the finding says.
    Layout,
    /// The kernel reads the low bytes of a wider integer.
    WiderInteger,
    /// The kernel reads the start of a longer struct.
    LongerStruct,
    OutOfRange {
        value: i128,
    },
    /// An entry of a pointer array lacks its `&`.
    NoAddressOf,
    /// The call states a size that is not the parameter's.
    StatedSize {
        stated: Size,
    },
    /// The call states a size that is larger than its variable.
    OverRead {
        stated: Size,
    },
    BlockSize {
        stated: Size,
        wanted: Size,
    },
    IntegerForPointer,
    MemoryForValue,
    /// A sampler for a buffer or an image, or the other way round.
    WrongHandle,
    /// Local memory for a buffer, or the other way round.
    WrongMemory {
        wants_local: bool,
    },
    Refused,
    Unset,
    UnknownValue,
}

impl Issue {
    fn between(severity: Severity, problem: Problem, host: &Item, kernel: &Item) -> Self {
        Self { severity, problem, finding: Finding::between(FindingKind::Width, host, kernel) }
    }

    pub fn cause(&self) -> Cause {
        match self.problem {
            Problem::Layout => match self.finding.kind {
                FindingKind::Moved => Cause::Alignment,
                FindingKind::Width => Cause::Width,
                FindingKind::Class => Cause::Class,
                FindingKind::Missing | FindingKind::OverPadding | FindingKind::OverFiller => Cause::Missing,
                FindingKind::Trailing => Cause::Trailing,
                FindingKind::Swapped => Cause::Order,
                FindingKind::Pointee => Cause::Pointee,
            },
            Problem::WiderInteger
            | Problem::LongerStruct
            | Problem::OutOfRange { .. }
            | Problem::StatedSize { .. }
            | Problem::OverRead { .. }
            | Problem::BlockSize { .. } => Cause::Width,
            Problem::NoAddressOf => Cause::Address,
            Problem::IntegerForPointer
            | Problem::MemoryForValue
            | Problem::WrongHandle
            | Problem::WrongMemory { .. } => Cause::Memory,
            Problem::Refused => Cause::Refused,
            Problem::Unset => Cause::Missing,
            Problem::UnknownValue => Cause::UnknownValue,
        }
    }

    /// The item on one side's ruler: the pointer, for what lies behind one.
    pub fn on_ruler(&self, side: usize) -> Option<&Item> {
        match &self.finding.pointers {
            Some(pointers) => Some(&pointers[side]),
            None => self.finding.sides[side].as_ref(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Outcome {
    pub issues: Vec<Issue>,
    /// The count and every value that matters were known.
    pub is_complete: bool,
}

impl Outcome {
    pub const AGREED: Self = Self { issues: Vec::new(), is_complete: true };
    pub const UNDECIDED: Self = Self { issues: Vec::new(), is_complete: false };

    fn of(issue: Issue) -> Self {
        Self { issues: vec![issue], is_complete: true }
    }

    pub fn is_mismatch(&self) -> bool {
        self.issues.iter().any(|issue| issue.severity == Severity::Error)
    }

    /// Puts the errors first.
    pub fn sort(&mut self) {
        sort::by_key(&mut self.issues, |issue| [issue.severity as u64]);
    }

    pub fn append(&mut self, mut other: Self) {
        self.issues.append(&mut other.issues);
        self.is_complete &= other.is_complete;
    }

    /// For what is wrong in one of several readings, of which another is right.
    pub fn into_doubt(mut self) -> Self {
        for issue in &mut self.issues {
            issue.severity = issue.severity.max(Severity::Warning);
        }
        Self { is_complete: false, ..self }
    }
}
