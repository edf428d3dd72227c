//! Turns planned groups into instructions, as instruction selection would.

use super::groups::Group;
use crate::abi::plan::{Access, Op, Piece, Vt, Why};
use crate::abi::rules::{Ptx, Splitting, UnalignedStores};
use crate::base::units::Align;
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

pub(super) struct Emitter<'a> {
    pub rules: &'a Ptx,
    pub site: Site,
    /// Of the parameter.
    pub align: Align,
    /// The parameter's own type is a packed struct.
    pub is_packed: bool,
    pub accesses: Vec<Access>,
}

impl Emitter<'_> {
    pub fn push(&mut self, offset: u64, lanes: u32, lane: Vt, why: Why) {
        let is_typed = !self.rules.plain_memory_accesses;
        let class = match lane.float {
            Some(Float::Single | Float::Double) if is_typed && lane.lanes == 1 => 'f',
            Some(_) if lane.lanes == 1 => 'b',
            _ if is_typed && self.site == Site::ArgumentLoad => 'u',
            _ => 'b',
        };
        self.push_as(class, offset, lanes, lane, why);
    }

    pub fn push_as(&mut self, class: char, offset: u64, lanes: u32, lane: Vt, why: Why) {
        let op = Op::Ptx { is_store: self.site.is_store(), lanes, class, bits: lane.bytes() as u32 * 8 };
        self.accesses.push(Access { offset, size: u64::from(lanes) * lane.bytes(), op, why });
    }

    /// Of the accesses from index `first` on, keeps those that start in `bytes`.
    pub fn keep_within(&mut self, first: usize, bytes: &std::ops::Range<u64>) {
        let recent = self.accesses.split_off(first);
        self.accesses.extend(recent.into_iter().filter(|access| bytes.contains(&access.offset)));
    }

    pub fn group(&mut self, group: &Group<'_>) {
        if self.site == Site::Copy && self.rules.unaligned_stores == UnalignedStores::Kept {
            return group
                .pieces
                .iter()
                .for_each(|piece| self.push(piece.offset, 1, piece.memory, Why::CopiedSingly));
        }
        let (first, count) = (group.pieces[0], group.pieces.len() as u32);
        let why = Why::Group { pieces: count, limit: group.limit };
        let lane = Vt { bits: first.memory.bits.max(8), ..first.memory };
        let align = self.assumed_align(first.offset, lane, count);
        if !self.rules.plain_memory_accesses
            && self.site == Site::ArgumentLoad
            && count == 1
            && lane.lanes == 1
        {
            return self.scalar(first.offset, lane, first.live_bits, align, why);
        }
        if align.bytes() < lane.bytes() * u64::from(count) {
            return group
                .pieces
                .iter()
                .for_each(|piece| self.misaligned(piece.offset, lane, piece.live_bits, align));
        }
        let all = lane.times(lane.lanes * count);
        let (lanes, lane) = match self.rules.plain_memory_accesses {
            // Packing is undone where each lane comes from, or goes to, a register of its own.
            true if !group.pieces.iter().any(|piece| piece.in_vector)
                && lane.bits > 8
                && !matches!(self.site, Site::ResultLoad | Site::Copy) =>
            {
                (count, lane)
            }
            true => self.registers(all),
            false if self.site == Site::ArgumentLoad && lane.lanes == 1 => {
                return self.rebuilt(first, count, lane, why);
            }
            false => (count, lane),
        };
        let real = self.align.restrict_for_offset(first.offset);
        let is_kept = self.site.is_store() && real.bytes() < all.bytes();
        self.push(first.offset, lanes, lane, if is_kept { Why::KeptMisaligned { align: real } } else { why });
    }

    /// The alignment that the back end believes a group has.
    fn assumed_align(&self, offset: u64, lane: Vt, count: u32) -> Align {
        let natural = Align::covering(lane.bytes() * u64::from(count));
        match (self.rules.unaligned_stores, self.site) {
            (UnalignedStores::Halved, _) => self.align.restrict_for_offset(offset),
            (_, Site::ArgumentLoad) if self.is_packed => Align::ONE,
            (UnalignedStores::Kept, _) => natural,
            (_, Site::ArgumentLoad) => natural.restrict_for_offset(offset),
            (_, Site::ResultStore | Site::ResultLoad) if lane.lanes > 1 => natural,
            _ => self.align.restrict_for_offset(offset),
        }
    }

    /// How a whole vector sits in registers: so many, of this type.
    pub fn registers(&self, vector: Vt) -> (u32, Vt) {
        let together = match vector.bits {
            8 if vector.lanes >= 4 => 4,
            16 if vector.lanes >= 2 => 2,
            32 if vector.lanes >= 2 && self.rules.packs_pairs => 2,
            _ => 1,
        };
        (vector.lanes / together, vector.times(together))
    }

    /// Lanes that make up one legal packed register are loaded as that register.
    fn rebuilt(&mut self, first: Piece, count: u32, lane: Vt, why: Why) {
        let packs = self.rules.splitting != Splitting::HalfPairs || lane.float == Some(Float::Half);
        match lane.bits * count == 32 && packs {
            true if lane.float.is_some() && !first.in_vector => {
                self.push_as('b', first.offset, 1, lane.times(count), why)
            }
            true => self.push(first.offset, 1, lane.times(count), why),
            false => self.push(first.offset, count, lane, why),
        }
    }

    /// An ordinary load of one integer or float, of which only `live_bits` exist in memory.
    pub fn scalar(&mut self, offset: u64, lane: Vt, live_bits: u32, align: Align, why: Why) {
        let stored = live_bits.next_multiple_of(8);
        if !stored.is_power_of_two() {
            let (low, why) = (1 << stored.ilog2(), Why::OddWidth { bits: live_bits });
            self.scalar(offset, Vt::int(low), low, align, why);
            let step = u64::from(low / 8);
            return self.scalar(
                offset + step,
                Vt::int(stored - low),
                stored - low,
                align.restrict_for_offset(step),
                why,
            );
        }
        let lane = Vt { bits: stored, ..lane };
        if align.bytes() < lane.bytes() {
            self.misaligned(offset, lane, stored, align);
        } else {
            self.push(offset, 1, lane, why);
        }
    }

    fn misaligned(&mut self, offset: u64, whole: Vt, live_bits: u32, align: Align) {
        let is_bytewise =
            self.rules.unaligned_stores == UnalignedStores::Bytewise && self.site != Site::ArgumentLoad;
        let step = if is_bytewise { 1 } else { align.bytes().min(whole.bytes()) };
        // Loads of bytes that hold no bit of the value are dead, which a caller sees only for regular widths.
        let live = u64::from(live_bits.div_ceil(8));
        let drops_dead = match self.site {
            Site::ResultLoad => self.rules.plain_memory_accesses && live.is_power_of_two(),
            site => site == Site::ArgumentLoad,
        };
        let length = if drops_dead { live } else { whole.bytes() };
        let why = Why::Misaligned { size: whole.bytes(), align };
        for at in (0..length).step_by(step as usize) {
            self.push(offset + at, 1, Vt::int(step as u32 * 8), why);
        }
    }

    /// Drops each store that the next one overwrites whole, as the DAG combiner does within one chain.
    pub fn drop_overwritten(&mut self) {
        let all = std::mem::take(&mut self.accesses);
        let covers = |later: &Access, store: &Access| {
            later.offset <= store.offset && store.offset + store.size <= later.offset + later.size
        };
        let live = all
            .iter()
            .enumerate()
            .filter(|(index, store)| !all.get(index + 1).is_some_and(|later| covers(later, store)));
        self.accesses = live.map(|(_, store)| *store).collect();
    }
}
