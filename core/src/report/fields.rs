//! Flattens a shape into the list of a parameter's members, up to `limits::FIELDS` of them.

use std::ops::ControlFlow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::param::{Field, ScalarClass, dimensions};
use super::places::Places;
use crate::base::limits;
use crate::base::units::{Bits, Size};
use crate::model::shape::{Member, Shape, join};

#[derive(Clone)]
pub(super) struct FieldList {
    pub fields: Arc<[Field]>,
    pub is_truncated: bool,
}

/// Lists are shared: a module passes the same few structs to many functions.
#[derive(Default)]
pub(super) struct FieldLists {
    by_shape: FxHashMap<*const Shape, FieldList>,
    /// Where a list is put together, before it gets memory of its own size.
    scratch: Vec<Field>,
}

impl FieldLists {
    pub fn of(&mut self, shape: &Arc<Shape>, places: &Places<'_>) -> FieldList {
        let collect = || {
            let mut collector =
                Collector { places, fields: &mut self.scratch, visits_left: 2 * limits::FIELDS };
            let is_truncated = collector.members_of(shape, "", Some(Bits::ZERO)).is_break();
            FieldList { fields: self.scratch.drain(..).collect(), is_truncated }
        };
        self.by_shape.entry(Arc::as_ptr(shape)).or_insert_with(collect).clone()
    }
}

struct Collector<'a, 'text> {
    places: &'a Places<'text>,
    fields: &'a mut Vec<Field>,
    /// This also counts nameless members, which cost time without adding an entry.
    visits_left: usize,
}

impl Collector<'_, '_> {
    fn members_of(&mut self, shape: &Shape, prefix: &str, base: Option<Bits>) -> ControlFlow<()> {
        for member in shape.members() {
            if self.visits_left == 0 || self.fields.len() == limits::FIELDS {
                return ControlFlow::Break(());
            }
            self.visits_left -= 1;
            let start = base.zip(member.bit_offset).map(|(base, offset)| base + offset);
            let path = join(prefix, member.name.as_deref().unwrap_or_default());
            if member.name.is_some() {
                self.fields.push(self.field(member, path.clone(), start));
            }
            self.members_of(&member.shape, &path, start)?;
        }
        ControlFlow::Continue(())
    }

    fn field(&self, member: &Member, path: String, start: Option<Bits>) -> Field {
        let first_bit = member.bit_width.and(start).map(Bits::within_byte);
        let size = match member.bit_width {
            Some(width) => Some((first_bit.unwrap_or_default() + width).ceil_bytes()),
            None => member.shape.size(),
        };
        let place = self.places.of(member.span);
        Field {
            path,
            type_name: member.shape.name.clone(),
            offset: start.map(|start| start.floor_bytes().bytes()),
            size: size.map(Size::bytes),
            bit_offset: first_bit.map(Bits::count),
            bit_width: member.bit_width.map(Bits::count),
            class: ScalarClass::of(&member.shape),
            dimensions: dimensions(&member.shape),
            file: place.file,
            line: place.line,
            column: place.column,
        }
    }
}
