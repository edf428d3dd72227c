//! A kernel's argument loads, followed through the passes that shape them.
//!
//! ```text
//! arguments -IR pass or DAG-> loads -vectorize-> fewer loads -select-> instructions -merge-> fewer still
//! ```

use super::chip::Chip;
use super::parts::Splitter;
use super::{merge, select, vectorize};
use crate::abi::flatten;
use crate::abi::plan::{Access, Lowering, Vt, Why};
use crate::abi::rules::Amd;
use crate::base::folded::unfolded;
use crate::base::options::KernargLowering;
use crate::base::sort;
use crate::base::units::Align;
use crate::model::ir::{Param, Passing, Type};

/// The segment's own alignment, which is all that a load can rely on.
const SEGMENT_ALIGN: Align = Align::SIXTEEN;
/// Above this many leaves in a kernel, only one example of each repeat is followed.
const MOST_LEAVES: u64 = 1 << 11;

#[derive(Clone, Copy)]
pub(super) struct Load {
    pub offset: u64,
    pub vt: Vt,
    /// An offset at or before it, with the alignment that llc knows there.
    pub known: (u64, Align),
    /// How many of its bytes, from the first on, something reads.
    pub live: u64,
    /// It is an IR instruction of its own, not a leaf of an aggregate load, so IR passes see it.
    pub is_whole_instruction: bool,
    /// Its IR type is a vector, even if of one lane.
    pub is_vector: bool,
    /// The vectoriser made it.
    pub is_joined: bool,
    pub why: Why,
}

impl Load {
    fn new(offset: u64, vt: Vt, is_whole_instruction: bool) -> Self {
        let (known, live) = ((offset, SEGMENT_ALIGN.restrict_for_offset(offset)), vt.bytes());
        Self {
            offset,
            vt,
            known,
            live,
            is_whole_instruction,
            is_vector: vt.lanes > 1,
            is_joined: false,
            why: Why::Alone,
        }
    }

    fn enclosing_dword(offset: u64, is_whole_instruction: bool) -> Self {
        let why = Why::EnclosingDword { shift: (offset % 4 * 8) as u32 };
        Self { why, ..Self::new(Align::DWORD.align_down(offset), Vt::int(32), is_whole_instruction) }
    }

    /// A vector of small lanes is read as dwords, and the load that does so is scheduled at its use.
    pub fn is_rebuilt_at_use(&self) -> bool {
        !self.is_joined
            && self.live == self.vt.bytes()
            && matches!(self.vt.bits, 8 | 16)
            && self.vt.bytes().is_multiple_of(4)
    }

    pub fn align_at(&self, offset: u64) -> Align {
        self.known.1.restrict_for_offset(offset - self.known.0)
    }

    pub fn end(&self) -> u64 {
        self.offset + self.vt.bytes()
    }
}

/// `arguments` pairs each one that needs loading with its offset.
pub(super) fn plan(
    splitter: Splitter<'_>,
    path: KernargLowering,
    arguments: &[(&Param, u64)],
    lowering: &mut Lowering,
) {
    let Splitter { types, rules, chip, .. } = splitter;
    let leaves = |(param, _): &(&Param, u64)| types.leaves(param.value_type());
    let is_abridged = arguments.iter().map(leaves).fold(0, u64::saturating_add) > MOST_LEAVES;
    lowering.is_abridged = is_abridged;
    if is_abridged {
        lowering.approximate = Some("the arguments are so large that repeats are left out");
    }
    let mut loads = Vec::new();
    for &(param, offset) in arguments {
        let ty = param.value_type();
        let folds = if is_abridged { flatten::folds(types, ty) } else { Vec::new() };
        let leaves = unfolded(&folds, types.size(ty)).flat_map(|bytes| flatten::leaves(types, ty, &bytes));
        let is_left_to_dag = match types[ty] {
            Type::Pointer(space) => param.no_alias || (matches!(space, 2 | 3) && chip.generation() == 6),
            _ => false,
        };
        match param.passing {
            Passing::ByRef(_) => loads.extend(leaves.filter(|leaf| !leaf.is_padding).map(|leaf| Load {
                known: (offset + leaf.offset, param.read_align(leaf.offset).unwrap_or(types.align(leaf.ty))),
                ..Load::new(offset + leaf.offset, Vt::of(types, leaf.ty), true)
            })),
            _ if path == KernargLowering::Dag || is_left_to_dag => {
                let parts = leaves.flat_map(|leaf| splitter.split(leaf));
                loads.extend(parts.map(|part| match offset + part.offset {
                    at if part.memory.bytes() < 4 && at % 4 != 0 => Load::enclosing_dword(at, false),
                    at if part.memory == Vt::int(64) && part.live_bits <= 32 => {
                        Load::new(at, Vt::int(32), false)
                    }
                    at => {
                        Load { live: part.live_bits.div_ceil(8).into(), ..Load::new(at, part.memory, false) }
                    }
                }));
            }
            _ if types.is_aggregate(ty) => {
                loads.extend(leaves.map(|leaf| {
                    let known = (offset, SEGMENT_ALIGN.restrict_for_offset(offset));
                    Load { known, ..Load::new(offset + leaf.offset, Vt::of(types, leaf.ty), false) }
                }));
            }
            _ => {
                let load = whole_argument(Vt::of(types, ty), offset);
                let is_vector = matches!(types[ty], Type::Vector { .. }) && types.bits(ty) >= 32;
                loads.push(Load { is_vector, ..load });
            }
        }
    }
    let loads = vectorize::run(loads, rules, chip.allows_misaligned())
        .into_iter()
        .map(|load| narrow(load, rules, chip));
    let segment_size = lowering.size.unwrap_or(u64::MAX);
    let mut scheduled = Vec::new();
    for load in loads {
        let load = if rules.widens_small_loads && !chip.has_odd_scalar_loads() { widen(load) } else { load };
        let is_late = load.is_rebuilt_at_use() && (path == KernargLowering::Ir || load.is_whole_instruction);
        if is_late && !chip.has_16_bit_registers() {
            lowering.approximate =
                Some("where loads of small lanes are scheduled before gfx8 is not modelled");
        }
        if !chip.allows_misaligned() && load.vt.bytes() > 4 && load.align_at(load.offset) < Align::DWORD {
            lowering.approximate = Some("how wide misaligned loads are split without HSA is not modelled");
        }
        if !rules.greedy_vectorizer && !load.vt.bits.is_power_of_two() && !load.is_whole_instruction {
            lowering.approximate = Some("odd integers within aggregates are modelled on later releases");
        }
        let stretch = if is_late { load.offset + 1 } else { 0 };
        scheduled
            .extend(select::run(load, rules, chip, segment_size).into_iter().map(|access| (stretch, access)));
    }
    let key = |access: &Access| [access.offset, access.size, access.op.is_vector_memory().into()];
    sort::by_key(&mut scheduled, |(_, access)| key(access));
    scheduled.dedup_by_key(|(_, access)| key(access));
    lowering.loads = match rules.merges_scalar_loads {
        true => merge::run(scheduled, chip),
        false => scheduled.into_iter().map(|(_, access)| access).collect(),
    };
    sort::by_key(&mut lowering.loads, key);
}

/// The load that the IR pass makes for an argument that is not an aggregate.
fn whole_argument(vt: Vt, offset: u64) -> Load {
    match vt.lanes {
        _ if vt.total_bits() < 32 => Load::enclosing_dword(offset, true),
        3 => Load {
            live: vt.bytes(),
            why: Why::Widened { from: vt.bytes() },
            ..Load::new(offset, vt.times(4), true)
        },
        _ => Load::new(offset, vt, true),
    }
}

/// A late IR pass turns a small, naturally aligned load into one of its dword.
fn widen(load: Load) -> Load {
    let (size, align) = (load.vt.bytes(), load.align_at(load.offset));
    match load.offset % 4 {
        _ if !load.is_whole_instruction || size >= 4 || align >= Align::DWORD || align.bytes() < size => load,
        0 => Load { known: (load.offset, Align::DWORD), ..load },
        _ => Load::enclosing_dword(load.offset, true),
    }
}

/// The fourth lane that the IR pass added is dropped again where three make a legal load.
fn narrow(load: Load, rules: &Amd, chip: Chip) -> Load {
    let has_three = match load.vt.bits {
        64 => rules.three_dword_types && (load.is_whole_instruction || rules.narrows_dag_vectors),
        bits => bits == 32 && chip.has_odd_scalar_loads(),
    };
    let is_padded = !load.is_joined && load.vt.lanes == 4 && load.live < load.vt.bytes();
    if has_three && is_padded { Load { vt: load.vt.times(3), why: Why::Alone, ..load } } else { load }
}
