//! The accesses of a function's listing, each with its reason.

use std::fmt::Write;

use super::markdown::escape;
use super::paint::{DIM, PLAIN, paint};
use crate::report::{Access, Function, Site};

struct Entry {
    place: String,
    size: u64,
    opcode: String,
    /// The parameters that it moves. On AMD one load can serve several.
    names: String,
    reason: String,
}

fn entries(function: &Function) -> Vec<Entry> {
    let mut accesses: Vec<(Access, String)> = Vec::new();
    for param in function.values() {
        for access in param.accesses() {
            let is_same = |(earlier, _): &&mut (Access, String)| {
                earlier.block_offset == access.block_offset && earlier.opcode == access.opcode
            };
            // Only a load that starts in an earlier parameter has been listed already.
            let listed =
                if access.offset < 0 { accesses.iter_mut().rev().take(4).find(is_same) } else { None };
            match listed {
                Some((_, names)) => *names += &format!(", {}", param.name),
                None => accesses.push((access, param.name.clone())),
            }
        }
    }
    let entry = |(access, names): (Access, String)| Entry {
        place: match access.block_offset {
            Some(offset) => function.offset_style.spell(Some(offset)),
            None => format!("+{}", function.offset_style.spell(access.offset.try_into().ok())),
        },
        size: access.size,
        opcode: access.opcode,
        names: if access.site == Site::Caller { format!("{names}, at a call") } else { names },
        reason: access.reason,
    };
    accesses.into_iter().map(entry).collect()
}

/// With ANSI colours. Empty for a function that has no accesses.
pub(super) fn plan_text(function: &Function) -> String {
    let entries = entries(function);
    let place_width = entries.iter().map(|entry| entry.place.len()).max().unwrap_or(0).max("offset".len());
    let opcode_width = entries.iter().map(|entry| entry.opcode.len()).max().unwrap_or(0);
    let mut out = String::new();
    if !entries.is_empty()
        && let Some(basis) = function.listing_basis()
    {
        let heading = format!("{:>place_width$}  size  {:<opcode_width$}  reason", "offset", "access");
        _ = writeln!(out, "\n{}\n{}", paint(DIM, &basis), paint(DIM, &heading));
    }
    for Entry { place, size, opcode, names, reason } in entries {
        let line = format!("{place:>place_width$}  {size:>4}  {opcode:<opcode_width$}  {names}: {reason}");
        _ = writeln!(out, "{}", paint(PLAIN, &line));
    }
    out
}

/// The accesses of a function's listing with their reasons, as a Markdown table. Empty if it has none.
pub fn plan_markdown(function: &Function) -> String {
    let entries = entries(function);
    let mut out = String::new();
    if !entries.is_empty()
        && let Some(basis) = function.listing_basis()
    {
        _ = writeln!(
            out,
            "\n{}\n\n| Offset | Size | Access | Of | Reason |\n|--:|--:|---|---|---|",
            escape(&basis)
        );
    }
    for Entry { place, size, opcode, names, reason } in entries {
        _ = writeln!(
            out,
            "| {} | {size} | `{opcode}` | {} | {} |",
            escape(&place),
            escape(&names),
            escape(&reason)
        );
    }
    out
}
