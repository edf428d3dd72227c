//! The members of a record as byte ranges that do not overlap, before they have identifiers or host types.

use std::ops::Range;
use std::sync::Arc;

use crate::base::limits;
use crate::base::sort;
use crate::base::units::{BitRange, Bits, Size};
use crate::model::shape::{Form, Member, Shape};

/// The name of a member that has none.
pub(super) const ANONYMOUS: &str = "anonymous";

pub(super) struct Draft {
    pub name: String,
    pub bytes: Range<Size>,
    /// None for bytes that hold bit-fields.
    pub shape: Option<Arc<Shape>>,
    pub comment: String,
}

impl Draft {
    pub fn new(name: &str, offset: Size, shape: &Arc<Shape>) -> Self {
        let bytes = offset..offset + shape.known_size();
        Self { name: name.to_owned(), bytes, shape: Some(shape.clone()), comment: shape.name.clone() }
    }
}

/// Lifts the members of bases and anonymous structs into their record, and gathers bit-fields into bytes.
pub(super) fn of_members(members: &[Member], is_union: bool) -> Vec<Draft> {
    let mut drafts = Vec::new();
    add_members(&mut drafts, members, Bits::ZERO, is_union);
    drafts
}

fn add_members(drafts: &mut Vec<Draft>, members: &[Member], base: Bits, is_union: bool) {
    for member in members {
        let Some(bits) = member.bits(base) else { continue };
        let name = member.name.as_deref();
        match &member.shape.form {
            _ if member.bit_width.is_some() => add_bit_field(drafts, name.unwrap_or_default(), bits),
            Form::Record { members, .. } if members.is_empty() => {}
            // Bases within bases can double at each level, so past a limit they stay whole.
            Form::Record { members, is_union: false }
                if name.is_none() && !is_union && drafts.len() < limits::PARAMETERS =>
            {
                add_members(drafts, members, bits.start, false);
            }
            _ => drafts.push(Draft::new(name.unwrap_or(ANONYMOUS), bits.start.floor_bytes(), &member.shape)),
        }
    }
}

/// Bit-fields that share a byte become one member, whose comment says which bits are whose.
fn add_bit_field(drafts: &mut Vec<Draft>, name: &str, bits: BitRange) {
    let bytes = bits.touched_bytes();
    let shares_byte = |last: &mut Draft| last.shape.is_none() && last.bytes.end > bytes.start;
    let mut storage = drafts.pop_if(shares_byte).unwrap_or_else(|| Draft {
        name: format!("{name}_bits"),
        bytes: bytes.clone(),
        shape: None,
        comment: "bit-fields:".to_owned(),
    });
    let first_bit = storage.bytes.start.to_bits();
    storage.bytes.end = storage.bytes.end.max(bytes.end);
    storage.comment += &format!(" {name} (bits {}..{})", bits.start - first_bit, bits.end - first_bit);
    drafts.push(storage);
}

/// Puts a struct's drafts in order, and ends each where the next starts or the struct ends: C++ can put a
/// member in the tail padding of a base or of a `[[no_unique_address]]` member.
pub(super) fn make_disjoint(drafts: &mut Vec<Draft>, size: Size) {
    drafts.retain(|draft| !draft.bytes.is_empty());
    sort::by_key(drafts, |draft| [draft.bytes.start.bytes()]);
    let mut limit = size;
    for draft in drafts.iter_mut().rev() {
        draft.bytes.end = draft.bytes.end.min(limit);
        limit = limit.min(draft.bytes.start);
    }
    drafts.retain(|draft| !draft.bytes.is_empty());
}
