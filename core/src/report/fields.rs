//! The flat list of a parameter's members.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Field;
use crate::base::limits;
use crate::base::units::{Bits, Size};
use crate::model::shape::{Form, Shape, join};

/// Lists are shared: a module passes the same few structs to many functions.
#[derive(Default)]
pub(super) struct FieldLists {
    known: FxHashMap<*const Shape, (Arc<[Field]>, bool)>,
}

impl FieldLists {
    /// The list, and whether it was cut short.
    pub fn of(&mut self, shape: &Arc<Shape>) -> (Arc<[Field]>, bool) {
        let list = || {
            let (mut fields, mut budget) = (Vec::new(), 2 * limits::FIELDS);
            let is_whole = collect(shape, "", Some(0), &mut fields, &mut budget).is_some();
            (fields.into(), !is_whole)
        };
        self.known.entry(Arc::as_ptr(shape)).or_insert_with(list).clone()
    }
}

/// `budget` also counts nameless members, which cost time without adding an entry.
fn collect(
    shape: &Shape,
    prefix: &str,
    base: Option<u64>,
    fields: &mut Vec<Field>,
    budget: &mut usize,
) -> Option<()> {
    let Form::Record { members, .. } = &shape.form else { return Some(()) };
    for member in members {
        *budget = budget.checked_sub(1).filter(|_| fields.len() < limits::FIELDS)?;
        let start = base.zip(member.bit_offset.map(Bits::count)).map(|(base, offset)| base + offset);
        let path = join(prefix, member.name.as_deref().unwrap_or_default());
        if member.name.is_some() {
            let bit_offset = member.bit_width.map(Bits::count).and(start).map(|start| start % 8);
            let touched =
                member.bit_width.map(Bits::count).map(|width| (bit_offset.unwrap_or(0) + width).div_ceil(8));
            fields.push(Field {
                path: path.clone(),
                type_name: member.shape.name.clone(),
                offset: start.map(|start| start / 8),
                size: touched.or(member.shape.size().map(Size::bytes)),
                bit_offset,
                bit_width: member.bit_width.map(Bits::count),
            });
        }
        collect(&member.shape, &path, start, fields, budget)?;
    }
    Some(())
}
