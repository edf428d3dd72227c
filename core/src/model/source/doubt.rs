//! What a type or a function rests on besides the text that was read.
//!
//! A [`Doubt`] is one such thing. Tokens, types and functions each carry a set of them as [`Doubts`], a
//! number that one [`DoubtTable`] gives meaning to. Sets are only ever joined, which takes constant time;
//! their members are listed once for each function that is reported.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diagnostics::Span;
use crate::model::assumption::{Assumption, NameRole};

/// An `#include` that was not found.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct MissingHeader {
    /// As written, without its quotes or angle brackets.
    pub name: Rc<str>,
    pub span: Span,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Doubt {
    /// A condition tested a macro that nothing defines. It is an assumption if a header that was missing by
    /// then could have defined it, and otherwise a switch.
    UndefinedMacro { name: String, span: Span, header: Option<MissingHeader> },
    /// A condition cannot be decided: it is not understood, or tests a macro that this missing header of a library
    /// more likely defines than not. Whatever rests on it has no number.
    Undecided { question: String, span: Span, header: Option<MissingHeader> },
    /// A missing header may specialize a class template.
    Specialization { template: String, header: MissingHeader },
    /// A missing header that is called after a namespace may give it a type of a built-in type's name.
    Redeclaration { name: String, header: MissingHeader },
    /// By its name, a missing header leaves a `#pragma pack` behind it.
    Packing { header: MissingHeader },
    /// A condition asked the compiler something that no recording answers, and was given 0.
    UnknownFeature { question: String, span: Span },
    /// A macro that nothing defines is used where it could change this type, or else the parameters.
    UnseenMacro { name: String, span: Span, changed: Option<String> },
    /// A macro that nothing defines stands before a method, and is called after a specifier.
    UnseenSpecifier { name: String, span: Span },
    /// A name is read as it stands, but nothing else in sight has it, and a macro would fit in its place.
    LoneName { name: String, span: Span, role: NameRole },
    /// A pragma that is not modelled is in force. It stands on the keyword of a class, and makes that unknown.
    Pragma { text: String, span: Span },
    /// The `assume` option gave this type.
    AssumedType { name: String, given: String },
    /// nvcc's device code may lay this record out in a way of its own.
    NvccLayout { record: String, span: Span, hazard: NvccHazard },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum NvccHazard {
    VirtualBase,
    IrregularBase,
    PackedWithBase,
    PackedWithUnnamedBitField,
    PackedWithNonPod,
    PackedAndAligned,
    OnlyEmptyMembers,
    RepeatedBase,
    ZeroSizedBase,
}

impl NvccHazard {
    /// It follows "a class with".
    pub fn label(self) -> &'static str {
        match self {
            Self::VirtualBase => "a virtual base",
            Self::IrregularBase => "a base that is no POD, and has bit-fields or packing",
            Self::PackedWithBase => "both packing and a base",
            Self::PackedWithUnnamedBitField => "both packing and an unnamed bit-field",
            Self::PackedWithNonPod => "both packing and a member that is no POD",
            Self::PackedAndAligned => "`packed`, `aligned` and an aligned member",
            Self::RepeatedBase => "a direct base that is an indirect one too",
            Self::ZeroSizedBase => "a base that holds only arrays of length 0",
            Self::OnlyEmptyMembers => "only empty `[[no_unique_address]]` members",
        }
    }
}

impl Doubt {
    /// What is taken for granted. A switch takes nothing for granted: the text and the options are all there is.
    pub fn assumption(&self) -> Option<Assumption> {
        Some(match self.clone() {
            Self::UndefinedMacro { name, span, header } => {
                Assumption::UndefinedMacro { name, header: header?.name.to_string(), span }
            }
            Self::Undecided { question: name, span, header: Some(header) } => {
                Assumption::UndefinedMacro { name, header: header.name.to_string(), span }
            }
            Self::Undecided { question, header: None, .. } => Assumption::FalseCondition { question },
            Self::LoneName { name, role, .. } => Assumption::PlainName { name, role },
            Self::Specialization { template, header } => {
                Assumption::NoSpecialization { template, header: header.name.to_string() }
            }
            Self::Redeclaration { name, header } => {
                Assumption::NoRedeclaration { name, header: header.name.to_string() }
            }
            Self::Packing { header } => Assumption::NoPacking { header: header.name.to_string() },
            Self::UnknownFeature { question, .. } => Assumption::FalseCondition { question },
            Self::UnseenMacro { name, changed, .. } => Assumption::HarmlessMacro { name, changed },
            Self::UnseenSpecifier { name, .. } => Assumption::HarmlessMacro { name, changed: None },
            Self::Pragma { .. } => return None,
            Self::AssumedType { name, given } => Assumption::GivenType { name, value: given },
            Self::NvccLayout { record, .. } => Assumption::RegularInNvcc { record },
        })
    }

    /// What a condition asked. It is empty for a doubt that comes from no condition.
    fn question(&self) -> &str {
        match self {
            Self::UndefinedMacro { name, .. } => name,
            Self::UnknownFeature { question, .. } | Self::Undecided { question, .. } => question,
            _ => "",
        }
    }
}

/// A set of doubts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub(crate) struct Doubts(u32);

impl Doubts {
    pub const NONE: Self = Self(0);

    pub fn from_index(index: u32) -> Self {
        Self(index)
    }

    pub fn index(self) -> u32 {
        self.0
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }
}

/// The sets of one compiler pass. A clone is another handle to the same table.
#[derive(Clone, Default)]
pub(crate) struct DoubtTable(Rc<RefCell<Sets>>);

#[derive(Default)]
struct Sets {
    /// Set `n` is node `n - 1`.
    nodes: Vec<Node>,
    known: FxHashMap<Node, Doubts>,
    /// For each set that has one, a member that is [`Doubt::Undecided`].
    undecided: FxHashMap<Doubts, Rc<Doubt>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    One(Rc<Doubt>),
    /// The older set, then the newer.
    Union(Doubts, Doubts),
}

impl Sets {
    fn node(&self, set: Doubts) -> &Node {
        &self.nodes[set.0 as usize - 1]
    }

    fn intern(&mut self, node: Node) -> Doubts {
        *self.known.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            let set = Doubts(self.nodes.len() as u32);
            let undecided = match node {
                Node::One(doubt) => matches!(**doubt, Doubt::Undecided { .. }).then_some(doubt),
                Node::Union(older, newer) => self.undecided.get(older).or(self.undecided.get(newer)),
            };
            if let Some(doubt) = undecided.cloned() {
                self.undecided.insert(set, doubt);
            }
            set
        })
    }
}

impl DoubtTable {
    /// Nothing is in doubt, so every set is empty.
    pub fn is_empty(&self) -> bool {
        self.0.borrow().nodes.is_empty()
    }

    /// The set of one doubt.
    pub fn single(&self, doubt: Doubt) -> Doubts {
        self.0.borrow_mut().intern(Node::One(Rc::new(doubt)))
    }

    pub fn union(&self, left: Doubts, right: Doubts) -> Doubts {
        let older = left.min(right);
        let newer = left.max(right);
        if older.is_empty() || older == newer {
            return newer;
        }
        let mut sets = self.0.borrow_mut();
        // Runs of tokens share a set, so it is most often joined to a union that it has just entered.
        match *sets.node(newer) {
            Node::Union(first, second) if first == older || second == older => newer,
            _ => sets.intern(Node::Union(older, newer)),
        }
    }

    /// A member that leaves no number, if the set has one.
    pub fn undecided(&self, set: Doubts) -> Option<Rc<Doubt>> {
        self.0.borrow().undecided.get(&set).cloned()
    }

    /// Whether two sets come from tests of the same macros, wherever those stand.
    pub fn ask_the_same(&self, left: Doubts, right: Doubts) -> bool {
        let questions = |set: Doubts| -> BTreeSet<String> {
            self.members(set).iter().map(|doubt| doubt.question().to_owned()).collect()
        };
        left == right || questions(left) == questions(right)
    }

    /// Each member once, in the order in which they arose.
    pub fn members(&self, set: Doubts) -> Vec<Rc<Doubt>> {
        let sets = self.0.borrow();
        let mut members = BTreeMap::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![set];
        while let Some(set) = pending.pop() {
            if set.is_empty() || !seen.insert(set) {
                continue;
            }
            match sets.node(set) {
                Node::One(doubt) => _ = members.insert(set, Rc::clone(doubt)),
                Node::Union(older, newer) => pending.extend([*older, *newer]),
            }
        }
        members.into_values().collect()
    }
}
