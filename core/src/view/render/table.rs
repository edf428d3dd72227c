//! Tables for the terminal: a function's parameters and fields, and a buffer's values.

use std::fmt::Write;

use super::paint::{DIM, PLAIN, paint};
use crate::base::limits;
use crate::base::options::Choice;
use crate::base::units::{BitRange, Bits, Size, plural};
use crate::model::shape;
use crate::model::unit::{Kind, Reached};
use crate::report::{Field, Function, Param};
use crate::tools::decode::Decoded;
use crate::view::query::{Diagram, number};

/// A longer entry pushes the rest of its line along, and leaves the other lines alone.
const WIDEST_COLUMN: usize = 48;

#[derive(Default)]
struct Entry {
    place: String,
    size: String,
    align: String,
    name: String,
    type_name: String,
}

fn column_width<'a>(texts: impl Iterator<Item = &'a str>) -> usize {
    texts.map(|text| text.chars().count()).max().unwrap_or(0).min(WIDEST_COLUMN)
}

/// The parameters with their fields, then how each travels. Nothing for a function without any.
pub(super) fn parameters(function: &Function, diagram: &Diagram) -> String {
    if diagram.legend.is_empty() {
        return String::new();
    }
    let is_device = function.kind == Kind::Device;
    let mut entries = vec![Entry {
        place: if is_device { "in" } else { "offset" }.to_owned(),
        size: "size".to_owned(),
        align: "align".to_owned(),
        name: "name".to_owned(),
        type_name: "type".to_owned(),
    }];
    let mut notes = Vec::new();
    for (argument, param) in diagram.legend.iter().zip(function.values()) {
        entries.push(Entry {
            place: argument.place.clone(),
            size: argument.size.clone(),
            align: argument.align.clone(),
            name: argument.name.clone(),
            type_name: argument.type_name.clone(),
        });
        add_members(&mut entries, function, param);
        if let Some(passing) = &param.passing {
            notes.push(format!("{}: {passing}", param.name));
        }
    }
    for Reached { path, route, record, size } in &function.reaches {
        notes.push(format!(
            "{path} {} {record}, of {}; --function shows it.",
            route.label(),
            plural(*size, "byte")
        ));
    }
    let unlisted = function.values().count() - diagram.legend.len();
    if unlisted > 0 {
        notes.push(format!("{unlisted} more are in --format json."));
    }
    if let Some(returned) = &function.rewritten_return {
        notes.push(format!("After out-argument rewriting it returns {returned}."));
    }
    let mut out = format!("\n{}", aligned(&entries));
    for note in notes {
        _ = writeln!(out, "{}", paint(DIM, &note));
    }
    out
}

/// Its fields, with each hole before the first field that follows it.
fn add_members(entries: &mut Vec<Entry>, function: &Function, param: &Param) {
    let mut holes = shape::holes(&param.shape).into_iter().peekable();
    for field in param.fields.iter().take(limits::shown::TABLE_FIELDS) {
        let start = field
            .offset
            .map(|offset| Size::from_bytes(offset).to_bits() + Bits::new(field.bit_offset.unwrap_or(0)));
        while let Some(hole) = holes.next_if(|hole| start.is_some_and(|start| hole.end <= start)) {
            entries.push(hole_entry(function, param, hole));
        }
        entries.push(field_entry(function, param, field));
    }
    if param.fields.len() > limits::shown::TABLE_FIELDS {
        let type_name = "more in --format json".to_owned();
        entries.push(Entry { name: "  …".to_owned(), type_name, ..Entry::default() });
    }
    entries.extend(holes.map(|hole| hole_entry(function, param, hole)));
}

fn place(function: &Function, param: &Param, offset: Option<u64>) -> String {
    if function.kind == Kind::Device {
        format!("+{}", function.offset_style.spell(offset))
    } else {
        function.offset_style.spell(param.offset.zip(offset).map(|(base, offset)| base + offset))
    }
}

fn hole_entry(function: &Function, param: &Param, hole: BitRange) -> Entry {
    let is_last = param.shape.size().is_some_and(|size| hole.end == size.to_bits());
    let is_whole = hole.start.is_whole_bytes() && hole.end.is_whole_bytes();
    let in_bits = format!("{}, from bit {}", plural(hole.width().count(), "bit"), hole.start.within_byte());
    Entry {
        place: place(function, param, Some(hole.start.floor_bytes().bytes())),
        size: if is_whole { hole.width().floor_bytes().to_string() } else { String::new() },
        align: String::new(),
        name: if is_last { "  (padding)" } else { "  (hole)" }.to_owned(),
        type_name: if is_whole { String::new() } else { in_bits },
    }
}

fn field_entry(function: &Function, param: &Param, field: &Field) -> Entry {
    let place = place(function, param, field.offset);
    let mut type_name = field.type_name.clone();
    if let (Some(width), Some(first_bit)) = (field.bit_width, field.bit_offset) {
        type_name += &format!(" : {width}, from bit {first_bit}");
    }
    Entry {
        place,
        size: number(field.size),
        align: String::new(),
        name: format!("  .{}", field.path),
        type_name,
    }
}

/// The first entry is the heading.
fn aligned(entries: &[Entry]) -> String {
    let width = |column: fn(&Entry) -> &str| column_width(entries.iter().map(column));
    let place_width = width(|entry| &entry.place);
    let size_width = width(|entry| &entry.size);
    let align_width = width(|entry| &entry.align);
    let name_width = width(|entry| &entry.name);
    let mut out = String::new();
    for (index, Entry { place, size, align, name, type_name }) in entries.iter().enumerate() {
        let line = format!(
            "{place:>place_width$}  {size:>size_width$}  {align:>align_width$}  {name:<name_width$}  {type_name}"
        );
        _ = writeln!(out, "{}", paint(if index == 0 { DIM } else { PLAIN }, line.trim_end()));
    }
    out
}

/// A buffer's values as a table, with ANSI colours.
pub fn decoded(decoded: &Decoded) -> String {
    let values = &decoded.values;
    let path_width = column_width(values.iter().map(|value| value.path.as_str()).chain(["name"]));
    let type_width = column_width(values.iter().map(|value| value.type_name.as_str()).chain(["type"]));
    let line = |offset: &str, path: &str, type_name: &str, value: &str| {
        format!("{offset:>6}  {path:<path_width$}  {type_name:<type_width$}  {value}")
    };
    let mut out = paint(DIM, &line("offset", "name", "type", "value")) + "\n";
    for value in values {
        let text = line(&value.offset.to_string(), &value.path, &value.type_name, &value.value);
        _ = writeln!(out, "{}", paint(PLAIN, &text));
    }
    for sentence in super::assumption_sentences(&decoded.assumptions) {
        _ = writeln!(out, "{}", paint(DIM, &sentence));
    }
    out
}
