//! How to read the diagram: the three steps from arguments to loads.

use argscope_core::query::LaneKind;
use argscope_web_engine::{Drawing, SideId};
use leptos::prelude::*;

use super::widgets;
use crate::keeper;
use crate::state::State;

const FLATTEN: &str = "Each argument is cut into pieces. A piece is what one register holds.";
const NVIDIA: [&str; 3] = [
    FLATTEN,
    "Two or four adjacent pieces of one type form a group, if the alignment allows it.",
    "Each group is one load, so a group of four saves three.",
];
const AMD: [&str; 3] = [
    FLATTEN,
    "Neighbours join into runs of 1, 2, 4, 8 or 16 aligned dwords.",
    "Each run is one scalar load, so a run of four pieces saves three.",
];

/// Only a diagram of pieces and loads is made by these steps.
fn applies(drawing: &Drawing) -> bool {
    let lanes =
        || drawing.diagram.sections.iter().flat_map(|section| &section.rows).flat_map(|row| &row.lanes);
    [LaneKind::Piece, LaneKind::Load].into_iter().all(|kind| lanes().any(|lane| lane.kind == kind))
        && drawing.code.basis.as_ref().is_some_and(|basis| basis.kind.is_probe())
}

/// It starts open for a visitor who has written nothing yet.
pub fn primer(state: State) -> AnyView {
    let applies = state.drawn(applies);
    let is_nvidia = state.side_view(SideId::A, |view| view.toolchain.target.starts_with("sm_"));
    let guide = state.drawn(|drawing| drawing.guide.clone());
    let steps = widgets::live(move || {
        let texts = if is_nvidia.get() == Some(false) { AMD } else { NVIDIA };
        let step = |(title, text)| {
            widgets::group("step", vec![widgets::span("title", title), widgets::paragraph("", text)])
        };
        let steps = ["1  Flatten", "2  Plan", "3  Emit"].into_iter().zip(texts).map(step).collect();
        vec![
            widgets::group("steps", steps),
            widgets::guide("guide", "How arguments are lowered", &guide.read()),
        ]
    });
    view! {
        <details class="primer" open=keeper::recent_entries().is_empty() hidden=move || !applies.get()>
            <summary>"From arguments to loads"</summary>
            {steps}
        </details>
    }
    .into_any()
}
