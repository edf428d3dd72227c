//! The top bar: ways to open a document, side A's toolchain, and the ways out.

use argscope_core::permalink::Document;
use argscope_web_engine::{Answer, Export, Question, SideId};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::dropping::{self, Pick};
use super::{chips, pickers, recent, widgets};
use crate::client::Failure;
use crate::examples::{self, Example};
use crate::files::Destination;
use crate::keeper::Opening;
use crate::state::State;
use crate::{host, sharing};

pub fn header(state: State) -> AnyView {
    let is_comparing = state.watch(|document| document.other.is_some());
    let ways_in = vec![open_menu(state), widgets::menu("menu", "Examples".into_any(), gallery(state), None)];
    let ways_out = vec![
        widgets::guide("docs", "Docs", "index.html"),
        widgets::toggle(
            "button",
            "Compare".into_any(),
            move || is_comparing.get(),
            move || state.toggle_comparison(),
        ),
        widgets::menu("menu right", "Export".into_any(), exports(state), None),
        widgets::button("button primary", "Share", move || spawn_local(sharing::share(state))),
    ];
    view! {
        <div class="top">
            <h1>"arg" <span>"scope"</span></h1>
            {widgets::group("buttons", ways_in)}
            {pickers::pickers(state, SideId::A)}
            {widgets::group("buttons push", ways_out)}
        </div>
        {chips::row(state, SideId::A)}
    }
    .into_any()
}

fn open_menu(state: State) -> AnyView {
    // Other tabs change the list too, so it is read when the menu is about to open.
    let on_open = Trigger::new();
    let content = vec![
        widgets::choice("New document", "", false, move || state.open(Opening::of(Document::default()))),
        dropping::picker(state, "choice", "Open files…", Pick::Files, Destination::NewDocument),
        dropping::picker(state, "choice", "Open a folder…", Pick::Folder, Destination::NewDocument),
        widgets::heading("Recent"),
        recent::list(state, on_open),
    ];
    widgets::menu("menu", "Open".into_any(), content, Some(on_open))
}

fn gallery(state: State) -> Vec<AnyView> {
    let mut views = Vec::new();
    for group in examples::ALL.chunk_by(|first, second| first.group == second.group) {
        views.push(widgets::heading(group[0].group));
        views.extend(group.iter().map(|example: &'static Example| {
            widgets::choice(example.title, example.tag, false, move || {
                state.open(Opening::of(example.document()))
            })
        }));
    }
    views
}

#[derive(Clone, Copy)]
enum Output {
    File(&'static str),
    Png,
    /// With the words that confirm it.
    Clipboard(&'static str),
}

fn exports(state: State) -> Vec<AnyView> {
    let entry = |label, tag, what, output| {
        widgets::choice(label, tag, false, move || spawn_local(export(state, what, output)))
    };
    let script_copied =
        Output::Clipboard("The probe and its llc command are on the clipboard. Paste them into a shell.");
    vec![
        entry("Diagram", "SVG", Export::Svg, Output::File("argscope.svg")),
        entry("Diagram", "PNG", Export::Svg, Output::Png),
        entry("Report", "JSON", Export::Json, Output::File("argscope.json")),
        entry(
            "Copy the table",
            "Markdown",
            Export::Markdown,
            Output::Clipboard("The table is on the clipboard."),
        ),
        entry("Check this with llc", "shell", Export::LlcScript, script_copied),
    ]
}

async fn export(state: State, what: Export, output: Output) {
    let text = match state.ask_about_document(&Question::Export(what)).await {
        Ok(Answer::Text(Ok(text))) => text,
        Ok(Answer::Text(Err(problem))) => return state.notify(format!("Not exported: {problem}.")),
        Ok(_) => return state.notify(Failure::wrong_answer().to_string()),
        Err(failure) => return state.notify(failure.to_string()),
    };
    match output {
        Output::File(name) => host::download(name, &text),
        Output::Png => {
            if host::download_png("argscope.png", &text).await.is_err() {
                state.notify("The browser could not draw so large an image. The SVG has no such limit.");
            }
        }
        Output::Clipboard(confirmation) => match host::copy(&text).await {
            Ok(()) => state.confirm(confirmation),
            Err(_) => host::download("argscope.txt", &text),
        },
    }
}
