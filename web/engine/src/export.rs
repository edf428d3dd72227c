//! A scene as a file. The export of a comparison or a launch holds both sides and the verdict,
//! and every export lists the verdicts of the rest of the document.

use argscope_core::annotate::Annotation;
use argscope_core::check::Check;
use argscope_core::compare::Comparison;
use argscope_core::{Report, render};
use serde::Serialize;

use crate::messages::{Callout, Export, SideId};
use crate::scene::{Scene, Shown};

/// None where the scene has nothing of that kind.
#[inline(never)]
pub fn export(scene: &Scene<'_>, what: Export) -> Option<String> {
    match what {
        Export::Svg => svg(scene),
        Export::Markdown => markdown(scene),
        Export::Json => json(scene),
        Export::LlcScript => llc_script(scene),
    }
}

fn sentences(callout: Callout) -> impl Iterator<Item = String> {
    [format!("{}.", callout.title)].into_iter().chain(callout.sentences).chain(callout.fix)
}

/// Empty where what is on show is all that has a verdict.
fn all_verdicts(scene: &Scene<'_>) -> Vec<String> {
    let lines = scene.all_verdicts();
    let on_show = usize::from(matches!(scene.shown, Shown::Launch { .. } | Shown::Comparison(_)));
    if lines.len() <= on_show {
        return Vec::new();
    }
    ["In the whole document:".to_owned()].into_iter().chain(lines).collect()
}

fn svg(scene: &Scene<'_>) -> Option<String> {
    let mut diagram = scene.diagram()?;
    diagram.remarks.splice(0..0, scene.verdict().into_iter().flat_map(sentences));
    diagram.remarks.extend(all_verdicts(scene));
    Some(render::svg(&[diagram]))
}

fn markdown(scene: &Scene<'_>) -> Option<String> {
    let mut blocks = Vec::new();
    for callout in scene.verdict() {
        blocks.push(render::markdown_text(&sentences(callout).collect::<Vec<_>>().join(" ")) + "\n");
    }
    match &scene.shown {
        Shown::Nothing => return None,
        Shown::Function(found) | Shown::OnlyOnB(found) => {
            blocks.push(render::markdown(&found.unit.report, found.function))
        }
        Shown::Comparison(compared) => {
            for side in scene.side_ids() {
                let Some(found) = scene.function(side) else { continue };
                blocks.push(format!("On {}:\n", render::markdown_text(&compared.describe(side))));
                blocks.push(render::markdown(&found.unit.report, found.function));
            }
        }
        Shown::Launch { launch, .. } => {
            blocks.extend(render::sent_markdown(launch));
            blocks.extend(launch.shown_kernel().map(|(report, kernel)| render::markdown(report, kernel)));
        }
    }
    if let [title, lines @ ..] = &all_verdicts(scene)[..] {
        blocks.push(format!("{title}\n"));
        blocks.push(lines.iter().map(|line| format!("- {}\n", render::markdown_text(line))).collect());
    }
    Some(blocks.join("\n"))
}

/// Each is the command line's JSON, with the reports that it is about added.
#[derive(Serialize)]
#[serde(untagged)]
enum Json<'a> {
    Report(&'a Report),
    Annotation {
        annotation: &'a Annotation,
        report: &'a Report,
    },
    Comparison {
        comparison: &'a Comparison,
        /// The two functions that the user has paired.
        #[serde(skip_serializing_if = "Option::is_none")]
        chosen: Option<&'a Comparison>,
        left: &'a Report,
        right: &'a Report,
    },
    Check {
        check: &'a Check,
        kernel: Option<&'a Report>,
    },
}

/// Where no launch is on show, those of the document come with it.
#[derive(Serialize)]
struct Whole<'a> {
    #[serde(flatten)]
    shown: Json<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<&'a Check>,
    #[serde(skip_serializing_if = "Option::is_none")]
    check_of_right: Option<&'a Check>,
}

fn json(scene: &Scene<'_>) -> Option<String> {
    let report = &scene.unit(SideId::A).report;
    let json = match &scene.shown {
        Shown::Nothing | Shown::Function(_) => match &scene.unit(SideId::A).annotation {
            Some(annotation) => Json::Annotation { annotation, report },
            None => Json::Report(report),
        },
        Shown::OnlyOnB(found) => Json::Report(&found.unit.report),
        Shown::Comparison(compared) => Json::Comparison {
            comparison: &compared.whole,
            chosen: compared.chosen.as_ref(),
            left: report,
            right: &compared.right_unit.report,
        },
        Shown::Launch { launch, .. } => {
            Json::Check { check: scene.check?, kernel: launch.shown_kernel().map(|(report, _)| report) }
        }
    };
    let launches = |side: usize| {
        let check = scene.sides.get(side)?.check.as_ref()?;
        (!check.launches.is_empty() && !matches!(scene.shown, Shown::Launch { .. })).then_some(check)
    };
    serde_json::to_string_pretty(&Whole { shown: json, check: launches(0), check_of_right: launches(1) }).ok()
}

fn llc_script(scene: &Scene<'_>) -> Option<String> {
    let listed = scene.listed().filter(|listed| listed.function.signature.is_some())?;
    let probe = render::function_probe(listed.report, listed.function);
    // Names are escaped in IR, so no line of the probe can be the closing word.
    Some(format!("cat > probe.ll <<'PROBE'\n{probe}PROBE\n{}\n", render::llc_command(listed.report)))
}
