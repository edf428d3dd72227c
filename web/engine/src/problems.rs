//! Gathers the diagnostics that concern a scene, each with its place in the editor and its remedy.

use argscope_core::check::{has_known_extension, may_launch, why_not_read};
use argscope_core::folder::CONFIG_FILE;
use argscope_core::{Diagnostic, File, Language, Severity};

use crate::messages::{Edit, Place, Problem, Problems, Remedy, SideId, Spot, Squiggle, Tone};
use crate::project::Unread;
use crate::scene::{Scene, Shown};
use crate::side::{Side, Unit};
use crate::{folder, launches, wording};

const MAX_LISTED: usize = 60;

struct Candidate<'a> {
    side: SideId,
    unit: &'a Unit,
    diagnostic: &'a Diagnostic,
    /// It is of the function on show, or of its file as a whole.
    is_near: bool,
}

#[inline(never)]
pub fn problems(scene: &Scene<'_>) -> Problems {
    let mut candidates = candidates(scene);
    candidates.sort_by_key(|candidate| (!candidate.is_near, candidate.diagnostic.severity));

    let mut problems = Problems::default();
    for id in scene.side_ids() {
        let side = &scene.sides[id as usize];
        // Where both sides read one text, side A speaks for its files.
        if side.file_ref(0).side == id {
            problems.listed.extend(file_problems(side));
        }
    }
    for candidate in candidates {
        if problems.listed.len() >= MAX_LISTED {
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
    wording::reword(
        problems
            .listed
            .iter_mut()
            .flat_map(|problem| [&mut problem.message].into_iter().chain(&mut problem.help)),
    );
    problems
}

/// Why a file or a setting does not count as its text would suggest.
fn file_problems(side: &Side) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut add = |name: &str, tone: Tone, message: String, guide: &str| {
        let index = side.files.iter().position(|file| file.name == name);
        let spot = index.map(|index| Spot { file: side.file_ref(index), from: 0, to: 0 });
        problems.push(Problem {
            side: side.file_ref(0).side,
            tone,
            message,
            help: None,
            guide: guide.to_owned(),
            place: spot.map(|spot| Place { label: side.place_label(spot), spot }),
            remedy: None,
        });
    };
    if let Some(project) = &side.project {
        for Unread { name, reason } in &project.unread {
            add(name, Tone::Error, format!("`{name}` is not used: {reason}"), "check.html#saying-more");
        }
        let config = folder::outermost(&side.files, CONFIG_FILE).map_or("", |file| &file.name);
        if side.files.iter().any(|file| !side.holds_settings(file) && !project.checks(&file.name)) {
            let message =
                format!("`paths` keeps the search for launches to `{}`", project.paths.join("`, `"));
            add(config, Tone::Note, message, "check.html#saying-more");
        }
        if project.has_baseline {
            let message =
                "`baseline` is not read, so the page also lists the findings that it holds".to_owned();
            add(config, Tone::Note, message, "page.html#projects");
        }
    }
    let files = side.files.iter().zip(side.languages());
    let hidden = files.filter(|&(file, language)| is_hidden_by_name(file, language));
    for (File { name, .. }, _) in hidden.take(MAX_LISTED / 2) {
        let message = format!(
            "`{name}` reads like host code, but its name keeps it from being searched for launches. Rename it"
        );
        add(name, Tone::Warning, message, "reference.html#inputs");
    }
    problems
}

fn is_hidden_by_name(file: &File, language: Language) -> bool {
    // It is read for what its name says, and its strings are no sign that the name is wrong.
    if has_known_extension(&file.name) && language.is_c_family() {
        return false;
    }
    let is_searched = || may_launch(std::slice::from_ref(file), None) && why_not_read(file).is_none();
    !file.name.is_empty() && !is_searched() && may_launch(&[File::new("", file.text.clone())], None)
}

/// Notes are kept only for what is on show.
fn candidates<'a>(scene: &Scene<'a>) -> Vec<Candidate<'a>> {
    let mut candidates = Vec::new();
    let is_empty = matches!(scene.shown, Shown::Nothing);
    for side in scene.side_ids() {
        let shown_name = scene.function(side).map(|found| &found.function.name);
        for unit in &scene.sides[side as usize].units {
            let is_shown_unit = std::ptr::eq(unit, scene.unit(side));
            // The check has passed on what is wrong in the strings that are launched.
            if unit.string.is_some() && !is_shown_unit {
                continue;
            }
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
    let place = spot.map(|spot| Place { label: side.place_label(spot), spot });
    let remedy = remedy(side, unit, diagnostic);
    // Where there is a form, the help would only name the command line's flag for the same thing.
    let has_form = remedy.as_ref().is_some_and(|remedy| !matches!(remedy, Remedy::Apply { .. }));
    Problem {
        side: candidate.side,
        tone: diagnostic.severity.into(),
        message: diagnostic.message.clone(),
        help: if has_form { None } else { diagnostic.help.clone() },
        guide: format!("diagnostics.html#{}", diagnostic.code),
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
