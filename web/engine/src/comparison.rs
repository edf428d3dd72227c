//! The comparison on show: which two functions it is of, and its verdict in words.
//!
//! The pairs are core's, as on the command line, unless the user has chosen side B's function.

use argscope_core::compare::{self, Comparison, Input, Pair, PairOrigin, Position, Settings, Verdict};
use argscope_core::query::{Diagram, Link};
use argscope_core::{Choice, Options, Severity};

use crate::functions::{self, Found};
use crate::messages::{Callout, Chooser, OtherFunction, SideId, Tone, guide_to_cause, sentence};
use crate::side::{Side, Unit};

const MAX_OTHERS: usize = 60;

pub struct Compared<'a> {
    pub left: Found<'a>,
    /// None if the left function has no partner.
    pub right: Option<Found<'a>>,
    pub right_unit: &'a Unit,
    /// Of all the files.
    pub whole: Comparison,
    /// Of just these two functions, where the user has chosen them.
    pub chosen: Option<Comparison>,
    /// The one on show.
    pair: Option<Pair>,
    /// Of the pairs that are not on show, and do not match.
    other_verdicts: Vec<Verdict>,
    pub others: Vec<OtherFunction>,
}

/// `at_cursor` takes the place of side A's choice.
#[inline(never)]
pub fn compare<'a>(
    sides: [&'a Side; 2],
    choosers: &[Chooser; 2],
    at_cursor: Option<Found<'a>>,
) -> Option<Compared<'a>> {
    let [side_a, side_b] = sides;
    let chosen_left = at_cursor.or_else(|| functions::chosen(side_a, &choosers[0]));
    let chosen_right = if choosers[1].is_alone { None } else { functions::chosen(side_b, &choosers[1]) };
    let whole = run(sides, [None, None]);
    let left =
        chosen_left.or_else(|| most_telling(&whole, side_a)).or_else(|| functions::most_likely(side_a))?;
    let others = others(&whole, sides, left);

    let (own_pairs, other_pairs): (Vec<&Pair>, Vec<&Pair>) = whole
        .pairs
        .iter()
        .partition(|pair| found(side_a, pair, SideId::A).is_some_and(|found| is_same(found, left)));
    let mut other_verdicts: Vec<Verdict> = other_pairs.iter().map(|pair| pair.verdict).collect();
    let mut pair = worst(own_pairs).cloned();
    let is_left_over = whole.unpaired[0]
        .iter()
        .any(|&position| at(side_a, position).is_some_and(|found| is_same(found, left)));
    let is_by_hand = chosen_right.is_some() || (pair.is_none() && !is_left_over);
    let chosen = is_by_hand.then(|| run(sides, [Some(left), chosen_right]));
    if let Some(chosen) = &chosen {
        pair = worst(&chosen.pairs).cloned();
    }
    other_verdicts.retain(|verdict| *verdict != Verdict::Match);

    // A file is read once for each GPU that its binaries are for, and the pair knows which reading is meant.
    let left = pair.as_ref().and_then(|pair| found(side_a, pair, SideId::A)).unwrap_or(left);
    let right = pair.as_ref().and_then(|pair| found(side_b, pair, SideId::B)).or(chosen_right);
    let right_unit =
        right.or_else(|| functions::most_likely(side_b)).map_or(&side_b.units[0], |found| found.unit);
    Some(Compared { left, right, right_unit, whole, chosen, pair, other_verdicts, others })
}

/// Compares all the files, or only what is chosen.
fn run(sides: [&Side; 2], chosen: [Option<Found<'_>>; 2]) -> Comparison {
    let inputs = [0, 1].map(|index| {
        let side = sides[index];
        let mut inputs = Vec::new();
        for unit in &side.units {
            let file = &side.files[unit.file];
            let function = chosen[index].filter(|found| found.unit.file == unit.file).map(Found::key);
            inputs.push(Input::new(&file.name, &unit.report, function).read_from(&file.text, &unit.options));
        }
        inputs
    });
    let read_left = |unit: usize, options: &Options| sides[0].analyze(sides[0].units[unit].file, options);
    compare::compare_files([&inputs[0], &inputs[1]], Settings::default(), &read_left)
}

fn at(side: &Side, position: Position) -> Option<Found<'_>> {
    let unit = side.units.get(position.input)?;
    Some(Found { unit, function: unit.report.entry(position.entry)? })
}

fn found<'a>(side: &'a Side, pair: &Pair, id: SideId) -> Option<Found<'a>> {
    at(side, pair.origin.as_ref()?.positions[id as usize])
}

fn is_same(first: Found<'_>, second: Found<'_>) -> bool {
    first.unit.file == second.unit.file
        && first.function.kind == second.function.kind
        && first.key() == second.key()
}

fn worst<'a>(pairs: impl IntoIterator<Item = &'a Pair>) -> Option<&'a Pair> {
    pairs.into_iter().min_by_key(|pair| (pair.verdict != Verdict::Mismatch, pair.verdict == Verdict::Match))
}

/// The first mismatch, or else the first pair of kernels.
fn most_telling<'a>(comparison: &Comparison, side: &'a Side) -> Option<Found<'a>> {
    let mismatch = comparison.pairs.iter().find(|pair| pair.verdict == Verdict::Mismatch);
    let paired = || comparison.pairs.iter().filter_map(|pair| found(side, pair, SideId::A));
    let kernel = || paired().find(|found| found.function.kind == argscope_core::Kind::Kernel);
    mismatch.and_then(|pair| found(side, pair, SideId::A)).or_else(kernel).or_else(|| paired().next())
}

fn others(comparison: &Comparison, sides: [&Side; 2], shown: Found<'_>) -> Vec<OtherFunction> {
    let mut others = Vec::new();
    let mut add = |side: SideId, found: Option<Found<'_>>, status: &str| {
        let Some(found) = found else { return };
        if others.len() < MAX_OTHERS && !(side == SideId::A && is_same(found, shown)) {
            others.push(OtherFunction {
                side,
                function: found.entry(sides[side as usize]),
                status: status.to_owned(),
            });
        }
    };
    for pair in comparison.pairs.iter().filter(|pair| pair.verdict != Verdict::Match) {
        add(SideId::A, found(sides[0], pair, SideId::A), pair.verdict.name());
    }
    for (side, status) in [(SideId::A, "only on A"), (SideId::B, "only on B")] {
        for &position in &comparison.unpaired[side as usize] {
            add(side, at(sides[side as usize], position), status);
        }
    }
    others
}

impl<'a> Compared<'a> {
    fn pair(&self) -> Option<&Pair> {
        self.pair.as_ref()
    }

    /// The comparison that the pair on show is of.
    fn shown(&self) -> &Comparison {
        self.chosen.as_ref().unwrap_or(&self.whole)
    }

    /// One line for each pair, and for each function without a partner.
    pub fn lines(&self, sides: &[Side]) -> Vec<String> {
        let mut lines = Vec::new();
        for pair in &self.whole.pairs {
            lines.extend(
                found(&sides[0], pair, SideId::A)
                    .map(|left| format!("{}: `{}`", pair.verdict.name(), left.key())),
            );
        }
        for (index, status) in ["only on A", "only on B"].into_iter().enumerate() {
            let unpaired =
                self.whole.unpaired[index].iter().filter_map(|&position| at(&sides[index], position));
            lines.extend(unpaired.map(|alone| format!("{status}: `{}`", alone.key())));
        }
        lines
    }

    fn origin(&self) -> Option<&PairOrigin> {
        self.pair()?.origin.as_ref()
    }

    /// The side that says what the kernel reads. Where neither is known to be the launcher, it is A.
    pub fn kernel_side(&self) -> (SideId, Found<'a>) {
        match self.right {
            Some(right)
                if self.origin().is_some_and(|origin| origin.launcher == Some(compare::Side::Left)) =>
            {
                (SideId::B, right)
            }
            _ => (SideId::A, self.left),
        }
    }

    /// A side's letter and what sets it apart.
    pub fn describe(&self, side: SideId) -> String {
        let [left, right] = self
            .origin()
            .map_or([&self.shown().left, &self.shown().right], |origin| origin.labels.each_ref());
        match side {
            SideId::A => format!("side A, {left}"),
            SideId::B => format!("side B, {right}"),
        }
    }

    pub fn diagram(&self, opened: &[Link]) -> Option<Diagram> {
        compare::diagram(
            self.shown(),
            self.pair()?,
            [&self.left.unit.report, &self.right_unit.report],
            opened,
        )
    }

    pub fn assumptions(&self) -> &[String] {
        self.pair().map_or(&self.left.function.assumptions, |pair| &pair.assumptions)
    }

    /// Where nothing pairs by itself, the pair that the user has chosen is all that there is to speak for.
    fn leaves_doubt(&self) -> bool {
        let is_rest_in_doubt = !self.whole.pairs.is_empty() && self.whole.verdict != Verdict::Match;
        self.shown().verdict != Verdict::Match || is_rest_in_doubt
    }

    pub fn callouts(&self) -> Vec<Callout> {
        let Some(pair) = self.pair() else {
            let report = &self.right_unit.report;
            let callout = if report.functions.is_empty() && report.records.is_empty() {
                Callout::new(Tone::Note, "Nothing to compare with yet", "Give side B a text or a file.")
            } else {
                let sentence = format!(
                    "Nothing on side B goes with `{}`. Choose side B's function to pair them by hand.",
                    self.left.function.name
                );
                Callout::new(Tone::Warning, "No partner", sentence)
            };
            return vec![callout];
        };

        let mut callouts = Vec::new();
        match pair.verdict {
            Verdict::Mismatch => {}
            // Green speaks for all the files.
            Verdict::Match if !self.other_verdicts.is_empty() || self.leaves_doubt() => {
                callouts.push(Callout::new(
                    Tone::Note,
                    "This pair agrees",
                    "That does not hold for everything on the two sides.",
                ));
            }
            Verdict::Match => callouts.push(Callout::new(
                Tone::Good,
                "The two sides agree",
                "Every argument has the same place and size.",
            )),
            _ => callouts.push(Callout::new(
                Tone::Warning,
                "Cannot tell",
                "A size or an offset is not known. What is known agrees.",
            )),
        }
        if pair.verdict != Verdict::Mismatch
            && !pair.unchecked.is_empty()
            && let Some(verdict) = callouts.last_mut()
        {
            verdict.sentences.push(format!("Not checked: {}.", pair.unchecked.join("; ")));
        }
        for (index, difference) in pair.differences.iter().enumerate() {
            let opening = match difference.severity {
                Severity::Error if index == 0 => "First difference",
                Severity::Error => "Also",
                Severity::Warning => "Suspicious",
                Severity::Note => "Harmless",
            };
            let title = format!("{opening} at byte {}: {}", difference.byte, difference.cause.name());
            let mut callout = Callout::new(difference.severity.into(), title, &difference.message);
            callout.fix = Some(difference.fix.clone());
            callout.guide = guide_to_cause(difference.cause);
            callouts.push(callout);
        }
        if pair.verdict == Verdict::Match && !self.other_verdicts.is_empty() {
            let differing =
                self.other_verdicts.iter().filter(|verdict| **verdict == Verdict::Mismatch).count();
            let counts = format!(
                "Of the other pairs, mismatches: {differing}; unknown: {}.",
                self.other_verdicts.len() - differing
            );
            callouts.push(Callout::new(
                if differing > 0 { Severity::Error.into() } else { Tone::Warning },
                "Other pairs",
                counts,
            ));
        }
        if let Some(reason) = &self.shown().reason {
            callouts.push(Callout::new(Tone::Warning, "Not all is compared", sentence(reason)));
        }
        callouts
    }
}
