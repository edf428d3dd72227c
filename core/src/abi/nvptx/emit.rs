//! Turns planned groups into instructions, as legalisation and instruction selection would.
//!
//! An [`Emitter`] takes the groups of one value at one site, and collects the accesses.

use std::ops::Range;

use super::groups::{Group, Widths};
use super::subtarget::{Parts, Subtarget};
use crate::abi::plan::{Access, Op, Piece, PtxClass, ValueType, Why};
use crate::abi::rules::Rule;
use crate::base::units::{Align, Bits};
use crate::model::ir::Float;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Site {
    ArgumentLoad,
    ResultStore,
    ArgumentStore,
    /// The caller's stores of a `byval`, which it first loads from memory.
    Copy,
    ResultLoad,
}

impl Site {
    pub fn is_store(self) -> bool {
        !matches!(self, Self::ArgumentLoad | Self::ResultLoad)
    }
}

pub(super) struct Emitter {
    pub subtarget: Subtarget,
    pub site: Site,
    /// Of the parameter.
    pub align: Align,
    /// The parameter's own type is a packed struct.
    pub is_packed: bool,
    pub accesses: Vec<Access>,
}

impl Emitter {
    /// Whether the site uses ordinary loads and stores. The nodes that came before them are selected as they are.
    pub fn is_plain(&self) -> bool {
        self.subtarget.has(match self.site {
            Site::ArgumentLoad => Rule::PlainArgumentLoads,
            Site::ResultStore => Rule::PlainResultStores,
            Site::ArgumentStore | Site::Copy | Site::ResultLoad => Rule::PlainCallAccesses,
        })
    }

    /// `LowerReturn` has always promoted its types before it plans.
    pub fn planned_widths(&self) -> Widths {
        let is_promoted = self.site == Site::ResultStore || self.subtarget.has(Rule::PlanningByRegisters);
        if is_promoted { Widths::OfRegisters } else { Widths::AsWritten }
    }

    /// Adds an access to one register.
    pub fn push_one(&mut self, offset: u64, ty: ValueType, why: Why) {
        self.push(offset, Parts { count: 1, ty }, why);
    }

    pub fn push(&mut self, offset: u64, registers: Parts, why: Why) {
        let class = match registers.ty.float {
            _ if self.subtarget.has(Rule::UntypedAccesses) => PtxClass::Untyped,
            Some(Float::Single | Float::Double) if !registers.ty.is_vector() => PtxClass::Float,
            Some(_) if !registers.ty.is_vector() => PtxClass::Untyped,
            _ if self.site == Site::ArgumentLoad => PtxClass::Unsigned,
            _ => PtxClass::Untyped,
        };
        self.push_as(class, offset, registers, why);
    }

    pub fn push_as(&mut self, class: PtxClass, offset: u64, registers: Parts, why: Why) {
        let Parts { count, ty } = registers;
        let op =
            Op::Ptx { is_store: self.site.is_store(), lanes: count, class, lane_bits: ty.bytes() as u32 * 8 };
        self.accesses.push(Access { offset, size: u64::from(count) * ty.bytes(), op, why });
    }

    /// Of the accesses from index `first` on, keeps those that start in `bytes`.
    pub fn keep_within(&mut self, first: usize, bytes: &Range<u64>) {
        let recent = self.accesses.split_off(first);
        self.accesses.extend(recent.into_iter().filter(|access| bytes.contains(&access.offset)));
    }

    pub fn group(&mut self, group: &Group<'_>) {
        if self.site == Site::Copy && !self.subtarget.has(Rule::MergedCopies) {
            for piece in group.pieces {
                self.push_one(piece.offset, piece.memory, Why::CopiedSingly);
            }
            return;
        }
        let first = group.pieces[0];
        if first.memory.lane_bits > first.register.lane_bits {
            self.push_one(first.offset, first.register, Why::HalfCopied);
            return;
        }
        let pieces = Parts { count: group.pieces.len() as u32, ty: first.memory.promoted_to(8) };
        let size = pieces.ty.bytes() * u64::from(pieces.count);
        let why = Why::Group { pieces: pieces.count, limit: group.limit };
        let assumed = self.assumed_align(first, pieces);
        let is_rebuilt = self.site == Site::ArgumentLoad && !self.is_plain() && !pieces.ty.is_vector();
        let is_lone_scalar = pieces.count == 1 && !pieces.ty.is_vector();
        let is_widened_pair =
            pieces.count == 1 && first.memory.lanes == 2 && first.live < first.memory.width();
        // The back end takes them for the lanes of one vector, which lie bit by bit.
        let is_bit_packed = pieces.count > 1
            && self.site == Site::ArgumentLoad
            && (2..8).contains(&first.live.count())
            && self.planned_widths() == Widths::AsWritten;

        let is_byte_pair = first.memory == ValueType::int(8).with_lanes(2);
        if is_byte_pair && self.subtarget.has(Rule::BytePairByLane) && assumed.bytes() >= size {
            self.byte_pairs(first.offset, pieces.count, why);
        } else if is_bit_packed {
            let bits = first.live * u64::from(pieces.count);
            self.push_one(first.offset, ValueType::int_of_bytes(bits.ceil_bytes().bytes()), why);
        } else if is_lone_scalar
            && self.site == Site::ArgumentLoad
            && !self.subtarget.has(Rule::WholeRegisterLoads)
        {
            self.scalar(first.offset, pieces.ty, first.live, assumed, why);
        } else if assumed.bytes() < size {
            for piece in group.pieces {
                // The back end takes all of a widened pair for data.
                let live = if is_widened_pair { piece.memory.width() } else { piece.live };
                self.misaligned(piece.offset, pieces.ty, live, assumed);
            }
        } else if is_rebuilt {
            self.rebuilt(group, pieces, why);
        } else {
            let real = self.align.restrict_for_offset(first.offset);
            let is_kept = self.site.is_store() && real.bytes() < size;
            let why = if is_kept { Why::KeptMisaligned { align: real } } else { why };
            self.push(first.offset, self.selected_registers(group, pieces), why);
        }
    }

    /// Only the callee reads the bytes as they lie. Elsewhere each lane has 16 bits.
    fn byte_pairs(&mut self, offset: u64, count: u32, why: Why) {
        let parts = |count, bits| Parts { count, ty: ValueType::int(bits) };
        let registers = match (self.site, count) {
            (Site::ArgumentLoad, 1) => parts(2, 8),
            (Site::ArgumentLoad, _) => parts(count / 2, 32),
            (_, 4) => parts(4, 32),
            _ => parts(2 * count, 16),
        };
        self.push(offset, registers, why);
    }

    /// The alignment that the back end believes a group has.
    fn assumed_align(&self, first: Piece, pieces: Parts) -> Align {
        let offset = first.offset;
        let real = self.align.restrict_for_offset(offset);
        let natural = Align::covering(pieces.ty.bytes() * u64::from(pieces.count));
        match self.site {
            _ if self.is_plain() => real,
            Site::ArgumentLoad if self.is_packed => Align::ONE,
            Site::ArgumentLoad if self.subtarget.has(Rule::OffsetLimitsLoadAlignment) => {
                natural.restrict_for_offset(offset)
            }
            Site::ArgumentLoad => natural,
            _ if !self.subtarget.has(Rule::BytewiseMisalignedAccesses) => natural,
            // Measured: the `byte_pair` case of `rules`.
            Site::ResultStore | Site::ResultLoad
                if pieces.ty.is_vector() && first.live < first.memory.width() =>
            {
                natural
            }
            _ => real,
        }
    }

    fn selected_registers(&self, group: &Group<'_>, pieces: Parts) -> Parts {
        // `combineUnpackingMovIntoLoad` and `combinePackingMovIntoStore` undo the packing where each lane
        // comes from, or goes to, a register of its own.
        let is_unpacked = !group.pieces.iter().any(|piece| piece.in_vector)
            && pieces.ty.lane_bits > 8
            && !matches!(self.site, Site::ResultLoad | Site::Copy);
        if self.is_plain() && !is_unpacked {
            self.subtarget.registers(group.memory().promoted_to(8))
        } else {
            pieces
        }
    }

    /// Scalar pieces are loaded as a vector, which is one register if its type is a packed one.
    fn rebuilt(&mut self, group: &Group<'_>, pieces: Parts, why: Why) {
        let vector = pieces.ty.with_lanes(pieces.count);
        let is_four_bfloats = vector.float == Some(Float::Brain) && pieces.count == 4;
        if is_four_bfloats && self.subtarget.has(Rule::Bfloat) && !self.subtarget.has(Rule::PackedVectorLoads)
        {
            // `ReplaceLoadVector` declines it. Lanes of a vector are then read as one integer.
            if group.pieces[0].in_vector {
                self.push_one(group.offset(), vector.as_integer(), why);
                return;
            }
            let pair = Parts { count: 1, ty: vector.with_lanes(2) };
            self.push_as(PtxClass::Untyped, group.offset(), pair, why);
            self.push_as(PtxClass::Untyped, group.offset() + pair.ty.bytes(), pair, why);
        } else if pieces.count != self.subtarget.lanes_per_register(vector) {
            self.push(group.offset(), pieces, why);
        } else if vector.float.is_some() && !group.pieces[0].in_vector {
            self.push_as(PtxClass::Untyped, group.offset(), Parts { count: 1, ty: vector }, why);
        } else {
            self.push_one(group.offset(), vector, why);
        }
    }

    /// An ordinary load of one integer or float, of which only `live` exists in memory.
    /// LLVM: `SelectionDAGLegalize::LegalizeLoadOps`.
    pub fn scalar(&mut self, offset: u64, ty: ValueType, live: Bits, align: Align, why: Why) {
        let bytes = live.ceil_bytes().bytes();
        if !bytes.is_power_of_two() {
            let why = Why::OddWidth { bits: live.count() as u32 };
            let low = ValueType::int_of_bytes(1 << bytes.ilog2());
            let high = ValueType::int_of_bytes(bytes - low.bytes());
            self.scalar(offset, low, low.width(), align, why);
            self.scalar(
                offset + low.bytes(),
                high,
                high.width(),
                align.restrict_for_offset(low.bytes()),
                why,
            );
            return;
        }
        let stored = ValueType { lane_bits: bytes as u32 * 8, ..ty };
        if align.bytes() < stored.bytes() {
            self.misaligned(offset, stored, stored.lane().width(), align);
        } else {
            self.push_one(offset, stored, why);
        }
    }

    /// LLVM: `TargetLowering::expandUnalignedLoad` and its twin for stores, or `LowerUnalignedStoreParam`.
    fn misaligned(&mut self, offset: u64, whole: ValueType, live: Bits, align: Align) {
        let is_bytewise = !self.is_plain() && self.site != Site::ArgumentLoad;
        let step = if is_bytewise { 1 } else { align.bytes().min(whole.bytes()) };
        // Loads of bytes that hold no bit of the value are dead, which a caller sees only for regular widths.
        let live_bytes = live.ceil_bytes().bytes();
        let drops_dead_bytes = match self.site {
            Site::ArgumentLoad => true,
            Site::ResultLoad => self.is_plain() && live_bytes.is_power_of_two(),
            Site::ArgumentStore | Site::ResultStore | Site::Copy => is_bytewise,
        };
        let length = if drops_dead_bytes { live_bytes } else { whole.bytes() };
        let why = Why::Misaligned { size: whole.bytes(), align };
        for start in (0..length).step_by(step as usize) {
            self.push_one(offset + start, ValueType::int_of_bytes(step), why);
        }
    }

    /// Drops each store that the next one overwrites whole. LLVM: `DAGCombiner::visitSTORE`.
    pub fn drop_overwritten(&mut self) {
        let stores = std::mem::take(&mut self.accesses);
        for (index, store) in stores.iter().enumerate() {
            let covers = |next: &Access| next.offset <= store.offset && store.end() <= next.end();
            if !stores.get(index + 1).is_some_and(covers) {
                self.accesses.push(*store);
            }
        }
    }
}
