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
mod primer;
mod recent;
mod tree;

mod problems;
mod tabs;

mod bytes;
mod code;
mod header;
mod source;

use argscope_web_engine::Tone;
use gloo::events::{EventListener, EventListenerOptions};
use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::host;
use crate::keeper::Opening;
use crate::state::{Pane, State};

/// The first diagram has the connection to itself for this long at most.
const EDITOR_DELAY_MS: u32 = 3000;
const EDITOR_RETRY_MS: u32 = 5000;

pub fn app(opening: Opening) -> impl IntoView {
    let state = State::new(opening);
    EventListener::new(&window(), "popstate", move |_| state.follow_history()).forget();
    // A phone may end a hidden page without telling it.
    EventListener::new(&document(), "visibilitychange", move |_| state.finish_typing()).forget();
    EventListener::new(&window(), "pagehide", move |_| state.finish_typing()).forget();
    // The browser asks before it leaves a page whose text is still being written, or could not be.
    let guard = move |event: &web_sys::Event| {
        state.finish_typing();
        if host::has_unsaved() {
            event.prevent_default();
        }
    };
    EventListener::new_with_options(
        &window(),
        "beforeunload",
        EventListenerOptions::enable_prevent_default(),
        guard,
    )
    .forget();
    follow_with_document(state);
    complete_page(state);

    let unpin_on_escape = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Escape" {
            state.pin(None);
        }
    };
    let class = move || {
        widgets::classes("app", &[("busy", state.is_busy.get()), ("stale", state.staleness.read().is_some())])
    };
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

/// What lies outside the page's own elements: the title, and how far each column is scrolled.
fn follow_with_document(state: State) {
    let title = state.drawn(|drawing| format!("{} · ", drawing.diagram.title));
    Effect::new(move || document().set_title(&format!("{}argscope", title.read())));
    let focused = Memo::new(move |_| linked::focused_link(state));
    Effect::new(move || {
        if focused.read().is_some() {
            host::reveal_lit();
        }
    });
}

/// Fetches the editor once the first diagram is drawn. A view that came ready-drawn gives way when both are here.
fn complete_page(state: State) {
    let is_returning = gloo::utils::document_element().class_name() == "returning";
    let is_due = RwSignal::new(!is_returning);
    Timeout::new(EDITOR_DELAY_MS, move || is_due.set(true)).forget();
    let wants_editor = Memo::new(move |_| is_due.get() || state.has_answered.get());
    Effect::new(move || {
        if wants_editor.get() {
            fetch_editor(state);
        }
    });
    Effect::new(move || {
        let is_ready = state.has_editor.get() && state.has_answered.get() && !state.is_busy.get();
        let has_news = state.notice.read().is_some() || state.engine_failure.read().is_some();
        if (is_returning || is_ready || has_news)
            && let Some(predrawn) = document().get_element_by_id("predrawn")
        {
            predrawn.remove();
        }
    });
}

fn fetch_editor(state: State) {
    const UNREACHABLE: &str = "The editor could not be fetched. The page keeps trying.";
    spawn_local(async move {
        if host::load_editor().await.is_err() {
            state.notify(UNREACHABLE);
            Timeout::new(EDITOR_RETRY_MS, move || fetch_editor(state)).forget();
            return;
        }
        state.notice.maybe_update(|notice| notice.take_if(|notice| notice.text == UNREACHABLE).is_some());
        state.has_editor.set(true);
    });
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
        let worst = tones.clone().min()?;
        if pane != Pane::Source {
            return None;
        }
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
