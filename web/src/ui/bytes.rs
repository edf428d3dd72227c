//! The second column: the launches, and where the bytes of the function or launch on show go.

use argscope_web_engine::SideId;
use leptos::prelude::*;

use super::{chooser, diagram, findings, launches, legend, widgets};
use crate::state::State;

const LABEL: &str = "Byte diagram. The arrow keys move between cells.";
const NOTHING: &str =
    "Type a signature such as `void f(i32, <5 x float>)`, paste a kernel or its launch, or drop files.";

pub fn column(state: State) -> AnyView {
    let is_empty = Memo::new(move |_| state.drawing.read().is_none() && !state.sides.read().is_empty());
    let nothing =
        widgets::live(
            move || if is_empty.get() { vec![widgets::paragraph("empty", NOTHING)] } else { Vec::new() },
        );
    let remarks = state.drawn(|drawing| drawing.diagram.remarks.clone());
    let remarks =
        widgets::live(move || remarks.read().iter().map(|remark| widgets::paragraph("", remark)).collect());
    let body = vec![
        findings::findings(state),
        nothing,
        diagram::diagram(state),
        legend::legend(state),
        widgets::group("remarks", vec![remarks]),
    ];
    view! {
        {launches::list(state)}
        {heading(state)}
        <div class="scroll dimmable" tabindex="0" role="group" aria-label=LABEL data-roving="">{body}</div>
    }
    .into_any()
}

fn heading(state: State) -> AnyView {
    let title = state.drawn(|drawing| Some(drawing.diagram.title.clone()));
    let chooser_has_title =
        state.side_view(SideId::A, |view| view.functions.total > 1 && view.functions.selected.is_some());
    let summary = state.drawn(|drawing| drawing.diagram.summary.clone());
    let phrases = move || summary.get().into_iter().map(|phrase| view! { <li>{phrase}</li> }).collect_view();
    view! {
        <div class="heading">
            <h2 class=move || (chooser_has_title.get() == Some(true)).then_some("unseen")>
                {move || title.get().unwrap_or_else(|| "No function".to_owned())}
            </h2>
            {chooser::chooser(state, SideId::A)}
            <ul class="summary dimmable">{phrases}</ul>
        </div>
    }
    .into_any()
}
