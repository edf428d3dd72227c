//! Messages under the header.

use leptos::prelude::*;

use super::widgets;
use crate::state::State;

pub fn notices(state: State) -> AnyView {
    let adopt = move || {
        state.is_visiting.set(false);
        state.edit(|_| {});
    };
    let visiting = move || {
        state.is_visiting.get().then(|| {
            view! {
                <p class="notice">
                    "This is not your draft, which is kept as you left it."
                    {widgets::button("button small", "Back to my draft", move || state.open_draft())}
                    {widgets::button("button small", "Make this my draft", adopt)}
                </p>
            }
        })
    };
    let notice = move || {
        let message = state.notice.get()?;
        let dismiss = widgets::button("button small", "Dismiss", move || state.notice.set(None));
        Some(view! { <p class="notice">{message} {dismiss}</p> })
    };
    view! { {visiting} <div role="status">{notice}</div> }.into_any()
}
