//! A lowering as a list of facts, which two releases can be compared by.
//!
//! Facts are data. They become text only to be shown, with the parameters' names in place of registers.

use rustc_hash::FxHashMap;

use crate::abi::plan::{Declaration, Hidden, Location, Lowering, Op, Slot, ValueType};
use crate::base::units::Align;
use crate::model::ir::{Origin, Types};
use crate::report::Function;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Fact {
    Block {
        size: u64,
        align: Align,
    },
    Placed {
        origin: Origin,
        offset: u64,
        size: u64,
    },
    Declared {
        origin: Origin,
        declaration: Declaration,
        size: u64,
        align: Align,
    },
    Hidden(Hidden),
    /// The struct that out-argument rewriting returns.
    Returned(String),
    Located {
        origin: Origin,
        offset: u64,
        register: ValueType,
        location: Location,
    },
    Copied {
        origin: Origin,
        to: Location,
    },
    Access {
        origin: Origin,
        op: Op,
        offset: u64,
    },
    SegmentLoad {
        op: Op,
        offset: u64,
    },
}

#[derive(Default, PartialEq)]
pub(super) struct Facts {
    /// Where the parameters lie in a kernel's block.
    pub offsets: Vec<Fact>,
    /// The rest of what holds even where the listing is approximate.
    pub layout: Vec<Fact>,
    /// One example of each access and location.
    pub listing: Vec<Fact>,
}

impl Facts {
    pub fn of(lowering: &Lowering, types: &Types) -> Self {
        let mut facts = Self::default();
        if let Some(size) = lowering.size {
            facts.layout.push(Fact::Block { size, align: lowering.align.unwrap_or_default() });
        }
        for slot in lowering.slots.iter().chain(&lowering.result) {
            facts.add_slot(slot);
        }
        facts.layout.extend(lowering.hidden.iter().copied().map(Fact::Hidden));
        if let Some(rewrite) = &lowering.rewrite {
            facts.layout.push(Fact::Returned(types.spell(rewrite.returned, false)));
        }
        facts
            .listing
            .extend(lowering.loads.iter().map(|load| Fact::SegmentLoad { op: load.op, offset: load.offset }));
        facts
    }

    fn add_slot(&mut self, slot: &Slot) {
        let Slot { origin, declaration, size, align, .. } = *slot;
        if let Some(offset) = slot.offset {
            self.offsets.push(Fact::Placed { origin, offset, size });
        }
        if !matches!(declaration, Declaration::ValueKind(_) | Declaration::None) {
            self.layout.push(Fact::Declared { origin, declaration, size, align });
        }
        for access in slot.callee.distinct().iter().chain(slot.caller.distinct()) {
            self.listing.push(Fact::Access { origin, op: access.op, offset: access.offset });
        }
        for piece in slot.pieces.distinct() {
            if let Some(location) = piece.location {
                self.listing.push(Fact::Located {
                    origin,
                    offset: piece.offset,
                    register: piece.register,
                    location,
                });
            }
        }
        self.listing.extend(slot.copy.map(|to| Fact::Copied { origin, to }));
    }
}

/// The facts that `others` lacks, or holds fewer times, in order.
pub(super) fn without<'a>(facts: &'a [Fact], others: &[Fact]) -> Vec<&'a Fact> {
    let mut unmatched: FxHashMap<&Fact, usize> = FxHashMap::default();
    for fact in others {
        *unmatched.entry(fact).or_default() += 1;
    }
    let mut left = Vec::new();
    for fact in facts {
        match unmatched.get_mut(fact) {
            Some(count) if *count > 0 => *count -= 1,
            _ => left.push(fact),
        }
    }
    left
}

impl Fact {
    pub fn describe(&self, function: &Function) -> String {
        let name = |origin: &Origin| function.name_of(*origin);
        match self {
            Self::Block { size, align } => format!("{size} bytes in all, aligned to {}", align.bytes()),
            Self::Placed { origin, offset, size } => format!("{} at {offset}, {size} bytes", name(origin)),
            Self::Declared { origin, declaration, size, align } => {
                format!(
                    ".param {}",
                    Slot::new(*origin, *size, *align, *declaration).ptx_declaration(name(origin))
                )
            }
            Self::Hidden(hidden) => format!("{} at {}", hidden.kind, hidden.offset),
            Self::Returned(ty) => format!("returns {ty}"),
            Self::Located { origin, offset, register, location } => {
                format!("{location} holds the {register} at {}+{offset}", name(origin))
            }
            Self::Copied { origin, to } => format!("{} is copied to {to}", name(origin)),
            Self::Access { origin, op, offset: 0 } => format!("{op} [{}]", name(origin)),
            Self::Access { origin, op, offset } => format!("{op} [{}+{offset}]", name(origin)),
            Self::SegmentLoad { op, offset } => format!("{op} {offset:#x}"),
        }
    }
}
