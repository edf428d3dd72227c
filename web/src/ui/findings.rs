//! What is said above the diagram: the verdict of a comparison or a launch, and what is assumed.

use argscope_web_engine::{Callout, OtherFunction, Place, Remedy, Tone};
use leptos::prelude::*;

use super::widgets;
use crate::state::{Pane, State};

pub fn findings(state: State) -> AnyView {
    let callouts = state.drawn(|drawing| drawing.callouts.clone());
    let others = state.drawn(|drawing| drawing.other_functions.clone());
    let structs = state.drawn(|drawing| drawing.structs.clone());
    let parts = vec![
        first_error(state),
        widgets::live(move || callouts.get().into_iter().map(|found| callout(state, found)).collect()),
        widgets::live(move || links(state, Tone::Warning, "Other functions", others.get())),
        widgets::live(move || links(state, Tone::Note, "Structs that it reaches", structs.get())),
    ];
    widgets::group("stack findings", parts)
}

/// For narrow screens, where the list of problems is in another pane.
fn first_error(state: State) -> AnyView {
    let message = Memo::new(move |_| {
        let problems = state.problems.read();
        problems
            .listed
            .iter()
            .find(|problem| problem.tone == Tone::Error)
            .map(|problem| problem.message.clone())
    });
    let draw = move |message: String| {
        let show = widgets::button("button small", "Show the source", move || state.pane.set(Pane::Source));
        let callout = widgets::callout(
            Tone::Error,
            "The source has an error",
            vec![widgets::paragraph("", &message), show],
        );
        widgets::group("when-narrow", vec![callout])
    };
    widgets::live(move || message.get().into_iter().map(draw).collect())
}

fn callout(state: State, callout: Callout) -> AnyView {
    let mut body: Vec<AnyView> =
        callout.sentences.iter().map(|sentence| widgets::paragraph("", sentence)).collect();
    body.extend(callout.fix.map(|fix| widgets::paragraph("fix", &fix)));
    if let Some(Remedy::Apply { file, edits }) = callout.remedy {
        let apply =
            widgets::button("button small", "Apply the fix", move || state.apply_fix(file, edits.clone()));
        body.push(widgets::group("buttons", vec![apply]));
    }
    let link = |Place { label, spot }| widgets::button("place", label, move || state.go_to(spot));
    let mut links: Vec<AnyView> = callout.places.into_iter().map(link).collect();
    links.extend(callout.guide.map(|place| widgets::guide("guide", "docs", &place)));
    if !links.is_empty() {
        body.push(widgets::group("buttons", links));
    }
    widgets::callout(callout.tone, &callout.title, body)
}

fn links(state: State, tone: Tone, title: &str, others: Vec<OtherFunction>) -> Vec<AnyView> {
    if others.is_empty() {
        return Vec::new();
    }
    let jump = |OtherFunction { side, function, status }| {
        let label = format!("{}: {status}", function.label);
        widgets::button("button small wrapping", label, move || state.choose_alone(side, &function))
    };
    let buttons = widgets::group("buttons", others.into_iter().map(jump).collect());
    vec![widgets::callout(tone, title, vec![buttons])]
}
