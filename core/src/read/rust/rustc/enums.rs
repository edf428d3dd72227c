//! Enums. rustc: `layout_of_enum`.
//!
//! The variants are told apart by a tag of their own, or by the spare patterns of a field of the largest, as in
//! `Option<&T>`. The smaller of the two layouts is taken.

use super::records::{self, Tail};
use super::{Layout, Machine, Niche, Placed, Primitive, Representation, Scalar, pair_if_plain};
use crate::base::units::{Align, Size};
use crate::model::shape::Extent;
use crate::read::rust::resolver::Repr;
use crate::read::rust::types::Integer;

pub(in crate::read::rust) struct Variant {
    pub fields: Vec<Layout>,
    pub discriminant: i128,
}

pub(in crate::read::rust) struct PlacedEnum {
    pub layout: Layout,
    /// None where a niche takes its place, or there is nothing to tell apart.
    pub tag: Option<Scalar>,
    /// Of each variant's fields.
    pub offsets: Vec<Vec<Size>>,
}

/// None if it has no variants, and so no values.
pub(in crate::read::rust) fn enumeration(
    variants: &[Variant],
    repr: &Repr,
    machine: Machine,
) -> Option<PlacedEnum> {
    if repr.is_c || repr.integer.is_some() {
        return with_tag(variants, repr, machine);
    }
    if let [only] = variants {
        let Placed { layout, offsets } = records::structure(&only.fields, repr, Tail::Movable);
        return Some(PlacedEnum { layout, tag: None, offsets: vec![offsets] });
    }
    let tagged = with_tag(variants, repr, machine)?;
    let is_better = |other: &PlacedEnum| {
        let by_size = other.layout.extent.size.cmp(&tagged.layout.extent.size);
        by_size.then(tagged.layout.spare().cmp(&other.layout.spare())).is_lt()
    };
    Some(in_niche(variants, repr).filter(is_better).unwrap_or(tagged))
}

fn in_niche(variants: &[Variant], repr: &Repr) -> Option<PlacedEnum> {
    let mut placed: Vec<Placed> =
        variants.iter().map(|variant| records::structure(&variant.fields, repr, Tail::Movable)).collect();
    let host_index = (0..placed.len()).max_by_key(|&index| placed[index].layout.extent.size)?;
    let host = placed[host_index].layout;
    let niche = host.niche?;
    // The patterns are counted off by index, so the host's is lost unless it is the first or the last.
    let is_at_an_end = host_index == 0 || host_index + 1 == variants.len();
    let needed = (variants.len() - usize::from(is_at_an_end)) as u128;
    let spare = niche.scalar.spare.checked_sub(needed)?;
    let scalar = Scalar { spare, ..niche.scalar };

    let align = placed.iter().map(|variant| variant.layout.extent.align).max()?;
    let extent = Extent { size: host.extent.size.align_to(align), align };
    let mut are_others_empty = true;
    for (index, guest) in placed.iter_mut().enumerate() {
        if index == host_index {
            continue;
        }
        are_others_empty &= guest.layout.is_empty();
        if guest.layout.extent.size > niche.offset {
            let start = niche.end().align_to(guest.layout.extent.align);
            if start + guest.layout.extent.size > extent.size {
                return None;
            }
            for offset in &mut guest.offsets {
                *offset += start;
            }
        }
    }
    let representation = match host.representation {
        _ if !are_others_empty || extent != host.extent => Representation::Memory,
        Representation::Scalar(_) => Representation::Scalar(scalar),
        Representation::Pair(_, second) if niche.offset == Size::ZERO => {
            Representation::Pair(scalar, second.unconstrained())
        }
        Representation::Pair(first, _) => Representation::Pair(first.unconstrained(), scalar),
        Representation::Memory => Representation::Memory,
    };
    let niche = (spare > 0).then_some(Niche { scalar, ..niche });
    let offsets = placed.into_iter().map(|variant| variant.offsets).collect();
    Some(PlacedEnum { layout: Layout { extent, representation, niche }, tag: None, offsets })
}

fn with_tag(variants: &[Variant], repr: &Repr, machine: Machine) -> Option<PlacedEnum> {
    let mut values: Vec<i128> = variants.iter().map(|variant| variant.discriminant).collect();
    values.sort_unstable();
    let mut integer = repr.integer.or_else(|| smallest_tag(&values, repr))?;
    let mut room = tag(integer, &values, machine)?.extent;
    if repr.is_c {
        // The variants form a union after the tag.
        let fields = variants.iter().flat_map(|variant| &variant.fields);
        room.align = fields.fold(room.align, |align, field| align.max(field.extent.align));
    }
    let placed: Vec<Placed> =
        variants.iter().map(|variant| records::after_tag(&variant.fields, repr, room)).collect();
    let align = placed.iter().map(|variant| variant.layout.extent.align).max()?;
    let size = placed.iter().map(|variant| variant.layout.extent.size).max()?.align_to(align);
    let extent = Extent { size, align };
    let mut offsets: Vec<Vec<Size>> = placed.into_iter().map(|variant| variant.offsets).collect();

    // A tag of rustc's own choice grows over the padding that every variant has after it.
    if !repr.is_c
        && repr.integer.is_none()
        && let Some(padded) = least_leading_align(variants, &offsets)
        && padded.bytes() > room.size.bytes()
        && padded <= machine.widest_integer
    {
        integer = Integer::new(padded.bits() as u32, integer.is_signed);
        for offset in offsets.iter_mut().flatten() {
            *offset = Size::from_bytes(padded.bytes()).max(*offset);
        }
    }
    let tag = tag(integer, &values, machine)?;
    let representation = if tag.extent.size == size {
        Representation::Scalar(tag)
    } else if let Some(payload) = common_payload(variants, &offsets) {
        pair_if_plain(tag, payload.scalar, payload.offset, extent)
    } else {
        Representation::Memory
    };
    let layout = Layout { extent, representation, niche: tag.niche_at(Size::ZERO) };
    Some(PlacedEnum { layout, tag: Some(tag), offsets })
}

/// rustc's `Integer::discr_range_of_repr`. A C enum is at least an `int`.
fn smallest_tag(sorted: &[i128], repr: &Repr) -> Option<Integer> {
    let is_signed = *sorted.first()? < 0;
    let widths = [8, 16, 32, 64].into_iter().filter(|&bits| bits >= 32 || !repr.is_c);
    widths.map(|bits| Integer::new(bits, is_signed)).find(|tag| sorted.iter().all(|&value| tag.holds(value)))
}

/// Its spare patterns are the longest run that holds no discriminant, which may wrap around.
fn tag(integer: Integer, sorted: &[i128], machine: Machine) -> Option<Scalar> {
    let lowest = *sorted.first()?;
    let highest = *sorted.last()?;
    let outside = (u128::MAX >> (128 - integer.bits)).checked_sub(highest.abs_diff(lowest))?;
    let between = sorted.windows(2).map(|pair| pair[1].abs_diff(pair[0]).saturating_sub(1));
    let primitive = Primitive::Integer { is_signed: integer.is_signed };
    Some(Scalar {
        spare: between.fold(outside, u128::max),
        is_zero_or_one: lowest >= 0 && highest <= 1,
        ..machine.scalar(primitive, Size::from_bytes(u64::from(integer.bits / 8)))
    })
}

/// Among the first fields of the variants. A field with no size and no alignment does not count.
fn least_leading_align(variants: &[Variant], offsets: &[Vec<Size>]) -> Option<Align> {
    let leading = variants.iter().zip(offsets).filter_map(|(variant, offsets)| {
        let solid = variant
            .fields
            .iter()
            .zip(offsets)
            .filter(|(field, _)| !field.is_empty() || field.extent.align > Align::ONE);
        solid.min_by_key(|(field, offset)| (**offset, !field.is_empty())).map(|(field, _)| field.extent.align)
    });
    leading.min()
}

struct Payload {
    scalar: Scalar,
    offset: Size,
}

/// The one scalar that each variant holds, if it holds anything. An integer may share a pointer's place.
fn common_payload(variants: &[Variant], offsets: &[Vec<Size>]) -> Option<Payload> {
    let mut common: Option<Payload> = None;
    for (variant, offsets) in variants.iter().zip(offsets) {
        let mut sized = variant.fields.iter().zip(offsets).filter(|(field, _)| !field.is_empty());
        let Some((field, &offset)) = sized.next() else { continue };
        if sized.next().is_some() {
            return None;
        }
        let scalar = field.scalar()?.unconstrained();
        let earlier = common.get_or_insert(Payload { scalar, offset });
        if earlier.offset != offset || earlier.scalar.extent != scalar.extent {
            return None;
        }
        match (earlier.scalar.primitive, scalar.primitive) {
            (Primitive::Integer { .. }, Primitive::Pointer) => earlier.scalar = scalar,
            (Primitive::Integer { .. } | Primitive::Pointer, Primitive::Integer { .. }) => {}
            (old, new) if old == new => {}
            _ => return None,
        }
    }
    common
}
