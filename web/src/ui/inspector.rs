//! The line at the foot of the page that explains what is pointed at.

use leptos::prelude::*;

use super::widgets;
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
    let unpin = widgets::live(move || {
        let button =
            is_pinned.get().then(|| widgets::button("button small", "Unpin", move || state.pinned.set(None)));
        button.into_iter().collect()
    });
    view! { <footer class="inspector"><p aria-live="polite" tabindex="0">{text}</p> {unpin}</footer> }
        .into_any()
}
