//! A kernel's argument loads, followed through the passes that shape them.
//!
//! It takes the arguments with their offsets, and gives the instructions that read them in the probe.
//!
//! ```text
//! arguments -IR pass or DAG-> loads -vectorize-> fewer loads -select-> instructions -merge-> fewer still
//! ```

use rustc_hash::FxHashSet;

use super::chip::Chip;
use super::load::{Anchor, Load, Stage};
use super::merge::{self, Scheduled};
use super::parts::Splitter;
use super::{address_space, select, vectorize};
use crate::abi::flatten;
use crate::abi::plan::{Access, Approximation, Approximations, Lowering, Piece, ValueType, Why};
use crate::abi::rules::{Rule, Rules};
use crate::base::byte_set::ByteSet;
use crate::base::folded::unfolded;
use crate::base::limits;
use crate::base::options::KernargLowering;
use crate::base::sort;
use crate::base::units::{Align, Bits};
use crate::model::ir::{Float, Param, Passing, Type};

/// An argument that needs loading.
pub(super) struct Argument<'a> {
    pub param: &'a Param,
    pub offset: u64,
}

pub(super) fn plan(
    splitter: Splitter<'_>,
    path: KernargLowering,
    arguments: &[Argument<'_>],
    lowering: &mut Lowering,
) {
    let Splitter { types, rules, chip, .. } = splitter;
    let leaf_counts = arguments.iter().map(|Argument { param, .. }| {
        // A leaf has at least a byte.
        types.leaves(param.value_type()).min(param.used_bytes.as_ref().map_or(u64::MAX, ByteSet::count))
    });
    let leaf_count = leaf_counts.fold(0, u64::saturating_add);
    lowering.is_abridged = leaf_count > limits::KERNARG_LEAVES;
    if lowering.is_abridged {
        lowering.approximations.add(Approximation::RepeatsLeftOut);
    }
    let mut loads = Vec::with_capacity(leaf_count.min(limits::KERNARG_LEAVES) as usize);
    for argument in arguments {
        add_loads(splitter, path, argument, lowering.is_abridged, &mut loads);
    }

    let distant = first_distant_offset(&loads, arguments, rules);
    let segment_size = lowering.size.unwrap_or(u64::MAX);
    if !rules.has(Rule::GreedyVectorizer) && vectorize::has_long_class(&loads, rules) {
        lowering.approximations.add(Approximation::LongChains);
    }
    let mut scheduled = Vec::with_capacity(loads.len() + loads.len() / 2);
    let mut selected = Vec::new();
    // Where the vector loads of small lanes start and end.
    let mut small_lane_edges = FxHashSet::default();
    for load in vectorize::run(loads, rules, chip) {
        let load = widen_small(drop_fourth_lane(load, rules, chip), rules, chip);
        let is_late = is_scheduled_at_use(&load, path);
        note_approximations(&load, is_late, rules, chip, &mut lowering.approximations);
        let ends_in_three_dwords =
            load.is_joined && load.ty.bytes() % 16 == 12 && load.align() < Align::EIGHT;
        if ends_in_three_dwords && load.offset >= distant && !chip.has_odd_scalar_loads() {
            lowering.approximations.add(Approximation::DistantWidening);
        }
        let region =
            if is_late { merge::Region::AtUse { offset: load.offset } } else { merge::Region::Entry };
        // Under the DAG path only a `byref` has loads in IR, and nothing is known of the bytes after it.
        let is_in_byref = path == KernargLowering::Dag && load.stage == Stage::Ir;
        let safe_end =
            if is_in_byref { end_of_argument(splitter, arguments, load.offset) } else { segment_size };
        select::run(load, rules, chip, safe_end, &mut selected);
        for access in selected.drain(..) {
            if load.ty.lane_bits < 32 && access.op.is_vector_memory() {
                small_lane_edges.extend([access.offset, access.end()]);
            }
            scheduled.push(Scheduled { region, access });
        }
    }

    sort::by_key(&mut scheduled, |load| order(&load.access));
    scheduled.dedup_by_key(|load| order(&load.access));
    if !rules.has(Rule::MergedScalarLoads) {
        lowering.loads = scheduled.into_iter().map(|load| load.access).collect();
        return;
    }
    let alternative = with_ties_reversed(&scheduled).map(|loads| merged(loads, chip));
    lowering.loads = merged(scheduled, chip);
    let has_edge_within =
        |load: &Access| (load.offset + 4..load.end()).step_by(4).any(|at| small_lane_edges.contains(&at));
    if lowering.loads.iter().any(|load| load.op.is_vector_memory() && has_edge_within(load)) {
        lowering.approximations.add(Approximation::MisalignedMerge);
    }
    if alternative.is_some_and(|loads| !loads.iter().map(order).eq(lowering.loads.iter().map(order))) {
        lowering.approximations.add(Approximation::TiedLoads);
    }
}

/// Of the argument that holds the byte at `offset`.
fn end_of_argument(splitter: Splitter<'_>, arguments: &[Argument<'_>], offset: u64) -> u64 {
    let started = &arguments[..arguments.partition_point(|argument| argument.offset <= offset)];
    started.last().map_or(0, |argument| argument.offset + splitter.types.size(argument.param.value_type()))
}

/// The offset from which a load may be too far from the kernel's start to be widened. Measured: `rules unwidened`
/// is, and one after 20 loads is not. The bound is cautious, as a load can take up to three instructions.
fn first_distant_offset(loads: &[Load], arguments: &[Argument<'_>], rules: Rules) -> u64 {
    const NEAR_LOADS: usize = 11;
    if !rules.has(Rule::WideningOnlyNearEntry) {
        return u64::MAX;
    }
    // The body's own loads come after those of all the other arguments.
    let has_byref = arguments.iter().any(|argument| argument.param.in_memory().is_some());
    let near = NEAR_LOADS.saturating_sub(if has_byref { arguments.len() } else { 0 });
    loads.iter().filter(|load| load.stage == Stage::Ir).nth(near).map_or(u64::MAX, |load| load.offset)
}

fn order(access: &Access) -> [u64; 3] {
    [access.offset, access.size, access.op.is_vector_memory().into()]
}

fn merged(scheduled: Vec<Scheduled>, chip: Chip) -> Vec<Access> {
    let mut loads = merge::run(scheduled, chip);
    sort::by_key(&mut loads, order);
    loads
}

/// The merger meets loads from one offset in the order that the scheduler happened to leave them in. This gives
/// the other order, if there are any such loads.
fn with_ties_reversed(sorted: &[Scheduled]) -> Option<Vec<Scheduled>> {
    let is_tied = |left: &Scheduled, right: &Scheduled| left.access.offset == right.access.offset;
    if !sorted.windows(2).any(|pair| is_tied(&pair[0], &pair[1])) {
        return None;
    }
    Some(sorted.chunk_by(is_tied).flat_map(|tied| tied.iter().rev()).copied().collect())
}

/// The loads of one argument, as they first appear.
fn add_loads(
    splitter: Splitter<'_>,
    path: KernargLowering,
    argument: &Argument<'_>,
    is_abridged: bool,
    loads: &mut Vec<Load>,
) {
    let types = splitter.types;
    let Argument { param, offset } = *argument;
    let ty = param.value_type();
    let whole = 0..types.size(ty);
    let mut leaves = if param.used_bytes.is_none() && !is_abridged {
        flatten::leaves(types, ty, &whole)
    } else {
        let used = match &param.used_bytes {
            Some(bytes) => flatten::whole_leaves(types, ty, bytes),
            None => std::iter::once(whole.clone()).collect(),
        };
        let folds = if is_abridged { flatten::folds_within(types, ty, used.runs()) } else { Vec::new() };
        let planned = used.intersection(&unfolded(&folds, whole.end).collect());
        planned.runs().iter().flat_map(|bytes| flatten::leaves(types, ty, bytes)).collect()
    };
    leaves.retain(|leaf| param.uses(leaf.offset, types.store_size(leaf.ty)));

    if matches!(param.passing, Passing::ByRef(_)) {
        // These are the body's own loads.
        let object = match path {
            KernargLowering::Ir => Anchor::in_segment(0),
            KernargLowering::Dag => Anchor { offset, align: param.align.unwrap_or(Align::ONE) },
        };
        for leaf in leaves.iter().filter(|leaf| !leaf.is_padding) {
            let load = Load::new(offset + leaf.offset, ValueType::of(types, leaf.ty), Stage::Ir);
            let align = param.read_align(leaf.offset).unwrap_or(types.align(leaf.ty));
            loads.push(Load { anchor: Anchor { offset: load.offset, align }, object, ..load });
        }
    } else if path == KernargLowering::Dag || is_left_to_dag(splitter, param) {
        for part in leaves.into_iter().flat_map(|leaf| splitter.split(leaf)) {
            loads.push(part_load(offset + part.offset, part));
        }
    } else if types.is_aggregate(ty) {
        for leaf in leaves {
            let load = Load::new(offset + leaf.offset, ValueType::of(types, leaf.ty), Stage::Dag);
            loads.push(Load { anchor: Anchor::in_segment(offset), ..load });
        }
    } else {
        let is_vector = matches!(types[ty], Type::Vector { .. }) && types.width(ty) >= Bits::new(32);
        loads.push(Load { is_vector, ..whole_argument_load(offset, ValueType::of(types, ty)) });
    }
}

/// The pointers that `AMDGPULowerKernelArguments` skips, because a load would lose what is known of them.
fn is_left_to_dag(splitter: Splitter<'_>, param: &Param) -> bool {
    let Type::Pointer(space) = splitter.types[param.ty] else { return false };
    let is_lds = matches!(space, address_space::REGION | address_space::LOCAL);
    param.no_alias || (is_lds && !splitter.chip.has_usable_lds_offsets())
}

/// LLVM: `SITargetLowering::lowerKernargMemParameter`.
fn part_load(offset: u64, part: Piece) -> Load {
    if part.memory.bytes() < 4 && !offset.is_multiple_of(4) {
        Load::enclosing_dword(offset, Stage::Dag)
    } else if part.memory == ValueType::int(64) && part.live <= Bits::new(32) {
        // `DAGCombiner::reduceLoadWidth` drops the dead half.
        Load::new(offset, ValueType::int(32), Stage::Dag)
    } else {
        Load { live_bytes: part.live.ceil_bytes().bytes(), ..Load::new(offset, part.memory, Stage::Dag) }
    }
}

/// The load that `AMDGPULowerKernelArguments` makes for an argument that is not an aggregate.
fn whole_argument_load(offset: u64, ty: ValueType) -> Load {
    if ty.width() < Bits::new(32) {
        Load::enclosing_dword(offset, Stage::Ir)
    } else if ty.lanes == 3 {
        let why = Why::Widened { from: ty.bytes() };
        Load { live_bytes: ty.bytes(), why, ..Load::new(offset, ty.with_lanes(4), Stage::Ir) }
    } else {
        Load::new(offset, ty, Stage::Ir)
    }
}

/// The fourth lane that was added to three is dropped again where three make a legal load.
/// LLVM: `narrowExtractedVectorLoad` in the DAG combiner.
fn drop_fourth_lane(load: Load, rules: Rules, chip: Chip) -> Load {
    let has_three_lanes = match load.ty.lane_bits {
        32 => chip.has_odd_scalar_loads(),
        64 => {
            rules.has(Rule::SixDwordTypes) && (load.stage == Stage::Ir || rules.has(Rule::NarrowedDagVectors))
        }
        _ => false,
    };
    if has_three_lanes && !load.is_joined && load.ty.lanes == 4 && load.is_padded() {
        Load { ty: load.ty.with_lanes(3), why: Why::Alone, ..load }
    } else {
        load
    }
}

/// Turns a small, naturally aligned load into one of its dword. LLVM: `AMDGPULateCodeGenPrepare::visitLoadInst`.
fn widen_small(load: Load, rules: Rules, chip: Chip) -> Load {
    let is_seen = rules.has(Rule::WidenedSmallLoads)
        && !chip.has_odd_scalar_loads()
        && load.stage == Stage::Ir
        && load.object.align >= Align::DWORD;
    let is_small = load.ty.bytes() < 4 && load.align() < Align::DWORD;
    if !is_seen || !is_small || load.align().bytes() < load.ty.bytes() {
        load
    } else if load.offset.is_multiple_of(4) {
        Load { anchor: Anchor { offset: load.offset, align: Align::DWORD }, ..load }
    } else {
        Load { object: load.object, ..Load::enclosing_dword(load.offset, Stage::Ir) }
    }
}

/// A vector of small lanes is read as dwords, and the load that does so is scheduled at its use.
/// Measured: the `everyday` cases of `amdgpu`.
fn is_scheduled_at_use(load: &Load, path: KernargLowering) -> bool {
    let is_retyped = matches!(load.ty.lane_bits, 8 | 16) && load.ty.bytes().is_multiple_of(4);
    is_retyped
        && !load.is_joined
        && !load.is_padded()
        && (path == KernargLowering::Ir || load.stage == Stage::Ir)
}

fn note_approximations(load: &Load, is_late: bool, rules: Rules, chip: Chip, found: &mut Approximations) {
    if is_late && !chip.has_16_bit_registers() {
        found.add(Approximation::SmallLaneScheduling);
    }
    if load.align().bytes() < load.ty.bytes().min(4) {
        let is_illegal = load.ty.lane_bits > 64 || load.ty.float == Some(Float::Brain);
        if !chip.allows_misaligned() {
            found.add(Approximation::MisalignedWithoutHsa);
        } else if is_illegal && load.ty.bytes() > 4 {
            found.add(Approximation::MisalignedIllegalType);
        }
    }
    let is_odd_bfloat_vector =
        load.ty.float == Some(Float::Brain) && load.ty.lanes > 4 && !load.ty.lanes.is_power_of_two();
    if is_odd_bfloat_vector && rules.has(Rule::UnwidenedBfloatVectors) {
        found.add(Approximation::OddBfloatVector);
    }
    if !rules.has(Rule::GreedyVectorizer) && !load.ty.lane_bits.is_power_of_two() && load.stage == Stage::Dag
    {
        found.add(Approximation::OddIntegerMemberLoads);
    }
}
