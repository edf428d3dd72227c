//! What lights up when something is pointed at: everything whose bytes overlap it, in every column.

use std::rc::Rc;

use argscope_core::query::Link;
use argscope_web_engine::Focus;
use leptos::prelude::*;

use super::widgets;
use crate::state::State;

/// What is hovered, or else what is pinned.
pub fn focused_link(state: State) -> Option<Link> {
    let link = |focus: &Option<Focus>| focus.as_ref().map(|focus| focus.link);
    state.hovered.with(link).or_else(|| state.pinned.with(link))
}

pub fn is_lit(state: State, link: Link) -> bool {
    focused_link(state).is_some_and(|focused| focused.overlaps(&link))
}

/// A button that lights its relatives when it is pointed at or focused, and pins them when it is clicked.
pub fn button(state: State, focus: Focus, class: String, style: String, content: AnyView) -> AnyView {
    let link = focus.link;
    let name = if focus.description.is_empty() {
        focus.subject.clone()
    } else {
        format!("{}: {}", focus.subject, focus.description)
    };
    let focus = Rc::new(focus);
    let hover = {
        let focus = focus.clone();
        move || state.hovered.set(Some((*focus).clone()))
    };
    let hover_by_keyboard = hover.clone();
    let pin = move |_| {
        let is_pinned = state.pinned.read_untracked().as_ref() == Some(&*focus);
        state.pin((!is_pinned).then(|| (*focus).clone()));
    };
    let is_lit = Memo::new(move |_| is_lit(state, link));
    view! {
        <button
            type="button"
            tabindex="-1"
            class=move || widgets::classes(&class, &[("lit", is_lit.get())])
            style=style
            aria-label=name
            on:mouseenter=move |_| hover()
            on:focus=move |_| hover_by_keyboard()
            on:mouseleave=move |_| state.hovered.set(None)
            on:blur=move |_| state.hovered.set(None)
            on:click=pin
        >
            {content}
        </button>
    }
    .into_any()
}
