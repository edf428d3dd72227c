//! Messages under the header. Each goes when it stops being true.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::widgets;
use crate::sharing;
use crate::state::{Notice, Offer, State};

const UNSAVED: &str = "The browser would not store your text, so only this tab has it. Keep a copy, or delete some recent documents under Open.";

pub fn notices(state: State) -> AnyView {
    let failures = widgets::live(move || {
        let mut notices = Vec::new();
        if let Some(message) = state.engine_failure.get() {
            let again = widgets::button("button small", "Try again", move || state.try_again());
            notices.push(widgets::group("notice failure", vec![widgets::paragraph("", &message), again]));
        }
        if state.is_unsaved.get() {
            notices.push(widgets::group("notice failure", vec![widgets::paragraph("", UNSAVED)]));
        }
        notices
    });
    let latest =
        widgets::live(move || state.notice.get().into_iter().map(|latest| notice(state, &latest)).collect());
    view! { <div role="status">{failures} {latest}</div> }.into_any()
}

fn notice(state: State, notice: &Notice) -> AnyView {
    let mut parts = vec![widgets::paragraph("", &notice.text)];
    if let Some(offer) = notice.offer.clone() {
        let label =
            if matches!(offer, Offer::ShareLaunch) { "Share only this launch's files" } else { "Undo" };
        parts.push(widgets::button("button small", label, move || match &offer {
            Offer::Undo(before) => state.undo_discard(before),
            Offer::Reopen(work) => state.reopen(work),
            Offer::ShareLaunch => spawn_local(sharing::share_launch(state)),
        }));
    }
    parts.push(widgets::button("button small", "Dismiss", move || state.notice.set(None)));
    widgets::group("notice", parts)
}
