//! A comparison for the terminal.

use std::fmt::Write;

use super::paint::{BOLD, DIM, PLAIN, RED, paint};
use super::text::diagram_text;
use crate::base::units::plural;
use crate::report::Report;
use crate::tools::compare::{self, Comparison, Verdict};

/// The pairs that differ, each with its causes, fixes and byte map, then the count. With ANSI colours.
pub fn comparison(comparison: &Comparison, reports: [&Report; 2]) -> String {
    let mut out = String::new();
    for pair in comparison.pairs.iter().filter(|pair| pair.verdict != Verdict::Match) {
        let Some(first) = pair.differences.first() else {
            _ = writeln!(
                out,
                "{}: cannot tell, because a size or an offset is not known\n",
                paint(BOLD, &pair.left)
            );
            continue;
        };
        _ = writeln!(
            out,
            "{}: {}",
            paint(BOLD, &pair.left),
            paint(RED, &format!("first difference at byte {}", first.byte))
        );
        for difference in &pair.differences {
            _ = writeln!(
                out,
                "  {}\n    {} {}",
                paint(PLAIN, &difference.message),
                paint(BOLD, "Fix:"),
                paint(PLAIN, &difference.fix)
            );
        }
        compare::diagram(comparison, pair, reports, &[])
            .iter()
            .for_each(|diagram| _ = writeln!(out, "\n{}", diagram_text(diagram)));
    }
    for (names, label) in
        [(&comparison.only_left, &comparison.left), (&comparison.only_right, &comparison.right)]
    {
        names
            .iter()
            .for_each(|name| _ = writeln!(out, "{}", paint(DIM, &format!("only in {label}: {name}"))));
    }
    let count = |verdict| comparison.pairs.iter().filter(|pair| pair.verdict == verdict).count();
    let total = plural(comparison.pairs.len() as u64, "pair");
    out + &match comparison.verdict {
        _ if comparison.pairs.is_empty() => {
            "Nothing was compared: no function has the same name on both sides.\n".to_owned()
        }
        Verdict::Match => format!("No mismatch in {total}.\n"),
        Verdict::Mismatch => format!("A mismatch in {} of {total}.\n", count(Verdict::Mismatch)),
        Verdict::Unknown => format!(
            "No mismatch found, but {} of {total} could not be compared whole.\n",
            count(Verdict::Unknown)
        ),
    }
}
