//! The page's parts. They draw the state and change the document; none does any ABI arithmetic.

mod bytes;
mod chooser;
mod code;
mod comparison;
mod diagram;
mod header;
mod inspector;
mod legend;
mod notices;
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
        let is_shown = move || pane.get() == index;
        view! {
            <section class="column" class:shown=is_shown aria-label=PANES[index]>{content}</section>
        }
    };
    let tab = |index: usize| {
        widgets::toggle("", PANES[index], move || pane.get() == index, move || pane.set(index))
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
            <header>{header::header(state)} {notices::notices(state)}</header>
            <nav class="tabs panes" aria-label="Panes">
                {(0..PANES.len()).map(tab).collect_view()}
            </nav>
            <main class="columns">
                {column(0, source::column(state))}
                {column(1, bytes::column(state))}
                {column(2, code::column(state))}
            </main>
            {inspector::inspector(state)}
        </div>
    }
}
