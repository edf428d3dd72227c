//! Lists the launches that `check` found, and puts one's verdict in words.

use argscope_core::check::{self, Check, Launch, LaunchVerdict};
use argscope_core::{Choice, Severity};

use crate::messages::{Callout, LaunchEntry, LaunchList, Place, Spot, Tone, sentence};
use crate::side::Side;

const MOST_ENTRIES: usize = 300;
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
    spot(side, place)
        .map_or_else(|| format!("{}:{}", place.file, place.line), |spot| side.place_label(spot, place.line))
}

pub fn kernel_name(launch: &Launch) -> &str {
    launch.kernel.as_deref().unwrap_or("an unnamed kernel")
}

pub fn list(side: &Side, check: &Check) -> LaunchList {
    let mut entries = Vec::new();
    let mut totals = Vec::new();
    for verdict in VERDICTS {
        let launches: Vec<_> =
            check.launches.iter().enumerate().filter(|(_, launch)| launch.verdict == verdict).collect();
        if !launches.is_empty() {
            totals.push(format!("{} {}", launches.len(), verdict.name()));
        }
        for (index, launch) in launches.into_iter().take(MOST_ENTRIES - entries.len()) {
            entries.push(LaunchEntry {
                index,
                kernel: kernel_name(launch).to_owned(),
                place: label(side, &launch.place),
                verdict: verdict.name().to_owned(),
                tone: tone(verdict),
            });
        }
    }
    if check.silenced > 0 {
        totals.push(format!("{} silenced", check.silenced));
    }
    if entries.len() < check.launches.len() {
        totals.push(format!("the first {MOST_ENTRIES} are listed"));
    }
    LaunchList { entries, totals: totals.join(", ") }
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
        for (verb, place) in [("Sent", &difference.sent), ("Read", &difference.read)] {
            let label = format!("{verb} at {}", label(side, place));
            callout.places.extend(spot(side, place).map(|spot| Place { label, spot }));
        }
        callouts.push(callout);
    }
    callouts
}
