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
//!
//! For a launch, `memory` also holds each pointer to a list of what may be given for it.

mod argument;
mod copy;
pub(crate) mod identity;
mod launch;
mod launch_words;
mod list;
mod memory;
mod order;
pub(crate) mod spelling;
mod value;
pub(crate) mod words;

pub(crate) use launch::Sent;
pub(crate) use launch_words::listed;

use crate::base::diagnostics::{Severity, Span};
use crate::base::options::choices;
use crate::base::sort;
use crate::base::units::{Align, BitRange, Bits, Size};
use crate::model::diff::{Filler, Finding, FindingKind, Item};
use crate::model::launch::{Api, Argument, Fault, Location, Setter, Transport};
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

impl Cause {
    /// What most often mends it, in a sentence.
    #[doc(hidden)]
    pub fn usual_fix(self) -> &'static str {
        match self {
            Self::Alignment => "Write the padding out, or align the member as the kernel does.",
            Self::Width => "Use the same fixed-width type on both sides.",
            Self::Missing | Self::Trailing => {
                "Pass one value for each parameter, and give both structs the same members."
            }
            Self::Class => "Convert the value on the host.",
            Self::Order => "Use the kernel's order.",
            Self::Pointee => "Give the array the kernel's element type.",
            Self::Address => "Pass the address of the variable that holds the device pointer.",
            Self::Memory => "Pass the kind of memory that the parameter is declared as.",
            Self::Refused => "Pass it in a form that the library takes.",
            Self::UnknownValue => "Convert the value where it is passed.",
        }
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
    /// The library, where the host's side is a launch.
    pub api: Option<Api>,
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
            // So may one after a parameter's name: `int count MORE_PARAMETERS`.
            let mut from_name =
                crate::read::survey::words(&param.type_name).skip(1).skip_while(|word| *word != param.name);
            param.size.is_none()
                && (is_unnamed || from_name.nth(1).is_some())
                && function.kind != Kind::Record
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
    /// A struct lacks only the padding at its end.
    ShortTail,
    /// An unsigned integer faces a vector of its size.
    PackedWord,
    OutOfRange {
        value: i128,
    },
    /// An entry of a pointer array lacks its `&`.
    NoAddressOf {
        /// The entry is the device pointer, so that `&` before it is the whole fix.
        is_the_pointer: bool,
    },
    /// ocl holds the type's name against the kernel's.
    Signedness,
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
    /// A copy is longer than the variable that it goes to.
    LongCopy {
        stated: Size,
    },
    IntegerForPointer,
    CountForPointer,
    /// A host array, a host address, or a C pointer where OpenCL wants a `cl_mem`.
    HostMemory,
    WrapperAddress,
    /// A struct that describes a buffer, for the buffer's address.
    Descriptor,
    SvmAsBuffer,
    EmptyLocalMemory,
    MemoryForValue,
    /// One of a buffer, an image and a sampler for another.
    WrongHandle,
    /// Local memory for a buffer, or the other way round.
    WrongMemory {
        wants_local: bool,
    },
    /// The lists differ by several values, which have these paths.
    Counts {
        counts: [usize; 2],
        paths: Vec<String>,
    },
    /// The value belongs at the position `to`. As it is, these parameters get the wrong types.
    Misplaced {
        to: usize,
        parameters: Vec<String>,
    },
    /// This call sets the index again, with the value of the parameter at `meant`.
    StaleIndex {
        setter: Setter,
        meant: usize,
    },
    Rejected {
        location: Location,
        fault: Fault,
    },
    /// The host asks for the kernel by this plain name, which is not its symbol.
    Mangled {
        name: String,
    },
    Refused,
    Unset,
    UnknownValue,
}

impl Issue {
    fn between(severity: Severity, problem: Problem, host: &Item, kernel: &Item) -> Self {
        Self { severity, problem, finding: Finding::between(FindingKind::Width, host, kernel) }
    }

    /// One that is about the call as a whole, and about no value.
    pub fn of_call(severity: Severity, problem: Problem) -> Self {
        let finding = Finding {
            kind: FindingKind::Width,
            sides: [None, None],
            alternatives: Vec::new(),
            pointers: None,
        };
        Self { severity, problem, finding }
    }

    pub fn cause(&self) -> Cause {
        match self.problem {
            Problem::Layout | Problem::Counts { .. } => match self.finding.kind {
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
            | Problem::ShortTail
            | Problem::OutOfRange { .. }
            | Problem::StatedSize { .. }
            | Problem::OverRead { .. }
            | Problem::LongCopy { .. }
            | Problem::BlockSize { .. } => Cause::Width,
            Problem::PackedWord => Cause::Class,
            Problem::NoAddressOf { .. } | Problem::WrapperAddress | Problem::Descriptor => Cause::Address,
            Problem::Misplaced { .. } | Problem::StaleIndex { .. } => Cause::Order,
            Problem::IntegerForPointer
            | Problem::CountForPointer
            | Problem::HostMemory
            | Problem::SvmAsBuffer
            | Problem::EmptyLocalMemory
            | Problem::MemoryForValue
            | Problem::WrongHandle
            | Problem::WrongMemory { .. } => Cause::Memory,
            Problem::Refused | Problem::Rejected { .. } | Problem::Mangled { .. } | Problem::Signedness => {
                Cause::Refused
            }
            Problem::Unset => Cause::Missing,
            Problem::UnknownValue => Cause::UnknownValue,
        }
    }

    /// Where the host's fault is, if that is not at the argument.
    pub fn own_location(&self) -> Option<&Location> {
        match &self.problem {
            Problem::Rejected { location, .. } => Some(location),
            Problem::StaleIndex { setter, .. } => Some(&setter.location),
            _ => None,
        }
    }

    /// Whether another type for the host's value would end it.
    pub fn is_of_types(&self) -> bool {
        matches!(self.cause(), Cause::Width | Cause::Class | Cause::Pointee | Cause::Refused)
    }

    /// What the host sends, or does not, without the names of its variables.
    pub fn sent_type(&self) -> String {
        match (&self.problem, &self.finding.sides) {
            (Problem::Rejected { location, .. }, _) => format!("{}:{}", location.file, location.start),
            (Problem::Counts { counts, .. }, _) => counts[HOST].to_string(),
            (_, [Some(host), Some(_)]) => format!("{} at {}", host.shape.name, host.offset_in_root),
            (_, [Some(host), None]) => format!("{} as {}", host.shape.name, host.root_index),
            (_, [None, _]) => String::new(),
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
    pub unchecked: Vec<Unchecked>,
}

/// What lies behind a parameter whose own bytes agree, and could not be seen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Unchecked {
    pub unseen: Unseen,
    pub parameter: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unseen {
    /// Whether a value is memory of the right kind at all.
    Memory,
    /// Whether a `cl_mem` is an image.
    Image,
    Elements,
    /// The members and classes of a value that compiled code gives only a size for.
    Inside,
}

impl Outcome {
    pub const AGREED: Self = Self { issues: Vec::new(), is_complete: true, unchecked: Vec::new() };
    pub const UNDECIDED: Self = Self { issues: Vec::new(), is_complete: false, unchecked: Vec::new() };

    fn of(issue: Issue) -> Self {
        Self::with(vec![issue], true)
    }

    fn with(issues: Vec<Issue>, is_complete: bool) -> Self {
        Self { issues, is_complete, unchecked: Vec::new() }
    }

    fn without_seeing(mut self, unseen: Unseen, kernel: &Item) -> Self {
        self.unchecked.push(Unchecked { unseen, parameter: kernel.root_index });
        self
    }

    /// Whether it has an error or a warning.
    pub fn has_faults(&self) -> bool {
        self.issues.iter().any(|issue| issue.severity != Severity::Note)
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
        self.unchecked.append(&mut other.unchecked);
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
