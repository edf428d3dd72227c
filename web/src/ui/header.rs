//! The top bar: ways to open a document, side A's toolchain, and the ways out.

use argscope_core::permalink::Document;
use argscope_web_engine::{Answer, Export, Question, SideId};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::dropping::{self, Pick};
use super::{chips, pickers, widgets};
use crate::client::Failure;
use crate::examples::{self, Example};
use crate::files::Destination;
use crate::keeper::{self, Opening, RecentEntry};
use crate::state::State;
use crate::{document, host};

pub fn header(state: State) -> AnyView {
    let is_comparing = state.watch(|document| document.other.is_some());
    let ways_in = vec![open_menu(state), widgets::menu("menu", "Examples".into_any(), gallery(state), None)];
    let ways_out = vec![
        widgets::toggle(
            "button",
            "Compare".into_any(),
            move || is_comparing.get(),
            move || state.toggle_comparison(),
        ),
        widgets::menu("menu right", "Export".into_any(), exports(state), None),
        widgets::button("button primary", "Share", move || spawn_local(share(state))),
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
    let entries = Memo::new(move |_| {
        on_open.track();
        (keeper::recent_entries(), state.recent_id())
    });
    let recent = widgets::live(move || {
        let (entries, open_id) = entries.get();
        if entries.is_empty() {
            return vec![widgets::paragraph("aside", "What you write is kept here, in this browser.")];
        }
        entries
            .into_iter()
            .map(|entry| recent_choice(state, open_id.as_ref() == Some(&entry.id), entry))
            .collect()
    });
    let content = vec![
        widgets::choice("New document", "", false, move || state.open(Opening::of(Document::default()))),
        dropping::picker(state, "choice", "Open files…", Pick::Files, Destination::NewDocument),
        dropping::picker(state, "choice", "Open a folder…", Pick::Folder, Destination::NewDocument),
        widgets::heading("Recent"),
        widgets::group("recent", vec![recent]),
    ];
    widgets::menu("menu", "Open".into_any(), content, Some(on_open))
}

fn recent_choice(state: State, is_open: bool, entry: RecentEntry) -> AnyView {
    let tag = if is_open { "open now".to_owned() } else { age(js_sys::Date::now() - entry.saved) };
    widgets::choice(&entry.title, &tag, is_open, move || {
        if !is_open {
            spawn_local(open_recent(state, entry.id.clone()));
        }
    })
}

async fn open_recent(state: State, id: String) {
    match keeper::recent_opening(&id).await {
        Some(opening) => state.open(opening),
        None => state.notify("That document could not be read from the browser's storage."),
    }
}

fn age(milliseconds: f64) -> String {
    let minutes = milliseconds as u64 / 60_000;
    match minutes {
        0 => "just now".to_owned(),
        1..120 => format!("{minutes} min ago"),
        120..2880 => format!("{} hours ago", minutes / 60),
        _ => format!("{} days ago", minutes / (24 * 60)),
    }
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

async fn share(state: State) {
    let link = match state.peek(keeper::link) {
        Ok(link) => link,
        Err(problem) => return state.notify(format!("There is no link: {problem}.")),
    };
    let contents = state.peek(document::contents);
    if host::copy(&link).await.is_ok() {
        state.confirm(format!("The link is on the clipboard. It holds {contents}."));
    } else {
        host::download("argscope-link.txt", &link);
        state.notify(format!(
            "The browser would not copy the link, so it was saved as a file. It holds {contents}."
        ));
    }
}
