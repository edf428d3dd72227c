//! The list of the launches that the host code makes, each with its verdict.

use argscope_web_engine::{LaunchEntry, Subject};
use leptos::prelude::*;

use super::widgets;
use crate::state::State;

pub fn list(state: State) -> AnyView {
    let launches = Memo::new(move |_| state.launches.get());
    let subject = state.drawn(|drawing| Some(drawing.subject.clone()));
    widgets::live(move || {
        let launches = launches.get();
        if launches.entries.is_empty() {
            return Vec::new();
        }
        let entries = launches.entries.into_iter().map(|launch| entry(state, subject, launch)).collect();
        let caption = widgets::group(
            "caption",
            vec![widgets::heading("Launches"), widgets::span("faint", launches.totals)],
        );
        vec![widgets::group("launches dimmable", vec![caption, widgets::group("entries", entries)])]
    })
}

fn entry(state: State, subject: Memo<Option<Subject>>, launch: LaunchEntry) -> AnyView {
    let index = launch.index;
    let label = vec![
        widgets::span(format!("verdict {}", widgets::tone_name(launch.tone)), launch.verdict),
        widgets::span("kernel", launch.kernel),
        widgets::span("faint", launch.place),
    ];
    let is_shown = move || subject.get() == Some(Subject::Launch(index));
    widgets::toggle("launch", label.into_any(), is_shown, move || state.choose_launch(index))
}
