//! Decides which rulers a function's diagram has, and what lies on each.
//!
//! A kernel or a struct has one ruler, its block. A device function's values have no common offsets, so each
//! parameter has a ruler to itself, and the result has the last.

use std::collections::BTreeMap;

use super::Link;
use crate::abi::plan::{Access, Slot};
use crate::base::byte_set::ByteSet;
use crate::base::sort;
use crate::base::units::BitRange;
use crate::model::ir::Origin;
use crate::model::unit::Kind;
use crate::report::code::{CodeLine, CodeLoad};
use crate::report::offsets::OffsetStyle;
use crate::report::{Function, HiddenArgument, Param};
use crate::view::listing::Subject;

/// What lies on one ruler. Offsets and sizes are bytes.
#[derive(Default)]
pub(super) struct Ruler<'a> {
    pub section: u32,
    pub title: String,
    pub size: u64,
    /// The bytes at its start that the driver fills.
    pub header: u64,
    /// In order of offset.
    pub values: Vec<PlacedValue<'a>>,
    /// In order of offset.
    pub slots: Vec<PlacedSlot<'a>>,
    /// The loads that belong to the whole block, as on AMD.
    pub loads: &'a [Access],
    pub hidden: &'a [HiddenArgument],
    pub is_result: bool,
    pub offset_style: OffsetStyle,
    /// The loads of the user's own code, each with the lines that make it.
    pub code_loads: Vec<SharedLoad<'a>>,
    /// The options can mark its fields as unused.
    pub has_probe: bool,
}

/// A parameter as written, or the result.
pub(super) struct PlacedValue<'a> {
    /// Its index in the legend.
    pub argument: usize,
    pub param: &'a Param,
    pub offset: u64,
    /// Its bytes that belong to fields which are never read.
    pub unread: ByteSet,
}

impl<'a> PlacedValue<'a> {
    fn new(function: &Function, argument: usize, param: &'a Param, offset: u64) -> Self {
        let parts = &function.unread_parts;
        let own = parts[parts.partition_point(|part| part.param < argument)..]
            .iter()
            .take_while(|part| part.param == argument);
        Self { argument, param, offset, unread: own.map(|part| part.bytes.clone()).collect() }
    }

    /// Whether these bits of the ruler are within a field that is never read.
    pub fn is_unread(&self, bits: BitRange) -> bool {
        let bytes = bits.byte_range();
        self.unread.covers(&(bytes.start - self.offset..bytes.end - self.offset))
    }

    pub fn end(&self) -> u64 {
        self.offset + self.param.known_size()
    }
}

/// Lines of real code that read the same bytes with the same instruction.
pub(super) struct SharedLoad<'a> {
    pub load: &'a CodeLoad,
    pub lines: Vec<&'a CodeLine>,
}

/// An IR parameter.
pub(super) struct PlacedSlot<'a> {
    pub slot: &'a Slot,
    pub offset: u64,
}

impl Ruler<'_> {
    /// The last value that starts at or before this offset.
    pub fn value_at(&self, offset: u64) -> Option<&PlacedValue<'_>> {
        self.values[..self.values.partition_point(|value| value.offset <= offset)].last()
    }
}

/// An offset on one of a function's rulers.
struct Position {
    section: usize,
    offset: u64,
}

pub(super) struct Sections<'a> {
    pub rulers: Vec<Ruler<'a>>,
    function: &'a Function,
}

impl<'a> Sections<'a> {
    pub fn of(function: &'a Function) -> Self {
        let rulers = match function.kind {
            Kind::Device => ruler_for_each_value(function),
            _ => vec![block_ruler(function)],
        };
        let mut sections = Self { rulers, function };
        if let Some(lowered) = &function.lowered {
            for slot in lowered.lowering.slots.iter().chain(&lowered.lowering.result) {
                if let Some(Position { section, offset }) = sections.position(slot.origin, slot.offset) {
                    sections.rulers[section].slots.push(PlacedSlot { slot, offset });
                }
            }
        }
        for ruler in &mut sections.rulers {
            ruler.has_probe = function.signature.is_some();
        }
        sections.add_code_loads();
        sections
    }

    fn add_code_loads(&mut self) {
        let mut shared: BTreeMap<_, SharedLoad<'a>> = BTreeMap::new();
        for line in self.function.code.iter().flat_map(|code| &code.lines) {
            for load in &line.loads {
                let key = (
                    load.param.unwrap_or(0),
                    !load.is_exact,
                    load.bytes.start,
                    load.bytes.end,
                    line.opcode(),
                );
                shared.entry(key).or_insert(SharedLoad { load, lines: Vec::new() }).lines.push(line);
            }
        }
        for ((section, ..), load) in shared {
            if let Some(ruler) = self.rulers.get_mut(section) {
                ruler.code_loads.push(load);
            }
        }
    }

    fn result_section(&self) -> usize {
        self.function.params.len()
    }

    /// Where an IR parameter's bytes start. `block_offset` is set in a kernel.
    fn position(&self, origin: Origin, block_offset: Option<u64>) -> Option<Position> {
        let position = match origin {
            _ if self.function.kind != Kind::Device => Position { section: 0, offset: block_offset? },
            Origin::Param { index, offset } => Position { section: index, offset },
            Origin::Result => Position { section: self.result_section(), offset: 0 },
            Origin::AddressOf(_) | Origin::Variadic => return None,
        };
        (position.section < self.rulers.len()).then_some(position)
    }

    /// The bytes that a line of a listing is about.
    pub fn link(&self, subject: &Subject) -> Option<Link> {
        let (start, bytes) = match subject {
            Subject::Segment(bytes) => (Position { section: 0, offset: 0 }, bytes.clone()),
            Subject::Slot { origin: Origin::AddressOf(index), .. } => {
                let section = index.unwrap_or(self.result_section());
                (Position { section, offset: 0 }, 0..self.rulers.get(section)?.size)
            }
            Subject::Slot { origin, offset, bytes } => (self.position(*origin, *offset)?, bytes.clone()),
        };
        let bits = BitRange::bytes(start.offset + bytes.start, bytes.end - bytes.start);
        Some(Link::new(start.section as u32, bits))
    }
}

fn ruler_for_each_value(function: &Function) -> Vec<Ruler<'_>> {
    let mut rulers = Vec::new();
    for (argument, param) in function.values().enumerate() {
        rulers.push(Ruler {
            section: argument as u32,
            title: param.name.clone(),
            size: param.known_size(),
            values: vec![PlacedValue::new(function, argument, param, 0)],
            offset_style: function.offset_style,
            is_result: argument == function.params.len(),
            ..Ruler::default()
        });
    }
    rulers
}

fn block_ruler(function: &Function) -> Ruler<'_> {
    let mut values = Vec::new();
    for (argument, param) in function.params.iter().enumerate() {
        if let Some(offset) = param.offset {
            values.push(PlacedValue::new(function, argument, param, offset));
        }
    }
    sort::by_key(&mut values, |value| [value.offset]);
    let known_end = values.iter().map(PlacedValue::end).max();
    Ruler {
        size: function.block_end().max(known_end).unwrap_or(0),
        header: function.header,
        offset_style: function.offset_style,
        values,
        loads: function.lowered.as_ref().map_or(&[], |lowered| &lowered.lowering.loads),
        hidden: &function.hidden,
        ..Ruler::default()
    }
}
