//! The top bar: examples, the toolchain, and the ways out.

use std::rc::Rc;

use argscope_core::permalink::Side;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{settings, widgets};
use crate::address::{self, Opening};
use crate::engine::{Export, Question};
use crate::examples::{self, Example};
use crate::host;
use crate::state::State;

pub fn header(state: State) -> AnyView {
    let is_comparing = move || state.document.with(|document| document.other.is_some());
    view! {
        <div class="top">
            <h1>"arg" <span>"scope"</span></h1>
            {widgets::menu("menu", "Examples".into_any(), gallery(state))}
            {settings::pickers(state, 0)}
            {widgets::toggle("button push", "Compare", is_comparing, move || toggle_comparison(state))}
            {widgets::menu("menu right", "Export".into_any(), exports(state))}
            {widgets::button("button primary", "Share", move || spawn_local(share(state)))}
        </div>
    }
    .into_any()
}

fn toggle_comparison(state: State) {
    // Turning it off and on again must not lose the second text.
    thread_local!(static PUT_AWAY: std::cell::Cell<Option<(Side, bool)>> = Default::default());
    state.edit(|document| match document.other.take() {
        Some(other) => PUT_AWAY.set(Some((other, std::mem::take(&mut document.shares_text)))),
        None => {
            let mut twin = Side::default();
            twin.request.options = document.main.request.options.clone();
            let (other, shares_text) = PUT_AWAY.take().unwrap_or((twin, true));
            (document.other, document.shares_text) = (Some(other), shares_text);
        }
    });
}

fn gallery(state: State) -> AnyView {
    let entry = |example: &'static Example| {
        widgets::choice(
            example.title.to_owned(),
            example.tag.to_owned(),
            false,
            Rc::new(move || spawn_local(visit(state, example))),
        )
    };
    let group = |examples: &'static [Example]| {
        view! { <h2>{examples[0].group}</h2> {examples.iter().map(entry).collect_view()} }
    };
    view! {
        {examples::ALL.chunk_by(|a, b| a.group == b.group).map(group).collect_view()}
        <h2>"Your own"</h2>
        {widgets::choice("My draft".to_owned(), String::new(), false, Rc::new(move || state.open_draft()))}
        {super::source::file_chooser(state, 0, "choice")}
    }
    .into_any()
}

async fn visit(state: State, example: &Example) {
    let is_visiting = address::draft().await.is_some();
    state.open(Opening { document: example.document(), is_visiting, problem: None });
}

#[derive(Clone, Copy)]
enum Destination {
    File(&'static str),
    Png,
    Clipboard(&'static str),
}

fn exports(state: State) -> AnyView {
    let entries = [
        ("Diagram", "SVG", Export::Svg, Destination::File("argscope.svg")),
        ("Diagram", "PNG", Export::Svg, Destination::Png),
        ("Report", "JSON", Export::Json, Destination::File("argscope.json")),
        (
            "Copy the table",
            "Markdown",
            Export::Markdown,
            Destination::Clipboard("The table is on the clipboard."),
        ),
        (
            "Check this with llc",
            "shell",
            Export::LlcScript,
            Destination::Clipboard(
                "The probe and its llc command are on the clipboard. Paste them into a shell.",
            ),
        ),
    ];
    let entry = |(label, tag, what, to): (&str, &str, _, _)| {
        widgets::choice(
            label.to_owned(),
            tag.to_owned(),
            false,
            Rc::new(move || spawn_local(export(state, what, to))),
        )
    };
    entries.map(entry).into_any()
}

async fn export(state: State, what: Export, to: Destination) {
    match (state.ask_text(Question::Export(what)).await, to) {
        (Err(problem), _) => state.notify(format!("Not exported: {problem}.")),
        (Ok(text), Destination::File(name)) => host::download(name, &text),
        (Ok(svg), Destination::Png) => {
            if host::download_png("argscope.png", &svg).await.is_err() {
                state.notify("The browser could not draw so large an image. The SVG has no such limit.");
            }
        }
        (Ok(text), Destination::Clipboard(done)) => match host::copy(&text).await {
            Ok(()) => state.notify(done),
            Err(_) => host::download("argscope.txt", &text),
        },
    }
}

async fn share(state: State) {
    match state.update_address().await {
        Err(problem) => state.notify(format!("There is no link: {problem}.")),
        Ok(()) => match host::copy(&window().location().href().unwrap_or_default()).await {
            Ok(()) => state.notify("The link is on the clipboard. It holds the text and every option."),
            Err(_) => state.notify("The link is in the address bar: copy it from there."),
        },
    }
}
