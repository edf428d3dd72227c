//! Messages under the header. Each goes when it stops being true.

use leptos::prelude::*;

use super::widgets;
use crate::state::{Notice, State};

const UNSAVED: &str = "The browser would not store your text, so keep the link or a copy.";

pub fn notices(state: State) -> AnyView {
    let failures = widgets::live(move || {
        let mut messages: Vec<String> = state.engine_failure.get().into_iter().collect();
        if state.is_unsaved.get() {
            messages.push(UNSAVED.to_owned());
        }
        messages
            .iter()
            .map(|message| widgets::group("notice failure", vec![widgets::paragraph("", message)]))
            .collect()
    });
    let latest =
        widgets::live(move || state.notice.get().into_iter().map(|latest| notice(state, &latest)).collect());
    view! { <div role="status">{failures} {latest}</div> }.into_any()
}

fn notice(state: State, notice: &Notice) -> AnyView {
    let mut parts = vec![widgets::paragraph("", &notice.text)];
    if notice.offers_undo {
        parts.push(widgets::button("button small", "Undo", || _ = gloo::utils::history().back()));
    }
    parts.push(widgets::button("button small", "Dismiss", move || state.notice.set(None)));
    widgets::group("notice", parts)
}
