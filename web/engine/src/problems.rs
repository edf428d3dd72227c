//! Gathers the diagnostics that concern a scene, each with its place in the editor and its remedy.

use argscope_core::{Diagnostic, Severity};

use crate::launches;
use crate::messages::{Edit, Place, Problem, Problems, Remedy, SideId, Squiggle};
use crate::scene::{Scene, Shown};
use crate::side::{Side, Unit};

const MOST_LISTED: usize = 60;

struct Candidate<'a> {
    side: SideId,
    unit: &'a Unit,
    diagnostic: &'a Diagnostic,
    /// It is of the function on show, or of its file as a whole.
    is_near: bool,
}

pub fn problems(scene: &Scene<'_>) -> Problems {
    let mut candidates = candidates(scene);
    candidates.sort_by_key(|candidate| (!candidate.is_near, candidate.diagnostic.severity));

    let mut problems = Problems::default();
    for candidate in candidates {
        if problems.listed.len() == MOST_LISTED {
            problems.unlisted += 1;
            continue;
        }
        let problem = problem(&scene.sides[candidate.side as usize], &candidate);
        // Two units can include one header, and two sides can read one text.
        if problems
            .listed
            .iter()
            .any(|listed| listed.message == problem.message && listed.place == problem.place)
        {
            continue;
        }
        if let Some(place) = &problem.place {
            problems.squiggles.push(Squiggle {
                spot: place.spot,
                tone: problem.tone,
                message: problem.message.clone(),
            });
        }
        problems.listed.push(problem);
    }
    problems.squiggles.extend(launch_squiggles(scene));
    problems
}

/// Notes are kept only for what is on show.
fn candidates<'a>(scene: &Scene<'a>) -> Vec<Candidate<'a>> {
    let mut candidates = Vec::new();
    let is_empty = matches!(scene.shown, Shown::Nothing);
    for side in scene.side_ids() {
        let shown_name = scene.function(side).map(|found| &found.function.name);
        for unit in &scene.sides[side as usize].units {
            let is_shown_unit = std::ptr::eq(unit, scene.unit(side));
            for diagnostic in &unit.report.diagnostics {
                let is_near = is_shown_unit
                    && (diagnostic.function.is_none() || diagnostic.function.as_ref() == shown_name);
                // Host code has no kernel of its own, and that is no news where something is on show.
                let is_moot = diagnostic.is_nothing_found() && !is_empty && side == SideId::A;
                if !is_moot && (is_near || diagnostic.severity != Severity::Note) {
                    candidates.push(Candidate { side, unit, diagnostic, is_near });
                }
            }
        }
    }
    for diagnostic in scene.check.iter().flat_map(|check| &check.diagnostics) {
        candidates.push(Candidate {
            side: SideId::A,
            unit: &scene.sides[0].units[0],
            diagnostic,
            is_near: true,
        });
    }
    candidates
}

fn problem(side: &Side, candidate: &Candidate<'_>) -> Problem {
    let Candidate { unit, diagnostic, .. } = *candidate;
    let spot = diagnostic.byte_range().and_then(|bytes| side.spot(unit, diagnostic.file.as_deref(), bytes));
    let place =
        spot.zip(diagnostic.line).map(|(spot, line)| Place { label: side.place_label(spot, line), spot });
    let remedy = remedy(side, unit, diagnostic);
    // Where there is a form, the help would only name the command line's flag for the same thing.
    let has_form = remedy.as_ref().is_some_and(|remedy| !matches!(remedy, Remedy::Apply { .. }));
    Problem {
        side: candidate.side,
        tone: diagnostic.severity.into(),
        message: diagnostic.message.clone(),
        help: diagnostic.help.clone().filter(|_| !has_form),
        place,
        remedy,
    }
}

fn remedy(side: &Side, unit: &Unit, diagnostic: &Diagnostic) -> Option<Remedy> {
    let mut edits = Vec::new();
    for (bytes, insert) in diagnostic.edits() {
        let spot = side.spot(unit, None, bytes)?;
        edits.push(Edit { from: spot.from, to: spot.to, insert: insert.to_owned() });
    }
    if !edits.is_empty() {
        return Some(Remedy::Apply { file: side.file_ref(unit.file), edits });
    }
    match diagnostic.remedy.clone()? {
        argscope_core::Remedy::Header(name) => Some(Remedy::AddHeader(name)),
        argscope_core::Remedy::Macro(name) => Some(Remedy::DefineMacro(name)),
        argscope_core::Remedy::Instantiate { name, parameters } => {
            Some(Remedy::Instantiate { name, parameters })
        }
        argscope_core::Remedy::Type(name) => Some(Remedy::AssumeSize(name)),
        _ => None,
    }
}

/// Every launch's arguments that are wrong, and for the launch on show the parameters too.
fn launch_squiggles(scene: &Scene<'_>) -> Vec<Squiggle> {
    let mut squiggles = Vec::new();
    for (position, launch) in scene.check.iter().flat_map(|check| &check.launches).enumerate() {
        let is_shown = matches!(scene.shown, Shown::Launch { index, .. } if index == position);
        for difference in &launch.differences {
            let places = [Some(&difference.sent), is_shown.then_some(&difference.read)];
            for spot in
                places.into_iter().flatten().filter_map(|place| launches::spot(&scene.sides[0], place))
            {
                squiggles.push(Squiggle {
                    spot,
                    tone: difference.severity.into(),
                    message: difference.message.clone(),
                });
            }
        }
    }
    squiggles
}
