//! Lists the launches that `check` found, and puts one's verdict in words.

use argscope_core::check::{self, Check, Launch, LaunchVerdict, Verdict};
use argscope_core::{Choice, Severity};

use crate::messages::{
    Callout, Edit, LaunchEntry, LaunchList, Place, Remedy, Spot, Tone, guide_to_cause, sentence,
};
use crate::side::Side;

const MAX_ENTRIES: usize = 300;
/// The worst first.
const VERDICTS: [LaunchVerdict; 4] =
    [LaunchVerdict::Mismatch, LaunchVerdict::Partial, LaunchVerdict::Unknown, LaunchVerdict::Match];

fn tone(verdict: LaunchVerdict) -> Tone {
    match verdict {
        LaunchVerdict::Mismatch => Tone::Error,
        LaunchVerdict::Match => Tone::Good,
        _ => Tone::Warning,
    }
}

pub fn spot(side: &Side, place: &check::Place) -> Option<Spot> {
    side.spot(&side.units[0], Some(&place.file), place.byte_range())
}

fn label(side: &Side, place: &check::Place) -> String {
    spot(side, place).map_or_else(|| format!("{}:{}", place.file, place.line), |spot| side.place_label(spot))
}

pub fn kernel_name(launch: &Launch) -> &str {
    launch.kernel.as_deref().unwrap_or("an unnamed kernel")
}

#[inline(never)]
pub fn list(side: &Side, check: &Check) -> LaunchList {
    let mut entries = Vec::new();
    for verdict in VERDICTS {
        let launches = check.launches.iter().enumerate().filter(|(_, launch)| launch.verdict == verdict);
        for (index, launch) in launches.take(MAX_ENTRIES - entries.len()) {
            entries.push(LaunchEntry {
                index,
                kernel: kernel_name(launch).to_owned(),
                place: label(side, &launch.place),
                verdict: verdict.name().to_owned(),
                tone: tone(verdict),
            });
        }
    }
    let mut totals = totals(check);
    if entries.len() < check.launches.len() {
        totals += &format!(", the first {MAX_ENTRIES} are listed");
    }
    LaunchList { entries, totals }
}

/// One line for each launch, the worst first.
pub fn lines(side: &Side, check: &Check) -> Vec<String> {
    let line = |entry: LaunchEntry| format!("{}: `{}` at {}", entry.verdict, entry.kernel, entry.place);
    list(side, check).entries.into_iter().map(line).collect()
}

/// Says that not all of a side's launches match, where that is so. `title` is for the callout.
pub fn doubts(check: &Check, title: &str) -> Option<Callout> {
    let worst = check.launches.iter().map(|launch| tone(launch.verdict)).min()?;
    (check.verdict != Verdict::Match)
        .then(|| Callout::new(worst.min(Tone::Warning), title, sentence(&totals(check))))
}

fn totals(check: &Check) -> String {
    let mut totals = Vec::new();
    for verdict in VERDICTS {
        if let count @ 1.. = check.launches.iter().filter(|launch| launch.verdict == verdict).count() {
            totals.push(format!("{count} {}", verdict.name()));
        }
    }
    if check.silenced > 0 {
        totals.push(format!("{} silenced", check.silenced));
    }
    if !check.unlaunched.is_empty() {
        totals.push(format!("{} of the kernels not launched", check.unlaunched.len()));
    }
    if !check.skipped.is_empty() {
        totals.push(format!("{} of the files not read in full", check.skipped.len()));
    }
    totals.join(", ")
}

pub fn callouts(side: &Side, launch: &Launch) -> Vec<Callout> {
    let title = match launch.verdict {
        LaunchVerdict::Match => "The launch sends what the kernel reads",
        LaunchVerdict::Mismatch => "No kernel that it could name fits",
        LaunchVerdict::Partial => "What is known agrees",
        _ => "Cannot tell",
    };
    let mut callouts = Vec::new();
    match &launch.reason {
        Some(reason) => callouts.push(Callout::new(tone(launch.verdict), title, sentence(reason))),
        None if launch.verdict == LaunchVerdict::Mismatch => {}
        None => callouts.push(Callout::new(tone(launch.verdict), title, sentence(launch.verdict.label()))),
    }
    if let Some(verdict) = callouts.first_mut() {
        verdict.guide = Some("check.html#verdicts".to_owned());
    }
    if !launch.unchecked.is_empty()
        && let Some(verdict) = callouts.first_mut()
    {
        verdict.sentences.push(format!("Not checked: {}.", launch.unchecked.join("; ")));
    }

    for difference in &launch.differences {
        let opening = match difference.severity {
            Severity::Error => "Mismatch",
            Severity::Warning => "Suspicious",
            Severity::Note => "Harmless",
        };
        let parameter = difference.parameter.as_ref().map(|name| format!(" at `{name}`")).unwrap_or_default();
        let title = format!("{opening}{parameter}: {}", difference.cause.name());
        let mut callout = Callout::new(difference.severity.into(), title, &difference.message);
        callout.fix = Some(difference.fix.clone());
        callout.guide = guide_to_cause(difference.cause);
        callout.remedy = remedy(side, &difference.edits);
        let decided = difference.decided.iter().filter(|place| place.line != difference.sent.line);
        let places = [("Sent", &difference.sent), ("Read", &difference.read)];
        for (verb, place) in places.into_iter().chain(decided.map(|place| ("Typed", place))) {
            let label = format!("{verb} at {}", label(side, place));
            callout.places.extend(spot(side, place).map(|spot| Place { label, spot }));
        }
        callouts.push(callout);
    }
    callouts
}

/// None unless all the edits are in one file, which is what the editor can undo as one step.
fn remedy(side: &Side, replacements: &[check::Edit]) -> Option<Remedy> {
    let file = spot(side, &replacements.first()?.place)?.file;
    let mut edits = Vec::new();
    for edit in replacements {
        let spot = spot(side, &edit.place).filter(|spot| spot.file == file)?;
        edits.push(Edit { from: spot.from, to: spot.to, insert: edit.replacement.clone() });
    }
    edits.sort_unstable_by_key(|edit| edit.from);
    Some(Remedy::Apply { file, edits })
}
