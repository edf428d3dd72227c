//! The second column: the function on show, and where its bytes go.

use leptos::prelude::*;

use super::{chooser, comparison, diagram, legend, widgets};
use crate::engine::Drawing;
use crate::state::State;

const LABEL: &str = "Byte diagram. The arrow keys move between cells.";

pub fn column(state: State) -> AnyView {
    let part = move |draw: fn(State, &Drawing) -> AnyView| {
        move || state.drawing.with(|drawing| drawing.as_ref().map(|drawing| draw(state, drawing)))
    };
    let total = state.side(0, |view| view.functions.total);
    let title = move || {
        state.drawing.with(|drawing| {
            drawing.as_ref().map_or("No function".to_owned(), |drawing| drawing.diagram.title.clone())
        })
    };
    let nothing = move || {
        let is_empty = state.drawing.with(Option::is_none) && total.get().is_some();
        is_empty.then(|| {
            widgets::paragraph(
                "empty",
                "Type a signature such as `void f(i32, <5 x float>)`, paste a kernel, or drop a file.",
            )
        })
    };
    view! {
        <div class="heading">
            <h2 class:unseen=move || { total.get() > Some(1) }>{title}</h2>
            {chooser::chooser(state, 0)}
            {part(summary)}
        </div>
        <div class="scroll dimmable" tabindex="0" role="group" aria-label=LABEL data-roving="">
            {nothing}
            {part(comparison::verdict)}
            {diagram::diagram(state)}
            {legend::legend(state)}
            {part(remarks)}
        </div>
    }
    .into_any()
}

fn summary(_: State, drawing: &Drawing) -> AnyView {
    let phrases = drawing.diagram.summary.iter().map(|phrase| view! { <li>{phrase.clone()}</li> });
    view! { <ul class="summary dimmable">{phrases.collect_view()}</ul> }.into_any()
}

fn remarks(_: State, drawing: &Drawing) -> AnyView {
    let remarks = drawing.diagram.remarks.iter().map(|remark| widgets::paragraph("", remark)).collect_view();
    view! { <div class="remarks">{remarks}</div> }.into_any()
}
