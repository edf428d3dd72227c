//! `--fix` and `--diff`: a check's edits, made in the files as they are on disk.
//!
//! Nothing but the edited text changes: not a byte order mark, a line end or the encoding.

use std::fs;
use std::io::{self, IsTerminal, Write};

use argscope_core::check::{Check, Edit};
use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use similar::TextDiff;

use crate::{Failure, messages, output};

struct Edited<'a> {
    name: &'a str,
    encoding: &'static Encoding,
    /// Both start with the byte order mark, if the file does.
    before: String,
    after: String,
}

/// A file that cannot be edited gets a warning, and is left out.
fn edited_files(check: &Check) -> Vec<Edited<'_>> {
    let mut all = Vec::new();
    for edits in check.edits().chunk_by(|first, second| first.place.file == second.place.file) {
        let name = &edits[0].place.file;
        match edit(name, edits) {
            Ok(edited) => all.push(edited),
            Err(reason) => {
                messages::warning(&format!("{} is not fixed: {reason}", messages::shown_name(name)))
            }
        }
    }
    all
}

fn edit<'a>(name: &'a str, edits: &[&Edit]) -> Result<Edited<'a>, String> {
    let bytes = fs::read(name).map_err(|error| error.to_string())?;
    let encoding = Encoding::for_bom(&bytes).map_or(UTF_8, |(encoding, _)| encoding);
    let decoded = encoding.decode_without_bom_handling_and_without_replacement(&bytes);
    let before = decoded.ok_or("it is neither UTF-8 nor UTF-16")?.into_owned();
    // The check read the text without its mark.
    let shift = before.len() - before.strip_prefix('\u{feff}').unwrap_or(&before).len();
    let mut after = before.clone();
    for edit in edits.iter().rev() {
        let range = edit.place.byte_range();
        let range = range.start + shift..range.end + shift;
        if before.get(range.clone()) != Some(&edit.original) {
            return Err("it has changed since it was read".to_owned());
        }
        after.replace_range(range, &edit.replacement);
    }
    Ok(Edited { name, encoding, before, after })
}

/// Gives the number of files that were changed.
pub fn write(check: &Check) -> Result<usize, Failure> {
    let files = edited_files(check);
    for Edited { name, encoding, after, .. } in &files {
        let bytes: Vec<u8> = match *encoding {
            encoding if encoding == UTF_8 => after.as_bytes().to_vec(),
            encoding if encoding == UTF_16LE => after.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => after.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        };
        fs::write(name, bytes).map_err(|error| Failure::Usage(format!("{name}: {error}")))?;
    }
    Ok(files.len())
}

pub fn print_diff(check: &Check) -> Result<(), Failure> {
    let mut patch = String::new();
    for Edited { name, before, after, .. } in &edited_files(check) {
        let name = output::printable(name);
        let diff = TextDiff::from_lines(before, after);
        patch += &diff.unified_diff().header(&format!("a/{name}"), &format!("b/{name}")).to_string();
    }
    if io::stdout().is_terminal() {
        output::plain(&patch.replace("\r\n", "\n"))
    } else {
        // A patch applies only if its lines are the file's, byte for byte.
        Ok(io::stdout().write_all(patch.as_bytes())?)
    }
}
