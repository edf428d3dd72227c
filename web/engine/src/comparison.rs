//! The comparison on show: which two functions it is of, and its verdict in words.
//!
//! The pairs are core's, as on the command line, unless the user has chosen side B's function.

use argscope_core::compare::{self, Comparison, Input, Pair, Settings, Verdict};
use argscope_core::query::{Diagram, Link};
use argscope_core::{Choice, Severity};

use crate::functions::{self, Found};
use crate::messages::{Callout, Chooser, OtherFunction, SideId, Tone, sentence};
use crate::side::{Side, Unit};

const MOST_OTHERS: usize = 60;

pub struct Compared<'a> {
    pub left: Found<'a>,
    /// None if the left function has no partner.
    pub right: Option<Found<'a>>,
    pub right_unit: &'a Unit,
    /// Of the two units, or of just these two functions where the user has paired them.
    pub whole: Comparison,
    /// Its only pair is the one on show.
    comparison: Comparison,
    pub others: Vec<OtherFunction>,
}

pub fn compare<'a>(sides: [&'a Side; 2], choosers: &[Chooser; 2]) -> Option<Compared<'a>> {
    let [side_a, side_b] = sides;
    let chosen_left = functions::chosen(side_a, &choosers[0]);
    let chosen_right = functions::chosen(side_b, &choosers[1]);
    let likely_left = chosen_left.or_else(|| functions::most_likely(side_a))?;
    let left_unit = likely_left.unit;
    let right_unit = chosen_right.map_or_else(|| partner_unit(side_b, likely_left), |found| found.unit);

    let requests = [side_a.request(left_unit.file), side_b.request(right_unit.file)];
    let run = |left: Option<&str>, right: Option<&str>| {
        let inputs = [
            Input::new(&requests[0].name, &left_unit.report, left),
            Input::new(&requests[1].name, &right_unit.report, right),
        ];
        compare::compare_requests([&requests[0], &requests[1]], inputs, Settings::default(), &|_, _| None)
    };
    let mut whole = run(None, None);
    let left = chosen_left.or_else(|| most_telling(&whole, left_unit)).unwrap_or(likely_left);
    let name = &left.function.name;
    let others = others(&whole, sides, [left_unit, right_unit], name);

    let mut comparison = whole.clone();
    comparison.pairs.retain(|pair| pair.left == *name);
    let is_settled =
        comparison.pairs.len() == 1 || (comparison.pairs.is_empty() && comparison.only_left.contains(name));
    if chosen_right.is_some() || !is_settled {
        comparison = run(Some(left.key()), chosen_right.map(Found::key));
        whole = comparison.clone();
    }
    let paired = comparison.pairs.first().and_then(|pair| Found::named(right_unit, &pair.right));
    Some(Compared { left, right: chosen_right.or(paired), right_unit, whole, comparison, others })
}

fn partner_unit<'a>(side: &'a Side, left: Found<'_>) -> &'a Unit {
    let with_namesake = side.units.iter().find_map(|unit| Found::named(unit, &left.function.name));
    with_namesake.or_else(|| functions::most_likely(side)).map_or(&side.units[0], |found| found.unit)
}

/// The first mismatch, or else the first pair of kernels.
fn most_telling<'a>(comparison: &Comparison, unit: &'a Unit) -> Option<Found<'a>> {
    let mismatch = comparison.pairs.iter().find(|pair| pair.verdict == Verdict::Mismatch);
    let paired = || comparison.pairs.iter().filter_map(|pair| Found::named(unit, &pair.left));
    let kernel = || paired().find(|found| found.function.kind == argscope_core::Kind::Kernel);
    mismatch.and_then(|pair| Found::named(unit, &pair.left)).or_else(kernel).or_else(|| paired().next())
}

fn others(comparison: &Comparison, sides: [&Side; 2], units: [&Unit; 2], shown: &str) -> Vec<OtherFunction> {
    let mut others = Vec::new();
    let mut add = |side: SideId, name: &str, status: &str| {
        let is_shown = side == SideId::A && name == shown;
        if others.len() < MOST_OTHERS
            && !is_shown
            && let Some(found) = Found::named(units[side as usize], name)
        {
            others.push(OtherFunction {
                side,
                function: found.entry(sides[side as usize]),
                status: status.to_owned(),
            });
        }
    };
    for pair in comparison.pairs.iter().filter(|pair| pair.verdict != Verdict::Match) {
        add(SideId::A, &pair.left, pair.verdict.name());
    }
    for name in &comparison.only_left {
        add(SideId::A, name, "only on A");
    }
    for name in &comparison.only_right {
        add(SideId::B, name, "only on B");
    }
    others
}

impl<'a> Compared<'a> {
    fn pair(&self) -> Option<&Pair> {
        self.comparison.pairs.first()
    }

    /// The side that says what the kernel reads. Where neither is known to be the launcher, it is A.
    pub fn kernel_side(&self) -> (SideId, Found<'a>) {
        match self.right {
            Some(right) if self.comparison.launcher == Some(compare::Side::Left) => (SideId::B, right),
            _ => (SideId::A, self.left),
        }
    }

    /// A side's letter and what sets it apart.
    pub fn describe(&self, side: SideId) -> String {
        match side {
            SideId::A => format!("side A, {}", self.comparison.left),
            SideId::B => format!("side B, {}", self.comparison.right),
        }
    }

    pub fn diagram(&self, opened: &[Link]) -> Option<Diagram> {
        compare::diagram(
            &self.comparison,
            self.pair()?,
            [&self.left.unit.report, &self.right_unit.report],
            opened,
        )
    }

    pub fn assumptions(&self) -> &[String] {
        self.pair().map_or(&self.left.function.assumptions, |pair| &pair.assumptions)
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
            callouts.push(callout);
        }
        if let Some(reason) = &self.whole.reason {
            callouts.push(Callout::new(Tone::Warning, "Not all is compared", sentence(reason)));
        }
        callouts
    }
}
