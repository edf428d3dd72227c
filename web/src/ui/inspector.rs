//! The line at the foot of the page that explains what is pointed at.

use leptos::prelude::*;

use super::widgets;
use crate::state::State;

const HINT: &str = "Point at a field, a load or a line of code to see what it is and why. Click to pin it.";

pub fn inspector(state: State) -> AnyView {
    let text = move || {
        let Some(focus) = state.focus() else {
            return view! { <span class="faint">{HINT}</span> }.into_any();
        };
        let (subject, rest) = match focus.explanation.split_once(": ") {
            Some((subject, rest)) => (format!("{subject} "), rest.to_owned()),
            None => (String::new(), focus.explanation.clone()),
        };
        view! { <b>{subject}</b> {rest} }.into_any()
    };
    let unpin = move || {
        state
            .pinned
            .with(Option::is_some)
            .then(|| widgets::button("button small", "Unpin", move || state.pinned.set(None)))
    };
    view! { <footer class="inspector"><p aria-live="polite" tabindex="0">{text}</p> {unpin}</footer> }
        .into_any()
}
