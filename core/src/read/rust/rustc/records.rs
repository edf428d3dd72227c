//! Structs, tuples, unions and the variants of enums. rustc: `univariant` and `layout_of_union`.
//!
//! Without `repr(C)` the fields are sorted: the most aligned first, and among equals so that the roomiest
//! niche comes to lie at one end.

use super::{Layout, Niche, Placed, Representation, Scalar, pair_if_plain};
use crate::base::units::{Align, Size};
use crate::model::shape::Extent;
use crate::read::rust::resolver::Repr;

/// Whether the last field may move. That of a tuple may not, since it could be unsized.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::read::rust) enum Tail {
    Movable,
    Fixed,
}

/// The end of a record towards which its niche is moved.
#[derive(Clone, Copy, PartialEq)]
enum Bias {
    Start,
    End,
}

struct Record<'a> {
    fields: &'a [Layout],
    repr: &'a Repr,
    tail: Tail,
    /// Room that is kept before the fields.
    tag: Option<Extent>,
}

pub(in crate::read::rust) fn structure(fields: &[Layout], repr: &Repr, tail: Tail) -> Placed {
    Record { fields, repr, tail, tag: None }.place()
}

pub(super) fn after_tag(fields: &[Layout], repr: &Repr, tag: Extent) -> Placed {
    Record { fields, repr, tail: Tail::Movable, tag: Some(tag) }.place()
}

impl Record<'_> {
    /// Leaves the longest stretch that it can on one side of the niche, for an enum's other variants.
    fn place(&self) -> Placed {
        let usual = self.place_towards(Bias::Start);
        let Some(niche) = usual.layout.niche else { return usual };
        let room_after = usual.layout.extent.size - niche.end();
        if self.tail == Tail::Fixed || niche.offset == Size::ZERO || room_after == Size::ZERO {
            return usual;
        }
        let other = self.place_towards(Bias::End);
        let is_roomier = other.layout.niche.is_some_and(|moved| moved.offset > niche.offset.max(room_after));
        if is_roomier { other } else { usual }
    }

    fn place_towards(&self, bias: Bias) -> Placed {
        let mut align = self.repr.align;
        let mut end = Size::ZERO;
        if let Some(tag) = self.tag {
            align = align.max(tag.align);
            end = tag.size.align_to(tag.align);
        }
        let mut offsets = vec![Size::ZERO; self.fields.len()];
        let mut best: Option<Niche> = None;
        for index in self.memory_order(bias) {
            let field = &self.fields[index];
            let field_align = self.repr.limit(field.extent.align);
            let offset = end.align_to(field_align);
            offsets[index] = offset;
            align = align.max(field_align);
            end = offset + field.extent.size;

            let most = best.map_or(0, |niche| niche.scalar.spare);
            if let Some(niche) = field.niche
                && (field.spare() > most || (field.spare() == most && bias == Bias::End))
            {
                best = Some(Niche { offset: offset + niche.offset, ..niche });
            }
        }
        let extent = Extent { size: end.align_to(align), align };
        let representation = self.representation(&offsets, extent);
        Placed { layout: Layout { extent, representation, niche: best }, offsets }
    }

    /// The indices of the fields, from the lowest offset up.
    fn memory_order(&self, bias: Bias) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.fields.len()).collect();
        if self.repr.is_c || self.repr.integer.is_some() {
            return order;
        }
        let count = order.len().saturating_sub(usize::from(self.tail == Tail::Fixed));
        let movable = &self.fields[..count];
        let most_spare = movable.iter().map(Layout::spare).max().unwrap_or(0);
        let most_aligned = movable.iter().map(|field| field.extent.align).max().unwrap_or_default();

        // `[u8; 4]` is sorted as if it were aligned to 4, unless that would push a niche inwards.
        let group = |field: &Layout| {
            let Extent { size, align } = field.extent;
            let by_size = Align::covering(1 << size.bytes().max(align.bytes()).trailing_zeros());
            match bias {
                _ if self.repr.packed.is_some() => self.repr.limit(align),
                Bias::Start if most_spare > 0 => by_size.min(most_aligned),
                Bias::End if most_spare > 0 && field.spare() == most_spare => align,
                _ => by_size,
            }
        };
        let before_niche = |field: &Layout| field.niche.map(|niche| niche.offset);
        let after_niche = |field: &Layout| field.niche.map(|niche| field.extent.size - niche.end());
        order[..count].sort_by(|&left, &right| {
            let [left, right] = [&movable[left], &movable[right]];
            let by_group = group(left).cmp(&group(right));
            let by_spare = left.spare().cmp(&right.spare());
            match bias {
                // The least aligned come first, to fill the room beside the tag.
                _ if self.tag.is_some() => by_group.then(by_spare),
                Bias::Start => by_group
                    .reverse()
                    .then(by_spare.reverse())
                    .then(before_niche(left).cmp(&before_niche(right))),
                Bias::End => {
                    by_group.reverse().then(by_spare).then(after_niche(right).cmp(&after_niche(left)))
                }
            }
        });
        order
    }

    fn representation(&self, offsets: &[Size], extent: Extent) -> Representation {
        let mut sized: Vec<usize> =
            (0..offsets.len()).filter(|&index| !self.fields[index].is_empty()).collect();
        if let [first, second] = sized[..]
            && offsets[first] > offsets[second]
        {
            sized.reverse();
        }
        match sized[..] {
            [only] if self.fields[only].extent == extent => match self.fields[only].representation {
                Representation::Scalar(_) if self.repr.is_c => Representation::Memory,
                inherited => inherited,
            },
            [first, second] if offsets[first] == Size::ZERO => {
                match self.fields[first].scalar().zip(self.fields[second].scalar()) {
                    Some((low, high)) => pair_if_plain(low, high, offsets[second], extent),
                    None => Representation::Memory,
                }
            }
            _ => Representation::Memory,
        }
    }
}

/// Without `repr(C)`, a union of fields that are all alike is passed as one of them.
pub(in crate::read::rust) fn union(fields: &[Layout], repr: &Repr) -> Placed {
    let mut align = repr.align;
    let mut size = Size::ZERO;
    for field in fields {
        align = align.max(repr.limit(field.extent.align));
        size = size.max(field.extent.size);
    }
    let sized: Vec<&Layout> = fields.iter().filter(|field| !field.is_empty()).collect();
    let loose = |field: &Layout| field.representation.map(Scalar::unconstrained);
    let representation = match sized.first() {
        Some(first) if !repr.is_c && first.extent.align == align => {
            let are_alike = sized.iter().all(|field| loose(field) == loose(first));
            if are_alike { loose(first) } else { Representation::Memory }
        }
        _ => Representation::Memory,
    };
    let extent = Extent { size: size.align_to(align), align };
    Placed { layout: Layout { extent, representation, niche: None }, offsets: vec![Size::ZERO; fields.len()] }
}
