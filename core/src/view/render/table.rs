//! Tables for the terminal: a function's parameters and fields, and a buffer's values.

use std::fmt::Write;

use super::paint::{DIM, PLAIN, paint};
use crate::model::unit::Kind;
use crate::report::{Field, Function, Param};
use crate::tools::decode::Decoded;
use crate::view::query::{Diagram, number};

/// Of one parameter.
const MOST_FIELDS: usize = 48;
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
        entries
            .extend(param.fields.iter().take(MOST_FIELDS).map(|field| field_entry(param, field, is_device)));
        if param.fields.len() > MOST_FIELDS {
            let type_name = "more in --format json".to_owned();
            entries.push(Entry { name: "  …".to_owned(), type_name, ..Entry::default() });
        }
        if let Some(passing) = &param.passing {
            notes.push(format!("{}: {passing}", param.name));
        }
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

fn field_entry(param: &Param, field: &Field, is_device: bool) -> Entry {
    let place = if is_device {
        format!("+{}", number(field.offset))
    } else {
        number(param.offset.zip(field.offset).map(|(base, offset)| base + offset))
    };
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
        _ = writeln!(out, "{}", paint(if index == 0 { DIM } else { PLAIN }, &line));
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
