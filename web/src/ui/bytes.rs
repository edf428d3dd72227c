//! The second column: the launches, and where the bytes of the function or launch on show go.

use std::rc::Rc;

use argscope_web_engine::{SideId, Tone};
use leptos::prelude::*;

use super::{chooser, diagram, findings, launches, legend, primer, widgets};
use crate::state::{Staleness, State};

const LABEL: &str = "Byte diagram. The arrow keys move between cells.";
const NOTHING: &str =
    "Type a signature such as `void f(i32, <5 x float>)`, paste a kernel or its launch, or drop files.";
const ONLY_ERRORS: &str =
    "Nothing can be drawn until the errors that are listed under the source are mended.";
/// More rows than this do not fit a screen in full.
const MANY_ROWS: usize = 7;

pub fn column(state: State) -> AnyView {
    let is_empty = Memo::new(move |_| {
        state.drawing.read().is_none() && state.has_answered.get() && state.staleness.read().is_none()
    });
    let has_errors =
        Memo::new(move |_| state.problems.read().listed.iter().any(|problem| problem.tone == Tone::Error));
    let nothing = widgets::live(move || {
        let words = if has_errors.get() { ONLY_ERRORS } else { NOTHING };
        is_empty.get().then(|| widgets::paragraph("empty", words)).into_iter().collect()
    });
    let remarks = state.drawn(|drawing| drawing.diagram.remarks.clone());
    let remarks =
        widgets::live(move || remarks.read().iter().map(|remark| widgets::paragraph("", remark)).collect());
    let wants_overview = RwSignal::new(false);
    let is_long = state.drawn(|drawing| {
        drawing.diagram.sections.iter().map(|section| section.rows.len()).sum::<usize>() > MANY_ROWS
    });
    let overview = widgets::live(move || {
        let flip = Rc::new(move || wants_overview.update(|wants| *wants = !*wants));
        is_long
            .get()
            .then(|| widgets::checkbox("Overview", "Overview".to_owned(), wants_overview.into(), flip))
            .into_iter()
            .collect()
    });
    let body = vec![
        findings::findings(state),
        nothing,
        diagram::diagram(state, Signal::derive(move || wants_overview.get() && is_long.get())),
        primer::primer(state),
        legend::legend(state),
        widgets::group("remarks", vec![remarks]),
    ];
    view! {
        {launches::list(state)}
        {heading(state, overview)}
        {status(state)}
        <div class="scroll dimmable" tabindex="0" role="group" aria-label=LABEL data-roving="">{body}</div>
    }
    .into_any()
}

/// Says why what is drawn is not the answer.
fn status(state: State) -> AnyView {
    let words = widgets::live(move || {
        let words = match state.staleness.get() {
            None => return Vec::new(),
            Some(Staleness::Waiting) => state.activity.get(),
            Some(Staleness::HalfTyped) => {
                "The text has a syntax error, so this is the drawing from before it.".to_owned()
            }
            Some(Staleness::Failed) => "There is no answer for the text as it is now.".to_owned(),
        };
        vec![widgets::span("", words)]
    });
    view! { <div class="status" role="status">{words}</div> }.into_any()
}

fn heading(state: State, overview: AnyView) -> AnyView {
    let title = state.drawn(|drawing| Some(drawing.diagram.title.clone()));
    let chooser_has_title =
        state.side_view(SideId::A, |view| view.functions.total > 1 && view.functions.selected.is_some());
    let summary = state.drawn(|drawing| drawing.diagram.summary.clone());
    let phrases = move || summary.get().into_iter().map(|phrase| view! { <li>{phrase}</li> }).collect_view();
    view! {
        <div class="heading">
            <h2 class=move || (chooser_has_title.get() == Some(true)).then_some("unseen")>
                {move || title.get().unwrap_or_else(|| if state.is_busy.get() { "…" } else { "No function" }.to_owned())}
            </h2>
            {chooser::chooser(state, SideId::A)}
            <ul class="summary dimmable">{phrases}</ul>
            {overview}
        </div>
    }
    .into_any()
}
