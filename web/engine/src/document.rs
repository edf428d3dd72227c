//! The document as the page sees it: one or two sides, each a visible list of files.
//!
//! A link stores a side as a request, whose own text is the first file here. Nothing in this module touches
//! the browser.

use argscope_core::permalink::{Document, Side};
use argscope_core::{File, Request};

use crate::{Edit, FileRef, Inputs, Point, SideId};

/// What a file without a name is called.
pub const UNNAMED: &str = "untitled";
const MAX_TITLE_CHARACTERS: usize = 80;

/// The side whose options and choices `id` names. Without a side B, that is side A.
pub fn side(document: &Document, id: SideId) -> &Side {
    match (id, &document.other) {
        (SideId::B, Some(other)) => other,
        _ => &document.main,
    }
}

pub fn side_mut(document: &mut Document, id: SideId) -> &mut Side {
    match (id, &mut document.other) {
        (SideId::B, Some(other)) => other,
        _ => &mut document.main,
    }
}

/// The side that holds the files which `id` reads.
pub fn holder(document: &Document, id: SideId) -> SideId {
    if document.shares_text || document.other.is_none() { SideId::A } else { id }
}

/// The sides that have files of their own.
fn holders(document: &Document) -> impl Iterator<Item = &Side> {
    let other = if document.shares_text { None } else { document.other.as_ref() };
    [&document.main].into_iter().chain(other)
}

pub fn file_names(side: &Side) -> Vec<String> {
    let others = side.request.files.iter().map(|file| file.name.clone());
    [side.request.name.clone()].into_iter().chain(others).collect()
}

pub fn display_name(name: &str) -> &str {
    if name.is_empty() { UNNAMED } else { name }
}

/// The last part of a path.
pub fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The position of the file in the editor.
pub fn open_index(side: &Side) -> usize {
    let position = side.request.files.iter().position(|file| Some(&file.name) == side.open_file.as_ref());
    position.map_or(0, |position| position + 1)
}

pub fn set_open_index(side: &mut Side, index: usize) {
    let file = index.checked_sub(1).and_then(|position| side.request.files.get(position));
    side.open_file = file.map(|file| file.name.clone());
}

pub fn text(document: &Document, file: FileRef) -> Option<&str> {
    let request = &side(document, file.side).request;
    match file.index.checked_sub(1) {
        None => Some(&request.text),
        Some(position) => request.files.get(position).map(|file| file.text.as_str()),
    }
}

fn text_mut(document: &mut Document, file: FileRef) -> Option<&mut String> {
    let request = &mut side_mut(document, file.side).request;
    match file.index.checked_sub(1) {
        None => Some(&mut request.text),
        Some(position) => request.files.get_mut(position).map(|file| &mut file.text),
    }
}

/// The edits are in order, and their offsets are in the text as it was before any of them.
pub fn edit_text(document: &mut Document, file: FileRef, edits: &[Edit]) {
    let Some(text) = text_mut(document, file) else { return };
    let mut edited = String::with_capacity(text.len());
    let mut rest = text.as_str();
    let mut units_passed = 0;
    for edit in edits {
        let (kept, from_edit) = split_at_unit(rest, edit.from - units_passed);
        edited += kept;
        edited += &edit.insert;
        rest = split_at_unit(from_edit, edit.to - edit.from).1;
        units_passed = edit.to;
    }
    edited += rest;
    *text = edited;
}

/// Where a point is after the edits. One within what is replaced goes to its start.
pub fn move_point(point: &mut Point, edits: &[Edit]) {
    let old = point.offset;
    for edit in edits.iter().take_while(|edit| edit.from <= old) {
        let inserted = if edit.to <= old { edit.insert.encode_utf16().count() as u32 } else { 0 };
        point.offset = point.offset + inserted - (edit.to.min(old) - edit.from);
    }
}

/// Splits after this many UTF-16 units.
fn split_at_unit(text: &str, units: u32) -> (&str, &str) {
    let units = units as usize;
    if text.get(..units).is_some_and(str::is_ascii) {
        return text.split_at(units);
    }
    let mut passed = 0;
    for (start, character) in text.char_indices() {
        if passed >= units {
            return text.split_at(start);
        }
        passed += character.len_utf16();
    }
    (text, "")
}

/// A side of these files, with the first in the editor.
pub fn side_of_files(mut files: Vec<File>) -> Side {
    let mut request = Request::default();
    if !files.is_empty() {
        let first = files.remove(0);
        request.name = first.name;
        request.text = first.text;
    }
    request.files = files;
    Side::new(request, None)
}

/// Adds a file, in place of any that has its name, or of a first file that is still blank.
pub fn add_file(side: &mut Side, file: File) {
    let request = &mut side.request;
    let is_first_blank = request.name.is_empty() && request.text.trim().is_empty();
    if request.name == file.name || is_first_blank {
        request.name = file.name;
        request.text = file.text;
    } else if let Some(namesake) = request.files.iter_mut().find(|other| other.name == file.name) {
        *namesake = file;
    } else {
        request.files.push(file);
    }
}

/// The position of the file that one of this name is a new copy of: its namesake, or the only one whose path ends so.
pub fn earlier_copy(side: &Side, name: &str) -> Option<usize> {
    let names = file_names(side);
    let ends_with =
        |long: &str, short: &str| long.strip_suffix(short).is_some_and(|folder| folder.ends_with('/'));
    let alike: Vec<usize> = (0..names.len()).filter(|&index| ends_with(&names[index], name)).collect();
    let only_alike = if let [only] = alike[..] { Some(only) } else { None };
    names.iter().position(|own| own == name).or(only_alike)
}

pub fn rename_file(side: &mut Side, index: usize, name: &str) {
    let was_open = open_index(side) == index;
    let own = match index.checked_sub(1) {
        None => &mut side.request.name,
        Some(position) => &mut side.request.files[position].name,
    };
    let old = std::mem::replace(own, name.to_owned());
    if side.function_file.as_ref() == Some(&old) {
        side.function_file = Some(name.to_owned());
    }
    if was_open {
        set_open_index(side, index);
    }
}

/// A side always has a first file, so removing the only one leaves it blank.
pub fn remove_file(side: &mut Side, index: usize) {
    let request = &mut side.request;
    if index > 0 {
        request.files.remove(index - 1);
        return;
    }
    let next = if request.files.is_empty() { File::default() } else { request.files.remove(0) };
    request.name = next.name;
    request.text = next.text;
    // It was chosen for the file that has gone.
    request.options.lang = None;
}

/// The editor has only `\n`, and its offsets must match the document's.
pub fn normalize_line_ends(document: &mut Document) {
    for side in [&mut document.main].into_iter().chain(&mut document.other) {
        let other_texts = side.request.files.iter_mut().map(|file| &mut file.text);
        for text in [&mut side.request.text].into_iter().chain(other_texts) {
            if text.contains('\r') {
                *text = text.replace("\r\n", "\n").replace('\r', "\n");
            }
        }
    }
}

fn texts(side: &Side) -> impl Iterator<Item = &str> {
    let others = side.request.files.iter().map(|file| file.text.as_str());
    [side.request.text.as_str()].into_iter().chain(others)
}

pub fn has_text(side: &Side) -> bool {
    texts(side).any(|text| !text.trim().is_empty())
}

/// The bytes of all that is in sight.
pub fn length(document: &Document) -> usize {
    holders(document).flat_map(texts).map(str::len).sum::<usize>() + document.buffer.len()
}

pub fn inputs(document: &Document) -> Inputs {
    Inputs {
        main: document.main.request.clone(),
        other: document.other.as_ref().map(|other| other.request.clone()),
        shares_text: document.shares_text,
    }
}

/// Takes out side B's own files, and leaves its options.
pub fn take_files(side: &mut Side) -> Side {
    let mut bare = Side::default();
    bare.request.options = side.request.options.clone();
    std::mem::replace(side, bare)
}

/// One text without a name, such as a paste. Only these give way to newer documents.
pub fn is_scratch(document: &Document) -> bool {
    let request = &document.main.request;
    request.name.is_empty() && request.files.is_empty() && !holders(document).skip(1).any(has_text)
}

/// For the list of recent documents: the files' names, or else the first line of code.
pub fn title(document: &Document) -> String {
    let request = &document.main.request;
    let is_code = |line: &&str| line.starts_with(|first: char| first.is_alphabetic() || first == '_');
    let lines = || request.text.lines().map(str::trim).filter(|line| !line.is_empty());
    let declaration = lines().filter(is_code).find(|line| line.contains('('));
    let first =
        if request.name.is_empty() { declaration.or(lines().next()) } else { Some(request.name.as_str()) };
    let mut title: String = first.unwrap_or(UNNAMED).chars().take(MAX_TITLE_CHARACTERS).collect();
    if !request.files.is_empty() {
        title += &format!(" and {} more", request.files.len());
    }
    title
}

/// What a link to the document gives away, as a list in words.
pub fn contents(document: &Document) -> String {
    const MAX_NAMED: usize = 6;
    let describe = |side: &Side| {
        let names = file_names(side);
        let mut named: Vec<String> = Vec::new();
        for name in names.iter().take(MAX_NAMED) {
            named.push(if name.is_empty() { "the text".to_owned() } else { format!("`{name}`") });
        }
        if names.len() > MAX_NAMED {
            named.push(format!("{} more files", names.len() - MAX_NAMED));
        }
        named.join(", ")
    };
    let mut parts = vec![describe(&document.main)];
    if !document.shares_text
        && let Some(other) = &document.other
    {
        parts.push(format!("side B ({})", describe(other)));
    }
    if !document.buffer.trim().is_empty() {
        parts.push("the buffer to decode".to_owned());
    }
    let options = if document.other.is_some() { "both sides' options" } else { "the options" };
    format!("{} and {options}", parts.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_count_utf_16_units_of_the_old_text() {
        let mut document = Document::default();
        document.main.request.text = "é😀 one two".to_owned();
        let edit = |from, to, insert: &str| Edit { from, to, insert: insert.to_owned() };
        edit_text(&mut document, FileRef::default(), &[edit(1, 3, "→"), edit(4, 7, "1"), edit(11, 11, "!")]);
        assert_eq!(document.main.request.text, "é→ 1 two!");
    }

    #[test]
    fn the_next_file_takes_the_place_of_a_removed_first_file() {
        let mut side =
            side_of_files(vec![File::new("a.cu", "a"), File::new("b.h", "b"), File::new("c.h", "c")]);
        set_open_index(&mut side, 2);
        remove_file(&mut side, 0);
        assert_eq!(file_names(&side), ["b.h", "c.h"]);
        assert_eq!(open_index(&side), 1);
    }
}
