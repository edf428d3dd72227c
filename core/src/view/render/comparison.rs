//! A comparison for the terminal.

use std::fmt::Write;

use super::assumption_sentences;
use super::paint::{BOLD, DIM, PLAIN, RED, paint};
use super::text::diagram_text;
use crate::base::diagnostics::Severity;
use crate::base::units::plural;
use crate::report::Report;
use crate::tools::compare::{Comparison, Pair, Verdict};
use crate::view::query::overlay::comparison_diagram;

/// The pairs that differ, each with its causes, fixes and byte map, then the count. With ANSI colours.
pub fn comparison(comparison: &Comparison, reports: [&Report; 2]) -> String {
    comparison_of_files(comparison, [&reports[..1], &reports[1..]])
}

/// Like [`comparison`], with the report of each input.
pub fn comparison_of_files(comparison: &Comparison, reports: [&[&Report]; 2]) -> String {
    let has_several_files = reports.iter().any(|side| side.len() > 1);
    let mut out = String::new();
    for pair in &comparison.pairs {
        if pair.verdict == Verdict::Match && pair.differences.is_empty() && pair.assumptions.is_empty() {
            continue;
        }
        if has_several_files {
            _ = writeln!(out, "{}", paint(DIM, &format!("{} against {}", pair.left_file, pair.right_file)));
        }
        write_findings(&mut out, pair);
        let input = |side: usize| pair.origin.as_ref().map_or(0, |origin| origin.positions[side].input);
        let reports = [0, 1].map(|side| reports[side][input(side)]);
        if pair.verdict == Verdict::Mismatch
            && let Some(mut diagram) = comparison_diagram(comparison, pair, reports, &[])
        {
            diagram.assumptions.clear();
            _ = write!(out, "\n{}", diagram_text(&diagram));
        }
        out.push('\n');
    }
    for (names, label) in
        [(&comparison.only_left, &comparison.left), (&comparison.only_right, &comparison.right)]
    {
        for name in names {
            _ = writeln!(out, "{}", paint(DIM, &format!("only in {label}: {name}")));
        }
    }
    if let Some(sentence) = unchecked(comparison) {
        _ = writeln!(out, "{}", paint(PLAIN, &sentence));
    }
    out + &conclusion(comparison) + "\n"
}

/// One sentence for all the pairs, since a binary leaves the same unsaid of each.
fn unchecked(comparison: &Comparison) -> Option<String> {
    let mut pairs = comparison
        .pairs
        .iter()
        .filter(|pair| pair.verdict != Verdict::Mismatch && !pair.unchecked.is_empty());
    let first = pairs.next()?;
    let others = match pairs.count() {
        0 => String::new(),
        count => format!(" The same holds for {}.", plural(count as u64, "other pair")),
    };
    Some(format!("Not checked in {}: {}.{others}", first.left, first.unchecked.join("; ")))
}

fn write_findings(out: &mut String, pair: &Pair) {
    let outcome = match (pair.verdict, pair.differences.first()) {
        (Verdict::Mismatch, Some(first)) => paint(RED, &format!("first difference at byte {}", first.byte)),
        (Verdict::Match, _) => "the bytes agree".to_owned(),
        (_, Some(_)) => "cannot tell".to_owned(),
        (_, None) => "cannot tell, because a size or an offset is not known".to_owned(),
    };
    _ = writeln!(out, "{}: {outcome}", paint(BOLD, &pair.left));
    for difference in &pair.differences {
        let heading = match difference.severity {
            Severity::Error => "",
            Severity::Warning => "Warning: ",
            Severity::Note => "Note: ",
        };
        _ = writeln!(out, "  {heading}{}", paint(PLAIN, &difference.message));
        _ = writeln!(out, "    {} {}", paint(BOLD, "Fix:"), paint(PLAIN, &difference.fix));
    }
    for sentence in assumption_sentences(&pair.assumptions) {
        _ = writeln!(out, "  {}", paint(PLAIN, &sentence));
    }
}

fn conclusion(comparison: &Comparison) -> String {
    let count = |verdict| comparison.pairs.iter().filter(|pair| pair.verdict == verdict).count();
    let total = plural(comparison.pairs.len() as u64, "pair");
    match (comparison.verdict, &comparison.reason) {
        (Verdict::Match, _) => format!("No mismatch in {total}."),
        (Verdict::Mismatch, _) => format!("A mismatch in {} of {total}.", count(Verdict::Mismatch)),
        (Verdict::Unknown, Some(reason)) => reason.clone(),
        (Verdict::Unknown, None) => {
            format!(
                "No mismatch found, but {} of {total} could not be compared whole.",
                count(Verdict::Unknown)
            )
        }
    }
}
