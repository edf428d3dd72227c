//! The page's parts. They draw the state and ask it for changes; none does any ABI arithmetic.
//!
//! Each module imports only from those above it.

mod toggle;
mod widgets;

mod linked;

mod chips;
mod chooser;
mod diagram;
mod dropping;
mod editor;
mod findings;
mod inspector;
mod launches;
mod legend;
mod notices;
mod pickers;

mod problems;
mod tabs;

mod bytes;
mod code;
mod header;
mod source;

use argscope_web_engine::Tone;
use gloo::events::EventListener;
use leptos::prelude::*;

use crate::keeper::Opening;
use crate::state::{Pane, State};

pub fn app(opening: Opening) -> impl IntoView {
    let state = State::new(opening);
    EventListener::new(&window(), "popstate", move |_| state.follow_history()).forget();
    // A phone may end a hidden page without telling it.
    EventListener::new(&document(), "visibilitychange", move |_| state.finish_typing()).forget();
    EventListener::new(&window(), "pagehide", move |_| state.finish_typing()).forget();

    let unpin_on_escape = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Escape" {
            state.pinned.set(None);
        }
    };
    let class =
        move || widgets::classes("app", &[("busy", state.is_busy.get()), ("stale", state.is_stale.get())]);
    view! {
        <div class=class on:keydown=unpin_on_escape>
            <header>{header::header(state)} {notices::notices(state)}</header>
            <nav class="tabs panes" aria-label="Panes">
                {pane_tab(state, Pane::Source)} {pane_tab(state, Pane::Bytes)} {pane_tab(state, Pane::Code)}
            </nav>
            <main class="columns">
                {column(state, Pane::Source, source::column(state))}
                {splitter("Width of the source", 32)}
                {column(state, Pane::Bytes, bytes::column(state))}
                {splitter("Width of the diagram", 70)}
                {column(state, Pane::Code, code::column(state))}
            </main>
            {inspector::inspector(state)}
            {dropping::overlay(state)}
        </div>
    }
}

fn pane_name(pane: Pane) -> &'static str {
    match pane {
        Pane::Source => "Source",
        Pane::Bytes => "Bytes",
        Pane::Code => "Code",
    }
}

/// The Source tab counts the errors and warnings, which the other panes do not list.
fn pane_tab(state: State, pane: Pane) -> AnyView {
    let badge = move || {
        let problems = state.problems.read();
        let tones = problems.listed.iter().map(|problem| problem.tone).filter(|&tone| tone <= Tone::Warning);
        let worst = tones.clone().min().filter(|_| pane == Pane::Source)?;
        Some(widgets::span(format!("badge {}", widgets::tone_name(worst)), tones.count().to_string()))
    };
    let label = (pane_name(pane), badge).into_any();
    widgets::toggle("", label, move || state.pane.get() == pane, move || state.pane.set(pane))
}

fn column(state: State, pane: Pane, content: AnyView) -> AnyView {
    let class = move || widgets::classes("column", &[("shown", state.pane.get() == pane)]);
    view! { <section class=class aria-label=pane_name(pane)>{content}</section> }.into_any()
}

/// `web/host/layout.ts` moves it. `percent` is where the style sheet starts it.
fn splitter(label: &'static str, percent: u32) -> AnyView {
    view! {
        <div
            class="splitter"
            role="separator"
            aria-orientation="vertical"
            aria-label=label
            aria-valuenow=percent.to_string()
            tabindex="0"
        ></div>
    }
    .into_any()
}
