//! The line at the foot of the page that explains what is pointed at.

use argscope_web_engine::{SideId, Subject};
use leptos::prelude::*;

use super::widgets;
use crate::settings::Setting;
use crate::state::State;

const HINT: &str = "Point at a field, a load or a line of code to see what it is and why. Click to pin it.";

pub fn inspector(state: State) -> AnyView {
    let text = widgets::live(move || match state.focus() {
        Some(focus) => {
            vec![widgets::span("subject", focus.subject), format!(" {}", focus.description).into_any()]
        }
        None => vec![widgets::span("faint", HINT)],
    });
    let is_pinned = Memo::new(move |_| state.pinned.read().is_some());
    let guide = state.drawn(|drawing| drawing.guide.clone());
    let unpin = widgets::live(move || {
        if !is_pinned.get() {
            return Vec::new();
        }
        vec![
            widgets::guide("guide", "docs", &guide.read()),
            widgets::button("button small", "Unpin", move || state.pin(None)),
        ]
    });
    view! { <footer class="inspector"><p aria-live="polite" tabindex="0">{text}</p> {mark(state)} {unpin}</footer> }
        .into_any()
}

/// Marks the pinned field as unused. The mark is then a chip.
fn mark(state: State) -> AnyView {
    let selector = Memo::new(move |_| {
        let field = state.pinned.get().filter(|focus| focus.can_be_unused)?.subject;
        match &state.drawing.read().as_ref()?.subject {
            Subject::Function(function) => Some(format!("{function}:{field}")),
            Subject::Launch(_) => None,
        }
    });
    widgets::live(move || {
        let Some(selector) = selector.get() else { return Vec::new() };
        let mark = move || state.add_setting(Setting::Unused, SideId::A, &selector);
        vec![widgets::button("button small", "Treat as unused", mark)]
    })
}
