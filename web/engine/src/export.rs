//! A scene as a file. The export of a comparison or a launch holds both sides and the verdict.

use argscope_core::annotate::Annotation;
use argscope_core::check::Check;
use argscope_core::compare::Comparison;
use argscope_core::{Report, render};
use serde::Serialize;

use crate::messages::{Callout, Export, SideId};
use crate::scene::{Scene, Shown};

/// None where the scene has nothing of that kind.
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

fn svg(scene: &Scene<'_>) -> Option<String> {
    let mut diagram = scene.diagram()?;
    diagram.remarks.splice(0..0, scene.verdict().into_iter().flat_map(sentences));
    Some(render::svg(&[diagram]))
}

fn markdown(scene: &Scene<'_>) -> Option<String> {
    let mut blocks = Vec::new();
    for callout in scene.verdict() {
        blocks.push(render::markdown_text(&sentences(callout).collect::<Vec<_>>().join(" ")) + "\n");
    }
    match &scene.shown {
        Shown::Nothing => return None,
        Shown::Function(found) => blocks.push(render::markdown(&found.unit.report, found.function)),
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
    Some(blocks.join("\n"))
}

/// Each is the command line's JSON, with the reports that it is about added.
#[derive(Serialize)]
#[serde(untagged)]
enum Json<'a> {
    Report(&'a Report),
    Annotation { annotation: &'a Annotation, report: &'a Report },
    Comparison { comparison: &'a Comparison, left: &'a Report, right: &'a Report },
    Check { check: &'a Check, kernel: Option<&'a Report> },
}

fn json(scene: &Scene<'_>) -> Option<String> {
    let report = &scene.unit(SideId::A).report;
    let json = match &scene.shown {
        Shown::Nothing | Shown::Function(_) => match &scene.unit(SideId::A).annotation {
            Some(annotation) => Json::Annotation { annotation, report },
            None => Json::Report(report),
        },
        Shown::Comparison(compared) => {
            Json::Comparison { comparison: &compared.whole, left: report, right: &compared.right_unit.report }
        }
        Shown::Launch { launch, .. } => {
            Json::Check { check: scene.check?, kernel: launch.shown_kernel().map(|(report, _)| report) }
        }
    };
    serde_json::to_string_pretty(&json).ok()
}

fn llc_script(scene: &Scene<'_>) -> Option<String> {
    let listed = scene.listed().filter(|listed| listed.function.signature.is_some())?;
    let probe = render::function_probe(listed.report, listed.function);
    // Names are escaped in IR, so no line of the probe can be the closing word.
    Some(format!("cat > probe.ll <<'PROBE'\n{probe}PROBE\n{}\n", render::llc_command(listed.report)))
}
