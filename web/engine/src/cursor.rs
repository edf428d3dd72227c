//! Finds the function or the launch at a place in the text.

use argscope_core::Kind;
use argscope_core::check::Launch;

use crate::functions::{self, Found};
use crate::launches;
use crate::messages::Point;
use crate::side::Side;

/// The position of the innermost launch there.
pub fn launch_at(side: &Side, launches: &[Launch], point: Point) -> Option<usize> {
    let spots = launches
        .iter()
        .enumerate()
        .filter_map(|(index, launch)| Some((index, launches::spot(side, &launch.place)?)));
    let around = spots.filter(|(_, spot)| spot.holds(point));
    around.min_by_key(|(_, spot)| spot.to - spot.from).map(|(index, _)| index)
}

/// The functions whose declaration or body is there. The instances of a template share theirs.
pub fn functions_at(side: &Side, point: Point) -> Vec<Found<'_>> {
    let Some(cursor) = side.byte_at(point) else { return Vec::new() };
    let text = &side.files[point.file.index].text;
    let line_end = text[cursor..].find('\n').map_or(text.len(), |length| cursor + length);
    let mut starts = Vec::new();
    for found in functions::all(side).filter(|found| found.function.kind != Kind::Record) {
        let spot = found.spot(side).filter(|spot| spot.file == point.file);
        let start = spot.and_then(|spot| side.byte_at(spot.start())).filter(|&start| start <= line_end);
        starts.extend(start.map(|start| (start, found)));
    }
    // The last that begins before the cursor, unless the cursor is in what leads up to the first name on its line.
    let before = starts.iter().map(|(start, _)| *start).filter(|&start| start <= cursor).max();
    let around = before.filter(|&start| cursor <= start + declaration_length(&text[start..]));
    let nearest =
        around.or_else(|| starts.iter().map(|(start, _)| *start).filter(|&start| start > cursor).min());
    starts.into_iter().filter(|(start, _)| Some(*start) == nearest).map(|(_, found)| found).collect()
}

/// From a function's name to the end of its body or its declaration. It only picks what is on show, so brackets will do.
fn declaration_length(text: &str) -> usize {
    let mut depth = 0;
    for (index, character) in text.char_indices() {
        match character {
            '(' | '{' => depth += 1,
            ')' => depth -= 1,
            '}' if depth <= 1 => return index + 1,
            '}' => depth -= 1,
            ';' if depth == 0 => return index + 1,
            '\n' if depth == 0 && !text[index..].trim_start().starts_with(['{', '(']) => return index,
            _ => {}
        }
    }
    text.len()
}
