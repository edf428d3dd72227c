//! The page's parts. They draw the state and change the document; none does any ABI arithmetic.

mod bytes;
mod chooser;
mod code;
mod comparison;
mod diagram;
mod header;
mod legend;
mod problems;
mod settings;
mod source;
mod widgets;

use gloo::events::EventListener;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;

use crate::address::{self, Opening};
use crate::state::State;

const PANES: [&str; 3] = ["Source", "Bytes", "Code"];

pub fn app(opening: Opening) -> impl IntoView {
    let state = State::new(opening);
    EventListener::new(&window(), "hashchange", move |_| {
        spawn_local(async move { state.open(address::opening().await) })
    })
    .forget();
    let (pane, is_dropping) = (RwSignal::new(1), RwSignal::new(false));
    let has_files = |event: &web_sys::DragEvent| {
        event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0))
    };
    let drag = move |event: web_sys::DragEvent| {
        if has_files(&event) {
            event.prevent_default();
            is_dropping.set(true);
        }
    };
    let drop = move |event: web_sys::DragEvent| {
        is_dropping.set(false);
        if let Some(files) =
            event.data_transfer().and_then(|data| data.files()).filter(|files| files.length() > 0)
        {
            event.prevent_default();
            let target = event.target().and_then(|target| target.dyn_into::<web_sys::Element>().ok());
            let side =
                usize::from(target.is_some_and(|target| matches!(target.closest(".second"), Ok(Some(_)))));
            spawn_local(crate::files::open(state, side, files.into()));
        }
    };
    let column = move |index: usize, content: AnyView| {
        view! {
            <section class="column" class:shown=move || pane.get() == index aria-label=PANES[index]>{content}</section>
        }
    };
    let class = move || {
        widgets::classes(
            "app",
            [("busy", state.is_busy.get()), ("stale", state.is_stale.get()), ("dropping", is_dropping.get())],
        )
    };
    view! {
        <div
            class=class
            on:dragover=drag
            on:dragleave=move |_| is_dropping.set(false)
            on:drop=drop
            on:keydown=move |event| if event.key() == "Escape" { state.pinned.set(None) }
        >
            <header>{header::header(state)} {notices(state)}</header>
            <nav class="tabs panes" aria-label="Panes">
                {(0..PANES.len()).map(|index| widgets::toggle("", PANES[index], move || pane.get() == index, move || pane.set(index))).collect_view()}
            </nav>
            <main class="columns">
                {column(0, source::column(state))} {column(1, bytes::column(state))} {column(2, code::column(state))}
            </main>
            {inspector(state)}
        </div>
    }
}

fn notices(state: State) -> AnyView {
    let back_to_draft = move || {
        spawn_local(async move {
            address::draft()
                .await
                .into_iter()
                .for_each(|document| state.open(Opening { document, is_visiting: false, problem: None }));
        })
    };
    let adopt = move || {
        state.is_visiting.set(false);
        state.edit(|_| {});
    };
    let visiting = move || {
        state.is_visiting.get().then(|| {
            view! {
                <p class="notice">
                    "This is not your draft, which is kept as you left it."
                    {widgets::button("button small", "Back to my draft", back_to_draft)}
                    {widgets::button("button small", "Make this my draft", adopt)}
                </p>
            }
        })
    };
    let notice = move || {
        state.notice.get().map(|message| view! {
        <p class="notice">{message} {widgets::button("button small", "Dismiss", move || state.notice.set(None))}</p>
    })
    };
    view! { {visiting} <div role="status">{notice}</div> }.into_any()
}

fn inspector(state: State) -> AnyView {
    let text = move || {
        match state.focus() {
        Some(focus) => {
            let (subject, rest) = focus.explanation.split_once(": ").map_or((String::new(), focus.explanation.clone()), |(subject, rest)| (format!("{subject} "), rest.to_owned()));
            view! { <b>{subject}</b> {rest} }.into_any()
        }
        None => view! { <span class="faint">"Point at a field, a load or a line of code to see what it is and why. Click to pin it."</span> }.into_any(),
    }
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
